"""The review in the window, on towers whose fault is known from how they were built."""

import math
import os
import time
from dataclasses import replace

import pytest

from kippelino_sim.analysis.history import match_up_to, with_recording
from kippelino_sim.files.towers import builtin_towers, load_tower, save_tower
from kippelino_sim.game.match import ALONE, Match
from kippelino_sim.model.moves import Adjust, PlaceBoard
from kippelino_sim.model.tower import Seat
from kippelino_sim.render import marks
from kippelino_sim.render.marks import SUPPORT
from kippelino_sim.render.scene import Line, Mark
from kippelino_sim.viewer.app import Router
from kippelino_sim.viewer.play.records import MatchBest
from kippelino_sim.viewer.play.screen import PlayScreen
from kippelino_sim.viewer.replay import explain_tip, reviewed
from kippelino_sim.viewer.widgets import Button, Text
from tests.render import samples
from tests.viewer.playing import app_on, match_of
from tests.viewer.test_keys import SIZE, shown

CHILD, PARENT, ROBOT = Seat("Mia", helper=True), Seat("Tom", hand="shaky"), Seat("Robot", "expert")


def lay(match, at_mm=(0, 0)):
    view = match.view
    match.play(PlaceBoard(at_mm, 0, tuple(map(view.board.spot_mm, view.raven))), exact=True)
    return match


def toppled(*seats):
    """Board 3 is laid far beside the line of its two discs."""
    match = match_of(*seats, laid=2)
    first, second = (complex(*match.game.pieces[disc].at_mm[:2]) for disc in match.game.progress.top_pair)
    aside_mm = 18j * (second - first) / abs(second - first)
    lay(match, (aside_mm.real, aside_mm.imag))
    assert match.game.ending == "collapsed"
    return match


def widgets(screen, kind):
    return [
        each for panel in screen.hud() if panel for each, _ in panel.place(SIZE) if isinstance(each, kind)
    ]


def test_why_plays_by_itself_and_try_again_starts_there_with_the_place_outlined(tmp_path):
    with app_on(tmp_path, toppled(CHILD, PARENT)) as app:
        app.click("Why?")
        app.wait_for_text("When level 3 was laid, the tower fell")
        assert "mm" not in app.text() and len(app.text().split()) < 25
        app.wait_for_text("and the tower stands.")
        story = app.screen.reviewed.story

        app.click("Details")
        assert all(words in app.text() for words in ("Mia, Tom", "▼", "Oh no!", "mm outside its support"))
        app.click("What would have saved it?")
        app.click("Show me")
        app.wait_for_text("The mended tower")
        assert [step.outcome != "collapsed" for step in app.screen.film.steps] == [True] * 3
        app.click("Back to the real tower")

        app.click("Try again")
        app.wait_until(lambda: isinstance(app.screen, PlayScreen))
        app.wait(2)
        flow = app.screen.flow
        assert (flow.match.setup.seats, flow.snapshot.seat) == ((CHILD, PARENT), CHILD)
        assert (len(flow.match.game.steps), flow.loaded_mm) == (2, story.better.discs_mm)
        rings = [each.points_mm for each in app.screen.scene().overlays if each.colour == marks.HINT]
        wanted = flow.table.outline(story.better_pieces[0], marks.HINT).points_mm
        assert any(len(ring) == len(wanted) and math.dist(ring[0][:2], wanted[0][:2]) < 1 for ring in rings)
        assert app.output == ""


def test_try_again_gives_a_builders_turn_to_a_person():
    again = Match.try_again(match_of(CHILD, ROBOT, laid=4).to_tower(), 3, Adjust(2, (1, 0)))
    assert (len(again.game.steps), again.seat, again.setup.seats) == (3, CHILD, (CHILD, ROBOT))
    assert again.suggested == Adjust(2, (1, 0))
    again.play(Adjust(2), exact=True)
    assert again.suggested is None


