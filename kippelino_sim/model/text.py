"""Words for users: translation for the window and the shared page, and wording that all outputs share.

    from kippelino_sim.model.text import N_, _, ngettext

    _("Take it back")
    _("{name} has {gap:.1f} mm to spare.", name=name, gap=gap_mm)       # 0,4 mm in German
    ngettext("{n} board", "{n} boards", count)                          # `n` is filled in
    pgettext("a board's side", "Back")                                  # one word, two meanings

    TITLES = {"novice": N_("Novice")}                                   # only marks the text ...
    _(TITLES[name])                                                     # ... which is translated when shown

- Give a whole sentence as a literal, with named values. Never pass an f-string, join parts of a sentence,
  or change a translation's case: word order and endings differ from language to language.
- Do not put the call itself inside an f-string: Babel does not find it there.
- The language can change while the window runs, so translate when a text is shown: not on import, and not
  into a cache that outlives the screen.
- Nothing translated goes into a saved file or a JSON key. The language is English until something sets it,
  which only the window and the page's writer do.
- In a module that imports `_`, call a value that is not needed `_unused`, or `_x`.

`make catalogues` collects the texts into `kippelino_sim/locale`.
"""

import gettext
import io
import re
import string
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, datetime
from functools import cache
from pathlib import Path

ENGLISH = "en"
# Each by its own name, so that one can find it from any other.
LANGUAGES = {ENGLISH: "English", "de": "Deutsch"}
CATALOGUES = Path(__file__).parents[1] / "locale"

_chosen = ENGLISH
_spoken_here: ContextVar[str | None] = ContextVar("language", default=None)


def language() -> str:
    return _spoken_here.get() or _chosen


def set_language(code: str) -> None:
    """Choose the language for every thread, from now on."""
    global _chosen
    _chosen = _known(code)


@contextmanager
def speaking(code: str) -> Iterator[None]:
    """Choose the language for this thread, within the block."""
    token = _spoken_here.set(_known(code))
    try:
        yield
    finally:
        _spoken_here.reset(token)


def _(text: str, /, **values: object) -> str:
    # gettext keeps a catalogue's header under the empty text.
    return _filled(_catalogue(language()).gettext(text), values) if text else ""


def ngettext(one: str, many: str, n: int, /, **values: object) -> str:
    return _filled(_catalogue(language()).ngettext(one, many, n), {"n": n, **values})


def pgettext(context: str, text: str, /, **values: object) -> str:
    return _filled(_catalogue(language()).pgettext(context, text), values)


def N_(text: str) -> str:
    """Mark a text for the catalogues, and leave it as it is."""
    return text


def format_number(value: float, spec: str = "g") -> str:
    """As `format(value, spec)`, with the language's decimal and thousands marks."""
    return format(value, spec).translate(_number_marks(language()))


def format_date(day: date, pattern: str = "long") -> str:
    """`pattern` is "long" (25 December 2026), "full" (with the weekday), or a CLDR pattern ("d MMM")."""
    from babel import dates

    return dates.format_date(day, pattern, locale=_conventions(language()))


def format_day(day: date) -> str:
    """With no year: 25 December."""
    from babel import dates

    return dates.format_skeleton(
        "MMMMd", datetime(day.year, day.month, day.day), locale=_conventions(language())
    )


def format_time(moment: datetime) -> str:
    from babel import dates

    return dates.format_time(moment.time(), "short", locale=_conventions(language()))


def format_list(items: Iterable[str]) -> str:
    """Such as "Ann, Ben and Cleo"."""
    *first, last = [*items] or [""]
    return _("{first} and {last}", first=", ".join(first), last=last) if first else last


