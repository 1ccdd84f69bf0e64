from pathlib import Path

import numpy as np
import pytest

from kippelino_sim import BadInput, DeckWarning, Game, load_deck, make_deck, save_deck
from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.model.bundled import MESHES


def test_what_is_left_out_is_classics():
    deck = make_deck({"name": "slippery", "friction": 0.2, "disc": {"diameter": 18}})
    assert (deck.name, deck.friction, deck.disc.diameter_mm) == ("slippery", 0.2, 18)
    assert deck.boards == load_deck("classic").boards
    assert make_deck(deck_to_data(load_deck("treehouse"))) == load_deck("treehouse")


@pytest.mark.parametrize("name", ["mine.toml", "mine.json"])
def test_a_deck_made_of_numpy_values_is_saved_and_read_back(tmp_path, name):
    spots = dict(
        zip(["red", "green", "blue", "yellow"], np.array([[-25, 0], [25, 0], [0, 18], [0, -18]]), strict=True)
    )
    boards = [{"id": number, "raven": ("red", "green"), "spots": spots} for number in np.arange(3)]
    deck = make_deck({"name": np.str_("mine"), "friction": np.float32(0.5), "boards": boards})
    save_deck(deck, tmp_path / name)
    assert load_deck(tmp_path / name) == deck
    assert (deck.ids, deck.boards[2].spot_mm("blue")) == (("0", "1", "2"), (0, 18))


@pytest.mark.filterwarnings("ignore::kippelino_sim.DeckWarning")
def test_a_file_is_looked_for_from_the_current_folder(monkeypatch):
    monkeypatch.chdir(MESHES)
    assert make_deck({"boards": [{"mesh": next(Path().glob("board.*"))}, {}]}).boards[0].outline_mm


def test_a_warning_points_at_the_callers_line(tmp_path):
    (tmp_path / "thin.toml").write_text("friction = 0.3")
    for call in (lambda: make_deck({"boards": [{}, {}]}), lambda: Game(tmp_path / "thin.toml")):
        with pytest.warns(DeckWarning, match="classic") as caught:
            call()
        assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"fricton": 0.3}, 'did you mean "friction"'),
        ({"disc": {"diameter": 40}}, "plate.marks: .* would overlap"),
        ("classic", "data: must be a dictionary"),
    ],
)
def test_what_is_no_deck_is_refused(data, message):
    with pytest.raises(BadInput, match=message):
        make_deck(data)


def test_an_unknown_colour_is_still_a_value_error():
    with pytest.raises(BadInput, match="colour: must be one of red"):
        load_deck("classic").boards[0].spot_mm("pink")


def test_a_deck_saved_as_svg_reads_back(tmp_path):
    deck = make_deck({"name": "wide", "disc": {"diameter": 18}})
    save_deck(deck, tmp_path / "wide.svg")
    assert (tmp_path / "wide.svg").read_bytes().startswith(b"<?xml")
    assert load_deck(tmp_path / "wide.svg") == deck
    with pytest.raises(BadInput, match=r"path: must be .* Deck"):
        save_deck("wide.svg", deck)
