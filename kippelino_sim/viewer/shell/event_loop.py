"""Running pyglet's event loop so that it sleeps, wakes and quits alike on every system."""

from collections.abc import Callable
from types import ModuleType

import pyglet


def _cocoa() -> ModuleType | None:
    if type(pyglet.app.platform_event_loop).__module__ != "pyglet.app.cocoa":
        return None
    from kippelino_sim.viewer.shell import cocoa  # late: it loads only on a Mac

    return cocoa


def run_until_exit(may_terminate: Callable[[], bool]) -> None:
    """`may_terminate` is asked when the system wants to end the program."""
    if cocoa := _cocoa():
        cocoa.ask_before_terminating(may_terminate)
        if cocoa.runs_on_a_timer():
            cocoa.let_timer_sleep()
        cocoa.run_until_interrupted()
    else:
        pyglet.app.run(None)


def interrupt_sleep() -> None:
    """Call this on the window's thread after scheduling something.

    On Windows and macOS the loop works out how long to sleep before it hands on the events of other threads.
    It would sleep through whatever they schedule, until the pointer next moved.
    """
    if (cocoa := _cocoa()) and cocoa.runs_on_a_timer():
        cocoa.fire_timer_in(0.0)
    else:
        pyglet.app.platform_event_loop.notify()
