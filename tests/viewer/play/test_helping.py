"""The child's helper and hints, with no window."""

import math
import random
from pathlib import Path

import numpy as np
import pytest

from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.towers import load_tower
from kippelino_sim.game.builders import BUILDERS
from kippelino_sim.game.match import Match
from kippelino_sim.model.moves import Concede
from kippelino_sim.model.tower import MatchSetup, Seat
from kippelino_sim.render.art import COLOUR_RGB
from kippelino_sim.render.marks import GOOD, HINT
from kippelino_sim.viewer.play.tools import BoardPlacing
from tests.viewer.playing import ADA, Table, match_of

CHILD = Seat("Kim", helper=True)
DOOMED = Path(__file__).parents[2] / "data/towers/hint-collapses.json"


def with_a_loaded_board(match):
    table = Table(match)
    table.put()
    table.put()
    return table


def answer(table, label):
    table.flow.answer(dict(table.flow.question.answers)[label])
    table.wait()


@pytest.mark.parametrize("gesture", ["wheel", "click on the knob"])
def test_three_gestures_turn_a_board_from_any_angle(gesture):
    tool = with_a_loaded_board(match_of(CHILD)).flow.tool
    for start_deg in range(0, 360, 7):
        tool.aim.angle_deg = start_deg
        for _ in range(3):
            if turn_deg := tool.way()[1]:
                tool.turn_steps(math.copysign(1, turn_deg)) if gesture == "wheel" else tool.turn_by_knob()
        assert tool.way()[1] == 0


def test_the_magnet_draws_a_board_in_but_leaves_some_of_the_miss():
    tool = with_a_loaded_board(match_of(CHILD)).flow.tool
    goal_mm, misses_mm = tool.advice.centre_mm(0), []
    for off_mm in (4, 10, 40):
        tool.aim.go_to(goal_mm + off_mm)
        misses_mm.append(abs(complex(*tool.move().at_mm) - goal_mm))
    assert 1 < misses_mm[0] < 2.5 and 3 < misses_mm[1] < 6 and misses_mm[2] == pytest.approx(40, abs=0.01)


@pytest.mark.parametrize("holding", [False, True])
def test_a_childs_first_board_cannot_fall(holding):
    table = with_a_loaded_board(match_of(CHILD))
    table.flow.holding = holding
    table.put(-24j)
    assert [label for label, _ in table.flow.question.answers] == ["Try again"]
    answer(table, "Try again")
    assert not table.match.game.steps and isinstance(table.flow.tool, BoardPlacing)
    table.put(0j)
    assert table.match.game.steps and not table.flow.question


def test_later_a_child_may_let_it_fall_and_an_adult_is_never_asked():
    child, adult = (with_a_loaded_board(match_of(seat, laid=2)) for seat in (CHILD, ADA))
    for table in (child, adult):
        table.put(-24j)
    assert len(child.match.game.steps) == 2 and adult.match.game.steps[2].outcome != "standing"
    answer(child, "Do it anyway")
    assert child.match.game.steps[2].outcome != "standing"


def test_a_bare_board_in_hand_has_the_ravens_spots_marked():
    table = Table(match_of(laid=1))
    table.flow.swap_order()
    tool = table.flow.tool
    marked = {overlay.colour[:3] for overlay in tool.overlays(tool.poses())}
    assert {name for name, rgb in COLOUR_RGB.items() if rgb in marked} == set(tool.view.raven)


def doomed_match():
    return Match.resume(load_tower(DOOMED))


def test_where_the_experts_move_falls_a_hint_does_not_offer_it():
    match = doomed_match()
    assert match.play(BUILDERS["expert"](match.view)).collapse
    match = doomed_match()
    move = match.hint()
    assert isinstance(move, Concede) or not match.play(move).collapse

    table = Table(doomed_match())
    turn = table.match.game.progress.turn
    table.flow.hint()
    assert table.flow.question.title == "Nothing holds" and not table.flow.tool.hinted
    answer(table, "Undo the last move")
    assert table.match.game.progress.turn == turn - 1


@pytest.mark.parametrize(("deck", "seed"), [("treehouse", 1), ("classic", 2)])
def test_no_hint_falls_whatever_was_done_before_it(deck, seed):
    """Discs put on by hand, boards laid bare and boards laid badly come between the hints."""
    table, rng, followed = (
        Table(Match(load_deck(deck), MatchSetup((ADA,), seed=seed))),
        random.Random(seed),
        0,
    )
    flow = table.flow
    while not table.match.is_over:
        if flow.snapshot.view.needs == "board" and not flow.loaded_mm and rng.random() < 0.5:
            flow.swap_order() if rng.random() < 0.5 else table.put()
        if table.match.is_over:
            break
        flow.hint()
        if flow.question:
            break
        is_sloppy = isinstance(flow.tool, BoardPlacing) and followed > 6 and rng.random() < 0.3
        table.put(flow.tool.aim.at_mm + 3j if is_sloppy else None)
        followed += not is_sloppy
        assert is_sloppy or table.match.game.ending != "collapsed"
    assert followed > 6


def test_the_outline_of_the_place_keeps_its_size_and_turns_green_once_the_board_is_in_it():
    tool = with_a_loaded_board(match_of(CHILD, laid=5)).flow.tool
    tool.aim.turn_to(tool.advice.angle_deg)

    def outline(colour):
        return next(each for each in tool.overlays(tool.poses()) if each.colour == colour).points_mm

    tool.aim.set_aside()
    from_afar = outline(HINT)
    middle_mm = (np.min(from_afar, axis=0) + np.max(from_afar, axis=0)) / 2
    assert middle_mm[2] == pytest.approx(tool.plane()[0][2], abs=0.5)
    tool.aim.go_to(complex(*middle_mm[:2]) + 8)
    assert outline(HINT) == from_afar and not tool.is_marked()
    tool.aim.go_to(complex(*middle_mm[:2]))
    assert outline(GOOD) == from_afar and tool.is_marked()
