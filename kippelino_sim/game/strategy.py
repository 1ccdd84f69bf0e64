"""The one family of rules of thumb that every built-in builder but the expert plays.

Points are complex numbers. Every rule is plain arithmetic with no branch on a point, so the same lines take
one game's numbers, at Python's speed, or the quick model's arrays with a value for each game.
"""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from kippelino_sim.rules import ADJUST_LIMIT_MM

Each = Any  # a number or a point, or an array with one for each game
Pair = tuple[Each, Each]

GAP_MM = 0.1  # kept from each limit of the rules, so that rounding breaks none
FELT_MARGIN_MM = 1.0  # an estimate: a level with less to spare gives under a fingertip
_SHORTER_PULLS = (1.0, 0.7, 0.4, 0.0)
_OTHER_TURNS = tuple(
    cmath.rect(1, math.radians(deg)) for deg in (0, 15, -15, 30, -30, 45, -45, 60, -60, 75, -75, 90, 180)
)
_TINY = 1e-9


class Sight(NamedTuple):
    """What a player goes by in laying a board, with the eye's errors in it."""

    middle_mm: Each  # of the board in hand, in its frame: the balance point, for one who weighs
    discs_mm: Pair | None  # where its discs go, in that frame
    pair_mm: Pair  # the discs that it goes on
    plumb_mm: Each  # where the plate's centre seems to be
    pairs_mm: Each  # the middle of the top `levels` pairs
    boards_mm: Each  # the mean of the top `levels` boards' middles


@dataclass(frozen=True)
class Strategy:
    """A point in the family. docs/builders.md explains each number; the shares run from 0 to 1."""

    weighs: bool = False  # a board's middle is its balance point, and otherwise that of its bounding box
    pull: float = 1.0  # of a disc toward the middle: 0 leaves it on its spot's centre, and 1 just touching
    spread: float = 0.0  # 0 pulls each disc straight to the middle, and 1 moves the pair as a whole
    square: bool = False  # discs go to the long centre line instead, and no board is turned
    gap: float = 0.0  # it aims with the middle at 0, and with the gap between the new discs at 1
    centred: float = 0.0  # that gap is taken where nearest to the middle at 0, and halfway along at 1
    levels: int = 1  # those that it considers, from the top
    upright: float = 1.0  # the tower's axis is the middle of those levels at 0, and the plumb line at 1
    on_pair: float = 0.0  # it aims at the axis at 0, and at the nearest point of the pair below at 1
    turns: bool = False  # the board's heavy side juts along the pair below; otherwise its length does
    counter: float = 0.0  # it juts toward the pair's middle at 0, and away from the last boards at 1
    swing: float = 0.0  # 0 keeps to the pair's line, and 1 juts straight that way
    preloads: bool = True
    holds: bool = False  # has the tower held until both discs are on, when it does not preload
    adjusts: bool = False  # pushes a leaning board back
    nudges: bool = False  # has every board held, feels for a level that gives, and pushes that back
    nudge_mm: float = 3.0  # a level is pushed back this far beyond its tipping point

    def disc_places(
        self, spots_mm: Pair, middle_mm: Each, reach_mm: float, overlap_mm: float, diameter_mm: float
    ) -> Iterator[Pair]:
        """Where both discs go, and then places nearer to their spots, in case those are off the board."""
        first, second = spots_mm
        limit_mm = max(reach_mm - max(overlap_mm, GAP_MM), 0)
        if self.square:
            ways = [1j * (middle_mm - spot).imag for spot in spots_mm]
        else:
            gap_mm = nearest(middle_mm, first, second)
            ways = [middle_mm - spot + self.spread * (spot - gap_mm) for spot in spots_mm]
        for share in _SHORTER_PULLS:
            most_mm = share * min(self.pull * (reach_mm - GAP_MM), limit_mm)
            pulled = (first + _at_most(ways[0], most_mm), second + _at_most(ways[1], most_mm))
            yield _parted(pulled, spots_mm, diameter_mm + GAP_MM, limit_mm)

    def board_places(self, sight: Sight) -> Iterator[Pair]:
        """The board's origin, and its heading on the unit circle.

        In case it would miss a disc, other turns follow, and at last the middle of the pair.
        """
        start_mm, end_mm = sight.pair_mm
        between_mm = (start_mm + end_mm) / 2
        axis_mm = sight.plumb_mm + (1 - self.upright) * sight.pairs_mm
        target_mm = _blend(axis_mm, nearest(axis_mm, start_mm, end_mm), self.on_pair)
        point_mm = gap_mm = sight.middle_mm
        if sight.discs_mm:
            first, second = sight.discs_mm
            gap_mm = _blend(nearest(sight.middle_mm, first, second), (first + second) / 2, self.centred)
            point_mm = _blend(sight.middle_mm, gap_mm, self.gap)
        heading = _unit(end_mm - start_mm)
        if self.square:
            heading = 0 * heading + 1
        elif self.turns and sight.discs_mm:
            wanted = _unit(_blend(between_mm - axis_mm, axis_mm - sight.boards_mm, self.counter))
            along = heading * (1 - 2 * (_dot(wanted, heading) < 0))
            heading = _unit(_blend(along, wanted, self.swing)) * _unit(sight.middle_mm - gap_mm).conjugate()
        for over_mm, own_mm in ((target_mm, point_mm), (between_mm, 0)):
            for turn in _OTHER_TURNS:
                turned = heading * turn
                yield over_mm - own_mm * turned, turned

    def nudge(self, margin_mm: Each, outward: Each, misjudged_mm: Each) -> Each:
        """The slide for a level that has this margin, and would tip in the direction `outward`."""
        by_mm = (_least(margin_mm, 0) - self.nudge_mm) * outward + misjudged_mm
        return _at_most(by_mm, ADJUST_LIMIT_MM - GAP_MM)


