"""The eye, the overlap, the nudge and the veteran."""

import math
from dataclasses import replace
from statistics import pstdev

import pytest

from kippelino_sim import (
    Adjust,
    BadInput,
    Concede,
    Eye,
    Game,
    HouseRules,
    LetGo,
    PlaceBoard,
    build_tower,
    load_deck,
)
from kippelino_sim.game import veteran
from kippelino_sim.game.builders import BUILDERS, HABITS, load_builder, resolve_veteran, spelling
from kippelino_sim.game.expert import PlacementSearch
from kippelino_sim.game.sentence import sentence
from kippelino_sim.game.view import View
from kippelino_sim.model.geometry import board_polygon
from tests.stress.designs import CORNER, EVEN, deck_of

EXACT = "hand_mm=0,hand_deg=0,misjudge_mm=0,plumb_mm=0"
TREEHOUSE = load_deck("treehouse")
PLAYERS = ("beginner", "novice", "steady", *HABITS)


def test_with_no_eye_a_board_balances_at_its_centroid_and_the_plumb_line_is_true():
    view = Game(TREEHOUSE).view
    assert view.seen.balance_mm == pytest.approx(
        board_polygon(TREEHOUSE, view.board).centroid.coords[0], abs=0.01
    )
    assert view.seen.middle_mm == view.seen.plumb_mm == (0, 0)


@pytest.mark.parametrize(("laid", "plumb_mm"), [(0, 2), (2, 6)])
def test_an_eye_errs_as_stated_and_more_with_height(laid, plumb_mm):
    game = Game(deck_of(EVEN, 3), record=False)
    for _ in range(laid):
        game.play(load_builder(f"steady:{EXACT}")(game.view))
    looks = [View(game.position, str(seed), Eye(3, 6)).seen for seed in range(1000)]
    assert pstdev(seen.balance_mm[1] for seen in looks) == pytest.approx(3, rel=0.1)
    assert pstdev(seen.plumb_mm[0] for seen in looks) == pytest.approx(plumb_mm, rel=0.1)


def test_a_users_builder_sees_through_its_eye_and_cannot_look_twice():
    looks = []

    def build(view):
        looks.append(view.seen)
        view.random.random()
        assert view.seen == looks[-1]
        return Concede()

    build.eye = Eye(2, 2)
    for seed in (1, 1, 2):
        build_tower(TREEHOUSE, build, seed)
    assert looks[0] == looks[1] != looks[2]
    assert looks[0].plumb_mm != (0, 0)


@pytest.mark.parametrize("error", [-1, math.nan, "2", None])
def test_a_bad_eye_is_refused(error):
    with pytest.raises(BadInput, match="plumb_mm"):
        Eye(1, error)


@pytest.mark.parametrize("name", PLAYERS)
@pytest.mark.parametrize("error", ["misjudge_mm=3", "plumb_mm=30"])
def test_every_player_goes_by_its_eye(name, error):
    view = Game(TREEHOUSE).view
    assert load_builder(f"{name}:{EXACT},{error}")(view).at_mm != load_builder(f"{name}:{EXACT}")(view).at_mm


@pytest.mark.parametrize("name", ["steady", *HABITS])
@pytest.mark.parametrize("deck", [TREEHOUSE, load_deck("hard")], ids=lambda deck: deck.name)
def test_discs_are_aimed_well_onto_their_spots(name, deck):
    for first in range(len(deck.ids)):
        view = Game(deck, deck.ids[first:] + deck.ids[:first]).view
        move = load_builder(f"{name}:overlap_mm=5")(view)
        for disc_mm, colour in zip(move.discs_mm, view.raven, strict=True):
            assert math.dist(disc_mm, view.board.spot_mm(colour)) < deck.reach_mm - 4.98


@pytest.mark.parametrize(("off_mm", "nudged"), [(3, False), (9, True)])
def test_one_who_nudges_holds_the_tower_and_pushes_back_a_level_that_gives(off_mm, nudged):
    builder = load_builder(f"straddler:{EXACT},nudges=yes")
    assert builder(Game(deck_of(EVEN)).view).hold
    assert not builder(Game(deck_of(EVEN), rules=HouseRules(holding=False)).view).hold
    game = Game(deck_of(EVEN), record=False)
    game.play(PlaceBoard((0, off_mm), 0, ((-20, -1.5), (0, 1.5)), hold=True))
    move = builder(game.view)
    assert isinstance(move, Adjust if nudged else LetGo)
    step = game.play(move)
    assert step.outcome == "standing"
    assert step.margins[0].margin_mm == pytest.approx(3 if nudged else 4.5, abs=0.1)


def test_the_expert_plans_with_the_masses_of_the_boards_to_come():
    deck = deck_of(EVEN, 3)
    deck = replace(
        deck, boards=tuple(replace(each, mass_g=g) for each, g in zip(deck.boards, (1, 4, 9), strict=True))
    )
    assert PlacementSearch(Game(deck).view).to_come_g == pytest.approx(4 + 9 + 4 * deck.disc.mass_g)


@pytest.mark.parametrize("name", PLAYERS)
def test_every_player_has_a_spelling(name):
    player = load_builder(f"{name}:plumb_mm=0.123456789")
    assert load_builder(spelling(player)) == player


def test_different_rules_are_told_in_different_words():
    changes = [
        "weighs=no",
        "pull=1",
        "spread=1",
        "gap=0",
        "centred=0.5",
        "upright=0",
        "on_pair=0.5",
        "turns=no",
    ]
    changes += ["counter=1", "swing=0", "nudges=yes", "nudge_mm=5", "square=yes", "preloads=no", "pull=0.8"]
    assert len({sentence(load_builder(f"steady:{change}").strategy) for change in changes}) == len(changes)


def test_the_veteran_learns_a_deck_that_beats_the_novice_and_its_spelling_replays_it():
    deck = deck_of(CORNER, 5)
    learned = resolve_veteran("veteran", deck)
    games = [build_tower(deck, "veteran", seed, record=False) for seed in range(3)]
    assert {game.ending for game in games} == {"complete"}
    assert build_tower(deck, "novice", 0, record=False).ending == "collapsed"
    assert build_tower(deck, load_builder(learned.builder), 0, record=False).pieces == games[0].pieces
    veteran.learn.cache_clear()
    assert resolve_veteran("veteran", deck) == learned
    assert resolve_veteran("steady", deck) is resolve_veteran("absent:build", deck) is None


def test_the_veteran_learns_only_what_the_rules_allow():
    learned = resolve_veteran("veteran", deck_of(EVEN, 3), HouseRules(adjustments=0))
    assert "push" not in learned.sentence


def test_real_games_overrule_the_quick_model(monkeypatch):
    hopeless, sound = load_builder(f"stacker:{EXACT},pull=0"), load_builder(f"steady:{EXACT}")
    monkeypatch.setattr(veteran, "finalists", lambda model, person: [hopeless, sound])
    deck = replace(TREEHOUSE, boards=TREEHOUSE.boards[:4])
    assert veteran.learn(deck, BUILDERS["veteran"].person, HouseRules(), "auto") == sound
    veteran.learn.cache_clear()
