"""What kind of file a deck is in, and what its reader says of gaps and of keys with no effect."""

import io
import warnings
import zipfile

import pytest
from PIL import Image

import kippelino_sim
from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.files.decks import load_deck, read_deck_data
from kippelino_sim.files.towers import load_tower, tower_from_data, tower_to_data
from tests.files.samples import DECKS, FORMATS, MESHES, refusal, written

FORMATS_READ = "a deck is read from TOML, JSON, CSV, XLSX, ODS or SVG"
WHOLE = deck_to_data(load_deck(DECKS / "clean.csv"))["boards"]
SQUARE = [[-35, -35], [35, -35], [35, 35], [-35, 35]]


def picture(kind):
    stream = io.BytesIO()
    Image.new("RGB", (4, 4)).save(stream, kind)
    return stream.getvalue()


def archive(name):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as packed:
        packed.writestr(name, "")
    return stream.getvalue()


@pytest.mark.parametrize("source", ["deck-v1.toml", "deck-v1.json", "deck-v1.csv", "deck-v1.xlsx"])
@pytest.mark.parametrize("ending", ["", ".txt", ".toml.txt", ".toml", ".json", ".csv", ".xls", ".bak"])
def test_the_content_decides_the_format(tmp_path, source, ending):
    path = written(tmp_path, f"deck-v1{ending}", (FORMATS / source).read_bytes())
    assert load_deck(path) == load_deck(FORMATS / source)


def test_toml_that_notepad_saved_as_text():
    deck = load_deck(DECKS / "deck.toml.txt")
    assert (deck.name, deck.friction, deck.ids, deck.warnings) == ("My deck", 0.4, ("oak", "elm"), ())


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        *((f"a.{kind}", picture(kind), "a picture") for kind in ("png", "jpeg", "gif", "bmp", "webp")),
        ("a.toml", picture("png"), "a picture"),
        ("a.pdf", b"%PDF-1.4\n", "a PDF"),
        ("a.stl", (MESHES / "pocket.stl").read_bytes(), "a mesh"),
        ("a.glb", (MESHES / "quantnorm.glb").read_bytes(), "a mesh"),
        ("a.obj", "# by hand\nv 0 0 0\n", "a mesh"),
        ("a.yaml", "name: mine\n", "YAML"),
        ("a.zip", archive("deck.toml"), "a ZIP archive"),
        ("a.docx", archive("word/document.xml"), "a Word document"),
        ("a.bin", bytes(range(256)), "of an unknown kind"),
        ("README", "Dear reader,\n", "of an unknown kind"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_another_kind_of_file_is_told_the_formats(tmp_path, name, content, kind):
    path = written(tmp_path, name, content)
    assert refusal(load_deck, path).startswith(f"is {kind}; {FORMATS_READ}")
    assert refusal(load_tower, path).endswith("a tower is read from JSON or TOML")


def test_a_deck_and_a_tower_mixed_up():
    assert refusal(load_deck, FORMATS / "tower-v1.json") == "is a tower, not a deck"
    assert refusal(load_tower, FORMATS / "deck-v1.toml") == "is a deck, not a tower"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.toml", ""),
        ("a.toml", "# to do\n\n"),
        ("a.json", "{}"),
        ("a.csv", ",,\n"),
        ("a.txt", " "),
        ("a", ""),
    ],
)
def test_an_empty_file(tmp_path, name, text):
    assert refusal(load_deck, written(tmp_path, name, text)) == "is empty"


def test_a_deck_with_no_name_has_its_files(tmp_path):
    assert load_deck(DECKS / "three-colours.toml").name == "three-colours"
    assert load_deck(written(tmp_path, "mine.toml.txt", "friction = 0.35")).name == "mine"
    assert load_tower(written(tmp_path, "icy.json", {"deck": {"friction": 0.1}})).deck.name == "icy"
    assert load_tower(written(tmp_path, "plain.json", {"deck": {}})).deck.name == "classic"
    assert read_deck_data({"friction": 0.1}).name == "unnamed"


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("cut.toml", "card elm: the raven and the red, green, blue and yellow spots are not given"),
        ("three-colours.toml", "cards 1 and 2: the yellow spot is not given, and is filled in from classic"),
    ],
)
def test_what_classic_fills_in_is_named(name, start):
    deck = load_deck(DECKS / name)
    assert deck.boards[1].spot_mm("yellow") == load_deck("classic").boards[1].spot_mm("yellow")
    (warning,) = deck.warnings
    assert warning.startswith(start)


def each(**own):
    return [board | own for board in WHOLE]


@pytest.mark.parametrize(
    ("data", "warning"),
    [
        ({"friction": 0.2}, "no boards are given, so the ravens and spots of classic's twelve are filled in"),
        ({"board": {"mass": 3}, "boards": each(mass=2)}, "board.mass: has no effect"),
        ({"board": {"size": [70, 70]}, "boards": each(outline=SQUARE)}, "board.size: has no effect"),
        # 1.7 g in 8.7 × 5.6 × 0.2 cm, less the corners, and 0.5 g in π × 0.75² × 1 cm
        ({"board": {"thickness": 2}, "boards": WHOLE}, "at 2 mm thick is a density of 0.17 g/cm³"),
        ({"board": {"mass": 1.8}, "boards": each(thickness=2)}, "at 2 mm thick is a density of 0.19 g/cm³"),
        ({"disc": {"height": 10}, "boards": WHOLE}, "at 10 mm thick is a density of 0.28 g/cm³"),
        ({"board": {"mass": 7}, "boards": each(thickness=2)}, None),
        ({"board": {"mass": 1.7, "thickness": 2}, "boards": WHOLE}, None),
    ],
)
def test_keys_that_are_missed_or_idle(tmp_path, data, warning):
    found = load_deck(written(tmp_path, "deck.json", data)).warnings
    assert [warning in each for each in found] == [True] * bool(warning)


def test_a_tower_carries_its_decks_warnings_but_a_save_is_whole(tmp_path):
    named = load_tower(written(tmp_path, "tower.json", {"deck": str(DECKS / "five-colours.csv")}))
    assert "purple_x" in named.deck.warnings[0]
    inline = tower_from_data({"deck": {"boards": [{}, {}]}})
    assert "filled in" in inline.deck.warnings[0]
    assert tower_from_data(tower_to_data(inline)).deck.warnings == ()


def test_a_free_build_needs_no_spots_and_has_no_order():
    tower = tower_from_data(
        {"deck": {"boards": [{}, {}]}, "pieces": [], "order": [2, 1], "rules": {"holding": 0}}
    )
    assert tower.deck.warnings == ()
    assert [warning.split(":")[0] for warning in tower.warnings] == ["order", "rules"]


def test_a_program_gets_python_warnings_at_its_own_line(tmp_path):
    path = DECKS / "five-colours.csv"
    with pytest.warns(kippelino_sim.DeckWarning, match="five-colours.csv: row 1: .*purple_x") as caught:
        kippelino_sim.load_deck(path)
    assert caught[0].filename == __file__
    with pytest.warns(kippelino_sim.DeckWarning, match="tower.json: deck: row 1: .*purple_x"):
        kippelino_sim.load_tower(written(tmp_path, "tower.json", {"deck": str(path)}))
    with warnings.catch_warnings(action="error"):
        kippelino_sim.load_deck(DECKS / "clean.csv")
