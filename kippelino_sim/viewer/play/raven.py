"""The raven: what it makes of the tower, and its face and remark. It only reads what physics found."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kippelino_sim.analysis.move_verdict import verdict_of
from kippelino_sim.files.user import settings
from kippelino_sim.model.deck import Point, Vector
from kippelino_sim.model.text import N_, _
from kippelino_sim.render.art import Mood, raven_image
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.scene import Rect, Rgba, RoundedBox, Shape2D, Texture
from kippelino_sim.render.tower import corners_mm
from kippelino_sim.viewer.hud import lay_out_panels, overlap
from kippelino_sim.viewer.play.flow import Flow, MatchSnapshot
from kippelino_sim.viewer.play.motion import Playback
from kippelino_sim.viewer.widgets import BAD, GOOD, INK, WHITE, Drawing, Panel, Picture, Text

_HEIGHT = 84.0
_HEAD_MM = 19.0  # from its middle to beyond the hat, at classic's scale
_TAIL = 14.0
_REMARK_COLOURS: dict[Mood, Rgba] = {
    "calm": INK,
    "pleased": GOOD,
    "cheering": GOOD,
    "worried": (176, 100, 8, 255),
    "breathless": (176, 100, 8, 255),
    "shocked": BAD,
}


class Reaction(NamedTuple):
    """The raven's face and remark."""

    mood: Mood = "calm"
    words: str = ""  # not yet translated


_FALL = Reaction("shocked", N_("Oh no!"))


def reaction_to(snapshot: MatchSnapshot, playback: Playback | None) -> Reaction:
    """What the raven makes of a move that is playing out, or else of the tower as it rests."""
    if playback:
        if playback.fall:
            return _FALL
        if playback.has_moved:
            return Reaction("shocked", N_("It’s tipping!"))
        return Reaction("breathless", N_("Don’t breathe…")) if playback.is_tense else Reaction()
    if snapshot.winners and snapshot.progress.ending != "complete":
        return (
            Reaction("cheering", N_("Well played!"))
            if snapshot.people_won
            else Reaction("calm", N_("Next time!"))
        )
    match snapshot.progress.ending:
        case "complete":
            return Reaction("cheering", N_("What a tree house!"))
        case "collapsed":
            return _FALL
        case "conceded":
            return Reaction("worried")
    if not snapshot.last_step:
        return Reaction()
    verdict = verdict_of(snapshot.last_step, snapshot.step_before, snapshot.view)
    if not snapshot.just_moved:  # a worried face is about the tower, but words and praise are about a move
        return Reaction("calm" if verdict.tone == "good" else verdict.mood)
    return Reaction(verdict.mood, verdict.words)


def reaction_in(flow: Flow) -> Reaction:
    """The same, and what it makes of the hand. Words of the last move would seem to be for the next."""
    if flow.giving:
        return Reaction("shocked")
    reaction = reaction_to(flow.snapshot, flow.playback)
    if flow.playback:
        return Reaction(reaction.mood) if flow.playback.has_moved else reaction  # nothing covers a fall
    if flow.is_setting_down or (flow.loaded_mm and not flow.snapshot.progress.ending):
        return Reaction("calm" if reaction.mood in ("pleased", "cheering") else reaction.mood)
    return reaction


@lru_cache(maxsize=32)
def _texture(colours: tuple[str, str] | None, mood: Mood, height: float) -> Texture:
    return Texture(raven_image(colours, round(height * 3.2), mood))


def raven_picture(flow: Flow) -> Picture:
    """The raven with the colours that it asks for. It drops them in a fright."""
    mood = reaction_in(flow).mood
    return Picture(_texture(None if mood == "shocked" else flow.snapshot.view.raven, mood, _HEIGHT), _HEIGHT)


def speech_bubble(
    flow: Flow, head_mm: Vector, shot: Shot, size: Point, others: Sequence[Panel | None]
) -> list[Panel]:
    """Its words beside its head, wherever they cover neither the tower nor another panel."""
    mood, words = reaction_in(flow)
    x, y = shot.project(head_mm, size)
    window = Rect(0, 0, *size)
    if not words or not window.holds((x, y)):
        return []
    text_size = settings().text_size
    taken = [layout.rect for layout in lay_out_panels(list(filter(None, others)), size, text_size)]
    tower = np.array([shot.project(at, size) for at in corners_mm(flow.table, flow.snapshot.progress.pieces)])
    taken.append(Rect(*tower.min(axis=0), *np.ptp(tower, axis=0)))
    text = Text(_(words), 20, _REMARK_COLOURS[mood], True)
    _x, _y, width, height = lay_out_panels([Panel([text], (x, y), padding=11)], size, text_size)[0].rect
    reach = y - shot.project(np.add(head_mm, shot.axes[1] * _HEAD_MM * flow.table.scale), size)[1]
    above, beside, below = (
        y - reach - _TAIL - height / 2,
        x + reach + _TAIL + width / 2,
        y + 2 * reach + _TAIL,
    )
    shifts = [x + share * width for share in (0, -0.25, 0.25, -0.45, 0.45)]
    places = [*((at, above) for at in shifts), *((at, y - reach / 3) for at in (beside, 2 * x - beside))]
    for across, down in [*places, *((at, below + height / 2) for at in shifts)]:
        rect = Rect(across - width / 2, down - height / 2, width, height)
        fits = window.holds(rect[:2]) and window.holds((rect.x + width, rect.y + height))
        if fits and not any(overlap(rect.grown(4), other) for other in taken):
            return [_tail(rect, (x, y)), Panel([text], rect.centre, padding=11, colour=WHITE)]
    return []


def _tail(bubble: Rect, head: Point) -> Panel:
    """Two dots that lead from the bubble toward the head."""
    edge = np.clip(head, bubble[:2], np.add(bubble[:2], bubble[2:]))
    way = (head - edge) / np.linalg.norm(head - edge)
    dots: list[Shape2D] = [
        RoundedBox(Rect(0, 0, 0, 0).moved(*(edge + way * along).tolist()).grown(radius), WHITE, radius)
        for along, radius in ((1, 8), (_TAIL, 4))
    ]
    return Panel([Drawing(0, 0, lambda _rect: dots)], head, colour=None)
