"""Builders: models of players. A builder is any function from a `View` to a move.

It may have a `hand` attribute, a `Hand`, with which its moves are then made.
"""

from collections.abc import Callable

from kippelino_sim.game.builders.expert import Expert
from kippelino_sim.game.builders.habits import NOVICE, STEADY
from kippelino_sim.game.view import View
from kippelino_sim.model.moves import Move

Builder = Callable[[View], Move]

BUILDERS: dict[str, Builder] = {"novice": NOVICE, "steady": STEADY, "expert": Expert()}
