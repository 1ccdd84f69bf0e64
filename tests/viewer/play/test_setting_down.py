"""Lowering a piece, a tower that gives, the catch, and the ways that pieces take."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import shapely

from benchmarks.catching import REACTION_S, time_to_react_s
from kippelino_sim.files.towers import load_tower, tower_from_data, tower_to_data
from kippelino_sim.files.user import settings
from kippelino_sim.game.match import Match
from kippelino_sim.game.verdict import verify
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.geometry import board_polygon
from kippelino_sim.model.moves import HouseRules, PlaceBoard
from kippelino_sim.model.pieces import max_tilt_deg, pose_array
from kippelino_sim.model.tower import Seat
from kippelino_sim.viewer.play.motion import rocking_of
from kippelino_sim.viewer.play.setdown import SINK_S, onset_of
from tests.viewer.playing import (
    ADA,
    BEN,
    Table,
    app_on,
    await_turn,
    match_of,
    piece_in_hand,
    point_over_tower,
    tool_of,
)

FRAME_S = 0.01
TOO_FAR_MM = -11j


def aimed(seat=BEN, at_mm=TOO_FAR_MM, **options):
    table = Table(match_of(seat, laid=2, **options))
    table.put()
    table.put()
    table.flow.tool.aim.go_to(at_mm)
    return table


def lower(table):
    table.flow.confirm()
    while table.flow.descent:
        table.flow.advance(FRAME_S)
    return table.flow.giving


def time_given_s(table):
    frames = 0
    while table.flow.giving and not table.flow.giving.is_caught:
        table.flow.advance(FRAME_S)
        frames += 1
    return frames * FRAME_S


def placed_at(y_mm, laid=0):
    view = match_of(laid=laid).view
    return view.preview(PlaceBoard((0, y_mm), 0, tuple(map(view.board.spot_mm, view.raven))))


def test_a_catch_drops_the_step_and_gives_the_board_back():
    table = aimed()
    flow, before, tool = table.flow, table.match.game.pieces, table.flow.tool
    assert lower(table) and table.heard[-1] == "creak"
    while flow.giving.share < 0.9:
        flow.advance(FRAME_S)
    assert max_tilt_deg(flow.giving.pieces()) > 1
    flow.lift()
    table.wait()
    assert (table.match.game.pieces, flow.tool, flow.catches_left) == (before, tool, 1)
    assert len(flow.loaded_mm) == 2 and not table.match.used_undo
    table.put(0j)
    assert flow.catches_left == 2 and verify(table.match.to_tower()).agrees


def test_what_gives_under_the_hand_is_the_start_of_the_motion_that_is_saved():
    table = aimed()
    start = lower(table).onset.motion
    table.wait()
    step = table.match.game.steps[-1]
    assert step.outcome != "standing" and len(start.poses) > 2
    assert np.array_equal(step.motion.poses[: len(start.poses)], start.poses)
    assert np.array_equal(start.poses[0], pose_array(step.placed))


def test_a_held_tower_gives_only_when_it_is_let_go_and_is_then_held_again():
    table = aimed()
    table.flow.toggle_hold()
    assert lower(table) is None
    table.wait()
    table.flow.toggle_hold()
    table.flow.advance(FRAME_S)
    table.flow.lift()
    table.wait()
    assert table.match.view.held and table.flow.holding and table.flow.catches_left == 1


def test_a_sound_move_does_not_give():
    table = aimed(at_mm=0j)
    assert lower(table) is None and "creak" not in table.heard


@pytest.mark.parametrize("catches", [0, 1, 2])
def test_catches_run_out_and_opening_the_save_brings_none_back(catches):
    table = aimed(rules=HouseRules(catches=catches))
    for _ in range(catches):
        lower(table)
        table.flow.lift()
        table.wait()
    table = Table(Match.resume(tower_from_data(tower_to_data(table.match.to_tower()))))
    table.flow.tool.aim.go_to(TOO_FAR_MM)
    assert (table.flow.catches_left, lower(table)) == (0, None)
    table.flow.lift()
    table.wait()
    assert table.match.game.steps[2].outcome != "standing"


def test_a_released_save_gets_the_usual_catches_and_keeps_its_recording():
    saves = [
        load_tower(path) for path in Path(__file__).parents[2].glob("data/user-folder-1.0.0/**/tower/*.json")
    ]
    assert saves and all(save.rules.catches == 2 and save.build.steps for save in saves)
    with pytest.raises(BadInput, match="catches"):
        tower_from_data({"rules": {"catches": -1}, "moves": []})


def test_practice_the_helper_and_the_setting_give_more_time():
    def given_s(seat):
        table = aimed(seat)
        table.flow.tool.advice = None  # or the helper would draw the board in
        lower(table)
        return time_given_s(table)

    usual_s = given_s(BEN)
    assert 1.5 * usual_s < given_s(ADA) and 2 * usual_s < given_s(Seat("Kim", helper=True))
    assert aimed(ADA).flow.catches_left is None
    settings().slow_reactions = True
    try:
        assert given_s(BEN) == pytest.approx(4 * usual_s, rel=0.1)
    finally:
        settings().slow_reactions = False


def test_a_modelled_person_catches_a_small_error_and_not_a_large_one():
    radius_mm = match_of().deck.disc.radius_mm
    small, large = (onset_of(placed_at(radius_mm + error_mm), "auto", 1.0) for error_mm in (0.5, 6))
    assert REACTION_S.cdf(time_to_react_s(small)) > 0.75 and REACTION_S.cdf(time_to_react_s(large)) < 0.25
    assert time_to_react_s(large, pace=3) < time_to_react_s(large) < time_to_react_s(large, pace=0.4)


@pytest.mark.parametrize(("seat", "trembles"), [(BEN, True), (ADA, False)])
def test_lingering_makes_the_hand_tremble_more_and_more_but_not_in_practice(seat, trembles):
    flow, spreads_mm = aimed(seat, 0j).flow, []
    flow.confirm()
    flow.descent.steer(0.5)
    for _second in range(5):
        seen_mm = []
        for _ in range(25):
            flow.advance(0.04)
            seen_mm.append(complex(*flow.flights.shown[flow.tool.in_hand()[0]].at_mm[:2]))
        spreads_mm.append(np.std(seen_mm))
    assert spreads_mm[0] == 0 and (0 < spreads_mm[2] < spreads_mm[4]) == trembles == any(spreads_mm)


def test_a_thin_margin_rocks_without_touching_the_level_below_and_a_sound_tower_is_still():
    assert [rocking_of(placed_at(y_mm, 3)) is not None for y_mm in (0, 3, 5, 7.4)] == [
        False,
        False,
        True,
        True,
    ]
    rocking = rocking_of(placed_at(5, 3))
    assert 0 < rocking.from_deg < rocking.rock.over_deg
    drop_mm = rocking.rock.overhang_mm * math.sin(math.radians(rocking.from_deg))
    assert drop_mm < match_of().deck.disc.height_mm


@pytest.mark.parametrize(("y_mm", "is_thin"), [(0, False), (7.4, True)])
def test_t_rocks_a_thin_margin_and_is_no_move(tmp_path, y_mm, is_thin):
    match = match_of(laid=3)
    match.play(PlaceBoard((0, y_mm), 0, tuple(map(match.view.board.spot_mm, match.view.raven))), exact=True)
    with app_on(tmp_path, match) as app:
        app.settle()
        flow = app.screen.flow
        at_rest = dict(flow.flights.shown)
        app.press("t")
        app.wait(0.2)
        assert (flow.flights.shown != at_rest) == is_thin
        assert ("Nothing wobbles." in app.text()) != is_thin
        app.settle()
        assert flow.flights.shown == at_rest and len(flow.match.game.steps) == 4
        app.press("s", "t")
        assert flow.holding and not flow.rocking


def passes_through(deck, piece, tower):
    """Whether a piece is over one of the tower's lower boards, and yet under its top one."""

    def footprint(each):
        if each.kind == "disc":
            return shapely.Point(each.at_mm[:2]).buffer(deck.disc.radius_mm)
        ring = board_polygon(deck, deck.board_by_id(each.board_id)).exterior.coords
        return shapely.MultiPoint([each.table_place((x, y, 0))[:2] for x, y in ring]).convex_hull

    boards = [each for each in tower if each.kind == "board"]
    return piece.at_mm[2] < boards[-1].at_mm[2] and any(
        footprint(piece).intersects(footprint(each)) for each in boards
    )


