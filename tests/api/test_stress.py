import json
import random
import subprocess
import sys

import pytest

from kippelino_sim import BadInput, Concede, HouseRules, load_deck, stress_test
from kippelino_sim.game.builders import BUILDERS
from kippelino_sim.physics.fast import compile_once
from tests.stress.commands import furnish, lines_of, started

SCRIPT = """
import json, multiprocessing
from kippelino_sim import stress_test
from kippelino_sim.game.builders import BUILDERS

multiprocessing.set_start_method("spawn")
print("started")

def mine(view):
    return BUILDERS["novice"](view)

mine.hand = BUILDERS["novice"].hand
for builder in ("novice", mine):
    print(json.dumps(stress_test("tiny.toml", builder, 4, 5).to_json()))
"""


@pytest.fixture
def tiny(tmp_path):
    furnish(tmp_path)
    return tmp_path / "tiny.toml"


def test_a_script_with_no_guard_gets_the_commands_object(tiny):
    compile_once()  # which would show its progress
    (tiny.parent / "script.py").write_text(SCRIPT)
    ran = subprocess.run([sys.executable, "script.py"], cwd=tiny.parent, capture_output=True, text=True)
    first, *lines = ran.stdout.splitlines()
    assert (ran.returncode, ran.stderr, first) == (0, "", "started")
    by_name, by_function = map(json.loads, lines)
    flags = ["--builder", "novice", "--games", "4", "--seed", "5", "--workers", "1", "--json"]
    (line,) = lines_of(started(tiny.parent, "tiny.toml", *flags))
    assert by_name | {"wall_s": 0} == line | {"wall_s": 0}
    assert by_function | {"wall_s": 0} == line | {"wall_s": 0, "builder": "__main__:mine"}


def test_all_gives_every_builders_result(tiny):
    results = stress_test(tiny, "all", games=1, cross_check=0, workers=1)
    assert [line["builder"] for line in results.to_json()] == list(results) == list(BUILDERS)
    assert results["stacker"].against_steady["verdict"] == results["steady"].habits == "too few games to tell"
    assert results["steady"].against_steady is None
    assert [name for name, result in results.items() if result.strategy] == ["veteran"]
    again = stress_test(tiny, results["veteran"].strategy["builder"], games=1, cross_check=0, workers=1)
    assert (again.digest, again.strategy) == (results["veteran"].digest, None)


def test_a_list_mixes_spellings_and_functions_under_one_order_and_rules(tiny):
    seen = set()
    builders = [
        lambda view: seen.add((view.board.id, view.rules)) or Concede(),
        "steady",
        lambda view: 1 / 0,
    ]
    rules = HouseRules(adjustments=0, holding=False)
    results = stress_test(tiny, builders, 2, rules=rules, order=[3, 1, 2], workers=1)
    assert [(each.completed, each.errors) for each in results.values()] == [(0, 0), (2, 0), (0, 2)]
    assert seen == {("3", rules)}
    assert results["steady"].order == ["3", "1", "2"]


def test_a_functions_errors_are_told_and_the_callers_random_numbers_are_left_alone(tiny):
    state = random.getstate()
    result = stress_test(load_deck(tiny), lambda view: 1 / 0, games=2)
    assert (result.deck, result.errors, result.completion_rate) == ("test", 2, None)
    assert result.first_error.startswith("ZeroDivisionError")
    assert random.getstate() == state


def test_a_class_is_made_anew_for_each_game(tiny):
    class Counting:
        moves = 0

        def __call__(self, view):
            self.moves += 1
            assert self.moves == view.boards_placed + 1
            return BUILDERS["novice"](view)

    assert stress_test(tiny, Counting, games=2).completed == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"deck": "clasic"}, "classic"),
        ({"deck": None}, "deck: must be a deck"),
        ({"builder": "stedy"}, 'did you mean "steady"'),
        ({"builder": 3}, "must be a function"),
        ({"builder": lambda: None}, "must take one argument"),
        ({"games": 0}, "games: must be a whole number from 1"),
        ({"games": 2.5}, "games: must be a whole number"),
        ({"seed": "7"}, "seed: must be a whole number"),
        ({"builder": []}, "must be a function"),
        ({"engine": "mujoco"}, "no engine"),
        ({"cross_check": -1}, "cross_check: must be"),
        ({"rules": {"holding": False}}, "rules: must be a HouseRules"),
        ({"order": []}, "order: must name every card once"),
        ({"order": [1, *range(1, 13)]}, 'names "1" twice'),
        ({"seats": ["steady"]}, "seats: a match has 2 to 4 seats"),
        ({"seats": "steady,novice", "builder": "expert"}, "leave out `builder`"),
        ({"workers": 0}, "workers: must be a whole number"),
    ],
)
def test_a_bad_argument_is_named(arguments, cause):
    with pytest.raises(BadInput, match=cause):
        stress_test(**{"deck": "easy", "games": 1} | arguments)
