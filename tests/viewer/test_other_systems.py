"""The real window, given events as pyglet makes them on Windows and on macOS."""

import shutil
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from kippelino_sim.viewer.keys import Key
from tests.viewer.harness import PATIENCE_S, ROOT, App, lacking
from tests.viewer.playing import SMALL, app_on, await_turn, last_autosave, match_of

# pyglet's numbers. Importing them here would open a display.
key = SimpleNamespace(
    **{letter.upper(): ord(letter) for letter in "eqsz"},
    **{"SPACE": 0x20, "COMMA": 0x2C, "BACKSPACE": 0xFF08, "ENTER": 0xFF0D, "ESCAPE": 0xFF1B, "LEFT": 0xFF51},
    **{"LCOMMAND": 0xFFED, "MOD_CTRL": 2, "MOD_ALT": 4, "MOD_COMMAND": 64},
)
mouse = SimpleNamespace(LEFT=1)
SYSTEMS = pytest.mark.parametrize("system", ["x11", "windows", "macos"])


def stroke(system, symbol, text=None, modifiers=0, repeats=0):
    """After `keyDown_` in pyglet's Cocoa text view, `_event_key` and `_event_char` for Win32, and Xlib's."""
    typed = [("on_text", text)] if text else []
    if symbol in (key.LEFT, key.BACKSPACE):
        typed = [("on_text_motion", symbol)]  # a motion has its key's number
    press = [("on_key_press", symbol, modifiers)]
    down = typed + press if system == "macos" else press + typed
    return [*down, *typed * repeats, ("on_key_release", symbol, modifiers)]


def letters(system, text):
    return [event for each in text for event in stroke(system, ord(each), each)]


def command(symbol):
    """AppKit keeps back the release of a key while Command is down."""
    down = [("on_key_press", each, key.MOD_COMMAND) for each in (key.LCOMMAND, symbol)]
    return [*down, ("on_key_release", key.LCOMMAND, 0)]


def send(app, events):
    app.ask(f"[window.native.dispatch_event(*event) for event in {events!r}]")


def keys_after(app, events):
    app.ask("screen.keys.clear()")
    send(app, events)
    return [each for each in app.ask("screen.keys") if each.name != "ctrl"]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    with App(tmp_path_factory.mktemp("sample"), screen="tests.viewer.other_loops:windows", size=SMALL) as app:
        yield app


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    with app_on(tmp_path_factory.mktemp("game"), match_of(laid=1)) as app:
        yield app


@SYSTEMS
def test_each_stroke_and_each_repeat_acts_once(sample, system):
    events = [
        *letters(system, "mm"),
        *stroke(system, key.SPACE, " ", repeats=1),
        *stroke(system, key.LEFT, repeats=2),
        *stroke(system, key.COMMA, ","),
        *stroke(system, key.ENTER, "\r"),
    ]
    held = [Key("space"), Key("space", repeat=True), Key("left"), *[Key("left", repeat=True)] * 2]
    assert keys_after(sample, events) == [Key("m"), Key("m"), *held, Key(","), Key("enter")]


@SYSTEMS
def test_keys_that_overlap_act_once_each(sample, system):
    *first, first_up = stroke(system, key.Q, "q")
    *second, second_up = stroke(system, key.E, "e")
    assert keys_after(sample, [*first, *second, first_up, second_up]) == [Key("q"), Key("e")]


@SYSTEMS
@pytest.mark.parametrize("text", ["й", ";"])  # Russian and Greek
def test_a_held_letter_repeats_whatever_it_types(sample, system, text):
    sent = keys_after(sample, stroke(system, key.Q, text, repeats=3))
    repeats = 2 if system == "macos" else 3  # there the first is taken for the press's own text
    assert [each for each in sent if each.name == "q"] == [Key("q"), *[Key("q", repeat=True)] * repeats]


