"""Meshes that are no plain prisms, and mesh files as real programs write them."""

import json
import struct

import numpy as np
import pytest
import shapely
import trimesh

from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.files.decks import load_deck, read_deck_data, save_deck
from kippelino_sim.files.towers import load_tower, save_tower
from kippelino_sim.game.verdict import check
from kippelino_sim.model.errors import BadInput
from kippelino_sim.physics.shapes import shapes_of
from tests.files.samples import DECKS, FORMATS, MESHES, refusal, written

WHOLE = deck_to_data(load_deck(DECKS / "clean.csv"))["boards"]
POCKET = trimesh.load_mesh(MESHES / "pocket.stl")


def block(x, y, z):
    return trimesh.creation.box(bounds=np.transpose([x, y, z]))


def slab(low, high):
    return block((-40, 40), (-25, 25), (low, high))


def deck_file(folder, mesh, name="a.stl", **own):
    written(folder, name, mesh if isinstance(mesh, bytes | str) else mesh.export(file_type=name[-3:]))
    return written(folder, "deck.json", {"boards": [WHOLE[0] | {"mesh": name, "mass": 5} | own, WHOLE[1]]})


def assert_has_mass_of(deck, mesh, middle_mm=None):
    """trimesh's figures are exact for a clean mesh."""
    shape = shapes_of(deck).board("oak")
    middle_mm = mesh.bounds.mean(axis=0) if middle_mm is None else middle_mm
    assert shape.mass_centre_mm == pytest.approx(mesh.center_mass - middle_mm, abs=2e-3)
    assert shape.inertia == pytest.approx(mesh.moment_inertia * 5 / mesh.volume, rel=1e-3, abs=0.02)


def test_a_pocket_tips_a_tower_and_its_save(tmp_path):
    tower = load_tower(MESHES / "pocket_tower.json")
    save_tower(tower, tmp_path / "save.json")
    save_deck(tower.deck, tmp_path / "deck.toml")
    assert load_tower(tmp_path / "save.json").deck == load_deck(tmp_path / "deck.toml") == tower.deck
    verdict = check(load_tower(tmp_path / "save.json"))
    assert verdict.outcome == "collapsed"
    assert verdict.margins[0].margin_mm == pytest.approx(-1.975, abs=1e-3)


def flipped(mesh, which):
    faces = mesh.faces.copy()
    faces[which] = faces[which, ::-1]
    return trimesh.Trimesh(mesh.vertices, faces, process=False)


@pytest.mark.parametrize(
    ("mesh", "name"),
    [
        (POCKET, "a.obj"),
        (POCKET.copy().apply_scale(0.001), "a.glb"),
        (
            POCKET.copy().apply_transform(trimesh.transformations.rotation_matrix(-np.pi / 2, (1, 0, 0))),
            "a.stl",
        ),
        (flipped(POCKET, slice(None)), "a.stl"),
        (flipped(POCKET, slice(None, None, 3)), "a.stl"),
        (POCKET + flipped(POCKET, slice(None)), "a.stl"),
        (POCKET.subdivide(face_index=range(0, 40, 3)), "a.stl"),
    ],
    ids=["obj", "glb", "y up", "inside out", "wound at random", "double-sided", "T-junctions"],
)
def test_a_pocket_however_it_was_exported(tmp_path, mesh, name):
    deck = load_deck(deck_file(tmp_path, mesh, name))
    assert_has_mass_of(deck, POCKET)
    (warning,) = deck.warnings
    assert warning.startswith(f"card oak: {name} has hollows or bevels (16% of the board)")


def test_a_thickness_stretches_the_mesh(tmp_path):
    assert_has_mass_of(
        load_deck(deck_file(tmp_path, POCKET, thickness=6)), POCKET.copy().apply_scale((1, 1, 2))
    )


def tapered():
    mesh = slab(0, 2)
    mesh.vertices[(mesh.vertices[:, 2] > 1) & (mesh.vertices[:, 0] > 0), 2] -= 0.08
    return mesh


def bevelled():
    mesh = slab(0, 2)
    mesh.vertices[(mesh.vertices[:, 2] > 1) & (mesh.vertices[:, 0] > 0), 0] -= 8
    return mesh


@pytest.mark.parametrize(
    "mesh",
    [
        slab(0, 2) + flipped(block((10, 30), (0, 20), (0.5, 1.5)), slice(None)),
        slab(0, 1) + block((-40, -10), (-25, 25), (1, 2)),
        bevelled(),
        tapered(),
    ],
    ids=["a void inside", "a step over most of it", "a bevel", "a slight taper"],
)
def test_other_hollows(tmp_path, mesh):
    deck = load_deck(deck_file(tmp_path, mesh))
    assert deck.boards[0].thickness_mm == 2
    assert_has_mass_of(deck, mesh)
    assert "hollows" in deck.warnings[0]


@pytest.mark.parametrize(
    "mesh",
    [slab(0, 1) + slab(1, 2), slab(0, 2) + block((0, 40), (-25, 25), (0, 2))],
    ids=["plies", "overlap"],
)
def test_shells_that_make_one_prism(tmp_path, mesh):
    deck = load_deck(deck_file(tmp_path, mesh))
    assert (deck.boards[0].thickness_mm, deck.boards[0].mass_centre_mm, deck.warnings) == (2, None, ())


def test_an_open_mesh_is_taken_as_even(tmp_path):
    mesh = slab(0, 2)
    mesh.update_faces(mesh.face_normals[:, 0] < 0.5)
    deck = load_deck(deck_file(tmp_path, mesh))
    assert (deck.boards[0].thickness_mm, deck.boards[0].mass_centre_mm) == (2, None)
    assert "is not closed" in deck.warnings[0]


