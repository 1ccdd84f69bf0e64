"""The cues of a tower in danger, and a builder's turn."""

import numpy as np
import pytest

from kippelino_sim.model.moves import PlaceBoard
from kippelino_sim.model.pieces import max_tilt_deg
from kippelino_sim.model.tower import Seat
from kippelino_sim.viewer.play.motion import HELD_BREATH_S
from kippelino_sim.viewer.play.raven import reaction_to
from tests.viewer.playing import ADA, Table, match_of

FRAME_S = 0.04
ROBOT = Seat("Robot", builder="steady")


def with_spare(spare_mm, side=1):
    """A table at which the first board is about to be let go with this margin, on the far or near side."""
    table = Table(match_of())
    table.put()
    table.put()
    tool = table.flow.tool

    def margin_mm(y_mm):
        return tool.view.margins_after(PlaceBoard((0, y_mm), 0, tool.loaded_mm))[0].margin_mm

    y_mm = min(side * np.arange(3, 10, 0.1), key=lambda y_mm: abs(margin_mm(y_mm) - spare_mm))
    tool.aim.go_to(1j * y_mm if spare_mm < 5 else 0j)
    table.flow.sounds.clear()
    return table


def watch(table):
    """Let go, and give the raven's mood and the pieces in each frame of the release."""
    flow, frames = table.flow, []
    flow.confirm()
    while not flow.playback:
        flow.advance(FRAME_S)
    while flow.playback:
        frames.append((reaction_to(flow.snapshot, flow.playback).mood, flow.playback.pieces()))
        flow.advance(FRAME_S)
    return frames


def mood(table):
    return reaction_to(table.flow.snapshot, None).mood


@pytest.mark.parametrize(("spare_mm", "after"), [(0.2, "breathless"), (1.5, "worried")])
def test_a_close_call_creaks_and_takes_the_ravens_breath_and_rocks_and_changes_nothing(spare_mm, after):
    table = with_spare(spare_mm)
    frames = watch(table)
    step = table.match.game.steps[-1]
    assert step.weakest.margin_mm == pytest.approx(spare_mm, abs=0.06)
    assert table.heard.count("creak") == 1
    assert [mood for mood, _ in frames].count("breathless") >= HELD_BREATH_S / FRAME_S - 1.5
    assert frames[-1][1] == step.placed == step.pieces
    assert 2 < max(max_tilt_deg(pieces) for _, pieces in frames) <= 5.01 and "clack" in table.heard
    assert mood(table) == after


@pytest.mark.parametrize(("spare_mm", "after"), [(7.5, "pleased"), (4.2, "pleased")])
def test_a_release_with_room_to_spare_raises_no_alarm(spare_mm, after):
    table = with_spare(spare_mm)
    assert set(watch(table)) == {("calm", table.match.game.pieces)}
    assert "creak" not in table.heard
    assert mood(table) == after


def test_the_raven_takes_fright_at_a_tower_that_has_slipped_from_the_hand():
    table = with_spare(-2)
    moods = [mood for mood, _ in watch(table)]
    assert table.flow.snapshot.progress.ending == "collapsed"
    assert (moods[0], mood(table), table.heard[-1]) == ("shocked", "shocked", "caw")


def robots_turn(skip):
    """The table after it, and how long each thing that it did was shown."""
    table = Table(match_of(ADA, ROBOT, seed=3))
    flow, shown_s = table.flow, {}
    table.put()
    table.put()
    flow.confirm()
    while not flow.awaits_person:
        if turn := flow.builder_turn:
            assert len(table.match.game.steps) == 1
            doing = (turn.beat.words, len(turn.beat.poses))
            shown_s[doing] = shown_s.get(doing, 0) + FRAME_S
            if skip:
                flow.confirm()
        flow.advance(FRAME_S)
    return table, shown_s


def test_a_builders_turn_is_acted_out_and_skipping_it_changes_no_move():
    (watched, slow_s), (skipped, quick_s) = robots_turn(skip=False), robots_turn(skip=True)
    assert [words for words, _ in slow_s] == [
        "It puts a disc on.",
        "It puts a disc on.",
        "It lays the card.",
    ]
    assert min(slow_s.values()) > 0.5 > sum(quick_s.values())
    assert watched.match.view.boards_placed == 2
    assert watched.match.view.pieces == skipped.match.view.pieces
    assert not skipped.flow.skips


def test_the_raven_praises_only_a_move_that_it_has_just_seen_but_warns_of_any_tower():
    table = Table(match_of(laid=1))
    assert mood(table) == "calm"
    table.turn()
    assert mood(table) == "pleased"
    table.flow.undo()
    assert mood(table) == "calm"
    watch(close := with_spare(0.2))
    assert mood(Table(close.match)) == "breathless"
