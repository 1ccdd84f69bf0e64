"""The game record: plain text that people can read and type. docs/iceberg.md describes it."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from iceberg.errors import IcebergError, NotationError, RecordError, quoted
from iceberg.game import Game, Player
from iceberg.grid import MOVE_PATTERN, Move, parse_variant
from iceberg.opponents import parse_level
from iceberg.position import START, Position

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
_NAMED = "human, named "  # before a name that would be read as something else
_KINDS_OF_HELP = ("hints", "undo")
_PADDING = " \t,;\"'\u00a0\u200b\ufeff"  # a spreadsheet adds empty cells and quotes
_HEADING = r"(?i)iceberg[\s_-]*record\W*(?:version|v)?\W*(.*)"
_FIELD = r"""([^\W\d][\w -]*?)["']? *[:=,;\t](.*)"""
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
    """Read a record and judge its moves. `file` names it in errors."""
    return _Reader(file).read(text)


class _Reader:
    def __init__(self, file: str) -> None:
        self._file = file
        self._fields: dict[str, _Line] = {}
        self._move_lines: list[_Line] = []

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
        for line in lines:
            if line.text:
                with self._at(line):
                    self._sort(line, heading)
        if not self._move_lines and "moves" not in self._fields:
            raise RecordError(
                f'{self._file}: it has no moves and no "moves:" line, so it is empty or cut off'
            )
        game = self._set_up()
        for line in self._move_lines:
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
        if not text or text.startswith("#"):
            return
        field = re.fullmatch(_FIELD, text)
        key = " ".join(re.split(r"[\s_-]+", field[1].strip().lower())) if field else text.lower()
        value = field[2] if field else ""
        value = (value if key in _FREE_TEXT_KEYS else value.partition("#")[0]).strip(_PADDING)
        is_a_move = key in ("red", "blue") and re.fullmatch(
            MOVE_PATTERN, value.partition("#")[0].strip().lower()
        )
        if key in _KEYS and not is_a_move:
            if key in self._fields:
                raise NotationError(f'"{key}" was already given on line {self._fields[key].number}')
            if key == "moves" and value and not re.fullmatch(r"[0-9]+", value):
                self._move_lines.append(line._replace(text=value))
                value = ""
            self._fields[key] = line._replace(text=value)
        elif line.number < heading and not re.search(MOVE_PATTERN, text.lower()):
            return  # a title above the heading
        elif field and not is_a_move and not re.search(r"\d", key) and not key.startswith(("red ", "blue ")):
            raise NotationError(f"there is no field {quoted(key)}: {_suggest(key)}")
        else:
            self._move_lines.append(line._replace(text=text.partition("#")[0]))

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
    if computer := re.fullmatch(r"(?i)computer(?:\W+(\w*)\W*)?", text):
        return Player(level=parse_level(computer[1] or "medium"))
    return Player("" if text.lower() == "human" else _one_line(text.removeprefix(_NAMED)))


def _play(game: Game, text: str) -> Game:
    """Play the moves on a line. Numbers and skips are passed over, and a colour before a move is checked."""
    named = None
    for token in re.finditer(_TOKEN, text.lower()):
        if token["colour"]:
            named = token["colour"].title()
        elif token["other"]:
            named = None if token["other"].isalpha() else named
        else:
            move = Move.parse(token["move"] or token[0])
            if named and named != game.position.turn.label and not game.position.is_over:
                raise NotationError(f"{move} is given to {named}, but {game.position.turn.label} is to move")
            game, named = game.play(move), None
    if named:
        raise NotationError(f"{named} has no move after it")
    return game