def test_an_embossed_board():
    deck = load_deck(MESHES / "embossed.toml")
    assert deck.boards[0].thickness_mm == 2
    assert "card 1: embossed.stl has a relief of 0.2 mm on its top, which is dropped" in deck.warnings


@pytest.mark.parametrize(
    ("heights", "warning"), [((2, 2.05), "0.05 mm on its top"), ((-0.8, 0), "0.8 mm on its underside")]
)
def test_a_relief_is_dropped_but_weighs(tmp_path, heights, warning):
    mesh = slab(0, 2) + block((10, 30), (0, 20), heights)
    deck = load_deck(deck_file(tmp_path, mesh))
    assert deck.boards[0].thickness_mm == 2
    assert deck.warnings == (f"card oak: a.stl has a relief of {warning}, which is dropped",)
    assert_has_mass_of(deck, mesh, middle_mm=(0, 0, 1))


@pytest.mark.parametrize(
    ("mesh", "cause"),
    [
        ((MESHES / "two_stacked.stl").read_bytes(), "is 2 separate pieces"),
        (slab(0, 1) + slab(1.01, 2) + block((0, 20), (0, 20), (3, 4)), "is 3 separate pieces"),
        (slab(0, 1) + block((-40, -20), (-25, 25), (1, 3)) + block((0, 30), (0, 20), (2, 3)), "2 separate"),
        (slab(0, 2) + block((0, 9), (0, 9), (2, 10)), "is not flat"),
    ],
    ids=["stacked", "nearly touching", "hovering over a step", "a peg"],
)
def test_what_is_no_single_flat_board(tmp_path, mesh, cause):
    assert cause in refusal(load_deck, deck_file(tmp_path, mesh))


@pytest.mark.parametrize(
    ("name", "density"),
    [("nan_normals", 0.17), *((name, 0.19) for name in ("trailing", "comma", "quantnorm"))],
)
def test_odd_files_are_read_and_only_their_mass_is_doubted(name, density, caplog):
    deck = load_deck(MESHES / f"{name}.toml")
    board = deck.boards[0]
    assert (shapely.Polygon(board.outline_mm).bounds, board.thickness_mm) == ((-43.5, -28, 43.5, 28), 2)
    _, warning = deck.warnings  # the first is of the spots
    assert f"weighs 1.7 g, which at 2 mm thick is a density of {density} g/cm³" in warning
    assert not caplog.records


STL = slab(0, 2).export(file_type="stl")


def glb(change):
    data = slab(0, 2).export(file_type="glb")
    end = 20 + int.from_bytes(data[12:16], "little")
    header = json.loads(data[20:end])
    change(header)
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 4)
    return (
        data[:8]
        + struct.pack("<II4s", 20 + len(text) + len(data) - end, len(text), b"JSON")
        + text
        + data[end:]
    )


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("a.stl", STL[:80] + bytes(4) + STL[84:], None),
        ("a.stl", b"solid by a CAD program".ljust(80) + STL[80:] + b"\r\n", None),
        ("a.stl", STL + b"made by me", "has 10 bytes after its last triangle"),
        ("a.obj", slab(0, 2).export(file_type="obj").replace(".", ","), None),
        ("a.obj", slab(0, 2).export(file_type="obj") + "l 1 2\n", "has lines"),
        ("a.glb", glb(lambda header: header["scenes"].append({"nodes": []})), "has several scenes"),
    ],
    ids=["no count", "binary named solid", "bytes after", "decimal commas", "lines", "scenes"],
)
def test_more_odd_files(tmp_path, name, content, warning):
    deck = load_deck(deck_file(tmp_path, content, name))
    assert (shapely.Polygon(deck.boards[0].outline_mm).area, deck.boards[0].thickness_mm) == (4000, 2)
    assert [warning in each for each in deck.warnings] == [True] * bool(warning)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.stl", STL + STL[84:], "states 12 triangles, but is as long as 24"),
        ("a.stl", b"", "is empty"),
        (
            "a.stl",
            (MESHES / "comma.stl").read_text().replace("6,700000e+01", "-1.#IND", 1),
            "not a finite number",
        ),
        ("a.obj", "v 0 0 0\nv 50 0 0\nf 1 2 3\n", "a face names a vertex that is not there"),
        ("a.glb", glb(lambda header: header["meshes"][0].update(weights=[1])), "uses shape keys"),
    ],
    ids=["wrong count", "empty", "no number", "no vertex", "shape keys"],
)
def test_a_bad_file_gives_its_true_cause(tmp_path, name, content, cause):
    assert cause in refusal(load_deck, deck_file(tmp_path, content, name))


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        ({"mass_centre": [60, 0, 0]}, "its mass_centre is outside the board"),
        ({"inertia_per_gram": [1, 1, 900, 0, 0, 0]}, "is that of no body"),
        ({"mass_centre": [1, 0, 0], "outline": None}, "needs an outline and a thickness"),
    ],
)
def test_a_mass_spread_that_cannot_be(own, cause):
    board = {"outline": [[-40, -25], [40, -25], [40, 25], [-40, 25]], "thickness": 2} | own
    with pytest.raises(BadInput, match=cause):
        read_deck_data({"boards": [board, {}]})


def test_a_stored_centre_of_mass_is_read():
    shape = shapes_of(load_deck(FORMATS / "deck-mass-centre-v1.toml")).board("1")
    assert shape.mass_centre_mm == pytest.approx(POCKET.center_mass - POCKET.bounds.mean(axis=0), abs=1e-4)
    assert shape.inertia == pytest.approx(POCKET.moment_inertia * 1.7 / POCKET.volume, abs=1e-3)
