"""What the HUD is made of: paper cards, and the text and controls on them.

Widgets are values: build them anew for each frame.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Literal, NamedTuple, TypeVar

from kippelino_sim.model.deck import Point
from kippelino_sim.model.text import _
from kippelino_sim.render import icons
from kippelino_sim.render.scene import Lettering, Rect, Rgba, RoundedBox, Shape2D, Sprite, Texture
from kippelino_sim.render.text import LINE_HEIGHT, fitted, shortened, text_width
from kippelino_sim.viewer.keys import WINDOW_KEYS, Key

LEAST_SIZE = (1280, 720)  # in HUD units; the HUD is scaled so that the window is never smaller
MARGIN = 16.0
CONTROL_HEIGHT = 40.0
RADIUS = 14.0  # of a control's corners
LIST_WIDTH = 680.0

# Font sizes. No text is set below SMALL, which is 11 pixels in a window of 800×500.
SMALL, BODY, HEADING, TITLE = 17.6, 19.0, 28.0, 58.0

PAPER: Rgba = (255, 248, 232, 255)
WHITE: Rgba = (255, 255, 255, 255)
INK: Rgba = (58, 38, 24, 255)
MUTED: Rgba = (122, 98, 74, 255)
FAINT: Rgba = (182, 164, 138, 255)
SAND: Rgba = (241, 224, 190, 255)
EDGE: Rgba = (208, 180, 134, 255)
GOOD: Rgba = (40, 134, 62, 255)
WARNING: Rgba = (206, 128, 16, 255)
BAD: Rgba = (190, 46, 36, 255)
GOLD: Rgba = (255, 204, 84, 255)
BLUE: Rgba = (40, 116, 200, 255)
PLUM: Rgba = (134, 82, 188, 255)
RUST: Rgba = (204, 84, 36, 255)
TEAL: Rgba = (16, 128, 140, 255)
FOCUS: Rgba = (28, 100, 220, 255)
SHADOW: Rgba = (24, 12, 4, 80)
DIM: Rgba = (20, 10, 4, 130)
NIGHT: Rgba = (40, 26, 18, 228)

Entry = TypeVar("Entry")
Align = Literal["left", "centre", "right"]
Anchor = Literal[
    "top-left", "top", "top-right", "left", "centre", "right", "bottom-left", "bottom", "bottom-right"
]

_SHARE = {"left": 0.0, "centre": 0.5, "right": 1.0}
_WIDEST_TEXT = LEAST_SIZE[0] * 0.8

EDITING_KEYS = ("backspace", "delete", "left", "right", "home", "end")


def shaded(colour: Rgba, factor: float) -> Rgba:
    red, green, blue, alpha = colour
    return (min(255, int(red * factor)), min(255, int(green * factor)), min(255, int(blue * factor)), alpha)


class Look(NamedTuple):
    """How the user is engaging a control just now."""

    hovered: bool = False
    focused: bool = False
    pressed: bool = False


class Widget:
    """Anything on the HUD. To make a new kind, give it an `extent` and a `paint`."""

    stretches = False  # takes up the spare width of a row

    @cached_property
    def extent(self) -> Point:
        """The least width and height."""
        return (0.0, 0.0)

    def arrange(self, rect: Rect, placed: list[tuple["Widget", Rect]]) -> None:
        placed.append((self, rect))

    def paint(self, rect: Rect, look: Look) -> Sequence[Shape2D]:
        return ()


Children = Sequence[Widget | None]  # None is left out, so that `Text(...) if wanted else None` works


def centred_text(rect: Rect, text: str, size: float, colour: Rgba, bold: bool = False) -> Lettering:
    x, y = rect.centre
    size, (text,) = fitted(text, size, bold, rect.width, 1, SMALL)
    return Lettering((x, y - size * LINE_HEIGHT / 2), text, size, colour, bold, 0.5)


def centred_label(rect: Rect, text: str, size: float, colour: Rgba) -> list[Lettering]:
    """In bold, on one line, or else on two smaller ones."""
    line = centred_text(rect, text, size, colour, bold=True)
    if line.text == text:
        return [line]
    size, lines = fitted(text, size * 0.85, True, rect.width, 2, SMALL)
    x, y = rect.centre
    step = size * 1.0
    top = y - (size * LINE_HEIGHT + step * (len(lines) - 1)) / 2
    return [Lettering((x, top + row * step), each, size, colour, True, 0.5) for row, each in enumerate(lines)]


@dataclass(frozen=True)
class Text(Widget):
    """Words, which wrap at `width`. Past `max_lines` they are set a little smaller, and then cut short."""

    text: str
    size: float = BODY
    colour: Rgba = INK
    bold: bool = False
    align: Align = "left"
    width: float | None = None
    max_lines: int = 8

    @cached_property
    def _fitted(self) -> tuple[float, tuple[str, ...]]:
        return fitted(self.text, self.size, self.bold, self.width or _WIDEST_TEXT, self.max_lines, SMALL)

    @cached_property
    def extent(self) -> Point:
        size, lines = self._fitted
        width = self.width or max(text_width(line, size, self.bold) for line in lines)
        return (width, len(lines) * size * LINE_HEIGHT)

    def paint(self, rect: Rect, look: Look) -> Sequence[Shape2D]:
        size, lines = self._fitted
        share = _SHARE[self.align]
        x = rect.x + rect.width * share
        return [
            Lettering((x, rect.y + row * size * LINE_HEIGHT), line, size, self.colour, self.bold, share)
            for row, line in enumerate(lines)
        ]


@dataclass(frozen=True)
class Picture(Widget):
    """An image, which may be RGBA and is best twice the size shown. Keep its texture between frames."""

    texture: Texture
    height: float

    @cached_property
    def extent(self) -> Point:
        return (self.height * self.texture.image.width / self.texture.image.height, self.height)

    def paint(self, rect: Rect, look: Look) -> Sequence[Shape2D]:
        width, height = self.extent
        return [Sprite(Rect(rect.centre[0] - width / 2, rect.y, width, height), self.texture)]


@dataclass(frozen=True)
class Drawing(Widget):
    """Shapes of one's own, which `draw` makes in each frame, for the place that it is given."""

    width: float
    height: float
    draw: Callable[[Rect], Sequence[Shape2D]]

    @cached_property
    def extent(self) -> Point:
        return (self.width, self.height)

    def paint(self, rect: Rect, look: Look) -> Sequence[Shape2D]:
        return self.draw(rect)


