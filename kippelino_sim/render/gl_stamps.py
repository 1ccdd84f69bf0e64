"""Draws stamps into the framebuffer that is bound."""

from collections.abc import Sequence

from PIL import Image
from pyglet import gl

from kippelino_sim.render import shaders
from kippelino_sim.render.gl_objects import (
    Program,
    Uploads,
    Vertices,
    bind_texture,
    delete_texture,
    image_texture,
)
from kippelino_sim.render.lettering import text_mask
from kippelino_sim.render.scene import Size, Texture
from kippelino_sim.render.stamps import Box, Lettering, Sprite, Stamp

Uploaded = tuple[int, Size]


def _upload_text(key: tuple[str, float, bool]) -> Uploaded:
    mask = text_mask(*key)
    image = Image.new("RGB", mask.size, "white")
    image.putalpha(mask)
    return image_texture(image), image.size


def _upload_sprite(key: tuple[Texture, Size]) -> Uploaded:
    texture, size = key
    return image_texture(texture.image.resize(size, Image.Resampling.LANCZOS)), size


def _delete(uploaded: Uploaded) -> None:
    delete_texture(uploaded[0])


class StampRenderer:
    def __init__(self) -> None:
        self._box, self._sprite = Program(shaders.BOX), Program(shaders.SPRITE, ("picture",))
        self._quad = Vertices()
        self._texts = Uploads(_upload_text, _delete, limit=300)
        self._sprites = Uploads(_upload_sprite, _delete, limit=40)

    def draw(self, stamps: Sequence[Stamp], size: Size, scale: float) -> None:
        """`scale` is the pixels in a unit. Edges land on whole pixels, so that text stays sharp."""
        self._texts.trim()
        self._sprites.trim()
        gl.glDisable(gl.GL_DEPTH_TEST)
        gl.glDisable(gl.GL_CULL_FACE)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFuncSeparate(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA, gl.GL_ZERO, gl.GL_ONE)
        current = None
        for stamp in stamps:
            program = self._box if isinstance(stamp, Box) else self._sprite
            if program is not current:
                (current := program).use()
            if isinstance(stamp, Lettering):
                name, (width, height) = self._texts[stamp.text, stamp.size * scale, stamp.bold]
                x, y = round(stamp.at[0] * scale - stamp.align * (width - 2)), round(stamp.at[1] * scale)
                bind_texture(0, name)
            else:
                x, y, width, height = (round(part * scale) for part in stamp.rect)
            colour, rim = (255, 255, 255, 255), (0.0, 0.0)
            if isinstance(stamp, Sprite):
                bind_texture(0, self._sprites[stamp.texture, (max(1, width), max(1, height))][0])
            else:
                colour = stamp.colour
            if isinstance(stamp, Box):
                rim = (min(stamp.radius * scale, width / 2, height / 2), stamp.border * scale or 1e5)
            program.set_several("stamp", (x, y, width, height, *colour, *size, *rim))
            self._quad.draw_quad()
        gl.glDisable(gl.GL_BLEND)
