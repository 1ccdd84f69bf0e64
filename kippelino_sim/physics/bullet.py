"""The PyBullet world: pieces in rigid groups, stepped and read. No other module imports PyBullet."""

import ctypes
import math
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from itertools import product
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

import numpy as np
import shapely
import trimesh
from trimesh.transformations import quaternion_from_matrix

from kippelino_sim.model.caching import cached_property
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.pieces import Array
from kippelino_sim.physics.contacts import PLATE, TABLE, Patch, Structure
from kippelino_sim.physics.kinematics import (
    Indices,
    Masses,
    State,
    cross,
    lengths,
    matrices,
    products,
    turned,
    turned_back,
)
from kippelino_sim.physics.settings import GRAVITY_MM_S2, Settings
from kippelino_sim.physics.shapes import Shape

# PyBullet's thresholds suit bodies about one unit across, and it gives every shape a margin of 0.001 units.
UNIT_MM = 20.0
_MARGIN_MM = 0.001 * UNIT_MM
# Bullet caps rolling resistance at that of an impulse of 1, so masses must be small numbers.
UNIT_G = 1e4

IN_USE = threading.RLock()  # threads take turns
if sys.platform != "win32":  # a fork waits for its turn too: the thread that has it is not in the child
    os.register_at_fork(before=IN_USE.acquire, after_in_parent=IN_USE.release, after_in_child=IN_USE.release)
_POINT_ON_A, _POINT_ON_B, _NORMAL_ON_B, _DISTANCE, _FORCE = range(5, 10)  # fields of a contact point
_ORIGIN = np.array([0, 0, 0, 0, 0, 0, 1.0])
_STATIC = 2  # Bullet's filter group for bodies that never move, which need not meet each other
_FROZEN_ROW = (*_ORIGIN.tolist(), 0, 0, 0, 0, 0, 0)
_ROCKING_AXES = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])

Touch = tuple[int, int]  # a board, and TABLE or PLATE


@dataclass(frozen=True, eq=False)
class _Body:
    """Pieces that move as one. Their poses are kept in the body's frame."""

    id: int
    pieces: list[int]
    own_poses: Array
    radius_mm: float


@dataclass(frozen=True, eq=False)
class _Grouping:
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
    """The bodies at one moment. Most moments never need each piece's own state, so that comes late."""

    def __init__(self, grouping: _Grouping, rows: Array) -> None:
        self.grouping = grouping
        self.rows = rows  # each body's centre, quaternion, speed and spin, in PyBullet's units
        speeds, spins_rad_s = lengths(rows[:, 7:].reshape(-1, 2, 3)).T
        self.top_speed_mm_s = float((speeds * UNIT_MM + spins_rad_s * grouping.radii_mm).max())

    @cached_property
    def state(self) -> State:
        grouping = self.grouping
        rows = self.rows[grouping.owners]
        centres_mm = rows[:, :3] * UNIT_MM
        quats = rows[:, 3:7]
        spins_rad_s = rows[:, 10:]
        poses = np.empty((len(rows), 7))
        poses[:, :3] = centres_mm + turned(matrices(quats), grouping.own_poses[:, :3])
        poses[:, 3:] = products(quats, grouping.own_poses[:, 3:])
        state = grouping.masses.state(poses, rows[:, 7:10] * UNIT_MM, spins_rad_s)
        state.speeds_mm_s[:] += cross(spins_rad_s, state.mass_centres_mm - centres_mm)
        return state


