"""Players' hands. What one holds is at the origin. A right arm runs along x, and a left one along -x."""

from functools import lru_cache

import numpy as np

from kippelino_sim.render.scene import Model, Rgb
from kippelino_sim.render.sculpt import Joint, Solid, fused, lathed, limb, model_of, turned

SKIN: Rgb = (255, 204, 170)
SLEEVES: tuple[Rgb, ...] = (
    (40, 158, 170),
    (150, 104, 204),
    (236, 110, 130),
    (240, 150, 50),
)  # no spot's colour
_CUFF: Rgb = (255, 248, 232)
_SHORTENED = 0.8  # a child's hand is shorter
_TIP_MM = 3.2  # about a fingertip's radius


def _hand(index: list[Joint], thumb: list[Joint], sleeve: Rgb) -> list[Solid]:
    """The palm, the three fingers that hold nothing, and the arm. Two chains run from their roots."""
    fingers: list[list[Joint]] = [
        [(27, 8, 17, 4.1), (16, 9.5, 22.5, 3.6), (7.5, 10.5, 19, 3.3), (3.5, 11, 13.5, 3.0)],
        [(29, 15, 17, 3.9), (20, 17.5, 24, 3.4), (12, 19, 23, 3.1), (7, 20, 19, 2.8)],
        [(32, 21, 16, 3.6), (26, 25, 23, 3.0), (20, 27.5, 25, 2.8), (15.5, 29, 24, 2.5)],
    ]
    palm: list[list[Joint]] = [
        [(28, y, z, 4.6), (39, 3 + y * 0.66, z - 1, 6), (49, 6 + y * 0.36, 14, 5.6)]
        for y, z in ((1.5, 15.5), (8, 16.5), (14.5, 16.5), (20, 15.5))
    ]
    plump = [[(x, y, z, 1.12 * radius) for x, y, z, radius in chain] for chain in (index, thumb, *fingers)]
    wrist: list[Joint] = [(46, 9, 13, 7.6), (57, 8.6, 14.4, 7.2)]
    cuff = [(0, 0), (8.6, 0), (9.8, 0.6), (10.2, 2), (10.2, 5), (9.8, 6.4)]
    arm = [(9.4, 6), (11.4, 7.4), (12.6, 11), (13, 18), (13.8, 60), (15, 150), (17, 700), (0, 704)]
    red, green, blue = ((part + 255) // 2 for part in sleeve)
    stripes = [[(13.1 + z / 55, z), (13.2 + z / 55, z + 5)] for z in range(18, 140, 16)]
    clothes = [lathed(cuff, _CUFF, 16), lathed(arm, sleeve, 16)]
    clothes += [lathed(stripe, (red, green, blue), 16) for stripe in stripes]
    return [
        *fused([*plump, *palm, wrist], SKIN, 0.7),
        *(solid.moved((54, 9.4, 14.4), turned(-20, -88)) for solid in clothes),
    ]


def _handed(solids: list[Solid], left: bool) -> Model:
    solids = [solid.stretched((-_SHORTENED if left else _SHORTENED, 1, 1)) for solid in solids]
    if left:  # it turns its back on the sun, so it is shaded as if it leaned toward it
        solids = [solid._replace(normals=solid.moved((0, 0, 0), turned(-38, 20)).normals) for solid in solids]
    return model_of(solids)


def _nail(finger: list[Joint], outward: tuple[float, float, float]) -> Solid:
    tip, joint = np.array(finger[-1][:3]), np.array(finger[-2][:3])
    start, end = (tip + (joint - tip) * share + np.multiply(outward, 2.15) for share in (0.0, 0.22))
    return limb([(start[0], start[1], start[2], 1.9), (end[0], end[1], end[2], 2.0)], (255, 222, 208), 6)


@lru_cache(maxsize=16)
def edge_grip(thickness_mm: float, sleeve: Rgb, left: bool) -> Model:
    """It pinches a board's edge, with the forefinger above and the thumb below."""
    z = thickness_mm / 2 + _TIP_MM
    index: list[Joint] = [
        (26, 1, 16, 4.3),
        (13, 0.4, 18.5, 3.8),
        (3.5, 0, z + 7.5, 3.4),
        (-2.5, 0, z, _TIP_MM),
    ]
    thumb: list[Joint] = [(43, 4, 9, 6.6), (28, -1, 0, 5), (12, -1, -z - 0.6, 3.9), (-1, 0, -z, _TIP_MM)]
    return _handed([*_hand(index, thumb, sleeve), _nail(index, (-0.7, -0.2, 0.6))], left)


@lru_cache(maxsize=16)
def disc_grip(diameter_mm: float, sleeve: Rgb, left: bool) -> Model:
    """It holds a disc from above, between the thumb and the forefinger, and leaves its top in sight."""
    y = diameter_mm / 2 + _TIP_MM - 0.6
    index: list[Joint] = [
        (26, 1, 16, 4.3),
        (13, y - 9, 15, 3.8),
        (2, y - 7, 5, 3.4),
        (-4, y - 7, -5, _TIP_MM),
    ]
    thumb: list[Joint] = [(43, 4, 9, 6.6), (29, -8, 5, 5), (12, -y - 7, 1, 3.9), (-1, -y - 7, -5, 3.3)]
    solids = [*_hand(index, thumb, sleeve), _nail(thumb, (0, -0.8, 0.55))]
    return _handed([solid.moved((3, 7, 6.5)).moved((0, 0, 0), turned(up_deg=28)) for solid in solids], left)
