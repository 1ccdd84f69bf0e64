"""What has been achieved: each named player's record, and the best height on each deck."""

import hashlib
import json
import os
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock
from pydantic_core import core_schema

from kippelino_sim.files.checksums import deck_key, old_deck_keys
from kippelino_sim.files.io import CannotWrite, describe_os_error, write_atomically
from kippelino_sim.files.schema import (
    ANYTHING,
    TEXT,
    check_heading,
    peek,
    read_document,
    reader,
    several,
    table,
    whole_number,
)
from kippelino_sim.files.user import data_folder, newest_first, read_preference, write_preference
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import BOARDS, JSON_VALUES, TEXT_LENGTH

FORMAT = "kippelino-player"
VERSION = 2
_LOCK_WAIT_S = 5.0

_SCORES = core_schema.dict_schema(TEXT, whole_number(0, BOARDS))
_TEXTS = several(TEXT, "entries", JSON_VALUES)
_FIELDS = {
    "name": TEXT,
    "heights": _SCORES,
    "daily": _SCORES,
    "stars": _SCORES,
    "finished": _TEXTS,
    "days": _TEXTS,
    "heights_with_catches": _SCORES,
    "daily_with_catches": _SCORES,
}
_read_record = reader(table({"format": ANYTHING, "version": ANYTHING, **_FIELDS}, required=["name"]))


@dataclass
class PlayerRecord:
    """All that one player has achieved, or what one game adds to that."""

    name: str
    heights: dict[str, int] = field(default_factory=dict)  # by the deck's checksum
    daily: dict[str, int] = field(default_factory=dict)  # the height on each deal of the day, by its date
    stars: dict[str, int] = field(default_factory=dict)  # by puzzle
    finished: tuple[str, ...] = ()  # a checksum for each tower, so that none counts twice
    days: tuple[str, ...] = ()
    # `heights` and `daily` are of games without catches, as all were in version 1.
    heights_with_catches: dict[str, int] = field(default_factory=dict)
    daily_with_catches: dict[str, int] = field(default_factory=dict)

    def merged(self, other: "PlayerRecord") -> "PlayerRecord":
        """The better of each. Nothing is ever lowered, and merging again changes nothing."""
        return PlayerRecord(
            self.name,
            _higher(self.heights, other.heights),
            _higher(self.daily, other.daily),
            _higher(self.stars, other.stars),
            tuple(dict.fromkeys((*self.finished, *other.finished))),
            tuple(sorted({*self.days, *other.days})),
            _higher(self.heights_with_catches, other.heights_with_catches),
            _higher(self.daily_with_catches, other.daily_with_catches),
        )


def _higher(old: Mapping[str, int], new: Mapping[str, int]) -> dict[str, int]:
    return {key: max(old.get(key, 0), new.get(key, 0)) for key in (*old, *new)}


def name_key(name: str) -> str:
    """What tells players apart. Letter case and stray spaces make no other player."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def _folder() -> Path:
    return data_folder() / "players"


def _path(name: str) -> Path:
    return _folder() / f"{hashlib.sha256(name_key(name).encode(errors='replace')).hexdigest()[:16]}.json"


def load_record(path: Path) -> PlayerRecord:
    """One player's file. Raises BadInput."""
    data = read_document(path)
    check_heading(data, FORMAT, VERSION, str(path))
    values = _read_record(data, str(path), "")
    return PlayerRecord(**{key: values[key] for key in _FIELDS if key in values})


def all_records() -> tuple[list[PlayerRecord], list[BadInput]]:
    """Every player's record, the latest first, and what is wrong with each file that does not open."""
    records, problems = [], []
    for path in newest_first(_folder(), "*.json"):
        try:
            records.append(load_record(path))
        except BadInput as error:
            problems.append(error)
    return records, problems


def add_to_record(gains: PlayerRecord) -> None:
    """Merge `gains` into the player's file, unless a newer release wrote that. Raises CannotWrite."""
    path = _path(gains.name)
    with _locked(path):
        if _is_newer(path):
            return
        stored = _stored(path)
        record = (stored or PlayerRecord(gains.name[:TEXT_LENGTH])).merged(gains)
        if record != stored:
            text = json.dumps(
                {"format": FORMAT, "version": VERSION, **asdict(record)}, indent=1, ensure_ascii=False
            )
            write_atomically(path, f"{text}\n".encode(errors="replace"))


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Keep out another window with the same player."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / ".lock", timeout=_LOCK_WAIT_S):
            yield
    except OSError as error:
        raise CannotWrite(str(path), describe_os_error(error)) from error


def _is_newer(path: Path) -> bool:
    with suppress(BadInput):
        version = peek(read_document(path), "version")
        return isinstance(version, int) and version > VERSION
    return False


def _stored(path: Path) -> PlayerRecord | None:
    """The record in the file, if any. A damaged file is set aside."""
    if not path.exists():
        return None
    with suppress(BadInput):
        return load_record(path)
    path.read_bytes()  # a file that is only out of reach is not damaged
    path.rename(path.with_suffix(f".{os.urandom(4).hex()}.damaged"))
    return None


class BestHeight:
    """The most boards that have stood on one deck, whoever played. Practice and catches are kept apart."""

    def __init__(self, deck: Deck, *, practice: bool, catches: bool = False) -> None:
        prefix = "best-practice-" if practice else "best-"
        self._name = f"{prefix}{'catching-' * catches}height-{deck_key(deck)}"
        self._old_names = [] if catches else [prefix + key for key in old_deck_keys(deck)]

    def read(self) -> int:
        return max(0, *(read_preference(name, 0) for name in (self._name, *self._old_names)))

    def raise_to(self, boards: int) -> None:
        """Keep this height unless a better one is kept. Raises CannotWrite."""
        best = max(boards, self.read())
        if best > read_preference(self._name, 0):
            write_preference(self._name, best)
