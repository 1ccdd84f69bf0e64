"""Kippelino as it is shown: the table with its tower, pile and spare discs, and a tower's film."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import accumulate

import numpy as np
from PIL import Image

from kippelino_sim.model.deck import Board, Deck
from kippelino_sim.model.geometry import board_rings
from kippelino_sim.model.meshes import board_prism, plate_prism, prism_mesh
from kippelino_sim.model.moves import Adjust, Concede, PlaceBoard, PlaceDisc
from kippelino_sim.model.pieces import (
    Array,
    Piece,
    Pieces,
    board_indices,
    compose,
    plate_discs,
    pose_array,
    yaw_quat,
)
from kippelino_sim.model.text import _, ngettext
from kippelino_sim.model.tower import Step, TowerFile, blend_poses
from kippelino_sim.render.art import (
    BEECH,
    COLOUR_RGB,
    FRAME,
    board_back,
    board_front,
    extent_mm,
    plate_face,
    wood,
)
from kippelino_sim.render.camera import NARROWEST_ASPECT, PITCH_RANGE_DEG, Shot, fitted, framing
from kippelino_sim.render.film import Film, eased, even_times_s
from kippelino_sim.render.garden import GARDEN, TABLE, TABLE_TILE_MM, painted
from kippelino_sim.render.scene import (
    Ground,
    Item,
    Line,
    Mark,
    Model,
    Overlay,
    Rect,
    Rgba,
    Scene,
    Size,
    Texture,
    at_height,
    card_model,
    circle_points,
    closed,
    disc_model,
    on_piece,
)

TEXTURE_PX = 512  # along a board's longer side
DISC_SIDE = np.array([200, 134, 72])
HAND_OPACITY = 0.56
MARKED_GLOW: Rgba = (255, 40, 24, 120)
MARKED_EDGE: Rgba = (255, 70, 48, 255)
RAVEN_UP = (0.0, 1.0, 0.0, 0.0)
CLASSIC_LENGTH_MM = 87.0
TABLE_RADIUS_MM = 196.0  # at that length

CARRY_S: dict[type, float] = {PlaceBoard: 1.0, PlaceDisc: 0.55, Adjust: 0.5}
PAUSE_S = 0.2  # after each move
FREE_PIECE_S = 0.25
LONGEST_FREE_BUILD_S = 8.0
PITCH_DEG = 14.0  # low enough to see the discs between the levels
HOVER_MM = 10.0
FLIP_MM = 30.0  # room for a board to turn over
FALL_FILL = 0.7  # of the picture, which leaves room for a timeline
FLIGHT_SHARE = 0.78  # of a carry; the rest lowers the piece

# A window of any shape shows at least what this one does.
REFERENCE_SIZE = (720 * NARROWEST_ASPECT, 720.0)
_FLAT_LENS = 2.5  # nearly a plan or an elevation, in which what is level looks level


class Table:
    """Turns a deck's pieces into items. Get one with `table_for`, which keeps its models."""

    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        extents = [extent_mm(board_rings(deck, board)[0]) for board in (None, *deck.boards)]
        self._length_mm = float(np.max([*extents, deck.plate.size_mm]))
        self.board_reach_mm = np.max(extents, axis=0) / 2  # along x and y, of any board that is not turned
        self.scale = self._length_mm / CLASSIC_LENGTH_MM  # of the whole layout
        self._boards: dict[str | None, Model] = {}
        self._unmarked: dict[str | None, Model] = {}
        self._disc = disc_model(deck.disc.radius_mm, deck.disc.height_mm, _disc_face())
        face = plate_face(deck, TEXTURE_PX / self._length_mm, cut=False)
        plate = card_model(prism_mesh("plate", plate_prism(deck)), face, Image.new("RGB", face.size, FRAME))
        self._plate = Item(plate, (0, 0, deck.board.thickness_mm / 2), name="plate")
        self._supplies = lru_cache(maxsize=4)(self._lay_out_supplies)
        self._items: dict[int, tuple[Piece, Item]] = {}  # of the last scene, by the identity of their pieces
        self._ground = Ground(
            painted(TABLE),
            (TABLE_TILE_MM * self.scale, TABLE_TILE_MM * self.scale),
            panorama=painted(GARDEN),
            table_radius_mm=TABLE_RADIUS_MM * self.scale,
        )

    def _board(self, board_id: str | None) -> Board | None:
        return None if board_id is None else self.deck.board_by_id(board_id)

    def thickness_mm(self, board_id: str | None) -> float:
        return board_prism(self.deck, self._board(board_id))[2]

    def _board_model(self, board_id: str | None) -> Model:
        if board_id not in self._boards:
            board = self._board(board_id)
            px_per_mm = TEXTURE_PX / self._length_mm
            front = board_front(self.deck, board, px_per_mm, cut=False)
            back = board_back(self.deck, board, px_per_mm, cut=False)
            self._boards[board_id] = card_model(
                prism_mesh("board", board_prism(self.deck, board)), front, back
            )
        return self._boards[board_id]

    def unmarked_model(self, board_id: str | None) -> Model:
        """A board with no spots, which would be taken for those of a see-through board above it."""
        if board_id not in self._unmarked:
            model, px_per_mm = self._board_model(board_id), TEXTURE_PX / self._length_mm
            atlas = model.texture.image.copy()
            atlas.paste(board_front(self.deck, self._board(board_id), px_per_mm, cut=False, symbols=False))
            self._unmarked[board_id] = replace(model, texture=Texture(atlas))
        return self._unmarked[board_id]

    def paint_boards(self) -> None:
        """Make all the art now, perhaps in the background, and not as each board first shows."""
        for board_id in self.deck.ids:
            self.unmarked_model(board_id)

    def item(self, piece: Piece) -> Item:
        if piece.kind == "disc":
            return Item(self._disc, piece.at_mm, piece.quat, name="disc")
        name = f"board {piece.board_id}" if piece.board_id else "board"
        return Item(self._board_model(piece.board_id), piece.at_mm, piece.quat, name=name)

    def in_hand(self, piece: Piece) -> Item:
        """A piece in hand: see-through, with a shadow that falls straight down."""
        return replace(
            self.item(piece), opacity=HAND_OPACITY if piece.kind == "board" else 0.85, shadow="plumb"
        )

    def pile_pieces(self, pile: Sequence[str]) -> list[Piece]:
        """The draw pile, raven up. Both `pile` and the result have the top board first."""
        pieces = []
        z_mm = 0.0
        for height, board_id in enumerate(reversed(pile)):
            thickness_mm = self.thickness_mm(board_id)
            at_mm = (-118 * self.scale, 52 * self.scale, z_mm + thickness_mm / 2)
            quat = compose(yaw_quat(14 + 3.5 * math.sin(height * 2.4)), RAVEN_UP)
            pieces.append(Piece("board", at_mm, quat, board_id))
            z_mm += thickness_mm
        return pieces[::-1]

    def spare_pieces(self, count: int) -> list[Piece]:
        """Spare discs in little stacks. The last one is the next to be taken."""
        disc = self.deck.disc
        pieces = []
        per_stack = max(3, math.ceil(count / 24) + 2)
        for index in range(count):
            stack, height = divmod(index, per_stack)
            # A sunflower's spiral packs the stacks closely without rows.
            reach_mm = disc.diameter_mm * 0.8 * math.sqrt(stack + 0.4)
            angle = stack * 2.4
            x = 112 * self.scale + disc.diameter_mm + reach_mm * math.cos(angle)
            y = 52 * self.scale + reach_mm * math.sin(angle)
            nudge_mm = disc.diameter_mm * 0.05
            at_mm = (x + nudge_mm * math.sin(index * 5), y + nudge_mm * math.cos(index * 3))
            pieces.append(Piece("disc", (*at_mm, disc.height_mm * (height + 0.5)), yaw_quat(index * 67)))
        return pieces

    def _lay_out_supplies(self, pile: tuple[str, ...], spare_discs: int) -> list[Item]:
        boards = self.pile_pieces(pile)
        # Only the top raven shows, so plain boards stand in for the rest and their art can wait.
        for index, piece in enumerate(boards[1:], 1):
            if self.deck.board_by_id(pile[index]).outline_mm is None:
                boards[index] = replace(piece, board_id=None)
        return [self.item(piece) for piece in (*boards, *self.spare_pieces(spare_discs))]

    def outline(self, piece: Piece, colour: Rgba, width_px: float = 2.5, on_top: bool = False) -> Line:
        """A line round a piece's upper face."""
        if piece.kind == "disc":
            ring = circle_points((0, 0), self.deck.disc.radius_mm)
            height_mm = self.deck.disc.height_mm
        else:
            ring, _, height_mm = board_prism(self.deck, self._board(piece.board_id))
        return Line(closed(on_piece(piece, ring, height_mm / 2)), colour, width_px, on_top)

    def spot_rings(self, board: Piece, colours: Sequence[str]) -> list[Overlay]:
        """Halos that make some of a board's spots stand out."""
        if not (layout := self._board(board.board_id)):
            return []
        overlays = list[Overlay]()
        z_mm = self.thickness_mm(board.board_id) / 2
        radius_mm = self.deck.board.spot_diameter_mm / 2
        for colour in colours:
            rings = (circle_points(layout.spot_mm(colour), radius_mm * grown) for grown in (1.12, 1.42))
            inner, outer = (on_piece(board, ring, z_mm) for ring in rings)
            overlays += [
                Mark(outer, (*COLOUR_RGB[colour], 70)),
                Line(closed(inner), (255, 255, 255, 255), 3.5),
                Line(closed(outer), (*COLOUR_RGB[colour], 255), 3),
            ]
        return overlays

    def scene(
        self,
        pieces: Sequence[Piece],
        pile: Sequence[str] = (),
        spare_discs: int = 0,
        hand: Sequence[Piece] = (),
        marked_level: int | None = None,
        overlays: Sequence[Overlay] = (),
    ) -> Scene:
        """The whole table. `pile` has the top board first, and `marked_level` is painted red."""
        # What stands still keeps its item, which a renderer then knows at a glance.
        pairs = [self._items.get(id(piece)) or (piece, self.item(piece)) for piece in pieces]
        self._items = {id(pair[0]): pair for pair in pairs}
        items = [item for _, item in pairs]
        lines = list(overlays)
        if marked_level:
            marked = board_indices(pieces)[marked_level - 1]
            items[marked] = replace(items[marked], glow=MARKED_GLOW)
            lines.append(self.outline(pieces[marked], MARKED_EDGE, 3, on_top=True))
        lines += [self.outline(piece, (255, 255, 255, 230), 2) for piece in hand if piece.kind == "board"]
        items += [self._plate, *self._supplies(tuple(pile), spare_discs), *map(self.in_hand, hand)]
        return Scene(self._ground, tuple(items), tuple(lines), 190 * self.scale)

    def shot(self, pieces: Sequence[Piece]) -> Shot:
        """The usual view of the whole table, which rises with the tower and backs away from a tall one."""
        height_mm = max((piece.at_mm[2] for piece in pieces), default=0.0)
        distance_mm = max(335 * self.scale, 2.6 * height_mm + 140 * self.scale)
        return Shot((0.0, 8 * self.scale, round(0.55 * height_mm + 4 * self.scale, 1)), distance_mm)

    def portrait(self, pieces: Sequence[Piece], size: Size, fill: float = 0.8) -> Shot:
        """A close view of just these pieces and the plate, for a picture of this size."""
        items = [self._plate, *map(self.item, pieces)]
        return framing(items, size, yaw_deg=-20, pitch_deg=15, fill=fill)


