"""Iceberg as it is shown: its scenes and film, and its words in the user's language.

The `iceberg` package itself draws nothing and speaks only English.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise

import numpy as np
import trimesh
from PIL import Image, ImageDraw

from iceberg import Colour, Game, Move, Outcome, Player, Position, Score
from iceberg.rules import FILES, RANKS, SQUARE_NAMES, SQUARES, SUNK
from kippelino_sim.model.deck import Point, Vector
from kippelino_sim.model.meshes import PYRAMIDS_MM, shipped_mesh
from kippelino_sim.model.pieces import yaw_quat
from kippelino_sim.model.text import N_, _, ngettext
from kippelino_sim.render.camera import Shot
from kippelino_sim.render.film import Film, eased
from kippelino_sim.render.scene import (
    CLEAR,
    WHITE,
    Ground,
    Item,
    Line,
    Mark,
    Model,
    Overlay,
    Rgb,
    Rgba,
    Scene,
    Size,
    Texture,
    at_height,
    circle_points,
    closed,
    faceted_model,
)
from kippelino_sim.render.text import text_mask

# Red is light with a dark number on a white disc, and Blue dark with a white one, so greyscale parts them.
CAP_RGB: dict[Colour, Rgb] = {Colour.RED: (255, 84, 58), Colour.BLUE: (26, 48, 158)}
DEEP: Rgb = (7, 46, 78)
FLOE_RADIUS_MM = 7.0

_RIM_RGB: dict[Colour, Rgb] = {Colour.RED: (255, 222, 200), Colour.BLUE: (150, 190, 255)}
_FACE_PX = (144, 256)
_SEA_PX = 512

PITCH_MM = 40.0
DRAUGHT_MM = 6.0  # how deep a base stands in the water
NESTING_MM = 5.5  # how far a cap's tip is above the tip that it covers
CAP_HEIGHT_MM = PYRAMIDS_MM["small"][1]
LIFT_MM = 7.0  # of a chosen stack
HOP_S = 0.5
SINK_S = 0.9
REST_S = 0.1  # before the next move may begin

_RADIUS_MM = 170.0
_FOAM = (236, 250, 255)
# Tints past white, which make up for the warm lamp on steep faces. Blue looks toward it, at their shade.
_DAYLIGHT = {Colour.RED: (272, 296, 326), Colour.BLUE: (350, 372, 396)}

COMPUTERS = {
    "easy": N_("Easy computer"),
    "medium": N_("Medium computer"),
    "hard": N_("Hard computer"),
    "perfect": N_("Perfect computer"),
}
_OBJECTIONS = {
    "game-over": N_("The game is over."),
    "no-stack": N_("There is no stack on {origin}."),
    "not-yours": N_("The stack on {origin} is {other}'s, and {side} is to move."),
    "straight-line": N_("A stack moves in a straight line."),
    "no-diagonals": N_("The orthogonal variant has no diagonal moves."),
    "sunk": N_("The base on {target} has sunk."),
}

PAUSE_S = 0.35  # before each move


class IcebergFilm(Film):
    """The film of a game, seen from Red's side."""

    def __init__(self, game: Game) -> None:
        self.game = game
        lengths_s = map(move_length_s, game.positions, game.moves)
        self.move_ends_s = tuple(accumulate(PAUSE_S + length_s for length_s in lengths_s))

    def position_at(self, time_s: float) -> Position:
        """The position after the last move that has ended."""
        number = self.move_at(time_s)
        return self.game.positions[number - (time_s < self.end_s(number))]

    def scene_at(self, time_s: float) -> Scene:
        number = self.move_at(time_s)
        if time_s >= self.end_s(number):
            return position_scene(self.game.positions[number])
        since_s = time_s - self.end_s(number - 1) - PAUSE_S
        return move_scene(self.game.positions[number - 1], self.game.moves[number - 1], since_s)

    def shot_at(self, time_s: float) -> Shot:
        return replace(home_shot(), target_mm=(0.0, -12.0, 14.0), distance_mm=505.0)

    def caption_at(self, time_s: float) -> str:
        position = self.position_at(time_s)
        if outcome := position.outcome:
            return headline(outcome)
        return score_line(position.score)

    def portrait(self, size: Size) -> tuple[Scene, Shot]:
        return self.scene_at(self.duration_s), home_shot()

    def exhibit_at(self, time_s: float) -> Sequence[Item]:
        """The pyramids alone, in their own colours."""
        items = self.scene_at(time_s).items
        return [replace(item, tint=WHITE) for item in items if not item.name.startswith("floe")]


