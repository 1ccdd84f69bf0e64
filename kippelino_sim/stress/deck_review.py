"""What can be said of a deck without playing it: its design slips, and its balance under each raven."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import shapely

from kippelino_sim.model.deck import COLOURS, Deck
from kippelino_sim.model.outlines import plate_ring
from kippelino_sim.stress.deck_balance import BoardLayout, Placement, Raven, ravens_of, span_mm

_SLIGHT_MM = 0.05  # too little to see in print
_LISTED_BOARDS = 6


@dataclass(frozen=True)
class Review:
    """`balance` is by board id, then by each raven that can follow it. None cannot be obeyed."""

    ravens: tuple[Raven, ...]
    balance: dict[str, dict[Raven, Placement | None]]
    warnings: tuple[str, ...]


def review_deck(deck: Deck) -> Review:
    backs = ravens_of(deck)
    spans_mm = {board.id: span_mm(deck, board) for board in deck.boards}
    warnings = list(_plate_slips(deck, spans_mm))
    balance: dict[str, dict[Raven, Placement | None]] = {}
    for board in deck.boards:
        layout = BoardLayout(deck, board)
        slips = list(_spot_slips(layout))
        balance[board.id] = row = {}
        for raven, boards in backs.items():
            if next_spans_mm := {each.id: spans_mm[each.id] for each in boards if each is not board}:
                row[raven] = placement = layout.best_placement(raven, max(next_spans_mm.values()))
                if cause := _why_not_obeyed(layout, raven, placement, next_spans_mm):
                    slips.append(f"the raven {'+'.join(raven)} cannot be obeyed: {cause}")
        warnings += [f"board {board.id}: {slip}" for slip in slips]
    return Review(tuple(backs), balance, tuple(warnings))


def _too_short(spans_mm: dict[str, float], apart_mm: float) -> str:
    """The boards that cannot cover two discs so far apart, in words, or nothing."""
    ids = [board_id for board_id, each_mm in spans_mm.items() if each_mm <= apart_mm]
    listed = ", ".join(ids[:_LISTED_BOARDS]) + (", …" if len(ids) > _LISTED_BOARDS else "")
    return listed and f"board{'s' * (len(ids) > 1)} {listed} cannot cover both"


def _plate_slips(deck: Deck, spans_mm: dict[str, float]) -> Iterator[str]:
    plate = shapely.Polygon(plate_ring(deck))
    for x, y in deck.plate.marks_mm:
        if not plate.contains(shapely.Point(x, y)):
            yield f"plate: the mark at [{x:g}, {y:g}] is off the plate"
    apart_mm = math.dist(*deck.plate.marks_mm)
    if too_short := _too_short(spans_mm, apart_mm):
        yield f"plate: the marks are {apart_mm:.1f} mm apart, and {too_short}"


def _spot_slips(layout: BoardLayout) -> Iterator[str]:
    board, diameter_mm = layout.board, layout.deck.board.spot_diameter_mm
    for first, second in combinations(COLOURS, 2):
        overlap_mm = diameter_mm - math.dist(board.spot_mm(first), board.spot_mm(second))
        if overlap_mm > _SLIGHT_MM:
            yield f"the {first} and {second} spots overlap by {overlap_mm:.1f} mm"
    for colour in COLOURS:
        centre = shapely.Point(board.spot_mm(colour))
        inside_mm = layout.polygon.boundary.distance(centre) * (1 if layout.polygon.contains(centre) else -1)
        over_mm = diameter_mm / 2 - inside_mm
        if over_mm >= diameter_mm:
            falls = colour in layout.legal and colour not in layout.resting
            yield f"the {colour} spot is off the board" + ", and a disc that touches it falls off" * falls
        elif over_mm > _SLIGHT_MM:
            yield f"the {colour} spot hangs {over_mm:.1f} mm over the edge"


def _why_not_obeyed(
    layout: BoardLayout, raven: Raven, placement: Placement | None, next_spans_mm: dict[str, float]
) -> str | None:
    if out_of_reach := [colour for colour in raven if colour not in layout.legal]:
        return f"no disc on the board can touch {' or '.join(out_of_reach)}"
    apart_mm = layout.legal[raven[0]].shape.distance(layout.legal[raven[1]].shape)
    if too_short := _too_short(next_spans_mm, apart_mm):
        return f"the discs are at least {apart_mm:.1f} mm apart, and {too_short}"
    return None if placement else "there is no room for both discs"
