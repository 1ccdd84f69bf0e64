"""Simulating a tower file: to record it, to compare it with its recording, or to give a verdict."""

import math
import time
from dataclasses import asdict, dataclass, replace
from itertools import combinations, zip_longest
from typing import Any

import numpy as np

from kippelino_sim.game.game import Game
from kippelino_sim.model.errors import BadInput, IllegalMove
from kippelino_sim.model.moves import Concede
from kippelino_sim.model.pieces import LEAN_DEG, Pieces, board_indices, max_tilt_deg, plate_discs, pose_array
from kippelino_sim.model.showing import Shown, short_repr
from kippelino_sim.model.tower import (
    Collapse,
    EngineStamp,
    LevelMargin,
    Outcome,
    Step,
    TowerFile,
    builds_of,
    weakest_level,
)
from kippelino_sim.physics.contacts import Structure
from kippelino_sim.physics.lowering import free_build
from kippelino_sim.physics.release import release
from kippelino_sim.physics.settings import ENGINES, MOST_SECONDS, SETTINGS, engine_stamp
from kippelino_sim.physics.shapes import Shapes, shapes_of
from kippelino_sim.physics.statics import analyse, statics_of

RESTLESS_LIMIT_S = 120.0  # over all the moves of a file that never settle
_HAIR_MM = 0.1  # finer than a hand places a board, or a card is cut


@dataclass(frozen=True)
class Simulation:
    """What came of playing a file's moves."""

    steps: tuple[Step, ...]
    complete: bool = False
    cut_short: IllegalMove | None = None  # why a save, having gone another way, could not be played on


def simulate(tower: TowerFile, engine: str = "auto", *, record: bool = False) -> Simulation:
    """Play a file's last tower from the start. Raises IllegalMove."""
    build = tower.build
    if build.free_pieces is not None:
        placed = analyse(free_build(shapes_of(tower.deck), build.free_pieces))
        end = release(placed, engine, record=record)
        step = Step(
            None,
            placed.structure.pieces,
            end.pieces,
            placed.margins,
            end.collapse,
            end.settled,
            motion=end.motion,
        )
        return Simulation((step,))
    saved = build.saved_steps
    game = Game(
        tower.deck,
        build.order,
        rules=tower.rules,
        engine=engine,
        record=record,
        seats=len(tower.match.setup.seats) if tower.match else 1,
        first_seat=saved[0].seat if saved else 0,
    )
    cut_short = None
    moving_s = 0.0
    for number, move in enumerate(build.moves, start=1):
        if game.ending == "collapsed" and saved and not any(step.collapse for step in saved[: number - 1]):
            break
        try:
            moving_s += 0 if game.play_from_file(move).settled else SETTINGS.give_up_s
        except IllegalMove as refusal:
            if not build.steps or not any(map(_difference, build.steps, game.steps)):
                raise
            cut_short = refusal
            break
        if moving_s > RESTLESS_LIMIT_S:
            raise BadInput(
                f"the tower has not come to rest for {RESTLESS_LIMIT_S:g} s in all", place=f"move {number}"
            )
    return Simulation(game.steps, game.ending == "complete", cut_short)


def engine_of(tower: TowerFile) -> str:
    """The engine that a save was played with, and "auto" for any other file."""
    return tower.engine.name if tower.engine and tower.engine.name in ENGINES else "auto"


def recorded(tower: TowerFile) -> TowerFile:
    """The tower with `build.steps` filled in: a save as it is, and any other file by simulating it."""
    if tower.build.steps is not None:
        return tower
    engine = engine_of(tower)
    steps = simulate(tower, engine, record=True).steps
    build = replace(tower.build, moves=tower.build.moves[: len(steps)], steps=steps, stale_steps=None)
    return replace(tower, build=build, engine=engine_stamp(engine))


@dataclass(frozen=True)
class Verification:
    """Whether a save repeats. `move` is the first that differs, from 1, in a match's `tower`."""

    moves_compared: int
    move: int | None = None
    tower: int | None = None
    difference: str | None = None
    saved_by: EngineStamp | None = None
    checked_by: EngineStamp | None = None

    def __repr__(self) -> str:
        return short_repr(self, agrees=self.agrees, move=self.move, difference=self.difference)

    @property
    def agrees(self) -> bool:
        return self.difference is None

    @property
    def builds_differ(self) -> bool:
        return self.saved_by is not None and self.saved_by != self.checked_by


