"""`kippelino design`: reading its flags, and printing its progress and the deck that it found."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kippelino_sim.cli.deck import print_doubts, print_estimates
from kippelino_sim.cli.output import (
    ENGINE_HELP,
    INTERRUPTED_STATUS,
    Engine,
    as_flags,
    deck_with_warnings,
    error_as_json,
    print_json,
    print_warnings,
    print_wrapped,
    replacing,
)
from kippelino_sim.cli.stress import SchedulerOption, WorkersOption, check_games, open_pool, read_engine
from kippelino_sim.files.io import check_ending, files_read
from kippelino_sim.model.errors import BadInput, printable
from kippelino_sim.model.limits import TEXT_LENGTH
from kippelino_sim.model.text import counted, listed, percent, percent_range

if TYPE_CHECKING:
    from kippelino_sim.design.aims import Goal, Limits, Wish
    from kippelino_sim.design.designer import Designer, Trial
    from kippelino_sim.design.outcome import Design, DesignOutcome
    from kippelino_sim.model.deck import Deck
    from kippelino_sim.stress.workers import Pool


EXAMPLES = """\
kippelino design mine.csv
kippelino design --target novice=50 --target steady=98 --out family.toml
kippelino design mine.csv --target novice=30 --keep 1,2,3 --most-move 8 --out better.csv
kippelino design --target steady=90 --at-most stacker=40 --vary disc.height=4..9 --out tall.toml
"""
_MISSED_STATUS = 1
_QUIET_S = 10.0  # between lines of progress, where there is no terminal to redraw one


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
        list[str] | None, typer.Option(metavar="ID,...", help="Cards whose spots must not move.")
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
            metavar="N", help="Real games that measure an aim near 50%; others get fewer. [default: 1100]"
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="Decides the search, the deals and the errors.")] = 0,
    engine: Annotated[Engine | None, typer.Option(help=f"{ENGINE_HELP} [default: fast]")] = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the new deck here: .toml, .json, .csv or .svg.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Search for a deck that is as hard as you ask. With no aim, say which spot to move where."""
    start_s = time.perf_counter()
    from kippelino_sim.design.aims import read_aims, read_limits
    from kippelino_sim.design.designer import USUAL_GAMES, Designer
    from kippelino_sim.design.outcome import advice_on, best_so_far

    is_finished = True
    with error_as_json(source, as_json):
        with files_read() as inputs:
            deck = deck_with_warnings(source)
        with as_flags(targets="--target", at_most="--at-most"):
            aims = read_aims(_wishes(target or [], "--target"), _wishes(at_most or [], "--at-most"))
        with as_flags(keep="--keep", most_move="--most-move", vary="--vary"):
            limits = read_limits(deck, keep or [], most_move, _ranges(vary or []))
        limits.check_stock(deck, source)
        if aims:
            out = _checked_out(out, deck, limits)
            inputs.check_output(out)
            games = USUAL_GAMES if games is None else games
            check_games(games)
            with closing(open_pool(workers, scheduler)) as pool, replacing(out):
                designer = Designer(
                    replace(deck, name=_name_for(out)), aims, limits, seed, games, read_engine(engine)
                )
                is_finished = _work(designer, pool, out)
            found = replace(best_so_far(deck, designer), file=out)
            print_warnings(out, found.warnings)
        else:
            _refuse_without_aim(
                vary=vary, games=games, engine=engine, workers=workers, scheduler=scheduler, out=out
            )
            found = advice_on(deck, limits, seed)
    found = replace(found, wall_s=time.perf_counter() - start_s)
    if as_json:
        print_json(found.to_json())
    elif found.aims:
        _print_outcomes(found)
    else:
        _print_advice(found)
    if not found.met:
        raise typer.Exit(_MISSED_STATUS if is_finished else INTERRUPTED_STATUS)


def _wishes(texts: Sequence[str], flag: str) -> list[Wish]:
    """Builders and percentages, from `novice=50`, or `steady:hand_mm=2=50`."""
    wishes: list[Wish] = []
    for text in texts:
        builder, _, percentage = text.rpartition("=")
        if not builder.strip() or not percentage.strip():
            raise BadInput(f"write it like {flag} novice=50", place=f"{flag} {text}")
        wishes.append((builder, percentage))
    return wishes


