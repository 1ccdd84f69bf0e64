import io
import json
import os
import shlex
import signal
import subprocess
import sys
import tomllib
from itertools import pairwise

import pytest

import iceberg
from iceberg import Colour, Game, Player, load_game, save_game
from iceberg.cli import main
from tests.iceberg_tests.support import COMMAND, RECORD_V1, ROOT, game_in_which_red_is_skipped, run_python


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed="", status=0):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed.replace(";", "\n")))
        try:
            ended = main(list(map(str, arguments)))
        except SystemExit as stop:
            ended = stop.code
        out, err = capsys.readouterr()
        assert ended == status, err
        return err if status else out

    return run


def test_the_package_imports_only_the_standard_library():
    code = "import sys; old = {*sys.modules}; import iceberg.cli; print(*{*sys.modules} - old)"
    imported = {name.partition(".")[0] for name in run_python(code).stdout.split()}
    assert imported - sys.stdlib_module_names == {"iceberg"}


def test_every_public_name_can_be_imported():
    assert run_python("from iceberg import *; print(len(LEVELS))").stdout == "4\n"
    assert not hasattr(iceberg, "Book")


def test_the_version_is_the_projects(run):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert run("--version") == f"iceberg {version}\n"


@pytest.mark.parametrize("command", ["play", "solve", "perft", "replay"])
def test_the_examples_in_the_help_run(run, command):
    if command == "replay":
        save_game(load_game(RECORD_V1), "sunday.iceberg")
    examples = run(command, "--help").partition("examples:\n")[2].splitlines()
    assert examples
    for example in examples:
        if "--no-book" not in example:  # seconds long, and a benchmark
            assert run(*shlex.split(example)[1:])


def test_solve(run):
    out = run("solve", "--moves")
    assert "Value: +4 (Red wins 7-3 with perfect play)" in out
    assert "b1c2 c1c2 d1c2" in out
    position = "-,-,rrrr,-,-/-,-,-,-,-/-,-,-,-,-/r,.,bbbbb,-,- r"
    for words in ([position], position.split()):
        answer = json.loads(run("solve", *words, "--json", "--no-book", "--moves", "--line"))
        assert (answer["value"], answer["move"], answer["moves"]) == (10, "a1b1", {"a1b1": 10})
        assert answer["line"] == ["a1b1", "b1c1"]


def test_perft(run):
    assert run("perft", 3) == "8211\n"
    assert "negative" in run("perft", -1, status=2)


def test_two_people_play_with_mistakes_undo_a_hint_and_a_save(run):
    out = run("play", "--blue", "human", typed="b1b3;what;b1;B1-C2;a4a3;undo;hint;values;b4b3;save;quit")
    assert "You cannot play b1b3: a stack of 1 moves exactly 1 square." in out
    assert '"what" is not a move or a command' in out
    assert " 1  [R1]  ~~  [R1] [R1] [R1]    Red 5" in out
    assert "With perfect play from there: Red wins 7-3." in out
    game = load_game("game-1.iceberg")
    assert (list(map(str, game.moves)), game.help_used) == (["b1c2", "b4b3"], {"hints", "undo"})


def test_a_whole_game_against_the_computer(run):
    game = game_in_which_red_is_skipped()
    mine = [str(move) for at, move in zip(game.positions, game.moves, strict=False) if at.turn is Colour.RED]
    out = run("play", "--seed", game.seed, "--save", "game", typed=";".join(mine))
    assert "Red has no move and is skipped." in out
    assert f"Neither side can move: {game.position.outcome}." in out
    assert load_game("game").moves == game.moves


def test_playing_blue_undo_takes_back_the_reply_too_and_a_save_resumes(run):
    run("play", "--red", "perfect", "--save", "game", typed="a4a3")
    assert len(load_game("game").moves) == 3
    assert "no move of yours" in run("play", "game", typed="undo;undo;save")
    assert len(load_game("game").moves) == 1


def test_saving_spares_other_files_and_a_failed_save_loses_nothing(run, tmp_path):
    (tmp_path / "notes").write_text("milk")
    out = run("play", "--blue", "human", typed="b1c2;save notes;save no/such/folder;save kept")
    assert "not an Iceberg record" in out
    assert "cannot be written" in out
    assert (tmp_path / "notes").read_text() == "milk"
    assert "holds another game" in run("play", "--save", "kept", status=2)
    assert len(load_game("kept").moves) == 1


def test_saving_over_another_game_keeps_that_one(run, tmp_path):
    (tmp_path / "old.iceberg").write_bytes(RECORD_V1.read_bytes())
    out = run("play", "--blue", "human", typed="b1c2;save old.iceberg;a4a3;save;undo;save")
    assert out.count("which is kept as old.old-1.iceberg") == 1
    assert (tmp_path / "old.old-1.iceberg").read_bytes() == RECORD_V1.read_bytes()
    run("play", "old.iceberg", typed="a4a3;save")
    assert len(load_game("old.iceberg").moves) == 2
    assert len(list(tmp_path.iterdir())) == 2


def test_going_on_with_a_typed_record_keeps_its_notes(run, tmp_path):
    for name in ("game.txt", "game.csv"):
        (tmp_path / name).write_text("b1c2 # bold")
        run("play", name, typed="a4a3;save")
    assert (tmp_path / "game.old-1.txt").read_text() == (tmp_path / "game.csv").read_text() == "b1c2 # bold"
    assert len(load_game("game.txt").moves) == len(load_game("game-1.iceberg").moves) == 2


def test_a_game_is_not_saved_under_another_formats_ending(run, tmp_path):
    assert "must end in .iceberg" in run("play", "--save", "game.JSON", status=2)
    assert "must end in .iceberg" in run("play", typed="save game.html")
    assert not list(tmp_path.iterdir())


def test_replay_grades_each_move_and_marks_the_turning_point(run):
    game = load_game(RECORD_V1)
    graded = json.loads(run("replay", RECORD_V1, "--json"))["moves"]
    values = [iceberg.solve(position).value for position in game.positions]
    assert [move["caps_given_away"] for move in graded] == [
        abs(after - before) // 2 for before, after in pairwise(values)
    ]
    lines = [line for line in run("replay", RECORD_V1).splitlines() if line[3:4] == "."]
    assert "gives Blue a chance to win" in lines[0]
    signs = [(value > 0) - (value < 0) for value in values]
    changes = [signs[at] != signs[at + 1] for at in range(len(game.moves))]
    assert [move["changed_result"] for move in graded] == changes
    (marked,) = (at for at, line in enumerate(lines) if "<<" in line)
    assert changes[marked] and not any(changes[marked + 1 :])


def test_names_cannot_steer_the_terminal(run):
    save_game(Game(red=Player("\x1b[2JAnn"), title="\x1b]0;x\x07"), "game")
    for command in ("replay", "play"):
        out = run(command, "game")
        assert "\x1b" not in out
        assert "\\x1b[2JAnn" in out


def test_bad_input_is_one_line_and_status_2(run):
    assert run("replay", "gone", status=2) == "iceberg: gone: cannot be read: no such file or directory\n"
    assert run("solve", "r,r r", status=2).startswith('iceberg: "r,r r" is not a position')


@pytest.mark.skipif(sys.platform == "win32", reason="Windows sends Ctrl-C only to a whole console")
def test_progress_shows_and_ctrl_c_ends_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": ROOT}
    with subprocess.Popen([*COMMAND, "solve", "--no-book"], **pipes) as process:
        assert process.stderr.readline().startswith("Searched ")
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "perft", "1"], stdout=writer, stderr=subprocess.PIPE, cwd=ROOT)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
