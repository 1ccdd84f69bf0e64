"""What a renderer draws, for any game. Millimetres, z up, colours from 0 to 255.

Scenes are values: build a new one for each frame, and an equal one is not drawn again.
Models and textures are compared by identity and sent to GL once, so build those once and keep them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from struct import Struct
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from kippelino_sim.model.deck import Point, Vector
from kippelino_sim.model.pieces import UPRIGHT, Array, Piece, Quat

if TYPE_CHECKING:
    import trimesh


Rgb = tuple[int, int, int]
Rgba = tuple[int, int, int, int]
Size = tuple[int, int]
Box = tuple[int, int, int, int]  # left, top, right and bottom, in pixels

WHITE: Rgb = (255, 255, 255)
CLEAR: Rgba = (0, 0, 0, 0)

# The one lamp that every renderer shares. Light adds up linearly, before gamma.
TO_LAMP = np.array([-0.48, -0.36, 0.80]) / np.linalg.norm([-0.48, -0.36, 0.80])
LAMP = np.array([0.64, 0.60, 0.50])
SKY = np.array([0.56, 0.53, 0.52])
BOUNCE = np.array([0.52, 0.42, 0.31])  # from the table
LIGHT = {"TO_LAMP": TO_LAMP, "LAMP": LAMP, "SKY": SKY, "BOUNCE": BOUNCE}  # by their names in shaders
# The room is brighter on the left, which keeps a disc round in a board's shadow.
FROM_THE_LEFT = 0.5
POOL_RADII = 1.75  # the ground is half as bright this many scene radii out

# A panorama's width and height, and its part above the horizon, in heights of the window.
PANORAMA_SIZE = (4.0, 2.0)
PANORAMA_SKY = 0.8
HORIZON_OVER_TABLE = 0.075
# A round table from its middle outward: radius and height, as shares of its radius, and brightness.
TABLE_PROFILE = (
    (0.0, 0.0, 1.06),
    (0.5, 0.0, 1.02),
    (0.975, 0.0, 0.86),
    (0.98, 0.0, 1.2),
    (0.992, -0.003, 1.15),
    (1.0, -0.012, 0.66),
    (1.0, -0.07, 0.45),
)

OVERLAY_LIFT = 0.0012  # of the way to the eye, so that a mark on a surface is not lost in it
_DISC_SIDES = 32
_THREE = Struct("3f")
_FOUR = Struct("4f")


@dataclass(frozen=True, eq=False)
class Texture:
    """A picture that a renderer may keep."""

    image: Image.Image


BLANK = Texture(Image.new("RGB", (1, 1), WHITE))


@dataclass(frozen=True, eq=False)
class Model:
    """Triangles, anticlockwise from outside. `vertices` is n×8: position, normal, u and v from the top."""

    vertices: NDArray[np.float32]
    faces: NDArray[np.uint32]
    texture: Texture
    shadow_faces: NDArray[np.uint32] | None = None  # fewer faces that cast much the same shadow

    @cached_property
    def radius_mm(self) -> float:
        return float(np.linalg.norm(self.vertices[:, :3], axis=1).max())


@dataclass(frozen=True)
class Item:
    """A model in its place. `tint` multiplies its colours, and `glow` is painted over them.

    A "plumb" shadow falls straight down, to show where a piece in hand will land.
    Scenery that is `behind` is painted over by every other item, wherever it stands, so it hides none.
    """

    model: Model
    at_mm: Vector
    quat: Quat = UPRIGHT
    tint: Rgb = WHITE
    opacity: float = 1.0
    glow: Rgba = CLEAR
    shadow: Literal["cast", "plumb", "none"] = "cast"
    scale: float = 1.0
    name: str = ""  # in a GLB
    behind: bool = False


@dataclass(frozen=True)
class Line:
    """An unlit line, as wide as `width_px` in a picture 720 high. One `on_top` shows through everything."""

    points_mm: tuple[Vector, ...]
    colour: Rgba
    width_px: float = 2.5
    on_top: bool = False


@dataclass(frozen=True)
class Mark:
    """An unlit flat polygon. Every corner must be in sight of the mean of the corners."""

    points_mm: tuple[Vector, ...]
    colour: Rgba
    on_top: bool = False


Overlay = Line | Mark


@dataclass(frozen=True)
class Ground:
    """The plane z = 0, which fades into `dusk` far from the origin. Under 1, `opacity` makes it water.

    With a `panorama` it is a round table of `table_radius_mm` instead, and that picture lies behind all else.
    """

    texture: Texture
    tile_mm: tuple[float, float]
    dusk: Rgb = (48, 30, 22)
    opacity: float = 1.0
    panorama: Texture | None = None
    table_radius_mm: float = 0.0


@dataclass(frozen=True)
class Scene:
    """One frame's contents. Shadows and the pool of light reach `radius_mm` from the origin."""

    ground: Ground
    items: tuple[Item, ...] = ()
    overlays: tuple[Overlay, ...] = ()
    radius_mm: float = 190.0


