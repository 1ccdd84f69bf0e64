"""The menu in the real window, and games that outlast a bad day."""

import pytest

from kippelino_sim.files.decks import save_deck
from kippelino_sim.files.towers import load_tower
from tests.viewer.harness import PATIENCE_S, App
from tests.viewer.playing import (
    ADA,
    BEN,
    SMALL,
    app_on,
    autosaves,
    easy_deck,
    last_autosave,
    match_of,
    turn_by_keys,
)

PIECES = "screen.flow.match.game.pieces"


def test_a_game_goes_on_after_a_power_cut_and_after_a_damaged_autosave(tmp_path):
    with app_on(tmp_path, match_of(ADA, BEN, laid=1)) as app:
        turn_by_keys(app)
        before_last = app.ask(PIECES)
        turn_by_keys(app)
        app.settle()
        last = app.ask(PIECES)
    torn = autosaves(tmp_path)[-1]
    with App(tmp_path, size=SMALL) as app:
        app.wait_for_text("Ada, Ben: 3 of 12 boards")
        app.key("Return")
        app.wait_for_text("Ben’s turn")
        assert app.ask(PIECES) == last
        app.settle()
    autosaves(tmp_path)[-1].unlink()  # the copy that going on made
    torn.write_bytes(torn.read_bytes()[:900])
    with App(tmp_path, size=SMALL) as app:
        app.wait_for_text("The one before it is offered.")
        app.press("Continue")
        app.wait_for_text("Ada’s turn")
        assert app.ask(PIECES) == before_last
    assert (torn.parent / "damaged" / torn.name).stat().st_size == 900


def test_a_new_player_is_offered_treehouse_and_later_the_deck_that_they_chose(tmp_path):
    with App(tmp_path, size=SMALL) as app:
        app.wait_for_text("Build as a team")
        place = app.rect("Build as a team")
        app.press("Build as a team")
        app.wait_for_text("treehouse")
        app.press("Deck")
        app.wait_for_text("classic")
        app.press("Start")
        app.wait_for_text("turn")
        turn_by_keys(app)
        app.settle()
    assert last_autosave(tmp_path).deck.name == "classic"
    with App(tmp_path, size=SMALL) as app:
        app.wait_for_text("Continue")
        assert app.rect("Build as a team") == pytest.approx(place)
        app.press("Build as a team")
        app.wait_for_text("classic")
        assert "treehouse" not in app.text()


def test_escape_and_a_full_disk_lose_nothing(tmp_path):
    resource = pytest.importorskip("resource")
    with app_on(tmp_path, match_of(laid=1)) as app:
        app.settle()
        room = resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (500, room[1]))
        turn_by_keys(app)
        app.wait_for_text("Not saved: file too large.")
        assert len(last_autosave(tmp_path).build.moves) == 1

        app.key("Return", *["Escape"] * 5)
        app.press("Main menu")
        app.wait_for_text("This game is not saved.")
        app.press("Build as a team")
        app.press("Start")
        app.wait_for_text("This game would be lost")
        app.key("Escape", "Escape")
        app.press("Quit")
        app.press("Keep it open")
        app.press("Continue")
        app.ask("window.native.dispatch_event('on_close')")
        app.press("Try saving again")
        app.settle()
        app.press("Keep it open")
        assert app.ask("len(screen.flow.match.game.steps), len(screen.flow.loaded_mm)") == (2, 1)

        resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, room)
        assert app.quit() == 0
    assert len(last_autosave(tmp_path).build.moves) == 2


def test_a_game_that_cannot_be_autosaved_is_saved_elsewhere_on_quitting(tmp_path):
    (tmp_path / "data").write_text("a file, where the folder should be")
    with app_on(tmp_path, match_of(laid=1)) as app:
        app.wait_for_text("Not saved")
        app.key("ctrl+q")
        app.press("Save it elsewhere")
        app.type(str(tmp_path / "stick"))
        app.key("Return")
        assert app.process.wait(PATIENCE_S) == 0 and app.output == ""
    assert len(load_tower(tmp_path / "stick.json").build.moves) == 1


def test_two_windows_keep_their_own_games_and_both_are_offered(tmp_path):
    with app_on(tmp_path, match_of(ADA)) as first, app_on(tmp_path, match_of(BEN)) as second:
        for app in (first, second, first):
            turn_by_keys(app)
            app.settle()
        first.key("Escape")
        first.press("Main menu")
        first.press("Saved games")
        first.wait_for_text("Ben: 1 of 12 boards")
        assert "Ada: 2 of 12 boards" in first.text()
        first.key("Down", "Return")
        first.wait_for_text("Ben’s turn")
    assert {load_tower(path).match.setup.seats for path in autosaves(tmp_path)} == {(ADA,), (BEN,)}


def test_ones_own_deck_and_house_rules_and_the_other_pages(tmp_path):
    save_deck(easy_deck(4), tmp_path / "decks" / "small.toml")
    (tmp_path / "broken.csv").write_text("board,raven\n1,red+pink\n")
    with App(tmp_path, size=SMALL) as app:
        app.press("Watch a tower")
        app.press("Watch Finished")
        app.wait_until("type(screen).__name__ == 'ReplayScreen'")
        app.key("Escape", "Escape")
        app.press("King of the Sinking Iceberg")
        app.wait_until("type(screen).__name__ == 'IcebergSetupScreen'")
        app.key("Escape")
        app.press("How to play")
        app.wait_for_text("The tower may lean.")
        app.key("Escape")

        app.press("Build as a team")
        app.rect("Start")
        app.drop(tmp_path / "broken.csv")
        app.wait_for_text("broken.csv: ")
        app.press("Own file…")
        app.press("Look in decks/")
        app.press("Open small.toml")
        app.wait_for_text("Boards 1 and 3: are alike")
        app.press("Go on")
        app.press("Holding")
        app.press("Adjustments a turn")
        app.press("Deal")
        app.type("x")
        app.press("Start")
        app.wait_for_text("A deal is a whole number")
        app.press("Deal")
        app.type("41")
        app.press("Start")
        app.wait_for_text("4 boards left")
        assert app.ask("vars(screen.flow.match.rules)") == {"adjustments": 2, "holding": False}

        app.key("Escape")
        app.press("Main menu")
        app.press("Build as a team")
        app.press("Same again")
        app.press("Start")
        app.wait_for_text("4 boards left")
        assert app.ask("screen.flow.match.setup.seed") == 41
