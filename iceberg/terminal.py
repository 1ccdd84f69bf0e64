"""`iceberg play`: a game in the terminal."""

import itertools
import os
import re
import sys
from pathlib import Path

from iceberg.errors import IcebergError, IllegalMove, NotationError, RecordError, printable, quoted
from iceberg.files import (
    SUFFIX,
    check_ending,
    is_record,
    keep_copy,
    record_bytes,
    save_game,
    suits_a_record,
    writing,
)
from iceberg.game import Game
from iceberg.opponents import choose_move
from iceberg.rules import FILES, RANKS, SQUARE_NAMES, SUNK, Colour, Move, Outcome, Position
from iceberg.solver import Solver
from iceberg.words import describe_effect, describe_match, describe_skip, side_name

LEGEND = "[R2] is a stack of 2 caps with Red on top, [  ] is a bare base and ~~ is water."

HELP = f"""\
A stack moves in a straight line, exactly as many squares as it has caps, and must land on a base.
It takes every stack that it jumps or lands on. The base that it left and those that it jumped sink.
When neither side can move, whoever owns more of the ten caps wins.
{LEGEND}

  b1c2         move the stack on b1 to c2
  b1           show what the stack on b1 can do
  moves        list every move
  hint         show a best move
  values       show how each move would end under perfect play
  undo         take your last move back
  board        show the board and its notation
  save [FILE]  save the game, for `iceberg play FILE` or `iceberg replay FILE`
  quit         stop"""


class TerminalGame:
    """`file` is where a bare `save` goes. With `autosave`, the game goes there after every move."""

    def __init__(self, game: Game, file: Path | None = None, *, autosave: bool = False) -> None:
        self._game = game
        self._begun = game
        self._file = file if file and suits_a_record(file) else None
        self._written: dict[Path, bytes] = {}
        self._autosave = file if autosave else None
        self._solver = Solver(game.start.variant)

    def run(self) -> None:
        _say(f"{side_name(self._game, Colour.RED)} against {side_name(self._game, Colour.BLUE)}.")
        print(f"{LEGEND}\nType a move like b1c2, or help, hint, undo, save or quit.")
        self._go_to(self._game)
        watching = self._game.red.level and self._game.blue.level
        while not (watching and self._game.position.is_over):
            position = self._game.position
            level = self._game.player(position.turn).level
            if level and not position.is_over:
                self._move(choose_move(position, level, self._game.seed, self._solver))
            elif not self._ask():
                return

    def _ask(self) -> bool:
        """Carry out one typed line. False means stop."""
        position = self._game.position
        try:
            line = input("undo, save or quit> " if position.is_over else f"{position.turn.label}> ").strip()
        except EOFError:
            print()
            return False
        word, rest = [*line.split(maxsplit=1), "", ""][:2]
        try:
            match word.lower():
                case "quit" | "q" | "exit":
                    return False
                case "help" | "?":
                    print(HELP)
                case "board" | "":
                    print(f"{draw_board(position)}\n{position}")
                case "undo" | "u":
                    self._undo()
                case "save":
                    self._save(rest.strip("\"'"))
                case "moves" | "hint" | "values" if position.is_over:
                    print("The game is over.")
                case "moves":
                    print(" ".join(map(str, position.legal_moves())))
                case "hint":
                    answer = self._solver.solve(position)
                    print(f"Try {answer.move}. With perfect play from there: {answer.outcome}.")
                    self._game = self._game.helped_by("hints")
                case "values":
                    for move, value in self._solver.move_values(position).items():
                        print(f"  {move}  {Outcome.from_value(value)}")
                    self._game = self._game.helped_by("hints")
                case _:
                    self._square_or_move(line)
        except IllegalMove as error:
            print(f"You cannot play {error.move}: {error.reason}.")
        except IcebergError as error:
            print(error)
        return True

    def _square_or_move(self, line: str) -> None:
        position = self._game.position
        if line.lower() in SQUARE_NAMES:
            moves = [move for move in position.legal_moves() if SQUARE_NAMES[move.origin] == line.lower()]
            lines = [f"  {move}  {describe_effect(position, move)}" for move in moves]
            print("\n".join(lines) or f"{position.turn.label} has no move from {line.lower()}.")
        elif re.search(r"\d", line):
            self._move(Move.parse(line))
        else:
            raise NotationError(f"{quoted(line)} is not a move or a command. Type help for the list.")

    def _move(self, move: Move) -> None:
        before = self._game.position
        game = self._game.play(move)
        _say(f"{side_name(game, before.turn)} plays {move}: {describe_effect(before, move)}.")
        self._go_to(game)

    def _undo(self) -> None:
        if earlier := self._game.undo():
            self._go_to(earlier)
        else:
            print("There is no move of yours to take back.")

    def _go_to(self, game: Game) -> None:
        self._game = game
        if self._autosave:
            try:
                self._write(self._autosave)
            except RecordError as error:
                print(f"{error}. The game goes on: type save and another file name.")
        print(f"\n{draw_board(game.position)}\n")
        if skipped := game.skipped_after(len(game.moves)):
            print(describe_skip(skipped))
        if outcome := game.position.outcome:
            _say(f"Neither side can move: {outcome}. {describe_match(game) or ''}".strip())

    def _save(self, name: str) -> None:
        try:
            path = Path(name).expanduser() if name else self._file or _unused_name()
            check_free_to_save(path)
        except (OSError, RuntimeError) as error:  # a name that is too long, or "~nobody"
            raise RecordError(f"{quoted(name)} cannot be used as a file name") from error
        self._write(path)
        self._file = path
        _say(f"Saved as {path}.")

    def _write(self, path: Path) -> None:
        with writing(path):
            copy = keep_copy(path) if path.is_file() and self._would_lose(path) else None
        if copy:
            _say(f"{copy}.")
        save_game(self._game, path)
        self._written[path] = record_bytes(self._game)

    def _would_lose(self, path: Path) -> bool:
        """Whether the file holds more than this sitting's last save, or the game that it went on from."""
        known = [b"", self._written.get(path), record_bytes(self._game)]
        if self._game.moves[: len(self._begun.moves)] == self._begun.moves:
            known.append(record_bytes(self._begun))
        with path.open("r+b") as stream:  # a file that cannot be replaced is refused before it is copied
            return stream.read() not in known


