"""Seeded free builds: a board that tips or slides, with loose discs and neighbours in its way."""

import cmath
import math
import random
from dataclasses import replace

from kippelino_sim.model.deck import Board, BoardStock, DiscStock, Plate
from kippelino_sim.physics.lowering import free_build
from kippelino_sim.physics.release import release
from kippelino_sim.physics.settings import SETTINGS
from kippelino_sim.physics.shapes import shapes_of
from kippelino_sim.physics.statics import analyse
from tests.towers import ACROSS, ALONG, board, disc, even_deck

CLEAR_MM = 0.5


def _slab(name, length_mm, width_mm, thickness_mm, mass_g):
    x, y = length_mm / 2, width_mm / 2
    outline = ((-x, -y), (x, -y), (x, y), (-x, y))
    return Board(name, ("red", "green"), ALONG + ACROSS, outline, mass_g=mass_g, thickness_mm=thickness_mm)


def _deck(rng, *boards):
    deck = even_deck(
        board=BoardStock(corner_radius_mm=0),
        disc=DiscStock(height_mm=rng.choice([4, 4, 7])),
        plate=Plate((200, 150)),
        friction=rng.choice([0.2, 0.35, 0.35, 0.6]),
    )
    return replace(deck, boards=(*boards, *deck.boards))


def _gap_mm(rng):
    """Often within the distance that statics counts as contact."""
    return rng.choice([0.02, 0.04, 0.04, 0.2, rng.uniform(0.5, 6)])


def _plank_off_a_step(rng):
    """A plank tips off a block, and slides on into loose discs and tiles."""
    deck = _deck(
        rng,
        _slab("floor", 120, 100, 1, 100),
        _slab("step", 60, 60, rng.uniform(22, 38), 100),
        _slab("plank", 100, 40, 2, rng.uniform(8, 30)),
        _slab("tile", 12, 30, 4, 0.6),
    )
    pieces = [disc(-50, -30), disc(-50, 30), disc(45), board(board_id="floor"), board(-30, board_id="step")]
    for y_mm in rng.sample([-17, 0, 17], rng.randint(1, 2)):
        x_mm = rng.uniform(50, 57)
        pieces.append(disc(x_mm, y_mm) if rng.random() < 0.7 else board(x_mm, y_mm, 0, "tile"))
    return deck, [*pieces, board(rng.uniform(2, 8), rng.uniform(-3, 3), board_id="plank")]


def _card_over_an_edge(rng):
    """A card overhangs another, with discs or cards close against its edges."""
    overhang_mm = rng.uniform(1, 5)
    pieces = [disc(25, -15), disc(25, 15), disc(-25), board(), board(43.5 + overhang_mm)]
    for y_mm in rng.sample([-17, 0, 17], rng.randint(1, 3)):
        pieces.append(disc(overhang_mm - 7.5 - _gap_mm(rng), y_mm))
    return _deck(rng), [*pieces, disc(-rng.uniform(30, 42))]


def _block_between_walls(rng):
    deck = _deck(rng, _slab("bench", 160, 140, 30, 300), _slab("block", 80, 30, rng.uniform(4, 15), 10))
    pieces = [disc(-90, -55), disc(-90, 55), disc(25, -55), disc(25, 55), board(-30, board_id="bench")]
    pieces += [board(rng.uniform(15, 35), side * (30 + _gap_mm(rng)), 0, "block") for side in (-1, 1)]
    return deck, [*pieces, board(50 + rng.uniform(1, 6), board_id="block"), disc(-rng.uniform(100, 108))]


def _tower_among_discs(rng):
    """Levels as in a game, with loose discs on them. The last one tips."""
    pieces = []
    levels = rng.randint(2, 4)
    for level in range(levels):
        half = cmath.rect(rng.uniform(10, 18), rng.uniform(0, math.tau))
        pieces += [disc(at.real, at.imag) for at in (half, -half)]
        off_mm = rng.uniform(9, 16) if level == levels - 1 else rng.uniform(0, 2)
        centre = half / abs(half) * 1j * off_mm
        for _ in range(rng.randint(0, 2)):
            at = half / abs(half) * cmath.rect(rng.uniform(22, 44), rng.uniform(0.8, 2.3))
            pieces.append(disc(at.real, at.imag))
        pieces.append(board(centre.real, centre.imag, rng.uniform(0, 180)))
    return _deck(rng), pieces


SCENES = (_plank_off_a_step, _card_over_an_edge, _block_between_walls, _tower_among_discs)


def scattered(seed):
    return SCENES[seed % len(SCENES)](random.Random(seed))


def placed(deck, pieces):
    return analyse(free_build(shapes_of(deck), tuple(pieces)))


def clearly_collapses(deck, pieces):
    """No margin is near 0, and `bullet` collapses at two step sizes."""
    statics = placed(deck, pieces)
    if any(abs(margin.margin_mm) < CLEAR_MM for margin in statics.margins):
        return False
    brief = replace(SETTINGS, give_up_s=0.6)
    finer = replace(brief, step_s=SETTINGS.step_s / 2)
    return all(release(statics, "bullet", settings=each).collapse for each in (brief, finer))
