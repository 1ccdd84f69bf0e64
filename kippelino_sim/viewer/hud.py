"""Lays out a screen's panels, and keeps what outlasts a frame: the focus, the hover and the caret."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from kippelino_sim.model.deck import Point
from kippelino_sim.render.scene import Decal, Lettering, Rect, RoundedBox, Shape2D
from kippelino_sim.viewer.keys import Key
from kippelino_sim.viewer.widgets import (
    DIM,
    EDITING_KEYS,
    LEAST_SIZE,
    MARGIN,
    PAPER,
    Button,
    Children,
    Column,
    Control,
    Drawing,
    Look,
    Panel,
    Row,
    Text,
    TextField,
    Widget,
)

_ZOOM_STEP = 0.05
_LEAST_ZOOM = 0.7  # a panel that is too large for the window shrinks, so that every button stays in reach

Name = tuple[str, int]  # a label, and how many controls before it have the same

_ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_AT_EASE = Look()


class Hud:
    """The panels on show: it draws them, and gives pointer and keys to their controls."""

    def __init__(self) -> None:
        self.controls: dict[Name, Placed] = {}  # those within reach
        self.focus: Name | None = None
        self.pressed: Name | None = None
        self.pointer: Point | None = None
        self.modal = False
        self._menu: list[Name] = []
        self._panels: list[Panel] = []
        self.placed: list[tuple[Widget, Rect, Zoom]] = []  # each where it is before its zoom
        self._unzoomed: dict[Name, tuple[Rect, Zoom]] = {}
        self._size: Point = LEAST_SIZE
        self._caret: int | None = None
        self._focus_place: int | None = None
        self._ring_shown = True
        self._painted: dict[int, Sequence[Shape2D]] = {}  # by place in `placed`, each as it looks at ease

    def lay_out(self, panels: Sequence[Panel | None], size: Point, text_size: float = 1.0) -> None:
        before, was_menu = self.controls, self._menu
        self._size, self._panels, self.placed, self.controls, self._menu = size, [], [], {}, []
        self.modal, self._painted, counts = False, {}, Counter[str]()
        shown = list(filter(None, panels))
        self._unzoomed = {}
        for panel, (placed, zoom) in zip(shown, lay_out_panels(shown, size, text_size), strict=True):
            if panel.modal:
                self.modal, self.controls, self._menu, self._panels = True, {}, [], []
            self._panels.append(panel)
            placed[0] = (panel, placed[0][1])
            self.placed += [(widget, rect, zoom) for widget, rect in placed]
            for widget, rect in placed:
                if isinstance(widget, Control):
                    name = (widget.label, counts[widget.label])
                    counts[widget.label] += 1
                    if widget.enabled:
                        self.controls[name] = Placed(widget, zoom.rect(rect))
                        self._unzoomed[name] = (rect, zoom)
                        self._menu += [name] * (panel.menu or panel.modal)
        place, self._focus_place = self._focus_place, None
        if place is not None and place < len(self.controls):
            self.focus = [*self.controls][place]
        elif was_menu and not self._menu:
            self.focus = None
        elif self.focus not in self.controls or (self._menu and not was_menu):
            self._refocus(before)

    def keep_focus_in_place(self) -> None:
        """Every label is about to change, and the controls are not."""
        self._focus_place = [*self.controls].index(self.focus) if self.focus in self.controls else None

    def _refocus(self, before: dict[Name, Placed]) -> None:
        """A control that only changed its label keeps the focus. A new menu starts at its main control."""
        if self.focus in before and len(before.keys() - self.controls.keys()) == 1:
            spot = before[self.focus].rect.centre
            for name, (_, rect) in self.controls.items():
                if name not in before and rect.holds(spot):
                    self.focus = name
                    return
        self._set_focus(min(self._menu, key=self._rank, default=None))

    def _rank(self, name: Name) -> int:
        control = self.controls[name].control
        if isinstance(control, TextField) and control.on_submit:
            return 0
        return 1 if isinstance(control, Button) and control.primary else 2

    def _set_focus(self, name: Name | None) -> None:
        self.focus, self._caret = name, None

    def _control_at(self, at: Point | None) -> Name | None:
        found = [name for name, (_, rect) in self.controls.items() if at and rect.holds(at)]
        return found[-1] if found else None

    def covers(self, at: Point) -> bool:
        """Whether the pointer is on the HUD, and not on the table."""
        if self.modal or self._control_at(at):
            return True
        return any(
            isinstance(widget, Panel) and widget.colour == PAPER and zoom.rect(rect).holds(at)
            for widget, rect, zoom in self.placed
        )

    def shapes(self) -> list[Shape2D]:
        hovered, shapes = self._control_at(self.pointer), list[Shape2D]()
        looks = {}
        for name in (hovered, self.focus, self.pressed):
            if name in self.controls:
                focused = name == self.focus and (self._ring_shown or self.typing is not None)
                looks[id(self.controls[name].control)] = Look(name == hovered, focused, name == self.pressed)
        for place, (widget, rect, zoom) in enumerate(self.placed):
            look = looks.get(id(widget), _AT_EASE)
            if self.modal and widget is self._panels[0]:
                shapes.append(RoundedBox(Rect(0, 0, *self._size).grown(2), DIM))
            if look is _AT_EASE and place in self._painted:
                shapes += self._painted[place]
            elif isinstance(widget, TextField):
                shapes += zoom.shapes(widget.paint_with_caret(rect, look, self._caret))
            else:
                shapes += (painted := zoom.shapes(widget.paint(rect, look)))
                if look is _AT_EASE and not isinstance(widget, Drawing):
                    self._painted[place] = painted
        return shapes

    def press(self, at: Point) -> None:
        self.pressed, self._ring_shown = self._control_at(at), False
        if self.pressed is None:
            if not self._menu:
                self.focus = None
            return
        control = self.controls[self.pressed].control
        if isinstance(control, TextField) and self.focus == self.pressed:
            self._caret = len(control.value)
        else:
            # Outside a menu a click leaves no focus behind, so that Enter and Space stay the game's.
            self._set_focus(
                self.pressed if self.pressed in self._menu or isinstance(control, TextField) else None
            )
        self.drag(at)

    def drag(self, at: Point) -> None:
        if self.pressed in self.controls:
            rect, zoom = self._unzoomed[self.pressed]
            self.controls[self.pressed].control.on_point(rect, zoom.undone(at))

    def release(self, at: Point) -> None:
        name, self.pressed = self.pressed, None
        if name and name == self._control_at(at):
            rect, zoom = self._unzoomed[name]
            self.controls[name].control.on_click(rect, zoom.undone(at))

    @property
    def typing(self) -> TextField | None:
        control = self.controls[self.focus].control if self.focus in self.controls else None
        return control if isinstance(control, TextField) else None

    def type(self, text: str) -> None:
        if field := self.typing:
            self._caret = field.insert(text, self._caret)

    def on_key(self, key: Key) -> bool:
        """True if the HUD used the key."""
        if (field := self.typing) and key.name in EDITING_KEYS:
            self._caret = field.edit(key.name, self._caret)
        elif field and key.chord == "ctrl+a":
            self._caret = None
        elif self.focus in self.controls and self.controls[self.focus].control.on_key(key):
            self._ring_shown = True
        elif key.name == "tab" or (field and key.name == "enter"):
            self._tab(-1 if key.shift else 1)
        elif key.name in _ARROWS and self.focus in self.controls:
            self._step_toward(self.controls[self.focus].rect, *_ARROWS[key.name])
        elif key.name == "escape":
            return key.repeat or self._escape() or self._shortcut(key)
        else:
            return self._shortcut(key)
        return True

    def _escape(self) -> bool:
        for panel in reversed(self._panels):
            if panel.on_escape:
                panel.on_escape()
                return True
        if self.focus and not self._menu:
            self.focus = None
            return True
        return False

    def _shortcut(self, key: Key) -> bool:
        for control, _ in reversed(self.controls.values()):
            if isinstance(control, Button) and control.key == key.chord:
                if not key.repeat:
                    control.action()
                return True
        return False

    def _tab(self, by: int) -> None:
        # Outside a menu the round passes through no focus at all, which gives the keys back to the game.
        names: list[Name | None] = [*self.controls] if self._menu else [None, *self.controls]
        self._set_focus(names[(names.index(self.focus) + by) % len(names)])
        self._ring_shown = True

    def _step_toward(self, start: Rect, right: int, down: int) -> None:
        """To the nearest control that way, or else round to the farthest one the other way."""

        def cost(name: Name) -> tuple[bool, float]:
            rect = self.controls[name].rect
            across, along = (a - b for a, b in zip(rect.centre, start.centre, strict=True))
            ahead = across * right + along * down
            gap_x = abs(across) - (rect.width + start.width) / 2
            gap_y = abs(along) - (rect.height + start.height) / 2
            apart, aside = (gap_x, gap_y * 20) if right else (gap_y, gap_x / 4)
            return (ahead <= 0 or apart < -1, ahead + max(0, aside))

        self._set_focus(min(self.controls, key=cost))
        self._ring_shown = True


class Placed(NamedTuple):
    control: Control
    rect: Rect


def lay_out_panels(panels: Sequence[Panel], window: Point, text_size: float) -> list[Layout]:
    """For larger text, each panel grows as a whole, as far as the window and its neighbours leave room."""
    layouts = [_fitted(panel, window, text_size) for panel in panels]
    if text_size == 1:
        return layouts
    cards = [index for index, panel in enumerate(panels) if keeps_clear(panel)]
    while crowded := {
        index
        for one, other in combinations(cards, 2)
        if overlap(layouts[one].rect, layouts[other].rect)
        for index in (one, other)
        if layouts[index].zoom.factor > 1
    }:
        for index in crowded:
            layouts[index] = _fitted(panels[index], window, round(layouts[index].zoom.factor - _ZOOM_STEP, 2))
    for index in cards:  # one that has no room to grow sideways may have some below or above
        if (factor := layouts[index].zoom.factor) < text_size:
            panel = replace(panels[index], children=_rewrapped(panels[index].children, text_size / factor))
            taller = _lay_out(panel, window, factor)
            meets = any(overlap(taller.rect, layouts[other].rect) for other in cards if other != index)
            if not meets and _clearance(taller.rect, window) >= MARGIN / 2:
                layouts[index] = taller
    return layouts


def _fitted(panel: Panel, window: Point, factor: float) -> Layout:
    if panel.colour is None and all(isinstance(child, Drawing | None) for child in panel.children):
        return _lay_out(panel, window, 1.0)  # it may mark places in the scene
    while True:
        layout = _lay_out(panel, window, factor)
        fits = _clearance(layout.rect, window) >= (MARGIN / 2 if factor > 1 else 0)
        if fits or factor <= _LEAST_ZOOM or not isinstance(panel.anchor, str):
            return layout
        factor = round(factor - _ZOOM_STEP, 2)


def _lay_out(panel: Panel, window: Point, factor: float) -> Layout:
    if factor > 1:  # one that spans the window still does
        room = (window[0] - 2 * MARGIN) / factor - 2 * panel.padding
        panel = replace(panel, width=min(panel.width, room))
    return Layout(panel.place(window), Zoom(factor, panel.pivot(window)))


def _rewrapped(children: Children, factor: float) -> Children:
    """Each text that wraps is set larger within the same width."""

    def grown(child: Widget | None) -> Widget | None:
        if isinstance(child, Row | Column):
            return replace(child, children=_rewrapped(child.children, factor))
        if isinstance(child, Text) and child.width and child.max_lines > 1:
            return replace(child, size=child.size * factor, max_lines=2 * child.max_lines)
        return child

    return [grown(child) for child in children]


def _clearance(rect: Rect, window: Point) -> float:
    return min(rect.x, rect.y, window[0] - rect.x - rect.width, window[1] - rect.y - rect.height)


def overlap(one: Rect, other: Rect) -> bool:
    across = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
    down = min(one.y + one.height, other.y + other.height) - max(one.y, other.y)
    return min(across, down) > 0.5


def keeps_clear(panel: Panel) -> bool:
    """A dialog, a passing message and a tag in the scene may lie over other panels."""
    return isinstance(panel.anchor, str) and not panel.modal and panel.colour in (PAPER, None)


class Layout(NamedTuple):
    """A panel's widgets, the panel itself first, each where it is before the zoom."""

    placed: list[tuple[Widget, Rect]]
    zoom: Zoom

    @property
    def rect(self) -> Rect:
        return self.zoom.rect(self.placed[0][1])


