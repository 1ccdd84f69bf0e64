"""The game record: plain text that people can read and type. docs/iceberg.md describes it."""

from __future__ import annotations

import contextlib
import csv
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from iceberg.errors import IcebergError, NotationError, RecordError, RecordWarning, printable, quoted
from iceberg.game import Game, Player
from iceberg.opponents import LEVELS, parse_level
from iceberg.rules import MOVE_PATTERN, START, Move, Position, parse_variant

VERSION = 1
LONGEST_LINE = 1000
LONGEST_NAME = 100

_KEYS = (
    "title",
    "variant",
    "position",
    "red",
    "blue",
    "seed",
    "help",
    "match",
    "first game",
    "result",
    "moves",
)
_FREE_TEXT_KEYS = ("title", "red", "blue")  # where "#" starts no comment
_ONE_CELL_KEYS = ("variant", "red", "blue", "seed", "match", "result")
_NAMED = "human, named "  # before a name that would be read as something else
_KINDS_OF_HELP = ("hints", "undo")
_SPACES = " \t\u00a0\u200b\ufeff"
_PADDING = _SPACES + ",;\"'"  # a spreadsheet adds empty cells and quotes
_HEADING = r"(?i)iceberg[\s_-]*record\W*(?:version|v)?\W*(.*)"
_FIELD = r"""([^\W\d][\w -]*?)["']? *([:=,;\t])(.*)"""
# A line's own separator: after its first cell, if that is quoted, empty or only a key.
_FIRST_CELL = r""" *(?:"(?:[^"]|"")*+"|\w+ *[:=]?)?([,;\t])"""
_NOTE = r"#(?!N/A|[A-Z/0]+[!?])"  # and no spreadsheet's error, such as #REF!
_MOVE_OR_SKIP = rf"{MOVE_PATTERN}|skip|pass"
_SQUARES_IN_TWO_CELLS = r"""\b([a-e][1-4])"?[,;\t]\s*"?([a-e][1-4])\b"""
_TOKEN = (
    rf"(?P<move>{MOVE_PATTERN})[!?]*(?!\w)|(?P<colour>red|blue)\b|(?P<other>skip(?:ped|s)?\b|pass(?:es)?\b"
    r"|\d+(?![^\W\d])|[\s.,;:()\"'…–—−-]+)|\S+"
)


class _Line(NamedTuple):
    number: int
    text: str


def format_record(game: Game) -> str:
    fields = {
        "title": _one_line(game.title),
        "variant": game.start.variant,
        "position": "" if str(game.start) == START else game.start,
        "red": _format_player(game.red),
        "blue": _format_player(game.blue),
        "seed": game.seed or "",
        "help": ", ".join(sorted(game.help_used)),
        "match": "yes" if game.match else "",
        "first game": " ".join(map(str, game.first_game)),
        "result": game.position.score if game.position.is_over else "",
        "moves": len(game.moves),
    }
    lines = [f"Iceberg record, version {VERSION}"]
    lines += [f"{key}: {value}" for key, value in fields.items() if value != ""]
    for number, (position, move) in enumerate(zip(game.positions, game.moves, strict=False), 1):
        lines.append(f"{number:2}. {position.turn.label:4} {move}")
    return "\n".join(lines) + "\n"


def _one_line(text: str) -> str:
    return " ".join(text.split())[:LONGEST_NAME]


def _format_player(player: Player) -> str:
    if player.level:
        return f"computer {player.level}"
    name = _one_line(player.name)
    mistakable = re.match(r"(?i)\W*(computer|human|[a-e][1-4])", name)
    return _NAMED + name if mistakable else name or "human"


def is_heading(line: str) -> bool:
    return bool(re.fullmatch(_HEADING, line.strip(_PADDING)))


def parse_record(text: str, file: str = "the record") -> Game:
    """Read a record and judge its moves. `file` names it in errors, and in each `RecordWarning`."""
    game, unused = parse_quietly(text, file)
    for message in unused:
        warnings.warn(message, RecordWarning, stacklevel=2)
    return game


def parse_quietly(text: str, file: str) -> tuple[Game, list[str]]:
    """As `parse_record`, but it gives its warnings back."""
    reader = _Reader(file)
    game = reader.read(text)
    return game, [
        printable(f"{file}, line {number}: {what} is not used") for what, number in reader.unused.items()
    ]


