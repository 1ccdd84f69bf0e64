from dataclasses import replace

import pytest

from kippelino_sim.model.moves import Concede, LetGo
from kippelino_sim.model.pieces import Piece
from kippelino_sim.model.tower import Collapse, Step

PIECES = (Piece("disc", (0, 0, 2)), Piece("board", (0, 0, 4)), Piece("board", (0, 0, 8)))
AT_REST = Step(LetGo(), PIECES, PIECES)


def test_a_tower_is_finished_when_its_last_board_rests():
    assert AT_REST.finishes_tower(board_count=2)
    assert not AT_REST.finishes_tower(board_count=3)


@pytest.mark.parametrize(
    "change", [{"held": True}, {"settled": False}, {"collapse": Collapse(2, "table")}, {"move": Concede()}]
)
def test_a_tower_with_every_board_may_still_be_unfinished(change):
    assert not replace(AT_REST, **change).finishes_tower(board_count=2)
