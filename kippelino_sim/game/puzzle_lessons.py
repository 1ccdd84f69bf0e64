"""How far a try at a puzzle has used the puzzle's lesson. Points on the table are complex numbers here."""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kippelino_sim.game.game import Game
from kippelino_sim.game.view import View
from kippelino_sim.model.geometry import nearest_on_segment, on_table
from kippelino_sim.model.moves import Adjust
from kippelino_sim.model.pieces import LEAN_DEG, board_indices
from kippelino_sim.model.tower import PuzzleLesson, weakest_level


def lesson_gain(lesson: PuzzleLesson, start: View, solved: Game) -> float:
    """In mm, or 1 for a lesson that is simply kept. It is 0 or less for a try that ignores the lesson."""
    return _GAINS[lesson](_Try(start, solved))


def leaning_level(view: View) -> int | None:
    """The lowest that leans."""
    tilts_deg = (view.pieces[board].tilt_deg for board in board_indices(view.pieces))
    return next((level for level, tilt_deg in enumerate(tilts_deg, start=1) if tilt_deg > LEAN_DEG), None)


def balance_mm(view: View, discs_mm: Sequence[complex]) -> complex:
    """Of the board in hand with these discs, in its own frame."""
    shapes = view.statics.structure.shapes
    board, disc_g = shapes.board(view.board.id), shapes.disc.mass_g
    moment = board.mass_g * complex(*board.mass_centre_mm[:2]) + disc_g * sum(discs_mm)
    return moment / (board.mass_g + disc_g * len(discs_mm))


def spots_mm(view: View) -> list[complex]:
    """The centres of the raven's spots on the board in hand, in its own frame."""
    return [complex(*view.board.spot_mm(colour)) for colour in view.raven or ()]


def foot_radius_mm(view: View) -> float:
    """Of the circle round the two discs on the plate."""
    return abs(on_table(view.pieces[0])) + view.deck.disc.radius_mm


@dataclass(frozen=True)
class _Try:
    """A solved puzzle. "The board" is the first that was added, as it lies at the end."""

    start: View
    solved: Game

    @property
    def pairs_mm(self) -> list[list[complex]]:
        """The discs under the board, and then those on each board that was added."""
        progress = self.solved.progress
        pairs = (*progress.footings, progress.top_pair)[self.start.boards_placed :]
        return [[on_table(progress.pieces[disc]) for disc in pair] for pair in pairs]

    @property
    def pose(self) -> tuple[complex, complex]:
        """The board's centre, and its own x axis."""
        board = self.solved.pieces[self.solved.progress.boards[self.start.boards_placed]]
        return on_table(board), complex(*board.axes[0][:2])

    @property
    def discs_mm(self) -> list[complex]:
        """In the board's own frame."""
        centre_mm, axis = self.pose
        return [(disc_mm - centre_mm) / axis for disc_mm in self.pairs_mm[1]]

    @property
    def heavy_side_mm(self) -> complex:
        """From the board's centre to its balance point."""
        return balance_mm(self.start, self.discs_mm) * self.pose[1]

    @property
    def off_the_pair_mm(self) -> complex:
        """From the middle of the pair below to the board's balance point."""
        return self.pose[0] + self.heavy_side_mm - sum(self.pairs_mm[0]) / 2

    def overhang_mm(self, vector_mm: complex) -> float:
        """How far beside the pair below a point is, which is given from the pair's middle."""
        point_mm = sum(self.pairs_mm[0]) / 2 + vector_mm
        return abs(point_mm - nearest_on_segment(point_mm, *self.pairs_mm[0]))


def _shift(tried: _Try) -> float:
    """How much nearer to the pair, or to its middle, the weight is than with the board laid midway."""
    midway_mm, laid_mm = tried.heavy_side_mm, tried.off_the_pair_mm
    return max(tried.overhang_mm(midway_mm) - tried.overhang_mm(laid_mm), abs(midway_mm) - abs(laid_mm))


def _pull(tried: _Try) -> float:
    """How much nearer to the board's middle than its spot the less pulled disc is."""
    middle_mm = balance_mm(tried.start, ())
    spots, discs = (
        sorted(abs(at_mm - middle_mm) for at_mm in places)
        for places in (spots_mm(tried.start), tried.discs_mm)
    )
    return min((spot - disc for spot, disc in zip(spots, discs, strict=True)), default=0.0)


def _turn(tried: _Try) -> float:
    """How much less the heavy side juts out than on the board as it was drawn."""
    heavy_mm = balance_mm(tried.start, tried.discs_mm)
    return tried.overhang_mm(heavy_mm) - tried.overhang_mm(tried.heavy_side_mm)


def _counterweight(tried: _Try) -> float:
    """How far the weight lies from the pair's middle, away from where the start is nearest to tipping."""
    if (weakest := weakest_level(tried.start.margins)) is None:
        return 0.0
    return -(tried.off_the_pair_mm / cmath.rect(1, math.radians(weakest.toward_deg))).real


def _trunk(tried: _Try) -> float:
    """Whether the middle of each new pair is over the tower's foot."""
    radius_mm = foot_radius_mm(tried.start)
    return float(all(abs(sum(pair) / 2) <= radius_mm for pair in tried.pairs_mm[1:] if pair))


def _slide(tried: _Try) -> float:
    """Whether the lowest level that leaned was slid."""
    moves = (step.move for step in tried.solved.steps[tried.solved.given_moves :])
    level = leaning_level(tried.start)
    return float(any(isinstance(move, Adjust) and move.level == level and any(move.by_mm) for move in moves))


_GAINS: dict[PuzzleLesson, Callable[[_Try], float]] = {
    "shift": _shift,
    "pull": _pull,
    "turn": _turn,
    "counterweight": _counterweight,
    "trunk": _trunk,
    "slide": _slide,
}
