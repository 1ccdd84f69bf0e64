"""Pieces in space: the arithmetic of their poses, and where a move aims them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kippelino_sim.model.caching import cached_property
from kippelino_sim.model.deck import Deck, Point, Vector
from kippelino_sim.model.moves import Adjust, Kind

Array = NDArray[np.float64]
Quat = tuple[float, float, float, float]  # x, y, z, w

UPRIGHT: Quat = (0.0, 0.0, 0.0, 1.0)
LEAN_DEG = 1.0  # a board that tilts more than this is leaning


def yaw_quat(angle_deg: float) -> Quat:
    half_rad = math.radians(angle_deg) / 2
    return (0.0, 0.0, math.sin(half_rad), math.cos(half_rad))


def slope_quat(normal: Sequence[float] | Array) -> Quat:
    """The shortest turn from straight up to a unit normal that does not point straight down."""
    x, y, z = float(normal[0]), float(normal[1]), float(normal[2])
    norm = math.sqrt(2 * (1 + z))
    return (-y / norm, x / norm, 0.0, (1 + z) / norm)


def compose(outer: Quat, inner: Quat) -> Quat:
    """The turn `inner` followed by `outer`."""
    ax, ay, az, aw = outer
    bx, by, bz, bw = inner
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def inverse(quat: Quat) -> Quat:
    return (-quat[0], -quat[1], -quat[2], quat[3])


def quat_axes(quat: Quat) -> tuple[Vector, Vector, Vector]:
    """Where a unit quaternion turns the x, y and z axes: the columns of its matrix."""
    x, y, z, w = quat
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)),
        (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)),
        (2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)),
    )


def rotation_matrix(quat: Sequence[float] | Array) -> Array:
    """3×3 for one unit quaternion; 3×3×n for an array of 4×n."""
    x, y, z, w = quat
    return _matrix(quat_axes((x, y, z, w)))


def _matrix(axes: tuple[Vector, Vector, Vector]) -> Array:
    return np.array(axes).swapaxes(0, 1).copy()


def dot(first: Vector, second: Vector) -> float:
    """For single vectors, plain floats are several times as fast as numpy."""
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


@dataclass(frozen=True)
class Piece:
    """A board or a disc. `at_mm` is the centre of its bounding box; its own z axis is its front."""

    kind: Kind
    at_mm: Vector
    quat: Quat = UPRIGHT
    board_id: str | None = None

    @cached_property
    def rotation(self) -> Array:
        return _matrix(self.axes)

    @cached_property
    def axes(self) -> tuple[Vector, Vector, Vector]:
        """Its own x, y and z in the table's frame."""
        return quat_axes(self.quat)

    @property
    def normal(self) -> Vector:
        """The normal of whichever flat side is uppermost."""
        x, y, z = front = self.axes[2]
        return front if z >= 0 else (-x, -y, -z)

    @cached_property
    def up(self) -> Array:
        """`normal`, as an array."""
        return np.array(self.normal)

    @property
    def slope_deg(self) -> float:
        """The tilt, whichever side is up."""
        tilt_deg = self.tilt_deg
        return min(tilt_deg, 180 - tilt_deg)

    @property
    def tilt_deg(self) -> float:
        x, y, z, w = self.quat
        return math.degrees(2 * math.atan2(math.hypot(x, y), math.hypot(z, w)))

    @property
    def heading_deg(self) -> float:
        """The `angle` at which a piece is laid so that it has this pose once it takes its slope."""
        return math.degrees(2 * math.atan2(self.quat[2], self.quat[3]))

    def to_table(self, local_mm: Array) -> Array:
        """Points (n×3 or 3) from this piece's frame into the table's."""
        return local_mm @ self.rotation.T + self.at_mm

    def to_own(self, table_mm: Array) -> Array:
        return (table_mm - self.at_mm) @ self.rotation

    def table_place(self, local_mm: Vector) -> Vector:
        """`to_table` for one point."""
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = self.axes
        a, b, c = local_mm
        x, y, z = self.at_mm
        return (x + a * ax + b * bx + c * cx, y + a * ay + b * by + c * cy, z + a * az + b * bz + c * cz)

    def own_place(self, table_mm: Vector) -> Vector:
        """`to_own` for one point."""
        x, y, z = self.at_mm
        return self.own_direction((table_mm[0] - x, table_mm[1] - y, table_mm[2] - z))

    def own_direction(self, direction: Vector) -> Vector:
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = self.axes
        x, y, z = direction
        return (x * ax + y * ay + z * az, x * bx + y * by + z * bz, x * cx + y * cy + z * cz)

    def own_point(self, other: "Piece") -> Point:
        """Where another piece's centre is on this one."""
        return self.own_place(other.at_mm)[:2]

    def raised(self, by_mm: float) -> "Piece":
        x, y, z = self.at_mm
        return Piece(self.kind, (x, y, z + by_mm), self.quat, self.board_id)

    def posed(self, pose: Sequence[float] | Array) -> "Piece":
        """The same piece at x, y, z and a quaternion."""
        x, y, z, qx, qy, qz, qw = map(float, pose)
        return Piece(self.kind, (x, y, z), (qx, qy, qz, qw), self.board_id)


