"""What a player's hand is doing: placing a piece, or adjusting a level.

Points on the table are complex numbers here.
"""

from __future__ import annotations

import cmath
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np
import shapely

from kippelino_sim.game.hand import Hand
from kippelino_sim.game.view import View
from kippelino_sim.model.deck import Deck, Point
from kippelino_sim.model.errors import IllegalMove
from kippelino_sim.model.geometry import as_point, board_polygon, nearest_on_segment, on_table
from kippelino_sim.model.moves import Adjust, PlaceBoard, PlaceDisc
from kippelino_sim.model.pieces import (
    LEAN_DEG,
    Array,
    Piece,
    board_indices,
    board_over,
    disc_on,
    max_tilt_deg,
    yaw_quat,
)
from kippelino_sim.model.text import N_, _
from kippelino_sim.physics.shapes import shapes_of
from kippelino_sim.physics.statics import Statics
from kippelino_sim.render.art import COLOUR_RGB
from kippelino_sim.render.marks import (
    ALLOWED,
    DARK,
    FAINT,
    GOLD,
    GOOD,
    HINT,
    REFUSED,
    arrow_along,
    ring,
    tick,
)
from kippelino_sim.render.scene import Line, Mark, Overlay
from kippelino_sim.render.tower import Table, table_for
from kippelino_sim.rules import (
    ADJUST_LIMIT_DEG,
    ADJUST_LIMIT_MM,
    colours_left,
    overlaps_board,
    touched_colours,
)
from kippelino_sim.viewer.balance import tipping_level
from kippelino_sim.viewer.play.advice import (
    NEAR_ENOUGH_DEG,
    Advice,
    turned,
    within,
)

STEP_MM, FINE_STEP_MM = 1.0, 0.1
STEP_DEG, FINE_STEP_DEG = 5.0, 0.5
FINE_GAIN = 0.25  # of the pointer's travel
LEASH_MM = 30.0  # in fine mode, a pointer this far off pulls the piece along
JUMP_MM = 8.0  # a longer move of the pointer is no careful one
MAGNET_MM = 2.5
TURN_EASE_S = 0.05
VISIBLE_ERROR_MM = 1.0  # a hand this shaky is seen to tremble
_DEG_PER_MM = 2.0  # of trembling, as in the hands that can be chosen

Poses = dict[int, Piece]  # by the index that each piece has, or will have, in the tower

_FLATTEST_UP = 0.1  # keeps a board on edge from dividing by zero

KNOB_RADIUS_MM = 7.5  # at classic's scale

DRAG_GAIN = 0.4  # of the pointer's travel, for a level that is slid
_LONGEST_SLIDE_MM = ADJUST_LIMIT_MM - 0.01  # so that rounding cannot pass the limit

# Where a drawn board lies beside the tower, to be loaded. Places are at classic's scale.
BENCH_MM = (-110.0, -30.0)
WAITING_DISC_MM = (-50.0, -56.0)

HOVER_MM = 1.6  # low, so that a piece is seen over the very place where it will land
RAISED_MM = 7.0  # where the way down begins
REACH_MM = 300.0

NEAR_THE_TOWER_MM = 60.0
# The child's helper. Its magnet leaves some of each miss, so that care still counts.
MAGNET_REACH_MM, MAGNET_KEEPS = 26.0, 0.5
HELPED_STEP_DEG = 60.0  # three of these make half a turn
KNOB_MAGNET_DEG = 25.0
KNOB_STEP_DEG = 15.0

DISC_MAGNET_MM = 14.0
_COLOUR_NAMES = {"red": N_("red"), "green": N_("green"), "blue": N_("blue"), "yellow": N_("yellow")}
_DISC_RULES = ("touch-the-colour", "no-overlap", "on-the-board")


