"""`--seats`: matches between builders."""

import csv
from dataclasses import replace

import pytest

from kippelino_sim import Concede, stress_test
from kippelino_sim.stress.matches import match_words, seats_of
from kippelino_sim.stress.results import Result, Tally
from tests.stress.commands import furnish
from tests.stress.designs import EVEN, deck_of, plan_of


def gives_up(view):
    return Concede()


def tally_of(scores):
    plan = replace(plan_of({"deck": deck_of(EVEN)}, ["steady"] * len(scores[0]), len(scores)), is_match=True)
    results = (Result(n, "complete", 0, towers=sum(each), minus_points=each) for n, each in enumerate(scores))
    return Tally(plan, 0, tuple(results))


def test_the_first_seat_begins_and_a_shared_win_is_split():
    """All give up at once, in turn, so the first has its third minus point in the seventh tower."""
    result = stress_test(deck_of(EVEN, 3), seats=[gives_up] * 3, games=2)
    assert [seat["win_share"] for seat in result.seats] == [0, 0.5, 0.5]
    assert (result.towers, result.rules["holding"]) == (7, False)
    assert result.cross_check == {"games": 2, "same_ending": 2}
    assert [(row["minus_points"], row["winners"]) for row in result.rows()] == [("3 2 2", "2 3")] * 2
    assert "win_share" in result._repr_html_()


def test_a_seat_is_ahead_only_beyond_noise():
    assert "No seat is shown to be ahead" in match_words(tally_of([(0, 3)] * 58 + [(3, 1)] * 42))[0]
    uneven = tally_of([(0, 3)] * 70 + [(3, 1)] * 30)
    assert "seat 1 (steady) wins 70%" in match_words(uneven)[0]
    assert "3.3 towers" in match_words(uneven)[1]
    # Wilson's interval for 70 of 100.
    assert seats_of(uneven)[0].share == pytest.approx((0.7, 0.604, 0.781), abs=1e-3)


def test_a_match_that_errs_has_no_winner():
    result = stress_test(deck_of(EVEN, 3), seats=[gives_up, lambda view: 1 / 0], games=1, cross_check=0)
    assert (result.errors, result.towers, result.seats[0]["win_share"]) == (1, None, None)


def test_matches_have_a_folder_that_grows(tmp_path, stress, stress_lines):
    furnish(tmp_path)
    command = ["tiny.toml", "--seats", "steady:hand_mm=15,hand_deg=9,steady", "--cross-check", "0"]
    status, out, _ = stress(*command, "--games", "1", "--out", "run")
    assert (status, "A match takes" in out) == (0, True)
    (grown,) = stress_lines(*command, "--games", "2", "--out", "run")
    (fresh,) = stress_lines(*command, "--games", "2", "--workers", "1")
    assert grown | {"wall_s": 0} == fresh | {"wall_s": 0}
    assert [seat["win_share"] for seat in grown["seats"]] == [0, 1]
    with (tmp_path / "run" / "games.csv").open(encoding="utf-8") as stream:
        assert sum(int(row["towers"]) for row in csv.DictReader(stream)) == 2 * grown["towers"]
    assert "Share of wins" in (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
