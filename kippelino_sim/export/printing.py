"""A deck as a true-size PDF, to print on both sides, cut out and play."""

import io
import math
import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path as FontFile
from typing import Any, Literal

import matplotlib.style
import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import Name, PdfPages
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from PIL import Image

from kippelino_sim.analysis.deck import estimates, measurements
from kippelino_sim.model.deck import Board, Deck, Point
from kippelino_sim.model.errors import printable
from kippelino_sim.model.geometry import board_polygon, circle, plate_ring
from kippelino_sim.model.pieces import Array
from kippelino_sim.model.text import listed
from kippelino_sim.render.art import PAPER, board_back, board_front, extent_mm, placed, plate_face
from kippelino_sim.render.text import fallback_font, shortened

CREDIT = (
    "Kippelino is a game by Reinhard Staupe, published by NSV. "
    "This summary is by kippelino-sim, and is not the publisher's rule sheet."
)

PAPERS_MM = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
MARGIN_MM = 7.0  # few printers reach further out
BAND_MM = 9.0  # for the notes, above and below the pieces

BLEED_MM = 4.0  # a duplex printer's backs drift by up to this, both across and down
RULER_MM = 100
_SURROUND_MM = 4.5  # on each side of a piece, for its bleed and cut marks
_CLEAR_MM = 2.0  # between a piece and its cut marks
_DISC_SURROUND_MM = 1.5
LEAST_DPI = 300
_MM_PER_INCH = 25.4
_PX_PER_MM = 12.2  # a little over LEAST_DPI, as a picture's size is rounded
_MOST_PIXELS = 19e6  # of one piece: enough for A3
_RULES_MARGIN_MM = 22
_RULES_LINE_LETTERS = 84
_PT_PER_MM = 72 / _MM_PER_INCH
_HAIRLINE: dict[str, Any] = {"color": "black", "linewidth": 0.3, "solid_capstyle": "butt", "zorder": 3}
_TEXT_MM = 2.4
_DISC_FILL = "#e9cfa0"
# "default" undoes a user's own matplotlib settings, some of which would crop or scale the page.
_STYLE: list[Any] = ["default", {"image.composite_image": False, "text.parse_math": False}]


@dataclass(frozen=True)
class Place:
    """Where a piece goes, in mm from the page's centre with y up. `piece` is its index."""

    piece: int
    centre_mm: Point


@dataclass(frozen=True)
class SheetLayout:
    """Which piece goes where on which sheet."""

    page_mm: Point
    fits_paper: bool
    turned: bool  # every piece, by 90° anticlockwise
    sheets: tuple[tuple[Place, ...], ...]


