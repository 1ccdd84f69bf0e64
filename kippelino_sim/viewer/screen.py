"""One screen of the window. A screen says what to show and takes input, and never touches GL."""

import queue
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

from kippelino_sim.model.deck import Point, Vector
from kippelino_sim.model.errors import KippelinoError, as_failure
from kippelino_sim.model.pieces import Array
from kippelino_sim.model.text import _, pgettext
from kippelino_sim.render.camera import Camera
from kippelino_sim.render.scene import Scene
from kippelino_sim.viewer.keys import WINDOW_KEYS, Key, KeyActions, KeyTable, Pointer
from kippelino_sim.viewer.saving import Unsaved
from kippelino_sim.viewer.widgets import Button, Panel

Result = TypeVar("Result")


class Shell(Protocol):
    """What a screen may ask of the window. `Window` describes each."""

    @property
    def size(self) -> Point: ...

    @property
    def held(self) -> set[str]: ...

    # Going from one screen to another.

    def show(self, screen: "Screen") -> None: ...

    def push(self, screen: "Screen") -> None: ...

    def back(self) -> None: ...

    def open_file(self, path: Path) -> None: ...

    def quit(self) -> None: ...

    def close(self) -> None: ...

    # Telling and asking the user.

    def toast(self, text: str, *, problem: bool = False) -> None: ...

    def withdraw_toast(self, text: str) -> None: ...

    def warn(self, file_name: str, warnings: Sequence[str]) -> None: ...

    def ask(
        self, title: str, answer: str, then: Callable[[str], object], *, verb: str = "", note: str = ""
    ) -> None: ...

    def confirm_if_unsaved(self, screens: list["Screen"], action: Callable[[], object]) -> None: ...

    def toggle_help(self) -> None: ...

    def toggle_settings(self) -> None: ...

    # Doing things later.

    def after(self, delay_s: float, action: Callable[[], object]) -> None: ...

    def work(
        self,
        owner: "Screen",
        job: Callable[[], Any],
        then: Callable[[Any], object] | None,
        failed: Callable[[KippelinoError], object] | None,
        *,
        own_thread: bool,
    ) -> Future: ...


class Screen:
    """`scene` and `hud` are called after every event, and only what differs from last time is drawn.

    An error from any handler, or from background work, is shown as a toast.
    """

    shell: Shell  # set before `on_enter`
    key_table = KeyTable()  # `?` lists it, before the window's own keys

    def __init__(self) -> None:
        self.camera = Camera()
        self._warnings: tuple[str, Sequence[str]] = ("", ())

    def with_warnings(self, file_name: str, warnings: Sequence[str]) -> Self:
        """The window lists them when it first shows this screen."""
        self._warnings = (file_name, warnings)
        return self

    def take_warnings(self) -> tuple[str, Sequence[str]]:
        warnings = self._warnings
        self._warnings = ("", ())
        return warnings

    def scene(self) -> Scene:
        raise NotImplementedError

    def hud(self) -> Sequence[Panel | None]:
        return ()

    def hud_state(self) -> object:
        """All that `update` or a moving pointer can change in `hud`, which is kept while this stays equal."""
        return object()

    def key_actions(self) -> KeyActions:
        """What each command of `key_table` does just now, unless a button carries it out."""
        return {}

    def update(self, elapsed_s: float) -> bool:
        """Called before each frame. Return True for as long as more frames are wanted."""
        return False

    def on_enter(self) -> None:
        """The screen has come on screen, or back on."""

    def on_leave(self) -> None:
        """Another screen takes its place, or the window closes."""

    def on_language_change(self) -> None:
        """Word anew any text that is kept from one frame to the next."""

    def unsaved(self) -> Unsaved | None:
        """The window asks before it closes a screen that has this."""
        return None

    def on_escape(self) -> None:
        self.shell.back()

    def on_key(self, key: Key) -> bool:
        """A key that the HUD did not use. Return True to keep it from the camera."""
        return self.key_table.dispatch(key, self.key_actions())

    def on_move(self, pointer: Pointer) -> None:
        """The pointer moved over the table with no button down."""

    def on_move_over_hud(self) -> None:
        """The pointer moved over a card or a button."""

    def on_press(self, pointer: Pointer) -> bool:
        """Return True to get `on_drag` and `on_release` if it becomes a drag. Otherwise a drag orbits."""
        return False

    def on_drag(self, pointer: Pointer) -> None:
        """The pointer moved after a press that this screen took."""

    def on_release(self, pointer: Pointer) -> None:
        """The end of a drag that this screen took."""

    def on_click(self, pointer: Pointer) -> None:
        """Any button went down and up on the table without a drag."""

    def on_scroll(self, pointer: Pointer) -> bool:
        """Return True to keep it from zooming. With Ctrl it always zooms."""
        return False

    def on_drop(self, path: Path) -> None:
        """A file was dropped on the window."""
        self.shell.open_file(path)

    def work(
        self,
        job: Callable[[], Result],
        then: Callable[[Result], object] | None = None,
        failed: Callable[[KippelinoError], object] | None = None,
        *,
        own_thread: bool = False,
    ) -> "Future[Result]":
        """Run `job` in the background, after earlier jobs, and hand its result to `then` on this thread.

        Nothing is handed to a screen that has been closed meanwhile.
        A job that may take very long asks for its `own_thread`.
        """
        return self.shell.work(self, job, then, failed, own_thread=own_thread)

    def ray(self, at: Point) -> tuple[Array, Array]:
        """The eye, and the unit direction from it through a point of the window."""
        return self.camera.shot.ray(at, self.shell.size)

    def on_plane(
        self, at: Point, origin_mm: Vector | Array, normal: Vector | Array = (0, 0, 1)
    ) -> Vector | None:
        """The point of a plane under a point of the window, or None above the plane's horizon."""
        return self.camera.shot.on_plane(at, self.shell.size, origin_mm, normal)

    def project(self, point_mm: Vector | Array) -> Point:
        """Where a point in space is in the window."""
        return self.camera.shot.project(point_mm, self.shell.size)

    def camera_buttons(self) -> list[Button]:
        """The three views and the help, for a row of the HUD."""
        return [
            Button(
                pgettext("view", "Table"),
                lambda: self.camera.look("table"),
                key=WINDOW_KEYS["table view"],
                size=14,
            ),
            Button(
                pgettext("view", "Top"), lambda: self.camera.look("top"), key=WINDOW_KEYS["top view"], size=14
            ),
            Button(
                pgettext("view", "Side"),
                lambda: self.camera.look("side"),
                key=WINDOW_KEYS["side view"],
                size=14,
            ),
            Button(_("Help"), self.shell.toggle_help, key=WINDOW_KEYS["help"], size=14),
        ]


