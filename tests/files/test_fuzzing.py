"""Whatever a reader is given, it refuses in one line or gives something that saves and loads the same."""

import copy
import io
import json
import zipfile
from functools import cache

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.files.decks import load_deck, read_deck_data, save_deck
from kippelino_sim.files.towers import load_tower, tower_from_data, tower_to_bytes
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.meshes import extrude
from tests.files.samples import DECKS, FORMATS, match_save, repacked, sample_text, written

WORDS = [
    "red",
    "board",
    "disc",
    "classic",
    "1",
    "Érable",
    "mesh",
    "outline",
    "pieces",
    "at",
    "..",
    "\0",
    "\ud800",
]
SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6) | st.sampled_from(WORDS)
)
VALUES = st.integers(-3, 60) | st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=3),
    max_leaves=6,
)
TOKENS = [
    b",",
    b";",
    b'"',
    b"\n",
    b"[",
    b"{",
    b"-",
    b"1e999",
    b"nan",
    b"9" * 30,
    b"\xff\xfe",
    b"\\u0000",
    b"0",
]
SPLICES = st.lists(
    st.tuples(st.integers(0, 9999), st.integers(0, 6), st.sampled_from(TOKENS) | st.binary(max_size=4)),
    min_size=1,
    max_size=3,
)


def fuzzed(examples):
    options = settings(
        max_examples=examples, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    return lambda test: seed(7)(options(test))


def spliced(data, splices):
    for where, length, new in splices:
        start = where * 7919 % len(data)  # small numbers reach all over the file
        data = data[:start] + new + data[start + length :]
    return data


def read_or_refused(read, source):
    try:
        return read(source)
    except BadInput as error:
        assert len(str(error).splitlines()) == 1
        assert len(str(error).encode()) < 2000
        assert error.file == (str(source) if read in (load_deck, load_tower) else None)
        return None


def check_deck(read, source):
    if deck := read_or_refused(read, source):
        assert read_deck_data(json.loads(json.dumps(deck_to_data(deck), allow_nan=False))) == deck


def check_tower(read, source):
    if tower := read_or_refused(read, source):
        saved = tower_to_bytes(tower)
        assert tower_to_bytes(tower_from_data(json.loads(saved))) == saved


@cache
def original(name):
    if name == "save.json":
        return tower_to_bytes(match_save())
    if name.startswith("mesh"):
        data = extrude((((-40, -25), (40, -25), (0, 0), (-40, 25)), (), 0.5)).export(file_type=name[5:])
        return data.encode() if isinstance(data, str) else data
    data = (FORMATS / name).read_bytes()
    return data.replace(b"deck-v1.", f"{FORMATS.as_posix()}/deck-v1.".encode())


def with_one_value_changed(document, draw):
    document = parent = copy.deepcopy(document)
    while True:
        key = draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
        if not (parent[key] and isinstance(parent[key], dict | list) and draw(st.integers(0, 5)) < 5):
            break
        parent = parent[key]
    if draw(st.integers(0, 4)) == 4:
        del parent[key]
    else:
        parent[key] = draw(VALUES)
    return document


@fuzzed(150)
@given(data=st.data())
def test_any_value_in_a_deck(data):
    check_deck(read_deck_data, with_one_value_changed(json.loads(sample_text("deck-v1.json")), data.draw))


@fuzzed(200)
@given(data=st.data())
def test_any_value_in_a_save(data):
    check_tower(tower_from_data, with_one_value_changed(json.loads(original("save.json")), data.draw))


@pytest.mark.parametrize("name", ["deck-v1.toml", "deck-v1.json", "deck-v1.csv", "deck-v1.xlsx"])
@fuzzed(60)
@given(splices=SPLICES)
def test_any_bytes_in_a_deck(tmp_path, name, splices):
    check_deck(load_deck, written(tmp_path, name, spliced(original(name), splices)))


@pytest.mark.parametrize("name", ["tower-v1.json", "free-build-v1.toml", "save.json"])
@fuzzed(60)
@given(splices=SPLICES)
def test_any_bytes_in_a_tower(tmp_path, name, splices):
    check_tower(load_tower, written(tmp_path, name, spliced(original(name), splices)))


@pytest.mark.parametrize("kind", ["stl", "stl_ascii", "obj", "glb"])
@fuzzed(40)
@given(splices=SPLICES, same_length=st.booleans())
def test_any_bytes_in_a_mesh(tmp_path, kind, splices, same_length):
    if same_length:  # or a binary file would always be refused for its length
        splices = [(where, len(new), new) for where, _, new in splices]
    mesh = written(tmp_path, f"mesh.{kind[:3]}", spliced(original(f"mesh.{kind}"), splices))
    check_deck(load_deck, written(tmp_path, "deck.json", {"boards": [{"mesh": mesh.name}, {}]}))


@fuzzed(40)
@given(splices=SPLICES)
def test_any_bytes_in_a_workbooks_sheet(tmp_path, splices):
    stream = io.BytesIO()
    with zipfile.ZipFile(FORMATS / "deck-v1.xlsx") as old, zipfile.ZipFile(stream, "w") as new:
        for name in old.namelist():
            new.writestr(name, spliced(old.read(name), splices) if "sheet1" in name else old.read(name))
    check_deck(load_deck, written(tmp_path, "deck.xlsx", stream.getvalue()))


@fuzzed(30)
@given(splices=SPLICES)
def test_any_bytes_in_an_ods(tmp_path, splices):
    data = repacked(
        DECKS / "friction-row.ods", lambda xml: spliced(xml, splices) if b"friction" in xml else xml
    )
    check_deck(load_deck, written(tmp_path, "deck.ods", data))


CELLS = (
    "friction|board size|unit|name|plate marks|mass|Red|x|y|cm|0.3|18|9 x 6|-|#|# a|rot||||board|raven|red_x"
)


@fuzzed(100)
@given(
    rows=st.lists(st.lists(st.sampled_from(CELLS.split("|")), max_size=11), min_size=1, max_size=3),
    at=st.integers(0, 4),
)
def test_any_rows_in_a_sheet(tmp_path, rows, at):
    lines = sample_text("deck-v1.csv").splitlines()
    lines[at:at] = map(",".join, rows)
    check_deck(load_deck, written(tmp_path, "deck.csv", "\n".join(lines)))


@pytest.mark.parametrize("suffix", ["toml", "json", "csv"])
@fuzzed(40)
@given(
    name=st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("#'\"=, \n\r0.1"), max_size=6),
    spot=st.tuples(*[st.floats(-2000, 2000)] * 2),
)
def test_any_deck_that_reads_is_converted_without_loss(tmp_path, suffix, name, spot):
    data = {"name": "deck", "boards": [{"id": name, "spots": {"red": spot}}, {"id": "other"}]}
    if deck := read_or_refused(read_deck_data, data):
        save_deck(deck, tmp_path / f"deck.{suffix}")
        assert load_deck(tmp_path / f"deck.{suffix}") == deck


@fuzzed(75)
@given(outline=st.lists(st.tuples(*[st.integers(-3, 3) | st.floats(-50, 50)] * 2), min_size=3, max_size=6))
def test_any_outline(outline):
    check_deck(read_deck_data, {"boards": [{"outline": outline}, {}]})
