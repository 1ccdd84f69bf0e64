"""The expert: it weighs many placements against the balance of every level, now and at full height."""

import cmath
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import shapely
from numpy.typing import NDArray

from kippelino_sim.game.hand import Hand
from kippelino_sim.game.view import View
from kippelino_sim.model.deck import Point
from kippelino_sim.model.geometry import Points, as_point, board_polygon, nearest_on_segments, on_table
from kippelino_sim.model.moves import Adjust, Concede, LetGo, Move, PlaceBoard, PlaceDisc
from kippelino_sim.model.pieces import LEAN_DEG, Array, board_indices
from kippelino_sim.physics.release import release
from kippelino_sim.physics.statics import Statics, stands
from kippelino_sim.rules import ADJUST_LIMIT_MM, colours_left, touched_colours

# Rating many placements at once. Points on the table or on a board are complex numbers here.


_CLEARANCE_MM = 0.3  # kept from each limit of the rules
_FAULT_MM = 100.0  # taken off a rating for each broken rule
_SOFTNESS_MM = 0.7  # margins this near to the least count too


@dataclass(frozen=True)
class Candidates:
    """Row by row: a placement, and where it expects the boards that are still to come to bear down."""

    load_lines_mm: Points  # of the loaded board
    angles_rad: Array
    discs_mm: Points  # n×2, or n×0 on the last board; in the board's frame
    axes_mm: Points
    centres_mm: Points

    def rows(self, chosen: NDArray[np.intp]) -> "Candidates":
        return Candidates(*(values[chosen] for values in vars(self).values()))


