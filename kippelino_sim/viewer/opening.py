"""From a file to the view that replays it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from iceberg.record_files import is_record
from kippelino_sim.files.towers import load_tower
from kippelino_sim.model.errors import BadInput, IllegalMove
from kippelino_sim.model.tower import Tower
from kippelino_sim.viewer.iceberg_saves import read_game
from kippelino_sim.viewer.view import View


@contextlib.contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Put a file's name on the errors that come of simulating it."""
    try:
        yield
    except IllegalMove as error:
        raise BadInput(str(error), str(path)) from error
    except BadInput as error:
        raise BadInput(error.cause, error.file or str(path), error.place) from error


def with_recording(tower: Tower) -> Tower:
    """Physics is loaded only for a file that has to be simulated."""
    if tower.build.steps is not None:
        return tower
    from kippelino_sim.game.replay import recorded

    return recorded(tower)


def view_for_file(path: Path) -> View:
    """It may simulate, so call it in the background once the window is open."""
    from kippelino_sim.viewer.iceberg_replay import IcebergReplayView
    from kippelino_sim.viewer.replay import ReplayView

    if is_record(path):
        return IcebergReplayView(read_game(path))
    with naming(path):
        return ReplayView(with_recording(load_tower(path)), path.stem)
