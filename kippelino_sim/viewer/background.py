"""Slow work, done on other threads or in another process, so that the window never freezes."""

import queue
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, wait
from functools import partial
from typing import Any, Generic, TypeVar

from kippelino_sim.model.errors import KippelinoError, as_failure
from kippelino_sim.model.text import language, speaking
from kippelino_sim.processes import ChildProcess, OnProgress
from kippelino_sim.viewer.screen import Screen

# Python's own 5 ms would be paid each time that a frame needs the GIL back.
BUSY_SWITCH_INTERVAL_S = 0.0003

Job = tuple[Callable[[], Any], Future]

Result = TypeVar("Result")


class Background:
    """Runs jobs one at a time, in order. The thread is a daemon: no job can keep the program open.

    However a job fails, its future holds a KippelinoError.
    """

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._awaited: list[tuple[Future, Callable[[Future], None]]] = []
        self._awaited_on_own_threads: list[tuple[Future, Callable[[Future], None]]] = []
        threading.Thread(target=self._serve, name="background", daemon=True).start()

    @property
    def busy(self) -> bool:
        return bool(self._awaited or self._awaited_on_own_threads)

    def submit(self, work: Callable[[], Any], finish: Callable[[Future], None]) -> Future:
        future: Future = Future()
        self._awaited.append((future, finish))
        self._jobs.put((work, future))
        return future

    def submit_on_own_thread(self, work: Callable[[], Any], finish: Callable[[Future], None]) -> Future:
        """For a job that may wait long. It holds up no other job, and `wait` passes it over."""
        future: Future = Future()
        self._awaited_on_own_threads.append((future, finish))
        threading.Thread(target=self._run, args=(work, future), name="long job", daemon=True).start()
        return future

    def deliveries(self) -> Iterator[Callable[[], None]]:
        """For each job that is done, its `finish`, to be called on the window's thread."""
        while self._awaited and self._awaited[0][0].done():
            future, finish = self._awaited.pop(0)
            if not future.cancelled():
                yield partial(finish, future)
        for future, finish in [each for each in self._awaited_on_own_threads if each[0].done()]:
            self._awaited_on_own_threads.remove((future, finish))
            if not future.cancelled():
                yield partial(finish, future)

    def wait(self, timeout_s: float) -> None:
        wait([future for future, _ in self._awaited], timeout_s)

    def _serve(self) -> None:
        usual_interval_s = sys.getswitchinterval()
        while True:
            work, future = self._jobs.get()
            sys.setswitchinterval(BUSY_SWITCH_INTERVAL_S)
            self._run(work, future)
            sys.setswitchinterval(usual_interval_s)

    def _run(self, work: Callable[[], Any], future: Future) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:  # even an exit must not end the thread that saves
                future.set_exception(as_failure(error))
        self._wake()


class Errand(Generic[Result]):
    """Long work in a process of its own, which starts at once. Once it is cancelled, nothing is called.

    A thread would not do: it cannot be stopped, it slows every frame, and a Mac lets only the main one open a
    window to draw in. The job and its result must pickle.
    """

    def __init__(
        self,
        screen: Screen,
        job: Callable[[OnProgress], Result],
        then: Callable[[Result], object],
        failed: Callable[[KippelinoError], object],
    ) -> None:
        self.share_done: float | None = None  # from 0 to 1, if the job says
        self._cancelled = threading.Event()
        screen.work(
            partial(self._run, job),
            lambda result: self._cancelled.is_set() or then(result),
            lambda error: self._cancelled.is_set() or failed(error),
            own_thread=True,
        )

    def cancel(self) -> None:
        self._cancelled.set()

    def _note(self, done: int, total: int) -> None:
        self.share_done = done / total

    def _run(self, job: Callable[[OnProgress], Result]) -> Result:
        try:
            with ChildProcess(__name__, self._cancelled) as child:
                return child.run_reporting(partial(_guarded, language(), job), self._note)
        except CancelledError:
            return None  # type: ignore[return-value]  # no one is told


def _guarded(code: str, job: Callable[[OnProgress], Result], on_progress: OnProgress) -> Result:
    try:
        with speaking(code):
            return job(on_progress)
    except Exception as error:  # any other kind would end the process with a traceback
        raise as_failure(error) from None
