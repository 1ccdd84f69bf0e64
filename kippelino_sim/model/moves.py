"""The moves of a game, the pieces of a free build, and house rules."""

from dataclasses import dataclass
from typing import Literal

from kippelino_sim.model.deck import Point
from kippelino_sim.model.errors import BadInput

Kind = Literal["board", "disc"]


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
    adjustments: int = 1  # a turn
    holding: bool = True


# How long a builder may think about a move.


MOVE_SECONDS = 30.0
_MOST_MOVE_SECONDS = 86_400


def check_move_seconds(seconds: float) -> None:
    """Raises BadInput for a value that `--move-seconds` does not take."""
    if not 0 < seconds <= _MOST_MOVE_SECONDS:
        raise BadInput(f"must be above 0, and at most {_MOST_MOVE_SECONDS:,}", place="--move-seconds")
