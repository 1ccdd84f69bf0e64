"""Which contacts hold up each level."""

import pytest

from kippelino_sim.physics.contacts import PLATE
from kippelino_sim.physics.lowering import free_build
from kippelino_sim.physics.shapes import shapes_of
from kippelino_sim.physics.statics import _free_bodies, analyse, stands
from tests.towers import board, disc, even_deck, free


def supports(top, *pieces):
    structure = free_build(shapes_of(even_deck()), free(*pieces).build.free_pieces)
    ((_, _, patches),) = _free_bodies(structure, [top])
    return {(patch.lower, patch.upper) for patch in patches}


def test_a_level_of_a_plain_tower_is_held_up_by_its_two_discs_alone():
    tower = (disc(-17), disc(17), board(), disc(-17), disc(17), board())
    assert supports(2, *tower) == {(0, 2), (1, 2)}
    assert supports(5, *tower) == {(3, 5), (4, 5)}
    assert supports(0, *tower) == {(PLATE, 0), (1, 2)}


def test_a_bridge_adds_its_other_pier_to_the_support_of_each_pier():
    piers = (disc(-38), disc(38), board(-45), board(45))
    assert supports(2, *piers, board()) == {(0, 2), (3, 4)}


@pytest.mark.parametrize(("shift_mm", "holds"), [(7.4, True), (7.6, False)])
def test_a_board_stands_until_its_middle_passes_its_discs_rims(shift_mm, holds):
    pieces = free(disc(-17), disc(17), board(0, shift_mm)).build.free_pieces
    assert stands(analyse(free_build(shapes_of(even_deck()), pieces))) == holds


def test_discs_that_lie_side_by_side_do_not_rest_on_each_other():
    pieces = free(disc(0, 0), disc(10.7, 10.7)).build.free_pieces
    structure = free_build(shapes_of(even_deck()), pieces)
    assert {(patch.lower, patch.upper) for patch in structure.patches} == {(PLATE, 0), (PLATE, 1)}
