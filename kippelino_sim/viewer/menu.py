"""The main menu, and the pages that it opens: saved games, a folder's files, the records and the rules.

Its imports of the game's own modules are late, so that it is on screen before they load.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from kippelino_sim.files.autosaves import Recovered, latest_autosave
from kippelino_sim.files.decks import builtin_deck_names, load_deck
from kippelino_sim.files.io import CannotWrite, describe_os_error
from kippelino_sim.files.players import known_players
from kippelino_sim.files.records import PlayerRecord, all_records, name_key
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput, KippelinoError
from kippelino_sim.model.pieces import Pieces, plate_discs
from kippelino_sim.model.text import N_, _, ngettext, shown_name
from kippelino_sim.model.tower import Mode
from kippelino_sim.render import icons
from kippelino_sim.render.art import raven_image
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.raven import Pose, raven_items
from kippelino_sim.render.scene import Scene, Texture
from kippelino_sim.render.tower import spare_disc_count, table_for
from kippelino_sim.viewer.keys import KeyBinding, KeyTable
from kippelino_sim.viewer.play.props import CELEBRATION_S, tree_house
from kippelino_sim.viewer.saving import (
    KIND,
    Listed,
    describe,
    example_towers,
    passed_over,
    resume,
    saved_games,
)
from kippelino_sim.viewer.screen import Routes, Screen
from kippelino_sim.viewer.setup import Choices, SetupPage, as_typed
from kippelino_sim.viewer.widgets import (
    BLUE,
    FAINT,
    GOOD,
    HEADING,
    INK,
    LIST_WIDTH,
    MUTED,
    PLUM,
    RUST,
    SMALL,
    TEAL,
    TITLE,
    Button,
    Children,
    Column,
    Gap,
    Pager,
    Panel,
    Picture,
    Row,
    Text,
)

if TYPE_CHECKING:
    from kippelino_sim.game.match import Match

ROWS_A_PAGE = 8

_NAME_WIDTH, _COLUMN_WIDTH, _COLUMN_GAP = 220.0, 128.0, 6.0
_RECORDS_WIDTH = _NAME_WIDTH + 6 * (_COLUMN_WIDTH + _COLUMN_GAP)

RULES = (
    N_("Draw a card. The raven on the pile names two colours."),
    N_("Put a disc on each of those spots. It only has to touch."),
    N_("Lay the card on the two top discs, anywhere and at any angle."),
    N_("The tower may lean. It has fallen only when a card touches the table or the bottom plate."),
    N_("As a team, get every card on. Against each other, do not be the one who makes it fall."),
)

MENU_KEYS = KeyTable(
    KeyBinding(N_("Choose"), gesture=N_("Arrows, then Enter")),
    KeyBinding(N_("Watch a tower"), gesture=N_("Drop a file here")),
)
_RAVEN = Pose((104.0, -6.0, 0.0), -125.0, (-40.0, -200.0, 70.0), "calm")
_MENU_WIDTH = 440.0
_MENU_GAP = 10.0
FIRST_DECK = "treehouse"  # for a player with no last game: on the others, most leans hold
DECK_SUFFIXES = (".toml", ".json", ".csv", ".xlsx", ".ods", ".svg")
TOWER_SUFFIXES = (".json", ".toml", ".iceberg")


class MenuScreen(Screen):
    """The first screen, from which every game, replay and list is reached.

    `deck` and `seed` are for new games. `open_match` is being played in the screen under this one.
    """

    key_table = MENU_KEYS

    def __init__(
        self,
        routes: Routes,
        *,
        deck: Deck | None = None,
        seed: int | None = None,
        open_match: Match | None = None,
    ) -> None:
        super().__init__()
        self._routes = routes
        self._asked_deck, self._asked_seed, self._open_match = deck, seed, open_match
        self._table = table_for(load_deck(FIRST_DECK))
        self._pieces = plate_discs(self._table.deck)
        self._raven = Texture(raven_image(("red", "green"), 540))
        self._last = open_match
        self._choices: Choices | None = None
        self._pages: list[SetupPage | ListPage | RecordsPage] = []
        self.is_ready = self._shows_rules = self._entered = False
        self.camera.reset(Shot((-74.0, 30.0, 100.0), 610.0, -14.0, 10.0))

    def on_enter(self) -> None:
        if not self._entered:
            self._entered = True
            self.shell.after(0.02, self._load)  # the first frame comes first

    def _load(self) -> None:
        def last_game() -> Recovered[Match]:
            return latest_autosave(KIND, partial(resume, builders=self._routes.builders))

        self.work(last_game, self._offer, self._offer_none)
        self.work(partial(_showpiece, self._table.deck), lambda pieces: setattr(self, "_pieces", pieces))

    def _offer(self, recovered: Recovered[Match]) -> None:
        self._last, self.is_ready = self._open_match or recovered.game, True
        choices = Choices.as_in(self._last.to_tower()) if self._last else _first_choices(self._table.deck)
        deal = "" if self._asked_seed is None else str(self._asked_seed)
        self._choices = replace(choices, deck=self._asked_deck or choices.deck, deal=deal)
        if note := passed_over(recovered):
            self.shell.toast(note, problem=True)

    def on_language_change(self) -> None:
        self._pages = [page for page in self._pages if not isinstance(page, ListPage)]

    def _offer_none(self, error: KippelinoError) -> None:
        self._offer(Recovered(None, None))
        self.shell.toast(_("The last game cannot be offered: {cause}", cause=error), problem=True)

    def _play(self, match: Match) -> None:
        self.shell.show(self._routes.play(match))

    def _continue(self) -> None:
        if self._open_match:
            self.shell.back()
        elif self._last:
            self._play(self._last)

    def _begin(self, mode: Mode, *, daily: bool = False) -> None:
        """Start at once with the last game's players, unless an opponent is wanted."""
        if not self._choices:
            self.shell.after(0.05, partial(self._begin, mode, daily=daily))
            return
        choices = self._choices.for_day(date.today()) if daily else self._choices
        seats = len(choices.seats)
        choices.set_mode(mode)
        if len(choices.seats) > seats:
            self._set_up()
        else:
            self._start(choices)

    def _set_up(self) -> None:
        from kippelino_sim.game.builders import HABITS

        if not (choices := self._choices):
            self.shell.after(0.05, self._set_up)
            return
        # The habits come last: they ignore how a team-mate's tower stands.
        builders = sorted(self._routes.builders, key=lambda name: name in HABITS)
        decks = sorted(builtin_deck_names(), key=lambda name: name != FIRST_DECK)
        self._pages = [SetupPage(choices, builders, list(map(load_deck, decks)))]

    def _start(self, choices: Choices) -> None:
        from kippelino_sim.game.match import Match

        builders = self._routes.builders
        choices.seats = [
            seat if seat.builder in (None, *builders) else replace(seat, builder=None)
            for seat in choices.seats
        ]
        match = Match(choices.deck, choices.setup(), rules=choices.rules, builders=builders)
        self._remember_people()
        self._play(match)

    def _remember_people(self) -> None:
        """A full disk must not stop a game, which will tell of it."""
        if self._choices:
            with suppress(CannotWrite):
                self._choices.remember_people()

    def _close_set_up(self) -> None:
        self._remember_people()
        self._close_page()

    def _use_deck(self, page: SetupPage, path: Path) -> None:
        def use(loaded: tuple[Deck, tuple[str, ...]]) -> None:
            deck, warnings = loaded
            page.use_deck(deck)
            self._pages = [page]
            self.shell.toast(
                ngettext(
                    "{deck}, with {n} card, is the deck.",
                    "{deck}, with {n} cards, is the deck.",
                    len(deck.boards),
                    deck=deck.name,
                )
            )
            self.shell.warn(path.name, warnings)

        self.work(partial(_deck_and_warnings, path), use)

    def on_drop(self, path: Path) -> None:
        if self._pages and isinstance(self._pages[0], SetupPage):
            self._use_deck(self._pages[0], path)
        else:
            super().on_drop(path)

    def _list(self, title: str, note: str, find: Callable[[], list[Listed]]) -> None:
        def entry(game: Listed) -> ListRow:
            play = (
                _("Play on"),
                lambda: self.work(partial(resume, game.path, self._routes.builders), self._play),
            )
            watch = (_("Watch"), partial(self.shell.open_file, game.path))
            return ListRow(game.title, game.note, (play, watch) if game.is_unfinished else (watch,))

        def failed(error: KippelinoError) -> None:
            page.fill([])
            self.shell.toast(str(error), problem=True)

        page = ListPage(title, note)
        self._pages = [page]
        self.work(find, lambda games: page.fill([entry(game) for game in games]), failed)

    def _list_saves(self) -> None:
        self._list(_("Saved games"), _("Those with a name, and then the latest ones."), saved_games)

    def _list_examples(self) -> None:
        self._list(
            _("Watch a tower"), _("These are built in. Your own are under Saved games."), example_towers
        )

    def _open_iceberg(self) -> None:
        self.shell.push(self._routes.iceberg_setup())

    def _open_puzzles(self) -> None:
        if self._last:  # a game from before players were remembered knows who has the helper
            self._remember_people()
        self.work(self._routes.puzzles, self.shell.push)

    def _show_records(self) -> None:
        records, problems = all_records()
        self._pages = [RecordsPage(records)]
        if problems:
            self.shell.toast(str(problems[0]), problem=True)

    def _toggle_rules(self) -> None:
        self._shows_rules = not self._shows_rules

    def _close_page(self) -> None:
        self._pages.pop()

    def on_escape(self) -> None:
        if self._open_match:
            self.shell.back()

    def scene(self) -> Scene:
        scene = self._table.scene(self._pieces, (), spare_disc_count(self._table.deck, self._pieces))
        scenery = raven_items(_RAVEN, self._table.scale)
        if self._pieces[-1].kind == "board":
            scenery += tree_house(
                self._pieces[-1], CELEBRATION_S, self.camera.shot.yaw_deg, self._table.scale
            )
        return replace(scene, items=(*scene.items, *scenery))

    def _company_row(self) -> Row:
        choices, seats = self._choices, []
        if choices:
            width = min(130.0, 284 / len(choices.seats) - 6)
            seats = [
                Button(
                    shown_name(name), self._set_up, icon=icons.face(choices.face(n)), tile=True, width=width
                )
                if len(choices.seats) < 4
                else Button(
                    shown_name(name), self._set_up, face="", icon=icons.face(choices.face(n)), size=27
                )
                for n, name in enumerate(choices.names())
            ]
        players = Button(
            _("Players"),
            self._set_up,
            face=_("Who is playing?"),
            icon="people",
            tile=True,
            width=150,
            size=20,
        )
        return Row([*seats, Gap(), players], 5)

    def _main_panels(self) -> list[Panel | None]:
        goes_on = bool(self._last and (self._open_match or not self._last.is_over))
        last_words = describe(self._last) if self._last and self.is_ready else ""
        going_on = Column(
            [
                Button(_("Continue"), self._continue, primary=True, size=20, icon="play"),
                Text(last_words, SMALL, MUTED, align="centre", width=_MENU_WIDTH, max_lines=1),
            ],
            4,
        )
        title = Text("Kippelino", TITLE, RUST, True, "centre")
        # The raven fills Continue's room, so that no button moves when the last game has been read.
        heading: Children = (
            [Row([Picture(self._raven, title.extent[1]), title], 12, "centre"), going_on]
            if goes_on
            else [Picture(self._raven, going_on.extent[1]), title]
        )
        tile = partial(Button, tile=True, size=22, width=(_MENU_WIDTH - _MENU_GAP) / 2)
        rows = [
            *heading,
            self._company_row(),
            Button(
                _("Build as a team"),
                partial(self._begin, "team"),
                primary=not goes_on,
                colour=GOOD,
                size=27,
                icon="tower",
            ),
            Row(
                [
                    tile(
                        _("Play against each other"), partial(self._begin, "versus"), icon="flag", colour=RUST
                    ),
                    tile(_("Puzzles"), self._open_puzzles, icon="star", colour=PLUM),
                ],
                _MENU_GAP,
            ),
            Row(
                [
                    tile(
                        _("Deal of the day"),
                        partial(self._begin, "team", daily=True),
                        icon="sun",
                        colour=TEAL,
                    ),
                    tile(
                        _("King of the Sinking Iceberg"),
                        self._open_iceberg,
                        face=_("Iceberg"),
                        icon="iceberg",
                        colour=BLUE,
                    ),
                ],
                _MENU_GAP,
            ),
            Text(
                _("Unofficial. The pieces' measurements are estimates."),
                SMALL,
                MUTED,
                align="centre",
                width=_MENU_WIDTH,
            ),
        ]
        shelf = [
            Button(_("How to play"), self._toggle_rules, icon="why", tile=True),
            Button(_("Saved games"), self._list_saves, icon="folder", tile=True),
            Button(_("Watch a tower"), self._list_examples, icon="eye", tile=True),
            Button(_("Records"), self._show_records, icon="cup", tile=True),
        ]
        corner = [
            Button(_("Settings"), self.shell.toggle_settings, icon="settings", size=20),
            Button(_("Quit"), self.shell.quit, face="", icon="quit", size=20),
        ]
        # The keys wait for the last game, so that Enter goes to Continue if there is one.
        return [
            Panel(rows, "left", _MENU_WIDTH, offset=(24, 0), gap=_MENU_GAP, padding=24, menu=self.is_ready),
            Panel([Row(shelf)], "bottom-right", colour=None, menu=self.is_ready),
            Panel([Row(corner)], "top-right", colour=None, menu=self.is_ready),
        ]

    def _page_panel(self, page: SetupPage | ListPage | RecordsPage) -> Panel:
        if isinstance(page, RecordsPage):
            return page.panel(self._close_page)
        if isinstance(page, SetupPage):
            pick = partial(self._use_deck, page)
            return page.panel(
                lambda: self._start(page.choices),
                self._close_set_up,
                lambda: self._pages.append(FolderPage(_("Choose a deck file"), DECK_SUFFIXES, pick)),
            )
        if isinstance(page, FolderPage):
            extras = [
                Button(_("Up a folder"), lambda: page.go_to(page.folder.parent)),
                Button(
                    _("Type a path"),
                    lambda: self.shell.ask(_("A file or a folder"), "", page.go_to_typed, verb=_("Open")),
                ),
            ]
        else:
            chooser = partial(FolderPage, _("Choose a tower file"), TOWER_SUFFIXES, self.shell.open_file)
            extras = [Button(_("Open a file…"), lambda: self._pages.append(chooser()))]
        return page.panel(self._close_page, extras)

    def hud(self) -> list[Panel | None]:
        if self._shows_rules:
            return [rules_panel(self._toggle_rules)]
        return [self._page_panel(self._pages[-1])] if self._pages else self._main_panels()


