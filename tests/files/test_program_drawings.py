"""One board, as drawing programs save it: on pages, with borders, clipped, and with no true size."""

import math
import re
from pathlib import Path

import numpy as np
import pytest
import shapely

from kippelino_sim.files.decks import read_deck_data
from kippelino_sim.model.errors import BadInput

FOLDER = Path(__file__).parents[1] / "data" / "drawings" / "boards"
SPOTS_MM = ((-25, 8), (23, 10), (-19, -12), (21, -11))
ROUNDED_MM2 = 90 * 60 - (4 - math.pi) * 6**2
HOLE_MM2 = math.pi * 4**2
CENTRES = {"#e02020": (30, 32), "#20a040": (78, 30), "#2050e0": (36, 52), "#f0d020": (76, 51)}


def edge(out=0.0, sweep=1):
    """The board's outline, moved out by so much."""
    left, top, right, bottom, arc = (
        10 - out,
        10 - out,
        100 + out,
        70 + out,
        f"A{6 + out} {6 + out} 0 0 {sweep}",
    )
    if sweep:
        return f"M16 {top}H94{arc} {right} 16V64{arc} 94 {bottom}H16{arc} {left} 64V16{arc} 16 {top}Z"
    return f"M16 {top}{arc} {left} 16V64{arc} 16 {bottom}H94{arc} {right} 64V16{arc} 94 {top}Z"


def circle(x, y, r, sweep=1):
    return f"M{x - r} {y}a{r} {r} 0 1 {sweep} {2 * r} 0a{r} {r} 0 1 {sweep} {-2 * r} 0Z"


def path(data, fill="tan", more=""):
    return f'<path d="{data}" fill="{fill}" {more}/>'


def spots(draw):
    return "".join(draw(colour, x, y) for colour, (x, y) in CENTRES.items())


def page(fill, more=""):
    return f'<rect width="110" height="80" fill="{fill}" {more}/>'


def clipped(clip, body, more="", name="c"):
    return f'<clipPath id="{name}" {more}>{clip}</clipPath><g clip-path="url(#{name})">{body}</g>'


def svg(body, box="0 0 110 80", more=""):
    width, height = box.split()[2:]
    size = f'width="{width}mm" height="{height}mm" viewBox="{box}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {more}>{body}</svg>'


BOARD = path(edge())
HOLE = circle(55, 40, 4, 0)
RING = edge(0.5) + edge(-0.5, 0)
SPOTS = spots(lambda colour, x, y: path(circle(x, y, 7.5), colour))
TIGHT = "10 10 90 60"
SHEET = '<rect x="10" y="10" width="90" height="60" fill="tan"/>'
INSIDE = f'<mask id="m" fill="white"><path d="{edge()}"/></mask>'
OUTSIDE = f'<mask id="m" fill="black">{page("white")}<path d="{edge()}"/></mask>'
MASKED = 'mask="url(#m)"'
# Figma saves a border as a piece for each side.
PIECES = "M16 9H94V11H16ZM16 69H94V71H16ZM9 16H11V64H9ZM99 16H101V64H99Z"


@pytest.fixture
def read(tmp_path):
    def deck(text, **keys):
        (tmp_path / "b.svg").write_text(text)
        board = {"svg": "b.svg", "raven": "red+green"} | keys
        data = {"board": {"thickness": 1, "density": 0.6}, "boards": [board, board]}
        return read_deck_data(data, "deck.toml", tmp_path)

    return deck


def assert_board(deck, area_mm2=ROUNDED_MM2, holes=0):
    board = deck.boards[0]
    assert np.ptp(board.outline_mm, axis=0) == pytest.approx((90, 60), abs=0.01)
    assert len(board.holes_mm) == holes
    assert shapely.Polygon(board.outline_mm, board.holes_mm).area == pytest.approx(area_mm2, abs=1)
    assert board.mass_g == pytest.approx(0.0006 * area_mm2, abs=0.001)
    assert max(map(math.dist, board.spots_mm, SPOTS_MM)) < 0.01


