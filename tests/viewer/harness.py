"""The real command and its window, run inside the test and used as a player would.

    with App(tmp_path, "replay", "tower.json") as app:
        app.click("Pause")  # a control by its label, once it is there and enabled
        app.press("Right", "shift+Left")
        app.drag(app.project((0, 0, 10)), (900, 400))  # from a point in space, in mm, to one on the HUD
        app.wait_for_text("Move 1 of 2")
        app.wait_until(lambda: app.screen.playhead.move_number == 1)

Time is the test's own: it passes only while the test acts or waits, so an animation takes no real time.
Background work is real, so wait for its result. Only a screenshot draws. Positions are in HUD units, as
screens see them, whatever the window's size.

To look at a screen, run a script like this from the project's root. It starts its own X server.

    with app_on(folder, match_of(ADA, BEN, laid=3), size=(1280, 720)) as app:
        app.screenshot("at-rest.png")
        app.press("Return", "Return", "Return")
        app.wait(0.3)
        app.screenshot("in-flight.png", at_once=True)

Beside this file, `playing` has `app_on`, matches and a player's gestures. `tour` visits every screen to
check its words, and a new screen or card needs a stop there. `program` runs the command in a process of its
own, for the few journeys that need real input and the real clock.
"""

import io
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import pyglet
import pytest
from greenlet import greenlet
from PIL import ImageGrab

from kippelino_sim.render.context import configure_pyglet
from kippelino_sim.render.scene import Lettering

PATIENCE_S = 90
SMALL = (640, 360)
FRAME_S = 0.02  # passes with each thing that the player does
STRIDE_S = 0.1  # passes with each frame while the player waits


def lacking(what):
    stop = pytest.fail if os.environ.get("KIPPELINO_REQUIRE_WINDOW") == "1" else pytest.skip
    stop(f"this test needs {what}")


def require(program):
    if sys.platform != "linux" or not shutil.which(program):
        lacking(f"{program}, on Linux")


