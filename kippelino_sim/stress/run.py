"""A stress run: choosing its builders, playing the games that its folder lacks, and its results as JSON."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, redirect_stdout
from dataclasses import replace
from typing import Any

from kippelino_sim.game.builders import BUILDERS, Learned, is_own_builder, load_builder, resolve_veteran
from kippelino_sim.physics import fast
from kippelino_sim.physics.settings import require_engine
from kippelino_sim.stress.findings import risks_of
from kippelino_sim.stress.folder import REPORT, Folder
from kippelino_sim.stress.ladder import Rung, ladders_of
from kippelino_sim.stress.matches import mean_towers, seats_of
from kippelino_sim.stress.plan import CHECKING_ENGINE, Plan, Task
from kippelino_sim.stress.progress import compile_engine
from kippelino_sim.stress.results import FAILURES, Result, Tally
from kippelino_sim.stress.workers import PlayedGame, Pool, Worker

# A comma also parts one builder's changes, as in `steady:hand_mm=1,hand_deg=2,novice`.
_BEFORE_A_BUILDER = re.compile(r",(?=\s*[^\W\d][^,:=]*(?:[,:]|$))")


class Run:
    """A plan's games so far. With a folder, it goes on from those that are there, and adds its own."""

    def __init__(self, plan: Plan, folder: Folder | None = None) -> None:
        self.plan = plan
        self.folder = folder
        found = folder.recover() if folder else []
        games = [played for played in found if played.engine == plan.engine]
        checks = [played for played in found if played.engine != plan.engine]
        self.played = [played for played in games if played.result.game <= plan.games]
        self.checks = [played for played in checks if played.result.game <= plan.checked_games]
        # The rest of a longer run in this folder. They stay there, and count for nothing here.
        self.beyond = [played for played in games if played.result.game > plan.games]

    @property
    def total(self) -> int:
        return self.plan.games * len(self.plan.cases)

    @property
    def report_name(self) -> str:
        """The report's file. One on part of a folder's games does not replace the one on all of them."""
        return f"report-first-{self.plan.games}.html" if self.beyond else REPORT

    def finish(self, pool: Pool, on_game: Callable[[], object] = lambda: None) -> None:
        """Play the games that are still missing."""
        self._play(self._missing(self.played, self.plan.games), self.played, pool, on_game)

    def cross_check(self, pool: Pool, on_game: Callable[[], object] = lambda: None) -> None:
        """Play the first games in PyBullet too: afterwards, lest a builder with a memory play otherwise."""
        tasks = self._missing(self.checks, self.plan.checked_games)
        self._play((replace(task, engine=CHECKING_ENGINE) for task in tasks), self.checks, pool, on_game)

    def _missing(self, played: list[PlayedGame], games: int) -> Iterable[Task]:
        """Deal by deal, so that the pace is even and a run that is cut short is paired too."""
        done = {(each.case, each.result.game) for each in played}
        return (
            self.plan.task(case, game)
            for game in range(1, games + 1)
            for case in range(len(self.plan.cases))
            if (case, game) not in done
        )

    def _play(
        self, tasks: Iterable[Task], kept: list[PlayedGame], pool: Pool, on_game: Callable[[], object]
    ) -> None:
        for played in pool.play(tasks):
            if self.folder:
                self.folder.add(played)
            kept.append(replace(played, tower=None))
            on_game()

    def tallies(self) -> list[Tally]:
        results = _by_case(self.plan, self.played)
        checks = _by_case(self.plan, self.checks)
        return [Tally(self.plan, case, results[case], checks[case]) for case in range(len(results))]


def _by_case(plan: Plan, games: Iterable[PlayedGame]) -> list[tuple[Result, ...]]:
    """Each case's results, in game order."""
    results: list[list[Result]] = [[] for _ in plan.cases]
    for played in sorted(games, key=lambda played: played.result.game):
        results[played.case].append(played.result)
    return list(map(tuple, results))


def engine_to_use(asked: str | None) -> str:
    """`fast` unless another is asked for, and `auto` in its place on a machine with no numba."""
    engine = "fast" if asked is None else asked
    require_engine(engine)
    return "auto" if engine == "fast" and not fast.is_available() else engine


