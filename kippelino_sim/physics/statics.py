"""What stands: each level's support and margin, and the proof that nothing moves.

A joint is a piece with all that it carries, on one other piece, directly or through discs. It holds if its
load line is inside its support and no contact is steeper than friction allows: vertical forces alone then
balance it. That is closed-form, and proves most towers, leaning ones too. A linear programme takes the rest.

Forces that balance need not be the ones that arise. Friction can balance a piece between two others by
squeezing it, although nothing ever pressed it in there: a jam. Vertical forces cannot squeeze, so they
alone prove that a tower stands. Other forces only confirm a rest that PyBullet has reached by itself.
"""

import cmath
import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from kippelino_sim.model.caching import cached_property
from kippelino_sim.model.deck import Deck, Point
from kippelino_sim.model.geometry import Points, as_points, nearest_on_segment, nearest_on_segments, on_table
from kippelino_sim.model.pieces import Array, Pieces
from kippelino_sim.model.tower import LevelMargin
from kippelino_sim.physics.bullet import closest_points
from kippelino_sim.physics.contacts import PLATE, DiscPatch, Patch, Structure, bit_indices
from kippelino_sim.physics.kinematics import cross
from kippelino_sim.physics.settings import SETTINGS
from kippelino_sim.physics.shapes import Solid, half_planes, shapes_of

# A contact, and the one under it when the load goes through a disc.
Column = tuple[Patch, Patch | None]
# The points and directions, row by row, of the forces that a patch may exert at a given friction.
_ForceModel = Callable[[Patch, float], tuple[Array, Array]]

DIRECTIONS = np.exp(2j * np.pi * np.arange(32) / 32)
_FINE_DIRECTIONS = np.exp(2j * np.pi * np.arange(256) / 256)
_HALF_CIRCLE = np.exp(1j * np.linspace(0, np.pi, 33))
# Both stand inside the true circle, so a proof is never too bold: by 2% of a disc's radius, 8% of friction.
_PATCH_DIRECTIONS = np.exp(2j * np.pi * np.arange(16) / 16)
_CONE_DIRECTIONS = np.exp(2j * np.pi * np.arange(8) / 8)
_UP = np.array([[0.0, 0.0, 1.0]])
_LEVER_MM = 30.0  # brings torques to the size of forces
_LEVEL_SLOPE = 1e-6
_FLAT_SLOPE = math.tan(math.radians(SETTINGS.flat_deg))
# The primal simplex (4), unscaled, is three times as fast here, and has no slow cases.
_HIGHS_OPTIONS = {
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    "simplex_strategy": 4,
    "simplex_scale_strategy": 0,
}


class Joint(NamedTuple):
    """A piece with all that it carries, on the one piece that holds it up."""

    top: int
    discs: tuple[int, ...]
    base: int  # PLATE stands for all the ground
    support: "Support"
    is_disc_seat: bool = False  # just a disc on what is under it, apart from any load


class Level(NamedTuple):
    """A board's support and load, for those who plan a move or draw the balance."""

    board: int
    support: "Support"
    load_g: float
    margin: LevelMargin
    carried: int  # a bit set of pieces


class _Findings(NamedTuple):
    levels: tuple[Level, ...]
    joints: tuple[Joint, ...]
    is_proven: bool
    near_ground: bool


class Statics:
    """What the closed form finds in a structure. `stands` has the last word.

    It is worked out when first read: of a tower that has come to rest, most builders need only the structure.
    """

    def __init__(self, structure: Structure) -> None:
        self.structure = structure

    @cached_property
    def _findings(self) -> _Findings:
        return _closed_form(self.structure)

    @property
    def levels(self) -> tuple[Level, ...]:
        return self._findings.levels

    @property
    def joints(self) -> tuple[Joint, ...]:
        """Only those that hold."""
        return self._findings.joints

    @property
    def is_proven(self) -> bool:
        return self._findings.is_proven

    @property
    def near_ground(self) -> bool:
        """Whether some board is so near the table or the plate that only PyBullet may judge it."""
        return self._findings.near_ground

    @property
    def margins(self) -> tuple[LevelMargin, ...]:
        return tuple([level.margin for level in self.levels])


def statics_of(deck: Deck, pieces: Pieces) -> Statics:
    return analyse(Structure.bare(shapes_of(deck)).changed(pieces))


