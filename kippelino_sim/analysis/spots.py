"""Moving a deck's spots: where one may go, and which one move would help a builder most."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kippelino_sim.analysis.deck import span_mm
from kippelino_sim.analysis.quick import off_balance_mm, screen
from kippelino_sim.analysis.statistics import paired_difference
from kippelino_sim.game.player import NOVICE, STEADY, Player
from kippelino_sim.game.quick import QuickModel, depths_mm
from kippelino_sim.model.deck import COLOURS, Deck, Point
from kippelino_sim.model.geometry import Points, board_polygon
from kippelino_sim.model.pieces import Array

CLEAR_MM = 1.0
_SLIGHT_MM = 0.1
_FIRSTS, _SECONDS = np.triu_indices(4, 1)
_WHOLE_FROM_MM = 4.0  # with less room than this, whole millimetres are too coarse
_BOARDS = 12  # that are looked at: those furthest off balance
_PLACES_DRAWN = 400  # for each spot
_CHOOSING_DEALS = 4_000
_CHECKING_DEALS = 6_000
_MOST_SUGGESTIONS = 5
_PLAYERS = {"novice": NOVICE, "steady": STEADY}
_NO_ROOM_TO_GAIN = 0.9  # a rate
_LEAST_GAIN = 0.005
_COST_OF_MOVING = 0.02  # mm off balance for each mm moved, so that the shorter of two good moves wins


class SpotRoom:
    """Measures of what is wrong with a layout, in millimetres. 0 is right."""

    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        self._shortest_span_mm = min(span_mm(deck, board) for board in deck.boards)

    def crowding_mm(self, board: int, spots_mm: Points) -> Array:
        """For each row of four spots: the clearance that they lack, and any gap too wide to span."""
        diameter_mm = self.deck.board.spot_diameter_mm
        inside_mm = depths_mm(board_polygon(self.deck, self.deck.boards[board]), spots_mm)
        apart_mm = np.abs(spots_mm[..., _FIRSTS] - spots_mm[..., _SECONDS])
        lacking_mm = (
            diameter_mm / 2 + CLEAR_MM - inside_mm,
            # Two discs must also fit on their spots' centres, where a new player puts them.
            max(diameter_mm, self.deck.disc.diameter_mm) + CLEAR_MM - apart_mm,
            apart_mm - self.deck.reach_mm - self._shortest_span_mm,
        )
        return np.round(sum(_unless_slight(each).sum(axis=-1) for each in lacking_mm), 6)

    def likeness_mm(self, spots_mm: Points, others_mm: Points) -> Array:
        """For each row of spots and each row of others, how much too alike they look, either way up.

        Two boards look different if their spots are, on average, half a spot apart.
        """
        rows_mm = spots_mm[..., None, :]
        apart_mm = np.minimum(
            np.abs(rows_mm - others_mm).mean(axis=-1), np.abs(rows_mm + others_mm).mean(axis=-1)
        )
        return _unless_slight(self.deck.board.spot_diameter_mm / 2 - apart_mm)

    def faults_mm(self, board: int, rows_mm: Points, layout_mm: Points) -> Array:
        """Crowding and likeness together, for each row of spots that this board of the layout might have."""
        others_mm = np.delete(layout_mm, board, axis=0)
        return self.crowding_mm(board, rows_mm) + self.likeness_mm(rows_mm, others_mm).sum(axis=-1)


def _unless_slight(lacking_mm: Array) -> Array:
    return np.where(lacking_mm > _SLIGHT_MM, lacking_mm, 0)


@dataclass(frozen=True)
class Suggestion:
    """One move of one spot. `gain` is in the rate of `builder_to_help`, 0 to 1, for this move alone."""

    board: str
    colour: str
    from_mm: Point
    to_mm: Point
    gain: float

    def to_json(self) -> dict[str, Any]:
        return {
            "board": self.board,
            "colour": self.colour,
            "from": list(self.from_mm),
            "to": list(self.to_mm),
            "gain": self.gain,
        }


def builder_to_help(model: QuickModel) -> str:
    """The steady builder, or the novice on a deck that the steady one nearly always finishes."""
    stood = model.boards_standing(STEADY, model.affordable(_CHOOSING_DEALS), 0)
    return "steady" if np.mean(stood == len(model.spots_mm)) < _NO_ROOM_TO_GAIN else "novice"


def suggest_moves(
    model: QuickModel, *, seed: int = 0, keep: Collection[str] = (), most_move_mm: float = math.inf
) -> tuple[Suggestion, ...]:
    """The moves of one spot that help most: best first, and at most one for a board.

    Moves are chosen on one set of deals. Gains come from another, and any that could be luck is left out.
    """
    player = _PLAYERS[builder_to_help(model)]
    rng = np.random.default_rng(abs(seed))
    choosing_seed, checking_seed = map(int, rng.integers(2**32, size=2))
    spots_mm = model.spots_mm
    room = SpotRoom(model.deck)
    worst_first = np.argsort(-off_balance_mm(model.tables, spots_mm, np.arange(len(spots_mm))), kind="stable")
    boards = [board for board in worst_first if model.deck.ids[board] not in keep][:_BOARDS]
    # Layout 0 is the deck's own, and each of the others moves one colour.
    layouts_mm = np.repeat(spots_mm[None], 1 + len(COLOURS), axis=0)
    for board in boards:
        for colour in range(len(COLOURS)):
            layouts_mm[1 + colour, board] = _best_balanced(model, room, board, colour, most_move_mm, rng)
    means = screen(model, player, layouts_mm, model.affordable(_CHOOSING_DEALS), choosing_seed)
    gains = np.where((layouts_mm != spots_mm).any(axis=2), means - means[0], 0)[1:]
    chosen = sorted(boards, key=lambda board: -gains[:, board].max())[:_MOST_SUGGESTIONS]
    moves = [(board, int(gains[:, board].argmax())) for board in chosen if gains[:, board].max() > 0]
    return _checked(model, player, layouts_mm, moves, checking_seed)


def _best_balanced(
    model: QuickModel, room: SpotRoom, board: int, colour: int, most_move_mm: float, rng: np.random.Generator
) -> Points:
    """The board's spots with this one moved to the best balanced of some clear places."""
    own_mm = model.spots_mm[board]
    _, _, *half_size_mm = model.tables.polygons[board].bounds
    radius_mm = min(most_move_mm, 1.5 * max(half_size_mm))
    steps_mm = radius_mm * rng.random(_PLACES_DRAWN) ** 0.7 * np.exp(2j * np.pi * rng.random(_PLACES_DRAWN))
    rows_mm = np.repeat(own_mm[None], _PLACES_DRAWN, axis=0)
    rows_mm[:, colour] = rounded(own_mm[colour] + steps_mm, radius_mm)
    # The other three spots may have faults of their own, which this one can only add to.
    faults_mm = room.faults_mm(board, rows_mm, model.spots_mm)
    least_mm = min(faults_mm.min(), room.faults_mm(board, own_mm[None], model.spots_mm)[0])
    is_allowed = (faults_mm <= least_mm) & (np.abs(rows_mm - own_mm)[:, colour] <= most_move_mm)
    rows_mm = rows_mm[is_allowed]
    if not rows_mm.size:
        return own_mm
    off_mm = off_balance_mm(model.tables, rows_mm, np.full(len(rows_mm), board))
    return rows_mm[np.argmin(off_mm + _COST_OF_MOVING * np.abs(rows_mm - own_mm)[:, colour])]


