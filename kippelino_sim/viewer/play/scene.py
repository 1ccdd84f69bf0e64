"""The scene of a game in play: the pieces, the hands, and the marks on them."""

from dataclasses import replace
from functools import lru_cache

from kippelino_sim.files.user import settings
from kippelino_sim.model.geometry import board_rings
from kippelino_sim.model.pieces import LEAN_DEG, Pieces, board_indices
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.marks import REFUSED, ring
from kippelino_sim.render.scene import Item, Line, Mark, Overlay, Rgba, Scene, closed, on_piece
from kippelino_sim.render.tower import Table
from kippelino_sim.viewer.balance import balance_overlays
from kippelino_sim.viewer.play.camera import touching_corner_mm
from kippelino_sim.viewer.play.flow import Flow
from kippelino_sim.viewer.play.hopping import Raven
from kippelino_sim.viewer.play.props import CELEBRATION_S, Arm, Grip, confetti, gripping_hand, tree_house
from kippelino_sim.viewer.play.tools import Adjusting, DiscPlacing

LEANING: Rgba = (255, 130, 20, 255)
_UNDER_THE_BOARD = (236, 116, 20, 200)


def play_scene(flow: Flow, celebrated_s: float | None, raven: Raven, arm: Arm, view_deg: float) -> Scene:
    """The table as the camera sees it. `celebrated_s` is the time since a win, and `view_deg` its yaw."""
    table, flights, tool, progress = flow.table, flow.flights, flow.tool, flow.snapshot.progress
    shown, in_hand = flights.shown, tool.in_hand() if tool and not tool.aim.waits else ()
    overlays = [*(balance_overlays(balance) if (balance := flow.balance) else ())]
    if not (flow.playback or progress.ending or isinstance(tool, Adjusting)):
        overlays += lean_overlays(table, progress.pieces)
    if progress.ending and (level := _marked_level(flow)):
        x, y, z = touching_corner_mm(table, progress.pieces, level)
        overlays.append(ring(complex(x, y), z, 7 * table.scale, REFUSED, 5))
    if tipping := flow.giving or flow.rocking or (flow.playback and flow.playback.rocking):
        overlays += lean_overlays(table, tipping.pieces())  # a tilt toward the eye is hard to see
    extras = list[Item]()
    if tool and flow.awaits_person and not flights.under_way:
        overlays += tool.overlays(shown)
    if flow.holding and progress.boards and not _loads(flow):  # a hand would hide the board on the table
        top = shown[progress.boards[-1]]
        extras.append(gripping_hand(table, top, view_deg, flow.snapshot.seat_number, left=True))
    grip = grip_of(flow, view_deg)
    extras += [*arm.items(table, grip, view_deg), *raven.items(grip.piece.at_mm if grip else None)]
    if celebrated_s is not None:
        top_piece = progress.pieces[(board_indices(progress.pieces) or [0])[-1]]
        if not settings().less_motion:
            overlays += confetti(top_piece, celebrated_s, table.scale)
        if progress.ending == "complete" and not progress.top_discs:  # a puzzle may end with discs on top
            grown_s = CELEBRATION_S if settings().less_motion else celebrated_s
            extras += tree_house(top_piece, grown_s, view_deg, table.scale)
    in_hand = () if flow.descent else in_hand  # it is aimed, so nothing need show through it
    boards = [shown[index] for index in in_hand if shown[index].kind == "board"]
    # A see-through disc would be taken for one that lies under the board.
    extras += [replace(table.item(shown[i]), shadow="plumb") for i in in_hand if shown[i].kind == "disc"]
    scene = table.scene(
        [shown[index] for index in sorted(shown) if index not in in_hand],
        flights.pile(progress.order),
        flights.spare_discs,
        boards,
        _marked_level(flow),
        overlays,
    )
    items = list(scene.items)
    for disc in progress.top_pair if boards else ():  # or they would be lost in the board's shadow
        items[disc] = replace(items[disc], glow=_UNDER_THE_BOARD)
    for board in progress.boards[-2:] if boards else ():
        items[board] = replace(items[board], model=table.unmarked_model(shown[board].board_id))
    return replace(scene, items=(*extras, *items))


def _loads(flow: Flow) -> bool:
    return isinstance(flow.tool, DiscPlacing) and flow.tool.on_bench


def grip_of(flow: Flow, view_deg: float) -> Grip | None:
    """What the player's hand holds. It comes from the side on which the arm does not cross the tower."""
    tool, index = flow.tool, flow.under_hand
    if index is None and tool and not tool.aim.waits:
        index = min(tool.in_hand(), default=None)  # a board comes before the discs on it
    if index is None or not (piece := flow.flights.shown.get(index)):
        return None
    is_left = bool(Shot(yaw_deg=view_deg).axes[0] @ piece.at_mm < 0)
    if _loads(flow) and flow.flights.under_way and not is_left:
        return None  # or it would change sides in the air
    return Grip(piece, flow.snapshot.seat_number, _loads(flow) and is_left)


def _marked_level(flow: Flow) -> int | None:
    step = flow.playback.fall if flow.playback else flow.snapshot.last_step
    return step.collapse.level if step and step.collapse else None


@lru_cache(maxsize=2)
def lean_overlays(table: Table, pieces: Pieces) -> tuple[Overlay, ...]:
    """Make a lean plain from any side: outline the lowest board that leans, with a wedge where it sank."""
    board = next((piece for piece in pieces if piece.kind == "board" and piece.tilt_deg > LEAN_DEG), None)
    if board is None:
        return ()
    rim = board_rings(table.deck, table.deck.board_by_id(board.board_id or ""))[0]
    edge = closed(on_piece(board, rim, table.thickness_mm(board.board_id) / 2))
    level = tuple((x, y, max(z, board.at_mm[2])) for x, y, z in edge)
    wedge = [
        Mark((edge[n], edge[n + 1], level[n + 1], level[n]), (*LEANING[:3], 130))
        for n in range(len(edge) - 1)
        if edge[n : n + 2] != level[n : n + 2]
    ]
    return (*wedge, Line(edge, LEANING, 4))
