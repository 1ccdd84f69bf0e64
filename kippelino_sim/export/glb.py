"""A film as a binary glTF model: metres, and y up, as that format lays down.

It is laid out here because trimesh writes no animation.
"""

import io
import json
import math
import struct
from collections.abc import Hashable
from typing import Any

import numpy as np

from kippelino_sim.model.pieces import Array, compose
from kippelino_sim.render.film import AT, QUAT, TIME, Film, Track, tracks_of
from kippelino_sim.render.scene import Item, Texture

METRES_PER_MM = 0.001
_Z_UP_TO_Y_UP = (-math.sqrt(0.5), 0.0, 0.0, math.sqrt(0.5))
# glTF's own numbers.
_FLOAT, _UNSIGNED_INT = 5126, 5125
_VERTICES, _INDICES = 34962, 34963


def glb_bytes(film: Film) -> bytes:
    """A model with a node for each piece, posed as at the end, and one animation of the whole film."""
    document = _Document()
    samplers = list[dict[str, Any]]()
    channels = list[dict[str, Any]]()
    tracks = tracks_of((time_s, film.exhibit_at(time_s)) for time_s in film.key_times_s())
    for node, track in enumerate(tracks):
        name = f"{node + 1} {track.item.name or 'piece'}"
        curves = _curves(track, film.duration_s)
        pose = {path: values[-1].tolist() for path, (_, values) in curves.items()}
        document.add("nodes", {"name": name, "mesh": document.mesh(track.item, name), **pose})
        for path, (times_s, values) in curves.items():
            if (values != values[-1]).any():
                rising = np.append(np.diff(times_s.astype(np.float32)) > 0, True)
                channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
                samplers.append(
                    {
                        "input": document.accessor(times_s[rising]),
                        "output": document.accessor(values[rising]),
                        "interpolation": "STEP" if path == "scale" else "LINEAR",
                    }
                )
    if channels:
        document.add("animations", {"name": "replay", "samplers": samplers, "channels": channels})
    document.add("scenes", {"nodes": list(range(len(tracks)))})
    document.add("buffers", {"byteLength": len(document.data)})
    heading = {"asset": {"version": "2.0", "generator": "kippelino-sim"}, "scene": 0}
    text = _padded(json.dumps(heading | document.lists, separators=(",", ":")).encode(), b" ")
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(document.data), b"BIN\0") + document.data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _curves(track: Track, duration_s: float) -> dict[str, tuple[Array, Array]]:
    """A node's times and values. glTF cannot hide a node, so one that is not on the table has no size."""
    x, y, z = track.keys[:, AT].T * METRES_PER_MM
    turns = np.array([compose(_Z_UP_TO_Y_UP, quat) for quat in track.keys[:, QUAT].tolist()])
    times_s = track.keys[:, TIME]
    sizes = {0.0: 0.0, times_s[0]: 1.0} | ({} if track.gone_s is None else {track.gone_s: 0.0})
    sizes[duration_s] = float(track.gone_s is None)
    return {
        "translation": (times_s, np.column_stack([x, z, -y])),
        "rotation": (times_s, _unit(turns)),
        "scale": (np.array(list(sizes)), np.outer(list(sizes.values()), np.ones(3))),
    }


class _Document:
    """A glTF document being filled. Each method adds an entry, and gives its index."""

    def __init__(self) -> None:
        self.lists: dict[str, list[Any]] = {}
        self.data = bytearray()
        self._meshes: dict[Hashable, int] = {}
        self._textures: dict[Texture, int] = {}

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        self.lists.setdefault(kind, []).append(entry)
        return len(self.lists[kind]) - 1

    def view(self, data: bytes, target: int | None = None) -> int:
        entry = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self.data += _padded(data, b"\0")
        return self.add("bufferViews", entry | ({"target": target} if target else {}))

    def accessor(self, values: np.ndarray, target: int | None = None) -> int:
        rows = values.astype("<u4" if target == _INDICES else "<f4").reshape(len(values), -1)
        entry = {
            "bufferView": self.view(rows.tobytes(), target),
            "componentType": _UNSIGNED_INT if target == _INDICES else _FLOAT,
            "count": len(rows),
            "type": f"VEC{rows.shape[1]}" if values.ndim > 1 else "SCALAR",
            "min": rows.min(axis=0).tolist(),
            "max": rows.max(axis=0).tolist(),
        }
        return self.add("accessors", entry)

    def texture(self, texture: Texture) -> int:
        if texture not in self._textures:
            png = io.BytesIO()
            texture.image.save(png, "PNG")
            image = self.add("images", {"bufferView": self.view(png.getvalue()), "mimeType": "image/png"})
            self._textures[texture] = self.add("textures", {"source": image})
        return self._textures[texture]

    def mesh(self, item: Item, name: str) -> int:
        """Add an item's mesh. Items that look alike share one."""
        look = (item.model, item.tint, item.scale)
        if look not in self._meshes:
            vertices = item.model.vertices.astype(float)
            normals = vertices[:, 3:6].copy()
            normals[~normals.any(axis=1), 2] = 1  # of a triangle with no area
            paint = {
                "baseColorTexture": {"index": self.texture(item.model.texture)},
                "baseColorFactor": [*(min(part / 255, 1) ** 2.2 for part in item.tint), 1],  # linear in glTF
                "metallicFactor": 0,
                "roughnessFactor": 0.8,
            }
            attributes = {
                "POSITION": vertices[:, :3] * item.scale * METRES_PER_MM,
                "NORMAL": _unit(normals),
                "TEXCOORD_0": vertices[:, 6:],
            }
            primitive = {
                "attributes": {key: self.accessor(values, _VERTICES) for key, values in attributes.items()},
                "indices": self.accessor(item.model.faces.ravel(), _INDICES),
                "material": self.add("materials", {"pbrMetallicRoughness": paint}),
            }
            self._meshes[look] = self.add("meshes", {"name": name, "primitives": [primitive]})
        return self._meshes[look]


def _padded(data: bytes, filler: bytes) -> bytes:
    return data + filler * (-len(data) % 4)


def _unit(rows: Array) -> Array:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