class World:
    """The pieces of one structure, in rigid groups. There is one connection, so hold `IN_USE` meanwhile."""

    def __init__(self, structure: Structure, settings: Settings, *, round_cones: bool) -> None:
        self.bullet = library()
        self.client = _connection("world")
        self.structure = structure
        self.settings = settings
        self.masses = Masses(structure)
        self.bodies: dict[tuple[int, ...], _Body] = {}
        self.moved = np.zeros(len(structure.pieces), dtype=bool)  # pieces that were not always frozen
        self._client_id = self.client["physicsClientId"]
        self._frozen: list[int] = []
        self._frozen_id = -1
        # A fresh world for every release is what makes results repeat bit for bit.
        self.bullet.resetSimulation(**self.client)
        self.bullet.setGravity(0, 0, -GRAVITY_MM_S2 / UNIT_MM, **self.client)
        self.bullet.setPhysicsEngineParameter(
            numSolverIterations=settings.solver_iterations,
            warmStartingFactor=settings.warm_start,
            deterministicOverlappingPairs=1,
            enableFileCaching=0,
            **self.client,
        )
        self._maker = _BodyMaker(self, round_cones=round_cones)
        self._ground = self._maker.ground()

    def arrange(self, state: State, roots: Iterable[int]) -> Snapshot:
        """Put everything at `state`. Pieces with the same root are one body, which for PLATE is frozen.

        Bodies that stay as they were keep their contact points.
        """
        by_root: dict[int, list[int]] = {}
        for piece, root in enumerate(roots):
            by_root.setdefault(root, []).append(piece)
        frozen, groups = by_root.pop(PLATE, []), by_root.values()
        wanted = {tuple(group) for group in groups}
        for key in [key for key in self.bodies if key not in wanted]:
            self.bullet.removeBody(self.bodies.pop(key).id, **self.client)
        if frozen != self._frozen:
            if self._frozen:
                self.bullet.removeBody(self._frozen_id, **self.client)
            self._frozen = frozen
            self._frozen_id = self._maker.frozen(state, frozen) if frozen else -1
        new = [self._maker.moving(state, group) for group in groups if tuple(group) not in self.bodies]
        self.bodies |= {tuple(body.pieces): body for body in new}
        self._note_grouping(state)
        rows = self._body_rows(state)
        if len(new) < len(self.bodies):
            self._put(rows)
        self._find_contact_points(rows, new)
        self._put(rows)
        return Snapshot(self._grouping, np.vstack([_FROZEN_ROW, rows]))

    def take_up_slack(self) -> Snapshot:
        """Let the first two steps find the contact points, and start from there, at rest.

        Between exactly parallel faces Bullet picks any point, which would kick a piece that pivots on a rim.
        """
        self.bullet.setTimeStep(self.settings.step_s, self._client_id)
        for _ in range(2):
            self.bullet.stepSimulation(self._client_id)
        for body in self.bodies.values():
            self.bullet.resetBaseVelocity(body.id, (0, 0, 0), (0, 0, 0), self._client_id)
        return self.read()

    def set_iterations(self, count: int) -> None:
        self.bullet.setPhysicsEngineParameter(numSolverIterations=count, **self.client)

    @property
    def has_round_cones(self) -> bool:
        return self._maker.has_round_cones

    def change_solver(self) -> None:
        """Go over to the other solver. It needs bodies of its own kind, so `arrange` must follow."""
        self._maker.has_round_cones = not self.has_round_cones
        while self.bodies:
            self.bullet.removeBody(self.bodies.popitem()[1].id, **self.client)

    def resist_rolling(self) -> None:
        """From now on, give every contact its rolling resistance."""
        if not self._maker.resists_rolling:
            frozen = [self._frozen_id] if self._frozen else []
            self._maker.resist_rolling([*self._ground, *frozen, *(body.id for body in self.bodies.values())])

    def advance(self, steps: int, step_s: float, *, stops_at_touch: bool) -> tuple[int, Touch | None]:
        """Step, until a board touches the ground if that is asked for. Returns the steps taken too."""
        step = self.bullet.stepSimulation
        contacts_of = self.bullet.getContactPoints
        client_id = self._client_id
        table_id, plate_id = self._ground
        self.bullet.setTimeStep(step_s, client_id)
        for taken in range(1, steps + 1):
            step(client_id)
            if stops_at_touch:
                points = contacts_of(table_id, -1, -2, -2, client_id) + contacts_of(
                    plate_id, -1, -2, -2, client_id
                )
                if points and (touch := self._touch_among(points)):
                    return taken, touch
        return steps, None

    def read(self) -> Snapshot:
        pose_of = self.bullet.getBasePositionAndOrientation
        speed_of = self.bullet.getBaseVelocity
        rows = [_FROZEN_ROW]
        for body in self.bodies.values():
            at, quat = pose_of(body.id, self._client_id)
            speed, spin = speed_of(body.id, self._client_id)
            rows.append(at + quat + speed + spin)
        return Snapshot(self._grouping, np.array(rows))

    def contact_count(self) -> int:
        return len(self.bullet.getContactPoints(**self.client))

    def forces(self) -> Forces:
        """The contact forces of the last step."""
        points = self.bullet.getContactPoints(**self.client)
        # Both bodies, both points, the three forces, and their three directions.
        rows = [
            (p[1], p[2], *p[5], *p[6], p[9], p[10], p[12], *p[7], *p[11], *p[13])
            for p in points
            if p[_FORCE] > 0
        ]
        table = np.array(rows).reshape(-1, 20)
        directions = table[:, 11:].reshape(-1, 3, 3)
        pushes = (table[:, None, 8:11] @ directions)[:, 0] * (UNIT_MM * UNIT_G)  # on the first body
        return Forces(
            np.concatenate([table[:, 2:5], table[:, 5:8]]) * UNIT_MM,
            np.concatenate([directions[:, 0], directions[:, 0]]),
            np.concatenate([pushes, -pushes]),
            table[:, :2].T.ravel(),
            self._body_ids,
        )

    def meetings(self, pairs: list[tuple[int, int]], state: State) -> set[tuple[int, int]]:
        """Those of some pairs of pieces that are in contact."""
        found = set()
        body_ids, firsts = self._body_ids.tolist(), {first for first, _ in pairs}
        for bodies in {(body_ids[first], body_ids[second]) for first, second in pairs}:
            for point in self.bullet.getContactPoints(*bodies, **self.client):
                touches = point[_FORCE] > 0 or point[_DISTANCE] * UNIT_MM < self.settings.contact_mm
                if touches and (first := self._piece_at(point[1], point[_POINT_ON_A], state)) in firsts:
                    found.add((first, self._piece_at(point[2], point[_POINT_ON_B], state)))
        return found.intersection(pairs)

    def _note_grouping(self, state: State) -> None:
        bodies = self.bodies.values()
        owners = np.zeros(len(state.poses), dtype=np.intp)
        own_poses = state.poses.copy()
        for number, body in enumerate(bodies, start=1):
            owners[body.pieces] = number
            own_poses[body.pieces] = body.own_poses
        radii_mm = np.array([0.0, *(body.radius_mm for body in bodies)])
        self._grouping = _Grouping(self.masses, owners, own_poses, radii_mm)
        self._body_ids = np.array([self._frozen_id, *(body.id for body in bodies)])[owners]
        self._board_bodies = set(self._body_ids[self.masses.is_board & (owners > 0)].tolist())
        self.moved |= owners > 0

    def _touch_among(self, ground_points: tuple[tuple, ...]) -> Touch | None:
        suspects = [
            point
            for point in ground_points
            if point[2] in self._board_bodies
            # A force across a gap means that the board would have gone through within this step.
            and (point[_DISTANCE] * UNIT_MM < self.settings.touch_mm or point[_FORCE] > 0)
        ]
        if not suspects:
            return None
        state = self.read().state
        for point in sorted(suspects, key=lambda suspect: suspect[_DISTANCE]):
            piece = self._piece_at(point[2], point[_POINT_ON_B], state)
            if self.masses.is_board[piece]:
                return piece, self._ground[point[1]]
        return None

    def _piece_at(self, body_id: int, point: tuple[float, ...], state: State) -> int:
        """The piece of a body that is nearest to a point, which is in PyBullet's units."""
        pieces = np.flatnonzero(self._body_ids == body_id)
        if len(pieces) == 1:
            return int(pieces[0])
        offsets_mm = np.multiply(point, UNIT_MM) - state.poses[pieces, :3]
        own_mm = turned_back(state.rotations[pieces], offsets_mm)
        outside_mm = (np.abs(own_mm) - self.masses.half_sizes_mm[pieces]).max(axis=1)
        # Bounding boxes mostly leave one, and outlines are slow to ask.
        near = np.flatnonzero(outside_mm <= max(outside_mm.min(), 0) + self.settings.overlap_mm).tolist()

        def distance_mm(row: int) -> float:
            x, y, z = own_mm[row].tolist()
            shape = self.structure.solids[pieces[row]].shape
            beside_mm = shape.polygon.distance(shapely.Point(x, y))
            return math.hypot(beside_mm, max(0, abs(z) - shape.half_size_mm[2]))

        return int(pieces[near[0] if len(near) == 1 else min(near, key=distance_mm)])

    def _body_rows(self, state: State) -> Array:
        """Each moving body's centre, quaternion, speed and spin, in PyBullet's units."""
        firsts = [body.pieces[0] for body in self.bodies.values()]
        own_poses = self._grouping.own_poses[firsts]
        spins_rad_s = state.spins_rad_s[firsts]
        quats = products(state.poses[firsts, 3:], own_poses[:, 3:] * (-1, -1, -1, 1))
        centres_mm = state.poses[firsts, :3] - turned(matrices(quats), own_poses[:, :3])
        arms_mm = centres_mm - state.mass_centres_mm[firsts]
        speeds_mm_s = state.speeds_mm_s[firsts] + cross(spins_rad_s, arms_mm)
        return np.hstack([centres_mm / UNIT_MM, quats, speeds_mm_s / UNIT_MM, spins_rad_s])

    def _put(self, rows: Array) -> None:
        for body, row in zip(self.bodies.values(), rows.tolist(), strict=True):
            self.bullet.resetBasePositionAndOrientation(body.id, row[:3], row[3:7], self._client_id)
            self.bullet.resetBaseVelocity(body.id, row[7:10], row[10:], self._client_id)

    def _find_contact_points(self, rows: Array, new: list[_Body]) -> None:
        """Show Bullet each rim of the new bodies, lest they lurch: it finds one contact point a step."""
        bodies = list(self.bodies.values())
        rocked = sorted(
            (n for n, body in enumerate(bodies) if body in new), key=lambda n: bodies[n].pieces[0]
        )
        with_boards = [n for n in rocked if bodies[n].id in self._board_bodies]
        board_share = self.settings.board_rock_share
        # Neighbours must rock against each other.
        shares = np.array(
            [board_share * (-1) ** with_boards.index(n) if n in with_boards else 1.0 for n in rocked]
        )
        half_angle_rad = self.settings.rock_mm / self.structure.shapes.disc.radius_mm / 2
        rocks = np.ones((4, len(rocked), 4))
        rocks[:, :, :3] = _ROCKING_AXES[:, None] * shares[:, None] * half_angle_rad
        rocks /= lengths(rocks)[:, :, None]
        centres = rows[rocked, :3].tolist()
        for rock in rocks:
            quats = products(rock, rows[rocked, 3:7]).tolist()
            for n, at, quat in zip(rocked, centres, quats, strict=True):
                self.bullet.resetBasePositionAndOrientation(bodies[n].id, at, quat, self._client_id)
            self.bullet.performCollisionDetection(self._client_id)


