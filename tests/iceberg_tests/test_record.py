import csv
import io
import os
import re
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iceberg import (
    Colour,
    Game,
    Player,
    RecordError,
    RecordWarning,
    format_record,
    load_game,
    parse_record,
    save_game,
)
from iceberg.files import MOST_BYTES, is_record
from tests.iceberg_tests.support import RECORD_V1, ROOT, run_python, seeded, whole_games

MOVES = "d1c1 d4e4 a1b2 b4c4 c1e1 e4c4 b2b1 a4a3 b1d3 a3a2 d3b3 a2b3 b3e3"
GAME = replace(load_game(RECORD_V1), red=Player("Zoë"))
TEXT = format_record(GAME)


def test_a_version_1_record_is_read():
    game = load_game(RECORD_V1)
    assert " ".join(map(str, game.moves)) == MOVES
    assert (game.red, game.blue, game.seed) == (Player(), Player(level="medium"), 8)
    assert game.help_used == {"hints", "undo"}
    assert str(game.position.outcome) == "Blue wins 7-3"
    assert [game.skipped_after(made) for made in (11, 12, 13)] == [None, Colour.RED, None]


@seeded(30)
@given(whole_games(), st.integers(0, 19), st.booleans(), st.integers(-5, 5))
def test_a_record_round_trips(game, kept, in_match, seed):
    game = replace(game, red=Player("Zoë #1, O'Neil"), blue=Player(level="hard"), seed=seed, title="A: b1c2")
    game = replace(game.return_game() if in_match else game, moves=game.moves[:kept])
    assert parse_record(format_record(game)) == game


@pytest.mark.parametrize("name", ["Computer", "computer whizz", "Human", "b1c2", "Iceberg record 2"])
def test_any_name_stays_a_name(name):
    assert parse_record(format_record(Game(red=Player(name)))).red == Player(name)


PUNCTUATED = ['Jörg "Jo"', '"Jo"', "'t Hooft", "Jones'", "Again;", "Well,", ";-)", '"', '""', ",", 'a,"b";c']


@pytest.mark.parametrize("text", PUNCTUATED)
@pytest.mark.parametrize("moves", [0, 3])
def test_names_and_titles_keep_their_punctuation(text, moves):
    game = Game(moves=GAME.moves[:moves], red=Player(text), blue=Player(text), title=text)
    assert f"red: {text}\n" in format_record(game)
    assert parse_record(format_record(game)) == game


@seeded(300)
@given(st.lists(st.sampled_from([*"\"',;:=#| aé", "human", "computer", "b1c2", "red", "move"]), max_size=6))
def test_any_text_is_read_as_it_was_written(parts):
    text = " ".join("".join(parts).split())
    game = replace(GAME, red=Player(text), title=text)
    assert parse_record(format_record(game)) == game


@pytest.mark.parametrize("text", PUNCTUATED)
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("cells", [1, 2])
def test_a_spreadsheets_quotes_and_padding_are_no_part_of_a_name(text, separator, quoting, cells):
    game = replace(GAME, red=Player(text), title=text)
    rows = ([*line.split(": ", cells - 1), "", ""][:3] for line in format_record(game).splitlines())
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator, quoting=quoting).writerows(rows)
    assert parse_record(saved.getvalue()) == game


@pytest.mark.parametrize(
    "row", ["title,Final,note", "title:,Final,,note", "title: Final,note", "title;Final;note"]
)
def test_a_cell_beside_a_title_is_no_part_of_it(row):
    with pytest.warns(RecordWarning, match='line 2: "note" is not used'):
        assert parse_record(f"Iceberg record,,\n{row}\nmoves,0,\n").title == "Final"


def test_padding_above_a_table_is_no_part_of_a_name():
    game = parse_record('red: Smith, Jo,\nblue: "human",\nNo.,Colour,Move\n1,Red,b1c2\n')
    assert (game.red, game.blue) == (Player("Smith, Jo"), Player())


