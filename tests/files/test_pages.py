"""Opening a replay page again."""

import re

import pytest

from kippelino_sim.files.iceberg_records import holds_iceberg, read_game_with_warnings
from kippelino_sim.files.towers import load_tower, tower_to_bytes
from kippelino_sim.model.moves import PlaceBoard
from tests.files.samples import FORMATS, refusal, sample_text, written

TOWER, ICEBERG = "tower-page-v1.html", "iceberg-page-v1.html"
GAME = re.compile(r'(<script type="application/json" id="kippelino-\w+">)(.*?)(</script>)', re.S)
SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "utf-16": lambda text: text.encode("utf-16"),
    "by a browser": lambda text: "<!-- saved from url=(0014)about:internet -->\n" + text,
    "after an empty line": lambda text: "\n" + text,
}


def read(path):
    return read_game_with_warnings(path) if holds_iceberg(path) else load_tower(path)


def test_a_tower_page_of_version_1():
    tower = load_tower(FORMATS / TOWER)
    assert tower.title == "Zoë's </script> tower"
    assert [(type(move), move.at_mm) for move in tower.build.moves] == [(PlaceBoard, (0, 16))]
    assert tower.build.steps[0].collapse.level == 1


def test_an_iceberg_page_of_version_1():
    game, warnings = read(FORMATS / ICEBERG)
    assert (game.red.name, game.blue.name, len(game.moves), warnings) == ("Zoë", "Ben", 2, [])


@pytest.mark.parametrize("name", [TOWER, ICEBERG])
@pytest.mark.parametrize("variant", SAVED_AS)
def test_however_it_was_saved(tmp_path, name, variant):
    path = written(tmp_path, "mail.htm.txt", SAVED_AS[variant](sample_text(name)))
    spelled = tower_to_bytes if name == TOWER else repr
    assert spelled(read(path)) == spelled(read(FORMATS / name))


@pytest.mark.parametrize("name", [TOWER, ICEBERG])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: GAME.sub("", text), "with no game in it"),
        (lambda text: GAME.sub(r"\g<0>\g<0>", text), "with 2 games in it"),
        (lambda text: text[: GAME.search(text).end(2) - 9], "is cut off"),
        (lambda text: text[: GAME.search(text).start() - 900], "is cut off"),
        (lambda text: GAME.sub(lambda game: game[1] + game[2][:-9] + game[3], text), "is damaged"),
        (lambda text: GAME.sub(r"\1\3", text), "is damaged"),
    ],
)
def test_a_page_with_no_whole_game_says_why(tmp_path, name, change, cause):
    assert cause in refusal(read, written(tmp_path, name, change(sample_text(name))))


def test_a_page_of_the_other_game_is_named():
    assert "of an Iceberg game, not of a tower" in refusal(load_tower, FORMATS / ICEBERG)
    assert "of a tower, not of an Iceberg game" in refusal(read_game_with_warnings, FORMATS / TOWER)


def test_a_page_cannot_name_a_file_beside_it(tmp_path):
    written(tmp_path, "deck.json", sample_text("deck-v1.json"))
    page = written(tmp_path, TOWER, GAME.sub(r'\1{"deck": "deck.json"}\3', sample_text(TOWER)))
    assert refusal(load_tower, page).startswith("deck: ")
