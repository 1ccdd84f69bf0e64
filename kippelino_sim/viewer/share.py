"""Sharing a game: what each kind is shared as, and the card that makes the file and says where it went."""

from __future__ import annotations

import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from iceberg import Game
from iceberg.files import SUFFIX, record_bytes
from kippelino_sim.analysis.history import without_players
from kippelino_sim.files.iceberg_records import without_names
from kippelino_sim.files.towers import tower_to_bytes
from kippelino_sim.files.user import shared_folder
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.text import N_, _
from kippelino_sim.model.tower import TowerFile
from kippelino_sim.processes import OnProgress
from kippelino_sim.render.film import Film
from kippelino_sim.render.scene import Rect, RoundedBox, Shape2D
from kippelino_sim.viewer.background import Errand
from kippelino_sim.viewer.saving import Destination, split_ending
from kippelino_sim.viewer.screen import Screen
from kippelino_sim.viewer.widgets import (
    BAD,
    GOOD,
    HEADING,
    MUTED,
    SAND,
    Button,
    Children,
    Choice,
    Drawing,
    Gap,
    Panel,
    Row,
    Text,
    TextField,
)

if TYPE_CHECKING:
    from kippelino_sim.export.stories import Story

PAGE = ".html"
DRAWN = (".gif", ".png", ".webp", ".mp4", ".glb")  # these never hold a name

WIDTH = 660.0
TICK_S = 0.15
_SWEEP_TICKS = 16
_NAMES = (N_("Leave the names out"), N_("Put the names in"))
_USES = {
    PAGE: N_("A web page shows the game and its review on any phone or computer. It needs no network."),
    ".gif": N_("A GIF is a short film of the whole game, which plays in a chat."),
    ".webp": N_("A WebP is a short film of the whole game."),
    ".mp4": N_("An MP4 is a video of the whole game."),
    ".glb": N_("A GLB is a model for a 3D program."),
}
_WRECK_USE = N_("This picture shows the tower as it fell.")
_OWN_USE = N_("This file is for someone who has this program, to watch the game or to play on.")


