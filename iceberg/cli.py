"""The `iceberg` command: its arguments, what each subcommand does, and its exit status."""

import argparse
import errno
import io
import json
import os
import random
import re
import sys
import textwrap
import time
import warnings
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from iceberg import __version__
from iceberg.errors import IcebergError, RecordError, RecordWarning, printable
from iceberg.files import load_game
from iceberg.game import Game, Player
from iceberg.opponents import LEVELS, Grade, grade_moves
from iceberg.review import deciding_number, lessons
from iceberg.rules import VARIANTS, Colour, Outcome, Position, perft
from iceberg.solver import Solver
from iceberg.terminal import TerminalGame, check_free_to_save, draw_board
from iceberg.words import counted, describe_match, describe_review, describe_skip, side_name

HUMAN = "human"
_SEEDS = 1_000_000

BAD_INPUT_STATUS = 2
INTERRUPTED_STATUS = 130
CLOSED_PIPE_STATUS = 141

_A_POSITION = '"b,b,b,b,b/.,.,.,.,./.,.,r,.,./r,-,r,r,r b"'
_EXAMPLES = {
    "play": [
        "iceberg play",
        "iceberg play --red hard",
        "iceberg play --blue human --save sunday.iceberg",
        "iceberg play sunday.iceberg",
    ],
    "solve": [
        "iceberg solve --moves --line",
        f"iceberg solve {_A_POSITION} --json",
        "iceberg solve --no-book",
    ],
    "perft": ["iceberg perft 4", "iceberg perft 5 --variant orthogonal"],
    "replay": ["iceberg replay sunday.iceberg", "iceberg replay sunday.iceberg --boards"],
}


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a name may not fit the terminal's encoding
    try:
        try:
            return _run(sys.argv[1:] if arguments is None else arguments)
        finally:
            if sys.stdout:  # None if it was closed from the start
                sys.stdout.flush()
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return INTERRUPTED_STATUS
    except OSError as error:
        _silence(sys.stdout)
        # Windows calls a closed pipe an invalid argument.
        if error.errno == errno.EPIPE or (os.name == "nt" and error.errno == errno.EINVAL):
            return CLOSED_PIPE_STATUS
        # Records have errors of their own, so a full disk here is under standard output.
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        cause = (
            f"standard output: cannot be written: {os.strerror(error.errno or 0).lower()}"
            if is_full
            else str(error)
        )
        try:
            print(f"iceberg: {printable(cause)}", file=sys.stderr)
        except OSError:  # standard error is on the same disk
            _silence(sys.stderr)
        return BAD_INPUT_STATUS


def _run(arguments: Sequence[str]) -> int:
    options = _read_options(arguments)
    try:
        with warnings.catch_warnings(action="always", category=RecordWarning):
            warnings.showwarning = lambda message, *_: print(f"iceberg: warning: {message}", file=sys.stderr)
            options.run(options)
    except IcebergError as error:
        if options.json:
            file = {"file": str(options.file)} if "file" in options else {}
            print(json.dumps(file | {"error": str(error)}))
        print(f"iceberg: {error}", file=sys.stderr)
        return BAD_INPUT_STATUS
    return 0


