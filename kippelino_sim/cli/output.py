"""What the commands share: options, and printing results and errors. Users' text is never read as markup."""

from __future__ import annotations

import json
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kippelino_sim.files.io import keeping_old
from kippelino_sim.model.errors import BadInput, IllegalMove, KippelinoError, printable
from kippelino_sim.model.text import LANGUAGES

if TYPE_CHECKING:
    from kippelino_sim.model.deck import Deck
    from kippelino_sim.model.tower import TowerFile

BAD_INPUT_STATUS = 2
INTERRUPTED_STATUS = 130
_LINE_WIDTH = 100


class Engine(StrEnum):
    """The choices of `--engine`. The physics has the same names, but `--help` must not load it."""

    AUTO = "auto"
    BULLET = "bullet"
    FAST = "fast"


ENGINE_HELP = (
    "auto is PyBullet, with what statics proves frozen; bullet freezes nothing; fast is a compiled stepper."
)
EngineOption = Annotated[Engine, typer.Option(help=ENGINE_HELP)]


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


@contextmanager
def as_flags(**flags: str) -> Iterator[None]:
    """Spell the parameter that an error names as its flag, as in `as_flags(targets="--target")`."""
    try:
        yield
    except BadInput as error:
        parameter, space, value = (error.place or "").partition(" ")
        if parameter not in flags:
            raise
        raise BadInput(error.cause, error.file, flags[parameter] + space + value) from None


@contextmanager
def error_as_json(file: str, as_json: bool) -> Iterator[None]:
    """With `--json`, a file that is refused still gets its line on standard output."""
    try:
        yield
    except KippelinoError as error:
        if as_json:
            print_json({"file": file, "error": str(error)})
        raise


def deck_with_warnings(source: str) -> Deck:
    """Load a built-in deck or a deck file, and show its warnings."""
    from kippelino_sim.analysis.deck import deck_warnings
    from kippelino_sim.files.decks import load_deck

    deck = load_deck(source)
    print_warnings(source, deck_warnings(deck))
    return deck


def tower_with_warnings(source: str | Path) -> TowerFile:
    """Load a built-in tower or a tower file, and show its warnings."""
    from kippelino_sim.analysis.deck import tower_warnings
    from kippelino_sim.files.towers import open_tower

    tower = open_tower(source)
    print_warnings(source, tower_warnings(tower))
    return tower
