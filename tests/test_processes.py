"""The child process. tests/game/test_builder_process.py has the jobs that hang or die."""

import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pytest

from kippelino_sim import KippelinoError
from kippelino_sim.processes import ChildProcess


def report_and_sleep(report):
    report(1, 2)
    time.sleep(60)


def test_leaving_the_block_cancels_the_job_that_another_thread_waits_for():
    has_begun = threading.Event()
    with ThreadPoolExecutor() as pool, ChildProcess(__name__) as child:
        job = pool.submit(child.run_reporting, report_and_sleep, lambda done, total: has_begun.set())
        assert has_begun.wait(30)
    assert isinstance(job.exception(), CancelledError)


def test_a_process_that_cannot_be_started_is_an_error_for_the_user(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.executable", str(tmp_path / "missing"))
    with ChildProcess(__name__) as child, pytest.raises(KippelinoError, match="no process could be started"):
        child.run(repr)
