"""One game of a stress run, as a worker plays it."""

import random
import threading
import time
import traceback
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from kippelino_sim.files.towers import tower_to_bytes
from kippelino_sim.game.builders.loading import load_builder
from kippelino_sim.game.game import Game
from kippelino_sim.game.match import Match
from kippelino_sim.model.errors import IllegalMove
from kippelino_sim.model.moves import Adjust
from kippelino_sim.model.pieces import pose_array
from kippelino_sim.model.tower import Build, MatchSetup, Seat, Tower
from kippelino_sim.rules.scoring import deal
from kippelino_sim.stress.causes import charged_level, failure_of, off_balance_mm
from kippelino_sim.stress.plan import Task
from kippelino_sim.stress.results import Result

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
    try:
        while not game.ending:
            if not match.play(match.builder_move()).settled:
                break
    except (Exception, SystemExit) as error:
        return Result(number, "error", game.boards_standing, error=_described(error))
    return _result(game, number)


def _described(error: BaseException) -> str:
    if isinstance(error, IllegalMove):
        return f"illegal {error}"[:_ERROR_LENGTH]
    frame = traceback.extract_tb(error.__traceback__)[-1]
    words = f"{type(error).__name__}: {error}"[:_ERROR_LENGTH]
    return f"{words} ({Path(frame.filename).name}, line {frame.lineno})"


def _result(game: Game, number: int) -> Result:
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
        charged_level=charged_level(game),
        least_margin_mm=round(min(margins_mm), 2) if margins_mm else None,
        leaned=any(step.outcome == "leaning" for step in steps),
        adjustments=sum(isinstance(step.move, Adjust) for step in steps),
        off_balance_mm=off_balance_mm(game.deck, last.placed),
        checksum=zlib.crc32(poses),
    )
