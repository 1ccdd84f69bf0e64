"""A fall is chaotic, and another system rounds otherwise. The built-in towers must not hang on that."""

import random
from dataclasses import replace

import pytest

from kippelino_sim import check
from kippelino_sim.files.towers import builtin_towers, open_tower


def perturbed(tower, rng, by_mm):
    def nudged(placing):
        if not hasattr(placing, "at_mm"):
            return placing
        return replace(placing, at_mm=tuple(part + rng.uniform(-by_mm, by_mm) for part in placing.at_mm))

    build = tower.build
    free_pieces = build.free_pieces and tuple(map(nudged, build.free_pieces))
    moves = tuple(map(nudged, build.moves))
    return replace(tower, build=replace(build, moves=moves, free_pieces=free_pieces, steps=None))


def summary(verdict):
    return verdict.outcome, verdict.complete, verdict.settled, verdict.collapse and verdict.collapse.move


@pytest.mark.parametrize("name", builtin_towers())
def test_a_built_in_tower_keeps_its_verdict_when_every_piece_is_nudged(name):
    tower = open_tower(name)
    # The other three never move, and two are built to have next to no margin.
    by_mm = 0.2 if name in ("lean", "slide") else 0.02
    nudged = {summary(check(perturbed(tower, random.Random(seed), by_mm))) for seed in range(10)}
    assert nudged == {summary(check(tower))}
