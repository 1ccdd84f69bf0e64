"""Turns pyglet's events into keys and pointer events, and gives them to the HUD, the screen or the camera."""

import ctypes
import string
import sys
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any, Literal

from pyglet.window import key as keys
from pyglet.window import mouse

from kippelino_sim.model.deck import Point
from kippelino_sim.render.camera import Camera
from kippelino_sim.viewer.hud import Hud
from kippelino_sim.viewer.keys import WINDOW_KEYS, Key, KeyActions, MouseButton, Pointer
from kippelino_sim.viewer.screen import Screen, Shell

_WORDS = "enter space escape tab backspace delete left right up down home end pageup pagedown"
_NAMES = {
    getattr(keys, name.upper()): name
    for name in (*string.ascii_lowercase, *_WORDS.split(), *(f"f{number}" for number in range(1, 13)))
}
_NAMES |= {keys.NUM_ENTER: "enter", 0xFE20: "tab"}  # X11 has a symbol of its own for Shift+Tab
_NAMES |= dict.fromkeys((keys.LSHIFT, keys.RSHIFT), "shift")
_NAMES |= dict.fromkeys((keys.LCTRL, keys.RCTRL, keys.LCOMMAND, keys.RCOMMAND), "ctrl")
_REPEATING = {
    getattr(keys, f"MOTION_{name.upper()}"): name
    for name in ("left", "right", "up", "down", "backspace", "delete")
}
_TYPING = {*string.ascii_lowercase, "space"}
_X11_LETTERS = {  # by key code
    code: letter
    for first, row in ((24, "qwertyuiop"), (38, "asdfghjkl"), (52, "zxcvbnm"))
    for code, letter in enumerate(row, first)
}
_X11_A_KEY = 38  # it has a letter on every layout
_X11_LAYOUT_BITS = 0x6000  # of an event's state: which of the user's layouts is on
_SIGNS_AMONG_LETTERS = {("q", ";"), ("q", ":"), ("q", "/"), ("w", "'")}  # Greek and Hebrew

SLIP = 16.0  # a click may drift this far each way, in pixels or in HUD units, whichever are larger
SHORT_SLIP_PX = 5.0  # on a piece that is being aimed
ORBIT_DEG_PER_UNIT = 0.3
ZOOM_STEP = 1.12
CTRL_CLICK_IS_RIGHT_CLICK = sys.platform == "darwin"

_BUTTONS: dict[int, MouseButton] = {mouse.LEFT: "left", mouse.MIDDLE: "middle", mouse.RIGHT: "right"}


