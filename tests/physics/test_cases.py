"""Towers whose answers come from the rules, from closed-form statics and from MuJoCo."""

import pytest

from benchmarks.cases import load_cases, wrong_keys
from kippelino_sim import KippelinoError, check
from kippelino_sim.files.towers import tower_from_data


def faults(case, engine="auto"):
    try:
        result = check(tower_from_data(case["tower"]), engine).to_json()
    except KippelinoError:
        result = {"error": True}
    return wrong_keys(case["expect"], result)


def each(*names, groups=None):
    cases = [case for name in names for case in load_cases(name) if not groups or case["group"] in groups]
    return pytest.mark.parametrize("case", cases, ids=[case["name"] for case in cases])


@each("rules", "balance", "agreement")
def test_auto_is_right(case):
    assert faults(case) == []


def test_auto_gets_at_least_30_of_the_32_falls():
    cases = load_cases("falls")
    wrong = [case["name"] for case in cases if faults(case)]
    assert len(cases) == 32
    assert len(wrong) <= 2, wrong


@each("rules", "balance", groups=("rules", "3 mm", "harmonic"))
def test_bullet_is_right_where_margins_are_wide(case):
    assert faults(case, "bullet") == []
