"""Watching any film: the timeline, with play, pause, speed, and steps by move or by frame."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from kippelino_sim.model.deck import Point
from kippelino_sim.model.text import N_, _, format_number, pgettext
from kippelino_sim.render.camera import Preset, Shot
from kippelino_sim.render.film import Film
from kippelino_sim.render.scene import Lettering, Rect, Rgba, RoundedBox, Scene, Shape2D
from kippelino_sim.viewer.keys import WINDOW_KEYS, Key, KeyActions, KeyBinding, KeyTable
from kippelino_sim.viewer.screen import Screen
from kippelino_sim.viewer.share import Shareable, ShareCard
from kippelino_sim.viewer.widgets import (
    BAD,
    EDGE,
    GOLD,
    HEADING,
    INK,
    MARGIN,
    MUTED,
    SAND,
    SMALL,
    Button,
    Children,
    Choice,
    Control,
    Drawing,
    Gap,
    Look,
    Panel,
    Row,
    Text,
    focus_ring,
)

SPEEDS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
FRAME_S = 1 / 60

TRACK_HEIGHT = 22.0
CHART_HEIGHT = 50.0
KNOB = 9.0  # radius
MOST_BARS = 100
LABEL_ROOM = 40.0

PADDING = 12.0
UNDER_THE_BUTTONS = 48.0
LIFT = 0.05  # of the camera's distance: the scene sits higher than usual, clear of the timeline
FILM_KEYS = KeyTable(
    KeyBinding(N_("Play or pause"), {"play": "space"}, repeats=False),
    KeyBinding(N_("A move back or on"), {"previous move": "left", "next move": "right"}),
    KeyBinding(N_("A frame back or on"), {"previous frame": "shift+left ,", "next frame": "shift+right ."}),
    KeyBinding(N_("Faster or slower"), {"faster": "up", "slower": "down"}),
    KeyBinding(N_("To the start or the end"), {"start": "home", "end": "end"}),
    KeyBinding(N_("Share it as a web page, a GIF, a picture or a file"), {"share": "s"}),
)


class FilmScreen(Screen):
    """Plays a film under a timeline. A game's replay adds `summary`, `review`, `bars` and `actions`."""

    key_table = FILM_KEYS
    bars_note = ""  # says what the bars stand for

    def __init__(self, film: Film) -> None:
        super().__init__()
        self.playhead = Playhead(film)
        self.share_card: ShareCard | None = None
        self.camera.reset(self._home_shot())

    def shareable(self) -> Shareable:
        raise NotImplementedError

    def _share(self) -> None:
        self.playhead.playing = False
        self.share_card = ShareCard(self, self.shareable(), self._close_share_card)

    def _close_share_card(self) -> None:
        self.share_card = None

    def on_leave(self) -> None:
        if self.share_card:
            self.share_card.close()

    def summary(self) -> Children:
        """The card at the top left."""
        caption = self.playhead.film.caption_at(self.playhead.time_s)
        return [Text(caption, HEADING, bold=True)]

    def review(self) -> Children:
        """The card at the right, if there is one."""
        return ()

    def bars(self) -> tuple[Bar, ...]:
        """One for each move, or none."""
        return ()

    def actions(self) -> Children:
        """Buttons at the timeline's right end."""
        return ()

    def _film_shot(self) -> Shot:
        return self.playhead.film.shot_at(self.playhead.time_s)

    def _home_shot(self) -> Shot:
        shot = self._film_shot()
        x, y, z = shot.target_mm
        return replace(shot, target_mm=(x, y, z - LIFT * shot.distance_mm))

    def _views(self) -> Mapping[Preset, Shot]:
        """Any top or side view that has a framing of its own."""
        return {}

    def update(self, elapsed_s: float) -> bool:
        self.playhead.advance(elapsed_s)
        self.camera.follow(self._home_shot(), self._views())
        return self.playhead.playing

    def scene(self) -> Scene:
        return self.playhead.film.scene_at(self.playhead.time_s)

    def _transport(self) -> Children:
        head = self.playhead
        face = _("❚❚  Pause") if head.playing else _("↻  Again") if head.at_end else _("▶  Play")
        label = _("Pause") if head.playing else pgettext("film", "Play")
        speeds = [f"{format_number(speed)}×" for speed in SPEEDS]
        return [
            Button(_("Previous move"), head.previous_move, face="❙◀◀", size=14),
            Button(_("Previous frame"), lambda: head.step_frames(-1), face="◀❙", size=14),
            Button(label, head.toggle, primary=True, width=116, face=face),
            Button(_("Next frame"), lambda: head.step_frames(1), face="❙▶", size=14),
            Button(_("Next move"), head.next_move, face="▶▶❙", size=14),
            Choice(_("Speed"), speeds, SPEEDS.index(head.speed), lambda i: setattr(head, "speed", SPEEDS[i])),
        ]

    def hud(self) -> Sequence[Panel | None]:
        head = self.playhead
        moves = len(head.film.move_ends_s)
        bars = self.bars()
        controls = [
            Row([Gap(), Text(_(self.bars_note), SMALL, MUTED), Gap()]) if bars else None,
            Timeline(moves, head.in_moves, head.seek_in_moves, bars),
            Row(
                [
                    *self._transport(),
                    Gap(4),
                    Text(_("Move {number} of {total}", number=head.move_number, total=moves)),
                    Gap(),
                    *self.actions(),
                    Button(_("Share"), self._share, key=FILM_KEYS["share"], size=14),
                ]
            ),
        ]
        width = self.shell.size[0] - 2 * (MARGIN + PADDING)
        back = Button(_("Back"), self.on_escape, key=WINDOW_KEYS["back"], size=14)
        review = self.review()
        return [
            Panel(controls, "bottom", width, gap=4, padding=PADDING),
            Panel(self.summary(), "top-left", gap=4, padding=14),
            Panel([Row([*self.camera_buttons(), back])], "top-right", colour=None),
            Panel(review, "top-right", offset=(0, UNDER_THE_BUTTONS), gap=4, padding=14) if review else None,
            self.share_card.panel() if self.share_card else None,
        ]

    def key_actions(self) -> KeyActions:
        return playhead_actions(self.playhead)


