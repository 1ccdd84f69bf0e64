"""The rows of the sheet that holds a deck. Each is used, named in a warning, refused, or marked as a note."""

import re
from dataclasses import dataclass, field
from itertools import takewhile, zip_longest
from typing import Any

from kippelino_sim.files.common import limits
from kippelino_sim.files.common.schema import BOARD_ID, join_places, reader
from kippelino_sim.files.common.spelling import colour_named, folded, is_number, shown
from kippelino_sim.files.deck.deck_format import COORDINATE, MASS, RAVEN, THICKNESS
from kippelino_sim.files.deck.table.commas import check_decimal_commas, with_raven_joined
from kippelino_sim.files.deck.table.csv_writer import NEEDS_APOSTROPHE
from kippelino_sim.files.deck.table.headers import (
    COLUMNS,
    SPOT_COLUMNS,
    USUAL_UNITS,
    Header,
    header_at,
    heading_of,
    is_blank,
)
from kippelino_sim.files.deck.table.measurements import (
    Measurements,
    is_measurement,
    key_named,
    largest,
    speaks_of_measurements,
)
from kippelino_sim.files.deck.table.units import MM, decimal_marks, in_base_unit, unit_named
from kippelino_sim.files.deck.table.unused_cells import is_comment, is_error, unused_columns, unused_row
from kippelino_sim.files.spreadsheet.grids import Grid, Row, cell_at, check_calculated, filled
from kippelino_sim.model.deck import COLOURS
from kippelino_sim.model.errors import BadInput

_MOST_WARNINGS = 30
_OVER_MEASUREMENTS = re.compile(r"|(?:setting|parameter|measurement)s?|einstellung(?:en)?")
_WHOLE_WITH_DECIMALS = re.compile(r"(\d+)[.,]0+")

_read_id = reader(BOARD_ID)
_read_raven = reader(RAVEN)
_NUMBER_READERS = dict.fromkeys(SPOT_COLUMNS, reader(COORDINATE)) | {
    "mass": reader(MASS),
    "thickness": reader(THICKNESS),
}


@dataclass
class _Table:
    """A header, and the rows under it by their index in the sheet."""

    header: Header
    place: str
    boards: dict[int, Row] = field(default_factory=dict)
    others: list[Row] = field(default_factory=list)  # with nothing in the header's own columns
    measurement_columns: set[int] = field(default_factory=set)


def read_rows(grid: Grid, first_header: int) -> tuple[dict[str, Any], list[str]]:
    """The keys of a deck file, and the warnings."""
    return _SheetReader(grid).read(first_header)


