"""The pictures on buttons, and the players' faces. Each is drawn on a square from -12 to 12, with y up."""

from functools import lru_cache

import numpy as np

from kippelino_sim.model.pieces import Array
from kippelino_sim.render.art import Canvas, Polyline, curve, placed
from kippelino_sim.render.scene import Rgb, Texture

_SIDE = (24.0, 24.0)
_STROKE = 2.5
_DARK: Rgb = (52, 36, 32)
_CREAM: Rgb = (255, 248, 236)
_PINK: Rgb = (246, 150, 156)


def _arc(x: float, y: float, radius: float, from_deg: float = 0, to_deg: float = 360) -> Array:
    angles = np.radians(np.linspace(from_deg, to_deg, 25))
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def _box(left: float, bottom: float, right: float, top: float) -> Polyline:
    return [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]


def _star(radius: float, inner: float, points: int) -> Array:
    corners = [placed([(0, (radius, inner)[n % 2])], (0, 0), 1, 180 * n / points) for n in range(2 * points)]
    return np.vstack([*corners, corners[0]])


# Each icon is its strokes. One that ends where it began is filled, unless it is a ring; one point is a dot.
_ICONS: dict[str, list[Polyline]] = {
    "play": [[(-5, 8), (8, 0), (-5, -8), (-5, 8)]],
    "pause": [_box(-6, -7, -3.5, 7), _box(3.5, -7, 6, 7)],
    "skip": [[(-8, 7), (2, 0), (-8, -7), (-8, 7)], [(7, 7), (7, -7)]],
    "turn left": [_arc(0, -1, 8, -170, 110), [(-7, 5), (-2, 10), (-1, 3.5), (-7, 5)]],
    "undo": [[(-7, 4), *_arc(2, -2, 6, 90, -90), (-4, -8)], [(-9, 4), (-4, 8), (-4, 0), (-9, 4)]],
    "hint": [[*_arc(0, 4, 5.5, -45, 225), (-2, -3), (2, -3), _arc(0, 4, 5.5, -45)[0]], [(-2, -8), (2, -8)]],
    "more": [[(-7.5, 0)], [(0, 0)], [(7.5, 0)]],
    "close": [[(-6, -6), (6, 6)], [(-6, 6), (6, -6)]],
    "done": [[(-8, 0), (-3, -6), (8, 7)]],
    "add": [[(-7, 0), (7, 0)], [(0, -7), (0, 7)]],
    "up": [[(-7, -3), (0, 4), (7, -3)]],
    "down": [[(-7, 3), (0, -4), (7, 3)]],
    "back": [[(3, 7), (-4, 0), (3, -7)]],
    "fine": [_arc(-2, 2, 6.5), [(3, -3), (9, -9)]],
    "hand": [
        _box(-3, -8, 6, -1),
        [(-3, -7), (-9, 0)],
        *(
            [(x, 0), (x + lean, top)]
            for x, lean, top in ((-3, -1.5, 8), (0, -0.3, 10), (3, 0.8, 9), (6, 2, 6))
        ),
    ],
    "slide": [[(-9, 0), (9, 0)], [(-5, 4), (-9, 0), (-5, -4)], [(5, 4), (9, 0), (5, -4)]],
    "board": [[(-10, -4), (10, -4)], _box(-6, 1, -3, 3), _box(3, 1, 6, 3)],
    "tower": [[(-9, -9), (9, -9)], [(-8, 0), (8, 0)], [(-6, 8), (9, 9)], [(-4, -4.5)], [(4, -4.5)], [(2, 4)]],
    "balance": [[(-10, 1), (10, 6)], [(0, 0), (4, -7), (-4, -7), (0, 0)], [(-7, 6.5)]],
    "eye": [_arc(0, -6, 12, 32, 148), _arc(0, 6, 12, 212, 328), [(0, 0)]],
    "why": [[*_arc(0, 4.5, 5, 170, -60), (0, -1.5), (0, -3)], [(0, -8.5)]],
    "share": [[(-8, 0), (-8, -8), (8, -8), (8, 0)], [(0, -2), (0, 9)], [(-4, 5), (0, 9), (4, 5)]],
    "home": [[(-10, 0), (0, 9), (10, 0)], [(-6, 1), (0, 7), (6, 1), (6, -8), (-6, -8), (-6, 1)]],
    "settings": [_arc(0, 0, 5.5), *(placed([(0, 6.5), (0, 9)], (0, 0), 1, 45 * n) for n in range(8))],
    "save": [[(-8, -2), (-8, -8), (8, -8), (8, -2)], [(0, -2), (0, 9)], [(-4, 2), (0, -2), (4, 2)]],
    "folder": [[(-9, -7), (9, -7), (9, 4), (0, 4), (-3, 7), (-9, 7), (-9, -7)]],
    "flag": [[(-7, -9), (-7, 9)], [(-7, 9), (8, 4.5), (-7, 0), (-7, 9)]],
    "star": [_star(9.5, 4.2, 5)],
    "sun": [[(0, 0)], _arc(0, 0, 3), *(placed([(0, 8), (0, 10)], (0, 0), 1, 45 * n) for n in range(8))],
    "cup": [[(-6, 8), *_arc(0, 4, 6, 180, 360), (6, 8), (-6, 8)], [(0, 0), (0, -8)], [(-5, -8), (5, -8)]],
    "iceberg": [[(-8, -3), (-2, 8), (2, 2), (4, 4), (8, -3), (-8, -3)], [(-10, -8), (10, -8)]],
    "people": [_arc(-5, 5, 2), _arc(5, 5, 2), _arc(-5, -7, 5, 0, 180), _arc(5, -7, 5, 0, 180)],
    "quit": [_arc(0, -1, 8, 130, 410), [(0, 1), (0, 9)]],
}
_MIRRORED = {"turn right": "turn left", "redo": "undo", "again": "turn left", "next": "back"}


