"""Builders that follow a few habits and never search. Points are complex numbers here."""

import cmath
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from kippelino_sim.game.hand import Hand
from kippelino_sim.game.view import View
from kippelino_sim.model.geometry import (
    Points,
    as_point,
    board_polygon,
    nearest_on_segment,
    nearest_on_segments,
    on_table,
    unit,
)
from kippelino_sim.model.moves import Adjust, Concede, LetGo, Move, PlaceBoard, PlaceDisc
from kippelino_sim.model.pieces import LEAN_DEG
from kippelino_sim.rules import ADJUST_LIMIT_MM

GAP_MM = 0.1  # kept from each limit of the rules, so that rounding breaks none
ON_AXIS_MM = 1.0
RIGHTING_MM = 3.0  # a lean is pushed back this far beyond its tipping point
OTHER_TURNS_DEG = (0, 15, -15, 30, -30, 45, -45, 60, -60, 75, -75, 90, 180)
_AROUND = tuple(cmath.rect(1, math.tau * step / 12) for step in range(12))


@dataclass(frozen=True)
class Habits:
    """A model of a player. docs/builders.md explains each number."""

    hand_mm: float
    hand_deg: float
    misjudge_mm: float  # the standard deviation, along each axis, of where it feels a balance point
    pull: float  # of a disc toward the middle: 0 leaves it on its spot's centre, and 1 just touching
    levels: int  # the pairs of discs, from the top, whose middle it takes for the tower's axis
    turns: bool  # the new pair toward that axis; otherwise a board goes lengthwise along the top pair
    preloads: bool
    holds: bool
    adjusts: bool

    @property
    def hand(self) -> Hand:
        return Hand(self.hand_mm, self.hand_deg)

    def __call__(self, view: View) -> Move:
        if view.needs == "let_go":
            return LetGo()
        moves = self._disc_moves(view) if view.needs == "disc" else self._board_moves(view)
        return next((move for move in moves if not view.why_not(move)), Concede())

    def _board_moves(self, view: View) -> Iterator[Move]:
        if self.adjusts and view.adjustments_left:
            yield from self._rightings(view)
        shapes = view.statics.structure.shapes
        shape = shapes.board(view.board.id)
        disc_g = shapes.disc.mass_g
        balance_mm = complex(*shape.mass_centre_mm[:2])
        discs_mm = next(self.disc_places(view, balance_mm), ()) if view.raven else ()
        loaded_mm = discs_mm if self.preloads else ()
        balance_mm = (shape.mass_g * balance_mm + disc_g * sum(loaded_mm)) / (
            shape.mass_g + disc_g * len(loaded_mm)
        )
        seen_mm = [on_table(piece) for piece in view.pieces if piece.kind == "disc"][-2 * self.levels :]
        pair_mm = [on_table(disc) for disc in view.top_discs]
        over_mm, angle_rad = self.aim(pair_mm, sum(seen_mm) / len(seen_mm), balance_mm, discs_mm)
        felt_mm = balance_mm + self._misjudgement_mm(view)
        hold = self.holds and view.may_hold and bool(view.raven) and not loaded_mm
        # When the board would miss a disc, it is turned, and at last moved to the middle of the pair.
        for target_mm, point_mm in ((over_mm, felt_mm), (sum(pair_mm) / 2, 0j)):
            for turn_deg in OTHER_TURNS_DEG:
                angle_deg = round((math.degrees(angle_rad) + turn_deg) % 360, 2)
                at_mm = target_mm - point_mm * cmath.rect(1, math.radians(angle_deg))
                yield PlaceBoard(as_point(at_mm), angle_deg, tuple(map(as_point, loaded_mm)), hold)

    def aim(
        self, pair_mm: Sequence[complex], axis_mm: complex, balance_mm: complex, discs_mm: Sequence[complex]
    ) -> tuple[complex, float]:
        """The point of the top pair that a board's balance point goes over, and the board's angle."""
        over_mm = nearest_on_segment(axis_mm, *pair_mm)
        along = pair_mm[1] - pair_mm[0]
        if not self.turns or not discs_mm:
            return over_mm, cmath.phase(along)
        # From the axis itself, a step along the pair does least harm.
        inward = axis_mm - over_mm if abs(axis_mm - over_mm) > ON_AXIS_MM else along
        return over_mm, cmath.phase(inward) - cmath.phase(
            nearest_on_segment(balance_mm, *discs_mm) - balance_mm
        )

    def _disc_moves(self, view: View) -> Iterator[Move]:
        board = view.top_board
        if board is None:
            return
        middle_mm = complex(*view.statics.structure.shapes.of(board).mass_centre_mm[:2])
        if not view.top_discs:
            hold = self.holds and view.may_hold
            yield from (PlaceDisc(as_point(first), hold) for first, _ in self.disc_places(view, middle_mm))
            return
        other_mm = complex(*board.own_point(view.top_discs[0]))
        spots_mm = [complex(*view.board.spot_mm(colour)) for colour in view.vacant_colours]
        spot_mm = max(spots_mm, key=lambda spot: abs(spot - other_mm))
        for at_mm in self._places_on(view, spot_mm, middle_mm):
            yield PlaceDisc(as_point(at_mm))

    def disc_places(
        self, view: View, middle_mm: complex, wanted_mm: Sequence[complex] = ()
    ) -> Iterator[tuple[complex, ...]]:
        """Legal places for both discs: `wanted_mm` first, or without it the habitual ones."""
        spots_mm = [complex(*view.board.spot_mm(colour)) for colour in view.raven or ()]
        apart_mm = view.deck.disc.diameter_mm + GAP_MM
        reach_mm = view.deck.reach_mm - GAP_MM / 2
        outline = board_polygon(view.deck, view.board)
        if wanted_mm:
            pair_mm = parted(wanted_mm, spots_mm, apart_mm)
        else:
            pair_mm = self.pulled_pair(spots_mm, middle_mm, view.deck.reach_mm, apart_mm)
        if all(
            abs(disc - spot) <= reach_mm and shapely.contains_xy(outline, disc.real, disc.imag)
            for disc, spot in zip(pair_mm, spots_mm, strict=True)
        ):
            yield pair_mm
        firsts, seconds = (list(self._places_on(view, spot_mm, middle_mm)) for spot_mm in spots_mm)
        yield from (
            (first, second) for first in firsts for second in seconds if abs(first - second) >= apart_mm
        )

    def pulled_pair(
        self, spots_mm: Sequence[complex], middle_mm: complex, reach_mm: float, apart_mm: float
    ) -> tuple[complex, complex]:
        """Both discs pulled toward the middle, and then parted as far as they would overlap."""
        return parted([self._pulled(spot, middle_mm, reach_mm) for spot in spots_mm], spots_mm, apart_mm)

    def _pulled(self, spot_mm: complex, middle_mm: complex, reach_mm: float) -> complex:
        inward = middle_mm - spot_mm
        return spot_mm + cmath.rect(min(self.pull * (reach_mm - GAP_MM), abs(inward)), cmath.phase(inward))

    def _places_on(self, view: View, spot_mm: complex, middle_mm: complex) -> Iterator[complex]:
        """Places that touch a spot and are on the board, the nearest to the habitual one first."""
        reach_mm = view.deck.reach_mm
        outline = board_polygon(view.deck, view.board)
        wanted_mm = self._pulled(spot_mm, middle_mm, reach_mm)
        others_mm = [
            spot_mm + way * share * (reach_mm - GAP_MM) for share in (0.3, 0.65, 1) for way in _AROUND
        ]
        for at_mm in sorted([wanted_mm, spot_mm, *others_mm], key=lambda at: abs(at - wanted_mm)):
            if shapely.contains_xy(outline, at_mm.real, at_mm.imag):
                yield at_mm

    def _rightings(self, view: View) -> Iterator[Move]:
        """It sees a lean among the levels that it considers, and pushes the lowest leaning board back."""
        boards = [piece for piece in view.pieces if piece.kind == "board"]
        leaning = [level for level, board in enumerate(boards, start=1) if board.tilt_deg > LEAN_DEG]
        if not leaning or leaning[0] <= len(boards) - self.levels or view.why_not(Adjust(leaning[0])):
            return
        for flat in view.margins_after(Adjust(leaning[0])):
            if flat.level == leaning[0]:
                by_mm = cmath.rect(min(flat.margin_mm, 0) - RIGHTING_MM, math.radians(flat.toward_deg))
                by_mm += self._misjudgement_mm(view)
                by_mm = cmath.rect(min(abs(by_mm), ADJUST_LIMIT_MM - GAP_MM), cmath.phase(by_mm))
                yield Adjust(flat.level, as_point(by_mm))

    def _misjudgement_mm(self, view: View) -> complex:
        return complex(view.random.gauss(0, self.misjudge_mm), view.random.gauss(0, self.misjudge_mm))


