"""Whether a deck's card is stiff enough for the engines, in which boards never bend.

Each board is tried at the foot of a full tower. Discs on a raven's two spots bear all that is above, and the
plate's discs stand under that load, at several turns. Boards count as rigid while both of these hold:

- No board sags by more than a twentieth of its length. That is a slope of about 6°, and on classic's pieces
  a stiffness of 10 mN·m, below which bending alone upset a fifth of towers in a model with flexible boards.
- The tower weighs at most half of what would buckle it. Each board is a spring that lets the levels above
  tilt, and so multiplies a lean by 1 / (1 − that share). This decides for tall discs and for many boards.
"""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from kippelino_sim.analysis.bending import ThinPlate, stiffness_n_mm
from kippelino_sim.analysis.deck import ravens_of, span_mm
from kippelino_sim.model.deck import Board, Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.geometry import as_points, board_polygon
from kippelino_sim.model.pieces import Array

_MOST_SAG_PER_LENGTH = 1 / 20
_MOST_BUCKLING_SHARE = 1 / 2
_N_PER_G = 9.81e-3
_TURNS = 4  # of the lower discs, over half a circle
_FEWEST_POINTS = 9  # under a disc, however small it is
_DENSEST_G_MM3 = 1.5e-3  # of card, wood and plastics. A denser board's mass was not weighed at its thickness

Pair = tuple[complex, complex]  # two discs' centres, in a board's frame


@dataclass(frozen=True)
class Stock:
    """How a deck's boards bend. `sag_mm` is the limpest card's, as a mean over ravens and turns."""

    sag_mm: float
    least_thickness_mm: float
    is_rigid: bool

    def to_json(self) -> dict[str, float]:
        return {"sag_mm": float(f"{self.sag_mm:.3g}"), "least_thickness_mm": self.least_thickness_mm}


def stock_of(deck: Deck) -> Stock:
    deck = deck.without_art()
    stock = trial = _at_these_masses(deck)
    while not trial.is_rigid:  # thicker stock is heavier too, and so may have to be thicker still
        stock = replace(stock, least_thickness_mm=trial.least_thickness_mm)
        trial = _at_these_masses(_thickened(deck, trial.least_thickness_mm))
    return stock


def require_rigid(deck: Deck, file: str | None = None, place: str = "") -> None:
    """Raises BadInput for boards so limp that a completion rate would mean nothing."""
    if not (stock := stock_of(deck)).is_rigid:
        raise BadInput(
            f"cards of {_thinnest_mm(deck):g} mm at a modulus of {deck.board.modulus_gpa:g} GPa are too "
            "limp to count as rigid under a full tower, so no completion rate would be true of them; "
            f"a thickness of {stock.least_thickness_mm:g} mm would do, or a stiffer board.modulus",
            file,
            place or "board.thickness",
        )


def stock_words(deck: Deck, stock: Stock) -> str:
    sag = f"about {stock.sag_mm:.2g} mm" if stock.sag_mm < 10 else "over 10 mm"
    verdict = "These boards do." if stock.is_rigid else "These boards do not, so they get no completion rate."
    return (
        f"Under a full tower the limpest card sags {sag}, at a modulus of {deck.board.modulus_gpa:g} GPa. "
        f"Stock counts as rigid from {stock.least_thickness_mm:g} mm thick. {verdict}"
    )


@lru_cache(maxsize=64)
def _at_these_masses(deck: Deck) -> Stock:
    """Both measures go as 1 / thickness³, so the least thickness follows from those of 1 mm stock."""
    unit = stiffness_n_mm(deck.board.modulus_gpa, 1)
    sags_mm, tilts = np.array([bends_of(deck, board) for board in deck.boards]).T / unit
    cubes = np.array([_thickness_mm(deck, board) for board in deck.boards]) ** 3
    lengths_mm = np.array([span_mm(deck, board) - deck.disc.diameter_mm for board in deck.boards])
    level_n = _N_PER_G * (sum(map(deck.board_mass_g, deck.boards)) / len(deck.boards) + 2 * deck.disc.mass_g)
    storey_mm = deck.disc.height_mm + float(np.cbrt(cubes).mean())
    spring_n_mm = buckling_spring_n_mm(len(deck.boards) - 1, level_n, storey_mm)
    for_sag = sags_mm / (_MOST_SAG_PER_LENGTH * lengths_mm)
    for_buckling = tilts * spring_n_mm / _MOST_BUCKLING_SHARE
    return Stock(
        sag_mm=float((sags_mm / cubes).max()),
        least_thickness_mm=math.ceil(100 * math.cbrt(max(for_sag.max(), for_buckling.mean()))) / 100,
        is_rigid=bool(max((for_sag / cubes).max(), (for_buckling / cubes).mean()) <= 1 + 1e-9),
    )


