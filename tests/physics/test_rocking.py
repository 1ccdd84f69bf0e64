"""The fingertip's closed form, against presses found in MuJoCo and times found by integration."""

import numpy as np
import pytest

from kippelino_sim import load_deck
from kippelino_sim.model.pieces import Piece, board_over, disc_on, max_tilt_deg
from kippelino_sim.physics.rocking import rocks
from kippelino_sim.physics.statics import statics_of

DECK = load_deck("classic")
DISCS_MM = ((-17.5, 0), (17.5, 0))


def tower(levels, shift_mm=0.0, loaded=True):
    """Levels straight over each other, all shifted along y from the plate's discs. The last board is bare."""
    height_mm = DECK.board.thickness_mm + DECK.disc.height_mm / 2
    pieces = tuple(Piece("disc", (*at_mm, height_mm)) for at_mm in DISCS_MM)
    for board_id in DECK.ids[:levels]:
        board = board_over(DECK, pieces[-2:], board_id, (0, shift_mm), 0)
        pieces += (
            board,
            *(disc_on(DECK, board, at_mm) for at_mm in DISCS_MM if loaded and board_id != DECK.ids[-1]),
        )
    return statics_of(DECK, pieces)


def at_the_long_edge(levels, shift_mm=0.0, loaded=True):
    return rocks(tower(levels, shift_mm, loaded), np.array([(0, shift_mm + DECK.board.size_mm[1] / 2)]))[0]


@pytest.mark.parametrize(
    ("levels", "shift_mm", "loaded", "press_mn"),
    [(1, 0, True, 9.690), (1, 5, True, 2.597), (1, 0, False, 6.101), (2, 6, True, 2.999)],
)
def test_the_press_that_rocks_the_first_level(levels, shift_mm, loaded, press_mn):
    rock = at_the_long_edge(levels, shift_mm, loaded)
    assert (rock.level.margin.level, rock.press_mn) == (1, pytest.approx(press_mn, abs=0.002))


def test_one_level_is_back_from_five_degrees_in_36_ms():
    rock = at_the_long_edge(1, 5)
    assert rock.back_s(5) == pytest.approx(0.036, abs=0.0006)
    assert (rock.tilt_deg(5, 0), rock.tilt_deg(5, rock.back_s(5))) == pytest.approx((5, 0))


def test_twelve_levels_go_over_at_2_376_degrees_and_are_back_from_half_that_in_84_ms():
    rock = next(each for each in rocks(tower(12, 6.5), np.array([(0, 30)])) if each.level.margin.level == 1)
    assert rock.over_deg == pytest.approx(2.376, abs=0.001)
    assert rock.back_s(rock.over_deg / 2) == pytest.approx(0.0843, abs=0.0002)


def test_a_level_turns_outward_about_the_edge_of_its_discs_with_all_that_it_carries():
    pieces, rock = tower(2, 6).structure.pieces, at_the_long_edge(2, 6)
    tilted = rock.tilted(pieces, 3)
    assert tilted[:2] == pieces[:2] and max_tilt_deg(tilted) == pytest.approx(3)
    assert tilted[-1].at_mm[1] > pieces[-1].at_mm[1]
    edge_mm = (0, 1.5, -DECK.board.thickness_mm / 2)
    assert tilted[2].table_place(edge_mm) == pytest.approx(pieces[2].table_place(edge_mm))


def test_a_press_over_the_support_rocks_nothing():
    assert rocks(tower(3, 2), np.array([(0.0, 0.0)])) == []