def _read_options(arguments: Sequence[str]) -> argparse.Namespace:
    # A position may start with a sunk square, which would be taken for an option.
    words = [f" {word}" if re.match(r"-\s*,", word) else word for word in arguments]
    answer = io.StringIO()  # argparse would hide a failure to print its help
    try:
        with redirect_stdout(answer):
            return _parser().parse_args(words)
    finally:
        if answer.getvalue():
            print(answer.getvalue(), end="")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="iceberg",
        description="King of the Sinking Iceberg in the terminal: play it, solve it and review games.",
        epilog=_epilog([examples[0] for examples in _EXAMPLES.values()]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"iceberg {__version__}")
    parser.set_defaults(run=lambda _: print(parser.format_help(), end=""), json=False)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, run: Callable[[argparse.Namespace], None], job: str) -> argparse.ArgumentParser:
        added = subparsers.add_parser(
            name,
            help=job,
            description=job,
            epilog=_epilog(_EXAMPLES[name]),
            formatter_class=parser.formatter_class,
        )
        added.set_defaults(run=run)
        return added

    play_parser = command("play", play, "Play against the computer or another person.")
    play_parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a saved game to go on with")
    for colour, default in (("red", "human"), ("blue", "medium, or human if Red is the computer")):
        play_parser.add_argument(
            f"--{colour}", type=str.lower, choices=(HUMAN, *LEVELS), help=f"default: {default}"
        )
    play_parser.add_argument("--seed", type=int, metavar="N", help="the same seed gives the same replies")
    play_parser.add_argument("--save", type=Path, metavar="FILE", help="save here after every move")

    solve_parser = command(
        "solve", solve, "Give the value of a position under perfect play, and a best move."
    )
    solve_parser.add_argument("position", nargs="*", metavar="POSITION", help="default: the start")
    solve_parser.add_argument("--moves", action="store_true", help="also give the value of every move")
    solve_parser.add_argument("--line", action="store_true", help="also give a perfect game to the end")
    solve_parser.add_argument(
        "--no-book", action="store_true", help="search from nothing, with no opening book"
    )

    perft = command("perft", count_moves, "Count the move sequences of exactly N plies.")
    perft.add_argument(
        "depth", type=int, metavar="N", help="each ply takes several times as long as the last"
    )

    replay_parser = command("replay", replay, "Grade each move of a game by the caps that it gave away.")
    replay_parser.add_argument("file", type=Path, metavar="FILE", help="a game record")
    replay_parser.add_argument("--boards", action="store_true", help="show the board after every move")

    for each in (play_parser, perft):
        each.add_argument("--position", help="start from here")
    for each in (play_parser, solve_parser, perft):
        each.add_argument(
            "--variant", type=str.lower, choices=VARIANTS, help="orthogonal has no diagonal moves"
        )
    for each in (solve_parser, replay_parser):
        each.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def _epilog(examples: list[str]) -> str:
    return "examples:\n" + textwrap.indent("\n".join(examples), "  ")


