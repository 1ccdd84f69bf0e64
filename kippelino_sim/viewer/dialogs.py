"""What the window lays over any screen: the help, the settings, questions, warnings and a toast."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kippelino_sim.files.user import SYSTEM_LANGUAGE, TEXT_SIZES, settings
from kippelino_sim.model.errors import printable
from kippelino_sim.model.text import LANGUAGES, _, language, ngettext
from kippelino_sim.render.text import text_width
from kippelino_sim.viewer.keys import WINDOW_KEYS, Help, KeyTable
from kippelino_sim.viewer.language import follow_setting, system_language
from kippelino_sim.viewer.saving import Unsaved
from kippelino_sim.viewer.screen import Shell
from kippelino_sim.viewer.sound import speaker
from kippelino_sim.viewer.widgets import (
    BAD,
    BODY,
    GOOD,
    HEADING,
    LIST_WIDTH,
    MUTED,
    NIGHT,
    SMALL,
    WHITE,
    Button,
    Choice,
    Column,
    Gap,
    Pager,
    Panel,
    Row,
    Text,
    TextField,
)

_SHORT_HELP_ROWS = 9

_SETTINGS_WIDTH = 520.0
_CHOICE_WIDTH = 300.0

_WARNINGS_A_PAGE = 5


@dataclass
class Cards:
    """Which cards are open, and the toast."""

    shows_help: bool = False
    settings: SettingsCard | None = None
    question: Question | None = None
    warnings: WarningList | None = None
    toast: tuple[str, bool] | None = None  # its words, and whether they tell of a problem

    def toggle_help(self) -> None:
        self.shows_help = not self.shows_help

    def _drop_question(self) -> None:
        self.question = None

    def _drop_warnings(self) -> None:
        self.warnings = self.warnings.following if self.warnings else None

    def panels(self, key_table: KeyTable, loss: Panel | None) -> list[Panel | None]:
        """From the back to the front. `loss` asks about a game that is not saved."""
        return [
            self.warnings.panel(self._drop_warnings) if self.warnings else None,
            loss,
            self.question.panel(self._drop_question) if self.question else None,
            self.settings.panel() if self.settings else None,
            help_panel(key_table, self.toggle_help) if self.shows_help else None,
            toast_panel(*self.toast) if self.toast else None,
        ]


def help_panel(own: KeyTable, close: Callable[[], object]) -> Panel:
    """List a screen's `own` keys, and then the window's."""
    rows = [*own.help(), *WINDOW_KEYS.help()]
    half = (len(rows) + 1) // 2 if len(rows) > _SHORT_HELP_ROWS else len(rows)
    columns = [_help_column(part) for part in (rows[:half], rows[half:]) if part]
    return Panel(
        [
            Text(_("Controls"), HEADING, bold=True, align="centre"),
            Row(columns, gap=36, from_top=True),
            Row(
                [Button(_("Close"), close, key=WINDOW_KEYS["help"], primary=True, width=160)], align="centre"
            ),
        ],
        gap=18,
        padding=26,
        modal=True,
        on_escape=close,
    )


def _help_column(rows: Help) -> Column:
    keys_width = min(230.0, max(text_width(keys, SMALL, True) for keys, _words in rows) + 1)
    words_width = min(340.0, max(text_width(words, SMALL) for _keys, words in rows) + 1)
    return Column(
        [
            Row(
                [Text(keys, 15, GOOD, True, "right", keys_width), Text(words, 15, width=words_width)],
                14,
            )
            for keys, words in rows
        ],
        gap=6,
    )


def toast_panel(text: str, problem: bool) -> Panel:
    words = Text(text, colour=WHITE, align="centre", width=min(560.0, text_width(text, BODY) + 1))
    return Panel([words], "top", offset=(0, 116), padding=13, colour=BAD if problem else NIGHT)


def loss_panel(unsaved: Unsaved, stay: Callable[[], object], go_on: Callable[[], object]) -> Panel:
    """Ask what to do with a game that is about to be closed and is not saved."""
    rows = [
        Text(_("This game would be lost"), HEADING, BAD, True),
        Text(_("It could not be saved: {cause}.", cause=unsaved.cause), 16, width=380, max_lines=4),
        Button(_("Keep it open"), stay, primary=True),
        Button(_("Save it elsewhere"), unsaved.save_elsewhere),
        Button(_("Try saving again"), unsaved.try_again),
        Button(_("Throw it away"), go_on),
    ]
    return Panel(rows, gap=10, padding=24, modal=True, on_escape=stay)


@dataclass
class Question:
    """Asks for one line of text."""

    title: str
    answer: str
    then: Callable[[str], object]
    verb: str
    note: str

    def panel(self, close: Callable[[], object]) -> Panel:
        def change(answer: str) -> None:
            self.answer = answer

        def accept() -> None:
            close()
            self.then(self.answer)

        return Panel(
            [
                Text(self.title, HEADING, bold=True),
                Text(self.note, 15, MUTED, width=460) if self.note else None,
                TextField(self.title, self.answer, change, accept, width=460, max_length=1000),
                Row([Gap(), Button(_("Cancel"), close), Button(self.verb, accept, primary=True, width=130)]),
            ],
            gap=14,
            padding=24,
            modal=True,
            on_escape=close,
        )


class SettingsCard:
    """The settings. Each change acts, and is saved, at once."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._system_language = system_language()

    def _language_row(self) -> Row:
        codes = [SYSTEM_LANGUAGE, *LANGUAGES]
        names = [_("Automatic ({language})", language=LANGUAGES[self._system_language]), *LANGUAGES.values()]
        # --language is over the setting, and the card shows the language that is spoken.
        follows = settings().language == SYSTEM_LANGUAGE and language() == self._system_language
        shown = SYSTEM_LANGUAGE if follows else language()
        return _setting_row(
            _("Language"), names, codes.index(shown), lambda index: self._choose(codes[index])
        )

    def _choose(self, code: str) -> None:
        try:
            settings().change("language", code)
        finally:
            follow_setting()
            self._shell.on_language_change()

    def panel(self) -> Panel:
        shell, chosen, off_on = self._shell, settings(), [_("Off"), _("On")]
        done = Button(_("Done"), shell.toggle_settings, WINDOW_KEYS["settings"], primary=True, width=160)
        rows = [
            Text(_("Settings"), HEADING, bold=True),
            self._language_row(),
            _setting_row(_("Sound"), off_on, not speaker().muted, lambda _index: speaker().toggle()),
            _setting_row(
                _("Full screen"), off_on, shell.full_screen, lambda _index: shell.toggle_full_screen()
            ),
            _setting_row(
                _("Text size"),
                [_("Normal"), _("Large"), _("Very large")],
                TEXT_SIZES.index(chosen.text_size),
                lambda index: chosen.change("text_size", TEXT_SIZES[index]),
            ),
            _setting_row(
                _("Less motion"),
                off_on,
                chosen.less_motion,
                lambda on: chosen.change("less_motion", bool(on)),
            ),
            _setting_row(
                _("More time to catch"),
                off_on,
                chosen.slow_reactions,
                lambda on: chosen.change("slow_reactions", bool(on)),
            ),
            Row([Gap(), done]),
        ]
        return Panel(
            rows, width=_SETTINGS_WIDTH, gap=12, padding=26, modal=True, on_escape=shell.toggle_settings
        )


