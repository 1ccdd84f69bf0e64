"""Perfect play: values and best moves, from the book where it has them and from the search elsewhere."""

from __future__ import annotations

import gzip
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from iceberg.errors import IcebergError
from iceberg.rules import (
    BARE,
    CAPS,
    MIRRORS,
    SQUARES,
    SUNK,
    Colour,
    Move,
    Outcome,
    Position,
    Score,
    moves_from,
    parse_variant,
)


class Answer(NamedTuple):
    """`value` is red minus blue under perfect play. `move` reaches it, and is None in a finished game."""

    value: int
    move: Move | None

    @property
    def outcome(self) -> Outcome:
        return Outcome.from_value(self.value)


def solve(position: Position, *, book: bool = True) -> Answer:
    """The value of a position under perfect play, and a move that reaches it."""
    return Solver(position.variant, book=book).solve(position)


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


def move_values(position: Position, *, book: bool = True) -> dict[Move, int]:
    """The value, red minus blue, after each legal move, with the mover's best first."""
    return Solver(position.variant, book=book).move_values(position)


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
    def load(cls, path: Path) -> Book:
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

# Move ordering, as for an `Army`: the worth of each thing to the side that has just moved.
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


# One side's stacks as bit masks, with all that the search asks of them worked out once.
#
# The order of the caps inside a stack never affects play, so an army is only a height on each square:
# its `code`, with four bits a square. A plain mask has one bit a square. A *laned* mask is several plain
# masks side by side in one integer, so that one `&` and one `bit_count` sum over all of them.

LANE_BITS = len(SQUARES)
ONE_LANE = (1 << LANE_BITS) - 1
MOST_STACKS = CAPS // 2
ALL_LANES = sum(1 << lane * LANE_BITS for lane in range(MOST_STACKS + 1))  # times a mask, repeats it
_NUMBER_BITS = 23  # enough to number all the five million armies that exist
HEIGHT_BITS = 4
# The heights sum to under 15, so a code modulo 15 is their sum, as in casting out nines.
HEIGHT_SUM = (1 << HEIGHT_BITS) - 1

# Move ordering, fitted to make the search small. These numbers change its speed and never its answer.
# Each is indexed by a stack's height: its worth to the side that has just moved, and to the other side.
_WORTH_AFTER_MOVING = (0, 20, 33, 50, 59, 70, 85, 100, 115, 130, 145)
_WORTH_WHEN_TO_MOVE = (0, 17, 16, 6, -4, 0, 0, 0, 0, 0, 0)
_WORTH_OF_A_DIRECTION_AFTER_MOVING = 2
_WORTH_OF_A_DIRECTION_WHEN_TO_MOVE = 3


class Jump(NamedTuple):
    """What a move does to the masks."""

    target: int  # plain
    swept: int  # plain: the squares jumped or landed on
    bases_kept: int  # laned
    code_change: int  # added to the mover's code when it meets no stack
    codes_kept: int  # clears the whole path in a code
    cap_on_target: int  # the code of one cap there


class Army:
    __slots__ = (
        "caps",
        "code",
        "jumps",
        "key_as_mover",
        "key_as_waiter",
        "landings",
        "occupied",
        "reach",
        "weights",
        "worth_after_moving",
        "worth_when_to_move",
    )

    def __init__(self, code: int, number: int, variant: str) -> None:
        self.code = code
        self.caps = code % HEIGHT_SUM
        # Added to a plain mask of bases, one of each makes a table key.
        self.key_as_mover = number << LANE_BITS
        self.key_as_waiter = number << LANE_BITS + _NUMBER_BITS
        all_jumps: tuple[tuple[int, ...], ...] = ()
        occupied = 0
        landings = 0
        reach = 0
        weights = 0
        after_moving = 0
        when_to_move = 0
        while code:
            square = (code.bit_length() - 1) // HEIGHT_BITS
            height = code >> square * HEIGHT_BITS
            code ^= height << square * HEIGHT_BITS
            jumps, targets, weight = _stack(square, height, variant)
            all_jumps += jumps
            occupied |= 1 << square
            landings = landings << LANE_BITS | targets
            reach |= targets
            weights |= weight
            after_moving += _WORTH_AFTER_MOVING[height]
            when_to_move += _WORTH_WHEN_TO_MOVE[height]
        self.jumps = all_jumps
        self.occupied = occupied  # plain
        self.landings = landings  # laned: each stack's targets in a lane of its own
        self.reach = reach * ALL_LANES  # laned: all the targets in every lane
        self.weights = weights  # laned: each stack's square, once for each cap
        self.worth_after_moving = after_moving + _WORTH_OF_A_DIRECTION_AFTER_MOVING * len(all_jumps)
        self.worth_when_to_move = when_to_move + _WORTH_OF_A_DIRECTION_WHEN_TO_MOVE * len(all_jumps)


class Armies(dict[int, Army]):
    """The armies met so far, by code. Looking up a new code makes its army."""

    def __init__(self, variant: str) -> None:
        super().__init__()
        self._variant = variant

    def __missing__(self, code: int) -> Army:
        army = Army(code, len(self), self._variant)
        self[code] = army
        return army


@cache
def _stack(square: int, height: int, variant: str) -> tuple[tuple[tuple[int, ...], ...], int, int]:
    """A stack's jumps, their targets, and its square in one lane for each cap."""
    jumps = _jumps(square, height, variant)
    weight = (ALL_LANES & (1 << height * LANE_BITS) - 1) << square
    # CPython unpacks a plain tuple several times faster than a named one.
    return tuple(map(tuple, jumps)), sum(jump.target for jump in jumps), weight


@cache
def _jumps(square: int, height: int, variant: str) -> tuple[Jump, ...]:
    return tuple(map(_jump, moves_from(square, height, variant)))


def _jump(move: Move) -> Jump:
    path = sum(1 << square for square in move.path)
    cap_on_target = 1 << move.target * HEIGHT_BITS
    return Jump(
        target=1 << move.target,
        swept=path ^ 1 << move.origin,
        bases_kept=(ONE_LANE ^ path | 1 << move.target) * ALL_LANES,
        code_change=move.distance * (cap_on_target - (1 << move.origin * HEIGHT_BITS)),
        codes_kept=~sum(HEIGHT_SUM << square * HEIGHT_BITS for square in move.path),
        cap_on_target=cap_on_target,
    )
