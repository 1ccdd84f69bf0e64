"""The simulation against textbook formulas."""

import math
from dataclasses import replace

import numpy as np
import pytest

from kippelino_sim import Game, PlaceBoard, build_tower, check, load_deck
from kippelino_sim.model.deck import Board, BoardStock
from kippelino_sim.model.pieces import Piece, pose_array, slope_quat
from kippelino_sim.physics.bullet import IN_USE, UNIT_G, UNIT_MM, World
from kippelino_sim.physics.contacts import Structure
from kippelino_sim.physics.kinematics import Masses
from kippelino_sim.physics.release import release
from kippelino_sim.physics.settings import SETTINGS
from kippelino_sim.physics.shapes import shapes_of
from kippelino_sim.physics.statics import analyse, statics_of
from tests.towers import ACROSS, ALONG, LEANING, board, disc, even_deck, free, loaded, played

G_MM_S2 = 9810
SQUARE = even_deck(board=BoardStock(corner_radius_mm=0))


def slide_mm(friction, slope_deg, heading_deg, engine):
    slope, heading = math.radians(slope_deg), math.radians(heading_deg)
    up = np.array([math.sin(slope) * math.cos(heading), math.sin(slope) * math.sin(heading), math.cos(slope)])
    start = Piece("disc", tuple(up * 2.35), slope_quat(up))
    structure = Structure.bare(shapes_of(even_deck(friction=friction)), start.quat).changed((start,))
    end = release(analyse(structure), engine, settings=replace(SETTINGS, give_up_s=0.2))
    return math.dist(start.at_mm, end.pieces[0].at_mm)


@pytest.mark.parametrize("engine", ["auto", "bullet"])
@pytest.mark.parametrize("heading_deg", [0, 20, 45, 110, 200, 300])
@pytest.mark.parametrize("friction", [0.2, 0.35, 0.6])
def test_a_disc_starts_to_slide_at_the_friction_angle(friction, heading_deg, engine):
    angle_deg = math.degrees(math.atan(friction))
    assert slide_mm(friction, angle_deg - 1, heading_deg, engine) < 0.05
    assert slide_mm(friction, angle_deg + 1, heading_deg, engine) > 2


def test_pybullet_has_the_textbook_inertia():
    structure = statics_of(SQUARE, (Piece("disc", (0, 0, 50)), Piece("board", (0, 0, 90)))).structure
    with IN_USE:
        world = World(structure, SETTINGS, round_cones=True)
        world.arrange(world.masses.at_rest(structure), [0, 1])
        found = [world.bullet.getDynamicsInfo(b.id, -1, **world.client) for b in world.bodies.values()]
    rim = 0.5 * (3 * 7.5**2 + 4**2) / 12
    sides = np.array([56**2 + 0.35**2, 87**2 + 0.35**2, 87**2 + 56**2])
    for info, mass_g, inertia in zip(
        found, (0.5, 1.7), ([rim, rim, 0.5 * 7.5**2 / 2], 1.7 * sides / 12), strict=True
    ):
        assert info[0] * UNIT_G == pytest.approx(mass_g)
        assert np.array(info[2]) * UNIT_G * UNIT_MM**2 == pytest.approx(inertia, rel=0.01)


@pytest.mark.parametrize("round_cones", [False, True])
@pytest.mark.parametrize("friction", [0.2, 0.6])
def test_a_rolling_disc_slows_as_its_rolling_resistance_says(friction, round_cones):
    """A solid cylinder slows at (2/3) g δ / r, whatever its friction."""
    on_its_rim = Piece("disc", (200, 0, 7.5), slope_quat(np.array([0.0, 1.0, 0.0])))
    structure = statics_of(even_deck(friction=friction), (on_its_rim,)).structure
    with IN_USE:
        world = World(structure, SETTINGS, round_cones=round_cones)
        state = world.masses.at_rest(structure)
        rolling = world.masses.state(state.poses, np.array([[75.0, 0, 0]]), np.array([[0, 10.0, 0]]))
        world.arrange(rolling, [0])
        world.resist_rolling()
        world.advance(400, 0.001, stops_at_touch=False)
        speed_mm_s = world.read().state.speeds_mm_s[0, 0]
    slowing_mm_s2 = 2 / 3 * G_MM_S2 * SETTINGS.rolling_resistance_mm / 7.5
    assert (75 - speed_mm_s) / 0.4 == pytest.approx(slowing_mm_s2, rel=0.05)


