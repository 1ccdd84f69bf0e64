"""One screen of the window, and the two things that it is handed: the `Shell` and the `Routes`.

A screen says what to show and takes input. It never touches GL, and imports neither the window nor a screen
that it leads to.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self, TypeVar

from kippelino_sim.model.deck import Point, Vector
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.pieces import Array
from kippelino_sim.model.text import _, pgettext
from kippelino_sim.render.camera import Camera, Preset
from kippelino_sim.render.scene import Scene
from kippelino_sim.viewer.keys import WINDOW_KEYS, Key, KeyActions, KeyTable, Pointer
from kippelino_sim.viewer.saving import Unsaved
from kippelino_sim.viewer.widgets import Button, Panel

if TYPE_CHECKING:  # the menu is on screen before the games are loaded
    from iceberg import Game
    from kippelino_sim.analysis.history import PuzzleStart
    from kippelino_sim.game.builders import Builder
    from kippelino_sim.game.match import Match
    from kippelino_sim.model.moves import Move
    from kippelino_sim.model.tower import TowerFile

Result = TypeVar("Result")


class Screen:
    """What the window shows and hands its input to. Each kind of screen overrides what it needs.

    `scene` and `hud` are called after every event, and only what differs from last time is drawn.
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

    def wants_short_drags(self) -> bool:
        """Whether the press that this screen took is on something that is moved by a few pixels."""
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
    ) -> Future[Result]:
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
        views: dict[Preset, str] = {
            "table": pgettext("view", "Table"),
            "top": pgettext("view", "Top"),
            "side": pgettext("view", "Side"),
        }
        buttons = [
            Button(label, partial(self.camera.look, view), WINDOW_KEYS[f"{view} view"], size=14)
            for view, label in views.items()
        ]
        return [*buttons, Button(_("Help"), self.shell.toggle_help, WINDOW_KEYS["help"], size=14)]


class Shell(Protocol):
    """What a screen may ask of the window. `Window` describes each."""

    @property
    def size(self) -> Point: ...

    @property
    def px_per_unit(self) -> float: ...

    @property
    def held(self) -> set[str]: ...

    @property
    def full_screen(self) -> bool: ...

    def toggle_full_screen(self) -> None: ...

    def on_language_change(self) -> None: ...

    # Going from one screen to another.

    def show(self, screen: Screen) -> None: ...

    def push(self, screen: Screen) -> None: ...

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

    def confirm_if_unsaved(self, screens: list[Screen], action: Callable[[], object]) -> None: ...

    def toggle_help(self) -> None: ...

    def toggle_settings(self) -> None: ...

    # Doing things later.

    def after(self, delay_s: float, action: Callable[[], object]) -> None: ...

    def work(
        self,
        owner: Screen,
        job: Callable[[], Any],
        then: Callable[[Any], object] | None,
        failed: Callable[[KippelinoError], object] | None,
        *,
        own_thread: bool,
    ) -> Future: ...


class PuzzleReplay(NamedTuple):
    """`again` makes the puzzle's screen, given the moves to keep and any better move to outline."""

    start: PuzzleStart
    again: Callable[[int, Move | None], Screen]


class Routes(Protocol):
    """Where a screen can lead. `app.Router` builds these screens, and describes each."""

    @property
    def builders(self) -> Mapping[str, Builder]:
        """Those that can take a seat, by name. Every match that a screen makes is given them."""

    def menu(self, *, open_match: Match | None = None) -> Screen: ...

    def play(self, match: Match) -> Screen: ...

    def replay(
        self,
        tower: TowerFile,
        *,
        slow_motion: bool = False,
        why: bool = False,
        puzzle: PuzzleReplay | None = None,
    ) -> Screen: ...

    def take_over(self, tower: TowerFile, moves_kept: int) -> Screen: ...

    def try_again(self, tower: TowerFile, moves_kept: int, better: Move | None) -> Screen: ...

    def puzzles(self) -> Screen: ...

    def puzzle(self, path: Path, player: str | None = None) -> Screen: ...

    def iceberg_setup(self) -> Screen: ...

    def iceberg_play(self, game: Game) -> Screen: ...

    def iceberg_replay(self, game: Game) -> Screen: ...
