"""The real window under Xvfb, with real pointer and key events."""

import time

import numpy as np
import pytest

from tests.viewer.harness import App
from tests.viewer.sample_screen import TARGET_COLOUR, TARGET_MM

SAMPLE = "tests.viewer.sample_screen:SampleScreen"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with App(tmp_path_factory.mktemp("window"), screen=SAMPLE, size=(640, 360)) as running:
        yield running


def pick_what_is_drawn(app):
    """Click the pixels at which the X server shows the target, with no help from the program."""
    rows, columns = np.nonzero((np.asarray(app.screenshot()) == TARGET_COLOUR).all(axis=2))
    app.xdotool("mousemove", round(columns.mean()), round(rows.mean()), "click", 1)
    return app.ask("screen.picks.pop()")


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
def test_picking_is_right_at_each_pixel_ratio_and_after_a_resize(tmp_path, ratio):
    size = (round(1280 * ratio), round(720 * ratio))
    with App(tmp_path, screen=SAMPLE, size=size, pixel_ratio=ratio) as app:
        assert app.ask("window.native.scale, window.size_px") == (ratio, size)
        assert pick_what_is_drawn(app) == pytest.approx(TARGET_MM, abs=0.3)
        app.resize(round(660 * ratio), round(560 * ratio))
        assert pick_what_is_drawn(app) == pytest.approx(TARGET_MM, abs=0.6)
        app.press("Top")
        assert app.ask("screen.camera.goal.pitch_deg") == 90


def test_a_dialog_is_filled_in_by_keyboard_alone(app):
    app.key("n", "Up", "Right", "Right", "Up")
    app.type("Kim 2?")
    app.key("BackSpace", "Return", "Tab", "Return")
    assert app.ask("screen.name, screen.hand, screen.started, screen.menu_open") == ("Kim 2", 2, 1, False)


def test_help_opens_and_escape_backs_out_without_closing_the_window(app):
    app.key("question")
    assert "Set up a game" in app.text()
    app.key("Escape")
    assert "Set up a game" not in app.text()
    assert app.ask("'escape' not in screen.keys")
    app.key("Escape")
    assert app.ask("screen.keys[-1]") == "escape"


def test_the_camera_obeys_the_pointer_and_the_keys(app):
    def goal_after(action, *arguments):
        app.key("1")
        action(*arguments)
        return app.ask("screen.camera.goal")

    home = goal_after(app.key, "1")
    dragged = goal_after(app.drag, (600, 500), (500, 540))
    assert (dragged.yaw_deg, dragged.pitch_deg) == pytest.approx((30, home.pitch_deg + 12), abs=1)
    assert app.ask("screen.picks") == []
    assert goal_after(app.scroll, 2).distance_mm < home.distance_mm < goal_after(app.key, "minus").distance_mm
    assert goal_after(app.key, "l", "l").yaw_deg == 20
    assert goal_after(app.key, "3").pitch_deg < 5


def test_nothing_is_drawn_while_nothing_changes(app):
    app.move((600, 500))
    app.screenshot()
    frames = app.ask("window.painter.frames")
    app.move((620, 520))
    time.sleep(0.4)
    assert app.ask("window.painter.frames") == frames


def test_the_window_answers_while_work_goes_on(app):
    app.ask("setattr(screen, 'gate', __import__('threading').Event())")
    app.ask("bool(screen.work(lambda screen=screen: screen.gate.wait() and 'Done', screen.setter('name')))")
    app.press("Top")
    app.wait_until("screen.camera.shot.pitch_deg == 90")
    assert "Done" not in app.text()
    app.ask("screen.gate.set()")
    app.wait_for_text("Done")


def test_a_bad_dropped_file_is_named_and_the_screen_stays(app):
    (app.folder / "notes.json").write_text("[1, 2")
    app.drop(app.folder / "notes.json")
    app.wait_for_text("notes.json:")
    assert app.ask("type(screen).__name__") == "SampleScreen"
