"""The rules: which moves are legal, what a turn still needs, and scoring. No physics is used here."""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal, NamedTuple

import shapely

from kippelino_sim.model.caching import cached_property
from kippelino_sim.model.deck import Board, Deck, Point
from kippelino_sim.model.errors import IllegalMove
from kippelino_sim.model.geometry import board_polygon, is_on_board
from kippelino_sim.model.moves import Adjust, Concede, HouseRules, LetGo, Move, PlaceBoard, PlaceDisc
from kippelino_sim.model.pieces import Piece, Pieces, adjusted_board, board_over, dot, rise_mm
from kippelino_sim.model.text import N_, _, ngettext, pgettext
from kippelino_sim.model.tower import Step, Tower, TowerFile

Need = Literal["board", "disc", "let_go"]
Ending = Literal["complete", "collapsed", "conceded"]

DAILY_DECK = "treehouse"  # the deal of the day is played on it, with the usual rules

ADJUST_LIMIT_MM = 10.0
ADJUST_LIMIT_DEG = 15.0
STEEPEST_DEG = 60.0  # nothing is lowered onto a steeper board
ROUNDING_MM = 1e-9  # a move exactly at a limit is legal
_ASKEW_DEG = 10  # a disc further out of a board's plane no longer lies on it
_ASKEW_COSINE = math.cos(math.radians(_ASKEW_DEG))

_ENDINGS = {
    "complete": N_("every card is placed, so the tower is finished"),
    "collapsed": N_("the tower has collapsed"),
    "conceded": N_("this tower was given up"),
}


class TopDisc(NamedTuple):
    """A disc on the top board."""

    piece: int
    placed_mm: Point = (0.0, 0.0)  # in the board's frame. It keeps the colours that it touched there


@dataclass(frozen=True)
class Progress:
    """How far one tower has got: its pieces, whose turn it is, and what the turn still needs."""

    deck: Deck
    order: tuple[str, ...]
    rules: HouseRules
    pieces: Pieces
    boards: tuple[int, ...] = ()  # each level's piece
    footings: tuple[tuple[int, ...], ...] = ()  # the two discs that each level was laid on
    top_discs: tuple[TopDisc, ...] = (TopDisc(0), TopDisc(1))
    fallen: tuple[int, ...] = ()  # discs that have left the top board, and must be put back
    turn: int = 0
    board_laid: bool = False  # this and the next two are for the present turn
    adjustments: int = 0
    put_backs: int = 0
    held: bool = False
    settled: bool = True
    ending: Ending | None = None
    puzzle_height: int | None = None  # a puzzle is complete at this many boards

    @property
    def full_height(self) -> int:
        """How many boards complete the tower."""
        return self.puzzle_height or len(self.order)

    @property
    def needs(self) -> Need | None:
        if self.ending:
            return None
        if len(self.top_discs) < 2 and len(self.boards) < len(self.order):
            return "disc"
        return "let_go" if self.board_laid else "board"

    @cached_property
    def board(self) -> Board:
        """The board in hand while one is needed, and otherwise the top board."""
        return self.deck.board_by_id(self.order[len(self.boards) - (self.needs != "board")])

    @cached_property
    def raven(self) -> tuple[str, str] | None:
        """The colours for the discs on `board`: the back of the next one. None for the last board."""
        following = len(self.boards) + (self.needs == "board")
        return self.deck.board_by_id(self.order[following]).raven if following < len(self.order) else None

    @property
    def vacant_colours(self) -> tuple[str, ...]:
        """Where the next disc may go. While a disc touches both of the raven's spots, it leaves either."""
        if self.raven is None or self.needs not in ("board", "disc"):
            return ()
        taken = None
        if self.needs == "disc" and len(self.top_discs) == 1:
            taken = touched_colours(self.deck, self.board, self.top_discs[0].placed_mm, self.raven)
        return colours_left(self.raven, taken)

    @cached_property
    def top_pair(self) -> tuple[int, ...]:
        return tuple(disc.piece for disc in self.top_discs)

    @cached_property
    def top_pieces(self) -> Pieces:
        return tuple(self.pieces[disc] for disc in self.top_pair)

    @property
    def next_disc(self) -> int:
        """The piece that a disc move places."""
        return self.fallen[0] if self.fallen else len(self.pieces)

    def is_needless(self, move: Move) -> bool:
        """Whether a recorded move has no point here, in a tower that has gone better than its recording.

        A disc that did not fall is not put back, a free tower at rest is not let go of, and no one gives up.
        """
        if isinstance(move, PlaceDisc):
            return self.needs != "disc"
        return isinstance(move, Concede) or (isinstance(move, LetGo) and self.settled and not self.held)

    def after(self, step: Step) -> "Progress":
        """What follows a legal move."""
        move = step.move
        if isinstance(move, Concede):
            return replace(self, ending="conceded")
        now = replace(self, pieces=step.pieces, held=step.held, settled=step.settled, **self._changes(move))
        return replace(now, ending="collapsed") if step.collapse else now._noting_fallen()._passing_turn()

    def _changes(self, move: Move | None) -> dict[str, Any]:
        """The fields that a move changes, whatever comes of it."""
        if isinstance(move, PlaceBoard):
            board = len(self.pieces)
            return {
                "boards": (*self.boards, board),
                "footings": (*self.footings, self.top_pair),
                "top_discs": tuple(TopDisc(board + n, at) for n, at in enumerate(move.discs_mm, 1)),
                "board_laid": True,
            }
        if isinstance(move, PlaceDisc):
            return {
                "top_discs": (*self.top_discs, TopDisc(self.next_disc, move.at_mm)),
                "fallen": self.fallen[1:],
                "put_backs": self.put_backs + bool(self.fallen),
            }
        return {"adjustments": self.adjustments + 1} if isinstance(move, Adjust) else {}

    def _noting_fallen(self) -> "Progress":
        board = self.pieces[self.boards[-1]]
        gone = [disc for disc in self.top_pair if not lies_on(self.deck, self.pieces[disc], board)]
        if not gone:
            return self
        staying = tuple(disc for disc in self.top_discs if disc.piece not in gone)
        return replace(self, top_discs=staying, fallen=(*self.fallen, *gone))

    def _passing_turn(self) -> "Progress":
        if self.needs != "let_go" or self.held:
            return self
        if len(self.boards) == self.full_height:
            return replace(self, ending="complete") if self.settled else self
        return replace(self, turn=self.turn + 1, board_laid=False, adjustments=0, put_backs=0)


