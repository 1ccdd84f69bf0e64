"""A flat board from an STL, OBJ or GLB file: its outline, holes and thickness, and its spread of mass."""

from __future__ import annotations

import io
import json
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
import trimesh

from kippelino_sim.files.boards import OUTLINE_TOLERANCES_MM, BoardBody, tidy_shape
from kippelino_sim.files.io import decode_text, read_bytes
from kippelino_sim.files.schema import check_value_count
from kippelino_sim.model.deck import Ring
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import (
    BOARDS,
    DECK_POINTS,
    MESH_BYTES,
    MESH_LENGTH_MM,
    MESH_TRIANGLES,
    THICKNESS_MM,
)
from kippelino_sim.model.pieces import Array

_LEVEL_MM = 1e-3  # heights nearer than this are one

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


def read_board_mesh(path: Path) -> BoardBody:
    """The thickness is None for a mesh that is only a surface, so that the board has the deck's."""
    mesh = _read_mesh(path)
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


def _body(triangles_mm: Array) -> BoardBody:
    length_mm, width_mm, height_mm = np.ptp(triangles_mm.reshape(-1, 3), axis=0).tolist()
    if height_mm > _THICKEST * min(length_mm, width_mm):
        raise ValueError(f"is not flat: it measures {length_mm:.4g} × {width_mm:.4g} × {height_mm:.4g} mm")
    shadow = _footprint(triangles_mm)
    if height_mm < THICKNESS_MM[0]:
        return BoardBody(*_rings(shadow))
    layers = _layers_of(triangles_mm, shadow)
    if layers and (pieces := _count_pieces(layers)) > 1 and len(_level_faces(triangles_mm)[0]):
        raise _separate_pieces(pieces)
    top_mm = _top_face_mm(triangles_mm, shadow.area)
    bottom_mm = -_top_face_mm(triangles_mm * (1, 1, -1), shadow.area)
    if top_mm - bottom_mm < THICKNESS_MM[0]:
        raise ValueError(_NOT_FLAT)
    warnings = [
        f"has a relief of {round(relief_mm, 3):g} mm on its {side}, which is dropped"
        for side, relief_mm in (("top", height_mm / 2 - top_mm), ("underside", height_mm / 2 + bottom_mm))
        if relief_mm > _LEVEL_MM
    ]
    if not layers:
        warnings.append("is not closed, so its mass is taken to be spread evenly over its outline")
    body = BoardBody(*_rings(shadow), round(top_mm - bottom_mm, _DIGITS), warnings=tuple(warnings))
    return _with_mass_spread(body, layers, Layer(bottom_mm, top_mm, shadow)) if layers else body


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


def _separate_pieces(count: int) -> ValueError:
    return ValueError(f"is {count} separate pieces, and a board must be one")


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
    levels_mm, areas_mm2 = (values[::-1] for values in _level_faces(triangles_mm))
    shares = areas_mm2.cumsum() / shadow_mm2
    for level_mm, share, area_mm2 in zip(levels_mm, shares, areas_mm2, strict=True):
        if share > _MOST_RELIEF_SHARE:
            relief_mm = top_mm - level_mm
            thickness_mm = level_mm - bottom_mm
            is_small = share - area_mm2 / shadow_mm2 < _LEAST_FLAT_SHARE
            highest_mm = max(thickness_mm, 1) if is_small else _LOW_RELIEF * thickness_mm + _LEVEL_MM
            if relief_mm > _LEVEL_MM and thickness_mm >= THICKNESS_MM[0] and relief_mm <= highest_mm:
                return float(level_mm)
            break
    tolerance_mm = max(_FACE_TOLERANCE * (top_mm - bottom_mm), THICKNESS_MM[0])
    near_top = triangles_mm[(heights_mm >= top_mm - tolerance_mm).all(axis=1)]
    flat_mm2 = shapely.area(shapely.polygons(near_top[:, :, :2])).sum()
    # A dome or a bent card is near its top in places too, but is level nowhere.
    has_level_top = len(levels_mm) and levels_mm[0] > top_mm - _LEVEL_MM and shares[0] >= _LEAST_FLAT_SHARE
    if not has_level_top and flat_mm2 < _LEAST_NEARLY_FLAT_SHARE * shadow_mm2:
        raise ValueError(_NOT_FLAT)
    return float(top_mm)


