"""Any argument either works, or gets our own error."""

import inspect
import math
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import kippelino_sim as k
from tests.towers import LEANING, even_deck, loaded, played

DECK = even_deck(2)
TOWER = played(loaded(), deck=DECK)
LOOP = []
LOOP.append(LOOP)
WRONG = [
    *(None, True, -1, 0, 2.5, math.nan, math.inf, -(10**400), 1j, Decimal("NaN")),
    *("", "nonsense", "a\0b", "\ud800", "a:b", b"classic", Path("missing"), Path()),
    *([], [None], ["a", "b"], [[1, 2], [3]], (1, 2), {}, {1: 2}, {"novice": []}, {"x"}, LOOP),
    *(np.zeros(3), np.array(1.0), np.array(["a", "b"]), object(), object, np, lambda: None),
    *(DECK, TOWER, k.Game(DECK), k.Hand(), k.HouseRules(), k.LetGo()),
]


def after_a_board(kind):
    """A move is judged when it is played."""

    def play(**arguments):
        game = k.Game(DECK)
        if kind is not k.PlaceBoard:
            game.play(k.PlaceBoard((0, 0), hold=True))
        game.play(kind(**arguments))

    return play


def with_hand(**arguments):
    def builder(view):
        return loaded(hold=True) if view.boards_placed == 0 else k.Concede()

    builder.hand = k.Hand(**arguments)
    k.build_tower(DECK, builder)


def with_eye(**arguments):
    def builder(view):
        return k.Concede() if view.seen.plumb_mm else None

    builder.eye = k.Eye(**arguments)
    k.build_tower(DECK, builder)


def concede(view):
    return k.Concede()


# Each public name, how it is used, and arguments that work.
CALLS = {
    "Adjust": (after_a_board(k.Adjust), {"level": 1, "hold": True}),
    "BadInput": (lambda **given: str(k.BadInput(**given)), {"cause": "why"}),
    "Eye": (with_eye, {}),
    "Game": (lambda **given: repr(k.Game(**given).to_tower()), {"deck": DECK}),
    "Hand": (with_hand, {}),
    "HouseRules": (lambda **given: k.Game(DECK, rules=k.HouseRules(**given)).play(loaded()), {}),
    "IllegalMove": (lambda **given: str(k.IllegalMove(**given)), {"rule": "a", "reason": "b"}),
    "PlaceBoard": (after_a_board(k.PlaceBoard), {"at_mm": (0, 0), "hold": True}),
    "PlaceDisc": (after_a_board(k.PlaceDisc), {"at_mm": (25, 0), "hold": True}),
    "View": (k.View, {"position": k.Game(DECK).position, "seed": "1"}),
    "build_tower": (k.build_tower, {"deck": DECK, "builder": concede}),
    "check": (k.check, {"tower": TOWER}),
    "design_deck": (k.design_deck, {"deck": DECK, "keep": DECK.ids}),
    "load_deck": (k.load_deck, {"source": "classic"}),
    "load_tower": (k.load_tower, {"path": "slide"}),
    "make_deck": (k.make_deck, {"data": {}}),
    "review": (k.review, {"tower": TOWER}),
    "save_deck": (k.save_deck, {"deck": DECK, "path": "deck.toml"}),
    "save_picture": (k.save_picture, {"tower": TOWER, "path": "tower.png", "size": (64, 64)}),
    "save_tower": (k.save_tower, {"tower": TOWER, "path": "tower.json"}),
    "stress_test": (k.stress_test, {"deck": DECK, "builder": concede, "games": 1}),
    "verify": (k.verify, {"tower": TOWER}),
}
WITHOUT_ARGUMENTS = {"Concede", "LetGo", "DeckWarning", "KippelinoError"}


def foreign_errors(call, given, keys):
    for key in keys:
        for value in WRONG:
            try:
                call(**given | {key: value})
            except k.KippelinoError as error:
                assert "\n" not in str(error)
            except Exception as error:
                yield f"{key}={value!r:.40}: {error!r:.200}"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", sorted(set(k.__all__) - WITHOUT_ARGUMENTS))
