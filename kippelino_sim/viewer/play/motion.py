"""How pieces are seen to move: flying to their places, in a builder's hand, and once they are let go."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kippelino_sim.game.view import View
from kippelino_sim.model.geometry import on_table
from kippelino_sim.model.moves import Adjust, LetGo, Move, PlaceBoard, PlaceDisc
from kippelino_sim.model.pieces import Array, Piece, Pieces, pose_array
from kippelino_sim.model.text import N_
from kippelino_sim.model.tower import Motion, Step, blend_poses
from kippelino_sim.physics.rocking import Rock, outline_mm, rocks
from kippelino_sim.physics.statics import Statics
from kippelino_sim.render.film import eased
from kippelino_sim.render.tower import Table, spare_disc_count, table_for
from kippelino_sim.rules import ADJUST_LIMIT_MM
from kippelino_sim.viewer.play.advice import Give, give_of
from kippelino_sim.viewer.play.tools import Poses, bench_poses, clear_height_mm
from kippelino_sim.viewer.sound import Sound

_SHORTEST_S, _LONGEST_S = 0.12, 0.5
_FAR_MM = 100.0  # a flight this long takes the longest time, and the highest arc
_ARC_MM = 16.0
_FLIP_MM = 46.0  # room for a board to turn over
_CLEAR_MM = 2.0  # over a tower that is in the way
_RIDES_MM = 5.0  # a shaky hand moves a loaded disc by less

_HOVER_MM = 7.0  # of a builder's hand, at classic's scale

_AUDIBLE_MM_S = 25.0  # of speed lost between two frames
_LOUDEST_MM_S = 400.0
_KNOCK_GAP_S = 0.045
_VISIBLE_MM = 1.0  # more than the solver's jitter
HELD_BREATH_S = 1.1

ROCK_SLOWED = 4.0  # in real time it is over before the eye finds it
ROCK_VOLUME = 0.7  # of the click with which it comes back
_PRESS_S = 0.3
# A hand presses with 5 to 50 mN, by estimate. The firm end goes with a margin at which the raven worries.
_PRESSES_MN = {Give.FIRM: 0.0, Give.SOME: 5.0, Give.EASY: 50.0, Give.HAIR: 50.0}
# How far it is tipped: never over, and never onto the level below.
_OF_THE_WAY_OVER, _OF_THE_GAP, _MOST_ROCK_DEG = 0.85, 0.7, 5.0


class Flights:
    """Carries pieces from where they were last seen to their goals, which may move meanwhile."""

    def __init__(self, table: Table, poses: Poses) -> None:
        self._table, self.shown = table, poses
        self._flights: dict[int, _Flight] = {}
        self._standing: Pieces = ()
        self._time_s = self._length_s = 0.0

    @property
    def under_way(self) -> bool:
        return bool(self._flights)

    def pile(self, order: tuple[str, ...]) -> tuple[str, ...]:
        return order[sum(piece.kind == "board" for piece in self.shown.values()) :]

    @property
    def spare_discs(self) -> int:
        return spare_disc_count(self._table.deck, list(self.shown.values()))

    def launch(self, goals: Poses, order: tuple[str, ...], length_s: float | None = None) -> bool:
        """Set off, and say whether a board was drawn. New pieces come from the pile and the spares."""
        table = self._table
        drawn = table.pile_pieces(self.pile(order))[:1]
        sources = {"board": list(drawn), "disc": table.spare_pieces(self.spare_discs)[::-1]}
        starts = {}
        for index, goal in goals.items():
            start = self.shown.get(index)
            if start is None or (start.kind, start.board_id) != (goal.kind, goal.board_id):
                start = (sources[goal.kind] or [goal]).pop(0)
            if start != goal:
                starts[index] = start
        ways_mm = [math.dist(start.at_mm, goals[index].at_mm) for index, start in starts.items()]
        # One arc for all keeps discs on their board.
        far = min(max(ways_mm, default=0.0) / (_FAR_MM * table.scale), 1.0)
        self._flights = {
            index: _Flight(start, (_FLIP_MM if start in drawn else _ARC_MM * far) * table.scale)
            for index, start in starts.items()
        }
        self._standing = tuple(piece for index, piece in goals.items() if index not in starts)
        drew = len(sources["board"]) < len(drawn)
        usual_s = _LONGEST_S if drew else _SHORTEST_S + (_LONGEST_S - _SHORTEST_S) * far
        self._time_s, self._length_s = 0.0, length_s or usual_s
        self.show(goals)
        return drew

    def advance(self, elapsed_s: float) -> None:
        self._time_s += elapsed_s
        if self._time_s >= self._length_s:
            self._flights = {}

    def show(self, goals: Poses) -> None:
        self.shown = dict(goals)
        flying = sorted(self._flights.keys() & goals.keys())
        for index in flying:
            flight, goal, fraction = self._flights[index], goals[index], self._time_s / self._length_s
            if (carrier := self._carrier(index, goals)) is None:
                self.shown[index] = self._on_the_way(flight, goal, fraction)
            else:
                own_mm = goals[carrier].to_own(np.array(goal.at_mm))
                board = self.shown[carrier]
                self.shown[index] = goal.posed((*board.to_table(own_mm), *board.quat))

    def _carrier(self, index: int, goals: Poses) -> int | None:
        """The flying board that a disc lies on from start to goal."""
        for board in (index - 1, index - 2) if goals[index].kind == "disc" else ():
            if board in self._flights and board in goals and goals[board].kind == "board":
                before_mm = self._flights[board].start.own_place(self._flights[index].start.at_mm)
                return (
                    board
                    if math.dist(before_mm, goals[board].own_place(goals[index].at_mm)) < _RIDES_MM
                    else None
                )
        return None

    def _on_the_way(self, flight: _Flight, goal: Piece, fraction: float) -> Piece:
        """In an arc, or else up, across and down, if the tower is in the way."""
        start, table = flight.start, self._table
        start_mm, end_mm = on_table(start), on_table(goal)
        is_far = abs(end_mm - start_mm) > ADJUST_LIMIT_MM * table.scale
        over_mm = clear_height_mm(table, self._standing, goal, start_mm, end_mm) if is_far else 0.0
        if min(start.at_mm[2], goal.at_mm[2]) >= over_mm:
            pose = blend_poses(pose_array([start]), pose_array([goal]), eased(fraction))[0]
            return goal.posed(pose).raised(flight.arc_mm * math.sin(math.pi * fraction))
        heights_mm = np.array([start.at_mm[2], goal.at_mm[2]])
        cruise_mm = max(over_mm + _CLEAR_MM * table.scale, *heights_mm)
        up, down = np.clip((cruise_mm - heights_mm) / (_FAR_MM * table.scale), 0.1, 0.35)
        across = min(max((fraction - up) / (1 - up - down), 0.0), 1.0)
        pose = blend_poses(pose_array([start]), pose_array([goal]), eased(across))[0]
        pose[2] = np.interp(
            fraction, (0, up, 1 - down, 1), (heights_mm[0], cruise_mm, cruise_mm, heights_mm[1])
        )
        return goal.posed(pose).raised(flight.arc_mm * math.sin(math.pi * across))


@dataclass(frozen=True)
class _Flight:
    start: Piece
    arc_mm: float


@dataclass
class BuilderTurn:
    """A builder's move that is being acted out. The first of `beats` has been shown for `time_s`."""

    move: Move
    beats: list[Beat]
    time_s: float = 0.0

    @property
    def beat(self) -> Beat:
        return self.beats[0]

    @property
    def beat_is_over(self) -> bool:
        return self.time_s >= self.beat.flight_s + self.beat.pause_s

    def advance(self, elapsed_s: float) -> Sound | None:
        """Go on, and give the sound of a piece that has just landed."""
        before_s, self.time_s = self.time_s, self.time_s + elapsed_s
        return self.beat.sound if before_s < self.beat.flight_s <= self.time_s else None


