"""Decks drawn at random from a seed, with other discs, shapes, masses and numbers of boards."""

import math
import random
from itertools import combinations, cycle

import numpy as np
import shapely

from kippelino_sim.files.decks import read_deck_data
from kippelino_sim.model.deck import COLOURS, Deck

SHAPES = ("card", "oval", "card", "hexagon", "mixed", "waisted", "card", "holed")


def outline(shape: str, length: float, width: float) -> shapely.Polygon:
    box = shapely.box(-length / 2, -width / 2, length / 2, width / 2)
    if shape in ("oval", "hexagon"):
        angles = np.linspace(0, math.tau, 24 if shape == "oval" else 6, endpoint=False)
        points = np.column_stack([np.cos(angles), np.sin(angles)])
        return shapely.Polygon(points / points.max(axis=0) * (0.55 * length, 0.55 * width))
    if shape == "waisted":
        x, y = length / 2, width / 2
        return shapely.Polygon([(-x, -y), (0, -0.65 * y), (x, -y), (x, y), (0, 0.65 * y), (-x, y)])
    if shape == "holed":
        return box - shapely.box(0.1 * length, -0.15 * width, 0.3 * length, 0.15 * width)
    return box.buffer(-4).buffer(4)


def spots_on(polygon: shapely.Polygon, diameter: float, spread: float, rng: random.Random) -> dict:
    """Four clear spots. A small `spread` keeps them near the long axis, which makes the deck easier."""
    inner = polygon.buffer(-diameter / 2 - 1)
    _, _, x, y = inner.bounds
    while True:
        points = [(round(rng.uniform(-x, x)), round(spread * rng.uniform(-y, y))) for _ in COLOURS]
        are_apart = all(math.dist(*pair) > diameter + 1 for pair in combinations(points, 2))
        if are_apart and shapely.contains_xy(inner, points).all():
            return dict(zip(COLOURS, map(list, points), strict=True))
        spread = min(1, spread * 1.001)


def ring(line: shapely.LinearRing) -> list:
    return np.round(line.coords[:-1], 2).tolist()


def varied_deck(seed: int) -> Deck:
    rng = random.Random(f"varied deck/{seed}")
    shape = SHAPES[seed % len(SHAPES)]
    length = rng.randint(74, 104)
    width = rng.randint(50, 72)
    thickness = rng.choice((0.35, 0.35, 0.6, 1, 1.5))
    diameter = rng.choice((12, 14, 15, 15, 16, 18, 20))
    height = rng.choice((3, 4, 4, 5, 6, 7, 8, 10))
    spot_diameter = rng.choice((10, 12, 15, 15, 17))
    spread = rng.uniform(0.6, 1)
    grams_per_mm2 = thickness * rng.uniform(0.6, 1) / 1000
    boards = []
    ravens = cycle(combinations(COLOURS, 2))
    for number in range(rng.choice((7, 9, 12, 12, 12, 12, 14, 16))):
        own_shape = rng.choice(("card", "oval", "hexagon")) if shape == "mixed" else shape
        scale = rng.uniform(0.92, 1.08) if shape == "mixed" else 1
        polygon = outline(own_shape, scale * length, scale * width)
        board = {"id": str(number + 1), "raven": list(next(ravens))}
        board["spots"] = spots_on(polygon, spot_diameter, spread, rng)
        if own_shape != "card" or scale != 1:
            board["outline"] = ring(polygon.exterior)
            board["mass"] = round(polygon.area * grams_per_mm2, 2)
        if polygon.interiors:
            board["holes"] = [ring(hole) for hole in polygon.interiors]
        boards.append(board)
    disc_g = math.pi * diameter**2 / 4 * height * rng.uniform(0.5, 0.8) / 1000
    stock = (
        {"size": [length, width], "mass": round(length * width * grams_per_mm2, 2)} if shape == "card" else {}
    )
    return read_deck_data(
        {
            "name": f"{shape} {seed}",
            "friction": round(rng.uniform(0.22, 0.55), 2),
            "board": {"thickness": thickness, "spot_diameter": spot_diameter, **stock},
            "disc": {"diameter": diameter, "height": height, "mass": round(disc_g, 2)},
            "boards": boards,
        }
    )
