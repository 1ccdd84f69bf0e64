"""The window itself, on a screen that has one of every widget."""

import threading

import numpy as np
import pytest

from tests.viewer.harness import App, shared_display
from tests.viewer.sample_screen import TARGET_COLOUR, TARGET_MM, SampleScreen


@pytest.fixture
def app(tmp_path):
    with App(tmp_path, screen=SampleScreen()) as running:
        yield running


def pick_what_is_drawn(app):
    """Click the pixels at which the X server shows the target, with no help from the program."""
    rows, columns = np.nonzero((np.asarray(app.screenshot()) == TARGET_COLOUR).all(axis=2))
    app.xdotool("mousemove", round(columns.mean()), round(rows.mean()), "click", 1)
    return app.screen.picks.pop()


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
def test_picking_is_right_at_each_pixel_ratio_and_after_a_resize(tmp_path, monkeypatch, ratio):
    size = (round(1280 * ratio), round(720 * ratio))
    monkeypatch.setattr(
        type(shared_display().connection.get_default_screen()), "get_dpi", lambda _: 96 * ratio
    )
    with App(tmp_path, screen=SampleScreen(), size=None) as app:
        assert (app.window.native.scale, app.window.size_px) == (ratio, size)
        assert pick_what_is_drawn(app) == pytest.approx(TARGET_MM, abs=0.3)
        app.resize(round(660 * ratio), round(560 * ratio))
        assert pick_what_is_drawn(app) == pytest.approx(TARGET_MM, abs=0.6)
        app.click("Top")
        assert app.screen.camera.goal.pitch_deg == 90


def test_the_window_opens_no_larger_than_the_monitor(tmp_path, monkeypatch):
    connection = shared_display().connection
    monitor = connection.get_default_screen()
    monitor.width = 800
    monkeypatch.setattr(connection, "get_default_screen", lambda: monitor)
    with App(tmp_path, screen=SampleScreen(), size=None) as app:
        assert app.window.size_px == (800, 450)


def test_a_dialog_is_filled_in_by_keyboard_alone(app):
    app.press("n", "Up", "Right", "Right", "Up")
    app.type("Kim 2?")
    app.press("BackSpace", "Return", "Tab", "Return")
    assert (app.screen.name, app.screen.hand, app.screen.started, app.screen.menu_open) == (
        "Kim 2",
        2,
        1,
        False,
    )


def test_help_opens_and_escape_backs_out_without_closing_the_window(app):
    app.press("question")
    assert "Set up a game" in app.text()
    app.press("Escape")
    assert "Set up a game" not in app.text()
    assert "escape" not in app.screen.keys
    app.press("Escape")
    assert app.screen.keys[-1] == "escape"


def test_the_camera_obeys_the_pointer_and_the_keys(app):
    def goal_after(action, *arguments):
        app.press("1")
        action(*arguments)
        return app.screen.camera.goal

    home = goal_after(app.press, "1")
    dragged = goal_after(app.drag, (600, 500), (500, 540))
    assert (dragged.yaw_deg, dragged.pitch_deg) == pytest.approx((30, home.pitch_deg + 12), abs=1)
    assert app.screen.picks == []
    assert (
        goal_after(app.scroll, 2).distance_mm < home.distance_mm < goal_after(app.press, "minus").distance_mm
    )
    assert goal_after(app.press, "l", "l").yaw_deg == 20
    assert goal_after(app.press, "3").pitch_deg < 5


def test_nothing_is_drawn_while_nothing_changes(app):
    app.move((600, 500))
    app.screenshot()
    frames = app.window.painter.frames
    with app.drawing():
        app.move((620, 520))
        app.wait(0.4)
        assert app.window.painter.frames == frames
        app.press("question")
        assert app.window.painter.frames > frames


def test_the_window_answers_while_work_goes_on(app):
    gate = threading.Event()
    app.screen.work(lambda: gate.wait() and "Done", app.screen.setter("name"))
    app.click("Top")
    app.wait_until(lambda: app.screen.camera.shot.pitch_deg == 90)
    assert "Done" not in app.text()
    gate.set()
    app.wait_for_text("Done")


def test_a_bad_dropped_file_is_named_and_the_screen_stays(app):
    (app.folder / "notes.json").write_text("[1, 2")
    app.drop(app.folder / "notes.json")
    app.wait_for_text("notes.json:")
    assert isinstance(app.screen, SampleScreen)