def test_the_marks_are_at_the_board_that_tips_and_only_what_is_above_it_is_see_through():
    film = Router().replay(match_of(laid=4).to_tower()).film
    pieces = film.steps[-1].placed
    second = [piece for piece in pieces if piece.kind == "board"][1]
    scene = explain_tip(film, 4, 2, 90).scene
    for piece, item in zip(pieces, scene.items, strict=False):
        assert (item.opacity < 1) == (piece.at_mm[2] > second.at_mm[2])
    support = next(each for each in scene.overlays if isinstance(each, Line) and each.colour == SUPPORT)
    assert {z for _, _, z in support.points_mm} == {second.at_mm[2]}
    arrow = [
        point
        for each in scene.overlays
        if isinstance(each, Mark) and each.colour == marks.GOLD
        for point in each.points_mm
    ]
    assert min(y for _, y, _ in arrow) > max(abs(x) for x, _, _ in arrow)


@pytest.mark.parametrize("name", builtin_towers())
def test_every_button_of_a_built_in_tower_works_and_the_cards_stay_clear_of_the_timeline(name):
    screen = shown(Router().replay(with_recording(load_tower(builtin_towers()[name]))))
    screen.take_review(reviewed(screen.film.tower, print))
    screen.playhead.seek(screen.film.duration_s)
    plain, screen.shows_details = screen.scene(), True
    for label in ("Balance", "The first tip", "What was the closest call?", "Closest call"):
        for button in (each for each in widgets(screen, Button) if each.label == label):
            button.action()
            assert screen.scene() != plain or (label == "Balance" and screen.film.steps[-1].collapse)
            timeline, *cards = (panel.place(SIZE)[0][1] for panel in screen.hud() if panel)
            assert all(card.y + card.height <= timeline.y for card in cards)


def test_a_replay_is_headed_by_its_players_and_not_by_its_files_name_or_time(tmp_path):
    path = tmp_path / "0001-autosave.json"
    save_tower(match_of(CHILD, PARENT, laid=1).to_tower(), path)
    os.utime(path, (0, time.mktime((2024, 3, 9, 12, 0, 0, 0, 0, -1))))
    words = [text.text for text in widgets(shown(Router().replay_file(path)), Text)]
    assert "Mia, Tom" in words and "2024" not in " ".join(words)
    assert "autosave" not in " ".join(words)


def test_long_names_and_a_tall_balance_view_stay_clear_of_the_timeline():
    seats = [Seat(f"Wilhelmina-Margarethe {number}") for number in range(4)]
    tower = match_of(*seats, laid=12).to_tower()
    tower = replace(tower, title="Sunday", match=replace(tower.match, earlier=(tower.build,)))
    screen = shown(Router().replay(tower))
    screen.take_review(reviewed(screen.film.tower, print))
    screen.playhead.seek(screen.film.duration_s)
    screen.shows_balance = screen.shows_details = True
    timeline, summary, *_ = (panel.place(SIZE)[0][1] for panel in screen.hud() if panel)
    assert summary.y + summary.height <= timeline.y


def test_a_retry_keeps_the_points_of_earlier_towers_and_takes_back_its_own():
    whole = samples.match()
    second = Match.retry(whole, 1)
    assert (second.minus_points, second.seat.name, second.can_redo) == ((1, 0), "Ada <b>", False)
    first = Match.retry(match_up_to(whole, 1), 0)
    assert (first.minus_points, first.earlier, first.game.steps) == ((0, 0), (), ())
    assert first.setup == whole.match.setup


def test_a_builders_move_is_retried_from_the_persons_move_before_it():
    again = Match.retry(match_of(CHILD, ROBOT, laid=4).to_tower(), 3)
    assert (len(again.game.steps), again.seat) == (2, CHILD)
    assert Match.retry(match_of(ROBOT, CHILD, laid=2).to_tower(), 0).setup == ALONE
    assert Match.retry(match_of(ROBOT, laid=2).to_tower(), 1).setup == ALONE


def test_a_second_try_sets_a_best_height_only_in_practice():
    for hand, counts in (("normal", False), ("practice", True)):
        tower = match_of(replace(CHILD, hand=hand), laid=2).to_tower()
        assert MatchBest(Match.resume(Match.retry(tower, 1).to_tower())).counts == counts
