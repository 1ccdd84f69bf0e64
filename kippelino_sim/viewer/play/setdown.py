"""Setting a piece down by hand: the way down, and the moment in which a tower that gives can be caught.

The numbers are choices of play, and no physics. `python -m benchmarks.catching` shows what they come to.
"""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from kippelino_sim.model.pieces import Array, Pieces, pose_array, with_poses
from kippelino_sim.model.tower import Motion, Seat
from kippelino_sim.physics.kinematics import matrices
from kippelino_sim.physics.release import release
from kippelino_sim.physics.statics import Statics
from kippelino_sim.viewer.balance import tipping_level

SINK_S = 0.9  # the way down, for a hand that is left to itself
SLOW_PACE, HURRIED_PACE = 0.4, 3.0  # times that speed
NOTCH = 1 / 8  # of the way down, for a key or the wheel
_PACE_MEMORY_S = 0.25
_FOLLOW_S = 0.06

STEADY_S = 1.2  # a hand that has hovered for longer begins to tremble
TREMBLE_MM_S, MOST_TREMBLE_MM = 0.3, 2.0  # standard deviations

HELD_BACK = 5.5  # the hand slows the tower's motion this many times, if it came down at its own pace
_GENTLEST, _ROUGHEST = 1.4, 0.7  # times that
SLIP_MM = 3.0  # once any corner has gone this far, the hand has lost it. At classic's scale
_LEAST_GIVE = 1 / 3  # of that: a smaller motion is only a tower that settles
_LONGEST_GIVE_S = 0.2  # of simulated time. Any creep before that is passed over
_FALL_BACK_S = 0.22
PRACTICE_TIME, HELPER_TIME, SLOW_REACTIONS_TIME = 2.0, 3.0, 4.0  # times the usual time to react

_CORNERS = np.array([(1, 1, 0), (1, -1, 0), (-1, 1, 0), (-1, -1, 0)])


def is_forgiven(seat: Seat) -> bool:
    return seat.helper or seat.hand == "practice"


def extra_time(seat: Seat, slow_reactions: bool) -> float:
    """How many times as long as usual this player has for a catch."""
    if slow_reactions:
        return SLOW_REACTIONS_TIME
    return HELPER_TIME if seat.helper else PRACTICE_TIME if seat.hand == "practice" else 1.0


def tremble_mm(lingered_s: float) -> float:
    return min(max(lingered_s - STEADY_S, 0.0) * TREMBLE_MM_S, MOST_TREMBLE_MM)


class Descent:
    """A piece on its way down, from a depth of 0 to the touch at 1. It sinks until the player steers it."""

    def __init__(self) -> None:
        self.depth = self._goal = 0.0
        self.sinks_at = 1.0  # times the usual pace, and 0 while it is steered
        self.pace = 1.0  # its speed of late, likewise

    def steer(self, by: float) -> None:
        """Down by a share of the whole way, or up if negative."""
        self.sinks_at, self._goal = 0.0, self._goal + by

    @property
    def has_touched(self) -> bool:
        return self.depth >= 1 - 1e-3

    @property
    def is_withdrawn(self) -> bool:
        return self._goal < 0

    def advance(self, elapsed_s: float) -> None:
        if elapsed_s <= 0:
            return
        sunk = self.sinks_at * elapsed_s / SINK_S
        self._goal += sunk
        way = sunk + (self._goal - sunk - self.depth) * -math.expm1(-elapsed_s / _FOLLOW_S)
        self.depth += way
        self.pace += (abs(way) / elapsed_s * SINK_S - self.pace) * -math.expm1(-elapsed_s / _PACE_MEMORY_S)


class _Slipped(Exception):
    """Ends a simulation that has gone as far as a hand can follow."""


@dataclass(frozen=True)
class Onset:
    """The start of a move's own motion, up to where a hand loses it."""

    placed: Pieces
    motion: Motion
    slips_s: float


def onset_of(placed: Statics, engine: str, scale: float) -> Onset | None:
    """Simulate a release for as long as it could be caught. None if the tower does not give."""
    pieces, slip_mm = placed.structure.pieces, SLIP_MM * scale
    own_mm = np.array(
        [solid.shape.half_size_mm * _CORNERS for solid in placed.structure.solids[: len(pieces)]]
    )

    def corners_mm(poses: Array) -> Array:
        return own_mm @ matrices(poses[:, 3:]).transpose(0, 2, 1) + poses[:, None, :3]

    times_s, frames, ways_mm = [0.0], [pose_array(pieces)], [0.0]
    start_mm = corners_mm(frames[0])

    def watch(time_s: float, poses: Array) -> None:
        times_s.append(time_s)
        frames.append(poses)
        ways_mm.append(float(np.linalg.norm(corners_mm(poses) - start_mm, axis=2).max()))
        if ways_mm[-1] >= slip_mm:
            raise _Slipped

    with suppress(_Slipped):
        end = release(placed, engine, on_frame=watch)
        if not (end.collapse or (tipping_level(placed) and max(ways_mm) > _LEAST_GIVE * slip_mm)):
            return None
    last = int(np.argmax(ways_mm)) or len(ways_mm) - 1
    slips_s = float(np.interp(slip_mm, ways_mm[last - 1 : last + 1], times_s[last - 1 : last + 1]))
    return Onset(pieces, Motion(np.array(times_s), np.array(frames)), slips_s)


class Giving:
    """A tower that gives under the hand: its onset in slow motion, and backward once it is caught."""

    def __init__(self, onset: Onset, pace: float = 1.0, extra_time: float = 1.0) -> None:
        self.onset, self.is_caught, self.was_late = onset, False, False
        self.time_s = self._start_s = max(0.0, onset.slips_s - _LONGEST_GIVE_S)
        gentleness = min(max(max(pace, 1e-6) ** -0.5, _ROUGHEST), _GENTLEST)
        self._rate = 1 / (HELD_BACK * gentleness * extra_time)

    @property
    def share(self) -> float:
        """Of the time for a catch, how much is gone."""
        return max(0.0, (self.time_s - self._start_s) / (self.onset.slips_s - self._start_s))

    @property
    def has_slipped(self) -> bool:
        return not self.is_caught and self.time_s >= self.onset.slips_s

    @property
    def is_back(self) -> bool:
        return self.is_caught and self.time_s <= 0

    def catch(self) -> None:
        self.was_late = self.has_slipped  # as only the child's helper may be
        self.is_caught, self._rate = True, -self.time_s / _FALL_BACK_S

    def advance(self, elapsed_s: float) -> None:
        self.time_s = min(max(self.time_s + elapsed_s * self._rate, 0.0), self.onset.slips_s)

    def pieces(self) -> Pieces:
        return with_poses(self.onset.placed, self.onset.motion.poses_at(self.time_s))
