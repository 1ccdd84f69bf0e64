import re
from dataclasses import replace

import pytest
from PIL import Image

from iceberg import Game, Player
from kippelino_sim.files.towers import save_tower
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.viewer.saving import Destination, split_ending
from kippelino_sim.viewer.share import SharedIceberg, SharedTower
from tests.render.samples import match
from tests.viewer.harness import App
from tests.viewer.playing import match_of


@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ("x.gif", ("x", ".gif")),
        (" X.PNG ", ("X", ".png")),
        ("St. Ives", ("St. Ives", "")),
        ("try 1.2", ("try 1.2", "")),
    ],
)
def test_an_ending_is_told_from_a_full_stop(typed, parts):
    assert split_ending(typed) == parts


def test_no_file_is_replaced(tmp_path):
    def destination(typed):
        return Destination(str(typed), (".gif", ".png"), tmp_path / "shared", "Tower")

    named = destination("x.gif")
    assert [named.save(data).name for data in (b"1", b"2")] == ["x.gif", "x 2.gif"]
    with pytest.raises(KippelinoError, match="is there already"):
        destination(tmp_path / "shared/x").save(b"3")
    assert (tmp_path / "shared/x.gif").read_bytes() == b"1"
    assert [destination(tmp_path).save(b"4") for _ in "12"] == [
        tmp_path / "Tower.gif",
        tmp_path / "Tower 2.gif",
    ]
    assert destination("y.PNG").save(b"5") == tmp_path / "shared/y.png"


def test_names_go_in_only_when_asked_for():
    game = Game(red=Player("Grace"), blue=Player(level="easy"), title="Grace again")
    game = game.play(game.position.legal_moves()[0])
    for subject in (SharedTower(replace(match(), title="Grace again")), SharedIceberg(game)):
        for suffix in (".html", subject.own_suffix):
            assert b"Grace" not in subject.make(suffix, False, print)
            assert b"Grace" in subject.make(suffix, True, print)


def words_of(page):
    """Without its pictures and packed motion, whose letters may spell any short name."""
    return re.sub(r"[A-Za-z0-9+/]{24,}", "", page.read_text(encoding="utf-8"))


def test_one_click_makes_a_page_and_more_takes_an_ending_and_the_names(tmp_path):
    save_tower(match_of(laid=1).to_tower(), tmp_path / "game.json")
    shared = tmp_path / "data/shared"
    with App(tmp_path, "replay", "game.json") as app:
        app.click("Share")
        app.wait_for_text("It is saved as")
        assert "Ada" not in words_of(shared / "Our tower.html")
        app.click("More…")
        app.type("x.pdf")
        app.click("Save")
        assert "A .pdf file cannot be made." in app.text()
        app.click("Picture")
        assert "x.png" in app.text()
        app.click("File name")
        app.type("x.gif")
        app.click("Save")
        app.wait_for_text("It is saved as")
        assert app.screen.share_card.saved == shared / "x.gif"
        with Image.open(shared / "x.gif") as film:
            assert (film.format, film.n_frames > 10) == ("GIF", True)
        app.click("Done")

        app.click("Share")
        app.click("Picture")  # in place of the page that is under way
        app.wait_for_text("Our tower.png")
        app.click("More…")
        app.click("Web page")
        app.click("Names")
        app.click("Save")
        app.wait_for_text("It holds the players' names.")
        assert "Ada" in words_of(app.screen.share_card.saved)
        assert app.quit() == 0
        assert app.output == ""