def test_no_argument_gets_an_error_from_inside(name):
    call, given = CALLS[name]
    call(**given)
    assert list(foreign_errors(call, given, inspect.signature(getattr(k, name)).parameters)) == []


@pytest.mark.parametrize(
    ("call", "given"),
    [
        (lambda **given: k.Game(DECK).play(**given), {"move": loaded(), "on_frame": None}),
        (k.Game(DECK).view.why_not, {"move": loaded()}),
        (k.Game(DECK).view.margins_after, {"move": loaded()}),
        (DECK.boards[0].spot_mm, {"colour": "red"}),
        (lambda **data: k.make_deck(data), dict.fromkeys(["name", "friction", "disc", "boards", "version"])),
        (lambda **disc: k.make_deck({"disc": disc}), {"mass": 1}),
        (
            lambda **board: k.make_deck({"boards": [board, {}]}),
            dict.fromkeys(["id", "raven", "spots", "mesh"]),
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::kippelino_sim.DeckWarning")
def test_nor_does_a_methods_argument_or_a_decks_value(call, given):
    call(**given)
    assert list(foreign_errors(call, given, given)) == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: k.check(DECK), "tower: must be a tower, a game, .* but is of type Deck"),
        (lambda: k.Game(None), "deck: must be a deck, .* but is None"),
        (lambda: k.Game(DECK, record="no"), "record: must be True or False, but is 'no'"),
        (lambda: k.build_tower(DECK, "stedy"), 'did you mean "steady"'),
        (lambda: k.build_tower(DECK, seed=[1]), "seed: must be a whole number"),
        (lambda: k.build_tower(DECK, seed=7.0), "seed: must be a whole number, but is 7.0"),
        (lambda: k.build_tower(DECK, rules={"adjustments": 0}), "rules: must be a HouseRules"),
        (lambda: k.save_tower("tower.json", TOWER), "tower.json: cannot be read"),
        (lambda: k.Hand("shaky"), "error_mm: must be a number"),
        (lambda: k.design_deck(targets={"novice": 150}), "^targets novice=150: the percentage"),
        (lambda: k.design_deck(most_move=-1), "^most_move: must be"),
    ],
)
def test_the_error_names_the_argument(call, message):
    with pytest.raises(k.BadInput, match=message):
        call()


def test_a_name_or_a_path_will_do_for_a_deck():
    k.save_deck("easy", "mine.toml")
    easy = k.load_deck("easy")
    for source in ("easy", "mine.toml", Path("mine.toml"), easy):
        assert k.Game(source).deck == k.build_tower(source, concede).deck == k.load_deck(source) == easy


def test_a_built_tower_is_a_game_that_can_be_played_on():
    game = k.build_tower(DECK, "steady")
    last = game.undo()
    assert isinstance(game, k.Game) and game.play(last.move).pieces == last.pieces


def test_a_game_or_a_path_will_do_for_a_tower():
    game = k.Game(even_deck())
    for move in LEANING:
        game.play(move)
    k.save_tower(game, "tower.json")
    for source in (game, game.to_tower(), "tower.json", Path("tower.json")):
        assert k.check(source).outcome == "leaning"
        assert k.verify(source).moves_compared == 2


def test_the_command_lines_spelling_will_do_for_a_builder(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    Path("quitter.py").write_text("from kippelino_sim import Concede\nbuild = lambda view: Concede()")
    assert k.build_tower(DECK, "quitter:build").ending == "conceded"
    faultless = "Stacker:hand_mm=0,hand_deg=0,misjudge_mm=0,plumb_mm=0"
    assert k.build_tower(DECK, faultless).steps[0].move.at_mm == (0, 0)
    assert k.build_tower(DECK, "stacker").steps[0].move.at_mm != (0, 0)


def test_a_built_tower_is_taken_back_and_played_again_like_any_game():
    game = k.build_tower(DECK, "steady", record=False)
    last = game.undo()
    assert game.ending is None
    assert game.play(last.move) == last
    assert game.ending
