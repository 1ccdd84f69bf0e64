"""A try at a puzzle, and its stars."""

from dataclasses import replace

import pytest

from kippelino_sim.game.puzzle import ReadyPuzzle
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.moves import Concede, LetGo, PlaceBoard
from kippelino_sim.model.tower import Puzzle, Tower, TowerFile
from tests.viewer.playing import easy_deck

DECK = replace(
    easy_deck(4), boards=tuple(replace(each, raven=("red", "green")) for each in easy_deck(4).boards)
)


def board(y_mm=0.0, **options):
    return PlaceBoard((0, y_mm), 0, ((-22, 0), (22, 0)), **options)


def puzzle_with(*solution, start=None, lesson=None):
    return TowerFile(DECK, Tower(DECK.ids, start or (board(),)), puzzle=Puzzle(1, solution, lesson=lesson))


@pytest.mark.parametrize(("off_mm", "stars"), [(0, 3), (1.5, 3), (2.5, 2), (4, 2), (5, 1), (9, 1), (24, 0)])
def test_stars_follow_the_margin_left(off_mm, stars):
    """A disc's radius, 7.5 mm, is the most. At 9 mm the board leans, and at 24 mm it falls."""
    ready = ReadyPuzzle.of(puzzle_with(board()))
    match = ready.try_by("Ada")
    match.play(board(off_mm))
    assert ready.stars(match) == stars


def test_it_is_solved_only_when_let_go_and_a_hint_leaves_one_star():
    ready = ReadyPuzzle.of(puzzle_with(board()))
    match = ready.try_by("Ada")
    match.hint()
    match.play(board(hold=True))
    assert ready.stars(match) == 0 and not match.is_over
    match.play(LetGo())
    assert ready.stars(match) == 1 and match.is_over


@pytest.mark.parametrize(("catches", "undoes", "stars"), [(1, False, 2), (0, True, 2), (2, True, 1)])
def test_probing_costs_stars(catches, undoes, stars):
    ready = ReadyPuzzle.of(puzzle_with(board()))
    match = ready.try_by("Ada")
    for _ in range(catches):
        match.count_catch()
    if undoes:
        match.play(board(4))
        match.undo()
    match.play(board())
    assert ready.stars(match) == stars


def test_the_start_cannot_be_taken_back():
    match = ReadyPuzzle.of(puzzle_with(board())).try_by("Ada")
    match.play(board())
    assert match.undo() and not match.undo()
    assert (match.view.boards_placed, match.view.boards_left) == (1, 1)


def test_the_demonstration_makes_the_stored_moves():
    match = ReadyPuzzle.of(puzzle_with(board(1, hold=True), LetGo())).demonstration("Ada")
    match.play_builders()
    assert match.game.to_build().moves[1:] == (board(1, hold=True), LetGo())


@pytest.mark.parametrize(
    ("tower", "message"),
    [
        (puzzle_with(board(24)), "solution move 1: the tower is collapsed"),
        (puzzle_with(board(), lesson="slide"), 'puzzle.lesson: is "slide", which the solution does not do'),
        (puzzle_with(board(90)), "solution move 1: the card must cover"),
        (puzzle_with(board(), LetGo()), "solution move 2: the puzzle is solved before"),
        (puzzle_with(board(hold=True)), "no one has let go"),
        (puzzle_with(PlaceBoard((0, 0))), "still needs its discs"),
        (puzzle_with(board(), start=(board(), Concede())), "the start is conceded"),
    ],
)
def test_a_puzzle_that_does_not_work_says_why(tower, message):
    with pytest.raises(BadInput, match=message):
        ReadyPuzzle.of(tower)