def _with_mass_spread(body: BoardBody, layers: list[Layer], prism: Layer) -> BoardBody:
    """Unchanged if the mesh is the plain prism that physics takes it for."""
    real = _mass_spread(layers)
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


def _laid_flat(triangles_mm: Array) -> Array:
    """Thin along z, and centred on its bounding box."""
    points_mm = triangles_mm.reshape(-1, 3)
    centre_mm = (points_mm.min(axis=0) + points_mm.max(axis=0)) / 2
    return (triangles_mm - centre_mm) @ _LAY_FLAT[np.ptp(points_mm, axis=0).argmin()].T


# A mesh as a stack of thin prisms, which gives its volume, its mass properties and its separate pieces.
# trimesh's own figures need a watertight mesh, wound one way, whose shells do not overlap. Exports seldom are
# all three, and cross-sections need none of it.

_CRACK_MM = 0.005  # walls nearer than this are joined
_MOST_LEVELS = 16
_SLOPING_LAYERS = 32  # in all
_UPRIGHT = 1e-3  # the sine of a wall's lean
_MOST_CELLS = 1_000
_LEAST_PIECE = 0.005  # of the volume


class Layer(NamedTuple):
    low_mm: float
    high_mm: float
    section: shapely.Geometry


class MassSpread(NamedTuple):
    volume_mm3: float
    centre_mm: Array
    inertia_mm2: Array  # per gram, about the centre


def _layers_of(triangles_mm: Array, shadow: shapely.Polygon) -> list[Layer] | None:
    """From the bottom up. None if the walls have gaps, so that inside cannot be told from outside."""
    layers = []
    for low_mm, high_mm in pairwise(_bounds_of_layers(triangles_mm)):
        section = _section(triangles_mm, (low_mm + high_mm) / 2)
        if section is None:
            return None
        parts = shapely.get_parts(section.intersection(shadow))
        layers.append(Layer(low_mm, high_mm, shapely.multipolygons(parts[shapely.area(parts) > 0])))
    return layers if any(layer.section and layer.section.area for layer in layers) else None


def _bounds_of_layers(triangles_mm: Array) -> list[float]:
    """One layer between level faces where the walls are upright, and many where they slope."""
    heights_mm = triangles_mm[:, :, 2]
    normals = _normals(triangles_mm)
    is_upright = np.abs(normals[:, 2]) <= _UPRIGHT * np.linalg.norm(normals, axis=1)
    sloping_mm = heights_mm[~is_upright & (np.ptp(heights_mm, axis=1) >= _LEVEL_MM)]
    faces_mm, areas_mm2 = _level_faces(triangles_mm)
    kinks_mm = np.quantile(sloping_mm, np.linspace(0, 1, 5), method="nearest") if len(sloping_mm) else ()
    largest_faces_mm = faces_mm[np.argsort(-areas_mm2)[:_MOST_LEVELS]]
    levels_mm = np.sort([heights_mm.min(), heights_mm.max(), *largest_faces_mm, *kinks_mm])
    slabs_mm = list(pairwise(levels_mm[np.diff(levels_mm, prepend=-np.inf) > _LEVEL_MM]))
    slopes = [
        ((sloping_mm < high_mm - _LEVEL_MM).any(axis=1) & (sloping_mm > low_mm + _LEVEL_MM).any(axis=1)).any()
        for low_mm, high_mm in slabs_mm
    ]
    bounds_mm = [float(levels_mm[0])]
    for (low_mm, high_mm), is_sloping in zip(slabs_mm, slopes, strict=True):
        count = _SLOPING_LAYERS // sum(slopes) if is_sloping else 1
        bounds_mm += np.linspace(low_mm, high_mm, count + 1)[1:].tolist()
    return bounds_mm


def _normals(triangles_mm: Array) -> Array:
    return np.cross(triangles_mm[:, 1] - triangles_mm[:, 0], triangles_mm[:, 2] - triangles_mm[:, 0])


