"""Writing a film as a picture, a model or an animation. None needs a display.

Frames are encoded as they are drawn, so length costs little memory.
"""

import io
import math
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import GifImagePlugin, Image, ImageChops

from kippelino_sim.export.glb import glb_bytes
from kippelino_sim.export.still import captioned, still
from kippelino_sim.files.io import check_ending, describe_os_error, write_atomically
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.text import _, how_to_install
from kippelino_sim.render.camera import framing
from kippelino_sim.render.film import Film
from kippelino_sim.render.picture import PICTURE_SIZE, next_picture, offscreen, png_bytes, scene_picture
from kippelino_sim.render.scene import Box, Scene, Size
from kippelino_sim.render.story import StoryFilm

OnProgress = Callable[[int, int], object]  # frames done, and frames in all

FRAMES_PER_S = 25  # a GIF counts in hundredths of a second, which this divides
FRAME_MS = 1000 // FRAMES_PER_S
SMALL_SIZE = (640, 360)  # of a GIF or a WebP
OPENING_S = 0.4
CLOSING_S = 2.0
LONGEST_S = 180.0  # a longer film is sped up
_LONGEST_LOOP_S = 14.0
_LOOP_FILL = 0.72  # of the picture
_LOOP_FRAME_MS = 80
_PLAIN_LOOP_FRAME_MS = 160  # with no GL, a frame takes several times as long to draw
_UNCHANGED = 255  # a GIF's transparent colour
# sRGB, as it is drawn. A player guesses the colours of a video that has no tags from its size.
_COLOUR_TAGS = {
    "colorspace": "bt709",
    "color_primaries": "bt709",
    "color_trc": "iec61966-2-1",
    "color_range": "tv",
}

STILLS = (".png", ".glb")
SUFFIXES = (*STILLS, ".gif", ".webp", ".mp4")


def export(
    film: Film,
    path: str | Path,
    size: Size | None = None,
    on_progress: OnProgress = lambda done, total: None,
    *,
    wreck: bool = False,
) -> None:
    """Write a film in the format that the name's ending picks. `wreck` is for a PNG: see `still`."""
    suffix = check_ending(path, SUFFIXES)
    if suffix == ".png":
        data = png_bytes(still(film, size or PICTURE_SIZE, wreck=wreck))
    elif suffix == ".glb":
        data = glb_bytes(film)
    else:
        encode = {".gif": gif_bytes, ".webp": webp_bytes, ".mp4": mp4_bytes}[suffix]
        data = encode(Frames(film, size or (PICTURE_SIZE if suffix == ".mp4" else SMALL_SIZE), on_progress))
    write_atomically(path, data)


class Frames:
    """A film's pictures, with captions. The camera stands still, which keeps files small."""

    frame_ms = FRAME_MS

    def __init__(self, film: Film, size: Size, on_progress: OnProgress) -> None:
        self.size = size
        self._film = film
        self._on_progress = on_progress
        self._shot = film.shot_at(film.duration_s)
        moving = math.ceil(min(film.duration_s, LONGEST_S) * FRAMES_PER_S)
        self.times_s = [
            *[0.0] * round(OPENING_S * FRAMES_PER_S),
            *np.linspace(0, film.duration_s, moving + 1).tolist(),
            *[film.duration_s] * round(CLOSING_S * FRAMES_PER_S),
        ]
        self._drawn: tuple[Scene, Image.Image] | None = None
        self._last: tuple[Scene, str, Image.Image] | None = None

    def at(self, time_s: float) -> Image.Image:
        scene = self._film.scene_at(time_s)
        caption = self._caption_at(time_s)
        if self._last is None or self._last[:2] != (scene, caption):
            self._last = (scene, caption, captioned(self._picture(scene).copy(), caption))
        return self._last[2]

    def _caption_at(self, time_s: float) -> str:
        return self._film.caption_at(time_s)

    def _picture(self, scene: Scene) -> Image.Image:
        if self._drawn is None:
            self._drawn = (scene, scene_picture(scene, self._shot, self.size, quick=True))
        before, image = self._drawn
        if scene != before:
            self._drawn = (scene, next_picture(image, before, scene, self._shot))
        return self._drawn[1]

    def __iter__(self) -> Iterator[Image.Image]:
        for done, time_s in enumerate(self.times_s, start=1):
            image = self.at(time_s)
            self._on_progress(done, len(self.times_s))
            yield image


class Loop(Frames):
    """A short film for a page that runs no scripts. The page has the sentences, so it needs few words."""

    def __init__(self, film: Film, size: Size, on_progress: OnProgress) -> None:
        super().__init__(film, size, on_progress)
        if isinstance(film, StoryFilm):
            story = film.story
            seen = (*story.steps[story.move - 1].placed, *story.steps[-1].placed, *story.steps[-1].pieces)
            cards = [
                film.table.item(piece) for piece in (*seen, *story.better_pieces) if piece.kind == "board"
            ]
            wide = film.shot_at(0.0)
            self._shot = framing(cards, size, wide.yaw_deg, wide.pitch_deg, _LOOP_FILL) if cards else wide
        self.frame_ms = _LOOP_FRAME_MS if offscreen() else _PLAIN_LOOP_FRAME_MS
        count = math.ceil(min(film.duration_s, _LONGEST_LOOP_S) * 1000 / self.frame_ms)
        closing = [film.duration_s] * round(1000 / self.frame_ms)
        self.times_s = [*np.linspace(0, film.duration_s, count + 1).tolist(), *closing]

    def _caption_at(self, time_s: float) -> str:
        if isinstance(self._film, StoryFilm):
            return _("The better move") if self._film.shows_better(time_s) else _("What happened?")
        return super()._caption_at(time_s)


