"""Joints that are simulated as rigid for as long as their real loads allow it.

While the load on a joint stays inside its support and its friction, a real joint would not move either.
Outside, the excess is integrated to the distance that it would move, and past a limit the joint is freed.
`joint_loads` has the equations.

The discs of a freed joint stay seated on the board under them, and are watched in the same way, with
PyBullet's contact forces on them added. Its solver is at its worst on a light disc between heavy bodies.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from kippelino_sim.model.pieces import Array
from kippelino_sim.physics.bullet.snapshot import Forces
from kippelino_sim.physics.dynamics import joint_loads as mechanics
from kippelino_sim.physics.dynamics.lockable import JointTable, bystander_pairs, joint_table
from kippelino_sim.physics.geometry.kinematics import Indices, Masses, State, cross, lengths, turned
from kippelino_sim.physics.geometry.structure import PLATE, Structure
from kippelino_sim.physics.settings import GRAVITY_MM_S2, Settings
from kippelino_sim.physics.statics.joints import Joint, rigid_groups

SLIDE, LIFT = 0, 1  # the two ways in which a joint gives

# Which of some pairs of pieces are in contact.
Meetings = Callable[[list[tuple[int, int]], State], set[tuple[int, int]]]


class Locks:
    """The locked joints of one motion. At first those are all flat ones that hold."""

    def __init__(
        self,
        structure: Structure,
        joints: Sequence[Joint],
        masses: Masses,
        state: State,
        settings: Settings,
    ) -> None:
        self._masses = masses
        self._settings = settings
        self._friction = structure.shapes.deck.friction
        self._joints = joints
        self._table = joint_table(structure, joints, masses, state)
        self._bystanders = bystander_pairs(structure, self._joints)
        # A seated disc is watched only once the level that stands on it has been freed.
        levels_over = {disc: row for row, joint in enumerate(joints) for disc in joint.discs}
        self._levels_over = np.array([levels_over.get(joint.top, -1) for joint in self._joints], dtype=int)
        self._is_locked = np.ones(len(self._joints), dtype=bool)
        self._speeds_mm_s = np.zeros((2, len(self._joints)))  # by SLIDE and LIFT
        self._slips_mm = np.zeros((2, len(self._joints)))
        self._free([])

    def __bool__(self) -> bool:
        return bool(self._is_locked.any())

    def groups(self) -> tuple[list[int], list[list[int]]]:
        """The pieces that are locked to the ground, and the groups that move."""
        return grouped(self._roots)

    @property
    def is_exposed(self) -> bool:
        """Whether a bystander could push a locked joint."""
        return bool(len(self._exposed))

    def free_all(self) -> None:
        self._free(np.flatnonzero(self._is_locked))

    def free_pushed(self, state: State, meetings: Meetings) -> bool:
        """Free each joint that a bystander touches: momentum shows no such load. True if there was one."""
        exposed = self._exposed[self._masses.may_touch(state, *self._exposed[:, 1:].T)].tolist()
        met = meetings([(piece, other) for _, piece, other in exposed], state)
        if met:
            self._free([row for row, piece, other in exposed if (piece, other) in met])
        return bool(met)

    def free_overloaded(
        self, before: State, after: State, forces: Callable[[], Forces], span_s: float
    ) -> bool:
        """Free the joints that this span would have moved too far. True if there was one."""
        rows = self._rows
        table = self._watched
        centres_mm = (before.mass_centres_mm + after.mass_centres_mm) / 2
        weights = mechanics.weight_wrenches(self._masses.masses_g, centres_mm)
        rotations = (before.rotations[table.tops] + after.rotations[table.tops]) / 2 * table.axis_signs
        tops_mm = (before.poses[table.tops, :3] + after.poses[table.tops, :3]) / 2
        origins_mm = tops_mm + turned(rotations, table.origins_mm)

        def excess_mm_s2(wrenches_per_gram: Array) -> Array:
            seen = mechanics.in_joint_frames(wrenches_per_gram, rotations, origins_mm)
            return _excess_mm_s2(table, seen, self._friction)

        loads_per_gram = self._loads_per_gram(weights, before, after, forces, span_s)
        speeds_mm_s, slips_mm = mechanics.slipped(
            self._speeds_mm_s[:, rows], self._slips_mm[:, rows], excess_mm_s2(loads_per_gram), span_s
        )
        if speeds_mm_s.any():
            # Judged by where it would stop, so that the blow itself is what is simulated again.
            at_rest_mm_s2 = excess_mm_s2(table.carries @ weights / table.loads_g[:, None])
            braking_mm_s2 = np.maximum(-at_rest_mm_s2, self._settings.least_braking_mm_s2)
            stops_mm = mechanics.stopping_mm(speeds_mm_s, slips_mm, braking_mm_s2)
            overloads = (stops_mm / self._limits_mm(braking_mm_s2)).max(axis=0)
            if overloads.max() > 1:
                self._free(rows[_worst(overloads, self._settings)])
                return True
        self._speeds_mm_s[:, rows] = speeds_mm_s
        self._slips_mm[:, rows] = slips_mm
        return False

    def _free(self, rows: Indices | list[int]) -> None:
        self._is_locked[rows] = False
        is_watched = self._is_locked & ~((self._levels_over >= 0) & self._is_locked[self._levels_over])
        self._rows = np.flatnonzero(is_watched)
        self._watched = self._table.rows(self._rows)
        self._roots = rigid_groups(
            len(self._masses.masses_g), [self._joints[row] for row in self._rows.tolist()]
        )
        joints, pieces, others = self._bystanders.T
        roots = np.array(self._roots)
        self._exposed = self._bystanders[is_watched[joints] & (roots[pieces] != roots[others])]

    def _loads_per_gram(
        self, weights: Array, before: State, after: State, forces: Callable[[], Forces], span_s: float
    ) -> Array:
        table = self._watched
        loads = mechanics.joint_loads(table.carries, weights, after.momenta - before.momenta, span_s)
        loads_g = table.loads_g.copy()
        if table.is_disc_seat.any():
            discs = table.tops[table.is_disc_seat]
            pushes = _pushes_on_discs(discs, self._masses, after, forces(), self._settings)
            loads[table.is_disc_seat] += pushes
            # A loaded disc does not move without its load.
            loads_g[table.is_disc_seat] += lengths(pushes[:, :3]) / GRAVITY_MM_S2
        return loads / loads_g[:, None]

    def _limits_mm(self, braking_mm_s2: Array) -> Array:
        """How far each joint may give. One with a small margin topples soon, so it gets less."""
        table = self._watched
        margins_mm = braking_mm_s2[LIFT] / mechanics.rim_lift_per_torque(table.radii_mm) / GRAVITY_MM_S2
        toppling_mm = mechanics.toppling_lift_mm(margins_mm, table.radii_mm, table.heights_mm)
        limits_mm = np.full_like(braking_mm_s2, self._settings.lock_slip_mm)
        limits_mm[LIFT] = np.minimum(limits_mm[LIFT], self._settings.lock_topple_share * toppling_mm)
        return limits_mm


def grouped(roots: list[int]) -> tuple[list[int], list[list[int]]]:
    """From each piece's root to the pieces on the ground, and the other groups."""
    groups: dict[int, list[int]] = {}
    for piece, root in enumerate(roots):
        groups.setdefault(root, []).append(piece)
    return groups.pop(PLATE, []), list(groups.values())


