from dataclasses import replace

import numpy as np

from kippelino_sim import load_deck
from kippelino_sim.analysis.spots import SpotRoom


def test_spots_are_crowded_if_two_discs_would_overlap_on_their_centres():
    deck = load_deck("classic")
    room = SpotRoom(replace(deck, board=replace(deck.board, spot_diameter_mm=8)))  # discs of 15 mm
    far_mm = [-25 + 15j, 25 + 15j]
    assert room.crowding_mm(0, np.array([0, 12, *far_mm])) == 4
    assert room.crowding_mm(0, np.array([0, 16, *far_mm])) == 0
