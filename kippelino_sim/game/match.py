"""Players at a table: a team's one tower, or tower after tower against each other."""

import re
from collections.abc import Mapping
from dataclasses import replace
from random import Random

from kippelino_sim.game.builders import BUILDERS, Builder
from kippelino_sim.game.expert import hint
from kippelino_sim.game.game import Game
from kippelino_sim.game.hand import HANDS, Hand
from kippelino_sim.game.verdict import engine_of, recorded
from kippelino_sim.game.view import Position, View
from kippelino_sim.model.deck import Deck, Point
from kippelino_sim.model.errors import BadInput, IllegalMove
from kippelino_sim.model.limits import MOVES, SEATS, TEXT_LENGTH
from kippelino_sim.model.moves import Concede, HouseRules, Move, PlaceBoard, plain_move
from kippelino_sim.model.text import LONE_PLAYER, _
from kippelino_sim.model.tower import EngineStamp, MatchRecord, MatchSetup, Seat, Step, Tower, TowerFile
from kippelino_sim.physics.release import FrameWatcher
from kippelino_sim.rules import deal, fewest, seat_to_blame, was_finished

PUT_BACK_LIMIT = 3  # a builder gives up rather than put a disc back again in one turn
RESTLESS_LIMIT = 3  # or go on with a tower that keeps moving
ALONE = MatchSetup((Seat(LONE_PLAYER, hand="practice"),))
_EXACT_HAND = Hand()


