"""A user's folder as the window of release 1.0.0 wrote it, and best heights.

In it, deal 7 of classic was played in practice for two turns, saved as Sunday, and continued for a third.
Then nameless.toml was topped out with a normal hand, and Iceberg was played for two moves and saved as Ice.
"""

import os
import re
import shutil
import sys
from dataclasses import dataclass, replace

import pytest

from kippelino_sim.files.autosaves import Autosave, autosaved_games, latest_autosave
from kippelino_sim.files.checksums import deck_key
from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.iceberg_records import read_game
from kippelino_sim.files.records import BestHeight
from kippelino_sim.files.towers import load_tower, tower_to_bytes
from kippelino_sim.files.user import data_folder, named_saves, read_preference
from kippelino_sim.game.verdict import verify
from kippelino_sim.model.deck import Board, Deck
from kippelino_sim.viewer.saving import resume, saved_games
from tests.files.samples import FORMATS

RELEASED = FORMATS.parent / "user-folder-1.0.0"
CLASSIC = load_deck("classic")
UNEVEN = [
    replace(CLASSIC, boards=(replace(CLASSIC.boards[0], **mass), *CLASSIC.boards[1:]))
    for mass in (
        {"mass_centre_mm": (5.0, 0.0, 0.0)},
        {"mass_centre_mm": (-5.0, 0.0, 0.0)},
        {"inertia_mm2": (200.0, 500.0, 700.0, 0.0, 0.0, 0.0)},
    )
]


@pytest.fixture
def home():
    shutil.copytree(RELEASED, data_folder(), copy_function=shutil.copyfile, dirs_exist_ok=True)
    for second, path in enumerate(sorted(data_folder().rglob("*.*")), 1_000_000):  # git keeps no times
        os.utime(path, (second, second))
    return data_folder()


def test_every_game_and_setting_opens(home):
    notes = [game.note.partition(" ·")[0].removeprefix("Player 1: ") for game in saved_games()]
    assert notes == ["2 of 12 cards", "topped out", "3 of 12 cards"]
    assert latest_autosave("tower", resume).game.is_over
    assert latest_autosave("iceberg", read_game).game == read_game(*named_saves("iceberg"))
    assert read_preference("muted", False)
    for path in home.glob("*saves/tower/*"):
        result = verify(load_tower(path))
        assert result.agrees or sys.platform != "linux"  # only one system repeats every bit


def test_an_old_game_goes_on_in_its_own_slot(home):
    finished, unfinished = autosaved_games("tower")
    match = resume(unfinished.path)
    match.play(match.hint())
    saved = Autosave("tower").save(tower_to_bytes(match.to_tower()))
    assert saved.name == unfinished.path.name.replace("000003", "000004")
    assert [game.path for game in autosaved_games("tower")] == [saved, finished.path]


def test_the_best_heights_are_carried_over(home):
    decks = (CLASSIC, load_deck(home / "nameless.toml"), load_deck("hard"))
    bests = [BestHeight(deck, practice=practice).read() for deck in decks for practice in (True, False)]
    assert bests == [3, 0, 0, 3, 0, 0]


def test_a_lower_height_keeps_the_old_best_and_a_new_name_does_too(home):
    deck = replace(load_deck(home / "nameless.toml"), name="nameless")
    BestHeight(deck, practice=False).raise_to(1)
    (home / "preferences/best-57078fab.json").unlink()
    assert BestHeight(replace(deck, name="Final"), practice=False).read() == 3


def test_fields_that_a_deck_gains_change_no_best_height(home):
    @dataclass(frozen=True)
    class LaterBoard(Board):
        picture: str | None = None

    @dataclass(frozen=True)
    class LaterDeck(Deck):
        wind: float = 0.0

    later = LaterDeck("classic", tuple(LaterBoard(**vars(board)) for board in CLASSIC.boards))
    assert BestHeight(later, practice=True).read() == 3
    BestHeight(later, practice=False).raise_to(5)
    assert (home / "preferences/best-height-ec752b55efdcc55b.json").read_text() == "5"
    assert BestHeight(CLASSIC, practice=False).read() == 5


def test_a_deck_that_plays_differently_has_its_own_best_height():
    BestHeight(CLASSIC, practice=False).raise_to(5)
    first, *others = CLASSIC.boards
    changed = [
        *UNEVEN,
        replace(CLASSIC, friction=0.3),
        replace(CLASSIC, disc=replace(CLASSIC.disc, height_mm=5.0)),
        replace(CLASSIC, boards=(replace(first, mass_g=2.0), *others)),
        replace(CLASSIC, boards=(replace(first, spots_mm=first.spots_mm[::-1]), *others)),
    ]
    assert [BestHeight(deck, practice=False).read() for deck in changed] == [0] * 7
    assert len({deck_key(deck) for deck in (CLASSIC, *changed)}) == 8


def test_decks_that_shared_a_best_height_in_1_1_0_keep_it_and_share_no_more(home):
    (home / "preferences/best-ec752b55efdcc55b.json").write_text("4")  # that release's name for all four
    bests = [BestHeight(deck, practice=False) for deck in (CLASSIC, *UNEVEN)]
    bests[0].raise_to(6)
    bests[1].raise_to(5)
    assert [best.read() for best in bests] == [6, 5, 4, 4]
    assert BestHeight(UNEVEN[0], practice=True).read() == 0  # classic's 3 are from 1.0.0


def test_copied_games_are_not_dated_by_their_files(home):
    assert [re.findall(r"\d+", game.title)[:3] for game in saved_games()] == [[], *[["25", "06", "56"]] * 2]