def analyse(structure: Structure) -> Statics:
    """Each level's margin, and the joints that hold, in closed form."""
    return Statics(structure)


def _closed_form(structure: Structure) -> _Findings:
    pieces, carried = structure.pieces, structure.carried
    bearing_discs = _load_bearing_discs(structure)
    tops = [index for index in range(len(pieces)) if index not in bearing_discs]
    grounded = {patch.upper for patch in structure.patches if patch.lower < 0}
    friction = structure.shapes.deck.friction
    levels, joints = [], []
    level_number, near_ground = 0, False
    for top, (load_g, load_line_mm, supporting) in zip(tops, _free_bodies(structure, tops), strict=True):
        is_board = pieces[top].kind == "board"
        level_number += is_board
        if not supporting:
            continue
        is_grounded = is_board and top in grounded
        if is_grounded:
            supporting = [patch for patch in supporting if patch.lower >= 0] or supporting
        support = _support_of(tuple([(patch, bearing_discs.get(patch.lower)) for patch in supporting]))
        if is_board:
            margin = LevelMargin(level_number, *support.margin(load_line_mm), load_line_mm)
            levels.append(Level(top, support, load_g, margin, carried[top]))
            is_inside = margin.margin_mm > 0
        elif carried[top] == 1 << top and len(supporting) == 1 and isinstance(supporting[0], DiscPatch):
            is_inside = _stands_alone(supporting[0])  # a bare disc, whose margin on a slope takes a hull
        else:
            is_inside = support.margin(load_line_mm)[0] > 0
        if is_grounded:
            near_ground = True
        elif is_inside and support.slope < friction and (joint := _joint(top, support)):
            joints.append(joint)
    return _Findings(tuple(levels), tuple(joints), len(joints) == len(tops), near_ground)


def stands(statics: Statics) -> bool:
    """True if statics proves that nothing moves. False leaves the answer to PyBullet."""
    if statics.is_proven:
        return True
    if statics.near_ground or any(map(_plainly_tips, statics.levels)):
        return False
    return _balances(statics, *_open_patches(statics), _vertical_forces)


def can_rest(statics: Statics) -> bool:
    """True if any forces within friction balance it, a jam's too. Ask only of what has stopped moving."""
    if statics.is_proven:
        return True
    if statics.near_ground:
        return False
    roots, patches = _open_patches(statics)
    if _balances(statics, roots, patches, _cone_edges):
        return True
    sides = _side_patches(statics.structure, roots)
    return bool(sides) and _balances(statics, roots, patches + sides, _cone_edges)


def _load_bearing_discs(structure: Structure) -> dict[int, Patch]:
    """The discs that just pass one board's load down to one piece, each with the patch under it."""
    pieces, under = structure.pieces, structure.under
    bearing: dict[int, Patch] = {}
    seen = set()
    for patch in structure.patches:
        disc = patch.lower
        if disc in seen:
            bearing.pop(disc, None)
        elif disc >= 0 and pieces[disc].kind == "disc":
            seen.add(disc)
            if len(under[disc]) == 1 and pieces[patch.upper].kind == "board":
                bearing[disc] = under[disc][0]
    return bearing


def _free_bodies(structure: Structure, tops: list[int]) -> list[tuple[float, Point, list[Patch]]]:
    """For each top with all that it carries: the mass, its centre seen from above, and the patches under it.

    Those patches are the ones with just one of their two pieces in the group.
    In a stack each group holds the next, so the sums run on from the top down.
    """
    solids, patches, carried = structure.solids, structure.patches, structure.carried
    touching = [0] * len(solids)  # bit sets of patches
    for number, patch in enumerate(patches):
        touching[patch.upper] |= 1 << number
        touching[patch.lower] |= 1 << number
    bodies = []
    counted, cut, mass_g, x_moment, y_moment = 0, 0, 0.0, 0.0, 0.0
    for top in reversed(tops):
        group = carried[top]
        if counted & ~group:
            counted, cut, mass_g, x_moment, y_moment = 0, 0, 0.0, 0.0, 0.0
        for piece in bit_indices(group & ~counted):
            solid = solids[piece]
            own_g, (x_mm, y_mm, _) = solid.shape.mass_g, solid.mass_centre_mm
            mass_g += own_g
            x_moment += own_g * x_mm
            y_moment += own_g * y_mm
            cut ^= touching[piece]
        counted = group
        supporting = [patches[number] for number in bit_indices(cut)]
        bodies.append((mass_g, (x_moment / mass_g, y_moment / mass_g), supporting))
    return bodies[::-1]


