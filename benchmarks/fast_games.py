"""Whole games on `fast`: python -m benchmarks.fast_games [--paired N] [--alone N] [--seed N]

`--paired` games of each deck are played on `fast` and on `auto` with the same seeds, and the completion rates
are compared. `--alone` more, shared among the decks, are played on `fast` only. They count the moves that
go to PyBullet and the games that never settle, and show whether memory grows.
`novice` and `steady` take turns.
"""

import argparse
import math
import statistics
import time
from collections import Counter

import psutil

from benchmarks.decks import deck_named
from kippelino_sim import build_tower
from kippelino_sim.game.game import Game
from kippelino_sim.model.deck import Deck
from kippelino_sim.physics import fast

PAIRED_DECKS = ("classic", "treehouse", "hard")
ALONE_DECKS = (*PAIRED_DECKS, "lopsided", "tall")
BUILDERS = ("novice", "steady")
_GAMES_A_SEED = 10**6  # so that two seeds share no game


def play(deck: Deck, seed: int, engine: str) -> Game:
    return build_tower(deck, BUILDERS[seed % len(BUILDERS)], seed, engine=engine, record=False)


def paired(name: str, seeds: range) -> None:
    deck = deck_named(name)
    pairs = [[play(deck, seed, engine).ending for engine in ("fast", "auto")] for seed in seeds]
    ours, theirs = ([ending == "complete" for ending in side] for side in zip(*pairs, strict=True))
    gains = [100 * (one - other) for one, other in zip(ours, theirs, strict=True)]
    error = 1.96 * statistics.stdev(gains) / math.sqrt(len(gains))
    print(
        f"{name:10} finished: fast {statistics.mean(ours):.1%}, auto {statistics.mean(theirs):.1%}, "
        f"difference {statistics.mean(gains):+.1f} ± {error:.1f} points; "
        f"{sum(one == other for one, other in pairs)} of {len(pairs)} end alike",
        flush=True,
    )


def alone(name: str, seeds: range) -> None:
    deck, counts, unsettled = deck_named(name), Counter[str](), []
    start_s = time.process_time()
    for seed in seeds:
        steps = play(deck, seed, "fast").steps
        counts["moving"] += sum(step.pieces is not step.placed for step in steps)
        counts["handed over"] += sum(step.handed_over for step in steps)
        unsettled += [seed] * (not all(step.settled for step in steps))
    print(
        f"{name:10} {len(unsettled)} of {len(seeds)} unsettled {unsettled}; {counts['handed over']} of "
        f"{counts['moving']} moving moves went to PyBullet; "
        f"{1000 * (time.process_time() - start_s) / len(seeds):.0f} ms a game; "
        f"{psutil.Process().memory_info().rss / 2**20:.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paired", type=int, default=2000)
    parser.add_argument("--alone", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    fast.compile_once()
    first = options.seed * _GAMES_A_SEED
    for name in PAIRED_DECKS if options.paired > 1 else ():
        paired(name, range(first, first + options.paired))
    if count := options.alone // len(ALONE_DECKS):
        for name in ALONE_DECKS:
            alone(name, range(first, first + count))


if __name__ == "__main__":
    main()