def test_pieces_that_are_locked_again_keep_their_momentum_and_move_as_one():
    structure = statics_of(SQUARE, (Piece("board", (0, 0, 50)), Piece("disc", (20, 5, 52.175)))).structure
    masses = Masses(structure)
    speeds_mm_s, spins_rad_s = np.random.default_rng(0).normal(size=(2, 2, 3))
    apart = masses.state(pose_array(structure.pieces), speeds_mm_s, spins_rad_s)
    merged = masses.merged(apart, [0, 0])
    assert merged.momenta.sum(axis=0) == pytest.approx(apart.momenta.sum(axis=0))
    assert merged.spins_rad_s[1] == pytest.approx(merged.spins_rad_s[0])
    carried_mm_s = merged.speeds_mm_s[0] + np.cross(merged.spins_rad_s[0], (20, 5, 2.175))
    assert merged.speeds_mm_s[1] == pytest.approx(carried_mm_s)


def test_a_board_falls_as_galileo_says():
    end = release(statics_of(SQUARE, (Piece("board", (200, 0, 100.175)),)))
    assert end.collapse.touched == "table"
    assert end.collapse.after_s == pytest.approx(math.sqrt(2 * 100 / G_MM_S2), rel=0.02)


def pendulum_s(overhang_mm):
    """How long a card takes to turn about the discs' rims until its far edge has dropped to the table."""
    gyration_mm2 = 56**2 / 12 + overhang_mm**2
    angle = spin = time_s = 0
    while (28 + overhang_mm) * math.sin(angle) < 4.35:
        spin += G_MM_S2 * (overhang_mm * math.cos(angle) + 0.175 * math.sin(angle)) / gyration_mm2 * 1e-5
        angle, time_s = angle + spin * 1e-5, time_s + 1e-5
    return time_s


@pytest.mark.parametrize("overhang_mm", [0.3, 1.0, 3.0])
def test_a_board_tips_like_a_pendulum(overhang_mm):
    """To within a step, and the distance that counts as contact."""
    collapse = check(free(disc(-17.5), disc(17.5), board(0, 7.5 + overhang_mm), deck=SQUARE)).collapse
    soonest_s, latest_s = (pendulum_s(overhang_mm + side * SETTINGS.contact_mm) for side in (1, -1))
    assert collapse.touched == "table"
    assert soonest_s - SETTINGS.step_s <= collapse.after_s <= latest_s + SETTINGS.step_s


def test_a_lean_has_the_angle_of_its_geometry():
    verdict = check(played(*LEANING, deck=SQUARE))
    # From the discs' rims at y = 4.5 down 4 mm to the lower board's edge at y = 25.
    assert verdict.max_tilt_deg == pytest.approx(math.degrees(math.atan(4 / 20.5)), abs=0.3)


@pytest.mark.parametrize("moves", [(loaded(), loaded(2)), LEANING], ids=["standing", "leaning"])
def test_a_tower_at_rest_stays_put_for_a_minute(moves):
    before, after = check(played(*moves)), check(played(*moves), seconds=60)
    assert after.outcome == before.outcome != "collapsed"
    assert np.abs(pose_array(after.pieces) - pose_array(before.pieces))[:, :3].max() < 0.1


def test_pybullet_alone_agrees_that_a_proven_lean_stays():
    frozen = check(played(*LEANING))
    awake = release(statics_of(even_deck(), frozen.pieces), "bullet", at_least_s=3)
    assert np.abs(pose_array(awake.pieces) - pose_array(frozen.pieces))[:, :3].max() < 0.1


