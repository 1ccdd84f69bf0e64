"""Shapes for lines and marks, and their triangles."""

import math
from collections.abc import Sequence

import numpy as np

from kippelino_sim.model.deck import Point
from kippelino_sim.model.pieces import Array, Piece, Vector
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.scene import Line, Mark, Overlay, Size

REFERENCE_HEIGHT_PX = 720
LIFT = 0.0012  # of the way to the eye, so that a mark on a surface is not lost in it


def circle_points(centre: Point, radius_mm: float, sides: int = 40) -> tuple[Point, ...]:
    angles = (math.tau * side / sides for side in range(sides))
    return tuple((centre[0] + radius_mm * math.cos(a), centre[1] + radius_mm * math.sin(a)) for a in angles)


def at_height(points: Sequence[Point], z_mm: float) -> tuple[Vector, ...]:
    return tuple((x, y, z_mm) for x, y in points)


def on_piece(piece: Piece, points: Sequence[Point], z_mm: float = 0.0) -> tuple[Vector, ...]:
    """Points of a piece's own frame, `z_mm` above its middle, on the table."""
    local = np.column_stack([points, np.full(len(points), z_mm)])
    return tuple((x, y, z) for x, y, z in piece.to_table(local).tolist())


def closed(points: tuple[Vector, ...]) -> tuple[Vector, ...]:
    return (*points, points[0])


def _ribbons(lines: list[Line], shot: Shot, size: Size) -> Array:
    """Two triangles a segment, facing the eye."""
    points = [np.array(line.points_mm, dtype=float) for line in lines]
    starts, ends = np.vstack([part[:-1] for part in points]), np.vstack([part[1:] for part in points])
    styles = [(*line.colour, line.width_px) for line in lines]
    style = np.repeat(styles, [len(part) - 1 for part in points], axis=0)
    across = np.cross(ends - starts, shot.eye_mm - starts)
    mm_per_px = np.linalg.norm(shot.eye_mm - starts, axis=1) / shot.focal_length(size)
    half_mm = style[:, 4] / 2 * size[1] / REFERENCE_HEIGHT_PX * mm_per_px
    across *= (half_mm / np.maximum(np.linalg.norm(across, axis=1), 1e-9))[:, None]
    corners = [starts - across, ends - across, ends + across, starts - across, ends + across, starts + across]
    return np.hstack([np.stack(corners, axis=1).reshape(-1, 3), np.repeat(style[:, :4], 6, axis=0)])


def _fan(mark: Mark) -> Array:
    points = np.array(closed(mark.points_mm), dtype=float)
    vertices = np.empty((len(points) - 1, 3, 7))
    vertices[:, 0, :3], vertices[:, 1, :3], vertices[:, 2, :3] = (
        points[1:].mean(axis=0),
        points[:-1],
        points[1:],
    )
    vertices[:, :, 3:] = mark.colour
    return vertices.reshape(-1, 7)


def overlay_triangles(overlays: Sequence[Overlay], shot: Shot, size: Size) -> Array:
    """n×7, three rows a triangle: position, and colour from 0 to 1. Lines lie over marks."""
    parts = [_fan(mark) for mark in overlays if isinstance(mark, Mark) and len(mark.points_mm) > 2]
    if lines := [line for line in overlays if isinstance(line, Line) and len(line.points_mm) > 1]:
        parts.append(_ribbons(lines, shot, size))
    vertices = np.vstack([np.empty((0, 7)), *parts])
    vertices[:, :3] += (shot.eye_mm - vertices[:, :3]) * LIFT
    vertices[:, 3:] /= 255
    return vertices
