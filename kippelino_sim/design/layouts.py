"""Where a deck's spots may go within a designer's limits, and the traits by which places are compared."""

from collections.abc import Iterator

import numpy as np

from kippelino_sim.analysis.quick import off_balance_mm, rough_places
from kippelino_sim.analysis.spots import CLEAR_MM, SpotRoom, rounded
from kippelino_sim.design.aims import Limits
from kippelino_sim.game.quick import BoardTables
from kippelino_sim.model.geometry import Points
from kippelino_sim.model.pieces import Array

TRAITS = 8
_DRAWN = 300  # random rows of spots, at a time
_STEP_SHARES = (0.05, 0.15, 0.4, 0.8)  # of a board's half length
_REPAIR_ROUNDS = 40
_COST_OF_REPAIR = 0.05  # mm of fault for each mm moved
# A board is far worse than the rest if it is further off balance than mean × factor + extra.
_WORSE_FACTOR = 1.3
_WORSE_EXTRA_MM = 1.0
_UNEVEN_MM = 0.5  # a flaw that is worth telling of


class Layouts:
    """Other places for a deck's spots, and the flaws that a layout may have.

    It holds for one set of measurements. Moves are measured from `first_mm`, the designer's own spots.
    """

    def __init__(self, tables: BoardTables, first_mm: Points, limits: Limits) -> None:
        self.tables = tables
        self.first_mm = first_mm
        self.most_move_mm = limits.most_move_mm
        self.room = SpotRoom(tables.deck)
        ids = tables.deck.ids
        self.free = [n for n, each in enumerate(ids) if each not in limits.keep and limits.most_move_mm > 0]
        self._first_uneven_mm = _unevenness_mm(self.off_balance_mm(first_mm))

    def off_balance_mm(self, spots_mm: Points) -> Array:
        return off_balance_mm(self.tables, spots_mm, np.arange(len(spots_mm)))

    def added_unevenness_mm(self, offs_mm: Array) -> Array:
        """By how much each board is far worse than the rest, beyond what it was in the designer's deck."""
        return np.maximum(_unevenness_mm(offs_mm) - self._first_uneven_mm, 0)

    def faults_mm(self, spots_mm: Points) -> float:
        return sum(self.room.faults_mm(n, row[None], spots_mm)[0] for n, row in enumerate(spots_mm))

    def repaired(self, spots_mm: Points, rng: np.random.Generator) -> Points:
        """The spots clear of the edge and each other, and twins told apart, as far as the limits allow."""
        spots_mm = spots_mm.copy()
        for board in self.free:
            for _ in range(_REPAIR_ROUNDS):
                fault_mm = self.room.faults_mm(board, spots_mm[board][None], spots_mm)[0]
                if not fault_mm:
                    break
                rows_mm = self._nearby(board, spots_mm[board], rng)
                faults_mm = self.room.faults_mm(board, rows_mm, spots_mm)
                costs = faults_mm + _COST_OF_REPAIR * np.abs(rows_mm - spots_mm[board]).sum(axis=1)
                if (faults_mm < fault_mm).any():
                    spots_mm[board] = rows_mm[np.where(faults_mm < fault_mm, costs, np.inf).argmin()]
        return spots_mm

    def alternatives(self, board: int, spots_mm: Points, rng: np.random.Generator) -> Points:
        """The board's own row of spots, then many with no new flaw in which one has moved or gone back."""
        own_mm = spots_mm[board]
        undone_mm = np.where(np.eye(4, dtype=bool), self.first_mm[board], own_mm)
        rows_mm = np.vstack([own_mm, undone_mm, self._nearby(board, own_mm, rng)])
        faults_mm = self.room.faults_mm(board, rows_mm, spots_mm)
        offs_mm = off_balance_mm(self.tables, rows_mm, np.full(len(rows_mm), board))
        most_off_mm = max(float(_most_off_mm(self.off_balance_mm(spots_mm))[0]), offs_mm[0])
        return rows_mm[(faults_mm <= faults_mm[0]) & (offs_mm <= most_off_mm)]

    def traits_mm(self, board: int, rows_mm: Points) -> Array:
        """What may make each row hard: first how far off balance it is, then the shape of its pairs."""
        boards = np.full(len(rows_mm), board)
        discs_mm = rough_places(self.tables, rows_mm, boards)
        along_mm = discs_mm[..., 1] - discs_mm[..., 0]
        middles_mm = discs_mm.mean(axis=-1) - self.tables.mass_centres_mm[board]
        diameter_mm = self.tables.deck.disc.diameter_mm
        shortness_mm = np.maximum(2 * diameter_mm - np.abs(along_mm), 0)
        farness_mm = np.maximum(np.abs(middles_mm) - diameter_mm, 0)
        sizes_mm = (along_mm / 2, along_mm.imag / 2, middles_mm.real, middles_mm.imag, middles_mm)
        means_mm = np.abs([*sizes_mm, shortness_mm, farness_mm]) @ self.tables.raven_shares[board]
        return np.column_stack([off_balance_mm(self.tables, rows_mm, boards), *means_mm])

    def _nearby(self, board: int, row_mm: Points, rng: np.random.Generator) -> Points:
        """Rows in which one spot has moved."""
        half_length_mm = max(self.tables.polygons[board].bounds[2:])
        sizes_mm = np.minimum(half_length_mm * rng.choice(_STEP_SHARES, (_DRAWN, 1)), self.most_move_mm)
        wanted_mm = row_mm + sizes_mm * rng.standard_normal((_DRAWN, 8)).view(complex)
        room_mm = min(self.most_move_mm, self.tables.deck.board.spot_diameter_mm)
        moves_mm = wanted_mm - self.first_mm[board]
        moves_mm *= np.minimum(1, self.most_move_mm / np.maximum(np.abs(moves_mm), 1e-9))
        places_mm = rounded(self.first_mm[board] + moves_mm, room_mm)
        is_moved = np.arange(4) == rng.integers(4, size=(_DRAWN, 1))
        is_moved &= np.abs(places_mm - self.first_mm[board]) <= self.most_move_mm
        return np.where(is_moved, places_mm, row_mm)[is_moved.any(axis=1)]

    def flaws(self, spots_mm: Points) -> Iterator[str]:
        """What the search could not put right, each as a place and a cause."""
        ids = self.tables.deck.ids
        uneven = self.added_unevenness_mm(self.off_balance_mm(spots_mm))
        for board, row_mm in enumerate(spots_mm):
            if self.room.crowding_mm(board, row_mm):
                yield f"card {ids[board]}: a spot is not {CLEAR_MM:g} mm clear of the edge and of the others"
            for other in np.flatnonzero(self.room.likeness_mm(row_mm, spots_mm[:board])):
                yield f"card {ids[board]}: looks much like card {ids[other]}"
            if uneven[board] > _UNEVEN_MM:
                yield f"card {ids[board]}: is much further off balance than most"


def _unevenness_mm(offs_mm: Array) -> Array:
    return np.maximum(offs_mm - _most_off_mm(offs_mm), 0)


def _most_off_mm(offs_mm: Array) -> Array:
    return _WORSE_FACTOR * offs_mm.mean(axis=-1, keepdims=True) + _WORSE_EXTRA_MM
