"""Designing a deck: search, correct by real games, search again, and at last measure on fresh deals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from kippelino_sim.analysis.deck import deck_warnings
from kippelino_sim.analysis.quick import estimate_rates
from kippelino_sim.analysis.spots import Suggestion, suggest_moves
from kippelino_sim.analysis.statistics import Estimate, proportion
from kippelino_sim.design.aims import Goal, Limits, measurements
from kippelino_sim.design.search import Correction, LayoutSearch
from kippelino_sim.game.quick import QuickModel, spots_of
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.showing import Shown, short_repr
from kippelino_sim.model.text import listed
from kippelino_sim.stress.plan import Plan, Variant
from kippelino_sim.stress.results import Result
from kippelino_sim.stress.workers import Pool

USUAL_GAMES = 300
_FIRST_ROUNDS = 30
_LATER_ROUNDS = 12
_FIRST_TRIAL = 0.25  # as shares of the last measurement's games
_LATER_TRIAL = 0.75
_MOST_TRIALS = 4
_SURPRISE = 0.05  # between a trial and what was expected, beyond two standard errors
_LEAST_SHARE = 0.5
_FIRST_STRESS_SEED = 1_000  # clear of the seeds with which people check a deck
_SEEDS_PER_RUN = 10
_PAIRS = {"ci95": ("ci95_low", "ci95_high"), "from": ("from_x", "from_y"), "to": ("to_x", "to_y")}


@dataclass(frozen=True)
class Trial:
    """One builder's games. `kippelino stress --seed` with `seed` plays the same ones."""

    seed: int
    won: int
    games: int  # that were won or lost
    undecided: int  # errors, and falls that never came to rest


class Watcher(Protocol):
    """Whoever shows the progress."""

    def searched(self, expected: Sequence[float]) -> None:
        """After each round, with the estimated rate for each aim."""

    def playing(self, deck: Deck, games: int, *, is_final: bool) -> None:
        """Before real games of the best deck so far."""

    def played_one(self) -> None: ...

    def tried(self, trials: Sequence[Trial]) -> None:
        """After real games that correct the model."""


class Unwatched:
    """A `Watcher` that shows nothing."""

    def searched(self, expected: Sequence[float]) -> None: ...

    def playing(self, deck: Deck, games: int, *, is_final: bool) -> None: ...

    def played_one(self) -> None: ...

    def tried(self, trials: Sequence[Trial]) -> None: ...


class Designer:
    """One design's work. Nothing depends on the clock or the order in which games end, so a seed repeats."""

    def __init__(self, deck: Deck, aims: Sequence[Goal], limits: Limits, seed: int, games: int) -> None:
        self.aims = aims
        self.search = LayoutSearch(deck, aims, limits, seed)
        self.measured: tuple[Trial, ...] = ()  # of the best deck, once the work is done
        self._games = games
        self._corrections = [Correction(aim.sought) for aim in aims]
        self._stress_seed = _FIRST_STRESS_SEED + _SEEDS_PER_RUN * seed

    def finish(self, pool: Pool, watcher: Watcher) -> None:
        self._improve(_FIRST_ROUNDS, watcher)
        for number in range(_MOST_TRIALS):
            expected = self.search.expected
            trials = self._play(_LATER_TRIAL if number else _FIRST_TRIAL, pool, watcher, is_final=False)
            self._learn_from(trials, watcher)
            if number and not any(map(_is_surprise, trials, expected)):
                break
        measured = self._play(1, pool, watcher, is_final=True)
        was_in_reach = self._are_met(list(self.search.expected))
        if was_in_reach and not self._are_met([trial.won / trial.games for trial in measured]):
            # One more try. Those games now belong to the search, so the new deck needs fresh ones.
            tried = self.search.best
            self._learn_from(measured, watcher)
            if self.search.best is not tried:
                measured = self._play(1, pool, watcher, is_final=True)
        self.measured = measured

    def _are_met(self, rates: Sequence[float]) -> bool:
        return all(aim.is_met_by(rate) for aim, rate in zip(self.aims, rates, strict=True))

    def _improve(self, rounds: int, watcher: Watcher) -> None:
        self.search.improve(rounds, lambda: watcher.searched(list(self.search.expected)))

    def _play(self, share: float, pool: Pool, watcher: Watcher, *, is_final: bool) -> tuple[Trial, ...]:
        counts = [math.ceil(round(self._games * share * _share_of_games(aim), 6)) for aim in self.aims]
        deck = self.search.best.deck
        watcher.playing(deck, sum(counts), is_final=is_final)
        self._stress_seed += 1
        builders = tuple(aim.builder for aim in self.aims)
        plan = Plan((Variant(deck.name, deck),), builders, max(counts), self._stress_seed)
        tasks = (
            plan.task(case, game)
            for game in range(1, plan.games + 1)
            for case, count in enumerate(counts)
            if game <= count
        )
        results: list[list[Result]] = [[] for _ in builders]
        for played in pool.play(tasks):
            results[played.case].append(played.result)
            watcher.played_one()
        return tuple(_trial(aim, own, plan.seed) for aim, own in zip(self.aims, results, strict=True))

    def _learn_from(self, trials: Sequence[Trial], watcher: Watcher) -> None:
        watcher.tried(trials)
        for correction, odds, trial in zip(self._corrections, self.search.best.odds, trials, strict=True):
            correction.trials.append((odds, trial.won, trial.games))
        self.search.offsets = np.array([correction.offset for correction in self._corrections])
        self._improve(_LATER_ROUNDS, watcher)


