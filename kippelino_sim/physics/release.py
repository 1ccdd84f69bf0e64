"""Letting go of a structure, and following it until it rests or collapses."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kippelino_sim.model.pieces import LEAN_DEG, Array, Pieces, board_indices
from kippelino_sim.model.tower import Collapse, Motion
from kippelino_sim.physics import fast
from kippelino_sim.physics.bullet import IN_USE, Snapshot, World
from kippelino_sim.physics.contacts import PLATE, TABLE
from kippelino_sim.physics.kinematics import Masses, State, lengths
from kippelino_sim.physics.locks import Locks
from kippelino_sim.physics.settings import GRAVITY_MM_S2, SETTINGS, Settings, require_engine
from kippelino_sim.physics.statics import Statics, analyse, can_rest, stands

_STILL_SAMPLES = 10
_LEAST_SAVED_BODIES = 2  # for which regrouping is worth its time

FrameWatcher = Callable[[float, Array], None]  # seconds since the release, and n×7 poses


@dataclass(frozen=True)
class Release:
    """How a motion ended."""

    pieces: Pieces
    statics: Statics | None = None  # of `pieces`, if it had to be worked out
    collapse: Collapse | None = None
    settled: bool = True
    motion: Motion | None = None
    handed_over: bool = False  # by `fast` to PyBullet


def release(
    statics: Statics,
    engine: str = "auto",
    *,
    record: bool = False,
    at_least_s: float = 0.0,
    on_frame: FrameWatcher | None = None,
    on_work: Callable[[int], None] | None = None,
    plays_out: bool = True,
    settings: Settings = SETTINGS,
) -> Release:
    """Let go of everything at once. A recorded collapse is played out; any other ends at the touch.

    `on_work` is told of PyBullet's work as it is done, as solver iterations times contacts. It may raise.
    """
    require_engine(engine)
    if not statics.structure.pieces or (engine != "bullet" and stands(statics)):
        return Release(statics.structure.pieces, statics)
    is_watched = record or on_frame is not None
    if engine == "fast" and not is_watched and (stepped := _stepped(statics, at_least_s, settings)):
        return stepped
    freezes = engine != "bullet"
    with IN_USE:
        fall = _Fall(
            statics, settings, on_frame, on_work, freezes=freezes, record=record, plays_out=plays_out
        )
        end = fall.follow(statics, at_least_s)
    return replace(end, handed_over=engine == "fast")


def _stepped(statics: Statics, at_least_s: float, settings: Settings) -> Release | None:
    """The release as the compiled stepper plays it, or None if it has to go to PyBullet."""
    if not fast.is_available():
        return None
    from kippelino_sim.physics.fast.playing import play

    if not (end := play(statics.structure, at_least_s, settings)):
        return None
    pieces, collapse = end
    if collapse:
        return Release(pieces, collapse=collapse)
    structure = statics.structure.changed(pieces)
    return Release(pieces, statics if structure is statics.structure else analyse(structure))


class _Fall:
    """One motion. With `freezes` it locks what it can, as `auto` does."""

    def __init__(
        self,
        statics: Statics,
        settings: Settings,
        on_frame: FrameWatcher | None,
        on_work: Callable[[int], None] | None,
        *,
        freezes: bool,
        record: bool,
        plays_out: bool,
    ) -> None:
        self.settings = settings
        self.masses = Masses(statics.structure)
        self.on_frame = on_frame
        self.on_work = on_work
        self.plays_out = plays_out
        self.freezes = freezes
        self.record = record
        self.time_s = 0.0
        self.collapse: Collapse | None = None
        self.frames = [(0.0, self.masses.at_rest(statics.structure).poses)]

    def follow(self, statics: Statics, at_least_s: float) -> Release:
        """Follow it to a collapse, or to rest.

        A rest with no proof may lean on contact points that PyBullet has kept from earlier steps, or on too
        good a grip. The next move starts without them, so such a rest is let go again now.
        """
        for _ in range(self.settings.most_releases if self.freezes else 1):
            self._let_go(statics)
            end = self._to_rest(at_least_s)
            if end.collapse or not end.settled or not self.freezes or end.statics is statics:
                break
            statics = end.statics or self._statics()
            if stands(statics):
                break
        return end

    def _let_go(self, statics: Statics) -> None:
        """Start from rest at these poses, in a fresh world."""
        self.released = statics
        self.released_s = self._locked_s = self.time_s
        structure = statics.structure
        self.at_release = self.masses.at_rest(structure)
        self.world = World(structure, self.settings, round_cones=self._may_slide(self.at_release, 0.0))
        if not self.freezes:
            self.world.resist_rolling()
        self.seats_discs = self.freezes
        self.locks = Locks(self.world, statics, self.at_release, seats_discs=True) if self.freezes else None
        self._arrange(self.at_release)
        self.now = self.world.take_up_slack()
        self.rest = _RestWatch(self.masses, self.settings, self.now, structure.shapes.plate.radius_mm)

    def _to_rest(self, at_least_s: float) -> Release:
        earlier_motion = self._motion() if self.time_s else None
        while True:
            self._advance()
            if self.collapse:
                return self._play_out(self.collapse)
            if self.freezes and (proof := self.rest.proof(self._since_release_s, self._statics)):
                if self._only_crept():
                    return Release(self.released.structure.pieces, self.released, motion=earlier_motion)
                return Release(proof.structure.pieces, proof, motion=self._motion())
            if self.locks and round(self.time_s - self._locked_s, 9) >= self.settings.relock_s:
                self._choose_solver()
                self._relock()
            is_still = self.rest.is_still()
            if self.seats_discs and (is_still or self.rest.unproven):
                self._release_unproven_locks(self.rest.unproven or self._statics())
            elif is_still and self.time_s >= at_least_s:
                return Release(self._pieces(), motion=self._motion())
            if self._since_release_s >= max(at_least_s, self.settings.give_up_s):
                return Release(self._pieces(), settled=False, motion=self._motion())

    @property
    def _since_release_s(self) -> float:
        return round(self.time_s - self.released_s, 9)

    def _may_slide(self, state: State, top_speed_mm_s: float) -> bool:
        """Whether a board is steeper than friction holds, or the blows are hard enough to shift one."""
        friction_rad = math.atan(self.released.structure.shapes.deck.friction)
        is_violent = top_speed_mm_s > self.settings.violent_mm_s
        return self.freezes and (is_violent or self.masses.has_board_steeper_than(friction_rad, state))

    def _choose_solver(self) -> None:
        """The usual solver grips too well, and stops a slide too soon. The other lets a sound lean creep."""
        if self._may_slide(self.now.state, self.rest.top_speed_mm_s) != self.world.has_round_cones:
            self.world.change_solver()
            self._arrange(self.now.state)

    def _only_crept(self) -> bool:
        """Friction held it as it was let go, and it has gone no further than the solver's own creep.

        Keeping that creep would walk a lean downhill, a little with every release.
        """
        travel_mm = self.masses.travel_mm(self.at_release, self.now.state).max()
        return bool(travel_mm <= self.settings.linger_mm) and can_rest(self.released)

    def _arrange(self, state: State) -> None:
        self.now = self.world.arrange(state, self.locks.roots if self.locks else range(len(state.poses)))

    def _release_unproven_locks(self, statics: Statics) -> None:
        """It has stopped, yet is not proven: perhaps a lock holds it. Keep only those that are proven now."""
        self.seats_discs = False
        self.locks = Locks(self.world, statics, self.now.state, seats_discs=False)
        self._arrange(self.now.state)
        self.rest.forget()

    def _relock(self) -> None:
        """Lock the joints that a blow has freed and that hold again."""
        self._locked_s = self.time_s
        most_bodies = len(self.world.bodies) - _LEAST_SAVED_BODIES
        if most_bodies <= 1:
            return
        state, since = self.now.state, self.rest.before(self.settings.chunk_s)
        locks = Locks(self.world, self._statics(), state, seats_discs=self.seats_discs, since=since)
        if len(set(locks.roots) - {PLATE}) <= most_bodies:
            self.locks = locks
            self._arrange(self.masses.merged(state, locks.roots))

    def _play_out(self, collapse: Collapse) -> Release:
        if self.record and self.plays_out:
            # The ground now carries part of the load, which the locks do not allow for.
            self.locks = None
            self._arrange(self.now.state)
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
        if self.collapse or self.time_s >= settings.topple_s:
            self.world.resist_rolling()
        while True:
            iterations, steps = self._iteration_count(), self._step_count()
            self.world.set_iterations(iterations)
            step_s = self.settings.chunk_s / steps
            taken, touch = self.world.advance(steps, step_s, stops_at_touch=not self.collapse)
            after = self.world.read()
            if self.on_work:
                self.on_work(taken * iterations * self.world.contact_count())
            # The blow of a touch comes too late to change it, but is kept out of the locks' sums.
            if touch or not (self.locks and self.locks.give_way(self.now.state, after.state)):
                break
            self._arrange(self.now.state)
        self.now = after
        self.time_s = round(self.time_s + taken * step_s, 9)
        self.rest.add(after)
        if touch:
            board, ground = touch
            level = board_indices(self.released.structure.pieces).index(board) + 1
            self.collapse = Collapse(level, "table" if ground == TABLE else "plate", after_s=self.time_s)
        if self.record:
            self.frames.append((self.time_s, after.state.poses))
        if self.on_frame:
            self.on_frame(self.time_s, after.state.poses)

    def _iteration_count(self) -> int:
        settings = self.settings
        if not self.freezes:
            return settings.unlocked_iterations
        only_sags = self.time_s > 0 and not self.rest.is_lean
        if self.collapse or only_sags:
            return settings.solver_iterations
        is_late = self._since_release_s >= settings.linger_s or not self.seats_discs
        is_slow = self.rest.top_speed_mm_s < settings.thorough_below_mm_s
        if self.world.has_round_cones or (is_late and is_slow):
            return settings.thorough_iterations
        for_bodies = settings.iterations_a_body * len(self.world.bodies)
        return max(settings.solver_iterations, min(settings.thorough_iterations, for_bodies))

    def _step_count(self) -> int:
        settings = self.settings
        for_speed = math.ceil(self.now.top_speed_mm_s * settings.chunk_s / settings.step_travel_mm)
        return max(round(settings.chunk_s / settings.step_s), min(settings.most_steps_a_chunk, for_speed))

    def _statics(self) -> Statics:
        return analyse(self.world.structure.changed(self._pieces()))

    def _pieces(self) -> Pieces:
        poses = self.now.state.poses.tolist()
        pieces = zip(self.world.structure.pieces, poses, self.world.moved.tolist(), strict=True)
        return tuple(piece.posed(pose) if has_moved else piece for piece, pose, has_moved in pieces)

    def _motion(self) -> Motion | None:
        if not self.record:
            return None
        times_s, poses = zip(*self.frames, strict=True)
        return Motion(np.array(times_s), np.array(poses))


class _RestWatch:
    """Tells when a motion is over, from its recent states, one a chunk."""

    def __init__(self, masses: Masses, settings: Settings, start: Snapshot, plate_radius_mm: float) -> None:
        self._masses = masses
        self._plate_radius_mm = plate_radius_mm
        self._is_astray = np.zeros(len(masses.is_board), dtype=bool)
        self.top_speed_mm_s = start.top_speed_mm_s  # of all but the discs that are astray
        self._settings = settings
        self._snapshots = deque([start], maxlen=round(settings.still_s / settings.chunk_s) + 1)
        self.unproven: Statics | None = None  # set when `proof` has just failed on a tower that lingers
        # It began tilted, or it has tipped. A level stack that only sags may be coming apart slowly.
        self.is_lean = masses.has_board_steeper_than(math.radians(LEAN_DEG), start.state)
        self._next_proof_s = settings.quiet_s
        self._worth_asking_mm = settings.quiet_mm

    def add(self, snapshot: Snapshot) -> None:
        self._snapshots.append(snapshot)
        self.top_speed_mm_s = snapshot.top_speed_mm_s
        state = snapshot.state
        self._is_astray = self._astray(state)
        if self._is_astray.any():
            speeds_mm_s = lengths(state.speeds_mm_s) + lengths(state.spins_rad_s) * self._masses.radii_mm
            self.top_speed_mm_s = float(speeds_mm_s[~self._is_astray].max(initial=0))
        self.is_lean |= self.is_brisk

    def forget(self) -> None:
        now = self._snapshots[-1]
        self._snapshots.clear()
        self._snapshots.append(now)

    def before(self, span_s: float) -> State:
        """The state this long ago, or the oldest that is kept."""
        return self._snapshots[
            max(0, len(self._snapshots) - 1 - round(span_s / self._settings.chunk_s))
        ].state

    def moved_mm(self, span_s: float) -> float:
        return float(self._masses.travel_mm(self.before(span_s), self.before(0)).max())

    @property
    def is_brisk(self) -> bool:
        """A quick test for most of a motion: it is too fast to be near rest."""
        return self.top_speed_mm_s > 2 * self._settings.quiet_mm / self._settings.quiet_s

    def proof(self, time_s: float, statics_now: Callable[[], Statics]) -> Statics | None:
        """Statics proves that it stands, and the motion that is left is too little to topple it."""
        settings = self._settings
        self.unproven = None
        if time_s < self._next_proof_s or self.is_brisk:
            return None
        # Over the half first, since the top of a swing looks quiet from end to end.
        moved_mm = 2 * self.moved_mm(settings.quiet_s / 2)
        if moved_mm > settings.quiet_mm:
            return None
        whole_mm = self.moved_mm(settings.quiet_s)
        is_gathering_speed = moved_mm > max(1.1 * whole_mm, settings.dead_mm)
        moved_mm = max(moved_mm, whole_mm)
        lingers = time_s >= settings.linger_s and all(
            self.moved_mm(settings.linger_s * fifth / 5) <= settings.linger_mm for fifth in (5, 4, 3, 2, 1)
        )
        if (is_gathering_speed or moved_mm > self._worth_asking_mm) and not lingers:
            return None
        statics = statics_now()
        harmless_mm = self._harmless_mm(statics)
        if (lingers or moved_mm <= harmless_mm) and stands(statics):
            return statics
        if lingers and not self._creeps_faster() and can_rest(statics):
            return statics
        self.unproven = statics if lingers else None
        self._worth_asking_mm = max(harmless_mm, self._worth_asking_mm / 2)
        self._next_proof_s = time_s + max(settings.quiet_s, time_s / 8)
        return None

    def is_still(self) -> bool:
        """Rest without a proof: nothing has gone far for a good while."""
        count = len(self._snapshots)
        if count != self._snapshots.maxlen or self.is_brisk:
            return False
        samples = range(0, count, max(1, count // _STILL_SAMPLES))
        return all(self._is_near(self._snapshots[n].state) for n in samples)

    def _astray(self, state: State) -> NDArray[np.bool_]:
        """The discs on the table that are clear of the plate and of every board. They can roll for metres."""
        is_board = self._masses.is_board
        reaches_mm = lengths(self._masses.half_sizes_mm)
        out_mm = lengths(state.poses[:, :2])
        tower_mm = (out_mm + reaches_mm)[is_board].max(initial=self._plate_radius_mm)
        return ~is_board & (state.poses[:, 2] < reaches_mm) & (out_mm - reaches_mm > tower_mm)

    def _creeps_faster(self) -> bool:
        """A slow topple covers three quarters of its way in the second half of any time."""
        span_s = self._settings.linger_s
        return self.moved_mm(span_s / 2) > max(0.6 * self.moved_mm(span_s), self._settings.dead_mm)

    def _harmless_mm(self, statics: Statics) -> float:
        """The travel in `quiet_s` with a quarter of the energy that would tip a load over its margin."""
        margin_mm = min((level.margin_mm for level in statics.margins), default=math.inf)
        height_mm = float(self.before(0).poses[:, 2].max()) / 2
        speed_mm_s = margin_mm * math.sqrt(GRAVITY_MM_S2 / max(height_mm, 1.0)) / 2
        return min(max(speed_mm_s * self._settings.quiet_s, self._settings.dead_mm), self._settings.quiet_mm)

    def _is_near(self, earlier: State) -> bool:
        now = self.before(0)
        gone_mm = lengths(now.poses[:, :3] - earlier.poses[:, :3])[~self._is_astray]
        if gone_mm.max(initial=0) >= self._settings.still_mm:
            return False
        turns_rad = lengths(now.rotations[:, :, 2] - earlier.rotations[:, :, 2])[self._masses.is_board]
        return bool((turns_rad < math.radians(self._settings.still_deg)).all())
