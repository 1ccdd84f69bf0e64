"""The screen on which Kippelino is played: it hands input to the flow, and draws it."""

from datetime import date
from pathlib import Path

from kippelino_sim.files.towers import tower_to_bytes
from kippelino_sim.files.user import settings
from kippelino_sim.game.match import Match
from kippelino_sim.model.text import _, format_day
from kippelino_sim.render.scene import Scene
from kippelino_sim.viewer.balance import tipping_level
from kippelino_sim.viewer.keys import Key, KeyActions, Pointer
from kippelino_sim.viewer.play.camera import Stage, play_shot, play_views, stage_of
from kippelino_sim.viewer.play.flow import Flow, MatchSnapshot, Message
from kippelino_sim.viewer.play.hopping import Raven
from kippelino_sim.viewer.play.input import PLAY_KEYS, Controls
from kippelino_sim.viewer.play.lesson import cue_panel, hand_words
from kippelino_sim.viewer.play.panels import (
    CARD_WIDTH,
    TOOL_COMMANDS,
    Toolbox,
    building_panels,
    corner_panel,
    ending_panel,
    question_panel,
    tile_row,
    unsaved_panel,
)
from kippelino_sim.viewer.play.props import CELEBRATION_S, Arm
from kippelino_sim.viewer.play.raven import reaction_in, speech_bubble
from kippelino_sim.viewer.play.scene import grip_of, play_scene
from kippelino_sim.viewer.play.tools import Placing
from kippelino_sim.viewer.saving import KIND, WHERE_IT_GOES, Unsaved, save_under
from kippelino_sim.viewer.screen import Routes, Screen
from kippelino_sim.viewer.setup import new_seed
from kippelino_sim.viewer.share import ShareCard, SharedTower
from kippelino_sim.viewer.sound import speaker
from kippelino_sim.viewer.widgets import BLUE, HEADING, MUTED, Button, Children, Panel, Row, Text

_DOZE_S = 20.0  # a shaky hand that is left alone comes to rest, and so does the processor


