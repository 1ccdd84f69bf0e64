"""Suggested moves: their gains hold on other deals, and their limits."""

import math
from dataclasses import replace

import numpy as np
import pytest

from kippelino_sim.analysis.deck import deck_warnings
from kippelino_sim.analysis.spots import builder_to_help, suggest_moves, with_spots
from kippelino_sim.files.decks import load_deck, with_setting
from kippelino_sim.game.builders import BUILDERS
from kippelino_sim.game.quick import QuickModel
from kippelino_sim.model.deck import COLOURS

SHORT = with_setting(replace(load_deck("easy"), boards=load_deck("easy").boards[:7]), "disc.diameter", "11")


def lopsided():
    spots_mm = QuickModel(SHORT).spots_mm
    spots_mm[2] = [33 + 18j, 33 + 1j, 10 + 18j, 33 - 16j]
    return QuickModel(with_spots(SHORT, spots_mm))


def test_the_bad_board_comes_first_and_its_gain_holds_on_other_deals():
    model = lopsided()
    best = suggest_moves(model)[0]
    assert best.board == "3"
    spots_mm = model.spots_mm.copy()
    spots_mm[2, COLOURS.index(best.colour)] = complex(*best.to_mm)
    player = BUILDERS[builder_to_help(model)]
    before, after = (np.mean(model.boards_standing(player, 8000, 99, each) == 7) for each in (None, spots_mm))
    assert after - before == pytest.approx(best.gain, abs=0.02)
    assert deck_warnings(with_spots(SHORT, spots_mm)) == ()


def test_suggestions_keep_to_the_limits():
    spots_mm = lopsided().spots_mm
    spots_mm[4] = spots_mm[2].conj()  # a second bad board, which may change
    suggestions = suggest_moves(QuickModel(with_spots(SHORT, spots_mm)), keep={"3"}, most_move_mm=15)
    assert suggestions[0].board == "5"
    assert all(each.board != "3" and math.dist(each.from_mm, each.to_mm) <= 15 for each in suggestions)


def test_luck_is_not_shown_as_gain():
    assert suggest_moves(QuickModel(with_setting(SHORT, "disc.diameter", "34"))) == ()
