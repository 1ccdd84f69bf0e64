"""Keys and pointer events as screens see them, and the tables that say which key gives which command."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Literal

from kippelino_sim.model.deck import Point
from kippelino_sim.model.text import N_, _

MouseButton = Literal["left", "middle", "right"]

Help = Sequence[tuple[str, str]]  # the keys or gesture, and what they do
KeyActions = Mapping[str, Callable[[], object] | None]  # by command, and None while it is not possible

_KEY_CAPS = {
    "escape": "Esc",
    "ctrl": N_("Ctrl"),
    "shift": N_("Shift"),
    "enter": N_("Enter"),
    "space": N_("Space"),
    "home": N_("Home"),
    "end": N_("End"),
    "left": "←",
    "right": "→",
    "up": "↑",
    "down": "↓",
    "backspace": "⌫",
    "pageup": N_("PgUp"),
    "pagedown": N_("PgDn"),
    "-": "−",
}


@dataclass(frozen=True)
class Key:
    """One stroke of a key, or one repeat.

    `name` is a character in lower case, such as "a", "?" or "+", or else a word: "enter", "space",
    "escape", "tab", "backspace", "delete", "left", "right", "up", "down", "home", "end", "pageup",
    "pagedown", "shift", "ctrl", or "f1" to "f12". `ctrl` is also the Mac's command key.
    """

    name: str
    shift: bool = False
    ctrl: bool = False
    repeat: bool = False

    @property
    def chord(self) -> str:
        """Such as "z" or "ctrl+z"."""
        return f"ctrl+{self.name}" if self.ctrl else self.name


@dataclass(frozen=True)
class Pointer:
    """A pointer event, `at` HUD units from the top left. `by` is the way moved, or a scroll's clicks."""

    at: Point
    by: Point = (0.0, 0.0)
    button: MouseButton | None = None
    shift: bool = False
    ctrl: bool = False


def key_cap(chord: str) -> str:
    """A chord as it is shown to the user, such as "Ctrl+Z"."""
    return "+".join(
        _(_KEY_CAPS[part]) if part in _KEY_CAPS else part.capitalize() for part in chord.split("+")
    )


@dataclass(frozen=True)
class KeyBinding:
    """One line of the help. `commands` gives each command its chords, with spaces between: "enter space".

    A `gesture` is another way to do it, or the heading of a line that has no keys.
    Mark both texts with `N_`: they are translated when the help is shown.
    Unless it `repeats`, a key that is held down acts once.
    """

    does: str
    commands: Mapping[str, str] = field(default_factory=dict)
    gesture: str = ""
    repeats: bool = True

    @property
    def label(self) -> str:
        """The gesture, the first chord of each command, then the second of each, and so on."""
        ranks = zip_longest(*(chords.split() for chords in self.commands.values()))
        ways = [_(self.gesture), *("  ".join(key_cap(chord) for chord in rank if chord) for rank in ranks)]
        *others, last = filter(None, ways)
        return _("{first} or {last}", first=", ".join(others), last=last) if others else last


class KeyTable:
    """All the keys of a screen. A command is carried out by a button, or by one of the screen's actions."""

    def __init__(self, *bindings: KeyBinding) -> None:
        self.bindings = bindings
        self.chords = {name: chords.split() for each in bindings for name, chords in each.commands.items()}
        self._acting_once = {name for each in bindings if not each.repeats for name in each.commands}

    def __getitem__(self, command: str) -> str:
        """The chord for this command's button."""
        return self.chords[command][0]

    def help(self) -> Help:
        """A line for each binding."""
        return [(binding.label, _(binding.does)) for binding in self.bindings]

    def commands_for(self, key: Key) -> list[str]:
        """What a key stands for. Shift and Ctrl count only where the table has a chord with them."""
        shifted = f"shift+{key.name}" if key.shift else key.name
        for chord in (f"ctrl+{shifted}" if key.ctrl else shifted, key.chord, shifted, key.name):
            if commands := [name for name, chords in self.chords.items() if chord in chords]:
                return commands
        return []

    def dispatch(self, key: Key, actions: KeyActions) -> bool:
        """Carry out the key's command, and say whether it has an action."""
        for command in self.commands_for(key):
            if action := actions.get(command):
                if not (key.repeat and command in self._acting_once):
                    action()
                return True
        return False


# The keys that work on every screen. Those that move the focus or edit text belong to the HUD.
WINDOW_KEYS = KeyTable(
    KeyBinding(
        N_("Look around"),
        {"orbit up": "i", "orbit left": "j", "orbit down": "k", "orbit right": "l"},
        gesture=N_("Drag the table"),
    ),
    KeyBinding(N_("Zoom"), {"zoom in": "+ =", "zoom out": "-"}, gesture=N_("Ctrl+scroll")),
    KeyBinding(N_("Table, top and side view"), {"table view": "1", "top view": "2", "side view": "3"}),
    KeyBinding(N_("Reach and press any button"), gesture=N_("Tab, then Enter")),
    KeyBinding(N_("Turn the pages of a list"), {"previous page": "pageup", "next page": "pagedown"}),
    KeyBinding(N_("Full screen"), {"full screen": "f11"}),
    KeyBinding(N_("Settings"), {"settings": "f2"}),
    KeyBinding(N_("Back"), {"back": "escape"}),
    KeyBinding(N_("Quit"), {"quit": "ctrl+q"}),
    KeyBinding(N_("This help"), {"help": "? f1"}),
)
