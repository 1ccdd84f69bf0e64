"""Perfect play: values and best moves, from the book where it has them and from the search elsewhere."""

import gzip
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from iceberg.errors import IcebergError
from iceberg.rules import (
    ALL_LANES,
    BARE,
    CAPS,
    HEIGHT_BITS,
    HEIGHT_SUM,
    MIRRORS,
    ONE_LANE,
    SQUARES,
    SUNK,
    Armies,
    Army,
    Colour,
    Move,
    Outcome,
    Position,
    Score,
    parse_variant,
)

# The opening book: the value and a best move of the positions that are slowest to search.
#
# A book is gzipped text. Each line is a position's key, the caps that the side to move ends with, and a move.
# `python -m iceberg.make_book` writes them.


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


# The exact search: can the side to move end with at least so many caps?
#
# This is null-window alpha-beta with a table of proven bounds. `_prove` is the hot loop of the package,
# and is one flat function because a call costs as much as a move.


# Together these keep a search under about 150 MB. A dict doubles its memory just past 699,000 keys.
_MOST_BOUNDS = 650_000
_MOST_ARMIES = 70_000
_NODES_BETWEEN_CHECKS = 20_000

# Move ordering, as in `armies`: the worth of each thing to the side that has just moved.
# A square within reach, which `reach` counts once in each lane, is worth 1 a lane, and -2 if it is theirs.
_PER_REPLY = -22
_PER_CAP_EXPOSED = -9
_PER_CAP_THREATENED = 5

# Shared tuples, so that the table holds no object per bound.
_BOUNDS = [[(least, most) for most in range(CAPS + 1)] for least in range(CAPS + 1)]
_UNKNOWN = _BOUNDS[0][CAPS]
_by_promise = itemgetter(0)


