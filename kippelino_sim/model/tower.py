"""What a tower file holds: the moves, what came of each, and the match that they belong to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from kippelino_sim.model.deck import Deck, Point
from kippelino_sim.model.moves import Concede, FreePiece, HouseRules, Move
from kippelino_sim.model.pieces import LEAN_DEG, Array, Pieces, board_indices, max_tilt_deg
from kippelino_sim.model.showing import Shown, short_repr

Outcome = Literal["standing", "leaning", "collapsed"]
Mode = Literal["team", "versus"]
HandSetting = Literal["practice", "normal", "shaky"]  # each names a `Hand`
PuzzleKind = Literal["board", "lean", "finish"]
PuzzleLesson = Literal["shift", "pull", "turn", "counterweight", "trunk", "slide"]

THIN_MARGIN = 0.25  # of the disc's radius: a margin up to this is shown as a close call


@dataclass(frozen=True)
class Collapse:
    """The first board to touch. `move` counts from 1, and is None in a free build."""

    level: int
    touched: Literal["table", "plate"]
    move: int | None = None
    after_s: float = 0.0  # since the release


@dataclass(frozen=True)
class LevelMargin:
    """How far a level's load line is inside its support, and the way it would go (anticlockwise from x)."""

    level: int
    margin_mm: float
    toward_deg: float
    load_line_mm: Point


def weakest_level(margins: Iterable[LevelMargin]) -> LevelMargin | None:
    """The level with the least margin. Of several that differ only by rounding, it is the first."""
    return min(margins, key=lambda level: round(level.margin_mm, 6), default=None)


@dataclass(frozen=True, eq=False)
class Motion:
    """Poses from a release on: `times_s` has f rising values from 0, and `poses` is f×n×7."""

    times_s: Array
    poses: Array

    @property
    def duration_s(self) -> float:
        return float(self.times_s[-1])

    def poses_at(self, time_s: float) -> Array:
        """n×7, blended between the two nearest frames."""
        later = int(np.searchsorted(self.times_s, time_s))
        if later == 0 or later == len(self.times_s):
            return self.poses[min(later, len(self.times_s) - 1)]
        start_s, end_s = self.times_s[later - 1 : later + 1]
        return blend_poses(self.poses[later - 1], self.poses[later], (time_s - start_s) / (end_s - start_s))


def blend_poses(start: Array, end: Array, fraction: float) -> Array:
    """Poses part of the way from `start` to `end`, each n×7, turning the short way round."""
    end = end.copy()
    end[(start[:, 3:] * end[:, 3:]).sum(axis=1) < 0, 3:] *= -1
    blend = start + (end - start) * fraction
    blend[:, 3:] /= np.linalg.norm(blend[:, 3:], axis=1, keepdims=True)
    return blend


@dataclass(frozen=True)
class Step:
    """One move and what came of it. A free build is one step with no move.

    Pieces keep their index for the whole tower: new ones are appended, and a disc that is put back moves.
    """

    move: Move | None
    placed: Pieces  # as the hand left them
    pieces: Pieces  # at the end; play goes on from exactly these, so saves keep every bit
    margins: tuple[LevelMargin, ...] = ()  # of `placed`; a level with nothing under it is left out
    collapse: Collapse | None = None
    settled: bool = True
    held: bool = False
    seat: int = 0
    motion: Motion | None = None  # None when nothing moved, or nothing was recorded
    handed_over: bool = field(default=False, compare=False)  # by the engine `fast` to PyBullet; not saved

    def __repr__(self) -> str:
        margin_mm = self.weakest.margin_mm if self.weakest else None
        return short_repr(self, outcome=self.outcome, margin_mm=margin_mm, held=self.held)

    @property
    def outcome(self) -> Outcome:
        if self.collapse:
            return "collapsed"
        return "leaning" if max_tilt_deg(self.pieces) > LEAN_DEG else "standing"

    @property
    def weakest(self) -> LevelMargin | None:
        return weakest_level(self.margins)

    @property
    def is_release(self) -> bool:
        """Whether the move let go of the tower, and so put it to the test."""
        return not self.held and not isinstance(self.move, Concede)

    @property
    def loses_tower(self) -> bool:
        """Whether the tower collapsed or was given up."""
        return self.collapse is not None or isinstance(self.move, Concede)

    def finishes_tower(self, board_count: int) -> bool:
        """Whether all the deal's boards now stand at rest, with no hand on them."""
        is_at_rest = self.settled and not self.held
        return is_at_rest and not self.loses_tower and len(board_indices(self.pieces)) == board_count


