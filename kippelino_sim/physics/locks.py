"""Joints that are simulated as rigid for as long as their real loads allow it.

While the load on a joint stays inside its support and its friction, a real joint would not move either.
Outside, the excess is integrated to the distance that it would move, and past a limit the joint is freed.

The discs of a freed joint stay seated on the board under them, and are watched in the same way, with
PyBullet's contact forces on them added. Its solver is at its worst on a light disc between heavy bodies.

The equations work on n joints at once. A wrench is a force and its torque, six numbers in a row. In a
joint's own frame the origin is the middle of its support, and z points away from it, so a load has Fz < 0.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kippelino_sim.model.pieces import Array
from kippelino_sim.physics.bullet import Forces, World
from kippelino_sim.physics.contacts import PLATE, Structure
from kippelino_sim.physics.kinematics import Indices, Masses, State, cross, lengths, turned
from kippelino_sim.physics.settings import GRAVITY_MM_S2, Settings
from kippelino_sim.physics.statics import (
    DIRECTIONS,
    Joint,
    PairSupport,
    Statics,
    planes_around,
    rigid_groups,
    seated_discs,
)


@dataclass(frozen=True, eq=False)
class _JointTable:
    """What stays constant about joints, one a row. A joint's frame is its top piece's, turned face up."""

    tops: Indices
    is_disc_seat: NDArray[np.bool_]  # a disc on its board, apart from what the disc carries
    carries: Array  # joints × pieces, 0 or 1
    loads_g: Array
    radii_mm: Array  # of the top piece
    axis_signs: Array  # n×1×3: from the top piece's axes to the joint's
    depths_mm: Array  # from the top of its discs to their feet; 0 if it has none
    origins_mm: Array  # the middle of the support, in the joint's frame
    edges: Array  # n×32×3: half planes round the support

    def rows(self, chosen: Indices) -> "_JointTable":
        return _JointTable(*(column[chosen] for column in vars(self).values()))


class Locks:
    """The locked joints of one motion, which decide how a world's pieces are grouped into bodies.

    At first those are all flat joints that hold, and with `seats_discs` the discs that would stay put alone.
    A joint that has moved `since` an earlier state is left free.
    """

    def __init__(
        self, world: World, statics: Statics, state: State, *, seats_discs: bool, since: State | None = None
    ) -> None:
        structure = statics.structure
        joints = [joint for joint in statics.joints if joint.support.is_flat]
        if seats_discs:
            tops = {joint.top for joint in joints}
            joints += [disc for disc in seated_discs(structure) if disc.top not in tops]
        if since:
            limit_mm = world.settings.lock_slip_mm
            joints = [joint for joint in joints if _shift_mm(world.masses, joint, since, state) < limit_mm]
        self._world = world
        self._masses = world.masses
        self._settings = world.settings
        self._friction = structure.shapes.deck.friction
        self._joints = joints
        self._table = _joint_table(structure, joints, world.masses, state)
        self._bystanders = _bystander_pairs(structure, joints)
        # A seated disc is watched only once the level that stands on it has been freed.
        levels_over = {disc: row for row, joint in enumerate(joints) for disc in joint.discs}
        self._levels_over = np.array([levels_over.get(joint.top, -1) for joint in joints], dtype=int)
        self._is_locked = np.ones(len(joints), dtype=bool)
        # A joint gives in two ways: the first row is for sliding, and the second for lifting.
        self._speeds_mm_s = np.zeros((2, len(joints)))
        self._slips_mm = np.zeros((2, len(joints)))
        self._free([])

    def give_way(self, before: State, after: State) -> bool:
        """Free the joints that would not have held through this chunk. True if there was one."""
        return bool(self._is_locked.any()) and (
            self._free_pushed(after) or self._free_overloaded(before, after)
        )

    def _free_pushed(self, state: State) -> bool:
        """Free each joint that a bystander touches, since momentum shows no such load."""
        if not len(self._exposed):
            return False
        exposed = self._exposed[self._masses.may_touch(state, *self._exposed[:, 1:].T)].tolist()
        met = self._world.meetings([(piece, other) for _, piece, other in exposed], state)
        if met:
            self._free([row for row, piece, other in exposed if (piece, other) in met])
        return bool(met)

    def _free_overloaded(self, before: State, after: State) -> bool:
        """Free the joints that their loads would have moved too far."""
        rows, table, settings = self._rows, self._watched, self._settings
        centres_mm = (before.mass_centres_mm + after.mass_centres_mm) / 2
        weights = weight_wrenches(self._masses.masses_g, centres_mm)
        rotations = (before.rotations[table.tops] + after.rotations[table.tops]) / 2 * table.axis_signs
        tops_mm = (before.poses[table.tops, :3] + after.poses[table.tops, :3]) / 2
        origins_mm = tops_mm + turned(rotations, table.origins_mm)
        grip_radii_mm = table.edges[:, :, 2].max(axis=1) / 2

        def excess_mm_s2(wrenches_per_gram: Array) -> Array:
            seen = in_joint_frames(wrenches_per_gram, rotations, origins_mm)
            tipping = tipping_excess(seen, table.edges, table.depths_mm)
            sliding = sliding_excess(seen, self._friction, grip_radii_mm)
            return np.array([sliding, tipping * _rim_lift_per_torque(table.radii_mm)])

        now_mm_s2 = excess_mm_s2(self._loads_per_gram(weights, before, after))
        speeds_mm_s, slips_mm = slipped(
            self._speeds_mm_s[:, rows], self._slips_mm[:, rows], now_mm_s2, settings.chunk_s
        )
        if speeds_mm_s.any():
            # Judged by where it would stop, so that the blow itself is what is simulated again.
            at_rest_mm_s2 = excess_mm_s2(table.carries @ weights / table.loads_g[:, None])
            braking_mm_s2 = np.maximum(-at_rest_mm_s2, settings.least_braking_mm_s2)
            stops_mm = stopping_mm(speeds_mm_s, slips_mm, braking_mm_s2).max(axis=0)
            if stops_mm.max() > settings.lock_slip_mm:
                self._free(rows[stops_mm > settings.lock_slip_mm])
                return True
        self._speeds_mm_s[:, rows] = speeds_mm_s
        self._slips_mm[:, rows] = slips_mm
        return False

    def _free(self, rows: Indices | list[int]) -> None:
        self._is_locked[rows] = False
        is_watched = self._is_locked & ~((self._levels_over >= 0) & self._is_locked[self._levels_over])
        self._rows = np.flatnonzero(is_watched)
        self._watched = self._table.rows(self._rows)
        # For each piece, the lowest piece that it is locked to.
        self.roots = rigid_groups(len(self._masses.masses_g), [self._joints[row] for row in self._rows])
        joints, pieces, others = self._bystanders.T
        roots = np.array(self.roots)
        self._exposed = self._bystanders[is_watched[joints] & (roots[pieces] != roots[others])]

    def _loads_per_gram(self, weights: Array, before: State, after: State) -> Array:
        table = self._watched
        loads = joint_loads(table.carries, weights, after.momenta - before.momenta, self._settings.chunk_s)
        loads_g = table.loads_g.copy()
        if table.is_disc_seat.any():
            discs = table.tops[table.is_disc_seat]
            pushes = _pushes_on_discs(discs, self._masses, after, self._world.forces(), self._settings)
            loads[table.is_disc_seat] += pushes
            # A loaded disc does not move without its load.
            loads_g[table.is_disc_seat] += lengths(pushes[:, :3]) / GRAVITY_MM_S2
        return loads / loads_g[:, None]


def _shift_mm(masses: Masses, joint: Joint, start: State, end: State) -> float:
    """How far a joint's pieces have moved, as its base sees them."""
    if joint.base != PLATE:
        start, end = (masses.seen_from(joint.base, state) for state in (start, end))
    return float(masses.travel_mm(start, end)[[joint.top, *joint.discs]].max())