def position_scene(
    position: Position,
    near: Colour = Colour.RED,
    lifted: int | None = None,
    base_glows: Mapping[int, Rgba] | None = None,
    overlays: Sequence[Overlay] = (),
    carried_mm: Vector | None = None,
) -> Scene:
    """A position at rest. With `carried_mm`, the `lifted` stack is there and not over its base."""
    items = list[Item]()
    foam = list[Overlay]()
    for square in _standing(position):
        x, y, z = tip_mm(square)
        items.append(_base(square, (base_glows or {}).get(square, CLEAR)))
        at_mm = (carried_mm or (x, y, z + LIFT_MM)) if square == lifted else (x, y, z)
        items += _stack(position.caps(square), at_mm)
        foam += _foam(square)
    return _scene(items, [*foam, *overlays], near)


def move_scene(position: Position, move: Move, time_s: float, near: Colour = Colour.RED) -> Scene:
    """A legal move from `position`, so long after it began."""
    if time_s <= 0 or time_s >= move_length_s(position, move):
        return position_scene(position if time_s <= 0 else position.play(move), near)
    stops = _stops(position, move)
    hops = min(time_s / HOP_S, len(stops) - 1)
    done = int(hops)
    carried = stops[: done + 1]
    at_mm = tip_mm(stops[done])
    if hops > done:
        at_mm = arc_mm(at_mm, tip_mm(stops[done + 1], len(position.caps(stops[done + 1]))), hops - done)
    items = list(_stack("".join(position.caps(square) for square in reversed(carried)), at_mm))
    sinks_at_s = _sinks_at_s(stops, move)
    overlays = list[Overlay]()
    for square in _standing(position):
        sunk = max(0.0, (time_s - sinks_at_s.get(square, math.inf)) / SINK_S)
        if square not in carried:
            items += _stack(position.caps(square), tip_mm(square))
        if sunk < 1:
            items.append(_base(square, sunk=sunk))
            overlays += _ripples(square, sunk) if sunk else _foam(square)
    return _scene(items, overlays, near)


def move_length_s(position: Position, move: Move) -> float:
    return max(_sinks_at_s(_stops(position, move), move).values()) + SINK_S + REST_S


def landings_s(position: Position, move: Move) -> list[float]:
    return [hop * HOP_S for hop in range(1, len(_stops(position, move)))]


def _stops(position: Position, move: Move) -> list[int]:
    """Where a stack touches down: on each stack in its way, which it carries on."""
    return [square for square in move.path if position.caps(square) or square == move.target]


def _sinks_at_s(stops: list[int], move: Move) -> dict[int, float]:
    """When each base starts to sink: once the stack has passed over it."""
    return {
        square: HOP_S * (hop + 0.4 + 0.6 * (square - start) / (end - start))
        for hop, (start, end) in enumerate(pairwise(stops))
        for square in range(start, end, move.path.step)
    }


def home_shot(near: Colour = Colour.RED) -> Shot:
    return Shot((0.0, -4.0 * near.sign, 14.0), 440.0, -9.0 if near is Colour.RED else 171.0, 47.0)


def centre_mm(square: int) -> Point:
    rank, file = divmod(square, FILES)
    return ((file - (FILES - 1) / 2) * PITCH_MM, (rank - (RANKS - 1) / 2) * PITCH_MM)


def base_size(square: int) -> str:
    return "medium" if square % 2 else "large"


def tip_mm(square: int, caps: int = 0) -> Vector:
    """The top of a base with so many caps on it."""
    return (*centre_mm(square), PYRAMIDS_MM[base_size(square)][1] - DRAUGHT_MM + caps * NESTING_MM)


def ring_mm(square: int, radius_mm: float) -> tuple[Vector, ...]:
    return closed(at_height(circle_points(centre_mm(square), radius_mm, 32), 0.1))


def arc_mm(start: Vector, end: Vector, share: float, rise_mm: float = 34.0) -> Vector:
    """A point of a hop. It rises before it travels, as a cap must leave the tip that it covers."""
    x, y, z = (a + (b - a) * eased(share) for a, b in zip(start, end, strict=True))
    return (x, y, z + rise_mm * max(0.0, 4 * share * (1 - share)) ** 0.7)


def _scene(items: list[Item], overlays: list[Overlay], near: Colour) -> Scene:
    lit = (replace(item, tint=_DAYLIGHT[near]) for item in items)
    return Scene(sea(), (*lit, *_floes(near)), tuple(overlays), _RADIUS_MM)


def _standing(position: Position) -> list[int]:
    return [square for square in SQUARES if position.squares[square] != SUNK]


def _stack(caps: str, base_tip_mm: Vector) -> Iterator[Item]:
    x, y, z = base_tip_mm
    for height, letter in enumerate(caps, 1):
        colour = Colour(letter)
        model = cap_model(colour, height if height == len(caps) else None)
        at_mm = (x, y, z + height * NESTING_MM - CAP_HEIGHT_MM)
        yield Item(model, at_mm, name=f"{colour.label.lower()} cap")


