"""Finding a board among what a drawing program saves behind and around it: pages, shadows and borders."""

import colorsys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
import shapely

from kippelino_sim.files.common import limits
from kippelino_sim.files.deck.drawn import parts
from kippelino_sim.files.svg.clipping import Overlay, TooTangled, is_near
from kippelino_sim.files.svg.drawing import JOINED_MM, Drawing, Shape, by_path
from kippelino_sim.files.svg.styles import Colour
from kippelino_sim.model.deck import Point
from kippelino_sim.model.pieces import Array

_SLACK_MM = 0.3  # a page or a clip is often rounded to a whole pixel
_WIDEST_BORDER = 0.1  # of a card's width: a wider margin is no printed border
_BOARD_IN_SPOTS = 3  # where no spots are drawn, less than so many of their diameters across is art
_SAME_SIZE = 0.1
_GREY_CHROMA = 0.03
_TINT_CHROMA = 0.2
_SAME_HUE = 20 / 360
_WHITE = (1.0, 1.0, 1.0)


def _chroma(colour: Colour) -> float:
    return max(colour) - min(colour)


def _largest_first(shapes: Iterable[Shape]) -> list[Shape]:
    return sorted((shape for shape in shapes if shape.area.area), key=lambda shape: -shape.area.area)


def _lies_in(area: shapely.Geometry, other: shapely.Geometry) -> bool:
    return is_near(shapely.get_coordinates(area), other, _SLACK_MM)


def _is_rectangle(shape: Shape, least: float) -> bool:
    """If it fills that share of its bounding box."""
    return bool(shape.area.area > least * shape.size_mm.prod())


