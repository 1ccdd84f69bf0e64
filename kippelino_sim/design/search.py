"""The search itself, on the quick model alone.

Each round screens several alternatives for every board, adds up their effects in log-odds to choose a few,
and keeps them only if the whole deck then plays better. It lowers one cost, in points of completion rate: the
distance from the aims, plus charges for a board that is far worse than the rest and for how far spots move.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from kippelino_sim.analysis.quick import off_balance_mm, rough_places, scores, screen, stand_in
from kippelino_sim.analysis.spots import CLEAR_MM, SpotRoom, rounded, with_spots
from kippelino_sim.design.aims import Goal, Limits, Range
from kippelino_sim.game.builders import load_builder
from kippelino_sim.game.quick import BoardTables, Indices, QuickModel
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.geometry import Points
from kippelino_sim.model.pieces import Array

# Correcting the model.
_LEAST_RATE = 1e-5
_DRIFT = 0.25  # of the offset, for each unit of log-odds between two decks
_AGEING = 0.05  # of the offset, for each search that has changed the deck since

# Drawing other places for spots.
_DRAWN = 100  # random rows of spots, in each step
_CLIMBING_STEPS = 5
_OFFERED_STEPS = (0, 1, 4)
_ALTERNATIVES = 2 * len(_OFFERED_STEPS)
_OTHER_TRAITS = 0.3  # their usual weight, against balance
_COST_OF_CLIMBING = 0.01  # mm of merit for each mm moved
_STEP_SHARES = (0.04, 0.1, 0.25, 0.6)  # of a board's half length
_REPAIR_ROUNDS = 40
_COST_OF_REPAIR = 0.05  # mm of fault for each mm moved
# A board is far worse than the rest if it is further off balance than mean × factor + extra.
_WORSE_FACTOR = 1.3
_WORSE_EXTRA_MM = 1.0
_UNEVEN_MM = 0.5  # a flaw that is worth telling of

# The search.
_JUDGING_GAMES = 6_000
_SCREENING_DEALS = 1_500
_BOARDS_PER_ROUND = 12
_MOST_IDLE_ROUNDS = 4  # rounds with little gain
_LITTLE_GAIN = 0.25
_NEAR_ENOUGH = 1.0
_RANGE_STEPS = (0.1, 0.25, 0.5)
# Costs, in points.
_PER_LOG_ODDS = 2.0  # keeps a slope where the rate is flat, near 0 and 1
_PER_MM_UNEVEN = 8.0
_PER_MM_MOVED = 0.006
_PER_MM_FAULT = 50.0


def log_odds(rates: Array | float) -> Array:
    held = np.clip(rates, _LEAST_RATE, 1 - _LEAST_RATE)
    return np.log(held / (1 - held))


def rates_of(odds: Array) -> Array:
    """The inverse of `log_odds`."""
    return 1 / (1 + np.exp(-odds))


@dataclass
class Correction:
    """Corrects the quick model for one builder, whose real log-odds are taken as the model's plus an offset.

    Each trial (the model's log-odds, real games won, games decided) gives an offset, and they are averaged by
    precision. A trial counts for less the further its rate is from the one that is sought.
    """

    sought: float
    trials: list[tuple[float, int, int]] = field(default_factory=list)

    @property
    def offset(self) -> float:
        if not self.trials:
            return 0.0
        model_odds, won, games = np.array(self.trials).T
        # Half a game each way keeps a clean sweep finite.
        real_odds = np.log((won + 0.5) / (games - won + 0.5))
        variances = 1 / (won + 0.5) + 1 / (games - won + 0.5)
        distances = real_odds - log_odds(np.clip(self.sought, 0.02, 0.98))
        ages = np.arange(len(won))[::-1]
        uncertainties = variances + (_DRIFT * distances) ** 2 + (_AGEING * ages) ** 2
        # A clean sweep is no evidence against a model that expects one.
        agrees = ((won == 0) & (model_odds < real_odds)) | ((won == games) & (model_odds > real_odds))
        return float(np.average(np.where(agrees, 0, real_odds - model_odds), weights=1 / uncertainties))


class Layouts:
    """Other places for a deck's spots, within the designer's limits, and the flaws that a layout may have.

    It holds for one set of measurements. Moves are measured from `first_mm`, the designer's own spots.
    """

    def __init__(self, tables: BoardTables, first_mm: Points, limits: Limits) -> None:
        self.tables = tables
        self.first_mm = first_mm
        self.most_move_mm = limits.most_move_mm
        self.room = SpotRoom(tables.deck)
        ids = tables.deck.ids
        self.free = [n for n, each in enumerate(ids) if each not in limits.keep and limits.most_move_mm > 0]

    def off_balance_mm(self, spots_mm: Points) -> Array:
        return off_balance_mm(self.tables, spots_mm, np.arange(len(spots_mm)))

    def faults_mm(self, spots_mm: Points) -> float:
        return sum(self.room.faults_mm(n, row[None], spots_mm)[0] for n, row in enumerate(spots_mm))

    def repaired(self, spots_mm: Points, rng: np.random.Generator) -> Points:
        """The spots clear of the edge and each other, and twins told apart, as far as the limits allow."""
        spots_mm = spots_mm.copy()
        for board in self.free:
            for _ in range(_REPAIR_ROUNDS):
                fault_mm = self.room.faults_mm(board, spots_mm[board][None], spots_mm)[0]
                if not fault_mm:
                    break
                rows_mm = self._nearby(board, spots_mm[board], rng)
                faults_mm = self.room.faults_mm(board, rows_mm, spots_mm)
                costs = faults_mm + _COST_OF_REPAIR * np.abs(rows_mm - spots_mm[board]).sum(axis=1)
                if (faults_mm < fault_mm).any():
                    spots_mm[board] = rows_mm[np.where(faults_mm < fault_mm, costs, np.inf).argmin()]
        return spots_mm

    def alternatives(self, board: int, spots_mm: Points, rng: np.random.Generator) -> Points:
        """Rows of spots for this board, with no new flaw: likely to be easier, and likely to be harder.

        Each kind is a short climb on geometry alone, since a random move has too small an effect to be seen.
        Besides balance, it favours at random some traits that suit one builder more than another.
        """
        own_mm = spots_mm[board]
        fault_mm = self.room.faults_mm(board, own_mm[None], spots_mm)[0]
        offs_mm = self.off_balance_mm(spots_mm)
        most_off_mm = max(_most_off_mm(offs_mm), offs_mm[board])
        weights = np.array([1, *rng.normal(0, _OTHER_TRAITS, 3)])
        found = []
        for sign in (-1, 1):
            row_mm = own_mm
            for step in range(_CLIMBING_STEPS):
                rows_mm = self._nearby(board, row_mm, rng)
                rows_mm = np.vstack(
                    [row_mm, rows_mm[self.room.faults_mm(board, rows_mm, spots_mm) <= fault_mm]]
                )
                traits_mm = self._traits_mm(board, rows_mm)
                merits = sign * traits_mm @ weights - _COST_OF_CLIMBING * np.abs(rows_mm - own_mm).sum(axis=1)
                row_mm = rows_mm[np.where(traits_mm[:, 0] <= most_off_mm, merits, -np.inf).argmax()]
                if step in _OFFERED_STEPS:
                    found.append(row_mm)
        return np.array(found)

    def _traits_mm(self, board: int, rows_mm: Points) -> Array:
        """For each row: how far off balance it is, and its pairs' length, reach across and offset along."""
        boards = np.full(len(rows_mm), board)
        discs_mm = rough_places(self.tables, rows_mm, boards)
        along_mm = discs_mm[..., 1] - discs_mm[..., 0]
        traits_mm = np.abs([along_mm, along_mm.imag, discs_mm.sum(axis=-1).real / 2])
        means_mm = traits_mm @ self.tables.raven_shares[board]
        return np.column_stack([off_balance_mm(self.tables, rows_mm, boards), *means_mm])

    def _nearby(self, board: int, row_mm: Points, rng: np.random.Generator) -> Points:
        """Rows in which one spot has moved, or sometimes several."""
        half_length_mm = max(self.tables.polygons[board].bounds[2:])
        sizes_mm = np.minimum(half_length_mm * rng.choice(_STEP_SHARES, (_DRAWN, 1)), self.most_move_mm)
        wanted_mm = row_mm + sizes_mm * rng.standard_normal((_DRAWN, 8)).view(complex)
        room_mm = min(self.most_move_mm, self.tables.deck.board.spot_diameter_mm)
        moves_mm = wanted_mm - self.first_mm[board]
        moves_mm *= np.minimum(1, self.most_move_mm / np.maximum(np.abs(moves_mm), 1e-9))
        places_mm = rounded(self.first_mm[board] + moves_mm, room_mm)
        is_moved = rng.random((_DRAWN, 4)) < rng.choice((0, 0.5), (_DRAWN, 1))
        is_moved[np.arange(_DRAWN), rng.integers(4, size=_DRAWN)] = True
        is_moved &= np.abs(places_mm - self.first_mm[board]) <= self.most_move_mm
        return np.where(is_moved, places_mm, row_mm)[is_moved.any(axis=1)]

    def flaws(self, spots_mm: Points) -> Iterator[str]:
        """What the search could not put right, each as a place and a cause."""
        ids = self.tables.deck.ids
        uneven = _unevenness_mm(self.off_balance_mm(spots_mm))
        for board, row_mm in enumerate(spots_mm):
            if self.room.crowding_mm(board, row_mm):
                yield f"board {ids[board]}: a spot is not {CLEAR_MM:g} mm clear of the edge and of the others"
            for other in np.flatnonzero(self.room.likeness_mm(row_mm, spots_mm[:board])):
                yield f"board {ids[board]}: looks much like board {ids[other]}"
            if uneven[board] > _UNEVEN_MM:
                yield f"board {ids[board]}: is much further off balance than most"


def _unevenness_mm(off_balance: Array) -> Array:
    """By how much each board is far worse than the rest."""
    return np.maximum(off_balance - _most_off_mm(off_balance), 0)


def _most_off_mm(off_balance: Array) -> float:
    return _WORSE_FACTOR * float(np.mean(off_balance)) + _WORSE_EXTRA_MM


@dataclass(frozen=True, eq=False)
class Candidate:
    """A deck, with the quick model's uncorrected log-odds for each aim."""

    deck: Deck
    model: QuickModel
    layouts: Layouts
    spots_mm: Points
    odds: Array


class LayoutSearch:
    """Moves spots toward the aims. `best` is always a whole deck, so it may be stopped at any moment."""

    def __init__(self, deck: Deck, aims: Sequence[Goal], limits: Limits, seed: int) -> None:
        self.aims = aims
        self.limits = limits
        self.offsets = np.zeros(len(aims))
        self._players = [stand_in(load_builder(aim.builder)) for aim in aims]
        self._rng = np.random.default_rng(abs(seed))
        self._judging_seed = self._new_seed()
        self._first_mm = QuickModel(deck).spots_mm
        for each in limits.ranges:
            deck = each.within(deck)
        self.best = self._repaired(deck)

    @property
    def expected(self) -> Array:
        """The corrected estimate of each aim's rate on the best deck."""
        return rates_of(self.best.odds + self.offsets)

    def improve(self, rounds: int, on_round: Callable[[], object]) -> None:
        """Search until the aims are met, or no more is gained, or after so many rounds."""
        idle = 0
        for _ in range(rounds):
            if idle == _MOST_IDLE_ROUNDS or self._is_done():
                return
            before = self._cost(self.best)
            self._move_spots()
            for each in self.limits.ranges:
                if not self._is_done():
                    self._take_first_better(self._varied(each))
            idle = 0 if self._cost(self.best) < before - _LITTLE_GAIN else idle + 1
            on_round()

    def _is_done(self) -> bool:
        layouts = self.best.layouts
        uneven_mm = _unevenness_mm(layouts.off_balance_mm(self.best.spots_mm))[layouts.free].sum()
        is_near = self._distance(self.best.odds, per_log_odds=0) < _NEAR_ENOUGH
        return bool(is_near and _PER_MM_UNEVEN * uneven_mm < _NEAR_ENOUGH)

    def _new_seed(self) -> int:
        return int(self._rng.integers(2**32))

    def _repaired(self, deck: Deck) -> Candidate:
        model = QuickModel(deck)
        layouts = Layouts(model.tables, self._first_mm, self.limits)
        return self._judged(model, layouts, layouts.repaired(model.spots_mm, self._rng))

    def _judged(self, model: QuickModel, layouts: Layouts, spots_mm: Points) -> Candidate:
        games = model.affordable(_JUDGING_GAMES)
        played = (model.boards_standing(each, games, self._judging_seed, spots_mm) for each in self._players)
        odds = np.array([_odds(scores(stood, len(spots_mm)).mean(), games) for stood in played])
        return Candidate(with_spots(model.deck, spots_mm), model, layouts, spots_mm, odds)

    def _distance(self, odds: Array, per_log_odds: float = _PER_LOG_ODDS) -> float:
        sought = np.array([aim.sought for aim in self.aims])
        corrected = odds + self.offsets
        misses = 100 * (rates_of(corrected) - sought)
        misses += per_log_odds * (corrected - log_odds(np.clip(sought, 0.005, 0.995)))
        is_under_a_ceiling = np.array([aim.is_ceiling for aim in self.aims]) & (misses < 0)
        return float(np.linalg.norm(misses[~is_under_a_ceiling]))

    def _cost_of(self, odds: Array, spots_mm: Points, off_balance: Array) -> float:
        uneven_mm = _unevenness_mm(off_balance)[self.best.layouts.free].sum()
        moved_mm = np.abs(spots_mm - self._first_mm).sum()
        return self._distance(odds) + _PER_MM_UNEVEN * uneven_mm + _PER_MM_MOVED * moved_mm

    def _cost(self, candidate: Candidate) -> float:
        layouts = candidate.layouts
        spots_mm = candidate.spots_mm
        cost = self._cost_of(candidate.odds, spots_mm, layouts.off_balance_mm(spots_mm))
        return cost + _PER_MM_FAULT * layouts.faults_mm(spots_mm)

    def _take_first_better(self, candidates: Iterator[Candidate]) -> None:
        cost = self._cost(self.best)
        self.best = next((each for each in candidates if self._cost(each) < cost), self.best)

    def _varied(self, allowed: Range) -> Iterator[Candidate]:
        """The best deck with one measurement a step up and a step down."""
        deck = self.best.deck
        step = self._rng.choice(_RANGE_STEPS) * self._rng.choice((-1, 1))
        for share in allowed.share_in(deck) + np.array([step, -step]):
            with suppress(BadInput):  # such as discs that have grown too wide for the plate's marks
                if (changed := allowed.applied(deck, share)) != deck:
                    yield self._repaired(changed)

    def _move_spots(self) -> None:
        best = self.best
        boards = self._rng.permutation(best.layouts.free)[:_BOARDS_PER_ROUND]
        if not boards.size:
            return
        # Layout 0 is the best deck's own.
        layouts_mm = np.repeat(best.spots_mm[None], 1 + _ALTERNATIVES, axis=0)
        for board in boards:
            layouts_mm[1:, board] = best.layouts.alternatives(board, best.spots_mm, self._rng)
        deals = best.model.affordable(_SCREENING_DEALS)
        seed = self._new_seed()
        means = np.stack(
            [screen(best.model, each, layouts_mm, deals, seed) for each in self._players], axis=-1
        )
        effects = _odds(means, deals) - _odds(means[0], deals)
        steps = list(self._promising(layouts_mm, effects, list(boards)))
        # The effects are noisy and do not quite add up, so fewer steps may do better than all.
        counts = dict.fromkeys((len(steps), (len(steps) + 1) // 2, 1) if steps else ())
        self._take_first_better(self._judged(best.model, best.layouts, steps[count - 1]) for count in counts)

    def _promising(self, layouts_mm: Points, effects: Array, boards: list[int]) -> Iterator[Points]:
        """The spots after each change of one more board, for as long as the screening promises a gain."""
        best = self.best
        layouts, count, _ = layouts_mm.shape
        numbers = np.tile(np.arange(count), layouts)
        offs_mm = off_balance_mm(best.model.tables, layouts_mm.reshape(-1, 4), numbers).reshape(
            layouts, count
        )
        every = np.arange(count)

        def cost(picks: Indices) -> float:
            odds = best.odds + effects[picks, every].sum(axis=0)
            return self._cost_of(odds, layouts_mm[picks, every], offs_mm[picks, every])

        picks = np.zeros(count, dtype=int)
        while boards:
            options = {
                (board, layout): cost(np.where(every == board, layout, picks))
                for board in boards
                for layout in range(1, layouts)
            }
            board, layout = min(options, key=options.__getitem__)
            if options[board, layout] >= cost(picks):
                return
            boards.remove(board)
            rows_mm = layouts_mm[[0, layout], board]
            before_mm, after_mm = best.layouts.room.faults_mm(board, rows_mm, layouts_mm[picks, every])
            if after_mm <= before_mm:  # two boards that both change may come to look alike
                picks[board] = layout
                yield layouts_mm[picks, every]


def _odds(means: Array, games: int) -> Array:
    """Log-odds that stay finite when every game is won."""
    return log_odds(means * games / (games + 0.5))
