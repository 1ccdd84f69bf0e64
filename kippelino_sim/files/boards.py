"""Checking a board's outline and holes, and putting them in the board's own frame."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from kippelino_sim.files.meshes import (
    LEVEL_MM,
    Layer,
    count_pieces,
    layers_of,
    level_faces,
    mass_spread,
    read_mesh,
)
from kippelino_sim.model.deck import Inertia, Point, Ring, Vector
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import (
    BOARD_POINTS,
    BOARDS,
    DECK_POINTS,
    MESH_LENGTH_MM,
    THICKNESS_MM,
    WIDTH_MM,
)
from kippelino_sim.model.pieces import Array

_CENTRED_MM = 1e-6  # nearer than this is left alone, so that a saved outline reads back bit for bit
_LEAST_AREA_MM2 = 1.0

OUTLINE_TOLERANCES_MM = (0.0002, 0.005, 0.02)  # the finest is taken that leaves few enough points


def _without_repeats(ring: Ring) -> Ring:
    points = tuple(
        point for point, following in zip(ring, (*ring[1:], ring[0]), strict=True) if point != following
    )
    if len(points) < 3:
        raise ValueError("an outline or a hole needs at least 3 different points")
    return points


def _check_polygon(polygon: shapely.Polygon, centre_mm: Array) -> None:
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


@lru_cache(maxsize=2 * BOARDS)
def tidy_shape(outline: Ring, holes: tuple[Ring, ...]) -> tuple[Ring, tuple[Ring, ...]]:
    """Centred on the bounding box, the outline anticlockwise and the holes clockwise. Raises ValueError."""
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


# A board's body as a deck file gives it: its shape, and how its mass is spread if that is not evenly.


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
        pass

        return BoardBody(*tidy_shape(entry["outline"], entry.get("holes", ())))
    if entry.get("holes"):
        raise ValueError("has holes, so it needs an outline too")
    return BoardBody()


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


# A flat board from its mesh: its outline, holes and thickness, and how its mass is spread.


_DIGITS = 4  # of a millimetre; the 32-bit numbers of STL and GLB hold little more
_SPECK_MM2 = 0.01
_THICKEST = 0.25  # of the board's width
_FACE_TOLERANCE = 0.05  # of the thickness
_LEAST_FLAT_SHARE = 0.2  # of the shadow: a face may be as little as the rim of a tray
_LEAST_NEARLY_FLAT_SHARE = 0.8  # of the shadow, for a face that is level only within that tolerance
_MOST_RELIEF_SHARE = 0.5  # of the shadow
_LOW_RELIEF = 0.25  # of the thickness
_EVEN = 1e-4  # of the volume: with less than this missing or added, the board is a plain prism
_CENTRE_DIGITS = 6
_QUANTISED_DIGITS = 2
_NOT_FLAT = "is not flat: a board needs two level faces, square to the x, y or z axis"
# For the axis along which the board is thin, a turn that makes it z. With y up, the far side is -z.
_LAY_FLAT = (
    np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]]),
    np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
    np.eye(3),
)


def _in_millimetres(triangles: Array, *, is_glb: bool) -> Array:
    """GLB is in metres by its standard, but many programs write millimetres; no board is 15 m long."""
    length = float(np.ptp(triangles.reshape(-1, 3), axis=0).max())
    least, most = MESH_LENGTH_MM
    for scale in (1000, 1) if is_glb else (1,):
        if least <= length * scale <= most:
            return triangles * scale
    unit = "metres" if is_glb else "millimetres"
    raise ValueError(
        f"is {length:.4g} {unit} long, so it seems to be in the wrong unit: "
        f"export it in {unit}, with a length from {least:g} to {most:g} mm"
    )


def _laid_flat(triangles_mm: Array) -> Array:
    """Thin along z, and centred on its bounding box."""
    points_mm = triangles_mm.reshape(-1, 3)
    centre_mm = (points_mm.min(axis=0) + points_mm.max(axis=0)) / 2
    return (triangles_mm - centre_mm) @ _LAY_FLAT[np.ptp(points_mm, axis=0).argmin()].T


def _separate_pieces(count: int) -> ValueError:
    return ValueError(f"is {count} separate pieces, and a board must be one")


def _footprint(triangles_mm: Array) -> shapely.Polygon:
    """The board's shadow."""
    shadows = shapely.polygons(np.round(triangles_mm[:, :, :2], _DIGITS))
    shadow = shapely.union_all(shadows[shapely.area(shadows) > 1e-10])
    if shadow.area <= _SPECK_MM2:
        raise ValueError(_NOT_FLAT)
    # Closing hairline cracks joins faces that meet without sharing their corners.
    crack_mm = 10.0**-_DIGITS
    closed = shadow.buffer(crack_mm, join_style="mitre").buffer(-crack_mm, join_style="mitre")
    parts = [part for part in shapely.get_parts(closed) if part.area > _SPECK_MM2]
    if len(parts) != 1:
        raise _separate_pieces(len(parts))
    holes = [hole for hole in parts[0].interiors if shapely.Polygon(hole).area > _SPECK_MM2]
    return shapely.Polygon(parts[0].exterior, holes)


