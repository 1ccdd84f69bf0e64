"""The HUD while a tower is being built."""

import cmath
import math
from functools import cache, lru_cache, partial
from typing import NamedTuple, Protocol

from PIL import Image

from kippelino_sim.game.match import ALONE
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.geometry import board_rings
from kippelino_sim.model.meshes import plate_prism
from kippelino_sim.model.moves import Adjust, LetGo, PlaceBoard
from kippelino_sim.model.pieces import Piece
from kippelino_sim.model.text import N_, _, format_list, ngettext, shown_name
from kippelino_sim.model.tower import Step
from kippelino_sim.physics.statics import Statics
from kippelino_sim.render.art import Canvas, Mood, board_front, extent_mm, plate_face, raven_image
from kippelino_sim.render.camera import Camera
from kippelino_sim.render.marks import ALLOWED, DARK, REFUSED
from kippelino_sim.render.scene import Decal, Lettering, Rect, Rgba, RoundedBox, Shape2D, Texture
from kippelino_sim.render.text import shortened, text_width
from kippelino_sim.rules import overlaps_board
from kippelino_sim.viewer.balance import balance_gauge
from kippelino_sim.viewer.keys import WINDOW_KEYS, KeyBinding, KeyTable
from kippelino_sim.viewer.play.flow import Flow, MatchSnapshot, Playback
from kippelino_sim.viewer.play.lesson import lesson_panel
from kippelino_sim.viewer.play.tools import (
    Adjusting,
    BoardPlacing,
    DiscPlacing,
    Feeling,
    Give,
    Placing,
    as_sentence,
    give_of,
)
from kippelino_sim.viewer.sound import speaker
from kippelino_sim.viewer.widgets import (
    BAD,
    BODY,
    GOLD,
    GOOD,
    HEADING,
    INK,
    MARGIN,
    MUTED,
    PAPER,
    SAND,
    SMALL,
    WARNING,
    WHITE,
    Button,
    Children,
    Column,
    Drawing,
    Gap,
    Panel,
    Picture,
    Row,
    Text,
)

# What the panels may see and ask of the play screen, beside the flow.


class Actions(Protocol):
    may_give_up: bool
    camera: Camera

    @property
    def fine(self) -> bool: ...

    @property
    def shows_balance(self) -> bool: ...

    @property
    def balance(self) -> Statics | None: ...

    def camera_buttons(self) -> list[Button]: ...

    def turn(self, steps: float) -> None: ...

    def toggle_fine(self) -> None: ...

    def toggle_balance(self) -> None: ...

    def feel(self) -> None: ...

    def pause(self) -> None: ...

    def resume(self) -> None: ...

    def ask_to_give_up(self) -> None: ...

    def give_up(self) -> None: ...

    def ask_name(self) -> None: ...

    def watch(self, *, slow_motion: bool = False) -> None: ...

    def ask_why(self) -> None: ...

    def play_again(self, *, same_deal: bool = False) -> None: ...

    def leave(self) -> None: ...


# What the raven makes of the tower. It only reads what physics found.


class Reaction(NamedTuple):
    mood: Mood = "calm"
    words: str = ""  # not yet translated


_FALL = Reaction("shocked", N_("Oh no!"))


def reaction_to(snapshot: MatchSnapshot, playback: Playback | None) -> Reaction:
    if playback:
        if playback.fall:
            return _FALL
        if playback.has_moved:
            return Reaction("shocked", N_("It’s tipping!"))
        return Reaction("breathless", N_("Don’t breathe…")) if playback.is_tense else Reaction()
    match snapshot.progress.ending:
        case "complete":
            return Reaction("cheering", N_("What a tree house!"))
        case "collapsed":
            return _FALL
        case "conceded":
            return Reaction("worried")
    step = snapshot.last_step
    return _after(step, snapshot) if step and not step.held else Reaction()