def parted(
    pair_mm: Sequence[complex], spots_mm: Sequence[complex], apart_mm: float
) -> tuple[complex, complex]:
    """Two discs, moved apart along their spots' line if they would overlap."""
    first, second = pair_mm
    if abs(second - first) >= apart_mm:
        return first, second
    half = cmath.rect(apart_mm / 2, cmath.phase(spots_mm[1] - spots_mm[0]))
    return (first + second) / 2 - half, (first + second) / 2 + half


STEADY = Habits(
    hand_mm=0.7,
    hand_deg=1.5,
    misjudge_mm=1.5,
    pull=0.8,
    levels=4,
    turns=True,
    preloads=True,
    holds=True,
    adjusts=True,
)
NOVICE = Habits(
    hand_mm=1.0,
    hand_deg=3.0,
    misjudge_mm=2.0,
    pull=0.6,
    levels=3,
    turns=False,
    preloads=True,
    holds=False,
    adjusts=False,
)
BEGINNER = replace(NOVICE, preloads=False)


# Builders with one trick and no feel for balance. Points are complex numbers here.


@dataclass(frozen=True)
class Trick(ABC):
    """A player who goes by eye alone: no weighing, no holding and no adjusting. The hand is the novice's."""

    hand_mm: float = NOVICE.hand_mm
    hand_deg: float = NOVICE.hand_deg

    @property
    def hand(self) -> Hand:
        return Hand(self.hand_mm, self.hand_deg)

    def __call__(self, view: View) -> Move:
        if view.needs != "board":
            return NOVICE(view)
        return next((move for move in self._board_moves(view) if not view.why_not(move)), Concede())

    def pair(self, spots_mm: Sequence[complex], reach_mm: float) -> Sequence[complex]:
        """Where it wants both discs, in the board's frame: as near to the middle as their spots allow."""
        return [spot - cmath.rect(min(reach_mm, abs(spot)), cmath.phase(spot)) for spot in spots_mm]

    @abstractmethod
    def aim(self, discs_mm: Points, pairs_mm: Points, below_mm: Points) -> tuple[Points, Points]:
        """The point of the board that goes over the plate's centre, and its angle on the unit circle.

        Each array has a row for each game. `discs_mm` are in the board's frame, and the last board has none.
        `pairs_mm` are the discs that it goes on, and `below_mm` is the middle of the board under those.
        """

    def _board_moves(self, view: View) -> Iterator[Move]:
        discs_mm: Sequence[complex] = ()
        if view.raven:
            spots_mm = [complex(*view.board.spot_mm(colour)) for colour in view.raven]
            wanted_mm = self.pair(spots_mm, view.deck.reach_mm - GAP_MM)
            discs_mm = next(NOVICE.disc_places(view, 0j, wanted_mm), ())
        pair_mm = [on_table(disc) for disc in view.top_discs]
        below_mm = on_table(view.top_board) if view.top_board else 0j
        points_mm, headings = self.aim(*(np.array([row], complex) for row in (discs_mm, pair_mm, below_mm)))
        # When the board would miss a disc, it is turned, and at last moved to the middle of the pair.
        for target_mm, point_mm in ((0j, points_mm[0]), (sum(pair_mm) / 2, 0j)):
            for turn_deg in OTHER_TURNS_DEG:
                angle_deg = round((math.degrees(cmath.phase(headings[0])) + turn_deg) % 360, 2)
                at_mm = target_mm - point_mm * cmath.rect(1, math.radians(angle_deg))
                yield PlaceBoard(as_point(at_mm), angle_deg, tuple(map(as_point, discs_mm)))


