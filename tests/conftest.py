import os
import random
import shutil
import signal
import sys

import pytest

# Before numpy loads: its idle threads would fight the other test workers for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Tests read the window in English, whatever the system speaks.
os.environ["LANGUAGE"] = "en"
# A background job is deaf to Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _private_user_folder(tmp_path_factory, monkeypatch):
    """No test sees or changes the user's own saves."""
    monkeypatch.setenv("KIPPELINO_DATA_DIR", str(tmp_path_factory.mktemp("user-data")))


@pytest.fixture(autouse=True)
def _repeatable_deals():
    """A new game in the window draws its deal by chance, and one in four falls at a card dropped unaimed."""
    random.seed(0)


@pytest.fixture(autouse=True, scope="session")
def _private_display():
    """All that a worker draws is on one X server of its own, in whatever order its tests come."""
    os.environ.pop("DISPLAY", None)  # no test opens a window on the user's desktop
    if sys.platform == "linux" and shutil.which("Xvfb"):
        from tests.viewer.harness import shared_display

        shared_display()
