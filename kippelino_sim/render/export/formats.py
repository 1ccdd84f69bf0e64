"""Writing a film as a picture, a model or an animation. None needs a display."""

from pathlib import Path

from kippelino_sim.files.common.atomic import write_atomically
from kippelino_sim.files.common.file_kinds import check_ending
from kippelino_sim.render.core.film import Film
from kippelino_sim.render.core.scene import Size
from kippelino_sim.render.export.animation import Frames, OnProgress, gif_bytes, mp4_bytes, webp_bytes
from kippelino_sim.render.export.glb import glb_bytes
from kippelino_sim.render.picture import PICTURE_SIZE, png_bytes, scene_picture

_ANIMATIONS = {
    ".gif": (gif_bytes, (640, 360)),
    ".webp": (webp_bytes, (640, 360)),
    ".mp4": (mp4_bytes, PICTURE_SIZE),
}
STILLS = (".png", ".glb")
SUFFIXES = (*STILLS, *_ANIMATIONS)


def export(
    film: Film, path: str | Path, size: Size | None = None, on_progress: OnProgress = lambda done, total: None
) -> None:
    """The name's ending picks the format. A PNG shows the end, and the others the whole film."""
    suffix = check_ending(path, SUFFIXES)
    if suffix == ".png":
        size = size or PICTURE_SIZE
        data = png_bytes(scene_picture(*film.portrait(size), size))
    elif suffix == ".glb":
        data = glb_bytes(film)
    else:
        encode, usual_size = _ANIMATIONS[suffix]
        data = encode(Frames(film, size or usual_size, on_progress))
    write_atomically(path, data)
