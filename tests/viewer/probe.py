"""Runs the real program, and answers the harness's questions about it between two events.

Usage: probe.py QUESTION_FD ANSWER_FD PIXEL_RATIO (--screen MODULE:FUNCTION | ARGUMENT...)
"""

import ctypes
import os
import pkgutil
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection

from kippelino_sim.render.scene import Lettering
from kippelino_sim.viewer import app
from kippelino_sim.viewer.app import Router


def set_pixel_ratio(ratio):
    """As a desktop does: by Xft.dpi among the root window's resources."""
    from pyglet.libs.x11 import xlib

    resource_manager, string = 23, 31  # predefined atoms
    display = xlib.XOpenDisplay(None)
    text = f"Xft.dpi:\t{round(96 * ratio)}\n".encode()
    data = (ctypes.c_ubyte * len(text))(*text)
    root = xlib.XDefaultRootWindow(display)
    xlib.XChangeProperty(display, root, resource_manager, string, 8, xlib.PropModeReplace, data, len(text))
    xlib.XCloseDisplay(display)


def serve(window, questions, answers):
    import pyglet
    from pyglet.libs.x11 import xlib

    flip = window.native.flip

    def first_flip():
        flip()
        window.native.flip, window.first_frame = flip, (time.monotonic(), time.process_time())

    def texts():
        return [shape.text for shape in window.hud.shapes() if isinstance(shape, Lettering)]

    def answer(_elapsed_s, expression):
        xlib.XSync(window.native._x_display, False)
        window.native.display.select()  # whatever xdotool has sent comes first
        window.lay_out()
        try:
            answers.send(
                (True, eval(expression, {"window": window, "screen": window.screen, "texts": texts}))
            )
        except Exception:
            answers.send((False, traceback.format_exc()))

    def schedule_answer(expression):
        pyglet.clock.schedule_once(answer, 0, expression)
        pyglet.app.platform_event_loop.notify()  # for the loops of other systems

    def listen():
        try:
            while True:
                pyglet.app.platform_event_loop.post_event(window.native, "on_question", questions.recv())
        except EOFError:
            os._exit(1)  # the test has gone

    window.native.flip = first_flip
    window.native.register_event_type("on_question")
    window.native.set_handler("on_question", schedule_answer)
    threading.Thread(target=listen, daemon=True).start()
    return window


def main():
    questions, answers, ratio, *arguments = sys.argv[1:]
    set_pixel_ratio(float(ratio))
    open_window = app.open_window
    app.open_window = lambda *arguments: serve(
        open_window(*arguments), Connection(int(questions)), Connection(int(answers))
    )
    if arguments[:1] == ["--screen"]:
        app.run(pkgutil.resolve_name(arguments[1])(), Router())
    else:
        sys.argv = ["kippelino", *arguments]
        sys.exit(pkgutil.resolve_name("kippelino_sim.cli.main:main")())


if __name__ == "__main__":
    main()
