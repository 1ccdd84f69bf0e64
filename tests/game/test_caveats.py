"""A verdict says what it cannot vouch for."""

from dataclasses import replace
from pathlib import Path

from kippelino_sim import check, load_tower
from kippelino_sim.cli.check import headline
from kippelino_sim.game.game import Game
from tests.towers import LEANING, board, disc, free, loaded, played

TOWERS = Path(__file__).parent.parent / "data" / "towers"


def test_margins_of_boards_side_by_side_are_called_upper_bounds():
    verdict = check(load_tower(TOWERS / "margin-positive-yet-falls.json"))
    assert verdict.outcome == "collapsed"
    assert verdict.margin_mm > 4
    assert any("upper bound" in caveat for caveat in verdict.to_json()["caveats"])


def test_very_light_discs_stand_by_statics_and_are_warned_of_in_pybullet():
    tower = load_tower(TOWERS / "light-discs.json")
    assert (check(tower).outcome, check(tower).caveats) == ("standing", ())
    (caveat,) = check(tower, "bullet").caveats
    assert "1,367 times its own mass" in caveat  # 4 boards of 1.7 g and 7 discs, on 0.005 g


def test_ordinary_towers_have_no_caveat():
    assert check(played(*LEANING)).caveats == ()
    assert check(free(disc(-17), disc(17), board(), disc(-17), disc(17), board()), "bullet").caveats == ()


def test_a_release_that_never_rested_stays_in_the_verdict(monkeypatch):
    let_go = Game._let_go
    monkeypatch.setattr(
        Game, "_let_go", lambda game, *rest: replace(let_go(game, *rest), settled=len(game.steps) != 1)
    )
    verdict = check(played(loaded(), loaded(), loaded()))
    assert (verdict.settled, verdict.restless_move) == (False, 2)
    assert "move 2 never came to rest" in headline(verdict)