class PlacementSearch:
    """The choice of a turn: a board with its discs, or the discs for a board that is already down.

    `loaded_mm` are discs that a player has already put on the board in hand.
    """

    def __init__(self, view: View, loaded_mm: tuple[Point, ...] = ()) -> None:
        self.view = view
        self.deck = view.deck
        shapes = view.statics.structure.shapes
        shape = shapes.board(view.board.id)
        self.outline = board_polygon(self.deck, view.board)
        self.board_g = shape.mass_g
        self.disc_g = shapes.disc.mass_g
        self.board_centre_mm = complex(*shape.mass_centre_mm[:2])
        self.laid = view.top_board if view.needs == "disc" else None
        self.fixed_mm = [complex(*self.laid.own_point(disc)) for disc in view.top_discs] if self.laid else []
        colours = view.vacant_colours
        if loaded_mm and view.raven:
            self.fixed_mm = [complex(*at_mm) for at_mm in loaded_mm]
            colours = colours_left(view.raven, touched_colours(self.deck, view.board, loaded_mm[0], colours))
        if self.fixed_mm:
            # Where either colour will do, the further spot leaves more room.
            spots_mm = [complex(*view.board.spot_mm(colour)) for colour in colours]
            self.spots_mm = np.array(
                [self.fixed_mm[0], max(spots_mm, key=lambda s: abs(s - self.fixed_mm[0]))]
            )
        else:
            self.spots_mm = np.array(
                [complex(*view.board.spot_mm(colour)) for colour in colours], dtype=complex
            )
        self.pair_mm = [on_table(disc) for disc in view.top_discs]
        self.loaded_g = self.board_g + self.disc_g * len(self.spots_mm)
        # The pile's order is hidden, but not which boards are in it.
        drawn = {piece.board_id for piece in view.pieces} | {view.board.id}
        pile_g = [self.deck.board_mass_g(board) for board in self.deck.boards if board.id not in drawn]
        mean_g = sum(pile_g) / max(len(pile_g), 1)
        self.to_come_g = (view.boards_left - (not self.laid)) * (mean_g + 2 * self.disc_g)
        self._read_levels()

    def _read_levels(self) -> None:
        """Each level that will carry the new load, with the top board's own load taken off if it is down."""
        statics = self.view.statics
        index_of = {id(piece): index for index, piece in enumerate(statics.structure.pieces)}
        bearers = sum(
            1 << index_of[id(piece)] for piece in ([self.laid] if self.laid else self.view.top_discs)
        )
        levels = [level for level in statics.levels if level.carried & bearers]
        self.loads_g = np.array([level.load_g for level in levels])
        self.moments = self.loads_g * np.array([complex(*level.margin.load_line_mm) for level in levels])
        if self.laid:
            own_mm = complex(*self.laid.to_table(statics.structure.shapes.of(self.laid).mass_centre_mm)[:2])
            self.loads_g -= self.board_g + self.disc_g * len(self.pair_mm)
            self.moments -= self.board_g * own_mm + self.disc_g * sum(self.pair_mm)
        self.planes = np.array([level.support.outer_planes for level in levels])

    def scattered(self, rng: np.random.Generator, count: int) -> Candidates:
        """Placements all over the range of sensible ones."""
        start_mm, end_mm = self.pair_mm if not self.laid else [on_table(self.laid)] * 2
        on_pair_mm = start_mm + (end_mm - start_mm) * rng.random((2, count))
        lines_mm, axes_mm = on_pair_mm + _noise(rng, 2, count) * self.deck.disc.radius_mm / 3
        discs_mm = self.spots_mm + _noise(rng, count, len(self.spots_mm)) * self.deck.reach_mm
        return self._made_whole(lines_mm, rng.random(count) * math.tau, discs_mm, axes_mm)

    def varied(self, best: Candidates, rng: np.random.Generator, count: int, spread: float) -> Candidates:
        """The best so far, and variations of them."""
        kept = len(best.angles_rad)
        base = best.rows(np.arange(count) % kept)
        sizes = np.where(np.arange(count) < kept, 0, spread * 2 * rng.random(count))
        steps_mm = _noise(rng, 2 + len(self.spots_mm), count) * sizes * self.deck.disc.radius_mm / 2
        angles_rad = base.angles_rad + rng.standard_normal(count) * sizes
        discs_mm = base.discs_mm + 2 * steps_mm[2:].T
        return self._made_whole(
            base.load_lines_mm + steps_mm[0], angles_rad, discs_mm, base.axes_mm + steps_mm[1]
        )

    def best(self, candidates: Candidates, count: int) -> Candidates:
        return candidates.rows(np.argsort(-self._ratings_mm(candidates), kind="stable")[:count])

    def _made_whole(
        self, lines_mm: Points, angles_rad: Array, discs_mm: Points, axes_mm: Points
    ) -> Candidates:
        offsets_mm = discs_mm - self.spots_mm
        reach_mm = max(self.deck.reach_mm - _CLEARANCE_MM, self.deck.reach_mm / 2)
        discs_mm = self.spots_mm + offsets_mm * (reach_mm / np.maximum(np.abs(offsets_mm), reach_mm))
        discs_mm[:, : len(self.fixed_mm)] = self.fixed_mm
        balance_mm = (
            self.board_g * self.board_centre_mm + self.disc_g * discs_mm.sum(axis=1)
        ) / self.loaded_g
        if self.laid:
            angles_rad = np.full(len(angles_rad), math.radians(self.laid.heading_deg))
            lines_mm = on_table(self.laid) + balance_mm * np.exp(1j * angles_rad)
        return Candidates(
            lines_mm, angles_rad, discs_mm, axes_mm, lines_mm - balance_mm * np.exp(1j * angles_rad)
        )

    def _ratings_mm(self, candidates: Candidates) -> Array:
        """A soft minimum of all margins: at this release, and once every board is on."""
        lines_mm = candidates.load_lines_mm
        radius_mm = self.deck.disc.radius_mm
        turns = np.exp(1j * candidates.angles_rad)[:, None]
        margins_mm = self._margins_mm(self.loaded_g, lines_mm)
        faults = np.zeros(len(lines_mm))
        if len(self.spots_mm):
            axes_mm = candidates.axes_mm
            total_g = self.loaded_g + self.to_come_g
            later_mm = (self.loaded_g * lines_mm + self.to_come_g * axes_mm) / total_g
            first_mm, second_mm = (candidates.centres_mm[:, None] + candidates.discs_mm * turns).T
            margins_mm += self._margins_mm(total_g, later_mm)
            margins_mm.append(radius_mm - np.abs(axes_mm - nearest_on_segments(axes_mm, first_mm, second_mm)))
            faults += np.abs(first_mm - second_mm) < 2 * radius_mm + _CLEARANCE_MM
            faults += self._overhangs(candidates.discs_mm[:, len(self.fixed_mm) :])
        if not self.laid:
            faults += self._overhangs((np.array(self.pair_mm) - candidates.centres_mm[:, None]) / turns)
        stacked_mm = np.vstack(margins_mm) if margins_mm else np.zeros((1, len(lines_mm)))
        least_mm = stacked_mm.min(axis=0)
        softening_mm = _SOFTNESS_MM * np.log(np.exp((least_mm - stacked_mm) / _SOFTNESS_MM).sum(axis=0))
        return least_mm - softening_mm - _FAULT_MM * faults

    def _margins_mm(self, load_g: float, lines_mm: Points) -> list[Array]:
        """Under a load on the new board: the margins of the levels below, and of the board itself."""
        margins_mm = []
        if len(self.loads_g):
            points = (self.moments[:, None] + load_g * lines_mm) / (self.loads_g[:, None] + load_g)
            outside_mm = self.planes[:, :, :2] @ np.stack([points.real, points.imag], axis=1)
            margins_mm.append((self.planes[:, :, 2:] - outside_mm).min(axis=1))
        if not self.laid:
            miss_mm = np.abs(lines_mm - nearest_on_segments(lines_mm, *self.pair_mm))
            margins_mm.append(self.deck.disc.radius_mm - miss_mm)
        return margins_mm

    def _overhangs(self, discs_mm: Points) -> Array:
        """By row: a fault for each disc whose centre is off the board, and a little for a rim that is."""
        rim_mm = discs_mm[:, :, None] + self.deck.disc.radius_mm * 0.7 * np.array([0, 1, 1j, -1, -1j])
        inside = shapely.contains_xy(self.outline, rim_mm.real, rim_mm.imag)
        return (~inside[:, :, 0]).sum(axis=1) + (~inside).sum(axis=(1, 2)) / _FAULT_MM


