"""Watching a tower with its review: why it fell, the better move, the mend, and trying again."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple

from kippelino_sim.analysis.history import match_up_to, with_recording
from kippelino_sim.analysis.review import Grade, Mend, Mistake, Review
from kippelino_sim.analysis.review_words import Why, answers, describe_move, millimetres
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.moves import Adjust, Concede
from kippelino_sim.model.pieces import Piece, Pieces, board_indices
from kippelino_sim.model.text import ENGLISH, N_, _, builtin_title, format_number, shown_name, speaking
from kippelino_sim.model.tower import Step, TowerFile, builds_of
from kippelino_sim.physics.statics import Statics, statics_of
from kippelino_sim.processes import OnProgress
from kippelino_sim.render import marks
from kippelino_sim.render.camera import Preset, Shot, framing
from kippelino_sim.render.marks import (
    GOLD,
    HINT,
    REFUSED,
    SUPPORT,
    better_move_scene,
    ghost_pieces,
    level_as_placed,
    made_pieces,
    tip_scene,
)
from kippelino_sim.render.scene import Rect, Rgba, Scene
from kippelino_sim.render.tower import Table, TowerFilm, corners_mm, side_view, table_for
from kippelino_sim.viewer.background import Errand
from kippelino_sim.viewer.balance import balance_bars, balance_overlays, margin_colour, margin_share
from kippelino_sim.viewer.film import FILM_KEYS, Bar, FilmScreen, Playhead, legend_row
from kippelino_sim.viewer.keys import KeyBinding, KeyTable
from kippelino_sim.viewer.screen import Routes, Screen
from kippelino_sim.viewer.share import Shareable, SharedTower
from kippelino_sim.viewer.widgets import (
    BAD,
    FAINT,
    GOOD,
    HEADING,
    INK,
    MUTED,
    SMALL,
    WARNING,
    Button,
    Children,
    Choice,
    Column,
    Gap,
    Panel,
    Row,
    Text,
)

_PITCH_DEG = 28.0
_STEEP_DEG = 48.0  # to see a tip to the front or the back, and where a board lies
_FILL_UP = 0.6  # of the picture, which leaves room for the timeline
_FILL_ACROSS = 0.41  # and for the cards
_AFTER_RELEASE_S = 1e-6  # letting go takes no time, so its release is also the end of the move before

CARD_WIDTH = 280.0
REVIEW_WIDTH = 322.0
WATCHING_KEYS = KeyTable(
    *FILM_KEYS.bindings,
    KeyBinding(
        N_("The room to spare after each move: how many mm a board is from tipping"), gesture=N_("The bars")
    ),
    KeyBinding(N_("The balance view: each board's support and weight"), {"balance": "v"}),
)
_SIDE_ROOM = Rect(300, 76, 552, 456)  # between the panels, and above the timeline

STEEPER_DEG = 23.0  # than a replay, so that a shift to the front or the back shows
FURTHER = 1.2  # as the tower is taller in the picture from there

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
    "good": (GOOD, "", N_("That was a good move.")),
    "risky": (WARNING, "!", N_("That was a risky move.")),
    "mistake": (BAD, "!!", N_("That was a mistake.")),
    "forced": (MUTED, "□", N_("There was no better move.")),
}


class TowerFilmScreen(FilmScreen):
    """What every replay of a recorded tower has: its margins, the move on show and the balance view."""

    key_table = WATCHING_KEYS
    bars_note = N_("Each bar is a move. Its number says how many millimetres the tower was from tipping.")

    def __init__(self, tower: TowerFile) -> None:
        self.film = TowerFilm(tower)
        super().__init__(self.film)
        self.shows_balance = False
        self._statics = lru_cache(maxsize=4)(self._work_out_statics)
        self._bars = tuple(map(self._margin_bar, self.film.steps))

    def _load(self, tower: TowerFile) -> None:
        self.film = TowerFilm(tower)
        self.playhead = Playhead(self.film)
        self._statics.cache_clear()
        self._bars = tuple(map(self._margin_bar, self.film.steps))

    def on_language_change(self) -> None:
        labels = (self._margin_bar(step).label for step in self.film.steps)
        self._bars = tuple(bar._replace(label=new) for bar, new in zip(self._bars, labels, strict=True))

    def _views(self) -> Mapping[Preset, Shot]:
        steps = self.film.steps
        if self.camera.preset != "side" or not steps:
            return {}
        return {"side": _side_shot(self.film.table, steps[max(self.playhead.move_number, 1) - 1].placed)}

    def _margin_bar(self, step: Step) -> Bar:
        if step.weakest is None:
            return Bar(0, FAINT)
        deck = self.film.tower.deck
        margin_mm = step.weakest.margin_mm
        colour = BAD if step.collapse else FAINT if step.held else margin_colour(margin_mm, deck)
        return Bar(min(max(margin_share(margin_mm, deck), 0), 1), colour, _figure(margin_mm))

    def bars(self) -> tuple[Bar, ...]:
        return self._bars

    def shareable(self) -> Shareable:
        return SharedTower(self.film.tower)

    def _work_out_statics(self, move_number: int, as_placed: bool) -> Statics:
        film = self.film
        pieces = film.steps[move_number - 1].placed if as_placed else film.pieces_after(move_number)
        return statics_of(film.tower.deck, pieces)

    def _balance(self) -> tuple[Statics | None, bool]:
        """The tower as it last stood, and whether its pieces are still there."""
        film, time_s, number = self.film, self.playhead.time_s, self.playhead.move_number
        if not (self.shows_balance and number):
            return None, False
        step, since_s = film.steps[number - 1], time_s - film.release_s(number)
        if since_s < 0:
            return self._statics(number - 1, False), True
        if step.collapse or (step.motion and since_s < step.motion.duration_s):
            return self._statics(number, True), since_s < 0.05
        return self._statics(number, False), True

    def scene(self) -> Scene:
        scene = super().scene()
        statics, is_in_place = self._balance()
        if statics and is_in_place:
            return replace(scene, overlays=(*scene.overlays, *balance_overlays(statics)))
        return scene

    def _player(self, move_number: int) -> str | None:
        return player_of(self.film.tower, move_number)

    def _move_rows(self) -> Children:
        film, time_s, number = self.film, self.playhead.time_s, self.playhead.move_number
        fell = film.has_collapsed(time_s)
        deed, margin = _("Nothing has been placed yet."), ""
        if number:
            step = film.steps[number - 1]
            deed = describe_move(step, self._player(number))
            margin = _margin_sentence(step)
        caption = _("It fell.") if fell else film.caption_at(time_s)
        return [
            Text(caption, 17, BAD if fell else INK, bold=True, width=CARD_WIDTH),
            Text(deed, 15, width=CARD_WIDTH, max_lines=3),
            Text(margin, 14, MUTED, width=CARD_WIDTH) if margin else None,
        ]

    def _balance_rows(self) -> Children:
        statics, _in_place = self._balance()
        bars = balance_bars(lambda: statics, CARD_WIDTH)
        note = Text(_("A board stands while its dot is inside its ring."), 12, MUTED, width=CARD_WIDTH)
        return [Gap(2), *bars, note] if bars else []

    def _toggle_balance(self) -> None:
        self.shows_balance = not self.shows_balance

    def actions(self) -> Children:
        key = WATCHING_KEYS["balance"]
        return [Button(_("Balance"), self._toggle_balance, key, selected=self.shows_balance, size=14)]


class ReplayScreen(TowerFilmScreen):
    """Replays a tower as it was played, and reviews it.

    `tower` has its recording. It is the last one of its file, or else tower `number` of `whole`.
    `slow_motion` starts on its last move, slowly and from low down.
    `why` starts at the moment before the tip.
    """

    key_table = REPLAY_KEYS

    def __init__(
        self,
        routes: Routes,
        tower: TowerFile,
        *,
        slow_motion: bool = False,
        why: bool = False,
        whole: TowerFile | None = None,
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
            return [Text(self._problem, 15, BAD, width=REVIEW_WIDTH)]
        if not self.reviewed:
            return [Text(_("The tower is being reviewed…"), 15, MUTED, width=REVIEW_WIDTH)]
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
            Text(title, SMALL, MUTED, width=CARD_WIDTH, max_lines=1)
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
        def show(tower: TowerFile) -> None:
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


class MendedScreen(TowerFilmScreen):
    """Shows the tower that one small change would have saved, from the move that is changed.

    `answer` gives the review's question about it, and says how.
    """

    def __init__(self, played: TowerFile, mend: Mend, answer: Callable[[], tuple[str, str]]) -> None:
        super().__init__(mend.tower)
        self._played = played
        self._mend = mend
        self._answer = answer
        self._boards = (
            (_changed_board(played, mend), REFUSED, 2),
            (_changed_board(mend.tower, mend), marks.GOOD, 3),
        )
        self.playhead.time_s = self.film.end_s(mend.move - 1)
        self.camera.reset(self._home_shot())
        self.camera.orbit(0, STEEPER_DEG)

    def _player(self, move_number: int) -> str | None:
        return player_of(self._played, move_number)

    def _film_shot(self) -> Shot:
        shot = super()._film_shot()
        return replace(shot, distance_mm=shot.distance_mm * FURTHER)

    def scene(self) -> Scene:
        scene = super().scene()
        if self.playhead.move_number < self._mend.move:
            return scene
        # Drawn through the later boards, they would seem to mark the top one.
        on_top = len(board_indices(self.film.pieces_after(self.playhead.move_number))) <= self._mend.level
        outlines = (self.film.table.outline(*each, on_top=on_top) for each in self._boards)
        return replace(scene, overlays=(*scene.overlays, *outlines))

    def summary(self) -> Children:
        heading = Text(_("The mended tower"), 20, GOOD, bold=True, width=CARD_WIDTH)
        return [heading, Gap(4), *self._move_rows(), *self._balance_rows()]

    def review(self) -> Children:
        level, last = self._mend.level, self.film.steps[-1]
        question, words = self._answer()
        leans = last.outcome == "leaning"
        return [
            Text(question, 16, bold=True, width=REVIEW_WIDTH),
            Text(words, 15, width=REVIEW_WIDTH),
            Text(
                _("This tower leans, but it stays up.") if leans else _("This tower stays up."),
                15,
                GOOD,
                bold=True,
                width=REVIEW_WIDTH,
            ),
            Gap(2),
            legend_row(REFUSED, _("Board {level} was here.", level=level), REVIEW_WIDTH),
            legend_row(marks.GOOD, _("Board {level} is here now.", level=level), REVIEW_WIDTH),
            Gap(2),
            Button(_("Back to the real tower"), self.on_escape, size=14),
        ]


class SimulatingScreen(Screen):
    """Stands in while a file with no recording is simulated, so that the window opens at once.

    If the tower cannot be played, it closes the window and keeps the `error` for the command to report.
    """

    def __init__(self, tower: TowerFile, make_screen: Callable[[TowerFile], Screen]) -> None:
        super().__init__()
        self.error: KippelinoError | None = None
        self._tower = tower
        self._make_screen = make_screen
        self._table = table_for(tower.deck)
        self.camera.reset(self._table.shot(()))

    def on_enter(self) -> None:
        self.shell.after(0.1, lambda: self.work(self._simulate, self.shell.show, self._fail))

    def _simulate(self) -> Screen:
        with speaking(ENGLISH):  # an error goes to the terminal
            tower = with_recording(self._tower)
        return self._make_screen(tower)

    def _fail(self, error: KippelinoError) -> None:
        self.error = error
        self.shell.close()

    def scene(self) -> Scene:
        return self._table.scene(())

    def hud(self) -> Sequence[Panel]:
        return [Panel([Text(_("Simulating the tower…"), HEADING, bold=True)], "top")]


class Reviewed(NamedTuple):
    """A tower's review, as another process works it out, and its words."""

    review: Review

    @property
    def answers(self) -> tuple[Why, ...]:
        """In the language that is spoken just now."""
        return answers(self.review)


