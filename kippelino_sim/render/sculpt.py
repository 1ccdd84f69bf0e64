"""Rounded, coloured solids, of which the raven, the hands and the tree house are made."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from kippelino_sim.model.deck import Point, Vector
from kippelino_sim.model.pieces import UPRIGHT, Array, Quat, compose, rotation_matrix, yaw_quat
from kippelino_sim.render.scene import Model, Rgb, Texture, band_faces

Joint = tuple[float, float, float, float]  # a point, and the radius there


class Solid(NamedTuple):
    """Triangles of one colour."""

    points_mm: Array
    normals: Array
    faces: np.ndarray
    colour: Rgb

    def moved(self, by_mm: Vector | Array, quat: Quat = UPRIGHT) -> "Solid":
        """Turned about the origin, and then shifted."""
        turn = rotation_matrix(quat).T
        return self._replace(points_mm=self.points_mm @ turn + by_mm, normals=self.normals @ turn)

    def stretched(self, factors: Vector) -> "Solid":
        """An odd number of negative factors mirrors it."""
        faces = self.faces if math.prod(factors) > 0 else self.faces[:, ::-1]
        return Solid(self.points_mm * factors, _unit(self.normals / factors), faces, self.colour)


def turned(yaw_deg: float = 0.0, up_deg: float = 0.0, roll_deg: float = 0.0) -> Quat:
    """For what points along x: rolled about that, raised, and then turned anticlockwise."""
    up, roll = math.radians(up_deg) / 2, math.radians(roll_deg) / 2
    raised = compose((0.0, -math.sin(up), 0.0, math.cos(up)), (math.sin(roll), 0.0, 0.0, math.cos(roll)))
    return compose(yaw_quat(yaw_deg), raised)


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _circle(sides: int) -> Array:
    angles = np.arange(sides) * math.tau / sides
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(sides)])


def lathed(profile_mm: Sequence[Point] | Array, colour: Rgb, sides: int = 14) -> Solid:
    """A solid round the z axis, from radii and heights that run up its outside."""
    outline = np.array(profile_mm, dtype=float)
    slopes = np.gradient(outline, axis=0)[:, None]
    points = outline[:, None, :1] * _circle(sides) + outline[:, None, 1:] * (0, 0, 1)
    normals = _unit(slopes[..., 1:] * _circle(sides) - slopes[..., :1] * (0, 0, 1))
    return Solid(points.reshape(-1, 3), normals.reshape(-1, 3), band_faces(len(outline), sides), colour)


def ball(
    at_mm: Vector, radii_mm: Vector | float, colour: Rgb, quat: Quat = UPRIGHT, sides: int = 12
) -> Solid:
    angles = np.linspace(-math.pi / 2, math.pi / 2, sides // 2 + 2)
    sphere = lathed(np.column_stack([np.cos(angles), np.sin(angles)]), colour, sides)
    radii_mm = radii_mm if isinstance(radii_mm, tuple) else (radii_mm, radii_mm, radii_mm)
    return sphere._replace(normals=sphere.points_mm).stretched(radii_mm).moved(at_mm, quat)


def limb(joints: Sequence[Joint], colour: Rgb, sides: int = 8) -> Solid:
    """A tube with round ends, which bends softly at its joints."""
    spine = np.array(joints, dtype=float)
    if len(spine) > 2:
        cut = np.stack([0.78 * spine[:-1] + 0.22 * spine[1:], 0.22 * spine[:-1] + 0.78 * spine[1:]], axis=1)
        spine = np.vstack([spine[:1], cut.reshape(-1, 4)[1:-1], spine[-1:]])
    ways = _unit(np.gradient(spine[:, :3], axis=0))
    rings = [(0, -90), (0, -55), (0, -25), *((n, 0) for n in range(len(spine))), (-1, 25), (-1, 55), (-1, 90)]
    across = np.identity(3)[np.abs(ways[0]).argmin()]
    points, normals = [], []
    for index, latitude_deg in rings:
        way, latitude = ways[index], math.radians(latitude_deg)
        across = _unit(across - way * (across @ way))
        outward = _circle(sides) @ np.array([across, np.cross(way, across), way])
        normals.append(outward * math.cos(latitude) + way * math.sin(latitude))
        points.append(spine[index, :3] + normals[-1] * spine[index, 3])
    return Solid(np.vstack(points), np.vstack(normals), band_faces(len(rings), sides), colour)


def prism(outline_mm: Sequence[Point], depth_mm: float, colour: Rgb) -> Solid:
    """A convex outline in x and z, anticlockwise as seen from -y, with flat faces."""
    front = [(x, -depth_mm / 2, z) for x, z in outline_mm]
    back = [(x, depth_mm / 2, z) for x, z in outline_mm]
    walls = [[front[n], front[n - 1], back[n - 1], back[n]] for n in range(len(front))]
    fans = [
        (face[0], face[n - 1], face[n]) for face in (front, back[::-1], *walls) for n in range(2, len(face))
    ]
    corners = np.array(fans, dtype=float)
    normals = _unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    return Solid(
        corners.reshape(-1, 3), normals.repeat(3, axis=0), np.arange(3 * len(fans)).reshape(-1, 3), colour
    )


def block(at_mm: Vector, size_mm: Vector, colour: Rgb, quat: Quat = UPRIGHT) -> Solid:
    x, z = size_mm[0] / 2, size_mm[2] / 2
    return prism([(-x, -z), (x, -z), (x, z), (-x, z)], size_mm[1], colour).moved(at_mm, quat)


def fused(limbs: Sequence[Sequence[Joint]], colour: Rgb, softness_mm: float) -> list[Solid]:
    """Limbs that flow into one another, as flesh does: each is drawn onto the soft union of them all."""
    chains = [np.array(joints, dtype=float) for joints in limbs]

    def distances_mm(points_mm: Array, chain: Array) -> Array:
        starts, ways = chain[:-1], np.diff(chain, axis=0)
        offsets = points_mm[:, None] - starts[:, :3]
        along = ((offsets * ways[:, :3]).sum(axis=2) / (ways[:, :3] ** 2).sum(axis=1)).clip(0, 1)
        gaps = np.linalg.norm(offsets - along[..., None] * ways[:, :3], axis=2)
        return (gaps - starts[:, 3] - along * ways[:, 3]).min(axis=1)

    def field_mm(points_mm: Array) -> Array:
        each = np.array([distances_mm(points_mm, chain) for chain in chains])
        return -softness_mm * np.logaddexp.reduce(-each / softness_mm)

    solids = [limb(joints, colour, 10) for joints in limbs]
    points = np.vstack([solid.points_mm for solid in solids])
    # Only as far as the skin is near. What lies deep inside stays there, unseen.
    own_normals = np.vstack([solid.normals for solid in solids])
    points = points + own_normals * (-field_mm(points)).clip(0, softness_mm)[:, None]
    slopes = [field_mm(points + step) - field_mm(points - step) for step in np.identity(3) * softness_mm]
    normals = _unit(np.column_stack(slopes))
    cuts = np.cumsum([len(solid.points_mm) for solid in solids])[:-1]
    parts = zip(solids, np.split(points, cuts), np.split(normals, cuts), strict=True)
    return [solid._replace(points_mm=at, normals=facing) for solid, at, facing in parts]


def model_of(solids: Sequence[Solid]) -> Model:
    """One model, whose texture is a row of the solids' colours."""
    colours = list(dict.fromkeys(solid.colour for solid in solids))
    palette = Image.fromarray(np.array([colours], dtype=np.uint8).repeat(4, axis=1))
    vertices, faces, count = [], [], 0
    for solid in solids:
        uv = ((colours.index(solid.colour) + 0.5) / len(colours), 0.5)
        vertices.append(np.hstack([solid.points_mm, solid.normals, np.tile(uv, (len(solid.normals), 1))]))
        faces.append(solid.faces + count)
        count += len(solid.normals)
    return Model(np.vstack(vertices).astype(np.float32), np.vstack(faces).astype(np.uint32), Texture(palette))