def _after(step: Step, snapshot: MatchSnapshot) -> Reaction:
    deck, before = snapshot.view.deck, snapshot.step_before
    if step.outcome == "leaning":
        return Reaction("worried", N_("It leans!"))
    give = give_of(snapshot.weakest, deck)
    if give == Give.HAIR:
        return Reaction("breathless", N_("Only just!"))
    if give == Give.EASY:
        return Reaction("worried", N_("That’s wobbly."))
    if not snapshot.just_moved:  # a warning is about the tower, and praise about a move
        return Reaction()
    if before and (before.outcome == "leaning" or give_of(before.weakest, deck) >= Give.EASY):
        return Reaction("cheering", N_("Saved!"))
    if give == Give.FIRM and isinstance(step.move, PlaceBoard | Adjust | LetGo):
        return Reaction("pleased", N_("Well built!"))
    return Reaction()


# The keys of the play screen: those on its buttons, and the lines of its help.


PLAY_KEYS = KeyTable(
    KeyBinding(
        N_("Move the piece"),
        {"move left": "left", "move right": "right", "move away": "up", "move nearer": "down"},
        gesture=N_("Drag"),
    ),
    KeyBinding(N_("Turn the board"), {"turn left": "q", "turn right": "e"}, gesture=N_("Knob, scroll")),
    KeyBinding(N_("Put it down"), {"confirm": "enter space"}, gesture=N_("Let go, click"), repeats=False),
    KeyBinding(N_("Fine mode: 0.1 mm and 0.5°"), {"fine": "f"}, gesture=N_("Shift, right click")),
    KeyBinding(N_("Board or discs first; take a disc off"), {"order": "b"}),
    KeyBinding(N_("Hold the tower steady, or let go"), {"hold": "s"}),
    KeyBinding(N_("Adjust a level"), {"adjust": "a"}),
    KeyBinding(N_("Adjusting: a level up or down"), {"level up": "w", "level down": "x"}),
    KeyBinding(N_("Feel the top for a lean"), {"feel": "t"}),
    KeyBinding(
        N_("Practice: undo, redo, hint, balance"), {"undo": "u", "redo": "r", "hint": "h", "balance": "v"}
    ),
    KeyBinding(N_("Practice: undo"), {"standard undo": "ctrl+z"}),
    KeyBinding(N_("Practice: redo"), {"standard redo": "ctrl+y ctrl+shift+z"}),
    KeyBinding(N_("At the end: why, watch, same deal"), {"why": "y", "watch": "w", "same deal": "d"}),
    KeyBinding(N_("Mute"), {"mute": "m"}),
    KeyBinding(N_("Save under a name"), {"save": "ctrl+s"}),
)


# The raven in the HUD: the colours that it asks for, its face and its remark.


_HEIGHT = 84.0
_ENDING_HEIGHT = 140.0
_PRAISING = ("pleased", "cheering")
_REMARK_COLOURS: dict[Mood, Rgba] = {
    "pleased": GOOD,
    "cheering": GOOD,
    "worried": (176, 100, 8, 255),
}


@lru_cache(maxsize=32)
def _texture(colours: tuple[str, str] | None, mood: Mood, height: float) -> Texture:
    return Texture(raven_image(colours, round(height * 3.2), mood))


def raven_picture(flow: Flow) -> Picture:
    """It drops its colours in a fright."""
    mood = reaction_to(flow.snapshot, flow.playback).mood
    return Picture(_texture(None if mood == "shocked" else flow.snapshot.view.raven, mood, _HEIGHT), _HEIGHT)


def remark_panel(flow: Flow, left: float) -> Panel | None:
    """Under the raven, in a panel that begins at `left`."""
    mood, words = reaction_to(flow.snapshot, flow.playback)
    if not words or (mood in _PRAISING and flow.loaded_mm):  # it would seem to be for the board in hand
        return None
    remark = Text(_(words), 15, WHITE, True)
    at = (MARGIN + left + 24 + _HEIGHT * 0.8, MARGIN + _HEIGHT + 26)
    return Panel([Row([Gap(5), remark, Gap(5)], 0)], at, padding=7, colour=_REMARK_COLOURS.get(mood, BAD))


def ending_raven_panel(flow: Flow) -> Panel:
    mood, words = reaction_to(flow.snapshot, None)
    remark = Text(_(words), 17, _REMARK_COLOURS.get(mood, BAD), True, "centre", _ENDING_HEIGHT * 1.6)
    picture = Picture(_texture(None, mood, _ENDING_HEIGHT), _ENDING_HEIGHT)
    return Panel([picture, remark if words else None], "bottom-right", gap=4, padding=10)


