"""Writing a file so that it is either the old one or the new one, whatever happens meanwhile."""

import contextlib
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from iceberg.keeping import keep_copy
from kippelino_sim.files.common.file_kinds import is_export
from kippelino_sim.model.errors import KippelinoError, printable
from kippelino_sim.model.language import N_, _

_HEAD_BYTES = 16  # enough to tell a picture or a film
UNFINISHED_PATTERN = ".kippelino-*.tmp"
# The system words them in English for Python.
_USUAL_CAUSES = (
    N_("no space left on device"),
    N_("permission denied"),
    N_("read-only file system"),
    N_("no such file or directory"),
    N_("not a directory"),
    N_("file name too long"),
)


class CannotWrite(KippelinoError):
    """The disk refused. Whatever was there before is untouched."""

    def __init__(self, file: str, cause: str) -> None:
        super().__init__(file, cause)
        self.file = file
        self.cause = cause

    def __str__(self) -> str:
        return printable(_("{file}: cannot be written: {cause}", file=self.file, cause=self.cause))


def describe_os_error(error: Exception) -> str:
    text = getattr(error, "strerror", None) or str(error)
    cause = text[:1].lower() + text[1:]
    return _(cause) if cause in _USUAL_CAUSES else cause


def write_atomically(path: str | Path, data: bytes) -> None:
    """Replace or create `path`, and any missing folders. A link is followed, and permissions are kept."""
    try:
        target = Path(path)
        if target.exists() and not target.is_file():
            target.write_bytes(data)  # a device or a pipe, which must not be replaced by a file
        else:
            _replace(Path(os.path.realpath(target)), data)
    except BrokenPipeError:
        raise
    except (OSError, ValueError) as error:
        raise CannotWrite(str(path), describe_os_error(error)) from error


@contextlib.contextmanager
def keeping_old(path: str | Path, tell: Callable[[str], None]) -> Iterator[None]:
    """If `path` gets other content within, what it held stays beside it, and `tell` gets a line that says so.

    The copy is made first, so that not even a kill loses it. Exports can be made again, and get none.
    """
    try:
        target = Path(os.path.realpath(path))
        copy = keep_copy(path) if _is_worth_keeping(target) else None
    except (OSError, ValueError) as error:
        raise CannotWrite(str(path), describe_os_error(error)) from error
    try:
        yield
    finally:
        if copy and not copy.is_same_as(target):
            tell(str(copy))
        elif copy and copy.is_new:
            copy.path.unlink()


def _is_worth_keeping(target: Path) -> bool:
    if not target.is_file():
        return False
    with target.open("r+b") as stream:  # a file that cannot be replaced is refused before it is copied
        head = stream.read(_HEAD_BYTES)
    return bool(head) and not is_export(head)


def _replace(target: Path, data: bytes) -> None:
    existed = target.exists()
    if existed:
        os.close(os.open(target, os.O_WRONLY))  # a rename would replace even a read-only file
    with contextlib.suppress(FileExistsError):  # a file in the way is named better by the open below
        target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_name(UNFINISHED_PATTERN.replace("*", os.urandom(8).hex()))
    try:
        with unfinished.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if existed:
            with contextlib.suppress(OSError):  # not every file system has permissions
                unfinished.chmod(stat.S_IMODE(target.stat().st_mode))
        unfinished.replace(target)
    except BaseException:
        with contextlib.suppress(OSError):
            unfinished.unlink()
        raise
    _flush_folder(target.parent)


def _flush_folder(folder: Path) -> None:
    """Make the rename outlast a power cut, on the systems that can."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