@lru_cache(maxsize=512)
def _joint(top: int, support: "Support") -> Joint | None:
    """The joint that a support makes, if it is all under `top` and on one piece, and its discs are sound."""
    bases, discs = set(), []
    for above, below in support.columns:
        if above.upper != top or (below and not _stands_alone(below)):
            return None
        bases.add(max((below or above).lower, PLATE))
        if below:
            discs.append(below.upper)
    return Joint(top, tuple(discs), bases.pop(), support) if len(bases) == 1 and support.bears else None


def _stands_alone(under_disc: Patch) -> bool:
    """Whether the disc on a patch would stay there with no load."""
    if isinstance(under_disc, DiscPatch):
        return _is_over_its_foot(under_disc.disc)
    return _support_of(((under_disc, None),)).margin(under_disc.resting.piece.at_mm[:2])[0] > 0


def seated_discs(structure: Structure) -> list[Joint]:
    """The discs that would stay where they are if what they carry were lifted off."""
    seated = []
    for disc, piece in enumerate(structure.pieces):
        if piece.kind == "disc" and len(structure.under[disc]) == 1:
            (patch,) = structure.under[disc]
            grips = patch.is_flat and patch.slope < structure.shapes.deck.friction
            if grips and _stands_alone(patch):
                seated.append(
                    Joint(disc, (), max(patch.lower, PLATE), _support_of(((patch, None),)), is_disc_seat=True)
                )
    return seated


def rigid_groups(piece_count: int, joints: Sequence[Joint]) -> list[int]:
    """For each piece, the lowest piece that these joints tie it to; PLATE for the ground."""
    parents = list(range(piece_count))
    for joint in joints:
        for piece in (joint.top, *joint.discs):
            parents[piece] = joint.base
    roots: dict[int, int] = {PLATE: PLATE}
    for piece in range(piece_count):
        path = [piece]
        while path[-1] not in roots and parents[path[-1]] != path[-1]:
            path.append(parents[path[-1]])
        roots.update(dict.fromkeys(path, roots.get(path[-1], path[-1])))
    return [roots[piece] for piece in range(piece_count)]


def planes_around(ring_mm: Array) -> Array:
    """32 half planes round a convex ring. Starting from its longest edge keeps two discs' sides exact."""
    points_mm = ring_mm @ np.array([1, 1j])
    edges = np.diff(points_mm)
    longest = edges[np.abs(edges).argmax()]
    normals = DIRECTIONS * longest / abs(longest)
    return np.column_stack(
        [normals.real, normals.imag, (points_mm[:, None] * normals.conj()).real.max(axis=0)]
    )


def _hull(points_mm: Array) -> shapely.Geometry:
    return shapely.convex_hull(shapely.linestrings(np.concatenate([points_mm[:, :2], points_mm[:1, :2]])))


def _bearing_points(column: Column) -> tuple[Array, bool]:
    """Where a disc passes a load straight down, which takes both its faces in contact, and whether it can.

    One that cannot would rock onto the nearest point of its foot, so that point stands in for the margin.
    """
    above, below = column
    if below is None or (below.is_whole_face and below.slope < _FLAT_SLOPE):
        return above.points_mm[:, :2], True
    top, foot = _hull(above.points_mm), _hull(below.points_mm)
    points_mm = shapely.get_coordinates(shapely.intersection(top, foot))
    if len(points_mm):
        return points_mm, True
    return shapely.get_coordinates(shapely.shortest_line(foot, top))[:1], False


