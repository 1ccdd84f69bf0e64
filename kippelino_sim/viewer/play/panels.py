"""The play screen's panels: whose turn it is, the pile, the buttons, and the cards that stop play."""

from collections.abc import Callable
from functools import partial
from typing import Any

from kippelino_sim.game.match import ALONE
from kippelino_sim.model.text import _, format_list, ngettext, shown_name
from kippelino_sim.render.camera import Camera
from kippelino_sim.render.scene import Rect, Rgba, RoundedBox, Shape2D
from kippelino_sim.render.text import shortened, text_width
from kippelino_sim.viewer.balance import balance_gauge
from kippelino_sim.viewer.keys import WINDOW_KEYS
from kippelino_sim.viewer.play.flow import Flow
from kippelino_sim.viewer.play.input import PLAY_KEYS, Controls
from kippelino_sim.viewer.play.lesson import hand_words, lesson_panel
from kippelino_sim.viewer.play.overhead import top_view_panel
from kippelino_sim.viewer.play.raven import raven_picture, remark_panel
from kippelino_sim.viewer.play.tools import (
    Adjusting,
    BoardPlacing,
    DiscPlacing,
    Placing,
    as_sentence,
)
from kippelino_sim.viewer.screen import Screen
from kippelino_sim.viewer.sound import speaker
from kippelino_sim.viewer.widgets import (
    BAD,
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
    Button,
    Children,
    Column,
    Drawing,
    Gap,
    Panel,
    Row,
    Text,
)

_BUTTON_SIZE = 14.0  # of the words
_TURN_WIDTH, _SIDE_WIDTH, CARD_WIDTH, _QUESTION_WIDTH = 330.0, 192.0, 290.0, 270.0
_PILE_X = _TURN_WIDTH + 38


def building_panels(flow: Flow, controls: Controls, camera: Camera) -> list[Panel | None]:
    """The HUD while a tower is being built."""
    return [
        _turn_panel(flow, controls.fine),
        _pile_panel(flow),
        remark_panel(flow, _PILE_X),
        *_side_panels(flow, camera),
        _toolbar(flow, controls),
    ]


