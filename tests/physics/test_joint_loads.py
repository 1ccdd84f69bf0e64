"""The equations behind the locks, against cases that can be worked by hand."""

import math

import numpy as np
import pytest

from kippelino_sim.model.pieces import rotation_matrix, slope_quat
from kippelino_sim.physics import locks as mechanics

G_MM_S2 = 9810
SQUARE = np.array([[(1, 0, 10), (-1, 0, 10), (0, 1, 10), (0, -1, 10)]], dtype=float)  # 20 mm across
LEVEL = np.eye(3)[None]


def weight(mass_g, centre_mm):
    return mechanics.weight_wrenches(np.array([mass_g], dtype=float), np.array([centre_mm], dtype=float))


def test_a_joint_takes_the_weight_at_rest_and_nothing_in_free_fall():
    weights = np.vstack([weight(2, (5, 0, 0)), weight(3, (0, 0, 9))])
    carries = np.array([[1.0, 1.0], [0.0, 1.0]])
    at_rest = mechanics.joint_loads(carries, weights, np.zeros((2, 6)), 0.01)
    assert at_rest / G_MM_S2 == pytest.approx(np.array([[0, 0, -5, 0, 10, 0], [0, 0, -3, 0, 0, 0]]))
    assert mechanics.joint_loads(carries, weights, weights * 0.01, 0.01) == pytest.approx(np.zeros((2, 6)))


def test_a_weight_has_no_torque_about_a_point_under_it():
    seen = mechanics.in_joint_frames(weight(1, (30, -8, 50)), LEVEL, np.array([[30.0, -8, 2]]))
    assert seen[0] == pytest.approx([0, 0, -G_MM_S2, 0, 0, 0])


@pytest.mark.parametrize(("centre_mm", "outside_mm"), [((0, 0), -10), ((7, 2), -3), ((1, -12.5), 2.5)])
def test_the_tipping_torque_is_the_weight_times_its_distance_past_the_edge(centre_mm, outside_mm):
    seen = mechanics.in_joint_frames(weight(2, (*centre_mm, 40)), LEVEL, np.zeros((1, 3)))
    assert mechanics.tipping_excess(seen, SQUARE, np.zeros(1)) == pytest.approx([2 * G_MM_S2 * outside_mm])


@pytest.mark.parametrize("slope_deg", [0, 15, 19.29, 30])
def test_a_block_on_a_slope_slides_and_tips_as_in_the_textbook(slope_deg):
    sine, cosine = math.sin(math.radians(slope_deg)), math.cos(math.radians(slope_deg))
    turn = rotation_matrix(slope_quat((sine, 0, cosine)))
    seen = mechanics.in_joint_frames(weight(1, turn @ [0, 0, 25]), turn[None], np.zeros((1, 3)))
    sliding = mechanics.sliding_excess(seen, 0.35, np.array([5.0]))
    assert sliding == pytest.approx([G_MM_S2 * (sine - 0.35 * cosine)])
    assert mechanics.tipping_excess(seen, SQUARE, np.zeros(1)) == pytest.approx(
        [G_MM_S2 * (25 * sine - 10 * cosine)]
    )


def test_a_push_on_top_of_discs_tips_them_about_their_feet():
    # A load of 100 with a sideways push of 20 on discs 10 mm high: the pressure moves on by 2 mm.
    seen = np.array([[20.0, 0, -100, 0, 100 * 9, 0]])
    assert mechanics.tipping_excess(seen, SQUARE, np.array([0.0])) == pytest.approx([100 * -1])
    assert mechanics.tipping_excess(seen, SQUARE, np.array([10.0])) == pytest.approx([100 * 1])


def test_a_twist_slips_at_friction_times_load_times_radius():
    assert mechanics.sliding_excess(
        np.array([[0, 0, -100, 0, 0, 0.35 * 100 * 5]]), 0.35, np.array([5.0])
    ) == (pytest.approx([0]))


def test_a_slip_follows_half_a_t_squared_and_is_forgotten_once_it_stops():
    speeds_mm_s, slips_mm = np.zeros(1), np.zeros(1)
    for _ in range(1000):
        speeds_mm_s, slips_mm = mechanics.slipped(speeds_mm_s, slips_mm, np.array([200.0]), 1e-4)
    assert slips_mm == pytest.approx([200 * 0.1**2 / 2], rel=0.01)
    assert mechanics.stopping_mm(speeds_mm_s, slips_mm, np.array([100.0])) == pytest.approx([3], rel=0.01)
    assert np.ravel(mechanics.slipped(speeds_mm_s, slips_mm, np.array([-100.0]), 1)).tolist() == [0, 0]
