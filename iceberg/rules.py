"""The rules: positions, their notation, legal moves, scores and outcomes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from typing import NamedTuple

from iceberg.errors import IllegalMove, NotationError, quoted

# Squares are numbered from a1 = 0, along the ranks, to e4 = 19.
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


SUNK = "-"
BARE = "."
START = "b,b,b,b,b/.,.,.,.,./.,.,.,.,./r,r,r,r,r r"

_TYPOGRAPHIC_DASHES = str.maketrans("–—−", SUNK * 3)
_PERFT_CACHE_SIZE = 150_000


class Colour(StrEnum):
    RED = "r"
    BLUE = "b"

    @property
    def opponent(self) -> "Colour":
        return Colour.BLUE if self is Colour.RED else Colour.RED

    @property
    def label(self) -> str:
        return self.name.title()

    @property
    def sign(self) -> int:
        """Turns red minus blue into this side's lead, and back."""
        return 1 if self is Colour.RED else -1


class Score(NamedTuple):
    """The caps in each side's stacks."""

    red: int
    blue: int

    @classmethod
    def from_value(cls, value: int) -> "Score":
        return cls((CAPS + value) // 2, (CAPS - value) // 2)

    @property
    def value(self) -> int:
        return self.red - self.blue

    @property
    def leader(self) -> Colour | None:
        return None if self.red == self.blue else Colour.RED if self.red > self.blue else Colour.BLUE

    def of(self, colour: Colour) -> int:
        return self.red if colour is Colour.RED else self.blue

    def __str__(self) -> str:
        return f"{self.red}-{self.blue}"


class Outcome(NamedTuple):
    """How a game ended, which is always because neither side could move. A draw has no `winner`."""

    winner: Colour | None
    score: Score

    @classmethod
    def from_value(cls, value: int) -> "Outcome":
        score = Score.from_value(value)
        return cls(score.leader, score)

    def __str__(self) -> str:
        caps = f"{max(self.score)}-{min(self.score)}"
        return f"{self.winner.label} wins {caps}" if self.winner else f"a {caps} draw"

    @property
    def headline(self) -> str:
        return str(self) if self.winner else str(self).capitalize()


@dataclass(frozen=True, slots=True, repr=False)
class Position:
    """An immutable position. Make one with `start` or `parse`.

    `squares` runs from a1 along the ranks to e4. Each is "-" (sunk), "." (a bare base) or its caps from
    the bottom up, like "rbr". `turn` has a move unless the game is over.
    """

    squares: tuple[str, ...]
    turn: Colour
    variant: str

    @classmethod
    def start(cls, variant: str = "standard") -> "Position":
        return cls.parse(START, variant)

    @classmethod
    def parse(cls, text: str, variant: str = "standard") -> "Position":
        """Read a position's notation, in any letter case and with any stray spaces."""
        variant = parse_variant(variant)
        try:
            squares, turn = _read_notation(text)
        except NotationError as error:
            raise NotationError(f"{quoted(text)} is not a position: {error}") from None
        return cls(squares, turn, variant)._skipping_a_stuck_side()

    def __str__(self) -> str:
        ranks = (self.squares[rank * FILES : (rank + 1) * FILES] for rank in reversed(range(RANKS)))
        return "/".join(map(",".join, ranks)) + f" {self.turn}"

    def __repr__(self) -> str:
        return f'Position.parse("{self}", variant="{self.variant}")'

    def caps(self, square: int) -> str:
        """The caps on a square from the bottom up, or "" if there are none."""
        return self.squares[square].strip(SUNK + BARE)

    def owner(self, square: int) -> Colour | None:
        caps = self.caps(square)
        return Colour(caps[-1]) if caps else None

    @property
    def bases(self) -> int:
        """How many bases have not sunk."""
        return len(SQUARES) - self.squares.count(SUNK)

    @property
    def score(self) -> Score:
        red = sum(len(stack) for stack in self.squares if stack[-1] == "r")
        return Score(red, CAPS - red)

    @property
    def is_over(self) -> bool:
        return not self._can_move(self.turn)

    @property
    def outcome(self) -> Outcome | None:
        """None while the game goes on."""
        return Outcome.from_value(self.score.value) if self.is_over else None

    def legal_moves(self) -> list[Move]:
        return self.moves_of(self.turn)

    def moves_of(self, colour: Colour) -> list[Move]:
        """The moves that a side would have if it were its turn."""
        return list(self._moves(colour))

    def play(self, move: Move | str) -> "Position":
        """The position after a move. A side that is left with no move is skipped at once."""
        if isinstance(move, str):
            try:
                move = Move.parse(move)
            except NotationError as error:
                raise NotationError(f'{error} (in "{self}")') from None
        if reason := self.objection(move):
            raise IllegalMove(str(move), str(self), reason)
        return self._after(move)

    def successors(self) -> Iterator[tuple[Move, "Position"]]:
        """Each legal move, with the position after it."""
        return ((move, self._after(move)) for move in self._moves(self.turn))

    def broken_rule(self, move: Move) -> str | None:
        """The name of the rule that forbids a move, or None if it is legal."""
        if move in self._moves(self.turn):
            return None
        height = len(self.caps(move.origin))
        across, up = map(abs, move.offset)
        if self.is_over:
            return "game-over"
        if not height:
            return "no-stack"
        if self.owner(move.origin) is not self.turn:
            return "not-yours"
        if across and up and across != up:
            return "straight-line"
        if across and up and self.variant == "orthogonal":
            return "no-diagonals"
        return "distance" if move.distance != height else "sunk"

    def objection(self, move: Move) -> str | None:
        """Why a move is illegal, or None if it is legal."""
        if (rule := self.broken_rule(move)) is None:
            return None
        origin, side = SQUARE_NAMES[move.origin], self.turn
        height = len(self.caps(move.origin))
        return {
            "game-over": "the game is over",
            "no-stack": f"there is no stack on {origin}",
            "not-yours": f"the stack on {origin} is {side.opponent.label}'s, and {side.label} is to move",
            "straight-line": "a stack moves in a straight line",
            "no-diagonals": "the orthogonal variant has no diagonal moves",
            "distance": f"a stack of {height} moves exactly {height} square{'s' * (height > 1)}",
            "sunk": f"the base on {SQUARE_NAMES[move.target]} has sunk",
        }[rule]

    def mirrored(self, mirror: tuple[int, ...]) -> "Position":
        """The image in one of `grid.MIRRORS`."""
        return Position(tuple(self.squares[square] for square in mirror), self.turn, self.variant)

    def _moves(self, colour: Colour) -> Iterator[Move]:
        squares = self.squares
        for square, stack in enumerate(squares):
            if stack[-1] == colour:
                for move in moves_from(square, len(stack), self.variant):
                    if squares[move.target] != SUNK:
                        yield move

    def _can_move(self, colour: Colour) -> bool:
        return any(self._moves(colour))

    def _after(self, move: Move) -> "Position":
        squares = list(self.squares)
        merged = ""
        for square in move.path:
            merged = self.caps(square) + merged
            squares[square] = SUNK
        squares[move.target] = merged
        return Position(tuple(squares), self.turn.opponent, self.variant)._skipping_a_stuck_side()

    def _skipping_a_stuck_side(self) -> "Position":
        if self._can_move(self.turn) or not self._can_move(self.turn.opponent):
            return self
        return Position(self.squares, self.turn.opponent, self.variant)


def _read_notation(text: str) -> tuple[tuple[str, ...], Colour]:
    *board, side = text.lower().translate(_TYPOGRAPHIC_DASHES).split() or [""]
    if side not in ("r", "b", "red", "blue") or not board:
        raise NotationError("it must end with a space and the side to move, r or b")
    ranks = [rank.split(",") for rank in "".join(board).split("/")]
    if len(ranks) != RANKS:
        raise NotationError(f'it needs {RANKS} ranks joined by "/", and has {len(ranks)}')
    squares: list[str] = []
    for number, rank in enumerate(reversed(ranks), 1):
        if len(rank) != FILES:
            raise NotationError(f'rank {number} needs {FILES} squares joined by ",", and has {len(rank)}')
        squares += rank
    for name, square in zip(SQUARE_NAMES, squares, strict=True):
        if square not in (SUNK, BARE) and (not square or square.strip("rb")):
            raise NotationError(f'{name} is {quoted(square)}, and must be "-", "." or caps like "rb"')
    for colour in Colour:
        if (count := "".join(squares).count(colour)) != CAPS // 2:
            raise NotationError(
                f"there must be {CAPS // 2} {colour.label.lower()} caps, and there are {count}"
            )
    return tuple(squares), Colour(side[0])


def perft(position: Position, depth: int) -> int:
    """Count the move sequences of exactly `depth` plies. A skipped turn is not a ply."""
    if depth < 0:
        raise NotationError(f"a depth cannot be negative, and this is {depth}")

    @lru_cache(_PERFT_CACHE_SIZE)
    def count(here: Position, plies: int) -> int:
        if plies == 1:
            return len(here.legal_moves())
        if plies >= here.bases:  # every move sinks a base, and leaves one
            return 0
        return sum(count(after, plies - 1) for _, after in here.successors())

    return count(position, depth) if depth else 1
