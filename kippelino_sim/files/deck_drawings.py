"""One board from an SVG drawing of it: its outline, holes and spots."""

import colorsys
import math
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import shapely

from kippelino_sim.files.boards import OUTLINE_TOLERANCES_MM, BoardBody, tidy_shape
from kippelino_sim.files.io import SVG_DRAWING, foreign_kind, read_bytes
from kippelino_sim.files.svg import (
    JOINED_MM,
    Overlay,
    SvgDrawing,
    SvgShape,
    TooTangled,
    by_path,
    is_near,
    read_drawing,
)
from kippelino_sim.files.svg_document import Colour, Document, parse_svg
from kippelino_sim.model.deck import COLOURS, Point, Ring
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import BOARD_POINTS, BOARDS, DECK_POINTS, MESH_LENGTH_MM, SVG_BYTES
from kippelino_sim.model.pieces import Array
from kippelino_sim.model.text import listed

_GIVE_LENGTH = "give the length of the board's longer side in mm as svg_length"


def read_board_drawing(
    path: Path, given: Collection[str], spot_diameter_mm: float, stock_mm: Point, length_mm: float | None
) -> BoardBody:
    """`given` are the colours whose spots the deck file gives, and `length_mm` is its `svg_length`."""
    data = read_bytes(path, SVG_BYTES)
    if (kind := foreign_kind(data)) not in (None, SVG_DRAWING, "XML"):
        raise BadInput(f"is {kind}, not {SVG_DRAWING}", str(path))
    document = parse_svg(data, str(path))
    try:
        with np.errstate(all="ignore"):
            drawing = _drawing(document, length_mm, spot_diameter_mm, stock_mm)
            body = _body(drawing, given, spot_diameter_mm)
    except ValueError as error:
        raise BadInput(str(error), str(path)) from None
    except shapely.errors.GEOSException:
        raise BadInput(TANGLED, str(path)) from None
    return replace(body, warnings=tuple(f"{path.name} {text}" for text in drawing.warnings))


def _drawing(
    document: Document, length_mm: float | None, spot_diameter_mm: float, stock_mm: Point
) -> SvgDrawing:
    """The drawing at its true size. Raises ValueError."""
    if length_mm is None:
        drawing = read_drawing(document)
        _uncover_board(drawing, spot_diameter_mm, stock_mm)
        if drawing.size_doubt:
            drawing.remark(f"{drawing.size_doubt}; {_GIVE_LENGTH}")
        return drawing
    # Tolerances are in mm, so it is read anew at each scale: a rough one by its spots, and then the true one.
    shapes = read_drawing(document).shapes
    spots_mm = [diameter_mm(shape) for shape in shapes if spot_colour(shape)]
    longest_mm = max((shape.size_mm.max() for shape in shapes), default=0) or length_mm
    scale = spot_diameter_mm / np.median(spots_mm) if spots_mm[2:] else length_mm / longest_mm
    rough = read_drawing(document, scale=scale)
    _uncover_board(rough, spot_diameter_mm, stock_mm)
    gain = length_mm / _outline(rough).size_mm.max()
    drawing = read_drawing(document, scale=scale * gain)
    _uncover_board(drawing, gain * spot_diameter_mm, (gain * stock_mm[0], gain * stock_mm[1]))
    return drawing


def _outline(drawing: SvgDrawing) -> SvgShape:
    """The largest closed shape. Raises ValueError."""
    shapes = sorted(drawing.shapes, key=lambda shape: -shape.area.area)
    closed = [shape for shape in shapes if (shape.is_closed or shape.fill) and shape.area.area]
    # A fill that is clipped to a line comes out a hair smaller than that line.
    fills = (each for each in closed if each.uncut and each.fill and is_copy(each, closed[0]))
    largest = closed[0] if closed and closed[0].fill else next(fills, closed[0] if closed else None)
    for shape in shapes:
        is_open = not (shape.is_closed or shape.fill)
        if is_open and shape.area.area > (largest.area.area if largest else 0):
            gap = f"its ends are {shape.gap_mm:.3g} mm apart"
            raise ValueError(f"the outline, {shape.place}, is not closed: {gap}; join them")
    spots = [shape for shape in closed if spot_colour(shape)]
    if largest is None or (largest in spots and spots[1:] and largest.area.area < 2 * spots[1].area.area):
        left_out = "".join(f"; it {warning}" for warning in drawing.warnings if "not read" in warning)
        raise ValueError(f"has no closed shape to be the outline{left_out}")
    if not largest.is_closed:
        drawing.remark("has an outline that is not closed, so it is closed as its fill is", largest.place)
    return largest


