"""The window's speed on software GL at 1280×720 with a full tower: `python -m benchmarks.viewer_speed`.

It runs the real `kippelino replay` under Xvfb, through the window tests' harness.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import psutil

from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.towers import save_tower

SPELL_S = 5.0
STARTS = 3
HERE = "__import__('benchmarks.viewer_speed').viewer_speed"


class Stopwatch:
    """Lives in the window's process. Keeps a scene moving, and times frames on the main thread's clock."""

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
        window.stopwatch = self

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


def cpu_s(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def measure_idle(process: psutil.Process) -> None:
    before_s = cpu_s(process)
    time.sleep(SPELL_S)
    print(f"{'Idle':<28}{(cpu_s(process) - before_s) / SPELL_S:5.1%} of a core")


def measure_motion(app: Any, process: psutil.Process, motion: str, name: str) -> None:
    app.ask(f"window.stopwatch.start({motion!r})")
    time.sleep(2)  # shaders are compiled, and physics is imported
    app.ask(f"window.stopwatch.start({motion!r})")
    before_s = cpu_s(process)
    time.sleep(SPELL_S)
    python_s, stamps_s = app.ask("window.stopwatch.python_s, window.stopwatch.stamps_s")
    width, height = app.ask("window.painter._picture.size")
    gaps_s = [later - earlier for earlier, later in pairwise(stamps_s)]
    print(
        f"{name:<28}{1 / statistics.mean(gaps_s):5.1f} frames/s, longest gap {max(gaps_s) * 1000:3.0f} ms,"
        f" Python {statistics.mean(python_s) * 1000:.1f} ms a frame,"
        f" all CPU {(cpu_s(process) - before_s) / len(stamps_s) * 1000:.0f} ms a frame,"
        f" drawn at {width}×{height}"
    )


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    from kippelino_sim.game.match import build_tower
    from tests.viewer.harness import App

    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as folder:
        game = build_tower(load_deck("classic"), "expert", seed=1)
        if game.ending != "complete":
            raise SystemExit("the expert did not finish this deal, so there is no full tower")
        save_tower(game.to_tower(), Path(folder, "full.json"))
        env = {"LIBGL_ALWAYS_SOFTWARE": "1", "MESA_SHADER_CACHE_DIR": folder}
        for start in range(STARTS):
            with App(folder, "replay", "full.json", env=env) as app:
                shown_s, used_s = app.ask("window.first_frame")
                name = "First frame" + ", no shader cache" * (start == 0)
                print(f"{name:<28}{shown_s - app.started_s:5.2f} s, CPU {used_s:.2f} s")
        with App(folder, "replay", "full.json", env=env) as app:
            process = psutil.Process(app.process.pid)
            app.key("End")
            time.sleep(2)
            app.screenshot()
            measure_idle(process)
            app.ask(f"bool({HERE}.Stopwatch(window))")
            measure_motion(app, process, "camera", "Orbiting")
            measure_motion(app, process, "pieces", "Orbiting, pieces moving")
            measure_motion(app, process, "undrawn", "The same, GL's work skipped")
            measure_motion(app, process, "physics", "Moving, beside physics")
            peak_kb = app.ask("__import__('resource').getrusage(0).ru_maxrss")
            print(f"{'Peak memory':<28}{peak_kb / 1024:5.0f} MB")


if __name__ == "__main__":
    main()
