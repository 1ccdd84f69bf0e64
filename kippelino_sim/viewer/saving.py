"""Saving a game after each move or under a typed name, and finding the games that are saved.

Most of this waits for the disk, so it belongs in the background.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kippelino_sim.files.autosaves import Autosave, AutosavedGame, Recovered, autosaved_games
from kippelino_sim.files.io import CannotWrite, write_atomically
from kippelino_sim.files.towers import builtin_towers, load_tower
from kippelino_sim.files.user import SUFFIXES, named_saves, save_in, saves_folder
from kippelino_sim.model.errors import BadInput, KippelinoError, as_failure
from kippelino_sim.model.text import N_, _, builtin_title, format_day, format_time, ngettext, shown_name
from kippelino_sim.model.tower import TowerFile

if TYPE_CHECKING:
    from kippelino_sim.game.builders import Builder
    from kippelino_sim.game.match import Match

KIND = "tower"  # its folder in the user's data
WHERE_IT_GOES = N_("It will be listed under Saved games. A whole path saves it there instead.")
_ENDING = re.compile(r"\.[a-z][a-z0-9]{1,6}$", re.IGNORECASE)  # and so not that of "St. Ives" or "round 1.2"


class Autosaver:
    """Saves one game after each move. A failure is kept for the screen to show, and the game goes on."""

    def __init__(self, kind: str) -> None:
        self._autosave = Autosave(kind)
        self.problem: str | None = None  # why the last move is not on the disk

    @contextmanager
    def saving(self) -> Iterator[Callable[[bytes], object]]:
        """Gives the function that saves. Any error in the block becomes `problem`."""
        try:
            yield self._autosave.save
        except Exception as error:  # whatever the cause, the player must know that the game is not saved
            self.problem = error.cause if isinstance(error, CannotWrite) else str(as_failure(error))
        else:
            self.problem = None


class Unsaved(NamedTuple):
    """A game that would be lost with its screen."""

    cause: str
    try_again: Callable[[], object]
    save_elsewhere: Callable[[], object]


def save_under(kind: str, typed: str, data: bytes) -> Path:
    """Save a game among the user's saves, or at a whole path, say when the usual disk is full."""
    return Destination(typed, (SUFFIXES[kind],), saves_folder(kind), kind).save(data)


@dataclass(frozen=True)
class Destination:
    """Where a file goes, given what was typed. No file is ever replaced.

    A name goes into `usual_folder`, a whole path goes there, and a folder gets a file of the `usual_name`.
    Unless an ending was typed, the file gets the first of the `suffixes` that can be made.
    """

    typed: str
    suffixes: tuple[str, ...]
    usual_folder: Path
    usual_name: str

    @property
    def suffix(self) -> str:
        return split_ending(self.typed)[1] or self.suffixes[0]

    def _whole_path(self) -> Path | None:
        path = _typed_path(self.typed)
        if _names_a_folder(self.typed) or not path.is_absolute():
            return None
        return path if path.suffix.lower() == self.suffix else path.with_name(path.name + self.suffix)

    def check(self) -> None:
        """Raise KippelinoError if the ending or the path will not do, so that no work is wasted."""
        if self.suffix not in self.suffixes:
            raise KippelinoError(
                _(
                    "A {suffix} file cannot be made. The name may end in one of these: {endings}.",
                    suffix=self.suffix,
                    endings=", ".join(self.suffixes),
                )
            )
        if (path := self._whole_path()) and os.path.lexists(path):
            raise KippelinoError(_("{path} is there already. Choose another name.", path=path))

    def save(self, data: bytes) -> Path:
        self.check()
        if path := self._whole_path():
            write_atomically(path, data)
            return path
        folder, name = self.usual_folder, split_ending(self.typed)[0]
        if _names_a_folder(self.typed):
            folder, name = folder / _typed_path(self.typed), self.usual_name
        return save_in(folder, name, self.suffix, data, unnamed=self.usual_name).absolute()


def split_ending(typed: str) -> tuple[str, str]:
    """The name, and its ending in lower case, which may be empty."""
    typed = typed.strip()
    ending = _ENDING.search(typed)
    return (
        (typed[: ending.start()], ending[0].lower()) if ending and not _names_a_folder(typed) else (typed, "")
    )


def _typed_path(typed: str) -> Path:
    return Path(os.path.expanduser(typed.strip()))  # noqa: PTH111  # Path's own fails on an unknown ~name


def _names_a_folder(typed: str) -> bool:
    path = _typed_path(typed)
    # Path's own test fails on a name that is too long.
    return typed.strip().endswith(("/", os.sep)) or (path.is_absolute() and os.path.isdir(path))  # noqa: PTH112


@dataclass(frozen=True)
class Listed:
    """A saved game or an example, as a list shows it."""

    path: Path
    title: str
    note: str
    is_unfinished: bool = False


def saved_games() -> list[Listed]:
    """List the games with a name, and then the autosaves of every window."""
    named = {path: path.stem for path in named_saves(KIND)}
    autosaved = {game.path: when_begun(game) for game in autosaved_games(KIND)}
    listed = []
    for path, title in (named | autosaved).items():
        try:
            match = resume(path)
        except KippelinoError:
            if path in named:  # opening it says what is wrong
                listed.append(Listed(path, title, ""))
        else:
            listed.append(Listed(path, title, describe(match), not match.is_over))
    return listed


def example_towers() -> list[Listed]:
    return [
        Listed(
            path, builtin_title(name.replace("-", " ").capitalize()), builtin_title(load_tower(path).title)
        )
        for name, path in builtin_towers().items()
    ]


def resume(path: Path, builders: Mapping[str, Builder] | None = None) -> Match:
    return resume_tower(load_tower(path), path, builders)


def resume_tower(tower: TowerFile, path: Path, builders: Mapping[str, Builder] | None = None) -> Match:
    """Go on with a saved match. Errors name the file that the tower came from."""
    from kippelino_sim.game.match import Match  # late: the menu is on screen before physics loads

    try:
        return Match.resume(tower, builders)
    except KippelinoError as error:
        raise BadInput(str(error), str(path)) from error


def describe(match: Match) -> str:
    """Who plays a match and how far it has got, in one line."""
    game, boards = match.game, len(match.game.progress.boards)
    states = {
        "complete": _("topped out"),
        "collapsed": _("fell at level {number}", number=boards),
        "conceded": _("given up"),
        None: ngettext("{placed} of {n} card", "{placed} of {n} cards", len(game.order), placed=boards),
    }
    names, state = ", ".join(shown_name(seat.name) for seat in match.setup.seats), states[game.ending]
    if match.setup.mode == "versus":
        return _("{names}: tower {number}, {state}", names=names, number=len(match.earlier) + 1, state=state)
    return f"{names}: {state}"


def passed_over(recovered: Recovered) -> str:
    """Why the latest autosave is not the one on offer, or nothing."""
    sentences = []
    if recovered.set_aside:
        sentences.append(
            _("A damaged autosave was set aside in {folder}.", folder=recovered.set_aside[0].parent)
        )
    if recovered.too_new:
        sentences.append(_("The last game was saved by a newer version of this program, and is left for it."))
    if sentences and recovered.game:
        sentences.append(_("The one before it is offered."))
    return " ".join(sentences)


def when_begun(game: AutosavedGame) -> str:
    return f"{format_day(game.begun)}, {format_time(game.begun)}" if game.begun else game.path.stem