def verify(tower: TowerFile) -> Verification:
    """Simulate every tower of a file again, and compare bit for bit.

    A file with no recording is compared with a second simulation of itself.
    """
    engine = engine_of(tower)
    result = Verification(0, saved_by=tower.engine, checked_by=engine_stamp(engine))
    builds = builds_of(tower)
    for tower_number, build in enumerate(builds, start=1):
        alone = replace(tower, build=build)
        saved = build.steps if build.steps is not None else build.stale_steps
        if saved is None:
            saved = simulate(alone, engine).steps
        try:
            steps = simulate(alone, engine).steps
        except IllegalMove as refusal:
            # An edit may make a later move illegal; the edit itself is then the first difference.
            moves = build.moves[: (refusal.move_number or 1) - 1]
            steps = simulate(replace(tower, build=replace(build, moves=moves)), engine).steps
            if not any(map(_difference, saved, steps)):
                raise
        for number, (before, again) in enumerate(zip_longest(saved, steps), start=1):
            if difference := _difference(before, again):
                return replace(result, move=number, tower=tower_number, difference=difference)
            result = replace(result, moves_compared=result.moves_compared + 1)
    return result


def _difference(saved: Step | None, again: Step | None) -> str:
    """How a step differs from its recording, or "". Of a collapse, only the first touch is compared."""
    if saved is None:
        return "the recording has no such move"
    if again is None:
        return "it is no longer played"
    if saved.outcome != again.outcome:
        return f"it was recorded as {saved.outcome}, and is now {again.outcome}"
    if len(saved.pieces) != len(again.pieces):
        return f"it was recorded with {len(saved.pieces)} pieces, and now has {len(again.pieces)}"
    if saved.collapse and again.collapse and saved.collapse != again.collapse:
        was, now = (
            f"level {c.level} on the {c.touched} after {c.after_s:g} s"
            for c in (saved.collapse, again.collapse)
        )
        return f"the first touch was recorded as {was}, and is now {now}"
    before, after = (pose_array(step.placed if step.collapse else step.pieces) for step in (saved, again))
    if not np.array_equal(before, after):
        gap_mm = np.linalg.norm(before[:, :3] - after[:, :3], axis=1).max()
        return (
            f"a piece is {gap_mm:.3g} mm from its recorded place"
            if gap_mm
            else "a piece is turned from its recorded pose"
        )
    return ""


@dataclass(frozen=True)
class Verdict(Shown):
    """How a tower ends, and how much it has to spare. docs/checking.md explains each field."""

    outcome: Outcome
    complete: bool
    boards: int
    margins: tuple[LevelMargin, ...]  # at the last release; none if a board was tilted or on the ground then
    max_tilt_deg: float
    collapse: Collapse | None
    settled: bool
    held: bool
    conceded: bool
    pieces: Pieces
    height_mm: float
    note: str | None
    wall_s: float
    restless_move: int | None = None  # the first whose release never came to rest
    caveats: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return short_repr(self, outcome=self.outcome, boards=self.boards, margin_mm=self.margin_mm)

    @property
    def weakest(self) -> LevelMargin | None:
        return weakest_level(self.margins)

    @property
    def margin_mm(self) -> float | None:
        return self.weakest.margin_mm if self.weakest else None

    @property
    def weakest_level(self) -> int | None:
        return self.weakest.level if self.weakest else None

    def rows(self) -> list[dict[str, Any]]:
        """A row of plain values for each level."""
        return [
            {"level": each.level, "margin_mm": each.margin_mm, "toward_deg": each.toward_deg}
            | dict(zip(("load_x_mm", "load_y_mm"), each.load_line_mm, strict=True))
            for each in self.margins
        ]

    def to_json(self) -> dict[str, Any]:
        """The keys of `kippelino check --json`, but for `file`."""
        return {
            "outcome": self.outcome,
            "complete": self.complete,
            "boards": self.boards,
            "margin_mm": self.margin_mm,
            "weakest_level": self.weakest_level,
            "max_tilt_deg": self.max_tilt_deg,
            "collapse": self.collapse
            and {key: getattr(self.collapse, key) for key in ("level", "touched", "move")},
            "settled": self.settled,
            "restless_move": self.restless_move,
            "held": self.held,
            "conceded": self.conceded,
            "height_mm": self.height_mm,
            "levels": [asdict(margin) for margin in self.margins],
            "note": self.note,
            "caveats": list(self.caveats),
            "pieces": [{"kind": p.kind, "at": list(p.at_mm), "quat": list(p.quat)} for p in self.pieces],
            "wall_s": self.wall_s,
        }