Pieces = tuple[Piece, ...]


def pose_array(pieces: Sequence[Piece]) -> Array:
    """n×7: each piece's centre and quaternion."""
    return np.array([(*piece.at_mm, *piece.quat) for piece in pieces], dtype=float).reshape(-1, 7)


def with_poses(pieces: Sequence[Piece], poses: Array) -> Pieces:
    return tuple(piece.posed(pose) for piece, pose in zip(pieces, poses.tolist(), strict=True))


def board_indices(pieces: Sequence[Piece]) -> list[int]:
    """The index of each level's board, from level 1 up."""
    return [index for index, piece in enumerate(pieces) if piece.kind == "board"]


def max_tilt_deg(pieces: Sequence[Piece]) -> float:
    return max((piece.tilt_deg for piece in pieces if piece.kind == "board"), default=0.0)


def rise_mm(deck: Deck, board_id: str | None) -> float:
    """From a board's centre plane to the centre of a disc that touches it."""
    own_thickness_mm = None if board_id is None else deck.board_by_id(board_id).thickness_mm
    return ((own_thickness_mm or deck.board.thickness_mm) + deck.disc.height_mm) / 2


def plate_discs(deck: Deck) -> Pieces:
    height_mm = deck.board.thickness_mm + deck.disc.height_mm / 2
    return tuple(Piece("disc", (float(x), float(y), height_mm)) for x, y in deck.plate.marks_mm)


def board_over(deck: Deck, discs: Pieces, board_id: str | None, at_mm: Point, angle_deg: float) -> Piece:
    """A board in the plane of two discs' tops."""
    (ax, ay, az), (bx, by, bz) = discs[0].normal, discs[1].normal
    x, y, z = ax + bx, ay + by, az + bz
    length = math.hypot(x, y, z)
    up = (x / length, y / length, z / length)
    plane_mm = max(dot(up, discs[0].at_mm), dot(up, discs[1].at_mm)) + rise_mm(deck, board_id)
    x_mm, y_mm = float(at_mm[0]), float(at_mm[1])
    height_mm = (plane_mm - up[0] * x_mm - up[1] * y_mm) / up[2]
    return Piece("board", (x_mm, y_mm, height_mm), compose(slope_quat(up), yaw_quat(angle_deg)), board_id)


def adjusted_board(deck: Deck, discs: Pieces, board: Piece, move: Adjust) -> Piece:
    at_mm = (board.at_mm[0] + move.by_mm[0], board.at_mm[1] + move.by_mm[1])
    return board_over(deck, discs, board.board_id, at_mm, board.heading_deg + move.turn_deg)


def disc_on(deck: Deck, board: Piece, at_mm: Point) -> Piece:
    """A disc on a board's front, at a point in the board's frame."""
    # `table_place` is faster, but rounds otherwise, and released saves must verify to the last bit.
    x_mm, y_mm, z_mm = board.to_table(np.array([*at_mm, rise_mm(deck, board.board_id)])).tolist()
    return Piece("disc", (x_mm, y_mm, z_mm), board.quat)
