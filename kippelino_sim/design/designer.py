"""Designing a deck: real games measure it, and while they show it to be off, they correct a further search.

The designer's own deck is measured first, so it comes back unchanged if it meets the aims, or if nothing
nearer is found. Each deck has deals of its own, which had no part in the search that made it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from kippelino_sim.design.aims import TOLERANCE, Goal, Limits
from kippelino_sim.design.search import Correction, LayoutSearch
from kippelino_sim.game.builders import Learned
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.stress.plan import Plan, Variant
from kippelino_sim.stress.results import Result
from kippelino_sim.stress.run import prepared
from kippelino_sim.stress.workers import Pool

USUAL_GAMES = 1_100  # for a 95% interval of 3 points either way, at 50%
_LEAST_SHARE = 0.2  # of those, for an aim near 0 or 100%
_STAGES = (0.06, 0.2, 0.45, 1.0)  # shares of a measurement. After each, a deck that is off is given up
_FEWEST_GAMES = 20  # for each aim, in a stage that is not the last
_MOST_MEASUREMENTS = 1.9  # once it has played the games of so many, it settles for the deck that it has
_MOST_SEARCHES = 5
_FIRST_ROUNDS = 18
_LATER_ROUNDS = 5
_FIRST_STRESS_SEED = 1_000  # clear of the seeds with which people check a deck
_SEEDS_PER_RUN = 10


@dataclass(frozen=True)
class Trial:
    """One builder's games. `kippelino stress --seed` with `seed` plays the same ones."""

    seed: int
    won: int
    games: int  # that were won or lost
    undecided: int  # errors, and falls that never came to rest
    learned: Learned | None = None  # a veteran's rule for this deck

    @property
    def rate(self) -> float:
        return self.won / self.games

    @property
    def error(self) -> float:
        """The rate's standard error, with two games added each way for the sake of a clean sweep."""
        rate = (self.won + 2) / (self.games + 4)
        return math.sqrt(rate * (1 - rate) / (self.games + 4))


class Watcher(Protocol):
    """Whoever shows the progress."""

    def searched(self, expected: Sequence[float]) -> None:
        """After each round, with the estimated rate for each aim."""

    def playing(self, deck: Deck, games: int, *, is_given: bool) -> None:
        """Before at most so many real games, of the deck that was given or of the best so far."""

    def played_one(self) -> None: ...

    def tried(self, trials: Sequence[Trial]) -> None:
        """After real games that call for a further search."""


class Unwatched:
    """A `Watcher` that shows nothing."""

    def searched(self, expected: Sequence[float]) -> None: ...

    def playing(self, deck: Deck, games: int, *, is_given: bool) -> None: ...

    def played_one(self) -> None: ...

    def tried(self, trials: Sequence[Trial]) -> None: ...


class Measurement:
    """Real games of one deck, played a stage at a time."""

    def __init__(self, deck: Deck, aims: Sequence[Goal], games: int, seed: int, engine: str) -> None:
        self.deck = deck
        self.aims = aims
        self._counts = [math.ceil(round(games * _share_of_games(aim), 6)) for aim in aims]
        builders = tuple(aim.builder for aim in aims)
        self._plan = prepared(Plan((Variant(deck.name, deck),), builders, max(self._counts), seed, engine))
        self._results: list[list[Result]] = [[] for _ in aims]

    @property
    def total(self) -> int:
        return sum(self._counts)

    @property
    def played(self) -> int:
        return sum(map(len, self._results))

    @property
    def is_whole(self) -> bool:
        return self.played == self.total

    @property
    def trials(self) -> tuple[Trial, ...]:
        return tuple(map(self._trial, self.aims, self._results))

    @property
    def distance(self) -> float:
        """From all the aims, as a rate."""
        return math.hypot(*(aim.miss(trial.rate) for aim, trial in zip(self.aims, self.trials, strict=True)))

    @property
    def error(self) -> float:
        return max(trial.error for trial in self.trials)

    def meets_aims(self, errors: float = 0.0) -> bool:
        """Whether every rate meets its aim, give or take so many standard errors."""
        pairs = zip(self.aims, self.trials, strict=True)
        return all(aim.is_met_by(trial.rate, errors * trial.error) for aim, trial in pairs)

    def play_stage(self, pool: Pool, on_game: Callable[[], None]) -> None:
        least = min(self.total, _FEWEST_GAMES * len(self.aims))
        stages = ([math.ceil(share * count) for count in self._counts] for share in _STAGES)
        counts = next(each for each in stages if sum(each) > self.played and sum(each) >= least)
        tasks = [
            self._plan.task(case, game)
            for case, count in enumerate(counts)
            for game in range(len(self._results[case]) + 1, count + 1)
        ]
        for played in pool.play(tasks):
            self._results[played.case].append(played.result)
            on_game()

    def _trial(self, aim: Goal, results: list[Result]) -> Trial:
        decided = sum(result.is_decided for result in results)
        if not decided:
            first = min(results, key=lambda result: result.game)
            cause = f"none of its games was won or lost; the first: {first.error or 'never came to rest'}"
            raise BadInput(cause, place=f"builder {aim.builder}")
        won = sum(result.is_won for result in results)
        learned = self._plan.variants[0].learned.get(aim.builder)
        return Trial(self._plan.seed, won, decided, len(results) - decided, learned)


