"""How good and how quick the review is: python -m benchmarks.review [--deck DECK] [--games N] [--blunders N]

Times are CPU seconds, for a save that holds its recording. Start-up is left out, but the first review that
searches on `fast` pays for loading it.
"""

import argparse
import cmath
import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, islice
from random import Random
from typing import NamedTuple

from kippelino_sim import Game, HouseRules, PlaceBoard, build_tower, check, load_deck, review
from kippelino_sim.analysis.review import Review
from kippelino_sim.game.builders import BUILDERS
from kippelino_sim.game.match import PUT_BACK_LIMIT
from kippelino_sim.model.deck import Deck


def collapsed_games(
    deck: Deck, builder: str = "novice", seed: int = 0, *, record: bool = True
) -> Iterator[Game]:
    games = (build_tower(deck, builder, each, record=record) for each in count(seed))
    return (game for game in games if game.ending == "collapsed")


class Blundered(NamedTuple):
    game: Game
    move: int
    seed: int


def blundered_games(deck: Deck, seeds: Iterable[int], rules: HouseRules | None = None) -> Iterator[Blundered]:
    """Games in which the expert lays one board 6 to 14 mm off and plays on, and which then collapse."""
    for seed in seeds:
        rng = Random(seed)
        game = Game(deck, rng.sample(deck.ids, len(deck.ids)), rules=rules)
        level, blunder = rng.randint(2, len(deck.ids) - 1), None
        while not game.ending and game.progress.put_backs < PUT_BACK_LIMIT:
            move = BUILDERS["expert"](game.view)
            if isinstance(move, PlaceBoard) and game.view.boards_placed + 1 == level:
                at_mm = complex(*move.at_mm) + cmath.rect(rng.uniform(6, 14), rng.uniform(0, math.tau))
                if game.view.why_not(move := replace(move, at_mm=(at_mm.real, at_mm.imag))):
                    break
                blunder = len(game.steps) + 1
            game.play(move)
        if game.ending == "collapsed" and blunder:
            yield Blundered(game, blunder, seed)


def is_mended(found: Review) -> bool:
    mend = found.mend
    return mend is not None and check(mend.tower).outcome != "collapsed"


def is_named(blundered: Blundered) -> bool:
    costliest = review(blundered.game).costliest
    return costliest is not None and costliest.move == blundered.move


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deck", default="classic")
    parser.add_argument("--builder", default="novice")
    parser.add_argument("--seed", type=int, default=0, help="of the first game")
    parser.add_argument("--games", type=int, default=50)
    parser.add_argument("--blunders", type=int, default=30)
    parser.add_argument("--adjustments", type=int, default=1, help="with 0, more towers fall later")
    options = parser.parse_args()
    deck = load_deck(options.deck)
    mended, bettered, times_s, longest = 0, 0, [], 0
    for game in islice(collapsed_games(deck, options.builder, options.seed), options.games):
        start_s = time.process_time()
        found = review(game)
        times_s.append(time.process_time() - start_s)
        mended += is_mended(found)
        bettered += bool(found.story and found.story.better)
        longest = max(longest, len(game.steps))
    if times_s:
        times_s.sort()
        print(f"Of {options.games} collapsed games by {options.builder}, of up to {longest} moves,", end=" ")
        print(f"{bettered} have a better move that stands, and {mended} a mend that `check` confirms")
        print(
            f"A review takes {times_s[len(times_s) // 2]:.2f} s at the median, nine in ten at most", end=" "
        )
        print(
            f"{times_s[math.ceil(0.9 * len(times_s)) - 1]:.2f} s, and the slowest {times_s[-1]:.2f} s",
            flush=True,
        )
    blundered = list(
        islice(blundered_games(deck, count(), HouseRules(options.adjustments)), options.blunders)
    )
    delayed = [each for each in blundered if len(each.game.steps) > each.move]
    print(f"{sum(map(is_named, blundered))} of {len(blundered)} planted blunders are named", end=", ")
    print(f"and {sum(map(is_named, delayed))} of the {len(delayed)} whose tower fell only later")
    print("Their seeds:", *(each.seed for each in blundered))


if __name__ == "__main__":
    main()
