"""Watching a tower with its review: its story, trying again, and the margins and the mend as details."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from kippelino_sim.analysis.history import PuzzleStart, history_of, match_up_to, with_recording
from kippelino_sim.analysis.move_verdict import MoveVerdict, Tone, verdicts
from kippelino_sim.analysis.review import Mend, Review, review
from kippelino_sim.analysis.review_words import answers, describe_move, millimetres
from kippelino_sim.analysis.story import TowerStory
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.moves import Concede, Move
from kippelino_sim.model.pieces import Piece, Pieces, board_indices
from kippelino_sim.model.text import ENGLISH, N_, _, builtin_title, format_number, shown_name, speaking
from kippelino_sim.model.tower import Step, TowerFile, builds_of
from kippelino_sim.physics.statics import Statics, statics_of
from kippelino_sim.processes import OnProgress
from kippelino_sim.render import marks
from kippelino_sim.render.camera import Preset, Shot, framing
from kippelino_sim.render.marks import (
    GOLD,
    REFUSED,
    SUPPORT,
    level_as_placed,
    tip_scene,
)
from kippelino_sim.render.scene import Rect, Rgba, Scene
from kippelino_sim.render.tower import Table, TowerFilm, corners_mm, side_view, table_for
from kippelino_sim.viewer.background import Errand
from kippelino_sim.viewer.balance import balance_bars, balance_overlays, margin_share
from kippelino_sim.viewer.film import FILM_KEYS, Bar, FilmScreen, Playhead, legend_row, playhead_actions
from kippelino_sim.viewer.keys import WINDOW_KEYS, KeyActions, KeyBinding, KeyTable
from kippelino_sim.viewer.screen import PuzzleReplay, Routes, Screen
from kippelino_sim.viewer.share import Shareable, SharedTower
from kippelino_sim.viewer.story import Telling
from kippelino_sim.viewer.widgets import (
    BAD,
    BODY,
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
    Widget,
)

_PITCH_DEG = 28.0
_STEEP_DEG = 48.0  # to see a tip to the front or the back, and where a board lies
_FILL_UP = 0.6  # of the picture, which leaves room for the timeline
_FILL_ACROSS = 0.34  # and for the cards
_ASIDE = 0.04  # of the camera's distance, as the card of details is the wider one
_AFTER_RELEASE_S = 1e-6  # letting go takes no time, so its release is also the end of the move before

CARD_WIDTH = 300.0
REVIEW_WIDTH = 400.0
WATCHING_KEYS = KeyTable(
    *FILM_KEYS.bindings,
    KeyBinding(N_("The balance view: each level's support and weight"), {"balance": "v"}),
)
_SIDE_ROOM = Rect(320, 76, 500, 456)  # between the panels, and above the timeline

STEEPER_DEG = 23.0  # than a replay, so that a shift to the front or the back shows
FURTHER = 1.2  # as the tower is taller in the picture from there

SHORT_FALL_S = 0.8  # is shown slower still
LEAD_IN_S = 0.1
SUMMARY_HEIGHT = 480.0  # above the timeline
REPLAY_KEYS = KeyTable(
    *WATCHING_KEYS.bindings,
    KeyBinding(N_("Why it fell, and the better move"), {"why": "y", "better move": "c"}),
    KeyBinding(N_("Details: margins, the chart and the mended tower"), {"review": "r", "mend": "m"}),
    KeyBinding(
        N_("Try again from before the mistake, or before this move"), {"try again": "a", "retry": "t"}
    ),
    KeyBinding(N_("Play on at the end of an unfinished tower"), {"play on": "p"}),
)
TONES: dict[Tone, tuple[Rgba, str]] = {  # a verdict's colour, and its mark for those who cannot tell colours
    "good": (GOOD, ""),
    "thin": (WARNING, "!"),
    "bad": (BAD, "!!"),
    "idle": (FAINT, ""),
}


class TowerFilmScreen(FilmScreen):
    """What every replay of a recorded tower has: its margins, the move on show and the balance view."""

    key_table = WATCHING_KEYS
    shows_details = True
    bars_note = N_("Each bar is a move. Its number says how many millimetres the tower was from tipping.")

    def __init__(self, tower: TowerFile) -> None:
        self.film = TowerFilm(tower)
        super().__init__(self.film)
        self.shows_balance = False
        self._verdicts: tuple[MoveVerdict, ...] = ()  # one a move, once they are known
        self._statics = lru_cache(maxsize=4)(self._work_out_statics)
        self._flagged_move: int | None = None
        self._draw_bars()

    def _load(self, tower: TowerFile) -> None:
        self.film = TowerFilm(tower)
        self.playhead = Playhead(self.film)
        self._statics.cache_clear()
        self._verdicts, self._flagged_move = (), None
        self._draw_bars()

    def on_language_change(self) -> None:
        self._draw_bars()

    def _views(self) -> Mapping[Preset, Shot]:
        steps = self.film.steps
        if self.camera.preset != "side" or not steps:
            return {}
        return {"side": _side_shot(self.film.table, steps[max(self.playhead.move_number, 1) - 1].placed)}

    def _draw_bars(self) -> None:
        self._bars = tuple(self._bar(*each) for each in enumerate(self.film.steps, start=1))

    def _bar(self, number: int, step: Step) -> Bar:
        """Its height is the margin, and its colour the move's verdict."""
        colour, mark = TONES[self._verdicts[number - 1].tone if self._verdicts else "idle"]
        if step.weakest is None:
            return Bar(0, colour)
        margin_mm = step.weakest.margin_mm
        height = min(max(margin_share(margin_mm, self.film.tower.deck), 0), 1)
        return Bar(height, colour, _figure(margin_mm), number == self._flagged_move, mark)

    def bars(self) -> tuple[Bar, ...]:
        return self._bars if self.shows_details else ()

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
            margin = _margin_sentence(step) if self.shows_details else ""
        caption = _("It fell.") if fell else film.caption_at(time_s)
        return [
            Text(caption, BODY, BAD if fell else INK, bold=True, width=CARD_WIDTH),
            Text(deed, SMALL, width=CARD_WIDTH, max_lines=3),
            Text(margin, SMALL, MUTED, width=CARD_WIDTH) if margin else None,
            self._verdict_row(),
        ]

    def _verdict_row(self) -> Text | None:
        """What the raven said, once the move has been let go."""
        number = self.playhead.move_number
        if not (number and self._verdicts) or self.playhead.time_s < self.film.release_s(number):
            return None
        tone, _mood, words = self._verdicts[number - 1]
        return Text(_(words), BODY, TONES[tone][0], bold=True, width=CARD_WIDTH) if words else None

    def _balance_rows(self) -> Children:
        statics, _in_place = self._balance()
        bars = balance_bars(lambda: statics, CARD_WIDTH)
        note = Text(_("A level stands while its dot is inside its ring."), SMALL, MUTED, width=CARD_WIDTH)
        return [Gap(2), *bars, note] if bars else []

    def _toggle_balance(self) -> None:
        self.shows_balance = not self.shows_balance

    def actions(self) -> Children:
        key = WATCHING_KEYS["balance"]
        return [Button(_("Balance"), self._toggle_balance, key, selected=self.shows_balance, size=14)]


