"""What is kept of each game, why a tower was lost, and the counts that follow from many games."""

import cmath
import hashlib
import math
from collections import Counter
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from kippelino_sim.analysis.deck import span_mm
from kippelino_sim.analysis.statistics import Estimate, proportion
from kippelino_sim.game.game import Game
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.geometry import nearest_on_segment, on_table
from kippelino_sim.model.pieces import Pieces, board_indices
from kippelino_sim.model.tower import LevelMargin
from kippelino_sim.physics.shapes import shapes_of
from kippelino_sim.rules import fewest
from kippelino_sim.stress.plan import Case, Plan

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
    """How one game or match went. The journal and the digest depend on the order of its fields."""

    game: int
    ending: Ending
    boards: int  # that stood at the end of a turn; in a match that ended, over all its towers
    failure: str = ""  # a key of FAILURES, for a loss
    touched_level: int | None = None
    charged_level: int | None = None  # of the board that a loss is charged to
    least_margin_mm: float | None = None  # over all releases
    leaned: bool = False
    adjustments: int = 0
    checksum: int = 0  # of every pose after every move
    error: str = ""
    off_balance_mm: tuple[float, ...] = ()  # of each board with its discs
    # A single tower's digest ends here.
    moves_to_pybullet: int = 0  # that the fast engine handed over
    towers: int = 1
    minus_points: tuple[int, ...] = ()  # by seat, at the end of a match

    @property
    def is_decided(self) -> bool:
        """A win or a loss."""
        return self.ending not in ("unsettled", "error")

    @property
    def is_won(self) -> bool:
        return self.ending == "complete"

    def ends_like(self, other: "Result") -> bool:
        """Whether both have one ending, and as matches the same winners."""
        return (self.ending, self.winners) == (other.ending, other.winners)

    @property
    def winners(self) -> tuple[int, ...]:
        return fewest(self.minus_points)

    @property
    def fate(self) -> tuple[object, ...]:
        """What the report and games.csv tell of its end, which its tower file must bear out."""
        return (self.ending, self.boards, self.failure, self.touched_level)


@dataclass(frozen=True)
class Tally:
    """One case's results, in game order."""

    plan: Plan
    number: int
    results: tuple[Result, ...]
    checks: tuple[Result, ...] = ()  # its first games, as PyBullet played them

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

    @property
    def same_ending(self) -> int:
        """How many of the cross-checked games ended alike."""
        return sum(map(Result.ends_like, self.checks, self.results))

    @property
    def moves_to_pybullet(self) -> int:
        return sum(result.moves_to_pybullet for result in self.results)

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

    def charged_card(self, result: Result) -> str | None:
        """The id of the card that a loss is charged to."""
        return self.order(result)[result.charged_level - 1] if result.charged_level else None

    @property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for result in self.results:
            # An error's words may hold a path or an address.
            *fields, _, towers, minus_points = astuple(replace(result, error=""))
            digest.update(repr((*fields, towers, minus_points) if minus_points else tuple(fields)).encode())
        return digest.hexdigest()

    def order(self, result: Result) -> tuple[str, ...]:
        return self.plan.task(self.number, result.game).pile


class _Storey(NamedTuple):
    """A board with its discs. Points on the table are complex numbers."""

    mass_g: float
    centre_mm: complex  # of mass
    footing_mm: complex  # the nearest point to that between the two discs under the board


def failure_of(game: Game) -> str:
    """How a game was lost, as a key of FAILURES. It needs the poses at the touch, so no recording."""
    step = game.steps[-1]
    if not step.collapse:
        return "conceded" if game.ending == "conceded" else ""
    if step.collapse.level == 1 or any(each.level == 1 and each.margin_mm <= 0 for each in step.margins):
        return "tipped"

    def slip_mm(board: int, discs: tuple[int, ...]) -> float:
        before = step.placed
        after = step.pieces
        return min(
            math.dist(before[board].own_point(before[n]), after[board].own_point(after[n])) for n in discs
        )

    joints = zip(
        pairwise(game.progress.boards[: step.collapse.level]), game.progress.footings[1:], strict=False
    )
    has_slid = any(
        slip_mm(lower, discs) + slip_mm(upper, discs) > SLID_MM for (lower, upper), discs in joints
    )
    return "slid" if has_slid else "toppled"


def charged_level(game: Game) -> int | None:
    """The level of the board that a loss is charged to."""
    if game.ending == "conceded":
        view = game.view
        apart_mm = abs(on_table(view.top_discs[0]) - on_table(view.top_discs[-1])) if view.top_discs else 0
        is_out_of_reach = game.boards_standing and apart_mm >= span_mm(game.deck, view.board)
        return game.boards_standing + (not is_out_of_reach)
    if game.ending != "collapsed":
        return None
    # A lean that was never righted is where the trouble began.
    releases = [step for step in game.steps if not step.held]
    first = max((n for n, step in enumerate(releases, start=1) if step.outcome == "standing"), default=0)
    if not (weakest := releases[first].weakest):
        return game.boards_standing + 1
    moments = _tipping_moments(game.deck, releases[first].placed, weakest)
    return max(moments, key=moments.__getitem__)


def _tipping_moments(deck: Deck, pieces: Pieces, margin: LevelMargin) -> dict[int, float]:
    """By level, each board's part in the moment that tips a level, in g mm.

    A board from that level up answers for its own weight, and for carrying the boards above it out from its
    own footing. The board under that level answers for having moved the support the other way.
    """
    storeys = _storeys_of(deck, pieces)
    toward = cmath.rect(1, math.radians(margin.toward_deg))
    moments = {}
    for level, storey in enumerate(storeys[margin.level - 1 :], start=margin.level):
        moment = storey.mass_g * (storey.centre_mm - storey.footing_mm)
        if above := storeys[level:]:
            moment += sum(each.mass_g for each in above) * (above[0].footing_mm - storey.footing_mm)
        moments[level] = (moment / toward).real
    if margin.level > 1:
        below, *above = storeys[margin.level - 2 :]
        moment = sum(each.mass_g for each in above) * (below.footing_mm - above[0].footing_mm)
        moments[margin.level - 1] = (moment / toward).real
    return moments


def _storeys_of(deck: Deck, pieces: Pieces) -> list[_Storey]:
    """The storeys of a game's pieces: the plate's discs, and then each board followed by its own."""
    shapes = shapes_of(deck)
    storeys = []
    for board in board_indices(pieces):
        own = [(shapes.of(piece), piece) for piece in pieces[board : board + 3]]
        mass_g = sum(shape.mass_g for shape, _ in own)
        moment = sum(
            shape.mass_g * complex(*piece.table_place(shape.mass_centre_mm.tolist())[:2])
            for shape, piece in own
        )
        centre_mm = moment / mass_g
        storeys.append(_Storey(mass_g, centre_mm, _between_discs(centre_mm, pieces[board - 2 : board])))
    return storeys


def off_balance_mm(deck: Deck, pieces: Pieces) -> tuple[float, ...]:
    """For each board with two discs, from their joint centre of mass to the line between the discs."""
    return tuple(
        round(abs(storey.centre_mm - _between_discs(storey.centre_mm, discs)), 1)
        for board, storey in zip(board_indices(pieces), _storeys_of(deck, pieces), strict=True)
        if len(discs := pieces[board + 1 : board + 3]) == 2
    )


def _between_discs(point_mm: complex, discs: Pieces) -> complex:
    return nearest_on_segment(point_mm, *map(on_table, discs))
