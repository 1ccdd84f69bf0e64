"""MuJoCo as an engine for the same towers: the peer that `auto` is measured against.

It shares our rules, our hand and our shapes, and decides alone what happens after a release.
"""

import time
from dataclasses import dataclass, field
from functools import lru_cache

import mujoco
import numpy as np

from kippelino_sim.model.geometry import circle
from kippelino_sim.model.pieces import Array, board_indices, pose_array, with_poses
from kippelino_sim.model.tower import Collapse
from kippelino_sim.physics.contacts import PLATE
from kippelino_sim.physics.kinematics import Masses
from kippelino_sim.physics.release import Release
from kippelino_sim.physics.settings import SETTINGS
from kippelino_sim.physics.shapes import Shape
from kippelino_sim.physics.statics import Statics

_UNIT_MM = 10.0
_DISC_SIDES = 32
_LOOK_S = 0.005
_TO_MUJOCO, _FROM_MUJOCO = [0, 1, 2, 6, 3, 4, 5], [0, 1, 2, 4, 5, 6, 3]
_TABLE_GEOM, _PLATE_GEOM = 0, 1


@dataclass
class Peer:
    """With `for_s` it simulates that long, or to a collapse. Without, it stops early at rest."""

    step_s: float = 0.001
    for_s: float | None = None
    friction_share: float = 1.0
    rest_mm: float = 0.02
    rest_s: float = 0.03
    cpu_s: float = field(
        default=0.0, init=False
    )  # in MuJoCo alone: our hand and statics are not charged to it

    def release(self, statics: Statics) -> Release:
        start_s, structure = time.process_time(), statics.structure
        shapes = tuple(solid.shape for solid in structure.solids[: len(structure.pieces)])
        friction = structure.shapes.deck.friction * self.friction_share
        model, data = _world(shapes, structure.solids[PLATE].shape, friction, self.step_s)
        mujoco.mj_resetData(model, data)
        poses = pose_array(structure.pieces)
        poses[:, :3] /= _UNIT_MM
        data.qpos[:] = poses[:, _TO_MUJOCO].ravel()
        collapse, settled = self._follow(model, data, Masses(structure), board_indices(structure.pieces))
        self.cpu_s += time.process_time() - start_s
        return Release(with_poses(structure.pieces, _poses(data)), collapse=collapse, settled=settled)

    def _follow(
        self, model: mujoco.MjModel, data: mujoco.MjData, masses: Masses, boards: list[int]
    ) -> tuple[Collapse | None, bool]:
        levels = np.zeros(model.nbody, dtype=int)
        levels[np.array(boards, dtype=int) + 1] = np.arange(1, len(boards) + 1)
        geom_levels = levels[model.geom_bodyid]
        still = np.zeros((len(masses.masses_g), 3))
        states = [masses.state(_poses(data), still, still)]
        while data.time < (self.for_s or SETTINGS.give_up_s) - 1e-9:
            for _ in range(round(_LOOK_S / self.step_s)):
                mujoco.mj_step(model, data)
                if collapse := _touch(data, geom_levels):
                    return collapse, True
            if self.for_s is None:
                states.append(masses.state(_poses(data), still, still))
                if self._is_at_rest(masses, states):
                    return None, True
        return None, self.for_s is not None

    def _is_at_rest(self, masses: Masses, states: list) -> bool:
        """Quiet for a moment, or as still as `bullet` must be."""
        for span_s, limit_mm in ((self.rest_s, self.rest_mm), (SETTINGS.still_s, SETTINGS.still_mm / 2)):
            looks = round(span_s / _LOOK_S)
            earlier = (states[-1 - looks * part // 3] for part in (3, 2, 1))
            if len(states) > looks and all(masses.travel_mm(s, states[-1]).max() < limit_mm for s in earlier):
                return True
        return False


def _poses(data: mujoco.MjData) -> Array:
    poses = data.qpos.reshape(-1, 7)[:, _FROM_MUJOCO]
    poses[:, :3] *= _UNIT_MM
    return poses


def _touch(data: mujoco.MjData, geom_levels: np.ndarray) -> Collapse | None:
    geoms = data.contact.geom
    ground, other = geoms.min(axis=1), geoms.max(axis=1)
    for contact in np.flatnonzero((ground <= _PLATE_GEOM) & (geom_levels[other] > 0)):
        touched = "table" if ground[contact] == _TABLE_GEOM else "plate"
        return Collapse(int(geom_levels[other[contact]]), touched, after_s=float(data.time))
    return None


def _numbers(values: Array) -> str:
    return " ".join(f"{value:.9g}" for value in np.ravel(values))


def _geoms(shape: Shape, name: str, assets: list[str]) -> str:
    half_size = shape.half_size_mm / _UNIT_MM
    if shape.primitive == "box":
        return f'<geom type="box" size="{_numbers(half_size)}"/>'
    outlines = [np.array(part.exterior.coords[:-1]) for part in shape.convex_parts]
    if shape.is_disc:
        outlines = [circle(shape.half_size_mm[0], _DISC_SIDES)]
    for number, ring_mm in enumerate(outlines):
        corners = [(*point, side * half_size[2]) for side in (-1, 1) for point in ring_mm / _UNIT_MM]
        assets.append(f'<mesh name="{name}-{number}" vertex="{_numbers(np.array(corners))}"/>')
    return "".join(f'<geom type="mesh" mesh="{name}-{number}"/>' for number in range(len(outlines)))


@lru_cache(maxsize=128)
def _world(
    shapes: tuple[Shape, ...], plate: Shape, friction: float, step_s: float
) -> tuple[mujoco.MjModel, mujoco.MjData]:
    """Kept, so that the peer compiles a model once for each number of pieces."""
    assets: list[str] = []
    geoms = {
        shape: _geoms(shape, f"shape{n}", assets) for n, shape in enumerate(dict.fromkeys((plate, *shapes)))
    }
    bodies = "".join(
        "<body><freejoint/>"
        f'<inertial mass="{shape.mass_g}" pos="{_numbers(shape.mass_centre_mm / _UNIT_MM)}" '
        f'fullinertia="{_numbers(shape.inertia[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)] / _UNIT_MM**2)}"/>'
        f"{geoms[shape]}</body>"
        for shape in shapes
    )
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco>
          <size memory="64M"/>
          <option timestep="{step_s}" gravity="0 0 -981" cone="elliptic" impratio="10"/>
          <default>
            <geom condim="6" friction="{friction} 0 {SETTINGS.rolling_resistance_mm / _UNIT_MM}"
                  solref="0.002 1" solimp="0.999 0.9999 0.001"/>
          </default>
          <asset>{"".join(assets)}</asset>
          <worldbody>
            <geom type="plane" size="0 0 1"/>
            <frame pos="0 0 {plate.half_size_mm[2] / _UNIT_MM}">{geoms[plate]}</frame>
            {bodies}
          </worldbody>
        </mujoco>""")
    return model, mujoco.MjData(model)
