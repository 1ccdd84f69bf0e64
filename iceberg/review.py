"""The story of a graded game: the move that decided it as it was played, and each person's best lesson."""

from typing import Literal, NamedTuple

from iceberg.game import Game
from iceberg.opponents import Grade
from iceberg.rules import Colour, Outcome

# What a move cost: a win or a draw that the mover never got back, a chance that the other side did not use,
# or only caps, for one who won and for one who did not.
Cost = Literal["win", "draw", "risk", "bigger win", "caps"]


class Lesson(NamedTuple):
    """One of a person's moves, counted from 1, and what it cost as the game went."""

    number: int
    grade: Grade
    cost: Cost


def deciding_number(grades: list[Grade]) -> int | None:
    """The last move that changed the result under perfect play, which then held. None if no move did."""
    return max((number for number, grade in enumerate(grades, 1) if grade.changed_result), default=None)


def lessons(game: Game, grades: list[Grade]) -> dict[Colour, Lesson | None]:
    """For each person, the loser first. It is None for one whose every move was a best move."""
    people = [colour for colour in Colour if grades and not game.player(colour).level]
    people.sort(key=lambda colour: _rank(grades[-1].after, colour))
    return {colour: _best_lesson(colour, grades) for colour in people}


def _rank(outcome: Outcome, colour: Colour) -> int:
    """1 for a win, 0 for a draw and -1 for a loss."""
    return 0 if not outcome.winner else 1 if outcome.winner is colour else -1


def _cost(grade: Grade, ending: Outcome) -> Cost:
    before, after, reached = (_rank(each, grade.mover) for each in (grade.before, grade.after, ending))
    if before > after and before > reached:
        return "win" if before > 0 else "draw"
    if before > after:
        return "risk"
    return "bigger win" if min(after, reached) > 0 else "caps"


def _best_lesson(colour: Colour, grades: list[Grade]) -> Lesson | None:
    decider = deciding_number(grades)

    def weight(lesson: Lesson) -> tuple[bool, bool, bool, int, int]:
        number, grade, cost = lesson
        return (number == decider, cost == "win", grade.changed_result, grade.caps_given_away, number)

    slips = (
        Lesson(number, grade, _cost(grade, grades[-1].after))
        for number, grade in enumerate(grades, 1)
        if grade.mover is colour and grade.caps_given_away
    )
    return max(slips, key=weight, default=None)
