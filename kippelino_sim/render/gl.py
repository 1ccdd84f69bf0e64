"""Drawing scenes and flat shapes with OpenGL 3.3, in a context that is current."""

import ctypes
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import compress
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from PIL import Image
from pyglet import gl as waiting_gl
from pyglet.graphics.shader import Shader, ShaderException

from kippelino_sim.model.pieces import Array
from kippelino_sim.render import shaders
from kippelino_sim.render.camera import Shot, box_round, corners_of, reach_into, with_shadows
from kippelino_sim.render.scene import (
    TABLE_PROFILE,
    Box,
    Decal,
    Item,
    Lettering,
    Line,
    Model,
    RoundedBox,
    Scene,
    Shape2D,
    Size,
    Sprite,
    Texture,
    band_faces,
    lamp_matrix,
    overlay_vertices,
)
from kippelino_sim.render.text import text_mask

Key = TypeVar("Key")
Value = TypeVar("Value")

SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swrast", "software", "basic render")
FINE_SAMPLES = 4
LAMP_MAP_PX = 1024
ROUGH_LAMP_MAP_PX = 512
SHADE_MAP_PX = 320
PLUMB_MAP_PX = 256
TABLE_SIDES = 72
TABLE_FOOT = ((0.16, -0.07, 0.3), (0.13, -0.6, 0.5), (0.2, -0.86, 0.6), (0.42, -0.95, 0.7))  # seen from afar
PLUMB_DARKNESS = 0.42
CONTACT_FADE_PER_RADIUS = 9.0  # a piece darkens the ground under it up to a height of radius / this

_Picture = tuple[int, Size]  # a texture, and its size


class _KeepingTheGil:
    """pyglet's `gl`, for the calls that a frame makes often and that do not wait.

    ctypes gives up the GIL for each call, so beside a busy thread a frame would queue for it often.
    """

    def __getattr__(self, name: str) -> Any:
        found = getattr(waiting_gl, name)
        # Constants have no `argtypes`, and nor has the stand-in that pyglet gives where it links late.
        if getattr(found, "argtypes", None) is not None:
            address = ctypes.cast(found, ctypes.c_void_p).value or 0
            found = ctypes.PYFUNCTYPE(found.restype, *found.argtypes)(address)
        setattr(self, name, found)
        return found


gl = _KeepingTheGil()


