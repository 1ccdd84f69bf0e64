import cmath
import math

import pytest

from kippelino_sim import Game, Hand, load_deck
from kippelino_sim.game.builders import BUILDERS, DESCRIPTIONS, HABITS, load_builder
from kippelino_sim.model.geometry import on_table
from tests.stress.designs import deck_of

# Whatever the raven, the discs are off to one side. Classic's reach is 15 mm.
ASIDE = ((36, 20), (36, -20), (0, 20), (0, -20))


def exact(name):
    return load_builder(f"{name}:misjudge_mm=0,plumb_mm=0,overlap_mm=0")


def played(name, spots=ASIDE, moves=2):
    """The game, after these moves made with no error of hand or eye."""
    game = Game(deck_of(spots), record=False)
    for _ in range(moves):
        game.play(exact(name)(game.view))
    return game


def test_the_stacker_pulls_its_discs_to_the_centre_line_and_lays_the_board_square():
    view = played("stacker", moves=0).view
    move = exact("stacker")(view)
    assert (move.at_mm, move.angle_deg) == ((0, 0), 0)
    for (x, y), colour in zip(move.discs_mm, view.raven, strict=True):
        assert x == view.board.spot_mm(colour)[0]
        assert abs(y) < 7.6  # they may have been parted


@pytest.mark.parametrize("name", ["centrer", "seesaw"])
def test_the_new_pair_is_centred_over_the_plate(name):
    view = played(name).view
    assert abs(sum(map(on_table, view.top_discs))) < 0.05
    assert abs(on_table(view.top_board)) > 5


def test_the_centrer_lays_a_board_along_the_pair_below():
    view = played("centrer", moves=1).view
    first, second = map(on_table, view.top_discs)
    wanted_deg = math.degrees(cmath.phase(second - first)) % 360
    assert exact("centrer")(view).angle_deg == pytest.approx(wanted_deg, abs=0.01)


def test_the_straddler_keeps_the_boards_middle_nearer_than_the_centrer_does():
    in_line = ((-5, 0), (-20, 16), (36, 0), (-20, -16))  # the raven is red and blue
    view = played("straddler", in_line, moves=0).view
    straddled, centred = (exact(name)(view).at_mm for name in ("straddler", "centrer"))
    assert math.hypot(*straddled) < math.hypot(*centred) - 3


def test_the_seesaw_juts_along_the_pair_below_and_away_from_the_last_board():
    game = Game(load_deck("classic"), record=False)
    game.play(exact("seesaw")(game.view))
    for _ in range(5):
        view = game.view
        first, second = map(on_table, view.top_discs)
        game.play(move := exact("seesaw")(view))
        jut_mm = complex(*move.at_mm)
        assert abs((jut_mm / (second - first)).imag) < 0.01
        assert (jut_mm * on_table(view.top_board).conjugate()).real <= 0


@pytest.mark.parametrize("name", HABITS)
def test_a_habit_has_the_novices_hand_unless_given_another(name):
    assert BUILDERS[name].hand == BUILDERS["novice"].hand
    careful = load_builder(f"{name}:hand_mm=0.5,hand_deg=1")
    assert (careful.strategy, careful.hand) == (BUILDERS[name].strategy, Hand(0.5, 1))


def test_the_beginner_lays_the_bare_board_first():
    assert exact("beginner")(played("beginner", moves=0).view).discs_mm == ()


def test_every_builder_is_described():
    assert list(DESCRIPTIONS) == list(BUILDERS)
