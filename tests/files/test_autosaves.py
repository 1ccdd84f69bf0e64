"""Autosaves are kept and pruned by game, for Kippelino and for Iceberg."""

import itertools
import json
import os
from dataclasses import replace
from functools import cache

import pytest

import iceberg
from iceberg.files import record_bytes
from kippelino_sim.files.autosaves import (
    KEPT_DAMAGED,
    KEPT_GAMES,
    Autosave,
    autosaved_games,
    latest_autosave,
    summarise_iceberg,
    summarise_tower,
)
from kippelino_sim.files.iceberg_records import read_game
from kippelino_sim.files.towers import load_tower, tower_to_bytes
from kippelino_sim.files.user import SUFFIXES, data_folder
from kippelino_sim.model.moves import Concede, LetGo, PlaceBoard
from tests.iceberg_tests.support import RECORD_V1
from tests.viewer.playing import ADA, BEN, match_of

ICEBERG = replace(iceberg.load_game(RECORD_V1), match=False)
OVER = 99  # moves


class Towers:
    kind, load = "tower", staticmethod(load_tower)

    @staticmethod
    @cache
    def game(seed, moves, branch=0):
        match = match_of(boards=5, laid=min(moves, 5), seed=seed)
        if branch:
            match.play(PlaceBoard((branch / 10, 0), hold=True))
        return tower_to_bytes(match.to_tower())

    @staticmethod
    def seed_of(tower):
        return tower.match.setup.seed

    @staticmethod
    def newer(data):
        return json.dumps(json.loads(data) | {"version": 2, "weather": "windy"}).encode()


class Icebergs:
    kind, load = "iceberg", staticmethod(read_game)

    @staticmethod
    def game(seed, moves, branch=0):
        game = replace(ICEBERG, seed=seed, moves=ICEBERG.moves[:moves])
        if branch:
            lines = (
                after.play(reply)
                for move in game.position.legal_moves()
                for after in [game.play(move)]
                for reply in after.position.legal_moves()
            )
            game = next(itertools.islice(lines, branch, None))
        return record_bytes(game)

    @staticmethod
    def seed_of(game):
        return game.seed

    @staticmethod
    def newer(data):
        return data.replace(b"version 1", b"version 2") + b"weather: windy\n"


class Folder:
    def __init__(self, games):
        self.games, self.path = games, data_folder() / "autosaves" / games.kind
        self._clock = itertools.count(1_000_000)

    def window(self, *states, autosave=None):
        """Saves each state in turn, a second apart, and gives the last file."""
        autosave = autosave or Autosave(self.games.kind)
        for state in states:
            path = autosave.save(state if isinstance(state, bytes) else self.games.game(*state))
            os.utime(path, (now := next(self._clock), now))
        return path

    def put(self, name, data):
        path = self.path / f"{name}{SUFFIXES[self.games.kind]}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        os.utime(path, (now := next(self._clock), now))
        return path

    def fill(self, moves=1):
        """With more games than are kept. The last is played, and so prunes."""
        for seed in range(100, 100 + KEPT_GAMES):
            self.put(f"old{seed}-000001", self.games.game(seed, moves))
        self.window((100 + KEPT_GAMES, moves))

    def seeds(self):
        return [self.games.seed_of(self.games.load(game.path)) for game in autosaved_games(self.games.kind)]

    def contents(self):
        return {path.read_bytes() for path in self.path.glob("*.*")}


@pytest.fixture(params=[Towers, Icebergs], ids=["tower", "iceberg"])
def folder(request):
    return Folder(request.param)


def test_continuing_one_game_again_and_again_costs_no_other(folder):
    folder.window((1, 1))
    folder.window((2, 1), (2, 2))
    for branch in range(1, KEPT_GAMES + 5):
        opened = latest_autosave(folder.games.kind, folder.games.load).path.read_bytes()
        folder.window(opened, (2, 0), (2, 0, branch))  # an undo, and then another move
    assert folder.seeds() == [2, 1]
    assert len(list(folder.path.iterdir())) == 1 + 3


def test_a_continued_game_keeps_its_earlier_versions(folder):
    folder.window((1, 1), (1, 2), (1, 3))
    folder.window((1, 3))
    assert folder.contents() == {folder.games.game(1, 2), folder.games.game(1, 3)}


def test_finished_games_go_before_unfinished_ones(folder):
    folder.window((1, 1))
    folder.fill(OVER)
    assert folder.seeds() == [*range(100 + KEPT_GAMES, 101, -1), 1]


