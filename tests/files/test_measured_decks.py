"""The keys for a deck that was measured: `density`, `origin`, and boards from a spreadsheet."""

import math
from pathlib import Path

import openpyxl
import pytest

from kippelino_sim import make_deck
from kippelino_sim.files.decks import load_deck, read_deck_data, save_deck, with_setting
from kippelino_sim.model.errors import BadInput
from kippelino_sim.stress.plan import variants_of

MESHES = Path(__file__).parents[1] / "data" / "meshes"
SQUARE = [[0, 0], [50, 0], [50, 40], [0, 40]]
LAYOUT = {
    "raven": "red+green",
    "spots": {"red": [10, 10], "green": [40, 10], "blue": [10, 30], "yellow": [40, 30]},
}
HEADER = ["board", "raven", *(f"{colour}_{axis}" for colour in LAYOUT["spots"] for axis in "xy")]
ROWS = [[name, "red+green", 10, 10, 40, 10, 10, 30, 40, 30] for name in "ab"]


def test_a_density_gives_each_board_the_mass_of_its_own_volume():
    holed = {"outline": SQUARE, "holes": [[[20, 15], [30, 15], [30, 25], [20, 25]]]}
    boards = [LAYOUT | each for each in ({}, holed, {"thickness": 4}, holed | {"density": 1}, {"mass": 3})]
    deck = read_deck_data({"board": {"density": "0,5 g/cm3", "thickness": 2}, "boards": boards})
    plain_g = (87 * 56 - (4 - math.pi) * 16) * 2 * 0.5 / 1000
    masses_g = [board.mass_g or deck.board.mass_g for board in deck.boards]
    assert masses_g == pytest.approx([plain_g, 1.9, 2 * plain_g, 3.8, 3], rel=1e-5)
    assert deck.warnings == ()


def test_a_mesh_s_pocket_weighs_nothing():
    board = read_deck_data({"boards": [{"mesh": "pocket.stl", "density": 1}] * 2}, folder=MESHES).boards[0]
    solid = {"outline": board.outline_mm, "thickness": board.thickness_mm, "density": 1}
    assert board.mass_g < 0.99 * read_deck_data({"boards": [solid] * 2}).boards[0].mass_g


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"board": {"mass": 2, "density": 1}}, "board: has both a mass and a density"),
        ({"boards": [{}, {"mass": 2, "density": 1}]}, "card 2: has both a mass and a density"),
        ({"board": {"density": 700}}, "must be from 0.001 to 25 g/cm³"),
        ({"board": {"density": 20, "thickness": 200}}, "density: makes a plain board weigh"),
        ({"origin": "top"}, 'origin: unknown origin "top"'),
        ({"boards": "absent.xlsx"}, "boards: the file .* is missing"),
        ({"boards": "quantnorm.glb"}, "is a mesh, not a CSV, XLSX or ODS spreadsheet"),
    ],
)
def test_refusals(data, words):
    with pytest.raises(BadInput, match=words):
        read_deck_data(data, folder=MESHES)


def test_spots_from_each_board_s_own_corner():
    boards = [LAYOUT, LAYOUT | {"outline": SQUARE}, {"spots": {"red": [0, 0]}}]
    deck = read_deck_data({"origin": "Corner", "boards": boards})
    assert [board.spots_mm[0] for board in deck.boards] == [(-33.5, -18), (-15, -10), (-43.5, -28)]
    assert deck.boards[2].spots_mm[1:] == load_deck("classic").boards[2].spots_mm[1:]
    unused = read_deck_data({"origin": "corner"})
    assert unused.boards == load_deck("classic").boards
    assert "origin: has no effect" in unused.warnings[0]