@lru_cache(maxsize=4)
def table_for(deck: Deck) -> Table:
    return Table(deck)


def spare_disc_count(deck: Deck, pieces: Sequence[Piece]) -> int:
    """How many of the deck's discs are not among the pieces."""
    return max(0, 2 * len(deck.boards) - sum(piece.kind == "disc" for piece in pieces))


@cache
def _disc_face() -> Texture:
    """Darker at the rim and down the side, so that a disc stands out on a board."""
    reach = np.hypot(*np.meshgrid(*[np.linspace(-1, 1, 128)] * 2))[:, :, None]
    grain = np.asarray(wood((128, 128), BEECH), dtype=float)
    face = grain + (DISC_SIDE - grain) * np.clip((reach - 0.8) / 0.11, 0, 1)
    return Texture(Image.fromarray(face.astype(np.uint8)))


def corners_mm(table: Table, pieces: Pieces) -> Array:
    """n×3: the outlines of the plate and of these pieces."""
    deck = table.deck
    points = [*at_height(plate_prism(deck)[0], 0.0)]
    for piece in pieces:
        if piece.kind == "disc":
            points += on_piece(piece, circle_points((0, 0), deck.disc.radius_mm, 8), deck.disc.height_mm / 2)
        else:
            board = deck.board_by_id(piece.board_id) if piece.board_id else None
            points += on_piece(piece, board_rings(deck, board)[0])
    return np.array(points)