def _ranges(texts: Sequence[str]) -> list[tuple[str, str, str]]:
    """Keys and their ends, from `disc.height=6..8`."""
    ranges = []
    for text in texts:
        key, _, ends = text.partition("=")
        low, _, high = ends.partition("..")
        if not (key.strip() and low.strip() and high.strip()) or high.startswith("."):
            raise BadInput("write it like --vary disc.height=4..8", place=f"--vary {text}")
        ranges.append((key.strip(), low.strip(), high.strip()))
    return ranges


def _refuse_without_aim(**flags: object) -> None:
    for name, value in flags.items():
        if value is not None:
            raise BadInput("needs an aim, such as --target novice=50", place=f"--{name}")


def _checked_out(out: str | None, deck: Deck, limits: Limits) -> str:
    """Refuses now what could not be written after the work."""
    from kippelino_sim.export.sheets import DECK_SUFFIXES
    from kippelino_sim.files.deck_tables import left_out_of_csv

    if out is None:
        raise BadInput("is needed for the new deck, as in --out mine.toml", place="--out")
    suffix = check_ending(out, DECK_SUFFIXES, "--out")
    lost = dict.fromkeys([*left_out_of_csv(deck), *(each.key for each in limits.ranges)])
    if suffix == ".csv" and lost:
        raise BadInput(f"a CSV cannot hold this deck's {', '.join(lost)}; use .toml", out, "--out")
    return out


def _name_for(out: str) -> str:
    return Path(out).stem.encode(errors="replace").decode()[:TEXT_LENGTH].strip() or "unnamed"


def _work(designer: Designer, pool: Pool, out: str) -> bool:
    """Run the search, and say whether it got to the end. However it ends, the best deck is written."""
    from kippelino_sim.export.sheets import save_deck
    from kippelino_sim.stress.progress import compile_engine

    is_finished = True
    try:
        compile_engine(designer.engine)
        with closing(_Progress(designer.aims, lambda deck: save_deck(deck, out))) as progress:
            designer.finish(pool, progress)
    except KeyboardInterrupt:
        is_finished = False
    save_deck(designer.deck, out)
    return is_finished


def _print_advice(design: Design) -> None:
    print_wrapped(f"{design.deck.name}:")
    print_estimates(design.estimates, design.doubts)
    if not design.suggestions:
        print(f"\nNo move of one spot was found that clearly helps the {design.suggested_for} builder.")
    else:
        print(f"\nTo make it easier, with the estimated gain for {design.suggested_for} by each move alone:")
    for each in design.suggestions:
        move = "from [{:g}, {:g}] to [{:g}, {:g}]".format(*each.from_mm, *each.to_mm)
        print(printable(f"  {100 * each.gain:+5.1f} points  card {each.board}: move {each.colour} {move}"))
    print("\nFor a deck that meets an aim, add for example --target novice=50 --out new.toml.")


def _print_outcomes(design: Design) -> None:
    if all(outcome.measured for outcome in design.aims):
        print("Measured by real games, on deals that had no part in making this deck:")
        for outcome in design.aims:
            print(printable(f"  {_measurement(outcome)}"))
        _print_verdict(design)
        for outcome in design.aims:
            if learned := outcome.trial and outcome.trial.learned:
                print_wrapped(f"On this deck, {outcome.aim.builder}'s rule is: {learned.sentence}")
    else:
        print("Stopped. This is the best deck so far, and its rates have not been measured.")
    for aim in (outcome.aim for outcome in design.aims):
        if aim.stand_in:
            print_wrapped(
                f"The quick model cannot play {aim.builder}, so {aim.stand_in} stood in for it in the "
                f"search. Only the real games are {aim.builder}'s own."
            )
    changes = [f"{counted(len(design.moves_mm), 'spot')} moved"]
    if design.moves_mm:
        changes[0] += f", by at most {max(design.moves_mm):.1f} mm"
    changes += [f"{key} is {value}" for key, value in design.varied.items()]
    print_wrapped(f"Wrote {design.file}: {'; '.join(changes)}.")


