"""What a player can see."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from random import Random

from kippelino_sim.model.deck import Board, Deck, Point
from kippelino_sim.model.errors import BadInput, IllegalMove
from kippelino_sim.model.moves import Adjust, Move, PlaceBoard, PlaceDisc, plain_move
from kippelino_sim.model.pieces import Piece, Pieces, adjusted_board, board_over, disc_on
from kippelino_sim.model.showing import short_repr
from kippelino_sim.model.tower import HandSetting, LevelMargin, Step
from kippelino_sim.physics import lowering
from kippelino_sim.physics.contacts import Structure
from kippelino_sim.physics.statics import Statics, analyse, statics_of
from kippelino_sim.rules import Need, Progress, judge

# A tower between two moves, and where the hand would leave its pieces.


class Position:
    """Poses and the state of the turn are all that one move passes to the next."""

    def __init__(self, progress: Progress, statics: Statics | None = None) -> None:
        self.progress = progress
        self._known = statics

    def __reduce__(self) -> tuple[type["Position"], tuple[Progress]]:
        """Another process works the statics out again, as a resumed save does."""
        return (Position, (self.progress,))

    @cached_property
    def statics(self) -> Statics:
        return self._known or statics_of(self.progress.deck, self.progress.pieces)

    def placed(self, move: Move) -> Statics:
        """The tower as the hand would leave it. Raises IllegalMove."""
        judge(self.progress, move)
        structure = self.statics.structure
        if isinstance(move, PlaceBoard):
            return analyse(self._with_board(structure, move))
        if isinstance(move, PlaceDisc):
            return analyse(self._with_disc(structure, move))
        if isinstance(move, Adjust):
            return analyse(structure.changed(self._adjusted(structure, move)))
        return self.statics

    def _with_board(self, structure: Structure, move: PlaceBoard) -> Structure:
        progress = self.progress
        pieces = structure.pieces
        discs = tuple(pieces[disc] for disc in progress.top_pair)
        aimed = board_over(progress.deck, discs, progress.board.id, move.at_mm, move.angle_deg)
        board = lowering.set_down(structure, aimed, progress.top_pair)
        loaded = (
            lowering.set_disc_down(structure, disc_on(progress.deck, board, at_mm)) for at_mm in move.discs_mm
        )
        return structure.changed((*pieces, board, *loaded))

    def _with_disc(self, structure: Structure, move: PlaceDisc) -> Structure:
        progress = self.progress
        pieces = structure.pieces
        index = progress.next_disc
        board = progress.boards[-1]
        aimed = disc_on(progress.deck, pieces[board], move.at_mm)
        disc = lowering.set_disc_down(structure, aimed, leaving=(pieces[board], *pieces[index : index + 1]))
        return structure.changed((*pieces[:index], disc, *pieces[index + 1 :]))

    def _adjusted(self, structure: Structure, move: Adjust) -> Pieces:
        progress = self.progress
        pieces = structure.pieces
        board = progress.boards[move.level - 1]
        footing = progress.footings[move.level - 1]
        target = adjusted_board(progress.deck, tuple(pieces[disc] for disc in footing), pieces[board], move)
        return lowering.shift(structure, board, target, footing)


class View:
    """The tower, the board in hand and the raven. The order of the pile stays hidden."""

    def __init__(self, position: Position, seed: str) -> None:
        if not isinstance(position, Position) or not isinstance(seed, str):
            raise BadInput("a View is not made by hand; take it from a game, as game.view")
        self._position = position
        self._progress = position.progress
        self._seed = seed

    def __repr__(self) -> str:
        return short_repr(self, needs=self.needs, boards_placed=self.boards_placed, raven=self.raven)

    @property
    def deck(self) -> Deck:
        return self._progress.deck

    @property
    def needs(self) -> Need | None:
        """What the turn needs next: "board", "disc" or "let_go". None once the tower is over."""
        return self._progress.needs

    @property
    def board(self) -> Board:
        """The board in hand while one is needed, and otherwise the top board."""
        return self._progress.board

    @property
    def raven(self) -> tuple[str, str] | None:
        """The colours for the discs on `board`. None for the last board."""
        return self._progress.raven

    @property
    def vacant_colours(self) -> tuple[str, ...]:
        """The next disc must touch one of these."""
        return self._progress.vacant_colours

    @property
    def pieces(self) -> Pieces:
        return self._progress.pieces

    @property
    def top_board(self) -> Piece | None:
        return self.pieces[self._progress.boards[-1]] if self._progress.boards else None

    @property
    def top_discs(self) -> Pieces:
        """The discs on the top board, or on the plate at first."""
        return tuple(self.pieces[disc] for disc in self._progress.top_pair)

    @property
    def boards_placed(self) -> int:
        return len(self._progress.boards)

    @property
    def boards_left(self) -> int:
        """Counting one in hand."""
        return self._progress.full_height - self.boards_placed

    @property
    def held(self) -> bool:
        return self._progress.held

    @property
    def may_hold(self) -> bool:
        return self._progress.rules.holding and self._progress.settled

    @property
    def adjustments_left(self) -> int:
        return self._progress.rules.adjustments - self._progress.adjustments

    @property
    def margins(self) -> tuple[LevelMargin, ...]:
        return self.statics.margins

    @cached_property
    def random(self) -> Random:
        """For a builder's own chance. It is seeded by the game and the move, so games repeat."""
        return Random(self._seed)

    def why_not(self, move: Move) -> IllegalMove | None:
        try:
            judge(self._progress, plain_move(move))
        except IllegalMove as refusal:
            return refusal
        return None

    def margins_after(self, move: Move) -> tuple[LevelMargin, ...]:
        """Each level's margin as the hand would leave the tower. Raises IllegalMove."""
        return self.preview(move).margins

    # The rest is for the built-in builders and the window, and is not public API.

    @property
    def statics(self) -> Statics:
        return self._position.statics

    def preview(self, move: Move) -> Statics:
        return self._position.placed(plain_move(move))

    def holding_after(self, move: Move) -> "View":
        """What is seen after a move, if the tower is not let go of."""
        placed = self.preview(move)
        pieces = placed.structure.pieces
        step = Step(move, pieces, pieces, placed.margins, held=True)
        return View(Position(self._progress.after(step), placed), self._seed)


