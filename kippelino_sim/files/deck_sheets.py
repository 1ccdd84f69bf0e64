"""Decks in spreadsheets: classic's measurements, and one board a row."""

import csv
import io
import re
import unicodedata
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from kippelino_sim.files import limits
from kippelino_sim.files.deck_format import COORDINATE, RAVEN, deck_from_data, deck_to_data
from kippelino_sim.files.schema import BOARD_ID, join_places, reader
from kippelino_sim.files.sheets import Grid, read_grids
from kippelino_sim.files.spelling import nearest, shown
from kippelino_sim.model.deck import COLOURS, Board, Deck
from kippelino_sim.model.errors import BadInput

COLUMNS = ("board", "raven", *(f"{colour}_{axis}" for colour in COLOURS for axis in "xy"))

_HEADINGS = (
    {column.replace("_", ""): column for column in COLUMNS}
    | {axis + colour: f"{colour}_{axis}" for colour in COLOURS for axis in "xy"}
    | {"boardid": "board", "boardno": "board", "boardnumber": "board", "ravens": "raven"}
)
_FALLBACK_ID_HEADING = "id"
_HEADING_LENGTH = 40
_FEWEST_HEADINGS = 3  # to take a row for the header
# A spreadsheet would run these as formulas, or drop the zeros or the apostrophe. An apostrophe marks text.
_NEEDS_APOSTROPHE = re.compile(r"[=+\-@'#＝＋－＠]|\d+[.,]0+$|0\d+$")
_WHOLE_WITH_DECIMALS = re.compile(r"(\d+)[.,]0+")

_read_id, _read_raven, _read_coordinate = reader(BOARD_ID), reader(RAVEN), reader(COORDINATE)


@lru_cache(maxsize=1024)
def _heading_key(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold()).removesuffix("mm")


def _column_of(cell: Any) -> str | None:
    is_short_text = isinstance(cell, str) and 0 < len(cell) <= _HEADING_LENGTH
    return _HEADINGS.get(_heading_key(cell)) if is_short_text else None


def _heading_count(row: list[Any]) -> int:
    return len(set(map(_column_of, row)) - {None})


def _header_index(grid: Grid) -> int:
    return max(range(len(grid.rows)), key=lambda index: _heading_count(grid.rows[index]))


def _deck_grid(grids: list[Grid], file: str) -> Grid:
    """The sheet, or the separator, with the best header."""
    counts = [max(map(_heading_count, grid.rows), default=0) for grid in grids]
    if max(counts, default=0) < _FEWEST_HEADINGS:
        cause = f"has no header row with the columns {', '.join(COLUMNS)}"
        raise next((grid.fault for grid in grids if grid.fault), BadInput(cause, file))
    best = [grid for grid, count in zip(grids, counts, strict=True) if count == max(counts)]
    if len(best) > 1 and best[0].title is not None:
        titles = " and ".join(shown(grid.title) for grid in best[:2])
        raise BadInput(f"the sheets {titles} both hold a deck; hide or remove all but one", file)
    if best[0].fault:
        raise best[0].fault
    return best[0]


def _find_columns(header: list[Any], file: str, place: str) -> dict[str, int]:
    columns: dict[str, int] = {}
    others: dict[str, int] = {}
    for index, cell in enumerate(header):
        column = _column_of(cell)
        if column in columns:
            raise BadInput(f'columns {columns[column] + 1} and {index + 1} are both "{column}"', file, place)
        if column:
            columns[column] = index
        else:
            others[str(cell)[:_HEADING_LENGTH]] = index
    for heading, index in others.items():
        if _heading_key(heading) == _FALLBACK_ID_HEADING:
            columns.setdefault("board", index)
    for column in COLUMNS:
        if column not in columns:
            guess = nearest(column, others)
            hint = f"; is {shown(guess)} meant to be it?" if guess else ""
            raise BadInput(f'the column "{column}" is missing{hint}', file, place)
    return columns


def _is_remark(row: list[Any], columns: dict[str, int]) -> bool:
    """An empty row, a note, units, or the header again. A lone id is none of these: that row was cut off."""
    cells = [str(row[index]) for index in columns.values() if index < len(row) and row[index] != ""]
    is_note = len(cells) == 1 and (" " in cells[0] or cells[0].startswith("#"))
    is_comment = bool(row) and str(row[0]).startswith("# ") and len(cells) < len(columns)
    is_units = all(cell.lower().strip("()[]") == "mm" for cell in cells)
    return is_units or is_note or is_comment or _heading_count(row) >= _FEWEST_HEADINGS