def reviewed(tower: TowerFile, _on_progress: OnProgress) -> Reviewed:
    # Late: the window's own process needs no builders.
    """Review a tower, as the job of an `Errand`."""
    from kippelino_sim.analysis.review import review

    return Reviewed(review(tower))


@dataclass(frozen=True)
class Explanation:
    """One moment of a tower, held still and marked: the board that tips, or the move that was better."""

    time_s: float
    scene: Scene
    shot: Shot
    legend: tuple[tuple[Rgba, str], ...]


def explain_tip(
    film: TowerFilm, move: int, level: int, toward_deg: float, mistake: Mistake | None = None
) -> Explanation:
    """Mark the tower as the hand left it after `move`, when `level` tipped or came nearest to it."""
    legend = [(GOLD, _("Board {level} is the nearest to tipping. The arrow shows which way.", level=level))]
    if found := level_as_placed(film, move, level):
        weight = _("The weight of the board and all on it comes down here, inside the ring.")
        if found.margin.margin_mm <= 0:
            legend = [(GOLD, _("Board {level} tips. The arrow shows which way.", level=level))]
            weight = _("The weight of the board and all on it comes down here, outside the ring.")
        legend += [(SUPPORT, _("The board is held up only inside this ring.")), (REFUSED, weight)]
    scene = tip_scene(film, move, level, toward_deg, mistake)
    legend += _ghost_legend(film, mistake)
    end_on = abs(math.sin(math.radians(toward_deg)))
    shot = _shot(film, move, mistake, _PITCH_DEG + (_STEEP_DEG - _PITCH_DEG) * end_on)
    return Explanation(_moment_s(film, move), scene, shot, tuple(legend))


