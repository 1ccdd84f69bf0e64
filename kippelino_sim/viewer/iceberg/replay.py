"""Watching a game of Iceberg, with the move that decided it, and a lesson to try again."""

from dataclasses import replace
from functools import partial

import numpy as np

from iceberg import Colour, Game, Grade, Move, Outcome, Position, grade_moves
from iceberg.review import Lesson, deciding_number, lessons
from iceberg.rules import CAPS
from kippelino_sim.model.text import N_, _, builtin_title
from kippelino_sim.render.iceberg import (
    CAP_RGB,
    IcebergFilm,
    arc_mm,
    describe_match,
    describe_skip,
    headline,
    ring_mm,
    side_label,
    squares,
    tip_mm,
)
from kippelino_sim.render.iceberg_review import (
    BARS_NOTE,
    decision_question,
    decision_words,
    lesson_question,
    lesson_words,
    verdict_words,
)
from kippelino_sim.render.scene import Line, Mark, Overlay, Rgba, Scene
from kippelino_sim.viewer.film import FILM_KEYS, Bar, FilmScreen, Playhead, legend_row
from kippelino_sim.viewer.iceberg.panels import CARD_WIDTH, height_tags, score_rows
from kippelino_sim.viewer.keys import KeyBinding, KeyTable
from kippelino_sim.viewer.screen import Routes
from kippelino_sim.viewer.share import Shareable, SharedIceberg
from kippelino_sim.viewer.widgets import MUTED, Button, Children, Gap, Panel, Row, Text

REPLAY_KEYS = KeyTable(
    *FILM_KEYS.bindings,
    KeyBinding(N_("The other game of a match"), {"other game": "g"}),
    KeyBinding(N_("Go to the move that decided, or to the lesson"), {"why": "y", "lesson": "e"}),
    KeyBinding(N_("The best move in place of this one"), {"best move": "c"}),
    KeyBinding(N_("Try the lesson’s move again"), {"try again": "a"}),
    KeyBinding(N_("Play on from here"), {"play on": "p"}),
)

BEST: Rgba = (110, 240, 100, 255)
PLAYED: Rgba = (255, 150, 40, 255)
_EDGE: Rgba = (10, 40, 70, 220)
_HEAD_MM = 11.0
_BOW_MM = 16.0
_STEPS = 24
_REVIEW_WIDTH = 250.0


