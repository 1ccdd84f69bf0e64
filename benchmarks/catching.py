"""How often a modelled person catches a tower that gives, by the size of the error.

The person is a model, fitted to no real one: they lift 250 ± 80 ms after the creak. An error is how far the
weakest level's load line is outside its support. Each is made with one board of one of the expert's towers,
pushed in a random direction. The time to react is that of the window's own hand, on PyBullet's motion.
"""

import argparse
import cmath
import math
import random
from collections.abc import Iterator
from dataclasses import replace
from statistics import NormalDist, fmean, median

from kippelino_sim import Game, PlaceBoard, build_tower, load_deck
from kippelino_sim.game.view import View
from kippelino_sim.model.geometry import as_point
from kippelino_sim.render.tower import table_for
from kippelino_sim.viewer.play.setdown import PRACTICE_TIME, SLOW_PACE, Giving, Onset, onset_of

REACTION_S = NormalDist(0.25, 0.08)
ERRORS_MM = (0.5, 2.0, 6.0)
HANDS = {"usual": (1.0, 1.0), "slowly": (SLOW_PACE, 1.0), "practice": (1.0, PRACTICE_TIME)}
_TICK_S = 0.002


def with_error(view: View, move: PlaceBoard, way: complex, error_mm: float) -> PlaceBoard | None:
    """The move, pushed this way until it misses by so much. None if the rules stop it first."""

    def pushed(by_mm: float) -> PlaceBoard:
        return replace(move, at_mm=as_point(complex(*move.at_mm) + way * by_mm), hold=False)

    def miss_mm(by_mm: float) -> float:
        if view.why_not(pushed(by_mm)):
            return math.inf
        return -min(level.margin_mm for level in view.margins_after(pushed(by_mm)))

    low, high = 0.0, 40.0
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (middle, high) if miss_mm(middle) < error_mm else (low, middle)
    return pushed(low) if abs(miss_mm(low) - error_mm) < 0.05 else None


def onsets(deck_name: str, seed: int, error_mm: float) -> Iterator[Onset | None]:
    """One for each board of a game. None where it gave too little to be caught."""
    deck, rng = load_deck(deck_name), random.Random(seed)
    built = build_tower(deck, "expert", seed, record=False)
    game = Game(deck, built.order)
    for step in built.steps:
        way = cmath.rect(1, rng.uniform(0, math.tau))
        if isinstance(step.move, PlaceBoard) and (move := with_error(game.view, step.move, way, error_mm)):
            yield onset_of(game.view.preview(move), "auto", table_for(deck).scale)
        game.restore(step)


def time_to_react_s(onset: Onset, pace: float = 1.0, extra_time: float = 1.0) -> float:
    giving, time_s = Giving(onset, pace, extra_time), 0.0
    while not giving.has_slipped:
        giving.advance(_TICK_S)
        time_s += _TICK_S
    return time_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=4)
    parser.add_argument("--decks", nargs="+", default=["treehouse", "classic"])
    options = parser.parse_args()
    for deck in options.decks:
        for error_mm in ERRORS_MM:
            tried = [onset for seed in range(options.games) for onset in onsets(deck, seed, error_mm)]
            gave = list(filter(None, tried))
            line = f"{deck:10} {error_mm:3} mm: {len(gave)} of {len(tried)} gave"
            for name, hand in HANDS.items():
                times_s = [time_to_react_s(onset, *hand) for onset in gave]
                line += (
                    f"; {name} {fmean(map(REACTION_S.cdf, times_s)):.0%} in {median(times_s) * 1000:.0f} ms"
                )
            print(line, flush=True)


if __name__ == "__main__":
    main()
