"""The quick model: thousands of games at once, on statics alone. Its rates are estimates.

Points are complex numbers throughout. A deck's spots are an array with a row for each board, and a column
for each colour.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import shapely
from numpy.typing import NDArray

from kippelino_sim.game.builders import Builder
from kippelino_sim.game.expert import Expert
from kippelino_sim.game.habits import (
    GAP_MM,
    NOVICE,
    ON_AXIS_MM,
    OTHER_TURNS_DEG,
    RIGHTING_MM,
    STEADY,
    Habits,
    Trick,
    parted,
)
from kippelino_sim.model.deck import COLOURS, Deck
from kippelino_sim.model.geometry import (
    Points,
    as_points,
    board_polygon,
    nearest_on_segments,
    plate_ring,
    unit,
)
from kippelino_sim.model.pieces import Array
from kippelino_sim.rules import ADJUST_LIMIT_MM

# A deck's boards as tables, so that one look-up serves every game at once.


Indices = NDArray[np.intp]

_CELLS = 64  # along each side of the grid of depths
_DIRECTIONS = 72
_SIMPLIFIED_MM = 0.1


def spots_of(deck: Deck) -> Points:
    return as_points(np.array([board.spots_mm for board in deck.boards], dtype=float))


def depths_mm(polygon: shapely.Polygon, points_mm: Points) -> Array:
    """How far each point is inside the outline. Negative outside it, or in a hole."""
    distances_mm = shapely.distance(polygon.boundary, shapely.points(points_mm.real, points_mm.imag))
    return np.where(shapely.contains_xy(polygon, points_mm.real, points_mm.imag), distances_mm, -distances_mm)


@lru_cache(maxsize=256)
def _depth_grid(polygon: shapely.Polygon, border_mm: float) -> tuple[Array, complex]:
    """Depths over the bounding box and a border, and half the size of that area."""
    _, _, right_mm, top_mm = polygon.bounds
    half_mm = complex(right_mm + border_mm, top_mm + border_mm)
    shares = (np.arange(_CELLS) + 0.5) / _CELLS * 2 - 1
    points_mm = shares[:, None] * half_mm.real + 1j * shares * half_mm.imag
    return depths_mm(polygon.simplify(_SIMPLIFIED_MM), points_mm), half_mm


def _extents_mm(polygon: shapely.Polygon) -> Array:
    directions = np.exp(2j * np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS)
    corners_mm = as_points(shapely.get_coordinates(polygon.exterior))
    return (corners_mm[:, None] / directions).real.max(axis=0)


class BoardTables:
    """All but the spots. A look-up takes boards' numbers, and one point or direction for each."""

    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        self.polygons = [board_polygon(deck, board) for board in deck.boards]
        self.masses_g = np.array([deck.board_mass_g(board) for board in deck.boards])
        self.mass_centres_mm = np.array(
            [
                complex(*(board.mass_centre_mm or polygon.centroid.coords[0])[:2])
                for board, polygon in zip(deck.boards, self.polygons, strict=True)
            ]
        )
        self.thicknesses_mm = [board.thickness_mm or deck.board.thickness_mm for board in deck.boards]
        self.storey_mm = deck.disc.height_mm + float(np.mean(self.thicknesses_mm))
        backs = [tuple(map(COLOURS.index, board.raven)) for board in deck.boards]
        self.ravens = sorted(set(backs))
        self.backs = np.array([self.ravens.index(back) for back in backs])
        is_back = self.backs[:, None] == np.arange(len(self.ravens))
        # For each board and raven, how often that raven follows that board.
        self.raven_shares = (is_back.sum(axis=0) - is_back) / (len(backs) - 1)
        grids = [_depth_grid(polygon, 1.2 * deck.disc.radius_mm) for polygon in self.polygons]
        self._depths_mm = np.array([grid for grid, _ in grids])
        self._halves_mm = np.array([half_mm for _, half_mm in grids])
        self._extents_mm = np.array([_extents_mm(polygon) for polygon in self.polygons])

    def depth_mm(self, boards: Indices, points_mm: Points) -> Array:
        """As `depths_mm`, to the nearest cell. Far outside, it is only known to be over a disc's radius."""
        halves_mm = self._halves_mm[boards]
        columns = _cells(points_mm.real / halves_mm.real)
        rows = _cells(points_mm.imag / halves_mm.imag)
        return self._depths_mm[boards, columns, rows]

    def extent_mm(self, boards: Indices, directions: Points) -> Array:
        """How far each board reaches from its origin, in a direction of its own frame."""
        steps = np.rint(np.angle(directions) * _DIRECTIONS / (2 * np.pi)).astype(np.intp)
        return self._extents_mm[boards, steps % _DIRECTIONS]


