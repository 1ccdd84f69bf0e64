"""Playing Iceberg in the window."""

from iceberg import Colour, Game, Move, Outcome, Solver, choose_move
from iceberg.files import record_bytes
from kippelino_sim.files.iceberg_records import KIND
from kippelino_sim.model.deck import Point
from kippelino_sim.model.text import N_, _
from kippelino_sim.render.iceberg import (
    LIFT_MM,
    describe_match,
    headline,
    home_shot,
    landings_s,
    move_length_s,
    move_scene,
    objection,
    position_scene,
    side_label,
    tip_mm,
)
from kippelino_sim.render.scene import Scene
from kippelino_sim.viewer.iceberg.panels import CARD_WIDTH, height_tags, move_tags, score_rows, status_panel
from kippelino_sim.viewer.iceberg.setup import MoveChoice, new_seed, square_under
from kippelino_sim.viewer.keys import KeyActions, KeyBinding, KeyTable, Pointer
from kippelino_sim.viewer.navigation import Routes
from kippelino_sim.viewer.saving import WHERE_IT_GOES, Autosaver, Unsaved, save_under
from kippelino_sim.viewer.screen import Screen
from kippelino_sim.viewer.sound import speaker
from kippelino_sim.viewer.widgets import HEADING, MUTED, Button, Panel, Row, Text

PLAY_KEYS = KeyTable(
    KeyBinding(
        N_("A stack goes in a straight line, as many squares as it has caps, onto a base"),
        gesture=N_("Moving"),
    ),
    KeyBinding(N_("Every stack that it jumps or lands on goes under it"), gesture=N_("Taking")),
    KeyBinding(N_("The base that it left, and all that it jumped"), gesture=N_("Sinking")),
    KeyBinding(N_("Own more caps when no one can move"), gesture=N_("Winning")),
    KeyBinding(
        N_("Pick a stack, then where it lands"),
        {"pick": "enter space"},
        gesture=N_("Click, drag"),
        repeats=False,
    ),
    KeyBinding(
        N_("Point at a stack or a landing"),
        {"point left": "left", "point right": "right", "point up": "up", "point down": "down"},
    ),
    KeyBinding(N_("Undo"), {"undo": "u", "standard undo": "ctrl+z"}),
    KeyBinding(N_("Hint, save, mute"), {"hint": "h", "save": "s", "mute": "m"}),
    KeyBinding(N_("How each move ends under perfect play"), {"values": "v"}),
)


