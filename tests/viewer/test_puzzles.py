"""Puzzles, records and the deal of the day in the real window, by pointer alone."""

import shutil
from datetime import date

import pytest

from iceberg import Solver, load_game
from kippelino_sim.files.records import load_record
from kippelino_sim.files.towers import builtin_puzzles, load_tower
from kippelino_sim.model.geometry import on_table
from kippelino_sim.render.iceberg import tip_mm
from tests.files.samples import FORMATS
from tests.viewer.harness import App
from tests.viewer.playing import SMALL, await_turn, drag_board, drag_disc

TOWERS, ICEBERGS = builtin_puzzles(), builtin_puzzles(".iceberg")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """On the user folder of the first release."""
    folder = tmp_path_factory.mktemp("puzzles")
    shutil.copytree(FORMATS.parent / "user-folder-1.0.0", folder / "data", copy_function=shutil.copyfile)
    with App(folder, "play", size=SMALL) as app:
        choose_in_menu(app, "Puzzles")
        app.press("New player")
        app.rect("Add")
        app.type("Mia")
        app.press("Add")
        yield app


def choose_in_menu(app, label):
    app.wait_until("getattr(screen, 'is_ready', False)")
    app.press(label)


def stars(app):
    app.settle()
    (path,) = app.folder.glob("data/players/*.json")
    return load_record(path).stars


def open_puzzle(app, path):
    app.press(path.stem)
    app.rect("Show me")
    app.settle()


def take_turn(app, to_mm):
    for _ in range(2):
        drag_disc(app)
        app.settle()
    drag_board(app, to_mm)
    await_turn(app)


def test_a_child_fails_a_puzzle_is_shown_and_solves_it(app):
    saves = sorted(app.folder.glob("data/autosaves/*/*"))
    open_puzzle(app, TOWERS[0])
    assert "Puzzle 1: The heavy end" in app.text() and not app.ask("screen.flow.can_undo")
    take_turn(app, sum(map(on_table, app.ask("screen.flow.snapshot.view.top_discs"))) / 2)
    app.wait_for_text("It fell!")
    app.press("Show me")
    app.wait_for_text("Like this!")
    assert TOWERS[0].stem not in stars(app)
    app.press("Try again")
    app.settle()
    take_turn(app, complex(*load_tower(TOWERS[0]).puzzle.solution[0].at_mm))
    app.wait_for_text("Solved! ★ ★ ★")
    assert stars(app)[TOWERS[0].stem] == 3
    app.press("Next puzzle")
    app.wait_for_text("Puzzle 2:")
    app.press("Menu")
    assert sorted(app.folder.glob("data/autosaves/*/*")) == saves


def test_a_wrong_iceberg_move_costs_a_star(app):
    def drag(move):
        app.drag(app.project(tip_mm(move.origin)), app.project(tip_mm(move.target)))

    best, *_, worst = Solver().move_values(load_game(ICEBERGS[2]).position)
    open_puzzle(app, ICEBERGS[2])
    drag(worst)
    app.wait_for_text("That loses")
    app.press("Try again")
    drag(best)
    app.wait_for_text("Solved! ★ ★ ☆")
    assert stars(app)[ICEBERGS[2].stem] == 2
    app.press("All puzzles")


def test_the_records_are_listed_and_the_day_has_its_deal(app):
    won = sum(stars(app).values())
    app.press("Back")
    choose_in_menu(app, "Records")
    app.wait_for_text(f"Mia – – {won or '–'}")
    app.press("Back")
    app.press("Deal of the day")
    days = {date.today()}
    app.press("Start")
    app.wait_until("hasattr(screen, 'flow')")
    assert app.ask("screen.flow.best.daily") in days | {date.today()}
    app.press("Menu")
    app.press("Main menu")
    choose_in_menu(app, "Puzzles")
