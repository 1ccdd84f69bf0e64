"""The menu in the real window, and games that outlast a bad day."""

import sys
from contextlib import contextmanager

import pytest

from kippelino_sim.files.decks import save_deck
from kippelino_sim.files.players import known_players
from kippelino_sim.files.towers import load_tower
from kippelino_sim.model.moves import HouseRules
from kippelino_sim.model.tower import Seat
from kippelino_sim.viewer.iceberg.setup import IcebergSetupScreen
from kippelino_sim.viewer.replay import ReplayScreen
from tests.viewer.harness import App
from tests.viewer.playing import (
    ADA,
    BEN,
    app_on,
    autosaves,
    easy_deck,
    last_autosave,
    match_of,
    turn_by_keys,
)


def test_a_game_goes_on_after_a_power_cut_and_after_a_damaged_autosave(tmp_path):
    with app_on(tmp_path, match_of(ADA, BEN, laid=1)) as app:
        turn_by_keys(app)
        before_last = app.screen.flow.match.game.pieces
        turn_by_keys(app)
        app.settle()
        last = app.screen.flow.match.game.pieces
        app.cut_power()
    torn = autosaves(tmp_path)[-1]
    with App(tmp_path) as app:
        app.wait_for_text("Ada, Ben: 3 of 12 cards")
        app.press("Return")
        app.wait_for_text("Ben’s turn")
        assert app.screen.flow.match.game.pieces == last
        app.settle()
    autosaves(tmp_path)[-1].unlink()  # the copy that going on made
    torn.write_bytes(torn.read_bytes()[:900])
    with App(tmp_path) as app:
        app.wait_for_text("The one before it is offered.")
        app.click("Continue")
        app.wait_for_text("Ada’s turn")
        assert app.screen.flow.match.game.pieces == before_last
    assert (torn.parent / "damaged" / torn.name).stat().st_size == 900


def test_a_new_player_is_offered_treehouse_and_later_the_deck_that_they_chose(tmp_path):
    with App(tmp_path) as app:
        app.wait_for_text("Build as a team")
        place = app.rect("Build as a team")
        app.click("Players")
        app.rect("Start")
        assert "treehouse" not in app.text() and "Deal" not in app.text()
        app.click("More")
        app.wait_for_text("treehouse")
        app.click("Deck")
        app.wait_for_text("classic")
        app.click("Start")
        app.wait_for_text("turn")
        turn_by_keys(app)
        app.settle()
    assert last_autosave(tmp_path).deck.name == "classic"
    with App(tmp_path) as app:
        app.wait_for_text("Continue")
        assert app.rect("Build as a team") == pytest.approx(place)
        app.click("Build as a team")
        app.wait_for_text("turn")
        assert app.screen.flow.match.deck.name == "classic"


def test_a_player_is_picked_by_name_and_keeps_face_and_helper_in_every_mode(tmp_path):
    with App(tmp_path) as app:
        app.click("Players")
        app.click("Add a player")
        app.click("Name", 1)
        app.type("Lina")
        app.click("Face", 1)
        app.click("Child's helper", 1)
        app.click("Back")
    with App(tmp_path) as app:
        assert {player.name: player.face for player in known_players()} == {
            "Player 1": "fox",
            "Lina": "rabbit",
        }
        app.click("Players")
        app.click("Lina" if ("Lina", 0) in app.window.hud.controls else "Player 1")  # whoever is not seated
        app.click("Back")
        for mode in ("Play against each other", "Deal of the day", "Build as a team"):
            app.click(mode)
            app.wait_for_text("’s turn")
            assert Seat("Lina", hand="practice", helper=True) in app.screen.flow.match.setup.seats
            app.click("Menu")
            app.click("Main menu")


@pytest.mark.parametrize("text", ["", "[]", '{"name": "Lina", "face": ["fox"], "hand": 1, "helper": true}'])
def test_a_damaged_player_file_is_passed_over(tmp_path, monkeypatch, text):
    monkeypatch.setenv("KIPPELINO_DATA_DIR", str(tmp_path))
    (tmp_path / "faces").mkdir()
    (tmp_path / "faces/0.json").write_text(text)
    assert known_players() == []


@contextmanager
def full_disk():
    """No file may grow beyond 500 bytes."""
    resource = pytest.importorskip("resource")
    room = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)  # it would be cut short
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, room[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, room)


def test_escape_and_a_full_disk_lose_nothing(tmp_path):
    with app_on(tmp_path, match_of(laid=1)) as app:
        app.settle()
        with full_disk():
            turn_by_keys(app)
            app.wait_for_text("Not saved: file too large.")
            assert len(last_autosave(tmp_path).build.moves) == 1

            app.press("Return", *["Escape"] * 5)
            app.click("Main menu")
            app.wait_for_text("This game is not saved.")
            app.click("Build as a team")
            app.wait_for_text("This game would be lost")
            app.press("Escape")
            app.click("Quit")
            app.click("Keep it open")
            app.click("Continue")
            app.send(("on_close",))
            app.click("Try saving again")
            app.settle()
            app.click("Keep it open")
            assert (len(app.screen.flow.match.game.steps), len(app.screen.flow.loaded_mm)) == (2, 1)
        assert app.quit() == 0
    assert len(last_autosave(tmp_path).build.moves) == 2


def test_a_game_that_cannot_be_autosaved_is_saved_elsewhere_on_quitting(tmp_path):
    (tmp_path / "data").write_text("a file, where the folder should be")
    with app_on(tmp_path, match_of(laid=1)) as app:
        app.wait_for_text("Not saved")
        app.press("ctrl+q")
        app.click("Save it elsewhere")
        app.type(str(tmp_path / "stick"))
        app.press("Return")
        assert app.wait_for_exit() == 0 and app.output == ""
    assert len(load_tower(tmp_path / "stick.json").build.moves) == 1


def test_ones_own_deck_and_house_rules_and_the_other_pages(tmp_path):
    save_deck(easy_deck(4), tmp_path / "decks" / "small.toml")
    (tmp_path / "broken.csv").write_text("board,raven\n1,red+pink\n")
    with App(tmp_path) as app:
        app.click("Watch a tower")
        app.click("Watch Finished")
        app.wait_until(lambda: isinstance(app.screen, ReplayScreen))
        app.press("Escape", "Escape")
        app.click("King of the Sinking Iceberg")
        app.wait_until(lambda: isinstance(app.screen, IcebergSetupScreen))
        app.press("Escape")
        app.click("How to play")
        app.wait_for_text("The tower may lean.")
        app.press("Escape")

        app.click("Players")
        app.click("More")
        app.drop(tmp_path / "broken.csv")
        app.wait_for_text("broken.csv: ")
        app.click("Own file…")
        app.click("Look in decks/")
        app.click("Open small.toml")
        app.wait_for_text("1 and 3: are alike")
        app.click("Go on")
        app.click("Holding")
        app.click("Adjustments a turn")
        app.click("Deal")
        app.type("x")
        app.click("Start")
        app.wait_for_text("A deal is a whole number")
        app.click("Deal")
        app.type("41")
        app.click("Start")
        app.wait_for_text("4 cards left")
        assert app.screen.flow.match.rules == HouseRules(adjustments=2, holding=False)

        app.press("Escape")
        app.click("Main menu")
        app.click("Players")
        app.click("More")
        app.click("Same again")
        app.click("Start")
        app.wait_for_text("4 cards left")
        assert app.screen.flow.match.setup.seed == 41
