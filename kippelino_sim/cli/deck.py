"""`kippelino deck`: how a deck balances and how hard it is, or the deck in another format."""

from __future__ import annotations

import io
import sys
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from kippelino_sim.cli.output import (
    as_flags,
    error_as_json,
    print_json,
    print_warnings,
    print_wrapped,
    replacing,
)
from kippelino_sim.cli.stress import read_settings
from kippelino_sim.files.io import check_ending, files_read, write_atomically
from kippelino_sim.model.errors import BadInput, printable
from kippelino_sim.model.text import counted, percent

if TYPE_CHECKING:
    from kippelino_sim.analysis.deck import DeckReview
    from kippelino_sim.model.deck import Deck


EXAMPLES = """\
kippelino deck classic
kippelino deck classic --out mine.csv
kippelino deck classic --set disc.diameter=18 --out mine.svg
kippelino deck mine.csv --out mine.png
kippelino deck mine.csv --out mine.pdf --paper letter
"""
_LISTED_LETTERS = 12
_ID_WIDTH = 24


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"


def deck(
    source: Annotated[
        str,
        typer.Argument(
            metavar="DECK", help="A built-in deck's name, or a TOML, JSON, CSV, XLSX, ODS or SVG file."
        ),
    ],
    *,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a measurement, such as disc.diameter=18."),
    ] = None,
    out: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Convert to .toml, .json or .csv, edit or cut from .svg, draw to .png, "
            "or print and play from .pdf.",
        ),
    ] = None,
    paper: Annotated[Paper, typer.Option(case_sensitive=False, help="The PDF's page size.")] = Paper.A4,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print it as a deck file, with every key filled in.")
    ] = False,
) -> None:
    """Validate a deck, show how its cards balance and estimate how hard it is; convert, draw or print it."""
    from kippelino_sim.analysis.deck import review_deck
    from kippelino_sim.analysis.quick import estimate_rates
    from kippelino_sim.analysis.stock import stock_of, stock_words
    from kippelino_sim.files.deck_format import deck_to_data
    from kippelino_sim.files.decks import load_deck
    from kippelino_sim.game.quick import QuickModel

    written = None
    with error_as_json(source, as_json):
        with files_read() as inputs:
            loaded = load_deck(source)
        loaded = _with_settings(loaded, source, settings) if settings else loaded
        if out is not None:
            from kippelino_sim.export.sheets import DECK_SUFFIXES

            suffix = check_ending(out, (*DECK_SUFFIXES, ".png", ".pdf"), "--out")
            inputs.check_output(out)
            with replacing(out):
                written = _write(loaded, out, suffix, paper)
    review = review_deck(loaded)
    if as_json or not written:
        quick = estimate_rates(QuickModel(loaded))
        stock = stock_of(loaded)
        if as_json:
            doubts = [*quick.doubts, *["its cards are too limp to count as rigid"] * (not stock.is_rigid)]
            findings = {"estimates": quick.rates, "doubts": doubts, "stock": stock.to_json()}
            print_json(deck_to_data(loaded) | findings)
        else:
            _print_review(loaded, review)
            print()
            print_wrapped(stock_words(loaded, stock))
            if stock.is_rigid:
                print_estimates(quick.rates, quick.doubts)
    remarks = [f"Warning: {warning}." for warning in review.warnings]
    for line in [*remarks, written] if written else remarks:
        print(printable(line), file=sys.stderr if as_json else sys.stdout)


def _with_settings(loaded: Deck, source: str, settings: list[str]) -> Deck:
    """The deck with its `--set` changes, and the same errors and warnings that `stress` gives."""
    from kippelino_sim.stress.plan import is_rule, variants_of

    fixed, _ = read_settings(settings, [])
    if rule := next((key for key, _ in fixed if is_rule(key)), None):
        raise BadInput(
            "a house rule is no part of a deck; set it for kippelino stress", place=f"--set {rule}"
        )
    with as_flags(set="--set"):
        (variant,) = variants_of(source, loaded, fixed, [()])
    unused = variant.warnings[: len(variant.unused_keys)]
    return replace(variant.deck, warnings=(*unused, *variant.deck.warnings))


def _write(loaded: Deck, out: str, suffix: str, paper: Paper) -> str:
    """Write the deck in the format of `suffix`, and give a line that says what was written."""
    from kippelino_sim.export.sheets import contact_sheet, save_deck

    if suffix in (".pdf", ".png"):
        _warn_of_missing_letters(loaded, out)
    if suffix == ".pdf":
        return _write_pdf(loaded, out, paper)
    if suffix == ".png":
        stream = io.BytesIO()
        contact_sheet(loaded).save(stream, "PNG")
        write_atomically(out, stream.getvalue())
    elif suffix == ".csv":
        from kippelino_sim.files.deck_tables import layouts_only, left_out_of_csv

        save_deck(layouts_only(loaded), out)
        if left_out := left_out_of_csv(loaded):
            lost = f"a CSV is written with only ids, ravens and spots, so it leaves out {', '.join(left_out)}"
            print_warnings(out, [f"{lost}; .toml keeps everything"])
    else:
        save_deck(loaded, out)
    return f"Wrote {out}."


