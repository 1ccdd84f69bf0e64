"""What outlasts the window: the autosave and best heights."""

import zlib

from kippelino_sim.files.atomic import CannotWrite
from kippelino_sim.files.towers import tower_to_bytes
from kippelino_sim.files.user_data import Autosave, read_preference, write_preference
from kippelino_sim.game.match import ALONE, Match
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.tower import Tower
from kippelino_sim.viewer.menu.library import KIND


class Keeper:
    """For one game in one window. `keep` waits for the disk, so it belongs in the background."""

    def __init__(self, match: Match) -> None:
        self._autosave = Autosave(KIND)
        self.problem: str | None = None  # why the last move is not on the disk
        people = [seat for seat in match.setup.seats if not seat.builder]
        # A tower that was taken over is not all one's own.
        self.counts_heights = bool(people) and match.setup != ALONE
        self.is_practice = any(seat.hand == "practice" for seat in people)
        deck = zlib.crc32(repr(match.deck).encode(errors="replace"))
        self._best_name = f"best-{'practice-' * self.is_practice}{deck:08x}"
        self.best = self._best_on_disk()

    def _best_on_disk(self) -> int:
        return max(0, read_preference(self._best_name, 0))

    def keep(self, tower: Tower, boards_standing: int) -> None:
        try:
            self._autosave.save(tower_to_bytes(tower))
            if self.counts_heights and boards_standing > self._best_on_disk():
                write_preference(self._best_name, boards_standing)
        except KippelinoError as error:
            self.problem = error.cause if isinstance(error, CannotWrite) else str(error)
        else:
            self.problem = None
