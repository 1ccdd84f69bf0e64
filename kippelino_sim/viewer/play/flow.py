"""A match from turn to turn, as it is played at the screen. It needs no window."""

import hashlib
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.records import BestHeight, PlayerRecord, add_to_record, deck_key
from kippelino_sim.files.towers import tower_to_bytes
from kippelino_sim.game.builders import BuilderProcess
from kippelino_sim.game.hand import Hand
from kippelino_sim.game.match import ALONE, Match
from kippelino_sim.game.view import View
from kippelino_sim.model.deck import Point
from kippelino_sim.model.errors import IllegalMove, KippelinoError, as_failure
from kippelino_sim.model.moves import (
    Adjust,
    Concede,
    HouseRules,
    LetGo,
    Move,
    PlaceBoard,
    PlaceDisc,
    plain_move,
)
from kippelino_sim.model.pieces import Array, Piece, Pieces, pose_array
from kippelino_sim.model.text import N_, _, shown_name
from kippelino_sim.model.tower import LevelMargin, Seat, Step, TowerFile, blend_poses
from kippelino_sim.render.film import eased
from kippelino_sim.render.tower import Table, spare_disc_count, table_for
from kippelino_sim.rules import DAILY_DECK, Progress, day_of, deal
from kippelino_sim.viewer.play.tools import (
    Action,
    Adjusting,
    Advice,
    BoardPlacing,
    Confirmation,
    DiscPlacing,
    Feeling,
    Give,
    Placing,
    Poses,
    Tool,
    advise,
    as_sentence,
    bench_poses,
    find_hint,
    give_of,
    is_close_call,
    nothing_holds,
    tips,
    tried_advice,
    weakest_of,
    would_fall,
)
from kippelino_sim.viewer.saving import KIND, Autosaver
from kippelino_sim.viewer.sound import Sound

# Advice for the piece in hand, from the child's helper or a hint. It is found in the background.


HintQuestion = tuple[View, tuple[Point, ...], bool, str]  # what `tried_advice` and `find_hint` take


# What a game in play needs of its screen.


Thought = TypeVar("Thought")


class Host(Protocol):
    def work(
        self,
        job: Callable[[], Any],
        then: Callable[[Any], object] | None = None,
        failed: Callable[[KippelinoError], object] | None = None,
        *,
        own_thread: bool = False,
    ) -> object: ...

    def tell(self, text: str, *, problem: bool = False) -> None: ...

    def refuse(self, reason: str) -> None: ...

    def sound(self, sound: Sound, volume: float = 1.0) -> None: ...

    def on_new_tool(self) -> None: ...


class Thinker:
    """Background work that play waits for."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self.is_busy = False

    def think(
        self,
        job: Callable[[], Thought],
        then: Callable[[Thought], object],
        failed: Callable[[KippelinoError], object] | None = None,
        *,
        own_thread: bool = False,
    ) -> None:
        def ended(action: Callable[[Any], object]) -> Callable[[Any], None]:
            def end(result: Any) -> None:
                self.is_busy = False
                action(result)

            return end

        self.is_busy = True
        failed = failed or (lambda error: self._host.tell(str(error), problem=True))
        self._host.work(job, ended(then), ended(failed), own_thread=own_thread)


# The best height that a match is played against, and what the match adds to its players' records.


def daily_date(match: Match) -> date | None:
    """The day whose deal the match plays, with that deal's deck and rules."""
    day = day_of(match.setup.seed)
    is_usual = match.setup.mode == "team" and match.rules == HouseRules()
    is_usual &= match.game.order == deal(match.deck, match.setup.seed)
    return day if day and is_usual and deck_key(match.deck) == deck_key(load_deck(DAILY_DECK)) else None