def _cells(shares: Array) -> Indices:
    return np.clip((shares + 1) * (_CELLS / 2), 0, _CELLS - 1).astype(np.intp)


# The built-in builders' habits, for many games at once. Every number is the real builder's own.


Player = Habits | Trick

_SHORTER_PULLS = (0.7, 0.4)


def stand_in(builder: Builder) -> Player:
    """The builder itself if the model can play it, and otherwise the one that is most like it."""
    if isinstance(builder, Habits | Trick):
        return builder
    if isinstance(builder, Expert):
        hand = builder.hand
        return replace(STEADY, hand_mm=hand.error_mm, hand_deg=hand.error_deg, misjudge_mm=0, pull=1)
    return STEADY


def disc_places(player: Player, tables: BoardTables, spots_mm: Points, boards: Indices) -> Points:
    """Where the player aims both discs: by row of `spots_mm`, whose boards are `boards`, and by raven."""
    deck = tables.deck
    return np.array(
        [
            [
                _pair(
                    player,
                    (spots[first], spots[second]),
                    tables.polygons[board],
                    complex(tables.mass_centres_mm[board]),
                    deck.reach_mm,
                    deck.disc.diameter_mm + GAP_MM,
                )
                for first, second in tables.ravens
            ]
            for spots, board in zip(spots_mm.tolist(), boards, strict=True)
        ]
    )


@lru_cache(maxsize=2**15)
def _pair(
    player: Player,
    spots_mm: tuple[complex, complex],
    outline: shapely.Polygon,
    middle_mm: complex,
    reach_mm: float,
    apart_mm: float,
) -> tuple[complex, ...]:
    if isinstance(player, Habits):
        wanted_mm = player.pulled_pair(spots_mm, middle_mm, reach_mm, apart_mm)
    else:
        wanted_mm = parted(player.pair(spots_mm, reach_mm - GAP_MM), spots_mm, apart_mm)
    return tuple(_on_board(outline, *each) for each in zip(wanted_mm, spots_mm, strict=True))


def _on_board(outline: shapely.Polygon, wanted_mm: complex, spot_mm: complex) -> complex:
    """A disc that would go over a hole or a notch stays nearer to its spot."""
    places_mm = (spot_mm + share * (wanted_mm - spot_mm) for share in (1, *_SHORTER_PULLS))
    return next((at for at in places_mm if shapely.contains_xy(outline, at.real, at.imag)), spot_mm)


def balance_points(tables: BoardTables, boards: Indices, discs_mm: Points) -> Points:
    """Of loaded boards, in their own frames. The last axis of `discs_mm` has two discs or none."""
    boards_g = tables.masses_g[boards]
    disc_g = tables.deck.disc.mass_g
    moments = boards_g * tables.mass_centres_mm[boards] + disc_g * discs_mm.sum(axis=-1)
    return moments / (boards_g + disc_g * discs_mm.shape[-1])


def rough_places(tables: BoardTables, spots_mm: Points, boards: Indices) -> Points:
    """`disc_places` for the steady builder, far quicker, but blind to overlaps and holes."""
    inward_mm = tables.mass_centres_mm[boards, None] - spots_mm
    pulls_mm = np.minimum(STEADY.pull * (tables.deck.reach_mm - GAP_MM), np.abs(inward_mm))
    return (spots_mm + pulls_mm * unit(inward_mm))[:, tables.ravens]


