"""Playing the moves of a recorded game again in MuJoCo."""

from benchmarks.peer import Peer
from kippelino_sim.game.game import Game
from kippelino_sim.model.tower import Step
from kippelino_sim.physics.release import FrameWatcher, Release
from kippelino_sim.physics.statics import Statics


class PeerGame(Game):
    """The same deal as `original`, with MuJoCo after each release."""

    def __init__(self, original: Game, peer: Peer) -> None:
        super().__init__(original.deck, original.order, rules=original.rules, record=False)
        self.peer = peer

    def _let_go(self, placed: Statics, on_frame: FrameWatcher | None) -> Release:
        return self.peer.release(placed)

    def follow(self, steps: tuple[Step, ...]) -> None:
        """Make the same moves for as long as the rules allow them here."""
        for step in steps:
            if step.move is None or self.view.why_not(step.move):
                return
            self.play(step.move)