class MatchBest:
    """The most boards that have stood on this deck with this kind of hand, and whether the match counts."""

    def __init__(self, match: Match) -> None:
        self._match = match
        seats = match.setup.seats
        self._people = [seat for seat in seats if not seat.builder]
        self.is_practice = any(seat.hand == "practice" for seat in self._people)
        # A tower that a computer helped with or that was taken over is not all one's own,
        # and only practice allows a second try.
        is_own = len(self._people) == len(seats) and match.setup != ALONE
        is_puzzle = match.game.progress.puzzle_height is not None
        self.counts = is_own and not is_puzzle and (self.is_practice or not match.used_undo)
        self.daily = daily_date(match)
        self._stored = BestHeight(match.deck, practice=self.is_practice)
        self.boards = self._stored.read()
        self._opened_with = match.game.steps

    def store(self, boards_standing: int) -> None:
        """Raise the stored best, if the match counts, and its players' records. It waits for the disk."""
        if self.counts:
            self._stored.raise_to(boards_standing)
        # Merely opening someone's save is no play.
        if self._match.game.steps is not self._opened_with and self._match.setup != ALONE:
            for seat in self._people:
                add_to_record(self._gains(seat.name, boards_standing))

    def _gains(self, name: str, boards_standing: int) -> PlayerRecord:
        match, gains = self._match, PlayerRecord(name, days=(date.today().isoformat(),))
        if self.counts:
            gains.heights[deck_key(match.deck)] = boards_standing
            if self.daily:
                gains.daily[self.daily.isoformat()] = boards_standing
            steps = match.game.steps
            if steps and steps[-1].finishes_tower(len(match.game.order)):
                # Taking the last board back and laying it again makes no other tower.
                start = (deck_key(match.deck), match.setup.seed, len(match.earlier), steps[0].move)
                gains.finished = (hashlib.sha256(repr(start).encode()).hexdigest()[:12],)
        return gains


class Adviser:
    """The piece follows the hand meanwhile. A click waits, so that a disc still snaps to its place.

    `on_hint` is given None if no move holds.
    """

    def __init__(
        self, host: Host, confirm: Callable[[], None], on_hint: Callable[[Advice | None], None]
    ) -> None:
        self._host, self._confirm, self._on_hint = host, confirm, on_hint
        self.is_hinting = self.is_awaited = False
        self._tool: Tool | None = None
        self._early_confirms = 0

    def put_off_confirm(self) -> None:
        self._early_confirms += 1

    def follow(self, tool: Tool | None, question: HintQuestion) -> None:
        """Advice that is still on its way to an earlier tool is dropped."""
        self._tool, self._early_confirms, self.is_awaited = tool, 0, False
        if isinstance(tool, Placing) and (tool.helper or self.is_hinting):
            self.is_awaited = True
            search = (
                partial(tried_advice, *question)
                if self.is_hinting
                else partial(advise, tool.view, tool.loaded_mm)
            )
            self._host.work(search, partial(self._found, tool, self.is_hinting), partial(self._failed, tool))

    def _found(self, tool: Placing, is_hint: bool, advice: Advice | None) -> None:
        if tool is not self._tool:
            return
        tool.advice, confirms = advice, self._early_confirms
        self._early_confirms, self.is_awaited = 0, False
        if is_hint:
            self._on_hint(advice)
        if advice or not is_hint:
            for _click in range(confirms):
                self._confirm()

    def _failed(self, tool: Placing, error: KippelinoError) -> None:
        self._host.tell(str(error), problem=True)
        self._found(tool, False, None)


# A builder's move, acted out piece by piece as a person would make it.


_HOVER_MM = 7.0  # at classic's scale


class Beat(NamedTuple):
    """Pieces fly to `poses` in `flight_s`, land with `sound`, and are left to be seen for `pause_s`."""

    words: str  # not yet translated
    poses: Poses
    flight_s: float
    pause_s: float
    sound: Sound | None = None


def beats_of(move: Move, view: View) -> list[Beat]:
    """All that comes before the release. The move must be legal."""
    if isinstance(move, Adjust):
        return [Beat(N_("It slides a level."), {}, 0.0, 0.7)]
    if isinstance(move, LetGo):
        return [Beat(N_("It lets go."), {}, 0.0, 0.4)]
    if not isinstance(move, PlaceBoard | PlaceDisc):
        return []
    lift_mm = _HOVER_MM * table_for(view.deck).scale
    lifted = {
        index: piece.raised(lift_mm)
        for index, piece in enumerate(view.preview(move).structure.pieces)
        if index >= len(view.pieces) or piece != view.pieces[index]
    }
    disc_words = N_("It puts a disc on.")
    if isinstance(move, PlaceDisc):
        return [Beat(disc_words, lifted, 0.5, 0.15)]
    loading = [
        Beat(disc_words, bench_poses(view, move.discs_mm[: count + 1]), 0.5, 0.15, "clack")
        for count in range(len(move.discs_mm))
    ]
    return [*loading, Beat(N_("It lays the board."), lifted, 0.8, 0.35)]


