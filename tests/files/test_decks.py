import subprocess
import sys
from dataclasses import replace

import pytest

from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.files.decks import builtin_deck_names, load_deck, read_deck_data, save_deck, with_setting
from kippelino_sim.model.deck import Board, BoardStock, Deck, DiscStock, Plate
from kippelino_sim.model.errors import BadInput
from tests.files.samples import FORMATS, refusal, sample_text, written

BOARDS = (
    Board("1", ("red", "green"), ((-30.5, 15), (28, 12), (-12, -16), (31, -14.25))),
    Board("2", ("blue", "yellow"), ((-25, 0), (25, 0), (0, 18), (0, -18))),
    Board("Érable", ("green", "blue"), ((-28, 12), (28, 12), (-22, -15), (22, -15))),
)
NOTCHED = ((-40, -25), (40, -25), (40, 25), (0, 10), (-40, 25))
FOREST = Deck(
    "Forêt",
    (
        BOARDS[0],
        replace(BOARDS[1], mass_g=2.5),
        replace(BOARDS[2], outline_mm=NOTCHED, holes_mm=(((-3, -20), (0, -15), (3, -20)),), thickness_mm=0.8),
    ),
    0.4,
    BoardStock((90, 60), 0.5, 2.1, 3, 14),
    DiscStock(16, 4.5, 0.6),
    Plate((80, 50), ((-18.5, 0), (18.5, 0))),
)


@pytest.mark.parametrize("name", ["deck-v1.toml", "deck-v1.json"])
def test_version_1_documents(name):
    assert load_deck(FORMATS / name) == FOREST


@pytest.mark.parametrize("name", ["deck-v1.csv", "deck-v1.xlsx"])
def test_version_1_sheets_have_classics_measurements(name):
    assert load_deck(FORMATS / name) == Deck("deck-v1", BOARDS)


def test_builtin_decks_load_under_their_names():
    assert builtin_deck_names()[0] == "classic"
    assert [load_deck(name.upper()).name for name in builtin_deck_names()] == list(builtin_deck_names())


def test_what_is_left_out_is_classics():
    classic = load_deck("classic")
    assert read_deck_data({}) == classic
    deck = read_deck_data({"disc": {"height": 6}, "boards": [{"spots": {"red": [1, 2]}}, {"id": 9}]})
    assert deck.disc == DiscStock(15, 6, 0.5)
    assert deck.boards[0].spots_mm == ((1, 2), *classic.boards[0].spots_mm[1:])
    assert deck.boards[1] == replace(classic.boards[1], id="9")


@pytest.mark.parametrize("suffix", [".toml", ".JSON"])
def test_saving_keeps_every_bit(tmp_path, suffix):
    deck = replace(FOREST, name='a "b" \\ \n c', friction=0.1 + 0.2)
    save_deck(deck, tmp_path / f"deck{suffix}")
    assert load_deck(tmp_path / f"deck{suffix}") == deck


@pytest.mark.parametrize("name", ["=1+2", "+x", "-1", "@a", "'q", "007", "1.0", "# 1", "a;=b", 'a,"b"', "é"])
def test_ids_stay_text_in_a_csv_and_come_back(tmp_path, name):
    deck = Deck("deck", (replace(BOARDS[0], id=name), BOARDS[1]))
    save_deck(deck, tmp_path / "deck.csv")
    row = (tmp_path / "deck.csv").read_text(encoding="utf-8-sig").splitlines()[1]
    assert row.lstrip('"')[0] not in "=+-@"
    assert ";" not in name or row.startswith('"')
    assert load_deck(tmp_path / "deck.csv") == deck


def test_a_csv_never_loses_measurements_silently(tmp_path):
    message = refusal(lambda path: save_deck(FOREST, path), tmp_path / "deck.csv")
    assert "friction, board.size" in message
    assert "boards.outline" in message
    assert not list(tmp_path.iterdir())


