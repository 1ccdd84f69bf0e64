"""The parts of Iceberg's HUD that show a game and take no input."""

import math
from collections.abc import Callable, Mapping
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from iceberg import Colour, Game, Grade, Move, Outcome, Position, Score
from iceberg.rules import CAPS, SQUARE_NAMES, SQUARES
from iceberg.words import bases_sunk, caps_taken
from kippelino_sim.model.deck import Point, Vector
from kippelino_sim.model.text import _, format_list, ngettext
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.iceberg import (
    CAP_RGB,
    arc_mm,
    describe_skip,
    player_label,
    ring_mm,
    side_label,
    squares,
    tip_mm,
)
from kippelino_sim.render.scene import Line, Mark, Overlay, Rect, Rgba, RoundedBox, Shape2D, Texture
from kippelino_sim.viewer.iceberg.setup import MoveChoice
from kippelino_sim.viewer.widgets import (
    BAD,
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
STEEP_DEG = 68.0

_NAVY: Rgba = (10, 34, 58, 235)
_OWNERS_TAG = {Colour.RED: ((255, 226, 214, 255), (110, 12, 0, 255)), Colour.BLUE: (_NAVY, WHITE)}

Project = Callable[[Vector], Point]


@cache
def cap_icon(colour: Colour) -> Texture:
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
        Text(name, 13, MUTED, width=132, max_lines=1) if name else None,
    ]
    caps = Text(str(position.score.of(colour)), 28, bold=True)
    return Row([Picture(cap_icon(colour), 38), Column(words, gap=0), Gap(), caps], gap=5)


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


def _tag_centre(position: Position, square: int, project: Project) -> Point:
    """Over a stack, or on a bare base, where it hides no number."""
    caps = len(position.caps(square))
    x, y = project(tip_mm(square, caps))
    return (x, y + (10 if caps else 26))


def _prospect(value: int, mover: Colour) -> tuple[str, Rgba]:
    mine = Score.from_value(value).of(mover)
    lead = value * mover.sign
    caps = {"mine": mine, "theirs": CAPS - mine}
    if lead > 0:
        return _("win {mine}-{theirs}", **caps), GOOD
    return (_("lose {mine}-{theirs}", **caps), BAD) if lead else (_("draw {mine}-{theirs}", **caps), _NAVY)


def move_tags(choice: MoveChoice, values: Mapping[Move, int], project: Project) -> dict[int, Panel]:
    """By square: what each landing takes. With `values`, best first, also how each option would end."""
    position, tags = choice.position, {}
    for square in choice.options:
        move = None if choice.origin is None else Move(choice.origin, square)
        words, colour = [], _NAVY
        if move and (taken := caps_taken(position, move)):
            words.append(_("take {caps}", caps=taken))
        elif move and position.caps(square):
            words.append(_("join"))
        if values:
            prospect, colour = _prospect(
                values[move or next(m for m in values if m.origin == square)], position.turn
            )
            words.append(prospect)
        if words:
            lines = [Text(f" {line} ", 14, WHITE, bold=True, align="centre") for line in words]
            at = _tag_centre(position, square, project)
            tags[square] = Panel(lines, at, gap=0, padding=4, colour=(*colour[:3], 240))
    return tags


def height_tags(position: Position, shot: Shot, project: Project) -> list[Panel]:
    """Each stack's height, when the caps are seen from above or from a side that has no number."""
    hidden = shot.pitch_deg > STEEP_DEG or abs(math.sin(math.radians(shot.yaw_deg))) > 0.75
    tags = []
    for square in SQUARES if hidden else ():
        if owner := position.owner(square):
            height = len(position.caps(square))
            (x, y), (colour, ink) = project(tip_mm(square, height)), _OWNERS_TAG[owner]
            number = Text(f" {height} ", 17, ink, bold=True)
            tags.append(Panel([number], (x, y + 36), padding=3, colour=(*colour[:3], 240)))
    return tags


# The card that says what is happening in a game of Iceberg, and what to do next.


_WIDTH = 560.0


def describe_move(position: Position, move: Move) -> str:
    names = {**squares(move), "bases": format_list(SQUARE_NAMES[at] for at in bases_sunk(position, move))}
    if taken := caps_taken(position, move):
        return ngettext(
            "{origin} to {target} takes {n} cap, and sinks {bases}.",
            "{origin} to {target} takes {n} caps, and sinks {bases}.",
            taken,
            **names,
        )
    return _("{origin} to {target} sinks {bases}.", **names)


def _advice(choice: MoveChoice, hint: Move | None, valuing: bool) -> str:
    if move := choice.aimed:
        sentence = describe_move(choice.position, move)
        return _("Hint: {sentence}", sentence=sentence) if move == hint else sentence
    if valuing:
        return _("Working out the value of each move…")
    if choice.origin is None:
        return _("Drag or click one of the ringed stacks.")
    return ngettext(
        "{origin} moves {n} square. Go to a green base. Dark ones would sink.",
        "{origin} moves {n} squares. Go to a green base. Dark ones would sink.",
        len(choice.position.caps(choice.origin)),
        origin=SQUARE_NAMES[choice.origin],
    )