class _BodyMaker:
    """Adds bodies for one structure's pieces to a fresh world.

    Bullet has two solvers. That for maximal coordinates limits friction along two axes apart, so a contact
    grips up to √2 times too well, and a slide cannot turn. The other has the true cone, but starts each
    step from no forces, so a tall stack sags and a steep lean creeps in it. `round_cones` chooses that one.
    """

    def __init__(self, world: World, *, round_cones: bool) -> None:
        self._bullet = world.bullet
        self._client = world.client
        self._solids = world.structure.solids
        self._masses = world.masses
        self.has_round_cones = round_cones
        self._shape_ids: dict[Shape, int] = {}
        # Between two bodies Bullet takes f₁ f₂ as the friction, and r₁ f₂ + r₂ f₁ as the rolling resistance.
        friction = math.sqrt(world.structure.shapes.deck.friction)
        self._rolling = world.settings.rolling_resistance_mm / UNIT_MM / (2 * friction) if friction else 0.0
        # It puts their springs in series, and adds their dampers. A low tower gets a whole one's springs:
        # on softer ones it would sink at the release, with enough energy to tip a thin margin.
        tower_g = max(world.structure.shapes.whole_tower_g, world.masses.masses_g.sum())
        stiffness = world.settings.stiffness_g_s2(tower_g) / UNIT_G
        self._surface = {
            "lateralFriction": friction,
            "restitution": 0,
            "contactStiffness": 2 * stiffness,
            "contactDamping": stiffness * world.settings.relax_s / 2,
        }
        self._hard_surface = {"contactDamping": stiffness * world.settings.table_relax_s}

    @property
    def resists_rolling(self) -> bool:
        return "rollingFriction" in self._surface

    def resist_rolling(self, body_ids: list[int]) -> None:
        """Give these bodies, and all later ones, their rolling resistance."""
        self._surface["rollingFriction"] = self._rolling
        for body_id in body_ids:
            self._bullet.changeDynamics(body_id, -1, rollingFriction=self._rolling, **self._client)

    def ground(self) -> dict[int, int]:
        """Add the table and the plate. Returns which body is which."""
        table, plate = self._solids[TABLE].piece, self._solids[PLATE].piece
        plane = self._bullet.createCollisionShape(self._bullet.GEOM_PLANE, **self._client)
        table_id = self._single(plane, np.array([0, 0, 0, *table.quat]), 0.0)
        self._bullet.changeDynamics(table_id, -1, **self._surface | self._hard_surface, **self._client)
        slab = self._shape_id(self._solids[PLATE].shape)
        return {table_id: TABLE, self._single(slab, np.array([*plate.at_mm, *plate.quat]), 0.0): PLATE}

    def frozen(self, state: State, group: list[int]) -> int:
        body_id = self._compound(group, state.poses[group], _ORIGIN, np.ones(3), is_fixed=True)
        self._bullet.changeDynamics(body_id, -1, mass=0, **self._client)
        self._bullet.setCollisionFilterGroupMask(body_id, -1, _STATIC, ~_STATIC, **self._client)
        return body_id

    def moving(self, state: State, group: list[int]) -> _Body:
        shape = self._solids[group[0]].shape
        if len(group) == 1 and shape.is_balanced and len(shape.convex_parts) == 1:
            mass_g = shape.mass_g
            moments = np.diag(shape.inertia)
            own_poses = _ORIGIN[None]
            body_id = self._single(self._shape_id(shape), state.poses[group[0]], mass_g)
        else:
            # A body's frame must be at its centre of mass, and along its principal axes.
            mass_g, centre_mm, inertia = self._masses.combined(state, group)
            moments, axes = np.linalg.eigh(inertia)
            axes[:, 2] = cross(axes.T[:1], axes.T[1:2])[0]
            w, x, y, z = quaternion_from_matrix(axes)
            undo = np.array([[-x, -y, -z, w]] * len(group))
            poses = state.poses[group]
            own_poses = np.hstack([(poses[:, :3] - centre_mm) @ axes, products(undo, poses[:, 3:])])
            body_id = self._compound(
                group, own_poses, np.array([*centre_mm, x, y, z, w]), moments, is_fixed=False
            )
        # PyBullet's own inertia is that of a box round the shape and its margin.
        inertia_diagonal = (moments / (UNIT_G * UNIT_MM**2)).tolist()
        self._bullet.changeDynamics(
            body_id, -1, mass=mass_g / UNIT_G, localInertiaDiagonal=inertia_diagonal, **self._client
        )
        radius_mm = (lengths(own_poses[:, :3]) + self._masses.radii_mm[group]).max()
        return _Body(body_id, group, own_poses, float(radius_mm))

    def _shape_id(self, shape: Shape) -> int:
        if shape not in self._shape_ids:
            (self._shape_ids[shape],) = _convex_shapes(shape, self._client)
        return self._shape_ids[shape]

    def _single(self, shape_id: int, pose: Array, mass_g: float) -> int:
        body_id = self._bullet.createMultiBody(
            mass_g / UNIT_G,
            shape_id,
            -1,
            (pose[:3] / UNIT_MM).tolist(),
            pose[3:].tolist(),
            useMaximalCoordinates=not (mass_g and self.has_round_cones),
            **self._client,
        )
        return self._with_surface(body_id)

    def _compound(
        self, group: list[int], own_poses: Array, pose: Array, moments_g_mm2: Array, *, is_fixed: bool
    ) -> int:
        """A body of several shapes. Its first step uses the inertia in its file, whatever is set later."""
        shapes = [self._solids[piece].shape for piece in group]
        urdf = _compound_urdf(shapes, own_poses[:, :3], matrices(own_poses[:, 3:]), moments_g_mm2)
        path = scratch_file(".urdf", urdf)
        try:
            body_id = self._bullet.loadURDF(
                str(path),
                (pose[:3] / UNIT_MM).tolist(),
                pose[3:].tolist(),
                useMaximalCoordinates=is_fixed or not self.has_round_cones,
                useFixedBase=is_fixed,
                flags=self._bullet.URDF_USE_IMPLICIT_CYLINDER
                | self._bullet.URDF_USE_INERTIA_FROM_FILE
                | self._bullet.URDF_IGNORE_VISUAL_SHAPES,
                **self._client,
            )
        finally:
            path.unlink()
        return self._with_surface(body_id)

    def _with_surface(self, body_id: int) -> int:
        # Bullet damps, and caps a spin at 100 rad/s, unless it is told not to.
        self._bullet.changeDynamics(
            body_id,
            -1,
            linearDamping=0,
            angularDamping=0,
            maxJointVelocity=1e6,
            **self._surface,
            **self._client,
        )
        return body_id


