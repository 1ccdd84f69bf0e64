import pytest
from hypothesis import given

import iceberg
from benchmarks.iceberg_tournament import CHILD, results
from iceberg import LEVELS, Colour, Position, choose_move
from tests.iceberg_tests.support import position_with_at_most, seeded, whole_games


@pytest.mark.parametrize("colour", Colour)
@pytest.mark.parametrize(
    ("stronger", "weaker", "games"),
    [(CHILD, "easy", 40), ("medium", "easy", 12), ("hard", "medium", 5), ("perfect", "hard", 4)],
)
def test_each_level_beats_the_one_below(stronger, weaker, games, colour):
    tally = results(stronger, weaker, colour, games, "standard")
    assert tally["won"] > tally["lost"]


@pytest.mark.parametrize("level", LEVELS)
def test_the_seed_varies_a_choice_and_repeats_it(level):
    first, second = ([choose_move(Position.start(), level, seed) for seed in range(4)] for _ in range(2))
    assert first == second
    assert len(set(first)) > 1


@seeded(25)
@given(whole_games())
def test_perfect_never_gives_a_cap_away(game):
    position = position_with_at_most(14, game)
    if not position.is_over:
        move = choose_move(position, "perfect", seed=len(game.moves))
        assert iceberg.solve(position.play(move)).value == iceberg.solve(position).value


def test_an_unknown_level_names_the_real_ones():
    with pytest.raises(iceberg.NotationError, match="easy, medium, hard, perfect"):
        choose_move(Position.start(), "expert")
