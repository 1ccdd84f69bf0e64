import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kippelino_sim import Game, IllegalMove, build_tower, check, load_deck, load_tower, save_tower, verify
from kippelino_sim.files.towers import builtin_towers, open_tower
from kippelino_sim.game.match import Match
from kippelino_sim.game.verdict import recorded
from kippelino_sim.model.tower import MatchSetup, Seat
from tests.towers import LEANING, loaded, played


@settings(max_examples=6, derandomize=True, deadline=None)
@given(st.sampled_from(["novice", "steady"]), st.integers(0, 10**6), st.integers(1, 30))
def test_any_game_saves_and_loads_to_the_same_state(tmp_path_factory, builder, seed, moves):
    path = tmp_path_factory.mktemp("saves") / "game.json"
    match = Match(load_deck("classic"), MatchSetup((Seat("A", builder), Seat("B", builder)), seed=seed))
    while len(match.game.steps) < moves and not match.is_over:
        match.play(match.builder_move())
    save_tower(match.to_tower(), path)
    again = Match.resume(load_tower(path))
    assert path.stat().st_size < 1_000_000
    assert (again.game.progress, again.game.seat) == (match.game.progress, match.game.seat)
    if not match.is_over:
        assert again.play(again.builder_move()).pieces == match.play(match.builder_move()).pieces
    assert verify(load_tower(path)).agrees


def test_a_file_gives_the_same_bits_in_any_process_and_order():
    def pieces(names, hash_seed):
        command = [sys.executable, "-m", "kippelino_sim", "check", "--json", *names]
        output = subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": hash_seed}, text=True)
        return {result["file"]: result["pieces"] for result in map(json.loads, output.splitlines())}

    first = pieces(["slide", "lean"], "1")
    assert first == pieces(["lean", "slide"], "2")
    assert first["lean"] == check(open_tower("lean")).to_json()["pieces"]


def test_recording_changes_no_result():
    for seed in range(4):
        with_motion, without = (
            build_tower(load_deck("classic"), "novice", seed, record=r) for r in (True, False)
        )
        assert [(s.placed, s.collapse) for s in with_motion.steps] == [
            (s.placed, s.collapse) for s in without.steps
        ]


def edited(tower, number, move):
    moves = list(tower.build.moves)
    moves[number - 1] = move
    return replace(
        tower, build=replace(tower.build, moves=tuple(moves), steps=None, stale_steps=tower.build.steps)
    )


def test_verify_names_the_first_move_that_differs():
    save = recorded(played(loaded(), loaded(), loaded()))
    assert verify(save).agrees
    found = verify(edited(save, 2, loaded(0.25)))
    assert (found.move, found.moves_compared) == (2, 1)
    assert "0.25 mm" in found.difference


def test_a_save_that_falls_sooner_ends_there_but_a_written_file_is_illegal():
    save = edited(recorded(played(loaded(), loaded(), loaded())), 1, loaded(12))
    assert check(save).collapse.move == 1
    with pytest.raises(IllegalMove, match="move 2: the tower has collapsed"):
        check(played(*save.build.moves))


def test_frames_are_shown_as_they_are_simulated():
    game, frames = Game(played().deck), []
    game.play(LEANING[0])
    step = game.play(LEANING[1], lambda time_s, poses: frames.append(time_s))
    assert frames == step.motion.times_s[1:].tolist()


def test_the_built_in_towers_show_what_their_names_say():
    verdicts = {name: check(open_tower(name)) for name in builtin_towers()}
    assert {name: (verdict.outcome, verdict.complete) for name, verdict in verdicts.items()} == {
        "finished": ("standing", True),
        "near-miss": ("standing", True),
        "lean": ("leaning", True),
        "slide": ("collapsed", False),
        "book-stack": ("standing", False),
    }
    assert verdicts["near-miss"].margin_mm < 0.5 < 3 < verdicts["finished"].margin_mm
    assert verdicts["book-stack"].pieces[-1].at_mm[0] - 43.5 > 25, "the top card is clear of the discs"
