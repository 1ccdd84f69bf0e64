"""How far off balance a board is under a raven, with its two discs placed as well as the rules allow.

The measure is the distance from the loaded board's centre of mass to the line between its discs' centres.
Stand that centre of mass on the tower's axis, and the next board's support is this far off the axis.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import shapely

from kippelino_sim.analysis.quick import QuickModel, depths_mm, off_balance_mm, screen
from kippelino_sim.analysis.statistics import paired_difference
from kippelino_sim.files.deck_format import boards_named, by_cause
from kippelino_sim.game.habits import STEADY
from kippelino_sim.game.verdict import mass_caveat
from kippelino_sim.model.deck import COLOURS, Board, BoardStock, Deck, DiscStock, Plate, Point
from kippelino_sim.model.geometry import (
    Points,
    as_points,
    board_polygon,
    circle,
    nearest_on_segments,
    plate_ring,
)
from kippelino_sim.model.pieces import Array, board_over, disc_on, plate_discs
from kippelino_sim.model.tower import TowerFile
from kippelino_sim.physics.contacts import Structure
from kippelino_sim.physics.shapes import shapes_of

Raven = tuple[str, str]

_INSIDE_MM = 1e-3  # a disc that only grazes a board is not on it
_EDGE_STEPS = 100  # to a disc's reach
_GRID_STEPS = 5
_COARSE_POINTS = 48
_NEARBY_POINTS = 40
_REFINEMENTS = 2


@dataclass(frozen=True)
class Placement:
    off_balance_mm: float
    discs_mm: tuple[Point, Point]  # in the order of the raven's colours


def ravens_of(deck: Deck) -> dict[Raven, list[Board]]:
    """Each pair of colours in the deck, and the boards that have it on their backs."""
    backs = {
        raven: [board for board in deck.boards if set(board.raven) == set(raven)]
        for raven in combinations(COLOURS, 2)
    }
    return {raven: boards for raven, boards in backs.items() if boards}


def span_mm(deck: Deck, board: Board) -> float:
    """The board covers part of two discs only if their centres are nearer together than this."""
    x, y = shapely.get_coordinates(board_polygon(deck, board).convex_hull).T
    return float(np.hypot(x - x[:, None], y - y[:, None]).max()) + deck.disc.diameter_mm


def next_spans_mm(deck: Deck, board: Board, spans_mm: dict[str, float]) -> dict[Raven, dict[str, float]]:
    """For each raven that can follow this board, the spans of the other boards that bear it, by id."""
    following = {
        raven: {each.id: spans_mm[each.id] for each in boards if each is not board}
        for raven, boards in ravens_of(deck).items()
    }
    return {raven: spans for raven, spans in following.items() if spans}


@dataclass(frozen=True)
class Region:
    """Where a disc's centre may be for one colour."""

    shape: shapely.Geometry
    reach_mm: float

    @cached_property
    def points_mm(self) -> Array:
        """Its edge, where the best place nearly always is, and a coarse grid of the rest."""
        edge_mm = shapely.get_coordinates(shapely.segmentize(self.shape, self.reach_mm / _EDGE_STEPS))
        left, bottom, right, top = self.shape.bounds
        step_mm = self.reach_mm / _GRID_STEPS
        x, y = np.meshgrid(np.arange(left, right, step_mm), np.arange(bottom, top, step_mm))
        inside = shapely.contains_xy(self.shape, x, y)
        return np.vstack([edge_mm, np.column_stack([x[inside], y[inside]])])

    def spread_mm(self, count: int) -> Array:
        return self.points_mm[:: max(1, len(self.points_mm) // count)]

    def near_mm(self, point_mm: Array) -> Array:
        return self.points_mm[np.argsort(np.hypot(*(self.points_mm - point_mm).T))[:_NEARBY_POINTS]]


class BoardLayout:
    """The places for discs on one board."""

    def __init__(self, deck: Deck, board: Board) -> None:
        self.deck = deck
        self.board = board
        self.polygon = board_polygon(deck, board)
        self.legal = self._regions(self.polygon.buffer(deck.disc.radius_mm - _INSIDE_MM))
        self.resting = self._regions(self.polygon)  # a disc whose centre is past the edge falls off

    def _regions(self, ground: shapely.Geometry) -> dict[str, Region]:
        """A colour that cannot be touched from there is left out."""
        reach_mm = self.deck.reach_mm
        shapes = {
            colour: ground.intersection(shapely.Polygon(circle(reach_mm) + self.board.spot_mm(colour)))
            for colour in COLOURS
        }
        return {colour: Region(shape, reach_mm) for colour, shape in shapes.items() if shape.area > 0}

    def has_room(self, raven: Raven, next_span_mm: float) -> bool:
        """Whether the raven can be obeyed. Mostly the spots' own centres show it, with no search."""
        spots_mm = [self.board.spot_mm(colour) for colour in raven]
        are_on_board = shapely.contains_xy(self.polygon, spots_mm).all()
        if are_on_board and self.deck.disc.diameter_mm <= math.dist(*spots_mm) < next_span_mm - _INSIDE_MM:
            return True
        return self.best_placement(raven, next_span_mm) is not None

    def best_placement(self, raven: Raven, next_span_mm: float) -> Placement | None:
        """Discs that stay on are preferred. None if the raven cannot be obeyed."""
        for regions in (self.resting, self.legal):
            if set(raven) <= regions.keys() and (
                placement := self._search(regions[raven[0]], regions[raven[1]], next_span_mm)
            ):
                return placement
        return None

    def _search(self, first: Region, second: Region, next_span_mm: float) -> Placement | None:
        # When few places are legal, a coarse look misses them.
        for count in (_COARSE_POINTS, 10 * _COARSE_POINTS):
            off_mm, p, q = self._best_pair(first.spread_mm(count), second.spread_mm(count), next_span_mm)
            if np.isfinite(off_mm):
                break
        else:
            return None
        for _ in range(_REFINEMENTS):
            _, p, q = self._best_pair(first.near_mm(p), second.near_mm(q), next_span_mm)
            _, p, q = self._best_pair(first.points_mm, q[None], next_span_mm)
            off_mm, p, q = self._best_pair(p[None], second.points_mm, next_span_mm)
        return Placement(off_mm, ((float(p[0]), float(p[1])), (float(q[0]), float(q[1]))))

    def _best_pair(
        self, firsts_mm: Array, seconds_mm: Array, next_span_mm: float
    ) -> tuple[float, Array, Array]:
        """Of all pairs. The distance is infinite if none is legal."""
        disc = self.deck.disc
        board_g = self.deck.board_mass_g(self.board)
        p = as_points(firsts_mm)[:, None]
        q = as_points(seconds_mm)[None]
        centre = complex(*(self.board.mass_centre_mm or self.polygon.centroid.coords[0])[:2])
        loaded = (board_g * centre + disc.mass_g * (p + q)) / (board_g + 2 * disc.mass_g)
        apart_mm = np.abs(q - p)
        is_legal = (apart_mm >= disc.diameter_mm) & (apart_mm < next_span_mm - _INSIDE_MM)
        off_mm = np.where(is_legal, np.abs(nearest_on_segments(loaded, p, q) - loaded), np.inf)
        row, column = np.unravel_index(off_mm.argmin(), off_mm.shape)
        return float(off_mm[row, column]), firsts_mm[row], seconds_mm[column]


# All that a user should be told about a deck: what its reader noticed, and the flaws in its design.


_WARNINGS_SLIGHT_MM = 0.05  # too little to see in print
_LISTED_BOARDS = 6
_MM_PER_CM = 10


def deck_warnings(deck: Deck) -> tuple[str, ...]:
    """Every warning about a deck, quickly enough for the start of any command.

    Each is a place and a cause, with no file name and no full stop. They quote the user's text as it is,
    so pass them through `printable`.
    """
    return (*deck.warnings, *_design_flaws(deck), *_twins(deck))


def tower_warnings(tower: TowerFile) -> tuple[str, ...]:
    """As `deck_warnings`, for a tower file and the deck that it holds or names."""
    deck = tower.deck
    if tower.build.free_pieces is not None:  # a free build uses no spots, ravens or marks
        warnings = deck.warnings
    elif tower.engine:  # a save: boards that are alike concern whoever wrote the deck, and harm no game
        warnings = (*deck.warnings, *_design_flaws(deck))
    else:
        warnings = deck_warnings(deck)
    return (*tower.warnings, *(f"deck: {warning}" for warning in warnings))


def _design_flaws(deck: Deck) -> Iterator[str]:
    spans_mm = {board.id: span_mm(deck, board) for board in deck.boards}
    yield from _frame_flaws(deck)
    yield from _plate_flaws(deck, spans_mm)
    for board in deck.boards:
        layout = BoardLayout(deck, board)
        flaws = list(_spot_flaws(layout))
        for raven, following_mm in next_spans_mm(deck, board, spans_mm).items():
            if cause := _why_not_obeyed(layout, raven, following_mm):
                flaws.append(f"the raven {'+'.join(raven)} cannot be obeyed: {cause}")
        yield from (f"board {board.id}: {flaw}" for flaw in flaws)


def _twins(deck: Deck) -> Iterator[str]:
    ids_by_design: dict[tuple[Board, frozenset[str]], list[str]] = {}
    for board in deck.without_art().boards:
        design = (replace(board, id="", raven=("", "")), frozenset(board.raven))
        ids_by_design.setdefault(design, []).append(board.id)
    for ids in ids_by_design.values():
        if len(ids) > 1:
            yield f"{boards_named(ids)}: are alike, with the same spots and the same raven"


def _frame_flaws(deck: Deck) -> Iterator[str]:
    """Spots that would make sense from another origin, or in another unit."""
    return by_cause({board.id: list(_frame_flaw(deck, board)) for board in deck.boards})


def _frame_flaw(deck: Deck, board: Board) -> Iterator[str]:
    spots_mm = np.array(board.spots_mm)
    half_mm = np.array(board_polygon(deck, board).bounds[2:])
    if (np.abs(spots_mm) > half_mm).any():
        for corner_mm in (-half_mm, half_mm * (-1, 1)):  # the lower left one, and the upper
            if (np.abs(spots_mm + corner_mm) <= half_mm).all():
                x, y = (f"{value:+g}".replace("-", "−") for value in corner_mm)
                other_way = ', or give the deck origin = "corner"' if corner_mm[1] < 0 else ""
                yield (
                    "the spots seem to be measured from a corner, but the origin is the board's centre; "
                    f"move each by {x} mm in x and {y} mm in y{other_way}"
                )
                return
    elif spots_mm.any() and (np.abs(spots_mm) * _MM_PER_CM <= half_mm).all():
        yield "the spots seem to be in centimetres or inches, but are read as millimetres"


def _too_short(spans_mm: dict[str, float], apart_mm: float) -> str:
    """The boards that cannot cover two discs so far apart, in words, or nothing."""
    ids = [board_id for board_id, each_mm in spans_mm.items() if each_mm <= apart_mm]
    listed = ", ".join(ids[:_LISTED_BOARDS]) + (", …" if len(ids) > _LISTED_BOARDS else "")
    return listed and f"board{'s' * (len(ids) > 1)} {listed} cannot cover both"


def _plate_flaws(deck: Deck, spans_mm: dict[str, float]) -> Iterator[str]:
    plate = shapely.Polygon(plate_ring(deck))
    for x, y in deck.plate.marks_mm:
        if not plate.contains(shapely.Point(x, y)):
            yield f"plate: the mark at [{x:g}, {y:g}] is off the plate"
    apart_mm = math.dist(*deck.plate.marks_mm)
    if too_short := _too_short(spans_mm, apart_mm):
        yield f"plate: the marks are {apart_mm:.1f} mm apart, and {too_short}"


def _spot_flaws(layout: BoardLayout) -> Iterator[str]:
    board = layout.board
    diameter_mm = layout.deck.board.spot_diameter_mm
    for first, second in combinations(COLOURS, 2):
        overlap_mm = diameter_mm - math.dist(board.spot_mm(first), board.spot_mm(second))
        if overlap_mm > _WARNINGS_SLIGHT_MM:
            yield f"the {first} and {second} spots overlap by {overlap_mm:.1f} mm"
    for colour in COLOURS:
        centre = shapely.Point(board.spot_mm(colour))
        inside_mm = layout.polygon.boundary.distance(centre) * (1 if layout.polygon.contains(centre) else -1)
        over_mm = diameter_mm / 2 - inside_mm
        if over_mm >= diameter_mm:
            falls = colour in layout.legal and colour not in layout.resting
            yield f"the {colour} spot is off the board" + ", and a disc that touches it falls off" * falls
        elif over_mm > _WARNINGS_SLIGHT_MM:
            yield f"the {colour} spot hangs {over_mm:.1f} mm over the edge"


def _why_not_obeyed(layout: BoardLayout, raven: Raven, following_mm: dict[str, float]) -> str | None:
    if out_of_reach := [colour for colour in raven if colour not in layout.legal]:
        return f"no disc on the board can touch {' or '.join(out_of_reach)}"
    apart_mm = layout.legal[raven[0]].shape.distance(layout.legal[raven[1]].shape)
    if too_short := _too_short(following_mm, apart_mm):
        return f"the discs are at least {apart_mm:.1f} mm apart, and {too_short}"
    has_room = layout.has_room(raven, max(following_mm.values()))
    return None if has_room else "there is no room for both discs"


# What can be said of a deck without playing it: its warnings, and its balance under each raven.


@dataclass(frozen=True)
class DeckReview:
    """`balance` is by board id, then by each raven that can follow it. None cannot be obeyed."""

    ravens: tuple[Raven, ...]
    balance: dict[str, dict[Raven, Placement | None]]
    warnings: tuple[str, ...]


def review_deck(deck: Deck) -> DeckReview:
    spans_mm = {board.id: span_mm(deck, board) for board in deck.boards}
    balance: dict[str, dict[Raven, Placement | None]] = {}
    for board in deck.boards:
        layout = BoardLayout(deck, board)
        balance[board.id] = {
            raven: layout.best_placement(raven, max(following_mm.values()))
            for raven, following_mm in next_spans_mm(deck, board, spans_mm).items()
        }
    return DeckReview(tuple(ravens_of(deck)), balance, designer_warnings(deck))


def designer_warnings(deck: Deck) -> tuple[str, ...]:
    """`deck_warnings`, and what `check` would say of the masses in the deck's finished towers."""
    caveat = mass_caveat(_finished_tower(deck))
    return (*deck_warnings(deck), *([f"masses: in a finished tower, {caveat}"] if caveat else []))


def _finished_tower(deck: Deck) -> Structure:
    """With the lightest board lowest. Only the masses matter, so the pieces have plain shapes that stack."""
    boards = tuple(
        Board(board.id, board.raven, board.spots_mm, mass_g=deck.board_mass_g(board))
        for board in sorted(deck.boards, key=deck.board_mass_g)
    )
    plain = replace(
        deck, boards=boards, board=BoardStock(), disc=DiscStock(mass_g=deck.disc.mass_g), plate=Plate()
    )
    pieces = plate_discs(plain)
    for board in boards:
        laid = board_over(plain, pieces[-2:], board.id, (0, 0), 0)
        pieces += (laid, *(disc_on(plain, laid, mark_mm) for mark_mm in plain.plate.marks_mm))
    return Structure.bare(shapes_of(plain)).changed(pieces[:-2])  # the last board gets no discs


# Where a printed spot may go: clear of the edge and of the other spots, on a board like no other.


CLEAR_MM = 1.0
_SLIGHT_MM = 0.1
_FIRSTS, _SECONDS = np.triu_indices(4, 1)
_WHOLE_FROM_MM = 4.0  # with less room than this, whole millimetres are too coarse


def as_xy(point_mm: complex) -> Point:
    return (float(point_mm.real) + 0.0, float(point_mm.imag) + 0.0)  # adding 0 clears the sign of -0


def with_spots(deck: Deck, spots_mm: Points) -> Deck:
    """The deck with these spots: a row for each board, and a column for each colour."""
    boards = (
        replace(board, spots_mm=tuple(map(as_xy, row)))
        for board, row in zip(deck.boards, spots_mm, strict=True)
    )
    return replace(deck, boards=tuple(boards))


def rounded(points_mm: Points, room_mm: float) -> Points:
    """To whole millimetres, or to tenths if a spot has only a little room to move in."""
    return np.round(points_mm, 0 if room_mm >= _WHOLE_FROM_MM else 1)


def _unless_slight(lacking_mm: Array) -> Array:
    return np.where(lacking_mm > _SLIGHT_MM, lacking_mm, 0)


class SpotRoom:
    """Measures of what is wrong with a layout, in millimetres. 0 is right."""

    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        self._shortest_span_mm = min(span_mm(deck, board) for board in deck.boards)

    def crowding_mm(self, board: int, spots_mm: Points) -> Array:
        """For each row of four spots: the clearance that they lack, and any gap too wide to span."""
        diameter_mm = self.deck.board.spot_diameter_mm
        inside_mm = depths_mm(board_polygon(self.deck, self.deck.boards[board]), spots_mm)
        apart_mm = np.abs(spots_mm[..., _FIRSTS] - spots_mm[..., _SECONDS])
        lacking_mm = (
            diameter_mm / 2 + CLEAR_MM - inside_mm,
            # Two discs must also fit on their spots' centres, where a new player puts them.
            max(diameter_mm, self.deck.disc.diameter_mm) + CLEAR_MM - apart_mm,
            apart_mm - self.deck.reach_mm - self._shortest_span_mm,
        )
        return np.round(sum(_unless_slight(each).sum(axis=-1) for each in lacking_mm), 6)

    def likeness_mm(self, spots_mm: Points, others_mm: Points) -> Array:
        """For each row of spots and each row of others, how much too alike they look, either way up.

        Two boards look different if their spots are, on average, half a spot apart.
        """
        rows_mm = spots_mm[..., None, :]
        apart_mm = np.minimum(
            np.abs(rows_mm - others_mm).mean(axis=-1), np.abs(rows_mm + others_mm).mean(axis=-1)
        )
        return _unless_slight(self.deck.board.spot_diameter_mm / 2 - apart_mm)

    def faults_mm(self, board: int, rows_mm: Points, layout_mm: Points) -> Array:
        """Crowding and likeness together, for each row of spots that this board of the layout might have."""
        others_mm = np.delete(layout_mm, board, axis=0)
        return self.crowding_mm(board, rows_mm) + self.likeness_mm(rows_mm, others_mm).sum(axis=-1)


# Which one spot to move where, so that the steady builder finishes more often. The gains are estimates.


_BOARDS = 12  # that are looked at: those furthest off balance
_PLACES_DRAWN = 400  # for each spot
_CHOOSING_DEALS = 4_000
_CHECKING_DEALS = 6_000
_MOST_SUGGESTIONS = 5
_LEAST_GAIN = 0.005
_COST_OF_MOVING = 0.02  # mm off balance for each mm moved, so that the shorter of two good moves wins


@dataclass(frozen=True)
class Suggestion:
    """One move of one spot. `gain` is in the steady builder's rate, 0 to 1, if no other spot moves."""

    board: str
    colour: str
    from_mm: Point
    to_mm: Point
    gain: float

    def to_json(self) -> dict[str, Any]:
        return {
            "board": self.board,
            "colour": self.colour,
            "from": list(self.from_mm),
            "to": list(self.to_mm),
            "gain": self.gain,
        }


def suggest_moves(
    model: QuickModel, *, seed: int = 0, keep: Collection[str] = (), most_move_mm: float = math.inf
) -> tuple[Suggestion, ...]:
    """Best first, and at most one for a board.

    Moves are chosen on one set of deals. Gains come from another, and any that could be luck is left out.
    """
    rng = np.random.default_rng(abs(seed))
    choosing_seed, checking_seed = map(int, rng.integers(2**32, size=2))
    spots_mm = model.spots_mm
    room = SpotRoom(model.deck)
    worst_first = np.argsort(-off_balance_mm(model.tables, spots_mm, np.arange(len(spots_mm))), kind="stable")
    boards = [board for board in worst_first if model.deck.ids[board] not in keep][:_BOARDS]
    # Layout 0 is the deck's own, and each of the others moves one colour.
    layouts_mm = np.repeat(spots_mm[None], 1 + len(COLOURS), axis=0)
    for board in boards:
        for colour in range(len(COLOURS)):
            layouts_mm[1 + colour, board] = _best_balanced(model, room, board, colour, most_move_mm, rng)
    means = screen(model, STEADY, layouts_mm, model.affordable(_CHOOSING_DEALS), choosing_seed)
    gains = np.where((layouts_mm != spots_mm).any(axis=2), means - means[0], 0)[1:]
    chosen = sorted(boards, key=lambda board: -gains[:, board].max())[:_MOST_SUGGESTIONS]
    moves = [(board, int(gains[:, board].argmax())) for board in chosen if gains[:, board].max() > 0]
    return _checked(model, layouts_mm, moves, checking_seed)


def _best_balanced(
    model: QuickModel, room: SpotRoom, board: int, colour: int, most_move_mm: float, rng: np.random.Generator
) -> Points:
    """The board's spots with this one moved to the best balanced of some clear places."""
    own_mm = model.spots_mm[board]
    _, _, *half_size_mm = model.tables.polygons[board].bounds
    radius_mm = min(most_move_mm, 1.5 * max(half_size_mm))
    steps_mm = radius_mm * rng.random(_PLACES_DRAWN) ** 0.7 * np.exp(2j * np.pi * rng.random(_PLACES_DRAWN))
    rows_mm = np.repeat(own_mm[None], _PLACES_DRAWN, axis=0)
    rows_mm[:, colour] = rounded(own_mm[colour] + steps_mm, radius_mm)
    # The other three spots may have faults of their own, which this one can only add to.
    faults_mm = room.faults_mm(board, rows_mm, model.spots_mm)
    least_mm = min(faults_mm.min(), room.faults_mm(board, own_mm[None], model.spots_mm)[0])
    is_allowed = (faults_mm <= least_mm) & (np.abs(rows_mm - own_mm)[:, colour] <= most_move_mm)
    rows_mm = rows_mm[is_allowed]
    if not rows_mm.size:
        return own_mm
    off_mm = off_balance_mm(model.tables, rows_mm, np.full(len(rows_mm), board))
    return rows_mm[np.argmin(off_mm + _COST_OF_MOVING * np.abs(rows_mm - own_mm)[:, colour])]


def _checked(
    model: QuickModel, layouts_mm: Points, moves: list[tuple[int, int]], seed: int
) -> tuple[Suggestion, ...]:
    deals = model.affordable(_CHECKING_DEALS)
    count = len(model.spots_mm)
    before = model.boards_standing(STEADY, deals, seed) == count
    suggestions = []
    for board, colour in moves:
        spots_mm = model.spots_mm.copy()
        spots_mm[board] = layouts_mm[1 + colour, board]
        after = model.boards_standing(STEADY, deals, seed, spots_mm) == count
        gain = paired_difference(int(np.sum(after & ~before)), int(np.sum(before & ~after)), deals)
        if gain.low > 0 and gain.value >= _LEAST_GAIN:
            from_mm = as_xy(model.spots_mm[board, colour])
            to_mm = as_xy(spots_mm[board, colour])
            suggestions.append(
                Suggestion(model.deck.ids[board], COLOURS[colour], from_mm, to_mm, round(gain.value, 3))
            )
    return tuple(sorted(suggestions, key=lambda suggestion: -suggestion.gain))
