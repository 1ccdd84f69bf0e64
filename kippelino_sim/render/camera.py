"""Where a scene is seen from, and where its points and items then are in the picture."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from kippelino_sim.model.deck import Point, Vector
from kippelino_sim.model.pieces import Array, rotation_matrix
from kippelino_sim.render.scene import (
    HORIZON_OVER_TABLE,
    PANORAMA_SIZE,
    PANORAMA_SKY,
    TO_LAMP,
    Box,
    Item,
    Model,
    Rect,
    Scene,
    Size,
)

Preset = Literal["table", "top", "side"]

HALF_VIEW = math.tan(math.radians(15))
NARROWEST_ASPECT = 1.6  # a narrower window shows more above and below, and no less across
_REFERENCE_HEIGHT_PX = 720  # of the picture for which the widths of lines are given
PITCH_RANGE_DEG = (2.0, 90.0)
ZOOM_RANGE = (0.3, 3.0)
EASE_S = 0.09
FOLLOWING_EASE_S = 0.16  # a move that the user did not ask for is gentler
PRESET_REACH_DEG = 10.0  # an orbit further up or down than this leaves the top or side view

_BLUR_PER_RADIUS = 0.02  # how far a shadow's soft edge reaches
_EDGE_PX = 3  # for anti-aliasing, and for the blur of a shadow's map


@dataclass(frozen=True)
class Shot:
    """One camera position. At a yaw of 0, x runs to the right and y away.

    Screen points count from the top left, in whatever unit `size` is given.
    """

    target_mm: Vector = (0.0, 0.0, 0.0)
    distance_mm: float = 330.0
    yaw_deg: float = 0.0
    pitch_deg: float = 34.0
    lens: float = 1.0  # a longer one, from further off, sees everything from much the same angle

    @cached_property
    def axes(self) -> Array:
        """The rows are the screen's right, its up, and the way to the viewer."""
        yaw = math.radians(self.yaw_deg)
        pitch = math.radians(self.pitch_deg)
        sin = math.sin(yaw)
        cos = math.cos(yaw)
        rise = math.sin(pitch)
        run = math.cos(pitch)
        return np.array([(cos, sin, 0), (-sin * rise, cos * rise, run), (sin * run, -cos * run, rise)])

    @cached_property
    def eye_mm(self) -> Array:
        return self.axes[2] * self.distance_mm + self.target_mm

    def focal_length(self, size: Point) -> float:
        return self.lens * min(size[1], size[0] / NARROWEST_ASPECT) / 2 / HALF_VIEW

    def pixel_angle(self, size: Point) -> float:
        """How wide a pixel of a line is, for each millimetre from the eye."""
        return size[1] / _REFERENCE_HEIGHT_PX / self.focal_length(size)

    def matrix(self, size: Point) -> Array:
        """4×4, from the table into GL's clip space."""
        near = self.distance_mm / 8
        far = self.distance_mm * 60
        focal = self.focal_length(size)
        view = np.identity(4)
        view[:3, :3] = self.axes
        view[:3, 3] = -self.axes @ self.eye_mm
        lens = np.diag([2 * focal / size[0], 2 * focal / size[1], (far + near) / (near - far), 0])
        lens[2, 3] = 2 * far * near / (near - far)
        lens[3, 2] = -1
        return lens @ view

    def project(self, point_mm: Vector | Array, size: Point) -> Point:
        right, up, back = (self.axes @ (point_mm - self.eye_mm)).tolist()
        scale = self.focal_length(size) / max(-back, 1e-6)
        return (size[0] / 2 + right * scale, size[1] / 2 - up * scale)

    def panorama_window(self, table_radius_mm: float, size: Point) -> tuple[float, float, float, float]:
        """The left, top, width and height of what shows of a panorama, as shares of it.

        Like a stage's backcloth, it keeps its horizon just over the table's far edge. A true one would be
        out of the picture whenever the camera looks down.
        """
        yaw = math.radians(self.yaw_deg)
        far_edge_mm = (-table_radius_mm * math.sin(yaw), table_radius_mm * math.cos(yaw), 0.0)
        unit = max(size[1], size[0] / PANORAMA_SIZE[0])
        sky = min(
            max(self.project(far_edge_mm, size)[1] / unit - HORIZON_OVER_TABLE, -0.2), PANORAMA_SKY - 0.01
        )
        width, height = size[0] / unit / PANORAMA_SIZE[0], size[1] / unit / PANORAMA_SIZE[1]
        return (
            -self.yaw_deg / 360 - width / 2,
            (PANORAMA_SKY - sky - 0.002) / PANORAMA_SIZE[1],
            width,
            height,
        )

    def ray(self, at: Point, size: Point) -> tuple[Array, Array]:
        """The eye, and the unit direction from it through a point on the screen."""
        direction = np.array([at[0] - size[0] / 2, size[1] / 2 - at[1], -self.focal_length(size)]) @ self.axes
        return self.eye_mm, direction / np.linalg.norm(direction)

    def on_plane(
        self, at: Point, size: Point, origin_mm: Vector | Array, normal: Vector | Array = (0, 0, 1)
    ) -> Vector | None:
        """The point of a plane under a point on the screen, or None above the plane's horizon."""
        eye, direction = self.ray(at, size)
        approach = float(direction @ normal)
        gap = float((origin_mm - eye) @ normal)
        if approach * gap <= 0:
            return None
        x, y, z = (eye + direction * gap / approach).tolist()
        return (x, y, z)


