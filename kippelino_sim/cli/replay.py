"""`kippelino replay`: watch a file, export it, or verify it."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kippelino_sim.cli.output import check_language, in_file, print_warnings, replacing, tower_with_warnings
from kippelino_sim.files.io import InputFiles, check_ending, files_read
from kippelino_sim.model.errors import BadInput, printable
from kippelino_sim.model.text import ENGLISH, LANGUAGES, counted, speaking

if TYPE_CHECKING:
    from kippelino_sim.model.tower import TowerFile
    from kippelino_sim.render.film import Film

EXAMPLES = """\
kippelino replay tower.json
kippelino replay tower.json --out replay.html
kippelino replay tower.json --out build.gif
kippelino replay match.json --tower 2 --out to-share.json
kippelino replay tower.json --verify"""

_DIFFERENCE_STATUS = 1
_PAGE_SUFFIXES = (".html", ".htm")
_SIDE_PX = (16, 4096)


def replay(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A tower file, a built-in tower, an Iceberg game, or the web page of one."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            help="Export, with no window: a 3D replay in one web page as .html,"
            " the tower at its best as .png, a moving model as .glb, the whole game as .gif, .webp or .mp4,"
            " or, for a tower only, the tower without its players as .json."
        ),
    ] = None,
    verify: Annotated[
        bool,
        typer.Option(
            "--verify", help="Simulate again, with no window, and name the first move that differs."
        ),
    ] = False,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="The export's size in pixels, such as 640x360.")
    ] = None,
    tower: Annotated[
        int | None, typer.Option(metavar="N", help="Which tower or game of a match. The last, if left out.")
    ] = None,
    names: Annotated[
        bool, typer.Option("--names", help="Put the players' names and the title in the web page.")
    ] = False,
    wreck: Annotated[
        bool, typer.Option("--wreck", help="Picture a fallen tower as it lies, and not at its best.")
    ] = False,
    language: Annotated[
        str | None,
        typer.Option(metavar="|".join(LANGUAGES), help="The language of the window, the web page or a film."),
    ] = None,
) -> None:
    """Watch a saved tower or Iceberg game, export it, or verify it."""
    from kippelino_sim.files.iceberg_records import holds_iceberg

    check_language(language)
    size_px = _read_size(size) if size else None
    is_iceberg = holds_iceberg(file)
    if out:
        from kippelino_sim.export.film import SUFFIXES

        check_ending(out, (*SUFFIXES, *_PAGE_SUFFIXES, *([] if is_iceberg else [".json"])))
    elif size:
        raise BadInput("is the size of an export, so it needs --out", place="--size")
    if names and not _is_page(out):
        raise BadInput("is for a web page, so it needs --out with a name that ends in .html", place="--names")
    if size and _is_page(out):
        raise BadInput("has no effect on a web page, which fits any screen", place="--size")
    if wreck and (is_iceberg or not out or out.suffix.lower() != ".png"):
        raise BadInput("is for a tower's picture, so it needs a tower, and --out NAME.png", place="--wreck")
    if is_iceberg:
        _replay_iceberg(file, out, verify, size_px, tower, names, language)
    else:
        _replay_tower(file, out, verify, size_px, tower, names, language, wreck)


def _is_page(out: Path | None) -> bool:
    return out is not None and out.suffix.lower() in _PAGE_SUFFIXES


def _read_size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"([0-9]{1,5})[x×]([0-9]{1,5})", text.strip().lower())
    if not sides or not all(_SIDE_PX[0] <= int(side) <= _SIDE_PX[1] for side in sides.groups()):
        raise BadInput("must be like 640x360, each side from {} to {}".format(*_SIDE_PX), place="--size")
    return int(sides[1]), int(sides[2])


def _replay_tower(
    file: Path,
    out: Path | None,
    verify: bool,
    size_px: tuple[int, int] | None,
    number: int | None,
    names: bool,
    language: str | None,
    wreck: bool,
) -> None:
    from kippelino_sim.analysis.history import with_recording, without_players
    from kippelino_sim.files.towers import save_tower
    from kippelino_sim.model.tower import builds_of
    from kippelino_sim.render.tower import TowerFilm

    with files_read() as inputs:
        whole = tower_with_warnings(file)
    if out:
        inputs.check_output(out)
    count = len(builds_of(whole))
    if number is not None and not 1 <= number <= count:
        raise BadInput(f"has {counted(count, 'tower')}, so there is no tower {number}", str(file))
    chosen = replace(whole, build=builds_of(whole)[(number or count) - 1])
    with in_file(str(file)):
        agrees = _verify(whole, file) if verify else True
        if out:
            chosen = with_recording(chosen)
        elif not verify:
            _watch(chosen, whole, number, language)
    if out and out.suffix.lower() == ".json":
        with replacing(out):
            save_tower(without_players(chosen), out)
        print(printable(f"Wrote {out}"))
    elif out and _is_page(out):
        from kippelino_sim.export.page import MOST_BYTES, save_tower_page

        with replacing(out), in_file(str(file)), speaking(language or ENGLISH):
            save_tower_page(chosen, out, names=names)
        print(printable(f"Wrote {out}"))
        if (size := out.stat().st_size) >= MOST_BYTES:
            print_warnings(
                out, [f"it takes {size / 1e6:.1f} MB, as it holds the whole of a large tower file"]
            )
    elif out:
        _export(TowerFilm(chosen), out, size_px, language, wreck)
    if not agrees:
        raise typer.Exit(_DIFFERENCE_STATUS)


def _watch(tower: TowerFile, whole: TowerFile, number: int | None, language: str | None) -> None:
    from kippelino_sim.viewer import app
    from kippelino_sim.viewer.language import window_language

    router = app.Router()
    make_screen = partial(router.replay, whole=whole, number=number)
    with window_language(language):
        if tower.build.steps is not None:
            app.run(make_screen(tower), router)
            return
        simulating = router.simulating(tower, make_screen)
        app.run(simulating, router)
    if simulating.error:
        raise simulating.error


def _replay_iceberg(
    file: Path,
    out: Path | None,
    verify: bool,
    size_px: tuple[int, int] | None,
    number: int | None,
    names: bool,
    language: str | None,
) -> None:
    from kippelino_sim.files.iceberg_records import read_game_with_warnings
    from kippelino_sim.render.iceberg import IcebergFilm

    if out:
        InputFiles([file]).check_output(out)
    game, warnings = read_game_with_warnings(file)  # which plays every move again by the rules
    print_warnings(file, warnings)
    games = [each for each in (game.previous_game, game) if each]
    if number is not None and not 1 <= number <= len(games):
        raise BadInput(f"has no game {number}", str(file))
    game = games[(number or len(games)) - 1]
    if verify:
        print(printable(f"{file}: every move is legal, and the score is {game.position.score}"))
    if out and _is_page(out):
        from kippelino_sim.export.page import save_iceberg_page

        with replacing(out), speaking(language or ENGLISH):
            save_iceberg_page(game, out, names=names)
        print(printable(f"Wrote {out}"))
    elif out:
        _export(IcebergFilm(game), out, size_px, language)
    elif not verify:
        from kippelino_sim.viewer import app
        from kippelino_sim.viewer.language import window_language

        router = app.Router()
        with window_language(language):
            app.run(router.iceberg_replay(game), router)


def _export(
    film: Film, out: Path, size_px: tuple[int, int] | None, language: str | None, wreck: bool = False
) -> None:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from kippelino_sim.export.film import STILLS, export

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(*columns, console=Console(stderr=True), disable=out.suffix.lower() in STILLS)
    with replacing(out), progress, speaking(language or ENGLISH):
        task = progress.add_task("Drawing frames", visible=False)
        export(
            film,
            out,
            size_px,
            lambda done, total: progress.update(task, completed=done, total=total, visible=True),
            wreck=wreck,
        )
    print(printable(f"Wrote {out}"))


def _verify(tower: TowerFile, file: Path) -> bool:
    from kippelino_sim.game.verdict import verify

    result = verify(tower)
    if result.agrees:
        has_recording = tower.build.steps is not None or tower.build.stale_steps is not None
        compared = "as recorded" if has_recording else "twice; the file has no recording to compare with"
        moves = counted(result.moves_compared, "move")
        print(printable(f"{file}: {moves} came out the same {compared}"))
    else:
        which = f" of tower {result.tower}" if tower.match and tower.match.earlier else ""
        print(printable(f"{file}: move {result.move}{which} differs: {result.difference}"))
    if result.builds_differ and result.saved_by and result.checked_by:
        saved, checked = result.saved_by.build, result.checked_by.build
        origin = "with other engine settings" if saved == checked else f"by {saved}, and this is {checked}"
        print(printable(f"The builds differ: it was saved {origin}."))
        print("Only the same engine is sure to repeat a game bit for bit.")
    return result.agrees
