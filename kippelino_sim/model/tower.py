"""What a tower file holds."""

from dataclasses import dataclass, field
from typing import Literal

from kippelino_sim.model.deck import Deck, Point
from kippelino_sim.model.moves import FreePiece, HouseRules, Move
from kippelino_sim.model.recording import Step
from kippelino_sim.model.showing import Shown, short_repr

Mode = Literal["team", "versus"]
HandSetting = Literal["practice", "normal", "shaky"]
PuzzleKind = Literal["board", "lean", "finish"]


@dataclass(frozen=True)
class Seat:
    """A person, or the builder that `builder` names. `helper` turns on the aids for a child."""

    name: str
    builder: str | None = None
    hand: HandSetting = "normal"
    helper: bool = False


@dataclass(frozen=True)
class MatchSetup:
    seats: tuple[Seat, ...]
    mode: Mode = "team"
    first_seat: int = 0
    minus_point_limit: int = 3
    seed: int = 0  # decides every deal and every hand error


@dataclass(frozen=True)
class Build:
    """One tower: a deal and its moves, or else a free build.

    `steps` is the recording, one a move (one in all for a free build), and None in a hand-written file.
    In a save that was edited by hand it is None too, and `stale_steps` is the recording from before the edit.
    """

    order: tuple[str, ...]
    moves: tuple[Move, ...] = ()
    free_pieces: tuple[FreePiece, ...] | None = None
    steps: tuple[Step, ...] | None = None
    stale_steps: tuple[Step, ...] | None = None


@dataclass(frozen=True)
class MatchRecord:
    setup: MatchSetup
    minus_points: tuple[int, ...]  # by seat, the last tower counted in
    earlier: tuple[Build, ...] = ()
    used_undo: bool = False
    used_hints: bool = False
    loaded_mm: tuple[Point, ...] = ()  # the discs on the board that was drawn, which is not yet laid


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


@dataclass(frozen=True)
class Tower(Shown):
    """A tower file. `build` is its last tower; a save also has `engine`, and may have `match`."""

    deck: Deck
    build: Build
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


def builds_of(tower: Tower) -> tuple[Build, ...]:
    """Every tower of a match, the first one first."""
    return (*(tower.match.earlier if tower.match else ()), tower.build)
