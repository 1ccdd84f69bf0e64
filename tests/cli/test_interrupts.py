import signal
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

from kippelino_sim.cli.main import interrupts_after_imports

INTERRUPTED_AT_AN_IMPORT = """
import signal, sys

class Finder:
    def find_spec(self, name, *_):
        if name == "trimesh.path.path":
            sys.meta_path.remove(self)
            signal.raise_signal(signal.SIGINT)

sys.meta_path.insert(0, Finder())
signal.signal(signal.SIGINT, signal.default_int_handler)
from kippelino_sim.cli.main import main
main()
"""
INTERRUPTED_AT_THE_START = """
import importlib, runpy, signal, sys

class Finder:
    def find_spec(self, name, *_):
        if not name.endswith(("kippelino_sim", "iceberg", "__main__", ".model", ".version")):
            sys.meta_path.remove(self)
            signal.raise_signal(signal.SIGINT)

runpy.run_module("keyword")  # which loads what runpy itself needs
sys.modules.pop("typing", None)
sys.meta_path.insert(0, Finder())
signal.signal(signal.SIGINT, signal.default_int_handler)
{start}
"""
CATCHES_EVERYTHING = """
import signal
caught = False
try:
    for _ in range({presses}):
        signal.raise_signal(signal.SIGINT)
except BaseException:
    caught = True
"""


def test_ctrl_c_while_trimesh_loads_ends_quietly():
    command = [sys.executable, "-c", INTERRUPTED_AT_AN_IMPORT, "check", "lean"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (130, "", "")


@pytest.mark.parametrize("command", ["kippelino", "iceberg"])
@pytest.mark.parametrize("as_module", [False, True])
def test_ctrl_c_at_a_commands_first_import_ends_quietly(command, as_module):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    module, function = project["scripts"][command].split(":")
    start = f"from {module} import {function}; {function}()"
    if as_module:
        start = f"runpy.run_module({module.partition('.')[0]!r}, run_name='__main__')"
    code = INTERRUPTED_AT_THE_START.format(start=start)
    result = subprocess.run([sys.executable, "-c", code, "--version"], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (130, "", "")


@pytest.mark.parametrize("presses", [1, 2])
def test_only_the_first_ctrl_c_waits_for_the_import(tmp_path, monkeypatch, presses):
    (tmp_path / "catching.py").write_text(CATCHES_EVERYTHING.format(presses=presses))
    monkeypatch.syspath_prepend(tmp_path)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), interrupts_after_imports():
            import_module("catching")
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    assert sys.modules.pop("catching").caught == (presses == 2)