def _checked(
    model: QuickModel, player: Player, layouts_mm: Points, moves: list[tuple[int, int]], seed: int
) -> tuple[Suggestion, ...]:
    deals = model.affordable(_CHECKING_DEALS)
    count = len(model.spots_mm)
    before = model.boards_standing(player, deals, seed) == count
    suggestions = []
    for board, colour in moves:
        spots_mm = model.spots_mm.copy()
        spots_mm[board] = layouts_mm[1 + colour, board]
        after = model.boards_standing(player, deals, seed, spots_mm) == count
        gain = paired_difference(int(np.sum(after & ~before)), int(np.sum(before & ~after)), deals)
        if gain.low > 0 and gain.value >= _LEAST_GAIN:
            from_mm = as_xy(model.spots_mm[board, colour])
            to_mm = as_xy(spots_mm[board, colour])
            suggestions.append(
                Suggestion(model.deck.ids[board], COLOURS[colour], from_mm, to_mm, round(gain.value, 3))
            )
    return tuple(sorted(suggestions, key=lambda suggestion: -suggestion.gain))


def as_xy(point_mm: complex) -> Point:
    return (float(point_mm.real) + 0.0, float(point_mm.imag) + 0.0)  # adding 0 clears the sign of -0


def with_spots(deck: Deck, spots_mm: Points) -> Deck:
    """The deck with these spots: a row for each board, and a column for each colour."""
    boards = (
        replace(board, spots_mm=tuple(map(as_xy, row)))
        for board, row in zip(deck.boards, spots_mm, strict=True)
    )
    return replace(deck, boards=tuple(boards))


def rounded(points_mm: Points, room_mm: float) -> Points:
    """Points rounded to whole millimetres, or to tenths if a spot has only a little room to move in."""
    return np.round(points_mm, 0 if room_mm >= _WHOLE_FROM_MM else 1)
