"""What a run's games show, in numbers and in words: cards to blame, and differences between decks.

Each finding is tested, with allowance for the others tested beside it, so that luck is not shown as one.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple, TypeVar

import numpy as np

from kippelino_sim.analysis.statistics import (
    TAIL,
    Estimate,
    holm_significant,
    paired_difference,
    poisson_binomial_tail,
    proportion,
    sign_test,
)
from kippelino_sim.model.deck import COLOURS
from kippelino_sim.model.pieces import Array
from kippelino_sim.model.text import counted, listed, percent, percent_range
from kippelino_sim.stress.plan import Plan, Variant
from kippelino_sim.stress.results import FAILURES, Result, Tally

Raven = tuple[str, ...]  # in the order of COLOURS
_Key = TypeVar("_Key", bound=Hashable)

_FEWEST_LOSSES = 5  # below this no risks are given
ALLOWED_RATIO = 1.2  # the raven on a board's back sets the discs under it, which can add this much
BLAMED_RATIO = 1.5  # a smaller excess is not worth an edit, however many games prove it
_PRIOR_CHARGES = 0.5  # added to each group's count and to its due, so that no probability is zero
_MOST_PROBABILITY = 0.999
CAVEAT = "Builders are models of players, not measurements of people."
NAMED = 3  # blamed cards that get a sentence, and a game to watch
_POWER = 0.8  # the customary chance of finding what is there
_WORTH_FINDING_RATIO = 2.0
_LEAST_AGREEMENT = 0.9  # close calls part the engines in a few games of 100, so less than this is a fault


@dataclass(frozen=True)
class Risk:
    """How often a board, a raven or a pairing of the two loses games.

    Each loss is charged to one board (see `results.charged_level`). A board's risk is its charges over those
    that an average board would get if it were laid at the same heights.
    """

    layings: int
    charges: int
    expected: float
    off_balance_mm: float | None  # as its discs were placed, on average
    is_blamed: bool

    @property
    def ratio(self) -> Estimate:
        """The charges over those expected: 1 is an average board."""
        return proportion(self.charges, self.layings).scaled(self.layings / self.expected)

    @property
    def surprise(self) -> float:
        """The excess of charges, roughly in standard deviations. Roots keep a tiny count from leading."""
        return 2 * (self.charges**0.5 - self.expected**0.5)


@dataclass(frozen=True)
class Risks:
    """A case's risks, the clearest excess first. All are empty if too few were lost, or with one order."""

    boards: dict[str, Risk]
    ravens: dict[Raven, Risk]
    pairings: dict[tuple[str, Raven], Risk]

    @property
    def blamed(self) -> list[str]:
        return [board for board, risk in self.boards.items() if risk.is_blamed]

    def risky_ravens(self, board: str) -> list[Raven]:
        """The ravens under which this board's risk is beyond noise."""
        return [raven for (each, raven), risk in self.pairings.items() if each == board and risk.is_blamed]


class _Laying(NamedTuple):
    board: str
    raven: Raven | None
    level: int
    off_balance_mm: float | None
    is_charged: bool


def risks_of(tally: Tally) -> Risks:
    # In one order, a board is always at the same height, and cannot be told from it.
    if tally.failures.total() < _FEWEST_LOSSES or tally.plan.order:
        return Risks({}, {}, {})
    layings = _layings(tally)
    charged = np.array([each.is_charged for each in layings], dtype=float)
    ravens = [each.raven for each in layings]
    by_height = _corrected(np.full(len(layings), charged.mean()), charged, [each.level for each in layings])
    # A board seldom meets the raven that is on its own back, so boards do not all meet the same mix.
    fair = _corrected(by_height, charged, ravens)
    boards = _compared(layings, [each.board for each in layings], fair, fair)
    pairings = [(each.board, each.raven) if each.raven else None for each in layings]
    # A board that is to blame may itself be why a raven looks bad, so that is no excuse for it.
    tested = np.where([boards[each.board].is_blamed for each in layings], by_height, fair)
    return Risks(
        boards,
        _compared(layings, ravens, by_height, by_height),
        _compared(layings, pairings, by_height, tested),
    )


def _layings(tally: Tally) -> list[_Laying]:
    backs = {
        board.id: tuple(sorted(board.raven, key=COLOURS.index)) for board in tally.case.variant.deck.boards
    }
    layings = []
    for result in tally.decided:
        order = tally.order(result)
        offs_mm = result.off_balance_mm
        for level, board in enumerate(order[: result.boards + 1], start=1):
            raven = backs[order[level]] if level < len(order) else None
            off_mm = offs_mm[level - 1] if level <= len(offs_mm) else None
            layings.append(_Laying(board, raven, level, off_mm, level == result.charged_level))
    return layings


