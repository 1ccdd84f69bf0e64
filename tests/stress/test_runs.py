import csv
import os
import shutil
import signal
import sys
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from kippelino_sim import BadInput, HouseRules, check, load_deck, load_tower
from kippelino_sim.game import game as game_module
from kippelino_sim.stress.folder import Folder
from kippelino_sim.stress.run import Run
from tests.files.samples import FORMATS
from tests.stress.commands import furnish, games_on_disk, started, wait_until
from tests.stress.designs import EVEN, InProcess, deck_of, plan_of

PLAN = plan_of({"tiny": deck_of(EVEN, 3)}, ["steady"], 6)


@pytest.fixture
def folder(tmp_path):
    furnish(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def _played_once(tmp_path_factory):
    path = tmp_path_factory.mktemp("run")
    finished(path)
    return path


@pytest.fixture
def _finished_run(_played_once, tmp_path):
    shutil.copytree(_played_once, tmp_path, dirs_exist_ok=True)


def finished(path, plan=PLAN):
    """The run, and how many games it found there."""
    with closing(Folder(path, plan)) as folder:
        run = Run(plan, folder)
        found = len(run.played)
        run.finish(InProcess())
    return run, found


def contents(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file() and file.suffix != ".lock"}


def interrupt(process):
    if sys.platform == "win32":  # which sends Ctrl-C only to a whole console
        process.kill()
        process.communicate()
        return
    os.killpg(process.pid, signal.SIGINT)
    out, err = process.communicate()
    assert (process.returncode, out) == (130, "")
    assert "The same command goes on" in err
    assert "Traceback" not in err


def test_a_run_that_is_interrupted_and_then_killed_ends_with_the_same_games(folder, stress_lines):
    command = ["tiny.toml", "--builder", "mine:gated", "--games", "30", "--cross-check", "0"]
    (whole,) = stress_lines(*command, "--workers", "1")
    assert 0 < whole["completed"] < 30 == sum(whole["boards_placed"])

    command += ["--out", "run"]
    (folder / "gate").touch()
    process = started(folder, *command, "--workers", "1", "--json")
    wait_until(lambda: games_on_disk(folder / "run") >= 2)
    interrupt(process)

    # Ctrl-C may come between a game's line in the journal and its row in the table.
    before = len((folder / "run" / "results.log").read_bytes().splitlines())
    process = started(folder, *command, "--workers", "1", "--json")
    wait_until(lambda: games_on_disk(folder / "run") >= before + 2)
    workers = psutil.Process(process.pid).children()
    process.kill()
    assert f"Going on from {before} of 30" in process.communicate(timeout=60)[1]
    wait_until(
        lambda: all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in workers)
    )

    (folder / "gate").unlink()
    (resumed,) = stress_lines(*command, "--workers", "2")
    assert resumed | {"wall_s": 0} == whole | {"wall_s": 0}
    with (folder / "run" / "games.csv").open(encoding="utf-8") as stream:
        assert [int(row["game"]) for row in csv.DictReader(stream)] == list(range(1, 31))


def test_games_that_err_are_counted_apart_with_their_towers(folder, stress_lines):
    (line,) = stress_lines(
        "tiny.toml", "--builder", "mine:faulty", "--games", "9", "--cross-check", "0", "--out", "run"
    )
    with (folder / "run" / "games.csv").open(encoding="utf-8") as stream:
        errors = [row for row in csv.DictReader(stream) if row["ending"] == "error"]
    assert {row["error"].split()[0] for row in errors} == {"ValueError:", "illegal", "the"}
    assert (line["errors"], line["completed"], line["completion_rate"]) == (len(errors), 9 - len(errors), 1)
    for row in errors:
        assert check(load_tower(folder / "run" / row["tower"])).boards == int(row["boards_placed"])
    assert "<b>no</b>" not in (folder / "run" / "report.html").read_text(encoding="utf-8")


def test_a_game_that_never_rests_is_counted_apart_with_its_tower(tmp_path, monkeypatch):
    release = game_module.release
    monkeypatch.setattr(game_module, "release", lambda *a, **k: replace(release(*a, **k), settled=False))
    (tally,) = finished(tmp_path)[0].tallies()
    assert (tally.endings, tally.completion) == ({"unsettled": 6}, None)
    assert {result.boards for result in tally.results} == {0}
    assert len(list((tmp_path / "towers").iterdir())) == 6


