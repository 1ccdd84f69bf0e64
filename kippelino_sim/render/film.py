"""A recorded game as scenes over time. The replay view and the exports show any film."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from kippelino_sim.render.camera import Shot
from kippelino_sim.render.scene import Item, Scene, Size

KEYS_PER_S = 24


def eased(fraction: float) -> float:
    """From 0 to 1 with a gentle start and stop. Anything outside that range is brought into it."""
    fraction = min(max(fraction, 0.0), 1.0)
    return fraction * fraction * (3 - 2 * fraction)


def even_times_s(start_s: float, end_s: float) -> list[float]:
    """Equal steps after the start, the last of which is exactly the end."""
    count = max(1, math.ceil((end_s - start_s) * KEYS_PER_S))
    return [*(start_s + (end_s - start_s) * step / count for step in range(1, count)), end_s]


class Film(ABC):
    """`move_ends_s` rises, and has the time at which each move is over. The first starts at 0."""

    move_ends_s: tuple[float, ...]

    @property
    def duration_s(self) -> float:
        return self.end_s(len(self.move_ends_s))

    def end_s(self, move_number: int) -> float:
        """Moves count from 1, and move 0 ends at the start."""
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
