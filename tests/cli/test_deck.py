import json
from dataclasses import replace

import pytest
from PIL import Image

from kippelino_sim.files.decks import builtin_deck_names, load_deck, read_deck_data
from tests.files.samples import DECKS, FORMATS, MESHES, sample_text, written

EVEN = {"red": [-25, 0], "green": [25, 0], "blue": [0, 18], "yellow": [0, -18]}
CORNERED = {"red": [35, 20], "green": [35, 4], "blue": [0, 90], "yellow": [0, -18]}
FLAWED = {
    "name": "[bold]\x1b[2J",
    "boards": [
        {"id": "\x1b[31mA", "raven": "red+green", "spots": CORNERED},
        {"id": "B", "raven": "blue+yellow", "spots": EVEN},
        {"id": "C", "raven": "red+green", "spots": EVEN},
    ],
}


@pytest.fixture
def run(kippelino):
    return lambda *arguments: kippelino("deck", *arguments)


@pytest.mark.parametrize("name", builtin_deck_names())
def test_the_builtin_decks_have_no_slips(run, name):
    status, out, err = run(name)
    assert (status, err) == (0, "")
    assert out.startswith(f"{name}: a valid deck, with no warnings.")


def test_the_table_and_the_warnings(run, tmp_path):
    status, out, _ = run(written(tmp_path, "deck.json", FLAWED))
    rows = [line.split() for line in out.splitlines()]
    first = rows.index(["card", "red+green", "blue+yellow"]) + 1
    name, off_mm, *signs = rows[first]
    assert (status, name, signs) == (0, "\\x1b[31mA", ["!", "x"])
    assert float(off_mm) > 7.5
    assert rows[first + 1 : first + 3] == [["B", "0.0", "-"], ["C", "0.0", "0.0"]]
    assert out.startswith("[bold]\\x1b[2J: a valid deck, with 2 warnings.")
    assert "Warning: card \\x1b[31mA: the raven blue+yellow cannot be obeyed" in out
    assert "\x1b" not in out


def test_json_is_one_whole_deck_and_nothing_else(run, tmp_path):
    status, out, err = run(written(tmp_path, "deck.json", FLAWED), "--json", "--out", "deck.toml")
    (line,) = out.splitlines()
    assert status == 0
    assert json.loads(line)["disc"] == {"diameter": 15, "height": 4, "mass": 0.5}
    assert read_deck_data(json.loads(line)) == read_deck_data(FLAWED) == load_deck("deck.toml")
    assert "Warning" in err


def test_from_toml_to_csv_and_back(run):
    assert run("classic", "--out", "mine.csv") == (0, "Wrote mine.csv.\n", "")
    assert run("mine.csv", "--out", "new/mine.toml")[0] == 0
    assert load_deck("new/mine.toml") == replace(load_deck("classic"), name="mine")


def test_a_csv_says_what_it_leaves_out(run):
    status, _, err = run(FORMATS / "deck-v1.toml", "--out", "deck-v1.csv")
    assert status == 0
    assert "leaves out friction, board.size" in err
    assert load_deck("deck-v1.csv") == load_deck(FORMATS / "deck-v1.csv")


def test_pictures_and_print(run, tmp_path):
    assert run(FORMATS / "deck-v1.toml", "--out", "deck.PNG")[0] == 0
    with Image.open("deck.PNG") as picture:
        assert picture.format == "PNG"
    wide = written(tmp_path, "wide.json", {"board": {"size": [400, 10]}, "boards": [{}, {}]})
    status, out, _ = run(wide, "--out", "deck.pdf", "--paper", "Letter")
    assert status == 0
    assert "1 sheet of 216 × 441 mm, as a piece is too large for Letter" in out
    assert (tmp_path / "deck.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["clasic"], 'unknown deck "clasic"; did you mean "classic"?'),
        (["bad.toml"], 'bad.toml: unknown key "fricton"; did you mean "friction"?'),
        (["mine.csv", "--out", "mine.doc"], "mine.doc: --out: the name must end in .toml"),
        (["mine.csv", "--out", "./mine.csv"], "./mine.csv: --out: is a file that this command reads"),
        (["mine.csv", "--out", "mine.csv/a.toml"], "mine.csv/a.toml: cannot be written"),
    ],
)
def test_bad_input_is_one_line_and_status_2(run, tmp_path, arguments, message):
    written(tmp_path, "bad.toml", "fricton = 1")
    text = sample_text("deck-v1.csv") + "my own note\n"
    mine = written(tmp_path, "mine.csv", text)
    status, out, err = run(*arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert err.startswith(f"kippelino: {message}")
    assert mine.read_text(encoding="utf-8") == text
    status, out, _ = run(*arguments, "--json")
    assert (status, json.loads(out)) == (
        2,
        {"file": arguments[0], "error": err.strip().removeprefix("kippelino: ")},
    )


def test_no_file_that_the_deck_was_read_from_is_replaced(run, tmp_path):
    mesh = (MESHES / "pocket.stl").read_bytes()
    (tmp_path / "drawing.png").hardlink_to(written(tmp_path, "a.stl", mesh))
    written(tmp_path, "deck.json", {"boards": [{"mesh": "a.stl"}, {}]})
    for out in ("drawing.png", "absent/../deck.json"):
        status, _, err = run("deck.json", "--out", out)
        assert (status, "a file that this command reads" in err) == (2, True)
    assert (tmp_path / "drawing.png").read_bytes() == mesh


def test_the_readers_warnings_are_shown_and_counted(run):
    _, out, _ = run(DECKS / "five-colours.csv")
    assert out.startswith("five-colours: a valid deck, with 1 warning.")
    assert out.endswith('Warning: row 1: the columns "purple_x" and "purple_y" are not used.\n')


def test_only_built_in_measurements_are_called_estimates(run, tmp_path):
    assert "The built-in measurements are estimates" in run("easy")[1]
    out = run("treehouse")[1]
    assert "real game's" not in out and "not published" not in out
    board = {"size": [90, 60], "thickness": 0.4, "mass": 2}
    own = {"friction": 0.3, "board": board, "disc": {"diameter": 16, "height": 5, "mass": 0.6}}
    out = run(written(tmp_path, "mine.json", own))[1]
    assert out.startswith("mine: a valid deck")
    assert "estimate" not in out.replace("Quick estimate", "")
    del own["friction"]
    assert "only an estimate: friction." in run(written(tmp_path, "mine.json", own))[1]


def test_settings_reach_an_svg_that_is_a_deck_again(run, tmp_path):
    written(tmp_path, "thick.json", {"board": {"thickness": 3}, "boards": FLAWED["boards"][1:]})
    assert "density of 0.12" in run("thick.json")[1]
    status, out, _ = run("thick.json", "--set", "board.mass=9", "--set", "board.size=80x60", "--out", "a.svg")
    assert (status, out) == (0, "Wrote a.svg.\n")
    board = json.loads(run("a.svg", "--json")[1])["board"]
    assert (board["mass"], board["size"], board["thickness"]) == (9, [80, 60], 3)


@pytest.mark.parametrize(
    ("setting", "status", "words"),
    [
        ("friction=0.35", 0, "--set friction: has no effect"),
        ("friction", 2, "write it like --set disc.diameter=18"),
        ("disc.diamter=18", 2, 'did you mean "disc.diameter"?'),
        ("rules.adjustments=0", 2, "a house rule is no part of a deck"),
    ],
)
def test_a_setting_that_does_nothing_says_why(run, setting, status, words):
    ended, out, err = run("classic", "--set", setting, "--out", "a.toml")
    assert ended == status and words in out + err
