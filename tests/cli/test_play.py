"""`kippelino play` and `kippelino` alone, where they cannot open the window."""

import os
import subprocess
import sys

import pytest

from kippelino_sim.files.towers import load_tower

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


def run(folder, *arguments):
    env = {key: value for key, value in os.environ.items() if key != "DISPLAY"}
    env["KIPPELINO_DATA_DIR"] = str(folder / "data")
    command = [sys.executable, "-m", "kippelino_sim", *arguments]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def test_with_no_display_the_bare_command_says_so_and_runs_the_demo(tmp_path):
    result = run(tmp_path)
    assert result.returncode == 0 and "there is no display" in result.stderr
    assert load_tower(tmp_path / "demo-tower.json").build.moves


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--deck", "clasic"), "classic"),
        (("--builder", "absent:build"), "there is no module absent"),
        (("--move-seconds", "0"), "--move-seconds: must be above 0"),
        (("--language", "fr"), "--language: must be en or de, not fr"),
        (("far.json", "--language", "de"), "far.json: move 1: the card must cover part of both discs"),
        (("far.json", "--seed", "1"), "far.json: has its own deck and deal"),
        (("far.json",), "far.json: move 1: the card must cover part of both discs"),
    ],
)
def test_what_cannot_be_played_gets_one_line(kippelino, tmp_path, arguments, cause):
    (tmp_path / "far.json").write_text('{"moves": [{"do": "board", "at": [300, 0]}]}')
    status, _, err = kippelino("play", *arguments)
    assert (status, err.count("\n")) == (2, 1) and cause in err


def test_with_no_display_play_says_so_in_one_line(tmp_path):
    result = run(tmp_path, "play")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1) and "there is no display" in result.stderr


def test_the_deck_of_a_file_is_warned_of(tmp_path):
    (tmp_path / "wide.json").write_text('{"deck": {"plate": {"marks": [[-50, 0], [0, 0]]}}}')
    warning = "kippelino: warning: wide.json: deck: plate: the mark at [-50, 0] is off the plate\n"
    assert warning in run(tmp_path, "play", "wide.json").stderr
