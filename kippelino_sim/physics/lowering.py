"""Lowering pieces until they touch, on the slope of what they land on."""

import math
from dataclasses import replace

import numpy as np
import shapely

from kippelino_sim.model.moves import FreePiece
from kippelino_sim.model.pieces import (
    UPRIGHT,
    Array,
    Piece,
    Pieces,
    Quat,
    compose,
    dot,
    inverse,
    rotation_matrix,
    slope_quat,
    yaw_quat,
)
from kippelino_sim.physics.contacts import TABLE, Structure, Tolerance, bit_indices
from kippelino_sim.physics.settings import SETTINGS
from kippelino_sim.physics.shapes import Shape, Shapes, Solid, overlap_corners
from kippelino_sim.physics.statics import minimise

_GRIP = Tolerance(contact_mm=SETTINGS.grip_mm, overlap_mm=SETTINGS.overlap_mm, flat_deg=SETTINGS.grip_deg)
_FLUSH_MM = 1e-6
_SIDE_COSINE = math.cos(math.radians(SETTINGS.grip_deg))


def free_build(shapes: Shapes, free_pieces: tuple[FreePiece, ...]) -> Structure:
    """Lower each piece, flat, onto what is under it."""
    ground = Structure.bare(shapes)
    solids = list(ground.solids)
    for free in free_pieces:
        piece = Piece(free.kind, (*free.at_mm, 0.0), yaw_quat(free.angle_deg), free.board_id)
        mover = Solid(shapes.of(piece), piece)
        solids.append(Solid(mover.shape, piece.raised(_lift_mm(mover, solids))))
    return ground.changed(tuple(solid.piece for solid in solids[len(ground.solids) :]))


def set_disc_down(structure: Structure, disc: Piece, leaving: Pieces = ()) -> Piece:
    """Lower a disc that is aimed at a board. It stops on whatever is over the board there."""
    in_the_way = _reaching(_without(structure, leaving), disc, structure.shapes.disc)
    if not in_the_way:
        return disc
    frame = slope_quat(disc.up)
    lift_mm = _lift_mm(Solid(structure.shapes.disc, _seen_from(frame, disc)), _solids_from(frame, in_the_way))
    return replace(disc, at_mm=tuple((disc.at_mm + lift_mm * disc.up).tolist())) if lift_mm > 0 else disc


def set_down(structure: Structure, board: Piece, discs: tuple[int, ...], leaving: Pieces = ()) -> Piece:
    """Lower a board onto two discs. If it meets something else first, it pivots until it lies on both."""
    solids = _without(structure, leaving)
    shape = structure.shapes.of(board)
    pair = [structure.solids[disc] for disc in discs]
    is_flush = all(
        abs(disc.furthest_mm(board.normal) - _underside_mm(board, shape)) < _FLUSH_MM for disc in pair
    )
    if is_flush and not _reaching(solids, board, shape):
        return board
    for pivots_left in range(SETTINGS.most_pivots, -1, -1):
        # In this frame the board is level, so lowering it is a matter of heights.
        frame = slope_quat(board.rotation[:, 2])
        mover = Solid(shape, _seen_from(frame, board))
        around = _solids_from(frame, _within_reach(solids, board, shape.radius_mm))
        lift_mm = _lift_mm(mover, around)
        board = replace(board, at_mm=tuple((board.at_mm + lift_mm * board.rotation[:, 2]).tolist()))
        if lift_mm < SETTINGS.contact_mm or not pivots_left:
            break
        plane = _resting_plane(mover, _solids_from(frame, pair), around)
        if plane is None:
            break
        board = laid_on_plane(board, shape.half_size_mm[2], frame, *plane)
    return board


