"""The veteran: a person who has learned one deck, by a seeded search of the family of strategies.

The quick model climbs from the named strategies, changing one number at a time. It knows leans only
roughly, so real games choose among the finalists.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from random import Random
from typing import Any

from kippelino_sim.game.eye import Eye
from kippelino_sim.game.game import Game
from kippelino_sim.game.hand import Hand
from kippelino_sim.game.player import HABIT_STRATEGIES, NOVICE, PRACTISED, STEADY, Person, Player
from kippelino_sim.game.quick import QuickModel
from kippelino_sim.game.strategy import Strategy
from kippelino_sim.game.view import View
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.moves import HouseRules, Move
from kippelino_sim.physics.statics import stands

# Coarse steps, so that a person can follow the rule at a table.
_QUARTERS = (0.0, 0.25, 0.5, 0.75, 1.0)
_HALVES = (0.0, 0.5, 1.0)
_CHOICES: dict[str, Sequence[Any]] = {
    "weighs": (False, True),
    "pull": (0.5, 0.75, 1.0),
    "spread": _HALVES,
    "gap": _QUARTERS,
    "centred": _QUARTERS,
    "levels": (1, 2, 3, 4, 6),
    "upright": _HALVES,
    "on_pair": _QUARTERS,
    "counter": _QUARTERS,
    "swing": _HALVES,
    "nudge_mm": (2.0, 3.0, 4.0, 6.0),
}
_COST_OF_A_CLAUSE = 0.006  # in merit, about half a point: a shorter rule is easier to follow
# Effort is counted, and never timed, so that a search repeats. These are for twelve boards.
_MOST_TRIALS = 160
_CLIMBING_GAMES = 300
_JUDGING_GAMES = 1200
_RUNNERS_UP = 4
_DEALS = 40
_MOST_MOVING_ON_FAST = 60  # of a finalist's moves; one costs some twenty-five times as much in PyBullet
_MOST_MOVING_IN_BULLET = 4
_CLEAR_LEAD = 2  # the model has played far more games, so its order stands against a smaller lead
_MOST_MOVES_A_BOARD = 8


@dataclass(frozen=True)
class Veteran:
    """A builder that learns each deck when it first meets it, which takes a few seconds."""

    person: Person = PRACTISED

    @property
    def hand(self) -> Hand:
        return self.person.hand

    @property
    def eye(self) -> Eye:
        return self.person.eye

    def __call__(self, view: View) -> Move:
        # On `auto`, so that a game in the window never waits for the compiler.
        return learn(view.deck, self.person, view.rules, "auto")(view)


@lru_cache(maxsize=32)
def learn(deck: Deck, person: Person, rules: HouseRules, engine: str) -> Player:
    """The best strategy found for this person. The same arguments always give the same one."""
    model = QuickModel(deck, rules=rules)
    best, *rivals = finalists(model, person)
    deals = model.affordable(_DEALS, least=4)
    results = list(_real_games(deck, best, rules, engine, deals))
    for rival in rivals:
        own: list[bool] = []
        games = _real_games(deck, rival, rules, engine, len(results))
        # It plays only for as long as it can still take the lead.
        while (
            own.count(False) + _CLEAR_LEAD <= results.count(False) and (won := next(games, None)) is not None
        ):
            own.append(won)
        if sum(own) >= sum(results[: len(own)]) + _CLEAR_LEAD:
            best, results = rival, own
    return best


def finalists(model: QuickModel, person: Person) -> list[Player]:
    """The best strategy for each way of turning a board, by the quick model alone. The best is first."""
    climbing_games = model.affordable(_CLIMBING_GAMES, least=50)
    most_trials = model.affordable(_MOST_TRIALS, least=24)
    scores: dict[Strategy, float] = {}

    def merit(strategy: Strategy, games: int, seed: int) -> float:
        return model.merit(Player(person, strategy), games, seed) - _COST_OF_A_CLAUSE * _clauses(strategy)

    def score(strategy: Strategy) -> float:
        if strategy not in scores and len(scores) < most_trials:
            scores[strategy] = merit(strategy, climbing_games, seed=0)
        return scores.get(strategy, -math.inf)

    adjusts = model.rules.adjustments > 0
    starts = [
        replace(named, holds=True, adjusts=adjusts, nudges=adjusts and model.rules.holding)
        for named in (STEADY.strategy, NOVICE.strategy, *HABIT_STRATEGIES.values())
    ]
    chance = Random("veteran")
    peaks = [_sweep(start, score, chance) for start in _best_of_each_kind(starts, score)]
    _sweep(max(peaks, key=score), score, chance)
    # The climb has fitted its own deals, so others judge it.
    judged = [*_best_of_each_kind(scores, score), *sorted(scores, key=score, reverse=True)[:_RUNNERS_UP]]
    judge = partial(merit, games=model.affordable(_JUDGING_GAMES), seed=1)
    return [Player(person, strategy) for strategy in _best_of_each_kind(dict.fromkeys(judged), judge)]


def _best_of_each_kind(strategies: Iterable[Strategy], score: Callable[[Strategy], float]) -> list[Strategy]:
    """Square, lengthwise and jutting boards lean differently, which is what the model knows least."""
    best: dict[tuple[bool, bool], Strategy] = {}
    for strategy in sorted(strategies, key=score, reverse=True):
        best.setdefault((strategy.square, strategy.turns), strategy)
    return list(best.values())


def _clauses(strategy: Strategy) -> int:
    """How many of its shares lie between their ends, and so take more words."""
    return sum(0 < getattr(strategy, name) < 1 for name in _CHOICES)


def _sweep(strategy: Strategy, score: Callable[[Strategy], float], chance: Random) -> Strategy:
    """Give each number in turn its best value."""
    for name in chance.sample(list(_CHOICES), len(_CHOICES)):
        strategy = max([strategy, *_varied(strategy, name)], key=score)
    return strategy


def _varied(strategy: Strategy, name: str) -> Iterator[Strategy]:
    """With each other value of one number, unless that number has no effect here."""
    has_no_effect = {
        "spread": strategy.square,
        "centred": not strategy.gap,
        "counter": not strategy.turns,
        "swing": not strategy.turns,
        "nudge_mm": not strategy.adjusts,
    }
    if not has_no_effect.get(name):
        yield from (replace(strategy, **{name: value}) for value in _CHOICES[name])


def _real_games(deck: Deck, player: Player, rules: HouseRules, engine: str, deals: int) -> Iterator[bool]:
    """Whether it finishes each deal, until its simulated moves are spent. No seed gives these deals."""
    moving_left = _MOST_MOVING_ON_FAST if engine == "fast" else _MOST_MOVING_IN_BULLET
    for number in range(deals):
        order = Random(f"veteran/{number}").sample(deck.ids, len(deck.ids))
        game = Game(deck, order, rules=rules, engine=engine, record=False)
        for _ in range(_MOST_MOVES_A_BOARD * len(order)):
            view = game.view
            chance = Random(f"veteran/{number}/{view.boards_placed}/{view.needs}/{len(view.top_discs)}")
            move = player.hand.with_error(player(view), view, chance)
            moving_left -= not getattr(move, "hold", False) and not stands(view.preview(move))
            if not game.play(move).settled or game.ending:
                break
        yield game.ending == "complete"
        if moving_left <= 0:
            return