class Program:
    """A linked pair of shaders. `samplers` are given texture units 0, 1, and so on."""

    def __init__(self, sources: tuple[str, str], samplers: Sequence[str] = ()) -> None:
        self._name = gl.glCreateProgram()
        self._locations: dict[str, int] = {}
        kinds = ("vertex", "fragment")
        self._stages = [
            Shader(f"#version 330 core\n{s}", kind) for s, kind in zip(sources, kinds, strict=True)
        ]
        for shader in self._stages:
            gl.glAttachShader(self._name, shader.id)
        waiting_gl.glLinkProgram(self._name)
        linked = gl.GLint()
        gl.glGetProgramiv(self._name, gl.GL_LINK_STATUS, ctypes.byref(linked))
        if not linked.value:
            raise ShaderException("a shader program does not link")
        self.use()
        for unit, sampler in enumerate(samplers):
            gl.glUniform1i(self._location(sampler), unit)

    def _location(self, uniform: str) -> int:
        if uniform not in self._locations:
            self._locations[uniform] = gl.glGetUniformLocation(self._name, uniform.encode())
        return self._locations[uniform]

    def use(self) -> None:
        gl.glUseProgram(self._name)

    def set(self, uniform: str, *values: float) -> None:
        """Set a vec4."""
        self.set_packed(uniform, packed(values))

    def set_packed(self, uniform: str, values: ctypes.Array) -> None:
        """Set an array of vec4."""
        gl.glUniform4fv(self._location(uniform), len(values) // 4, values)

    def set_matrix(self, uniform: str, matrix: Array) -> None:
        gl.glUniformMatrix4fv(self._location(uniform), 1, gl.GL_TRUE, packed(matrix.ravel().tolist()))


class Target:
    """Something to draw into. With `samples` of 0 its colour, or else its only depth, can be sampled."""

    def __init__(self, size: Size, *, colour: bool = True, depth: bool = False, samples: int = 0) -> None:
        self.size = size
        self.name = new_name(gl.glGenFramebuffers)
        self.texture = 0
        self._buffers: list[int] = []
        self.bind()
        if samples:
            self._attach_buffer(gl.GL_COLOR_ATTACHMENT0, gl.GL_RGBA8, samples)
        else:
            self.texture = new_texture(size, depth=not colour)
            point = gl.GL_COLOR_ATTACHMENT0 if colour else gl.GL_DEPTH_ATTACHMENT
            gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, point, gl.GL_TEXTURE_2D, self.texture, 0)
        if not colour:
            gl.glDrawBuffer(gl.GL_NONE)
            gl.glReadBuffer(gl.GL_NONE)
        elif depth:
            self._attach_buffer(gl.GL_DEPTH_ATTACHMENT, gl.GL_DEPTH_COMPONENT24, samples)

    def _attach_buffer(self, point: int, kind: int, samples: int) -> None:
        self._buffers.append(new_name(gl.glGenRenderbuffers))
        gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, self._buffers[-1])
        gl.glRenderbufferStorageMultisample(gl.GL_RENDERBUFFER, samples, kind, *self.size)
        gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, point, gl.GL_RENDERBUFFER, self._buffers[-1])

    def bind(self) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self.name)
        gl.glViewport(0, 0, *self.size)

    def clear(self, red: float = 0.0, green: float = 0.0, blue: float = 0.0) -> None:
        self.bind()
        gl.glClearColor(red, green, blue, 1.0)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)

    def copy_to(self, framebuffer: int, size: Size) -> None:
        """Stretch this over another framebuffer, which is left bound."""
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self.name)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, framebuffer)
        smoothing = gl.GL_NEAREST if size == self.size else gl.GL_LINEAR
        waiting_gl.glBlitFramebuffer(0, 0, *self.size, 0, 0, *size, gl.GL_COLOR_BUFFER_BIT, smoothing)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, framebuffer)
        gl.glViewport(0, 0, *size)

    def _rectangle(self, box: Box) -> tuple[int, int, int, int]:
        """A box as GL takes it: its lower left corner, counted from the bottom, and its size."""
        left, top, right, bottom = box
        return left, self.size[1] - bottom, right - left, bottom - top

    @contextmanager
    def only_within(self, box: Box) -> Iterator[None]:
        """Meanwhile no pixel outside a box changes, here or in any target of this size."""
        gl.glScissor(*self._rectangle(box))
        gl.glEnable(gl.GL_SCISSOR_TEST)
        try:
            yield
        finally:
            gl.glDisable(gl.GL_SCISSOR_TEST)

    def read(self, box: Box | None = None) -> Image.Image:
        self.bind()
        x, y, width, height = self._rectangle(box or (0, 0, *self.size))
        pixels = (gl.GLubyte * (4 * width * height))()
        waiting_gl.glReadPixels(x, y, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels)
        return Image.frombytes("RGB", (width, height), bytes(pixels), "raw", "RGBX", 0, -1)

    def delete(self) -> None:
        delete_name(gl.glDeleteFramebuffers, self.name)
        delete_texture(self.texture)
        for name in self._buffers:
            delete_name(gl.glDeleteRenderbuffers, name)


