from functools import cache

import numpy as np
import pytest

from kippelino_sim.files.decks import load_deck
from kippelino_sim.game.match import ALONE, Match
from kippelino_sim.model.moves import PlaceBoard
from kippelino_sim.render.camera import Camera
from kippelino_sim.render.scene import Decal, Rect
from kippelino_sim.render.tower import corners_mm
from kippelino_sim.viewer.play.camera import play_shot, play_views
from kippelino_sim.viewer.play.overhead import top_view_panel
from kippelino_sim.viewer.play.scene import lean_overlays
from tests.viewer.playing import Table, match_of

WINDOWS = [(1280, 720), (1280, 800)]  # in HUD units; the second is 800×500 pixels


@cache
def tall(deck):
    match = Match(load_deck(deck), ALONE)
    while match.view.boards_placed < 9:
        match.play(match.hint())
    return match


def seen(flow, shot, size, pieces):
    points = np.array([shot.project(point, size) for point in corners_mm(flow.table, tuple(pieces))])
    return points.min(axis=0), points.max(axis=0)


@pytest.mark.parametrize("size", WINDOWS)
@pytest.mark.parametrize("deck", ["treehouse", "classic"])
def test_the_tower_and_the_drawn_board_are_clear_of_the_hud_and_the_side_view_fills_the_frame(deck, size):
    flow = Table(tall(deck)).flow
    for less_motion in (False, True):
        low, high = seen(flow, play_shot(flow, less_motion), size, flow.flights.shown.values())
        assert (low > (0, 116)).all()
        assert (high < (size[0] - 220, size[1] - 55)).all()
    camera = Camera()
    camera.follow(play_shot(flow), play_views(flow))
    shares = []
    for _ in range(4):
        camera.look("side")
        low, high = seen(flow, camera.goal, size, flow.snapshot.progress.pieces)
        assert (low > 0).all()
        assert (high < size).all()
        shares.append(((high - low) / size).max())
    assert min(shares) > 0.4
    assert max(shares) > 0.5


def test_the_camera_rises_to_aim_at_the_top_unless_less_motion_is_wanted():
    table = Table(match_of(laid=5))
    loading, calm = play_shot(table.flow), play_shot(table.flow, less_motion=True)
    table.put()
    assert play_shot(table.flow) == loading
    table.put()
    assert loading.pitch_deg + 5 < play_shot(table.flow).pitch_deg
    assert play_shot(table.flow, less_motion=True) == calm


@pytest.mark.parametrize(("yaw_deg", "right", "down"), [(0, 1, 0), (90, 0, 1)])
def test_the_top_view_follows_the_board_in_hand_as_the_camera_sees_it(yaw_deg, right, down):
    table = Table(match_of(laid=1))
    table.put()
    table.put()
    camera = Camera()
    camera.orbit(yaw_deg, 0)
    camera.advance(9)
    table.flow.tool.aim.go_to(10 + 0j)
    table.flow.tool.turn(30)
    table.flow.advance(9)
    (drawing,) = top_view_panel(table.flow, camera, 192).children
    decals = [shape for shape in drawing.draw(Rect(0, 0, 200, 200)) if isinstance(shape, Decal)]
    below, in_hand = (decal for decal in decals if decal.rect.width > 100)
    ten_mm = 10 * below.rect.width / 87
    assert np.subtract(in_hand.rect.centre, below.rect.centre) == pytest.approx(
        (right * ten_mm, down * ten_mm)
    )
    assert (below.turn_deg, in_hand.turn_deg) == pytest.approx((-yaw_deg, 30 - yaw_deg))


def test_only_a_board_that_leans_is_marked():
    match = match_of(laid=3)
    table = Table(match).flow.table
    assert not lean_overlays(table, match.view.pieces)
    match.play(PlaceBoard((0, 11), 0, tuple(map(match.view.board.spot_mm, match.view.raven))), exact=True)
    assert match.game.steps[-1].outcome == "leaning"
    *wedge, edge = lean_overlays(table, match.view.pieces)
    lowest = min(edge.points_mm, key=lambda point: point[2])
    assert any(lowest in mark.points_mm for mark in wedge)