class Beat(NamedTuple):
    """Pieces fly to `poses` in `flight_s`, land with `sound`, and are left to be seen for `pause_s`."""

    words: str  # not yet translated
    poses: Poses
    flight_s: float
    pause_s: float
    sound: Sound | None = None


def beats_of(move: Move, view: View) -> list[Beat]:
    """A legal move as a person would make it, piece by piece, up to the release."""
    if isinstance(move, Adjust):
        return [Beat(N_("It slides a level."), {}, 0.0, 0.7)]
    if isinstance(move, LetGo):
        return [Beat(N_("It lets go."), {}, 0.0, 0.4)]
    if not isinstance(move, PlaceBoard | PlaceDisc):
        return []
    lift_mm = _HOVER_MM * table_for(view.deck).scale
    lifted = {
        index: piece.raised(lift_mm)
        for index, piece in enumerate(view.preview(move).structure.pieces)
        if index >= len(view.pieces) or piece != view.pieces[index]
    }
    disc_words = N_("It puts a disc on.")
    if isinstance(move, PlaceDisc):
        return [Beat(disc_words, lifted, 0.5, 0.15)]
    loading = [
        Beat(disc_words, bench_poses(view, move.discs_mm[: count + 1]), 0.5, 0.15, "clack")
        for count in range(len(move.discs_mm))
    ]
    return [*loading, Beat(N_("It lays the card."), lifted, 0.8, 0.35)]


