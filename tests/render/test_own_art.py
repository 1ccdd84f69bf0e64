"""A deck's own pictures, wherever a deck is shown."""

import base64
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from kippelino_sim.export.page import MOST_BYTES, save_tower_page
from kippelino_sim.export.printing import LEAST_DPI, PAPERS_MM, print_and_play, print_warnings_of
from kippelino_sim.export.sheets import contact_sheet
from kippelino_sim.files.decks import load_deck
from kippelino_sim.game.game import Game
from kippelino_sim.model.moves import PlaceBoard
from kippelino_sim.render import art as faces
from kippelino_sim.render.art import COLOUR_RGB, INK, PINE
from kippelino_sim.stress.plan import Plan, Variant
from tests.art import BACK, CORNER, FRONT, PLATE, art_deck, encoded, marked, noise, share_of
from tests.export.test_print import Printed, poppler


@pytest.fixture(scope="module")
def deck(tmp_path_factory):
    return art_deck(tmp_path_factory.mktemp("art"))


def colours_in(image):
    return {colour for colour, rgb in COLOUR_RGB.items() if share_of(image, rgb) > 0.002}


@pytest.mark.parametrize("draws", [True, False])
def test_faces_are_the_pictures_with_or_without_what_a_player_needs(deck, draws):
    deck = replace(deck, draws_spots=draws)
    board = deck.boards[1]
    front, back, plate = faces.board_front(deck, board), faces.board_back(deck, board), faces.plate_face(deck)
    for face, colour in [(front, FRONT), (back, BACK), (plate, PLATE)]:
        assert face.getpixel((20, 20))[:3] == CORNER
        assert share_of(face, colour) > (0.75 if draws else 0.92)
    assert colours_in(front) == (set(COLOUR_RGB) if draws else set())
    assert colours_in(back) == (set(board.raven) if draws else set())
    assert (share_of(plate, INK, 10) > 0.005) == draws


def test_the_contact_sheet_rings_the_spots_and_does_not_cover_them(deck):
    sheet = contact_sheet(deck)
    bare = contact_sheet(replace(deck, draws_spots=False))
    first = (36, 158, 336, 351)
    assert sheet.crop(first) == bare.crop(first)
    for rgb, (x, y) in zip(COLOUR_RGB.values(), deck.boards[0].spots_mm, strict=True):
        rows, columns = np.nonzero(np.abs(np.asarray(sheet.crop(first), dtype=int) - rgb).max(axis=2) < 30)
        away_mm = np.hypot((columns - 150) * 0.29 - x, (96.5 - rows) * 0.29 - y)
        assert np.median(away_mm) == pytest.approx(8.2, abs=0.5)
        assert away_mm.min() > 5


def test_the_contact_sheet_rings_the_spots_of_our_art_too():
    deck = load_deck("classic")
    pixels = np.asarray(contact_sheet(deck).crop((36, 158, 336, 351)), dtype=int)
    for rgb, (x, y) in zip(COLOUR_RGB.values(), deck.boards[0].spots_mm, strict=True):
        rows, columns = np.nonzero(np.abs(pixels - rgb).max(axis=2) < 30)
        away = (columns - 150) * 0.29 - x + 1j * ((96.5 - rows) * 0.29 - y)
        ring = away[(abs(away) > 7.9) & (abs(away) < 8.6)]
        assert np.histogram(np.angle(ring), 8, (-np.pi, np.pi))[0].min() > 3


def test_the_print_is_fine_and_has_vector_cuts_and_the_rules(deck):
    pdf, layout = print_and_play(deck, PAPERS_MM["letter"])
    rows = [line.split() for line in poppler("pdfimages", "-list", "-", pdf=pdf).splitlines()[2:]]
    assert len(rows) == 7
    assert min(int(dpi) for row in rows for dpi in row[12:14]) >= LEAST_DPI
    x, y = layout.sheets[0][0].centre_mm
    back = Printed(pdf, 2)
    assert np.abs(back.near((-x - 38, y + 22), 1) - CORNER).max() < 3
    assert np.abs(back.near((-x + 38, y), 1) - BACK).max() < 3
    # Each picture has a closed, stroked path round it.
    drawing = poppler("pdftocairo", "-svg", "-f", 1, "-l", 1, "-", "-", pdf=pdf)
    assert len(re.findall(rb"<path [^>]*stroke-width\W+0\.2\b[^>]* Z", drawing)) == 4
    rules = poppler("pdftotext", "-f", 3, "-", "-", pdf=pdf).decode()
    assert rules.count("\f") == 1 and "3 boards and 6 discs" in rules and "…" not in rules


def test_a_coarse_picture_is_warned_of(tmp_path):
    fine = encoded(marked(FRONT, (1027, 661)))
    assert print_warnings_of(art_deck(tmp_path, fine, fine)) == [
        "plate: the picture has only 50 dpi and may print blurred; 300 dpi takes 1028 × 662 pixels"
    ]
    classic = load_deck("classic")
    assert print_warnings_of(classic) == []
    assert print_warnings_of(replace(classic, plate=replace(classic.plate, size_mm=(900, 900)))) == [
        "plate: is larger than A3, so it is drawn at 123 dpi"
    ]


def test_the_page_shows_the_art_and_stays_small(tmp_path):
    game = Game(art_deck(tmp_path, back=encoded(noise(0, (1392, 896)))))
    game.play(PlaceBoard((0, 0), 0))
    save_tower_page(game.to_tower(), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    urls = re.findall(r"data:image/webp;base64,([\w+/=]+)", page)
    textures = [Image.open(io.BytesIO(base64.b64decode(url))) for url in urls]
    for colour in (FRONT, PLATE):
        assert max(share_of(texture, colour) for texture in textures) > 0.3
    assert len(page) < MOST_BYTES / 2


def test_workers_get_pictures_only_for_the_towers_that_are_kept(deck):
    plan = Plan((Variant("own", deck),), ("steady",), 1)
    assert plan.task(0, 1).deck.arts == ()
    assert plan.task(0, 1, keeps_tower=True).deck == deck


def test_marks_that_are_close_together_stay_apart():
    face = faces.plate_face(load_deck("treehouse"))
    middle = face.crop((face.width // 2 - 1, 100, face.width // 2 + 1, face.height - 100))
    assert np.asarray(middle)[..., 0].max() < PINE[0][0] / 2
