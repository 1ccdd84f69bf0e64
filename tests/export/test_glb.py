"""The GLB's animation, and the rules of glTF that Khronos's validator holds it to."""

import json
import struct

import numpy as np
import pytest

from kippelino_sim.export.glb import glb_bytes
from kippelino_sim.render.iceberg import IcebergFilm
from kippelino_sim.render.tower import TowerFilm
from tests.render.samples import collapsed, iceberg_game

WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
TYPES = {5125: "<u4", 5126: "<f4"}


def opened(film):
    """The document, and the values of each accessor."""
    data = glb_bytes(film)
    magic, version, length, text_length, kind = struct.unpack_from("<4sIII4s", data)
    assert (magic, version, length, text_length % 4, kind) == (b"glTF", 2, len(data), 0, b"JSON")
    document, binary = json.loads(data[20 : 20 + text_length]), data[28 + text_length :]
    assert document["buffers"] == [{"byteLength": len(binary)}]
    arrays = []
    for accessor in document["accessors"]:
        view = document["bufferViews"][accessor["bufferView"]]
        assert view["byteOffset"] % 4 == 0
        numbers = np.frombuffer(
            binary, TYPES[accessor["componentType"]], view["byteLength"] // 4, view["byteOffset"]
        )
        arrays.append(rows := numbers.reshape(accessor["count"], WIDTHS[accessor["type"]]))
        assert (accessor["min"], accessor["max"]) == (rows.min(axis=0).tolist(), rows.max(axis=0).tolist())
    return document, arrays


def curves(document, arrays):
    (animation,) = document["animations"]
    for channel in animation["channels"]:
        sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
        node = document["nodes"][target["node"]]
        yield node, target["path"], arrays[sampler["input"]].ravel(), arrays[sampler["output"]]


@pytest.mark.parametrize("film", [lambda: TowerFilm(collapsed()), lambda: IcebergFilm(iceberg_game())])
def test_it_is_well_formed_and_rests_where_its_animation_ends(film):
    document, arrays = opened(film())
    for mesh in document["meshes"]:
        (primitive,) = mesh["primitives"]
        normals = arrays[primitive["attributes"]["NORMAL"]]
        assert np.allclose(np.linalg.norm(normals, axis=1), 1)
        assert arrays[primitive["indices"]].max() < len(normals)
    for node, path, times_s, values in curves(document, arrays):
        assert len(times_s) == len(values)
        assert times_s[0] >= 0
        assert (np.diff(times_s) > 0).all()
        assert node[path] == pytest.approx(values[-1], abs=1e-6)
        assert path != "rotation" or np.allclose(np.linalg.norm(values, axis=1), 1)


def test_the_board_falls_as_it_was_recorded():
    film, step = TowerFilm(collapsed()), collapsed().build.steps[0]
    index = next(index for index, piece in enumerate(step.pieces) if piece.kind == "board")
    times_s, places_m = next(
        (times_s, values)
        for node, path, times_s, values in curves(*opened(film))
        if path == "translation" and node["name"].startswith(f"{index + 1} board")
    )
    for after_s in np.linspace(0, step.collapse.after_s, 5):
        x, y, z = step.motion.poses_at(after_s)[index][:3]
        shown_mm = [1000 * np.interp(film.release_s(1) + after_s, times_s, axis) for axis in places_m.T]
        assert shown_mm == pytest.approx([x, z, -y], abs=0.15)
    assert z < step.placed[index].at_mm[2] - 0.5