class Inputs:
    """Decides who gets each key and pointer event. Each `on_` method handles pyglet's event of that name."""

    _screen: Screen  # both are set by `direct_to`
    _hud: Hud

    def __init__(self, native: Any, shell: Shell) -> None:
        self._native = native
        self._shell = shell
        use_latin_letters(native)
        self.keyboard = Keyboard(
            self._send, lambda: bool(self._hud.typing), lambda text: self._hud.type(text)
        )
        self._grip: Literal["hud", "screen", "table"] | None = None
        self._is_drag = False  # the press has gone further than a click may drift
        self._pressed = Pointer((0, 0))
        self._pressed_button = 0  # as pyglet numbers it
        self._last_at: Point = (0, 0)

    def direct_to(self, screen: Screen, hud: Hud) -> None:
        """Give all input to this screen from now on, but not the release of a press on the last one."""
        self._screen, self._hud = screen, hud
        self._grip = None

    def _send(self, key: Key) -> None:
        shell, screen, hud = self._shell, self._screen, self._hud
        commands = WINDOW_KEYS.commands_for(key)
        if "full screen" in commands:
            shell.toggle_full_screen()
        elif "quit" in commands:
            shell.quit()
        elif key.chord == "ctrl+v" and hud.typing:
            hud.type(self._native.get_clipboard_text())
        elif hud.on_key(key):
            return
        elif "help" in commands:
            shell.toggle_help()
        elif "settings" in commands:
            shell.toggle_settings()
        elif "back" in commands:
            screen.on_escape()
        elif not (hud.modal or hud.typing or screen.on_key(key)):
            WINDOW_KEYS.dispatch(key, camera_actions(screen.camera))

    def _pointer(self, x: float, y: float, by: Point = (0, 0), button: MouseButton | None = None) -> Pointer:
        """pyglet counts whole pixels from the bottom left, and this is the pixel's middle."""
        scale, height_px = self._shell.px_per_unit, self._native.get_size()[1]
        self._hud.pointer = at = ((x + 0.5) / scale, (height_px - y - 0.5) / scale)
        return Pointer(at, by, button, "shift" in self.keyboard.held, "ctrl" in self.keyboard.held)

    def _moved(self, x: float, y: float, button: MouseButton | None = None) -> Pointer:
        """The way comes from the positions: for a drag on a Mac, pyglet's own is in points, not pixels."""
        pointer = self._pointer(x, y, button=button)
        by = (pointer.at[0] - self._last_at[0], pointer.at[1] - self._last_at[1])
        self._last_at = pointer.at
        return replace(pointer, by=by)

    def on_mouse_motion(self, x: float, y: float, dx: float, dy: float) -> None:
        pointer = self._moved(x, y)
        if self._hud.covers(pointer.at):
            self._screen.on_move_over_hud()
        else:
            self._screen.on_move(pointer)

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button not in _BUTTONS or (self._grip and button != self._pressed_button):
            return
        is_right = CTRL_CLICK_IS_RIGHT_CLICK and modifiers & keys.MOD_CTRL
        self._pressed = pointer = self._pointer(x, y, button="right" if is_right else _BUTTONS[button])
        self._pressed_button, self._is_drag = button, False
        self._last_at = pointer.at
        if self._hud.covers(pointer.at):
            self._grip = "hud"
        else:
            self._grip = "screen" if self._screen.on_press(pointer) else "table"
        if pointer.button == "left":
            self._hud.press(pointer.at)

    def on_mouse_drag(self, x: float, y: float, dx: float, dy: float, buttons: int, modifiers: int) -> None:
        pointer = self._moved(x, y, self._pressed.button)
        if self._grip == "hud":
            self._hud.drag(pointer.at)
        if not self._is_drag:
            by = (pointer.at[0] - self._pressed.at[0], pointer.at[1] - self._pressed.at[1])
            scale, is_short = (
                self._shell.px_per_unit,
                self._grip == "screen" and self._screen.wants_short_drags(),
            )
            if max(map(abs, by)) <= (SHORT_SLIP_PX / scale if is_short else SLIP / min(scale, 1)):
                return
            self._is_drag, pointer = True, replace(pointer, by=by)
        if self._grip == "screen":
            self._screen.on_drag(pointer)
        elif self._grip == "table":
            right, down = pointer.by
            self._screen.camera.orbit(-right * ORBIT_DEG_PER_UNIT, down * ORBIT_DEG_PER_UNIT)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button != self._pressed_button:
            return
        pointer, grip, self._grip = self._pointer(x, y, button=self._pressed.button), self._grip, None
        if grip == "hud":
            self._hud.release(pointer.at if self._is_drag else self._pressed.at)
        elif grip and not self._is_drag:
            self._screen.on_click(self._pressed)
        elif grip == "screen":
            self._screen.on_release(pointer)

    def on_mouse_scroll(self, x: float, y: float, right: float, up: float) -> None:
        pointer, screen = self._pointer(x, y, (right, up)), self._screen
        if not self._hud.modal and (pointer.ctrl or not screen.on_scroll(pointer)):
            screen.camera.zoom(ZOOM_STEP ** max(-5, min(up, 5)))
            screen.camera.orbit(4 * right, 0)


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