NO_TRUE_SIZE = ("percent-page-dpi", "unsigned-72dpi", "stale-signature")
IN_PIXELS = ("light-dark", "wide-gamut-fallback")


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.svg")), ids=lambda file: file.stem)
def test_saved_files(read, file):
    area_mm2 = 90 * 60 if file.stem == "doubled-lines" else ROUNDED_MM2
    deck = read(file.read_text())
    if file.stem in NO_TRUE_SIZE + IN_PIXELS:
        assert "svg_length" in deck.warnings[0]
    else:
        assert not deck.warnings
    if file.stem not in NO_TRUE_SIZE:
        assert_board(deck, area_mm2)
    deck = read(file.read_text(), svg_length=90)
    assert_board(deck, area_mm2)
    assert not deck.warnings


ROUNDED = {
    **{
        f"a page in {fill}": svg(page(fill) + BOARD + SPOTS)
        for fill in ("#1e1e1e", "black", "#e8f0ff", "#fff8e0", "gray", "#369", "pink", "lightblue", "#8c6")
    },
    **{
        f"a page in {fill}, a hue like the board's": svg(page(fill) + BOARD + SPOTS)
        for fill in ("#ffe9a8", "#fc9", "#654321")
    },
    "a white board on a blue page": svg(page("#369") + path(edge(), "white") + SPOTS),
    "a dark narrow margin": svg(path("M5 5h100v70H5Z", "#1e1e1e") + BOARD + SPOTS, "5 5 100 70"),
    "a blue narrow margin": svg(path("M5 5h100v70H5Z", "skyblue") + BOARD + SPOTS, "5 5 100 70"),
    "a page with a stroke": svg(page("#f5f5f5", 'stroke="#ccc"') + BOARD + SPOTS),
    "a mat alone": svg(path("M2 2H108V78H2Z", "#f5f5f5") + BOARD + SPOTS),
    "a narrow margin": svg(page("#eef2ff") + BOARD + SPOTS, "7 7 96 66"),
    "a narrow margin in a path": svg(path("M7 7h96v66H7Z", "#eef2ff") + BOARD + SPOTS, "7 7 96 66"),
    "no margin": svg(path("M10 10h90v60H10Z", "#369") + BOARD + SPOTS, TIGHT),
    "a white board on a grey page": svg(page("#ddd") + path(edge(), "white") + SPOTS),
    "a cutting line on a page": svg(page("#eee") + path(edge(), "none", 'stroke="red"') + SPOTS),
    "three pages": svg(page("white") + page("#369") + path("M0 0H110V80H0", "#eee") + BOARD + SPOTS),
    "a page with round corners": svg(page("#eee", 'rx="4"') + BOARD + SPOTS),
    "a mat on a page": svg(page("#444") + path("M2 2H108V78H2Z", "white") + BOARD + SPOTS),
    "a page in two halves": svg(
        path("M-50 -20h200v60h-200Z", "#cde") + path("M-50 40h200v60h-200Z", "#dec") + BOARD + SPOTS,
        "-50 -20 200 120",
    ),
    "a shadow": svg(path(edge(), "black", 'opacity=".25" transform="translate(.5,.8)"') + BOARD + SPOTS),
    "a border on a page": svg(page("#eee") + BOARD + path(RING, "black") + SPOTS),
    "a border under the board": svg(path(RING, "navy") + BOARD + SPOTS),
    "a white border": svg(BOARD + SPOTS + path(edge() + edge(-2), "white", 'fill-rule="evenodd"')),
    "a border alone": svg(path(RING, "black") + SPOTS),
    "a border in one stroke": svg(
        BOARD + path(edge(0.5)[:-1] + "L" + edge(-0.5, 0)[1:-1] + "H16Z", "black") + SPOTS
    ),
    "an inside border alone": svg(INSIDE + path(edge(1) + edge(-1, 0), "black", MASKED) + SPOTS),
    "an outside border": svg(OUTSIDE + BOARD + path(edge(1) + edge(-1, 0), "black", MASKED) + SPOTS),
    "a white border in pieces": svg(INSIDE + BOARD + path(PIECES, "white", MASKED) + SPOTS),
    "a border that fills the page": svg(BOARD + path(edge() + edge(-1, 0), "black") + SPOTS, TIGHT),
    "a clipped stroke": svg(clipped(BOARD, page("tan") + path(edge(), "none", 'stroke="black"')) + SPOTS),
    "golden rings on the spots": svg(
        BOARD + SPOTS + spots(lambda _, x, y: path(circle(x, y, 8.5) + circle(x, y, 7, 0), "gold"))
    ),
    "blue circles under the spots": svg(
        BOARD + spots(lambda _, x, y: path(circle(x, y, 7.8), "navy")) + SPOTS
    ),
    "masked rings on the spots": svg(
        BOARD
        + SPOTS
        + f'<mask id="m">{spots(lambda _, x, y: path(circle(x, y, 7.5), "white"))}</mask>'
        + spots(lambda _, x, y: path(circle(x, y, 8.5) + circle(x, y, 6.5, 0), "white", MASKED))
    ),
    "spots that are rings": svg(
        BOARD + spots(lambda colour, x, y: path(circle(x, y, 7.5) + circle(x, y, 6, 0), colour))
    ),
    "a page-sized clip": svg(clipped(page("white"), page("#eee") + BOARD + SPOTS), more='fill="none"'),
    "a moved clip": svg(
        clipped(
            '<rect width="45" height="30" rx="3" transform="scale(2)"/>',
            page("tan"),
            'transform="translate(10 10)"',
        )
        + SPOTS
    ),
    "a clip by use": svg(
        f'<defs><path id="p" d="{edge()}"/></defs>' + clipped('<use href="#p"/>', page("tan") + SPOTS)
    ),
    "a shape that is its own clip": svg(
        '<clipPath id="c"><use href="#p"/></clipPath>'
        + path(edge(), more='id="p" clip-path="url(#c)"')
        + SPOTS
    ),
    "a clip in a style, under a transform": svg(
        '<style>.a{clip-path:url("#c")}</style>'
        '<clipPath id="c"><rect width="60" height="90" rx="6"/></clipPath>'
        '<circle class="a" r="200" fill="tan" transform="translate(100 10) rotate(90)"/>' + SPOTS
    ),
    "a clip of a clip": svg(
        f'<clipPath id="d">{BOARD}</clipPath>'
        + clipped(page("red"), page("tan"), 'clip-path="url(#d)"')
        + SPOTS
    ),
    "nested clips on pages": svg(
        clipped(
            page("red"), page("white") * 2 + clipped(SHEET, clipped(BOARD, page("tan"), name="e"), name="d")
        )
        + SPOTS
    ),
    "clips in shares of a box": svg(
        '<clipPath id="c" clipPathUnits="objectBoundingBox"><circle cx=".5" cy=".5" r=".5"/></clipPath>'
        + BOARD
        + spots(lambda colour, x, y: path(f"M{x - 7.5} {y - 7.5}h15v15h-15Z", colour, 'clip-path="url(#c)"'))
    ),
    "clipped copies": svg(
        '<defs><clipPath id="c"><circle r="7.5"/></clipPath><path id="s" d="M-9 -9H20V20H-9Z"/></defs>'
        + BOARD
        + spots(lambda colour, x, y: f'<use href="#s" x="{x}" y="{y}" fill="{colour}" clip-path="url(#c)"/>')
    ),
    "a mask by opacity": svg(
        f'<mask id="m" style="mask-type:alpha">{path(edge(), "black")}</mask>{page("tan", MASKED)}{SPOTS}'
    ),
    **{
        style: svg(BOARD + SPOTS.replace('fill="#e02020"', f'style="{style}"'), more='style="--r:#e02020"')
        for style in (
            "fill:oklch(58% 0.22 27)",
            "fill:lab(48 69 51)",
            "fill:color(display-p3 0.8 0.2 0.17)",
            "fill:light-dark(rgb(224, 32, 32), var(--dark, #121212))",
            "fill:var(--r)",
            "fill:var(--none, red)",
            "fill:red;fill:device-cmyk(0 1 1 0)",
            "fill:blue;fill:color(rec2020 0.7 0.2 0.1 / 90%)",
        )
    },
    "dark mode": svg(
        "<style>@supports (color: light-dark(#000, #fff)) { #a { --bg: light-dark(#fff, #121212) } }</style>"
        + page("#fff", 'style="fill: var(--bg, #ffffff)"')
        + BOARD
        + SPOTS
    ),
}