def _level_faces(triangles_mm: Array) -> tuple[Array, Array]:
    """The heights at which triangles lie level, from the lowest, and the area at each."""
    level = triangles_mm[np.ptp(triangles_mm[:, :, 2], axis=1) < _LEVEL_MM]
    level = level[level[:, 0, 2].argsort()]
    starts = np.flatnonzero(np.diff(level[:, 0, 2], prepend=-np.inf) > _LEVEL_MM)
    areas_mm2 = np.abs(_normals(level)[:, 2]) / 2
    return level[starts, 0, 2], np.add.reduceat(areas_mm2, starts) if len(level) else areas_mm2


def _section(triangles_mm: Array, height_mm: float) -> shapely.Geometry | None:
    walls_mm = _walls(triangles_mm, height_mm)
    walls_mm = walls_mm[(walls_mm[:, 0] != walls_mm[:, 1]).any(axis=1)]
    if not len(walls_mm):
        return shapely.Polygon()
    lines = shapely.line_merge(shapely.multilinestrings(walls_mm))
    if not _is_closed(lines):
        return None
    thick = shapely.union_all(shapely.buffer(shapely.get_parts(lines), _CRACK_MM, quad_segs=1))
    cells = shapely.get_parts(thick.envelope.buffer(1).difference(thick))
    cells = cells[shapely.within(cells, thick.envelope)]
    if len(cells) > _MOST_CELLS:
        return None
    points_mm = shapely.get_coordinates(shapely.point_on_surface(cells))
    solid = cells[_are_solid(points_mm, walls_mm)]
    return shapely.union_all(shapely.buffer(solid, 1.001 * _CRACK_MM, join_style="mitre"))


def _walls(triangles_mm: Array, height_mm: float) -> Array:
    """Where the triangles cross a height, as n×2×2 segments that run the way the triangles are wound."""
    is_above = triangles_mm[:, :, 2] > height_mm
    crosses = is_above.any(axis=1) & ~is_above.all(axis=1)
    starts = triangles_mm[crosses]
    ends = np.roll(starts, -1, axis=1)
    start_above = is_above[crosses]
    end_above = np.roll(start_above, -1, axis=1)
    points = []
    # Each edge is followed upwards, so that both its triangles find the same point.
    for edges, lower, upper in (
        (start_above & ~end_above, ends, starts),
        (end_above & ~start_above, starts, ends),
    ):
        low = lower[edges]
        high = upper[edges]
        points.append((low + (high - low) * (height_mm - low[:, 2:]) / (high - low)[:, 2:])[:, :2])
    return np.stack(points, axis=1)


def _is_closed(lines: shapely.Geometry) -> bool:
    """Every loose end must meet another."""
    ends = shapely.get_parts(lines.boundary)
    near, _ = shapely.STRtree(ends).query(ends, "dwithin", _CRACK_MM)
    return bool((np.bincount(near) > 1).all())


def _are_solid(points_mm: Array, walls_mm: Array) -> Array:
    """By the winding number, under which shells may overlap, or by parity for walls wound at random."""
    walls = walls_mm @ (1, 1j)
    points = points_mm @ (1, 1j)
    turns = np.array([np.angle((walls[:, 1] - point) / (walls[:, 0] - point)).sum() for point in points])
    turns /= 2 * np.pi
    if np.allclose(turns, np.round(turns), atol=0.01) and np.round(turns).any():
        return np.round(turns) != 0
    starts, ends = np.unique(np.sort(walls, axis=1), axis=0).T  # a double-sided wall counts once
    crossings = []
    for point in points:
        spans = (starts.imag > point.imag) != (ends.imag > point.imag)
        start = starts[spans]
        end = ends[spans]
        x = start.real + (end - start).real * (point - start).imag / (end - start).imag
        crossings.append(np.count_nonzero(x > point.real))
    return np.array(crossings) % 2 == 1


