"""Dragging and clicking in the real window."""

import pytest

from kippelino_sim.files.decks import load_deck
from kippelino_sim.game.match import Match
from kippelino_sim.game.verdict import verify
from kippelino_sim.model.moves import Adjust
from kippelino_sim.model.tower import MatchSetup, Seat
from kippelino_sim.viewer.play.advice import tried_advice
from kippelino_sim.viewer.play.input import REST_S
from tests.viewer.playing import (
    app_on,
    await_turn,
    drag_board,
    drag_disc,
    drag_knob,
    last_autosave,
    match_of,
    next_spot_mm,
    piece_in_hand,
    point_over_tower,
    tool_of,
)


def view(app):
    return (app.screen.camera.goal.yaw_deg, app.screen.camera.goal.pitch_deg)


def good_place(app):
    """Worked out here, so that the window is asked for no hint."""
    return tried_advice(app.screen.flow.snapshot.view, app.screen.flow.loaded_mm, False, "auto")


def put_disc_on(app):
    """A disc that is dropped too near the other one goes back, and is then dropped further off."""
    loaded_mm, to_mm = app.screen.flow.loaded_mm, good_place(app).snaps_mm[0]
    away_mm = to_mm - complex(*loaded_mm[0]) if loaded_mm else 1
    for further_mm in range(0, 12, 2):
        drag_disc(app, to_mm + further_mm * away_mm / abs(away_mm))
        if app.screen.flow.loaded_mm != loaded_mm:
            return
    pytest.fail("the disc was never taken")


def drifting_click(app, at, by_px):
    app.drag(at, [start + by / app.window.px_per_unit for start, by in zip(at, by_px, strict=True)])


def test_a_whole_tree_house_is_built_by_dragging_alone(tmp_path):
    match = Match(load_deck("treehouse"), MatchSetup((Seat("Kim", hand="practice"),), seed=3))
    with app_on(tmp_path, match) as app:
        yaw_deg = view(app)[0]
        for placed in range(1, 13):
            for _ in app.screen.flow.snapshot.view.raven or ():
                put_disc_on(app)
            place = good_place(app)
            drag_knob(app, place.angle_deg)
            drag_board(app, place.centre_mm(tool_of(app).aim.angle_deg))
            app.wait_until(lambda count=placed: len(app.screen.flow.match.game.steps) == count)
            await_turn(app)
        app.wait_for_text("Topped out!")
        assert view(app)[0] == yaw_deg
        app.settle()
    assert verify(last_autosave(tmp_path)).agrees


def test_what_each_press_and_drag_does(tmp_path):
    with app_on(tmp_path, match_of(laid=2)) as app:
        home = view(app)
        table, tower = app.project((70, -50, 0)), app.project((0, 0, 10))
        app.drag(tower, table)
        drifting_click(app, table, (15, -15))
        assert view(app) == home
        for start, button in ((table, "left"), (piece_in_hand(app), "right")):
            before = view(app)
            app.drag(start, (start[0] + 60, start[1]), button=button)
            assert view(app) != before
        app.press("1")

        # A disc that is dropped on the table goes back. Click, move and click puts it on.
        waiting = piece_in_hand(app)
        app.drag(waiting, table)
        assert piece_in_hand(app) == pytest.approx(waiting, abs=2) and not app.screen.flow.loaded_mm
        drifting_click(app, waiting, (15, 0))
        spot = tool_of(app).board.to_table((*next_spot_mm(app), 5))
        drifting_click(app, app.project(spot), (-15, 15))
        drag_disc(app)
        assert len(app.screen.flow.loaded_mm) == 2

        drag_knob(app, 170)
        assert tool_of(app).aim.angle_deg == pytest.approx(170, abs=3)

        # On the way to a button the board goes back to where it was aimed.
        point_over_tower(app, 3, 2)
        aimed_mm = tool_of(app).aim.at_mm
        assert abs(aimed_mm - (3 + 2j)) < 1.5
        app.wait(REST_S)
        start, end = app.window.hud.pointer, app.rect("Turn left").centre
        for share in range(13):
            app.move([a + (b - a) * share / 12 for a, b in zip(start, end, strict=True)])
        angle_deg = tool_of(app).aim.angle_deg
        drifting_click(app, end, (0, -15))
        assert (tool_of(app).aim.at_mm, tool_of(app).aim.angle_deg) == (
            aimed_mm,
            angle_deg + 5,
        )
        app.click(piece_in_hand(app))
        app.click()
        app.wait_until(lambda: len(app.screen.flow.match.game.steps) == 3)
        assert abs(complex(*app.screen.flow.match.game.steps[-1].move.at_mm) - aimed_mm) < 0.02

        app.click("Tools")
        app.click("Adjust")
        drag_knob(app, -8)
        x, y, z = tool_of(app).plane()[0]
        app.drag(app.project((x, y, z)), app.project((x - 12, y, z)))
        app.wait_until(lambda: len(app.screen.flow.match.game.steps) == 4)
        move = app.screen.flow.match.game.steps[-1].move
        assert isinstance(move, Adjust) and move.by_mm[0] < -3 and move.turn_deg < 0

        # Dragging the bare board lays it first.
        await_turn(app)
        drag_board_from = app.project(tool_of(app).board.to_table((36, 20, 0)))
        with app.holding(drag_board_from):
            app.move(tower)
            assert (type(tool_of(app)).__name__, tool_of(app).aim.carried) == (
                "BoardPlacing",
                True,
            )
