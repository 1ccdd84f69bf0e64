"""The user's own folder: autosaves, named saves and preferences.

Games are bytes here, and `kind` ("tower" or "iceberg") only picks their folder and file ending.
"""

import contextlib
import itertools
import json
import os
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import platformdirs

from kippelino_sim.files.atomic import UNFINISHED_PATTERN, CannotWrite, describe_os_error, write_atomically
from kippelino_sim.files.documents import read_document
from kippelino_sim.model.errors import KippelinoError

Game = TypeVar("Game")
Value = TypeVar("Value", bool, int, float, str)

FOLDER_VARIABLE = "KIPPELINO_DATA_DIR"
KEPT_GAMES = 20  # autosaved ones, of each kind
KEPT_VERSIONS = 3  # of each autosaved game
KEPT_DAMAGED = 20
_ABANDONED_AFTER_S = 3600  # what a killed writer left behind
_NAME_LENGTH = 60
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)", re.IGNORECASE)


def data_folder() -> Path:
    chosen = os.environ.get(FOLDER_VARIABLE)
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("kippelino", appauthor=False)


def _suffix(kind: str) -> str:
    return ".iceberg" if kind == "iceberg" else ".json"


def _newest_first(folder: Path, pattern: str) -> list[Path]:
    found = []
    with contextlib.suppress(OSError):
        for path in folder.glob(pattern):
            with contextlib.suppress(OSError):  # another window may remove it meanwhile
                if path.is_file():
                    found.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(found, reverse=True)]


def _remove(paths: list[Path]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            path.unlink()


def _autosave_folder(kind: str) -> Path:
    return data_folder() / "autosaves" / kind


def _slot_of(path: Path) -> str:
    return path.stem.rpartition("-")[0]


class Autosave:
    """The slot of one game in one window. Its name is its own, so no other window ever writes there."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._folder, self._suffix = _autosave_folder(kind), _suffix(kind)
        self._slot = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}"
        self._versions: list[Path] = []
        self._numbers = itertools.count(1)

    def save(self, data: bytes) -> Path:
        """Add a version, and only then drop the oldest. Raises CannotWrite."""
        path = self._folder / f"{self._slot}-{next(self._numbers):06}{self._suffix}"
        write_atomically(path, data)
        if not self._versions:
            self._prune_other_games()
        self._versions.append(path)
        _remove(self._versions[:-KEPT_VERSIONS])
        del self._versions[:-KEPT_VERSIONS]
        return path

    def _prune_other_games(self) -> None:
        paths = _newest_first(self._folder, f"*{self._suffix}")
        others = [slot for slot in map(_slot_of, autosaved_games(self._kind)) if slot != self._slot]
        _remove([path for path in paths if _slot_of(path) in others[KEPT_GAMES - 1 :]])
        _remove(_newest_first(self._folder / "damaged", f"*{self._suffix}")[KEPT_DAMAGED:])
        for path in _newest_first(self._folder, UNFINISHED_PATTERN):
            with contextlib.suppress(OSError):
                if time.time() - path.stat().st_mtime > _ABANDONED_AFTER_S:
                    path.unlink()


@dataclass(frozen=True)
class Recovered(Generic[Game]):
    """The latest autosave that opens, if there is one, and where any newer, damaged ones were put."""

    game: Game | None
    path: Path | None
    set_aside: tuple[Path, ...] = ()


def latest_autosave(kind: str, load: Callable[[Path], Game]) -> Recovered[Game]:
    """A file is damaged if `load` raises KippelinoError or ValueError. It is moved, never deleted."""
    set_aside: list[Path] = []
    for path in _newest_first(_autosave_folder(kind), f"*{_suffix(kind)}"):
        try:
            return Recovered(load(path), path, tuple(set_aside))
        except OSError:
            continue
        except (KippelinoError, ValueError) as error:
            if not isinstance(error.__cause__, OSError):  # else it was only out of reach
                set_aside.append(_set_aside(path))
    return Recovered(None, None, tuple(set_aside))


def autosaved_games(kind: str) -> list[Path]:
    """The latest version of each game, the newest first."""
    latest: dict[str, Path] = {}
    for path in _newest_first(_autosave_folder(kind), f"*{_suffix(kind)}"):
        latest.setdefault(_slot_of(path), path)
    return list(latest.values())


def _set_aside(path: Path) -> Path:
    aside = path.parent / "damaged" / path.name
    try:
        aside.parent.mkdir(exist_ok=True)
        return path.replace(aside)
    except OSError:
        return path  # on a read-only disk it stays, and is passed over again next time


def saves_folder(kind: str) -> Path:
    return data_folder() / "saves" / kind


def named_saves(kind: str) -> list[Path]:
    """The newest first."""
    return _newest_first(saves_folder(kind), f"*{_suffix(kind)}")


def save_named(kind: str, name: str, data: bytes) -> Path:
    """Save under a name of the user's choice, made safe. A name that is taken gets a number."""
    stem = re.sub(r"[^\w -]+", "_", name[:_NAME_LENGTH]).strip(" _-") or kind
    stem += "_" if _RESERVED_ON_WINDOWS.fullmatch(stem) else ""
    folder = saves_folder(kind)
    path = folder / f"{stem}{_suffix(kind)}"
    draft = folder / UNFINISHED_PATTERN.replace("*", os.urandom(8).hex())
    try:
        write_atomically(draft, data)
        numbers = itertools.count(2)
        while not _claim(draft, path):
            path = folder / f"{stem} {next(numbers)}{_suffix(kind)}"
    except CannotWrite as error:
        raise CannotWrite(str(path), error.cause) from error
    except OSError as error:
        raise CannotWrite(str(path), describe_os_error(error)) from error
    finally:
        _remove([draft])
    return path


def _claim(draft: Path, path: Path) -> bool:
    """Give the draft this name unless it is taken, though another window tries at the same moment."""
    try:
        os.link(draft, path)
    except OSError:  # taken, or a file system without links
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            return False
        draft.replace(path)
    return True


def _preference_path(name: str) -> Path:
    # A file each, so that two windows cannot undo each other's changes to different preferences.
    return data_folder() / "preferences" / f"{name}.json"


def read_preference(name: str, default: Value) -> Value:
    """The default stands in for a value that is missing, damaged or of another type."""
    try:
        value = read_document(_preference_path(name))
    except KippelinoError:
        return default
    if type(default) is float and type(value) in (int, float):
        value = float(value) if abs(value) <= sys.float_info.max else None  # NaN fails this too
    return value if type(value) is type(default) else default


def write_preference(name: str, value: Value) -> None:
    """Raises CannotWrite."""
    write_atomically(_preference_path(name), json.dumps(value).encode())