def _joint_table(structure: Structure, joints: Sequence[Joint], masses: Masses, state: State) -> _JointTable:
    tops = np.array([joint.top for joint in joints], dtype=np.intp)
    carries = structure.membership(
        [1 << joint.top if joint.is_disc_seat else structure.carried[joint.top] for joint in joints]
    )
    axis_signs = np.ones((len(joints), 1, 3))
    axis_signs[:, 0, 1:] = np.sign(state.rotations[tops, 2, 2])[:, None]
    outlines = [_support_outline(structure, joint) for joint in joints]
    return _JointTable(
        tops=tops,
        is_disc_seat=np.array([joint.is_disc_seat for joint in joints], dtype=bool),
        carries=carries,
        loads_g=carries @ masses.masses_g,
        radii_mm=masses.radii_mm[tops],
        axis_signs=axis_signs,
        depths_mm=np.array([structure.shapes.deck.disc.height_mm * bool(joint.discs) for joint in joints]),
        origins_mm=np.array([origin_mm for origin_mm, _ in outlines]).reshape(-1, 3),
        edges=np.array([edges for _, edges in outlines]).reshape(-1, len(DIRECTIONS), 3),
    )


def _bystander_pairs(structure: Structure, joints: Sequence[Joint]) -> Indices:
    """Rows of a joint's number, its top or a disc of it, and a piece that is neither over nor under it."""
    carried = structure.membership(structure.carried) > 0
    is_beside = ~(carried | carried.T)
    rows = [
        (row, piece, other)
        for row, joint in enumerate(joints)
        for other in np.flatnonzero(is_beside[joint.top]).tolist()
        for piece in (joint.top, *joint.discs)
    ]
    return np.array(rows, dtype=np.intp).reshape(-1, 3)


