"""The people who play here: each one's face, hand and helper, which they keep from game to game."""

import hashlib
import json
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import get_args

from kippelino_sim.files.io import write_atomically
from kippelino_sim.files.records import all_records, name_key
from kippelino_sim.files.schema import read_document
from kippelino_sim.files.user import data_folder, newest_first
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.text import is_unnamed
from kippelino_sim.model.tower import HandSetting, Seat

FACES = ("fox", "bear", "rabbit", "frog", "cat", "pig", "mouse", "lion")


@dataclass(frozen=True)
class Player:
    name: str
    face: str
    hand: HandSetting = "practice"
    helper: bool = False

    @property
    def seat(self) -> Seat:
        return Seat(self.name, hand=self.hand, helper=self.helper)


def stored_player(name: str) -> Player | None:
    return _read(_path(name))


def player_named(name: str) -> Player:
    """As remembered, or else as a newcomer."""
    number = int(name.split()[-1]) - 1 if is_unnamed(name) else zlib.crc32(_key(name))
    return stored_player(name) or Player(name, FACES[number % len(FACES)])


def known_players() -> list[Player]:
    """The latest first, and then those who have only a record."""
    stored = filter(None, map(_read, newest_first(_folder(), "*.json")))
    players = {name_key(player.name): player for player in stored}
    for record in all_records()[0]:
        players.setdefault(name_key(record.name), player_named(record.name))
    return list(players.values())


def remember(player: Player) -> None:
    """Raises CannotWrite."""
    if player != stored_player(player.name):
        write_atomically(_path(player.name), json.dumps(asdict(player)).encode())


def _folder() -> Path:
    return data_folder() / "faces"


def _key(name: str) -> bytes:
    return name_key(name).encode(errors="replace")


def _path(name: str) -> Path:
    return _folder() / f"{hashlib.sha256(_key(name)).hexdigest()[:16]}.json"


def _read(path: Path) -> Player | None:
    """A file that is missing or damaged makes a newcomer, whose settings are two clicks away."""
    try:
        stored = read_document(path)
    except KippelinoError:
        return None
    match stored:
        case {"name": str(name), "face": face, "hand": hand, "helper": bool(helper)} if name.strip():
            if face in FACES and hand in get_args(HandSetting):
                return Player(name, face, hand, helper)
    return None
