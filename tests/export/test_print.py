"""The PDF is measured as a printer would see it, through poppler."""

import io
import itertools
import os
import re
import shutil
import subprocess
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
import shapely
from PIL import Image

from kippelino_sim.export.printing import BAND_MM, MARGIN_MM, PAPERS_MM, RULER_MM, lay_out, print_and_play
from kippelino_sim.export.sheets import contact_sheet
from kippelino_sim.files.decks import load_deck, read_deck_data
from kippelino_sim.model.deck import COLOURS
from kippelino_sim.model.geometry import board_rings
from kippelino_sim.render.art import COLOUR_RGB, placed

PX_PER_MM = 5
SPOTS = {"red": [-30, -15], "green": [28, 12], "blue": [-5, -16], "yellow": [31, -14]}
DECK = read_deck_data(
    {
        "name": r"$\oops{$ 塔",
        "boards": [
            {"raven": "red+green", "spots": SPOTS},
            {"raven": "blue+yellow", "spots": SPOTS, "outline": [[-43, -28], [43, -28], [43, 28], [0, 28]]},
        ],
    }
)
LONG_DECK = replace(DECK, plate=replace(DECK.plate, size_mm=(200, 40)))


def poppler(program, *arguments, pdf):
    if not shutil.which(program) and not os.environ.get("KIPPELINO_REQUIRE_WINDOW"):
        pytest.skip("needs poppler")
    return subprocess.run([program, *map(str, arguments)], input=pdf, capture_output=True, check=True).stdout


class Printed:
    def __init__(self, pdf, number):
        data = poppler("pdftoppm", "-r", PX_PER_MM * 25.4, "-f", number, "-l", number, "-", pdf=pdf)
        self.pixels = np.asarray(Image.open(io.BytesIO(data)), dtype=np.int16)

    def near(self, at_mm, half_mm):
        (rows, columns, _), half = self.pixels.shape, round(half_mm * PX_PER_MM)
        row, column = round(rows / 2 - at_mm[1] * PX_PER_MM), round(columns / 2 + at_mm[0] * PX_PER_MM)
        return self.pixels[row - half : row + half, column - half : column + half]


def coloured(pixels, colour):
    return np.abs(pixels - COLOUR_RGB[colour]).max(axis=2) < 20


@pytest.fixture(scope="module", params=[(DECK, "a4", 0), (LONG_DECK, "letter", 90)], ids=["plain", "turned"])
def sheet(request):
    deck, paper, turn_deg = request.param
    with matplotlib.rc_context({"savefig.bbox": "tight"}):  # a user's own settings must not count
        pdf, layout = print_and_play(deck, PAPERS_MM[paper])
    front, back = Printed(pdf, 1), Printed(pdf, 2)
    assert front.pixels.shape[1::-1] == pytest.approx(np.multiply(PAPERS_MM[paper], PX_PER_MM), abs=1)

    def on_page(board, points_mm):
        return placed(points_mm, layout.sheets[0][board].centre_mm, turn_deg=turn_deg)

    return front, back, on_page, pdf


def test_spots_have_their_true_place_and_size(sheet):
    front, _, on_page, _ = sheet
    for colour, at_mm in zip(COLOURS, on_page(0, DECK.boards[0].spots_mm), strict=True):
        found_mm = (np.argwhere(coloured(front.near(at_mm, 10), colour)) + 0.5) / PX_PER_MM - 10
        assert np.abs(found_mm.min(axis=0) + found_mm.max(axis=0)).max() / 2 < 0.3
        assert np.ptp(found_mm, axis=0) == pytest.approx([14, 14], abs=0.4)  # inside its dark rim


def test_each_raven_is_behind_its_own_board(sheet):
    _, back, on_page, _ = sheet
    for index, board in enumerate(DECK.boards):
        behind = back.near(on_page(index, [(0, 0)])[0] * (-1, 1), 34)
        assert {colour for colour in COLOURS if coloured(behind, colour).sum() > 100} == set(board.raven)


def test_a_shaped_board_has_the_same_edge_on_both_sides(sheet):
    front, back, on_page, _ = sheet
    inside_mm, outside_mm = on_page(1, [(37, 12), (-37, 12)])
    for page, mirror in [(front, (1, 1)), (back, (-1, 1))]:
        assert page.near(inside_mm * mirror, 1).min() < 235
        assert page.near(outside_mm * mirror, 1).min() == 255
    assert back.near(on_page(1, [(-30, -24)])[0] * (-1, 1), 1).min() < 235  # the sky, not the bleed


