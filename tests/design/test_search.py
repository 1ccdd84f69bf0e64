"""The search and its correction, with made-up games in place of real ones."""

import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from kippelino_sim.analysis.deck import deck_warnings
from kippelino_sim.analysis.spots import with_spots
from kippelino_sim.analysis.stock import stock_of
from kippelino_sim.design.aims import Goal, Limits, read_limits
from kippelino_sim.design.designer import Designer, Unwatched
from kippelino_sim.design.outcome import best_so_far
from kippelino_sim.design.search import Correction, LayoutSearch, log_odds, rates_of
from kippelino_sim.files.decks import load_deck, with_setting
from kippelino_sim.game.builders import Learned, load_builder, spelling
from kippelino_sim.game.player import NOVICE
from kippelino_sim.game.quick import QuickModel, spots_of
from kippelino_sim.stress.results import Result
from kippelino_sim.stress.workers import PlayedGame

CLASSIC = load_deck("classic")
SHORT = replace(CLASSIC, boards=CLASSIC.boards[:6])


def searched(deck, aims, limits, rounds=8):
    search = LayoutSearch(deck, aims, limits, 0)
    search.improve(rounds, lambda: None)
    return search


class World:
    """A pool whose games are won at the rate that `rate_of` gives for a deck and a builder."""

    def __init__(self, rate_of):
        self.rate_of = cache(rate_of)
        self.decks_by_seed = {}

    def play(self, tasks):
        for task in tasks:
            self.decks_by_seed.setdefault(task.seed, set()).add(task.deck)
            is_won = random.Random(task.seed).random() < self.rate_of(task.deck, *task.seats)
            yield PlayedGame(task.case, Result(task.game, "complete" if is_won else "collapsed", 0))


def modelled(deck, builder):
    return np.mean(QuickModel(deck).boards_standing(load_builder(builder), 4000, 77) == len(deck.boards))


def designed(world, *aims):
    designer = Designer(SHORT, aims, Limits(), 0, 1100, "auto")
    designer.finish(world, Unwatched())
    return best_so_far(SHORT, designer)


def test_real_games_correct_the_model_and_each_deck_has_its_own_deals():
    world = World(lambda deck, builder: rates_of(log_odds(modelled(deck, builder)) - 1))
    found = designed(world, Goal("novice", 0.35))
    (aim,) = found.to_json()["aims"]
    assert found.met
    assert found.estimates["novice"] > 0.5
    assert 0.32 <= aim["measured"] <= 0.38
    assert aim["ci95"][1] - aim["ci95"][0] < 0.06
    assert all(len(decks) == 1 for decks in world.decks_by_seed.values())
    assert 0 < len(found.moves_mm) <= 12  # of 24
    assert found.warnings == ()
    assert [(each.id, each.raven) for each in found.deck.boards] == [
        (each.id, each.raven) for each in SHORT.boards
    ]


def test_a_deck_that_meets_the_aims_is_unchanged_whatever_the_model_thinks():
    found = designed(World(lambda deck, builder: 0.1), Goal("novice", 0.1))
    assert (found.met, found.deck) == (True, SHORT)


def test_the_given_deck_comes_back_if_every_change_is_for_the_worse():
    world = World(lambda deck, builder: 0.7 if deck == SHORT else 0.6)
    found = designed(world, Goal("novice", 0.8))
    assert len(set().union(*world.decks_by_seed.values())) > 1
    assert (found.met, found.deck, found.moves_mm) == (False, SHORT, ())
    assert found.aims[0].trial.games == 704


def test_a_veteran_is_measured_with_the_rule_that_it_learns_for_the_last_deck(monkeypatch):
    def resolve(name, deck, *_):
        player = NOVICE if deck == SHORT else replace(NOVICE, strategy=replace(NOVICE.strategy, pull=0.5))
        return Learned(player, "A rule.", spelling(player))

    monkeypatch.setattr("kippelino_sim.stress.run.resolve_veteran", resolve)
    world = World(modelled)
    found = designed(world, Goal("veteran", 0.6))
    (aim,) = found.to_json()["aims"]
    assert (found.met, aim["stand_in"]) == (True, None)
    assert "pull=0.5" in aim["strategy"]["builder"]
    assert modelled(found.deck, aim["strategy"]["builder"]) == pytest.approx(0.6, abs=0.05)


def test_the_search_keeps_the_boards_rigid():
    thin = with_setting(CLASSIC, "board.thickness", str(stock_of(CLASSIC).least_thickness_mm))
    limits = read_limits(thin, [], 0, [("disc.mass", "0.5", "3")])
    assert not stock_of(with_setting(thin, "disc.mass", "0.75")).is_rigid
    assert stock_of(searched(thin, [Goal("novice", 0.01)], limits, rounds=2).best.deck).is_rigid


def test_kept_boards_stay_and_no_spot_goes_too_far():
    search = searched(SHORT, [Goal("novice", 0.95)], read_limits(SHORT, ["1,4"], 2.5, []), rounds=5)
    moves_mm = np.abs(spots_of(search.best.deck) - spots_of(SHORT))
    assert not moves_mm[[0, 3]].any()
    assert 2 < moves_mm.max() <= 2.5
    assert replace(search.best.deck, boards=()) == replace(SHORT, boards=())
    assert deck_warnings(search.best.deck) == ()


def test_a_measurement_alone_can_hold_a_habit_down():
    limits = read_limits(CLASSIC, [], 0, [("Disc.Height", "5", "14")])
    search = searched(CLASSIC, [Goal("stacker", 0.5, is_ceiling=True)], limits, rounds=5)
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
    mended = searched(flawed, [Goal("novice", 0.5)], Limits(), rounds=0).best
    assert deck_warnings(flawed)
    assert deck_warnings(mended.deck) == ()
    assert mended.layouts.faults_mm(mended.spots_mm) == 0
    kept = searched(flawed, [Goal("novice", 0.5)], Limits(keep=frozenset("123")), rounds=0).best
    flaws = " / ".join(kept.layouts.flaws(kept.spots_mm))
    assert "card 1: a spot is not 1 mm clear" in flaws
    assert "card 3: looks much like card 2" in flaws


def test_a_deck_is_not_made_harder_by_one_far_worse_board():
    best = searched(SHORT, [Goal("novice", 0.45)], Limits()).best
    assert rates_of(best.odds) == pytest.approx(0.45, abs=0.03)
    assert list(best.layouts.flaws(best.spots_mm)) == []
    spots_mm = spots_of(SHORT)
    spots_mm[2] = [34 + 19j, 34 - 19j, 34, 17 + 19j]
    assert list(best.layouts.flaws(spots_mm)) == ["card 3: is much further off balance than most"]


def test_a_larger_and_nearer_trial_counts_for_more():
    assert Correction(0.5, [(0.0, 5, 10), (1.0, 500, 1000)]).offset == pytest.approx(-1, abs=0.05)
    assert Correction(0.5, [(1.0, 500, 1000), (2.2, 900, 1000)]).offset == pytest.approx(-1, abs=0.05)
    assert Correction(0.9, [(9.0, 100, 100)]).offset == 0


def test_a_few_games_hardly_move_a_trusted_model_unless_they_refute_it():
    assert abs(Correction(0.5, [(0.0, 26, 60)], is_trusted=True).offset) < 0.1
    assert Correction(0.5, [(0.0, 150, 600)], is_trusted=True).offset == pytest.approx(-1.1, abs=0.1)