class Match:
    """A game with players: it deals, adds each seat's hand error, keeps the score, and saves.

    A seat's builder is looked up in `builders`, then among the built-in ones. Other seats are people's.
    """

    game: Game
    loaded_mm: tuple[Point, ...]  # discs on the drawn board. They are no move yet, but a save keeps them
    _undone: list[Step]
    _suggestion: tuple[Position | None, Move | None] = (None, None)
    _caught_in: list[int]  # the turn of each catch on this tower

    def __init__(
        self,
        deck: Deck,
        setup: MatchSetup,
        *,
        rules: HouseRules | None = None,
        engine: str = "auto",
        record: bool = True,
        builders: Mapping[str, Builder] | None = None,
        order: tuple[str, ...] = (),  # of the first tower's pile, in place of the seed's
    ) -> None:
        if not 1 <= len(setup.seats) <= SEATS or setup.first_seat not in range(len(setup.seats)):
            raise BadInput(f"a game has 1 to {SEATS} seats, one of which begins")
        self.deck = deck
        self.setup = setup
        self.rules = rules or HouseRules(holding=setup.mode == "team")
        self.earlier: tuple[Tower, ...] = ()
        self.used_undo = False
        self.used_hints = False
        self.title: str | None = None
        self.engine = engine
        self._record = record
        self._begun_by: EngineStamp | None = None  # of recordings that came from a file
        self._builders = {**BUILDERS, **(builders or {})}
        self._earlier_points = (0,) * len(setup.seats)
        self._begin(order or deal(deck, setup.seed), setup.first_seat)

    @staticmethod
    def resume(tower: TowerFile, builders: Mapping[str, Builder] | None = None) -> "Match":
        """Go on where a file ends. One with no match gets one player. Raises IllegalMove or BadInput."""
        record = tower.match or MatchRecord(ALONE, (0,))
        match = Match(tower.deck, record.setup, rules=tower.rules, engine=engine_of(tower), builders=builders)
        match.earlier = record.earlier
        match.used_undo = record.used_undo
        match.used_hints = record.used_hints
        match._load(tower, None, match._next_starter())
        if match.view.needs == "board" and match.view.raven:
            match.loaded_mm = record.loaded_mm
        match._caught_in = [match.game.progress.turn] * min(record.catches_used, MOVES)
        # The file's scores count its last tower as it was recorded.
        blamed = match._blamed(tower.build.saved_steps)
        match._earlier_points = tuple(
            max(0, points - (seat == blamed)) for seat, points in enumerate(record.minus_points)
        )
        return match

    @staticmethod
    def take_over(tower: TowerFile, moves_kept: int, setup: MatchSetup = ALONE) -> "Match":
        """A new game on a file's last tower, after its first `moves_kept` moves."""
        match = Match(tower.deck, setup, rules=tower.rules, engine=engine_of(tower))
        match._load(tower, moves_kept, setup.first_seat)
        match.used_undo = True
        return match

    @staticmethod
    def retry(tower: TowerFile, moves_kept: int, builders: Mapping[str, Builder] | None = None) -> "Match":
        """The file's own match, taken back to after the first `moves_kept` moves of its last tower.

        A builder would only make its move again, so that goes back to a person's move before it.
        Where there is none, one player takes over.
        """
        if not tower.match or all(seat.builder for seat in tower.match.setup.seats):
            return Match.take_over(tower, moves_kept)
        match = Match.resume(tower, builders)
        while len(match.game.steps) > moves_kept or (match.can_redo and match.builder):
            if not match.undo():
                return Match.take_over(tower, moves_kept)
        match._undone = []
        return match

    @staticmethod
    def try_again(
        tower: TowerFile, moves_kept: int, better: Move | None, builders: Mapping[str, Builder] | None = None
    ) -> "Match":
        """As `retry`, but from just there: a builder's turn goes to the person who sits before it."""
        match = Match.retry(tower, moves_kept, builders)
        if len(match.game.steps) < moves_kept:
            setup, person = match.setup, match.game.seat
            turn = Match.take_over(tower, moves_kept).game.progress.turn
            setup = replace(setup, first_seat=(person - turn) % len(setup.seats))
            match = Match(tower.deck, setup, rules=tower.rules, engine=match.engine, builders=builders)
            match._load(tower, moves_kept, setup.first_seat)
            match.used_undo = True
        match.suggest(better)
        return match

    def suggest(self, move: Move | None) -> None:
        """Have this move outlined until the next is made. A board gets its discs at once."""
        self._suggestion = (self.game.position, move)
        if isinstance(move, PlaceBoard):
            self.loaded_mm = move.discs_mm

    @property
    def suggested(self) -> Move | None:
        position, move = self._suggestion
        return move if position is self.game.position else None

    def again(self, seed: int | None = None) -> "Match":
        """A new match for these seats: on a new seed, or else on the pile that this one began with."""
        first = self.earlier[0] if self.earlier else self.game
        return Match(
            self.deck,
            self.setup if seed is None else replace(self.setup, seed=seed),
            rules=self.rules,
            engine=self.engine,
            builders=self._builders,
            order=first.order if seed is None else (),
        )

    @property
    def seat(self) -> Seat:
        """Whose turn it is. `game.seat` is its number."""
        return self.setup.seats[self.game.seat]

    @property
    def builder(self) -> Builder | None:
        """The builder whose turn it is, and None when it is a person's."""
        return self._builders.get(self.seat.builder or "")

    @property
    def hand(self) -> Hand:
        """The hand that makes this seat's moves."""
        builder = self.builder
        hand = getattr(builder, "hand", _EXACT_HAND) if builder else HANDS[self.seat.hand]
        return hand.shakier(sum(map(was_finished, self.earlier))) if self.earlier else hand

    @property
    def view(self) -> View:
        return View(self.game.position, self._seed("builder", len(self.game.steps)))

    @property
    def minus_points(self) -> tuple[int, ...]:
        blamed = self._blamed(self.game.steps)
        return tuple(points + (seat == blamed) for seat, points in enumerate(self._earlier_points))

    @property
    def is_over(self) -> bool:
        if self.setup.mode == "team":
            return self.game.ending is not None
        return max(self.minus_points) >= self.setup.minus_point_limit

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that won: none before the end, and none for a team that lost."""
        if not self.is_over or (self.setup.mode == "team" and self.game.ending != "complete"):
            return ()
        return fewest(self.minus_points)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    @property
    def catches_used(self) -> int:
        """In this turn."""
        return self._caught_in.count(self.game.progress.turn)

    @property
    def catches_on_this_tower(self) -> int:
        return len(self._caught_in)

    def count_catch(self) -> None:
        """A person has lifted a piece off a tower that gave. That is no move."""
        self._caught_in.append(self.game.progress.turn)

    def with_error(self, move: Move) -> Move:
        """The move with this seat's hand error, which is fixed by the seed and the place in the game."""
        progress = self.game.progress
        try:
            move = plain_move(move)
            self.game.position.judge(move)
        except IllegalMove:  # playing it says why
            return move
        place = (type(move).__name__, len(progress.boards), len(progress.top_discs), progress.put_backs)
        return self.hand.with_error(move, self.view, Random(self._seed("hand", *place, progress.adjustments)))

    def play(self, move: Move, on_frame: FrameWatcher | None = None, *, exact: bool = False) -> Step:
        """Make a move with this seat's hand, or exactly. Raises IllegalMove and changes nothing."""
        step = self.game.play(move if exact else self.with_error(move), on_frame)
        self._undone = []
        if isinstance(move, PlaceBoard):
            self.loaded_mm = ()
        return step

    def builder_move(self) -> Move:
        """What the builder in this seat aims to do."""
        builder = self.builder
        if builder is None:
            raise BadInput(f"{self.seat.name} is not a builder")
        progress = self.game.progress
        restless_moves = sum(not step.settled for step in self.game.steps)
        if (progress.fallen and progress.put_backs >= PUT_BACK_LIMIT) or restless_moves >= RESTLESS_LIMIT:
            return Concede()
        view = self.view
        return builder(view.through(getattr(builder, "eye", view.eye)))

    def play_builders(self) -> None:
        """Let builders play, tower after tower, until the match is over or it is a person's turn."""
        while not self.is_over:
            if self.game.ending:
                self.next_tower()
            elif self.builder:
                self.play(self.builder_move())
            else:
                return

    def hint(self) -> Move:
        """The expert's move, tried out first. Concede if none is found that leaves the tower standing."""
        self.used_hints = True
        return hint(self.view, self.engine)

    def undo(self) -> Step | None:
        """Take back the last move of this tower, a collapse and its minus point too."""
        if step := self.game.undo():
            self._undone.append(step)
            self.used_undo = True
            self.loaded_mm = ()
        return step

    def redo(self) -> Step | None:
        if not self._undone:
            return None
        self.game.restore(self._undone[-1])
        self.loaded_mm = ()
        return self._undone.pop()

    def next_tower(self) -> None:
        """Reshuffle. The player after the last builder starts."""
        if self.is_over:
            raise IllegalMove("game-over", _("the match is over"))
        if not self.game.ending:
            raise IllegalMove("finish-first", _("this tower is not over"))
        self._earlier_points = self.minus_points
        self.earlier = (*self.earlier, self.game.to_build())
        self._begin(deal(self.deck, self.setup.seed, len(self.earlier)), self._next_starter())

    def to_tower(self) -> TowerFile:
        """A save of the whole match. It keeps the stamp of the build that made its first recording."""
        setup = replace(self.setup, seats=tuple(map(_savable, self.setup.seats)))
        record = MatchRecord(
            setup,
            self.minus_points,
            self.earlier,
            self.used_undo,
            self.used_hints,
            self.loaded_mm,
            self.catches_used,
        )
        tower = self.game.to_tower()
        return replace(tower, match=record, engine=self._begun_by or tower.engine, title=self.title)

    def _begin(self, order: tuple[str, ...], first_seat: int) -> None:
        self._undone, self._caught_in = [], []
        self.loaded_mm = ()
        self.game = Game(
            self.deck,
            order,
            rules=self.rules,
            engine=self.engine,
            record=self._record,
            seats=len(self.setup.seats),
            first_seat=first_seat,
        )

    def _load(self, tower: TowerFile, moves_kept: int | None, first_seat: int) -> None:
        if tower.build.free_pieces is not None:
            raise BadInput("a free build has no turns to play on from; it can be replayed or checked")
        self._begin(tower.build.order, first_seat)
        self.title = tower.title
        for step in recorded(tower).build.saved_steps[:moves_kept]:
            self.game.restore(replace(step, seat=self.game.seat))
        if self.earlier or (tower.build.steps and self.game.steps):
            self._begun_by = tower.engine

    def _next_starter(self) -> int:
        if not self.earlier:
            return self.setup.first_seat
        steps = self.earlier[-1].saved_steps
        seat = steps[-1].seat + 1 if steps else self.setup.first_seat + len(self.earlier)
        return seat % len(self.setup.seats)

    def _blamed(self, steps: tuple[Step, ...]) -> int | None:
        return seat_to_blame(steps) if self.setup.mode == "versus" else None

    def _seed(self, *parts: object) -> str:
        return "/".join(map(str, (self.setup.seed, len(self.earlier), *parts)))


def _savable(seat: Seat) -> Seat:
    """A seat whose typed text a save can be opened with again."""

    def text(typed: str) -> str:
        return re.sub("[\0\ud800-\udfff]", "?", typed)[:TEXT_LENGTH]

    return replace(seat, name=text(seat.name), builder=text(seat.builder) if seat.builder else None)


def build_tower(
    deck: Deck,
    builder: Builder | str = "expert",
    seed: int = 0,
    *,
    rules: HouseRules | None = None,
    engine: str = "auto",
    record: bool = True,
) -> Game:
    """Let one builder, or the built-in one of that name, play the deal that `seed` gives to its end."""
    if isinstance(builder, str):
        builder = BUILDERS[builder]
    setup = MatchSetup((Seat("Builder", "own"),), seed=seed)
    match = Match(deck, setup, rules=rules, engine=engine, record=record, builders={"own": builder})
    match.play_builders()
    return match.game
