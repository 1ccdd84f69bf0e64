"""Why? in the window: a lost tower's story plays by itself, under one sentence."""

from kippelino_sim.analysis.story import TowerStory
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.scene import Scene
from kippelino_sim.render.story import StoryFilm
from kippelino_sim.viewer.film import Playhead
from kippelino_sim.viewer.widgets import BAD, GOOD, WHITE, Panel, Text

SENTENCE_WIDTH = 900.0
_SENTENCE_SIZE = 26.0
_JUST_AFTER_S = 1e-6


class Telling:
    """A story as it plays. It stays on its last picture."""

    def __init__(self, story: TowerStory) -> None:
        self.film = StoryFilm(story)
        self.playhead = Playhead(self.film)

    @property
    def shows_better(self) -> bool:
        return self.film.shows_better(self.playhead.time_s)

    def play_part(self, number: int) -> None:
        """1 is the loss, and 2 the better move."""
        number = min(number, len(self.film.move_ends_s))
        self.playhead.time_s, self.playhead.playing = self.film.end_s(number - 1) + _JUST_AFTER_S, True

    def scene(self) -> Scene:
        return self.film.scene_at(self.playhead.time_s)

    def shot(self) -> Shot:
        return self.film.shot_at(self.playhead.time_s)

    def sentence_panel(self) -> Panel:
        """It has the colour of the piece that it speaks of."""
        words = self.film.caption_at(self.playhead.time_s)
        sentence = Text(words, _SENTENCE_SIZE, WHITE, True, "centre", SENTENCE_WIDTH, max_lines=2)
        return Panel([sentence], "top", padding=12, colour=GOOD if self.shows_better else BAD)