class Tool(ABC):
    """What a person's hand is doing. It only ever previews a move, so aiming cannot disturb the tower."""

    aim: Aim
    fine = False  # fine mode is switched on, until this tool is put away
    turns = False
    step_deg = STEP_DEG

    def __init__(self, view: View, hand: Hand) -> None:
        self.view, self.table, self._hand = view, table_for(view.deck), hand
        self.trembles = hand.error_mm >= VISIBLE_ERROR_MM
        self.linger_mm = 0.0  # more trembling, from hovering over the tower
        self._clock_s = 0.0
        # Each frame asks several times about the same move.
        self._why_not, self._preview = lru_cache(2)(view.why_not), lru_cache(2)(view.preview)

    @abstractmethod
    def plane(self) -> tuple[Array, Array]:
        """A point of the plane in which the pointer moves the hand, and its normal."""

    @abstractmethod
    def prompt(self) -> str:
        """What to do next."""

    def how(self) -> str:
        """Which gestures or keys do it."""
        return ""

    def poses(self) -> Poses:
        """The pieces that are not where the tower has them."""
        return {}

    def in_hand(self) -> Sequence[int]:
        return ()

    def overlays(self, shown: Poses) -> list[Overlay]:
        return []

    def refusal(self) -> IllegalMove | None:
        """Why the piece may not go where it is aimed."""
        return None

    def warning(self) -> IllegalMove | None:
        """The refusal, if it is worth showing while the player still aims."""
        return self.refusal()

    def statics(self) -> Statics:
        """The tower with the piece in hand counted in, if it may go there."""
        return self.view.statics

    def turn(self, by_deg: float) -> None:
        if self.turns:
            self.aim.angle_deg += by_deg

    def turn_steps(self, steps: float) -> None:
        self.turn(steps * self.step_deg)

    def turn_by_knob(self) -> None:
        """What a click on the knob does."""
        self.turn_steps(1)

    def twist_to(self, angle_deg: float) -> None:
        """The knob has been dragged to this angle."""
        self.turn(round(angle_deg, 1) - self.aim.angle_deg)

    def knob_board(self, shown: Poses) -> Piece | None:
        """The board that has a knob to turn it by."""
        return None

    def advance(self, elapsed_s: float) -> bool:
        self._clock_s += elapsed_s
        return self.aim.advance(elapsed_s) or self.trembles

    def _shake(self) -> tuple[complex, float]:
        hand = self._hand if self.trembles else Hand()
        if self.linger_mm:
            hand = Hand(hand.error_mm + self.linger_mm, hand.error_deg + self.linger_mm * _DEG_PER_MM)
        return tremble(hand, self._clock_s)


class Placing(Tool):
    """A piece in the hand, a child's with `helper`. `loaded_mm` are the discs on the board that was drawn."""

    def __init__(self, view: View, hand: Hand, helper: bool, loaded_mm: tuple[Point, ...]) -> None:
        super().__init__(view, hand)
        self.helper, self.loaded_mm = helper, loaded_mm
        self.advice: Advice | None = None  # set once, when the search for it ends
        self.awaits_advice = self.hinted = False
        self.early_clicks = 0  # they are carried out when the advice has come
        self._hover_mm = self.lift_mm = HOVER_MM * self.table.scale
        self.depth: float | None = None  # on the way down, from 0 to 1

    def advance(self, elapsed_s: float) -> bool:
        goal_mm = self._hover_mm if self.depth is None else RAISED_MM * self.table.scale * (1 - self.depth)
        gap_mm = (goal_mm - self.lift_mm) * math.exp(-elapsed_s / TURN_EASE_S)
        self.lift_mm = goal_mm - gap_mm if abs(gap_mm) > 0.02 else goal_mm
        return super().advance(elapsed_s) or self.lift_mm != goal_mm

    @abstractmethod
    def take_hint(self, advice: Advice) -> None:
        """Go to where the expert would, and mark the place."""

    @abstractmethod
    def is_over_its_place(self) -> bool:
        """Whether letting go here is meant to put it down, rightly or wrongly."""

    def is_marked(self) -> bool:
        """Whether it is shown to be in the right place, so that a click puts it down as it is."""
        return self.hinted and not self.aim.waits and self.aim.at_mm == self.aim.magnet_mm

    def _spot_marks(self, board: Piece, colours: Sequence[str]) -> list[Overlay]:
        """A spot is small, so a ring of a disc's size goes round it."""
        deck, overlays = self.view.deck, self.table.spot_rings(board, colours)
        for colour in dict.fromkeys(colours):
            footprint = disc_on(deck, board, self.view.board.spot_mm(colour)).raised(-deck.disc.height_mm)
            overlays.append(self.table.outline(footprint, (*COLOUR_RGB[colour], 255), 4))
        return overlays

    def _mark(self, at_mm: complex) -> None:
        self.hinted, self.aim.magnet_mm, self.aim.carried = True, at_mm, False
        self.aim.go_to(at_mm)


