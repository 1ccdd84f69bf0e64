"""What every screen of Iceberg shows of a position: the score, and the stacks' heights."""

import math
from collections.abc import Callable
from functools import cache

from PIL import Image, ImageDraw

from iceberg import Colour, Game, Position, Score
from iceberg.rules import CAPS, SQUARES
from kippelino_sim.model.deck import Point, Vector
from kippelino_sim.model.text import _
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.iceberg import (
    CAP_RGB,
    player_label,
    side_label,
    tip_mm,
)
from kippelino_sim.render.scene import Rect, Rgba, RoundedBox, Shape2D, Texture
from kippelino_sim.viewer.widgets import (
    GOOD,
    INK,
    MUTED,
    WHITE,
    Column,
    Drawing,
    Gap,
    Panel,
    Picture,
    Row,
    Text,
    Widget,
    shaded,
)

CARD_WIDTH = 214.0
_STEEP_DEG = 68.0

NAVY: Rgba = (10, 34, 58, 235)
_OWNERS_TAG = {Colour.RED: ((255, 226, 214, 255), (110, 12, 0, 255)), Colour.BLUE: (NAVY, WHITE)}

Project = Callable[[Vector], Point]


@cache
def _cap_icon(colour: Colour) -> Texture:
    image = Image.new("RGBA", (240, 320), (*CAP_RGB[colour], 0))
    pen = ImageDraw.Draw(image)
    pen.polygon([(120, 0), (240, 280), (190, 320)], shaded((*CAP_RGB[colour], 255), 0.7))
    pen.polygon([(120, 0), (190, 320), (0, 306)], CAP_RGB[colour])
    if colour is Colour.RED:
        pen.ellipse((58, 185, 148, 275), WHITE)
    return Texture(image.reduce(4))


def _share_bar(score: Score) -> Drawing:
    def draw(rect: Rect) -> list[Shape2D]:
        step = (rect.width + 3) / CAPS
        owners = [Colour.RED] * score.red + [Colour.BLUE] * score.blue
        return [
            RoundedBox(Rect(rect.x + index * step, rect.y, step - 3, rect.height), (*CAP_RGB[owner], 255), 3)
            for index, owner in enumerate(owners)
        ]

    return Drawing(CARD_WIDTH, 10, draw)


def _side_row(game: Game, position: Position, colour: Colour) -> Row:
    player, to_move = game.player(colour), position.turn is colour and not position.is_over
    name = player_label(player) or (_("You") if game.player(colour.opponent).level else "")
    words = [
        Text(side_label(colour) + "  ◀" * to_move, 18, GOOD if to_move else INK, bold=True),
        Text(name, 13, MUTED, width=132, max_lines=2) if name else None,
    ]
    caps = Text(str(position.score.of(colour)), 28, bold=True)
    return Row([Picture(_cap_icon(colour), 38), Column(words, gap=0), Gap(), caps], gap=5)


def score_rows(game: Game, position: Position) -> Column:
    """The caps that each side owns in one of the game's positions."""
    rows: list[Widget] = [
        *(_side_row(game, position, colour) for colour in Colour),
        _share_bar(position.score),
    ]
    notes = [_("Orthogonal: no diagonal moves")] * (position.variant == "orthogonal")
    if first := game.first_game_score:
        notes += [
            _("Match, game 2 of 2"),
            _("From game 1: Red {red}, Blue {blue}", red=first.red, blue=first.blue),
        ]
    elif game.match:
        notes += [_("Match, game 1 of 2")]
    rows += [Column([Text(note, 13, MUTED, width=CARD_WIDTH) for note in notes], gap=2)] * bool(notes)
    return Column(rows, 10, CARD_WIDTH)


def height_tags(position: Position, shot: Shot, project: Project) -> list[Panel]:
    """Each stack's height, when the caps are seen from above or from a side that has no number."""
    hidden = shot.pitch_deg > _STEEP_DEG or abs(math.sin(math.radians(shot.yaw_deg))) > 0.75
    tags = []
    for square in SQUARES if hidden else ():
        if owner := position.owner(square):
            height = len(position.caps(square))
            (x, y), (colour, ink) = project(tip_mm(square, height)), _OWNERS_TAG[owner]
            number = Text(f" {height} ", 17, ink, bold=True)
            tags.append(Panel([number], (x, y + 36), padding=3, colour=(*colour[:3], 240)))
    return tags
