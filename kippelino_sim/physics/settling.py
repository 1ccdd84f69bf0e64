"""Letting go of a structure, and following it until it rests or collapses."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kippelino_sim.model.pieces import Array, Pieces, board_indices
from kippelino_sim.model.recording import Collapse, Motion
from kippelino_sim.physics.equilibrium import stands
from kippelino_sim.physics.kinematics import State, lengths
from kippelino_sim.physics.locks import Locks
from kippelino_sim.physics.settings import GRAVITY_MM_S2, SETTINGS, Settings
from kippelino_sim.physics.stamp import require_engine
from kippelino_sim.physics.statics import Statics, analyse
from kippelino_sim.physics.structure import PLATE, TABLE
from kippelino_sim.physics.world import World, opened_world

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
    with opened_world(statics.structure, settings) as world:
        return _Fall(world, statics, engine == "auto", record, on_frame).follow(at_least_s)


class _Fall:
    def __init__(
        self, world: World, statics: Statics, freezes: bool, record: bool, on_frame: FrameWatcher | None
    ) -> None:
        self.world, self.settings, self.masses = world, world.settings, world.masses
        self.start, self.freezes, self.record, self.on_frame = statics.structure, freezes, record, on_frame
        self.state = self.masses.at_rest(self.start)
        self.time_s = 0.0
        self.frames = [(0.0, self.state.poses)]
        self.history = deque([(0.0, self.state)])
        self.collapse: Collapse | None = None
        self.next_proof_s, self.quiet_mm = self.settings.quiet_s, self.settings.quiet_mm
        self.locks = Locks(statics if freezes else None, self.start, self.masses, self.state, self.settings)
        world.arrange(self.state, *self.locks.groups())
        world.rehearse(self.state)

    def follow(self, at_least_s: float) -> Release:
        while True:
            self._advance()
            if self.collapse:
                return self._play_out(self.collapse)
            if self.freezes and (proof := self._proof_of_rest()):
                return Release(proof.structure.pieces, proof, motion=self._motion())
            if self.time_s >= at_least_s and self._is_still():
                if not self.locks:
                    return Release(self._pieces(), motion=self._motion())
                # Still, yet not proven: perhaps only a lock holds it.
                self.locks.free_all()
                self.world.arrange(self.state, *self.locks.groups())
                self.history = deque([(self.time_s, self.state)])
            if self.time_s >= max(at_least_s, self.settings.give_up_s):
                return Release(self._pieces(), settled=False, motion=self._motion())

    def _play_out(self, collapse: Collapse) -> Release:
        if self.record:
            # The ground now carries part of the load, which the locks do not allow for.
            self.locks.free_all()
            self.world.arrange(self.state, *self.locks.groups())
            end_s = self.time_s + self.settings.play_out_s
            while self.time_s < end_s and not (
                self.time_s > collapse.after_s + 0.2 and self._moved_mm(0.1) < 0.2
            ):
                self._advance()
        return Release(self._pieces(), collapse=collapse, motion=self._motion())

    def _advance(self) -> None:
        """One chunk of steps. If a lock would not have held, the chunk is taken again without it."""
        settings = self.settings
        travel_mm = self.masses.top_speed_mm_s(self.state) * settings.chunk_s
        steps = max(
            round(settings.chunk_s / settings.step_s),
            min(100, math.ceil(travel_mm / settings.step_travel_mm)),
        )
        step_s = settings.chunk_s / steps
        # A blow can fling a board faster than anything moved before it.
        watch_ground = not self.collapse and self._clearance_mm() < 3 * travel_mm + 1
        while True:
            taken, touch = self.world.advance(steps, step_s, watch_ground)
            state = self.world.read()
            # The blow of a touch comes too late to change it, but is kept out of the locks' sums.
            if (
                touch
                or not self.locks
                or not self.locks.free_overloaded(self.state, state, self.world.forces(), taken * step_s)
            ):
                break
            self.world.arrange(self.state, *self.locks.groups())
        self.state, self.time_s = state, round(self.time_s + taken * step_s, 9)
        self.history.append((self.time_s, state))
        while self.history[1][0] <= self.time_s - settings.still_s + 1e-9:
            self.history.popleft()
        if touch:
            level = board_indices(self.start.pieces).index(touch.piece) + 1
            self.collapse = Collapse(
                level, "table" if touch.ground == TABLE else "plate", after_s=self.time_s
            )
        if touch or self.time_s >= self.frames[-1][0] + settings.frame_s - 1e-9:
            self._keep_frame()

    def _clearance_mm(self) -> float:
        """No board is nearer than this to the plane of the plate's top."""
        plate = self.start.solids[PLATE]
        reach_mm = (np.abs(plate.up @ self.state.rotations) * self.masses.half_sizes_mm).sum(axis=1)
        heights_mm = (self.state.poses[:, :3] @ plate.up - reach_mm)[self.masses.is_board]
        return float(heights_mm.min(initial=math.inf) - 2 * plate.shape.half_size_mm[2])

    def _keep_frame(self) -> None:
        if not self.record:
            self.frames.clear()
        self.frames.append((self.time_s, self.state.poses))
        if self.on_frame:
            self.on_frame(self.time_s, self.state.poses)

    def _moved_mm(self, span_s: float) -> float:
        earlier = self.history[max(0, len(self.history) - 1 - round(span_s / self.settings.chunk_s))][1]
        return float(self.masses.travel_mm(earlier, self.state).max())

    def _proof_of_rest(self) -> Statics | None:
        """Statics proves that it stands, and what motion is left is too little to topple its weakest level."""
        settings = self.settings
        if self.time_s < self.next_proof_s:
            return None
        # Over the half too, since the top of a swing looks quiet from end to end.
        moved_mm = max(self._moved_mm(settings.quiet_s), 2 * self._moved_mm(settings.quiet_s / 2))
        if moved_mm > settings.quiet_mm:
            return None
        lingers = self.time_s >= settings.linger_s and all(
            self._moved_mm(settings.linger_s * fifth / 5) <= settings.quiet_mm for fifth in (5, 4, 3, 2)
        )
        if moved_mm > self.quiet_mm and not lingers:
            return None
        statics = analyse(self.start.changed(self._pieces()))
        harmless_mm = self._harmless_mm(statics)
        if (lingers or moved_mm <= harmless_mm) and stands(statics):
            return statics
        self.quiet_mm = max(harmless_mm, self.quiet_mm / 2)
        self.next_proof_s = self.time_s + max(settings.quiet_s, self.time_s / 10)
        return None

    def _harmless_mm(self, statics: Statics) -> float:
        """The travel in `quiet_s` with a quarter of the energy that would tip a load over its margin."""
        margin_mm = min((level.margin_mm for level in statics.margins), default=math.inf)
        height_mm = float(self.state.poses[:, 2].max()) / 2
        speed_mm_s = margin_mm * math.sqrt(GRAVITY_MM_S2 / height_mm) / 2
        return min(max(speed_mm_s * self.settings.quiet_s, self.settings.dead_mm), self.settings.quiet_mm)

    def _is_still(self) -> bool:
        settings = self.settings
        if self.history[0][0] > self.time_s - settings.still_s + 1e-9:
            return False
        return all(self._is_near(self.history[index][1]) for index in range(0, len(self.history), 10))

    def _is_near(self, earlier: State) -> bool:
        if lengths(self.state.poses[:, :3] - earlier.poses[:, :3]).max() >= self.settings.still_mm:
            return False
        turns_rad = lengths(self.state.rotations[:, :, 2] - earlier.rotations[:, :, 2])[self.masses.is_board]
        return bool((turns_rad < math.radians(self.settings.still_deg)).all())

    def _pieces(self) -> Pieces:
        poses, moving = self.state.poses.tolist(), self.world.moving
        pieces = enumerate(self.start.pieces)
        return tuple(piece.posed(poses[i]) if moving[i] else piece for i, piece in pieces)

    def _motion(self) -> Motion | None:
        if not self.record:
            return None
        if self.frames[-1][0] < self.time_s:
            self._keep_frame()
        times_s, poses = zip(*self.frames, strict=True)
        return Motion(np.array(times_s), np.array(poses))