def _count_pieces(layers: list[Layer]) -> int:
    """Parts of neighbouring layers that overlap are one piece. Crumbs do not count."""
    labels: list[int] = []
    volumes_mm3: list[float] = []
    below = np.array([], dtype=object)
    for low_mm, high_mm, section in layers:
        parts = shapely.get_parts(section)
        first = len(labels)
        labels += range(first, first + len(parts))
        volumes_mm3 += (shapely.area(parts) * (high_mm - low_mm)).tolist()
        for upper, lower in shapely.STRtree(below).query(parts, "intersects").T:
            labels[_root(labels, first + upper)] = _root(labels, first - len(below) + lower)
        below = parts
    pieces_mm3 = np.bincount([_root(labels, part) for part in range(len(labels))], volumes_mm3)
    return int(np.count_nonzero(pieces_mm3 > _LEAST_PIECE * pieces_mm3.sum()))


def _root(labels: list[int], part: int) -> int:
    while labels[part] != part:
        labels[part] = labels[labels[part]]
        part = labels[part]
    return part


def _area_moments(section: shapely.Geometry) -> Array:
    """The integral of v·vᵀ over the section, for v = (1, x, y), summed over a fan of triangles.

    For a triangle of area A and corners v₀, v₁, v₂, with s their sum, it is A/12 · (s·sᵀ + Σ vᵢ·vᵢᵀ).
    """
    moments = np.zeros((3, 3))
    for ring in shapely.get_rings(shapely.get_parts(shapely.orient_polygons(section))):
        points = np.insert(shapely.get_coordinates(ring), 0, 1, axis=1)
        corners = np.stack([np.broadcast_to([1, 0, 0], points[1:].shape), points[:-1], points[1:]], axis=1)
        vectors = np.concatenate([corners, corners.sum(axis=1, keepdims=True)], axis=1)
        moments += np.einsum("t,tci,tcj->ij", np.linalg.det(corners) / 24, vectors, vectors)
    return moments


def _mass_spread(layers: list[Layer]) -> MassSpread:
    """For one density throughout."""
    moments = np.zeros((4, 4))  # the integral of v·vᵀ, for v = (1, x, y, z)
    for low_mm, high_mm, section in layers:
        flat = _area_moments(section)
        of_1, of_z, of_z2 = ((high_mm**power - low_mm**power) / power for power in (1, 2, 3))
        moments[:3, :3] += flat * of_1
        moments[3, :3] += flat[0] * of_z
        moments[:3, 3] += flat[0] * of_z
        moments[3, 3] += flat[0, 0] * of_z2
    volume_mm3 = moments[0, 0]
    centre_mm = moments[0, 1:] / volume_mm3
    covariance_mm2 = moments[1:, 1:] / volume_mm3 - np.outer(centre_mm, centre_mm)
    return MassSpread(float(volume_mm3), centre_mm, np.trace(covariance_mm2) * np.eye(3) - covariance_mm2)


# A file's triangles. Each format is reduced to its geometry, and trimesh gets only those bytes, with no path
# and no resolver, so it cannot follow a reference elsewhere.


class PlainMesh(NamedTuple):
    data: bytes
    warnings: tuple[str, ...] = ()  # each follows the file's name
    is_quantised: bool = False


class MeshFile(NamedTuple):
    triangles: Array  # n×3×3, in the file's own unit and axes
    warnings: tuple[str, ...]
    is_quantised: bool


def _read_mesh(path: Path) -> MeshFile:
    file = str(path)
    kind = path.suffix.lower()[1:]
    to_plain = {"stl": _plain_stl, "obj": _plain_obj, "glb": _plain_glb}.get(kind)
    if not to_plain:
        raise BadInput("a mesh must be an .stl, .obj or .glb file", file)
    data = read_bytes(path, MESH_BYTES)
    if not data.strip():
        raise BadInput("is empty", file)
    try:
        with warnings.catch_warnings(action="ignore"):
            plain = to_plain(data, file)
            stream = io.BytesIO(plain.data)
            scene = trimesh.load_scene(stream, file_type=kind, process=False, skip_materials=True)
            placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
            parts = [
                trimesh.transform_points(scene.geometry[name].triangles.reshape(-1, 3), matrix)
                for matrix, name in placed
                if isinstance(scene.geometry[name], trimesh.Trimesh)
            ]
    except BadInput:
        raise
    except Exception as error:  # trimesh passes on whatever its parsers raise
        raise BadInput(f"is damaged, cut off, or not {kind.upper()}", file) from error
    if not sum(map(len, parts)):
        raise BadInput("holds no triangles", file)
    triangles = np.concatenate(parts).reshape(-1, 3, 3)
    _check_triangles(len(triangles), file)
    if not np.isfinite(triangles).all():
        raise BadInput("has a vertex that is not a finite number", file)
    return MeshFile(triangles, plain.warnings, plain.is_quantised)