def side_view(points_mm: Array, room: Rect) -> Shot:
    """A shot from the side that holds the points within `room`, from each of the four sides."""
    low, high = points_mm.min(axis=0), points_mm.max(axis=0)
    middle_mm = (low + high) / 2 * (1, 1, 0)
    around_mm = points_mm - middle_mm
    turned_mm = around_mm[:, [1, 0, 2]] * (-1, 1, 1)
    all_round_mm = np.vstack([around_mm, turned_mm, around_mm * (-1, -1, 1), turned_mm * (-1, -1, 1)])
    aim = Shot(pitch_deg=PITCH_RANGE_DEG[0], lens=_FLAT_LENS)
    return fitted(all_round_mm + middle_mm, aim, REFERENCE_SIZE, room)


def top_view(points_mm: Array, room: Rect) -> Shot:
    """A shot from above that holds the points within `room`."""
    return fitted(points_mm, Shot(pitch_deg=PITCH_RANGE_DEG[1], lens=_FLAT_LENS), REFERENCE_SIZE, room)


class TowerFilm(Film):
    """The film of a file's last tower, which must have its recording.

    Pieces are carried to their places, and then move only as recorded.
    """

    def __init__(self, tower: TowerFile) -> None:
        self.tower = tower
        self.table = table_for(tower.deck)
        self.steps = tower.build.steps or ()
        self.is_free = tower.build.free_pieces is not None
        self.move_ends_s = tuple(accumulate(map(_length_s, self.steps)))
        self._start: Pieces = () if self.is_free else plate_discs(tower.deck)
        self.pieces_at = lru_cache(maxsize=1)(self._work_out_pieces)
        self._shot_after = lru_cache(maxsize=4)(self._work_out_shot)

    def pieces_after(self, move_number: int) -> Pieces:
        return self.steps[move_number - 1].pieces if move_number else self._start

    def release_s(self, move_number: int) -> float:
        """When the hand has put this move's pieces down."""
        return self.end_s(move_number - 1) + _carry_s(self.steps[move_number - 1])

    def has_collapsed(self, time_s: float) -> bool:
        number = self.move_at(time_s)
        collapse = self.steps[number - 1].collapse if number else None
        if collapse is None:
            return False
        return time_s >= min(self.release_s(number) + collapse.after_s, self.end_s(number))

    def _work_out_pieces(self, time_s: float) -> Pieces:
        number = self.move_at(time_s)
        if not number:
            return self._start
        step = self.steps[number - 1]
        since_s = time_s - self.release_s(number)
        if since_s < 0:
            return self._carried(self.pieces_after(number - 1), step, 1 + since_s / _carry_s(step))
        if not step.motion or since_s >= step.motion.duration_s:
            return step.pieces
        poses = step.motion.poses_at(since_s)
        moved = np.any(poses != step.motion.poses[0], axis=1).tolist()
        rows = zip(step.placed, poses.tolist(), moved, strict=True)
        return tuple(piece.posed(pose) if has_moved else piece for piece, pose, has_moved in rows)

    def _carried(self, before: Pieces, step: Step, fraction: float) -> Pieces:
        if step.move is None:
            count, part = divmod(fraction * len(step.placed), 1)
            lowering = step.placed[int(count) : int(count) + 1]
            lift_mm = 2 * HOVER_MM * self.table.scale * (1 - eased(part))
            return (*step.placed[: int(count)], *(piece.raised(lift_mm) for piece in lowering))
        sources = {
            "board": self.table.pile_pieces(self._pile(before))[:1],
            "disc": self.table.spare_pieces(self._spares(before))[::-1],
        }
        pieces = []
        for index, end in enumerate(step.placed):
            start = before[index] if index < len(before) else (sources[end.kind] or [end]).pop(0)
            if start == end:
                pieces.append(end)
            elif isinstance(step.move, Adjust):
                pieces.append(_between(start, end, eased(fraction)))
            else:
                pieces.append(self._flown(start, end, fraction))
        return tuple(pieces)

    def _flown(self, start: Piece, end: Piece, fraction: float) -> Piece:
        """A piece on its way: up first and then across, so that it clears the tower."""
        flight = min(fraction / FLIGHT_SHARE, 1.0)
        scale = self.table.scale
        piece = _between(start, end, eased(flight * 1.15 - 0.15))
        rise_mm = (end.at_mm[2] + HOVER_MM * scale - start.at_mm[2]) * eased(flight * 1.8)
        arc_mm = FLIP_MM * scale * math.sin(math.pi * flight) ** 2 * (1 if end.kind == "board" else 0.5)
        lowered_mm = HOVER_MM * scale * eased((fraction - FLIGHT_SHARE) / (1 - FLIGHT_SHARE))
        return piece.raised(start.at_mm[2] + rise_mm + arc_mm - lowered_mm - piece.at_mm[2])

    def _pile(self, pieces: Pieces) -> tuple[str, ...]:
        return () if self.is_free else self.tower.build.order[len(board_indices(pieces)) :]

    def _spares(self, pieces: Pieces) -> int:
        return 0 if self.is_free else spare_disc_count(self.tower.deck, pieces)

    def _marked_level(self, time_s: float) -> int | None:
        collapse = self.has_collapsed(time_s) and self.steps[self.move_at(time_s) - 1].collapse
        return collapse.level if collapse else None

    def scene_at(self, time_s: float) -> Scene:
        pieces = self.pieces_at(time_s)
        marked = self._marked_level(time_s)
        return self.table.scene(pieces, self._pile(pieces), self._spares(pieces), marked_level=marked)

    def _work_out_shot(self, move_number: int) -> Shot:
        if self.is_free and self.steps:
            return self.table.portrait((*self.steps[0].placed, *self.steps[0].pieces), (16, 9), fill=0.55)
        shot = self.table.shot(self.steps[move_number - 1].placed if move_number else self._start)
        if move_number and (step := self.steps[move_number - 1]).collapse:  # or it may fall out of sight
            boards = [
                self.table.item(piece) for piece in (*step.placed, *step.pieces) if piece.kind == "board"
            ]
            whole = framing(boards, (16, 9), 0, PITCH_DEG, FALL_FILL)
            return replace(whole, distance_mm=max(whole.distance_mm, shot.distance_mm))
        return replace(shot, pitch_deg=PITCH_DEG)

    def shot_at(self, time_s: float) -> Shot:
        return self._shot_after(self.move_at(time_s))

    def caption_at(self, time_s: float) -> str:
        number = self.move_at(time_s)
        boards = len(board_indices(self.pieces_at(time_s)))
        total = len(self.tower.build.order)
        step = self.steps[number - 1] if number else None
        if step and step.collapse and self.has_collapsed(time_s):
            if step.collapse.touched == "table":
                return _("Collapsed: level {level} touched the table", level=step.collapse.level)
            return _("Collapsed: level {level} touched the plate", level=step.collapse.level)
        if step and isinstance(step.move, Concede):
            return _("Given up")
        if self.is_free:
            return ngettext("{n} card", "{n} cards", boards)
        if step and time_s >= self.duration_s and step.finishes_tower(total):
            return ngettext("Topped out: the card stands", "Topped out: all {n} cards stand", total)
        return _("Level {level} of {total}", level=boards, total=total) if boards else _("The bare plate")

    def portrait(self, size: Size) -> tuple[Scene, Shot]:
        pieces = self.pieces_after(len(self.steps))
        scene = self.table.scene(pieces, marked_level=self._marked_level(self.duration_s))
        return scene, self.table.portrait(pieces, size)

    def exhibit_at(self, time_s: float) -> Sequence[Item]:
        return self.table.scene(self.pieces_at(time_s)).items

    def key_times_s(self) -> list[float]:
        times_s = {0.0, *self.move_ends_s}
        for number, step in enumerate(self.steps, start=1):
            release_s = self.release_s(number)
            times_s.update(even_times_s(self.end_s(number - 1), release_s))
            if step.motion:
                times_s.update(even_times_s(release_s, release_s + step.motion.duration_s))
                # Even times alone would cut the corner of an impact.
                times_s.update((release_s + step.motion.times_s).tolist())
        return sorted(times_s)


def _carry_s(step: Step) -> float:
    if step.move is None:
        return min(FREE_PIECE_S * len(step.placed), LONGEST_FREE_BUILD_S)
    return CARRY_S.get(type(step.move), 0.0)


def _length_s(step: Step) -> float:
    return _carry_s(step) + (step.motion.duration_s if step.motion else 0.0) + PAUSE_S


def _between(start: Piece, end: Piece, fraction: float) -> Piece:
    return end.posed(blend_poses(pose_array([start]), pose_array([end]), fraction)[0])
