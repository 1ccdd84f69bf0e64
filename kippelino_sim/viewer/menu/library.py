"""Finding the games that can be watched or played on. It reads files, so it belongs in the background."""

import time
from dataclasses import dataclass
from pathlib import Path

from kippelino_sim.files.scenarios import builtin_towers
from kippelino_sim.files.towers import load_tower
from kippelino_sim.files.user_data import autosaved_games, named_saves
from kippelino_sim.game.match import Match
from kippelino_sim.model.errors import BadInput, KippelinoError

KIND = "tower"


@dataclass(frozen=True)
class Listed:
    path: Path
    title: str
    note: str
    is_unfinished: bool = False


def resume(path: Path) -> Match:
    tower = load_tower(path)
    try:
        return Match.resume(tower)
    except KippelinoError as error:
        raise BadInput(str(error), str(path)) from error


def describe(match: Match) -> str:
    names, boards = ", ".join(seat.name for seat in match.setup.seats), len(match.game.progress.boards)
    tower = f"tower {len(match.earlier) + 1}, " * (match.setup.mode == "versus")
    state = {"complete": "topped out", "collapsed": f"fell at board {boards}", "conceded": "given up"}
    return (
        f"{names}: {tower}{state.get(match.game.ending or '', f'{boards} of {len(match.game.order)} boards')}"
    )


def _carries_on(later: Match, earlier: Match) -> bool:
    """Going on with a game saves it anew, and leaves its earlier self behind."""
    before, after = (match.game.to_build().moves for match in (earlier, later))
    if later.setup != earlier.setup or later.deck != earlier.deck:
        return False
    return len(later.earlier) > len(earlier.earlier) or after[: len(before)] == before


def saved_games() -> list[Listed]:
    """Those with a name, and then the autosaves of every window."""
    named, listed, seen = named_saves(KIND), [], list[Match]()
    for path in (*named, *autosaved_games(KIND)):
        try:
            when = time.strftime("%d %B, %H:%M", time.localtime(path.stat().st_mtime)).lstrip("0")
            match = resume(path)
        except (KippelinoError, OSError):
            if path in named:  # opening it says what is wrong
                listed.append(Listed(path, path.stem, ""))
            continue
        if path in named:
            listed.append(Listed(path, path.stem, f"{describe(match)} · {when}", not match.is_over))
        elif not any(_carries_on(later, match) for later in seen):
            seen.append(match)
            listed.append(Listed(path, when, describe(match), not match.is_over))
    return listed


def example_towers() -> list[Listed]:
    return [
        Listed(path, name.replace("-", " ").capitalize(), load_tower(path).title or "")
        for name, path in builtin_towers().items()
    ]
