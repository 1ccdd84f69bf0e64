"""A deck as a spreadsheet: a table of boards among rows of measurements, laid out as people type them.

Each row and column is used, named in a warning, refused, or marked as a note.
"""

import csv
import io
import re
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from itertools import takewhile, zip_longest
from typing import Any, NamedTuple

from kippelino_sim.files.deck_format import COORDINATE, MASS, RAVEN, THICKNESS, deck_from_data, deck_to_data
from kippelino_sim.files.schema import BOARD_ID, join_places, reader
from kippelino_sim.files.workbooks import (
    Grid,
    Labelled,
    Row,
    Uncalculated,
    cell_at,
    check_calculated,
    filled,
    read_grids,
)
from kippelino_sim.model.deck import COLOURS, Board, Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import (
    BOARDS,
    DIAMETER_MM,
    HEADING_LENGTH,
    MASS_G,
    SHEET_COLUMNS,
    TEXT_LENGTH,
    THICKNESS_MM,
    WIDTH_MM,
)
from kippelino_sim.model.spelling import (
    COLOUR_WORDS,
    colour_named,
    folded,
    is_number,
    nearest,
    read_number,
    read_text,
    shown,
)
from kippelino_sim.model.text import listed

_HEADINGS_OF_A_DECK = 7  # a second sheet with as many is a deck too, though it has a slip


class NoHeader(BadInput):
    """Nothing in the file looks like a deck's table, so it may be of another kind."""


def read_sheet(data: bytes, file: str) -> tuple[dict[str, Any], list[str]]:
    """A CSV, XLSX or ODS file as the keys of a deck file, and warnings of all that is not used."""
    grids = read_grids(data, file)
    grid, first_row = _deck_grid(grids, file)
    values, warnings = _SheetReader(grid).read(first_row)
    if grid.is_too_wide:
        warnings.append(f"the columns after the first {SHEET_COLUMNS} are not read")
    for other in grids:
        is_other_sheet = other is not grid and other.title is not None
        if is_other_sheet and any(map(filled, other.rows)) and not names_notes(other.title):
            warnings.append(f"the {'hidden ' * other.is_hidden}sheet {shown(other.title)} is not read")
    return values, warnings


def _deck_grid(grids: list[Grid], file: str) -> tuple[Grid, int]:
    """The sheet, or the separator, with the best header, and that header's row."""
    visible = [(*_best_header(grid), grid) for grid in grids if not grid.is_hidden]
    most = max((count for count, _, _ in visible), default=0)
    if most < FEWEST_HEADINGS:
        raise _why_no_header(grids, file)
    decks = [grid for count, _, grid in visible if count >= min(most, _HEADINGS_OF_A_DECK)]
    if len(decks) > 1 and decks[0].title is not None:
        titles = " and ".join(shown(grid.title) for grid in decks[:2])
        raise BadInput(f"the sheets {titles} both hold a deck; hide or remove all but one", file)
    _, first_row, grid = max(visible, key=lambda each: each[0])
    if grid.fault:
        raise grid.fault
    return grid, first_row


def _best_header(grid: Grid) -> tuple[int, int]:
    """How many headings it has, and its row."""
    best = (0, 0)
    for index in range(len(grid.rows)):
        if (found := header_at(grid.rows, index)) and (count := heading_count(found[0])) > best[0]:
            best = (count, index)
            if count == len(COLUMNS):
                break
    return best


def _why_no_header(grids: list[Grid], file: str) -> BadInput:
    for grid in grids:
        if grid.is_hidden and _best_header(grid)[0]:
            return BadInput(f"the deck is on the hidden sheet {shown(grid.title)}; unhide it", file)
        if grid.fault:
            return NoHeader(grid.fault.cause, file, grid.fault.place)
        for index, row in enumerate(grid.rows):
            for cell in row:
                if isinstance(cell, Uncalculated):
                    check_calculated(cell, file, grid.place(index))
    blank = [grid for grid in grids if not any(map(filled, grid.rows))]
    if len(blank) == len(grids) or any(grid.separator for grid in blank):
        return BadInput("is empty", file)
    return NoHeader(f"has no header row with the columns {', '.join(COLUMNS)}", file)


# Writing a deck's layouts as a CSV.

# A spreadsheet would run these as formulas, or drop the zeros or the apostrophe, and `#` starts a comment.
# An apostrophe marks text.
NEEDS_APOSTROPHE = re.compile(r"[=+\-@'#＝＋－＠]|// |\d+[.,]0+$|0\d+$")


