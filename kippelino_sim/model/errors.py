"""The errors that users see."""

import traceback
import unicodedata
from pathlib import Path

_UNPRINTABLE = {"Cc", "Cs", "Zl", "Zp"}
_BIDI_CONTROLS = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot steer a terminal or a label."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in _UNPRINTABLE or char in _BIDI_CONTROLS else char
        for char in text
    )


class KippelinoError(Exception):
    """Anything that is reported to the user as one line, with exit status 2."""


class BadInput(KippelinoError):
    """A file or an argument that cannot be used."""

    def __init__(self, cause: str, file: str | None = None, place: str | None = None) -> None:
        super().__init__(cause, file, place)
        self.cause = cause
        self.file = file
        self.place = place

    def __str__(self) -> str:
        parts = (str(part) for part in (self.file, self.place, self.cause) if part is not None)
        return printable(": ".join(filter(None, parts)))


def wrong_kind(value: object, place: str, wanted: str) -> BadInput:
    """The refusal of a Python argument that is not what is `wanted`."""
    is_brief = value is None or isinstance(value, str | float)
    given = f"{value!r:.40}" if is_brief else f"of type {type(value).__name__}"
    return BadInput(f"must be {wanted}, but is {given}", place=place)


class DeckWarning(UserWarning):
    """Something in a deck's file was left out or filled in. The deck's `warnings` has the same text."""


class IllegalMove(KippelinoError):
    """A move that the rules forbid. `rule` is a stable name, and `reason` a sentence for players."""

    def __init__(self, rule: str, reason: str, move_number: int | None = None) -> None:
        super().__init__(rule, reason, move_number)
        self.rule = rule
        self.reason = reason
        self.move_number = move_number

    def __str__(self) -> str:
        place = f"move {self.move_number}: " if self.move_number is not None else ""
        return printable(f"{place}{self.reason} (rule: {self.rule})")


class UnforeseenError(KippelinoError):
    """A fault of the program or of a user's code. It says where it arose, so that it can be reported."""


def describe_exception(error: BaseException) -> str:
    """Its type, its message and where it arose, on one line."""
    words = f"{type(error).__name__}: {error!s:.300}"
    if frames := traceback.extract_tb(error.__traceback__):
        words += f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})"
    return words


def as_failure(error: BaseException) -> KippelinoError:
    """Any error as one line for a user."""
    if isinstance(error, KippelinoError):
        return error
    return UnforeseenError(printable(describe_exception(error)))
