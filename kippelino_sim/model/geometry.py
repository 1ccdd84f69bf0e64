"""Geometry in a plane: points, segments, and the outlines of boards, discs and the plate.

A point is a complex number, x + iy, so that a turn is a multiplication.
The point of the segment from a to b that is nearest to p is a + t (b - a), where

    t = (p - a) · (b - a) / |b - a|², held within 0 to 1.

It is written once for single points, which numpy would slow tenfold, and once for arrays.
"""

import math
from functools import lru_cache

import numpy as np
import shapely
from numpy.typing import NDArray

from kippelino_sim.model.deck import Board, Deck, Point, Ring
from kippelino_sim.model.pieces import Array, Piece

Points = NDArray[np.complex128]

DISC_SIDES = 128  # within 0.003 mm of a true circle at classic's size
CORNER_SIDES = 6
_LEAST_LENGTH_SQUARED = 1e-9  # keeps a segment of no length from dividing by zero
_SQUARES_ACROSS = 16  # finer spares more questions, and takes longer to learn


def on_table(piece: Piece) -> complex:
    """Where a piece's centre is, seen from above."""
    x_mm, y_mm, _ = piece.at_mm
    return complex(x_mm, y_mm)


def as_point(point: complex) -> Point:
    """For a move: x and y to a hundredth of a millimetre, which keeps files readable."""
    return (round(float(point.real), 2), round(float(point.imag), 2))


def as_points(rows: NDArray[np.float64]) -> Points:
    """Complex points from rows of x and y."""
    return rows[..., 0] + 1j * rows[..., 1]


def unit(vectors: Points) -> Points:
    """The vectors scaled to length 1. One of no length points along x."""
    vectors = vectors + 1e-9
    return vectors / np.abs(vectors)


def nearest_on_segment(point: complex, start: complex, end: complex) -> complex:
    along = end - start
    share = ((point - start) * along.conjugate()).real / max(abs(along) ** 2, _LEAST_LENGTH_SQUARED)
    return start + along * (0 if share < 0 else 1 if share > 1 else share)


def nearest_on_segments(points: Points | complex, starts: Points | complex, ends: Points | complex) -> Points:
    """The array form. The three arguments are broadcast against each other."""
    along = ends - starts
    shares = ((points - starts) * np.conj(along)).real / np.maximum(np.abs(along) ** 2, _LEAST_LENGTH_SQUARED)
    return starts + along * np.minimum(np.maximum(shares, 0.0), 1.0)


def circle(radius_mm: float, sides: int = DISC_SIDES) -> Array:
    angles = np.arange(sides) * (math.tau / sides)
    return radius_mm * np.column_stack([np.cos(angles), np.sin(angles)])


@lru_cache(maxsize=64)
def rounded_rectangle(size_mm: Point, corner_radius_mm: float) -> Ring:
    """A card's outline: anticlockwise, and centred on the origin."""
    radius_mm = min(corner_radius_mm, min(size_mm) / 2)
    points = []
    for quarter, (sign_x, sign_y) in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)]):
        for side in range(CORNER_SIDES + 1):
            angle = (quarter + side / CORNER_SIDES) * math.pi / 2
            x = sign_x * (size_mm[0] / 2 - radius_mm) + radius_mm * math.cos(angle)
            y = sign_y * (size_mm[1] / 2 - radius_mm) + radius_mm * math.sin(angle)
            points.append((round(x, 6), round(y, 6)))
    return tuple(dict.fromkeys(points))


def board_rings(deck: Deck, board: Board | None) -> tuple[Ring, tuple[Ring, ...]]:
    """A board's outline and holes. None stands for a plain board of the stock."""
    outline = board.outline_mm if board else None
    holes = board.holes_mm if board else ()
    return outline or rounded_rectangle(deck.board.size_mm, deck.board.corner_radius_mm), holes


class Area:
    """A polygon that is asked about single points, for each of which shapely takes microseconds.

    Most points are well inside, so it remembers which squares of a grid are wholly so.
    """

    def __init__(self, polygon: shapely.Geometry) -> None:
        shapely.prepare(polygon)
        self.polygon = polygon
        self._edge = polygon.boundary
        self._side_mm = max(polygon.envelope.length / 4, 1.0) / _SQUARES_ACROSS
        self._is_inside: dict[Point, bool] = {}

    def contains(self, at_mm: Point) -> bool:
        """Whether a point is inside. One on the edge is not."""
        side_mm = self._side_mm
        column, row = square = (at_mm[0] // side_mm, at_mm[1] // side_mm)
        if self._is_inside.get(square):
            return True
        if not shapely.contains_xy(self.polygon, *at_mm):
            return False
        if square not in self._is_inside:
            corners_mm = (side_mm * corner for corner in (column, row, column + 1, row + 1))
            self._is_inside[square] = shapely.box(*corners_mm).disjoint(self._edge)
        return True


@lru_cache(maxsize=256)
def _area(outline: Ring, holes: tuple[Ring, ...]) -> Area:
    return Area(shapely.Polygon(outline, holes))


def board_polygon(deck: Deck, board: Board | None) -> shapely.Polygon:
    return _area(*board_rings(deck, board)).polygon


def is_on_board(deck: Deck, board: Board | None, at_mm: Point) -> bool:
    """Whether a point in a board's frame is inside its outline, and in none of its holes."""
    is_stock = not board or not (board.outline_mm or board.holes_mm)
    length_mm, width_mm = deck.board.size_mm
    # Most points are clear of the corners.
    if is_stock and abs(at_mm[0]) < length_mm / 2 - deck.board.corner_radius_mm:
        return abs(at_mm[1]) < width_mm / 2
    return _area(*board_rings(deck, board)).contains(at_mm)


def plate_ring(deck: Deck) -> Ring:
    return rounded_rectangle(deck.plate.size_mm, deck.board.corner_radius_mm)