class IcebergReplayScreen(FilmScreen):
    """Replays a game, and grades its moves in the background."""

    key_table = REPLAY_KEYS
    bars_note = BARS_NOTE

    def __init__(self, routes: Routes, game: Game) -> None:
        self._routes = routes
        self.film = IcebergFilm(game)
        super().__init__(self.film)
        self._other_game = game.previous_game
        self.grades: list[Grade] = []
        self._shown_before: int | None = None  # after so many moves, the words are about the move to come
        self._learner = 0  # which of two people's lessons is shown

    def on_enter(self) -> None:
        film = self.film

        def graded(grades: list[Grade]) -> None:
            if film is self.film:
                self.grades = grades

        if not self.grades:
            self.work(lambda: grade_moves(film.game), graded)

    def _switch_to(self, game: Game) -> None:
        self._other_game, self.film, self.grades = self.film.game, IcebergFilm(game), []
        self.playhead = Playhead(self.film)
        self.on_enter()

    def shareable(self) -> Shareable:
        return SharedIceberg(self.film.game)

    @property
    def next_grade(self) -> Grade | None:
        """The grade of the move to come, while the replay is paused between two moves."""
        head, made = self.playhead, self.playhead.move_number
        is_between = not head.playing and head.time_s >= self.film.end_s(made)
        return self.grades[made] if is_between and made < len(self.grades) else None

    def scene(self) -> Scene:
        scene, grade = super().scene(), self.next_grade
        if grade is None:
            return scene
        position = self.film.game.positions[self.playhead.move_number]
        played = _move_arrow(position, grade.move, PLAYED) if grade.caps_given_away else []
        return replace(scene, overlays=(*scene.overlays, *played, *_move_arrow(position, grade.best, BEST)))

    def _button_to_before(self, number: int, label: str, command: str) -> Button:
        def show() -> None:
            self._shown_before = number - 1
            self.playhead.seek_in_moves(number - 1)

        return Button(label, show, REPLAY_KEYS[command], size=14)

    def _decision_rows(self) -> Children:
        game, number = self.film.game, deciding_number(self.grades)
        return [
            Text(decision_question(game), 16, bold=True, width=_REVIEW_WIDTH),
            Text(decision_words(game, self.grades), 15, width=_REVIEW_WIDTH),
            Row([self._button_to_before(number, _("Why?"), "why")]) if number else None,
        ]

    def _lesson(self) -> tuple[Colour, Lesson | None] | None:
        """The one on show. Two computers have none."""
        found = list(lessons(self.film.game, self.grades).items())
        return found[self._learner % len(found)] if found else None

    def _next_learner(self) -> None:
        self._learner += 1

    def _lesson_rows(self) -> Children:
        if (shown := self._lesson()) is None:
            return []
        colour, lesson = shown
        buttons = []
        if lesson:
            retry = partial(self._play_from, lesson.number - 1)
            buttons.append(self._button_to_before(lesson.number, _("Show me"), "lesson"))
            buttons.append(Button(_("Try again"), retry, REPLAY_KEYS["try again"], primary=True, size=14))
        other = Button(_("And {side}?", side=side_label(colour.opponent)), self._next_learner, size=14)
        return [
            Gap(4),
            Text(lesson_question(colour), 16, bold=True, width=_REVIEW_WIDTH),
            Text(lesson_words(colour, lesson), 15, width=_REVIEW_WIDTH),
            Row(buttons, 6) if buttons else None,
            None if self.film.game.player(colour.opponent).level else Row([other]),
        ]

    def _arrow_rows(self) -> Children:
        if (grade := self.next_grade) is None:
            return []
        side = side_label(grade.mover)
        played = _("{side} is about to move from {origin} to {target}.", side=side, **squares(grade.move))
        if not grade.caps_given_away:
            return [Gap(6), legend_row(BEST, f"{played} {verdict_words(grade)}", CARD_WIDTH)]
        return [
            Gap(6),
            legend_row(PLAYED, played, CARD_WIDTH),
            legend_row(BEST, _best_move(grade), CARD_WIDTH),
        ]

    def review(self) -> Children:
        if not self.film.game.moves:
            return ()
        if not self.grades:
            return [Text(_("The game is being reviewed…"), 15, MUTED, width=CARD_WIDTH)]
        return [*self._decision_rows(), *self._lesson_rows()]

    def _play_from(self, made: int) -> None:
        game = self.film.game
        if made < len(game.moves):
            game = replace(game.helped_by("undo"), moves=game.moves[:made])
        self.playhead.playing = False
        self.shell.push(self._routes.iceberg_play(game))

    def _remarks(self) -> list[tuple[str, bool]]:
        """Lines about the move on show, and whether each is bold."""
        game, number = self.film.game, self.playhead.move_number
        lines = [(builtin_title(game.title), False)] * bool(game.title)
        if number:
            lines.append((_moved(game.positions[number - 1].turn, game.moves[number - 1]), True))
        if number and self.grades:
            grade = self.grades[number - 1]
            lines += [(verdict_words(grade), False)]
            lines += [(_prospect(grade.after), False)] * (not game.positions[number].is_over)
        if skipped := game.skipped_after(number):
            lines.append((describe_skip(skipped), False))
        if outcome := self.film.position_at(self.playhead.time_s).outcome:
            lines += [(headline(outcome), True), (describe_match(game) or "", False)]
        return lines

    def summary(self) -> Children:
        score = score_rows(self.film.game, self.film.position_at(self.playhead.time_s))
        if self.playhead.move_number == self._shown_before and (arrows := self._arrow_rows()):
            return [score, *arrows]
        remarks = (Text(line, 15, bold=bold, width=CARD_WIDTH) for line, bold in self._remarks() if line)
        number = self.playhead.move_number
        was_worse = number and self.grades and self.grades[number - 1].caps_given_away
        return [
            score,
            Gap(4),
            *remarks,
            self._button_to_before(number, _("Best move"), "best move") if was_worse else None,
        ]

    def bars(self) -> tuple[Bar, ...]:
        decider, shown = deciding_number(self.grades), self._lesson()
        taught = shown[1].number if shown and shown[1] else None
        return tuple(_bar(grade, n == decider, n == taught) for n, grade in enumerate(self.grades, 1))

    def actions(self) -> Children:
        made, buttons = self.playhead.move_number, []
        if other := self._other_game:
            label = _("Game {number}", number=1 + bool(other.first_game))
            buttons.append(Button(label, partial(self._switch_to, other), REPLAY_KEYS["other game"], size=14))
        play_on, goes_on = partial(self._play_from, made), not self.film.game.positions[made].is_over
        key = REPLAY_KEYS["play on"]
        return [*buttons, Button(_("Play on from here"), play_on, key, enabled=goes_on, size=14)]

    def hud(self) -> list[Panel | None]:
        time_s = self.playhead.time_s
        resting = time_s >= self.film.end_s(self.playhead.move_number)
        tags = height_tags(self.film.position_at(time_s), self.camera.shot, self.project)
        return [*tags * resting, *super().hud()]


