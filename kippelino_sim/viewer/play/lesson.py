"""What teaches the hand: a child's first turn in pictures, and the words for setting a piece down."""

from functools import cache, lru_cache

from PIL import Image

from kippelino_sim.model.deck import Board, Deck
from kippelino_sim.model.text import N_, _
from kippelino_sim.render.art import INK, PAPER, Canvas, board_front, curve, placed
from kippelino_sim.render.marks import GOLD
from kippelino_sim.render.scene import Lettering, Rect, RoundedBox, Shape2D, Sprite, Texture
from kippelino_sim.render.tower import table_for
from kippelino_sim.viewer import widgets as theme
from kippelino_sim.viewer.play.flow import Flow
from kippelino_sim.viewer.play.tools import BoardPlacing, Placing
from kippelino_sim.viewer.widgets import Drawing, Panel, Text

CAPTIONS = (N_("Two discs on"), N_("Turn"), N_("Drag"), N_("Let go"))
_CANVAS_MM = (150.0, 66.0)  # at classic's scale
_PX_PER_MM = 2.6
_BOARD_AT_MM = (-24.0, 0.0)
_BEECH, _GREEN = (236, 200, 150), (40, 170, 80)
_WIDTH, _ROW_HEIGHT, _PICTURE_WIDTH = 176.0, 90.0, 146.0
_CUE_WIDTH = 140.0
_SEEN_TREMBLE_MM = 0.4
_CALM = (58, 42, 30, 235)


def _arrow(canvas: Canvas, path_mm: list[tuple[float, float]]) -> None:
    line = curve(path_mm, closed=False)
    way = complex(*line[-1] - line[-3])
    head = [complex(*line[-1]) + way / abs(way) * corner for corner in (-1 + 7j, 10, -1 - 7j, -1 + 7j)]
    corners = [(corner.real, corner.imag) for corner in head]
    canvas.line(line, 6.4, INK)
    canvas.line(corners, 2, INK)
    canvas.line(line, 4.4, GOLD[:3])
    canvas.fill(corners, GOLD[:3])


def _mouse(canvas: Canvas, step: int) -> None:
    """Its button is held down and it moves, until the last step."""
    at_mm, gold = (52.0, 0.0), GOLD[:3]
    body = curve([(0, 19), (10, 15), (12.5, 0), (10, -15), (0, -20), (-10, -15), (-12.5, 0), (-10, 15)])
    canvas.fill(placed(body, at_mm), PAPER)
    if step < 3:
        canvas.fill(placed([(0, 2), (0, 19), (-6, 17.8), (-10, 15), (-12, 8), (-12.4, 2)], at_mm), gold)
        for x, y, turn_deg in ((0, 23, 0), (0, -24, 180), (-16, 0, 90), (16, 0, -90)):
            canvas.fill(placed([(-4.5, 0), (4.5, 0), (0, 6)], (at_mm[0] + x, y), turn_deg=turn_deg), INK)
    else:
        for ray in ([(-14, 18), (-19, 22)], [(-8, 22), (-10, 28)], [(-16, 11), (-22, 12)]):
            canvas.line(placed(ray, at_mm), 1.4, INK)
    for stroke in (body, [(-12.4, 2), (12.4, 2)], [(0, 2), (0, 19)]):
        canvas.line(placed(stroke, at_mm), 1.4, INK)


