"""Running `kippelino stress` within the test's own process, which spares its start-up time."""

import json
import sys

import pytest

from tests.cli.conftest import kippelino  # noqa: F401


@pytest.fixture
def stress(kippelino, monkeypatch):  # noqa: F811
    """Runs it in `tmp_path`, and gives its status, its output and its errors."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield lambda *arguments: kippelino("stress", *arguments)
    for builders in ("mine", "flaky"):  # each test writes its own
        sys.modules.pop(builders, None)


@pytest.fixture
def stress_lines(stress):
    """Runs it with `--json`, and gives the objects that it prints."""

    def run(*arguments):
        status, out, err = stress(*arguments, "--json")
        assert status == 0, err
        return [json.loads(line) for line in out.splitlines()]

    return run
