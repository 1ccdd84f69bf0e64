"""Watching a tower with its review: why it fell, the better move, the mend, and trying again."""

from dataclasses import replace
from functools import partial

from kippelino_sim.analysis.tower.excerpts import match_up_to
from kippelino_sim.analysis.tower.recordings import with_recording
from kippelino_sim.analysis.tower.review.findings import Grade, Mend, Review
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.language import N_, _
from kippelino_sim.model.moves import Concede
from kippelino_sim.model.pieces import board_indices
from kippelino_sim.model.player_names import shown_name
from kippelino_sim.model.titles import builtin_title
from kippelino_sim.model.tower import Tower, builds_of
from kippelino_sim.render.core.camera import Shot
from kippelino_sim.render.core.scene import Rgba, Scene
from kippelino_sim.viewer.film.errand import Errand
from kippelino_sim.viewer.film.legend import legend_row
from kippelino_sim.viewer.navigation import Routes
from kippelino_sim.viewer.tower.replay.explanation import Explanation, explain_mistake, explain_tip
from kippelino_sim.viewer.tower.replay.mended import MendedScreen
from kippelino_sim.viewer.tower.replay.reviewing import Reviewed, reviewed
from kippelino_sim.viewer.tower.replay.watching import (
    CARD_WIDTH,
    REVIEW_WIDTH,
    WATCHING_KEYS,
    TowerFilmScreen,
)
from kippelino_sim.viewer.ui import theme
from kippelino_sim.viewer.ui.controls import Button, Choice
from kippelino_sim.viewer.ui.keys import KeyBinding, KeyTable
from kippelino_sim.viewer.ui.widgets import Children, Column, Gap, Row, Text

SHORT_FALL_S = 0.8  # is shown slower still
LEAD_IN_S = 0.1
REVIEW_HEIGHT = 452.0  # between the buttons and the timeline, in the lowest window
SUMMARY_HEIGHT = 496.0  # above the timeline
REPLAY_KEYS = KeyTable(
    *WATCHING_KEYS.bindings,
    KeyBinding(N_("Show or hide the review"), {"review": "r"}),
    KeyBinding(
        N_("Go to the tip or the closest call, or to the better move"), {"why": "y", "better move": "c"}
    ),
    KeyBinding(N_("Play the mended tower"), {"mend": "m"}),
    KeyBinding(
        N_("Try again from before the mistake, or before this move"), {"try again": "a", "retry": "t"}
    ),
    KeyBinding(N_("Play on at the end of an unfinished tower"), {"play on": "p"}),
)
_GRADES: dict[Grade, tuple[Rgba, str, str]] = {  # a colour and a mark for the timeline, and a sentence
    "good": (theme.GOOD, "", N_("That was a good move.")),
    "risky": (theme.WARNING, "!", N_("That was a risky move.")),
    "mistake": (theme.BAD, "!!", N_("That was a mistake.")),
    "forced": (theme.MUTED, "□", N_("There was no better move.")),
}


