"""Builders that hang, work that fails and decks with slips: the window says so, and loses nothing."""

import sys
import threading

import psutil
import pytest

from kippelino_sim.files.towers import load_tower
from kippelino_sim.game.match import Match
from kippelino_sim.model.moves import Concede
from kippelino_sim.model.tower import Seat
from kippelino_sim.viewer.play import flow
from tests.files.samples import written
from tests.viewer.harness import PATIENCE_S, App
from tests.viewer.playing import ADA, Table, app_on, last_autosave, match_of, turn_by_keys

HANG = """
import os, pathlib
def build(view):
    pathlib.Path(f"thinking-{os.getpid()}").touch()
    while True:
        pass
"""
HUNG = Seat("Hung", "hang:build")
CROWDED = ", ".join(['{"spots": {"red": [0, 0], "green": [1, 0], "blue": [0, 1], "yellow": [1, 1]}}'] * 2)


def thinker(app):
    marks = app.wait_until(lambda: list(app.folder.glob("thinking-*")))
    return psutil.Process(int(marks[0].name.partition("-")[2]))


def test_a_builder_that_hangs_gives_up_its_tower(tmp_path, capfd):
    written(tmp_path, "hang.py", HANG)
    with app_on(tmp_path, match_of(HUNG, ADA), "--builder", "hang:build", "--move-seconds", 0.5) as app:
        app.wait_for_text("Hung gave this tower up")
        assert "took over 0.5 s" in app.text()
        assert app.quit() == 0 and app.output == capfd.readouterr().err == ""
    assert last_autosave(tmp_path).build.moves == (Concede(),)


def test_a_builder_that_hangs_holds_up_neither_saving_nor_closing(tmp_path, capfd):
    written(tmp_path, "hang.py", HANG)
    with app_on(
        tmp_path, match_of(ADA, HUNG, laid=1), "--builder", "hang:build", "--move-seconds", 600
    ) as app:
        process = thinker(app)
        opened = (tmp_path / "game.json").read_bytes()
        app.press("ctrl+s")
        app.type(str(tmp_path / "game.json"))
        app.press("Return")
        app.wait_for_text("is there already")
        app.press("ctrl+s")
        app.type("mine")
        app.press("Return")
        app.wait_for_text("Saved as")
        closing = threading.Thread(target=app.window.background.wait, args=(600,), daemon=True)
        closing.start()
        closing.join(PATIENCE_S)
        assert not closing.is_alive()
        assert app.quit() == 0 and app.output == capfd.readouterr().err == ""
    assert not process.is_running() and (tmp_path / "game.json").read_bytes() == opened
    assert len(load_tower(tmp_path / "data/saves/tower/mine.json").build.moves) == 1


def test_no_failure_in_the_background_closes_the_window(tmp_path):
    with app_on(tmp_path, match_of(laid=1)) as app:
        for job, then, words in [
            (lambda: 1 / 0, None, "ZeroDivisionError"),
            (lambda: sys.exit(3), None, "SystemExit: 3"),
            (lambda: None, len, "TypeError"),
        ]:
            app.screen.work(job, then)
            app.wait_for_text(words)
        turn_by_keys(app)
        assert app.quit() == 0 and app.output.count("\n") == 3
    assert len(last_autosave(tmp_path).build.moves) == 2


def test_a_save_that_fails_in_any_way_is_known_to_be_missing(monkeypatch):
    monkeypatch.setattr(flow, "tower_to_bytes", lambda tower: 1 / 0)
    table = Table(match_of())
    table.turn()
    assert table.flow.autosaver.problem.startswith("ZeroDivisionError") and table.flow.awaits_person


@pytest.mark.parametrize("broken", ["play", "with_error"])
def test_a_builder_whose_moves_cannot_be_played_does_not_try_for_ever(monkeypatch, broken):
    monkeypatch.setattr(Match, broken, lambda *_, **__: 1 / 0)
    table = Table(match_of(Seat("Novice", "novice")))
    for _ in range(3):
        table.wait()
    assert [text.partition(":")[0] for text in table.told] == [
        "Novice gives up, as its move failed",
        "ZeroDivisionError",
    ]


def test_a_decks_warnings_are_shown_however_it_comes_in(tmp_path):
    deck = written(tmp_path, "deck.json", f'{{"boards": [{CROWDED}]}}')
    tower = written(tmp_path, "tower.json", '{"deck": "deck.json", "moves": []}')
    slip = "1: the red and green spots overlap by 14.0 mm"
    with App(tmp_path, "play", "--deck", "deck.json") as app:
        app.wait_for_text("The terminal lists")
        assert f"kippelino: warning: deck.json: card {slip}\n" in app.output
        app.drop(tower)
        app.wait_for_text("warnings about tower.json")
        assert slip in app.text()
        app.press("Return", "Escape")
        app.click("Players")
        app.rect("Start")
        app.drop(deck)
        app.wait_for_text("warnings about deck.json")
        app.press("Page_Down")
        app.wait_for_text("Card 2: the red and green")
        app.click("Go on")
        app.rect("Start")
