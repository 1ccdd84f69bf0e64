import json
import math
import sys
from dataclasses import replace

import pytest

from kippelino_sim import Game, PlaceBoard, save_tower
from kippelino_sim.analysis.trials import rebuild, tilt_limits
from kippelino_sim.cli.main import main
from kippelino_sim.model.moves import FreePiece
from kippelino_sim.model.tower import Tower, TowerFile
from kippelino_sim.physics.settings import SETTINGS
from tests.stress.designs import deck_of

DECK = deck_of(((-17, 0), (17, 0), (17, 0), (17, 0)))
DISCS_MM = ((-17, 0), (17, 0))


def stacked(*heights_mm, deck=DECK):
    """Each board is at this y on the table, with its discs on its middle line."""
    game = Game(deck, record=False)
    for y_mm in heights_mm:
        game.play(PlaceBoard((0, y_mm), 0, DISCS_MM if game.view.raven[0] == "red" else ((17, 8), (17, -8))))
    return game


def test_a_tower_tips_when_its_load_line_reaches_the_edge_of_its_discs():
    game = stacked(6.5)
    limits = tilt_limits(DECK, game.pieces)
    # The discs may tip over with the board, about their lower rims, which is the soonest that it can go.
    load_over_discs_mm = 0.35 / 2 + (0.35 + 4) / 2 / 2.7
    soonest_deg, latest_deg = (math.degrees(math.atan(1 / (load_over_discs_mm + h))) for h in (4, 0))
    assert soonest_deg <= limits.moves.tilt_deg <= limits.collapses.tilt_deg < latest_deg
    assert abs(limits.moves.toward_deg - 90) <= 30


def test_a_low_tower_slides_at_the_angle_of_friction():
    deck = replace(DECK, friction=0.2)
    limits = tilt_limits(deck, stacked(0, deck=deck).pieces)
    assert limits.moves.tilt_deg == pytest.approx(math.degrees(math.atan(0.2)), abs=0.7)


def test_a_tower_may_move_long_before_it_collapses():
    limits = tilt_limits(DECK, stacked(0, 0, 7.45).pieces)
    # The load line must pass the rims by the rolling resistance. The table is tilted half a degree at a time.
    load_over_discs_mm = 0.35 / 2 + (0.35 + 4) / 2 / 2.7
    tips_deg = math.degrees(math.atan((0.05 + SETTINGS.rolling_resistance_mm) / load_over_discs_mm))
    assert limits.moves.tilt_deg < tips_deg + 0.5
    assert limits.collapses.tilt_deg > limits.moves.tilt_deg + 2


def test_survival_follows_the_chance_of_the_hand_missing_the_margin():
    tower = stacked(7).to_tower()
    assert rebuild(tower, 0, 3).survived == 3
    # The board's error moves the load in full, and each disc's by its share of the mass.
    spread_mm = math.hypot(1, 0.5 / 2.7, 0.5 / 2.7)
    survival = rebuild(tower, 1, 80).survival
    assert survival.low < (1 + math.erf(0.5 / spread_mm / math.sqrt(2))) / 2 < survival.high < 1


def test_a_free_build_is_rebuilt_too():
    pieces = (FreePiece("disc", (0, 0)), FreePiece("board", (0, 0)))
    tower = TowerFile(DECK, Tower(DECK.ids, free_pieces=pieces))
    assert rebuild(tower, 0.1, 5).survived == 5
    assert rebuild(tower, 20, 5).collapsed >= 3


def test_check_adds_the_trials_to_its_json(tmp_path, monkeypatch, capsys):
    paths = [str(tmp_path / name) for name in ("standing.json", "fallen.json")]
    for y_mm, path in zip((6.5, 12), paths, strict=True):
        save_tower(stacked(y_mm).to_tower(), path)
    flags = ["--tilt", "--hand-error", "0.1", "--rebuilds", "4", "--json"]
    monkeypatch.setattr(sys, "argv", ["kippelino", "check", *paths, *flags])
    with pytest.raises(SystemExit, match="0"):
        main()
    standing, fallen = map(json.loads, capsys.readouterr().out.splitlines())
    assert standing["tilt"]["collapses"]["tilt_deg"] > 0
    assert (standing["rebuild"]["survived"], fallen["rebuild"]["collapsed"], fallen["tilt"]) == (4, 4, None)
