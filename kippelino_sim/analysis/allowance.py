"""How much a review may simulate. It is counted and not timed, so a review is the same on a busy machine."""

from kippelino_sim.game.game import Game
from kippelino_sim.model.moves import Move
from kippelino_sim.model.pieces import Array
from kippelino_sim.model.tower import Step
from kippelino_sim.physics.release import release
from kippelino_sim.physics.statics import Statics

_FAST_RELEASE_FRAMES = 8  # a whole motion on `fast` costs about as much as this many frames of PyBullet


class Spent(Exception):
    """The allowance ran out, so what was being tried counts as not found."""


class Allowance:
    """Counts work in piece-frames: one piece, followed by PyBullet for one frame."""

    def __init__(self, piece_frames: int) -> None:
        self.left = piece_frames

    def spend(self, piece_frames: int) -> None:
        self.left -= piece_frames
        if self.left < 0:
            raise Spent

    def _watch(self, _time_s: float, poses: Array) -> None:
        self.spend(len(poses))

    def falls(self, placed: Statics) -> bool:
        """On PyBullet. Raises Spent."""
        return release(placed, on_frame=self._watch).collapse is not None

    def play(self, game: Game, move: Move) -> Step:
        """Raises IllegalMove or Spent."""
        if game.engine != "fast":
            self.spend(len(game.pieces))  # for the statics
            return game.play_from_file(move, self._watch)
        step = game.play_from_file(move)  # a watcher would hand it over to PyBullet
        self.spend(len(step.pieces) * (1 if step.pieces == step.placed else _FAST_RELEASE_FRAMES))
        return step
