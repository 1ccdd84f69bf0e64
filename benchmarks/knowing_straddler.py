"""How much of treehouse's difficulty is in finding the balance points.

kippelino stress treehouse --builder benchmarks.knowing_straddler:build --seed 7 --games 100
"""

import cmath
import math

from kippelino_sim import Concede, Hand, PlaceBoard, View
from kippelino_sim.game.habits import GAP_MM, NOVICE, Straddler
from kippelino_sim.model.geometry import as_point, nearest_on_segment, on_table
from kippelino_sim.model.moves import Move


def build(view: View) -> Move:
    """The straddler, with each board's true balance point in place of its middle."""
    if view.needs != "board":
        return NOVICE(view)
    point_mm = middle_mm = complex(*view.statics.structure.shapes.board(view.board.id).mass_centre_mm[:2])
    discs_mm: tuple[complex, ...] = ()
    if view.raven:
        spots_mm = [complex(*view.board.spot_mm(colour)) - middle_mm for colour in view.raven]
        wanted_mm = [at + middle_mm for at in Straddler().pair(spots_mm, view.deck.reach_mm - GAP_MM)]
        discs_mm = next(NOVICE.disc_places(view, middle_mm, wanted_mm))
        point_mm = nearest_on_segment(middle_mm, *discs_mm)
    first_mm, second_mm = map(on_table, view.top_discs)
    angles_rad = (cmath.phase(second_mm - first_mm) + math.radians(turn) for turn in range(0, 360, 15))
    moves = (
        PlaceBoard(
            as_point(-point_mm * cmath.rect(1, angle)), math.degrees(angle), tuple(map(as_point, discs_mm))
        )
        for angle in angles_rad
    )
    return next((move for move in moves if not view.why_not(move)), Concede())


build.hand = Hand(0.5, 1)  # type: ignore[attr-defined]
