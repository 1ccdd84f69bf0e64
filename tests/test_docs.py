"""The manual's commands and code run, and its links lead somewhere.

A page's `sh` and `python` blocks run in order, in an empty folder with no display. A block marked
`file=NAME` is written there instead. `console` blocks need a window or minutes, and are not run.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.examples import RUNNABLE, blocks

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(kind in RUNNABLE for kind, _, _ in blocks(page))],
    ids=lambda p: p.name,
)
def test_the_examples_run(page, tmp_path):
    if sys.platform == "win32" and any(kind == "sh" for kind, _, _ in blocks(page)):
        pytest.skip("its examples are for a POSIX shell")
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]])
    environment["PYTHONPATH"] = str(ROOT)
    command = [sys.executable, "-m", "tests.examples", page]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{done.stdout}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target, heading in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not heading or heading in headings(path), f"{target}#{heading}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
