import json
import signal
import subprocess
import sys

import pytest
from PIL import Image

from kippelino_sim import __version__, save_tower
from kippelino_sim.cli.main import COMMANDS
from kippelino_sim.cli.output import Engine
from kippelino_sim.physics.settings import ENGINES
from tests.towers import LEANING, loaded, played

KIPPELINO = [sys.executable, "-m", "kippelino_sim"]
CHECK_KEYS = {
    "file",
    "outcome",
    "complete",
    "boards",
    "margin_mm",
    "weakest_level",
    "max_tilt_deg",
    "collapse",
}
CHECK_KEYS |= {"settled", "held", "pieces", "wall_s"}


@pytest.fixture
def run(kippelino):
    return lambda *arguments: subprocess.CompletedProcess(arguments, *kippelino(*arguments))


def test_demo_saves_and_draws_a_finished_tower_that_verifies(run, tmp_path):
    done = run("demo", "--seed", "5", "--out", "new/mine.json", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (0, "")
    assert result.keys() >= CHECK_KEYS
    assert (result["complete"], result["boards"], len(result["pieces"])) == (True, 12, 36)
    assert len(Image.open(tmp_path / "new/mine.png").getcolors(10**6)) > 1000
    assert run("replay", "new/mine.json", "--verify").returncode == 0


def test_demo_never_replaces_a_file_unasked(run, tmp_path):
    (tmp_path / "demo-tower.json").write_text("mine")
    assert "demo-tower-2.json: standing, 12 levels" in run("demo").stdout
    assert (tmp_path / "demo-tower.json").read_text() == "mine"


def test_a_refused_file_does_not_stop_the_others(run, tmp_path):
    save_tower(played(loaded(12), loaded()), tmp_path / "illegal.json")
    save_tower(played(loaded(12)), tmp_path / "fall.json")
    done = run("check", "illegal.json", "missing.json", "fall.json", "--json")
    illegal, missing, fall = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 2
    assert illegal["error"] == "illegal.json: move 2: the tower has collapsed (rule: game-over)"
    assert missing.keys() == {"file", "error"}
    assert fall["collapse"] == {"level": 1, "touched": "table", "move": 1}
    assert run("check", "fall.json").returncode == 0


def test_the_verdict_is_readable(run, tmp_path):
    save_tower(played(*LEANING), tmp_path / "lean.json")
    headline, _, _, top, bottom = run("check", "lean.json").stdout.splitlines()
    assert headline.startswith("lean.json: leaning by 11.")
    assert top.split()[:5] == ["2", "-2.50", "mm", "90°", "(+y)"]
    assert top.endswith("weakest")
    assert bottom.split()[:2] == ["1", "5.50"]


@pytest.mark.parametrize(
    "flag", [("--seconds", "nan"), ("--seconds", "-1"), ("--seconds", "1e9"), ("--engine", "x")]
)
def test_a_bad_flag_is_named(run, flag):
    done = run("check", "finished", *flag)
    assert done.returncode == 2
    assert flag[0] in done.stderr
    assert "Traceback" not in done.stderr


def test_every_engine_can_be_chosen():
    assert tuple(Engine) == ENGINES


def test_version(run):
    assert run("--version").stdout == f"kippelino {__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_examples(run, command):
    assert f"kippelino {command}" in run(command, "--help").stdout.partition("Examples:")[2]


@pytest.mark.parametrize("ending", ["interrupt", "close"])
def test_ctrl_c_and_a_closed_pipe_end_quietly(ending):
    if ending == "interrupt" and sys.platform == "win32":
        pytest.skip("Windows sends Ctrl-C only to a whole console")
    command = [*KIPPELINO, "check", "--json", *["lean"] * 500]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        if ending == "interrupt":
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
        assert process.stderr.read().strip() == b""
    assert process.returncode == {"interrupt": 130, "close": 141}[ending]
