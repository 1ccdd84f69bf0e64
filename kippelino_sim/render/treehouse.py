"""What makes a tree house of a finished tower. Lengths are in mm, at a scale of 1."""

import math
from functools import cache, lru_cache

import numpy as np

from kippelino_sim.render.art import COLOUR_RGB, PAPER
from kippelino_sim.render.scene import Model
from kippelino_sim.render.sculpt import Solid, ball, block, lathed, limb, model_of, prism, turned

HEIGHT_MM = 62.0  # of the house, with the little tree on its ridge
RIDGE_MM = 35.0
_TIMBER, _BARK, _ROPE = (140, 88, 52), (124, 84, 58), (244, 222, 170)
_WALLS, _TILES = ((255, 232, 180), (246, 214, 156)), ((226, 84, 66), (204, 66, 58))
_GLASS, _DOOR = (255, 214, 84), (44, 150, 160)
_LEAVES = ((58, 138, 70), (84, 166, 72), (124, 192, 76), (166, 212, 88))


def _window(width: float) -> list[Solid]:
    """It faces along y, both ways."""
    return [
        block((0, 0, 0), (width + 1.8, 0.8, width + 1.8), PAPER),
        block((0, 0, 0), (width, 1.0, width), _GLASS),
        block((0, 0, 0), (0.6, 1.3, width), _TIMBER),
        block((0, 0, 0), (width, 1.3, 0.6), _TIMBER),
        block((0, 0, -width / 2 - 1.4), (width + 3, 3.4, 1.6), _TIMBER),
        *(ball((x * width / 3, -1.2, -width / 2), 1.1, (250, 130, 160), sides=6) for x in (-1, 0, 1)),
    ]


@cache
def house() -> Model:
    """Its door faces -y."""
    solids = [block((0, 0, 1.7 + 3.4 * n), (32, 24, 3.4), _WALLS[n % 2]) for n in range(6)]
    solids.append(prism([(-16, 20.4), (16, 20.4), (0, RIDGE_MM - 1.5)], 24, _WALLS[0]))
    solids += [block((x, y, 10.2), (2.2, 2.2, 20.4), _TIMBER) for x in (-16, 16) for y in (-12, 12)]
    for side in (-1, 1):
        for row in range(4):
            at_mm = (side * (2.6 + 5.2 * row), 0, RIDGE_MM - 2 - 4.3 * row)
            solids.append(block(at_mm, (8, 31, 1.7), _TILES[row % 2], turned(up_deg=-side * 34)))
        solids += [solid.moved((side * 16, 0, 12), turned(side * 90)) for solid in _window(7)]
    arch = [(4.4 * math.cos(a) - 6, 10.6 + 4.4 * math.sin(a)) for a in np.linspace(0, math.pi, 7)]
    solids += [
        prism([(-10.4, 0), (-1.6, 0), *arch], 1.2, _DOOR).moved((0, -12, 0)),
        ball((-3.4, -13, 7), 0.8, _GLASS, sides=6),
        *(solid.moved((7, -12, 11.6)) for solid in _window(6.4)),
        *(solid.moved((0, 12, 11.6), turned(180)) for solid in _window(8)),
        ball((0, -12, 25), (3.6, 0.7, 3.6), _TIMBER),
        ball((0, -12.3, 25), (2.7, 0.7, 2.7), _GLASS),
        limb([(0, -15.5, RIDGE_MM + 0.4, 1.2), (0, 15.5, RIDGE_MM + 0.4, 1.2)], _TIMBER),
    ]
    return model_of(solids)


@cache
def topping_out_tree() -> Model:
    """Carpenters put a little tree with ribbons on a finished roof."""
    solids = [lathed([(1, 0), (1, 8)], _BARK, 6)]
    for tier, (radius, z) in enumerate([(8, 6), (6.2, 11.5), (4.2, 16.5)]):
        outline = [(0, z), (radius, z), (radius - 0.1, z + 0.5), (radius / 2.4, z + 4.4), (0, z + 9)]
        solids.append(lathed(outline, _LEAVES[tier], 10))
    for number, colour in enumerate([*COLOUR_RGB.values()] * 2):
        ribbon = [(6.8, 0, 7, 0.6), (9.5, 0, 4.5, 0.7), (9, 1, 1.5, 0.7), (11.5, 0, -1, 0.4)]
        solids.append(limb(ribbon, colour, 4).moved((0, 0, 0), turned(45 * number)))
    return model_of([*solids, ball((0, 0, 25.4), 1.6, _GLASS, sides=8)])


@lru_cache(maxsize=2)
def tree(height_mm: float) -> Model:
    """A tree that stands behind a tower of this height, as seen from -y, with a rope ladder to its top."""
    random, top = np.random.default_rng(3), height_mm
    solids = [
        limb(
            [(0, 52, -4, 19), (2, 52, 14, 13), (-3, 52, 0.6 * top + 10, 11), (0, 52, top + 10, 8)], _BARK, 12
        )
    ]
    for side in (-1, 1):
        bough = [(0, 52, 0.55 * top, 7), (side * 36, 50, 0.7 * top + 6, 5), (side * 58, 46, top + 8, 3)]
        solids += [
            limb(bough, _BARK),
            limb([(0, 50, 10, 9), (side * 20, 46, 2, 5), (side * 34, 44, 0, 2)], _BARK),
        ]
    for index in range(46):
        reach, angle = math.sqrt((index + 0.5) / 46), index * 2.4
        across, up = reach * math.cos(angle), reach * math.sin(angle)
        at_mm = (66 * across, 40 + 18 * reach**2 + random.uniform(-5, 5), top + 10 + 20 * up - 6 * across**2)
        shade = int(np.clip(2 + 1.4 * up - 0.6 * across + random.uniform(-0.5, 0.5), 0, 3))
        radius = random.uniform(11, 16)
        solids.append(ball(at_mm, (radius, radius, 0.84 * radius), _LEAVES[shade], sides=10))
        if index % 3 == 1:
            solids.append(
                ball((at_mm[0] + 3, at_mm[1] - radius + 1, at_mm[2] - 4), 2.6, (236, 72, 60), sides=6)
            )
    solids += [limb([(x, 36, 3, 0.7), (x, 36, top + 4, 0.7)], _ROPE, 4) for x in (-68, -57)]
    solids += [block((-62.5, 36, z), (14, 2.4, 1.4), _TIMBER) for z in np.arange(8, top, 8.0)]
    return model_of(solids)
