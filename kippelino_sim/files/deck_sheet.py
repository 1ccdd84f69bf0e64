"""Reading back the SVG of a whole deck, with whatever was moved, redrawn or retyped in it.

The file holds the deck's keys as JSON. What is drawn counts wherever it differs from them, so a part that
nobody touched reads back bit for bit, however a drawing program rounds its numbers.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from kippelino_sim.files.deck_drawings import (
    TANGLED,
    board_rings,
    check_clips,
    holes_among,
    point_of,
    remark_on_sizes,
    remark_on_unused,
    spot_colour,
    spots_among,
)
from kippelino_sim.files.deck_format import borrowed_masses, deck_from_data, deck_to_data
from kippelino_sim.files.schema import parse_document
from kippelino_sim.files.svg import SvgDrawing, SvgShape, flattened, read_drawing, rectangle_data
from kippelino_sim.files.svg_document import Document, parse_svg
from kippelino_sim.model.deck import COLOURS, Board, Deck, Point, Ring
from kippelino_sim.model.errors import BadInput, printable
from kippelino_sim.model.pieces import Array
from kippelino_sim.model.text import listed

_UNMOVED_MM = 0.005  # drawing programs round by less
_SAME_SHAPE_MM = 0.02
_NO_DECK = (
    "is an SVG drawing that holds no deck; name it in a board's svg key, "
    "or start from the file that `kippelino deck classic --out deck.svg` writes"
)


def read_deck_sheet(data: bytes, file: str) -> Deck:
    document = parse_svg(data, file)
    written = _held_deck(document)
    drawing = read_drawing(document, never_hidden=(CUTS_LAYER, SPOTS_LAYER))
    if drawing.size_doubt:
        drawing.remark(drawing.size_doubt)
    values = deck_to_data(written.without_art())
    place = None
    try:
        with np.errstate(all="ignore"):
            sheet = _Sheet(document, drawing, written)
            for index, board in enumerate(written.boards):
                place = f"card {board.id}"
                spots = [part_id(index, colour) for colour in COLOURS]
                sheet.outlines.append(sheet.outline(part_id(index, "outline"), spots))
            for index, board in enumerate(written.boards):
                place = f"card {board.id}"
                sheet.update_board(index, values["boards"][index])
            place = "the plate"
            sheet.update_plate(values["plate"])
            place = None
            check_clips(sheet.used)
    except ValueError as error:
        raise BadInput(str(error), file, place) from None
    except shapely.errors.GEOSException:
        raise BadInput(TANGLED, file, place) from None
    remark_on_unused(drawing, sheet.used)
    deck = deck_from_data(values, file).with_art_of(written)
    reshaped = replace(deck, boards=tuple(board for board in deck.boards if board.id in sheet.reshaped))
    masses = borrowed_masses(reshaped, {"disc": ["mass"]}, {})
    return replace(deck, warnings=tuple(dict.fromkeys([*drawing.warnings, *written.warnings, *masses])))


def _held_deck(document: Document) -> Deck:
    held = list(document.root.iter(DATA_TAG))
    if len(held) != 1:
        raise BadInput(
            f"holds {len(held)} decks; keep each in its own file" if held else _NO_DECK, document.file
        )
    place = f"the deck held in line {document.lines[held[0]]}"
    try:
        data = parse_document((held[0].text or "").encode(), "held.json")
    except BadInput as error:
        raise BadInput(error.cause, document.file, place) from None
    return deck_from_data(data, document.file, place=place)  # with no folder, so it can name no other file


class _Sheet:
    """Finds each piece of the written deck in the drawing. Its methods raise ValueError."""

    def __init__(self, document: Document, drawing: SvgDrawing, deck: Deck) -> None:
        self._document = document
        self._drawing = drawing
        self._deck = deck
        self._circles = [shape for shape in drawing.shapes if spot_colour(shape)]
        self._by_id = {shape.id: shape for shape in sorted(drawing.shapes, key=lambda shape: shape.area.area)}
        self._others = [shape for shape in drawing.shapes if not spot_colour(shape)]
        self._under: dict[SvgShape, list[SvgShape]] = {}
        self.outlines: list[SvgShape] = []
        self.used: list[SvgShape] = []
        self.reshaped: set[str] = set()

    def outline(self, name: str, carried: list[str]) -> SvgShape:
        """The shape with that id. One that was drawn anew is known by the spots or marks that it carries."""
        found = self._by_id.get(name)
        if found is None:
            on_it = shapely.MultiPoint(
                [self._by_id[each].centre_mm for each in carried if each in self._by_id]
            )
            free = (each for each in self._others if each.is_closed and not each.id.endswith("-outline"))
            under = (each for each in free if each.id not in carried and each.area.intersects(on_it))
            found = max(under, key=lambda shape: shape.area.area, default=None)
        if found is None or not found.area.area:
            raise ValueError("its outline is missing or hidden; draw one around its spots")
        if not found.is_closed:
            raise ValueError(
                f"the outline, {found.place}, is not closed: its ends are {found.gap_mm:.3g} mm apart"
            )
        return found

    def _is_on(self, spot: SvgShape, index: int) -> bool:
        """A spot that lies on no board, or on several, stays with the one that it was written for."""
        if spot not in self._under:
            x, y = spot.centre_mm
            self._under[spot] = [each for each in self.outlines if shapely.contains_xy(each.area, x, y)]
        under = self._under[spot]
        if len(under) == 1:
            return under[0] is self.outlines[index]
        return spot.id.startswith(part_id(index, ""))

    def _label(self, index: int, part: str, written: str) -> str:
        element = self._document.by_id.get(part_id(index, part))
        text = " ".join("".join(element.itertext()).split()) if element is not None else ""
        return written if text in ("", label_text(written)) else text

    def update_board(self, index: int, entry: dict[str, Any]) -> None:
        board, outline = self._deck.boards[index], self.outlines[index]
        circles = [each for each in self._circles if each not in self.outlines and self._is_on(each, index)]
        spots = spots_among(circles)
        if missing := [colour for colour in COLOURS if colour not in spots]:
            raise ValueError(f"has no {listed(missing)} spot; fill a circle on it in that colour")
        remark_on_sizes(self._drawing, spots.values(), self._deck.board.spot_diameter_mm)
        known = {*PLATE_MARKS, PLATE_OUTLINE}
        cuts = [each for each in self._others if each not in self.outlines and each.id not in known]
        holes = holes_among(self._drawing, cuts, outline, circles)
        self.used += [outline, *holes, *circles]
        edge_mm, *holes_mm = _written_rings(self._deck, board)
        fitted = _fitted_frame(outline, edge_mm)
        frame = fitted or _Frame(outline.centre_mm)
        holes = [frame.own_shape(hole) for hole in holes]
        entry["id"] = self._label(index, "id", board.id)
        entry["raven"] = self._label(index, "raven", "+".join(board.raven))
        entry["spots"] = {each: frame.place_of(spots[each], board.spot_mm(each)) for each in COLOURS}
        if not (fitted and _are_alike([hole.points_mm for hole in holes], holes_mm)):
            entry["outline"], entry["holes"] = board_rings(frame.own_shape(outline), holes)
            self.reshaped.add(entry["id"])
            if any([entry.pop("mass_centre", None), entry.pop("inertia_per_gram", None)]):
                self._drawing.remark(
                    "a new shape has its mass spread evenly, unlike the old one", outline.place
                )

    def update_plate(self, entry: dict[str, Any]) -> None:
        outline = self.outline(PLATE_OUTLINE, list(PLATE_MARKS))
        frame = _fitted_frame(outline, _written_rings(self._deck, None)[0])
        if frame is None:
            frame = _Frame(outline.centre_mm)
            entry["size"] = point_of(outline.size_mm)
            self._drawing.remark(
                "the plate is always a rectangle, so only its new size is read", outline.place
            )
        marks = [
            self._by_id[name] for name in PLATE_MARKS if name in self._by_id and self._by_id[name].area.area
        ]
        if len(marks) < len(PLATE_MARKS):
            raise ValueError("one of its two marks is missing or hidden; move them, but do not replace them")
        entry["marks"] = list(map(frame.place_of, marks, self._deck.plate.marks_mm))
        self.used += [outline, *marks]


def _written_rings(deck: Deck, board: Board | None) -> list[Array]:
    data = outline_data(deck, board)
    return [points_mm for points_mm, _ in flattened(data, np.diag([1.0, -1.0, 1.0]))]


def _fitted_frame(outline: SvgShape, written_mm: Array) -> _Frame | None:
    """If the outline was only moved and turned, as to lay it over a card in a scan."""
    written = shapely.Polygon(written_mm)
    if abs(outline.area.area - written.area) > _SAME_SHAPE_MM * written.length:
        return None
    middle_mm, written_middle_mm = (np.array(each.centroid.coords[0]) for each in (outline.area, written))
    turn = np.angle(complex(*outline.points_mm[0] - middle_mm)) - np.angle(
        complex(*written_mm[0] - written_middle_mm)
    )
    for each in (0.0, float(turn)):  # upright first, as a program may start a path at another corner
        frame = _Frame(middle_mm - _Frame(np.zeros(2), -each).own(written_middle_mm), each)
        if _are_alike([frame.own(outline.points_mm)], [written_mm]):
            return frame
    return None


@dataclass(frozen=True)
class _Frame:
    """Where a piece lies on the page."""

    centre_mm: Array
    turn: float = 0.0  # in radians

    def own(self, points_mm: Array) -> Array:
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        return (points_mm - self.centre_mm) @ np.array([[cos, -sin], [sin, cos]])

    def own_shape(self, shape: SvgShape) -> SvgShape:
        return replace(shape, points_mm=self.own(shape.points_mm))

    def place_of(self, spot: SvgShape, written_mm: Point) -> Point:
        at_mm = self.own(np.array(spot.area.centroid.coords[0]))
        return written_mm if math.dist(at_mm, written_mm) <= _UNMOVED_MM else point_of(at_mm.round(3))


def _are_alike(first: list[Array], second: list[Array]) -> bool:
    if len(first) != len(second) or not first:
        return len(first) == len(second)
    one, other = (shapely.MultiLineString([[*ring, ring[0]] for ring in rings]) for rings in (first, second))
    return bool(shapely.hausdorff_distance(one, other) <= _SAME_SHAPE_MM)


# How the writer and the reader both name and draw the parts.

NAMESPACE = "urn:kippelino-sim:deck"
DATA_TAG = f"{{{NAMESPACE}}}deck"
CUTS_LAYER = "cutting-lines"
SPOTS_LAYER = "spots"
PLATE_OUTLINE = "plate-outline"
PLATE_MARKS = ("plate-mark-1", "plate-mark-2")


def part_id(index: int, part: str) -> str:
    """The id of a board's `outline`, of its label `id` or `raven`, or of the spot of a colour."""
    return f"board-{index + 1}-{part}"


def label_text(text: str) -> str:
    """As XML can hold it, and as it comes back from any program."""
    return " ".join(printable(text).replace("\ufffe", "?").replace("\uffff", "?").split())


def outline_data(deck: Deck, board: Board | None, centre_mm: Point = (0, 0)) -> str:
    """The SVG path, with y down, of a board's outline and holes. None stands for the plate."""
    x, y = centre_mm
    if board and board.outline_mm:
        return " ".join(_ring_data(ring, centre_mm) for ring in (board.outline_mm, *board.holes_mm))
    length_mm, width_mm = size_mm = deck.board.size_mm if board else deck.plate.size_mm
    radius_mm = min(deck.board.corner_radius_mm, min(size_mm) / 2)
    return rectangle_data((x - length_mm / 2, y - width_mm / 2), size_mm, (radius_mm, radius_mm))


def _ring_data(ring: Ring, centre_mm: Point) -> str:
    return f"M{' '.join(f'{centre_mm[0] + x:.4f},{centre_mm[1] - y:.4f}' for x, y in ring)} Z"
