"""Measuring, wrapping and drawing text: in Nunito, or else in DejaVu Sans or a font of the system."""

import importlib.util
import math
import re
import sys
import unicodedata
from array import array
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

import fontpkg
from PIL import Image, ImageDraw, ImageFont

from kippelino_sim.model.errors import printable

_PROBE_PX = 24
_NO_LETTER = "\U0010ffff"  # in no font, so it shows what a font draws for a missing letter
_FIRST_NON_LATIN = "\u0250"
# Plain sans-serif faces of wide coverage on Linux, Windows and macOS, by their files' names.
_PREFERRED = re.compile(
    r"notosans|droidsans|msyh|yugoth|meiryo|malgun|nirmala|pingfang|hiragino|arial unicode"
)
_STYLED = re.compile(r"bold|italic|oblique|light|thin|black|medium|bd\b")
_ONLY_PLACEHOLDERS = "lastresort"  # macOS's, which has a box for every letter

_WEIGHTS = {False: 650, True: 800}  # on Nunito's axis, by whether the text is bold

LINE_HEIGHT = 1.25  # of the font size
_MEASURED_AT_PX = 200  # so large that hinting does not matter, and widths hold at any scale
_EVEN_FROM_PX = 44
_SHARES_OF_SIZE = (1.0, 0.92, 0.85)
_AFTER_A_MARK = re.compile(r"[-/\\_]")
_BEFORE_A_SYLLABLE = re.compile(r"(?<=[^\Wcps\d])(?=(?:sch|ch|ck|[^\Waeiouyäöü\d])[aeiouyäöü]\w)")
_LATIN_LETTERS = re.compile(r"[A-Za-zÀ-ɏ]{2}")


def text_mask(text: str, size_px: float, bold: bool = False) -> Image.Image:
    """One line in greyscale, white on black and LINE_HEIGHT high."""
    # Small letters are drawn large and reduced, or hinting would space them unevenly.
    times = max(1, math.ceil(_EVEN_FROM_PX / max(size_px, 1.0)))
    runs = _runs(text, max(1.0, round(size_px, 1)) * times, bold=bold)
    widths_px = [font.getlength(run) for run, font in runs]
    size = (int(sum(widths_px) / times) + 2, round(size_px * LINE_HEIGHT) + 1)
    mask = Image.new("L", (size[0] * times, size[1] * times))
    left_px, base_px = 0.0, round(size_px * 0.97) * times
    for (run, font), width_px in zip(runs, widths_px, strict=True):
        ImageDraw.Draw(mask).text((left_px, base_px), run, fill=255, font=font, anchor="ls")
        left_px += width_px
    return mask.reduce(times)


@lru_cache(maxsize=4096)
def text_width(text: str, size: float, bold: bool = False, rounded: bool = True) -> float:
    """Unless `rounded`, as it is set in DejaVu Sans, for print."""
    runs = _runs(text, _MEASURED_AT_PX, bold=bold, rounded=rounded)
    return sum(font.getlength(run) for run, font in runs) * size / _MEASURED_AT_PX


@lru_cache(maxsize=1024)
def fitted(
    text: str, size: float, bold: bool, width: float, most_lines: int, least_size: float = 0.0
) -> tuple[float, tuple[str, ...]]:
    """A size and lines. The text is set a little smaller, down to `least_size`, before it is cut short."""
    size = max(size, least_size)
    for share in _SHARES_OF_SIZE:
        smaller = max(size * share, least_size)
        lines = wrapped(text, smaller, bold, width + 0.01)
        if len(lines) <= most_lines:
            return smaller, lines
    if most_lines == 1:
        return size, (shortened(text, size, bold, width),)
    lines = wrapped(text, size, bold, width)
    return size, (*lines[: most_lines - 1], shortened(" ".join(lines[most_lines - 1 :]), size, bold, width))


@lru_cache(maxsize=1024)
def shortened(text: str, size: float, bold: bool, width: float, rounded: bool = True) -> str:
    """The text, or as much of it as fits with an ellipsis."""
    if text_width(text, size, bold, rounded) <= width + 0.01:
        return text
    kept = text[: int(width / size * 4)]
    while kept and text_width(kept + "…", size, bold, rounded) > width:
        kept = kept[:-1]
    return kept + "…"


@lru_cache(maxsize=1024)
def wrapped(text: str, size: float, bold: bool, width: float) -> tuple[str, ...]:
    """Lines no wider than `width`. A path that would take more than two loses its start, which says least."""
    lines: list[str] = []
    for word in text.split(" "):
        if lines and text_width(joined := f"{lines[-1]} {word}", size, bold) <= width:
            lines[-1] = joined
            continue
        if "/" in word or "\\" in word:
            word = shortened(word[::-1], size, bold, 2 * width)[::-1]
        lines += _broken(word, size, bold, width)
    return tuple(lines)


