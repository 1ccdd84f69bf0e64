"""`kippelino design`."""

import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kippelino_sim.cli.output import INTERRUPTED_STATUS, print_json, print_warnings, replacing
from kippelino_sim.cli.pools import SchedulerOption, WorkersOption, open_pool
from kippelino_sim.files.common.file_kinds import check_ending
from kippelino_sim.model.errors import BadInput, KippelinoError

if TYPE_CHECKING:
    from kippelino_sim.design.designer import Designer
    from kippelino_sim.design.limits import Limits
    from kippelino_sim.model.deck import Deck
    from kippelino_sim.stress.run.workers.pool import Pool

EXAMPLES = """\
kippelino design mine.csv
kippelino design --target novice=50 --target steady=90 --out family.toml
kippelino design mine.csv --target steady=75 --keep 1,2,3 --most-move 8 --out better.csv
kippelino design --target steady=65 --at-most stacker=40 --vary disc.height=4..9 --out tall.toml
"""
_MISSED_STATUS = 1


def design(
    source: Annotated[
        str,
        typer.Argument(metavar="[DECK]", help="The deck to start from: a built-in one's name, or a file."),
    ] = "classic",
    *,
    target: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BUILDER=PERCENT", help="How often this builder should finish. Repeat it for several."
        ),
    ] = None,
    at_most: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BUILDER=PERCENT", help="Hold a builder, such as stacker, at or under this rate."
        ),
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="ID,...", help="Boards whose spots must not move.")
    ] = None,
    most_move: Annotated[
        float | None, typer.Option(metavar="MM", help="No spot moves further than this.")
    ] = None,
    vary: Annotated[
        list[str] | None, typer.Option(metavar="KEY=LOW..HIGH", help="A measurement that may change too.")
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Real games that measure an aim near 50%; others get fewer. [default: 300]"
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="Decides the search, the deals and the errors.")] = 0,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the new deck here: .toml, .json, .csv or .svg.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Search for a deck that is as hard as you ask. With no aim, say which spot to move where."""
    start_s = time.perf_counter()
    from kippelino_sim.cli.loading import deck_with_warnings
    from kippelino_sim.cli.results.design import print_design
    from kippelino_sim.design.aims import read_aims, split_wishes
    from kippelino_sim.design.designer import USUAL_GAMES, Designer, check_games
    from kippelino_sim.design.limits import read_limits, split_ranges
    from kippelino_sim.design.result import advice_on, best_so_far
    from kippelino_sim.files.common.inputs import files_read

    is_finished = True
    try:
        with files_read() as inputs:
            deck = deck_with_warnings(source)
        aims = read_aims(split_wishes(target or [], "--target"), split_wishes(at_most or [], "--at-most"))
        limits = read_limits(deck, keep or [], most_move, split_ranges(vary or []))
        if aims:
            out = _checked_out(out, deck, limits)
            inputs.check_output(out)
            games = USUAL_GAMES if games is None else games
            check_games(games)
            with closing(open_pool(workers, scheduler)) as pool, replacing(out):
                designer = Designer(replace(deck, name=_name_for(out)), aims, limits, seed, games)
                is_finished = _work(designer, pool, out)
            found = replace(best_so_far(deck, designer), file=out)
            print_warnings(out, found.warnings)
        else:
            _refuse_without_aim(vary=vary, games=games, workers=workers, scheduler=scheduler, out=out)
            found = advice_on(deck, limits, seed)
    except KippelinoError as error:
        if as_json:
            print_json({"file": source, "error": str(error)})
        raise
    found = replace(found, wall_s=time.perf_counter() - start_s)
    if as_json:
        print_json(found.to_json())
    else:
        print_design(found)
    if not found.met:
        raise typer.Exit(_MISSED_STATUS if is_finished else INTERRUPTED_STATUS)


def _refuse_without_aim(**flags: object) -> None:
    for name, value in flags.items():
        if value is not None:
            raise BadInput("needs an aim, such as --target steady=75", place=f"--{name}")


def _checked_out(out: str | None, deck: "Deck", limits: "Limits") -> str:
    """Refuses now what could not be written after the work."""
    from kippelino_sim.files.deck.table.csv_writer import left_out_of_csv
    from kippelino_sim.render.printing.deck_files import DECK_SUFFIXES

    if out is None:
        raise BadInput("is needed for the new deck, as in --out mine.toml", place="--out")
    suffix = check_ending(out, DECK_SUFFIXES, "--out")
    lost = dict.fromkeys([*left_out_of_csv(deck), *(each.key for each in limits.ranges)])
    if suffix == ".csv" and lost:
        raise BadInput(f"a CSV cannot hold this deck's {', '.join(lost)}; use .toml", out, "--out")
    return out


def _name_for(out: str) -> str:
    from kippelino_sim.files.common.limits import TEXT_LENGTH

    return Path(out).stem.encode(errors="replace").decode()[:TEXT_LENGTH].strip() or "unnamed"


def _work(designer: "Designer", pool: "Pool", out: str) -> bool:
    """Whether it got to the end. However it ends, the best deck is written."""
    from kippelino_sim.cli.results.design_progress import DesignProgress
    from kippelino_sim.render.printing.deck_files import save_deck

    try:
        with closing(DesignProgress(designer.aims, lambda deck: save_deck(deck, out))) as progress:
            designer.finish(pool, progress)
    except KeyboardInterrupt:
        save_deck(designer.search.best.deck, out)
        return False
    return True
