"""The 5 × 4 grid: its squares, the straight lines across it and its mirror images.

Squares are numbered from a1 = 0, along the ranks, to e4 = 19.
"""

import re
from functools import cache
from typing import NamedTuple

from iceberg.errors import NotationError, quoted

FILES = 5
RANKS = 4
SQUARES = range(FILES * RANKS)
SQUARE_NAMES = tuple(file + rank for rank in "1234" for file in "abcde")
CAPS = 10

_STRAIGHT = ((1, 0), (-1, 0), (0, 1), (0, -1))
DIRECTIONS = {"standard": (*_STRAIGHT, (1, 1), (1, -1), (-1, 1), (-1, -1)), "orthogonal": _STRAIGHT}
VARIANTS = tuple(DIRECTIONS)

# Each maps a square to its image, and is its own inverse.
MIRRORS = tuple(
    tuple(rank * FILES + file for rank in range(RANKS)[::rank_step] for file in range(FILES)[::file_step])
    for rank_step in (1, -1)
    for file_step in (1, -1)
)

MOVE_PATTERN = r"([a-e][1-4])\s*(?:(?:->|to|[-x×>→–—−])\s*)?([a-e][1-4])"


class Move(NamedTuple):
    """A stack's move between two squares. `str(move)` is like "b1c2"."""

    origin: int
    target: int

    @classmethod
    def parse(cls, text: str) -> "Move":
        """Read "b1c2", or the same as people type it: "B1-C2", "b1 c2", "b1xc2"."""
        found = re.fullmatch(MOVE_PATTERN, text.strip().lower())
        if not found:
            raise NotationError(f"{quoted(text)} is not a move: write two squares from a1 to e4, like b1c2")
        return cls(SQUARE_NAMES.index(found[1]), SQUARE_NAMES.index(found[2]))

    def __str__(self) -> str:
        return SQUARE_NAMES[self.origin] + SQUARE_NAMES[self.target]

    def __repr__(self) -> str:
        return f'Move.parse("{self}")'

    @property
    def offset(self) -> tuple[int, int]:
        """Files and ranks from the origin to the target."""
        return self.target % FILES - self.origin % FILES, self.target // FILES - self.origin // FILES

    @property
    def distance(self) -> int:
        return max(map(abs, self.offset))

    @property
    def path(self) -> range:
        """The squares of a straight move in order, from the origin to the target."""
        step = (self.target - self.origin) // self.distance
        return range(self.origin, self.target + step, step)

    def mirrored(self, mirror: tuple[int, ...]) -> "Move":
        return Move(mirror[self.origin], mirror[self.target])


def parse_variant(text: str) -> str:
    variant = text.strip().lower()
    if variant not in VARIANTS:
        raise NotationError(f"there is no variant {quoted(text)}: choose {' or '.join(VARIANTS)}")
    return variant


@cache
def moves_from(square: int, height: int, variant: str) -> tuple[Move, ...]:
    """Every move of such a stack that stays on the grid, whether or not its target has sunk."""
    rank, file = divmod(square, FILES)
    ends = sorted((file + across * height, rank + up * height) for across, up in DIRECTIONS[variant])
    return tuple(Move(square, y * FILES + x) for x, y in ends if 0 <= x < FILES and 0 <= y < RANKS)
