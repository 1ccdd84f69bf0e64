"""A move's one verdict, which gives its words, its colour and the raven's face wherever it is shown.

It needs no search, so play has it as soon as the pieces rest. The review never blames a move that it praises.
"""

import math
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from kippelino_sim.analysis.history import Played
from kippelino_sim.game.view import View
from kippelino_sim.model.geometry import Points, on_table
from kippelino_sim.model.moves import Concede
from kippelino_sim.model.pieces import Array
from kippelino_sim.model.text import N_
from kippelino_sim.model.tower import THIN_MARGIN, Step
from kippelino_sim.physics.statics import Level

Tone = Literal["good", "thin", "bad", "idle"]  # green, amber, red and grey
Face = Literal["calm", "pleased", "cheering", "worried", "breathless", "shocked"]

_HAIR = 0.1  # of the disc's radius
_ALONG = np.linspace(0, 1, 17)
_ACROSS = np.linspace(-0.8, 0.8, 9)


class MoveVerdict(NamedTuple):
    tone: Tone
    mood: Face  # the raven's
    words: str  # not yet translated


SOUND = MoveVerdict("good", "pleased", N_("Well built!"))
SAVED = MoveVerdict("good", "cheering", N_("Saved!"))
AWKWARD = MoveVerdict("thin", "worried", N_("Now it gets tricky."))
RISKY = MoveVerdict("thin", "worried", N_("That was risky."))
CLOSE = MoveVerdict("thin", "breathless", N_("Only just!"))
TIPPED = MoveVerdict("bad", "breathless", N_("It tipped. That was lucky!"))
LEANS = MoveVerdict("bad", "worried", N_("It leans!"))
FELL = MoveVerdict("bad", "shocked", N_("Oh no!"))
GIVEN_UP = MoveVerdict("bad", "worried", "")
HELD = MoveVerdict("idle", "calm", "")


@lru_cache(maxsize=8)  # the raven asks with every frame
def verdict_of(step: Step, before: Step | None, after: View) -> MoveVerdict:
    """The verdict on `step`, given the step before it and the view of the tower that it left."""
    if step.collapse:
        return FELL
    if isinstance(step.move, Concede):
        return GIVEN_UP
    if step.held:
        return HELD
    if step.outcome == "leaning":
        return LEANS
    radius_mm = after.deck.disc.radius_mm
    share = _least_mm(step) / radius_mm
    if share <= 0 and step.pieces != step.placed:
        return TIPPED
    if share <= THIN_MARGIN:
        return CLOSE if share <= _HAIR else RISKY
    if outlook_mm(after) <= THIN_MARGIN * radius_mm:
        return AWKWARD
    if before and (before.outcome == "leaning" or _least_mm(before) <= THIN_MARGIN * radius_mm):
        return SAVED
    return SOUND


def verdicts(history: list[Played]) -> tuple[MoveVerdict, ...]:
    """One for each move."""
    befores = (None, *(played.step for played in history))
    return tuple(
        verdict_of(played.step, before, View(played.after, "review"))
        for played, before in zip(history, befores, strict=False)
    )


def _least_mm(step: Step) -> float:
    return step.weakest.margin_mm if step.weakest else math.inf


def outlook_mm(view: View) -> float:
    """The least margin at full height, if the boards to come bore down at the top pair's best point."""
    if not view.boards_left or len(view.top_discs) < 2:
        return math.inf
    deck = view.deck
    board_g = np.mean([deck.board_mass_g(board) for board in deck.boards])
    to_come_g = view.boards_left * (board_g + 2 * deck.disc.mass_g)
    radius_mm = deck.disc.radius_mm
    start_mm, end_mm = map(on_table, view.top_discs)
    across = 1j * (end_mm - start_mm) / abs(end_mm - start_mm)
    axes_mm = (start_mm + (end_mm - start_mm) * _ALONG + across * radius_mm * _ACROSS[:, None]).ravel()
    least_mm = np.repeat(radius_mm * (1 - abs(_ACROSS)), len(_ALONG))
    top_disc = view.pieces.index(view.top_discs[0])
    for level in view.statics.levels:
        if level.carried >> top_disc & 1:
            lines_mm = (level.load_g * load_line_mm(level) + to_come_g * axes_mm) / (level.load_g + to_come_g)
            least_mm = np.minimum(least_mm, margins_at_mm(level, lines_mm))
    return float(least_mm.max())


def margins_at_mm(level: Level, load_lines_mm: Points) -> Array:
    planes = level.support.outer_planes
    return (planes[:, 2:] - planes[:, :2] @ np.stack([load_lines_mm.real, load_lines_mm.imag])).min(axis=0)


def load_line_mm(level: Level) -> complex:
    return complex(*level.margin.load_line_mm)
