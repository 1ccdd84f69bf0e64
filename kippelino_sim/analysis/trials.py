"""Trials of a tower: tilting the table under it, and building it again with a shaky hand."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from kippelino_sim.analysis.statistics import Estimate, proportion
from kippelino_sim.game.game import Game
from kippelino_sim.game.hand import Hand
from kippelino_sim.game.verdict import simulate
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.moves import LetGo
from kippelino_sim.model.pieces import LEAN_DEG, Pieces, Quat, compose, inverse, rotation_matrix, slope_quat
from kippelino_sim.model.tower import Step, TowerFile
from kippelino_sim.physics.contacts import Structure
from kippelino_sim.physics.release import release
from kippelino_sim.physics.shapes import shapes_of
from kippelino_sim.physics.statics import Statics, analyse, stands, statics_of

STEEPEST_TILT_DEG = 45.0
_DIRECTIONS = 12  # evenly round, beside those of the weakest levels
_WEAK_LEVELS = 3
_SAME_WAY_DEG = 5.0
_PRECISION_DEG = 0.1
_STEP_DEG = 0.5  # at least, from one release to the next
_MOVED_MM = 0.5

DEG_PER_MM = 2.0  # of a hand's error in turning, as with the window's hands


@dataclass(frozen=True, order=True)
class Tilt:
    tilt_deg: float
    toward_deg: float  # downhill, anticlockwise from x


@dataclass(frozen=True)
class TiltLimits:
    """The least tilts at which a tower moves and collapses. None if it does not by the steepest."""

    moves: Tilt | None
    collapses: Tilt | None


def tilt_limits(deck: Deck, pieces: Pieces, engine: str = "auto") -> TiltLimits:
    """Tilt a tower every way. Statics finds each tilt that it cannot prove safe, and PyBullet tries it."""
    slopes = [_Slope(deck, pieces, toward_deg) for toward_deg in _directions(statics_of(deck, pieces))]
    moves = None
    while slope := _first_in_doubt(slopes):
        tilt = Tilt(round(slope.tilt_deg, 1), round(slope.toward_deg) % 360)
        has_moved, has_collapsed = slope.let_go(engine)
        if has_moved or has_collapsed:
            moves = moves or tilt
        if has_collapsed:
            return TiltLimits(moves, tilt)
    return TiltLimits(moves, None)


def _first_in_doubt(slopes: "list[_Slope]") -> "_Slope | None":
    """The slope to try next: the least tilted, so that the first collapse is in the weakest direction."""
    for slope in slopes:
        slope.tilt_to_doubt(
            min((each.tilt_deg for each in slopes if each.is_in_doubt), default=STEEPEST_TILT_DEG)
        )
    return min((each for each in slopes if each.is_in_doubt), key=lambda each: each.tilt_deg, default=None)


def _directions(statics: Statics) -> list[float]:
    """The ways to tilt. A level tips once the slope passes its margin over its load's height."""
    pieces = statics.structure.pieces
    top_mm = max(piece.at_mm[2] for piece in pieces) + statics.structure.shapes.deck.disc.height_mm
    weakest = sorted(
        statics.levels, key=lambda level: level.margin.margin_mm / (top_mm - pieces[level.board].at_mm[2])
    )
    wanted = [level.margin.toward_deg for level in weakest[:_WEAK_LEVELS]]
    wanted += [360 * step / _DIRECTIONS for step in range(_DIRECTIONS)]
    directions: list[float] = []
    for toward_deg in wanted:
        if all(abs(math.remainder(toward_deg - other, 360)) > _SAME_WAY_DEG for other in directions):
            directions.append(toward_deg)
    return directions