def off_balance_mm(tables: BoardTables, spots_mm: Points, boards: Indices) -> Array:
    """How far off balance the steady builder loads each row of spots: the ravens' root mean square."""
    discs_mm = rough_places(tables, spots_mm, boards)
    balance_mm = balance_points(tables, boards[:, None], discs_mm)
    off_mm = np.abs(nearest_on_segments(balance_mm, discs_mm[..., 0], discs_mm[..., 1]) - balance_mm)
    return np.sqrt((off_mm**2 * tables.raven_shares[boards]).sum(axis=1))


def aim(
    player: Habits, pairs_mm: Points, axes_mm: Points, balance_mm: Points, discs_mm: Points
) -> tuple[Points, Points]:
    """`Habits.aim` for arrays, with each angle as a point on the unit circle."""
    over_mm = nearest_on_segments(axes_mm, pairs_mm[:, 0], pairs_mm[:, 1])
    along = pairs_mm[:, 1] - pairs_mm[:, 0]
    if not player.turns or not discs_mm.size:
        return over_mm, unit(along)
    inward = np.where(np.abs(axes_mm - over_mm) > ON_AXIS_MM, axes_mm - over_mm, along)
    outward = nearest_on_segments(balance_mm, discs_mm[:, 0], discs_mm[:, 1]) - balance_mm
    return over_mm, unit(inward) * np.conj(unit(outward))


# Many towers at once, seen from above, and the statics that says which of them fall.
#
# A level holds while its load line is within a disc's radius of the segment between its two discs. Past that
# it tips, about the rim of its discs, until its edge meets the board below:
#
#     slope = disc height / lever,  where the lever runs from the pivot to the nearer of the two boards' edges
#
# All that it carries moves outward by slope × height. Tipping a level with a margin m lifts its load by m² /
# (2 × height), so a landing, after its load has dropped by d, throws every level's load line outward by
#
#     jolt × √(2 × d × height)
#
# Either may tip more levels. A tower is lost when its base tips, or when the slopes of its leans add up to
# more than grip × friction.


_MOST_TIPS = 6  # after one move; a tower that is still tipping then is lost


@dataclass(frozen=True)
class Fit:
    """The two free constants. `python -m benchmarks.quick_model --fit` finds no values clearly better."""

    grip: float = 1.0
    jolt: float = 1.0


