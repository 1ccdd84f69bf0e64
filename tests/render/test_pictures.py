from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from kippelino_sim.files.towers import save_tower
from kippelino_sim.model.deck import COLOURS
from kippelino_sim.model.pieces import Piece
from kippelino_sim.render import picture as pictures
from kippelino_sim.render.art import COLOUR_RGB, spot_image
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.picture import offscreen
from kippelino_sim.render.software import draw_plainly
from kippelino_sim.render.tower import table_for
from tests.render.samples import DECK, collapsed, finished, kippelino
from tests.viewer.harness import lacking

SIZE = (320, 200)
ABOVE = Shot(distance_mm=200, pitch_deg=90)


def with_gl(scene, shot, size):
    if offscreen() is None:
        lacking("OpenGL")
    return pictures.scene_picture(scene, shot, size)


def colour_at(image, shot, point_mm):
    return np.array(image.getpixel(tuple(map(int, shot.project(point_mm, image.size)))), dtype=float)


def nearest_colour(rgb):
    return min(COLOURS, key=lambda name: np.linalg.norm(rgb - COLOUR_RGB[name]))


@pytest.mark.parametrize("draw", [with_gl, draw_plainly])
def test_each_spot_is_drawn_where_the_deck_has_it(draw):
    board = Piece("board", (4, 3, 5), (0, 0, 0.6, 0.8), "a")
    image = draw(table_for(DECK).scene([board]), ABOVE, SIZE)
    for colour in COLOURS:
        x, y = DECK.boards[0].spot_mm(colour)
        beside_the_symbol = board.to_table(np.array([x + 5.8, y, 0]))
        assert nearest_colour(colour_at(image, ABOVE, beside_the_symbol)) == colour


def test_the_pile_shows_its_top_ravens_colours():
    boards = (replace(DECK.boards[0], raven=("blue", "yellow")), *DECK.boards[1:])
    table = table_for(replace(DECK, boards=boards))
    top = table.pile_pieces("abc")[0]
    shot = replace(ABOVE, target_mm=top.at_mm)
    image = with_gl(table.scene([], "abc"), shot, SIZE)
    seen = [nearest_colour(colour_at(image, shot, top.to_table(np.array([x, 3, 0])))) for x in (38, -38)]
    assert seen == ["blue", "yellow"]


def test_a_board_in_hand_shows_the_disc_under_it_and_shades_where_it_will_land():
    table, disc = table_for(DECK), Piece("disc", (0, 0, 2.35))
    hand = [Piece("board", (0, 0, 40), board_id="a")]
    over_disc, over_plate = (with_gl(table.scene(under, hand=hand), ABOVE, SIZE) for under in ([disc], []))
    assert (
        np.abs(colour_at(over_disc, ABOVE, disc.at_mm) - colour_at(over_plate, ABOVE, disc.at_mm)).max() > 25
    )

    low, lower = Shot(distance_mm=250, pitch_deg=15), [Piece("board", (20, 0, 5))]
    lit, shaded = (with_gl(table.scene(lower, hand=held), low, SIZE) for held in ([], hand))
    assert colour_at(shaded, low, (39, 0, 5)).sum() < 0.7 * colour_at(lit, low, (39, 0, 5)).sum()
    assert colour_at(shaded, low, (49, 0, 5)).tolist() == colour_at(lit, low, (49, 0, 5)).tolist()


def test_shadows_that_are_kept_while_the_hand_moves_match_fresh_ones():
    table, tower = table_for(DECK), finished().build.steps[-1].pieces
    before, after = (table.scene(tower, hand=[Piece("board", (x, -50, 40), board_id="a")]) for x in (-70, 70))
    with_gl(before, Shot(), SIZE)
    kept = with_gl(after, Shot(), SIZE)
    with_gl(table.scene([]), Shot(), SIZE)
    assert kept.tobytes() == with_gl(after, Shot(), SIZE).tobytes()


def test_the_spots_differ_in_greyscale():
    greys = [np.asarray(spot_image(colour, 24).convert("L"), dtype=float) for colour in COLOURS]
    for one, other in combinations(greys, 2):
        assert (np.abs(one - other) > 80).mean() > 0.05


def test_without_gl_the_picture_is_much_the_same(tmp_path, monkeypatch):
    step = collapsed().build.steps[-1]
    table = table_for(DECK)
    fine = with_gl(table.scene(step.pieces, marked_level=1), table.portrait(step.pieces, SIZE), SIZE)
    monkeypatch.setattr(pictures, "offscreen", lambda: None)
    pictures.save_picture(DECK, step.pieces, tmp_path / "plain.png", SIZE, marked_level=1)
    unmarked = pictures.picture(DECK, step.pieces, SIZE)

    def share_unlike(image):
        return (np.abs(np.asarray(image, dtype=float) - np.asarray(fine)).max(axis=2) > 40).mean()

    assert share_unlike(Image.open(tmp_path / "plain.png")) < 0.02 < share_unlike(unmarked)


def test_an_export_works_where_gl_is_too_old(tmp_path):
    save_tower(finished(), tmp_path / "t.json")
    done = kippelino(
        tmp_path, "replay", "t.json", "--out", "t.png", "--size", "160x90", MESA_GL_VERSION_OVERRIDE="2.1"
    )
    assert (done.returncode, done.stderr.strip()) == (0, "")
    assert np.asarray(Image.open(tmp_path / "t.png")).std() > 20
