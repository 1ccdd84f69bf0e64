from iceberg import Colour, Move, Position
from iceberg.rules import BARE, SQUARE_NAMES, SUNK
from iceberg.words import describe_effect
from kippelino_sim.viewer.iceberg.play import describe_move


def test_a_base_that_has_sunk_is_not_said_to_sink():
    special = {"d1": "rrr", "d3": SUNK, "a4": "b"}
    position = Position(
        tuple(special.get(name, BARE) for name in SQUARE_NAMES), Colour.RED, Position.start().variant
    )
    move = Move(SQUARE_NAMES.index("d1"), SQUARE_NAMES.index("d4"))
    assert describe_effect(position, move) == "sinks d1 and d2"
    assert describe_move(position, move) == "d1 to d4 sinks d1 and d2."
