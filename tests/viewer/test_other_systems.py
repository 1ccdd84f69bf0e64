"""The real window, given events as pyglet makes them on Windows and on macOS."""

import ast
import runpy
import signal
import subprocess
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace

import pyglet
import pytest

from kippelino_sim.viewer.keys import Key
from tests.viewer.harness import PATIENCE_S, App, shared_display
from tests.viewer.playing import app_on, await_turn, last_autosave, match_of
from tests.viewer.program import ROOT, Program
from tests.viewer.sample_screen import SampleScreen

# pyglet's numbers. Importing them here would load its GL too soon.
key = SimpleNamespace(
    **{letter.upper(): ord(letter) for letter in "eqsz"},
    **{"SPACE": 0x20, "COMMA": 0x2C, "BACKSPACE": 0xFF08, "ENTER": 0xFF0D, "ESCAPE": 0xFF1B, "LEFT": 0xFF51},
    **{"LCOMMAND": 0xFFED, "MOD_CTRL": 2, "MOD_ALT": 4, "MOD_COMMAND": 64},
)
mouse = SimpleNamespace(LEFT=1)
OTHER_LOOPS = "tests.viewer.other_loops"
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


def keys_after(app, events):
    app.screen.keys.clear()
    app.send(*events)
    return [each for each in app.screen.keys if each.name != "ctrl"]


@pytest.fixture
def sample(tmp_path):
    with App(tmp_path, screen=SampleScreen()) as app:
        yield app


@pytest.fixture
def game(tmp_path):
    with app_on(tmp_path, match_of(laid=1)) as app:
        await_turn(app)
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


def test_letter_keys_go_by_their_place_only_on_a_layout_without_latin_letters(game):
    q_key, s_key, v_key, ctrl_key = 24, 39, 55, 37  # X11's key codes
    game.xdotool("key", "shift")  # the server takes on xdotool's own keyboard with its first key
    try:
        for layout, typed in [("fr", "a"), ("gr", ";"), ("ru", "й")]:
            game.display.run("setxkbmap", layout)
            shown = game.screen.flow.shows_balance
            game.xdotool("key", v_key)
            assert game.screen.flow.shows_balance != shown
            game.xdotool("key", f"{ctrl_key}+{s_key}", q_key)
            assert game.window.hud.typing.value == typed
            game.press("Escape")
        game.xdotool("key", f"{ctrl_key}+{q_key}")
        assert game.wait_for_exit() == 0
    finally:
        game.display.run("setxkbmap", "us")


def test_on_a_mac_the_q_key_is_q_in_russian_and_greek_but_not_in_french_dvorak_or_turkish(monkeypatch):
    shared_display()
    from kippelino_sim.viewer.input import use_latin_letters

    # pyglet's own tables and `getSymbol`, without the Objective-C around them.
    root = Path(pyglet.__file__).parent
    codes = SimpleNamespace(**runpy.run_path(root / "libs/darwin/quartzkey.py"))
    source = ast.parse((root / "window/cocoa/pyglet_view.py").read_text())
    source.body = [each for each in source.body if getattr(each, "name", "") == "getSymbol"]
    view = ModuleType("view")
    vars(view).update(vars(codes), cocoapy=SimpleNamespace(cfstring_to_string=str, ObjCInstance=None))
    exec(compile(source, "pyglet_view.py", "exec"), vars(view))
    monkeypatch.setitem(sys.modules, "pyglet.libs.darwin.quartzkey", codes)
    monkeypatch.setitem(sys.modules, "pyglet.window.cocoa.pyglet_view", view)
    use_latin_letters(type("Window", (), {"__module__": "pyglet.window.cocoa"})())

    def named(sign):
        event = SimpleNamespace(keyCode=lambda: codes.QZ_q, charactersIgnoringModifiers=lambda: sign)
        return chr(view.getSymbol(event) or ord("-"))

    assert "".join(map(named, "йЙ;qa'ğ")) == "qqqqa'-"


