"""Screens for `App` that run the X11 window under the event loops of Windows and macOS."""

import contextlib
import importlib
import os
import sys
import time
from types import SimpleNamespace
from unittest.mock import MagicMock

import pyglet

from kippelino_sim.render.context import configure_pyglet
from kippelino_sim.viewer.app import Router
from tests.viewer.playing import match_of
from tests.viewer.sample_screen import SampleScreen

SHORTEST_TIMER_S = 0.0001  # NSTimer's


def windows():
    """As in pyglet's Win32 and usual Cocoa loops, posted events are handed on before a wait, not after it."""
    configure_pyglet()
    loop = pyglet.app.platform_event_loop
    dispatch, wait = loop.dispatch_posted_events, loop.step

    def step(timeout):
        dispatch()
        return wait(timeout)

    loop.dispatch_posted_events, loop.step = lambda: None, step
    return SampleScreen()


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


def m1():
    """pyglet's own loop for M1 chips, with stand-ins for the Objective-C classes under it."""
    configure_pyglet()
    application = Application()
    application.x11 = pyglet.app.platform_event_loop
    sys.modules["pyglet.libs.darwin"] = _objective_c(application)
    cocoa = importlib.import_module("pyglet.app.cocoa")
    loop = pyglet.app.platform_event_loop = cocoa.CocoaPlatformEventLoop()
    loop.select_devices = application.x11.select_devices
    pyglet.app.event_loop = cocoa.CocoaAlternateEventLoop()
    screen = Router().play(match_of(laid=1))
    screen.application = application
    return screen


def cocoa_is_loaded_next():
    """`pyglet.app` will make Cocoa's event loop when it is imported, as on a Mac."""
    assert "pyglet.app" not in sys.modules
    sys.modules["pyglet.libs.darwin"] = _objective_c(Application())

    class Xlib:
        @property
        def XlibEventLoop(self):
            return importlib.import_module("pyglet.app.cocoa").CocoaPlatformEventLoop

    sys.modules["pyglet.app.xlib"] = Xlib()
