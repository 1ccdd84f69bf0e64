"""What a player may be told: a good place for the piece in hand, and how near the tower is to tipping.

Points on a board or the table are complex numbers here.
"""

import cmath
import math
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from kippelino_sim.game.expert import (
    Candidates,
    PlacementSearch,
    Plan,
    adjustment_that_holds,
    best_candidates,
    first_that_holds,
)
from kippelino_sim.game.view import View
from kippelino_sim.model.deck import Deck, Point
from kippelino_sim.model.geometry import as_point
from kippelino_sim.model.moves import Concede, LetGo, Move, PlaceBoard, PlaceDisc
from kippelino_sim.model.tower import THIN_MARGIN, LevelMargin, Step
from kippelino_sim.viewer.balance import margin_share

NEAR_ENOUGH_MM, NEAR_ENOUGH_DEG = 2.0, 6.0
HELPER_FORESIGHT = 0.1  # the child's helper thinks of the next board or two, and not of the whole tower
_ON_THE_SPOT = 0.9  # of a spot's radius: a snapped disc has its centre on its spot

_LEAST_SHARES = (0.5, THIN_MARGIN, 0.1)  # of the disc's radius, for each grade but the last


def within(point_mm: complex, centre_mm: complex, reach_mm: float) -> complex:
    """The nearest point that is within reach of a centre."""
    away = point_mm - centre_mm
    return point_mm if abs(away) <= reach_mm else centre_mm + away * reach_mm / abs(away)


def turned(point_mm: complex, angle_deg: float) -> complex:
    return point_mm * cmath.rect(1, math.radians(angle_deg))


@dataclass(frozen=True)
class Advice:
    """A good place for a board and for the discs that it still needs, which are in the board's frame."""

    discs_mm: tuple[complex, ...]
    snaps_mm: tuple[complex, ...]  # the same, drawn in until a child sees that they are on their spots
    angle_deg: float
    load_line_mm: complex
    balance_mm: complex  # of the board as it is loaded now, in its own frame
    needs_holding: bool = False  # until the second disc is on

    def centre_mm(self, angle_deg: float) -> complex:
        """Where a board at this angle goes, so that its weight is in the right place."""
        return self.load_line_mm - turned(self.balance_mm, angle_deg)

    def way(self, at_mm: complex, angle_deg: float) -> tuple[complex, float]:
        """How far to move and to turn a board. Either is 0 when it is near enough."""
        move_mm = self.centre_mm(angle_deg) - at_mm
        turn_deg = math.remainder(self.angle_deg - angle_deg, 360)
        return (
            move_mm if abs(move_mm) > NEAR_ENOUGH_MM else 0j,
            turn_deg if abs(turn_deg) > NEAR_ENOUGH_DEG else 0.0,
        )


def _search(
    view: View, loaded_mm: tuple[Point, ...], foresight: float = 1.0
) -> tuple[PlacementSearch, Candidates]:
    """Find good places, allowing for the `foresight` share of the weight to come. It is repeatable."""
    search = PlacementSearch(view, loaded_mm)
    search.to_come_g *= foresight
    return search, best_candidates(search, np.random.default_rng(len(view.pieces)))


def _advice(search: PlacementSearch, best: Candidates, row: int) -> Advice:
    fixed = len(search.fixed_mm)
    discs_mm = tuple(best.discs_mm[row, fixed:].tolist())
    spots_mm, radius_mm = search.spots_mm[fixed:].tolist(), search.deck.board.spot_diameter_mm / 2
    moment = search.board_g * search.board_centre_mm + search.disc_g * sum(search.fixed_mm)
    return Advice(
        discs_mm,
        tuple(within(*pair, radius_mm * _ON_THE_SPOT) for pair in zip(discs_mm, spots_mm, strict=True)),
        round(math.degrees(best.angles_rad[row]) % 360, 2),
        complex(best.load_lines_mm[row]),
        moment / (search.board_g + search.disc_g * fixed),
    )


