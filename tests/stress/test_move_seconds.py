"""A builder that hangs costs its own game, and no more."""

import csv
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from kippelino_sim import check, load_tower
from kippelino_sim.stress.folder import Folder
from kippelino_sim.stress.run import Run
from kippelino_sim.stress.workers import LocalPool
from tests.stress.commands import furnish, started, wait_until
from tests.stress.designs import EVEN, deck_of, plan_of

TOO_LONG = "the builder took over 1 s to choose move 2 (--move-seconds)"


@pytest.fixture
def folder(tmp_path):
    furnish(tmp_path)
    (tmp_path / "gate").touch()
    return tmp_path


def rows_of(folder):
    with (folder / "games.csv").open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def test_sleeping_and_stuck_builders_lose_the_same_games_with_any_workers(folder, stress_lines):
    command = ["tiny.toml", "--games", "5", "--move-seconds", "1"]
    (stuck,) = stress_lines(*command, "--builder", "mine:stuck_in_c", "--workers", "1")
    (asleep,) = stress_lines(*command, "--builder", "mine:asleep", "--workers", "2", "--out", "run")
    assert stuck["digest"] == asleep["digest"]
    assert 0 < asleep["errors"] == 5 - asleep["completed"] < 5
    errors = [row for row in rows_of(folder / "run") if row["ending"] == "error"]
    assert {(row["error"], row["boards_placed"]) for row in errors} == {(TOO_LONG, "1")}
    assert check(load_tower(folder / "run" / errors[0]["tower"])).boards == 1


def test_a_game_that_ran_out_of_time_is_played_again_only_with_more_time(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    plan = plan_of({"tiny": deck_of(EVEN, 3)}, ["mine:asleep"], 5)

    def errors(move_seconds):
        timed = replace(plan, move_seconds=move_seconds)
        with closing(Folder(folder / "run", timed)) as opened, closing(LocalPool(1)) as pool:
            run = Run(timed, opened)
            run.finish(pool)
        return run.tallies()[0].endings["error"]

    hung = errors(1)
    (folder / "gate").unlink()
    assert errors(1) == errors(0.5) == hung > 0
    assert errors(30) == errors(1) == 0
    assert len(rows_of(folder / "run")) == 5
    assert not list((folder / "run" / "towers").iterdir())


def test_a_stuck_builder_does_not_outlive_a_run_that_is_killed(folder):
    command = ["tiny.toml", "--builder", "mine:stuck_in_c", "--workers", "1", "--move-seconds", "2"]
    with started(folder, *command) as process:
        wait_until((folder / "stuck").exists)
        workers = psutil.Process(process.pid).children()
        process.kill()
        assert workers
        process.communicate(timeout=60)  # which ends when the last worker lets go of standard error


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import time; time.sleep(1000)", "took over 10 s to load"),
        ("import os; os._exit(0)", "ends the program"),
    ],
)
def test_a_module_that_hangs_or_exits_as_it_loads_is_refused(folder, stress, code, cause):
    (folder / "bad.py").write_text(code)
    status, out, err = stress("tiny.toml", "--builder", "bad:build", "--move-seconds", "1")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert f"builder bad:build: {cause}" in err
