"""Reading a deck file of any kind. Its content decides which, and its name settles a doubt."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from kippelino_sim.files.common import limits
from kippelino_sim.files.common.documents import parse_document
from kippelino_sim.files.common.file_kinds import (
    DECK_FORMATS,
    SVG_DRAWING,
    foreign_kind,
    is_named_as_document,
    is_workbook,
    kind_by_name,
    starts_as_document,
)
from kippelino_sim.files.common.reading import decode_text, find_named_file, read_bytes
from kippelino_sim.files.common.schema import check_heading, join_places, peek
from kippelino_sim.files.common.spelling import plain_key, read_text
from kippelino_sim.files.deck.deck_format import FORMAT, VERSION, deck_from_data
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput

_SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
_RIVALS = {"mass": "density", "density": "mass"}


def read_deck_file(path: str | Path, *, for_free_build: bool = False) -> Deck:
    file = str(path)
    is_named_as_svg = Path(path).suffix.lower() == ".svg"
    most_bytes = limits.SVG_BYTES if is_named_as_svg else max(limits.JSON_BYTES, limits.WORKBOOK_BYTES)
    data = read_bytes(path, most_bytes, limits.DECK_ART_BYTES)
    kind = foreign_kind(data)
    if kind == SVG_DRAWING or (is_named_as_svg and kind in (None, "XML") and b"<" in data[:8]):
        from kippelino_sim.files.deck.deck_sheet import read_deck_sheet

        return read_deck_sheet(data, file)
    if kind:
        raise _not_a_deck(kind, file)
    is_document = not is_workbook(data) and starts_as_document(_text(data, file))
    if not (is_document and is_named_as_document(path)) and (
        deck := _sheet_deck(data, file, is_document=is_document)
    ):
        return deck
    values = parse_document(data, path)
    if values == {}:
        raise BadInput("is empty", file)
    if any(peek(values, key) is not None for key in ("moves", "pieces")):
        raise BadInput("is a tower, not a deck", file)
    return read_deck_data(values, file, Path(path).parent, for_free_build=for_free_build)


def read_deck_data(
    data: Any,
    file: str | None = None,
    folder: Path | None = None,
    place: str = "",
    *,
    for_free_build: bool = False,
) -> Deck:
    """As `deck_from_data`, but `boards` may name a spreadsheet."""
    warnings: list[str] = []
    if isinstance(name := peek(data, "boards"), str | Path):
        check_heading(data, FORMAT, VERSION, file, place)
        try:
            data, warnings = _with_named_sheet(data, find_named_file(read_text(str(name)), folder))
        except (ValueError, BadInput) as error:
            raise BadInput(str(error), file, join_places(place, "boards")) from None
    deck = deck_from_data(data, file, folder, place, for_free_build=for_free_build)
    return replace(deck, warnings=(*warnings, *deck.warnings))


def _with_named_sheet(data: dict[str, Any], path: Path) -> tuple[dict[str, Any], list[str]]:
    """The sheet's own measurements count too, where the deck file has none."""
    from kippelino_sim.files.deck.table.reader import read_sheet

    content = read_bytes(path, limits.WORKBOOK_BYTES)
    if kind := foreign_kind(content):
        raise BadInput(f"is {kind}, not a CSV, XLSX or ODS spreadsheet", str(path))
    values, warnings = read_sheet(content, str(path))
    overridden: list[str] = []
    merged = _merged(
        values, {key: each for key, each in data.items() if plain_key(str(key)) != "boards"}, overridden
    )
    warnings += [f"its {key} is not read, as the deck file gives that" for key in overridden]
    return merged, [f"{path.name}: {warning}" for warning in warnings]


def _merged(
    sheet: dict[str, Any], own: dict[str, Any], overridden: list[str], prefix: str = ""
) -> dict[str, Any]:
    """Adds to `overridden` the keys of the sheet that lose."""
    merged = dict(own)
    spellings = {plain_key(str(key)): key for key, value in own.items() if value is not None}
    for name, value in sheet.items():
        key = spellings.get(plain_key(name), spellings.get(_RIVALS.get(name, "")))
        if key is None:
            merged[name] = value
        elif isinstance(value, dict) and isinstance(own[key], dict):
            merged[key] = _merged(value, own[key], overridden, f"{name}.")
        elif own[key] != value:
            overridden.append(prefix + name)
    return merged


def _not_a_deck(kind: str, file: str) -> BadInput:
    advice = ", and names a mesh with a board's mesh key" if kind == "a mesh" else ""
    return BadInput(f"is {kind}; {DECK_FORMATS}{advice}", file)


def _is_named_as_sheet(file: str) -> bool:
    return Path(file).suffix.lower() in _SHEET_SUFFIXES


def _text(data: bytes, file: str) -> str:
    try:
        return decode_text(data, file)
    except BadInput as error:
        if is_named_as_document(file) or _is_named_as_sheet(file):
            raise BadInput(f"{error.cause}; {DECK_FORMATS}", file) from None
        raise _not_a_deck(kind_by_name(file), file) from None


def _sheet_deck(data: bytes, file: str, *, is_document: bool) -> Deck | None:
    """None if it has no table, and may be JSON or TOML."""
    from kippelino_sim.files.deck.table.reader import NoHeader, read_sheet

    if is_document and len(data) > limits.SHEET_BYTES and not _is_named_as_sheet(file):
        return None
    try:
        values, warnings = read_sheet(data, file)
    except NoHeader as error:
        if is_workbook(data):
            raise
        if is_document or is_named_as_document(file):
            return None
        if _is_named_as_sheet(file):
            raise
        if Path(file).suffix.lower() == ".txt":
            raise BadInput(f"{error.cause}; {DECK_FORMATS}", file, error.place) from None
        raise _not_a_deck(kind_by_name(file), file) from None
    deck = deck_from_data(values, file)
    return replace(deck, warnings=(*warnings, *deck.warnings))