def status_panel(game: Game, choice: MoveChoice, jumping: bool, hint: Move | None, valuing: bool) -> Panel:
    """While `jumping`, the last move is still being shown. While `valuing`, move values are awaited."""
    turn = game.position.turn
    if jumping:
        before, last = game.positions[-2], game.moves[-1]
        heading = _("{side} plays {origin} to {target}", side=side_label(before.turn), **squares(last))
        line = describe_move(before, last)
    elif game.player(turn).level:
        heading, line = _("{side} is thinking…", side=side_label(turn)), " "
    else:
        heading, line = _("{side} to move", side=side_label(turn)), _advice(choice, hint, valuing)
    if skipped := game.skipped_after(len(game.moves) - jumping):
        heading = f"{describe_skip(skipped)} {heading}"
    rows = [
        Text(heading, 18, bold=True, align="centre", width=_WIDTH),
        Text(line, 15, MUTED, align="centre", width=_WIDTH),
    ]
    return Panel(rows, "top", _WIDTH, gap=2, padding=10)


# What a replay says about a graded move. It names the two squares, as a family knows no notation.


def moved(side: Colour, move: Move) -> str:
    return _("{side} moved from {origin} to {target}.", side=side_label(side), **squares(move))


def about_to_move(grade: Grade) -> str:
    side = side_label(grade.mover)
    return _("{side} is about to move from {origin} to {target}.", side=side, **squares(grade.move))


def best_move(grade: Grade) -> str:
    return _("The best move is from {origin} to {target}.", **squares(grade.best))


def verdict(grade: Grade) -> str:
    lost = grade.caps_given_away
    if not lost:
        return _("No move was better.")
    if not grade.changed_result:
        return ngettext("That gave away {n} cap.", "That gave away {n} caps.", lost)
    if not grade.before.winner:
        return _("That turned a draw into a loss.")
    return _("That turned a win into a loss.") if grade.after.winner else _("That turned a win into a draw.")


def blunder(number: int, grade: Grade) -> str:
    sentences = (
        _("It was move {number}.", number=number),
        moved(grade.mover, grade.move),
        verdict(grade),
        best_move(grade),
    )
    return " ".join(sentences)


def prospect(outcome: Outcome) -> str:
    if not outcome.winner:
        return _("With perfect play from here, it is a draw.")
    most, least = max(outcome.score), min(outcome.score)
    return _(
        "With perfect play from here, {side} wins {most}-{least}.",
        side=side_label(outcome.winner),
        most=most,
        least=least,
    )


# A move drawn on the iceberg, as an arrow from its stack to its landing.


BEST: Rgba = (110, 240, 100, 255)
PLAYED: Rgba = (255, 150, 40, 255)
_EDGE: Rgba = (10, 40, 70, 220)
_HEAD_MM = 11.0
_BOW_MM = 16.0
_STEPS = 24


def move_arrow(position: Position, move: Move, colour: Rgba) -> list[Overlay]:
    start, end = (tip_mm(square, len(position.caps(square))) for square in (move.origin, move.target))
    arc = np.array([arc_mm(start, end, step / _STEPS, 8 + 5 * move.distance) for step in range(_STEPS + 1)])
    side = np.cross(np.subtract(end, start), (0, 0, 1))
    side = side / np.linalg.norm(side)
    # An arrow along a file is seen end on from the table, so it bows to one side as well.
    arc += np.outer(np.sin(np.linspace(0, np.pi, _STEPS + 1)), side) * _BOW_MM * side[0] ** 2
    shaft = arc[np.linalg.norm(arc - end, axis=1) > _HEAD_MM]
    side = np.cross(end - shaft[-1], (0, 0, 1))
    side *= _HEAD_MM * 0.45 / np.linalg.norm(side)
    along = end - shaft[-1]
    fin = np.cross(along, side) / np.linalg.norm(along)
    # Two crossed triangles, so that the head shows from every side.
    heads = [_points(np.array([shaft[-1] + wing, end, shaft[-1] - wing])) for wing in (side, fin)]
    return [
        Line(ring_mm(move.target, 18), colour, 4),
        Line(_points(shaft), _EDGE, 9, on_top=True),
        *(Line((*head, head[0]), _EDGE, 4, on_top=True) for head in heads),
        Line(_points(shaft), colour, 5.5, on_top=True),
        *(Mark(head, colour, on_top=True) for head in heads),
    ]


def _points(rows: np.ndarray) -> tuple[tuple[float, float, float], ...]:
    return tuple((x, y, z) for x, y, z in rows.tolist())
