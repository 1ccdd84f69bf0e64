"""Towers that were once judged wrongly. The falls are those that MuJoCo finds at steps of 1 and 0.5 ms."""

import cmath
import json
import math
from pathlib import Path

import pytest

from kippelino_sim import check, load_tower
from kippelino_sim.model.pieces import Piece
from kippelino_sim.model.tower import Step
from kippelino_sim.physics.release import release
from kippelino_sim.physics.statics import statics_of
from tests.towers import board, disc, free

TOWERS = Path(__file__).parents[1] / "data" / "towers"


def tower(name):
    return load_tower(TOWERS / f"{name}.json")


def test_a_lean_that_tips_a_thin_margin_below_it_collapses():
    assert check(tower("hidden-fall-1")).outcome == "collapsed"


def test_a_lean_that_is_steeper_than_friction_holds_slides_off():
    """It leans at 21°, on a friction angle of 19.3°."""
    assert check(tower("hidden-fall-2")).outcome == "collapsed"


@pytest.mark.parametrize(
    ("name", "outcome"),
    [("hidden-fall-1", "collapsed"), ("hidden-fall-2", "collapsed"), ("hidden-lean", "leaning")],
)
def test_the_last_move_ends_as_in_mujoco_from_the_same_poses(name, outcome):
    """The poses are those that release 1.1.0 let go, so no earlier fall can lead another way."""
    pieces = json.loads((TOWERS.parent / "last-poses.json").read_text(encoding="utf-8"))[name]
    poses = (Piece(p["kind"], tuple(p["at_mm"]), tuple(p["quat"]), p["board_id"]) for p in pieces)
    end = release(statics_of(tower(name).deck, tuple(poses)))
    assert Step(None, (), end.pieces, collapse=end.collapse).outcome == outcome


@pytest.mark.xfail(strict=True, reason="auto differs from MuJoCo on these close calls")
@pytest.mark.parametrize(
    ("name", "outcomes"), [("hidden-fall-3", ["collapsed"]), ("false-collapse", ["standing", "leaning"])]
)
def test_known_disputes_with_mujoco(name, outcomes):
    assert check(tower(name)).outcome in outcomes


@pytest.mark.parametrize("angle_deg", [0, 45])
def test_rolling_resistance_holds_nothing_up_beyond_the_edge_of_its_support(angle_deg):
    """The card's centre is 0.03 mm beyond the discs, which is less than the arm of the rolling resistance."""
    turn = cmath.rect(1, math.radians(angle_deg))
    left, right, centre = (point * turn for point in (-17, 17, 7.53j))
    discs = (disc(left.real, left.imag), disc(right.real, right.imag))
    assert check(free(*discs, board(centre.real, centre.imag, angle_deg))).outcome == "collapsed"


def test_a_lean_at_rest_stays_as_it_is_for_a_minute():
    rested, later = (check(tower("creeping-lean"), seconds=seconds) for seconds in (0, 60))
    assert later.outcome == "leaning"
    assert max(math.dist(a.at_mm, b.at_mm) for a, b in zip(rested.pieces, later.pieces, strict=True)) < 0.1
    assert later.max_tilt_deg == pytest.approx(rested.max_tilt_deg, abs=0.05)


def test_a_disc_that_rolls_away_leaves_the_tower_settled():
    verdict = check(tower("rolling-disc"))
    assert (verdict.outcome, verdict.settled) == ("leaning", True)


def test_only_a_margin_that_no_real_tower_would_survive_gets_a_remark():
    verdict = check(tower("hair"))
    assert verdict.outcome == "standing"
    assert ["no real tower" in caveat for caveat in verdict.caveats] == [True]
    assert check(free(disc(-17), disc(17), board(0, 7))).caveats == ()