def _body(drawing: SvgDrawing, given: Collection[str], spot_diameter_mm: float) -> BoardBody:
    outline = _outline(drawing)
    least, most = MESH_LENGTH_MM
    if not least - JOINED_MM <= (length_mm := outline.size_mm.max()) <= most + JOINED_MM:
        raise ValueError(
            f"the outline is {length_mm:.4g} mm long, so it seems to be in the wrong unit: "
            f"{_GIVE_LENGTH}, from {least:g} to {most:g}"
        )
    others = [shape for shape in drawing.shapes if shape.path != outline.path]
    circles = [shape for shape in others if spot_colour(shape) and shape.area.area < outline.area.area / 2]
    near = [shape for shape in circles if shape.area.intersects(outline.area)]
    wanted = [colour for colour in COLOURS if colour not in given]
    spots = spots_among(near, wanted)
    if circles and (missing := [colour for colour in wanted if colour not in spots]):
        raise ValueError(
            f"has no {listed(missing)} spot on the board: fill a circle in that colour, or use the key spots"
        )
    remark_on_sizes(drawing, spots.values(), spot_diameter_mm)
    holes = holes_among(drawing, (each for each in drawing.shapes if each not in near), outline, near)
    for shape in near:
        if spot_colour(shape) in given:
            drawing.remark("has spots that are not read, as the board's spots key gives them", shape.place)
    if spots and all(any(hole.area.covers(spot.area) for hole in holes) for spot in spots.values()):
        raise ValueError(f"has its spots in a hole of {outline.place}; draw the board as one filled shape")
    # A spot that is clipped in an unknown way may have been drawn as any shape.
    check_clips([outline, *holes, *near, *(others if wanted and not spots else ())])
    copies = [
        shape for shape in others if any(is_copy(shape, each) for each in (outline, *holes, *spots.values()))
    ]
    remark_on_unused(drawing, [outline, *holes, *near, *copies])
    spots_mm = {colour: point_of(spot.centre_mm - outline.centre_mm) for colour, spot in spots.items()}
    return BoardBody(*board_rings(outline, holes), spots_mm=spots_mm)


# Spots and holes, among the shapes of a drawing.

TANGLED = "its shapes are too thin or too tangled to make a board"
SAME_PLACE_MM = 0.5

_DIGITS = 4  # of a millimetre
_HUES_DEG = {"red": (-25, 18), "yellow": (40, 70), "green": (70, 172), "blue": (182, 262)}
_LEAST_SATURATION = 0.3
_LEAST_BRIGHTNESS = 0.3
_LONGEST_SPOT = 1.5  # times its width
_ROUNDNESS = 0.03  # how far its area may be from that of the ellipse in its box
_SAME_DIAMETER = 0.05


def spots_among(shapes: Iterable[SvgShape], wanted: Iterable[str] = COLOURS) -> dict[str, SvgShape]:
    """By colour. A spot may be drawn as several circles about one centre. Raises ValueError."""
    spots: dict[str, SvgShape] = {}
    for shape in sorted(shapes, key=lambda shape: -shape.area.area):
        if (colour := spot_colour(shape)) and colour in wanted:
            first = spots.setdefault(colour, shape)
            if math.dist(first.centre_mm, shape.centre_mm) > SAME_PLACE_MM:
                raise ValueError(f"has two {colour} spots, {first.place} and {shape.place}; keep one")
    return spots


def spot_colour(shape: SvgShape) -> str | None:
    """None unless it is round, and filled in a red, a green, a blue or a yellow."""
    if not (shape.fill and shape.area.area):
        return None
    hue, saturation, brightness = colorsys.rgb_to_hsv(*shape.fill)
    if saturation < _LEAST_SATURATION or brightness < _LEAST_BRIGHTNESS:
        return None
    if not is_round(shape):
        return None
    return next(
        (name for name, (low, high) in _HUES_DEG.items() if (360 * hue - low) % 360 < high - low), None
    )


