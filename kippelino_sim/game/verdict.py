"""Judging a tower file."""

import math
import time
from dataclasses import asdict, dataclass, replace
from typing import Any

from kippelino_sim.game.caveats import hair_caveat, margin_caveat, mass_caveat
from kippelino_sim.game.replay import simulate
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.moves import Concede
from kippelino_sim.model.pieces import LEAN_DEG, Pieces, board_indices, max_tilt_deg
from kippelino_sim.model.placing import plate_discs
from kippelino_sim.model.recording import Collapse, LevelMargin, Outcome, Step
from kippelino_sim.model.showing import Shown, short_repr
from kippelino_sim.model.tower import Tower
from kippelino_sim.physics.dynamics.settling import release
from kippelino_sim.physics.geometry.shapes import Shapes, shapes_of
from kippelino_sim.physics.geometry.structure import Structure
from kippelino_sim.physics.settings import MOST_SECONDS, SETTINGS
from kippelino_sim.physics.statics.joints import statics_of


@dataclass(frozen=True)
class Verdict(Shown):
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
        return min(self.margins, key=lambda level: round(level.margin_mm, 6), default=None)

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


def check(tower: Tower, engine: str = "auto", seconds: float = 0.0) -> Verdict:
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
    releases = [step for step in steps if not step.held and not isinstance(step.move, Concede)]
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


def _is_upright(shapes: Shapes, pieces: Pieces) -> bool:
    """No board is tilted, or lies on the table or the plate."""
    boards = [pieces[index] for index in board_indices(pieces)]
    lowest_mm = min((board.at_mm[2] - shapes.of(board).half_size_mm[2] for board in boards), default=math.inf)
    return (
        max_tilt_deg(pieces) <= LEAN_DEG and lowest_mm > 2 * shapes.plate.half_size_mm[2] + SETTINGS.touch_mm
    )
