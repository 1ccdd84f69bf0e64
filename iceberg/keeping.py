"""A copy of a file that a command is about to replace. Kippelino's commands use it too."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

_MOST_STEM_BYTES = 200  # of the 255 that a name may have


class Copy(NamedTuple):
    """`is_new` is false if an earlier copy held the same already."""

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
