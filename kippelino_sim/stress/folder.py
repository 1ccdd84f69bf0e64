"""The `--out` folder: whose it is, and the results that have reached it so far."""

import hashlib
import inspect
import json
import os
import re
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any, BinaryIO

from kippelino_sim.files.atomic import CannotWrite, describe_os_error, write_atomically
from kippelino_sim.files.decks import deck_to_data
from kippelino_sim.game.builders.loading import load_builder, stated_numbers
from kippelino_sim.model.errors import BadInput
from kippelino_sim.physics.stamp import engine_stamp
from kippelino_sim.stress.games_csv import csv_bytes, heading_row, row_of
from kippelino_sim.stress.plan import Plan, setting_text
from kippelino_sim.stress.playing import Played
from kippelino_sim.stress.results import Result

REPORT, GAMES, TOWERS = "report.html", "games.csv", "towers"
_RUN, _JOURNAL = "run.json", "results.log"
_FORMAT = {"format": "kippelino-stress", "version": 1}
_RUN_BYTES = 2**20
_SYNC_S = 1.0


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


def _identity(plan: Plan) -> dict[str, Any]:
    """Everything that decides a run's games. Each key finishes the sentence "it differs in its ..."."""
    variants = plan.variants
    identity = {
        "seed": plan.seed,
        "number of games": plan.games,
        "decks": [variant.source for variant in variants],
        "settings": [setting_text(variant.fixed + variant.swept) for variant in variants],
        "decks' content": [_hash(json.dumps(deck_to_data(variant.deck)).encode()) for variant in variants],
        "builders": plan.builders,
        "builders' numbers or code": [_builder_identity(spec) for spec in plan.builders],
        "engine or its version": asdict(engine_stamp(plan.engine)),
    }
    return dict(json.loads(json.dumps(identity)))


def _lock(stream: BinaryIO) -> bool:
    """False if another process has it. The system lets go when this one ends, however it ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            stream.seek(0)
            msvcrt.locking(stream.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:
        pass  # a file system without locks
    return True


class Folder:
    """Opening one claims it for this run, or raises BadInput and changes nothing."""

    def __init__(self, path: Path, plan: Plan) -> None:
        self.path, self._plan = path, plan
        identity = _identity(plan)
        self._salt = zlib.crc32(json.dumps(identity).encode())
        self._synced_s = time.monotonic()
        with self._writing():
            self._check_owner(identity)
            path.mkdir(parents=True, exist_ok=True)
            self._journal = (path / _JOURNAL).open("a+b", buffering=0)
            try:
                if not _lock(self._journal):
                    raise BadInput("another run is writing to this folder", str(path))
                if not self._check_owner(identity):
                    write_atomically(path / _RUN, json.dumps(_FORMAT | {"run": identity}, indent=1).encode())
            except BaseException:
                self.close()
                raise

    def _check_owner(self, identity: dict[str, Any]) -> bool:
        """True if the folder is this run's already, and False if it is free."""
        path, advice = self.path, "so it is left as it is; choose another --out"
        if path.exists() and not path.is_dir():
            raise BadInput("is a file, and --out needs a folder", str(path))
        if not (path / _RUN).exists():
            taken = [name for name in (REPORT, GAMES, TOWERS) if os.path.lexists(path / name)]
            if (path / _JOURNAL).exists() and (path / _JOURNAL).stat().st_size:
                taken.append(_JOURNAL)
            if taken:
                raise BadInput(f"has a {taken[0]} that is not from this run, {advice}", str(path))
            return False
        try:
            with (path / _RUN).open("rb") as stream:
                theirs = json.loads(stream.read(_RUN_BYTES))["run"]
            differences = [key for key, value in identity.items() if theirs[key] != value]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise BadInput(f"has a {_RUN} that is damaged or not ours, {advice}", str(path)) from None
        if differences:
            raise BadInput(f"holds another run, which differs in its {differences[0]}, {advice}", str(path))
        return True

    def recover(self) -> list[Played]:
        """The games played so far. One whose line is torn or damaged is left to be played again."""
        found: dict[tuple[int, int], Played] = {}
        line = b"\n"
        with self._writing(), open(self._journal.fileno(), "rb", closefd=False) as stream:
            stream.seek(0)
            for line in stream:
                checksum, _, record = line.rstrip().partition(b" ")
                if checksum == self._checksum(record):
                    case, wall_s, *fields, offs_mm = json.loads(record)
                    result = replace(Result(*fields), off_balance_mm=tuple(offs_mm))
                    found[case, result.game] = Played(case, result, wall_s)
            if not line.endswith(b"\n"):
                self._journal.write(b"\n")
        self.write_games(list(found.values()))
        return list(found.values())

    def add(self, played: Played) -> None:
        if played.tower:
            self.keep_tower(played)
        record = json.dumps([played.case, round(played.wall_s, 4), *astuple(played.result)]).encode()
        with self._writing():
            self._journal.write(self._checksum(record) + b" " + record + b"\n")
            if time.monotonic() - self._synced_s > _SYNC_S:
                os.fsync(self._journal.fileno())
                self._synced_s = time.monotonic()
        # A spreadsheet may have it locked for now. It is written whole at the end.
        with suppress(OSError), (self.path / GAMES).open("ab") as stream:
            stream.write(csv_bytes([self._row(played)]))

    def write_games(self, games: list[Played], kept: set[tuple[int, int]] | None = None) -> None:
        """`kept` has the case and game of each decided game whose tower was saved."""
        ordered = sorted(games, key=lambda played: (played.case, played.result.game))
        rows = [self._row(each, (each.case, each.result.game) in (kept or ())) for each in ordered]
        write_atomically(self.path / GAMES, csv_bytes([heading_row(), *rows]))

    def _row(self, played: Played, is_kept: bool = False) -> list[object]:
        has_tower = is_kept or not played.result.is_decided
        tower = tower_name(self._plan, played.case, played.result.game) if has_tower else ""
        return row_of(self._plan, played.case, played.result, tower)

    def keep_tower(self, played: Played) -> Path:
        path = self.path / tower_name(self._plan, played.case, played.result.game)
        write_atomically(path, played.tower or b"")
        return path

    def close(self) -> None:
        self._journal.close()

    def _checksum(self, record: bytes) -> bytes:
        """Salted, so that a line from another run's file is never taken for ours."""
        return b"%08x" % zlib.crc32(record, self._salt)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CannotWrite(str(error.filename or self.path), describe_os_error(error)) from None


def tower_name(plan: Plan, case: int, game: int) -> str:
    """From the folder. The case's number keeps names apart, whatever is left of the user's words."""
    source, builder = Path(plan.cases[case].variant.source).stem, plan.cases[case].builder
    words = "-".join(
        word for text in (source, builder) for word in re.findall(r"[a-z0-9]+", text[:24].lower())
    )
    return f"{TOWERS}/{case + 1}-{words}-game-{game}.json"
