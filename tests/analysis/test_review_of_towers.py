"""Small towers whose story is plain from their numbers, and seeded games."""

import math
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.review import is_mended
from kippelino_sim import (
    Adjust,
    BadInput,
    Concede,
    Game,
    HouseRules,
    PlaceBoard,
    PlaceDisc,
    check,
    load_tower,
    review,
)
from kippelino_sim.analysis.history import history_of
from kippelino_sim.analysis.review import graded
from kippelino_sim.analysis.review_words import answers
from kippelino_sim.model.tower import Tower
from tests.towers import ALONG, LEANING, board, disc, even_deck, free, loaded, played

TOWERS = Path(__file__).parents[1] / "data" / "towers"
BLUNDERS = Path(__file__).parent / "blunders"
NOVICES = Path(__file__).parent / "novices"
RADIUS_MM = even_deck().disc.radius_mm


def words(found):
    return " ".join(answer.text for answer in answers(found))


def test_one_board_past_its_discs_needs_its_overshoot_and_half_a_millimetre():
    found = review(played(loaded(RADIUS_MM + 2)))
    (tip,) = found.tips
    assert (tip.move, tip.level, tip.toward_deg) == (1, 1, pytest.approx(90))
    assert (found.costliest.move, found.mend.level) == (1, 1)
    assert found.mend.by_mm == pytest.approx((0, -2.5), abs=0.26)
    assert "The top level gave way, and the tower fell to the back" in words(found)
    assert "Lay level 1 further to the front, by 2.5 mm." in words(found)


def test_a_lean_names_what_caught_it_and_is_mended_to_level():
    found = review(played(*LEANING))
    assert (found.outcome, found.cause.level, found.cause.leaned_on) == ("leaning", 2, 1)
    assert check(found.mend.tower).outcome == "standing"


def test_a_wobble_that_was_made_good_is_not_to_blame():
    found = review(played(loaded(7.3), Adjust(1, (0, -7.3)), loaded(0), loaded(26)))
    assert [each.grade for each in found.moves] == ["risky", "good", "good", "mistake"]
    assert (found.costliest.move, found.costliest.level) == (4, 3)


def test_the_late_fault_is_named_and_the_better_move_holds():
    tower = load_tower(TOWERS / "blamed-on-move-1.json")
    mistake = review(tower).costliest
    assert mistake.move in (10, 11)
    moves = (*tower.build.moves[: mistake.move - 1], mistake.better)
    assert check(replace(tower, build=Tower(tower.build.order, moves))).outcome == "standing"


def test_a_move_with_nothing_better_is_forced():
    """The discs go far out on a board that is down already, and no one may hold or adjust it."""
    far = tuple(replace(each, spots_mm=((-25, 26), (25, 26), *ALONG)) for each in even_deck().boards)
    moves = (PlaceBoard((0, RADIUS_MM - 0.2)), PlaceDisc((-25, 26)))
    tower = replace(played(*moves, deck=even_deck(boards=far)), rules=HouseRules(0, holding=False))
    found = review(tower)
    assert (found.outcome, found.moves[1].grade, found.costliest.move) == ("collapsed", "forced", 1)


def test_in_a_held_turn_the_board_is_blamed_and_not_the_disc_that_let_go():
    found = review(
        played(PlaceBoard((0, 18), hold=True), PlaceDisc(ALONG[0], hold=True), PlaceDisc(ALONG[1]))
    )
    assert (found.tips[0].move, found.costliest.move, found.mend) == (3, 1, None)
    assert "No small change" in words(found)


def test_the_unseen_pile_changes_no_grade():
    tower = load_tower(NOVICES / "classic-seed-0.json")
    order, seen = tower.build.order, len(tower.build.moves) + 1
    other = replace(tower.build, order=(*order[:seen], *reversed(order[seen:])))
    assert other.order != order
    first, second = review(tower).to_json(), review(replace(tower, build=other)).to_json()
    assert (first["moves"], first["costliest"]) == (second["moves"], second["costliest"])


def test_a_finished_tower_names_its_closest_call():
    found = review(played(loaded(0), loaded(6), loaded(0), PlaceBoard((0, 0))))
    call = found.closest_call
    assert (found.complete, found.costliest, found.mend) == (True, None, None)
    assert (call.move, call.level, call.margin_mm) == (2, 2, pytest.approx(RADIUS_MM - 6))


@pytest.mark.parametrize(
    "tower",
    [played(), played(Concede()), played(*LEANING, Concede()), played(loaded(20, hold=True))],
    ids=["empty", "given up", "given up while it leans", "still held"],
)
def test_an_unfinished_tower_has_the_outcome_of_check(tower):
    found = review(tower)
    assert (found.outcome, len(found.moves)) == (check(tower).outcome, len(tower.build.moves))
    assert all(answer.text for answer in answers(found))


def test_a_free_build_has_a_tip_and_no_moves():
    found = review(free(disc(-17), disc(17), board(0, -12)))
    assert (found.tips[0].toward_deg, found.moves) == (pytest.approx(270), ())
    assert "no moves" in words(found)


def test_a_game_will_do_and_a_number_will_not():
    game = Game(even_deck(), record=False)
    game.play(loaded(10))
    assert math.hypot(*review(game).mend.by_mm) < 4
    with pytest.raises(BadInput, match="tower"):
        review(3)


def test_check_confirms_a_mend_for_nine_in_ten_collapsed_novice_games():
    # Saves of the novice's first games that fell, without their motion.
    assert sum(is_mended(review(load_tower(path))) for path in NOVICES.glob("*.json")) >= 9


def test_a_planted_blunder_is_named_nine_times_in_ten():
    # Saves of games that fell in `benchmarks.review --deck treehouse --adjustments 0`, without
    # their motion. Each name ends in the move that was planted.
    named = []
    for path in BLUNDERS.glob("*.json"):
        tower = load_tower(path)
        _, costliest = graded(tower, history_of(tower), blames=True)
        named.append(costliest is not None and path.stem.endswith(f"-move-{costliest.move}"))
    assert len(named) >= 15
    assert sum(named) >= 0.9 * len(named)
