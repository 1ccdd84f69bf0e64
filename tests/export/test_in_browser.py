"""The replay page, used in Chromium by mouse, keys and fingers."""

import io
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from kippelino_sim.export.page import save_iceberg_page, save_tower_page
from tests.browser import chromium
from tests.render.samples import collapsed, iceberg_game
from tests.viewer.harness import PATIENCE_S, lacking

try:
    from playwright.sync_api import expect, sync_playwright
except ImportError:
    sync_playwright = None

TITLE = '</title></script><img src="x.png"><script>document.title = 1</script> & co'
DESKTOP = {"viewport": {"width": 720, "height": 500}}
PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}
FELL = "It fell: board 1 touched the table"


@pytest.fixture(scope="module")
def browser():
    path = chromium()
    if not sync_playwright:
        lacking("Playwright")
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader"])


@pytest.fixture(scope="module")
def tower_page(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "tower.html"
    save_tower_page(replace(collapsed(), title=TITLE), path, names=True)
    return path


@contextmanager
def opened(browser, path, script="", reduced_motion="reduce", **device):
    """Fails on any error in the console, and on any request but for the page itself."""
    with browser.new_context(offline=True, reduced_motion=reduced_motion, **device) as context:
        context.set_default_timeout(PATIENCE_S * 1000)
        page, errors, requests = context.new_page(), [], []
        page.on("pageerror", errors.append)
        page.on("console", lambda line: errors.append(line.text) if is_trouble(line) else None)
        page.on("request", lambda request: requests.append(request.url))
        if script:
            page.add_init_script(script)
        page.goto(path.as_uri())
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= device["viewport"]["width"]
    assert errors == []
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


def is_trouble(line):
    """WebGL reports a wrong call as a warning."""
    return line.type == "error" or (line.type == "warning" and "INVALID" in line.text)


def drawn(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def picture(page):
    """The middle of the stage, which no caption or button covers."""
    drawn(page)
    image = Image.open(io.BytesIO(page.screenshot(clip=page.locator("canvas").bounding_box())))
    return np.asarray(image.convert("RGB"), int)[60:-60, 10:-10]


def differ(one, other):
    return (np.abs(one - other).max(axis=2) > 40).mean() > 0.02


def share_played(page):
    drawn(page)
    return page.locator("#timeline").evaluate("slider => slider.value / slider.max")


def along(page, selector, share):
    box = page.locator(selector).bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def swipe(page, *fingers):
    """Each finger is where it lands and where it lifts."""
    session = page.context.new_cdp_session(page)
    for kind, end in (("touchStart", 0), ("touchMove", 1)):
        points = [{"id": n, "x": path[end][0], "y": path[end][1]} for n, path in enumerate(fingers)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_it_plays_by_itself_and_obeys_keys_and_mouse(browser, tower_page):
    with opened(browser, tower_page, reduced_motion="no-preference", **DESKTOP) as page:
        expect(page.locator("canvas")).to_be_visible()
        page.wait_for_function("() => timeline.value > 0")
        page.keyboard.press("End")
        expect(page.locator("#caption")).to_have_text(FELL)
        assert page.title() == page.inner_text("h1") == TITLE

        page.keyboard.press("ArrowLeft")
        expect(page.locator("#caption")).to_have_text("The bare plate")
        page.keyboard.press("Shift+ArrowRight")
        assert 0 < share_played(page) < 0.05
        page.keyboard.press("Space")
        expect(page.locator("#play")).to_have_accessible_name("Pause")
        page.wait_for_function("() => timeline.value > 0.1")

        page.mouse.move(*along(page, "#track", 0.9))
        page.mouse.down()
        page.mouse.move(*along(page, "#track", 0.5))
        page.mouse.up()
        assert share_played(page) == pytest.approx(0.5, abs=0.01)
        expect(page.locator("#play")).to_have_accessible_name("Play")

        page.get_by_role("button", name="Why?").press("Enter")
        expect(page.locator("#caption")).to_have_text("Board 1 is about to tip")


def test_fingers_orbit_pinch_scrub_and_open_the_review(browser, tower_page):
    with opened(browser, tower_page, **PHONE) as page:
        expect(page.locator("canvas")).to_be_visible()
        end = picture(page)
        left, near_left, near_right, right = (along(page, "canvas", at) for at in (0.15, 0.4, 0.6, 0.85))
        swipe(page, (left, right))
        assert differ(picture(page), end)
        page.tap("#reset_view")
        assert not differ(picture(page), end)
        swipe(page, (near_left, left), (near_right, right))
        assert differ(picture(page), end)
        page.keyboard.press("1")

        swipe(page, (along(page, "#track", 0.9), along(page, "#track", 0.05)))
        assert share_played(page) == pytest.approx(0.05, abs=0.01)
        assert differ(picture(page), end)

        page.get_by_role("button", name="Show me").tap()
        expect(page.locator("#label")).to_have_text("The mended tower")
        page.tap("#on")
        expect(page.locator("#caption")).to_have_text("It stands, with board 1 on top")
        page.tap("#real_game")
        expect(page.locator("#caption")).to_have_text(FELL)
        page.keyboard.type("jjjj")
        assert differ(picture(page), end)


def test_letter_keys_work_on_a_russian_layout(browser, tower_page):
    with opened(browser, tower_page, **DESKTOP) as page:
        press = "init => !document.body.dispatchEvent(new KeyboardEvent('keydown', init))"
        taken = [
            page.evaluate(press, {"key": key, "code": "KeyJ", "bubbles": True, "cancelable": True})
            for key in ("\N{CYRILLIC SMALL LETTER O}", "ξ", "h")  # the last is Dvorak's
        ]
        assert taken == [True, True, False]


def test_without_webgl_it_is_a_picture_and_the_review(browser, tower_page):
    with opened(browser, tower_page, "HTMLCanvasElement.prototype.getContext = () => null", **PHONE) as page:
        expect(page.locator("#poster")).to_be_visible()
        assert page.locator("#poster").evaluate("image => image.naturalWidth") == 720
        expect(page.get_by_text("Which move was the mistake?")).to_be_visible()
        expect(page.locator("#play")).to_be_hidden()


def test_an_iceberg_game_goes_to_any_move_and_to_its_mistake(browser, tmp_path):
    game = iceberg_game()
    save_iceberg_page(game, tmp_path / "game.html")
    with opened(browser, tmp_path / "game.html", **PHONE) as page:
        expect(page.locator("canvas")).to_be_visible()
        end = picture(page)
        page.locator("[data-move]").nth(1).tap()
        move = str(game.moves[1])
        told = f"Blue moves from {move[:2]} to {move[-2:]}."
        expect(page.locator("#note")).to_contain_text(told)
        expect(page.locator("[data-move][aria-current=true]")).to_contain_text(told)
        assert differ(picture(page), end)
        page.get_by_role("button", name="See the move").tap()
        expect(page.locator("#caption")).to_contain_text("Before move")