def closest_points(
    structure: Structure, pairs: list[tuple[int, int]], within_mm: float
) -> list[tuple[Patch, float]]:
    """Where each pair of pieces comes nearest, and the gap there, negative for an overlap."""
    found = []
    with IN_USE:
        bullet, client = library(), _connection("queries")
        bullet.resetSimulation(**client)
        shapes = {structure.solids[piece].shape for pair in pairs for piece in pair}
        shape_ids = {shape: _convex_shapes(shape, client) for shape in shapes}
        for lower, upper in pairs:
            a, b = structure.solids[upper], structure.solids[lower]
            poses = {
                "collisionShapePositionA": [part / UNIT_MM for part in a.piece.at_mm],
                "collisionShapePositionB": [part / UNIT_MM for part in b.piece.at_mm],
                "collisionShapeOrientationA": a.piece.quat,
                "collisionShapeOrientationB": b.piece.quat,
            }
            for part_a, part_b in product(shape_ids[a.shape], shape_ids[b.shape]):
                parts = {"collisionShapeA": part_a, "collisionShapeB": part_b}
                for point in bullet.getClosestPoints(-1, -1, within_mm / UNIT_MM, **parts, **poses, **client):
                    at_mm, normal = np.array([point[_POINT_ON_B]]) * UNIT_MM, np.array([point[_NORMAL_ON_B]])
                    found.append((Patch(lower, upper, a, at_mm, normal), point[_DISTANCE] * UNIT_MM))
    return found