def _excess_mm_s2(table: JointTable, wrenches_per_gram: Array, friction: float) -> Array:
    """2×n, by SLIDE and LIFT."""
    grip_radii_mm = table.edges[:, :, 2].max(axis=1) / 2
    sliding = mechanics.sliding_excess(wrenches_per_gram, friction, grip_radii_mm)
    tipping = mechanics.tipping_excess(wrenches_per_gram, table.edges, table.depths_mm)
    return np.array([sliding, tipping * mechanics.rim_lift_per_torque(table.radii_mm)])


def _worst(overloads: Array, settings: Settings) -> Indices:
    """The few to free now, since each joint that gives way softens the blow for the others."""
    worst = np.argsort(-overloads, kind="stable")[: settings.unlocks_at_once]
    is_freed = overloads > settings.hopeless_overload
    is_freed[worst] = overloads[worst] > 1
    return np.flatnonzero(is_freed)


def _pushes_on_discs(
    discs: Indices, masses: Masses, state: State, forces: Forces, settings: Settings
) -> Array:
    """The wrench of PyBullet's contact forces on each disc, about the table's origin."""
    centres_mm = state.poses[discs, :3]
    axes = state.rotations[discs, :, 2]
    radius_mm, _, half_height_mm = (masses.half_sizes_mm[discs[0]] + settings.disc_skin_mm).tolist()
    offsets_mm = forces.points_mm - centres_mm[:, None]
    along_mm = (offsets_mm @ axes[:, :, None])[:, :, 0]
    is_on = (offsets_mm * offsets_mm).sum(axis=2) - along_mm**2 < radius_mm**2
    is_on &= (np.abs(along_mm) < half_height_mm) & (forces.owners[discs, None] == forces.bodies)
    # Under a nearly flat board a disc has no room to tip, and it grips below as well as above.
    # So such a contact only presses it down, along its axis.
    is_flat = np.abs(axes @ forces.normals.T) > math.cos(math.radians(settings.disc_play_deg))
    pressing = axes * ((is_on & is_flat) * (axes @ forces.pushes.T)).sum(axis=1, keepdims=True)
    is_askew = is_on & ~is_flat
    torques = is_askew @ cross(forces.points_mm, forces.pushes) + cross(centres_mm, pressing)
    return np.hstack([is_askew @ forces.pushes + pressing, torques])
