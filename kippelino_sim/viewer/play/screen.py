"""The screen on which Kippelino is played: it hands input to the flow, and draws it."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from kippelino_sim.files.towers import tower_to_bytes
from kippelino_sim.files.user import settings
from kippelino_sim.game.match import Match
from kippelino_sim.model.text import _, format_day
from kippelino_sim.physics.statics import Statics
from kippelino_sim.render.scene import Scene
from kippelino_sim.viewer.balance import tipping_level
from kippelino_sim.viewer.keys import Key, KeyActions, Pointer
from kippelino_sim.viewer.navigation import Routes
from kippelino_sim.viewer.play.flow import Flow, MatchSnapshot
from kippelino_sim.viewer.play.input import PlayerHand
from kippelino_sim.viewer.play.panels import (
    PLAY_KEYS,
    building_panels,
    corner_panel,
    ending_panel,
    ending_raven_panel,
    hud_state,
    pause_panel,
    question_panel,
    unsaved_panel,
)
from kippelino_sim.viewer.play.props import CELEBRATION_S
from kippelino_sim.viewer.play.scene import play_scene, play_shot, play_views
from kippelino_sim.viewer.play.tools import Placing
from kippelino_sim.viewer.saving import KIND, WHERE_IT_GOES, Unsaved, save_under
from kippelino_sim.viewer.screen import Screen
from kippelino_sim.viewer.setup import new_seed
from kippelino_sim.viewer.sound import Sound, speaker
from kippelino_sim.viewer.widgets import Panel

# Saving a game in play under a name, and again after an autosave has failed.


class Saving:
    def __init__(self, screen: Screen, flow: Flow, on_saved: Callable[[], None]) -> None:
        self._screen, self._flow, self._on_saved = screen, flow, on_saved
        self._saved_by_name: MatchSnapshot | None = None

    def try_again(self) -> None:
        """The disk may have room by now."""
        if self._flow.autosaver.problem and self._flow.can_save:
            self._flow.save()

    def unsaved(self) -> Unsaved | None:
        problem = self._flow.autosaver.problem
        if problem and self._saved_by_name is not self._flow.snapshot:
            return Unsaved(problem, self.try_again, self.ask_name)
        return None

    def ask_name(self) -> None:
        flow = self._flow

        def save(name: str) -> None:
            snapshot = flow.snapshot

            def saved(path: Path) -> None:
                self._saved_by_name = snapshot
                self._on_saved()
                self._screen.shell.toast(_("Saved as {path}", path=path))

            self._screen.work(lambda: save_under(KIND, name, tower_to_bytes(flow.match.to_tower())), saved)

        self._screen.shell.ask(
            _("Save this game"),
            _("Game of {day}", day=format_day(date.today())),
            save,
            note=_(WHERE_IT_GOES),
        )


_DOZE_S = 20.0  # a shaky hand that is left alone comes to rest, and so does the processor


class PlayScreen(Screen):
    """The match is autosaved into a slot of its own."""

    key_table = PLAY_KEYS

    def __init__(self, routes: Routes, match: Match) -> None:
        super().__init__()
        self._routes = routes
        self.flow = Flow(match, self, routes.builders)
        # A child has the arrows to look at.
        self._shows_balance = [not seat.helper for seat in match.setup.seats]
        self.paused = self.may_give_up = False
        self.celebrated_s: float | None = None
        self._started = False
        self._hand, self._saving = PlayerHand(self, self.flow), Saving(self, self.flow, self.resume)
        self._idle_s = 0.0
        self._refusal = ""
        self.camera.reset(play_shot(self.flow))

    def on_enter(self) -> None:
        if self._started:
            return
        self._started = True
        self.flow.start()
        self.shell.after(0.6, lambda: self.work(self.flow.table.paint_boards))
        for seat in self.flow.match.setup.seats:
            if seat.builder and seat.builder not in self._routes.builders:
                self.tell(
                    _("The builder {builder} is not loaded, so a person plays for it.", builder=seat.builder)
                )

    def on_leave(self) -> None:
        self._saving.try_again()

    def unsaved(self) -> Unsaved | None:
        return self._saving.unsaved()

    def refuse(self, reason: str) -> None:
        self._refusal = reason
        self.tell(reason, problem=True)

    def tell(self, text: str, *, problem: bool = False) -> None:
        self.shell.toast(text, problem=problem)

    def sound(self, sound: Sound, volume: float = 1.0) -> None:
        speaker().play(sound, volume)

    def on_new_tool(self) -> None:
        self.shell.withdraw_toast(self._refusal)
        self._hand.on_new_tool()

    @property
    def fine(self) -> bool:
        return self._hand.fine

    @property
    def shows_balance(self) -> bool:
        return self._shows_balance[self.flow.snapshot.seat_number]

    @property
    def balance(self) -> Statics | None:
        flow = self.flow
        if not (self.shows_balance and flow.snapshot.has_aids and flow.awaits_person):
            return None
        return flow.tool.statics() if flow.tool else flow.snapshot.view.statics

    def update(self, elapsed_s: float) -> bool:
        if self.paused and not self.flow.playback:
            return False
        self._idle_s += elapsed_s
        moving = self.flow.advance(elapsed_s)
        self.camera.follow(play_shot(self.flow, settings().less_motion), play_views(self.flow))
        dozes = self._idle_s > _DOZE_S and self.flow.awaits_person and not self.flow.flights.under_way
        return self._celebrate(elapsed_s) or (moving and not dozes)

    def _celebrate(self, elapsed_s: float) -> bool:
        snapshot = self.flow.snapshot
        if snapshot.progress.ending != "complete" and not snapshot.winners:
            self.celebrated_s = None
            return False
        if self.celebrated_s is None:
            self.sound("fanfare")
        self.celebrated_s = min((self.celebrated_s or 0.0) + elapsed_s, CELEBRATION_S)
        return self.celebrated_s < CELEBRATION_S

    def scene(self) -> Scene:
        return play_scene(self.flow, self.balance, self.celebrated_s)

    def hud(self) -> list[Panel | None]:
        panels = (
            [ending_raven_panel(self.flow), ending_panel(self.flow, self)]
            if self.flow.snapshot.progress.ending
            else building_panels(self.flow, self)
        )
        return [
            *panels,
            corner_panel(self),
            unsaved_panel(self.flow),
            question_panel(self.flow),
            pause_panel(self.flow, self) if self.paused else None,
        ]

    def hud_state(self) -> object:
        flow, balance = self.flow, self.balance
        tool = flow.tool if flow.awaits_person else None
        refusal = tool and tool.warning()
        return (
            hud_state(flow, self),
            tool and (tool.prompt(), tool.how(), refusal and refusal.reason),
            balance and (len(balance.levels), tipping_level(balance)),
        )

    # The hand.

    def on_move(self, pointer: Pointer) -> None:
        self._idle_s = 0.0
        self._hand.gestures.on_move(pointer.at)

    def on_move_over_hud(self) -> None:
        self._hand.gestures.on_move_over_hud()

    def on_click(self, pointer: Pointer) -> None:
        if pointer.button == "right":
            self.toggle_fine()
        elif pointer.button == "left":
            self._hand.gestures.on_click(pointer.at)

    def on_press(self, pointer: Pointer) -> bool:
        self._idle_s = 0.0
        return pointer.button == "left" and self._hand.gestures.on_press(pointer.at)

    def on_drag(self, pointer: Pointer) -> None:
        self._idle_s = 0.0
        self._hand.gestures.on_drag(pointer)

    def on_release(self, pointer: Pointer) -> None:
        self._hand.gestures.on_release()

    def on_scroll(self, pointer: Pointer) -> bool:
        # With Shift down, a Mac turns the wheel sideways.
        self.turn(max(-3.0, min(pointer.by[1] or pointer.by[0], 3.0)))
        return bool(self.flow.tool and self.flow.tool.turns) or self.flow.busy

    def turn(self, steps: float) -> None:
        self._idle_s = 0.0
        self._hand.turn(steps)

    def on_key(self, key: Key) -> bool:
        self._idle_s = 0.0
        return super().on_key(key)

    def key_actions(self) -> KeyActions:
        flow = self.flow
        return {
            **self._hand.key_actions(),
            "standard undo": flow.undo if flow.can_undo else None,
            "standard redo": flow.redo if flow.can_redo else None,
            "save": self.ask_name if flow.can_save else None,
        }

    def on_escape(self) -> None:
        if self.flow.awaits_person and self.flow.tool and not isinstance(self.flow.tool, Placing):
            self.flow.put_tool_away()
        else:
            self.pause()

    # The buttons.

    def toggle_fine(self) -> None:
        self._hand.toggle_fine()

    def toggle_balance(self) -> None:
        self._shows_balance[self.flow.snapshot.seat_number] ^= True

    def feel(self) -> None:
        self.flow.feel(lambda: self.camera.goal.yaw_deg)

    def pause(self) -> None:
        self.paused = True
        self._saving.try_again()

    def resume(self) -> None:
        self.paused = self.may_give_up = False

    def ask_to_give_up(self) -> None:
        self.may_give_up = True

    def give_up(self) -> None:
        self.resume()
        self.flow.give_up()

    def ask_name(self) -> None:
        self._saving.ask_name()

    def watch(self, *, slow_motion: bool = False) -> None:
        self.resume()
        self.shell.push(self._routes.replay(self.flow.match.to_tower(), slow_motion=slow_motion))

    def ask_why(self) -> None:
        self.shell.push(self._routes.replay(self.flow.match.to_tower(), why=True))

    def play_again(self, *, same_deal: bool = False) -> None:
        self.shell.show(self._routes.play(self.flow.match.again(None if same_deal else new_seed())))

    def leave(self) -> None:
        """An unfinished game stays open under the menu, so that not even a full disk can lose it."""
        self.resume()
        if self.flow.snapshot.is_over and not self.flow.autosaver.problem:
            self.shell.show(self._routes.menu())
        else:
            self.shell.push(self._routes.menu(open_match=self.flow.match))
        if self.unsaved():
            self.tell(_("This game is not saved. Continue goes back to it."), problem=True)
