"""The puzzles of both games: the list with one player's stars, and a screen to play each kind."""

from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from iceberg import Game, Move, Score, Solver
from kippelino_sim.analysis.history import PuzzleStart
from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.players import known_players, player_named
from kippelino_sim.files.records import PlayerRecord, add_to_record, all_records, name_key
from kippelino_sim.files.towers import builtin_puzzles, load_tower
from kippelino_sim.files.user import PUZZLE_PLAYER, read_preference, write_preference
from kippelino_sim.game.match import Match
from kippelino_sim.game.puzzle import MOST_STARS, ReadyPuzzle, Shortfall, puzzle_start
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.pieces import Pieces, plate_discs
from kippelino_sim.model.text import N_, _, is_unnamed, ngettext, shown_name, unnamed_player
from kippelino_sim.render import icons
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.scene import Scene
from kippelino_sim.render.tower import spare_disc_count, table_for
from kippelino_sim.rules import DAILY_DECK
from kippelino_sim.viewer.iceberg.panels import CARD_WIDTH
from kippelino_sim.viewer.iceberg.play import IcebergPlayScreen
from kippelino_sim.viewer.play.input import PLAY_KEYS
from kippelino_sim.viewer.play.panels import CARD_WIDTH as TOWER_CARD_WIDTH
from kippelino_sim.viewer.play.panels import corner_panel, tile_row
from kippelino_sim.viewer.play.screen import PlayScreen
from kippelino_sim.viewer.play.tools import Adjusting
from kippelino_sim.viewer.screen import PuzzleReplay, Routes, Screen
from kippelino_sim.viewer.widgets import (
    BAD,
    FAINT,
    GOOD,
    HEADING,
    MUTED,
    SMALL,
    WARNING,
    Button,
    Children,
    Choice,
    Column,
    Gap,
    Panel,
    Picture,
    Row,
    Text,
)

_COLUMNS = 10
_TILE, _GAP = 60.0, 7.0
_LIST_WIDTH = _COLUMNS * (_TILE + _GAP) - _GAP
_LONGEST_NAME = 24

_TASK_WIDTH = 330.0
_TASKS = {
    "board": N_("Place this awkward card."),
    "lean": N_("Save this lean."),
    "finish": N_("Finish this tower."),
}
_FOR_MORE_STARS: dict[Shortfall, str] = {
    "hint": N_("Do it without a hint for more stars."),
    "lean": N_("It stands, but it leans. A straight tower wins more stars."),
    "lesson": N_("One star is for doing it this way:"),
    "margin": N_("It only just stands. A firmer tower wins another star."),
    "catch": N_("Do it without a catch for another star."),
    "undo": N_("Do it without Undo for another star."),
}


