"""Joints that are simulated as rigid for as long as their real loads allow it."""

import numpy as np

from kippelino_sim.model.pieces import Array
from kippelino_sim.physics import kinematics
from kippelino_sim.physics.kinematics import Masses, State, lengths, turned, turned_back
from kippelino_sim.physics.settings import GRAVITY_MM_S2, Settings
from kippelino_sim.physics.statics import Joint, rigid_groups
from kippelino_sim.physics.structure import PLATE, Structure

_DIRECTIONS = np.exp(2j * np.pi * np.arange(32) / 32)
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
        self._tops = [joint.top for joint in joints]
        self._members = structure.membership([structure.carried[joint.top] for joint in joints])
        self._loads_g = self._members @ masses.masses_g
        self._radii_mm = masses.radii_mm[self._tops]
        self._speeds_mm_s, self._slips_mm = np.zeros((2, len(joints)))
        self._origins_mm = np.empty((len(joints), 3))
        self._edges = np.empty((len(joints), len(_DIRECTIONS), 3))
        for row, joint in enumerate(joints):
            self._origins_mm[row], self._edges[row] = _outline_on_top(structure, joint)
        self._grip_radii_mm = self._edges[:, :, 2].max(axis=1) / 2
        # Turns each top's frame so that z points away from its support.
        self._sides = np.ones((len(joints), 3))
        self._sides[:, 1:] = np.sign(state.rotations[self._tops, 2, 2])[:, None]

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
        """Free each joint that this span would have moved. True if there was one."""
        excess_mm_s2 = self._excess_mm_s2(before, after, span_s)
        speeds_mm_s = np.maximum(0, self._speeds_mm_s + excess_mm_s2 * span_s)
        slips_mm = np.where(speeds_mm_s > 0, self._slips_mm + speeds_mm_s * span_s, 0)
        if (slips_mm[self._locked] > self._settings.lock_slip_mm).any():
            # Those that have begun to go are freed with it, since each regrouping costs time.
            self._locked &= slips_mm == 0
            return True
        self._speeds_mm_s, self._slips_mm = speeds_mm_s, slips_mm
        return False

    def _excess_mm_s2(self, before: State, after: State, span_s: float) -> Array:
        masses = self._masses
        weights = masses.masses_g[:, None] * _GRAVITY
        centres_mm = (before.mass_centres_mm + after.mass_centres_mm) / 2
        gravity = np.hstack([weights, kinematics.cross(centres_mm, weights)])
        loads = self._members @ (gravity - (masses.momenta(after) - masses.momenta(before)) / span_s)
        rotations = (before.rotations[self._tops] + after.rotations[self._tops]) / 2 * self._sides[:, None]
        tops_mm = (before.poses[self._tops, :3] + after.poses[self._tops, :3]) / 2
        origins_mm = tops_mm + turned(rotations, self._origins_mm)
        loads /= self._loads_g[:, None]
        force = turned_back(rotations, loads[:, :3])
        torque = turned_back(rotations, loads[:, 3:] - kinematics.cross(origins_mm, loads[:, :3]))
        pressing = -force[:, 2]
        # The centre of pressure, times the pressing force, against each edge of the support.
        pressure = np.column_stack([torque[:, 1], -torque[:, 0], -pressing])
        tipping = turned(self._edges, pressure).max(axis=1)
        dragging = np.column_stack([force[:, :2], torque[:, 2] / self._grip_radii_mm])
        sliding = lengths(dragging) - self._friction * pressing
        # A plate's rim accelerates by about its radius over the square of its radius of gyration.
        return np.maximum(sliding, tipping * 4 / self._radii_mm)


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