class ReplayScreen(TowerFilmScreen):
    """`tower` has its recording. It is the last one of its file, or else tower `number` of `whole`.

    `slow_motion` starts on its last move, slowly and from low down.
    `why` starts at the moment before the tip.
    """

    key_table = REPLAY_KEYS

    def __init__(
        self,
        routes: Routes,
        tower: Tower,
        *,
        slow_motion: bool = False,
        why: bool = False,
        whole: Tower | None = None,
        number: int | None = None,
    ) -> None:
        self._routes = routes
        self._whole = whole or tower
        self.number = number or len(builds_of(self._whole))
        self.reviewed: Reviewed | None = None
        self._errand: Errand[Reviewed] | None = None
        self._problem = ""  # why there is no review
        self._shows_review = True
        self._explanation: Explanation | None = None
        self._asked_why_at_s: float | None = None
        super().__init__(replace(tower, match=match_up_to(self._whole, self.number).match))
        if not (steps := self.film.steps):
            return
        if why:  # the last release stands in until the review knows the moment
            self.playhead.seek(self.film.release_s(len(steps)))
            self._asked_why_at_s = self.playhead.time_s
            self.camera.reset(self._home_shot())
        elif slow_motion:
            motion = steps[-1].motion
            self.playhead.time_s = max(0.0, self.film.release_s(len(steps)) - LEAD_IN_S)
            self.playhead.speed = 0.1 if motion and motion.duration_s < SHORT_FALL_S else 0.25
            self.camera.orbit(0, -4)

    def on_enter(self) -> None:
        self.shell.after(0.3, lambda: self.work(self.film.table.paint_boards))
        self._start_review()

    def on_leave(self) -> None:
        super().on_leave()
        self._stop_review()

    def on_language_change(self) -> None:
        super().on_language_change()
        self._drop_explanation()

    # The review.

    def _start_review(self) -> None:
        def failed(error: KippelinoError) -> None:
            self._problem = _("This tower could not be reviewed: {error}", error=error)

        if self.film.steps and not (self.reviewed or self._problem):
            self._errand = Errand(self, partial(reviewed, self.film.tower), self.take_review, failed)

    def _stop_review(self) -> None:
        if self._errand:
            self._errand.cancel()

    def take_review(self, result: Reviewed) -> None:
        self.reviewed = result
        bars, mistake = list(self._bars), result.review.costliest
        for graded in result.review.moves:
            colour, mark, _sentence = _GRADES[graded.grade]
            flagged = mistake is not None and mistake.move == graded.move
            bars[graded.move - 1] = bars[graded.move - 1]._replace(colour=colour, mark=mark, flagged=flagged)
        self._bars = tuple(bars)
        if self._asked_why_at_s == self.playhead.time_s:
            self._explain_tip(result.review)

    @property
    def explanation(self) -> Explanation | None:
        """It is on show for as long as the replay stays at its moment."""
        shown = self._explanation
        return shown if shown and shown.time_s == self.playhead.time_s else None

    def _explain(self, explanation: Explanation) -> None:
        self._explanation = explanation
        self.playhead.seek(explanation.time_s)
        self.camera.follow(self._home_shot())
        goal, shot = self.camera.goal, explanation.shot
        self.camera.orbit((180 - goal.yaw_deg) % 360 - 180, shot.pitch_deg - goal.pitch_deg)

    def _explain_tip(self, review: Review) -> None:
        if tip := review.cause or review.closest_call:
            mistake = review.costliest
            earlier = mistake if mistake and mistake.move <= tip.move else None
            self._explain(explain_tip(self.film, tip.move, tip.level, tip.toward_deg, earlier))

    def _play_mend(self, mend: Mend, result: Reviewed) -> None:
        self.playhead.playing = False
        self.shell.push(MendedScreen(self.film.tower, mend, lambda: result.answers[-1]))

    def _toggle_review(self) -> None:
        self._shows_review = not self._shows_review

    def _review_buttons(self, result: Reviewed) -> list[list[Button]]:
        """Those that go under each of the three answers. The last answer takes any that are left."""
        review = result.review
        what, mistaken, saving = list[Button](), list[Button](), list[Button]()
        if review.cause or review.closest_call:
            label = _("Why?") if review.cause else _("Closest call")
            why = Button(label, lambda: self._explain_tip(review), REPLAY_KEYS["why"], size=14)
            (what if review.cause else mistaken).append(why)
        if mistake := review.costliest:
            better = partial(explain_mistake, self.film, mistake)
            key = REPLAY_KEYS["better move"]
            mistaken.append(Button(_("Better move"), lambda: self._explain(better()), key, size=14))
        if (wrong := review.costliest or review.mend or review.cause) and not self.film.is_free:
            again = partial(self._take_over, wrong.move - 1)
            mistaken.append(Button(_("Try again"), again, REPLAY_KEYS["try again"], primary=True, size=14))
        if mend := review.mend:
            play = partial(self._play_mend, mend, result)
            saving.append(Button(_("Show me"), play, REPLAY_KEYS["mend"], size=14))
        return [what, mistaken, saving]

    def _answer_rows(self, result: Reviewed, size: float) -> Column:
        buttons, answers = self._review_buttons(result), result.answers
        blocks = []
        for index, (question, text) in enumerate(answers):
            is_last = index == len(answers) - 1
            own = [each for group in buttons[index : None if is_last else index + 1] for each in group]
            rows = [
                Text(question, size + 1, bold=True, width=REVIEW_WIDTH),
                Text(text, size, width=REVIEW_WIDTH, max_lines=12),
                Row(own) if own else None,
            ]
            blocks.append(Column(rows, gap=4))
        return Column(blocks, gap=12)

    def review(self) -> Children:
        if not (self._shows_review and self.film.steps):
            return ()
        if self._problem:
            return [Text(self._problem, 15, theme.BAD, width=REVIEW_WIDTH)]
        if not self.reviewed:
            return [Text(_("The tower is being reviewed…"), 15, theme.MUTED, width=REVIEW_WIDTH)]
        for size in (15, 14, 13, 12):
            if (rows := self._answer_rows(self.reviewed, size)).extent[1] <= REVIEW_HEIGHT:
                break
        return [rows]

    # The scene, and the card at the left.

    def update(self, elapsed_s: float) -> bool:
        if self._explanation and not self.explanation:
            self._drop_explanation()
        return super().update(elapsed_s)

    def _drop_explanation(self) -> None:
        """The film is framed for its own pitch."""
        if self._explanation:
            self._explanation = None
            self.camera.follow(self._home_shot())
            self.camera.orbit(0, self._film_shot().pitch_deg - self.camera.goal.pitch_deg)

    def _film_shot(self) -> Shot:
        return self.explanation.shot if self.explanation else super()._film_shot()

    def scene(self) -> Scene:
        return self.explanation.scene if self.explanation else super().scene()

    def _heading(self, lines: int) -> Children:
        match, title = self._whole.match, builtin_title(self._whole.title)
        players = ", ".join(shown_name(seat.name) for seat in match.setup.seats) if match else ""
        return [
            Text(
                players or title or _("A tower"),
                20 if players else 17,
                bold=True,
                width=CARD_WIDTH,
                max_lines=lines,
            ),
            Text(title, theme.SMALL, theme.MUTED, width=CARD_WIDTH, max_lines=1)
            if players and title and lines > 1
            else None,
        ]

    def _grade_row(self) -> Text | None:
        moves = self.reviewed.review.moves if self.reviewed else ()
        graded = next((each for each in moves if each.move == self.playhead.move_number), None)
        if graded is None:
            return None
        colour, _mark, sentence = _GRADES[graded.grade]
        return Text(_(sentence), 15, colour, bold=True, width=CARD_WIDTH)

    def summary(self) -> Children:
        legend = self.explanation.legend if self.explanation else ()
        keys = [Gap(2), *(legend_row(colour, words, CARD_WIDTH) for colour, words in legend)]
        rest = [
            *self._tower_choice(),
            Gap(4),
            *self._move_rows(),
            self._grade_row(),
            *(keys if legend else self._balance_rows()),
        ]
        rows = [*self._heading(3), *rest]
        return rows if Column(rows, gap=4).extent[1] <= SUMMARY_HEIGHT else [*self._heading(1), *rest]

    def _toggle_balance(self) -> None:
        """It takes the place of an explanation."""
        self.shows_balance = bool(self.explanation) or not self.shows_balance
        self._drop_explanation()

    def _tower_choice(self) -> Children:
        count = len(builds_of(self._whole))
        names = [_("Tower {number} of {count}", number=number, count=count) for number in range(1, count + 1)]
        return [Gap(2), Choice(_("Tower"), names, self.number - 1, self._choose_tower)] if count > 1 else []

    def _choose_tower(self, index: int) -> None:
        def show(tower: Tower) -> None:
            self._stop_review()
            self._load(tower)
            self._drop_explanation()
            self.reviewed = self._asked_why_at_s = None
            self._problem = ""
            self._start_review()

        self.number = index + 1
        self.work(lambda: with_recording(match_up_to(self._whole, index + 1)), show)

    # Taking over.

    def _is_unfinished(self) -> bool:
        last = self.film.steps[-1] if self.film.steps else None
        if last is None:
            return True
        has_every_board = len(board_indices(last.pieces)) == len(self.film.tower.build.order)
        return not (last.collapse or isinstance(last.move, Concede) or (has_every_board and not last.held))

    def actions(self) -> Children:
        steps, number, buttons = self.film.steps, max(1, self.playhead.move_number), []
        if not self.film.is_free:
            if self.playhead.at_end and self._is_unfinished():
                play_on = partial(self._take_over, len(steps))
                buttons.append(Button(_("Play on"), play_on, REPLAY_KEYS["play on"], size=14))
            if steps:
                retry = partial(self._take_over, number - 1)
                buttons.append(Button(_("Retry this move"), retry, REPLAY_KEYS["retry"], size=14))
        key = REPLAY_KEYS["review"]
        review = Button(_("Review"), self._toggle_review, key, selected=self._shows_review, size=14)
        return [*buttons, review, *super().actions()]

    def _take_over(self, moves_kept: int) -> None:
        self.playhead.playing, tower = False, self.film.tower
        self.work(lambda: self._routes.take_over(tower, moves_kept), self.shell.show)
