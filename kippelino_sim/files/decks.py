"""Loading, saving and changing decks."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from kippelino_sim.files.deck_format import (
    BUILTIN_FOLDER,
    FORMAT,
    VERSION,
    after_setting,
    boards_named,
    check_marks,
    deck_from_data,
    deck_to_data,
)
from kippelino_sim.files.io import (
    DECK_FORMATS,
    SVG_DRAWING,
    decode_text,
    find_named_file,
    foreign_kind,
    is_named_as_document,
    is_workbook,
    kind_by_name,
    read_bytes,
    starts_as_document,
    write_atomically,
)
from kippelino_sim.files.schema import check_heading, join_places, json_text, parse_document, peek
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import DECK_ART_BYTES, JSON_BYTES, SHEET_BYTES, SVG_BYTES, WORKBOOK_BYTES
from kippelino_sim.model.spelling import plain_key, read_text, read_word, unknown

_SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
_RIVALS = {"mass": "density", "density": "mass"}


def load_deck(source: str | Path) -> Deck:
    """A built-in deck by its name, or a TOML, JSON, CSV, XLSX, ODS or SVG file."""
    try:
        deck = _find_builtin(source) or _read_deck_file(source)
    except BadInput as error:
        if _is_bare_word(source) and isinstance(error.__cause__, FileNotFoundError | IsADirectoryError):
            raise BadInput(unknown("deck", source, builtin_deck_names())) from None
        raise
    check_marks(deck, str(source))
    return deck


def _find_builtin(source: str | Path) -> Deck | None:
    if isinstance(source, str) and (name := source.strip().lower()) in builtin_deck_names():
        return _load_builtin(name)
    return None


def builtin_deck_names() -> tuple[str, ...]:
    """`classic` first, then the others by name."""
    names = (path.stem for path in BUILTIN_FOLDER.glob("*.toml"))
    return tuple(sorted(names, key=lambda name: (name != "classic", name)))


@cache
def _load_builtin(name: str) -> Deck:
    return _read_deck_file(BUILTIN_FOLDER / f"{name}.toml")


def _read_deck_file(path: str | Path, *, for_free_build: bool = False) -> Deck:
    """A deck file of any kind. Its content decides which, and its name settles a doubt."""
    file = str(path)
    is_named_as_svg = Path(path).suffix.lower() == ".svg"
    most_bytes = SVG_BYTES if is_named_as_svg else max(JSON_BYTES, WORKBOOK_BYTES)
    data = read_bytes(path, most_bytes, DECK_ART_BYTES)
    kind = foreign_kind(data)
    if kind == SVG_DRAWING or (is_named_as_svg and kind in (None, "XML") and b"<" in data[:8]):
        from kippelino_sim.files.deck_sheet import read_deck_sheet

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


def _not_a_deck(kind: str, file: str) -> BadInput:
    advice = ", and names a mesh with a board's mesh key" if kind == "a mesh" else ""
    return BadInput(f"is {kind}; {DECK_FORMATS}{advice}", file)


def _text(data: bytes, file: str) -> str:
    try:
        return decode_text(data, file)
    except BadInput as error:
        if is_named_as_document(file) or _is_named_as_sheet(file):
            raise BadInput(f"{error.cause}; {DECK_FORMATS}", file) from None
        raise _not_a_deck(kind_by_name(file), file) from None


def _is_named_as_sheet(file: str) -> bool:
    return Path(file).suffix.lower() in _SHEET_SUFFIXES


def _sheet_deck(data: bytes, file: str, *, is_document: bool) -> Deck | None:
    """The deck in a spreadsheet, or None if the file has no table and may be JSON or TOML."""
    from kippelino_sim.files.deck_tables import NoHeader, read_sheet

    if is_document and len(data) > SHEET_BYTES and not _is_named_as_sheet(file):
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
    """A deck file's data with the sheet's boards, and with its measurements where the file has none."""
    from kippelino_sim.files.deck_tables import read_sheet

    content = read_bytes(path, WORKBOOK_BYTES)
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
    """The deck file's `own` keys over the sheet's. Those of the sheet that lose are added to `overridden`."""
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


def _is_bare_word(source: str | Path) -> bool:
    return isinstance(source, str) and not re.search(r"[./\\]", source)


def load_named_deck(
    name: str, folder: Path | None, file: str | None, *, for_free_build: bool = False
) -> Deck:
    """The deck that the tower `file` names: a built-in one, or a path from `folder`."""
    try:
        return _find_builtin(name) or _read_deck_file(
            find_named_file(name, folder), for_free_build=for_free_build
        )
    except ValueError as error:
        cause = unknown("deck", name, builtin_deck_names()) if _is_bare_word(name) else str(error)
        raise BadInput(cause, file, "deck") from None
    except BadInput as error:
        raise BadInput(str(error), file, "deck") from None


def save_deck(deck: Deck, path: str | Path) -> None:
    """Write TOML, JSON or CSV, as the name's ending says. A deck that a CSV cannot hold is refused."""
    suffix = Path(path).suffix.lower()
    if suffix == ".toml":
        text = _toml_text(deck_to_data(deck))
    elif suffix == ".json":
        text = json_text(deck_to_data(deck)) + "\n"
    elif suffix == ".csv":
        from kippelino_sim.files.deck_tables import csv_text, left_out_of_csv

        if left_out := left_out_of_csv(deck):
            raise BadInput(f"a CSV cannot hold this deck's {', '.join(left_out)}; use .toml", str(path))
        text = csv_text(deck)
    else:
        raise BadInput("a deck is saved as .toml, .json or .csv", str(path))
    write_atomically(path, text.encode())


