"""One thread for slow work, so that the window never freezes."""

import queue
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

# Python's own 5 ms would be paid each time that a frame needs the GIL back.
BUSY_SWITCH_INTERVAL_S = 0.0003

Job = tuple[Callable[[], Any], Future]


class Background:
    """Jobs run one at a time, in order. The thread is a daemon: no job can keep the program open."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._awaited: list[tuple[Future, Callable[[Future], None]]] = []
        threading.Thread(target=self._serve, name="background", daemon=True).start()

    @property
    def busy(self) -> bool:
        return bool(self._awaited)

    def submit(self, work: Callable[[], Any], finish: Callable[[Future], None]) -> Future:
        future: Future = Future()
        self._awaited.append((future, finish))
        self._jobs.put((work, future))
        return future

    def deliver(self) -> bool:
        """Call `finish`, on this thread, for each job that is done. Says whether there was one."""
        delivered = False
        while self._awaited and self._awaited[0][0].done():
            delivered = True
            future, finish = self._awaited.pop(0)
            if not future.cancelled():
                finish(future)
        return delivered

    def wait(self, timeout_s: float) -> None:
        wait([future for future, _ in self._awaited], timeout_s)

    def _serve(self) -> None:
        usual_interval_s = sys.getswitchinterval()
        while True:
            work, future = self._jobs.get()
            if future.set_running_or_notify_cancel():
                sys.setswitchinterval(BUSY_SWITCH_INTERVAL_S)
                try:
                    future.set_result(work())
                except Exception as error:  # handed to whoever asked for the work
                    future.set_exception(error)
                sys.setswitchinterval(usual_interval_s)
            self._wake()
