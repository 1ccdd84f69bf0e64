"""Whatever was played can be saved, loaded and verified."""

import json
import math
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from kippelino_sim import (
    Adjust,
    BadInput,
    Concede,
    Game,
    HouseRules,
    IllegalMove,
    LetGo,
    PlaceBoard,
    PlaceDisc,
    build_tower,
    load_tower,
    verify,
)
from kippelino_sim.files.towers import tower_from_data, tower_to_bytes
from kippelino_sim.game.match import Match
from kippelino_sim.model.tower import MatchSetup, Seat
from tests.files.samples import FORMATS
from tests.viewer.playing import SPOTS_MM, easy_deck

DECK = easy_deck(3)
DISCS_MM = SPOTS_MM[2:]  # for the first board of the unshuffled deck
BARE = PlaceBoard((0, 0), hold=True)


class OwnLetGo(LetGo):
    pass


def reloaded(game):
    return tower_from_data(json.loads(tower_to_bytes(game.to_tower())))


@pytest.mark.parametrize(
    ("before", "odd", "plain"),
    [
        ((), PlaceBoard(np.array([1, 2]), np.int8(3), np.array(DISCS_MM)), PlaceBoard((1, 2), 3, DISCS_MM)),
        ((), PlaceBoard([1, 0], 0, [list(at) for at in DISCS_MM], 0), PlaceBoard((1, 0), 0, DISCS_MM)),
        ((), PlaceBoard(range(2), 0, iter(DISCS_MM), None), PlaceBoard((0, 1), 0, DISCS_MM)),
        ((), PlaceBoard((True, False), True, np.empty((0, 2)), "yes"), PlaceBoard((1, 0), 1, (), True)),
        ((), PlaceBoard((Fraction(1, 2), Decimal("1.5")), np.array(2.0)), PlaceBoard((0.5, 1.5), 2)),
        ((), PlaceBoard((0, 0), 40_000), PlaceBoard((0, 0), 40)),
        ((), PlaceBoard((0, 0), -360_010.5), PlaceBoard((0, 0), 349.5)),
        ((), PlaceBoard((0, 0), 360 * 10**400 + 7), PlaceBoard((0, 0), 7)),
        ((), PlaceBoard((0, 0), 45 * 2.0**900), PlaceBoard((0, 0), 0)),
        ((), PlaceBoard((0, 0), 725), PlaceBoard((0, 0), 725)),
        ((BARE,), PlaceDisc(np.float32([0, 17]), np.True_), PlaceDisc((0, 17), True)),
        ((BARE,), Adjust(1.0, np.array([1, 0]), np.float16(2)), Adjust(1, (1, 0), 2)),
        ((BARE,), Adjust(True, np.float32([0.1, 0])), Adjust(1, (float(np.float32(0.1)), 0))),
        ((BARE,), OwnLetGo(), LetGo()),
        ((), Concede(), Concede()),
    ],
)
def test_an_odd_move_plays_as_its_plain_self_and_its_save_verifies(before, odd, plain):
    game, twin = Game(DECK), Game(DECK)
    for move in (*before, odd):
        game.play(move)
    for move in (*before, plain):
        twin.play(move)
    assert (game.steps[-1].move, game.pieces) == (plain, twin.pieces)
    tower = reloaded(game)
    assert tower.build.moves[-1] == plain
    assert tower.build.steps is not None and verify(tower).agrees


@pytest.mark.parametrize(
    ("move", "rule"),
    [
        (PlaceBoard(("1", "2")), "not-a-move"),
        (PlaceBoard((10**400, 0)), "not-a-move"),
        (PlaceBoard((0, 0), 1j), "not-a-move"),
        (PlaceBoard((0, 0), 0, None), "not-a-move"),
        (PlaceBoard((0, 0), hold=np.array([True, False])), "not-a-move"),
        (PlaceDisc(np.zeros((2, 2))), "not-a-move"),
        (Adjust(1, turn_deg=math.inf), "not-a-move"),
        (Adjust(1.5), "no-such-level"),
        (Adjust("1"), "no-such-level"),
        (Adjust(1, turn_deg=360 * 200), "adjustment-size"),
    ],
)
def test_what_is_no_move_is_refused_by_every_way_in(move, rule):
    match = Match(DECK, MatchSetup((Seat("Ada"),)))
    match.play(BARE)
    assert match.view.why_not(move).rule == rule
    for way_in in (match.play, match.game.play, match.view.margins_after):
        with pytest.raises(IllegalMove, match=rule):
            way_in(move)


