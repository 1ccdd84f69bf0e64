"""Finding a file, reading it within a limit, and decoding its text however it was saved."""

import codecs
import re
import unicodedata
from pathlib import Path

from kippelino_sim.files.common.atomic import describe_os_error
from kippelino_sim.files.common.inputs import note_input
from kippelino_sim.files.common.limits import MEGABYTE
from kippelino_sim.model.errors import BadInput

_CHUNK_BYTES = 256 * 1024
_BASE64_RUN = re.compile(rb"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{1000,}")
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


def too_large(most_bytes: int, file: str, how: str = "is larger") -> BadInput:
    return BadInput(f"{how} than the limit of {most_bytes // MEGABYTE} MB", file)


def read_bytes(path: str | Path, most_bytes: int, art_bytes: int = 0) -> bytes:
    """Up to `art_bytes` of pictures that it holds in base64 do not count."""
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


def _declared_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # UTF-16 with no mark: every other byte of mostly Latin text is zero.
    head = data[:400]
    even = head[::2].count(0)
    odd = head[1::2].count(0)
    if abs(even - odd) > len(head) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _unfenced(text: str) -> str:
    """Without the code fence that comes along from a manual or a chat. Lines keep their numbers."""
    if text.startswith("```") and text.rstrip().endswith("\n```"):
        return text[text.index("\n") :].rstrip().removesuffix("```")
    return text


def decode_text(data: bytes, file: str) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, with every kind of line end made a newline."""
    declared = _declared_encoding(data)
    for encoding in [declared] if declared else ["utf-8", "cp1252"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return _unfenced(text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n"))
    if declared:
        raise BadInput(f"is damaged or cut off: it starts as {declared.upper()} text, but is not", file)
    raise BadInput("is not text in UTF-8, UTF-16 or Windows-1252", file)


def _spelling_key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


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