def _moved(side: Colour, move: Move) -> str:
    """The sentence for a move. It names the two squares, as a family knows no notation."""
    return _("{side} moved from {origin} to {target}.", side=side_label(side), **squares(move))


def _best_move(grade: Grade) -> str:
    return _("The best move is from {origin} to {target}.", **squares(grade.best))


def _prospect(outcome: Outcome) -> str:
    if not outcome.winner:
        return _("With perfect play from here, it is a draw.")
    most, least = max(outcome.score), min(outcome.score)
    return _(
        "With perfect play from here, {side} wins {most}-{least}.",
        side=side_label(outcome.winner),
        most=most,
        least=least,
    )


def _move_arrow(position: Position, move: Move, colour: Rgba) -> list[Overlay]:
    """A move drawn on the ice, from its stack to its landing."""
    start, end = (tip_mm(square, len(position.caps(square))) for square in (move.origin, move.target))
    arc = np.array([arc_mm(start, end, step / _STEPS, 8 + 5 * move.distance) for step in range(_STEPS + 1)])
    side = np.cross(np.subtract(end, start), (0, 0, 1))
    side = side / np.linalg.norm(side)
    # An arrow along a file is seen end on from the table, so it bows to one side as well.
    arc += np.outer(np.sin(np.linspace(0, np.pi, _STEPS + 1)), side) * _BOW_MM * side[0] ** 2
    shaft = arc[np.linalg.norm(arc - end, axis=1) > _HEAD_MM]
    side = np.cross(end - shaft[-1], (0, 0, 1))
    side *= _HEAD_MM * 0.45 / np.linalg.norm(side)
    along = end - shaft[-1]
    fin = np.cross(along, side) / np.linalg.norm(along)
    # Two crossed triangles, so that the head shows from every side.
    heads = [_points(np.array([shaft[-1] + wing, end, shaft[-1] - wing])) for wing in (side, fin)]
    return [
        Line(ring_mm(move.target, 18), colour, 4),
        Line(_points(shaft), _EDGE, 9, on_top=True),
        *(Line((*head, head[0]), _EDGE, 4, on_top=True) for head in heads),
        Line(_points(shaft), colour, 5.5, on_top=True),
        *(Mark(head, colour, on_top=True) for head in heads),
    ]


def _points(rows: np.ndarray) -> tuple[tuple[float, float, float], ...]:
    return tuple((x, y, z) for x, y, z in rows.tolist())


def _bar(grade: Grade, has_decided: bool, is_lesson: bool) -> Bar:
    """A move's bar on the timeline, in its mover's colour and as high as the caps that it gave away."""
    lost, colour = grade.caps_given_away, (*CAP_RGB[grade.mover], 255)
    return Bar((lost + 1) / (CAPS + 1), colour, f"−{lost}" if lost else "", has_decided, "★" * is_lesson)