@pytest.mark.parametrize("name", ROUNDED)
def test_what_lies_behind_and_around_a_board_is_no_part_of_it(read, name):
    deck = read(ROUNDED[name])
    assert_board(deck)
    assert not deck.warnings or name in ("a white border in pieces", "spots that are rings")


def test_a_clipped_picture_gives_its_outline(read):
    picture = '<image href="a.png" width="110" height="80"/>'
    assert_board(read(svg(page("white") + clipped(BOARD, picture) + SPOTS)))


def test_art_that_is_clipped_to_the_board_changes_nothing(read):
    art = path(circle(55, 10, 9), "white") + path(circle(100, 40, 5), "none", 'stroke="black"')
    text = '<clipPath id="t"><text>Hi</text></clipPath>' + path(
        "M50 30h9v9h-9Z", "gray", 'clip-path="url(#t)"'
    )
    assert_board(read(svg(BOARD + clipped(BOARD, art) + text + SPOTS)))


def test_a_spot_that_is_clipped_at_the_edge_keeps_its_centre(read):
    deck = read(svg(clipped(BOARD, BOARD + SPOTS.replace(circle(30, 32, 7.5), circle(15, 32, 7.5)))))
    assert deck.boards[0].spots_mm[0] == pytest.approx((-40, 8), abs=0.01)


