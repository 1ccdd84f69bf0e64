"""The real window, in German."""

import json

from kippelino_sim.files.decks import save_deck
from kippelino_sim.model.tower import Seat
from kippelino_sim.viewer.setup import Choices
from tests.viewer.harness import App
from tests.viewer.playing import await_turn, easy_deck, last_autosave, match_of, turn_by_pointer


def test_a_game_in_german_and_then_the_settings(tmp_path):
    save_deck(easy_deck(2), tmp_path / "easy.toml")
    with App(tmp_path, "play", "--deck", "easy.toml", "--language", "de", size=(800, 500)) as app:
        app.wait_until(lambda: app.screen.is_ready)
        app.click("Miteinander bauen")
        app.wait_for_text("Leg eine Scheibe auf")
        for _turn in range(2):
            await_turn(app)
            turn_by_pointer(app)
        app.wait_for_text("Alle 2 Karten stehen")
        app.click("Teilen")
        app.wait_until(lambda: app.screen.share_card.saved)
        app.click("Fertig")
        page = (tmp_path / "data/shared/Unser Turm.html").read_text(encoding="utf-8")
        assert '<html lang="de">' in page and "Was ist passiert?" in page

        app.press("F2")
        app.click("Schriftgröße")
        app.click("Weniger Bewegung")
        at = app.rect("Sprache")
        app.click((at.x + 10, at.centre[1]))  # from Deutsch, back to English
        app.click("Done")
        app.wait_for_text("Topped out!")
        assert app.quit() == 0
    assert last_autosave(tmp_path).match.setup.seats[0].name == "Player 1"
    saved = {path.stem: json.loads(path.read_text()) for path in tmp_path.glob("data/preferences/*.json")}
    assert saved.items() >= {"language": "en", "text-size": 1.15, "less-motion": True}.items()


def test_the_iceberg_command_follows_the_saved_language_and_tells_of_a_bad_setting(tmp_path):
    (folder := tmp_path / "data/preferences").mkdir(parents=True)
    (folder / "language.json").write_text('"DE"')
    (folder / "muted.json").write_text('"yes"')
    with App(tmp_path, "iceberg") as app:
        app.wait_for_text('muted.json holds "yes"')
        app.click("Weiter")
        app.wait_for_text("König des sinkenden Eisbergs")
        assert "muted.json" not in app.text()


def test_a_seat_with_no_name_is_not_offered_again_under_an_english_one():
    tower = match_of(Seat("Mia"), Seat("Player 2")).to_tower()
    choices = Choices.as_in(tower)
    assert ([seat.name for seat in choices.seats], choices.names()) == (["Mia", ""], ["Mia", "Player 2"])
