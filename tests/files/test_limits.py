import json
import subprocess
import sys

import pytest

from kippelino_sim.files import recording, towers
from kippelino_sim.files.decks import read_deck_data
from kippelino_sim.files.towers import load_tower, save_tower, tower_from_data, tower_to_data
from kippelino_sim.model import limits
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.geometry import circle
from tests.files.oversized import OVERSIZED
from tests.files.samples import match_save, refusal, written

SPARE_MEMORY_MB = 300
# The cap is on top of what the libraries have mapped, which depends on the number of cores.
READ_UNDER_A_CAP = f"""
import json, resource, sys
from pathlib import Path
import openpyxl, psutil, shapely, trimesh
from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.towers import load_tower
from kippelino_sim.model.errors import BadInput

cap = psutil.Process().memory_info().vms + {SPARE_MEMORY_MB} * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for line in sys.stdin:
    path = Path(line.strip())
    try:
        (load_tower if path.stem == "tower" else load_deck)(path)
        answer = "accepted"
    except (BadInput, MemoryError) as error:
        answer = repr(error.__cause__) if isinstance(error.__cause__, MemoryError) else str(error)
    print(json.dumps(answer), flush=True)
"""


@pytest.fixture(scope="module")
def capped_reader():
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on memory")
    command = [sys.executable, "-c", READ_UNDER_A_CAP]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def read(path):
            print(path, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield read


@pytest.mark.parametrize("case", OVERSIZED)
def test_a_file_past_a_limit_is_refused_under_a_memory_cap(capped_reader, tmp_path, case):
    write, cause = OVERSIZED[case]
    path = write(tmp_path)
    message = capped_reader(path)
    for each in tmp_path.iterdir():
        each.unlink()
    assert message.startswith(f"{path}: ")
    assert cause in message


def test_files_right_at_the_limits_are_read():
    pieces = [{"kind": "disc", "at": [0, 0]}] * limits.PIECES
    assert len(tower_from_data({"pieces": pieces}).build.free_pieces) == limits.PIECES >= 500
    deck = read_deck_data({"boards": [{"outline": circle(40, limits.BOARD_POINTS).tolist()}, {}]})
    assert len(deck.boards[0].outline_mm) == limits.BOARD_POINTS


def test_a_very_long_match_is_saved_without_its_oldest_motions(tmp_path, monkeypatch):
    tower = match_save()
    whole = written(tmp_path, "whole.json", tower_to_data(tower))
    poses = sum(step.motion.poses[..., 0].size for step in tower.build.steps)
    monkeypatch.setattr(recording, "MOTION_POSES", poses)
    assert "the motions pass the limit" in refusal(load_tower, whole)
    save_tower(tower, tmp_path / "save.json")
    loaded = load_tower(tmp_path / "save.json")
    assert all(step.motion for step in loaded.build.steps)
    assert [step.motion for step in loaded.match.earlier[0].steps] == [None] * 4


@pytest.mark.parametrize("limit", ["JSON_BYTES", "JSON_VALUES", "MOVES", "MATCH_MOVES", "TOWERS"])
def test_a_save_that_could_not_be_read_again_does_not_replace_one_that_can(tmp_path, monkeypatch, limit):
    path = written(tmp_path, "save.json", "the old save")
    monkeypatch.setattr(towers, limit, 0)
    with pytest.raises(KippelinoError, match="limit"):
        save_tower(match_save(), path)
    assert path.read_text() == "the old save"
