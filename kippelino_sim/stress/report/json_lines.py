"""What `kippelino stress --json` prints."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from kippelino_sim.stress.report.ladder import Rung, ladders_of
from kippelino_sim.stress.report.risks import Risks
from kippelino_sim.stress.run.results import FAILURES
from kippelino_sim.stress.run.runner import Run


def json_lines(run: Run, risks: Sequence[Risks], wall_s: float) -> list[dict[str, Any]]:
    """An object for each case, in the plan's order."""
    shares = run.time_shares()
    lines = {}
    for ladder in ladders_of(run.tallies()):
        for rung in ladder.rungs:
            case = rung.tally.number
            lines[case] = {
                **_line(rung, risks[case]),
                "habits": ladder.habits,
                "wall_s": wall_s * shares[case],
            }
    return [lines[case] for case in sorted(lines)]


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