def playhead_actions(head: Playhead) -> KeyActions:
    return {
        "play": head.toggle,
        "previous move": head.previous_move,
        "next move": head.next_move,
        "previous frame": lambda: head.step_frames(-1),
        "next frame": lambda: head.step_frames(1),
        "faster": lambda: head.change_speed(1),
        "slower": lambda: head.change_speed(-1),
        "start": lambda: head.seek(0),
        "end": lambda: head.seek(head.film.duration_s),
    }


def legend_row(colour: Rgba, words: str, width: float) -> Row:
    """Say what a colour in the scene stands for."""
    swatch = Drawing(14, 16, lambda rect: [RoundedBox(rect._replace(y=rect.y + 5, height=14), colour, 4)])
    return Row([swatch, Text(words, SMALL, width=width - 22)], from_top=True)


class Playhead:
    """Where a replay is in its film, and how it moves on."""

    def __init__(self, film: Film) -> None:
        self.film = film
        self.time_s = 0.0
        self.speed = 1.0
        self.playing = film.duration_s > 0

    @property
    def move_number(self) -> int:
        return self.film.move_at(self.time_s)

    @property
    def at_end(self) -> bool:
        return self.time_s >= self.film.duration_s

    @property
    def in_moves(self) -> float:
        """2.5 is half way through the third move."""
        if not (number := self.move_number):
            return 0.0
        start_s, end_s = self.film.end_s(number - 1), self.film.end_s(number)
        return number - (end_s - self.time_s) / (end_s - start_s)

    def advance(self, elapsed_s: float) -> None:
        if self.playing:
            self.time_s = min(self.time_s + elapsed_s * self.speed, self.film.duration_s)
            self.playing = not self.at_end

    def toggle(self) -> None:
        """Play or pause. At the end, play from the start."""
        if self.at_end:
            self.time_s = 0.0
        self.playing = not self.playing and not self.at_end

    def seek(self, time_s: float) -> None:
        self.time_s, self.playing = min(max(time_s, 0.0), self.film.duration_s), False

    def seek_in_moves(self, moves: float) -> None:
        count = len(self.film.move_ends_s)
        whole, part = divmod(min(max(moves, 0), count), 1)
        start_s, end_s = (self.film.end_s(min(int(whole) + on, count)) for on in (0, 1))
        self.seek(start_s + part * (end_s - start_s))

    def next_move(self) -> None:
        """To the end of this move, or from there to the end of the next."""
        number = self.move_number
        self.seek_in_moves(number + (self.time_s >= self.film.end_s(number)))

    def previous_move(self) -> None:
        self.seek_in_moves(self.move_number - 1)

    def step_frames(self, count: int) -> None:
        self.seek(self.time_s + count * FRAME_S)

    def change_speed(self, steps: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)]


