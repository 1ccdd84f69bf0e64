"""A lost tower's story as a film of two parts: the move that lost it, slowed, and then the better move."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from kippelino_sim.analysis.review_words import better_sentence, losing_sentence
from kippelino_sim.analysis.story import TowerStory, flies, put_down
from kippelino_sim.model.pieces import board_indices
from kippelino_sim.render.camera import Shot, framing
from kippelino_sim.render.film import Film
from kippelino_sim.render.marks import GOLD, GOOD, REFUSED, ring
from kippelino_sim.render.scene import Item, Line, Scene
from kippelino_sim.render.tower import TowerFilm

PITCH_DEG = 26.0
_SAGGING_PITCH_DEG = 11.0  # a heap that only tilts must be seen from low down
FILL = 0.6  # of the picture

SLOW = 0.2
_LONGEST_SLOW_S = 3.5  # of this film, for one motion
_LONGEST_BETWEEN_S = 2.5  # for all the moves between the mistake and the fall
_AFTER_TOUCH_S = 0.15  # of a fall, after which the wreck settles at its own speed
_CARRY_SPEED = 0.7
_LOOK_S = 1.3  # the end of a part is held still
_GLOW = 60


class _Span(NamedTuple):
    """A stretch of a tower's film, and how long it takes here."""

    film: TowerFilm
    start_s: float
    end_s: float
    length_s: float


class StoryFilm(Film):
    """Its "moves" are its parts: the loss, and the better move if there is one. It is seen from the front."""

    def __init__(self, story: TowerStory) -> None:
        self.story = story
        self.lost = TowerFilm(story.played)
        self.better = TowerFilm(story.better_tower) if story.better_tower else None
        self.table = self.lost.table
        losing = [span for span in _losing_spans(self.lost, story.move) if span.length_s > 0]
        better = list(_better_spans(self.better, story.move)) if self.better else []
        self._spans = (*losing, *better)
        self._ends_s = tuple(accumulate(span.length_s for span in self._spans))
        self.move_ends_s = (self._ends_s[len(losing) - 1], *self._ends_s[-1:] * bool(better))
        self._made = put_down(story.played, story.move)
        self._bettered = put_down(story.better_tower, story.move) if story.better_tower else {}

    def source_at(self, time_s: float) -> tuple[TowerFilm, float]:
        """The tower's film that is on show, and the time in it."""
        index = min(bisect_left(self._ends_s, time_s), len(self._spans) - 1)
        span = self._spans[index]
        left = min(max((self._ends_s[index] - time_s) / span.length_s, 0.0), 1.0)
        return span.film, span.end_s - left * (span.end_s - span.start_s)

    def shows_better(self, time_s: float) -> bool:
        return self.move_at(time_s) == 2

    def scene_at(self, time_s: float) -> Scene:
        """What the move put down glows red, and in the better part green, beside a red line where it was."""
        film, source_s = self.source_at(time_s)
        pieces = film.pieces_at(source_s)
        is_better = film is self.better
        marked, colour = (self._bettered, GOOD) if is_better else (self._made, REFUSED)
        lines = []
        if is_better:
            was = [piece for index, piece in self._made.items() if index in marked][:1]
            lines += [self.table.outline(piece, REFUSED, 2, on_top=True) for piece in was]
        shown = [index for index in marked if index < len(pieces)]
        lines += [self.table.outline(pieces[index], colour, 4, on_top=is_better) for index in shown[:1]]
        if film.has_collapsed(source_s):
            lines += self._touch_rings
        scene = self.table.scene(pieces, overlays=lines)
        items = list(scene.items)
        for index in shown:
            items[index] = replace(items[index], glow=(*colour[:3], _GLOW))
        return replace(scene, items=tuple(items))

    @cached_property
    def _touch_rings(self) -> list[Line]:
        """Round the corner that touched, which in a heap that only sags is all that there is to see."""
        step = self.story.steps[-1]
        if not step.collapse or flies(step):
            return []
        board = step.pieces[board_indices(step.pieces)[step.collapse.level - 1]]
        x_mm, y_mm, z_mm = min(self.table.outline(board, GOLD).points_mm, key=lambda point: point[2])
        return [ring(complex(x_mm, y_mm), z_mm, 9 * self.table.scale, GOLD, 4)]

    @cached_property
    def _shots(self) -> tuple[Shot, Shot]:
        """One for the whole fall, and a closer one for the better move."""
        steps, move = self.story.steps, self.story.move
        placed = (*steps[move - 1].placed, *self.story.better_pieces)
        wreck = [piece for piece in steps[-1].pieces if piece.kind == "board"]
        wide, close = (
            framing([self.table.item(piece) for piece in pieces], (16, 9), 0, pitch_deg, FILL)
            for pitch_deg, pieces in (
                (PITCH_DEG if flies(steps[-1]) else _SAGGING_PITCH_DEG, (*placed, *steps[-1].placed, *wreck)),
                (PITCH_DEG, (*placed, *(self.better.steps[-1].pieces if self.better else ()))),
            )
        )
        least_mm = 290 * self.table.scale
        return (
            replace(wide, distance_mm=max(wide.distance_mm, least_mm)),
            replace(close, distance_mm=max(close.distance_mm, least_mm)),
        )

    def shot_at(self, time_s: float) -> Shot:
        return self._shots[self.shows_better(time_s)]

    def caption_at(self, time_s: float) -> str:
        return (better_sentence if self.shows_better(time_s) else losing_sentence)(self.story)

    def exhibit_at(self, time_s: float) -> Sequence[Item]:
        return self.scene_at(time_s).items


def _losing_spans(film: TowerFilm, move: int) -> Iterator[_Span]:
    last = len(film.steps)
    if not film.is_free:
        yield _paced(film, film.end_s(move - 1), film.release_s(move), _CARRY_SPEED)
    if move < last:
        yield (slowed := _slowed(film, move))
        yield _Span(film, slowed.end_s, slowed.end_s, _LOOK_S / 2)
        between_s = film.release_s(last) - slowed.end_s
        yield _Span(film, slowed.end_s, film.release_s(last), min(between_s, _LONGEST_BETWEEN_S))
    yield (slowed := _slowed(film, last))
    yield _paced(film, slowed.end_s, film.duration_s, 1.0)
    yield _Span(film, film.duration_s, film.duration_s, _LOOK_S)


def _better_spans(film: TowerFilm, move: int) -> Iterator[_Span]:
    start_s = film.end_s(move - 1)
    yield _Span(film, start_s, start_s, _LOOK_S / 2)
    yield _paced(film, start_s, film.duration_s, _CARRY_SPEED)
    yield _Span(film, film.duration_s, film.duration_s, _LOOK_S)


def _paced(film: TowerFilm, start_s: float, end_s: float, speed: float) -> _Span:
    return _Span(film, start_s, end_s, (end_s - start_s) / speed)


def _slowed(film: TowerFilm, move: int) -> _Span:
    """A move's motion, up to its rest or just past the touch."""
    step, start_s = film.steps[move - 1], film.release_s(move)
    moving_s = step.motion.duration_s if step.motion else 0.0
    if step.collapse:
        moving_s = min(moving_s, step.collapse.after_s + _AFTER_TOUCH_S)
    return _Span(film, start_s, start_s + moving_s, min(moving_s / SLOW, _LONGEST_SLOW_S))
