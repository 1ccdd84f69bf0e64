"""How long the Iceberg solver takes, and how much memory: `python -m benchmarks.iceberg_solver`.

Each position gets a new solver, so nothing is remembered from the one before. Times are CPU time.
"""

import argparse
import hashlib
import random
import resource
import statistics
import sys
import time
from collections.abc import Callable

from iceberg import VARIANTS, Position, Solver
from iceberg.make_book import BOOK_PLIES, layers
from iceberg.solver import shipped_book

SLOW_SHARE = 0.1
EVERY_MOVE_SHARE = 0.1
# The largest searches known outside the book, which a sample would miss.
KNOWN_SLOWEST = {
    "standard": (
        "-,b,bb,b,b/.,-,.,.,./.,.,r,-,./r,r,r,r,- r",
        "-,b,b,b,b/.,-,.,.,./.,.,rb,-,./r,r,r,r,- r",
        "-,b,b,b,b/.,-,br,.,./.,.,.,-,-/r,r,r,r,- b",
        "b,-,bb,b,b/.,.,-,.,./.,.,r,-,./r,r,r,r,- r",
        "b,b,b,-,b/.,.,-,b,./.,r,-,.,./r,r,r,-,r r",
        "-,b,b,-,b/b,.,b,-,./.,.,-,.,r/r,r,r,-,r b",
    ),
    "orthogonal": (
        "-,b,b,b,b/-,b,.,.,./.,.,.,r,-/r,r,r,r,- r",
        "-,b,b,b,-/b,.,.,.,b/.,.,-,r,./r,r,-,r,r r",
    ),
}


def from_random_games(variant: str, count: int, rng: random.Random) -> list[Position]:
    found: dict[Position, None] = {}
    while len(found) < count:
        position = Position.start(variant)
        while not position.is_over and len(found) < count:
            found[position] = None
            position = position.play(rng.choice(position.legal_moves()))
    return list(found)


def just_past_the_book(variant: str, count: int, rng: random.Random) -> list[Position]:
    """Where the search is slowest: the earliest positions not in the book, with nine or ten stacks."""
    book, layer = shipped_book(variant), layers(Position.start(variant), BOOK_PLIES + 1)[-1]
    slow = [at for at in layer if sum(stack[-1] in "rb" for stack in at.squares) >= 9 and not book.get(at)]
    return rng.sample(slow, min(count, len(slow)))


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(name: str, positions: list[Position], ask: Callable[[Solver, Position], object]) -> None:
    timed, digest = [], hashlib.sha256()
    for position in positions:
        started = time.process_time()
        digest.update(repr(ask(Solver(position.variant), position)).encode())
        timed.append((time.process_time() - started, str(position)))
    times_s = sorted(time_s for time_s, _ in timed)
    print(
        f"  {name}: {len(timed):,} positions, median {statistics.median(times_s):.3f} s, "
        f"99% within {times_s[len(times_s) * 99 // 100]:.2f} s, answers {digest.hexdigest()[:8]}\n"
        f'    worst {times_s[-1]:.2f} s: "{max(timed)[1]}"',
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=3000, help="from random games, for each variant")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for variant in VARIANTS:
        rng = random.Random(options.seed)
        print(f"{variant}, with a book of {len(shipped_book(variant)):,} positions")
        played = from_random_games(variant, options.positions, rng)
        measure("random games", played, Solver.solve)
        slow = just_past_the_book(variant, max(1, int(options.positions * SLOW_SHARE)), rng)
        slow += [Position.parse(text, variant) for text in KNOWN_SLOWEST[variant]]
        measure("just past the book", slow, Solver.solve)
        measure(
            "every move's value", played[: max(1, int(len(played) * EVERY_MOVE_SHARE))], Solver.move_values
        )
        measure("every move's value, just past the book", slow[-len(slow) // 3 :], Solver.move_values)
    print(f"peak memory with the book: {peak_mb():.0f} MB")
    for variant in VARIANTS:
        solver, started = Solver(variant, book=False), time.process_time()
        value = solver.solve(Position.start(variant)).value
        spent_s = time.process_time() - started
        print(f"{variant} start, no book: {value:+}, {solver.nodes:,} nodes, {spent_s:.1f} s")
    print(f"peak memory: {peak_mb():.0f} MB")


if __name__ == "__main__":
    main()
