"""The raven: what it makes of the tower, and its face and remark. It only reads what physics found."""

from functools import lru_cache
from typing import NamedTuple

from kippelino_sim.model.moves import Adjust, LetGo, PlaceBoard
from kippelino_sim.model.text import N_, _
from kippelino_sim.model.tower import Step
from kippelino_sim.render.art import Mood, raven_image
from kippelino_sim.render.scene import Rgba, Texture
from kippelino_sim.viewer.play.advice import Give, give_of
from kippelino_sim.viewer.play.flow import Flow, MatchSnapshot
from kippelino_sim.viewer.play.motion import Playback
from kippelino_sim.viewer.widgets import BAD, GOOD, MARGIN, WHITE, Gap, Panel, Picture, Row, Text

_HEIGHT = 84.0
_ENDING_HEIGHT = 140.0
_PRAISING = ("pleased", "cheering")
_REMARK_COLOURS: dict[Mood, Rgba] = {
    "pleased": GOOD,
    "cheering": GOOD,
    "worried": (176, 100, 8, 255),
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
    step = snapshot.last_step
    return _after(step, snapshot) if step and not step.held else Reaction()


def _after(step: Step, snapshot: MatchSnapshot) -> Reaction:
    deck, before = snapshot.view.deck, snapshot.step_before
    if step.outcome == "leaning":
        return Reaction("worried", N_("It leans!"))
    give = give_of(snapshot.weakest, deck)
    if give == Give.HAIR:
        return Reaction("breathless", N_("Only just!"))
    if give == Give.EASY:
        return Reaction("worried", N_("That’s wobbly."))
    if not snapshot.just_moved:  # a warning is about the tower, and praise about a move
        return Reaction()
    if before and (before.outcome == "leaning" or give_of(before.weakest, deck) >= Give.EASY):
        return Reaction("cheering", N_("Saved!"))
    if give == Give.FIRM and isinstance(step.move, PlaceBoard | Adjust | LetGo):
        return Reaction("pleased", N_("Well built!"))
    return Reaction()


@lru_cache(maxsize=32)
def _texture(colours: tuple[str, str] | None, mood: Mood, height: float) -> Texture:
    return Texture(raven_image(colours, round(height * 3.2), mood))


def raven_picture(flow: Flow) -> Picture:
    """The raven with the colours that it asks for. It drops them in a fright."""
    mood = reaction_to(flow.snapshot, flow.playback).mood
    return Picture(_texture(None if mood == "shocked" else flow.snapshot.view.raven, mood, _HEIGHT), _HEIGHT)


def remark_panel(flow: Flow, left: float) -> Panel | None:
    """Its words, under its picture in a panel that begins at `left`."""
    mood, words = reaction_to(flow.snapshot, flow.playback)
    if not words or (mood in _PRAISING and flow.loaded_mm):  # it would seem to be for the board in hand
        return None
    remark = Text(_(words), 15, WHITE, True)
    at = (MARGIN + left + 24 + _HEIGHT * 0.8, MARGIN + _HEIGHT + 26)
    return Panel([Row([Gap(5), remark, Gap(5)], 0)], at, padding=7, colour=_REMARK_COLOURS.get(mood, BAD))


def ending_raven_panel(flow: Flow) -> Panel:
    mood, words = reaction_to(flow.snapshot, None)
    remark = Text(_(words), 17, _REMARK_COLOURS.get(mood, BAD), True, "centre", _ENDING_HEIGHT * 1.6)
    picture = Picture(_texture(None, mood, _ENDING_HEIGHT), _ENDING_HEIGHT)
    return Panel([picture, remark if words else None], "bottom-right", gap=4, padding=10)
