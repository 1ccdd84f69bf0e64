"""The triangles of an STL, OBJ or GLB file.

trimesh gets only the file's bytes, with no path and no resolver, so it cannot follow a reference elsewhere.
"""

import io
import json
import re
import struct
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from kippelino_sim.files import limits
from kippelino_sim.files.documents import check_value_count
from kippelino_sim.files.reading import decode_text, read_bytes
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.pieces import Array

_STL_HEADER_BYTES, _STL_TRIANGLE_BYTES = 84, 50
_GLB_HEADER = struct.Struct("<4s8xI4x")  # the magic word, and the length of the JSON that follows
_GLB_GEOMETRY_KEYS = ("asset", "scene", "scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers")
_MOST_GLB_PARTS = 200
_MOST_GLB_VALUES = 100_000
_MOST_CORNERS = 3 * limits.MESH_TRIANGLES
_OBJ_GEOMETRY = re.compile(r"^[ \t]*+([vf][ \t][^\n#]*+)", re.MULTILINE)


def _check_triangles(count: float, file: str) -> None:
    if count > limits.MESH_TRIANGLES:
        raise BadInput(f"has more than the limit of {limits.MESH_TRIANGLES:,} triangles", file)


def _plain_stl(data: bytes, file: str) -> bytes:
    count = int.from_bytes(data[_STL_HEADER_BYTES - 4 : _STL_HEADER_BYTES], "little")
    if len(data) == _STL_HEADER_BYTES + count * _STL_TRIANGLE_BYTES:
        _check_triangles(count, file)
        return data
    try:
        text = decode_text(data, file).lower()
    except BadInput:
        text = ""
    if "endsolid" not in text:
        raise BadInput("is cut off, or is not an STL file", file)
    _check_triangles(text.count("vertex") / 3, file)
    facets = re.sub(r"(?:end)?solid[^\n]*+", "", text)  # all the solids as one, without their names
    return f"solid\n{facets}\nendsolid\n".encode("ascii", "replace")


def _plain_obj(data: bytes, file: str) -> bytes:
    """Only the vertices and faces."""
    text = decode_text(data, file).replace("\\\n", " ")
    _check_triangles(text.count("\n") / 20, file)
    lines = [re.sub(r"/\S*+", "", line).split(maxsplit=_MOST_CORNERS) for line in _OBJ_GEOMETRY.findall(text)]
    _check_triangles(max(len(lines) / 4, sum(len(line) - 3 for line in lines if line[0] == "f")), file)
    if any(len(line) < 4 for line in lines):
        raise BadInput("is cut off or damaged: a vertex or a face has fewer than three numbers", file)
    vertices = [line[:4] for line in lines if line[0] == "v"]
    corners_mm = np.array([line[1:] for line in vertices], dtype=float)
    faces = []
    seen = 0
    for line in lines:
        seen += line[0] == "v"
        if line[0] == "f":
            corners = [index - 1 if index > 0 else seen + index for index in map(int, line[1:])]
            faces += [
                ["f", *(str(corners[each] + 1) for each in part)]
                for part in _triangulate(corners_mm[corners])
            ]
    return "".join(" ".join(line) + "\n" for line in vertices + faces).encode()


def _triangulate(corners: Array) -> list[list[int]]:
    """trimesh cuts a face into a fan, which would fill in the bays of a concave one."""
    if len(corners) == 3:
        return [[0, 1, 2]]
    import shapely

    normal = np.cross(corners, np.roll(corners, -1, axis=0)).sum(axis=0)
    flat = np.delete(corners, np.abs(normal).argmax(), axis=1)
    index_of = {tuple(point): index for index, point in enumerate(flat.tolist())}
    face = shapely.make_valid(shapely.Polygon(flat), method="structure", keep_collapsed=False)
    triangles = shapely.get_coordinates(shapely.constrained_delaunay_triangles(face)).reshape(-1, 4, 2)
    return [[index_of[tuple(point)] for point in triangle[:3]] for triangle in triangles.tolist()]


def _check_glb(header: dict[str, Any], file: str) -> None:
    if any("uri" in buffer for buffer in header.get("buffers", [])):
        raise BadInput("keeps its geometry in another file; export it as one self-contained GLB", file)
    if any("compression" in name for name in header.get("extensionsRequired", [])):
        raise BadInput("is compressed; export it without mesh compression", file)
    accessors, nodes = header.get("accessors", []), header.get("nodes", [])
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


def _plain_glb(data: bytes, file: str) -> bytes:
    """Without materials, pictures and extensions."""
    magic, length = _GLB_HEADER.unpack_from(data)
    if magic != b"glTF":
        raise BadInput("is not a GLB file", file)
    end = _GLB_HEADER.size + length
    text = data[_GLB_HEADER.size : end].decode()
    check_value_count(text, _MOST_GLB_VALUES, file)
    header = json.loads(text)
    _check_glb(header, file)
    for mesh in header.get("meshes", []):
        mesh["primitives"] = [
            {"attributes": {"POSITION": part["attributes"]["POSITION"]}}
            | {key: part[key] for key in ("indices", "mode") if key in part}
            for part in mesh["primitives"]
        ]
    plain = json.dumps({key: header[key] for key in _GLB_GEOMETRY_KEYS if key in header}).encode()
    plain += b" " * (-len(plain) % 4)
    total = _GLB_HEADER.size + len(plain) + len(data) - end
    return data[:8] + struct.pack("<II4s", total, len(plain), b"JSON") + plain + data[end:]


_PLAIN = {"stl": _plain_stl, "obj": _plain_obj, "glb": _plain_glb}


def read_triangles(path: Path) -> Array:
    """n×3×3, in the file's own unit and axes."""
    file, kind = str(path), path.suffix.lower()[1:]
    if kind not in _PLAIN:
        raise BadInput("a mesh must be an .stl, .obj or .glb file", file)
    data = read_bytes(path, limits.MESH_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):
            stream = io.BytesIO(_PLAIN[kind](data, file))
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
    return triangles