@dataclass(frozen=True)
class Gap(Widget):
    """Empty space. With no `size`, it pushes its neighbours in a row apart."""

    size: float = 0.0

    @property
    def stretches(self) -> bool:  # type: ignore[override]
        return not self.size

    @cached_property
    def extent(self) -> Point:
        return (self.size, self.size)


@dataclass(frozen=True)
class Row(Widget):
    """Widgets side by side."""

    children: Children
    gap: float = 8.0
    align: Align = "left"
    from_top: bool = False  # or else each child is centred in the row's height

    @cached_property
    def extent(self) -> Point:
        extents = [child.extent for child in self.children if child]
        width = sum(width for width, _ in extents) + self.gap * max(0, len(extents) - 1)
        return (width, max((height for _, height in extents), default=0.0))

    def arrange(self, rect: Rect, placed: list[tuple[Widget, Rect]]) -> None:
        children = [child for child in self.children if child]
        spare, stretching = rect.width - self.extent[0], sum(child.stretches for child in children)
        x = rect.x + (0 if stretching else spare * _SHARE[self.align])
        for child in children:
            width, height = child.extent
            width += spare / stretching if child.stretches else 0
            y = rect.y if self.from_top else rect.y + (rect.height - height) / 2
            child.arrange(Rect(x, y, width, height), placed)
            x += width + self.gap


@dataclass(frozen=True)
class Column(Widget):
    """Widgets one below another. Each is given the column's whole width."""

    children: Children
    gap: float = 8.0
    width: float = 0.0  # at least

    @cached_property
    def extent(self) -> Point:
        extents = [child.extent for child in self.children if child]
        height = sum(height for _, height in extents) + self.gap * max(0, len(extents) - 1)
        return (max([self.width, *(width for width, _ in extents)]), height)

    def arrange(self, rect: Rect, placed: list[tuple[Widget, Rect]]) -> None:
        y = rect.y
        for child in self.children:
            if child:
                child.arrange(Rect(rect.x, y, rect.width, child.extent[1]), placed)
                y += child.extent[1] + self.gap


