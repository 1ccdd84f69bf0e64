"""The screen before a game of Iceberg: choosing a new one, or going on with an old one."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from iceberg import LEVELS, VARIANTS, Colour, Game, Player, Position
from kippelino_sim.files.autosaves import autosaved_games, latest_autosave, summarise_iceberg
from kippelino_sim.files.iceberg_records import KIND, read_game, read_game_with_warnings
from kippelino_sim.files.user import named_saves
from kippelino_sim.model.bundled import SCENARIOS
from kippelino_sim.model.text import N_, _, unnamed_player
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.iceberg import (
    COMPUTERS,
    position_scene,
    side_label,
)
from kippelino_sim.render.scene import Scene
from kippelino_sim.viewer.saving import passed_over, when_begun
from kippelino_sim.viewer.screen import Routes, Screen
from kippelino_sim.viewer.setup import new_seed
from kippelino_sim.viewer.widgets import HEADING, MUTED, Button, Choice, Gap, Panel, Row, Text, TextField

_OPTIONS = {
    N_("Against"): (*(COMPUTERS[level] for level in LEVELS), N_("Another person")),
    N_("You play"): (N_("Red, who starts"), N_("Blue")),
    N_("Length"): (N_("A match of 2 games"), N_("One game")),
    N_("Moves"): (N_("In 8 directions"), N_("No diagonals")),
}
_RULES = N_(
    "A stack moves as many squares as it has caps, and takes all that it jumps or lands on. "
    "The ice sinks behind it. Own the most caps when no one can move."
)
_EXAMPLES = {
    "a-game-of-blunders": N_("a game of blunders"),
    "perfect-play-orthogonal": N_("perfect play orthogonal"),
    "perfect-play": N_("perfect play"),
    "puzzle-win-all-ten-caps": N_("puzzle win all ten caps"),
}
_WIDTH = 380.0
_CONTROL_WIDTH = 270.0
_GAMES_A_PAGE = 7


class IcebergSetupScreen(Screen):
    """Offers a new game, the last one, and the list of saved ones."""

    def __init__(self, routes: Routes) -> None:
        super().__init__()
        self._routes = routes
        self.camera.reset(Shot((-66.0, 24.0, 12.0), 530.0, -22.0, 33.0))
        self._chosen = dict.fromkeys(_OPTIONS, 0)
        self._names = dict.fromkeys(Colour, "")
        self._latest: Game | None = None
        self._files: Sequence[tuple[str, Path]] = ()
        self._page: int | None = None  # of the list of games, while that is open

    def on_enter(self) -> None:
        recovered = latest_autosave(KIND, read_game)
        self._latest = recovered.game
        self._files = _games_to_open()
        if note := passed_over(recovered):
            self.shell.toast(note, problem=True)

    def on_language_change(self) -> None:
        self._files = _games_to_open()

    @property
    def _two_people(self) -> bool:
        return self._chosen["Against"] == len(LEVELS)

    def _start(self) -> None:
        if self._two_people:
            # The colours may be swapped, so they cannot stand for the people.
            red, blue = (
                Player(name.strip() or unnamed_player(n)) for n, name in enumerate(self._names.values(), 1)
            )
        else:
            computer = Player(level=LEVELS[self._chosen["Against"]])
            red, blue = (computer, Player()) if self._chosen["You play"] else (Player(), computer)
        start, match = Position.start(VARIANTS[self._chosen["Moves"]]), not self._chosen["Length"]
        self.shell.push(
            self._routes.iceberg_play(Game(start, red=red, blue=blue, seed=new_seed(), match=match))
        )

    def _screen_for(self, game: Game) -> Screen:
        if _unfinished(game):
            return self._routes.iceberg_play(game)
        return self._routes.iceberg_replay(game)

    def _open_file(self, path: Path) -> None:
        game, warnings = read_game_with_warnings(path)
        self.shell.push(self._screen_for(game).with_warnings(path.name, warnings))

    def _turn_to(self, page: int | None) -> None:
        self._page = page

    def scene(self) -> Scene:
        return position_scene(Position.start())

    def _choice_row(self, label: str) -> Row:
        def change(index: int) -> None:
            self._chosen[label] = index

        choice = Choice(_(label), list(map(_, _OPTIONS[label])), self._chosen[label], change, _CONTROL_WIDTH)
        return Row([Text(_(label)), Gap(), choice])

    def _name_field(self, colour: Colour) -> TextField:
        def change(name: str) -> None:
            self._names[colour] = name

        width = _CONTROL_WIDTH / 2 - 4
        label = side_label(colour)
        return TextField(label, self._names[colour], change, None, label, width, max_length=24)

    def _new_game_panel(self) -> Panel:
        latest, go_on = self._latest, None
        resumes = bool(latest and _unfinished(latest))
        if latest:
            label = _("Resume") if resumes else _("Review the last game")
            go_on = Button(label, lambda: self.shell.push(self._screen_for(latest)), primary=resumes)
        saved = Button(_("Saved games"), partial(self._turn_to, 0), stretches=True)
        names = Row([Text(_("Names")), Gap(), *map(self._name_field, Colour)])
        rows = [
            Text(_("King of the Sinking Iceberg"), HEADING, bold=True),
            Text(_(_RULES), 15, MUTED, width=_WIDTH),
            self._choice_row(N_("Against")),
            names if self._two_people else self._choice_row(N_("You play")),
            self._choice_row(N_("Length")),
            self._choice_row(N_("Moves")),
            Button(_("Start"), self._start, primary=not resumes),
            go_on,
            Row([saved, Button(_("Back"), self.shell.back)]),
        ]
        return Panel(rows, "left", _WIDTH, offset=(24, 0), gap=12, padding=22, menu=True)

    def _games_panel(self, page: int) -> Panel:
        end = (page + 1) * _GAMES_A_PAGE
        shown, close = self._files[end - _GAMES_A_PAGE : end], partial(self._turn_to, None)
        turning = [
            Button(_("Newer"), lambda: self._turn_to(page - 1)) if page else None,
            Button(_("Older"), lambda: self._turn_to(page + 1)) if end < len(self._files) else None,
            Gap(),
            Button(_("Close"), close),
        ]
        rows = [
            Text(_("Saved games"), HEADING, bold=True),
            *(Button(label, partial(self._open_file, path), width=_WIDTH) for label, path in shown),
            Text(_("Or drop a record onto this window."), 15, MUTED, width=_WIDTH),
            Row(turning),
        ]
        return Panel(rows, width=_WIDTH, gap=10, padding=22, modal=True, on_escape=close)

    def hud(self) -> list[Panel | None]:
        return [self._new_game_panel(), None if self._page is None else self._games_panel(self._page)]


def _unfinished(game: Game) -> bool:
    return not summarise_iceberg(game).is_finished


def _games_to_open() -> list[tuple[str, Path]]:
    """Labels and files: the named saves, the unfinished autosaves, and the examples."""
    games = [(path.stem, path) for path in named_saves(KIND)]
    for game in autosaved_games(KIND):
        if not game.summary.is_finished:
            games.append((_("Unfinished: {when}", when=when_begun(game)), game.path))
    examples = sorted((SCENARIOS / KIND).glob("*.iceberg"))
    return games + [
        (_("Example: {name}", name=_(_EXAMPLES.get(path.stem, path.stem))), path) for path in examples
    ]
