"""The pool that plays a run's games on the workers of a Dask scheduler."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any

from kippelino_sim.model.errors import BadInput, KippelinoError
from kippelino_sim.model.text import how_to_install
from kippelino_sim.model.tower import EngineStamp
from kippelino_sim.physics import fast
from kippelino_sim.physics.fast.compiling import cache_folder
from kippelino_sim.physics.settings import engine_stamp
from kippelino_sim.stress.plan import Task
from kippelino_sim.stress.workers import PlayedGame, Worker, crashed

_CONNECT_S = 10
_AT_ONCE = 2_000  # games that the scheduler knows of: enough for any cluster, and little to lose or to hold
_BATCH = 200
_POLL_S = 0.02
_ROLL_CALL_S = 2.0  # with no result for this long, the scheduler is asked for its workers

_this_thread = threading.local()  # on a Dask worker


def _play_in_process(task: Task, run_id: str) -> PlayedGame:
    """Play in a process of this Dask thread's own, so that a builder cannot hang or kill the worker.

    Each run has a new process, which reads the builder's module anew.
    """
    if getattr(_this_thread, "run_id", None) != run_id:
        if hasattr(_this_thread, "worker"):
            _this_thread.worker.close()
        _this_thread.worker = Worker()
        _this_thread.run_id = run_id
    return _this_thread.worker.play(task)


def _worker_stamp() -> EngineStamp:
    """A Dask worker's engine. One with an older kippelino-sim lacks this function, and so is found out."""
    return engine_stamp("fast")  # it names all that the other engines' stamps do, and numba


def _fast_engine_state() -> tuple[str, bool] | None:
    """Which stepper a Dask worker has, and whether it is compiled. None without numba."""
    return (cache_folder().name, fast.is_compiled()) if fast.is_available() else None


class DaskPool:
    def __init__(self, address: str, warn: Callable[[str], None]) -> None:
        if not address.strip():  # Dask would start a cluster of its own
            raise BadInput("needs an address, such as tcp://127.0.0.1:8786", place="scheduler")
        try:
            import distributed
        except ImportError:
            cause = f"needs Dask: {how_to_install('cluster')}"
            raise BadInput(cause, place="scheduler") from None
        # Whatever goes wrong is told once, by us.
        for name in ("distributed", "distributed.client", "tornado", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._dask = distributed
        self._address = address
        self._warn = warn
        self._had_workers = False
        self._has_checked_fast = False
        self._run_id = uuid.uuid4().hex
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            cause = f"no Dask scheduler answers ({error}); `dask scheduler` starts one and prints its address"
            raise BadInput(cause, place=f"scheduler {address}") from None
        try:
            if warning := self._warning():
                warn(warning)
        except BaseException:
            self.close()
            raise

    def _warning(self) -> str | None:
        """What the user should know before waiting for results."""
        try:
            stamps = self._client.run(_worker_stamp)
        except Exception as error:  # whatever a worker raised
            cause = f"a worker cannot run kippelino-sim ({error}); install this version on every worker"
            raise BadInput(cause, place=f"scheduler {self._address}") from None
        self._had_workers = bool(stamps)
        if not stamps:
            return f"the scheduler has no workers yet; the run waits for `dask worker {self._address}`"
        if others := {stamp.build for stamp in stamps.values() if stamp != engine_stamp("fast")}:
            return f"some workers have another build ({min(others)}), so their games may differ"
        return None

    def _check_fast_engine(self) -> None:
        """A machine compiles it once, under a lock, for its first game. Untold, that is a silent wait."""
        self._has_checked_fast = True
        states = self._client.run(_fast_engine_state).values()
        if not all(states):
            cause = "a worker has no numba, so its games would differ; install it there, or use --engine auto"
            raise BadInput(cause, place=f"scheduler {self._address}")
        if any(stepper != cache_folder().name for stepper, _ in states):
            self._warn("some workers have another numba, Python or fast engine, so their games may differ")
        if not all(is_compiled for _, is_compiled in states):
            self._warn(
                "some workers compile the fast engine first, once on each machine, in about half a minute"
            )

    def play(self, tasks: Iterable[Task]) -> Iterator[PlayedGame]:
        # When a worker dies, Dask blames every task that waited there. Alone, a task has no one's blame.
        suspects = []
        for task, played in self._attempts(tasks):
            if played:
                yield played
            else:
                suspects.append(task)
        for suspect in suspects:
            yield from (played or crashed(task) for task, played in self._attempts([suspect]))

    def _attempts(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, PlayedGame | None]]:
        """Each task with its game, or with None if Dask gave it up since workers died while they had it."""
        waiting = iter(tasks)
        running: dict[str, Task] = {}
        finishing = self._dask.as_completed(loop=self._client.loop)

        def top_up() -> None:
            while len(running) + _BATCH <= _AT_ONCE and (batch := list(islice(waiting, _BATCH))):
                if batch[0].engine == "fast" and not self._has_checked_fast:
                    self._check_fast_engine()
                futures = self._client.map(_play_in_process, batch, run_id=self._run_id, pure=False)
                running.update(zip((future.key for future in futures), batch, strict=True))
                finishing.update(futures)

        try:
            top_up()
            while not finishing.is_empty():
                future = self._next_finished(finishing)
                yield running.pop(future.key), self._outcome(future)
                top_up()
        except (CancelledError, OSError, self._dask.client.ClosedClientError):
            raise KippelinoError(f"the scheduler at {self._address} was lost") from None

    def _next_finished(self, finishing: Any) -> Any:
        """Wait for a result, and tell when the last worker has gone, as Dask waits without a word."""
        asked_s = time.monotonic()
        while not finishing.has_ready():
            time.sleep(_POLL_S)
            if time.monotonic() - asked_s > _ROLL_CALL_S:
                has_workers = bool(self._client.scheduler_info().get("workers", True))
                if self._had_workers and not has_workers:
                    self._warn(
                        f"the scheduler has no workers left; the run waits for `dask worker {self._address}`"
                    )
                self._had_workers = has_workers
                asked_s = time.monotonic()
        future = next(finishing)
        self._had_workers |= future.status == "finished"
        return future

    def _outcome(self, future: Any) -> PlayedGame | None:
        try:
            return future.result()
        except self._dask.KilledWorker:
            return None
        except KippelinoError as error:
            raise KippelinoError(f"on a Dask worker: {error}") from None

    def close(self) -> None:
        self._client.close(timeout=_CONNECT_S)