def test_cut_marks_are_in_line_with_the_edges_and_the_art_bleeds(sheet):
    front, _, on_page, _ = sheet
    for x, y in itertools.product((-1, 1), repeat=2):
        for mark_mm in on_page(0, [(46.5 * x, 28 * y), (43.5 * x, 31 * y)]):
            assert front.near(mark_mm, 0.4).min() < 160
        bleed_mm, paper_mm = on_page(0, [(47.1 * x, 10 * y), (48 * x, 10 * y)])
        assert front.near(bleed_mm, 0.2)[..., 2].max() < 250 < front.near(paper_mm, 0.2).min()


def test_a_back_that_drifts_by_4_mm_shows_neither_paper_nor_marks(sheet):
    _, back, on_page, _ = sheet
    edge_mm = np.array(board_rings(DECK, DECK.boards[0])[0])
    for drift_mm in itertools.product((-3.6, 3.6), repeat=2):  # and the 0.2 mm that is looked at, and a pixel
        for at_mm in on_page(0, edge_mm + drift_mm):
            assert back.near(at_mm * (-1, 1), 0.2).min(axis=2).max() < 250
    for mark_mm in on_page(0, [(46, 28), (43.5, 30.5)]):
        assert back.near(mark_mm * (-1, 1), 0.6).max(axis=2).min() > 160


def test_viewers_are_told_not_to_scale_it(sheet):
    *_, pdf = sheet
    root = int(re.findall(rb"/Root (\d+)", pdf)[-1])
    places = re.findall(rb"(\d{10}) \d{5} [fn]", pdf[pdf.rindex(b"\nxref") :])
    catalog = pdf[int(places[root]) :].partition(b"endobj")[0]
    assert re.search(rb"/ViewerPreferences\s+<<\s+/PrintScaling\s+/None", catalog)


def test_the_ruler_is_true_and_a_name_stays_text(sheet):
    front, _, _, pdf = sheet
    foot = front.pixels[-round((MARGIN_MM + BAND_MM) * PX_PER_MM) :].max(axis=2) < 200
    line = np.flatnonzero(foot[foot.sum(axis=1).argmax()])
    assert (np.diff(line, append=10**6) > 1).argmax() / PX_PER_MM == pytest.approx(RULER_MM, abs=0.4)
    assert rb"$\oops{$" in poppler("pdftotext", "-", "-", pdf=pdf)


@pytest.mark.parametrize("seed", range(20))
def test_every_piece_has_a_place_of_its_own_on_a_page(seed):
    random = np.random.default_rng(seed)
    sizes_mm = random.uniform(10, [100, 190, 250, 600][seed % 4], (30, 2))
    layout = lay_out([tuple(size) for size in sizes_mm], PAPERS_MM["a4"])
    width_mm, height_mm = layout.page_mm
    assert height_mm > width_mm
    assert layout.fits_paper == any((sizes_mm <= room).all() for room in [(196, 265), (265, 196)])
    assert [place.piece for places in layout.sheets for place in places] == list(range(30))
    halves_mm = sizes_mm[:, :: -1 if layout.turned else 1] / 2
    room = shapely.box(-width_mm / 2, BAND_MM - height_mm / 2, width_mm / 2, height_mm / 2 - BAND_MM)
    for places in layout.sheets:
        boxes = [
            shapely.box(*(each.centre_mm - halves_mm[each.piece]), *(each.centre_mm + halves_mm[each.piece]))
            for each in places
        ]
        assert shapely.union_all(boxes).area == pytest.approx(shapely.area(boxes).sum())
        assert room.buffer(1e-6 - MARGIN_MM).contains(boxes).all()


def test_the_contact_sheet_shows_every_front_and_back():
    deck = load_deck("classic")

    def red_area(boards):
        return coloured(np.asarray(contact_sheet(replace(deck, boards=boards)), dtype=np.int16), "red").sum()

    plain, with_red_raven = (
        replace(DECK.boards[0], raven=raven) for raven in [("blue", "green"), ("red", "green")]
    )
    fronts = red_area((plain,) * 2)
    assert red_area((plain,) * 5) == pytest.approx(fronts * 2.5, rel=0.01)
    assert red_area((plain, with_red_raven)) > fronts * 1.5 > 0