def advise(view: View, loaded_mm: tuple[Point, ...]) -> Advice:
    """The child's helper's advice. It searches, so the window calls it in the background."""
    return _advice(*_search(view, loaded_mm, HELPER_FORESIGHT), 0)


def advice_for(move: Move | None, view: View, loaded_mm: tuple[Point, ...]) -> Advice | None:
    """A given move as advice. None if it is not about the piece in hand."""
    if isinstance(move, PlaceBoard) and move.discs_mm == loaded_mm:
        return Advice((), (), move.angle_deg, complex(*move.at_mm), 0j, move.hold)
    if isinstance(move, PlaceDisc) and view.needs == "disc":
        discs_mm = (complex(*move.at_mm),)
        return Advice(discs_mm, discs_mm, 0.0, 0j, 0j, move.hold)
    return None


def _plan(view: View, loaded_mm: tuple[Point, ...], bare: bool, advice: Advice) -> Plan:
    """The very moves that someone makes who follows the advice."""
    discs_mm = tuple(map(as_point, advice.discs_mm))
    if view.needs == "disc":
        first = PlaceDisc(discs_mm[0], advice.needs_holding)
        return (first, *map(PlaceDisc, discs_mm[1:])) if advice.needs_holding else (first,)
    if bare or not discs_mm:
        return (PlaceBoard(as_point(advice.centre_mm(advice.angle_deg)), advice.angle_deg, loaded_mm),)
    shapes = view.statics.structure.shapes
    loaded_g = shapes.board(view.board.id).mass_g + shapes.disc.mass_g * len(loaded_mm)
    moment = loaded_g * advice.balance_mm + shapes.disc.mass_g * sum(advice.discs_mm)
    whole = replace(advice, discs_mm=(), balance_mm=moment / (loaded_g + shapes.disc.mass_g * len(discs_mm)))
    return _plan(view, (*loaded_mm, *discs_mm), bare, whole)


def tried_advice(view: View, loaded_mm: tuple[Point, ...], bare: bool, engine: str) -> Advice | None:
    """For a hint: the best advice that leaves no board down. A `bare` board is laid with no more discs."""
    search, best = _search(view, loaded_mm)
    options = [_advice(search, best, row) for row in range(len(best.angles_rad))]
    rounds = [options]
    if view.needs == "disc" and view.may_hold and len(options[0].discs_mm) == 2:
        rounds.append([replace(advice, needs_holding=True) for advice in options])
    for advices in rounds:
        plans = {_plan(view, loaded_mm, bare, advice): advice for advice in advices}
        if plan := first_that_holds(view, plans, engine):
            return plans[plan]
    return None


def find_hint(view: View, loaded_mm: tuple[Point, ...], bare: bool, engine: str) -> Advice | Move:
    """Where the piece in hand goes, or else an Adjust or LetGo. Concede if nothing is found that holds."""
    if slide := adjustment_that_holds(view, engine):
        return slide
    if view.needs == "let_go":
        return LetGo() if first_that_holds(view, [[LetGo()]], engine) else Concede()
    return tried_advice(view, loaded_mm, bare, engine) or Concede()


class Give(IntEnum):
    """How easily a tower gives, in the few grades that a finger or an ear can tell apart."""

    FIRM = 0
    SOME = 1
    EASY = 2  # what the balance view shows in amber
    HAIR = 3


def give_of(weakest: LevelMargin | None, deck: Deck) -> Give:
    share = margin_share(weakest.margin_mm, deck) if weakest else 1.0
    return Give(sum(share <= least for least in _LEAST_SHARES))


def is_close_call(step: Step, before: Step | None, deck: Deck) -> bool:
    """A release that stood, with little to spare. A move that left the weakest level no worse is no news."""
    if step.held or step.collapse or isinstance(step.move, Concede) or not step.weakest:
        return False
    was = before.weakest if before and not before.held else None
    is_news = was is None or len(step.margins) > len(before.margins if before else ())
    is_worse = was is not None and step.weakest.margin_mm < was.margin_mm - 0.05
    return give_of(step.weakest, deck) >= Give.EASY and (is_news or is_worse)
