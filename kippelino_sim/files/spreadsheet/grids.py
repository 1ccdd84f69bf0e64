"""The cells of one sheet, whatever kind of file they came from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from kippelino_sim.files.common import limits
from kippelino_sim.files.common.schema import join_places
from kippelino_sim.files.common.spelling import shown
from kippelino_sim.model.errors import BadInput

Row = list[Any]  # an empty cell is ""


class Uncalculated:
    """A cell whose formula has no stored result."""

    def __str__(self) -> str:
        return "a formula"


class Labelled(float):
    """A number that its cell's format shows with words, as in `1750 mg`."""

    label: str
    divisor: int  # a format may show thousands or millions


def labelled(number: float, label: str, divisor: int = 1) -> float:
    """The plain number, unless the label has a letter or an inch sign."""
    if not re.search(r'[^\W\d_]|["″”]', label):
        return number
    cell = Labelled(number)
    cell.label = label.strip(" ()[]-\xa0\u202f")
    cell.divisor = divisor
    return cell


def check_calculated(cell: Any, file: str, place: str) -> None:
    if isinstance(cell, Uncalculated):
        cause = (
            "holds a formula that was never calculated; "
            "open the file in Excel or LibreOffice, recalculate it and save it again"
        )
        raise BadInput(cause, file, place)


@dataclass
class Grid:
    """A workbook's sheet, which has a `title`, or a CSV as split by one `separator`."""

    file: str
    title: str | None = None
    separator: str | None = None
    is_hidden: bool = False
    rows: list[Row] = field(default_factory=list)
    fault: BadInput | None = None  # what stopped the reading; it counts only if this grid is the right one
    is_too_wide: bool = False  # cells past the last column that is read hold something

    def place(self, row_index: int | None = None) -> str:
        sheet = f"sheet {shown(self.title)}" if self.title else ""
        return join_places(sheet, "" if row_index is None else f"row {row_index + 1}")

    def add_row(self, cells: Iterable[Any]) -> None:
        """Within the limits. Past them a row may only be empty, or the grid gets its `fault`."""
        row = ["" if cell is None else cell.strip() if isinstance(cell, str) else cell for cell in cells]
        if len(self.rows) < limits.SHEET_ROWS:
            self.rows.append(row[: limits.SHEET_COLUMNS])
            self.is_too_wide |= bool(filled(row[limits.SHEET_COLUMNS :]))
        elif filled(row):
            cause = f"has more than the limit of {limits.SHEET_ROWS:,} rows"
            self.fault = BadInput(cause, self.file, self.place())

    def fill_down(self, column: int, first_row: int, last_row: int) -> None:
        """A cell that is merged over several rows counts for each of them that holds anything."""
        rows = self.rows[first_row : last_row + 1]
        if not rows or (value := cell_at(rows[0], column)) == "":
            return
        for row in filter(filled, rows[1:]):
            row += [""] * (column + 1 - len(row))
            row[column] = value


def check_sheet_count(count: int, file: str) -> None:
    if count > limits.SHEETS:
        raise BadInput(f"has more than the limit of {limits.SHEETS} sheets", file)


def cell_at(row: Row, index: int) -> Any:
    return row[index] if index < len(row) else ""


def filled(row: Row) -> Row:
    return [cell for cell in row if cell != ""]
