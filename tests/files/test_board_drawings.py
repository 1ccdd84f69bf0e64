"""A board's `svg` key."""

import math
import re

import pytest
import shapely
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.files.decks import read_deck_data
from kippelino_sim.model import limits
from kippelino_sim.model.errors import BadInput

PAGE = 'width="100mm" height="80mm" viewBox="0 0 100 80"'
CARD = '<rect x="10" y="10" width="80" height="50" fill="tan"/>'
CUT = 'fill="none" stroke="red"'
RED = '<circle cx="20" cy="20" r="7.5" fill="red"/>'
OTHERS = """<circle cx="80" cy="22" r="7.5" fill="#2a4"/>
<circle cx="25" cy="50" r="7.5" fill="rgb(0,90,200)"/>
<circle cx="75" cy="48" r="7.5" fill="gold"/>"""
SPOTS = RED + OTHERS
SPOTS_MM = ((-30, 15), (30, 13), (-25, -15), (25, -13))
EDGE = "M10,10 H90 V60 H10 Z"


def svg(body, page=PAGE, start=""):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"{start}<svg {spaces} {page}>{body}</svg>"


@pytest.fixture
def read(tmp_path):
    def deck(text, **keys):
        (tmp_path / "b.svg").write_bytes(text.encode() if isinstance(text, str) else text)
        board = {"svg": "b.svg", "raven": "red+green", "mass": 2} | keys
        return read_deck_data({"boards": [board, board]}, "deck.toml", tmp_path)

    return deck


def area_mm2(board):
    return shapely.Polygon(board.outline_mm, board.holes_mm).area


def red(attributes):
    return f'{CARD}{OTHERS}<circle cx="20" cy="20" r="7.5" {attributes}/>'


def scaled(scale):
    return f'<g transform="scale({scale})">{CARD}{SPOTS}</g>'


