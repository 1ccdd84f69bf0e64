"""Shapes, measured from their meshes, and solids, which are shapes at a pose."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np
import shapely

from kippelino_sim.model import meshes
from kippelino_sim.model.caching import cached_property
from kippelino_sim.model.deck import Board, Deck, Point, Vector
from kippelino_sim.model.geometry import Area, Points, as_points, nearest_on_segments, rounded_rectangle
from kippelino_sim.model.pieces import Array, Piece, Pieces, dot
from kippelino_sim.physics.settings import SETTINGS

_TABLE_SIZE_MM = 2e6  # no piece can reach its edge


@dataclass(frozen=True, eq=False)
class Shape:
    """A kind of piece: a prism in its own frame. The inertia is about the centre of mass, in g·mm²."""

    is_disc: bool
    polygon: shapely.Polygon
    half_size_mm: Array
    mass_g: float
    mass_centre_mm: Array
    inertia: Array

    @cached_property
    def rings_mm(self) -> list[Array]:
        """The outline, anticlockwise, then any holes; each ends on its first point."""
        return [shapely.get_coordinates(ring) for ring in shapely.get_rings(self.polygon)]

    @cached_property
    def half_sides_mm(self) -> Vector:
        """The half size as plain floats, which are faster than an array's."""
        x, y, z = self.half_size_mm.tolist()
        return (x, y, z)

    @cached_property
    def radius_mm(self) -> float:
        return float(np.hypot(*self.rings_mm[0].T).max())

    @cached_property
    def half_planes(self) -> Array | None:
        """The outline as half planes, or None if it is not convex."""
        return half_planes(self.rings_mm[0]) if _is_convex(self.polygon) else None

    def covers(self, disc: "Shape", at_mm: Point) -> bool:
        """Whether all of a disc, at a point in this shape's frame, is within the outline."""
        inset = _inset(self, disc.radius_mm)
        return inset.contains(at_mm) or bool(shapely.intersects_xy(inset.polygon, *at_mm))

    @cached_property
    def is_balanced(self) -> bool:
        """Whether its own frame is at its centre of mass, and along its principal axes."""
        is_diagonal = np.allclose(self.inertia, np.diag(np.diag(self.inertia)), atol=1e-6)
        return is_diagonal and not self.mass_centre_mm.any()

    @cached_property
    def primitive(self) -> Literal["cylinder", "box"] | None:
        """The exact shape that this mesh stands for. PyBullet is faster and steadier on those."""
        if self.is_disc:
            return "cylinder"
        return "box" if self.polygon.area > self.polygon.envelope.area * (1 - 1e-9) else None

    @cached_property
    def convex_parts(self) -> list[shapely.Polygon]:
        """The outline in convex parts: triangles, merged for as long as they stay convex."""
        if self.half_planes is not None:
            return [self.polygon]
        waiting = list(shapely.constrained_delaunay_triangles(self.polygon).geoms)
        parts = []
        while waiting:
            part = waiting.pop()
            while (index := _convex_partner(part, waiting)) is not None:
                part = part.union(waiting.pop(index)).convex_hull
            parts.append(part)
        return parts


def half_planes(ring_mm: Array) -> Array:
    """Rows (nx, ny, d) of a closed anticlockwise convex ring: inside is where n·p ≤ d."""
    along = ring_mm[1:] - ring_mm[:-1]
    normals = along[:, ::-1] * (1, -1) / np.hypot(*along.T)[:, None]
    return np.column_stack([normals, (normals * ring_mm[:-1]).sum(axis=1)])


@lru_cache(maxsize=256)
def _inset(shape: Shape, by_mm: float) -> Area:
    return Area(shape.polygon.buffer(-by_mm, quad_segs=64))


def _is_convex(polygon: shapely.Geometry) -> bool:
    return bool(polygon.area > polygon.convex_hull.area * (1 - 1e-9))


def _convex_partner(part: shapely.Polygon, others: list[shapely.Polygon]) -> int | None:
    for index in np.flatnonzero(shapely.touches(part, others)):
        if _is_convex(part.union(others[index])):
            return int(index)
    return None