def _share_of_games(aim: Goal) -> float:
    """An aim near 50% needs the most, as its luck is the greatest."""
    return max(_LEAST_SHARE, 4 * aim.wanted * (1 - aim.wanted))


class Designer:
    """One design's work. Nothing depends on the clock or the order in which games end, so a seed repeats."""

    def __init__(
        self, deck: Deck, aims: Sequence[Goal], limits: Limits, seed: int, games: int, engine: str
    ) -> None:
        self.aims = aims
        self.engine = engine
        self.search = LayoutSearch(deck, aims, limits, seed)
        self.chosen: Measurement | None = None  # once the work is done
        self._games = games
        self._corrections = [Correction(aim.sought, is_trusted=not aim.stand_in) for aim in aims]
        self._first_seed = _FIRST_STRESS_SEED + _SEEDS_PER_RUN * seed
        self._measurements: list[Measurement] = []

    @property
    def deck(self) -> Deck:
        """The result, or until there is one the best deck so far."""
        return self.chosen.deck if self.chosen else self.search.best.deck

    def finish(self, pool: Pool, watcher: Watcher) -> None:
        current = self._measure_best(watcher)
        searches = 0
        while not (current.is_whole and current.meets_aims()):
            if not current.is_whole:
                current.play_stage(pool, watcher.played_one)
            if searches < _MOST_SEARCHES and self._calls_for_a_search(current):
                watcher.tried(current.trials)
                self.search.improve(
                    _LATER_ROUNDS if searches else _FIRST_ROUNDS,
                    lambda: watcher.searched(list(self.search.expected)),
                )
                searches += 1
                if self.search.best.deck != current.deck:
                    current = self._measure_best(watcher)
                    continue
            if current.is_whole:
                break
        self.chosen = current if current.meets_aims() else self._nearest(pool, watcher)

    def _measure_best(self, watcher: Watcher) -> Measurement:
        seed = self._first_seed + len(self._measurements)
        measurement = Measurement(self.search.best.deck, self.aims, self._games, seed, self.engine)
        watcher.playing(measurement.deck, measurement.total, is_given=not self._measurements)
        self._measurements.append(measurement)
        for correction in self._corrections:
            correction.trials.append((0.0, 0, 0))  # filled in as its games come
        return measurement

    def _calls_for_a_search(self, current: Measurement) -> bool:
        """Correct the model by the games so far, and say whether they show that a search could do better."""
        search, trials = self.search, current.trials
        search.play_as({number: each.learned.player for number, each in enumerate(trials) if each.learned})
        for correction, odds, trial in zip(self._corrections, search.best.odds, trials, strict=True):
            correction.trials[-1] = (odds, trial.won, trial.games)
        search.offsets = np.array([correction.offset for correction in self._corrections])
        if current is self._measurements[0]:  # it is given up only if it surely misses
            return not current.meets_aims(errors=0 if current.is_whole else 2)
        if sum(each.played for each in self._measurements) > _MOST_MEASUREMENTS * current.total:
            return False
        # A miss that the search knew of is no reason to search again, nor is the luck of a few games.
        surprise = TOLERANCE / 3 if current.is_whole else TOLERANCE * 2 / 3
        shifts = abs(search.expected - search.believed)
        return any(
            shift > surprise and not aim.is_met_by(trial.rate)
            for aim, trial, shift in zip(self.aims, trials, shifts, strict=True)
        )

    def _nearest(self, pool: Pool, watcher: Watcher) -> Measurement:
        """The nearest deck that was measured in full, or the given one unless that is clearly further."""
        given = self._measurements[0]
        found = min((each for each in self._measurements if each.is_whole), key=lambda each: each.distance)

        def is_further(errors: float) -> bool:
            return given.distance - found.distance > errors * math.hypot(given.error, found.error)

        if not given.is_whole and not is_further(errors=2):
            watcher.playing(given.deck, given.total - given.played, is_given=True)
            while not given.is_whole and not is_further(errors=2):
                given.play_stage(pool, watcher.played_one)
        return given if given.is_whole and (given.meets_aims() or not is_further(errors=1)) else found