def check(tower: TowerFile, engine: str = "auto", seconds: float = 0.0) -> Verdict:
    """Simulate a file's last tower until it rests or collapses, then leave it for `seconds` more."""
    if not 0 <= seconds <= MOST_SECONDS:
        raise BadInput(f"must be from 0 to {MOST_SECONDS:g}", place="seconds")
    start_s = time.perf_counter()
    simulation = simulate(tower, engine)
    steps = simulation.steps
    shapes = shapes_of(tower.deck)
    last = steps[-1] if steps else Step(None, plate_discs(tower.deck), plate_discs(tower.deck))
    if seconds and not (last.collapse or last.held):
        end = release(statics_of(tower.deck, last.pieces), engine, at_least_s=seconds)
        collapse = end.collapse and replace(end.collapse, move=len(steps) if last.move else None)
        last = replace(last, pieces=end.pieces, collapse=collapse, settled=end.settled)
    releases = [step for step in steps if step.is_release]
    margins = releases[-1].margins if releases and _is_upright(shapes, releases[-1].placed) else ()
    restless_move = next((number for number, step in enumerate(steps, start=1) if not step.settled), None)
    caveats = []
    if margins and not last.move:
        caveats.append(margin_caveat(Structure.bare(shapes).changed(last.placed)))
    if margins and last.outcome == "standing":
        caveats.append(hair_caveat(min(level.margin_mm for level in margins)))
    if simulated := [step for step in (*steps, last) if step.pieces is not step.placed]:
        caveats.append(mass_caveat(Structure.bare(shapes).changed(simulated[-1].placed)))
    cut_short = simulation.cut_short
    return Verdict(
        outcome=last.outcome,
        complete=simulation.complete and not last.collapse,
        boards=len(board_indices(last.pieces)),
        margins=margins,
        max_tilt_deg=max_tilt_deg(last.pieces),
        collapse=last.collapse,
        settled=last.settled and restless_move is None,
        held=last.held,
        conceded=isinstance(last.move, Concede),
        pieces=last.pieces,
        height_mm=shapes.height_mm(last.pieces),
        note=f"this run strayed from the recording, and ends before {cut_short}" if cut_short else None,
        wall_s=time.perf_counter() - start_s,
        restless_move=restless_move if last.move else None,
        caveats=tuple(filter(None, caveats)),
    )


def margin_caveat(structure: Structure) -> str | None:
    """A warning for boards side by side, which are not the one body that a margin takes them for."""
    carried = structure.carried
    pairs = combinations(board_indices(structure.pieces), 2)
    if all(carried[first] >> second & 1 or carried[second] >> first & 1 for first, second in pairs):
        return None
    return (
        "with several boards in a layer, a margin is only an upper bound: "
        "the tower may come apart although every margin is positive"
    )


def hair_caveat(margin_mm: float) -> str | None:
    """A warning for a margin that holds only because statics is exact, and its table never shakes."""
    if not 0 <= margin_mm < _HAIR_MM:
        return None
    return (
        f"a margin under {_HAIR_MM:g} mm holds only on paper: "
        "no real tower would survive the hand's letting go, or a breath"
    )


def mass_caveat(structure: Structure) -> str | None:
    """A warning for a light piece under a much heavier load, which PyBullet lets sink and shake."""
    masses_g = np.array([structure.shapes.of(piece).mass_g for piece in structure.pieces])
    ratio = (structure.membership(structure.carried) @ masses_g / masses_g).max(initial=0)
    if ratio <= SETTINGS.most_mass_ratio:
        return None
    return (
        f"a piece carries {ratio:,.0f} times its own mass; at a ratio of masses over "
        f"{SETTINGS.most_mass_ratio:g}, PyBullet may shake a sound tower or let it lean"
    )


def _is_upright(shapes: Shapes, pieces: Pieces) -> bool:
    """No board is tilted, or lies on the table or the plate."""
    boards = [pieces[index] for index in board_indices(pieces)]
    lowest_mm = min((board.at_mm[2] - shapes.of(board).half_size_mm[2] for board in boards), default=math.inf)
    return (
        max_tilt_deg(pieces) <= LEAN_DEG and lowest_mm > 2 * shapes.plate.half_size_mm[2] + SETTINGS.touch_mm
    )
