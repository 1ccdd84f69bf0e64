"""Checks on what a Python program hands to a game. Each raises BadInput."""

import math
import operator
import os
import re
import sys
import warnings
import zlib
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput, DeckWarning, printable
from kippelino_sim.model.moves import HouseRules
from kippelino_sim.model.spelling import COUNT, TEXT_LENGTH
from kippelino_sim.model.tower import MatchSetup, Seat

DeckSource = Deck | str | os.PathLike[str]


def as_path(path: object, place: str = "path", wanted: str = "a file's path") -> str | Path:
    """Text stays text, since only text can be a built-in name."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or not text:
        raise wrong_kind(path, place, wanted)
    return text if isinstance(path, str) else Path(text)


def wrong_kind(value: object, place: str, wanted: str) -> BadInput:
    is_brief = value is None or isinstance(value, str | float)
    given = f"{value!r:.40}" if is_brief else f"of type {type(value).__name__}"
    return BadInput(f"must be {wanted}, but is {given}", place=place)


def as_whole(value: object, place: str) -> int:
    if not isinstance(value, Integral):
        raise wrong_kind(value, place, "a whole number")
    return int(value)


def as_truth(value: object, place: str) -> bool:
    if value is not None and not isinstance(value, Integral | np.bool_):
        raise wrong_kind(value, place, "True or False")
    return bool(value)


def as_items(values: Any) -> tuple[Any, ...] | None:
    """None for what is no collection. `isinstance` would take a 0-d numpy array for one."""
    try:
        items = iter(values)
    except TypeError:
        return None
    return tuple(items)


def as_deck(deck: object) -> Deck:
    if isinstance(deck, Deck):
        return deck
    from kippelino_sim.files.decks import load_deck

    source = as_path(deck, "deck", "a deck, a built-in deck's name or a path")
    loaded = load_deck(source)
    warn_of(loaded.warnings, str(source))
    return loaded


def warn_of(texts: Iterable[str], prefix: str) -> None:
    """Each as a DeckWarning, at the line of the user's program that called this package."""
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("kippelino_sim."):
        frame = frame.f_back
        level += 1
    for text in texts:
        warnings.warn(printable(f"{prefix}: {text}"), DeckWarning, stacklevel=level)


# Whatever a caller hands to a game, as the plain values that a save can hold.


_NOT_NUMBERS = (TypeError, ValueError, ArithmeticError)


def _count(value: Any, least: int) -> int:
    """The least whole number that reaches `value`. Nothing reaches infinity, and no game the limit."""
    return math.ceil(max(value, least)) if value < COUNT else COUNT


def plain_rules(rules: HouseRules) -> HouseRules:
    """House rules that allow the same moves. Raises BadInput."""
    if not isinstance(rules, HouseRules):
        raise BadInput("must be a HouseRules, such as HouseRules(adjustments=0)", place="rules")
    try:
        return replace(rules, adjustments=_count(rules.adjustments, 0), holding=bool(rules.holding))
    except _NOT_NUMBERS:
        raise BadInput("adjustments must be a number, and holding true or false", place="rules") from None


def plain_setup(setup: MatchSetup) -> MatchSetup:
    """The setup as it is saved. A seed that is no whole number is saved as its checksum."""
    return replace(
        setup,
        seats=tuple(map(_plain_seat, setup.seats)),
        first_seat=int(setup.first_seat),
        minus_point_limit=_count(setup.minus_point_limit, 1),
        seed=_plain_seed(setup.seed),
    )


def _plain_seat(seat: Seat) -> Seat:
    builder = _plain_text(seat.builder) if seat.builder else None
    return replace(seat, name=_plain_text(seat.name), builder=builder, helper=bool(seat.helper))


def _plain_text(text: object) -> str:
    return re.sub("[\0\ud800-\udfff]", "?", str(text))[:TEXT_LENGTH]


def _plain_seed(seed: Any) -> int:
    try:
        return int(operator.index(seed))
    except TypeError:
        return zlib.crc32(str(seed).encode(errors="replace"))