class DiscPlacing(Placing):
    """A disc, for the board on the table or for the top board. `index` is the piece that it is."""

    def __init__(
        self, view: View, hand: Hand, helper: bool, loaded_mm: tuple[Point, ...], index: int
    ) -> None:
        super().__init__(view, hand, helper, loaded_mm)
        self.index, self.on_bench = index, view.needs == "board"
        self._bench = bench_poses(view, loaded_mm)
        self._board_index = len(view.pieces) if self.on_bench else view.pieces.index(view.top_board)
        self.board = self._bench[self._board_index] if self.on_bench else view.pieces[self._board_index]
        self.colours = view.vacant_colours
        if loaded_mm and view.raven:
            taken = touched_colours(view.deck, view.board, loaded_mm[0], view.raven)
            self.colours = colours_left(view.raven, taken)
        start_mm = above(self.board, complex(*view.board.spot_mm(self.colours[0])))
        self.aim = Aim(start_mm, on_table(self.board), REACH_MM * self.table.scale)
        self.pointed_at_mm: complex | None = None  # where a click would put a disc that is not carried
        self.trembles &= not helper

    def plane(self) -> tuple[Array, Array]:
        return np.array(self.board.raised(self._hover_mm).at_mm), self.board.up

    def prompt(self) -> str:
        names = [_(_COLOUR_NAMES[colour]) for colour in dict.fromkeys(self.colours)]
        is_fallen = self.index < len(self.view.pieces)
        if len(names) == 1 and is_fallen:
            return _("Put the fallen disc back on {colour}.", colour=names[0])
        if len(names) == 1:
            return _("Put a disc on {colour}.", colour=names[0])
        if is_fallen:
            return _("Put the fallen disc back on {colour} or {other}.", colour=names[0], other=names[1])
        return _("Put a disc on {colour} or {other}.", colour=names[0], other=names[1])

    def how(self) -> str:
        if self.helper:
            return _("Drag it there, or click the spot.")
        return _("Drag it there, or click. It only has to touch.")

    def is_on_a_spot(self, at_mm: complex) -> bool:
        spots_mm = (above(self.board, complex(*self.view.board.spot_mm(colour))) for colour in self.colours)
        return any(abs(at_mm - spot_mm) <= self.view.deck.reach_mm for spot_mm in spots_mm)

    def is_over_its_place(self) -> bool:
        outline = board_polygon(self.view.deck, self.view.board)
        point = shapely.Point(point_under(self.board, self.aim.at_mm))
        return bool(outline.dwithin(point, DISC_MAGNET_MM * self.table.scale))

    @cached_property
    def _snaps_mm(self) -> list[Point]:
        """The places for a disc that may not go on the nearest edge of its spot, as where two are close."""
        assert self.advice
        advice = self.advice
        pairs = zip(advice.discs_mm if self.hinted else advice.snaps_mm, advice.discs_mm, strict=True)
        legal = ([at for at in map(as_point, pair) if not self._refusal_at(at)] for pair in pairs)
        return [places[0] for places in legal if places]

    def _own_point(self, shake_mm: complex) -> Point:
        return self._snapped(point_under(self.board, self.aim.at_mm + shake_mm))

    def _snapped(self, at_mm: Point) -> Point:
        if not (self.helper and self.advice):
            return at_mm
        spots_mm = (complex(*self.view.board.spot_mm(colour)) for colour in self.colours)
        spot_mm = min(spots_mm, key=lambda spot_mm: abs(spot_mm - complex(*at_mm)))
        drawn_mm = as_point(within(complex(*at_mm), spot_mm, self.view.deck.board.spot_diameter_mm / 2))
        if not (self.hinted or self._refusal_at(drawn_mm)):
            return drawn_mm
        return min(self._snaps_mm, key=lambda snap: math.dist(snap, at_mm), default=at_mm)

    def _refusal_at(self, at_mm: Point) -> IllegalMove | None:
        if not self.on_bench:
            return self._why_not(PlaceDisc(at_mm))
        refusal = self._why_not(PlaceBoard((0, 0), 0, (*self.loaded_mm, at_mm)))
        return refusal if refusal and refusal.rule in _DISC_RULES else None

    def refusal(self) -> IllegalMove | None:
        return self._refusal_at(self._own_point(0j))

    def landing_mm(self) -> Point:
        """Where it is seen now, or where it is aimed if the trembling would break a rule."""
        shaken_mm = self._own_point(self._shake()[0])
        return self._own_point(0j) if self._refusal_at(shaken_mm) else shaken_mm

    def poses(self) -> Poses:
        deck, scale = self.view.deck, self.table.scale
        if self.aim.waits:
            at_mm = (WAITING_DISC_MM[0] * scale, WAITING_DISC_MM[1] * scale, self._disc_mm / 2)
            return self._bench | {self.index: Piece("disc", at_mm)}
        own_mm, held_mm = self._own_point(self._shake()[0]), point_under(self.board, self.aim.at_mm)
        if self.aim.carried and math.dist(own_mm, held_mm) > DISC_MAGNET_MM * scale:
            own_mm = held_mm
        disc = disc_on(deck, self.board, own_mm)
        return self._bench | {self.index: disc.raised(self._climb_mm(disc) + self.lift_mm)}

    def _climb_mm(self, disc: Piece) -> float:
        """A disc is lifted over the other one, and over the tower on its way to the board on the table."""
        pieces = dict(enumerate(self.view.pieces)) | self._bench
        is_on_its_board = overlaps_board(self.view.deck, self.board.board_id, self.board.own_point(disc))
        in_the_way = [
            piece
            for index, piece in pieces.items()
            if index != self.index
            and (index > self._board_index or (index != self._board_index and not is_on_its_board))
        ]
        at_mm = on_table(disc)
        return max(0.0, clear_height_mm(self.table, in_the_way, disc, at_mm, at_mm) - disc.at_mm[2])

    def in_hand(self) -> Sequence[int]:
        return (self.index,)

    def statics(self) -> Statics:
        counts = not (self.on_bench or self.aim.waits or self.refusal())
        return self._preview(PlaceDisc(self._own_point(0j))) if counts else self.view.statics

    def take_hint(self, advice: Advice) -> None:
        self._mark(above(self.board, advice.discs_mm[0]))

    def overlays(self, shown: Poses) -> list[Overlay]:
        board = shown[self._board_index]
        overlays = self._spot_marks(board, self.colours)
        if self.advice and self.hinted:
            hints = (disc_on(self.view.deck, board, as_point(at_mm)) for at_mm in self.advice.discs_mm)
            overlays += [self.table.outline(disc.raised(-self._disc_mm), HINT, 4) for disc in hints]
        if self.pointed_at_mm is not None and not self.aim.carried:
            at_mm = self._snapped(point_under(self.board, self.pointed_at_mm))
            landing = disc_on(self.view.deck, board, at_mm).raised(-self._disc_mm)
            overlays.append(self.table.outline(landing, FAINT if self._refusal_at(at_mm) else GOLD, 3))
        if self.aim.waits:
            return [*overlays, self.table.outline(shown[self.index], GOLD, 5)]
        colour = REFUSED if self.is_over_its_place() and self.refusal() else ALLOWED
        return [*overlays, self.table.outline(shown[self.index], colour)]

    @property
    def _disc_mm(self) -> float:
        return self.view.deck.disc.height_mm