def test_letter_keys_go_by_their_place_only_on_a_layout_without_latin_letters(tmp_path):
    if not shutil.which("setxkbmap"):
        lacking("setxkbmap")
    q_key, s_key, v_key = "24", "39", "55"  # X11's key codes

    with app_on(tmp_path, match_of(laid=1)) as app:
        for layout, typed in [("fr", "a"), ("gr", ";"), ("ru", "й")]:
            app.key("shift")  # the server takes on xdotool's own keyboard with its first key
            subprocess.run(["setxkbmap", layout], env=app.env, check=True)
            shown = app.ask("screen.flow.shows_balance")
            app.key(v_key)
            assert app.ask("screen.flow.shows_balance") != shown
            app.key(f"37+{s_key}", q_key)  # 37 is Ctrl
            assert app.ask("window.hud.typing.value") == typed
            app.key("Escape")
        app.key(f"37+{q_key}")
        assert app.process.wait(PATIENCE_S) == 0


_MAC_KEYS = """
import ast, importlib.util, pathlib, sys, types, pyglet
pyglet.options.headless, pyglet.options.shadow_window = True, False
from kippelino_sim.viewer.input import use_latin_letters
# pyglet's own tables and `getSymbol`, without the Objective-C around them.
root = pathlib.Path(pyglet.__file__).parent
codes, view = types.ModuleType("codes"), types.ModuleType("view")
exec((root / "libs/darwin/quartzkey.py").read_text(), vars(codes))
source = (root / "window/cocoa/pyglet_view.py").read_text()
function = next(each for each in ast.parse(source).body if getattr(each, "name", "") == "getSymbol")
vars(view).update(vars(codes), cocoapy=types.SimpleNamespace(cfstring_to_string=str, ObjCInstance=None))
exec(ast.unparse(function), vars(view))
sys.modules.update({"pyglet.libs.darwin.quartzkey": codes, "pyglet.window.cocoa.pyglet_view": view})
use_latin_letters(type("Window", (), {"__module__": "pyglet.window.cocoa"})())
for sign in "йЙ;qa'ğ":
    event = types.SimpleNamespace(keyCode=lambda: codes.QZ_q, charactersIgnoringModifiers=lambda: sign)
    print(chr(view.getSymbol(event) or ord("-")), end="")
"""
_PICTURE_ON_A_MAC = """
import signal, pyglet
from tests.viewer.other_loops import cocoa_is_loaded_next
cocoa_is_loaded_next()
from kippelino_sim.files.decks import load_deck
from kippelino_sim.render.picture import picture
picture(load_deck("classic"), (), (32, 32))
print(type(pyglet.app.platform_event_loop).__name__, signal.getsignal(signal.SIGTERM).name)
try:
    signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    print("interrupted")
"""


def printed_by(script):
    return subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True, timeout=PATIENCE_S)


def test_on_a_mac_the_q_key_is_q_in_russian_and_greek_but_not_in_french_dvorak_or_turkish():
    assert printed_by(_MAC_KEYS) == "qqqqa'-"


def test_on_a_mac_ctrl_c_raises_after_a_picture_was_drawn():
    assert printed_by(_PICTURE_ON_A_MAC).split() == ["CocoaPlatformEventLoop", "SIG_DFL", "interrupted"]


def test_on_an_m1_ctrl_c_closes_the_window_as_elsewhere(tmp_path):
    with App(tmp_path, screen="tests.viewer.other_loops:m1", size=SMALL) as app:
        app.process.send_signal(signal.SIGINT)
        app.process.wait(PATIENCE_S)
        assert "run_until_interrupted" in app.output and "KeyboardInterrupt" in app.output


@SYSTEMS
def test_space_lays_one_disc_and_letters_toggle_once(game, system):
    state = "len(screen.flow.loaded_mm), screen.flow.shows_balance, type(screen.flow.tool).__name__"
    await_turn(game)
    send(game, letters(system, " vt"))
    assert game.ask(state) == (1, False, "Feeling")
    send(game, [*stroke(system, key.ESCAPE), *letters(system, "vu")])
    assert game.ask(state) == (0, True, "DiscPlacing")


