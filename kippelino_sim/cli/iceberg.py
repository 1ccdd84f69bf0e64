"""`kippelino iceberg`: Iceberg in the 3D window."""

from pathlib import Path
from typing import Annotated

import typer

from kippelino_sim.cli.output import print_warnings

EXAMPLES = """\
kippelino iceberg
kippelino iceberg sunday.iceberg
"""


def iceberg(
    file: Annotated[
        Path | None, typer.Argument(help="A game record to go on with.", show_default=False)
    ] = None,
) -> None:
    """Play King of the Sinking Iceberg in the 3D window. The `iceberg` command plays it in the terminal."""
    from kippelino_sim.files.iceberg_records import read_game_with_warnings
    from kippelino_sim.viewer.app import Router, run
    from kippelino_sim.viewer.language import window_language

    router = Router()
    if file is None:
        with window_language():
            run(router.iceberg_setup(), router)
        return
    game, warnings = read_game_with_warnings(file)
    print_warnings(file, warnings)
    with window_language():
        run(router.iceberg_play(game).with_warnings(file.name, warnings), router)