class BoardPlacing(Placing):
    """The board, with any discs, over the tower."""

    turns = True

    def __init__(
        self, view: View, hand: Hand, helper: bool, loaded_mm: tuple[Point, ...], angle_deg: float = 0.0
    ) -> None:
        super().__init__(view, hand, helper, loaded_mm)
        self.middle_mm = sum(map(on_table, view.top_discs), 0j) / 2
        self.aim = Aim(self.middle_mm, self.middle_mm, REACH_MM * self.table.scale, angle_deg)
        self._leaning = max_tilt_deg(view.pieces) > LEAN_DEG

    def plane(self) -> tuple[Array, Array]:
        board = self._over_discs(PlaceBoard(as_point(self.middle_mm), 0))
        return np.array(board.raised(self._hover_mm).at_mm), board.up

    def prompt(self) -> str:
        if not (self.helper and (way := self.way())):
            if self.view.raven:
                return _("Lay the card on the two discs.")
            return _("Lay the last card on the two discs.")
        move_mm, turn_deg = way
        if turn_deg:
            return _("Turn the card to fit the outline.")
        if move_mm:
            return _("Move the card into the outline.")
        return _("Just right. Put it down!") if self.is_marked() else _("It would tip. Try another place.")

    def how(self) -> str:
        if self.aim.carried:
            return _("Scroll turns it. Let go or click to lay it.")
        if self.is_marked():
            return _("Click it, or press Enter.")
        if self.helper and (way := self.way()) and way[1]:
            return _("Drag the gold knob, or click it.")
        return _("Drag the card. The gold knob turns it.")

    @property
    def at_mm(self) -> complex:
        """Where it is aimed, once the helper's magnet has drawn it in."""
        if not (self.helper and self.advice):
            return self.aim.at_mm
        goal_mm = self.advice.centre_mm(self.aim.angle_deg)
        return drawn_in(self.aim.at_mm, goal_mm, MAGNET_REACH_MM * self.table.scale, MAGNET_KEEPS)

    def way(self) -> tuple[complex, float] | None:
        """How far to move and to turn the board. None until the advice has come."""
        at_mm = complex(*BENCH_MM) * self.table.scale if self.aim.waits else self.at_mm
        return self.advice.way(at_mm, self.aim.angle_deg) if self.advice else None

    def is_over_its_place(self) -> bool:
        return abs(self.aim.at_mm - self.middle_mm) <= NEAR_THE_TOWER_MM * self.table.scale

    def is_marked(self) -> bool:
        return super().is_marked() or (
            self.helper
            and self.way() == (0j, 0.0)
            and not self.refusal()
            and not tipping_level(self.statics())
        )

    def _turn_left_deg(self, angle_deg: float) -> float:
        assert self.advice
        return math.remainder(self.advice.angle_deg - angle_deg, 360)

    def turn_steps(self, steps: float) -> None:
        """The helper takes long steps, and stops at the right angle."""
        if not (self.helper and self.advice):
            super().turn_steps(steps)
            return
        by_deg, left_deg = steps * HELPED_STEP_DEG, self._turn_left_deg(self.aim.angle_deg)
        arrives = left_deg * by_deg > 0 and 0.1 < abs(left_deg) <= abs(by_deg) + NEAR_ENOUGH_DEG
        self.turn(left_deg if arrives else by_deg)

    def turn_by_knob(self) -> None:
        if not (self.helper and self.advice):
            self.turn(KNOB_STEP_DEG)
        elif abs(left_deg := self._turn_left_deg(self.aim.angle_deg)) > 0.1:
            self.turn_steps(math.copysign(1, left_deg))

    def twist_to(self, angle_deg: float) -> None:
        if self.helper and self.advice and abs(left_deg := self._turn_left_deg(angle_deg)) < KNOB_MAGNET_DEG:
            angle_deg += left_deg
        super().twist_to(angle_deg)

    def knob_board(self, shown: Poses) -> Piece | None:
        """A carried board would take its knob away from the pointer."""
        return None if self.aim.carried else shown[len(self.view.pieces)]

    def _move(self, shake_mm: complex = 0j, shake_deg: float = 0.0) -> PlaceBoard:
        angle_deg = round((self.aim.angle_deg + shake_deg) % 360, 2)
        return PlaceBoard(as_point(self.at_mm + shake_mm), angle_deg, self.loaded_mm)

    def refusal(self) -> IllegalMove | None:
        return None if self.aim.waits else self._why_not(self._move())

    def warning(self) -> IllegalMove | None:
        return None if self.aim.carried and not self.is_over_its_place() else self.refusal()

    def move(self) -> PlaceBoard:
        shaken = self._move(*self._shake())
        return self._move() if self._why_not(shaken) else shaken

    def _over_discs(self, move: PlaceBoard) -> Piece:
        view = self.view
        return board_over(view.deck, view.top_discs, view.board.id, move.at_mm, move.angle_deg)

    def poses(self) -> Poses:
        if self.aim.waits:
            lying = bench_poses(self.view)[len(self.view.pieces)]
            return loaded_poses(self.view, replace(lying, quat=yaw_quat(self.aim.shown_deg)), self.loaded_mm)
        shake_mm, shake_deg = self._shake()
        board = self._over_discs(self._move(shake_mm, shake_deg + self.aim.shown_deg - self.aim.angle_deg))
        lift_mm = self.lift_mm
        if self._leaning and not self.refusal():  # a raised corner may be in the way
            landed = self._preview(self._move()).structure.pieces[len(self.view.pieces)]
            lift_mm += max(0.0, landed.at_mm[2] - self._over_discs(self._move()).at_mm[2])
        elif self._leaning:
            at_mm = on_table(board)
            lift_mm += max(
                0.0, clear_height_mm(self.table, self.view.pieces, board, at_mm, at_mm) - board.at_mm[2]
            )
        return loaded_poses(self.view, board.raised(lift_mm), self.loaded_mm)

    def in_hand(self) -> Sequence[int]:
        return range(len(self.view.pieces), len(self.view.pieces) + 1 + len(self.loaded_mm))

    def statics(self) -> Statics:
        return self.view.statics if self.aim.waits or self.refusal() else self._preview(self._move())

    def take_hint(self, advice: Advice) -> None:
        self.aim.turn_to(advice.angle_deg)
        self._mark(advice.centre_mm(advice.angle_deg))

    def overlays(self, shown: Poses) -> list[Overlay]:
        view, board, overlays = self.view, shown[len(self.view.pieces)], list[Overlay]()
        is_near = not self.aim.waits and self.is_over_its_place()
        for disc in view.top_discs:
            misses = is_near and not overlaps_board(view.deck, board.board_id, board.own_point(disc))
            overlays.append(self.table.outline(disc, REFUSED if misses else ALLOWED, 2, True))
        if not self.loaded_mm:
            overlays += self._spot_marks(board, view.raven or ())
        if self.advice and (self.hinted or self.helper):
            overlays += self._place_outline(self.advice)
        if self.helper and (way := self.way()) and way[1] and self.knob_board(shown):
            overlays += knob_arrow(self.table, board, way[1])
        if self.helper and self.is_marked():
            overlays += tick(board, self.table.scale)
        if self.knob_board(shown):
            overlays += knob_overlays(self.table, board)
        return overlays

    def _place_outline(self, advice: Advice) -> list[Overlay]:
        """Where the board belongs. Its discs are outlined too, as it may look the same both ways round."""
        board = self._over_discs(PlaceBoard(as_point(advice.centre_mm(advice.angle_deg)), advice.angle_deg))
        pieces = loaded_poses(self.view, board.raised(self._hover_mm), self.loaded_mm).values()
        colour = GOOD if self.helper and self.is_marked() else HINT
        return [
            self.table.outline(piece, ink, width_px * (1 if piece.kind == "board" else 0.6), True)
            for ink, width_px in ((ALLOWED, 8), (colour, 5))
            for piece in pieces
        ]


