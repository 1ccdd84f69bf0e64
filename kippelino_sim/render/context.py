"""Starting pyglet, which must be given its options before any of its GL modules is imported."""

import ctypes
import ctypes.util
import os
import signal
import sys
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pyglet import gl as pyglet_gl

from kippelino_sim.model.errors import KippelinoError

if TYPE_CHECKING:
    from kippelino_sim.render.gl import Renderer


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
    """Has no effect once pyglet has chosen between a display and none."""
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


def offscreen() -> "tuple[Any, Renderer] | None":
    """A hidden window and its renderer, or None where there is no usable GL.

    A fork inherits a loaded driver without its threads, and would wait for them for ever.
    """
    return None if _inherited_gl else _hidden_window()


@cache
def _hidden_window() -> "tuple[Any, Renderer] | None":
    use_egl = sys.platform == "linux" and ctypes.util.find_library("EGL") is not None
    if not use_egl and not has_display():
        return None
    try:
        configure_pyglet(headless=use_egl)
        import pyglet.window

        from kippelino_sim.render.gl import Renderer

        window = pyglet.window.Window(16, 16, visible=False, config=gl_config())
        return (window, Renderer()) if window.context.get_info().have_version(*GL_VERSION) else None
    except Exception:  # each platform and driver fails in a way of its own, and all mean the same here
        return None


# pyglet's `gl`, for the calls that a frame makes often and that do not wait.


class _KeepingTheGil:
    """ctypes gives up the GIL for each call, so beside a busy thread a frame would queue for it often."""

    def __getattr__(self, name: str) -> Any:
        found = getattr(pyglet_gl, name)
        # Constants have no `argtypes`, and nor has the stand-in that pyglet gives where it links late.
        if getattr(found, "argtypes", None) is not None:
            address = ctypes.cast(found, ctypes.c_void_p).value or 0
            found = ctypes.PYFUNCTYPE(found.restype, *found.argtypes)(address)
        setattr(self, name, found)
        return found


gl = _KeepingTheGil()
