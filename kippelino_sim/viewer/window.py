"""The one window. It shows a screen, and sleeps until something happens."""

import contextlib
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from types import ModuleType
from typing import Any

import pyglet

from kippelino_sim.files.user import settings
from kippelino_sim.model.deck import Point
from kippelino_sim.model.errors import KippelinoError, UnforeseenError, as_failure
from kippelino_sim.model.text import _
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.gl import Renderer, ShapeRenderer, Target
from kippelino_sim.render.scene import Scene, Shape2D, Size
from kippelino_sim.viewer.background import Background
from kippelino_sim.viewer.dialogs import Cards, Question, SettingsCard, WarningList, loss_panel
from kippelino_sim.viewer.hud import Hud
from kippelino_sim.viewer.input import Inputs
from kippelino_sim.viewer.saving import Unsaved
from kippelino_sim.viewer.screen import Screen
from kippelino_sim.viewer.widgets import LEAST_SIZE

# What software GL draws of a moving scene before it is stretched, and the frame times at which that changes.
ROUGH_PIXELS = (960 * 540, 800 * 450, 640 * 360)
QUICK_FRAME_S, SLOW_FRAME_S = 1 / 48, 1 / 35
FRAMES_JUDGED = 8

FRAME_S = 1 / 60
LONGEST_STEP_S = 0.25  # after a stall, animations go on from where they were
REFINE_AFTER_S = 0.2
CLOSING_WAIT_S = 3.0  # for a save that is being written


