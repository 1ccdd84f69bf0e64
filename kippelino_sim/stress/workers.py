"""Playing one game of a stress run, and the pools that play many on this machine."""

import os
import random
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice
from queue import LifoQueue
from typing import Protocol, TypeVar, cast

import numpy as np

from kippelino_sim.files.towers import tower_to_bytes
from kippelino_sim.game.builders import Builder, load_builder
from kippelino_sim.game.game import Game
from kippelino_sim.game.match import Match
from kippelino_sim.game.player import Player
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput, IllegalMove, KippelinoError, describe_exception
from kippelino_sim.model.moves import Adjust, Move
from kippelino_sim.model.pieces import pose_array
from kippelino_sim.model.spelling import without_folders
from kippelino_sim.model.tower import MatchSetup, Seat, Tower, TowerFile
from kippelino_sim.processes import TICK_S, ChildProcess, Died, NotStarted, TimedOut, TimeLimit, Timer
from kippelino_sim.stress.plan import CHECKING_ENGINE, Task
from kippelino_sim.stress.results import Result, charged_level, failure_of, off_balance_mm

_LEAST_LOADING_S = 10.0  # a short limit on moves must leave time to import a large library
_MOST_TOWERS = 100  # in a match. Hands shake more with each finished tower, so only a freak deck gets there
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class PlayedGame:
    case: int
    result: Result
    engine: str = "auto"  # its task's
    wall_s: float = 0.0
    tower: bytes | None = None  # if it was asked for, or the game was not decided
    timed_out_after_s: float | None = None


@dataclass(frozen=True)
class BuilderTimeLimit(TimeLimit):
    """How long a builder may take, with what is needed to report its game if it takes longer."""

    doing: str  # such as "to load"
    boards: int = 0
    moves: tuple[Move, ...] = ()
    pile: tuple[str, ...] = ()  # if it is not the task's, as in a match's later towers

    @property
    def overrun_words(self) -> str:
        return f"took over {self.seconds:g} s {self.doing} (--move-seconds)"


def play(
    task: Task, timer: Timer = nullcontext, *, load: Callable[[str], Builder] = load_builder
) -> PlayedGame:
    """Play one game. What goes wrong in it is its result, but a builder that does not load is BadInput.

    It seeds the global generators, so a process plays one game at a time. The builder runs within `timer`.
    """
    start_s = time.perf_counter()
    with timer(_loading_limit(task.move_seconds)):
        for spec in task.seats:
            load(spec)  # its first import must not draw from a game's random numbers
        random.seed(task.seed)
        np.random.seed(task.seed % 2**32)
        builders = {f"seat {number}": load(spec) for number, spec in enumerate(task.seats, start=1)}
    seats = tuple(Seat(name, name) for name in builders)
    match = Match(
        task.deck if task.keeps_tower else _known(task.deck),
        MatchSetup(seats, "versus" if task.is_match else "team", seed=task.seed),
        rules=task.rules,
        engine=task.engine,
        record=task.keeps_tower,
        builders=builders,
        order=task.pile,
    )
    # A strategy never searches, so it cannot hang. Timing each move would add a third to its game.
    may_hang = not all(type(builder) is Player for builder in builders.values())
    result = _played_out(match, task, timer if may_hang else nullcontext)
    steps = [step for tower in match.earlier for step in tower.saved_steps] + list(match.game.steps)
    result = replace(result, moves_to_pybullet=sum(step.handed_over for step in steps))
    if task.engine == "fast" and not result.is_decided and not _pybullet_repeats(match.game):
        # Its tower would not replay as it is listed, so PyBullet takes the whole game.
        again = play(replace(task, engine=CHECKING_ENGINE), timer, load=load)
        result = replace(again.result, moves_to_pybullet=len(steps))
        return replace(again, result=result, engine=task.engine, wall_s=time.perf_counter() - start_s)
    tower = None
    if task.keeps_tower or not result.is_decided:
        tower = _tower_bytes(match.game.to_tower(), task, result)
    return PlayedGame(task.case, result, task.engine, time.perf_counter() - start_s, tower)