class PuzzleListScreen(Screen):
    """Lists the puzzles. The next tower puzzle stands on the table beside the list."""

    def __init__(self, routes: Routes) -> None:
        super().__init__()
        self._routes = routes
        self._towers, self._icebergs = builtin_puzzles(), builtin_puzzles(".iceberg")
        self._records = {name_key(record.name): record for record in all_records()[0]}
        for known in known_players():
            self._record_of(known.name)
        self.player = self._record_of(current_player())
        deck = load_deck(DAILY_DECK)
        self._stand((deck, plate_discs(deck)))

    def on_enter(self) -> None:
        self._preview()

    def _record_of(self, name: str) -> PlayerRecord:
        return self._records.setdefault(name_key(name), PlayerRecord(name))

    def _next(self) -> Path | None:
        """The first that is not solved, or else the first with a star to win."""
        paths = (*self._towers, *self._icebergs)
        return min(paths, key=lambda path: self.player.stars.get(path.stem, 0), default=None)

    def _preview(self) -> None:
        if (path := self._next()) in self._towers and path:
            self.work(partial(_start_of, path), self._stand)

    def _stand(self, start: tuple[Deck, Pieces]) -> None:
        deck, self._pieces = start
        self._table = table_for(deck)
        shot = self._table.shot(self._pieces)
        distance_mm = 1.25 * shot.distance_mm
        self.camera.reset(Shot((-0.27 * distance_mm, 0.0, shot.target_mm[2]), distance_mm, 0.0, 20.0))

    def _choose(self, name: str) -> None:
        self.player = self._record_of(name)
        self._preview()
        write_preference(PUZZLE_PLAYER, self.player.name)

    def _add_player(self, typed: str) -> None:
        name = " ".join(typed.split())[:_LONGEST_NAME]
        if not name:
            raise BadInput(_("Type a name."))
        add_to_record(PlayerRecord(name))
        self._choose(name)

    def _open(self, path: Path) -> None:
        self.work(partial(self._routes.puzzle, path, self.player.name), self.shell.show)

    def scene(self) -> Scene:
        return self._table.scene(self._pieces, (), spare_disc_count(self._table.deck, self._pieces))

    def _tiles(self, paths: list[Path]) -> list[Row]:
        following = self._next()
        tiles = []
        for number, path in enumerate(paths, start=1):
            stars = self.player.stars.get(path.stem, 0)
            button = Button(
                path.stem,
                partial(self._open, path),
                primary=path == following,
                selected=stars > 0 and path != following,
                width=_TILE,
                face=str(number),
                size=19,
            )
            tiles.append(Column([button, star_row(min(stars, MOST_STARS), 15)], 0))
        return [Row(tiles[first : first + _COLUMNS], _GAP) for first in range(0, len(tiles), _COLUMNS)]

    def _player_row(self) -> Row:
        names = sorted((record.name for record in self._records.values()), key=name_key)
        choice = Choice(
            _("Player"),
            list(map(shown_name, names)),
            names.index(self.player.name),
            lambda index: self._choose(names[index]),
            240,
        )
        face = Picture(icons.face(player_named(self.player.name).face), 44)
        ask = partial(self.shell.ask, _("Who is playing?"), "", self._add_player, verb=_("Add"))
        return Row(
            [Text(_("Puzzles"), HEADING, bold=True), Gap(), face, choice, Button(_("New player"), ask)]
        )

    def hud(self) -> list[Panel | None]:
        paths = (*self._towers, *self._icebergs)
        won = sum(self.player.stars.get(path.stem, 0) for path in paths)
        most = MOST_STARS * len(paths)
        total = ngettext("{won} of {n} star", "{won} of {n} stars", most, won=won)
        rows = [
            self._player_row(),
            Text(_("Towers: add cards, and let nothing fall"), 16, bold=True, width=_LIST_WIDTH),
            *self._tiles(self._towers),
            Text(_("Iceberg: find the one move that wins"), 16, bold=True, width=_LIST_WIDTH),
            *self._tiles(self._icebergs),
            Row([Button(_("Back"), self.shell.back), Gap(), Text(total, 17, bold=True)]),
        ]
        return [Panel(rows, "left", _LIST_WIDTH, offset=(16, 0), gap=10, padding=22, menu=True)]


def _start_of(path: Path) -> tuple[Deck, Pieces]:
    tower = load_tower(path)
    table_for(tower.deck).paint_boards()
    return tower.deck, puzzle_start(tower).pieces


