"""The quick model: against the real builders and engine, and on cases with known answers."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from kippelino_sim.analysis.quick import estimate_rates, screen
from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.files.decks import builtin_deck_names, load_deck, read_deck_data, with_setting
from kippelino_sim.game.builders import load_builder
from kippelino_sim.game.game import Game
from kippelino_sim.game.player import NOVICE
from kippelino_sim.game.quick import BoardTables, Fit, QuickModel, Towers
from kippelino_sim.model.moves import PlaceBoard

CLASSIC = load_deck("classic")


def rate(deck, player=NOVICE):
    return np.mean(QuickModel(deck).boards_standing(player, 1500, 0) == len(deck.boards))


@pytest.mark.parametrize("name", ["novice", "steady", "seesaw", "stacker"])
def test_with_no_error_it_loses_the_deals_that_real_games_lose(name):
    """Tall discs make every tip a fall, and three boards have only six deals."""
    treehouse = with_setting(load_deck("treehouse"), "disc.height", "30")
    deck = replace(treehouse, boards=treehouse.boards[3:6])
    player = load_builder(f"{name}:hand_mm=0,hand_deg=0,misjudge_mm=0,plumb_mm=0")
    stood = set()
    for order in permutations(deck.ids):
        game = Game(deck, order, record=False)
        while not game.ending and (move := player(game.view)):
            if min(margin.margin_mm for margin in game.view.margins_after(move)) < 0:
                break
            game.play(move)
        stood.add(game.boards_standing)
    assert set(QuickModel(deck).boards_standing(player, 100, 0)) == stood


def two_levels(deck, first_y, second_y):
    """Two square-set boards, the second with no discs. The model's tower, and the real game."""
    discs = [[-20, -first_y], [20, -first_y]]
    spots = {"red": discs[0], "green": discs[1], "blue": [0, 19], "yellow": [0, -19]}
    boards = [{"raven": "red+green", "spots": spots}] * 2
    deck = read_deck_data(deck_to_data(deck) | {"boards": boards})
    towers = Towers(BoardTables(deck), np.array([[0], [1]]), Fit())
    game = Game(deck)
    for y, own in ((first_y, discs), (second_y, [])):
        own_mm = np.array([[complex(*disc) for disc in own]], dtype=complex)
        balance_mm = own_mm.sum(axis=1) * deck.disc.mass_g / (deck.board.mass_g + len(own) * deck.disc.mass_g)
        towers.add(np.array([1j * y]), np.ones(1, complex), own_mm, balance_mm)
        towers.let_go()
        game.play(PlaceBoard((0, y), 0, own))
    return towers, game


@pytest.mark.parametrize(("second_y", "outcome"), [(7, "standing"), (8.5, "leaning")])
def test_a_board_tips_when_and_as_far_as_a_real_one(second_y, outcome):
    towers, game = two_levels(CLASSIC, 0, second_y)
    assert game.steps[-1].outcome == outcome
    assert towers.standing[0]
    assert np.degrees(abs(towers.slopes[1, 0])) == pytest.approx(game.pieces[-1].tilt_deg, abs=1.5)


def test_a_tower_whose_base_tips_is_lost():
    towers, game = two_levels(CLASSIC, 4, 16)
    assert game.ending == "collapsed"
    assert not towers.standing[0]


def test_a_lean_on_tall_discs_slides():
    towers, game = two_levels(with_setting(CLASSIC, "disc.height", "14"), 0, 8.5)
    assert game.ending == "collapsed"
    assert not towers.standing[0]


def test_it_ranks_decks_and_hands():
    assert rate(load_deck("easy")) > rate(CLASSIC) + 0.1 > rate(load_deck("hard")) + 0.15
    assert rate(with_setting(CLASSIC, "disc.diameter", "19")) > rate(CLASSIC) + 0.1
    for worse in ("hand_mm=3", "misjudge_mm=6", "plumb_mm=10", "overlap_mm=12"):
        assert rate(CLASSIC, load_builder(f"steady:{worse}")) < rate(CLASSIC, load_builder("steady")) - 0.1


def test_a_board_that_cannot_cover_the_first_discs_loses_every_game():
    assert rate(with_setting(CLASSIC, "plate.marks", "-70 0 70 0")) == 0


def test_screening_finds_the_one_board_that_changed():
    model = QuickModel(load_deck("easy"))
    layouts_mm = np.array([model.spots_mm] * 2)
    layouts_mm[1, 4] = [34 + 19j, 34 - 19j, 34, 17 + 19j]
    before, after = screen(model, NOVICE, layouts_mm, 6000, 0)
    assert after[4] < before[4] - 0.1
    assert np.abs(np.delete(after - before, 4)).max() < 0.05


@pytest.mark.parametrize("name", builtin_deck_names())
def test_it_knows_the_built_in_decks(name):
    assert estimate_rates(QuickModel(load_deck(name))).doubts == ()


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("friction", "0", "friction is 0,"),
        ("disc.height", "40", "height is 40 mm"),
        ("disc.mass", "20", "mass over"),
        ("board.size", "46x46", "off its board"),
        ("plate.size", "30x30", "overhangs the plate"),
    ],
)
def test_it_says_what_it_does_not_know(key, value, words):
    estimates = estimate_rates(
        QuickModel(with_setting(replace(CLASSIC, boards=CLASSIC.boards[:6]), key, value))
    )
    assert [doubt for doubt in estimates.doubts if words in doubt]
    assert all(0 <= each <= 1 for each in estimates.rates.values())
