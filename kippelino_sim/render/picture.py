"""Pictures without a window: by GL where there is one, and by numpy where there is none."""

import hashlib
import io
import os
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image, PngImagePlugin

from kippelino_sim.files.io import InputFiles, write_atomically
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.pieces import Piece
from kippelino_sim.render.camera import Shot, changed_box
from kippelino_sim.render.context import has_inherited_gl, hidden_window
from kippelino_sim.render.scene import Scene, Size
from kippelino_sim.render.software import draw_plainly
from kippelino_sim.render.tower import table_for

if TYPE_CHECKING:
    from kippelino_sim.render.gl import Renderer

PICTURE_SIZE = (1280, 720)

_SEAL_KEY = "kippelino-seal"


def picture(
    deck: Deck, pieces: Sequence[Piece], size: Size = PICTURE_SIZE, marked_level: int | None = None
) -> Image.Image:
    """A close view of a tower. `marked_level` is painted red, as the board that touched."""
    table = table_for(deck)
    return scene_picture(table.scene(pieces, marked_level=marked_level), table.portrait(pieces, size), size)


def save_picture(
    deck: Deck,
    pieces: Sequence[Piece],
    path: str | Path,
    size: Size = PICTURE_SIZE,
    marked_level: int | None = None,
) -> None:
    """Write `picture` as a PNG."""
    write_atomically(path, png_bytes(picture(deck, pieces, size, marked_level)))


def scene_picture(scene: Scene, shot: Shot, size: Size = PICTURE_SIZE, *, quick: bool = False) -> Image.Image:
    """Draw a scene in RGB, on the main thread. With no GL, `quick` saves time by leaving the edges jagged."""
    if renderer := offscreen():
        return renderer.draw(scene, shot, size).read()
    return draw_plainly(scene, shot, size, oversampling=1 if quick else 2)


def next_picture(earlier: Image.Image, before: Scene, scene: Scene, shot: Shot) -> Image.Image:
    """A quick `scene_picture`, given the picture of an earlier scene from the same place."""
    if not (renderer := offscreen()):
        return scene_picture(scene, shot, earlier.size, quick=True)
    box = changed_box(before, scene, shot, earlier.size)
    image = earlier.copy()
    image.paste(renderer.draw_part(scene, shot, earlier.size, box), box)
    return image


def offscreen() -> "Renderer | None":
    """The hidden window's renderer, made current, or None where there is no usable GL."""
    if has_inherited_gl() or (graphics := _graphics()) is None:
        return None
    window, renderer = graphics
    window.switch_to()
    return renderer


@cache
def _graphics() -> "tuple[Any, Renderer] | None":
    try:
        window = hidden_window()
        from kippelino_sim.render.gl import Renderer  # only now that pyglet has its options

        return window, Renderer()
    except Exception:  # each platform and driver fails in a way of its own, and all mean the same here
        return None


def png_bytes(image: Image.Image, texts: Mapping[str, str] | None = None) -> bytes:
    """A PNG, with `texts` in its text chunks."""
    chunks = PngImagePlugin.PngInfo()
    for key, text in (texts or {}).items():
        chunks.add_text(key, text)
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=3, pnginfo=chunks)
    return stream.getvalue()


def save_beside(image: Image.Image, save: Path, inputs: InputFiles) -> Path:
    """Write NAME.png beside `save`, or NAME-2.png and so on if that is another's. Gives the path.

    Nobody chose the name, so the picture replaces only an earlier one of its own.
    """
    endings = (".png" if number == 1 else f"-{number}.png" for number in count(1))
    paths = (save.with_name(save.stem + ending) for ending in endings)
    path = next(each for each in paths if _is_free(each, save) and not inputs.find(each))
    write_atomically(path, png_bytes(image, {_SEAL_KEY: _seal(image, save)}))
    return path


def _seal(image: Image.Image, save: Path) -> str:
    """A mark of our own pictures. It covers the pixels, as an editor may keep a picture's text."""
    return hashlib.sha256(os.fsencode(save.name) + image.tobytes()).hexdigest()


def _is_free(path: Path, save: Path) -> bool:
    if not os.path.lexists(path):
        return True
    if path.is_symlink() or not path.is_file():
        return False
    try:
        with Image.open(path, formats=["PNG"]) as image:
            return _SEAL_KEY in image.info and image.info[_SEAL_KEY] == _seal(image, save)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return False