# One thread for slow work, so that the window never freezes.


# Python's own 5 ms would be paid each time that a frame needs the GIL back.
BUSY_SWITCH_INTERVAL_S = 0.0003

Job = tuple[Callable[[], Any], Future]


class Background:
    """Jobs run one at a time, in order. The thread is a daemon: no job can keep the program open.

    However a job fails, its future holds a KippelinoError.
    """

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._awaited: list[tuple[Future, Callable[[Future], None]]] = []
        self._awaited_on_own_threads: list[tuple[Future, Callable[[Future], None]]] = []
        threading.Thread(target=self._serve, name="background", daemon=True).start()

    @property
    def busy(self) -> bool:
        return bool(self._awaited or self._awaited_on_own_threads)

    def submit(self, work: Callable[[], Any], finish: Callable[[Future], None]) -> Future:
        future: Future = Future()
        self._awaited.append((future, finish))
        self._jobs.put((work, future))
        return future

    def submit_on_own_thread(self, work: Callable[[], Any], finish: Callable[[Future], None]) -> Future:
        """For a job that may wait long. It holds up no other job, and `wait` passes it over."""
        future: Future = Future()
        self._awaited_on_own_threads.append((future, finish))
        threading.Thread(target=self._run, args=(work, future), name="long job", daemon=True).start()
        return future

    def deliveries(self) -> Iterator[Callable[[], None]]:
        """For each job that is done, its `finish`, to be called on the window's thread."""
        while self._awaited and self._awaited[0][0].done():
            future, finish = self._awaited.pop(0)
            if not future.cancelled():
                yield partial(finish, future)
        for future, finish in [each for each in self._awaited_on_own_threads if each[0].done()]:
            self._awaited_on_own_threads.remove((future, finish))
            if not future.cancelled():
                yield partial(finish, future)

    def wait(self, timeout_s: float) -> None:
        wait([future for future, _ in self._awaited], timeout_s)

    def _serve(self) -> None:
        usual_interval_s = sys.getswitchinterval()
        while True:
            work, future = self._jobs.get()
            sys.setswitchinterval(BUSY_SWITCH_INTERVAL_S)
            self._run(work, future)
            sys.setswitchinterval(usual_interval_s)

    def _run(self, work: Callable[[], Any], future: Future) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:  # even an exit must not end the thread that saves
                future.set_exception(as_failure(error))
        self._wake()
