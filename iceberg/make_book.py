"""Builds the opening books from nothing: `python -m iceberg.make_book`."""

import argparse
import sys
from pathlib import Path

from iceberg.book import FOLDER, Book, Entry, book_path, canonical
from iceberg.grid import VARIANTS
from iceberg.position import Position, Score
from iceberg.solver import Solver

BOOK_PLIES = 3
# The slowest positions beyond the book follow the slowest ones at its edge, so those go in too.
SLOW_NODES = 60_000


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
    *earlier, edge = layers(start, plies)
    for done, position in enumerate(edge, 1):
        solver = Solver(start.variant, book=False)
        _enter(book, solver, position)
        if solver.nodes > slow_nodes:
            for _, after in position.successors():
                _enter(book, solver, after)
        if done % 100 == 0 or done == len(edge):
            print(f"{start.variant}: {done:,} of {len(edge):,}", file=sys.stderr)
    solver = Solver(start.variant, book=book)
    for layer in reversed(earlier):
        for position in layer:
            _enter(book, solver, position)
    return book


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
