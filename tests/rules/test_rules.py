import math
from dataclasses import replace

import pytest

from kippelino_sim import (
    Adjust,
    Concede,
    HouseRules,
    IllegalMove,
    LetGo,
    PlaceBoard,
    PlaceDisc,
    check,
    load_deck,
)
from kippelino_sim.game.game import Game
from kippelino_sim.model.deck import Board
from tests.towers import ACROSS, ALONG, LEANING, even_deck, loaded, played

BARE = PlaceBoard((0, 0))
RED, GREEN = (PlaceDisc(at) for at in ALONG)
EDGE = even_deck(
    boards=tuple(Board(str(n), ("red", "green"), ((-36, 0), (36, 0), *ACROSS)) for n in range(3))
)


def game_after(*moves, deck=None, **options):
    game = Game(deck or even_deck(), **options)
    for move in moves:
        game.play(move)
    return game


@pytest.mark.parametrize(
    ("before", "move", "rule"),
    [
        ((), RED, "board-first"),
        ((), Adjust(1), "no-such-level"),
        ((), LetGo(), "not-held"),
        ((), PlaceBoard((0, 36)), "cover-both-discs"),
        ((), PlaceBoard((math.nan, 0)), "not-a-move"),
        ((), PlaceBoard((0, 0, 0)), "not-a-move"),
        ((), "board", "not-a-move"),
        ((), PlaceBoard((0, 0), 0, ACROSS), "touch-the-colour"),
        ((), PlaceBoard((0, 0), 0, (*ALONG, (0, 0))), "two-discs"),
        ((BARE,), BARE, "discs-first"),
        ((BARE, RED), PlaceDisc((-25, 15)), "touch-the-colour"),
        ((loaded(),), RED, "two-discs"),
        ((loaded(hold=True),), loaded(), "let-go-first"),
        ((loaded(),), Adjust(1, (8, 6.1)), "adjustment-size"),
        ((loaded(),), Adjust(1, (0, 0), -15.1), "adjustment-size"),
        ((loaded(), Adjust(1)), Adjust(1), "adjustment-count"),
        ((PlaceBoard((24.9, 0), hold=True),), Adjust(1, (10, 0)), "cover-both-discs"),
        ((loaded(),) * 3, loaded(), "last-board"),
        ((*(loaded(),) * 3, PlaceBoard((0, 0), hold=True)), RED, "last-board"),
        ((*(loaded(),) * 3, BARE), Adjust(1), "game-over"),
        ((loaded(9),), Concede(), "game-over"),
        ((Concede(),), BARE, "game-over"),
    ],
)
def test_an_illegal_move_names_its_rule_and_changes_nothing(before, move, rule):
    game = game_after(*before)
    progress, steps = game.progress, game.steps
    with pytest.raises(IllegalMove) as refusal:
        game.play(move)
    assert (refusal.value.rule, refusal.value.move_number) == (rule, len(before) + 1)
    assert game.view.why_not(move).rule == rule
    assert game.progress is progress
    assert game.steps is steps


def test_a_move_exactly_at_a_limit_is_legal():
    game = game_after(PlaceBoard((0, 0), 0, ((-10, 0), (25, 15))), Adjust(1, (-6, -8), 15, hold=True))
    assert game.pieces[2].at_mm[:2] == pytest.approx((-6, -8))
    assert game.pieces[2].heading_deg == pytest.approx(15)
    assert game.pieces[2].own_point(game.pieces[4]) == pytest.approx((25, 15)), "its discs go with it"


def test_a_disc_must_be_partly_on_the_board():
    view = game_after(BARE, deck=EDGE).view
    assert view.why_not(PlaceDisc((51, 0))).rule == "on-the-board"
    assert view.why_not(PlaceDisc((50, 0))) is None


def test_a_disc_on_both_spots_leaves_either_for_the_other():
    spots = ((-10, 0), (10, 0), *ACROSS)
    deck = even_deck(boards=tuple(Board(str(n), ("red", "green"), spots) for n in range(3)))
    view = game_after(BARE, PlaceDisc((0, 0)), deck=deck).view
    assert view.why_not(PlaceDisc((-20, 0))) is view.why_not(PlaceDisc((20, 0))) is None


def test_a_turn_passes_when_its_pieces_are_placed_and_let_go():
    game, seats = Game(even_deck(), seats=3, first_seat=2), []
    for move in (
        BARE,
        RED,
        replace(GREEN, hold=True),
        Adjust(1, hold=True),
        LetGo(),
        Adjust(1),
        loaded(),
        loaded(),
    ):
        seats.append(game.play(move).seat)
    assert seats == [2, 2, 2, 2, 2, 0, 0, 1]
    assert (game.seat, game.boards_standing) == (2, 3)


def test_a_held_tower_does_not_move_and_is_no_win():
    game = game_after(*(loaded(),) * 3, PlaceBoard((0, 20), hold=True))
    verdict = check(game.to_tower(), seconds=5)
    assert (game.ending, verdict.held, verdict.complete, verdict.max_tilt_deg) == (None, True, False, 0)
    assert verdict.margin_mm == pytest.approx(7.5), "from the last release"
    assert game.play(LetGo()).outcome != "standing"


def test_house_rules_can_forbid_holding_and_adjusting():
    view = game_after(loaded(), rules=HouseRules(adjustments=0, holding=False)).view
    assert view.why_not(loaded(hold=True)).rule == "no-holding"
    assert view.why_not(Adjust(1)).rule == "adjustment-count"


def test_a_fallen_disc_is_put_back_on_its_own_colour_by_the_same_builder():
    game = game_after(PlaceBoard((0, 0), 0, ((-36, 0), (45, 0))), deck=EDGE, seats=2)
    assert (game.steps[0].outcome, game.seat, game.view.vacant_colours) == ("standing", 0, ("green",))
    assert "put back" in game.view.why_not(BARE).reason
    assert game.view.why_not(PlaceDisc((-30, 14))).rule == "touch-the-colour"
    game.play(PlaceDisc((36, 0)))
    assert (len(game.pieces), game.seat) == (5, 1)
    assert game.pieces[4].at_mm == pytest.approx((36, 0, 6.7), abs=0.1)


def test_giving_up_is_no_collapse():
    verdict = check(played(*LEANING, Concede()))
    assert (verdict.outcome, verdict.conceded, verdict.complete, verdict.collapse) == (
        "leaning",
        True,
        False,
        None,
    )


def test_a_collapse_names_its_board_its_ground_and_its_move():
    collapse = check(played(loaded(5), loaded(12))).collapse
    assert (collapse.level, collapse.touched, collapse.move) == (1, "table", 2)


def test_margins_are_null_once_a_board_is_tilted():
    assert check(played(*LEANING)).margin_mm == pytest.approx(-2.5)
    assert check(played(*LEANING, loaded(2))).margin_mm is None


def test_classic_has_twelve_layouts_and_each_raven_twice():
    boards = load_deck("classic").boards
    ravens = [frozenset(board.raven) for board in boards]
    assert len({board.spots_mm for board in boards}) == 12
    assert [ravens.count(raven) for raven in set(ravens)] == [2] * 6


def test_letting_go_in_the_middle_of_a_turn_is_needless_only_if_no_one_holds():
    for hold in (True, False):
        game = Game(even_deck())
        game.play(PlaceBoard((0, 0), hold=hold))
        assert game.view.needs == "disc"
        assert game.progress.is_needless(LetGo()) != hold
