"""A person who plays a strategy in a real game, and the named ones. Points are complex numbers here."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from kippelino_sim.game.eye import Eye
from kippelino_sim.game.hand import Hand
from kippelino_sim.game.strategy import FELT_MARGIN_MM, GAP_MM, Pair, Sight, Strategy, loaded_mm
from kippelino_sim.game.view import View
from kippelino_sim.model.caching import cached_property
from kippelino_sim.model.geometry import as_point, is_on_board, on_table
from kippelino_sim.model.moves import Adjust, Concede, LetGo, Move, PlaceBoard, PlaceDisc
from kippelino_sim.model.pieces import LEAN_DEG, Piece
from kippelino_sim.model.tower import LevelMargin

_AROUND = tuple(cmath.rect(share, math.tau * step / 12) for share in (0.3, 0.65, 1) for step in range(12))


@dataclass(frozen=True)
class Person:
    """How well someone sees and places, whatever the strategy. The numbers are estimates."""

    hand_mm: float
    hand_deg: float
    misjudge_mm: float
    plumb_mm: float
    overlap_mm: float  # how far onto its spot a disc is aimed, at least

    @cached_property
    def hand(self) -> Hand:
        return Hand(self.hand_mm, self.hand_deg)

    @cached_property
    def eye(self) -> Eye:
        return Eye(self.misjudge_mm, self.plumb_mm)


@dataclass(frozen=True)
class Player:
    """A builder that is a person and a strategy."""

    person: Person
    strategy: Strategy

    @property
    def hand(self) -> Hand:
        return self.person.hand

    @property
    def eye(self) -> Eye:
        return self.person.eye

    def __call__(self, view: View) -> Move:
        view = view.through(self.eye)
        if view.needs == "let_go":
            return next((move for move in self._nudges(view) if not view.why_not(move)), LetGo())
        moves = self._disc_moves(view) if view.needs == "disc" else self._board_moves(view)
        return next((move for move in moves if not view.why_not(move)), Concede())

    def _board_moves(self, view: View) -> Iterator[Move]:
        strategy = self.strategy
        if strategy.adjusts and view.adjustments_left:
            yield from self._rightings(view)
        middle_mm = self._middle_mm(view)
        discs_mm = next(self._disc_pairs(view, middle_mm), None) if view.raven else None
        carried = tuple(map(as_point, discs_mm)) if discs_mm and strategy.preloads else ()
        if discs_mm and carried and strategy.weighs:
            board_g = view.deck.board_mass_g(view.board)
            balance_mm = _balance_mm(view, view.board.id)
            # The loaded board is judged as badly as the bare one.
            middle_mm += loaded_mm(balance_mm, board_g, discs_mm, view.deck.disc.mass_g) - balance_mm
        first, second = map(on_table, view.top_discs)
        pairs_mm = [on_table(piece) for piece in view.pieces if piece.kind == "disc"][-2 * strategy.levels :]
        sight = Sight(
            middle_mm,
            discs_mm,
            (first, second),
            complex(*view.seen.plumb_mm),
            sum(pairs_mm) / len(pairs_mm),
            self._boards_mm(view) if strategy.counter else 0j,
        )
        hold = self._feels(view) or (strategy.holds and view.may_hold and bool(view.raven) and not carried)
        for origin_mm, heading in strategy.board_places(sight):
            angle_deg = round(math.degrees(cmath.phase(heading)) % 360, 2)
            yield PlaceBoard(as_point(origin_mm), angle_deg, carried, hold)

    def _feels(self, view: View) -> bool:
        return self.strategy.nudges and view.may_hold and view.adjustments_left > 0

    def _middle_mm(self, view: View) -> complex:
        return complex(*(view.seen.balance_mm if self.strategy.weighs else view.seen.middle_mm))

    def _boards_mm(self, view: View) -> complex:
        """Where the top boards' middles seem to be, on average."""

        def middle_mm(board: Piece) -> complex:
            own_mm = _balance_mm(view, board.board_id) if self.strategy.weighs else 0j
            return on_table(board) + own_mm * cmath.rect(1, math.radians(board.heading_deg))

        boards = [piece for piece in view.pieces if piece.kind == "board"][-self.strategy.levels :]
        return sum(map(middle_mm, boards)) / max(len(boards), 1) + self._misjudged_mm(view)

    def _misjudged_mm(self, view: View) -> complex:
        error_mm = self.person.misjudge_mm
        return complex(view.random.gauss(0, error_mm), view.random.gauss(0, error_mm))

    def _disc_pairs(self, view: View, middle_mm: complex) -> Iterator[Pair]:
        """Legal places for both discs: the strategy's, and then any that the board has room for."""
        deck = view.deck
        spots_mm = [complex(*view.board.spot_mm(colour)) for colour in view.raven or ()]
        wanted = self.strategy.disc_places(
            (spots_mm[0], spots_mm[1]),
            middle_mm,
            deck.reach_mm,
            self.person.overlap_mm,
            deck.disc.diameter_mm,
        )
        for pair_mm in wanted:
            if all(_has_room(view, *each) for each in zip(pair_mm, spots_mm, strict=True)):
                yield pair_mm
        firsts, seconds = (self._places_on(view, spot_mm, middle_mm) for spot_mm in spots_mm)
        apart_mm = deck.disc.diameter_mm + GAP_MM
        yield from (
            (first, second) for first in firsts for second in seconds if abs(first - second) >= apart_mm
        )

    def _disc_moves(self, view: View) -> Iterator[Move]:
        board = view.top_board
        if board is None:
            return
        middle_mm = self._middle_mm(view)
        pairs_mm = self._disc_pairs(view, middle_mm)
        if not view.top_discs:
            hold = self.strategy.holds and view.may_hold
            yield from (PlaceDisc(as_point(first), hold) for first, _ in pairs_mm)
            return
        other_mm = complex(*board.own_point(view.top_discs[0]))
        spots_mm = [complex(*view.board.spot_mm(colour)) for colour in view.vacant_colours]
        spot_mm = max(spots_mm, key=lambda spot: abs(spot - other_mm))
        wanted_mm = max(next(pairs_mm, (spot_mm,)), key=lambda disc: abs(disc - other_mm))
        hold = self._feels(view)
        yield PlaceDisc(as_point(wanted_mm), hold)
        yield from (PlaceDisc(as_point(at_mm), hold) for at_mm in self._places_on(view, spot_mm, wanted_mm))

    def _places_on(self, view: View, spot_mm: complex, wanted_mm: complex) -> list[complex]:
        """Places on the board that touch a spot: those well onto it first, and by nearness to `wanted_mm`."""
        reach_mm = view.deck.reach_mm
        well_mm = reach_mm - self.person.overlap_mm
        places_mm = [spot_mm, *(spot_mm + way * (reach_mm - GAP_MM) for way in _AROUND)]
        places_mm.sort(key=lambda at: (abs(at - spot_mm) > well_mm, abs(at - wanted_mm)))
        return [at_mm for at_mm in places_mm if _has_room(view, at_mm, spot_mm)]

    def _nudges(self, view: View) -> Iterator[Move]:
        """While the tower is held, it feels the weakest level give, and pushes that back."""
        if view.held and self._feels(view) and view.margins:
            weakest = min(view.margins, key=lambda margin: margin.margin_mm)
            if weakest.margin_mm < FELT_MARGIN_MM:
                yield self._push(view, weakest)

    def _rightings(self, view: View) -> Iterator[Move]:
        """It sees a lean among the levels that it considers, and pushes the lowest leaning board back."""
        boards = [piece for piece in view.pieces if piece.kind == "board"]
        lowest = next((level for level, board in enumerate(boards, start=1) if board.tilt_deg > LEAN_DEG), 0)
        if lowest > max(len(boards) - self.strategy.levels, 0) and not view.why_not(Adjust(lowest)):
            yield from (
                self._push(view, flat) for flat in view.margins_after(Adjust(lowest)) if flat.level == lowest
            )

    def _push(self, view: View, margin: LevelMargin) -> Adjust:
        outward = cmath.rect(1, math.radians(margin.toward_deg))
        by_mm = self.strategy.nudge(margin.margin_mm, outward, self._misjudged_mm(view))
        return Adjust(margin.level, as_point(by_mm))