class Window:
    """Keeps a stack of screens, shows the top one, and is the `Shell` of each.

    `home` makes the screen that `back` ends on, and `screen_for_file` the one for a dropped file.
    """

    def __init__(
        self,
        native: Any,
        first: Screen,
        home: Callable[[], Screen],
        screen_for_file: Callable[[Path], Screen],
    ) -> None:
        self.native = native
        self.hud, self.painter, self.background = Hud(), Painter(native), Background(self.wake)
        self._home, self._screen_for_file = home, screen_for_file
        self._inputs = Inputs(native, self)
        self._screens: list[Screen] = []
        self._cards = Cards()
        self._pending: tuple[list[Screen], Callable[[], object]] | None = None  # see `confirm_if_unsaved`
        self._frame_due = self._moving = self._hud_stale = self._closed = False
        self._last_frame_s = self._last_change_s = 0.0
        self._hud_state: object = None
        if settings().full_screen:
            native.set_fullscreen(True)
        self._listen()
        self.show(first)

    @property
    def screen(self) -> Screen:
        return self._screens[-1]

    @property
    def size_px(self) -> Size:
        width, height = self.native.get_size()
        return (max(1, int(width)), max(1, int(height)))

    @property
    def px_per_unit(self) -> float:
        width, height = self.size_px
        return min(width / LEAST_SIZE[0], height / LEAST_SIZE[1])

    @property
    def size(self) -> Point:
        """In HUD units, as every position that a screen sees is."""
        (width, height), scale = self.size_px, self.px_per_unit
        return (width / scale, height / scale)

    @property
    def held(self) -> set[str]:
        """The names of the letters and named keys that are down, "shift" and "ctrl" among them."""
        return self._inputs.keyboard.held

    @property
    def at_rest(self) -> bool:
        """Nothing is moving or being worked out."""
        return not (self._moving or self.background.busy)

    def _is_open(self, screen: Screen) -> bool:
        return screen in self._screens

    def show(self, screen: Screen) -> None:
        """Close every screen, and show this one."""
        self._switch([screen])

    def push(self, screen: Screen) -> None:
        """Show a screen, from which `back` returns to this one."""
        self._switch([*self._screens, screen])

    def back(self) -> None:
        self._switch(self._screens[:-1] or [self._home()])

    def confirm_if_unsaved(self, screens: list[Screen], action: Callable[[], object]) -> None:
        """Do what ends these screens' games once they are saved, or the user has let them go."""
        self._pending = (screens, action)
        if unsaved := self._unsaved():
            self._cards = Cards()
            unsaved.try_again()
        else:
            self._go_on()

    def _unsaved(self) -> Unsaved | None:
        screens = self._pending[0] if self._pending else []
        return next(filter(None, (screen.unsaved() for screen in screens)), None)

    def _stay(self) -> None:
        self._pending = None

    def _go_on(self) -> None:
        pending, self._pending = self._pending, None
        if pending:
            pending[1]()

    def _switch(self, screens: list[Screen]) -> None:
        self.confirm_if_unsaved(
            [screen for screen in self._screens if screen not in screens], lambda: self._enter(screens)
        )

    def _enter(self, screens: list[Screen]) -> None:
        if self._screens:
            self.screen.on_leave()
        self._screens, self.hud = screens, Hud()
        self._cards = Cards()
        self._inputs.direct_to(self.screen, self.hud)
        self.screen.shell = self
        self.screen.on_enter()
        self.warn(*self.screen.take_warnings())
        self.redraw()

    def open_file(self, path: str | Path) -> None:
        """Read a file in the background and watch it. What was on screen is one Escape away."""
        asker = self.screen

        def finish(opened: "Future[Screen]") -> None:
            self._cards.toast, screen = None, opened.result()
            if self._is_open(asker):
                self.push(screen)

        self._cards.toast = (_("Opening {file}…", file=Path(path).name), False)
        self.background.submit(lambda: self._screen_for_file(Path(path)), finish)

    def toast(self, text: str, *, problem: bool = False) -> None:
        """Show a message for about as long as it takes to read."""
        self._cards.toast = (text, problem)
        pyglet.clock.unschedule(self._drop_toast)
        pyglet.clock.schedule_once(self._drop_toast, min(12.0, 2.5 + len(text) / 18))
        self.redraw()

    def withdraw_toast(self, text: str) -> None:
        """Any other message stays."""
        if self._cards.toast and self._cards.toast[0] == text:
            self._cards.toast = None

    def _drop_toast(self, _elapsed_s: float) -> None:
        self._cards.toast = None
        self.redraw()

    def ask(
        self, title: str, answer: str, then: Callable[[str], object], *, verb: str = "", note: str = ""
    ) -> None:
        """Ask for a line of text, with `answer` filled in. Nothing is called if the user cancels."""
        self._cards.question = Question(title, answer, then, verb or _("Save"), note)
        self.redraw()

    def warn(self, file_name: str, warnings: Sequence[str]) -> None:
        """List a file's warnings, if it has any, until the user has read them."""
        if warnings:
            self._cards.warnings = WarningList(file_name, warnings, self._cards.warnings)
            self.redraw()

    def toggle_help(self) -> None:
        self._cards.toggle_help()

    def toggle_settings(self) -> None:
        self._cards.shows_help = False
        self._cards.settings = None if self._cards.settings else SettingsCard(self)

    @property
    def full_screen(self) -> bool:
        return bool(self.native.fullscreen)

    def toggle_full_screen(self) -> None:
        self.native.set_fullscreen(not self.full_screen)
        settings().change("full_screen", self.full_screen)

    def on_language_change(self) -> None:
        self._cards.toast = None
        self.hud.keep_focus_in_place()
        for screen in self._screens:
            screen.on_language_change()

    def after(self, delay_s: float, action: Callable[[], object]) -> None:
        """Call `action` later, unless the screen that is on screen now has been closed by then."""
        screen = self.screen

        def act(_elapsed_s: float) -> None:
            if self._is_open(screen):
                with self._showing_errors():
                    action()
                self.redraw()

        pyglet.clock.schedule_once(act, delay_s)

    def work(
        self,
        owner: Screen,
        job: Callable[[], Any],
        then: Callable[[Any], object] | None,
        failed: Callable[[KippelinoError], object] | None,
        *,
        own_thread: bool,
    ) -> Future:
        """See `Screen.work`. An error that `failed` does not take is shown as a toast."""

        def finish(future: Future) -> None:
            error = future.exception()
            if isinstance(error, KippelinoError) and failed and self._is_open(owner):
                failed(error)
            elif error:
                raise error
            elif then and self._is_open(owner):
                then(future.result())

        submit = self.background.submit_on_own_thread if own_thread else self.background.submit
        return submit(job, finish)

    def quit(self) -> None:
        self.confirm_if_unsaved(self._screens, self.close)

    def try_to_quit(self) -> bool:
        """Say whether the window has closed, with its saves written. If not, it is asking the user."""
        with self._showing_errors():
            self.quit()
        self.redraw()
        return self._closed

    def close(self) -> None:
        """Close the window with no question asked."""
        if not self._closed:
            self._closed = True
            self.screen.on_leave()
            self.native.set_visible(False)
            self.background.wait(CLOSING_WAIT_S)
            pyglet.app.exit()

    def wake(self) -> None:
        """`redraw`, from any thread."""
        pyglet.app.platform_event_loop.post_event(self.native, "on_wake")

    def redraw(self) -> None:
        """Ask for a frame. Input and finished work do so by themselves."""
        self._hud_stale = True
        self._ask_for_frame()

    def _ask_for_frame(self) -> None:
        if not self._frame_due:
            self._frame_due = True
            wait_s = self._last_frame_s + FRAME_S - time.perf_counter()
            pyglet.clock.schedule_once(self._frame, max(0.0, wait_s))
            interrupt_sleep()

    @contextlib.contextmanager
    def _showing_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # closing the window would lose any game that is not saved
            failure = as_failure(error)
            self.toast(str(failure), problem=True)
            if isinstance(failure, UnforeseenError):  # a toast is soon gone, and cannot be copied
                print(f"kippelino: {failure}", file=sys.stderr)

    def _listen(self) -> None:
        def handler(action: Callable[..., object], needs_hud: bool, is_motion: bool) -> Callable[..., bool]:
            def handle(*arguments: Any) -> bool:
                if not self._closed:
                    with self._showing_errors():
                        if needs_hud:  # several events may come between two frames
                            self.lay_out()
                        action(*arguments)
                    self._hud_stale |= not is_motion
                    self._ask_for_frame()
                return True  # keeps pyglet from closing the window on Escape

            return handle

        actions = {
            name: getattr(source, name)
            for source in (self._inputs, self._inputs.keyboard)
            for name in dir(source)
            if name.startswith("on_")
        }
        actions |= {
            "on_close": self.quit,
            "on_expose": self.painter.expose,
            "on_resize": lambda *_size: self.painter.expose(),
            "on_draw": self.painter.expose,  # sent while the system holds up the event loop
            "on_file_drop": lambda x, y, paths: self.screen.on_drop(Path(paths[0])) if paths else None,
            "on_wake": lambda: None,
        }
        # While Windows drags a window, pyglet's own `draw` would flip a buffer that holds an old frame.
        self.native.draw = lambda _elapsed_s: self.native.dispatch_event("on_draw")
        self.native.register_event_type("on_wake")
        for name, action in actions.items():
            needs_hud = name.startswith(("on_key_press", "on_text", "on_mouse_press", "on_mouse_release"))
            self.native.set_handler(
                name, handler(action, needs_hud, name in ("on_mouse_motion", "on_mouse_drag"))
            )

    def lay_out(self) -> None:
        """Bring the HUD up to date with the screen."""
        state = self.screen.hud_state()
        if self._hud_stale or state != self._hud_state:
            self._hud_stale, self._hud_state = False, state
            loss = loss_panel(unsaved, self._stay, self._go_on) if (unsaved := self._unsaved()) else None
            panels = [*self.screen.hud(), *self._cards.panels(self.screen.key_table, loss)]
            self.hud.lay_out(panels, self.size, settings().text_size)

    def _frame(self, _elapsed_s: float) -> None:
        if self._closed:
            return
        now_s = time.perf_counter()
        elapsed_s = min(now_s - self._last_frame_s, LONGEST_STEP_S if self._moving else FRAME_S)
        self._last_frame_s, self._frame_due, self._moving = now_s, False, True
        for deliver in self.background.deliveries():
            self._hud_stale = True
            with self._showing_errors():
                deliver()
        with self._showing_errors():
            if not self._unsaved():
                self._go_on()
            self._moving = self.screen.update(elapsed_s) | self.screen.camera.advance(elapsed_s)
        self.lay_out()
        refine = now_s - self._last_change_s >= REFINE_AFTER_S
        self.native.switch_to()
        scene, shapes = self.screen.scene(), self.hud.shapes()
        if self.painter.paint(scene, self.screen.camera.shot, shapes, self.size_px, self.px_per_unit, refine):
            self._last_change_s = now_s
        pyglet.clock.unschedule(self._refine)
        if self._moving:
            self._ask_for_frame()
        elif self.painter.rough:
            pyglet.clock.schedule_once(self._refine, REFINE_AFTER_S)

    def _refine(self, _elapsed_s: float) -> None:
        self.redraw()


