"""What a game adds to its players' records, and the deal of the day."""

import shutil
from dataclasses import replace
from datetime import date
from pathlib import Path

from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.records import PlayerRecord, add_to_record, all_records
from kippelino_sim.files.user import data_folder
from kippelino_sim.game.match import Match
from kippelino_sim.model.moves import HouseRules
from kippelino_sim.model.tower import MatchSetup, Seat
from kippelino_sim.viewer.play.records import MatchBest
from kippelino_sim.viewer.setup import Choices
from tests.viewer.playing import ADA, BEN, Table, easy_deck, match_of

DATA = Path(__file__).parents[2] / "data"
DAY = date(2026, 12, 25)


def records():
    """By name: the best height, the towers finished and the days played."""
    return {
        each.name: (max(each.heights_with_catches.values(), default=0), len(each.finished), len(each.days))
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


def test_released_records_stay_and_are_kept_apart_from_those_with_catches():
    shutil.copytree(DATA / "user-folder-1.0.0/preferences", data_folder() / "preferences")
    add_to_record(PlayerRecord("Jörg"))
    shutil.copy(DATA / "players/player-v1.json", next(data_folder().glob("players/*.json")))
    (released,), setup = all_records()[0], MatchSetup((Seat("Jörg", hand="practice"),))

    def bests():
        matches = (Match(load_deck("classic"), setup, rules=HouseRules(catches=n)) for n in (0, 2))
        return [MatchBest(match).boards for match in matches]

    assert bests() == [3, 0]
    best = MatchBest(match := Match(load_deck("classic"), setup))
    match.play(match.hint())
    best.store(1)
    (record,) = all_records()[0]
    assert bests() == [3, 1] and [*record.heights_with_catches.values()] == [1]
    assert replace(record, heights_with_catches={}, days=released.days) == released


def test_a_game_without_catches_adds_to_the_released_kind_of_record():
    Table(match_of(BEN, rules=HouseRules(catches=0))).turn()
    (record,) = all_records()[0]
    assert ([*record.heights.values()], record.heights_with_catches) == ([1], {})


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
    assert all_records()[0][0].daily_with_catches == {"2026-12-25": 1}
