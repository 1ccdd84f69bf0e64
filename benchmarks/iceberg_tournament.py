"""Each Iceberg level against the one below, with both colours: `python -m benchmarks.iceberg_tournament`."""

import argparse
import random
from collections import Counter
from itertools import pairwise

from iceberg import LEVELS, VARIANTS, Colour, Move, Position, Solver, choose_move
from iceberg.words import caps_taken

CHILD = "child"


def childs_move(position: Position, seed: int) -> Move:
    """A stand-in for a child: take the most caps on offer, and never look ahead."""
    moves = position.legal_moves()
    random.Random(f"{CHILD} {seed} {position}").shuffle(moves)
    return max(moves, key=lambda move: caps_taken(position, move))


def results(player: str, opponent: str, colour: Colour, games: int, variant: str) -> Counter[str]:
    """How many games `player` has "won", "drawn" and "lost" with this colour."""
    tally: Counter[str] = Counter()
    for seed in range(games):
        position, solver = Position.start(variant), Solver(variant)
        while not position.is_over:
            mover = player if position.turn is colour else opponent
            move = (
                childs_move(position, seed) if mover == CHILD else choose_move(position, mover, seed, solver)
            )
            position = position.play(move)
        leader = position.score.leader
        tally["drawn" if leader is None else "won" if leader is colour else "lost"] += 1
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100, help="for each pair and colour")
    parser.add_argument("--variant", choices=VARIANTS, default="standard")
    options = parser.parse_args()
    print(f"{'won-drawn-lost':24}{'as Red':12}as Blue")
    for weaker, stronger in [(LEVELS[0], CHILD), *pairwise(LEVELS)]:
        tallies = (results(stronger, weaker, colour, options.games, options.variant) for colour in Colour)
        cells = ("{won}-{drawn}-{lost}".format_map(tally).ljust(12) for tally in tallies)
        print(f"{stronger} against {weaker}".ljust(24) + "".join(cells), flush=True)


if __name__ == "__main__":
    main()