def test_nothing_passes_through_the_tower_in_a_person_s_turn_or_a_builder_s():
    table = Table(match_of(ADA, replace(BEN, builder="steady"), laid=8))
    flow = table.flow
    for _piece in range(3):
        flow.confirm()
        while flow.busy or flow.flights.under_way or not flow.awaits_person:
            flow.advance(0.02)
            tower = flow.snapshot.progress.pieces
            moving = [piece for index, piece in flow.flights.shown.items() if index >= len(tower)]
            assert not any(passes_through(table.match.deck, piece, tower) for piece in moving)
    assert table.match.view.boards_placed == 10


def test_a_disc_that_is_carried_across_the_tower_goes_over_it():
    tool = Table(match_of(laid=8)).flow.tool
    tool.aim.go_to(20j)
    assert not passes_through(tool.view.deck, tool.poses()[tool.index], tool.view.pieces)


def test_the_mouse_alone_aims_finely_lowers_at_its_own_pace_and_catches(tmp_path):
    with app_on(tmp_path, match_of(BEN, laid=10), size=(800, 500)) as app:
        flow, unit = app.screen.flow, 1 / app.window.px_per_unit
        app.press("Return", "Return")
        app.click(piece_in_hand(app))
        point_over_tower(app, -9, 0)
        assert abs(tool_of(app).aim.at_mm + 9) < 1.5
        for way in ((unit, 0), (0, unit)):
            app.wait(0.2)
            before_mm = tool_of(app).aim.at_mm
            app.move(np.add(app.window.hud.pointer, way))
            assert 0 < abs(tool_of(app).aim.at_mm - before_mm) < 0.3

        app.click()
        with app.holding():
            x, y = app.window.hud.pointer
            app.move((x, y + 30))
            app.wait(2 * SINK_S)
            assert 0.2 < flow.descent.depth < 0.6
            app.move((x, y + 100))
            app.wait_until(lambda: flow.giving or not flow.is_setting_down)
            assert "It gives! Lift it!" in app.text()
            app.move((x, y + 80))
        await_turn(app)
        assert (flow.catches_left, len(flow.match.game.steps)) == (1, 10)

        (x, y), before_mm = piece_in_hand(app), tool_of(app).aim.at_mm
        with app.holding((x, y)):
            app.move((x + 10 * unit, y))
            assert tool_of(app).aim.at_mm.real > before_mm.real + 1


def test_the_keys_alone_lower_by_notches_and_lift_for_nothing_before_the_touch(tmp_path):
    with app_on(tmp_path, match_of(BEN, laid=2)) as app:
        flow = app.screen.flow
        app.press("Return", "Return", "Right", "Return", "Down", "Down")
        app.wait(2 * SINK_S)
        assert 0.2 < flow.descent.depth < 0.4
        app.press("Up", "Up", "Up", "Up")
        await_turn(app)
        assert (flow.catches_left, len(flow.match.game.steps), tool_of(app).aim.at_mm) == (2, 2, 1)
        app.press("Return", *["Down"] * 8)
        await_turn(app)
        assert len(flow.match.game.steps) == 3