def _showpiece(deck: Deck) -> Pieces:
    from kippelino_sim.game.match import build_tower

    steps = build_tower(deck, seed=1, record=False).steps
    table_for(deck).paint_boards()
    return [plate_discs(deck), *(step.pieces for step in steps if not step.collapse)][-1]


def _first_choices(deck: Deck) -> Choices:
    """Someone who has only played puzzles so far keeps their name, and so their records."""
    known = known_players()
    return Choices(deck, seats=[as_typed(known[0].seat)]) if known else Choices(deck)


def _deck_and_warnings(path: Path) -> tuple[Deck, tuple[str, ...]]:
    from kippelino_sim.analysis.deck import deck_warnings

    deck = load_deck(path)
    return deck, deck_warnings(deck)


class ListPage:
    """A list of things to open."""

    def __init__(self, title: str, note: str, entries: Sequence[ListRow] | None = None) -> None:
        self.title, self.note = title, note
        self.fill(entries)

    def fill(self, entries: Sequence[ListRow] | None) -> None:
        """Show these entries, or None while they are being read."""
        self._pager = None if entries is None else Pager(entries, ROWS_A_PAGE)

    def panel(self, back: Callable[[], object], extras: Children = ()) -> Panel:
        if self._pager is None:  # with no button yet, the focus waits for the first entry
            return Panel([Text(_("Reading…"), HEADING, bold=True)], padding=26, modal=True, on_escape=back)
        rows = [
            Text(self.title, HEADING, bold=True),
            Text(self.note, SMALL, MUTED, width=LIST_WIDTH, max_lines=2),
            *(entry.row() for entry in self._pager.shown),
            None if self._pager.entries else Text(_("There is nothing here yet."), 16),
            Gap(4),
            Row([Button(_("Back"), back, icon="back"), *extras, Gap(), *self._pager.buttons()]),
        ]
        return Panel(rows, width=LIST_WIDTH, gap=10, padding=26, modal=True, on_escape=back)