class Adjusting(Tool):
    """Sliding one level, with all that it carries. Its aim is the slide itself."""

    turns = True
    step_deg = 2.5

    def __init__(self, view: View, hand: Hand, start: Adjust | None = None) -> None:
        super().__init__(view, hand)
        self._boards = board_indices(view.pieces)
        self._picked = False
        self.level = start.level if start else len(self._boards)
        self.aim = Aim(complex(*start.by_mm) if start else 0j, 0j, _LONGEST_SLIDE_MM)

    def choose(self, level: int) -> None:
        if level != self.level and 1 <= level <= len(self._boards):
            self.level, self.aim, self._picked = level, Aim(0j, 0j, _LONGEST_SLIDE_MM), True

    def grip(self, eye_mm: Array, direction: Array) -> bool:
        """Take hold of the board that a ray meets first. A chosen level keeps all that it carries."""
        hits = []
        for level, index in enumerate(self._boards, start=1):
            board = self.poses().get(index, self.view.pieces[index])
            if abs(approach := float(direction @ board.up)) > 1e-6:
                distance_mm = float((board.at_mm - eye_mm) @ board.up) / approach
                x, y = board.to_own(eye_mm + direction * distance_mm)[:2].tolist()
                if overlaps_board(self.view.deck, board.board_id, (x, y)):
                    hits.append((distance_mm, level))
        if hits and not (self._picked and min(hits)[1] > self.level):
            self.choose(min(hits)[1])
        return bool(hits)

    @property
    def _board(self) -> Piece:
        return self.view.pieces[self._boards[self.level - 1]]

    def plane(self) -> tuple[Array, Array]:
        return np.array(self._board.at_mm), np.array([0, 0, 1.0])

    def prompt(self) -> str:
        return _(
            "Drag a card. Level {level}: {slide:.1f} of {most_mm:g} mm, {turn:g} of {most_deg:g}°.",
            level=self.level,
            slide=abs(self.aim.at_mm),
            most_mm=ADJUST_LIMIT_MM,
            turn=round(abs(self.aim.angle_deg), 1),
            most_deg=ADJUST_LIMIT_DEG,
        )

    def how(self) -> str:
        return _("The knob turns it. Let go, or press Done.")

    def knob_board(self, shown: Poses) -> Piece:
        return shown[self._boards[self.level - 1]]

    def turn(self, by_deg: float) -> None:
        self.aim.angle_deg = min(max(self.aim.angle_deg + by_deg, -ADJUST_LIMIT_DEG), ADJUST_LIMIT_DEG)

    def _move(self, shake_mm: complex = 0j, shake_deg: float = 0.0) -> Adjust:
        return Adjust(
            self.level, as_point(self.aim.at_mm + shake_mm), round(self.aim.angle_deg + shake_deg, 2)
        )

    def refusal(self) -> IllegalMove | None:
        return self._why_not(self._move())

    def move(self) -> Adjust:
        shaken = self._move(*self._shake())
        return self._move() if self._why_not(shaken) else shaken

    def statics(self) -> Statics:
        return self.view.statics if self.refusal() else self._preview(self.move())

    def poses(self) -> Poses:
        return dict(enumerate(self.statics().structure.pieces))

    def overlays(self, shown: Poses) -> list[Overlay]:
        colour = REFUSED if self.refusal() else GOLD
        return [
            self.table.outline(self._board, FAINT, 1.5, True),
            self.table.outline(shown[self._boards[self.level - 1]], colour, 4, True),
            *knob_overlays(self.table, self.knob_board(shown)),
        ]