@dataclass
class Rocking:
    """A level that the leaving finger tips up to `from_deg`, and that falls back onto its discs."""

    rock: Rock
    at_rest: Pieces
    from_deg: float
    time_s: float = 0.0

    @property
    def length_s(self) -> float:
        return _PRESS_S + ROCK_SLOWED * self.rock.back_s(self.from_deg)

    def advance(self, elapsed_s: float) -> bool:
        """Go on, and say whether it has just clicked back."""
        before_s, self.time_s = self.time_s, self.time_s + elapsed_s
        return before_s < self.length_s <= self.time_s

    def pieces(self) -> Pieces:
        if self.time_s >= self.length_s:
            return self.at_rest
        pressed = eased(min(self.time_s / _PRESS_S, 1.0))
        falling_s = max(self.time_s - _PRESS_S, 0.0) / ROCK_SLOWED
        return self.rock.tilted(self.at_rest, pressed * self.rock.tilt_deg(self.from_deg, falling_s))


def rocking_of(statics: Statics) -> Rocking | None:
    """How a finger that leaves the rim of the top board rocks a tower at rest. None for a sound one."""
    deck = statics.structure.shapes.deck
    if not statics.levels:
        return None
    for rock in rocks(statics, outline_mm(statics, statics.levels[-1].board)):
        if rock.press_mn <= _PRESSES_MN[give_of(rock.level.margin, deck)]:
            clear_deg = math.degrees(math.atan2(_OF_THE_GAP * deck.disc.height_mm, rock.overhang_mm))
            from_deg = min(_OF_THE_WAY_OVER * rock.over_deg, clear_deg, _MOST_ROCK_DEG)
            return Rocking(rock, statics.structure.pieces, from_deg)
    return None


