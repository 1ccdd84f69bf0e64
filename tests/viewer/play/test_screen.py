"""What the play screen shows: little during a turn, all of a fall, and one account of who won."""

import numpy as np
import pytest

from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.players import FACES
from kippelino_sim.game.match import Match, build_tower
from kippelino_sim.model.moves import PlaceBoard
from kippelino_sim.model.tower import MatchSetup, Seat
from kippelino_sim.render import icons
from kippelino_sim.render.tower import corners_mm
from kippelino_sim.viewer.play.camera import touching_corner_mm
from kippelino_sim.viewer.play.panels import face_of
from kippelino_sim.viewer.play.raven import reaction_to
from kippelino_sim.viewer.widgets import Panel
from tests.viewer.harness import App
from tests.viewer.playing import ADA, BEN, app_on, await_turn, match_of

SIZE = (800, 500)


def test_one_click_starts_a_game_whose_turn_has_six_icons_and_no_millimetres(tmp_path):
    with App(tmp_path, size=SIZE) as app:
        app.click("Build as a team")
        app.wait_for_text("’s turn")
        for _disc_disc_lift in range(4):
            controls = [placed.control for placed in app.window.hud.controls.values()]
            assert 0 < len(controls) <= 6 and all(control.icon for control in controls)
            assert "mm" not in app.text()
            app.press("Return")
            await_turn(app)


def test_the_keys_of_hidden_tools_work(tmp_path):
    with app_on(tmp_path, match_of(laid=2)) as app:
        flow = app.screen.flow
        app.press("b", "f", "s", "v")
        assert flow.tool.turns and flow.tool.fine and flow.holding and flow.shows_balance
        app.press("a")
        app.rect("Level up")


def hidden_points(app, points_mm):
    cards = [zoom.rect(rect) for widget, rect, zoom in app.window.hud.placed if isinstance(widget, Panel)]
    width, height = app.window.size
    return [
        (x, y)
        for x, y in map(app.screen.project, points_mm)
        if not (0 < x < width and 0 < y < height) or any(card.holds((x, y)) for card in cards)
    ]


def test_every_board_of_a_fall_is_in_sight_and_the_prompt_says_so(tmp_path):
    seed, size = 3, SIZE
    deck = load_deck("treehouse")
    *before, last = build_tower(deck, "novice", seed, record=False).steps
    assert last.collapse
    match = Match(deck, MatchSetup((BEN,), seed=seed))
    for step in before:
        match.play(step.move, exact=True)
    with app_on(tmp_path, match, size=size) as app:
        flow = app.screen.flow
        app.press("j", "j", "plus", "plus")
        flow._make(last.move, exact=True)
        app.wait_until(lambda: flow.playback and flow.playback.has_moved)
        assert "It’s tipping!" in app.text() or "It fell!" in app.text()
        app.wait(0.3)  # the camera glides
        while flow.playback:
            boards = tuple(piece for piece in flow.playback.pieces() if piece.kind == "board")
            assert not hidden_points(app, corners_mm(flow.table, boards))
            seen_s = flow.playback.time_s
            app.wait_until(lambda seen_s=seen_s: not flow.playback or flow.playback.time_s > seen_s + 0.05)
        app.wait(1.5)
        boards = tuple(piece for piece in flow.snapshot.progress.pieces if piece.kind == "board")
        assert not hidden_points(app, corners_mm(flow.table, boards))


def toppled(*seats):
    """The first seat lays the third board so far out that it sags onto the table."""
    match = match_of(*seats, laid=2, mode="versus", minus_point_limit=1)
    match.play(PlaceBoard((0, -23), 0, tuple(map(match.view.board.spot_mm, match.view.raven))), exact=True)
    return match


def test_the_camera_goes_down_to_the_corner_of_a_heap_that_sagged(tmp_path):
    match = toppled(ADA, BEN)
    with app_on(tmp_path, match) as app:
        corner_mm = touching_corner_mm(app.screen.flow.table, match.game.pieces, 3)
        app.project(corner_mm)
        shot = app.screen.camera.shot
        assert (
            corner_mm[2] < match.deck.board.thickness_mm
            and shot.pitch_deg < 8
            and not hidden_points(app, [corner_mm])
        )
        middle_mm = [piece for piece in match.game.pieces if piece.kind == "board"][2].at_mm
        assert np.linalg.norm(shot.eye_mm - corner_mm) < np.linalg.norm(shot.eye_mm - middle_mm)


@pytest.mark.parametrize(("winner", "is_cheered"), [(BEN, True), (Seat("Steady", "steady"), False)])
def test_faces_words_and_confetti_agree_on_who_won(tmp_path, winner, is_cheered):
    with app_on(tmp_path, toppled(ADA, winner)) as app:
        app.wait(0.3)
        flow = app.screen.flow
        assert f"{winner.name} wins!" in app.text()
        sad = [icons.face(name, True) for name in (*FACES, icons.ROBOT)]
        assert [face_of(flow, seat) in sad for seat in (0, 1)] == [True, False]
        assert (app.screen.celebrated_s is not None) == is_cheered
        assert (reaction_to(flow.snapshot, None).mood == "cheering") == is_cheered
        app.rect("Why?")
        app.rect("Share")
