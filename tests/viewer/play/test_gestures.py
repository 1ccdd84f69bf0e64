"""Dragging and clicking in the real window, with real pointer events."""

import time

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
    piece_in_hand,
    point_over_tower,
)

TOOL = "screen.flow.tool"
STEPS = "screen.flow.match.game.steps"
VIEW = "(screen.camera.goal.yaw_deg, screen.camera.goal.pitch_deg)"


def good_place(app):
    """Worked out here, so that the window is asked for no hint."""
    return tried_advice(*app.ask("screen.flow.snapshot.view, screen.flow.loaded_mm"), False, "auto")


def put_disc_on(app):
    """A disc that is dropped too near the other one goes back, and is then dropped further off."""
    loaded_mm, to_mm = app.ask("screen.flow.loaded_mm"), good_place(app).snaps_mm[0]
    away_mm = to_mm - complex(*loaded_mm[0]) if loaded_mm else 1
    for further_mm in range(0, 12, 2):
        drag_disc(app, to_mm + further_mm * away_mm / abs(away_mm))
        if app.ask("screen.flow.loaded_mm") != loaded_mm:
            return
    pytest.fail("the disc was never taken")


def drifting_click(app, at, by_px):
    app.move(at)
    app.xdotool("mousedown", 1, "mousemove_relative", "--", *by_px, "mouseup", 1)


def test_a_whole_tree_house_is_built_by_dragging_alone(tmp_path):
    match = Match(load_deck("treehouse"), MatchSetup((Seat("Kim", hand="practice"),), seed=3))
    with app_on(tmp_path, match) as app:
        yaw_deg = app.ask(VIEW)[0]
        for placed in range(1, 13):
            for _ in app.ask("screen.flow.snapshot.view.raven") or ():
                put_disc_on(app)
            place = good_place(app)
            drag_knob(app, place.angle_deg)
            drag_board(app, place.centre_mm(app.ask(f"{TOOL}.aim.angle_deg")))
            app.wait_until(f"len({STEPS}) == {placed}")
            await_turn(app)
        app.wait_for_text("Topped out!")
        assert app.ask(VIEW)[0] == yaw_deg
        app.settle()
    assert verify(last_autosave(tmp_path)).agrees


def test_what_each_press_and_drag_does(tmp_path):
    with app_on(tmp_path, match_of(laid=2)) as app:
        home = app.ask(VIEW)
        table, tower = app.project((70, -50, 0)), app.project((0, 0, 10))
        app.drag(tower, table)
        drifting_click(app, table, (15, -15))
        assert app.ask(VIEW) == home
        for start, button in ((table, "left"), (piece_in_hand(app), "right")):
            before = app.ask(VIEW)
            app.drag(start, (start[0] + 60, start[1]), button)
            assert app.ask(VIEW) != before
        app.key("1")

        # A disc that is dropped on the table goes back. Click, move and click puts it on.
        waiting = piece_in_hand(app)
        app.drag(waiting, table)
        assert piece_in_hand(app) == pytest.approx(waiting, abs=2) and not app.ask("screen.flow.loaded_mm")
        drifting_click(app, waiting, (15, 0))
        spot = app.ask(f"{TOOL}.board.to_table((*{TOOL}.view.board.spot_mm({TOOL}.colours[0]), 5))")
        drifting_click(app, app.project(spot), (-15, 15))
        drag_disc(app)
        assert len(app.ask("screen.flow.loaded_mm")) == 2

        drag_knob(app, 170)
        assert app.ask(f"{TOOL}.aim.angle_deg") == pytest.approx(170, abs=3)

        # On the way to a button the board goes back to where it was aimed.
        point_over_tower(app, 3, 2)
        aimed_mm = app.ask(f"{TOOL}.aim.at_mm")
        assert abs(aimed_mm - (3 + 2j)) < 1.5
        time.sleep(REST_S)
        start, end = app.ask("window.hud.pointer"), app.rect("Turn left").centre
        scale = app.ask("window.px_per_unit")
        path = [[(a + (b - a) * n / 12) * scale for a, b in zip(start, end, strict=True)] for n in range(13)]
        app.xdotool(*(word for x, y in path for word in ("mousemove", int(x), int(y))))
        angle_deg = app.ask(f"{TOOL}.aim.angle_deg")
        drifting_click(app, end, (0, -15))
        assert app.ask(f"{TOOL}.aim.at_mm, {TOOL}.aim.angle_deg") == (aimed_mm, angle_deg + 5)
        app.click(piece_in_hand(app))
        app.click()
        app.wait_until(f"len({STEPS}) == 3")
        assert abs(complex(*app.ask(f"{STEPS}[-1].move.at_mm")) - aimed_mm) < 0.02

        app.press("Adjust")
        drag_knob(app, -8)
        x, y, z = app.ask(f"{TOOL}.plane()[0].tolist()")
        app.drag(app.project((x, y, z)), app.project((x - 12, y, z)))
        app.wait_until(f"len({STEPS}) == 4")
        move = app.ask(f"{STEPS}[-1].move")
        assert isinstance(move, Adjust) and move.by_mm[0] < -3 and move.turn_deg < 0

        # Dragging the bare board lays it first.
        await_turn(app)
        drag_board_from = app.project(app.ask(f"{TOOL}.board.to_table((36, 20, 0))"))
        app.move(drag_board_from)
        app.xdotool("mousedown", 1)
        app.move(tower)
        assert app.ask(f"type({TOOL}).__name__, {TOOL}.aim.carried") == ("BoardPlacing", True)
