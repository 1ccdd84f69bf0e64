"""Which piece rests on which: a structure, and the exact patches in which its flat sides touch."""

import math
from dataclasses import dataclass

import numpy as np

from kippelino_sim.model.caching import cached_property
from kippelino_sim.model.pieces import UPRIGHT, Array, Piece, Pieces, Quat, dot, rotation_matrix
from kippelino_sim.physics.settings import SETTINGS
from kippelino_sim.physics.shapes import Shapes, Solid, overlap_corners

# The ground follows the pieces in `Structure.solids`, so these index it there.
TABLE = -2
PLATE = -1


@dataclass(frozen=True)
class Tolerance:
    """How near two faces must be to count as touching."""

    contact_mm: float
    overlap_mm: float
    flat_deg: float


_EXACT = Tolerance(SETTINGS.contact_mm, SETTINGS.overlap_mm, SETTINGS.flat_deg)


class Patch:
    """Where `upper` rests on `lower`. The normals point into `upper`: n×3, or 1×3 if all are the same."""

    def __init__(
        self,
        lower: int,
        upper: int,
        resting: Solid,
        points_mm: Array,
        normals: Array,
        *,
        is_flat: bool = False,
        is_whole_face: bool = False,
    ) -> None:
        self.lower = lower
        self.upper = upper
        self.resting = resting  # the upper piece
        self.points_mm = points_mm
        self.normals = normals
        self.is_flat = is_flat
        self.is_whole_face = is_whole_face
        self.height_mm = float(points_mm[0, 2])
        self.slope = _slope(float(normals[:, 2].min()))


class DiscPatch(Patch):
    """The usual patch: the whole face of a disc, flat on a board. Its points are found only if needed."""

    is_flat = True
    is_whole_face = True

    def __init__(self, lower: int, upper: int, solids: list[Solid], *, is_on_top: bool) -> None:
        self.lower = lower
        self.upper = upper
        self.resting = solids[upper]
        self.disc = disc = solids[upper if is_on_top else lower]
        self._normal = normal = solids[lower].normal
        self._is_on_top = is_on_top
        self.height_mm = disc.piece.at_mm[2] + (-1 if is_on_top else 1) * disc.half_height_mm * normal[2]
        self.slope = _slope(normal[2])

    @cached_property
    def points_mm(self) -> Array:  # type: ignore[override]
        return (self.disc.bottom if self._is_on_top else self.disc.top).rings_mm[0][:-1]

    @cached_property
    def normals(self) -> Array:  # type: ignore[override]
        return np.array([self._normal])


def _slope(cosine: float) -> float:
    """The tangent of a tilt."""
    return 0.0 if cosine >= 1 else math.tan(math.acos(max(1e-9, cosine)))