def test_a_list_that_changes_after_its_move_does_not_change_the_save():
    game, at_mm = Game(DECK), [1, 0]
    game.play(PlaceBoard(at_mm))
    at_mm[0] = 2
    assert reloaded(game).build.moves == (PlaceBoard((1, 0)),)


def test_a_builder_may_think_in_numpy():
    def builder(view):
        spots_mm = np.array([view.board.spot_mm(colour) for colour in view.raven or ()])
        return PlaceBoard(np.zeros(2), np.float64(72_000), spots_mm)

    builder.hand = Match(DECK, MatchSetup((Seat("Ada"),))).hand
    game = build_tower(DECK, builder, seed=np.int64(3))
    assert game.ending == "complete" and verify(reloaded(game)).agrees


@pytest.mark.parametrize(
    ("odd", "plain"),
    [
        (HouseRules(np.int64(2), np.False_), HouseRules(2, False)),
        (HouseRules(1.5, "yes"), HouseRules(2, True)),
        (HouseRules(-1, None), HouseRules(0, False)),
        (HouseRules(True, 2), HouseRules(1, True)),
        (HouseRules(math.inf), HouseRules(10**9)),
        (HouseRules(10**400), HouseRules(10**9)),
    ],
)
def test_odd_house_rules_are_saved_as_what_they_allow(odd, plain):
    game = Game(DECK, np.array(DECK.ids), rules=odd)
    game.play(PlaceBoard((0, 0)))
    assert reloaded(game).rules == plain


def test_a_game_that_could_not_be_saved_is_not_begun():
    with pytest.raises(BadInput):
        Game(DECK, rules=HouseRules("two"))
    with pytest.raises(BadInput):
        Match(DECK, MatchSetup((Seat("Ada"),) * 5))


@pytest.mark.parametrize("seed", [2**63, -(10**4000)], ids=["large", "huge"])
def test_odd_names_and_large_seeds_are_saved(seed):
    seats = (Seat("A\0\ud83d" + "x" * 300, helper=True), Seat("Far", "far:" + "b" * 300))
    match = Match(DECK, MatchSetup(seats, "versus", 1, seed=seed))
    match.play(PlaceBoard((0, 0)))
    again = Match.resume(reloaded(match))
    assert again.game.pieces == match.game.pieces
    assert again.game.steps[0].seat == 1
    assert again.setup.seats[0] == Seat("A??" + "x" * 197, helper=True)
    assert again.setup.seed == seed


def test_a_huge_angle_that_release_1_0_0_saved_opens_as_it_was_played():
    tower = load_tower(FORMATS / "huge-angle-v1.json")
    assert tower.build.steps[0].move.angle_deg == 40_000
    assert verify(tower).agrees


def test_a_games_random_numbers_differ_from_move_to_move_and_repeat():
    def draws(order):
        game, drawn = Game(DECK, order), []
        for move in (BARE, LetGo(), Concede()):
            drawn.append(game.view.random.random())
            game.play(move)
        return drawn

    assert draws("123") == draws("123")
    assert len({*draws("123"), *draws("213")}) == 6


@pytest.mark.parametrize(
    "go_on",
    [
        Match.resume,
        lambda tower: Match.take_over(tower, 1),
        lambda tower: Match.resume(replace(tower, build=replace(tower.build, steps=None))),
    ],
    ids=["resumed", "taken over", "edited"],
)
def test_a_bullet_save_goes_on_with_bullet_and_still_verifies(go_on):
    game = Game(DECK, engine="bullet")
    game.play(PlaceBoard((0, 1)))
    match = go_on(reloaded(game))
    match.play(PlaceDisc(DISCS_MM[0]))
    tower = reloaded(match)
    result = verify(tower)
    assert (tower.engine.name, result.moves_compared, result.builds_differ) == ("bullet", 2, False)


def test_a_save_from_another_build_still_says_so_once_it_is_played_on():
    game = Game(DECK)
    game.play(BARE)
    tower = game.to_tower()
    tower = replace(tower, engine=replace(tower.engine, build="kippelino-sim 0.9"))
    assert verify(reloaded(Match.resume(tower))).builds_differ
    assert not verify(reloaded(Match.take_over(tower, 0))).builds_differ
