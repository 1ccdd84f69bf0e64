"""The shipped puzzles, as files, and the command that makes them."""

from collections import Counter
from dataclasses import replace
from functools import cache
from random import Random

import pytest

from iceberg import Colour, Solver, load_game
from kippelino_sim import puzzles as command
from kippelino_sim.files.towers import builtin_puzzles, load_tower
from kippelino_sim.game.hand import HANDS
from kippelino_sim.game.puzzle import ReadyPuzzle, puzzle_start
from kippelino_sim.game.verdict import check
from kippelino_sim.puzzles import LESSONS, ending_with, greediest_moves, obvious_move, survives

TOWERS, ICEBERGS = builtin_puzzles(), builtin_puzzles(".iceberg")


@cache
def ready(path):
    return ReadyPuzzle.of(load_tower(path))


def test_the_files_hold_the_texts_that_are_translated():
    towers = list(map(load_tower, TOWERS))
    shipped = [(tower.title, tower.puzzle.idea, tower.puzzle.boards) for tower in towers]
    assert shipped == [(lesson.title, lesson.idea.words, lesson.boards) for lesson in LESSONS]
    kinds = Counter(tower.puzzle.kind for tower in towers)
    assert len(towers) >= 30 and len(kinds) == 3 and min(kinds.values()) >= 8


@pytest.mark.parametrize("path", TOWERS, ids=lambda path: path.stem)
def test_the_solution_wins_three_stars_and_survives_a_hand(path):
    puzzle, start = ready(path).puzzle, puzzle_start(ready(path).start)
    assert start.steps[-1].outcome == ("leaning" if puzzle.kind == "lean" else "standing")
    match = ready(path).try_by("Ada")
    for move in puzzle.solution:
        match.play(move)
    assert ready(path).stars(match) == 3
    assert match.view.boards_placed == start.view.boards_placed + puzzle.boards
    assert (len(match.game.order) == match.view.boards_placed) == (puzzle.kind == "finish")
    rng = Random("not the search's")
    assert all(survives(start, puzzle.solution, HANDS["normal"], rng) for _ in range(3))


def test_the_obvious_move_fails_in_most():
    endings = Counter(ending_with(puzzle_start(ready(path).start), obvious_move) for path in TOWERS)
    assert endings["collapsed"] >= 25  # all do on the build that made them, but a fall is chaotic


def test_a_solution_needs_no_puzzle_to_stand():
    tower = load_tower(TOWERS[-1])
    build = replace(tower.build, moves=tower.build.moves + tower.puzzle.solution)
    assert check(replace(tower, build=build, puzzle=None)).complete


def test_each_iceberg_puzzle_has_one_winning_move_which_is_seldom_the_greediest():
    solver, greedy = Solver(), 0
    starts = [load_game(path).position for path in ICEBERGS]
    for position in starts:
        values = solver.move_values(position)
        (winning,) = (move for move, value in values.items() if value > 0)
        assert position.turn is Colour.RED and len(values) > 1
        greedy += winning in greediest_moves(position)
    assert len(set(map(str, starts))) == 12 and greedy <= 2


def test_the_command_makes_puzzles(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["puzzles", "--out", str(tmp_path), "--towers", "13", "--icebergs", "3"])
    command.main()
    tower, iceberg = sorted(tmp_path.iterdir())
    assert iceberg.read_text() == ICEBERGS[2].read_text()
    assert tower.name == TOWERS[12].name
    assert ReadyPuzzle.of(load_tower(tower)).solution_margin_mm >= LESSONS[12].margin_mm