class Vertices:
    """A vertex array whose attributes have `widths` floats each."""

    def __init__(self, widths: Sequence[int] = ()) -> None:
        self._array = new_name(gl.glGenVertexArrays)
        self._vertex_buffer = new_name(gl.glGenBuffers)
        self._index_buffer = new_name(gl.glGenBuffers)
        self._index_count = 0
        self._stride = 4 * sum(widths)
        self.bind()
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._vertex_buffer)
        for index, width in enumerate(widths):
            gl.glEnableVertexAttribArray(index)
            gl.glVertexAttribPointer(
                index, width, gl.GL_FLOAT, gl.GL_FALSE, self._stride, 4 * sum(widths[:index])
            )

    def load(self, vertices: np.ndarray, faces: np.ndarray) -> "Vertices":
        indices = faces.astype(np.uint32).tobytes()
        floats = vertices.astype(np.float32).tobytes()
        self._index_count = len(indices) // 4
        self.bind()
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._vertex_buffer)
        gl.glBufferData(gl.GL_ARRAY_BUFFER, len(floats), floats, gl.GL_STATIC_DRAW)
        gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, self._index_buffer)
        gl.glBufferData(gl.GL_ELEMENT_ARRAY_BUFFER, len(indices), indices, gl.GL_STATIC_DRAW)
        return self

    def draw(self) -> None:
        """Draw what was loaded. The array must be bound."""
        gl.glDrawElements(gl.GL_TRIANGLES, self._index_count, gl.GL_UNSIGNED_INT, None)

    def draw_once(self, floats: bytes) -> None:
        """Triangles that are not kept."""
        self.bind()
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._vertex_buffer)
        gl.glBufferData(gl.GL_ARRAY_BUFFER, len(floats), floats, gl.GL_STREAM_DRAW)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, len(floats) // self._stride)

    def bind(self) -> None:
        gl.glBindVertexArray(self._array)

    def draw_quad(self) -> None:
        """Four corners, which the vertex shader works out from gl_VertexID."""
        self.bind()
        gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)

    def delete(self) -> None:
        delete_name(gl.glDeleteVertexArrays, self._array)
        delete_name(gl.glDeleteBuffers, self._vertex_buffer)
        delete_name(gl.glDeleteBuffers, self._index_buffer)


class Uploads(Generic[Key, Value]):
    """What has been sent to GL. Beyond `limit`, what was used longest ago is deleted."""

    def __init__(self, upload: Callable[[Key], Value], delete: Callable[[Value], None], limit: int) -> None:
        self._upload = upload
        self._delete = delete
        self._limit = limit
        self._held: dict[Key, Value] = {}

    def __getitem__(self, key: Key) -> Value:
        value = self._held.pop(key) if key in self._held else self._upload(key)
        self._held[key] = value
        return value

    def trim(self) -> bool:
        """Call between frames, when no deleted name can still be in use. Says whether any was deleted."""
        excess = len(self._held) - self._limit
        for _ in range(excess):
            self._delete(self._held.pop(next(iter(self._held))))
        return excess > 0


def packed(values: Sequence[float]) -> ctypes.Array:
    array = (ctypes.c_float * len(values))()
    array[:] = list(values)
    return array


def new_name(generate: Callable[..., None]) -> int:
    name = gl.GLuint()
    generate(1, ctypes.byref(name))
    return name.value


def delete_name(delete: Callable[..., None], name: int) -> None:
    delete(1, ctypes.byref(gl.GLuint(name)))