def is_round(shape: SvgShape) -> bool:
    if not shape.area.area:
        return False
    corners = shapely.get_coordinates(shapely.oriented_envelope(shape.area))
    width, length = sorted(np.linalg.norm(np.diff(corners[:3], axis=0), axis=1).tolist() * 2)[::3]
    if not 0 < length <= _LONGEST_SPOT * width or shape.area.area < 0.98 * shape.area.convex_hull.area:
        return False
    return bool(abs(shape.area.area / (math.pi / 4 * length * width) - 1) <= _ROUNDNESS)


def holes_among(
    drawing: SvgDrawing, shapes: Iterable[SvgShape], outline: SvgShape, spots: list[SvgShape]
) -> list[SvgShape]:
    """Raises ValueError for a cut that crosses the outline."""
    holes: list[SvgShape] = []
    art: list[shapely.Polygon] = []  # a white shape on it is no hole
    centres = shapely.MultiPoint([spot.centre_mm for spot in spots])
    shapely.prepare(outline.area)
    inner = (
        shape
        for shape in shapes
        if shape.is_closed and shape is not outline and outline.area.intersects(shape.area)
    )
    for shape in sorted(inner, key=lambda shape: -shape.area.area):
        if shape.area.area > 0.999 * outline.area.area:  # a fill and its stroke are often saved apart
            continue
        if _is_cut_out(shape, outline, centres):
            under = [hole.area for hole in holes] + art * bool(shape.fill and shape.path != outline.path)
            if shapely.covers(np.array(under, dtype=object), shape.area).any():
                continue
            is_apart = shape.path != outline.path
            if is_apart and any(is_copy(shape, hole) and shape.area.intersects(hole.area) for hole in holes):
                continue
            if is_apart and (shape.fill or shape.uncut) and shape.ring.dwithin(outline.ring, JOINED_MM / 10):
                continue  # art that runs to the edge
            if not outline.area.covers(shape.area):
                if shape.fill and shape.path != outline.path:
                    continue
                raise ValueError(
                    f"{shape.place} crosses the outline; subtract it from the outline, or hide it"
                )
            if shape.fill and shape.path != outline.path:
                drawing.remark("has white shapes, which are taken as holes", shape.place)
            holes.append(shape)
            if 3 * len(holes) > BOARD_POINTS:
                raise ValueError(f"has more holes than fit in the limit of {BOARD_POINTS:,} points")
        elif shape.fill and not is_white(shape.fill):
            art.append(shape.area)
    return holes


def _is_cut_out(shape: SvgShape, outline: SvgShape, spots: shapely.MultiPoint) -> bool:
    if shape.path == outline.path:
        is_reversed = shape.ring.is_ccw != outline.ring.is_ccw
        return not outline.fill or outline.is_even_odd or is_reversed
    if shape.area.intersects(spots):  # a frame, or a spot's rim
        return False
    if not shape.fill:  # to a laser cutter, a line of another colour is to be engraved
        return outline.stroke in (None, shape.stroke)
    is_outlined_alike = outline.stroke is not None and shape.stroke == outline.stroke
    return is_white(shape.fill) and (
        is_outlined_alike or not (outline.fill is None or is_white(outline.fill))
    )


def is_white(colour: Colour | None) -> bool:
    return colour is not None and min(colour) > 0.97


def is_copy(shape: SvgShape, other: SvgShape) -> bool:
    """Some programs save a shape's fill and its stroke apart."""
    edges_mm = zip(shape.area.bounds, other.area.bounds, strict=True)
    return all(abs(own - its) < 2 * JOINED_MM for own, its in edges_mm)


def board_rings(outline: SvgShape, holes: list[SvgShape]) -> tuple[Ring, tuple[Ring, ...]]:
    """About the centre of the outline's bounding box. Raises ValueError."""
    for shape in (outline, *holes):
        if not shape.ring.is_simple:
            raise ValueError(
                f"the {'outline' if shape is outline else 'hole'}, {shape.place}, crosses or touches itself"
            )
    for tolerance_mm in OUTLINE_TOLERANCES_MM:
        lines = [shape.ring.simplify(tolerance_mm) for shape in (outline, *holes)]
        if sum(shapely.get_num_coordinates(lines)) <= DECK_POINTS // BOARDS:
            break
    edge, *inner = (tuple(map(point_of, shapely.get_coordinates(line) - outline.centre_mm)) for line in lines)
    return tidy_shape(edge, tuple(inner))