class Aim:
    """Where the hand is, from the pointer or the keys. It stays within `reach_mm` of `centre_mm`.

    Keys and fine mode part it from the pointer. It then catches up as the pointer moves, and never jumps at
    a nudge of the mouse.
    """

    def __init__(self, at_mm: complex, centre_mm: complex, reach_mm: float, angle_deg: float = 0.0) -> None:
        self._centre_mm, self._reach_mm = centre_mm, reach_mm
        self._pointer_mm: complex | None = None
        self._offset_mm = 0j
        self._hold_mm = 0j  # from the pointer to the middle of the piece
        self._start_mm = self.at_mm = at_mm
        self.waits = False  # the piece lies beside the tower, and is not yet where it is aimed
        self.carried = False  # it follows the pointer
        self.magnet_mm: complex | None = None  # a place that a pointer need only come near
        self.rested_mm: complex | None = None  # where a carried board was last aimed, over the tower
        self.angle_deg = self.shown_deg = angle_deg

    def pick_up(self, hold_mm: complex = 0j) -> None:
        self.waits, self.carried = False, True
        self._pointer_mm, self._offset_mm, self._hold_mm = None, 0j, hold_mm

    def set_aside(self) -> None:
        self.waits, self.carried, self.at_mm = True, False, self._start_mm

    def follow(self, pointer_mm: complex, fine: bool = False, most_mm: float = math.inf) -> None:
        """Go with the pointer, but by no more than `most_mm`."""
        pointer_mm += self._hold_mm
        if self._pointer_mm is not None:
            travel_mm = pointer_mm - self._pointer_mm
            if abs(travel_mm) * (FINE_GAIN if fine else 1) > most_mm or (most_mm < math.inf and not fine):
                self._offset_mm += within(travel_mm, 0, most_mm) - travel_mm
            elif fine:
                self._offset_mm = within(self._offset_mm - travel_mm * (1 - FINE_GAIN), 0, LEASH_MM)
            else:
                left_mm = 0.0 if abs(travel_mm) > JUMP_MM else abs(self._offset_mm) - abs(travel_mm)
                self._offset_mm = within(self._offset_mm, 0, max(left_mm, 0.0))
        self._pointer_mm = pointer_mm
        self.at_mm = within(pointer_mm + self._offset_mm, self._centre_mm, self._reach_mm)
        if self.magnet_mm is not None and not fine and abs(self.at_mm - self.magnet_mm) < MAGNET_MM:
            self.at_mm = self.magnet_mm

    def go_to(self, at_mm: complex) -> None:
        self.waits, self.at_mm = False, within(at_mm, self._centre_mm, self._reach_mm)
        if self._pointer_mm is not None:
            self._offset_mm = self.at_mm - self._pointer_mm

    def turn_to(self, angle_deg: float) -> None:
        """Turn the short way round."""
        self.angle_deg += math.remainder(angle_deg - self.angle_deg, 360)

    def advance(self, elapsed_s: float) -> bool:
        """Let the angle that is shown catch up, and say whether it has further to go."""
        gap_deg = (self.angle_deg - self.shown_deg) * math.exp(-elapsed_s / TURN_EASE_S)
        self.shown_deg = self.angle_deg - gap_deg if abs(gap_deg) > 0.05 else self.angle_deg
        return self.shown_deg != self.angle_deg