class Rect(NamedTuple):
    """A part of the screen, in units that count from the top left."""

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
    """A picture, stretched over a rectangle."""

    rect: Rect
    texture: Texture


class Decal(NamedTuple):
    """A picture that is turned anticlockwise about its centre, tinted, and cut off outside `within`."""

    rect: Rect
    texture: Texture
    within: Rect
    turn_deg: float = 0.0
    colour: Rgba = (255, 255, 255, 255)


Shape2D = RoundedBox | Lettering | Sprite | Decal  # drawn flat over a scene


@lru_cache(maxsize=32)
def circle_points(centre: Point, radius_mm: float, sides: int = 40) -> tuple[Point, ...]:
    angles = (math.tau * side / sides for side in range(sides))
    return tuple((centre[0] + radius_mm * math.cos(a), centre[1] + radius_mm * math.sin(a)) for a in angles)


def at_height(points: Sequence[Point], z_mm: float) -> tuple[Vector, ...]:
    return tuple((x, y, z_mm) for x, y in points)


def on_piece(piece: Piece, points: Sequence[Point], z_mm: float = 0.0) -> tuple[Vector, ...]:
    """Points of a piece's own frame, `z_mm` above its middle, on the table."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = piece.rotation.tolist()
    x, y, z = piece.at_mm
    x = x + xz * z_mm
    y = y + yz * z_mm
    z = z + zz * z_mm
    return tuple([(x + xx * u + xy * v, y + yx * u + yy * v, z + zx * u + zy * v) for u, v in points])


def closed(points: tuple[Vector, ...]) -> tuple[Vector, ...]:
    return (*points, points[0])


@lru_cache(maxsize=256)
def overlay_vertices(overlay: Overlay) -> bytes:
    """Triangles, with 11 floats a corner: position, the way along a line, the pixels to its side, and colour.

    They hold for any camera: it is the renderer that widens a line to face the eye.
    """
    pack = _FOUR.pack
    colour = _FOUR.pack(*[part / 255 for part in overlay.colour])
    points = overlay.points_mm
    parts = list[bytes]()
    if isinstance(overlay, Line):
        half_px = overlay.width_px / 2
        for start, end in pairwise(points):
            x = end[0] - start[0]
            y = end[1] - start[1]
            z = end[2] - start[2]
            left = pack(x, y, z, -half_px) + colour
            right = pack(x, y, z, half_px) + colour
            first = _THREE.pack(*start)
            last = _THREE.pack(*end)
            parts += (first, left, last, left, last, right, first, left, last, right, first, right)
    elif len(points) > 2:
        middle = _THREE.pack(*[sum(axis) / len(points) for axis in zip(*points, strict=True)])
        flat = pack(0, 0, 0, 0) + colour
        for start, end in pairwise(closed(points)):
            parts += (middle, flat, _THREE.pack(*start), flat, _THREE.pack(*end), flat)
    return b"".join(parts)


def _model(vertices: Array, faces: np.ndarray, texture: Texture) -> Model:
    return Model(np.ascontiguousarray(vertices, np.float32), np.ascontiguousarray(faces, np.uint32), texture)


def _corners(mesh: "trimesh.Trimesh") -> tuple[Array, Array]:
    """Each triangle's own corners, and its normal at each."""
    corners = np.asarray(mesh.vertices)[mesh.faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    return corners.reshape(-1, 3), np.repeat(normals, 3, axis=0)


def _welded(corners: Array, texture: Texture) -> Model:
    vertices, faces = np.unique(corners.round(6), axis=0, return_inverse=True)
    return _model(vertices, faces.reshape(-1, 3), texture)


def faceted_model(mesh: "trimesh.Trimesh", texture: Texture = BLANK) -> Model:
    """A mesh with flat faces. The texture lies over its bounding box, as seen from above."""
    points, normals = _corners(mesh)
    uv = (points[:, :2] - points[:, :2].min(axis=0)) / np.ptp(points[:, :2], axis=0)
    return _welded(np.column_stack([points, normals, uv[:, 0], 1 - uv[:, 1]]), texture)


def card_model(mesh: "trimesh.Trimesh", front: Image.Image, back: Image.Image) -> Model:
    """A flat mesh with a picture on each side. The back reads rightly once it is turned about its y axis."""
    atlas = Image.new("RGB", (front.width, 2 * front.height))
    atlas.paste(front)
    atlas.paste(back, (0, front.height))
    points, normals = _corners(mesh)
    # Half a texel in from the edge, so that neither side bleeds into the other.
    x, y = (points[:, :2] / np.abs(points[:, :2]).max(axis=0) * (1 - 1 / np.array(front.size))).T
    under = normals[:, 2] < -0.5
    u = 0.5 + np.where(under, -x, x) / 2
    v = np.where(under, 0.75, 0.25) - y / 4
    return _welded(np.column_stack([points, normals, u, v]), Texture(atlas))


def disc_model(radius_mm: float, height_mm: float, texture: Texture) -> Model:
    """A disc with softened rims. The texture lies over it from above, and runs down its side."""
    top = height_mm / 2
    bevel = min(radius_mm, height_mm) * 0.13
    # From the top down: radius, height, and the normal's outward and upward parts.
    profile = [
        (radius_mm - bevel, top, 0, 1),
        (radius_mm, top - bevel, 1, 0),
        (radius_mm, bevel - top, 1, 0),
        (radius_mm - bevel, -top, 0, -1),
    ]
    angles = np.arange(_DISC_SIDES) * math.tau / _DISC_SIDES
    cos = np.cos(angles)
    sin = np.sin(angles)
    one = np.ones(_DISC_SIDES)
    rings = []
    for radius, z, outward, upward in profile:
        x = radius * cos
        y = radius * sin
        uv = (0.5 + x / (2.1 * radius_mm), 0.5 + y / (2.1 * radius_mm))
        rings.append(np.column_stack([x, y, z * one, outward * cos, outward * sin, upward * one, *uv]))
    firsts = range(0, 4 * _DISC_SIDES, _DISC_SIDES)
    model = _model(np.vstack(rings), _drum_faces(firsts, 1), texture)
    return replace(model, shadow_faces=_drum_faces(firsts[1:3], 2))


def band_faces(rings: int, sides: int) -> np.ndarray:
    """The triangles between rings of vertices that run anticlockwise, each ring above the one before."""
    here = np.arange((rings - 1) * sides)
    beside = here - here % sides + (here + 1) % sides
    return np.column_stack([here, beside, beside + sides, here, beside + sides, here + sides]).reshape(-1, 3)


def _drum_faces(ring_firsts: range, stride: int) -> np.ndarray:
    """Bands between rings of _DISC_SIDES vertices, and a lid at each end. Only every `stride`th is used."""
    faces = []
    for side in range(0, _DISC_SIDES, stride):
        following = (side + stride) % _DISC_SIDES
        for upper, lower in pairwise(ring_firsts):
            faces += [(upper + side, lower + side, lower + following)]
            faces += [(upper + side, lower + following, upper + following)]
        if side and following:
            top = ring_firsts[0]
            bottom = ring_firsts[-1]
            faces += [(top, top + side, top + following), (bottom, bottom + following, bottom + side)]
    return np.array(faces, dtype=np.uint32)


@lru_cache(maxsize=4)
def lamp_matrix(radius_mm: float) -> Array:
    """4×4, from the table into a cube from -1 to 1 that looks along the lamp's rays."""
    right = np.cross((0, 1, 0), TO_LAMP)
    right /= np.linalg.norm(right)
    matrix = np.identity(4)
    matrix[:3, :3] = np.array([right, np.cross(TO_LAMP, right), -TO_LAMP / 3]) / radius_mm
    return matrix