class Towers:
    """Every array has a row for each level, counted from 0, and a column for each game."""

    def __init__(self, tables: BoardTables, orders: Indices, fit: Fit) -> None:
        self.tables = tables
        self.fit = fit
        self.boards = orders
        levels, games = orders.shape
        self.height = 0
        self.standing = np.ones(games, dtype=bool)
        self.masses_g = np.zeros((levels, games))  # of a board with its discs
        self.centres_mm = np.zeros((levels, games), dtype=complex)  # of that mass
        self.origins_mm = np.zeros((levels, games), dtype=complex)
        self.headings = np.zeros((levels, games), dtype=complex)
        self.slopes = np.zeros((levels, games), dtype=complex)  # against the level below, pointing downhill
        self.radii_mm = np.zeros((levels, games))  # of the support, which is less if a disc is half covered
        self.pairs_mm = np.zeros((levels + 1, games, 2), dtype=complex)  # the discs under the level
        self.pairs_mm[0] = [complex(*mark) for mark in tables.deck.plate.marks_mm]

    def add(self, origins_mm: Points, headings: Points, discs_mm: Points, balance_mm: Points) -> None:
        """Lay the next board of every tower, with its discs. The last two are in the board's frame."""
        level = self.height
        deck = self.tables.deck
        self.origins_mm[level] = origins_mm
        self.headings[level] = headings
        self.masses_g[level] = self.tables.masses_g[self.boards[level]] + discs_mm.shape[1] * deck.disc.mass_g
        self.centres_mm[level] = origins_mm + balance_mm * headings
        if discs_mm.size:
            self.pairs_mm[level + 1] = origins_mm[:, None] + discs_mm * headings[:, None]
        uncovered_mm = np.clip(-self.depths_mm(slice(None), origins_mm, headings), 0, deck.disc.radius_mm)
        half_chords_mm = np.sqrt(deck.disc.radius_mm**2 - uncovered_mm**2)
        self.radii_mm[level] = (half_chords_mm[:, 0] + half_chords_mm[:, 1]) / 2
        self.height += 1

    def depths_mm(self, games: Indices | slice, origins_mm: Points, headings: Points) -> Array:
        """How far inside the next board, if it were laid so, each of the top discs would be."""
        own_mm = (self.pairs_mm[self.height, games] - origins_mm[:, None]) * np.conj(headings)[:, None]
        return self.tables.depth_mm(self.boards[self.height, games, None], own_mm)

    def let_go(self) -> None:
        """Tip what tips, a level at a time, and mark the towers that are lost."""
        games = np.flatnonzero(self.standing)
        thrown_mm: Points | complex = 0j
        for _ in range(_MOST_TIPS):
            outward_mm = self.outward_mm(games, thrown_mm)
            slopes = self.slopes[: self.height, games]
            radii_mm = self.radii_mm[: self.height, games]
            # A lean stays down while its load is beyond its pivot, and otherwise rocks back.
            beyond_mm = np.abs(outward_mm) - radii_mm
            leans = np.nonzero(slopes)
            beyond_mm[leans] = radii_mm[leans] - (outward_mm[leans] * np.conj(unit(slopes[leans]))).real
            self.standing[games[beyond_mm[0] > 0]] = False
            moving = np.flatnonzero((beyond_mm.max(axis=0) > 0) & (beyond_mm[0] <= 0))
            if not moving.size:
                return
            levels = beyond_mm[:, moving].argmax(axis=0)
            games = games[moving]
            tips = slopes[levels, moving] == 0
            self.set_flat(games[~tips], levels[~tips])
            throws_mm = np.zeros((self.height, len(games)), dtype=complex)
            throws_mm[:, tips] = self._tip(games[tips], levels[tips], outward_mm[levels, moving][tips])
            thrown_mm = throws_mm[:, self.standing[games]]
            games = games[self.standing[games]]
        self.standing[games] = False

    def outward_mm(self, games: Indices, thrown_mm: Points | complex = 0j) -> Points:
        """For each level, from the segment between its discs to its load line, which a landing may throw."""
        pairs_mm = self.pairs_mm[: self.height, games]
        loads_mm = self._loads_mm(games) + thrown_mm
        return loads_mm - nearest_on_segments(loads_mm, pairs_mm[..., 0], pairs_mm[..., 1])

    def _loads_mm(self, games: Indices) -> Points:
        masses_g = self.masses_g[: self.height, games]
        return _from_the_top(masses_g * self.centres_mm[: self.height, games]) / _from_the_top(masses_g)

    def _tip(self, games: Indices, levels: Indices, outward_mm: Points) -> Points:
        """Tip one level in each of these games. Gives how far the landing throws each level's load."""
        deck = self.tables.deck
        each = np.arange(len(games))
        toward = unit(outward_mm)
        beyond_mm = np.abs(outward_mm) - self.radii_mm[levels, games]
        pivots_mm = self._loads_mm(games)[levels, each] - beyond_mm * toward
        levers_mm = np.minimum(
            self._overhang_mm(games, levels, pivots_mm, toward),
            self._overhang_mm(games, levels - 1, pivots_mm, toward),
        )
        slopes = deck.disc.height_mm / np.maximum(levers_mm, deck.disc.height_mm)
        self.slopes[levels, games] = slopes * toward
        self._shear(games, levels, slopes * toward)

        heights_mm = self.tables.storey_mm * (self.height - np.arange(self.height)) / 2  # of each load
        moved_mm = slopes * heights_mm[levels]
        steepest = np.abs(self.slopes[: self.height, games].cumsum(axis=0)).max(axis=0)
        slides = steepest > self.fit.grip * deck.friction
        self.standing[games[slides | (beyond_mm + moved_mm > levers_mm)]] = False
        dropped_mm = slopes * (beyond_mm + moved_mm / 2)
        return self.fit.jolt * np.sqrt(2 * dropped_mm * heights_mm[:, None]) * toward

    def _overhang_mm(self, games: Indices, levels: Indices, pivots_mm: Points, toward: Points) -> Array:
        own_toward = toward * np.conj(self.headings[levels, games])
        extents_mm = self.tables.extent_mm(self.boards[levels, games], own_toward)
        return extents_mm + ((self.origins_mm[levels, games] - pivots_mm) * np.conj(toward)).real

    def set_flat(self, games: Indices, levels: Indices) -> None:
        """Undo the lean of one level in each of these games."""
        self._shear(games, levels, -self.slopes[levels, games])
        self.slopes[levels, games] = 0

    def slide(self, games: Indices, levels: Indices, by_mm: Points) -> None:
        """Move one board in each of these games, with all that it carries."""
        self._move(games, by_mm * (np.arange(self.height)[:, None] >= levels))

    def _shear(self, games: Indices, levels: Indices, slopes: Points) -> None:
        storeys = np.arange(self.height)[:, None] - levels
        self._move(games, np.where(storeys >= 0, (storeys + 0.5) * self.tables.storey_mm * slopes, 0))

    def _move(self, games: Indices, by_mm: Points) -> None:
        self.centres_mm[: self.height, games] += by_mm
        self.origins_mm[: self.height, games] += by_mm
        self.pairs_mm[1 : self.height + 1, games] += by_mm[..., None]