def _check_triangles(count: float, file: str) -> None:
    if count > MESH_TRIANGLES:
        raise BadInput(f"has more than the limit of {MESH_TRIANGLES:,} triangles", file)


def _plain_number(text: str) -> str:
    """Programs write a decimal comma in some locales, and on Windows `1.#IND` for what is no number."""
    return "nan" if "#" in text else text.rstrip(",").replace(",", ".")


# STL, binary or text.

_COUNT_AT = 80
_HEADER_BYTES = 84
_TRIANGLE_BYTES = 50
_PADDING = b"\0\x1a \t\r\n"
_VERTEX = re.compile(r"vertex\s++(\S++)\s++(\S++)\s++(\S++)")
_FACET = "facet normal 0 0 0\nouter loop\nvertex {}\nvertex {}\nvertex {}\nendloop\nendfacet\n"


def _plain_stl(data: bytes, file: str) -> PlainMesh:
    count = int.from_bytes(data[_COUNT_AT:_HEADER_BYTES], "little")
    if len(data) != _HEADER_BYTES + count * _TRIANGLE_BYTES:
        text = ""
        with suppress(BadInput):
            text = decode_text(data.rstrip(b"\0") if data[:5].lower() == b"solid" else data, file).lower()
        if "solid" in text and (not count or "facet" in text or "endsolid" in text):
            return _plain_text(text, file)
    return _plain_binary(data, count, file)


def _plain_text(text: str, file: str) -> PlainMesh:
    """All the solids as one. Normals follow from the corners, so whatever stands for them is passed over."""
    if "endsolid" not in text or "vertex" in text.rpartition("endsolid")[2].partition("\n")[2]:
        raise BadInput("is cut off, or is not an STL file", file)
    facets = re.sub(r"(?:end)?solid[^\n]*+", "", text)
    _check_triangles(facets.count("vertex") / 3, file)
    if any(facet.count("vertex") not in (0, 3) for facet in facets.split("facet")):
        raise BadInput("is damaged: a facet does not have three vertices", file)
    corners = [" ".join(map(_plain_number, numbers)) for numbers in _VERTEX.findall(facets)]
    plain = "".join(_FACET.format(*corners[first : first + 3]) for first in range(0, len(corners), 3))
    return PlainMesh(f"solid\n{plain}endsolid\n".encode("ascii", "replace"))


def _plain_binary(data: bytes, count: int, file: str) -> PlainMesh:
    room, odd_bytes = divmod(len(data) - _HEADER_BYTES, _TRIANGLE_BYTES)
    if not count and not odd_bytes:  # a program that writes as it goes may never fill in the count
        count = room
    if room < count or (odd_bytes and not count):
        raise BadInput("is cut off, or is not an STL file", file)
    _check_triangles(count, file)
    end = _HEADER_BYTES + count * _TRIANGLE_BYTES
    extra = len(data) - end if data[end:].strip(_PADDING) else 0
    if extra and not odd_bytes:
        raise BadInput(f"is damaged: it states {count:,} triangles, but is as long as {room:,}", file)
    warnings = (f"has {extra:,} bytes after its last triangle, which are not read",) if extra else ()
    return PlainMesh(data[:_COUNT_AT] + count.to_bytes(4, "little") + data[_HEADER_BYTES:end], warnings)


# OBJ.

_MOST_CORNERS = 3 * MESH_TRIANGLES
_GEOMETRY = re.compile(r"^[ \t]*+([vf][ \t][^\n#]*+)", re.MULTILINE)
_NOT_FACES = re.compile(r"^[ \t]*+(?:l|p|curv2?|surf)[ \t]", re.MULTILINE)