class _Layers:
    def __init__(self, drawing: Drawing, spot_diameter_mm: float, stock_mm: Point) -> None:
        self._stock_mm = np.sort(stock_mm)
        self._page_mm = np.array(drawing.page_mm)
        self._subpaths = Counter(shape.path for shape in drawing.shapes)
        self._drawing = drawing
        self._spot_diameter_mm = spot_diameter_mm
        self._overlay = Overlay()
        drawing.shapes = [self._uncut_spot(shape) for shape in drawing.shapes]
        self._spots = [shape for shape in drawing.shapes if parts.spot_colour(shape)]
        self._remove_rims()
        self._colours = np.array([parts.spot_colour(spot) for spot in self._spots])
        self._centres_mm = np.array([spot.centre_mm for spot in self._spots]).reshape(-1, 2)
        self._has_spots = len(set(self._colours)) > 1

    def _remove(self, shapes: Iterable[Shape]) -> None:
        gone = set(shapes)
        self._drawing.shapes = [shape for shape in self._drawing.shapes if shape not in gone]

    def _uncut_spot(self, shape: Shape) -> Shape:
        """A spot that overhangs the board's edge may be clipped to it, and still has its centre."""
        whole = shape.uncut
        if whole and parts.spot_colour(whole) and not parts.spot_colour(shape):
            is_small = parts.diameter_mm(whole) < 2 * self._spot_diameter_mm
            if is_small and shape.area.area > whole.area.area / 2:
                return whole
        return shape

    def _remove_rims(self) -> None:
        """The border of a spot or a hole may be a ring over it or a larger circle under it, in any colour."""
        most_mm = 2 * self._spot_diameter_mm  # a round board may have a spot at its centre
        shapes = (
            shape for shape in self._drawing.shapes if shape.fill and parts.diameter_mm(shape) < most_mm
        )
        rounds = list(filter(parts.is_round, shapes))
        colours = {shape: parts.spot_colour(shape) for shape in rounds}
        tree = shapely.STRtree([shapely.Point(shape.centre_mm) for shape in rounds])
        seen: set[Shape] = set()
        rings: set[Shape] = set()
        rims: set[Shape] = set()
        for first in rounds:
            if first in seen:
                continue
            near = tree.query(shapely.Point(first.centre_mm), "dwithin", parts.SAME_PLACE_MM)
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

    def _may_be_board(self, shape: Shape) -> bool:
        if self._has_spots:
            return self._carries_spots(shape.area)
        return bool(shape.size_mm.min() > _BOARD_IN_SPOTS * self._spot_diameter_mm)

    def _candidates(self) -> list[Shape]:
        return _largest_first(filter(self._may_be_board, self._drawing.shapes))

    def _filled(self, shapes: list[Shape]) -> shapely.Polygon | None:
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
                and (self._has_spots or not parts.is_white(shape.fill))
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

    def _ring(self, shapes: list[Shape]) -> tuple[shapely.Polygon, shapely.Polygon] | None:
        piece = self._filled(shapes)
        return _edges(piece) if piece and piece.interiors else None

    def _lines(self, shapes: list[Shape]) -> list[Shape]:
        """The lines that an element's thin rings were drawn along."""
        first, found = shapes[0], []
        with suppress(TooTangled):
            area = self._overlay.filled([shape.points_mm for shape in shapes], first.is_even_odd)
            for piece in shapely.get_parts(area):
                if not piece.interiors or not _is_thin(*(edges := _edges(piece)), of_hole=True):
                    return []
                outer, inner = edges
                if shapely.get_num_coordinates(outer) > 2 * limits.BOARD_POINTS:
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
        pages: list[Shape] = []
        # A page is no board to the page under it.
        on_pages = [
            shape
            for shape in candidates
            if (shape.stroke or not (_fills(shape, page_mm) and _is_rectangle(shape, 0.999)))
            and (self._has_spots or (shape.fill and not parts.is_white(shape.fill)))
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

    def _overhangs_page(self, shape: Shape) -> bool:
        """On every side, as Canva draws a page's colour."""
        width, height = self._page_mm
        if not (width and height and shape.fill and not shape.stroke and _is_rectangle(shape, 0.999)):
            return False
        return bool((_margins_mm(shape.area, shapely.box(0, -height, width, 0)) > _SLACK_MM).all())

    def _cropped(self, shape: Shape) -> Shape:
        """A page with nothing but spots and art on it is the board, as far as it shows."""
        page = shapely.box(0, -self._page_mm[1], self._page_mm[0], 0)
        if self._overhangs_page(shape) and (self._carries_spots(page) or not self._has_spots):
            return replace(shape, points_mm=shapely.get_coordinates(page)[:-1])
        return shape

    def _has_stock_size(self, shape: Shape) -> bool:
        size_mm = self._page_mm if self._overhangs_page(shape) else shape.size_mm
        return bool(np.allclose(np.sort(size_mm), self._stock_mm, rtol=_SAME_SIZE))

    def _is_background(self, sheet: Shape, board: Shape, *, is_on_page: bool) -> bool | None:
        """None if it is as likely that the sheet is the board, and that the shape on it is printed."""
        fills_page, is_sharp = _fills(sheet, self._page_mm), _is_rectangle(sheet, 0.999)
        is_bare = sheet.stroke in (None, sheet.fill)
        if is_bare and ((fills_page and parts.is_white(sheet.fill)) or self._overhangs_page(sheet)):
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


def _margins_mm(outer: shapely.Geometry, inner: shapely.Geometry) -> Array:
    return np.subtract(inner.bounds, outer.bounds) * np.array([1, 1, -1, -1])


def _fills(shape: Shape, page_mm: Array) -> bool:
    return bool((shape.size_mm > page_mm - _SLACK_MM).all())


def _edges(piece: shapely.Polygon) -> tuple[shapely.Polygon, shapely.Polygon]:
    """Its outer edge, and its largest hole."""
    return shapely.Polygon(piece.exterior), max(map(shapely.Polygon, piece.interiors), key=shapely.area)


def _width_mm(outer: shapely.Polygon, inner: shapely.Polygon) -> float:
    return float(2 * (outer.area - inner.area) / (outer.length + inner.length))


def _is_thin(outer: shapely.Polygon, inner: shapely.Polygon, *, of_hole: bool = False) -> bool:
    return bool(inner.area > outer.area * (0.4 if of_hole else 0.7))


def uncover_board(drawing: Drawing, spot_diameter_mm: float, stock_mm: Point) -> None:
    """Afterwards the drawing's largest shape is the board's outline. Raises ValueError."""
    layers = _Layers(drawing, spot_diameter_mm, stock_mm)
    layers.undo_borders()
    layers.remove_backgrounds()