def drawn_in(at_mm: complex, goal_mm: complex, reach_mm: float, kept: float) -> complex:
    """A magnet: close to its goal only the `kept` share of a miss is left, and at its reach all of it."""
    miss_mm = at_mm - goal_mm
    return goal_mm + miss_mm * (kept + (1 - kept) * min(abs(miss_mm) / reach_mm, 1) ** 3)


def tremble(hand: Hand, time_s: float) -> tuple[complex, float]:
    """How far a shaky hand is off, and turned, at a moment. Over time it has the hand's own spread."""

    def shiver(slow_hz: float, quick_hz: float) -> float:
        # The squares of the two sizes add up to 2, which makes the standard deviation 1.
        return 1.2 * math.sin(math.tau * slow_hz * time_s) + 0.748 * math.sin(math.tau * quick_hz * time_s)

    return hand.error_mm * complex(shiver(1.13, 4.31), shiver(1.47, 3.67)), hand.error_deg * shiver(
        0.83, 2.93
    )


def point_under(board: Piece, at_mm: complex) -> Point:
    """The point of a board, in its own frame, that is straight below or above a point of the table."""
    x, y, z = board.at_mm
    up = board.up
    z -= (up[0] * (at_mm.real - x) + up[1] * (at_mm.imag - y)) / max(up[2], _FLATTEST_UP)
    own_x, own_y, _z = board.to_own(np.array([at_mm.real, at_mm.imag, z])).tolist()
    return (round(own_x, 2), round(own_y, 2))


