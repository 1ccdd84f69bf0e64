"""Builds the opening books from nothing: `python -m iceberg.make_book`."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from iceberg.rules import VARIANTS, Position, Score
from iceberg.solver import FOLDER, Book, Entry, Solver, book_path, canonical

BOOK_PLIES = 3
# About half a second of search. For one more ply, no position's moves take more than this to value.
SLOW_NODES = 80_000


def layers(start: Position, plies: int) -> list[list[Position]]:
    """The unfinished positions after 0, 1, ... `plies` moves, without mirror images."""
    found = [[start]]
    for _ in range(plies):
        following = (after for position in found[-1] for _, after in position.successors())
        found.append(list({canonical(after)[0]: after for after in following if not after.is_over}.values()))
    return found


def build_book(start: Position, plies: int = BOOK_PLIES, slow_nodes: int = SLOW_NODES) -> Book:
    """Solve the deepest positions first. The earlier ones then need only look their moves up."""
    book = Book()
    *earlier, edge, beyond = layers(start, plies + 1)
    for position in _with_progress(edge):
        _enter(book, Solver(start.variant, book=False), position)
    for position in _with_progress(edge + beyond):
        _make_quick(book, position, slow_nodes)
    solver = Solver(start.variant, book=book)
    for layer in reversed(earlier):
        for position in layer:
            _enter(book, solver, position)
    return book


def _with_progress(positions: list[Position]) -> Iterator[Position]:
    for done, position in enumerate(positions, 1):
        yield position
        if done % 100 == 0 or done == len(positions):
            print(f"{position.variant}: {done:,} of {len(positions):,}", file=sys.stderr)


def _make_quick(book: Book, position: Position, slow_nodes: int) -> None:
    """Enter its costliest successors until the values of all its moves take at most `slow_nodes`."""
    while True:
        solver = Solver(position.variant, book=book)
        costs = {}
        for _, after in position.successors():
            nodes_before = solver.nodes
            solver.value(after)
            costs[after] = solver.nodes - nodes_before
        if solver.nodes <= slow_nodes:
            return
        # What one successor proves helps the next, so the others get dearer: leave room for that.
        while sum(costs.values()) > slow_nodes * 2 // 3:
            costliest = max(costs, key=costs.__getitem__)
            del costs[costliest]
            _enter(book, solver, costliest)


def _enter(book: Book, solver: Solver, position: Position) -> None:
    if not book.get(position):
        value, move = solver.solve(position)
        if move:
            book.add(position, Entry(Score.from_value(value).of(position.turn), move))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m iceberg.make_book", description=__doc__)
    parser.add_argument("--variant", choices=VARIANTS, help="only this one")
    parser.add_argument("--out", type=Path, default=FOLDER, metavar="DIR", help="in place of iceberg/books")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for variant in [options.variant] if options.variant else VARIANTS:
        build_book(Position.start(variant)).save(book_path(variant, options.out))


if __name__ == "__main__":
    main()