def point_of(at_mm: Array) -> Point:
    x, y = (np.round(at_mm, _DIGITS) + 0.0).tolist()
    return (x, y)


def diameter_mm(spot: SvgShape) -> float:
    return 2 * math.sqrt(spot.area.area / math.pi)


def remark_on_sizes(drawing: SvgDrawing, spots: Iterable[SvgShape], wanted_mm: float) -> None:
    for spot in spots:
        if abs(diameter_mm(spot) - wanted_mm) > _SAME_DIAMETER * wanted_mm + JOINED_MM:
            cause = f"has spots of another size than board.spot_diameter, {wanted_mm:g} mm"
            drawing.remark(f"{cause}, and only their centres are read", spot.place)


def check_clips(used: Iterable[SvgShape]) -> None:
    """Raises ValueError if a shape lies under a clip that could not be followed."""
    if shape := next((each for each in used if each.unread_clip), None):
        raise ValueError(
            f"{shape.place} is clipped by {shape.unread_clip}, which is too tangled or is not made of "
            "filled shapes; release the clip, or cut the shape itself"
        )


def remark_on_unused(drawing: SvgDrawing, used: Iterable[SvgShape]) -> None:
    for shape in sorted(set(drawing.shapes) - set(used), key=lambda shape: shape.path):
        drawing.remark("has shapes that are no outline, hole or spot, and are not read", shape.place)


# Pages, shadows and borders, which a drawing program saves behind and around the board.

_SLACK_MM = 0.3  # a page or a clip is often rounded to a whole pixel
_WIDEST_BORDER = 0.1  # of a card's width: a wider margin is no printed border
_BOARD_IN_SPOTS = 3  # where no spots are drawn, less than so many of their diameters across is art
_SAME_SIZE = 0.1
_GREY_CHROMA = 0.03
_TINT_CHROMA = 0.2
_SAME_HUE = 20 / 360
_WHITE = (1.0, 1.0, 1.0)


def _uncover_board(drawing: SvgDrawing, spot_diameter_mm: float, stock_mm: Point) -> None:
    """Afterwards the drawing's largest shape is the board's outline. Raises ValueError."""
    layers = _Layers(drawing, spot_diameter_mm, stock_mm)
    layers.undo_borders()
    layers.remove_backgrounds()