def test_boards_from_a_spreadsheet_and_measurements_from_both(tmp_path):
    book = openpyxl.Workbook()
    for row in (["friction", 0.2], ["disc diameter", 16], ["board mass", 9], HEADER, *ROWS):
        book.active.append(row)
    book.save(tmp_path / "layouts.xlsx")
    text = (
        'boards = "layouts.xlsx"\norigin = "corner"\nFriction = 0.5\n[board]\nsize = [50, 40]\ndensity = 1\n'
    )
    (tmp_path / "box.toml").write_text(text)
    deck = load_deck(tmp_path / "box.toml")
    assert (deck.name, deck.ids, deck.friction, deck.disc.diameter_mm) == ("box", ("a", "b"), 0.5, 16)
    assert deck.boards[1].spots_mm[0] == (-15, -10)
    assert deck.board.mass_g == pytest.approx(0.695, abs=0.001)
    assert deck.warnings == tuple(
        f"layouts.xlsx: its {key} is not read, as the deck file gives that"
        for key in ("friction", "board.mass")
    )


def test_a_program_may_name_a_spreadsheet_for_its_boards(tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text("\n".join(",".join(map(str, row)) for row in (HEADER, *ROWS)))
    monkeypatch.chdir(tmp_path)
    assert make_deck({"boards": "a.csv"}).ids == ("a", "b")


def test_a_spreadsheet_may_name_its_origin(tmp_path):
    rows = (["origin", "corner"], HEADER, *ROWS)
    (tmp_path / "a.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    assert load_deck(tmp_path / "a.csv").boards[0].spots_mm[0] == (-33.5, -18)


def test_a_warning_of_density_follows_a_setting():
    deck = read_deck_data({"board": {"thickness": 3}, "disc": {"height": 20}})
    board, disc = deck.warnings
    assert "density of 0.12" in board
    assert with_setting(deck, "board.mass", "10").warnings == (disc,)
    assert with_setting(deck, "board.density", "0.7").warnings == (disc,)
    assert with_setting(deck, "disc.mass", "2").warnings == (board,)
    assert "density of 0.058" in with_setting(deck, "board.thickness", "6").warnings[1]
    assert with_setting(deck, "friction", "0.2").warnings == deck.warnings


def test_a_set_density_weighs_shaped_boards_as_the_file_would():
    def deck(density):
        shaped = LAYOUT | {"outline": [[-40, -25], [40, -25], [0, 25]]}
        return read_deck_data({"board": {"density": density}, "boards": [LAYOUT, shaped]})

    assert with_setting(deck(0.7), "board.density", "0.5") == deck(0.5)


def test_a_set_density_names_the_hollow_boards_that_it_cannot_weigh():
    deck = read_deck_data({"boards": [LAYOUT, LAYOUT | {"mesh": "pocket.stl", "density": 1}]}, folder=MESHES)
    changed = with_setting(deck, "board.density", "0.5")
    assert changed.boards[1].mass_g == deck.boards[1].mass_g
    assert changed.warnings[-1] == "board.density: does not change card 2, whose mass is unevenly spread"


def test_a_set_density_follows_a_swept_thickness():
    sweep = [(("board.thickness", mm),) for mm in ("2", "4")]
    thin, thick = variants_of("treehouse", load_deck("treehouse"), (("board.density", "0.5"),), sweep)
    for before, after in zip(thin.deck.boards, thick.deck.boards, strict=True):
        assert after.mass_g == pytest.approx(2 * before.mass_g, rel=1e-5)
    assert not thin.unused_keys


@pytest.mark.parametrize(
    "row",
    ["density,0.5", 'Dichte,"0,5 g/cm3"', "board density: 0.5", "Density (g/cm³),0.5", "density,0.5,g/cm3"],
)
def test_a_spreadsheet_may_give_the_density(tmp_path, row):
    save_deck(load_deck("classic"), sheet := tmp_path / "boards.csv")
    sheet.write_text(f"unit,mm\n{row}\n{sheet.read_text('utf-8-sig')}")
    deck = load_deck(sheet)
    assert deck.board.mass_g == pytest.approx(0.85, abs=0.001)
    assert deck.warnings == ()
    weighed = read_deck_data({"boards": "boards.csv", "board": {"mass": 2}}, folder=tmp_path)
    assert weighed.board.mass_g == 2
    assert "its board.density is not read" in weighed.warnings[0]
