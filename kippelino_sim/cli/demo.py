"""`kippelino demo`: a tower and its picture, with no window."""

import os
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from kippelino_sim.cli.check import print_verdict
from kippelino_sim.cli.output import deck_with_warnings, print_json, print_problem, replacing
from kippelino_sim.files.io import check_ending, files_read
from kippelino_sim.model.errors import printable

EXAMPLES = """\
kippelino demo
kippelino demo --seed 7 --out tower.json
kippelino demo --deck my-deck.toml --json
"""


def demo(
    *,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides the deal.")] = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to save. [default: demo-tower.json]")
    ] = None,
    deck: Annotated[
        str, typer.Option("--deck", metavar="DECK", help="A built-in deck or a file.")
    ] = "classic",
    as_json: Annotated[bool, typer.Option("--json", help="The verdict as JSON, as for check.")] = False,
) -> None:
    """Let the expert build a tower, and save it with a picture beside it."""
    from kippelino_sim import api
    from kippelino_sim.files.towers import ENDINGS
    from kippelino_sim.render.picture import picture as draw
    from kippelino_sim.render.picture import save_beside

    if out:
        check_ending(out, ENDINGS if out.name else (".json",), "--out")
    with files_read() as inputs:
        loaded = deck_with_warnings(deck)
    out = out or _unused_path()
    inputs.check_output(out)
    game = api.build_tower(loaded, "expert", seed)
    tower = game.to_tower()
    with replacing(out):
        api.save_tower(tower, out)
    picture = save_beside(draw(loaded, game.steps[-1].pieces), out, inputs)
    if picture != (usual := out.with_suffix(".png")):
        print_problem(f"{usual} is left as it is, so the picture is {picture}")
    verdict = api.check(tower)
    if as_json:
        print_json({"file": str(out), **verdict.to_json(), "picture": str(picture)})
    else:
        print_verdict(str(out), verdict)
        print(printable(f"Its picture is {picture}. Watch it being built: kippelino replay {out}"))


def _unused_path() -> Path:
    """The first free name, since one that the user did not choose must never replace a file."""
    paths = (Path("demo-tower.json" if number == 1 else f"demo-tower-{number}.json") for number in count(1))
    return next(path for path in paths if not any(map(os.path.lexists, (path, path.with_suffix(".png")))))