def test_damaged_and_foreign_lines_are_played_again(tmp_path):
    whole, _ = finished(tmp_path / "ours")
    finished(tmp_path / "theirs", replace(PLAN, seed=1))
    ours, theirs = (
        (tmp_path / name / "results.log").read_bytes().splitlines(True) for name in ("ours", "theirs")
    )
    damaged = [
        ours[0],
        ours[0],
        theirs[1],
        ours[2].replace(b"complete", b"conceded"),
        b"\xff\0\n",
        ours[4],
        ours[5][:20],
    ]
    (tmp_path / "ours" / "results.log").write_bytes(b"".join(damaged))
    again, found = finished(tmp_path / "ours")
    assert (found, again.tallies()) == (2, whole.tallies())
    assert finished(tmp_path / "ours")[1] == 6


@pytest.mark.parametrize(
    ("other", "difference"),
    [
        (replace(PLAN, seed=1), "seed"),
        (replace(PLAN, order=("2", "1", "3")), "order of the pile"),
        (replace(PLAN, variants=(replace(PLAN.variants[0], rules=HouseRules(0)),)), "house rules"),
        (replace(PLAN, builders=("novice",)), "builders"),
        (replace(PLAN, engine="bullet"), "engine"),
        (plan_of({"tiny": deck_of(EVEN, 4)}, ["steady"], 6), "decks' content"),
    ],
)
@pytest.mark.usefixtures("_finished_run")
def test_another_runs_folder_is_left_alone(tmp_path, other, difference):
    before = contents(tmp_path)
    with pytest.raises(BadInput, match=f"differs in its {difference}"):
        Folder(tmp_path, other)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "name", ["report.html", "games.csv", "towers", "run.json", "results.log", "written.log"]
)
def test_a_strangers_file_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("[1]")
    with pytest.raises(BadInput, match=name):
        Folder(tmp_path, PLAN)
    with pytest.raises(BadInput, match=name):
        Folder(tmp_path / "absent" / "..", PLAN)
    assert contents(tmp_path) == {tmp_path / name: b"[1]"}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("run-v1", "a run by an earlier version"),
        ("run-v3", "a run by an earlier version"),
        ("run-v4", "differs in its engine"),
    ],
)
def test_a_folder_of_another_version_or_engine_is_refused_and_left_alone(tmp_path, name, cause):
    shutil.copytree(FORMATS / name, tmp_path, dirs_exist_ok=True)
    before = contents(tmp_path)
    with pytest.raises(BadInput, match=cause):
        Folder(tmp_path, replace(plan_of({"easy": load_deck("easy")}, ["expert"], 2), engine="auto"))
    assert contents(tmp_path) == before


@pytest.mark.parametrize("folder", [FORMATS / "run-v3", FORMATS / "run-v4"], ids=["1.1.0", "1.2.0"])
def test_a_tower_that_a_released_table_names_opens_as_it_was_told(folder):
    """The folder is as that release wrote it, but for its replay page, which takes a megabyte."""
    with (folder / "games.csv").open(encoding="utf-8") as stream:
        (row,) = csv.DictReader(stream)
    build = load_tower(folder / row["tower"]).build
    assert build.order == tuple(row["order"].split())
    assert build.steps[-1].collapse.level == int(row["touched_level"])
    assert row["tower"] in (folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["report.html", "towers/1-tiny-steady-game-1.json"])
def test_a_run_replaces_its_own_file_but_not_one_that_was_changed(tmp_path, name):
    for data in (b"first", b"second"):
        with closing(Folder(tmp_path, PLAN)) as folder:
            folder.write(name, data)
    (tmp_path / name).write_bytes(b"second, with my notes")
    with closing(Folder(tmp_path, PLAN)) as folder, pytest.raises(BadInput, match="move it away"):
        folder.write(name, b"third")
    assert (tmp_path / name).read_bytes() == b"second, with my notes"


