"""How far a long job has got, on standard error: a bar in a terminal, and otherwise a line now and then."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta

from kippelino_sim.model.errors import printable
from kippelino_sim.physics import fast

_FIRST_LINE_S = 3.0
_LATER_LINES_S = 15.0
_PACE_WINDOW_S = 300.0

Advance = Callable[[], None]


def tell(words: str) -> None:
    print(printable(words), file=sys.stderr, flush=True)


def counting(things: str, total: int, done: int = 0) -> AbstractContextManager[Advance]:
    """Gives the function to call as each of these things is done."""
    return (_bar if sys.stderr.isatty() else _lines)(things, total, done)


def compile_engine(engine: str) -> None:
    """Compile the fast engine if it has never been, so that no worker has to."""
    if engine != "fast" or fast.is_compiled():
        return
    tell("Compiling the fast engine. This happens once, and takes about half a minute.")
    with counting("parts compiled", 100) as advance:
        shown = 0

        def on_progress(share: float) -> None:
            nonlocal shown
            while shown < int(100 * share):
                shown += 1
                advance()

        fast.compile_once(on_progress)


@contextmanager
def _bar(things: str, total: int, done: int) -> Iterator[Advance]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        f"{things},",
        progress.TimeRemainingColumn(),
        "left",
    )
    with progress.Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=3,
        speed_estimate_period=_PACE_WINDOW_S,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=total, completed=done)
        yield lambda: bar.advance(task)


@contextmanager
def _lines(things: str, total: int, done: int) -> Iterator[Advance]:
    first_s = 0.0
    first_done = done + 1
    due_s = _FIRST_LINE_S

    def advance() -> None:
        nonlocal done, first_s, due_s
        done += 1
        if done == first_done:  # the pace is taken from here, once the workers are up
            first_s = time.monotonic()
        elif (elapsed_s := time.monotonic() - first_s) >= due_s:
            due_s = elapsed_s + _LATER_LINES_S
            left = timedelta(seconds=round(elapsed_s / (done - first_done) * (total - done)))
            tell(f"{done:,}/{total:,} {things}, {left} left")

    yield advance