# The buttons along the bottom while a tower is being built.


BUTTON_SIZE = 14.0  # of the words


def _turning_buttons(flow: Flow, actions: Actions) -> Children:
    tool = flow.tool
    turns = bool(tool and tool.turns and flow.awaits_person)
    return [
        Button(_("Turn left"), lambda: actions.turn(1), face="↺", enabled=turns, size=BUTTON_SIZE),
        Button(_("Turn right"), lambda: actions.turn(-1), face="↻", enabled=turns, size=BUTTON_SIZE),
        Button(_("Fine"), actions.toggle_fine, PLAY_KEYS["fine"], selected=actions.fine, size=BUTTON_SIZE),
    ]


def _adjusting_buttons(flow: Flow, actions: Actions, tool: Adjusting) -> Children:
    return [
        Button(_("Level up"), lambda: tool.choose(tool.level + 1), PLAY_KEYS["level up"], size=BUTTON_SIZE),
        Button(
            _("Level down"), lambda: tool.choose(tool.level - 1), PLAY_KEYS["level down"], size=BUTTON_SIZE
        ),
        *_turning_buttons(flow, actions),
        Gap(12),
        Button(_("Cancel"), flow.put_tool_away, WINDOW_KEYS["back"], size=BUTTON_SIZE),
        Button(_("Done"), flow.confirm, PLAY_KEYS["confirm"], primary=True, size=BUTTON_SIZE),
    ]


def _fitting(least: float, *labels: str) -> float:
    """One width for a button whose label changes, so that its neighbours stay where they are."""
    return max(least, *(text_width(label, BUTTON_SIZE, True) + 48 for label in labels))


def _placing_buttons(flow: Flow, actions: Actions) -> Children:
    seen, free = flow.snapshot.view, flow.awaits_person
    has_board = free and seen.needs == "board" and seen.raven is not None
    has_tower, feels = free and seen.boards_placed > 0, isinstance(flow.tool, Feeling)
    orders = (_("Disc off"), _("Discs first"), _("Board first"))
    order = _("Discs first") if isinstance(flow.tool, BoardPlacing) else _("Board first")
    if free and seen.needs == "let_go" and not seen.held:
        hold = Button(_("Wait"), flow.confirm, primary=True, width=_fitting(96, _("Wait")), size=BUTTON_SIZE)
    else:
        may_hold = free and (seen.held or seen.may_hold)
        hold = Button(
            _("Let go") if seen.held else _("Hold"),
            flow.toggle_hold,
            PLAY_KEYS["hold"],
            False,
            flow.holding,
            may_hold,
            _fitting(96, _("Let go"), _("Hold")),
            size=BUTTON_SIZE,
        )
    return [
        Button(
            _("Disc off"),
            flow.take_disc_off,
            PLAY_KEYS["order"],
            enabled=has_board,
            width=_fitting(132, *orders),
            size=BUTTON_SIZE,
        )
        if flow.loaded_mm
        else Button(
            order,
            flow.swap_order,
            PLAY_KEYS["order"],
            enabled=has_board,
            width=_fitting(132, *orders),
            size=BUTTON_SIZE,
        ),
        *_turning_buttons(flow, actions),
        Gap(12),
        hold if flow.match.rules.holding or seen.needs == "let_go" else None,
        Button(
            _("Adjust"),
            flow.adjust,
            PLAY_KEYS["adjust"],
            enabled=has_tower and seen.adjustments_left > 0,
            size=BUTTON_SIZE,
        )
        if flow.match.rules.adjustments
        else None,
        Button(
            _("Feel"),
            flow.put_tool_away if feels else actions.feel,
            PLAY_KEYS["feel"],
            False,
            feels,
            has_tower,
            size=BUTTON_SIZE,
        ),
    ]


