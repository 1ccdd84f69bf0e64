"""One game of a stress run, as a worker plays it."""

import math
import random
import threading
import time
import traceback
import zlib
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from kippelino_sim.files.towers import tower_to_bytes
from kippelino_sim.game.builders.loading import load_builder
from kippelino_sim.game.builders.planning import nearest_on_segment, on_table
from kippelino_sim.game.game import Game
from kippelino_sim.game.match import Match
from kippelino_sim.game.view import View
from kippelino_sim.model.errors import IllegalMove
from kippelino_sim.model.moves import Adjust
from kippelino_sim.model.pieces import pose_array
from kippelino_sim.model.tower import Build, MatchSetup, Seat, Tower
from kippelino_sim.rules.scoring import deal
from kippelino_sim.stress.plan import Task
from kippelino_sim.stress.results import SLID_MM, Footing, Result

_ERROR_LENGTH = 300
_ONE_GAME = threading.Lock()  # a Dask worker has threads, and they share the global generators


@dataclass(frozen=True)
class Played:
    case: int
    result: Result
    wall_s: float = 0.0
    tower: bytes | None = None  # if it was asked for, or the game was not decided


def play(task: Task) -> Played:
    """Whatever goes wrong within the game is its result. Raises BadInput if the builder cannot be loaded."""
    with _ONE_GAME:
        start_s = time.perf_counter()
        load_builder(task.builder)  # its first import must not draw on a game's chance
        random.seed(task.seed)
        np.random.seed(task.seed % 2**32)
        match = Match(
            task.deck,
            MatchSetup((Seat("Builder", "own"),), seed=task.seed),
            engine=task.engine,
            record=task.keeps_tower,
            builders={"own": load_builder(task.builder)},
        )
        result = _played_out(match, task.game)
        tower = None
        if task.keeps_tower or not result.is_decided:
            tower = _tower_bytes(match.game.to_tower(), task, result)
        return Played(task.case, result, time.perf_counter() - start_s, tower)


def crashed(task: Task) -> Played:
    """For a game that takes its worker down each time."""
    result = Result(task.game, "error", 0, error="the worker died each time it played this game")
    tower = Tower(task.deck, Build(deal(task.deck, task.seed)))
    return Played(task.case, result, tower=_tower_bytes(tower, task, result))


def _tower_bytes(tower: Tower, task: Task, result: Result) -> bytes:
    if not task.keeps_tower:
        # No motion was recorded, and a file of moves alone is simulated when it is replayed.
        tower = replace(tower, build=replace(tower.build, steps=None), engine=None)
    return tower_to_bytes(replace(tower, title=f"Game {task.game} by {task.builder}: {result.ending}"))


def _played_out(match: Match, number: int) -> Result:
    game = match.game
    footings: list[Footing] = []
    try:
        while not game.ending:
            if len(footings) == game.progress.turn:
                footings.append(_footing(game.view))
            if not match.play(match.builder_move()).settled:
                break
    except (Exception, SystemExit) as error:
        return Result(number, "error", game.boards_standing, error=_described(error))
    return _result(game, number, tuple(footings))


def _described(error: BaseException) -> str:
    if isinstance(error, IllegalMove):
        return f"illegal {error}"[:_ERROR_LENGTH]
    frame = traceback.extract_tb(error.__traceback__)[-1]
    words = f"{type(error).__name__}: {error}"[:_ERROR_LENGTH]
    return f"{words} ({Path(frame.filename).name}, line {frame.lineno})"


def _footing(view: View) -> Footing:
    first_mm, second_mm = map(on_table, view.top_discs)
    margins = view.margins
    if not margins:
        return Footing(0.0, 0.0, round(abs(first_mm - second_mm), 1), view.deck.disc.radius_mm)
    lines_mm = np.array([complex(*margins[level].load_line_mm) for level in (-1, 0)])
    misses_mm = np.abs(lines_mm - nearest_on_segment(lines_mm, first_mm, second_mm)).tolist()
    least_mm = min(margin.margin_mm for margin in margins)
    return Footing(*(round(each, 1) for each in (*misses_mm, abs(first_mm - second_mm), least_mm)))


def _result(game: Game, number: int, footings: tuple[Footing, ...]) -> Result:
    steps, last = game.steps, game.steps[-1]
    margins_mm = [step.weakest.margin_mm for step in steps if step.weakest and not step.held]
    # Only a recording plays a collapse out, so the poses after one are left out.
    poses = b"".join(pose_array(step.placed if step.collapse else step.pieces).tobytes() for step in steps)
    return Result(
        game=number,
        ending=game.ending or "unsettled",
        boards=game.boards_standing - (not last.settled and game.progress.needs == "board"),
        failure=failure_of(game),
        touched_level=last.collapse.level if last.collapse else None,
        least_margin_mm=round(min(margins_mm), 2) if margins_mm else None,
        leaned=any(step.outcome == "leaning" for step in steps),
        adjustments=sum(isinstance(step.move, Adjust) for step in steps),
        footings=footings,
        checksum=zlib.crc32(poses),
    )


def failure_of(game: Game) -> str:
    """A key of FAILURES, or nothing. It needs the poses at the touch, which a recording goes past."""
    step = game.steps[-1]
    if not step.collapse:
        return "conceded" if game.ending == "conceded" else ""
    if step.collapse.level == 1 or any(each.level == 1 and each.margin_mm <= 0 for each in step.margins):
        return "tipped"
    progress = game.progress

    def slip_mm(board: int, discs: tuple[int, ...]) -> float:
        before, after = step.placed, step.pieces
        return min(
            math.dist(before[board].own_point(before[n]), after[board].own_point(after[n])) for n in discs
        )

    joints = zip(pairwise(progress.boards[: step.collapse.level]), progress.footings[1:], strict=False)
    has_slid = any(
        slip_mm(lower, discs) + slip_mm(upper, discs) > SLID_MM for (lower, upper), discs in joints
    )
    return "slid" if has_slid else "toppled"