def _noise(rng: np.random.Generator, *shape: int) -> Points:
    return rng.standard_normal(shape) + 1j * rng.standard_normal(shape)


_ROUNDS = 7
_CANDIDATES = 256
_KEPT = 12
_NARROWING = 0.55
_WOBBLY_MM = 2.0  # a margin worth an adjustment
_WORTHWHILE_MM = 0.5


@dataclass(frozen=True)
class Expert:
    hand: Hand = field(default_factory=lambda: Hand(0.2, 0.4))

    def __call__(self, view: View) -> Move:
        if view.needs != "disc" and (adjustment := best_adjustment(view)):
            return adjustment
        if view.needs == "let_go":
            return LetGo()
        move = next((move for move in placements(view) if not view.why_not(move)), None)
        return move or best_adjustment(view) or Concede()


def best_candidates(search: PlacementSearch, rng: np.random.Generator | None = None) -> Candidates:
    """The best few, best first."""
    rng = rng or np.random.default_rng(search.view.random.getrandbits(64))
    best = search.best(search.scattered(rng, 2 * _CANDIDATES), _KEPT)
    for round_number in range(1, _ROUNDS):
        varied = search.varied(best, rng, _CANDIDATES, _NARROWING**round_number)
        best = search.best(varied, _KEPT)
    return best


def placements(view: View) -> Iterator[Move]:
    """The best first. Some may be illegal."""
    best = best_candidates(PlacementSearch(view))
    for number in range(_KEPT):
        yield _as_move(view, best, number)


def _as_move(view: View, candidates: Candidates, number: int) -> Move:
    discs: Points = candidates.discs_mm[number]
    if view.needs == "disc":
        is_last = len(view.top_discs) == 1
        return PlaceDisc(as_point(discs[len(view.top_discs)]), hold=view.may_hold and not is_last)
    angle_deg = round(math.degrees(candidates.angles_rad[number]) % 360, 2)
    return PlaceBoard(as_point(candidates.centres_mm[number]), angle_deg, tuple(map(as_point, discs)))


def _soundness_mm(statics: Statics) -> float:
    """The least margin, less a penalty for each leaning board, whose wide support flatters it."""
    pieces = statics.structure.pieces
    leaning = sum(pieces[board].tilt_deg > LEAN_DEG for board in board_indices(pieces))
    least_mm = min((margin.margin_mm for margin in statics.margins), default=math.inf)
    return least_mm if not leaning or least_mm < 0 else min(least_mm, _WOBBLY_MM) / (1 + leaning)


