"""Puzzles, records and the deal of the day in the real window, by pointer alone."""

import shutil
from dataclasses import replace
from datetime import date

import pytest

from iceberg import Solver, load_game
from kippelino_sim.files.players import player_named, remember
from kippelino_sim.files.records import load_record
from kippelino_sim.files.towers import builtin_puzzles, load_tower
from kippelino_sim.model.geometry import on_table
from kippelino_sim.model.text import format_date
from kippelino_sim.render.iceberg import tip_mm
from kippelino_sim.viewer.puzzles import current_player
from tests.files.samples import FORMATS
from tests.viewer.harness import App
from tests.viewer.playing import await_turn, drag_board, drag_disc, turn_by_keys

TOWERS, ICEBERGS = builtin_puzzles(), builtin_puzzles(".iceberg")


@pytest.fixture
def app(tmp_path):
    """On the user folder of the first release."""
    shutil.copytree(FORMATS.parent / "user-folder-1.0.0", tmp_path / "data", copy_function=shutil.copyfile)
    with App(tmp_path, "play") as app:
        choose_in_menu(app, "Puzzles")
        app.click("New player")
        app.rect("Add")
        app.type("Mia")
        app.click("Add")
        yield app


def choose_in_menu(app, label):
    app.wait_until(lambda: getattr(app.screen, "is_ready", False))
    app.click(label)


def stars(app):
    app.settle()
    (path,) = app.folder.glob("data/players/*.json")
    return load_record(path).stars


def open_puzzle(app, path):
    app.click(path.stem)
    app.wait_for_text("Puzzle ")
    app.settle()


def drag(app, move):
    app.drag(app.project(tip_mm(move.origin)), app.project(tip_mm(move.target)))


def take_turn(app, to_mm):
    for _ in range(2):
        drag_disc(app)
        app.settle()
    drag_board(app, to_mm)
    await_turn(app)


def test_a_child_fails_a_puzzle_is_shown_and_solves_it(app):
    saves = sorted(app.folder.glob("data/autosaves/*/*"))
    open_puzzle(app, TOWERS[0])
    assert "Puzzle 1: The heavy end" in app.text() and not app.screen.flow.can_undo
    take_turn(app, sum(map(on_table, app.screen.flow.snapshot.view.top_discs)) / 2)
    app.rect("Show me")
    assert "It fell!" in app.text()
    for watch in ("Why?", "Slow motion"):
        app.click(watch)
        app.click("Back")
    app.click("Show me")
    app.wait_for_text("Like this!")
    assert TOWERS[0].stem not in stars(app)
    app.click("Try again")
    app.settle()
    take_turn(app, complex(*load_tower(TOWERS[0]).puzzle.solution[0].at_mm))
    app.wait_for_text("Solved! ★ ★ ★")
    assert stars(app)[TOWERS[0].stem] == 3
    app.click("Share")
    app.click("Done")
    assert list(app.folder.glob("data/shared/*.html"))
    app.click("Next puzzle")
    app.wait_for_text("Puzzle 2:")
    app.click("Menu")
    app.click("All puzzles")
    assert sorted(app.folder.glob("data/autosaves/*/*")) == saves


@pytest.mark.parametrize("helper", [False, True])
def test_nothing_on_the_screen_gives_the_place_away_and_a_catch_costs_a_star(app, helper):
    remember(replace(player_named("Mia"), helper=helper))
    open_puzzle(app, TOWERS[0])
    flow = app.screen.flow
    app.press("v")
    assert flow.snapshot.seat.helper == helper
    assert flow.balance is None and flow.tool.advice is None
    for _ in range(2):
        drag_disc(app)
        app.settle()
    drag_board(app, sum(map(on_table, flow.snapshot.view.top_discs)) / 2)
    app.wait_until(lambda: flow.giving)
    if helper:
        app.wait_for_text("That would tip over.")
        app.click("Try again")
    else:
        app.press("Return")
    await_turn(app)
    assert flow.catches_left == 1
    drag_board(app, complex(*load_tower(TOWERS[0]).puzzle.solution[0].at_mm))
    app.wait_for_text("Solved! ★ ★ ☆ Do it without a catch")


def test_why_leads_back_into_the_puzzle_with_the_better_place_as_a_hint(app):
    open_puzzle(app, TOWERS[0])
    take_turn(app, sum(map(on_table, app.screen.flow.snapshot.view.top_discs)) / 2)
    app.click("Why?")
    app.click("Try again")
    app.wait_for_text("Puzzle 1: The heavy end")
    app.settle()
    drag_board(app, complex(*app.screen.flow.match.suggested.at_mm))
    app.wait_for_text("Solved! ★ ☆ ☆ Do it without a hint")


def test_a_wrong_iceberg_move_costs_a_star(app):
    best, *_, worst = Solver().move_values(load_game(ICEBERGS[2]).position)
    open_puzzle(app, ICEBERGS[2])
    drag(app, worst)
    app.wait_for_text("That loses")
    app.click("Try again")
    drag(app, best)
    app.wait_for_text("Solved! ★ ★ ☆")
    assert stars(app)[ICEBERGS[2].stem] == 2
    app.click("Share")
    app.click("Done")
    assert list(app.folder.glob("data/shared/*.html"))
    app.click("All puzzles")


def test_the_records_are_listed_and_the_day_has_its_deal(app):
    open_puzzle(app, ICEBERGS[2])
    drag(app, next(iter(Solver().move_values(load_game(ICEBERGS[2]).position))))
    app.click("All puzzles")
    won = sum(stars(app).values())
    assert won == 3
    app.click("Back")
    choose_in_menu(app, "Records")
    app.wait_for_text(f"Mia – – – {won}")
    app.click("Back")
    days = {date.today()}
    app.click("Deal of the day")
    app.wait_until(lambda: hasattr(app.screen, "flow"))
    day = app.screen.flow.best.daily
    assert day in days | {date.today()}
    app.wait_for_text("Deal of the day")
    await_turn(app)
    turn_by_keys(app)
    for label in ("Menu", "Give up this tower", "Give up"):
        app.click(label)
    app.wait_for_text(title := f"Deal of the day, {format_date(day)}")
    app.click("Share")
    app.click("Done")
    (page,) = app.folder.glob("data/shared/*.html")
    assert f"<title>{title}" in page.read_text(encoding="utf-8")


def test_the_puzzles_open_for_the_child_of_the_last_game():
    remember(replace(player_named("Mia"), helper=True))
    remember(player_named("Papa"))
    assert current_player() == "Mia"