@lru_cache(maxsize=256)
def _measure(name: str, prism: meshes.Prism, mass_g: float) -> Shape:
    mesh = meshes.prism_mesh(name, prism)
    top_faces = mesh.triangles[(mesh.triangles[:, :, 2] > 0).all(axis=1)]
    outline = shapely.orient_polygons(shapely.union_all(shapely.polygons(top_faces[:, :, :2])))
    return Shape(
        is_disc=name == "disc",
        polygon=outline,
        half_size_mm=np.abs(mesh.bounds).max(axis=0),
        mass_g=mass_g,
        mass_centre_mm=np.round(mesh.center_mass, 9),
        inertia=np.round(mesh.moment_inertia * (mass_g / mesh.volume), 9),
    )


@lru_cache(maxsize=256)
def _weighted(even: Shape, board: Board) -> Shape:
    """A board with hollows touches things as a whole prism, but has its own centre of mass and inertia."""
    shape = even
    if board.mass_centre_mm:
        shape = replace(shape, mass_centre_mm=np.array(board.mass_centre_mm))
    if board.inertia_mm2:
        xx, yy, zz, xy, xz, yz = board.inertia_mm2
        shape = replace(shape, inertia=even.mass_g * np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]))
    return shape


class Shapes:
    """The shapes of one deck."""

    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        self.disc = _measure("disc", meshes.disc_prism(deck), deck.disc.mass_g)
        self.plate = _measure("plate", meshes.plate_prism(deck), 0.0)
        table = shapely.Polygon(rounded_rectangle((_TABLE_SIZE_MM, _TABLE_SIZE_MM), 0))
        half_size_mm = np.array([_TABLE_SIZE_MM / 2, _TABLE_SIZE_MM / 2, 1000.0])
        self.table = Shape(False, table, half_size_mm, 0.0, np.zeros(3), np.zeros((3, 3)))
        self._boards: dict[str | None, Shape] = {}
        self.whole_tower_g = sum(deck.board_mass_g(board) + 2 * deck.disc.mass_g for board in deck.boards)

    def board(self, board_id: str | None) -> Shape:
        if board_id not in self._boards:
            board = None if board_id is None else self.deck.board_by_id(board_id)
            mass_g = (board and board.mass_g) or self.deck.board.mass_g
            shape = _measure("board", meshes.board_prism(self.deck, board), mass_g)
            self._boards[board_id] = _weighted(shape, board) if board else shape
        return self._boards[board_id]

    def of(self, piece: Piece) -> Shape:
        return self.disc if piece.kind == "disc" else self.board(piece.board_id)

    def height_mm(self, pieces: Pieces) -> float:
        """A tower's height, from the table to its highest point."""
        tops_mm = [2 * self.plate.half_size_mm[2]]
        for piece in pieces:
            shape, up = self.of(piece), piece.rotation[2]
            tops_mm.append(
                piece.at_mm[2] + (shape.rings_mm[0] @ up[:2]).max() + abs(up[2]) * shape.half_size_mm[2]
            )
        return float(max(tops_mm))


@lru_cache(maxsize=32)
def shapes_of(deck: Deck) -> Shapes:
    return Shapes(deck)


class Face:
    """The upper or the lower flat side of a solid, seen from above."""

    def __init__(self, solid: "Solid", side: int) -> None:
        self.normal = solid.up
        centre_mm = self.normal * (side * solid.shape.half_size_mm[2]) + solid.piece.at_mm
        axes = solid.piece.rotation[:, :2].T
        self.rings_mm = [ring @ axes + centre_mm for ring in solid.shape.rings_mm]
        self._slope = -self.normal[:2] / self.normal[2]
        self._height_at_origin_mm = centre_mm[2] - self._slope @ centre_mm[:2]

    @cached_property
    def polygon(self) -> shapely.Polygon:
        outline, *holes = (ring[:, :2] for ring in self.rings_mm)
        return shapely.Polygon(outline, holes) if holes else shapely.polygons(outline)

    def heights_mm(self, points_mm: Array) -> Array:
        return points_mm @ self._slope + self._height_at_origin_mm

    @cached_property
    def _edges(self) -> tuple[Array, Points, Points]:
        """Each edge as a vector, and its two ends seen from above."""
        starts = np.concatenate([ring[:-1] for ring in self.rings_mm])
        edges = np.concatenate([ring[1:] for ring in self.rings_mm]) - starts
        return edges, as_points(starts), as_points(starts + edges)

    def edge_through(self, point_mm: Array) -> Array | None:
        """The direction of the edge that lies over or under a point, if one does."""
        edges, starts, ends = self._edges
        point = complex(point_mm[0], point_mm[1])
        misses_mm = np.abs(point - nearest_on_segments(point, starts, ends))
        nearest = int(misses_mm.argmin())
        return edges[nearest] / np.linalg.norm(edges[nearest]) if misses_mm[nearest] < 1e-6 else None


