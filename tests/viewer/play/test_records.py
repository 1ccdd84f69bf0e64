"""What a game adds to its players' records, and the deal of the day."""

from dataclasses import replace
from datetime import date

from kippelino_sim.files.records import all_records
from kippelino_sim.game.match import Match
from kippelino_sim.model.moves import HouseRules
from kippelino_sim.model.tower import Seat
from kippelino_sim.viewer.play.records import MatchBest
from kippelino_sim.viewer.setup import Choices
from tests.viewer.playing import ADA, BEN, Table, easy_deck, match_of

DAY = date(2026, 12, 25)


def records():
    """By name: the best height, the towers finished and the days played."""
    return {
        each.name: (max(each.heights.values(), default=0), len(each.finished), len(each.days))
        for each in all_records()[0]
    }


def daily_match(day=DAY, **changes):
    choices = replace(Choices(easy_deck(), seats=[ADA], rules=HouseRules(3)).for_day(day), **changes)
    return Match(choices.deck, choices.setup(), rules=choices.rules)


def test_a_finished_tower_counts_once_for_each_person():
    table = Table(match_of(ADA, replace(ADA, name="Cleo"), boards=2))
    table.turn()
    table.put()
    table.flow.undo()
    table.put(1 + 0j)
    Table(Match.resume(table.match.to_tower()))
    assert table.match.game.ending == "complete"
    assert records() == {"Ada": (2, 1, 1), "Cleo": (2, 1, 1)}


def test_a_game_with_a_computer_raises_no_best():
    table = Table(match_of(BEN, Seat("Expert", "expert"), boards=2))
    table.turn()
    table.wait()
    assert table.match.game.ending == "complete"
    assert MatchBest(match_of(BEN, boards=2)).boards == 0 and records() == {"Ben": (0, 0, 1)}


def test_opening_a_save_is_no_play():
    Table(match_of(BEN, laid=3))
    assert records() == {}


def test_the_deal_of_the_day_is_fixed_by_the_date():
    match = daily_match()
    assert (match.deck.name, match.rules, match.setup.seed) == ("treehouse", HouseRules(), 20261225)
    assert " ".join(match.game.order) == "3 4 6 9 12 1 8 11 5 7 2 10"
    assert daily_match(date(2026, 12, 26)).game.order != match.game.order


def test_the_day_s_height_is_kept_only_under_its_deck_and_rules():
    others = [{"rules": HouseRules(3)}, {"deck": easy_deck()}, {"deal": "20261325"}, {"deal": "9" * 30}]
    assert not any(MatchBest(daily_match(**changes)).daily for changes in others)
    match = daily_match()
    best = MatchBest(match)
    match.play(match.hint())
    best.store(match.game.boards_standing)
    assert all_records()[0][0].daily == {"2026-12-25": 1}
