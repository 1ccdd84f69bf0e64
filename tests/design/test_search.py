"""The search and its correction, with made-up games in place of real ones."""

import random
from dataclasses import replace

import numpy as np
import pytest

from kippelino_sim.analysis.deck import deck_warnings
from kippelino_sim.analysis.spots import with_spots
from kippelino_sim.design.aims import Goal, Limits, read_limits
from kippelino_sim.design.designer import Designer, Unwatched, best_so_far
from kippelino_sim.design.search import Correction, LayoutSearch, log_odds, rates_of
from kippelino_sim.files.decks import load_deck
from kippelino_sim.game.builders import BUILDERS
from kippelino_sim.game.quick import QuickModel, spots_of
from kippelino_sim.stress.results import Result
from kippelino_sim.stress.workers import PlayedGame

CLASSIC = load_deck("classic")
SHORT = replace(CLASSIC, boards=CLASSIC.boards[:6])


def searched(deck, aims, limits, rounds=8):
    search = LayoutSearch(deck, aims, limits, 0)
    search.improve(rounds, lambda: None)
    return search


class HarsherWorld:
    """A pool whose games are won less often than the quick model thinks, by 1 in log-odds."""

    def __init__(self):
        self.seeds_by_deck = {}

    def play(self, tasks):
        rates = {}
        for task in tasks:
            if task.builder not in rates:
                stood = QuickModel(task.deck).boards_standing(BUILDERS[task.builder], 4000, 77)
                rates[task.builder] = rates_of(log_odds(np.mean(stood == len(task.deck.boards))) - 1)
            self.seeds_by_deck.setdefault(task.seed, set()).add(task.deck)
            is_won = random.Random(task.seed).random() < rates[task.builder]
            yield PlayedGame(task.case, Result(task.game, "complete" if is_won else "collapsed", 0))


def test_real_games_correct_the_model_and_the_last_ones_are_fresh():
    designer = Designer(SHORT, [Goal("novice", 0.5)], Limits(), 0, 1000)
    world = HarsherWorld()
    designer.finish(world, Unwatched())
    found = best_so_far(SHORT, designer)
    assert found.met
    assert found.estimates["novice"] > 0.65
    assert found.to_json()["aims"][0]["games"] == 1000
    assert all(len(decks) == 1 for decks in world.seeds_by_deck.values())
    assert found.warnings == ()
    assert [(each.id, each.raven) for each in found.deck.boards] == [
        (each.id, each.raven) for each in SHORT.boards
    ]


def test_kept_boards_stay_and_no_spot_goes_too_far():
    search = searched(SHORT, [Goal("novice", 0.95)], read_limits(SHORT, ["1,4"], 2.5, []), rounds=5)
    moves_mm = np.abs(spots_of(search.best.deck) - spots_of(SHORT))
    assert not moves_mm[[0, 3]].any()
    assert 2 < moves_mm.max() <= 2.5
    assert replace(search.best.deck, boards=()) == replace(SHORT, boards=())
    assert deck_warnings(search.best.deck) == ()


def test_a_measurement_alone_can_hold_a_habit_down():
    limits = read_limits(CLASSIC, [], 0, [("Disc.Height", "5", "14")])
    search = searched(CLASSIC, [Goal("stacker", 0.5, is_ceiling=True)], limits)
    assert search.expected[0] < 0.5
    assert 5 < search.best.deck.disc.height_mm <= 14
    assert search.best.deck.boards == CLASSIC.boards


def test_a_ceiling_that_holds_already_moves_nothing():
    assert searched(CLASSIC, [Goal("novice", 0.6, is_ceiling=True)], Limits()).best.deck == CLASSIC


def test_slips_and_twins_are_mended_unless_their_board_is_kept():
    spots_mm = spots_of(SHORT)
    spots_mm[0] = [0, 1, 60, 40 + 25j]
    spots_mm[2] = spots_mm[1]
    flawed = with_spots(SHORT, spots_mm)
    mended = LayoutSearch(flawed, [Goal("novice", 0.5)], Limits(), 0).best
    assert deck_warnings(flawed)
    assert deck_warnings(mended.deck) == ()
    assert mended.layouts.faults_mm(mended.spots_mm) == 0
    kept = LayoutSearch(flawed, [Goal("novice", 0.5)], Limits(keep=frozenset("123")), 0).best
    flaws = " / ".join(kept.layouts.flaws(kept.spots_mm))
    assert "board 1: a spot is not 1 mm clear" in flaws
    assert "board 3: looks much like board 2" in flaws


def test_a_board_far_worse_than_the_rest_is_evened_out():
    spots_mm = spots_of(SHORT)
    spots_mm[2] = [34 + 19j, 34 - 19j, 34, 17 + 19j]
    search = LayoutSearch(with_spots(SHORT, spots_mm), [Goal("novice", 0.45)], Limits(), 0)
    assert list(search.best.layouts.flaws(spots_mm)) == ["board 3: is much further off balance than most"]
    search.improve(8, lambda: None)
    assert list(search.best.layouts.flaws(search.best.spots_mm)) == []


def test_a_larger_and_nearer_trial_counts_for_more():
    assert Correction(0.5, [(0.0, 5, 10), (1.0, 500, 1000)]).offset == pytest.approx(-1, abs=0.05)
    assert Correction(0.5, [(1.0, 500, 1000), (2.2, 900, 1000)]).offset == pytest.approx(-1, abs=0.05)
    assert Correction(0.9, [(9.0, 100, 100)]).offset == 0
