"""One pile for every game, and house rules among the settings."""

from dataclasses import replace

import pytest

from kippelino_sim import HouseRules, load_tower, verify
from kippelino_sim.cli.stress import read_order, read_settings
from kippelino_sim.stress.plan import Plan, order_text, variants_of
from kippelino_sim.stress.workers import BuilderTimeLimit, crashed, play, timed_out
from tests.stress.designs import EVEN, deck_of, plan_of, tallies_of

DECK = deck_of(EVEN, 3)
ORDER = ("3", "1", "2")


def plan_with(fixed, sweeps, builder="steady"):
    return Plan(tuple(variants_of("tiny", DECK, *read_settings(fixed, sweeps))), (builder,), 2)


def tower_of(played, tmp_path):
    (tmp_path / "tower.json").write_bytes(played.tower)
    return load_tower(tmp_path / "tower.json")


def test_one_order_is_played_with_fresh_hand_errors(tmp_path):
    plan = replace(plan_of({"tiny": DECK}, ["novice"], 5), order=ORDER)
    (tally,) = tallies_of(plan)
    assert len({result.checksum for result in tally.results}) == 5
    for result in tally.results:
        tower = tower_of(play(plan.task(0, result.game, keeps_tower=True)), tmp_path)
        assert tower.build.order == tally.order(result) == ORDER


@pytest.mark.parametrize("text", ["3,1,2", " 3, 1 ,2", "3 1 2"])
def test_an_order_is_parted_by_commas_or_spaces(text):
    assert read_order(text) == ORDER


def test_any_ids_can_be_ordered():
    order = ("oak, old", 'the "big" one', "two words")
    assert read_order(order_text(order)) == order


def test_house_rules_change_the_games(tmp_path):
    plan = plan_with([], ["rules.holding=yes,no"], "steady:preloads=no")
    held, free = (tower_of(play(plan.task(case, 1, keeps_tower=True)), tmp_path) for case in (0, 1))
    assert any(step.held for step in held.build.steps)
    assert not any(step.held for step in free.build.steps)
    assert verify(free).agrees


def test_every_kind_of_saved_tower_has_the_runs_rules_and_order(tmp_path):
    plan = replace(plan_with(["rules.adjustments=0"], ["rules.holding=no"]), order=ORDER)
    task = plan.task(0, 1)
    stopped = timed_out(task, BuilderTimeLimit(1, "to load"))
    for played in (play(replace(task, keeps_tower=True)), crashed(task), stopped):
        tower = tower_of(played, tmp_path)
        assert (tower.rules, tower.build.order) == (HouseRules(adjustments=0, holding=False), ORDER)


def test_setting_the_usual_rule_is_warned_of():
    def warnings(setting):
        return [each for each in plan_with([setting], []).variants[0].warnings if "rules." in each]

    assert warnings("rules.holding=yes") == [
        "--set rules.holding: has no effect, since that is the usual rule"
    ]
    assert not warnings("rules.holding=no")
