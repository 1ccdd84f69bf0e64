"""The stepper's state, as arrays of records, and how a structure becomes one. Units are mm, g and s.

A body's velocity is a twist (u, ω) about the world's origin: its point p moves at u + ω × p. Pieces that move
as one therefore have the same twist, and a pair's stiffness needs no change of frame.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import shapely

from kippelino_sim.model.pieces import Array, pose_array
from kippelino_sim.physics.contacts import PLATE, TABLE, Structure
from kippelino_sim.physics.fast.settings import LONGEST_STEP_S, SHORTEST_STEP_S, SKIN_MM
from kippelino_sim.physics.settings import GRAVITY_MM_S2, Settings
from kippelino_sim.physics.shapes import Shape, Shapes, half_planes

AT_REST, COLLAPSED, UNDECIDED = range(3)  # how a run ends
NONE = -1  # as an index
_DISC_SIDES = 32  # only where a disc is clipped by an edge; elsewhere it is a true cylinder
_CONTACTS_A_BODY, _MANIFOLDS_A_BODY, _BLOCKS_A_BODY = 256, 64, 32  # many times what a tower has


def _record(**fields: Any) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


_INT, _REAL, _VEC, _SIX, _MATRIX = "i8", "f8", ("f8", 3), ("f8", 6), ("f8", (6, 6))

# A convex outline with a height, or a cylinder. It is its core, grown by its skin.
PRISM = _record(
    is_disc=_INT,
    half_height=_REAL,
    skin=_REAL,
    middle=_VEC,  # of a circle round the outline
    radius=_REAL,
    corners=_INT,  # its first row in `World.points`: x, y, and the next side's half plane
    corner_count=_INT,
    core=_INT,  # rows of x, y
    core_count=_INT,
    # The hull of a concave board is followed by its convex parts, and has the true outline and holes.
    part_count=_INT,
    edges=_INT,  # rows of x, y, and the way to the edge's other end
    edge_count=_INT,
)
BODY = _record(
    hull=_INT,
    is_disc=_INT,
    half_height=_REAL,
    radius=_REAL,
    mass=_REAL,
    own_mass_centre=_VEC,
    own_inertia=("f8", (3, 3)),
    centre=_VEC,
    quat=("f8", 4),
    x_axis=_VEC,
    y_axis=_VEC,
    z_axis=_VEC,
    mass_centre=_VEC,
    velocity=_VEC,  # of the centre of mass
    spin_momentum=_VEC,
    speed=_REAL,  # no point is faster
    floor=_REAL,  # it stays between these heights during the step
    ceiling=_REAL,
    is_on_table=_INT,
    touches_piece=_INT,
    marked_centre=_VEC,  # where it was when the tower last stirred
    marked_z_axis=_VEC,
    # The solver's.
    twist=_SIX,
    mass_matrix=_MATRIX,
    free_momentum=_SIX,  # at the step's end, if it touched nothing
    inertial_gradient=_SIX,
    gradient=_SIX,
    reduced_gradient=_SIX,
    direction=_SIX,
    diagonal=_MATRIX,
    first_block=_INT,
)
CONTACT = _record(
    point=_VEC,
    gap=_REAL,
    # The contact model's, all of them speeds.
    bias=_REAL,
    shear=_VEC,
    lift=_REAL,
    slip=_VEC,
    squeeze=_REAL,
    stuck=_REAL,  # the squeeze, if it sticks
    # Along the solver's direction, by the step α: the squeeze's rate, and |slip|² = a + 2 b α + c α².
    squeeze_rate=_REAL,
    slip_terms=_VEC,
)
# The contacts between two convex parts. The normal points from body b to body a.
MANIFOLD = _record(
    key=_INT,
    a=_INT,
    b=_INT,
    start=_INT,
    stop=_INT,
    normal=_VEC,
    rolling=_REAL,
    rim=_VEC,
    roll_terms=_VEC,  # as `slip_terms`
    # Kept from step to step: the normal force, and the elastic shift and turn about the anchor.
    load=_REAL,
    anchor=_VEC,
    shift=_VEC,
    turn=_REAL,
)
# A block of the Hessian to the right of the diagonal. Those of one row form a list.
BLOCK = _record(column=_INT, next=_INT, matrix=_MATRIX, solved=_MATRIX)
SCENE = _record(
    gravity=_REAL,
    friction=_REAL,
    rolling_resistance=_REAL,
    touch=_REAL,
    overlap=_REAL,
    stiffness=_REAL,
    relax=_REAL,
    shortest_step=_REAL,
    longest_step=_REAL,
    still_span=_REAL,
    still_travel=_REAL,
    still_tilt=_REAL,
    at_least=_REAL,
    until=_REAL,
    count=_INT,  # of moving bodies: discs, then boards from the top. The plate and the table follow
    time=_REAL,
    step=_REAL,
    gain=_REAL,  # a contact's impulse for a unit of squeeze
    reach=_REAL,  # the widest gap that the pair in hand could close in this step
    contact_count=_INT,
    manifold_count=_INT,
    earlier_count=_INT,
    earlier_cursor=_INT,
    block_count=_INT,
    is_full=_INT,
    fallen=_INT,  # the board that touched
    ground=_INT,  # and what
    fallen_gap=_REAL,
    simplex=("f8", (4, 3)),
    simplex_on_a=("f8", (4, 3)),
    weights=("f8", 4),
    pair_stiffness=_MATRIX,
)


class World(NamedTuple):
    """All that the compiled code reads and writes."""

    scene: np.ndarray  # of one record
    bodies: np.ndarray
    prisms: np.ndarray
    points: Array
    contacts: np.ndarray
    manifolds: np.ndarray
    earlier: np.ndarray  # the last step's manifolds
    blocks: np.ndarray
    axes: Array  # by pair of bodies, the direction that last parted them
    polygons: Array  # room for clipping: two polygons, whose rows are a point and a spare number


def empty_world() -> World:
    """A world with nothing in it, for its types."""
    return _world(np.zeros(0, BODY), np.zeros(0, PRISM), np.zeros((0, 5)), 0)


def world_of(structure: Structure, settings: Settings) -> tuple[World, list[int]]:
    """A structure at rest, and which piece each moving body is."""
    pieces, solids = structure.pieces, structure.solids
    # Eliminating the discs first leaves the boards as a chain, so the solver's matrix stays sparse.
    order = [index for index, piece in enumerate(pieces) if piece.kind == "disc"]
    order += [index for index, piece in enumerate(pieces) if piece.kind == "board"][::-1]
    kit = _kit(structure.shapes)
    every = [solids[index] for index in (*order, PLATE, TABLE)]
    bodies = kit.bodies.take([kit.rows[solid.shape] for solid in every])
    poses = pose_array([solid.piece for solid in every])
    bodies["centre"], bodies["quat"] = poses[:, :3], poses[:, 3:]
    world = _world(bodies, kit.prisms, kit.points, kit.most_corners)
    scene = world.scene
    scene["count"], scene["gravity"] = len(order), GRAVITY_MM_S2
    scene["friction"] = friction = structure.shapes.deck.friction
    scene["rolling_resistance"] = settings.rolling_resistance_mm if friction else 0.0
    scene["touch"], scene["overlap"] = settings.touch_mm, settings.overlap_mm
    scene["stiffness"], scene["relax"] = settings.stiffness_g_s2(bodies["mass"].sum()), settings.relax_s
    scene["shortest_step"], scene["longest_step"] = SHORTEST_STEP_S, LONGEST_STEP_S
    scene["still_span"], scene["still_travel"] = settings.still_s, settings.still_mm
    scene["still_tilt"], scene["until"] = math.radians(settings.still_deg), settings.give_up_s
    return world, order


def _world(bodies: np.ndarray, prisms: np.ndarray, points: Array, most_corners: int) -> World:
    count = len(bodies)
    return World(
        np.zeros(1, SCENE),
        bodies,
        prisms,
        points,
        np.empty(_CONTACTS_A_BODY * count, CONTACT),
        np.empty(_MANIFOLDS_A_BODY * count, MANIFOLD),
        np.empty(_MANIFOLDS_A_BODY * count, MANIFOLD),
        np.empty(_BLOCKS_A_BODY * count, BLOCK),
        np.zeros((count, count, 3)),
        np.empty((2, 4 * most_corners + 4, 4)),
    )


class _Kit:
    """One deck's shapes: a body of each, and their prisms."""

    def __init__(self, shapes: Shapes) -> None:
        boards = map(shapes.board, (*shapes.deck.ids, None))
        self.rows = {
            shape: row
            for row, shape in enumerate(dict.fromkeys((shapes.disc, shapes.plate, shapes.table, *boards)))
        }
        self.bodies = np.zeros(len(self.rows), BODY)
        prisms: list[np.ndarray] = []
        points: list[Array] = []
        for shape, body in zip(self.rows, self.bodies, strict=True):
            body["hull"], body["is_disc"] = sum(map(len, prisms)), shape.is_disc
            body["half_height"], body["radius"] = shape.half_size_mm[2], shape.radius_mm
            body["mass"], body["own_mass_centre"] = shape.mass_g, shape.mass_centre_mm
            body["own_inertia"] = shape.inertia
            own_prisms, own_points = _prisms(shape)
            prisms.append(own_prisms.copy())
            for field in ("corners", "core", "edges"):
                prisms[-1][field] += sum(map(len, points))
            points.append(own_points)
        self.prisms, self.points = np.concatenate(prisms, dtype=PRISM), np.concatenate(points)
        self.most_corners = int(self.prisms["corner_count"].max())


