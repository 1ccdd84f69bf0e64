"""The report in a real browser."""

import json
import re
import subprocess
from contextlib import closing
from dataclasses import replace

from kippelino_sim.cli.stress import read_settings
from kippelino_sim.game.builders import BUILDERS, Learned
from kippelino_sim.stress.folder import Folder
from kippelino_sim.stress.plan import Plan, variants_of
from kippelino_sim.stress.report import write_report
from kippelino_sim.stress.results import Result
from kippelino_sim.stress.run import Run
from kippelino_sim.stress.workers import PlayedGame
from tests.browser import chromium
from tests.stress.designs import EVEN, deck_of, invented

WIDTHS_PX = [320, 360, 600, 880, 1280]
LONG = "Eichhoernchenkobel" * 4
# For each frame, the elements that reach past its edge or hold more than they show.
MEASURING = """
<script>
function measured(frame) {
    const page = frame.contentDocument, root = page.documentElement;
    page.querySelectorAll("details").forEach(each => each.open = true);
    const all = [root, ...page.querySelectorAll("body *:not(svg *)")];
    const isWide = each => each.getBoundingClientRect().right > root.clientWidth + 1
        || (each.clientWidth && !each.matches(".scale") && each.scrollWidth > each.clientWidth + 1);
    const names = all.filter(isWide).map(each => each.tagName + "." + each.className);
    return [page.querySelectorAll("table").length, names];
}
const frames = [...document.querySelectorAll("iframe")];
onload = () => document.body.textContent = JSON.stringify(frames.map(measured));
</script>
"""


def test_nothing_scrolls_sideways_at_any_width(tmp_path):
    browser = chromium()
    deck = deck_of(EVEN, 3)
    deck = replace(deck, boards=(replace(deck.boards[0], id=LONG), *deck.boards[1:]))
    settings = read_settings(["friction=0.3"], ["rules.adjustments=0,1"])
    builders = (*BUILDERS, "steady:hand_mm=2,hand_deg=3,misjudge_mm=1,adjusts=no,preloads=no")
    learned = {"veteran": Learned(BUILDERS["steady"], LONG, builders[-1])}
    variants = [replace(each, learned=learned) for each in variants_of(f"{LONG}.toml", deck, *settings)]
    plan = Plan(tuple(variants), builders, 100, engine="fast", cross_check=20)
    *results, _ = invented(deck, 0, 100, lambda _, board: 0.7 if board == LONG else 0.02).results
    results.append(Result(100, "error", 0, error=LONG))

    class Inventing:
        def play(self, tasks):
            for task in tasks:
                result = results[task.game - 1]
                # No tower is confirmed, so none has to be drawn.
                yield PlayedGame(
                    task.case, replace(result, boards=-1) if task.keeps_tower else result, task.engine
                )

    run = Run(plan)
    run.finish(Inventing())
    run.cross_check(Inventing())
    with closing(Folder(tmp_path, plan)) as folder:
        write_report(run, folder, Inventing())

    frames = "".join(f'<iframe src="report.html" width="{width}"></iframe>' for width in WIDTHS_PX)
    (tmp_path / "frames.html").write_text(frames + MEASURING)
    flags = [
        "--headless",
        "--no-sandbox",
        "--allow-file-access-from-files",
        "--disable-background-networking",
    ]
    command = [browser, *flags, f"--user-data-dir={tmp_path / 'browser'}", "--dump-dom"]
    shown = subprocess.run(
        [*command, (tmp_path / "frames.html").as_uri()], capture_output=True, text=True, timeout=120
    )
    measured = json.loads(re.search(r"<body>(.*)</body>", shown.stdout, re.DOTALL)[1])
    assert all(tables > len(plan.cases) for tables, _ in measured)
    assert {width: set(wide) for width, (_, wide) in zip(WIDTHS_PX, measured, strict=True) if wide} == {}