@pytest.mark.parametrize("name", ["game.json", "game.CSV", "game.png"])
def test_a_name_that_promises_another_format_is_refused(name, tmp_path):
    with pytest.raises(RecordError, match=r"must end in \.iceberg or \.txt"):
        save_game(GAME, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_match_adds_up_each_players_caps():
    second = GAME.return_game()
    assert (second.red, second.blue, second.moves) == (GAME.blue, GAME.red, ())
    assert second.first_game_score == (7, 3)
    assert replace(second, moves=GAME.moves).match_score == (10, 10)


def as_cells(text, separator, quote=""):
    rows = (re.split(r": |\. | +(?=[a-e]\d)|, (?=version)", line.strip()) for line in text.splitlines())
    return "\n".join(separator.join(quote + cell + quote for cell in [*row, "", ""][:3]) for row in rows)


SAVED_AS = {
    "BOM and CRLF": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": TEXT.replace("\n", "\r").encode(),
    **{name: TEXT.encode(name) for name in ("utf-16", "utf-32", "cp1252")},
    "utf-16-be": ("\ufeff" + TEXT).encode("utf-16-be"),
    "capitals": TEXT.upper().replace("ZOË", "Zoë").encode(),
    "stray spaces": TEXT.replace(":", " :\t").replace("\n", " \u00a0\n\n  ").encode(),
    "a title above": ("Sunday, at home\n\n" + TEXT).encode(),
    "notes": TEXT.replace("d1c1", "d1c1?! # too slow").replace("seed", "# a note\nseed").encode(),
    "dashes": re.sub(r"([a-e]\d)([a-e]\d)", r"\1 – \2", TEXT).replace("3-7", "3−7").encode(),
    "no heading": TEXT.partition("\n")[2].encode(),
    "one line of moves": (TEXT.partition("moves")[0] + "moves: " + MOVES.replace(" ", ", ")).encode(),
    "no numbers": re.sub(r" ?\d+\. ", "", TEXT).encode(),
    "a written skip": TEXT.replace("13. ", "Red skipped\n13. ").encode(),
    "semicolons": as_cells(TEXT, ";").encode(),
    "tabs": as_cells(TEXT, "\t").encode(),
    "quoted commas": as_cells(TEXT, ",", '"').encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_record_reads_the_same_however_it_was_saved(form, tmp_path):
    path = tmp_path / "partie d'été.txt"
    path.write_bytes(SAVED_AS[form])
    assert load_game(path) == GAME
    assert is_record(path)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_with_no_mark_is_refused_with_the_cause(encoding, tmp_path):
    (tmp_path / "game.iceberg").write_bytes(TEXT.encode(encoding))
    with pytest.raises(RecordError, match="UTF-16 with a byte order mark"):
        load_game(tmp_path / "game.iceberg")


@pytest.mark.parametrize(
    ("name", "encoding"), [("Иван", "utf-8"), ("★Max★", "utf-8"), ("ÄÖÜ", "cp1252"), ("grün", "cp1252")]
)
def test_a_name_in_a_short_record_is_not_garbled(name, encoding, tmp_path):
    (tmp_path / "game.iceberg").write_bytes(f"Red: {name}\nmoves: b1c2\n".encode(encoding))
    assert load_game(tmp_path / "game.iceberg").red.name == name


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version 1", "version 2", "line 1: it has version 2"),
        ("variant:", "varient:", 'line 2: there is no field "varient": did you mean "variant"?'),
        ("standard", "hex", 'line 2: there is no variant "hex"'),
        ("medium", "meduim", 'line 4: there is no level "meduim"'),
        ("seed: 8", "seed: NaN", "line 5: the seed must be a whole number"),
        ("seed: 8", "red: Bo", 'line 5: "red" was already given on line 3'),
        ("seed: 8", "first game: b1c2", "line 5: the first game of the match is not finished"),
        ("3-7", "7-3", "line 7: the result is given as 7-3, but the moves end in 3-7"),
        ("d1c1", "d1f1", 'line 9: "d1f1" is not a move'),
        (
            "d1c1",
            "d1d3",
            'line 9: d1d3 is illegal in "b,b,b,b,b/.,.,.,.,./.,.,.,.,./r,r,r,r,r r": a stack of 1',
        ),
        (" 2. Blue d4e4\n", "", "line 10: a1b2 is given to Red, but Blue is to move"),
        ("13. Blue b3e3\n", "", "line 8: it promises 13 moves and has 12, so it is cut off"),
        ("b3e3\n", "b3e3\n" + TEXT, "line 22: a second record"),
        ("Zoë", "Z" * 2000, "line 3: it is longer than 1000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_reported_with_its_file_line_and_cause(old, new, message):
    with pytest.raises(RecordError, match=re.escape(f"my.iceberg, {message}")):
        parse_record(TEXT.replace(old, new), "my.iceberg")


def test_a_finished_record_cut_off_anywhere_is_refused():
    for length in range(len(TEXT) - 1):
        with pytest.raises(RecordError):
            parse_record(TEXT[:length])


@seeded(300)
@given(
    st.integers(0, len(TEXT)), st.integers(0, 12), st.binary(max_size=6) | st.text(max_size=6).map(str.encode)
)
def test_damaged_bytes_give_a_game_or_one_clean_line(tmp_path_factory, at, cut, junk):
    path = tmp_path_factory.getbasetemp() / "fuzzed.iceberg"
    path.write_bytes(TEXT.encode()[:at] + junk + TEXT.encode()[at + cut :])
    try:
        game = load_game(path)
    except RecordError as error:
        assert str(error).startswith(str(path))
        assert not re.search(r"[\x00-\x1f\x7f-\x9f]", str(error))
    else:
        assert game.moves == GAME.moves


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"#" * (MOST_BYTES + 1), "too large"), (b"\x89PNG\0\0\0\r\n" * 9, "not text"), (b'{"a": 1}', "JSON")],
    ids=["large", "binary", "json"],
)
def test_other_files_are_refused(data, cause, tmp_path):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(RecordError, match=cause):
        load_game(tmp_path / "file")
    assert not is_record(tmp_path / "file")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_a_huge_file_is_refused_under_a_cap_on_memory(tmp_path):
    with (tmp_path / "huge").open("wb") as stream:
        stream.truncate(2**30)
    code = (
        "import resource, sys, iceberg.cli; resource.setrlimit(resource.RLIMIT_AS, (2**28, 2**28));"
        "resource.setrlimit(resource.RLIMIT_CPU, (2, 2)); sys.exit(iceberg.cli.main())"
    )
    done = run_python(code, "replay", tmp_path / "huge")
    assert done.returncode == 2
    assert "too large" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no cap on a file's size")
