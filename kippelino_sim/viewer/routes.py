"""The one place where screens are built, for each other and for the commands.

The imports are late for start-up time: the first frame waits only for the screen that it shows.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kippelino_sim.model.errors import BadInput, KippelinoError

if TYPE_CHECKING:
    from iceberg import Game
    from kippelino_sim.game.builders import Builder
    from kippelino_sim.game.match import Match
    from kippelino_sim.model.deck import Deck
    from kippelino_sim.model.tower import Tower
    from kippelino_sim.viewer.shell.screen import Screen
    from kippelino_sim.viewer.tower.replay.simulating import SimulatingScreen


class Router:
    """Hands itself to each screen as its `Routes`. `own_builders` are offered beside the built-in ones."""

    def __init__(self, own_builders: Mapping[str, Builder] | None = None) -> None:
        self._own_builders = own_builders or {}

    @cached_property
    def builders(self) -> Mapping[str, Builder]:
        from kippelino_sim.game.builders import BUILDERS

        return {**BUILDERS, **self._own_builders}

    def menu(
        self, *, deck: Deck | None = None, seed: int | None = None, open_match: Match | None = None
    ) -> Screen:
        """`deck` and `seed` are for new games. `open_match` is being played on the screen under this one."""
        from kippelino_sim.viewer.menu.screen import MenuScreen

        return MenuScreen(self, deck=deck, seed=seed, open_match=open_match)

    def play(self, match: Match) -> Screen:
        """Play on in a match that was made with `builders`."""
        from kippelino_sim.viewer.tower.play.screen import PlayScreen

        return PlayScreen(self, match)

    def replay(
        self,
        tower: Tower,
        *,
        slow_motion: bool = False,
        why: bool = False,
        whole: Tower | None = None,
        number: int | None = None,
    ) -> Screen:
        """Watch a tower that has its recording. `ReplayScreen` describes the options."""
        from kippelino_sim.viewer.tower.replay.screen import ReplayScreen

        return ReplayScreen(self, tower, slow_motion=slow_motion, why=why, whole=whole, number=number)

    def simulating(self, tower: Tower, then: Callable[[Tower], Screen]) -> SimulatingScreen:
        """Simulate a tower that has no recording, and show the screen that `then` makes of the result."""
        from kippelino_sim.viewer.tower.replay.simulating import SimulatingScreen

        return SimulatingScreen(tower, then)

    def take_over(self, tower: Tower, moves_kept: int) -> Screen:
        """Its players go on after a tower's first moves. It loads physics: call it in the background."""
        from kippelino_sim.game.match import Match

        return self.play(Match.retry(tower, moves_kept, self.builders))

    def puzzles(self) -> Screen:
        """Choose a puzzle of either game."""
        from kippelino_sim.viewer.puzzles.choosing import PuzzleListScreen

        return PuzzleListScreen(self)

    def puzzle(self, path: Path, player: str | None = None, *, tower: Tower | None = None) -> Screen:
        """Play a puzzle file, or its loaded `tower`. It may simulate: call it in the background."""
        from kippelino_sim.files.iceberg_records import read_game
        from kippelino_sim.files.towers import load_tower
        from kippelino_sim.game.puzzle import ReadyPuzzle
        from kippelino_sim.viewer.puzzles.iceberg import IcebergPuzzleScreen
        from kippelino_sim.viewer.puzzles.stars import current_player
        from kippelino_sim.viewer.puzzles.tower import TowerPuzzleScreen

        player = player or current_player()
        if tower is None and path.suffix == ".iceberg":
            return IcebergPuzzleScreen(self, read_game(path), path, player)
        tower = tower or load_tower(path)
        try:
            ready = ReadyPuzzle.of(tower)
        except KippelinoError as error:
            raise BadInput(str(error), str(path)) from error
        return TowerPuzzleScreen(self, ready, path, player)

    def iceberg_setup(self) -> Screen:
        """Choose a game of Iceberg, new or saved."""
        from kippelino_sim.viewer.iceberg.setup import IcebergSetupScreen

        return IcebergSetupScreen(self)

    def iceberg_play(self, game: Game) -> Screen:
        """Play on in a game of Iceberg."""
        from kippelino_sim.viewer.iceberg.play import IcebergPlayScreen

        return IcebergPlayScreen(self, game)

    def iceberg_replay(self, game: Game) -> Screen:
        """Watch a game of Iceberg, with its moves graded."""
        from kippelino_sim.viewer.iceberg.replay import IcebergReplayScreen

        return IcebergReplayScreen(self, game)

    def replay_file(self, path: Path) -> Screen:
        """Watch a file of either game. It may simulate: call it in the background."""
        from kippelino_sim.analysis.deck.warnings import tower_warnings
        from kippelino_sim.analysis.tower.recordings import with_recording
        from kippelino_sim.files.iceberg_records import holds_iceberg, read_game_with_warnings
        from kippelino_sim.files.towers import load_tower

        if holds_iceberg(path):
            game, warnings = read_game_with_warnings(path)
            return self.iceberg_replay(game).with_warnings(path.name, warnings)
        tower = load_tower(path)
        try:
            screen = self.replay(with_recording(tower))
            return screen.with_warnings(path.name, tower_warnings(tower))
        except KippelinoError as error:
            raise BadInput(str(error), str(path)) from error
