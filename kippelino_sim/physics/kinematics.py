"""The poses and speeds of many pieces at once, and of rigid groups of them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kippelino_sim.model.caching import cached_property
from kippelino_sim.model.pieces import Array, pose_array
from kippelino_sim.physics.contacts import PLATE, Structure

Indices = NDArray[np.intp]

# Row by row, the products of a quaternion's parts (x, y, z, w)² that add up to its rotation matrix.
_TO_MATRIX = np.zeros((4, 4, 3, 3))
for _i, _j, _k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
    _TO_MATRIX[[3, _i, _j, _k], [3, _i, _j, _k], _i, _i] = (1, 1, -1, -1)
    _TO_MATRIX[_i, _j, _i, _j] = _TO_MATRIX[_i, _j, _j, _i] = _TO_MATRIX[_k, 3, _j, _i] = 2
    _TO_MATRIX[_k, 3, _i, _j] = -2
_CROSS = np.zeros((3, 3, 3))
_CROSS[(0, 1, 2), (1, 2, 0), (2, 0, 1)], _CROSS[(1, 2, 0), (0, 1, 2), (2, 0, 1)] = 1, -1
_PRODUCT = np.zeros((4, 4, 4))
_PRODUCT[:3, :3, :3] = _CROSS
_PRODUCT[3], _PRODUCT[:, 3] = np.eye(4), np.eye(4)
_PRODUCT[(0, 1, 2), (0, 1, 2), 3] = -1


def _bilinear(first: Array, second: Array, table: Array) -> Array:
    """One matrix product is several times faster on small arrays than the formulas spelt out."""
    size = table.shape[0] * table.shape[1]
    return (first[:, :, None] * second[:, None, :]).reshape(-1, size) @ table.reshape(size, -1)


def matrices(quats: Array) -> Array:
    return _bilinear(quats, quats, _TO_MATRIX).reshape(-1, 3, 3)


def products(outer: Array, inner: Array) -> Array:
    return _bilinear(outer, inner, _PRODUCT)


def cross(first: Array, second: Array) -> Array:
    return _bilinear(first, second, _CROSS)


def turned(rotations: Array, vectors: Array) -> Array:
    return (rotations @ vectors[:, :, None])[:, :, 0]


def turned_back(rotations: Array, vectors: Array) -> Array:
    return (vectors[:, None, :] @ rotations)[:, 0]


def lengths(vectors: Array) -> Array:
    return np.sqrt((vectors * vectors).sum(axis=-1))


@dataclass(frozen=True, eq=False)
class State:
    """Every piece at one moment. Speeds are those of its centre of mass."""

    poses: Array  # n×7
    rotations: Array  # n×3×3
    mass_centres_mm: Array
    speeds_mm_s: Array
    spins_rad_s: Array
    masses_g: Array
    inertias: Array  # in each piece's own frame

    @cached_property
    def momenta(self) -> Array:
        """n×6: linear, then angular about the origin."""
        linear = self.masses_g[:, None] * self.speeds_mm_s
        own = turned(self.rotations, turned(self.inertias, turned_back(self.rotations, self.spins_rad_s)))
        return np.concatenate([linear, cross(self.mass_centres_mm, linear) + own], axis=1)


class Masses:
    """The constant properties of a structure's pieces, as arrays."""

    def __init__(self, structure: Structure) -> None:
        shapes = [solid.shape for solid in structure.solids[: len(structure.pieces)]]
        self.masses_g = np.array([shape.mass_g for shape in shapes])
        self.centres_mm = np.array([shape.mass_centre_mm for shape in shapes])
        self.inertias = np.array([shape.inertia for shape in shapes])
        self.radii_mm = np.array([shape.radius_mm for shape in shapes])
        self.half_sizes_mm = np.array([shape.half_size_mm for shape in shapes])
        self.is_board = np.array([not shape.is_disc for shape in shapes])

    def state(self, poses: Array, speeds_mm_s: Array, spins_rad_s: Array) -> State:
        rotations = matrices(poses[:, 3:])
        centres_mm = poses[:, :3] + turned(rotations, self.centres_mm)
        return State(poses, rotations, centres_mm, speeds_mm_s, spins_rad_s, self.masses_g, self.inertias)

    def at_rest(self, structure: Structure) -> State:
        still = np.zeros((len(structure.pieces), 3))
        return self.state(pose_array(structure.pieces), still, still)

    def has_board_steeper_than(self, tilt_rad: float, state: State) -> bool:
        return bool((abs(state.rotations[self.is_board, 2, 2]) < np.cos(tilt_rad)).any())

    def seen_from(self, piece: int, state: State) -> State:
        """The poses in one piece's frame."""
        origin, poses = state.poses[piece], state.poses
        undo = np.tile(origin[3:] * (-1, -1, -1, 1), (len(poses), 1))
        seen = np.hstack([(poses[:, :3] - origin[:3]) @ state.rotations[piece], products(undo, poses[:, 3:])])
        return self.state(seen, state.speeds_mm_s, state.spins_rad_s)

    def merged(self, state: State, roots: list[int]) -> State:
        """Pieces with one root move as one body, with the momentum (p, L) that they had between them.

        v = p / m,  ω = I⁻¹ (L − c × p)
        """
        speeds_mm_s, spins_rad_s = np.zeros((2, len(roots), 3))
        for root in set(roots) - {PLATE}:
            group = [piece for piece, own in enumerate(roots) if own == root]
            mass_g, centre_mm, inertia = self.combined(state, group)
            linear, angular = state.momenta[group].sum(axis=0).reshape(2, 1, 3)
            spins_rad_s[group] = np.linalg.solve(inertia, (angular - cross(centre_mm[None], linear))[0])
            arms_mm = state.mass_centres_mm[group] - centre_mm
            speeds_mm_s[group] = linear / mass_g + cross(spins_rad_s[group], arms_mm)
        return replace(state, speeds_mm_s=speeds_mm_s, spins_rad_s=spins_rad_s)

    def may_touch(self, state: State, firsts: Indices, seconds: Indices) -> NDArray[np.bool_]:
        """By pair: whether each piece's centre is within its own radius of the other's bounding box."""
        offsets_mm = state.poses[seconds, :3] - state.poses[firsts, :3]
        is_near = np.ones(len(firsts), dtype=bool)
        for boxes, others in ((firsts, seconds), (seconds, firsts)):
            beyond_mm = np.abs(turned_back(state.rotations[boxes], offsets_mm)) - self.half_sizes_mm[boxes]
            is_near &= lengths(np.maximum(beyond_mm, 0)) <= lengths(self.half_sizes_mm[others])
        return is_near

    def travel_mm(self, start: State, end: State) -> Array:
        """For each piece, about how far its furthest point has moved. A disc's spin does not show."""
        turn = end.rotations - start.rotations
        turn_rad = np.where(self.is_board, lengths(turn.reshape(-1, 9)) / 2**0.5, lengths(turn[:, :, 2]))
        return lengths(end.poses[:, :3] - start.poses[:, :3]) + turn_rad * self.radii_mm

    def combined(self, state: State, group: list[int]) -> tuple[float, Array, Array]:
        """The mass, centre of mass and inertia (on the table's axes) of some pieces as one body."""
        masses_g, rotations = self.masses_g[group], state.rotations[group]
        centre_mm = masses_g @ state.mass_centres_mm[group] / masses_g.sum()
        arms_mm = state.mass_centres_mm[group] - centre_mm
        spread = (arms_mm * masses_g[:, None]).T @ arms_mm
        own = (rotations @ self.inertias[group] @ rotations.transpose(0, 2, 1)).sum(axis=0)
        return float(masses_g.sum()), centre_mm, own + np.trace(spread) * np.eye(3) - spread