def _support_outline(structure: Structure, joint: Joint) -> tuple[Array, Array]:
    """A joint's support in its own frame: a centre, and half planes (nx, ny, d) about it."""
    top = structure.solids[joint.top]
    _, _, half_height_mm = top.shape.half_sides_mm
    radius_mm = structure.shapes.disc.half_sides_mm[0]
    if top.shape.is_disc and all(patch.is_whole_face for patch in structure.under[joint.top]):
        return np.array([0, 0, -half_height_mm]), _planes_round_discs(0j, radius_mm)
    side = math.copysign(1, top.piece.axes[2][2])
    if isinstance(joint.support, PairSupport):
        places_mm = [top.piece.own_point(disc.piece) for disc in joint.support.discs]
        start_mm, end_mm = (complex(x, y * side) for x, y in (places_mm[0], places_mm[-1]))
        middle_mm = (start_mm + end_mm) / 2
        origin_mm = np.array([middle_mm.real, middle_mm.imag, -half_height_mm])
        return origin_mm, _planes_round_discs(end_mm - middle_mm, radius_mm)
    ring_mm = joint.support.ring_mm
    points_mm = top.piece.to_own(np.column_stack([ring_mm, top.bottom.heights_mm(ring_mm)]))
    points_mm[:, 1:] *= side
    origin_mm = (points_mm.min(axis=0) + points_mm.max(axis=0)) / 2
    return origin_mm, planes_around(points_mm[:, :2] - origin_mm[:2])


def _planes_round_discs(half_way_mm: complex, radius_mm: float) -> Array:
    """Half planes round two circles that stand at ± `half_way_mm`."""
    normals = DIRECTIONS * cmath.rect(1, cmath.phase(half_way_mm))
    return np.array([normals.real, normals.imag, radius_mm + abs(half_way_mm) * np.abs(DIRECTIONS.real)]).T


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
    is_flat = np.abs(axes @ forces.normals.T) > math.cos(math.radians(settings.flat_deg))
    pressing = axes * ((is_on & is_flat) * (axes @ forces.pushes.T)).sum(axis=1, keepdims=True)
    is_askew = is_on & ~is_flat
    torques = is_askew @ cross(forces.points_mm, forces.pushes) + cross(centres_mm, pressing)
    return np.hstack([is_askew @ forces.pushes + pressing, torques])


