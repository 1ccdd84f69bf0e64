"""Checks on what a Python program hands to the public API. Each gives a plain value, or raises BadInput."""

import math
import os
import sys
import warnings
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.towers import open_tower
from kippelino_sim.game.builders import Builder, load_builder, own_builder
from kippelino_sim.game.game import Game
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput, DeckWarning, printable, wrong_kind
from kippelino_sim.model.limits import COUNT
from kippelino_sim.model.moves import HouseRules
from kippelino_sim.model.tower import TowerFile

DeckSource = Deck | str | os.PathLike[str]
TowerSource = TowerFile | Game | str | os.PathLike[str]


def as_deck(deck: object) -> Deck:
    if isinstance(deck, Deck):
        return deck
    source = as_path(deck, "deck", "a deck, a built-in deck's name or a path")
    loaded = load_deck(source)
    warn_of(loaded.warnings, str(source))
    return loaded


def as_tower(tower: object) -> TowerFile:
    if isinstance(tower, TowerFile):
        return tower
    if isinstance(tower, Game):
        return tower.to_tower()
    source = as_path(tower, "tower", "a tower, a game, a built-in tower's name or a path")
    loaded = open_tower(source)
    warn_of(loaded.warnings, str(source))
    warn_of(loaded.deck.warnings, f"{source}: deck")
    return loaded


def as_builder(builder: object) -> Builder:
    """From the command line's spelling, a function, a callable object or a class."""
    if isinstance(builder, str):
        return load_builder(builder)
    if not callable(builder):
        raise wrong_kind(builder, "builder", "a function from a View to a move, or a builder's name")
    try:
        return own_builder(builder, builder_name(builder))
    except ValueError as error:
        raise BadInput(str(error), place="builder") from None


def builder_name(builder: object) -> str:
    return getattr(builder, "__name__", type(builder).__name__)


def as_rules(rules: object) -> HouseRules:
    """House rules that a save can hold, and that allow the same moves."""
    if rules is None:
        return HouseRules()
    if not isinstance(rules, HouseRules):
        raise BadInput("must be a HouseRules, such as HouseRules(adjustments=0)", place="rules")
    try:
        return HouseRules(_allowance(rules.adjustments), bool(rules.holding), _allowance(rules.catches))
    except (TypeError, ValueError, ArithmeticError):
        cause = "adjustments must be a number, as must catches, and holding true or false"
        raise BadInput(cause, place="rules") from None


def _allowance(count: float) -> int:
    """No game reaches the limit, so it stands in for infinity."""
    return math.ceil(max(count, 0)) if count < COUNT else COUNT


def as_path(path: object, place: str = "path", wanted: str = "a file's path") -> str | Path:
    """Text stays text, since only text can be a built-in name."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or not text:
        raise wrong_kind(path, place, wanted)
    return text if isinstance(path, str) else Path(text)


def as_whole(value: object, place: str) -> int:
    if not isinstance(value, Integral):
        raise wrong_kind(value, place, "a whole number")
    return int(value)


def as_count(value: int, place: str, most: int) -> int:
    if not isinstance(value, Integral) or not 1 <= value <= most:
        raise BadInput(f"must be a whole number from 1 to {most:,}", place=place)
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


def warn_of(texts: Iterable[str], prefix: str) -> None:
    """Each as a DeckWarning, at the line of the user's program that called this package."""
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("kippelino_sim."):
        frame = frame.f_back
        level += 1
    for text in texts:
        warnings.warn(printable(f"{prefix}: {text}"), DeckWarning, stacklevel=level)