class _Slope:
    """One direction's trial. The pieces are kept in the table's own frame."""

    def __init__(self, deck: Deck, pieces: Pieces, toward_deg: float) -> None:
        self.deck = deck
        self.pieces = pieces
        self.toward_deg = toward_deg
        self.tilt_deg = 0.0
        self.is_in_doubt = False

    def tilt_to_doubt(self, most_deg: float) -> None:
        """On to the least tilt that statics cannot prove safe, but no further than `most_deg`."""
        if self.is_in_doubt or self.tilt_deg >= most_deg:
            return
        safe_deg = self.tilt_deg
        self.tilt_deg = most_deg
        self.is_in_doubt = not stands(self._statics(most_deg))
        while self.is_in_doubt and self.tilt_deg - safe_deg > _PRECISION_DEG:
            middle_deg = (safe_deg + self.tilt_deg) / 2
            if stands(self._statics(middle_deg)):
                safe_deg = middle_deg
            else:
                self.tilt_deg = middle_deg

    def let_go(self, engine: str) -> tuple[bool, bool]:
        """Whether anything moved, and whether the tower collapsed."""
        end = release(self._statics(self.tilt_deg), engine)
        before = self.pieces
        self.pieces = _turned(end.pieces, inverse(self._turn(self.tilt_deg)))
        moved_mm = max(math.dist(old.at_mm, new.at_mm) for old, new in zip(before, self.pieces, strict=True))
        turned = any(
            abs(old.tilt_deg - new.tilt_deg) > LEAN_DEG for old, new in zip(before, self.pieces, strict=True)
        )
        self.tilt_deg += _STEP_DEG
        self.is_in_doubt = False
        return moved_mm > _MOVED_MM or turned, end.collapse is not None

    def _turn(self, tilt_deg: float) -> Quat:
        tilt_rad = math.radians(tilt_deg)
        toward_rad = math.radians(self.toward_deg)
        out = math.sin(tilt_rad)
        return slope_quat((out * math.cos(toward_rad), out * math.sin(toward_rad), math.cos(tilt_rad)))

    def _statics(self, tilt_deg: float) -> Statics:
        turn = self._turn(tilt_deg)
        return analyse(Structure.bare(shapes_of(self.deck), turn).changed(_turned(self.pieces, turn)))


def _turned(pieces: Pieces, turn: Quat) -> Pieces:
    matrix = rotation_matrix(turn)
    return tuple(
        piece.posed([*matrix @ np.array(piece.at_mm), *compose(turn, piece.quat)]) for piece in pieces
    )


@dataclass(frozen=True)
class Rebuilds:
    """How the rebuilds of a tower ended."""

    survived: int = 0
    collapsed: int = 0
    stuck: int = 0  # the tower went another way, and the next move was no longer legal
    unsettled: int = 0  # counted neither way

    @property
    def survival(self) -> Estimate | None:
        decided = self.survived + self.collapsed + self.stuck
        return proportion(self.survived, decided) if decided else None


def rebuild(tower: TowerFile, error_mm: float, count: int, seed: int = 0, engine: str = "auto") -> Rebuilds:
    """Build a tower `count` times with a shaky hand, which aims at the same places each time."""
    hand = Hand(error_mm, DEG_PER_MM * error_mm)
    once = _replayed if tower.build.free_pieces is None else _restacked
    return Rebuilds(**Counter(once(tower, hand, Random(f"rebuild/{seed}/{n}"), engine) for n in range(count)))


def _fate(step: Step) -> str:
    return "collapsed" if step.collapse else "survived" if step.settled else "unsettled"


def _restacked(tower: TowerFile, hand: Hand, rng: Random, engine: str) -> str:
    pieces = tuple(
        replace(
            piece,
            at_mm=(rng.gauss(piece.at_mm[0], hand.error_mm), rng.gauss(piece.at_mm[1], hand.error_mm)),
            angle_deg=rng.gauss(piece.angle_deg, hand.error_deg),
        )
        for piece in tower.build.free_pieces or ()
    )
    return _fate(simulate(replace(tower, build=replace(tower.build, free_pieces=pieces)), engine).steps[-1])


def _replayed(tower: TowerFile, hand: Hand, rng: Random, engine: str) -> str:
    game = Game(tower.deck, tower.build.order, rules=tower.rules, engine=engine, record=False)
    for move in (*tower.build.moves, LetGo()):
        if game.ending or game.progress.is_needless(move):
            continue
        if game.view.why_not(move):
            return "stuck"
        if (fate := _fate(game.play(hand.with_error(move, game.view, rng)))) != "survived":
            return fate
    return "survived"
