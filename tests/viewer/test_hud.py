"""The HUD's logic, with no window."""

from kippelino_sim.render.scene import Lettering, Sprite
from kippelino_sim.render.text import text_width
from kippelino_sim.viewer.hud import Hud
from kippelino_sim.viewer.keys import Key
from kippelino_sim.viewer.widgets import Button, Choice, Panel, Row, Text, TextField

SIZE = (1280, 720)


def laid_out(*panels):
    hud = Hud()
    hud.lay_out(panels, SIZE)
    return hud


def test_arrows_move_about_a_menu_and_skip_what_is_disabled():
    rows = [
        Row([Button(name, print, width=90, enabled=name != "c") for name in row])
        for row in ("ab", "cd", "ef")
    ]
    hud, visited = laid_out(Panel(rows, menu=True)), ""
    for name in ["right", "down", "down", "left", "down", "tab"]:
        hud.on_key(Key(name))
        visited += hud.focus[0]
    assert visited == "bdfeab"


def test_outside_a_menu_keys_are_the_games_until_tab_and_again_after_escape():
    pressed = []
    hud = laid_out(Panel([Button("Undo", lambda: pressed.append("undo"), key="ctrl+z")]))
    used = [
        hud.on_key(Key(name)) for name in ("enter", "left", "z", "tab", "enter", "escape", "enter", "escape")
    ]
    assert used == [False, False, False, True, True, True, False, False]
    hud.on_key(Key("z", ctrl=True))
    assert pressed == ["undo", "undo"]


def test_a_modal_panel_blocks_what_is_behind_it():
    pressed = []
    behind = Panel([Button("Quit", lambda: pressed.append("quit"), key="q")], "top-left")
    at = laid_out(behind).controls["Quit", 0].rect.centre
    hud = laid_out(behind, Panel([Text("Sure?")], modal=True))
    hud.on_key(Key("q"))
    hud.press(at)
    hud.release(at)
    assert hud.covers((1200, 700))
    assert not pressed


def test_a_button_that_changes_its_label_keeps_the_focus():
    hud = laid_out(Panel([Button("Play", print)]))
    hud.on_key(Key("tab"))
    hud.lay_out([Panel([Button("Pause", print)])], SIZE)
    assert hud.focus == ("Pause", 0)


def test_a_text_field_is_edited_at_its_caret_and_keeps_to_its_length():
    values, hud = ["Player 1"], Hud()
    for step in [
        "Zoë\n",
        Key("left"),
        Key("backspace"),
        "ab",
        Key("home"),
        Key("delete"),
        Key("end"),
        "123456",
    ]:
        hud.lay_out([Panel([TextField("Name", values[-1], values.append, max_length=6)], menu=True)], SIZE)
        hud.on_key(step) if isinstance(step, Key) else hud.type(step)
    assert values[1:] == ["Zoë", "Zë", "Zabë", "abë", "abë123"]


def test_long_text_stays_inside_its_width():
    hud = laid_out(
        Panel([Text("W" * 200 + " word" * 200, width=300, max_lines=3), Button("x" * 200, print, width=300)])
    )
    lines = [shape for shape in hud.shapes() if isinstance(shape, Lettering)]
    assert len(lines) == 3 + 2
    assert all(200 < text_width(line.text, line.size, line.bold) <= 300 for line in lines)


def test_a_long_word_wraps_and_loses_no_letter():
    for word, first in (
        ("Donaudampfschifffahrtskapitän", "Donaudampf-"),
        ("Anna-Magdalena", "Anna-"),
        ("樫楡梣" * 6, "樫"),
    ):
        lines = [shape.text for shape in laid_out(Panel([Text(word, width=130)])).shapes()[2:]]
        assert len(lines) > 1 and lines[0].startswith(first)
        assert "".join(lines).replace("-", "") == word.replace("-", "")
        assert all(text_width(line, 17) <= 130 for line in lines)


def test_larger_text_takes_clicks_where_it_is_drawn():
    picked, hud = [], Hud()
    hud.lay_out([Panel([Choice("Pick", "abc", 1, picked.append, 100)], "bottom-right")], SIZE, 1.3)
    for arrow in (shape for shape in hud.shapes() if isinstance(shape, Sprite)):
        assert arrow.rect.width == 20 * 1.3
        hud.press(arrow.rect.centre)
        hud.release(arrow.rect.centre)
    assert picked == [0, 2]


def test_panels_grow_only_until_they_meet():
    hud = Hud()
    hud.lay_out([Panel([Button(side, print, width=500)], side) for side in ("left", "right")], SIZE, 1.3)
    left, right = (placed.rect for placed in hud.controls.values())
    assert left.width > 550 and left.x + left.width < right.x
