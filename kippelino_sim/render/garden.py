"""The garden and its table. `python -m kippelino_sim.render.garden` paints `garden.jpg` and `table.jpg`.

The garden is measured in heights of the window, with y up from the horizon. It joins up at its ends.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from kippelino_sim.model.deck import Point
from kippelino_sim.model.pieces import Array
from kippelino_sim.render.art import OAK, Canvas, curve, draw_leaf, noise, placed, wood
from kippelino_sim.render.scene import PANORAMA_SIZE, PANORAMA_SKY, Rgb, Texture

GARDEN, TABLE = (Path(__file__).with_name(name) for name in ("garden.jpg", "table.jpg"))
TABLE_TILE_MM = 400.0  # at classic's scale

_PX = 640  # to a unit
_WIDTH, _HEIGHT = PANORAMA_SIZE
_SIZE_PX = (round(_WIDTH * _PX), round(_HEIGHT * _PX))
_SUN = (-0.5, 0.2)

Ramp = Sequence[Rgb]  # from shade to sunlight

_NEAR_LEAVES: Ramp = ((26, 84, 70), (48, 126, 72), (110, 176, 70), (206, 226, 104))
_FAR_LEAVES: Ramp = ((84, 150, 132), (118, 180, 126), (186, 216, 136))
_HEDGE: Ramp = ((40, 104, 80), (62, 134, 82), (104, 168, 88))
_BLOSSOM: Ramp = ((176, 104, 146), (234, 150, 178), (255, 204, 212), (255, 240, 232))
_BARK: Ramp = ((70, 52, 54), (112, 78, 60), (176, 130, 84))
_GRASS: Ramp = ((52, 122, 66), (104, 170, 70), (176, 212, 96))
_PETALS: Ramp = ((255, 252, 240), (255, 252, 240), (255, 186, 206), (200, 176, 246), (255, 226, 130))
_LEAF = curve([(-1, 0), (-1, 0), (0, 0.55), (1, 0), (1, 0), (0, -0.55)])[::3]
_ROUND = np.column_stack([np.cos(np.arange(28) * math.tau / 28), np.sin(np.arange(28) * math.tau / 28)])


@cache
def painted(path: Path) -> Texture:
    with Image.open(path) as image:
        return Texture(image.convert("RGB"))


def _shade(ramp: Ramp, light: float) -> Rgb:
    stops = np.linspace(0, 1, len(ramp))
    red, green, blue = (round(np.interp(light, stops, part)) for part in zip(*ramp, strict=True))
    return (red, green, blue)


class _Painting:
    """Layers from far to near. The far ones are blurred most, so that the eye stays on the table."""

    def __init__(self) -> None:
        self.random = np.random.default_rng(7)
        heights = PANORAMA_SKY - np.arange(_SIZE_PX[1]) / _PX
        stops = {
            -1.2: (58, 128, 66),
            -0.4: (98, 166, 70),
            -0.1: (156, 200, 86),
            0.0: (204, 224, 124),
            0.01: (255, 240, 200),
            0.09: (214, 232, 226),
            0.18: (146, 208, 242),
            0.45: (112, 190, 240),
            0.8: (84, 164, 232),
        }
        column = np.column_stack(
            [np.interp(heights, [*stops], part) for part in np.array([*stops.values()]).T]
        )
        self.image = Image.fromarray(column[:, None].astype(np.uint8)).resize(_SIZE_PX)

    @contextmanager
    def layer(self, blur_px: float, opacity: float = 1.0) -> Iterator[None]:
        large = Image.new("RGBA", (2 * _SIZE_PX[0], 2 * _SIZE_PX[1]))
        self._draw = ImageDraw.Draw(large)
        yield
        small = np.asarray(large.convert("RGBa").reduce(2))
        margin = math.ceil(3 * blur_px)
        wrapped = Image.fromarray(np.pad(small, ((0, 0), (margin, margin), (0, 0)), "wrap"))
        soft = np.asarray(wrapped.filter(ImageFilter.GaussianBlur(blur_px)))[:, margin:-margin]
        soft = soft * np.float32(opacity)
        mixed = np.asarray(self.image) * (1 - soft[..., 3:] / 255) + soft[..., :3]
        self.image = Image.fromarray(mixed.clip(0, 255).astype(np.uint8))

    def fill(self, points: Array | Sequence[Point], colour: Rgb) -> None:
        pixels = (np.asarray(points) * (1, -1) + (0, PANORAMA_SKY)) * 2 * _PX
        around = 2 * _SIZE_PX[0]
        for turn in range(int(pixels[:, 0].min() // around), int(pixels[:, 0].max() // around) + 1):
            self._draw.polygon((pixels - (turn * around, 0)).ravel().tolist(), fill=colour)

    def oval(self, at: Point, width: float, height: float, colour: Rgb) -> None:
        self.fill(_ROUND * (width, height) + at, colour)

    def hills(self, height: float, swell: float, colour: Rgb) -> None:
        x = np.linspace(0, _WIDTH, 300)
        waves = [np.sin(x / _WIDTH * math.tau * n + self.random.uniform(0, 7)) / n**0.5 for n in (3, 5, 9)]
        self.fill(
            [(0, -0.004), *zip(x, height + swell * np.sum(waves, axis=0), strict=True), (_WIDTH, -0.004)],
            colour,
        )

    def cloud(self, x: float, y: float, size: float) -> None:
        puffs = [(-1.5, 0.35), (-0.8, 0.62), (0, 0.85), (0.8, 0.58), (1.5, 0.38)]
        for lift, colour in ((0, (222, 228, 244)), (0.14, (255, 253, 246))):
            for along, radius in puffs:
                at = (x + (along - lift / 2) * size, y + (0.7 * radius + lift) * size)
                self.oval(at, radius * size * 1.1, radius * size * 0.82, colour)

    def clump(self, x: float, y: float, radius: float, ramp: Ramp, leaf: float, light: float = 0.0) -> None:
        """A ball of leaves that is lit from the upper left."""
        self.oval((x, y), radius * 0.95, radius * 0.8, _shade(ramp, 0.2 + light))
        count = round(3.2 * (radius / leaf) ** 2)
        places = np.sqrt(self.random.random(count)) * np.exp(1j * self.random.uniform(0, math.tau, count))
        lights = 0.46 + 0.4 * places.imag - 0.2 * places.real + self.random.normal(0, 0.05, count) + light
        for index in np.argsort(lights):
            at = (x + radius * places[index].real, y + 0.84 * radius * places[index].imag)
            self.fill(placed(_LEAF, at, leaf, self.random.uniform(0, 180)), _shade(ramp, lights[index]))

    def limb(self, points: Sequence[Point], width: float) -> None:
        spine = curve(points, closed=False)
        along = np.linspace(0, 1, len(spine))[:, None]
        half = width * (1 - 0.55 * along + 0.7 * np.exp(-14 * along)) * (1, 0)
        for left, right, light in ((-1, 1, 0.1), (-1, 0.45, 0.45), (-0.9, -0.3, 0.72), (-0.85, -0.62, 1.0)):
            self.fill(np.vstack([spine + left * half, (spine + right * half)[::-1]]), _shade(_BARK, light))

    def tree(self, x: float, y: float, height: float, ramp: Ramp) -> None:
        lean = self.random.uniform(-0.06, 0.06) * height
        for side in (-1, 1):
            fork = [(x, y + 0.3 * height), (x + side * 0.13 * height, y + 0.46 * height)]
            self.limb([*fork, (x + side * 0.26 * height, y + 0.68 * height)], 0.026 * height)
        self.limb([(x, y), (x + lean / 4, y + 0.35 * height), (x + lean, y + 0.8 * height)], 0.058 * height)
        for index in range(22, -1, -1):
            reach, angle = math.sqrt(index / 22) * height, index * 2.4
            across, up = 0.42 * reach * math.cos(angle), 0.25 * reach * math.sin(angle)
            light = (0.5 * up - 0.25 * across) / height
            radius = self.random.uniform(0.13, 0.18) * height
            self.clump(x + lean + across, y + 0.84 * height + up, radius, ramp, 0.013, light)

    def fence(self, y: float, height: float) -> None:
        for share in (0.25, 0.65):
            rail = y + share * height
            self.fill([(0, rail), (_WIDTH, rail), (_WIDTH, rail + 0.006), (0, rail + 0.006)], (214, 212, 196))
        picket = np.array([(-0.11, 0), (0.11, 0), (0.11, 0.86), (0, 1), (-0.11, 0.86)])
        for x in np.linspace(0, _WIDTH, 170, endpoint=False):
            self.fill(placed(picket, (x + 0.002, y), height), (196, 200, 190))
            self.fill(placed(picket, (x, y), height), (255, 250, 232))

    def flower(self, x: float, y: float, size: float, colour: Rgb) -> None:
        for petal in range(5):
            angle = petal * math.tau / 5 + x * 40
            at = (x + size * math.cos(angle), y + 0.8 * size * math.sin(angle))
            self.oval(at, size * 0.68, size * 0.58, colour)
        self.oval((x, y), size * 0.5, size * 0.44, (250, 196, 70))

    def scattered(self, count: int, low: float, high: float) -> list[list[float]]:
        """Places between two heights, the furthest first."""
        heights = np.sort(self.random.uniform(low, high, count))[::-1]
        return np.column_stack([self.random.uniform(0, _WIDTH, count), heights]).tolist()

    def sunlight(self) -> None:
        """A warm glow, and shafts that fan out from it."""
        x, y = np.meshgrid(np.arange(0, _WIDTH, 4 / _PX), PANORAMA_SKY - np.arange(0, _HEIGHT, 4 / _PX))
        across = (x - _SUN[0] + _WIDTH / 2) % _WIDTH - _WIDTH / 2
        glow = 0.5 * np.exp(-((np.hypot(across, y - _SUN[1]) / 0.26) ** 1.4))
        angle = np.arctan2(across + 0.5, 0.9 - y)
        shafts = (np.sin(angle * 23) + np.sin(angle * 37 + 1)).clip(0) * np.exp(-(((angle - 0.6) / 0.4) ** 2))
        glow += 0.04 + 0.1 * shafts * np.exp(-(((y - 0.1) / 0.4) ** 2))
        light = Image.fromarray((glow[..., None] * (255, 214, 130)).astype(np.uint8))
        self.image = ImageChops.screen(self.image, light.resize(_SIZE_PX, Image.Resampling.BICUBIC))


def paint_garden() -> Image.Image:
    """Straight ahead, where the tower stands, it is kept open and calm."""
    painting = _Painting()
    uniform = painting.random.uniform
    with painting.layer(2.5, 0.92):
        for index, x in enumerate(np.linspace(0.3, _WIDTH + 0.3, 10, endpoint=False)):
            painting.cloud(x, (0.17, 0.36, 0.24, 0.5)[index % 4], uniform(0.04, 0.07))
    with painting.layer(2):
        painting.hills(0.085, 0.03, (128, 176, 208))
        painting.hills(0.05, 0.026, (112, 178, 160))
        painting.hills(0.022, 0.016, (144, 196, 116))
    with painting.layer(1.8):
        for x, y in painting.scattered(110, -0.002, 0.02):
            if math.sin(x * 7.4 - 1.9) > -0.3:
                painting.clump(x, y + 0.012, uniform(0.016, 0.036), _FAR_LEAVES, 0.007)
    trees = [(0.74, 0.56), (-0.8, 0.6), (1.22, 0.36), (1.72, 0.58), (2.2, 0.4), (2.66, 0.52)]
    with painting.layer(9, 0.3):
        for x, y in painting.scattered(170, -1.2, -0.06):
            painting.oval((x, y), uniform(0.06, 0.16), 0.012 - 0.03 * y, _shade(_GRASS, uniform(-0.6, 1.6)))
        for x, height in trees:
            painting.oval((x + 0.1, -0.15), height * 0.5, 0.035, _NEAR_LEAVES[0])
    with painting.layer(1.5):
        painting.tree(0.44, -0.03, 0.2, _BLOSSOM)
        painting.tree(-1.2, -0.03, 0.28, _BLOSSOM)
        painting.fence(-0.062, 0.058)
        for x in np.linspace(-0.36, 0.36, 19)[painting.random.permutation(19)]:  # pale boards show against it
            painting.clump(x, uniform(-0.045, -0.025), uniform(0.045, 0.06), _HEDGE, 0.008)
        for x, y in painting.scattered(64, -0.07, -0.05):
            if abs((x + 1) % _WIDTH - 1) > 0.3:
                radius = uniform(0.03, 0.058)
                painting.clump(x, y + 0.012, radius, _NEAR_LEAVES, 0.009, 0.14)
                colour = _PETALS[int(painting.random.integers(len(_PETALS)))]
                for across, up in uniform(-0.7, 0.7, (9, 2)) * radius:
                    painting.flower(x + across, y + 0.018 + 0.7 * up, 0.003, colour)
    with painting.layer(1.4):
        for index, (x, height) in enumerate(trees):
            painting.tree(x, -0.14, height, _BLOSSOM if index == 4 else _NEAR_LEAVES)
    with painting.layer(1.6):
        for x, y in painting.scattered(4200, -1.2, -0.08):
            size = 0.012 - 0.035 * y
            colour = _shade(_GRASS, 0.75 + 0.45 * y + uniform(-0.25, 0.2))
            for turn_deg in (-28, 2, 30):
                blade = [(-0.13, 0), (0.13, 0), (0, uniform(0.7, 1.2))]
                painting.fill(placed(blade, (x, y), size, turn_deg), colour)
        for x, y in painting.scattered(230, -1.2, -0.1):
            colour = _PETALS[int(painting.random.integers(len(_PETALS)))]
            for across, up in uniform(-0.04, 0.04, (3, 2)):
                painting.flower(x + across, y + up / 2, 0.003 - 0.006 * y, colour)
    painting.sunlight()
    return painting.image


def paint_table() -> Image.Image:
    """Oak in the light that falls through leaves, with some petals by the rim. The middle is left plain."""
    random, side_px = np.random.default_rng(5), 1024
    size = (side_px, side_px)
    canvas = Canvas((TABLE_TILE_MM, TABLE_TILE_MM), side_px / TABLE_TILE_MM)
    for index in range(34):
        angle, reach_mm = random.uniform(0, math.tau), random.uniform(135, 184)
        at = (reach_mm * math.cos(angle), reach_mm * math.sin(angle))
        if index % 5:
            canvas.fill(placed(_LEAF, at, 2.6, random.uniform(0, 360)), (255, 222, 226))
        else:
            draw_leaf(canvas, at, 13, random.uniform(0, 360), index)
    reach = np.hypot(*np.meshgrid(*[np.linspace(-1, 1, 128)] * 2))
    gaps = 0.65 * noise(random, (17, 17), (128, 128)) + 0.35 * noise(random, (37, 37), (128, 128))
    sun = ((gaps + 0.5 * (0.62 - reach) - 0.42) * 5).clip(0, 1)
    light = np.array([220, 218, 226]) + sun[..., None] * np.array([35, 34, 8])
    top = wood(size, OAK, planks=7, seed=4).copy()
    litter = canvas.finish()
    top.paste(litter, mask=litter)
    lit = ImageChops.multiply(
        top, Image.fromarray(light.astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)
    )
    return ImageChops.offset(lit, 0, round(-0.13 * side_px))  # the ground's origin is at v = 0.37


if __name__ == "__main__":
    paint_garden().save(GARDEN, quality=86, optimize=True)
    paint_table().save(TABLE, quality=88, optimize=True)
