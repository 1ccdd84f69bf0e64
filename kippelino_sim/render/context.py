"""Starting pyglet, which must be given its options before any of its GL modules is imported."""

import ctypes.util
import os
import signal
import sys
from importlib import import_module
from typing import Any

from kippelino_sim.model.errors import KippelinoError

GL_VERSION = (3, 3)

_inherited_gl = False


def _note_fork() -> None:
    global _inherited_gl
    _inherited_gl = "pyglet.gl" in sys.modules


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_note_fork)


class NoGraphics(KippelinoError):
    """No window or no GL can be had here. The message holds the remedy."""


class NoDisplay(NoGraphics):
    """There is no screen to open a window on."""


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or bool(os.environ.get("DISPLAY"))


def configure_pyglet(*, headless: bool = False) -> None:
    """Give pyglet its options. It has no effect once pyglet has chosen between a display and none."""
    import pyglet

    if "pyglet.gl" not in sys.modules:
        pyglet.options.headless = headless
        pyglet.options.shadow_window = False
        pyglet.options.debug_gl = False  # it would double the cost of every call
        pyglet.options.dpi_scaling = "scaled"  # sizes and pointer events in true pixels on every platform
        _load_event_loop()


def _load_event_loop() -> None:
    """On macOS it takes over Ctrl-C and SIGTERM, to end the process with no exception and no clean-up."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    import_module("pyglet.app")
    for number, handler in handlers.items():
        if handler is not None and signal.getsignal(number) is not handler:
            signal.signal(number, handler)


def gl_config(*, double_buffer: bool = True) -> Any:
    from pyglet import gl

    major, minor = GL_VERSION
    return gl.Config(
        major_version=major, minor_version=minor, forward_compatible=True, double_buffer=double_buffer
    )


def hidden_window() -> Any:
    """Open a window that only holds a GL context, with no display if EGL is there. It fails in many ways."""
    use_egl = sys.platform == "linux" and ctypes.util.find_library("EGL") is not None
    if not use_egl and not has_display():
        raise NoDisplay("there is neither EGL nor a display")
    configure_pyglet(headless=use_egl)
    import pyglet.window

    window = pyglet.window.Window(16, 16, visible=False, config=gl_config())
    if not window.context.get_info().have_version(*GL_VERSION):
        raise NoGraphics("OpenGL is too old")
    return window


def has_inherited_gl() -> bool:
    """Whether this is a fork with a loaded driver. It would wait for ever for the driver's threads."""
    return _inherited_gl