def touched_colours(deck: Deck, board: Board, at_mm: Point, among: tuple[str, ...]) -> frozenset[str]:
    """The colours whose spots a disc touches, at a point in a board's frame."""
    reach_mm = deck.reach_mm + ROUNDING_MM
    return frozenset([colour for colour in among if math.dist(at_mm, board.spot_mm(colour)) <= reach_mm])


def colours_left(raven: tuple[str, str], taken: frozenset[str] | None) -> tuple[str, ...]:
    """The colours open to a disc, beside another that touches `taken`."""
    if taken is None or taken >= set(raven):
        return raven
    return tuple(colour for colour in raven if colour not in taken)


def overlaps_board(deck: Deck, board_id: str | None, disc_at_mm: Point) -> bool:
    """Whether any part of a disc, at a point in a board's frame, is over or under that board."""
    board = None if board_id is None else deck.board_by_id(board_id)
    if is_on_board(deck, board, disc_at_mm):
        return True
    distance_mm = board_polygon(deck, board).distance(shapely.points(disc_at_mm))
    return bool(distance_mm < deck.disc.radius_mm - ROUNDING_MM)


def lies_on(deck: Deck, disc: Piece, board: Piece) -> bool:
    """Whether a disc lies flat on a board's front."""
    x_mm, y_mm, z_mm = board.own_place(disc.at_mm)
    height_mm = rise_mm(deck, board.board_id)
    return (
        abs(z_mm - height_mm) < max(height_mm / 2, 0.2)
        and dot(disc.normal, board.axes[2]) > _ASKEW_COSINE
        and overlaps_board(deck, board.board_id, (x_mm, y_mm))
    )