class Support:
    """The area, seen from above, over which a piece can be held up: the convex hull of its contacts."""

    def __init__(self, columns: tuple[Column, ...]) -> None:
        self.columns = columns
        self.slope = max([patch.slope for column in columns for patch in column if patch])

    @property
    def is_flat(self) -> bool:
        return all(patch.is_flat for column in self.columns for patch in column if patch)

    @cached_property
    def _bearings(self) -> list[tuple[Array, bool]]:
        return [_bearing_points(column) for column in self.columns]

    @property
    def bears(self) -> bool:
        """Whether every disc can pass its load straight down."""
        return all(bears for _, bears in self._bearings)

    @cached_property
    def ring_mm(self) -> Array:
        """The outline, closed and anticlockwise."""
        hull = _hull(np.concatenate([points_mm for points_mm, _ in self._bearings]))
        if not isinstance(hull, shapely.Polygon):
            hull = hull.buffer(SETTINGS.sliver_mm, quad_segs=2)
        ring_mm = shapely.get_coordinates(hull)[::-1]  # GEOS goes clockwise
        sides_mm = np.abs(ring_mm[1:] - ring_mm[:-1])
        return ring_mm[np.concatenate([[True], sides_mm[:, 0] + sides_mm[:, 1] > 1e-9])]

    @cached_property
    def half_planes(self) -> Array:
        return half_planes(self.ring_mm)

    @cached_property
    def outer_planes(self) -> Array:
        return planes_around(self.ring_mm)

    def margin(self, point_mm: Point) -> tuple[float, float]:
        """A point's distance to the edge, negative outside, and the direction of tipping in degrees."""
        planes = self.half_planes
        inside_mm = planes[:, 2] - planes[:, :2] @ point_mm
        nearest = int(inside_mm.argmin())
        margin_mm, (x, y) = float(inside_mm[nearest]), planes[nearest, :2]
        if margin_mm < -1e-9:
            point = complex(*point_mm)
            corners = as_points(self.ring_mm)
            misses_mm = point - nearest_on_segments(point, corners[:-1], corners[1:])
            miss_mm = complex(misses_mm[np.abs(misses_mm).argmin()])
            return -abs(miss_mm), math.degrees(cmath.phase(miss_mm)) % 360
        return margin_mm, math.degrees(math.atan2(y, x)) % 360


class PairSupport(Support):
    """One or two whole discs that lie in one plane, as true circles: the usual support, in closed form."""

    bears = True

    def __init__(self, columns: tuple[Column, ...], discs: list[Solid]) -> None:
        super().__init__(columns)
        self.discs = discs
        self._start_mm = on_table(discs[0].piece)
        self._along_mm = on_table(discs[-1].piece) - self._start_mm
        self._radius_mm = discs[0].shape.half_sides_mm[0]


class _LevelPairSupport(PairSupport):
    @cached_property
    def ring_mm(self) -> Array:
        across = 1j * self._along_mm / abs(self._along_mm) if self._along_mm else 1j
        half_mm = self._start_mm + self._radius_mm * across * _HALF_CIRCLE
        ring_mm = np.concatenate([half_mm, 2 * self._start_mm + self._along_mm - half_mm, half_mm[:1]])
        return np.array([ring_mm.real, ring_mm.imag]).T

    def margin(self, point_mm: Point) -> tuple[float, float]:
        offset_mm = complex(*point_mm) - self._start_mm
        along_mm = self._along_mm
        miss_mm = offset_mm - nearest_on_segment(offset_mm, 0j, along_mm)
        toward = miss_mm if abs(miss_mm) > 1e-9 else 1j * along_mm
        return self._radius_mm - abs(miss_mm), math.degrees(cmath.phase(toward)) % 360


class _SlopedPairSupport(PairSupport):
    """Tilted discs, which pass a load straight down only through the lens where top is over foot.

    At a tilt θ, a disc of radius r and height h has, in its own plane, the two circles at ±s = (h/2) tan θ
    along the slope. Seen from above, the slope's direction is shortened by cos θ. So in a direction (u, v),
    with u down the slope, a = u cos θ and l = √(a² + v²), the lens reaches

        r l − s |a|  where r |a| ≥ s l,  and otherwise  |v| √(r² − s²),  at its tips.
    """

    @cached_property
    def _reaches(self) -> tuple[Points, Array]:
        """Directions all round, and how far the support reaches along each from its first disc."""
        disc = self.discs[0]
        x, y, cosine = disc.normal
        radius_mm = self._radius_mm
        shift_mm = _lens_shift_mm(disc)
        directions = _FINE_DIRECTIONS * cmath.rect(1, cmath.phase(self._along_mm))
        on_slope = directions * cmath.rect(1, -math.atan2(y, x))
        down = np.abs(on_slope.real) * cosine
        across = np.abs(on_slope.imag)
        length = np.hypot(down, across)
        lens_mm = np.where(
            radius_mm * down >= shift_mm * length,
            radius_mm * length - shift_mm * down,
            across * math.sqrt(radius_mm**2 - shift_mm**2),
        )
        pair_mm = np.maximum(_FINE_DIRECTIONS.real, 0) * abs(self._along_mm)
        return directions, lens_mm + pair_mm

    def margin(self, point_mm: Point) -> tuple[float, float]:
        directions, reaches_mm = self._reaches
        inside_mm = reaches_mm - (directions * (complex(*point_mm) - self._start_mm).conjugate()).real
        nearest = int(inside_mm.argmin())
        return float(inside_mm[nearest]), math.degrees(cmath.phase(directions[nearest])) % 360


