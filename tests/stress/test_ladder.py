"""The ladder in words, and whether a trick does as well as a practised player."""

import math

import pytest

from kippelino_sim.analysis.statistics import TAIL, non_inferiority_test, sign_test
from kippelino_sim.stress.ladder import HABIT_MARGIN, answers_of, ladders_of, missing_words, trick_words
from kippelino_sim.stress.results import Result, Tally
from tests.stress.designs import EVEN, deck_of, plan_of


def ladders(games, won, loss="collapsed"):
    """`won` has the games that each builder finishes."""
    plan = plan_of({"mine": deck_of(EVEN)}, won, games)
    return ladders_of(
        [
            Tally(plan, case, tuple(Result(n, "complete" if n in wins else loss, 0) for n in range(games)))
            for case, wins in enumerate(won.values())
        ]
    )


@pytest.mark.parametrize(
    ("games", "steady", "stacker", "verdict", "words"),
    [
        (40, range(23), range(1, 40), "as well or better", "stacker finishes 98%, against steady's 57%"),
        (200, range(200), range(200), "as well or better", "does as well as a practised player"),
        (40, range(30), range(10), "worse", "does worse than a practised player"),
        (4, range(0), range(4), "too few games to tell", "too few games to tell"),
        (4, range(4), range(0), "too few games to tell", "--games"),
        (40, range(20), range(10, 30), "too few games to tell", "finishes 50%, against steady's 50%"),
    ],
)
def test_a_verdict_needs_proof_either_way(games, steady, stacker, verdict, words):
    found = ladders(games, {"steady": steady, "stacker": stacker})
    assert found[0].habits == verdict
    assert words in " ".join(trick_words(found))


def test_the_five_rungs_come_first_and_the_best_habit_decides():
    (found,) = ladders(
        40, {"novice": range(9), "stacker": range(2), "steady": range(20), "stacker:hand_mm=0": range(39)}
    )
    assert [(rung.tally.case.builder, rung.verdict) for rung in found.rungs] == [
        ("novice", None),
        ("steady", None),
        ("stacker:hand_mm=0", "as well or better"),
        ("stacker", "worse"),
    ]
    assert found.habits == "as well or better"


def test_games_that_count_neither_way_prove_nothing():
    assert ladders(40, {"steady": range(40), "stacker": ()}, "unsettled")[0].habits == "too few games to tell"


@pytest.mark.parametrize("builders", [["steady"], ["stacker", "novice"], ["stacker", "steady:hand_mm=9"]])
def test_a_run_that_cannot_compare_says_that_it_did_not_look(builders):
    found = ladders(40, dict.fromkeys(builders, range(40)))
    (sentence,) = trick_words(found)
    assert found[0].habits == "not tested"
    assert "did not look" in sentence
    assert "--builder all" in missing_words(found[0])[0]


def test_many_decks_share_a_sentence_for_each_verdict():
    strong, weak = (ladders(40, {"steady": range(20), "stacker": range(wins)}) for wins in (40, 0))
    first, second, advice = trick_words(weak + strong * 3)
    assert first.startswith("On mine, stacker does worse")
    assert second.startswith("On mine, mine and mine, stacker does as well")
    assert "--builder veteran" in advice


@pytest.mark.parametrize("winner", ["mine:waist", "veteran", "veteran:plumb_mm=0", "steady:levels=59"])
def test_no_word_denies_a_trick_that_wins_in_the_table(winner):
    won = {"steady": range(60), "stacker": range(20), winner: range(96), "expert": range(98)}
    (found,) = ladders(100, won)
    assert found.habits == "as well or better"
    (sentence,) = trick_words([found])
    assert f"{winner} finishes 96%, against steady's 60%" in sentence
    assert "worse" not in sentence
    calculation = answers_of(found)[-1]
    assert calculation.headline == "Nothing that these games show."
    assert f"{winner} with 96%" in calculation.figures


def test_the_ladder_answers_three_questions():
    wins = {"expert": 100, "veteran": 90, "steady": 60, "novice": 20, "beginner": 2}
    (found,) = ladders(100, {name: range(count) for name, count in wins.items()})
    assert [tally.case.builder for tally in found.tallies] == list(reversed(wins))
    assert [answer.headline for answer in answers_of(found)] == [
        "Hard: most first towers fall.",
        "About 70 more towers in 100 stand.",
        "About 10 more towers in 100 stand.",
    ]
    assert not missing_words(found)


def test_a_few_games_call_no_first_game_hard():
    (found,) = ladders(3, {"novice": ()})
    assert [answer.headline for answer in answers_of(found)] == ["Too few games to tell."]


@pytest.mark.parametrize("pairs", [4, 10, 40, 100])
@pytest.mark.parametrize("gain", [0.0, 0.05, 0.25, 0.47])
def test_a_habit_that_is_behind_by_the_margin_passes_at_most_one_time_in_forty(pairs, gain):
    loss = gain + HABIT_MARGIN
    passing = sum(
        math.comb(pairs, gained)
        * math.comb(pairs - gained, lost)
        * gain**gained
        * loss**lost
        * (1 - gain - loss) ** (pairs - gained - lost)
        for gained in range(pairs + 1)
        for lost in range(pairs + 1 - gained)
        if non_inferiority_test(gained, lost, pairs, HABIT_MARGIN) <= TAIL
    )
    assert passing <= TAIL


def test_the_sign_test_counts_tosses():
    assert [sign_test(*tosses) for tosses in [(0, 0), (1, 0), (5, 0), (8, 2)]] == pytest.approx(
        [1, 1 / 2, 1 / 32, 56 / 1024]
    )