def new_texture(size: Size, pixels: bytes | None = None, *, depth: bool = False, repeat: bool = False) -> int:
    name = new_name(gl.glGenTextures)
    bind_texture(0, name)
    if depth:
        kind = (gl.GL_DEPTH_COMPONENT32F, *size, 0, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT)
        set_sampling(gl.GL_TEXTURE_COMPARE_MODE, gl.GL_COMPARE_REF_TO_TEXTURE)
    else:
        kind = (gl.GL_RGBA8, *size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
    gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, *kind, pixels)
    set_sampling(gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
    for axis in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
        set_sampling(axis, gl.GL_REPEAT if repeat else gl.GL_CLAMP_TO_EDGE)
    return name


def image_texture(image: Image.Image, *, repeat: bool = False) -> int:
    return new_texture(image.size, image.convert("RGBA").tobytes(), repeat=repeat)


def bind_texture(unit: int, name: int) -> None:
    gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
    gl.glBindTexture(gl.GL_TEXTURE_2D, name)


def set_sampling(parameter: int, value: int) -> None:
    gl.glTexParameteri(gl.GL_TEXTURE_2D, parameter, value)


def delete_texture(name: int) -> None:
    delete_name(gl.glDeleteTextures, name)


class _Drawable(NamedTuple):
    item: Item
    shapes: tuple[Vertices, Vertices]  # to be seen, and to cast a shadow
    texture: int
    uniforms: ctypes.Array


class Renderer:
    """Draws scenes. It keeps its shadow maps, and redoes only the passes that changed."""

    def __init__(self) -> None:
        name = waiting_gl.current_context.get_info().get_renderer().lower()
        self.software = any(word in name for word in SOFTWARE_RENDERERS)
        self._silhouette = Program(shaders.SILHOUETTE)
        self._piece = Program(shaders.PIECE, ("picture", "plumb_map", "lamp_map"))
        self._ground_shade = Program(shaders.GROUND_SHADE)
        self._blur = Program(shaders.BLUR, ("picture",))
        self._ground = Program(shaders.GROUND, ("picture", "shade_map"))
        self._table = Program(shaders.TABLE, ("picture", "shade_map"))
        self._table_top = _round_table()
        self._panorama = Program(shaders.PANORAMA, ("picture",))
        self._panoramas: Uploads[Texture, int] = Uploads(
            lambda texture: image_texture(texture.image, repeat=True), delete_texture, limit=1
        )
        self._overlay = Program(shaders.OVERLAY)
        self._fine_lamp_map, self._rough_lamp_map = (
            Target((side, side), colour=False) for side in (LAMP_MAP_PX, ROUGH_LAMP_MAP_PX)
        )
        self._lamp_map = self._fine_lamp_map
        self._plumb_map = Target((PLUMB_MAP_PX, PLUMB_MAP_PX))
        self._sharp_shade, self._shade_map = (Target((SHADE_MAP_PX, SHADE_MAP_PX)) for _ in range(2))
        self._quad = Vertices()
        self._overlay_vertices = Vertices((3, 4, 4))
        self._models = Uploads(_upload_model, _delete_model, limit=80)
        self._textures = Uploads(
            partial(_upload_texture, sharpest=not self.software), delete_texture, limit=80
        )
        self._targets: Uploads[tuple[Size, int], Target] = Uploads(
            lambda key: Target(key[0], depth=True, samples=key[1]), Target.delete, limit=3
        )
        self._drawables: dict[int, _Drawable] = {}  # by the identity of their items
        self._shadowed: dict[str, tuple[list[Item], float]] = {}
        self._plumb = (0.0, 0.0, 0.0, 0.0)

    def draw(self, scene: Scene, shot: Shot, size: Size, rough_pixels: int | None = None) -> Target:
        """The picture, good until the next call. With `rough_pixels` it is jagged, and no larger."""
        fine = rough_pixels is None
        shrink = min(1.0, math.sqrt((rough_pixels or math.inf) / (size[0] * size[1])))
        drawn_size = (max(1, round(size[0] * shrink)), max(1, round(size[1] * shrink)))
        self._targets.trim()
        drawables = self._prepare(scene.items)
        self._draw_shadows(drawables, scene.radius_mm, fine=fine)
        target = self._targets[drawn_size, FINE_SAMPLES if fine else 0]
        target.clear(*(part / 255 for part in scene.ground.dusk))
        self._draw_scene(scene, drawables, shot, size, fine=fine)
        if fine:
            resolved = self._targets[size, 0]
            target.copy_to(resolved.name, size)
            return resolved
        return target

    def draw_part(self, scene: Scene, shot: Shot, size: Size, box: Box) -> Image.Image:
        """One box of the fine picture. Software GL pays for every pixel, so it draws no others."""
        self._targets.trim()
        drawables = self._prepare(scene.items)
        self._draw_shadows(
            drawables, scene.radius_mm, fine=True, moved_mm=self._moved_mm(drawables, scene.radius_mm)
        )
        target = self._targets[size, FINE_SAMPLES]
        resolved = self._targets[size, 0]
        drawables = _reaching(box, drawables, shot.matrix(size), size)
        with target.only_within(box):
            target.clear(*(part / 255 for part in scene.ground.dusk))
            self._draw_scene(scene, drawables, shot, size)
            target.copy_to(resolved.name, size)
        return resolved.read(box)

    def _prepare(self, items: tuple[Item, ...]) -> list[_Drawable]:
        """The items as GL needs them, highest first, so that the depth test spares most of the shading."""
        if self._models.trim() | self._textures.trim():
            self._drawables = {}
        drawables = []
        for item in sorted(items, key=lambda item: -item.at_mm[2]):
            if (drawable := self._drawables.get(id(item))) is None:
                colours = [part / 255 for part in (*item.tint, item.opacity * 255, *item.glow)]
                uniforms = packed([*item.at_mm, item.scale, *item.quat, *colours])
                drawable = _Drawable(
                    item, self._models[item.model], self._textures[item.model.texture], uniforms
                )
            drawables.append(drawable)
        self._drawables = {id(drawable.item): drawable for drawable in drawables}
        return drawables

    def _changed(self, shadow: str, drawables: list[_Drawable], radius_mm: float) -> bool:
        state = ([drawable.item for drawable in drawables], radius_mm)
        before = self._shadowed.get(shadow)
        self._shadowed[shadow] = state
        return before != state

    def _moved_mm(self, drawables: list[_Drawable], radius_mm: float) -> Array | None:
        """The corners of the casters that differ from those in the fine maps, if the rest can stay."""
        before, radius_before_mm = self._shadowed.get("cast", ([], 0.0))
        has_plumb = self._plumb[3] or any(each.item.shadow == "plumb" for each in drawables)
        if has_plumb or radius_mm != radius_before_mm or self._lamp_map is not self._fine_lamp_map:
            return None
        moved = set(before) ^ {each.item for each in drawables if each.item.shadow == "cast"}
        return corners_of(moved) if moved else None

    def _draw_shadows(
        self, drawables: list[_Drawable], radius_mm: float, *, fine: bool, moved_mm: Array | None = None
    ) -> None:
        """Bring the shadow maps up to date: with `moved_mm`, only round those points."""
        casters = [drawable for drawable in drawables if drawable.item.shadow == "cast"]
        in_hand = [drawable for drawable in drawables if drawable.item.shadow == "plumb"]
        gl.glEnable(gl.GL_CULL_FACE)
        gl.glDisable(gl.GL_BLEND)
        casters_moved = self._changed("cast", casters, radius_mm)
        if casters_moved or (fine and self._lamp_map is self._rough_lamp_map):
            self._lamp_map = self._fine_lamp_map if fine else self._rough_lamp_map
            self._draw_lamp_map(casters, lamp_matrix(radius_mm), moved_mm)
        gl.glDisable(gl.GL_DEPTH_TEST)
        if hand_moved := self._changed("plumb", in_hand, radius_mm):
            self._draw_plumb_map(in_hand)
        if casters_moved or hand_moved:
            from_above = np.diag([1 / radius_mm, 1 / radius_mm, 0, 1])
            size = self._shade_map.size
            box = (0, 0, *size) if moved_mm is None else box_round(with_shadows(moved_mm), from_above, size)
            casters = _reaching(box, casters, from_above, size, shadows=True)
            with self._shade_map.only_within(box):
                self._draw_ground_shade(casters if casters_moved else None, in_hand, radius_mm)

    def _draw_lamp_map(self, casters: list[_Drawable], matrix: Array, moved_mm: Array | None) -> None:
        size = self._lamp_map.size
        box = (0, 0, *size) if moved_mm is None else box_round(moved_mm, matrix, size)
        gl.glEnable(gl.GL_DEPTH_TEST)
        with self._lamp_map.only_within(box):
            self._lamp_map.clear()
            self._silhouette.use()
            self._silhouette.set_matrix("matrix", matrix)
            _draw_casters(self._silhouette, _reaching(box, casters, matrix, size))

    def _draw_plumb_map(self, in_hand: list[_Drawable]) -> None:
        self._plumb_map.clear()
        self._plumb = (0.0, 0.0, 0.0, 0.0)
        if not in_hand:
            return
        items = [drawable.item for drawable in in_hand]
        x, y, _ = items[0].at_mm
        half_mm = 1.05 * max(
            math.dist(item.at_mm[:2], (x, y)) + item.model.radius_mm * item.scale for item in items
        )
        self._plumb = (x, y, 0.5 / half_mm, PLUMB_DARKNESS)
        self._silhouette.use()
        rows = [(1, 0, 0, -x), (0, 1, 0, -y), (0, 0, 0, 0), (0, 0, 0, half_mm)]
        self._silhouette.set_matrix("matrix", np.array(rows))
        _draw_casters(self._silhouette, in_hand)

    def _draw_ground_shade(
        self, casters: list[_Drawable] | None, in_hand: list[_Drawable], radius_mm: float
    ) -> None:
        """Draw the shadows on the ground. With `casters` of None, theirs stay as they are."""
        gl.glColorMask(casters is not None, casters is not None, gl.GL_TRUE, gl.GL_TRUE)
        self._sharp_shade.clear()
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendEquation(gl.GL_MAX)
        self._ground_shade.use()
        fade_per_mm = CONTACT_FADE_PER_RADIUS / radius_mm
        low = [drawable for drawable in casters or () if drawable.item.at_mm[2] * fade_per_mm < 1]
        for channel, (drawables, fade) in enumerate([(casters, 0.0), (low, fade_per_mm), (in_hand, 0.0)]):
            if drawables:
                gl.glColorMask(channel == 0, channel == 1, channel == 2, gl.GL_FALSE)
                self._ground_shade.set("shade", 1 / radius_mm, channel == 0, fade, 0)
                _draw_casters(self._ground_shade, drawables)
        gl.glColorMask(gl.GL_TRUE, gl.GL_TRUE, gl.GL_TRUE, gl.GL_TRUE)
        gl.glBlendEquation(gl.GL_FUNC_ADD)
        gl.glDisable(gl.GL_BLEND)
        self._shade_map.bind()
        self._blur.use()
        self._blur.set("stride", *(texels / SHADE_MAP_PX for texels in (1.4, 0.5, -0.5, 1.4)))
        bind_texture(0, self._sharp_shade.texture)
        self._quad.draw_quad()

    def _draw_scene(
        self, scene: Scene, drawables: list[_Drawable], shot: Shot, size: Size, *, fine: bool = True
    ) -> None:
        matrix = shot.matrix(size)
        gl.glEnable(gl.GL_DEPTH_TEST)
        gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA)
        self._piece.use()
        self._piece.set_matrix("matrix", matrix)
        self._piece.set_matrix("lamp_matrix", lamp_matrix(scene.radius_mm))
        self._piece.set("eye", *shot.eye_mm, 3.4 * scene.radius_mm / self._lamp_map.size[0])
        solid = [drawable for drawable in drawables if drawable.item.opacity >= 1]
        # Scenery has the far half of the depth buffer to itself, so that it can hide no piece.
        gl.glDepthRange(0.0, 0.5)
        self._draw_pieces([drawable for drawable in solid if not drawable.item.behind])
        if scene.ground.panorama:
            gl.glDepthRange(0.5, 1.0)
        self._draw_pieces([drawable for drawable in solid if drawable.item.behind])
        self._draw_ground(scene, shot, matrix, size, fine=fine)
        gl.glDepthRange(0.0, 0.5)

        # What is see-through hides nothing, so marks under a board in hand still show.
        gl.glEnable(gl.GL_BLEND)
        gl.glDepthMask(gl.GL_FALSE)
        self._draw_pieces([drawable for drawable in reversed(drawables) if drawable.item.opacity < 1])
        gl.glDisable(gl.GL_CULL_FACE)
        self._overlay.use()
        self._overlay.set_matrix("matrix", matrix)
        self._overlay.set("eye", *shot.eye_mm, shot.pixel_angle(size))
        marks_first = sorted(scene.overlays, key=lambda overlay: isinstance(overlay, Line))
        for on_top in (False, True):
            if parts := [overlay_vertices(each) for each in marks_first if each.on_top == on_top]:
                self._overlay_vertices.draw_once(b"".join(parts))
            gl.glDisable(gl.GL_DEPTH_TEST)
        gl.glDepthMask(gl.GL_TRUE)
        gl.glDepthRange(0.0, 1.0)
        gl.glDisable(gl.GL_BLEND)

    def _draw_ground(self, scene: Scene, shot: Shot, matrix: Array, size: Size, *, fine: bool) -> None:
        ground = scene.ground
        program = self._table if ground.panorama else self._ground
        program.use()
        program.set_matrix("matrix", matrix)
        program.set("layout_mm", *ground.tile_mm, scene.radius_mm, ground.table_radius_mm)
        bind_texture(1, self._shade_map.texture)
        bind_texture(0, self._textures[ground.texture])
        if ground.panorama:
            self._table_top.bind()
            self._table_top.draw()
            self._panorama.use()
            self._panorama.set("window", *shot.panorama_window(ground.table_radius_mm, size))
            bind_texture(0, self._panoramas[ground.panorama])
            # It is painted soft, so a rough frame can spare the blending of its pixels.
            smoothing = gl.GL_LINEAR if fine else gl.GL_NEAREST
            for scaling in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
                set_sampling(scaling, smoothing)
        else:
            program.set("dusk", *(part / 255 for part in ground.dusk), ground.opacity)
            if ground.opacity < 1:
                gl.glEnable(gl.GL_BLEND)
        self._quad.draw_quad()

    def _draw_pieces(self, drawables: list[_Drawable]) -> None:
        self._piece.use()
        bind_texture(2, self._lamp_map.texture)
        bind_texture(1, self._plumb_map.texture)
        texture = None
        shadow = None
        shapes = None
        for drawable in drawables:
            if drawable.texture != texture:
                bind_texture(0, texture := drawable.texture)
            if drawable.item.shadow != shadow:
                shadow = drawable.item.shadow
                self._piece.set("plumb", *self._plumb[:3], 0.0 if shadow == "plumb" else self._plumb[3])
            self._piece.set_packed("item", drawable.uniforms)
            if drawable.shapes is not shapes:
                (shapes := drawable.shapes)[0].bind()
            drawable.shapes[0].draw()


