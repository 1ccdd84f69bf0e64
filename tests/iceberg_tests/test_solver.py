import random
from functools import cache

import pytest
from hypothesis import given

import iceberg
from iceberg import VARIANTS, Colour, Position, Score, Solver
from iceberg import solver as search
from iceberg.make_book import BOOK_PLIES, build_book, layers
from iceberg.rules import MIRRORS
from iceberg.solver import Book, canonical, shipped_book
from tests.iceberg_tests.support import cases, position_with_at_most, seeded, whole_games


@cache
def minimax(position):
    """The value by the rules alone, sharing nothing with the search."""
    values = [minimax(after) for _, after in position.successors()] or [position.score.value]
    return max(values) if position.turn is Colour.RED else min(values)


@pytest.mark.parametrize("case", cases("iceberg-positions.jsonl"), ids=lambda case: case["position"])
def test_known_position(case):
    position = Position.parse(case["position"], case["variant"])
    assert sorted(map(str, position.legal_moves())) == case["moves"]
    assert iceberg.perft(position, 3) == case["perft3"]
    solver = Solver(position.variant)
    value, move = solver.solve(position)
    assert value == case["value"]
    assert str(move) in case["best"] if case["moves"] else move is None
    values = solver.move_values(position)
    assert sorted(str(move) for move in values if values[move] == value) == case["best"]


@pytest.mark.parametrize(
    ("variant", "value", "best"),
    [("standard", 4, "b1c2 c1c2 d1c2"), ("orthogonal", 0, "a1a2 b1b2 c1c2 d1d2 e1e2")],
)
def test_the_start(variant, value, best):
    start, solver = Position.start(variant), Solver(variant)
    assert solver.solve(start).value == value
    assert (
        sorted(str(move) for move, after in solver.move_values(start).items() if after == value)
        == best.split()
    )
    assert solver.nodes == 0
    end = iceberg.Game(start, tuple(solver.best_line(start))).position
    assert end.outcome.score.value == value


@seeded(60)
@given(whole_games())
def test_the_search_agrees_with_plain_minimax(game):
    position = position_with_at_most(11, game)
    assert iceberg.solve(position).value == minimax(position)
    assert iceberg.move_values(position) == {move: minimax(after) for move, after in position.successors()}


@seeded(25)
@given(whole_games())
def test_a_mirrored_position_has_the_same_value(game):
    position = position_with_at_most(14, game)
    value = iceberg.solve(position, book=False).value
    assert [iceberg.solve(position.mirrored(mirror), book=False).value for mirror in MIRRORS] == [value] * 4
    swapped = Position.parse(str(position).translate(str.maketrans("rb", "br")), position.variant)
    assert iceberg.solve(swapped, book=False).value == -value


def test_forgetting_to_save_memory_changes_no_answer(monkeypatch):
    position = Position.parse("b,b,-,-,b/.,b,b,-,./.,.,-,r,r/r,r,r,-,- b")
    roomy = Solver(book=False)
    expected = roomy.solve(position)
    for name, value in {"_MOST_BOUNDS": 200, "_MOST_ARMIES": 50, "_NODES_BETWEEN_CHECKS": 100}.items():
        monkeypatch.setattr(search, name, value)
    cramped = Solver(book=False)
    assert cramped.solve(position) == expected
    assert cramped.nodes > roomy.nodes


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_book_is_whole_and_samples_of_it_are_proved_again(variant):
    book = shipped_book(variant)
    *earlier, edge = layers(Position.start(variant), BOOK_PLIES)
    assert all(map(book.get, edge))
    solver = Solver(variant)
    for position in (position for layer in earlier for position in layer):
        values, (value, move) = solver.move_values(position), solver.solve(position)
        assert value == values[move] == next(iter(values.values()))
    rng = random.Random(1)
    beyond = [after for position in edge[:400] for _, after in position.successors() if book.get(after)]
    for position in rng.sample(edge, 6) + rng.sample(beyond, min(3, len(beyond))):
        position = position.mirrored(rng.choice(MIRRORS))
        (caps, move), prover = book.get(position), Solver(variant, book=False)
        value = prover.solve(position).value
        assert Score.from_value(value).of(position.turn) == caps
        assert prover.solve(position.play(move)).value == value


def test_a_built_book_is_right_and_survives_saving(tmp_path):
    start = Position.parse("-,-,b,-,bb/-,bb,.,.,-/-,.,r,r,-/-,rr,-,r,- r")
    build_book(start, plies=1, slow_nodes=0).save(tmp_path / "book.gz")
    book = Book.load(tmp_path / "book.gz")
    *early, last = layers(start, 3)
    positions = [position for layer in early for position in layer]
    for position in positions:
        solver = Solver(book=book)
        solver.move_values(position)
        assert solver.nodes == 0
    entered = [position for position in positions + last if book.get(position)]
    assert len(book) == len({canonical(position)[0] for position in entered}) > len(positions) > 20
    for position in entered[:: len(entered) // 100]:
        caps, move = book.get(position)
        assert Score.from_value(minimax(position)).of(position.turn) == caps
        assert minimax(position.play(move)) == minimax(position)
