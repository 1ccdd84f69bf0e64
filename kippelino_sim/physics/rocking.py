"""How a fingertip rocks a level with a thin margin, in closed form. It changes no result.

A press P at x rocks a level of weight W and load line p once (W p + P x) / (W + P) leaves its support.
The level then turns, with all that it carries, about that edge. With its centre of mass d inside the edge and
h above it, a small tilt θ obeys I θ'' = -m g (d - h θ). So from rest,
θ = d/h - (d/h - θ₀) cosh(t √(m g h / I)).
"""

import math
from dataclasses import dataclass

import numpy as np

from kippelino_sim.model.pieces import Array, Piece, Pieces, compose, rotation_matrix
from kippelino_sim.physics.contacts import bit_indices
from kippelino_sim.physics.settings import GRAVITY_MM_S2
from kippelino_sim.physics.statics import Level, Statics

_MN_PER_G = GRAVITY_MM_S2 / 1000


@dataclass(frozen=True, eq=False)
class Rock:
    """A level on the edge of its support, which runs along `axis` through `hinge_mm`."""

    level: Level
    press_mn: float  # the least that lifts it
    hinge_mm: Array
    axis: Array
    inside_mm: float  # d
    height_mm: float  # h
    gyration_mm2: float  # I / m
    overhang_mm: float  # of its board, beyond the edge

    @property
    def over_deg(self) -> float:
        """The tilt from which it would not come back."""
        return math.degrees(math.atan2(self.inside_mm, self.height_mm))

    @property
    def _rate_hz(self) -> float:
        return math.sqrt(GRAVITY_MM_S2 * self.height_mm / self.gyration_mm2)

    @property
    def _balance_deg(self) -> float:
        return math.degrees(self.inside_mm / self.height_mm)

    def back_s(self, from_deg: float) -> float:
        """How long it takes to fall back from a tilt."""
        return math.acosh(self._balance_deg / (self._balance_deg - from_deg)) / self._rate_hz

    def tilt_deg(self, from_deg: float, time_s: float) -> float:
        """The tilt at a time after it was let go."""
        return max(
            0.0, self._balance_deg - (self._balance_deg - from_deg) * math.cosh(self._rate_hz * time_s)
        )

    def tilted(self, pieces: Pieces, tilt_deg: float) -> Pieces:
        half_rad = math.radians(tilt_deg) / 2
        x, y, z = (self.axis * math.sin(half_rad)).tolist()
        quat = (x, y, z, math.cos(half_rad))
        turn = rotation_matrix(quat)

        def turned(piece: Piece) -> Piece:
            return piece.posed(
                (*turn @ (piece.at_mm - self.hinge_mm) + self.hinge_mm, *compose(quat, piece.quat))
            )

        carried = set(bit_indices(self.level.carried))
        return tuple(turned(piece) if index in carried else piece for index, piece in enumerate(pieces))


def outline_mm(statics: Statics, board: int) -> Array:
    """n×2: a board's outline, seen from above."""
    ring_mm = statics.structure.solids[board].shape.rings_mm[0]
    return statics.structure.pieces[board].to_table(np.pad(ring_mm, ((0, 0), (0, 1))))[:, :2]


def rocks(statics: Statics, presses_mm: Array) -> list[Rock]:
    """Each level that a press at one of these points (n×2) of the top board can rock, the easiest first."""
    top = statics.levels[-1].board if statics.levels else 0
    standing = (level for level in statics.levels if level.margin.margin_mm > 0 and level.carried >> top & 1)
    found = (_rock(statics, level, presses_mm) for level in standing)
    return sorted(filter(None, found), key=lambda rock: rock.press_mn)


def _rock(statics: Statics, level: Level, presses_mm: Array) -> Rock | None:
    normals, edges_mm = level.support.half_planes[:, :2], level.support.half_planes[:, 2]
    insides_mm = edges_mm - normals @ level.margin.load_line_mm
    levers_mm = (presses_mm @ normals.T).max(axis=0) - edges_mm
    edge = int((levers_mm / np.maximum(insides_mm, 1e-9)).argmax())
    if levers_mm[edge] <= 0 or insides_mm[edge] <= 0:
        return None
    solids, outward = statics.structure.solids, normals[edge]
    hinge_xy = level.margin.load_line_mm + outward * insides_mm[edge]
    hinge_mm = np.append(hinge_xy, solids[level.board].bottom.heights_mm(hinge_xy[None]))
    axis = np.array([-outward[1], outward[0], 0.0])
    inertia = moment = 0.0
    for solid in (solids[index] for index in bit_indices(level.carried)):
        arm_mm, own_axis = solid.mass_centre_mm - hinge_mm, axis @ solid.piece.rotation
        inertia += own_axis @ solid.shape.inertia @ own_axis
        inertia += solid.shape.mass_g * (arm_mm @ arm_mm - (arm_mm @ axis) ** 2)
        moment += solid.shape.mass_g * arm_mm[2]
    if moment <= 0:  # a lean that hangs below its edge
        return None
    return Rock(
        level,
        float(level.load_g * _MN_PER_G * insides_mm[edge] / levers_mm[edge]),
        hinge_mm,
        axis,
        float(insides_mm[edge]),
        float(moment / level.load_g),
        float(inertia / level.load_g),
        float((outline_mm(statics, level.board) @ outward).max() - edges_mm[edge]),
    )