def buckling_spring_n_mm(levels: int, level_n: float, storey_mm: float) -> float:
    """The moment per radian of a spring under each level, at which their column is about to buckle."""
    tilts = np.tril(np.ones((levels, levels)))  # of each storey, by the springs below it
    overturning_n_mm = level_n * storey_mm * np.arange(levels, 0, -1)
    return float(np.linalg.eigvalsh(tilts.T * overturning_n_mm @ tilts)[-1])


class Bends(NamedTuple):
    """What a board would do if its D were 1 N·mm, as means over its placements."""

    sag_mm: float  # of its lowest point, below the tops of the discs that bear it
    tilt_rad_per_n_mm: float  # of the upper discs against the lower


def bends_of(deck: Deck, board: Board) -> Bends:
    plate = _plate_of(board_polygon(deck, board))
    points = as_points(plate.points_mm)
    planes = np.column_stack([np.ones(len(points)), plate.points_mm])

    def pressures(shares: Array) -> Array:
        """Three rows of forces, linear over these points: a unit force at the origin, and two moments."""
        return np.linalg.pinv(planes.T * shares @ planes, hermitian=True) @ (planes.T * shares)

    @lru_cache
    def under(centre: complex) -> Array:
        """Equal shares for the points that a disc touches. One that would miss the board is moved onto it."""
        apart_mm = np.abs(points - points[np.abs(points - centre).argmin()])
        last = min(_FEWEST_POINTS, len(points)) - 1
        touched = apart_mm <= max(deck.disc.radius_mm, np.partition(apart_mm, last)[last])
        return touched / touched.sum()

    own_n = _N_PER_G * deck.board_mass_g(board)
    centre_mm = board.mass_centre_mm[:2] if board.mass_centre_mm else plate.points_mm.mean(axis=0)
    weight_n = own_n * np.array([1, *centre_mm]) @ pressures(np.ones(len(points)))
    loads, supports, moments = [], [], []
    for upper, lowers in placements(deck, board):
        pressed = (under(upper[0]) + under(upper[1])) / 2
        load_n = weight_n + load_above_n(deck, board) * pressed
        own = [pressures(under(first) + under(second)) for first, second in lowers]
        loads += [load_n - load_n @ planes @ support for support in own]
        supports += own
        moments += [*(pressures(pressed) - own[1])[1:]]  # a slanting turn stands for them all
    shapes_mm = plate.deflections_mm(np.array(loads + moments))
    sags_mm = [
        (shape_mm - planes @ (support @ shape_mm)).max()
        for shape_mm, support in zip(shapes_mm, supports, strict=False)
    ]
    return Bends(float(np.mean(sags_mm)), float((shapes_mm[len(loads) :] * moments).sum(axis=1).mean()))


def load_above_n(deck: Deck, board: Board) -> float:
    others_g = sum(map(deck.board_mass_g, deck.boards)) - deck.board_mass_g(board)
    return _N_PER_G * (others_g + 2 * (len(deck.boards) - 1) * deck.disc.mass_g)


def placements(deck: Deck, board: Board) -> Iterator[tuple[Pair, list[Pair]]]:
    """For each raven, the discs on the board, and the pairs below that balance it, from in line to across."""
    own_n, above_n = _N_PER_G * deck.board_mass_g(board), load_above_n(deck, board)
    centre = complex(*(board.mass_centre_mm or board_polygon(deck, board).centroid.coords[0])[:2])
    for raven in ravens_of(deck):
        first, second = (complex(*board.spot_mm(colour)) for colour in raven)
        balance = (own_n * centre + above_n * (first + second) / 2) / (own_n + above_n)
        half = cmath.rect(math.dist(*deck.plate.marks_mm) / 2, cmath.phase(second - first))
        halves = [half * cmath.rect(1, math.pi * turn / _TURNS) for turn in range(_TURNS)]
        yield (first, second), [(balance - each, balance + each) for each in halves]


@lru_cache(maxsize=1)  # a deck's boards are mostly all alike, or all different
def _plate_of(polygon: shapely.Polygon) -> ThinPlate:
    return ThinPlate(polygon)


def _thickness_mm(deck: Deck, board: Board) -> float:
    return board.thickness_mm or deck.board.thickness_mm


def _thinnest_mm(deck: Deck) -> float:
    return min(_thickness_mm(deck, board) for board in deck.boards)


def _thickened(deck: Deck, least_mm: float) -> Deck:
    """The deck with no board thinner than this, each of its present density."""
    boards = []
    for board in deck.boards:
        old_mm, mass_g = _thickness_mm(deck, board), deck.board_mass_g(board)
        new_mm = max(old_mm, least_mm)
        if mass_g <= _DENSEST_G_MM3 * board_polygon(deck, board).area * old_mm:
            mass_g *= new_mm / old_mm
        boards.append(replace(board, thickness_mm=new_mm, mass_g=mass_g))
    return replace(deck, boards=tuple(boards))
