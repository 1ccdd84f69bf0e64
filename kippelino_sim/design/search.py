"""The search itself, on the quick model alone.

Each round offers every board a few moves of one spot, screens them all in one batch of games, and takes the
few that gain most, if the whole deck then plays better. Taking the strongest first is what keeps moves few.
It lowers one cost, in points of completion rate: the distance from the aims, plus charges for each spot that
has moved and for a board that has become far worse than the rest.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from kippelino_sim.analysis.quick import scores, screen, stand_in
from kippelino_sim.analysis.spots import with_spots
from kippelino_sim.analysis.stock import stock_of
from kippelino_sim.design.aims import TOLERANCE, Goal, Limits, Range
from kippelino_sim.design.layouts import TRAITS, Layouts
from kippelino_sim.game.builders import load_builder
from kippelino_sim.game.player import Player
from kippelino_sim.game.quick import QuickModel, spots_of
from kippelino_sim.game.veteran import Veteran, finalists
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.geometry import Points
from kippelino_sim.model.pieces import Array

# Correcting the model.
_LEAST_RATE = 1e-5
_USUAL_OFFSET = 0.15  # in log-odds: under 4 points at 50%
_DRIFT = 0.25  # of the offset, for each unit of log-odds between two decks
_AGEING = 0.03  # of the offset, for each search that has changed the deck since

# Foreseeing a move's effect, in log-odds.
_PER_MM_OFF_BALANCE = -0.06  # the first guess
_DOUBT_PER_MM = 0.03  # about each trait's first guess
_UNFORESEEN = 0.06  # the part of an effect that traits do not explain
_MEMORY = 0.8  # the weight that earlier rounds keep, as the deck changes

# The search.
_JUDGING_GAMES = 5_000
_FEWEST_LOSSES = 10  # with fewer, decks are told apart by their margins
_ODDS_OF_FULL_MARGIN = 5.0
_SCREENING_DEALS = 800
_ALTERNATIVES = 5
_BOARDS_PER_ROUND = 12
_MOVES_PER_ROUND = 6
_ROUNDS_PER_RULE = 8  # after which a veteran looks for its rule again
_MOST_IDLE_ROUNDS = 3  # rounds with little gain
_LITTLE_GAIN = 0.25
_NEAR_ENOUGH = 0.9
_FAR = 5.0
_FEW_GAMES = 220  # about the fewest that measure an aim
_RANGE_STEPS = (0.1, 0.25, 0.5)
# Costs, in points.
_PER_LOG_ODDS = 6.0  # keeps a slope where the rate is flat, near 0 and 1
_PER_SPOT_MOVED = 0.12
_PER_MM_MOVED = 0.001
_PER_MM_UNEVEN = 1.0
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
    is_trusted: bool = False  # the model plays this very builder, so a few games' luck should not move it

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
        offset = float(np.average(np.where(agrees, 0, real_odds - model_odds), weights=1 / uncertainties))
        variance = 1 / float((1 / uncertainties).sum())
        if not self.is_trusted:
            return offset
        # Shrink it toward none, the less the further it is beyond what luck explains.
        doubt = max(_USUAL_OFFSET**2, offset**2 - 3 * variance)
        return offset * doubt / (doubt + variance)


class Foresight:
    """What a change in a board's traits does to one builder's log-odds: a Bayesian linear regression."""

    def __init__(self) -> None:
        self._precision = np.zeros((TRAITS, TRAITS))  # of the screenings alone
        self._evidence = np.zeros(TRAITS)

    def _posterior(self) -> tuple[Array, Array]:
        prior = np.eye(TRAITS) / _DOUBT_PER_MM**2
        covariance = np.linalg.inv(prior + self._precision).astype(float)
        return covariance @ (self._evidence + prior[0] * _PER_MM_OFF_BALANCE), covariance

    def guess(self, rng: np.random.Generator) -> Array:
        """Plausible weights for the traits. Drawing them anew each time explores what is still in doubt."""
        return rng.multivariate_normal(*self._posterior(), method="cholesky")

    def learn(self, changes_mm: Array, screened: Array, variance: float) -> Array:
        """Take in some moves' screened effects, and give them back with less of their luck."""
        weighted = changes_mm.T / (variance + _UNFORESEEN**2)
        self._precision = _MEMORY * self._precision + weighted @ changes_mm
        self._evidence = _MEMORY * self._evidence + weighted @ screened
        foreseen = changes_mm @ self._posterior()[0]
        return foreseen + (screened - foreseen) * _UNFORESEEN**2 / (variance + _UNFORESEEN**2)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A deck, with the quick model's uncorrected log-odds for each aim."""

    deck: Deck
    layouts: Layouts
    odds: Array

    @property
    def spots_mm(self) -> Points:
        return spots_of(self.deck)