@pytest.mark.parametrize(
    "edit",
    [
        lambda data: b"my own table",
        lambda data: data.replace(b"\r\n", b",note\r\n"),
        lambda data: data + b"a note\n",
        lambda data: data.replace(b"complete,", b"look at this,"),
    ],
    ids=["replaced", "a column", "a row", "a cell"],
)
@pytest.mark.usefixtures("_finished_run")
def test_an_edited_table_of_games_is_left_alone(tmp_path, edit):
    (tmp_path / "games.csv").write_bytes(edit((tmp_path / "games.csv").read_bytes()))
    before = contents(tmp_path)
    with pytest.raises(BadInput, match=r"games\.csv: was not written by this run, or was changed"):
        finished(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.usefixtures("_finished_run")
def test_a_table_of_games_that_a_crash_damaged_is_written_anew(tmp_path):
    whole = (tmp_path / "games.csv").read_bytes()
    for damaged in (b"", whole[:20], whole[:-30], whole[:-150] + bytes(60) + whole[-90:]):
        (tmp_path / "games.csv").write_bytes(damaged)
        assert finished(tmp_path)[1] == 6
        assert (tmp_path / "games.csv").read_bytes() == whole


def test_two_runs_cannot_share_a_folder(tmp_path):
    with closing(Folder(tmp_path, PLAN)), pytest.raises(BadInput, match="another run is writing"):
        Folder(tmp_path, PLAN)


def test_a_sweep_ends_on_a_table_and_a_refused_deck_stops_no_other(folder, stress):
    settings = ["--set", "disc.diameter=18", "--sweep", "disc.height=3,5"]
    status, out, err = stress("absent.toml", "tiny.toml", *settings, "--games", "3", "--workers", "1")
    assert status == 2
    assert "absent.toml" in err
    assert [line.split()[:5] for line in out.splitlines()[1:3]] == [
        ["tiny.toml", f"disc.height={value}", "steady", "3", "100%"] for value in (3, 5)
    ]
    assert "within noise" in out
    assert "steady: +0.0 points (95% interval: -56.1 to +56.1)" in out
    assert "did not look" in out
    assert "--out DIR" in out.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--games 0", "--games: must be from 1"),
        ("--workers -1", "--workers: must be from 1"),
        ("--move-seconds 0", "--move-seconds: must be above 0"),
        ("--move-seconds nan", "--move-seconds: must be above 0"),
        ("--builder expret", 'did you mean "expert"'),
        ("--set friction", "write it like"),
        ("--set disc.diamter=3", 'did you mean "disc.diameter"'),
        ("--sweep friction=0.2,slippery", "--sweep friction=slippery"),
        ("--set friction=1 --sweep friction=2,3", "given twice"),
        ("--set rules.adjustments=-1", "--set rules.adjustments=-1: must be a whole number from 0"),
        ("--sweep rules.adjustments=1,0.5", "--sweep rules.adjustments=0.5: must be a whole number"),
        ("--set rules.holding=perhaps", "must be true or false"),
        ("--set rules.holdng=no", 'did you mean "rules.holding"'),
        ("--set adjustments=0", 'did you mean "rules.adjustments"'),
        ("--set rules.holding=no --set Rules.Holding=yes", "given twice"),
        ("--order 1,2", 'tiny.toml: --order: must name every card once, but lacks "3"'),
        ("--order 1,2,3,4", 'the deck has no card "4"'),
        ("--order 1,2,2,3", 'names "2" twice'),
        ("--order 1,,2,3", "--order: write the cards' ids"),
        ("--order=", "--order: write the cards' ids"),
        ("--cross-check -1", "--cross-check: must be a number of games"),
        ("--seats steady", "--seats: a match has 2 to 4 seats"),
        ("--seats all", "--seats: a match has 2 to 4 seats"),
        ("--seats=", "--seats: a match has 2 to 4 seats"),
        ("--seats steady,novis", 'did you mean "novice"'),
        ("--seats steady,novice --builder expert", "leave out --builder"),
        ("--out tiny.toml", "is a file"),
        ("--out tiny.toml/run", "cannot be written"),
    ],
)
def test_bad_input_is_refused_in_one_line(folder, stress, arguments, cause):
    status, out, err = stress("tiny.toml", *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
