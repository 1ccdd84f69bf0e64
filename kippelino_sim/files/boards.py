"""A board's body as a deck file gives it: its outline, holes and thickness, and its spread of mass.

NumPy and shapely are imported late, as a deck of plain boards needs neither.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from kippelino_sim.model.deck import Inertia, Point, Ring, Vector
from kippelino_sim.model.limits import (
    BOARD_POINTS,
    BOARDS,
    WIDTH_MM,
)

_CENTRED_MM = 1e-6  # nearer than this is left alone, so that a saved outline reads back bit for bit
_LEAST_AREA_MM2 = 1.0

OUTLINE_TOLERANCES_MM = (0.0002, 0.005, 0.02)  # the finest is taken that leaves few enough points

_LEAST_INERTIA_MM2 = 1e-3


@dataclass(frozen=True)
class BoardBody:
    """The fields are those of `Board`. `volume_mm3` is given only if there are hollows or a relief."""

    outline_mm: Ring | None = None
    holes_mm: tuple[Ring, ...] = ()
    thickness_mm: float | None = None
    mass_centre_mm: Vector | None = None
    inertia_mm2: Inertia | None = None
    volume_mm3: float | None = None
    warnings: tuple[str, ...] = ()
    spots_mm: dict[str, Point] = field(default_factory=dict)  # by colour, those of a drawing


ShapeFileReader = Callable[[str, str], BoardBody]  # from the key, `mesh` or `svg`, and the file's name


def read_body(entry: dict[str, Any], read_file: ShapeFileReader) -> BoardBody:
    """From one of a deck's `boards`. Raises ValueError."""
    body = _shape(entry, read_file)
    if "thickness" in entry:
        body = _with_thickness(body, entry["thickness"])
    body = replace(
        body,
        mass_centre_mm=entry.get("mass_centre", body.mass_centre_mm),
        inertia_mm2=entry.get("inertia_per_gram", body.inertia_mm2),
    )
    if body.mass_centre_mm or body.inertia_mm2:
        _check_mass_spread(body)
    return body


def _shape(entry: dict[str, Any], read_file: ShapeFileReader) -> BoardBody:
    if "svg_length" in entry and "svg" not in entry:
        raise ValueError("has an svg_length but no svg; name the drawing, or leave the length out")
    if "mesh" in entry and "svg" in entry:
        raise ValueError("has both a mesh and an svg; keep one of them")
    for key, words in (("mesh", "a mesh"), ("svg", "an svg")):
        if key in entry:
            if "outline" in entry or "holes" in entry:
                raise ValueError(f"has both {words} and an outline or holes; keep one of them")
            return read_file(key, entry[key])
    if "outline" in entry:
        return BoardBody(*tidy_shape(entry["outline"], entry.get("holes", ())))
    if entry.get("holes"):
        raise ValueError("has holes, so it needs an outline too")
    return BoardBody()


@lru_cache(maxsize=2 * BOARDS)
def tidy_shape(outline: Ring, holes: tuple[Ring, ...]) -> tuple[Ring, tuple[Ring, ...]]:
    """Centred on the bounding box, the outline anticlockwise and the holes clockwise. Raises ValueError."""
    import numpy as np
    import shapely

    points = len(outline) + sum(map(len, holes))
    if points > BOARD_POINTS:
        raise ValueError(f"the outline and holes have {points:,} points, and the limit is {BOARD_POINTS:,}")
    rings = [outline, *holes]
    centre_mm = (np.min(outline, axis=0) + np.max(outline, axis=0)) / 2
    if np.abs(centre_mm).max() > _CENTRED_MM:
        rings = [tuple(map(tuple, np.round(ring - centre_mm, 9).tolist())) for ring in rings]
    edge, *inner = map(_without_repeats, rings)
    # What is checked is exactly what a save will hold, or rounding could make that save unreadable.
    with np.errstate(all="ignore"):  # GEOS may underflow on a sliver
        polygon = shapely.orient_polygons(shapely.Polygon(edge, inner))
        _check_polygon(polygon, centre_mm)
    edge, *inner = (tuple(ring.coords)[:-1] for ring in (polygon.exterior, *polygon.interiors))
    return edge, tuple(inner)


def _without_repeats(ring: Ring) -> Ring:
    points = tuple(
        point for point, following in zip(ring, (*ring[1:], ring[0]), strict=True) if point != following
    )
    if len(points) < 3:
        raise ValueError("an outline or a hole needs at least 3 different points")
    return points


def _check_polygon(polygon: Any, centre_mm: Point) -> None:
    import shapely

    if not polygon.is_valid:
        where = re.search(r"\[(\S+) (\S+)\]", shapely.is_valid_reason(polygon))
        near = (
            f" near [{float(where[1]) + centre_mm[0]:g}, {float(where[2]) + centre_mm[1]:g}]" if where else ""
        )
        if shapely.Polygon(polygon.exterior).is_valid:
            raise ValueError(f"the holes must lie inside the outline and cross nothing, but fail to{near}")
        raise ValueError(
            f"the outline crosses or touches itself{near}; list its points in order round the edge"
        )
    left, bottom, right, top = polygon.bounds
    least, most = WIDTH_MM
    if not all(least <= side <= most for side in (right - left, top - bottom)):
        size = f"{right - left:g} × {top - bottom:g} mm"
        raise ValueError(f"the outline measures {size}, and a side must be from {least:g} to {most:g} mm")
    if polygon.area < _LEAST_AREA_MM2:
        raise ValueError(f"the outline encloses only {polygon.area:g} mm²")


def _with_thickness(body: BoardBody, thickness_mm: float) -> BoardBody:
    """A mesh is stretched along z."""
    if not (body.thickness_mm and body.mass_centre_mm and body.inertia_mm2 and body.volume_mm3):
        return replace(body, thickness_mm=thickness_mm)
    stretch = thickness_mm / body.thickness_mm
    x, y, z = body.mass_centre_mm
    xx, yy, zz, xy, xz, yz = body.inertia_mm2
    gain = (stretch**2 - 1) * (xx + yy - zz) / 2  # in the mean of z², which is part of both xx and yy
    return replace(
        body,
        thickness_mm=thickness_mm,
        mass_centre_mm=(x, y, z * stretch),
        inertia_mm2=(xx + gain, yy + gain, zz, xy, xz * stretch, yz * stretch),
        volume_mm3=body.volume_mm3 * stretch,
    )


def _check_mass_spread(body: BoardBody) -> None:
    if not (body.outline_mm and body.thickness_mm):
        raise ValueError(
            "has a mass_centre or an inertia_per_gram, so it needs an outline and a thickness too"
        )
    half_x, half_y = (max(map(abs, values)) for values in zip(*body.outline_mm, strict=True))
    reach_mm = (half_x, half_y, 2 * body.thickness_mm + 1)  # a relief stands above the face
    if any(abs(at) > most for at, most in zip(body.mass_centre_mm or (0, 0, 0), reach_mm, strict=True)):
        raise ValueError("its mass_centre is outside the board; measure it from the board's centre")
    if body.inertia_mm2:
        import numpy as np

        xx, yy, zz, xy, xz, yz = body.inertia_mm2
        least, middle, most = np.linalg.eigvalsh([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
        # No body has a principal moment above the sum of the other two, or above its radius squared.
        limit = min(1.001 * (least + middle), sum(each**2 for each in reach_mm))
        if least < _LEAST_INERTIA_MM2 or most > limit:
            raise ValueError("its inertia_per_gram is that of no body of this size; leave it out")