# Hand error: the difference between where a piece is aimed and where it is put.


Aimed = PlaceBoard | PlaceDisc | Adjust

_SHARES = (1.0, 0.5, 0.25)
_MOST_ERROR = 1e9


@dataclass(frozen=True)
class Hand:
    """Standard deviations: along each axis, and of a turn."""

    error_mm: float = 0.0
    error_deg: float = 0.0

    def __post_init__(self) -> None:
        for place, error in vars(self).items():
            is_number = isinstance(error, Real)
            if not (is_number and abs(error) < _MOST_ERROR):
                raise BadInput("must be a number, such as 0.5", place=place)

    def shakier(self, finished_towers: int) -> "Hand":
        """Against each other, each finished tower adds to every hand's error, so that a match ends."""
        return Hand(self.error_mm + 1.0 * finished_towers, self.error_deg + 1.5 * finished_towers)

    def with_error(self, move: Move, view: View, rng: Random) -> Move:
        """A legal move as this hand makes it.

        People see when a piece would break a rule, so an error that would is cut down until it does not.
        """
        if not (self.error_mm or self.error_deg) or not isinstance(move, PlaceBoard | PlaceDisc | Adjust):
            return move
        # Always as many draws, so that one builder's errors line up with another's.
        main, *for_discs = [(rng.gauss(0, self.error_mm), rng.gauss(0, self.error_mm)) for _ in range(3)]
        turn_deg = rng.gauss(0, self.error_deg)
        for number, error_mm in enumerate(for_discs):
            if isinstance(move, PlaceBoard) and number < len(move.discs_mm):
                move = _first_legal(
                    view, move, [_with_disc_error(move, number, error_mm, s) for s in _SHARES]
                )
        return _first_legal(view, move, (_with_piece_error(move, main, turn_deg, share) for share in _SHARES))


HANDS: dict[HandSetting, Hand] = {"practice": Hand(), "normal": Hand(0.5, 1.0), "shaky": Hand(1.5, 3.0)}


def _first_legal(view: View, aimed: Aimed, tries: Iterable[Aimed]) -> Aimed:
    return next((move for move in tries if not view.why_not(move)), aimed)


def _off(point_mm: Point, error_mm: Point, share: float) -> Point:
    """Rounded to a micrometre, which keeps files readable."""
    return (round(point_mm[0] + share * error_mm[0], 3), round(point_mm[1] + share * error_mm[1], 3))


def _with_disc_error(move: PlaceBoard, number: int, error_mm: Point, share: float) -> PlaceBoard:
    discs_mm = list(move.discs_mm)
    discs_mm[number] = _off(discs_mm[number], error_mm, share)
    return replace(move, discs_mm=tuple(discs_mm))


def _with_piece_error(move: Aimed, error_mm: Point, turn_deg: float, share: float) -> Aimed:
    if isinstance(move, Adjust):
        return replace(
            move, by_mm=_off(move.by_mm, error_mm, share), turn_deg=round(move.turn_deg + share * turn_deg, 3)
        )
    if isinstance(move, PlaceBoard):
        move = replace(move, angle_deg=round(move.angle_deg + share * turn_deg, 3))
    return replace(move, at_mm=_off(move.at_mm, error_mm, share))