SAME_BOARD = {
    "plain": svg(CARD + SPOTS),
    "no namespace": f"<svg {PAGE}>{CARD}{SPOTS}</svg>",
    "UTF-16": svg(CARD + SPOTS, start='<?xml version="1.0" encoding="UTF-16"?>').encode("utf-16"),
    "centimetres": svg(CARD + SPOTS, 'width="10cm" height="8cm" viewBox="-7,3,100,80"'),
    "one side": svg(CARD + SPOTS, 'width="100mm" viewBox="0 0 100 80"'),
    "letterbox": svg(CARD + SPOTS, 'width="100mm" height="300mm" viewBox="0 0 100 80"'),
    "inches": svg(scaled(1 / 25.4), 'width="4in" height="4in" viewBox="0 0 4 4"'),
    "no viewBox": svg(scaled(96 / 25.4), 'width="100mm" height="80mm"'),
    "nested transforms": svg(
        f'<g transform="rotate(90 5 5) scale(2)">'
        f'<g transform="scale(.5)rotate(-90,5.,5)">{CARD}</g></g>{SPOTS}'
    ),
    "an inner page": svg(
        f'{CARD}{OTHERS}<svg x="10" y="10" width="20" height="20" viewBox="0 0 8 8">'
        '<circle cx="50%" cy="4" r="3" fill="red"/></svg>'
    ),
    "use": svg(
        f'<defs><circle id="c" r="7.5"/></defs>{CARD}{OTHERS}'
        '<use xlink:href="#c" x="15" y="20" transform="translate(5)" fill="red"/>'
    ),
    "symbol": svg(
        f'<symbol id="s" viewBox="-1 -1 2 2"><circle r="1" fill="currentColor"/></symbol>{CARD}{OTHERS}'
        '<use href="#s" x="12.5" y="12.5" width="15" height="15" color="crimson"/>'
    ),
    "a later rule wins": svg(red('class="b a" fill="blue"') + "<style>.a{fill:blue} .b{fill:red}</style>"),
    "an id beats a class": svg("<style>svg #r{fill:red} .a{fill:blue}</style>" + red('id="r" class="a"')),
    "important": svg("<style>.a{fill:red!important}</style>" + red('class="a" style="fill:blue"')),
    "a print colour": svg(red('style="fill:#e30613 icc-color(Coated, 0, 1, 1, 0)"')),
    "a swatch": svg(
        '<linearGradient id="a"><stop style="stop-color:#d00"/></linearGradient>'
        '<linearGradient id="b" xlink:href="#a"/>' + red('fill="url(#b)"')
    ),
    "a spot with a rim": svg(CARD + SPOTS + '<circle cx="20" cy="20" r="6" fill="#f55"/>'),
    "an ellipse": svg(CARD + OTHERS + '<ellipse cx="20" cy="20" rx="7.8" ry="7.2" fill="red"/>'),
    "arcs": svg(CARD + OTHERS + '<path d="M12.5 20a7.5 7.5 0 1015 0 7.5 7.5 0 10-15 0z" fill="red"/>'),
    "curves": svg(
        CARD + OTHERS + '<path fill="red" d="M27.5,20c0,4.14-3.36,7.5-7.5,7.5s-7.5-3.36-7.5-7.5'
        's3.36-7.5,7.5-7.5S27.5,15.86,27.5,20z"/>'
    ),
    "loose lines": svg(
        f'<g {CUT}><line x1="10" y1="10" x2="90" y2="10"/><path d="M10,60 L90,60"/>'
        f'<polyline points="90,60 90,10"/><path d="M10,10 V60"/></g>{SPOTS}'
    ),
    "an arc of no radius": svg(f'<path d="M10,10 A0,0 0 0 1 90,10 V60 H10 Z"/>{SPOTS}'),
    "entities": svg(
        '<switch><foreignObject requiredExtensions="x"/><g>' + red('style="&st0;"') + "</g></switch>",
        start='<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [<!ENTITY st0 "fill:red;">]>',
    ),
    "a white page": svg(f'<rect width="100%" height="100%" fill="#fff"/>{CARD}{SPOTS}'),
    "a clip that is gone": svg(f'<g clip-path="url(#c)">{CARD}</g>{SPOTS}'),
    "a clip": svg(f'<clipPath id="c">{CARD}</clipPath><circle r="200" clip-path="url(#c)"/>{SPOTS}'),
    "a mask": svg(
        f'<mask id="m"><path d="{EDGE}" fill="white"/></mask><circle r="200" mask="url(#m)"/>{SPOTS}'
    ),
    "a ring": svg(f'<path d="M9,9 H91 V61 H9 Z M11,11 V59 H89 V11 Z"/>{SPOTS}'),
    "a mixed colour": svg(red('style="--a:color-mix(in srgb, red 90%, white);fill:var(--a)"')),
    "notes": svg(f'{CARD}{SPOTS}<g id="Notes"><rect width="99" height="79"/><text>html</text></g>'),
}


@pytest.mark.parametrize("name", SAME_BOARD)
def test_ways_to_save_one_board(read, name):
    deck = read(SAME_BOARD[name])
    board = deck.boards[0]
    assert set(board.outline_mm) == {(-40, -25), (40, -25), (40, 25), (-40, 25)}
    assert max(map(math.dist, board.spots_mm, SPOTS_MM)) < 0.002
    assert (board.holes_mm, deck.warnings) == ((), ())


BIG = '<rect width="99" height="79"'
WARNED = [
    (
        svg(f'<g style="display:none">{BIG}/></g>{CARD}{SPOTS}'),
        "hidden parts, which are not read: g in line 1",
    ),
    (svg(f'<g visibility="hidden">{BIG}/></g>{CARD}{SPOTS}'), "hidden parts"),
    (svg(f'<style>.off{{opacity:0}}</style>{BIG} class="off"/>{CARD}{SPOTS}'), "hidden parts"),
    (svg(f'{CARD}{SPOTS}<rect id="frame" x="11" y="11" width="78" height="48" {CUT}/>'), 'rect "frame"'),
    (svg(f'{CARD}{SPOTS}<rect x="45" y="30" width="9" height="9" fill="red"/>'), "no outline, hole or spot"),
    (svg(f'<path d="{EDGE} M45,30 h9 v9 h-9 z"/>{SPOTS}'), "no outline, hole or spot"),
    (
        svg(f'<path d="{EDGE}" {CUT}/><circle cx="50" cy="30" r="3" fill="none" stroke="blue"/>{SPOTS}'),
        "circle",
    ),
    (svg(f'{CARD}{SPOTS}<image href="missing.png"/>'), "no shapes, and are not read: image"),
    (svg(f'<style>@import "other.css";</style>{CARD}{SPOTS}'), '"@import", which is not followed'),
    (svg(CARD + OTHERS + RED.replace("7.5", "5")), "only their centres are read"),
    (svg(scaled(96 / 25.4), ""), "96 px are taken as an inch"),
    (svg(scaled(72 / 25.4), 'viewBox="0 0 300 300"', "<!-- Generator: Adobe Illustrator 27.0 -->"), "72 px"),
]


