"""A user's builder in a process of its own."""

import pytest

from kippelino_sim import BadInput, Game, Hand, KippelinoError, build_tower, load_deck
from kippelino_sim.game.builders import BUILDERS, BuilderProcess
from tests.files.samples import written

MOODY = """
import os, re, sys
from kippelino_sim.game.builders import BUILDERS

def build(view):
    mood = view.board.id
    if mood == "2":
        re.fullmatch("(a*)*b", "a" * 99)  # which never lets go of the GIL
    if mood == "3":
        os._exit(1)
    if mood == "4":
        sys.exit("no")
    return (lambda: "cannot be sent") if mood == "5" else BUILDERS["steady"](view)
"""
CLASSIC = load_deck("classic")


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_plays_the_game_that_it_would_play_here(tmp_path):
    written(tmp_path, "same.py", "from kippelino_sim.game.player import STEADY as build")
    with BuilderProcess("same:build", 60) as builder:
        assert builder.hand == BUILDERS["steady"].hand != Hand()
        assert build_tower(CLASSIC, builder, 3).pieces == build_tower(CLASSIC, "steady", 3).pieces


def test_however_it_fails_it_is_an_error_and_the_next_move_works(tmp_path):
    def view(first):
        return Game(CLASSIC, sorted(CLASSIC.ids, key=lambda board: board != first)).view

    written(tmp_path, "moody.py", MOODY)
    causes = {
        "2": "took over 2 s",
        "3": "ended without an answer",
        "4": r"no \(moody.py, line 12",
        "5": "not a move",
    }
    with BuilderProcess("moody:build", 2) as builder:
        for mood, cause in causes.items():
            with pytest.raises(KippelinoError, match=cause):
                builder(view(mood))
        assert builder(view("1")) == BUILDERS["steady"](view("1"))


def test_a_module_that_dies_as_it_loads_is_named(tmp_path):
    written(tmp_path, "fatal.py", "import os; os._exit(1)")
    with (
        pytest.raises(BadInput, match="builder fatal:build: loading failed"),
        BuilderProcess("fatal:build", 1),
    ):
        pass