def _broken(word: str, size: float, bold: bool, width: float) -> list[str]:
    """A word in pieces that fit: after a hyphen or a slash, or else before a syllable, or else anywhere."""
    pieces = []
    while len(word) > 1 and text_width(word, size, bold) > width:
        end = min(len(word) - 1, int(width / size * 4))
        while end > 1 and text_width(word[:end] + "-", size, bold) > width:
            end -= 1
        for pattern in (_AFTER_A_MARK, _BEFORE_A_SYLLABLE):
            if places := [each.end() for each in pattern.finditer(word) if end / 2 < each.end() <= end]:
                end = places[-1]
                break
        end = max(end, 1)
        pieces.append(word[:end] + "-" * bool(_LATIN_LETTERS.fullmatch(word[end - 1 : end + 1])))
        word = word[end:]
    return [*pieces, word]


def _runs(
    text: str, size_px: float, *, bold: bool, rounded: bool = True
) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    """The stretches of the text that share a font."""

    def font_for(letter: str) -> ImageFont.FreeTypeFont:
        if rounded and _is_rounded(letter):
            return _rounded_font(size_px, bold)
        return load_font(fallback_font(letter) or own_font(bold=bold), size_px)

    return [("".join(letters), font) for font, letters in groupby(printable(text), font_for)]


@lru_cache(maxsize=64)
def _rounded_font(size_px: float, bold: bool) -> ImageFont.FreeTypeFont:
    font = ImageFont.truetype(fontpkg.path("Nunito"), size_px)
    font.set_variation_by_axes([_WEIGHTS[bold]])
    return font


@lru_cache(maxsize=4096)
def _is_rounded(letter: str) -> bool:
    """Joiners stay with the script that they shape."""
    return unicodedata.category(letter) != "Cf" and _has(_rounded_font(_PROBE_PX, False), letter)


def missing_letters(text: str) -> list[str]:
    """The letters that no font on this system has, once each."""
    return [letter for letter in dict.fromkeys(text) if not _is_own(letter) and not fallback_font(letter)]


@lru_cache(maxsize=4096)
def fallback_font(letter: str) -> Path | None:
    """The system's font for a letter. None if DejaVu has the letter, or if no font does."""
    if _is_own(letter):
        return None
    return next((path for path in system_fonts() if ord(letter) in _code_points(path)), None)


def _is_own(letter: str) -> bool:
    if letter < _FIRST_NON_LATIN or unicodedata.category(letter) in ("Cf", "Zs"):
        return True
    return _has(load_font(own_font(bold=False), _PROBE_PX), letter)


def _has(font: ImageFont.FreeTypeFont, letter: str) -> bool:
    return font.getbbox(letter) != font.getbbox(_NO_LETTER) or (
        bytes(font.getmask(letter)) != bytes(font.getmask(_NO_LETTER))
    )


@cache
def own_font(*, bold: bool) -> Path:
    # matplotlib ships DejaVu. It is found and not imported, which would take half a second.
    spec = importlib.util.find_spec("matplotlib")
    folder = Path(spec.origin or "").parent if spec else Path()
    return folder / "mpl-data" / "fonts" / "ttf" / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")


@lru_cache(maxsize=64)
def load_font(path: Path, size_px: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size_px)


@cache
def system_fonts() -> list[Path]:
    """The fonts of the system, the likeliest first."""
    from matplotlib.font_manager import OSXFontDirectories, findSystemFonts

    def order(path: Path) -> tuple[bool, bool, str]:
        name = path.stem.lower()
        return (not _PREFERRED.search(name), bool(_STYLED.search(name)), name)

    # Left to itself on macOS, it runs system_profiler, which takes seconds.
    paths = map(Path, findSystemFonts(OSXFontDirectories if sys.platform == "darwin" else None))
    return sorted((path for path in paths if _ONLY_PLACEHOLDERS not in path.stem.lower()), key=order)


@cache
def _code_points(path: Path) -> Sequence[int]:
    """A font's letters. None in one that is damaged, or that has only bitmaps, as those of emoji do."""
    from matplotlib.ft2font import FT2Font

    try:
        font = FT2Font(str(path))
        load_font(path, _PROBE_PX + 0.1)
        return array("L", font.get_charmap() if font.scalable else ())
    except (OSError, RuntimeError):
        return ()