class _Layers:
    def __init__(self, drawing: SvgDrawing, spot_diameter_mm: float, stock_mm: Point) -> None:
        self._stock_mm = np.sort(stock_mm)
        self._page_mm = np.array(drawing.page_mm)
        self._subpaths = Counter(shape.path for shape in drawing.shapes)
        self._drawing = drawing
        self._spot_diameter_mm = spot_diameter_mm
        self._overlay = Overlay()
        drawing.shapes = [self._uncut_spot(shape) for shape in drawing.shapes]
        self._spots = [shape for shape in drawing.shapes if spot_colour(shape)]
        self._remove_rims()
        self._colours = np.array([spot_colour(spot) for spot in self._spots])
        self._centres_mm = np.array([spot.centre_mm for spot in self._spots]).reshape(-1, 2)
        self._has_spots = len(set(self._colours)) > 1

    def _remove(self, shapes: Iterable[SvgShape]) -> None:
        gone = set(shapes)
        self._drawing.shapes = [shape for shape in self._drawing.shapes if shape not in gone]

    def _uncut_spot(self, shape: SvgShape) -> SvgShape:
        """A spot that overhangs the board's edge may be clipped to it, and still has its centre."""
        whole = shape.uncut
        if whole and spot_colour(whole) and not spot_colour(shape):
            is_small = diameter_mm(whole) < 2 * self._spot_diameter_mm
            if is_small and shape.area.area > whole.area.area / 2:
                return whole
        return shape

    def _remove_rims(self) -> None:
        """The border of a spot or a hole may be a ring over it or a larger circle under it, in any colour."""
        most_mm = 2 * self._spot_diameter_mm  # a round board may have a spot at its centre
        shapes = (shape for shape in self._drawing.shapes if shape.fill and diameter_mm(shape) < most_mm)
        rounds = list(filter(is_round, shapes))
        colours = {shape: spot_colour(shape) for shape in rounds}
        tree = shapely.STRtree([shapely.Point(shape.centre_mm) for shape in rounds])
        seen: set[SvgShape] = set()
        rings: set[SvgShape] = set()
        rims: set[SvgShape] = set()
        for first in rounds:
            if first in seen:
                continue
            near = tree.query(shapely.Point(first.centre_mm), "dwithin", SAME_PLACE_MM)
            stack = [rounds[index] for index in near]
            seen.update(stack)
            count = Counter(shape.path for shape in stack)
            rings.update(own := [shape for shape in stack if count[shape.path] > 1])
            discs = [shape for shape in stack if count[shape.path] == 1 and colours[shape]]
            if discs or any(count[shape.path] == 1 < self._subpaths[shape.path] for shape in stack):
                rims.update(own)
            if top := max(discs, key=lambda shape: shape.path, default=None):
                # A rim shows less of itself than the spot does.
                under = (shape for shape in discs if 1.01 < shape.area.area / top.area.area < 2)
                rims.update(shape for shape in under if colours[shape] != colours[top])
        solid = {colours[shape] for shape in seen - rings - rims} - {None}
        rims.update(shape for shape in rings if colours[shape] in solid)
        self._remove(rims)
        self._spots = [spot for spot in self._spots if spot not in rims]

    def _carries_spots(self, area: shapely.Geometry) -> bool:
        """One of each colour that is drawn."""
        on_it = shapely.contains_xy(area, self._centres_mm)
        return self._has_spots and set(self._colours[on_it]) == set(self._colours)

    def _may_be_board(self, shape: SvgShape) -> bool:
        if self._has_spots:
            return self._carries_spots(shape.area)
        return bool(shape.size_mm.min() > _BOARD_IN_SPOTS * self._spot_diameter_mm)

    def _candidates(self) -> list[SvgShape]:
        return _largest_first(filter(self._may_be_board, self._drawing.shapes))

    def _filled(self, shapes: list[SvgShape]) -> shapely.Polygon | None:
        """The largest piece of what one element fills."""
        with suppress(TooTangled):
            area = self._overlay.filled([shape.points_mm for shape in shapes], shapes[0].is_even_odd)
            return max(shapely.get_parts(area), key=lambda piece: piece.area, default=None)
        return None

    def undo_borders(self) -> None:
        """A border saved as a filled ring is left out if it has a fill, and else becomes a line again."""
        lines: set[Colour | None] = set()
        fills = [shape for shape in self._candidates() if shape.fill]
        for shapes in by_path(self._drawing.shapes):
            first = shapes[0]
            if not (first.fill and (shapes[1:] or not first.ring.is_simple)):
                continue
            if not (any(map(self._may_be_board, shapes)) and (ring := self._ring(shapes))):
                continue
            outer, inner = ring
            if not (self._carries_spots(inner) if self._has_spots else _is_thin(outer, inner)):
                continue
            if any(
                shape.path != first.path
                and (self._has_spots or not is_white(shape.fill))
                and _lies_in(inner, shape.area)
                and _lies_in(shape.area, outer)
                for shape in fills
            ):
                fills = [shape for shape in fills if shape.path != first.path]
                self._remove(shapes)
            elif self._has_spots and _is_thin(outer, inner):
                lines.add(first.fill)
        # Where the outline is only a line, those of its holes were saved as rings too.
        for shapes in by_path(self._drawing.shapes) if lines else ():
            if shapes[0].fill in lines and (found := self._lines(shapes)):
                self._remove(shapes)
                self._drawing.shapes += found

    def _ring(self, shapes: list[SvgShape]) -> tuple[shapely.Polygon, shapely.Polygon] | None:
        piece = self._filled(shapes)
        return _edges(piece) if piece and piece.interiors else None

    def _lines(self, shapes: list[SvgShape]) -> list[SvgShape]:
        """The lines that an element's thin rings were drawn along."""
        first, found = shapes[0], []
        with suppress(TooTangled):
            area = self._overlay.filled([shape.points_mm for shape in shapes], first.is_even_odd)
            for piece in shapely.get_parts(area):
                if not piece.interiors or not _is_thin(*(edges := _edges(piece)), of_hole=True):
                    return []
                outer, inner = edges
                if shapely.get_num_coordinates(outer) > 2 * BOARD_POINTS:
                    return []
                # A border on one side of the line is saved as one on both sides, masked along that line.
                cut = (each.area for each in shapes if each.is_cut_edge)
                line = next(cut, None) or outer.buffer(-_width_mm(outer, inner) / 2, join_style="mitre")
                if not isinstance(line, shapely.Polygon) or line.is_empty:
                    return []
                points_mm = shapely.get_coordinates(line.exterior)[:-1]
                found.append(
                    replace(first, points_mm=points_mm, is_closed=True, fill=None, stroke=first.fill)
                )
        return found

    def remove_backgrounds(self) -> None:
        """Raises ValueError if a page cannot be told from a card that fills it."""
        page_mm = self._page_mm
        if all(_fills(shape, page_mm) for shape in self._candidates()):
            cut_out = [shape for shape in self._drawing.cut_pictures if not _is_rectangle(shape, 0.999)]
            self._drawing.shapes += _largest_first(filter(self._may_be_board, cut_out))[:1]
        candidates = self._candidates()
        pages: list[SvgShape] = []
        # A page is no board to the page under it.
        on_pages = [
            shape
            for shape in candidates
            if (shape.stroke or not (_fills(shape, page_mm) and _is_rectangle(shape, 0.999)))
            and (self._has_spots or (shape.fill and not is_white(shape.fill)))
        ]
        for sheet in candidates:
            within = (
                shape
                for shape in on_pages
                if shape.path != sheet.path
                and shape.area.area
                < sheet.area.area * (1.001 if shape.stroke and not sheet.stroke else 0.999)
            )
            # What lies on it may be a further background, and then the next shape settles a doubt.
            boards = list(islice(within, 2))
            verdicts = [self._is_background(sheet, each, is_on_page=bool(pages)) for each in boards]
            if verdicts and verdicts[0] is None and not verdicts[-1]:
                raise ValueError(
                    f"{sheet.place} may be the board, or a background behind {boards[0].place}; "
                    "delete it if it is a background, or give it a stroke if it is the board"
                )
            if not verdicts or verdicts[0] is False:
                break
            pages.append(sheet)
        self._remove(pages)
        page = max((each for each in pages if each.fill), key=lambda shape: shape.path, default=None)
        self._drawing.shapes = [self._cropped(shape) for shape in self._drawing.shapes]
        if not (self._has_spots and (candidates := self._candidates())):
            return
        board = candidates[0]
        for shape in candidates:  # a shadow is a copy of the board that lies under it, a little aside
            is_copy = shape.fill and np.allclose(shape.size_mm, board.size_mm, atol=JOINED_MM)
            is_aside = not np.allclose(shape.centre_mm, board.centre_mm, atol=JOINED_MM)
            if is_copy and is_aside and board.fill and shape.path > board.path:
                self._remove(each for each in self._drawing.shapes if each.path == board.path)
                board = shape
        self._remove(  # a background of several colours, none of which is under all the spots
            shape
            for shape in self._drawing.shapes
            if shape.fill and shape.path < board.path and shape.area.area > board.area.area
        )
        shown = shapely.box(0, -page_mm[1], page_mm[0], 0)
        if shown.area and shown.intersects(board.area):  # a larger sketch may be parked beside the page
            larger = (shape for shape in self._drawing.shapes if shape.area.area > board.area.area)
            self._remove(shape for shape in larger if shape.area.disjoint(shown))
        if page and page.fill != board.fill:  # where the page's colour shows, there is a hole
            self._drawing.shapes = [
                replace(shape, fill=_WHITE) if shape.fill == page.fill and shape not in self._spots else shape
                for shape in self._drawing.shapes
            ]

    def _overhangs_page(self, shape: SvgShape) -> bool:
        """On every side, as Canva draws a page's colour."""
        width, height = self._page_mm
        if not (width and height and shape.fill and not shape.stroke and _is_rectangle(shape, 0.999)):
            return False
        return bool((_margins_mm(shape.area, shapely.box(0, -height, width, 0)) > _SLACK_MM).all())

    def _cropped(self, shape: SvgShape) -> SvgShape:
        """A page with nothing but spots and art on it is the board, as far as it shows."""
        page = shapely.box(0, -self._page_mm[1], self._page_mm[0], 0)
        if self._overhangs_page(shape) and (self._carries_spots(page) or not self._has_spots):
            return replace(shape, points_mm=shapely.get_coordinates(page)[:-1])
        return shape

    def _has_stock_size(self, shape: SvgShape) -> bool:
        size_mm = self._page_mm if self._overhangs_page(shape) else shape.size_mm
        return bool(np.allclose(np.sort(size_mm), self._stock_mm, rtol=_SAME_SIZE))

    def _is_background(self, sheet: SvgShape, board: SvgShape, *, is_on_page: bool) -> bool | None:
        """None if it is as likely that the sheet is the board, and that the shape on it is printed."""
        fills_page, is_sharp = _fills(sheet, self._page_mm), _is_rectangle(sheet, 0.999)
        is_bare = sheet.stroke in (None, sheet.fill)
        if is_bare and ((fills_page and is_white(sheet.fill)) or self._overhangs_page(sheet)):
            return True
        if self._subpaths[sheet.path] > 1:  # a page has no holes
            return False
        margin_mm = _margins_mm(sheet.area, board.area).max()
        is_panel = _is_rectangle(board, 0.9) and margin_mm <= _WIDEST_BORDER * sheet.size_mm.min()
        fits = (self._has_stock_size(sheet), self._has_stock_size(board))
        by_size = None if fits[0] == fits[1] else fits[1]
        chroma, board_chroma = _chroma(sheet.fill or _WHITE), _chroma(board.fill or _WHITE)
        is_plain = chroma < _TINT_CHROMA
        if not (sheet.fill and is_bare and (fills_page or (is_on_page and is_sharp))):
            return bool(is_sharp and is_plain and board.fill and not is_panel and by_size)  # a frame or a mat
        if margin_mm < _SLACK_MM:  # it shows only beside the corners
            return is_sharp and bool(board.fill or is_plain)
        if not (fills_page and is_sharp):
            is_mat = is_sharp and board_chroma > chroma
            return is_plain and not is_panel and bool(by_size or is_mat)
        if fits[0] and (is_panel or (chroma >= _GREY_CHROMA and not (is_plain and fits[1]))):
            return False
        if is_panel and not board.fill:
            return chroma < _GREY_CHROMA
        is_small = board.area.area < sheet.area.area / 3 and self._has_spots
        if chroma >= _GREY_CHROMA and _is_rectangle(board, 0.9) and not (any(fits) or is_small):
            return None  # a card with a printed panel is the very same picture
        if is_plain:
            is_light_grey = min(sheet.fill) > 0.5 and chroma < _GREY_CHROMA
            return not is_panel or is_light_grey or by_size
        if is_small:
            return True
        # A card's art is mostly pale, or in shades of the card.
        turn = colorsys.rgb_to_hsv(*sheet.fill)[0] - colorsys.rgb_to_hsv(*board.fill or _WHITE)[0]
        is_other_hue = board_chroma > _GREY_CHROMA and _SAME_HUE < turn % 1 < 1 - _SAME_HUE
        if is_panel:
            return by_size if is_other_hue else bool(by_size)
        if not (board.fill and self._has_spots):
            return bool(by_size)
        return is_other_hue or by_size