def _grouped(keys: Sequence[_Key]) -> dict[_Key, list[int]]:
    groups = defaultdict(list)
    for index, key in enumerate(keys):
        groups[key].append(index)
    return groups


def _corrected(probabilities: Array, charged: Array, keys: Sequence[Hashable]) -> Array:
    """Each laying's probability of a charge, scaled so that each group expects what it got."""
    corrected = probabilities.copy()
    for rows in _grouped(keys).values():
        corrected[rows] *= (charged[rows].sum() + _PRIOR_CHARGES) / (
            probabilities[rows].sum() + _PRIOR_CHARGES
        )
    return np.minimum(corrected, _MOST_PROBABILITY)


def _compared(
    layings: Sequence[_Laying], keys: Sequence[_Key | None], shown: Array, tested: Array
) -> dict[_Key, Risk]:
    """Risks are against the probabilities in `shown`, and blame is against those in `tested`."""
    groups = {key: rows for key, rows in _grouped(keys).items() if key is not None}
    charges = {key: sum(layings[row].is_charged for row in rows) for key, rows in groups.items()}
    allowed = np.minimum(ALLOWED_RATIO * tested, _MOST_PROBABILITY)
    verdicts = holm_significant(
        [poisson_binomial_tail(charges[key], allowed[rows]) for key, rows in groups.items()]
    )
    risks = {}
    for (key, rows), is_significant in zip(groups.items(), verdicts, strict=True):
        offs_mm = [off_mm for row in rows if (off_mm := layings[row].off_balance_mm) is not None]
        risks[key] = Risk(
            layings=len(rows),
            charges=charges[key],
            expected=float(shown[rows].sum()),
            off_balance_mm=sum(offs_mm) / len(offs_mm) if offs_mm else None,
            is_blamed=is_significant and charges[key] >= BLAMED_RATIO * float(tested[rows].sum()),
        )
    return dict(sorted(risks.items(), key=lambda item: (not item[1].is_blamed, -item[1].surprise)))


def completion_words(tally: Tally) -> str:
    if not (rate := tally.completion):
        return "No game was won or lost."
    games = counted(len(tally.decided), "game")
    return f"Finished {percent(rate.value)} of {games} (95% interval: {percent_range(rate.low, rate.high)})."


def games_to_play(tally: Tally) -> int:
    """About how many games would, four times in five, blame a card that has twice the average risk.

    Twice the root of a count has a standard deviation of about 1, which gives the charges that a card must
    expect. With no loss so far, it takes the highest rate of losses that the games allow.
    """
    cards = len(tally.case.variant.deck.boards)
    deviations = NormalDist().inv_cdf(1 - TAIL / cards) + NormalDist().inv_cdf(_POWER)
    charges = (deviations / (2 * (_WORTH_FINDING_RATIO**0.5 - ALLOWED_RATIO**0.5))) ** 2
    losses = proportion(tally.failures.total(), len(tally.decided))
    games = max(cards * charges / (losses.value or losses.high), 2 * len(tally.results))
    step = 10 ** (len(str(int(games))) - 2)
    return int(math.ceil(games / step) * step)


def _more_games_words(tally: Tally) -> str:
    games = games_to_play(tally)
    about = "about" if tally.failures else "at least"
    return f"To find a card with twice the average risk, play {about} {games:,} games: --games {games}."


def blame_words(tally: Tally, risks: Risks) -> list[str]:
    if not tally.decided:
        return []
    if tally.plan.order:
        return ["In one order, a card cannot be told from the level at which it comes, so none is blamed."]
    if not tally.failures:
        return ["No game was lost, so no card is blamed.", _more_games_words(tally)]
    if not risks.boards:
        lost = counted(tally.failures.total(), "lost game")
        return [f"With only {lost}, the cards cannot be told apart.", _more_games_words(tally)]
    sentences = [_board_words(board, risks) for board in risks.blamed[:NAMED]]
    if others := risks.blamed[NAMED:]:
        sentences.append(f"Also to blame: {listed([f'card {board}' for board in others])}.")
    if not risks.blamed:
        most = max(risk.ratio.high for risk in risks.boards.values())
        sentences.append("No card is to blame: their differences are small, or within noise.")
        if most >= _WORTH_FINDING_RATIO:
            sentences += [
                f"These games do not rule out a card with up to {most:.1f} times the average risk.",
                _more_games_words(tally),
            ]
    pairings = [
        f"card {board} under {'+'.join(raven)}"
        for (board, raven), risk in risks.pairings.items()
        if risk.is_blamed and board not in risks.blamed
    ]
    if pairings:
        sentences.append(f"Risky under one raven: {listed(pairings[:NAMED])}.")
    if ravens := ["+".join(raven) for raven, risk in risks.ravens.items() if risk.is_blamed]:
        sentences.append(f"Among the ravens, too many losses come from {listed(ravens)}.")
    return sentences


