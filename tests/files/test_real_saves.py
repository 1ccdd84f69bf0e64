"""Saves of games that were really played."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.towers import load_tower, save_tower, tower_from_data, tower_to_data
from kippelino_sim.game.match import Match, build_tower
from kippelino_sim.game.verdict import recorded, verify
from kippelino_sim.model.errors import IllegalMove
from kippelino_sim.model.moves import PlaceBoard
from kippelino_sim.model.tower import Collapse, MatchSetup, Seat
from tests.files.samples import FORMATS, sample_text, written

FOREST = load_deck(FORMATS / "deck-v1.toml")


def without_motion(steps):
    return [replace(step, motion=None) for step in steps]


def test_a_version_1_match_plays_back_and_goes_on():
    tower = load_tower(FORMATS / "match-v1.json")
    seats = (Seat("Zoë", hand="practice", helper=True), Seat("Raven", "expert"))
    assert (tower.deck, tower.match.setup) == (FOREST, MatchSetup(seats, "versus", 0, 2, 4))
    assert recorded(tower) is tower
    assert [step.seat for step in tower.build.steps] == [1, 0]
    (fall,) = tower.match.earlier[0].steps
    assert fall.collapse == Collapse(1, "table", 1, 0.026363636)
    assert fall.motion.times_s[[0, 1, -1]].tolist() == [0, 0.01, 0.2314]
    assert fall.motion.poses[1, 2] == pytest.approx([0, -31, 4.92, 0.0072, 0, 0, 1], abs=1e-4)
    match = Match.resume(tower)
    assert (match.minus_points, match.seat.name, match.game.progress.needs) == ((1, 0), "Zoë", "disc")
    match.play(match.hint())
    assert len(match.game.steps) == 3


def test_the_version_1_tower_written_by_hand_is_legal():
    assert len(recorded(load_tower(FORMATS / "tower-v1.json")).build.steps) == 6


@pytest.mark.parametrize("builder", ["expert", "novice"])
def test_a_game_of_classic_is_small_and_verifies(tmp_path, builder):
    tower = build_tower(load_deck("classic"), builder, seed=3).to_tower()
    save_tower(tower, tmp_path / "save.json")
    loaded = load_tower(tmp_path / "save.json")
    assert (tmp_path / "save.json").stat().st_size < 1_000_000
    assert without_motion(loaded.build.steps) == without_motion(tower.build.steps)
    assert verify(loaded).agrees


def test_a_recorded_fall_plays_back_as_it_was_simulated():
    match = Match(FOREST, MatchSetup((Seat("A"),)))
    fall = match.play(PlaceBoard((0, 31), 0), exact=True)
    motion = tower_from_data(tower_to_data(match.to_tower())).build.steps[0].motion
    played = np.array([motion.poses_at(time_s) for time_s in fall.motion.times_s])
    assert np.ptp(played[..., 2], axis=0).max() > 1
    assert np.abs(played - fall.motion.poses)[..., :3].max() < 0.1


def test_a_match_that_is_saved_and_loaded_after_every_move_ends_the_same(tmp_path):
    setup = MatchSetup((Seat("A", "novice"), Seat("B", "steady")), seed=5)
    straight, interrupted = (Match(load_deck("classic"), setup) for _ in range(2))
    straight.play_builders()
    while not interrupted.is_over:
        interrupted.play(interrupted.builder_move())
        save_tower(interrupted.to_tower(), tmp_path / "save.json")
        interrupted = Match.resume(load_tower(tmp_path / "save.json"))
    assert without_motion(interrupted.game.steps) == without_motion(straight.game.steps)


def test_an_edited_move_is_simulated_and_judged_again():
    data = json.loads(sample_text("match-v1.json"))
    data["moves"][1]["at"] = [16, 1]
    assert recorded(tower_from_data(data)).build.steps[1].placed[-1].at_mm[:2] == pytest.approx((16, 1))
    data["moves"][1]["at"] = [300, 0]
    with pytest.raises(IllegalMove, match="move 2"):
        recorded(tower_from_data(data))


def test_verify_says_when_a_save_is_from_another_build(tmp_path):
    data = tower_to_data(recorded(load_tower(FORMATS / "tower-v1.json")))
    assert not verify(tower_from_data(json.loads(json.dumps(data, sort_keys=True)))).builds_differ
    data["engine"]["settings"]["step_s"] = 0.01
    path = written(tmp_path, "save.json", data)
    assert len(load_tower(path).build.steps) == 6
    command = [sys.executable, "-m", "kippelino_sim", "replay", path, "--verify"]
    assert "builds differ" in subprocess.run(command, capture_output=True, text=True).stdout


def test_a_builder_named_in_a_save_is_never_imported(tmp_path, monkeypatch):
    written(tmp_path, "named_in_a_save.py", "build = None")
    monkeypatch.syspath_prepend(tmp_path)
    data = json.loads(sample_text("match-v1.json"))
    data["match"]["seats"][0]["builder"] = "named_in_a_save:build"
    assert Match.resume(tower_from_data(data)).builder is None
    assert "named_in_a_save" not in sys.modules
