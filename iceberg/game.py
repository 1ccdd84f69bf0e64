"""A game so far: who plays, the moves made, and its place in a match."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from iceberg.errors import IcebergError
from iceberg.rules import Colour, Move, Position, Score


class Player(NamedTuple):
    """A person, who may have a name, or the computer at one of `LEVELS`."""

    name: str = ""
    level: str | None = None

    def __str__(self) -> str:
        return f"{self.level.title()} computer" if self.level else self.name


@dataclass(frozen=True)
class Game:
    """Immutable, like a position.

    A match is two games from the same start, with the colours swapped. Both have `match` set, and the
    second holds the moves of the first in `first_game`. `help_used` may hold "hints" and "undo".
    """

    start: Position = field(default_factory=Position.start)
    moves: tuple[Move, ...] = ()
    red: Player = field(default_factory=Player)
    blue: Player = field(default_factory=Player)
    seed: int = 0
    title: str = ""
    help_used: frozenset[str] = frozenset()
    match: bool = False
    first_game: tuple[Move, ...] = ()

    @cached_property
    def positions(self) -> tuple[Position, ...]:
        """The start, and the position after each move."""
        return tuple(accumulate(self.moves, Position.play, initial=self.start))

    @property
    def position(self) -> Position:
        return self.positions[-1]

    def player(self, colour: Colour) -> Player:
        return self.red if colour is Colour.RED else self.blue

    def play(self, move: Move | str) -> "Game":
        self.position.play(move)
        return replace(self, moves=(*self.moves, Move.parse(move) if isinstance(move, str) else move))

    def skipped_after(self, moves_made: int) -> Colour | None:
        """The side that lost its turn after so many moves, since it had no move."""
        after = self.positions[moves_made]
        moves_again = moves_made and not after.is_over and self.positions[moves_made - 1].turn is after.turn
        return after.turn.opponent if moves_again else None

    def helped_by(self, kind: str) -> "Game":
        return replace(self, help_used=self.help_used | {kind})

    def undo(self) -> "Game | None":
        """Back to before the last move that a person made, or None if there is none."""
        for made in reversed(range(len(self.moves))):
            if not self.player(self.positions[made].turn).level:
                return replace(self.helped_by("undo"), moves=self.moves[:made])
        return None

    def return_game(self) -> "Game":
        """The second game of a match, of which this finished game is the first."""
        if not self.position.is_over or self.first_game:
            raise IcebergError("only a finished first game has a return game")
        return replace(self, moves=(), red=self.blue, blue=self.red, match=True, first_game=self.moves)

    @cached_property
    def previous_game(self) -> "Game | None":
        """In a return game, the first game of the match."""
        if not self.first_game:
            return None
        return replace(self, moves=self.first_game, red=self.blue, blue=self.red, first_game=())

    @property
    def first_game_score(self) -> Score | None:
        """In a return game, the caps that the present Red and Blue won in the first."""
        if not self.previous_game:
            return None
        score = self.previous_game.position.score
        return Score(red=score.blue, blue=score.red)

    @property
    def match_score(self) -> Score | None:
        """In a return game, the caps of the present Red and Blue over both games."""
        first = self.first_game_score
        now = self.position.score
        return first and Score(first.red + now.red, first.blue + now.blue)
