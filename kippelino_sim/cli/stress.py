"""`kippelino stress`: reading its flags, and printing its progress and results."""

from __future__ import annotations

import csv
import shutil
import sys
import textwrap
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kippelino_sim.cli.output import (
    BAD_INPUT_STATUS,
    Engine,
    EngineOption,
    as_flags,
    error_as_json,
    print_json,
    print_problem,
    print_warnings,
)
from kippelino_sim.model.errors import BadInput, KippelinoError, printable
from kippelino_sim.model.limits import MOVE_SECONDS, check_move_seconds
from kippelino_sim.model.spelling import plain_key, read_id
from kippelino_sim.model.text import percent, percent_range

if TYPE_CHECKING:
    from kippelino_sim.stress.findings import Risks
    from kippelino_sim.stress.plan import Setting, Variant
    from kippelino_sim.stress.results import Tally
    from kippelino_sim.stress.run import Run
    from kippelino_sim.stress.workers import Pool

EXAMPLES = """\
kippelino stress classic
kippelino stress classic --builder all --out report
kippelino stress classic mine.csv --builder novice --builder steady --games 500 --out report
kippelino stress classic --set disc.diameter=18 --sweep friction=0.2,0.3,0.4
kippelino stress classic --sweep rules.adjustments=0,1 --set rules.holding=no
kippelino stress classic --order 3,1,2,4,5,6,7,8,9,10,11,12
kippelino stress classic --builder steady:hand_mm=2,adjusts=no --builder my_builder:build
kippelino stress classic --games 10000 --scheduler tcp://127.0.0.1:8786 --out big
"""
# Progress is printed as lines where there is no terminal for a bar.
_FIRST_LINE_S = 3.0
_LATER_LINES_S = 15.0
_PACE_WINDOW_S = 300.0
_WIDEST = 110


WorkersOption = Annotated[
    int | None, typer.Option(metavar="W", help="Processes on this machine. [default: one a core]")
]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers instead.")
]


def stress(
    decks: Annotated[
        list[str], typer.Argument(metavar="DECK...", help="Built-in decks' names, or deck files.")
    ],
    *,
    games: Annotated[int, typer.Option(metavar="N", help="For each deck, builder and setting.")] = 200,
    builder: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A built-in builder such as novice, steady, expert or stacker, with changes as in"
            " steady:hand_mm=2; all, for every one; or your own module:name."
            " Repeat it for several, or part them with commas. [default: steady]",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="Decides the deals and the hand errors.")] = 0,
    order: Annotated[
        str | None,
        typer.Option(
            metavar="ID,ID,...", help="Play this one pile, top first, with fresh hand errors each game."
        ),
    ] = None,
    fixed: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Change a measurement of every deck, or a house rule."
        ),
    ] = None,
    sweep: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=A,B,...", help="Try several values of a measurement or a house rule."),
    ] = None,
    engine: EngineOption = Engine.AUTO,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Keep the report, games and towers here. A run can then resume, or grow."
        ),
    ] = None,
    move_seconds: Annotated[
        float,
        typer.Option(metavar="S", help="A builder that thinks longer than this makes its game an error."),
    ] = MOVE_SECONDS,
    as_json: Annotated[
        bool, typer.Option("--json", help="One JSON object for each deck, builder and setting.")
    ] = False,
) -> None:
    """Play many games on each deck, and report how hard it is and which boards are to blame."""
    start_s = time.perf_counter()
    from kippelino_sim.stress.folder import Folder
    from kippelino_sim.stress.plan import MOST_CASES, Plan
    from kippelino_sim.stress.run import Run, read_builders

    check_games(games)
    _check_workers(workers)
    check_move_seconds(move_seconds)
    pile = () if order is None else read_order(order)
    builders = read_builders(builder or ["steady"], move_seconds)
    variants, was_refused = _variants(decks, fixed or [], sweep or [], pile, as_json=as_json)
    plan = Plan(variants, builders, games, seed, engine.value, move_seconds, pile)
    if len(plan.cases) > MOST_CASES:
        raise BadInput(
            f"{len(plan.cases)} mixes of deck, builder and setting are asked for; the limit is {MOST_CASES}"
        )
    if variants:
        with ExitStack() as stack:
            pool = stack.enter_context(closing(open_pool(workers, scheduler)))
            run = Run(plan, stack.enter_context(closing(Folder(out, plan))) if out else None)
            _play_with_progress(run, pool)
            _print_results(run, pool, time.perf_counter() - start_s, as_json=as_json)
    if was_refused:
        raise typer.Exit(BAD_INPUT_STATUS)


def _variants(
    sources: list[str], fixed: list[str], sweeps: list[str], order: tuple[str, ...], *, as_json: bool
) -> tuple[tuple[Variant, ...], bool]:
    """Those of the decks that can be used, and whether any could not. It shows their warnings."""
    from kippelino_sim.files.decks import load_deck
    from kippelino_sim.stress.plan import check_order, check_stock, told_apart, variants_of, warnings_of

    changes, settings = read_settings(fixed, sweeps)
    variants = []
    was_refused = False
    for source in sources:
        try:
            with error_as_json(source, as_json):
                deck = load_deck(source)
                with as_flags(order="--order", set="--set", sweep="--sweep"):
                    if order:
                        check_order(order, deck, source)
                    own = variants_of(source, deck, changes, settings)
                check_stock(own)
                variants += own
        except KippelinoError as error:
            was_refused = True
            print_problem(error)
    named = told_apart(variants)
    for place, warnings in warnings_of(named).items():
        print_warnings(place, warnings)
    return named, was_refused


