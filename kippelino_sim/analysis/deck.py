"""What can be said of a deck without playing it: its flaws, its balance and its measurements."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import shapely

from kippelino_sim.files.deck_format import boards_named, by_cause
from kippelino_sim.files.decks import builtin_deck_names, load_deck
from kippelino_sim.game.verdict import mass_caveat
from kippelino_sim.model.deck import COLOURS, Board, BoardStock, Deck, DiscStock, Plate, Point
from kippelino_sim.model.geometry import (
    as_points,
    board_polygon,
    circle,
    nearest_on_segments,
    plate_ring,
)
from kippelino_sim.model.pieces import Array, board_over, disc_on, plate_discs
from kippelino_sim.model.text import listed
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

_SLIGHT_MM = 0.05  # too little to see in print
_LISTED_BOARDS = 6
_MM_PER_CM = 10


@dataclass(frozen=True)
class Placement:
    """Two discs, placed as well as the rules allow.

    `off_balance_mm` runs from the loaded board's centre of mass to the line between the discs' centres.
    Stand that centre of mass on the tower's axis, and the next board's support is this far off the axis.
    """

    off_balance_mm: float
    discs_mm: tuple[Point, Point]  # in the order of the raven's colours


@dataclass(frozen=True)
class DeckReview:
    """A deck's warnings, and its balance by board id and following raven. None cannot be obeyed."""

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


def designer_warnings(deck: Deck) -> tuple[str, ...]:
    """`deck_warnings`, and what `check` would say of the masses in the deck's finished towers."""
    caveat = mass_caveat(_finished_tower(deck))
    return (*deck_warnings(deck), *([f"masses: in a finished tower, {caveat}"] if caveat else []))


def _finished_tower(deck: Deck) -> Structure:
    """A tower with the lightest board lowest. Only masses matter, so its shapes are plain."""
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


def ravens_of(deck: Deck) -> dict[Raven, list[Board]]:
    """Each pair of colours in the deck, and the boards that have it on their backs."""
    backs = {
        raven: [board for board in deck.boards if set(board.raven) == set(raven)]
        for raven in combinations(COLOURS, 2)
    }
    return {raven: boards for raven, boards in backs.items() if boards}


def span_mm(deck: Deck, board: Board) -> float:
    """The distance between two discs' centres from which a board no longer covers part of both."""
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
        """The best balanced discs, of those that stay on if any do. None if the raven cannot be obeyed."""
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
        """The best balanced pair, and how far off balance it is: infinitely, if none is legal."""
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
        yield from (f"card {board.id}: {flaw}" for flaw in flaws)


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
    named = ", ".join(ids[:_LISTED_BOARDS]) + (", …" if len(ids) > _LISTED_BOARDS else "")
    return named and f"board{'s' * (len(ids) > 1)} {named} cannot cover both"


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
        if overlap_mm > _SLIGHT_MM:
            yield f"the {first} and {second} spots overlap by {overlap_mm:.1f} mm"
    for colour in COLOURS:
        centre = shapely.Point(board.spot_mm(colour))
        inside_mm = layout.polygon.boundary.distance(centre) * (1 if layout.polygon.contains(centre) else -1)
        over_mm = diameter_mm / 2 - inside_mm
        if over_mm >= diameter_mm:
            falls = colour in layout.legal and colour not in layout.resting
            yield f"the {colour} spot is off the board" + ", and a disc that touches it falls off" * falls
        elif over_mm > _SLIGHT_MM:
            yield f"the {colour} spot hangs {over_mm:.1f} mm over the edge"


def _why_not_obeyed(layout: BoardLayout, raven: Raven, following_mm: dict[str, float]) -> str | None:
    if out_of_reach := [colour for colour in raven if colour not in layout.legal]:
        return f"no disc on the card can touch {' or '.join(out_of_reach)}"
    apart_mm = layout.legal[raven[0]].shape.distance(layout.legal[raven[1]].shape)
    if too_short := _too_short(following_mm, apart_mm):
        return f"the discs are at least {apart_mm:.1f} mm apart, and {too_short}"
    has_room = layout.has_room(raven, max(following_mm.values()))
    return None if has_room else "there is no room for both discs"


def _in_use(deck: Deck) -> dict[str, object]:
    """The measurements by name, without those that every board overrides."""
    boards = deck.boards
    values = {
        "board size": None if all(board.outline_mm for board in boards) else deck.board.size_mm,
        "board thickness": None if all(board.thickness_mm for board in boards) else deck.board.thickness_mm,
        "board mass": None if all(board.mass_g for board in boards) else deck.board.mass_g,
        "disc diameter": deck.disc.diameter_mm,
        "disc height": deck.disc.height_mm,
        "disc mass": deck.disc.mass_g,
        "friction": deck.friction,
    }
    return {name: value for name, value in values.items() if value is not None}


def estimates(deck: Deck) -> str:
    """A sentence on which of the deck's measurements are the built-in ones. Empty if all are its own."""
    classic = _in_use(load_deck("classic"))
    shared = [name for name, value in _in_use(deck).items() if value == classic[name]]
    if shared and deck.name in builtin_deck_names() and deck == load_deck(deck.name):
        return "The built-in measurements are estimates: those of the real game are not published."
    if len(shared) == len(classic):
        return "These are the built-in measurements, each only an estimate of the real game's."
    return f"As built in, and there only an estimate: {listed(shared)}." if shared else ""


def measurements(deck: Deck) -> str:
    """The sizes and masses of a deck's pieces, in one line."""
    disc = deck.disc
    return (
        f"{len(deck.boards)} cards of {_board_measurements(deck)}; "
        f"{2 * len(deck.boards)} discs of {disc.diameter_mm:g} × {disc.height_mm:g} mm, {disc.mass_g:g} g; "
        f"friction {deck.friction:g}"
    )


def _board_measurements(deck: Deck) -> str:
    """The measurements that the boards really have, as a range where they differ."""
    stock = deck.board
    boxes_mm = [board_polygon(deck, board).bounds for board in deck.boards]
    lengths = _spread(right - left for left, _, right, _ in boxes_mm)
    widths = _spread(top - bottom for _, bottom, _, top in boxes_mm)
    thicknesses = _spread(board.thickness_mm or stock.thickness_mm for board in deck.boards)
    masses = _spread(deck.board_mass_g(board) for board in deck.boards)
    shaped = sum(bool(board.outline_mm) for board in deck.boards)
    return f"{lengths} × {widths} × {thicknesses} mm, {masses} g{f' ({shaped} shaped)' if shaped else ''}"


def _spread(values: Iterable[float]) -> str:
    least, *_, most = sorted(round(value, 2) if value >= 0.1 else float(f"{value:.3g}") for value in values)
    return f"{least:g}" if least == most else f"{least:g}–{most:g}"
