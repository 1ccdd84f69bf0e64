"""A habit from outside the built-in family, for `benchmarks.ladder` to hold the veteran against.

"Pull both discs toward the board's middle. Set the gap between them, a little toward that middle, on the pair
below where it is nearest to the plate's centre, and let the board jut out along that pair."

It uses the public API alone, and never weighs, holds or adjusts.
"""

import cmath
import math
from dataclasses import dataclass

from kippelino_sim import Concede, Eye, Hand, PlaceBoard, View
from kippelino_sim.model.moves import Move

INWARD = 0.15
PULLS = (1, 0.75, 0.5, 0.25, 0)
TURNS_DEG = (0, 180, 30, -30, 150, 210, 60, -60, 90, -90)


def nearest(point: complex, start: complex, end: complex) -> complex:
    return start + (end - start) * min(1, max(0, ((point - start) / (end - start)).real))


@dataclass(frozen=True)
class Waist:
    hand: Hand
    eye: Eye
    overlap_mm: float

    def __call__(self, view: View) -> Move:
        if view.needs != "board":
            return Concede()
        middle = complex(*view.seen.middle_mm)
        below = [complex(*disc.at_mm[:2]) for disc in view.top_discs]
        target = nearest(complex(*view.seen.plumb_mm), *below)
        for pull in PULLS:
            discs = self.discs(view, middle, pull)
            point = middle
            if discs:
                point = (sum(discs) / 2 + nearest(middle, *discs)) / 2
                point += INWARD * (middle - point)
            angle = cmath.phase(below[1] - below[0]) - cmath.phase(middle - point)
            for turn_deg in TURNS_DEG:
                heading = cmath.rect(1, angle + math.radians(turn_deg))
                at = target - point * heading
                discs_mm = tuple((disc.real, disc.imag) for disc in discs)
                move = PlaceBoard((at.real, at.imag), math.degrees(cmath.phase(heading)), discs_mm)
                if not view.why_not(move):
                    return move
        return Concede()

    def discs(self, view: View, middle: complex, pull: float) -> list[complex]:
        spots = [complex(*view.board.spot_mm(colour)) for colour in view.raven or ()]
        most_mm = pull * (view.deck.reach_mm - self.overlap_mm)
        discs = [
            spot + cmath.rect(min(most_mm, abs(middle - spot)), cmath.phase(middle - spot)) for spot in spots
        ]
        apart_mm = view.deck.disc.diameter_mm + 0.5
        if discs and abs(discs[1] - discs[0]) < apart_mm:
            half = cmath.rect(apart_mm / 2, cmath.phase(spots[1] - spots[0]))
            return [sum(discs) / 2 - half, sum(discs) / 2 + half]
        return discs