@dataclass(frozen=True)
class ListRow:
    """An entry of a list. Each action is a verb for its button, and what that does."""

    title: str
    note: str
    actions: tuple[tuple[str, Callable[[], object]], ...]

    def row(self) -> Row:
        width = LIST_WIDTH - 128 * len(self.actions)
        words = [
            Text(self.title, 16, bold=True, width=width, max_lines=1),
            Text(self.note, 13, MUTED, width=width, max_lines=1) if self.note else None,
        ]
        buttons = (
            Button(f"{verb} {self.title}", action, face=verb, width=110) for verb, action in self.actions
        )
        return Row([Column(words, 0), Gap(), *buttons])


class FolderPage(ListPage):
    """Picks a file with one of `suffixes`, starting in the present folder."""

    def __init__(self, title: str, suffixes: tuple[str, ...], pick: Callable[[Path], object]) -> None:
        super().__init__(title, "")
        self._suffixes, self._pick = suffixes, pick
        self.folder = Path()
        self.go_to(Path())

    def go_to(self, path: Path) -> None:
        """A folder is listed, and anything else is picked."""
        if not os.path.isdir(path):  # noqa: PTH112  # Path's own fails on a name that is too long
            self._pick(path)
            return
        try:
            folder = path.resolve()
            with os.scandir(folder) as found:
                names = sorted((each.is_dir(), each.name.lower(), each.name) for each in found)
        except OSError as error:
            raise BadInput(describe_os_error(error), str(path)) from None
        entries = [
            ListRow(
                name + os.sep * is_folder,
                "",
                ((_("Look in") if is_folder else _("Open"), partial(self.go_to, folder / name)),),
            )
            for is_folder, lowered, name in names
            if not name.startswith(".") and (is_folder or lowered.endswith(self._suffixes))
        ]
        self.folder, self.note = folder, _("Or drop the file on this window. This is {folder}", folder=folder)
        self.fill(entries)

    def go_to_typed(self, text: str) -> None:
        self.go_to(self.folder / os.path.expanduser(text.strip().strip("\"'")))  # noqa: PTH111