def test_a_page_behind_a_board_with_no_spots(read):
    given = dict(zip(("red", "green", "blue", "yellow"), SPOTS_MM, strict=True))
    assert_board(read(svg(page("#eee") + BOARD + path(RING, "black")), spots=given))
    frame = read(svg(page("#eee") + path(edge() + edge(-4, 0))), spots=given)
    assert len(frame.boards[0].holes_mm) == 1


HOLED = {
    "on a page": page("#eee") + path(edge() + HOLE),
    "in the page's colour": page("#eee") + BOARD + path(HOLE, "#eee"),
    "with borders": path(edge() + HOLE) + path(RING + circle(55, 40, 4.5) + circle(55, 40, 3.5, 0), "black"),
    "with a blue ring": path(edge() + HOLE) + path(circle(55, 40, 4.5) + circle(55, 40, 3.5, 0), "navy"),
    "with a white ring": path(edge() + HOLE) + path(circle(55, 40, 4.5) + circle(55, 40, 3.5, 0), "white"),
    "with its stroke apart": BOARD + clipped(path(HOLE), page("white") + path(HOLE, "none", 'stroke="red"')),
    "of borders alone": path(RING, "black") + path(circle(55, 40, 4.5) + circle(55, 40, 3.5, 0), "black"),
    "by a clip": clipped(path(edge() + circle(55, 40, 4), more='clip-rule="evenodd"'), page("tan")),
    "by a mask": f'<mask id="m">{page("white")}{path(HOLE, "black")}</mask>' + path(edge(), more=MASKED),
    "under a clip": clipped(BOARD, path("M0 0H110V80H0Z" + HOLE)),
}