def _practice_buttons(flow: Flow, actions: Actions) -> Children:
    snapshot = flow.snapshot
    if not flow.best.is_practice:
        return []
    aided = snapshot.has_aids
    return [
        Gap(12),
        Button(_("Undo"), flow.undo, PLAY_KEYS["undo"], enabled=flow.can_undo, size=BUTTON_SIZE),
        Button(_("Redo"), flow.redo, PLAY_KEYS["redo"], enabled=flow.can_redo, size=BUTTON_SIZE),
        Button(
            _("Hint"), flow.hint, PLAY_KEYS["hint"], enabled=aided and flow.awaits_person, size=BUTTON_SIZE
        ),
        Button(
            _("Balance"),
            actions.toggle_balance,
            PLAY_KEYS["balance"],
            False,
            actions.shows_balance,
            aided,
            size=BUTTON_SIZE,
        ),
    ]


def toolbar(flow: Flow, actions: Actions) -> Panel:
    tool = flow.tool
    if isinstance(tool, Adjusting):
        buttons = _adjusting_buttons(flow, actions, tool)
    elif flow.snapshot.by_builder:
        buttons = [
            Button(
                _("Skip"),
                flow.builders.skip,
                PLAY_KEYS["confirm"],
                enabled=flow.builders.can_skip,
                size=BUTTON_SIZE,
            )
        ]
    else:
        buttons = [*_placing_buttons(flow, actions), *_practice_buttons(flow, actions)]
    return Panel([Row(buttons, 6)], "bottom", colour=None)


# A small view from straight above, for aiming. It shows nothing that an eye could not see.


_SPAN = 2.45  # across the view, in the reach of a board from its middle
_PADDING = 4.0
_TABLE: Rgba = (84, 54, 32, 255)
_DISC: Rgba = (226, 168, 104, 255)
_UNDER_THE_BOARD: Rgba = (236, 116, 20, 255)
_BELOW: Rgba = (140, 124, 110, 255)
_PLAIN: Rgba = (255, 255, 255, 255)


@lru_cache(maxsize=32)
def _face(deck: Deck, board_id: str | None, px_per_mm: float) -> tuple[Texture, complex]:
    """A board's picture and its size in mm. With no board, the plate's."""
    if board_id is None:
        return Texture(plate_face(deck, px_per_mm)), complex(*extent_mm(plate_prism(deck)[0]))
    board = deck.board_by_id(board_id)
    size_mm = complex(*extent_mm(board_rings(deck, board)[0]))
    return Texture(board_front(deck, board, px_per_mm)), size_mm


@cache
def _disc(is_ring: bool = False) -> Texture:
    """White, to be tinted."""
    canvas = Canvas((2, 2), 48)
    canvas.dot((0, 0), 0.98, (255, 255, 255) if is_ring else (130, 110, 90))
    canvas.dot((0, 0), 0.84, (255, 255, 255))
    picture = canvas.finish()
    if is_ring:
        hole = Canvas((2, 2), 48)
        hole.dot((0, 0), 0.8, (0, 0, 0))
        picture.paste(Image.new("RGBA", picture.size, (255, 255, 255, 0)), mask=hole.finish())
    return Texture(picture)


@cache
def _arrow() -> Texture:
    """White, from the centre to the right."""
    canvas = Canvas((20, 8), 12)
    outline = [(0, 1), (5.5, 1), (5.5, 3), (9.6, 0), (5.5, -3), (5.5, -1), (0, -1)]
    canvas.fill(outline, (255, 255, 255))
    canvas.line([*outline, outline[0]], 0.4, DARK[:3])
    return Texture(canvas.finish())