def print_and_play(deck: Deck, paper_mm: Point) -> tuple[bytes, SheetLayout]:
    """A deck's PDF, and how its pieces were laid out.

    Each sheet is a page of fronts, then one of backs for a printer that flips it like a book's leaf.
    The last page has the rules.
    """
    cutouts = _cutouts(deck)
    layout = lay_out([cutout.room_mm for cutout in cutouts], paper_mm)
    stream = io.BytesIO()
    metadata = {"Title": f"{printable(deck.name)}: print and play", "CreationDate": None}
    with (
        matplotlib.style.context(_STYLE),
        warnings.catch_warnings(),
        PdfPages(stream, metadata=metadata) as pdf,
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the command names those letters itself
        _forbid_scaling(pdf)
        for number, places in enumerate(layout.sheets, 1):
            for is_back in (False, True):
                page = _Sheet(deck, layout, is_back=is_back)
                page.draw_notes(number)
                for place in places:
                    page.draw_cutout(cutouts[place.piece], place.centre_mm)
                pdf.savefig(page.figure)
                page.figure.clear()
        pdf.savefig(_rules_page(deck, paper_mm))
    return stream.getvalue(), layout


def print_warnings_of(deck: Deck) -> list[str]:
    """A warning for each face that will be coarser than LEAST_DPI."""
    by_cause: dict[str, list[str]] = {}
    for name, picture, size_mm in deck.art_in_use():
        # A program that exports at 300 dpi may round down by a pixel.
        wanted_px = [math.floor(side_mm * LEAST_DPI / _MM_PER_INCH) for side_mm in size_mm]
        if any(np.less(picture.size_px, wanted_px)):
            dpi = math.floor(min(np.divide(picture.size_px, size_mm)) * _MM_PER_INCH)
            wanted = " × ".join(str(side_px + 1) for side_px in wanted_px)
            cause = (
                f"the picture has only {dpi} dpi and may print blurred; {LEAST_DPI} dpi takes {wanted} pixels"
            )
            by_cause.setdefault(cause, []).append(name)
    for cutout in _cutouts(deck):
        dpi = math.floor(_px_per_mm(cutout.size_mm) * _MM_PER_INCH)
        if dpi < LEAST_DPI and cutout.kind != "disc":
            name = f"card {cutout.board.id}" if cutout.board else "plate"
            by_cause.setdefault(f"is larger than A3, so it is drawn at {dpi} dpi", []).append(name)
    return [f"{listed(names, 3)}: {cause}" for cause, names in by_cause.items()]


def _forbid_scaling(pdf: PdfPages) -> None:
    """Keep print dialogues from starting at "fit to page". matplotlib cannot, so its catalog is redone."""
    file = pdf._ensure_file()
    catalog = {"Type": Name("Catalog"), "Version": Name("1.6"), "Pages": file.pagesObject}
    file.writeObject(file.rootObject, catalog | {"ViewerPreferences": {"PrintScaling": Name("None")}})


@dataclass(frozen=True)
class _Cutout:
    kind: Literal["board", "plate", "disc"]
    shape: shapely.Polygon
    board: Board | None = None

    @property
    def size_mm(self) -> Point:
        return extent_mm(tuple(self.shape.exterior.coords))

    @property
    def room_mm(self) -> Point:
        around_mm = 2 * (_DISC_SURROUND_MM if self.kind == "disc" else _SURROUND_MM)
        return (self.size_mm[0] + around_mm, self.size_mm[1] + around_mm)


def _cutouts(deck: Deck) -> list[_Cutout]:
    return [
        *(_Cutout("board", board_polygon(deck, board), board) for board in deck.boards),
        _Cutout("plate", shapely.Polygon(plate_ring(deck))),
        *[_Cutout("disc", shapely.Polygon(circle(deck.disc.radius_mm)))] * (2 * len(deck.boards)),
    ]


def _px_per_mm(size_mm: Point) -> float:
    return min(_PX_PER_MM, math.sqrt(_MOST_PIXELS / math.prod(size_mm)))


def lay_out(sizes_mm: Sequence[Point], paper_mm: Point) -> SheetLayout:
    """Place pieces in order and in rows. Nothing is scaled: the page grows for one that does not fit."""
    layouts = (_in_rows(sizes_mm, paper_mm, turned=turned) for turned in (False, True))
    return min(layouts, key=lambda layout: (layout.page_mm[0] * layout.page_mm[1], len(layout.sheets)))


def _in_rows(sizes_mm: Sequence[Point], paper_mm: Point, *, turned: bool) -> SheetLayout:
    cells_mm = [(size[turned], size[not turned]) for size in sizes_mm]
    unused_mm = (2 * MARGIN_MM, 2 * (MARGIN_MM + BAND_MM))
    width_mm, height_mm = (
        max(paper_mm[axis] - unused_mm[axis], *(cell[axis] for cell in cells_mm)) for axis in (0, 1)
    )
    height_mm = max(height_mm, width_mm)  # upright, so that a flip on the long edge mirrors x
    rows: list[list[int]] = [[]]
    for piece, cell_mm in enumerate(cells_mm):
        if sum(cells_mm[each][0] for each in rows[-1]) + cell_mm[0] > width_mm:
            rows.append([])
        rows[-1].append(piece)
    sheets: list[list[Place]] = [[]]
    filled_mm = 0.0
    for row in rows:
        row_mm = max(cells_mm[piece][1] for piece in row)
        if filled_mm + row_mm > height_mm:
            sheets.append([])
            filled_mm = 0.0
        x = -sum(cells_mm[piece][0] for piece in row) / 2
        y = height_mm / 2 - filled_mm - row_mm / 2
        for piece in row:
            sheets[-1].append(Place(piece, (x + cells_mm[piece][0] / 2, y)))
            x += cells_mm[piece][0]
        filled_mm += row_mm
    page_mm = (width_mm + unused_mm[0], height_mm + unused_mm[1])
    return SheetLayout(page_mm, math.dist(page_mm, paper_mm) < 1e-6, turned, tuple(map(tuple, sheets)))


class _Page:
    """A page to write on, in millimetres from its centre, with y up."""

    def __init__(self, size_mm: Point) -> None:
        width_mm, height_mm = size_mm
        self.figure = Figure(figsize=(width_mm / _MM_PER_INCH, height_mm / _MM_PER_INCH))
        self._axes: Axes = self.figure.add_axes((0, 0, 1, 1))
        self._axes.set(xlim=(-width_mm / 2, width_mm / 2), ylim=(-height_mm / 2, height_mm / 2))
        self._axes.set_axis_off()

    def write(
        self, text: str, at_mm: Point, room_mm: float, size_mm: float = _TEXT_MM, align: str = "left"
    ) -> Text:
        text = shortened(printable(text), size_mm, False, room_mm, rounded=False)
        font = FontProperties(family=_families(text), size=size_mm * _PT_PER_MM)
        return self._axes.text(*at_mm, text, fontproperties=font, ha=align, va="center_baseline", zorder=4)


class _Sheet(_Page):
    """One side of a sheet of pieces."""

    def __init__(self, deck: Deck, layout: SheetLayout, *, is_back: bool) -> None:
        super().__init__(layout.page_mm)
        self._deck = deck
        self._layout = layout
        self._is_back = is_back

    def draw_notes(self, sheet: int) -> None:
        right, top = (side_mm / 2 - MARGIN_MM for side_mm in self._layout.page_mm)
        side = f"Sheet {sheet} of {len(self._layout.sheets)}, {'backs' if self._is_back else 'fronts'}"
        self.write(self._deck.name, (-right, top - 2), right, 3.6)
        self.write(side, (right, top - 2), right, align="right")
        how = "Print at 100% (actual size), on both sides, flipped on the long edge. Cut from the front."
        self.write(measurements(self._deck) if self._is_back else how, (-right, top - 6), 2 * right)
        y = BAND_MM / 2 - top
        if self._is_back:
            self.write(estimates(self._deck), (-right, y), 2 * right)
            return
        self._axes.plot([-right, RULER_MM - right], [y - 1, y - 1], **_HAIRLINE)
        for x in np.arange(0, RULER_MM + 1, 10) - right:
            self._axes.plot([x, x], [y - 1, y + 1], **_HAIRLINE)
        discs = f"Make the discs {self._deck.disc.height_mm:g} mm thick."
        self.write(
            f"This line must measure {RULER_MM} mm. {discs}",
            (RULER_MM + 3 - right, y),
            2 * right - RULER_MM - 3,
        )

    def draw_cutout(self, cutout: _Cutout, centre_mm: Point) -> None:
        if self._is_back and not cutout.board:
            return
        mirror = (-1 if self._is_back else 1, 1)
        turn_deg = 90 * self._layout.turned
        shape = shapely.transform(
            cutout.shape, lambda points: placed(points, centre_mm, 1, turn_deg) * mirror
        )
        if cutout.kind == "disc":
            self._axes.add_patch(PathPatch(_path(shape), facecolor=_DISC_FILL, linewidth=0.3))
            return
        px_per_mm = _px_per_mm(cutout.size_mm)
        # Our art ends in a pale frame, which is all that its bleed should show.
        if board := cutout.board:
            is_own = bool(board.back_art if self._is_back else board.front_art)
            face = board_back if self._is_back else board_front
            picture = face(self._deck, board, px_per_mm, cut=not is_own)
        else:
            is_own = bool(self._deck.plate.art)
            picture = plate_face(self._deck, px_per_mm, cut=not is_own)
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, PAPER), picture)
        self._draw_picture(picture.rotate(turn_deg * mirror[0], expand=True), shape)
        if not self._is_back:  # on a back that drifts, any line would end up on the piece
            if is_own:  # it may be dark
                self._axes.add_patch(PathPatch(_path(shape), fill=False, color="white", linewidth=0.7))
                self._draw_cut_marks(shape, _HAIRLINE | {"color": "white", "linewidth": 1.2})
            self._draw_cut_marks(shape, _HAIRLINE)
            self._axes.add_patch(PathPatch(_path(shape), fill=False, linewidth=0.2, zorder=3))
            if cutout.board:
                self._label(cutout.board, shape, placed(cutout.board.spots_mm, centre_mm, 1, turn_deg))

    def _draw_picture(self, picture: Image.Image, shape: shapely.Polygon) -> None:
        """Draw a face, with its outermost pixels drawn out into the bleed."""
        left, bottom, right, top = shape.bounds
        x_mm = (right - left) / picture.width
        y_mm = (top - bottom) / picture.height
        pad = math.ceil(BLEED_MM / min(x_mm, y_mm))
        pixels = np.pad(np.asarray(picture.convert("RGB")), ((pad, pad), (pad, pad), (0, 0)), mode="edge")
        extent = (left - pad * x_mm, right + pad * x_mm, bottom - pad * y_mm, top + pad * y_mm)
        image = self._axes.imshow(pixels, extent=extent, interpolation="none", aspect="auto")
        image.set_clip_path(_path(shape.buffer(math.hypot(BLEED_MM, BLEED_MM))), self._axes.transData)

    def _draw_cut_marks(self, shape: shapely.Polygon, style: dict[str, Any]) -> None:
        left, bottom, right, top = shape.bounds
        out_mm = np.array([_CLEAR_MM, _SURROUND_MM])
        for x, x_sign in ((left, -1), (right, 1)):
            for y, y_sign in ((bottom, -1), (top, 1)):
                self._axes.plot(x + x_sign * out_mm, [y, y], **style)
                self._axes.plot([x, x], y + y_sign * out_mm, **style)

    def _label(self, board: Board, shape: shapely.Polygon, spots_mm: Array) -> None:
        """Write a board's id in the widest free place, so that it can be found in a report."""
        text = f"No. {board.id}" if board.id.isdigit() else board.id  # or a 6 could be a 9
        if board.front_art and not self._deck.draws_spots:  # nothing is drawn over such a picture
            left, _, right, top = shape.bounds
            label = self.write(
                text, ((left + right) / 2, top + _CLEAR_MM + 1), right - left - 2, align="center"
            )
        else:
            spots = shapely.MultiPoint(spots_mm).buffer(self._deck.board.spot_diameter_mm / 2)
            if (free := shape.difference(spots)).area == 0:
                return
            radius = shapely.maximum_inscribed_circle(free, tolerance=0.5)
            label = self.write(text, radius.coords[0], 2 * radius.length, align="center")
        if board.front_art:
            label.set_bbox({"facecolor": "white", "linewidth": 0, "pad": 1.5})


