"""The game's art, painted at any resolution: the faces of the boards and the plate, the raven, and wood.

A face is an RGBA picture of the piece's bounding box, x to the right and y up, and clear outside the outline.
With `cut=False` it is left opaque, as a texture or a print with bleed needs. A deck's own
picture takes the place of ours, face by face.
"""

import math
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageOps

from kippelino_sim.files.pictures import decoded
from kippelino_sim.model.deck import COLOURS, Art, Board, Deck, Point, Ring
from kippelino_sim.model.geometry import board_rings, circle, plate_ring
from kippelino_sim.model.pieces import Array
from kippelino_sim.render.scene import Rgb, Size

Polyline = Sequence[Point] | Array

OVERSAMPLING = 2  # Pillow draws jagged edges, so draw larger and shrink
CURVE_STEPS = 8

# Each colour has a symbol of its own, so that the game works in greyscale.
COLOUR_RGB: dict[str, Rgb] = {
    "red": (214, 48, 46),
    "green": (36, 156, 82),
    "blue": (28, 86, 196),
    "yellow": (255, 204, 36),
}
SYMBOL_NAMES = {"red": "heart", "green": "tree", "blue": "moon", "yellow": "star"}
PAPER: Rgb = (255, 250, 236)
INK: Rgb = (66, 42, 26)

_SCREEN_PX = 640  # along the longer side; no face on the screen is larger

Mood = Literal["calm", "pleased", "cheering", "worried", "breathless", "shocked"]

RAVEN_SIZE_MM = (80.0, 50.0)

FEATHERS: Rgb = (36, 38, 56)
SHEEN: Rgb = (66, 72, 104)
BEAK: Rgb = (246, 160, 54)
LOWER_BEAK: Rgb = (214, 116, 38)
BRANCH: Rgb = (128, 86, 52)
HAT_SHADE: Rgb = (206, 204, 204)
LEAF_GREENS: tuple[Rgb, ...] = ((128, 158, 70), (156, 178, 84), (104, 138, 68))
LEAF_VEIN: Rgb = (212, 222, 150)
PUPIL: Rgb = (20, 18, 26)
BLUSH: Rgb = (232, 104, 112)
THROAT: Rgb = (150, 36, 44)
SWEAT: Rgb = (96, 180, 240)
_EYES = ((-2.9, 3.5), (4.1, 3.1))  # x and radius
_HATS: dict[Mood, tuple[Point, float]] = {
    "shocked": ((-4.0, 16.4), 24),
    "cheering": ((0.6, 16.4), -10),
    "worried": ((-0.8, 15.2), 2),
}
_WING_TURNS_DEG: dict[Mood, float] = {"cheering": 42, "shocked": 58, "worried": -16, "breathless": -16}

Tones = tuple[Rgb, Rgb]  # dark, light

OAK: Tones = ((136, 84, 52), (204, 146, 94))
BEECH: Tones = ((206, 136, 70), (252, 200, 128))
PINE: Tones = ((220, 180, 122), (248, 226, 180))
MOSS: Tones = ((44, 76, 46), (84, 120, 64))

Rings = tuple[Ring, ...]  # the outline, then the holes

SCREEN_PX_PER_MM = 6.0
PLANKS = 5
FRAME: Rgb = (112, 70, 40)
SEAM: Rgb = (190, 146, 94)
NAIL: Rgb = (150, 116, 80)
_SKY_RGB = ((150, 204, 214), (226, 240, 222))  # top, bottom


