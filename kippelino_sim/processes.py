"""Running code that may hang or crash, such as a user's builder, in a child process with a time limit.

Only another process can stop code that is stuck inside C. Jobs and answers are pickles, sent over the child's
standard input and output. The child is a plain subprocess: `multiprocessing` would import the main script
again, and starts no process from within a Dask worker.
"""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import IO, Any, Self, TypeVar, cast

from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.text import _

TICK_S = 0.2  # how often a wait looks for a cancellation or a death
_STOP_WAIT_S = 1.0  # for a child to leave tidily, before its parent kills it
_ORPHAN_WAIT_S = 2.0  # for a child to finish its job, once its parent has gone
_ORPHAN_GRACE_S = 3.0  # past a time limit, after which the parent must have gone
_READY = b"kippelino's child process is ready\n"
_PROGRAM = """\
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
module, *sys.path[:] = sys.argv[1:]
del sys.argv[1:]
__import__(module)
from kippelino_sim.processes import serve
serve()
"""


@dataclass(frozen=True)
class TimeLimit:
    """Code that may hang is about to run. A subclass can carry what the parent needs if it does."""

    seconds: float


# A job is a function of a timer, and runs whatever may hang within `with timer(TimeLimit(seconds)):`.
Timer = Callable[[TimeLimit], AbstractContextManager[object]]
OnProgress = Callable[[int, int], object]  # parts done, and parts in all
Value = TypeVar("Value")


class TimedOut(KippelinoError):
    """A job passed the limit that it had announced, and its process was stopped."""

    def __init__(self, limit: TimeLimit) -> None:
        super().__init__(f"it took over {limit.seconds:g} s")
        self.limit = limit


class Died(KippelinoError):
    """The process ended without an answer. `had_started` is false if it never got as far as a job."""

    def __init__(self, *, had_started: bool) -> None:
        super().__init__(_("the process that did the work ended without an answer"))
        self.had_started = had_started


class NotStarted(KippelinoError):
    """The system would not start a process."""


class ChildProcess:
    """Runs one job at a time, in a process that starts when it is needed and is replaced when it fails.

    `module` holds the jobs. The child imports it as it starts, outside any time limit.
    Any thread may call it. The end of a `with` block cancels a running job, and ends the process.
    """

    def __init__(self, module: str, cancelled: threading.Event | None = None) -> None:
        self._module = module
        self._cancelled = cancelled or threading.Event()
        self._is_closing = False
        self._one_job = threading.Lock()
        self._process: _Process | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._is_closing = True
        with self._one_job:
            self.close()

    def run(self, job: Callable[[Timer], Value]) -> Value:
        """The job's result, or the KippelinoError that it raised. Both it and the job must pickle.

        Raises TimedOut, Died, NotStarted, and CancelledError once cancelled.
        """
        return self._run(job, None)

    def run_reporting(self, job: Callable[[OnProgress], Value], on_progress: OnProgress) -> Value:
        """As `run`, for a job that has no time limit, and says how far it has got."""
        return self._run(job, on_progress)

    def close(self) -> None:
        """End the process. The next job starts another."""
        if self._process:
            self._process.end()
            self._process = None

    def _run(self, job: object, on_progress: OnProgress | None) -> Any:
        with self._one_job:
            self._raise_if_cancelled()
            self._process = self._process or _Process(self._module)
            try:
                self._process.give((job, on_progress is not None))
                done = self._wait_for(self._process, on_progress)
            except BaseException:
                self.close()
                raise
        if done.error:
            raise done.error
        return done.value

    def _raise_if_cancelled(self) -> None:
        if self._is_closing or self._cancelled.is_set():
            raise CancelledError

    def _wait_for(self, process: "_Process", on_progress: OnProgress | None) -> "_Done":
        limit: TimeLimit | None = None
        left_s = 0.0
        while True:
            self._raise_if_cancelled()
            since_s = time.monotonic()
            try:
                message = process.messages.get(timeout=min(TICK_S, left_s) if limit else TICK_S)
            except Empty:
                if process.is_dead():  # a process that the job started may keep the pipe open
                    raise Died(had_started=process.has_started) from None
                # A long tick means that the machine slept or the program was suspended, so it counts little.
                left_s -= min(time.monotonic() - since_s, 2 * TICK_S)
                if limit and left_s <= 0:
                    raise TimedOut(limit) from None
                continue
            if isinstance(message, TimeLimit):
                limit = message
                left_s = message.seconds
            elif isinstance(message, _TimerStopped):
                limit = None
            elif isinstance(message, _WorkDone) and on_progress:
                on_progress(message.done, message.total)
            elif isinstance(message, _Done):
                process.is_busy = False
                return message
            else:
                raise Died(had_started=process.has_started)