class Stacker(Trick):
    """Discs on the board's centre line, and every board square over the plate."""

    def pair(self, spots_mm: Sequence[complex], reach_mm: float) -> Sequence[complex]:
        return [spot - 1j * min(max(spot.imag, -reach_mm), reach_mm) for spot in spots_mm]

    def aim(self, discs_mm: Points, pairs_mm: Points, below_mm: Points) -> tuple[Points, Points]:
        return np.zeros_like(below_mm), np.ones_like(below_mm)


class Centrer(Trick):
    """The new pair centred over the plate, and the board lengthwise along the pair below."""

    def aim(self, discs_mm: Points, pairs_mm: Points, below_mm: Points) -> tuple[Points, Points]:
        return _midpoints_mm(discs_mm), _directions(pairs_mm)


class Straddler(Trick):
    """As `Centrer`, but it centres the point between the discs that is nearest to the board's middle."""

    def aim(self, discs_mm: Points, pairs_mm: Points, below_mm: Points) -> tuple[Points, Points]:
        points_mm = nearest_on_segments(0j, *discs_mm.T) if discs_mm.size else np.zeros_like(below_mm)
        return points_mm, _directions(pairs_mm)


class Seesaw(Trick):
    """The new pair centred over the plate, and the board jutting along the pair below, away from the last."""

    def aim(self, discs_mm: Points, pairs_mm: Points, below_mm: Points) -> tuple[Points, Points]:
        points_mm = _midpoints_mm(discs_mm)
        along = _directions(pairs_mm)
        away = np.where((along * np.conj(below_mm)).real > 0, -along, along)
        return points_mm, away * np.conj(unit(-points_mm))


def _midpoints_mm(discs_mm: Points) -> Points:
    """Of each pair, or the board's middle where there is none."""
    return discs_mm.sum(axis=1) / 2


def _directions(pairs_mm: Points) -> Points:
    return unit(pairs_mm[:, 1] - pairs_mm[:, 0])
