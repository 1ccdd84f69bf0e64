"""Decks whose faults are known, and a quick way to play them."""

import random
from dataclasses import replace
from itertools import combinations

from kippelino_sim.model.deck import COLOURS, Board, Deck
from kippelino_sim.rules import deal
from kippelino_sim.stress.plan import Plan, Variant
from kippelino_sim.stress.results import Result, Tally
from kippelino_sim.stress.run import Run
from kippelino_sim.stress.workers import play

EVEN = ((-20, 0), (20, 0), (0, 16), (0, -16))
CORNER = ((36, 20), (36, 5), (21, 20), (21, 5))
LOPSIDED = ((34, 18), (34, 0), (-25, 10), (-10, -12))  # only red+green is hard


def deck_of(spots, boards=12):
    ravens = list(combinations(COLOURS, 2))
    return Deck("test", tuple(Board(str(n + 1), ravens[n % 6], spots) for n in range(boards)))


def planted(deck, board_id, spots=CORNER):
    boards = (replace(board, spots_mm=spots) if board.id == board_id else board for board in deck.boards)
    return replace(deck, boards=tuple(boards))


def plan_of(decks, builders, games, seed=0):
    variants = tuple(Variant(name, deck) for name, deck in decks.items())
    return Plan(variants, tuple(builders), games, seed, "fast")


class InProcess:
    """A pool with no workers to start."""

    def play(self, tasks):
        return map(play, tasks)

    def close(self):
        pass


def tallies_of(plan):
    run = Run(plan)
    run.finish(InProcess())
    return run.tallies()


def invented(deck, seed, games, loss_probability):
    """Games in which each board, in its turn, loses the tower by the given probability."""
    plan, rng, results = plan_of({"deck": deck}, ["novice"], games, seed), random.Random(seed), []
    for game in range(1, games + 1):
        order = enumerate(deal(deck, plan.game_seed(game)), start=1)
        level = next((level for level, board in order if rng.random() < loss_probability(level, board)), None)
        lost = level and Result(game, "collapsed", level - 1, "tipped", charged_level=level)
        results.append(lost or Result(game, "complete", len(deck.boards)))
    return Tally(plan, 0, tuple(results))