class ReplayScreen(TowerFilmScreen):
    """Replays a tower as it was played, tells its story, and has the rest of its review behind Details.

    `tower` has its recording. It is the last one of its file, or else tower `number` of `whole`.
    `slow_motion` starts on its last move, slowly and from low down. `why` starts with the story.
    """

    key_table = REPLAY_KEYS
    shows_details = False

    def __init__(
        self,
        routes: Routes,
        tower: TowerFile,
        *,
        slow_motion: bool = False,
        why: bool = False,
        whole: TowerFile | None = None,
        number: int | None = None,
        puzzle: PuzzleReplay | None = None,
    ) -> None:
        self._routes = routes
        self._whole = whole or tower
        self._puzzle = puzzle
        self.number = number or len(builds_of(self._whole))
        self.reviewed: Review | None = None
        self.telling: Telling | None = None
        self._errand: Errand[Review] | None = None
        self._problem = ""  # why there is no review
        self._explanation: Explanation | None = None
        self._answer_number = 0  # of the answer that Details shows
        self._awaited_part: int | None = None  # of the story, which is told as soon as it is known
        self._came_for_why = why
        super().__init__(replace(tower, match=match_up_to(self._whole, self.number).match))
        if not (steps := self.film.steps):
            return
        if why:  # the end stands in until the review knows the moment
            self.playhead.seek(self.film.duration_s)
            self._tell(1)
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
        self._explanation = None

    def on_escape(self) -> None:
        if self._is_telling and not self._came_for_why:
            self._stop_telling()
        else:
            super().on_escape()

    # The review.

    def _start_review(self) -> None:
        def failed(error: KippelinoError) -> None:
            self._problem = _("This tower could not be reviewed: {error}", error=error)
            if self._is_telling:
                self._toggle_details()

        if self.film.steps and not (self.reviewed or self._problem):
            job = partial(reviewed, self.film.tower, start=self._puzzle.start if self._puzzle else None)
            self._errand = Errand(self, job, self.take_review, failed)

    def _stop_review(self) -> None:
        if self._errand:
            self._errand.cancel()

    def take_review(self, review: Review) -> None:
        self.reviewed, self._verdicts = review, review.verdicts
        self._flagged_move = review.costliest.move if review.costliest else None
        self._draw_bars()
        if self._awaited_part:
            self._tell(self._awaited_part)

    # The story.

    @property
    def _has_story(self) -> bool:
        return bool(self.film.steps) and self.film.steps[-1].outcome != "standing" and not self._problem

    @property
    def _is_telling(self) -> bool:
        return bool(self.telling or self._awaited_part)

    def _tell(self, part: int) -> None:
        """Play the story from one of its parts. Of a tower that stands level, show the closest call."""
        self.playhead.playing, self._awaited_part = False, None
        if not self.reviewed:
            self._awaited_part = None if self._problem else part
        elif story := self.reviewed.story:
            self._explanation = None
            self.telling = self.telling or Telling(story)
            self.telling.play_part(part)
            self._face_the_front()
        else:
            self.shows_details, self._answer_number = True, 1
            self._explain_tip(self.reviewed)

    def _face_the_front(self) -> None:
        """The words' left and right are as seen from there."""
        self.camera.follow(self._home_shot())
        self.camera.look("table")
        self.camera.orbit((180 - self.camera.goal.yaw_deg) % 360 - 180, 0)

    def _stop_telling(self) -> None:
        """The replay takes over at the story's move."""
        if self.telling:
            self.playhead.seek(_moment_s(self.film, self.telling.film.story.move))
        self.telling = self._awaited_part = None
        self._came_for_why = False

    def _try_again(self, story: TowerStory) -> None:
        self._take_over(story.move - 1, story.better, just_there=True)

    def _try_again_button(self, *, size: float = 16) -> Button | None:
        story = self.reviewed.story if self.reviewed else None
        if not story or self.film.is_free:
            return None
        again = partial(self._try_again, story)
        return Button(_("Try again"), again, REPLAY_KEYS["try again"], primary=True, size=size, icon="undo")

    def _why_button(self, label: str, icon: str, *, size: float = 16) -> Button:
        return Button(label, partial(self._tell, 1), REPLAY_KEYS["why"], size=size, icon=icon)

    def hud(self) -> Sequence[Panel | None]:
        if not self._is_telling:
            return super().hud()
        buttons = [
            Button(_("Back"), self.on_escape, WINDOW_KEYS["back"], icon="back"),
            self._why_button(_("Watch again"), "play") if self.telling else None,
            self._try_again_button(),
            Button(_("Share"), self._share, FILM_KEYS["share"], icon="share"),
            Button(_("Details"), self._toggle_details, REPLAY_KEYS["review"], icon="more"),
        ]
        waiting = Panel([Text(_("Let’s see why…"), HEADING, bold=True)], "top", padding=12)
        return [
            Panel([Row([each for each in buttons if each])], "bottom", padding=10),
            self.telling.sentence_panel() if self.telling else waiting,
            self.share_card.panel() if self.share_card else None,
        ]

    def key_actions(self) -> KeyActions:
        actions: dict[str, Callable[[], object]] = {"better move": partial(self._tell, 2)}
        if review := self.reviewed:
            actions["why"] = partial(self._tell, 1)
            if review.mend:
                actions["mend"] = partial(self._play_mend, review.mend, review)
        if not self._is_telling:
            if not self.shows_details:
                actions["balance"] = self._toggle_balance
            return {**super().key_actions(), **actions}
        return {**(playhead_actions(self.telling.playhead) if self.telling else {}), **actions}

    # Details.

    def _toggle_details(self) -> None:
        self.shows_details = self._is_telling or not self.shows_details
        self._stop_telling()
        self._explanation = None

    @property
    def explanation(self) -> Explanation | None:
        """It is on show for as long as the replay stays at its moment."""
        shown = self._explanation
        return shown if shown and shown.time_s == self.playhead.time_s else None

    def _explain_tip(self, review: Review) -> None:
        if not (tip := review.cause or review.closest_call):
            return
        self._explanation = shown = explain_tip(self.film, tip.move, tip.level, tip.toward_deg)
        self.playhead.seek(shown.time_s)
        self._face_the_front()

    def _play_mend(self, mend: Mend, review: Review) -> None:
        self.playhead.playing = False
        self.shell.push(MendedScreen(self.film.tower, mend, lambda: answers(review)[-1]))

    def _answer_button(self, review: Review, number: int) -> Button | None:
        if number == 0 and review.cause:
            return Button(_("The first tip"), partial(self._explain_tip, review), size=14)
        if number == 1 and review.closest_call:
            return Button(_("Closest call"), partial(self._explain_tip, review), size=14)
        if number == 1 and review.costliest:
            return Button(_("Better move"), partial(self._tell, 2), size=14)
        if number == 2 and review.mend:
            return Button(_("Show me"), partial(self._play_mend, review.mend, review), size=14)
        return None

    def _detail_rows(self, review: Review) -> Children:
        """Every question, with one of them answered."""
        rows = list[Widget | None]()
        for number, (question, text) in enumerate(answers(review)):
            is_open = number == self._answer_number
            ask = partial(setattr, self, "_answer_number", number)
            rows.append(Button(question, ask, selected=is_open, width=REVIEW_WIDTH, size=14))
            if is_open:
                button = self._answer_button(review, number)
                rows += [Text(text, SMALL, width=REVIEW_WIDTH), Row([button]) if button else None, Gap(2)]
        return rows

    def review(self) -> Children:
        if not self.film.steps:
            return ()
        story = [self._why_button(_("Why?"), "why", size=14), self._try_again_button(size=14)]
        rows: Children = [Row([each for each in story if each])] if self._has_story else []
        if not self.shows_details:
            return rows
        if self._problem:
            return [Text(self._problem, SMALL, BAD, width=REVIEW_WIDTH)]
        if not self.reviewed:
            return [*rows, Text(_("The tower is being reviewed…"), SMALL, MUTED, width=REVIEW_WIDTH)]
        return [*rows, *self._detail_rows(self.reviewed)]

    # The scene, and the card at the left.

    def update(self, elapsed_s: float) -> bool:
        if self.telling:
            self.telling.playhead.advance(elapsed_s)
            self.camera.follow(self._home_shot())
            return self.telling.playhead.playing
        if self._explanation and not self.explanation:
            self._explanation = None
        return super().update(elapsed_s)

    def _home_shot(self) -> Shot:
        if self.telling:
            return self.telling.shot()
        shot = super()._home_shot()
        x, y, z = shot.target_mm
        return replace(shot, target_mm=(x + _ASIDE * shot.distance_mm * self.shows_details, y, z))

    def _film_shot(self) -> Shot:
        return self.explanation.shot if self.explanation else super()._film_shot()

    def scene(self) -> Scene:
        if self.telling:
            return self.telling.scene()
        return self.explanation.scene if self.explanation else super().scene()

    def _heading(self, lines: int) -> Children:
        match, title = self._whole.match, builtin_title(self._whole.title)
        players = ", ".join(shown_name(seat.name) for seat in match.setup.seats) if match else ""
        return [
            Text(
                players or title or _("A tower"),
                22,
                bold=True,
                width=CARD_WIDTH,
                max_lines=lines,
            ),
            Text(title, SMALL, MUTED, width=CARD_WIDTH, max_lines=1)
            if players and title and lines > 1
            else None,
        ]

    def summary(self) -> Children:
        legend = self.explanation.legend if self.explanation else ()
        keys = [Gap(2), *(legend_row(colour, words, CARD_WIDTH) for colour, words in legend)]
        rest = [
            *self._tower_choice(),
            Gap(4),
            *self._move_rows(),
            *(keys if legend else self._balance_rows()),
        ]
        rows = [*self._heading(3), *rest]
        return rows if Column(rows, gap=4).extent[1] <= SUMMARY_HEIGHT else [*self._heading(1), *rest]

    def _toggle_balance(self) -> None:
        """It takes the place of an explanation."""
        self.shows_balance = bool(self.explanation) or not self.shows_balance
        self._explanation = None

    def _tower_choice(self) -> Children:
        count = len(builds_of(self._whole))
        names = [_("Tower {number} of {count}", number=number, count=count) for number in range(1, count + 1)]
        return [Gap(2), Choice(_("Tower"), names, self.number - 1, self._choose_tower)] if count > 1 else []

    def _choose_tower(self, index: int) -> None:
        def show(tower: TowerFile) -> None:
            self._stop_review()
            self._load(tower)
            self._explanation = None
            self.reviewed = self.telling = self._awaited_part = None
            self._problem, self._answer_number = "", 0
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
        if not self.film.is_free and not self._puzzle:
            if self.playhead.at_end and self._is_unfinished():
                play_on = partial(self._take_over, len(steps))
                buttons.append(Button(_("Play on"), play_on, REPLAY_KEYS["play on"], size=14))
            if steps:
                retry = partial(self._take_over, number - 1)
                buttons.append(Button(_("Retry this move"), retry, REPLAY_KEYS["retry"], size=14))
        key = REPLAY_KEYS["review"]
        details = Button(_("Details"), self._toggle_details, key, selected=self.shows_details, size=14)
        return [*buttons, *(super().actions() if self.shows_details else ()), details]

    def _take_over(self, moves_kept: int, better: Move | None = None, *, just_there: bool = False) -> None:
        self.playhead.playing, tower = False, self.film.tower
        if self._puzzle:
            screen = partial(self._puzzle.again, max(moves_kept, self._puzzle.start.moves), better)
        elif just_there:
            screen = partial(self._routes.try_again, tower, moves_kept, better)
        else:
            screen = partial(self._routes.take_over, tower, moves_kept)
        self.work(screen, self.shell.show)