class _Reader:
    def __init__(self, file: str) -> None:
        self._file = file
        self._fields: dict[str, _Line] = {}
        self._move_lines: list[_Line] = []
        self._table: MoveTable | None = None
        self._separator = ""  # of the spreadsheet that saved the record, if one did
        self._table_start = 0  # the line of the first header
        self._move_numbers: dict[int, int] = {}  # that a table gives, by line
        self.unused: dict[str, int] = {}  # each with the first line that it stands on

    @contextlib.contextmanager
    def _at(self, line: _Line) -> Iterator[str]:
        """Gives a line's text, and adds its place to any error."""
        try:
            yield line.text
        except IcebergError as error:
            raise RecordError(f"{self._file}, line {line.number}: {error}") from None

    def _field(self, key: str, default: str = "") -> contextlib.AbstractContextManager[str]:
        line = self._fields.get(key, _Line(0, ""))
        return self._at(line if line.text else line._replace(text=default))

    def read(self, text: str) -> Game:
        lines = [_Line(*line) for line in enumerate(re.split(r"\r*\n|\r", text), 1)]
        heading = next((line.number for line in lines if is_heading(line.text[:LONGEST_LINE])), 0)
        self._table_start = next((line.number for line in lines[heading:] if _is_header(line.text)), 0)
        self._separator = _separator_of(line.text[:LONGEST_LINE] for line in lines[max(heading - 1, 0) :])
        while lines:
            line = lines.pop(0)
            with self._at(line):
                if self._table:
                    count = self._table.lines_to_join(line.text, (each.text for each in lines))
                    line = line._replace(text=" ".join([line.text, *(each.text for each in lines[:count])]))
                    del lines[:count]
                if line.text:
                    self._sort(line, heading)
        if not self._move_lines and "moves" not in self._fields:
            raise RecordError(
                f'{self._file}: it has no moves and no "moves:" line, so it is empty or cut off'
            )
        game = self._set_up()
        for line in self._in_order():
            with self._at(line) as moves:
                game = _play(game, moves)
        self._check_the_end(game)
        return game

    def _sort(self, line: _Line, heading: int) -> None:
        """File a line as a field or as moves."""
        if len(line.text) > LONGEST_LINE:
            raise NotationError(f"it is longer than {LONGEST_LINE} characters")
        text = line.text.replace("\u00a0", " ").strip(_PADDING)
        if line.number == heading:
            _check_version(text)
            return
        if is_heading(text):
            raise NotationError("a second record starts here, and a file holds only one")
        if line.number > heading and (table := MoveTable.under(line.text)):
            self._table = table
            return
        if not text or re.fullmatch("sep=.?", text) or re.match(_NOTE if self._table else "#", text):
            return
        field = re.fullmatch(_FIELD, text)
        key = " ".join(re.split(r"[\s_-]+", field[1].strip().lower())) if field else text.lower()
        value = field[3] if field else ""
        value = (value if key in _FREE_TEXT_KEYS else value.partition("#")[0]).strip(_PADDING)
        is_a_move = key in ("red", "blue") and bool(
            re.fullmatch(MOVE_PATTERN, re.split("[#,;\t]", _joined(value))[0].strip(_PADDING))
        )
        if self._table and (
            key not in _KEYS or re.search(_MOVE_OR_SKIP, self._table.moves(line.text).lower())
        ):
            self._add_row(self._table, line)
        elif key in _KEYS and not is_a_move:
            if key in _FREE_TEXT_KEYS:
                value = self._as_typed(key, line, value)
            self._add_field(key, line._replace(text=(field and self._own_cell(key, line, field)) or value))
        elif line.number < max(heading, self._table_start) and not re.search(MOVE_PATTERN, text.lower()):
            has_key = any(cell.strip(_PADDING) in _KEYS for cell in re.split("[,;\t]", text.lower()))
            if has_key or (field and field[2] in ":="):  # anything else is a title
                self.unused[quoted(text)] = line.number
        elif field and not is_a_move and not re.search(r"\d", key) and not key.startswith(("red ", "blue ")):
            raise NotationError(f"there is no field {quoted(key)}: {_suggest(key)}")
        else:
            self._move_lines.append(line._replace(text=text.partition("#")[0]))

    def _as_typed(self, key: str, line: _Line, trimmed: str) -> str:
        """A name or a title with its own quotes and commas, but not those that a spreadsheet added."""
        text = line.text.replace("\u00a0", " ").strip(_SPACES.replace("\t", ""))
        own = re.match(_FIRST_CELL, text)
        separator = own[1] if own else self._separator or "\n"
        first, *others = without_padding(cells_as_typed(text, separator))
        if not (field := re.fullmatch(rf"(?is)\s*{key} *(?:[:=](.*))?", first)):
            return trimmed
        value, *others = without_padding([field[1] or "", *others])
        # Typed by hand, a comma has a space after it, or is part of a number. A level may have its own cell.
        while others and (
            others[0].startswith(" ")
            or (value[-1:].isdigit() and others[0][:3].isdigit())
            or others[0].lower() in LEVELS
        ):
            value += separator + others.pop(0)
        if (beside := [cell.strip() for cell in others if cell.strip()]) and not beside[0].startswith("#"):
            self.unused[quoted(", ".join(beside))] = line.number
        return value.strip(_SPACES)

    def _own_cell(self, key: str, line: _Line, field: re.Match[str]) -> str | None:
        """A field's value, if a spreadsheet has other cells to its right."""
        separator = field[2]
        if separator in ":=" or (separator == "," and ", " in field[3] and '"' not in field[3]):
            return None  # typed by hand, as in "red, Smith, John"
        value, *others = [cell for cell in split_cells(line.text, separator) if cell][1:] or [""]
        if value.lower() == "computer" and others and others[0].lower() in LEVELS:
            value += f" {others.pop(0)}"
        is_count = key == "moves" and value.isdecimal() and not re.search(MOVE_PATTERN, field[3].lower())
        if not others or not (key in _ONE_CELL_KEYS or is_count):
            return None
        if not others[0].startswith("#"):
            self.unused[quoted(", ".join(others))] = line.number
        return value

    def _add_field(self, key: str, line: _Line) -> None:
        if key in self._fields:
            raise NotationError(f'"{key}" was already given on line {self._fields[key].number}')
        if key == "moves" and line.text and not re.fullmatch(r"[0-9]+", line.text):
            self._move_lines.append(line)
            line = line._replace(text="")
        self._fields[key] = line

    def _add_row(self, table: MoveTable, line: _Line) -> None:
        for column in table.unused(line.text):
            self.unused.setdefault(column, line.number)
        if moves := table.moves(line.text):
            self._move_lines.append(line._replace(text=re.split(_NOTE, moves)[0]))
            if (number := table.number(line.text)) is not None:
                self._move_numbers[line.number] = number

    def _in_order(self) -> list[_Line]:
        """A table may have been sorted by another column. Numbers decide, if each row has its own."""
        if len(set(self._move_numbers.values())) < len(self._move_lines):
            return self._move_lines
        return sorted(self._move_lines, key=lambda line: self._move_numbers[line.number])

    def _set_up(self) -> Game:
        with self._field("variant", "standard") as text:
            variant = parse_variant(text)
        with self._field("position", START) as text:
            game = Game(Position.parse(text, variant))
        with self._field("first game") as text:
            first = _play(game, text)
            if text and not first.position.is_over:
                raise NotationError("the first game of the match is not finished")
        with self._field("red") as text:
            red = _parse_player(text)
        with self._field("blue") as text:
            blue = _parse_player(text)
        with self._field("seed", "0") as text:
            if not re.fullmatch(r"[-−]?[0-9]+", text):
                raise NotationError(f"the seed must be a whole number, and is {quoted(text)}")
            seed = int(text.replace("−", "-"))
        with self._field("help") as text:
            help_used = frozenset(re.findall(r"\w+", text.lower())) - {"and", "none"}
            if not help_used.issubset(_KINDS_OF_HELP):
                raise NotationError(f'help must be "hints", "undo" or both, and is {quoted(text)}')
        with self._field("match", "no") as text:
            if text.lower() not in ("yes", "no", "true", "false"):
                raise NotationError(f'match must be "yes" or "no", and is {quoted(text)}')
            match = text.lower() in ("yes", "true") or bool(first.moves)
        with self._field("title") as text:
            title = _one_line(text)
        return replace(
            game,
            red=red,
            blue=blue,
            seed=seed,
            title=title,
            help_used=help_used,
            match=match,
            first_game=first.moves,
        )

    def _check_the_end(self, game: Game) -> None:
        with self._field("moves", "0") as text:
            if len(game.moves) < int(text):
                raise NotationError(
                    f"it promises {text} moves and has {len(game.moves)}, so it is cut off. "
                    "If you took moves out, take this number out too"
                )
        with self._field("result") as text:
            if not text:
                return
            if not (claimed := re.fullmatch(r"([0-9]+)\s*[-:–—−]\s*([0-9]+)", text)):
                raise NotationError(
                    f"a result is Red's caps and Blue's, like 7-3, and this is {quoted(text)}"
                )
            if not game.position.is_over:
                raise NotationError("it has a result, but the game is not over: moves are missing")
            if tuple(map(int, claimed.groups())) != game.position.score:
                raise NotationError(
                    f"the result is given as {text}, but the moves end in {game.position.score}"
                )


