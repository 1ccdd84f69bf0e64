"""What must hold for any tower."""

import cmath
import math
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kippelino_sim import Game, PlaceBoard, build_tower, load_deck
from kippelino_sim.game.builders import load_builder
from kippelino_sim.model.deck import Plate
from kippelino_sim.model.pieces import board_indices, pose_array, rotation_matrix
from kippelino_sim.physics.bullet import closest_points
from kippelino_sim.physics.lowering import free_build
from kippelino_sim.physics.release import release
from kippelino_sim.physics.settings import SETTINGS
from kippelino_sim.physics.shapes import shapes_of
from kippelino_sim.physics.statics import analyse
from tests.towers import ALONG, LEANING, board, disc, even_deck

DECK = even_deck(plate=Plate(size_mm=(200, 200)))
HALF_MM = np.array([43.5, 28])
_CORNERS_MM = np.array([(42, 26.5, 0), (-42, 26.5, 0), (-42, -26.5, 0), (42, -26.5, 0)])


def random_pieces(rng, levels, stray_mm):
    pieces, centre = [], 0j
    for _ in range(levels):
        half = cmath.rect(rng.uniform(9, 18), rng.uniform(0, math.tau))
        pieces += [disc(at.real, at.imag) for at in (centre + half, centre - half)]
        centre += cmath.rect(rng.uniform(0, stray_mm), rng.uniform(0, math.tau))
        pieces.append(board(centre.real, centre.imag, rng.uniform(0, 360)))
    return pieces


def statics(pieces):
    return analyse(free_build(shapes_of(DECK), tuple(pieces)))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.floats(0, 360), st.booleans())
def test_turning_or_mirroring_a_tower_keeps_its_margins(seed, turn_deg, mirrors):
    def moved(piece):
        at, angle_deg = complex(*piece.at_mm), piece.angle_deg
        at = (at.conjugate() if mirrors else at) * cmath.rect(1, math.radians(turn_deg))
        return replace(
            piece, at_mm=(at.real, at.imag), angle_deg=(-angle_deg if mirrors else angle_deg) + turn_deg
        )

    pieces = random_pieces(random.Random(seed), 6, 10)
    before, after = (
        [level.margin_mm for level in statics(each).margins] for each in (pieces, map(moved, pieces))
    )
    assert len(before) == 6
    assert after == pytest.approx(before, abs=0.01)


def seen_from(poses, index, points_mm):
    return (points_mm - poses[index, :3]) @ rotation_matrix(poses[index, 3:])


def crossings(starts_mm, ends_mm, inset_mm, clear_mm):
    """How many segments, in a board's frame, go from clearly over it to clearly under it, or back."""
    over_mm, under_mm = starts_mm[:, 2], ends_mm[:, 2]
    crosses = (over_mm * under_mm < 0) & (np.minimum(abs(over_mm), abs(under_mm)) > clear_mm)
    shares = over_mm[crosses] / (over_mm - under_mm)[crosses]
    at_mm = starts_mm[crosses] + shares[:, None] * (ends_mm - starts_mm)[crosses]
    return int((abs(at_mm[:, :2]) < HALF_MM - inset_mm).all(axis=1).sum())


def passings(frames, boards):
    """Centres that cross a board between frames, and edges that pierce one at the end."""
    count = 0
    for index in boards:
        path_mm = np.array([seen_from(poses, index, poses[:, :3]) for poses in frames])
        count += crossings(path_mm[:-1].reshape(-1, 3), path_mm[1:].reshape(-1, 3), 5, 0)
        for other in set(boards) - {index}:
            corners_mm = _CORNERS_MM @ rotation_matrix(frames[-1][other, 3:]).T + frames[-1][other, :3]
            ring_mm = seen_from(frames[-1], index, corners_mm)
            count += crossings(ring_mm, np.roll(ring_mm, 1, axis=0), 2, 0.2)
    return count


def test_the_passing_check_sees_a_disc_go_through():
    start = pose_array(statics([disc(-17), disc(17), board(), disc(0)]).structure.pieces)
    end = start.copy()
    end[3, 2] -= 4
    assert passings([start, end], [2]) == 1


@pytest.mark.parametrize("batch", range(4))
def test_no_piece_passes_through_another_or_the_table_in_100_falls(batch):
    rng, falls = random.Random(batch), 0
    while falls < 25:
        start = statics(random_pieces(rng, rng.randint(2, 7), 14))
        if min(level.margin_mm for level in start.margins) > -1:
            continue
        falls += 1
        frames = release(start, record=True, settings=replace(SETTINGS, play_out_s=0.15)).motion.poses
        boards = board_indices(start.structure.pieces)
        assert passings(frames, boards) == 0
        assert frames[:, :, 2].min() > 0
        for index in boards:
            assert (_CORNERS_MM @ rotation_matrix(frames[-1][index, 3:]).T)[:, 2].min() + frames[-1][
                index, 2
            ] > -0.2


def deepest_overlap_mm(structure):
    count = len(structure.pieces)
    pairs = [(a, b) for b, a in structure.near(list(range(count)), 0) if 0 <= a < b]
    return -min((gap_mm for _, gap_mm in closest_points(structure, pairs, 0.1)), default=0)


def test_the_hand_lays_a_board_on_the_slope_and_touching():
    game = Game(even_deck())
    for move in LEANING:
        game.play(move)
    placed = game.view.preview(PlaceBoard((0, 2), 40, ALONG)).structure
    new = len(game.pieces)
    assert placed.pieces[new].tilt_deg == pytest.approx(game.pieces[5].tilt_deg, abs=0.1)
    assert placed.pieces[new].heading_deg == pytest.approx(40)
    assert {patch.lower for patch in placed.under[new]} >= {6, 7}
    assert deepest_overlap_mm(placed) < 0.02


def test_the_hand_never_drops_a_piece_or_puts_it_inside_another():
    careless, sloping = load_builder("steady:gap=0,misjudge_mm=2,adjusts=no"), 0
    for seed in range(12):
        played = build_tower(load_deck("classic"), careless, seed, record=False)
        game = Game(played.deck, played.order)
        for step in played.steps:
            before_mm = deepest_overlap_mm(game.view.statics.structure)
            placed = game.view.preview(step.move).structure
            assert deepest_overlap_mm(placed) < max(before_mm, 0.05) + 0.02
            assert all(placed.under[piece] for piece in range(len(game.pieces), len(placed.pieces)))
            sloping += placed.pieces[-1].tilt_deg > 1
            game.restore(step)
    assert sloping > 3
