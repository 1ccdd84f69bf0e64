"""Every command shows a deck's warnings, and `stress` warns of settings that change nothing."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from kippelino_sim.cli import stress
from kippelino_sim.files.decks import load_deck, save_deck
from kippelino_sim.stress.plan import variants_of, warnings_of
from tests.stress.designs import EVEN, InProcess, deck_of, planted

SOUND = deck_of(EVEN, 3)
SLIP = "card 1: the red spot hangs 4.0 mm over the edge"


def with_own(**measurements):
    return replace(SOUND, boards=tuple(replace(board, **measurements) for board in SOUND.boards))


@pytest.fixture(autouse=True)
def _decks(tmp_path, monkeypatch):
    monkeypatch.setattr(stress, "open_pool", lambda *_: InProcess())
    save_deck(SOUND, tmp_path / "sound.toml")
    save_deck(with_own(mass_g=2), tmp_path / "heavy.toml")
    save_deck(planted(SOUND, "1", ((-40, 0), *EVEN[1:])), tmp_path / "slip.toml")
    (tmp_path / "tower.json").write_text('{"deck": "slip.toml", "moves": []}')


@pytest.mark.parametrize(
    ("command", "place"),
    [
        ("demo --deck slip.toml --json", "slip.toml"),
        ("stress slip.toml --games 1 --sweep disc.height=3,4 --json", "slip.toml"),
        ("check tower.json --json", "tower.json: deck"),
        ("replay tower.json --verify", "tower.json: deck"),
    ],
)
def test_a_command_shows_each_warning_once_on_standard_error(kippelino, command, place):
    status, out, err = kippelino(*command.split())
    assert (status, err) == (0, f"kippelino: warning: {place}: {SLIP}\n")
    assert "--json" not in command or [json.loads(line) for line in out.splitlines()]


def test_the_report_shows_them_too(kippelino):
    status, _, err = kippelino(
        "stress", "heavy.toml", "slip.toml", "--games", 1, "--out", "run", "--set", "board.mass=9"
    )
    report = Path("run/report.html").read_text(encoding="utf-8")
    assert status == 0
    for text in (err, report):
        assert SLIP in text
        assert text.count("--set board.mass: no card uses this key") == 1


def test_a_sweep_of_an_unused_key_gives_a_warning_and_no_finding(kippelino):
    _, out, err = kippelino("stress", "heavy.toml", "--games", 2, "--sweep", "board.mass=1.7,50")
    assert "heavy.toml: --sweep board.mass: no card uses this key, since every one has its own mass" in err
    assert "noise" not in out
    assert "identical" not in out


@pytest.mark.parametrize("sweep", ["friction=0.3,0.30", "plate.size=87x56,88x57"])
def test_identical_games_are_not_called_noise(kippelino, sweep):
    command = ("stress", "sound.toml", "--games", 2, "--sweep", sweep)
    out = " ".join(kippelino(*command)[1].split())
    assert "gave identical games for steady" in out
    assert "noise" not in out
    assert "gave identical games" in kippelino(*command, "--json")[2]


@pytest.mark.parametrize(
    ("deck", "key", "value", "cause"),
    [
        (load_deck("hard"), "Board.Size", "60x40", "its own outline"),
        (load_deck("hard"), "board.corner_radius", "1", "only the bottom plate"),
        (with_own(thickness_mm=1), "board.thickness", "2", "its own thickness"),
        (SOUND, "friction", "0,35", "has that value already"),
        (SOUND, "board.mass", "3", None),
        (with_own(mass_g=2), "board.thickness", "1", None),
        (replace(SOUND, boards=(*with_own(mass_g=2).boards[:2], SOUND.boards[2])), "board.mass", "3", None),
    ],
)
def test_only_a_setting_that_reaches_no_board_is_warned_of(deck, key, value, cause):
    (variant,) = variants_of("deck", deck, ((key, value),), [()])
    assert [cause in warning for warning in variant.warnings] == [True] * bool(cause)


def test_a_slip_that_a_setting_makes_is_told_under_that_setting():
    deck = replace(SOUND, warnings=("row 3: is left out",))
    settings = [(("board.size", size),) for size in ("87x56", "50x56")]
    found = warnings_of(variants_of("deck", deck, (), settings))
    assert found.keys() == {"deck", "deck board.size=50x56"}
    assert found["deck"] == ["row 3: is left out"]


def test_what_an_iceberg_record_does_not_use_is_a_warning_too(kippelino):
    Path("a.iceberg").write_text("varient: orthogonal\nIceberg record\n1. d1c1\n", encoding="utf-8")
    status, _, err = kippelino("replay", "a.iceberg", "--verify")
    assert (status, err) == (0, 'kippelino: warning: a.iceberg: line 1: "varient: orthogonal" is not used\n')


def test_stress_refuses_a_sweep_with_a_limp_value(kippelino):
    status, out, err = kippelino("stress", "classic", "--sweep", "board.thickness=0.35,0.05")
    assert (status, out) == (2, "")
    assert "board.thickness=0.05" in err and "0.29 mm would do" in err