class Painter:
    """Puts frames on the window, and does only the work that a change calls for.

    On software GL a changed scene is drawn roughly, and finely once it has stopped changing.
    """

    def __init__(self, native: Any) -> None:
        self._native = native
        self._renderer, self._shape_renderer = Renderer(), ShapeRenderer()
        self._drawn: tuple[Shot, Size, Scene] | None = None
        self._picture: Target | None = None
        self._shapes: Sequence[Shape2D] | None = None
        self.rough = False
        self.frames = 0
        self._roughness = 0
        self._rough_frames_s: list[float] = []

    def expose(self) -> None:
        """The window has lost what it showed."""
        self._shapes = None

    def paint(
        self, scene: Scene, shot: Shot, shapes: Sequence[Shape2D], size: Size, scale: float, refine: bool
    ) -> bool:
        """Draw what differs from the last frame, and say whether the scene had changed."""
        changed = (shot, size, scene) != self._drawn
        redraw = changed or (refine and self.rough)
        if not redraw and shapes == self._shapes:
            return False
        start_s = time.perf_counter()
        if redraw or self._picture is None:
            self.rough = changed and self._renderer.software
            pixels = ROUGH_PIXELS[self._roughness] if self.rough else None
            self._picture = self._renderer.draw(scene, shot, size, pixels)
        self._drawn, self._shapes = (shot, size, scene), shapes
        self._picture.copy_to(0, size)
        self._shape_renderer.draw(shapes, size, scale)
        self._native.flip()
        self.frames += 1
        if changed and self.rough:
            self._keep_pace(time.perf_counter() - start_s)
        return changed

    def _keep_pace(self, frame_s: float) -> None:
        self._rough_frames_s.append(frame_s)
        if len(self._rough_frames_s) == FRAMES_JUDGED:
            usual_s, self._rough_frames_s = statistics.median(self._rough_frames_s), []
            roughness = self._roughness + (usual_s > SLOW_FRAME_S) - (usual_s < QUICK_FRAME_S)
            self._roughness = min(max(roughness, 0), len(ROUGH_PIXELS) - 1)


def run_until_exit(may_terminate: Callable[[], bool]) -> None:
    """Run pyglet's event loop. `may_terminate` is asked when the system wants to end the program."""
    if cocoa := _cocoa():
        cocoa.ask_before_terminating(may_terminate)
        if cocoa.runs_on_a_timer():
            cocoa.let_timer_sleep()
        cocoa.run_until_interrupted()
    else:
        pyglet.app.run(None)


def interrupt_sleep() -> None:
    """Make the event loop notice what has just been scheduled on the window's thread.

    On Windows and macOS the loop works out how long to sleep before it hands on the events of other threads.
    It would sleep through whatever they schedule, until the pointer next moved.
    """
    if (cocoa := _cocoa()) and cocoa.runs_on_a_timer():
        cocoa.fire_timer_in(0.0)
    else:
        pyglet.app.platform_event_loop.notify()


def _cocoa() -> ModuleType | None:
    if type(pyglet.app.platform_event_loop).__module__ != "pyglet.app.cocoa":
        return None
    from kippelino_sim.viewer import cocoa  # late: it loads only on a Mac

    return cocoa