def _convex_shapes(shape: Shape, client: dict[str, int]) -> list[int]:
    bullet, (x, y, z) = library(), (shape.half_size_mm / UNIT_MM).tolist()
    if shape.primitive == "cylinder":
        return [bullet.createCollisionShape(bullet.GEOM_CYLINDER, radius=x, height=2 * z, **client)]
    if shape.primitive == "box":
        return [bullet.createCollisionShape(bullet.GEOM_BOX, halfExtents=(x, y, z), **client)]
    return [bullet.createCollisionShape(bullet.GEOM_MESH, vertices=hull, **client) for hull in _hulls(shape)]


@lru_cache(maxsize=256)
def _hulls(shape: Shape) -> list[list[list[float]]]:
    """The corners of each convex part, in units, less the margin that PyBullet grows a hull by.

    PyBullet never lets go of the vertex lists that it is given, so it gets the same ones each time.
    """
    half_height_mm = max(shape.half_size_mm[2] - _MARGIN_MM, _MARGIN_MM / 10)
    inner = shape.polygon.buffer(-_MARGIN_MM, join_style="mitre")
    hulls = []
    for part in shape.convex_parts:
        ring_mm = shapely.get_coordinates(part.intersection(inner).convex_hull.simplify(1e-6))[:-1]
        if len(ring_mm) >= 3:
            caps = [
                np.column_stack([ring_mm, np.full(len(ring_mm), side * half_height_mm)]) for side in (-1, 1)
            ]
            hulls.append((np.concatenate(caps) / UNIT_MM).tolist())
    return hulls