class TowerPuzzleScreen(PlayScreen):
    """Plays a tower puzzle, with no autosave. `match` is a try under way, or the demonstration."""

    def __init__(
        self, routes: Routes, ready: ReadyPuzzle, path: Path, player: str, match: Match | None = None
    ) -> None:
        match = match or ready.try_by(player, helper=player_named(player).helper)
        super().__init__(routes, match)
        self._ready, self._path, self._player = ready, path, player
        self.shows_solution = bool(match.seat.builder)
        self._place, self._following = place_among_builtin(path), puzzle_after(path)
        self._recorded: object = None

    @property
    def stars(self) -> int:
        is_over = self.flow.snapshot.progress.ending and not self.shows_solution
        return self._ready.stars(self.flow.match) if is_over else 0

    def update(self, elapsed_s: float) -> bool:
        moving, snapshot = super().update(elapsed_s), self.flow.snapshot
        if snapshot.progress.ending and snapshot is not self._recorded and not self.shows_solution:
            self._recorded = snapshot
            self.work(partial(record_try, self._player, self._path, self.stars))
        return moving

    def _screen_for(self, match: Match | None) -> Screen:
        return TowerPuzzleScreen(self._routes, self._ready, self._path, self._player, match)

    def _again(self) -> None:
        self.shell.show(self._screen_for(None))

    def _show_solution(self) -> None:
        self.shell.show(self._screen_for(self._ready.demonstration(self._player)))

    def _watch(self, *, slow_motion: bool = False, why: bool = False) -> None:
        match = self.flow.match
        puzzle = PuzzleReplay(
            PuzzleStart(match.game.given_moves, self._ready.puzzle.boards),
            lambda kept, better: self._screen_for(self._ready.try_again(match, kept, better)),
        )
        self.shell.push(
            self._routes.replay(match.to_tower(), slow_motion=slow_motion, why=why, puzzle=puzzle)
        )

    def _go_on(self) -> None:
        if self._following:
            self.work(partial(self._routes.puzzle, self._following, self._player), self.shell.show)

    def _leave(self) -> None:
        self.shell.show(self._routes.puzzles())

    def _title(self) -> str:
        title = _(self._ready.start.title or self._path.stem)
        if self._place is None:
            return title
        return _("Puzzle {number}: {title}", number=self._place + 1, title=title)

    def _task_panel(self) -> Panel | None:
        flow, puzzle = self.flow, self._ready.puzzle
        if flow.is_setting_down or flow.playback:  # the hand's sign takes its place
            return None
        task = [_(_TASKS[puzzle.kind])] if puzzle.kind else []
        if puzzle.kind != "board" or puzzle.boards > 1:
            task.append(ngettext("Add {n} card.", "Add {n} cards.", puzzle.boards))
        # The words ask for Adjust, so it does not wait among the tools.
        is_untouched = flow.awaits_person and not (flow.can_undo or isinstance(flow.tool, Adjusting))
        adjusts = puzzle.lesson == "slide" and is_untouched and flow.snapshot.view.adjustments_left
        rows = [
            Text(self._title(), SMALL, bold=True, width=_TASK_WIDTH, max_lines=2),
            Text(" ".join(task), SMALL, MUTED, width=_TASK_WIDTH),
            Text(_(puzzle.idea), SMALL, width=_TASK_WIDTH) if puzzle.idea else None,
            Button(_("Adjust"), flow.adjust, primary=True, icon="slide") if adjusts else None,
        ]
        return Panel(rows, "top-left", _TASK_WIDTH, offset=(0, 150), gap=3, padding=13)

    def _result_words(self) -> list[str]:
        """What the next try could do better."""
        idea = [_(words)] if (words := self._ready.puzzle.idea) else []
        if not self.stars:
            return idea
        first = next(iter(self._ready.shortfalls(self.flow.match)), None)
        return [_(_FOR_MORE_STARS[first]), *idea * (first == "lesson")] if first else []

    def _heading(self) -> Text:
        title = _("Like this!") if self.shows_solution else _("Solved!")
        if (ending := self.flow.snapshot.progress.ending) != "complete":
            title = _("It fell!") if ending == "collapsed" else _("Given up")
        return Text(title, 32, GOOD if ending == "complete" else BAD, True, "centre", TOWER_CARD_WIDTH)

    def _other_ways(self) -> Row:
        return Row(
            [
                Button(_("Show me"), self._show_solution, icon="hint", stretches=True),
                Button(_("All puzzles"), self._leave, icon="home", stretches=True),
            ],
            6,
        )

    def _ending_panel(self) -> Panel:
        flow, goes_on = self.flow, bool(self.stars and self._following)
        words = " ".join(self._result_words())
        again = Button(_("Try again"), self._again, primary=not goes_on, icon="again", stretches=True)
        undo = Button(_("Undo"), flow.undo, PLAY_KEYS["undo"], icon="undo", stretches=True)
        rows = [
            Text(self._title(), SMALL, MUTED, align="centre", width=TOWER_CARD_WIDTH, max_lines=2),
            self._heading(),
            star_row(self.stars, 56) if self.stars else None,
            Text(words, SMALL, align="centre", width=TOWER_CARD_WIDTH) if words else None,
            Gap(2),
            Button(_("Next puzzle"), self._go_on, primary=True, size=22, icon="play") if goes_on else None,
            Row([again, undo if flow.snapshot.can_undo and not self.stars else None], 6),
            None if self.shows_solution else self.result_row(),
            self._other_ways(),
        ]
        return Panel(rows, "left", TOWER_CARD_WIDTH, gap=6, padding=20, menu=True)

    def _pause_panel(self) -> Panel:
        rows = [
            Text(_("Paused"), 32, bold=True, align="centre"),
            Button(_("Keep playing"), self._resume, primary=True, size=24, icon="play"),
            tile_row(
                Button(_("Settings"), self.shell.toggle_settings, icon="settings"),
                Button(_("Help"), self.shell.toggle_help, icon="why"),
            ),
            Button(_("Try again"), self._again, icon="again"),
            self._other_ways(),
        ]
        return Panel(rows, width=TOWER_CARD_WIDTH, gap=10, padding=24, modal=True, on_escape=self._resume)

    def hud(self) -> list[Panel | None]:
        if not self.flow.snapshot.progress.ending:
            return super().hud()
        return [
            self._ending_panel(),
            corner_panel(self, self.pause),
            self._pause_panel() if self.paused else None,
            self.share_card.panel() if self.share_card else None,
        ]