@pytest.mark.parametrize(("text", "words"), WARNED, ids=range(len(WARNED)))
def test_what_is_left_out_or_assumed_is_named(read, text, words):
    deck = read(text)
    assert area_mm2(deck.boards[0]) == pytest.approx(4000)
    assert max(map(math.dist, deck.boards[0].spots_mm, SPOTS_MM)) < 0.002
    (warning,) = deck.warnings
    assert warning.startswith("cards 1 and 2: b.svg ") and words in warning


@pytest.mark.parametrize(
    "body",
    [
        f'<path fill-rule="evenodd" d="{EDGE} M45,20 h10 v10 h-10 z"/>',
        f'<path d="{EDGE} M45,20 v10 h10 v-10 z"/>',
        f'<g {CUT}><path d="{EDGE}"/><rect x="45" y="20" width="10" height="10"/></g>',
        f'{CARD}<rect x="45" y="20" width="10" height="10" fill="white"/>',
    ],
)
def test_holes(read, body):
    (hole,) = read(svg(body + SPOTS)).boards[0].holes_mm
    assert set(hole) == {(-5, 5), (5, 5), (5, 15), (-5, 15)}


def test_a_round_board_in_a_spot_s_colour_and_under_a_skew(read):
    board = read(svg(f'<circle cx="50" cy="35" r="45" fill="green"/>{SPOTS}')).boards[0]
    assert area_mm2(board) == pytest.approx(math.pi * 45**2, rel=1e-3)
    skewed = read(svg('<ellipse rx="40" ry="20" transform="skewX(45)"/>')).boards[0]
    assert area_mm2(skewed) == pytest.approx(math.pi * 800, rel=1e-3)
    assert max(skewed.outline_mm)[0] == pytest.approx(math.hypot(40, 20), abs=0.01)


def test_the_spots_key_comes_first_and_a_save_needs_no_drawing(read):
    deck = read(svg(CARD + SPOTS), spots={"red": [1, 2]})
    assert deck.boards[0].spots_mm == ((1, 2), *SPOTS_MM[1:])
    assert "spots key gives them" in deck.warnings[0]
    assert read_deck_data(deck_to_data(deck)) == deck