@lru_cache(maxsize=256)
def _geometries(shape: Shape) -> list[str]:
    x, y, z = (shape.half_size_mm / UNIT_MM).tolist()
    if shape.primitive == "cylinder":
        return [f'<cylinder radius="{x}" length="{2 * z}"/>']
    if shape.primitive == "box":
        return [f'<box size="{2 * x} {2 * y} {2 * z}"/>']
    return [f'<mesh filename="{scratch_file(".obj", _hull_text(hull)).name}"/>' for hull in _hulls(shape)]


def _hull_text(vertices: list[list[float]]) -> str:
    # PyBullet takes the hull of the vertices that faces use; which faces does not matter.
    corners = np.arange(len(vertices))
    mesh = trimesh.Trimesh(
        vertices, np.column_stack([corners, corners - 1, corners - 2]) % len(corners), process=False
    )
    return str(trimesh.exchange.obj.export_obj(mesh, include_normals=False, digits=10, header=None))


def _compound_urdf(shapes: list[Shape], centres_mm: Array, rotations: Array, moments_g_mm2: Array) -> str:
    """One link with these shapes, at these poses in its frame, and these principal moments of inertia."""
    rolls = np.arctan2(rotations[:, 2, 1], rotations[:, 2, 2])
    pitches = np.arctan2(-rotations[:, 2, 0], np.hypot(rotations[:, 0, 0], rotations[:, 1, 0]))
    yaws = np.arctan2(rotations[:, 1, 0], rotations[:, 0, 0])
    poses = np.column_stack([centres_mm / UNIT_MM, rolls, pitches, yaws]).tolist()
    # PyBullet breaks a line of over 8 kB wherever that falls.
    parts = "\n".join(
        f'<collision><origin xyz="{x:.12f} {y:.12f} {z:.12f}" rpy="{roll:.12f} {pitch:.12f} {yaw:.12f}"/>'
        f"<geometry>{geometry}</geometry></collision>"
        for shape, (x, y, z, roll, pitch, yaw) in zip(shapes, poses, strict=True)
        for geometry in _geometries(shape)
    )
    mass = sum(shape.mass_g for shape in shapes) / UNIT_G
    ixx, iyy, izz = (moments_g_mm2 / (UNIT_G * UNIT_MM**2)).tolist()
    inertia = f'<inertia ixx="{ixx}" iyy="{iyy}" izz="{izz}" ixy="0" ixz="0" iyz="0"/>'
    inertial = f'<inertial><mass value="{mass}"/>{inertia}</inertial>'
    return f'<robot name="group"><link name="group">{inertial}{parts}</link></robot>'