class BuilderTurn:
    """The match knows nothing of `move` until this is over."""

    def __init__(self, move: Move, beats: list[Beat]) -> None:
        self.move = move
        self.beat, *self._rest = beats
        self._time_s = 0.0

    def advance(self, elapsed_s: float) -> Sound | None:
        """Go on, and give the sound of a piece that has just landed."""
        before_s = self._time_s
        self._time_s += elapsed_s
        return self.beat.sound if before_s < self.beat.flight_s <= self._time_s else None

    @property
    def is_new_beat(self) -> bool:
        return self._time_s == 0

    @property
    def beat_is_over(self) -> bool:
        return self._time_s >= self.beat.flight_s + self.beat.pause_s

    def next_beat(self) -> bool:
        """Say whether there was one."""
        if not self._rest:
            return False
        self.beat = self._rest.pop(0)
        self._time_s = 0.0
        return True


# A match as the players have seen it so far. The match itself may be a move ahead, in another thread.


@dataclass(frozen=True)
class MatchSnapshot:
    progress: Progress
    view: View
    seat_number: int
    seat: Seat
    hand: Hand
    by_builder: bool
    last_step: Step | None
    step_before: Step | None
    boards_standing: int
    minus_points: tuple[int, ...]
    is_over: bool
    winners: tuple[int, ...]
    can_undo: bool
    can_redo: bool
    is_first_turn: bool  # of this seat, in the whole match
    just_moved: bool  # the last step was played before the players' eyes, and not loaded or gone back to

    @property
    def weakest(self) -> LevelMargin | None:
        """Of the tower as it now rests."""
        return weakest_of(self.view)

    @property
    def has_aids(self) -> bool:
        return self.seat.hand == "practice" and not self.by_builder


def snapshot_of(match: Match, is_person: tuple[bool, ...], just_moved: bool = False) -> MatchSnapshot:
    game, seats = match.game, match.setup.seats
    by_people = [step for step in game.steps[game.given_moves :] if is_person[step.seat]]
    played_before = any(step.seat == game.seat for build in match.earlier for step in build.steps or ())
    return MatchSnapshot(
        game.progress,
        match.view,
        game.seat,
        match.seat,
        match.hand,
        not is_person[game.seat],
        game.steps[-1] if game.steps else None,
        game.steps[-2] if len(game.steps) > 1 else None,
        game.boards_standing,
        match.minus_points,
        match.is_over,
        match.winners,
        can_undo=bool(by_people) and seats[by_people[-1].seat].hand == "practice",
        can_redo=match.can_redo,
        is_first_turn=game.progress.turn < len(seats) and not played_before,
        just_moved=just_moved,
    )


# The seats that builders play: asking for a move, acting it out, and hurrying it.


class BuilderSeats:
    """`make` plays a move, and `glide` carries the pieces to their new places in so many seconds."""

    def __init__(
        self,
        match: Match,
        host: Host,
        thinker: Thinker,
        make: Callable[[Move], None],
        glide: Callable[[float], None],
    ) -> None:
        self._match, self._host, self._thinker = match, host, thinker
        self._make, self._glide = make, glide
        self.turn: BuilderTurn | None = None
        self.skips = False  # until a person is next
        self._is_next = False
        self._is_stuck = False  # a builder could not even give up, and would try for ever

    def catch_up(self, snapshot: MatchSnapshot) -> None:
        self._is_next, self._is_stuck = snapshot.by_builder and not snapshot.progress.ending, False
        self.skips &= self._is_next

    @property
    def can_skip(self) -> bool:
        return self._is_next and not self.skips

    def skip(self) -> None:
        """Hurry the builders until a person is next. Their moves are the same, and a fall is still shown."""
        self.skips |= self._is_next

    def ask_for_move(self, view: View) -> None:
        """If it is a builder's turn."""
        if self._is_next and not self._is_stuck:
            own_thread = isinstance(self._match.builder, BuilderProcess)
            self._thinker.think(
                partial(self._legal_move, view),
                partial(self._begin, view),
                self._forfeit,
                own_thread=own_thread,
            )

    def _legal_move(self, view: View) -> Move:
        move = plain_move(self._match.builder_move())
        if refusal := view.why_not(move):
            raise refusal
        return move

    def _begin(self, view: View, move: Move) -> None:
        beats = [] if self.skips else beats_of(move, view)
        if beats:
            self.turn = BuilderTurn(move, beats)
            self._glide(beats[0].flight_s)
        else:
            self._make(move)

    def advance(self, elapsed_s: float) -> None:
        if not (turn := self.turn):
            return
        if sound := turn.advance(elapsed_s):
            self._host.sound(sound)
        if self.skips or (turn.beat_is_over and not turn.next_beat()):
            self.turn = None
            self._make(turn.move)
        elif turn.is_new_beat:
            self._glide(turn.beat.flight_s)

    def move_failed(self, move: Move, error: KippelinoError) -> None:
        """It gives up, as it would only make the same move again."""
        if isinstance(move, Concede):
            self._is_stuck = True
            self._host.tell(str(error), problem=True)
        else:
            self._forfeit(error)

    def _forfeit(self, error: KippelinoError) -> None:
        cause = error.reason if isinstance(error, IllegalMove) else error
        self._host.tell(
            _(
                "{name} gives up, as its move failed: {cause}",
                name=shown_name(self._match.seat.name),
                cause=cause,
            ),
            problem=True,
        )
        self._make(Concede())


