"""The one story of a lost tower: the move that lost it, the way it went, and that moment played better."""

import cmath
import math
from dataclasses import dataclass, field

from kippelino_sim.model.deck import Point
from kippelino_sim.model.geometry import on_table
from kippelino_sim.model.moves import Adjust, Move
from kippelino_sim.model.pieces import Piece, Pieces, board_indices, plate_discs, with_poses
from kippelino_sim.model.tower import Step, TowerFile

_SEEN_TO_TRAVEL_MM = 10.0  # a heap that moves less is seen to sag


@dataclass(frozen=True)
class TowerStory:
    """Why?, the better move and Try again are all about `move`, which counts from 1.

    `better_tower` is the tower with `better` in place of that move, played and recorded until the hand has
    let go and it stays up. Both are None if nothing better was found.
    """

    move: int
    level: int
    toward_deg: float  # as the tower is seen to fall or to lean, anticlockwise from x
    played: TowerFile = field(repr=False)
    better: Move | None = None
    better_tower: TowerFile | None = field(default=None, repr=False)
    shift_mm: Point | None = None  # if `better` is the same move, this much elsewhere

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.played.build.saved_steps

    @property
    def fell(self) -> bool:
        """Otherwise it leans."""
        return self.steps[-1].collapse is not None

    @property
    def better_pieces(self) -> Pieces:
        """What the better move puts down, where it goes."""
        return tuple(put_down(self.better_tower, self.move).values()) if self.better_tower else ()


def put_down(tower: TowerFile, move: int) -> dict[int, Piece]:
    """What a move lays or shifts, by index. Of an adjustment, only the board that is pushed."""
    steps = tower.build.saved_steps
    step = steps[move - 1]
    if step.move is None:
        return {}
    if isinstance(step.move, Adjust):
        pushed = board_indices(step.placed)[step.move.level - 1]
        return {pushed: step.placed[pushed]}
    before = steps[move - 2].pieces if move > 1 else plate_discs(tower.deck)
    return {index: piece for index, piece in enumerate(step.placed) if before[index : index + 1] != (piece,)}


def flies(step: Step) -> bool:
    """Whether a fall is seen as one. Otherwise the tower only tilts, even if a board comes to touch."""
    return step.collapse is not None and max(map(abs, _travels_mm(step, step.pieces))) > _SEEN_TO_TRAVEL_MM


def seen_toward_deg(step: Step) -> float:
    """The way that the boards are seen to go. A tip can strike the level below and end up going another."""
    touching = step.pieces
    if step.collapse and step.motion:  # after the touch they only scatter
        touching = with_poses(step.placed, step.motion.poses_at(step.collapse.after_s))
    if flies(step):  # the eye follows those that go furthest
        way = sum(travel_mm * abs(travel_mm) for travel_mm in _travels_mm(step, touching))
    else:
        way = sum(_downhill(touching[board]) for board in board_indices(touching))
    return math.degrees(cmath.phase(way)) % 360


def _travels_mm(step: Step, later: Pieces) -> list[complex]:
    return [on_table(later[board]) - on_table(step.placed[board]) for board in board_indices(later)]


def _downhill(board: Piece) -> complex:
    return complex(*board.up[:2])