class MendedScreen(TowerFilmScreen):
    """Shows the tower that one small change would have saved, from the move that is changed.

    `answer` gives the review's question about it, and says how.
    """

    def __init__(self, played: TowerFile, mend: Mend, answer: Callable[[], tuple[str, str]]) -> None:
        super().__init__(mend.tower)
        self._played = played
        self._verdicts = verdicts(history_of(mend.tower))
        self._draw_bars()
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
            Text(question, SMALL, bold=True, width=REVIEW_WIDTH),
            Text(words, SMALL, width=REVIEW_WIDTH),
            Text(
                _("This tower leans, but it stays up.") if leans else _("This tower stays up."),
                SMALL,
                GOOD,
                bold=True,
                width=REVIEW_WIDTH,
            ),
            Gap(2),
            legend_row(REFUSED, _("Level {level} was here.", level=level), REVIEW_WIDTH),
            legend_row(marks.GOOD, _("Level {level} is here now.", level=level), REVIEW_WIDTH),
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


def reviewed(tower: TowerFile, _on_progress: OnProgress, start: PuzzleStart | None = None) -> Review:
    """Review a tower, as the job of an `Errand`."""
    return review(tower, start)


@dataclass(frozen=True)
class Explanation:
    """One moment of a tower, held still, with the support and the weight of the level that tips."""

    time_s: float
    scene: Scene
    shot: Shot
    legend: tuple[tuple[Rgba, str], ...]