class Canvas:
    """Smooth flat drawing on a picture of `size_mm`, with the origin at its centre and y up."""

    def __init__(self, size_mm: Point, px_per_mm: float, background: Image.Image | None = None) -> None:
        self.size_px = _size_px(size_mm, px_per_mm)
        large = (self.size_px[0] * OVERSAMPLING, self.size_px[1] * OVERSAMPLING)
        self._scale = np.array([large[0] / size_mm[0], -large[1] / size_mm[1]])
        self._centre = np.array(large) / 2 - 0.5
        self._image = Image.new("RGBA", large)
        self._draw = ImageDraw.Draw(self._image)
        self._background = background

    def _pixels(self, points: Polyline) -> list[float]:
        return (np.asarray(points, dtype=float) * self._scale + self._centre).ravel().tolist()

    def fill(self, points: Polyline, colour: Rgb | None) -> None:
        """Fill a polygon. A colour of None rubs out."""
        self._draw.polygon(self._pixels(points), fill=colour or (0, 0, 0, 0))

    def dot(self, at: Point, radius_mm: float, colour: Rgb) -> None:
        x, y = at
        box = self._pixels([(x - radius_mm, y + radius_mm), (x + radius_mm, y - radius_mm)])
        self._draw.ellipse(box, fill=colour)

    def line(self, points: Polyline, width_mm: float, colour: Rgb) -> None:
        width_px = max(1, round(width_mm * self._scale[0]))
        self._draw.line(self._pixels(points), fill=colour, width=width_px)
        if width_px > 3:
            for x, y in points:
                self.dot((x, y), width_mm * 0.47, colour)

    def finish(self) -> Image.Image:
        drawing = self._image.reduce(OVERSAMPLING)
        if self._background is None:
            return drawing
        background = self._background.resize(self.size_px, Image.Resampling.BILINEAR).convert("RGBA")
        return Image.alpha_composite(background, drawing)


def curve(points: Polyline, *, closed: bool = True) -> Array:
    """A smooth line through the points (Catmull-Rom). A point that is given twice is a corner."""
    knots = np.asarray(points, dtype=float)
    padded = np.vstack([knots[-1:], knots, knots[:2]] if closed else [knots[:1], knots, knots[-1:]])
    a, b, c, d = (padded[start : len(padded) - 3 + start, None] for start in range(4))
    t = (np.arange(CURVE_STEPS) / CURVE_STEPS)[None, :, None]
    line = b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
    return np.vstack([line.reshape(-1, 2), knots[:1] if closed else knots[-1:]])


def placed(points: Polyline, at: Point, scale: float = 1.0, turn_deg: float = 0.0) -> Array:
    """Points that are scaled, turned anticlockwise, and then moved to `at`."""
    cos = math.cos(math.radians(turn_deg))
    sin = math.sin(math.radians(turn_deg))
    return np.asarray(points, dtype=float) @ (scale * np.array([[cos, sin], [-sin, cos]])) + at


def extent_mm(outline: Ring) -> Point:
    """The size of the picture of a piece with this outline."""
    width, height = (2 * np.abs(outline).max(axis=0)).tolist()
    return (width, height)


def _size_px(size: Point, scale: float, least: int = 1) -> Size:
    return (max(least, round(size[0] * scale)), max(least, round(size[1] * scale)))


def board_front(
    deck: Deck,
    board: Board | None,
    px_per_mm: float = SCREEN_PX_PER_MM,
    *,
    cut: bool = True,
    symbols: bool = True,
) -> Image.Image:
    """Planks, leaves and the four spots. None stands for a plain board of the stock, with no spots."""
    rings = _rings(deck, board)
    size_mm = extent_mm(rings[0])
    if board and board.front_art:
        image = _own_front(deck, board, board.front_art, size_mm, px_per_mm, spots=symbols)
        return _cut_out(image, rings, px_per_mm, cut=cut)
    width, height = size_mm
    seed = zlib.crc32(board.id.encode(errors="replace")) if board else 0
    canvas = Canvas(size_mm, px_per_mm, wood(_size_px(size_mm, px_per_mm, 4), PINE, PLANKS, seed % 3))
    for plank in range(PLANKS):
        y = height * ((plank + 0.5) / PLANKS - 0.5)
        seam = y + height / PLANKS / 2
        canvas.line([(-width / 2, seam), (width / 2, seam)], 0.3 * _unit_mm(rings), SEAM)
        for x in (-0.445 * width, 0.445 * width):
            for offset in (-0.04, 0.04):
                canvas.dot((x, y + offset * height), 0.45 * _unit_mm(rings), NAIL)
    spots = dict(zip(COLOURS, board.spots_mm, strict=True)) if board else {}
    radius_mm = deck.board.spot_diameter_mm / 2
    _draw_sprigs(canvas, rings, list(spots.values()), radius_mm, seed)
    _draw_frame(canvas, rings, FRAME, 3.2)
    _draw_frame(canvas, rings, PAPER)
    for colour, at in spots.items() if symbols else ():
        _draw_spot(canvas, colour, at, radius_mm)
    return _cut_out(canvas.finish(), rings, px_per_mm, cut=cut)


