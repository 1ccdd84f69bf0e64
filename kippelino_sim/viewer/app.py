"""Opening the window, or saying in one line why that cannot be done.

pyglet is imported late: it is slow to load, and must be configured first.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kippelino_sim.files.user import preference_warnings, preferences_folder
from kippelino_sim.model.errors import BadInput, KippelinoError, printable
from kippelino_sim.render.art import spot_image
from kippelino_sim.render.context import (
    GL_VERSION,
    NoDisplay,
    NoGraphics,
    configure_pyglet,
    gl_config,
    has_display,
)
from kippelino_sim.viewer.screen import Screen
from kippelino_sim.viewer.widgets import LEAST_SIZE

if TYPE_CHECKING:
    from iceberg import Game
    from kippelino_sim.game.builders import Builder
    from kippelino_sim.game.match import Match
    from kippelino_sim.model.deck import Deck
    from kippelino_sim.model.moves import Move
    from kippelino_sim.model.tower import TowerFile
    from kippelino_sim.viewer.replay import SimulatingScreen
    from kippelino_sim.viewer.screen import PuzzleReplay
    from kippelino_sim.viewer.window import Window

SMALLEST_WINDOW = (640, 360)
_WITHOUT_A_WINDOW = "`kippelino demo` and `kippelino replay FILE --out X.gif` need no window"
_GET_GL = (
    "install Mesa (on Debian or Ubuntu: apt install libgl1 libgl1-mesa-dri)"
    if sys.platform == "linux"
    else "update the graphics driver"
)


def run(first: Screen, router: Router, notice: str = "") -> None:
    """Show a screen and any notice until the window is closed. Raises NoDisplay, or else NoGraphics."""
    window = open_window(first, router)
    warnings, folder = preference_warnings(), preferences_folder()
    for warning in warnings:
        print(printable(f"warning: {folder}: {warning}"), file=sys.stderr)
    window.warn(str(Path(*folder.parts[-2:])), warnings)
    if notice:
        window.toast(notice, problem=True)
    from kippelino_sim.viewer.window import run_until_exit

    try:
        run_until_exit(window.try_to_quit)
    finally:
        window.close()
        window.native.close()


def open_window(first: Screen, router: Router) -> Window:
    """Open the window on a screen. Raises NoDisplay, or else NoGraphics."""
    native = _native_window()
    from kippelino_sim.viewer.window import Window

    return Window(native, first, router.menu, router.replay_file)


def _native_window() -> Any:
    monitor, needed = _monitor(), "OpenGL {}.{}".format(*GL_VERSION)
    try:
        import pyglet.window

        config = monitor.get_best_config(gl_config())
    except Exception as error:  # each platform and driver fails in a way of its own
        raise NoGraphics(f"the window needs {needed}, and there is no OpenGL here: {_GET_GL}") from error
    too_old = NoGraphics(
        f"the window needs {needed}, and the one here is older: {_GET_GL}, or a newer version"
    )
    # pyglet multiplies the size by the pixel ratio. A Mac's screen is measured without it.
    ratio = 1 if sys.platform == "darwin" else monitor.get_scale()
    fit = min(1.0, monitor.width / ratio / LEAST_SIZE[0], monitor.height / ratio / LEAST_SIZE[1])
    width, height = (round(length * fit) for length in LEAST_SIZE)
    try:
        native = pyglet.window.Window(
            width, height, "Kippelino", resizable=True, visible=False, file_drops=True, config=config
        )
    except Exception as error:
        raise too_old from error
    if not native.context.get_info().have_version(*GL_VERSION):
        native.close()
        raise too_old
    native.set_minimum_size(*SMALLEST_WINDOW)
    native.set_icon(pyglet.image.ImageData(64, 64, "RGBA", spot_image("green", 64).tobytes(), -64 * 4))
    native.set_visible()
    return native


def _monitor() -> Any:
    require_display()
    configure_pyglet()
    try:
        import pyglet.display

        return pyglet.display.get_display().get_default_screen()
    except Exception as error:  # the X libraries are missing, or the server does not answer
        name = os.environ.get("DISPLAY", "")
        raise NoDisplay(f"the display {name} cannot be opened: check DISPLAY; {_WITHOUT_A_WINDOW}") from error


def require_display() -> None:
    if not has_display():
        raise NoDisplay(f"there is no display: run this on a desktop, or over `ssh -X`; {_WITHOUT_A_WINDOW}")


class Router:
    """The one place where screens are built, for each other and for the commands.

    It hands itself to each screen as its `Routes`. `own_builders` are offered beside the built-in ones.
    Its imports are late, so that the first frame waits only for the screen that it shows.
    """

    def __init__(self, own_builders: Mapping[str, Builder] | None = None) -> None:
        self._own_builders = own_builders or {}

    @cached_property
    def builders(self) -> Mapping[str, Builder]:
        from kippelino_sim.game.builders import BUILDERS

        return {**BUILDERS, **self._own_builders}

    def menu(
        self, *, deck: Deck | None = None, seed: int | None = None, open_match: Match | None = None
    ) -> Screen:
        """The main menu. `MenuScreen` describes the options."""
        from kippelino_sim.viewer.menu import MenuScreen

        return MenuScreen(self, deck=deck, seed=seed, open_match=open_match)

    def play(self, match: Match) -> Screen:
        """Play on in a match that was made with `builders`."""
        from kippelino_sim.viewer.play.screen import PlayScreen

        return PlayScreen(self, match)

    def replay(
        self,
        tower: TowerFile,
        *,
        slow_motion: bool = False,
        why: bool = False,
        whole: TowerFile | None = None,
        number: int | None = None,
        puzzle: PuzzleReplay | None = None,
    ) -> Screen:
        """Watch a tower that has its recording. `ReplayScreen` describes the options."""
        from kippelino_sim.viewer.replay import ReplayScreen

        return ReplayScreen(
            self, tower, slow_motion=slow_motion, why=why, whole=whole, number=number, puzzle=puzzle
        )

    def simulating(self, tower: TowerFile, then: Callable[[TowerFile], Screen]) -> SimulatingScreen:
        """Simulate a tower that has no recording, and show the screen that `then` makes of the result."""
        from kippelino_sim.viewer.replay import SimulatingScreen

        return SimulatingScreen(tower, then)

    def take_over(self, tower: TowerFile, moves_kept: int) -> Screen:
        """Its players go on after a tower's first moves. It loads physics: call it in the background."""
        from kippelino_sim.game.match import Match

        return self.play(Match.retry(tower, moves_kept, self.builders))

    def try_again(self, tower: TowerFile, moves_kept: int, better: Move | None) -> Screen:
        """As `take_over`, but a person makes the very next move, with the `better` one outlined."""
        from kippelino_sim.game.match import Match

        return self.play(Match.try_again(tower, moves_kept, better, self.builders))

    def puzzles(self) -> Screen:
        """Choose a puzzle of either game."""
        from kippelino_sim.viewer.puzzles import PuzzleListScreen

        return PuzzleListScreen(self)

    def puzzle(self, path: Path, player: str | None = None, *, tower: TowerFile | None = None) -> Screen:
        """Play a puzzle file, or its loaded `tower`. It may simulate: call it in the background."""
        from kippelino_sim.files.iceberg_records import read_game
        from kippelino_sim.files.towers import load_tower
        from kippelino_sim.game.puzzle import ReadyPuzzle
        from kippelino_sim.viewer.puzzles import IcebergPuzzleScreen, TowerPuzzleScreen, current_player

        player = player or current_player()
        if tower is None and path.suffix == ".iceberg":
            return IcebergPuzzleScreen(self, read_game(path), path, player)
        tower = tower or load_tower(path)
        try:
            ready = ReadyPuzzle.of(tower)
        except KippelinoError as error:
            raise BadInput(str(error), str(path)) from error
        return TowerPuzzleScreen(self, ready, path, player)

    def iceberg_setup(self) -> Screen:
        """Choose a game of Iceberg, new or saved."""
        from kippelino_sim.viewer.iceberg.setup import IcebergSetupScreen

        return IcebergSetupScreen(self)

    def iceberg_play(self, game: Game) -> Screen:
        """Play on in a game of Iceberg."""
        from kippelino_sim.viewer.iceberg.play import IcebergPlayScreen

        return IcebergPlayScreen(self, game)

    def iceberg_replay(self, game: Game) -> Screen:
        """Watch a game of Iceberg, with its moves graded."""
        from kippelino_sim.viewer.iceberg.replay import IcebergReplayScreen

        return IcebergReplayScreen(self, game)

    def replay_file(self, path: Path) -> Screen:
        """Watch a file of either game. It may simulate: call it in the background."""
        from kippelino_sim.analysis.deck import tower_warnings
        from kippelino_sim.analysis.history import with_recording
        from kippelino_sim.files.iceberg_records import holds_iceberg, read_game_with_warnings
        from kippelino_sim.files.towers import load_tower

        if holds_iceberg(path):
            game, warnings = read_game_with_warnings(path)
            return self.iceberg_replay(game).with_warnings(path.name, warnings)
        tower = load_tower(path)
        try:
            screen = self.replay(with_recording(tower))
            return screen.with_warnings(path.name, tower_warnings(tower))
        except KippelinoError as error:
            raise BadInput(str(error), str(path)) from error