def _plain_obj(data: bytes, file: str) -> PlainMesh:
    """Only the vertices and faces."""
    text = decode_text(data, file).replace("\\\n", " ")
    _check_triangles(text.count("\n") / 20, file)
    lines = [re.sub(r"/\S*+", "", line).split(maxsplit=_MOST_CORNERS) for line in _GEOMETRY.findall(text)]
    _check_triangles(max(len(lines) / 4, sum(len(line) - 3 for line in lines if line[0] == "f")), file)
    if any(len(line) < 4 for line in lines):
        raise BadInput("is cut off or damaged: a vertex or a face has fewer than three numbers", file)
    vertices = [list(map(_plain_number, line[:4])) for line in lines if line[0] == "v"]
    corners_mm = np.array([line[1:] for line in vertices], dtype=float)
    faces = []
    seen = 0
    for line in lines:
        seen += line[0] == "v"
        if line[0] == "f":
            corners = [index - 1 if index > 0 else seen + index for index in map(int, line[1:])]
            if not all(0 <= corner < len(vertices) for corner in corners):
                raise BadInput("is cut off or damaged: a face names a vertex that is not there", file)
            faces += [
                ["f", *(str(corners[each] + 1) for each in part)]
                for part in _triangulate(corners_mm[corners])
            ]
    unread = "has lines, curves or free-form surfaces, which are not read"
    warnings = (unread,) if _NOT_FACES.search(text) else ()
    return PlainMesh("".join(" ".join(line) + "\n" for line in vertices + faces).encode(), warnings)


def _triangulate(corners: Array) -> list[list[int]]:
    """trimesh cuts a face into a fan, which would fill in the bays of a concave one."""
    if len(corners) == 3:
        return [[0, 1, 2]]

    normal = np.cross(corners, np.roll(corners, -1, axis=0)).sum(axis=0)
    flat = np.delete(corners, np.abs(normal).argmax(), axis=1)
    index_of = {tuple(point): index for index, point in enumerate(flat.tolist())}
    face = shapely.make_valid(shapely.Polygon(flat), method="structure", keep_collapsed=False)
    triangles = shapely.get_coordinates(shapely.constrained_delaunay_triangles(face)).reshape(-1, 4, 2)
    parts = [[index_of[tuple(point)] for point in triangle[:3]] for triangle in triangles.tolist()]
    # Each is wound as the face is.
    return [part if np.cross(*np.diff(corners[part], axis=0)) @ normal >= 0 else part[::-1] for part in parts]


# GLB.

_GLB_HEADER = struct.Struct("<4s8xI4x")  # the magic word, and the length of the JSON that follows
_GLB_GEOMETRY_KEYS = ("asset", "scene", "scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers")
_MOST_GLB_PARTS = 200
_MOST_GLB_VALUES = 100_000
_TRIANGLES = 4  # a primitive's mode; lower ones are points and lines
_TRIANGLE_FAN = 6
_ONE_BY_TYPE = {5120: 127, 5121: 255, 5122: 32_767, 5123: 65_535}  # bytes and shorts, signed and not


def _plain_glb(data: bytes, file: str) -> PlainMesh:
    """Without materials, pictures and extensions."""
    magic, length = _GLB_HEADER.unpack_from(data)
    if magic != b"glTF":
        raise BadInput("is not a GLB file", file)
    end = _GLB_HEADER.size + length
    text = data[_GLB_HEADER.size : end].decode()
    check_value_count(text, _MOST_GLB_VALUES, file)
    header = json.loads(text)
    _check_glb(header, file)
    _check_features(header, file)
    warnings = tuple(_unread(header))
    is_quantised = _scale_normalised(header, file)
    for mesh in header.get("meshes", []):
        mesh["primitives"] = [
            {"attributes": {"POSITION": part["attributes"]["POSITION"]}}
            | {key: part[key] for key in ("indices", "mode") if key in part}
            for part in mesh["primitives"]
        ]
    plain = json.dumps({key: header[key] for key in _GLB_GEOMETRY_KEYS if key in header}).encode()
    plain += b" " * (-len(plain) % 4)
    total = _GLB_HEADER.size + len(plain) + len(data) - end
    start = data[:8] + struct.pack("<II4s", total, len(plain), b"JSON")
    return PlainMesh(start + plain + data[end:], warnings, is_quantised)


