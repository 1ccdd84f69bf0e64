"""Shapes for lines and marks, and their triangles."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from struct import Struct

import numpy as np

from kippelino_sim.model.deck import Point, Vector
from kippelino_sim.model.pieces import Array, Piece
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.scene import Line, Overlay, Size

REFERENCE_HEIGHT_PX = 720
LIFT = 0.0012  # of the way to the eye, so that a mark on a surface is not lost in it
_THREE = Struct("3f")
_FOUR = Struct("4f")


@lru_cache(maxsize=32)
def circle_points(centre: Point, radius_mm: float, sides: int = 40) -> tuple[Point, ...]:
    angles = (math.tau * side / sides for side in range(sides))
    return tuple((centre[0] + radius_mm * math.cos(a), centre[1] + radius_mm * math.sin(a)) for a in angles)


def at_height(points: Sequence[Point], z_mm: float) -> tuple[Vector, ...]:
    return tuple((x, y, z_mm) for x, y in points)


def on_piece(piece: Piece, points: Sequence[Point], z_mm: float = 0.0) -> tuple[Vector, ...]:
    """Points of a piece's own frame, `z_mm` above its middle, on the table."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = piece.rotation.tolist()
    x, y, z = piece.at_mm
    x = x + xz * z_mm
    y = y + yz * z_mm
    z = z + zz * z_mm
    return tuple([(x + xx * u + xy * v, y + yx * u + yy * v, z + zx * u + zy * v) for u, v in points])


def closed(points: tuple[Vector, ...]) -> tuple[Vector, ...]:
    return (*points, points[0])


@lru_cache(maxsize=256)
def overlay_vertices(overlay: Overlay) -> bytes:
    """Triangles, with 11 floats a corner: position, the way along a line, the pixels to its side, and colour.

    They hold for any camera: it is the renderer that widens a line to face the eye.
    """
    pack = _FOUR.pack
    colour = _FOUR.pack(*[part / 255 for part in overlay.colour])
    points = overlay.points_mm
    parts = list[bytes]()
    if isinstance(overlay, Line):
        half_px = overlay.width_px / 2
        for start, end in pairwise(points):
            x = end[0] - start[0]
            y = end[1] - start[1]
            z = end[2] - start[2]
            left = pack(x, y, z, -half_px) + colour
            right = pack(x, y, z, half_px) + colour
            first = _THREE.pack(*start)
            last = _THREE.pack(*end)
            parts += (first, left, last, left, last, right, first, left, last, right, first, right)
    elif len(points) > 2:
        middle = _THREE.pack(*[sum(axis) / len(points) for axis in zip(*points, strict=True)])
        flat = pack(0, 0, 0, 0) + colour
        for start, end in pairwise(closed(points)):
            parts += (middle, flat, _THREE.pack(*start), flat, _THREE.pack(*end), flat)
    return b"".join(parts)


def pixel_angle(shot: Shot, size: Size) -> float:
    """How wide a pixel of a line is, for each millimetre from the eye."""
    return size[1] / REFERENCE_HEIGHT_PX / shot.focal_length(size)


def overlay_triangles(overlay: Overlay, shot: Shot, size: Size) -> Array:
    """n×7: position and colour, as the OVERLAY shader works them out."""
    vertices = np.frombuffer(overlay_vertices(overlay), np.float32).reshape(-1, 11)
    to_eye = shot.eye_mm - vertices[:, :3]
    across = np.cross(vertices[:, 3:6], to_eye)
    aside_mm = vertices[:, 6] * pixel_angle(shot, size) * np.linalg.norm(to_eye, axis=1)
    across *= (aside_mm / np.maximum(np.linalg.norm(across, axis=1), 1e-9))[:, None]
    return np.hstack([vertices[:, :3] + across + to_eye * LIFT, vertices[:, 7:]])
