"""The game's speed on software GL at 1280×720, aiming the last board: `python -m benchmarks.play_speed`."""

import argparse
import cmath
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.viewer_speed import Stopwatch, desktop, launch, measure_idle
from kippelino_sim.viewer.keys import Key


class AimingStopwatch(Stopwatch):
    """Moves the hand in small circles, as a pointer would."""

    _centre_mm: complex | None = None

    def time_statics(self) -> None:
        """From now on they are physics, which is left out of a frame's Python as GL's own work is."""
        tool = self.window.screen.flow.tool
        tool._preview = self._as_driver(tool._preview)

    def _timed_frame(self, elapsed_s: float) -> None:
        aim = self.window.screen.flow.tool.aim
        if self._centre_mm is None:
            self._centre_mm = aim.at_mm
        aim.go_to(self._centre_mm + cmath.rect(3, 4 * time.perf_counter()))
        super()._timed_frame(elapsed_s)
        self.window._ask_for_frame()  # as the pointer's next motion would


def aiming(window: Any) -> Iterator[float]:
    yield from measure_idle(window)
    stopwatch = AimingStopwatch(window)
    yield from stopwatch.measure("", "Aiming")
    yield from stopwatch.measure("camera", "Aiming, while orbiting")
    window.screen.on_key(Key("v"))
    yield from stopwatch.measure("camera", "The same, with the balance")
    stopwatch.time_statics()
    yield from stopwatch.measure("camera", "The same, apart from statics")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    from kippelino_sim.files.decks import load_deck
    from kippelino_sim.files.towers import save_tower
    from kippelino_sim.game.match import ALONE, Match

    match = Match(load_deck("classic"), ALONE)
    while match.view.boards_left > 1:
        match.play(match.hint())
    with desktop():
        save_tower(match.to_tower(), Path("game.json"))
        launch("First frame, menu")
        launch("First frame, resuming", "play", "game.json", script=aiming)


if __name__ == "__main__":
    main()