def test_an_outline_is_centred_and_turned_anticlockwise():
    clockwise = [[x + 100, y + 7] for x, y in (NOTCHED[0], *NOTCHED[::-1])]
    deck = read_deck_data({"boards": [{"outline": clockwise}, {}]})
    assert deck.boards[0].outline_mm == NOTCHED
    assert read_deck_data(deck_to_data(deck)) == deck


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("friction =", "fricton =", 'unknown key "fricton"; did you mean "friction"?'),
        ("height =", "hieght =", 'disc: unknown key "hieght"; did you mean "height"?'),
        ("friction = 0.4", "friction = nan", "friction: must be a finite number, not NaN"),
        ("friction = 0.4", "friction = true", "friction: must be a number, not true"),
        ("mass = 0.6", "mass = -1", "disc.mass: must be from 0.001 to 10000 g, not -1"),
        ("mass = 0.6", 'mass = "1 kg"', 'disc.mass: must be a number in g, not "1 kg"'),
        ("[90, 60]", "[90, 1e9]", "board.size, item 2: must be from 1 to 2000 mm"),
        (
            "[-30.5, 15]",
            "[-30,5, 15]",
            "card 1, spots.red: must be two numbers, [x, y], not a list of 3; in",
        ),
        ('"red", "green"', '"red", "gren"', 'card 1, raven: unknown colour "gren"; did you mean "green"?'),
        ('"red", "green"', '"red", "red"', "card 1, raven: must name two different colours"),
        ("yellow = [31", "pink = [31", 'card 1, spots: unknown key "pink"; choose from red, green, blue'),
        ('id = "2"', "id = 1", 'card 2: the id "1" is already that of card 1'),
        ("version = 1", "version = 2\nsails = 3", "version: 2 is newer than this program reads"),
        ("kippelino-deck", "kippelino-tower", 'format: must be "kippelino-deck", not "kippelino-tower"'),
        ("[18.5, 0]", "[-10, 0]", "plate.marks: are 8.5 mm apart"),
        ("[0, 10]", "[0, -40]", "card 3: the outline crosses or touches itself near"),
        ("[0, -15]", "[0, 40]", "card 3: the holes must lie inside the outline"),
        ("thickness = 0.8", 'mesh = "a.stl"', "card 3: has both a mesh and an outline"),
        ("mass = 2.5", 'mesh = "a.stl"', "card 2: the file "),
        ("[3, -20]]]\n", "[3, -2", "line 39: not valid TOML: unclosed array; the file seems to be cut off"),
        ("friction =", '"\\u001b[2J" =', 'unknown key "\\x1b[2J"'),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, old, new, message):
    text = sample_text("deck-v1.toml")
    assert old in text
    assert refusal(load_deck, written(tmp_path, "deck.toml", text.replace(old, new, 1))).startswith(message)


def test_a_board_beyond_classics_twelve_must_be_whole():
    with pytest.raises(BadInput, match="card 13: raven is missing"):
        read_deck_data({"boards": [{}] * 13})


def test_a_missing_deck(tmp_path):
    with pytest.raises(BadInput, match='unknown deck "clasic"; did you mean "classic"'):
        load_deck("clasic")
    assert refusal(load_deck, tmp_path / "none.toml") == "cannot be read: no such file or directory"
    assert refusal(load_deck, tmp_path).startswith("cannot be read")


@pytest.mark.parametrize(
    ("key", "value", "change"),
    [
        ("friction", "0,2", {"friction": 0.2}),
        ("Disc.Diameter", "18 mm", {"disc": DiscStock(18, 4.5, 0.6)}),
        ("plate.size", "70,5x40", {"plate": replace(FOREST.plate, size_mm=(70.5, 40))}),
        ("plate.marks", "[[-9, 1], [9, 2]]", {"plate": replace(FOREST.plate, marks_mm=((-9, 1), (9, 2)))}),
    ],
)
def test_one_setting_changes(key, value, change):
    assert with_setting(FOREST, key, value) == replace(FOREST, **change)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("disc.diametre", "18", 'did you mean "disc.diameter"'),
        ("friction", "-1", "friction: must be from 0 to 10"),
        ("disc.diameter", "40", "would overlap"),
    ],
)
def test_a_bad_setting(key, value, message):
    with pytest.raises(BadInput, match=message):
        with_setting(FOREST, key, value)


def test_plain_files_are_read_without_the_heavy_libraries():
    script = """
import sys
from kippelino_sim.files.decks import load_deck
load_deck("classic")
print("numpy" in sys.modules)
from kippelino_sim.files.towers import load_tower
load_tower(sys.argv[1])
print(sys.modules.keys() & {"shapely", "trimesh", "openpyxl", "pydantic", "pybullet", "PIL"})
"""
    command = [sys.executable, "-c", script, FORMATS / "free-build-v1.toml"]
    assert subprocess.check_output(command, text=True).split() == ["False", "set()"]
