"""The replay page in WebKit, the engine of an iPhone, which opens a local page with its scripts off."""

import os
import re
import shutil
from contextlib import contextmanager

import numpy as np
import pytest

from kippelino_sim.export.page import save_tower_page
from tests.render.samples import collapsed
from tests.viewer.harness import PATIENCE_S, Display, lacking, require, shared_display

try:
    from selenium.webdriver import WebKitGTK, WebKitGTKOptions, WebKitGTKService
    from selenium.webdriver.support.wait import WebDriverWait
except ImportError:
    WebKitGTK = None

SIZE = (420, 760)
pytestmark = pytest.mark.filterwarnings("ignore:setting remote_server_addr")  # Selenium, of its own call


@pytest.fixture(scope="module")
def tower_page(tmp_path_factory):
    require("WebKitWebDriver")
    if not WebKitGTK:
        lacking("Selenium")
    shared_display()
    path = tmp_path_factory.mktemp("page") / "tower.html"
    save_tower_page(collapsed(), path)
    return path


@pytest.fixture
def display():
    with Display(SIZE) as own:
        yield own


@contextmanager
def opened(path, display, *, scripts):
    """The driver's own scripts still run when the page's are off."""
    options = WebKitGTKOptions()
    options.add_argument("--automation")
    options.add_argument(f"--enable-javascript-markup={str(scripts).lower()}")
    env = os.environ | {"DISPLAY": display.name, "HOME": str(path.parent)}
    service = WebKitGTKService(shutil.which("WebKitWebDriver"), env=env)
    with WebKitGTK(options=options, service=service) as browser:
        browser.set_window_size(*SIZE)
        browser.get(path.as_uri())
        yield browser


def part(browser, selector):
    return browser.find_element("css selector", selector)


def wait(browser, condition):
    WebDriverWait(browser, PATIENCE_S, 0.1).until(lambda _: condition())


def wait_for_motion(browser, display):
    """Watches the stage on the screen, since the driver's own screenshots hold a film still."""

    def stage():
        return np.asarray(display.grab(SIZE).convert("RGB"), int)[130:380]

    wait(browser, lambda: stage().std(axis=(0, 1)).min() > 20)
    first = stage()
    wait(browser, lambda: (np.abs(stage() - first).max(axis=2) > 40).mean() > 0.02)


def test_without_scripts_a_film_plays_and_nothing_asks_for_what_cannot_be_done(tower_page, display):
    with opened(tower_page, display, scripts=False) as browser:
        wait_for_motion(browser, display)
        words = part(browser, "body").text
        assert "the tower fell to the back" in words and "and the tower stands" in words
        assert not re.search(r"(?i)browser|WebGL|drop|drag|press|Why\?", words)
        assert not any(
            each.is_displayed() for each in browser.find_elements("css selector", "button, canvas")
        )


def test_with_scripts_it_plays_the_story_in_3d_and_space_pauses(tower_page, display):
    with opened(tower_page, display, scripts=True) as browser:
        wait(browser, part(browser, "canvas").is_displayed)
        assert not part(browser, "#poster").is_displayed()
        part(browser, "#why").click()
        wait(browser, lambda: "the tower fell to the back" in part(browser, "#caption").text)
        part(browser, "#why").send_keys(" ")
        wait(browser, lambda: part(browser, "#play").get_attribute("aria-label") == "Play")
        part(browser, "#play").click()
        wait_for_motion(browser, display)
