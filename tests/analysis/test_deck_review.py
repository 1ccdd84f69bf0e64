import math

import numpy as np
import pytest
import shapely

from kippelino_sim.analysis.deck import review_deck
from kippelino_sim.files.decks import read_deck_data
from kippelino_sim.game.game import Game
from kippelino_sim.model.geometry import board_polygon
from kippelino_sim.model.moves import PlaceBoard
from kippelino_sim.physics.shapes import shapes_of

EVEN = {"red": [-25, 0], "green": [25, 0], "blue": [0, 18], "yellow": [0, -18]}
RED_GREEN = ("red", "green")
NOTCHED = [[-43, -28], [43, -28], [43, 28], [10, 28], [10, -5], [-43, -5]]
TINY = [[-5, -5], [5, -5], [5, 5], [-5, 5]]


def deck_with(spots=(), first=(), second=(), **measurements):
    """Board A is followed by red+green, and board B by blue+yellow."""
    boards = [
        {"id": "A", "raven": "blue+yellow", "spots": EVEN | dict(spots), **dict(first)},
        {"id": "B", "raven": "green+red", "spots": EVEN, **dict(second)},
    ]
    return read_deck_data({"boards": boards, **measurements})


def best(deck):
    return review_deck(deck).balance["A"][RED_GREEN]


def test_an_even_deck_is_in_balance_under_the_ravens_that_can_follow():
    review = review_deck(deck_with())
    assert review.warnings == ()
    assert review.ravens == (RED_GREEN, ("blue", "yellow"))
    assert {name: list(row) for name, row in review.balance.items()} == {
        "A": [RED_GREEN],
        "B": [("blue", "yellow")],
    }
    assert review.balance["A"][RED_GREEN].off_balance_mm < 0.01


@pytest.mark.parametrize("mass_g", [1.7, 5])
def test_two_spots_along_one_edge(mass_g):
    # The discs can come 15 mm in from y = 20, and their own weight is on their line.
    placement = best(deck_with({"red": [-25, 20], "green": [25, 20]}, {"mass": mass_g}))
    assert placement.off_balance_mm == pytest.approx(5 * mass_g / (mass_g + 1), abs=0.01)


def off_balance_mm(deck, p, q):
    """From the mesh, with none of the search's own arithmetic."""
    shape = shapes_of(deck).board("A")
    loaded_mm = (shape.mass_g * shape.mass_centre_mm[:2] + 0.5 * (p + q)) / (shape.mass_g + 1)
    return shapely.distance(shapely.points(loaded_mm), shapely.linestrings(np.stack([p, q], axis=-2)))


def random_legal_pairs(deck, random):
    board = deck.boards[0]
    angles, shares = random.uniform(0, math.tau, (2, 20_000)), random.random((2, 20_000, 1)) ** 0.1
    spots_mm = np.array([board.spot_mm(colour) for colour in RED_GREEN])[:, None]
    p, q = spots_mm + deck.reach_mm * shares * np.stack([np.cos(angles), np.sin(angles)], axis=2)
    on_board = [shapely.contains_xy(board_polygon(deck, board), *each.T) for each in (p, q)]
    is_legal = on_board[0] & on_board[1] & (np.hypot(*(p - q).T) >= deck.disc.diameter_mm)
    return p[is_legal], q[is_legal]


@pytest.mark.parametrize("seed", range(8))
def test_the_best_placement_is_legal_and_no_random_one_beats_it(seed):
    random = np.random.default_rng(seed)
    spots = dict(zip(RED_GREEN, random.uniform((20, -22), (38, 22), (2, 2)).tolist(), strict=True))
    deck = deck_with(spots, {"outline": NOTCHED} if seed % 2 else {})
    placement = best(deck)
    assert placement.off_balance_mm == pytest.approx(
        off_balance_mm(deck, *np.array(placement.discs_mm)), abs=1e-6
    )
    assert placement.off_balance_mm < off_balance_mm(deck, *random_legal_pairs(deck, random)).min() + 0.05
    assert Game(deck, deck.ids).play(PlaceBoard((0, 0), 0, placement.discs_mm, hold=True)).held


@pytest.mark.parametrize(
    ("spots", "warnings"),
    [
        ({"red": [-36, 0], "blue": [25, 15]}, []),
        ({"blue": [25, 12]}, ["the green and blue spots overlap by 3.0 mm"]),
        ({"red": [-40, 0]}, ["the red spot hangs 4.0 mm over the edge"]),
        ({"red": [-55, 0]}, ["the red spot is off the board"]),
        ({"red": [-62, 0]}, ["the red spot is off the board, and a disc that touches it falls off"]),
        (
            {"red": [-67, 0]},
            [
                "the red spot is off the board",
                "the raven red+green cannot be obeyed: no disc on the card can touch red",
            ],
        ),
        ({"blue": [0, 67]}, ["the blue spot is off the board"]),  # no other board names blue
    ],
)
def test_slips_in_the_spots(spots, warnings):
    assert review_deck(deck_with(spots)).warnings == tuple(f"card A: {each}" for each in warnings)


def test_a_spot_over_a_notch_or_a_hole():
    shape = {"outline": NOTCHED, "holes": [[[20, -2], [20, 2], [22, 2], [22, -2]]]}
    warnings = review_deck(deck_with({"red": [-25, -10]}, shape)).warnings
    assert warnings == (
        "card A: the red spot hangs 2.5 mm over the edge",
        "card A: the green spot hangs 4.5 mm over the edge",
        "card A: the blue spot is off the board",
    )


def test_no_room_for_both_discs():
    review = review_deck(
        deck_with({"red": [-64, 0], "green": [-64, 0]}, disc={"diameter": 15}, board={"spot_diameter": 12})
    )
    assert (
        review.warnings[-1] == "card A: the raven red+green cannot be obeyed: there is no room for both discs"
    )
    assert review.balance["A"][RED_GREEN] is None


def test_a_next_board_too_small_to_cover_both_discs():
    deck = deck_with({"red": [-35, 0], "green": [35, 0]}, second={"outline": TINY, "mass": 0.1})
    review = review_deck(deck)
    assert review.warnings[:2] == (
        "plate: the marks are 35.0 mm apart, and board B cannot cover both",
        "card A: the raven red+green cannot be obeyed: "
        "the discs are at least 40.0 mm apart, and board B cannot cover both",
    )
    assert review.balance["A"][RED_GREEN] is None


def test_a_small_next_board_keeps_the_discs_together():
    placement = best(deck_with(second={"outline": TINY}))
    assert 20 <= math.dist(*placement.discs_mm) < math.hypot(10, 10) + 15


def test_a_mark_off_the_plate():
    review = review_deck(deck_with(plate={"marks": [[0, 0], [50, 0]]}))
    assert review.warnings == ("plate: the mark at [50, 0] is off the plate",)
