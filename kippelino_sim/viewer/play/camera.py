"""Where the camera stands during play: low enough to see between the levels, and clear of the HUD."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Literal

import numpy as np

from kippelino_sim.model.deck import Vector
from kippelino_sim.model.geometry import board_rings
from kippelino_sim.model.pieces import Array, Pieces
from kippelino_sim.render.camera import Preset, Shot, fitted
from kippelino_sim.render.scene import Rect, at_height, circle_points, on_piece
from kippelino_sim.render.tower import REFERENCE_SIZE, Table, corners_mm, side_view, top_view
from kippelino_sim.viewer.play.flow import Flow
from kippelino_sim.viewer.play.motion import Playback
from kippelino_sim.viewer.play.tools import BENCH_MM, KNOB_RADIUS_MM, WAITING_DISC_MM, DiscPlacing

LENS = 1.7
FIRST_PITCH_DEG = 32.0  # it sinks to one of the next two as the first boards go up
# A wide lens sees the board on the table from above, and the tower from the side. A long one keeps the top
# board from being seen edge on.
_LOADING = Shot(pitch_deg=10.0, lens=0.85)
_AIMING = Shot(pitch_deg=22.0, lens=LENS)
_SETTING_DOWN = Shot(pitch_deg=16.0, lens=LENS)
_WATCHING = Shot(pitch_deg=8.0, lens=LENS)
LEAST_BENCH_DEG = 16.0  # any flatter, and the spots of the board on the table are hard to hit
_LOW_FROM_BOARDS = 4
_RAVEN_MM = (-60.0, 120.0, 58.0)  # over its hat, which also leaves some garden above a low tower
_SWEEP_MM = 56.0  # at classic's scale: room for a board to turn in

# What the HUD leaves free, in a window of REFERENCE_SIZE.
_TABLE_ROOM = Rect(10, 118, 940, 540)
_TOWER_ROOM = Rect(200, 118, 752, 540)
_ENDING_ROOM = Rect(385, 70, 720, 610)  # beside the card
_FALL_ROOM = Rect(50, 135, 1052, 555)

_FALLING = Shot(pitch_deg=14.0, lens=LENS)
_FRAMES_A_LOOK = 6  # of a fall, one in so many is framed
_SLIDES_ON = 1.5  # room left for a board that is still on its way, as a multiple of how far it has come
_SAG_PITCH_DEG, _SAG_ASIDE_DEG = 7.0, 60.0  # low and from one side, so that the gap is seen to close
_FLAT_DEG = 30.0

Stage = Literal["play", "fall", "sag"]


def stage_of(flow: Flow, less_motion: bool = False) -> Stage:
    step, playback = flow.snapshot.last_step, flow.playback
    if playback:
        return "fall" if _is_falling(playback) else "play"
    if not (step and step.collapse and flow.snapshot.progress.ending):
        return "play"
    return "sag" if _is_flat_heap(flow.table, step.pieces) and not less_motion else "fall"


def _is_falling(playback: Playback) -> bool:
    """Until physics knows the end, a tower that moves may fall, and the camera must step back in time."""
    return bool(playback.fall or (playback.has_moved and (not playback.step or playback.step.collapse)))


def _boards(pieces: Pieces) -> Pieces:
    return tuple(piece for piece in pieces if piece.kind == "board")


@lru_cache(maxsize=4)
def _is_flat_heap(table: Table, pieces: Pieces) -> bool:
    """Whether the boards still lie on one another, so that from above nothing seems to have fallen."""
    boards = _boards(pieces)
    return all(
        board.tilt_deg < _FLAT_DEG
        and math.dist(board.at_mm[:2], boards[0].at_mm[:2]) < 1.2 * table.board_reach_mm[0]
        for board in boards
    )


@lru_cache(maxsize=4)
def touching_corner_mm(table: Table, pieces: Pieces, level: int) -> Vector:
    board = _boards(pieces)[level - 1]
    ring = board_rings(table.deck, table.deck.board_by_id(board.board_id or ""))[0]
    return min(on_piece(board, ring), key=lambda point_mm: point_mm[2])


@lru_cache(maxsize=2)
def _fall_shot(table: Table, playback: Playback, last_frame: int, is_whole: bool) -> Shot:
    """Everywhere that a board has been or will be. Discs may roll out of sight."""
    numbers = [*range(0, last_frame, _FRAMES_A_LOOK), last_frame]
    points_mm = np.vstack([corners_mm(table, _boards(playback.frame(number))) for number in numbers])
    if not is_whole:  # it may yet go its own height any way, and slide on
        reach_mm = points_mm[:, 2].max() + table.board_reach_mm[0]
        further_mm = points_mm * (_SLIDES_ON, _SLIDES_ON, 1)
        points_mm = np.vstack([further_mm, at_height(circle_points((0.0, 0.0), reach_mm, 16), 0.0)])
    shot = fitted(points_mm, _FALLING, REFERENCE_SIZE, _FALL_ROOM)
    least_mm = _close_shot(table, playback.placed, _WATCHING).distance_mm
    return replace(shot, distance_mm=max(shot.distance_mm, least_mm))


@lru_cache(maxsize=2)
def _sag_shot(table: Table, pieces: Pieces, level: int) -> Shot:
    """Across the slope of the board that touched, from the side of its lowest corner."""
    board = _boards(pieces)[level - 1]
    way_mm = np.subtract(touching_corner_mm(table, pieces, level), board.at_mm)
    downhill_deg = math.degrees(math.atan2(board.up[0], -board.up[1]))
    aims = (Shot(yaw_deg=downhill_deg + side * _SAG_ASIDE_DEG, pitch_deg=_SAG_PITCH_DEG) for side in (1, -1))
    aim = max(aims, key=lambda aim: float(aim.axes[2] @ way_mm))
    aim = replace(aim, yaw_deg=math.remainder(aim.yaw_deg, 360))
    return fitted(corners_mm(table, _boards(pieces)), aim, REFERENCE_SIZE, _ENDING_ROOM.grown(-20))


def play_shot(flow: Flow, less_motion: bool = False) -> Shot:
    """The shot for this moment. It rises only for aiming at the top, and comes close when there is danger."""
    pieces = flow.snapshot.progress.pieces
    stage, step, playback = stage_of(flow, less_motion), flow.snapshot.last_step, flow.playback
    if stage == "sag" and step and step.collapse:
        return _sag_shot(flow.table, pieces, step.collapse.level)
    if flow.snapshot.progress.ending:
        return _ending_shot(flow.table, pieces)
    if stage == "fall" and playback:
        is_whole, last = playback.step is not None, playback.frames_known - 1
        return _fall_shot(flow.table, playback, last if is_whole else last - last % _FRAMES_A_LOOK, is_whole)
    if less_motion:
        return _table_shot(flow.table, pieces, _AIMING)
    if flow.playback and flow.playback.is_tense:
        return _close_shot(flow.table, pieces, _WATCHING)
    if flow.is_setting_down:
        return _close_shot(flow.table, pieces, _SETTING_DOWN)
    loads = isinstance(flow.tool, DiscPlacing) and flow.tool.on_bench
    return _table_shot(flow.table, pieces, _LOADING if loads or flow.snapshot.by_builder else _AIMING)


def play_views(flow: Flow) -> Mapping[Preset, Shot]:
    return _views(flow.table, flow.snapshot.progress.pieces, flow.snapshot.progress.ending is not None)


def _with_next_level(table: Table, pieces: Pieces) -> Array:
    """The tower, and the room that the next board needs with its discs."""
    tower_mm = corners_mm(table, pieces)
    boards_mm = corners_mm(table, tuple(piece for piece in pieces if piece.kind == "board"))
    # Not from the top disc, or the camera would move in the middle of a turn.
    top_mm = boards_mm[:, 2].max() + 2 * table.deck.disc.height_mm + 6 * table.scale
    reach_mm = _SWEEP_MM * table.scale
    return np.vstack([tower_mm, [(-reach_mm, 0, top_mm), (reach_mm, 0, top_mm), (0, reach_mm / 2, top_mm)]])


def _bench_mm(table: Table) -> Array:
    """The board that was drawn, and the disc that waits beside it."""
    reach_mm = table.board_reach_mm[0] + 1.6 * KNOB_RADIUS_MM * table.scale  # it may be turned any way
    board_mm = np.array([*BENCH_MM, 0]) * table.scale + [(-reach_mm, 0, 0), (0, -reach_mm, 0)]
    disc_mm = np.array([*WAITING_DISC_MM, 0]) * table.scale - (0, table.deck.disc.radius_mm, 0)
    return np.vstack([board_mm, disc_mm])


@lru_cache(maxsize=4)
def _table_shot(table: Table, pieces: Pieces, aim: Shot) -> Shot:
    boards = sum(piece.kind == "board" for piece in pieces)
    pitch_deg = float(np.interp(boards, (0, _LOW_FROM_BOARDS), (FIRST_PITCH_DEG, aim.pitch_deg)))
    points_mm = np.vstack(
        [_with_next_level(table, pieces), _bench_mm(table), np.multiply(_RAVEN_MM, table.scale)]
    )
    spares = table.spare_pieces(2 * max(len(table.deck.boards) - boards, 0))
    rims_mm = [np.array(disc.at_mm) + np.array([table.deck.disc.radius_mm, 0, 0]) for disc in spares]
    right_mm = 72 * table.scale
    while True:
        wanted_mm = np.vstack([points_mm, (right_mm, 0, 0)])
        shot = fitted(wanted_mm, replace(aim, pitch_deg=pitch_deg), REFERENCE_SIZE, _TABLE_ROOM)
        x, y, z = shot.eye_mm - np.array([*BENCH_MM, 0]) * table.scale
        if math.degrees(math.atan2(z, math.hypot(x, y))) < LEAST_BENCH_DEG and pitch_deg < FIRST_PITCH_DEG:
            pitch_deg += 1
        elif any(shot.project(rim_mm, REFERENCE_SIZE)[0] > REFERENCE_SIZE[0] - 6 for rim_mm in rims_mm):
            right_mm += 4 * table.scale  # the spare discs may lie behind the HUD, but not be cut off
        else:
            return shot


@lru_cache(maxsize=4)
def _close_shot(table: Table, pieces: Pieces, aim: Shot) -> Shot:
    close = fitted(_with_next_level(table, pieces), aim, REFERENCE_SIZE, _TOWER_ROOM)
    # A low tower would fill the frame with a lunge.
    return replace(
        close, distance_mm=max(close.distance_mm, 0.75 * _table_shot(table, pieces, _AIMING).distance_mm)
    )


@lru_cache(maxsize=4)
def _ending_shot(table: Table, pieces: Pieces) -> Shot:
    """A tower is admired from low down, with room for its little tree. A heap is looked down on."""
    points_mm = corners_mm(table, tuple(piece for piece in pieces if piece.kind == "board"))
    x, y = (points_mm[:, :2].min(axis=0) + points_mm[:, :2].max(axis=0)) / 2
    height_mm = points_mm[:, 2].max()
    is_heap = any(piece.kind == "board" and piece.tilt_deg > 10 for piece in pieces)
    reach_mm = 70 * table.scale
    around_mm = [(x - reach_mm, y, 0), (x + reach_mm, y, 0), (x, y, height_mm + 62 * table.scale)]
    aim = Shot(pitch_deg=20.0 if is_heap else 10.0, lens=LENS)
    return fitted(np.vstack([points_mm, around_mm]), aim, REFERENCE_SIZE, _ENDING_ROOM)


@lru_cache(maxsize=4)
def _views(table: Table, pieces: Pieces, has_ended: bool) -> Mapping[Preset, Shot]:
    if has_ended:
        return {"side": side_view(corners_mm(table, pieces), _ENDING_ROOM)}
    points_mm = _with_next_level(table, pieces)
    return {
        "side": side_view(points_mm, _TOWER_ROOM),
        "top": top_view(np.vstack([points_mm, _bench_mm(table)]), _TABLE_ROOM),
    }
