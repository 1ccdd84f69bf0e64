"""Single values as people type them. Each reader returns the clean value or raises ValueError."""

import datetime
import json
import math
import os
import re
import unicodedata
from collections.abc import Collection
from typing import Any

from kippelino_sim.model.deck import COLOURS
from kippelino_sim.model.limits import TEXT_LENGTH

MINUS_SIGNS = "\u2212\u2010\u2011\u2012\u2013\u2014\ufe63\uff0d"
# As `folded` gives them. "gryn" is a Mac's "grün", read as Windows-1252.
COLOUR_WORDS = {colour: colour for colour in COLOURS} | {
    "rot": "red",
    "grun": "green",
    "gruen": "green",
    "gryn": "green",
    "blau": "blue",
    "gelb": "yellow",
}

_SHOWN_LENGTH = 40
_LISTED_CHOICES = 14
_PLAIN_SIGNS = str.maketrans(
    dict.fromkeys(MINUS_SIGNS, "-") | {",": ".", "．": ".", "\u200b": "", "\ufeff": ""}
)
_NUMBER = re.compile(r"([-+]?)\s*((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(\D*|g/cm\^?3)")
_UNIT_SPELLINGS = {"°": ("°", "deg", "degrees"), "g/cm³": ("g/cm³", "g/cm3", "g/cm^3"), "GPa": ("gpa",)}
# From the start of a path to its last slash. A folder's name may hold spaces and apostrophes.
_FOLDERS = re.compile(
    r"""(?:file:/|(?<![\w/\\:.])(?:(?:[a-z]:|~\w*|\.\.?)[/\\]|/|\\\\)|(?<=:)/(?!/))(?![\s:'"]|$)"""
    r"""(?:(?:[^/\\'":\n]|(?<=\w)'(?=\w))*(?<!\s)[/\\])*""",
    re.IGNORECASE,
)
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def shown(value: Any) -> str:
    """A user's value, short enough to quote in a message."""
    if isinstance(value, dict):
        return "a table"
    if isinstance(value, list | tuple):
        return f"a list of {len(value)}"
    if isinstance(value, int) and abs(value) >= 10**_SHOWN_LENGTH:
        return "a huge number"
    if isinstance(value, str):
        value = value.encode(errors="backslashreplace").decode()  # pydantic fails on half a surrogate pair
        return f'"{value[:_SHOWN_LENGTH]}…"' if len(value) > _SHOWN_LENGTH else f'"{value}"'
    return json.dumps(value) if value is None or isinstance(value, int | float) else str(value)


def without_folders(text: str) -> str:
    """A message that may be shared: of each path in it, only the file's name is left."""
    home = os.path.expanduser("~").rstrip("/\\")  # noqa: PTH111 (pathlib raises with no home)
    for spelling in filter(None, (home, home.replace("\\", "\\\\"), home.replace("\\", "/"))):
        text = re.sub(rf"(?<!\w){re.escape(spelling)}(?!\w)", "~", text)  # its own name is the user's
    return _FOLDERS.sub("", text)


def plain_key(text: str) -> str:
    """`Corner Radius`, `corner-radius` and `cornerRadius` are all one key."""
    plain = unicodedata.normalize("NFKC", text[:TEXT_LENGTH]).casefold()
    return "".join(plain.replace("_", " ").replace("-", " ").split())


def folded(text: str) -> str:
    """Only its letters and digits, in lower case and without accents."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text[:TEXT_LENGTH]).casefold())


def nearest(word: str, choices: Collection[str], cutoff: float = 0.6) -> str | None:
    import difflib

    by_key = {plain_key(choice): choice for choice in choices}
    matches = difflib.get_close_matches(plain_key(word), by_key, n=1, cutoff=cutoff)
    return by_key[matches[0]] if matches else None


def unknown(what: str, value: Any, choices: Collection[str]) -> str:
    """The message for a word that is none of the choices, with the nearest one."""
    guess = nearest(value, choices, cutoff=0.5) if isinstance(value, str) else None
    listed = ", ".join(list(choices)[:_LISTED_CHOICES]) + (", …" if len(choices) > _LISTED_CHOICES else "")
    advice = f'did you mean "{guess}"?' if guess else f"choose from {listed}"
    return f"unknown {what} {shown(value)}; {advice}"


def read_word(value: Any, what: str, choices: Collection[str]) -> str:
    if isinstance(value, str):
        if value in choices:
            return value
        key = plain_key(value)
        for choice in choices:
            if plain_key(choice) == key:
                return choice
    raise ValueError(unknown(what, value, choices))


def read_number(value: Any, unit: str = "") -> int | float:
    """A number, or its text with a decimal comma, a typographic minus or its own unit."""
    if isinstance(value, str) and len(value) <= TEXT_LENGTH:
        match = _NUMBER.fullmatch(value.translate(_PLAIN_SIGNS).strip().removeprefix("'").lower())
        if match and match[3] in ("", *_UNIT_SPELLINGS.get(unit, (unit,))):
            value = int(match[1] + match[2]) if match[2].isdigit() else float(match[1] + match[2])
    if isinstance(value, datetime.date | datetime.time):
        raise ValueError(f"must be a number, not the date or time {value}; a spreadsheet may have changed it")
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(f"must be a number{f' in {unit}' if unit else ''}, not {shown(value)}")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"must be a finite number, not {shown(value)}")
    return value


def is_number(value: Any) -> bool:
    """Whether it is a number with no unit, or the text of one."""
    try:
        read_number(value)
    except ValueError:
        return False
    return True


def read_truth(value: Any) -> bool:
    if isinstance(value, str | int) and (word := shown(value).strip('" ').lower()) in _TRUTHS:
        return _TRUTHS[word]
    raise ValueError(f"must be true or false, not {shown(value)}")


def read_text(value: Any) -> str:
    """A name or an id. One typed as a number reads as that number's digits."""
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 10**_SHOWN_LENGTH:
        return str(int(value)) if value == int(value) else str(value)
    if not isinstance(value, str):
        raise ValueError(f"must be text, not {shown(value)}")
    if len(value) > TEXT_LENGTH:
        raise ValueError(f"is longer than the limit of {TEXT_LENGTH} characters")
    if not value.isprintable() and re.search("[\0\ud800-\udfff]", value):
        raise ValueError("holds a NUL, or half of a Unicode character")
    return unicodedata.normalize("NFC", value.strip().replace("\r", "\n"))  # as line ends are read in files


def read_id(value: Any) -> str:
    if board_id := read_text(value):
        return board_id
    raise ValueError("a board's id must not be empty")


def colour_named(word: Any) -> str | None:
    """From its English or German name."""
    return COLOUR_WORDS.get(folded(word)) if isinstance(word, str) else None


def read_raven(value: Any) -> tuple[str, str]:
    """Two colours, as a list or as `red+green`, `Red / Green`, `red and green` or `rot, grün`."""
    words = value[0] if isinstance(value, list) and len(value) == 1 else value
    if isinstance(words, str):
        words = [
            word for word in re.findall(r"[^\W_]+", read_text(words)) if word.lower() not in ("and", "und")
        ]
    if not isinstance(words, list | tuple) or len(words) != 2:
        raise ValueError(f'must name two colours, such as "red+green", not {shown(value)}')
    first, second = (colour_named(word) or read_word(word, "colour", COLOURS) for word in words)
    if first == second:
        raise ValueError(f"must name two different colours, not {first} twice")
    return (first, second)
