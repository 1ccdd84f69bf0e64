"""The command in a process of its own, used through xdotool and judged only by what a user can see."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.viewer.harness import PATIENCE_S, SMALL, shared_display

ROOT = Path(__file__).resolve().parents[2]
QUIET_S = 0.4


def eventually(condition):
    """Wait in real time until `condition()` is true, and give its value."""
    deadline_s = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline_s, "waited in vain"
        time.sleep(0.1)
    return value


class Program:
    """`python -m MODULE ARGUMENTS` run in `folder`, with its user data in `folder/data`.

    Leaving the block kills it, as a power cut would. Positions are in pixels.
    """

    def __init__(self, folder, *arguments, module="kippelino_sim", size=SMALL, env=None):
        self.display, self.size = shared_display(), size
        self._log = Path(folder, "output.log")
        surroundings = {
            "DISPLAY": self.display.name,
            "PYGLET_AUDIO": "silent",
            "KIPPELINO_DATA_DIR": str(Path(folder, "data")),
            "PYTHONPATH": str(ROOT),
        }
        others = self._windows()
        with self._log.open("w") as log:
            self.process = psutil.Popen(
                [sys.executable, "-m", module, *map(str, arguments)],
                cwd=folder,
                env=os.environ | surroundings | (env or {}),
                stdout=log,
                stderr=log,
            )
        try:
            self._id = eventually(lambda: self._new_window(others))
            self.xdotool("windowsize", self._id, *size, "windowfocus", self._id)
            eventually(self._has_drawn)
        except BaseException:
            self.__exit__()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.process.kill()
        self.process.wait()

    def _windows(self):
        try:
            return set(self.xdotool("search", "--onlyvisible", "--name", "Kippelino").split())
        except subprocess.CalledProcessError:  # there is none
            return set()

    def _new_window(self, others):
        """pyglet does not tell the X server whose a window is."""
        assert self.process.poll() is None, f"the program ended\n{self.output}"
        return min(self._windows() - others, default=None)

    def _has_drawn(self):
        assert self.process.poll() is None, f"the program ended\n{self.output}"
        return self.display.grab(self.size).getcolors(16) is None

    @property
    def output(self):
        return self._log.read_text()

    @property
    def title(self):
        return self.xdotool("getwindowname", self._id).strip()

    def settle(self):
        """Wait until the program sleeps, as it does when nothing moves and no work is left."""

        def used_s():
            return [each.cpu_times()[:2] for each in (self.process, *self.process.children())]

        def sleeps():
            try:
                before_s = used_s()
                time.sleep(QUIET_S)
                return used_s() == before_s and self.process.status() != psutil.STATUS_RUNNING
            except psutil.NoSuchProcess:  # a child has just ended
                return False

        eventually(sleeps)

    def screenshot(self):
        self.settle()
        return self.display.grab(self.size)

    def xdotool(self, *arguments):
        return self.display.run("xdotool", *arguments)

    def press(self, *keys):
        self.xdotool("key", "--delay", 2, *keys)

    def click(self, at_px):
        self.xdotool("mousemove", *at_px, "click", "--delay", 0, 1)

    def drag(self, start_px, end_px):
        self.xdotool("mousemove", *start_px, "mousedown", 1, "mousemove", *end_px, "mouseup", 1)

    def wait_for_exit(self):
        """Gives the exit status."""
        return self.process.wait(PATIENCE_S)

    def quit(self):
        self.press("ctrl+q")
        return self.wait_for_exit()
