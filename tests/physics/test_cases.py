"""Towers whose answers come from the rules, from closed-form statics, from papers and from MuJoCo."""

from random import Random

import pytest

from benchmarks.cases import load_cases, wrong_keys
from kippelino_sim import KippelinoError, check
from kippelino_sim.analysis.trials import tilt_limits
from kippelino_sim.files.towers import tower_from_data


def faults(case, engine="auto"):
    try:
        tower = tower_from_data(case["tower"])
        verdict = check(tower, engine)
        result = verdict.to_json()
        if "tilt_moves_deg" in case["expect"]:
            result["tilt_moves_deg"] = tilt_limits(tower.deck, verdict.pieces, engine).moves.tilt_deg
    except KippelinoError:
        result = {"error": True}
    return wrong_keys(case["expect"], result)


def each(*names, groups=None):
    cases = [case for name in names for case in load_cases(name) if not groups or case["group"] in groups]
    return pytest.mark.parametrize("case", cases, ids=[case["name"] for case in cases])


@pytest.mark.parametrize("engine", ["auto", "fast"])
@each("rules", "balance", "falls", "agreement", "published")
def test_an_engine_is_right(case, engine):
    assert faults(case, engine) == []


def test_a_bump_fells_a_close_call_wherever_the_last_bits_fall():
    (case,) = (each for each in load_cases("agreement") if each["name"] == "a-bump-tips-a-frozen-level")
    rng = Random(1)
    right = 0
    for _ in range(6):
        pieces = [{**p, "at": [x + rng.gauss(0, 1e-4) for x in p["at"]]} for p in case["tower"]["pieces"]]
        right += not faults({**case, "tower": {**case["tower"], "pieces": pieces}})
    assert right >= 5


@pytest.mark.parametrize("engine", ["auto", "fast"])
def test_an_engine_gets_95_in_100_of_the_falls_from_games(engine):
    cases = load_cases("game-falls")
    wrong = [case["name"] for case in cases if faults(case, engine)]
    assert len(wrong) <= 0.05 * len(cases), wrong


@each("rules", "balance", groups=("rules", "3 mm", "harmonic"))
def test_bullet_is_right_where_margins_are_wide(case):
    assert faults(case, "bullet") == []
