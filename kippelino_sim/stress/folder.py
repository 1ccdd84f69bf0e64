"""A run's folder, which lets it resume or grow, and never replaces a file that is not its own.

run.json says which run the folder belongs to. results.log, the journal, has a line for each game and for each
cross-check, and games.csv a row for each game. written.log, the ledger, has a hash of the name and content of
every other file written.
"""

import csv
import hashlib
import inspect
import io
import json
import os
import re
import sys
import time
import zlib
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any, cast

import filelock

from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.files.io import CannotWrite, describe_os_error, write_atomically
from kippelino_sim.game.builders import load_builder, stated_numbers
from kippelino_sim.model.errors import BadInput, printable
from kippelino_sim.physics.fast.compiling import cache_folder
from kippelino_sim.physics.settings import engine_stamp
from kippelino_sim.stress.plan import Plan, Variant, setting_text
from kippelino_sim.stress.results import Result
from kippelino_sim.stress.workers import PlayedGame

REPORT = "report.html"
_RUN = "run.json"
_JOURNAL = "results.log"
_LEDGER = "written.log"
_GAMES = "games.csv"
_TOWERS = "towers"
_REPLAYS = "replays"
_LOCK = ".kippelino.lock"

_FORMAT = "kippelino-stress"
_VERSION = 4
_RUN_BYTES = 2**20
_ENGINE = "engine or its version"
_SYNC_S = 1.0
_COLUMNS = (
    "deck,setting,builder,game,seed,ending,completed,boards_placed,failure,touched_level,"
    "charged_board,charged_raven,least_margin_mm,leaned,adjustments,order,error,tower"
)
_MATCH_COLUMNS = "deck,setting,seats,game,seed,ending,towers,boards_placed,minus_points,winners,error,tower"
_KEY_COLUMNS = 4  # up to the game's number


