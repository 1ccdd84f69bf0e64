"""The PyBullet world: pieces in rigid groups, stepped and read."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import shapely

from kippelino_sim.model.pieces import Array
from kippelino_sim.physics.bullet.bodies import ORIGIN, Body, BodyMaker
from kippelino_sim.physics.bullet.colliders import UNIT_G, UNIT_MM
from kippelino_sim.physics.bullet.connection import (
    DISTANCE,
    FORCE,
    IN_USE,
    POINT_ON_A,
    POINT_ON_B,
    connection,
    library,
)
from kippelino_sim.physics.bullet.snapshot import Forces, Grouping, Snapshot
from kippelino_sim.physics.geometry import kinematics
from kippelino_sim.physics.geometry.kinematics import Masses, State
from kippelino_sim.physics.geometry.structure import PLATE, TABLE, Structure
from kippelino_sim.physics.settings import GRAVITY_MM_S2, SETTINGS, Settings

_FROZEN_ROW = (*ORIGIN.tolist(), 0, 0, 0, 0, 0, 0)
_ROCKING_AXES = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])


@dataclass(frozen=True)
class Touch:
    piece: int
    ground: int  # TABLE or PLATE


class World:
    """The pieces of one structure, in rigid groups. Use it through `opened_world`."""

    def __init__(self, structure: Structure, settings: Settings, *, round_cones: bool) -> None:
        self.bullet = library()
        self.client = connection("world")
        self.structure = structure
        self.settings = settings
        self.masses = Masses(structure)
        self.bodies: dict[tuple[int, ...], Body] = {}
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
            contactERP=settings.push_out,
            deterministicOverlappingPairs=1,
            enableFileCaching=0,
            **self.client,
        )
        self._maker = BodyMaker(structure, self.masses, settings, self.client, round_cones=round_cones)
        self._ground = {
            self._maker.table(structure.solids[TABLE]): TABLE,
            self._maker.plate(structure.solids[PLATE]): PLATE,
        }

    def arrange(self, state: State, frozen: list[int], groups: list[list[int]]) -> Snapshot:
        """Put everything at `state`. Bodies that stay as they were keep their contact points."""
        wanted = {tuple(group) for group in groups}
        for key in [key for key in self.bodies if key not in wanted]:
            self.bullet.removeBody(self.bodies.pop(key).id, **self.client)
        has_new_ground = frozen != self._frozen
        if has_new_ground:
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

    def advance(self, steps: int, step_s: float, *, stops_at_touch: bool) -> tuple[int, Touch | None]:
        """Step, until a board touches the ground if that is asked for. Returns the steps taken."""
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

    def forces(self) -> Forces:
        """The contact forces of the last step."""
        points = self.bullet.getContactPoints(**self.client)
        # Both bodies, both points, the three forces, and their three directions.
        rows = [
            (p[1], p[2], *p[5], *p[6], p[9], p[10], p[12], *p[7], *p[11], *p[13])
            for p in points
            if p[FORCE] > 0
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
        for bodies in {tuple(self._body_ids[list(pair)].tolist()) for pair in pairs}:
            for point in self.bullet.getContactPoints(*bodies, **self.client):
                if point[FORCE] > 0 or point[DISTANCE] * UNIT_MM < self.settings.contact_mm:
                    first = self._piece_at(point[1], point[POINT_ON_A], state)
                    found.add((first, self._piece_at(point[2], point[POINT_ON_B], state)))
        return found.intersection(pairs)

    def _note_grouping(self, state: State) -> None:
        bodies = self.bodies.values()
        owners = np.zeros(len(state.poses), dtype=np.intp)
        own_poses = state.poses.copy()
        for number, body in enumerate(bodies, start=1):
            owners[body.pieces] = number
            own_poses[body.pieces] = body.own_poses
        radii_mm = np.array([0.0, *(body.radius_mm for body in bodies)])
        self._grouping = Grouping(self.masses, owners, own_poses, radii_mm)
        self._body_ids = np.array([self._frozen_id, *(body.id for body in bodies)])[owners]
        self._board_bodies = set(self._body_ids[self.masses.is_board & (owners > 0)].tolist())
        self.moved |= owners > 0

    def _touch_among(self, ground_points: tuple[tuple, ...]) -> Touch | None:
        suspects = [
            point
            for point in ground_points
            if point[2] in self._board_bodies
            # A force across a gap means that the board would have gone through within this step.
            and (point[DISTANCE] * UNIT_MM < self.settings.touch_mm or point[FORCE] > 0)
        ]
        if not suspects:
            return None
        state = self.read().state
        for point in sorted(suspects, key=lambda suspect: suspect[DISTANCE]):
            piece = self._piece_at(point[2], point[POINT_ON_B], state)
            if self.masses.is_board[piece]:
                return Touch(piece, self._ground[point[1]])
        return None

    def _piece_at(self, body_id: int, point: tuple[float, ...], state: State) -> int:
        """The piece of a body that is nearest to a point, which is in PyBullet's units."""
        pieces = np.flatnonzero(self._body_ids == body_id)
        offsets_mm = np.multiply(point, UNIT_MM) - state.poses[pieces, :3]
        own_mm = kinematics.turned_back(state.rotations[pieces], offsets_mm)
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
        quats = kinematics.products(state.poses[firsts, 3:], own_poses[:, 3:] * (-1, -1, -1, 1))
        centres_mm = state.poses[firsts, :3] - kinematics.turned(kinematics.matrices(quats), own_poses[:, :3])
        arms_mm = centres_mm - state.mass_centres_mm[firsts]
        speeds_mm_s = state.speeds_mm_s[firsts] + kinematics.cross(spins_rad_s, arms_mm)
        return np.hstack([centres_mm / UNIT_MM, quats, speeds_mm_s / UNIT_MM, spins_rad_s])

    def _put(self, rows: Array) -> None:
        for body, row in zip(self.bodies.values(), rows.tolist(), strict=True):
            self.bullet.resetBasePositionAndOrientation(body.id, row[:3], row[3:7], self._client_id)
            self.bullet.resetBaseVelocity(body.id, row[7:10], row[10:], self._client_id)

    def _find_contact_points(self, rows: Array, new: list[Body]) -> None:
        """Bullet finds one point of a contact a step, so a new body would lurch. Show it each rim first."""
        bodies = list(self.bodies.values())
        rocked = sorted(
            (n for n, body in enumerate(bodies) if body in new), key=lambda n: bodies[n].pieces[0]
        )
        with_boards = [n for n in rocked if bodies[n].id in self._board_bodies]
        # Neighbours must rock against each other.
        shares = np.array([0.4 * (-1) ** with_boards.index(n) if n in with_boards else 1.0 for n in rocked])
        half_angle_rad = self.settings.rock_mm / self.structure.shapes.disc.radius_mm / 2
        rocks = np.ones((4, len(rocked), 4))
        rocks[:, :, :3] = _ROCKING_AXES[:, None] * shares[:, None] * half_angle_rad
        rocks /= kinematics.lengths(rocks)[:, :, None]
        centres = rows[rocked, :3].tolist()
        for rock in rocks:
            quats = kinematics.products(rock, rows[rocked, 3:7]).tolist()
            for n, at, quat in zip(rocked, centres, quats, strict=True):
                self.bullet.resetBasePositionAndOrientation(bodies[n].id, at, quat, self._client_id)
            self.bullet.performCollisionDetection(self._client_id)


@contextmanager
def opened_world(
    structure: Structure, settings: Settings = SETTINGS, *, round_cones: bool = True
) -> Iterator[World]:
    """There is one connection, so threads take turns."""
    with IN_USE:
        yield World(structure, settings, round_cones=round_cones)