@lru_cache(maxsize=16)
def _known(deck: Deck) -> Deck:
    """The first copy of this deck to arrive. Each task brings a new one, which every cache would compare."""
    return deck


def _pybullet_repeats(game: Game) -> bool:
    """Whether this game's moves, each made exactly as it was, have the same outcomes in PyBullet."""
    again = Game(game.deck, game.order, rules=game.rules, engine=CHECKING_ENGINE, record=False)
    try:
        return all(again.play(step.move).outcome == step.outcome for step in game.steps if step.move)
    except IllegalMove:
        return False


def _try_loading(builder: str, move_seconds: float, timer: Timer) -> None:
    with timer(_loading_limit(move_seconds)):
        load_builder(builder)


def _loading_limit(move_seconds: float) -> BuilderTimeLimit:
    return BuilderTimeLimit(max(move_seconds, _LEAST_LOADING_S), "to load")


def crashed(task: Task) -> PlayedGame:
    """The result of a game that takes its worker down each time."""
    result = Result(task.game, "error", 0, error="the worker died each time it played this game")
    tower = TowerFile(task.deck, Tower(task.pile), task.rules)
    return PlayedGame(task.case, result, task.engine, tower=_tower_bytes(tower, task, result))


def timed_out(task: Task, limit: BuilderTimeLimit) -> PlayedGame:
    """The result of a game whose builder was stopped, with the tower that it was thinking about."""
    result = Result(task.game, "error", limit.boards, error=f"the builder {limit.overrun_words}")
    tower = TowerFile(task.deck, Tower(limit.pile or task.pile, limit.moves), task.rules)
    data = _tower_bytes(tower, task, result)
    return PlayedGame(task.case, result, task.engine, limit.seconds, data, limit.seconds)


def _tower_bytes(tower: TowerFile, task: Task, result: Result) -> bytes:
    if not task.keeps_tower:
        # No motion was recorded, and a file of moves alone is simulated when it is replayed.
        tower = replace(tower, build=replace(tower.build, steps=None), engine=None)
    return tower_to_bytes(replace(tower, title=f"Game {task.game} by {task.builder}: {result.ending}"))


def _played_out(match: Match, task: Task, timer: Timer) -> Result:
    def failed(words: str) -> Result:
        return Result(task.game, "error", match.game.boards_standing, error=words)

    try:
        results = [_tower_played_out(match, task, timer)]
        while results[-1].is_decided and not match.is_over:
            if len(results) == _MOST_TOWERS:
                return failed(f"the match had no end after {_MOST_TOWERS} towers")
            match.next_tower()
            results.append(_tower_played_out(match, task, timer))
    except IllegalMove as refusal:
        return failed(f"illegal {refusal}")
    except (Exception, SystemExit) as error:
        return failed(without_folders(describe_exception(error)))
    if not task.is_match or not results[-1].is_decided:
        return results[-1]
    return Result(
        game=task.game,
        ending="complete",
        boards=sum(result.boards for result in results),
        checksum=zlib.crc32(repr([result.checksum for result in results]).encode()),
        towers=len(results),
        minus_points=match.minus_points,
    )


def _tower_played_out(match: Match, task: Task, timer: Timer) -> Result:
    game = match.game
    while not game.ending:
        moves = game.to_build().moves
        doing = f"to choose move {len(moves) + 1}"
        with timer(BuilderTimeLimit(task.move_seconds, doing, game.boards_standing, moves, game.order)):
            move = match.builder_move()
        if not match.play(move).settled:
            break
    return _result(game, task.game)


def _result(game: Game, number: int) -> Result:
    steps = game.steps
    last = game.steps[-1]
    margins_mm = [weakest.margin_mm for step in steps if not step.held and (weakest := step.weakest)]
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


class Pool(Protocol):
    """What a run needs from its workers, wherever they are."""

    def play(self, tasks: Iterable[Task]) -> Iterator[PlayedGame]:
        """The games, in the order in which they finish."""

    def close(self) -> None: ...


