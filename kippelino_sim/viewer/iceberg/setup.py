"""The screen before a game of Iceberg: choosing a new one, or going on with an old one."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from iceberg import LEVELS, VARIANTS, Colour, Game, Move, Player, Position
from iceberg.rules import SQUARES, SUNK
from iceberg.words import bases_sunk
from kippelino_sim.files.autosaves import autosaved_games, latest_autosave, summarise_iceberg
from kippelino_sim.files.iceberg_records import KIND, read_game, read_game_with_warnings
from kippelino_sim.files.user import named_saves
from kippelino_sim.model.bundled import SCENARIOS
from kippelino_sim.model.deck import Vector
from kippelino_sim.model.meshes import PYRAMIDS_MM
from kippelino_sim.model.pieces import Array
from kippelino_sim.model.text import N_, _, unnamed_player
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.iceberg import (
    COMPUTERS,
    LIFT_MM,
    PITCH_MM,
    arc_mm,
    base_size,
    centre_mm,
    position_scene,
    ring_mm,
    side_label,
    tip_mm,
)
from kippelino_sim.render.scene import Line, Mark, Overlay, Rgba, Scene
from kippelino_sim.viewer.navigation import Routes
from kippelino_sim.viewer.saving import passed_over, when_begun
from kippelino_sim.viewer.screen import Screen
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


class IcebergSetupScreen(Screen):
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

    def _open(self, game: Game) -> None:
        self.shell.push(self._screen_for(game))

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
        latest = self._latest
        resumes = bool(latest and _unfinished(latest))
        names = Row([Text(_("Names")), Gap(), *map(self._name_field, Colour)])
        rows = [
            Text(_("King of the Sinking Iceberg"), HEADING, bold=True),
            Text(_(_RULES), 15, MUTED, width=_WIDTH),
            self._choice_row(N_("Against")),
            names if self._two_people else self._choice_row(N_("You play")),
            self._choice_row(N_("Length")),
            self._choice_row(N_("Moves")),
            Button(_("Start"), self._start, primary=not resumes),
            Button(
                _("Resume") if resumes else _("Review the last game"),
                lambda: self._open(latest),
                primary=resumes,
            )
            if latest
            else None,
            Row(
                [
                    Button(_("Saved games"), lambda: self._turn_to(0), stretches=True),
                    Button(_("Back"), self.shell.back),
                ]
            ),
        ]
        return Panel(rows, "left", _WIDTH, offset=(24, 0), gap=12, padding=22, menu=True)

    def _file_button(self, label: str, path: Path) -> Button:
        return Button(label, lambda: self._open_file(path), width=_WIDTH)

    def _games_panel(self, page: int) -> Panel:
        first, end = page * _GAMES_A_PAGE, (page + 1) * _GAMES_A_PAGE
        turning = [
            Button(_("Newer"), lambda: self._turn_to(page - 1)) if page else None,
            Button(_("Older"), lambda: self._turn_to(page + 1)) if end < len(self._files) else None,
            Gap(),
            Button(_("Close"), lambda: self._turn_to(None)),
        ]
        rows = [
            Text(_("Saved games"), HEADING, bold=True),
            *(self._file_button(*game) for game in self._files[first:end]),
            Text(_("Or drop a record onto this window."), 15, MUTED, width=_WIDTH),
            Row(turning),
        ]
        return Panel(
            rows, width=_WIDTH, gap=10, padding=22, modal=True, on_escape=lambda: self._turn_to(None)
        )

    def hud(self) -> list[Panel | None]:
        return [self._new_game_panel(), None if self._page is None else self._games_panel(self._page)]


# Choosing a move on the iceberg: what is pointed at, what is picked up, and how that is shown.


_RING_MM = 18.0
_SLACK_MM = 3.5  # round a pyramid, so that its thin tip is easy to hit
_LANDING: Rgba = (150, 255, 120, 255)
_GOLD: Rgba = (255, 214, 84, 255)
_LANDING_GLOW: Rgba = (110, 214, 84, 150)
_AIMED_GLOW: Rgba = (250, 190, 40, 200)
_SINKING_GLOW: Rgba = (26, 62, 88, 190)
_TRAIL: Rgba = (255, 255, 255, 150)


def square_under(position: Position, eye_mm: Array, direction: Array) -> int | None:
    """The nearest base or stack along a ray, or else the base that stands where it meets the water."""
    standing = [square for square in SQUARES if position.squares[square] != SUNK]
    shares, hits = np.linspace(0, 1, 16), []
    for square in standing:
        x, y, z = tip_mm(square, len(position.caps(square)))
        axis = np.array([x, y, 0.0]) + np.outer(shares, (0, 0, z)) - eye_mm
        along = axis @ direction
        misses_mm = np.linalg.norm(axis - np.outer(along, direction), axis=1)
        inside = misses_mm < PYRAMIDS_MM[base_size(square)][0] * 0.42 * (1 - shares) + _SLACK_MM
        if inside.any():
            hits.append((float(along[inside].min()), square))
    if hits or direction[2] >= 0:
        return min(hits)[1] if hits else None
    on_water = (eye_mm - direction * eye_mm[2] / direction[2])[:2]
    return next((at for at in standing if np.abs(on_water - centre_mm(at)).max() < PITCH_MM / 2), None)


def _halo(square: int, colour: Rgba, width_px: float) -> list[Overlay]:
    ring = ring_mm(square, _RING_MM)
    return [Mark(ring[:-1], (*colour[:3], 50)), Line(ring, colour, width_px)]


def _trail(move: Move) -> list[Overlay]:
    """A wake on the water, from where the last move began."""
    (x, y), (to_x, to_y) = centre_mm(move.origin), centre_mm(move.target)
    shares = np.linspace(0.14 / move.distance, 1 - 0.4 / move.distance, 6 * move.distance).tolist()
    points = [(x + (to_x - x) * share, y + (to_y - y) * share, 0.1) for share in shares]
    dashes = [Line(dash, _TRAIL, 3) for dash in zip(points[::2], points[1::2], strict=True)]
    return [Line(ring_mm(move.origin, 4), _TRAIL, 3), *dashes]


@dataclass
class MoveChoice:
    position: Position
    origin: int | None = None  # the stack that is picked up
    pointed_at: int | None = None
    carried_mm: Vector | None = None  # where that stack is, while it is dragged

    @property
    def movable(self) -> list[int]:
        return sorted({move.origin for move in self.position.legal_moves()})

    @property
    def moves(self) -> list[Move]:
        """Those of the stack that is picked up."""
        return [move for move in self.position.legal_moves() if move.origin == self.origin]

    @property
    def aimed(self) -> Move | None:
        return next((move for move in self.moves if move.target == self.pointed_at), None)

    @property
    def options(self) -> list[int]:
        """The squares that are on offer."""
        return self.movable if self.origin is None else [move.target for move in self.moves]

    def scene(self, near: Colour, last_move: Move | None) -> Scene:
        """Landings are green, and the bases that would sink are dark: for every move, or the one aimed at."""
        overlays = _trail(last_move) if last_move else []
        glows: dict[int, Rgba] = {}
        for shown in [self.aimed] if self.aimed else self.moves:
            glows |= dict.fromkeys(bases_sunk(self.position, shown), _SINKING_GLOW)
        for square in self.options:
            if square == self.pointed_at:
                overlays += _halo(square, _GOLD, 5)
                glows[square] = _AIMED_GLOW
            elif self.origin is None:
                overlays.append(Line(ring_mm(square, _RING_MM), (*_GOLD[:3], 170), 2))
            else:
                overlays += _halo(square, _LANDING, 3)
                glows[square] = _LANDING_GLOW
        if (move := self.aimed) and not self.carried_mm:
            x, y, z = tip_mm(move.origin, len(self.position.caps(move.origin)))
            end = tip_mm(move.target, len(self.position.caps(move.target)))
            arc = tuple(
                arc_mm((x, y, z + LIFT_MM), end, step / 24, 10 + 6 * move.distance) for step in range(25)
            )
            overlays += [Line(arc, (10, 40, 70, 200), 7, on_top=True), Line(arc, _GOLD, 4, on_top=True)]
        return position_scene(self.position, near, self.origin, glows, overlays, self.carried_mm)


def new_seed() -> int:
    return random.randrange(1_000_000)
