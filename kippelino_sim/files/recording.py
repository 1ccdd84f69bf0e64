"""A tower's moves and its recording as plain data. A recorded step holds only the pieces that it changed."""

import base64
import heapq
import math
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from pydantic_core import core_schema

from kippelino_sim.files.deck_format import plain_numbers
from kippelino_sim.files.schema import (
    ANYTHING,
    BOARD_ID,
    TRUTH,
    instance,
    number,
    pair,
    several,
    table,
    variants,
    whole_number,
    word,
)
from kippelino_sim.model.limits import (
    ANGLE_DEG,
    LAID_ANGLE_DEG,
    MOTION_POSES,
    MOVES,
    PIECES,
    POSITION_MM,
    SEATS,
)
from kippelino_sim.model.moves import Adjust, Concede, FreePiece, LetGo, Move, PlaceBoard, PlaceDisc
from kippelino_sim.model.pieces import Array, Piece, Pieces
from kippelino_sim.model.tower import Collapse, LevelMargin, Motion, Step

_POINT = pair(number(POSITION_MM, "mm"))
_ANGLE = number(ANGLE_DEG, "°")
_MOST_DISCS = 20  # more than two are for the rules to refuse, in their own words
_LEVEL = whole_number(1, PIECES)

_LAYING = {
    "at": _POINT,
    "angle": number(LAID_ANGLE_DEG, "°"),
    "discs": several(_POINT, "points", _MOST_DISCS),
}
_SLIDING = {"level": _LEVEL, "by": _POINT, "turn": _ANGLE}
MOVE = variants(
    "do",
    "move",
    {
        "board": instance(PlaceBoard, {"do": ANYTHING, **_LAYING, "hold": TRUTH}),
        "disc": instance(PlaceDisc, {"do": ANYTHING, "at": _POINT, "hold": TRUTH}),
        "adjust": instance(Adjust, {"do": ANYTHING, **_SLIDING, "hold": TRUTH}),
        "let_go": instance(LetGo, {"do": ANYTHING}),
        "concede": instance(Concede, {"do": ANYTHING}),
    },
)

_KIND = word("kind of piece", ("board", "disc"))
_PIECE = {"kind": _KIND, "at": _POINT, "angle": _ANGLE}
FREE_PIECE = variants(
    "kind",
    "kind of piece",
    {"board": instance(FreePiece, _PIECE | {"board": BOARD_ID}), "disc": instance(FreePiece, _PIECE)},
)


def move_to_data(move: Move) -> dict[str, Any]:
    data: dict[str, Any]
    match move:
        case PlaceBoard():
            data = {"do": "board", "at": plain_numbers(move.at_mm), "angle": plain_numbers(move.angle_deg)}
            if move.discs_mm:
                data["discs"] = plain_numbers(move.discs_mm)
        case PlaceDisc():
            data = {"do": "disc", "at": plain_numbers(move.at_mm)}
        case Adjust():
            data = {"do": "adjust", "level": int(move.level)}
            data |= {"by": plain_numbers(move.by_mm), "turn": plain_numbers(move.turn_deg)}
        case LetGo():
            return {"do": "let_go"}
        case Concede():
            return {"do": "concede"}
    return data | {"hold": True} if move.hold else data


def free_piece_to_data(piece: FreePiece) -> dict[str, Any]:
    data = {"kind": piece.kind, "at": plain_numbers(piece.at_mm)}
    if piece.kind == "board" or piece.angle_deg:
        data["angle"] = plain_numbers(piece.angle_deg)
    if piece.board_id is not None:
        data["board"] = piece.board_id
    return data


_MOST_FRAMES = 360  # of a motion
_POSE = struct.Struct("7d")
_REAL = core_schema.float_schema(allow_inf_nan=False, ge=-1e9, le=1e9)
_INDEX = core_schema.int_schema(ge=0, lt=PIECES)
_CHANGES = several(core_schema.tuple_schema([_INDEX, *[_REAL] * 7]), "poses", PIECES)
_NEW_PIECE = core_schema.tuple_schema([_KIND, core_schema.nullable_schema(BOARD_ID)])
_MARGIN = core_schema.tuple_schema([core_schema.int_schema(ge=1, le=PIECES), *[_REAL] * 4])
_COLLAPSE = instance(
    Collapse,
    {
        "level": _LEVEL,
        "touched": word("surface", ("table", "plate")),
        "move": whole_number(1, MOVES),
        "after_s": number((0, 1e9), "s"),
    },
)
_STEP = table(
    {
        "move": MOVE,
        "seat": whole_number(0, SEATS - 1),
        "new": several(_NEW_PIECE, "pieces", PIECES),
        "placed": _CHANGES,
        "ended": _CHANGES,
        "margins": several(_MARGIN, "margins", PIECES),
        "collapse": _COLLAPSE,
        "settled": TRUTH,
        "held": TRUTH,
        "motion": table(
            {"frames": whole_number(1, _MOST_FRAMES), "data": core_schema.str_schema()},
            required=["frames", "data"],
        ),
    }
)
RECORDING = several(_STEP, "steps", MOVES)


