"""A walk through every screen, with no window. At each stop it gives a name, and what is on show."""

from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path

from iceberg import Game, Player
from iceberg.review import deciding_number
from kippelino_sim.files.towers import builtin_towers, load_tower
from kippelino_sim.game.match import Match
from kippelino_sim.model.bundled import SCENARIOS
from kippelino_sim.model.moves import PlaceBoard
from kippelino_sim.model.text import _
from kippelino_sim.model.tower import Seat
from kippelino_sim.viewer.app import Router
from kippelino_sim.viewer.dialogs import (
    Question,
    SettingsCard,
    WarningList,
    help_panel,
    loss_panel,
    toast_panel,
)
from kippelino_sim.viewer.hud import Hud
from kippelino_sim.viewer.keys import Key
from kippelino_sim.viewer.replay import ReplayScreen, reviewed
from kippelino_sim.viewer.saving import Unsaved
from tests.viewer.playing import match_of

# What a user wrote is in Cyrillic, so that a Latin letter on the screen is the program's own.
NAMES = ("Маргарита", "Ян")


class Stage:
    """Stands in for the window, and does background work at once."""

    size = (1280, 800)
    held = frozenset()
    full_screen = False

    def __init__(self):
        self.screen, self.over, self._later = None, None, []

    def show(self, screen):
        self.screen, self.over, screen.shell = screen, None, self
        if not isinstance(screen, ReplayScreen):  # which would start a process for its review
            screen.on_enter()
        self.wait()

    push = show

    def after(self, delay_s, action):
        if delay_s < 0.1:  # later ones only paint
            self._later.append(action)

    def work(self, owner, job, then, failed, *, own_thread):
        self._later.append(lambda: (then or str)(job()))
        return Future()

    def wait(self, frames=40):
        for _frame in range(frames):
            while self._later:
                self._later.pop(0)()
            self.screen.update(0.1)

    def toast(self, text, *, problem=False):
        self.over = partial(toast_panel, text, problem)

    def ask(self, title, answer, then, *, verb="", note=""):
        self.over = partial(Question(title, answer, then, verb or _("Save"), note).panel, print)

    def __getattr__(self, name):
        return lambda *arguments: None

    def panels(self):
        return [*self.screen.hud(), self.over and self.over()]

    def press(self, label, frames=40):
        """A control, by its English label."""
        hud = Hud()
        hud.lay_out(self.panels(), self.size)
        self.over = None
        hud.controls[_(label), 0].control.on_key(Key("enter"))
        self.wait(frames)

    def visit(self, place, *labels):
        for label in labels:
            self.press(label)
            yield f"{place}: {label}"
        self.over = None

    def overlay(self, place, make_panel):
        self.over = make_panel
        yield place
        self.over = None

    def help(self, place):
        yield from self.overlay(f"{place}: help", partial(help_panel, self.screen.key_table, print))


def tower_play(stage, router):
    adult, child = Seat(NAMES[0], hand="practice"), Seat("Player 2", hand="practice", helper=True)
    stage.show(router.play(match_of(child)))
    for step in range(4):
        yield f"lesson {step}"
        stage.screen.on_key(Key("enter"))
        stage.wait()
    stage.show(router.play(match_of(adult, Seat("Steady", "steady"), laid=2)))
    yield "play"
    yield from stage.help("play")
    yield from stage.visit(
        "play", "Hint", "Tools", "Card first", "Tools", "Fine", "Tools", "Balance", "Tools", "Adjust"
    )
    stage.screen.flow.put_tool_away()
    for _disc in range(2):
        stage.screen.on_key(Key("enter"))
        stage.wait()
        yield "play: a piece is down"
    yield from stage.visit("play", "Menu", "Save under a name")
    yield from stage.visit("pause", "Give up this tower", "Give up")
    stage.show(router.play(match_of(Seat("Beginner", "beginner"), adult)))
    yield "after a computer's turn"
    stage.show(router.play(match_of(Seat(NAMES[0] * 2))))
    yield "a long name"
    yield from stage.visit("a long name", "Tools", "Hold")
    stage.show(router.play(match_of(child)))
    for aim_mm in (None, None, -24j):
        if aim_mm:
            stage.screen.flow.tool.aim.go_to(aim_mm)
        stage.screen.flow.confirm()
        stage.wait()
    assert stage.screen.flow.question
    yield "the helper asks"
    stage.show(router.play(match_of(adult, boards=2, laid=2)))
    yield "topped out"
    yield from stage.visit("topped out", "Share")
    four = (Seat(name, hand="practice") for name in (*NAMES, "Ия", "Лев"))
    stage.show(router.play(match_of(*four, laid=8, mode="versus", minus_point_limit=1)))
    yield from stage.visit("four players", "Tools", "Balance", "Menu", "Give up this tower", "Give up")
    for mode in ("team", "versus"):
        match = match_of(Seat(NAMES[0]), Seat(NAMES[1]), laid=1, mode=mode, minus_point_limit=1)
        stage.show(router.play(Match.resume(match.to_tower())))
        yield mode
        view = match.view
        match.play(PlaceBoard((0, 16), 0, tuple(map(view.board.spot_mm, view.raven))), exact=True)
        stage.show(router.play(match))
        yield f"{mode}: fallen"


