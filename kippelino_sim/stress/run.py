"""A stress run: choosing its builders, playing the games that its folder lacks, and its results as JSON."""

import re
import sys
from collections.abc import Callable, Sequence
from contextlib import closing, redirect_stdout
from dataclasses import asdict, replace
from typing import Any

from kippelino_sim.game.builders import BUILDERS, is_own_builder, load_builder
from kippelino_sim.stress.findings import Risks, Rung, ladders_of
from kippelino_sim.stress.folder import REPORT, Folder
from kippelino_sim.stress.plan import Plan
from kippelino_sim.stress.results import FAILURES, Tally
from kippelino_sim.stress.workers import PlayedGame, Pool, Worker

# A comma also parts one builder's changes, as in `steady:hand_mm=1,hand_deg=2,novice`.
_BEFORE_A_BUILDER = re.compile(r",(?=\s*[^\W\d][^,:=]*(?:[,:]|$))")


class Run:
    """A plan's games so far. With a folder, it goes on from those that are there, and adds its own."""

    def __init__(self, plan: Plan, folder: Folder | None = None) -> None:
        self.plan = plan
        self.folder = folder
        found = folder.recover() if folder else []
        self.played = [played for played in found if played.result.game <= plan.games]
        # The rest of a longer run in this folder. They stay there, and count for nothing here.
        self.beyond = [played for played in found if played.result.game > plan.games]

    @property
    def total(self) -> int:
        return self.plan.games * len(self.plan.cases)

    @property
    def report_name(self) -> str:
        """The report's file. One on part of a folder's games does not replace the one on all of them."""
        return f"report-first-{self.plan.games}.html" if self.beyond else REPORT

    def finish(self, pool: Pool, on_game: Callable[[], object] = lambda: None) -> None:
        """Play the games that are still missing."""
        plan = self.plan
        done = {(played.case, played.result.game) for played in self.played}
        # Deal by deal, so that the pace is even and a run that is cut short is paired too.
        tasks = (
            plan.task(case, game)
            for game in range(1, plan.games + 1)
            for case in range(len(plan.cases))
            if (case, game) not in done
        )
        for played in pool.play(tasks):
            if self.folder:
                self.folder.add(played)
            self.played.append(replace(played, tower=None))
            on_game()

    def tallies(self) -> list[Tally]:
        by_case: list[list[PlayedGame]] = [[] for _ in self.plan.cases]
        for played in sorted(self.played, key=lambda played: played.result.game):
            by_case[played.case].append(played)
        return [
            Tally(self.plan, case, tuple(played.result for played in games))
            for case, games in enumerate(by_case)
        ]


def split_builders(specs: Sequence[str]) -> list[str]:
    """The builders' names, with lists and `all` spelt out."""
    words = [word.strip() for spec in specs for word in _BEFORE_A_BUILDER.split(spec)]
    return [name for word in words for name in (BUILDERS if word.lower() == "all" else [word])]


def read_builders(specs: Sequence[str], move_seconds: float) -> tuple[str, ...]:
    """The builders' names, each once. Raises BadInput for one that cannot be loaded."""
    names = split_builders(specs)
    with redirect_stdout(sys.stderr), closing(Worker()) as worker:  # a user's module may print
        for name in names:
            if is_own_builder(name):
                worker.check_loading(name, move_seconds)
            load_builder(name)
    return tuple(dict.fromkeys(names))


def json_lines(run: Run, risks: Sequence[Risks], wall_s: float) -> list[dict[str, Any]]:
    """What `kippelino stress --json` prints: an object for each case, in the plan's order."""
    times_s = [1e-9] * len(run.plan.cases)  # `wall_s` is shared out by the time spent playing
    for played in run.played:
        times_s[played.case] += played.wall_s
    rungs = {
        rung.tally.number: (rung, ladder) for ladder in ladders_of(run.tallies()) for rung in ladder.rungs
    }
    return [
        _line(rung, risks[case]) | {"habits": ladder.habits, "wall_s": wall_s * times_s[case] / sum(times_s)}
        for case, (rung, ladder) in sorted(rungs.items())
    ]


def _line(rung: Rung, risks: Risks) -> dict[str, Any]:
    tally = rung.tally
    variant = tally.case.variant
    rate = tally.completion
    return {
        "deck": variant.source,
        "builder": tally.case.builder,
        "setting": dict(variant.fixed + variant.swept),
        "rules": asdict(variant.rules),
        "order": list(tally.plan.order) or None,
        "games": len(tally.results),
        "completed": tally.endings["complete"],
        "errors": tally.endings["error"],
        "unsettled": tally.endings["unsettled"],
        "first_error": next((result.error for result in tally.results if result.error), None),
        "completion_rate": rate and rate.value,
        "ci95": [rate.low, rate.high] if rate else [0.0, 1.0],
        "boards_placed": tally.boards_placed,
        "failures": {kind: tally.failures[kind] for kind in FAILURES},
        "blamed": risks.blamed,
        "board_risks": [
            {"board": board, "risk": risk.ratio.value, "ci95": [risk.ratio.low, risk.ratio.high]}
            for board, risk in risks.boards.items()
        ],
        "warnings": list(variant.warnings),
        "digest": tally.digest,
        "against_steady": _against_steady(rung),
    }


def _against_steady(rung: Rung) -> dict[str, Any] | None:
    if not rung.verdict:
        return None
    change = rung.difference.change if rung.difference else None
    return {
        "verdict": rung.verdict,
        "difference": change.value if change else None,
        "ci95": [change.low, change.high] if change else [-1.0, 1.0],
    }
