"""The areas that paths fill, and what a clip or a mask leaves of a line."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
import shapely

from kippelino_sim.files.common import limits
from kippelino_sim.model.pieces import Array

Area: TypeAlias = shapely.Geometry

_GRID_MM = 1e-4  # edges that a program meant to be one then are one
_BATCH = 16
_WINDINGS_A_STEP = 100  # so many cost about as much as one crossing


class TooTangled(Exception):
    pass


class Overlay:
    """Cuts areas with each other. Tangled ones could take hours, so it raises TooTangled past a limit."""

    def __init__(self) -> None:
        self._steps = 0

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > limits.SVG_CLIPPING_STEPS:
            raise TooTangled

    def _count_crossings(self, geometries: Sequence[shapely.Geometry]) -> None:
        self._spend(int(shapely.get_num_coordinates(geometries).sum()))
        lines = [each.boundary if shapely.get_dimensions(each) == 2 else each for each in geometries]
        points, line = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
        edges = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1)[line[:-1] == line[1:]])
        tree = shapely.STRtree(edges)
        for start in range(0, len(edges), _BATCH):
            self._spend(tree.query(edges[start : start + _BATCH]).shape[1])

    def filled(self, subpaths: Sequence[Array], is_even_odd: bool) -> Area:
        """By SVG's fill rules."""
        rings = [np.vstack([points, points[:1]]) for points in subpaths if len(points) > 2]
        if not rings:
            return shapely.Polygon()
        lines = [shapely.LineString(ring) for ring in rings]
        self._count_crossings(lines)
        noded = shapely.union_all(lines, grid_size=_GRID_MM)
        faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(noded)))
        starts, ends = np.vstack([ring[:-1] for ring in rings]), np.vstack([ring[1:] for ring in rings])
        self._spend(len(faces) * (1 + len(starts) // _WINDINGS_A_STEP))
        inside = shapely.get_coordinates(shapely.point_on_surface(faces))
        windings = np.array([_winding(starts - point, ends - point) for point in inside], dtype=int)
        return _areas(shapely.union_all(faces[(windings % 2 if is_even_odd else windings) != 0]))

    def painted(self, under: Area, over: Area, is_erased: bool) -> Area:
        self._count_crossings([under, over])
        return _areas((shapely.difference if is_erased else shapely.union)(under, over, grid_size=_GRID_MM))

    def within(self, area: Area, clip: Area) -> Area:
        """Outer edges and those of holes run opposite ways."""
        self._count_crossings([area, clip])
        return shapely.orient_polygons(_areas(shapely.intersection(area, clip, grid_size=_GRID_MM)))

    def lines_within(self, points: Array, clip: Area) -> Iterator[Array]:
        line = shapely.LineString(points)
        self._count_crossings([line, clip])
        return map(shapely.get_coordinates, shapely.get_parts(shapely.line_merge(line.intersection(clip))))


def is_near(points: Array, other: shapely.Geometry, reach_mm: float) -> bool:
    """If a line's points and the middles between them all are. Buffering a jagged shape takes minutes."""
    shapely.prepare(other)
    along = shapely.points(np.vstack([points, (points[1:] + points[:-1]) / 2]))
    return bool(shapely.dwithin(other, along[0], reach_mm) and shapely.dwithin(other, along, reach_mm).all())


def _winding(starts: Array, ends: Array) -> int:
    """How often these edges go round the origin."""
    rises = (ends[:, 1] > 0).astype(int) - (starts[:, 1] > 0)
    turns = starts[:, 0] * ends[:, 1] - starts[:, 1] * ends[:, 0]
    return int(rises[rises * turns > 0].sum())


def _areas(geometry: shapely.Geometry) -> Area:
    """Without the lines and points that are left where two areas only touch."""
    return shapely.MultiPolygon([part for part in shapely.get_parts(geometry) if part.area])
