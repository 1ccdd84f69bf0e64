"""Where the raven stands, and how it hops. It moves only when something happens, so an idle window sleeps."""

import cmath
import math

import numpy as np

from kippelino_sim.model.deck import Vector
from kippelino_sim.model.pieces import Pieces
from kippelino_sim.render.art import Mood
from kippelino_sim.render.film import eased
from kippelino_sim.render.raven import HEIGHT_MM, Pose, raven_items
from kippelino_sim.render.scene import Item
from kippelino_sim.render.tower import TABLE_RADIUS_MM, Table

_SIZE = 0.84
# At classic's scale, with x to the viewer's right and y away: behind the tower, and to one side of it.
# The hand comes from the right, and the result's card lies on the left.
_FAVOURITES_MM = (-84 + 114j, -98 + 122j, -86 + 128j)
_AT_THE_END_MM = 96 + 84j
_PLACES_MM = (
    np.arange(84, TABLE_RADIUS_MM - 24, 8)[:, None] * np.exp(1j * np.radians(range(0, 360, 4)))
).ravel()
_ROOM_MM = 15.0  # round its feet
_HOP_MM, _HOP_S = 9.0, 0.3
_FLIGHT_FROM_MM = 45.0
_FLAPS_PER_S = 4.0
_FOLLOWS_AFTER_DEG = 25.0  # of the camera's orbit
_FIDGETS_AFTER_S = 7.0  # of frames that are drawn anyway
_WINGS_DEG: dict[Mood, float] = {"cheering": 115, "shocked": 125, "pleased": 20, "breathless": 12}
_HOPS: dict[Mood, int] = {"cheering": 4, "shocked": 3, "pleased": 2}


class Raven:
    """The raven on the table. It keeps to the far side, clear of the pieces, and watches the top."""

    def __init__(self, table: Table) -> None:
        self._table, self._scale = table, _SIZE * table.scale
        self._supplies = [
            *table.pile_pieces(table.deck.ids[:1]),
            *table.spare_pieces(2 * len(table.deck.boards)),
        ]
        self._seen: tuple[Pieces, Mood, bool] | None = None
        self._mood: Mood = "calm"
        self._start_mm = self._goal_mm = _FAVOURITES_MM[0] * table.scale
        self._view_deg = self._time_s = self._length_s = 0.0
        self._hops = self._visits = 0
        self._watched_mm: Vector = (0.0, 0.0, 0.0)

    @property
    def head_mm(self) -> Vector:
        """Once it has landed."""
        return (self._goal_mm.real, self._goal_mm.imag, 0.7 * HEIGHT_MM * self._scale)

    def advance(
        self,
        elapsed_s: float,
        pieces: Pieces,
        mood: Mood,
        view_deg: float,
        *,
        calmly: bool,
        has_ended: bool = False,
    ) -> bool:
        """Go on, and say whether it is in the air. `calmly`, it changes its place without a hop."""
        self._time_s += elapsed_s
        is_first, is_news = self._seen is None, self._seen != (pieces, mood, has_ended)
        is_left_behind = abs(view_deg - self._view_deg) > _FOLLOWS_AFTER_DEG
        fidgets = self._time_s > _FIDGETS_AFTER_S and not calmly
        self._mood = mood
        if self._time_s >= self._length_s and (is_news or is_left_behind or fidgets):
            self._seen, self._view_deg = (pieces, mood, has_ended), view_deg
            self._watched_mm = max((piece.at_mm for piece in pieces), key=lambda at: at[2], default=(0, 0, 0))
            freezes = mood == "breathless" and not is_left_behind
            self._visits += not (calmly or freezes or is_first)
            wanted_mm = _AT_THE_END_MM if has_ended else _FAVOURITES_MM[self._visits % len(_FAVOURITES_MM)]
            self._start_mm = self._goal_mm
            self._goal_mm = self._free_place_mm(wanted_mm * cmath.rect(1, math.radians(view_deg)), pieces)
            self._hops = 1 if self._flies else _HOPS.get(mood, 2)
            self._time_s, self._length_s = 0.0, 0.8 if self._flies else self._hops * _HOP_S
            if calmly or freezes or is_first:
                self._length_s = 0.0
        return self._time_s < self._length_s

    @property
    def _flies(self) -> bool:
        return abs(self._goal_mm - self._start_mm) > _FLIGHT_FROM_MM * self._table.scale

    def _free_place_mm(self, wanted_mm: complex, pieces: Pieces) -> complex:
        scale = self._table.scale
        costs_mm = np.abs(_PLACES_MM - wanted_mm)
        for piece in (*pieces, *self._supplies):
            reach_mm = self._table.item(piece).model.radius_mm / scale + _ROOM_MM
            costs_mm += 10 * (reach_mm - np.abs(_PLACES_MM - complex(*piece.at_mm[:2]) / scale)).clip(0)
        return complex(_PLACES_MM[costs_mm.argmin()]) * scale

    def items(self, watched_mm: Vector | None = None) -> list[Item]:
        """With no `watched_mm`, it watches the top of the tower."""
        share = min(self._time_s / self._length_s, 1.0) if self._length_s else 1.0
        # Round the tower, and not through it.
        at_mm = (
            self._start_mm * (self._goal_mm / self._start_mm) ** eased(share) if share < 1 else self._goal_mm
        )
        lift = abs(math.sin(math.pi * self._hops * share)) if share < 1 else 0.0
        flaps = share < 1 and (self._flies or self._mood in ("cheering", "shocked"))
        wings_deg = _WINGS_DEG.get(self._mood, 0) + 30 * lift
        if flaps:
            wings_deg = 85 + 50 * math.sin(math.tau * _FLAPS_PER_S * self._time_s)
        z_mm = lift * _HOP_MM * self._table.scale * (4 if self._flies else 1)
        # Half toward the tower and half toward the players, who then see its face.
        facing = -at_mm / abs(at_mm) + cmath.rect(0.8, math.radians(self._view_deg - 90))
        x, y, z = watched_mm or self._watched_mm
        if self._mood in ("pleased", "cheering"):  # it shares its joy with the players
            x, y, z = 0.6 * at_mm.real, 0.6 * at_mm.imag, 20 * self._scale
        looks_at_mm = complex(x, y) + cmath.rect(90 * self._table.scale, math.radians(self._view_deg - 90))
        pose = Pose(
            (at_mm.real, at_mm.imag, z_mm),
            math.degrees(cmath.phase(facing)),
            (looks_at_mm.real, looks_at_mm.imag, z + 30 * self._scale),
            self._mood,
            wings_deg,
        )
        # It flies while the camera orbits, and a moving shadow would have every shadow drawn anew.
        return raven_items(pose, self._scale, has_shadow=not (share < 1 and self._flies))