@lru_cache(maxsize=8)
def lesson_picture(deck: Deck, board: Board, colours: tuple[str, ...], step: int) -> Texture:
    canvas, scale = Canvas(_CANVAS_MM, _PX_PER_MM), table_for(deck).scale
    radius_mm = deck.disc.radius_mm / scale
    for colour in colours:
        x, y = placed([board.spot_mm(colour)], _BOARD_AT_MM, 1 / scale)[0]
        # In the first picture the discs are on their way, so that their spots still show.
        at_mm = (x + 0.75 * radius_mm, y + 0.75 * radius_mm) if step == 0 else (x, y)
        canvas.dot(at_mm, radius_mm + 1, INK)
        canvas.dot(at_mm, radius_mm, _BEECH)
    if step == 1:
        _arrow(canvas, [(19, -16), (19, 0), (14, 13), (4, 21), (-6, 24)])
        canvas.dot((19, -16), 10, INK)
        canvas.dot((19, -16), 8.5, GOLD[:3])
        canvas.line(curve(placed([(0, 5), (-5, 0), (0, -5), (5, 0)], (19, -16)), closed=False), 1.8, INK)
    elif step == 2:
        _arrow(canvas, [(-38, 0), (-24, 0), (-6, 0)])
    elif step == 3:
        canvas.dot(_BOARD_AT_MM, 16, PAPER)
        canvas.dot(_BOARD_AT_MM, 14, _GREEN)
        canvas.line(placed([(-7, 0), (-2, -6), (7, 7)], _BOARD_AT_MM), 3.5, PAPER)
    _mouse(canvas, step)
    picture, front = Image.new("RGBA", canvas.size_px), board_front(deck, board, _PX_PER_MM / scale)
    left = round((_CANVAS_MM[0] / 2 + _BOARD_AT_MM[0]) * _PX_PER_MM - front.width / 2)
    picture.paste(front, (left, (picture.height - front.height) // 2))
    return Texture(Image.alpha_composite(picture, canvas.finish()))


def lesson_step(tool: Placing) -> int:
    if not isinstance(tool, BoardPlacing):
        return 0
    if (way := tool.way()) is None:
        return 1
    move_mm, turn_deg = way
    return 1 if turn_deg else 2 if move_mm else 3


def lesson_panel(tool: Placing) -> Panel:
    view, now = tool.view, lesson_step(tool)

    def draw(rect: Rect) -> list[Shape2D]:
        shapes = list[Shape2D]()
        for step, caption in enumerate(CAPTIONS):
            card = Rect(rect.x, rect.y + step * _ROW_HEIGHT, rect.width, _ROW_HEIGHT - 2)
            picture = Rect(
                card.x + 15, card.y + 22, _PICTURE_WIDTH, _PICTURE_WIDTH * _CANVAS_MM[1] / _CANVAS_MM[0]
            )
            shapes += [
                RoundedBox(card, theme.GOLD if step == now else theme.PAPER, 10),
                Lettering(
                    (card.x + 10, card.y + 4), f"{step + 1}  {_(caption)}", theme.SMALL, theme.INK, True
                ),
                Sprite(picture, lesson_picture(view.deck, view.board, view.raven or (), step)),
            ]
        return shapes

    return Panel(
        [Drawing(_WIDTH, _ROW_HEIGHT * len(CAPTIONS), draw)], "bottom-right", offset=(0, -58), padding=6
    )


def hand_words(flow: Flow) -> tuple[str, str] | None:
    """What to do while a piece is set down, and how. None at other times."""
    left, by_keys = flow.catches_left, flow.by_keys
    if flow.giving and flow.giving.is_caught:
        return _("Caught it!"), ""
    if flow.giving:
        return _("It gives! Lift it!"), _("Press ↑ or Enter.") if by_keys else _("Click, or pull up.")
    if (
        flow.was_caught
        and flow.awaits_person
        and flow.tool
        and not flow.tool.refusal()
        and not flow.snapshot.seat.helper
    ):
        return _("Caught! Try another place."), flow.tool.how()
    if not flow.is_setting_down:
        return None
    if left == 0:
        what = _("Gently. No catch is left.") if flow.match.rules.catches else _("Gently…")
    else:
        what = _("Gently. If it creaks, press ↑!") if by_keys else _("Gently. If it creaks, click!")
    if flow.tool and flow.tool.linger_mm > _SEEN_TREMBLE_MM:
        return what, _("Your hand trembles.")
    if by_keys:
        return what, _("Hold Enter to go slowly, or steer with ↓ and ↑.")
    return what, _("Hold the button to go slowly, or pull down.")


def cue_panel(flow: Flow) -> Panel | None:
    """Beside the tower while a piece is set down: how far down it is, and when to lift."""
    if not flow.is_setting_down:
        return None
    giving = flow.giving
    is_caught = bool(giving and giving.is_caught)
    colour = theme.GOOD if is_caught else theme.BAD if giving else _CALM

    def draw(rect: Rect) -> list[Shape2D]:
        depth = flow.descent.depth if flow.descent else 1.0
        middle = rect.centre[0]
        if giving:
            bar = Rect(rect.x, rect.y + rect.height - 14, max(14.0, rect.width * (1 - giving.share)), 14)
            arrow = Sprite(Rect(middle - 50, rect.y, 100, 100), _up_arrow())
            return [arrow] if is_caught else [arrow, RoundedBox(bar, theme.WHITE, 7)]
        floor = rect.y + rect.height - 16
        return [
            *(RoundedBox(Rect(middle + x, floor, 30, 16), (*_BEECH, 255), 4) for x in (-42, 12)),
            RoundedBox(
                Rect(middle - 54, floor - 9 - (1 - min(max(depth, 0), 1)) * 95, 108, 9), theme.WHITE, 4
            ),
        ]

    if giving:
        words = _("Caught it!") if is_caught else _("Press ↑") if flow.by_keys else _("Click!")
    else:
        words = _("Gently…")
    rows = [
        Text(words, 24, theme.WHITE, True, "centre", _CUE_WIDTH),
        Drawing(_CUE_WIDTH, 120, draw),
    ]
    return Panel(rows, "left", offset=(16, 20), padding=14, colour=colour)


@cache
def _up_arrow() -> Texture:
    canvas = Canvas((20, 20), 12)
    canvas.fill([(0, 9), (9, -1), (3.5, -1), (3.5, -9), (-3.5, -9), (-3.5, -1), (-9, -1)], (255, 255, 255))
    return Texture(canvas.finish())