class _SheetReader:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._measurements = Measurements(grid.file, decimal_marks(grid.rows))
        self._tables: list[_Table] = []
        self._row_warnings: list[tuple[int, str]] = []

    def read(self, first_header: int) -> tuple[dict[str, Any], list[str]]:
        self._sort_rows(first_header)
        self._leave_out_comments()
        for table in self._tables:
            self._take_columns(table)
        data = self._measurements.to_data() | {"boards": self._boards()}
        warnings = [warning for table in self._tables for warning in self._column_warnings(table)]
        warnings += [f"{self._grid.place(index)}: {text}" for index, text in sorted(self._row_warnings)]
        if (more := len(warnings) - _MOST_WARNINGS) > 1:
            warnings[_MOST_WARNINGS:] = [f"{more:,} more rows are not used as they stand"]
        return data, warnings

    def _sort_rows(self, first_header: int) -> None:
        rows = self._grid.rows
        # Excel's own "sep=;" is no title.
        title = next(at for at, row in enumerate(rows) if filled(row) and not str(row[0]).startswith("sep="))
        index = 0
        while index < len(rows):
            header = header_at(rows, index) if index >= first_header else None
            try:
                if header:
                    self._start_table(self._without_measurements(index, *header), index)
                elif self._take_labels_over_values(index):
                    index += 1
                elif self._tables:
                    self._sort_table_row(rows[index], index)
                else:
                    self._sort_other_row(rows[index], index, may_be_title=index <= title)
            except ValueError as error:
                raise BadInput(str(error), self._grid.file, self._grid.place(index)) from None
            index += header[1] if header else 1

    def _without_measurements(self, index: int, headings: Row, height: int) -> Row:
        """A header's headings, once the measurements that stand beside them are taken."""
        rows = self._grid.rows
        below = rows[index + height :]

        def is_of_table(at: int) -> bool:
            """`thickness` may head a column, or be followed by the deck's."""
            if not heading_of(headings[at]):
                return False
            if key_named(headings[at]) == "name" and at and headings[at - 1] != "":
                return True
            if not is_measurement(
                [headings[at], *takewhile(lambda cell: not heading_of(cell), headings[at + 1 :])]
            ):
                return True
            return any((cell := cell_at(row, at)) != "" and not key_named(cell) for row in below)

        table = set(filter(is_of_table, range(len(headings))))
        for at in range(index, index + height):
            starts = (column for column in range(len(rows[at])) if column not in table)
            rows[at] = self._measurements.take_among(rows[at], starts, self._grid.place(at), table)
        return (header_at(rows, index) or (headings, height))[0]

    def _take_labels_over_values(self, index: int) -> bool:
        """Whether this row only names measurements, and the next has the value under each."""
        labels, values = [*self._grid.rows[index : index + 2], []][:2]
        pairs = [[*pair] for pair in zip_longest(labels, values, fillvalue="") if filled([*pair])]
        if not pairs or not all(
            key_named(label) and is_measurement([label, value]) for label, value in pairs
        ):
            return False
        if any(is_measurement([label]) or key_named(value) for label, value in pairs):
            return False
        for pair in pairs:
            self._measurements.take(pair, self._grid.place(index + 1))
        return True

    def _take_columns(self, table: _Table) -> None:
        """A column such as `friction` that holds one value. One that could be a board's own must be full."""
        header = table.header
        for at, heading in enumerate(header.cells):
            if heading_of(heading) or not (key := key_named(heading)):
                continue
            cells = filled([cell_at(row, at) for row in table.boards.values()])
            is_for_all = (
                len(cells) == len(table.boards) or key == "friction" or key.startswith(("disc", "plate"))
            )
            if is_for_all and len(set(cells)) == 1 and is_measurement([heading, cells[0]]):
                self._measurements.take([heading, cells[0]], table.place)
                table.measurement_columns.add(at)

    def _start_table(self, cells: Row, index: int) -> None:
        if self._tables:
            earlier = self._tables[-1].header.cells
            if all(cell in ("", cell_at(earlier, at)) for at, cell in enumerate(cells)):
                return  # the header again, as on a new page
        self._tables.append(_Table(Header(cells), self._grid.place(index)))

    def _sort_other_row(self, row: Row, index: int, *, may_be_title: bool = False) -> None:
        may_be_title &= not is_measurement(row)
        if not is_comment(row):
            starts = [at for at, cell in enumerate(row) if cell != "" and (not at or row[at - 1] == "")]
            row = self._measurements.take_among(row, starts, self._grid.place(index))
        if (warning := unused_row(row)) and (not may_be_title or speaks_of_measurements(row)):
            self._row_warnings.append((index, warning))

    def _take_beside(self, row: Row, header: Header, index: int) -> Row:
        """The row without measurements beside the table. One in a single cell at its edge is a note."""
        cells = header.needed_cells(row)
        if filled(cells) and not _looks_like_raven(cells[COLUMNS.index("raven")]) and is_measurement(row):
            return row
        table = set(header.indices.values())
        starts = [
            at
            for at, cell in enumerate(row)
            if cell != ""
            and _OVER_MEASUREMENTS.fullmatch(folded(str(cell_at(header.cells, at))))
            and not (at - 1 in table and is_measurement([cell]))
        ]
        rest = self._measurements.take_among(row, starts, self._grid.place(index), table)
        while rest != row and len(rest) > len(header.cells) and rest[-1] == "":
            rest.pop()
        return rest

    def _sort_table_row(self, row: Row, index: int) -> None:
        table = self._tables[-1]
        if self._grid.separator:
            row = with_raven_joined(row, table.header)
        row = self._take_beside(row, table.header, index)
        cells = table.header.needed_cells(row)
        is_whole = len(filled(cells)) == len(cells)
        if not filled(cells):
            table.others.append(row)
            self._sort_other_row([cell_at(row, at) for at in table.header.indices.values()], index)
        elif _is_units_row(cells):
            table.header.take_units(row, may_change=not table.boards)
            table.others.append(["" if unit_named(cell) else cell for cell in row])
        elif not is_whole and (is_comment(row) or self._is_remark(row, cells, index)):
            self._sort_other_row(row, index)
        else:
            table.boards[index] = row

    def _is_remark(self, row: Row, cells: Row, index: int) -> bool:
        """A measurement, a sentence or the title of the next table, but not a board that was cut off."""
        if _looks_like_raven(cells[COLUMNS.index("raven")]):
            return False
        if is_measurement(row):
            return True
        texts = filled(cells)
        if not all(isinstance(cell, str) and not is_number(cell) and not is_error(cell) for cell in texts):
            return False
        rows = self._grid.rows
        following = next((at for at in range(index + 1, len(rows)) if filled(rows[at])), None)
        return any(" " in text for text in texts) or (
            following is not None and bool(header_at(rows, following))
        )

    def _leave_out_comments(self) -> None:
        """If every board starts with `#`, as in `#1` and `#2`, that is no comment."""
        if all(is_comment(row) for table in self._tables for row in table.boards.values()):
            return
        for table in self._tables:
            for index, row in list(table.boards.items()):
                if is_comment(row):
                    del table.boards[index]
                    self._sort_other_row(row, index)

    def _boards(self) -> list[dict[str, Any]]:
        file = self._grid.file
        if (count := sum(len(table.boards) for table in self._tables)) > limits.BOARDS:
            raise BadInput(
                f"has {count:,} boards, and the limit is {limits.BOARDS}", file, self._grid.place()
            )
        boards = []
        row_of_id: dict[str, int] = {}
        for table in self._tables:
            for index, row in table.boards.items():
                place = self._grid.place(index)
                if self._grid.separator == ",":
                    self._check_commas(table, index)
                board = self._board(row, table.header, place)
                if (first := row_of_id.setdefault(board["id"], index)) != index:
                    raise BadInput(f"board {shown(board['id'])} is already in row {first + 1}", file, place)
                boards.append(board)
        return boards

    def _check_commas(self, table: _Table, index: int) -> None:
        try:
            warning = check_decimal_commas(table.boards[index], table.header, list(table.boards.values()))
        except ValueError as error:
            raise BadInput(str(error), self._grid.file, self._grid.place(index)) from None
        if warning:
            self._row_warnings.append((index, warning))

    def _board(self, row: Row, header: Header, place: str) -> dict[str, Any]:
        file = self._grid.file
        values = {}
        for column, index in header.indices.items():
            cell = cell_at(row, index)
            where = join_places(place, f"column {column}")
            check_calculated(cell, file, where)
            if column in COLUMNS and cell == "":
                raise BadInput("is empty", file, where)
            if column in COLUMNS or not is_blank(cell):
                try:
                    values[column] = self._value(cell, column, header, where)
                except ValueError as error:
                    raise BadInput(str(error), file, where) from None
        spots = {colour: [values.pop(f"{colour}_{axis}") for axis in "xy"] for colour in COLOURS}
        return {"id": values.pop("board"), "spots": spots, **values}

    def _value(self, cell: Any, column: str, header: Header, place: str) -> Any:
        file = self._grid.file
        if column == "raven":
            return _read_raven(cell, file, place)
        if column == "board":
            if is_error(cell):
                raise ValueError(f"holds the error {cell}")
            return _read_id(_unmarked_id(cell), file, place)
        usual = USUAL_UNITS[column]
        unit = header.units.get(column) or (usual == MM and self._measurements.length_unit) or usual
        number = in_base_unit(cell, unit, self._measurements.decimal_marks, largest(column))
        return _NUMBER_READERS[column](number, file, place)

    def _column_warnings(self, table: _Table) -> list[str]:
        warnings = unused_columns(
            table.header, [*table.boards.values(), *table.others], table.measurement_columns
        )
        units = [unit for each in self._tables for unit in each.header.units.values()]
        lengths = [column for column in table.header.indices if USUAL_UNITS.get(column) == MM]
        bare = [column for column in lengths if column not in table.header.units]
        has_other_lengths = any(unit.base == "mm" and unit != MM for unit in units)
        if bare and has_other_lengths and not self._measurements.length_unit:
            warnings.append(f"no unit is named for {', '.join(bare)}, so that is read as millimetres")
        return [f"{table.place}: {warning}" for warning in warnings]


def _is_units_row(cells: Row) -> bool:
    """Units or dashes under the headings."""
    name, raven, *spots = cells
    if all(is_blank(cell) or unit_named(cell) for cell in cells):
        return True
    has_only_units = all(is_blank(cell) or unit_named(cell) for cell in spots) and any(map(unit_named, spots))
    return has_only_units and not is_number(name) and not is_number(raven)


def _looks_like_raven(cell: Any) -> bool:
    words = re.findall(r"[^\W_]+", str(cell)[: limits.TEXT_LENGTH])
    return 2 * sum(bool(colour_named(word)) for word in words) > len(words)


def _unmarked_id(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    if cell.startswith("'") and NEEDS_APOSTROPHE.match(cell[1:]):
        return cell[1:]
    whole = _WHOLE_WITH_DECIMALS.fullmatch(cell)
    return whole[1] if whole else cell
