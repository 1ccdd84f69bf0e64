import json
import struct

import numpy as np
import pytest
import shapely
import trimesh

from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.towers import load_tower, save_tower
from kippelino_sim.model.meshes import extrude
from tests.files.samples import refusal, written

# Concave, and unlike its mirror image.
OUTLINE = ((-40, -25), (40, -25), (40, 25), (20, 25), (10, -5), (-40, 5))
HOLE = ((-20, -20), (-20, -10), (-10, -10), (-10, -20))


def leaf():
    return extrude((OUTLINE, (HOLE,), 0.5))


def deck_with(folder, name, content):
    written(folder, name, content)
    return written(folder, "deck.json", {"boards": [{"mesh": name}, {}]})


def assert_is_leaf(board):
    found = shapely.Polygon(board.outline_mm, board.holes_mm)
    assert found.symmetric_difference(shapely.Polygon(OUTLINE, [HOLE])).area < 0.02
    assert len(board.outline_mm) == len(OUTLINE)
    assert board.thickness_mm == 0.5


@pytest.mark.parametrize(
    ("name", "kind"), [("a.stl", "stl"), ("a.STL", "stl_ascii"), ("a.obj", "obj"), ("a.glb", "glb")]
)
def test_a_mesh_gives_the_outline_holes_and_thickness(tmp_path, name, kind):
    mesh = leaf().apply_translation((120, -30, 7))
    assert_is_leaf(load_deck(deck_with(tmp_path, name, mesh.export(file_type=kind))).boards[0])


def test_a_glb_in_metres_with_y_up(tmp_path):
    scene = trimesh.Scene()
    y_up = trimesh.transformations.rotation_matrix(-np.pi / 2, (1, 0, 0))
    scene.add_geometry(leaf().apply_scale(0.001), transform=y_up)
    assert_is_leaf(load_deck(deck_with(tmp_path, "a.glb", scene.export(file_type="glb"))).boards[0])


def test_one_concave_face_is_a_board_of_the_decks_thickness(tmp_path):
    text = "mtllib none.mtl\r\n" + "".join(f"v {x} {y} 0\r\n" for x, y in OUTLINE) + "f 1/1 2/1 3/1 4 5 -1"
    board = load_deck(deck_with(tmp_path, "a.obj", text.encode("utf-16"))).boards[0]
    assert shapely.Polygon(board.outline_mm).equals(shapely.Polygon(OUTLINE))
    assert board.thickness_mm is None


def test_a_save_needs_neither_the_deck_file_nor_the_mesh(tmp_path):
    deck_with(tmp_path, "a.stl", leaf().export(file_type="stl"))
    tower = load_tower(written(tmp_path, "tower.json", {"deck": "deck.json"}))
    save_tower(tower, tmp_path / "save.json")
    for name in ("a.stl", "deck.json"):
        (tmp_path / name).unlink()
    assert load_tower(tmp_path / "save.json") == tower


def bent():
    mesh = leaf().subdivide().subdivide()
    mesh.vertices[:, 2] += mesh.vertices[:, 0] ** 2 / 400
    return mesh


@pytest.mark.parametrize(
    ("mesh", "cause"),
    [
        (lambda: leaf().apply_scale(0.001), "is 0.08 millimetres long, so it seems to be in the wrong unit"),
        (lambda: leaf().apply_scale(1 / 25.4), "wrong unit"),
        (lambda: leaf().apply_scale(25.4), "wrong unit"),
        (lambda: trimesh.creation.box((80, 50, 30)), "is not flat: it measures 80 × 50 × 30 mm"),
        (bent, "is not flat"),
        (lambda: leaf() + leaf().apply_translation((100, 0, 0)), "is 2 separate pieces"),
        (trimesh.Trimesh, "holds no triangles"),
    ],
)
def test_a_mesh_that_is_no_board(tmp_path, mesh, cause):
    message = refusal(load_deck, deck_with(tmp_path, "a.stl", mesh().export(file_type="stl")))
    assert message.startswith(f"card 1: {tmp_path / 'a.stl'}: ")
    assert cause in message


@pytest.mark.parametrize("kind", ["stl", "stl_ascii", "glb"])
def test_a_cut_off_mesh(tmp_path, kind):
    data = leaf().export(file_type=kind)
    assert "cut off" in refusal(load_deck, deck_with(tmp_path, f"a.{kind[:3]}", data[: len(data) * 3 // 4]))


def test_a_vertex_that_is_no_number(tmp_path):
    path = deck_with(tmp_path, "a.obj", "v 0 0 0\nv 50 0 0\nv 0 nan 0\nf 1 2 3\n")
    assert "not a finite number" in refusal(load_deck, path)


def test_a_glb_may_not_point_at_other_files(tmp_path):
    header = json.dumps({"buffers": [{"uri": "other.bin", "byteLength": 4}]}).encode()
    data = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(header), len(header), b"JSON") + header
    assert "keeps its geometry in another file" in refusal(load_deck, deck_with(tmp_path, "a.glb", data))
