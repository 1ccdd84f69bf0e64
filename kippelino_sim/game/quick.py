"""The quick model: thousands of games at once, on statics alone. Its rates are estimates.

Points are complex numbers throughout. A deck's spots are an array with a row for each board, and a column
for each colour.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely
from numpy.typing import NDArray

from kippelino_sim.game.player import Player
from kippelino_sim.game.strategy import FELT_MARGIN_MM, Pair, Sight, loaded_mm
from kippelino_sim.model.deck import COLOURS, Deck
from kippelino_sim.model.geometry import Points, as_points, board_polygon, nearest_on_segments, unit
from kippelino_sim.model.moves import HouseRules
from kippelino_sim.model.pieces import Array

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


def balance_points(tables: BoardTables, boards: Indices, discs_mm: Points) -> Points:
    """Of loaded boards, in their own frames. The last axis of `discs_mm` has two discs or none."""
    boards_g = tables.masses_g[boards]
    disc_g = tables.deck.disc.mass_g
    moments = boards_g * tables.mass_centres_mm[boards] + disc_g * discs_mm.sum(axis=-1)
    return moments / (boards_g + disc_g * discs_mm.shape[-1])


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
        self.least_mm = np.full(games, np.inf)  # the least margin at any release so far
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
        # A disc that is barely covered may be pinched out, and leaves no room for a nudge.
        spare_mm = deck.disc.radius_mm - 2 * np.maximum(uncovered_mm[:, 0], uncovered_mm[:, 1])
        self.least_mm = np.minimum(self.least_mm, spare_mm)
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
            self.least_mm[games] = np.minimum(self.least_mm[games], -beyond_mm.max(axis=0))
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
_SAFE_MM = 2.0  # about what one move's errors take from a margin
_WORTH_OF_MARGIN = 0.2


class QuickModel:
    """One deck's pieces, on which any layout of spots can be played."""

    def __init__(self, deck: Deck, fit: Fit | None = None, rules: HouseRules | None = None) -> None:
        self.deck = deck
        self.rules = rules or HouseRules()
        self.tables = BoardTables(deck)
        self.spots_mm = spots_of(deck)
        self.fit = fit or Fit()

    def affordable(self, games: int, least: int = _LEAST_GAMES) -> int:
        """As many games as take the time that `games` take with twelve boards."""
        return max(least, round(games * min(1, _USUAL_BOARDS / len(self.spots_mm)) ** 1.5))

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
        return self._played(player, layouts_mm, picks, seed)[0].reshape(picks.shape[:2])

    def merit(self, player: Player, games: int, seed: int) -> float:
        """The share of boards that stood and of towers finished, with a little for margin to spare.

        Unlike a rate, it still ranks players who all finish, or of whom none does.
        """
        count = len(self.spots_mm)
        stood, least_mm = self._played(
            player, self.spots_mm[None], np.zeros((1, games, count), np.intp), seed
        )
        spare = _WORTH_OF_MARGIN * np.tanh(np.maximum(least_mm, 0) / _SAFE_MM)
        return float(np.mean(np.where(stood == count, 1 + spare, _WORTH_OF_MARGIN * stood / count)))

    def spare(self, player: Player, games: int, seed: int) -> float:
        """How much margin a player who nearly always finishes has to spare, from 0 to 1."""
        return max(0, self.merit(player, games, seed) - 1) / _WORTH_OF_MARGIN

    def _played(self, player: Player, layouts_mm: Points, picks: Indices, seed: int) -> tuple[Indices, Array]:
        times, games, count = picks.shape
        luck = _Luck(seed, times, games)
        orders = luck.orders(count)
        layouts = np.take_along_axis(picks.reshape(-1, count).T, orders, axis=0)
        colours = np.array(self.tables.ravens)[self.tables.backs].T
        towers = Towers(self.tables, orders, self.fit)
        stood = np.zeros(times * games, np.intp)
        for level in range(count):
            spots_mm = None
            if level + 1 < count:
                first, second = layouts_mm[layouts[level], orders[level], colours[:, orders[level + 1]]]
                spots_mm = (first, second)
            _take_turn(player, self.rules, towers, spots_mm, luck)
            stood += towers.standing
        return stood, towers.least_mm