class _Process:
    """The parent's end of one child: its pipes, and what has come through them."""

    def __init__(self, module: str) -> None:
        self.messages: SimpleQueue[Any] = SimpleQueue()
        self.has_started = False
        self.is_busy = False
        command = [sys.executable, "-P", "-c", _PROGRAM, module, *map(str, sys.path)]
        try:
            with _interrupts_blocked():
                self._popen = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise NotStarted(_("no process could be started: {cause}", cause=error.strerror)) from None
        self._requests = cast(IO[bytes], self._popen.stdin)
        threading.Thread(target=self._listen, args=(self._popen.stdout,), daemon=True).start()

    def _listen(self, stream: IO[bytes]) -> None:
        # Python's start-up may print before the child says that it is ready.
        self.has_started = any(line.endswith(_READY) for line in stream)
        _receive_all(stream, self.messages)

    def give(self, job: object) -> None:
        self.is_busy = True
        with suppress(OSError):  # a death is noticed while waiting for the answer
            _send(self._requests, job)

    def is_dead(self) -> bool:
        return self._popen.poll() is not None

    def end(self) -> None:
        with suppress(OSError):
            self._requests.close()
        if self.is_busy:
            self._popen.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(_STOP_WAIT_S)
        self._popen.kill()
        self._popen.wait()


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """A process that is started within inherits this, or Ctrl-C as it starts would print a traceback."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def serve() -> None:
    """The child's program: run jobs until the parent is gone, or stops this process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # An exception, unlike a plain death, removes PyBullet's temporary files. No job catches this one.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    requests = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2, 1)  # what a builder or PyBullet prints must stay out of the answers
    sys.stdout = sys.stderr
    jobs: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen_to_parent, args=(requests, jobs), daemon=True).start()

    @contextmanager
    def timer(limit: TimeLimit) -> Iterator[None]:
        _send(answers, limit)
        # The parent keeps the time. Should it be killed, this timer needs no GIL to end a stuck job.
        faulthandler.dump_traceback_later(limit.seconds + _ORPHAN_GRACE_S, exit=True, file=nowhere)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()
            _send(answers, _TimerStopped())

    def report(done: int, total: int) -> None:
        _send(answers, _WorkDone(done, total))

    with suppress(OSError, KeyboardInterrupt), answers:
        answers.write(_READY)
        answers.flush()
        while request := jobs.get():
            job, reports = request
            try:
                _send(answers, _Done(job(report if reports else timer)))
            except KippelinoError as error:
                _send(answers, _Done(error=error))


def _listen_to_parent(requests: IO[bytes], jobs: SimpleQueue[Any]) -> None:
    _receive_all(requests, jobs)
    time.sleep(_ORPHAN_WAIT_S)
    os._exit(1)


class _TimerStopped:
    """The code that a `TimeLimit` announced has ended in time."""


@dataclass(frozen=True)
class _WorkDone:
    done: int
    total: int


@dataclass(frozen=True)
class _Done:
    value: Any = None
    error: KippelinoError | None = None


def _send(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


def _receive_all(stream: IO[bytes], messages: SimpleQueue[Any]) -> None:
    """Queue what comes until the other side is gone, and then None. Windows cannot poll a pipe."""
    try:
        with suppress(EOFError, OSError, pickle.UnpicklingError), stream:
            while True:
                messages.put(pickle.load(stream))
    finally:
        messages.put(None)
