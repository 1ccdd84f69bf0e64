"""Joints that are simulated as rigid for as long as their real loads allow it."""

import numpy as np

from kippelino_sim.model.pieces import Array
from kippelino_sim.physics import kinematics
from kippelino_sim.physics.kinematics import Masses, State, turned, turned_back
from kippelino_sim.physics.settings import GRAVITY_MM_S2, Settings
from kippelino_sim.physics.statics import Joint, rigid_groups
from kippelino_sim.physics.structure import PLATE, Structure

_DIRECTIONS = np.exp(2j * np.pi * np.arange(32) / 32)
_LEAST_BRAKING_MM_S2 = 100.0  # for a joint that gravity does not bring back
_HOPELESS = 300.0  # an overload that no other joint's giving way would mend
_GRAVITY = np.array([0, 0, -GRAVITY_MM_S2])


class Locks:
    """Watches flat joints during a motion.

    The change in momentum of all that a joint carries gives the force and torque across it. While those
    stay inside its support and its friction, a real joint would not move either. Outside, the excess is
    integrated to the distance that it would have moved, and past `lock_slip_mm` the joint must be freed.
    """

    def __init__(
        self, structure: Structure, joints: list[Joint], masses: Masses, state: State, settings: Settings
    ) -> None:
        self.joints, self._masses, self._settings = joints, masses, settings
        self._friction = structure.shapes.deck.friction
        self._locked = np.ones(len(joints), dtype=bool)
        self._tops = np.array([joint.top for joint in joints], dtype=int)
        members = structure.membership([structure.carried[joint.top] for joint in joints])
        loads_g = members @ masses.masses_g
        self._shares = members / loads_g[:, None]
        self._weights = masses.masses_g[:, None] * _GRAVITY
        centre_heights_mm = self._shares @ (masses.masses_g * state.mass_centres_mm[:, 2])
        self._heights_mm = np.maximum(centre_heights_mm - state.poses[self._tops, 2], 1.0)
        self._radii_mm = masses.radii_mm[self._tops]
        self._speeds_mm_s, self._slips_mm = np.zeros((2, 2, len(joints)))
        self._origins_mm = np.empty((len(joints), 3))
        self._edges = np.empty((len(joints), len(_DIRECTIONS), 3))
        for row, joint in enumerate(joints):
            self._origins_mm[row], self._edges[row] = _outline_on_top(structure, joint)
        self._grip_radii_mm = self._edges[:, :, 2].max(axis=1) / 2
        # Turns each top's frame so that z points away from its support.
        self._half_sides = np.full((len(joints), 1, 3), 0.5)
        self._half_sides[:, 0, 1:] *= np.sign(state.rotations[self._tops, 2, 2])[:, None]

    def __bool__(self) -> bool:
        return bool(self._locked.any())

    def groups(self) -> tuple[list[int], list[list[int]]]:
        """The pieces that are locked to the ground, and the groups that move."""
        held = [joint for joint, locked in zip(self.joints, self._locked, strict=True) if locked]
        groups: dict[int, list[int]] = {}
        for piece, root in enumerate(rigid_groups(len(self._masses.masses_g), held)):
            groups.setdefault(root, []).append(piece)
        return groups.pop(PLATE, []), list(groups.values())

    def free_all(self) -> None:
        self._locked[:] = False

    def free_overloaded(self, before: State, after: State, span_s: float) -> bool:
        """Free the joints that this span would have moved too far. True if there was one."""
        masses = self._masses
        centres_mm = (before.mass_centres_mm + after.mass_centres_mm) / 2
        gravity = np.hstack([self._weights, kinematics.cross(centres_mm, self._weights)])
        excess_mm_s2 = self._excess_mm_s2(
            before, after, gravity - (masses.momenta(after) - masses.momenta(before)) / span_s
        )
        speeds_mm_s = np.maximum(0, self._speeds_mm_s + excess_mm_s2 * span_s) * self._locked
        slips_mm = np.where(speeds_mm_s > 0, self._slips_mm + speeds_mm_s * span_s, 0)
        if speeds_mm_s.any():
            # Judged by where it would stop, so that the blow itself is what is simulated again.
            braking_mm_s2 = np.maximum(-self._excess_mm_s2(before, after, gravity), _LEAST_BRAKING_MM_S2)
            overloads = (
                (slips_mm + speeds_mm_s**2 / (2 * braking_mm_s2)) / self._limits_mm(braking_mm_s2)
            ).max(axis=0)
            worst = np.argsort(-overloads, kind="stable")[: self._settings.unlocks_at_once]
            if overloads[worst[0]] > 1:
                self._locked[worst[overloads[worst] > 1]] = False
                self._locked[overloads > _HOPELESS] = False
                return True
        self._speeds_mm_s, self._slips_mm = speeds_mm_s, slips_mm
        return False

    def _limits_mm(self, braking_mm_s2: Array) -> Array:
        """A joint with a small margin topples after a small rock, so it gets a quarter of that."""
        margins_mm = braking_mm_s2[1] * self._radii_mm / (4 * GRAVITY_MM_S2)
        limits_mm = np.full_like(braking_mm_s2, self._settings.lock_slip_mm)
        limits_mm[1] = np.minimum(limits_mm[1], margins_mm * self._radii_mm / (4 * self._heights_mm))
        return limits_mm

    def _excess_mm_s2(self, before: State, after: State, piece_loads: Array) -> Array:
        """2×joints: how fast each would start to slide, and its rim to lift, under forces and torques (n×6)."""
        loads = self._shares @ piece_loads
        rotations = (before.rotations[self._tops] + after.rotations[self._tops]) * self._half_sides
        tops_mm = (before.poses[self._tops, :3] + after.poses[self._tops, :3]) / 2
        origins_mm = tops_mm + turned(rotations, self._origins_mm)
        force = turned_back(rotations, loads[:, :3])
        torque = turned_back(rotations, loads[:, 3:] - kinematics.cross(origins_mm, loads[:, :3]))
        pressing = -force[:, 2]
        # The centre of pressure, times the pressing force, against each edge of the support.
        pressure = np.array([torque[:, 1], -torque[:, 0], -pressing]).T
        tipping = turned(self._edges, pressure).max(axis=1)
        dragging = np.hypot(np.hypot(force[:, 0], force[:, 1]), torque[:, 2] / self._grip_radii_mm)
        # A plate's rim accelerates by about its radius over the square of its radius of gyration.
        return np.array([dragging - self._friction * pressing, tipping * 4 / self._radii_mm])


def _outline_on_top(structure: Structure, joint: Joint) -> tuple[Array, Array]:
    """A joint's support in its top piece's upright frame: a centre, and half planes (nx, ny, d) about it."""
    top = structure.solids[joint.top]
    ring_mm = joint.support.ring_mm
    points_mm = top.piece.to_own(np.column_stack([ring_mm, top.bottom.heights_mm(ring_mm)]))
    points_mm[:, 1:] *= np.sign(top.piece.rotation[2, 2])
    origin_mm = (points_mm.min(axis=0) + points_mm.max(axis=0)) / 2
    flat_mm = (points_mm - origin_mm) @ np.array([1, 1j, 0])
    # Starting from the longest edge keeps the two long sides of a pair of discs exact.
    edges = np.diff(flat_mm)
    longest = edges[np.abs(edges).argmax()]
    normals = _DIRECTIONS * longest / abs(longest)
    reach_mm = (flat_mm[:, None] * normals.conj()).real.max(axis=0)
    return origin_mm, np.column_stack([normals.real, normals.imag, reach_mm])