class Camera:
    """A camera that glides. The game says what to look at with `follow`, and the user from where."""

    def __init__(self, home: Shot | None = None) -> None:
        self.reset(home or Shot())

    def reset(self, home: Shot) -> None:
        """Jump to a new home, and forget the user's orbit and zoom."""
        self._home = home
        self._views: Mapping[Preset, Shot] = {}
        self.preset: Preset = "table"
        self.goal = home
        self.shot = home
        self._zoom = 1.0
        self._tilt_deg = 0.0  # the user's, from the preset's own pitch
        self._ease_s = EASE_S

    def follow(self, home: Shot, views: Mapping[Preset, Shot] | None = None) -> None:
        """Take a new home, as the tower grows. The user's orbit and zoom stay.

        `views` frame the top and side views, which otherwise have the home's target and distance.
        """
        if (home, views or {}) != (self._home, self._views):
            self._home, self._views = home, views or {}
            self._aim(self.goal.yaw_deg, FOLLOWING_EASE_S)

    @property
    def _preset_pitch_deg(self) -> float:
        return self._home.pitch_deg if self.preset == "table" else PITCH_RANGE_DEG[self.preset == "top"]

    def _aim(self, yaw_deg: float, ease_s: float = EASE_S) -> None:
        view = self._views.get(self.preset, self._home)
        pitch_deg = float(np.clip(self._preset_pitch_deg + self._tilt_deg, *PITCH_RANGE_DEG))
        self.goal = Shot(view.target_mm, view.distance_mm * self._zoom, yaw_deg, pitch_deg, view.lens)
        self._ease_s = ease_s

    def orbit(self, yaw_deg: float, pitch_deg: float) -> None:
        pitch = float(np.clip(self.goal.pitch_deg + pitch_deg, *PITCH_RANGE_DEG))
        if abs(pitch - self._preset_pitch_deg) > PRESET_REACH_DEG:
            self.preset = "table"
        self._tilt_deg = pitch - self._preset_pitch_deg
        self._aim(self.goal.yaw_deg + yaw_deg)

    def zoom(self, factor: float) -> None:
        """A factor over 1 moves closer."""
        self._zoom = float(np.clip(self._zoom / factor, *ZOOM_RANGE))
        self._aim(self.goal.yaw_deg)

    def look(self, preset: Preset) -> None:
        """Looking from the side a second time moves on to the next side."""
        if preset == "table":
            yaw_deg = self._home.yaw_deg + 360 * round((self.goal.yaw_deg - self._home.yaw_deg) / 360)
        else:
            again = preset == "side" and self.goal.pitch_deg == PITCH_RANGE_DEG[0]
            yaw_deg = 90.0 * (round(self.goal.yaw_deg / 90) + again)
        if preset == "table" or preset in self._views:
            self._zoom = 1.0
        self.preset, self._tilt_deg = preset, 0.0
        self._aim(yaw_deg)

    def advance(self, elapsed_s: float) -> bool:
        """Glide on, and say whether there is further to go."""
        if self.shot == self.goal:
            return False
        goal = _numbers(self.goal)
        gap = (goal - _numbers(self.shot)) * math.exp(-elapsed_s / self._ease_s)
        x, y, z, *rest = (goal - gap).tolist()
        has_arrived = np.abs(gap).max() < 0.15 and abs(gap[-1]) < 0.001
        self.shot = self.goal if has_arrived else Shot((x, y, z), *rest)
        return self.shot != self.goal


def _numbers(shot: Shot) -> Array:
    return np.array([*shot.target_mm, shot.distance_mm, shot.yaw_deg, shot.pitch_deg, shot.lens])


