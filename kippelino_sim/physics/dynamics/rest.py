"""Telling when a motion is over."""

import math
from collections import deque
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from kippelino_sim.model.pieces import LEAN_DEG
from kippelino_sim.physics.bullet.snapshot import Snapshot
from kippelino_sim.physics.geometry.kinematics import Masses, State, lengths
from kippelino_sim.physics.settings import GRAVITY_MM_S2, Settings
from kippelino_sim.physics.statics.equilibrium import can_rest, stands
from kippelino_sim.physics.statics.joints import Statics

_STILL_SAMPLES = 10


class RestWatch:
    """Keeps the recent states of a motion, one a chunk."""

    def __init__(self, masses: Masses, settings: Settings, start: Snapshot, plate_radius_mm: float) -> None:
        self._masses = masses
        self._plate_radius_mm = plate_radius_mm
        self._is_astray = np.zeros(len(masses.is_board), dtype=bool)
        self.top_speed_mm_s = start.top_speed_mm_s  # of all but the discs that are astray
        self._settings = settings
        self._snapshots = deque([start], maxlen=round(settings.still_s / settings.chunk_s) + 1)
        self.unproven: Statics | None = None  # set when `proof` has just failed on a tower that lingers
        # It began tilted, or it has tipped. A level stack that only sags may be coming apart slowly.
        uprights = start.state.rotations[masses.is_board, 2, 2]
        self.is_lean = bool((abs(uprights) < math.cos(math.radians(LEAN_DEG))).any())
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
