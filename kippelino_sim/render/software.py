"""Draws a scene with numpy alone, for machines with no GL. It has the same art, lamp and shadows."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from kippelino_sim.model.pieces import Array, rotation_matrix
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.scene import (
    BOUNCE,
    FROM_THE_LEFT,
    LAMP,
    OVERLAY_LIFT,
    POOL_RADII,
    SKY,
    TABLE_PROFILE,
    TO_LAMP,
    Ground,
    Item,
    Overlay,
    Scene,
    Size,
    Texture,
    lamp_matrix,
    overlay_vertices,
)

LAMP_MAP_PX = 900
SHADE_MAP_PX = 400
BATCH_PIXELS = 1_000_000  # bounds the memory

Fragments = tuple[np.ndarray, np.ndarray, Array, Array]  # pixel, triangle, weights of its corners, depth


def draw_plainly(scene: Scene, shot: Shot, size: Size, oversampling: int = 2) -> Image.Image:
    """A scene as an RGB picture, drawn `oversampling` times as large and shrunk."""
    large = (size[0] * oversampling, size[1] * oversampling)
    raster = _Raster(scene, shot, large)
    # What is solid goes from the top down, to spare the shading of what is hidden.
    items = sorted(scene.items, key=lambda item: (item.opacity < 1, -item.at_mm[2]))
    for behind in (True, False):
        raster.depth.fill(np.inf)
        for item in items:
            if item.behind == behind:
                raster.draw_item(item)
    for overlay in sorted(scene.overlays, key=lambda overlay: overlay.on_top):
        raster.draw_overlay(_overlay_triangles(overlay, shot, large).reshape(-1, 3, 7), on_top=overlay.on_top)
    pixels = raster.colours.clip(0, 255).astype(np.uint8).reshape(large[1], large[0], 3)
    return Image.fromarray(pixels).reduce(oversampling)


class _Raster:
    """The colours and depths of a picture being drawn. It starts as the ground, with its shadows."""

    def __init__(self, scene: Scene, shot: Shot, size: Size) -> None:
        self.size = size
        self.matrix = shot.matrix(size)
        self.radius_mm = scene.radius_mm
        self.lamp = lamp_matrix(scene.radius_mm)
        casters = [_corners(item)[:, :, :3] for item in scene.items if item.shadow != "none"]
        triangles = np.concatenate([np.empty((0, 3, 3)), *casters])
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        triangles = triangles[normals @ TO_LAMP > 0]
        self.lamp_depth = np.full(LAMP_MAP_PX**2, np.inf)
        for pixel, _, _, depth in _fragments(triangles, self.lamp, (LAMP_MAP_PX, LAMP_MAP_PX)):
            np.minimum.at(self.lamp_depth, pixel, depth)
        self.colours = _ground(scene, triangles, shot, size)
        self.depth = np.full(len(self.colours), np.inf)

    def _light(self, at_mm: Array, normals: Array) -> Array:
        seen = (at_mm + normals * (3.4 * self.radius_mm / LAMP_MAP_PX)) @ self.lamp[:3, :3].T
        nearest = _sample(
            self.lamp_depth.reshape(LAMP_MAP_PX, -1), seen[:, :2] * (0.5, -0.5) + 0.5, repeat=False
        )
        direct = (normals @ TO_LAMP).clip(0) * (seen[:, 2] <= nearest)
        ambient = BOUNCE + (SKY - BOUNCE) * (normals[:, 2:] / 2 + 0.5)
        ambient *= 1 - FROM_THE_LEFT * normals[:, :1]
        return np.sqrt(ambient + np.outer(direct, LAMP))

    def draw_item(self, item: Item) -> None:
        corners = _corners(item)
        for pixel, triangle, weights, depth in _fragments(corners[:, :, :3], self.matrix, self.size):
            np.minimum.at(self.depth, pixel, depth)
            front = depth <= self.depth[pixel]
            pixel = pixel[front]
            points = np.einsum("pc,pcv->pv", weights[front], corners[triangle[front]])
            paint = _sample(_texels(item.model.texture), points[:, 6:]) * (np.array(item.tint) / 255)
            paint += (item.glow[:3] - paint) * (item.glow[3] / 255)
            paint *= self._light(points[:, :3], points[:, 3:6])
            under_water = np.where(points[:, 2:3] < -0.5, 0.0, item.opacity)
            self.colours[pixel] += (paint - self.colours[pixel]) * under_water

    def draw_overlay(self, corners: Array, *, on_top: bool) -> None:
        for pixel, triangle, _, depth in _fragments(corners[:, :, :3], self.matrix, self.size, cull=False):
            front = on_top | (depth <= self.depth[pixel])
            pixel = pixel[front]
            paint = corners[triangle[front], 0, 3:]
            self.colours[pixel] += (paint[:, :3] * 255 - self.colours[pixel]) * paint[:, 3:]


def _ground(scene: Scene, casters: Array, shot: Shot, size: Size) -> np.ndarray:
    at, paint, dusk = _bare_ground(scene.ground, scene.radius_mm, shot, size)
    fallen = casters[:, :, :2] - casters[:, :, 2:].clip(0) * TO_LAMP[:2] / TO_LAMP[2]
    shade = Image.new("L", (SHADE_MAP_PX, SHADE_MAP_PX))
    draw = ImageDraw.Draw(shade)
    for triangle in ((fallen / scene.radius_mm + 1) * SHADE_MAP_PX / 2).reshape(-1, 6).tolist():
        draw.polygon(triangle, fill=255)
    draw.rectangle((0, 0, SHADE_MAP_PX - 1, SHADE_MAP_PX - 1), outline=0, width=8)
    shaded = _sample(np.asarray(shade.filter(ImageFilter.GaussianBlur(1.6))), at / 2 + 0.5, repeat=False)
    levels = np.sqrt(SKY + np.outer(np.linspace(1, 0.05, 256), LAMP * TO_LAMP[2]))
    return paint * levels.astype(np.float32)[shaded] + dusk


@lru_cache(maxsize=1)
def _bare_ground(ground: Ground, radius_mm: float, shot: Shot, size: Size) -> tuple[np.ndarray, ...]:
    """Each pixel's point in radii, the light that it would return, and what is added to that."""
    x, y = np.meshgrid(np.arange(size[0]) - size[0] / 2 + 0.5, size[1] / 2 - 0.5 - np.arange(size[1]))
    rays = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, -shot.focal_length(size))]) @ shot.axes
    at_mm = shot.eye_mm[:2] + rays[:, :2] * (shot.eye_mm[2] / np.maximum(-rays[:, 2:], 1e-3))
    if ground.panorama:
        reach = np.linalg.norm(at_mm, axis=1, keepdims=True) / ground.table_radius_mm
        radii, _, brightness = zip(*TABLE_PROFILE[:-1], strict=True)
        pool = np.interp(reach, radii, brightness, right=0)
        # The table's side shows where a ray that misses its top meets its underside.
        under_mm = (
            at_mm
            + (at_mm - shot.eye_mm[:2]) * -TABLE_PROFILE[-1][1] * ground.table_radius_mm / shot.eye_mm[2]
        )
        pool[(pool[:, 0] == 0) & (np.linalg.norm(under_mm, axis=1) < ground.table_radius_mm)] = TABLE_PROFILE[
            -1
        ][2]
        left, top, width, height = shot.panorama_window(ground.table_radius_mm, size)
        across, down = np.multiply(ground.panorama.image.size, (left % 1, top))
        wide, high = np.multiply(ground.panorama.image.size, (width, height))
        twice = Image.fromarray(np.tile(_texels(ground.panorama), (1, 2, 1)))
        seen = twice.resize(size, Image.Resampling.BILINEAR, (across, down, across + wide, down + high))
        beyond = np.asarray(seen).reshape(-1, 3) * (pool == 0)
    else:
        far = (at_mm**2).sum(axis=1, keepdims=True) / (radius_mm * POOL_RADII) ** 2
        pool = np.maximum(1.03 / (1 + far) - 0.03, 0)
        beyond = (1 - pool) * ground.dusk
    paint = _sample(_texels(ground.texture), at_mm / ground.tile_mm + (0.5, 0.37))
    return tuple(part.astype(np.float32) for part in (at_mm / radius_mm, paint * pool, beyond))