def _round_table() -> Vertices:
    angles = np.arange(TABLE_SIDES) * math.tau / TABLE_SIDES
    profile = (*TABLE_PROFILE, *TABLE_FOOT)
    points = [(r * math.cos(a), r * math.sin(a), z, light) for r, z, light in profile for a in angles]
    return Vertices((4,)).load(np.array(points), band_faces(len(profile), TABLE_SIDES)[:, ::-1])


def _upload_model(model: Model) -> tuple[Vertices, Vertices]:
    shadow_faces = model.faces if model.shadow_faces is None else model.shadow_faces
    seen, shadow = (Vertices((3, 3, 2)).load(model.vertices, faces) for faces in (model.faces, shadow_faces))
    return seen, shadow


def _delete_model(shapes: tuple[Vertices, Vertices]) -> None:
    for vertices in shapes:
        vertices.delete()


def _upload_texture(texture: Texture, *, sharpest: bool) -> int:
    name = image_texture(texture.image, repeat=True)
    gl.glGenerateMipmap(gl.GL_TEXTURE_2D)
    set_sampling(
        gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR_MIPMAP_LINEAR if sharpest else gl.GL_LINEAR_MIPMAP_NEAREST
    )
    if sharpest and waiting_gl.current_context.get_info().have_extension("GL_EXT_texture_filter_anisotropic"):
        set_sampling(gl.GL_TEXTURE_MAX_ANISOTROPY, 8)
    return name


