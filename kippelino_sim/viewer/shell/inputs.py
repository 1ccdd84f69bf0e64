"""Turns pyglet's events into keys and pointer events, and gives them to the HUD, the screen or the camera."""

import sys
from dataclasses import replace
from typing import Any, Literal, Protocol

from pyglet.window import key as keys
from pyglet.window import mouse

from kippelino_sim.model.deck import Point
from kippelino_sim.render.core.camera import Camera
from kippelino_sim.render.core.scene import Size
from kippelino_sim.viewer.shell.keyboard import Keyboard, use_latin_letters
from kippelino_sim.viewer.shell.screen import Screen
from kippelino_sim.viewer.shell.window_keys import WINDOW_KEYS
from kippelino_sim.viewer.ui.events import Key, MouseButton, Pointer
from kippelino_sim.viewer.ui.hud import Hud
from kippelino_sim.viewer.ui.keys import KeyActions

SLIP = 16.0  # a click may drift this far each way, in pixels or in HUD units, whichever are larger
ORBIT_DEG_PER_UNIT = 0.3
ZOOM_STEP = 1.12
CTRL_CLICK_IS_RIGHT_CLICK = sys.platform == "darwin"

_BUTTONS: dict[int, MouseButton] = {mouse.LEFT: "left", mouse.MIDDLE: "middle", mouse.RIGHT: "right"}


def camera_actions(camera: Camera) -> KeyActions:
    """The commands of `WINDOW_KEYS` that a screen's own keys go before."""
    return {
        "orbit left": lambda: camera.orbit(-10, 0),
        "orbit right": lambda: camera.orbit(10, 0),
        "orbit up": lambda: camera.orbit(0, 6),
        "orbit down": lambda: camera.orbit(0, -6),
        "zoom in": lambda: camera.zoom(ZOOM_STEP),
        "zoom out": lambda: camera.zoom(1 / ZOOM_STEP),
        "table view": lambda: camera.look("table"),
        "top view": lambda: camera.look("top"),
        "side view": lambda: camera.look("side"),
    }


class InputWindow(Protocol):
    """What `Inputs` needs of the window."""

    native: Any
    hud: Hud

    @property
    def screen(self) -> Screen: ...

    @property
    def size_px(self) -> Size: ...

    @property
    def px_per_unit(self) -> float: ...

    def quit(self) -> None: ...

    def toggle_help(self) -> None: ...

    def toggle_settings(self) -> None: ...

    def toggle_full_screen(self) -> None: ...


class Inputs:
    """Each `on_` method handles the pyglet event of that name."""

    def __init__(self, window: InputWindow) -> None:
        self._window = window
        use_latin_letters(window.native)
        self.keyboard = Keyboard(
            self._send, lambda: bool(window.hud.typing), lambda text: window.hud.type(text)
        )
        self._grip: Literal["hud", "screen", "table"] | None = None
        self._is_drag = False  # the press has gone further than a click may drift
        self._pressed = Pointer((0, 0))
        self._pressed_button = 0  # as pyglet numbers it
        self._last_at: Point = (0, 0)

    def let_go(self) -> None:
        """Forget a press, so that its release does not reach another screen."""
        self._grip = None

    def _send(self, key: Key) -> None:
        window, screen = self._window, self._window.screen
        commands = WINDOW_KEYS.commands_for(key)
        if "full screen" in commands:
            window.toggle_full_screen()
        elif "quit" in commands:
            window.quit()
        elif key.chord == "ctrl+v" and window.hud.typing:
            window.hud.type(window.native.get_clipboard_text())
        elif window.hud.on_key(key):
            return
        elif "help" in commands:
            window.toggle_help()
        elif "settings" in commands:
            window.toggle_settings()
        elif "back" in commands:
            screen.on_escape()
        elif not (window.hud.modal or window.hud.typing or screen.on_key(key)):
            WINDOW_KEYS.dispatch(key, camera_actions(screen.camera))

    def _pointer(self, x: float, y: float, by: Point = (0, 0), button: MouseButton | None = None) -> Pointer:
        """pyglet counts whole pixels from the bottom left, and this is the pixel's middle."""
        scale, height_px = self._window.px_per_unit, self._window.size_px[1]
        self._window.hud.pointer = at = ((x + 0.5) / scale, (height_px - y - 0.5) / scale)
        return Pointer(at, by, button, "shift" in self.keyboard.held, "ctrl" in self.keyboard.held)

    def _moved(self, x: float, y: float, button: MouseButton | None = None) -> Pointer:
        """The way comes from the positions: for a drag on a Mac, pyglet's own is in points, not pixels."""
        pointer = self._pointer(x, y, button=button)
        by = (pointer.at[0] - self._last_at[0], pointer.at[1] - self._last_at[1])
        self._last_at = pointer.at
        return replace(pointer, by=by)

    def on_mouse_motion(self, x: float, y: float, dx: float, dy: float) -> None:
        pointer = self._moved(x, y)
        if self._window.hud.covers(pointer.at):
            self._window.screen.on_move_over_hud()
        else:
            self._window.screen.on_move(pointer)

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button not in _BUTTONS or (self._grip and button != self._pressed_button):
            return
        is_right = CTRL_CLICK_IS_RIGHT_CLICK and modifiers & keys.MOD_CTRL
        self._pressed = pointer = self._pointer(x, y, button="right" if is_right else _BUTTONS[button])
        self._pressed_button, self._is_drag = button, False
        self._last_at = pointer.at
        hud = self._window.hud
        if hud.covers(pointer.at):
            self._grip = "hud"
        else:
            self._grip = "screen" if self._window.screen.on_press(pointer) else "table"
        if pointer.button == "left":
            hud.press(pointer.at)

    def on_mouse_drag(self, x: float, y: float, dx: float, dy: float, buttons: int, modifiers: int) -> None:
        pointer = self._moved(x, y, self._pressed.button)
        if self._grip == "hud":
            self._window.hud.drag(pointer.at)
        if not self._is_drag:
            by = (pointer.at[0] - self._pressed.at[0], pointer.at[1] - self._pressed.at[1])
            if max(map(abs, by)) <= SLIP / min(self._window.px_per_unit, 1):
                return
            self._is_drag, pointer = True, replace(pointer, by=by)
        if self._grip == "screen":
            self._window.screen.on_drag(pointer)
        elif self._grip == "table":
            right, down = pointer.by
            self._window.screen.camera.orbit(-right * ORBIT_DEG_PER_UNIT, down * ORBIT_DEG_PER_UNIT)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button != self._pressed_button:
            return
        pointer, grip, self._grip = self._pointer(x, y, button=self._pressed.button), self._grip, None
        if grip == "hud":
            self._window.hud.release(pointer.at if self._is_drag else self._pressed.at)
        elif grip and not self._is_drag:
            self._window.screen.on_click(self._pressed)
        elif grip == "screen":
            self._window.screen.on_release(pointer)

    def on_mouse_scroll(self, x: float, y: float, right: float, up: float) -> None:
        pointer, screen = self._pointer(x, y, (right, up)), self._window.screen
        if not self._window.hud.modal and (pointer.ctrl or not screen.on_scroll(pointer)):
            screen.camera.zoom(ZOOM_STEP ** max(-5, min(up, 5)))
            screen.camera.orbit(4 * right, 0)
