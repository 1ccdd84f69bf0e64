"""Drawing a tower, for Python programs."""

from numbers import Integral
from pathlib import Path

from kippelino_sim.api.arguments import TowerSource, as_tower
from kippelino_sim.files.common import limits
from kippelino_sim.files.common.file_kinds import check_ending
from kippelino_sim.game.arguments import as_items, as_path, as_truth
from kippelino_sim.game.replay import recorded
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.placing import plate_discs


def save_picture(
    tower: TowerSource,
    path: str | Path,
    *,
    move: int | None = None,
    before_release: bool = False,
    size: tuple[int, int] = (1280, 720),
) -> None:
    """Draw a tower as a PNG of `size` pixels. This needs no display.

    The picture shows the tower after `move`, counted from 1, or else at its end. Move 0 is the start.
    With `before_release` it shows the pieces as the hand left them, before anything fell:

        save_picture("tower.json", "before.png", before_release=True)

    Raises BadInput for a move that the tower does not have, a size that cannot be drawn, or a name with
    another format's ending.
    """
    from kippelino_sim.render import picture

    tower = as_tower(tower)
    path = as_path(path)
    check_ending(path, (".png", ""))
    before_release = as_truth(before_release, "before_release")
    size = _checked_size(size)
    steps = recorded(tower).build.steps or ()
    number = len(steps) if move is None else move
    if not isinstance(number, Integral) or not 0 <= number <= len(steps):
        raise BadInput(f"must be a whole number from 0 to {len(steps)}, the tower's last move", place="move")
    if number == 0:
        pieces = plate_discs(tower.deck) if tower.build.free_pieces is None else ()
    else:
        pieces = steps[number - 1].placed if before_release else steps[number - 1].pieces
    picture.save_picture(tower.deck, pieces, Path(path), size)


def _checked_size(size: tuple[int, int]) -> tuple[int, int]:
    least, most = limits.PICTURE_SIDE_PX
    sides = as_items(size) or ()
    if len(sides) != 2 or not all(
        isinstance(side, Integral) and least <= int(side) <= most for side in sides
    ):
        raise BadInput(f"must be a width and a height, each from {least} to {most} pixels", place="size")
    return int(sides[0]), int(sides[1])
