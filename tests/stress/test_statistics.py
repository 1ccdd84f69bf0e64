import math
from itertools import product

import numpy as np
import pytest

from kippelino_sim.analysis.statistics import (
    holm_significant,
    paired_difference,
    poisson_binomial_tail,
    proportion,
)
from kippelino_sim.model.text import percent
from kippelino_sim.stress.findings import compare, risks_of
from kippelino_sim.stress.results import Result, Tally
from tests.stress.designs import EVEN, deck_of, invented, plan_of

DECK = deck_of(EVEN)


def test_wilsons_interval_has_its_textbook_values():
    assert proportion(81, 263) == pytest.approx((0.308, 0.2553, 0.3662), abs=1e-4)
    assert proportion(0, 20) == pytest.approx((0, 0, 0.1611), abs=1e-4)


@pytest.mark.parametrize(("gained", "lost"), [(0, 0), (3, 0), (4, 0), (20, 9), (20, 10), (5, 30), (50, 0)])
def test_a_paired_interval_leaves_out_zero_when_mcnemars_test_does(gained, lost):
    change = paired_difference(gained, lost, 50)
    assert -1 <= change.low <= change.value <= change.high <= 1
    assert (change.low > 0 or change.high < 0) == ((gained - lost) ** 2 > 3.8415 * (gained + lost))


def test_a_paired_interval_covers_the_truth_19_times_in_20():
    draws = np.random.default_rng(1).multinomial(100, [0.2, 0.08, 0.72], 1000).tolist()
    changes = [paired_difference(gained, lost, 100) for gained, lost, _ in draws]
    assert 930 <= sum(change.low <= 0.12 <= change.high for change in changes) <= 970


@pytest.mark.parametrize("probabilities", [[0.3], [0.1, 0.5, 0.9, 0.25, 0.02]])
def test_a_tail_agrees_with_counting_every_case(probabilities):
    for count in range(len(probabilities) + 1):
        cases = (hits for hits in product((0, 1), repeat=len(probabilities)) if sum(hits) >= count)
        counted = sum(
            math.prod(p if hit else 1 - p for p, hit in zip(probabilities, hits, strict=True))
            for hits in cases
        )
        assert poisson_binomial_tail(count, np.array(probabilities)) == pytest.approx(counted, abs=1e-12)


def test_holms_rule_stops_at_the_first_test_that_fails():
    assert holm_significant([0.02, 0.001, 0.008, 0.015]) == [False, True, True, False]


def test_height_alone_gets_no_board_blamed():
    runs = [risks_of(invented(DECK, seed, 150, lambda level, _: level**2 / 500)) for seed in range(40)]
    assert sum(bool(risks.blamed) for risks in runs) <= 2
    ratios = [risk.ratio for risks in runs for risk in risks.boards.values()]
    assert sum(ratio.low <= 1 <= ratio.high for ratio in ratios) >= 0.94 * len(ratios)


def test_a_boards_risk_is_estimated_against_the_average_board():
    risks = risks_of(invented(DECK, 0, 2000, lambda level, board: level / 300 * (4 if board == "5" else 1)))
    assert risks.blamed == ["5"]
    assert risks.boards["5"].ratio.low < 4 / (15 / 12) < risks.boards["5"].ratio.high


def test_a_game_that_errs_or_never_rests_is_neither_won_nor_lost():
    endings = [("complete", 12), ("collapsed", 3), ("error", 5), ("unsettled", 11)]
    results = tuple(Result(game, *ending) for game, ending in enumerate(endings, start=1))
    tally = Tally(plan_of({"deck": DECK}, ["novice"], 4), 0, results)
    assert (tally.completion.value, sum(tally.boards_placed)) == (0.5, 2)
    assert [each.value for each in tally.survival] == [1] * 4 + [0.5] * 9


@pytest.mark.parametrize(
    ("wins", "words"),
    [
        ((20, 20, 21, 18), "The difference between new and old is within noise for every builder."),
        ((20, 20, 30, 35), "new is easier than old for every builder."),
        ((20, 20, 5, 21), "new is harder than old for novice; for steady the difference is within noise."),
        ((20, 20, 30, 10), "new is easier than old for novice, but harder for steady."),
    ],
)
def test_a_comparison_says_whether_it_holds_for_every_builder(wins, words):
    plan = plan_of({"old": DECK, "new": DECK}, ["novice", "steady"], 40)
    tallies = [
        Tally(plan, case, tuple(Result(n, "complete" if n <= won else "collapsed", 0) for n in range(1, 41)))
        for case, won in enumerate(wins)
    ]
    assert [comparison.words for comparison in compare(tallies)] == [words]


def test_a_rate_is_never_rounded_to_all_or_nothing():
    assert [percent(share) for share in (0, 0.0001, 0.5, 0.997, 1)] == ["0%", "0.1%", "50%", "99.7%", "100%"]
