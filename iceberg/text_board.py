"""The board as text. It reads the same with no colour, and uses only ASCII."""

import os
import sys

from iceberg.grid import FILES, RANKS
from iceberg.position import SUNK, Colour, Position

LEGEND = "[R2] is a stack of 2 caps with Red on top, [  ] is a bare base and ~~ is water."

_STYLES = {Colour.RED: "1;31", Colour.BLUE: "1;94", None: "2"}


def _wants_colour() -> bool:
    # An old Windows console shows the codes as text; Windows Terminal sets WT_SESSION.
    able = os.environ.get("TERM", "dumb") != "dumb" or "WT_SESSION" in os.environ
    return able and sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def _painted(text: str, colour: Colour | None) -> str:
    return f"\x1b[{_STYLES[colour]}m{text}\x1b[0m" if _wants_colour() else text


def _cell(position: Position, square: int) -> str:
    if position.squares[square] == SUNK:
        return _painted(" ~~  ", None)
    if not (owner := position.owner(square)):
        return "[  ] "
    stack = f"{owner.upper()}{len(position.caps(square))}"
    return f"[{_painted(stack, owner)}]" + " " * (3 - len(stack))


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