def test_on_a_mac_ctrl_c_raises_after_a_picture_was_drawn():
    command = [sys.executable, "-m", OTHER_LOOPS, "picture_on_a_mac"]
    printed = subprocess.check_output(command, cwd=ROOT, text=True, timeout=PATIENCE_S)
    assert printed.split() == ["CocoaPlatformEventLoop", "SIG_DFL", "interrupted"]


def test_on_an_m1_ctrl_c_closes_the_window_as_elsewhere(tmp_path):
    with Program(tmp_path, "idle_on_an_m1", module=OTHER_LOOPS) as program:
        program.process.send_signal(signal.SIGINT)
        program.wait_for_exit()
        assert "run_until_interrupted" in program.output and "KeyboardInterrupt" in program.output


@SYSTEMS
def test_space_lays_one_disc_and_letters_toggle_once(game, system):
    def state():
        return (
            len(game.screen.flow.loaded_mm),
            game.screen.flow.shows_balance,
            game.screen.flow.tool.fine,
        )

    game.send(*letters(system, " vf"))
    assert state() == (1, True, True)
    game.send(*letters(system, "vu"))
    assert state() == (0, False, False)


@SYSTEMS
def test_a_name_is_typed_as_it_is_meant(game, system):
    opening = command(key.S) if system == "macos" else stroke(system, key.S, None, key.MOD_CTRL)
    game.send(*opening, *letters(system, "sas ss"), *stroke(system, key.BACKSPACE, repeats=1))
    assert game.window.hud.typing.value == "sas "


def test_altgr_and_emoji_on_windows_are_typed(game):
    at_sign = stroke("windows", key.Q, "@", key.MOD_CTRL | key.MOD_ALT)
    tree = [("on_text", "\ud83c"), ("on_text", "\udf33")]
    game.send(*stroke("windows", key.S, None, key.MOD_CTRL), *at_sign, *tree)
    assert game.window.hud.typing.value == "@🌳"


def test_a_command_chord_leaves_no_key_held(sample):
    assert keys_after(sample, [*command(key.Z), *letters("macos", "z")]) == [Key("z", ctrl=True), Key("z")]


@pytest.mark.parametrize("pixels_a_point", [1, 2])
def test_a_drag_orbits_as_far_as_the_pointer_goes(sample, pixels_a_point):
    sample.press("1")
    drags = [
        ("on_mouse_drag", 300 - x, 100, -10 / pixels_a_point, 0, mouse.LEFT, 0) for x in range(10, 60, 10)
    ]
    sample.send(("on_mouse_press", 300, 100, mouse.LEFT, 0), *drags, ("on_mouse_release", 250, 100, 1, 0))
    assert sample.screen.camera.goal.yaw_deg == pytest.approx(30)


def test_on_a_mac_a_control_click_is_a_right_click(game, monkeypatch):
    monkeypatch.setattr("kippelino_sim.viewer.input.CTRL_CLICK_IS_RIGHT_CLICK", True)
    game.send(("on_mouse_press", 320, 180, mouse.LEFT, key.MOD_CTRL), ("on_mouse_release", 320, 180, 1, 0))
    assert (game.screen.controls.fine, game.screen.flow.loaded_mm) == (True, ())


def test_finished_work_is_shown_without_waiting_for_the_pointer(tmp_path):
    with Program(tmp_path, "work_on_windows", module=OTHER_LOOPS) as program:
        program.settle()
        (tmp_path / "go").write_text("done")
        assert (program.wait_for_exit(), program.output) == (0, "done\n")


def test_while_windows_drags_the_window_no_old_frame_is_shown(sample, monkeypatch):
    sample.screenshot()
    flips = []
    monkeypatch.setattr(sample.window.native, "flip", lambda: flips.append(1))
    with sample.drawing():
        sample.window.native.draw(0)  # as pyglet's `_blocking_timer` does
        assert flips == []
        sample.wait(0.1)
        assert flips == [1]


def test_on_an_m1_the_timer_sleeps_and_quitting_asks_first(tmp_path):
    (tmp_path / "data").write_text("a file, where the folder should be")
    with Program(tmp_path, "quit_on_an_m1", module=OTHER_LOOPS) as program:
        assert (program.wait_for_exit(), program.output) == (0, "asked first\n")
    assert len(last_autosave(tmp_path).build.moves) == 1
