"""A match from turn to turn, as it is played at the screen. It needs no window."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from kippelino_sim.files.towers import tower_to_bytes
from kippelino_sim.game.match import Match
from kippelino_sim.model.deck import Point
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.failures import as_failure
from kippelino_sim.model.language import _
from kippelino_sim.model.moves import Adjust, Concede, LetGo, Move, PlaceBoard, PlaceDisc
from kippelino_sim.model.tower import Tower
from kippelino_sim.render.tower.table import table_for
from kippelino_sim.viewer.shell.saving import Autosaver
from kippelino_sim.viewer.shell.sound import Sound
from kippelino_sim.viewer.tower.play.adviser import Adviser, HintQuestion
from kippelino_sim.viewer.tower.play.best_height import MatchBest
from kippelino_sim.viewer.tower.play.builder_seats import BuilderSeats
from kippelino_sim.viewer.tower.play.drawn_board import DrawnBoard
from kippelino_sim.viewer.tower.play.flights import Flights
from kippelino_sim.viewer.tower.play.host import Host, Thinker
from kippelino_sim.viewer.tower.play.playback import Playback
from kippelino_sim.viewer.tower.play.snapshot import snapshot_of
from kippelino_sim.viewer.tower.play.tools.adjusting import Adjusting
from kippelino_sim.viewer.tower.play.tools.advice import Advice, find_hint
from kippelino_sim.viewer.tower.play.tools.bench import bench_poses
from kippelino_sim.viewer.tower.play.tools.board_placing import BoardPlacing
from kippelino_sim.viewer.tower.play.tools.danger import Give, give_of, is_close_call
from kippelino_sim.viewer.tower.play.tools.disc_placing import DiscPlacing
from kippelino_sim.viewer.tower.play.tools.feeling import Feeling
from kippelino_sim.viewer.tower.play.tools.placing import Placing
from kippelino_sim.viewer.tower.play.tools.question import Action, Question, nothing_holds, tips, would_fall
from kippelino_sim.viewer.tower.play.tools.tool import Poses, Tool, as_sentence
from kippelino_sim.viewer.tower.saves import KIND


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
        self.question: Question | None = None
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

    def _store(self, tower: Tower, boards_standing: int) -> None:
        """It waits for the disk, so it belongs in the background."""
        if self.match.game.progress.puzzle_height:  # a short try must not take the last game's place
            return
        with self.autosaver.saving() as save:
            save(tower_to_bytes(tower))
            self.best.store(boards_standing)
