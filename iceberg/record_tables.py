"""The lines of a record that was kept in a spreadsheet, where moves stand in columns under a header."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from iceberg.errors import NotationError, quoted
from iceberg.grid import MOVE_PATTERN

_SEPARATORS = ",;\t|"
_MOST_LINES_OF_A_CELL = 20
_COLUMN_WORDS = {
    "number": "# no nr number turn ply movenumber moveno nummer",
    "colour": "colour color player side farbe spieler",
    "move": "move zug",
    "from": "from origin von",
    "to": "to target nach",
    "red": "red rot",
    "blue": "blue blau",
    "notes": "note notes comment comments remark remarks notiz notizen kommentar bemerkung",
}
_COLUMNS = {word: column for column, words in _COLUMN_WORDS.items() for word in words.split()}
_WAYS_TO_GIVE_MOVES = ({"move"}, {"from", "to"}, {"red", "blue"})


def split_cells(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise NotationError(f"it cannot be split into cells: {error}") from None
    return [cell.strip(" \t\u00a0\u200b\ufeff") for cell in cells]


def cells_as_typed(line: str, separator: str) -> list[str]:
    """As `split_cells`, but it keeps spaces, such as that of "Smith, John", and stray quotes."""
    cell = rf"""(?:^|{separator})(?: *"((?:[^"]|"")*+)" *(?={separator}|$)|([^{separator}]*))"""
    return [inside.replace('""', '"') or plain for inside, plain in re.findall(cell, line)]


def without_padding(cells: list[str]) -> list[str]:
    filled = [index for index, text in enumerate(cells) if text.strip()] or [0]
    return cells[filled[0] : filled[-1] + 1]


def _column_of(heading: str) -> str | None:
    key = heading if heading == "#" else re.sub(r"[\W_]+", "", heading.lower().replace("#", "no"))
    return "notes" if heading.startswith("# ") else _COLUMNS.get(key)


@dataclass(frozen=True)
class MoveTable:
    separator: str
    headings: list[str]
    indices: dict[str, int]  # of the columns that are read

    @classmethod
    def under(cls, line: str) -> "MoveTable | None":
        """The table that this line is the header of, if it is one."""
        if re.search(MOVE_PATTERN, line.lower()):
            return None
        for separator in _SEPARATORS:
            headings = split_cells(line, separator)
            columns = [_column_of(heading) for heading in headings]
            way = next((way for way in _WAYS_TO_GIVE_MOVES if way.issubset(columns)), None)
            if way and not _is_field_or_note([heading.lower() for heading in headings if heading]):
                return cls(separator, headings, _indices(columns, way))
        return None

    def _cell(self, cells: list[str], column: str) -> str:
        index = self.indices.get(column, len(cells))
        return cells[index] if index < len(cells) else ""

    def lines_to_join(self, line: str, following: Iterable[str]) -> int:
        """How many more lines a quoted cell runs over. A quote that would swallow a move was left open."""
        if line.count('"') % 2:
            for count, text in enumerate(islice(following, _MOST_LINES_OF_A_CELL), 1):
                inside, quote, _ = text.partition('"')
                if self.separator in inside and re.search(MOVE_PATTERN, self.moves(inside).lower()):
                    break
                if quote:
                    return count
        return 0

    def number(self, line: str) -> int | None:
        found = re.fullmatch(r"([0-9]+)(?:[.,]0*)?", self._cell(split_cells(line, self.separator), "number"))
        return int(found[1]) if found else None

    def moves(self, line: str) -> str:
        """A row as a line of a plain record."""
        cells = split_cells(line, self.separator)
        if "red" in self.indices:
            moves = [(colour, self._cell(cells, colour)) for colour in ("red", "blue")]
        else:
            move = "".join(self._cell(cells, column) for column in ("move", "from", "to"))
            moves = [(self._colour(cells), move)]
        return " ".join(f"{colour} {move}" for colour, move in moves if move.strip("-–—…."))

    def _colour(self, cells: list[str]) -> str:
        colour = _column_of(self._cell(cells, "colour"))
        return colour if colour in ("red", "blue") else ""

    def unused(self, line: str) -> list[str]:
        """The columns in which this row holds something that is not read."""
        cells = split_cells(line, self.separator)
        read = dict(self.indices)
        if not self._colour(cells):
            read.pop("colour", None)
        if self.number(line) is None:
            read.pop("number", None)
        headings = [*self.headings, *[""] * len(cells)]
        return [
            f"the column {quoted(headings[index])}" if headings[index] else f"column {index + 1}"
            for index, cell in enumerate(cells)
            if cell and index not in read.values() and _column_of(headings[index]) != "notes"
        ]


def _is_field_or_note(cells: list[str]) -> bool:
    """Such as `title, move` or `red, Zoë, blue, Max`, though they hold the words of a header."""
    if cells[0] in ("red", "blue"):
        return len(cells) == 2 or not _column_of(cells[1])
    return cells[0] == "title" or bool(re.search("[:=]|^#.", cells[0]))


def _indices(columns: list[str | None], way: set[str]) -> dict[str, int]:
    for column in way:
        if columns.count(column) > 1:
            raise NotationError(f'two columns are both "{column}"')
    wanted = {*way, "number"} if "red" in way else {*way, "number", "colour"}
    return {column: columns.index(column) for column in wanted if column in columns}
