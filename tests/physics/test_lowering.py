"""Where a lowered board comes to lie."""

import math

import numpy as np
import pytest

from kippelino_sim.model.pieces import UPRIGHT, Piece, yaw_quat
from kippelino_sim.physics.lowering import laid_on_plane, lowest_plane, set_down
from kippelino_sim.physics.statics import statics_of
from tests.towers import even_deck


def test_the_lowest_plane_lies_on_the_peaks_round_its_anchor():
    peaks_mm = np.array([(-10, 5, 0), (-10, -5, 0), (30, 0, 8), (0, 0, -3)], dtype=float)
    point_mm, normal = lowest_plane(peaks_mm, np.zeros(3))
    assert point_mm == pytest.approx([0, 0, 2])
    assert normal == pytest.approx([-0.2, 0, 1])


def test_no_plane_rests_on_peaks_that_are_all_to_one_side():
    assert lowest_plane(np.array([(5, 5, 0), (5, -5, 0), (9, 0, 0)], dtype=float), np.zeros(3)) is None


def test_a_board_that_is_laid_on_a_slope_keeps_its_place_and_heading():
    board = Piece("board", (10, 3, 99), yaw_quat(40))
    laid = laid_on_plane(board, 0.5, UPRIGHT, np.zeros(3), np.array([-1.0, 0, 1]))
    assert laid.at_mm == pytest.approx((10, 3, 10 + 0.5 * math.sqrt(2)))
    assert (laid.tilt_deg, laid.heading_deg) == pytest.approx((45, 40))


def test_a_board_that_meets_a_pile_of_discs_lies_on_it_and_on_its_own_pair():
    """From the pair's far rims at x = -7.5, up 4 mm to the pile's near rim at x = 22.5."""
    discs = tuple(Piece("disc", at) for at in ((0, -15, 2.35), (0, 15, 2.35), (30, 0, 2.35), (30, 0, 6.35)))
    board = set_down(statics_of(even_deck(), discs).structure, Piece("board", (15, 0, 4.525)), (0, 1))
    assert board.tilt_deg == pytest.approx(math.degrees(math.atan(4 / 30)), abs=0.05)
