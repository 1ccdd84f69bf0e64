"""What a replay page holds, and what it leaves out."""

import json
import re
from dataclasses import replace

import pytest

from iceberg import Player, save_game
from kippelino_sim.analysis.history import without_players
from kippelino_sim.cli.replay import replay
from kippelino_sim.export import page as writer
from kippelino_sim.export.stories import iceberg_story, tower_story
from kippelino_sim.files.iceberg_records import read_game_with_warnings
from kippelino_sim.files.towers import load_tower, save_tower
from tests.iceberg_tests.test_review import WON, graded
from tests.render.samples import collapsed, finished, iceberg_game, match

PRIVATE = re.compile("Ada <b>|Ada .u003cb|Ada &lt;b|Grace|Rainy day")


@pytest.fixture(autouse=True)
def small_film(monkeypatch):
    monkeypatch.setattr(writer, "LOOP_SIZE", (72, 54))


def page_of(story, folder):
    """With no film, which is slow to draw."""
    path = folder / "page.html"
    path.write_bytes(writer.page_bytes(story, "data:,"))
    return path


def test_a_page_in_german_holds_the_same_game_and_none_of_the_english_words(tmp_path):
    save_tower(collapsed(), tmp_path / "tower.json")
    save_game(iceberg_game(), tmp_path / "game.iceberg")
    for file in ("tower.json", "game.iceberg"):
        games, words = [], []
        for code in (None, "de"):
            replay(tmp_path / file, tmp_path / "page.html", language=code)
            page = (tmp_path / "page.html").read_text(encoding="utf-8")
            assert f'<html lang="{code or "en"}">' in page
            body, game, reel, _script = page.partition("</style>")[2].split("<script")
            shown = re.findall(r'(?:>|label="|title="|alt=")([^<>"]+)', body)
            shown += re.findall(r'"(?:caption|note|label|ending|play)":"([^"]+)', reel)
            games.append(game)
            words.append({text for text in shown if text.strip()})
        assert games[0] == games[1]
        assert len(words[0]) > 30 and not words[0] & words[1]


@pytest.mark.parametrize("names", [False, True])
def test_a_tower_has_its_names_only_if_asked(tmp_path, names):
    tower = replace(match(), title="Rainy day")
    path = page_of(tower_story(tower, names=names), tmp_path)
    text, opened = path.read_text(encoding="utf-8"), load_tower(path)
    assert bool(PRIVATE.search(text)) == names
    assert ("Played by Ada &lt;b&gt;, Grace" in text) == names
    assert opened.title == ("Rainy day" if names else None)
    assert [step.pieces for step in opened.build.steps] == [step.pieces for step in tower.build.steps]


@pytest.mark.parametrize("names", [False, True])
def test_an_iceberg_game_has_its_names_only_if_asked(tmp_path, names):
    game = replace(iceberg_game(), red=Player("Ada <b>"), blue=Player("Grace"), title="Rainy day")
    path = page_of(iceberg_story(game, names=names), tmp_path)
    assert bool(PRIVATE.search(path.read_text(encoding="utf-8"))) == names
    assert read_game_with_warnings(path) == (game if names else iceberg_game(), [])


def test_an_iceberg_page_says_who_had_which_colour():
    game = replace(iceberg_game(), red=Player(level="easy"), blue=Player("Grace"))
    assert iceberg_story(game, names=True).subtitle == "Red: Easy computer · Blue: Grace"


def test_an_iceberg_page_tells_a_winner_what_won_the_game_and_then_his_lesson():
    story = iceberg_story(graded(WON)[0], names=False)
    _happened, decided, lesson = (panel.text for panel in story.panels)
    assert decided.startswith("Red wins 6-4. At move 6, Blue went from a4 to b4.")
    assert lesson.startswith("Red got away with move 1.")
    moves = story.clip.chapters[1:]
    assert [move.tone for move in moves[:4]] == ["red", "blue", "red", "blue"]
    assert [number for number, move in enumerate(moves, 1) if move.flagged] == [6]


def test_the_story_comes_first_and_the_figures_are_folded_away():
    fallen, standing = (tower_story(tower, names=False) for tower in (collapsed(), finished()))
    lost, better = (part.caption for part in fallen.why.chapters[1:])
    assert lost == "When level 1 was laid, the tower fell to the back."
    assert better.startswith("Lay level 1 ") and better.endswith("and the tower stands.")
    assert (fallen.panels, standing.why) == ((), None)
    assert [panel.button for panel in fallen.details if panel.shows] == ["See the balance", "Show me"]
    assert [panel.button for panel in standing.details] == ["See the closest call"]
    assert not any("mm" in chapter.note for chapter in standing.clip.chapters)


def test_a_replay_names_the_card_and_its_level():
    tower = finished()
    laid = [each.note for each in tower_story(tower, names=False).clip.chapters if "is laid" in each.note]
    for level, (card, note) in enumerate(zip(tower.build.order, laid, strict=True), start=1):
        assert note.startswith(f"Card {card} is laid as level {level}.")


def test_a_page_that_is_too_large_gets_coarser_and_keeps_its_game(tmp_path, monkeypatch):
    story = tower_story(collapsed(), names=False)
    size = page_of(story, tmp_path).stat().st_size
    assert size < writer.MOST_BYTES == 3_000_000
    monkeypatch.setattr(writer, "MOST_BYTES", size)
    path = page_of(story, tmp_path)
    assert path.stat().st_size < size
    assert load_tower(path).build.moves == without_players(collapsed()).build.moves


def test_the_command_says_when_a_page_is_too_large_all_the_same(tmp_path, monkeypatch, capsys):
    save_tower(collapsed(), tmp_path / "t.json")
    monkeypatch.setattr(writer, "MOST_BYTES", 1000)
    replay(tmp_path / "t.json", tmp_path / "t.html")
    assert "MB, as it holds the whole of a large tower file" in capsys.readouterr().err


def test_the_commands_write_a_page_and_read_it_as_the_tower(tmp_path, kippelino):
    save_tower(collapsed(), tmp_path / "t.json")
    assert kippelino("replay", "t.json", "--out", "t.html") == (0, "Wrote t.html\n", "")
    assert json.loads(kippelino("review", "t.html", "--json")[1])["outcome"] == "collapsed"
    assert "1 move came out the same as recorded" in kippelino("replay", "t.html", "--verify")[1]
