"""How a thin, flat board of any outline bends under pressure.

It is Kirchhoff's plate with free edges. The deflection w makes this energy least:

    ½ D ∫ w_xx² + w_yy² + 2ν w_xx w_yy + 2(1 − ν) w_xy² dA − ∫ p w dA,    D = E t³ / 12(1 − ν²)

w is a sum of cubic B-splines on a grid over the bounding box, and the integrals count only the points that
are on the board (the finite cell method). So notches and holes need no mesh.
"""

import math

import numpy as np
import shapely
from numpy.polynomial.polynomial import polyder, polyval

from kippelino_sim.model.pieces import Array

POISSON = 0.3  # usual for card, wood and plastics
_CELLS = 300
_CELLS_WITH_SLOTS = 1200
_FEWEST_CELLS_ACROSS = 4
_POINTS_ACROSS_A_CELL = 4
_EMPTY_STIFFNESS = 1e-8  # of what is off the board, so that every spline is determined
# The four splines that are not zero in a cell, as polynomials in 0 ≤ u ≤ 1: a column for each.
_SPLINES = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6


def stiffness_n_mm(modulus_gpa: float, thickness_mm: float) -> float:
    """A plate's D. One N·mm is one mN·m."""
    return 1000 * modulus_gpa * thickness_mm**3 / (12 * (1 - POISSON**2))


def _has_slots(polygon: shapely.Polygon, cell_mm: float) -> bool:
    """Whether a spline, which is four cells wide, would tie together the two sides of a deep notch."""
    outline = shapely.Polygon(polygon.exterior)
    gaps = outline.buffer(2 * cell_mm).buffer(-2 * cell_mm) - outline
    return bool(shapely.area(shapely.get_parts(gaps)).max(initial=0) > 2 * cell_mm**2)


class ThinPlate:
    """A plate whose D is 1 N·mm. Forces act, and deflections are given, at its `points_mm`."""

    def __init__(self, polygon: shapely.Polygon) -> None:
        corner_mm, far_mm = np.reshape(polygon.bounds, (2, 2))
        size_mm = far_mm - corner_mm
        wanted = _CELLS_WITH_SLOTS if _has_slots(polygon, math.sqrt(size_mm.prod() / _CELLS)) else _CELLS
        counts = np.round(size_mm * math.sqrt(wanted / size_mm.prod())).astype(int)
        counts = counts.clip(_FEWEST_CELLS_ACROSS, wanted // _FEWEST_CELLS_ACROSS)
        cell_mm = size_mm / counts
        cells = np.indices(tuple(counts)).reshape(2, -1).T
        steps = (np.arange(_POINTS_ACROSS_A_CELL) + 0.5) / _POINTS_ACROSS_A_CELL
        within = np.stack(np.meshgrid(steps, steps, indexing="ij"), axis=-1).reshape(-1, 2)
        grid_mm = corner_mm + (cells[:, None] + within) * cell_mm
        self._is_on = shapely.contains_xy(polygon, grid_mm[..., 0], grid_mm[..., 1])
        if not self._is_on.any():  # a sliver may pass between all the points
            self._is_on = shapely.dwithin(polygon, shapely.points(grid_mm), cell_mm.max() / len(steps))
        self.points_mm: Array = grid_mm[self._is_on]

        def splines(by_x: int, by_y: int) -> Array:
            """A derivative of a cell's 16 splines, at each of its points."""
            along_x, along_y = (polyval(steps, polyder(_SPLINES, order)).T for order in (by_x, by_y))
            return np.kron(along_x, along_y) / (cell_mm[0] ** by_x * cell_mm[1] ** by_y)

        self._values = splines(0, 0)
        curvatures = np.stack([splines(2, 0), splines(0, 2), splines(1, 1)])
        material = np.array([[1, POISSON, 0], [POISSON, 1, 0], [0, 0, 2 * (1 - POISSON)]])
        at_points = np.einsum("api,ab,bpj->pij", curvatures, material, curvatures).reshape(len(within), -1)
        areas_mm2 = np.where(self._is_on, 1, _EMPTY_STIFFNESS) * cell_mm.prod() / len(within)

        x, y = (cells[:, None] + np.indices((4, 4)).reshape(2, -1).T).transpose(2, 0, 1)
        self._splines_of_cells = numbers = x * (counts[1] + 3) + y
        count = numbers.max() + 1
        places = numbers[:, :, None] * count + numbers[:, None]
        stiffness = np.bincount(places.ravel(), (areas_mm2 @ at_points).ravel()).reshape(count, count)
        # A free plate can move as a whole. Forces that balance put nothing on springs that stop just that.
        planes = np.vstack([np.ones(len(self.points_mm)), (self.points_mm / size_mm).T])
        springs = self._on_splines(planes / len(self.points_mm))
        self._stiffness = stiffness + springs @ springs.T / size_mm.prod()

    def deflections_mm(self, forces_n: Array) -> Array:
        """For each row of forces, which must balance, the deflections from the plate's mean plane."""
        weights = np.linalg.solve(self._stiffness, self._on_splines(forces_n)).T
        return (weights[:, self._splines_of_cells] @ self._values.T)[:, self._is_on]

    def _on_splines(self, forces_n: Array) -> Array:
        """The work of each row of forces on each spline, with a column for each row."""
        on_grid = np.zeros((len(forces_n), *self._is_on.shape))
        on_grid[:, self._is_on] = forces_n
        numbers = self._splines_of_cells.ravel()
        return np.column_stack([np.bincount(numbers, each.ravel()) for each in on_grid @ self._values])
