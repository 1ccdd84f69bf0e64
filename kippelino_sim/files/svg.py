"""SVG drawings as plain shapes in millimetres. It knows nothing of boards.

svgelements parses paths, transforms and viewports. Its `SVG.parse` is not used: that follows `use` without
end, applies style rules in the wrong order, overlooks `visibility`, hands `x` and `width` down to children,
and drops what it cannot read without a word.
"""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import TypeAlias
from xml.etree.ElementTree import Element

import numpy as np
import shapely
import svgelements
from shapely.ops import substring

from kippelino_sim.files.svg_document import (
    GREY,
    INITIAL,
    INKSCAPE_NAMESPACE,
    AttributeCount,
    Colour,
    Document,
    Style,
    Styles,
    is_zero,
    linked_address,
)
from kippelino_sim.model.deck import Point
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import (
    SVG_CLIPPING_STEPS,
    SVG_ELEMENTS,
    SVG_NESTING,
    SVG_NUMBERS,
    SVG_POINTS,
    SVG_SHAPES,
)
from kippelino_sim.model.pieces import Array
from kippelino_sim.model.spelling import folded, shown
from kippelino_sim.model.text import listed

NOTE_CLASS = "kippelino-note"
JOINED_MM = 0.05  # ends that are this near each other meet

_NOTE_LAYERS = {"notes", "notizen", "scan"}
_NAME_KEYS = (f"{{{INKSCAPE_NAMESPACE}}}label", "data-name", "id")
_NEVER_DRAWN = {
    *("defs", "symbol", "style", "title", "desc", "metadata", "clipPath", "mask", "marker", "pattern"),
    *("linearGradient", "radialGradient", "filter", "font", "view", "color-profile"),
}
_FARTHEST_MM = 1e6
_LISTED_PLACES = 3
_MEETING_LINES = 32  # more ends than this on one line are hatching
_ILLUSTRATOR_PX_PER_INCH = 72
_OLD_INKSCAPE_PX_PER_INCH = 90  # before version 0.92
_DARKEST_SHOWN = 0.1  # what lies under a darker part of a mask is hidden
_HIDDEN = "has hidden parts, which are not read"
_NO_SHAPES = "has text, pictures or other parts that are no shapes, and are not read"


@dataclass(frozen=True)
class _Context:
    """What an element has from those around it."""

    matrix: Array
    viewport_px: Point
    style: Style
    within: tuple[Element, ...] = ()
    clips: tuple[Element, ...] = ()  # the clips and masks whose shapes are being read

    @property
    def is_in_clip(self) -> bool:
        """There a shape counts whether it is painted or not."""
        return bool(self.clips) and self.clips[-1].tag == "clipPath"


def read_drawing(document: Document, never_hidden: Collection[str] = (), scale: float = 1) -> SvgDrawing:
    """The layers with the ids in `never_hidden` are read even if they are switched off."""
    with np.errstate(all="ignore"):
        try:
            walk = _Walk(document, never_hidden)
            page = walk.page(scale)
        except ValueError as error:
            raise BadInput(str(error), document.file) from None
        except (ArithmeticError, RecursionError):
            raise BadInput("its page or its styles are too large to read", document.file) from None
        walk.visit(document.root, page)
    drawing = walk.drawing
    drawing.shapes = _joined(drawing.shapes)
    drawing.cut_pictures = [shape for shape in drawing.cut_pictures if shape.uncut]
    for warning in document.warnings[:_LISTED_PLACES]:
        drawing.remark(warning)
    return drawing


@dataclass
class SvgDrawing:
    shapes: list[SvgShape] = field(default_factory=list)
    cut_pictures: list[SvgShape] = field(default_factory=list)  # the edges of those that are clipped
    page_mm: Point = (0, 0)
    size_doubt: str = ""  # what was assumed, if the file does not give its size
    _remarks: dict[str, dict[str, None]] = field(default_factory=dict)

    def remark(self, cause: str, place: str = "") -> None:
        self._remarks.setdefault(cause, {})[place] = None

    def has_remark(self, cause: str) -> bool:
        return cause in self._remarks

    @property
    def warnings(self) -> list[str]:
        """One for each cause, with its first few places."""
        return [
            f"{cause}: {listed(list(places), _LISTED_PLACES)}" if any(places) else cause
            for cause, places in self._remarks.items()
        ]


