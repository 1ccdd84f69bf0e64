"""The X11 window under the event loops of Windows and macOS, which take a process of their own.

Usage: python -m tests.viewer.other_loops SCENARIO
"""

import contextlib
import importlib
import os
import signal
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import pyglet

from kippelino_sim.files.decks import load_deck
from kippelino_sim.render.context import configure_pyglet
from kippelino_sim.viewer.app import Router, run
from kippelino_sim.viewer.keys import Key
from tests.viewer.harness import texts_of
from tests.viewer.playing import match_of
from tests.viewer.sample_screen import SampleScreen

SHORTEST_TIMER_S = 0.0001  # NSTimer's


def use_windows_loop():
    """As in pyglet's Win32 and usual Cocoa loops, posted events are handed on before a wait, not after it."""
    configure_pyglet()
    loop = pyglet.app.platform_event_loop
    dispatch, wait = loop.dispatch_posted_events, loop.step

    def step(timeout):
        dispatch()
        return wait(timeout)

    loop.dispatch_posted_events, loop.step = lambda: None, step


class Timer:
    """A repeating NSTimer."""

    def __init__(self, interval_s, target):
        self.interval_s, self.target = max(interval_s, SHORTEST_TIMER_S), target
        self.due_s, self.firings = 0.0, 0

    def setFireDate_(self, date_s):
        self.due_s = date_s

    def invalidate(self):
        self.due_s = float("inf")

    def fire(self):
        self.due_s = time.monotonic() + self.interval_s
        self.firings += 1
        self.target.updatePyglet_()


class Application(MagicMock):
    """An NSApplication that takes its events from X11."""

    def _get_child_mock(self, **_):
        return MagicMock()

    def isRunning(self):
        return False

    def setDelegate_(self, delegate):
        self.delegate = delegate

    def run(self):
        self.stopped = False
        while not self.stopped:
            self.x11.step(max(0.0, self.timer.due_s - time.monotonic()))
            if time.monotonic() >= self.timer.due_s:
                self.timer.fire()

    def stop_(self, _sender):
        self.stopped = True

    def terminate_(self, _sender):
        if getattr(self.delegate, "applicationShouldTerminate_", lambda _: 1)(self) == 1:
            os._exit(0)


def _objective_c(application):
    """Stands in for `pyglet.libs.darwin`."""

    class Delegate:
        @classmethod
        def alloc(cls):
            return cls()

        @classmethod
        def method(cls, _encoding):
            return lambda function: setattr(cls, function.__name__, function)

    def start_timer(interval_s, target, *_):
        application.timer = Timer(interval_s, target)
        return application.timer

    classes = {
        "_AppDelegate": Delegate,
        "NSApplication": SimpleNamespace(sharedApplication=lambda: application),
        "NSDate": SimpleNamespace(dateWithTimeIntervalSinceNow_=lambda delay_s: time.monotonic() + delay_s),
        "NSTimer": SimpleNamespace(
            scheduledTimerWithTimeInterval_target_selector_userInfo_repeats_=start_timer
        ),
    }
    darwin = MagicMock(
        AutoReleasePool=contextlib.nullcontext,
        ObjCSubclass=lambda *_: Delegate,
        ObjCInstance=lambda instance: instance,
        send_super=lambda instance, _: instance,
        PyObjectEncoding=b"P",
        ObjCClass=lambda name: classes.get(name) or MagicMock(),
    )
    darwin.cocoapy = MagicMock(ObjCClass=darwin.ObjCClass, NSUIntegerEncoding=b"L")
    return darwin


def use_m1_loop():
    """pyglet's own loop for M1 chips, with stand-ins for the Objective-C classes under it."""
    configure_pyglet()
    application = Application()
    application.x11 = pyglet.app.platform_event_loop
    sys.modules["pyglet.libs.darwin"] = _objective_c(application)
    cocoa = importlib.import_module("pyglet.app.cocoa")
    loop = pyglet.app.platform_event_loop = cocoa.CocoaPlatformEventLoop()
    loop.select_devices = application.x11.select_devices
    pyglet.app.event_loop = cocoa.CocoaAlternateEventLoop()
    return application


def cocoa_is_loaded_next():
    """`pyglet.app` will make Cocoa's event loop when it is imported, as on a Mac."""
    assert "pyglet.app" not in sys.modules
    sys.modules["pyglet.libs.darwin"] = _objective_c(Application())

    class Xlib:
        @property
        def XlibEventLoop(self):
            return importlib.import_module("pyglet.app.cocoa").CocoaPlatformEventLoop

    sys.modules["pyglet.app.xlib"] = Xlib()


def work_on_windows():
    """Work that ends once there is a file `go`, while the loop sleeps. Its result closes the window."""

    def read():
        while not (Path("go").exists() and (text := Path("go").read_text())):
            time.sleep(0.1)
        return text

    class Working(SampleScreen):
        def on_enter(self):
            self.work(read, self.finish)

        def finish(self, text):
            print(text)
            self.shell.quit()

    use_windows_loop()
    run(Working(), Router())


def idle_on_an_m1():
    use_m1_loop()
    run(SampleScreen(), Router())


def quit_on_an_m1():
    """A game that cannot be saved until the file `data` is out of the way."""
    application = use_m1_loop()
    screen = Router().play(match_of(laid=1))

    def until_shown(words):
        while words not in " ".join(texts_of(screen.shell)):
            yield 0.1

    def user():
        """Yields the seconds that it waits."""
        yield from until_shown("Not saved")
        yield 0.7  # the boards are painted a little later
        while not screen.shell.at_rest:
            yield 0.1
        firings, start_s = application.timer.firings, time.monotonic()
        yield 0.5
        assert (application.timer.firings - firings) / (time.monotonic() - start_s) < 100

        application.terminate_(None)
        yield from until_shown("This game would be lost")
        print("asked first", flush=True)
        screen.shell.hud.controls["Keep it open", 0].control.on_key(Key("enter"))
        Path("data").unlink()
        yield 0.1
        application.terminate_(None)

    def go_on(_elapsed_s, steps):
        if (wait_s := next(steps, None)) is not None:
            pyglet.clock.schedule_once(go_on, wait_s, steps)

    pyglet.clock.schedule_once(go_on, 0, user())
    run(screen, Router())


def picture_on_a_mac():
    cocoa_is_loaded_next()
    from kippelino_sim.render.picture import picture

    picture(load_deck("classic"), (), (32, 32))
    print(type(pyglet.app.platform_event_loop).__name__, signal.getsignal(signal.SIGTERM).name)
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        print("interrupted")


if __name__ == "__main__":
    globals()[sys.argv[1]]()
