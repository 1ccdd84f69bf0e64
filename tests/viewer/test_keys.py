"""Each screen's help lists the keys that do something on it, and no others."""

from types import SimpleNamespace

import pytest

from iceberg import Game, grade_moves
from iceberg.review import deciding_number
from kippelino_sim.model.moves import PlaceBoard
from kippelino_sim.viewer.app import Router
from kippelino_sim.viewer.keys import WINDOW_KEYS, Key, KeyBinding, KeyTable, key_cap
from kippelino_sim.viewer.replay import reviewed
from kippelino_sim.viewer.sound import Speaker
from kippelino_sim.viewer.widgets import Button
from tests.viewer.playing import match_of

SIZE = (1280, 720)
SHELL = SimpleNamespace(size=SIZE, held=set(), toggle_help=print, back=print, withdraw_toast=str)


@pytest.fixture(autouse=True)
def no_sound(monkeypatch):
    """The real speaker loads pyglet's audio, which needs a display."""
    monkeypatch.setattr(Speaker, "play", lambda *_: None)


def shown(screen):
    screen.shell = SHELL
    return screen


def fallen():
    match = match_of(laid=1)
    match.play(PlaceBoard((0, 16), 0, tuple(map(match.view.board.spot_mm, match.view.raven))), exact=True)
    assert match.is_over
    return match


def tower_play():
    screen = shown(Router().play(match_of(laid=1)))
    screen.flow.put_tool_away()
    yield screen
    screen.flow.adjust()
    yield screen
    yield shown(Router().play(fallen()))


def tower_replay():
    for match in (match_of(laid=1), fallen()):
        screen = shown(Router().replay(match.to_tower()))
        screen.take_review(reviewed(screen.film.tower, print))
        screen.playhead.seek(screen.film.duration_s)
        yield screen


def iceberg_play():
    yield shown(Router().iceberg_play(Game()))


def iceberg_replay():
    game = Game(match=True)
    while not game.position.is_over:
        game = game.play(game.position.legal_moves()[0])
    yield shown(Router().iceberg_replay(game.return_game()))
    screen = shown(Router().iceberg_replay(game))
    screen.grades = grade_moves(game)
    screen.playhead.seek_in_moves(deciding_number(screen.grades))
    yield screen


def bound_chords(screen):
    """Those of the buttons on show, and of the screen's actions."""
    widgets = [widget for panel in screen.hud() if panel for widget, _ in panel.place(SIZE)]
    on_buttons = {widget.key for widget in widgets if isinstance(widget, Button) and widget.key}
    return on_buttons | {chord for name in screen.key_actions() for chord in screen.key_table.chords[name]}


def listed_caps(table):
    labels = (label.replace(", ", " ").split() for label, _ in table.help())
    return {word for label in labels for word in label} | {"," for label, _ in table.help() if " , " in label}


def chords_of(table):
    return {chord for chords in table.chords.values() for chord in chords}


@pytest.mark.parametrize("states", [tower_play, tower_replay, iceberg_play, iceberg_replay])
def test_every_key_in_the_help_is_bound_and_every_bound_key_is_in_the_help(states):
    bound = set()
    for screen in states():
        bound |= bound_chords(screen)
    table = screen.key_table
    assert bound - chords_of(WINDOW_KEYS) == chords_of(table)
    assert set(map(key_cap, bound)) <= listed_caps(table) | listed_caps(WINDOW_KEYS)


def test_a_line_of_help_is_made_from_the_chords():
    binding = KeyBinding("Step", {"back": "shift+left a", "on": "shift+right d"}, gesture="Drag")
    assert KeyTable(binding).help() == [("Drag, Shift+←  Shift+→ or A  D", "Step")]


@pytest.mark.parametrize(
    ("key", "done"),
    [
        (Key("z", ctrl=True), ["undo"]),
        (Key("z", ctrl=True, repeat=True), ["undo"]),
        (Key("z", ctrl=True, shift=True), []),
        (Key("z"), []),
        (Key("space", shift=True), ["play"]),
        (Key("space", repeat=True), []),
    ],
)
def test_the_closest_chord_acts_if_its_command_is_possible(key, done):
    table = KeyTable(
        KeyBinding("Undo, redo", {"undo": "ctrl+z", "redo": "ctrl+shift+z"}),
        KeyBinding("Play", {"play": "space"}, repeats=False),
    )
    calls = []
    table.dispatch(
        key, {"undo": lambda: calls.append("undo"), "redo": None, "play": lambda: calls.append("play")}
    )
    assert calls == done