@dataclass(frozen=True, eq=False)
class SvgShape:
    """One subpath. Those of one element share their `path` number."""

    points_mm: Array
    is_closed: bool
    fill: Colour | None
    stroke: Colour | None
    is_even_odd: bool
    path: int
    id: str
    place: str
    uncut: SvgShape | None = None  # what it was before it was clipped, if that was one subpath
    is_cut_edge: bool = False  # if it runs along the edge of a clip
    unread_clip: str = ""  # a clip that could not be followed, and may hide some of it

    @cached_property
    def ring(self) -> shapely.LinearRing:
        """Without the hair by which a path's end may overshoot its start. It may cross itself."""
        is_far = np.linalg.norm(self.points_mm - self.points_mm[0], axis=1) > min(
            JOINED_MM, self.size_mm.max() / 100
        )
        count = len(is_far) - int(is_far[::-1].argmax())
        return shapely.LinearRing(self.points_mm[:count] if count > 2 and is_far.any() else None)

    @cached_property
    def area(self) -> shapely.Polygon:
        """What it encloses; or its convex hull if it crosses itself, as untangling that can take minutes."""
        polygon = shapely.Polygon(self.ring)
        if not polygon.is_valid:
            polygon = polygon.convex_hull
        return polygon if polygon.area else shapely.Polygon()

    @property
    def size_mm(self) -> Array:
        return np.ptp(self.points_mm, axis=0)

    @property
    def centre_mm(self) -> Array:
        """Of its bounding box."""
        return (self.points_mm.min(axis=0) + self.points_mm.max(axis=0)) / 2

    @property
    def gap_mm(self) -> float:
        return float(np.linalg.norm(self.points_mm[0] - self.points_mm[-1]))