class Search:
    """Proves bounds in one variant, and remembers them. `on_progress` is told the nodes searched so far."""

    def __init__(self, variant: str, on_progress: Callable[[int], None] | None = None) -> None:
        self.nodes = 0
        self._on_progress = on_progress
        self._armies = Armies(variant)
        self._bounds: dict[int, tuple[int, int]] = {}

    def secures(self, position: Position, colour: Colour, caps: int) -> bool:
        """Whether `colour` can end with at least `caps`, whatever the other side does."""
        if position.is_over:
            return position.score.of(colour) >= caps
        if colour is not position.turn:
            return not self.secures(position, position.turn, CAPS + 1 - caps)
        if len(self._armies) > _MOST_ARMIES:  # only between proofs, as keys hold the armies' numbers
            self._armies.clear()
            self._bounds.clear()
        bases = sum(1 << square for square in SQUARES if position.squares[square] != SUNK)
        mover = self._army(position, colour)
        waiter = self._army(position, colour.opponent)
        return self._prove(bases * ALL_LANES, mover, waiter, caps)

    def _army(self, position: Position, colour: Colour) -> Army:
        stacks = enumerate(position.squares)
        return self._armies[sum(len(caps) << at * HEIGHT_BITS for at, caps in stacks if caps[-1] == colour)]

    def _prove(self, bases: int, mover: Army, waiter: Army, goal: int) -> bool:
        plain_bases = bases & ONE_LANE
        key = plain_bases + mover.key_as_mover + waiter.key_as_waiter
        bounds = self._bounds
        least, most = bounds.get(key, _UNKNOWN)
        if least >= goal:
            return True
        if most < goal:
            return False
        self.nodes += 1
        if not self.nodes % _NODES_BETWEEN_CHECKS:
            self._check_in()

        armies = self._armies
        code = mover.code
        occupied = mover.occupied | waiter.occupied
        options = []
        for target, swept, bases_kept, code_change, codes_kept, cap_on_target in mover.jumps:
            if not target & plain_bases:
                continue
            left = bases & bases_kept
            if swept & occupied:
                theirs = armies[waiter.code & codes_kept]
                unmoved = code & codes_kept
                mine = armies[unmoved + cap_on_target * (CAPS - theirs.caps - unmoved % HEIGHT_SUM)]
            else:
                theirs = waiter
                mine = armies[code + code_change]
            # Bases never come back, so a side with no move has none for good, and can only lose caps.
            replies = (theirs.landings & left).bit_count()
            my_reach = mine.reach & left
            if mine.caps >= goal:
                if not replies:
                    return True  # as quick to find again as to look up
            elif not my_reach:
                continue
            their_reach = theirs.reach & left
            promise = (
                mine.worth_after_moving
                - theirs.worth_when_to_move
                + _PER_REPLY * replies
                + my_reach.bit_count()
                - 2 * their_reach.bit_count()
                + _PER_CAP_EXPOSED * (their_reach & mine.weights).bit_count()
                + _PER_CAP_THREATENED * (my_reach & theirs.weights).bit_count()
            )
            options.append((promise, replies, left, mine, theirs))

        options.sort(key=_by_promise, reverse=True)
        their_goal = CAPS + 1 - goal
        for _, replies, left, mine, theirs in options:
            if (
                not self._prove(left, theirs, mine, their_goal)
                if replies
                else self._prove(left, mine, theirs, goal)
            ):
                bounds[key] = _BOUNDS[goal][most]
                return True
        bounds[key] = _BOUNDS[least][goal - 1]
        return False

    def _check_in(self) -> None:
        if self._on_progress:
            self._on_progress(self.nodes)
        if len(self._bounds) > _MOST_BOUNDS:
            # Positions with few bases are the most numerous, and the cheapest to prove again.
            sizes = sorted((key & ONE_LANE).bit_count() for key in self._bounds)
            cut = sizes[len(sizes) * 2 // 3]
            kept = {key: known for key, known in self._bounds.items() if (key & ONE_LANE).bit_count() > cut}
            self._bounds.clear()
            self._bounds.update(kept)


class Answer(NamedTuple):
    """`value` is red minus blue under perfect play. `move` reaches it, and is None in a finished game."""

    value: int
    move: Move | None

    @property
    def outcome(self) -> Outcome:
        return Outcome.from_value(self.value)


class Solver:
    """Solves positions of one variant. It keeps what it has proved, so related questions get quicker.

    `book` is True for the shipped book, False for none, or a `Book`. `on_progress` is called now and then
    with the number of positions searched. One solver serves one thread.
    """

    def __init__(
        self,
        variant: str = "standard",
        *,
        book: bool | Book = True,
        on_progress: Callable[[int], None] | None = None,
    ) -> None:
        self.variant = parse_variant(variant)
        self._book = book if isinstance(book, Book) else shipped_book(self.variant) if book else Book()
        self._search = Search(self.variant, on_progress)

    @property
    def nodes(self) -> int:
        """How many positions it has searched."""
        return self._search.nodes

    def solve(self, position: Position) -> Answer:
        self._require_variant(position)
        if position.is_over:
            return Answer(position.score.value, None)
        caps, move = self._book.get(position) or self._narrow(position)
        return Answer((2 * caps - CAPS) * position.turn.sign, move)

    def value(self, position: Position) -> int:
        """Red minus blue under perfect play. It is quicker than `solve`, which finds a move too."""
        self._require_variant(position)
        return (2 * self._movers_caps(position) - CAPS) * position.turn.sign

    def move_values(self, position: Position) -> dict[Move, int]:
        """The value, red minus blue, after each legal move, with the mover's best first."""
        values = [(move, self.value(after)) for move, after in position.successors()]
        return dict(sorted(values, key=lambda pair: -pair[1] * position.turn.sign))

    def first_best(self, position: Position, moves: Iterable[Move]) -> Move:
        """The first that keeps the position's value, of all its legal moves in some order."""
        caps = Score.from_value(self.solve(position).value).of(position.turn)
        return next(move for move in moves if self._secures(position.play(move), position.turn, caps))

    def best_line(self, position: Position) -> list[Move]:
        """A game from here to the end, perfect on both sides."""
        line = []
        while move := self.solve(position).move:
            line.append(move)
            position = position.play(move)
        return line

    def _require_variant(self, position: Position) -> None:
        if position.variant != self.variant:
            raise IcebergError(f"a solver of the {self.variant} variant cannot solve {position!r}")

    def _movers_caps(self, position: Position) -> int:
        """The caps that the side to move ends with. Most games are near even, so it starts there."""
        if entry := self._book.get(position):
            return entry.caps
        colour = position.turn
        caps = CAPS // 2
        while caps > 0 and not self._search.secures(position, colour, caps):
            caps -= 1
        if caps == CAPS // 2:
            while caps < CAPS and self._search.secures(position, colour, caps + 1):
                caps += 1
        return caps

    def _secures(self, position: Position, colour: Colour, caps: int) -> bool:
        if entry := self._book.get(position):
            return (entry.caps if colour is position.turn else CAPS - entry.caps) >= caps
        return self._search.secures(position, colour, caps)

    def _narrow(self, position: Position) -> tuple[int, Move]:
        """Close in on the mover's caps from the middle, since most games are near even."""
        mover = position.turn
        # Mirror images count once, and moves that leave few replies are the quickest to prove.
        distinct = {canonical(after)[0]: (move, after) for move, after in position.successors()}
        options = sorted(distinct.values(), key=lambda option: _promise(option[1], mover), reverse=True)
        least = 0
        most = CAPS
        while least < most:
            goal = min(max(CAPS // 2 + 1, least + 1), most)
            for index, (_, after) in enumerate(options):
                if self._secures(after, mover, goal):
                    least = goal
                    options = options[index:]  # those before it cannot reach more either
                    break
            else:
                most = goal - 1
        return least, options[0][0]


def _promise(after: Position, mover: Colour) -> int:
    """A guess at how good a move was, which only decides what is tried first."""
    replies = after.moves_of(mover.opponent)
    exposed = sum(
        len(after.caps(at)) for at in {reply.target for reply in replies} if after.owner(at) is mover
    )
    return 3 * after.score.of(mover) - 2 * exposed + len(after.moves_of(mover)) - 4 * len(replies)


def solve(position: Position, *, book: bool = True) -> Answer:
    """The value of a position under perfect play, and a move that reaches it."""
    return Solver(position.variant, book=book).solve(position)


def move_values(position: Position, *, book: bool = True) -> dict[Move, int]:
    """The value, red minus blue, after each legal move, with the mover's best first."""
    return Solver(position.variant, book=book).move_values(position)