def tower_replay(stage, router):
    for name, labels in (
        ("slide", ("Details", "The first tip", "Balance", "Which move was the mistake?", "Better move")),
        ("near-miss", ("Details", "What was the closest call?", "Closest call")),
    ):
        stage.show(router.replay_file(builtin_towers()[name]))
        yield f"{name}: being reviewed"
        stage.screen.take_review(reviewed(stage.screen.film.tower, print))
        stage.screen.playhead.seek(stage.screen.film.duration_s)
        yield f"{name}: reviewed"
        yield from stage.visit(name, *labels)
    match = match_of(Seat(NAMES[0]), laid=1)
    match.play(PlaceBoard((0, 16), 0, tuple(map(match.view.board.spot_mm, match.view.raven))), exact=True)
    stage.show(router.replay(match.to_tower()))
    stage.screen.take_review(reviewed(stage.screen.film.tower, print))
    yield from stage.help("replay")
    yield from stage.visit("replay", "Why?", "Share", "More…", "Picture", "Tower file")
    stage.screen.share_card.saved = Path(NAMES[1])
    yield "shared"
    yield from stage.visit("replay", "Done", "Details", "What would have saved it?", "Show me")
    stage.show(router.simulating(load_tower(builtin_towers()["lean"]), router.replay))
    yield "simulating"


def iceberg(stage, router):
    game = Game(red=Player(NAMES[0]), blue=Player(level="medium"), match=True)
    stage.show(router.iceberg_play(game))
    yield "iceberg"
    yield from stage.help("iceberg")
    stage.screen.on_key(Key("enter"))
    stage.screen.on_key(Key("enter"))
    yield "iceberg: picked up"
    yield from stage.visit("iceberg", "Values", "Hint", "Save")
    for _game in range(2):
        game = game.return_game() if game.moves else game
        while not game.position.is_over:
            game = game.play(game.position.legal_moves()[0])
        stage.show(router.iceberg_play(game))
        yield "iceberg: over"
    stage.show(router.iceberg_replay(replace(game, title=NAMES[1])))
    yield from stage.help("iceberg replay")
    for made in (deciding_number(stage.screen.grades), len(game.moves)):
        stage.screen.playhead.seek_in_moves(made)
        yield f"iceberg replay: move {made}"
    stage.show(router.iceberg_setup())
    yield "iceberg setup"
    yield from stage.visit("iceberg setup", "Saved games")


def puzzles(stage, router):
    stage.show(router.puzzles())
    yield "puzzles"
    yield from stage.visit("puzzles", "New player")
    for pattern in ("*.json", "*.iceberg"):
        stage.show(router.puzzle(min((SCENARIOS / "puzzles").glob(pattern)), NAMES[0]))
        yield f"puzzle {pattern}"
        yield from stage.visit(f"puzzle {pattern}", *["Menu"] * (pattern == "*.json"), "Show me")
        stage.screen.on_key(Key("enter"))
        stage.wait()
        yield f"puzzle {pattern}: played"


def menu(stage, router):
    for labels in (
        (),
        ("Players", "Add a player", "More", "Own file…", "Type a path"),
        ("Players", "Add a player", "Add a player", "Player", "More", "Back"),
        ("Players", "Add a player", "Remove"),
        ("Deal of the day",),
        ("Saved games",),
        ("Watch a tower",),
        ("Records",),
        ("How to play",),
    ):
        stage.show(router.menu())
        yield from stage.visit("menu", *labels) if labels else ["menu"]
    yield from stage.help("menu")
    yield from stage.overlay("settings", SettingsCard(stage).panel)
    yield from stage.overlay("loss", partial(loss_panel, Unsaved(NAMES[1], print, print), print, print))
    yield from stage.overlay("warnings", partial(WarningList(NAMES[1], NAMES * 3).panel, print))


def tour(stage):
    router = Router()
    for part in (tower_play, tower_replay, iceberg, puzzles, menu):
        yield from part(stage, router)