def read_settings(fixed: Sequence[str], sweeps: Sequence[str]) -> tuple[Setting, list[Setting]]:
    """The `--set` changes, and every combination of the `--sweep` values."""
    from kippelino_sim.stress.plan import MOST_CASES

    changes = tuple(_key_and_value(text, "--set", "disc.diameter=18") for text in fixed)
    keys = [key for key, _ in changes]
    choices = []
    count = 1
    for text in sweeps:
        key, listed = _key_and_value(text, "--sweep", "friction=0.2,0.3,0.4")
        values = dict.fromkeys(value.strip() for value in listed.split(",") if value.strip())
        count *= len(values)
        if not 0 < count <= MOST_CASES:
            raise BadInput(f"a run takes 1 to {MOST_CASES} settings", place=f"--sweep {key}")
        keys.append(key)
        choices.append([(key, value) for value in values])
    plain_keys = [plain_key(key) for key in keys]
    if repeated := [key for key in keys if plain_keys.count(plain_key(key)) > 1]:
        raise BadInput(f"{repeated[0]} is given twice; to try several values, use --sweep {repeated[0]}=A,B")
    return changes, list(product(*choices))


def _key_and_value(text: str, flag: str, example: str) -> tuple[str, str]:
    key, _, value = (part.strip() for part in text.partition("="))
    if not key or not value:
        raise BadInput(f"write it like {flag} {example}", place=f"{flag} {text}")
    return key, value


def read_order(text: str) -> tuple[str, ...]:
    """A pile, from ids parted by commas and quoted as in CSV, or by spaces as in games.csv."""
    from kippelino_sim.stress.plan import board_list

    try:
        (cells,) = csv.reader([text.strip()], delimiter="," if "," in text else " ", skipinitialspace=True)
        order = tuple(map(read_id, cells))
    except (ValueError, csv.Error):
        order = ()
    if not order:
        raise BadInput("write the boards' ids from the top of the pile, such as 3,1,2", place="--order")
    if twice := [board for board, count in Counter(order).items() if count > 1]:
        raise BadInput(f"must name every board once, but names {board_list(twice)} twice", place="--order")
    return order


def check_games(games: int) -> None:
    from kippelino_sim.stress.plan import MOST_GAMES

    if not 1 <= games <= MOST_GAMES:
        raise BadInput(f"must be from 1 to {MOST_GAMES:,}", place="--games")


def _check_workers(workers: int | None) -> None:
    from kippelino_sim.stress.plan import MOST_WORKERS

    if workers is not None and not 1 <= workers <= MOST_WORKERS:
        raise BadInput(f"must be from 1 to {MOST_WORKERS:,}", place="--workers")


def open_pool(workers: int | None, scheduler: str | None) -> Pool:
    """The workers that `--workers` and `--scheduler` ask for."""
    _check_workers(workers)
    if scheduler is None:
        from kippelino_sim.stress.workers import LocalPool, usable_cores

        return LocalPool(workers or usable_cores())
    from kippelino_sim.stress.cluster import DaskPool

    if workers:
        print_problem("--workers has no effect with --scheduler, whose workers are all used")
    with as_flags(scheduler="--scheduler"):
        return DaskPool(scheduler, warn=print_problem)


def _play_with_progress(run: Run, pool: Pool) -> None:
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


def _print_results(run: Run, pool: Pool, wall_s: float, *, as_json: bool) -> None:
    """Write the report and print the results, which are printed even if it cannot be written."""
    from kippelino_sim.stress.findings import compare, risks_of, trouble_words
    from kippelino_sim.stress.run import json_lines

    tallies = run.tallies()
    risks = [risks_of(tally) for tally in tallies]
    try:
        if run.folder:
            from kippelino_sim.stress.report import write_report

            _tell("Writing the report...")
            write_report(run, run.folder, tallies, risks, pool)
    finally:
        if as_json:
            for tally, line in zip(tallies, json_lines(run, risks, wall_s), strict=True):
                print_json(line)
                for sentence in trouble_words(tally):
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

    from kippelino_sim.stress import findings

    counts = ["games", *["decided", "errors", "unsettled"] * any(tally.undecided for tally in tallies)]
    rows = [["deck", "builder", *counts, "finished", "95% interval", "boards to blame"]]
    plan = tallies[0].plan
    ladders = findings.ladders_of(tallies)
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
    sentences = [*findings.habit_words(ladders), *findings.order_words(plan)]
    sentences += [comparison.words for comparison in findings.compare(tallies)]
    if len(tallies) == 1:
        sentences += findings.blame_words(tallies[0], risks[0]) + findings.failure_words(tallies[0])
    for tally in tallies:
        sentences += [f"{tally.case.label}: {words}" for words in findings.trouble_words(tally)]
    print()
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    for sentence in [*sentences, findings.CAVEAT]:
        print(textwrap.fill(printable(sentence), width, subsequent_indent="  ", break_on_hyphens=False))
