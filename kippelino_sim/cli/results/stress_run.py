"""What `kippelino stress` prints: its progress, and its results."""

import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from kippelino_sim.cli.output import print_json, print_problem
from kippelino_sim.model.errors import KippelinoError, printable
from kippelino_sim.model.words import percent, percent_range
from kippelino_sim.stress.report import findings
from kippelino_sim.stress.report.comparisons import compare
from kippelino_sim.stress.report.json_lines import json_lines
from kippelino_sim.stress.report.ladder import habit_words, ladders_of
from kippelino_sim.stress.report.risks import Risks, risks_of
from kippelino_sim.stress.run.results import Tally
from kippelino_sim.stress.run.runner import Run
from kippelino_sim.stress.run.workers.pool import Pool

# Progress is printed as lines where there is no terminal for a bar.
_FIRST_LINE_S = 3.0
_LATER_LINES_S = 15.0
_PACE_WINDOW_S = 300.0
_WIDEST = 110


def play_with_progress(run: Run, pool: Pool) -> None:
    if run.played:
        _tell(f"Going on from {len(run.played):,} of {run.total:,} games, which are in the folder already.")
    if run.beyond:
        most = max(played.result.game for played in run.beyond)
        _tell(
            f"The folder's later games are kept, but left out of these results; --games {most} counts them."
        )
    try:
        with (_progress_bar if sys.stderr.isatty() else _progress_lines)(run) as on_game:
            run.finish(pool, on_game)
    except (KeyboardInterrupt, KippelinoError):
        advice = (
            "The same command goes on from here." if run.folder else "With --out DIR, a run can be resumed."
        )
        _tell(f"Stopped after {len(run.played):,} of {run.total:,} games. {advice}")
        raise


def _tell(words: str) -> None:
    print(words, file=sys.stderr, flush=True)


@contextmanager
def _progress_bar(run: Run) -> Iterator[Callable[[], None]]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "games,",
        progress.TimeRemainingColumn(),
        "left",
    )
    with progress.Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=3,
        speed_estimate_period=_PACE_WINDOW_S,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=run.total, completed=len(run.played))
        yield lambda: bar.advance(task)


@contextmanager
def _progress_lines(run: Run) -> Iterator[Callable[[], None]]:
    first_s = 0.0
    first_done = len(run.played) + 1
    due_s = _FIRST_LINE_S

    def on_game() -> None:
        nonlocal first_s, due_s
        done = len(run.played)
        if done == first_done:  # the pace is taken from here, once the workers are up
            first_s = time.monotonic()
        elif (elapsed_s := time.monotonic() - first_s) >= due_s:
            due_s = elapsed_s + _LATER_LINES_S
            left = timedelta(seconds=round(elapsed_s / (done - first_done) * (run.total - done)))
            _tell(f"{done:,}/{run.total:,} games, {left} left")

    yield on_game


def print_results(run: Run, pool: Pool, wall_s: float, *, as_json: bool) -> None:
    """The results are printed even if the report then cannot be written."""
    tallies = run.tallies()
    risks = [risks_of(tally) for tally in tallies]
    try:
        if run.folder:
            from kippelino_sim.stress.report.page import write_report

            _tell("Writing the report...")
            write_report(run, run.folder, tallies, risks, pool)
    finally:
        if as_json:
            for tally, line in zip(tallies, json_lines(run, risks, wall_s), strict=True):
                print_json(line)
                for sentence in findings.trouble_words(tally):
                    print_problem(f"{tally.case.label}: {sentence}")
            for sentence in filter(None, (each.identity_words for each in compare(tallies))):
                print_problem(sentence)
        else:
            _print_table(tallies, risks)
    if as_json:
        return
    if run.folder:
        print(printable(f"The full report: open {run.folder.path / run.report_name} in a browser."))
    else:
        print("For the full report, with pictures and towers to replay, run this again with --out DIR.")


def _print_table(tallies: list[Tally], risks: list[Risks]) -> None:
    from rich.cells import cell_len

    counts = ["games", *["decided", "errors", "unsettled"] * any(tally.undecided for tally in tallies)]
    rows = [["deck", "builder", *counts, "finished", "95% interval", "boards to blame"]]
    plan = tallies[0].plan
    ladders = ladders_of(tallies)
    unblamed = "not told in one order" if plan.order else "too few losses to say"
    for tally in (rung.tally for ladder in ladders for rung in ladder.rungs):
        its_risks = risks[tally.number]
        rate = tally.completion
        figures = [percent(rate.value), percent_range(rate.low, rate.high)] if rate else ["-", "-"]
        blamed = ", ".join(its_risks.blamed) or ("none" if its_risks.boards else unblamed)
        numbers = (len(tally.results), len(tally.decided), tally.endings["error"], tally.endings["unsettled"])
        figures[:0] = (f"{number:,}" for number in numbers[: len(counts)])
        row = [tally.case.variant.label, tally.case.builder, *figures, blamed]
        rows.append([printable(cell) for cell in row])
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [
            gap + cell if 2 <= n < len(row) - 1 else cell + gap
            for n, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        ]
        print("  ".join(cells).rstrip())
    sentences = [*habit_words(ladders), *findings.order_words(plan)]
    sentences += [comparison.words for comparison in compare(tallies)]
    if len(tallies) == 1:
        sentences += findings.blame_words(tallies[0], risks[0]) + findings.failure_words(tallies[0])
    sentences += [
        f"{tally.case.label}: {words}" for tally in tallies for words in findings.trouble_words(tally)
    ]
    print()
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    for sentence in [*sentences, findings.CAVEAT]:
        print(textwrap.fill(printable(sentence), width, subsequent_indent="  ", break_on_hyphens=False))