class Keyboard:
    """Makes one `Key` of each stroke and each repeat, in whatever order a system reports them.

    A stroke comes as a press and as a text (for an arrow, a text motion), and a repeat as a text alone.
    X11 and Windows send the press first. Cocoa sends the text first.
    Each `on_` method handles pyglet's event of that name. While `is_typing`, text is typed.
    """

    def __init__(
        self, send: Callable[[Key], None], is_typing: Callable[[], bool], type_text: Callable[[str], None]
    ) -> None:
        self.held: set[str] = set()
        self._send = send
        self._is_typing = is_typing
        self._type_text = type_text
        self._awaits_text: str | None = None  # the key whose press has come
        self._awaits_press: str | None = None  # the key whose text has come
        self._letter_of: dict[str, str] = {}  # by its text, the letter key that is down: "й" is Q's
        self._half_character = ""

    def on_deactivate(self) -> None:
        self.held.clear()
        self._letter_of.clear()
        self._awaits_text = self._awaits_press = None

    def on_key_press(self, symbol: int | None, modifiers: int) -> None:
        name = _NAMES.get(symbol)
        follows_its_text = name == self._awaits_press
        self._awaits_text = self._awaits_press = None
        if name != "shift":
            self._letter_of.clear()
        if name is None:
            return
        # Windows reports AltGr as Ctrl and Alt, so a German keyboard's @ would be Ctrl+Q.
        if name in _TYPING and modifiers & keys.MOD_ALT:
            return
        ctrl = bool(modifiers & (keys.MOD_CTRL | keys.MOD_COMMAND))
        if name in _TYPING and follows_its_text:  # which has done the key's job
            self.held.add(name)
            return
        if name in _TYPING and self._is_typing() and not ctrl:
            return
        # Cocoa reports no release of a key while Command is down.
        if name in ("ctrl", "shift") or not modifiers & keys.MOD_COMMAND:
            self.held.add(name)
            self._awaits_text = None if follows_its_text else name
        self._send(Key(name, shift=bool(modifiers & keys.MOD_SHIFT), ctrl=ctrl))

    def on_key_release(self, symbol: int | None, modifiers: int) -> None:
        name = _NAMES.get(symbol, "")
        self.held.discard(name)
        if name in self._letter_of.values():
            self._letter_of.clear()
        self._awaits_press = None
        if name == self._awaits_text:
            self._awaits_text = None
        if symbol in (keys.LCOMMAND, keys.RCOMMAND):  # any key may have been let go meanwhile
            self.held &= {"shift"}

    def on_text(self, text: str) -> None:
        """Signs and digits come only this way, since their keys differ from one layout to the next."""
        text = self._whole(text)
        if not text or not text.isprintable():
            return
        name = "space" if text == " " else text.lower()
        if (letter := self._awaits_text or "") in _TYPING and name not in _TYPING:
            self._letter_of = {name: letter}
        name = self._letter_of.get(name, name)
        if self._is_typing():
            if name not in self.held:  # a held key is the one that opened the field
                self._type_text(text)
        elif not self._follows_its_press(name):
            is_repeat = name in self.held
            self._awaits_press = None if is_repeat else name
            self._send(Key(name, shift="shift" in self.held, repeat=is_repeat))

    def on_text_motion(self, motion: int) -> None:
        """Only a repeat acts, since Cocoa also makes motions of chords such as Ctrl+D."""
        name = _REPEATING.get(motion)
        if name not in self.held:
            self._awaits_press = name
        elif name and not self._follows_its_press(name):
            self._send(Key(name, shift="shift" in self.held, repeat=True))

    on_text_motion_select = on_text_motion

    def _follows_its_press(self, name: str) -> bool:
        awaited = self._awaits_text
        self._awaits_text = None
        return name == awaited

    def _whole(self, text: str) -> str:
        """Windows sends a character beyond U+FFFF as two halves."""
        text = self._half_character + text
        self._half_character = text[-1] if "\ud800" <= text[-1:] <= "\udbff" else ""
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def use_latin_letters(native: Any) -> None:
    """Name a Russian or Greek letter key after its place on a US keyboard, as pyglet does on Windows."""
    if type(native).__module__ == "pyglet.window.xlib":
        _use_latin_letters_on_x11(native)
    elif type(native).__module__ == "pyglet.window.cocoa":
        _use_latin_letters_on_macos()


def _use_latin_letters_on_x11(native: Any) -> None:
    xlib = import_module("pyglet.libs.x11.xlib")
    look_up = native._event_text_symbol

    def layout_is_latin(event: Any) -> bool:
        probe, symbol = xlib.XKeyEvent.from_buffer_copy(event.xkey), xlib.KeySym()
        probe.keycode, probe.state = _X11_A_KEY, probe.state & _X11_LAYOUT_BITS
        xlib.XLookupString(probe, None, 0, ctypes.byref(symbol), None)
        return bool(keys.A <= symbol.value <= keys.Z)

    def text_and_symbol(event: Any) -> tuple[str | None, int]:
        text, symbol = look_up(event)
        letter = _X11_LETTERS.get(event.xkey.keycode)
        return text, ord(letter) if letter and not layout_is_latin(event) else symbol

    native._event_text_symbol = text_and_symbol


def _use_latin_letters_on_macos() -> None:
    view: Any = import_module("pyglet.window.cocoa.pyglet_view")
    codes = import_module("pyglet.libs.darwin.quartzkey")
    letters = {getattr(codes, f"QZ_{letter}"): letter for letter in string.ascii_lowercase}
    look_up = view.getSymbol

    def symbol(event: Any) -> int | None:
        letter = letters.get(event.keyCode())
        if letter and (sign := view.cocoapy.cfstring_to_string(event.charactersIgnoringModifiers())[:1]):
            is_other_script = not sign.isascii() and not unicodedata.name(sign, "").startswith("LATIN")
            if is_other_script or (letter, sign) in _SIGNS_AMONG_LETTERS:
                return ord(letter)
        return look_up(event)

    view.getSymbol = symbol
