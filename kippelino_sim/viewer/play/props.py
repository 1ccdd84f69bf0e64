"""Things on the table that are not pieces: gloved hands, and the topping-out's tree and confetti."""

import cmath
import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from kippelino_sim.model.deck import Ring, Vector
from kippelino_sim.model.pieces import Array, Piece, Quat, compose, rotation_matrix, slope_quat, yaw_quat
from kippelino_sim.render.art import COLOUR_RGB
from kippelino_sim.render.film import eased
from kippelino_sim.render.scene import BLANK, Item, Mark, Model, Overlay, on_piece

CELEBRATION_S = 5.0
_GLOVE = (250, 246, 238)
_SIDES = 12
_CONFETTI = 90
_CONFETTI_COLOURS = (*COLOUR_RGB.values(), (255, 250, 236))


def _lathed(profile_mm: Sequence[tuple[float, float]]) -> Model:
    """A solid round the z axis, from radii and heights that run up its outside."""
    outline = np.array(profile_mm)
    slopes = np.gradient(outline, axis=0)
    outward, upward = (slopes[:, ::-1] * (1, -1) / np.hypot(*slopes.T)[:, None]).T
    rounds = np.exp(1j * np.arange(_SIDES) * math.tau / _SIDES)
    points, normals = np.outer(outline[:, 0], rounds).ravel(), np.outer(outward, rounds).ravel()
    columns = [points.real, points.imag, outline[:, 1].repeat(_SIDES), normals.real, normals.imag]
    vertices = np.column_stack([*columns, upward.repeat(_SIDES), np.zeros((len(points), 2))])
    faces = []
    for low, high in pairwise(range(0, len(points), _SIDES)):
        for side, following in pairwise((*range(_SIDES), 0)):
            faces += [
                (low + side, low + following, high + following),
                (low + side, high + following, high + side),
            ]
    return Model(vertices.astype(np.float32), np.array(faces, np.uint32), BLANK)


def _limb(start_mm: Array, end_mm: Array, radius_mm: float) -> Model:
    """A capsule."""
    way = end_mm - start_mm
    length_mm = float(np.linalg.norm(way))
    cap = [cmath.rect(radius_mm, angle) for angle in np.linspace(-math.pi / 2, 0, 4)]
    upright = _lathed(
        [*((at.real, at.imag) for at in cap), *((at.real, length_mm - at.imag) for at in cap[::-1])]
    )
    turn, vertices = rotation_matrix(slope_quat(way / length_mm)).T, upright.vertices.copy()
    vertices[:, :3], vertices[:, 3:6] = vertices[:, :3] @ turn + start_mm, vertices[:, 3:6] @ turn
    return Model(vertices, upright.faces, BLANK)


@cache
def _glove() -> Model:
    """Palm down, pointing along y, with the fingertip at the origin and the thumb toward -x."""
    limbs: list[tuple[Vector, Vector, float]] = [
        ((x, -24, 1), (x * 0.5, -42, 2), 6.5) for x in (-9, -3, 3, 9)
    ]
    limbs += [((-8, -40, 1), (-19, -30, -1), 5), ((-19, -30, -1), (-17, -19, -2), 4.2)]
    limbs += [((x, -48, 2), (x, -56, 2), 7) for x in (-4, 4)]
    for number, length in enumerate((21, 24, 22, 16)):
        x = 7.4 * (number - 1.5)
        bent = number > 0
        knuckle = (x, -13, 0) if bent else (x * 1.1, length / 2 - 20, 1.5)
        tip = (x * 0.9, -17, -8) if bent else (x * 1.2, length - 20, 0)
        limbs += [((x * 0.9, -22, 2), knuckle, 4.2), (knuckle, tip, 3.9)]
    origin_mm = np.array([-13.3, 2, -3])
    parts = [_limb(start - origin_mm, end - origin_mm, size) for start, end, size in limbs]
    return _joined(parts)


def _joined(parts: list[Model]) -> Model:
    faces = [part.faces + number * len(part.vertices) for number, part in enumerate(parts)]
    return Model(np.vstack([part.vertices for part in parts]), np.vstack(faces), BLANK)


