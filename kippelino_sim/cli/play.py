"""`kippelino play`, and `kippelino` alone."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kippelino_sim.cli.output import check_language, print_warnings
from kippelino_sim.model.errors import BadInput, printable
from kippelino_sim.model.limits import MOVE_SECONDS, check_move_seconds
from kippelino_sim.model.text import ENGLISH, LANGUAGES, _, ngettext, speaking

if TYPE_CHECKING:
    from kippelino_sim.game.builders import Builder
    from kippelino_sim.viewer.app import Router
    from kippelino_sim.viewer.screen import Screen


EXAMPLES = """\
kippelino play
kippelino play saved-game.json
kippelino play --deck my-deck.toml --seed 7
kippelino play --language de
kippelino play --builder my_builder:build
"""


def play(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A save to go on with, or a puzzle.")
    ] = None,
    deck: Annotated[
        str | None, typer.Option("--deck", metavar="DECK", help="A built-in deck or a file, for a new game.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Decides a new game's deal.")] = None,
    builder: Annotated[
        list[str] | None,
        typer.Option(metavar="MODULE:NAME", help="Offer a builder of your own for a seat. May be repeated."),
    ] = None,
    move_seconds: Annotated[
        float, typer.Option(metavar="S", help="A builder of your own that thinks longer gives up its tower.")
    ] = MOVE_SECONDS,
    language: Annotated[
        str | None,
        typer.Option(metavar="|".join(LANGUAGES), help="The window's language, in place of the saved one."),
    ] = None,
) -> None:
    """Open the 3D window."""
    from kippelino_sim.viewer import app
    from kippelino_sim.viewer.language import window_language

    if file and (deck is not None or seed is not None):
        raise BadInput("has its own deck and deal; --deck and --seed are for a new game", str(file))
    check_move_seconds(move_seconds)
    check_language(language)
    with window_language(language), ExitStack() as processes:
        specs = dict.fromkeys(map(str.strip, builder or ()))
        router = app.Router({spec: _load_builder(spec, move_seconds, processes) for spec in specs})
        screen, warnings = _resumed(router, file) if file else _menu(router, deck, seed)
        print_warnings(str(file or deck), warnings)
        app.run(screen, router, _notice(warnings))


def _load_builder(spec: str, move_seconds: float, processes: ExitStack) -> Builder:
    """Load a builder for a seat. A user's own runs in a process, which ends with `processes`."""
    from kippelino_sim.game.builders import BuilderProcess, is_own_builder, load_builder

    if is_own_builder(spec):
        return processes.enter_context(BuilderProcess(spec, move_seconds))
    return load_builder(spec)


def _menu(router: Router, source: str | None, seed: int | None) -> tuple[Screen, Sequence[str]]:
    if source is None:
        return router.menu(seed=seed), ()
    from kippelino_sim.analysis.deck import deck_warnings
    from kippelino_sim.files.decks import load_deck

    deck = load_deck(source)
    return router.menu(deck=deck, seed=seed), deck_warnings(deck)


def _resumed(router: Router, file: Path) -> tuple[Screen, Sequence[str]]:
    from kippelino_sim.files.iceberg_records import holds_iceberg, read_game_with_warnings

    if holds_iceberg(file):
        game, warnings = read_game_with_warnings(file)
        return router.iceberg_play(game), warnings
    from kippelino_sim.analysis.deck import tower_warnings
    from kippelino_sim.files.towers import load_tower
    from kippelino_sim.viewer.saving import resume_tower

    tower = load_tower(file)
    with speaking(ENGLISH):  # an error goes to the terminal
        if tower.puzzle:
            return router.puzzle(file, tower=tower), tower_warnings(tower)
        match = resume_tower(tower, file, router.builders)
    return router.play(match), tower_warnings(tower)


def _notice(warnings: Sequence[str]) -> str:
    """The first warning, for the window to repeat, since it covers the terminal."""
    if not warnings:
        return ""
    sentences = [_("Warning: {warning}.", warning=warnings[0])]
    if more := len(warnings) - 1:
        sentences.append(ngettext("The terminal lists {n} more.", "The terminal lists {n} more.", more))
    return printable(" ".join(sentences))


def play_or_demo() -> None:
    """What `kippelino` alone does."""
    from kippelino_sim.cli.demo import demo
    from kippelino_sim.render.context import NoDisplay

    try:
        play()
    except NoDisplay:
        print("kippelino: there is no display for the window, so here is `kippelino demo`.", file=sys.stderr)
        demo()
