"""A whole deck as an SVG: written, edited and read back."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import fromstring, tostring

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kippelino_sim.export.sheets import svg_sheet
from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.files.deck_sheet import read_deck_sheet
from kippelino_sim.files.decks import load_deck, read_deck_data
from kippelino_sim.model.errors import BadInput

DRAWINGS = Path(__file__).parents[1] / "data" / "drawings"
PAIR = load_deck(DRAWINGS / "pair.json")
SHEET = svg_sheet(PAIR)


def edited(changes, added=""):
    """`changes` has attributes by id, and None for a part that is deleted."""
    root = fromstring(SHEET.replace(b"</svg>", added.encode() + b"</svg>"))
    for parent in list(root.iter()):
        for part in list(parent):
            change = changes.get(part.get("id"), {})
            if change is None:
                parent.remove(part)
            else:
                part.attrib |= change
                part.text = part.attrib.pop("text", part.text)
    return read_deck_sheet(tostring(root), "pair.svg")


def with_board(index, **fields):
    boards = list(PAIR.boards)
    boards[index] = replace(boards[index], **fields)
    return replace(PAIR, boards=tuple(boards))


def centre_of_first_board():
    red = fromstring(SHEET).find(".//*[@id='board-1-red']")
    return float(red.get("cx")) + 30, float(red.get("cy")) + 15


def test_it_is_at_true_size_on_layers_and_reads_back_with_its_pictures():
    root = fromstring(SHEET)
    _, _, width, height = root.get("viewBox").split()
    assert (root.get("width"), root.get("height")) == (f"{width}mm", f"{height}mm")
    layers = {layer.get("id"): len(layer) for layer in root.findall("{*}g")}
    assert layers == {"scan": 0, "art": 3, "spots": 10, "cutting-lines": 3, "labels": 4}
    deck = read_deck_sheet(SHEET, "pair.svg")
    assert (deck, deck.warnings, len(deck.arts)) == (PAIR, (), 2)


def test_odd_names_and_numbers_come_back_bit_for_bit():
    spots = {"red": [1 / 3, 0.1], "green": [1 / 3, 0.1], "blue": [-90, 70], "yellow": [0, -28]}
    boards = [
        {"id": "<a>  &\x07\n]]>\uffff", "spots": spots, "thickness": 0.4},
        {"outline": [[0, 0], [20 / 3, 0], [0, 9]], "thickness": 1, "mass_centre": [-1, -1, 0]},
    ]
    stock = {"size": [40, 30], "corner_radius": 99, "spot_diameter": 0.1}
    deck = read_deck_data({"name": "</svg>\x01", "board": stock, "plate": {"size": [9, 9]}, "boards": boards})
    assert read_deck_sheet(svg_sheet(deck), "odd.svg") == deck


def test_what_inkscape_saved():
    """Inkscape 1.2.2 moved a spot by 5 mm right and 10 mm down, and turned the other board with its spots."""
    deck = load_deck(DRAWINGS / "pair-moved-in-inkscape.svg")
    assert deck == with_board(0, spots_mm=((-25, 5), *PAIR.boards[0].spots_mm[1:]))
    assert deck.warnings == ()


def test_spots_are_known_by_colour_and_place_and_labels_are_read():
    x, y = centre_of_first_board()
    changes = {
        "board-1-red-spot": None,
        "board-1-blue": {"fill": "yellow"},
        "board-1-yellow": {"fill": "blue"},
    }
    changes |= {"board-1-id": {"text": "oak"}, "board-1-raven": {"text": "Gelb + Rot"}}
    deck = edited(changes, f'<circle cx="{x + 1}" cy="{y - 2}" r="7.5" fill="#c00"/>')
    spots_mm = ((1, 2), (28, 12), (31, -14), (-12, -16))
    assert deck == with_board(0, id="oak", raven=("yellow", "red"), spots_mm=spots_mm)


def test_an_outline_that_is_turned_takes_its_frame_along():
    x, y = centre_of_first_board()
    deck = edited({"board-1-outline": {"transform": f"rotate(-5 {x} {y})"}})
    turned = complex(-30, 15) * complex(math.cos(math.radians(5)), -math.sin(math.radians(5)))
    assert deck.boards[0].outline_mm is None
    assert deck.boards[0].spots_mm[0] == pytest.approx((turned.real, turned.imag), abs=0.002)


def test_a_new_outline_and_a_new_hole():
    x, y = centre_of_first_board()
    lines = f'<path d="M{x - 40},{y - 25} h84 v50 h-84 z"/><path d="M{x},{y} h4 v4 z"/>'
    board = edited({"board-1-outline": None}, f'<g fill="none" stroke="black">{lines}</g>').boards[0]
    assert set(board.outline_mm) == {(-42, -25), (42, -25), (42, 25), (-42, 25)}
    assert set(board.holes_mm[0]) == {(-2, 0), (2, 0), (2, -4)}
    assert board.spots_mm[0] == (-32, 15)


def test_the_plate_s_marks_move_and_layers_may_be_switched_off():
    hidden = {name: {"style": "display:none"} for name in ("art", "spots", "cutting-lines", "labels")}
    deck = edited(hidden | {"plate-mark-2": {"transform": "translate(2, 3)"}})
    assert deck == replace(PAIR, plate=replace(PAIR.plate, marks_mm=((-17.5, 0), (19.5, -3))))
    assert deck.warnings == ()


def test_what_is_added_and_not_read_is_named():
    deck = edited({}, '<rect id="doodle" width="3" height="3"/><image id="photo"/>')
    assert deck == PAIR
    assert [re.search(r'"(\w+)"', warning)[1] for warning in deck.warnings] == ["photo", "doodle"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"board-2-outline": None}, "card notched: its outline is missing"),
        ({"board-1-green-spot": None}, "card plain: has no green spot"),
        ({"board-1-green": {"fill": "red"}}, "card plain: has two red spots"),
        ({"board-1-raven": {"text": "red+gren"}}, 'card 1, raven: unknown colour "gren"'),
        ({"board-1-id": {"text": "notched"}}, "is already that of card 1"),
        ({"plate-mark-1": None}, "the plate: one of its two marks is missing"),
    ],
)
def test_an_edit_that_leaves_no_deck_gets_the_cause(changes, words):
    with pytest.raises(BadInput, match=re.escape(words)):
        edited(changes)


def test_a_plain_drawing_is_no_deck_and_a_sheet_names_no_other_file(tmp_path):
    path = tmp_path / "a.svg"
    path.write_text('<?xml version="1.0"?>\n<svg width="4"/>')
    with pytest.raises(BadInput, match="holds no deck; name it in a board's svg key"):
        load_deck(path)
    held = json.dumps({"boards": [{"svg": "a.svg"}] * 2})
    path.write_text(f'<svg><deck xmlns="urn:kippelino-sim:deck">{held}</deck></svg>')
    with pytest.raises(BadInput, match="no folder to look in"):
        load_deck(path)


NUMBERS = st.sampled_from([0, 1, -1, 1e-9, 1e5]) | st.floats(-80, 80)
CHANGES = st.dictionaries(
    st.sampled_from(re.findall(r' id="([^"]+)"', SHEET.decode())),
    st.none()
    | st.builds("{}({} {})".format, st.sampled_from(["translate", "scale"]), NUMBERS, NUMBERS).map(
        lambda text: {"transform": text}
    )
    | st.fixed_dictionaries({"fill": st.sampled_from(["red", "white", "none"])})
    | st.fixed_dictionaries({"d": st.sampled_from(["", "M0 0h9", "M0 0h9z", "M0 0H200V300H0z"])}),
    max_size=3,
)


@settings(max_examples=40, deadline=None)
@given(CHANGES)
def test_any_edit_is_refused_or_gives_a_deck_that_can_be_saved(changes):
    try:
        deck = edited(changes)
    except BadInput as error:
        assert error.file == "pair.svg"
    else:
        assert read_deck_data(deck_to_data(deck)) == deck