def _base(square: int, glow: Rgba = CLEAR, sunk: float = 0.0) -> Item:
    """A base. `sunk` runs from 0 to 1, while it keels over and fades into the deep."""
    model = base_model(base_size(square))
    name = f"base {SQUARE_NAMES[square]}"
    if not sunk:
        return Item(model, (*centre_mm(square), -DRAUGHT_MM), glow=glow, name=name)
    lean = 0.22 * sunk
    heading = square * 2.4
    quat = (math.sin(lean) * math.cos(heading), math.sin(lean) * math.sin(heading), 0.0, math.cos(lean))
    depth_mm = DRAUGHT_MM + 52 * sunk**1.7
    return Item(model, (*centre_mm(square), -depth_mm), quat, glow=(*DEEP, round(255 * sunk**3)), name=name)


@cache
def _foam(square: int) -> tuple[Overlay, ...]:
    """A pale shelf of ice just under the water, and foam along the waterline."""
    x, y = centre_mm(square)
    base_mm, height_mm = PYRAMIDS_MM[base_size(square)]
    half_mm = base_mm / 2 * (1 - DRAUGHT_MM / height_mm) + 0.3
    waterline = [(x + half_mm * dx, y + half_mm * dy) for dx, dy in ((1, 1), (-1, 1), (-1, -1), (1, -1))]
    shelf = []
    for corner in range(11):
        angle = math.tau * corner / 11 + square
        reach_mm = half_mm + 8.5 + 1.4 * math.sin(corner * 4 + square)
        shelf.append((x + reach_mm * math.cos(angle), y + reach_mm * math.sin(angle)))
    foam = Line(closed(at_height(waterline, 0.1)), (*_FOAM, 230))
    return Mark(at_height(shelf, 0.05), (190, 240, 255, 60)), foam


def _ripples(square: int, sunk: float) -> Iterator[Overlay]:
    for spread in (sunk, sunk - 0.25, sunk - 0.5):
        if spread > 0:
            yield Line(
                ring_mm(square, 11 + 20 * spread), (*_FOAM, round(230 * (1 - sunk**2))), 3.5 - 2 * spread
            )


@cache
def _floes(near: Colour) -> tuple[Item, ...]:
    """The letters along the near side, and the numbers along the left."""
    out_mm = near.sign * (PITCH_MM / 2 - 10)
    x_mm = -near.sign * FILES * PITCH_MM / 2 - out_mm
    y_mm = -near.sign * RANKS * PITCH_MM / 2 - out_mm
    places = {name: (centre_mm(file)[0], y_mm) for file, name in enumerate("abcde")}
    places |= {name: (x_mm, centre_mm(rank * FILES)[1]) for rank, name in enumerate("1234")}
    quat = yaw_quat(0 if near is Colour.RED else 180)
    return tuple(Item(floe_model(name), (*at, 0.2), quat, name=f"floe {name}") for name, at in places.items())


@cache
def cap_model(colour: Colour, number: int | None = None) -> Model:
    """A cap with pale edges. The top one shows the stack's height.

    The sides have no number, as two faces in sight would make 3 read as 33.
    """
    width, height = _FACE_PX
    side = Image.new("RGB", _FACE_PX, _RIM_RGB[colour])
    ImageDraw.Draw(side).polygon(
        [(width / 2, 26), (width - 14, height - 13), (14, height - 13)], CAP_RGB[colour]
    )
    front = side.copy()
    if number:
        x = width / 2
        y = height * 0.74
        is_red = colour is Colour.RED
        if is_red:
            ImageDraw.Draw(front).ellipse((x - 42, y - 48, x + 42, y + 48), WHITE)
        _write(front, str(number), (x, y), 94 if number < 10 else 56, (90, 8, 0) if is_red else WHITE)
    return _pyramid("small", front, side)


@cache
def base_model(size: str) -> Model:
    """Ice: blue at the water, frosted toward the tip, with bright edges."""
    width, height = _FACE_PX
    down = np.linspace(0, 1, height)[:, None]
    across = np.linspace(-1, 1, width)
    grain = Image.fromarray(np.random.default_rng(3).random((9, 22), np.float32))
    streaks = np.asarray(grain.resize(_FACE_PX, Image.Resampling.BICUBIC))
    edge = np.clip((np.abs(across) - down + 0.12) / 0.12, 0, 1)
    blue = np.clip(down**2.2 + 0.3 * (streaks - 0.5), 0, 1) * (1 - 0.8 * edge)
    pixels = np.array([246, 253, 255]) + blue[..., None] * np.array([-106, -38, -2])
    face = Image.fromarray(pixels.astype(np.uint8))
    return _pyramid(size, face, face)


