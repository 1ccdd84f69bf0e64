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
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from kippelino_sim.files.io import UNFINISHED_PATTERN, CannotWrite, describe_os_error, write_atomically
from kippelino_sim.files.schema import read_document
from kippelino_sim.model.errors import BadInput, KippelinoError
from kippelino_sim.model.spelling import shown
from kippelino_sim.model.text import LANGUAGES

Value = TypeVar("Value", bool, int, float, str)

FOLDER_VARIABLE = "KIPPELINO_DATA_DIR"
SUFFIXES = {"tower": ".json", "iceberg": ".iceberg"}
_NAME_LENGTH = 60
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)", re.IGNORECASE)


def data_folder() -> Path:
    chosen = os.environ.get(FOLDER_VARIABLE)
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("kippelino", appauthor=False)


def saves_folder(kind: str) -> Path:
    return data_folder() / "saves" / kind


def named_saves(kind: str) -> list[Path]:
    """The files of the named saves, the newest first."""
    return newest_first(saves_folder(kind), f"*{SUFFIXES[kind]}")


def newest_first(folder: Path, pattern: str) -> list[Path]:
    found = []
    with contextlib.suppress(OSError):
        for path in folder.glob(pattern):
            with contextlib.suppress(OSError):  # another window may remove it meanwhile
                if path.is_file():
                    found.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(found, reverse=True)]


def shared_folder() -> Path:
    """Where files go that are to be sent on, and so must be easy to find."""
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


def remove_files(paths: Iterable[Path]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            path.unlink()


# Preferences.

SYSTEM_LANGUAGE = "system"
TEXT_SIZES = (1.0, 1.15, 1.3)  # times the usual size

PUZZLE_PLAYER = "puzzle-player"


def preference_name(name: str) -> str:
    return name.replace("_", "-")


@dataclass
class Preferences:
    """What the settings screen chooses. Each setting is a preference of its own."""

    language: str = SYSTEM_LANGUAGE  # or one of LANGUAGES
    muted: bool = False
    full_screen: bool = False
    text_size: float = TEXT_SIZES[0]
    less_motion: bool = False
    slow_reactions: bool = False

    def change(self, name: str, value: bool | float | str) -> None:
        """Raises CannotWrite, and the change then holds until the program ends."""
        setattr(self, name, value)
        write_preference(preference_name(name), value)  # type: ignore[type-var]


_SETTINGS = [preference_name(name) for name in vars(Preferences())]


def settings() -> Preferences:
    """The user's settings. They are read once, so it is cheap to ask in every frame."""
    return _read(data_folder())


def write_preference(name: str, value: Value) -> None:
    """Store a value, but not over one of another kind, which a newer release may need. Raises CannotWrite."""
    path = _preference_path(name)
    with contextlib.suppress(KippelinoError):  # missing or damaged
        stored = read_document(path)
        if isinstance(stored, dict | list) or isinstance(stored, str) != isinstance(value, str):
            return
    write_atomically(path, json.dumps(value).encode())


def _preference_path(name: str) -> Path:
    # A file each, so that two windows cannot undo each other's changes to different preferences.
    return preferences_folder() / f"{name}.json"


def preferences_folder() -> Path:
    return data_folder() / "preferences"


@cache
def _read(_folder: Path) -> Preferences:
    stored = Preferences(
        **{name: read_preference(preference_name(name), usual) for name, usual in vars(Preferences()).items()}
    )
    # A later release may have stored a language or a size that this one lacks.
    stored.language = language_meant(stored.language) or SYSTEM_LANGUAGE
    stored.text_size = min(TEXT_SIZES, key=lambda size: abs(size - stored.text_size))
    return stored


def read_preference(name: str, default: Value) -> Value:
    """A stored value. The default stands in for one that is missing, damaged or of another type.

    `preference_warnings` tells the user of it.
    """
    try:
        value = read_document(_preference_path(name))
    except KippelinoError:
        return default
    if type(default) is float and type(value) in (int, float):
        value = float(value) if abs(value) <= sys.float_info.max else None  # NaN fails this too
    return value if type(value) is type(default) else default


def language_meant(text: str) -> str | None:
    """ "DE", "de_AT" and "Deutsch" each have only one meaning."""
    names = {name.lower(): code for code, name in LANGUAGES.items()}
    word = re.split(r"[-_.]", text.strip().lower())[0]
    return word if word in (*LANGUAGES, SYSTEM_LANGUAGE) else names.get(word)


def preference_warnings() -> list[str]:
    """What is passed over in the preferences, as after an edit by hand or a later release."""
    try:
        paths = sorted(preferences_folder().glob("[!.]*.json"))
    except OSError:  # saving a setting says what is wrong with the folder
        return []
    return list(filter(None, map(_warning, paths)))


def _warning(path: Path) -> str | None:
    if path.stem not in (*_SETTINGS, PUZZLE_PLAYER) and not path.stem.startswith("best-"):
        return f"the file {path.name} is not used: the settings are {', '.join(_SETTINGS)}"
    try:
        value = read_document(path)
    except BadInput as error:
        cause = ": ".join(filter(None, (error.place, error.cause)))
        return f"the file {path.name} is not used ({cause}). Correct it or delete it"
    if wanted := _wanted(path.stem, value):
        return f"the file {path.name} holds {shown(value)}, and must hold {wanted}. Correct it or delete it"
    return None


def _wanted(name: str, value: Any) -> str | None:
    """What the value should be, unless it is that."""
    if name == "language":
        fits, wanted = (
            isinstance(value, str) and language_meant(value) is not None,
            _one_of(SYSTEM_LANGUAGE, *LANGUAGES),
        )
    elif name == "text-size":
        fits, wanted = type(value) in (int, float) and value in TEXT_SIZES, _one_of(*TEXT_SIZES)
    elif name == PUZZLE_PLAYER:
        fits, wanted = isinstance(value, str), "a name in quotes"
    elif name in _SETTINGS:
        fits, wanted = isinstance(value, bool), "true or false"
    else:
        fits, wanted = type(value) is int and value >= 0, "a number of boards"
    return None if fits else wanted


def _one_of(*values: object) -> str:
    return f"{', '.join(map(shown, values[:-1]))} or {shown(values[-1])}"