class _Walk:
    def __init__(self, document: Document, never_hidden: Collection[str]) -> None:
        self.drawing = SvgDrawing()
        self._document = document
        self._never_hidden = never_hidden
        self._styles = Styles(document)
        self._attributes = AttributeCount()
        self._overlay = Overlay()
        self._visits = self._numbers = self._points = 0

    def page(self, scale: float) -> _Context:
        root = self._document.root
        box = view_box(root.get("viewBox"))
        sides = [root.get(key, "").strip().lower() for key in ("width", "height")]
        sides = ["" if side == "auto" or side.endswith("%") else side for side in sides]
        width, height = (length_px(side) if side else 0 for side in sides)
        if any(side and px <= 0 for side, px in zip(sides, (width, height), strict=True)):
            raise ValueError("the page's width and height must be above 0")
        version = re.match(r"0\.(\d\d)", root.get(f"{{{INKSCAPE_NAMESPACE}}}version", ""))
        is_old_inkscape = version is not None and int(version[1]) < 92
        has_unit = [side.endswith(("mm", "cm", "in", "pt", "pc")) for side in sides]
        per_inch = _OLD_INKSCAPE_PX_PER_INCH if is_old_inkscape else 96
        width, height = (
            px * per_inch / 96 if is_true else px
            for px, is_true in zip((width, height), has_unit, strict=True)
        )
        if box:
            px_per_unit = width / box[2] or height / box[3] or 1
            width, height = width or px_per_unit * box[2], height or px_per_unit * box[3]
        is_illustrator = self._document.is_from_illustrator
        if not any(has_unit) and (is_illustrator or not (is_old_inkscape and any(sides))):
            per_inch = _ILLUSTRATOR_PX_PER_INCH if is_illustrator else per_inch
            self.drawing.size_doubt = (
                f"has no page size in mm or inches, so {per_inch} px are taken as an inch"
            )
        mm_per_px = scale * 25.4 / per_inch
        self.drawing.page_mm = (width * mm_per_px, height * mm_per_px)
        return _inside(root, (width, height), _Context(np.diag([mm_per_px, -mm_per_px, 1]), (0, 0), INITIAL))

    def visit(self, element: Element, outer: _Context) -> None:
        try:
            self._visit(element, outer)
        except (ValueError, ArithmeticError, RecursionError) as error:
            cause = (
                str(error) if isinstance(error, ValueError) else "is too large or too deeply nested to read"
            )
            raise BadInput(cause, self._document.file, self._document.place(element)) from None

    def _visit(self, element: Element, outer: _Context) -> None:
        self._visits += 1
        if element in outer.within:
            raise ValueError("is a copy of itself")
        if self._visits > SVG_ELEMENTS or len(outer.within) > SVG_NESTING:
            most = f"{SVG_ELEMENTS:,} elements or {SVG_NESTING} levels"
            raise ValueError(f"with its copies, the drawing passes the limit of {most}")
        self._attributes.add(element)
        for child in element:
            if not _is_drawn(child):  # it is looked at again for every copy
                self._attributes.add(child)
                self._visits += 1
        place = self._document.place(element)
        style = self._styles.of(element, outer.style)
        is_clear = is_zero(style.get("opacity", "1")) and not outer.is_in_clip
        is_hidden = style.get("display", "").lower() == "none" or is_clear
        if is_hidden and element.get("id") not in self._never_hidden:
            if element.tag != "g" or any(map(_is_drawn, element)):
                self.drawing.remark(_HIDDEN, place)
            return
        self._count_numbers(style.get("transform", ""))
        matrix = outer.matrix @ _own_matrix(style, outer.viewport_px)
        context = replace(outer, matrix=matrix, style=style, within=(*outer.within, element))
        lists = (self.drawing.shapes, self.drawing.cut_pictures)
        starts = [len(each) for each in lists]
        if element.tag in SHAPE_TAGS:
            self._add_shapes(element, context, place)
        elif element.tag in ("g", "a", "switch", "svg", "symbol", "use", "clipPath", "mask"):
            for child, inner in self._children(element, context):
                self.visit(child, inner)
        else:
            self.drawing.remark(_NO_SHAPES, place)
            if element.tag == "image":
                self._add_picture(element, context, place)
        drawn = [shape for each, start in zip(lists, starts, strict=True) for shape in each[start:]]
        for name, clip in self._clips(element, context, drawn) if drawn else ():
            for each, start in zip(lists, starts, strict=True):
                each[start:] = self._clipped(each[start:], clip, name)

    def _add_picture(self, element: Element, context: _Context, place: str) -> None:
        """Its box, which a clip may cut to a board's outline."""
        try:
            data = path_data("rect", element.attrib, context.viewport_px)
        except ValueError:
            return
        self.drawing.cut_pictures += [
            SvgShape(points_mm, True, GREY, None, False, self._visits, "", place)
            for points_mm, _ in flattened(data, context.matrix)
            if (np.abs(points_mm) < _FARTHEST_MM).all()
        ]

    def _clips(
        self, element: Element, context: _Context, drawn: list[SvgShape]
    ) -> Iterator[tuple[str, Area | None]]:
        """The name of each clip or mask of an element, and the area that it shows, if that can be read."""
        is_inner_page = element.tag in ("svg", "symbol") and element is not self._document.root
        if is_inner_page and context.style.get("overflow", "hidden") not in ("visible", "auto"):
            box = _box_area(_viewport(element, context), context.viewport_px, context.matrix)
            yield self._document.place(element), box
        if element.tag == "use":
            context = replace(context, matrix=context.matrix @ _offset(element, context))
        for key, tag in (("clip-path", "clipPath"), ("mask", "mask")):
            value = context.style.get(key, "none")
            link = linked_address(value)
            if link is None or not link.startswith("#"):
                if value.lower() != "none":
                    yield f"the {key} {shown(value)}", None
                continue
            clip = self._document.by_id.get(link[1:])
            if clip is not None and clip.tag == tag and clip not in context.clips:  # as in a browser
                yield self._document.place(clip), self._shown_area(clip, context, drawn)

    def _shown_area(self, clip: Element, user: _Context, drawn: list[SvgShape]) -> Area | None:
        matrix = user.matrix
        if clip.get("clipPathUnits", clip.get("maskContentUnits")) == "objectBoundingBox":
            points = (np.vstack([each.points_mm for each in drawn]) - matrix[:2, 2]) @ np.linalg.pinv(
                matrix[:2, :2]
            ).T
            matrix = matrix @ _translation(*points.min(axis=0)) @ np.diag([*np.ptp(points, axis=0), 1])
        drawing, self.drawing = self.drawing, SvgDrawing()
        style = self._styles.of(self._document.root, INITIAL)
        self.visit(clip, _Context(matrix, user.viewport_px, style, (), (*user.clips, clip)))
        content, self.drawing = self.drawing, drawing
        if content.has_remark(_NO_SHAPES) or any(
            each.unread_clip or not each.fill for each in content.shapes
        ):
            return None
        # Canva paints a mask black, and turns it white with a filter.
        is_by_brightness = (
            clip.tag == "mask"
            and self._styles.of(clip, style).get("mask-type") != "alpha"
            and not any("filter" in each.attrib for each in clip.iter())
        )
        area: Area = shapely.Polygon()
        try:
            for shapes in by_path(content.shapes):
                filled = self._overlay.filled([each.points_mm for each in shapes], shapes[0].is_even_odd)
                is_dark = max(shapes[0].fill or GREY) < _DARKEST_SHOWN
                area = self._overlay.painted(area, filled, is_erased=is_by_brightness and is_dark)
            if clip.get("maskUnits") == "userSpaceOnUse" and {"width", "height"} <= clip.attrib.keys():
                box = {"x": "-10%", "y": "-10%"} | clip.attrib
                area = self._overlay.within(area, _box_area(box, user.viewport_px, user.matrix))
        except (TooTangled, shapely.errors.GEOSException):
            return None
        return area

    def _clipped(self, shapes: list[SvgShape], clip: Area | None, name: str) -> list[SvgShape]:
        if clip is None:
            return [replace(shape, unread_clip=name) for shape in shapes]
        shapely.prepare(clip)
        edge = clip.boundary
        left: list[SvgShape] = []
        for own in by_path(shapes):
            try:
                cut = own if all(_is_within(each, clip) for each in own) else self._cut(own, clip, edge)
            except (TooTangled, shapely.errors.GEOSException):
                cut = [replace(shape, unread_clip=name) for shape in own]
            if not cut:
                self.drawing.remark(_HIDDEN, own[0].place)
            left += cut
        if len(left) > SVG_SHAPES:
            return [replace(shape, unread_clip=name) for shape in shapes]
        return left

    def _cut(self, shapes: list[SvgShape], clip: Area, edge: shapely.Geometry) -> list[SvgShape]:
        """What a clip leaves of one element."""
        first = shapes[0]
        areas = [shape for shape in shapes if shape.is_closed or (shape.fill and shape.area.area)]
        filled = self._overlay.filled([each.points_mm for each in areas], first.is_even_odd or not first.fill)
        left = self._overlay.within(filled, clip)
        # Programs round a clip and its shape apart, and that cuts nothing.
        is_whole = (
            len(_rings(left)) == len(_rings(filled)) and filled.area - left.area <= JOINED_MM * filled.length
        )
        if (is_whole or not first.fill) and all(is_near(each.points_mm, clip, JOINED_MM) for each in shapes):
            return shapes
        rings = [
            replace(
                first,
                points_mm=points_mm,
                is_closed=True,
                uncut=None if shapes[1:] else first.uncut or first,
                is_cut_edge=is_near(points_mm, edge, JOINED_MM / 10),
            )
            for points_mm in _rings(left)
        ]
        lines = [
            replace(shape, points_mm=points_mm)
            for shape in shapes
            if shape not in areas
            for points_mm in self._overlay.lines_within(shape.points_mm, clip)
        ]
        return rings + lines

    def _children(self, element: Element, context: _Context) -> Iterator[tuple[Element, _Context]]:
        children = list(filter(_is_drawn, element))
        if element.tag in ("use", "svg", "symbol") and element is not self._document.root:
            across, down = context.viewport_px
            context = replace(context, matrix=context.matrix @ _offset(element, context))
            if element.tag == "use":
                children = [linked] if (linked := self._document.linked(element)) is not None else []
            else:
                box = _viewport(element, context)
                size_px = (length_px(box["width"], across), length_px(box["height"], down))
                context = _inside(element, size_px, context)
        elif element.tag == "switch":  # Illustrator puts its own data first
            children = [child for child in children if "requiredExtensions" not in child.attrib][:1]
        return ((child, context) for child in children)

    def _count_numbers(self, text: str) -> None:
        self._numbers += count_numbers(text)
        if self._numbers > SVG_NUMBERS:
            raise ValueError(f"the paths and transforms pass the limit of {SVG_NUMBERS:,} numbers in all")

    def _add_shapes(self, element: Element, context: _Context, place: str) -> None:
        style = context.style
        fill, stroke = (
            (GREY, None)
            if context.is_in_clip
            else (self._styles.paint(style, key) for key in ("fill", "stroke"))
        )
        if style["visibility"].lower() in ("hidden", "collapse") or not (fill or stroke):
            self.drawing.remark(_HIDDEN, place)
            return
        data = path_data(element.tag, element.attrib | style, context.viewport_px)
        self._count_numbers(data)
        if not data.strip():
            self.drawing.remark("has shapes of no size, which are not read", place)
        for points_mm, is_closed in flattened(data, context.matrix):
            self._points += len(points_mm)
            if self._points > SVG_POINTS or len(self.drawing.shapes) >= SVG_SHAPES:
                raise ValueError(
                    f"the drawing passes the limit of {SVG_SHAPES:,} shapes or {SVG_POINTS:,} points"
                )
            if not (np.abs(points_mm) < _FARTHEST_MM).all():
                raise ValueError("reaches more than a kilometre from the page")
            is_even_odd = style["clip-rule" if context.is_in_clip else "fill-rule"].lower() == "evenodd"
            name = element.get("id", "")
            self.drawing.shapes.append(
                SvgShape(points_mm, is_closed, fill, stroke, is_even_odd, self._visits, name, place)
            )