def _path(shape: shapely.Polygon) -> Path:
    rings = shapely.get_rings(shapely.orient_polygons(shape))
    return Path.make_compound_path(*(Path(shapely.get_coordinates(ring), closed=True) for ring in rings))


def _families(text: str) -> list[str]:
    """The fonts for a text. matplotlib takes each letter from the first that has it."""
    fallbacks = dict.fromkeys(filter(None, map(fallback_font, text)))
    return ["DejaVu Sans", *map(_family, fallbacks)]


@cache
def _family(font: FontFile) -> str:
    """Makes a font known to matplotlib, under a name that no other file of its family can claim."""
    entry = FontEntry(fname=str(font), name=f"kippelino {font}", size="scalable", weight=400)
    fontManager.ttflist.append(entry)
    return entry.name


def _rules_page(deck: Deck, paper_mm: Point) -> Figure:
    page = _Page(paper_mm)
    left, y = _RULES_MARGIN_MM - paper_mm[0] / 2, paper_mm[1] / 2 - _RULES_MARGIN_MM
    page.write("How to play", (left, y), -2 * left, 8)
    y -= 9
    page.write(deck.name, (left, y), -2 * left, 4.2)
    for heading, paragraphs in _rules(deck).items():
        y -= 12
        page.write(heading, (left, y), -2 * left, 5)
        for paragraph in paragraphs:
            y -= 2
            for line in textwrap.wrap(paragraph, _RULES_LINE_LETTERS):
                y -= 5.2
                page.write(line, (left, y), paper_mm[0], 3.6)
    page.write(CREDIT, (left, _RULES_MARGIN_MM - paper_mm[1] / 2), paper_mm[0])
    return page.figure