def judge(progress: Progress, move: Move) -> None:
    """Raise IllegalMove, with the rule and a player's words for it, unless a plain move is allowed."""
    if progress.ending:
        raise IllegalMove("game-over", _(_ENDINGS[progress.ending]))
    if isinstance(move, Concede):
        return
    if isinstance(move, LetGo):
        if progress.settled and not progress.held:
            raise IllegalMove("not-held", _("no one is holding the tower"))
        return
    if move.hold and not progress.rules.holding:
        raise IllegalMove("no-holding", _("holding the tower is not allowed in this game"))
    if move.hold and not progress.settled:
        raise IllegalMove("hold-at-rest", _("the tower is still moving, so it cannot be held"))
    if isinstance(move, PlaceBoard):
        _judge_board(progress, move)
    elif isinstance(move, PlaceDisc):
        _judge_disc(progress, move)
    else:
        _judge_adjustment(progress, move)


def _judge_board(progress: Progress, move: PlaceBoard) -> None:
    if progress.needs == "disc":
        if progress.fallen:
            raise IllegalMove("discs-first", _("put back the fallen disc before the next card"))
        raise IllegalMove("discs-first", _("the top card needs its two discs before the next card"))
    if progress.needs == "let_go":
        raise IllegalMove("let-go-first", _("let go of the tower to end this turn"))
    if len(move.discs_mm) > 2:
        raise IllegalMove("two-discs", _("a card takes only two discs"))
    raven = progress.raven
    if raven is None and move.discs_mm:
        raise IllegalMove("last-board", _("the last card takes no discs"))
    taken = None
    for number, at_mm in enumerate(move.discs_mm):
        colours = colours_left(raven, taken) if raven else ()
        taken = _judge_disc_place(progress, at_mm, colours, move.discs_mm[:number])
    discs = progress.top_pieces
    _require_gentle_slope(max(disc.slope_deg for disc in discs))
    _require_cover(
        progress, board_over(progress.deck, discs, progress.board.id, move.at_mm, move.angle_deg), discs
    )


def _judge_disc(progress: Progress, move: PlaceDisc) -> None:
    if len(progress.boards) == len(progress.order):
        raise IllegalMove("last-board", _("the last card takes no discs"))
    if not progress.boards:
        raise IllegalMove("board-first", _("lay a card before its discs"))
    if progress.needs != "disc":
        raise IllegalMove("two-discs", _("the top card already has its two discs"))
    board = progress.pieces[progress.boards[-1]]
    _require_gentle_slope(board.tilt_deg)
    others_mm = [board.own_point(progress.pieces[disc]) for disc in progress.top_pair]
    _judge_disc_place(progress, move.at_mm, progress.vacant_colours, others_mm)


def _judge_disc_place(
    progress: Progress, at_mm: Point, colours: tuple[str, ...], others_mm: Iterable[Point]
) -> frozenset[str]:
    """Returns the colours that the disc touches."""
    deck = progress.deck
    board = progress.board
    touched = touched_colours(deck, board, at_mm, colours)
    if not touched:
        miss_mm = min(math.dist(at_mm, board.spot_mm(colour)) for colour in colours) - deck.reach_mm
        raise IllegalMove("touch-the-colour", _missed_spot(colours, max(round(miss_mm, 1), 0.1)))
    for other_mm in others_mm:
        if math.dist(at_mm, other_mm) < deck.disc.diameter_mm - ROUNDING_MM:
            raise IllegalMove("no-overlap", _("the two discs may not overlap"))
    if not overlaps_board(deck, board.id, at_mm):
        raise IllegalMove("on-the-board", _("the disc must be at least partly on the card"))
    return touched


def _spot_colour(colour: str) -> str:
    return {
        "red": pgettext("touch the ... spot", "red"),
        "green": pgettext("touch the ... spot", "green"),
        "blue": pgettext("touch the ... spot", "blue"),
        "yellow": pgettext("touch the ... spot", "yellow"),
    }[colour]


def _missed_spot(colours: tuple[str, ...], miss_mm: float) -> str:
    one, *others = (_spot_colour(colour) for colour in dict.fromkeys(colours))
    if not others:
        return _("the disc must touch the {one} spot, and is {miss:g} mm short", one=one, miss=miss_mm)
    return _(
        "the disc must touch the {one} or the {other} spot, and is {miss:g} mm short",
        one=one,
        other=others[0],
        miss=miss_mm,
    )