def _tipped(fingers_down_deg: float, right_down_deg: float) -> Quat:
    normal = np.array([*np.tan(np.radians([right_down_deg, fingers_down_deg])), 1])
    return slope_quat(normal / np.linalg.norm(normal))


def pointing_hand(touch_mm: Array, yaw_deg: float, scale: float) -> Item:
    """It comes from the right of someone who has walked `yaw_deg` round the table."""
    x, y, z = touch_mm.tolist()
    return Item(_glove(), (x, y, z), compose(yaw_quat(yaw_deg + 62), _tipped(16, -28)), _GLOVE, scale=scale)


@cache
def _mitten(side: int) -> Model:
    """Flat, with its fingers along y and their ends at the origin. Its thumb is toward -x, or x at -1."""
    limbs: list[tuple[Vector, Vector, float]] = [
        ((x, -4, 0), (x * 0.8, -15, 0.6), 3.0) for x in (-3.0, -1.0, 1.0, 3.0)
    ]
    limbs.append(((-3.0, -14, 0.4), (-8.5, -9, 0), 2.2))
    mirror = np.array([side, 1, 1])
    return _joined([_limb(mirror * start, mirror * end, size) for start, end, size in limbs])


def holding_hands(top: Piece, outline_mm: Ring, scale: float) -> list[Item]:
    """A small mitten at each side of the top board, which hides none of it."""
    corners, hands = on_piece(top, outline_mm), []
    for side in (-1, 1):
        x, y, z = max(corners, key=lambda corner: side * corner[0] - 0.3 * abs(corner[1] - top.at_mm[1]))
        at_mm = (x, y, max(z, 4 * scale))
        hands.append(Item(_mitten(side), at_mm, yaw_quat(side * 70), _GLOVE, shadow="none", scale=scale))
    return hands


@cache
def _tree() -> tuple[Model, Model]:
    tiers = [
        (0, 6),
        (13, 6),
        (12.9, 6.2),
        (5.5, 15),
        (10, 15),
        (9.9, 15.2),
        (3.5, 23),
        (7, 23),
        (6.9, 23.2),
        (0, 34),
    ]
    return _lathed([(2, 0), (2, 7)]), _lathed(tiers)


def topping_out_tree(top: Piece, time_s: float, scale: float) -> list[Item]:
    """Carpenters put a little tree on a finished roof."""
    (trunk, crown), grown = _tree(), max(0.01, eased(time_s / 0.7)) * scale
    return [
        Item(trunk, top.at_mm, top.quat, (120, 78, 44), scale=grown),
        Item(crown, top.at_mm, top.quat, (48, 140, 66), scale=grown),
    ]


def confetti(top: Piece, time_s: float, scale: float) -> list[Overlay]:
    """It bursts from the top of the tower, flutters down, and stays on the table."""
    angles, reaches, heights, spins = np.random.default_rng(1).random((4, _CONFETTI))
    burst = 1 - math.exp(-3 * time_s)
    peaks_mm = top.at_mm[2] + (25 + 55 * heights) * scale
    z_mm = (
        top.at_mm[2]
        + (peaks_mm - top.at_mm[2]) * burst
        - peaks_mm * (time_s / CELEBRATION_S) ** 1.5 * (1 + spins)
    )
    aloft = np.clip(z_mm / (8 * scale), 0, 1)
    places_mm = (
        complex(*top.at_mm[:2]) + np.exp(1j * math.tau * angles) * (62 + 100 * reaches) * scale * burst
    )
    flutter = math.tau * spins + (4 + 5 * reaches) * time_s
    along = np.exp(1j * (40 * spins + aloft * np.sin(flutter))) * 2.6 * scale
    overlays = list[Overlay]()
    for number in range(_CONFETTI):
        tilt = aloft[number] * math.sin(flutter[number] * 1.3)
        corners = []
        for corner in (1 + 0.6j, -1 + 0.6j, -1 - 0.6j, 1 - 0.6j):
            at_mm = places_mm[number] + along[number] * corner
            corners.append((at_mm.real, at_mm.imag, max(z_mm[number] + 2 * scale * tilt * corner.real, 0.05)))
        overlays.append(Mark(tuple(corners), (*_CONFETTI_COLOURS[number % len(_CONFETTI_COLOURS)], 255)))
    return overlays