# The board that was drawn, until it is on the tower.


class DrawnBoard:
    def __init__(self, loaded_mm: tuple[Point, ...]) -> None:
        self.loaded_mm = loaded_mm
        self.is_lifted = False  # it is laid as it is, and gets any other discs after
        self.has_loaded = False  # since the last move
        self._angle_deg = 0.0
        self._board_first: set[int] = set()  # the seats that last laid their board bare

    def begin(self, seat_number: int, again: PlaceBoard | None) -> None:
        """`again` is a board that was taken back, and is in the hand once more."""
        self.loaded_mm, self._angle_deg = (again.discs_mm, again.angle_deg) if again else ((), 0.0)
        self.is_lifted = again is not None or seat_number in self._board_first

    def load(self, at_mm: Point) -> None:
        self.loaded_mm, self.has_loaded = (*self.loaded_mm, at_mm), True

    def take_disc_off(self) -> None:
        self.loaded_mm, self.is_lifted = self.loaded_mm[:-1], False

    def keep_angle(self, tool: Tool | None) -> None:
        if isinstance(tool, BoardPlacing):
            self._angle_deg = tool.aim.angle_deg

    def keep_order(self, seat_number: int) -> None:
        """For this seat's next board."""
        (self._board_first.discard if self.loaded_mm else self._board_first.add)(seat_number)

    def next_tool(self, snapshot: MatchSnapshot) -> Placing | None:
        """For the piece that a person's turn needs."""
        view = snapshot.view
        held = (view, snapshot.hand, snapshot.seat.helper, self.loaded_mm)
        if snapshot.by_builder or view.needs not in ("board", "disc"):
            return None
        if view.needs == "disc":
            return DiscPlacing(*held, snapshot.progress.next_disc)
        if self.is_lifted or len(self.loaded_mm) == 2 or not view.raven:
            return BoardPlacing(*held, self._angle_deg)
        return DiscPlacing(*held, len(view.pieces) + 1 + len(self.loaded_mm))


# Carrying pieces from where they were last seen to where they now belong.


SHORTEST_S, LONGEST_S = 0.12, 0.5
_FAR_MM = 100.0  # a flight this long takes the longest time, and the highest arc
_ARC_MM = 16.0
_FLIP_MM = 46.0  # room for a board to turn over


@dataclass(frozen=True)
class _Flight:
    start: Piece
    arc_mm: float


