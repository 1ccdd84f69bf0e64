"""How much a review may simulate. It is counted and not timed, so a review is the same on a busy machine."""

from kippelino_sim.game.game import Game
from kippelino_sim.model.tower import TowerFile
from kippelino_sim.physics.release import FrameWatcher, Release, release
from kippelino_sim.physics.statics import Statics

# What other work costs for each piece, in the same unit. These are estimates.
_STATICS = 1_000
_FAST_MOTION = 7_000


class Spent(Exception):
    """The allowance ran out, so what was being tried counts as not found."""


class Allowance:
    """Counts work in sweeps: one iteration of PyBullet's solver, for one contact point."""

    def __init__(self, sweeps: int) -> None:
        self.left = sweeps

    def spend(self, sweeps: int) -> None:
        self.left -= sweeps
        if self.left < 0:
            raise Spent


class TrialGame(Game):
    """A new game on a tower's deal, whose moves raise Spent once the allowance is gone."""

    def __init__(self, tower: TowerFile, allowance: Allowance, engine: str = "auto") -> None:
        super().__init__(tower.deck, tower.build.order, rules=tower.rules, engine=engine)
        self._allowance = allowance

    def _let_go(self, placed: Statics, on_frame: FrameWatcher | None) -> Release:
        spend, pieces = self._allowance.spend, placed.structure.pieces
        spend(_STATICS * len(pieces))
        # A fall is only a failed trial, so it is not played out. `fast` would hand a recording to PyBullet.
        end = release(placed, self.engine, record=self.engine != "fast", plays_out=False, on_work=spend)
        if self.engine == "fast" and end.pieces != pieces:
            spend(_FAST_MOTION * len(pieces))
        return end