@pytest.mark.parametrize("engine", ["auto", "bullet"])
def test_a_finished_tower_is_as_high_as_its_pieces(engine):
    verdict = check(build_tower(load_deck("classic"), seed=3).to_tower(), engine)
    assert verdict.complete
    assert verdict.height_mm == pytest.approx(13 * 0.35 + 12 * 4, rel=0.01)


def test_a_disc_over_the_edge_stands_until_its_centre_is():
    base = (disc(-17.5), disc(17.5), board())
    assert check(free(*base, disc(43))).pieces[3].at_mm[2] == pytest.approx(6.7)
    fallen = check(free(*base, disc(44.5)))
    assert fallen.pieces[3].at_mm[2] < 6
    assert fallen.outcome == "standing"


def test_an_overhanging_disc_bears_only_where_it_is_on_the_board():
    lower = (disc(-17.5, 20), disc(17.5, 20), board(0, 0), disc(-20, 25), disc(20, 25))
    assert check(free(*lower, board(0, 26))).margins[1].margin_mm == pytest.approx(2, abs=0.02)


def test_a_concave_board_has_its_own_centre_of_mass_and_its_notch():
    # An L: a 60 × 20 bar, and a 20 × 20 square above its left end.
    outline = ((-30, -20), (30, -20), (30, 0), (-10, 0), (-10, 20), (-30, 20))
    deck = replace(SQUARE, boards=(Board("L", ("red", "green"), ALONG + ACROSS, outline), *SQUARE.boards))
    base = (disc(-20, -10), disc(20, -10), board(board_id="L"))
    verdict = check(free(*base, disc(10, 11), deck=deck))
    assert verdict.margins[0].load_line_mm == pytest.approx((-5, -5))
    assert verdict.margin_mm == pytest.approx(2.5)
    assert verdict.pieces[3].at_mm[2] == pytest.approx(2.35), "the disc goes through the notch"
    assert check(free(*base[:2], board(0, 3, board_id="L"), deck=deck)).outcome == "collapsed"


def test_the_weakest_level_would_go_toward_its_load():
    weakest = check(played(loaded(), loaded(-6))).weakest
    assert (weakest.level, weakest.toward_deg) == (2, pytest.approx(270))
    assert weakest.margin_mm == pytest.approx(1.5)


def test_a_lean_that_is_loaded_back_past_its_rims_rights_itself():
    """The rims are at y = 4.5. Their arcs come near the board further in, but bear nothing there."""
    game = Game(even_deck())
    for move in LEANING:
        game.play(move)

    def inside_rims_mm(y_mm):
        return (
            game.view.margins_after(PlaceBoard((0, y_mm)))[1].load_line_mm[1] - game.pieces[3].at_mm[1] - 7.5
        )

    y_mm = float(np.interp(-0.15, [inside_rims_mm(-5), inside_rims_mm(5)], [-5, 5]))
    assert game.view.margins_after(PlaceBoard((0, y_mm)))[1].margin_mm == pytest.approx(-0.15, abs=0.05)
    assert game.play(PlaceBoard((0, y_mm))).pieces[5].tilt_deg < 1


def test_a_lean_above_can_tip_a_frozen_level_below():
    """Level 1 has 0.2 mm to spare when level 3 tips. Freezing must not hold it up."""
    pieces = (disc(-17.5, 0.3), disc(17.5, 0.3), board(0, 4), disc(-25, 4), disc(25, 4), board(0, 4))
    tower = free(*pieces, disc(-25, 4), disc(25, 4), board(0, 14), disc(-10, 16.3), disc(10, 16.3))
    verdict = check(tower)
    assert 0 < verdict.margins[0].margin_mm < 0.3
    assert verdict.outcome == check(tower, "bullet").outcome == "collapsed"