class Folder:
    """An open folder. Opening one claims it for this run, or raises BadInput and changes nothing."""

    def __init__(self, path: Path, plan: Plan) -> None:
        self.path = path
        self._plan = plan
        identity = _identity_of(plan)
        self._salt = zlib.crc32(json.dumps(identity).encode())
        self._synced_s = time.monotonic()
        with self._writing(), ExitStack() as opened:
            self._check_owner(identity)
            path.mkdir(parents=True, exist_ok=True)
            self._lock(opened)
            if not self._check_owner(identity):  # again, as another run may have come first
                claim = {"format": _FORMAT, "version": _VERSION, "run": identity}
                write_atomically(path / _RUN, json.dumps(claim, indent=1).encode())
            self._journal = opened.enter_context((path / _JOURNAL).open("a+b", buffering=0))
            ledger = path / _LEDGER
            self._written = set(ledger.read_bytes().split()) if ledger.exists() else set()
            self._opened = opened.pop_all()

    def _lock(self, opened: ExitStack) -> None:
        """Keep other runs out. The system lets go when this process ends, however it ends."""
        try:
            opened.enter_context(filelock.FileLock(self.path / _LOCK, timeout=0))
        except filelock.Timeout:
            raise BadInput("another run is writing to this folder", str(self.path)) from None
        except (OSError, NotImplementedError):
            pass  # a file system without locks; any other fault shows at the first write

    def _check_owner(self, identity: dict[str, Any]) -> bool:
        """True if the folder is this run's already, and False if it is free."""
        # By its real path, or "absent/../mine" would look free until its folders were made.
        path = Path(os.path.realpath(self.path))
        if path.exists() and not path.is_dir():
            raise BadInput("is a file, and a run needs a folder", str(self.path))
        if is_claimed := (path / _RUN).is_file():
            problem = _why_not_ours(path, identity)
        else:
            taken = [
                name
                for name in (_RUN, REPORT, _GAMES, _TOWERS, _JOURNAL, _LEDGER)
                if os.path.lexists(path / name)
            ]
            problem = f"has a {taken[0]} that is not from this run" if taken else None
        if problem:
            raise BadInput(f"{problem}, so it is left as it is; choose another folder", str(self.path))
        return is_claimed

    def recover(self) -> list[PlayedGame]:
        """The games played so far, with the cross-checks and any beyond the plan's number.

        One whose line is torn or damaged is left to be played again, and so is one that now has more time.
        """
        found = self._read_journal()
        self._check_games(list(filter(self._is_listed, found)))
        kept = []
        for played in found:
            has_more_time = played.timed_out_after_s and played.timed_out_after_s < self._plan.move_seconds
            if has_more_time and played.result.game <= self._plan.games:
                name = tower_name(self._plan, played.case, played.result.game)
                with self._writing():
                    if self._is_listed(played) and self._entry_on_disk(name) in self._written:
                        (self.path / name).unlink()
            else:
                kept.append(played)
        self._replace_games(list(filter(self._is_listed, kept)))
        return kept

    def _is_listed(self, played: PlayedGame) -> bool:
        """False for a cross-check, which has no row and no tower."""
        return played.engine == self._plan.engine

    def _read_journal(self) -> list[PlayedGame]:
        found: dict[tuple[int, int, str], PlayedGame] = {}
        line = b"\n"
        with self._writing(), open(self._journal.fileno(), "rb", closefd=False) as stream:
            stream.seek(0)
            for line in stream:
                checksum, _, record = line.rstrip().partition(b" ")
                if checksum == self._checksum(record):
                    case, engine, wall_s, limit_s, *fields = json.loads(record)
                    result = Result(
                        *cast(Any, (tuple(each) if type(each) is list else each for each in fields))
                    )
                    found[case, result.game, engine] = PlayedGame(case, result, engine, wall_s, None, limit_s)
            if not line.endswith(b"\n"):
                self._journal.write(b"\n")
        return list(found.values())

    def add(self, played: PlayedGame) -> None:
        if played.tower and self._is_listed(played):
            self.keep_tower(played)
        facts = [played.case, played.engine, round(played.wall_s, 4), played.timed_out_after_s]
        record = json.dumps([*facts, *astuple(played.result)]).encode()
        with self._writing():
            self._journal.write(self._checksum(record) + b" " + record + b"\n")
            if time.monotonic() - self._synced_s > _SYNC_S:
                os.fsync(self._journal.fileno())
                self._synced_s = time.monotonic()
        if not self._is_listed(played):
            return
        # A spreadsheet may have it locked for now. It is written whole at the end.
        with suppress(OSError), (self.path / _GAMES).open("ab") as stream:
            stream.write(_csv_bytes([self._row(played)]))

    def write_games(self, games: list[PlayedGame]) -> None:
        self._check_games(games)
        self._replace_games(games)

    def _check_games(self, games: list[PlayedGame]) -> None:
        """Refuse an edited games.csv. It grows game by game, so it is known by its rows, not by a hash."""
        path = self.path / _GAMES
        if not os.path.lexists(path):
            return
        with self._writing():
            is_plain = path.is_file() and not path.is_symlink()
            rows = map(self._row, games)
            if not is_plain or not _is_unedited(path.read_bytes(), heading_row(self._plan), rows):
                raise _not_ours(path)

    def _replace_games(self, games: list[PlayedGame]) -> None:
        ordered = sorted(games, key=lambda played: (played.case, played.result.game))
        with self._writing():
            towers = {f"{_TOWERS}/{path.name}" for path in (self.path / _TOWERS).glob("*.json")}
        rows = [self._row(each, towers) for each in ordered]
        write_atomically(self.path / _GAMES, _csv_bytes([heading_row(self._plan), *rows]))

    def _row(self, played: PlayedGame, towers: Container[str] = ()) -> list[object]:
        name = tower_name(self._plan, played.case, played.result.game)
        has_tower = name in towers or not played.result.is_decided
        return row_of(self._plan, played.case, played.result, name if has_tower else "")

    def keep_tower(self, played: PlayedGame) -> None:
        self.write(tower_name(self._plan, played.case, played.result.game), played.tower or b"")

    def write(self, name: str, data: bytes) -> None:
        """Write a file of the run's, unless a file that the run did not write is in the way."""
        with self._writing():
            path = self.path / name
            entry = _entry(name, data)
            found = self._entry_on_disk(name)
            if os.path.lexists(path) and found != entry and found not in self._written:
                raise _not_ours(path)
            # Entered first, so that no crash leaves a file of ours that the ledger lacks.
            if entry not in self._written:
                with (self.path / _LEDGER).open("ab") as stream:
                    stream.write(b"\n" + entry)
                    stream.flush()
                    os.fsync(stream.fileno())
                self._written.add(entry)
            write_atomically(path, data)

    def _entry_on_disk(self, name: str) -> bytes | None:
        path = self.path / name
        return _entry(name, path.read_bytes()) if path.is_file() and not path.is_symlink() else None

    def close(self) -> None:
        self._opened.close()

    def _checksum(self, record: bytes) -> bytes:
        """A journal line's checksum, salted so that another run's line is never taken for ours."""
        return b"%08x" % zlib.crc32(record, self._salt)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CannotWrite(str(error.filename or self.path), describe_os_error(error)) from None


def tower_name(plan: Plan, case: int, game: int) -> str:
    """A game's tower file, from the folder. The case's number keeps apart what the words may not."""
    source = Path(plan.cases[case].variant.source).stem
    builder = plan.cases[case].builder
    words = "-".join(
        word for text in (source, builder) for word in re.findall(r"[a-z0-9]+", text[:24].lower())
    )
    return f"{_TOWERS}/{case + 1}-{words}-game-{game}.json"


def replay_name(plan: Plan, case: int, game: int) -> str:
    """The web page that plays a game, from the folder."""
    return f"{_REPLAYS}/{Path(tower_name(plan, case, game)).stem}.html"


def heading_row(plan: Plan) -> list[object]:
    return [*(_MATCH_COLUMNS if plan.is_match else _COLUMNS).split(",")]