class IcebergPuzzleScreen(IcebergPlayScreen):
    """Plays an Iceberg puzzle: one move, which wins or does not. A wrong one costs a star, down to one.

    It solves the position, so make it in the background.
    """

    def __init__(self, routes: Routes, game: Game, path: Path, player: str) -> None:
        super().__init__(routes, game)
        self._path, self._player = path, player
        self._number, self._following = (place_among_builtin(path) or 0) + 1, puzzle_after(path)
        self._outcomes = Solver(game.start.variant).move_values(game.start)
        self.stars_to_win = MOST_STARS

    def _save(self) -> None:
        """One move must not take the last game's place."""

    def _think(self) -> None:
        """There is no reply."""

    @property
    def awaits_move(self) -> bool:
        return not self.game.moves

    def _lead(self, move: Move) -> int:
        return self._outcomes[move] * self.game.start.turn.sign

    def _play(self, move: Move) -> None:
        super()._play(move)
        wins = self._lead(move) > 0
        if not wins:
            self.stars_to_win = max(1, self.stars_to_win - 1)
        self.work(partial(record_try, self._player, self._path, self.stars_to_win if wins else 0))

    def _again(self) -> None:
        self._show(replace(self.game, moves=()))

    def _show_solution(self) -> None:
        self.stars_to_win = 1
        self._again()
        self._ask_for_hint()

    def _go_on(self) -> None:
        if self._following:
            self.work(partial(self._routes.puzzle, self._following, self._player), self.shell.show)

    def _play_on(self) -> None:
        self.shell.push(self._routes.iceberg_play(self.game))

    def _leave(self) -> None:
        self.shell.show(self._routes.puzzles())

    def _result_rows(self, move: Move) -> Children:
        score, lead = Score.from_value(self._outcomes[move]), self._lead(move)
        ending = _(
            "With the best moves, Red ends with {red} and Blue with {blue}.", red=score.red, blue=score.blue
        )
        goes_on = lead > 0 and self._following is not None
        title = _("Solved!") if lead > 0 else _("That loses") if lead else _("Only a draw")
        return [
            Text(title, HEADING, GOOD if lead > 0 else BAD, True, width=CARD_WIDTH),
            star_row(self.stars_to_win, 44) if lead > 0 else None,
            Text(ending, 15, width=CARD_WIDTH),
            Button(_("Next puzzle"), self._go_on, primary=True, size=15) if goes_on else None,
            Button(_("Try again"), self._again, primary=lead <= 0, size=15),
            None if self.game.position.is_over else Button(_("Play it out"), self._play_on, size=15),
            self._share_button(),
        ]

    def _puzzle_panel(self) -> Panel:
        is_answered = bool(self.game.moves) and self._jump_s is None
        is_solved = is_answered and self._lead(self.game.moves[0]) > 0
        task = [Text(_("You are Red. Just one move wins. Which?"), 16, width=CARD_WIDTH)]
        rows = [
            Text(_("Puzzle {number}", number=self._number), 17, bold=True),
            *(self._result_rows(self.game.moves[0]) if is_answered else task),
            None if is_solved else Button(_("Show me"), self._show_solution, size=15),
            Gap(2),
            Button(_("All puzzles"), self._leave, size=15),
        ]
        return Panel(rows, "top-right", CARD_WIDTH, padding=14, menu=is_answered)

    def hud(self) -> list[Panel | None]:
        return [
            *self._position_panels(),
            self._status_panel() if self._jump_s is not None or self.awaits_move else None,
            self._puzzle_panel(),
            Panel([Row(self.camera_buttons())], "bottom-right", colour=None),
            self.share_card.panel() if self.share_card else None,
        ]


def current_player() -> str:
    """Who plays the puzzles: the one chosen last, or else the latest, by preference named, then a child."""
    chosen = read_preference(PUZZLE_PLAYER, "").strip()
    if chosen:
        return chosen
    players = sorted(known_players(), key=lambda player: (is_unnamed(player.name), not player.helper))
    return players[0].name if players else unnamed_player(1)


def place_among_builtin(path: Path) -> int | None:
    """A puzzle's place in the list, from 0. None for a user's own puzzle."""
    paths = [each.resolve() for each in builtin_puzzles(path.suffix or ".json")]
    return paths.index(path.resolve()) if path.resolve() in paths else None


def puzzle_after(path: Path) -> Path | None:
    place = place_among_builtin(path)
    return None if place is None else next(iter(builtin_puzzles(path.suffix)[place + 1 :]), None)


def record_try(player: str, path: Path, stars: int) -> None:
    """Add a try to a player's record. Only a built-in puzzle's stars are kept. Raises CannotWrite."""
    won = {path.stem: stars} if stars and place_among_builtin(path) is not None else {}
    add_to_record(PlayerRecord(player, stars=won, days=(date.today().isoformat(),)))


def star_row(stars: int, size: float) -> Row:
    colours = [WARNING] * stars + [FAINT] * (MOST_STARS - stars)
    marks = "★" * stars + "☆" * (MOST_STARS - stars)
    return Row([Text(mark, size, colour) for mark, colour in zip(marks, colours, strict=True)], 0, "centre")