def board_back(
    deck: Deck, board: Board | None, px_per_mm: float = SCREEN_PX_PER_MM, *, cut: bool = True
) -> Image.Image:
    """The raven, as seen once the board is turned over like a page: its outline is mirrored in x."""
    rings = tuple(tuple((-x, y) for x, y in ring) for ring in _rings(deck, board))
    width, height = extent_mm(rings[0])
    if board and board.back_art:
        image = _own_back(deck, board, board.back_art, rings, (width, height), px_per_mm)
        return _cut_out(image, rings, px_per_mm, cut=cut)
    canvas = Canvas((width, height), px_per_mm, Image.fromarray(np.array(_SKY_RGB, dtype=np.uint8)[:, None]))
    unit_mm = _unit_mm(rings)
    for x, y in [(-0.33, 0.39), (0.3, 0.41)]:
        for along, radius in [(-4, 1.8), (-1.4, 2.8), (2, 2.3), (4.6, 1.5)]:
            canvas.dot(
                (x * width + along * unit_mm, (y - 0.04) * height + radius * unit_mm), radius * unit_mm, PAPER
            )
    _draw_frame(canvas, rings, PAPER)
    image = canvas.finish()
    if board:
        (x, y), raven_mm = _raven_place(rings)
        raven = raven_image(board.raven, max(2, round(raven_mm * px_per_mm)))
        left = (image.width - raven.width) / 2 + x * px_per_mm
        top = (image.height - raven.height) / 2 - y * px_per_mm
        image.alpha_composite(raven, (max(0, round(left)), max(0, round(top))))
    return _cut_out(image, rings, px_per_mm, cut=cut)


def plate_face(deck: Deck, px_per_mm: float = SCREEN_PX_PER_MM, *, cut: bool = True) -> Image.Image:
    """The crown of the tree, with an X where each of the first two discs goes."""
    rings = (plate_ring(deck),)
    size_mm = extent_mm(rings[0])
    if deck.plate.art:
        return _cut_out(_own_plate(deck, deck.plate.art, size_mm, px_per_mm), rings, px_per_mm, cut=cut)
    canvas = Canvas(size_mm, px_per_mm, wood(_size_px(size_mm, px_per_mm, 4), MOSS))
    # Marks that are close together are drawn smaller, so that their stumps stay apart.
    radius_mm = min(deck.disc.radius_mm, math.dist(*deck.plate.marks_mm) / 3.2)
    for seed in range(5):
        _draw_sprigs(canvas, rings, list(deck.plate.marks_mm), radius_mm * 1.3, seed)
    _draw_frame(canvas, rings, PAPER)
    for scale, colour in [(1.45, FRAME), (1.3, PINE[1]), (1.05, PINE[0]), (0.98, PINE[1])]:
        for at in deck.plate.marks_mm:
            canvas.dot(at, radius_mm * scale, colour)
    for at in deck.plate.marks_mm:
        _draw_cross(canvas, at, radius_mm)
    return _cut_out(canvas.finish(), rings, px_per_mm, cut=cut)


def _rings(deck: Deck, board: Board | None) -> Rings:
    outline, holes = board_rings(deck, board)
    return (outline, *holes)


def _mask(rings: Rings, px_per_mm: float) -> Image.Image:
    canvas = Canvas(extent_mm(rings[0]), px_per_mm)
    for index, ring in enumerate(rings):
        canvas.fill(ring, None if index else PAPER)
    return canvas.finish().getchannel("A")


