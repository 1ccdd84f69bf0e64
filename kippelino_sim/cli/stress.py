"""`kippelino stress`: reading its flags, and printing its progress and results."""

from __future__ import annotations

import csv
import shutil
import textwrap
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kippelino_sim.cli.output import (
    BAD_INPUT_STATUS,
    ENGINE_HELP,
    Engine,
    as_flags,
    error_as_json,
    print_json,
    print_problem,
    print_warnings,
)
from kippelino_sim.model.errors import BadInput, KippelinoError, printable
from kippelino_sim.model.limits import CROSS_CHECKED_GAMES, MOVE_SECONDS, check_move_seconds
from kippelino_sim.model.spelling import plain_key, read_id
from kippelino_sim.model.text import percent, percent_range

if TYPE_CHECKING:
    from kippelino_sim.analysis.statistics import Estimate
    from kippelino_sim.model.moves import HouseRules
    from kippelino_sim.stress.ladder import Rung
    from kippelino_sim.stress.plan import Plan, Setting, Variant
    from kippelino_sim.stress.results import Tally
    from kippelino_sim.stress.run import Run
    from kippelino_sim.stress.workers import Pool

EXAMPLES = """\
kippelino stress classic
kippelino stress classic --builder all --out report
kippelino stress classic mine.csv --builder novice --builder steady --games 500 --out report
kippelino stress classic --set disc.diameter=18 --sweep friction=0.2,0.3,0.4
kippelino stress classic --sweep rules.adjustments=0,1 --set rules.holding=no
kippelino stress classic --seats steady,steady,novice
kippelino stress classic --order 3,1,2,4,5,6,7,8,9,10,11,12
kippelino stress classic --builder steady:hand_mm=2,adjusts=no --builder my_builder:build
kippelino stress classic --games 10000 --scheduler tcp://127.0.0.1:8786 --out big
"""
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
    seats: Annotated[
        str | None,
        typer.Option(metavar="A,B[,C,D]", help="Play matches between these builders. The first seat begins."),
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
    engine: Annotated[Engine | None, typer.Option(help=f"{ENGINE_HELP} [default: fast]")] = None,
    cross_check: Annotated[
        int, typer.Option(metavar="N", help="Play each row's first N games in PyBullet too, or none with 0.")
    ] = CROSS_CHECKED_GAMES,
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
    """Play many games on each deck, and report how hard it is and which cards are to blame."""
    start_s = time.perf_counter()
    from kippelino_sim.stress.folder import Folder
    from kippelino_sim.stress.plan import MOST_CASES, Plan, usual_rules
    from kippelino_sim.stress.run import Run, read_builders

    check_games(games)
    _check_workers(workers)
    check_move_seconds(move_seconds)
    if cross_check < 0:
        raise BadInput("must be a number of games, or 0 for none", place="--cross-check")
    pile = () if order is None else read_order(order)
    is_match = seats is not None
    if seats is None:
        builders = read_builders(builder or ["steady"], move_seconds)
    elif builder:
        raise BadInput("names the builders of a match, so leave out --builder", place="--seats")
    else:
        builders = _read_seats(seats, move_seconds)
    rules = usual_rules(is_match=is_match)
    variants, was_refused = _variants(decks, fixed or [], sweep or [], pile, rules, as_json=as_json)
    plan = Plan(
        variants, builders, games, seed, read_engine(engine), move_seconds, pile, cross_check, is_match
    )
    if len(plan.cases) > MOST_CASES:
        raise BadInput(
            f"{len(plan.cases)} mixes of deck, builder and setting are asked for; the limit is {MOST_CASES}"
        )
    if variants:
        with ExitStack() as stack:
            pool = stack.enter_context(closing(open_pool(workers, scheduler)))
            plan = _prepared_with_progress(plan)
            run = Run(plan, stack.enter_context(closing(Folder(out, plan))) if out else None)
            _play_with_progress(run, pool)
            _print_results(run, pool, time.perf_counter() - start_s, as_json=as_json)
    if was_refused:
        raise typer.Exit(BAD_INPUT_STATUS)


def read_engine(asked: Engine | None) -> str:
    """The engine that will play, with a word if that cannot be `fast`."""
    from kippelino_sim.stress.run import engine_to_use

    engine = engine_to_use(asked and asked.value)
    if engine != (asked or Engine.FAST):
        print_problem(
            "the fast engine needs numba, which does not load here, so the slower auto plays instead"
        )
    return engine


def _read_seats(text: str, move_seconds: float) -> tuple[str, ...]:
    from kippelino_sim.stress.plan import check_seats
    from kippelino_sim.stress.run import read_builders, split_builders

    seats = split_builders([text]) if text.strip() else []
    with as_flags(seats="--seats"):
        check_seats(seats)
    read_builders(seats, move_seconds)
    return tuple(seats)


def _variants(
    sources: list[str],
    fixed: list[str],
    sweeps: list[str],
    order: tuple[str, ...],
    rules: HouseRules,
    *,
    as_json: bool,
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
                    own = variants_of(source, deck, changes, settings, rules)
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
        raise BadInput("write the cards' ids from the top of the pile, such as 3,1,2", place="--order")
    if twice := [board for board, count in Counter(order).items() if count > 1]:
        raise BadInput(f"must name every card once, but names {board_list(twice)} twice", place="--order")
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


def _prepared_with_progress(plan: Plan) -> Plan:
    from kippelino_sim.stress.progress import compile_engine, counting, tell
    from kippelino_sim.stress.run import prepared

    compile_engine(plan.engine)  # first, as it shows its own progress
    if not any(name.lower().partition(":")[0].strip() == "veteran" for name in plan.builders):
        return plan
    tell("The veteran is searching for its rule, which takes a few seconds for each deck and setting.")
    with counting("decks learned", len(plan.variants)) as advance:
        return prepared(plan, advance)


def _play_with_progress(run: Run, pool: Pool) -> None:
    from kippelino_sim.stress.progress import counting, tell

    games = "matches" if run.plan.is_match else "games"
    if run.played:
        tell(f"Going on from {len(run.played):,} of {run.total:,} {games}, which are in the folder already.")
    if run.beyond:
        most = max(played.result.game for played in run.beyond)
        tell(
            f"The folder's later {games} are kept, but left out of these results; --games {most} counts them."
        )
    try:
        with counting(games, run.total, len(run.played)) as advance:
            run.finish(pool, advance)
        with counting(
            "cross-checks", run.plan.checked_games * len(run.plan.cases), len(run.checks)
        ) as advance:
            run.cross_check(pool, advance)
    except (KeyboardInterrupt, KippelinoError):
        advice = (
            "The same command goes on from here." if run.folder else "With --out DIR, a run can be resumed."
        )
        tell(f"Stopped after {len(run.played):,} of {run.total:,} {games}. {advice}")
        raise


def _print_results(run: Run, pool: Pool, wall_s: float, *, as_json: bool) -> None:
    """Write the report and print the results, which are printed even if it cannot be written."""
    from kippelino_sim.stress.progress import tell

    try:
        if run.folder:
            from kippelino_sim.stress.report import write_report

            tell("Writing the report...")
            write_report(run, run.folder, pool)
    finally:
        if as_json:
            _print_lines(run, wall_s)
        else:
            (_print_matches if run.plan.is_match else _print_ladders)(run.tallies())
    if as_json:
        return
    if run.folder:
        print(printable(f"The full report: open {run.folder.path / run.report_name} in a browser."))
    elif not run.plan.is_match:
        print("For the full report, with pictures and towers to replay, run this again with --out DIR.")


def _print_lines(run: Run, wall_s: float) -> None:
    from kippelino_sim.stress.findings import compare, trouble_words
    from kippelino_sim.stress.run import json_lines

    tallies = run.tallies()
    for tally, line in zip(tallies, json_lines(run, wall_s), strict=True):
        print_json(line)
        for sentence in trouble_words(tally):
            print_problem(f"{tally.case.label}: {sentence}")
    if not run.plan.is_match:
        for sentence in filter(None, (each.identity_words for each in compare(tallies))):
            print_problem(sentence)


def _print_ladders(tallies: list[Tally]) -> None:
    from kippelino_sim.stress import findings
    from kippelino_sim.stress.ladder import answers_of, ladders_of, missing_words, told_singly, trick_words

    plan = tallies[0].plan
    ladders = ladders_of(tallies)
    risks = [findings.risks_of(tally) for tally in tallies]
    counts = ["games", *["decided", "errors", "unsettled"] * any(tally.undecided for tally in tallies)]
    against = [f"points over {ladders[0].leading.case.builder} (95%)"] * (len(plan.builders) > 1)
    rows = [["deck", "builder", *counts, "finished", "95% interval", *against, "cards to blame"]]
    unblamed = "not told in one order" if plan.order else "too few losses to say"
    for rung in (rung for ladder in ladders for rung in ladder.rungs):
        tally = rung.tally
        its_risks = risks[tally.number]
        numbers = (len(tally.results), len(tally.decided), tally.endings["error"], tally.endings["unsettled"])
        figures = [f"{number:,}" for number in numbers[: len(counts)]]
        figures += _share_cells(tally.completion) + [_change_cell(rung)] * len(against)
        blamed = ", ".join(its_risks.blamed) or ("none" if its_risks.boards else unblamed)
        rows.append([tally.case.variant.label, tally.case.builder, *figures, blamed])
    _print_table(rows, figures=range(2, len(rows[0]) - 1))
    sentences = [
        f"{ladder.variant.label}: " * (len(ladders) > 1) + " ".join(answer)
        for ladder in told_singly(ladders)
        for answer in answers_of(ladder)
    ]
    sentences += [*trick_words(ladders), *missing_words(ladders[0]), *findings.order_words(plan)]
    for comparison in findings.compare(tallies):
        sentences += [comparison.words, *(f"  {line}" for line in comparison.figures)]
    if len(tallies) == 1:
        sentences += findings.blame_words(tallies[0], risks[0]) + findings.failure_words(tallies[0])
    _print_sentences(sentences, tallies)


def _print_matches(tallies: list[Tally]) -> None:
    from kippelino_sim.stress.matches import match_words, seats_of

    rows = [["deck", "builder", "seat", "matches", "share of wins", "95% interval"]]
    sentences = []
    for tally in tallies:
        label = tally.case.variant.label
        matches = f"{len(tally.decided):,}"
        rows += [
            [label, seat.builder, str(seat.number), matches, *_share_cells(seat.share)]
            for seat in seats_of(tally)
        ]
        sentences += [f"{label}: " * (len(tallies) > 1) + words for words in match_words(tally)]
    _print_table(rows, figures=range(2, len(rows[0])))
    _print_sentences(sentences, tallies)


def _share_cells(share: Estimate | None) -> list[str]:
    return [percent(share.value), percent_range(share.low, share.high)] if share else ["-", "-"]


def _change_cell(rung: Rung) -> str:
    if not rung.difference:
        return "-"
    value, low, high = (f"{round(100 * part):+d}" for part in rung.difference.change)
    return f"{value} ({low} to {high})"


def _print_table(rows: list[list[str]], figures: range) -> None:
    """The columns of `figures` are set to the right."""
    from rich.cells import cell_len

    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [
            gap + cell if n in figures else cell + gap
            for n, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        ]
        print("  ".join(cells).rstrip())
    print()


def _print_sentences(sentences: list[str], tallies: list[Tally]) -> None:
    """These, and then those that end every run."""
    from kippelino_sim.stress.findings import CAVEAT, engine_words, trouble_words

    rules = [
        f"On {variant.label}, {name}'s rule is: {learned.sentence} To play it: {learned.builder}"
        for variant in tallies[0].plan.variants
        for name, learned in variant.learned.items()
    ]
    troubles = [f"{tally.case.label}: {words}" for tally in tallies for words in trouble_words(tally)]
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    wrapper = textwrap.TextWrapper(
        width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    for sentence in [*sentences, *rules, *troubles, *engine_words(tallies), CAVEAT]:
        print(wrapper.fill(printable(sentence)))
