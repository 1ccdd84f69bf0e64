"""A GLB file reduced to its triangles."""

import io
import json
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
import trimesh

from kippelino_sim.files.io import decode_text, read_bytes
from kippelino_sim.files.schema import check_value_count
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import MESH_BYTES, MESH_TRIANGLES
from kippelino_sim.model.pieces import Array

# What the readers of STL, OBJ and GLB share. Each reduces its file to the geometry, for trimesh to load.


class PlainMesh(NamedTuple):
    data: bytes
    warnings: tuple[str, ...] = ()  # each follows the file's name
    is_quantised: bool = False


def check_triangles(count: float, file: str) -> None:
    if count > MESH_TRIANGLES:
        raise BadInput(f"has more than the limit of {MESH_TRIANGLES:,} triangles", file)


def plain_number(text: str) -> str:
    """Programs write a decimal comma in some locales, and on Windows `1.#IND` for what is no number."""
    return "nan" if "#" in text else text.rstrip(",").replace(",", ".")


_GLB_HEADER = struct.Struct("<4s8xI4x")  # the magic word, and the length of the JSON that follows
_GLB_GEOMETRY_KEYS = ("asset", "scene", "scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers")
_MOST_GLB_PARTS = 200
_MOST_GLB_VALUES = 100_000
_TRIANGLES = 4  # a primitive's mode; lower ones are points and lines
_TRIANGLE_FAN = 6
_ONE_BY_TYPE = {5120: 127, 5121: 255, 5122: 32_767, 5123: 65_535}  # bytes and shorts, signed and not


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
    check_triangles(sum(abs(accessor["count"]) for accessor in accessors) / 20, file)
    check_triangles(sum(abs(view["byteLength"]) for view in header["bufferViews"]) / 1000, file)
    shown = [part for node in nodes if "mesh" in node for part in parts[node["mesh"]]]
    corners = sum(accessors[part.get("indices", part["attributes"]["POSITION"])]["count"] for part in shown)
    check_triangles(max(corners / 3, len(shown) * 20), file)


def _parts(header: dict[str, Any]) -> list[dict[str, Any]]:
    return [part for mesh in header.get("meshes", []) for part in mesh["primitives"]]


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


def plain_glb(data: bytes, file: str) -> PlainMesh:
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


# A mesh as a stack of thin prisms, which gives its volume, its mass properties and its separate pieces.
#
# trimesh's own figures need a watertight mesh, wound one way, whose shells do not overlap. Exports seldom are
# all three, and cross-sections need none of it.


LEVEL_MM = 1e-3  # heights nearer than this are one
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


def level_faces(triangles_mm: Array) -> tuple[Array, Array]:
    """The heights at which triangles lie level, from the lowest, and the area at each."""
    level = triangles_mm[np.ptp(triangles_mm[:, :, 2], axis=1) < LEVEL_MM]
    level = level[level[:, 0, 2].argsort()]
    starts = np.flatnonzero(np.diff(level[:, 0, 2], prepend=-np.inf) > LEVEL_MM)
    areas_mm2 = np.abs(_normals(level)[:, 2]) / 2
    return level[starts, 0, 2], np.add.reduceat(areas_mm2, starts) if len(level) else areas_mm2


def _normals(triangles_mm: Array) -> Array:
    return np.cross(triangles_mm[:, 1] - triangles_mm[:, 0], triangles_mm[:, 2] - triangles_mm[:, 0])


def _bounds_of_layers(triangles_mm: Array) -> list[float]:
    """One layer between level faces where the walls are upright, and many where they slope."""
    heights_mm = triangles_mm[:, :, 2]
    normals = _normals(triangles_mm)
    is_upright = np.abs(normals[:, 2]) <= _UPRIGHT * np.linalg.norm(normals, axis=1)
    sloping_mm = heights_mm[~is_upright & (np.ptp(heights_mm, axis=1) >= LEVEL_MM)]
    faces_mm, areas_mm2 = level_faces(triangles_mm)
    kinks_mm = np.quantile(sloping_mm, np.linspace(0, 1, 5), method="nearest") if len(sloping_mm) else ()
    largest_faces_mm = faces_mm[np.argsort(-areas_mm2)[:_MOST_LEVELS]]
    levels_mm = np.sort([heights_mm.min(), heights_mm.max(), *largest_faces_mm, *kinks_mm])
    slabs_mm = list(pairwise(levels_mm[np.diff(levels_mm, prepend=-np.inf) > LEVEL_MM]))
    slopes = [
        ((sloping_mm < high_mm - LEVEL_MM).any(axis=1) & (sloping_mm > low_mm + LEVEL_MM).any(axis=1)).any()
        for low_mm, high_mm in slabs_mm
    ]
    bounds_mm = [float(levels_mm[0])]
    for (low_mm, high_mm), is_sloping in zip(slabs_mm, slopes, strict=True):
        count = _SLOPING_LAYERS // sum(slopes) if is_sloping else 1
        bounds_mm += np.linspace(low_mm, high_mm, count + 1)[1:].tolist()
    return bounds_mm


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


def layers_of(triangles_mm: Array, shadow: shapely.Polygon) -> list[Layer] | None:
    """From the bottom up. None if the walls have gaps, so that inside cannot be told from outside."""
    layers = []
    for low_mm, high_mm in pairwise(_bounds_of_layers(triangles_mm)):
        section = _section(triangles_mm, (low_mm + high_mm) / 2)
        if section is None:
            return None
        parts = shapely.get_parts(section.intersection(shadow))
        layers.append(Layer(low_mm, high_mm, shapely.multipolygons(parts[shapely.area(parts) > 0])))
    return layers if any(layer.section and layer.section.area for layer in layers) else None


