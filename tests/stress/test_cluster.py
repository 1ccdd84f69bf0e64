"""A real scheduler and real workers, on loopback."""

import json
import os
import subprocess
import sys
import threading

import pytest

from tests.stress.commands import furnish, games_on_disk, lines_of, started, wait_until

if not os.environ.get("CI"):
    pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def dask(tmp_path):
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", "scheduler.json"]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
        with (tmp_path / f"dask-{len(processes)}.log").open("wb") as log:
            processes.append(subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=log, stderr=log))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def address_once_ready(folder, workers):
    wait_until(
        lambda: sum(b"Registered to" in log.read_bytes() for log in folder.glob("dask-*.log")) == workers
    )
    return json.loads((folder / "scheduler.json").read_text())["address"]


def test_a_worker_killed_during_the_run_changes_no_game(tmp_path, dask, stress_lines):
    furnish(tmp_path)
    command = ["tiny.toml", "--builder", "mine:gated", "--games", "40", "--cross-check", "0", "--json"]
    (local,) = stress_lines(*command, "--workers", "1")

    (tmp_path / "gate").touch()
    dask("scheduler", "--port", "0")
    victim, _ = (dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2))
    address = address_once_ready(tmp_path, workers=2)
    process = started(tmp_path, *command, "--scheduler", address, "--out", "run")
    try:
        wait_until(lambda: games_on_disk(tmp_path / "run") >= 6 or process.poll() is not None)
        victim.kill()
        victim.wait()
        assert games_on_disk(tmp_path / "run") < 40
        (tmp_path / "gate").unlink()
        (remote,) = lines_of(process)
    finally:
        process.kill()
    assert (remote["digest"], remote["games"], remote["errors"]) == (local["digest"], 40, 0)


def test_a_builder_that_dies_or_hangs_costs_only_its_own_games(tmp_path, dask, stress_lines):
    furnish(tmp_path)
    dask("scheduler", "--port", "0")
    worker = dask("worker", "--nthreads", "2", "--no-nanny")
    address = address_once_ready(tmp_path, workers=1)
    command = ["tiny.toml", "--builder", "mine:dies", "--builder", "mine:stuck_in_c", "--games", "5"]
    command += ["--move-seconds", "1", "--cross-check", "0", "--json"]
    local = stress_lines(*command)
    remote = lines_of(started(tmp_path, *command, "--scheduler", address))
    assert [line["digest"] for line in remote] == [line["digest"] for line in local]
    assert all(0 < line["errors"] < 5 for line in remote)
    assert worker.poll() is None


def test_the_loss_of_the_last_worker_is_told_and_its_games_are_played_elsewhere(tmp_path, dask, monkeypatch):
    """Here Dask gives up a task at the first death, where it usually takes four."""
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    furnish(tmp_path)
    (tmp_path / "gate").touch()
    dask("scheduler", "--port", "0")
    victim = dask("worker", "--nthreads", "1", "--no-nanny")
    address = address_once_ready(tmp_path, workers=1)
    command = [
        "tiny.toml",
        "--builder",
        "mine:gated",
        "--games",
        "10",
        "--cross-check",
        "0",
        "--out",
        "run",
        "--json",
    ]
    process = started(tmp_path, *command, "--scheduler", address)
    deadline = threading.Timer(120, process.kill)  # or silence would hang the test
    deadline.start()
    try:
        wait_until(lambda: games_on_disk(tmp_path / "run") >= 3 or process.poll() is not None)
        victim.kill()
        victim.wait()
        assert any("no workers left; the run waits" in line for line in process.stderr)
        (tmp_path / "gate").unlink()
        dask("worker", "--nthreads", "1", "--no-nanny")
        (line,) = lines_of(process)
    finally:
        deadline.cancel()
        process.kill()
    assert (line["games"], line["errors"]) == (10, 0)