def _setting_row(label: str, options: Sequence[str], index: int, change: Callable[[int], object]) -> Row:
    return Row([Text(label, bold=True), Gap(), Choice(label, options, index, change, _CHOICE_WIDTH)])


class WarningList:
    """A file's warnings, on a card that stays until it is closed. `following` is another file's card."""

    def __init__(self, file_name: str, warnings: Sequence[str], following: WarningList | None = None) -> None:
        self.following = following
        self._file_name = file_name
        self._pager = Pager(warnings, _WARNINGS_A_PAGE)

    def panel(self, close: Callable[[], object]) -> Panel:
        count = len(self._pager.entries)
        title = ngettext("{n} warning about {file}", "{n} warnings about {file}", count, file=self._file_name)
        sentences = (f"{warning[:1].upper()}{warning[1:]}." for warning in self._pager.shown)
        rows = [
            Text(printable(title), HEADING, bold=True, width=LIST_WIDTH, max_lines=1),
            *(Text(printable(each), 15, width=LIST_WIDTH, max_lines=4) for each in sentences),
            Row([*self._pager.buttons(), Gap(), Button(_("Go on"), close, primary=True, width=160)]),
        ]
        return Panel(rows, width=LIST_WIDTH, gap=12, padding=26, modal=True, on_escape=close)
