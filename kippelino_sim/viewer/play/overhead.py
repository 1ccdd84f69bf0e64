"""A small view from straight above, for aiming. It shows nothing that an eye could not see."""

import cmath
import math
from functools import cache, lru_cache

from PIL import Image

from kippelino_sim.model.deck import Deck
from kippelino_sim.model.geometry import board_rings
from kippelino_sim.model.meshes import plate_prism
from kippelino_sim.model.pieces import Piece
from kippelino_sim.model.text import _
from kippelino_sim.render.art import Canvas, board_front, extent_mm, plate_face
from kippelino_sim.render.camera import Camera
from kippelino_sim.render.marks import ALLOWED, REFUSED
from kippelino_sim.render.scene import Decal, Lettering, Rect, Rgba, RoundedBox, Shape2D, Texture
from kippelino_sim.render.text import text_width
from kippelino_sim.rules import overlaps_board
from kippelino_sim.viewer.play.flow import Flow
from kippelino_sim.viewer.play.tools import Adjusting, DiscPlacing
from kippelino_sim.viewer.widgets import PAPER, SMALL, Drawing, Panel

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
    """A white disc or ring, to be tinted."""
    canvas = Canvas((2, 2), 48)
    canvas.dot((0, 0), 0.98, (255, 255, 255) if is_ring else (130, 110, 90))
    canvas.dot((0, 0), 0.84, (255, 255, 255))
    picture = canvas.finish()
    if is_ring:
        hole = Canvas((2, 2), 48)
        hole.dot((0, 0), 0.8, (0, 0, 0))
        picture.paste(Image.new("RGBA", picture.size, (255, 255, 255, 0)), mask=hole.finish())
    return Texture(picture)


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
    if tool and tool.aim.waits:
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
    return shapes


def top_view_panel(flow: Flow, camera: Camera, width: float) -> Panel | None:
    """The view's panel. `width` is that of the panels above it, inside their padding."""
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
        title = _("From above")
        return [
            RoundedBox(rect, _TABLE, 10),
            *pieces,
            # The title stays readable when a pale board passes under it.
            RoundedBox(Rect(rect.x, rect.y, text_width(title, SMALL) + 16, 27), (*_TABLE[:3], 200), 10),
            Lettering((rect.x + 8, rect.y + 4), title, SMALL, PAPER),
        ]

    side = width + 2 * (12 - _PADDING)
    return Panel([Drawing(side, side - 16, draw)], "bottom-right", offset=(0, -58), padding=_PADDING)
