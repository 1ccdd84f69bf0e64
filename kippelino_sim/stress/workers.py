"""Worker processes on this machine.

The standard pools cannot say which task killed a worker, and leave workers behind if the parent is killed.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import wait
from typing import Any, Protocol

from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.stress.plan import Task
from kippelino_sim.stress.playing import Played, crashed, play

_TRIES = 2  # a worker may also be killed from outside, which is no fault of its game
_READY = "ready"


class Pool(Protocol):
    def play(self, tasks: Iterable[Task]) -> Iterator[Played]:
        """In the order in which they finish."""

    def close(self) -> None: ...


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _serve(connection: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # what a builder or PyBullet prints must stay out of the JSON
    sys.stdout = sys.stderr
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # An exception, unlike a plain death, removes PyBullet's temporary files. No game catches this one.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(EOFError, OSError, KeyboardInterrupt):
        connection.send(_READY)
        while True:
            task = connection.recv()
            try:
                connection.send(play(task))
            except KippelinoError as error:
                connection.send(error)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        threading.Event().wait(2)  # time to finish a game and leave tidily
        os._exit(1)


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
        # Blocked from birth, or Ctrl-C during its imports would print a traceback.
        with _interrupts_blocked():
            self.process.start()
        theirs.close()
        self.has_started = False
        self.job: tuple[Task, int] | None = None  # and which try this is

    def give(self, job: tuple[Task, int]) -> None:
        self.job = job
        with suppress(OSError):  # its death is noticed when it is next read
            self.connection.send(job[0])

    def stop(self) -> None:
        self.connection.close()
        if self.job:
            self.process.terminate()

    def bury(self) -> None:
        self.process.join(1)
        self.process.kill()
        self.process.join()


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # starting it later would unblock them
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class LocalPool:
    """Workers start as they are needed, and each has one game at a time."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._workers: list[_Worker] = []

    def play(self, tasks: Iterable[Task]) -> Iterator[Played]:
        fresh = ((task, 1) for task in tasks)
        again: deque[tuple[Task, int]] = deque()
        finished: list[Played] = []
        while True:
            # Workers get their next games before the caller deals with their last ones.
            while self._has_room() and (job := again.popleft() if again else next(fresh, None)):
                self._idle_worker().give(job)
            yield from finished
            finished = []
            busy = {worker.connection: worker for worker in self._workers if worker.job}
            if not busy:
                return
            for connection in wait(list(busy)):
                finished += self._hear(busy[connection], again)  # type: ignore[index]

    def _has_room(self) -> bool:
        return sum(worker.job is not None for worker in self._workers) < self._size

    def _idle_worker(self) -> _Worker:
        if all(worker.job for worker in self._workers):
            try:
                self._workers.append(_Worker())
            except OSError as error:
                raise KippelinoError(f"a worker cannot be started: {error}; try fewer --workers") from None
        return next(worker for worker in self._workers if not worker.job)

    def _hear(self, worker: _Worker, again: deque[tuple[Task, int]]) -> list[Played]:
        try:
            answer = worker.connection.recv()
        except (EOFError, OSError):
            return self._replace(worker, again)
        if isinstance(answer, KippelinoError):
            raise answer
        if answer == _READY:
            worker.has_started = True
            return []
        worker.job = None
        return [answer]

    def _replace(self, worker: _Worker, again: deque[tuple[Task, int]]) -> list[Played]:
        self._workers.remove(worker)
        worker.stop()
        worker.bury()
        task, tries = worker.job  # type: ignore[misc]
        if tries < _TRIES:
            again.append((task, tries + 1))
            return []
        if not worker.has_started:
            raise KippelinoError("the workers die as they start; try fewer --workers")
        return [crashed(task)]

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        for worker in self._workers:
            worker.bury()
        self._workers = []
