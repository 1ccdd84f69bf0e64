"""Writing a game as one web page, which plays it in 3D, or as a small film where scripts do not run."""

import base64
import hashlib
import io
import json
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jinja2 import Environment, StrictUndefined

from iceberg import Game
from kippelino_sim.export.film import Loop, OnProgress, webp_bytes
from kippelino_sim.export.stories import Clip, Moment, Story, iceberg_story, tower_story
from kippelino_sim.files.io import write_atomically
from kippelino_sim.files.pages import GENERATOR, inert_json
from kippelino_sim.model.text import N_, _, language, pgettext
from kippelino_sim.model.tower import TowerFile
from kippelino_sim.render.film import tracks_of
from kippelino_sim.render.scene import (
    HORIZON_OVER_TABLE,
    LIGHT,
    PANORAMA_SIZE,
    PANORAMA_SKY,
    POOL_RADII,
    Line,
    Model,
    Overlay,
    Scene,
    Texture,
)

# Values are sent as whole numbers, which are short. Each column is multiplied by its entry here.
KEY_QUANTA = np.array([10_000, *[100] * 3, *[10_000] * 4, *[1] * 4])
VERTEX_QUANTA = np.array([*[1_000] * 3, *[100] * 3, *[10_000] * 2])
POINT_QUANTA = np.array([20] * 3)

# The words of the page's frame, controls and legend, by the keys that `assets/page.html` uses.
_WORDS = {
    "picture": N_("A picture of the end of the game"),
    "film": N_("A short film of the game, which repeats"),
    "why": N_("Why?"),
    "happened": N_("What happened?"),
    "details": N_("Details"),
    "stage": N_(
        "The game in 3D. Drag or press I, J, K and L to look around. Pinch or press + and − to zoom."
    ),
    "reopen": N_("Kippelino opens this page again: drop it on the window."),
    "pause": N_("Pause"),
    "back": N_("A move back"),
    "on": N_("A move on"),
    "timeline": N_("Timeline"),
    "speed": N_("Change the speed"),
    "times": "{speed}×",
    "reset_view": N_("Reset the view"),
    "real_game": N_("Back to the real game"),
    "all_moves": N_("Every move"),
    "help": N_("Touch, mouse and keys"),
    "help_look": N_("Drag to look around, or press I, J, K and L. The key 1 resets the view."),
    "help_zoom": N_("Pinch or scroll to zoom, or press + and −."),
    "help_play": N_("Space plays and pauses. ← and → go a move back or on, and with Shift a frame."),
    "help_jump": N_("Home and End go to the start and the end. S changes the speed."),
    "tower_bars": N_("Each bar is a move: how much the weakest level had to spare."),
    "tower_good": N_("Safe"),
    "tower_thin": N_("Close call"),
    "tower_bad": N_("Tips"),
    "tower_idle": N_("Held by hand"),
    "iceberg_bars": N_("Each bar is a move: how many caps it gave away."),
    "iceberg_red": N_("Red"),
    "iceberg_blue": N_("Blue"),
}

MOST_BYTES = 3_000_000
_LOOP_QUALITY = 60
LOOP_SIZE = (480, 360)
SCRIPTS = ("reel.js", "shaders.js", "renderer.js", "orbit.js", "player.js")


class Detail(NamedTuple):
    """How finely a page keeps art and motion."""

    texture_px: int
    quality: int
    slack: float
    loop_shrink: int


DETAILS = (
    Detail(1024, 84, 1, 1),
    Detail(512, 70, 4, 1),
    Detail(256, 60, 16, 2),
)  # the first that fits is used


def save_tower_page(tower: TowerFile, path: str | Path, *, names: bool = False) -> None:
    """Write a file's last tower and its review as a page. `names` keeps the players and the title."""
    write_atomically(path, page_bytes(tower_story(tower, names=names)))


def save_iceberg_page(record: Game, path: str | Path, *, names: bool = False) -> None:
    """Write a game with its moves graded as a page. `names` keeps the players and the title."""
    write_atomically(path, page_bytes(iceberg_story(record, names=names)))


