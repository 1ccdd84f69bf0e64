"""The compiled stepper against closed forms, on odd decks, and where it hands over to PyBullet."""

import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.decks import deck_named
from kippelino_sim import Game, build_tower, check
from kippelino_sim.model.deck import Board, BoardStock
from kippelino_sim.model.pieces import UPRIGHT, Piece, compose, max_tilt_deg, slope_quat
from kippelino_sim.physics import fast
from kippelino_sim.physics.contacts import Structure
from kippelino_sim.physics.fast import compiling, playing
from kippelino_sim.physics.fast.world import world_of
from kippelino_sim.physics.release import release
from kippelino_sim.physics.settings import SETTINGS
from kippelino_sim.physics.shapes import shapes_of
from kippelino_sim.physics.statics import analyse, statics_of
from tests.physics.test_mechanics import G_MM_S2, SQUARE, pendulum_s
from tests.towers import ACROSS, ALONG, LEANING, board, disc, even_deck, free

pytestmark = pytest.mark.skipif(not fast.is_available(), reason="numba has no wheel here")


def after(time_s, deck, pieces, table_tilt=UPRIGHT, step_s=None):
    """The time that was reached, and each piece's body then."""
    world, order = world_of(Structure.bare(shapes_of(deck), table_tilt).changed(pieces), SETTINGS)
    world.scene["at_least"] = world.scene["until"] = time_s
    if step_s:
        world.scene["shortest_step"] = world.scene["longest_step"] = step_s
    compiling.stepper()(world)
    return world.scene["time"][0], world.bodies[np.argsort(order)]


def stepped(deck, pieces, **options):
    end = release(statics_of(deck, pieces), "fast", **options)
    assert not end.handed_over
    return end


def slope(slope_deg, heading_deg=0):
    tilt, heading = math.radians(slope_deg), math.radians(heading_deg)
    return np.array([math.sin(tilt) * math.cos(heading), math.sin(tilt) * math.sin(heading), math.cos(tilt)])


@pytest.mark.parametrize("heading_deg", [0, 20, 45, 200])
@pytest.mark.parametrize("friction", [0.0, 0.2, 0.6])
def test_a_disc_slides_as_coulomb_says(friction, heading_deg):
    angle = math.atan(friction) + math.radians(3)
    up = slope(math.degrees(angle), heading_deg)
    start = Piece("disc", tuple(up * 2.35), slope_quat(up))
    time_s, (body,) = after(0.2, even_deck(friction=friction), (start,), start.quat)
    downhill = slope(math.degrees(angle) + 90, heading_deg)
    speed_mm_s = G_MM_S2 * (math.sin(angle) - friction * math.cos(angle)) * time_s
    assert body["velocity"] == pytest.approx(downhill * speed_mm_s, abs=0.03 * speed_mm_s)


@pytest.mark.parametrize("friction", [0.2, 0.6])
def test_a_disc_under_the_friction_angle_does_not_creep(friction):
    up = slope(math.degrees(math.atan(friction)) - 1, 20)
    start = Piece("disc", tuple(up * 2.35), slope_quat(up))
    _, (body,) = after(5, even_deck(friction=friction), (start,), start.quat)
    assert math.dist(body["centre"], start.at_mm) < SETTINGS.slop_mm


@pytest.mark.parametrize("slope_deg", [1, 10])
def test_a_disc_rolls_as_a_solid_cylinder(slope_deg):
    """It gains (2/3) g (sin θ − δ cos θ / r), where δ is the rolling resistance, and does not slip."""
    up, angle = slope(slope_deg), math.radians(slope_deg)
    start = Piece("disc", tuple(up * 7.5 + (0, 200, 0)), slope_quat((0, 1, 0)))
    time_s, (body,) = after(0.3, even_deck(), (start,), slope_quat(up))
    gain_mm_s2 = 2 / 3 * G_MM_S2 * (math.sin(angle) - SETTINGS.rolling_resistance_mm / 7.5 * math.cos(angle))
    assert np.linalg.norm(body["velocity"]) == pytest.approx(gain_mm_s2 * time_s, rel=0.02)
    assert body["twist"][4] * 7.5 == pytest.approx(gain_mm_s2 * time_s, rel=0.02)


