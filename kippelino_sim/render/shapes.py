"""Flat shapes that are drawn over a scene, in units that count from the top left."""

from typing import NamedTuple

from kippelino_sim.model.deck import Point
from kippelino_sim.render.scene import Rgba, Texture


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> Point:
        return (self.x + self.width / 2, self.y + self.height / 2)

    def holds(self, at: Point) -> bool:
        return 0 <= at[0] - self.x < self.width and 0 <= at[1] - self.y < self.height

    def grown(self, by: float) -> "Rect":
        return Rect(self.x - by, self.y - by, self.width + 2 * by, self.height + 2 * by)

    def moved(self, right: float, down: float) -> "Rect":
        return Rect(self.x + right, self.y + down, self.width, self.height)


class RoundedBox(NamedTuple):
    """A rounded rectangle. With a `border`, only its rim is drawn."""

    rect: Rect
    colour: Rgba
    radius: float = 0.0
    border: float = 0.0


class Lettering(NamedTuple):
    """One line of text. `align` is 0 if `at` is its top left, 0.5 its top centre and 1 its top right."""

    at: Point
    text: str
    size: float
    colour: Rgba
    bold: bool = False
    align: float = 0.0


class Sprite(NamedTuple):
    rect: Rect
    texture: Texture


class Decal(NamedTuple):
    """A picture that is turned anticlockwise about its centre, tinted, and cut off outside `within`."""

    rect: Rect
    texture: Texture
    within: Rect
    turn_deg: float = 0.0
    colour: Rgba = (255, 255, 255, 255)


Shape2D = RoundedBox | Lettering | Sprite | Decal