def _draw_casters(program: Program, drawables: list[_Drawable]) -> None:
    for drawable in drawables:
        program.set_packed("item", drawable.uniforms)
        drawable.shapes[1].bind()
        drawable.shapes[1].draw()


def _reaching(
    box: Box, drawables: list[_Drawable], matrix: Array, size: Size, *, shadows: bool = False
) -> list[_Drawable]:
    """The drawables that may show in a box, themselves or with their shadows."""
    if box == (0, 0, *size) or not drawables:
        return drawables
    points_mm = corners_of(drawable.item for drawable in drawables)
    points_mm = with_shadows(points_mm) if shadows else points_mm
    by_item_mm = points_mm.reshape(-1, len(drawables), 8, 3).swapaxes(0, 1).reshape(len(drawables), -1, 3)
    return list(compress(drawables, reach_into(box, by_item_mm, matrix, size)))


class ShapeRenderer:
    """Draws flat shapes over the framebuffer that is bound."""

    def __init__(self) -> None:
        self._box = Program(shaders.BOX)
        self._sprite = Program(shaders.SPRITE, ("picture",))
        self._decal = Program(shaders.DECAL, ("picture",))
        self._quad = Vertices()
        self._texts = Uploads(_upload_text, _delete_picture, limit=300)
        self._sprites = Uploads(_upload_sprite, _delete_picture, limit=40)
        self._prepared: dict[Shape2D, tuple[int, ctypes.Array]] = {}  # the last frame's textures and uniforms
        self._prepared_for = ((0, 0), 0.0)

    def draw(self, shapes: Sequence[Shape2D], size: Size, scale: float) -> None:
        """Draw at `scale` pixels to a unit. Edges land on whole pixels, so that text stays sharp."""
        if self._texts.trim() | self._sprites.trim() or self._prepared_for != (size, scale):
            self._prepared_for = (size, scale)
            self._prepared = {}
        known = self._prepared
        prepared = [known.get(shape) or self._prepare(shape, size, scale) for shape in shapes]
        self._prepared = dict(zip(shapes, prepared, strict=True))
        gl.glDisable(gl.GL_DEPTH_TEST)
        gl.glDisable(gl.GL_CULL_FACE)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFuncSeparate(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA, gl.GL_ZERO, gl.GL_ONE)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        self._quad.bind()
        current = None
        for shape, (texture, uniforms) in zip(shapes, prepared, strict=True):
            program = self._decal if isinstance(shape, Decal) else self._sprite if texture else self._box
            if program is not current:
                (current := program).use()
            if texture:
                gl.glBindTexture(gl.GL_TEXTURE_2D, texture)
            program.set_packed("shape", uniforms)
            gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)
        gl.glDisable(gl.GL_BLEND)

    def _prepare(self, shape: Shape2D, size: Size, scale: float) -> tuple[int, ctypes.Array]:
        texture, picture_size = (0, (0, 0)) if isinstance(shape, RoundedBox) else self._picture(shape, scale)
        return texture, _shape_uniforms(shape, picture_size, size, scale)

    def _picture(self, shape: Lettering | Sprite | Decal, scale: float) -> _Picture:
        if isinstance(shape, Lettering):
            return self._texts[shape.text, shape.size * scale, shape.bold]
        width, height = (max(1, round(length * scale)) for length in shape.rect[2:])
        return self._sprites[shape.texture, (width, height)]


