"""Records on disk, in whatever encoding an editor chose, and written so that a crash loses nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from iceberg.errors import RecordError
from iceberg.game import Game
from iceberg.record import format_record, is_heading, parse_quietly, parse_record

SUFFIX = ".iceberg"
MOST_BYTES = 100_000
_MOST_STEM_BYTES = 200  # of the 255 that a name may have
NOT_TEXT = "is not text in UTF-8, Windows-1252 or UTF-16 with a byte order mark"


def load_game(path: str | Path) -> Game:
    """Read a record and judge its moves. Whatever else it holds gives a `RecordWarning`."""
    return parse_record(_read_text(path), str(path))


def load_game_with_warnings(path: str | Path) -> tuple[Game, list[str]]:
    """The game, and for each thing in the record that is not used, its place and what it is."""
    game, unused = parse_quietly(_read_text(path), str(path))
    return game, [message.removeprefix(f"{path}, ") for message in unused]


def _read_text(path: str | Path) -> str:
    data = _read_start(path)
    if len(data) > MOST_BYTES:
        raise RecordError(
            f"{path}: it is over {MOST_BYTES:,} bytes, which is too large for an Iceberg record"
        )
    if data.startswith(b"PK\x03\x04"):
        raise RecordError(
            f"{path}: it is a workbook or an archive, and a record is plain text: save it as CSV"
        )
    text = decode(data)
    if "\0" in text:
        raise RecordError(f"{path}: it {NOT_TEXT}, so it is damaged or not an Iceberg record")
    if text.lstrip().startswith("{"):
        raise RecordError(f"{path}: it is JSON or rich text, and an Iceberg record is plain text")
    return text


def is_record(path: str | Path) -> bool:
    """Whether a file is meant as an Iceberg record, though it may have faults."""
    if Path(path).suffix.lower() == SUFFIX:
        return True
    try:
        if not Path(path).is_file():  # looking into a pipe would use it up
            return False
        if any(map(is_heading, decode(_read_start(path)).splitlines())):
            return True
        return bool(parse_quietly(_read_text(path), str(path))[0].moves)
    except (RecordError, OSError):
        return False


def _read_start(path: str | Path) -> bytes:
    try:
        with Path(path).open("rb") as stream:
            return stream.read(MOST_BYTES + 1)
    except (OSError, ValueError) as error:
        raise RecordError(f"{path}: cannot be read: {_cause(error)}") from error


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252. What fits none of them gives a NUL."""
    from charset_normalizer import from_bytes  # late, so that playing needs only the standard library

    # With no sample to judge, the first encoding that fits wins. Judged by how its text looks,
    # a short UTF-8 file with "Иван" or "★" in it is taken for Windows-1252.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        threshold=1,
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    return "\0" if match is None else str(match)


def record_bytes(game: Game) -> bytes:
    return format_record(game).encode(errors="replace")


def suits_a_record(path: str | Path) -> bool:
    """Whether a name's ending promises no other format. Digits, as in "sunday-1.5", promise none."""
    ending = Path(path).suffix.lower()
    return ending in (SUFFIX, ".txt", "") or ending[1:].isdecimal()


def check_ending(path: str | Path) -> None:
    if not suits_a_record(path):
        raise RecordError(f"{path}: a record is plain text, so the name must end in {SUFFIX} or .txt")


def save_game(game: Game, path: str | Path) -> None:
    """Write a record. Whatever happens meanwhile, the file is either as it was or the whole new one."""
    check_ending(path)
    with writing(path):
        _replace(Path(os.path.realpath(path)), record_bytes(game))


@contextmanager
def writing(path: str | Path) -> Iterator[None]:
    """Turns the disk's refusal into a RecordError."""
    try:
        yield
    except (OSError, ValueError) as error:
        raise RecordError(f"{path}: cannot be written: {_cause(error)}") from error


def _replace(target: Path, data: bytes) -> None:
    if target.exists() and not target.is_file():
        raise OSError("it is a folder or a device")
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError("the file is read-only")
    draft = target.with_name(f".iceberg-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(OSError):  # a new file, or a disk with no permissions
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _cause(error: Exception) -> str:
    text = getattr(error, "strerror", None) or str(error)
    return text[:1].lower() + text[1:]


class Copy(NamedTuple):
    """The copy of a file that is about to be replaced. It is not new if an earlier one held the same."""

    original: Path
    path: Path
    is_new: bool

    def __str__(self) -> str:
        return f"{self.original} held something else, which is kept as {self.path}"

    def is_same_as(self, file: Path) -> bool:
        """Byte for byte. `filecmp` remembers its answers by the files' times, which may be coarse."""
        with suppress(OSError):
            return (
                file.stat().st_size == self.path.stat().st_size
                and file.read_bytes() == self.path.read_bytes()
            )
        return False


def keep_copy(file: str | Path) -> Copy:
    """Copy NAME.csv to NAME.old-1.csv, or to the next free number. Raises OSError.

    The folder and the ending stay, so that the copy opens as the file did, with all that it names.
    """
    import shutil  # slow to import

    original = Path(file)
    source = original if original.is_file() and not original.is_symlink() else original.resolve()
    stem = os.fsencode(source.stem)[:_MOST_STEM_BYTES].decode(errors="ignore")
    for number in count(1):
        copy = Copy(original, source.with_name(f"{stem}.old-{number}{source.suffix}"), is_new=False)
        try:
            stream = copy.path.open("xb")
        except OSError:
            if not os.path.lexists(copy.path):
                raise
            if not copy.path.is_symlink() and copy.path.is_file() and copy.is_same_as(source):
                return copy
            continue
        try:
            with stream, source.open("rb") as old:
                shutil.copyfileobj(old, stream)
                stream.flush()
                os.fsync(stream.fileno())
        except BaseException:
            copy.path.unlink()
            raise
        break
    with suppress(OSError):  # not every file system has permissions
        shutil.copystat(source, copy.path)
    return copy._replace(is_new=True)