def _judge_adjustment(progress: Progress, move: Adjust) -> None:
    if move.level not in range(1, len(progress.boards) + 1):
        raise IllegalMove("no-such-level", _("the tower has no level {level}", level=move.level))
    allowed = progress.rules.adjustments
    if not allowed:
        raise IllegalMove("adjustment-count", _("no adjustments are allowed in a turn"))
    if progress.adjustments >= allowed:
        reason = ngettext(
            "only one adjustment is allowed in a turn", "only {n} adjustments are allowed in a turn", allowed
        )
        raise IllegalMove("adjustment-count", reason)
    too_far = math.hypot(*move.by_mm) > ADJUST_LIMIT_MM + ROUNDING_MM
    if too_far or abs(move.turn_deg) > ADJUST_LIMIT_DEG:
        limits = {"mm": ADJUST_LIMIT_MM, "degrees": ADJUST_LIMIT_DEG}
        reason = _("an adjustment moves a card by at most {mm:g} mm and {degrees:g}°", **limits)
        raise IllegalMove("adjustment-size", reason)
    pieces = progress.pieces
    level = move.level
    board = pieces[progress.boards[level - 1]]
    discs = tuple(pieces[disc] for disc in progress.footings[level - 1])
    _require_gentle_slope(board.tilt_deg)
    if not all(_is_in_place(progress, disc, level) for disc in discs):
        raise IllegalMove("discs-gone", _("level {level} no longer has both its discs under it", level=level))
    _require_gentle_slope(max(disc.slope_deg for disc in discs))
    _require_cover(progress, adjusted_board(progress.deck, discs, board, move), discs)


def _is_in_place(progress: Progress, disc: Piece, level: int) -> bool:
    if level > 1:
        return lies_on(progress.deck, disc, progress.pieces[progress.boards[level - 2]])
    return disc.slope_deg < _ASKEW_DEG


def _require_cover(progress: Progress, board: Piece, discs: Pieces) -> None:
    for disc in discs:
        if not overlaps_board(progress.deck, board.board_id, board.own_point(disc)):
            raise IllegalMove("cover-both-discs", _("the card must cover part of both discs"))


def _require_gentle_slope(slope_deg: float) -> None:
    if slope_deg > STEEPEST_DEG:
        raise IllegalMove("too-steep", _("that card is too steep to build on"))


def deal(deck: Deck, seed: int, tower_number: int = 0) -> tuple[str, ...]:
    """A shuffled pile. Decks of one size get the same shuffle, so that they can be compared."""
    order = list(deck.ids)
    random.Random(f"deal/{seed}/{tower_number}").shuffle(order)
    return tuple(order)


def seat_to_blame(steps: tuple[Step, ...]) -> int | None:
    """Who takes a minus point for a tower, if anyone does."""
    return steps[-1].seat if steps and steps[-1].loses_tower else None


def was_finished(build: Tower) -> bool:
    """Whether a tower ended with every board standing. With no recording, its moves are taken on trust."""
    if build.steps:
        return build.steps[-1].finishes_tower(len(build.order))
    return sum(isinstance(move, PlaceBoard) for move in build.moves) == len(build.order)


def is_game_over(tower: TowerFile) -> bool:
    """Whether a save's recording ends its game, or its whole match."""
    match = tower.match
    if match and match.setup.mode == "versus":
        return max(match.minus_points) >= match.setup.minus_point_limit
    steps = tower.build.steps
    return bool(steps and (steps[-1].loses_tower or was_finished(tower.build)))


def fewest(minus_points: tuple[int, ...]) -> tuple[int, ...]:
    """The seats that share the win."""
    return tuple(seat for seat, points in enumerate(minus_points) if points == min(minus_points))


def daily_seed(day: date) -> int:
    """The deal of the day, whose number is the date: 25 December 2026 is deal 20261225."""
    return day.year * 10_000 + day.month * 100 + day.day


def day_of(seed: int) -> date | None:
    """The day whose deal this is, if any."""
    try:
        return date(seed // 10_000, seed // 100 % 100, seed % 100) if seed >= 20_000_000 else None
    except (ValueError, OverflowError):
        return None