def test_a_block_rocks_as_housner_says():
    """A block of diagonal 2R and slenderness α has I = (4/3) m R² about an edge. Landing on the other edge
    keeps the angular momentum about that one, which leaves it 1 − (3/2) sin² α of its spin."""
    outline = ((-10, -30), (10, -30), (10, 30), (-10, 30))
    block = Board("block", ("red", "green"), ALONG + ACROSS, outline, mass_g=2.0, thickness_mm=80.0)
    deck = replace(SQUARE, friction=1.0, boards=(block, *SQUARE.boards))
    feet = [Piece("disc", (x, y, 2.35)) for x in (-20, 20) for y in (-15, 15)]
    half_diagonal_mm, alpha, start = math.hypot(10, 40), math.atan(10 / 40), math.radians(8)
    centre_mm = (
        10 - half_diagonal_mm * math.sin(alpha - start),
        0,
        4.7 + half_diagonal_mm * math.cos(alpha - start),
    )
    pieces = (*feet, Piece("board", (0, 0, 4.525)), Piece("board", centre_mm, slope_quat(slope(8)), "block"))

    # The integral of dθ / ω, with θ = start (1 − u²), which takes away the pole at the start.
    u = (np.arange(1000) + 0.5) / 1000
    drops = math.cos(alpha - start) - np.cos(alpha - start * (1 - u * u))
    landing_s = np.mean(2 * start * u / np.sqrt(1.5 * G_MM_S2 / half_diagonal_mm * drops))
    rise = (1 - 1.5 * math.sin(alpha) ** 2) ** 2 * (math.cos(alpha - start) - math.cos(alpha))

    swing = [after(time_s, deck, pieces) for time_s in np.arange(0.004, 0.2, 0.004)]
    times_s, tilts = np.array([(time_s, math.asin(bodies[-1]["z_axis"][0])) for time_s, bodies in swing]).T
    falling = slice(tilts.argmin(), None, -1)
    assert np.interp(0, tilts[falling], times_s[falling]) == pytest.approx(landing_s, rel=0.03)
    # Steps take energy out, so only short ones get it all back.
    fine = min(after(time_s, deck, pieces, step_s=2e-4)[1][-1]["z_axis"][0] for time_s in times_s[40:])
    rises = np.cos(alpha + np.array([tilts.min(), math.asin(fine)])) - math.cos(alpha)
    assert rises.max() < rise
    assert rises[1] == pytest.approx(rise, rel=0.05)


@pytest.mark.parametrize("deck_name", ["classic", "hard", "tall"])
def test_energy_never_grows(deck_name):
    """But for what the contacts' springs give back, which is less than the tower's weight times the slop."""
    deck = deck_named(deck_name)
    games = (build_tower(deck, "novice", seed, engine="fast", record=False) for seed in range(50))
    fall = next(game.steps[-1] for game in games if game.ending == "collapsed")
    heights_mm = []
    for time_s in np.linspace(0.001, fall.collapse.after_s, 25):
        _, bodies = after(time_s, deck, fall.placed)
        moving = bodies["mass"] @ (bodies["velocity"] ** 2).sum(axis=1)
        spinning = (bodies["spin_momentum"] * bodies["twist"][:, 3:]).sum()
        energy = (moving + spinning) / 2 + G_MM_S2 * bodies["mass"] @ bodies["mass_centre"][:, 2]
        heights_mm.append(energy / (G_MM_S2 * bodies["mass"].sum()))
    assert (heights_mm - np.minimum.accumulate(heights_mm)).max() < SETTINGS.slop_mm
    assert heights_mm[-1] < heights_mm[0]


@pytest.mark.parametrize(("x_mm", "ground", "drop_mm"), [(200, "table", 100), (0, "plate", 99.65)])
def test_a_board_falls_as_galileo_says(x_mm, ground, drop_mm):
    pieces = (Piece("disc", (400, 0, 2)), Piece("board", (400, 0, 4.175)), Piece("board", (x_mm, 0, 100.175)))
    collapse = stepped(SQUARE, pieces).collapse
    assert (collapse.level, collapse.touched) == (2, ground)
    assert collapse.after_s == pytest.approx(math.sqrt(2 * drop_mm / G_MM_S2), rel=0.03)