class _Plan:
    """Puts pieces into `rect`, turned as the camera is."""

    def __init__(self, flow: Flow, rect: Rect, centre_mm: complex, yaw_deg: float) -> None:
        self._deck, self._rect = flow.table.deck, rect
        self._centre_mm, self._yaw_deg = centre_mm, yaw_deg
        self._per_mm = rect.width / (_SPAN * float(flow.table.board_reach_mm.max()))

    def decal(
        self, texture: Texture, at_mm: complex, size_mm: complex, turn_deg: float, colour: Rgba
    ) -> Decal:
        seen = (at_mm - self._centre_mm) * cmath.rect(self._per_mm, -math.radians(self._yaw_deg))
        x, y = self._rect.centre
        size = size_mm * self._per_mm
        rect = Rect(x + seen.real - size.real / 2, y - seen.imag - size.imag / 2, size.real, size.imag)
        return Decal(rect, texture, self._rect, turn_deg - self._yaw_deg, colour)

    def board(self, board: Piece | None, colour: Rgba) -> Decal:
        texture, size_mm = _face(self._deck, board.board_id if board else None, 2 * self._per_mm)
        if board is None:
            return self.decal(texture, 0j, size_mm, 0.0, colour)
        turn_deg = math.degrees(math.atan2(board.rotation[1, 0], board.rotation[0, 0]))
        return self.decal(texture, complex(*board.at_mm[:2]), size_mm, turn_deg, colour)

    def disc(self, disc: Piece, colour: Rgba, *, is_ring: bool = False) -> Decal:
        size_mm = self._deck.disc.diameter_mm * (1 + 1j)
        return self.decal(_disc(is_ring), complex(*disc.at_mm[:2]), size_mm, self._yaw_deg, colour)


def _loading(flow: Flow, tool: DiscPlacing, rect: Rect, yaw_deg: float) -> list[Shape2D]:
    plan = _Plan(flow, rect, complex(*tool.board.at_mm[:2]), yaw_deg)
    shown, first = flow.flights.shown, len(tool.view.pieces) + 1
    others = range(first, tool.index) if tool.on_bench else flow.snapshot.progress.top_pair
    shapes: list[Shape2D] = [
        plan.board(tool.board, _PLAIN),
        *(plan.disc(shown[index], _DISC) for index in others if index != tool.index),
    ]
    if tool.aim.waits:
        return shapes
    return [
        *shapes,
        plan.disc(shown[tool.index], (*_DISC[:3], 170)),
        plan.disc(shown[tool.index], REFUSED if tool.refusal() else ALLOWED, is_ring=True),
    ]


def _tower(flow: Flow, rect: Rect, yaw_deg: float) -> list[Shape2D]:
    progress, shown, tool = flow.snapshot.progress, flow.flights.shown, flow.tool
    top = flow.snapshot.view.top_board
    pair = [shown[index] for index in progress.top_pair]
    middle = [progress.pieces[index] for index in progress.top_pair] or ([top] if top else [])
    centre_mm = sum((complex(*piece.at_mm[:2]) for piece in middle), 0j) / max(len(middle), 1)
    plan = _Plan(flow, rect, centre_mm, yaw_deg)
    coming = [shown[index] for index in sorted(shown) if index >= len(progress.pieces)]
    if isinstance(tool, Feeling) or (tool and tool.aim.waits):
        coming = []
    shapes: list[Shape2D] = [
        plan.board(shown[progress.boards[-1]] if top else None, _BELOW if coming else _PLAIN),
        *(plan.disc(disc, _UNDER_THE_BOARD if coming else _DISC) for disc in pair),
    ]
    for piece in coming:
        if piece.kind == "disc":
            shapes.append(plan.disc(piece, (*_DISC[:3], 170)))
        else:
            shapes.append(plan.board(piece, (255, 255, 255, 215)))
    for disc in pair if coming and coming[0].kind == "board" and flow.awaits_person else ():
        covered = overlaps_board(flow.table.deck, coming[0].board_id, coming[0].own_point(disc))
        shapes.append(plan.disc(disc, (*_UNDER_THE_BOARD[:3], 170)))
        shapes.append(plan.disc(disc, ALLOWED if covered else REFUSED, is_ring=True))
    if isinstance(tool, Feeling) and tool.gives_mm:
        size_mm = abs(tool.gives_mm) * (2 + 0.8j)
        shapes.append(
            plan.decal(_arrow(), centre_mm, size_mm, math.degrees(cmath.phase(tool.gives_mm)), tool.colour)
        )
    return shapes