def row_of(plan: Plan, case: int, result: Result, tower: str) -> list[object]:
    """A game's row in games.csv."""
    variant = plan.cases[case].variant
    first_cells = [
        variant.name,
        setting_text(variant.fixed + variant.swept),
        plan.cases[case].builder,
        result.game,
        plan.game_seed(result.game),
        result.ending,
    ]
    if plan.is_match:
        length = [result.towers, result.boards] if result.is_decided else [None, None]
        winners = " ".join(str(seat + 1) for seat in result.winners)
        return [*first_cells, *length, " ".join(map(str, result.minus_points)), winners, result.error, tower]
    order = plan.task(case, result.game).pile
    charged, *later = order[result.charged_level - 1 :] if result.charged_level else ("",)
    return [
        *first_cells,
        int(result.is_won) if result.is_decided else None,
        result.boards,
        result.failure,
        result.touched_level,
        charged,
        "+".join(variant.deck.board_by_id(later[0]).raven) if later else "",
        result.least_margin_mm,
        int(result.leaned),
        result.adjustments,
        " ".join(order),
        result.error,
        tower,
    ]


def _cell(value: object) -> object:
    """Quote text that starts like a formula, which a spreadsheet would run."""
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(("=", "+", "-", "@")) + printable(value)


def _csv_bytes(rows: Iterable[list[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue().encode()


def _is_unedited(data: bytes, columns: list[object], rows: Iterable[list[object]]) -> bool:
    """Whether a games.csv holds nothing of a user's, so that it can be written anew from these rows.

    Rows may be missing, damaged by a crash, or of games that the journal has lost.
    """
    heading = _csv_bytes([columns])
    if not data.startswith(heading):
        return heading.startswith(data.rstrip(b"\0"))
    # Without the last column, whose tower may have been kept since.
    known_rows = {_cells(line)[:-1] for line in _csv_bytes(rows).splitlines()}
    known_games = {cells[:_KEY_COLUMNS] for cells in known_rows}
    *lines, _torn = data.removeprefix(heading).split(b"\n")
    for line in lines:
        if b"\0" in line or not line.strip():
            continue
        cells = _cells(line)
        if len(cells) != len(columns) or not cells[_KEY_COLUMNS - 1].isdigit():
            return False
        if cells[:_KEY_COLUMNS] in known_games and cells[:-1] not in known_rows:
            return False
    return True


def _cells(line: bytes) -> tuple[str, ...]:
    try:
        return tuple(next(csv.reader([line.decode(errors="replace")])))
    except csv.Error:
        return ()


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _builder_identity(spec: str) -> Any:
    """A built-in builder's numbers, or a hash of the module that holds a user's own."""
    if numbers := stated_numbers(load_builder(spec)):
        return numbers
    with suppress(KeyError, OSError, TypeError):
        module = sys.modules[spec.partition(":")[0].strip().removesuffix(".py")]
        return _hash(Path(inspect.getfile(module)).read_bytes())
    return None


def _identity_of(plan: Plan) -> dict[str, Any]:
    """Everything that decides how game n goes, which the number of games does not.

    Each key finishes the sentence "it differs in its ...".
    """
    variants = plan.variants
    identity = {
        "seed": plan.seed,
        "order of the pile": plan.order,
        "decks": [variant.name for variant in variants],
        "settings": [setting_text(variant.fixed + variant.swept) for variant in variants],
        "house rules": [variant.builders_rules for variant in variants],
        "decks' content": [_deck_identity(variant) for variant in variants],
        "seats": plan.builders if plan.is_match else None,
        "builders": plan.builders,
        "builders' numbers or code": [
            [_builder_identity(variant.spelling_of(spec)) for spec in plan.builders] for variant in variants
        ],
        _ENGINE: _engine_identity(plan.engine),
    }
    return dict(json.loads(json.dumps(identity)))


def _engine_identity(engine: str) -> dict[str, Any]:
    """The fast engine's cache is named after its code, its settings and its compiler."""
    return asdict(engine_stamp(engine)) | ({"stepper": cache_folder().name} if engine == "fast" else {})


def _deck_identity(variant: Variant) -> str:
    data = deck_to_data(variant.deck_to_play)
    del data["board"]["modulus"]  # it changes no game
    return _hash(json.dumps(data).encode())


def _why_not_ours(folder: Path, identity: dict[str, Any]) -> str | None:
    """What a folder with a run.json holds, unless that is the run with this identity."""
    try:
        with (folder / _RUN).open("rb") as stream:
            theirs = json.loads(stream.read(_RUN_BYTES))
        if theirs["format"] == _FORMAT and theirs["version"] != _VERSION:
            which = "an earlier" if theirs["version"] < _VERSION else "a later"
            return (
                f"holds a run by {which} version of kippelino-sim, whose games cannot be mixed with new ones"
            )
        differences = [key for key, value in identity.items() if theirs["run"][key] != value]
        differences.sort(key=lambda key: key != _ENGINE)  # first, as after an upgrade nothing mends it
    except (ValueError, KeyError, TypeError, RecursionError):
        return f"has a {_RUN} that is damaged or not ours"
    return f"holds another run, which differs in its {differences[0]}" if differences else None


def _not_ours(path: Path) -> BadInput:
    cause = "was not written by this run, or was changed since, so it is left as it is"
    return BadInput(f"{cause}; move it away, and the same command goes on", str(path))


def _entry(name: str, data: bytes) -> bytes:
    return _hash(name.encode() + data).encode()
