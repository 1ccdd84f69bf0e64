"""The review of a game of Iceberg in the player's language, for the window and the page."""

from iceberg import Colour, Game, Grade
from iceberg.review import Cost, Lesson, deciding_number
from kippelino_sim.model.text import N_, _, ngettext
from kippelino_sim.render.iceberg import headline, side_label, squares

BARS_NOTE = N_("Each bar is a move, in its player’s colour. A tall one gave away many caps.")

_BETTER: dict[Cost, str] = {
    "win": N_("At move {number}, {side} could have played for a win, from {origin} to {target}."),
    "draw": N_("At move {number}, {side} could have played for a draw, from {origin} to {target}."),
    "risk": N_("{side} got away with move {number}. From {origin} to {target} was safer."),
    "bigger win": N_("At move {number}, going from {origin} to {target} would have won even more caps."),
    "caps": N_("At move {number}, going from {origin} to {target} would have kept more caps."),
}


def decision_question(game: Game) -> str:
    return _("What decided the game?") if game.position.is_over else _("What has counted most so far?")


def decision_words(game: Game, grades: list[Grade]) -> str:
    """The result, and the move that led to it. `grades` has one at least."""
    outcome, number = game.position.outcome, deciding_number(grades)
    winner = grades[-1].after.winner
    side = side_label(winner) if winner else ""
    if number:
        grade = grades[number - 1]
        deed = _(
            "At move {number}, {side} went from {origin} to {target}.",
            number=number,
            side=side_label(grade.mover),
            **squares(grade.move),
        )
        if not outcome:
            sequel = verdict_words(grade)
        elif winner:
            sequel = _("That was {side}’s chance, and {side} took it.", side=side)
        else:
            sequel = _("That let {side} hold the draw.", side=side_label(grade.mover.opponent))
        words = f"{deed} {sequel}"
    elif winner:
        words = _("No single move: {side} had the better start, and never let go.", side=side)
    else:
        words = _("No single move: neither side gave the other a chance to win.")
    return f"{headline(outcome)}. {words}" if outcome else words


def lesson_question(colour: Colour) -> str:
    return _("What can {side} learn?", side=side_label(colour))


def lesson_words(colour: Colour, lesson: Lesson | None) -> str:
    if lesson is None:
        return _("No move of {side}’s could have been better.", side=side_label(colour))
    return _(
        _BETTER[lesson.cost], number=lesson.number, side=side_label(colour), **squares(lesson.grade.best)
    )


def verdict_words(grade: Grade) -> str:
    """Of one move. It speaks of chances, as the game may yet end otherwise."""
    lost, other = grade.caps_given_away, side_label(grade.mover.opponent)
    if not lost:
        return _("No move was better.")
    if not grade.changed_result:
        return ngettext("That gave away {n} cap.", "That gave away {n} caps.", lost)
    if grade.after.winner:
        return _("That gave {side} a chance to win.", side=other)
    return _("That gave {side} a chance to draw.", side=other)
