"""Text as pictures, in a font that is the same on every machine."""

import importlib.util
from functools import lru_cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from kippelino_sim.model.errors import printable

LINE_HEIGHT = 1.3  # of the font size
_MEASURED_AT_PX = 200  # so large that hinting does not matter, and widths hold at any scale


@lru_cache(maxsize=64)
def _font(size_px: float, bold: bool) -> ImageFont.FreeTypeFont:
    # matplotlib ships DejaVu. It is found and not imported, which would take half a second.
    spec = importlib.util.find_spec("matplotlib")
    folder = Path(spec.origin or "").parent if spec else Path()
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(folder / "mpl-data" / "fonts" / "ttf" / name, size_px)


@lru_cache(maxsize=4096)
def text_width(text: str, size: float, bold: bool = False) -> float:
    return _font(_MEASURED_AT_PX, bold).getlength(printable(text)) * size / _MEASURED_AT_PX


@lru_cache(maxsize=1024)
def shortened(text: str, size: float, bold: bool, width: float) -> str:
    """The text, or as much of it as fits with an ellipsis."""
    if text_width(text, size, bold) <= width + 0.01:
        return text
    kept = text[: int(width / size * 4)]
    while kept and text_width(kept + "…", size, bold) > width:
        kept = kept[:-1]
    return kept + "…"


@lru_cache(maxsize=1024)
def wrapped(text: str, size: float, bold: bool, width: float) -> tuple[str, ...]:
    """Lines no wider than `width`. A word that is too long loses its start, which in a path says least."""
    lines: list[str] = []
    for word in text.split(" "):
        if lines and text_width(joined := f"{lines[-1]} {word}", size, bold) <= width:
            lines[-1] = joined
        else:
            lines.append(shortened(word[::-1], size, bold, width)[::-1])
    return tuple(lines)


def text_mask(text: str, size_px: float, bold: bool = False) -> Image.Image:
    """One line in greyscale, white on black and LINE_HEIGHT high."""
    font, text = _font(max(1.0, round(size_px, 1)), bold), printable(text)
    mask = Image.new("L", (int(font.getlength(text)) + 2, round(size_px * LINE_HEIGHT) + 1))
    ImageDraw.Draw(mask).text((0, round(size_px * 0.99)), text, fill=255, font=font, anchor="ls")
    return mask
