"""A puzzle in play: its start, its stored solution, and the stars for a try."""

from dataclasses import dataclass, replace
from typing import Literal

from kippelino_sim.game.builders import Builder
from kippelino_sim.game.game import Game
from kippelino_sim.game.match import Match
from kippelino_sim.game.puzzle_lessons import lesson_gain
from kippelino_sim.game.verdict import engine_of, recorded
from kippelino_sim.game.view import View
from kippelino_sim.model.errors import BadInput, IllegalMove
from kippelino_sim.model.moves import Concede, Move
from kippelino_sim.model.tower import MatchSetup, Puzzle, Seat, TowerFile

MOST_STARS = 3
FIRM_SHARE = 0.4  # of the stored solution's margin, for a star
EXACT_SHARE = 0.75  # for another, in a puzzle that names no lesson
LESSON_SHARE = 0.5  # of how far the stored solution goes in the lesson's way
_SHOWN_BY = "expert"  # the seat that plays a stored solution

Shortfall = Literal["hint", "lean", "lesson", "margin", "catch", "undo"]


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
    """A puzzle whose start is recorded, with what its solution was seen to achieve."""

    start: TowerFile
    start_view: View
    solution_margin_mm: float
    solution_gain: float  # in the lesson's way

    @staticmethod
    def of(tower: TowerFile) -> "ReadyPuzzle":
        """Record the start and try the solution. Raises IllegalMove for the start, and else BadInput."""
        start = recorded(tower)
        solved, view, lesson = _play_solution(start), puzzle_start(start).view, _puzzle_of(start).lesson
        if lesson and view.needs != "board":
            raise BadInput("needs a start that ends with a whole turn", place="puzzle.lesson")
        gain = lesson_gain(lesson, view, solved) if lesson else 0.0
        if lesson and round(gain, 1) <= 0:
            raise BadInput(f'is "{lesson}", which the solution does not do', place="puzzle.lesson")
        return ReadyPuzzle(start, view, margin_left_mm(solved), gain)

    @property
    def puzzle(self) -> Puzzle:
        return _puzzle_of(self.start)

    def shortfalls(self, match: Match) -> list[Shortfall]:
        """What a solved try has lost stars for, the weightiest first. Each costs one, and some cost two."""
        if match.used_hints:
            return ["hint", "hint"]
        if match.game.steps[-1].outcome == "leaning" and self.solution_margin_mm:
            return ["lean", "lean"]
        lesson, left_mm = self.puzzle.lesson, round(margin_left_mm(match.game), 1)
        found: list[Shortfall] = []
        if lesson and lesson_gain(lesson, self.start_view, match.game) < LESSON_SHARE * self.solution_gain:
            found.append("lesson")
        for share in (FIRM_SHARE,) if lesson else (FIRM_SHARE, EXACT_SHARE):
            if left_mm < round(share * self.solution_margin_mm, 1):
                found.append("margin")
        found += ["catch"] * match.catches_on_this_tower
        return [*found, "undo"] if match.used_undo else found

    def stars(self, match: Match) -> int:
        """The stars that a try has won: 0 unless it is solved, and then 1 at least."""
        if match.game.ending != "complete":
            return 0
        return max(1, MOST_STARS - len(self.shortfalls(match)))

    def try_by(self, name: str, *, helper: bool = False) -> Match:
        """A match in which a person tries the puzzle."""
        return self._match(Seat(name, hand="practice", helper=helper))

    def try_again(self, tried: Match, moves_kept: int, better: Move | None) -> Match:
        """A try taken back to after `moves_kept` of all its moves. An outlined better move is a hint."""
        match = self._match(tried.seat)
        kept = tried.game.steps[match.game.given_moves : moves_kept]
        for step in kept:
            match.game.restore(step)
        match.used_undo = bool(kept)
        match.used_hints = better is not None or (bool(kept) and tried.used_hints)
        match.suggest(better)
        return match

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