def _balance_mm(view: View, board_id: str | None) -> complex:
    return complex(*view.statics.structure.shapes.board(board_id).mass_centre_mm[:2])


def _has_room(view: View, disc_mm: complex, spot_mm: complex) -> bool:
    touches = abs(disc_mm - spot_mm) <= view.deck.reach_mm - GAP_MM / 2
    return touches and is_on_board(view.deck, view.board, (disc_mm.real, disc_mm.imag))


NEWCOMER = Person(hand_mm=1.0, hand_deg=3.0, misjudge_mm=2.0, plumb_mm=3.0, overlap_mm=3.0)
PRACTISED = Person(hand_mm=0.7, hand_deg=1.5, misjudge_mm=1.5, plumb_mm=2.0, overlap_mm=2.0)

NOVICE = Player(NEWCOMER, Strategy(weighs=True, pull=0.6, levels=3, upright=0.0, on_pair=1.0))
BEGINNER = Player(NEWCOMER, replace(NOVICE.strategy, preloads=False))
STEADY = Player(
    PRACTISED,
    Strategy(
        weighs=True, pull=0.8, gap=0.5, levels=4, on_pair=1.0, turns=True, swing=0.5, holds=True, adjusts=True
    ),
)

HABIT_STRATEGIES = {
    "stacker": Strategy(square=True),
    "centrer": Strategy(gap=1.0, centred=1.0),
    "straddler": Strategy(gap=1.0),
    "seesaw": Strategy(gap=1.0, centred=1.0, turns=True, counter=1.0),
}
"""Tricks that need no feel for balance."""