class ShareCard:
    """The card that Share opens. It makes the web page at once, says where it went, and offers the rest."""

    def __init__(self, screen: Screen, subject: Shareable, on_close: Callable[[], object]) -> None:
        self._screen = screen
        self._subject = subject
        self._on_close = on_close
        self._typed = _(subject.usual_name)
        self._picked = PAGE
        self._names = False
        self._problem = ""
        self._ticks = 0
        self.errand: Errand[bytes] | None = None
        self.saved: Path | None = None
        self._wreck = False
        self._start()

    @property
    def suffix(self) -> str:
        """A typed ending picks the format."""
        return split_ending(self._typed)[1] or self._picked

    def close(self) -> None:
        self._stop()
        self._on_close()

    def _stop(self) -> None:
        if self.errand:
            self.errand.cancel()
        self.errand = None

    def _type(self, text: str) -> None:
        self._typed = text
        self._problem = ""

    def _pick(self, suffix: str, wreck: bool = False) -> None:
        name, ending = split_ending(self._typed)
        self._picked, self._wreck = suffix, wreck
        self._type(name + suffix if ending else self._typed)

    def _make(self, suffix: str, wreck: bool = False) -> None:
        self._pick(suffix, wreck)
        self._start()

    def _choose(self) -> None:
        self._stop()
        self.saved = None

    def _format_buttons(self, action: Callable[[str, bool], None], *others: tuple[str, str]) -> Row:
        formats = [(_("Web page"), PAGE, False), (_("Picture"), ".png", False)]
        formats += [(_("The wreck"), ".png", True)] * self._subject.has_wreck
        formats += [("GIF", ".gif", False), *((label, suffix, False) for label, suffix in others)]
        chosen = (self.suffix, self._wreck and self.suffix == ".png")
        return Row(
            [
                Button(label, partial(action, suffix, wreck), selected=(suffix, wreck) == chosen)
                for label, suffix, wreck in formats
            ]
        )

    def _choose_names(self, index: int) -> None:
        self._names = bool(index)

    def _start(self) -> None:
        subject, suffix = self._subject, self.suffix
        self._choose()
        suffixes = tuple(dict.fromkeys((self._picked, *subject.suffixes)))
        destination = Destination(self._typed, suffixes, shared_folder(), _(subject.usual_name))
        try:
            destination.check()
        except KippelinoError as error:
            self._fail(error)
            return

        def store(data: bytes) -> None:
            self._screen.work(lambda: destination.save(data), self._finish, self._fail)

        self._problem = ""
        make = partial(subject.make, suffix, self._names, wreck=self._wreck)
        self.errand = Errand(self._screen, make, store, self._fail)
        self._tick(self.errand)

    def _tick(self, errand: Errand[bytes]) -> None:
        """Each tick brings a frame, which shows the progress."""
        if errand is self.errand:
            self._ticks += 1
            self._screen.shell.after(TICK_S, lambda: self._tick(errand))

    def _finish(self, path: Path) -> None:
        self.errand = None
        self.saved = path

    def _fail(self, error: KippelinoError) -> None:
        self.errand = None
        self._problem = str(error)

    def _use(self) -> str:
        if self.suffix == ".png":
            return _(_WRECK_USE if self._wreck else self._subject.picture_use)
        return _(_OWN_USE if self.suffix == self._subject.own_suffix else _USES.get(self.suffix, ""))

    def _choice_rows(self) -> Children:
        subject, suffix = self._subject, self.suffix
        may_name = subject.has_names and suffix not in DRAWN
        where = _(
            "The file goes into the folder {folder}. To put it somewhere else, type a whole path.",
            folder=shared_folder(),
        )
        return [
            Text(_("Share this game"), HEADING, bold=True),
            self._format_buttons(self._pick, (_(subject.own_label), subject.own_suffix)),
            Row([Text(self._use(), 15, width=WIDTH - 40), Gap(40)], gap=0, from_top=True),  # two lines' room
            Row(
                [
                    Text(_("File name"), 15, bold=True),
                    TextField(
                        _("File name"), self._typed, self._type, self._start, max_length=1000, stretches=True
                    ),
                ]
            ),
            Text(self._problem or where, 14, BAD if self._problem else MUTED, width=WIDTH),
            Row(
                [
                    Choice(_("Names"), [*map(_, _NAMES)], self._names, self._choose_names)
                    if may_name
                    else None,
                    Gap(),
                    Button(_("Cancel"), self.close),
                    Button(_("Save"), self._start, primary=True, width=130),
                ]
            ),
        ]

    def _progress_rows(self, share_done: float | None) -> Children:
        def draw(rect: Rect) -> list[Shape2D]:
            if share_done is None:  # a block goes to and fro
                along = abs(self._ticks % _SWEEP_TICKS / _SWEEP_TICKS * 2 - 1)
                filled = rect._replace(x=rect.x + along * rect.width * 0.8, width=rect.width * 0.2)
            else:
                filled = rect._replace(width=max(rect.height, rect.width * share_done))
            return [RoundedBox(rect, SAND, 7), RoundedBox(filled, GOOD, 7)]

        note = (
            _("This takes a moment.")
            if share_done is None
            else _("{share:.0%} of it is drawn.", share=share_done)
        )
        return [
            Text(_("Making the file…"), HEADING, bold=True),
            Drawing(WIDTH, 14, draw),
            Text(note, 15, MUTED),
            self._format_buttons(self._make),
            Row([Button(_("More…"), self._choose), Gap(), Button(_("Stop"), self.close)]),
        ]

    def _saved_rows(self, path: Path) -> Children:
        def show() -> None:
            self._screen.work(lambda: _show_in_folder(path), own_thread=True)

        named = self._names and self._subject.has_names and self.suffix not in DRAWN
        names = _("It holds the players' names.") if named else _("It holds no names.")
        return [
            Text(_("It is ready to send."), HEADING, GOOD, bold=True),
            Text(_("It is saved as “{name}”.", name=path.name), 16, bold=True, width=WIDTH),
            Text(_("It is in the folder {folder}.", folder=path.parent), 15, width=WIDTH),
            Text(f"{self._use()} {names}", 15, MUTED, width=WIDTH),
            self._format_buttons(self._make),
            Row(
                [
                    Button(_("More…"), self._choose),
                    Gap(),
                    Button(_("Show the folder"), show),
                    Button(_("Done"), self.close, primary=True, width=130),
                ]
            ),
        ]

    def panel(self) -> Panel:
        if self.saved:
            rows = self._saved_rows(self.saved)
        else:
            rows = self._progress_rows(self.errand.share_done) if self.errand else self._choice_rows()
        return Panel(rows, width=WIDTH, gap=12, padding=24, modal=True, on_escape=self.close)


