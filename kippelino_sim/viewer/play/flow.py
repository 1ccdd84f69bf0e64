"""A match from turn to turn, as it is played at the screen: one `Phase`, and the `Flow` that steps it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

from kippelino_sim.files.towers import tower_to_bytes
from kippelino_sim.files.user import settings
from kippelino_sim.game.builders import BuilderProcess
from kippelino_sim.game.hand import Hand
from kippelino_sim.game.match import Match
from kippelino_sim.game.view import View
from kippelino_sim.model.deck import Point
from kippelino_sim.model.errors import IllegalMove, KippelinoError, as_failure
from kippelino_sim.model.moves import Adjust, Concede, LetGo, Move, PlaceBoard, PlaceDisc, plain_move
from kippelino_sim.model.text import N_, _, shown_name
from kippelino_sim.model.tower import LevelMargin, Seat, Step, TowerFile, weakest_level
from kippelino_sim.physics.statics import Statics
from kippelino_sim.render.tower import table_for
from kippelino_sim.rules import Progress
from kippelino_sim.viewer.play.advice import (
    Advice,
    Give,
    advice_for,
    advise,
    find_hint,
    give_of,
    is_close_call,
    tried_advice,
)
from kippelino_sim.viewer.play.motion import (
    ROCK_VOLUME,
    BuilderTurn,
    Flights,
    Playback,
    Rocking,
    beats_of,
    rocking_of,
)
from kippelino_sim.viewer.play.records import MatchBest
from kippelino_sim.viewer.play.setdown import (
    HURRIED_PACE,
    Descent,
    Giving,
    Onset,
    extra_time,
    is_forgiven,
    onset_of,
    tremble_mm,
)
from kippelino_sim.viewer.play.tools import (
    Adjusting,
    BoardPlacing,
    DiscPlacing,
    Placing,
    Poses,
    Tool,
    as_sentence,
    bench_poses,
)
from kippelino_sim.viewer.saving import KIND, Autosaver
from kippelino_sim.viewer.sound import Sound

_LANDING_SOUNDS: dict[type, Sound] = {PlaceBoard: "tap", PlaceDisc: "clack", Adjust: "slide"}


class Phase(Enum):
    """What play is waiting for.

    A person's move goes AIMING, LOWERING, TOUCHING, LANDING, RELEASED. If the tower cannot take it, TOUCHING
    leads to GIVING, and that to AIMING again or to RELEASED. A builder's move goes BUILDER_NEXT, THINKING,
    ACTING, LANDING, RELEASED. Either is followed by AIMING, BUILDER_NEXT or ENDED.
    """

    AIMING = auto()  # a person has a tool in hand, or has only to let go
    LOWERING = auto()  # `descent` brings the piece down
    TOUCHING = auto()  # another thread finds whether the tower gives
    GIVING = auto()  # `giving` may still be caught, and the match does not yet know the move
    ASKING = auto()  # a person is to answer `question`
    BUILDER_NEXT = auto()  # it is asked for its move once the pieces lie still
    THINKING = auto()  # another thread finds a builder's move or a hint, or tries a child's move
    ACTING = auto()  # `builder_turn` is shown, and the match does not yet know its move
    LANDING = auto()  # the pieces fly to where the move puts them, while another thread plays it
    RELEASED = auto()  # `playback` shows what comes of it
    ENDED = auto()  # the tower is complete, fallen or given up
    STUCK = auto()  # a builder could not even give up, and would try for ever


Action = Callable[[], object]


class Confirmation(NamedTuple):
    """A card for a player to answer. Its texts are translated when shown.

    The first answer is the safe one. An answer of None only closes the card.
    """

    title: str
    text: str
    answers: tuple[tuple[str, Action | None], ...]


class Message(NamedTuple):
    """Words for a toast. One that is `about` a tool no longer holds once that tool is put away."""

    text: str
    is_problem: bool = False
    about: Tool | None = None


class _Attempt(NamedTuple):
    """A move that is still under the hand, and the tool to go back to."""

    playback: Playback
    tool: Tool | None
    giving: Giving | None = None


_Subject = Confirmation | BuilderTurn | Playback | Descent | _Attempt | Rocking


@dataclass(frozen=True)
class MatchSnapshot:
    """A match as the players have seen it so far. The match itself may be a move ahead, in another thread."""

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
    people_won: bool  # and not only builders
    can_undo: bool
    can_redo: bool
    is_first_turn: bool  # of this seat, in the whole match
    just_moved: bool  # the last step was played before the players' eyes, and not loaded or gone back to

    @property
    def weakest(self) -> LevelMargin | None:
        """Of the tower as it now rests."""
        return weakest_level(self.view.margins)

    @property
    def has_aids(self) -> bool:
        return self.seat.hand == "practice" and not self.by_builder


class Flow:
    """Steps a match through its phases: `advance` as time passes, and the other methods as a player acts.

    `work` runs a job in the background, as `Screen.work` does. While `busy` the match belongs to that thread,
    and only `snapshot` is read here. The screen takes what is to be said and heard from `messages` and
    `sounds`.
    """

    def __init__(self, match: Match, work: Callable[..., object], builder_names: Collection[str]) -> None:
        self.match, self._work, self.table = match, work, table_for(match.deck)
        self.messages: list[Message] = []
        self.sounds: list[tuple[Sound, float]] = []  # with their volumes
        self.autosaver = Autosaver(KIND)
        self.best = MatchBest(match)
        self.best_before = self.best.boards  # when this tower was begun
        self._is_person = tuple(seat.builder not in builder_names for seat in match.setup.seats)
        self.snapshot = self._take_snapshot()
        self.flights = Flights(self.table, dict(enumerate(match.game.pieces)))
        self.tool: Tool | None = None
        self._enter(self._phase_at_rest())

        # What the players have chosen.
        self.by_keys = True  # a new piece starts where it is aimed; for a pointer it waits beside the tower
        self.holding = False
        self.skips = False  # builders are hurried, until a person is next
        self._is_hinting = False  # for the rest of the turn
        self._shows_balance = [False] * len(match.setup.seats)
        self._lays_bare = [False] * len(match.setup.seats)  # as each seat did with its last board

        # The board that was drawn, until it is on the tower.
        self.loaded_mm = match.loaded_mm
        self._angle_deg = 0.0
        self._is_lifted = False  # it is laid as it is, and gets any other discs after
        self._has_loaded = False  # since the last move
        self._lingered_s = 0.0  # on the way down, likewise
        self.was_caught = False  # likewise

    def start(self) -> None:
        if self.match.game.steps or self.loaded_mm:
            self.save()
        self._catch_up()
        self._has_loaded = bool(self.loaded_mm)
        self._begin_suggestion()

    # The phase.

    def _enter(self, phase: Phase, subject: _Subject | None = None) -> None:
        """The only place where the phase changes, so that nothing is left over from the one before."""
        self.phase, self._subject = phase, subject

    def _phase_at_rest(self) -> Phase:
        if self.snapshot.progress.ending:
            return Phase.ENDED
        return Phase.BUILDER_NEXT if self.snapshot.by_builder else Phase.AIMING

    @property
    def question(self) -> Confirmation | None:
        return self._subject if isinstance(self._subject, Confirmation) else None

    @property
    def builder_turn(self) -> BuilderTurn | None:
        return self._subject if isinstance(self._subject, BuilderTurn) else None

    @property
    def playback(self) -> Playback | None:
        return self._subject if isinstance(self._subject, Playback) else None

    @property
    def descent(self) -> Descent | None:
        return self._subject if isinstance(self._subject, Descent) else None

    @property
    def giving(self) -> Giving | None:
        return self._subject.giving if isinstance(self._subject, _Attempt) else None

    @property
    def rocking(self) -> Rocking | None:
        """Under the fingertip of a person who is aiming."""
        return self._subject if isinstance(self._subject, Rocking) else None

    @property
    def is_setting_down(self) -> bool:
        return self.phase in (Phase.LOWERING, Phase.TOUCHING, Phase.GIVING)

    @property
    def is_puzzle(self) -> bool:
        """A puzzle is solved by thought, so it has no balance view and the helper does not show the place."""
        return self.snapshot.progress.puzzle_height is not None

    @property
    def under_hand(self) -> int | None:
        """The piece that has touched, and that the hand has not yet left."""
        tool = self._subject.tool if isinstance(self._subject, _Attempt) else None
        return tool.in_hand()[0] if isinstance(tool, Placing) else None

    @property
    def awaits_person(self) -> bool:
        return self.phase in (Phase.AIMING, Phase.ASKING)

    @property
    def busy(self) -> bool:
        return self.is_setting_down or self.phase in (
            Phase.THINKING,
            Phase.ACTING,
            Phase.LANDING,
            Phase.RELEASED,
        )

    def advance(self, elapsed_s: float) -> bool:
        """Let time pass, and say whether anything is still moving."""
        self.flights.advance(elapsed_s)
        match self.phase, self._subject:
            case Phase.AIMING, Rocking() as rocking:
                if rocking.advance(elapsed_s):
                    self._sound("clack", ROCK_VOLUME)
                    self._enter(Phase.AIMING)
            case Phase.LOWERING, Descent() as descent:
                self._lower(descent, elapsed_s)
            case Phase.GIVING, _Attempt(giving=Giving() as giving) as attempt:
                self._give(attempt, giving, elapsed_s)
            case Phase.ACTING, BuilderTurn() as turn:
                self._act(turn, elapsed_s)
            case Phase.LANDING, Playback() as playback if not self.flights.under_way:
                self._release(playback)
            case Phase.RELEASED, Playback() as playback:
                self._watch(playback, elapsed_s)
        if self.phase is Phase.BUILDER_NEXT and not self.flights.under_way:
            self._ask_builder()
        turning = False
        if self.phase is not Phase.THINKING:
            turning = bool(self.tool and self.tool.advance(elapsed_s))
            self.flights.show(self._goals())
        return (
            turning
            or self.flights.under_way
            or self.is_setting_down
            or bool(self.playback or self.builder_turn or self.rocking)
        )

    def _think(
        self,
        job: Callable[[], Any],
        then: Callable[[Any], object],
        failed: Callable[[KippelinoError], object] | None = None,
        *,
        own_thread: bool = False,
    ) -> None:
        """Do background work that play waits for."""

        def end(action: Callable[[Any], object], result: object) -> None:
            self._enter(self._phase_at_rest())
            action(result)

        self._enter(Phase.THINKING)
        self._work(job, partial(end, then), partial(end, failed or self._complain), own_thread=own_thread)

    def _take_snapshot(self, just_moved: bool = False) -> MatchSnapshot:
        match, game, seats = self.match, self.match.game, self.match.setup.seats
        by_people = [step for step in game.steps[game.given_moves :] if self._is_person[step.seat]]
        played_before = any(step.seat == game.seat for tower in match.earlier for step in tower.steps or ())
        return MatchSnapshot(
            game.progress,
            match.view,
            game.seat,
            match.seat,
            match.hand,
            not self._is_person[game.seat],
            game.steps[-1] if game.steps else None,
            game.steps[-2] if len(game.steps) > 1 else None,
            game.boards_standing,
            match.minus_points,
            match.is_over,
            match.winners,
            people_won=any(self._is_person[number] for number in match.winners),
            can_undo=bool(by_people) and seats[by_people[-1].seat].hand == "practice",
            can_redo=match.can_redo,
            is_first_turn=game.progress.turn < len(seats) and not played_before,
            just_moved=just_moved,
        )

    def _catch_up(self, again: PlaceBoard | None = None, *, just_moved: bool = False) -> None:
        """Go on from where the match is. `again` is a board that was taken back into the hand."""
        before = self.snapshot
        self.snapshot = now = self._take_snapshot(just_moved)
        self._enter(self._phase_at_rest())
        self.holding, self._has_loaded = now.view.held, False
        self._lingered_s, self.was_caught = 0.0, False
        self.skips &= self.phase is Phase.BUILDER_NEXT
        self._is_hinting &= now.progress.turn == before.progress.turn and now.has_aids
        if not (before.view.needs == now.view.needs == "board" and before.view.board == now.view.board):
            self.loaded_mm, self._angle_deg = (again.discs_mm, again.angle_deg) if again else ((), 0.0)
            self._is_lifted = again is not None or self._lays_bare[now.seat_number]
        self.match.loaded_mm = self.loaded_mm
        if self.best.counts:
            self.best.boards = max(self.best.boards, now.boards_standing)
        self._take(self._tool_for_turn())

    def _tell(self, text: str, *, is_problem: bool = False) -> None:
        self.messages.append(Message(text, is_problem))

    def _complain(self, error: KippelinoError) -> None:
        self._tell(str(error), is_problem=True)

    def _sound(self, sound: Sound, volume: float = 1.0) -> None:
        self.sounds.append((sound, volume))

    def _creak(self, give: Give) -> None:
        if give >= Give.EASY:
            self._sound("creak", 1.0 if give == Give.HAIR else 0.5)

    # AIMING: the tool in a person's hand.

    def _tool_for_turn(self) -> Placing | None:
        snapshot, view = self.snapshot, self.snapshot.view
        held = (view, snapshot.hand, snapshot.seat.helper, self.loaded_mm)
        if snapshot.by_builder or view.needs not in ("board", "disc"):
            return None
        if view.needs == "disc":
            return DiscPlacing(*held, snapshot.progress.next_disc)
        if self._is_lifted or len(self.loaded_mm) == 2 or not view.raven:
            return BoardPlacing(*held, self._angle_deg)
        return DiscPlacing(*held, len(view.pieces) + 1 + len(self.loaded_mm))

    def _take(self, tool: Tool | None) -> None:
        self.tool = tool
        if isinstance(tool, Placing):
            tool.aim.waits = not self.by_keys
            if self._is_hinting or (
                not self._outline_suggestion(tool) and tool.helper and not self.is_puzzle
            ):
                self._seek_advice(tool)
        if self.flights.launch(self._goals(), self.snapshot.progress.order):
            self._sound("slide")

    def _goals(self) -> Poses:
        """Where each piece belongs just now."""
        playback = self._subject.playback if isinstance(self._subject, _Attempt) else self.playback
        moving = self.giving or self.rocking or playback
        tower = moving.pieces() if moving else self.snapshot.progress.pieces
        in_hand = self.tool.poses() if self.tool else turn.beat.poses if (turn := self.builder_turn) else {}
        return bench_poses(self.snapshot.view, self.loaded_mm) | dict(enumerate(tower)) | in_hand

    def glide(self, flight_s: float | None = None) -> None:
        """Carry the piece in hand smoothly to a place that it has been given."""
        self.flights.launch(self._goals(), self.snapshot.progress.order, flight_s)

    def _keep_angle(self) -> None:
        if isinstance(self.tool, BoardPlacing):
            self._angle_deg = self.tool.aim.angle_deg

    def put_tool_away(self) -> None:
        """Go back to the piece that the turn needs."""
        self._keep_angle()
        self._take(self._tool_for_turn())

    def adjust(self, start: Adjust | None = None) -> None:
        self._keep_angle()
        self._take(Adjusting(self.snapshot.view, self.snapshot.hand, start))

    def swap_order(self) -> None:
        """Change between the discs first and the board first."""
        self._is_lifted ^= True
        self.put_tool_away()

    def take_disc_off(self) -> None:
        """Take the last disc off the board that is not yet on the tower."""
        self._is_lifted = False
        self._load(self.loaded_mm[:-1])

    def _load(self, discs_mm: tuple[Point, ...]) -> None:
        self.match.loaded_mm = self.loaded_mm = discs_mm
        self.save()
        self.put_tool_away()

    def toggle_hold(self) -> None:
        if self.snapshot.view.held:
            self._try(LetGo())
        else:
            self.holding = not self.holding

    @property
    def can_feel(self) -> bool:
        step = self.snapshot.last_step
        is_free = not (self.holding or self.rocking or self.is_puzzle or isinstance(self.tool, Adjusting))
        return self.phase is Phase.AIMING and is_free and (step is None or step.settled)

    def feel(self) -> None:
        """Lay a fingertip on the top. It is no move: the tower comes back to where it was."""
        if rocking := rocking_of(self.snapshot.view.statics):
            self._enter(Phase.AIMING, rocking)
            self._creak(give_of(self.snapshot.weakest, self.match.deck))
        else:
            self._tell(_("Nothing wobbles."))

    def confirm(self) -> None:
        """Do what a click or Enter asks for."""
        tool = self.tool
        if self.descent:
            self.descent.sinks_at = HURRIED_PACE if self.descent.sinks_at else 1.0
        elif self.giving:
            self.lift()
        elif not self.awaits_person:
            self.skip()
        elif tool is None:
            self._try(LetGo())
        elif isinstance(tool, Placing) and tool.awaits_advice:
            tool.early_clicks += 1
        elif refusal := tool.refusal():
            self.messages.append(Message(as_sentence(refusal), True, tool))
        elif isinstance(tool, DiscPlacing) and tool.on_bench:
            self._has_loaded = True
            self._sound("clack")
            self._load((*self.loaded_mm, tool.landing_mm()))
        elif isinstance(tool, Adjusting):
            self._try(replace(tool.move(), hold=self.holding), tool.trembles)
        else:
            tool.aim.carried = False
            self._enter(Phase.LOWERING, Descent())

    def give_up(self) -> None:
        self._make(Concede())

    # LOWERING, TOUCHING and GIVING.

    @property
    def catches_left(self) -> int | None:
        """In this turn. None where they are not counted: in practice and with the helper, puzzles apart."""
        allowed = self.match.rules.catches
        if allowed and is_forgiven(self.snapshot.seat) and not self.is_puzzle:
            return None
        return max(0, allowed - self.match.catches_used)

    def lift(self) -> None:
        """Take the piece up again. That is free before it touches, and a catch once the tower gives."""
        if self.descent:
            self._aim_again(self.tool)
        elif self.giving and not self.giving.is_caught and self.catches_left != 0:
            if self.catches_left:
                self.match.count_catch()
                self.save()
            self.giving.catch()
            self.was_caught = True

    def _aim_again(self, tool: Tool | None) -> None:
        self._enter(Phase.AIMING)
        self.tool = tool
        self.holding |= self.snapshot.view.held
        if isinstance(tool, Placing):
            tool.depth, tool.linger_mm = None, 0.0
        self.glide()

    def _lower(self, descent: Descent, elapsed_s: float) -> None:
        tool = self.tool
        assert isinstance(tool, DiscPlacing | BoardPlacing)
        descent.advance(elapsed_s)
        self._lingered_s += elapsed_s
        tool.depth = min(descent.depth, 1.0)
        if not (is_forgiven(self.snapshot.seat) or settings().slow_reactions):
            tool.linger_mm = tremble_mm(self._lingered_s) * self.table.scale
        if descent.is_withdrawn:
            self.lift()
        elif descent.has_touched and isinstance(tool, DiscPlacing):
            self._try(PlaceDisc(tool.landing_mm(), self.holding), tool.trembles, descent.pace)
        elif descent.has_touched and isinstance(tool, BoardPlacing):
            if self.snapshot.view.raven:
                self._lays_bare[self.snapshot.seat_number] = not self.loaded_mm
            self._try(replace(tool.move(), hold=self.holding), tool.trembles, descent.pace)

    def _try(self, aimed: Move, exact: bool = False, pace: float = 1.0) -> None:
        """Make a person's move, unless the tower gives and is caught. A child's first board must stand."""
        view, seat, tool = self.snapshot.view, self.snapshot.seat, self.tool
        is_tested = not getattr(aimed, "hold", False) or (seat.helper and not view.boards_placed)
        if not (playback := self._playback_of(aimed, exact)):
            return
        placed = view.preview(playback.move)
        if placed.is_proven or not is_tested or (self.catches_left == 0 and not seat.helper):
            self._land(playback)
            return

        def felt(onset: Onset | None) -> None:
            if onset is None:
                self._land(playback)
                return
            giving = Giving(onset, pace, extra_time(seat, settings().slow_reactions))
            self._enter(Phase.GIVING, _Attempt(playback, tool, giving))
            self._sound("creak")

        self._enter(Phase.TOUCHING, _Attempt(playback, tool))
        self._take(None)
        feel = partial(onset_of, placed, self.match.engine, self.table.scale)
        self._work(feel, felt, partial(self._move_failed, playback.move))

    def _give(self, attempt: _Attempt, giving: Giving, elapsed_s: float) -> None:
        giving.advance(elapsed_s)
        if giving.has_slipped and self.snapshot.seat.helper:
            if self.is_puzzle:
                self.match.count_catch()
            giving.catch()
        elif giving.has_slipped:
            attempt.playback.go_on_from(giving.onset.motion, giving.time_s)
            self._enter(Phase.RELEASED, attempt.playback)
            self._play(attempt.playback)
        elif giving.is_back:
            self._sound("clack")
            self._aim_again(attempt.tool)
            if giving.was_late:
                self._ask_child(attempt.playback.move)

    # ASKING.

    def _ask_child(self, move: Move) -> None:
        """The helper has caught the tower, as the child did not."""
        anyway = [(N_("Do it anyway"), partial(self._make, move, True))]
        answers = ((N_("Try again"), None), *(anyway if self.snapshot.view.boards_placed else ()))
        self._enter(Phase.ASKING, Confirmation(N_("Careful!"), N_("That would tip over."), answers))

    def answer(self, action: Action | None) -> None:
        self._enter(Phase.AIMING)
        if action:
            action()

    # BUILDER_NEXT and ACTING.

    @property
    def can_skip(self) -> bool:
        return self._phase_at_rest() is Phase.BUILDER_NEXT and not self.skips

    def skip(self) -> None:
        """Hurry the builders until a person is next. Their moves are the same, and a fall is still shown."""
        self.skips |= self.can_skip

    def _ask_builder(self) -> None:
        view = self.snapshot.view

        def legal_move() -> Move:
            move = plain_move(self.match.builder_move())
            if refusal := view.why_not(move):
                raise refusal
            return move

        def begin(move: Move) -> None:
            if not self.skips and (beats := beats_of(move, view)):
                self._begin_beat(BuilderTurn(move, beats))
            else:
                self._make(move)

        own_thread = isinstance(self.match.builder, BuilderProcess)
        self._think(legal_move, begin, self._forfeit, own_thread=own_thread)

    def _begin_beat(self, turn: BuilderTurn) -> None:
        self._enter(Phase.ACTING, turn)
        self.glide(turn.beat.flight_s)

    def _act(self, turn: BuilderTurn, elapsed_s: float) -> None:
        if sound := turn.advance(elapsed_s):
            self._sound(sound)
        if self.skips or (turn.beat_is_over and len(turn.beats) == 1):
            self._make(turn.move)
        elif turn.beat_is_over:
            self._begin_beat(BuilderTurn(turn.move, turn.beats[1:]))

    def _forfeit(self, error: KippelinoError) -> None:
        """The builder gives up, as it would only make the same move again."""
        name = shown_name(self.match.seat.name)
        cause = error.reason if isinstance(error, IllegalMove) else error
        self._tell(_("{name} gives up, as its move failed: {cause}", name=name, cause=cause), is_problem=True)
        self._make(Concede())

    # LANDING and RELEASED.

    def _make(self, aimed: Move, exact: bool = False) -> None:
        if playback := self._playback_of(aimed, exact):
            self._land(playback)

    def _playback_of(self, aimed: Move, exact: bool) -> Playback | None:
        """With `exact`, the hand's error is already in the move: it was there for all to see."""
        try:
            move = aimed if exact else self.match.with_error(aimed)
            return Playback(move, self.snapshot.view.preview(move).structure.pieces)
        except Exception as error:  # as for a failure in the background
            self._move_failed(aimed, as_failure(error))
            return None

    def _land(self, playback: Playback) -> None:
        self._enter(Phase.LANDING, playback)
        self._take(None)
        self._play(playback)

    def _play(self, playback: Playback) -> None:
        match, move = self.match, playback.move
        self.holding = getattr(move, "hold", False)

        def play() -> None:
            step = match.play(move, playback.add_frame, exact=True)
            kept = (match.to_tower(), match.game.boards_standing)
            playback.step = step
            self._store(*kept)

        self._work(play, None, partial(self._move_failed, move))

    def _move_failed(self, move: Move, error: KippelinoError) -> None:
        self._catch_up()
        if not self.snapshot.by_builder:  # a person may try another move
            self._complain(error)
        elif isinstance(move, Concede):
            self._enter(Phase.STUCK)
            self._complain(error)
        else:
            self._forfeit(error)

    def _release(self, playback: Playback) -> None:
        self._enter(Phase.RELEASED, playback)
        if sound := _LANDING_SOUNDS.get(type(playback.move)):
            self._sound(sound)
        self._watch(playback, 0.0)

    def _watch(self, playback: Playback, elapsed_s: float) -> None:
        if knock := playback.advance(elapsed_s):
            self._sound(*knock)
        if not (playback.is_over and (step := playback.step)):
            return
        before, deck = self.snapshot.last_step, self.match.deck
        if step.is_release and not (playback.is_tense or self.skips or step.collapse):
            rocking = rocking_of(self.match.view.statics) if step.settled else None
            if rocking or is_close_call(step, before, deck):
                playback.hold_breath(rocking)
                self._creak(give_of(step.weakest, deck))
                return
        if step.collapse:
            self._sound("caw")
        self._catch_up(just_moved=True)
        leaned_before = before and before.outcome == "leaning"
        if step.outcome == "leaning" and not leaned_before and self.phase is not Phase.ENDED:
            self._tell(_("It leans, but no card is down. Play on!"))

    # Advice, from the child's helper or a hint.

    @property
    def awaits_advice(self) -> bool:
        return isinstance(self.tool, Placing) and self.tool.awaits_advice

    def _hint_question(self) -> tuple[View, tuple[Point, ...], bool, str]:
        return self.snapshot.view, self.loaded_mm, self._is_lifted, self.match.engine

    def _begin_suggestion(self) -> None:
        """Try again starts with the better move's own tool in hand."""
        match self.match.suggested:
            case Adjust() as push:
                self._tell(_("Push level {level} first, like this.", level=push.level))
                self.adjust(push)
            case PlaceBoard():
                self._is_lifted = True
                self.put_tool_away()

    def _outline_suggestion(self, tool: Placing) -> bool:
        """The place is outlined and draws the piece in, but the player carries it there."""
        move = self.match.suggested
        advice = advice_for(move, tool.view, tool.loaded_mm)
        if not advice or isinstance(tool, BoardPlacing) != isinstance(move, PlaceBoard):
            return False
        start_mm, waits = tool.aim.at_mm, tool.aim.waits
        tool.advice = advice
        tool.take_hint(advice)
        tool.aim.at_mm, tool.aim.waits = start_mm, waits
        self.holding |= advice.needs_holding
        return True

    def _seek_advice(self, tool: Placing) -> None:
        """The piece follows the hand meanwhile. A click waits, so that a disc still snaps to its place."""

        def found(is_hint: bool, advice: Advice | None) -> None:
            if tool is not self.tool:
                return
            tool.advice, tool.awaits_advice = advice, False
            if is_hint and not advice:
                self._find_no_hint()
                return
            if is_hint and advice:
                tool.take_hint(advice)
                self.holding |= advice.needs_holding
                self.glide()
            for _click in range(tool.early_clicks):
                self.confirm()

        def failed(error: KippelinoError) -> None:
            self._complain(error)
            found(False, None)

        tool.awaits_advice = True
        if self._is_hinting:
            self._work(partial(tried_advice, *self._hint_question()), partial(found, True), failed)
        else:
            self._work(partial(advise, tool.view, tool.loaded_mm), partial(found, False), failed)

    def hint(self) -> None:
        """Show the expert's move, and go on doing so for the rest of the turn."""

        def show(hint: Advice | Move) -> None:
            self._is_hinting = self.match.used_hints = True
            self.save()
            if isinstance(hint, Adjust):
                self._tell(_("The expert would first slide level {level}, like this.", level=hint.level))
                self.adjust(hint)
            elif isinstance(hint, LetGo):
                self._tell(_("The expert would let go now."))
            elif isinstance(hint, Concede):
                self._find_no_hint()
            else:
                self.put_tool_away()

        self._think(partial(find_hint, *self._hint_question()), show)

    def _find_no_hint(self) -> None:
        self._is_hinting = False
        self.put_tool_away()
        answers: list[tuple[str, Action | None]] = []
        if self.loaded_mm:
            answers.append((N_("Take a disc off"), self.take_disc_off))
        if self.snapshot.can_undo and not self._undoes_loading:
            answers.append((N_("Undo the last move"), self.undo))
        text = N_("The expert finds no move from here that leaves the tower standing.")
        self._enter(
            Phase.ASKING, Confirmation(N_("Nothing holds"), text, (*answers, (N_("Keep playing"), None)))
        )

    # The other aids of practice.

    @property
    def shows_balance(self) -> bool:
        return self._shows_balance[self.snapshot.seat_number] and not self.is_puzzle

    def toggle_balance(self) -> None:
        self._shows_balance[self.snapshot.seat_number] ^= True

    @property
    def balance(self) -> Statics | None:
        """What the balance view shows, if it is on."""
        if not (self.shows_balance and self.snapshot.has_aids and self.awaits_person):
            return None
        return self.tool.statics() if self.tool else self.snapshot.view.statics

    @property
    def _undoes_loading(self) -> bool:
        return self._has_loaded and bool(self.loaded_mm) and self.snapshot.has_aids

    @property
    def can_undo(self) -> bool:
        return not self.busy and (self.snapshot.can_undo or self._undoes_loading)

    @property
    def can_redo(self) -> bool:
        return not self.busy and self.snapshot.can_redo

    def undo(self) -> None:
        """Go back to before a person's last move. A builder would only make its own again."""
        if self._undoes_loading:
            self.take_disc_off()
            return
        while (step := self.match.undo()) and not self._is_person[step.seat]:
            pass
        again = step.move if step and isinstance(step.move, PlaceBoard) else None
        self._catch_up(again)
        self.save()
        if again and self.tool and not self._is_hinting:
            self.tool.aim.go_to(complex(*again.at_mm))

    def redo(self) -> None:
        while self.match.redo() and not self._is_person[self.match.game.seat]:
            pass
        self._catch_up()
        self.save()

    # ENDED, and saving.

    def next_tower(self) -> None:
        self.match.next_tower()
        self.best_before = self.best.boards
        self.flights = Flights(self.table, dict(enumerate(self.match.game.pieces)))
        self.save()
        self._catch_up()

    @property
    def can_save(self) -> bool:
        """Thinking changes no move, however long it takes."""
        return self.playback is None

    def save(self) -> None:
        kept = (self.match.to_tower(), self.match.game.boards_standing)
        self._work(lambda: self._store(*kept))

    def _store(self, tower: TowerFile, boards_standing: int) -> None:
        """Write the autosave and the records. It waits for the disk, so it belongs in the background."""
        if self.match.game.progress.puzzle_height:  # a short try must not take the last game's place
            return
        with self.autosaver.saving() as save:
            save(tower_to_bytes(tower))
            self.best.store(boards_standing)
