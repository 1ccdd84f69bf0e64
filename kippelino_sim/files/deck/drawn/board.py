"""One board from a drawing of it."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from kippelino_sim.files.common import limits
from kippelino_sim.files.common.file_kinds import SVG_DRAWING, foreign_kind
from kippelino_sim.files.common.reading import read_bytes
from kippelino_sim.files.deck.board_bodies import BoardBody
from kippelino_sim.files.deck.drawn import parts
from kippelino_sim.files.deck.drawn.layers import uncover_board
from kippelino_sim.files.svg.document import Document, parse_svg
from kippelino_sim.files.svg.drawing import JOINED_MM, Drawing, Shape, read_drawing
from kippelino_sim.model.deck import COLOURS, Point
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.words import listed

_GIVE_LENGTH = "give the length of the board's longer side in mm as svg_length"


def _outline(drawing: Drawing) -> Shape:
    """Raises ValueError."""
    shapes = sorted(drawing.shapes, key=lambda shape: -shape.area.area)
    closed = [shape for shape in shapes if (shape.is_closed or shape.fill) and shape.area.area]
    # A fill that is clipped to a line comes out a hair smaller than that line.
    fills = (each for each in closed if each.uncut and each.fill and parts.is_copy(each, closed[0]))
    largest = closed[0] if closed and closed[0].fill else next(fills, closed[0] if closed else None)
    for shape in shapes:
        is_open = not (shape.is_closed or shape.fill)
        if is_open and shape.area.area > (largest.area.area if largest else 0):
            gap = f"its ends are {shape.gap_mm:.3g} mm apart"
            raise ValueError(f"the outline, {shape.place}, is not closed: {gap}; join them")
    spots = [shape for shape in closed if parts.spot_colour(shape)]
    if largest is None or (largest in spots and spots[1:] and largest.area.area < 2 * spots[1].area.area):
        left_out = "".join(f"; it {warning}" for warning in drawing.warnings if "not read" in warning)
        raise ValueError(f"has no closed shape to be the outline{left_out}")
    if not largest.is_closed:
        drawing.remark("has an outline that is not closed, so it is closed as its fill is", largest.place)
    return largest


def _drawing(
    document: Document, length_mm: float | None, spot_diameter_mm: float, stock_mm: Point
) -> Drawing:
    """At its true size. Raises ValueError."""
    if length_mm is None:
        drawing = read_drawing(document)
        uncover_board(drawing, spot_diameter_mm, stock_mm)
        if drawing.size_doubt:
            drawing.remark(f"{drawing.size_doubt}; {_GIVE_LENGTH}")
        return drawing
    # Tolerances are in mm, so it is read anew at each scale: a rough one by its spots, and then the true one.
    shapes = read_drawing(document).shapes
    spots_mm = [parts.diameter_mm(shape) for shape in shapes if parts.spot_colour(shape)]
    longest_mm = max((shape.size_mm.max() for shape in shapes), default=0) or length_mm
    scale = spot_diameter_mm / np.median(spots_mm) if spots_mm[2:] else length_mm / longest_mm
    rough = read_drawing(document, scale=scale)
    uncover_board(rough, spot_diameter_mm, stock_mm)
    gain = length_mm / _outline(rough).size_mm.max()
    drawing = read_drawing(document, scale=scale * gain)
    uncover_board(drawing, gain * spot_diameter_mm, (gain * stock_mm[0], gain * stock_mm[1]))
    return drawing


def _body(drawing: Drawing, given: Collection[str], spot_diameter_mm: float) -> BoardBody:
    outline = _outline(drawing)
    least, most = limits.MESH_LENGTH_MM
    if not least - JOINED_MM <= (length_mm := outline.size_mm.max()) <= most + JOINED_MM:
        raise ValueError(
            f"the outline is {length_mm:.4g} mm long, so it seems to be in the wrong unit: "
            f"{_GIVE_LENGTH}, from {least:g} to {most:g}"
        )
    others = [shape for shape in drawing.shapes if shape.path != outline.path]
    circles = [
        shape for shape in others if parts.spot_colour(shape) and shape.area.area < outline.area.area / 2
    ]
    near = [shape for shape in circles if shape.area.intersects(outline.area)]
    wanted = [colour for colour in COLOURS if colour not in given]
    spots = parts.spots_among(near, wanted)
    if circles and (missing := [colour for colour in wanted if colour not in spots]):
        raise ValueError(
            f"has no {listed(missing)} spot on the board: fill a circle in that colour, or use the key spots"
        )
    parts.remark_on_sizes(drawing, spots.values(), spot_diameter_mm)
    holes = parts.holes_among(drawing, (each for each in drawing.shapes if each not in near), outline, near)
    for shape in near:
        if parts.spot_colour(shape) in given:
            drawing.remark("has spots that are not read, as the board's spots key gives them", shape.place)
    if spots and all(any(hole.area.covers(spot.area) for hole in holes) for spot in spots.values()):
        raise ValueError(f"has its spots in a hole of {outline.place}; draw the board as one filled shape")
    # A spot that is clipped in an unknown way may have been drawn as any shape.
    parts.check_clips([outline, *holes, *near, *(others if wanted and not spots else ())])
    copies = [
        shape
        for shape in others
        if any(parts.is_copy(shape, each) for each in (outline, *holes, *spots.values()))
    ]
    parts.remark_on_unused(drawing, [outline, *holes, *near, *copies])
    spots_mm = {colour: parts.point_of(spot.centre_mm - outline.centre_mm) for colour, spot in spots.items()}
    return BoardBody(*parts.board_rings(outline, holes), spots_mm=spots_mm)


def read_board_drawing(
    path: Path, given: Collection[str], spot_diameter_mm: float, stock_mm: Point, length_mm: float | None
) -> BoardBody:
    """`given` are the colours whose spots the deck file gives, and `length_mm` is its `svg_length`."""
    data = read_bytes(path, limits.SVG_BYTES)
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
        raise BadInput(parts.TANGLED, str(path)) from None
    return replace(body, warnings=tuple(f"{path.name} {text}" for text in drawing.warnings))