_kit = lru_cache(maxsize=32)(_Kit)


@lru_cache(maxsize=256)
def _prisms(shape: Shape) -> tuple[np.ndarray, Array]:
    """A shape's hull and then any convex parts, with the rows of points that they count from 0."""
    skin_mm = min(SKIN_MM, 0.7 * shape.half_size_mm.min())
    outline = shape.polygon
    if shape.is_disc:
        outline = shapely.Point(0, 0).buffer(shape.radius_mm, quad_segs=_DISC_SIDES // 4)
    while (core := outline.buffer(-skin_mm, join_style="mitre")).is_empty:
        skin_mm /= 2
    # The parts' cores are cut from one, so that their seams have no grooves.
    parts = shape.convex_parts if shape.half_planes is None else []
    cores = [(part, part.intersection(core)) for part in parts]
    cores = [(outline, core), *(pair for pair in cores if not pair[1].is_empty)]
    prisms, points = np.zeros(len(cores), PRISM), []

    def keep(rows: Array) -> tuple[int, int]:
        points.append(np.pad(rows, ((0, 0), (0, 5 - rows.shape[1]))))
        return sum(map(len, points[:-1])), len(rows)

    for prism, (part, part_core) in zip(prisms, cores, strict=True):
        ring = shapely.get_coordinates(shapely.orient_polygons(part.convex_hull))
        middle = (ring.min(axis=0) + ring.max(axis=0)) / 2
        prism["is_disc"], prism["half_height"], prism["skin"] = shape.is_disc, shape.half_size_mm[2], skin_mm
        prism["middle"][:2], prism["radius"] = middle, np.hypot(*(ring - middle).T).max()
        prism["corners"], prism["corner_count"] = keep(np.hstack([ring[:-1], half_planes(ring)]))
        prism["core"], prism["core_count"] = keep(shapely.get_coordinates(part_core.convex_hull))
    if parts:
        edges = np.concatenate([np.hstack([ring[:-1], np.diff(ring, axis=0)]) for ring in shape.rings_mm])
        prisms["part_count"][0] = len(cores) - 1
        prisms["edges"][0], prisms["edge_count"][0] = keep(edges)
    return prisms, np.concatenate(points)