def _silence(stream: TextIO) -> None:
    """Python flushes once more as it exits, and would complain of the same fault."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


# The subcommands.


def play(options: Namespace) -> None:
    if options.file and (options.position or options.variant):
        raise IcebergError(
            "a saved game has its own position and variant: leave out --position and --variant"
        )
    if options.file:
        game = load_game(options.file)
    else:
        opponent = HUMAN if options.red not in (None, HUMAN) else "medium"
        start = _position(options.position, options.variant)
        game = Game(start, blue=_player(opponent), seed=random.randrange(_SEEDS))
    game = replace(
        game,
        red=_player(options.red) if options.red else game.red,
        blue=_player(options.blue) if options.blue else game.blue,
        seed=game.seed if options.seed is None else options.seed,
    )
    if options.save:
        check_free_to_save(options.save)
        if options.save.exists() and not (options.file and options.save.samefile(options.file)):
            raise RecordError(f"{options.save}: it holds another game. Resume that one, or choose a new name")
    TerminalGame(game, options.save or options.file, autosave=bool(options.save)).run()


def _position(text: str | None, variant: str | None) -> Position:
    variant = variant or "standard"
    return Position.start(variant) if text is None else Position.parse(text.strip(), variant)


def _player(choice: str) -> Player:
    return Player(level=None if choice == HUMAN else choice)


def solve(options: Namespace) -> None:
    position = _position(" ".join(options.position) if options.position else None, options.variant)
    progress = _Progress()
    solver = Solver(position.variant, book=not options.no_book, on_progress=progress)
    try:
        answer = solver.solve(position)
        values = solver.move_values(position) if options.moves else {}
        line = list(map(str, solver.best_line(position))) if options.line else []
    finally:
        progress.clear()
    wall_s = time.perf_counter() - progress.started
    if options.json:
        result: dict[str, Any] = {
            "position": str(position),
            "variant": position.variant,
            "value": answer.value,
            "move": answer.move and str(answer.move),
            "nodes": solver.nodes,
            "wall_s": round(wall_s, 3),
        }
        result |= {"moves": {str(move): value for move, value in values.items()}} if options.moves else {}
        print(json.dumps(result | ({"line": line} if options.line else {})))
        return
    print(f"{draw_board(position)}\n")
    print(f"Value: {_signed(answer.value)} ({answer.outcome}{' with perfect play' if answer.move else ''})")
    print(f"Best move: {answer.move or 'none, the game is over'}")
    if line:
        print("Best line:", *line)
    for value in dict.fromkeys(values.values()):
        moves = (move for move in values if values[move] == value)
        print(f"  {_signed(value):>3}  {Outcome.from_value(value)!s:15}", *moves)
    if solver.nodes:
        print(f"Searched {solver.nodes:,} positions in {wall_s:.1f} s.")


class _Progress:
    """On standard error: one line that is rewritten on a terminal, and a line a second elsewhere."""

    def __init__(self) -> None:
        self.started = time.perf_counter()
        self._shown = self.started
        self._in_place = sys.stderr.isatty()
        self._width = 0

    def __call__(self, nodes: int) -> None:
        now = time.perf_counter()
        if now - self._shown >= (0.2 if self._in_place else 1):
            text = f"Searched {nodes:,} positions in {now - self.started:.0f} s"
            print(text, end="\r" if self._in_place else "\n", file=sys.stderr, flush=True)
            self._shown = now
            self._width = len(text)

    def clear(self) -> None:
        if self._in_place and self._width:
            print(" " * self._width, end="\r", file=sys.stderr, flush=True)


def _signed(value: int) -> str:
    return f"{value:+}" if value else "0"


def count_moves(options: Namespace) -> None:
    print(perft(_position(options.position, options.variant), options.depth))


def replay(options: Namespace) -> None:
    game = load_game(options.file)
    grades = grade_moves(game)
    if options.json:
        print(json.dumps(_replay_data(str(options.file), game, grades)))
        return
    if game.title:
        print(printable(game.title))
    print(printable(f"{side_name(game, Colour.RED)} against {side_name(game, Colour.BLUE)}"))
    if grades:
        print(
            f"With perfect play from the start: {grades[0].before}\n\n     Move        Perfect play    Grade"
        )
    for number, grade in enumerate(grades, 1):
        mark = "  << the turning point" if number == deciding_number(grades) else ""
        print(f"{number:3}. {grade.mover.label:5}{grade.move}   {grade.after!s:15} {grade}{mark}")
        if options.boards and number < len(grades):
            print(f"\n{draw_board(game.positions[number])}\n")
        if skipped := game.skipped_after(number):
            print(f"     {describe_skip(skipped)}")
    print(f"\n{draw_board(game.position)}\n")
    print(f"Result: {game.position.outcome or 'the game is not over'}.")
    if match := describe_match(game):
        print(printable(match))
    for line in describe_review(game, grades):
        print(line)
    for colour in Colour:
        lost = sum(grade.caps_given_away for grade in grades if grade.mover is colour)
        print(f"{colour.label} gave away {counted(lost, 'cap')}.")
    if game.help_used:
        print(f"Played with {' and '.join(sorted(game.help_used))}.")


def _replay_data(file: str, game: Game, grades: list[Grade]) -> dict[str, Any]:
    return {
        "file": file,
        "variant": game.start.variant,
        "position": str(game.position),
        "over": game.position.is_over,
        "score": game.position.score._asdict(),
        "decided_by": deciding_number(grades),
        "lessons": {
            colour.label.lower(): lesson and {"number": lesson.number, "cost": lesson.cost}
            for colour, lesson in lessons(game, grades).items()
        },
        "moves": [
            {
                "by": grade.mover.label.lower(),
                "move": str(grade.move),
                "best": str(grade.best),
                "value": grade.after.score.value,
                "caps_given_away": grade.caps_given_away,
                "changed_result": grade.changed_result,
            }
            for grade in grades
        ],
    }
