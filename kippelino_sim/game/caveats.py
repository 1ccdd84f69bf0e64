"""Where a verdict says less than it seems to."""

from itertools import combinations

import numpy as np

from kippelino_sim.model.pieces import board_indices
from kippelino_sim.physics.geometry.structure import Structure
from kippelino_sim.physics.settings import SETTINGS

_HAIR_MM = 0.1  # finer than a hand places a board, or a card is cut


def margin_caveat(structure: Structure) -> str | None:
    """A margin takes a board and all that it carries for one body, which boards side by side are not."""
    carried = structure.carried
    pairs = combinations(board_indices(structure.pieces), 2)
    if all(carried[first] >> second & 1 or carried[second] >> first & 1 for first, second in pairs):
        return None
    return (
        "with several boards in a layer, a margin is only an upper bound: "
        "the tower may come apart although every margin is positive"
    )


def hair_caveat(margin_mm: float) -> str | None:
    """Statics is exact, and its table never shakes."""
    if not 0 <= margin_mm < _HAIR_MM:
        return None
    return (
        f"a margin under {_HAIR_MM:g} mm holds only on paper: "
        "no real tower would survive the hand's letting go, or a breath"
    )


def mass_caveat(structure: Structure) -> str | None:
    """PyBullet's solver lets a light piece sink and shake under a much heavier load."""
    masses_g = np.array([structure.shapes.of(piece).mass_g for piece in structure.pieces])
    ratio = (structure.membership(structure.carried) @ masses_g / masses_g).max(initial=0)
    if ratio <= SETTINGS.most_mass_ratio:
        return None
    return (
        f"a piece carries {ratio:,.0f} times its own mass; at a ratio of masses over "
        f"{SETTINGS.most_mass_ratio:g}, PyBullet may shake a sound tower or let it lean"
    )
