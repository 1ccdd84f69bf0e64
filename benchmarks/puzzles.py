"""How the obvious move, the modelled players and the stored solutions do on the built-in tower puzzles."""

import argparse
from collections import Counter
from functools import partial
from random import Random

from kippelino_sim.files.towers import builtin_puzzles, load_tower
from kippelino_sim.game.builders import BUILDERS
from kippelino_sim.game.hand import HANDS
from kippelino_sim.game.puzzle import puzzle_start
from kippelino_sim.game.view import View
from kippelino_sim.model.moves import Move
from kippelino_sim.puzzles import ending_with, obvious_move, survives

GROUP = 10
PLAYERS = ("novice", "steady")


def _move_by(name: str, rng: Random, view: View) -> Move:
    view = View(view._position, str(rng.random()))  # or every try would misjudge alike
    return BUILDERS[name].hand.with_error(BUILDERS[name](view), view, rng)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tries", type=int, default=10)
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="leave out the first N puzzles")
    options, paths = parser.parse_args(), builtin_puzzles()
    tries = options.tries
    for first in range(options.skip, len(paths), GROUP):
        rng = Random(0)
        solved: dict[str, Counter] = {}
        for path in paths[first : first + GROUP]:
            tower = load_tower(path)
            start = puzzle_start(tower)
            results = {"obvious move": [ending_with(start, obvious_move) == "complete"]}
            for name in PLAYERS:
                player = partial(_move_by, name, rng)
                results[name] = [ending_with(start, player) == "complete" for _ in range(tries)]
            for hand in ("normal", "shaky"):
                replay = partial(survives, start, tower.puzzle.solution, HANDS[hand], rng)
                results[f"solution, {hand} hand"] = [replay() for _ in range(tries)]
            for name, each in results.items():
                solved.setdefault(name, Counter()).update(each)
        print(f"Puzzles {first + 1} to {first + GROUP}, solved:")
        for name, counts in solved.items():
            print(f"  {name}: {counts[True]} of {counts.total()}", flush=True)


if __name__ == "__main__":
    main()