def _measurement(outcome: DesignOutcome) -> str:
    aim = outcome.aim
    rate = outcome.measured
    trial = outcome.trial
    assert rate and trial
    wanted = f"{'at most ' * aim.is_ceiling}{100 * aim.wanted:g}%"
    games = counted(trial.games, "game") + f", and {trial.undecided} undecided" * bool(trial.undecided)
    return (
        f"{aim.builder} finishes {percent(rate.value)} ({percent_range(rate.low, rate.high)}; {games}). "
        f"Wanted {wanted}: {'met' if outcome.is_met else 'MISSED'}"
    )


def _print_verdict(design: Design) -> None:
    from kippelino_sim.design.aims import TOLERANCE

    if design.met:
        has_target = any(not outcome.aim.is_ceiling for outcome in design.aims)
        print("Every aim is met" + f", each target within {100 * TOLERANCE:.0f} points" * has_target + ".")
        rates = [outcome.measured for outcome in design.aims if outcome.measured]
        if any(rate.high - rate.low > 3 * TOLERANCE for rate in rates):
            print("With so few games, the true rates may be further off, as the ranges show.")
        return
    if not design.moves_mm and not design.varied:
        print(
            "No deck was found that is clearly nearer to the aims than the given one, so that is unchanged."
        )
    missed = [outcome for outcome in design.aims if not outcome.is_met]
    if far := [outcome.aim.builder for outcome in missed if not outcome.may_be_luck]:
        print_wrapped(
            f"The aim for {listed(far)} is out of this search's reach, and this is the nearest deck that it "
            "found. Ask for less, keep fewer cards, let spots move further, or --vary a measurement such as "
            "disc.diameter or disc.height."
        )
        print_doubts(design.doubts)
    else:
        print_wrapped(
            "The miss is small enough to be luck, and this is the nearest deck that was found. "
            "More --games would correct and measure it more finely."
        )


class _Progress:
    """Shows a line for each stage, and one that is kept up to date. `save` gets each new deck."""

    def __init__(self, aims: Sequence[Goal], save: Callable[[Deck], None]) -> None:
        from rich.console import Console
        from rich.live import Live

        self._aims = aims
        self._save = save
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        self._live = Live(console=self._console, transient=True, refresh_per_second=4, redirect_stdout=False)
        self._is_terminal = sys.stderr.isatty()
        self._games = 0
        self._played = 0
        self._told_s = 0.0
        self._tell("Ctrl-C keeps the best deck so far.")
        if self._is_terminal:
            self._live.start()

    def searched(self, expected: Sequence[float]) -> None:
        self._update(f"  estimated so far: {self._rates(expected)}")

    def playing(self, deck: Deck, games: int, *, is_given: bool) -> None:
        if not is_given:
            self._save(deck)
        self._games = games
        self._played = 0
        self._tell(
            f"Playing up to {counted(games, 'real game')} of the {'given' if is_given else 'new'} deck."
        )

    def played_one(self) -> None:
        self._played += 1
        self._update(f"  {self._played:,}/{self._games:,} games")

    def tried(self, trials: Sequence[Trial]) -> None:
        rates = self._rates([trial.rate for trial in trials])
        self._tell(f"  {counted(self._played, 'game')} gave {rates}. Searching with the quick model.")

    def close(self) -> None:
        if self._is_terminal:
            self._live.stop()

    def _rates(self, rates: Sequence[float]) -> str:
        pairs = zip(self._aims, rates, strict=True)
        return printable(", ".join(f"{aim.builder} {percent(rate)}" for aim, rate in pairs))

    def _tell(self, words: str) -> None:
        self._told_s = time.monotonic()
        self._live.update("")
        self._console.print(words)

    def _update(self, words: str) -> None:
        if self._is_terminal:
            self._live.update(words)
        elif time.monotonic() - self._told_s >= _QUIET_S:
            self._tell(words)
