"""The settings that a user saves."""

import shutil

import pytest

from kippelino_sim.files.io import CannotWrite
from kippelino_sim.files.user import (
    FOLDER_VARIABLE,
    Preferences,
    data_folder,
    preference_warnings,
    settings,
    write_preference,
)
from tests.files.samples import FORMATS

CHOSEN = Preferences("de", muted=True, full_screen=True, text_size=1.3, less_motion=True)


def test_every_setting_comes_back(tmp_path, monkeypatch):
    for name, value in vars(CHOSEN).items():
        settings().change(name, value)
    monkeypatch.setenv(FOLDER_VARIABLE, str(shutil.copytree(data_folder(), tmp_path / "moved")))
    assert (settings(), preference_warnings()) == (CHOSEN, [])


def test_the_first_release_stored_only_the_sound(monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(FORMATS.parent / "user-folder-1.0.0"))
    assert (settings(), preference_warnings()) == (Preferences(muted=True), [])


def test_what_this_release_lacks_gives_the_nearest_that_it_has():
    write_preference("language", "fr")
    write_preference("text-size", 2)
    write_preference("less-motion", "very")
    assert settings() == Preferences(text_size=1.3)


def test_a_change_holds_though_it_cannot_be_saved():
    (data_folder() / "preferences").write_text("in the way")
    with pytest.raises(CannotWrite):
        settings().change("less_motion", True)
    assert settings().less_motion


@pytest.mark.parametrize("typed", ["DE", " de ", "de_AT.UTF-8", "de-CH", "Deutsch"])
def test_a_language_is_understood_however_it_is_spelt(typed):
    write_preference("language", typed)
    assert (settings().language, preference_warnings()) == ("de", [])


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("language", '"fr"', 'holds "fr", and must hold "system", "en" or "de"'),
        ("language", "de", "line 1, column 1"),
        ("text-size", "2", "holds 2, and must hold 1.0, 1.15 or 1.3"),
        ("text-size", "true", "holds true"),
        ("muted", '"yes"', "must hold true or false"),
        ("full-screen", "", "is empty"),
        ("less_motion", "true", "the settings are language, muted, full-screen, text-size, less-motion"),
        ("puzzle-player", "[1]", "must hold a name"),
        ("best-0123", "-1", "must hold a number of boards"),
    ],
)
def test_a_preference_that_is_passed_over_is_named_with_its_cause(name, text, words):
    settings().change("muted", False)
    (data_folder() / "preferences" / f"{name}.json").write_text(text)
    (warning,) = preference_warnings()
    assert f"{name}.json" in warning and words in warning
