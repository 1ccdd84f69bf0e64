"""--language is over the saved setting, which is over the system's language."""

import ctypes
import sys
from types import SimpleNamespace

import pytest

from kippelino_sim.files.user import settings
from kippelino_sim.model.text import language
from kippelino_sim.viewer.language import system_language, window_language


@pytest.fixture(autouse=True)
def _no_language_set(monkeypatch):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(sys, "platform", "linux")


@pytest.mark.parametrize(
    ("variables", "code"),
    [
        ({}, "en"),
        ({"LANG": "de_AT.UTF-8"}, "de"),
        ({"LANG": "fr_FR.UTF-8"}, "en"),
        ({"LANG": "de_DE.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "en_GB.UTF-8", "LC_MESSAGES": "de_CH"}, "de"),
        ({"LANG": "fr_FR.UTF-8", "LANGUAGE": "fr:de:en"}, "de"),
    ],
)
def test_linux_says_it_in_the_environment(monkeypatch, variables, code):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert system_language() == code


@pytest.mark.parametrize(
    ("names", "code"), [("de-CH", "de"), ("en-US\0de-DE", "en"), ("hsb-DE\0de-DE", "de"), ("", "en")]
)
def test_windows_is_asked_for_its_display_languages(monkeypatch, names, code):
    def ask(flags, _count, buffer, length):
        assert flags == 8
        if buffer is None:
            length[0] = len(names) + 2
        else:
            buffer[:] = names + "\0\0"
        return bool(names)

    kernel32 = SimpleNamespace(GetUserPreferredUILanguages=ask)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel32), raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    assert system_language() == code


def test_a_mac_has_a_list_of_languages(monkeypatch):
    def copy(text, buffer, _size, _encoding):
        buffer.value = text.encode()
        return True

    tags, released = ["tr-DE", "de-DE", "en"], []
    library = SimpleNamespace(
        CFLocaleCopyPreferredLanguages=lambda: tags,
        CFArrayGetCount=lambda array: len(array),
        CFArrayGetValueAtIndex=lambda array, index: array[index],
        CFStringGetCString=copy,
        CFRelease=lambda array: released.append(array),
    )
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setenv("LANG", "en_US.UTF-8")
    monkeypatch.setattr(ctypes, "CDLL", lambda _path: library)
    assert (system_language(), released) == ("de", [tags])
    tags = None
    assert system_language() == "en"


def test_the_flag_is_over_the_setting_and_that_over_the_system(monkeypatch):
    def spoken(asked=None):
        with window_language(asked):
            return language()

    monkeypatch.setenv("LANG", "de_DE.UTF-8")
    assert spoken() == "de"
    settings().change("language", "en")
    assert (spoken(), spoken("de")) == ("en", "de")
    assert language() == "en"