def lowest_plane(peaks_mm: Array, anchor_mm: Array) -> tuple[Array, Array] | None:
    """The plane that clears every peak and is lowest over the anchor, as a point on it and an upward normal.

    With x, y and z measured from the anchor, the plane z = a x + b y + c solves

        minimise c,  subject to  a xᵢ + b yᵢ + c ≥ zᵢ  for each peak i.

    None if the peaks do not surround the anchor, so that the plane could sink for ever.
    """
    offsets_mm = peaks_mm - anchor_mm
    rows = np.column_stack([offsets_mm[:, :2], np.ones(len(offsets_mm))])
    found = minimise(np.array([0, 0, 1.0]), rows, offsets_mm[:, 2], np.full(len(rows), np.inf), -np.inf)
    if found is None:
        return None
    a, b, c = found
    return anchor_mm + np.array([0, 0, c]), np.array([-a, -b, 1.0])


def laid_on_plane(board: Piece, half_height_mm: float, frame: Quat, point_mm: Array, normal: Array) -> Piece:
    """The board with its underside in a plane that is given in `frame`. Its x, y and heading stay.

    With the unit normal n and a point p in the table's frame, its centre c has  n·c = n·p + half its height.
    """
    turn = rotation_matrix(frame)
    up = turn @ normal
    up /= np.linalg.norm(up)
    centre_plane_mm = up @ turn @ point_mm + half_height_mm
    at_mm = board.at_mm[:2]
    height_mm = float((centre_plane_mm - up[:2] @ at_mm) / up[2])
    return replace(
        board, at_mm=(*at_mm, height_mm), quat=compose(slope_quat(up), yaw_quat(board.heading_deg))
    )


def _resting_plane(mover: Solid, pair: list[Solid], around: list[Solid]) -> tuple[Array, Array] | None:
    """Where a board lies when it is pressed down between its two discs."""
    on_discs_mm = [_peaks(mover, disc) for disc in pair]
    if not all(len(peaks_mm) for peaks_mm in on_discs_mm):
        return None
    anchor_mm = np.mean([peaks_mm.mean(axis=0) for peaks_mm in on_discs_mm], axis=0)
    return lowest_plane(np.concatenate([_peaks(mover, solid) for solid in around]), anchor_mm)


def _carried_by(structure: Structure, board: int) -> list[int]:
    """A board, every later board, and all that lies on them."""
    later = list(range(board, len(structure.pieces)))
    if bit_indices(structure.carried[board]) == later and all(structure.under[:board]):
        return later
    grip = structure.within(_GRIP)
    bits = 0
    for index in range(board, len(grip.pieces)):
        if grip.pieces[index].kind == "board":
            bits |= grip.carried[index]
    return [index for index in bit_indices(bits) if index >= board or grip.pieces[index].kind == "disc"]


def shift(structure: Structure, board: int, target: Piece, discs: tuple[int, ...]) -> Pieces:
    """Lift a board with all that it carries, and set it down as `target`."""
    pieces = list(structure.pieces)
    carried = [index for index in _carried_by(structure, board) if index not in discs]
    start = pieces[board]
    end = set_down(structure, target, discs, leaving=tuple(pieces[index] for index in carried))
    turn = compose(end.quat, inverse(start.quat))
    for index in carried:
        at_mm = end.to_table(start.to_own(np.array(pieces[index].at_mm)))
        quat = np.array(compose(turn, pieces[index].quat))
        pieces[index] = pieces[index].posed([*at_mm, *quat / np.linalg.norm(quat)])
    # A leaning board higher up may reach further down than the one in hand.
    staying = [solid for index, solid in enumerate(structure.solids) if index not in carried]
    movers = [Solid(structure.shapes.of(pieces[index]), pieces[index]) for index in carried if index != board]
    if not _reaching(staying, end, structure.shapes.of(end)):
        floor_mm = _underside_mm(end, structure.shapes.of(end))
        movers = [
            mover
            for mover in movers
            if dot(end.normal, mover.piece.at_mm) - mover.reach_mm(end.normal) < floor_mm
        ]
    lift_mm = max((_lift_mm(mover, staying) for mover in movers if not mover.is_steep), default=0.0)
    if lift_mm > SETTINGS.contact_mm:
        for index in carried:
            pieces[index] = pieces[index].raised(lift_mm)
    return tuple(pieces)


