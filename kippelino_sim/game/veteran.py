"""The veteran: a person who has learned one deck, by a seeded search of the family of strategies.

The quick model climbs from the named strategies, changing a number or two at a time. It knows leans only
roughly, so real games choose among the finalists.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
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
    "turns": (False, True),
    "counter": _QUARTERS,
    "swing": _HALVES,
    "nudge_mm": (2.0, 3.0, 4.0, 6.0),
}
_CLIMBING_GAMES = 300
_SWEEPS = 2
_CLIMBS = 2
_JUDGED = 8
_JUDGING_GAMES = 2000
_FINALISTS = 3
_DEALS = 40
# A tower that moves costs some thirty times as much in PyBullet. Counting moves keeps the search repeatable.
_MOST_MOVING = {"fast": 120}
_MOST_MOVING_IN_BULLET = 8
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
    players = finalists(QuickModel(deck, rules=rules), person)
    wins = [0] * len(players)
    moving = 0
    for number in range(_DEALS):
        for index, player in enumerate(players):
            finished, moved = _real_game(deck, player, rules, engine, number)
            wins[index] += finished
            moving += moved
        if moving >= _MOST_MOVING.get(engine, _MOST_MOVING_IN_BULLET):
            break
    # The model has played far more games, so its order stands unless another wins by more than one.
    return players[max(range(len(players)), key=lambda index: wins[index] + (index == 0))]


def finalists(model: QuickModel, person: Person) -> list[Player]:
    """The best few strategies by the quick model alone, the best first."""
    games = model.affordable(_CLIMBING_GAMES, least=30)
    scores: dict[Strategy, float] = {}

    def score(strategy: Strategy) -> float:
        if strategy not in scores:
            scores[strategy] = model.merit(Player(person, strategy), games, seed=0)
        return scores[strategy]

    named = [STEADY.strategy, NOVICE.strategy, *HABIT_STRATEGIES.values()]
    adjusts = model.rules.adjustments > 0
    starts = [
        replace(each, holds=True, adjusts=adjusts, nudges=adjusts and model.rules.holding) for each in named
    ]
    chance = Random("veteran")
    peaks = [_climb(start, score, chance) for start in sorted(starts, key=score, reverse=True)[:_CLIMBS]]
    # The climb has fitted its own deals, so others judge it.
    best = dict.fromkeys([*peaks, *sorted(scores, key=score, reverse=True)[:_JUDGED], starts[0]])
    players = [Player(person, strategy) for strategy in best]
    games = model.affordable(_JUDGING_GAMES)
    players.sort(key=lambda player: -model.merit(player, games, seed=1))
    return players[:_FINALISTS]


def _climb(strategy: Strategy, score: Callable[[Strategy], float], chance: Random) -> Strategy:
    for _ in range(_SWEEPS):
        for name in chance.sample(list(_CHOICES), len(_CHOICES)):
            strategy = max([strategy, *_varied(strategy, name)], key=score)
    return strategy


def _varied(strategy: Strategy, name: str) -> Iterator[Strategy]:
    """With each other value of one number, unless that number has no effect here."""
    has_no_effect = {
        "spread": strategy.square,
        "turns": strategy.square,
        "counter": strategy.square or not strategy.turns,
        "swing": strategy.square or not strategy.turns,
        "nudge_mm": not strategy.adjusts,
    }
    if not has_no_effect.get(name):
        yield from (replace(strategy, **{name: value}) for value in _CHOICES[name])


def _real_game(deck: Deck, player: Player, rules: HouseRules, engine: str, number: int) -> tuple[bool, int]:
    """Whether it finishes a deal that no seed of a user's gives, and how many of its moves were simulated."""
    order = Random(f"veteran/{number}").sample(deck.ids, len(deck.ids))
    game = Game(deck, order, rules=rules, engine=engine, record=False)
    moving = 0
    for _ in range(_MOST_MOVES_A_BOARD * len(order)):
        view = game.view
        chance = Random(f"veteran/{number}/{view.boards_placed}/{view.needs}/{len(view.top_discs)}")
        move = player.hand.with_error(player(view), view, chance)
        moving += not getattr(move, "hold", False) and not stands(view.preview(move))
        if not game.play(move).settled or game.ending:
            break
    return game.ending == "complete", moving