def _cut_out(image: Image.Image, rings: Rings, px_per_mm: float, *, cut: bool) -> Image.Image:
    if cut:
        image.putalpha(_mask(rings, px_per_mm))
    return image


def _unit_mm(rings: Rings) -> float:
    """The scale of ornaments, which grow with the piece: 1 at classic's size."""
    return min(extent_mm(rings[0])) / 56


def _draw_frame(canvas: Canvas, rings: Rings, colour: Rgb, width: float = 2.2) -> None:
    for ring in rings:
        canvas.line((*ring, ring[0]), width * _unit_mm(rings), colour)


def _draw_sprigs(
    canvas: Canvas, rings: Rings, keep_clear: list[Point], clearance_mm: float, seed: int
) -> None:
    """Leaves that grow in from the edge, wherever nothing that matters is near."""
    random = np.random.default_rng(seed)
    edge = shapely.orient_polygons(shapely.Polygon(rings[0])).exterior
    unit_mm = _unit_mm(rings)
    for along in (np.arange(9) + random.uniform(0, 0.7, 9)) / 9:
        root, ahead = (edge.interpolate(part, normalized=True).coords[0] for part in (along, along + 0.002))
        if any(np.hypot(root[0] - x, root[1] - y) < clearance_mm + 6 * unit_mm for x, y in keep_clear):
            continue
        heading_deg = float(np.degrees(np.arctan2(ahead[1] - root[1], ahead[0] - root[0])))
        for shade, turn_deg in enumerate((24, 156, 66, 112)):
            length_mm = random.uniform(6, 9.5) * unit_mm
            draw_leaf(canvas, root, length_mm, heading_deg + turn_deg + random.uniform(-12, 12), shade)


_LEAF = curve([(0, 0), (0, 0), (0.3, 0.24), (0.66, 0.2), (1, 0), (1, 0), (0.66, -0.2), (0.3, -0.24)])


def draw_leaf(canvas: Canvas, at: Point, length_mm: float, turn_deg: float, shade: int) -> None:
    canvas.fill(placed(_LEAF, at, length_mm, turn_deg), LEAF_GREENS[shade % len(LEAF_GREENS)])
    canvas.line(placed([(0.04, 0), (0.78, 0)], at, length_mm, turn_deg), length_mm * 0.035, LEAF_VEIN)


def _draw_cross(canvas: Canvas, at: Point, radius_mm: float, colour: Rgb = INK, width: float = 0.24) -> None:
    for turn_deg in (45, -45):
        canvas.line(placed([(-0.7, 0), (0.7, 0)], at, radius_mm, turn_deg), radius_mm * width, colour)