def prepared(plan: Plan, on_deck: Callable[[], object] = lambda: None) -> Plan:
    """Do once what no worker should: compile the engine, and let each veteran learn each deck and setting."""
    compile_engine(plan.engine)
    variants = []
    for variant in plan.variants:
        learned = {
            name: found
            for name in plan.builders
            if (found := resolve_veteran(name, variant.deck_to_play, variant.rules, plan.engine))
        }
        variants.append(replace(variant, learned=learned))
        on_deck()
    return replace(plan, variants=tuple(variants))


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


def json_lines(run: Run, wall_s: float) -> list[dict[str, Any]]:
    """What `kippelino stress --json` prints: an object for each case, in the plan's order."""
    tallies = run.tallies()
    if run.plan.is_match:
        findings = {tally.number: _match_keys(tally) for tally in tallies}
    else:
        findings = {
            rung.tally.number: _tower_keys(rung) | {"habits": ladder.habits}
            for ladder in ladders_of(tallies)
            for rung in ladder.rungs
        }
    times_s = [1e-9] * len(tallies)  # `wall_s` is shared out by the time spent playing
    for played in run.played:
        times_s[played.case] += played.wall_s
    return [
        _common_keys(tally) | findings[tally.number] | {"wall_s": wall_s * time_s / sum(times_s)}
        for tally, time_s in zip(tallies, times_s, strict=True)
    ]


def _common_keys(tally: Tally) -> dict[str, Any]:
    variant = tally.case.variant
    cross_check = {"games": len(tally.checks), "same_ending": tally.same_ending}
    return {
        "deck": variant.source,
        "builder": tally.case.builder,
        "setting": dict(variant.fixed + variant.swept),
        "rules": variant.builders_rules,
        "order": list(tally.plan.order) or None,
        "engine": tally.plan.engine,
        "cross_check": cross_check if tally.checks else None,
        "moves_to_pybullet": tally.moves_to_pybullet,
        "games": len(tally.results),
        "completed": tally.endings["complete"],
        "errors": tally.endings["error"],
        "unsettled": tally.endings["unsettled"],
        "first_error": next((result.error for result in tally.results if result.error), None),
        "warnings": list(variant.warnings),
        "digest": tally.digest,
    }


def _match_keys(tally: Tally) -> dict[str, Any]:
    seats = [
        {
            "builder": seat.builder,
            "win_share": seat.share.value if seat.share else None,
            "ci95": [seat.share.low, seat.share.high] if seat.share else [0.0, 1.0],
            "strategy": _strategy(tally.case.variant.learned.get(seat.builder)),
        }
        for seat in seats_of(tally)
    ]
    return {"seats": seats, "towers": mean_towers(tally)}


def _tower_keys(rung: Rung) -> dict[str, Any]:
    tally = rung.tally
    rate = tally.completion
    risks = risks_of(tally)
    return {
        "completion_rate": rate and rate.value,
        "ci95": [rate.low, rate.high] if rate else [0.0, 1.0],
        "boards_placed": tally.boards_placed,
        "failures": {kind: tally.failures[kind] for kind in FAILURES},
        "blamed": risks.blamed,
        "board_risks": [
            {"board": board, "risk": risk.ratio.value, "ci95": [risk.ratio.low, risk.ratio.high]}
            for board, risk in risks.boards.items()
        ],
        "strategy": _strategy(tally.case.variant.learned.get(tally.case.builder)),
        "against_steady": _against_steady(rung),
    }


def _strategy(learned: Learned | None) -> dict[str, str] | None:
    return {"sentence": learned.sentence, "builder": learned.builder} if learned else None


def _against_steady(rung: Rung) -> dict[str, Any] | None:
    if not rung.verdict:
        return None
    change = rung.difference.change if rung.difference else None
    return {
        "verdict": rung.verdict,
        "difference": change.value if change else None,
        "ci95": [change.low, change.high] if change else [-1.0, 1.0],
    }