@dataclass(frozen=True)
class Panel(Widget):
    """A card that holds a column, at an `anchor` of the window or centred on a point, and moved by `offset`.

    A `menu` takes the arrow keys and Enter. So does a `modal` one, which also dims and blocks all before it.
    Escape calls the `on_escape` of the last panel that has one. With no `colour` there is no card.
    """

    children: Children
    anchor: Anchor | Point = "centre"
    width: float = 0.0  # at least, inside the padding
    offset: Point = (0.0, 0.0)
    gap: float = 8.0
    padding: float = 16.0
    colour: Rgba | None = PAPER
    menu: bool = False
    modal: bool = False
    on_escape: Callable[[], object] | None = None

    @property
    def _shares(self) -> Point:
        """How far across and down the panel its pivot is."""
        if not isinstance(self.anchor, str):
            return (0.5, 0.5)
        across = 0 if "left" in self.anchor else 1 if "right" in self.anchor else 0.5
        return (across, 0 if "top" in self.anchor else 1 if "bottom" in self.anchor else 0.5)

    def pivot(self, window: Point) -> Point:
        """The point of the window that it is anchored to."""
        if not isinstance(self.anchor, str):
            return self.anchor
        (across, down), margin = self._shares, MARGIN
        return (margin + (window[0] - 2 * margin) * across, margin + (window[1] - 2 * margin) * down)

    def place(self, window: Point) -> list[tuple[Widget, Rect]]:
        column, padding = Column(self.children, self.gap, self.width), self.padding if self.colour else 0
        width, height = (length + 2 * padding for length in column.extent)
        (x, y), (across, down) = self.pivot(window), self._shares
        x, y = x - width * across, y - height * down
        rect = Rect(x, y, width, height).moved(*self.offset)
        placed: list[tuple[Widget, Rect]] = [(self, rect)]
        column.arrange(rect.grown(-padding), placed)
        return placed

    def paint(self, rect: Rect, look: Look) -> Sequence[Shape2D]:
        if self.colour is None:
            return ()
        # Only the lip's lower edge shows, and software GL pays for every pixel.
        shadow = Rect(rect.x, rect.y + rect.height - 39, rect.width, 44)
        radius = min(22.0, rect.height / 2)
        lip = EDGE if self.colour == PAPER else SHADOW
        return [RoundedBox(shadow, lip, radius), RoundedBox(rect, self.colour, radius)][
            self.colour[3] < 255 :
        ]


class Control(Widget):
    """A widget that takes input. Each works by pointer alone and by keyboard alone.

    The focus finds a control again in the next frame by its `label`, or by its place if that changes.
    """

    label: str
    enabled = True

    def on_point(self, rect: Rect, at: Point) -> None:
        """The pointer went down here, or was dragged on from here."""

    def on_click(self, rect: Rect, at: Point) -> None:
        """The pointer went down here and came up here."""

    def on_key(self, key: Key) -> bool:
        """A key while this has the focus. True if it was used."""
        return False


def focus_ring(rect: Rect, look: Look) -> list[Shape2D]:
    return [RoundedBox(rect.grown(4), FOCUS, RADIUS + 4, 3)] if look.focused else []