def best_adjustment(view: View) -> Adjust | None:
    """A slide that rights a lean or steadies a wobbly level, if one is allowed and worth it."""
    now_mm = _soundness_mm(view.statics)
    if not view.adjustments_left or now_mm >= _WOBBLY_MM:
        return None
    tilts_deg = [view.pieces[board].tilt_deg for board in board_indices(view.pieces)]
    weakest = min(view.margins, key=lambda margin: margin.margin_mm).level
    leaning = next((level for level, tilt in enumerate(tilts_deg, start=1) if tilt > LEAN_DEG), weakest)
    rated = []
    for level in sorted({leaning, weakest, weakest + 1}):
        if view.why_not(Adjust(level)) or not (flat := view.margins_after(Adjust(level))):
            continue
        away = -cmath.rect(1, math.radians(min(flat, key=lambda margin: margin.margin_mm).toward_deg))
        for share in (0.15, 0.3, 0.5, 0.7, 0.95):
            move = Adjust(level, as_point(away * share * ADJUST_LIMIT_MM))
            if not view.why_not(move):
                rated.append((_soundness_mm(view.preview(move)), move))
    best_mm, move = max(rated, key=lambda rating: rating[0], default=(-math.inf, Adjust(1)))
    return move if best_mm > now_mm + _WORTHWHILE_MM and (best_mm > 0 or now_mm < 0) else None


# The expert's moves, tried out before they are offered to a person.


Plan = Sequence[Move]  # the tower is held until the last of these is made

_MOST_SIMULATED = 3  # a simulation takes about as long as a hundred proofs
_DIRECTIONS = 8  # in which a slide is tried


def falls(placed: Statics, engine: str) -> bool:
    return release(placed, engine).collapse is not None


def _placed(view: View, plan: Plan) -> Statics | None:
    """None if a move is illegal."""
    for move in plan[:-1]:
        if view.why_not(move):
            return None
        view = view.holding_after(move)
    return None if view.why_not(plan[-1]) else view.preview(plan[-1])


def first_that_holds(view: View, plans: Iterable[Plan], engine: str) -> Plan | None:
    """One that is proven to stand goes before one that moves and comes to rest."""
    unproven = []
    for plan in plans:
        if placed := _placed(view, plan):
            if not stands(placed):
                unproven.append((plan, placed))
            elif not falls(placed, engine):
                return plan
    return next((plan for plan, placed in unproven[:_MOST_SIMULATED] if not falls(placed, engine)), None)


def _slides(view: View) -> Iterator[Adjust]:
    if slide := best_adjustment(view):
        yield slide
    if view.adjustments_left and not stands(view.statics):
        for level in range(view.boards_placed, 0, -1):
            for way in range(_DIRECTIONS):
                yield Adjust(level, as_point(cmath.rect(ADJUST_LIMIT_MM / 2, math.tau * way / _DIRECTIONS)))


def adjustment_that_holds(view: View, engine: str) -> Move | None:
    """Only for a tower that needs one."""
    if view.needs == "disc":
        return None
    plan = first_that_holds(view, ([slide] for slide in _slides(view)), engine)
    return plan[0] if plan else None


def _plan_from(view: View, move: Move) -> Plan:
    """A disc that is put on a held tower is judged with the one that follows it."""
    if isinstance(move, PlaceDisc) and move.hold and not view.why_not(move):
        return [move, next(placements(view.holding_after(move)))]
    return [replace(move, hold=False) if isinstance(move, PlaceDisc) else move]


def hint(view: View, engine: str) -> Move:
    """A move after which no board is down, or Concede if none is found."""
    choice = Expert()(view)
    if not isinstance(choice, Concede) and first_that_holds(view, [_plan_from(view, choice)], engine):
        return choice
    others = [LetGo()] if view.needs == "let_go" else placements(view)
    plan = first_that_holds(view, (_plan_from(view, move) for move in others), engine)
    return plan[0] if plan else adjustment_that_holds(view, engine) or Concede()
