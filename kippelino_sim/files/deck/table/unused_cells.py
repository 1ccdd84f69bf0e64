"""Warnings that name the rows and columns of a sheet that are not used. Notes that say so need none."""

import re

from kippelino_sim.files.common import limits
from kippelino_sim.files.common.spelling import is_number, shown
from kippelino_sim.files.deck.table.headers import Header, heading_of, is_blank, names_notes
from kippelino_sim.files.deck.table.measurements import (
    is_measurement,
    nearest_label,
    speaks_of_measurements,
)
from kippelino_sim.files.spreadsheet.grids import Row, cell_at, filled
from kippelino_sim.model.words import listed

_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NV|[A-Z/0]+[!?])|Err:\d+")
_NUMBERS_OF_A_BOARD = 6  # of its eight
_QUOTED_CELLS = 4


def is_error(cell: object) -> bool:
    """Such as `#REF!`."""
    return isinstance(cell, str) and bool(_SPREADSHEET_ERROR.fullmatch(cell))


def is_comment(row: Row) -> bool:
    first = next(iter(filled(row)), "")
    return isinstance(first, str) and first.startswith(("#", "// ")) and not is_error(first)


def unused_row(row: Row) -> str | None:
    cells = [cell for cell in row if not is_blank(cell)]
    if not cells:
        return None
    quoted = shown(", ".join(map(str, cells[:_QUOTED_CELLS])))
    is_board = sum(map(is_number, cells)) >= _NUMBERS_OF_A_BOARD
    if is_comment(cells):
        if is_board or is_measurement([cells[0].lstrip("#/ ")[: limits.TEXT_LENGTH], *cells[1:]]):
            return f"{quoted} is commented out, so it is not used"
        return None
    if is_board:
        return f"{quoted} is not used, as no whole header stands above it"
    guess = nearest_label(cells[0]) if any(map(is_number, cells)) else None
    return f"{quoted} is not used; " + (f'did you mean "{guess}"?' if guess else "start a note with #")


def unused_columns(header: Header, rows: list[Row], measurement_columns: set[int]) -> list[str]:
    named = []
    warnings = []
    beside = []  # in the header's row, with nothing under them
    for index in range(max(map(len, [header.cells, *rows]))):
        if index in header.indices.values() or index in measurement_columns:
            continue
        heading = cell_at(header.cells, index)
        cells = [cell for row in rows if not is_blank(cell := cell_at(row, index)) and not is_comment([cell])]
        if not cells and not names_notes(heading) and not heading_of(heading):
            beside.append(heading)
        if not cells or (names_notes(heading) and not (heading != "#" and any(map(is_number, cells)))):
            continue
        if heading == "":
            warnings.append(f"column {index + 1} has no heading, so its {shown(cells[0])} is not used")
        elif (twin := heading_of(heading)) and twin.column in header.indices:
            used = header.cells[header.indices[twin.column]]
            warnings.append(f"the column {shown(heading)} is not used, as {shown(used)} is")
        else:
            named.append(shown(heading))
    says_more = speaks_of_measurements(beside) or re.search(r"\d", str(beside))
    if says_more and (warning := unused_row(beside)):
        warnings.append(warning)
    if named:
        subject = f"columns {listed(named)} are" if len(named) > 1 else f"column {named[0]} is"
        warnings.insert(0, f"the {subject} not used")
    return warnings