def explain_mistake(film: TowerFilm, mistake: Mistake) -> Explanation:
    """Mark the move that was made, and the better one."""
    scene, made = better_move_scene(film, mistake), made_pieces(film, mistake)
    legend = [(REFUSED, _("This is the move that was made."))] if made else []
    shot = _shot(film, mistake.move, mistake, _STEEP_DEG)
    return Explanation(_moment_s(film, mistake.move), scene, shot, (*legend, *_ghost_legend(film, mistake)))


def _ghost_legend(film: TowerFilm, mistake: Mistake | None) -> list[tuple[Rgba, str]]:
    if not mistake or not (ghosts := ghost_pieces(film, mistake)):
        return []
    if isinstance(mistake.better, Adjust):
        return [(HINT, _("It was better to push board {level} to here.", level=mistake.better.level))]
    level = len(board_indices(mistake.better_pieces))
    if ghosts[0].kind == "disc":
        return [(HINT, _("The disc on board {level} would have been better here.", level=level))]
    return [(HINT, _("Board {level} would have been better here.", level=level))]


def _moment_s(film: TowerFilm, move: int) -> float:
    return film.release_s(move) + _AFTER_RELEASE_S


def _shot(film: TowerFilm, move: int, mistake: Mistake | None, pitch_deg: float) -> Shot:
    """From the front, as the review's left and right are."""
    pieces = (*film.steps[move - 1].placed, *ghost_pieces(film, mistake))
    items = [film.table.item(piece) for piece in pieces]
    shot = framing(items, (16, 9), 0, pitch_deg, _FILL_UP)
    across = framing(items, (1, 100), 0, pitch_deg, _FILL_ACROSS)  # a picture so tall that only width counts
    return replace(shot, distance_mm=max(shot.distance_mm, across.distance_mm, 290 * film.table.scale))