@dataclass
class MotionAllowance:
    """The poses that the motions of one file may still hold."""

    poses: int = field(default_factory=lambda: MOTION_POSES)

    def take(self, frames: int, pieces: int) -> bool:
        self.poses -= frames * max(pieces, 1)
        return self.poses >= 0


def steps_to_data(steps: Sequence[Step], allowance: MotionAllowance) -> list[dict[str, Any]]:
    """A recording to save. Once the allowance is spent, the earliest steps go without their motion."""
    starts = [(), *(step.pieces for step in steps)]
    backwards = [
        _step_to_data(steps[index], starts[index], allowance) for index in reversed(range(len(steps)))
    ]
    return backwards[::-1]


def _step_to_data(step: Step, earlier: Pieces, allowance: MotionAllowance) -> dict[str, Any]:
    data: dict[str, Any] = {
        "move": step.move and move_to_data(step.move),
        "seat": step.seat,
        "new": [[piece.kind, piece.board_id] for piece in step.placed[len(earlier) :]],
        "placed": _changes(earlier, step.placed),
        "ended": _changes(step.placed, step.pieces),
        "margins": [
            [int(each.level), *map(float, (each.margin_mm, each.toward_deg, *each.load_line_mm))]
            for each in step.margins
        ],
        "collapse": step.collapse and dict(vars(step.collapse)),
        "held": bool(step.held),
    }
    data = {key: value for key, value in data.items() if value}
    if not step.settled:
        data["settled"] = False
    if step.motion:
        packed = _pack_motion(step.motion, collapsed=step.collapse is not None)
        if allowance.take(packed["frames"], len(step.placed)):
            data["motion"] = packed
    return data


def _changes(earlier: Pieces, later: Pieces) -> list[list[float]]:
    return [
        [index, *map(float, piece.at_mm), *map(float, piece.quat)]
        for index, piece in enumerate(later)
        if index >= len(earlier)
        or (piece is not earlier[index] and _pose_bits(piece) != _pose_bits(earlier[index]))
    ]


def _pose_bits(piece: Piece) -> bytes:
    return _POSE.pack(*piece.at_mm, *piece.quat)


def step_from_values(values: dict[str, Any], earlier: Pieces, allowance: MotionAllowance) -> Step:
    """One step that RECORDING has read, after the pieces `earlier`. Raises ValueError."""
    placed = _changed(earlier, values.get("new", ()), values.get("placed", ()))
    margins = tuple(
        LevelMargin(level, margin_mm, toward_deg, (x, y))
        for level, margin_mm, toward_deg, x, y in values.get("margins", ())
    )
    collapse = values.get("collapse")
    levels = sum(piece.kind == "board" for piece in placed)
    if any(each.level > levels for each in (*margins, collapse) if each):
        raise ValueError(f"it names a level above its {levels} boards")
    motion = None
    if packed := values.get("motion"):
        if not allowance.take(packed["frames"], len(placed)):
            raise ValueError(f"the motions pass the limit of {MOTION_POSES:,} poses")
        motion = _unpack_motion(packed["frames"], packed["data"], len(placed))
    return Step(
        move=values.get("move"),
        placed=placed,
        pieces=_changed(placed, (), values.get("ended", ())),
        margins=margins,
        collapse=collapse,
        settled=values.get("settled", True),
        held=values.get("held", False),
        seat=values.get("seat", 0),
        motion=motion,
    )


def _changed(earlier: Pieces, new: Sequence[tuple[Any, str | None]], changes: Sequence[Any]) -> Pieces:
    if not new and not changes:
        return earlier
    names = [*((piece.kind, piece.board_id) for piece in earlier), *new]
    pieces = dict(enumerate(earlier))
    for index, x, y, z, qx, qy, qz, qw in changes:
        if index >= len(names) or abs(math.hypot(qx, qy, qz, qw) - 1) > 0.01:
            raise ValueError(f"piece {index + 1} has an impossible pose")
        kind, board_id = names[index]
        pieces[index] = Piece(kind, (x, y, z), (qx, qy, qz, qw), board_id)
    if len(pieces) != len(names):
        raise ValueError("a new piece has no pose")
    return tuple(pieces[index] for index in range(len(names)))


# A motion as a short text: thinned to the frames that matter, rounded, and compressed.
#
# Each frame is its time and every piece's pose, in whole quanta. Stored is each number's change from the
# frame before, as 32 bits with the sign in the lowest: all the lowest bytes first, then the next, through
# zlib and base64.