def _without(structure: Structure, leaving: Pieces) -> list[Solid]:
    if not leaving:
        return structure.solids
    gone = {id(piece) for piece in leaving}
    return [solid for solid in structure.solids if id(solid.piece) not in gone]


def _underside_mm(piece: Piece, shape: Shape) -> float:
    return dot(piece.normal, piece.at_mm) - shape.half_sides_mm[2]


def _reaching(solids: list[Solid], piece: Piece, shape: Shape) -> list[Solid]:
    """The solids that may reach above the plane of a piece's underside, near the piece."""
    normal = piece.normal
    floor_mm = _underside_mm(piece, shape) + _FLUSH_MM
    lowest_mm = piece.at_mm[2] - shape.radius_mm * math.hypot(*normal[:2]) - shape.half_sides_mm[2]
    return [s for s in solids if s.high_mm[2] > lowest_mm and s.furthest_mm(normal) > floor_mm]


def _within_reach(solids: list[Solid], board: Piece, radius_mm: float) -> list[Solid]:
    """The solids that a board could pivot on: all but those well below its lowest possible corner."""
    lowest_mm = board.at_mm[2] - radius_mm * float(np.hypot(*board.rotation[:2, 2]))
    floor_mm = lowest_mm - radius_mm / 5
    return [solid for solid in solids[:TABLE] if solid.high_mm[2] >= floor_mm] + solids[TABLE:]


def _seen_from(frame: Quat, piece: Piece) -> Piece:
    at_mm = np.array(piece.at_mm) @ rotation_matrix(frame)
    return piece.posed([*at_mm, *compose(inverse(frame), piece.quat)])


def _solids_from(frame: Quat, solids: list[Solid]) -> list[Solid]:
    if frame == UPRIGHT:
        return solids
    return [Solid(solid.shape, _seen_from(frame, solid.piece)) for solid in solids]


def _lift_mm(mover: Solid, solids: list[Solid]) -> float:
    """How far a piece must rise, or sink if negative, to just touch the highest thing under it."""
    lift_mm = -math.inf
    for solid in sorted(solids, key=lambda solid: -solid.high_mm[2]):
        if solid.high_mm[2] - mover.low_mm[2] <= lift_mm + 1e-9:
            break
        if mover.is_beside(solid):
            continue
        peaks_mm = _peaks(mover, solid)
        if len(peaks_mm):
            lift_mm = max(lift_mm, float((peaks_mm[:, 2] - mover.bottom.heights_mm(peaks_mm[:, :2])).max()))
    return lift_mm


def _peaks(mover: Solid, solid: Solid) -> Array:
    """The points of a solid (n×3) that a piece coming straight down could meet first."""
    found = [np.empty((0, 3))]
    if not solid.is_steep:
        corners_mm, _ = overlap_corners(solid, mover)
        found.append(np.column_stack([corners_mm, solid.top.heights_mm(corners_mm)]))
    if solid.is_steep or (solid.shape.is_disc and solid.up[2] < _SIDE_COSINE):
        # The side of a tilted piece shows from above too.
        ring_mm = shapely.get_coordinates(shapely.segmentize(solid.shape.polygon, solid.shape.radius_mm / 20))
        heights_mm = np.linspace(-1, 1, 17) * solid.shape.half_size_mm[2]
        side_mm = np.column_stack([np.tile(ring_mm, (len(heights_mm), 1)), heights_mm.repeat(len(ring_mm))])
        side_mm = solid.piece.to_table(side_mm)
        found.append(side_mm[shapely.contains_xy(mover.bottom.polygon, side_mm[:, 0], side_mm[:, 1])])
    return np.concatenate(found)
