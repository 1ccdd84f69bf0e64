"""Files as people save them read the same as clean ones, and ambiguous ones say why."""

import codecs
import csv
import datetime
import io
import re
import shutil
import unicodedata

import openpyxl
import pytest
from PIL import Image

from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.towers import load_tower
from kippelino_sim.model.errors import BadInput
from tests.files.samples import FORMATS, refusal, sample_text, written

LOADERS = {
    "deck-v1.toml": load_deck,
    "deck-v1.json": load_deck,
    "deck-v1.csv": load_deck,
    "tower-v1.json": load_tower,
    "free-build-v1.toml": load_tower,
}
SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "split accents": lambda text: unicodedata.normalize("NFD", text),
    "typographic minus": lambda text: re.sub(r"-(?=\d)", "\u2212", text),
    "en dash in windows-1252": lambda text: re.sub(r"-(?=\d)", "\u2013", text).encode("cp1252"),
    "stray spaces": lambda text: text.replace(",", " , ").replace("\n", " \t\n\n "),
    "no-break spaces": lambda text: text.replace(",", ",\u00a0"),
    "code fence": lambda text: f"```text\n{text}```\n",
    "letter case": lambda text: re.sub(
        r"\b(red|green|raven|board|boards|disc|at|moves|kind|do|true|format)\b", lambda m: m[0].upper(), text
    ),
}
TYPED_AS = {
    "ids as numbers": lambda text: re.sub(r'"(\d)"', r"\1", text),
    "curly quotes": lambda text: re.sub(r'"([^"]*)"', r"“\1”", text),
    "quoted decimal commas": lambda text: re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', text),
    "bare decimal commas": lambda text: re.sub(r"([:=] -?\d+)\.(\d+)", r"\1,\2", text),
    "trailing commas": lambda text: re.sub(r"(\d)\]", r"\1,]", text),
    "raven as text": lambda text: text.replace('["red", "green"]', '"Red / Green"'),
}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FORMATS, tmp_path / "Mes décks")


@pytest.mark.parametrize("name", LOADERS)
@pytest.mark.parametrize("variant", SAVED_AS)
def test_however_it_was_saved(folder, name, variant):
    load = LOADERS[name]
    assert load(written(folder, name, SAVED_AS[variant](sample_text(name)))) == load(FORMATS / name)


@pytest.mark.parametrize("name", [name for name in LOADERS if not name.endswith(".csv")])
@pytest.mark.parametrize("variant", TYPED_AS)
def test_however_it_was_typed(folder, name, variant):
    load = LOADERS[name]
    assert load(written(folder, name, TYPED_AS[variant](sample_text(name)))) == load(FORMATS / name)


@pytest.mark.parametrize("name", LOADERS)
def test_utf_16_with_no_mark_is_refused_with_the_cause(folder, name):
    with pytest.raises(BadInput, match=rf"{name}: is not text in .* UTF-16 with a byte order mark"):
        LOADERS[name](written(folder, name, sample_text(name).encode("utf-16-le")))


def test_a_path_typed_on_another_system(folder):
    tower = written(folder.parent, "tower.json", {"deck": "MES DE\u0301CKS\\Deck-v1.toml"})
    assert load_tower(tower).deck == load_deck(FORMATS / "deck-v1.toml")


def cells(change):
    return lambda rows: [rows[0], *([change(cell) for cell in row] for row in rows[1:])]


def headings(change):
    return lambda rows: [list(map(change, rows[0])), *rows[1:]]


ROWS = list(csv.reader(sample_text("deck-v1.csv").splitlines()))
LAID_OUT = {
    "clean": lambda rows: rows,
    "title": lambda rows: [["My deck; 2nd try, with red spots"], [], *rows],
    "empty rows": lambda rows: [each for row in rows for each in (row, [], [""] * 10)],
    "empty first column": lambda rows: [["", *row] for row in rows],
    "extra columns": lambda rows: [["id", *rows[0], "Notes"], *(["9", *row, "a, b; c"] for row in rows[1:])],
    "reordered": lambda rows: [row[::-1] for row in rows],
    "units row": lambda rows: [rows[0], ["", "", *["(mm)"] * 8], *rows[1:]],
    "footnote": lambda rows: [*rows, [], ["Measured on Monday"]],
    "Red X": headings(lambda cell: cell.replace("_", " ").title()),
    "units in headings": headings(lambda cell: f" {cell} (mm)" if "_" in cell else cell),
    "decimal commas": cells(lambda cell: cell.replace(".", ",")),
    "ids with decimals": cells(lambda cell: f"{cell}.0" if cell in "12" else cell),
    "full-width": cells(lambda cell: cell.translate(str.maketrans("-.05", "－．０５"))),
    "Red / Green": cells(lambda cell: cell.replace("+", " / ").title()),
    "red, green": cells(lambda cell: cell.replace("+", ", ")),
}