class Zoom(NamedTuple):
    """How much a panel is enlarged, and about which point."""

    factor: float = 1.0
    pivot: Point = (0.0, 0.0)

    def point(self, at: Point) -> Point:
        x, y = self.pivot
        return (x + (at[0] - x) * self.factor, y + (at[1] - y) * self.factor)

    def undone(self, at: Point) -> Point:
        return Zoom(1 / self.factor, self.pivot).point(at)

    def rect(self, rect: Rect) -> Rect:
        if self.factor == 1:
            return rect
        return Rect(*self.point((rect.x, rect.y)), rect.width * self.factor, rect.height * self.factor)

    def shapes(self, shapes: Sequence[Shape2D]) -> Sequence[Shape2D]:
        return shapes if self.factor == 1 else [self._shape(shape) for shape in shapes]

    def _shape(self, shape: Shape2D) -> Shape2D:
        if isinstance(shape, Lettering):
            return shape._replace(at=self.point(shape.at), size=shape.size * self.factor)
        if isinstance(shape, RoundedBox):
            radius, border = shape.radius * self.factor, shape.border * self.factor
            return RoundedBox(self.rect(shape.rect), shape.colour, radius, border)
        if isinstance(shape, Decal):
            return shape._replace(rect=self.rect(shape.rect), within=self.rect(shape.within))
        return shape._replace(rect=self.rect(shape.rect))