class Solid:
    """A shape at a pose. `low_mm` and `high_mm` are the corners of a box round it."""

    def __init__(self, shape: Shape, piece: Piece) -> None:
        self.shape = shape
        self.piece = piece
        self.normal = normal = piece.normal
        self.plane_mm = dot(normal, piece.at_mm)  # of its centre, along its normal
        self.is_steep = normal[2] < SETTINGS.steep_cosine
        self.is_level = normal[2] > 1 - 1e-13
        a, b, c = shape.half_sides_mm
        self.half_height_mm = c
        x, y, z = piece.at_mm
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = piece.axes
        dx = abs(ax) * a + abs(bx) * b + abs(cx) * c
        dy = abs(ay) * a + abs(by) * b + abs(cy) * c
        dz = abs(az) * a + abs(bz) * b + abs(cz) * c
        self.low_mm = (x - dx, y - dy, z - dz)
        self.high_mm = (x + dx, y + dy, z + dz)
        self.mass_centre_mm = piece.table_place(shape.mass_centre_mm.tolist())

    @property
    def up(self) -> Array:
        return self.piece.up

    @cached_property
    def top(self) -> Face:
        return Face(self, 1)

    @cached_property
    def bottom(self) -> Face:
        return Face(self, -1)

    def is_beside(self, other: "Solid", by_mm: float = 0.0) -> bool:
        """Whether, seen from above, their boxes are further apart than this."""
        low, high, other_low, other_high = self.low_mm, self.high_mm, other.low_mm, other.high_mm
        return (
            other_low[0] - high[0] > by_mm
            or low[0] - other_high[0] > by_mm
            or other_low[1] - high[1] > by_mm
            or low[1] - other_high[1] > by_mm
        )

    def reach_mm(self, direction: Vector) -> float:
        """How far the solid reaches from its centre along a unit direction, at most."""
        x, y, z = self.piece.own_direction(direction)
        a, b, c = self.shape.half_sides_mm
        if self.shape.is_disc:
            return math.hypot(x, y) * a + abs(z) * c
        return abs(x) * a + abs(y) * b + abs(z) * c

    def furthest_mm(self, direction: Vector) -> float:
        """How far the solid reaches from the origin along a unit direction, at most."""
        return dot(direction, self.piece.at_mm) + self.reach_mm(direction)

    def clearance_mm(self, other: "Solid") -> float:
        """The gap between another solid and the slab between this one's faces, negative if it reaches in."""
        apart_mm = abs(dot(self.normal, other.piece.at_mm) - self.plane_mm)
        return apart_mm - self.half_height_mm - other.reach_mm(self.normal)

    def surrounds(self, face: Face, own_face: Face) -> bool:
        """A quick test that `face` lies wholly over or under `own_face`. False where it cannot tell."""
        planes = self.shape.half_planes
        if planes is None or len(face.rings_mm) > 1:
            return False
        points_mm = face.rings_mm[0].copy()
        points_mm[:, 2] = own_face.heights_mm(points_mm[:, :2])
        return bool((self.piece.to_own(points_mm)[:, :2] @ planes[:, :2].T <= planes[:, 2]).all())


def overlap_corners(lower: Solid, upper: Solid) -> tuple[Array, bool]:
    """The corners (n×2) of the area where `upper` is over `lower`, and whether that is a whole face.

    Both faces are flat, so the least gap between them is at one of these corners.
    """
    if upper.shape.radius_mm < lower.shape.radius_mm and lower.surrounds(upper.bottom, lower.top):
        return upper.bottom.rings_mm[0][:-1, :2], True
    if lower.shape.radius_mm < upper.shape.radius_mm and upper.surrounds(lower.top, upper.bottom):
        return lower.top.rings_mm[0][:-1, :2], True
    return shapely.get_coordinates(shapely.intersection(lower.top.polygon, upper.bottom.polygon)), False
