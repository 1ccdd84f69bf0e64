"""The opening book: the value and a best move of the positions that are slowest to search.

A book is gzipped text. Each line is a position's key, the caps that the side to move ends with, and a move.
`python -m iceberg.make_book` writes them.
"""

import gzip
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from iceberg.grid import MIRRORS, Move
from iceberg.position import BARE, SUNK, Position

FOLDER = Path(__file__).parent / "books"


class Entry(NamedTuple):
    caps: int  # for the side to move
    move: Move


def canonical(position: Position) -> tuple[str, tuple[int, ...]]:
    """One key for a position, its mirror images and their colour swaps, and the mirror that gives it.

    A key has a letter a square: a stack's height from "A" for the side to move, and from "a" for the other.
    """
    letters = [
        stack
        if stack in (SUNK, BARE)
        else chr(ord("A" if stack[-1] == position.turn else "a") + len(stack) - 1)
        for stack in position.squares
    ]
    return min(("".join([letters[square] for square in mirror]), mirror) for mirror in MIRRORS)


class Book:
    def __init__(self, lines: Mapping[str, str] | None = None) -> None:
        self._lines = dict(lines or {})

    def __len__(self) -> int:
        return len(self._lines)

    def get(self, position: Position) -> Entry | None:
        key, mirror = canonical(position)
        if key not in self._lines:
            return None
        caps, move = self._lines[key].split()
        return Entry(int(caps), Move.parse(move).mirrored(mirror))

    def add(self, position: Position, entry: Entry) -> None:
        key, mirror = canonical(position)
        self._lines[key] = f"{entry.caps} {entry.move.mirrored(mirror)}"

    def save(self, path: Path) -> None:
        text = "".join(f"{key} {line}\n" for key, line in sorted(self._lines.items()))
        path.write_bytes(gzip.compress(text.encode("ascii"), mtime=0))

    @classmethod
    def load(cls, path: Path) -> "Book":
        lines = gzip.decompress(path.read_bytes()).decode("ascii").splitlines()
        return cls(dict(line.split(" ", 1) for line in lines))


def book_path(variant: str, folder: Path = FOLDER) -> Path:
    return folder / f"{variant}.txt.gz"


@cache
def shipped_book(variant: str) -> Book:
    return Book.load(book_path(variant))
