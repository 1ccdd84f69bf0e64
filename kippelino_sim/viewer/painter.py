"""Puts frames on the window, and does only the work that a change calls for."""

from collections.abc import Sequence
from typing import Any

from kippelino_sim.render.camera import Shot
from kippelino_sim.render.gl_objects import Target
from kippelino_sim.render.gl_renderer import Renderer
from kippelino_sim.render.gl_stamps import StampRenderer
from kippelino_sim.render.scene import Scene, Size
from kippelino_sim.render.stamps import Stamp


class Painter:
    """On software GL a changed scene is drawn roughly, and finely once it has stopped changing."""

    def __init__(self, native: Any) -> None:
        self._native = native
        self._renderer, self._stamp_renderer = Renderer(), StampRenderer()
        self._drawn: tuple[Shot, Size, Scene] | None = None
        self._picture: Target | None = None
        self._stamps: Sequence[Stamp] | None = None
        self.rough = False
        self.frames = 0

    def expose(self) -> None:
        """The window has lost what it showed."""
        self._stamps = None

    def paint(
        self, scene: Scene, shot: Shot, stamps: Sequence[Stamp], size: Size, scale: float, refine: bool
    ) -> bool:
        """Say whether the scene had changed."""
        changed = (shot, size, scene) != self._drawn
        redraw = changed or (refine and self.rough)
        if not redraw and stamps == self._stamps:
            return False
        if redraw or self._picture is None:
            self.rough = changed and self._renderer.software
            self._picture = self._renderer.draw(scene, shot, size, fine=not self.rough)
        self._drawn, self._stamps = (shot, size, scene), stamps
        self._picture.copy_to(0, size)
        self._stamp_renderer.draw(stamps, size, scale)
        self._native.flip()
        self.frames += 1
        return changed