_TICKS_PER_S = 10_000
_QUANTA = np.array([100.0] * 3 + [10_000.0] * 4)  # in a millimetre, and in a quaternion's unit
_CLOSE_ENOUGH_QUANTA = 5  # 0.05 mm, or about 0.06°
# With these, a game of classic stays under 1 MB even if every move shakes every piece.
_BYTES_PER_PIECE = 500
_COLLAPSE_BYTES_PER_PIECE = 3_000
_FEWEST_PIECES = 12  # a small tower gets the room of this many

# A motion never changes, so a game that is saved after every move packs each one once.
_packed: WeakKeyDictionary[Motion, dict[str, Any]] = WeakKeyDictionary()


def _pack_motion(motion: Motion, *, collapsed: bool) -> dict[str, Any]:
    if motion not in _packed:
        frames = _to_quanta(motion)
        chosen = _frames_by_need(frames)
        pieces = max(motion.poses.shape[1], _FEWEST_PIECES)
        room = pieces * (_COLLAPSE_BYTES_PER_PIECE if collapsed else _BYTES_PER_PIECE)
        while len(data := _compress(frames[sorted(chosen)])) > room and len(chosen) > 2:
            chosen = chosen[: max(2, int(0.95 * len(chosen) * room / len(data)))]
        _packed[motion] = {"frames": len(chosen), "data": base64.b64encode(data).decode()}
    return dict(_packed[motion])


def _to_quanta(motion: Motion) -> Array:
    """The frames as f×(1+7n) whole quanta, with rising times."""
    poses = np.array(motion.poses, dtype=float)
    # q and -q are the same turn, but a jump between them would look like a great change.
    flips = np.where((poses[1:, :, 3:] * poses[:-1, :, 3:]).sum(axis=2) < 0, -1, 1)
    poses[1:, :, 3:] *= np.cumprod(flips, axis=0)[..., None]
    ticks = np.rint(motion.times_s * _TICKS_PER_S)
    frames = np.column_stack([ticks, np.rint(poses * _QUANTA).reshape(len(poses), -1)])
    return frames[np.append(np.diff(ticks) > 0, True)]


def _frames_by_need(frames: Array) -> list[int]:
    """The two ends, then again and again the frame that blending its neighbours misses most."""
    last = len(frames) - 1
    chosen = sorted({0, last})
    gaps: list[tuple[float, int, int, int]] = []

    def add_gap(start: int, end: int) -> None:
        if end - start > 1:
            inside = frames[start + 1 : end] - frames[start]
            change = frames[end] - frames[start]
            misses = np.abs(inside - inside[:, :1] / change[0] * change).max(axis=1)
            # Of the frames that are missed nearly as much, the middle one makes for an even spread.
            worst = np.flatnonzero(misses >= 0.8 * misses.max())
            if misses.max() > _CLOSE_ENOUGH_QUANTA:
                heapq.heappush(gaps, (-misses.max(), start, start + 1 + worst[len(worst) // 2], end))

    add_gap(0, last)
    while gaps and len(chosen) < _MOST_FRAMES:
        _, start, middle, end = heapq.heappop(gaps)
        chosen.append(middle)
        add_gap(start, middle)
        add_gap(middle, end)
    return chosen


def _compress(frames: Array) -> bytes:
    changes = np.diff(frames, axis=0, prepend=0).astype(np.int64).T
    folded = np.ascontiguousarray((changes << 1) ^ (changes >> 63), dtype="<u4")
    return zlib.compress(folded.view(np.uint8).reshape(-1, 4).T.tobytes(), 4)


def _unpack_motion(frames: int, text: str, pieces: int) -> Motion:
    """A stored motion, inflated no further than `frames` and `pieces` call for. Raises ValueError."""
    columns = 1 + 7 * pieces
    size = 4 * frames * columns
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(base64.b64decode(text, validate=True), size + 1)
    except (zlib.error, ValueError):
        raise ValueError("its motion cannot be unpacked") from None
    if len(data) != size or not inflater.eof:
        raise ValueError(f"its motion does not hold {frames} frames of {pieces} pieces")
    folded = np.frombuffer(data, np.uint8).reshape(4, -1).T.copy().view("<u4").reshape(columns, frames)
    quanta = ((folded >> 1).view("<i4") ^ -(folded & 1).view("<i4")).cumsum(axis=1, dtype=np.int32).T
    times_s = quanta[:, 0] / _TICKS_PER_S
    poses = quanta[:, 1:].reshape(frames, pieces, 7) / _QUANTA
    lengths = np.linalg.norm(poses[:, :, 3:], axis=2, keepdims=True)
    if times_s[0] < 0 or (np.diff(times_s) <= 0).any() or (np.abs(lengths - 1) > 0.01).any():
        raise ValueError("its motion has impossible times or turns")
    poses[:, :, 3:] /= lengths
    motion = Motion(times_s, poses)
    _packed[motion] = {"frames": frames, "data": text}
    return motion
