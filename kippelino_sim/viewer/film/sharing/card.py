"""The card that Share opens: a choice, then the progress, and then where the file went."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from kippelino_sim.files.user.folder import shared_folder
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.language import N_, _
from kippelino_sim.render.core.shapes_2d import Box, Rect, Shape2D
from kippelino_sim.viewer.film.errand import Errand
from kippelino_sim.viewer.film.sharing.files import DRAWN, PAGE, Shareable
from kippelino_sim.viewer.shell.saving import Destination, split_ending
from kippelino_sim.viewer.shell.screen import Screen
from kippelino_sim.viewer.ui import theme
from kippelino_sim.viewer.ui.controls import Button, Choice, TextField
from kippelino_sim.viewer.ui.widgets import Children, Drawing, Gap, Panel, Row, Text

WIDTH = 560.0
TICK_S = 0.15
_SWEEP_TICKS = 16
_NAMES = (N_("Leave the names out"), N_("Put the names in"))
_USES = {
    PAGE: N_(
        "A web page plays the game in 3D, with its review, on any phone or computer. It needs no network."
    ),
    ".gif": N_("A GIF is a short film of the whole game, which plays in a chat."),
    ".png": N_("A picture shows how the game ended."),
    ".webp": N_("A WebP is a short film of the whole game."),
    ".mp4": N_("An MP4 is a video of the whole game."),
    ".glb": N_("A GLB is a model for a 3D program."),
}
_OWN_USE = N_("This file is for someone who has this program, to watch the game or to play on.")


def _show_in_folder(path: Path) -> None:
    import typer

    # Windows' Explorer reports a failure even when it opens.
    if typer.launch(str(path), locate=True) and sys.platform != "win32":
        raise KippelinoError(_("No program was found that shows a folder."))


class ShareCard:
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

    def _pick(self, suffix: str) -> None:
        name, ending = split_ending(self._typed)
        self._picked = suffix
        self._type(name + suffix if ending else self._typed)

    def _choose_names(self, index: int) -> None:
        self._names = bool(index)

    def _start(self) -> None:
        subject, suffix = self._subject, self.suffix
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
        self.errand = Errand(self._screen, partial(subject.make, suffix, self._names), store, self._fail)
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

    def _choice_rows(self) -> Children:
        subject, suffix = self._subject, self.suffix
        labels = {
            PAGE: _("Web page"),
            ".gif": "GIF",
            ".png": _("Picture"),
            subject.own_suffix: _(subject.own_label),
        }
        formats = [
            Button(label, partial(self._pick, each), selected=each == suffix, width=(WIDTH - 24) / 4)
            for each, label in labels.items()
        ]
        use = _(_OWN_USE if suffix == subject.own_suffix else _USES.get(suffix, ""))
        may_name = subject.has_names and suffix not in DRAWN
        where = _(
            "The file goes into the folder {folder}. To put it somewhere else, type a whole path.",
            folder=shared_folder(),
        )
        return [
            Text(_("Share this game"), theme.HEADING, bold=True),
            Row(formats),
            Row([Text(use, 15, width=WIDTH - 40), Gap(40)], gap=0, from_top=True),  # two lines' room
            Row(
                [
                    Text(_("File name"), 15, bold=True),
                    TextField(
                        _("File name"), self._typed, self._type, self._start, max_length=1000, stretches=True
                    ),
                ]
            ),
            Text(self._problem or where, 14, theme.BAD if self._problem else theme.MUTED, width=WIDTH),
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
            return [Box(rect, theme.SAND, 7), Box(filled, theme.GOOD, 7)]

        note = (
            _("This takes a moment.")
            if share_done is None
            else _("{share:.0%} of it is drawn.", share=share_done)
        )
        return [
            Text(_("Making the file…"), theme.HEADING, bold=True),
            Drawing(WIDTH, 14, draw),
            Row([Text(note, 15, theme.MUTED), Gap(), Button(_("Stop"), self._stop)]),
        ]

    def _saved_rows(self, path: Path) -> Children:
        def show() -> None:
            self._screen.work(lambda: _show_in_folder(path), own_thread=True)

        named = self._names and self._subject.has_names and self.suffix not in DRAWN
        return [
            Text(_("It is ready to send."), theme.HEADING, theme.GOOD, bold=True),
            Text(_("It is saved as “{name}”.", name=path.name), 16, bold=True, width=WIDTH),
            Text(_("It is in the folder {folder}.", folder=path.parent), 15, width=WIDTH),
            Text(_("It holds the players' names.") if named else _("It holds no names."), 15, theme.MUTED),
            Row(
                [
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