def _lens_shift_mm(disc: Solid) -> float:
    x, y, z = disc.normal
    return disc.half_height_mm * math.hypot(x, y) / z


def _is_over_its_foot(disc: Solid) -> bool:
    """Whether a disc that lies on its whole face has its centre over that face."""
    return _lens_shift_mm(disc) < disc.shape.half_sides_mm[0]


def _whole_disc(column: Column) -> Solid | None:
    """The disc that a load goes through, if both its faces are whole and flat."""
    above, below = column
    if not isinstance(above, DiscPatch):
        return None
    if below is None:
        return above.disc if above.disc.is_level else None
    return above.disc if isinstance(below, DiscPatch) and _is_over_its_foot(above.disc) else None


@lru_cache(maxsize=512)
def _support_of(columns: tuple[Column, ...]) -> Support:
    """The support that some contacts give. Patches outlive a move, so most are worked out once."""
    discs = [disc for disc in map(_whole_disc, columns) if disc]
    if len(discs) != len(columns) or len(discs) > 2:
        return Support(columns)
    if all(disc.is_level for disc in discs):
        return _LevelPairSupport(columns, discs)
    in_one_plane = len({above.upper for above, _ in columns}) == 1
    return _SlopedPairSupport(columns, discs) if in_one_plane else Support(columns)


def _open_patches(statics: Statics) -> tuple[list[int], list[Patch]]:
    """Each piece's rigid group, and the patches between groups.

    A joint that holds passes its load on as if it were rigid, which leaves a small programme.
    """
    structure = statics.structure
    roots = [*rigid_groups(len(structure.pieces), statics.joints), PLATE, PLATE]
    return roots, [patch for patch in structure.patches if roots[patch.lower] != roots[patch.upper]]


def _plainly_tips(level: Level) -> bool:
    """Whether a level's load is beyond all its contacts, so that no vertical forces can balance it.

    Distances are from the load line, the way that it tips. A disc whose foot reaches less far than its top
    is taken as part of the load.
    """
    if level.margin.margin_mm >= 0:
        return False
    toward_rad = math.radians(level.margin.toward_deg)
    toward = np.array([math.cos(toward_rad), math.sin(toward_rad), 0])
    line_mm = toward[:2] @ level.margin.load_line_mm
    load_g, moment, edge_mm = level.load_g, 0.0, -math.inf
    for above, below in level.support.columns:
        reach_mm = (above.points_mm @ toward).max()
        if below and (foot_mm := (below.points_mm @ toward).max()) < reach_mm:
            disc, reach_mm = below.resting, foot_mm
            load_g += disc.shape.mass_g
            moment += disc.shape.mass_g * (toward @ disc.mass_centre_mm - line_mm)
        edge_mm = max(edge_mm, reach_mm - line_mm)
    return bool(moment / load_g > edge_mm)


def _side_patches(structure: Structure, roots: list[int]) -> list[Patch]:
    """Contacts that flat sides do not explain, such as a board's edge against a disc."""
    known = {frozenset((patch.lower, patch.upper)) for patch in structure.patches}
    within_mm = structure.tolerance.contact_mm
    pairs = [
        (other, piece)
        for piece, other in structure.near(list(range(len(structure.pieces))), within_mm)
        if other < piece and roots[other] != roots[piece] and frozenset((other, piece)) not in known
        # A board against the ground is a collapse, which is never statics' to decide.
        if other >= 0 or structure.pieces[piece].kind == "disc"
    ]
    return [patch for patch, _ in closest_points(structure, pairs, within_mm)]


