"""A player's hand: how far a piece is put from where it was aimed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from random import Random

from kippelino_sim.game.view import View
from kippelino_sim.model.deck import Point
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.moves import Adjust, Move, PlaceBoard, PlaceDisc
from kippelino_sim.model.tower import HandSetting

Aimed = PlaceBoard | PlaceDisc | Adjust

_SHARES = (1.0, 0.5, 0.25)  # of an error, tried in turn until the move is legal
_MOST_ERROR = 1e9


@dataclass(frozen=True)
class Hand:
    """How far a player strays from the aim, as standard deviations: along each axis, and of a turn."""

    error_mm: float = 0.0
    error_deg: float = 0.0

    def __post_init__(self) -> None:
        for place, error in vars(self).items():
            is_number = isinstance(error, Real)
            if not (is_number and abs(error) < _MOST_ERROR):
                raise BadInput("must be a number, such as 0.5", place=place)

    def shakier(self, finished_towers: int) -> "Hand":
        """Against each other, each finished tower adds to every hand's error, so that a match ends."""
        return Hand(self.error_mm + 1.0 * finished_towers, self.error_deg + 1.5 * finished_towers)

    def with_error(self, move: Move, view: View, rng: Random) -> Move:
        """A legal move as this hand makes it.

        People see when a piece would break a rule, so an error that would is cut down until it does not.
        """
        if not (self.error_mm or self.error_deg) or not isinstance(move, PlaceBoard | PlaceDisc | Adjust):
            return move
        # Always as many draws, so that one builder's errors line up with another's.
        main, *for_discs = [(rng.gauss(0, self.error_mm), rng.gauss(0, self.error_mm)) for _ in range(3)]
        turn_deg = rng.gauss(0, self.error_deg)
        whole = _with_piece_error(move, main, turn_deg, 1.0)
        if isinstance(whole, PlaceBoard):
            whole = _with_discs(whole, map(_off, whole.discs_mm, for_discs))
        if not view.why_not(whole):
            return whole
        for number, error_mm in enumerate(for_discs):
            if isinstance(move, PlaceBoard) and number < len(move.discs_mm):
                move = _first_legal(
                    view, move, map(partial(_with_disc_error, move, number, error_mm), _SHARES)
                )
        return _first_legal(view, move, (_with_piece_error(move, main, turn_deg, share) for share in _SHARES))


HANDS: dict[HandSetting, Hand] = {"practice": Hand(), "normal": Hand(0.5, 1.0), "shaky": Hand(1.5, 3.0)}


def _first_legal(view: View, aimed: Aimed, tries: Iterable[Aimed]) -> Aimed:
    return next((move for move in tries if not view.why_not(move)), aimed)


def _off(point_mm: Point, error_mm: Point, share: float = 1.0) -> Point:
    """Rounded to a micrometre, which keeps files readable."""
    return (round(point_mm[0] + share * error_mm[0], 3), round(point_mm[1] + share * error_mm[1], 3))


def _with_discs(move: PlaceBoard, discs_mm: Iterable[Point]) -> PlaceBoard:
    return PlaceBoard(move.at_mm, move.angle_deg, tuple(discs_mm), move.hold)


def _with_disc_error(move: PlaceBoard, number: int, error_mm: Point, share: float) -> PlaceBoard:
    discs_mm = list(move.discs_mm)
    discs_mm[number] = _off(discs_mm[number], error_mm, share)
    return _with_discs(move, discs_mm)


def _with_piece_error(move: Aimed, error_mm: Point, turn_deg: float, share: float) -> Aimed:
    if isinstance(move, Adjust):
        return replace(
            move, by_mm=_off(move.by_mm, error_mm, share), turn_deg=round(move.turn_deg + share * turn_deg, 3)
        )
    at_mm = _off(move.at_mm, error_mm, share)
    if isinstance(move, PlaceBoard):
        return PlaceBoard(at_mm, round(move.angle_deg + share * turn_deg, 3), move.discs_mm, move.hold)
    return PlaceDisc(at_mm, move.hold)
