"""One game of a stress run, as a worker plays it."""

import random
import time
import zlib
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace

import numpy as np

from kippelino_sim.files.common.spelling import without_folders
from kippelino_sim.files.towers import tower_to_bytes
from kippelino_sim.game.builders import Builder
from kippelino_sim.game.builders.loading import load_builder
from kippelino_sim.game.child_process.messages import TimeLimit, Timer
from kippelino_sim.game.game import Game
from kippelino_sim.game.match import Match
from kippelino_sim.model.errors import IllegalMove, describe_exception
from kippelino_sim.model.moves import Adjust, Move
from kippelino_sim.model.pieces import pose_array
from kippelino_sim.model.tower import Build, MatchSetup, Seat, Tower
from kippelino_sim.stress.run.causes import charged_level, failure_of, off_balance_mm
from kippelino_sim.stress.run.plan import Task
from kippelino_sim.stress.run.results import Result

_LEAST_LOADING_S = 10.0  # a short limit on moves must leave time to import a large library


@dataclass(frozen=True)
class Played:
    case: int
    result: Result
    wall_s: float = 0.0
    tower: bytes | None = None  # if it was asked for, or the game was not decided
    timed_out_after_s: float | None = None


@dataclass(frozen=True)
class BuilderTimeLimit(TimeLimit):
    """How long a builder may take, with what is needed to report its game if it takes longer."""

    doing: str  # such as "to load"
    boards: int = 0
    moves: tuple[Move, ...] = ()

    @property
    def overrun_words(self) -> str:
        return f"took over {self.seconds:g} s {self.doing} (--move-seconds)"


def play(task: Task, timer: Timer = nullcontext, *, load: Callable[[str], Builder] = load_builder) -> Played:
    """Whatever goes wrong within the game is its result. Raises BadInput if the builder cannot be loaded.

    It seeds the global generators, so a process plays one game at a time. The builder runs within `timer`.
    """
    start_s = time.perf_counter()
    with timer(_loading_limit(task.move_seconds)):
        load(task.builder)  # its first import must not draw from a game's random numbers
        random.seed(task.seed)
        np.random.seed(task.seed % 2**32)
        builder = load(task.builder)
    match = Match(
        task.deck,
        MatchSetup((Seat("Builder", "own"),), seed=task.seed),
        rules=task.rules,
        engine=task.engine,
        record=task.keeps_tower,
        builders={"own": builder},
        order=task.pile,
    )
    result = _played_out(match, task, timer)
    tower = None
    if task.keeps_tower or not result.is_decided:
        tower = _tower_bytes(match.game.to_tower(), task, result)
    return Played(task.case, result, time.perf_counter() - start_s, tower)


def try_loading(builder: str, move_seconds: float, timer: Timer) -> None:
    """Raises BadInput if the builder cannot be loaded."""
    with timer(_loading_limit(move_seconds)):
        load_builder(builder)


def _loading_limit(move_seconds: float) -> BuilderTimeLimit:
    return BuilderTimeLimit(max(move_seconds, _LEAST_LOADING_S), "to load")


def crashed(task: Task) -> Played:
    """For a game that takes its worker down each time."""
    result = Result(task.game, "error", 0, error="the worker died each time it played this game")
    tower = Tower(task.deck, Build(task.pile), task.rules)
    return Played(task.case, result, tower=_tower_bytes(tower, task, result))


def timed_out(task: Task, limit: BuilderTimeLimit) -> Played:
    """For a game whose builder was stopped. Its tower is the one that the builder was thinking about."""
    result = Result(task.game, "error", limit.boards, error=f"the builder {limit.overrun_words}")
    tower = Tower(task.deck, Build(task.pile, limit.moves), task.rules)
    return Played(task.case, result, limit.seconds, _tower_bytes(tower, task, result), limit.seconds)


def _tower_bytes(tower: Tower, task: Task, result: Result) -> bytes:
    if not task.keeps_tower:
        # No motion was recorded, and a file of moves alone is simulated when it is replayed.
        tower = replace(tower, build=replace(tower.build, steps=None), engine=None)
    return tower_to_bytes(replace(tower, title=f"Game {task.game} by {task.builder}: {result.ending}"))


def _played_out(match: Match, task: Task, timer: Timer) -> Result:
    game = match.game
    try:
        while not game.ending:
            moves = game.to_build().moves
            doing = f"to choose move {len(moves) + 1}"
            with timer(BuilderTimeLimit(task.move_seconds, doing, game.boards_standing, moves)):
                move = match.builder_move()
            if not match.play(move).settled:
                break
    except IllegalMove as refusal:
        return Result(task.game, "error", game.boards_standing, error=f"illegal {refusal}")
    except (Exception, SystemExit) as error:
        return Result(
            task.game, "error", game.boards_standing, error=without_folders(describe_exception(error))
        )
    return _result(game, task.game)


def _result(game: Game, number: int) -> Result:
    steps = game.steps
    last = game.steps[-1]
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