@pytest.mark.parametrize("name", HOLED)
def test_a_hole_stays(read, name):
    assert_board(read(svg(HOLED[name] + SPOTS)), ROUNDED_MM2 - HOLE_MM2, holes=1)


def lines(*data):
    return "".join(path(each, "none", 'stroke="red"') for each in data)


SIDES = ("M10 10H100", "M100 10V70", "M100 70H10", "M10 70V10")
SHARP = {
    "alone": SHEET,
    "in white": SHEET.replace("tan", "white"),
    "in grey": SHEET.replace("tan", "#eee"),
    "on a white page": SHEET.replace("tan", "white") + SHEET,
    "as the colour of the page": page("white") + page("tan"),
    "with a black border": SHEET.replace("tan", "black") + path(edge(-3)),
    "with a small panel in another hue": SHEET + path("M20 18H90V63H20Z", "skyblue"),
    "in ivory, with a panel": SHEET.replace("tan", "ivory") + path(edge(-3)),
    "with a panel": SHEET + path(edge(-3), "ivory"),
    "with a small panel in its own shade": SHEET + path("M20 18H90V63H20Z", "wheat"),
    "with a frame": SHEET.replace("tan", "ivory") + path(edge(-3), "none", 'stroke="black"'),
    "with a frame that is a ring": SHEET + path(edge(-3) + edge(-4, 0), "black"),
    "with a border": SHEET + path("M10 10h90v60H10ZM11 11v58h88V11Z", "black"),
    "with a stroke and a panel": SHEET.replace('"tan"', '"#eee" stroke="black"') + path(edge(-3)),
    "with a picture": SHEET.replace("tan", "#eee") + path("M45 20H65V60H45Z", "brown"),
    "of lines that are all doubled": lines(*SIDES, *SIDES),
    "with a line doubled backwards": lines("M100 70V10", *SIDES),
    "with a line doubled in halves": lines("M10 10H50", "M50 10H100", *SIDES),
    "with a line on a longer one": lines("M10 10H100V70", "M100 10V70", "M100 70H10V10"),
    "with lines that overlap": lines("M10 10H70", "M40 10H100", *SIDES[1:]),
}


@pytest.mark.parametrize("name", SHARP)
def test_a_rectangular_board_may_fill_its_page(read, name):
    assert_board(read(svg(SHARP[name] + SPOTS, TIGHT)), 90 * 60)


@pytest.mark.parametrize(
    ("version", "size", "px_per_inch"),
    [
        ("0.91 r13725", 'width="744.09" height="1052.36"', 90),
        ("0.48.4 r9939", 'width="8.5in" height="11in"', 90),
        ("0.91 r13725", 'width="210mm" height="297mm" viewBox="0 0 744.09449 1052.3622"', 90),
        ("0.91 r13725", 'width="210mm" height="297mm" viewBox="0 0 210 297"', 25.4),
        ("0.92.4 (5da689c313)", 'width="210mm" height="297mm"', 96),
        ("1.3", 'width="210mm" height="297mm"', 96),
    ],
)
def test_inkscape_s_pixels(read, version, size, px_per_inch):
    signed = f'xmlns:i="http://www.inkscape.org/namespaces/inkscape" i:version="{version}"'
    deck = read(f'<svg {signed} {size}><g transform="scale({px_per_inch / 25.4})">{BOARD}{SPOTS}</g></svg>')
    assert_board(deck)
    assert not deck.warnings


@pytest.mark.parametrize("scale", [0.01, 3, 100])
def test_svg_length_sets_any_scale(read, scale):
    body = f'<g transform="scale({scale})">{page("#eee")}{BOARD}{path(RING, "black")}{SPOTS}</g>'
    deck = read(f'<svg viewBox="0 0 {110 * scale} {80 * scale}">{body}</svg>', svg_length="90 mm")
    assert_board(deck)
    assert not deck.warnings


