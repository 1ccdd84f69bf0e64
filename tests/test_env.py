import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from benchmarks.environment import at_random, centring, episode
from kippelino_sim import BadInput, Concede, Hand, build_tower, check, make_deck, verify
from kippelino_sim.env import KippelinoEnv
from kippelino_sim.game import match
from tests.api.test_arguments import foreign_errors
from tests.towers import even_deck

NAME = "kippelino_sim.env:Kippelino-v0"
CENTRED = np.zeros(7)
OFF_THE_DISCS = [1, 1, 0, 0, 0, 0, 0]


def begun(deck=None):
    env = KippelinoEnv(deck or even_deck(), Hand())
    env.reset(seed=0)
    return env


@pytest.mark.filterwarnings("error")
def test_gymnasiums_own_check_passes_with_no_warning():
    env = gymnasium.make(NAME, deck="classic")
    env.action_space.seed(0)
    check_env(env.unwrapped)


def test_a_simple_policy_finishes_towers_and_a_random_one_does_not():
    env = KippelinoEnv()
    assert max(episode(env, at_random, seed) for seed in range(5)) < 6
    assert any(episode(env, centring, seed) == 12 for seed in range(5))
    assert check(env.to_tower()).complete and verify(env.to_tower()).agrees


def test_a_seed_repeats_and_deals_as_build_tower_does():
    env = KippelinoEnv()
    builds = []
    for seed in (3, 4, 3):
        episode(env, centring, seed)
        builds.append(env.to_tower().build)
    assert builds[0].moves == builds[2].moves != builds[1].moves
    assert builds[0].order == build_tower("classic", lambda view: Concede(), 3).order


def test_an_action_is_read_as_the_manual_says():
    env = begun()
    seen, reward, is_over, _, info = env.step([2 / env.span_mm, 0, 0.5, 5, 0, -0.6, 0])
    assert (reward, is_over, info) == (1, False, {"illegal": "", "ending": "", "boards_standing": 1})
    assert seen["boards"][0, :2] == pytest.approx([2, 0])
    assert seen["top_discs"][:, :2] == pytest.approx(np.array([[2, -10], [2, 16]]), abs=1e-3)
    assert (seen["boards_left"], seen["levels"].sum(), seen["levels"] @ seen["board"]) == (3, 1, 0)


def test_the_hidden_part_of_the_pile_changes_nothing_that_is_seen(monkeypatch):
    def first_turn(*order):
        monkeypatch.setattr(match, "deal", lambda deck, seed: tuple(map(str, order)))
        env = KippelinoEnv()
        start = env.reset(seed=0)
        with pytest.raises(BadInput, match="only once the game is over"):
            env.to_tower()
        return start, env.step(CENTRED)

    seen = first_turn(*range(1, 13))
    assert seen[1][1] == 1
    assert data_equivalence(seen, first_turn(1, 2, 3, *range(12, 3, -1)), exact=True)
    assert not data_equivalence(seen, first_turn(*range(12, 0, -1)))


def test_an_illegal_action_moves_nothing_and_the_tenth_gives_up():
    env = begun()
    env.step(OFF_THE_DISCS)
    before, *_ = env.step(CENTRED)
    for tries_left in range(9, 0, -1):
        seen, reward, is_over, _, info = env.step(OFF_THE_DISCS)
        assert data_equivalence(seen, before | {"tries_left": np.float32([tries_left])})
        assert (reward, is_over, info["illegal"]) == (0, False, "cover-both-discs")
    _, reward, is_over, _, info = env.step(OFF_THE_DISCS)
    assert (reward, is_over, info["ending"]) == (0, True, "conceded")
    with pytest.raises(BadInput, match="call reset"):
        env.step(CENTRED)


def test_a_disc_that_falls_off_is_put_back_within_the_step():
    spots = {"red": [-35, 0], "green": [35, 0], "blue": [0, 18], "yellow": [0, -18]}
    env = begun(make_deck({"boards": [{"raven": ["red", "green"], "spots": spots}] * 2}))
    assert env.step([0, 0, 0, -0.8, 0, 0, 0])[1] == 1
    env.step(CENTRED)
    assert [type(move).__name__ for move in env.to_tower().build.moves][:2] == ["PlaceBoard", "PlaceDisc"]


def test_no_argument_gets_an_error_from_inside():
    for call, keys in [
        (KippelinoEnv, ["deck", "hand", "render_mode"]),
        (begun().reset, ["seed", "options"]),
        (begun().step, ["action"]),
    ]:
        assert list(foreign_errors(call, {}, keys)) == []
    with pytest.raises(BadInput, match="7 finite numbers"):
        begun().step([np.nan] * 7)
    with pytest.raises(BadInput, match="call reset"):
        KippelinoEnv().step(CENTRED)


def test_without_the_extra_it_says_how_to_get_it():
    code = "import sys; sys.modules['gymnasium'] = None; import kippelino_sim.env"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'pip install ".[gym]"' in ran.stderr.splitlines()[-1]


_DRAWING_AFTER_A_FORK = f"""
import gymnasium, numpy
one = gymnasium.make({NAME!r}, render_mode="rgb_array")
one.reset(seed=0)
first = one.render()
many = gymnasium.make_vec({NAME!r}, 2, "async", {{"context": "fork"}}, render_mode="rgb_array")
many.reset(seed=0)
many.call_async("render")
frames = many.call_wait(timeout=60)
many.close()
assert [frame.shape for frame in frames] == [first.shape] * 2
assert numpy.abs(frames[0].astype(int) - first).mean() < 12
assert (one.render() == first).all()
"""
_FORKING_BESIDE_A_SIMULATION = """
import os, threading, time
from kippelino_sim.physics.bullet import IN_USE
def simulate():
    with IN_USE:
        begun.set()
        time.sleep(0.2)
begun = threading.Event()
threading.Thread(target=simulate).start()
begun.wait()
if not os.fork():
    os._exit(not IN_USE.acquire(timeout=5))
assert os.wait()[1] == 0
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
@pytest.mark.parametrize("script", [_DRAWING_AFTER_A_FORK, _FORKING_BESIDE_A_SIMULATION], ids=["gl", "lock"])
def test_a_forked_process_waits_for_no_thread_of_its_parent(script):
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
