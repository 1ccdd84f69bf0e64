"""The balance view: each level's support and load line on the table, and its margin in the HUD."""

from collections.abc import Callable
from functools import lru_cache

import shapely

from kippelino_sim.analysis.review_words import millimetres
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.text import _
from kippelino_sim.model.tower import THIN_MARGIN, weakest_level
from kippelino_sim.physics.statics import Level, Statics, Support
from kippelino_sim.render import marks
from kippelino_sim.render.marks import DARK, REFUSED
from kippelino_sim.render.scene import (
    Lettering,
    Line,
    Mark,
    Overlay,
    Rect,
    Rgba,
    RoundedBox,
    Shape2D,
    at_height,
    circle_points,
)
from kippelino_sim.viewer.widgets import BAD, GOOD, MUTED, SAND, SMALL, WARNING, Children, Drawing, Text

_ON_THE_TABLE = {GOOD: marks.GOOD, WARNING: (255, 170, 30, 255), BAD: REFUSED}
_ROW_HEIGHT = 22.0
_MOST_ROWS = 6


def margin_share(margin_mm: float, deck: Deck) -> float:
    """A margin as a share of the best one: on two discs, no load line is over a radius from the edge."""
    return margin_mm / deck.disc.radius_mm


def margin_colour(margin_mm: float, deck: Deck) -> Rgba:
    """Green with room to spare, amber when it is thin, and red when the level tips."""
    share = margin_share(margin_mm, deck)
    if share > THIN_MARGIN:
        return GOOD
    return WARNING if share > 0 else BAD


@lru_cache(maxsize=128)
def _ring(support: Support, z_mm: float, colour: Rgba, bold: bool) -> Line:
    outline = at_height(shapely.simplify(shapely.linestrings(support.ring_mm), 0.15).coords, z_mm)
    return Line(outline, colour, 3, True) if bold else Line(outline, (*colour[:3], 110), 1.3, True)


def _level_overlays(statics: Statics, level: Level, bold: bool) -> list[Overlay]:
    deck, z_mm = statics.structure.shapes.deck, statics.structure.pieces[level.board].at_mm[2]
    colour = _ON_THE_TABLE[margin_colour(level.margin.margin_mm, deck)]
    ring, load_mm = _ring(level.support, z_mm, colour, bold), level.margin.load_line_mm
    plumb = ((*load_mm, z_mm + deck.disc.height_mm * (2.5 if bold else 1)), (*load_mm, z_mm))
    if not bold:
        return [ring, Line(plumb, (*DARK[:3], 150), 2, True)]
    dot = at_height(circle_points(load_mm, deck.disc.radius_mm / 4, 12), z_mm)
    return [
        Mark(dot, colour, True),
        ring,
        Line((*dot, dot[0]), DARK, 2, True),
        Line(plumb, DARK, 3, True),
    ]


def balance_overlays(statics: Statics) -> list[Overlay]:
    """The top level stands out, and so does the weakest one if its margin is thin."""
    if not statics.levels:
        return []
    weakest = min(statics.levels, key=lambda level: level.margin.margin_mm)
    is_thin = margin_colour(weakest.margin.margin_mm, statics.structure.shapes.deck) != GOOD
    bold = (statics.levels[-1].board, weakest.board if is_thin else None)
    return [mark for level in statics.levels for mark in _level_overlays(statics, level, level.board in bold)]


def tipping_level(statics: Statics) -> int | None:
    """The weakest level, if its weight is outside its support."""
    weakest = weakest_level(statics.margins)
    return weakest.level if weakest and weakest.margin_mm <= 0 else None


@lru_cache(maxsize=256)
def _bar(
    rect: Rect, row: int, level: int, margin_mm: float, label: str, radius_mm: float, colour: Rgba
) -> tuple[Shape2D, ...]:
    y = rect.y + row * _ROW_HEIGHT
    track = Rect(rect.x + 28, y + 6, rect.width - 82, 10)
    share = min(max(margin_mm / radius_mm, 0.08), 1)
    return (
        Lettering((rect.x + 22, y), str(level), SMALL, MUTED, align=1),
        RoundedBox(track, SAND, 5),
        RoundedBox(track._replace(width=round(track.width * share)), colour, 5),
        Lettering((rect.x + rect.width, y), label, SMALL, colour, True, 1),
    )


def balance_bars(live: Callable[[], Statics | None], width: float) -> Children:
    """A bar a level, with the top one first. Of a tall tower, the weakest levels."""
    statics = live()
    if not statics or not statics.levels:
        return []
    deck = statics.structure.shapes.deck

    def draw(rect: Rect) -> list[Shape2D]:
        weakest = sorted((live() or statics).margins, key=lambda margin: margin.margin_mm)[:_MOST_ROWS]
        shapes = list[Shape2D]()
        for row, margin in enumerate(sorted(weakest, key=lambda margin: -margin.level)):
            colour = margin_colour(margin.margin_mm, deck)
            margin_mm = round(margin.margin_mm, 1)
            shapes += _bar(
                rect, row, margin.level, margin_mm, millimetres(margin_mm), deck.disc.radius_mm, colour
            )
        return shapes

    return [
        Text(_("Room to spare, in mm"), SMALL, bold=True),
        Drawing(width, _ROW_HEIGHT * min(len(statics.levels), _MOST_ROWS), draw),
    ]


def balance_gauge(live: Callable[[], Statics | None], width: float) -> Children:
    """The bars, and what they mean for the piece in hand."""
    statics = live()
    if not statics or not statics.levels:
        return []
    tips = tipping_level(statics)
    note = _("Level {level} would tip.", level=tips) if tips else _("Keep each dot inside its ring.")
    return [
        *balance_bars(live, width),
        Text(note, 13, BAD if tips else MUTED, bool(tips), width=width),
    ]
