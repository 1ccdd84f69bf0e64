"""`kippelino check`: the verdict on a tower, and the trials that can be added to it."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kippelino_sim.cli.output import (
    BAD_INPUT_STATUS,
    Engine,
    EngineOption,
    error_as_json,
    in_file,
    print_json,
    print_problem,
    tower_with_warnings,
)
from kippelino_sim.model.errors import BadInput, KippelinoError, printable
from kippelino_sim.model.text import counted, percent, percent_range

if TYPE_CHECKING:
    from kippelino_sim.analysis.trials import Tilt
    from kippelino_sim.game.verdict import Verdict
    from kippelino_sim.model.tower import TowerFile

EXAMPLES = """\
kippelino check tower.json
kippelino check near-miss --seconds 60
kippelino check saves/*.json --engine bullet --json
kippelino check finished --tilt --hand-error 1
"""
_MOST_ERROR_MM = 50
_REBUILDS = 100
_MOST_REBUILDS = 100_000
_DIRECTIONS = ("+x", "+x +y", "+y", "-x +y", "-x", "-x -y", "-y", "+x -y")
_BAR_WIDTH = 20


_Trial = tuple[dict[str, Any] | None, str]  # its JSON and its words


def check(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Tower files, or built-in towers' names.")
    ],
    *,
    engine: EngineOption = Engine.AUTO,
    seconds: Annotated[float, typer.Option(metavar="S", help="Leave the tower for this much longer.")] = 0.0,
    tilt: Annotated[
        bool,
        typer.Option("--tilt", help="Find the table's tilt at which it moves, and at which it collapses."),
    ] = False,
    hand_error: Annotated[
        float | None,
        typer.Option(metavar="MM", help="Count how often it survives being rebuilt with this error."),
    ] = None,
    rebuilds: Annotated[
        int | None,
        typer.Option(metavar="N", help=f"How many times, for --hand-error. [default: {_REBUILDS}]"),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides the errors, for --hand-error.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a file.")] = False,
) -> None:
    """Simulate towers until they rest or collapse, and give a verdict."""
    from kippelino_sim.game import verdict as verdicts
    from kippelino_sim.physics.settings import MOST_SECONDS

    if not 0 <= seconds <= MOST_SECONDS:
        raise BadInput(f"must be from 0 to {MOST_SECONDS:g}", place="--seconds")
    if hand_error is not None and not 0 <= hand_error <= _MOST_ERROR_MM:
        raise BadInput(f"must be from 0 to {_MOST_ERROR_MM}", place="--hand-error")
    if rebuilds is not None and (hand_error is None or not 1 <= rebuilds <= _MOST_REBUILDS):
        raise BadInput(f"must be from 1 to {_MOST_REBUILDS:,}, and needs --hand-error", place="--rebuilds")

    was_refused = False
    for file in files:
        try:
            with error_as_json(file, as_json), in_file(file):
                tower = tower_with_warnings(file)
                verdict = verdicts.check(tower, engine.value, seconds)
                trials = {"tilt": _tilt_trial(tower, verdict, engine.value)} if tilt else {}
                if tower.puzzle:
                    trials["puzzle"] = _puzzle_trial(tower)
                if hand_error is not None:
                    trials["rebuild"] = _rebuild_trial(
                        tower, hand_error, rebuilds or _REBUILDS, seed, engine.value
                    )
        except KippelinoError as error:
            was_refused = True
            print_problem(error)
            continue
        if as_json:
            print_json(
                {"file": file, **verdict.to_json(), **{key: facts for key, (facts, _) in trials.items()}}
            )
        else:
            print_verdict(file, verdict)
            for _, words in trials.values():
                print(f"  {words}")
    if was_refused:
        raise typer.Exit(BAD_INPUT_STATUS)


def headline(verdict: Verdict) -> str:
    boards = counted(verdict.boards, "level")
    if collapse := verdict.collapse:
        when = f"on move {collapse.move}" if collapse.move else "when it was let go"
        return f"collapsed {when}, with {boards}: level {collapse.level} touched the {collapse.touched}"
    state = "standing" if verdict.outcome == "standing" else f"leaning by {verdict.max_tilt_deg:.1f}°"
    remarks = {
        "given up": verdict.conceded,
        "still held": verdict.held,
        f"move {verdict.restless_move} never came to rest": verdict.restless_move is not None,
        "still moving": not verdict.settled and verdict.restless_move is None,
        "topped out!": verdict.complete,
    }
    return ", ".join([state, boards, f"{verdict.height_mm:.1f} mm high", *filter(remarks.get, remarks)])


def print_verdict(file: str, verdict: Verdict) -> None:
    print(f"{printable(file)}: {headline(verdict)}")
    if verdict.note:
        print(f"  Note: {verdict.note}.")
    for caveat in verdict.caveats:
        print(f"  Warning: {caveat}.")
    if not verdict.margins:
        if verdict.boards:
            print(
                "  No margins: a card was tilted or on the ground at the last release, or is not let go yet."
            )
        return
    print("  Margins at the last release (how far the load is inside its support):")
    print("  level     margin  would go toward")
    widest_mm = max(1.0, *(level.margin_mm for level in verdict.margins))
    for level in reversed(verdict.margins):
        direction = _DIRECTIONS[round(level.toward_deg / 45) % 8]
        bar = "#" * round(_BAR_WIDTH * level.margin_mm / widest_mm) if level.margin_mm > 0 else "tips"
        mark = "  <- weakest" if level is verdict.weakest else ""
        toward = f"{round(level.toward_deg) % 360:3}° ({direction})"
        print(f"  {level.level:5} {level.margin_mm:7.2f} mm  {toward:15} {bar}{mark}")


def _tilt_trial(tower: TowerFile, verdict: Verdict, engine: str) -> _Trial:
    from kippelino_sim.analysis.trials import STEEPEST_TILT_DEG, tilt_limits

    if verdict.collapse or not verdict.boards:
        return None, "The table is not tilted, since no tower stands on it."
    limits = tilt_limits(tower.deck, verdict.pieces, engine)

    def when(verb: str, tilt: Tilt | None) -> str:
        if tilt is None:
            return f"never {verb} up to {STEEPEST_TILT_DEG:g}°"
        return f"first {verb} at {tilt.tilt_deg:.1f}° (downhill toward {tilt.toward_deg:.0f}°)"

    words = f"On a tilting table it {when('moves', limits.moves)}, and {when('collapses', limits.collapses)}."
    return asdict(limits), words


def _rebuild_trial(tower: TowerFile, error_mm: float, count: int, seed: int, engine: str) -> _Trial:
    from kippelino_sim.analysis.trials import rebuild

    rebuilds = rebuild(tower, error_mm, count, seed, engine)
    rate = rebuilds.survival
    facts = {
        "hand_error_mm": error_mm,
        "rebuilds": count,
        **asdict(rebuilds),
        "survival_rate": rate and rate.value,
        "ci95": [rate.low, rate.high] if rate else [0.0, 1.0],
    }
    words = f"Rebuilt {counted(count, 'time')} with {error_mm:g} mm of hand error"
    words += (
        f", it survives {percent(rate.value)} (95% interval: {percent_range(rate.low, rate.high)})."
        if rate
        else "."
    )
    if rebuilds.stuck:
        words += f" In {rebuilds.stuck} of the failures, a move was no longer legal."
    if rebuilds.unsettled:
        words += f" {rebuilds.unsettled} never came to rest, counted neither way."
    return facts, words


def _puzzle_trial(tower: TowerFile) -> _Trial:
    """Play a puzzle's stored solution."""
    from kippelino_sim.game.puzzle import ReadyPuzzle

    assert tower.puzzle
    task = f"A puzzle: add {counted(tower.puzzle.boards, 'level')} without a collapse."
    facts = {"boards": tower.puzzle.boards, "solved": False, "margin_mm": None, "problem": None}
    try:
        margin_mm = ReadyPuzzle.of(tower).solution_margin_mm
    except BadInput as error:
        return {**facts, "problem": str(error)}, printable(f"{task} Its solution fails: {error}.")
    words = f"{task} Its solution leaves {margin_mm:.2f} mm."
    return {**facts, "solved": True, "margin_mm": margin_mm}, words