def _largest_first(shapes: Iterable[SvgShape]) -> list[SvgShape]:
    return sorted((shape for shape in shapes if shape.area.area), key=lambda shape: -shape.area.area)


def _is_thin(outer: shapely.Polygon, inner: shapely.Polygon, *, of_hole: bool = False) -> bool:
    return bool(inner.area > outer.area * (0.4 if of_hole else 0.7))


def _lies_in(area: shapely.Geometry, other: shapely.Geometry) -> bool:
    return is_near(shapely.get_coordinates(area), other, _SLACK_MM)


def _edges(piece: shapely.Polygon) -> tuple[shapely.Polygon, shapely.Polygon]:
    """Its outer edge, and its largest hole."""
    return shapely.Polygon(piece.exterior), max(map(shapely.Polygon, piece.interiors), key=shapely.area)


def _width_mm(outer: shapely.Polygon, inner: shapely.Polygon) -> float:
    return float(2 * (outer.area - inner.area) / (outer.length + inner.length))


def _fills(shape: SvgShape, page_mm: Array) -> bool:
    return bool((shape.size_mm > page_mm - _SLACK_MM).all())


def _is_rectangle(shape: SvgShape, least: float) -> bool:
    """If it fills that share of its bounding box."""
    return bool(shape.area.area > least * shape.size_mm.prod())


def _margins_mm(outer: shapely.Geometry, inner: shapely.Geometry) -> Array:
    return np.subtract(inner.bounds, outer.bounds) * np.array([1, 1, -1, -1])


def _chroma(colour: Colour) -> float:
    return max(colour) - min(colour)