def gif_bytes(frames: Frames) -> bytes:
    """A GIF, fed to the encoder a frame at a time. Pillow's own writer would hold them all."""
    palette = _gif_palette(frames)
    blank = Image.new("P", frames.size)
    blank.putpalette(((palette.getpalette() or []) + [0] * 768)[:768])
    chunks, _info = GifImagePlugin.getheader(blank, info={"loop": 0, "optimize": False})
    shown = np.full(frames.size[::-1], _UNCHANGED, dtype=np.uint8)
    earlier = None
    for image in frames:
        box = _differing_box(earlier, image)
        indices = np.asarray(image.crop(box).quantize(palette=palette, dither=Image.Dither.NONE))
        shown_there = shown[box[1] : box[3], box[0] : box[2]]
        patch = Image.fromarray(np.where(indices == shown_there, _UNCHANGED, indices))
        chunks += GifImagePlugin.getdata(
            patch, box[:2], duration=FRAME_MS, transparency=_UNCHANGED, disposal=1
        )
        shown_there[:] = indices
        earlier = image
    return b"".join([*chunks, b";"])


def _gif_palette(frames: Frames) -> Image.Image:
    """One palette for all frames, so that what stands still does not flicker."""
    times_s = frames.times_s[:: max(1, len(frames.times_s) // 12)]
    samples = np.vstack([np.asarray(frames.at(time_s))[::2, ::2].reshape(-1, 3) for time_s in times_s])
    # The table would crowd out the small bright spots, so a colour counts by the root of its share.
    colours, counts = np.unique((samples >> 2).astype(np.int32) @ (1 << 12, 1 << 6, 1), return_counts=True)
    rgb = (np.column_stack([colours >> 12, colours >> 6 & 63, colours & 63]) * 4 + 2).astype(np.uint8)
    weighted = np.repeat(rgb, np.sqrt(counts).astype(int), axis=0)
    return Image.fromarray(weighted[None]).quantize(_UNCHANGED, kmeans=200)


def _differing_box(earlier: Image.Image | None, image: Image.Image) -> Box:
    """Never empty, since every frame of a GIF needs a pixel."""
    if earlier is None:
        return (0, 0, *image.size)
    return (image is not earlier and ImageChops.difference(earlier, image).getbbox()) or (0, 0, 1, 1)


class _LazyFrames:
    """Frames as one animated image that is read once, in order. A list of them would take gigabytes."""

    def __init__(self, frames: Iterator[Image.Image], count: int) -> None:
        self.n_frames = count
        self._frames = frames

    def seek(self, _number: int) -> None:
        self._frame = next(self._frames)

    def __getattr__(self, name: str) -> object:
        return getattr(self._frame, name)


def webp_bytes(frames: Frames, quality: int = 85) -> bytes:
    images = iter(frames)
    later = _LazyFrames(images, len(frames.times_s) - 1)
    stream = io.BytesIO()
    next(images).save(
        stream,
        "WEBP",
        save_all=True,
        append_images=[later],
        duration=frames.frame_ms,
        quality=quality,
        method=2,
        kmax=0,
    )
    return stream.getvalue()


def mp4_bytes(frames: Frames) -> bytes:
    try:
        import av
    except ImportError:
        raise KippelinoError(f"an MP4 needs PyAV: {how_to_install('video')}") from None
    try:
        # With its index first, it plays while it loads. FFmpeg can move the index only within a named file.
        with tempfile.TemporaryDirectory(prefix="kippelino-") as folder:
            path = Path(folder, "film.mp4")
            with av.open(str(path), "w", options={"movflags": "+faststart"}) as container:
                _encode_h264(frames, container, av.VideoFrame.from_image)
            return path.read_bytes()
    except OSError as error:
        raise KippelinoError(f"an MP4 needs a temporary file: {describe_os_error(error)}") from None


def _encode_h264(frames: Frames, container: Any, video_frame: Callable[[Image.Image], Any]) -> None:
    video = container.add_stream("libx264", FRAMES_PER_S, {"crf": "20", "preset": "veryfast", **_COLOUR_TAGS})
    codec = video.codec_context
    codec.pix_fmt = "yuv420p"
    codec.width, codec.height = (length + length % 2 for length in frames.size)  # H.264 needs them even
    for image in frames:
        # Left to itself, the encoder would convert by BT.601 whatever the tags say.
        frame = video_frame(image).reformat(
            codec.width, codec.height, codec.pix_fmt, dst_colorspace="ITU709", dst_color_range="MPEG"
        )
        container.mux(video.encode(frame))
    container.mux(video.encode())
