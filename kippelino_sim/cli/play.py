"""`kippelino play`, and `kippelino` alone."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kippelino_sim.model.errors import BadInput

if TYPE_CHECKING:
    from kippelino_sim.viewer.view import View

EXAMPLES = """\
kippelino play
kippelino play saved-game.json
kippelino play --deck my-deck.toml --seed 7
kippelino play --builder my_builder:build
"""


def play(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="A save to go on with.")] = None,
    deck: Annotated[
        str | None, typer.Option("--deck", metavar="DECK", help="A built-in deck or a file, for a new game.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Decides a new game's deal.")] = None,
    builder: Annotated[
        list[str] | None,
        typer.Option(metavar="MODULE:NAME", help="Offer a builder of your own for a seat. May be repeated."),
    ] = None,
) -> None:
    """Open the 3D window."""
    from kippelino_sim.files.decks import load_deck
    from kippelino_sim.viewer import app
    from kippelino_sim.viewer.menu import MenuView

    if file and (deck is not None or seed is not None):
        raise BadInput("has its own deck and deal; --deck and --seed are for a new game", str(file))
    for spec in builder or ():
        _offer_builder(spec)
    app.run(_resumed(file) if file else MenuView(None if deck is None else load_deck(deck), seed))


def _offer_builder(spec: str) -> None:
    from kippelino_sim.game.builders import BUILDERS
    from kippelino_sim.game.builders.loading import load_builder

    BUILDERS[spec] = load_builder(spec)


def _resumed(file: Path) -> "View":
    from iceberg.record_files import is_record

    if is_record(file):
        from kippelino_sim.viewer.iceberg_play import IcebergPlayView
        from kippelino_sim.viewer.iceberg_saves import read_game

        return IcebergPlayView(read_game(file))
    from kippelino_sim.viewer.menu.library import resume
    from kippelino_sim.viewer.play import PlayView

    return PlayView(resume(file))


def play_or_demo() -> None:
    from kippelino_sim.cli.demo import demo
    from kippelino_sim.render.context import NoDisplay

    try:
        play()
    except NoDisplay:
        print("kippelino: there is no display for the window, so here is `kippelino demo`.", file=sys.stderr)
        demo()
