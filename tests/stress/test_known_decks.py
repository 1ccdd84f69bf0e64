"""Real games, on the built-in decks and on decks whose faults are known."""

import math
from collections import Counter
from dataclasses import replace
from itertools import combinations

import pytest

from kippelino_sim import Adjust, Game, PlaceBoard, load_deck
from kippelino_sim.design.aims import Limits
from kippelino_sim.design.layouts import Layouts
from kippelino_sim.game.quick import QuickModel
from kippelino_sim.model.deck import COLOURS
from kippelino_sim.model.geometry import board_polygon
from kippelino_sim.stress.findings import blame_words, compare, risks_of
from kippelino_sim.stress.results import charged_level, failure_of
from tests.stress.designs import CORNER, EVEN, LOPSIDED, deck_of, plan_of, planted, tallies_of


def builtin(*names):
    return {name: load_deck(name) for name in names}


def test_the_expert_finishes_at_least_95_percent_of_classic_deals():
    (tally,) = tallies_of(plan_of(builtin("classic"), ["expert"], 60))
    assert tally.endings["complete"] >= 57


@pytest.mark.parametrize(("builder", "least", "most"), [("novice", 0.05, 0.3), ("steady", 0.8, 1)])
def test_classic_meets_its_design_targets(builder, least, most):
    (tally,) = tallies_of(plan_of(builtin("classic"), [builder], 50))
    assert least <= tally.completion.value <= most
    assert not tally.endings["error"]


def test_easy_is_easier_than_hard():
    tallies = tallies_of(plan_of(builtin("hard", "easy"), ["novice"], 24))
    assert compare(tallies)[0].words == "easy is easier than hard for novice."
    assert not any(tally.endings["error"] for tally in tallies)


@pytest.mark.parametrize("name", ["classic", "easy", "hard", "treehouse"])
def test_a_builtin_deck_has_twelve_layouts_and_each_raven_twice(name):
    boards = load_deck(name).boards
    assert len({board.spots_mm for board in boards}) == 12
    assert Counter(board.raven for board in boards) == dict.fromkeys(combinations(COLOURS, 2), 2)


def test_treehouse_is_of_real_wood_and_as_a_publisher_would_take_it():
    deck = load_deck("treehouse")
    for board in deck.boards:
        board_cm3 = board_polygon(deck, board).area * deck.board.thickness_mm / 1000
        board_g = board.mass_g or deck.board.mass_g
        assert board_g / board_cm3 == pytest.approx(0.68, abs=0.01)  # birch plywood
    disc_cm3 = math.pi * deck.disc.radius_mm**2 * deck.disc.height_mm / 1000
    assert deck.disc.mass_g / disc_cm3 == pytest.approx(0.72, abs=0.01)  # beech
    model = QuickModel(deck)
    assert not list(Layouts(model.tables, model.spots_mm, Limits()).flaws(model.spots_mm))
    # A new player puts each disc on its spot's centre.
    gaps_mm = [math.dist(*pair) for board in deck.boards for pair in combinations(board.spots_mm, 2)]
    assert min(gaps_mm) > deck.disc.diameter_mm


def test_on_treehouse_a_feel_for_balance_beats_the_habit_that_wins_classic():
    steady, stacker = tallies_of(plan_of(builtin("treehouse"), ["steady", "stacker"], 16))
    assert steady.completion.value > stacker.completion.value + 0.2


def test_on_treehouse_a_lean_can_be_survived_and_put_right():
    deck = load_deck("treehouse")
    game = Game(replace(deck, board=replace(deck.board, spot_diameter_mm=199)), record=False)
    pair_mm = ((0, -10.5), (0, 10.5))
    game.play(PlaceBoard((0, 0), 0, pair_mm))
    # This tips over the discs' rims at 10 mm, to a slope of 11 in 50, which a friction of 0.25 holds.
    game.play(PlaceBoard((11, 0), 0, pair_mm))

    def tilt_deg():
        return max(piece.tilt_deg for piece in game.pieces if piece.kind == "board")

    assert not game.ending and tilt_deg() > 10
    game.play(Adjust(2, (-10, 0)))
    assert not game.ending and tilt_deg() < 0.1


def test_a_planted_bad_board_is_named_first():
    (tally,) = tallies_of(plan_of({"planted": planted(deck_of(EVEN), "7")}, ["novice"], 100))
    risks = risks_of(tally)
    assert risks.blamed == ["7"]
    assert blame_words(tally, risks)[0].startswith("Card 7 is to blame")


def test_a_deck_of_identical_boards_has_none_blamed():
    (tally,) = tallies_of(plan_of({"identical": deck_of(LOPSIDED)}, ["novice"], 60))
    risks = risks_of(tally)
    assert tally.failures.total() > 30
    assert (len(risks.boards), risks.blamed) == (12, [])
    assert next(iter(risks.ravens)) == ("red", "green")


def test_the_novice_finishes_an_even_deck_far_more_often_than_a_cornered_one():
    even, corner = tallies_of(plan_of({"even": deck_of(EVEN), "corner": deck_of(CORNER)}, ["novice"], 20))
    assert even.completion.low > corner.completion.high
    assert even.completion.value > corner.completion.value + 0.3


def tower_of(*heights_mm, friction=0.35):
    """Each pair is the y of a board's centre on the table, and of its discs on the board."""
    deck = deck_of(((0, 0),) * 4)
    game = Game(
        replace(deck, friction=friction, board=replace(deck.board, spot_diameter_mm=99)), record=False
    )
    for board_mm, discs_mm in heights_mm:
        if not game.ending:
            game.play(PlaceBoard((0, board_mm), 0, ((-17, discs_mm), (17, discs_mm))))
    return game


def test_a_loss_is_charged_to_the_board_that_led_the_load_astray_and_not_to_the_last():
    game = tower_of((0, 0), (0, 0), (-5, 15), *[(10, 0)] * 8)
    assert game.boards_standing > 4
    assert (game.ending, charged_level(game)) == ("collapsed", 3)


def test_the_ways_of_failing_are_told_apart():
    assert failure_of(tower_of((12, 0))) == "tipped"
    assert failure_of(tower_of((0, 0), (12, 0))) == "toppled"
    assert failure_of(tower_of((0, 0), (0, 0), (0, 0), (12, 0), (12, 0), friction=0.05)) == "slid"