def _from_the_top(rows: NDArray[np.inexact]) -> NDArray[np.complex128]:
    """Each row with all the later ones added to it. Along this axis a loop is quicker than `cumsum`."""
    sums = np.array(rows)
    for row in range(len(sums) - 2, -1, -1):
        sums[row] += sums[row + 1]
    return sums


# Playing many games at once, turn by turn.


_USUAL_BOARDS = 12
_LEAST_GAMES = 200


class QuickModel:
    """One deck's pieces, on which any layout of spots can be played."""

    def __init__(self, deck: Deck, fit: Fit | None = None) -> None:
        self.deck = deck
        self.tables = BoardTables(deck)
        self.spots_mm = spots_of(deck)
        self.fit = fit or Fit()

    def affordable(self, games: int) -> int:
        """As many games as take the time that `games` take with twelve boards."""
        return max(_LEAST_GAMES, round(games * min(1, _USUAL_BOARDS / len(self.spots_mm)) ** 1.5))

    def boards_standing(
        self, player: Player, games: int, seed: int, spots_mm: Points | None = None
    ) -> Indices:
        """For each game, the boards that stood. The same seed gives the same deals and errors."""
        layouts_mm = (self.spots_mm if spots_mm is None else spots_mm)[None]
        return self.play(player, layouts_mm, np.zeros((1, games, len(self.spots_mm)), np.intp), seed)[0]

    def play(self, player: Player, layouts_mm: Points, picks: Indices, seed: int) -> Indices:
        """Play the same deals and errors several times over. Gives the boards standing, by time and game.

        `picks[time, game, board]` says which of the layouts that board has its spots from.
        """
        times, games, count = picks.shape
        boards = np.tile(np.arange(count), len(layouts_mm))
        places_mm = disc_places(player, self.tables, layouts_mm.reshape(-1, 4), boards)
        luck = _Luck(seed, times, games)
        orders = luck.orders(count)
        rows = np.take_along_axis(picks.reshape(-1, count).T, orders, axis=0) * count + orders
        towers = Towers(self.tables, orders, self.fit)
        stood = np.zeros(times * games, np.intp)
        for level in range(count):
            if level + 1 < count:
                discs_mm = places_mm[rows[level], self.tables.backs[orders[level + 1]]]
            else:
                discs_mm = np.zeros((times * games, 0), complex)
            _take_turn(player, towers, discs_mm, luck)
            stood += towers.standing
        return stood.reshape(times, games)


