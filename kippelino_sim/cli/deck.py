"""`kippelino deck`."""

import io
import sys
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from kippelino_sim.cli.output import print_json, print_warnings, replacing
from kippelino_sim.files.common.file_kinds import check_ending
from kippelino_sim.model.errors import BadInput, KippelinoError, printable

if TYPE_CHECKING:
    from kippelino_sim.analysis.deck.review import Review
    from kippelino_sim.files.common.inputs import Inputs
    from kippelino_sim.model.deck import Deck

EXAMPLES = """\
kippelino deck classic
kippelino deck classic --out mine.csv
kippelino deck classic --set disc.diameter=18 --out mine.svg
kippelino deck mine.csv --out mine.png
kippelino deck mine.csv --out mine.pdf --paper letter
"""
_LISTED_LETTERS = 12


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
    """Validate a deck, show how its boards balance and estimate how hard it is; convert, draw or print it."""
    from kippelino_sim.files.common.inputs import files_read
    from kippelino_sim.files.decks import load_deck

    try:
        with files_read() as inputs:
            loaded = load_deck(source)
        loaded = _with_settings(loaded, source, settings) if settings else loaded
        written = None if out is None else _write(loaded, inputs, out, paper)
    except KippelinoError as error:
        if as_json:
            print_json({"file": source, "error": str(error)})
        raise
    from kippelino_sim.analysis.deck.review import review_deck

    review = review_deck(loaded)
    if as_json or not written:
        _print_deck(loaded, review, as_json=as_json)
    remarks = [f"Warning: {warning}." for warning in review.warnings]
    for line in [*remarks, written] if written else remarks:
        print(printable(line), file=sys.stderr if as_json else sys.stdout)


def _with_settings(loaded: "Deck", source: str, settings: list[str]) -> "Deck":
    """As `stress` makes them, with the same errors and warnings."""
    from kippelino_sim.stress.run.house_rules import is_rule
    from kippelino_sim.stress.run.plan import read_settings
    from kippelino_sim.stress.run.variants import variants_of

    fixed, _ = read_settings(settings, [])
    if rule := next((key for key, _ in fixed if is_rule(key)), None):
        raise BadInput(
            "a house rule is no part of a deck; set it for kippelino stress", place=f"--set {rule}"
        )
    (variant,) = variants_of(source, loaded, fixed, [()])
    unused = variant.warnings[: len(variant.unused_keys)]
    return replace(variant.deck, warnings=(*unused, *variant.deck.warnings))


def _print_deck(loaded: "Deck", review: "Review", *, as_json: bool) -> None:
    from kippelino_sim.analysis.deck.quick.estimates import estimate_rates
    from kippelino_sim.analysis.deck.quick.games import QuickModel
    from kippelino_sim.cli.results.deck_review import print_review
    from kippelino_sim.cli.results.estimates import print_estimates
    from kippelino_sim.files.decks import deck_to_data

    estimates = estimate_rates(QuickModel(loaded))
    if as_json:
        print_json(deck_to_data(loaded) | {"estimates": estimates.rates, "doubts": list(estimates.doubts)})
    else:
        print_review(loaded, review)
        print()
        print_estimates(estimates.rates, estimates.doubts)


def _write(loaded: "Deck", inputs: "Inputs", out: str, paper: Paper) -> str:
    """Gives a line that says what was written."""
    from kippelino_sim.render.printing.deck_files import DECK_SUFFIXES

    suffix = check_ending(out, (*DECK_SUFFIXES, ".png", ".pdf"), "--out")
    inputs.check_output(out)
    with replacing(out):
        return _write_as(suffix, loaded, out, paper)


def _write_as(suffix: str, loaded: "Deck", out: str, paper: Paper) -> str:
    from kippelino_sim.files.common.atomic import write_atomically
    from kippelino_sim.render.printing.deck_files import save_deck

    if suffix in (".pdf", ".png"):
        _warn_of_missing_letters(loaded, out)
    if suffix == ".pdf":
        return _write_pdf(loaded, out, paper)
    if suffix == ".png":
        from kippelino_sim.render.printing.contact_sheet import contact_sheet

        stream = io.BytesIO()
        contact_sheet(loaded).save(stream, "PNG")
        write_atomically(out, stream.getvalue())
    elif suffix == ".csv":
        from kippelino_sim.files.deck.table.csv_writer import layouts_only, left_out_of_csv

        save_deck(layouts_only(loaded), out)
        if left_out := left_out_of_csv(loaded):
            lost = f"a CSV is written with only ids, ravens and spots, so it leaves out {', '.join(left_out)}"
            print_warnings(out, [f"{lost}; .toml keeps everything"])
    else:
        save_deck(loaded, out)
    return f"Wrote {out}."


def _warn_of_missing_letters(loaded: "Deck", out: str) -> None:
    from kippelino_sim.render.core.fonts import missing_letters

    if letters := missing_letters(printable("".join([loaded.name, *loaded.ids]))):
        listed = " ".join(letters[:_LISTED_LETTERS]) + " …" * (len(letters) > _LISTED_LETTERS)
        cause = f"no font on this system has {listed}, so boxes are drawn"
        print_warnings(out, [f"{cause}; install a font that has them, such as one of Noto"])


def _write_pdf(loaded: "Deck", out: str, paper: Paper) -> str:
    from kippelino_sim.files.common.atomic import write_atomically
    from kippelino_sim.render.printing.layout import PAPERS_MM
    from kippelino_sim.render.printing.pdf import print_and_play, print_warnings_of

    data, layout = print_and_play(loaded, PAPERS_MM[paper])
    write_atomically(out, data)
    print_warnings(out, print_warnings_of(loaded))
    size = "{:.0f} × {:.0f} mm".format(*layout.page_mm)
    size = paper.title() if layout.fits_paper else f"{size}, as a piece is too large for {paper.title()}"
    sheets = f"{len(layout.sheets)} sheet{'s' * (len(layout.sheets) > 1)} of {size}"
    return f"Wrote {out}: {sheets}. Print at 100%, on both sides, flipped on the long edge."
