"""Autosaves, kept and pruned by game.

A game has a slot, and its versions are the files `SLOT-NUMBER`. A window adds only to a slot that ends in a
version which it carries on, and otherwise begins a new one, so two windows never write over each other.
"""

from __future__ import annotations

import contextlib
import os
import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

import iceberg
from iceberg.record import VERSION as RECORD_VERSION
from kippelino_sim.files import deck_format, towers
from kippelino_sim.files.io import UNFINISHED_PATTERN, write_atomically
from kippelino_sim.files.schema import peek, read_document
from kippelino_sim.files.user import SUFFIXES, claim_name, data_folder, newest_first, remove_files
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.tower import TowerFile, builds_of
from kippelino_sim.model.version import VERSION
from kippelino_sim.rules import is_game_over

Game = TypeVar("Game")

KEPT_GAMES = 20  # of each kind
KEPT_VERSIONS = 3  # of each game
KEPT_DAMAGED = 20
_ABANDONED_AFTER_S = 3600  # what a killed writer left behind
_SLOT_TIME = "%Y%m%d-%H%M%S"
_VERSION_NAME = re.compile(r"(?P<slot>.+)-(?P<number>\d{6,9})")


@dataclass(frozen=True, eq=False)
class AutosavedGame:
    """A game to go on with. `path` is the latest of its `versions` that opens."""

    path: Path
    summary: GameSummary
    versions: list[Path]

    @property
    def begun(self) -> datetime | None:
        """When it began, by the slot's name, since a file's own time changes when it is copied."""
        with contextlib.suppress(ValueError):
            return datetime.strptime(self.path.stem.rsplit("-", 2)[0], _SLOT_TIME)
        return None


@dataclass(frozen=True)
class Recovered(Generic[Game]):
    """The latest autosave that opens, if there is one, and the later ones that were passed over."""

    game: Game | None
    path: Path | None
    set_aside: tuple[Path, ...] = ()  # where the damaged ones were put
    too_new: tuple[Path, ...] = ()


class Autosave:
    """Saves one game from one window. Its first save finds the game's slot, if it has one."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._own: list[Path] = []  # the last few versions that were written here, the newest first

    def save(self, data: bytes) -> Path:
        """Add a version, and only then drop what is old. Raises CannotWrite."""
        slot = f"{time.strftime(_SLOT_TIME)}-{os.urandom(4).hex()}"
        path = _folder(self._kind) / f"{slot}-000001{SUFFIXES[self._kind]}"
        # In a new slot first, so that the game is on the disk whatever follows.
        write_atomically(path, data)
        before = self._own[0] if self._own else self._version_before(path)
        latest = self._append(path, before) if before else path
        if latest == path or not self._own:
            _prune(self._kind, latest)
        self._own = [latest, *self._own[: KEPT_VERSIONS - 1]]
        return latest

    def _version_before(self, path: Path) -> Path | None:
        """The end of the slot whose game `path` carries on."""
        if summary := _summarise_file(path):
            for versions in _slots(self._kind).values():
                game = None if path in versions else _read_slot(versions)
                if game and summary.carries_on(game.summary):
                    return versions[0]
        return None

    def _append(self, path: Path, before: Path) -> Path:
        """Make `path` the version after `before`, unless another window has gone on from there."""
        slot = before.stem.rpartition("-")[0]
        versions = _slots(self._kind).get(slot, [])
        following = before.with_stem(f"{slot}-{_number(before) + 1:06}")
        try:
            if versions[:1] != [before] or not claim_name(path, following):
                return path
        except OSError:
            return path
        old = versions[KEPT_VERSIONS - 1 :]
        remove_files(version for version in old if version in self._own)  # known to be ours without reading
        _discard(version for version in old if version not in self._own)
        return following


def _folder(kind: str) -> Path:
    return data_folder() / "autosaves" / kind


def _prune(kind: str, own: Path) -> None:
    """Drop the games past the limit, but never a file that is out of reach, foreign or newer."""
    everything = _read_slots(kind)
    games = _latest_slot_of_each_game(everything)

    def worth(game: AutosavedGame) -> tuple[bool, ...]:
        newer = games[: games.index(game)]
        is_an_older_try = any(each.summary.start == game.summary.start for each in newer)
        return (own in game.versions, not game.summary.is_finished, not is_an_older_try)

    kept = sorted(games, key=worth, reverse=True)[:KEPT_GAMES]  # among equals, the newest first
    for game in everything:
        if game not in kept and own not in game.versions:
            _discard(game.versions)
    folder = _folder(kind)
    _discard(newest_first(folder / "damaged", f"*{SUFFIXES[kind]}")[KEPT_DAMAGED:])
    for path in newest_first(folder, UNFINISHED_PATTERN):
        with contextlib.suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_AFTER_S:
                path.unlink()


def _read_slots(kind: str) -> list[AutosavedGame]:
    return list(filter(None, map(_read_slot, _slots(kind).values())))


def _read_slot(versions: list[Path]) -> AutosavedGame | None:
    """A slot's game, or None if no version opens or a newer release has gone on with it."""
    for path in versions:
        if summary := _summarise_file(path):
            return AutosavedGame(path, summary, versions)
        if _is_from_newer_release(path):
            break
    return None


