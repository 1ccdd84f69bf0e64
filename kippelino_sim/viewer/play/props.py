"""Things on the table that are not pieces: hands, and the topping-out's tree house and confetti."""

import cmath
import math
from typing import NamedTuple

import numpy as np
import shapely

from kippelino_sim.model.geometry import board_rings
from kippelino_sim.model.pieces import Array, Piece, compose, slope_quat, yaw_quat
from kippelino_sim.render import treehouse
from kippelino_sim.render.art import COLOUR_RGB
from kippelino_sim.render.film import eased
from kippelino_sim.render.hands import SLEEVES, disc_grip, edge_grip
from kippelino_sim.render.scene import Item, Mark, Overlay, on_piece
from kippelino_sim.render.tower import Table

CELEBRATION_S = 5.0
_CONFETTI = 90
_CONFETTI_COLOURS = (*COLOUR_RGB.values(), (255, 250, 236))
_HAND_SIZE = 0.72  # small, so that it hides little
_ARM_DEG = 16.0  # from the viewer's side toward the viewer
_WITHDRAWN_MM, _WITHDRAWS_S = 150.0, 0.3


def gripping_hand(
    table: Table, piece: Piece, view_deg: float, seat: int = 0, *, left: bool = False, away: float = 0.0
) -> Item:
    """A hand that holds a piece, for a viewer who has walked `view_deg` round the table.

    It comes from the viewer's right or `left`. As `away` goes from 0 to 1, it withdraws and fades.
    """
    size, sleeve = _HAND_SIZE * table.scale, SLEEVES[seat % len(SLEEVES)]
    turn_deg = view_deg + (_ARM_DEG if left else -_ARM_DEG)
    outward = cmath.rect(-1 if left else 1, math.radians(turn_deg))
    if piece.kind == "disc":
        model, at_mm = disc_grip(table.deck.disc.diameter_mm / size, sleeve, left), np.array(piece.at_mm)
    else:
        model = edge_grip(table.thickness_mm(piece.board_id) / size, sleeve, left)
        at_mm = _edge_mm(table, piece, outward)
    x, y, z = (at_mm + away**2 * _WITHDRAWN_MM * size * np.array([outward.real, outward.imag, 0.2])).tolist()
    # The thumb goes under a board, but not into the table.
    z = max(z, -float(model.vertices[:, 2].min()) * size) if piece.kind == "board" else z
    return Item(model, (x, y, z), yaw_quat(turn_deg), opacity=1 - away**2, shadow="none", scale=size)


class Grip(NamedTuple):
    piece: Piece
    seat: int
    left: bool


class Arm:
    """The hand of whoever is building. When it lets go, it is seen to withdraw."""

    def __init__(self) -> None:
        self._last: Grip | None = None
        self._away = 0.0

    def advance(self, elapsed_s: float, grip: Grip | None) -> bool:
        """Go on, and say whether it is withdrawing."""
        self._away = 0.0 if grip else self._away + elapsed_s / _WITHDRAWS_S
        self._last = grip or (self._last if self._away < 1 else None)
        return bool(self._last and not grip)

    def items(self, table: Table, grip: Grip | None, view_deg: float) -> list[Item]:
        if not (shown := grip or self._last):
            return []
        away = 0.0 if grip else self._away
        return [gripping_hand(table, shown.piece, view_deg, shown.seat, left=shown.left, away=away)]


def _edge_mm(table: Table, board: Piece, outward: complex) -> Array:
    """Where a board's outline lies furthest along a line through its middle."""
    ring = board_rings(table.deck, table.deck.board_by_id(board.board_id) if board.board_id else None)[0]
    outline = shapely.LinearRing(ring)
    far_mm = np.array([outward.real, outward.imag, 0]) @ board.rotation * outline.length
    crossings = outline.intersection(shapely.LineString([(0, 0), far_mm[:2]]))
    beyond = shapely.Point(far_mm[:2])
    x, y = shapely.shortest_line(outline if crossings.is_empty else crossings, beyond).coords[0]
    return np.array(on_piece(board, [(x, y)])[0])


def tree_house(top: Piece, time_s: float, view_deg: float, scale: float) -> list[Item]:
    """A tree grows behind the tower, a house on its top, and last a little tree on the house's ridge."""

    def grown(from_s: float) -> float:
        share = min((time_s - from_s) / 0.7, 1.0)
        return scale * (eased(share) + 0.25 * share * math.sin(math.pi * share)) if share > 0 else 0.0

    x, y, z = top.at_mm
    facing = compose(slope_quat(top.rotation[:, 2]), yaw_quat(-22))
    ridge_mm = on_piece(top, [(0, 0)], treehouse.RIDGE_MM * scale)[0]
    items = [
        Item(
            treehouse.tree(round(z / scale)),
            (x, y, 0),
            yaw_quat(view_deg),
            scale=grown(0),
            shadow="none",
            behind=True,
        ),
        Item(treehouse.house(), top.at_mm, facing, scale=grown(0.5)),
        Item(treehouse.topping_out_tree(), ridge_mm, top.quat, scale=grown(1.3)),
    ]
    return [item for item in items if item.scale]


def confetti(top: Piece, time_s: float, scale: float) -> list[Overlay]:
    """It bursts from the top of the tower, flutters down, and stays on the table."""
    angles, reaches, heights, spins = np.random.default_rng(1).random((4, _CONFETTI))
    burst = 1 - math.exp(-3 * time_s)
    peaks_mm = top.at_mm[2] + (25 + 55 * heights) * scale
    z_mm = (
        top.at_mm[2]
        + (peaks_mm - top.at_mm[2]) * burst
        - peaks_mm * (time_s / CELEBRATION_S) ** 1.5 * (1 + spins)
    )
    aloft = np.clip(z_mm / (8 * scale), 0, 1)
    places_mm = (
        complex(*top.at_mm[:2]) + np.exp(1j * math.tau * angles) * (62 + 100 * reaches) * scale * burst
    )
    flutter = math.tau * spins + (4 + 5 * reaches) * time_s
    along = np.exp(1j * (40 * spins + aloft * np.sin(flutter))) * 2.6 * scale
    overlays = list[Overlay]()
    for number in range(_CONFETTI):
        tilt = aloft[number] * math.sin(flutter[number] * 1.3)
        corners = []
        for corner in (1 + 0.6j, -1 + 0.6j, -1 - 0.6j, 1 - 0.6j):
            at_mm = places_mm[number] + along[number] * corner
            corners.append((at_mm.real, at_mm.imag, max(z_mm[number] + 2 * scale * tilt * corner.real, 0.05)))
        overlays.append(Mark(tuple(corners), (*_CONFETTI_COLOURS[number % len(_CONFETTI_COLOURS)], 255)))
    return overlays