def _inside(element: Element, size_px: Point, context: _Context) -> _Context:
    """Within an element that may have a viewBox."""
    if not (box := view_box(element.get("viewBox"))):
        return replace(context, viewport_px=size_px)
    matrix = viewport_matrix(size_px, box, element.get("preserveAspectRatio"))
    return replace(context, matrix=context.matrix @ matrix, viewport_px=(box[2], box[3]))


def _is_drawn(element: Element) -> bool:
    """Elements of other namespaces hold a program's own settings."""
    return not (element.tag.startswith("{") or element.tag in _NEVER_DRAWN or _is_note(element))


def _is_note(element: Element) -> bool:
    is_layer = element.tag == "g" and any(folded(element.get(key, "")) in _NOTE_LAYERS for key in _NAME_KEYS)
    return is_layer or NOTE_CLASS in element.get("class", "").split()


def _own_matrix(style: Style, viewport_px: Point) -> Array:
    matrix = transform_matrix(style.get("transform", ""))
    if "transform" not in style or not {"transform-origin", "transform-box"} & style.keys():
        return matrix
    origin = style.get("transform-origin", "0 0").replace("center", "50%").split()
    if style.get("transform-box", "view-box") != "view-box" or not origin:
        raise ValueError("has a transform-box, which cannot be read; apply the transform to the shape")
    x, y = map(length_px, (*origin, "50%"), viewport_px)
    return _translation(x, y) @ matrix @ _translation(-x, -y)