class Display:
    """An X server on the first free number."""

    def __init__(self, size, *options):
        require("Xvfb")
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", f"{size[0]}x{size[1]}x24"]
        self._server = subprocess.Popen(
            [*command, *options], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        with self._server.stdout as said:
            self.name = f":{int(said.readline())}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.terminate()
        self._server.wait()

    def run(self, program, *arguments):
        """What an X client, such as xdotool, prints."""
        require(program)
        env = os.environ | {"DISPLAY": self.name}
        return subprocess.check_output(
            [program, *map(str, arguments)], env=env, text=True, timeout=PATIENCE_S
        )

    def grab(self, size_px):
        """With no window manager, each window is in the top left corner."""
        return ImageGrab.grab((0, 0, *size_px), xdisplay=self.name)


@cache
def shared_display():
    """This process's X server, which ends with it. pyglet is bound to it, for hidden windows too.

    pyglet chooses between X and no display once in a process, so this comes before anything is drawn.
    """
    display = Display((2560, 1440), "-terminate")
    configure_pyglet()
    pyglet.options.audio = ("silent",)
    display.connection = pyglet.display.Display(display.name)
    assert pyglet.gl.Config.__name__ == "XlibConfig", "something was drawn before the display was there"
    return display


def texts_of(window):
    """Each line on the HUD."""
    window.lay_out()
    return [shape.text for shape in window.hud.shapes() if isinstance(shape, Lettering)]


class App:
    """`kippelino ARGUMENTS` run in `folder`, with its user data in `folder/data`. One is open at a time.

    With a `screen`, the window shows that instead. `size=None` leaves the window as large as it opens.
    """

    def __init__(self, folder, *arguments, screen=None, size=SMALL):
        self.folder, self.display = Path(folder), shared_display()
        self.window = None
        self.exit_status = None  # while it runs
        self.heard = []  # the sounds so far
        self._output, self._woken = io.StringIO(), threading.Event()
        self._now_s, self._frames, self._pointer_px = 1000.0, 0, (0, 0)
        self._is_drawing = self._is_still = self._wants_to_end = False
        self._buttons, self._paint_last_frame = 0, None
        # The command runs up to its event loop, and there hands over to the test until the window closes.
        self._command = greenlet(lambda: self._run(screen))
        with ExitStack() as stack:
            self._move_in(stack, arguments)
            stack.enter_context(redirect_stdout(self._output))
            stack.enter_context(redirect_stderr(self._output))
            stack.callback(self._end)
            self._command.switch()
            assert self.exit_status is None, f"no window opened\n{self.output}"
            self.window.native._enable_event_queue = False  # as pyglet's own loop has it
            if size:
                self.resize(*size)
            self._step()
            self._stack = stack.pop_all()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()

    # What there is to see.

    @property
    def screen(self):
        return self.window.screen

    @property
    def output(self):
        """What the command has printed."""
        return self._output.getvalue()

    def texts(self):
        return texts_of(self.window)

    def text(self):
        """All the words on the HUD."""
        return " ".join(self.texts())

    def rect(self, label, nth=0):
        """Where a control is, as soon as it is there and enabled."""
        return self.wait_until(lambda: self.window.hud.controls.get((label, nth)), f"{label!r}").rect

    def project(self, point_mm):
        """Where a point in space is, once the camera has come to rest."""
        self._step()  # the camera learns of a new goal only with a frame
        self.wait_until(lambda: self.screen.camera.shot == self.screen.camera.goal)
        return self.screen.project(tuple(map(float, point_mm)))

    def screenshot(self, path=None, *, at_once=False):
        """What the X server shows, in full detail, once nothing moves. A shaky hand moves for 20 s."""
        self.wait_until(lambda: at_once or self._is_still)
        self.window.redraw()
        self._step()
        for _rough_then_fine in range(2):
            self._paint_last_frame(refine=True)
        self._hear_from_x()
        image = self.display.grab(self.window.size_px)
        if path:
            image.save(path)
        return image

    @contextmanager
    def drawing(self):
        """Within this, the window draws whichever frames it likes."""
        before, self._is_drawing = self._is_drawing, True
        try:
            yield
        finally:
            self._is_drawing = before

    # Waiting.

    def wait(self, seconds):
        until_s = self._now_s + seconds
        while self._now_s < until_s:
            self._step(STRIDE_S)

    def wait_until(self, condition, what="the condition"):
        """Let time pass and work go on until `condition()` is true, and give its value."""
        deadline_s, idle_s = time.monotonic() + PATIENCE_S, 0.0
        self.window.lay_out()
        while not (value := condition()):
            assert self.exit_status is None, f"the program ended\n{self.output}"
            is_hopeless = idle_s > PATIENCE_S or time.monotonic() > deadline_s
            assert not is_hopeless, f"waited in vain for {what}\nshown: {self.text()}\n{self.output}"
            if self.window.background.busy:
                self._woken.wait(STRIDE_S)
            else:
                idle_s += STRIDE_S
            self._step(STRIDE_S)
        return value

    def wait_for_text(self, words):
        self.wait_until(lambda: words in self.text(), repr(words))

    def wait_for_exit(self):
        """Gives the exit status."""
        self.wait_until(lambda: self.exit_status is not None, "the program to end")
        return self.exit_status

    def settle(self):
        """Wait until nothing moves and no background work is left."""
        self._step()
        self.wait_until(lambda: self._is_still and self.window.at_rest, "rest")

    # The keyboard.

    def press(self, *keys):
        """One after the other, in X11's names, such as "Return", "shift+Left" or "question"."""
        key = pyglet.window.key
        modifier_keys = {"shift": (key.LSHIFT, key.MOD_SHIFT), "ctrl": (key.LCTRL, key.MOD_CTRL)}
        for chord in keys:
            *held, name = chord.split("+")
            symbol = ord(name) if len(name) == 1 else getattr(key, name.replace("_", "").upper())
            modifiers = sum(modifier_keys[each][1] for each in held)
            text = chr(symbol) if symbol < 0x7F and "ctrl" not in held else ""
            self._dispatch(*(("on_key_press", modifier_keys[each][0], modifiers) for each in held))
            self._stroke(symbol, text.upper() if "shift" in held else text, modifiers)
            self._dispatch(*(("on_key_release", modifier_keys[each][0], 0) for each in held))
        self._step()

    def type(self, text):
        for letter in text:
            self._stroke(ord(letter.lower()[0]), letter, 0)
        self._step()

    def quit(self):
        """By Ctrl+Q. Gives the exit status."""
        self.press("ctrl+q")
        return self.wait_for_exit()

    # The pointer.

    def click(self, target=None, nth=0, *, button="left"):
        """On the control with this label, at a point, or where the pointer is. A choice goes to its next."""
        with self.holding(self.rect(target, nth).centre if isinstance(target, str) else target, button):
            pass

    def move(self, at):
        (x, y), (was_x, was_y) = self._pixel(at), self._pointer_px
        self._pointer_px, way = (x, y), (x, y, x - was_x, y - was_y)
        if (x, y) != (was_x, was_y):
            self.send(
                ("on_mouse_drag", *way, self._buttons, 0) if self._buttons else ("on_mouse_motion", *way)
            )

    @contextmanager
    def holding(self, at=None, button="left"):
        """Keep a button down, so that `move` drags."""
        if at is not None:
            self.move(at)
        self._buttons = number = getattr(pyglet.window.mouse, button.upper())
        self._dispatch(("on_mouse_press", *self._pointer_px, number, 0))
        yield
        self._buttons = 0
        self.send(("on_mouse_release", *self._pointer_px, number, 0))

    def drag(self, start, *stops, button="left"):
        with self.holding(start, button):
            for at in stops:
                self.move(at)

    def scroll(self, clicks):
        """Up, or down if negative."""
        self.send(*[("on_mouse_scroll", *self._pointer_px, 0, 1 if clicks > 0 else -1)] * abs(clicks))

    # The system.

    def drop(self, path):
        """A file, on the window."""
        self.send(("on_file_drop", 9, 9, [str(path)]))

    def resize(self, width_px, height_px):
        self.xdotool("windowsize", self.window.native._window, width_px, height_px)
        assert self.window.size_px == (width_px, height_px)

    def send(self, *events):
        """pyglet's events, each as its name and its arguments."""
        self._dispatch(*events)
        self._step()

    def xdotool(self, *arguments):
        """Input that comes through the X server, for tests of what lies between it and pyglet's events."""
        self._hear_from_x()
        self.display.run("xdotool", "windowfocus", self.window.native._window, *arguments)
        self._hear_from_x()
        self._step()

    def cut_power(self):
        """End the program with no chance to save."""
        self.screen.on_leave = lambda: None
        self._end()

    # The works.

    def _move_in(self, stack, arguments):
        """Give the command the surroundings of a fresh process, and take over its clock and its loop."""
        from kippelino_sim.files import user
        from kippelino_sim.viewer import sound, window
        from kippelino_sim.viewer.play import input as play_input

        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.chdir(self.folder)
        patch.setenv("KIPPELINO_DATA_DIR", str(self.folder / "data"))
        patch.setenv("DISPLAY", self.display.name)
        patch.setattr(sys, "argv", ["kippelino", *map(str, arguments)])
        patch.setattr(sys, "path", [*sys.path])
        patch.setattr(
            sound.Speaker, "play", lambda speaker, name, *_: speaker.muted or self.heard.append(name)
        )
        for remembered in (user._read, sound.speaker):
            remembered.cache_clear()
            stack.callback(remembered.cache_clear)

        clock = SimpleNamespace(perf_counter=self._now, monotonic=self._now)
        for module in (window, play_input):
            patch.setattr(module, "time", clock)
        patch.setattr(pyglet.clock.get_default(), "__dict__", vars(pyglet.clock.Clock(self._now)))

        loop = pyglet.app.platform_event_loop
        post, open_window, paint = loop.post_event, window.Window.__init__, window.Painter.paint

        def post_and_wake(*event):
            post(*event)
            self._woken.set()

        def open_and_keep(opened, *arguments, **options):
            self.window = opened
            open_window(opened, *arguments, **options)

        def paint_if_wanted(*arguments):
            self._frames += 1
            self._paint_last_frame = partial(paint, *arguments[:-1])  # all but `refine`
            return self._is_drawing and paint(*arguments)

        patch.setattr(loop, "post_event", post_and_wake)
        patch.setattr(window.Window, "__init__", open_and_keep)
        patch.setattr(window.Painter, "paint", paint_if_wanted)
        patch.setattr(pyglet.app, "run", lambda *_: self._command.parent.switch())
        patch.setattr(pyglet.app, "exit", lambda: setattr(self, "_wants_to_end", True))

    def _run(self, screen):
        from kippelino_sim.cli.main import main
        from kippelino_sim.viewer.app import Router, run

        try:
            run(screen, Router()) if screen else main()
            self.exit_status = 0
        except SystemExit as ending:
            self.exit_status = ending.code or 0

    def _end(self):
        if self._command:  # it has begun, and not yet ended
            self._command.switch()

    def _now(self):
        return self._now_s

    def _step(self, seconds=FRAME_S):
        """One turn of the event loop."""
        if self._wants_to_end:
            self._end()
            return
        self._woken.clear()
        pyglet.app.platform_event_loop.step(0)
        frames, self._now_s = self._frames, self._now_s + seconds
        pyglet.clock.tick()
        self._is_still = self._frames == frames

    def _hear_from_x(self):
        from pyglet.libs.x11 import xlib

        xlib.XSync(self.display.connection._display, False)
        self.display.connection.select()

    def _dispatch(self, *events):
        for event in events:
            self.window.native.dispatch_event(*event)

    def _stroke(self, symbol, text, modifiers):
        """As pyglet reports one on X11."""
        key = pyglet.window.key
        self._dispatch(("on_key_press", symbol, modifiers))
        if text:
            self._dispatch(("on_text", text))
        elif symbol in (key.LEFT, key.RIGHT, key.UP, key.DOWN, key.BACKSPACE, key.DELETE):
            self._dispatch(("on_text_motion", symbol))  # a motion has its key's number
        self._dispatch(("on_key_release", symbol, modifiers))

    def _pixel(self, at):
        """pyglet counts from the bottom left."""
        scale = self.window.px_per_unit
        return int(at[0] * scale), self.window.size_px[1] - 1 - int(at[1] * scale)
