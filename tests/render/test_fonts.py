"""Letters that DejaVu lacks come from a font of the system, or are warned of."""

import io
import shutil
import subprocess

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import Image

from kippelino_sim.cli.deck import deck as deck_command
from kippelino_sim.render import text as fonts
from tests.files.samples import DECKS

IDS = "樫楡梣"


def write_font(path):
    """Each id is a full square, which no font draws for a missing letter."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, -100))
    for point in [(0, 900), (1000, 900), (1000, -100)]:
        pen.lineTo(point)
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "square": pen.glyph()}
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(dict.fromkeys(map(ord, IDS), "square"))
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader(ascent=900, descent=-100)
    builder.setupNameTable({"familyName": "Squares", "styleName": "Regular", "psName": "Squares"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The system's fonts, which are one damaged file until a test adds more."""
    paths = [tmp_path / "damaged.ttf"]
    paths[0].write_bytes(b"no font")
    monkeypatch.setattr(fonts, "system_fonts", lambda: paths)
    fonts.fallback_font.cache_clear()
    yield paths
    for cached in (fonts.fallback_font, fonts.text_width, fonts.shortened, fonts.fitted):
        cached.cache_clear()


def test_with_no_font_the_letters_are_named(installed, tmp_path, capsys):
    assert fonts.missing_letters("Zoë → Ёж × 2") == []
    deck_command(str(DECKS / "cjk.csv"), out=str(tmp_path / "cjk.png"))
    assert "no font on this system has 樫 楡 梣" in capsys.readouterr().err


def test_a_picture_takes_them_from_the_system(installed, tmp_path):
    installed.append(tmp_path / "squares.ttf")
    write_font(installed[-1])
    ink_px = [np.asarray(fonts.text_mask(text, 40)).sum() / 255 for text in ("No. ", "No. 樫")]
    assert ink_px[1] - ink_px[0] == pytest.approx(40 * 40, rel=0.05)


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs poppler")
def test_a_pdf_takes_them_from_the_system(installed, tmp_path, capsys):
    installed.append(tmp_path / "squares.ttf")
    write_font(installed[-1])
    deck_command(str(DECKS / "cjk.csv"), out=str(tmp_path / "cjk.pdf"))
    assert capsys.readouterr().err == ""
    page = subprocess.check_output(["pdftoppm", "-r", "127", "-l", "1", "-gray", tmp_path / "cjk.pdf"])
    is_black = np.asarray(Image.open(io.BytesIO(page))) < 10
    squares = np.lib.stride_tricks.sliding_window_view(is_black, (10, 10))[::2, ::2].all(axis=(2, 3))
    assert len({(row // 20, column // 20) for row, column in np.argwhere(squares)}) >= len(IDS)
