"""A player's eye: how far from the truth a board's middle and the plumb line seem to be."""

from dataclasses import dataclass
from numbers import Real

from kippelino_sim.model.deck import Point
from kippelino_sim.model.errors import BadInput

_MOST_ERROR_MM = 1e9


@dataclass(frozen=True)
class Eye:
    """How far a player misjudges, as standard deviations along each axis.

    `misjudge_mm` is for a board's middle or balance point, and `plumb_mm` for the plate's centre, as seen
    from the top of a full tower.
    """

    misjudge_mm: float = 0.0
    plumb_mm: float = 0.0

    def __post_init__(self) -> None:
        for place, error in vars(self).items():
            is_number = isinstance(error, Real)
            if not (is_number and 0 <= error < _MOST_ERROR_MM):
                raise BadInput("must be a number that is 0 or more, such as 1.5", place=place)

    def plumb_mm_at(self, level: int, full_height: int) -> float:
        """The error for the board of this level, counted from 1. A line of sight errs by an angle."""
        return self.plumb_mm * level / full_height


@dataclass(frozen=True)
class Seen:
    """What an eye judges before one move. Looking again gives the same answer."""

    balance_mm: Point  # of the bare board in hand, in its own frame
    middle_mm: Point  # of that board's bounding box, which is truly at (0, 0)
    plumb_mm: Point  # the plate's centre, on the table, which is truly at (0, 0)
