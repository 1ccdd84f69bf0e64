"""Files as bytes: reading within a limit, telling their kind, and writing so that nothing is lost."""

import os
import re
import stat
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from iceberg.files import NOT_TEXT, decode, keep_copy
from kippelino_sim.model.errors import BadInput, KippelinoError, printable
from kippelino_sim.model.limits import MEGABYTE
from kippelino_sim.model.text import N_, _

# Reading.

_CHUNK_BYTES = 256 * 1024
_BASE64_RUN = re.compile(rb"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{1000,}")


def read_bytes(path: str | Path, most_bytes: int, art_bytes: int = 0) -> bytes:
    """A file of at most `most_bytes`. Up to `art_bytes` of pictures that it holds in base64 do not count."""
    note_input(path)
    data = bytearray()
    free = 0
    try:
        with Path(path).open("rb") as stream:
            while len(data) - free <= most_bytes and (chunk := stream.read(_CHUNK_BYTES)):
                data += chunk
                if art_bytes:
                    free = min(art_bytes * 4 // 3, free + sum(map(len, _BASE64_RUN.findall(chunk))))
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot be read: {describe_os_error(error)}", str(path)) from error
    if len(data) - free > most_bytes:
        raise too_large(most_bytes, str(path))
    return bytes(data)


def too_large(most_bytes: int, file: str, how: str = "is larger") -> BadInput:
    return BadInput(f"{how} than the limit of {most_bytes // MEGABYTE} MB", file)


def decode_text(data: bytes, file: str) -> str:
    """A file's text, with every kind of line end made a newline."""
    text = decode(data)
    if "\0" in text:
        raise BadInput(NOT_TEXT, file)
    text = text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    # A code fence comes along from a manual or a chat. Lines keep their numbers without it.
    if text.startswith("```") and text.rstrip().endswith("\n```"):
        return text[text.index("\n") :].rstrip().removesuffix("```")
    return text


def find_named_file(name: str, folder: Path | None) -> Path:
    """The file that another file names, though it was typed on a system with other habits.

    Raises ValueError. Only plain files count, as a pipe or a device could keep the reader waiting.
    """
    if folder is None:
        raise ValueError(f'names the file "{name}", but there is no folder to look in')
    name = name.replace("\\", "/")
    if name.startswith("//"):
        raise ValueError(f'"{name}" is on another machine; copy it beside this file')
    path = folder
    try:
        for part in Path(name).parts:
            parent = path
            path = path / part
            if not path.exists() and parent.is_dir():
                alike = [each for each in parent.iterdir() if _spelling_key(each.name) == _spelling_key(part)]
                path = alike[0] if len(alike) == 1 else path
        if path.is_file():
            return path
        problem = "is not a plain file" if path.exists() else "is missing"
    except OSError as error:
        problem = f"cannot be read: {describe_os_error(error)}"
    raise ValueError(f'the file "{folder / name}" {problem}')


def _spelling_key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


# Kinds of file. The content decides, as files get renamed and mixed up.

DECK_FORMATS = "a deck is read from TOML, JSON, CSV, XLSX, ODS or SVG"
TOWER_FORMATS = "a tower is read from JSON or TOML"
WEB_PAGE = "a web page"
SVG_DRAWING = "an SVG drawing"
ZIP_START = b"PK\x03\x04"
OLD_OFFICE_START = b"\xd0\xcf\x11\xe0"

_HEAD_BYTES = 8192
_MARKUP = rb"(?:\xef\xbb\xbf)?\s*<[?!a-z]"
_KINDS_BY_START = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0": "a picture",
    rb"....ftyp(?:hei|mif|avif)": "a picture",
    rb"\0\0..ftyp": "a video",
    rb"%PDF-": "a PDF",
    rb"\{\\rtf": "rich text, not plain text",
    rb"glTF[\1\2]|ply\r?\nformat|\s*solid\b[^\n]*\n\s*facet": "a mesh",
    rb"(?:\xef\xbb\xbf)?\s*+(?:<[?!][^>]*+>\s*+)*+<svg\b": SVG_DRAWING,  # though it may speak of HTML
    _MARKUP + rb"(?:!doctype html|.*?html\b)": WEB_PAGE,
    _MARKUP + rb".*?svg\b": SVG_DRAWING,
    rb"(?:\xef\xbb\xbf)?\s*<\?xml": "XML",
    rb"(?:\xef\xbb\xbf)?Iceberg record\b": "an Iceberg record",
}
_KINDS_BY_SUFFIX = {
    **dict.fromkeys((".stl", ".obj", ".glb", ".gltf", ".ply", ".step", ".stp"), "a mesh"),
    **dict.fromkeys((".yaml", ".yml"), "YAML"),
    **dict.fromkeys((".csv", ".tsv"), "a spreadsheet"),
}
# After any comments: JSON's brace, or a TOML table or key.
_DOCUMENT_START = re.compile(r"""(?:\s++|#[^\n]*+)*+(?:\{|//|\[|[\w."'“” \t\u00a0-]++=|\Z)""")


