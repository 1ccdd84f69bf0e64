"""What pyglet's event loops for macOS need: to ask before quitting, to heed Ctrl-C, and to sleep."""

import signal
from collections.abc import Callable
from typing import Any

import pyglet
from pyglet.app import cocoa

# Work that ends on another thread cannot move the timer, so it is noticed at most this much later.
LONGEST_SLEEP_S = 0.05


def ask_before_terminating(may_terminate: Callable[[], bool]) -> None:
    """Cmd+Q, the Dock's Quit and logging out all send `terminate:`, which would end the process at once."""
    delegate_class = cocoa._AppDelegate_Implementation._AppDelegate

    @delegate_class.method(cocoa.cocoapy.NSUIntegerEncoding + b"@")
    def applicationShouldTerminate_(_delegate: Any, _sender: Any) -> int:
        return int(may_terminate())  # NSTerminateNow is 1, and NSTerminateCancel 0

    loop = pyglet.app.platform_event_loop
    loop.NSApp.setDelegate_(None)  # AppKit may have noted which methods its delegate has
    loop.NSApp.setDelegate_(loop.appdelegate)


def run_until_interrupted() -> None:
    """AppKit would swallow a KeyboardInterrupt in one of its callbacks, so it is raised after the loop."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        pyglet.app.exit()

    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        pyglet.app.run(None)
    finally:
        signal.signal(signal.SIGINT, usual)
    if interrupted:
        raise KeyboardInterrupt


def runs_on_a_timer() -> bool:
    return isinstance(pyglet.app.event_loop, cocoa.CocoaAlternateEventLoop)


def let_timer_sleep() -> None:
    """The M1 loop's timer fires every 0.1 ms. After each firing, put it off until something is due."""
    loop = pyglet.app.platform_event_loop
    step = loop.nsapp_step

    def step_and_sleep() -> None:
        step()
        due_s = pyglet.clock.get_sleep_time(True)
        fire_timer_in(LONGEST_SLEEP_S if due_s is None else min(due_s, LONGEST_SLEEP_S))

    loop.nsapp_step = step_and_sleep


def fire_timer_in(delay_s: float) -> None:
    timer = pyglet.app.platform_event_loop._timer
    if timer is not None:  # the loop is running
        with cocoa.AutoReleasePool():
            timer.setFireDate_(cocoa.NSDate.dateWithTimeIntervalSinceNow_(delay_s))