class Flights:
    """The goals may move meanwhile, as a piece in hand does."""

    def __init__(self, table: Table, poses: Poses) -> None:
        self._table, self.shown = table, poses
        self._flights: dict[int, _Flight] = {}
        self._time_s = self._length_s = 0.0

    @property
    def under_way(self) -> bool:
        return bool(self._flights)

    def pile(self, order: tuple[str, ...]) -> tuple[str, ...]:
        return order[sum(piece.kind == "board" for piece in self.shown.values()) :]

    @property
    def spare_discs(self) -> int:
        return spare_disc_count(self._table.deck, list(self.shown.values()))

    def launch(self, goals: Poses, order: tuple[str, ...], length_s: float | None = None) -> bool:
        """New pieces come from the pile and the spare discs. Says whether a board was drawn."""
        table = self._table
        drawn = table.pile_pieces(self.pile(order))[:1]
        sources = {"board": list(drawn), "disc": table.spare_pieces(self.spare_discs)[::-1]}
        starts = {}
        for index, goal in goals.items():
            start = self.shown.get(index)
            if start is None or (start.kind, start.board_id) != (goal.kind, goal.board_id):
                start = (sources[goal.kind] or [goal]).pop(0)
            if start != goal:
                starts[index] = start
        ways_mm = [math.dist(start.at_mm, goals[index].at_mm) for index, start in starts.items()]
        # One arc for all keeps discs on their board.
        far = min(max(ways_mm, default=0.0) / (_FAR_MM * table.scale), 1.0)
        self._flights = {
            index: _Flight(start, (_FLIP_MM if start in drawn else _ARC_MM * far) * table.scale)
            for index, start in starts.items()
        }
        drew = len(sources["board"]) < len(drawn)
        self._time_s, self._length_s = 0.0, LONGEST_S if drew else SHORTEST_S + (LONGEST_S - SHORTEST_S) * far
        self._length_s = length_s or self._length_s
        self.show(goals)
        return drew

    def advance(self, elapsed_s: float) -> None:
        self._time_s += elapsed_s
        if self._time_s >= self._length_s:
            self._flights = {}

    def show(self, goals: Poses) -> None:
        self.shown = dict(goals)
        for index in self._flights.keys() & goals.keys():
            flight, fraction = self._flights[index], self._time_s / self._length_s
            pose = blend_poses(pose_array([flight.start]), pose_array([goals[index]]), eased(fraction))[0]
            self.shown[index] = goals[index].posed(pose).raised(flight.arc_mm * math.sin(math.pi * fraction))


# Showing a move while another thread is still working out what comes of it.


_AUDIBLE_MM_S = 25.0  # of speed lost between two frames
_LOUDEST_MM_S = 400.0
_KNOCK_GAP_S = 0.045
_VISIBLE_MM = 1.0  # more than the solver's jitter
HELD_BREATH_S = 1.1


class Playback:
    """The clock never passes the newest frame, so slow physics gives slow motion and the same fall."""

    def __init__(self, move: Move, placed: Pieces) -> None:
        self.move, self.placed = move, placed
        self.step: Step | None = None  # set by the other thread, after the last frame
        self.time_s = 0.0
        self._frames = [(0.0, pose_array(placed))]
        self._passed = 0  # the last frame that the clock has reached
        self._knocked_s = -_KNOCK_GAP_S
        self.has_moved = False  # enough to be seen
        self.is_close_call = False
        self._lingers_s = 0.0

    def add_frame(self, time_s: float, poses: Array) -> None:
        self._frames.append((time_s, poses))

    @property
    def is_over(self) -> bool:
        return self.step is not None and self._passed == len(self._frames) - 1 and self._lingers_s <= 0

    @property
    def is_tense(self) -> bool:
        return self.has_moved or self.is_close_call

    @property
    def fall(self) -> Step | None:
        """The step, once the clock has reached its collapse."""
        step = self.step
        return step if step and step.collapse and self.time_s >= step.collapse.after_s else None

    def hold_breath(self) -> None:
        """Stay a moment on a tower that only just stands. Nothing moves for it."""
        self.is_close_call = True
        self._lingers_s = HELD_BREATH_S

    def advance(self, elapsed_s: float) -> tuple[Sound, float] | None:
        """Go on, and give the sound and volume of the hardest knock on the way, if there was one."""
        count = len(self._frames)
        self.time_s = min(self.time_s + elapsed_s, self._frames[count - 1][0])
        first = self._passed
        while self._passed + 1 < count and self._frames[self._passed + 1][0] <= self.time_s:
            self._passed += 1
        self._lingers_s -= elapsed_s
        if not self.has_moved:
            ways_mm = self._frames[self._passed][1][:, :3] - self._frames[0][1][:, :3]
            self.has_moved = bool(np.abs(ways_mm).max(initial=0.0) > _VISIBLE_MM)
        return self._knock(self._frames[max(0, first - 1) : self._passed + 1])

    def _knock(self, frames: list[tuple[float, Array]]) -> tuple[Sound, float] | None:
        if len(frames) < 3 or self.time_s < self._knocked_s + _KNOCK_GAP_S:
            return None
        times_s, poses = map(np.array, zip(*frames, strict=True))
        ways_mm = np.linalg.norm(np.diff(poses[:, :, :3], axis=0), axis=2)
        losses_mm_s = -np.diff(ways_mm / np.maximum(np.diff(times_s), 1e-4)[:, None], axis=0).min(axis=0)
        hardest = int(losses_mm_s.argmax())
        if losses_mm_s[hardest] < _AUDIBLE_MM_S:
            return None
        self._knocked_s = self.time_s
        volume = min(1.0, float(losses_mm_s[hardest] / _LOUDEST_MM_S) ** 0.5)
        return "clack" if self.placed[hardest].kind == "disc" else "tap", volume

    def pieces(self) -> Pieces:
        (start_s, poses), *following = self._frames[self._passed : self._passed + 2]
        # Blending would change the last bits of what stands still, and have it drawn anew.
        moved = np.any((following[0][1] if following else poses) != self._frames[0][1], axis=1).tolist()
        for end_s, end in following:
            poses = blend_poses(poses, end, (self.time_s - start_s) / max(end_s - start_s, 1e-9))
        rows = zip(self.placed, poses.tolist(), moved, strict=True)
        return tuple(piece.posed(pose) if has_moved else piece for piece, pose, has_moved in rows)