@lru_cache(maxsize=128)
def icon(name: str, colour: Rgb) -> Texture:
    canvas = Canvas(_SIDE, 3)
    for stroke in _ICONS[_MIRRORED.get(name, name)]:
        points = np.array(stroke, dtype=float) * (-1 if name in _MIRRORED else 1, 1)
        if len(points) == 1:
            canvas.dot(tuple(points[0]), 2.4, colour)
            continue
        if (points[0] == points[-1]).all():
            canvas.fill(points, colour)
        canvas.line(points, _STROKE, colour)
    return Texture(canvas.finish())


ROBOT = "robot"  # every builder's face
# The fur, the ground, and the left ear: a disc's x, y and radius, or else an outline.
_ANIMALS: dict[str, tuple[Rgb, Rgb, tuple[float, float, float] | Polyline]] = {
    "fox": ((240, 128, 44), (176, 224, 214), [(-8, 1), (-7.5, 9), (-1, 5)]),
    "bear": ((170, 116, 72), (255, 222, 130), (-5.6, 5.2, 3)),
    "rabbit": ((226, 218, 226), (168, 150, 226), curve([(-2, 4), (-5.5, 5), (-5.5, 10), (-3, 10.5)])),
    "frog": ((112, 192, 84), (255, 200, 196), (-4.2, 4.4, 3.3)),
    "cat": ((150, 158, 176), (255, 196, 140), [(-7.6, 1), (-7, 8.6), (-1.5, 5)]),
    "pig": ((252, 184, 188), (140, 200, 244), [(-7, 2), (-8.4, 7), (-2.5, 5.6)]),
    "mouse": ((196, 176, 160), (190, 226, 140), (-6, 4.6, 4)),
    "lion": ((250, 200, 84), (204, 112, 48), (-5.8, 4.8, 2.3)),
    ROBOT: ((190, 204, 218), (84, 120, 168), (-8, -1.5, 2)),
}


@lru_cache(maxsize=32)
def face(name: str, is_sad: bool = False) -> Texture:
    fur, ground, ear = _ANIMALS[name]
    canvas = Canvas(_SIDE, 6)
    canvas.dot((0, 0), 11.9, ground)
    for side in (1, -1):
        if isinstance(ear, tuple):
            canvas.dot((side * ear[0], ear[1]), ear[2], fur)
            canvas.dot((side * ear[0], ear[1]), ear[2] / 2, fur if name in ("frog", ROBOT) else _PINK)
        else:
            canvas.fill(np.array(ear) * (side, 1), fur)
    if name == ROBOT:
        canvas.line([(0, 4), (0, 8)], 1, fur)
        canvas.dot((0, 8.6), 1.6, (240, 90, 70))
        canvas.fill(_box(-6, -7, 6, 4), fur)
        canvas.line(_box(-6, -7, 6, 4), 3, fur)
    else:
        canvas.fill(_arc(0, -1.7, 7.7) * (1.08, 1), fur)
    if name not in ("frog", ROBOT):
        canvas.fill(_arc(0, -4.6, 3.7) * (1.25, 1), _CREAM)
        canvas.fill(_arc(0, -2.7, 1.1) * (2 if name == "pig" else 1.3, 1), _PINK if name == "pig" else _DARK)
    eye_y = 4.2 if name == "frog" else 0.4
    for x in (-3.7, 3.7):
        canvas.dot((x, eye_y), 1.4, _DARK)
        canvas.dot((x + 0.4, eye_y + 0.5), 0.5, _CREAM)
    canvas.line(_arc(0, -8, 2.8, 45, 135) if is_sad else _arc(0, -3.4, 3, 215, 325), 0.8, _DARK)
    return Texture(canvas.finish())