def _corners(item: Item) -> Array:
    """n×3×8: each triangle's corners on the table, with their normals and texture points."""
    turn = rotation_matrix(item.quat).T
    vertices = item.model.vertices
    posed: list[np.ndarray] = [
        vertices[:, :3] @ turn * item.scale + item.at_mm,
        vertices[:, 3:6] @ turn,
        vertices[:, 6:],
    ]
    return np.hstack(posed)[item.model.faces]


def _overlay_triangles(overlay: Overlay, shot: Shot, size: Size) -> Array:
    """The corners of an overlay, n×7: position and colour, as the OVERLAY shader works them out."""
    vertices = np.frombuffer(overlay_vertices(overlay), np.float32).reshape(-1, 11)
    to_eye = shot.eye_mm - vertices[:, :3]
    across = np.cross(vertices[:, 3:6], to_eye)
    aside_mm = vertices[:, 6] * shot.pixel_angle(size) * np.linalg.norm(to_eye, axis=1)
    across *= (aside_mm / np.maximum(np.linalg.norm(across, axis=1), 1e-9))[:, None]
    return np.hstack([vertices[:, :3] + across + to_eye * OVERLAY_LIFT, vertices[:, 7:]])


def _fragments(corners_mm: Array, matrix: Array, size: Size, *, cull: bool = True) -> Iterator[Fragments]:
    """The pixels that triangles (n×3×3) cover, in batches."""
    clip = corners_mm @ matrix[:, :3].T + matrix[:, 3]
    distance = np.maximum(clip[:, :, 3:], 1e-9)
    cube = clip[:, :, :3] / distance
    screen = (cube[:, :, :2] * (0.5, -0.5) + 0.5) * size
    flat = np.concatenate([screen, np.ones_like(distance)], axis=2)
    area = np.linalg.det(flat)
    kept = np.flatnonzero(((-area if cull else abs(area)) > 1e-6) & (cube[:, :, 2].min(axis=1) > -1))
    planes = np.linalg.inv(flat[kept]).astype(np.float32)  # x, y and 1 times these are the corners' weights
    triangles, rows, lefts, lengths = _spans(screen[kept], size)
    cuts = np.flatnonzero(np.diff(lengths.cumsum() // BATCH_PIXELS)) + 1
    for batch in np.split(np.arange(len(lengths)), cuts):
        length = lengths[batch]
        triangle = np.repeat(triangles[batch], length)
        y = np.repeat(rows[batch], length)
        x = np.arange(len(y)) - np.repeat(length.cumsum() - length - lefts[batch], length)
        centres = np.column_stack([x + 0.5, y + 0.5, np.ones(len(x))]).astype(np.float32)
        weights = np.einsum("pi,pic->pc", centres, planes[triangle]).clip(0, 1)
        triangle = kept[triangle]
        depth = np.einsum("pc,pc->p", weights, cube[triangle, :, 2]) / weights.sum(axis=1)
        weights = weights / distance[triangle, :, 0]
        yield y * size[0] + x, triangle, weights / weights.sum(axis=1, keepdims=True), depth


def _spans(screen: Array, size: Size) -> tuple[np.ndarray, ...]:
    """For each row that each triangle crosses: the triangle, the row, the first column and the length."""
    top = np.ceil(screen[:, :, 1].min(axis=1) - 0.5).clip(0, size[1]).astype(int)
    rows = np.ceil(screen[:, :, 1].max(axis=1) - 0.5).clip(0, size[1]).astype(int) - top
    triangle = np.repeat(np.arange(len(screen)), rows)
    row = np.arange(len(triangle)) - np.repeat(rows.cumsum() - rows - top, rows)
    start = screen[triangle]
    end = np.roll(screen, 1, axis=1)[triangle]
    above = start[:, :, 1] - 0.5 - row[:, None]
    below = end[:, :, 1] - 0.5 - row[:, None]
    crosses = (above <= 0) != (below <= 0)
    x = start[:, :, 0] + (end[:, :, 0] - start[:, :, 0]) * above / np.where(crosses, above - below, 1)
    left = np.ceil(np.where(crosses, x, np.inf).min(axis=1) - 0.5).clip(0, size[0]).astype(int)
    right = np.ceil(np.where(crosses, x, -np.inf).max(axis=1) - 0.5).clip(0, size[0]).astype(int)
    return triangle, row, left, np.maximum(right - left, 0)


@lru_cache(maxsize=80)
def _texels(texture: Texture) -> np.ndarray:
    return np.asarray(texture.image.convert("RGB"))


def _sample(texels: np.ndarray, uv: Array, *, repeat: bool = True) -> np.ndarray:
    height, width = texels.shape[:2]
    at = np.floor(uv * (width, height)).astype(int)
    at = at % (width, height) if repeat else at.clip(0, (width - 1, height - 1))
    return texels[at[:, 1], at[:, 0]]