def count_pieces(layers: list[Layer]) -> int:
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


def mass_spread(layers: list[Layer]) -> MassSpread:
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


# An OBJ file reduced to its triangles.


_MOST_CORNERS = 3 * MESH_TRIANGLES
_GEOMETRY = re.compile(r"^[ \t]*+([vf][ \t][^\n#]*+)", re.MULTILINE)
_NOT_FACES = re.compile(r"^[ \t]*+(?:l|p|curv2?|surf)[ \t]", re.MULTILINE)


def plain_obj(data: bytes, file: str) -> PlainMesh:
    """Only the vertices and faces."""
    text = decode_text(data, file).replace("\\\n", " ")
    check_triangles(text.count("\n") / 20, file)
    lines = [re.sub(r"/\S*+", "", line).split(maxsplit=_MOST_CORNERS) for line in _GEOMETRY.findall(text)]
    check_triangles(max(len(lines) / 4, sum(len(line) - 3 for line in lines if line[0] == "f")), file)
    if any(len(line) < 4 for line in lines):
        raise BadInput("is cut off or damaged: a vertex or a face has fewer than three numbers", file)
    vertices = [list(map(plain_number, line[:4])) for line in lines if line[0] == "v"]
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


# An STL file, binary or text, reduced to its triangles.


_COUNT_AT = 80
_HEADER_BYTES = 84
_TRIANGLE_BYTES = 50
_PADDING = b"\0\x1a \t\r\n"
_VERTEX = re.compile(r"vertex\s++(\S++)\s++(\S++)\s++(\S++)")
_FACET = "facet normal 0 0 0\nouter loop\nvertex {}\nvertex {}\nvertex {}\nendloop\nendfacet\n"


def plain_stl(data: bytes, file: str) -> PlainMesh:
    count = int.from_bytes(data[_COUNT_AT:_HEADER_BYTES], "little")
    if len(data) != _HEADER_BYTES + count * _TRIANGLE_BYTES:
        text = ""
        with suppress(BadInput):
            text = decode_text(data.rstrip(b"\0") if data[:5].lower() == b"solid" else data, file).lower()
        if "solid" in text and (not count or "facet" in text or "endsolid" in text):
            return _plain_text(text, file)
    return _plain_binary(data, count, file)


def _plain_binary(data: bytes, count: int, file: str) -> PlainMesh:
    room, odd_bytes = divmod(len(data) - _HEADER_BYTES, _TRIANGLE_BYTES)
    if not count and not odd_bytes:  # a program that writes as it goes may never fill in the count
        count = room
    if room < count or (odd_bytes and not count):
        raise BadInput("is cut off, or is not an STL file", file)
    check_triangles(count, file)
    end = _HEADER_BYTES + count * _TRIANGLE_BYTES
    extra = len(data) - end if data[end:].strip(_PADDING) else 0
    if extra and not odd_bytes:
        raise BadInput(f"is damaged: it states {count:,} triangles, but is as long as {room:,}", file)
    warnings = (f"has {extra:,} bytes after its last triangle, which are not read",) if extra else ()
    return PlainMesh(data[:_COUNT_AT] + count.to_bytes(4, "little") + data[_HEADER_BYTES:end], warnings)


def _plain_text(text: str, file: str) -> PlainMesh:
    """All the solids as one. Normals follow from the corners, so whatever stands for them is passed over."""
    if "endsolid" not in text or "vertex" in text.rpartition("endsolid")[2].partition("\n")[2]:
        raise BadInput("is cut off, or is not an STL file", file)
    facets = re.sub(r"(?:end)?solid[^\n]*+", "", text)
    check_triangles(facets.count("vertex") / 3, file)
    if any(facet.count("vertex") not in (0, 3) for facet in facets.split("facet")):
        raise BadInput("is damaged: a facet does not have three vertices", file)
    corners = [" ".join(map(plain_number, numbers)) for numbers in _VERTEX.findall(facets)]
    plain = "".join(_FACET.format(*corners[first : first + 3]) for first in range(0, len(corners), 3))
    return PlainMesh(f"solid\n{plain}endsolid\n".encode("ascii", "replace"))


# The triangles of an STL, OBJ or GLB file.
#
# trimesh gets only the file's bytes, with no path and no resolver, so it cannot follow a reference elsewhere.


_PLAIN = {"stl": plain_stl, "obj": plain_obj, "glb": plain_glb}


class MeshFile(NamedTuple):
    triangles: Array  # n×3×3, in the file's own unit and axes
    warnings: tuple[str, ...]
    is_quantised: bool


def read_mesh(path: Path) -> MeshFile:
    file = str(path)
    kind = path.suffix.lower()[1:]
    if kind not in _PLAIN:
        raise BadInput("a mesh must be an .stl, .obj or .glb file", file)
    data = read_bytes(path, MESH_BYTES)
    if not data.strip():
        raise BadInput("is empty", file)
    try:
        with warnings.catch_warnings(action="ignore"):
            plain = _PLAIN[kind](data, file)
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
    check_triangles(len(triangles), file)
    if not np.isfinite(triangles).all():
        raise BadInput("has a vertex that is not a finite number", file)
    return MeshFile(triangles, plain.warnings, plain.is_quantised)