def sheet_file(folder, rows, separator):
    """No separator makes a workbook."""
    if separator:
        stream = io.StringIO()
        csv.writer(stream, delimiter=separator).writerows(rows)
        return written(folder, "deck-v1.csv", stream.getvalue())
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Deck")
    for row in rows:
        sheet.append(row)
    book.save(folder / "deck-v1.xlsx")
    return folder / "deck-v1.xlsx"


@pytest.mark.parametrize("separator", [",", ";", "\t", None])
@pytest.mark.parametrize("variant", LAID_OUT)
def test_however_a_sheet_is_laid_out(tmp_path, variant, separator):
    path = sheet_file(tmp_path, LAID_OUT[variant](ROWS), separator)
    assert load_deck(path) == load_deck(FORMATS / "deck-v1.csv")


@pytest.mark.parametrize(("old", "new"), [("+", ", "), ("board,", "sep=,\nboard,"), ("25\n", "25,,\n")])
def test_a_csv_typed_by_hand(tmp_path, old, new):
    path = written(tmp_path, "deck-v1.csv", sample_text("deck-v1.csv").replace(old, new))
    assert load_deck(path) == load_deck(FORMATS / "deck-v1.csv")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-30.5", "-30,5", "row 2: has 11 cells under 10 headings; if commas mark decimals too"),
        ("-30.5", "#DIV/0!", 'row 2, column red_x: must be a number in mm, not "#DIV/0!"'),
        ("red_y", "Red X", 'row 1: columns 3 and 4 are both "red_x"'),
        ("green_x", "gren_x", 'row 1: the column "green_x" is missing; is "gren_x" meant to be it?'),
        ("Érable", "2", 'row 4: card "2" is already in row 3'),
        ("blue+yellow", "blue", 'row 3, column raven: must name two colours, such as "red+green"'),
        ("-22,-15,22,-15\n", "-2", "row 4, column blue_y: is empty"),
        (",".join(ROWS[0]), "", "has no header row with the columns board, raven, red_x"),
    ],
)
def test_an_ambiguous_csv_names_the_cause(tmp_path, old, new, message):
    path = written(tmp_path, "deck.csv", sample_text("deck-v1.csv").replace(old, new))
    assert refusal(load_deck, path).startswith(message)


def test_a_workbook_with_a_large_picture(tmp_path):
    book = openpyxl.load_workbook(FORMATS / "deck-v1.xlsx")
    Image.new("RGB", (1300, 1300)).save(tmp_path / "photo.png", compress_level=0)
    book.active.add_image(openpyxl.drawing.image.Image(tmp_path / "photo.png"), "M1")
    book.save(tmp_path / "deck-v1.xlsx")
    assert load_deck(tmp_path / "deck-v1.xlsx") == load_deck(FORMATS / "deck-v1.xlsx")


def test_a_number_that_became_a_date(tmp_path):
    rows = cells(lambda cell: datetime.date(2020, 5, 30) if cell == "-30.5" else cell)(ROWS)
    message = refusal(load_deck, sheet_file(tmp_path, rows, None))
    assert message.startswith('sheet "Deck", row 2, column red_x: must be a number, not the date')


def test_two_sheets_with_a_deck_until_one_is_hidden(tmp_path):
    path = tmp_path / "deck.xlsx"
    book = openpyxl.load_workbook(FORMATS / "deck-v1.xlsx")
    copy = book.copy_worksheet(book.active)
    copy["A2"] = "new"
    book.save(path)
    assert refusal(load_deck, path).startswith('the sheets "Deck" and "Deck Copy" both hold a deck')
    book["Deck"].sheet_state = "hidden"
    book.save(path)
    assert load_deck(path).ids[0] == "new"


@pytest.mark.parametrize("name", ["deck-v1.xlsx", "deck-v1.json", "tower-v1.json"])
def test_a_cut_off_file_says_so(tmp_path, name):
    data = (FORMATS / name).read_bytes()
    for length in range(20, len(data) - 2, len(data) // 40):
        path = written(tmp_path, name, data[:length])
        assert "cut off" in refusal(LOADERS.get(name, load_deck), path)