def _rings(footprint: shapely.Polygon) -> tuple[Ring, tuple[Ring, ...]]:
    for tolerance_mm in OUTLINE_TOLERANCES_MM:
        simple = footprint.normalize().simplify(tolerance_mm)
        if shapely.get_num_coordinates(simple) <= DECK_POINTS // BOARDS:
            break
    rounded = shapely.transform(simple, lambda points_mm: np.round(points_mm, _DIGITS) + 0.0)
    outline, *holes = (tuple(ring.coords) for ring in (rounded.exterior, *rounded.interiors))
    return tidy_shape(outline, tuple(holes))


def _top_face_mm(triangles_mm: Array, shadow_mm2: float) -> float:
    """The height of the face that discs stand on: under a relief, but over a pocket or an engraving."""
    heights_mm = triangles_mm[:, :, 2]
    top_mm = heights_mm.max()
    bottom_mm = heights_mm.min()
    levels_mm, areas_mm2 = (values[::-1] for values in level_faces(triangles_mm))
    shares = areas_mm2.cumsum() / shadow_mm2
    for level_mm, share, area_mm2 in zip(levels_mm, shares, areas_mm2, strict=True):
        if share > _MOST_RELIEF_SHARE:
            relief_mm = top_mm - level_mm
            thickness_mm = level_mm - bottom_mm
            is_small = share - area_mm2 / shadow_mm2 < _LEAST_FLAT_SHARE
            highest_mm = max(thickness_mm, 1) if is_small else _LOW_RELIEF * thickness_mm + LEVEL_MM
            if relief_mm > LEVEL_MM and thickness_mm >= THICKNESS_MM[0] and relief_mm <= highest_mm:
                return float(level_mm)
            break
    tolerance_mm = max(_FACE_TOLERANCE * (top_mm - bottom_mm), THICKNESS_MM[0])
    near_top = triangles_mm[(heights_mm >= top_mm - tolerance_mm).all(axis=1)]
    flat_mm2 = shapely.area(shapely.polygons(near_top[:, :, :2])).sum()
    # A dome or a bent card is near its top in places too, but is level nowhere.
    has_level_top = len(levels_mm) and levels_mm[0] > top_mm - LEVEL_MM and shares[0] >= _LEAST_FLAT_SHARE
    if not has_level_top and flat_mm2 < _LEAST_NEARLY_FLAT_SHARE * shadow_mm2:
        raise ValueError(_NOT_FLAT)
    return float(top_mm)