def foreign_kind(data: bytes) -> str | None:
    """What the file is, such as "a picture", if its first bytes show that it holds no deck and no tower."""
    if is_workbook(data):
        return None
    head = data[:_HEAD_BYTES]
    return next((kind for start, kind in _KINDS_BY_START.items() if re.match(start, head, re.S)), None)


def is_workbook(data: bytes) -> bool:
    is_flat_ods = data.startswith(b"<?xml") and b"opendocument.spreadsheet" in data[:_HEAD_BYTES]
    return is_flat_ods or data.startswith((ZIP_START, OLD_OFFICE_START))


def is_export(data: bytes) -> bool:
    """Whether it is of a kind that is drawn from a deck or a game, and does not give that back."""
    return foreign_kind(data) in ("a picture", "a video", "a PDF", "a mesh")


def check_ending(path: str | Path, endings: Sequence[str], place: str | None = None) -> str:
    """The ending of a file to be written, in lower case. "" among `endings` lets a name have none."""
    ending = Path(path).suffix.lower()
    if ending[1:].isdecimal():  # as in "friction-0.3"
        ending = ""
    if ending not in endings:
        named = " or ".join(", ".join(filter(None, endings)).rsplit(", ", 1))
        raise BadInput(f"the name must end in {named}", str(path), place)
    return ending


def kind_by_name(path: str | Path) -> str:
    """The best guess for a file whose content was not recognised."""
    return _KINDS_BY_SUFFIX.get(Path(path).suffix.lower(), "of an unknown kind")


def is_named_as_document(path: str | Path) -> bool:
    return Path(path).suffix.lower() in (".toml", ".json")


def starts_as_document(text: str) -> bool:
    """Whether it starts as JSON or TOML do, or has nothing but comments."""
    return bool(_DOCUMENT_START.match(text))


def is_page(content: bytes) -> bool:
    return foreign_kind(decode(content)[:_HEAD_BYTES].encode()) == WEB_PAGE


# Writing. A file is either the old one or the new one, whatever happens meanwhile.

_SIGNATURE_BYTES = 16  # enough to tell a picture or a film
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


def _replace(target: Path, data: bytes) -> None:
    existed = target.exists()
    if existed:
        os.close(os.open(target, os.O_WRONLY))  # a rename would replace even a read-only file
    with suppress(FileExistsError):  # a file in the way is named better by the open below
        target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_name(UNFINISHED_PATTERN.replace("*", os.urandom(8).hex()))
    try:
        with unfinished.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if existed:
            with suppress(OSError):  # not every file system has permissions
                unfinished.chmod(stat.S_IMODE(target.stat().st_mode))
        unfinished.replace(target)
    except BaseException:
        with suppress(OSError):
            unfinished.unlink()
        raise
    _flush_folder(target.parent)


def _flush_folder(folder: Path) -> None:
    """Make the rename outlast a power cut, on the systems that can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def describe_os_error(error: Exception) -> str:
    text = getattr(error, "strerror", None) or str(error)
    cause = text[:1].lower() + text[1:]
    return _(cause) if cause in _USUAL_CAUSES else cause


@contextmanager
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
        head = stream.read(_SIGNATURE_BYTES)
    return bool(head) and not is_export(head)


# The files that a command has read, so that it never writes over one of them.


@dataclass
class InputFiles:
    """Files that were read, as they were named."""

    paths: list[str | Path] = field(default_factory=list)

    def find(self, path: str | Path) -> str | Path | None:
        """The input that `path` leads to, if any."""
        return next((each for each in self.paths if is_same_file(each, path)), None)

    def check_output(self, path: str | Path) -> None:
        """Raises BadInput if writing to `path` would replace an input."""
        if (found := self.find(path)) is not None:
            which = "is" if Path(found) == Path(path) else f"is {found},"
            cause = f"{which} a file that this command reads, so it is left as it is; choose another name"
            raise BadInput(cause, str(path), "--out")


_watching: ContextVar[tuple[InputFiles, ...]] = ContextVar("watching", default=())


@contextmanager
def files_read() -> Iterator[InputFiles]:
    """Gather every file that is read within, with the decks and meshes that it names."""
    inputs = InputFiles()
    token = _watching.set((*_watching.get(), inputs))
    try:
        yield inputs
    finally:
        _watching.reset(token)


def is_same_file(first: str | Path, second: str | Path) -> bool:
    """Whether two paths lead to one plain file, by whatever links, case or spelling."""
    try:
        # As `write_atomically` resolves them: "absent/../deck.toml" leads to deck.toml.
        paths = [Path(os.path.realpath(path)) for path in (first, second)]
        statuses = [path.stat() for path in paths]
    except (OSError, ValueError):
        return False
    if not stat.S_ISREG(statuses[0].st_mode):
        return False
    if not statuses[0].st_ino:  # some network drives on Windows do not number their files
        return paths[0] == paths[1]
    return os.path.samestat(*statuses)


def note_input(path: str | Path) -> None:
    """Tell `files_read` of a user's file that is read other than by `read_bytes`."""
    for inputs in _watching.get():
        inputs.paths.append(path)