@dataclass(frozen=True)
class Button(Control):
    """Does its `action` when pressed.

    `key`, such as "u" or "ctrl+z", presses it from anywhere. `face` replaces the label, and may be empty.
    An `icon` is one of `render.icons` by name, or any picture. On a `tile` it is above the words.
    A `primary` button is green and has a menu's focus at first. A `selected` one is lit.
    """

    label: str
    action: Callable[[], object]
    key: str | None = None
    primary: bool = False
    selected: bool = False
    enabled: bool = True
    width: float | None = None
    face: str | None = None
    size: float = 16.0  # 16 gives CONTROL_HEIGHT
    stretches: bool = False
    icon: str | Texture | None = None
    tile: bool = False
    colour: Rgba | None = None  # a strong one, under white words

    @property
    def _words(self) -> str:
        return self.label if self.face is None else self.face

    @property
    def _font_size(self) -> float:
        return SMALL if self.tile else max(self.size * 1.15, SMALL)

    @property
    def _icon_size(self) -> float:
        is_picture = isinstance(self.icon, Texture)
        return self.size * (1.5 + 0.5 * self.tile + 0.5 * is_picture) if self.icon else 0.0

    @cached_property
    def extent(self) -> Point:
        width, height = text_width(self._words, self._font_size, True), CONTROL_HEIGHT * self.size / 16
        if self.tile:
            return (self.width or max(width + 22, 76.0), self._icon_size + SMALL * LINE_HEIGHT + 18)
        if not self._words:
            return (self.width or height, height)
        return (self.width or min(max(width + self._icon_size + 32, 44.0), 600.0), height)

    def paint(self, rect: Rect, look: Look) -> Sequence[Shape2D]:
        fill = GOLD if self.selected else GOOD if self.primary else self.colour or SAND
        ink = INK if fill in (GOLD, SAND) else WHITE
        if not self.enabled:
            fill, ink = SAND, FAINT
        top = Rect(rect.x, rect.y + 3 * look.pressed, rect.width, rect.height - 4)
        return [
            *focus_ring(rect, look),
            RoundedBox(rect, shaded(fill, 0.76 if self.enabled else 0.94), RADIUS),
            RoundedBox(top, shaded(fill, 1.08) if look.hovered else fill, RADIUS),
            *self._contents(top, ink),
        ]

    def _contents(self, top: Rect, ink: Rgba) -> Sequence[Shape2D]:
        (x, y), side = top.centre, self._icon_size
        words, picture = top.grown(-5), Rect(x - side / 2, y - side / 2, side, side)
        if self.tile:
            picture = picture._replace(y=top.y + 8)
            words = words._replace(y=top.y + 9 + side, height=SMALL * LINE_HEIGHT)
        elif self.icon and self._words:
            width = min(text_width(self._words, self._font_size, True) + 1, words.width - side - 8)
            picture = picture._replace(x=x - (width + side + 8) / 2)
            words = words._replace(x=picture.x + side + 8, width=width)
        shapes: list[Shape2D] = [*centred_label(words, self._words, self._font_size, ink)] * bool(self._words)
        if self.icon:
            texture = icons.icon(self.icon, ink[:3]) if isinstance(self.icon, str) else self.icon
            shapes.append(Sprite(picture, texture))
        return shapes

    def on_click(self, rect: Rect, at: Point) -> None:
        self.action()

    def on_key(self, key: Key) -> bool:
        if key.name in ("enter", "space") and not key.repeat:
            self.action()
        return key.name in ("enter", "space")


@dataclass(frozen=True)
class Choice(Control):
    """One of several options, between two arrows. The `label` is not drawn: put a Text beside it."""

    label: str
    options: Sequence[str]
    index: int
    on_change: Callable[[int], object]
    width: float | None = None
    enabled: bool = True
    stretches: bool = False

    @cached_property
    def extent(self) -> Point:
        widest = max(text_width(option, SMALL, True) for option in self.options)
        return (self.width or min(widest + 68, 420.0), CONTROL_HEIGHT)

    def paint(self, rect: Rect, look: Look) -> Sequence[Shape2D]:
        x, y, width, height = rect
        ink, arrows = (INK, GOOD) if self.enabled else (FAINT, FAINT)
        return [
            *focus_ring(rect, look),
            RoundedBox(rect, MUTED if look.hovered else EDGE, RADIUS),
            RoundedBox(rect.grown(-1.5), WHITE if self.enabled else PAPER, RADIUS - 1.5),
            Sprite(Rect(x + 7, y + height / 2 - 10, 20, 20), icons.icon("back", arrows[:3])),
            *centred_label(Rect(x + 30, y, width - 60, height), self.options[self.index], 16, ink),
            Sprite(Rect(x + width - 27, y + height / 2 - 10, 20, 20), icons.icon("next", arrows[:3])),
        ]

    def _step(self, by: int) -> None:
        self.on_change((self.index + by) % len(self.options))

    def on_click(self, rect: Rect, at: Point) -> None:
        self._step(-1 if at[0] < rect.x + max(34, rect.width / 4) else 1)

    def on_key(self, key: Key) -> bool:
        if by := {"left": -1, "right": 1, "enter": 1, "space": 1}.get(key.name):
            self._step(by)
        return bool(by)


