"""`kippelino review`."""

from pathlib import Path
from typing import Annotated

import typer

from kippelino_sim.cli.output import in_file, print_json, print_problem, print_wrapped, replacing
from kippelino_sim.files.common.file_kinds import check_ending
from kippelino_sim.files.common.inputs import files_read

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
    from kippelino_sim.analysis.tower.review import reviewer
    from kippelino_sim.cli.loading import tower_with_warnings
    from kippelino_sim.cli.results.review import print_review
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
    print_review(file, found)
    if out and found.mend:
        print_wrapped(f"Wrote {out}")