def blame_summary(risks: Risks) -> str:
    if risks.blamed:
        return f"To blame: {listed([f'card {board}' for board in risks.blamed])}."
    return "No card stands out from the noise." if risks.boards else ""


def _board_words(board: str, risks: Risks) -> str:
    ratio = risks.boards[board].ratio
    words = (
        f"Card {board} is to blame: it brings the tower down {ratio.value:.1f} times as often as"
        f" an average card ({ratio.low:.1f} to {ratio.high:.1f})."
    )
    for (each, raven), risk in risks.pairings.items():
        if each == board and risk.is_blamed and risk.off_balance_mm is not None:
            off = f"{risk.off_balance_mm:.0f} mm off its balance point"
            return f"{words} It is clearly risky under {'+'.join(raven)}, where its discs stand {off}."
    return words


def failure_words(tally: Tally) -> list[str]:
    if not (losses := tally.failures.total()):
        return []
    kinds = [f"{count:,} {FAILURES[kind]}" for kind, count in tally.failures.most_common()]
    kinds = ["1 was given up" if words == "1 were given up" else words for words in kinds]
    heights = sorted(result.boards + 1 for result in tally.decided if not result.is_won)
    median = heights[len(heights) // 2]
    return [f"Of {counted(losses, 'lost tower')}, {listed(kinds)}. The median loss came at level {median}."]


def loss_words(tally: Tally, result: Result) -> str:
    """Where one game was lost, and to which card."""
    card = tally.charged_card(result)
    charge = f" The loss is charged to card {card}, at level {result.charged_level}." if card else ""
    return f"It was lost at level {result.boards + 1}.{charge}"


def order_words(plan: Plan) -> list[str]:
    if not plan.order:
        return []
    return [
        f"Every game had the pile {', '.join(plan.order)}, with fresh hand errors. This deal is hard only if"
        " its interval lies wholly below that of the same run without --order."
    ]


def engine_words(tallies: Sequence[Tally]) -> list[str]:
    """How far PyBullet bore out the fast engine. Nothing for a run that was all PyBullet's."""
    plan = tallies[0].plan
    if plan.engine != "fast":
        return []
    games = "matches" if plan.is_match else "games"
    if checked := sum(len(tally.checks) for tally in tallies):
        alike = sum(tally.same_ending for tally in tallies)
        words = f"PyBullet cross-checked the fast engine: {alike:,} of {checked:,} {games} ended alike."
    else:
        words = f"The fast engine played these {games}, with no cross-check."
    handed = sum(tally.moves_to_pybullet for tally in tallies)
    return [f"{words} It handed {counted(handed, 'move') if handed else 'no move'} to PyBullet."]


def trouble_words(tally: Tally) -> list[str]:
    """Games that count neither way, that are all one game, or that PyBullet does not bear out."""
    sentences = []
    checked = len(tally.checks)
    # One close call changes all the rest of a match, so its ending says little about the engines.
    if checked and not tally.plan.is_match and proportion(tally.same_ending, checked).high < _LEAST_AGREEMENT:
        sentences.append(
            f"Only {tally.same_ending:,} of {counted(checked, 'game')} ended alike in PyBullet. Unless the"
            " builder plays differently each time, trust this rate only after a run with --engine auto."
        )
    if count := tally.endings["error"]:
        first = next(result for result in tally.results if result.ending == "error")
        sentences.append(
            f"{counted(count, 'game')} ended in an error, counted as neither won nor lost."
            f" The first is game {first.game}: {first.error}"
        )
    if count := tally.endings["unsettled"]:
        sentences.append(f"{counted(count, 'game')} never came to rest, counted as neither won nor lost.")
    if tally.plan.order and len(tally.decided) > 1 and len({each.checksum for each in tally.decided}) == 1:
        sentences.append(
            "Every game went exactly the same way, so they are one game, and the interval is void."
        )
    return sentences


def points(change: float) -> str:
    """A change of a rate, in signed points."""
    return f"{round(100 * change, 1) + 0.0:+.1f}"


@dataclass(frozen=True)
class Difference:
    """How one builder's wins changed, over the deals that were decided in both."""

    builder: str
    gained: int
    lost: int
    pairs: int
    is_identical: bool = False  # every game went exactly the same way, so there is no noise to speak of
    is_beyond_noise: bool = False  # allowing for the other differences that were tested with it

    @property
    def change(self) -> Estimate:
        """The change in the completion rate."""
        return paired_difference(self.gained, self.lost, self.pairs)

    @property
    def words(self) -> str:
        value, low, high = map(points, self.change)
        return f"{value} points (95% interval: {low} to {high})"

    @property
    def verdict(self) -> str:
        if self.is_identical:
            return "identical games"
        if not self.is_beyond_noise:
            return "within noise"
        return "easier" if self.gained > self.lost else "harder"


@dataclass(frozen=True)
class Comparison:
    """Two decks or settings side by side, game for game."""

    baseline: Variant
    other: Variant
    differences: tuple[Difference, ...]

    @property
    def words(self) -> str:
        return " ".join(filter(None, [self._difference_words(), self.identity_words]))

    @property
    def figures(self) -> list[str]:
        """A line for each builder whose games differed."""
        return [f"{each.builder}: {each.words}" for each in self.differences if not each.is_identical]

    @property
    def identity_words(self) -> str:
        """A sentence if some builder's games were the same on both sides, and otherwise nothing."""
        if not (whom := self._builders("identical games")):
            return ""
        sides = f"{self.other.label} and {self.baseline.label}"
        return f"{sides} gave identical games for {whom}: the change had no effect on any move of them."

    def _builders(self, verdict: str) -> str:
        builders = [each.builder for each in self.differences if each.verdict == verdict]
        return "every builder" if len(builders) == len(self.differences) > 1 else listed(builders)

    def _difference_words(self) -> str:
        other = self.other.label
        baseline = self.baseline.label
        easier, harder, unclear = map(self._builders, ("easier", "harder", "within noise"))
        if not easier and not harder:
            return unclear and f"The difference between {other} and {baseline} is within noise for {unclear}."
        if easier and harder:
            start = f"{other} is easier than {baseline} for {easier}, but harder for {harder}"
        else:
            start = f"{other} is {'easier' if easier else 'harder'} than {baseline} for {easier or harder}"
        return f"{start}; for {unclear} the difference is within noise." if unclear else f"{start}."


def by_variant(tallies: Sequence[Tally]) -> list[Sequence[Tally]]:
    count = len(tallies[0].plan.builders)
    return [tallies[start : start + count] for start in range(0, len(tallies), count)]


def compare(tallies: Sequence[Tally]) -> list[Comparison]:
    """Each deck against the first at the same setting, and each setting against its deck's first."""
    groups = by_variant(tallies)
    variants = tallies[0].plan.variants
    comparisons = []
    for index, other in enumerate(variants):
        same_setting = next(i for i, each in enumerate(variants) if each.swept == other.swept)
        same_deck = next(i for i, each in enumerate(variants) if each.source == other.source)
        for first in sorted({same_setting, same_deck} - {index}):
            if _differ_only_in_unused_keys(variants[first], other):
                continue
            if differences := tuple(filter(None, map(difference_of, groups[first], groups[index]))):
                comparisons.append(Comparison(variants[first], other, differences))
    return _tested(comparisons)


def _tested(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Test the differences all in one family, or a wide sweep would be sure to find something."""
    rows = [row for each in comparisons for row in each.differences if not row.is_identical]
    p_values = [sign_test(max(row.gained, row.lost), min(row.gained, row.lost)) for row in rows]
    clear = {row for row, is_clear in zip(rows, holm_significant(p_values), strict=True) if is_clear}
    return [
        replace(
            each, differences=tuple(replace(row, is_beyond_noise=row in clear) for row in each.differences)
        )
        for each in comparisons
    ]


def _differ_only_in_unused_keys(first: Variant, second: Variant) -> bool:
    """Whether they are one deck, at settings that reach no board. The run warns of those."""
    keys = {key for key, _ in set(first.swept) ^ set(second.swept)}
    return first.source == second.source and bool(keys) and keys <= first.unused_keys


def difference_of(baseline: Tally, other: Tally) -> Difference | None:
    """The difference, not yet tested. None if no deal was decided in both."""
    changes = [
        new.is_won - old.is_won
        for old, new in zip(baseline.results, other.results, strict=True)
        if old.is_decided and new.is_decided
    ]
    if not changes:
        return None
    return Difference(
        other.case.builder,
        changes.count(1),
        changes.count(-1),
        len(changes),
        is_identical=baseline.digest == other.digest,
    )