class _Luck:
    """Deals and errors, repeated for each time that the games are played."""

    def __init__(self, seed: int, times: int, games: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._times = times
        self._games = games

    def orders(self, count: int) -> Indices:
        return np.tile(self._rng.random((count, self._games)).argsort(axis=0), self._times)

    def errors_mm(self, deviation_mm: float) -> Points:
        return self._repeated(deviation_mm * self._rng.standard_normal(2 * self._games).view(complex))

    def turns(self, deviation_deg: float) -> Points:
        return self._repeated(np.exp(1j * np.radians(self._rng.normal(0, deviation_deg, self._games))))

    def _repeated(self, values: Points) -> Points:
        return values if self._times == 1 else np.tile(values, self._times)


def _take_turn(player: Player, rules: HouseRules, towers: Towers, spots_mm: Pair | None, luck: _Luck) -> None:
    """What `Player` does in a real turn. All strategies draw the same errors, to be compared fairly."""
    person, strategy = player.person, player.strategy
    boards = towers.boards[towers.height]
    adjustments = np.full(len(boards), rules.adjustments)
    push_errors_mm = luck.errors_mm(person.misjudge_mm), luck.errors_mm(person.hand_mm)
    if strategy.adjusts and rules.adjustments and towers.slopes.any():
        adjustments[_right_leans(player, towers, *push_errors_mm)] -= 1
    sight = _sight(player, towers, spots_mm, luck)
    origins_mm, headings = _covering(player, towers, sight)
    discs_mm = np.zeros((len(boards), 0), complex)
    if sight.discs_mm:
        discs_mm = np.column_stack([disc_mm + luck.errors_mm(person.hand_mm) for disc_mm in sight.discs_mm])
    towers.add(
        origins_mm + luck.errors_mm(person.hand_mm),
        headings * luck.turns(person.hand_deg),
        discs_mm,
        balance_points(towers.tables, boards, discs_mm),
    )
    games = np.flatnonzero(towers.standing)
    for used in range(rules.adjustments):
        push_errors_mm = luck.errors_mm(person.misjudge_mm), luck.errors_mm(person.hand_mm)
        if strategy.nudges and rules.holding and games.size:
            games = _nudge(player, towers, games[adjustments[games] > used], *push_errors_mm)
    towers.let_go()


def _sight(player: Player, towers: Towers, spots_mm: Pair | None, luck: _Luck) -> Sight:
    person, strategy = player.person, player.strategy
    tables = towers.tables
    level = towers.height
    boards = towers.boards[level]
    misjudged_mm = luck.errors_mm(person.misjudge_mm)
    middle_mm = tables.mass_centres_mm[boards] * strategy.weighs
    discs_mm = _discs_on_boards(player, towers, spots_mm, middle_mm + misjudged_mm) if spots_mm else None
    if discs_mm and strategy.preloads and strategy.weighs:
        middle_mm = loaded_mm(middle_mm, tables.masses_g[boards], discs_mm, tables.deck.disc.mass_g)
    boards_mm = luck.errors_mm(person.misjudge_mm)
    if level and strategy.counter:
        top = slice(max(0, level - strategy.levels), level)
        own_mm = tables.mass_centres_mm[towers.boards[top]] * strategy.weighs
        boards_mm = boards_mm + (towers.origins_mm[top] + own_mm * towers.headings[top]).mean(axis=0)
    pairs_mm = towers.pairs_mm[max(0, level + 1 - strategy.levels) : level + 1].mean(axis=0)
    return Sight(
        middle_mm + misjudged_mm,
        discs_mm,
        (towers.pairs_mm[level, :, 0], towers.pairs_mm[level, :, 1]),
        luck.errors_mm(person.eye.plumb_mm_at(level + 1, len(towers.boards))),
        (pairs_mm[:, 0] + pairs_mm[:, 1]) / 2,
        boards_mm,
    )


def _discs_on_boards(player: Player, towers: Towers, spots_mm: Pair, middle_mm: Points) -> Pair:
    """A disc that would go over a hole or a notch stays nearer to its spot."""
    deck = towers.tables.deck
    boards = towers.boards[towers.height]
    places = player.strategy.disc_places(
        spots_mm, middle_mm, deck.reach_mm, player.person.overlap_mm, deck.disc.diameter_mm
    )
    discs_mm = np.array(next(places))
    while (off := (towers.tables.depth_mm(boards, discs_mm) < 0).any(axis=0) & towers.standing).any():
        if (nearer_mm := next(places, None)) is None:
            break
        discs_mm = np.where(off, nearer_mm, discs_mm)
    return discs_mm[0], discs_mm[1]


def _covering(player: Player, towers: Towers, sight: Sight) -> tuple[Points, Points]:
    """The first of the strategy's places at which each board covers both discs. With none, it gives up."""
    origins_mm = np.zeros(len(towers.standing), complex)
    headings = np.ones_like(origins_mm)
    games = np.flatnonzero(towers.standing)
    for tried_mm, turned in player.strategy.board_places(sight):
        origins_mm[games], headings[games] = tried_mm[games], turned[games]
        depths_mm = towers.depths_mm(games, origins_mm[games], headings[games])
        games = games[np.minimum(depths_mm[:, 0], depths_mm[:, 1]) <= -towers.tables.deck.disc.radius_mm]
        if not games.size:
            break
    towers.standing[games] = False
    return origins_mm, headings


def _right_leans(player: Player, towers: Towers, misjudged_mm: Points, errors_mm: Points) -> Indices:
    """The lowest lean is pushed back, if it is among the levels that are considered. Gives the games."""
    leans = towers.slopes[: towers.height] != 0
    lowest = leans.argmax(axis=0)
    is_seen = leans.any(axis=0) & (lowest >= towers.height - player.strategy.levels)
    games = np.flatnonzero(towers.standing & is_seen)
    levels = lowest[games]
    towers.set_flat(games, levels)
    outward_mm = towers.outward_mm(games)[levels, np.arange(len(games))]
    margins_mm = towers.radii_mm[levels, games] - np.abs(outward_mm)
    by_mm = player.strategy.nudge(margins_mm, unit(outward_mm), misjudged_mm[games])
    towers.slide(games, levels, by_mm + errors_mm[games])
    return games


def _nudge(
    player: Player, towers: Towers, games: Indices, misjudged_mm: Points, errors_mm: Points
) -> Indices:
    """The weakest level of each held tower is pushed back, if it gives. Gives the games in which one did."""
    outward_mm = towers.outward_mm(games)
    margins_mm = towers.radii_mm[: towers.height, games] - np.abs(outward_mm)
    margins_mm[towers.slopes[: towers.height, games] != 0] = np.inf  # a lean rests on its edge
    giving = np.flatnonzero(margins_mm.min(axis=0) < FELT_MARGIN_MM)
    levels = margins_mm[:, giving].argmin(axis=0)
    games = games[giving]
    outward = unit(outward_mm[levels, giving])
    by_mm = player.strategy.nudge(margins_mm[levels, giving], outward, misjudged_mm[games])
    towers.slide(games, levels, by_mm + errors_mm[games])
    return games