@dataclass(frozen=True)
class TextField(Control):
    """One line of text. On gaining the focus it is all selected, so that typing replaces it."""

    label: str
    value: str
    on_change: Callable[[str], object]
    on_submit: Callable[[], object] | None = None
    placeholder: str = ""
    width: float = 220.0
    max_length: int = 60
    enabled: bool = True
    stretches: bool = False

    @cached_property
    def extent(self) -> Point:
        return (self.width, CONTROL_HEIGHT)

    def paint(self, rect: Rect, look: Look) -> Sequence[Shape2D]:
        return self.paint_with_caret(rect, look, None)

    def paint_with_caret(self, rect: Rect, look: Look, caret: int | None) -> Sequence[Shape2D]:
        """A caret of None means that everything is selected."""
        room, size = rect.width - 24, BODY
        x, y = rect.x + 12, rect.centre[1] - size * LINE_HEIGHT / 2
        before = self.value[:caret] if look.focused else ""
        shown_before = shortened(before[::-1], size, False, room - 20)[::-1]
        shown = shortened(shown_before + self.value[len(before) :] or self.placeholder, size, False, room)
        shapes = [
            *focus_ring(rect, look),
            RoundedBox(rect, MUTED if look.hovered else EDGE, RADIUS),
            RoundedBox(rect.grown(-1.5), WHITE if self.enabled else PAPER, RADIUS - 1.5),
        ]
        if look.focused:
            width = text_width(shown_before, size)
            if caret is None and self.value:
                shapes.append(
                    RoundedBox(Rect(x - 1, y, width + 2, size * LINE_HEIGHT), (176, 208, 255, 255), 3)
                )
            else:
                shapes.append(RoundedBox(Rect(x + width, y, 2, size * LINE_HEIGHT), FOCUS))
        ink = INK if self.value and self.enabled else FAINT
        return [*shapes, Lettering((x, y), shown, size, ink)]

    def insert(self, text: str, caret: int | None) -> int:
        """Type at the caret, and give the new one."""
        before, after = ("", "") if caret is None else (self.value[:caret], self.value[caret:])
        text = "".join(filter(str.isprintable, text))[: max(0, self.max_length - len(before + after))]
        self.on_change(before + text + after)
        return len(before + text)

    def edit(self, key_name: str, caret: int | None) -> int | None:
        """Apply one of EDITING_KEYS, and give the new caret."""
        start, end = (0, len(self.value)) if caret is None else (max(0, caret - 1), caret + 1)
        if key_name in ("backspace", "delete"):
            if caret is not None:
                start, end = (start, caret) if key_name == "backspace" else (caret, end)
            self.on_change(self.value[:start] + self.value[end:])
            return start
        return {"left": start, "right": min(end, len(self.value)), "home": 0, "end": len(self.value)}[
            key_name
        ]

    def on_key(self, key: Key) -> bool:
        if key.name == "enter" and self.on_submit:
            self.on_submit()
            return True
        return False


class Pager(Generic[Entry]):
    """Which page of a long list is on show. Unlike a widget, it is kept from frame to frame."""

    def __init__(self, entries: Sequence[Entry], per_page: int) -> None:
        self.entries = entries
        self._per_page = per_page
        self._first = 0

    @property
    def shown(self) -> Sequence[Entry]:
        return self.entries[self._first : self._first + self._per_page]

    def _turn(self, pages: int) -> None:
        self._first += pages * self._per_page

    def buttons(self) -> list[Button]:
        """Those that turn the pages, if there are several."""
        if len(self.entries) <= self._per_page:
            return []
        back, on = WINDOW_KEYS["previous page"], WINDOW_KEYS["next page"]
        has_more = self._first + self._per_page < len(self.entries)
        return [
            Button(
                _("Previous"), lambda: self._turn(-1), back, enabled=self._first > 0, face="", icon="back"
            ),
            Button(_("Next"), lambda: self._turn(1), on, enabled=has_more, face="", icon="next"),
        ]
