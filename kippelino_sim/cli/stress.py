"""`kippelino stress`."""

import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kippelino_sim.cli.output import BAD_INPUT_STATUS, print_json, print_problem, print_warnings
from kippelino_sim.cli.pools import SchedulerOption, WorkersOption, check_workers, open_pool
from kippelino_sim.model.errors import BadInput, KippelinoError
from kippelino_sim.model.thinking import MOVE_SECONDS, check_move_seconds
from kippelino_sim.physics.settings import Engine

if TYPE_CHECKING:
    from kippelino_sim.stress.run.plan import Plan, Variant
    from kippelino_sim.stress.run.runner import Run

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
    engine: Annotated[
        Engine, typer.Option(help="auto freezes what statics proves; bullet freezes nothing.")
    ] = Engine.AUTO,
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
    from kippelino_sim.cli.results import stress_run
    from kippelino_sim.stress.run.builders import read_builders
    from kippelino_sim.stress.run.order import read_order
    from kippelino_sim.stress.run.plan import MOST_CASES, MOST_GAMES, Plan

    if not 1 <= games <= MOST_GAMES:
        raise BadInput(f"must be from 1 to {MOST_GAMES:,}", place="--games")
    check_workers(workers)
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
            run = _run(plan, out, stack)
            stress_run.play_with_progress(run, pool)
            stress_run.print_results(run, pool, time.perf_counter() - start_s, as_json=as_json)
    if was_refused:
        raise typer.Exit(BAD_INPUT_STATUS)


def _variants(
    sources: list[str], fixed: list[str], sweeps: list[str], order: tuple[str, ...], *, as_json: bool
) -> "tuple[tuple[Variant, ...], bool]":
    """Those of the decks that can be used, and whether any could not. It shows their warnings."""
    from kippelino_sim.files.decks import load_deck
    from kippelino_sim.stress.run.order import check_order
    from kippelino_sim.stress.run.plan import read_settings
    from kippelino_sim.stress.run.variants import told_apart, variants_of, warnings_of

    changes, settings = read_settings(fixed, sweeps)
    variants = []
    was_refused = False
    for source in sources:
        try:
            deck = load_deck(source)
            if order:
                check_order(order, deck, source)
            variants += variants_of(source, deck, changes, settings)
        except KippelinoError as error:
            was_refused = True
            print_problem(error)
            if as_json:
                print_json({"file": source, "error": str(error)})
    named = told_apart(variants)
    for place, warnings in warnings_of(named).items():
        print_warnings(place, warnings)
    return named, was_refused


def _run(plan: "Plan", out: Path | None, stack: ExitStack) -> "Run":
    from kippelino_sim.stress.run.folder.run_folder import Folder
    from kippelino_sim.stress.run.runner import Run

    return Run(plan, stack.enter_context(closing(Folder(out, plan))) if out else None)
