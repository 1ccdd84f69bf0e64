"""One tower, move by move: the one turn loop."""

from collections.abc import Sequence
from dataclasses import replace

from kippelino_sim.game.view import Position, View
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput, IllegalMove, wrong_kind
from kippelino_sim.model.moves import Concede, HouseRules, Move, plain_move
from kippelino_sim.model.pieces import Pieces
from kippelino_sim.model.showing import Shown, short_repr
from kippelino_sim.model.tower import Step, Tower, TowerFile
from kippelino_sim.physics.release import FrameWatcher, Release, release
from kippelino_sim.physics.settings import engine_stamp, require_engine
from kippelino_sim.physics.statics import Statics
from kippelino_sim.rules import Ending, Progress, judge


class Game(Shown):
    """One tower, whose moves are played exactly as given. `Match` adds players, hand error and scores."""

    def __init__(
        self,
        deck: Deck,
        order: Sequence[str] | None = None,
        *,
        rules: HouseRules | None = None,
        engine: str = "auto",
        record: bool = True,
        seats: int = 1,
        first_seat: int = 0,
    ) -> None:
        self.deck = deck
        self.rules = rules or HouseRules()
        self.order = deck.ids if order is None else tuple(order)
        if sorted(self.order) != sorted(deck.ids):
            raise BadInput("must name every board of the deck once", place="order")
        require_engine(engine)
        self.engine = engine
        self._record = record
        self._seats = seats
        self._first_seat = first_seat
        self.given_moves = 0  # those of a puzzle's start, which cannot be taken back
        # Replaced whole, so that a window may read it while another thread plays.
        self._history: tuple[tuple[Step, ...], tuple[Position, ...]] = (
            (),
            (Position.start(deck, self.order, self.rules),),
        )

    def __repr__(self) -> str:
        return short_repr(self, deck=self.deck.name, boards=len(self.progress.boards), ending=self.ending)

    @property
    def steps(self) -> tuple[Step, ...]:
        return self._history[0]

    @property
    def position(self) -> Position:
        return self._history[1][-1]

    @property
    def progress(self) -> Progress:
        return self.position.progress

    @property
    def view(self) -> View:
        drawn = self.order[: len(self.progress.boards) + 1]  # the rest of the pile stays hidden
        return View(self.position, "/".join((*drawn, str(len(self.steps)))))

    @property
    def pieces(self) -> Pieces:
        return self.progress.pieces

    @property
    def ending(self) -> Ending | None:
        """How the tower ended, and None while play goes on."""
        return self.progress.ending

    @property
    def seat(self) -> int:
        """Whose turn it is, or whose it was when the tower ended."""
        return (self._first_seat + self.progress.turn) % self._seats

    @property
    def boards_standing(self) -> int:
        """The most boards that stood at the end of a turn."""
        return self.progress.turn + (self.ending == "complete")

    def play(self, move: Move, on_frame: FrameWatcher | None = None) -> Step:
        """Judge, place, let go and wait for rest. An illegal move raises IllegalMove and changes nothing."""
        if on_frame is not None and not callable(on_frame):
            raise wrong_kind(on_frame, "on_frame", "a function")
        try:
            move = plain_move(move)
        except IllegalMove as refusal:
            raise self._numbered(refusal) from None
        return self.play_from_file(move, on_frame)

    def play_from_file(self, move: Move, on_frame: FrameWatcher | None = None) -> Step:
        """`play` for a move that is plain already. Any angle is kept, so that old saves verify."""
        try:
            placed = self.position.placed(move)
        except IllegalMove as refusal:
            raise self._numbered(refusal) from None
        pieces = placed.structure.pieces
        if isinstance(move, Concede):
            held, end = self.progress.held, Release(pieces, placed, settled=self.progress.settled)
        elif getattr(move, "hold", False):
            held, end = True, Release(pieces, placed)
        else:
            held, end = False, self._let_go(placed, on_frame)
        step = Step(
            move,
            pieces,
            end.pieces,
            placed.margins,
            collapse=end.collapse and replace(end.collapse, move=len(self.steps) + 1),
            settled=end.settled,
            held=held,
            seat=self.seat,
            motion=end.motion,
            handed_over=end.handed_over,
        )
        return self._append(step, end.statics)

    def restore(self, step: Step) -> None:
        """Take a recorded move as it happened, without simulating it. Raises IllegalMove."""
        try:
            judge(self.progress, step.move)  # type: ignore[arg-type]
        except IllegalMove as refusal:
            raise self._numbered(refusal) from None
        self._append(step, None)

    def restore_all(self, played: "Game") -> None:
        """Take every move of a game on the same deal, without judging it again."""
        steps, positions = played._history
        # Without their statics, which are many times the size.
        self._history = (steps, tuple(Position(position.progress) for position in positions))

    def undo(self) -> Step | None:
        """Take back the last move, if there is one, and return it."""
        steps, positions = self._history
        if len(steps) == self.given_moves:
            return None
        self._history = (steps[:-1], positions[:-1])
        return steps[-1]

    def begin_puzzle(self, boards: int) -> None:
        """The tower as it stands is the start, and this many more boards complete it."""
        steps, positions = self._history
        progress = replace(self.progress, puzzle_height=len(self.progress.boards) + boards)
        self._history = (steps, (*positions[:-1], Position(progress)))
        self.given_moves = len(steps)

    def to_build(self) -> Tower:
        steps = self.steps
        return Tower(self.order, tuple(step.move for step in steps if step.move), steps=steps)

    def to_tower(self) -> TowerFile:
        """A save of this tower alone, with no names."""
        return TowerFile(self.deck, self.to_build(), self.rules, engine=engine_stamp(self.engine))

    def _let_go(self, placed: Statics, on_frame: FrameWatcher | None) -> Release:
        return release(placed, self.engine, record=self._record, on_frame=on_frame)

    def _append(self, step: Step, statics: Statics | None) -> Step:
        steps, positions = self._history
        self._history = ((*steps, step), (*positions, Position(self.progress.after(step), statics)))
        return step

    def _numbered(self, refusal: IllegalMove) -> IllegalMove:
        return IllegalMove(refusal.rule, refusal.reason, len(self.steps) + 1)
