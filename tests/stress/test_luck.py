"""Nothing that luck alone brings about is shown as a finding, and a real fault still is."""

import random
import re
from dataclasses import replace

import pytest

from kippelino_sim.cli.stress import read_settings
from kippelino_sim.stress.findings import blame_words, compare, risks_of, trouble_words
from kippelino_sim.stress.plan import Plan, variants_of
from kippelino_sim.stress.report import Deal, _environment, _face
from kippelino_sim.stress.results import Result, Tally
from tests.stress.commands import furnish
from tests.stress.designs import EVEN, deck_of, invented, plan_of, tallies_of

DECK = deck_of(EVEN)
EMPHASIS = re.compile(r'<line|<text|<b class|class="[^"]*blame')


@pytest.fixture(scope="module")
def emphasised():
    """Gives the boards whose cards have a line, or a figure that is bold or red."""
    card = _environment().get_template("parts.html").module.board_card
    face = _face({}, DECK, DECK.boards[0])
    return lambda risks: [
        each.id for each in DECK.boards if EMPHASIS.search(card(DECK, each, face, risks, None))
    ]


def test_identical_boards_are_drawn_alike_and_none_is_named(emphasised):
    tallies = [invented(DECK, seed, 200, lambda level, _: level**2 / 500) for seed in range(20)]
    runs = [risks_of(tally) for tally in tallies]
    assert sum(any(risk.ratio.low > 1 for risk in risks.pairings.values()) for risks in runs) >= 10
    assert sum(bool(emphasised(risks)) for risks in runs) <= 1
    said = [" ".join(blame_words(tally, risks)) for tally, risks in zip(tallies, runs, strict=True)]
    assert sum(bool(re.search(r"[Cc]ard \d", words)) for words in said) <= 1


def test_a_bad_board_alone_is_drawn_bold(emphasised):
    tally = invented(DECK, 0, 200, lambda level, board: level / 150 * (5 if board == "5" else 1))
    assert emphasised(risks_of(tally)) == ["5"]


def test_the_number_of_games_that_is_advised_finds_a_card_with_twice_the_risk():
    def run(seed, games):  # 2.2 times each of the other eleven is twice the average
        return invented(DECK, seed, games, lambda level, board: 0.05 * (2.2 if board == "5" else 1))

    short = run(0, 60)
    games = int(re.search(r"--games (\d+)", " ".join(blame_words(short, risks_of(short))))[1])
    found = [sum(risks_of(run(seed, n)).blamed == ["5"] for seed in range(10)) for n in (games // 4, games)]
    assert found[0] <= 4 and found[1] >= 6


@pytest.mark.parametrize(("loss_probability", "words"), [(0, "play at least"), (0.01, "play about")])
def test_a_run_with_hardly_a_loss_says_how_many_games_to_play(loss_probability, words):
    tally = invented(DECK, 0, 20, lambda level, board: loss_probability)
    assert tally.failures.total() < 5
    assert words in blame_words(tally, risks_of(tally))[-1]


def test_a_wide_sweep_that_changes_nothing_seldom_finds_a_difference():
    plan = plan_of(dict.fromkeys("abcdefghijk", DECK), ["novice", "steady"], 100)
    rng = random.Random(0)

    def tossed(case):
        return Tally(
            plan, case, tuple(Result(n, rng.choice(["complete", "collapsed"]), 0) for n in range(100))
        )

    runs = [
        [row for each in compare([*map(tossed, range(22))]) for row in each.differences] for _ in range(40)
    ]
    assert sum(any(row.change.low > 0 or row.change.high < 0 for row in rows) for rows in runs) >= 10
    assert sum(any(row.verdict != "within noise" for row in rows) for rows in runs) <= 2


def test_one_order_blames_no_board():
    tally = invented(DECK, 0, 100, lambda level, board: 0.5 * (board == "5"))
    ordered = replace(tally, plan=replace(tally.plan, order=DECK.ids))
    assert (risks_of(tally).blamed, risks_of(ordered).boards) == (["5"], {})
    assert "cannot be told from the level" in blame_words(ordered, risks_of(ordered))[0]


def test_repeats_with_no_hand_error_are_said_to_be_one_game():
    builders = ["steady:hand_mm=0,hand_deg=0,misjudge_mm=0,plumb_mm=0", "steady"]
    exact, shaky = tallies_of(
        replace(plan_of({"tiny": deck_of(EVEN, 3)}, builders, 3), order=("2", "3", "1"))
    )
    assert "they are one game" in trouble_words(exact)[0]
    assert not trouble_words(shaky)


def test_the_command_for_a_deal_plays_that_deal_with_other_hand_errors(tmp_path, stress_lines):
    furnish(tmp_path)
    variants = variants_of(
        "tiny.toml", deck_of(EVEN, 3), *read_settings(["friction=0.3"], ["rules.holding=no"])
    )
    plan = Plan(tuple(variants), ("novice",), 2, engine="fast")
    tally = Tally(plan, 0, (Result(1, "collapsed", 2), Result(2, "collapsed", 1)))
    _, *arguments = Deal(tally, tally.results[1]).arguments
    (line,) = stress_lines(*arguments, "--games", "2", "--workers", "1")
    assert (line["builder"], line["setting"]) == ("novice", {"friction": "0.3", "rules.holding": "no"})
    assert line["order"] == list(plan.task(0, 2).pile)
    same_hands, other_hands = (
        tallies_of(replace(plan, order=tuple(line["order"]), seed=seed))[0].digest for seed in (0, 1)
    )
    assert same_hands != line["digest"] == other_hands
