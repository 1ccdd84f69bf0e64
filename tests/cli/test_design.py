"""`kippelino design`, with real games of a tiny deck."""

import json
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from kippelino_sim import BadInput, design_deck
from kippelino_sim.files.decks import load_deck, save_deck

CLASSIC = load_deck("classic")
TINY = replace(CLASSIC, boards=CLASSIC.boards[:3])
QUICKLY = ("--games", 8, "--workers", 1, "--engine", "auto", "--out", "new.toml")


@pytest.fixture
def run(kippelino):
    save_deck(TINY, "tiny.toml")
    return lambda *arguments: kippelino("design", *arguments)


def test_with_no_aim_it_estimates_and_suggests(run):
    save_deck(replace(CLASSIC, boards=CLASSIC.boards[:5]), "five.toml")
    status, out, err = run("five.toml")
    assert (status, err) == (0, "")
    assert "Quick estimate" in out
    assert "points  card" in out
    found = json.loads(run("five.toml", "--json")[1])
    assert found["suggested_for"] == "novice"
    assert found["estimates"]["novice"] < found["estimates"]["steady"]
    assert set(found["suggestions"][0]) == {"board", "colour", "from", "to", "gain"}
    gains = [each["gain"] for each in found["suggestions"]]
    assert gains == sorted(gains, reverse=True)
    assert (found["aims"], found["deck"]) == ([], None)


def test_a_met_aim_repeats_in_python_on_more_workers_and_in_a_stress_run(run, kippelino):
    status, out, err = run("tiny.toml", "--target", "steady=99", "--seed", 3, "--json", *QUICKLY)
    found = json.loads(out)
    (aim,) = found["aims"]
    assert (status, found["met"], found["deck"]) == (0, True, "new.toml")
    assert "real games" in err
    again = design_deck("tiny.toml", targets={"steady": 99}, seed=3, games=8, workers=2, engine="auto")
    assert again.deck.boards == load_deck("new.toml").boards
    assert again.to_json() | {"deck": "new.toml", "wall_s": found["wall_s"]} == found
    flags = (
        "--games",
        aim["games"],
        "--seed",
        aim["stress_seed"],
        "--workers",
        1,
        "--engine",
        "auto",
        "--json",
    )
    assert json.loads(kippelino("stress", "new.toml", *flags)[1])["completion_rate"] == aim["measured"]


def test_an_aim_out_of_reach_is_said_to_be_and_the_deck_is_written(run, tmp_path):
    (tmp_path / "new.svg").write_text("an earlier sheet")
    status, out, _ = run("tiny.toml", "--target", "steady=5", "--most-move", 1, *QUICKLY, "--out", "new.svg")
    assert status == 1
    assert "MISSED" in out
    assert "out of this search's reach" in out
    assert load_deck("new.svg").name == "new"
    assert [path.read_text() for path in tmp_path.glob("new.old-*")] == ["an earlier sheet"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_keeps_the_best_so_far(run):
    flags = [
        "--target",
        "novice=95",
        "--games",
        "400",
        "--workers",
        "1",
        "--engine",
        "auto",
        "--out",
        "new.toml",
        "--json",
    ]
    command = [sys.executable, "-m", "kippelino_sim", "design", "tiny.toml", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "of the new deck" in line)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    found = json.loads(out)
    assert (process.returncode, found["met"], found["aims"][0]["measured"]) == (130, False, None)
    assert "Traceback" not in err
    assert load_deck("new.toml").boards != TINY.boards


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--target novice --out new.toml", "write it like --target novice=50"),
        ("--target novise=50 --out new.toml", 'did you mean "novice"'),
        ("--target novice=150 --out new.toml", "from 0 to 100"),
        ("--target novice=nan --out new.toml", "must be a"),
        ("--target novice=0.5 --out new.toml", "write 50, or 0.5%"),
        ("--target novice=50 --at-most Novice=60 --out new.toml", "has an aim already"),
        ("--target novice=50", "--out: is needed"),
        ("--target novice=50 --out new.pdf", "must end in"),
        ("--target novice=50 --out ./tiny.toml", "a file that this command reads"),
        (
            "--target novice=50 --vary friction=0.2..0.4 --out new.csv",
            "a CSV cannot hold this deck's friction",
        ),
        ("--target novice=50 --games 0 --out new.toml", "--games: must be from 1"),
        ("--target novice=50 --workers 0 --out new.toml", "--workers: must be from 1"),
        ("--keep 1,9", 'unknown card "9"'),
        ("--most-move nan", "0 mm or more"),
        ("--vary friction=0.3", "write it like"),
        ("--vary friction=0.5..0.3", "lower value comes first"),
        ("--vary disc.hight=4..8", 'did you mean "disc.height"'),
        ("--vary disc.diameter=10..50", "would overlap"),
        ("--vary friction=0.2..0.4", "--vary: needs an aim"),
        ("--out new.toml", "--out: needs an aim"),
    ],
)
def test_bad_input_is_refused_before_any_work(run, arguments, words):
    status, out, err = run("tiny.toml", *arguments.split(), "--json")
    assert status == 2
    assert words in json.loads(out)["error"]
    assert len(err.splitlines()) == 1
    assert [path.name for path in Path().iterdir()] == ["tiny.toml"]
    assert load_deck("tiny.toml") == TINY


def test_it_says_who_stood_in_for_a_builder_that_the_model_cannot_play(run):
    arguments = ("tiny.toml", "--target", "expert=100", *QUICKLY)
    assert "stood in for it" in " ".join(run(*arguments)[1].split())
    assert json.loads(run(*arguments, "--json")[1])["aims"][0]["stand_in"].startswith("steady:")


def test_a_builder_that_only_fails_is_an_error(run):
    Path("broken_designer.py").write_text("def build(view):\n    raise ValueError('no idea')\n")
    status, _, err = run("tiny.toml", "--target", "broken_designer:build=90", "--most-move", 0, *QUICKLY)
    assert status == 2
    assert "no idea" in err


@pytest.mark.parametrize(
    "arguments",
    [
        {"targets": ["novice"]},
        {"targets": {"novice": None}},
        {"vary": {"friction": 0.3}},
        {"most_move": "far"},
        {"keep": None},
        {"deck": 3},
        {"engine": "quick"},
    ],
)
def test_bad_arguments_in_python(arguments):
    with pytest.raises(BadInput):
        design_deck(**arguments)


def test_the_deck_command_shows_the_estimate_and_its_doubts(run, kippelino):
    out = kippelino("deck", "tiny.toml")[1]
    assert "Quick estimate" in out
    assert "the number of boards is 3" in out
    data = kippelino("deck", "tiny.toml", "--json")[1]
    assert 0.5 < json.loads(data)["estimates"]["novice"] < 1
    Path("again.json").write_text(data)
    assert load_deck("again.json") == TINY
