"""Every screen, in every language: all its words are translated, and all of them fit."""

import gettext
import re
from itertools import combinations

import pytest
from babel.dates import get_day_names, get_month_names

from kippelino_sim.files.user import TEXT_SIZES
from kippelino_sim.model import text as language
from kippelino_sim.render.scene import Lettering, Rect
from kippelino_sim.render.text import LINE_HEIGHT, text_width
from kippelino_sim.viewer import sound
from kippelino_sim.viewer.hud import Hud, keeps_clear, overlap
from kippelino_sim.viewer.widgets import Button, Drawing, Look, Panel, Text, TextField
from tests.viewer.tour import Stage, tour

SIZES = ((1280, 800), (1280, 720))  # in HUD units: an 800×500 window, and the lowest that there is
SAME_IN_ANY_LANGUAGE = {
    *("Kippelino", "English", "Deutsch", "GIF", "html", "Esc", "mm"),
    *get_month_names(locale="de").values(),
    *get_day_names(locale="de").values(),
}


class Pseudo(gettext.NullTranslations):
    """A pseudo-language. A text that has a translation comes in Cyrillic letters, and no other does."""

    def __init__(self, real):
        self._ids = {key[0] if isinstance(key, tuple) else key for key in real._catalog}

    def _disguise(self, key, text):
        return (
            re.sub(r"(\{.*?\})|[A-Za-z]", lambda found: found[1] or chr(ord(found[0]) + 0x3CF), text)
            if key in self._ids
            else text
        )

    def gettext(self, message):
        return self._disguise(message, message)

    def ngettext(self, msgid1, msgid2, n):
        return self._disguise(msgid1, msgid2)

    def pgettext(self, context, message):
        return self._disguise(f"{context}\x04{message}", message)


def latin_words(text):
    return set(re.findall(r"[A-Za-zä]{2,}", re.sub(r"\S*/\S*", "", text))) - SAME_IN_ANY_LANGUAGE


def laid_out(panels, size, text_size=1.0):
    hud = Hud()
    hud.lay_out(panels, size, text_size)
    return hud


def bounds(line):
    width = text_width(line.text, line.size, line.bold)
    return Rect(line.at[0] - width * line.align, line.at[1], width, line.size * LINE_HEIGHT)


def inside(inner, outer):
    return all(map(outer.grown(2).holds, [inner[:2], (inner.x + inner.width, inner.y + inner.height)]))


def overflows(panels, size, text_size=1.0):
    cards = []
    for widget, rect, zoom in laid_out(panels, size, text_size).placed:
        if isinstance(widget, Panel):
            card, name = rect, f"the panel at {widget.anchor} {widget.offset}"
            if isinstance(widget.anchor, str) and (
                zoom.factor < 1 or not inside(zoom.rect(rect), Rect(0, 0, *size))
            ):
                yield f"{name} is too large for the window"
            if keeps_clear(widget):
                cards.append((name, zoom.rect(rect)))
        for line in (shape for shape in widget.paint(rect, Look()) if isinstance(shape, Lettering)):
            own = [getattr(widget, key, None) or "" for key in ("text", "label", "face", "placeholder")]
            is_cut = "…" in line.text and not any(each.endswith(line.text) for each in own)
            if is_cut and "/" not in " ".join(own) and not (isinstance(widget, TextField) and widget.value):
                yield f"{line.text!r} is cut short"
            if not inside(bounds(line), card):
                yield f"{line.text!r} sticks out of its panel"
    for (name, rect), (other_name, other) in combinations(cards, 2):
        if overlap(rect, other):
            yield f"{name} lies over {other_name}"


def unreadable(panels, size):
    """Lines under 11 px in a window of 800×500, or that cover one another. A dialog dims the rest."""
    shown = list(filter(None, panels))
    front = max((place for place, panel in enumerate(shown) if panel.modal), default=0)
    lines = [shape for shape in laid_out(shown[front:], size).shapes() if isinstance(shape, Lettering)]
    lines = [line for line in lines if line.text.strip()]
    yield from (f"{line.text!r} is too small" for line in lines if line.size * 800 / 1280 < 11 - 1e-9)
    for one, other in combinations(lines, 2):
        # A line's box has room above and below its letters.
        if overlap(*(bounds(line).grown(-0.13 * line.size) for line in (one, other))):
            yield f"{one.text!r} covers {other.text!r}"


def walk(folder, code, look):
    """What `look` finds at each stop of a tour that is spoken in one language."""
    with pytest.MonkeyPatch.context() as patch, language.speaking(code):
        patch.setenv("KIPPELINO_DATA_DIR", str(folder / "data"))
        patch.chdir(folder)
        patch.setattr(sound.Speaker, "play", lambda *_: None)
        stage = Stage()
        return sorted({f"{place}: {fault}" for place in tour(stage) for fault in look(stage)})


def test_no_screen_has_a_word_that_is_not_translated(tmp_path, monkeypatch):
    pseudo = Pseudo(language._catalogue("de"))
    monkeypatch.setattr(language, "_catalogue", lambda _code: pseudo)

    def untranslated(stage):
        lines = [
            shape for shape in laid_out(stage.panels(), stage.size).shapes() if isinstance(shape, Lettering)
        ]
        return [line.text for line in lines if latin_words(line.text)]

    assert walk(tmp_path, "de", untranslated) == []


@pytest.mark.parametrize("code", language.LANGUAGES)
def test_no_text_overflows_or_is_too_small_or_covers_another(tmp_path, code):
    def faults(stage):
        for stage.size in SIZES:
            yield from unreadable(stage.panels(), stage.size)
            for text_size in (TEXT_SIZES[0], TEXT_SIZES[-1]):
                yield from overflows(stage.panels(), stage.size, text_size)

    assert walk(tmp_path, code, faults) == []


def test_each_kind_of_overflow_is_noticed():
    wide = Drawing(50, 20, lambda rect: [Lettering(rect[:2], "Far too long for this", 17, (0, 0, 0, 255))])
    faults = {
        "is cut short": [Panel([Button("Long " * 20, print, width=100)])],
        "sticks out": [Panel([wide])],
        "too large": [Panel([Text("Line")] * 40)],
        "lies over": [Panel([Text("Left")], "top-left", 700), Panel([Text("Right")], "top-right", 700)],
    }
    for fault, panels in faults.items():
        assert fault in " ".join(overflows(panels, SIZES[0]))


def test_small_and_covered_text_is_noticed():
    tiny = Drawing(50, 20, lambda rect: [Lettering(rect[:2], "Tiny", 17, (0, 0, 0, 255))])
    assert [*unreadable([Panel([tiny])], SIZES[0])] == ["'Tiny' is too small"]
    assert [*unreadable([Panel([Text("One")]), Panel([Text("Two")])], SIZES[0])] == ["'One' covers 'Two'"]
