"""The move that decided a game, and each person's lesson."""

from dataclasses import replace
from functools import cache, reduce

import pytest

from iceberg import Colour, Game, Player, Solver, grade_moves
from iceberg.review import deciding_number, lessons
from iceberg.words import describe_review

SOLVER = Solver()
# Red's first move loses against perfect play, but Red wins 6-4.
WON = "b1c1 d4d3 d1d2 c4b3 d2d3 a4b4 a1b2 b3a3 c1a3 e4e3 e1e2 e3e2 e2c2 c2a2"
LOST = "b1c1 b4a3 d1d2 d4e3 d2d3 a4b3 a1b2 b3c4 c1a3 e3e2 e1e2 c4e2"
DRAWN = "b1c1 d4c4 d1d2 a4b4 d2d3 c4e2 a1b2 b4b2 c1a3 e4e3 e1e2 e3e2"
PERFECT = "d1c2 a4a3 c1d2 e4e3 d2e3 d4e3 e1e2 e3b3 a1b2 b4c4 b2a3 c4c2 b1c2"


@cache
def graded(moves):
    game = reduce(Game.play, moves.split(), Game(blue=Player(level="easy")))
    return game, grade_moves(game, SOLVER)


def test_a_winner_is_told_what_won_the_game_and_then_what_he_got_away_with():
    game, grades = graded(WON)
    assert str(game.position.outcome) == "Red wins 6-4"
    assert describe_review(game, grades) == [
        "Move 6 decided the game: Blue's a4b4 gave Red a chance to win, and Red took it.",
        f"Red's lesson: at move 1, b1c1 gave Blue a chance, which went unused. {grades[0].best} was safer.",
    ]
    assert str(grades[0].best).endswith("c2")


@pytest.mark.parametrize("moves", [WON, LOST, DRAWN])
def test_from_the_deciding_move_on_perfect_play_gives_the_real_result(moves):
    game, grades = graded(moves)
    number = deciding_number(grades)
    winners = [SOLVER.solve(position).outcome.winner for position in game.positions]
    assert set(winners[number:]) == {game.position.outcome.winner} != {winners[number - 1]}
    assert grades[number - 1].mover is not game.position.outcome.winner


def test_of_two_people_the_loser_comes_first_and_learns_from_the_deciding_move():
    game, grades = graded(WON)
    found = lessons(replace(game, blue=Player("Ben")), grades)
    assert [(colour, each.number, each.cost) for colour, each in found.items()] == [
        (Colour.BLUE, 6, "win"),
        (Colour.RED, 1, "risk"),
    ]


@pytest.mark.parametrize("moves", [LOST, DRAWN])
def test_one_who_did_not_win_is_told_of_the_result_that_was_there(moves):
    game, grades = graded(moves)
    ((colour, lesson),) = lessons(game, grades).items()
    assert (colour, lesson.grade.mover) == (Colour.RED, Colour.RED)
    assert lesson.cost == ("win" if lesson.grade.before.winner else "draw")
    assert lesson.grade.before.winner != game.position.outcome.winner


def test_a_perfect_game_has_no_deciding_move_and_no_lesson():
    assert describe_review(*graded(PERFECT)) == [
        "No single move decided: Red had the better start, and never let go.",
        "Red's lesson: no move could have been better.",
    ]


def test_an_unfinished_game_is_not_called_decided():
    assert describe_review(*graded("b1c1"))[0].startswith("Move 1 has counted most so far")
    assert describe_review(*graded("")) == []