@dataclass(frozen=True)
class Timeline(Control):
    """The strip to scrub along. Each move has an equal share of it, and may have a bar above.

    `position` and what `on_seek` is given count moves: 2.5 is half way through the third.
    """

    moves: int
    position: float
    on_seek: Callable[[float], object]
    bars: tuple[Bar, ...] = ()
    label: str = "Timeline"  # never shown

    @cached_property
    def extent(self) -> Point:
        return (200.0, TRACK_HEIGHT + CHART_HEIGHT * bool(self.bars))

    def paint(self, rect: Rect, look: Look) -> Sequence[Shape2D]:
        track = _track(rect)
        done = track.width * self.position / max(self.moves, 1)
        knob = Rect(track.x + done, track.centre[1], 0, 0).grown(KNOB + (look.hovered or look.pressed))
        shapes = focus_ring(rect, look)
        if self.bars and self.position:
            slot = track.width / self.moves
            here = Rect(track.x + (math.ceil(self.position) - 1) * slot, rect.y - 4, slot, CHART_HEIGHT + 12)
            shapes.append(RoundedBox(here, SAND, 6))
        return [
            *shapes,
            *(_chart(self.bars, track) if self.bars else ()),
            RoundedBox(track, EDGE, 3),
            RoundedBox(track._replace(width=done), INK, 3),
            RoundedBox(knob, INK, KNOB + 1),
            RoundedBox(knob.grown(-3), GOLD, KNOB),
        ]

    def on_point(self, rect: Rect, at: Point) -> None:
        """The track scrubs smoothly, and a bar picks its whole move."""
        track = _track(rect)
        position = (at[0] - track.x) / track.width * self.moves
        on_bar = self.bars and rect.y <= at[1] < rect.y + CHART_HEIGHT
        self.on_seek(math.ceil(position) if on_bar else position)

    def on_key(self, key: Key) -> bool:
        if key.name == "left":
            self.on_seek(math.ceil(self.position) - 1)
        elif key.name == "right":
            self.on_seek(math.floor(self.position) + 1)
        return key.name in ("left", "right")


class Bar(NamedTuple):
    """A move's bar above the timeline. A `flagged` one is the one to look at.

    `height` is from 0 to 1. A `mark` is shown even where there is no room for the label.
    """

    height: float
    colour: Rgba
    label: str = ""
    flagged: bool = False
    mark: str = ""


def _track(rect: Rect) -> Rect:
    return Rect(rect.x + KNOB, rect.y + rect.height - TRACK_HEIGHT / 2 - 3, rect.width - 2 * KNOB, 6)


@lru_cache(maxsize=4)
def _chart(bars: tuple[Bar, ...], track: Rect) -> tuple[Shape2D, ...]:
    """Where bars would be too thin to see, the lowest of each run stands for it."""
    run = math.ceil(len(bars) / MOST_BARS)
    slot, foot = track.width / len(bars) * run, track.y - 5
    boxes, labels = list[Shape2D](), list[Shape2D]()
    for place, first in enumerate(range(0, len(bars), run)):
        bar = min(bars[first : first + run], key=lambda bar: (not bar.flagged, bar.height))
        height, width = 3 + bar.height * (CHART_HEIGHT - 23), min(slot * 0.8, 64)
        middle = track.x + (place + 0.5) * slot
        boxes.append(RoundedBox(Rect(middle - width / 2, foot - height, width, height), bar.colour, 3))
        mark = "▼" if bar.flagged else bar.mark
        if label := f"{mark} {bar.label * (slot >= LABEL_ROOM * (1 + bool(mark)))}".strip():
            ink = BAD if bar.flagged else INK if mark else MUTED
            labels.append(Lettering((middle, foot - height - 23), label, SMALL, ink, bool(mark), 0.5))
    return (*boxes, *labels)
