"""Where a screen can lead. Each is handed `Routes`, so that no screen imports another."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:  # the menu is on screen before the games are loaded
    from iceberg import Game
    from kippelino_sim.game.builders import Builder
    from kippelino_sim.game.match import Match
    from kippelino_sim.model.tower import TowerFile
    from kippelino_sim.viewer.screen import Screen


class Routes(Protocol):
    """`routes.Router` builds these screens, and describes each."""

    @property
    def builders(self) -> Mapping[str, Builder]:
        """Those that can take a seat, by name. Every match that a screen makes is given them."""

    def menu(self, *, open_match: Match | None = None) -> Screen: ...

    def play(self, match: Match) -> Screen: ...

    def replay(self, tower: TowerFile, *, slow_motion: bool = False, why: bool = False) -> Screen: ...

    def take_over(self, tower: TowerFile, moves_kept: int) -> Screen: ...

    def puzzles(self) -> Screen: ...

    def puzzle(self, path: Path, player: str | None = None) -> Screen: ...

    def iceberg_setup(self) -> Screen: ...

    def iceberg_play(self, game: Game) -> Screen: ...

    def iceberg_replay(self, game: Game) -> Screen: ...
