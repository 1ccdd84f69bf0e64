"""Neither a proof nor a lock may hold up what would fall."""

from pathlib import Path

import pytest

from kippelino_sim import check, load_tower
from kippelino_sim.model.tower import Step
from kippelino_sim.physics.release import release
from tests.physics.scatter import SCENES, clearly_collapses, placed, scattered
from tests.towers import board, disc, free

TOWERS = Path(__file__).parents[1] / "data" / "towers"


@pytest.mark.parametrize(
    "name", ["jam-one-disc", "jam-two-walls", "loose-disc-immovable", "diamond-5-friction"]
)
def test_what_bullet_and_mujoco_fell_collapses(name):
    assert check(load_tower(TOWERS / f"{name}.json")).outcome == "collapsed"


@pytest.mark.parametrize("y_mm", [11.6, 11.8, 12.0, 12.2, 12.4])
def test_a_blow_is_passed_on_to_a_frozen_level_whenever_it_lands(y_mm):
    """Board 2 tips onto the edge of board 1, which has 1.5 mm to spare."""
    discs = (disc(-17), disc(17))
    tower = free(*discs, board(), *discs, board(0, y_mm), disc(-17, y_mm), disc(17, y_mm))
    assert check(tower).outcome == check(tower, "bullet").outcome == "collapsed"


@pytest.mark.parametrize("scene", range(len(SCENES)), ids=[scene.__name__.strip("_") for scene in SCENES])
def test_where_bullet_clearly_collapses_among_loose_pieces_auto_does_not_stand(scene):
    is_tower = SCENES[scene].__name__ == "_tower_among_discs"
    outcomes = []
    for seed in range(scene, 160 if is_tower else 60, len(SCENES)):
        deck, pieces = scattered(seed)
        if clearly_collapses(deck, pieces):
            end = release(placed(deck, pieces))
            outcomes.append(Step(None, (), end.pieces, collapse=end.collapse).outcome)
    assert len(outcomes) >= 4, "too few falls to show anything"
    assert "standing" not in outcomes
    # Only in a whole tower is the fall chaotic enough for a corner to graze the plate in one engine alone.
    assert outcomes.count("leaning") <= is_tower
