"""Computer opponents, and grading a game's moves against perfect play.

An opponent's choice depends only on the position, the level and the seed.
"""

import random
from typing import NamedTuple

from iceberg.errors import IcebergError, NotationError, quoted
from iceberg.game import Game
from iceberg.rules import Colour, Move, Outcome, Position
from iceberg.solver import Solver

LEVELS = ("easy", "medium", "hard", "perfect")

_EASY_NOTICES_A_CAPTURE = 0.25
_PLIES_AHEAD = {"medium": 2, "hard": 3}
_HARD_IS_PERFECT_FROM_BASES = 14
# In caps. A side that runs out of moves can only watch its stacks being taken.
_WORTH_OF_A_MOVE = 0.1
_WORTH_OF_HAVING_A_MOVE = 1.0


def parse_level(text: str) -> str:
    level = text.strip().lower()
    if level not in LEVELS:
        raise NotationError(f"there is no level {quoted(text)}: choose from {', '.join(LEVELS)}")
    return level


def choose_move(position: Position, level: str, seed: int = 0, solver: Solver | None = None) -> Move:
    """The computer's move. Passing the same `solver` all through a game saves time."""
    level = parse_level(level)
    if position.is_over:
        raise IcebergError(f'there is no move in "{position}": the game is over')
    rng = random.Random(f"{seed} {position}")
    moves = position.legal_moves()
    rng.shuffle(moves)  # so that the seed settles every tie
    if level == "easy":
        seen = moves if rng.random() < _EASY_NOTICES_A_CAPTURE else moves[:1]
        return max(seen, key=lambda move: position.play(move).score.of(position.turn))
    if level == "perfect" or (level == "hard" and position.bases <= _HARD_IS_PERFECT_FROM_BASES):
        return (solver or Solver(position.variant)).first_best(position, moves)
    best = moves[0]
    best_worth = float("-inf")
    for move in moves:
        after = position.play(move)
        worth = _look_ahead(after, position.turn, _PLIES_AHEAD[level] - 1, best_worth)
        if worth > best_worth:
            best = move
            best_worth = worth
    return best


def _look_ahead(position: Position, me: Colour, plies: int, to_beat: float) -> float:
    """Minimax. It stops at a reply that shows the worth to be no more than `to_beat`."""
    if position.is_over:
        return position.score.of(me)
    if not plies:
        return position.score.of(me) + _freedom(position, me) - _freedom(position, me.opponent)
    worths = []
    for _, after in position.successors():
        worths.append(_look_ahead(after, me, plies - 1, to_beat))
        if position.turn is not me and worths[-1] <= to_beat:
            break
    return max(worths) if position.turn is me else min(worths)


def _freedom(position: Position, colour: Colour) -> float:
    moves = len(position.moves_of(colour))
    return moves and _WORTH_OF_HAVING_A_MOVE + _WORTH_OF_A_MOVE * moves


class Grade(NamedTuple):
    """`before` and `after` are how perfect play would end from either side of the move."""

    mover: Colour
    move: Move
    best: Move  # the move itself, if none was better
    before: Outcome
    after: Outcome

    @property
    def caps_given_away(self) -> int:
        return self.before.score.of(self.mover) - self.after.score.of(self.mover)

    @property
    def changed_result(self) -> bool:
        return self.before.winner != self.after.winner

    def __str__(self) -> str:
        lost = self.caps_given_away
        if not lost:
            return "a best move"
        text = f"gives away {lost} cap{'s' * (lost > 1)} ({self.best} was best)"
        if self.changed_result:
            chance = "win" if self.after.winner else "draw"
            text += f" and gives {self.mover.opponent.label} a chance to {chance}"
        return text


def grade_moves(game: Game, solver: Solver | None = None) -> list[Grade]:
    solver = solver or Solver(game.start.variant)
    # From the end, so that each proof helps the next.
    answers = [solver.solve(position) for position in reversed(game.positions)][::-1]
    grades = []
    for position, move, before, after in zip(game.positions, game.moves, answers, answers[1:], strict=False):
        best = before.move if before.move and before.value != after.value else move
        grades.append(Grade(position.turn, move, best, before.outcome, after.outcome))
    return grades
