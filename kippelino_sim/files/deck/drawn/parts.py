"""Telling a board's parts among the shapes of a drawing: its spots and its holes."""

import colorsys
import math
from collections.abc import Iterable

import numpy as np
import shapely

from kippelino_sim.files.common import limits
from kippelino_sim.files.deck.board_shapes import OUTLINE_TOLERANCES_MM, tidy_shape
from kippelino_sim.files.svg.drawing import JOINED_MM, Drawing, Shape
from kippelino_sim.files.svg.styles import Colour
from kippelino_sim.model.deck import COLOURS, Point, Ring
from kippelino_sim.model.pieces import Array

TANGLED = "its shapes are too thin or too tangled to make a board"
SAME_PLACE_MM = 0.5

_DIGITS = 4  # of a millimetre
_HUES_DEG = {"red": (-25, 18), "yellow": (40, 70), "green": (70, 172), "blue": (182, 262)}
_LEAST_SATURATION = 0.3
_LEAST_BRIGHTNESS = 0.3
_LONGEST_SPOT = 1.5  # times its width
_ROUNDNESS = 0.03  # how far its area may be from that of the ellipse in its box
_SAME_DIAMETER = 0.05


def is_white(colour: Colour | None) -> bool:
    return colour is not None and min(colour) > 0.97


def is_round(shape: Shape) -> bool:
    if not shape.area.area:
        return False
    corners = shapely.get_coordinates(shapely.oriented_envelope(shape.area))
    width, length = sorted(np.linalg.norm(np.diff(corners[:3], axis=0), axis=1).tolist() * 2)[::3]
    if not 0 < length <= _LONGEST_SPOT * width or shape.area.area < 0.98 * shape.area.convex_hull.area:
        return False
    return bool(abs(shape.area.area / (math.pi / 4 * length * width) - 1) <= _ROUNDNESS)


def spot_colour(shape: Shape) -> str | None:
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


def is_copy(shape: Shape, other: Shape) -> bool:
    """Some programs save a shape's fill and its stroke apart."""
    edges_mm = zip(shape.area.bounds, other.area.bounds, strict=True)
    return all(abs(own - its) < 2 * JOINED_MM for own, its in edges_mm)


def diameter_mm(spot: Shape) -> float:
    return 2 * math.sqrt(spot.area.area / math.pi)


def spots_among(shapes: Iterable[Shape], wanted: Iterable[str] = COLOURS) -> dict[str, Shape]:
    """By colour. A spot may be drawn as several circles about one centre. Raises ValueError."""
    spots: dict[str, Shape] = {}
    for shape in sorted(shapes, key=lambda shape: -shape.area.area):
        if (colour := spot_colour(shape)) and colour in wanted:
            first = spots.setdefault(colour, shape)
            if math.dist(first.centre_mm, shape.centre_mm) > SAME_PLACE_MM:
                raise ValueError(f"has two {colour} spots, {first.place} and {shape.place}; keep one")
    return spots


def remark_on_sizes(drawing: Drawing, spots: Iterable[Shape], wanted_mm: float) -> None:
    for spot in spots:
        if abs(diameter_mm(spot) - wanted_mm) > _SAME_DIAMETER * wanted_mm + JOINED_MM:
            cause = f"has spots of another size than board.spot_diameter, {wanted_mm:g} mm"
            drawing.remark(f"{cause}, and only their centres are read", spot.place)


def _is_cut_out(shape: Shape, outline: Shape, spots: shapely.MultiPoint) -> bool:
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


def holes_among(drawing: Drawing, shapes: Iterable[Shape], outline: Shape, spots: list[Shape]) -> list[Shape]:
    """Raises ValueError for a cut that crosses the outline."""
    holes: list[Shape] = []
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
            if 3 * len(holes) > limits.BOARD_POINTS:
                raise ValueError(f"has more holes than fit in the limit of {limits.BOARD_POINTS:,} points")
        elif shape.fill and not is_white(shape.fill):
            art.append(shape.area)
    return holes


def check_clips(used: Iterable[Shape]) -> None:
    """Raises ValueError."""
    if shape := next((each for each in used if each.unread_clip), None):
        raise ValueError(
            f"{shape.place} is clipped by {shape.unread_clip}, which is too tangled or is not made of "
            "filled shapes; release the clip, or cut the shape itself"
        )


def remark_on_unused(drawing: Drawing, used: Iterable[Shape]) -> None:
    for shape in sorted(set(drawing.shapes) - set(used), key=lambda shape: shape.path):
        drawing.remark("has shapes that are no outline, hole or spot, and are not read", shape.place)


def point_of(at_mm: Array) -> Point:
    x, y = (np.round(at_mm, _DIGITS) + 0.0).tolist()
    return (x, y)


def board_rings(outline: Shape, holes: list[Shape]) -> tuple[Ring, tuple[Ring, ...]]:
    """About the centre of the outline's bounding box. Raises ValueError."""
    for shape in (outline, *holes):
        if not shape.ring.is_simple:
            raise ValueError(
                f"the {'outline' if shape is outline else 'hole'}, {shape.place}, crosses or touches itself"
            )
    for tolerance_mm in OUTLINE_TOLERANCES_MM:
        lines = [shape.ring.simplify(tolerance_mm) for shape in (outline, *holes)]
        if sum(shapely.get_num_coordinates(lines)) <= limits.DECK_POINTS // limits.BOARDS:
            break
    edge, *inner = (tuple(map(point_of, shapely.get_coordinates(line) - outline.centre_mm)) for line in lines)
    return tidy_shape(edge, tuple(inner))
