"""A tower between two moves: the whole `Position`, and the `View` of it that a player has."""

from functools import lru_cache
from random import Random

from kippelino_sim.game.eye import Eye, Seen
from kippelino_sim.model.caching import cached_property
from kippelino_sim.model.deck import Board, Deck
from kippelino_sim.model.errors import BadInput, IllegalMove
from kippelino_sim.model.moves import Adjust, HouseRules, Move, PlaceBoard, PlaceDisc, plain_move
from kippelino_sim.model.pieces import Piece, Pieces, adjusted_board, board_over, disc_on, plate_discs
from kippelino_sim.model.showing import short_repr
from kippelino_sim.model.tower import LevelMargin, Step
from kippelino_sim.physics import lowering
from kippelino_sim.physics.contacts import Structure
from kippelino_sim.physics.statics import Statics, analyse, statics_of
from kippelino_sim.rules import Need, Progress, judge

_EXACT_EYE = Eye()


class Position:
    """A tower between two moves. Poses and the state of the turn are all that one passes to the next."""

    def __init__(self, progress: Progress, statics: Statics | None = None) -> None:
        self.progress = progress
        self._known = statics
        self._last_legal: Move | None = None
        self._last_placed: tuple[Move, Statics] | None = None

    @staticmethod
    def start(deck: Deck, order: tuple[str, ...], rules: HouseRules) -> "Position":
        statics = _bare_plate(deck)
        return Position(Progress(deck, order, rules, statics.structure.pieces), statics)

    def __reduce__(self) -> tuple[type["Position"], tuple[Progress]]:
        """Another process works the statics out again, as a resumed save does."""
        return (Position, (self.progress,))

    @cached_property
    def statics(self) -> Statics:
        return self._known or statics_of(self.progress.deck, self.progress.pieces)

    def judge(self, move: Move) -> None:
        """Raise IllegalMove unless a plain move is allowed. Builder, hand and game ask in turn."""
        if move != self._last_legal:
            judge(self.progress, move)
            self._last_legal = move

    def placed(self, move: Move) -> Statics:
        """The tower as the hand would leave it. Raises IllegalMove.

        The last answer is kept, as a move is often previewed and then played.
        """
        self.judge(move)
        last = self._last_placed
        if last is None or repr(last[0]) != repr(move):  # equality would take -0.0 for 0.0
            last = self._last_placed = (move, self._lowered(move))
        return last[1]

    def _lowered(self, move: Move) -> Statics:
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
        aimed = board_over(progress.deck, progress.top_pieces, progress.board.id, move.at_mm, move.angle_deg)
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


@lru_cache(maxsize=32)
def _bare_plate(deck: Deck) -> Statics:
    return statics_of(deck, plate_discs(deck))


class View:
    """The tower, the board in hand and the raven. The order of the pile stays hidden."""

    def __init__(self, position: Position, seed: str, eye: Eye = _EXACT_EYE) -> None:
        if not isinstance(position, Position) or not isinstance(seed, str):
            raise BadInput("a View is not made directly; take it from a game, as game.view")
        self._position = position
        self._progress = position.progress
        self._seed = seed
        self.eye = eye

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
        """The colours still open. The next disc must touch one of them."""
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
        return self._progress.top_pieces

    @property
    def boards_placed(self) -> int:
        return len(self._progress.boards)

    @property
    def boards_left(self) -> int:
        """The boards still to lay, counting one in hand."""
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

    @cached_property
    def seen(self) -> Seen:
        """What the builder's `eye` judges. It is exact for one that has none."""
        gauss = Random(f"{self._seed}/eye").gauss
        board_mm = self.eye.misjudge_mm
        plumb_mm = self.eye.plumb_mm_at(
            self.boards_placed + (self.needs == "board"), len(self._progress.order)
        )
        off_x, off_y = gauss(0, board_mm), gauss(0, board_mm)
        x_mm, y_mm = self.statics.structure.shapes.board(self.board.id).mass_centre_mm[:2]
        balance_mm = (float(x_mm) + off_x, float(y_mm) + off_y)
        return Seen(balance_mm, (off_x, off_y), (gauss(0, plumb_mm), gauss(0, plumb_mm)))

    def why_not(self, move: Move) -> IllegalMove | None:
        try:
            self._position.judge(plain_move(move))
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

    @property
    def rules(self) -> HouseRules:
        return self._progress.rules

    def through(self, eye: Eye) -> "View":
        return self if eye is self.eye else View(self._position, self._seed, eye)

    def preview(self, move: Move) -> Statics:
        return self._position.placed(plain_move(move))

    def holding_after(self, move: Move) -> "View":
        """What is seen after a move, if the tower is not let go of."""
        placed = self.preview(move)
        pieces = placed.structure.pieces
        step = Step(move, pieces, pieces, placed.margins, held=True)
        return View(Position(self._progress.after(step), placed), self._seed, self.eye)