class _Formatter(string.Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        if isinstance(value, int | float):
            return format_number(value, format_spec)
        return format(value, format_spec)


def _filled(text: str, values: dict[str, object]) -> str:
    if not values:
        return text
    return text.format_map(values) if language() == ENGLISH else _Formatter().vformat(text, (), values)


def _known(code: str) -> str:
    if code not in LANGUAGES:
        raise ValueError(f"no such language: {code!r}")
    return code


def _conventions(code: str) -> str:
    """The project's English is British: the day comes first, and the clock has 24 hours."""
    return "en_GB" if code == ENGLISH else code


@cache
def _number_marks(code: str) -> dict[int, str]:
    if code == ENGLISH:
        return {}
    from babel import numbers

    return {ord("."): numbers.get_decimal_symbol(code), ord(","): numbers.get_group_symbol(code)}


@cache
def _catalogue(code: str) -> gettext.NullTranslations:
    """Compiled when first needed, so that no built file can be stale or missing. English loads nothing."""
    if code == ENGLISH:
        return gettext.NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = io.BytesIO()
    with (CATALOGUES / f"{code}.po").open("rb") as source:
        write_mo(compiled, read_po(source), use_fuzzy=False)
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)


# The program's own names for seats, games and decks are stored in English, and translated when shown.
LONE_PLAYER = "Player"  # who plays on from a tower that has no seats
_UNNAMED = re.compile(r"Player ([1-9])")
_BUILDERS = (
    N_("Beginner"),
    N_("Novice"),
    N_("Steady"),
    N_("Veteran"),
    N_("Expert"),
    N_("Stacker"),
    N_("Centrer"),
    N_("Straddler"),
    N_("Seesaw"),
)
BUILTIN_TITLES = (
    N_("Book stack"),
    N_("Finished"),
    N_("Lean"),
    N_("Near miss"),
    N_("Slide"),
    N_("A book stack"),
    N_("A finished tower"),
    N_("A lean that survives"),
    N_("A near miss"),
    N_("A slide to collapse"),
    N_("The lead changes hands five times"),
    N_("Perfect play: Red wins 7-3"),
    N_("Perfect play without diagonals: a draw"),
    N_("Puzzle: Red to move and win all ten caps"),
)


def unnamed_player(number: int) -> str:
    return f"Player {number}"


def is_unnamed(name: str) -> bool:
    return bool(_UNNAMED.fullmatch(name))


def shown_name(name: str) -> str:
    """A seat's name, translated unless someone typed it."""
    if name == LONE_PLAYER:
        return pgettext("seat", "Player")
    if found := _UNNAMED.fullmatch(name):
        return _("Player {number}", number=int(found[1]))
    builder, space, number = name.partition(" ")
    return _(builder) + space + number if builder in _BUILDERS and (number.isdigit() or not number) else name


def shown_deck_name(name: str) -> str:
    builtin = {
        "classic": pgettext("deck", "classic"),
        "easy": pgettext("deck", "easy"),
        "hard": pgettext("deck", "hard"),
        "treehouse": pgettext("deck", "treehouse"),
    }
    return builtin.get(name, name)


def builtin_title(title: str | None) -> str:
    """A game's title, translated unless it is a user's own."""
    return _(title) if title and title in BUILTIN_TITLES else title or ""


def counted(count: int, noun: str) -> str:
    """A count with its English noun: `1 board`, `12 boards`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(words: Sequence[str], most: int = 200) -> str:
    """An English list: `a, b and c`."""
    if len(words) > most:
        return f"{', '.join(words[:most])} and {len(words) - most} more"
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def percent(share: float) -> str:
    """In whole per cent, but never rounded to 0% or 100%."""
    whole = f"{share:.0%}"
    if whole not in ("0%", "100%") or share in (0, 1):
        return whole
    return f"{min(max(share, 0.001), 0.999):.1%}"


def percent_range(low: float, high: float) -> str:
    """A range of shares: `15 to 26%`."""
    return f"{percent(low).removesuffix('%')} to {percent(high)}"


def how_to_install(extra: str) -> str:
    """How to get an extra, by path, as the project is on no index. Every shell takes these quotes."""
    return f'in the project\'s folder, run pip install ".[{extra}]", or add --extra {extra} after uv run'