def _check_glb(header: dict[str, Any], file: str) -> None:
    if any("uri" in buffer for buffer in header.get("buffers", [])):
        raise BadInput("keeps its geometry in another file; export it as one self-contained GLB", file)
    if any("compression" in name for name in header.get("extensionsRequired", [])):
        raise BadInput("is compressed; export it without mesh compression", file)
    accessors = header.get("accessors", [])
    nodes = header.get("nodes", [])
    parts = [mesh["primitives"] for mesh in header.get("meshes", [])]
    if max(len(nodes), len(accessors) / 5, sum(map(len, parts))) > _MOST_GLB_PARTS:
        raise BadInput(f"has more than the limit of {_MOST_GLB_PARTS} parts", file)
    children = [child for node in nodes for child in node.get("children", [])]
    if len(children) != len(set(children)):
        raise ValueError("the nodes do not form a tree")
    # Counts are checked before trimesh makes arrays of that size.
    _check_triangles(sum(abs(accessor["count"]) for accessor in accessors) / 20, file)
    _check_triangles(sum(abs(view["byteLength"]) for view in header["bufferViews"]) / 1000, file)
    shown = [part for node in nodes if "mesh" in node for part in parts[node["mesh"]]]
    corners = sum(accessors[part.get("indices", part["attributes"]["POSITION"])]["count"] for part in shown)
    _check_triangles(max(corners / 3, len(shown) * 20), file)


def _check_features(header: dict[str, Any], file: str) -> None:
    """Those that move or add triangles, and that trimesh would pass over."""
    nodes = header.get("nodes", [])
    parts = _parts(header)
    features = {
        "sparse positions": any(
            "sparse" in header["accessors"][part["attributes"]["POSITION"]] for part in parts
        ),
        "triangle fans": any(part.get("mode") == _TRIANGLE_FAN for part in parts),
        "shape keys": any(any(each.get("weights", ())) for each in nodes + header.get("meshes", [])),
        "instances": any("EXT_mesh_gpu_instancing" in node.get("extensions", ()) for node in nodes),
    }
    for feature, is_used in features.items():
        if is_used:
            raise BadInput(
                f"uses {feature}, which are not read; export it as plain triangles, or as STL", file
            )


def _parts(header: dict[str, Any]) -> list[dict[str, Any]]:
    return [part for mesh in header.get("meshes", []) for part in mesh["primitives"]]


def _unread(header: dict[str, Any]) -> Iterator[str]:
    if len(header.get("scenes", ())) > 1:
        yield "has several scenes, and only the main one is read"
    if any(part.get("mode", _TRIANGLES) < _TRIANGLES for part in _parts(header)):
        yield "has points or lines, which are not read"
    for key, what in (("images", "pictures"), ("skins", "bones"), ("animations", "animations")):
        if header.get(key):
            yield f"has {what}, which are not read"


def _scale_normalised(header: dict[str, Any], file: str) -> bool:
    """Whether any positions are whole numbers that stand for fractions of 1.

    trimesh takes those as they are, so each such mesh moves to a child node that scales it down.
    """
    nodes = header.get("nodes", [])
    is_quantised = False
    for node in [node for node in nodes if "mesh" in node]:
        parts = header["meshes"][node["mesh"]]["primitives"]
        accessors = [header["accessors"][part["attributes"]["POSITION"]] for part in parts]
        ones = {_ONE_BY_TYPE[each["componentType"]] if each.get("normalized") else 1 for each in accessors}
        if len(ones) > 1:
            raise BadInput(
                "mixes kinds of quantised positions in one mesh; export it without quantising", file
            )
        if ones - {1}:
            node.setdefault("children", []).append(len(nodes))
            nodes.append({"mesh": node.pop("mesh"), "scale": [1 / ones.pop()] * 3})
            is_quantised = True
    return is_quantised
