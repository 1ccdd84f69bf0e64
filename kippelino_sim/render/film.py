"""A recorded game as scenes over time, and as tracks of key frames for the formats that keep those."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kippelino_sim.model.pieces import Array
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.scene import Item, Scene, Size

KEYS_PER_S = 24

# The columns of a key. The last four are the glow.
TIME, AT, QUAT = 0, slice(1, 4), slice(4, 8)
# How far a straight line may miss a key that is left out, by column.
_CLOSE_ENOUGH = np.array([math.inf, *[0.05] * 3, *[0.0005] * 4, *[4.0] * 4])


class Film(ABC):
    """What a replay or an export shows, of either game."""

    move_ends_s: tuple[float, ...]  # when each move is over; the first starts at 0

    @property
    def duration_s(self) -> float:
        return self.end_s(len(self.move_ends_s))

    def end_s(self, move_number: int) -> float:
        """When a move is over. Moves count from 1, and move 0 ends at the start."""
        return self.move_ends_s[move_number - 1] if move_number > 0 else 0.0

    def move_at(self, time_s: float) -> int:
        """The move that is under way or has just ended: 0 at the very start."""
        return min(bisect_left(self.move_ends_s, time_s) + (time_s > 0), len(self.move_ends_s))

    @abstractmethod
    def scene_at(self, time_s: float) -> Scene: ...

    @abstractmethod
    def shot_at(self, time_s: float) -> Shot:
        """What the window's camera follows. An exported animation keeps to the one at the end."""

    @abstractmethod
    def caption_at(self, time_s: float) -> str:
        """A few words for an exported animation, with no player's name."""

    def portrait(self, size: Size) -> tuple[Scene, Shot]:
        """The end, for a still picture."""
        return self.scene_at(self.duration_s), self.shot_at(self.duration_s)

    @abstractmethod
    def exhibit_at(self, time_s: float) -> Sequence[Item]:
        """The pieces in play, for a 3D model."""

    def key_times_s(self) -> list[float]:
        """Rising times, close enough together that straight lines between their poses follow the film."""
        spans = pairwise((0.0, *self.move_ends_s))
        return [0.0, *(time_s for span in spans for time_s in even_times_s(*span))]


def eased(fraction: float) -> float:
    """From 0 to 1 with a gentle start and stop. Anything outside that range is brought into it."""
    fraction = min(max(fraction, 0.0), 1.0)
    return fraction * fraction * (3 - 2 * fraction)


def even_times_s(start_s: float, end_s: float) -> list[float]:
    """Equal steps after the start, the last of which is exactly the end."""
    count = max(1, math.ceil((end_s - start_s) * KEYS_PER_S))
    return [*(start_s + (end_s - start_s) * step / count for step in range(1, count)), end_s]


@dataclass(frozen=True, eq=False)
class Track:
    """One item's key frames. It shows from its first key until `gone_s`, or to the end if that is None."""

    item: Item  # as last seen
    keys: Array
    gone_s: float | None


def tracks_of(frames: Iterable[tuple[float, Sequence[Item]]], slack: float = 1.0) -> list[Track]:
    """Follow each item through some frames. More `slack` keeps fewer keys.

    Those of the last frame come first, in its order.
    """
    showing: list[_Trail] = []
    gone: list[_Trail] = []
    earlier_s = 0.0
    for time_s, items in frames:
        matches = _matched(showing, items)
        staying = set(matches)
        for left in showing:
            if left not in staying:
                left.gone_s = time_s
                gone.append(left)
        showing = [match or _Trail(item, time_s) for match, item in zip(matches, items, strict=True)]
        for trail, item in zip(showing, items, strict=True):
            if trail.item is not item and trail.item != item:
                trail.move(item, earlier_s, time_s)
        earlier_s = time_s
    return [trail.track(slack) for trail in (*showing, *gone)]


class _Trail:
    """One item's poses, as it is followed from frame to frame."""

    def __init__(self, item: Item, time_s: float) -> None:
        self.item = item
        self.seen = [(time_s, item)]
        self.gone_s: float | None = None

    def move(self, item: Item, earlier_s: float, time_s: float) -> None:
        if self.seen[-1][0] < earlier_s:
            self.seen.append((earlier_s, self.item))
        self.seen.append((time_s, item))
        self.item = item

    def track(self, slack: float) -> Track:
        keys = np.array([(time_s, *item.at_mm, *item.quat, *item.glow) for time_s, item in self.seen], float)
        # q and -q are the same turn, but a blend between them passes through zero.
        flips = np.where((keys[1:, QUAT] * keys[:-1, QUAT]).sum(axis=1) < 0, -1, 1)
        keys[1:, QUAT] *= np.cumprod(flips)[:, None]
        return Track(self.item, _thinned(keys, slack), self.gone_s)


def _matched(trails: Sequence[_Trail], items: Sequence[Item]) -> list[_Trail | None]:
    """Each item's trail: one that stood still, else the one at its place in the list, else the nearest."""
    free: dict[Hashable, list[_Trail]] = defaultdict(list)
    for trail in trails:
        free[_look(trail.item)].append(trail)
    same_list = [_look(trail.item) for trail in trails] == [_look(item) for item in items]
    matches: list[_Trail | None] = []
    for item in items:
        alike = free[_look(item)]
        matches.append(still := next((trail for trail in alike if trail.item.at_mm == item.at_mm), None))
        if still:
            alike.remove(still)
    for index, item in enumerate(items):
        if matches[index] is None and (alike := free[_look(item)]):
            gaps_mm = [0.0] if same_list else [math.dist(trail.item.at_mm, item.at_mm) for trail in alike]
            matches[index] = alike.pop(gaps_mm.index(min(gaps_mm)))
    return matches


def _look(item: Item) -> Hashable:
    return (item.model, item.tint, item.scale, item.opacity, item.name)


def _thinned(keys: Array, slack: float) -> Array:
    """Keys without those that straight lines pass closely enough."""
    kept = {0, len(keys) - 1}
    spans = [(0, len(keys) - 1)]
    while spans:
        start, end = spans.pop()
        if end - start < 2:
            continue
        inside = keys[start + 1 : end] - keys[start]
        change = keys[end] - keys[start]
        misses = (np.abs(inside - inside[:, :1] / change[TIME] * change) / _CLOSE_ENOUGH).max(axis=1)
        if misses.max() > slack:
            worst = start + 1 + int(misses.argmax())
            kept.add(worst)
            spans += [(start, worst), (worst, end)]
    return keys[sorted(kept)]
