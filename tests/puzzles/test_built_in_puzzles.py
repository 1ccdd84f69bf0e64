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
from kippelino_sim.game.puzzle import ReadyPuzzle, margin_left_mm, puzzle_start
from kippelino_sim.game.verdict import check
from kippelino_sim.puzzles import (
    LESSONS,
    counterweighted,
    ending_with,
    greediest_moves,
    obvious_move,
    pulled,
    shifted,
    survives,
    turned,
)

TOWERS, ICEBERGS = builtin_puzzles(), builtin_puzzles(".iceberg")


@cache
def ready(path):
    return ReadyPuzzle.of(load_tower(path))


def test_the_files_hold_the_texts_that_are_translated():
    towers = list(map(load_tower, TOWERS))
    shipped = [(tower.title, tower.puzzle.idea, tower.puzzle.lesson, tower.puzzle.boards) for tower in towers]
    assert shipped == [
        (lesson.title, lesson.idea.words, lesson.idea.lesson, lesson.boards) for lesson in LESSONS
    ]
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


# Ways of playing that leave a lesson out. None of them adjusts.
IGNORING = {
    "shift": (turned, pulled),
    "pull": (shifted, turned),
    "turn": (shifted, pulled),
    "counterweight": (shifted,),
    "trunk": (counterweighted, shifted),
    "slide": (shifted,),
}


def try_ignoring_the_lesson(path):
    match, ways = ready(path).try_by("Ada"), IGNORING[ready(path).puzzle.lesson]
    match.game.engine = "fast"  # most of these fall
    while not match.game.ending and len(match.game.steps) < match.game.given_moves + 12:
        view = match.view
        moves = [move for way in ways for move in way(view) if not view.why_not(move)]
        moves = moves if view.needs == "board" else []
        least_margin_mm = {move: min(each.margin_mm for each in view.margins_after(move)) for move in moves}
        match.play(max(moves, key=least_margin_mm.get, default=obvious_move(view)))
    return match


@pytest.mark.parametrize("path", TOWERS, ids=lambda path: path.stem)
def test_a_try_that_ignores_the_lesson_wins_fewer_than_three_stars(path):
    assert ready(path).stars(try_ignoring_the_lesson(path)) < 3


def test_a_tower_that_is_firmer_than_the_solution_still_lacks_the_lesson_s_star():
    just_a_touch = ready(TOWERS[1])
    match = try_ignoring_the_lesson(TOWERS[1])
    assert margin_left_mm(match.game) > just_a_touch.solution_margin_mm
    assert (just_a_touch.stars(match), just_a_touch.shortfalls(match)) == (2, ["lesson"])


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
