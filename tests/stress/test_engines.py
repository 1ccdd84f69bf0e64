"""The fast engine plays a run, and PyBullet checks it."""

import csv
from contextlib import closing
from dataclasses import replace

from kippelino_sim import check, load_tower, stress_test
from kippelino_sim.game import game as game_module
from kippelino_sim.physics import fast
from kippelino_sim.stress.eyes import with_eye_scaled
from kippelino_sim.stress.findings import engine_words, trouble_words
from kippelino_sim.stress.folder import Folder
from kippelino_sim.stress.report import write_report
from kippelino_sim.stress.run import Run
from tests.stress.commands import furnish
from tests.stress.designs import EVEN, InProcess, deck_of, plan_of, tallies_of

PLAN = plan_of({"tiny": deck_of(EVEN, 3)}, ["steady"], 6)


class Slandering(InProcess):
    """Its fast engine says that every even game was given up."""

    def play(self, tasks):
        for played in super().play(tasks):
            lost = replace(played.result, ending="conceded", failure="conceded", boards=1, charged_level=1)
            yield replace(played, result=lost) if played.engine == "fast" and lost.game % 2 == 0 else played


def test_the_cross_check_changes_no_result_and_is_kept_in_the_folder(tmp_path, stress_lines):
    furnish(tmp_path)
    command = ["tiny.toml", "--builder", "novice:hand_mm=6", "--games", "6"]
    (unchecked,) = stress_lines(*command, "--cross-check", "0", "--workers", "1")
    (checked,) = stress_lines(*command, "--cross-check", "4", "--workers", "2")
    assert (checked["engine"], checked["cross_check"]["games"]) == ("fast", 4)
    assert 0 < checked["completed"] < 6
    assert checked | {"wall_s": 0, "cross_check": None} == unchecked | {"wall_s": 0}

    for games, found in [(4, 0), (2, 2), (20, 4)]:
        plan = replace(PLAN, cross_check=games)
        with closing(Folder(tmp_path / "run", plan)) as folder:
            run = Run(plan, folder)
            assert len(run.checks) == found
            run.finish(InProcess())
            run.cross_check(InProcess())
    assert len((tmp_path / "run" / "games.csv").read_bytes().splitlines()) == 1 + 6


def test_a_wrong_engine_is_found_out_and_none_of_its_failures_is_linked(tmp_path):
    plan = replace(PLAN, cross_check=20)
    with closing(Folder(tmp_path, plan)) as folder:
        run = Run(plan, folder)
        run.finish(Slandering())
        run.cross_check(Slandering())
        write_report(run, folder, Slandering())
    assert "--engine auto" in trouble_words(run.tallies()[0])[0]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "3 of 6 games ended alike" in page
    assert "towers/" not in page + (tmp_path / "games.csv").read_text(encoding="utf-8")


def test_every_listed_tower_ends_in_pybullet_as_its_row_says(tmp_path, stress):
    furnish(tmp_path)
    status, out, _ = stress("tiny.toml", "--builder", "novice:hand_mm=6", "--games", "6", "--out", "run")
    assert (status, "of 6 games ended alike" in out) == (0, True)
    with (tmp_path / "run" / "games.csv").open(encoding="utf-8") as stream:
        rows = [row for row in csv.DictReader(stream) if row["tower"]]
    assert rows
    for row in rows:
        tower = load_tower(tmp_path / "run" / row["tower"])
        assert tower.engine.name == "auto"
        assert (check(tower).outcome == "collapsed") == (row["ending"] == "collapsed")
    assert "Eyes twice as good" in (tmp_path / "run" / "report.html").read_text(encoding="utf-8")


def test_moves_that_are_handed_over_are_counted(monkeypatch):
    release = game_module.release
    monkeypatch.setattr(game_module, "release", lambda *a, **k: replace(release(*a, **k), handed_over=True))
    (tally,) = tallies_of(replace(PLAN, builders=("novice",), games=1))
    assert "It handed 3 moves to PyBullet" in engine_words([tally])[0]


def test_without_numba_auto_plays(monkeypatch):
    monkeypatch.setattr(fast, "is_available", lambda: False)
    result = stress_test(deck_of(EVEN, 3), games=1, workers=1)
    assert (result.engine, result.cross_check, result.completed) == ("auto", None, 1)


def test_only_an_eye_that_errs_is_scaled():
    spec = "steady:misjudge_mm=1,plumb_mm=3"
    assert with_eye_scaled(spec, 0.5) == f"{spec},misjudge_mm=0.5000,plumb_mm=1.5000"
    for blind in ("expert", "mine:build", "steady:misjudge_mm=0,plumb_mm=0"):
        assert with_eye_scaled(blind, 2) is None
