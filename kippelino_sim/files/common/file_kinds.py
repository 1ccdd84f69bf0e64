"""Telling what a file is from its content, as files get renamed and mixed up, and what its name promises."""

import re
from collections.abc import Sequence
from pathlib import Path

from kippelino_sim.model.errors import BadInput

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


def is_workbook(data: bytes) -> bool:
    is_flat_ods = data.startswith(b"<?xml") and b"opendocument.spreadsheet" in data[:_HEAD_BYTES]
    return is_flat_ods or data.startswith((ZIP_START, OLD_OFFICE_START))


def foreign_kind(data: bytes) -> str | None:
    """What the file is, such as "a picture", if its first bytes show that it holds no deck and no tower."""
    if is_workbook(data):
        return None
    head = data[:_HEAD_BYTES]
    return next((kind for start, kind in _KINDS_BY_START.items() if re.match(start, head, re.S)), None)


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
