"""The raven as a figure in the scene. Its parts face along x, and it is about 60 mm tall at a scale of 1."""

import math
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from kippelino_sim.model.deck import Vector
from kippelino_sim.model.pieces import Quat, compose, rotation_matrix
from kippelino_sim.render.art import BLUSH, LOWER_BEAK, PUPIL, SWEAT, THROAT, Mood
from kippelino_sim.render.scene import WHITE, Item, Model
from kippelino_sim.render.sculpt import Solid, ball, lathed, limb, model_of, turned

HEIGHT_MM = 60.0
_FEATHERS, _BREAST, _WING = (50, 56, 90), (92, 104, 152), (40, 44, 76)
_BEAK, _HAT, _SCARF = (255, 176, 56), (255, 252, 242), (232, 76, 66)
_NECK_MM = (2.0, 0.0, 31.0)
_SHOULDER_MM = (1.0, 9.5, 26.0)
_GAPES_DEG: dict[Mood, float] = {"pleased": 14, "cheering": 30, "shocked": 44}
_MOST_HEAD_TURN_DEG, _NOD_RANGE_DEG = 50.0, (-14.0, 30.0)


class Pose(NamedTuple):
    """Where the raven is, and what it does. Its wings are folded at 0°, and level at 90°."""

    at_mm: Vector
    yaw_deg: float
    looks_at_mm: Vector
    mood: Mood = "calm"
    wings_deg: float = 0.0


def _both(solids: list[Solid]) -> list[Solid]:
    return [*solids, *(solid.stretched((1, -1, 1)) for solid in solids)]


@cache
def _body() -> Model:
    leg = [limb([(0, 4.4, 9, 1.1), (0.5, 4.8, 1.2, 1.0)], _BEAK, 5)]
    leg += [
        limb([(0.5, 4.8, 1.1, 1.1), (x, y, 0.9, 0.9)], _BEAK, 5) for x, y in ((6.5, 5), (5, 8.6), (5, 1.8))
    ]
    tail = [ball((-15, 3.2 * n, 14), (10, 3, 1.4), _WING, turned(-16 * n, -14), sides=8) for n in (-1, 0, 1)]
    return model_of(
        [
            ball((0, 0, 19.5), (12, 11, 13.5), _FEATHERS, turned(up_deg=-16), sides=16),
            ball((4.2, 0, 18.6), (8.8, 8.4, 10.4), _BREAST, sides=14),
            ball((1.6, 0, 29.6), (9.6, 9.8, 2.8), _SCARF, turned(up_deg=-8)),
            ball((11.6, 0, 25.6), (1.6, 3.4, 4), _SCARF, turned(up_deg=18), sides=8),
            ball((2, 0, 39), 10, _FEATHERS, sides=8),  # casts the head's shadow, which then need not move
            *_both(leg),
            *tail,
        ]
    )


@cache
def _wing(side: int) -> Model:
    """Hanging from its shoulder."""
    solids = [ball((-1.5, 1, -6), (6.4, 2.4, 9), _WING, turned(up_deg=-16))]
    for n in range(3):
        solids.append(
            ball((-1.5 - 3.4 * n, 1, -13 + n), (2.5, 1.4, 7.5), _WING, turned(up_deg=-8 - 16 * n), 8)
        )
    return model_of([solid.stretched((1, side, 1)) for solid in solids])


