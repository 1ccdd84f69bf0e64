"""What PyBullet needs of the system that it runs on."""

import os
import subprocess
import sys

import pytest

from kippelino_sim import KippelinoError
from kippelino_sim.physics import bullet

FALL = """
from kippelino_sim import check
from kippelino_sim.physics.bullet import scratch_file
from tests.towers import LEANING, played
print(check(played(*LEANING)).outcome, str(scratch_file(".obj", "")).isascii())
"""


def test_a_tower_tips_with_a_temporary_folder_that_is_not_ascii(tmp_path):
    folder = tmp_path / "Jürgen 山"
    folder.mkdir()
    environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))
    done = subprocess.run([sys.executable, "-c", FALL], env=environment, capture_output=True, text=True)
    assert done.stdout.split() == ["leaning", "True"], done.stderr


def test_a_pybullet_that_does_not_load_is_a_plain_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "pybullet", None)
    with pytest.raises(KippelinoError, match=r"PyBullet cannot be loaded.*Install"):
        bullet.library.__wrapped__()