class PlayScreen(Screen):
    """Shows a match and takes its players' input. The match is autosaved into a slot of its own."""

    key_table = PLAY_KEYS

    def __init__(self, routes: Routes, match: Match) -> None:
        super().__init__()
        self._routes = routes
        self.flow = Flow(match, self.work, routes.builders)
        self.controls = Controls(self, self.flow)
        self.raven, self.arm = Raven(self.flow.table), Arm()
        self.toolbox = Toolbox(self, self.flow, self.controls)
        self.share_card: ShareCard | None = None
        self._stage: Stage = "play"
        self.paused = self._may_give_up = False
        self.celebrated_s: float | None = None
        self._started = False
        self._saved_by_name: MatchSnapshot | None = None
        self._idle_s = 0.0
        self._refusal: Message | None = None
        self.camera.reset(play_shot(self.flow))

    def on_enter(self) -> None:
        if self._started:
            return
        self._started = True
        self.flow.start()
        self.shell.after(0.6, lambda: self.work(self.flow.table.paint_boards))
        for seat in self.flow.match.setup.seats:
            if seat.builder and seat.builder not in self._routes.builders:
                self.shell.toast(
                    _("The builder {builder} is not loaded, so a person plays for it.", builder=seat.builder)
                )

    def on_leave(self) -> None:
        if self.share_card:
            self.share_card.close()
        self._save_again()

    def update(self, elapsed_s: float) -> bool:
        if self.paused and not self.flow.playback:
            self._speak()
            return False
        self._idle_s += elapsed_s
        self.controls.hold_back()
        moving = self.flow.advance(elapsed_s)
        self._speak()
        self._aim_camera()
        dozes = self._idle_s > _DOZE_S and self.flow.awaits_person and not self.flow.flights.under_way
        withdraws = self.arm.advance(elapsed_s, grip_of(self.flow, self.camera.shot.yaw_deg))
        return withdraws | self._move_raven(elapsed_s) | self._celebrate(elapsed_s) or (moving and not dozes)

    def _move_raven(self, elapsed_s: float) -> bool:
        snapshot, playback = self.flow.snapshot, self.flow.playback
        pieces = playback.fall.pieces if playback and playback.fall else snapshot.progress.pieces
        mood = reaction_in(self.flow).mood
        return self.raven.advance(
            elapsed_s,
            pieces,
            mood,
            self.camera.goal.yaw_deg,
            calmly=settings().less_motion,
            has_ended=bool(snapshot.progress.ending),
        )

    def _aim_camera(self) -> None:
        """A fall is framed from the usual side, however the player had turned or zoomed."""
        calmly = settings().less_motion
        self.camera.follow(play_shot(self.flow, calmly), play_views(self.flow))
        before, self._stage = self._stage, stage_of(self.flow, calmly)
        if self._stage != before and (self._stage != "play" or before == "sag"):
            self.camera.look("table")

    def _speak(self) -> None:
        """Say and sound what the flow has left to be."""
        flow = self.flow
        while flow.sounds:
            speaker().play(*flow.sounds.pop(0))
        while flow.messages:
            message = flow.messages.pop(0)
            self.shell.toast(message.text, problem=message.is_problem)
            if message.about:
                self._refusal = message
        if self._refusal and self._refusal.about is not flow.tool:
            self.shell.withdraw_toast(self._refusal.text)
            self._refusal = None

    def _celebrate(self, elapsed_s: float) -> bool:
        snapshot = self.flow.snapshot
        if snapshot.progress.ending != "complete" and not snapshot.people_won:
            self.celebrated_s = None
            return False
        if self.celebrated_s is None:
            speaker().play("fanfare")
        self.celebrated_s = min((self.celebrated_s or 0.0) + elapsed_s, CELEBRATION_S)
        return self.celebrated_s < CELEBRATION_S

    def scene(self) -> Scene:
        return play_scene(self.flow, self.celebrated_s, self.raven, self.arm, self.camera.shot.yaw_deg)

    def _task_panel(self) -> Panel | None:
        """What a puzzle asks for."""
        return None

    def hud(self) -> list[Panel | None]:
        panels: list[Panel | None] = (
            [ending_panel(self.flow, self._ending_buttons())]
            if self.flow.snapshot.progress.ending
            else building_panels(self.flow, self.controls, self.camera, self.toolbox)
        )
        panels += [
            self._task_panel(),
            corner_panel(self, self.pause),
            unsaved_panel(self.flow),
            cue_panel(self.flow),
            question_panel(self.flow),
        ]
        return [
            *speech_bubble(self.flow, self.raven.head_mm, self.camera.goal, self.shell.size, panels),
            *panels,
            self._pause_panel() if self.paused else None,
            self.share_card.panel() if self.share_card else None,
        ]

    def hud_state(self) -> object:
        flow, balance = self.flow, self.flow.balance
        tool = flow.tool if flow.awaits_person else None
        refusal = tool and tool.warning()
        return (
            (flow.snapshot, flow.phase, flow.tool, flow.playback, self.camera.preset),
            flow.catches_left,
            flow.builder_turn and flow.builder_turn.beat.words,
            hand_words(flow),
            reaction := reaction_in(flow),
            reaction.words and (self.raven.head_mm, self.camera.goal),
            tool and (tool.prompt(), tool.how(), refusal and refusal.reason),
            balance and (len(balance.levels), tipping_level(balance)),
        )

    # Input.

    def on_move(self, pointer: Pointer) -> None:
        self._idle_s = 0.0
        self.controls.on_move(pointer.at)

    def on_move_over_hud(self) -> None:
        self.controls.on_move_over_hud()

    def on_click(self, pointer: Pointer) -> None:
        if pointer.button == "right":
            self.controls.toggle_fine()
        elif pointer.button == "left":
            self.controls.on_click(pointer.at)

    def on_press(self, pointer: Pointer) -> bool:
        self.toolbox.is_open = False
        self._idle_s = 0.0
        return pointer.button == "left" and self.controls.on_press(pointer.at)

    def wants_short_drags(self) -> bool:
        return self.controls.wants_short_drags

    def on_drag(self, pointer: Pointer) -> None:
        self._idle_s = 0.0
        self.controls.on_drag(pointer)

    def on_release(self, pointer: Pointer) -> None:
        self.controls.on_release()

    def on_scroll(self, pointer: Pointer) -> bool:
        # With Shift down, a Mac turns the wheel sideways.
        self._idle_s = 0.0
        self.controls.scroll(max(-3.0, min(pointer.by[1] or pointer.by[0], 3.0)))
        return bool(self.flow.tool and self.flow.tool.turns) or self.flow.busy

    def on_key(self, key: Key) -> bool:
        self._idle_s = 0.0
        self._aim_camera()  # the arrows go by its side, which an undo may just have changed
        if key.repeat and {*TOOL_COMMANDS, "mute"} & {*PLAY_KEYS.commands_for(key)}:
            return True
        return super().on_key(key)

    def key_actions(self) -> KeyActions:
        flow = self.flow
        return {
            **self.controls.key_actions(),
            **({} if flow.snapshot.progress.ending else self.toolbox.key_actions()),
            "feel": flow.feel if flow.can_feel else None,
            "mute": speaker().toggle,
            "standard undo": flow.undo if flow.can_undo else None,
            "standard redo": flow.redo if flow.can_redo else None,
            "save": self._ask_name if flow.can_save else None,
        }

    def on_escape(self) -> None:
        if self.flow.is_setting_down:
            self.flow.lift()
        elif self.flow.awaits_person and self.flow.tool and not isinstance(self.flow.tool, Placing):
            self.flow.put_tool_away()
        else:
            self.pause()

    # The pause, and the end.

    def pause(self) -> None:
        self.paused = True
        self._save_again()

    def _resume(self) -> None:
        self.paused = self._may_give_up = False

    def _pause_panel(self) -> Panel:
        flow = self.flow
        if self._may_give_up:
            versus = flow.match.setup.mode == "versus"
            rows = [
                Text(_("Give up this tower?"), HEADING, bold=True),
                Text(_("That costs a minus point.") if versus else _("That ends the game."), 16),
                Button(_("Keep playing"), self._resume, primary=True),
                Button(_("Give up"), self._give_up),
            ]
        else:
            problem = flow.autosaver.problem
            note = _("Not saved: {cause}.", cause=problem) if problem else _("Every move is saved.")
            deal = _("Deal {number}.", number=str(flow.match.setup.seed))
            rows = [
                Text(_("Paused"), 32, bold=True, align="centre"),
                Text(f"{deal} {note}", 15, MUTED, align="centre", width=CARD_WIDTH, max_lines=4),
                Button(_("Keep playing"), self._resume, primary=True, size=24, icon="play"),
                tile_row(
                    Button(_("Settings"), self.shell.toggle_settings, icon="settings"),
                    Button(_("Help"), self.shell.toggle_help, icon="why"),
                ),
                Button(_("Save under a name"), self._ask_name, enabled=flow.can_save, icon="save"),
                Button(
                    _("Watch it so far"),
                    self._watch,
                    enabled=flow.can_save and bool(flow.snapshot.last_step),
                    icon="eye",
                ),
                Button(
                    _("Give up this tower"), self._ask_to_give_up, enabled=flow.awaits_person, icon="flag"
                ),
                Button(_("Main menu"), self._leave, icon="home"),
            ]
        return Panel(rows, width=CARD_WIDTH, gap=10, padding=24, modal=True, on_escape=self._resume)

    def result_row(self) -> Row:
        """What every result card offers."""
        fell = self.flow.snapshot.progress.ending == "collapsed"
        watch = _("Slow motion") if fell else _("Replay")
        return tile_row(
            Button(_("Why?"), lambda: self._watch(why=True), PLAY_KEYS["why"], selected=fell, icon="why"),
            Button(watch, lambda: self._watch(slow_motion=fell), PLAY_KEYS["watch"], icon="eye"),
            Button(_("Share"), self._share, icon="share", colour=BLUE),
        )

    def _ending_buttons(self) -> Children:
        flow, is_over = self.flow, self.flow.snapshot.is_over
        label, go_on = (
            (_("Play again"), lambda: self._play_again(new_seed()))
            if is_over
            else (_("Next tower"), flow.next_tower)
        )
        again = Button(
            _("Same deal again"), lambda: self._play_again(None), PLAY_KEYS["same deal"], icon="again"
        )
        undo = Button(_("Undo"), flow.undo, PLAY_KEYS["undo"], icon="undo", stretches=True)
        leave = Button(_("Main menu"), self._leave, icon="home", stretches=True)
        return [
            Button(label, go_on, primary=True, size=22, icon="play"),
            self.result_row(),
            again if is_over else None,
            Row([undo if flow.snapshot.can_undo else None, leave], 6),
        ]

    def _share(self) -> None:
        tower = SharedTower(self.flow.match.to_tower())
        self.share_card = ShareCard(self, tower, lambda: setattr(self, "share_card", None))

    def _ask_to_give_up(self) -> None:
        self._may_give_up = True

    def _give_up(self) -> None:
        self._resume()
        self.flow.give_up()

    def _watch(self, *, slow_motion: bool = False, why: bool = False) -> None:
        self._resume()
        self.shell.push(self._routes.replay(self.flow.match.to_tower(), slow_motion=slow_motion, why=why))

    def _play_again(self, seed: int | None) -> None:
        self.shell.show(self._routes.play(self.flow.match.again(seed)))

    def _leave(self) -> None:
        """An unfinished game stays open under the menu, so that not even a full disk can lose it."""
        self._resume()
        if self.flow.snapshot.is_over and not self.flow.autosaver.problem:
            self.shell.show(self._routes.menu())
        else:
            self.shell.push(self._routes.menu(open_match=self.flow.match))
        if self.unsaved():
            self.shell.toast(_("This game is not saved. Continue goes back to it."), problem=True)

    # Saving under a name, and again after an autosave has failed.

    def _save_again(self) -> None:
        """The disk may have room by now."""
        if self.flow.autosaver.problem and self.flow.can_save:
            self.flow.save()

    def unsaved(self) -> Unsaved | None:
        problem = self.flow.autosaver.problem
        if problem and self._saved_by_name is not self.flow.snapshot:
            return Unsaved(problem, self._save_again, self._ask_name)
        return None

    def _ask_name(self) -> None:
        flow = self.flow

        def save(name: str) -> None:
            snapshot = flow.snapshot

            def saved(path: Path) -> None:
                self._saved_by_name = snapshot
                self._resume()
                self.shell.toast(_("Saved as {path}", path=path))

            self.work(lambda: save_under(KIND, name, tower_to_bytes(flow.match.to_tower())), saved)

        self.shell.ask(
            _("Save this game"), _("Game of {day}", day=format_day(date.today())), save, note=_(WHERE_IT_GOES)
        )
