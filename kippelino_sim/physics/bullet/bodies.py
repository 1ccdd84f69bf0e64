"""Making PyBullet's bodies: one for a piece, or for several pieces that move as one."""

import math
from dataclasses import dataclass

import numpy as np
from trimesh.transformations import quaternion_from_matrix

from kippelino_sim.model.pieces import Array
from kippelino_sim.physics.bullet.colliders import UNIT_G, UNIT_MM, compound_urdf
from kippelino_sim.physics.bullet.connection import convex_shapes, library
from kippelino_sim.physics.bullet.scratch import scratch_file
from kippelino_sim.physics.geometry import kinematics
from kippelino_sim.physics.geometry.kinematics import Masses, State
from kippelino_sim.physics.geometry.shapes import Shape
from kippelino_sim.physics.geometry.solids import Solid
from kippelino_sim.physics.geometry.structure import Structure
from kippelino_sim.physics.settings import Settings

ORIGIN = np.array([0, 0, 0, 0, 0, 0, 1.0])
_STATIC = 2  # Bullet's filter group for bodies that never move, which need not meet each other


@dataclass(frozen=True, eq=False)
class Body:
    """Pieces that move as one. Their poses are kept in the body's frame."""

    id: int
    pieces: list[int]
    own_poses: Array
    radius_mm: float


class BodyMaker:
    """Adds bodies for one structure's pieces to a fresh world.

    Bullet has two solvers. That for maximal coordinates limits friction along two axes apart, so a contact
    grips up to √2 times too well, and a slide cannot turn. The other has the true cone, but starts each
    step from no forces, so a tall stack of free bodies sags in it. `round_cones` chooses that one.
    """

    def __init__(
        self,
        structure: Structure,
        masses: Masses,
        settings: Settings,
        client: dict[str, int],
        *,
        round_cones: bool,
    ) -> None:
        self._bullet = library()
        self._client = client
        self._solids = structure.solids
        self._masses = masses
        self._has_round_cones = round_cones
        self._shape_ids: dict[Shape, int] = {}
        # Between two bodies Bullet takes f₁ f₂ as the friction, and r₁ f₂ + r₂ f₁ as the rolling resistance.
        friction = math.sqrt(structure.shapes.deck.friction)
        rolling = settings.rolling_resistance_mm / UNIT_MM / (2 * friction) if friction else 0.0
        self._surface = {"lateralFriction": friction, "rollingFriction": rolling, "restitution": 0}

    def table(self, solid: Solid) -> int:
        plane = self._bullet.createCollisionShape(self._bullet.GEOM_PLANE, **self._client)
        return self._single(plane, np.array([0, 0, 0, *solid.piece.quat]), 0.0)

    def plate(self, solid: Solid) -> int:
        return self._single(
            self._shape_id(solid.shape), np.array([*solid.piece.at_mm, *solid.piece.quat]), 0.0
        )

    def frozen(self, state: State, group: list[int]) -> int:
        body_id = self._compound(group, state.poses[group], ORIGIN, np.ones(3), is_fixed=True)
        self._bullet.changeDynamics(body_id, -1, mass=0, **self._client)
        self._bullet.setCollisionFilterGroupMask(body_id, -1, _STATIC, ~_STATIC, **self._client)
        return body_id

    def moving(self, state: State, group: list[int]) -> Body:
        shape = self._solids[group[0]].shape
        if len(group) == 1 and shape.is_balanced and len(shape.convex_parts) == 1:
            mass_g = shape.mass_g
            moments = np.diag(shape.inertia)
            own_poses = ORIGIN[None]
            body_id = self._single(self._shape_id(shape), state.poses[group[0]], mass_g)
        else:
            # A body's frame must be at its centre of mass, and along its principal axes.
            mass_g, centre_mm, inertia = self._masses.combined(state, group)
            moments, axes = np.linalg.eigh(inertia)
            axes[:, 2] = kinematics.cross(axes.T[:1], axes.T[1:2])[0]
            w, x, y, z = quaternion_from_matrix(axes)
            undo = np.array([[-x, -y, -z, w]] * len(group))
            poses = state.poses[group]
            own_poses = np.hstack(
                [(poses[:, :3] - centre_mm) @ axes, kinematics.products(undo, poses[:, 3:])]
            )
            body_id = self._compound(
                group, own_poses, np.array([*centre_mm, x, y, z, w]), moments, is_fixed=False
            )
        # PyBullet's own inertia is that of a box round the shape and its margin.
        inertia_diagonal = (moments / (UNIT_G * UNIT_MM**2)).tolist()
        self._bullet.changeDynamics(
            body_id, -1, mass=mass_g / UNIT_G, localInertiaDiagonal=inertia_diagonal, **self._client
        )
        radius_mm = (kinematics.lengths(own_poses[:, :3]) + self._masses.radii_mm[group]).max()
        return Body(body_id, group, own_poses, float(radius_mm))

    def _shape_id(self, shape: Shape) -> int:
        if shape not in self._shape_ids:
            (self._shape_ids[shape],) = convex_shapes(shape, self._client)
        return self._shape_ids[shape]

    def _single(self, shape_id: int, pose: Array, mass_g: float) -> int:
        body_id = self._bullet.createMultiBody(
            mass_g / UNIT_G,
            shape_id,
            -1,
            (pose[:3] / UNIT_MM).tolist(),
            pose[3:].tolist(),
            useMaximalCoordinates=not (mass_g and self._has_round_cones),
            **self._client,
        )
        return self._with_surface(body_id)

    def _compound(
        self, group: list[int], own_poses: Array, pose: Array, moments_g_mm2: Array, *, is_fixed: bool
    ) -> int:
        """A body's first step uses the inertia that it was made with, whatever is set afterwards."""
        shapes = [self._solids[piece].shape for piece in group]
        urdf = compound_urdf(shapes, own_poses[:, :3], kinematics.matrices(own_poses[:, 3:]), moments_g_mm2)
        path = scratch_file(".urdf", urdf)
        try:
            body_id = self._bullet.loadURDF(
                str(path),
                (pose[:3] / UNIT_MM).tolist(),
                pose[3:].tolist(),
                useMaximalCoordinates=is_fixed or not self._has_round_cones,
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
