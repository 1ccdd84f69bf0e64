from dataclasses import replace

import numpy as np
import pytest
import shapely

from kippelino_sim import BadInput, design_deck, load_deck, make_deck, save_deck, stress_test
from kippelino_sim.analysis.bending import POISSON, ThinPlate, stiffness_n_mm
from kippelino_sim.analysis.stock import buckling_spring_n_mm, stock_of
from kippelino_sim.files.checksums import deck_key
from kippelino_sim.files.decks import builtin_deck_names


def test_a_round_plate_on_its_rim_sags_as_in_the_textbook():
    plate = ThinPlate(shapely.Point(0, 0).buffer(40))
    radii_mm = np.hypot(*plate.points_mm.T)
    rim = radii_mm > 39
    forces_n = 1 / len(rim) - rim / rim.sum()
    (shape_mm,) = plate.deflections_mm(forces_n[None])
    # Under an even pressure q, the centre sinks (5 + ν) q a⁴ / 64 (1 + ν) D.
    expected_mm = (5 + POISSON) / (1 + POISSON) * radii_mm[rim].mean() ** 2 / (64 * np.pi)
    assert shape_mm.max() - shape_mm[rim].mean() == pytest.approx(expected_mm, rel=0.04)


def test_a_strip_bends_as_a_beam():
    plate = ThinPlate(shapely.box(-100, -5, 100, 5))
    x = np.abs(plate.points_mm[:, 0])
    middle, ends = np.isclose(x, x.min()), np.isclose(x, x.max())
    forces_n = middle / middle.sum() - ends / ends.sum()
    sag_mm = forces_n @ plate.deflections_mm(forces_n[None])[0] / stiffness_n_mm(4, 2)
    assert sag_mm == pytest.approx((2 * x.max()) ** 3 / (48 * 4000 * 10 * 2**3 / 12), rel=0.02)


def test_a_tall_tower_buckles_as_a_column_under_its_own_weight():
    # Greenhill: q L³ = 7.837 E I. Springs of k, one to each unit of length, make an E I of k.
    assert 400**3 / buckling_spring_n_mm(400, 1, 1) == pytest.approx(7.837, rel=0.01)


@pytest.mark.parametrize("name", builtin_deck_names())
def test_the_built_in_decks_are_rigid(name):
    assert stock_of(load_deck(name)).is_rigid


@pytest.mark.filterwarnings("ignore::kippelino_sim.DeckWarning")
def test_the_least_thickness_is_the_least_at_these_masses():
    least_mm = stock_of(make_deck({"board": {"thickness": 0.05}})).least_thickness_mm
    assert stock_of(make_deck({"board": {"thickness": least_mm}})).is_rigid
    assert not stock_of(make_deck({"board": {"thickness": least_mm - 0.01}})).is_rigid


def test_the_least_thickness_allows_for_the_weight_of_thicker_stock():
    tissue = stock_of(make_deck({"board": {"thickness": 0.05, "density": 0.8}}))
    assert stock_of(make_deck({"board": {"thickness": tissue.least_thickness_mm, "density": 0.8}})).is_rigid


def test_one_thin_or_slotted_or_heavy_board_counts():
    classic = load_deck("classic")
    slot = ((-3, -25), (3, -25), (3, 25), (-3, 25))
    for change in ({"thickness_mm": 0.15}, {"holes_mm": (slot,)}, {"mass_g": 40}):
        boards = (*classic.boards[:-1], replace(classic.boards[-1], **change))
        assert not stock_of(replace(classic, boards=boards)).is_rigid, change


@pytest.mark.parametrize("play", [stress_test, design_deck])
def test_limp_boards_get_no_rate(play):
    with pytest.raises(BadInput, match=r"too limp.*a thickness of 0\.\d+ mm would do"):
        play(make_deck({"board": {"modulus": 0.5}}))


def test_each_end_of_a_range_must_be_rigid():
    with pytest.raises(BadInput, match=r"board\.thickness=0\.1.*too limp"):
        design_deck("classic", {"steady": 70}, vary={"board.thickness": (0.1, 1)})


@pytest.mark.parametrize("name", ["a.toml", "a.json", "a.svg"])
def test_the_modulus_is_saved_and_leaves_the_key_of_records_alone(tmp_path, name):
    save_deck(make_deck({"board": {"modulus": "9,5 GPa"}}), tmp_path / name)
    deck = load_deck(tmp_path / name)
    assert deck.board.modulus_gpa == 9.5
    assert deck_key(deck) == deck_key(load_deck("classic"))


@pytest.mark.parametrize("row", ["modulus,9", "Young's modulus (GPa),9", "E-Modul,9,GPa", "modulus: 9 GPa"])
def test_a_spreadsheet_gives_the_modulus(tmp_path, row):
    path = tmp_path / "deck.csv"
    save_deck("classic", path)
    path.write_text(f"{row}\n{path.read_text(encoding='utf-8-sig')}", encoding="utf-8")
    assert load_deck(path).board.modulus_gpa == 9