def _is_header(line: str) -> bool:
    try:
        return bool(line) and len(line) <= LONGEST_LINE and bool(MoveTable.under(line))
    except NotationError:  # which is raised again, with its place, when the line is read
        return True


def _separator_of(lines: Iterable[str]) -> str:
    """What a spreadsheet has put between cells or after them, going by the lines that hold no free text."""
    for line in lines:
        text = line.partition("#")[0].lower().replace('"', "").strip(" \u00a0")
        has_move = re.search(MOVE_PATTERN, _joined(text))
        is_free_text = re.match(r"\W*(title|(red|blue) *[:=])", text) or (
            re.match(r"\W*(red|blue)", text) and not has_move
        )
        if not is_free_text and (found := re.search(r"[,;](?! )" if has_move else "[,;]$", text)):
            return found[0]
    return ""


def _joined(text: str) -> str:
    """In lower case, with a move that stands in two cells made one."""
    return re.sub(_SQUARES_IN_TWO_CELLS, r"\1\2", text.lower())


def _play(game: Game, text: str) -> Game:
    """Play the moves on a line. Numbers and skips are passed over, and a colour before a move is checked."""
    named = None
    tokens = list(re.finditer(_TOKEN, _joined(text)))
    if [token.lastgroup for token in tokens if token.lastgroup != "other"] == ["move", "colour"]:
        tokens.sort(key=lambda token: token.lastgroup == "move")  # columns in another order
    for token in tokens:
        if token["colour"]:
            named = token["colour"].title()
        elif token["other"]:
            named = None if token["other"].isalpha() else named
        else:
            move = Move.parse(token["move"] or token[0])
            if named and named != game.position.turn.label and not game.position.is_over:
                raise NotationError(f"{move} is given to {named}, but {game.position.turn.label} is to move")
            game = game.play(move)
            named = None
    if named:
        raise NotationError(f"{named} has no move after it")
    return game


