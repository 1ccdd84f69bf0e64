import math
import sys

import pytest

from kippelino_sim import Adjust, BadInput, Eye, Game, Hand, HouseRules, PlaceBoard, build_tower
from kippelino_sim.game.builders import BUILDERS, load_builder, stated_numbers
from tests.stress.designs import CORNER, EVEN, deck_of

EXACT = "hand_mm=0,hand_deg=0,misjudge_mm=0,plumb_mm=0"
OWN = """
from kippelino_sim import Concede, Hand

def function(view):
    return Concede()

class Class:
    hand = Hand(1, 2)

    def __call__(self, view):
        return Concede()

class Needy(Class):
    def __init__(self, size):
        pass

class Clumsy(Class):
    hand = 3

class Blind(Class):
    eye = 3

instance, number = Class(), 7

def two(view, other):
    pass
"""


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    (tmp_path / "own_builders.py").write_text(OWN)
    (tmp_path / "broken_builder.py").write_text("import no_such_library")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("own_builders", None)


def test_one_who_weighs_pulls_its_discs_in_and_balances_the_loaded_board():
    deck = deck_of(((30, 18), (30, -18), (-30, 18), (-30, -18)))
    game = Game(deck)
    move = load_builder(f"steady:{EXACT},gap=0")(game.view)
    for disc_mm, colour in zip(move.discs_mm, game.view.raven, strict=True):
        assert math.hypot(*game.view.board.spot_mm(colour)) - math.hypot(*disc_mm) == pytest.approx(
            12, abs=0.1
        )
    assert game.play(move).margins[0].load_line_mm == pytest.approx((0, 0), abs=0.02)


@pytest.mark.parametrize(("turns", "ending"), [("yes", None), ("no", "collapsed")])
def test_turning_toward_the_axis_keeps_a_lopsided_deck_standing(turns, ending):
    game, builder = (
        Game(deck_of(CORNER), record=False),
        load_builder(f"steady:{EXACT},gap=0,turns={turns},adjusts=no"),
    )
    while not game.ending and game.boards_standing < 5:
        game.play(builder(game.view))
    assert game.ending == ending


@pytest.mark.parametrize("name", BUILDERS)
def test_a_builder_cannot_see_the_order_of_the_pile(name):
    deck = deck_of(EVEN, 4)
    orders = (deck.ids, (*deck.ids[:2], *reversed(deck.ids[2:])))
    first, second = (BUILDERS[name](Game(deck, order).view) for order in orders)
    assert first == second


@pytest.mark.parametrize(("holds", "allowed"), [("yes", True), ("yes", False), ("no", True)])
def test_without_preloading_it_holds_only_by_habit_and_by_leave(holds, allowed):
    builder = load_builder(f"steady:{EXACT},preloads=no,holds={holds}")
    game = build_tower(deck_of(EVEN, 3), builder, rules=HouseRules(holding=allowed), record=False)
    assert (game.ending, len(game.steps)) == ("complete", 7)
    assert any(step.held for step in game.steps) == (holds == "yes" and allowed)


def test_steady_rights_a_lean_and_the_novice_does_not():
    game = Game(deck_of(EVEN), record=False)
    game.play(PlaceBoard((0, 0), 0, ((-20, 0), (0, 5))))
    game.play(PlaceBoard((0, 0), 0, ((-15, 0), (0, -2))))
    assert game.play(PlaceBoard((-5, 9), 0, ((15, 0), (0, 2)))).outcome == "leaning"
    assert isinstance(BUILDERS["novice"](game.view), PlaceBoard)
    righting = load_builder(f"steady:{EXACT}")(game.view)
    assert isinstance(righting, Adjust)
    assert game.play(righting).outcome == "standing"


@pytest.mark.parametrize("name", BUILDERS)
def test_a_builder_gives_up_on_a_raven_that_cannot_be_obeyed(name):
    assert build_tower(deck_of(((500, 0),) * 4, 3), name, record=False).ending == "conceded"


def test_numbers_and_habits_can_be_adjusted():
    changed = load_builder(" Steady: hand_mm = 2mm, levels=6, adjusts=no")
    usual = stated_numbers(BUILDERS["steady"])
    assert stated_numbers(changed) == usual | {"hand_mm": 2, "levels": 6, "adjusts": False}
    assert load_builder("veteran:plumb_mm=0,hand_mm=0.5").eye == Eye(1.5, 0)
    assert load_builder("expert:hand_deg=3").hand == Hand(0.2, 3)


@pytest.mark.parametrize("name", ["function", "instance", "Class"])
def test_a_users_builder_is_found_in_the_current_folder(own_folder, name):
    assert build_tower(deck_of(EVEN), load_builder(f"own_builders:{name}")).ending == "conceded"


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("stedy", 'did you mean "steady"'),
        ("steady:hand=1", 'did you mean "hand_mm"'),
        ("steady:pull=2", "pull must be a number from 0 to 1"),
        ("steady:levels=1.5", "whole number"),
        ("steady:holds=maybe", "true or false"),
        ("steady:quick", "name=value"),
        ("expert:pull=1", "unknown number or habit"),
        ("../up:build", "write module:name"),
        ("absent_module:build", "there is no module absent_module"),
        ("broken_builder:build", "No module named 'no_such_library'"),
        ("own_builders:functoin", 'did you mean "function"'),
        ("own_builders:number", "must be a function"),
        ("own_builders:two", "must take one argument"),
        ("own_builders:Needy", "Needy() failed"),
        ("own_builders:Blind", "eye must be"),
        ("veteran:pull=1", "unknown number or habit"),
        ("seesaw:plumb_mm=-1", "plumb_mm must be a number from 0 to 50"),
        ("own_builders:Clumsy", "hand must be"),
    ],
)
def test_a_bad_builder_is_refused_with_its_cause(own_folder, spec, cause):
    with pytest.raises(BadInput) as refusal:
        load_builder(spec)
    assert spec in str(refusal.value)
    assert cause in str(refusal.value)