def csv_text(deck: Deck) -> str:
    stream = io.StringIO()
    plain = csv.writer(stream, lineterminator="\n")
    quoted = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    plain.writerow(COLUMNS)
    for board in deck_to_data(deck)["boards"]:
        name = f"'{board['id']}" if NEEDS_APOSTROPHE.match(board["id"]) else board["id"]
        # Where semicolons or tabs part the cells, an unquoted one could start a new cell with a formula.
        writer = quoted if re.search(r"[;\t|]", name) else plain
        numbers = [value for point in board["spots"].values() for value in point]
        writer.writerow([name, "+".join(board["raven"]), *numbers])
    text = stream.getvalue()
    return text if text.isascii() else "\ufeff" + text  # without the mark, Excel garbles accents


def layouts_only(deck: Deck) -> Deck:
    """What a CSV keeps of a deck: its ids, ravens and spots."""
    boards = tuple(Board(board.id, board.raven, board.spots_mm) for board in deck.boards)
    return replace(deck_from_data({}), name=deck.name, boards=boards)


def left_out_of_csv(deck: Deck) -> list[str]:
    """The keys whose values a CSV would lose, apart from the name."""
    whole = deck_to_data(deck)
    kept = deck_to_data(layouts_only(deck))
    keys = ["friction"] if whole["friction"] != kept["friction"] else []
    for name in ("board", "disc", "plate"):
        keys += [f"{name}.{key}" for key, value in whole[name].items() if value != kept[name].get(key)]
    keys += [] if deck.draws_spots else ["draw_spots"]
    own = (f"boards.{key}" for board in whole["boards"] for key in board if key not in kept["boards"][0])
    return [*keys, *dict.fromkeys(own)]


# Units, and numbers in millimetres and grams.


class Unit(NamedTuple):
    base: str  # "mm" or "g"
    size: Decimal  # in the base, exactly, so that 3.05 cm is 30.5 mm to the last bit


