import os

import pytest

# Before numpy loads: its idle threads would fight the other test workers for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def _private_user_folder(tmp_path_factory, monkeypatch):
    """No test sees or changes the user's own saves."""
    monkeypatch.setenv("KIPPELINO_DATA_DIR", str(tmp_path_factory.mktemp("user-data")))