@lru_cache(maxsize=64)
def _raven_place(rings: Rings) -> tuple[Point, float]:
    """The centre and width in mm of the largest raven that the outline and its holes leave room for."""
    width, height = extent_mm(rings[0])
    cells_per_mm = 96 / max(width, height)
    outside = np.asarray(_mask(rings, cells_per_mm)) < 128
    totals = np.pad(outside.cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    rows, columns = outside.shape
    for across in range(columns, 3, -1):
        down = round(across * RAVEN_SIZE_MM[1] / RAVEN_SIZE_MM[0])
        if down > rows:
            continue
        lost = (
            totals[down:, across:]
            - totals[:-down, across:]
            - totals[down:, :-across]
            + totals[:-down, :-across]
        )
        fits = np.argwhere(lost == 0) + np.array([down - rows, across - columns]) / 2
        if len(fits):
            row, column = fits[np.argmin((fits**2).sum(axis=1))] / cells_per_mm
            return (column, -row), 0.97 * across / cells_per_mm
    return (0.0, 0.0), min(width, height)


def _own_front(
    deck: Deck, board: Board, art: Art, size_mm: Point, px_per_mm: float, *, spots: bool
) -> Image.Image:
    """A deck's own front, with the spots over it. Without `spots`, any in the picture lose their colour."""
    canvas = _canvas_over(art, size_mm, px_per_mm)
    radius_mm = deck.board.spot_diameter_mm / 2
    if deck.draws_spots:
        for colour, at in zip(COLOURS, board.spots_mm, strict=True) if spots else ():
            _draw_spot(canvas, colour, at, radius_mm)
        return canvas.finish()
    image = canvas.finish()
    if not spots:
        mask = Canvas(size_mm, px_per_mm)
        for at in board.spots_mm:
            mask.dot(at, radius_mm * 1.1, PAPER)
        image.paste(ImageOps.grayscale(image).convert("RGBA"), mask=mask.finish())
    return image


def _own_back(
    deck: Deck, board: Board, art: Art, rings: Sequence[Ring], size_mm: Point, px_per_mm: float
) -> Image.Image:
    """A deck's own back, with the raven's colours as low as the outline allows, to leave the middle free."""
    canvas = _canvas_over(art, size_mm, px_per_mm)
    if deck.draws_spots:
        shape = shapely.Polygon(rings[0], rings[1:])
        widest = shapely.maximum_inscribed_circle(shape, tolerance=min(size_mm) / 100)
        radius_mm = min(min(size_mm) / 11, widest.length / 2.8)
        room = shape.buffer(-2.6 * radius_mm)
        lowest = shapely.shortest_line(room, shapely.Point(0, -size_mm[1]))
        x, y = (widest if lowest is None else lowest).coords[0]
        places = [(x - 1.15 * radius_mm, y), (x + 1.15 * radius_mm, y)]
        canvas.line(places, 2.4 * radius_mm, PAPER)
        for colour, at in zip(board.raven, places, strict=True):
            canvas.dot(at, 1.2 * radius_mm, PAPER)
            _draw_spot(canvas, colour, at, radius_mm)
    return canvas.finish()


def _own_plate(deck: Deck, art: Art, size_mm: Point, px_per_mm: float) -> Image.Image:
    canvas = _canvas_over(art, size_mm, px_per_mm)
    for at in deck.plate.marks_mm if deck.draws_spots else ():
        _draw_cross(canvas, at, deck.disc.radius_mm, PAPER, 0.42)
        _draw_cross(canvas, at, deck.disc.radius_mm)
    return canvas.finish()


def _canvas_over(art: Art, size_mm: Point, px_per_mm: float) -> Canvas:
    size_px = _size_px(size_mm, px_per_mm)
    if max(size_px) > _SCREEN_PX:
        return Canvas(size_mm, px_per_mm, decoded(art, size_px))
    return Canvas(size_mm, px_per_mm, _for_the_screen(art).resize(size_px, Image.Resampling.LANCZOS))


@lru_cache(maxsize=32)
def _for_the_screen(art: Art) -> Image.Image:
    """A small copy, kept as a photograph takes a tenth of a second to decode and shows in several sizes."""
    scale = min(1, _SCREEN_PX / max(art.size_px))
    return decoded(art, _size_px(art.size_px, scale))


def ringed(
    face: Image.Image,
    size_mm: Point,
    places: Iterable[tuple[str | None, Point]],
    radius_mm: float,
    *,
    badges: bool = False,
) -> Image.Image:
    """A face with a ring just outside each place, in its colour. Light and dark edges show on any picture."""
    px_per_mm = max(face.size) / max(size_mm)
    canvas = Canvas(size_mm, px_per_mm, face)
    for colour, at in places:
        points = circle(radius_mm + 2.5 / px_per_mm, 48) + at
        for width_px, rgb in [(6, INK), (4, PAPER), (2, COLOUR_RGB[colour] if colour else INK)]:
            canvas.line([*points, points[0]], width_px / px_per_mm, rgb)
        if colour and badges:
            _draw_spot(canvas, colour, tuple(points[6]), 7 / px_per_mm)
    return canvas.finish()


@lru_cache(maxsize=64)
def spot_image(colour: str, size_px: int) -> Image.Image:
    """A round spot with its symbol, RGBA. The picture is shared: copy it before changing it."""
    canvas = Canvas((2, 2), size_px)
    _draw_spot(canvas, colour, (0, 0), 0.99)
    return canvas.finish().reduce(2)


def _draw_spot(canvas: Canvas, colour: str, at: Point, radius_mm: float) -> None:
    """A spot whose outermost edge is at `radius_mm`, since that is what a disc has to touch."""
    rgb = COLOUR_RGB[colour]
    canvas.dot(at, radius_mm, (rgb[0] * 3 // 5, rgb[1] * 3 // 5, rgb[2] * 3 // 5))
    canvas.dot(at, radius_mm * 0.94, rgb)
    canvas.fill(placed(symbol_outline(colour), at, radius_mm * 0.62), INK if colour == "yellow" else PAPER)


@lru_cache(maxsize=4)
def symbol_outline(colour: str) -> Array:
    """A colour's symbol as a polygon, about as large as the unit circle."""
    match SYMBOL_NAMES[colour]:
        case "heart":
            lobes = [_arc((0.46, 0.33), 0.5, -42, 157), _arc((-0.46, 0.33), 0.5, 23, 222)]
            return np.vstack([*lobes, (0, -0.92)])
        case "tree":
            half = [(0.56, 0.2), (0.3, 0.2), (0.84, -0.58), (0.17, -0.58), (0.17, -0.98)]
            return np.array([(0, 1.08), *half, *[(-x, y) for x, y in reversed(half)]])
        case "moon":
            crescent = np.vstack([_arc((0, 0), 0.95, 50, 310), _arc((0.46, 0), 0.743, 281.7, 78.3)])
            return placed(crescent, (0.04, 0), turn_deg=25)
        case _:
            tips = [(1.08 if step % 2 == 0 else 0.48, step * math.pi / 5) for step in range(10)]
            return np.array([(radius * math.sin(angle), radius * math.cos(angle)) for radius, angle in tips])


def _arc(centre: Point, radius: float, start_deg: float, end_deg: float) -> Array:
    angles = np.radians(np.linspace(start_deg, end_deg, 32))
    return np.column_stack([np.cos(angles), np.sin(angles)]) * radius + centre


@lru_cache(maxsize=32)
def raven_image(colours: tuple[str, str] | None, width_px: int, mood: Mood = "calm") -> Image.Image:
    """The raven holding up two colours, RGBA and shaped like RAVEN_SIZE_MM. Copy it before changing it.

    With no colours to hold up, its wings show its mood too.
    """
    canvas = Canvas(RAVEN_SIZE_MM, width_px / RAVEN_SIZE_MM[0])
    _draw_perch(canvas)
    for side in (-1, 1):
        _draw_side(canvas, side, 0 if colours else _WING_TURNS_DEG.get(mood, 0))
    for side, colour in zip((-1, 1), colours or (), strict=False):
        canvas.dot((27 * side, 3), 12.6, PAPER)
        _draw_spot(canvas, colour, (27 * side, 3), 11.4)
    _draw_body(canvas)
    _draw_head(canvas, mood)
    return canvas.finish()


def _draw_perch(canvas: Canvas) -> None:
    leaves = [(-33, -20.6, 160), (-27, -21, 60), (-22, -21.2, 196), (33, -20, 24), (25, -21.3, 118)]
    for shade, (x, y, turn_deg) in enumerate([*leaves, (21, -21.6, -16)]):
        draw_leaf(canvas, (x, y), 6.5, turn_deg, shade)
    canvas.line(
        curve([(-33, -20.6), (-16, -21.4), (0, -21), (18, -21.7), (33, -20)], closed=False), 2.2, BRANCH
    )


def _draw_side(canvas: Canvas, side: int, lift_deg: float) -> None:
    """A wing, turned up about its shoulder, and a leg."""

    def posed(points: np.ndarray) -> np.ndarray:
        return placed(points - (6, -5), (6, -5), turn_deg=lift_deg) * (side, 1)

    wing = [(6, 1), (13, -4), (21, -5), (30, -7), (26, -12.5), (17, -14), (7, -11)]
    canvas.fill(posed(curve(wing)), FEATHERS)
    for root, turn_deg in [((22, -11), 18), ((21, -11.5), -2), ((17, -11.5), -18), ((12, -11), -36)]:
        canvas.fill(posed(placed(_LEAF * (1, 0.7), root, 14 if turn_deg > -10 else 10, turn_deg)), FEATHERS)
    canvas.line(posed(curve([(12, -7), (17, -10.4), (24, -11)], closed=False)), 0.45, SHEEN)
    canvas.line([(3.4 * side, -15), (3.8 * side, -20)], 1.1, BEAK)
    for toe in (-1.9, 0, 1.9):
        canvas.line([(3.8 * side, -19.6), (3.8 * side + toe, -21.6)], 1.0, BEAK)


def _draw_body(canvas: Canvas) -> None:
    canvas.fill(
        curve([(0, 6), (8, 2), (10.6, -8), (7, -15.4), (0, -17.4), (-7, -15.4), (-10.6, -8), (-8, 2)]),
        FEATHERS,
    )
    canvas.fill(curve([(0, -2), (5.4, -5), (6, -11.6), (0, -15.4), (-6, -11.6), (-5.4, -5)]), SHEEN)
    for x, y in [(-2.2, -6), (2.2, -6), (0, -8.8), (-2.4, -11.4), (2.4, -11.4)]:
        canvas.line(curve([(x - 1.2, y), (x, y - 0.9), (x + 1.2, y)], closed=False), 0.35, FEATHERS)


def _draw_head(canvas: Canvas, mood: Mood) -> None:
    canvas.fill(curve([(0, 18), (8, 15), (9.8, 7), (6, 0), (-6, 0), (-9.8, 7), (-8, 15)]), FEATHERS)
    for turn_deg in (172, 196, 220):
        canvas.fill(placed(_LEAF, (-7, 7.5), 6, turn_deg), FEATHERS)
    _draw_eyes(canvas, mood)
    _draw_beak(canvas, mood)
    if mood in ("worried", "breathless"):
        canvas.fill(curve([(13, 15.5), (13, 15.5), (14.8, 11.4), (13, 9.6), (11.2, 11.4)]), SWEAT)
    hat_at, hat_turn_deg = _HATS.get(mood, ((-0.8, 15.6), 9))

    def on_head(points: list[Point], *, closed: bool = True) -> np.ndarray:
        return placed(curve(points, closed=closed), hat_at, turn_deg=hat_turn_deg)

    dome = [(-8.4, 0), (-8.4, 0), (-6.4, 5.2), (0, 7.6), (6.4, 5.2), (8.4, 0), (8.4, 0)]
    canvas.line(on_head(dome), 0.9, FEATHERS)
    canvas.fill(on_head(dome), PAPER)
    for x in (-1.5, 1.5):
        canvas.line(on_head([(x, 7), (x * 1.15, 4.6), (x * 1.15, 2.6)], closed=False), 0.5, HAT_SHADE)
    brim = on_head([(-9.4, -0.2), (0, 0.3), (11.4, -0.2)], closed=False)
    canvas.line(brim, 2.4, FEATHERS)
    canvas.line(brim, 1.5, PAPER)


def _draw_eyes(canvas: Canvas, mood: Mood) -> None:
    for (x, radius_mm), inward in zip(_EYES, (1, -1), strict=True):
        if mood in ("pleased", "cheering"):
            canvas.line(curve([(x - 2.4, 9.4), (x, 12), (x + 2.4, 9.4)], closed=False), 1.3, PAPER)
        elif mood in ("breathless", "shocked"):
            canvas.dot((x - 0.4 * inward, 10.8), radius_mm * 1.22, PAPER)
            canvas.dot((x - 0.2 * inward, 10.8), radius_mm * 0.3, PUPIL)
        else:
            canvas.dot((x, 10.4), radius_mm, PAPER)
            canvas.dot((x + 0.6, 10.1), radius_mm * 0.54, PUPIL)
            canvas.dot((x + 1.2, 10.9), radius_mm * 0.18, PAPER)
        if mood == "worried":  # lids that droop outward
            lid = [(-3.9, 10.4), (2.6, 14.2), (-3.9, 14.6)]
            canvas.fill([(x + across * inward, y) for across, y in lid], FEATHERS)


def _draw_beak(canvas: Canvas, mood: Mood) -> None:
    if mood == "breathless":
        for x in (-7.4, 8.6):
            canvas.dot((x, 3.4), 5.4, FEATHERS)
            canvas.dot((x, 3.4), 4.2, BLUSH)
    elif mood in ("pleased", "cheering"):
        canvas.dot((-5.8, 5.6), 2.0, BLUSH)
    gape_deg = {"pleased": 14, "cheering": 28, "shocked": 50}.get(mood, 0)
    hinge = (-1.6, 4.6)
    if gape_deg:
        canvas.fill([hinge, (8, 3), *placed([(9, -4)], hinge, turn_deg=-gape_deg)], THROAT)
    lower = curve([hinge, hinge, (2, 0.6), (9, 0.2), (9, 0.2), (5, 4)])
    canvas.fill(placed(lower - hinge, hinge, turn_deg=-gape_deg) if gape_deg else lower, LOWER_BEAK)
    upper = [(-2.4, 5), (-2.4, 5), (1, 8), (7.5, 6.6), (13.4, 1.4), (13.4, 1.4), (7, 2.8), (1, 3.2)]
    canvas.fill(curve(upper), BEAK)
    canvas.dot((2.6, 6.3), 0.4, LOWER_BEAK)


@lru_cache(maxsize=16)
def wood(size_px: Size, tones: Tones = OAK, planks: int = 1, seed: int = 0) -> Image.Image:
    """RGB planks with the grain along x, which tile. The picture is shared: copy it before changing it."""
    width, height = size_px
    random = np.random.default_rng(seed)
    shade = np.zeros((height, width), dtype=np.float32)
    edges = np.linspace(0, height, min(planks, height) + 1).round().astype(int)
    for top, bottom in pairwise(edges):
        size = (width, int(bottom - top))
        down = np.linspace(0, 1, size[1], dtype=np.float32)[:, None]
        years = down * 7 + noise(random, (3, 3), size) * 3.2 + noise(random, (9, 8), size) * 0.35
        rings = np.minimum((years % 1) ** 2.5, (1 - years % 1) * 9)
        fibres = noise(random, (14, max(2, min(size[1] // 2, 90))), size)
        pores = noise(random, (max(2, width // 22), max(2, size[1] * 2 // 3)), size).clip(0) ** 4
        clouds = noise(random, (3, 5), size)
        shade[top:bottom] = 0.3 + random.uniform(-0.09, 0.09) - 0.3 * rings + 0.28 * fibres + 0.3 * clouds
        shade[top:bottom] += 0.03 - 0.16 * pores
        if planks > 1:
            seam_px = max(1, size[1] // 110)
            shade[top : top + seam_px] -= 0.55
            shade[top + seam_px : top + 2 * seam_px] += 0.1
    # The palette runs from below the dark tone, for the seams, up to the light one.
    dark, light = np.array(tones)
    palette = dark + (light - dark) * np.linspace(-0.5, 1.1, 256)[:, None]
    image = Image.fromarray(np.clip((shade + 0.5) * (255 / 1.6), 0, 255).astype(np.uint8))
    image.putpalette(np.clip(palette, 0, 255).astype(np.uint8).tobytes())
    return image.convert("RGB")


def noise(random: np.random.Generator, cells: Size, size_px: Size) -> NDArray:
    """Smooth noise that joins up with itself from right to left."""
    across, down = cells
    grid = Image.fromarray(np.tile(random.random((down, across), dtype=np.float32), (1, 3)))
    return np.asarray(grid.resize(size_px, Image.Resampling.BICUBIC, box=(across, 0, 2 * across, down)))
