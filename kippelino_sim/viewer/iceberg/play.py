"""Playing Iceberg in the window: choosing a move on the ice, and the screen that plays it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from iceberg import Colour, Game, Move, Outcome, Position, Score, Solver, choose_move
from iceberg.files import record_bytes
from iceberg.rules import CAPS, SQUARE_NAMES, SQUARES, SUNK
from iceberg.words import bases_sunk, caps_taken
from kippelino_sim.files.iceberg_records import KIND
from kippelino_sim.model.deck import Point
from kippelino_sim.model.meshes import PYRAMIDS_MM
from kippelino_sim.model.pieces import Array, Vector
from kippelino_sim.model.text import N_, _, format_list, ngettext
from kippelino_sim.render.iceberg import (
    LIFT_MM,
    PITCH_MM,
    arc_mm,
    base_size,
    centre_mm,
    describe_match,
    describe_skip,
    headline,
    home_shot,
    landings_s,
    move_length_s,
    move_scene,
    objection,
    position_scene,
    ring_mm,
    side_label,
    squares,
    tip_mm,
)
from kippelino_sim.render.scene import Line, Mark, Overlay, Rgba, Scene
from kippelino_sim.viewer.iceberg.panels import CARD_WIDTH, NAVY, Project, height_tags, score_rows
from kippelino_sim.viewer.keys import KeyActions, KeyBinding, KeyTable, Pointer
from kippelino_sim.viewer.saving import WHERE_IT_GOES, Autosaver, Unsaved, save_under
from kippelino_sim.viewer.screen import Routes, Screen
from kippelino_sim.viewer.setup import new_seed
from kippelino_sim.viewer.share import ShareCard, SharedIceberg
from kippelino_sim.viewer.sound import speaker
from kippelino_sim.viewer.widgets import BAD, BLUE, GOOD, HEADING, MUTED, WHITE, Button, Panel, Row, Text

Answer = TypeVar("Answer")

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

_STATUS_WIDTH = 560.0
_RING_MM = 18.0
_SLACK_MM = 3.5  # round a pyramid, so that its thin tip is easy to hit
_LANDING: Rgba = (150, 255, 120, 255)
_GOLD: Rgba = (255, 214, 84, 255)
_LANDING_GLOW: Rgba = (110, 214, 84, 150)
_AIMED_GLOW: Rgba = (250, 190, 40, 200)
_SINKING_GLOW: Rgba = (26, 62, 88, 190)
_TRAIL: Rgba = (255, 255, 255, 150)


class IcebergPlayScreen(Screen):
    """Plays a game. `game` takes each move at once, and the scene catches up while the computer thinks."""

    key_table = PLAY_KEYS

    def __init__(self, routes: Routes, game: Game) -> None:
        super().__init__()
        self._routes = routes
        self._solver = Solver(game.start.variant)  # only for the background thread
        self._shows_values = False
        self._entered = False
        self.share_card: ShareCard | None = None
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

    def _work_out(self, job: Callable[[], Answer], then: Callable[[Answer], object]) -> None:
        """Background work on the position. Its answer is dropped if the position has changed by then."""
        asked = self._asked
        self.work(job, lambda answer: asked is self._asked and then(answer))

    def _think(self) -> None:
        """Ask for the computer's reply, or for the values of a person's moves."""
        position, seed = self.game.position, self.game.seed
        level = self.game.player(position.turn).level
        if position.is_over:
            return
        if level and "reply" not in self._asked:
            self._asked.add("reply")
            self._work_out(lambda: choose_move(position, level, seed, self._solver), self._take_reply)
        elif not level and self._shows_values and "values" not in self._asked:
            self._asked.add("values")
            self._work_out(lambda: self._solver.move_values(position), self._take_values)

    def _take_reply(self, move: Move) -> None:
        self._reply = move

    def _take_values(self, values: dict[Move, int]) -> None:
        self._values = values
        self._note_help()

    def _note_help(self) -> None:
        if "hints" not in self.game.help_used:
            self.game = self.game.helped_by("hints")
            self._save()

    def _ask_for_hint(self) -> None:
        position = self.game.position

        def hinted(move: Move | None) -> None:
            if move:
                self._hint, self.choice = move, MoveChoice(position, move.origin, move.target)
                self._note_help()

        self._work_out(lambda: self._solver.solve(position).move, hinted)

    def _undo(self) -> None:
        if earlier := self.game.undo():
            self._go_to(earlier)

    def _flip_values(self) -> None:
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
            self._leave()
        self.choice.origin = None

    def _leave(self) -> None:
        self.shell.back()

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

    def _share_button(self) -> Button:
        def share() -> None:
            self.share_card = ShareCard(
                self, SharedIceberg(self.game), lambda: setattr(self, "share_card", None)
            )

        return Button(_("Share"), share, icon="share", colour=BLUE, size=15)

    def on_leave(self) -> None:
        if self.share_card:
            self.share_card.close()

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
            self._share_button(),
        ]
        return Panel(rows, "right", CARD_WIDTH, gap=10, padding=14, menu=True)

    def _position_panels(self) -> list[Panel | None]:
        """The tags on the ice, and the score."""
        jumping = self._jump_s is not None
        shown = self.game.positions[-2] if jumping else self.game.position
        return [
            *([] if jumping else height_tags(shown, self.camera.shot, self.project)),
            *self._tags().values(),
            Panel([score_rows(self.game, shown)], "top-left", padding=14),
        ]

    def _status_panel(self) -> Panel:
        """What is happening, and what to do next."""
        game, turn, jumping = self.game, self.game.position.turn, self._jump_s is not None
        if jumping:
            before, last = game.positions[-2], game.moves[-1]
            heading = _("{side} plays {origin} to {target}", side=side_label(before.turn), **squares(last))
            line = describe_move(before, last)
        elif game.player(turn).level:
            heading, line = _("{side} is thinking…", side=side_label(turn)), " "
        else:
            heading = _("{side} to move", side=side_label(turn))
            line = _advice(self.choice, self._hint, valuing=self._shows_values and not self._values)
        if skipped := game.skipped_after(len(game.moves) - jumping):
            heading = f"{describe_skip(skipped)} {heading}"
        rows = [
            Text(heading, 18, bold=True, align="centre", width=_STATUS_WIDTH),
            Text(line, 15, MUTED, align="centre", width=_STATUS_WIDTH),
        ]
        return Panel(rows, "top", _STATUS_WIDTH, gap=2, padding=10)

    def hud(self) -> list[Panel | None]:
        outcome = self.game.position.outcome if self._jump_s is None else None
        mute = Button(_("Mute"), speaker().toggle, PLAY_KEYS["mute"], selected=speaker().muted, size=14)
        actions = [
            Button(_("Undo"), self._undo, PLAY_KEYS["undo"], enabled=bool(self.game.undo()), size=14),
            Button(_("Hint"), self._ask_for_hint, PLAY_KEYS["hint"], enabled=self.awaits_move, size=14),
            Button(_("Values"), self._flip_values, PLAY_KEYS["values"], selected=self._shows_values, size=14),
            Button(_("Save"), self._ask_name, PLAY_KEYS["save"], size=14),
        ]
        return [
            *self._position_panels(),
            self._result_panel(outcome) if outcome else self._status_panel(),
            Panel([Row(actions)], "bottom-left", colour=None),
            Panel([Row(self.camera_buttons())], "bottom-right", colour=None),
            Panel([Row([mute, Button(_("Menu"), self._leave, size=14)])], "top-right", colour=None),
            self.share_card.panel() if self.share_card else None,
        ]


def _advice(choice: MoveChoice, hint: Move | None, valuing: bool) -> str:
    if move := choice.aimed:
        sentence = describe_move(choice.position, move)
        return _("Hint: {sentence}", sentence=sentence) if move == hint else sentence
    if valuing:
        return _("Working out the value of each move…")
    if choice.origin is None:
        return _("Drag or click one of the ringed stacks.")
    return ngettext(
        "{origin} moves {n} square. Go to a green base. Dark ones would sink.",
        "{origin} moves {n} squares. Go to a green base. Dark ones would sink.",
        len(choice.position.caps(choice.origin)),
        origin=SQUARE_NAMES[choice.origin],
    )


def describe_move(position: Position, move: Move) -> str:
    names = {**squares(move), "bases": format_list(SQUARE_NAMES[at] for at in bases_sunk(position, move))}
    if taken := caps_taken(position, move):
        return ngettext(
            "{origin} to {target} takes {n} cap, and sinks {bases}.",
            "{origin} to {target} takes {n} caps, and sinks {bases}.",
            taken,
            **names,
        )
    return _("{origin} to {target} sinks {bases}.", **names)


@dataclass
class MoveChoice:
    """A move in the making: what is pointed at, what is picked up, and how that is shown."""

    position: Position
    origin: int | None = None  # the stack that is picked up
    pointed_at: int | None = None
    carried_mm: Vector | None = None  # where that stack is, while it is dragged

    @property
    def movable(self) -> list[int]:
        return sorted({move.origin for move in self.position.legal_moves()})

    @property
    def moves(self) -> list[Move]:
        """Those of the stack that is picked up."""
        return [move for move in self.position.legal_moves() if move.origin == self.origin]

    @property
    def aimed(self) -> Move | None:
        return next((move for move in self.moves if move.target == self.pointed_at), None)

    @property
    def options(self) -> list[int]:
        """The squares that are on offer."""
        return self.movable if self.origin is None else [move.target for move in self.moves]

    def scene(self, near: Colour, last_move: Move | None) -> Scene:
        """Landings are green, and the bases that would sink are dark: for every move, or the one aimed at."""
        overlays = _trail(last_move) if last_move else []
        glows: dict[int, Rgba] = {}
        for shown in [self.aimed] if self.aimed else self.moves:
            glows |= dict.fromkeys(bases_sunk(self.position, shown), _SINKING_GLOW)
        for square in self.options:
            if square == self.pointed_at:
                overlays += _halo(square, _GOLD, 5)
                glows[square] = _AIMED_GLOW
            elif self.origin is None:
                overlays.append(Line(ring_mm(square, _RING_MM), (*_GOLD[:3], 170), 2))
            else:
                overlays += _halo(square, _LANDING, 3)
                glows[square] = _LANDING_GLOW
        if (move := self.aimed) and not self.carried_mm:
            x, y, z = tip_mm(move.origin, len(self.position.caps(move.origin)))
            end = tip_mm(move.target, len(self.position.caps(move.target)))
            arc = tuple(
                arc_mm((x, y, z + LIFT_MM), end, step / 24, 10 + 6 * move.distance) for step in range(25)
            )
            overlays += [Line(arc, (10, 40, 70, 200), 7, on_top=True), Line(arc, _GOLD, 4, on_top=True)]
        return position_scene(self.position, near, self.origin, glows, overlays, self.carried_mm)


def _halo(square: int, colour: Rgba, width_px: float) -> list[Overlay]:
    ring = ring_mm(square, _RING_MM)
    return [Mark(ring[:-1], (*colour[:3], 50)), Line(ring, colour, width_px)]


def _trail(move: Move) -> list[Overlay]:
    """A wake on the water, from where the last move began."""
    (x, y), (to_x, to_y) = centre_mm(move.origin), centre_mm(move.target)
    shares = np.linspace(0.14 / move.distance, 1 - 0.4 / move.distance, 6 * move.distance).tolist()
    points = [(x + (to_x - x) * share, y + (to_y - y) * share, 0.1) for share in shares]
    dashes = [Line(dash, _TRAIL, 3) for dash in zip(points[::2], points[1::2], strict=True)]
    return [Line(ring_mm(move.origin, 4), _TRAIL, 3), *dashes]


def move_tags(choice: MoveChoice, values: Mapping[Move, int], project: Project) -> dict[int, Panel]:
    """By square: what each landing takes. With `values`, best first, also how each option would end."""
    position, tags = choice.position, {}
    for square in choice.options:
        move = None if choice.origin is None else Move(choice.origin, square)
        words, colour = [], NAVY
        if move and (taken := caps_taken(position, move)):
            words.append(_("take {caps}", caps=taken))
        elif move and position.caps(square):
            words.append(_("join"))
        if values:
            prospect, colour = _prospect(
                values[move or next(m for m in values if m.origin == square)], position.turn
            )
            words.append(prospect)
        if words:
            lines = [Text(f" {line} ", 14, WHITE, bold=True, align="centre") for line in words]
            at = _tag_centre(position, square, project)
            tags[square] = Panel(lines, at, gap=0, padding=4, colour=(*colour[:3], 240))
    return tags


def _tag_centre(position: Position, square: int, project: Project) -> Point:
    """Over a stack, or on a bare base, where it hides no number."""
    caps = len(position.caps(square))
    x, y = project(tip_mm(square, caps))
    return (x, y + (10 if caps else 26))


def _prospect(value: int, mover: Colour) -> tuple[str, Rgba]:
    mine = Score.from_value(value).of(mover)
    lead = value * mover.sign
    caps = {"mine": mine, "theirs": CAPS - mine}
    if lead > 0:
        return _("win {mine}-{theirs}", **caps), GOOD
    return (_("lose {mine}-{theirs}", **caps), BAD) if lead else (_("draw {mine}-{theirs}", **caps), NAVY)


def square_under(position: Position, eye_mm: Array, direction: Array) -> int | None:
    """The nearest base or stack along a ray, or else the base that stands where it meets the water."""
    standing = [square for square in SQUARES if position.squares[square] != SUNK]
    shares, hits = np.linspace(0, 1, 16), []
    for square in standing:
        x, y, z = tip_mm(square, len(position.caps(square)))
        axis = np.array([x, y, 0.0]) + np.outer(shares, (0, 0, z)) - eye_mm
        along = axis @ direction
        misses_mm = np.linalg.norm(axis - np.outer(along, direction), axis=1)
        inside = misses_mm < PYRAMIDS_MM[base_size(square)][0] * 0.42 * (1 - shares) + _SLACK_MM
        if inside.any():
            hits.append((float(along[inside].min()), square))
    if hits or direction[2] >= 0:
        return min(hits)[1] if hits else None
    on_water = (eye_mm - direction * eye_mm[2] / direction[2])[:2]
    return next((at for at in standing if np.abs(on_water - centre_mm(at)).max() < PITCH_MM / 2), None)