def _warn_of_missing_letters(loaded: Deck, out: str) -> None:
    from kippelino_sim.render.text import missing_letters

    if letters := missing_letters(printable("".join([loaded.name, *loaded.ids]))):
        listed = " ".join(letters[:_LISTED_LETTERS]) + " …" * (len(letters) > _LISTED_LETTERS)
        cause = f"no font on this system has {listed}, so boxes are drawn"
        print_warnings(out, [f"{cause}; install a font that has them, such as one of Noto"])


def _write_pdf(loaded: Deck, out: str, paper: Paper) -> str:
    from kippelino_sim.export.printing import PAPERS_MM, print_and_play, print_warnings_of

    data, layout = print_and_play(loaded, PAPERS_MM[paper])
    write_atomically(out, data)
    print_warnings(out, print_warnings_of(loaded))
    size = "{:.0f} × {:.0f} mm".format(*layout.page_mm)
    size = paper.title() if layout.fits_paper else f"{size}, as a piece is too large for {paper.title()}"
    sheets = f"{counted(len(layout.sheets), 'sheet')} of {size}"
    return f"Wrote {out}: {sheets}. Print at 100%, on both sides, flipped on the long edge."


def _print_review(deck: Deck, review: DeckReview) -> None:
    from kippelino_sim.analysis.deck import estimates, measurements

    count = len(review.warnings)
    print_wrapped(f"{deck.name}: a valid deck, with {count or 'no'} warning{'s' * (count != 1)}.")
    print_wrapped(f"{measurements(deck)}.")
    if note := estimates(deck):
        print_wrapped(note)
    print("\nOff balance at the best legal placement, in mm, by the raven that follows:")
    _print_table(review, deck.disc.radius_mm)
    placements = [
        (placement, board_id, raven)
        for board_id, row in review.balance.items()
        for raven, placement in row.items()
        if placement
    ]
    worst = max(placements, key=lambda each: each[0].off_balance_mm, default=None)
    if worst and round(worst[0].off_balance_mm, 1):
        placement, board_id, raven = worst
        discs = " and ".join(f"[{x:.1f}, {y:.1f}]" for x, y in placement.discs_mm)
        print_wrapped(
            f"Furthest off: card {board_id} under {'+'.join(raven)}, even with its discs at {discs}."
        )


def _print_table(review: DeckReview, radius_mm: float) -> None:
    from rich.cells import cell_len, set_cell_size

    names = [printable(board_id) for board_id in review.balance]
    width = min(_ID_WIDTH, max(map(cell_len, ["card", *names])))
    headings = ["+".join(raven) for raven in review.ravens]
    rows = [headings]
    for row in review.balance.values():
        cells = dict.fromkeys(review.ravens, "-  ")
        for raven, placement in row.items():
            off_mm = placement.off_balance_mm if placement else None
            cells[raven] = "x  " if off_mm is None else f"{off_mm:.1f} {'!' if off_mm > radius_mm else ' '}"
        rows.append(list(cells.values()))
    for name, texts in zip(["card", *names], rows, strict=True):
        columns = (text.rjust(len(heading) + 2) for text, heading in zip(texts, headings, strict=True))
        print((set_cell_size(name, width) + "".join(columns)).rstrip())
    print("\nThat is from the loaded card's centre of mass to the line between its two discs.")
    legend = {
        "!": f"more than a disc's radius ({radius_mm:g} mm): the tower cannot rise straight from here",
        "x": "the raven cannot be obeyed",
        "-": "never happens: that raven is only on this card's own back",
    }
    for sign, meaning in legend.items():
        if any(sign in text for texts in rows[1:] for text in texts):
            print(f"  {sign}  {meaning}")


def print_estimates(rates: dict[str, float], doubts: Sequence[str]) -> None:
    print_wrapped(
        f"Quick estimate: the novice finishes about {percent(rates['novice'])} of deals, and the steady "
        f"builder about {percent(rates['steady'])}. No real game was played; `kippelino stress` measures it."
    )
    print_doubts(doubts)


def print_doubts(doubts: Sequence[str]) -> None:
    if doubts:
        print("This deck is outside what the quick model knows, so its estimates may be far off:")
    for doubt in doubts:
        print(f"  {doubt}")