def player_of(tower: TowerFile, move_number: int) -> str | None:
    steps = tower.build.steps or ()
    if not tower.match or move_number > len(steps):
        return None
    return shown_name(tower.match.setup.seats[steps[move_number - 1].seat].name)


def _figure(margin_mm: float) -> str:
    """A hair's breadth gets a second decimal, so that it does not read as none."""
    return (
        format_number(margin_mm, ".2f").replace("-", "−") if abs(margin_mm) < 0.05 else millimetres(margin_mm)
    )


def _margin_sentence(step: Step) -> str:
    if (weakest := step.weakest) is None:
        return ""
    length = _figure(abs(weakest.margin_mm))
    if weakest.margin_mm >= 0:
        return _(
            "Board {level} has the least room to spare: {length} mm.", level=weakest.level, length=length
        )
    if step.held:
        return _("Only the hand keeps board {level} from tipping.", level=weakest.level)
    return _(
        "The weight on board {level} is {length} mm outside its support.", level=weakest.level, length=length
    )


@lru_cache(maxsize=4)
def _side_shot(table: Table, pieces: Pieces) -> Shot:
    return side_view(corners_mm(table, pieces), _SIDE_ROOM)


def _changed_board(tower: TowerFile, mend: Mend) -> Piece:
    placed = (tower.build.steps or ())[mend.move - 1].placed
    return placed[board_indices(placed)[mend.level - 1]]