def loaded_mm(balance_mm: Each, board_g: Each, discs_mm: Pair, disc_g: float) -> Each:
    """A board's balance point once its discs are on."""
    return (board_g * balance_mm + disc_g * (discs_mm[0] + discs_mm[1])) / (board_g + 2 * disc_g)


def nearest(point: Each, start: Each, end: Each) -> Each:
    """The point of a segment that is nearest to `point`."""
    along = end - start
    share = _dot(point - start, along) / (_dot(along, along) + _TINY)
    return start + along * ((abs(share) - abs(share - 1) + 1) / 2)  # the share, held within 0 to 1


def _parted(pair_mm: Pair, spots_mm: Pair, apart_mm: float, limit_mm: float) -> Pair:
    """Discs that would overlap go side by side along their spots' line, each within `limit_mm` of its spot.

    Each is then at shift ± squeeze from its spot, so the shift is cut down until |shift ± squeeze| = limit.
    """
    first, second = pair_mm
    overlap = abs(second - first) < apart_mm
    if overlap is False:
        return pair_mm
    half_mm = _unit(spots_mm[1] - spots_mm[0]) * (apart_mm / 2)
    between_mm = (spots_mm[0] + spots_mm[1]) / 2
    squeeze_mm = between_mm + half_mm - spots_mm[1]
    shift_mm = (first + second) / 2 - between_mm
    shared_mm = abs(_dot(squeeze_mm, _unit(shift_mm)))
    room_mm = _most(shared_mm**2 + limit_mm**2 - abs(squeeze_mm) ** 2, 0) ** 0.5 - shared_mm
    centre_mm = between_mm + _at_most(shift_mm, _most(room_mm, 0))
    return _blend(first, centre_mm - half_mm, overlap), _blend(second, centre_mm + half_mm, overlap)


def _blend(start: Each, end: Each, share: Each) -> Each:
    return start + share * (end - start)


def _dot(one: Each, other: Each) -> Each:
    return (one * other.conjugate()).real


def _least(one: Each, other: Each) -> Each:
    return (one + other - abs(one - other)) / 2


def _most(one: Each, other: Each) -> Each:
    return (one + other + abs(one - other)) / 2


def _unit(vector: Each) -> Each:
    """One of no length points along x."""
    vector = vector + _TINY
    return vector * (1 / abs(vector))


def _at_most(vector: Each, length: Each) -> Each:
    size = abs(vector) + _TINY
    return vector * (_least(size, length) / size)
