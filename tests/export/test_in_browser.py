"""The replay page, used in Chromium by mouse, keys and fingers."""

import io
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from kippelino_sim.export.page import page_bytes, save_iceberg_page, save_tower_page
from kippelino_sim.export.stories import tower_story
from kippelino_sim.model.text import speaking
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
# For tests that look at no picture, since drawing in software takes most of their time.
UNDRAWN = "Object.assign(WebGL2RenderingContext.prototype, {clear() {}, drawArrays() {}, drawElements() {}})"
FELL = "It fell: level 1 touched the table"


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
    with opened(browser, tower_page, UNDRAWN, reduced_motion="no-preference", **DESKTOP) as page:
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
        expect(page.locator("#caption")).to_contain_text("the tower fell to the back")
        expect(page.locator("#play")).to_have_accessible_name("Pause")
        page.keyboard.press("End")
        expect(page.locator("#caption")).to_contain_text("and the tower stands")


def test_space_pauses_and_plays_after_any_button(browser, tower_page):
    with opened(browser, tower_page, UNDRAWN, **DESKTOP) as page:
        page.click("#details summary")
        for button in ("#speed", "#back", "#why", "#reset_view", "[data-move]", "#details summary"):
            page.click(button)
            drawn(page)
            speed, is_playing = page.inner_text("#speed"), page.locator("#play.playing").count()
            page.keyboard.press("Space")
            expect(page.locator("#play.playing")).to_have_count(1 - is_playing)
            assert page.inner_text("#speed") == speed
            page.keyboard.press("Home")


@pytest.mark.parametrize("size", [(667, 331), (360, 640)])
def test_on_a_small_screen_in_german_nothing_covers_the_game_and_nothing_jumps(browser, tmp_path, size):
    with speaking("de"):
        story = tower_story(replace(collapsed(), title="Unser allerhöchster Turm " * 4), names=True)
        (tmp_path / "de.html").write_bytes(page_bytes(story, "data:,"))
    with opened(
        browser, tmp_path / "de.html", UNDRAWN, viewport={"width": size[0], "height": size[1]}
    ) as page:
        expect(page.locator(".legend")).to_be_in_viewport(ratio=1)
        boxes = []
        for key in ("Home", "ArrowRight", None, "End"):
            page.keyboard.press(key) if key else page.locator("#why").dispatch_event("click")
            drawn(page)
            boxes.append([page.locator(each).bounding_box() for each in ("canvas", "#words", "#play")])
            page.evaluate("scrollTo(0, 0)")
        assert len({(stage["height"], play["y"] - stage["y"]) for stage, _, play in boxes}) == 1
        stage, words, _ = boxes[0]
        assert stage["height"] > 190 and words["y"] >= stage["y"] + stage["height"]
        assert page.locator("header").bounding_box()["height"] < size[1] / 5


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

        page.tap("#details summary")
        page.get_by_role("button", name="Show me").tap()
        expect(page.locator("#label")).to_have_text("The mended tower")
        page.tap("#on")
        expect(page.locator("#caption")).to_have_text("It stands, with level 1 on top")
        page.tap("#real_game")
        expect(page.locator("#caption")).to_have_text(FELL)
        page.keyboard.type("jjjj")
        assert differ(picture(page), end)


def test_letter_keys_work_on_a_russian_layout(browser, tower_page):
    with opened(browser, tower_page, UNDRAWN, **DESKTOP) as page:
        press = "init => !document.body.dispatchEvent(new KeyboardEvent('keydown', init))"
        taken = [
            page.evaluate(press, {"key": key, "code": "KeyJ", "bubbles": True, "cancelable": True})
            for key in ("\N{CYRILLIC SMALL LETTER O}", "ξ", "h")  # the last is Dvorak's
        ]
        assert taken == [True, True, False]


def test_without_webgl_it_is_a_film_and_the_story(browser, tower_page):
    with opened(browser, tower_page, "HTMLCanvasElement.prototype.getContext = () => null", **PHONE) as page:
        expect(page.locator("#poster")).to_be_visible()
        assert page.locator("#poster").evaluate("image => image.naturalWidth") == 480
        expect(page.get_by_text("When level 1 was laid, the tower fell")).to_be_visible()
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