def _with_raven_joined(row: list[Any], index: int) -> list[Any]:
    """An unquoted `red, green` was split into two cells."""
    halves = row[index : index + 2]
    if len(halves) == 2 and all(half.lower() in COLOURS for half in halves):
        return [*row[:index], "+".join(halves), *row[index + 2 :]]
    return row


def _check_not_shifted(row: list[Any], header: list[Any], file: str, place: str) -> None:
    """An unquoted decimal comma pushes every later number into the next column."""
    named = max(index for index, cell in enumerate(header) if cell) + 1
    spill = row[len(header) :]
    ends_in_notes = named < len(header) or not _column_of(header[-1])
    if any(spill) or (spill and ends_in_notes and re.fullmatch(r"\W?\d+", row[len(header) - 1])):
        cause = (
            f"has {len(row)} cells under {len(header)} headings; "
            "if commas mark decimals too, put those numbers in quotes or part the cells with semicolons"
        )
        raise BadInput(cause, file, place)


def _unmarked_id(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    if cell.startswith("'") and _NEEDS_APOSTROPHE.match(cell[1:]):
        return cell[1:]
    whole = _WHOLE_WITH_DECIMALS.fullmatch(cell)
    return whole[1] if whole else cell


def _board_data(row: list[Any], columns: dict[str, int], file: str, place: str) -> dict[str, Any]:
    cells = {}
    for column, index in columns.items():
        where = join_places(place, f"column {column}")
        if index >= len(row) or row[index] == "":
            raise BadInput("is empty", file, where)
        cells[column] = (row[index], file, where)
    cell, _, where = cells["board"]
    return {
        "id": _read_id(_unmarked_id(cell), file, where),
        "raven": _read_raven(*cells["raven"]),
        "spots": {
            colour: [_read_coordinate(*cells[f"{colour}_{axis}"]) for axis in "xy"] for colour in COLOURS
        },
    }


def read_sheet_deck(path: str | Path) -> Deck:
    """A CSV or XLSX deck, which is named after its file."""
    file = str(path)
    grid = _deck_grid(read_grids(path), file)
    sheet = f"sheet {shown(grid.title)}" if grid.title else ""
    first = _header_index(grid)
    header = grid.rows[first]
    columns = _find_columns(header, file, join_places(sheet, f"row {first + 1}"))
    boards = []
    row_of_id: dict[str, int] = {}
    for number, row in enumerate(grid.rows[first + 1 :], first + 2):
        place = join_places(sheet, f"row {number}")
        if _is_remark(row, columns):
            continue
        if grid.separator:
            row = _with_raven_joined(row, columns["raven"]) if len(row) > len(header) else row
        if grid.separator == ",":
            _check_not_shifted(row, header, file, place)
        board = _board_data(row, columns, file, place)
        if row_of_id.setdefault(board["id"], number) != number:
            raise BadInput(
                f"board {shown(board['id'])} is already in row {row_of_id[board['id']]}", file, place
            )
        boards.append(board)
    stem = Path(path).stem.encode(errors="replace").decode()
    return deck_from_data(
        {"name": unicodedata.normalize("NFC", stem)[: limits.TEXT_LENGTH], "boards": boards}, file
    )


def layouts_only(deck: Deck) -> Deck:
    """What a CSV keeps of a deck: its ids, ravens and spots."""
    boards = tuple(Board(board.id, board.raven, board.spots_mm) for board in deck.boards)
    return replace(deck_from_data({}), name=deck.name, boards=boards)


def left_out_of_csv(deck: Deck) -> list[str]:
    """The keys whose values a CSV would lose, apart from the name."""
    whole, kept = deck_to_data(deck), deck_to_data(layouts_only(deck))
    keys = ["friction"] if whole["friction"] != kept["friction"] else []
    for name in ("board", "disc", "plate"):
        keys += [f"{name}.{key}" for key, value in whole[name].items() if value != kept[name][key]]
    own = (f"boards.{key}" for board in whole["boards"] for key in board if key not in kept["boards"][0])
    return [*keys, *dict.fromkeys(own)]


def csv_text(deck: Deck) -> str:
    stream = io.StringIO()
    plain = csv.writer(stream, lineterminator="\n")
    quoted = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    plain.writerow(COLUMNS)
    for board in deck_to_data(deck)["boards"]:
        name = f"'{board['id']}" if _NEEDS_APOSTROPHE.match(board["id"]) else board["id"]
        # Where semicolons or tabs part the cells, an unquoted one could start a new cell with a formula.
        writer = quoted if re.search(r"[;\t|]", name) else plain
        numbers = [value for point in board["spots"].values() for value in point]
        writer.writerow([name, "+".join(board["raven"]), *numbers])
    text = stream.getvalue()
    return text if text.isascii() else "\ufeff" + text  # without the mark, Excel garbles accents
