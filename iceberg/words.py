"""Sentences for players, shared by the terminal and any other front end."""

from iceberg.game import Game
from iceberg.opponents import Grade
from iceberg.review import Cost, deciding_number, lessons
from iceberg.rules import SQUARE_NAMES, SUNK, Colour, Move, Position

_BETTER: dict[Cost, str] = {
    "win": "{best} would have played for a win",
    "draw": "{best} would have played for a draw",
    "risk": "{played} gave {other} a chance, which went unused. {best} was safer",
    "bigger win": "{best} would have won even more caps",
    "caps": "{best} would have kept more caps",
}


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def side_name(game: Game, colour: Colour) -> str:
    """Like "Red", "Red (Ann)" or "Blue (hard computer)"."""
    player = game.player(colour)
    name = f"{player.level} computer" if player.level else player.name
    return f"{colour.label} ({name})" if name else colour.label


def caps_taken(position: Position, move: Move) -> int:
    """The caps that a move wins from the other side."""
    return position.play(move).score.of(position.turn) - position.score.of(position.turn)


def bases_sunk(position: Position, move: Move) -> list[int]:
    """The one that a move leaves, and those that it jumps, unless they have sunk already."""
    return [square for square in move.path[:-1] if position.squares[square] != SUNK]


def describe_effect(position: Position, move: Move) -> str:
    """Like "takes 2 caps, sinks a1 and b2"."""
    *others, last = (SQUARE_NAMES[square] for square in bases_sunk(position, move))
    sinks = f"sinks {', '.join(others)} and {last}" if others else f"sinks {last}"
    taken = caps_taken(position, move)
    return f"takes {counted(taken, 'cap')}, {sinks}" if taken else sinks


def describe_skip(skipped: Colour) -> str:
    return f"{skipped.label} has no move and is skipped."


def describe_match(game: Game) -> str | None:
    """The result of a match, once its second game is over."""
    score = game.match_score
    if not score or not game.position.is_over:
        return None
    caps = f"{max(score)}-{min(score)}"
    return (
        f"{side_name(game, score.leader)} wins the match {caps}."
        if score.leader
        else f"The match is drawn {caps}."
    )


def describe_review(game: Game, grades: list[Grade]) -> list[str]:
    """A line for the move that decided the game, and one for each person's best lesson."""
    if not grades:
        return []
    winner, is_over = grades[-1].after.winner, game.position.is_over
    if number := deciding_number(grades):
        grade = grades[number - 1]
        other = grade.mover.opponent.label
        chance = (
            f"gave {other} a chance to {'win' if winner else 'draw'}" + f", and {other} took it" * is_over
        )
        what = "decided the game" if is_over else "has counted most so far"
        lines = [f"Move {number} {what}: {grade.mover.label}'s {grade.move} {chance}."]
    elif winner:
        lines = [f"No single move decided: {winner.label} had the better start, and never let go."]
    else:
        lines = ["No single move decided: neither side gave the other a chance to win."]
    for colour, lesson in lessons(game, grades).items():
        words = "no move could have been better"
        if lesson:
            moves = {"played": lesson.grade.move, "best": lesson.grade.best}
            words = f"at move {lesson.number}, " + _BETTER[lesson.cost].format(
                **moves, other=colour.opponent.label
            )
        lines.append(f"{colour.label}'s lesson: {words}.")
    return lines