class Playback:
    """Shows a move while another thread is still working out what comes of it.

    The clock never passes the newest frame, so slow physics gives slow motion and the same fall.
    """

    def __init__(self, move: Move, placed: Pieces) -> None:
        self.move, self.placed = move, placed
        self.step: Step | None = None  # set by the other thread, after the last frame
        self.time_s = 0.0
        self._frames = [(0.0, pose_array(placed))]
        self._passed = 0  # the last frame that the clock has reached
        self._knocked_s = -_KNOCK_GAP_S
        self.has_moved = False  # enough to be seen
        self.is_close_call = False
        self._lingers_s = 0.0
        self.rocking: Rocking | None = None

    def add_frame(self, time_s: float, poses: Array) -> None:
        if time_s > self._frames[-1][0]:  # the start may be known already
            self._frames.append((time_s, poses))

    def go_on_from(self, start: Motion, time_s: float) -> None:
        """The motion has been seen up to this time, under the hand."""
        self._frames = list(zip(start.times_s.tolist(), start.poses, strict=True))
        self.time_s, self.has_moved = time_s, True
        self.advance(0.0)

    @property
    def is_over(self) -> bool:
        return self.step is not None and self._passed == len(self._frames) - 1 and self._lingers_s <= 0

    @property
    def is_tense(self) -> bool:
        return self.has_moved or self.is_close_call

    @property
    def frames_known(self) -> int:
        return len(self._frames)

    def frame(self, number: int) -> Pieces:
        """One that is known, though the clock may not have reached it."""
        poses = self._frames[number][1].tolist()
        return tuple(piece.posed(pose) for piece, pose in zip(self.placed, poses, strict=True))

    @property
    def fall(self) -> Step | None:
        """The step, once the clock has reached its collapse."""
        step = self.step
        return step if step and step.collapse and self.time_s >= step.collapse.after_s else None

    def hold_breath(self, rocking: Rocking | None) -> None:
        """Stay a moment on a tower that only just stands, and let it rock."""
        self.is_close_call, self.rocking = True, rocking
        self._lingers_s = max(HELD_BREATH_S, rocking.length_s + _PRESS_S if rocking else 0.0)

    def advance(self, elapsed_s: float) -> tuple[Sound, float] | None:
        """Go on, and give the sound and volume of the hardest knock on the way, if there was one."""
        if self.rocking and self.rocking.advance(elapsed_s):
            self._lingers_s -= elapsed_s
            return "clack", ROCK_VOLUME
        count = len(self._frames)
        self.time_s = min(self.time_s + elapsed_s, self._frames[count - 1][0])
        first = self._passed
        while self._passed + 1 < count and self._frames[self._passed + 1][0] <= self.time_s:
            self._passed += 1
        self._lingers_s -= elapsed_s
        if not self.has_moved:
            ways_mm = self._frames[self._passed][1][:, :3] - self._frames[0][1][:, :3]
            self.has_moved = bool(np.abs(ways_mm).max(initial=0.0) > _VISIBLE_MM)
        return self._knock(self._frames[max(0, first - 1) : self._passed + 1])

    def _knock(self, frames: list[tuple[float, Array]]) -> tuple[Sound, float] | None:
        if len(frames) < 3 or self.time_s < self._knocked_s + _KNOCK_GAP_S:
            return None
        times_s, poses = map(np.array, zip(*frames, strict=True))
        ways_mm = np.linalg.norm(np.diff(poses[:, :, :3], axis=0), axis=2)
        losses_mm_s = -np.diff(ways_mm / np.maximum(np.diff(times_s), 1e-4)[:, None], axis=0).min(axis=0)
        hardest = int(losses_mm_s.argmax())
        if losses_mm_s[hardest] < _AUDIBLE_MM_S:
            return None
        self._knocked_s = self.time_s
        volume = min(1.0, float(losses_mm_s[hardest] / _LOUDEST_MM_S) ** 0.5)
        return "clack" if self.placed[hardest].kind == "disc" else "tap", volume

    def pieces(self) -> Pieces:
        if self.rocking:
            return self.rocking.pieces()
        (start_s, poses), *following = self._frames[self._passed : self._passed + 2]
        # Blending would change the last bits of what stands still, and have it drawn anew.
        moved = np.any((following[0][1] if following else poses) != self._frames[0][1], axis=1).tolist()
        for end_s, end in following:
            poses = blend_poses(poses, end, (self.time_s - start_s) / max(end_s - start_s, 1e-9))
        rows = zip(self.placed, poses.tolist(), moved, strict=True)
        return tuple(piece.posed(pose) if has_moved else piece for piece, pose, has_moved in rows)