def _toml_text(data: dict[str, Any]) -> str:
    """TOML laid out for editing, a point on one line. tomli-w alone gives every number a line of its own."""
    tables = [(f"[{name}]\n", data.pop(name)) for name in ("board", "disc", "plate")]
    tables += [("[[boards]]\n", board) for board in data.pop("boards")]
    # In single quotes, which the parser reads at once and not letter by letter.
    images = "".join(f"{name} = '{url}'\n" for name, url in data.pop("images", {}).items())
    text = "\n".join(
        heading + "".join(f"{key} = {_toml_value(value)}\n" for key, value in table.items())
        for heading, table in [("", data), *tables]
    )
    return f"{text}\n[images]\n{images}" if images else text


def _toml_value(value: Any) -> str:
    import tomli_w

    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml_value(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml_value, value)) + "]"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")


def with_setting(deck: Deck, key: str, value: str) -> Deck:
    """The deck with one measurement changed, such as `disc.diameter` to `18` or `board.size` to `90x60`."""
    data = deck_to_data(deck.without_art())
    tables = {"friction": data} | {
        f"{name}.{each}": data[name] for name in ("board", "disc", "plate") for each in data[name]
    }
    tables["board.density"] = data["board"]
    try:
        key = read_word(key, "setting", tables)
    except ValueError as error:
        raise BadInput(str(error)) from None
    table = tables[key]
    name = key.rpartition(".")[2]
    table[name] = _listed_setting(key, value) if isinstance(table.get(name), list) else value
    if name == "density":
        for weighed in (table, *filter(_is_solid, data["boards"])):
            weighed.pop("mass", None)
    changed = read_deck_data(data)
    check_marks(changed, None)
    warnings = after_setting(deck.warnings, changed, key)
    own = [board.id for board, each in zip(deck.boards, data["boards"], strict=True) if "mass" in each]
    if name == "density" and 0 < len(own) < len(deck.boards):
        warnings += (f"{key}: does not change {boards_named(own)}, whose mass is unevenly spread",)
    return replace(changed.with_art_of(deck), warnings=warnings)


def _listed_setting(key: str, value: str) -> list[Any]:
    """Numbers parted by `x`, semicolons or spaces. Failing those, commas part them and are not decimal."""
    parting = r"[\s\[\]]*[x×;][\s\[\]]*" if re.search("[x×;]", value.lower()) else r"[\s\[\],]+"
    numbers = re.split(parting, value.lower().strip("[] "))
    return [numbers[:2], numbers[2:]] if key == "plate.marks" else numbers


def _is_solid(board: dict[str, Any]) -> bool:
    """Whether its outline and thickness give its volume, as they do not for a mesh with hollows."""
    return "mass_centre" not in board and "inertia_per_gram" not in board