@pytest.mark.parametrize("overhang_mm", [0.3, 1.0, 3.0])
def test_a_board_tips_like_a_pendulum(overhang_mm):
    """To within a step. The rolling resistance shortens the arm."""
    tower = free(disc(-17.5), disc(17.5), board(0, 7.5 + overhang_mm), deck=SQUARE)
    expected_s = pendulum_s(overhang_mm - SETTINGS.rolling_resistance_mm)
    assert check(tower, "fast").collapse.after_s == pytest.approx(expected_s, abs=0.004, rel=0.03)


def test_a_steep_lean_is_no_collapse():
    """On tall discs a board tips by over 35° onto the one below, whose friction holds it."""
    deck = even_deck(friction=2.0, disc=replace(SQUARE.disc, height_mm=20.0, diameter_mm=30.0, mass_g=5.0))
    base = Board(
        "base", ("red", "green"), ALONG + ACROSS, ((-90, -90), (90, -90), (90, 90), (-90, 90)), mass_g=20
    )
    deck = replace(deck, boards=(base, *deck.boards))
    discs = (disc(-20), disc(20))
    verdict = check(free(*discs, board(board_id="base"), *discs, board(0, 17), deck=deck), "fast")
    assert verdict.outcome == "leaning"
    assert verdict.max_tilt_deg > 35


def test_a_lean_has_the_angle_of_its_geometry_and_leaves_the_level_below_as_it_was():
    game = Game(SQUARE, engine="fast", record=False)
    step = [game.play(move) for move in LEANING][-1]
    assert not step.handed_over
    assert max_tilt_deg(step.pieces) == pytest.approx(math.degrees(math.atan(4 / 20.5)), abs=0.3)
    assert step.pieces[:2] == step.placed[:2]


@pytest.mark.parametrize(
    ("at_mm", "height_mm"),
    [((0, 0), 2.35), ((30, 19), 2.35), ((-20, 0), 6.7), ((-12, 12), 6.7), ((0, -17), 6.7)],
    ids=["the hole", "the notch", "the side", "the hole's corner", "the hole's edge"],
)
def test_a_dropped_disc_goes_through_a_hole_or_a_notch_and_over_no_seam(at_mm, height_mm):
    outline = ((-40, -28), (40, -28), (40, 10), (20, 10), (20, 28), (-40, 28))
    hole = ((-10, -10), (-10, 10), (10, 10), (10, -10))
    deck = replace(SQUARE, boards=(Board("odd", ("red", "green"), ALONG + ACROSS, outline, (hole,)),))
    feet = [Piece("disc", (x, y, 2.35)) for x, y in ((-30, -18), (-30, 18), (30, -18), (10, 20))]
    pieces = (*feet, Piece("board", (0, 0, 4.525), board_id="odd"), Piece("disc", (*at_mm, 9.0)))
    assert stepped(deck, pieces).pieces[-1].at_mm == pytest.approx((*at_mm, height_mm), abs=0.05)


def test_a_disc_rolls_over_seams_as_over_a_whole_board():
    outline = ((-43, -28), (43, -28), (43, 28), (20, 9), (5, 28), (-10, 9), (-25, 28), (-43, 9))
    deck = replace(SQUARE, boards=(Board("saw", ("red", "green"), ALONG + ACROSS, outline), *SQUARE.boards))
    tilt = slope_quat(slope(5))
    ends_mm = []
    for board_id in ("saw", "1"):
        feet = [Piece("disc", (x, y, 2.35)) for x in (-35, 35) for y in (-20, 5)]
        wheel = Piece("disc", (-30, 4, 12.2), slope_quat((0, 1, 0)))
        level = (*feet, Piece("board", (0, 0, 4.525), board_id=board_id), wheel)
        table = Piece("board", (0, 0, 0), tilt)
        pieces = [replace(p, at_mm=table.table_place(p.at_mm), quat=compose(tilt, p.quat)) for p in level]
        ends_mm.append(after(0.45, deck, tuple(pieces), tilt)[1][-1]["centre"])
    assert ends_mm[0][0] > 20
    assert ends_mm[0] == pytest.approx(ends_mm[1], abs=0.5)