class _Luck:
    """Deals and errors, repeated for each time that the games are played."""

    def __init__(self, seed: int, times: int, games: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._times = times
        self._games = games

    def orders(self, count: int) -> Indices:
        return np.tile(self._rng.random((count, self._games)).argsort(axis=0), self._times)

    def errors_mm(self, deviation_mm: float) -> Points:
        return np.tile(deviation_mm * self._rng.standard_normal(2 * self._games).view(complex), self._times)

    def turns(self, deviation_deg: float) -> Points:
        return np.tile(np.exp(1j * np.radians(self._rng.normal(0, deviation_deg, self._games))), self._times)


def _take_turn(player: Player, towers: Towers, discs_mm: Points, luck: _Luck) -> None:
    level = towers.height
    boards = towers.boards[level]
    if isinstance(player, Habits):
        if player.adjusts and level:
            _right_leans(player, towers, luck)
        balance_mm = balance_points(towers.tables, boards, discs_mm if player.preloads else discs_mm[:, :0])
        seen_mm = towers.pairs_mm[max(0, level + 1 - player.levels) : level + 1].mean(axis=0)
        axes_mm = (seen_mm[:, 0] + seen_mm[:, 1]) / 2
        over_mm, headings = aim(player, towers.pairs_mm[level], axes_mm, balance_mm, discs_mm)
        points_mm = balance_mm + luck.errors_mm(player.misjudge_mm)
    else:
        over_mm = np.zeros(len(boards), complex)
        below_mm = towers.origins_mm[level - 1] if level else over_mm
        points_mm, headings = player.aim(discs_mm, towers.pairs_mm[level], below_mm)
    origins_mm, headings = _covering(towers, over_mm, points_mm, headings)
    if discs_mm.size:
        discs_mm = discs_mm + np.column_stack([luck.errors_mm(player.hand_mm) for _ in range(2)])
    towers.add(
        origins_mm + luck.errors_mm(player.hand_mm),
        headings * luck.turns(player.hand_deg),
        discs_mm,
        balance_points(towers.tables, boards, discs_mm),
    )
    towers.let_go()


def _covering(towers: Towers, over_mm: Points, points_mm: Points, headings: Points) -> tuple[Points, Points]:
    """A board that would miss a disc is turned, and at last moved to the middle of the pair, or given up."""
    origins_mm = over_mm - points_mm * headings
    turned = headings.copy()
    games = np.flatnonzero(towers.standing)
    for is_moved in (False, True):
        for turn_deg in OTHER_TURNS_DEG:
            turned[games] = headings[games] * np.exp(1j * np.radians(turn_deg))
            if is_moved:
                origins_mm[games] = towers.pairs_mm[towers.height, games].mean(axis=1)
            else:
                origins_mm[games] = over_mm[games] - points_mm[games] * turned[games]
            depths_mm = towers.depths_mm(games, origins_mm[games], turned[games])
            games = games[np.minimum(depths_mm[:, 0], depths_mm[:, 1]) <= -towers.tables.deck.disc.radius_mm]
            if not games.size:
                return origins_mm, turned
    towers.standing[games] = False
    return origins_mm, turned


def _right_leans(player: Habits, towers: Towers, luck: _Luck) -> None:
    """The lowest lean is pushed back, if it is among the levels that the player considers."""
    misjudged_mm = luck.errors_mm(player.misjudge_mm)
    errors_mm = luck.errors_mm(player.hand_mm)
    leans = towers.slopes[: towers.height] != 0
    lowest = leans.argmax(axis=0)
    games = np.flatnonzero(towers.standing & leans.any(axis=0) & (lowest >= towers.height - player.levels))
    levels = lowest[games]
    towers.set_flat(games, levels)
    outward_mm = towers.outward_mm(games)[levels, np.arange(len(games))]
    beyond_mm = np.maximum(np.abs(outward_mm) - towers.radii_mm[levels, games], 0)
    by_mm = misjudged_mm[games] - (beyond_mm + RIGHTING_MM) * unit(outward_mm)
    by_mm = unit(by_mm) * np.minimum(np.abs(by_mm), ADJUST_LIMIT_MM - GAP_MM)
    towers.slide(games, levels, by_mm + errors_mm[games])


# The quick model's completion rates for a deck, and the reasons to doubt them.


_PLAYERS = {"novice": NOVICE, "steady": STEADY}
_GAMES = 10_000


@dataclass(frozen=True)
class Estimates:
    """Rates from 0 to 1, by builder. Each doubt says how the deck is outside what the model knows."""

    rates: dict[str, float]
    doubts: tuple[str, ...]


def estimate_rates(model: QuickModel, seed: int = 0) -> Estimates:
    """How often the novice and the steady builder would finish the model's deck."""
    games = model.affordable(_GAMES)
    boards = len(model.deck.boards)
    rates = {
        name: round(float(np.mean(model.boards_standing(player, games, seed) == boards)), 3)
        for name, player in _PLAYERS.items()
    }
    return Estimates(rates, tuple(doubts_about(model)))


def doubts_about(model: QuickModel) -> Iterator[str]:
    """The ranges are those of the decks in `benchmarks/quick_model.py`, widened a little."""
    deck = model.deck
    tables = model.tables
    boxes_mm = shapely.bounds(tables.polygons)
    sides_mm = boxes_mm[:, 2:] - boxes_mm[:, :2]
    filled = shapely.area(tables.polygons) / shapely.area(shapely.convex_hull(tables.polygons))
    known = (
        ("the number of boards", len(deck.boards), 6, 18, ""),
        ("friction", deck.friction, 0.2, 0.6, ""),
        ("the discs' diameter", deck.disc.diameter_mm, 11, 21, " mm"),
        ("the discs' height", deck.disc.height_mm, 2, 11, " mm"),
        ("a disc's mass over a board's", deck.disc.mass_g / tables.masses_g, 0.05, 1.5, ""),
        ("the spots' diameter", deck.board.spot_diameter_mm, 8, 20, " mm"),
        ("a board's side", sides_mm, 45, 120, " mm"),
        ("a board's thickness", tables.thicknesses_mm, 0.2, 2, " mm"),
        ("the share of a board that holes and notches leave", 100 * filled, 75, 101, "%"),
    )
    for what, values, least, most, suffix in known:
        if np.min(values) < least:
            yield f"{what} is {np.min(values):.3g}{suffix}, and it knows no less than {least}{suffix}"
        elif np.max(values) > most:
            yield f"{what} is {np.max(values):.3g}{suffix}, and it knows no more than {most}{suffix}"
    if any(depths_mm(*each).min() < 0 for each in zip(tables.polygons, model.spots_mm, strict=True)):
        yield "a spot's centre is off its board, and it knows nothing of discs that fall off"
    marks_mm = np.array([complex(*mark) for mark in deck.plate.marks_mm])
    if depths_mm(shapely.Polygon(plate_ring(deck)), marks_mm).min() < deck.disc.radius_mm:
        yield "a first disc overhangs the plate"


# Trying other spots on every board in one batch of games.
#
# Each deal is played once for each layout, with the same errors, and each board takes its spots from every
# layout in turn, starting at random. So a board's alternatives meet the same luck, and the others' average
# out.


_NEAR_MISS = 0.02


def scores(stood: Indices, boards: int) -> Array:
    """1 for a finished tower, and a trace for a high one, to rank decks that nobody finishes."""
    return np.where(stood == boards, 1.0, _NEAR_MISS * (stood / boards) ** 4)


def screen(model: QuickModel, player: Player, layouts_mm: Points, deals: int, seed: int) -> Array:
    """By layout and board, the mean score of the games in which that board had that layout's spots."""
    layouts, boards, _ = layouts_mm.shape
    starts = np.random.default_rng([seed, layouts]).integers(layouts, size=(deals, boards))
    picks = (starts + np.arange(layouts)[:, None, None]) % layouts
    results = scores(model.play(player, layouts_mm, picks, seed), boards).ravel()
    totals = [np.bincount(picks[..., board].ravel(), results) for board in range(boards)]
    return np.transpose(totals) / deals