def _show_in_folder(path: Path) -> None:
    import typer

    # Windows' Explorer reports a failure even when it opens.
    if typer.launch(str(path), locate=True) and sys.platform != "win32":
        raise KippelinoError(_("No program was found that shows a folder."))


class Shareable(ABC):
    """A game that can be made into a file. `make` runs in a process of its own, so its imports are late."""

    usual_name: ClassVar[str]
    own_suffix: ClassVar[str]  # of the file that the program saves
    own_label: ClassVar[str]
    picture_use: ClassVar[str]

    @property
    def has_wreck(self) -> bool:
        return False

    @property
    def suffixes(self) -> tuple[str, ...]:
        return (PAGE, *DRAWN, self.own_suffix)

    @property
    @abstractmethod
    def has_names(self) -> bool:
        """Whether it names anyone. A title counts, as it may hold a name."""

    @abstractmethod
    def _own_bytes(self, names: bool) -> bytes: ...

    @abstractmethod
    def _story(self, names: bool) -> Story: ...

    @abstractmethod
    def _film(self) -> Film: ...

    def make(self, suffix: str, names: bool, on_progress: OnProgress, *, wreck: bool = False) -> bytes:
        if suffix == self.own_suffix:
            return self._own_bytes(names)
        from kippelino_sim.export.film import export
        from kippelino_sim.export.page import page_bytes

        if suffix == PAGE:
            return page_bytes(self._story(names), on_progress=on_progress)
        with tempfile.TemporaryDirectory(prefix="kippelino-") as folder:
            path = Path(folder, f"shared{suffix}")
            export(self._film(), path, on_progress=on_progress, wreck=wreck)
            return path.read_bytes()


@dataclass(frozen=True)
class SharedTower(Shareable):
    tower: TowerFile

    usual_name = N_("Our tower")
    own_suffix = ".json"
    own_label = N_("Tower file")
    picture_use = N_("A picture shows the tower at its best, and says how high it was.")

    @property
    def has_wreck(self) -> bool:
        steps = self.tower.build.steps
        return bool(steps and steps[-1].collapse)

    @property
    def has_names(self) -> bool:
        return bool(self.tower.match or self.tower.title)

    def _own_bytes(self, names: bool) -> bytes:
        return tower_to_bytes(self.tower if names else without_players(self.tower))

    def _story(self, names: bool) -> Story:
        from kippelino_sim.export.stories import tower_story

        return tower_story(self.tower, names=names)

    def _film(self) -> Film:
        from kippelino_sim.render.tower import TowerFilm

        return TowerFilm(self.tower)


@dataclass(frozen=True)
class SharedIceberg(Shareable):
    game: Game

    usual_name = N_("Our Iceberg game")
    own_suffix = SUFFIX
    own_label = N_("Game record")
    picture_use = N_("A picture shows how the game ended.")

    @property
    def has_names(self) -> bool:
        return bool(self.game.red.name or self.game.blue.name or self.game.title)

    def _own_bytes(self, names: bool) -> bytes:
        return record_bytes(self.game if names else without_names(self.game))

    def _story(self, names: bool) -> Story:
        from kippelino_sim.export.stories import iceberg_story

        return iceberg_story(self.game, names=names)

    def _film(self) -> Film:
        from kippelino_sim.render.iceberg import IcebergFilm

        return IcebergFilm(self.game)