def top_view_panel(flow: Flow, camera: Camera, width: float) -> Panel | None:
    """`width` is that of the panels above it, inside their padding."""
    if (
        camera.preset == "top"
        or isinstance(flow.tool, Adjusting)
        or (flow.playback and flow.playback.has_moved)
    ):
        return None

    def draw(rect: Rect) -> list[Shape2D]:
        tool, yaw_deg, inner = flow.tool, camera.shot.yaw_deg, rect.grown(-3)
        if isinstance(tool, DiscPlacing):
            pieces = _loading(flow, tool, inner, yaw_deg)
        else:
            pieces = _tower(flow, inner, yaw_deg)
        return [
            RoundedBox(rect, _TABLE, 10),
            *pieces,
            Lettering((rect.x + 8, rect.y + 4), _("From above"), 12, PAPER),
        ]

    side = width + 2 * (12 - _PADDING)
    return Panel([Drawing(side, side - 16, draw)], "bottom-right", offset=(0, -46), padding=_PADDING)


TURN_WIDTH, SIDE_WIDTH = 330.0, 192.0
_PILE_X = TURN_WIDTH + 38


def _next_step(flow: Flow) -> str:
    if flow.playback and flow.playback.fall:
        return _("It fell!")
    if flow.playback:
        return _("Hands off. Will it stand?") if not flow.holding else _("Holding the tower steady.")
    if flow.builders.turn:
        return _(flow.builders.turn.beat.words)
    if flow.tool:
        return flow.tool.prompt()
    if flow.snapshot.by_builder:
        return _("Thinking…")
    return (
        _("Let go of the tower to end the turn.")
        if flow.snapshot.view.held
        else _("The tower is still moving.")
    )


def _how(flow: Flow, actions: Actions) -> str:
    tool = flow.tool
    if actions.fine and tool and not isinstance(tool, Feeling):
        return _("Fine mode: 0.1 mm and 0.5° a step.")
    if flow.holding and isinstance(tool, DiscPlacing):
        return _("You hold the tower until you let go.")
    if tool and tool.how():
        return tool.how()
    if isinstance(tool, Feeling):
        return " ".join([tool.lean(), _("Click or Enter ends.")])
    if flow.builders.can_skip:
        return _("Click or Enter skips ahead.")
    return _("Click, or press Enter.") if flow.awaits_person else ""


def _turn_panel(flow: Flow, actions: Actions) -> Panel:
    refusal = (
        flow.tool.warning() if isinstance(flow.tool, BoardPlacing | Adjusting) and not flow.busy else None
    )
    how = Text(
        as_sentence(refusal) if refusal else _how(flow, actions),
        14,
        BAD if refusal else MUTED,
        width=TURN_WIDTH,
    )
    room = TURN_WIDTH - text_width(_("{name}’s turn", name=""), 22, True)
    name = shortened(shown_name(flow.snapshot.seat.name), 22, True, room)
    rows = [
        Text(_("Your turn") if flow.match.setup == ALONE else _("{name}’s turn", name=name), 22, bold=True),
        Text(_next_step(flow), BODY, width=TURN_WIDTH),
        how,
    ]
    return Panel(rows, "top-left", gap=3, padding=13)


def _pile_panel(flow: Flow) -> Panel:
    view = flow.snapshot.view
    total = flow.snapshot.progress.full_height
    best = min(flow.best.boards, total) if flow.best.counts else 0

    def pips(rect: Rect) -> list[Shape2D]:
        pitch = rect.width / total
        colours = [GOOD] * view.boards_placed + [GOLD] * (best - view.boards_placed) + [SAND] * total
        return [
            RoundedBox(Rect(rect.x + n * pitch, rect.y, pitch * 0.8, rect.height), colours[n], 2)
            for n in range(total)
        ]

    note = _("Practice best: {best}", best=best) if flow.best.is_practice else _("Best: {best}", best=best)
    note = note * bool(best) if view.raven else _("The last board needs no discs.")
    counts = [
        Text(ngettext("{n} board left", "{n} boards left", view.boards_left), 16, bold=True),
        Drawing(150, 14, pips),
        Text(note, 14, MUTED, width=150, max_lines=2) if note else None,
    ]
    return Panel(
        [Row([raven_picture(flow), Column(counts, 5)], 12)], "top-left", offset=(_PILE_X, 0), padding=10
    )


