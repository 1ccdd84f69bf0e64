"""Questions to the quick model of `game/quick.py`: a deck's rates, the doubts about them, and other spots."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely

from kippelino_sim.game.builders import Builder
from kippelino_sim.game.expert import Expert
from kippelino_sim.game.player import NOVICE, STEADY, Person, Player
from kippelino_sim.game.quick import BoardTables, Indices, QuickModel, balance_points, depths_mm
from kippelino_sim.game.veteran import Veteran
from kippelino_sim.model.geometry import Points, nearest_on_segments, plate_ring, unit
from kippelino_sim.model.pieces import Array


def stand_in(builder: Builder) -> Player:
    """The builder itself if the model can play it, and otherwise the one that is most like it.

    A veteran who has learned no deck yet plays as the steady builder.
    """
    if isinstance(builder, Player):
        return builder
    if isinstance(builder, Veteran):
        return replace(STEADY, person=builder.person)
    if isinstance(builder, Expert):
        return replace(STEADY, person=Person(builder.hand.error_mm, builder.hand.error_deg, 0, 0, 0))
    return STEADY


def rough_places(tables: BoardTables, spots_mm: Points, boards: Indices) -> Points:
    """Roughly where the steady builder puts both discs, by row and raven: blind to overlaps and holes."""
    inward_mm = tables.mass_centres_mm[boards, None] - spots_mm
    pulls_mm = np.minimum(max(tables.deck.reach_mm - STEADY.person.overlap_mm, 0), np.abs(inward_mm))
    return (spots_mm + pulls_mm * unit(inward_mm))[:, tables.ravens]


def off_balance_mm(tables: BoardTables, spots_mm: Points, boards: Indices) -> Array:
    """How far off balance the steady builder loads each row of spots: the ravens' root mean square."""
    discs_mm = rough_places(tables, spots_mm, boards)
    balance_mm = balance_points(tables, boards[:, None], discs_mm)
    off_mm = np.abs(nearest_on_segments(balance_mm, discs_mm[..., 0], discs_mm[..., 1]) - balance_mm)
    return np.sqrt((off_mm**2 * tables.raven_shares[boards]).sum(axis=1))


# The quick model's completion rates for a deck, and the reasons to doubt them.


_PLAYERS = {"novice": NOVICE, "steady": STEADY}
_GAMES = 10_000


@dataclass(frozen=True)
class Estimates:
    """Rates from 0 to 1, by builder. Each doubt says how the deck is outside what the model knows."""

    rates: dict[str, float]
    doubts: tuple[str, ...]


def estimate_rates(model: QuickModel, seed: int = 0) -> Estimates:
    """How often the novice and the steady builder would finish the model's deck."""
    games = model.affordable(_GAMES)
    boards = len(model.deck.boards)
    rates = {
        name: round(float(np.mean(model.boards_standing(player, games, seed) == boards)), 3)
        for name, player in _PLAYERS.items()
    }
    return Estimates(rates, tuple(doubts_about(model)))


def doubts_about(model: QuickModel) -> Iterator[str]:
    """The ranges are those of the decks in `benchmarks/quick_model.py`, widened a little."""
    deck = model.deck
    tables = model.tables
    boxes_mm = shapely.bounds(tables.polygons)
    sides_mm = boxes_mm[:, 2:] - boxes_mm[:, :2]
    filled = shapely.area(tables.polygons) / shapely.area(shapely.convex_hull(tables.polygons))
    known = (
        ("the number of boards", len(deck.boards), 6, 18, ""),
        ("friction", deck.friction, 0.2, 0.6, ""),
        ("the discs' diameter", deck.disc.diameter_mm, 11, 21, " mm"),
        ("the discs' height", deck.disc.height_mm, 2, 11, " mm"),
        ("a disc's mass over a board's", deck.disc.mass_g / tables.masses_g, 0.05, 1.5, ""),
        ("the spots' diameter", deck.board.spot_diameter_mm, 8, 20, " mm"),
        ("a board's side", sides_mm, 45, 120, " mm"),
        ("a board's thickness", tables.thicknesses_mm, 0.2, 2, " mm"),
        ("the share of a board that holes and notches leave", 100 * filled, 75, 101, "%"),
    )
    for what, values, least, most, suffix in known:
        if np.min(values) < least:
            yield f"{what} is {np.min(values):.3g}{suffix}, and it knows no less than {least}{suffix}"
        elif np.max(values) > most:
            yield f"{what} is {np.max(values):.3g}{suffix}, and it knows no more than {most}{suffix}"
    if any(depths_mm(*each).min() < 0 for each in zip(tables.polygons, model.spots_mm, strict=True)):
        yield "a spot's centre is off its board, and it knows nothing of discs that fall off"
    marks_mm = np.array([complex(*mark) for mark in deck.plate.marks_mm])
    if depths_mm(shapely.Polygon(plate_ring(deck)), marks_mm).min() < deck.disc.radius_mm:
        yield "a first disc overhangs the plate"


# Trying other spots on every board in one batch of games.
#
# Each deal is played once for each layout, with the same errors, and each board takes its spots from every
# layout in turn, starting at random. So a board's alternatives meet the same luck, and the others' average
# out.


_NEAR_MISS = 0.02


def scores(stood: Indices, boards: int) -> Array:
    """1 for a finished tower, and a trace for a high one, to rank decks that nobody finishes."""
    return np.where(stood == boards, 1.0, _NEAR_MISS * (stood / boards) ** 4)


def screen(model: QuickModel, player: Player, layouts_mm: Points, deals: int, seed: int) -> Array:
    """By layout and board, the mean score of the games in which that board had that layout's spots."""
    layouts, boards, _ = layouts_mm.shape
    starts = np.random.default_rng([seed, layouts]).integers(layouts, size=(deals, boards))
    picks = (starts + np.arange(layouts)[:, None, None]) % layouts
    results = scores(model.play(player, layouts_mm, picks, seed), boards).ravel()
    totals = [np.bincount(picks[..., board].ravel(), results) for board in range(boards)]
    return np.transpose(totals) / deals
