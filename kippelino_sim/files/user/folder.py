"""The user's own folder: where it is, its named saves and its preferences.

Games are bytes here, and `kind` ("tower" or "iceberg") only picks their folder and file ending.
"""

import contextlib
import itertools
import json
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import platformdirs

from kippelino_sim.files.common.atomic import (
    UNFINISHED_PATTERN,
    CannotWrite,
    describe_os_error,
    write_atomically,
)
from kippelino_sim.files.common.documents import read_document
from kippelino_sim.model.errors import KippelinoError

Value = TypeVar("Value", bool, int, float, str)

FOLDER_VARIABLE = "KIPPELINO_DATA_DIR"
SUFFIXES = {"tower": ".json", "iceberg": ".iceberg"}
_NAME_LENGTH = 60
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)", re.IGNORECASE)


def data_folder() -> Path:
    chosen = os.environ.get(FOLDER_VARIABLE)
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("kippelino", appauthor=False)


def newest_first(folder: Path, pattern: str) -> list[Path]:
    found = []
    with contextlib.suppress(OSError):
        for path in folder.glob(pattern):
            with contextlib.suppress(OSError):  # another window may remove it meanwhile
                if path.is_file():
                    found.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(found, reverse=True)]


def remove_files(paths: Iterable[Path]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            path.unlink()


def saves_folder(kind: str) -> Path:
    return data_folder() / "saves" / kind


def named_saves(kind: str) -> list[Path]:
    """The newest first."""
    return newest_first(saves_folder(kind), f"*{SUFFIXES[kind]}")


def shared_folder() -> Path:
    """For files that are to be sent on, and so must be easy to find."""
    if os.environ.get(FOLDER_VARIABLE):
        return data_folder() / "shared"
    return platformdirs.user_documents_path() / "Kippelino"


def save_in(folder: Path, name: str, suffix: str, data: bytes, *, unnamed: str) -> Path:
    """Save under a name of the user's choice, made safe. A name that is taken gets a number."""
    stem = re.sub(r"[^\w -]+", "_", name[:_NAME_LENGTH]).strip(" _-") or unnamed
    stem += "_" if _RESERVED_ON_WINDOWS.fullmatch(stem) else ""
    path = folder / f"{stem}{suffix}"
    draft = folder / UNFINISHED_PATTERN.replace("*", os.urandom(8).hex())
    try:
        write_atomically(draft, data)
        numbers = itertools.count(2)
        while not claim_name(draft, path):
            path = folder / f"{stem} {next(numbers)}{suffix}"
    except CannotWrite as error:
        raise CannotWrite(str(path), error.cause) from error
    except OSError as error:
        raise CannotWrite(str(path), describe_os_error(error)) from error
    finally:
        remove_files([draft])
    return path


def claim_name(draft: Path, path: Path) -> bool:
    """Give the draft this name unless it is taken, though another window tries at the same moment."""
    try:
        os.link(draft, path)
    except OSError:  # taken, or a file system without links
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            return False
        draft.replace(path)
    remove_files([draft])
    return True


def preferences_folder() -> Path:
    return data_folder() / "preferences"


def _preference_path(name: str) -> Path:
    # A file each, so that two windows cannot undo each other's changes to different preferences.
    return preferences_folder() / f"{name}.json"


def read_preference(name: str, default: Value) -> Value:
    """The default stands in for a value that is missing, damaged or of another type.

    `preference_warnings` tells the user of it.
    """
    try:
        value = read_document(_preference_path(name))
    except KippelinoError:
        return default
    if type(default) is float and type(value) in (int, float):
        value = float(value) if abs(value) <= sys.float_info.max else None  # NaN fails this too
    return value if type(value) is type(default) else default


def write_preference(name: str, value: Value) -> None:
    """A file with another kind of value is left alone, as a newer release may need it. Raises CannotWrite."""
    path = _preference_path(name)
    with contextlib.suppress(KippelinoError):  # missing or damaged
        stored = read_document(path)
        if isinstance(stored, dict | list) or isinstance(stored, str) != isinstance(value, str):
            return
    write_atomically(path, json.dumps(value).encode())
