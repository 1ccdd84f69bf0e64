"""`kippelino review`: why a tower fell, and what would have saved it."""

from pathlib import Path
from typing import Annotated

import typer

from kippelino_sim.cli.output import (
    in_file,
    print_json,
    print_problem,
    print_wrapped,
    replacing,
    tower_with_warnings,
)
from kippelino_sim.files.io import check_ending, files_read
from kippelino_sim.model.errors import printable

EXAMPLES = """\
kippelino review slide
kippelino review tower.json --out mended.json
kippelino review tower.json --json
"""


def review(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A tower file, or a built-in tower's name.")],
    *,
    out: Annotated[
        Path | None, typer.Option(metavar="MENDED.json", help="Write the mended tower, if one is found.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
) -> None:
    """Say why a tower fell and what would have saved it, or where it came nearest."""
    if out:
        check_ending(out, (".json",))
    from kippelino_sim.analysis import review as reviewer
    from kippelino_sim.analysis.review_words import answers, told
    from kippelino_sim.files.towers import save_tower

    with files_read() as inputs:
        tower = tower_with_warnings(file)
    if out:
        inputs.check_output(out)
    with in_file(file):
        found = reviewer.review(tower)
    if out and found.mend:
        with replacing(out):
            save_tower(found.mend.tower, out)
    elif out:
        print_problem(f"{out} was not written, as there is no mend")
    if as_json:
        print_json(found.to_json() | {"file": file})
        return
    print(f"{printable(file)}:")
    if found.story:
        print_wrapped(told(found.story))
    for question, text in answers(found):
        print(f"\n{question}")
        print_wrapped(text)
    if found.moves:
        print("\n  move  level  least margin  grade")
    for each in found.moves:
        margin = "" if each.margin_mm is None else f"{each.margin_mm:.1f} mm"
        mark = "  <- the costliest" if found.costliest and found.costliest.move == each.move else ""
        print(f"{each.move:6} {each.level:6} {margin:>13}  {each.grade}{mark}")
    if out and found.mend:
        print_wrapped(f"Wrote {out}")
