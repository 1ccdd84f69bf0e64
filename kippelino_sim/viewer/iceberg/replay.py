"""Watching a game of Iceberg, with each move graded, the best one drawn, and the blunder to try again."""

from dataclasses import replace

from iceberg import Game, Grade, grade_moves
from iceberg.opponents import blunder_number
from iceberg.rules import CAPS
from kippelino_sim.model.text import N_, _, builtin_title
from kippelino_sim.render.iceberg import IcebergFilm, describe_match, describe_skip, headline
from kippelino_sim.render.scene import Scene
from kippelino_sim.viewer.film import FILM_KEYS, Bar, FilmScreen, Playhead, legend_row
from kippelino_sim.viewer.iceberg import panels as grade_words
from kippelino_sim.viewer.iceberg.panels import BEST, CARD_WIDTH, PLAYED, height_tags, move_arrow, score_rows
from kippelino_sim.viewer.keys import KeyBinding, KeyTable
from kippelino_sim.viewer.navigation import Routes
from kippelino_sim.viewer.share import Shareable, SharedIceberg
from kippelino_sim.viewer.widgets import BAD, GOOD, MUTED, WARNING, Button, Children, Gap, Panel, Row, Text

REPLAY_KEYS = KeyTable(
    *FILM_KEYS.bindings,
    KeyBinding(N_("The other game of a match"), {"other game": "g"}),
    KeyBinding(
        N_("Go to the mistake, or to the best move in place of this one"), {"why": "y", "best move": "c"}
    ),
    KeyBinding(N_("Try again from before the mistake"), {"try again": "a"}),
    KeyBinding(N_("Play on from here"), {"play on": "p"}),
)


def _bar(grade: Grade, is_blunder: bool) -> Bar:
    """As high as the caps that the move gave away."""
    lost = grade.caps_given_away
    colour = BAD if grade.changed_result else WARNING if lost else GOOD
    return Bar(lost / CAPS, colour, f"−{lost}" if lost else "", is_blunder)


class IcebergReplayScreen(FilmScreen):
    key_table = REPLAY_KEYS
    bars_note = N_("Each bar is a move. Its number says how many caps the move gave away.")

    def __init__(self, routes: Routes, game: Game) -> None:
        self._routes = routes
        self.film = IcebergFilm(game)
        super().__init__(self.film)
        self._other_game = game.previous_game
        self.grades: list[Grade] = []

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
        """Of the move to come, while the replay is paused between two moves."""
        head, made = self.playhead, self.playhead.move_number
        is_between = not head.playing and head.time_s >= self.film.end_s(made)
        return self.grades[made] if is_between and made < len(self.grades) else None

    def scene(self) -> Scene:
        scene, grade = super().scene(), self.next_grade
        if grade is None:
            return scene
        position = self.film.game.positions[self.playhead.move_number]
        played = move_arrow(position, grade.move, PLAYED) if grade.caps_given_away else []
        return replace(scene, overlays=(*scene.overlays, *played, *move_arrow(position, grade.best, BEST)))

    def _button_to_before(self, number: int, label: str, command: str) -> Button:
        return Button(label, lambda: self.playhead.seek_in_moves(number - 1), REPLAY_KEYS[command], size=14)

    def _blunder_rows(self) -> Children:
        game = self.film.game
        if (number := blunder_number(game, self.grades)) is None:
            return [Text(_("There was none. No move could have been better."), 15, width=CARD_WIDTH)]
        grade = self.grades[number - 1]
        again = Button(
            _("Try again"),
            lambda: self._play_from(number - 1),
            REPLAY_KEYS["try again"],
            primary=True,
            size=14,
        )
        buttons = [
            self._button_to_before(number, _("Why?"), "why"),
            None if game.player(grade.mover).level else again,
        ]
        return [Text(grade_words.blunder(number, grade), 15, width=CARD_WIDTH), Gap(2), Row(buttons)]

    def _arrow_rows(self) -> Children:
        if (grade := self.next_grade) is None:
            return []
        played = grade_words.about_to_move(grade)
        if not grade.caps_given_away:
            return [Gap(6), legend_row(BEST, f"{played} {grade_words.verdict(grade)}", CARD_WIDTH)]
        return [
            Gap(6),
            legend_row(PLAYED, played, CARD_WIDTH),
            legend_row(BEST, grade_words.best_move(grade), CARD_WIDTH),
        ]

    def review(self) -> Children:
        if not self.film.game.moves:
            return ()
        if not self.grades:
            return [Text(_("The game is being reviewed…"), 15, MUTED, width=CARD_WIDTH)]
        question = Text(_("Which move was the mistake?"), 16, bold=True, width=CARD_WIDTH)
        return [question, *self._blunder_rows(), *self._arrow_rows()]

    def _play_on(self) -> None:
        self._play_from(self.playhead.move_number)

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
            lines.append((grade_words.moved(game.positions[number - 1].turn, game.moves[number - 1]), True))
        if number and self.grades:
            grade = self.grades[number - 1]
            lines += [(grade_words.verdict(grade), False)]
            lines += [(grade_words.prospect(grade.after), False)] * (not game.positions[number].is_over)
        if skipped := game.skipped_after(number):
            lines.append((describe_skip(skipped), False))
        if outcome := self.film.position_at(self.playhead.time_s).outcome:
            lines += [(headline(outcome), True), (describe_match(game) or "", False)]
        return lines

    def summary(self) -> Children:
        remarks = (Text(line, 15, bold=bold, width=CARD_WIDTH) for line, bold in self._remarks() if line)
        number = self.playhead.move_number
        was_worse = number and self.grades and self.grades[number - 1].caps_given_away
        return [
            score_rows(self.film.game, self.film.position_at(self.playhead.time_s)),
            Gap(4),
            *remarks,
            self._button_to_before(number, _("Best move"), "best move") if was_worse else None,
        ]

    def bars(self) -> tuple[Bar, ...]:
        blunder = blunder_number(self.film.game, self.grades)
        return tuple(_bar(grade, number == blunder) for number, grade in enumerate(self.grades, 1))

    def actions(self) -> Children:
        other, over = self._other_game, self.film.game.positions[self.playhead.move_number].is_over
        return [
            Button(
                _("Game {number}", number=1 + bool(other.first_game)),
                lambda: self._switch_to(other),
                key=REPLAY_KEYS["other game"],
                size=14,
            )
            if other
            else None,
            Button(
                _("Play on from here"), self._play_on, key=REPLAY_KEYS["play on"], enabled=not over, size=14
            ),
        ]

    def hud(self) -> list[Panel | None]:
        time_s = self.playhead.time_s
        resting = time_s >= self.film.end_s(self.playhead.move_number)
        tags = height_tags(self.film.position_at(time_s), self.camera.shot, self.project)
        return [*tags * resting, *super().hud()]
