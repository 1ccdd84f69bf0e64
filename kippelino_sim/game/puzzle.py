"""A puzzle in play: its start, its stored solution, and the stars for a try."""

from dataclasses import dataclass, replace

from kippelino_sim.game.builders import Builder
from kippelino_sim.game.game import Game
from kippelino_sim.game.match import Match
from kippelino_sim.game.verdict import engine_of, recorded
from kippelino_sim.model.errors import BadInput, IllegalMove
from kippelino_sim.model.moves import Concede, Move
from kippelino_sim.model.tower import MatchSetup, Puzzle, Seat, TowerFile

MOST_STARS = 3
STAR_SHARES = (0.4, 0.75)  # of the stored solution's margin, for the second star and the third
_SHOWN_BY = "expert"  # the seat that plays a stored solution


def margin_left_mm(game: Game) -> float:
    """The least margin of any level. A tower that leans has none left: it has tipped already."""
    if not game.steps or game.steps[-1].outcome != "standing":
        return 0.0
    return max(0.0, min((level.margin_mm for level in game.view.margins), default=0.0))


def puzzle_start(tower: TowerFile) -> Game:
    """The game after the start's moves. Raises IllegalMove or BadInput."""
    game = Game(tower.deck, tower.build.order, rules=tower.rules, engine=engine_of(tower), record=False)
    _set_up(game, recorded(tower))
    return game


def _puzzle_of(tower: TowerFile) -> Puzzle:
    if tower.puzzle is None:
        raise BadInput('is a tower with no "puzzle" key')
    return tower.puzzle


def _set_up(game: Game, start: TowerFile) -> None:
    for step in start.build.saved_steps:
        game.restore(replace(step, seat=0))
    if game.ending:
        raise BadInput(f"the start is {game.ending} already, so no board can be added", place="puzzle")
    game.begin_puzzle(_puzzle_of(start).boards)


def _play_solution(start: TowerFile) -> Game:
    game = puzzle_start(start)
    for number, move in enumerate(_puzzle_of(start).solution, start=1):
        place = f"puzzle, solution move {number}"
        try:
            game.play_from_file(move)
        except IllegalMove as refusal:
            cause = "the puzzle is solved before this move" if game.ending == "complete" else refusal.reason
            raise BadInput(cause, place=place) from None
        if game.ending in ("collapsed", "conceded"):
            raise BadInput(f"the tower is {game.ending} after it, so it solves nothing", place=place)
    if not game.ending:
        lack = "the top board still needs its discs" if game.view.needs == "disc" else "no one has let go"
        raise BadInput(f"ends too soon: {lack}", place="puzzle.solution")
    return game


@dataclass(frozen=True)
class ReadyPuzzle:
    """A puzzle whose start is recorded, and whose solution was seen to leave `solution_margin_mm`."""

    start: TowerFile
    solution_margin_mm: float

    @staticmethod
    def of(tower: TowerFile) -> "ReadyPuzzle":
        """Record the start and try the solution. Raises IllegalMove for the start, and else BadInput."""
        start = recorded(tower)
        return ReadyPuzzle(start, margin_left_mm(_play_solution(start)))

    @property
    def puzzle(self) -> Puzzle:
        return _puzzle_of(self.start)

    @property
    def star_margins_mm(self) -> tuple[float, ...]:
        """What the second star and the third need, as they are shown."""
        return tuple(round(share * self.solution_margin_mm, 1) for share in STAR_SHARES)

    def stars(self, match: Match) -> int:
        """The stars that a try has won: 0 unless it is solved, and only 1 after a hint."""
        if match.game.ending != "complete":
            return 0
        left_mm = round(margin_left_mm(match.game), 1)
        return 1 if match.used_hints else 1 + sum(left_mm >= needed_mm for needed_mm in self.star_margins_mm)

    def try_by(self, name: str) -> Match:
        """A match in which a person tries the puzzle."""
        return self._match(Seat(name, hand="practice"))

    def demonstration(self, name: str) -> Match:
        """A match in which a builder makes the stored moves."""
        moves = dict(enumerate(self.puzzle.solution, start=len(self.start.build.moves)))

        def stored_move(_view: object) -> Move:
            return moves.get(len(match.game.steps), Concede())

        match = self._match(Seat(name, _SHOWN_BY), builders={_SHOWN_BY: stored_move})
        return match

    def _match(self, seat: Seat, builders: dict[str, Builder] | None = None) -> Match:
        start = self.start
        match = Match(
            start.deck,
            MatchSetup((seat,)),
            rules=start.rules,
            engine=engine_of(start),
            builders=builders,
            order=start.build.order,
        )
        _set_up(match.game, start)
        return match
