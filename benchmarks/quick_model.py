"""The quick model against real games: `python -m benchmarks.quick_model`.

It plays decks that the model was never fitted to. `--fit` plays other decks, and lists the constants that
suit them best. `--cache FILE` keeps the real games, and is good until the physics or a builder changes.
"""

import argparse
import json
import math
import subprocess
import sys
import time
import zlib
from contextlib import closing
from itertools import product, starmap
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.varied_decks import varied_deck
from kippelino_sim.analysis.quick import estimate_rates
from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.files.decks import load_deck
from kippelino_sim.game.builders import BUILDERS
from kippelino_sim.game.quick import Fit, QuickModel
from kippelino_sim.model.deck import Deck
from kippelino_sim.stress.plan import Plan, Variant
from kippelino_sim.stress.workers import LocalPool, usable_cores

FITTING_SEEDS = range(12)
HELD_OUT_SEEDS = range(2000, 2020)
FITTING_GAMES = {"novice": 30, "steady": 50}
MOST_MEAN_ERROR = 0.08
MOST_SECONDS = 5


class RealGames:
    """Plays each game once."""

    def __init__(self, workers: int, cache: Path | None) -> None:
        self.pool = LocalPool(workers)
        self.cache = cache
        lines = cache.read_text().splitlines() if cache and cache.exists() else []
        self.known = {each["key"]: each for each in map(json.loads, lines)}

    def of(self, deck: Deck, builder: str, games: int) -> list[dict]:
        """Those that were won or lost."""
        checksum = zlib.crc32(json.dumps(deck_to_data(deck)).encode())
        plan = Plan((Variant(deck.name, deck),), (builder,), games, seed=checksum % 1000, engine="fast")
        keys = {game: f"{checksum}/{builder}/{game}" for game in range(1, games + 1)}
        for played in self.pool.play(
            plan.task(0, game) for game, key in keys.items() if key not in self.known
        ):
            result = played.result
            entry = {"key": keys[result.game], "ending": result.ending, "boards": result.boards}
            entry |= {"failure": result.failure, "leaned": result.leaned, "wall_s": played.wall_s}
            self.known[entry["key"]] = entry
            if self.cache:
                with self.cache.open("a") as stream:
                    print(json.dumps(entry), file=stream)
        return [
            self.known[key]
            for key in keys.values()
            if self.known[key]["ending"] not in ("error", "unsettled")
        ]

    def close(self) -> None:
        self.pool.close()


def rate(games: list[dict]) -> float:
    return mean(game["ending"] == "complete" for game in games)


def fitting_decks() -> list[Deck]:
    return [load_deck("classic"), load_deck("hard"), *map(varied_deck, FITTING_SEEDS)]


def estimate(deck: Deck, builder: str, constants: Fit) -> float:
    stood = QuickModel(deck, constants).boards_standing(BUILDERS[builder], 1500, seed=0)
    return float(np.mean(stood == len(deck.boards)))


def fit(real: RealGames) -> None:
    cases = [
        (deck, builder, rate(real.of(deck, builder, games)))
        for deck in fitting_decks()
        for builder, games in FITTING_GAMES.items()
    ]
    errors = {
        constants: mean(
            abs(estimate(deck, builder, constants) - measured) for deck, builder, measured in cases
        )
        for constants in starmap(Fit, product((0.8, 0.9, 1.0, 1.2), (0.5, 0.75, 1.0, 1.25)))
    }
    for constants in sorted(errors, key=errors.get)[:5]:
        print(f"{100 * errors[constants]:.1f} points with {constants}")


def compare(real: RealGames, games: int) -> bool:
    errors = {"novice": [], "steady": []}
    lucks = []
    print("deck          boards  disc, mm  friction  novice: model, real  steady: model, real")
    for deck in map(varied_deck, HELD_OUT_SEEDS):
        estimates = estimate_rates(QuickModel(deck))
        disc = f"{deck.disc.diameter_mm:g} × {deck.disc.height_mm:g}"
        row = f"{deck.name:14}{len(deck.boards):6}{disc:>10}{deck.friction:10.2f}"
        for builder, own in errors.items():
            played = real.of(deck, builder, games)
            measured = rate(played)
            own.append(estimates.rates[builder] - measured)
            lucks.append(math.sqrt(2 / math.pi * measured * (1 - measured) / len(played)))
            row += f"{100 * estimates.rates[builder]:15.0f}{100 * measured:6.0f}"
        print(row + "  outside what it knows" * bool(estimates.doubts), flush=True)
    for builder, own in errors.items():
        points = 100 * np.array(own)
        print(
            f"{builder}: mean error {abs(points).mean():.1f} points, "
            f"worst {abs(points).max():.0f}, bias {points.mean():+.1f}"
        )
    print(f"The luck of {games} real games would alone give a mean error of {100 * mean(lucks):.1f} points.")
    return max(np.abs(own).mean() for own in errors.values()) <= MOST_MEAN_ERROR


def command_seconds() -> float:
    start_s = time.perf_counter()
    subprocess.run([sys.executable, "-m", "kippelino_sim", "deck", "hard"], check=True, capture_output=True)
    return time.perf_counter() - start_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100, help="for each deck and builder")
    parser.add_argument("--workers", type=int, default=usable_cores())
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    with closing(RealGames(options.workers, options.cache)) as real:
        if options.fit:
            fit(real)
            return
        is_near = compare(real, options.games)
    seconds = command_seconds()
    print(f"`kippelino deck hard` takes {seconds:.1f} s, start-up included.")
    sys.exit(not (is_near and seconds < MOST_SECONDS))


if __name__ == "__main__":
    main()