class IcebergPlayScreen(Screen):
    """`game` takes a move as soon as it is made. The scene then catches up, while the computer thinks."""

    key_table = PLAY_KEYS

    def __init__(self, routes: Routes, game: Game) -> None:
        super().__init__()
        self._routes = routes
        self._solver = Solver(game.start.variant)  # only for the background thread
        self._shows_values = False
        self._entered = False
        self._saved_by_name: Game | None = None
        self._begin(game)

    def on_enter(self) -> None:
        # Saved as it is opened, so that it keeps its slot even if the first thing done is an undo.
        if not self._entered and (self.game.moves or self.game.first_game):
            self._save()
        self._entered = True

    def _begin(self, game: Game) -> None:
        self._autosaver = Autosaver(KIND)
        self._near = Colour.BLUE if game.red.level and not game.blue.level else Colour.RED
        self.camera.reset(home_shot(self._near))
        self._show(game)

    def _show(self, game: Game) -> None:
        self.game, self.choice = game, MoveChoice(game.position)
        self._jump_s: float | None = None  # since the last move began, until it is over
        self._reply: Move | None = None
        self._values: dict[Move, int] = {}
        self._hint: Move | None = None
        self._pressed: int | None = None
        self._asked: set[str] = set()

    @property
    def awaits_move(self) -> bool:
        """Whether a person may move now."""
        position = self.game.position
        return self._jump_s is None and not position.is_over and not self.game.player(position.turn).level

    def _go_to(self, game: Game) -> None:
        self._show(game)
        self._save()

    def _save(self) -> None:
        was_saved = self._autosaver.problem is None
        with self._autosaver.saving() as save:
            save(record_bytes(self.game))
        if was_saved and (problem := self._autosaver.problem):
            self.shell.toast(
                _("The game goes on, but is not being saved: {problem}.", problem=problem), problem=True
            )

    def unsaved(self) -> Unsaved | None:
        if self._autosaver.problem and self._saved_by_name is not self.game:
            return Unsaved(self._autosaver.problem, self._save, self._ask_name)
        return None

    def _play(self, move: Move) -> None:
        self._go_to(self.game.play(move))
        self._jump_s = 0.0

    def update(self, elapsed_s: float) -> bool:
        if self._jump_s is not None:
            self._jump_s = self._advanced(self._jump_s, self._jump_s + elapsed_s)
        if self._jump_s is None and self._reply:
            self._play(self._reply)
        self._think()
        return self._jump_s is not None

    def _advanced(self, from_s: float, to_s: float) -> float | None:
        """Sound this part of the last move. None if the move is then over."""
        game, before, move = self.game, self.game.positions[-2], self.game.moves[-1]
        if any(from_s < time_s <= to_s for time_s in landings_s(before, move)):
            speaker().play("clack")
        if to_s < move_length_s(before, move):
            return to_s
        if (outcome := game.position.outcome) and outcome.winner and not game.player(outcome.winner).level:
            speaker().play("fanfare")
        return None

    def _think(self) -> None:
        """Start whatever the position needs. An answer is dropped if the position has changed by then."""
        position, seed, asked = self.game.position, self.game.seed, self._asked
        level = self.game.player(position.turn).level

        def replied(move: Move) -> None:
            if asked is self._asked:
                self._reply = move

        def valued(values: dict[Move, int]) -> None:
            if asked is self._asked:
                self._values = values
                self._note_help()

        if position.is_over:
            return
        if level and "reply" not in asked:
            asked.add("reply")
            self.work(lambda: choose_move(position, level, seed, self._solver), replied)
        elif not level and self._shows_values and "values" not in asked:
            asked.add("values")
            self.work(lambda: self._solver.move_values(position), valued)

    def _note_help(self) -> None:
        if "hints" not in self.game.help_used:
            self.game = self.game.helped_by("hints")
            self._save()

    def _ask_for_hint(self) -> None:
        position, asked = self.game.position, self._asked

        def hinted(move: Move | None) -> None:
            if move and asked is self._asked:
                self._hint, self.choice = move, MoveChoice(position, move.origin, move.target)
                self._note_help()

        self.work(lambda: self._solver.solve(position).move, hinted)

    def _undo(self) -> None:
        if earlier := self.game.undo():
            self._go_to(earlier)

    def _toggle_values(self) -> None:
        self._shows_values = not self._shows_values

    def _ask_name(self) -> None:
        self.shell.ask(_("Save the game as"), _("Iceberg"), self._save_as, note=_(WHERE_IT_GOES))

    def _save_as(self, name: str) -> None:
        self.shell.toast(_("Saved as {path}", path=save_under(KIND, name, record_bytes(self.game))))
        self._saved_by_name = self.game

    def _return_game(self) -> None:
        self._begin(self.game.return_game())
        self._save()

    def _play_again(self) -> None:
        game = self.game
        red, blue = (game.blue, game.red) if game.first_game else (game.red, game.blue)
        fresh = Game(game.start, red=red, blue=blue, seed=new_seed(), match=game.match)
        self.shell.confirm_if_unsaved([self], lambda: self._begin(fresh))

    def _square_at(self, at: Point) -> int | None:
        for square, tag in self._tags().items():
            if tag.place(self.shell.size)[0][1].holds(at):
                return square
        return square_under(self.game.position, *self.ray(at))

    def _choose(self, square: int | None) -> None:
        choice, position = self.choice, self.game.position
        choice.pointed_at = square
        if choice.aimed:
            self._play(choice.aimed)
        elif square is None or square == choice.origin:
            choice.origin = None
        elif square in choice.movable:
            choice.origin = square
        elif position.owner(square) is position.turn:
            self.shell.toast(_("That stack of {caps} has nowhere to land.", caps=len(position.caps(square))))
        elif choice.origin is not None:
            self.shell.toast(objection(position, Move(choice.origin, square)) or "")
        else:
            self.shell.toast(_("Choose a stack with {side} on top.", side=side_label(position.turn)))

    def on_move(self, pointer: Pointer) -> None:
        if self.awaits_move:
            self.choice.pointed_at = self._square_at(pointer.at)
        if self._hint and self._hint.origin == self.choice.origin and not self.choice.aimed:
            self.choice.pointed_at = self._hint.target  # it stays in view on the way from the button

    def on_press(self, pointer: Pointer) -> bool:
        """A stack that can move is dragged to its landing. Only a drag from the water orbits."""
        if not (self.awaits_move and pointer.button == "left"):
            return False
        self._pressed = self._square_at(pointer.at)
        return self._pressed is not None

    def on_drag(self, pointer: Pointer) -> None:
        choice = self.choice
        if not self.awaits_move or self._pressed is None or self._pressed not in choice.movable:
            return
        choice.origin, choice.pointed_at = self._pressed, self._square_at(pointer.at)
        if move := choice.aimed:
            x, y, z = tip_mm(move.target, len(choice.position.caps(move.target)))
            choice.carried_mm = (x, y, z + LIFT_MM)
        else:
            choice.carried_mm = self.on_plane(pointer.at, tip_mm(self._pressed))

    def on_release(self, pointer: Pointer) -> None:
        choice = self.choice
        if self.awaits_move and self._pressed in choice.movable and choice.aimed:
            self._play(choice.aimed)
        choice.carried_mm = None

    def on_click(self, pointer: Pointer) -> None:
        if self.awaits_move:
            self._choose(self._square_at(pointer.at) if pointer.button == "left" else None)

    def key_actions(self) -> KeyActions:
        moving = {
            "point left": lambda: self._point_further(axis=0, way=-1),
            "point right": lambda: self._point_further(axis=0, way=1),
            "point up": lambda: self._point_further(axis=1, way=-1),
            "point down": lambda: self._point_further(axis=1, way=1),
            "pick": self._pick,
        }
        return {"standard undo": self._undo, **(moving if self.awaits_move else {})}

    def _pick(self) -> None:
        if self.choice.pointed_at in self.choice.options:
            self._choose(self.choice.pointed_at)
        if self.awaits_move:
            self._point_further(axis=0, way=1)

    def _point_further(self, axis: int, way: int) -> None:
        """To the next option across the screen, and round again."""
        options = sorted(self.choice.options, key=lambda at: way * self.project((*tip_mm(at)[:2], 0.0))[axis])
        index = options.index(self.choice.pointed_at) + 1 if self.choice.pointed_at in options else 0
        self.choice.pointed_at = options[index % len(options)]

    def on_escape(self) -> None:
        if self.choice.origin is None:
            self.shell.back()
        self.choice.origin = None

    def scene(self) -> Scene:
        game = self.game
        if self._jump_s is not None:
            return move_scene(game.positions[-2], game.moves[-1], self._jump_s, self._near)
        if self.awaits_move:
            return self.choice.scene(self._near, game.moves[-1] if game.moves else None)
        return position_scene(game.position, self._near)

    def _tags(self) -> dict[int, Panel]:
        values = self._values if self._shows_values else {}
        return move_tags(self.choice, values, self.project) if self.awaits_move else {}

    def _result_panel(self, outcome: Outcome) -> Panel:
        game, goes_on = self.game, not self.game.first_game
        note = describe_match(game) or _(
            "Neither side can move. Red always starts, so a fair match is two games."
        )
        rows = [
            Text(headline(outcome), HEADING, bold=True, align="centre"),
            Text(note, 15, MUTED, align="centre", width=CARD_WIDTH),
            Button(_("Swap colours: game 2"), self._return_game, primary=True, size=15) if goes_on else None,
            Button(_("Play again"), self._play_again, primary=not goes_on, size=15),
            Button(
                _("Review the moves"), lambda: self.shell.push(self._routes.iceberg_replay(game)), size=15
            ),
        ]
        return Panel(rows, "right", CARD_WIDTH, gap=10, padding=14, menu=True)

    def hud(self) -> list[Panel | None]:
        game, jumping = self.game, self._jump_s is not None
        shown = game.positions[-2] if jumping else game.position
        valuing = self._shows_values and not self._values
        mute = Button(_("Mute"), speaker().toggle, key=PLAY_KEYS["mute"], selected=speaker().muted, size=14)
        actions = [
            Button(_("Undo"), self._undo, key=PLAY_KEYS["undo"], enabled=bool(game.undo()), size=14),
            Button(_("Hint"), self._ask_for_hint, key=PLAY_KEYS["hint"], enabled=self.awaits_move, size=14),
            Button(
                _("Values"),
                self._toggle_values,
                key=PLAY_KEYS["values"],
                selected=self._shows_values,
                size=14,
            ),
            Button(_("Save"), self._ask_name, key=PLAY_KEYS["save"], size=14),
        ]
        return [
            *([] if jumping else height_tags(shown, self.camera.shot, self.project)),
            *self._tags().values(),
            Panel([score_rows(game, shown)], "top-left", padding=14),
            self._result_panel(shown.outcome)
            if shown.outcome
            else status_panel(game, self.choice, jumping, self._hint, valuing),
            Panel([Row(actions)], "bottom-left", colour=None),
            Panel([Row(self.camera_buttons())], "bottom-right", colour=None),
            Panel([Row([mute, Button(_("Menu"), self.shell.back, size=14)])], "top-right", colour=None),
        ]
