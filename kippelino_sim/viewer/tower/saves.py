"""Finding the games that can be watched or played on. It reads files, so it belongs in the background."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from kippelino_sim.files.scenarios import builtin_towers
from kippelino_sim.files.towers import load_tower
from kippelino_sim.files.user.autosaves import autosaved_games
from kippelino_sim.files.user.folder import named_saves
from kippelino_sim.game.builders import Builder
from kippelino_sim.game.match import Match
from kippelino_sim.model.errors import BadInput, KippelinoError
from kippelino_sim.model.language import _, ngettext
from kippelino_sim.model.player_names import shown_name
from kippelino_sim.model.titles import builtin_title
from kippelino_sim.model.tower import Tower
from kippelino_sim.viewer.shell.saving import when_begun

KIND = "tower"


@dataclass(frozen=True)
class Listed:
    path: Path
    title: str
    note: str
    is_unfinished: bool = False


def resume(path: Path, builders: Mapping[str, Builder] | None = None) -> Match:
    return resume_tower(load_tower(path), path, builders)


def resume_tower(tower: Tower, path: Path, builders: Mapping[str, Builder] | None = None) -> Match:
    """Errors name the file that the tower came from."""
    try:
        return Match.resume(tower, builders)
    except KippelinoError as error:
        raise BadInput(str(error), str(path)) from error


def describe(match: Match) -> str:
    game, boards = match.game, len(match.game.progress.boards)
    states = {
        "complete": _("topped out"),
        "collapsed": _("fell at board {number}", number=boards),
        "conceded": _("given up"),
        None: ngettext("{placed} of {n} board", "{placed} of {n} boards", len(game.order), placed=boards),
    }
    names, state = ", ".join(shown_name(seat.name) for seat in match.setup.seats), states[game.ending]
    if match.setup.mode == "versus":
        return _("{names}: tower {number}, {state}", names=names, number=len(match.earlier) + 1, state=state)
    return f"{names}: {state}"


def saved_games() -> list[Listed]:
    """Those with a name, and then the autosaves of every window."""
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