@SYSTEMS
def test_a_name_is_typed_as_it_is_meant(game, system):
    opening = command(key.S) if system == "macos" else stroke(system, key.S, None, key.MOD_CTRL)
    send(game, [*opening, *letters(system, "sas ss"), *stroke(system, key.BACKSPACE, repeats=1)])
    assert game.ask("window.hud.typing.value") == "sas "
    send(game, stroke(system, key.ESCAPE))


def test_altgr_and_emoji_on_windows_are_typed(game):
    at_sign = stroke("windows", key.Q, "@", key.MOD_CTRL | key.MOD_ALT)
    tree = [("on_text", "\ud83c"), ("on_text", "\udf33")]
    send(game, [*stroke("windows", key.S, None, key.MOD_CTRL), *at_sign, *tree])
    assert game.ask("window.hud.typing.value") == "@🌳"
    send(game, stroke("windows", key.ESCAPE))


def test_a_command_chord_leaves_no_key_held(sample):
    assert keys_after(sample, [*command(key.Z), *letters("macos", "z")]) == [Key("z", ctrl=True), Key("z")]


@pytest.mark.parametrize("pixels_a_point", [1, 2])
def test_a_drag_orbits_as_far_as_the_pointer_goes(sample, pixels_a_point):
    sample.key("1")
    drags = [
        ("on_mouse_drag", 300 - x, 100, -10 / pixels_a_point, 0, mouse.LEFT, 0) for x in range(10, 60, 10)
    ]
    send(sample, [("on_mouse_press", 300, 100, mouse.LEFT, 0), *drags, ("on_mouse_release", 250, 100, 1, 0)])
    assert sample.ask("screen.camera.goal.yaw_deg") == pytest.approx(30)


def test_on_a_mac_a_control_click_is_a_right_click(game):
    inputs = "__import__('sys').modules['kippelino_sim.viewer.input']"
    game.ask(f"setattr({inputs}, 'CTRL_CLICK_IS_RIGHT_CLICK', True)")
    send(game, [("on_mouse_press", 320, 180, mouse.LEFT, key.MOD_CTRL), ("on_mouse_release", 320, 180, 1, 0)])
    assert game.ask("screen.controls.fine, screen.flow.loaded_mm") == (True, ())


def test_finished_work_is_shown_without_waiting_for_the_pointer(sample):
    sample.screenshot()
    done = sample.folder / "done"
    work = f"lambda: __import__('time').sleep(0.3), lambda _: open({str(done)!r}, 'w').close()"
    sample.ask(f"bool(screen.work({work}))")
    deadline_s = time.monotonic() + PATIENCE_S
    while not done.exists():  # a question would wake the loop
        assert time.monotonic() < deadline_s
        time.sleep(0.05)


def test_while_windows_drags_the_window_no_old_frame_is_shown(sample):
    sample.screenshot()
    flips = "setattr(screen, 'flips', []) or setattr(window.native, 'flip', lambda: screen.flips.append(1))"
    tick = "__import__('pyglet').app.event_loop._redraw_windows(0)"  # as its `_blocking_timer` does
    assert sample.ask(f"({flips}, {tick}, delattr(window.native, 'flip'), screen.flips)[-1]") == []


def test_on_an_m1_the_timer_sleeps_and_quitting_asks_first(tmp_path):
    (tmp_path / "data").write_text("a file, where the folder should be")
    with App(tmp_path, screen="tests.viewer.other_loops:m1", size=SMALL) as app:
        app.wait_for_text("Not saved")
        time.sleep(0.7)  # the boards are painted a little later
        app.screenshot()
        reading = "screen.application.timer.firings, __import__('time').monotonic()"
        firings, start_s = app.ask(reading)
        time.sleep(0.5)
        more_firings, end_s = app.ask(reading)
        assert (more_firings - firings) / (end_s - start_s) < 100

        app.ask("screen.application.terminate_(None)")
        app.wait_for_text("This game would be lost")
        (tmp_path / "data").unlink()
        app.press("Keep it open")
        app.ask("__import__('pyglet').clock.schedule_once(screen.application.terminate_, 0.1)")
        assert app.process.wait(PATIENCE_S) == 0 and app.output == ""
    assert len(last_autosave(tmp_path).build.moves) == 1
