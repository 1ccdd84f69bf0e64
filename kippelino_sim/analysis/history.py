"""A recorded tower, move by move, and the parts of a save that are replayed or shared."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from kippelino_sim.game.game import Game
from kippelino_sim.game.view import Position, View
from kippelino_sim.model.moves import Adjust, Move, PlaceBoard
from kippelino_sim.model.tower import Step, TowerFile, builds_of
from kippelino_sim.physics.statics import Statics, statics_of
from kippelino_sim.rules import seat_to_blame


class PuzzleStart(NamedTuple):
    """A tower's first `moves` were given, and `boards` more complete it."""

    moves: int
    boards: int


@dataclass(frozen=True)
class Played:
    """One move of a game, with what its player saw."""

    number: int
    move: Move
    step: Step
    view: View
    before: Position
    after: Position

    @property
    def level(self) -> int:
        return self.move.level if isinstance(self.move, Adjust) else max(len(self.after.progress.boards), 1)

    @property
    def lays_board(self) -> bool:
        return isinstance(self.move, PlaceBoard)

    @cached_property
    def placed(self) -> Statics:
        return statics_of(self.view.deck, self.step.placed)


def history_of(tower: TowerFile, start: PuzzleStart | None = None) -> list[Played]:
    """The moves of a tower that has its recording. A free build has none."""
    game = Game(tower.deck, tower.build.order, rules=tower.rules)
    history = []
    for number, step in enumerate(tower.build.steps or (), start=1):
        if start and number == start.moves + 1:
            game.begin_puzzle(start.boards)
        if step.move:
            view, before = game.view, game.position
            game.restore(step)
            history.append(Played(number, step.move, step, view, before, game.position))
    return history


def tried(position: Position, move: Move) -> Position:
    """The position after a move, if every piece stayed where the hand left it. Raises IllegalMove."""
    statics = position.placed(move)
    pieces = statics.structure.pieces
    step = Step(move, pieces, pieces, held=getattr(move, "hold", False))
    return Position(position.progress.after(step), statics)


def match_up_to(whole: TowerFile, number: int) -> TowerFile:
    """The file as it was when tower `number`, counted from 1, was its last."""
    builds = builds_of(whole)
    if not whole.match or number == len(builds):
        return whole
    blamed = [seat_to_blame(build.saved_steps) for build in builds[:number]]
    points = tuple(map(blamed.count, range(len(whole.match.setup.seats))))
    match = replace(whole.match, earlier=builds[: number - 1], minus_points=points)
    return replace(whole, build=builds[number - 1], match=match)


def without_players(tower: TowerFile) -> TowerFile:
    """The last tower alone. The title goes too, as it may hold a name."""
    steps = tower.build.steps and tuple(replace(step, seat=0) for step in tower.build.steps)
    return replace(tower, build=replace(tower.build, steps=steps), match=None, title=None)


def with_recording(tower: TowerFile) -> TowerFile:
    """A save as it is, and any other tower as it is simulated now. Raises IllegalMove or BadInput."""
    if tower.build.steps is not None:
        return tower
    from kippelino_sim.game.verdict import recorded  # late: a save's replay starts without physics

    return recorded(tower)