def _eye(mood: Mood) -> list[Solid]:
    if mood in ("pleased", "cheering"):
        arch = [(11.6, 2.6, 10, 0.9), (10.2, 4.8, 13.6, 1.0), (8.6, 8.2, 10, 0.9)]
        return [limb(arch, WHITE, 6), ball((7.6, 8.2, 5.4), (1.4, 2.6, 1.9), BLUSH, turned(46), 8)]
    is_wide = mood in ("breathless", "shocked")
    size, pupil = (1.14, 0.6) if is_wide else (1.0, 1.0)
    solids = [
        ball((0, 0, 0), (3.6, 4.4 * size, 5 * size), WHITE, sides=14),
        ball((2.9, -0.7, 0), (1.2, 2.4 * pupil, 2.8 * pupil), PUPIL, sides=10),
        ball((3.9, -0.2, 1.1 * pupil), 0.7 * pupil, WHITE, sides=6),
    ]
    if mood == "worried":
        solids.append(ball((0.2, 0.7, 3), (3.9, 4.9, 2.6), _FEATHERS, turned(roll_deg=-26)))
    eye = [solid.moved((8.6, 4.7, 10.6), turned(24)) for solid in solids]
    return [*eye, ball((6.4, 7.6, 3.4), 4.2, BLUSH, sides=10)] if mood == "breathless" else eye


@cache
def _head(mood: Mood) -> Model:
    """About its neck."""
    jaw = limb([(0, 0, 0, 3.4), (6, 0, -0.4, 2.5), (11.5, 0, -0.6, 0.6)], LOWER_BEAK).stretched((1, 1.1, 0.6))
    dome = [(10.2 * math.cos(a), 8.4 * math.sin(a)) for a in np.linspace(0.1, math.pi / 2, 6)]
    hat = [
        lathed(dome, _HAT, 16),
        ball((1.8, 0, 0.7), (13, 11.2, 1.1), _HAT, sides=16),
        ball((0, 0, 2.4), (10.4, 1.7, 7), (255, 206, 84)),
    ]
    lift_mm = 4.0 if mood in ("shocked", "cheering") else 0.0
    solids = [
        ball((0, 0, 8), (12, 12.4, 11.6), _FEATHERS, sides=16),
        *_both(_eye(mood)),
        limb([(10, 0, 5.6, 3.9), (17, 0, 5.6, 3.2), (24, 0, 2.6, 0.7)], _BEAK, 10).stretched((1, 1.1, 0.9)),
        jaw.moved((9.5, 0, 2.6), turned(up_deg=-_GAPES_DEG.get(mood, 0))),
        ball((10, 0, 2.6), (3.4, 3, 2), THROAT, sides=8),
        *(
            ball((-12, 0, 7 - 2.6 * n), (4.6, 1.6, 1.5), _WING, turned(up_deg=24 * n - 14), 6)
            for n in range(3)
        ),
        *(solid.moved((-1.6, 0, 15.4 + lift_mm), turned(0, 14, 7)) for solid in hat),
    ]
    if mood in ("worried", "breathless"):
        solids.append(limb([(4, 14.6, 11, 1.9), (4, 14, 15, 0.3)], SWEAT))
    return model_of(solids)


def raven_items(pose: Pose, scale: float, *, has_shadow: bool = True) -> list[Item]:
    body = turned(pose.yaw_deg)

    def part(model: Model, joint_mm: Vector, quat: Quat, *, casts: bool = False) -> Item:
        x, y, z = (rotation_matrix(body) @ joint_mm * scale + pose.at_mm).tolist()
        item = Item(model, (x, y, z), compose(body, quat), scale=scale, behind=True)
        return item if casts else replace(item, shadow="none")

    ahead, left, up = np.subtract(pose.looks_at_mm, pose.at_mm) @ rotation_matrix(body) / scale - _NECK_MM
    turn_deg = np.clip(math.degrees(math.atan2(left, ahead)), -_MOST_HEAD_TURN_DEG, _MOST_HEAD_TURN_DEG)
    nod_deg = np.clip(math.degrees(math.atan2(up, math.hypot(ahead, left))), *_NOD_RANGE_DEG)
    x, y, z = _SHOULDER_MM
    return [
        part(_body(), (0, 0, 0), turned(), casts=has_shadow),
        part(_head(pose.mood), _NECK_MM, turned(turn_deg, nod_deg)),
        *(
            part(_wing(side), (x, side * y, z), turned(roll_deg=side * (10 + pose.wings_deg)))
            for side in (-1, 1)
        ),
    ]
