"""`kippelino check`."""

from typing import Annotated

import typer

from kippelino_sim.cli.output import BAD_INPUT_STATUS, in_file, print_json, print_problem
from kippelino_sim.cli.verdicts import print_verdict
from kippelino_sim.model.errors import BadInput, KippelinoError
from kippelino_sim.physics.settings import MOST_SECONDS, Engine

EXAMPLES = """\
kippelino check tower.json
kippelino check near-miss --seconds 60
kippelino check saves/*.json --engine bullet --json
"""


def check(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Tower files, or built-in towers' names.")
    ],
    engine: Annotated[
        Engine, typer.Option(help="auto freezes what statics proves; bullet freezes nothing.")
    ] = Engine.AUTO,
    seconds: Annotated[float, typer.Option(metavar="S", help="Leave the tower for this much longer.")] = 0.0,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a file.")] = False,
) -> None:
    """Simulate towers until they rest or collapse, and give a verdict."""
    if not 0 <= seconds <= MOST_SECONDS:
        raise BadInput(f"must be from 0 to {MOST_SECONDS:g}", place="--seconds")
    from kippelino_sim.files.scenarios import open_tower
    from kippelino_sim.game import verdict as verdicts

    was_refused = False
    for file in files:
        try:
            with in_file(file):
                verdict = verdicts.check(open_tower(file), engine.value, seconds)
        except KippelinoError as error:
            was_refused = True
            print_problem(error)
            if as_json:
                print_json({"file": file, "error": str(error)})
            continue
        if as_json:
            print_json({"file": file, **verdict.to_json()})
        else:
            print_verdict(file, verdict)
    if was_refused:
        raise typer.Exit(BAD_INPUT_STATUS)
