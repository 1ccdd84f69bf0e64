"""The commands, given a puzzle."""

import json
from pathlib import Path

import pytest

from kippelino_sim.files.towers import builtin_puzzles, load_tower, save_tower

FIRST = builtin_puzzles()[0]
DATA = json.loads(FIRST.read_text())
(MOVE,) = DATA["puzzle"]["solution"]


def written(puzzle, **keys):
    Path("own.json").write_text(json.dumps(DATA | {"puzzle": puzzle} | keys))
    return "own.json"


def test_check_plays_the_solution(kippelino):
    status, output, errors = kippelino("check", FIRST, "--json")
    verdict = json.loads(output)
    assert (status, errors, verdict["outcome"], verdict["boards"]) == (0, "", "standing", 1)
    assert verdict["puzzle"]["solved"] and verdict["puzzle"]["margin_mm"] > 6
    file = written({"boards": 1, "solution": [MOVE | {"at": [500, 0]}]})
    assert "Its solution fails: puzzle, solution move 1: the card must cover" in kippelino("check", file)[1]
    status, _, errors = kippelino("play", file)
    assert status == 2 and "own.json: puzzle, solution move 1: the card must cover" in errors


def test_a_save_and_a_replay_page_keep_the_puzzle(kippelino):
    tower = load_tower(FIRST)
    save_tower(tower, "again.json")
    assert kippelino("replay", FIRST, "--out", "page.html")[0] == 0
    assert load_tower("again.json").puzzle == load_tower("page.html").puzzle == tower.puzzle


@pytest.mark.parametrize(
    ("puzzle", "keys", "message"),
    [
        (3, {}, "puzzle: must be a table"),
        ({"solution": [MOVE]}, {}, "puzzle.boards: is missing"),
        ({"boards": 1}, {}, "puzzle.solution: is missing"),
        ({"boards": 0, "solution": []}, {}, "puzzle.boards: must be a whole number from 1"),
        ({"boards": 12, "solution": [MOVE]}, {}, "puzzle.boards: is 12, but the start leaves 11 boards"),
        ({"boards": 2, "solution": [MOVE]}, {}, "puzzle.solution: lays 1 board, but the puzzle asks for 2"),
        ({"boards": 1, "solution": [{"do": "board"}]}, {}, "puzzle, solution move 1, at: is missing"),
        ({"boards": 1, "solution": [MOVE], "knd": "lean"}, {}, '"knd"'),
        ({"boards": 1, "solution": [MOVE]}, {"moves": None, "pieces": []}, "a free build has no turns"),
    ],
)
def test_a_bad_key_is_named(kippelino, puzzle, keys, message):
    status, output, errors = kippelino("check", written(puzzle, **keys))
    assert (status, output) == (2, "") and "own.json" in errors and message in errors