def _next_step(flow: Flow) -> str:
    if words := hand_words(flow):
        return words[0]
    if flow.playback and flow.playback.fall:
        return _("It fell!")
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
        14,
        BAD if refusal else MUTED,
        width=_TURN_WIDTH,
    )
    room = _TURN_WIDTH - text_width(_("{name}’s turn", name=""), 22, True)
    name = shortened(shown_name(flow.snapshot.seat.name), 22, True, room)
    rows = [
        Text(_("Your turn") if flow.match.setup == ALONE else _("{name}’s turn", name=name), 22, bold=True),
        Text(_next_step(flow), BODY, width=_TURN_WIDTH),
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


def _score_rows(flow: Flow, width: float) -> Children:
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


def _side_panels(flow: Flow, camera: Camera) -> list[Panel | None]:
    tool = flow.tool
    teaches = isinstance(tool, Placing) and tool.helper and flow.snapshot.is_first_turn
    gauge = [] if teaches else balance_gauge(lambda: flow.balance, _SIDE_WIDTH)
    scores = _score_rows(flow, _SIDE_WIDTH)
    rows = [*scores, Gap(4) if scores and gauge else None, *gauge]
    return [
        Panel(rows, "top-right", _SIDE_WIDTH, offset=(0, 46), gap=2, padding=12) if scores or gauge else None,
        lesson_panel(tool)
        if teaches and isinstance(tool, Placing)
        else top_view_panel(flow, camera, _SIDE_WIDTH),
    ]


def corner_panel(screen: Screen, on_menu: Callable[[], object]) -> Panel:
    """The buttons for the views, the help, the sound and the menu."""
    sound = _button(_("Mute"), speaker().toggle, "mute", selected=speaker().muted)
    buttons = [*screen.camera_buttons(), sound, _button(_("Menu"), on_menu)]
    return Panel([Row(buttons, 6)], "top-right", colour=None)


def unsaved_panel(flow: Flow) -> Panel | None:
    if not flow.autosaver.problem:
        return None
    words = _(
        "Not saved: {cause}. You can play on, and Menu can save the game elsewhere.",
        cause=flow.autosaver.problem,
    )
    return Panel([Text(words, 15, WHITE, width=380)], "bottom-left", offset=(0, -46), padding=10, colour=BAD)


# The buttons along the bottom.


def _button(label: str, action: Callable[[], object], command: str = "", **looks: Any) -> Button:
    """A small button, with the key that PLAY_KEYS has for its `command`."""
    return Button(label, action, PLAY_KEYS[command] if command else None, size=_BUTTON_SIZE, **looks)


def _fitting(least: float, *labels: str) -> float:
    """One width for a button whose label changes, so that its neighbours stay where they are."""
    return max(least, *(text_width(label, _BUTTON_SIZE, True) + 48 for label in labels))


def _turning_buttons(flow: Flow, controls: Controls) -> Children:
    turns = bool(flow.tool and flow.tool.turns and flow.awaits_person)
    return [
        _button(_("Turn left"), partial(controls.turn, 1), face="↺", enabled=turns),
        _button(_("Turn right"), partial(controls.turn, -1), face="↻", enabled=turns),
        _button(_("Fine"), controls.toggle_fine, "fine", selected=controls.fine),
        Gap(12),
    ]


def _adjusting_buttons(flow: Flow, controls: Controls, tool: Adjusting) -> Children:
    return [
        _button(_("Level up"), lambda: tool.choose(tool.level + 1), "level up"),
        _button(_("Level down"), lambda: tool.choose(tool.level - 1), "level down"),
        *_turning_buttons(flow, controls),
        Button(_("Cancel"), flow.put_tool_away, WINDOW_KEYS["back"], size=_BUTTON_SIZE),
        _button(_("Done"), flow.confirm, "confirm", primary=True),
    ]


def _order_button(flow: Flow) -> Button:
    view, labels = flow.snapshot.view, (_("Disc off"), _("Discs first"), _("Board first"))
    label = labels[0 if flow.loaded_mm else 1 if isinstance(flow.tool, BoardPlacing) else 2]
    action = flow.take_disc_off if flow.loaded_mm else flow.swap_order
    has_board = flow.awaits_person and view.needs == "board" and view.raven is not None
    return _button(label, action, "order", enabled=has_board, width=_fitting(132, *labels))


def _hold_button(flow: Flow) -> Button:
    view = flow.snapshot.view
    if flow.awaits_person and view.needs == "let_go" and not view.held:
        return _button(_("Wait"), flow.confirm, primary=True, width=_fitting(96, _("Wait")))
    label, width = _("Let go") if view.held else _("Hold"), _fitting(96, _("Let go"), _("Hold"))
    may_hold = flow.awaits_person and (view.held or view.may_hold)
    return _button(label, flow.toggle_hold, "hold", selected=flow.holding, enabled=may_hold, width=width)


def _placing_buttons(flow: Flow, controls: Controls) -> Children:
    view, rules = flow.snapshot.view, flow.match.rules
    may_adjust = flow.awaits_person and view.boards_placed > 0 and view.adjustments_left > 0
    return [
        _order_button(flow),
        *_turning_buttons(flow, controls),
        _hold_button(flow) if rules.holding or view.needs == "let_go" else None,
        _button(_("Adjust"), flow.adjust, "adjust", enabled=may_adjust) if rules.adjustments else None,
    ]


def _practice_buttons(flow: Flow) -> Children:
    aided = flow.snapshot.has_aids
    return [
        Gap(12),
        _button(_("Undo"), flow.undo, "undo", enabled=flow.can_undo),
        _button(_("Redo"), flow.redo, "redo", enabled=flow.can_redo),
        _button(_("Hint"), flow.hint, "hint", enabled=aided and flow.awaits_person),
        _button(_("Balance"), flow.toggle_balance, "balance", selected=flow.shows_balance, enabled=aided),
    ]


def _toolbar(flow: Flow, controls: Controls) -> Panel:
    if isinstance(flow.tool, Adjusting):
        buttons = _adjusting_buttons(flow, controls, flow.tool)
    elif flow.snapshot.by_builder:
        buttons = [_button(_("Skip"), flow.skip, "confirm", enabled=flow.can_skip)]
    else:
        practice = _practice_buttons(flow) if flow.best.is_practice else []
        buttons = [*_placing_buttons(flow, controls), *practice]
    return Panel([Row(buttons, 6)], "bottom", colour=None)


# The cards that stop play.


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
        return Text(words, BODY, WARNING, True, width=CARD_WIDTH)
    if height >= total:
        return None
    sentences = [
        ngettext("{height} of {n} board stood.", "{height} of {n} boards stood.", total, height=height)
    ]
    if flow.best.counts and flow.best.boards > 0:
        sentences.append(_("Your best is {best}.", best=flow.best.boards))
    return Text(" ".join(sentences), 15, MUTED, width=CARD_WIDTH)


def ending_panel(flow: Flow, buttons: Children) -> Panel:
    """The card that tells how a tower or a match ended."""
    title, story, colour = _tower_story(flow)
    if flow.snapshot.is_over and flow.match.setup.mode == "versus":
        title, colour = _winners_line(flow), GOOD
    rows = [
        Text(title, 28, colour, True, width=CARD_WIDTH, max_lines=3),
        Text(" ".join(story), 16, width=CARD_WIDTH, max_lines=5),
        _height_line(flow),
        *_score_rows(flow, CARD_WIDTH),
        Gap(2),
        *buttons,
    ]
    return Panel(rows, "left", CARD_WIDTH, gap=7, padding=20, menu=True)


def question_panel(flow: Flow) -> Panel | None:
    """The card that asks a player something. It leaves the tower in view."""
    if not (question := flow.question):
        return None
    rows = [
        Text(_(question.title), HEADING, WARNING, True, width=_QUESTION_WIDTH),
        Text(_(question.text), BODY, width=_QUESTION_WIDTH, max_lines=5),
        *(
            Button(_(label), partial(flow.answer, action), primary=number == 0)
            for number, (label, action) in enumerate(question.answers)
        ),
    ]
    close = partial(flow.answer, None)
    return Panel(rows, "left", _QUESTION_WIDTH, gap=10, padding=20, modal=True, on_escape=close)