@pytest.mark.parametrize(("centre_y_mm", "outcome"), [(-6.0, "standing"), (6.0, "collapsed")])
def test_a_board_has_its_own_centre_of_mass(centre_y_mm, outcome):
    weighted = Board("w", ("red", "green"), ALONG + ACROSS, mass_g=4.0, mass_centre_mm=(0, centre_y_mm, 0))
    feet = (Piece("disc", (-17.5, 0, 2.35)), Piece("disc", (17.5, 0, 2.35)))
    end = stepped(replace(SQUARE, boards=(weighted,)), (*feet, Piece("board", (0, 7, 4.8), board_id="w")))
    assert ("collapsed" if end.collapse else "standing") == outcome


@pytest.mark.parametrize("thickness_mm", [0.01, 0.35, 5.0])
def test_sixty_levels_stand_under_a_dropped_disc(thickness_mm):
    deck = even_deck(60, board=BoardStock(thickness_mm=thickness_mm))
    pieces = []
    for level in range(60):
        floor_mm = thickness_mm + level * (4 + thickness_mm)
        pieces += [Piece("disc", (*spot, floor_mm + 2)) for spot in (ACROSS if level % 2 else ALONG)]
        pieces.append(Piece("board", (0, 0, floor_mm + 4 + thickness_mm / 2)))
    top_mm = thickness_mm + 60 * (4 + thickness_mm)
    end = stepped(deck, (*pieces, Piece("disc", (0, 0, top_mm + 3))))
    assert end.collapse is None
    assert end.pieces[-1].at_mm == pytest.approx((0, 0, top_mm + 2), abs=0.15)


def test_a_disc_that_rolls_away_is_not_waited_for():
    tilt = slope_quat(slope(3))
    wheel = Piece("disc", tuple(slope(3) * 7.5 + (0, 200, 0)), slope_quat((0, 1, 0)))
    end = release(analyse(Structure.bare(shapes_of(SQUARE), tilt).changed((wheel,))), "fast")
    assert (end.settled, end.handed_over) == (True, False)


def test_what_does_not_settle_in_time_goes_to_pybullet():
    statics = statics_of(SQUARE, (Piece("board", (200, 0, 100)),))
    hasty = replace(SETTINGS, give_up_s=0.05)
    assert release(statics, "fast", settings=hasty) == replace(
        release(statics, "auto", settings=hasty), handed_over=True
    )


def test_a_world_with_no_room_left_is_not_played(monkeypatch):
    def cramped(structure, settings):
        world, order = world_of(structure, settings)
        return world._replace(contacts=world.contacts[:5]), order

    monkeypatch.setattr(playing, "world_of", cramped)
    game = Game(SQUARE, engine="fast", record=False)
    step = [game.play(move) for move in LEANING][-1]
    assert (step.outcome, step.handed_over) == ("leaning", True)


@pytest.mark.parametrize("reason", ["recorded", "no numba"])
def test_pybullet_plays_what_is_recorded_and_all_without_numba(reason, monkeypatch):
    if reason == "no numba":
        monkeypatch.setattr(fast, "is_available", lambda: False)
    games = [Game(SQUARE, engine=engine, record=reason == "recorded") for engine in ("fast", "auto")]
    for game in games:
        for move in LEANING:
            game.play(move)
    assert games[0].pieces == games[1].pieces
    assert [step.handed_over for step in games[0].steps] == [False, True]


def test_another_process_finds_the_cache_and_repeats_a_game_bit_for_bit():
    code = """
from kippelino_sim import build_tower, load_deck
from kippelino_sim.physics import fast
print(fast.is_compiled(), build_tower(load_deck("hard"), "novice", 3, engine="fast", record=False).pieces)
print(sum(fast.compiling.stepper().stats.cache_hits.values()))
"""
    for seed in (1, 2, 3):  # earlier games must leave nothing behind
        game = build_tower(deck_named("hard"), "novice", seed, engine="fast", record=False)
    assert any(step.pieces != step.placed for step in game.steps)
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"True {game.pieces}\n1\n"


def test_the_cache_is_named_after_every_file_that_is_compiled():
    from kippelino_sim.physics.fast import stepping
    from kippelino_sim.physics.fast.algebra import KERNELS

    modules = {kernel.__module__ for kernel in (*KERNELS, stepping.run)}
    assert {module.rpartition(".")[2] for module in modules} | {"settings", "world"} == {
        *compiling.KERNEL_FILES
    }
