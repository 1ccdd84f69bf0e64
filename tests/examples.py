"""Runs a page's examples in order, in the current folder: `python -m tests.examples PAGE`.

They share this process where they can, as most of a short example's time goes on loading the libraries.
"""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

from kippelino_sim.cli.main import main

RUNNABLE = ("sh", "python")
_BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_PLAIN_COMMAND = re.compile(r"kippelino [\w .,:=/-]*(#.*)?")  # with nothing for a shell to do


def blocks(page):
    """Each block's language, the file that it stands for if any, and its text."""
    return _BLOCK.findall(page.read_text(encoding="utf-8"))


def run_commands(text):
    lines = text.replace("\\\n", "").splitlines()
    if not all(map(_PLAIN_COMMAND.fullmatch, lines)):
        subprocess.run(["bash", "-euo", "pipefail", "-c", text], check=True)
        return
    for line in lines:
        sys.argv = shlex.split(line, comments=True)
        try:
            main()
        except SystemExit as ended:
            assert not ended.code, f"{line}: status {ended.code}"


def run_python(text):
    Path("example.py").write_text(text, encoding="utf-8")
    runpy.run_path("example.py", run_name="__main__")


if __name__ == "__main__":
    for kind, file, text in blocks(Path(sys.argv[1])):
        if file:
            Path(file).write_text(text, encoding="utf-8")
        elif kind in RUNNABLE:
            print(text, flush=True)
            (run_commands if kind == "sh" else run_python)(text)
