"""The garden, the raven, the hands and the tree house."""

import math
from dataclasses import replace

import numpy as np
import pytest

from kippelino_sim.model.pieces import Piece, yaw_quat
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.picture import offscreen
from kippelino_sim.render.raven import Pose, raven_items
from kippelino_sim.render.software import draw_plainly
from kippelino_sim.render.tower import table_for
from kippelino_sim.viewer.play.hopping import Raven
from kippelino_sim.viewer.play.props import Arm, Grip, gripping_hand
from kippelino_sim.viewer.play.raven import reaction_in
from tests.viewer.harness import shared_display
from tests.viewer.playing import Table, app_on, easy_deck, match_of, turn_by_keys

SIZE = (160, 100)


def by_gl(scene, shot):
    shared_display()
    return offscreen().draw(scene, shot, SIZE, rough_pixels=SIZE[0] * SIZE[1]).read()


def by_numpy(scene, shot):
    return draw_plainly(scene, shot, SIZE, oversampling=1)


@pytest.mark.parametrize("draw", [by_gl, by_numpy])
def test_a_raven_between_the_eye_and_the_tower_hides_none_of_it(draw):
    match = match_of(laid=4)
    scene, shot = table_for(match.view.deck).scene(match.view.pieces), Shot((0, 0, 20), 300, 0, 10)
    scene = replace(scene, items=tuple(replace(item, glow=(255, 0, 255, 255)) for item in scene.items))
    raven = [replace(item, shadow="none") for item in raven_items(Pose((0, -80, 0), -90, (0, -200, 40)), 1)]

    def pieces_seen(extras):
        pixels = np.asarray(draw(replace(scene, items=(*scene.items, *extras)), shot))
        return ((pixels[..., 1] < 20) & (pixels[..., 2] > 120)).sum()

    assert pieces_seen(raven) == pieces_seen([]) > 500
    assert pieces_seen([replace(item, behind=False) for item in raven]) < 0.8 * pieces_seen([])


@pytest.mark.parametrize("view_deg", range(0, 360, 45))
def test_the_raven_lands_beyond_the_tower_and_clear_of_the_supplies_and_then_keeps_still(view_deg):
    view = match_of(laid=3).view
    table = table_for(view.deck)
    raven = Raven(table)
    raven.advance(0, view.pieces, "calm", 100 + view_deg, calmly=False)
    moving = [raven.advance(0.1, view.pieces, "calm", view_deg, calmly=False) for _ in range(30)]
    assert moving[0] and not any(moving[10:])
    feet_mm = raven.items()[0].at_mm
    assert feet_mm[2] == 0 and Shot(yaw_deg=view_deg, pitch_deg=0).axes[2] @ feet_mm < 0
    for piece in (*view.pieces, *table.pile_pieces(view.deck.ids), *table.spare_pieces(24)):
        assert math.dist(piece.at_mm[:2], feet_mm[:2]) > table.item(piece).model.radius_mm + 8


@pytest.mark.parametrize("turn_deg", [0, 37, 90])
def test_a_hand_grips_a_board_by_its_edge(turn_deg):
    deck = easy_deck()
    board = Piece("board", (5, -3, 40), yaw_quat(turn_deg), deck.ids[0])
    grip_mm = np.subtract(gripping_hand(table_for(deck), board, 0).at_mm, board.at_mm)
    half_mm = np.array(deck.board.size_mm) / 2
    assert grip_mm[0] > 0
    assert (np.abs(grip_mm @ board.rotation)[:2] / half_mm).max() == pytest.approx(1, abs=0.02)


def test_the_raven_has_no_words_for_a_move_that_it_has_not_just_seen():
    table = Table(match_of(laid=1))
    table.turn()
    assert reaction_in(table.flow).words == "Well built!"
    table.put()
    assert not reaction_in(table.flow).words
    assert not reaction_in(Table(table.match).flow).words


def test_the_raven_praises_the_tree_house_and_the_window_then_sleeps(tmp_path):
    with app_on(tmp_path, match_of(boards=3, laid=2)) as app:
        turn_by_keys(app)
        app.wait_for_text("What a tree house!")
        app.settle()
        top_mm = app.screen.flow.snapshot.progress.pieces[-1].at_mm[2]
        assert any(item.at_mm[2] > top_mm + 20 for item in app.screen.scene().items)


def test_a_hand_that_lets_go_withdraws_and_is_gone():
    deck = easy_deck()
    table, arm = table_for(deck), Arm()
    grip = Grip(Piece("disc", (0, 0, 20), yaw_quat(0)), 0, left=False)
    assert not arm.advance(0.1, grip)
    assert arm.advance(0.1, None)
    assert arm.items(table, None, 0)[0].at_mm[0] > arm.items(table, grip, 0)[0].at_mm[0]
    assert not arm.advance(1, None) and not arm.items(table, None, 0)