MM = Unit("mm", Decimal(1))
GRAM = Unit("g", Decimal(1))
UNITS = {
    spelling: unit
    for unit, spellings in [
        (MM, "mm millimetre millimetres millimeter millimeters"),
        (Unit("mm", Decimal(10)), "cm centimetre centimetres centimeter centimeters zentimeter"),
        (Unit("mm", Decimal(1000)), "m metre metres meter meters"),
        (Unit("mm", Decimal("25.4")), "in inch inches zoll"),
        (GRAM, "g gram grams gramm"),
        (Unit("g", Decimal("0.001")), "mg"),
        (Unit("g", Decimal(1000)), "kg"),
        (Unit("g", Decimal("28.349523125")), "oz ounce ounces"),
    ]
    for spelling in spellings.split()
}
_INCH_SIGN = re.compile(r"""^([^"“]*)["″”]([\])]?)$""")
_NUMBER_AND_UNIT = re.compile(r"(.*\d)(\D+)")
# Either thousands, or three decimals.
_TWO_READINGS = re.compile(r"\W?([1-9]\d{0,2})([.,])(\d{3})")
_GROUPED = re.compile(r"\W?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_DECIMAL = re.compile(r"\W?\d+([.,])\d+")


def in_base_unit(cell: Any, unit: Unit, marks: set[str], most: float) -> Any:
    """The cell's number in mm or g. A unit in the cell or its format counts first. Raises ValueError.

    `marks` are the sheet's `decimal_marks`, and `most` is the largest that the result may be.
    """
    if isinstance(cell, Labelled):
        own = unit_named(cell.label)
        if not own or own.base != unit.base:
            kind = "mass" if unit.base == "g" else "length"
            raise ValueError(
                f"its number format shows {shown(cell.label)}, which is no {kind} unit that is read"
            )
        cell, unit = cell / cell.divisor, own
    elif isinstance(cell, str) and len(cell) <= TEXT_LENGTH:
        match = _NUMBER_AND_UNIT.fullmatch(cell)
        if match and (own := unit_named(match[2])) and own.base == unit.base:
            cell, unit = match[1], own
        cell = _without_thousands_marks(cell.strip(), unit, marks, most)
    number = read_number(cell, unit.base if unit.size == 1 else "")
    return number if unit.size == 1 else float(Decimal(repr(number)) * unit.size)


def unit_named(cell: Any) -> Unit | None:
    """The unit in a cell such as `cm`, `(inches)` or `in g`."""
    is_short_text = isinstance(cell, str) and len(cell) <= HEADING_LENGTH
    return _unit_of_key(label_key(cell)) if is_short_text else None


def _unit_of_key(key: str) -> Unit | None:
    return UNITS.get(key) or UNITS.get(key.removeprefix("in"))


def label_key(text: str) -> str:
    """`Grün X (")` is `grunxin`."""
    return folded(_INCH_SIGN.sub(r"\1in\2", text))


def _without_thousands_marks(text: str, unit: Unit, marks: set[str], most: float) -> str:
    if not (match := _TWO_READINGS.fullmatch(text)):
        grouped = _GROUPED.fullmatch(text)
        return text.replace(grouped[1], "") if grouped else text
    whole, mark, rest = match.groups()
    is_other_mark = bool(marks) and mark not in marks
    is_small_unit = unit.size < 1  # thousands of milligrams are usual, and thousands of grams are not
    if int(whole + rest) * unit.size >= most or not (is_other_mark or is_small_unit):
        return text
    if is_other_mark and is_small_unit:
        return text.replace(mark, "")
    decimal = f"{whole}{mark}{rest}0" if rest[-1] != "0" else f"{whole}{mark}{rest[:-1]}"
    raise ValueError(f"{shown(text)} is ambiguous: thousands or decimals? Write {whole}{rest} or {decimal}")


def split_label(text: str, names: Collection[str]) -> tuple[str, Unit | None] | None:
    """The one of `names` that a label gives, and any unit after it. None if it says anything else."""
    key = label_key(text)
    if key in names:
        return key, None
    for end in range(len(key) - 1, 0, -1):
        if key[:end] in names and (unit := _unit_of_key(key[end:])):
            return key[:end], unit
    return None


def decimal_marks(rows: Iterable[Row]) -> set[str]:
    """The decimal marks of the numbers that can be read in only one way."""
    texts = (cell for row in rows for cell in row if isinstance(cell, str) and len(cell) <= TEXT_LENGTH)
    return {
        match[1]
        for text in texts
        if (match := _DECIMAL.fullmatch(text)) and not _TWO_READINGS.fullmatch(text)
    }


# The header, and what each of its columns holds.

SPOT_COLUMNS = tuple(f"{colour}_{axis}" for colour in COLOURS for axis in "xy")
COLUMNS = ("board", "raven", *SPOT_COLUMNS)
USUAL_UNITS = dict.fromkeys(SPOT_COLUMNS, MM) | {"mass": GRAM, "thickness": MM}  # of all numeric columns
FEWEST_HEADINGS = 3  # to take a row for a header


def _spot_spellings(colour_words: dict[str, str]) -> dict[str, str]:
    return {
        spelling: f"{colour}_{axis}"
        for word, colour in colour_words.items()
        for axis in "xy"
        for spelling in (word + axis, axis + word)
    }


def _spellings(**columns: str) -> dict[str, str]:
    return {spelling: column for column, spellings in columns.items() for spelling in spellings.split()}


# Where two headings name one column, that of the earlier rank is read, and the other is warned of.
_RANKS = (
    _spot_spellings({colour: colour for colour in COLOURS})
    | _spellings(board="board boardid boardno boardnumber", raven="raven ravens")
    | _spellings(mass="mass boardmass", thickness="thickness boardthickness"),
    _spellings(board="id"),
    _spot_spellings(COLOUR_WORDS)
    | _spellings(board="card karte kartennr kartennummer brett", raven="rabe raben rabenfarben")
    | _spellings(mass="weight masse gewicht", thickness="dicke starke staerke"),
    _spellings(board="name", raven="back ruckseite rueckseite"),
    _spellings(board="no nr number nummer"),
)
_HEADINGS = {
    spelling: (column, rank)
    for rank, spellings in reversed(list(enumerate(_RANKS)))
    for spelling, column in spellings.items()
}
_HALVES = {"x", "y", *COLOUR_WORDS}
_NOTES = re.compile(r"(?:note|comment|remark)s?|readme|notiz(?:en)?|kommentare?|(?:an|be)merkung(?:en)?")


class Heading(NamedTuple):
    column: str
    unit: Unit | None
    rank: tuple[int, bool]  # millimetres go before other units


def header_at(rows: list[Row], index: int) -> tuple[Row, int] | None:
    """The headings of a header that starts at this row, and how many rows it takes."""
    row = rows[index]
    if heading_count(row) >= FEWEST_HEADINGS:
        return row, 1
    if index + 1 < len(rows) and sum(_is_label(cell) and bool(_half(cell)) for cell in row) >= 2:
        joined = _joined_header(row, rows[index + 1])
        if heading_count(joined) > max(FEWEST_HEADINGS, heading_count(rows[index + 1])):
            return joined, 2
    return None


def heading_count(row: Row) -> int:
    """How many of the columns that every deck needs are named."""
    return len({heading.column for heading in map(heading_of, row) if heading}.intersection(COLUMNS))


def heading_of(cell: Any) -> Heading | None:
    return _read_heading(cell) if _is_label(cell) else None


@lru_cache(maxsize=1024)
def _read_heading(text: str) -> Heading | None:
    if not (found := split_label(text, _HEADINGS)):
        return None
    name, unit = found
    column, rank = _HEADINGS[name]
    if unit and unit.base != USUAL_UNITS.get(column, MM).base:
        return None
    return Heading(column, unit, (rank, bool(unit and unit.size != 1)))


def _is_label(cell: Any) -> bool:
    return isinstance(cell, str) and 0 < len(cell) <= HEADING_LENGTH


@lru_cache(maxsize=1024)
def _half(text: str) -> tuple[str, Unit | None] | None:
    return split_label(text, _HALVES)


def _joined_header(upper: Row, lower: Row) -> Row:
    """One header from two rows, such as `Red` over both `x` and `y`."""
    joined = []
    group = ""
    for top, bottom in zip_longest(upper, lower, fillvalue=""):
        group = top if top != "" else group
        first, second = (_half(cell) if _is_label(cell) else None for cell in (group, bottom))
        if first and second:
            joined.append(f"{second[0]} {group}" if first[1] and not second[1] else f"{first[0]} {bottom}")
        elif unit_named(bottom) and top != "":
            joined.append(f"{top} {bottom}")
        else:
            joined.append(top if bottom == "" or heading_of(top) else bottom)
    return joined


@dataclass
class Header:
    """Where a table has each column, and in which unit. Raises ValueError if one is missing or twice."""

    cells: Row
    indices: dict[str, int] = field(default_factory=dict)
    units: dict[str, Unit] = field(default_factory=dict)  # only those that the sheet names

    def __post_init__(self) -> None:
        found = [(heading, index) for index, heading in enumerate(map(heading_of, self.cells)) if heading]
        ranks: dict[str, tuple[int, bool]] = {}
        for (column, unit, rank), index in sorted(found, key=lambda each: each[0].rank):
            if column not in ranks:
                ranks[column] = rank
                self.indices[column] = index
                self.units |= {column: unit} if unit and column in USUAL_UNITS else {}
            elif ranks[column] == rank:
                raise ValueError(f'columns {self.indices[column] + 1} and {index + 1} are both "{column}"')
        self.indices = dict(sorted(self.indices.items(), key=lambda each: each[1]))
        for column in COLUMNS:
            if column not in self.indices:
                raise ValueError(f'the column "{column}" is missing{self._hint(column)}')

    def _hint(self, column: str) -> str:
        others = [cell for cell in self.cells if _is_label(cell) and not heading_of(cell)]
        for cell in others:
            name, *bracketed = re.split(r"[(\[]", cell)
            if bracketed and (heading := heading_of(name)) and heading.column == column in SPOT_COLUMNS:
                return f"; {shown(cell)} names a unit that is not read: use mm, cm or inches"
        guess = nearest(column, others)
        return f"; is {shown(guess)} meant to be it?" if guess else ""

    def needed_cells(self, row: Row) -> Row:
        return [cell_at(row, self.indices[column]) for column in COLUMNS]

    def take_units(self, row: Row, *, may_change: bool) -> None:
        """Read a row of units under the headings. Below a board it may only repeat them."""
        for column, usual in USUAL_UNITS.items():
            cell = cell_at(row, self.indices[column]) if column in self.indices else ""
            if is_blank(cell):
                continue
            unit = unit_named(cell)
            if not unit or unit.base != usual.base:
                raise ValueError(f'{shown(cell)} is no unit for the column "{column}"')
            if self.units.get(column, unit if may_change else usual) != unit:
                raise ValueError(f'the column "{column}" is given two units')
            self.units[column] = unit


def is_blank(cell: Any) -> bool:
    """Empty, or a dash that says so."""
    return isinstance(cell, str) and not cell.strip("-–—−_=:()[] ")


def names_notes(heading: Any) -> bool:
    """Whether a column or a sheet says that it is only for people to read."""
    text = str(heading)[:HEADING_LENGTH]
    return text.startswith("#") or bool(_NOTES.fullmatch(folded(text)))


# The rows of the sheet.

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


class _SheetReader:
    """Sorts the rows of the sheet that holds a deck into boards, measurements and notes."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._measurements = Measurements(grid.file, decimal_marks(grid.rows))
        self._tables: list[_Table] = []
        self._row_warnings: list[tuple[int, str]] = []

    def read(self, first_header: int) -> tuple[dict[str, Any], list[str]]:
        """The keys of a deck file, and the warnings."""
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
        if (count := sum(len(table.boards) for table in self._tables)) > BOARDS:
            raise BadInput(f"has {count:,} boards, and the limit is {BOARDS}", file, self._grid.place())
        boards = []
        row_of_id: dict[str, int] = {}
        for table in self._tables:
            for index, row in table.boards.items():
                place = self._grid.place(index)
                if self._grid.separator == ",":
                    self._check_commas(table, index)
                board = self._board(row, table.header, place)
                if (first := row_of_id.setdefault(board["id"], index)) != index:
                    raise BadInput(f"card {shown(board['id'])} is already in row {first + 1}", file, place)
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


def _looks_like_raven(cell: Any) -> bool:
    words = re.findall(r"[^\W_]+", str(cell)[:TEXT_LENGTH])
    return 2 * sum(bool(colour_named(word)) for word in words) > len(words)


def _is_units_row(cells: Row) -> bool:
    """Units or dashes under the headings."""
    name, raven, *spots = cells
    if all(is_blank(cell) or unit_named(cell) for cell in cells):
        return True
    has_only_units = all(is_blank(cell) or unit_named(cell) for cell in spots) and any(map(unit_named, spots))
    return has_only_units and not is_number(name) and not is_number(raven)


def _unmarked_id(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    if cell.startswith("'") and NEEDS_APOSTROPHE.match(cell[1:]):
        return cell[1:]
    whole = _WHOLE_WITH_DECIMALS.fullmatch(cell)
    return whole[1] if whole else cell


# Rows that give a measurement, such as `disc diameter, 18`.

_BOARD = "board card karte karten brett"
_DISC = "disc disk discs scheibe scheiben"
_PLATE = "plate platte platten bodenplatte"
_SPOT = "spot spots boardspot punkt fleck"
_SIZE = "size grosse groesse"
_LENGTH = "length lange laenge"
_WIDTH = "width breite"
_THICKNESS = "thickness height dicke starke staerke hohe hoehe"
_MASS = "mass weight masse gewicht"
_DIAMETER = "diameter durchmesser"
_SUBJECTS_AND_QUANTITIES = {
    "board.size": (_BOARD, _SIZE),
    "board.length": (_BOARD, _LENGTH),
    "board.width": (_BOARD, _WIDTH),
    "board.thickness": (_BOARD, "thickness dicke starke staerke"),
    "board.mass": (_BOARD, _MASS),
    "board.density": (_BOARD, "density dichte"),
    "board.modulus": (_BOARD, "modulus youngsmodulus elasticmodulus emodul elastizitatsmodul"),
    "board.corner_radius": (_BOARD, "cornerradius eckenradius eckradius"),
    "board.spot_diameter": (_SPOT, _DIAMETER),
    "disc.diameter": (_DISC, _DIAMETER),
    "disc.height": (_DISC, _THICKNESS),
    "disc.mass": (_DISC, _MASS),
    "plate.size": (_PLATE, _SIZE),
    "plate.length": (_PLATE, _LENGTH),
    "plate.width": (_PLATE, _WIDTH),
    "plate.marks": (_PLATE, "marks markierungen"),
}
_KEY_OF_LABEL = {
    label: key
    for key, (subjects, quantities) in _SUBJECTS_AND_QUANTITIES.items()
    for subject in subjects.split()
    for quantity in quantities.split()
    for label in (subject + quantity, quantity + subject, *[quantity] * (subjects == _BOARD))
} | {
    label: key
    for key, labels in {
        "friction": "friction frictioncoefficient coefficientoffriction reibung reibwert reibungskoeffizient",
        "name": "name deckname",
        "origin": "origin",
        "unit": "unit units einheit einheiten",
    }.items()
    for label in labels.split()
}
_ENGLISH_LABELS = ["friction", *(re.sub("[._]", " ", key) for key in _SUBJECTS_AND_QUANTITIES)]
_COUNTS = {"board.size": 2, "plate.size": 2, "plate.marks": 4}
_LARGEST = {  # in mm or g, by the last word of a key
    "mass": MASS_G[1],
    **dict.fromkeys(("thickness", "height"), THICKNESS_MM[1]),
    "diameter": DIAMETER_MM[1],
    **dict.fromkeys("xy", WIDTH_MM[1] / 2),  # of a spot that is on its board
}
_SUBJECTS = {*_DISC.split(), *_PLATE.split(), *_SPOT.split()}
_SIDES = {"length": 0, "width": 1}
_LABEL_AND_VALUE = re.compile(
    r"([^\d:=,;]+?)\s*(?:[:=,;]\s*(\S.*)|\s([-−\d.,x× ]+(?:mm|cm|in|[mk]?g|oz|GPa)?))"
)
_OWN_UNITS = {  # of the measurements that are neither lengths nor masses
    key: re.compile(rf"(?:\bin )?[(\[]?\b{unit}[)\]]?", re.IGNORECASE)
    for key, unit in {"board.density": r"g ?/ ?cm\^?[3³]", "board.modulus": "gpa"}.items()
}
_TELLING_WORDS = {*_KEY_OF_LABEL, *_DISC.split(), *UNITS, "origin", "corner", "ursprung", "ecke"} - {
    *("name", "in", "m", "g", "mm")
}


class _Entry(NamedTuple):
    cells: Row
    unit: Unit | None
    place: str


@dataclass
class Measurements:
    """A sheet's measurements. They are gathered first, as the row that names their unit may come last."""

    file: str
    decimal_marks: set[str]
    length_unit: Unit | None = None
    _entries: dict[str, _Entry] = field(default_factory=dict)

    def take(self, row: Row, place: str) -> Row:
        """Gather from a row that `is_measurement`. Gives the cells that are left over."""
        cells = _measurement_cells(row)
        while is_measurement(cells) and (found := _measurement_label(cells[0])):
            key, unit = found
            values: Row = []
            cells = cells[1:]
            while cells and (not values or _is_value(cells[0]) or unit_named(cells[0])):
                cell, *cells = cells
                check_calculated(cell, self.file, place)
                if key not in ("name", "origin") and (named := unit_named(cell)):
                    unit = named
                else:
                    values.append(cell)
                if key in ("name", "origin", "unit"):
                    break
            if key in _OWN_UNITS and cells and _OWN_UNITS[key].fullmatch(str(cells[0])):
                cells = cells[1:]
            self._add(key, _Entry(values, unit, place))
            cells = _measurement_cells(cells)
        return filled(cells)

    def take_among(self, row: Row, starts: Iterable[int], place: str, table: Container[int] = ()) -> Row:
        """The row without the measurements that begin in a column of `starts`, and end before `table`."""
        row = list(row)
        for start in starts:
            if not key_named(row[start]):
                continue
            before = [cell for at, cell in enumerate(row[:start]) if cell != "" and at not in table]
            if before and (str(before[-1]).startswith("#") or folded(str(before[-1])) in _SUBJECTS):
                continue  # commented out, or `disc, mass, 0.6`, which is not the board's
            end = next((at for at in range(start, len(row)) if at in table), len(row))
            if is_measurement(row[start:end]):
                columns = [at for at in range(start, end) if row[at] != ""]
                for at in columns[: len(columns) - len(self.take(row[start:end], place))]:
                    row[at] = ""
        return row

    def _add(self, key: str, entry: _Entry) -> None:
        subject, _, quantity = key.partition(".")
        sides = [f"{subject}.{side}" for side in _SIDES] if quantity == "size" else []
        for rival in [key, *sides, *[f"{subject}.size"] * (quantity in _SIDES)]:
            earlier = self._entries.get(rival)
            if earlier and (rival, earlier.cells, earlier.unit) != (key, entry.cells, entry.unit):
                raise BadInput(f"{rival} is already given in {earlier.place}", self.file, entry.place)
        self._entries[key] = entry
        if key == "unit":
            self.length_unit = entry.unit

    def to_data(self) -> dict[str, Any]:
        """The keys of a deck file."""
        data: dict[str, Any] = {}
        for key, entry in self._entries.items():
            try:
                if key != "unit":
                    self._put(data, key, entry)
                    deck_from_data(data)
            except (ValueError, BadInput) as error:
                cause = error.cause if isinstance(error, BadInput) else str(error)
                raise BadInput(cause, self.file, f"{entry.place}, {key}") from None
        return data

    def _put(self, data: dict[str, Any], key: str, entry: _Entry) -> None:
        if key in ("name", "origin"):
            data[key] = read_text(entry.cells[0])
            return
        if key in _OWN_UNITS and len(entry.cells) == 1 and not entry.unit:
            (cell,) = entry.cells  # the deck's reader knows its unit
            value = f"{cell / cell.divisor} {cell.label}" if isinstance(cell, Labelled) else cell
            data.setdefault("board", {})[key.removeprefix("board.")] = value
            return
        numbers = self._numbers(key, entry)
        subject, _, quantity = key.rpartition(".")
        table = data.setdefault(subject, {}) if subject else data
        if quantity in _SIDES:
            classic_mm = getattr(deck_from_data({}), subject).size_mm
            table.setdefault("size", list(classic_mm))[_SIDES[quantity]] = numbers[0]
        elif quantity == "marks":
            table[quantity] = [numbers[:2], numbers[2:]]
        else:
            table[quantity] = numbers if key in _COUNTS else numbers[0]

    def _numbers(self, key: str, entry: _Entry) -> list[float]:
        count = _COUNTS.get(key, 1)
        cells = entry.cells
        unit = entry.unit
        if count > 1 and len(cells) == 1 and isinstance(cells[0], str):
            parting = "[x×;]" if re.search("[x×;]", cells[0].lower()) else r"[\s\[\],]+(?=[-−\d.])"
            cells = re.split(parting, cells[0].lower().strip("[] "))
        if count > 1 and isinstance(cells[-1], str):  # in `9 x 6 cm`, the unit is that of both
            unit = unit_named(re.split(r"\d", cells[-1])[-1]) or unit
        if len(cells) != count:
            hint = "; if a comma marks decimals, write a point or put the number in quotes"
            raise ValueError(
                f"takes {count} number{'s' * (count > 1)}, not {len(cells)}{hint * (len(cells) > count)}"
            )
        is_plain = key == "friction" or key in _OWN_UNITS
        usual = None if is_plain else GRAM if key.endswith("mass") else self.length_unit or MM
        if unit and not (usual and unit.base == usual.base):
            raise ValueError(f"is not measured in {'grams' if unit.base == 'g' else 'a unit of length'}")
        if not usual:
            return [read_number(cell) for cell in cells]
        return [in_base_unit(cell, unit or usual, self.decimal_marks, largest(key)) for cell in cells]


def _measurement_cells(row: Row) -> Row:
    """`friction: 0.3` in one cell is two."""
    first, *others = filled(row) or [""]
    is_short_text = isinstance(first, str) and len(first) <= TEXT_LENGTH
    if is_short_text and (match := _LABEL_AND_VALUE.fullmatch(first)) and _measurement_label(match[1]):
        return [match[1], match[2] or match[3], *others]
    return [first, *others]


def _measurement_label(cell: Any) -> tuple[str, Unit | None] | None:
    if not isinstance(cell, str) or len(cell) > HEADING_LENGTH:
        return None
    for key, unit in _OWN_UNITS.items():
        if (bare := unit.sub("", cell)) != cell and _KEY_OF_LABEL.get(folded(bare)) == key:
            cell = bare
    found = split_label(cell, _KEY_OF_LABEL)
    return (_KEY_OF_LABEL[found[0]], found[1]) if found and not cell.startswith("#") else None


def is_measurement(row: Row) -> bool:
    label, *values = _measurement_cells(row)
    if not (found := _measurement_label(label)) or not values:
        return False
    if found[0] == "unit":
        return bool((unit := unit_named(values[0])) and unit.base == "mm")
    if found[0] == "origin":
        return folded(str(values[0])) in ("centre", "center", "corner")
    return found[0] == "name" or _is_value(values[bool(unit_named(values[0]) and values[1:])])


def _is_value(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(re.match(r"[\W_]*\d", cell) and not cell.startswith("#"))


def key_named(cell: Any) -> str | None:
    """The key of a deck file that a cell names, alone or in front of its value."""
    found = _measurement_label(_measurement_cells([cell])[0])
    return found[0] if found else None


def largest(key: str) -> float:
    """The limit of a measurement or a column."""
    return _LARGEST.get(re.split("[._]", key)[-1], WIDTH_MM[1])


def speaks_of_measurements(row: Row) -> bool:
    """Whether a row that is not read has a number of its own, or words such as `cm` or `friction`."""
    words = re.findall(r"[^\W\d_]+", " ".join(map(str, row))[: 10 * TEXT_LENGTH])
    return any(map(is_number, row)) or not _TELLING_WORDS.isdisjoint(map(folded, words))


def nearest_label(cell: Any) -> str | None:
    return (
        nearest(cell, _ENGLISH_LABELS, cutoff=0.75)
        if isinstance(cell, str) and not _measurement_label(cell)
        else None
    )


# Commas in a CSV that was typed without quotes, which push later cells to the right.

_COMMA_ADVICE = (
    "if commas mark decimals too, put each number with a decimal comma in quotes, "
    "or part the cells with semicolons"
)


def with_raven_joined(row: Row, header: Header) -> Row:
    """An unquoted `red, green` was split into two cells."""
    index = header.indices["raven"]
    halves = row[index : index + 2]
    is_displaced = len(row) > len(header.cells) or index + 1 in header.indices.values()
    if is_displaced and len(halves) == 2 and all(map(colour_named, halves)):
        return [*row[:index], "+".join(halves), *row[index + 2 :]]
    return row


def check_decimal_commas(row: Row, header: Header, board_rows: list[Row]) -> str | None:
    """Raises ValueError where a decimal comma has split a number. Gives a warning where one may have."""
    too_long = f"has {len(row)} cells under {len(header.cells)} headings; {_COMMA_ADVICE}"
    if any(row[len(header.cells) :]):
        raise ValueError(too_long)
    if (split := _first_split_number(row, header)) is None:
        return None
    spots = {header.indices[column] for column in SPOT_COLUMNS}
    is_longer = len(row) > min(map(len, board_rows))
    warning = None
    for index in range(split + 1, min(len(row), len(header.cells))):
        if index in spots or index == header.indices["board"] or not is_number(row[index]):
            continue
        heading = header.cells[index]
        is_read = index in header.indices.values()
        others = [cell for each in board_rows if each is not row and (cell := cell_at(each, index))]
        is_for_text = (
            not heading or names_notes(heading) or (bool(others) and not any(map(is_number, others)))
        )
        is_negative = read_number(row[index]) < 0
        column = shown(heading) if heading else index + 1
        stray = f"the number {row[index]} stands in the column {column}; {_COMMA_ADVICE}"
        if len(row) > len(header.cells) and (is_for_text or not is_read):
            raise ValueError(too_long)
        if (is_for_text and (is_longer or is_negative)) or (is_read and is_negative):
            raise ValueError(stray)
        if is_for_text or (is_longer and (not others or len(row) > len(header.cells))):
            warning = warning or stray
    return warning


def _first_split_number(row: Row, header: Header) -> int | None:
    """Where two cells could be the halves of one number."""
    for column, index in header.indices.items():
        if column in USUAL_UNITS and re.fullmatch(r"\W?\d+,\d+", ",".join(row[index : index + 2])):
            return index
    return None


# Warnings of rows and columns that are not used.

_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NV|[A-Z/0]+[!?])|Err:\d+")
_NUMBERS_OF_A_BOARD = 6  # of its eight
_QUOTED_CELLS = 4


def unused_row(row: Row) -> str | None:
    cells = [cell for cell in row if not is_blank(cell)]
    if not cells:
        return None
    quoted = shown(", ".join(map(str, cells[:_QUOTED_CELLS])))
    is_board = sum(map(is_number, cells)) >= _NUMBERS_OF_A_BOARD
    if is_comment(cells):
        if is_board or is_measurement([cells[0].lstrip("#/ ")[:TEXT_LENGTH], *cells[1:]]):
            return f"{quoted} is commented out, so it is not used"
        return None
    if is_board:
        return f"{quoted} is not used, as no whole header stands above it"
    guess = nearest_label(cells[0]) if any(map(is_number, cells)) else None
    return f"{quoted} is not used; " + (f'did you mean "{guess}"?' if guess else "start a note with #")


def is_comment(row: Row) -> bool:
    first = next(iter(filled(row)), "")
    return isinstance(first, str) and first.startswith(("#", "// ")) and not is_error(first)


def is_error(cell: object) -> bool:
    """Whether a cell holds a spreadsheet's error, such as `#REF!`."""
    return isinstance(cell, str) and bool(_SPREADSHEET_ERROR.fullmatch(cell))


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
