"""Which boards lose games.

A board seldom fells a tower in its own turn: its discs lead the next boards astray. So each laying of a board
is followed for a few turns, and the losses are compared with those expected of any board at that height on
that footing. Allowing for the footing keeps a board from answering for the one under it, or for its own
raven, which is obeyed before the board is drawn.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from kippelino_sim.model.deck import COLOURS
from kippelino_sim.model.pieces import Array
from kippelino_sim.stress.intervals import Estimate, chance_of_at_least, proportion, stand_out
from kippelino_sim.stress.results import Footing, Tally

Raven = tuple[str, ...]  # in the order of COLOURS
Key = TypeVar("Key", bound=Hashable)

LATER_TURNS = 3  # after a board's own, in which a loss counts against it
FEWEST_LOSSES = 5  # below this no risks are given
_LEVEL_PULL = 0.1  # ridge penalties, which keep the fit finite where a level has no losses
_FOOTING_PULL = 1.0
_FITTING_ROUNDS = 50


@dataclass(frozen=True)
class Risk:
    layings: int
    losses: int
    expected: float
    variance: float  # of the losses, for an average board
    off_balance_mm: float | None  # as its discs were placed, on average
    is_blamed: bool

    @property
    def ratio(self) -> Estimate:
        """Losses over expected losses: 1 is an average board."""
        # Height and footing foretell much, so each laying says more than a plain coin toss would.
        worth = self.expected * (1 - self.expected / self.layings) / self.variance
        return proportion(self.losses * worth, self.layings * worth).scaled(self.layings / self.expected)

    @property
    def surprise(self) -> float:
        """The excess of losses, in standard deviations."""
        return (self.losses - self.expected) / self.variance**0.5


@dataclass(frozen=True)
class Risks:
    """Each has the clearest excess first. All are empty if too few games were lost."""

    boards: dict[str, Risk]
    ravens: dict[Raven, Risk]
    pairings: dict[tuple[str, Raven], Risk]

    @property
    def blamed(self) -> list[str]:
        return [board for board, risk in self.boards.items() if risk.is_blamed]


@dataclass(frozen=True, slots=True)
class Laying:
    board: str
    raven: Raven | None
    level: int
    footing: Footing
    off_balance_mm: float | None
    is_lost: bool


def risks_of(tally: Tally) -> Risks:
    if tally.failures.total() < FEWEST_LOSSES:
        return Risks({}, {}, {})
    layings = _layings(tally)
    chances = _expected_losses(layings)
    return Risks(
        _compared(layings, chances, [each.board for each in layings]),
        _compared(layings, chances, [each.raven for each in layings]),
        _compared(layings, chances, [(each.board, each.raven) if each.raven else None for each in layings]),
    )


def _layings(tally: Tally) -> list[Laying]:
    backs = {
        board.id: tuple(sorted(board.raven, key=COLOURS.index)) for board in tally.case.variant.deck.boards
    }
    layings = []
    for result in tally.decided:
        order, footings = tally.order(result), result.footings
        for below, footing in enumerate(footings):
            raven = backs[order[below + 1]] if below + 1 < len(order) else None
            off_balance_mm = footings[below + 1].off_balance_mm if below + 1 < len(footings) else None
            is_lost = not result.is_won and result.boards <= below + LATER_TURNS
            layings.append(Laying(order[below], raven, below + 1, footing, off_balance_mm, is_lost))
    return layings


def _expected_losses(layings: Sequence[Laying]) -> Array:
    """A logistic regression on height and footing, which knows nothing of the boards."""
    levels = np.array([each.level for each in layings])
    lost = np.array([each.is_lost for each in layings], dtype=float)
    footings = np.array([each.footing for each in layings])
    # A wreck of a tower must not set the scale for all the sound ones.
    footings = np.clip(footings, *np.percentile(footings, [1, 99], axis=0))
    footings = (footings - footings.mean(axis=0)) / np.maximum(footings.std(axis=0), 1e-6)
    terms = np.column_stack([np.ones(len(lost)), np.eye(levels.max())[levels - 1], footings, footings**2])
    pulls = np.array([1e-3, *[_LEVEL_PULL] * levels.max(), *[_FOOTING_PULL] * 2 * footings.shape[1]])
    weights = np.zeros(terms.shape[1])
    for _ in range(_FITTING_ROUNDS):
        chances = 1 / (1 + np.exp(-np.clip(terms @ weights, -15, 15)))
        curvature = (terms.T * (chances * (1 - chances))) @ terms + np.diag(pulls)
        step = np.linalg.solve(curvature, terms.T @ (lost - chances) - pulls * weights)
        if np.abs(step).max() < 1e-6:
            break
        weights += step / max(1, np.abs(step).max())
    return chances


def _compared(layings: Sequence[Laying], chances: Array, keys: Sequence[Key | None]) -> dict[Key, Risk]:
    groups: dict[Key, list[int]] = defaultdict(list)
    for index, key in enumerate(keys):
        if key is not None:
            groups[key].append(index)
    losses = {key: sum(layings[row].is_lost for row in rows) for key, rows in groups.items()}
    verdicts = stand_out([chance_of_at_least(losses[key], chances[rows]) for key, rows in groups.items()])
    risks = {}
    for (key, rows), is_blamed in zip(groups.items(), verdicts, strict=True):
        offs_mm = [off_mm for row in rows if (off_mm := layings[row].off_balance_mm) is not None]
        risks[key] = Risk(
            layings=len(rows),
            losses=losses[key],
            expected=float(chances[rows].sum()),
            variance=float(chances[rows] @ (1 - chances[rows])),
            off_balance_mm=sum(offs_mm) / len(offs_mm) if offs_mm else None,
            is_blamed=is_blamed,
        )
    return dict(sorted(risks.items(), key=lambda item: (not item[1].is_blamed, -item[1].surprise)))