def weight_wrenches(masses_g: Array, centres_mm: Array) -> Array:
    """Each piece's weight, about the table's origin.

    F = m g,  T = c × F
    """
    weights = masses_g[:, None] * np.array([0, 0, -GRAVITY_MM_S2])
    return np.hstack([weights, cross(centres_mm, weights)])


def joint_loads(carries: Array, weights: Array, momentum_changes: Array, span_s: float) -> Array:
    """The mean wrench on each joint over a span. `carries` is 1 where a joint (row) carries a piece (column).

    By Newton's second law, the joint takes whatever of the weight does not go into motion:

        W = Σ weight − Σ Δ(p, L) / Δt
    """
    return carries @ weights - carries @ momentum_changes / span_s


def in_joint_frames(wrenches: Array, rotations: Array, origins_mm: Array) -> Array:
    """Wrenches about the table's origin, as seen from frames with these rotations R and origins o.

    F' = Rᵀ F,  T' = Rᵀ (T − o × F)
    """
    forces = wrenches[:, :3]
    torques = wrenches[:, 3:] - cross(origins_mm, forces)
    return (np.concatenate([forces, torques], axis=1).reshape(-1, 2, 3) @ rotations).reshape(-1, 6)


def sliding_excess(wrenches: Array, friction: float, grip_radii_mm: Array) -> Array:
    """The force that friction cannot hold, negative while it holds.

    A twist counts as a force at the radius r at which the support grips (an ellipsoidal limit surface):

        excess = √(Fx² + Fy² + (Tz / r)²) − μ N,  with N = −Fz
    """
    drag = np.hypot(np.hypot(wrenches[:, 0], wrenches[:, 1]), wrenches[:, 5] / grip_radii_mm)
    return drag + friction * wrenches[:, 2]


def tipping_excess(wrenches: Array, edges: Array, depths_mm: Array) -> Array:
    """The torque about the worst edge of the support, negative while the joint stays shut.

    `edges` is n×k×3: rows (nx, ny, d) with n·p ≤ d inside. The centre of pressure is p = (Ty, −Tx) / N.
    At the feet of discs of height h it has moved on by h F / N, and it must be inside at both ends:

        excess = max (nx Ty − ny Tx + d Fz + h max(0, n·F))
    """
    pressures = wrenches[:, [4, 3, 2], None] * np.array([[1], [-1], [1]])
    sideways = edges[:, :, :2] @ wrenches[:, :2, None]
    return (edges @ pressures + depths_mm[:, None, None] * np.maximum(sideways, 0)).max(axis=(1, 2))


def _rim_lift_per_torque(radii_mm: Array) -> Array:
    """From a torque per gram to the acceleration of the rim that it lifts.

    A plate of radius R has a radius of gyration k ≈ R / 2, so  a = R T / (m k²) = (4 / R) T / m.
    """
    return 4 / radii_mm


def slipped(speeds_mm_s: Array, slips_mm: Array, excess_mm_s2: Array, span_s: float) -> tuple[Array, Array]:
    """The speed and the slip that a real joint would have after a span. One that stops starts afresh.

    v' = max(0, v + a Δt),  s' = s + v' Δt
    """
    speeds_mm_s = np.maximum(0, speeds_mm_s + excess_mm_s2 * span_s)
    return speeds_mm_s, np.where(speeds_mm_s > 0, slips_mm + speeds_mm_s * span_s, 0)


def stopping_mm(speeds_mm_s: Array, slips_mm: Array, braking_mm_s2: Array) -> Array:
    """Where a slip would end.

    s + v² / 2b
    """
    return slips_mm + speeds_mm_s**2 / (2 * braking_mm_s2)