DOUBLING = "".join(f'<g id="g{n + 1}"><use href="#g{n}"/><use href="#g{n}"/></g>' for n in range(25))
REFUSED = [
    ("", "is empty"),
    (b"\x89PNG\r\n", "is a picture, not an SVG drawing"),
    ("<boards/>", "not an SVG drawing"),
    (svg(CARD)[:-9], "cut off"),
    (svg(""), "no closed shape"),
    (svg(SPOTS), "no closed shape"),
    (svg(f'<g display="none">{CARD}</g>'), "it has hidden parts"),
    (svg(f'<path d="M10,10 H90 V60 H10 V12" {CUT}/>{SPOTS}'), "is not closed: its ends are 2 mm apart"),
    (svg('<path d="M10,10 L90,60 V10 L10,60 Z"/>'), "crosses or touches itself"),
    (svg(f'{CARD}<circle cx="90" cy="30" r="5" {CUT}/>'), "crosses the outline"),
    (svg(CARD + OTHERS), "has no red spot"),
    (svg(CARD + SPOTS + RED.replace('cx="20"', 'cx="50"')), "has two red spots"),
    (svg(scaled(0.1)), "8 mm long, so it seems to be in the wrong unit"),
    (svg('<path id="p" d="M10,10 H90 V60 x H10 Z"/>'), 'path "p" in line 1: its path cannot be read'),
    (svg('<path d="M10,10 H90 L60 Z"/>'), "missing or impossible numbers"),
    (svg('<rect width="wide" height="50"/>'), '"wide" is no length'),
    (svg(red('transform="spin(3)"')), "transform"),
    (svg(red('fill="rde"')), '"rde" is no colour'),
    (svg(scaled("1e300")), "kilometre"),
    (svg('<use href="other.svg#card"/>'), "nothing outside a drawing is loaded"),
    (svg(red('fill="url(other.svg#red)"')), "nothing outside a drawing is loaded"),
    (svg("&card;", start='<!DOCTYPE svg [<!ENTITY card SYSTEM "other.svg">]>'), "nothing outside is loaded"),
    (svg("&b;", start='<!DOCTYPE svg [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>'), "more than a short text"),
    (svg('<g id="a"><use href="#a"/></g>'), "is a copy of itself"),
    (svg(f'<g id="g0"/>{DOUBLING}'), "with its copies, the drawing passes the limit"),
    (svg("<g>" * 70 + "</g>" * 70), "nested deeper"),
    (svg("<g/>" * limits.SVG_ELEMENTS), "20,000 elements"),
    (svg(f'<path d="M0,0{" 1,1" * (limits.SVG_NUMBERS // 2)}"/>'), "100,000 numbers"),
    (svg(f'<path id="a" d="M0,0{" " * 10**6}"/>' + '<use href="#a"/>' * 9), "limit of 4 MB"),
    (svg("<style>a b c{fill:red}</style>" + "<g>" * 60 + "<g/>" * 300 + "</g>" * 60), "1,000,000 trials"),
    (svg(f'<path d="{"M0,0h1v1z" * 2001}"/>'), "2,000 shapes"),
]


@pytest.mark.parametrize(("text", "words"), REFUSED, ids=range(len(REFUSED)))
def test_a_drawing_that_cannot_be_a_board_gets_the_cause(read, text, words):
    with pytest.raises(BadInput, match=rf"deck.toml: card 1: .*b\.svg: .*{re.escape(words)}"):
        read(text)


SAMPLES = [text for text in (*SAME_BOARD.values(), *dict(WARNED)) if isinstance(text, str)]
TOKEN = re.compile(r"""(?<=")[^"=<>]*(?=")|[-\d.]+|\b[a-zA-Z]+\b""")
ODD = st.sampled_from(
    [
        *(
            "",
            "0",
            "-1",
            "1e308",
            "1e-320",
            "1e999",
            "nan",
            "100%",
            "1em",
            "none",
            "inherit",
            "#",
            "url(",
            "z",
        ),
        *("use", "svg", "symbol", "style", "path", "polygon", "transform", "viewBox", "href", "d", "points"),
        *(
            "M0 0",
            "M1 1z",
            "M0 0h9z",
            "M0 0a1 1",
            "M0 0 c z",
            "scale(0)",
            "skewX(90)",
            "rotate(1px)",
            "{",
            "*",
        ),
    ]
)
CHANGES = st.lists(
    st.tuples(
        st.integers(0, 999), ODD | st.floats(-200, 200).map(str) | st.text("MmLAacz019 ,.-e", max_size=20)
    ),
    min_size=1,
    max_size=4,
)


@settings(max_examples=150, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(SAMPLES), CHANGES)
def test_a_damaged_drawing_is_refused_or_gives_a_deck_that_can_be_saved(read, text, changes):
    for index, word in changes:
        tokens = list(TOKEN.finditer(text, text.index("xlink") + 36 if "xlink" in text else 0))
        token = tokens[index % len(tokens)]
        text = text[: token.start()] + word + text[token.end() :]
    try:
        deck = read(text)
    except BadInput as error:
        assert "b.svg" in str(error)
    else:
        assert read_deck_data(deck_to_data(deck)) == deck
