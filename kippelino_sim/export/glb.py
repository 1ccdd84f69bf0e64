"""A film as a binary glTF model: metres, and y up, as that format lays down.

It is laid out here because trimesh writes no animation.
"""

import io
import json
import math
import struct
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kippelino_sim.model.pieces import Array, compose
from kippelino_sim.render.film import Film
from kippelino_sim.render.scene import Item, Texture

# Following each item through a run of scenes, for the formats that keep key frames.


# The columns of a key. The last four are the glow.
TIME, AT, QUAT = 0, slice(1, 4), slice(4, 8)
# How far a straight line may miss a key that is left out, by column.
_CLOSE_ENOUGH = np.array([math.inf, *[0.05] * 3, *[0.0005] * 4, *[4.0] * 4])


@dataclass(frozen=True, eq=False)
class Track:
    """An item shows from its first key until `gone_s`, which is None if it stays to the end."""

    item: Item  # as last seen
    keys: Array
    gone_s: float | None


class _Trail:
    def __init__(self, item: Item, time_s: float) -> None:
        self.item = item
        self.seen = [(time_s, item)]
        self.gone_s: float | None = None

    def move(self, item: Item, earlier_s: float, time_s: float) -> None:
        if self.seen[-1][0] < earlier_s:
            self.seen.append((earlier_s, self.item))
        self.seen.append((time_s, item))
        self.item = item

    def track(self, slack: float) -> Track:
        keys = np.array([(time_s, *item.at_mm, *item.quat, *item.glow) for time_s, item in self.seen], float)
        # q and -q are the same turn, but a blend between them passes through zero.
        flips = np.where((keys[1:, QUAT] * keys[:-1, QUAT]).sum(axis=1) < 0, -1, 1)
        keys[1:, QUAT] *= np.cumprod(flips)[:, None]
        return Track(self.item, _thinned(keys, slack), self.gone_s)


def _thinned(keys: Array, slack: float) -> Array:
    kept = {0, len(keys) - 1}
    spans = [(0, len(keys) - 1)]
    while spans:
        start, end = spans.pop()
        if end - start < 2:
            continue
        inside = keys[start + 1 : end] - keys[start]
        change = keys[end] - keys[start]
        misses = (np.abs(inside - inside[:, :1] / change[TIME] * change) / _CLOSE_ENOUGH).max(axis=1)
        if misses.max() > slack:
            worst = start + 1 + int(misses.argmax())
            kept.add(worst)
            spans += [(start, worst), (worst, end)]
    return keys[sorted(kept)]


def _look(item: Item) -> Hashable:
    return (item.model, item.tint, item.scale, item.opacity, item.name)


def _matched(trails: Sequence[_Trail], items: Sequence[Item]) -> list[_Trail | None]:
    """Each item's trail: one that stood still, else the one at its place in the list, else the nearest."""
    free: dict[Hashable, list[_Trail]] = defaultdict(list)
    for trail in trails:
        free[_look(trail.item)].append(trail)
    same_list = [_look(trail.item) for trail in trails] == [_look(item) for item in items]
    matches: list[_Trail | None] = []
    for item in items:
        alike = free[_look(item)]
        matches.append(still := next((trail for trail in alike if trail.item.at_mm == item.at_mm), None))
        if still:
            alike.remove(still)
    for index, item in enumerate(items):
        if matches[index] is None and (alike := free[_look(item)]):
            gaps_mm = [0.0] if same_list else [math.dist(trail.item.at_mm, item.at_mm) for trail in alike]
            matches[index] = alike.pop(gaps_mm.index(min(gaps_mm)))
    return matches


def tracks_of(frames: Iterable[tuple[float, Sequence[Item]]], slack: float = 1.0) -> list[Track]:
    """Those of the last frame come first, in its order. More `slack` keeps fewer keys."""
    showing: list[_Trail] = []
    gone: list[_Trail] = []
    earlier_s = 0.0
    for time_s, items in frames:
        matches = _matched(showing, items)
        staying = set(matches)
        for left in showing:
            if left not in staying:
                left.gone_s = time_s
                gone.append(left)
        showing = [match or _Trail(item, time_s) for match, item in zip(matches, items, strict=True)]
        for trail, item in zip(showing, items, strict=True):
            if trail.item is not item and trail.item != item:
                trail.move(item, earlier_s, time_s)
        earlier_s = time_s
    return [trail.track(slack) for trail in (*showing, *gone)]


METRES_PER_MM = 0.001
_Z_UP_TO_Y_UP = (-math.sqrt(0.5), 0.0, 0.0, math.sqrt(0.5))
# glTF's own numbers.
_FLOAT, _UNSIGNED_INT = 5126, 5125
_VERTICES, _INDICES = 34962, 34963


class _Document:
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
        """Items that look alike share one."""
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


def _curves(track: Track, duration_s: float) -> dict[str, tuple[Array, Array]]:
    """Times and values. glTF cannot hide a node, so one that is not on the table has no size."""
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


def glb_bytes(film: Film) -> bytes:
    """A node for each piece, posed as at the end, and one animation of the whole film."""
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
