"""Playing a plan's games, but for those that its folder has already."""

import re
import sys
from collections.abc import Callable, Sequence
from contextlib import closing, redirect_stdout
from dataclasses import replace

from kippelino_sim.game.builders import BUILDERS, is_own_builder, load_builder
from kippelino_sim.stress.folder import REPORT, Folder
from kippelino_sim.stress.plan import Plan
from kippelino_sim.stress.results import Tally
from kippelino_sim.stress.workers import PlayedGame, Pool, Worker


class Run:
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
        """A report on part of a folder's games does not replace the one on all of them."""
        return f"report-first-{self.plan.games}.html" if self.beyond else REPORT

    def finish(self, pool: Pool, on_game: Callable[[], object] = lambda: None) -> None:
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

    def time_shares(self) -> list[float]:
        """Each case's share of the time spent playing."""
        times_s = [1e-9] * len(self.plan.cases)
        for played in self.played:
            times_s[played.case] += played.wall_s
        return [time_s / sum(times_s) for time_s in times_s]


# A run's builders, from the way that the command line spells them.


ALL = "all"
# A comma also parts one builder's changes, as in `steady:hand_mm=1,hand_deg=2,novice`.
_BEFORE_A_BUILDER = re.compile(r",(?=\s*[^\W\d][^,:=]*(?:[,:]|$))")


def split_builders(specs: Sequence[str]) -> list[str]:
    """With lists and `all` spelt out."""
    words = [word.strip() for spec in specs for word in _BEFORE_A_BUILDER.split(spec)]
    return [name for word in words for name in (BUILDERS if word.lower() == ALL else [word])]


def read_builders(specs: Sequence[str], move_seconds: float) -> tuple[str, ...]:
    """Each builder once. Raises BadInput for one that cannot be loaded."""
    names = split_builders(specs)
    with redirect_stdout(sys.stderr), closing(Worker()) as worker:  # a user's module may print
        for name in names:
            if is_own_builder(name):
                worker.check_loading(name, move_seconds)
            load_builder(name)
    return tuple(dict.fromkeys(names))