def _balances(statics: Statics, roots: list[int], patches: list[Patch], forces_of: _ForceModel) -> bool:
    """Whether some such forces at these patches balance every rigid group."""
    solids = statics.structure.solids
    rows = {root: 6 * number for number, root in enumerate(sorted(set(roots) - {PLATE}))}
    if not rows.keys() <= {roots[piece] for patch in patches for piece in (patch.lower, patch.upper)}:
        return False
    weights = np.zeros(6 * len(rows))
    for solid, root in zip(solids, roots, strict=True):
        if root != PLATE:
            (x, y, _), (root_x, root_y, _) = solid.mass_centre_mm, solids[root].mass_centre_mm
            mass_g, row = solid.shape.mass_g, rows[root]
            weights[row + 2] += mass_g
            weights[row + 3] += mass_g * ((y - root_y) / _LEVER_MM)
            weights[row + 4] += mass_g * ((root_x - x) / _LEVER_MM)
    blocks = []
    for patch in patches:
        points_mm, forces = forces_of(patch, statics.structure.shapes.deck.friction)
        block = np.zeros((len(weights), len(forces)))
        for root, sign in ((roots[patch.upper], 1), (roots[patch.lower], -1)):
            if root != PLATE:
                torques = cross((points_mm - solids[root].mass_centre_mm) / _LEVER_MM, forces)
                block[rows[root] : rows[root] + 6] = sign * np.hstack([forces, torques]).T
        blocks.append(block)
    matrix = np.hstack(blocks)
    if not matrix.size:
        return False
    matrix[np.abs(matrix) < 1e-9] = 0
    # The cap refuses huge forces that balance only through rounding.
    capped = np.vstack([matrix, np.ones(matrix.shape[1])])
    most_g = 2 * len(rows) * weights[2::6].sum()
    costs = np.zeros(matrix.shape[1])
    return minimise(costs, capped, np.append(weights, 0), np.append(weights, most_g), 0.0) is not None


def _outermost(patch: Patch) -> tuple[Array, Array]:
    """The points that span a patch, and their normals."""
    points_mm, normals = patch.points_mm, patch.normals
    if len(normals) == 1:
        normals = normals.repeat(len(points_mm), axis=0)
    if len(points_mm) > 4:
        reach = (as_points(points_mm)[:, None] * _PATCH_DIRECTIONS).real
        outermost = sorted(set(reach.argmax(axis=0).tolist()))
        points_mm, normals = points_mm[outermost], normals[outermost]
    return points_mm, normals


def _vertical_forces(patch: Patch, friction: float) -> tuple[Array, Array]:
    """Forces straight up, wherever the slope is gentle enough for friction to allow that."""
    points_mm, normals = _outermost(patch)
    grips = np.hypot(normals[:, 0], normals[:, 1]) <= (friction + _LEVEL_SLOPE) * normals[:, 2]
    points_mm = points_mm[grips]
    return points_mm, _UP.repeat(len(points_mm), axis=0)


def _cone_edges(patch: Patch, friction: float) -> tuple[Array, Array]:
    """The edges of each point's friction cone. One of them points straight up the slope."""
    points_mm, normals = _outermost(patch)
    uphill = np.array([1e-7, 0, 1]) - normals * (normals @ np.array([1e-7, 0, 1]))[:, None]
    uphill /= np.maximum(np.linalg.norm(uphill, axis=1, keepdims=True), 1e-12)
    across = cross(normals, uphill)
    grip = uphill[:, None] * _CONE_DIRECTIONS.real[:, None] + across[:, None] * _CONE_DIRECTIONS.imag[:, None]
    forces = normals[:, None] + friction * grip
    return np.repeat(points_mm, len(_CONE_DIRECTIONS), axis=0), forces.reshape(-1, 3)


def minimise(costs: Array, matrix: Array, at_least: Array, at_most: Array, floor: float) -> Array | None:
    """The cheapest x ≥ floor with at_least ≤ matrix·x ≤ at_most, or None if there is none."""
    import highspy  # late: a level tower never needs it

    solver = highspy.Highs()
    for option, value in _HIGHS_OPTIONS.items():
        solver.setOptionValue(option, value)
    columns, rows = np.nonzero(matrix.T)
    programme = highspy.HighsLp()
    programme.num_row_, programme.num_col_ = matrix.shape
    programme.col_cost_ = costs
    programme.col_lower_ = np.full(len(costs), floor)
    programme.col_upper_ = np.full(len(costs), np.inf)
    programme.row_lower_, programme.row_upper_ = at_least, at_most
    programme.a_matrix_.start_ = np.searchsorted(columns, np.arange(len(costs) + 1))
    programme.a_matrix_.index_ = rows
    programme.a_matrix_.value_ = matrix[rows, columns]
    solver.passModel(programme)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    return np.array(solver.getSolution().col_value)