def _trial(aim: Goal, results: list[Result], seed: int) -> Trial:
    decided = sum(result.is_decided for result in results)
    if not decided:
        first = min(results, key=lambda result: result.game)
        cause = f"none of its games was won or lost; the first: {first.error or 'never came to rest'}"
        raise BadInput(cause, place=f"builder {aim.builder}")
    return Trial(seed, sum(result.is_won for result in results), decided, len(results) - decided)


def _share_of_games(aim: Goal) -> float:
    """A target near 50% needs the most, as its luck is the greatest. A ceiling can be missed only one way."""
    return _LEAST_SHARE if aim.is_ceiling else max(_LEAST_SHARE, 4 * aim.wanted * (1 - aim.wanted))


def _is_surprise(trial: Trial, expected: float) -> bool:
    error = math.sqrt(expected * (1 - expected) / trial.games)
    return abs(trial.won / trial.games - expected) > _SURPRISE + 2 * error


@dataclass(frozen=True)
class DesignOutcome:
    """An aim, and the real games that measured it. A run that was stopped has none."""

    aim: Goal
    trial: Trial | None

    @property
    def measured(self) -> Estimate | None:
        return proportion(self.trial.won, self.trial.games) if self.trial else None

    @property
    def is_met(self) -> bool:
        return self.measured is not None and self.aim.is_met_by(self.measured.value)

    @property
    def may_be_luck(self) -> bool:
        """Whether some rate within the measurement's interval would meet the aim."""
        rate = self.measured
        return rate is not None and self.aim.is_met_by(min(max(self.aim.wanted, rate.low), rate.high))

    def to_json(self) -> dict[str, Any]:
        measured = self.measured
        return {
            "builder": self.aim.builder,
            "kind": "at-most" if self.aim.is_ceiling else "target",
            "wanted": self.aim.wanted,
            "measured": round(measured.value, 4) if measured else None,
            "ci95": [round(measured.low, 4), round(measured.high, 4)] if measured else None,
            "games": self.trial.games if self.trial else 0,
            "undecided": self.trial.undecided if self.trial else 0,
            "stress_seed": self.trial.seed if self.trial else None,
            "met": self.is_met,
        }


@dataclass(frozen=True)
class Design(Shown):
    """A deck, its estimates, and the measurement of each aim. With no aim, the deck is the one given."""

    deck: Deck
    estimates: dict[str, float]
    doubts: tuple[str, ...]
    suggestions: tuple[Suggestion, ...]
    aims: tuple[DesignOutcome, ...] = ()
    moves_mm: tuple[float, ...] = ()  # of each spot that moved
    varied: dict[str, object] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    file: str | None = None
    wall_s: float = 0.0

    def __repr__(self) -> str:
        found = {"met": self.met} if self.aims else {"suggestions": len(self.suggestions)}
        return short_repr(self, deck=self.deck.name, **found)

    @property
    def met(self) -> bool:
        """Whether real games show every aim to be met."""
        return all(outcome.is_met for outcome in self.aims)

    def rows(self) -> list[dict[str, Any]]:
        """A row of plain values for each aim, or with no aim for each suggestion."""
        rows = [each.to_json() for each in self.aims or self.suggestions]
        for row in rows:
            for key, ends in _PAIRS.items():
                if key in row:
                    row.update(zip(ends, row.pop(key) or (None, None), strict=True))
        return rows

    def to_json(self) -> dict[str, Any]:
        """The object that `kippelino design --json` prints."""
        return {
            "estimates": self.estimates,
            "doubts": list(self.doubts),
            "suggestions": [suggestion.to_json() for suggestion in self.suggestions],
            "aims": [outcome.to_json() for outcome in self.aims],
            "met": self.met,
            "spots_moved": len(self.moves_mm),
            "furthest_move_mm": round(max(self.moves_mm, default=0), 1),
            "varied": self.varied,
            "warnings": list(self.warnings),
            "deck": self.file,
            "wall_s": round(self.wall_s, 2),
        }


def advice_on(deck: Deck, limits: Limits, seed: int) -> Design:
    """Estimates and suggestions, with no search and no real game."""
    model = QuickModel(deck)
    estimates = estimate_rates(model)
    suggestions = suggest_moves(model, seed=seed, keep=limits.keep, most_move_mm=limits.most_move_mm)
    return Design(deck, estimates.rates, estimates.doubts, suggestions, warnings=deck_warnings(deck))


def best_so_far(first: Deck, designer: Designer) -> Design:
    """The designer's best deck, whether or not the work is done. `first` is the deck that it began with."""
    search = designer.search
    best = search.best
    deck = replace(best.deck, warnings=())
    estimates = estimate_rates(QuickModel(deck))
    trials = designer.measured or (None,) * len(designer.aims)
    moves_mm = abs(best.spots_mm - spots_of(first)).ravel()
    return Design(
        deck=deck,
        estimates=estimates.rates,
        doubts=estimates.doubts,
        suggestions=(),
        aims=tuple(map(DesignOutcome, designer.aims, trials)),
        moves_mm=tuple(float(each) for each in moves_mm if not math.isclose(each, 0)),
        varied={each.key: measurements(deck)[each.key] for each in search.limits.ranges},
        warnings=(*deck_warnings(deck), *best.layouts.flaws(best.spots_mm), *_outdated_art(first, deck)),
    )


def _outdated_art(first: Deck, deck: Deck) -> list[str]:
    pairs = zip(first.boards, deck.boards, strict=True)
    names = [f"board {new.id}" for old, new in pairs if new.front_art and new.spots_mm != old.spots_mm]
    return [f"{listed(names, 3)}: spots moved, and any that are in the picture did not"] if names else []