@cache
def library() -> Any:
    """PyBullet, imported late, and with its banner, which C prints, sent nowhere."""
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        standard_error = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            return _imported()
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)


def _imported() -> Any:
    try:
        return import_module("pybullet")
    except ImportError as error:
        failure = error
    if sys.platform != "win32":
        raise KippelinoError(f"PyBullet cannot be loaded: {failure}. Install Kippelino again.")
    # It needs MSVCP140.dll, which neither Windows nor Python brings. The package msvc-runtime has a copy.
    from importlib import metadata

    files = (file for found in metadata.distributions(name="msvc-runtime") for file in found.files or ())
    for dll in (Path(file.locate()).resolve() for file in files if file.name == "msvcp140.dll"):
        with suppress(ImportError, OSError), os.add_dll_directory(str(dll.parent)):
            return import_module("pybullet")
    raise KippelinoError(
        f"PyBullet cannot be loaded: {failure}. Install Microsoft's Visual C++ Redistributable (x64)."
    )


@cache
def _connection(purpose: str) -> dict[str, int]:
    """One connection a purpose, as the keyword that selects it."""
    bullet = library()
    client_id = bullet.connect(bullet.DIRECT)
    # Otherwise it builds a mesh to draw for every body.
    bullet.configureDebugVisualizer(bullet.COV_ENABLE_TINY_RENDERER, 0, physicsClientId=client_id)
    return {"physicsClientId": client_id}


def scratch_file(suffix: str, text: str) -> Path:
    """A new file for PyBullet, which reads compounds from files alone, and on Windows from ASCII paths."""
    try:
        with tempfile.NamedTemporaryFile("w", suffix=suffix, dir=_scratch_folder(), delete=False) as file:
            file.write(text)
    except OSError as error:
        raise KippelinoError(
            f"PyBullet needs a temporary file: {error.strerror or error}. "
            "Point TMPDIR at a folder with room, whose path has only ASCII letters."
        ) from None
    return Path(file.name)


@cache
def _scratch_folder() -> str:
    failure = OSError("no temporary folder has an ASCII path")
    for parent in filter(str.isascii, _temporary_folders()):
        try:
            folder = tempfile.mkdtemp(prefix="kippelino-", dir=parent)
        except OSError as error:
            failure = error
            continue
        # Unlike atexit, this also runs when a worker process ends.
        Finalize(None, shutil.rmtree, (folder, True), exitpriority=0)
        return folder
    raise failure


def _temporary_folders() -> Iterator[str]:
    """The user's own temporary folder, or if its name will not do, those that all users share."""
    own = tempfile.gettempdir()
    yield own
    if own.isascii():
        return
    if sys.platform == "win32":
        short = ctypes.create_unicode_buffer(32768)
        if ctypes.windll.kernel32.GetShortPathNameW(own, short, len(short)):
            yield short.value
        yield from filter(None, map(os.environ.get, ("PUBLIC", "PROGRAMDATA")))
    else:
        yield from ("/tmp", "/var/tmp")