def _slots(kind: str) -> dict[str, list[Path]]:
    """Each slot's files, and the slots themselves, the newest first. A file named otherwise has no slot."""
    dated = []
    for path in newest_first(_folder(kind), f"*{SUFFIXES[kind]}"):
        if name := _VERSION_NAME.fullmatch(path.stem):
            with contextlib.suppress(OSError):
                # A version that is being moved has two names and one time. The one that stays comes first.
                dated.append((path.stat().st_mtime_ns, _number(path), name["slot"], path))
    slots: dict[str, list[Path]] = {}
    for _, _, slot, path in sorted(dated, reverse=True):
        slots.setdefault(slot, []).append(path)
    return {slot: sorted(paths, key=_number, reverse=True) for slot, paths in slots.items()}


def _number(version: Path) -> int:
    return int(version.stem.rpartition("-")[2])


def _latest_slot_of_each_game(games: list[AutosavedGame]) -> list[AutosavedGame]:
    """Each game once, though release 1.0.0 began a slot each time that a game was opened."""
    return [
        game
        for index, game in enumerate(games)
        if not any(later.summary.carries_on(game.summary) for later in games[:index])
    ]


def _discard(paths: Iterable[Path]) -> None:
    remove_files(path for path in paths if not _is_from_newer_release(path) or _summarise_file(path))


def autosaved_games(kind: str) -> list[AutosavedGame]:
    """Each game once, the newest first."""
    return _latest_slot_of_each_game(_read_slots(kind))


def latest_autosave(kind: str, load: Callable[[Path], Game]) -> Recovered[Game]:
    """The newest that `load` opens. One that it refuses is set aside, unless a newer release wrote it."""
    set_aside: list[Path] = []
    too_new: list[Path] = []
    for path in newest_first(_folder(kind), f"*{SUFFIXES[kind]}"):
        try:
            return Recovered(load(path), path, tuple(set_aside), tuple(too_new))
        except OSError:
            continue
        except (KippelinoError, ValueError) as error:
            if _is_from_newer_release(path):
                too_new.append(path)
            elif not isinstance(error.__cause__, OSError):  # else it was only out of reach
                set_aside.append(_set_aside(path))
    return Recovered(None, None, tuple(set_aside), tuple(too_new))


def _set_aside(path: Path) -> Path:
    aside = path.parent / "damaged" / path.name
    try:
        aside.parent.mkdir(exist_ok=True)
        return path.replace(aside)
    except OSError:
        return path  # on a read-only disk it stays, and is passed over again next time


# Which game a file holds, for both games.


@dataclass(frozen=True)
class GameSummary:
    """Which game a file holds. `start` is what is fixed before the first move; `moves` span a match."""

    start: object
    moves: tuple[object, ...]
    is_finished: bool

    def carries_on(self, earlier: GameSummary) -> bool:
        """Whether this is the same game as `earlier`, at the same move or a later one."""
        return self.moves[: len(earlier.moves)] == earlier.moves and self.start == earlier.start


def summarise_tower(tower: TowerFile) -> GameSummary:
    builds = builds_of(tower)
    start = (tower.deck, tower.rules, tower.match and tower.match.setup, builds[0].order, tower.title)
    moves = tuple(each for build in builds for each in (build.order, *build.moves))
    return GameSummary(start, moves, is_finished=is_game_over(tower))


def summarise_iceberg(game: iceberg.Game) -> GameSummary:
    first = game.previous_game or game
    awaits_return_game = game.match and not game.first_game
    return GameSummary(
        (game.start, first.red, first.blue, game.seed),
        (*game.first_game, *game.moves),
        is_finished=game.position.is_over and not awaits_return_game,
    )


def _summarise_file(path: Path) -> GameSummary | None:
    """Which game a file holds, or None if it does not open."""
    try:
        if path.suffix == ".iceberg":
            return summarise_iceberg(iceberg.load_game(path))
        return summarise_tower(towers.load_tower(path))
    except (KippelinoError, iceberg.IcebergError):
        return None


def _is_from_newer_release(path: Path) -> bool:
    """Whether its format's version is newer, or its engine's stamp: a release may add a key to a version."""
    try:
        if path.suffix == ".iceberg":
            with path.open("rb") as stream:
                heading = re.search(rb"(?i)iceberg record\W+version (\d+)", stream.read(200))
            return heading is not None and int(heading[1]) > RECORD_VERSION
        data = read_document(path)
    except (KippelinoError, OSError):
        return False
    stamp = re.match(r"kippelino-sim (\S+)", str(peek(peek(data, "engine"), "build")))
    return (
        _numbers(peek(data, "version")) > [towers.VERSION]
        or _numbers(peek(peek(data, "deck"), "version")) > [deck_format.VERSION]
        or _numbers(stamp and stamp[1]) > _numbers(VERSION)
    )


def _numbers(version: Any) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,9}", str(version))]