def _translation(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def _box_area(box: dict[str, str], viewport_px: Point, matrix: Array) -> Area:
    data = path_data("rect", box, viewport_px)
    return shapely.Polygon(*(points_mm for points_mm, _ in flattened(data, matrix)))


def _viewport(element: Element, context: _Context) -> dict[str, str]:
    """The box of an inner page or a symbol. A copy may give it another size."""
    user = context.within[-2]
    size = {key: value for key, value in user.items() if user.tag == "use" and key in ("width", "height")}
    return {"width": "100%", "height": "100%"} | element.attrib | size


def _offset(element: Element, context: _Context) -> Array:
    return _translation(*map(length_px, (element.get(key, "0") for key in "xy"), context.viewport_px))


def by_path(shapes: Iterable[SvgShape]) -> list[list[SvgShape]]:
    """The subpaths of each element, in the order of painting."""
    in_order = sorted(shapes, key=lambda shape: shape.path)
    return [list(group) for _, group in groupby(in_order, lambda shape: shape.path)]


def _is_within(shape: SvgShape, clip: Area) -> bool:
    return bool(clip.covers(shape.area if shape.area.area else shapely.LineString(shape.points_mm)))


def _rings(area: Area) -> list[Array]:
    return [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(shapely.get_parts(area))]


def _joined(shapes: list[SvgShape]) -> list[SvgShape]:
    """Programs for laser cutters often save an outline as loose lines and arcs, end to end."""
    shapes = [
        replace(shape, is_closed=True) if shape.gap_mm <= JOINED_MM < shape.size_mm.min() else shape
        for shape in shapes
    ]
    loose = _without_doubles([shape for shape in shapes if not shape.is_closed and shape.stroke])
    ends = _ends(loose)
    unused = np.ones(len(loose), dtype=bool)
    result = [shape for shape in shapes if shape.is_closed or not shape.stroke]
    for index, first in enumerate(loose):
        if not unused[index]:
            continue
        unused[index] = False
        chain = [first.points_mm]
        for _ in ("forwards", "backwards"):
            while True:
                near = ends.query(shapely.Point(chain[-1][-1]), "dwithin", JOINED_MM)
                end = next(
                    (end for end in near[unused[near // 2]] if loose[end // 2].stroke == first.stroke), None
                )
                if end is None:
                    break
                unused[end // 2] = False
                chain.append(loose[end // 2].points_mm[:: -1 if end % 2 else 1][1:])
            chain = [np.vstack(chain)[::-1]]
        whole = replace(
            first, points_mm=chain[0], fill=first.fill if len(chain[0]) == len(first.points_mm) else None
        )
        result.append(replace(whole, is_closed=whole.gap_mm <= JOINED_MM))
    return result


def _without_doubles(loose: list[SvgShape]) -> list[SvgShape]:
    """A line that runs along another would lead back the way that the outline came."""
    ends = _ends(loose)
    kept = dict(enumerate(loose))
    lengths_mm = np.array([shapely.LineString(shape.points_mm).length for shape in loose])
    for index in np.argsort(-lengths_mm, kind="stable"):
        if index not in kept:
            continue
        line = shapely.LineString(kept[index].points_mm)
        for end in ends.query(line, "dwithin", JOINED_MM)[:_MEETING_LINES]:
            other, way = end // 2, -1 if end % 2 else 1
            shape = kept.get(other)
            if not shape or other == index or shape.stroke != kept[index].stroke:
                continue
            if lengths_mm[other] > 2 * JOINED_MM and is_near(shape.points_mm, line, JOINED_MM):
                del kept[other]
            else:
                kept[other] = replace(shape, points_mm=_beyond(shape.points_mm[::way], line)[::way])
    return list(kept.values())


def _ends(lines: list[SvgShape]) -> shapely.STRtree:
    """Those of line n are 2n and 2n + 1."""
    points_mm = [end for shape in lines for end in shape.points_mm[[0, -1]]]
    return shapely.STRtree(shapely.points(points_mm or np.empty((0, 2))))


def _beyond(points_mm: Array, line: shapely.LineString) -> Array:
    """What is left of some points whose first lies on a line, once they have left that line's end."""
    own = shapely.LineString(points_mm)
    for end in shapely.get_point(line, [0, -1]):
        at_mm = own.project(end)
        is_midway = own.dwithin(end, JOINED_MM) and 2 * JOINED_MM < at_mm < own.length - JOINED_MM
        if is_midway and is_near(shapely.get_coordinates(substring(own, 0, at_mm)), line, JOINED_MM):
            return shapely.get_coordinates(substring(own, at_mm, own.length))
    return points_mm


# Lengths, transforms and curves. The functions raise ValueError for what cannot be read.

PX_PER_MM = 96 / 25.4
CURVE_TOLERANCE_MM = 0.005
SHAPE_TAGS = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon")

_PX_PER_UNIT = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "mm": PX_PER_MM, "cm": 10 * PX_PER_MM}
_NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_LENGTH = re.compile(rf"\s*({_NUMBER})\s*([a-zA-Z%]*)\s*")
_TRANSFORM = re.compile(rf"[\s,]*+(\w++)\s*+\(((?:[\s,]*+{_NUMBER}(?:px|deg)?)++)[\s,]*+\)[\s,]*+")
_ARGUMENTS = {"matrix": (6,), "translate": (1, 2), "scale": (1, 2), "rotate": (1, 3)} | dict.fromkeys(
    ("skewx", "skewy", "translatex", "translatey", "scalex", "scaley"), (1,)
)
_PATH_DATA = re.compile(rf"(?:[\s,]++|[MmZzLlHhVvCcSsQqTtAa]|{_NUMBER})*+")
_MOST_STEPS = 256  # along one curve


def length_px(text: str, whole_px: float = 0) -> float:
    """A percentage is of `whole_px`. svgelements takes a slip for 0, and its millimetre is a little long."""
    match = _LENGTH.fullmatch(text)
    scale = match and (_PX_PER_UNIT | {"%": whole_px / 100}).get(match[2].lower())
    if not match or scale is None or not math.isfinite(length := float(match[1]) * scale):
        raise ValueError(f"{shown(text)} is no length in mm, cm, in, pt, pc, px or %")
    return length


def transform_matrix(text: str) -> Array:
    """It is checked first, as svgelements skips whatever it does not know."""
    if text in ("", "none"):
        return np.eye(3)
    if _TRANSFORM.sub("", text) or any(
        len(re.findall(_NUMBER, arguments)) not in _ARGUMENTS.get(name.lower(), ())
        for name, arguments in _TRANSFORM.findall(text)
    ):
        raise ValueError(f"the transform {shown(text)} cannot be read")
    return _array(svgelements.Matrix(_plain_numbers(text)))


def _array(matrix: svgelements.Matrix) -> Array:
    return np.array([[matrix.a, matrix.c, matrix.e], [matrix.b, matrix.d, matrix.f], [0, 0, 1]], dtype=float)


def _plain_numbers(text: str) -> str:
    """svgelements stops reading at a number that ends in its point, such as `12.`."""
    return re.sub(r"(?<=\d)\.(?!\d)", ".0", text)


def view_box(text: str | None) -> list[float] | None:
    if text is None:
        return None
    numbers = [length_px(each) for each in text.replace(",", " ").split(maxsplit=4)]
    if len(numbers) != 4 or min(numbers[2:]) <= 0:
        raise ValueError(f"the viewBox {shown(text)} must be four numbers, the last two above 0")
    return numbers


def viewport_matrix(size_px: Point, box: list[float], aspect: str | None) -> Array:
    aspect = " ".join((aspect or "xMidYMid").removeprefix("defer").split())
    return _array(svgelements.Matrix(svgelements.Viewbox.viewbox_transform(0, 0, *size_px, *box, aspect)))


def path_data(tag: str, values: Mapping[str, str], viewport_px: Point) -> str:
    """Any of the SHAPE_TAGS as a path. It is empty for one of no size."""

    def length(key: str, axis: int) -> float:
        return length_px(values.get(key, "0"), (*viewport_px, math.hypot(*viewport_px) / math.sqrt(2))[axis])

    if tag == "path":
        return values.get("d", "")
    if tag == "line":
        return f"M{length('x1', 0)},{length('y1', 1)} {length('x2', 0)},{length('y2', 1)}"
    if tag in ("polyline", "polygon"):
        points = values.get("points", "").strip()
        return points and f"M{points}{'Z' * (tag == 'polygon')}"
    radii = [length(key, axis) for axis, key in enumerate(("rx", "ry")) if values.get(key, "auto") != "auto"]
    rx, ry = [length("r", 2)] * 2 if tag == "circle" else (radii * 2 or [0, 0])[:2]
    if tag == "rect":
        corner, size = (length("x", 0), length("y", 1)), (length("width", 0), length("height", 1))
    else:
        corner, size = (length("cx", 0) - rx, length("cy", 1) - ry), (2 * rx, 2 * ry)
    if min(*size, rx, ry) < 0:
        raise ValueError("has a size below 0")
    return rectangle_data(corner, size, (rx, ry)) if min(size) else ""


def rectangle_data(corner: Point, size: Point, radii: Point) -> str:
    left, top = corner
    right, bottom = left + size[0], top + size[1]
    rx, ry = (min(radius, side / 2) * all(radii) for radius, side in zip(radii, size, strict=True))
    arc = f"A{rx},{ry} 0 0 1"
    return (
        f"M{left + rx},{top} H{right - rx} {arc} {right},{top + ry} "
        f"V{bottom - ry} {arc} {right - rx},{bottom} H{left + rx} {arc} {left},{bottom - ry} "
        f"V{top + ry} {arc} {left + rx},{top} Z"
    )


def count_numbers(data: str) -> int:
    """With the commands, and without taking memory for each."""
    return sum(1 for _ in re.finditer(rf"{_NUMBER}|[MmZzLlHhVvCcSsQqTtAa]", data))


def flattened(data: str, matrix: Array) -> Iterator[tuple[Array, bool]]:
    """Each subpath's points after the matrix, and whether a Z closes it.

    The points are transformed, and not the curves, since svgelements bends an arc wrongly under a skew.
    """
    tolerance = CURVE_TOLERANCE_MM / max(float(np.linalg.norm(matrix[:2, :2])), 1e-12)
    parts: list[Array] = []
    for segment in (*_segments(data), None):
        is_closed = isinstance(segment, svgelements.Close)
        if segment is None or is_closed or isinstance(segment, svgelements.Move):
            if len(parts) > 1:
                yield np.vstack(parts) @ matrix[:2, :2].T + matrix[:2, 2], is_closed
            parts = []
        if segment is not None:
            parts.append(_along(segment, tolerance))


def _segments(data: str) -> svgelements.Path:
    """It is checked first, as svgelements ends a path without a word at a letter that it does not know."""
    readable = _PATH_DATA.match(data)
    if rest := data[readable.end() if readable else 0 :]:
        raise ValueError(f"its path cannot be read from {shown(rest)} on")
    if data.strip() and data.strip()[0] not in "Mm":
        raise ValueError("its path does not start with M")
    path = svgelements.Path()
    try:
        # At each Z, svgelements searches back for an M, so every subpath is given one.
        path.parse(
            re.sub(
                r"[Zz][Zz\s,]*+(?=[A-LN-Ya-ln-y])",
                "Zm0,0",
                re.sub(r"[Zz][Zz\s,]*", "Z", _plain_numbers(data)),
            )
        )
        if any(segment.end is None or None in (segment.end.x, segment.end.y) for segment in path):
            raise ValueError
    except (ValueError, TypeError, AttributeError, ArithmeticError):
        raise ValueError("its path has a command with missing or impossible numbers") from None
    return path


def _along(segment: svgelements.PathSegment, tolerance: float) -> Array:
    """The points after its start, so many that the chords stay within the tolerance."""
    bend = 0.0  # the most that its second derivative can be
    if isinstance(segment, svgelements.Arc):
        bend = max(segment.rx, segment.ry) * segment.sweep**2
    elif isinstance(segment, svgelements.CubicBezier | svgelements.QuadraticBezier):
        controls = np.array([(point.x, point.y) for point in segment])
        bend = 6 * float(np.linalg.norm(np.diff(controls, 2, axis=0), axis=1).max())
    if not bend:  # also an arc of no radius, which svgelements makes a point and SVG a line
        return np.array([(segment.end.x, segment.end.y)])
    steps = math.ceil(min(_MOST_STEPS, math.sqrt(bend / 8 / tolerance) + 4))
    return np.array(segment.npoint(np.arange(1, steps + 1) / steps), dtype=float)


# The areas that paths fill, and what a clip or a mask leaves of a line.

Area: TypeAlias = shapely.Geometry

_GRID_MM = 1e-4  # edges that a program meant to be one then are one
_BATCH = 16
_WINDINGS_A_STEP = 100  # so many cost about as much as one crossing


class TooTangled(Exception):
    pass


class Overlay:
    """Cuts areas with each other. Tangled ones could take hours, so it raises TooTangled past a limit."""

    def __init__(self) -> None:
        self._steps = 0

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > SVG_CLIPPING_STEPS:
            raise TooTangled

    def _count_crossings(self, geometries: Sequence[shapely.Geometry]) -> None:
        self._spend(int(shapely.get_num_coordinates(geometries).sum()))
        lines = [each.boundary if shapely.get_dimensions(each) == 2 else each for each in geometries]
        points, line = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
        edges = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1)[line[:-1] == line[1:]])
        tree = shapely.STRtree(edges)
        for start in range(0, len(edges), _BATCH):
            self._spend(tree.query(edges[start : start + _BATCH]).shape[1])

    def filled(self, subpaths: Sequence[Array], is_even_odd: bool) -> Area:
        """By SVG's fill rules."""
        rings = [np.vstack([points, points[:1]]) for points in subpaths if len(points) > 2]
        if not rings:
            return shapely.Polygon()
        lines = [shapely.LineString(ring) for ring in rings]
        self._count_crossings(lines)
        noded = shapely.union_all(lines, grid_size=_GRID_MM)
        faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(noded)))
        starts, ends = np.vstack([ring[:-1] for ring in rings]), np.vstack([ring[1:] for ring in rings])
        self._spend(len(faces) * (1 + len(starts) // _WINDINGS_A_STEP))
        inside = shapely.get_coordinates(shapely.point_on_surface(faces))
        windings = np.array([_winding(starts - point, ends - point) for point in inside], dtype=int)
        return _areas(shapely.union_all(faces[(windings % 2 if is_even_odd else windings) != 0]))

    def painted(self, under: Area, over: Area, is_erased: bool) -> Area:
        self._count_crossings([under, over])
        return _areas((shapely.difference if is_erased else shapely.union)(under, over, grid_size=_GRID_MM))

    def within(self, area: Area, clip: Area) -> Area:
        """Outer edges and those of holes run opposite ways."""
        self._count_crossings([area, clip])
        return shapely.orient_polygons(_areas(shapely.intersection(area, clip, grid_size=_GRID_MM)))

    def lines_within(self, points: Array, clip: Area) -> Iterator[Array]:
        line = shapely.LineString(points)
        self._count_crossings([line, clip])
        return map(shapely.get_coordinates, shapely.get_parts(shapely.line_merge(line.intersection(clip))))


def _winding(starts: Array, ends: Array) -> int:
    """How often these edges go round the origin."""
    rises = (ends[:, 1] > 0).astype(int) - (starts[:, 1] > 0)
    turns = starts[:, 0] * ends[:, 1] - starts[:, 1] * ends[:, 0]
    return int(rises[rises * turns > 0].sum())


def _areas(geometry: shapely.Geometry) -> Area:
    """Without the lines and points that are left where two areas only touch."""
    return shapely.MultiPolygon([part for part in shapely.get_parts(geometry) if part.area])


def is_near(points: Array, other: shapely.Geometry, reach_mm: float) -> bool:
    """If a line's points and the middles between them all are. Buffering a jagged shape takes minutes."""
    shapely.prepare(other)
    along = shapely.points(np.vstack([points, (points[1:] + points[:-1]) / 2]))
    return bool(shapely.dwithin(other, along[0], reach_mm) and shapely.dwithin(other, along, reach_mm).all())
