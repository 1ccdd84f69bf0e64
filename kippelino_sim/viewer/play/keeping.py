"""What outlasts the window: the autosave, saves under a name, and best heights."""

import os
import zlib
from pathlib import Path

from kippelino_sim.files.atomic import CannotWrite
from kippelino_sim.files.towers import save_tower, tower_to_bytes
from kippelino_sim.files.user_data import Autosave, read_preference, save_named, write_preference
from kippelino_sim.game.match import ALONE, Match
from kippelino_sim.model.errors import BadInput, KippelinoError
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


def save_under(name: str, tower: Tower) -> Path:
    """A name goes among the user's saves. A whole path goes there, say when the usual disk is full."""
    path = Path(os.path.expanduser(name.strip()))  # noqa: PTH111  # Path's own fails on an unknown ~name
    if not path.is_absolute():
        return save_named(KIND, name, tower_to_bytes(tower))
    if os.path.isdir(path):  # noqa: PTH112  # and so does this, on a name that is too long
        path /= "kippelino"
    if path.suffix.lower() != ".json":
        path = path.with_name(f"{path.name}.json")
    if os.path.lexists(path):
        raise BadInput("is there already; choose another name", str(path))
    save_tower(tower, path)
    return path