def test_the_game_on_the_table_stays_though_it_alone_is_finished(folder):
    folder.fill()
    folder.window((1, OVER))
    assert folder.seeds() == [1, *range(100 + KEPT_GAMES, 101, -1)]


def test_many_tries_from_one_save_cost_no_other_game(folder):
    folder.window((1, 1))
    for branch in range(1, KEPT_GAMES + 1):
        folder.put(f"try{branch}-000001", folder.games.game(2, 0, branch))
    folder.window((2, 0), (2, 0, KEPT_GAMES + 1))
    assert folder.seeds() == [2] * (KEPT_GAMES - 1) + [1]


def test_the_copies_that_release_1_0_0_left_of_one_game_count_once(folder):
    folder.put("other-000001", folder.games.game(1, 1))
    for copy in range(KEPT_GAMES):
        folder.put(f"copy{copy}-000001", folder.games.game(2, 1 + copy // 7))
    folder.window((3, 1))
    assert folder.seeds() == [3, 2, 1]
    assert folder.contents() == {folder.games.game(*state) for state in [(1, 1), (2, 3), (3, 1)]}


def test_two_windows_on_one_game_keep_both_of_its_futures(folder):
    first, second = Autosave(folder.games.kind), Autosave(folder.games.kind)
    folder.window((1, 0), autosave=first)
    folder.window((1, 0), *[(1, 0, 1)] * 4, autosave=second)
    folder.window(*[(1, 0, 2)] * 4, autosave=first)
    folder.window((1, 0, 1), autosave=second)
    latest = [game.path.read_bytes() for game in autosaved_games(folder.games.kind)]
    assert latest == [folder.games.game(1, 0, 1), folder.games.game(1, 0, 2)]


def test_what_a_newer_release_or_the_user_put_there_is_left_alone(folder):
    games = folder.games
    newer = games.newer(games.game(1, 2))
    left = [
        folder.put("damaged/newer-000001", newer),
        folder.put("my copy", games.game(2, OVER)),
        folder.put("begun-here-000001", games.game(1, 1)),
        folder.put("begun-here-000002", newer),
    ]
    before = [path.read_bytes() for path in left]
    recovered = latest_autosave(games.kind, games.load)
    assert (recovered.path, recovered.set_aside, recovered.too_new) == (left[2], (), (left[3],))
    for number in range(KEPT_DAMAGED + 1):
        folder.put(f"damaged/torn{number}-000001", b"{")
    folder.window((1, 1), (1, 2), (1, 3), (1, 4))
    folder.fill()
    assert [path.read_bytes() for path in left] == before
    assert len(list(folder.path.glob("damaged/torn*"))) == KEPT_DAMAGED


@pytest.mark.parametrize(
    ("change", "is_newer"),
    [
        (lambda data: data["deck"].update(version=2), True),
        (
            lambda data: data.update(weather=1) or data["engine"].update(build="kippelino-sim 10.0, numpy"),
            True,
        ),
        (lambda data: data.update(weather=1), False),
    ],
)
def test_a_newer_release_is_also_known_by_its_deck_or_its_stamp(change, is_newer):
    data = json.loads(Towers.game(1, 1))
    change(data)
    path = Folder(Towers).put("game-000001", json.dumps(data).encode())
    latest_autosave("tower", load_tower)
    assert path.exists() == is_newer


def test_a_match_is_one_game_and_is_finished_only_at_its_end():
    match, summaries = match_of(ADA, BEN, mode="versus", minus_point_limit=2), []
    while not match.is_over:
        match.next_tower() if match.game.ending else match.play(Concede())
        summaries.append(summarise_tower(match.to_tower()))
    first = replace(ICEBERG, match=True)
    icebergs = [first, first.return_game(), replace(first.return_game(), moves=first.moves)]
    for line in (summaries, list(map(summarise_iceberg, icebergs))):
        assert [each.is_finished for each in line] == [False] * (len(line) - 1) + [True]
        assert all(later.carries_on(earlier) for earlier, later in itertools.pairwise(line))
        assert not line[0].carries_on(line[-1])


def test_a_tower_whose_last_board_is_still_held_is_unfinished():
    match = match_of(boards=2, laid=1)
    for move in (PlaceBoard((0, 0), hold=True), LetGo()):
        match.play(move)
        assert summarise_tower(match.to_tower()).is_finished == match.is_over == (move == LetGo())
