"""Printing for every command. Users' text is never read as markup."""

import errno
import json
import os
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any, TextIO, cast

from kippelino_sim.analysis.deck import deck_warnings, tower_warnings
from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.io import CannotWrite, describe_os_error, keeping_old
from kippelino_sim.files.towers import open_tower
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput, IllegalMove, printable
from kippelino_sim.model.text import LANGUAGES
from kippelino_sim.model.tower import TowerFile

BAD_INPUT_STATUS = 2
INTERRUPTED_STATUS = 130
_LINE_WIDTH = 100


def print_json(value: dict[str, Any]) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def print_wrapped(text: str) -> None:
    print(textwrap.fill(printable(text), _LINE_WIDTH, break_long_words=False, break_on_hyphens=False))


def print_problem(problem: Exception | str) -> None:
    print(f"kippelino: {printable(str(problem))}", file=sys.stderr)


def replacing(out: str | Path) -> AbstractContextManager[None]:
    """Every command writes its `--out` within this, so that no deck, tower or game is lost."""
    return keeping_old(out, print_problem)


def check_language(code: str | None) -> None:
    if code is not None and code not in LANGUAGES:
        raise BadInput(f"must be {' or '.join(LANGUAGES)}, not {code:.40}", place="--language")


def print_warnings(file: str | Path, warnings: Iterable[str]) -> None:
    for warning in warnings:
        print_problem(f"warning: {file}: {warning}")


@contextmanager
def in_file(file: str) -> Iterator[None]:
    """Make errors from judging a file's content name that file."""
    try:
        yield
    except IllegalMove as refusal:
        raise BadInput(str(refusal), file) from None
    except BadInput as error:
        raise BadInput(error.cause, error.file or file, error.place) from None


# Standard output that says when it fails, so that a full disk there is told from any other fault.


class _Failure(Exception):
    """No OSError and no KippelinoError, so that neither a library nor a command takes it for its own."""

    def __init__(self, error: OSError) -> None:
        self.error = error


class _Watched:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        try:
            return self._stream.write(text)
        except OSError as error:
            raise _Failure(error) from None

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            raise _Failure(error) from None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def watched_output() -> Iterator[None]:
    """Flushes at the end. Raises BrokenPipeError if the reader has gone, and otherwise CannotWrite."""
    if sys.stdout is None:  # closed from the start, or under pythonw
        yield
        return
    watched = _Watched(sys.stdout)
    try:
        with redirect_stdout(cast(TextIO, watched)):
            try:
                yield
            finally:
                watched.flush()
    except _Failure as failure:
        silence(sys.stdout)
        # Windows calls a closed pipe an invalid argument.
        if failure.error.errno == errno.EPIPE or (os.name == "nt" and failure.error.errno == errno.EINVAL):
            raise BrokenPipeError from None
        raise CannotWrite("standard output", describe_os_error(failure.error)) from None


def silence(stream: TextIO) -> None:
    """Python flushes once more on its way out, and would complain of the same fault."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


# Loading decks and towers for a command, which shows their warnings on standard error.


def deck_with_warnings(source: str) -> Deck:
    """A built-in deck, or a deck file."""
    deck = load_deck(source)
    print_warnings(source, deck_warnings(deck))
    return deck


def tower_with_warnings(source: str | Path) -> TowerFile:
    """A tower file, or a built-in tower."""
    tower = open_tower(source)
    print_warnings(source, tower_warnings(tower))
    return tower
