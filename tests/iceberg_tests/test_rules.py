import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import iceberg
from iceberg import Colour, IllegalMove, Move, NotationError, Position
from tests.iceberg_tests.support import cases, seeded, whole_games

START = "b,b,b,b,b/.,.,.,.,./.,.,.,.,./r,r,r,r,r r"


@pytest.mark.parametrize("case", cases("iceberg-edges.jsonl"), ids=lambda case: case["name"])
def test_edge_case(case):
    position = Position.parse(case["position"])
    assert str(position) == case.get("normalised", case["position"])
    if "moves" in case:
        assert sorted(map(str, position.legal_moves())) == case["moves"]
    if "move" in case:
        assert str(position.play(case["move"])) == case["after"]
    if "value" in case:
        assert iceberg.solve(position).value == case["value"]


@pytest.mark.parametrize(
    ("variant", "counts"),
    [("standard", [1, 21, 441, 8211, 151000, 2375356]), ("orthogonal", [1, 13, 169, 1677, 16562, 124442])],
)
def test_move_counts_to_depth_5(variant, counts):
    assert [iceberg.perft(Position.start(variant), depth) for depth in range(6)] == counts


@seeded(60)
@given(whole_games())
def test_ten_caps_always_and_the_board_shrinks_with_every_move(game):
    for before, move, after in zip(game.positions, game.moves, game.positions[1:], strict=False):
        assert "".join(after.squares).count("r") == "".join(after.squares).count("b") == 5
        assert after.bases == before.bases - sum(before.squares[at] != "-" for at in move.path[:-1])
        assert after.bases < before.bases
    assert not game.position.moves_of(Colour.RED) + game.position.moves_of(Colour.BLUE)
    assert game.position.turn is game.positions[-2].turn.opponent


@seeded(60)
@given(whole_games())
def test_notation_round_trips(game):
    for position in game.positions:
        again = Position.parse(str(position), position.variant)
        assert again == position
        assert hash(again) == hash(position)
    assert [Move.parse(str(move)) for move in game.moves] == list(game.moves)


def test_positions_are_immutable_values():
    start = Position.start()
    start.play("b1c2")
    assert str(start) == START
    assert start != Position.start("orthogonal")
    assert pickle.loads(pickle.dumps(start)) == start
    with pytest.raises(AttributeError):
        start.turn = Colour.BLUE


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (START[:-2], "side to move"),
        ("b,b,b,b,b/.,.,.,.,./r,r,r,r,r r", "needs 4 ranks"),
        (START.replace("r,r r", "rr r"), "rank 1 needs 5 squares"),
        (START.replace("b,b/", "b,x/"), 'e4 is "x"'),
        (START.replace("b,b/", "b,./"), "5 blue caps, and there are 4"),
    ],
)
def test_a_malformed_position_is_shown_with_the_reason(text, reason):
    with pytest.raises(NotationError) as error:
        Position.parse(text)
    assert text in str(error.value)
    assert reason in str(error.value)


@pytest.mark.parametrize(
    ("variant", "move", "reason"),
    [
        ("standard", "a3a2", "no stack on a3"),
        ("standard", "b4b3", "Blue's, and Red is to move"),
        ("standard", "c1d3", "straight line"),
        ("standard", "c1c3", "exactly 1 square"),
        ("standard", "c1c1", "exactly 1 square"),
        ("standard", "c1b1", "b1 has sunk"),
        ("orthogonal", "c1d2", "no diagonal"),
    ],
)
def test_an_illegal_move_is_shown_with_the_position_and_the_reason(variant, move, reason):
    position = Position.start(variant).play("b1b2").play("a4b4")
    with pytest.raises(IllegalMove) as error:
        position.play(move)
    assert str(position) in str(error.value)
    assert reason in error.value.reason


@seeded(200)
@given(st.integers(0, len(START)), st.integers(0, 3), st.text("rb.-,/ xR\0\x1b−", max_size=3))
def test_a_mistyped_position_is_read_or_refused(at, cut, typed):
    try:
        position = Position.parse(START[:at] + typed + START[at + cut :])
    except NotationError as error:
        assert str(error).isprintable()
    else:
        assert sum(len(position.caps(square)) for square in range(20)) == 10