def _say(text: str) -> None:
    print(printable(text))


def _unused_name() -> Path:
    names = (Path(f"game-{number}{SUFFIX}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())


def check_free_to_save(path: Path) -> None:
    check_ending(path)
    if path.is_file() and not is_record(path):
        raise RecordError(f"{path}: it exists and is not an Iceberg record, so it is left alone")


# The board as text. It reads the same with no colour, and uses only ASCII.

_STYLES = {Colour.RED: "1;31", Colour.BLUE: "1;94", None: "2"}


def draw_board(position: Position) -> str:
    lines = ["     " + "    ".join("abcde")]
    for rank in reversed(range(RANKS)):
        lines.append(
            f" {rank + 1}  " + "".join(_cell(position, rank * FILES + file) for file in range(FILES))
        )
    for row, colour in ((1, Colour.BLUE), (RANKS, Colour.RED)):
        to_move = ", to move" if colour is position.turn and not position.is_over else ""
        lines[row] += "   " + _painted(f"{colour.label} {position.score.of(colour)}", colour) + to_move
    return "\n".join(line.rstrip() for line in lines)


def _cell(position: Position, square: int) -> str:
    if position.squares[square] == SUNK:
        return _painted(" ~~  ", None)
    if not (owner := position.owner(square)):
        return "[  ] "
    stack = f"{owner.upper()}{len(position.caps(square))}"
    return f"[{_painted(stack, owner)}]" + " " * (3 - len(stack))


def _painted(text: str, colour: Colour | None) -> str:
    return f"\x1b[{_STYLES[colour]}m{text}\x1b[0m" if _wants_colour() else text


def _wants_colour() -> bool:
    # An old Windows console shows the codes as text; Windows Terminal sets WT_SESSION.
    able = os.environ.get("TERM", "dumb") != "dumb" or "WT_SESSION" in os.environ
    return able and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