class MixedPool:
    """Plays the caller's own functions in this process, with no time limit: no worker could import them.

    `makers` has, by name, what makes each for a game. The games with none of them go to `others`.
    """

    def __init__(self, makers: Mapping[str, Callable[[], Builder]], others: Pool) -> None:
        self._makers = makers
        self._others = others

    def play(self, tasks: Iterable[Task]) -> Iterator[PlayedGame]:
        kept_here = []

        def for_others() -> Iterator[Task]:
            for task in tasks:
                if self._makers.keys().isdisjoint(task.seats):
                    yield task
                else:
                    kept_here.append(task)

        yield from self._others.play(for_others())
        yield from map(self._play_here, kept_here)

    def _play_here(self, task: Task) -> PlayedGame:
        # A game seeds the global generators, which belong to the caller.
        python_state = random.getstate()
        numpy_state = np.random.get_state()
        try:
            return play(task, load=self._load)
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)

    def _load(self, spec: str) -> Builder:
        return self._makers[spec]() if spec in self._makers else load_builder(spec)

    def close(self) -> None:
        self._others.close()


class Worker:
    """A child process that plays one game at a time, so that a builder that hangs or dies costs only that."""

    def __init__(self, cancelled: threading.Event | None = None) -> None:
        self._child = ChildProcess(play.__module__, cancelled)

    def play(self, task: Task) -> PlayedGame:
        """Play a game, whose result is an error if the builder hangs or dies. May raise CancelledError."""
        try:
            return self._run(partial(play, task))
        except TimedOut as error:
            return timed_out(task, cast(BuilderTimeLimit, error.limit))
        except Died:
            return crashed(task)

    def check_loading(self, builder: str, move_seconds: float) -> None:
        """Raises BadInput unless this builder loads, so that the caller's own import cannot hang or exit."""
        place = f"builder {builder}"
        try:
            self._run(partial(_try_loading, builder, move_seconds))
        except TimedOut as error:
            raise BadInput(cast(BuilderTimeLimit, error.limit).overrun_words, place=place) from None
        except Died:
            raise BadInput("ends the program as it loads", place=place) from None

    def _run(self, job: Callable[[Timer], _Value]) -> _Value:
        try:
            # A job gets a second try, since a worker may also be killed from outside.
            with suppress(Died):
                return self._child.run(job)
            return self._child.run(job)
        except Died as error:
            if error.had_started:
                raise
            raise KippelinoError("the workers die as they start; try fewer workers") from None
        except NotStarted as error:
            raise KippelinoError(f"{error}; try fewer workers") from None

    def close(self) -> None:
        self._child.close()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalPool:
    """Worker processes on this machine, which start as they are needed.

    The standard pools cannot say which task killed a worker, cannot stop one task, and leave workers behind
    if the parent is killed. So each worker is ours, and a thread watches over it.
    """

    def __init__(self, size: int) -> None:
        self._cancelled = threading.Event()
        self._workers = [Worker(self._cancelled) for _ in range(size)]
        self._threads = ThreadPoolExecutor(size)
        self._idle: LifoQueue[Worker] = LifoQueue()  # so that one that has started is taken first
        for worker in self._workers:
            self._idle.put(worker)

    def play(self, tasks: Iterable[Task]) -> Iterator[PlayedGame]:
        """A list is handed out at once, so that the caller can do other work before it collects the games."""
        if isinstance(tasks, list):
            return self._collect({self._threads.submit(self._play, task) for task in tasks}, iter(()))
        return self._collect(set(), iter(tasks))

    def _collect(self, running: set[Future[PlayedGame]], waiting: Iterator[Task]) -> Iterator[PlayedGame]:
        while True:
            # Each worker's next game is ready before the caller deals with its last one.
            room = max(2 * len(self._workers) - len(running), 0)
            running |= {self._threads.submit(self._play, task) for task in islice(waiting, room)}
            if not running:
                return
            # On Windows, Ctrl-C does not end a wait.
            finished, running = wait(running, TICK_S, FIRST_COMPLETED)
            yield from (future.result() for future in finished)

    def _play(self, task: Task) -> PlayedGame:
        worker = self._idle.get()
        try:
            return worker.play(task)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        self._cancelled.set()
        self._threads.shutdown(cancel_futures=True)
        with ThreadPoolExecutor(len(self._workers)) as closing:
            list(closing.map(Worker.close, self._workers))