def test_a_full_disk_leaves_the_old_record(tmp_path):
    save_game(Game(), tmp_path / "game")
    code = (
        "import resource, sys, iceberg; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100));"
        "iceberg.save_game(iceberg.load_game(sys.argv[1]), sys.argv[2])"
    )
    assert "cannot be written: file too large" in run_python(code, RECORD_V1, tmp_path / "game").stderr
    assert load_game(tmp_path / "game") == Game()
    assert [path.name for path in tmp_path.iterdir()] == ["game"]


def test_a_read_only_record_is_left_alone(tmp_path, monkeypatch):
    save_game(Game(), tmp_path / "game")
    monkeypatch.setattr(os, "access", lambda *_: False)  # permissions do not bind root
    with pytest.raises(RecordError, match="read-only"):
        save_game(GAME, tmp_path / "game")
    assert load_game(tmp_path / "game") == Game()


def test_a_kill_during_saves_leaves_a_whole_record(tmp_path):
    code = (
        "import sys, iceberg; game = iceberg.load_game(sys.argv[1]); iceberg.save_game(game, sys.argv[2]);"
        "print(flush=True)\nwhile True: iceberg.save_game(game, sys.argv[2])"
    )
    for wait_ms in (1, 3, 7, 12):
        command = [sys.executable, "-c", code, RECORD_V1, tmp_path / "game"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as saver:
            saver.stdout.readline()
            time.sleep(wait_ms / 1000)
            saver.kill()
        assert load_game(tmp_path / "game") == load_game(RECORD_V1)


@pytest.mark.parametrize("path", sorted((ROOT / "scenarios/iceberg").iterdir()), ids=lambda path: path.name)
def test_the_shipped_games_are_as_the_program_saves_them(path):
    assert format_record(load_game(path)) == path.read_text()
