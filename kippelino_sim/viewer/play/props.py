"""Things on the table that are not pieces: gloved fingers, and the topping-out's tree and confetti."""

import cmath
import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from kippelino_sim.model.pieces import Array, Piece, board_indices, compose, slope_quat, yaw_quat
from kippelino_sim.render.film import eased
from kippelino_sim.render.models import BLANK
from kippelino_sim.render.scene import Item, Mark, Model, Overlay
from kippelino_sim.render.symbols import COLOUR_RGB

CELEBRATION_S = 5.0
_FINGER_RADIUS_MM, _FINGER_LENGTH_MM = 5.5, 52.0
_GLOVE = (250, 246, 238)
_SIDES = 16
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


@cache
def _finger() -> Model:
    """Its origin is the centre of its round tip."""
    tip = [cmath.rect(_FINGER_RADIUS_MM, angle) for angle in np.linspace(-math.pi / 2, 0, 6)]
    root = [(1.2 * point.real, _FINGER_LENGTH_MM - 1.2 * point.imag) for point in tip[::-1]]
    return _lathed([*((point.real, point.imag) for point in tip), *root])


def fingertip(touch_mm: Array, from_deg: float, raised_deg: float, scale: float) -> Item:
    """A finger whose tip rests on a point. It comes from a direction on the table, and from above."""
    tilt = slope_quat((math.cos(math.radians(raised_deg)), 0, math.sin(math.radians(raised_deg))))
    x, y, z = touch_mm.tolist()
    at_mm = (x, y, z + _FINGER_RADIUS_MM * scale)
    return Item(_finger(), at_mm, compose(yaw_quat(from_deg), tilt), _GLOVE, scale=scale)


def holding_fingers(pieces: Sequence[Piece], half_length_mm: float, scale: float) -> list[Item]:
    """Two at each end of the top board."""
    board, fingers = pieces[board_indices(pieces)[-1]], []
    for side, across in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        own_mm = np.array([side * (half_length_mm + 4.5 * scale), across * 7 * scale, -5 * scale])
        from_deg = board.heading_deg + (side < 0) * 180 + side * across * 9
        fingers.append(fingertip(board.to_table(own_mm), from_deg, 12, scale))
    return fingers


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