class LayoutSearch:
    """Moves spots toward the aims. `best` is always a whole deck, so it may be stopped at any moment."""

    def __init__(self, deck: Deck, aims: Sequence[Goal], limits: Limits, seed: int) -> None:
        self.aims = aims
        self.limits = limits
        self.offsets = np.zeros(len(aims))
        builders = [load_builder(aim.builder) for aim in aims]
        self._veterans = {number: each for number, each in enumerate(builders) if isinstance(each, Veteran)}
        self._players = list(map(stand_in, builders))
        self._foresights = [Foresight() for _ in aims]
        self._rng = np.random.default_rng(abs(seed))
        self._judging_seed = self._new_seed()
        self._first_mm = spots_of(deck)
        self._is_near_limp = False
        self._is_stuck = False  # short of the aims, so that it settles for the nearest rates
        deck = limits.within(deck)
        self.best = self._judged(deck, self._layouts(deck))
        self.believed = self.expected  # as the last search ended

    @property
    def expected(self) -> Array:
        """The corrected estimate of each aim's rate on the best deck."""
        return rates_of(self.best.odds + self.offsets)

    def play_as(self, players: dict[int, Player]) -> None:
        """Give veterans, by their aims' numbers, the rules that they have learned for the best deck."""
        changed = [players.get(number, player) for number, player in enumerate(self._players)]
        if changed != self._players:
            self._players = changed
            self.best = self._judged(self.best.deck, self.best.layouts)

    def improve(self, rounds: int, on_round: Callable[[], object]) -> None:
        """Search until the aims are met, or no more is gained, or after so many rounds."""
        start = self.best
        self._climb(rounds, on_round)
        # Spots further out bend a board more. That seldom matters, so only the last deck is checked at first.
        if not stock_of(self.best.deck).is_rigid:
            self._is_near_limp = True
            self.best = self._judged(start.deck, start.layouts)
            self._climb(rounds, on_round)
        self.believed = self.expected

    def _climb(self, rounds: int, on_round: Callable[[], object]) -> None:
        if self.best.layouts.faults_mm(self.best.spots_mm):
            self.best = next(filter(self._is_rigid, [self._repaired(self.best.deck)]), self.best)
        taught = self.best.deck
        idle, least = 0, self._cost(self.best)
        for number in range(1, rounds + 1):
            if self._is_done() or (self._is_stuck and idle >= _MOST_IDLE_ROUNDS):
                return
            is_late = (
                rounds - number < _MOST_IDLE_ROUNDS and self._distance(self.best.odds, in_points=True) > _FAR
            )
            if not self._is_stuck and (is_late or idle == _MOST_IDLE_ROUNDS):
                self._is_stuck = True
                idle, least = 1, self._cost(self.best)
            self._move_spots()
            for each in self.limits.ranges:
                if not self._is_done():
                    self._take_first_better(self._varied(each))
            cost = self._cost(self.best)
            idle, least = (0, cost) if cost < least - _LITTLE_GAIN else (idle + 1, least)
            if (
                self._veterans
                and self.best.deck != taught
                and number % _ROUNDS_PER_RULE == 0
                and number < rounds
            ):
                taught = self.best.deck
                self._teach_veterans()
                least = self._cost(self.best)
            on_round()

    def _teach_veterans(self) -> None:
        """Or else the search would only defeat one rule."""
        model = QuickModel(self.best.deck)
        self.play_as({number: finalists(model, each.person)[0] for number, each in self._veterans.items()})

    def _is_done(self) -> bool:
        return bool(self._distance(self.best.odds, in_points=True) < _NEAR_ENOUGH)

    def _is_rigid(self, candidate: Candidate) -> bool:
        return not self._is_near_limp or stock_of(candidate.deck).is_rigid

    def _new_seed(self) -> int:
        return int(self._rng.integers(2**32))

    def _layouts(self, deck: Deck) -> Layouts:
        return Layouts(QuickModel(deck).tables, self._first_mm, self.limits)

    def _repaired(self, deck: Deck) -> Candidate:
        layouts = self._layouts(deck)
        return self._judged(with_spots(deck, layouts.repaired(spots_of(deck), self._rng)), layouts)

    def _judged(self, deck: Deck, layouts: Layouts) -> Candidate:
        model = QuickModel(deck)
        return Candidate(deck, layouts, np.array([self._odds_on(model, each) for each in self._players]))

    def _odds_on(self, model: QuickModel, player: Player) -> float:
        games = model.affordable(_JUDGING_GAMES)
        share = scores(model.boards_standing(player, games, self._judging_seed), len(model.spots_mm)).mean()
        most = 1 - _FEWEST_LOSSES / games
        if share <= most:
            return float(log_odds(share))
        return float(log_odds(most)) + _ODDS_OF_FULL_MARGIN * model.spare(
            player, games // 4, self._judging_seed
        )

    def _distance(self, odds: Array, *, in_points: bool = False) -> Array:
        """From the aims, which are along the last axis."""
        sought = np.array([aim.sought for aim in self.aims])
        corrected = odds + self.offsets
        rates = rates_of(corrected)
        # Where a measurement has little luck, near 0 and 100%, a rate need not be central to meet its aim.
        room = np.maximum(TOLERANCE - _NEAR_ENOUGH / 100 - 2 * np.sqrt(rates * (1 - rates) / _FEW_GAMES), 0)
        misses = 100 * (rates - np.clip(rates, sought - room, sought + room))
        misses = np.where([aim.is_ceiling for aim in self.aims], np.maximum(misses, 0), misses)
        points = np.linalg.norm(misses, axis=-1)
        if in_points or self._is_stuck:
            return points
        # A point or two from 0 or 100% is near enough, however far it is in log-odds.
        far = np.minimum(np.abs(misses) / _FAR, 1) * (corrected - log_odds(np.clip(sought, 0.005, 0.995)))
        return points + _PER_LOG_ODDS * np.linalg.norm(far, axis=-1)

    def _cost(self, candidate: Candidate) -> float:
        layouts, spots_mm = candidate.layouts, candidate.spots_mm
        uneven_mm = layouts.added_unevenness_mm(layouts.off_balance_mm(spots_mm))[layouts.free].sum()
        charges = _cost_of_moves(spots_mm - self._first_mm).sum() + _PER_MM_UNEVEN * uneven_mm
        return float(self._distance(candidate.odds) + charges + _PER_MM_FAULT * layouts.faults_mm(spots_mm))

    def _take_first_better(self, candidates: Iterator[Candidate], slack: float = 0.0) -> None:
        cost = self._cost(self.best) + slack
        better = (each for each in candidates if self._cost(each) < cost and self._is_rigid(each))
        self.best = next(better, self.best)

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
        changes_mm = np.zeros((*layouts_mm.shape[:2], TRAITS))
        for board in boards:
            layouts_mm[1:, board], changes_mm[1:, board] = self._offers(board)
        steps = list(self._promising(layouts_mm, self._effects(layouts_mm, changes_mm)))
        # The effects are noisy and do not quite add up, so fewer steps may do better than all.
        counts = dict.fromkeys((len(steps), (len(steps) + 2) // 3) if steps else ())
        decks = (with_spots(best.deck, steps[count - 1]) for count in counts)
        # Near 0 and 100% luck outweighs a round's gain, and one lucky judgement would bar every later move.
        rates = rates_of(best.odds)
        luck = _PER_LOG_ODDS * np.sqrt(1 / np.maximum(_JUDGING_GAMES * rates * (1 - rates), _FEWEST_LOSSES))
        slack = 0 if self._is_stuck else min(2 * luck.max(), self._distance(best.odds, in_points=True) / _FAR)
        self._take_first_better((self._judged(deck, best.layouts) for deck in decks), float(slack))

    def _offers(self, board: int) -> tuple[Points, Array]:
        """The rows of spots that seem best for this board, and the change in its traits by each."""
        best = self.best
        rows_mm = best.layouts.alternatives(board, best.spots_mm, self._rng)
        traits_mm = best.layouts.traits_mm(board, rows_mm)
        changes_mm = traits_mm - traits_mm[0]
        charges = _cost_of_moves(rows_mm - self._first_mm[board])
        charges[(rows_mm == rows_mm[0]).all(axis=1)] = np.inf
        picks = []
        for _ in range(_ALTERNATIVES):
            weights = np.column_stack([each.guess(self._rng) for each in self._foresights])
            picks.append(np.argmin(self._distance(best.odds + changes_mm @ weights) + charges))
            charges[picks[-1]] = np.inf
        return rows_mm[picks], changes_mm[picks]

    def _effects(self, layouts_mm: Points, changes_mm: Array) -> Array:
        """By layout, board and aim, what taking that board's spots from that layout does to the log-odds."""
        model = QuickModel(self.best.deck)
        deals = model.affordable(_SCREENING_DEALS)
        seed = self._new_seed()
        is_changed = (layouts_mm != layouts_mm[0]).any(axis=2)
        effects = np.zeros((*is_changed.shape, len(self.aims)))
        for number, (player, foresight) in enumerate(zip(self._players, self._foresights, strict=True)):
            # Half a game each way keeps a clean sweep finite.
            shares = (screen(model, player, layouts_mm, deals, seed) * deals + 0.5) / (deals + 1)
            screened = (log_odds(shares) - log_odds(shares[0]))[is_changed]
            variance = 2 / (deals * shares.mean() * (1 - shares.mean()))
            effects[is_changed, number] = foresight.learn(changes_mm[is_changed], screened, variance)
        return effects

    def _promising(self, layouts_mm: Points, effects: Array) -> Iterator[Points]:
        """The spots after each change of one more board, for as long as the screening promises a gain."""
        layouts = self.best.layouts
        spots_mm, odds = layouts_mm[0].copy(), self.best.odds
        offs_mm = np.array([layouts.off_balance_mm(each) for each in layouts_mm])
        charges = _cost_of_moves(layouts_mm - self._first_mm)
        charges -= charges[0]
        is_own = np.eye(len(spots_mm), dtype=bool)
        for _ in range(_MOVES_PER_ROUND):
            mixed_mm = np.where(is_own, offs_mm[..., None], layouts.off_balance_mm(spots_mm))
            uneven_mm = layouts.added_unevenness_mm(mixed_mm)[..., layouts.free].sum(axis=-1)
            costs = self._distance(odds + effects) + charges + _PER_MM_UNEVEN * uneven_mm
            layout, board = np.unravel_index(costs.argmin(), costs.shape)
            if costs[layout, board] >= costs[0].min():
                return
            charges[:, board] = np.inf
            before_mm, after_mm = layouts.room.faults_mm(int(board), layouts_mm[[0, layout], board], spots_mm)
            if after_mm <= before_mm:  # two boards that both change may come to look alike
                spots_mm[board] = layouts_mm[layout, board]
                odds = odds + effects[layout, board]
                yield spots_mm.copy()


def _cost_of_moves(moves_mm: Points) -> Array:
    """For each row of four spots."""
    return (_PER_SPOT_MOVED * (moves_mm != 0) + _PER_MM_MOVED * np.abs(moves_mm)).sum(axis=-1)
