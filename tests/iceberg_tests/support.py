import json
import subprocess
import sys
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st

from iceberg import VARIANTS, Colour, Game, Player, Position, choose_move

ROOT = Path(__file__).parents[2]
RECORD_V1 = Path(__file__).with_name("record-v1.iceberg")
COMMAND = [sys.executable, "-m", "iceberg"]


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


def cases(name):
    return [json.loads(line) for line in (ROOT / "tests/data" / name).read_text().splitlines()]


def run_python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=ROOT, timeout=60)


@st.composite
def whole_games(draw):
    game = Game(Position.start(draw(st.sampled_from(VARIANTS))))
    while not game.position.is_over:
        game = game.play(draw(st.sampled_from(game.position.legal_moves())))
    return game


def position_with_at_most(bases, game):
    return next((position for position in game.positions if position.bases <= bases), game.position)


def game_in_which_red_is_skipped():
    """A person as Red against the medium computer, whose replies the game's seed repeats."""
    for seed in range(100):
        game = Game(blue=Player(level="medium"), seed=seed)
        while not game.position.is_over:
            game = game.play(
                choose_move(game.position, game.player(game.position.turn).level or "easy", seed)
            )
        if len(game.moves) <= 14 and game.skipped_after(len(game.moves) - 1) is Colour.RED:
            return game
    raise AssertionError("no seed gives such a game")