@dataclass(eq=False, repr=False)
class Structure:
    """Pieces on the ground, with their contacts. `changed` keeps the work for those that did not move."""

    shapes: Shapes
    pieces: Pieces
    solids: list[Solid]
    patches: list[Patch]  # from the top down
    tolerance: Tolerance

    @staticmethod
    def bare(shapes: Shapes, table_tilt: Quat = UPRIGHT, tolerance: Tolerance = _EXACT) -> "Structure":
        """The table and the plate, with nothing on them."""
        up = rotation_matrix(table_tilt)[:, 2]
        ground = [
            Solid(shape, Piece("board", tuple((up * side * shape.half_size_mm[2]).tolist()), table_tilt))
            for shape, side in ((shapes.table, -1), (shapes.plate, 1))
        ]
        return Structure(shapes, (), ground, [], tolerance)

    def changed(self, pieces: Pieces) -> "Structure":
        """The structure of `pieces`, which are these with some moved, added or taken off the end."""
        old_count, count = len(self.pieces), len(pieces)
        kept_count = min(old_count, count)
        moved = [index for index in range(kept_count) if pieces[index] is not self.pieces[index]]
        moved += range(old_count, count)
        stale = {*moved, *range(count, old_count)}
        if not stale:
            return self
        solids = self.solids[:kept_count] + [self.solids[PLATE]] * (count - kept_count) + self.solids[TABLE:]
        for index in moved:
            solids[index] = Solid(self.shapes.of(pieces[index]), pieces[index])
        patches = [patch for patch in self.patches if patch.lower not in stale and patch.upper not in stale]
        structure = Structure(self.shapes, pieces, solids, patches, self.tolerance)
        for index, other in structure.near(moved, self.tolerance.contact_mm):
            if other < index or other not in stale:
                patch = _find_patch(solids, min(index, other), max(index, other), self.tolerance)
                if patch and patch.upper >= 0:
                    patches.append(patch)
        # One order however the structure was reached, so that sums repeat bit for bit.
        patches.sort(key=lambda patch: (-patch.height_mm, patch.upper, patch.lower))
        return structure

    def within(self, tolerance: Tolerance) -> "Structure":
        """The same pieces, with the contacts that another tolerance finds."""
        return Structure.bare(self.shapes, self.solids[TABLE].piece.quat, tolerance).changed(self.pieces)

    def near(self, pieces: list[int], within_mm: float) -> list[tuple[int, int]]:
        """Each of some pieces, paired with every solid whose bounding box comes this near to its own."""
        # Most of a tower is below all of them.
        lowest_mm = min([self.solids[piece].low_mm[2] for piece in pieces], default=0.0) - within_mm
        every = zip((*range(len(self.pieces)), TABLE, PLATE), self.solids, strict=True)
        numbered = [(index, solid) for index, solid in every if solid.high_mm[2] >= lowest_mm]
        pairs = []
        for piece in pieces:
            solid = self.solids[piece]
            floor_mm, ceiling_mm = solid.low_mm[2] - within_mm, solid.high_mm[2] + within_mm
            pairs += [
                (piece, index)
                for index, other in numbered
                if other.high_mm[2] >= floor_mm
                and other.low_mm[2] <= ceiling_mm
                and not solid.is_beside(other, within_mm)
            ]
        return pairs

    @cached_property
    def carried(self) -> list[int]:
        """For each piece, a bit set of itself and all that rests on it, directly or not.

        The patches run from the top down, so one pass does. Another follows if a piece grew too late.
        """
        carried = [1 << index for index in range(len(self.pieces))]
        is_stale = True
        while is_stale:
            is_stale = False
            passed_on = set()
            for patch in self.patches:
                lower, upper = patch.lower, patch.upper
                passed_on.add(upper)
                if lower >= 0 and carried[upper] & ~carried[lower]:
                    carried[lower] |= carried[upper]
                    is_stale |= lower in passed_on
        return carried

    @cached_property
    def under(self) -> list[list[Patch]]:
        """For each piece, the patches that it rests on."""
        under: list[list[Patch]] = [[] for _ in self.pieces]
        for patch in self.patches:
            under[patch.upper].append(patch)
        return under

    def membership(self, bit_sets: list[int]) -> Array:
        """Bit sets of pieces as rows of 0 and 1."""
        width = len(self.pieces) // 8 + 1
        packed = np.frombuffer(b"".join(bits.to_bytes(width, "little") for bits in bit_sets), np.uint8)
        rows = np.unpackbits(packed.reshape(-1, width), axis=1, count=len(self.pieces), bitorder="little")
        return rows.astype(float)


