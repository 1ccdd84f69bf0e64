"""Letting go of a structure, and following it until it rests or collapses."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kippelino_sim.model.pieces import Array, Pieces, board_indices
from kippelino_sim.model.recording import Collapse, Motion
from kippelino_sim.physics.bullet.snapshot import Snapshot
from kippelino_sim.physics.bullet.world import World, opened_world
from kippelino_sim.physics.dynamics.locks import Locks
from kippelino_sim.physics.dynamics.rest import RestWatch
from kippelino_sim.physics.geometry.kinematics import State
from kippelino_sim.physics.geometry.structure import TABLE, Structure
from kippelino_sim.physics.settings import SETTINGS, Settings
from kippelino_sim.physics.stamp import require_engine
from kippelino_sim.physics.statics.equilibrium import can_rest, stands
from kippelino_sim.physics.statics.joints import Joint, Statics, analyse, seated_discs

FrameWatcher = Callable[[float, Array], None]  # seconds since the release, and n×7 poses


@dataclass(frozen=True)
class Release:
    pieces: Pieces
    statics: Statics | None = None  # of `pieces`, if it had to be worked out
    collapse: Collapse | None = None
    settled: bool = True
    motion: Motion | None = None


def release(
    statics: Statics,
    engine: str = "auto",
    *,
    record: bool = False,
    at_least_s: float = 0.0,
    on_frame: FrameWatcher | None = None,
    settings: Settings = SETTINGS,
) -> Release:
    """Let go of everything at once. A recorded collapse is played out; any other ends at the touch."""
    require_engine(engine)
    if not statics.structure.pieces or (engine == "auto" and stands(statics)):
        return Release(statics.structure.pieces, statics)
    freezes = engine == "auto"
    # Only locks keep a stack short enough for the solver that has round friction cones.
    with opened_world(statics.structure, settings, round_cones=freezes) as world:
        return _Fall(world, statics, on_frame, freezes=freezes, record=record).follow(at_least_s)


class _Fall:
    """One motion in a world. With `freezes` it locks what it can, as `auto` does."""

    def __init__(
        self, world: World, statics: Statics, on_frame: FrameWatcher | None, *, freezes: bool, record: bool
    ) -> None:
        self.world = world
        self.settings = world.settings
        self.masses = world.masses
        self.released = statics
        self.start = statics.structure
        self.on_frame = on_frame
        self.freezes = freezes
        self.record = record
        self.time_s = 0.0
        self.collapse: Collapse | None = None
        self.seats_discs = freezes
        self.lockable = self._lockable(statics) if freezes else []
        at_rest = self.masses.at_rest(self.start)
        self.at_release = at_rest
        self.frames = [(0.0, at_rest.poses)]
        self._lock(self.start, self.lockable, at_rest)
        self.now = world.take_up_slack()
        self.rest = RestWatch(self.masses, self.settings, self.now, self.start.shapes.plate.radius_mm)

    def follow(self, at_least_s: float) -> Release:
        while True:
            self._advance()
            if self.collapse:
                return self._play_out(self.collapse)
            if self.freezes and (proof := self.rest.proof(self.time_s, self._statics)):
                if self._only_crept():
                    return Release(self.start.pieces, self.released)
                return Release(proof.structure.pieces, proof, motion=self._motion())
            is_still = self.rest.is_still()
            if self.seats_discs and (is_still or self.rest.unproven):
                self._release_unproven_locks(self.rest.unproven or self._statics())
            elif is_still and self.time_s >= at_least_s:
                return Release(self._pieces(), motion=self._motion())
            if self.time_s >= max(at_least_s, self.settings.give_up_s):
                return Release(self._pieces(), settled=False, motion=self._motion())

    def _only_crept(self) -> bool:
        """Friction held it as it was let go, and it has gone no further than the solver's own creep.

        Keeping that creep would walk a lean downhill, a little with every release.
        """
        travel_mm = self.masses.travel_mm(self.at_release, self.now.state).max()
        return bool(travel_mm <= self.settings.linger_mm) and can_rest(self.released)

    def _lockable(self, statics: Statics) -> list[Joint]:
        levels = [joint for joint in statics.joints if joint.support.is_flat]
        tops = {joint.top for joint in levels}
        discs = seated_discs(statics.structure) if self.seats_discs else []
        return [*levels, *(disc for disc in discs if disc.top not in tops)]

    def _lock(self, structure: Structure, joints: list[Joint], state: State) -> None:
        self.locks = Locks(structure, joints, self.masses, state, self.settings)
        self.now = self.world.arrange(state, *self.locks.groups())

    def _release_unproven_locks(self, statics: Statics) -> None:
        """It has stopped, yet is not proven: perhaps a lock holds it. Keep only those that are proven now."""
        self.seats_discs = False
        self.lockable = self._lockable(statics)
        self._lock(statics.structure, self.lockable, self.now.state)
        self.rest.forget()

    def _play_out(self, collapse: Collapse) -> Release:
        if self.record:
            # The ground now carries part of the load, which the locks do not allow for.
            self.locks.free_all()
            self.now = self.world.arrange(self.now.state, *self.locks.groups())
            end_s = self.time_s + self.settings.play_out_s
            linger_s = self.settings.linger_s
            while self.time_s < end_s:
                has_begun = self.time_s > collapse.after_s + 2 * linger_s
                if has_begun and self.rest.moved_mm(linger_s) < self.settings.played_out_mm:
                    break
                self._advance()
        return Release(self._pieces(), collapse=collapse, motion=self._motion())

    def _advance(self) -> None:
        """One chunk of steps. If a lock would not have held, the chunk is taken again without it."""
        settings = self.settings
        self.world.set_iterations(
            settings.thorough_iterations if self._needs_thorough_solver() else settings.solver_iterations
        )
        while True:
            steps = self._step_count()
            step_s = self.settings.chunk_s / steps
            taken, touch = self.world.advance(steps, step_s, stops_at_touch=not self.collapse)
            after = self.world.read()
            # The blow of a touch comes too late to change it, but is kept out of the locks' sums.
            if touch or not self._frees_a_lock(after):
                break
            self.now = self.world.arrange(self.now.state, *self.locks.groups())
        self.now = after
        self.time_s = round(self.time_s + taken * step_s, 9)
        self.rest.add(after)
        if touch:
            level = board_indices(self.start.pieces).index(touch.piece) + 1
            ground: Literal["table", "plate"] = "table" if touch.ground == TABLE else "plate"
            self.collapse = Collapse(level, ground, after_s=self.time_s)
        if self.record:
            self.frames.append((self.time_s, after.state.poses))
        if self.on_frame:
            self.on_frame(self.time_s, after.state.poses)

    def _needs_thorough_solver(self) -> bool:
        is_late = self.time_s >= self.settings.thorough_after_s or not self.seats_discs
        is_slow = self.rest.top_speed_mm_s < self.settings.thorough_below_mm_s
        return self.freezes and not self.collapse and self.rest.is_lean and is_late and is_slow

    def _step_count(self) -> int:
        settings = self.settings
        longest_s = settings.step_s if self.freezes or self.collapse else settings.awake_step_s
        for_speed = math.ceil(self.now.top_speed_mm_s * settings.chunk_s / settings.step_travel_mm)
        return max(round(settings.chunk_s / longest_s), min(settings.most_steps_a_chunk, for_speed))

    def _frees_a_lock(self, after: Snapshot) -> bool:
        if not self.locks:
            return False
        if self.locks.is_exposed and self.locks.free_pushed(after.state, self.world.meetings):
            return True
        return self.locks.free_overloaded(
            self.now.state, after.state, self.world.forces, self.settings.chunk_s
        )

    def _statics(self) -> Statics:
        return analyse(self.start.changed(self._pieces()))

    def _pieces(self) -> Pieces:
        poses = self.now.state.poses.tolist()
        pieces = zip(self.start.pieces, poses, self.world.moved.tolist(), strict=True)
        return tuple(piece.posed(pose) if has_moved else piece for piece, pose, has_moved in pieces)

    def _motion(self) -> Motion | None:
        if not self.record:
            return None
        times_s, poses = zip(*self.frames, strict=True)
        return Motion(np.array(times_s), np.array(poses))