class RecordsPage:
    """Every player's records."""

    def __init__(self, records: Sequence[PlayerRecord]) -> None:
        self._pager = Pager(sorted(records, key=lambda record: name_key(record.name)), ROWS_A_PAGE)

    def panel(self, back: Callable[[], object]) -> Panel:
        headings = (
            _("Best height"),
            _("Without catches"),
            _("Towers finished"),
            _("Stars"),
            _("Days played"),
            _("Today's deal"),
        )
        heading_row = Row(
            [
                Text(_("Player"), 15, MUTED, width=_NAME_WIDTH),
                *(Text(each, 15, MUTED, align="centre", width=_COLUMN_WIDTH) for each in headings),
            ],
            _COLUMN_GAP,
        )
        note = _("Heights are in cards. A game with a computer player counts only as a day played.")
        rows = [
            Text(_("Records"), HEADING, bold=True),
            Text(note, SMALL, MUTED, width=_RECORDS_WIDTH),
            heading_row
            if self._pager.entries
            else Text(_("Play a game or a puzzle, and your name will be here.")),
            *map(_player_row, self._pager.shown),
            Gap(4),
            Row([Button(_("Back"), back, icon="back"), Gap(), *self._pager.buttons()]),
        ]
        return Panel(rows, width=_RECORDS_WIDTH, gap=12, padding=26, modal=True, on_escape=back)


def _player_row(record: PlayerRecord) -> Row:
    counts = (
        max(record.heights_with_catches.values(), default=0),
        max(record.heights.values(), default=0),
        len(record.finished),
        sum(record.stars.values()),
        len(record.days),
        (record.daily | record.daily_with_catches).get(date.today().isoformat(), 0),
    )
    cells = (
        Text(str(count or "–"), 22, INK if count else FAINT, True, "centre", _COLUMN_WIDTH)
        for count in counts
    )
    return Row(
        [Text(shown_name(record.name), 19, bold=True, width=_NAME_WIDTH, max_lines=1), *cells], _COLUMN_GAP
    )


def rules_panel(on_close: Callable[[], object]) -> Panel:
    """How to play, in five sentences."""
    steps = [
        Row([Text(str(number), HEADING, GOOD, True), Text(_(rule), width=520)], 16)
        for number, rule in enumerate(RULES, start=1)
    ]
    close = Row([Button(_("Close"), on_close, primary=True, width=160)], align="centre")
    rows = [Text(_("How to play"), HEADING, bold=True), *steps, close]
    return Panel(rows, gap=16, padding=28, modal=True, on_escape=on_close)