@dataclass(frozen=True)
class Seat:
    """A person, or the builder that `builder` names. `helper` turns on the aids for a child."""

    name: str
    builder: str | None = None
    hand: HandSetting = "normal"
    helper: bool = False


@dataclass(frozen=True)
class MatchSetup:
    """What is chosen before a match begins."""

    seats: tuple[Seat, ...]
    mode: Mode = "team"
    first_seat: int = 0
    minus_point_limit: int = 3
    seed: int = 0  # decides every deal and every hand error


@dataclass(frozen=True)
class Tower:
    """One tower: a deal and its moves, or else a free build.

    `steps` is the recording, one a move (one in all for a free build), and None in a hand-written file.
    In a save that was edited by hand it is None too, and `stale_steps` is the recording from before the edit.
    """

    order: tuple[str, ...]
    moves: tuple[Move, ...] = ()
    free_pieces: tuple[FreePiece, ...] | None = None
    steps: tuple[Step, ...] | None = None
    stale_steps: tuple[Step, ...] | None = None

    @property
    def saved_steps(self) -> tuple[Step, ...]:
        """Whatever recording it has, fresh or stale."""
        return self.steps or self.stale_steps or ()


@dataclass(frozen=True)
class MatchRecord:
    """What a save holds of its match, beside the last tower."""

    setup: MatchSetup
    minus_points: tuple[int, ...]  # by seat, the last tower counted in
    earlier: tuple[Tower, ...] = ()
    used_undo: bool = False
    used_hints: bool = False
    loaded_mm: tuple[Point, ...] = ()  # the discs on the board that was drawn, which is not yet laid
    catches_used: int = 0  # in the turn that is under way


@dataclass(frozen=True)
class EngineStamp:
    """What simulated a save. Results repeat bit for bit only under an equal stamp."""

    name: str
    build: str
    settings: tuple[tuple[str, float], ...]

    def __post_init__(self) -> None:
        # A JSON tool may reorder a save's keys, which makes it no other engine.
        object.__setattr__(self, "settings", tuple(sorted(self.settings)))


@dataclass(frozen=True)
class Puzzle:
    """Add `boards` to the tower that a file's moves build, without a collapse."""

    boards: int
    solution: tuple[Move, ...]
    kind: PuzzleKind | None = None
    idea: str | None = None
    lesson: PuzzleLesson | None = None  # what a try has to do for one of its stars


@dataclass(frozen=True)
class TowerFile(Shown):
    """A tower file. `build` is its last tower; a save also has `engine`, and may have `match`."""

    deck: Deck
    build: Tower
    rules: HouseRules = field(default_factory=HouseRules)
    match: MatchRecord | None = None
    engine: EngineStamp | None = None
    title: str | None = None
    warnings: tuple[str, ...] = field(default=(), compare=False, repr=False)  # as on a deck
    puzzle: Puzzle | None = None

    def __repr__(self) -> str:
        if self.build.free_pieces is not None:
            return short_repr(self, deck=self.deck.name, pieces=len(self.build.free_pieces))
        return short_repr(self, deck=self.deck.name, moves=len(self.build.moves))


def builds_of(tower: TowerFile) -> tuple[Tower, ...]:
    """Every tower of a match, the first one first."""
    return (*(tower.match.earlier if tower.match else ()), tower.build)