class Flow:
    """While `busy`, the match belongs to the host's other thread, and only `snapshot` is read here."""

    def __init__(self, match: Match, host: Host, builder_names: Collection[str]) -> None:
        self.match, self._host, self.table = match, host, table_for(match.deck)
        self.autosaver = Autosaver(KIND)
        self.best = MatchBest(match)
        self.best_before = self.best.boards  # when this tower was begun
        self._is_person = tuple(seat.builder not in builder_names for seat in match.setup.seats)
        self.snapshot = snapshot_of(match, self._is_person)
        self.flights = Flights(self.table, dict(enumerate(match.game.pieces)))
        self.tool: Tool | None = None
        self.question: Confirmation | None = None
        self.playback: Playback | None = None
        self.holding = self._has_landed = False
        self._thinker, self._drawn = Thinker(host), DrawnBoard(match.loaded_mm)
        self._adviser = Adviser(host, self.confirm, self._take_hint)
        self.builders = BuilderSeats(match, host, self._thinker, self._make, self._glide_for)

    def start(self) -> None:
        if self.match.game.steps or self.loaded_mm:
            self.save()
        self._next()
        self._drawn.has_loaded = bool(self.loaded_mm)

    @property
    def busy(self) -> bool:
        return self._thinker.is_busy or self.playback is not None or self.builders.turn is not None

    @property
    def loaded_mm(self) -> tuple[Point, ...]:
        return self._drawn.loaded_mm

    @property
    def awaits_advice(self) -> bool:
        return self._adviser.is_awaited

    @property
    def can_save(self) -> bool:
        """Thinking changes no move, however long it takes."""
        return self.playback is None

    @property
    def awaits_person(self) -> bool:
        return not (self.busy or self.snapshot.by_builder or self.snapshot.progress.ending)

    def _goals(self) -> Poses:
        tower = self.playback.pieces() if self.playback else self.snapshot.progress.pieces
        in_hand = (
            self.tool.poses() if self.tool else self.builders.turn.beat.poses if self.builders.turn else {}
        )
        return bench_poses(self.snapshot.view, self.loaded_mm) | dict(enumerate(tower)) | in_hand

    def _take(self, tool: Tool | None) -> None:
        self.tool = tool
        self._host.on_new_tool()
        self._adviser.follow(tool, self._hint_question())
        if self.flights.launch(self._goals(), self.snapshot.progress.order):
            self._host.sound("slide")

    def glide(self) -> None:
        """Carry the piece in hand smoothly to a place that it has been given."""
        self.flights.launch(self._goals(), self.snapshot.progress.order)

    def _glide_for(self, flight_s: float) -> None:
        self.flights.launch(self._goals(), self.snapshot.progress.order, flight_s)

    def advance(self, elapsed_s: float) -> bool:
        """Say whether anything is still moving."""
        self.flights.advance(elapsed_s)
        if self.playback and not self.flights.under_way:
            self._follow(self.playback, elapsed_s)
        self.builders.advance(elapsed_s)
        if not (self.busy or self.flights.under_way):
            self.builders.ask_for_move(self.snapshot.view)
        turning = bool(self.tool and not self._thinker.is_busy and self.tool.advance(elapsed_s))
        if not self._thinker.is_busy:
            self.flights.show(self._goals())
        return turning or self.flights.under_way or bool(self.playback or self.builders.turn)

    # The next piece.

    def _next(self, again: PlaceBoard | None = None, *, just_moved: bool = False) -> None:
        """Catch up with the match. `again` is a board that was taken back, and is in the hand once more."""
        before, self.snapshot = self.snapshot, snapshot_of(self.match, self._is_person, just_moved)
        view, self.playback = self.snapshot.view, None
        self.holding = view.held
        self.builders.catch_up(self.snapshot)
        self._adviser.is_hinting &= (
            self.snapshot.progress.turn == before.progress.turn and self.snapshot.has_aids
        )
        self._drawn.has_loaded = False
        if not (before.view.needs == view.needs == "board" and before.view.board == view.board):
            self._drawn.begin(self.snapshot.seat_number, again)
        self.match.loaded_mm = self.loaded_mm
        if self.best.counts:
            self.best.boards = max(self.best.boards, self.snapshot.boards_standing)
        self.put_tool_away()

    def put_tool_away(self) -> None:
        """Go back to the piece that the turn needs."""
        self._take(self._drawn.next_tool(self.snapshot))

    def swap_order(self) -> None:
        """Between the discs first and the board first."""
        self._drawn.keep_angle(self.tool)
        self._drawn.is_lifted ^= True
        self.put_tool_away()

    def take_disc_off(self) -> None:
        """Of the board that is not yet on the tower."""
        self._drawn.keep_angle(self.tool)
        self._drawn.take_disc_off()
        self._keep_loaded()
        self.put_tool_away()

    def _keep_loaded(self) -> None:
        self.match.loaded_mm = self.loaded_mm
        self.save()

    def adjust(self, start: Adjust | None = None) -> None:
        self._drawn.keep_angle(self.tool)
        self._take(Adjusting(self.snapshot.view, self.snapshot.hand, start))

    def feel(self, yaw_deg: Callable[[], float]) -> None:
        self._drawn.keep_angle(self.tool)
        self._take(feeling := Feeling(self.snapshot.view, yaw_deg))
        self._creak(feeling.give)

    def _creak(self, give: Give) -> None:
        if give >= Give.EASY:
            self._host.sound("creak", 1.0 if give == Give.HAIR else 0.5)

    # Moves.

    def confirm(self) -> None:
        """What a click or Enter does."""
        tool = self.tool
        if not self.awaits_person:
            self.builders.skip()
            return
        if self.awaits_advice:
            self._adviser.put_off_confirm()
        elif tool is None:
            self._try(LetGo())
        elif refusal := tool.refusal():
            self._host.refuse(as_sentence(refusal))
        elif isinstance(tool, DiscPlacing) and tool.on_bench:
            self._drawn.load(tool.landing_mm())
            self._keep_loaded()
            self._host.sound("clack")
            self.put_tool_away()
        elif isinstance(tool, DiscPlacing):
            self._try(PlaceDisc(tool.landing_mm(), self.holding), tool.trembles)
        elif isinstance(tool, BoardPlacing | Adjusting):
            if isinstance(tool, BoardPlacing) and self.snapshot.view.raven:
                self._drawn.keep_order(self.snapshot.seat_number)
            self._try(replace(tool.move(), hold=self.holding), tool.trembles)
        else:
            self.put_tool_away()

    def toggle_hold(self) -> None:
        if self.snapshot.view.held:
            self._try(LetGo())
        else:
            self.holding = not self.holding

    def give_up(self) -> None:
        self._make(Concede())

    def _try(self, aimed: Move, exact: bool = False) -> None:
        """The child's helper asks before a move that would tip. A first board must stand."""
        view, make = self.snapshot.view, partial(self._make, aimed, exact)
        if not self.snapshot.seat.helper or (getattr(aimed, "hold", False) and view.boards_placed):
            make()
            return

        def judged(would_tip: bool) -> None:
            if would_tip:
                self.question = would_fall(make if view.boards_placed else None)
            else:
                make()

        move = aimed if exact else self.match.with_error(aimed)
        self._thinker.think(partial(tips, view, move, self.match.engine), judged)

    def answer(self, action: Action | None) -> None:
        self.question = None
        if action:
            action()

    def _make(self, aimed: Move, exact: bool = False) -> None:
        """With `exact`, the hand's error is already in the move: it was there for all to see."""
        match = self.match
        try:
            move = aimed if exact else match.with_error(aimed)
            placed = self.snapshot.view.preview(move).structure.pieces
        except Exception as error:  # as for a failure in the background
            self._move_failed(aimed, as_failure(error))
            return
        self.playback = playback = Playback(move, placed)
        self._has_landed, self.holding = False, getattr(move, "hold", False)
        self._take(None)

        def play() -> None:
            step = match.play(move, playback.add_frame, exact=True)
            kept = (match.to_tower(), match.game.boards_standing)
            playback.step = step
            self._store(*kept)

        self._host.work(play, None, partial(self._move_failed, move))

    def _move_failed(self, move: Move, error: KippelinoError) -> None:
        """A person may try another move."""
        self._next()
        if self.snapshot.by_builder:
            self.builders.move_failed(move, error)
        else:
            self._host.tell(str(error), problem=True)

    def _follow(self, playback: Playback, elapsed_s: float) -> None:
        if not self._has_landed:
            self._has_landed = True
            landings: dict[type, Sound] = {PlaceBoard: "tap", PlaceDisc: "clack", Adjust: "slide"}
            if sound := landings.get(type(playback.move)):
                self._host.sound(sound)
        elif knock := playback.advance(elapsed_s):
            self._host.sound(*knock)
        if playback.is_over:
            before, step, deck = self.snapshot.last_step, playback.step, self.match.deck
            if step and not (playback.is_tense or self.builders.skips) and is_close_call(step, before, deck):
                playback.hold_breath()
                self._creak(give_of(step.weakest, deck))
                return
            if step and step.collapse:
                self._host.sound("caw")
            self._next(just_moved=True)
            begins_to_lean = (
                step and step.outcome == "leaning" and not (before and before.outcome == "leaning")
            )
            if begins_to_lean and not self.snapshot.progress.ending:
                self._host.tell(_("It leans, but no board is down. Play on!"))

    # Practice, and the next tower.

    def hint(self) -> None:
        """It stays on for the rest of the turn."""

        def show(hint: Advice | Move) -> None:
            self._adviser.is_hinting = self.match.used_hints = True
            self.save()
            if isinstance(hint, Adjust):
                self._host.tell(_("The expert would first slide level {level}, like this.", level=hint.level))
                self.adjust(hint)
            elif isinstance(hint, LetGo):
                self._host.tell(_("The expert would let go now."))
            elif isinstance(hint, Concede):
                self._take_hint(None)
            else:
                self._drawn.keep_angle(self.tool)
                self.put_tool_away()

        self._thinker.think(partial(find_hint, *self._hint_question()), show)

    def _hint_question(self) -> HintQuestion:
        return self.snapshot.view, self.loaded_mm, self._drawn.is_lifted, self.match.engine

    def _take_hint(self, advice: Advice | None) -> None:
        if advice and isinstance(self.tool, Placing):
            self.tool.take_hint(advice)
            self.holding |= advice.needs_holding
            self.glide()
            return
        self._adviser.is_hinting = False
        self._drawn.keep_angle(self.tool)
        self.put_tool_away()
        undo = self.undo if self.snapshot.can_undo and not self._undoes_loading else None
        self.question = nothing_holds(undo, self.take_disc_off if self.loaded_mm else None)

    @property
    def _undoes_loading(self) -> bool:
        return self._drawn.has_loaded and bool(self.loaded_mm) and self.snapshot.has_aids

    @property
    def can_undo(self) -> bool:
        return not self.busy and (self.snapshot.can_undo or self._undoes_loading)

    @property
    def can_redo(self) -> bool:
        return not self.busy and self.snapshot.can_redo

    def undo(self) -> None:
        """Back to before a person's last move. A builder would only make its own again."""
        if self._undoes_loading:
            self.take_disc_off()
            return
        while (step := self.match.undo()) and not self._is_person[step.seat]:
            pass
        self._next(step.move if step and isinstance(step.move, PlaceBoard) else None)
        self.save()
        if step and isinstance(step.move, PlaceBoard) and self.tool and not self._adviser.is_hinting:
            self.tool.aim.go_to(complex(*step.move.at_mm))

    def redo(self) -> None:
        while self.match.redo() and not self._is_person[self.match.game.seat]:
            pass
        self._next()
        self.save()

    def next_tower(self) -> None:
        self.match.next_tower()
        self.best_before = self.best.boards
        self.flights = Flights(self.table, dict(enumerate(self.match.game.pieces)))
        self.save()
        self._next()

    def save(self) -> None:
        kept = (self.match.to_tower(), self.match.game.boards_standing)
        self._host.work(lambda: self._store(*kept))

    def _store(self, tower: TowerFile, boards_standing: int) -> None:
        """It waits for the disk, so it belongs in the background."""
        if self.match.game.progress.puzzle_height:  # a short try must not take the last game's place
            return
        with self.autosaver.saving() as save:
            save(tower_to_bytes(tower))
            self.best.store(boards_standing)