def _find_patch(solids: list[Solid], first: int, second: int, tolerance: Tolerance) -> Patch | None:
    """Where two solids touch, if they do."""
    # Judged on the larger one's plane, since a disc may lie on the low end of a sloping board.
    is_first_larger = solids[first].shape.radius_mm > solids[second].shape.radius_mm
    small, large = (second, first) if is_first_larger else (first, second)
    small_solid, large_solid = solids[small], solids[large]
    gap_mm = large_solid.clearance_mm(small_solid)
    if gap_mm > tolerance.contact_mm or small_solid.is_steep or large_solid.is_steep:
        return None
    is_on_top = dot(large_solid.normal, small_solid.piece.at_mm) > large_solid.plane_mm
    lower, upper = (large, small) if is_on_top else (small, large)
    cosine = dot(small_solid.normal, large_solid.normal)
    is_flat = cosine > math.cos(math.radians(tolerance.flat_deg))
    if is_flat and gap_mm >= -tolerance.overlap_mm and _is_well_inside(small_solid, large_solid):
        return DiscPatch(lower, upper, solids, is_on_top=is_on_top)
    sine = math.sqrt(max(1 - cosine**2, 0))
    # All of its face is too deep, as when two discs lie side by side.
    if gap_mm + 2 * math.hypot(*small_solid.shape.half_sides_mm[:2]) * sine < -tolerance.overlap_mm:
        return None
    if small_solid.clearance_mm(large_solid) > tolerance.contact_mm:
        return None
    gaps = _gaps(solids[lower], solids[upper])
    if gaps is not None and gaps[1].min() < -tolerance.overlap_mm:
        lower, upper = upper, lower
        gaps = _gaps(solids[lower], solids[upper])
    if gaps is None:
        return None
    points_mm, gaps_mm, is_whole_face = gaps
    if not -tolerance.overlap_mm <= gaps_mm.min() <= tolerance.contact_mm:
        return None
    if is_flat:
        return Patch(
            lower,
            upper,
            solids[upper],
            points_mm,
            solids[lower].up[None],
            is_flat=True,
            is_whole_face=is_whole_face,
        )
    # A rim touches at one point. The arc within the tolerance would widen a lean's support by 0.3 mm.
    is_rim = small_solid.shape.is_disc
    points_mm = points_mm[
        gaps_mm <= (gaps_mm.min() + SETTINGS.touch_mm * sine if is_rim else tolerance.contact_mm)
    ]
    if is_whole_face:
        return Patch(lower, upper, solids[upper], points_mm, solids[large].up[None])
    normals = np.array([_normal_at(point, solids[lower], solids[upper]) for point in points_mm])
    return Patch(lower, upper, solids[upper], points_mm, normals)


def _is_well_inside(disc: Solid, board: Solid) -> bool:
    """Whether a solid is a disc, and all of it is over or under a board."""
    return disc.shape.is_disc and board.shape.covers(disc.shape, board.piece.own_point(disc.piece))


def _gaps(lower: Solid, upper: Solid) -> tuple[Array, Array, bool] | None:
    """The corners of the area where two faces overlap, the gap at each, and whether it is a whole face."""
    corners_mm, is_whole_face = overlap_corners(lower, upper)
    if not len(corners_mm):
        return None
    heights_mm = lower.top.heights_mm(corners_mm)
    gaps_mm = upper.bottom.heights_mm(corners_mm) - heights_mm
    return np.column_stack([corners_mm, heights_mm]), gaps_mm, is_whole_face


def _normal_at(point_mm: Array, lower: Solid, upper: Solid) -> Array:
    """The direction in which a contact pushes: along a face's normal, or square to two crossed edges."""
    lower_edge = lower.top.edge_through(point_mm)
    if lower_edge is None:
        return lower.up
    upper_edge = upper.bottom.edge_through(point_mm)
    if upper_edge is None:
        return upper.up
    (ax, ay, az), (bx, by, bz) = lower_edge.tolist(), upper_edge.tolist()
    normal = np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])  # np.cross is slow for one
    length = float(np.linalg.norm(normal))
    return lower.up if length < SETTINGS.crossed_edges_sine else normal * math.copysign(1 / length, normal[2])


def bit_indices(bits: int) -> list[int]:
    indices = []
    while bits:
        lowest = bits & -bits
        indices.append(lowest.bit_length() - 1)
        bits ^= lowest
    return indices