def _rules(deck: Deck) -> dict[str, list[str]]:
    """The rules in our own words, as paragraphs by their heading."""
    boards = len(deck.boards)
    return {
        "What you need": [
            f"The plate, {boards} boards and {2 * boards} discs, each {deck.disc.diameter_mm:g} mm across "
            f"and {deck.disc.height_mm:g} mm thick; a steady table; and 1 to 4 builders. "
            "The front of a board has four spots. Its back, the raven, asks for two of their colours."
        ],
        "Getting ready": [
            "Lay the plate on the table, with a disc on each of its two marks. Shuffle the boards into a "
            "pile, backs up. Agree who begins, and then take turns."
        ],
        "Your turn": [
            "1. Take the top board of the pile. Lay it, spots up, on the two highest discs. It may lie "
            "anywhere and at any angle, as long as it covers part of both.",
            "2. Look at the back that now shows on the pile. Put a disc on each of those two colours, on the "
            "board that you have just laid. A disc need only touch its spot. The last board takes no discs.",
            "You may put the discs on first, and set all three down together. You may also steady a wonky "
            "tower with your hand and nudge it straight, but never take anything off.",
        ],
        "When has it fallen?": [
            "Only when a board touches the table or the plate. Boards may lean on each other, and a disc may "
            "drop. If a disc drops off the top board, put it back on its colour before the next board."
        ],
        "Playing together": [f"You all win if all {boards} boards are up and the tower stands on its own."],
        "Playing against each other": [
            "Whoever is building when the tower falls takes a minus point. Shuffle and build again. Once "
            "someone has three minus points, whoever has the fewest wins."
        ],
    }
