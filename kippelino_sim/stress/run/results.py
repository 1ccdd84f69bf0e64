"""What is kept of each game, and the counts that follow from many."""

import hashlib
from collections import Counter
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Literal

from kippelino_sim.analysis.intervals import Estimate, proportion
from kippelino_sim.stress.run.plan import Case, Plan

Ending = Literal["complete", "collapsed", "conceded", "unsettled", "error"]

SLID_MM = 3.0  # a board that slips less before the touch has only pivoted
FAILURES = {
    "tipped": "tipped at the base",
    "toppled": "toppled higher up",
    "slid": "slid",
    "conceded": "were given up",
}


@dataclass(frozen=True, slots=True)
class Result:
    game: int
    ending: Ending
    boards: int  # that stood at the end of a turn
    failure: str = ""  # a key of FAILURES, for a loss
    touched_level: int | None = None
    charged_level: int | None = None  # of the board that a loss is charged to
    least_margin_mm: float | None = None  # over all releases
    leaned: bool = False
    adjustments: int = 0
    checksum: int = 0  # of every pose after every move
    error: str = ""
    off_balance_mm: tuple[float, ...] = ()  # of each board with its discs

    @property
    def is_decided(self) -> bool:
        """A win or a loss."""
        return self.ending not in ("unsettled", "error")

    @property
    def is_won(self) -> bool:
        return self.ending == "complete"


@dataclass(frozen=True)
class Tally:
    """One case's results, in game order."""

    plan: Plan
    number: int
    results: tuple[Result, ...]

    @property
    def case(self) -> Case:
        return self.plan.cases[self.number]

    @cached_property
    def decided(self) -> tuple[Result, ...]:
        return tuple(result for result in self.results if result.is_decided)

    @property
    def undecided(self) -> int:
        """How many games ended in an error, or never came to rest."""
        return len(self.results) - len(self.decided)

    @cached_property
    def endings(self) -> Counter[str]:
        return Counter(result.ending for result in self.results)

    @cached_property
    def failures(self) -> Counter[str]:
        return Counter(result.failure for result in self.decided if result.failure)

    @property
    def completion(self) -> Estimate | None:
        return proportion(self.endings["complete"], len(self.decided)) if self.decided else None

    @cached_property
    def boards_placed(self) -> list[int]:
        """How many decided games got 0, 1, 2, ... boards to stand."""
        counts = Counter(result.boards for result in self.decided)
        return [counts[boards] for boards in range(len(self.case.variant.deck.boards) + 1)]

    @property
    def survival(self) -> list[Estimate]:
        """The share that got at least 0, 1, 2, ... boards to stand. Empty if no game was decided."""
        placed = self.boards_placed if self.decided else []
        return [proportion(sum(placed[boards:]), len(self.decided)) for boards in range(len(placed))]

    @property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for result in self.results:
            # An error's words may hold a path or an address.
            digest.update(repr(astuple(replace(result, error=""))).encode())
        return digest.hexdigest()

    def order(self, result: Result) -> tuple[str, ...]:
        return self.plan.task(self.number, result.game).pile
