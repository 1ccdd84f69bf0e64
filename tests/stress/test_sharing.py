"""What a run shows of its troubles, and what it keeps of the user's machine."""

import re
from pathlib import Path

import pytest

from kippelino_sim import stress_test
from kippelino_sim.analysis.deck import measurements
from kippelino_sim.files.decks import save_deck, with_setting
from kippelino_sim.model.spelling import without_folders
from kippelino_sim.stress.run import split_builders
from tests.stress.designs import EVEN, deck_of

FLAKY = """
from pathlib import Path
from kippelino_sim import Concede

def build(view):
    if view.random.random() < 0.4:
        Path(__file__).with_name("absent.txt").read_text()
    return Concede()
"""


def test_a_folder_holds_no_path_and_its_rows_hold_their_errors(tmp_path, monkeypatch, stress, stress_lines):
    home = tmp_path / "Jo Private"
    decks = [home / version / "deck.toml" for version in ("first try", "second try")]
    for path in decks:
        path.parent.mkdir(parents=True)
        save_deck(
            with_setting(with_setting(deck_of(EVEN, 3), "board.thickness", "3"), "board.mass", "50"), path
        )
    (home / "flaky.py").write_text(FLAKY)
    options = ["--builder", "flaky:build", "--workers", "1", "--out", str(home / "run")]
    monkeypatch.chdir(home)
    first, _ = stress_lines(*decks, *options, "--games", "6")
    errors = first["errors"]
    assert 0 < errors < 6
    assert first["deck"] == str(decks[0])
    assert "times its own mass" in first["warnings"][-1]

    # It goes on, also where the decks are named from another folder.
    _, out, err = stress(*(path.relative_to(home) for path in decks), *options, "--games", "6")
    assert "Going on from 12 of 12" in err
    assert "times its own mass" in err
    assert re.search(r"games +decided +errors +unsettled +finished", out)
    assert re.search(rf"deck.toml \(2\) +flaky:build +6 +{6 - errors} +{errors} +0 +0%", out)

    report = (home / "run/report.html").read_text(encoding="utf-8")
    for words in (
        f"of {6 - errors} decided",
        f'undecided">{errors} error',
        "absent.txt",
        "times its own mass",
    ):
        assert words in report
    for path in filter(Path.is_file, (home / "run").rglob("*")):
        assert not re.search(rb"Jo Private|(first|second) try", path.read_bytes()), path


def test_a_table_of_results_has_the_decided_games():
    results = stress_test(deck_of(EVEN, 3), ["steady"], games=2, workers=1)
    vars(results["steady"]).update(games=20, errors=7, unsettled=1)
    assert results.rows()[0]["decided"] == 12


@pytest.mark.parametrize(
    ("text", "shared"),
    [
        ("No such file: '/home/jo/My Decks/x.txt' (a.py, line 3)", "No such file: 'x.txt' (a.py, line 3)"),
        (r"denied: 'C:\\Users\\Jo O'Neil\\x.txt'", "denied: 'x.txt'"),
        (r"cannot open \\server\jo\x.txt", "cannot open x.txt"),
        ("cannot open ../../jo/y.txt", "cannot open y.txt"),
        ("cannot import 'a' from 'b' (/Users/jo/b.py)", "cannot import 'a' from 'b' (b.py)"),
        ("at file:///Users/jo/b.py", "at b.py"),
        (f"is a folder: {Path.home()}", "is a folder: ~"),
        *((text, text) for text in ("for /: 'a' and 'b'", "1 g/cm³, 3/4, a / b", "https://example.org/a/b")),
    ],
)
def test_only_a_files_name_is_shared(text, shared):
    assert without_folders(text) == shared


@pytest.mark.parametrize(
    "builders",
    [
        ["steady", "waist:build"],
        ["waist:build", "steady"],
        ["steady:hand_mm=1,hand_deg=2", "waist:build", "novice"],
        ["steady:hand_mm=1, adjusts = no", "steady:hand_mm=2"],
    ],
)
def test_builders_in_one_option(builders):
    assert split_builders([",".join(builders)]) == split_builders([", ".join(builders)]) == builders


def test_a_tiny_mass_is_not_shown_as_none():
    assert "0.00175 g;" in measurements(with_setting(deck_of(EVEN, 3), "board.mass", "0.00175"))