def score_rows(flow: Flow, width: float) -> Children:
    setup, snapshot = flow.match.setup, flow.snapshot
    if setup.mode == "team":
        return []
    limit = Text(_("ends at {limit}", limit=setup.minus_point_limit), 13, MUTED)
    rows = [Row([Text(_("Minus points"), SMALL, bold=True), Gap(), limit])]
    for number, (seat, points) in enumerate(zip(setup.seats, snapshot.minus_points, strict=True)):
        lit = number in snapshot.winners if snapshot.progress.ending else number == snapshot.seat_number
        name = Text(shown_name(seat.name), 15, GOOD if lit else INK, lit, width=width - 44, max_lines=1)
        rows.append(Row([name, Gap(), Text(str(points), 15, BAD if points else MUTED, True)]))
    return rows


def _side_panels(flow: Flow, actions: Actions) -> list[Panel | None]:
    tool = flow.tool
    teaches = isinstance(tool, Placing) and tool.helper and flow.snapshot.is_first_turn
    gauge = [] if teaches else balance_gauge(lambda: actions.balance, SIDE_WIDTH)
    scores = score_rows(flow, SIDE_WIDTH)
    rows = [*scores, Gap(4) if scores and gauge else None, *gauge]
    return [
        Panel(rows, "top-right", SIDE_WIDTH, offset=(0, 46), gap=2, padding=12) if scores or gauge else None,
        lesson_panel(tool)
        if teaches and isinstance(tool, Placing)
        else top_view_panel(flow, actions.camera, SIDE_WIDTH),
    ]


def corner_panel(actions: Actions) -> Panel:
    sound = Button(_("Mute"), speaker().toggle, PLAY_KEYS["mute"], selected=speaker().muted, size=BUTTON_SIZE)
    menu = Button(_("Menu"), actions.pause, size=BUTTON_SIZE)
    return Panel([Row([*actions.camera_buttons(), sound, menu], 6)], "top-right", colour=None)


def unsaved_panel(flow: Flow) -> Panel | None:
    if not flow.autosaver.problem:
        return None
    words = _(
        "Not saved: {cause}. You can play on, and Menu can save the game elsewhere.",
        cause=flow.autosaver.problem,
    )
    return Panel(
        [Text(words, 15, WHITE, width=380)],
        "bottom-left",
        offset=(0, -46),
        padding=10,
        colour=BAD,
    )


def hud_state(flow: Flow, actions: Actions) -> object:
    """What these panels show that can change with no input."""
    beat = flow.builders.turn and flow.builders.turn.beat.words
    reaction = reaction_to(flow.snapshot, flow.playback)
    return (flow.snapshot, flow.tool, flow.playback, flow.busy, beat, reaction, actions.camera.preset)


def building_panels(flow: Flow, actions: Actions) -> list[Panel | None]:
    return [
        _turn_panel(flow, actions),
        _pile_panel(flow),
        remark_panel(flow, _PILE_X),
        *_side_panels(flow, actions),
        toolbar(flow, actions),
    ]


# The cards that stop play: the end of a tower or a match, and the pause.


WIDTH = 290.0


def _tower_story(flow: Flow) -> tuple[str, list[str], Rgba]:
    """A heading, its sentences and its colour."""
    snapshot, versus = flow.snapshot, flow.match.setup.mode == "versus"
    collapse, name = snapshot.last_step and snapshot.last_step.collapse, shown_name(snapshot.seat.name)
    blame = [_("{name} takes a minus point.", name=name)] * versus
    if collapse:
        touches = {
            "table": _("Board {level}, marked red, touched the table.", level=collapse.level),
            "plate": _("Board {level}, marked red, touched the plate.", level=collapse.level),
        }
        return _("It fell!"), [touches[collapse.touched], *blame], BAD
    if snapshot.progress.ending == "conceded":
        return _("Given up"), [_("{name} gave this tower up.", name=name), *blame], INK
    stand = ngettext("{n} board stands.", "All {n} boards stand.", snapshot.boards_standing)
    sequel = (
        _("No one takes a point, and every hand gets shakier.")
        if versus
        else _("The tree house is finished.")
    )
    return _("Topped out!"), [stand, sequel], GOOD


def _winners_line(flow: Flow) -> str:
    names = [shown_name(flow.match.setup.seats[number].name) for number in flow.snapshot.winners]
    if len(names) == 1:
        return _("{name} wins!", name=names[0])
    return _("{names} share the win!", names=format_list(names))


