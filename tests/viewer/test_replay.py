import pytest

from kippelino_sim.files.towers import load_tower, save_tower
from kippelino_sim.viewer.app import Router
from kippelino_sim.viewer.play.screen import PlayScreen
from tests.render.samples import collapsed, match
from tests.viewer.harness import App


def test_slow_motion_starts_just_before_the_fall():
    screen = Router().replay(collapsed(), slow_motion=True)
    assert 0 < screen.film.release_s(1) - screen.playhead.time_s < 0.2
    assert screen.playhead.speed <= 0.25


@pytest.fixture
def app(tmp_path):
    save_tower(match(), tmp_path / "match.json")
    with App(tmp_path, "replay", "match.json") as running:
        yield running


def test_scrubbing_and_stepping(app):
    app.press("End")
    assert "Move 2 of 2" in app.text()
    assert f"Ada <b> lays card {match().build.order[1]} as level 2" in app.text()
    assert "mm" not in app.text()
    app.click("Details")
    assert "Level 2 has the least room to spare: 3.5 mm." in app.text()
    end = app.screenshot()

    x, y, width, height = app.rect("Timeline")
    app.drag((x + width - 9, y + height - 10), (x + width / 4, y + height - 10))
    assert app.screen.playhead.in_moves == pytest.approx(0.5, abs=0.02)
    assert app.screenshot().crop((0, 80, 640, 280)) != end.crop((0, 80, 640, 280))
    time_s = app.screen.playhead.time_s
    app.press("period", "shift+Right", "comma")
    app.click("Next frame")
    assert app.screen.playhead.time_s == pytest.approx(time_s + 2 / 60)
    app.press("Right")
    assert app.screen.playhead.in_moves == 1
    app.click("Previous move")
    assert app.screen.playhead.time_s == 0
    app.click("What was the closest call?")
    app.click("Closest call")
    assert app.screen.playhead.move_number == 2
    assert "Level 2 is the nearest to tipping" in app.text()
    app.press("End")

    app.press("Down", "Down", "space")
    app.wait_until(lambda: 0 < app.screen.playhead.in_moves < 2)
    app.click("Pause")
    assert (app.screen.playhead.playing, app.screen.playhead.speed) == (False, 0.25)
    assert app.quit() == 0
    assert app.output == ""


def test_an_earlier_tower_is_watched_shared_without_names_and_dropped_back_in(app):
    app.click("Tower")
    app.wait_for_text("Try again")
    app.click("Share")
    app.click("More…")
    app.type("big fall")
    app.click("Tower file")
    app.click("Save")
    app.wait_for_text("It is saved as")
    shared = app.folder / "data/shared/big fall.json"
    assert "Ada" not in shared.read_text()
    assert load_tower(shared).build.moves == collapsed().build.moves
    app.click("Done")
    app.drop(shared)
    app.wait_for_text("The builder lays card")
    assert "big fall" not in app.text()
    app.press("Escape")
    assert "Tower 1 of 2" in app.text()


def test_taking_over_starts_a_new_save_and_leaves_the_file_alone(app):
    before = (app.folder / "match.json").read_bytes()
    app.press("End")
    app.click("Retry this move")
    app.wait_until(lambda: isinstance(app.screen, PlayScreen))
    app.settle()
    assert app.quit() == 0
    newest = max((app.folder / "data/autosaves/tower").glob("*.json"))
    assert load_tower(newest).build.moves == match().build.moves[:1]
    assert (app.folder / "match.json").read_bytes() == before


def test_a_hand_written_file_is_simulated_and_replayed(tmp_path):
    (tmp_path / "t.toml").write_text('moves = [{do = "board", at = [0, 16]}]')
    with App(tmp_path, "replay", "t.toml") as app:
        app.wait_for_text("It fell")