def _check_version(heading: str) -> None:
    version = re.sub(_HEADING, r"\1", heading.partition("#")[0].strip(_PADDING)) or str(VERSION)
    if not (found := re.fullmatch(r"0*([1-9][0-9]*)(?:[.,]0+)?\W*", version)):
        raise NotationError(f'{quoted(version)} is not a version: write "Iceberg record, version {VERSION}"')
    if int(found[1]) > VERSION:
        raise NotationError(f"it has version {found[1]}, and this program reads up to {VERSION}: upgrade it")


def _suggest(key: str) -> str:
    from difflib import get_close_matches  # slow to import

    near = get_close_matches(key, _KEYS, n=1)
    return f'did you mean "{near[0]}"?' if near else f"the fields are {', '.join(_KEYS)}. Start a note with #"


def _parse_player(text: str) -> Player:
    bare = text.strip(_PADDING)
    if computer := re.fullmatch(r"(?i)computer(?:\W+(\w*)\W*)?", bare):
        return Player(level=parse_level(computer[1] or "medium"))
    return Player("" if bare.lower() == "human" else _one_line(text.removeprefix(_NAMED)))


# A record that was kept in a spreadsheet, where moves stand in columns under a header.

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


@dataclass(frozen=True)
class MoveTable:
    separator: str
    headings: list[str]
    indices: dict[str, int]  # of the columns that are read

    @classmethod
    def under(cls, line: str) -> MoveTable | None:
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


def split_cells(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise NotationError(f"it cannot be split into cells: {error}") from None
    return [cell.strip(" \t\u00a0\u200b\ufeff") for cell in cells]


def _column_of(heading: str) -> str | None:
    key = heading if heading == "#" else re.sub(r"[\W_]+", "", heading.lower().replace("#", "no"))
    return "notes" if heading.startswith("# ") else _COLUMNS.get(key)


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


def cells_as_typed(line: str, separator: str) -> list[str]:
    """As `split_cells`, but it keeps spaces, such as that of "Smith, John", and stray quotes."""
    cell = rf"""(?:^|{separator})(?: *"((?:[^"]|"")*+)" *(?={separator}|$)|([^{separator}]*))"""
    return [inside.replace('""', '"') or plain for inside, plain in re.findall(cell, line)]


def without_padding(cells: list[str]) -> list[str]:
    filled = [index for index, text in enumerate(cells) if text.strip()] or [0]
    return cells[filled[0] : filled[-1] + 1]
