"""Gathering a deck's warnings, for a deck and for a tower that holds one."""

from dataclasses import replace

import pytest

from kippelino_sim.analysis.deck import deck_warnings, designer_warnings, review_deck, tower_warnings
from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.files.decks import builtin_deck_names, load_deck, read_deck_data, with_setting
from kippelino_sim.files.towers import tower_from_data
from kippelino_sim.game.game import Game
from tests.files.samples import DECKS


@pytest.mark.parametrize("name", builtin_deck_names())
def test_a_built_in_deck_has_none(name):
    assert designer_warnings(load_deck(name)) == ()


def test_the_readers_come_first_and_a_free_build_has_no_others():
    data = deck_to_data(load_deck("classic"))
    data["boards"][0]["spots"]["yellow"] = [40, 6]
    slip = "card 1: the yellow spot hangs 4.0 mm over the edge"
    game = tower_from_data({"deck": data})
    deck = replace(game.deck, warnings=("row 3: left out",))
    assert deck == game.deck
    assert deck_warnings(deck) == ("row 3: left out", slip)
    assert tower_warnings(game) == (f"deck: {slip}",)
    free_build = tower_from_data({"deck": data, "pieces": []})
    assert tower_warnings(replace(free_build, deck=deck)) == ("deck: row 3: left out",)


def test_boards_that_are_alike():
    (warning,) = deck_warnings(load_deck(DECKS / "twin-boards.csv"))
    assert warning.startswith("cards 1, 2 and 3: are alike")


def test_a_tower_that_names_the_deck_says_so_too_but_its_save_does_not():
    tower = tower_from_data({"deck": "twin-boards.csv"}, folder=DECKS)
    assert "are alike" in tower_warnings(tower)[0]
    assert tower_warnings(Game(tower.deck).to_tower()) == ()


def test_spots_measured_from_the_corner():
    warning = deck_warnings(load_deck(DECKS / "corner-origin.csv"))[0]
    assert warning.startswith("cards oak, elm and ash: the spots seem to be measured from a corner")
    assert warning.endswith(
        "the origin is the board's centre; move each by −43.5 mm in x and −28 mm in y, "
        'or give the deck origin = "corner"'
    )


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        (lambda x, y: [x + 43.5, y - 28], "move each by −43.5 mm in x and +28 mm in y"),
        (lambda x, y: [x / 10, y / 10], "seem to be in centimetres or inches"),
    ],
)
def test_spots_in_another_frame(change, hint):
    data = deck_to_data(load_deck("classic"))
    data["boards"][2]["spots"] = {colour: change(*at) for colour, at in data["boards"][2]["spots"].items()}
    warning = deck_warnings(read_deck_data(data))[0]
    assert warning.startswith("card 3: ")
    assert hint in warning


def test_boards_that_are_too_heavy_for_their_discs():
    # 12 boards of 13 g and the 22 discs between them, on a disc of 0.5 g.
    (warning,) = review_deck(with_setting(load_deck("classic"), "board.mass", "13")).warnings
    assert "a piece carries 335 times its own mass" in warning
