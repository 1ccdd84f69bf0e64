"""The play screen's panels: whose turn it is, the pile, the few buttons, and the cards that stop play."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from kippelino_sim.files.daily import daily_title
from kippelino_sim.files.players import player_named
from kippelino_sim.game.match import ALONE, Match
from kippelino_sim.model.text import _, format_list, ngettext, shown_name
from kippelino_sim.render import icons
from kippelino_sim.render.camera import Camera
from kippelino_sim.render.scene import Rect, Rgba, RoundedBox, Shape2D, Texture
from kippelino_sim.render.text import shortened, text_width
from kippelino_sim.viewer.balance import balance_gauge
from kippelino_sim.viewer.keys import WINDOW_KEYS, KeyActions
from kippelino_sim.viewer.play.flow import Flow
from kippelino_sim.viewer.play.input import PLAY_KEYS, Controls
from kippelino_sim.viewer.play.lesson import hand_words, lesson_panel
from kippelino_sim.viewer.play.overhead import top_view_panel
from kippelino_sim.viewer.play.raven import raven_picture
from kippelino_sim.viewer.play.tools import (
    Adjusting,
    BoardPlacing,
    DiscPlacing,
    Placing,
    as_sentence,
)
from kippelino_sim.viewer.screen import Screen
from kippelino_sim.viewer.widgets import (
    BAD,
    BLUE,
    BODY,
    GOLD,
    GOOD,
    HEADING,
    INK,
    MUTED,
    SAND,
    SMALL,
    WARNING,
    WHITE,
    Anchor,
    Button,
    Children,
    Column,
    Drawing,
    Gap,
    Panel,
    Picture,
    Row,
    Text,
    Widget,
)

_BUTTON_SIZE = 20.0
_TURN_WIDTH, _SIDE_WIDTH, CARD_WIDTH, _QUESTION_WIDTH = 420.0, 192.0, 350.0, 290.0
_FACE_SIZE = 64.0
_PILE_X = _FACE_SIZE + _TURN_WIDTH + 48
_PAST_A_BUTTON = 58.0

TOOL_COMMANDS = ("order", "fine", "hold", "adjust", "balance", "redo")


class Toolbox:
    """The tools that a turn seldom needs. They stay behind one button, and their keys always work."""

    def __init__(self, screen: Screen, flow: Flow, controls: Controls) -> None:
        self._screen, self._flow, self._controls = screen, flow, controls
        self.is_open = False

    def toggle(self) -> None:
        self.is_open ^= True

    def buttons(self) -> list[Button]:
        flow, controls = self._flow, self._controls
        view, rules, aided = flow.snapshot.view, flow.match.rules, flow.snapshot.has_aids
        if flow.snapshot.by_builder or isinstance(flow.tool, Adjusting):
            return []
        may_adjust = flow.awaits_person and view.boards_placed > 0 and view.adjustments_left > 0
        buttons = [
            _order_button(flow),
            _button(_("Fine"), controls.toggle_fine, "fine", icon="fine", selected=controls.fine),
            _hold_button(flow) if rules.holding or view.needs == "let_go" else None,
            _button(_("Adjust"), flow.adjust, "adjust", icon="slide", enabled=may_adjust)
            if rules.adjustments
            else None,
            _button(_("Balance"), flow.toggle_balance, "balance", icon="balance", selected=flow.shows_balance)
            if aided and not flow.is_puzzle
            else None,
            _button(_("Redo"), flow.redo, "redo", icon="redo")
            if flow.can_redo and flow.best.is_practice
            else None,
        ]
        return list(filter(None, buttons))

    def key_actions(self) -> KeyActions:
        usable = {button.key: button.action for button in self.buttons() if button.enabled}
        return {name: usable.get(PLAY_KEYS[name]) for name in TOOL_COMMANDS}

    def _use(self, action: Callable[[], object]) -> None:
        self.is_open = False
        action()

    def panel(self) -> Panel:
        *views, _help = self._screen.camera_buttons()
        tools = [replace(each, action=partial(self._use, each.action), size=16) for each in self.buttons()]
        looks = [
            replace(each, action=partial(self._use, each.action), icon="eye", tile=True, stretches=True)
            for each in views
        ]
        return Panel(
            [*tools, Row(looks, 6)],
            "bottom-right",
            offset=(0, -_PAST_A_BUTTON),
            gap=6,
            padding=12,
            on_escape=self.toggle,
        )


def building_panels(flow: Flow, controls: Controls, camera: Camera, toolbox: Toolbox) -> list[Panel | None]:
    """The HUD while a tower is being built. It makes way for a fall."""
    if flow.playback and flow.playback.has_moved:
        return [_turn_panel(flow, controls.fine)]
    is_watched = flow.is_setting_down or flow.playback
    return [
        _turn_panel(flow, controls.fine),
        _pile_panel(flow),
        *([toolbox.panel()] if toolbox.is_open and not is_watched else _side_panels(flow, camera)),
        *([] if is_watched and not flow.snapshot.by_builder else _toolbars(flow, controls, toolbox)),
    ]


@lru_cache(maxsize=1)
def _faces(match: Match) -> list[str]:
    return [icons.ROBOT if seat.builder else player_named(seat.name).face for seat in match.setup.seats]


def face_of(flow: Flow, seat_number: int) -> Texture:
    """Sad for whoever has lost the match, or else for whoever has lost the tower."""
    snapshot, is_sad = flow.snapshot, False
    if snapshot.winners:
        is_sad = seat_number not in snapshot.winners
    elif snapshot.progress.ending in ("collapsed", "conceded") or (flow.playback and flow.playback.fall):
        is_sad = flow.match.setup.mode == "team" or seat_number == snapshot.seat_number
    return icons.face(_faces(flow.match)[seat_number], is_sad)


def _next_step(flow: Flow) -> str:
    if words := hand_words(flow):
        return words[0]
    if flow.playback and flow.playback.fall:
        return _("It fell!")
    if flow.playback and flow.playback.has_moved:
        return _("It’s tipping!")
    if flow.playback:
        return _("Hands off. Will it stand?") if not flow.holding else _("Holding the tower steady.")
    if flow.builder_turn:
        return _(flow.builder_turn.beat.words)
    if flow.tool:
        return flow.tool.prompt()
    if flow.snapshot.by_builder:
        return _("Thinking…")
    return (
        _("Let go of the tower to end the turn.")
        if flow.snapshot.view.held
        else _("The tower is still moving.")
    )


def _how(flow: Flow, fine: bool) -> str:
    if words := hand_words(flow):
        return words[1]
    tool = flow.tool
    if fine and tool:
        return _("Fine mode: 0.1 mm and 0.5° a step.")
    if flow.holding and isinstance(tool, DiscPlacing):
        return _("You hold the tower until you let go.")
    if tool and tool.how():
        return tool.how()
    if flow.can_skip:
        return _("Click or Enter skips ahead.")
    return _("Click, or press Enter.") if flow.awaits_person else ""


def _turn_panel(flow: Flow, fine: bool) -> Panel:
    refusal = (
        flow.tool.warning() if isinstance(flow.tool, BoardPlacing | Adjusting) and not flow.busy else None
    )
    how = Text(
        as_sentence(refusal) if refusal else _how(flow, fine),
        SMALL,
        BAD if refusal else MUTED,
        width=_TURN_WIDTH,
    )
    is_urgent = bool(flow.giving or (flow.playback and flow.playback.has_moved))
    room = _TURN_WIDTH - text_width(_("{name}’s turn", name=""), 22, True)
    name = shortened(shown_name(flow.snapshot.seat.name), 22, True, room)
    rows = [
        Text(_("Your turn") if flow.match.setup == ALONE else _("{name}’s turn", name=name), 22, bold=True),
        Text(_next_step(flow), 20, BAD if is_urgent else INK, is_urgent, width=_TURN_WIDTH),
        how,
    ]
    face = Picture(face_of(flow, flow.snapshot.seat_number), _FACE_SIZE)
    return Panel([Row([face, Column(rows, 1)], 12)], "top-left", padding=13)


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
    note = note * bool(best) if view.raven else _("The last card needs no discs.")
    counts = [
        Text(_("Deal of the day"), SMALL, BLUE, True) if flow.best.daily else None,
        Text(ngettext("{n} card left", "{n} cards left", view.boards_left), 16, bold=True),
        Drawing(180, 12, pips),
        Text(note, SMALL, MUTED, width=220, max_lines=2) if note else None,
        _catches_row(flow),
    ]
    return Panel(
        [Row([raven_picture(flow), Column(counts, 2)], 12)], "top-left", offset=(_PILE_X, 0), padding=10
    )


def _catches_row(flow: Flow) -> Row | None:
    left = flow.catches_left
    if left is None or not flow.match.rules.catches or flow.snapshot.by_builder:
        return None
    colour = BLUE if left else MUTED
    words = Text(ngettext("{n} catch left", "{n} catches left", left), SMALL, colour, True)
    return Row([Picture(icons.icon("hand", colour[:3]), 20), words], 5)


def _score_rows(flow: Flow, width: float, face_size: float = 28) -> Children:
    setup, snapshot = flow.match.setup, flow.snapshot
    if setup.mode == "team":
        return []
    rows: list[Row | Text] = [
        Text(_("Minus points, up to {limit}", limit=setup.minus_point_limit), SMALL, MUTED, width=width)
    ]
    for number, (seat, points) in enumerate(zip(setup.seats, snapshot.minus_points, strict=True)):
        lit = number in snapshot.winners if snapshot.progress.ending else number == snapshot.seat_number
        name = Text(
            shown_name(seat.name), SMALL, GOOD if lit else INK, lit, width=width - face_size - 40, max_lines=1
        )
        face = Picture(face_of(flow, number), face_size)
        rows.append(Row([face, name, Gap(), Text(str(points), BODY, BAD if points else MUTED, True)], 6))
    return rows


def _side_panels(flow: Flow, camera: Camera) -> list[Panel | None]:
    tool = flow.tool
    teaches = isinstance(tool, Placing) and tool.helper and flow.snapshot.is_first_turn
    gauge = [] if teaches else balance_gauge(lambda: flow.balance, _SIDE_WIDTH)
    has_room = not gauge or len(flow.match.setup.seats) <= 2
    scores = _score_rows(flow, _SIDE_WIDTH) if has_room else []
    rows = [*scores, Gap(4) if scores and gauge else None, *gauge]
    return [
        Panel(rows, "top-right", _SIDE_WIDTH, offset=(0, _PAST_A_BUTTON), gap=2, padding=12)
        if scores or gauge
        else None,
        lesson_panel(tool)
        if teaches and isinstance(tool, Placing)
        else top_view_panel(flow, camera, _SIDE_WIDTH),
    ]


def corner_panel(screen: Screen, on_menu: Callable[[], object]) -> Panel:
    return Panel([_button(_("Menu"), on_menu, face="", icon="pause")], "top-right", colour=None)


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
        offset=(0, -_PAST_A_BUTTON),
        padding=10,
        colour=BAD,
    )


# The buttons along the bottom.


def _button(label: str, action: Callable[[], object], command: str = "", **looks: Any) -> Button:
    """A button, with the key that PLAY_KEYS has for its `command`."""
    return Button(label, action, PLAY_KEYS[command] if command else None, size=_BUTTON_SIZE, **looks)


def _turning_buttons(flow: Flow, controls: Controls) -> list[Button]:
    if not (flow.tool and flow.tool.turns):
        return []
    turn = partial(_button, face="", width=72, enabled=flow.awaits_person)
    return [
        turn(_("Turn left"), partial(controls.turn, 1), icon="turn left"),
        turn(_("Turn right"), partial(controls.turn, -1), icon="turn right"),
    ]


def _adjusting_buttons(flow: Flow, controls: Controls, tool: Adjusting) -> Children:
    return [
        _button(_("Level up"), lambda: tool.choose(tool.level + 1), "level up", icon="up"),
        _button(_("Level down"), lambda: tool.choose(tool.level - 1), "level down", icon="down"),
        *_turning_buttons(flow, controls),
        _button(_("Fine"), controls.toggle_fine, "fine", icon="fine", selected=controls.fine),
        Button(_("Cancel"), flow.put_tool_away, WINDOW_KEYS["back"], size=_BUTTON_SIZE, icon="close"),
        _button(_("Done"), flow.confirm, "confirm", primary=True, icon="done"),
    ]


def _order_button(flow: Flow) -> Button:
    view, labels = flow.snapshot.view, (_("Disc off"), _("Discs first"), _("Card first"))
    label = labels[0 if flow.loaded_mm else 1 if isinstance(flow.tool, BoardPlacing) else 2]
    action = flow.take_disc_off if flow.loaded_mm else flow.swap_order
    has_board = flow.awaits_person and view.needs == "board" and view.raven is not None
    return _button(label, action, "order", enabled=has_board, icon="board")


def _hold_button(flow: Flow) -> Button:
    view = flow.snapshot.view
    if flow.awaits_person and view.needs == "let_go" and not view.held:
        return _button(_("Wait"), flow.confirm, primary=True, icon="done")
    label = _("Let go") if view.held else _("Hold")
    may_hold = flow.awaits_person and (view.held or view.may_hold)
    return _button(label, flow.toggle_hold, "hold", selected=flow.holding, enabled=may_hold, icon="hand")


def _toolbars(flow: Flow, controls: Controls, toolbox: Toolbox) -> list[Panel | None]:
    """Three groups, so that no button moves when another comes or goes."""

    def bar(anchor: Anchor, *buttons: Widget | None) -> Panel | None:
        return Panel([Row(buttons)], anchor, colour=None) if any(buttons) else None

    if isinstance(flow.tool, Adjusting):
        return [bar("bottom", *_adjusting_buttons(flow, controls, flow.tool))]
    if flow.snapshot.by_builder:
        return [bar("bottom", _button(_("Skip"), flow.skip, "confirm", enabled=flow.can_skip, icon="skip"))]
    hint = _button(_("Hint"), flow.hint, "hint", icon="hint", enabled=flow.awaits_person)
    undo = _button(_("Undo"), flow.undo, "undo", icon="undo", enabled=flow.can_undo)
    holds = (flow.holding or flow.snapshot.view.needs == "let_go") and not toolbox.is_open
    return [
        bar(
            "bottom-left",
            hint if flow.snapshot.has_aids else None,
            undo if flow.can_undo or flow.snapshot.can_undo else None,
        ),
        bar("bottom", *_turning_buttons(flow, controls)),
        bar(
            "bottom-right",
            _hold_button(flow) if holds else None,
            _button(_("Tools"), toolbox.toggle, icon="more", selected=toolbox.is_open),
        ),
    ]


# The cards that stop play.


def _tower_story(flow: Flow) -> tuple[str, list[str], Rgba]:
    """A heading, its sentences and its colour."""
    snapshot, versus = flow.snapshot, flow.match.setup.mode == "versus"
    collapse, name = snapshot.last_step and snapshot.last_step.collapse, shown_name(snapshot.seat.name)
    blame = [_("{name} takes a minus point.", name=name)] * versus
    if collapse:
        touches = {
            "table": _("Level {level}, marked red, touched the table.", level=collapse.level),
            "plate": _("Level {level}, marked red, touched the plate.", level=collapse.level),
        }
        return _("It fell!"), [touches[collapse.touched], *blame], BAD
    if snapshot.progress.ending == "conceded":
        return _("Given up"), [_("{name} gave this tower up.", name=name), *blame], INK
    stand = ngettext("{n} card stands.", "All {n} cards stand.", snapshot.boards_standing)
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
        words = ngettext("★ New best: {n} card!", "★ New best: {n} cards!", height)
        return Text(words, BODY, WARNING, True, "centre", CARD_WIDTH)
    if height >= total:
        return None
    sentences = [
        ngettext("{height} of {n} card stood.", "{height} of {n} cards stood.", total, height=height)
    ]
    if flow.best.counts and flow.best.boards > 0:
        sentences.append(_("Your best is {best}.", best=flow.best.boards))
    return Text(" ".join(sentences), SMALL, MUTED, align="centre", width=CARD_WIDTH)


def ending_panel(flow: Flow, buttons: Children) -> Panel:
    """The card that tells how a tower or a match ended, under the faces of those it is about."""
    (title, story, colour), snapshot, setup = _tower_story(flow), flow.snapshot, flow.match.setup
    about = range(len(setup.seats)) if setup.mode == "team" else snapshot.winners
    if snapshot.is_over and setup.mode == "versus":
        title, colour = _winners_line(flow), GOOD if snapshot.people_won else INK
    faces = [Picture(face_of(flow, number), 72) for number in about]
    rows = [
        Row(faces, align="centre") if faces and (setup.mode == "team" or len(setup.seats) < 4) else None,
        Text(day, SMALL, BLUE, True, "centre", CARD_WIDTH) if (day := daily_title(flow.best.daily)) else None,
        Text(title, 32, colour, True, "centre", CARD_WIDTH, max_lines=3),
        Text(" ".join(story), SMALL, align="centre", width=CARD_WIDTH, max_lines=5),
        _height_line(flow),
        *_score_rows(flow, CARD_WIDTH),
        Gap(2),
        *buttons,
    ]
    return Panel(rows, "left", CARD_WIDTH, gap=6, padding=20, menu=True)


def tile_row(*buttons: Button | None) -> Row:
    """Buttons that share a card's width, each with its icon above its words."""
    return Row([replace(button, tile=True, stretches=True) for button in buttons if button], 6)


def question_panel(flow: Flow) -> Panel | None:
    """The card that asks a player something. It leaves the tower in view."""
    if not (question := flow.question):
        return None
    rows = [
        Text(_(question.title), HEADING, WARNING, True, width=_QUESTION_WIDTH),
        Text(_(question.text), BODY, width=_QUESTION_WIDTH, max_lines=5),
        *(
            Button(_(label), partial(flow.answer, action), primary=number == 0, size=20)
            for number, (label, action) in enumerate(question.answers)
        ),
    ]
    close = partial(flow.answer, None)
    return Panel(rows, "left", _QUESTION_WIDTH, gap=10, padding=20, modal=True, on_escape=close)
