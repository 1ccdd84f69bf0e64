"""Pictures without a window: by GL where there is one, and by numpy where there is none."""

import io
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image, PngImagePlugin

from kippelino_sim.files.io import write_atomically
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


def picture(
    deck: Deck, pieces: Sequence[Piece], size: Size = PICTURE_SIZE, marked_level: int | None = None
) -> Image.Image:
    """A close view of a tower. `marked_level` is painted red, as the board that touched."""
    table = table_for(deck)
    return scene_picture(table.scene(pieces, marked_level=marked_level), table.portrait(pieces, size), size)


def png_bytes(image: Image.Image, texts: Mapping[str, str] | None = None) -> bytes:
    """`texts` go into the file's text chunks."""
    chunks = PngImagePlugin.PngInfo()
    for key, text in (texts or {}).items():
        chunks.add_text(key, text)
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=3, pnginfo=chunks)
    return stream.getvalue()


def save_picture(
    deck: Deck,
    pieces: Sequence[Piece],
    path: str | Path,
    size: Size = PICTURE_SIZE,
    marked_level: int | None = None,
) -> None:
    """Write `picture` as a PNG."""
    write_atomically(path, png_bytes(picture(deck, pieces, size, marked_level)))
