"""The window's speed on software GL at 1280×720 with a full tower: `python -m benchmarks.viewer_speed`.

It runs the real `kippelino replay` under Xvfb, with a script beside it on the window's own clock.
"""

import argparse
import contextlib
import multiprocessing
import os
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from kippelino_sim.viewer.keys import Key

SPELL_S = 5.0

Script = Callable[[Any], Iterator[float]]  # is given the window, and yields the seconds that it waits


class Stopwatch:
    """Keeps a scene moving, and times frames on the main thread's clock."""

    def __init__(self, window: Any) -> None:
        from pyglet import gl

        from kippelino_sim.render import gl as keeping_gil

        self.window, self.motion, self.driver_s = window, "", 0.0
        self.python_s: list[float] = []
        self.stamps_s: list[float] = []
        # Software GL does part of its drawing inside these calls. All other GL calls count as Python.
        drawing = ("glDrawElements", "glDrawArrays", "glClear", "glBindFramebuffer")
        showing = [(gl, "glBlitFramebuffer"), (window.native, "flip")]
        for owner, name in [*((keeping_gil.gl, name) for name in drawing), *showing]:
            setattr(owner, name, self._as_driver(getattr(owner, name)))
        self._frame, window._frame = window._frame, self._timed_frame

    def _as_driver(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any) -> Any:
            if self.motion == "undrawn":
                return None
            start_s = time.thread_time()
            result = function(*arguments)
            self.driver_s += time.thread_time() - start_s
            return result

        return timed

    def _timed_frame(self, elapsed_s: float) -> None:
        screen, drawn = self.window.screen, self.window.painter.frames
        if self.motion:
            screen.camera.orbit(2, 0)
        if self.motion in (
            "pieces",
            "undrawn",
            "physics",
        ):  # the last board in flight, so that all shadows change
            screen.playhead.seek_in_moves(len(screen.film.steps) - 0.9 + time.perf_counter() % 0.7)
        if self.motion == "physics" and not self.window.background.busy:
            from kippelino_sim.game.verdict import simulate

            screen.work(lambda: simulate(screen.film.tower, "bullet"))
        self.driver_s, start_s = 0.0, time.thread_time()
        self._frame(elapsed_s)
        if self.window.painter.frames > drawn:
            self.python_s.append(time.thread_time() - start_s - self.driver_s)
            self.stamps_s.append(time.perf_counter())

    def start(self, motion: str) -> None:
        self.motion, self.python_s, self.stamps_s = motion, [], []
        self.window.redraw()

    def measure(self, motion: str, name: str) -> Iterator[float]:
        self.start(motion)
        yield 2  # shaders are compiled, and physics is imported
        self.start(motion)
        before_s = time.process_time()
        yield SPELL_S
        width, height = self.window.painter._picture.size
        gaps_s = [later - earlier for earlier, later in pairwise(self.stamps_s)]
        print(
            f"{name:<28}{1 / statistics.mean(gaps_s):5.1f} frames/s,"
            f" longest gap {max(gaps_s) * 1000:3.0f} ms,"
            f" Python {statistics.mean(self.python_s) * 1000:.1f} ms a frame,"
            f" all CPU {(time.process_time() - before_s) / len(self.stamps_s) * 1000:.0f} ms a frame,"
            f" drawn at {width}×{height}"
        )


def measure_idle(window: Any) -> Iterator[float]:
    yield 2
    while not window.at_rest or window.painter.rough:
        yield 1
    before_s = time.process_time()
    yield SPELL_S
    print(f"{'Idle':<28}{(time.process_time() - before_s) / SPELL_S:5.1%} of a core")


def _run(name: str, started_s: float, arguments: tuple[str, ...], script: Script | None) -> None:
    import pyglet

    from kippelino_sim.cli.main import main as command
    from kippelino_sim.viewer import app

    def watch(window: Any) -> Any:
        def whole_script() -> Iterator[float]:
            if script:
                yield from script(window)
                print(
                    f"{'Peak memory':<28}{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:5.0f} MB"
                )
            window.close()

        def go_on(_elapsed_s: float, steps: Iterator[float]) -> None:
            if (wait_s := next(steps, None)) is not None:
                pyglet.clock.schedule_once(go_on, wait_s, steps)

        def first_flip() -> None:
            del window.native.flip
            window.native.flip()
            print(f"{name:<28}{time.monotonic() - started_s:5.2f} s, CPU {time.process_time():.2f} s")
            pyglet.clock.schedule_once(go_on, 0, whole_script())

        window.native.flip = first_flip
        return window

    open_window = app.open_window
    app.open_window = lambda first, router: watch(open_window(first, router))
    sys.argv = ["kippelino", *arguments]
    command()


def launch(name: str, *arguments: str, script: Script | None = None) -> None:
    """Time a command's first frame in a fresh process, and then follow a script there."""
    process = multiprocessing.get_context("spawn").Process(
        target=_run, args=(name, time.monotonic(), arguments, script)
    )
    process.start()
    process.join()
    if process.exitcode:
        raise SystemExit(process.exitcode)


@contextlib.contextmanager
def desktop() -> Iterator[None]:
    """An X server and an empty folder to work in, for what is launched within."""
    from tests.viewer.harness import Display

    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    with Display((1280, 720)) as display, tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ.update(
            DISPLAY=display.name,
            LIBGL_ALWAYS_SOFTWARE="1",
            MESA_SHADER_CACHE_DIR=folder,
            KIPPELINO_DATA_DIR=folder,
            PYGLET_AUDIO="silent",
        )
        yield


def replaying(window: Any) -> Iterator[float]:
    window.screen.on_key(Key("end"))
    yield from measure_idle(window)
    stopwatch = Stopwatch(window)
    yield from stopwatch.measure("camera", "Orbiting")
    yield from stopwatch.measure("pieces", "Orbiting, pieces moving")
    yield from stopwatch.measure("undrawn", "The same, GL's work skipped")
    yield from stopwatch.measure("physics", "Moving, beside physics")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    from kippelino_sim.files.decks import load_deck
    from kippelino_sim.files.towers import save_tower
    from kippelino_sim.game.match import build_tower

    game = build_tower(load_deck("classic"), "expert", seed=1)
    if game.ending != "complete":
        raise SystemExit("the expert did not finish this deal, so there is no full tower")
    with desktop():
        save_tower(game.to_tower(), Path("full.json"))
        launch("First frame, no shader cache", "replay", "full.json")
        launch("First frame", "replay", "full.json")
        launch("First frame", "replay", "full.json", script=replaying)


if __name__ == "__main__":
    main()