def _upload_text(key: tuple[str, float, bool]) -> _Picture:
    mask = text_mask(*key)
    image = Image.new("RGB", mask.size, "white")
    image.putalpha(mask)
    return image_texture(image), image.size


def _upload_sprite(key: tuple[Texture, Size]) -> _Picture:
    texture, size = key
    return image_texture(texture.image.resize(size, Image.Resampling.LANCZOS)), size


def _delete_picture(uploaded: _Picture) -> None:
    delete_texture(uploaded[0])


def _shape_uniforms(shape: Shape2D, picture_size: Size, size: Size, scale: float) -> ctypes.Array:
    if isinstance(shape, Lettering):
        x = round(shape.at[0] * scale - shape.align * (picture_size[0] - 2))
        return packed((x, round(shape.at[1] * scale), *picture_size, *shape.colour, *size, 0, 0))
    if isinstance(shape, Decal):
        turn_rad = math.radians(shape.turn_deg)
        rect, within = ([part * scale for part in box] for box in (shape.rect, shape.within))
        return packed((*rect, *shape.colour, *size, math.cos(turn_rad), math.sin(turn_rad), *within))
    x, y, width, height = (round(part * scale) for part in shape.rect)
    if isinstance(shape, Sprite):
        return packed((x, y, width, height, 255, 255, 255, 255, *size, 0, 0))
    rim = (min(shape.radius * scale, width / 2, height / 2), shape.border * scale or 1e5)
    return packed((x, y, width, height, *shape.colour, *size, *rim))
