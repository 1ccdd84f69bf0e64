"""The bodies at one moment, as PyBullet reports them. Most moments never need each piece's own state."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kippelino_sim.model.pieces import Array
from kippelino_sim.physics.bullet.colliders import UNIT_MM
from kippelino_sim.physics.geometry import kinematics
from kippelino_sim.physics.geometry.kinematics import Indices, Masses, State, lengths


@dataclass(frozen=True, eq=False)
class Grouping:
    """Which body each piece is part of, and where in it. Body 0 is the frozen one, at the origin."""

    masses: Masses
    owners: Indices  # by piece
    own_poses: Array  # by piece, in its body's frame
    radii_mm: Array  # by body: no point is further from its centre of mass


@dataclass(frozen=True, eq=False)
class Forces:
    """PyBullet's contact forces in one step, in g·mm/s², with a row for each of a contact's two sides."""

    points_mm: Array
    normals: Array
    pushes: Array
    bodies: Array  # the body that each row pushes
    owners: Array  # for each piece, its body


class Snapshot:
    """`rows` has each body's centre, quaternion, speed and spin, in PyBullet's units."""

    def __init__(self, grouping: Grouping, rows: Array) -> None:
        self.grouping = grouping
        self.rows = rows
        self.top_speed_mm_s = self._fastest_mm_s(rows[:, 7:])

    @cached_property
    def state(self) -> State:
        grouping = self.grouping
        rows = self.rows[grouping.owners]
        centres_mm = rows[:, :3] * UNIT_MM
        quats = rows[:, 3:7]
        spins_rad_s = rows[:, 10:]
        poses = np.empty((len(rows), 7))
        poses[:, :3] = centres_mm + kinematics.turned(kinematics.matrices(quats), grouping.own_poses[:, :3])
        poses[:, 3:] = kinematics.products(quats, grouping.own_poses[:, 3:])
        state = grouping.masses.state(poses, rows[:, 7:10] * UNIT_MM, spins_rad_s)
        state.speeds_mm_s[:] += kinematics.cross(spins_rad_s, state.mass_centres_mm - centres_mm)
        return state

    def _fastest_mm_s(self, speeds_and_spins: Array) -> float:
        speeds, spins_rad_s = lengths(speeds_and_spins.reshape(-1, 2, 3)).T
        return float((speeds * UNIT_MM + spins_rad_s * self.grouping.radii_mm).max())
