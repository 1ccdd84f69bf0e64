"""What a design costs, and how near it truly comes: python -m benchmarks.design [SEEDS] [CHECKING_GAMES]

Each seed designs `classic` for two aims on two workers. Other deals then measure the result.
"""

import os
import sys

from kippelino_sim import design_deck, stress_test

TARGETS = {"novice": 50, "steady": 98}


def cpu_s():
    return sum(os.times()[:4])


def main(seeds=5, checking_games=2000):
    for seed in range(1, seeds + 1):
        start_s = cpu_s()
        found = design_deck("classic", TARGETS, seed=seed, workers=2)
        cost = f"{found.wall_s:.0f} s, {cpu_s() - start_s:.0f} CPU-s, {len(found.moves_mm)} spots moved"
        print(f"seed {seed}: {'met' if found.met else 'MISSED'} in {cost}", flush=True)
        for outcome in found.aims:
            line = f"  {outcome.aim.builder}: measured {outcome.measured.value:.1%}"
            if checking_games:
                again = stress_test(found.deck, outcome.aim.builder, checking_games, seed, cross_check=0)
                line += f", and {again.completion_rate:.1%} on other deals"
            print(line, flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
