"""The moves of a game, the pieces of a free build, and house rules."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from kippelino_sim.model.deck import Point
from kippelino_sim.model.errors import IllegalMove
from kippelino_sim.model.limits import ANGLE_DEG

Kind = Literal["board", "disc"]

_NOT_NUMBERS = (TypeError, ValueError, ArithmeticError)


@dataclass(frozen=True)
class PlaceBoard:
    """Lay the board in hand with its centre over `at_mm`. Preloaded discs are in the board's frame."""

    at_mm: Point
    angle_deg: float = 0.0
    discs_mm: tuple[Point, ...] = ()
    hold: bool = False


@dataclass(frozen=True)
class PlaceDisc:
    """Put a disc, or put back a fallen one, at a point in the top board's frame."""

    at_mm: Point
    hold: bool = False


@dataclass(frozen=True)
class Adjust:
    """Slide and turn one board with all that it carries, and set it flat on its discs."""

    level: int
    by_mm: Point = (0.0, 0.0)
    turn_deg: float = 0.0
    hold: bool = False


@dataclass(frozen=True)
class LetGo:
    """Take the hands off a held tower."""


@dataclass(frozen=True)
class Concede:
    """Give up this tower."""


Move = PlaceBoard | PlaceDisc | Adjust | LetGo | Concede


@dataclass(frozen=True)
class FreePiece:
    """A piece of a free build. A board with no id is a plain one of the deck's stock."""

    kind: Kind
    at_mm: Point
    angle_deg: float = 0.0
    board_id: str | None = None


@dataclass(frozen=True)
class HouseRules:
    """The rulings that a table may change."""

    adjustments: int = 1  # a turn
    holding: bool = True
    catches: int = 2  # a turn: how often a person may lift a piece again once the tower has begun to give


def plain_move(move: Any) -> Move:
    """A move of floats, tuples and booleans alone. Raises IllegalMove for what is no move.

    Play goes on from this one, so a save holds exactly what was played. A plain move keeps every bit.
    """
    try:
        if isinstance(move, PlaceBoard):
            discs_mm = tuple(map(_point, move.discs_mm))
            return PlaceBoard(_point(move.at_mm), _angle_deg(move.angle_deg), discs_mm, hold=bool(move.hold))
        if isinstance(move, PlaceDisc):
            return PlaceDisc(_point(move.at_mm), hold=bool(move.hold))
        if isinstance(move, Adjust):
            return Adjust(
                _level(move.level), _point(move.by_mm), _number(move.turn_deg), hold=bool(move.hold)
            )
    except _NOT_NUMBERS:
        raise IllegalMove("not-a-move", "a position must be two finite numbers, and an angle one") from None
    if isinstance(move, LetGo):
        return LetGo()
    if isinstance(move, Concede):
        return Concede()
    raise IllegalMove("not-a-move", f"{move!r:.80} is not a move")


def _number(value: Any) -> float:
    if not math.isfinite(value):  # which, unlike `float`, refuses text
        raise ValueError(value)
    return float(value)


def _point(value: Any) -> Point:
    x, y = value
    return (_number(x), _number(y))


def _angle_deg(value: Any) -> float:
    least, most = ANGLE_DEG
    if isinstance(value, int) and not least <= value <= most:  # as a float it might lose digits
        return float(value % 360)
    angle_deg = _number(value)
    return angle_deg if least <= angle_deg <= most else angle_deg % 360


def _level(value: Any) -> int:
    try:
        if _number(value).is_integer():
            return int(value)
    except _NOT_NUMBERS:
        pass
    raise IllegalMove("no-such-level", f"the tower has no level {value!s:.80}")