def _with_mass_spread(body: BoardBody, layers: list[Layer], prism: Layer) -> BoardBody:
    """Unchanged if the mesh is the plain prism that physics takes it for."""
    real = mass_spread(layers)
    prism_mm3 = prism.section.area * (prism.high_mm - prism.low_mm)
    inside_mm3 = sum(
        section.area * max(0, min(high_mm, prism.high_mm) - max(low_mm, prism.low_mm))
        for low_mm, high_mm, section in layers
    )
    hollow = 1 - inside_mm3 / prism_mm3
    if hollow < _EVEN and real.volume_mm3 - inside_mm3 < _EVEN * prism_mm3:
        return body
    centre_mm = real.centre_mm - (0, 0, (prism.low_mm + prism.high_mm) / 2)
    x, y, z = (np.round(centre_mm, _CENTRE_DIGITS) + 0.0).tolist()
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = (np.round(real.inertia_mm2, _DIGITS) + 0.0).tolist()
    warning = (
        f"has hollows or bevels ({100 * hollow:.2g}% of the board), which count for the centre of mass, "
        f"at [{round(x, 2) + 0.0:g}, {round(y, 2) + 0.0:g}], but things rest on it as if it were flat"
    )
    return replace(
        body,
        mass_centre_mm=(x, y, z),
        inertia_mm2=(xx, yy, zz, xy, xz, yz),
        volume_mm3=real.volume_mm3,
        warnings=(*body.warnings, warning) if hollow >= _EVEN else body.warnings,
    )


def _body(triangles_mm: Array) -> BoardBody:
    length_mm, width_mm, height_mm = np.ptp(triangles_mm.reshape(-1, 3), axis=0).tolist()
    if height_mm > _THICKEST * min(length_mm, width_mm):
        raise ValueError(f"is not flat: it measures {length_mm:.4g} × {width_mm:.4g} × {height_mm:.4g} mm")
    shadow = _footprint(triangles_mm)
    if height_mm < THICKNESS_MM[0]:
        return BoardBody(*_rings(shadow))
    layers = layers_of(triangles_mm, shadow)
    if layers and (pieces := count_pieces(layers)) > 1 and len(level_faces(triangles_mm)[0]):
        raise _separate_pieces(pieces)
    top_mm = _top_face_mm(triangles_mm, shadow.area)
    bottom_mm = -_top_face_mm(triangles_mm * (1, 1, -1), shadow.area)
    if top_mm - bottom_mm < THICKNESS_MM[0]:
        raise ValueError(_NOT_FLAT)
    warnings = [
        f"has a relief of {round(relief_mm, 3):g} mm on its {side}, which is dropped"
        for side, relief_mm in (("top", height_mm / 2 - top_mm), ("underside", height_mm / 2 + bottom_mm))
        if relief_mm > LEVEL_MM
    ]
    if not layers:
        warnings.append("is not closed, so its mass is taken to be spread evenly over its outline")
    body = BoardBody(*_rings(shadow), round(top_mm - bottom_mm, _DIGITS), warnings=tuple(warnings))
    return _with_mass_spread(body, layers, Layer(bottom_mm, top_mm, shadow)) if layers else body


def read_board_mesh(path: Path) -> BoardBody:
    """The thickness is None for a mesh that is only a surface, so that the board has the deck's."""
    mesh = read_mesh(path)
    try:
        with np.errstate(all="ignore"):
            triangles_mm = _in_millimetres(mesh.triangles, is_glb=path.suffix.lower() == ".glb")
            if mesh.is_quantised:  # its steps are about a thousandth of a millimetre
                triangles_mm = np.round(triangles_mm - triangles_mm.min(axis=(0, 1)), _QUANTISED_DIGITS)
            body = _body(_laid_flat(triangles_mm))
    except ValueError as error:
        raise BadInput(str(error), str(path)) from None
    except shapely.errors.GEOSException:
        raise BadInput("is damaged: its triangles make no solid", str(path)) from None
    return replace(body, warnings=tuple(f"{path.name} {text}" for text in (*mesh.warnings, *body.warnings)))
