import sys

import pytest

from kippelino_sim.files.towers import save_tower
from tests.render.samples import finished, kippelino
from tests.viewer.harness import Display

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")


@pytest.fixture
def refusal(tmp_path):
    def run(**env):
        save_tower(finished(), tmp_path / "t.json")
        done = kippelino(tmp_path, "replay", "t.json", **env)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
        return done.stderr

    return run


def test_no_display(refusal):
    line = refusal()
    assert "there is no display" in line
    assert "--out" in line


def test_a_display_that_cannot_be_opened(refusal):
    with Display((64, 64)) as display:
        assert "cannot be opened: check DISPLAY" in refusal(DISPLAY=f"{display.name}.7")


def test_no_gl(refusal):
    with Display((64, 64), "-extension", "GLX") as display:
        assert "no OpenGL here: install Mesa" in refusal(DISPLAY=display.name)


def test_too_old_a_gl(refusal):
    with Display((64, 64)) as display:
        line = refusal(DISPLAY=display.name, MESA_GL_VERSION_OVERRIDE="2.1")
    assert "needs OpenGL 3.3, and the one here is older" in line