def explain_tip(film: TowerFilm, move: int, level: int, toward_deg: float) -> Explanation:
    """Mark the tower as the hand left it after `move`, when `level` tipped or came nearest to it."""
    legend = [(GOLD, _("Level {level} is the nearest to tipping.", level=level))]
    if found := level_as_placed(film, move, level):
        if found.margin.margin_mm <= 0:
            legend = [(GOLD, _("Level {level} tips.", level=level))]
        legend += [(SUPPORT, _("It is held up only in here.")), (REFUSED, _("Its load comes down here."))]
    end_on = abs(math.sin(math.radians(toward_deg)))
    shot = _shot(film, move, _PITCH_DEG + (_STEEP_DEG - _PITCH_DEG) * end_on)
    return Explanation(_moment_s(film, move), tip_scene(film, move, level, toward_deg), shot, tuple(legend))


def _moment_s(film: TowerFilm, move: int) -> float:
    return film.release_s(move) + _AFTER_RELEASE_S


def _shot(film: TowerFilm, move: int, pitch_deg: float) -> Shot:
    """From the front, as the review's left and right are."""
    items = [film.table.item(piece) for piece in film.steps[move - 1].placed]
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
            "Level {level} has the least room to spare: {length} mm.", level=weakest.level, length=length
        )
    if step.held:
        return _("Only the hand keeps level {level} from tipping.", level=weakest.level)
    return _(
        "The weight on level {level} is {length} mm outside its support.", level=weakest.level, length=length
    )


@lru_cache(maxsize=4)
def _side_shot(table: Table, pieces: Pieces) -> Shot:
    return side_view(corners_mm(table, pieces), _SIDE_ROOM)


def _changed_board(tower: TowerFile, mend: Mend) -> Piece:
    placed = (tower.build.steps or ())[mend.move - 1].placed
    return placed[board_indices(placed)[mend.level - 1]]