def framing(items: Sequence[Item], size: Size, yaw_deg: float, pitch_deg: float, fill: float = 0.8) -> Shot:
    """The nearest shot from this direction in which the items take up at most `fill` of the picture."""
    axes = Shot(yaw_deg=yaw_deg, pitch_deg=pitch_deg).axes
    posed = [i.model.vertices[:, :3] @ rotation_matrix(i.quat).T * i.scale + i.at_mm for i in items]
    seen = np.vstack(posed) @ axes.T
    middle = (seen.min(axis=0) + seen.max(axis=0)) / 2
    seen -= middle
    needed_mm = np.abs(seen[:, :2]) * Shot().focal_length(size) / (np.array(size) * fill / 2) + seen[:, 2:]
    x, y, z = (middle @ axes).tolist()
    return Shot((x, y, z), float(needed_mm.max()), yaw_deg, pitch_deg)


def fitted(points_mm: Array, aim: Shot, size: Point, room: Rect) -> Shot:
    """The nearest shot with the direction and lens of `aim` that has every point within `room`."""
    seen = points_mm @ aim.axes.T
    focal = aim.focal_length(size)
    # The slopes of the rays through the room's left and bottom, and through its right and top.
    low = np.array([room.x - size[0] / 2, size[1] / 2 - room.y - room.height]) / focal
    high = low + np.array([room.width, room.height]) / focal
    most = (seen[:, :2] + high * seen[:, 2:]).max(axis=0)
    least = (seen[:, :2] + low * seen[:, 2:]).min(axis=0)
    back_mm = float(((most - least) / (high - low)).max())
    middle_mm = float(seen[:, 2].min() + seen[:, 2].max()) / 2
    across_mm = (most + least - (high + low) * back_mm) / 2
    x, y, z = (np.append(across_mm, middle_mm) @ aim.axes).tolist()
    return replace(aim, target_mm=(x, y, z), distance_mm=back_mm - middle_mm)


def changed_box(before: Scene, after: Scene, shot: Shot, size: Size) -> Box:
    """The part of a picture to draw again: every item that changed, and wherever its shadows can fall."""
    items = set(before.items) ^ set(after.items)
    if not items or replace(before, items=after.items) != after:
        return (0, 0, *size)
    blur_mm = _BLUR_PER_RADIUS * after.radius_mm * np.array(list(product((-1, 1), (-1, 1), (0,))))
    points_mm = (with_shadows(corners_of(items))[:, None] + blur_mm).reshape(-1, 3)
    return box_round(points_mm, shot.matrix(size), size)


def corners_of(items: Iterable[Item]) -> Array:
    """n×3: the corners of each item's own bounding box, eight in a row."""
    return np.array([_corners_mm(item) for item in items]).reshape(-1, 3)


def with_shadows(points_mm: Array) -> Array:
    """Points, and where they meet the ground along the lamp's light and straight down."""
    heights_mm = np.maximum(points_mm[:, 2:], 0)
    ways = (TO_LAMP / TO_LAMP[2], np.array([0, 0, 1]))
    return np.vstack([points_mm, *(points_mm - heights_mm * way for way in ways)])


def box_round(points_mm: Array, matrix: Array, size: Size) -> Box:
    """A box round some points, within the picture that a matrix makes, and never empty."""
    places_px = _places_px(points_mm, matrix, size)
    if places_px is None:
        return (0, 0, *size)
    starts = np.clip(np.floor(places_px.min(axis=0)) - _EDGE_PX, 0, np.subtract(size, 1))
    ends = np.clip(np.ceil(places_px.max(axis=0)) + _EDGE_PX, starts + 1, size)
    return int(starts[0]), int(starts[1]), int(ends[0]), int(ends[1])


def reach_into(box: Box, points_mm: Array, matrix: Array, size: Size) -> NDArray[np.bool_]:
    """For each of some groups of points, n×k×3, whether it may show in a box."""
    places_px = _places_px(points_mm, matrix, size)
    if places_px is None:
        return np.ones(len(points_mm), dtype=bool)
    return ((places_px.max(axis=1) >= box[:2]) & (places_px.min(axis=1) <= box[2:])).all(axis=1)


def _places_px(points_mm: Array, matrix: Array, size: Size) -> Array | None:
    """Where points are in a picture, from the top left. None if one is behind the camera."""
    clip = points_mm @ matrix[:, :3].T + matrix[:, 3]
    if (clip[..., 3] <= 0).any():
        return None
    return (clip[..., :2] / clip[..., 3:] * (1, -1) + 1) * size / 2


@lru_cache(maxsize=512)
def _corners_mm(item: Item) -> Array:
    return item.scale * _own_corners_mm(item.model) @ rotation_matrix(item.quat).T + item.at_mm


@lru_cache(maxsize=128)
def _own_corners_mm(model: Model) -> Array:
    points_mm = model.vertices[:, :3]
    return np.array(list(product(*zip(points_mm.min(axis=0), points_mm.max(axis=0), strict=True))))