def above(board: Piece, own_mm: complex) -> complex:
    """The reverse of `point_under`."""
    return complex(*board.to_table(np.array([own_mm.real, own_mm.imag, 0.0]))[:2])


def as_sentence(refusal: IllegalMove) -> str:
    return _("Oops, {reason}.", reason=refusal.reason)


@lru_cache(maxsize=16)
def _rim_mm(deck: Deck, board_id: str) -> Array:
    outline = board_polygon(deck, deck.board_by_id(board_id))
    rim = outline.exterior
    point = rim.interpolate(rim.project(shapely.Point(outline.bounds[2], 0)))
    return np.array([point.x, point.y, 0.0])


def knob_mm(table: Table, board: Piece) -> Array:
    """The middle of the knob, just outside the board's right end."""
    outward_mm = np.array([0.6 * KNOB_RADIUS_MM * table.scale, 0, 0])
    return board.to_table(_rim_mm(table.deck, board.board_id or "") + outward_mm)


def knob_arrow(table: Table, board: Piece, turn_deg: float) -> list[Overlay]:
    """The way to drag the knob."""
    x, y, z = knob_mm(table, board).tolist()
    middle_mm = complex(*board.at_mm[:2])
    clear_deg = math.degrees(1.2 * KNOB_RADIUS_MM * table.scale / abs(complex(x, y) - middle_mm))
    angles_deg = np.linspace(clear_deg, max(abs(turn_deg), clear_deg + 8), 20) * math.copysign(1, turn_deg)
    path_mm = [middle_mm + turned(complex(x, y) - middle_mm, angle_deg) for angle_deg in angles_deg.tolist()]
    return arrow_along(path_mm, z, table.scale)


def knob_overlays(table: Table, board: Piece) -> list[Overlay]:
    """A gold button with a round arrow on it."""
    x, y, z = knob_mm(table, board).tolist()
    radius_mm = KNOB_RADIUS_MM * table.scale
    rim = ring(complex(x, y), z, radius_mm, DARK, 2.5)
    arc = [cmath.rect(0.55, math.radians(angle_deg)) for angle_deg in range(100, 371, 30)]
    head = [arc[-1] * corner for corner in (0.35, 1 + 0.9j, 1.65)]
    shaft, tip = (
        tuple((x + at.real * radius_mm, y + at.imag * radius_mm, z) for at in part) for part in (arc, head)
    )
    return [
        Mark(rim.points_mm[1:], GOLD, True),
        rim,
        Line(shaft, DARK, 4, True),
        Mark(tip, DARK, True),
    ]


def clear_height_mm(
    table: Table, standing: Sequence[Piece], piece: Piece, start_mm: complex, end_mm: complex
) -> float:
    """How high a level piece's centre must be, to go from here to there over whatever stands in its way."""
    reach_mm, half_mm = _extent_mm(table, piece)
    height_mm = 0.0
    for other in standing:
        other_reach_mm, other_half_mm = _extent_mm(table, other)
        at_mm = on_table(other)
        if abs(at_mm - nearest_on_segment(at_mm, start_mm, end_mm)) < reach_mm + other_reach_mm:
            top_mm = other.at_mm[2] + other_half_mm + other_reach_mm * math.hypot(*other.normal[:2])
            height_mm = max(height_mm, top_mm + half_mm)
    return height_mm


def _extent_mm(table: Table, piece: Piece) -> tuple[float, float]:
    """From its centre to its furthest corner, and to its faces."""
    shapes = shapes_of(table.deck)
    shape = shapes.disc if piece.kind == "disc" else shapes.board(piece.board_id)
    return shape.radius_mm, shape.half_sides_mm[2]


def bench_poses(view: View, loaded_mm: Sequence[Point] = ()) -> Poses:
    """The board that was drawn, lying on the table with its discs."""
    if view.needs != "board":
        return {}
    table = table_for(view.deck)
    at_mm = (BENCH_MM[0] * table.scale, BENCH_MM[1] * table.scale, table.thickness_mm(view.board.id) / 2)
    return loaded_poses(view, Piece("board", at_mm, board_id=view.board.id), loaded_mm)


def loaded_poses(view: View, board: Piece, discs_mm: Sequence[Point]) -> Poses:
    pieces = (board, *(disc_on(view.deck, board, at_mm) for at_mm in discs_mm))
    return dict(enumerate(pieces, start=len(view.pieces)))