def test_boards_may_share_a_drawing_at_two_lengths():
    boards = [{"svg": "tinted-page.svg", "svg_length": length} for length in (90, 120)]
    deck = read_deck_data({"boards": boards}, "deck.toml", FOLDER)
    assert [np.ptp(board.outline_mm, axis=0).max() for board in deck.boards] == pytest.approx([90, 120])


@pytest.mark.parametrize("value", [0, -90, 9000, math.nan, "long", True, [90, 60]])
def test_a_bad_svg_length_is_named(read, value):
    with pytest.raises(BadInput, match=r"deck.toml: card 1.*svg_length"):
        read(svg(BOARD + SPOTS), svg_length=value)


def test_svg_length_needs_a_drawing():
    with pytest.raises(BadInput, match="card 2: has an svg_length but no svg"):
        read_deck_data({"boards": [{}, {"svg_length": 90}]})


STAR = "M" + " ".join(f"{55 + 60 * math.cos(3 * n):.2f},{40 + 60 * math.sin(3 * n):.2f}" for n in range(3000))
REFUSED = [
    (svg(clipped("<text>O</text>", page("tan")) + SPOTS), 'is clipped by clipPath "c" in line 1'),
    (svg(clipped(path(STAR), page("tan")) + SPOTS), "which is too tangled"),
    (svg(page("tan", 'style="clip-path:inset(9px)"') + SPOTS), 'the clip-path "inset(9px)"'),
    (svg(BOARD + spots(lambda c, x, y: path(f"M{x} {y}h9v9h-9Z", c, 'clip-path="circle()"'))), "circle()"),
    (
        svg(page("#369") + path("M20 18H90V63H20Z", "white") + SPOTS),
        "may be the board, or a background behind path",
    ),
    (svg(path("M0 0H110V80H0Z" + edge(0, 0)) + SPOTS), "has its spots in a hole"),
    (svg(f'<g transform="scale(10)">{BOARD}</g>'), "as svg_length"),
]


@pytest.mark.parametrize(("text", "words"), REFUSED, ids=range(len(REFUSED)))
def test_what_cannot_be_read_right_is_refused(read, text, words):
    with pytest.raises(BadInput, match=re.escape(words)):
        read(text)


def test_a_coloured_page_that_may_be_a_card_is_refused(read):
    with pytest.raises(BadInput, match="rect in line 1 may be the board, or a background"):
        read(svg(page("#e8f0ff") + path("M20 18H90V63H20Z") + SPOTS))


WIDE = '<rect x="-3" y="-3" width="96" height="66" fill="tan"/>'
BOX = 'x="10" y="10" width="90" height="60"'
CUT_TO_A_BOX = [
    f'<symbol id="s" viewBox="0 0 90 60">{WIDE}</symbol><use href="#s" {BOX}/>',
    f'<defs><svg id="s" width="9" height="6" viewBox="0 0 90 60">{WIDE}</svg></defs><use href="#s" {BOX}/>',
    f'<mask id="m" maskUnits="userSpaceOnUse" {BOX}>{page("white")}</mask>{path(edge(3), more=MASKED)}',
]
SEEN_AS_THE_BOARD = [
    BOARD + path("M200 0h150v100h-150Z", "#ccc"),
    path(edge(), more='style="stroke:initial;fill-opacity:unset"'),
    f'<g fill="tan"><path d="{edge()}" fill="none" style="fill:unset"/></g>',
    path(edge(), more='stroke="windowText"'),
]


@pytest.mark.parametrize(
    ("body", "area_mm2"),
    [*((body, 90 * 60) for body in CUT_TO_A_BOX), *((body, ROUNDED_MM2) for body in SEEN_AS_THE_BOARD)],
    ids=range(7),
)
def test_viewports_clip_and_keywords_are_colours(read, body, area_mm2):
    board = read(svg(body + SPOTS)).boards[0]
    assert shapely.Polygon(board.outline_mm).area == pytest.approx(area_mm2, rel=1e-3)