def _height_line(flow: Flow) -> Text | None:
    height, total = flow.snapshot.boards_standing, len(flow.snapshot.progress.order)
    if flow.best.counts and height > flow.best_before:
        words = ngettext("★ New best: {n} board!", "★ New best: {n} boards!", height)
        return Text(words, BODY, WARNING, True, width=WIDTH)
    if height >= total:
        return None
    sentences = [
        ngettext("{height} of {n} board stood.", "{height} of {n} boards stood.", total, height=height)
    ]
    if flow.best.counts and flow.best.boards > 0:
        sentences.append(_("Your best is {best}.", best=flow.best.boards))
    return Text(" ".join(sentences), 15, MUTED, width=WIDTH)


def ending_panel(flow: Flow, actions: Actions) -> Panel:
    snapshot = flow.snapshot
    title, story, colour = _tower_story(flow)
    if snapshot.is_over and flow.match.setup.mode == "versus":
        title, colour = _winners_line(flow), GOOD
    fell = snapshot.progress.ending == "collapsed"
    onward = [Button(_("Next tower"), flow.next_tower, primary=True)]
    if snapshot.is_over:
        onward = [
            Button(_("Play again"), actions.play_again, primary=True),
            Button(_("Same deal again"), lambda: actions.play_again(same_deal=True), PLAY_KEYS["same deal"]),
        ]
    rows = [
        Text(title, 28, colour, True, width=WIDTH, max_lines=3),
        Text(" ".join(story), 16, width=WIDTH, max_lines=5),
        _height_line(flow),
        *score_rows(flow, WIDTH),
        Gap(2),
        Button(_("Why?"), actions.ask_why, PLAY_KEYS["why"], selected=True) if fell else None,
        *onward,
        Button(_("Undo"), flow.undo, PLAY_KEYS["undo"]) if snapshot.can_undo else None,
        Button(
            _("Slow motion") if fell else _("Watch it again"),
            lambda: actions.watch(slow_motion=fell),
            PLAY_KEYS["watch"],
        ),
        Button(_("Main menu"), actions.leave),
    ]
    return Panel(rows, "left", WIDTH, gap=7, padding=20, menu=True)


def pause_panel(flow: Flow, actions: Actions) -> Panel:
    if actions.may_give_up:
        versus = flow.match.setup.mode == "versus"
        rows = [
            Text(_("Give up this tower?"), HEADING, bold=True),
            Text(_("That costs a minus point.") if versus else _("That ends the game."), 16),
            Button(_("Keep playing"), actions.resume, primary=True),
            Button(_("Give up"), actions.give_up),
        ]
    else:
        problem = flow.autosaver.problem
        note = _("Not saved: {cause}.", cause=problem) if problem else _("Every move is saved.")
        deal = _("Deal {number}.", number=str(flow.match.setup.seed))
        rows = [
            Text(_("Paused"), HEADING, bold=True),
            Text(f"{deal} {note}", 15, MUTED, width=WIDTH, max_lines=4),
            Button(_("Keep playing"), actions.resume, primary=True),
            Button(_("Save under a name"), actions.ask_name, enabled=flow.can_save),
            Button(
                _("Watch it so far"), actions.watch, enabled=flow.can_save and bool(flow.snapshot.last_step)
            ),
            Button(_("Give up this tower"), actions.ask_to_give_up, enabled=flow.awaits_person),
            Button(_("Main menu"), actions.leave),
        ]
    return Panel(rows, width=WIDTH, gap=10, padding=24, modal=True, on_escape=actions.resume)


# The card that asks a player something. It leaves the tower in view.


_WIDTH = 270.0


def question_panel(flow: Flow) -> Panel | None:
    if not (question := flow.question):
        return None
    rows = [
        Text(_(question.title), HEADING, WARNING, True, width=_WIDTH),
        Text(_(question.text), BODY, width=_WIDTH, max_lines=5),
        *(
            Button(_(label), partial(flow.answer, action), primary=number == 0)
            for number, (label, action) in enumerate(question.answers)
        ),
    ]
    return Panel(rows, "left", _WIDTH, gap=10, padding=20, modal=True, on_escape=partial(flow.answer, None))
