"""No command replaces a file that it reads, loses a deck or a game, or writes under a wrong ending."""

import json
import os
import shutil
from pathlib import Path

import pytest
import trimesh
from PIL import Image, PngImagePlugin

import kippelino_sim as api
from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.files.decks import save_deck
from kippelino_sim.files.io import is_same_file, keeping_old, write_atomically
from kippelino_sim.model.bundled import SCENARIOS
from tests.stress.designs import EVEN, deck_of

DEMO = ("demo", "--deck", "deck.json", "--json", "--out")


@pytest.fixture(autouse=True)
def _deck(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_deck(deck_of(EVEN, 3), tmp_path / "deck.json")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def link(make, target, name):
    try:
        make(target, name)
    except OSError:
        pytest.skip("this system makes no such link")
    if not os.path.lexists(name):
        pytest.skip("this system makes no such link")
    return name


def assert_refused(kippelino, *arguments):
    before = contents()
    status, out, err = kippelino(*arguments)
    assert (status, out) == (2, "")
    assert "a file that this command reads" in err.splitlines()[-1]
    assert contents() == before


@pytest.mark.parametrize(
    "spelling",
    [
        lambda: "deck.json",
        lambda: Path("deck.json").absolute(),
        lambda: "absent/../deck.json",
        lambda: link(os.symlink, "deck.json", "soft.json"),
        lambda: link(os.link, "deck.json", "hard.json"),
        lambda: link(os.symlink, ".", "here") + "/deck.json",
        lambda: "DECK.JSON" if Path("DECK.JSON").exists() else pytest.skip("case matters here"),
    ],
    ids=["plain", "absolute", "detour", "symbolic link", "hard link", "linked folder", "case"],
)
def test_demo_keeps_its_deck_however_it_is_named(kippelino, spelling):
    assert_refused(kippelino, *DEMO, spelling())


@pytest.mark.parametrize("out", ["tower.json", "deck.json", "board.glb"])
def test_replay_keeps_the_tower_and_all_that_it_names(kippelino, out):
    trimesh.creation.box((0.087, 0.056, 0.00035)).export("board.glb")
    data = deck_to_data(deck_of(EVEN, 3))
    data["boards"][0]["mesh"] = "board.glb"
    Path("deck.json").write_text(json.dumps(data))
    Path("tower.json").write_text('{"deck": "deck.json", "moves": []}')
    assert_refused(kippelino, "replay", "tower.json", "--out", out)


def test_replay_keeps_an_iceberg_game_whatever_its_ending(kippelino):
    shutil.copy(SCENARIOS / "iceberg" / "perfect-play.iceberg", "game.png")
    assert_refused(kippelino, "replay", "game.png", "--out", "absent/../game.png")


def test_files_on_a_drive_that_does_not_number_them_are_told_apart(tmp_path, monkeypatch):
    (tmp_path / "other.json").touch()
    stat = Path.stat
    monkeypatch.setattr(
        Path, "stat", lambda *args, **kwargs: os.stat_result((stat(*args, **kwargs).st_mode, *[0] * 9))
    )
    assert is_same_file(tmp_path / "deck.json", tmp_path / "deck.json")
    assert not is_same_file(tmp_path / "deck.json", tmp_path / "other.json")


ICEBERG = SCENARIOS / "iceberg" / "perfect-play.iceberg"


@pytest.mark.parametrize(
    "command",
    [
        *(("deck", "deck.json", "--out", name) for name in ("x.csv", "x.TOML", "x.svg")),
        (*DEMO, "x.json"),
        ("replay", "lean", "--out", "x.json"),
        ("replay", "lean", "--out", "x.html"),
        ("replay", ICEBERG, "--out", "x.html"),
        ("review", "slide", "--json", "--out", "x.json"),
    ],
    ids=lambda command: f"{command[0]} {command[-1]}",
)
def test_what_out_would_replace_is_kept(kippelino, command):
    out = Path(command[-1])
    kept = out.with_stem("x.old-1")
    out.write_text("edited by hand")
    status, printed, err = kippelino(*command)
    assert (status, kept.read_text()) == (0, "edited by hand")
    assert str(kept) in err and str(kept) not in printed
    assert out.read_bytes() != kept.read_bytes()
    before = contents()
    status, _, err = kippelino(*command)
    assert status == 0 and "kept" not in err
    assert contents() == before


def test_a_kept_deck_opens_with_its_picture(kippelino):
    Path("decks").mkdir()
    Image.new("RGB", (87, 56), "red").save("decks/art.png")
    data = deck_to_data(deck_of(EVEN, 3))
    data["boards"][0]["image"] = "art.png"
    Path("decks/mine.json").write_text(json.dumps(data))
    mine = api.load_deck("decks/mine.json")
    assert kippelino("deck", "classic", "--out", link(os.symlink, "decks/mine.json", "link.json"))[0] == 0
    assert api.load_deck("decks/mine.old-1.json") == mine
    assert mine.arts and not api.load_deck("decks/mine.json").arts


def written_in_turn(name, *texts):
    told = []
    with keeping_old(name, told.append):
        for text in texts:
            write_atomically(name, text)
    return told


def test_each_old_content_is_kept_once_and_no_draft_is():
    for text in (b"a", b"b", b"a", b"c"):
        told = written_in_turn("x.csv", b"draft", text)
    assert told == ["x.csv held something else, which is kept as x.old-1.csv"]
    assert written_in_turn("x.csv", b"draft", b"c") == []
    assert [path.read_bytes() for path in sorted(Path().glob("x*"))] == [b"c", b"a", b"b"]


@pytest.mark.parametrize("old", [b"", b"\x89PNG\r\n", b"%PDF-1.7"])
def test_an_export_or_an_empty_file_gets_no_copy(old):
    Path("x").write_bytes(old)
    assert written_in_turn("x", b"new") == []
    assert list(Path().glob("x*")) == [Path("x")]


@pytest.mark.parametrize(
    "command",
    [
        (*DEMO, "x.html"),
        (*DEMO, "x.Gif"),
        ("replay", ICEBERG, "--out", "x.JSON"),
        ("replay", ICEBERG, "--out", "x.bmp"),
    ],
    ids=lambda command: command[-1],
)
def test_an_ending_that_is_not_written_is_refused_and_not_offered(kippelino, command):
    before = contents()
    status, out, err = kippelino(*command)
    assert (status, out, contents()) == (2, "", before)
    assert (".json" in err.split("must end in")[1]) == (command[0] == "demo")


@pytest.mark.parametrize(
    ("save", "name"), [(api.save_picture, "x.jpg"), (api.save_tower, "x.toml"), (api.save_tower, "x.HTML")]
)
def test_the_api_refuses_another_formats_ending(save, name):
    with pytest.raises(api.BadInput, match="must end in"):
        save("lean", name)
    assert not Path(name).exists()


def picture_of_demo(kippelino, *arguments):
    status, out, _ = kippelino(*DEMO, "mine.json", *arguments)
    assert status == 0
    return json.loads(out)["picture"]


def test_demo_replaces_its_own_picture(kippelino):
    assert picture_of_demo(kippelino) == "mine.png"
    first = Path("mine.png").read_bytes()
    assert picture_of_demo(kippelino, "--seed", 3) == "mine.png"
    assert Path("mine.png").read_bytes() != first


def drawn_on(kippelino):
    picture_of_demo(kippelino)
    with Image.open("mine.png") as image:
        texts = PngImagePlugin.PngInfo()
        texts.add_text(*next(iter(image.text.items())))
        image.paste("red", (0, 0, 9, 9))
        image.save("mine.png", pnginfo=texts)


def of_another_save(kippelino):
    kippelino(*DEMO, "other.json")
    Path("other.png").rename("mine.png")


@pytest.mark.parametrize(
    "make",
    [
        lambda _: Image.new("RGB", (9, 9)).save("mine.png"),
        lambda _: Path("mine.png").write_text("notes"),
        lambda _: link(os.symlink, "elsewhere.png", "mine.png"),
        drawn_on,
        of_another_save,
    ],
    ids=["a photo", "no picture", "a link", "drawn on", "of another save"],
)
def test_demo_keeps_any_other_picture(kippelino, make):
    make(kippelino)
    before = contents()
    assert [picture_of_demo(kippelino) for _ in range(2)] == ["mine-2.png"] * 2
    after = contents()
    assert {path.name for path in after if after[path] != before.get(path)} <= {"mine.json", "mine-2.png"}