@cache
def floe_model(name: str) -> Model:
    face = Image.new("RGB", (96, 96), (226, 245, 255))
    _write(face, name, (48, 48), 68, DEEP)
    mesh = trimesh.creation.cylinder(FLOE_RADIUS_MM, 3, sections=7)
    mesh.apply_transform(trimesh.transformations.rotation_matrix(ord(name), (0, 0, 1)))
    return faceted_model(mesh, Texture(face))


@cache
def sea() -> Ground:
    """The water. Whole numbers of waves fit the tile, so that it has no seam."""
    rng = np.random.default_rng(7)
    x = np.linspace(0, math.tau, _SEA_PX, endpoint=False, dtype=np.float32)
    y = x[:, None]

    def swell(waves: int, most: int) -> np.ndarray:
        sums = [
            np.sin(int(rng.integers(-most, most + 1)) * x + int(rng.integers(1, 2 * most)) * y + phase)
            for phase in (rng.random(waves) * math.tau).tolist()
        ]
        return np.sum(sums, axis=0) / math.sqrt(waves)

    glints = np.exp(-((swell(12, 6) / 0.16) ** 2)) * np.clip(0.5 + 0.6 * swell(5, 2), 0, 1)
    light = 0.5 + 0.13 * swell(9, 3) + 0.22 * glints
    pixels = np.array([0, 104, 158]) + light[..., None] * np.array([52, 92, 84])
    return Ground(Texture(Image.fromarray(pixels.clip(0, 255).astype(np.uint8))), (300, 300), DEEP, 0.84)


def _pyramid(size: str, front: Image.Image, side: Image.Image) -> Model:
    """A shipped pyramid with its origin under its middle. The back looks like the front."""
    base_mm, height_mm = PYRAMIDS_MM[size]
    atlas = Image.fromarray(np.hstack([np.asarray(front), np.asarray(side)]))
    model = faceted_model(shipped_mesh(f"pyramid-{size}"), Texture(atlas))
    x, y, z, normal_x, normal_y = model.vertices.T[:5]
    z += height_mm / 2
    # Just inside the picture, which would otherwise wrap round at its edges.
    middle = np.where(np.abs(normal_x) > 0.5, 0.75, 0.25)
    model.vertices[:, 6] = middle + 0.49 * (y * normal_x - x * normal_y) / base_mm
    model.vertices[:, 7] = 0.99 - 0.98 * z / height_mm
    return model


def _write(image: Image.Image, text: str, centre: tuple[float, float], size_px: float, ink: Rgb) -> None:
    mask = text_mask(text, size_px, bold=True)
    mask = mask.crop(mask.getbbox())
    image.paste(ink, (round(centre[0] - mask.width / 2), round(centre[1] - mask.height / 2)), mask)


def side_label(colour: Colour) -> str:
    return _("Red") if colour is Colour.RED else _("Blue")


def player_label(player: Player) -> str:
    return _(COMPUTERS[player.level]) if player.level else player.name


def squares(move: Move) -> dict[str, str]:
    """A move's `origin` and `target`, for a sentence."""
    return {"origin": SQUARE_NAMES[move.origin], "target": SQUARE_NAMES[move.target]}


def score_line(score: Score) -> str:
    return _("Red {red}, Blue {blue}", red=score.red, blue=score.blue)


def headline(outcome: Outcome) -> str:
    most, least = max(outcome.score), min(outcome.score)
    if outcome.winner:
        return _("{side} wins {most}-{least}", side=side_label(outcome.winner), most=most, least=least)
    return _("A {most}-{least} draw", most=most, least=least)


def describe_skip(skipped: Colour) -> str:
    return _("{side} has no move and is skipped.", side=side_label(skipped))


def describe_match(game: Game) -> str | None:
    """The result of a match, once its second game is over."""
    score = game.match_score
    if not score or not game.position.is_over:
        return None
    most, least = max(score), min(score)
    if not score.leader:
        return _("The match is drawn {most}-{least}.", most=most, least=least)
    side, name = side_label(score.leader), player_label(game.player(score.leader))
    winner = f"{side} ({name})" if name else side
    return _("{winner} wins the match {most}-{least}.", winner=winner, most=most, least=least)


def objection(position: Position, move: Move) -> str | None:
    """Why a move is illegal, as a sentence, or None if it is legal."""
    rule = position.broken_rule(move)
    if rule == "distance":
        height = len(position.caps(move.origin))
        return ngettext(
            "A stack of {n} moves exactly {n} square.", "A stack of {n} moves exactly {n} squares.", height
        )
    side, other = side_label(position.turn), side_label(position.turn.opponent)
    return rule and _(_OBJECTIONS[rule], side=side, other=other, **squares(move))
