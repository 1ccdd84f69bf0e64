"""The scene of a game in play, and the camera's view of it."""

from dataclasses import replace

from kippelino_sim.model.outlines import board_rings
from kippelino_sim.model.pieces import board_indices
from kippelino_sim.physics.statics import Statics
from kippelino_sim.render.art import extent_mm
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.scene import Scene
from kippelino_sim.viewer.play import props
from kippelino_sim.viewer.play.balance import balance_overlays
from kippelino_sim.viewer.play.flow import Flow

_PITCH_DEG = 40.0  # steeper than a replay's, for aiming
_LEAST_DISTANCE_MM = 362.0  # takes in the board on the table
_LEFT_MM = 12.0


def play_shot(flow: Flow) -> Shot:
    """At the end the tower moves right, clear of the card."""
    progress, scale = flow.standing.progress, flow.table.scale
    shot = flow.table.shot(progress.pieces)
    _, y, z = shot.target_mm
    target_mm = (-_LEFT_MM * scale * (3 if progress.ending else 1), y, z)
    return Shot(target_mm, max(shot.distance_mm, _LEAST_DISTANCE_MM * scale), pitch_deg=_PITCH_DEG)


def _marked_level(flow: Flow) -> int | None:
    step = flow.playback.step if flow.playback else flow.standing.last_step
    if not step or not step.collapse or (flow.playback and flow.playback.time_s < step.collapse.after_s):
        return None
    return step.collapse.level


def play_scene(flow: Flow, balance: Statics | None, celebrated_s: float | None) -> Scene:
    table, flights, tool, progress = flow.table, flow.flights, flow.tool, flow.standing.progress
    shown, in_hand = flights.shown, tool.see_through() if tool else ()
    overlays = [*(balance_overlays(balance) if balance else ())]
    extras = tool.props() if tool else []
    if tool and flow.awaits_person and not flights.under_way:
        overlays += tool.overlays(shown)
    if flow.holding and progress.boards:
        tower = [shown[index] for index in range(len(progress.pieces))]
        top = table.deck.board_by_id(progress.order[len(progress.boards) - 1])
        extras += props.holding_fingers(tower, extent_mm(board_rings(table.deck, top)[0])[0] / 2, table.scale)
    if celebrated_s is not None:
        top_piece = progress.pieces[(board_indices(progress.pieces) or [0])[-1]]
        overlays += props.confetti(top_piece, celebrated_s, table.scale)
        if progress.ending == "complete":
            extras += props.topping_out_tree(top_piece, celebrated_s, table.scale)
    scene = table.scene(
        [shown[index] for index in sorted(shown) if index not in in_hand],
        flights.pile(progress.order),
        flights.spare_discs,
        [shown[index] for index in in_hand],
        _marked_level(flow),
        overlays,
    )
    return replace(scene, items=(*extras, *scene.items))