def page_bytes(
    story: Story, still_url: str | None = None, on_progress: OnProgress = lambda done, total: None
) -> bytes:
    """A story's page. Its film takes most of the time, and the main thread. A still spares both."""

    @cache
    def loop_url(shrink: int) -> str:
        size = (LOOP_SIZE[0] // shrink, LOOP_SIZE[1] // shrink)
        return _url(webp_bytes(Loop((story.why or story.clip).film, size, on_progress), _LOOP_QUALITY))

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    script = "\n".join(map(_asset, SCRIPTS))
    template = environment.from_string(
        _asset("page.html"),
        globals={
            "story": story,
            "say": _say,
            "generator": GENERATOR,
            "language": language(),
            "style": _asset("page.css"),
            "script": script,
            "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            "has_film": still_url is None,
        },
    )
    texts = {key: _say(key) for key in ("play", "pause", "times")}
    for detail in DETAILS:
        data = json.dumps(_reel(story, detail) | {"texts": texts}, separators=(",", ":"))
        poster = still_url or loop_url(detail.loop_shrink)
        page = template.render(data=inert_json(data), poster=poster).encode(errors="replace")
        if len(page) < MOST_BYTES:
            break
    return page


def _say(key: str, **values: object) -> str:
    if key == "play":  # of a film, which other languages tell from playing a game
        return pgettext("film", "Play")
    return _(_WORDS[key], **values)


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _reel(story: Story, detail: Detail) -> dict[str, Any]:
    """A story as the data that the page's script reads. `assets/reel.js` is the other end."""
    packer = _Packer(detail)
    scene = story.clip.film.scene_at(0.0)
    ground = scene.ground
    return {
        "quanta": {
            "key": KEY_QUANTA.tolist(),
            "vertex": VERTEX_QUANTA.tolist(),
            "point": POINT_QUANTA.tolist(),
        },
        "light": {name: value.tolist() for name, value in LIGHT.items()},
        "ground": {
            "texture": packer.texture_number(ground.texture),
            "tile": ground.tile_mm,
            "dusk": ground.dusk,
            "opacity": ground.opacity,
            "pool": POOL_RADII * scene.radius_mm,
            "table": ground.table_radius_mm,
        },
        "panorama": ground.panorama
        and {
            "texture": packer.texture_number(ground.panorama),
            "size": PANORAMA_SIZE,
            "sky": PANORAMA_SKY,
            "horizon": HORIZON_OVER_TABLE,
        },
        "radius": scene.radius_mm,
        "yaw": story.yaw_deg,
        "pitch": story.pitch_deg,
        "game": packer.clip(story.clip),
        "views": [
            *(packer.view(panel.shows) for panel in (*story.panels, *story.details)),
            packer.view(story.why),
        ],
        # Last, since packing the clips above is what collects them.
        "models": [packer.model(model) for model in packer.models],
        "textures": [_texture_url(texture, detail) for texture in packer.textures],
    }


class _Packer:
    """Packs clips and stills, and numbers the models and textures that they share."""

    def __init__(self, detail: Detail) -> None:
        self.detail = detail
        self.models: dict[Model, int] = {}
        self.textures: dict[Texture, int] = {}

    def texture_number(self, texture: Texture) -> int:
        return self.textures.setdefault(texture, len(self.textures))

    def model(self, model: Model) -> dict[str, Any]:
        return {
            "vertices": _changes(model.vertices, VERTEX_QUANTA),
            "faces": model.faces.ravel().tolist(),
            "texture": self.texture_number(model.texture),
        }

    def tracks(self, frames: list[tuple[float, Scene]]) -> list[dict[str, Any]]:
        return [
            {
                "model": self.models.setdefault(track.item.model, len(self.models)),
                "tint": track.item.tint,
                "opacity": track.item.opacity,
                "scale": track.item.scale,
                "casts": track.item.shadow == "cast",
                "keys": _changes(track.keys, KEY_QUANTA),
                "gone": _seconds(track.gone_s),
            }
            for track in tracks_of(((time_s, scene.items) for time_s, scene in frames), self.detail.slack)
        ]

    def clip(self, clip: Clip) -> dict[str, Any]:
        frames = [(time_s, clip.film.scene_at(time_s)) for time_s in clip.film.key_times_s()]
        ends_s = (0.0, *clip.film.move_ends_s)
        return {
            "tracks": self.tracks(frames),
            "overlays": _overlays(frames, clip.least_overlay_s),
            "chapters": [
                {key: value for key, value in vars(chapter).items() if key != "detail"}
                | {"end": _seconds(end_s)}
                for chapter, end_s in zip(clip.chapters, ends_s, strict=True)
            ],
            "ending": clip.ending,
            "endingFrom": _seconds(clip.ending_s),
            "label": clip.label,
            "start": _seconds(clip.start_s),
        }

    def moment(self, moment: Moment) -> dict[str, Any]:
        frames = [(0.0, moment.scene)]
        return {
            "tracks": self.tracks(frames),
            "overlays": _overlays(frames),
            "time": _seconds(moment.time_s),
            "caption": moment.caption,
            "note": moment.note,
            "framing": moment.framing,
        }

    def view(self, shown: Clip | Moment | None) -> dict[str, Any] | None:
        if shown is None:
            return None
        return self.clip(shown) if isinstance(shown, Clip) else self.moment(shown)


def _overlays(frames: list[tuple[float, Scene]], least_s: float = 0.0) -> list[dict[str, Any]]:
    """Each line or mark once, with the time for which it shows."""
    spans: list[tuple[Overlay, float, float | None]] = []
    showing: dict[Overlay, int] = {}
    for time_s, scene in frames:
        for overlay in showing.keys() - set(scene.overlays):
            index = showing.pop(overlay)
            spans[index] = (overlay, spans[index][1], time_s)
        for overlay in scene.overlays:
            if overlay not in showing:
                showing[overlay] = len(spans)
                spans.append((overlay, time_s, None))
    return [
        {
            "points": _changes(overlay.points_mm, POINT_QUANTA),
            "colour": overlay.colour,
            "width": round(overlay.width_px, 1) if isinstance(overlay, Line) else 0,
            "onTop": overlay.on_top,
            "from": _seconds(from_s),
            "gone": _seconds(gone_s),
        }
        for overlay, from_s, gone_s in spans
        if gone_s is None or gone_s - from_s >= least_s
    ]


def _changes(rows: Any, quanta: np.ndarray) -> list[int]:
    """Each row, less the one before it."""
    whole = np.rint(np.asarray(rows, float) * quanta).astype(np.int64)
    return list(np.diff(whole, axis=0, prepend=0).ravel().tolist())


def _seconds(time_s: float | None) -> float | None:
    return None if time_s is None else round(time_s * int(KEY_QUANTA[0])) / int(KEY_QUANTA[0])


@lru_cache(maxsize=32)  # the pages of a stress report share their art
def _texture_url(texture: Texture, detail: Detail) -> str:
    image = texture.image.copy()
    image.thumbnail((2 * detail.texture_px, detail.texture_px))  # a panorama is wide
    stream = io.BytesIO()
    image.convert("RGB").save(stream, "webp", quality=detail.quality, method=2)
    return _url(stream.getvalue())


def _url(data: bytes) -> str:
    return f"data:image/webp;base64,{base64.b64encode(data).decode()}"
