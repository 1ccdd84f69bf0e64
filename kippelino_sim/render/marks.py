"""Marks over the table: arrows and rings, and the review's scene of a tip.

Points on the table are complex numbers here.
"""

import cmath
import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from kippelino_sim.model.deck import Vector
from kippelino_sim.model.pieces import Piece, Pieces, board_indices
from kippelino_sim.physics.statics import Level, statics_of
from kippelino_sim.render.scene import (
    Item,
    Line,
    Mark,
    Overlay,
    Rgba,
    Scene,
    at_height,
    circle_points,
    closed,
)
from kippelino_sim.render.tower import TowerFilm

ALLOWED: Rgba = (255, 255, 255, 235)
REFUSED: Rgba = (255, 64, 48, 255)
FAINT: Rgba = (255, 255, 255, 150)
GOLD: Rgba = (255, 200, 40, 255)
HINT: Rgba = (176, 60, 230, 255)  # no spot has this colour
GOOD: Rgba = (70, 220, 110, 255)
DARK: Rgba = (40, 24, 12, 255)

_SHAFT_MM, _HEAD_MM = 2.0, 9.0  # half the width of one, and the length of the other

SEE_THROUGH = 0.22
DISC_SEE_THROUGH = 0.5  # a disc hides little, and is lost against a board of the same wood
SUPPORT: Rgba = (40, 190, 255, 255)
_TIPPING_GLOW: Rgba = (*GOLD[:3], 70)


def ring(centre_mm: complex, z_mm: float, radius_mm: float, colour: Rgba, width_px: float) -> Line:
    points = at_height(circle_points((centre_mm.real, centre_mm.imag), radius_mm, 24), z_mm)
    return Line(closed(points), colour, width_px, True)


def arrow(start_mm: complex, by_mm: complex, z_mm: float, scale: float, colour: Rgba = GOLD) -> list[Overlay]:
    shaft_mm = cmath.rect(max(abs(by_mm) - _HEAD_MM * scale, 4 * scale), cmath.phase(by_mm))
    return arrow_along([start_mm, start_mm + shaft_mm], z_mm, scale, colour)


def arrow_along(path_mm: list[complex], z_mm: float, scale: float, colour: Rgba = GOLD) -> list[Overlay]:
    """An arrow whose head starts where the path ends."""
    ways = [cmath.rect(scale, cmath.phase(end - start)) for start, end in pairwise(path_mm)]
    ways.append(ways[-1])
    left, right = (
        [at + way * side * _SHAFT_MM for at, way in zip(path_mm, ways, strict=True)] for side in (1j, -1j)
    )
    head = [path_mm[-1] + ways[-1] * corner * _HEAD_MM for corner in (0.62j, 1, -0.62j)]
    shapes = [head, *([left[n], left[n + 1], right[n + 1], right[n]] for n in range(len(path_mm) - 1))]
    edge = Line(closed(_lifted([*left, *head, *right[::-1]], z_mm)), DARK, 2, True)
    return [*(Mark(_lifted(shape, z_mm), colour, True) for shape in shapes), edge]


def tick(board: Piece, scale: float) -> list[Overlay]:
    """For a child: the board in hand is in the right place."""
    centre_mm, z_mm = complex(*board.at_mm[:2]), board.at_mm[2]
    badge = ring(centre_mm, z_mm, 8 * scale, ALLOWED, 3)
    stroke = _lifted((centre_mm + point * scale for point in (-4.5, -1.5 - 4j, 4 + 4.5j)), z_mm)
    return [Mark(badge.points_mm[1:], (40, 170, 80, 235), True), badge, Line(stroke, ALLOWED, 6, True)]


def _lifted(points_mm: Iterable[complex], z_mm: float) -> tuple[Vector, ...]:
    return tuple((point.real, point.imag, z_mm) for point in points_mm)


def tip_scene(film: TowerFilm, move: int, level: int, toward_deg: float) -> Scene:
    """A level's support, its load line and the way that it would go, seen through what it carries."""
    pieces = film.steps[move - 1].placed
    board = board_indices(pieces)[level - 1]
    overlays: list[Overlay] = [film.table.outline(pieces[board], GOLD, 3, on_top=True)]
    if found := level_as_placed(film, move, level):
        overlays += _balance_marks(film, pieces, found, toward_deg)
    scene = film.table.scene(pieces, overlays=overlays)
    items = [
        _see_through(item, pieces[index]) if board < index < len(pieces) else item
        for index, item in enumerate(scene.items)
    ]
    items[board] = replace(items[board], glow=_TIPPING_GLOW)
    return replace(scene, items=tuple(items))


def level_as_placed(film: TowerFilm, move: int, level: int) -> Level | None:
    """A level's statics as the hand left it. None if there is none, as in another engine's recording."""
    levels = statics_of(film.table.deck, film.steps[move - 1].placed).levels
    return next((each for each in levels if each.margin.level == level), None)


def _see_through(item: Item, piece: Piece) -> Item:
    return replace(item, opacity=DISC_SEE_THROUGH if piece.kind == "disc" else SEE_THROUGH, shadow="none")


def _balance_marks(film: TowerFilm, pieces: Pieces, level: Level, toward_deg: float) -> list[Overlay]:
    scale, z_mm = film.table.scale, pieces[level.board].at_mm[2]
    support = at_height([(x, y) for x, y in level.support.ring_mm[:, :2].tolist()], z_mm)
    load_mm = level.margin.load_line_mm
    top_mm = max(piece.at_mm[2] for piece in pieces) + 14 * scale
    plumb = ((*load_mm, top_mm), (*load_mm, z_mm))
    dot = at_height(circle_points(load_mm, 1.5 * scale, 16), z_mm)
    way_mm = cmath.rect(scale, math.radians(toward_deg))
    return [
        Mark(support, (*SUPPORT[:3], 110), True),
        Line(closed(support), SUPPORT, 3, True),
        *arrow(complex(*load_mm) + 7 * way_mm, 30 * way_mm, z_mm, scale),
        Line(plumb, ALLOWED, 6, True),
        Line(plumb, REFUSED, 3.5, True),
        Mark(dot, REFUSED, True),
        Line(closed(dot), ALLOWED, 1.5, True),
    ]
