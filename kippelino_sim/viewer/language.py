"""Which language the window speaks: the one asked for, or else the saved one, or else the system's."""

import ctypes
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kippelino_sim.files.user import SYSTEM_LANGUAGE, settings
from kippelino_sim.model.text import ENGLISH, LANGUAGES, set_language

_MUI_LANGUAGE_NAME = 0x8
_CORE_FOUNDATION = "/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation"
_CF_UTF8 = 0x08000100


@contextmanager
def window_language(asked: str | None = None) -> Iterator[None]:
    """Build screens and run the window within this. Afterwards the terminal has its English back."""
    if asked:
        set_language(asked)
    else:
        follow_setting()
    try:
        yield
    finally:
        set_language(ENGLISH)


def follow_setting() -> None:
    """Speak the language that the settings name."""
    saved = settings().language
    set_language(system_language() if saved == SYSTEM_LANGUAGE else saved)


def system_language() -> str:
    """The first of the user's languages that there is a catalogue for."""
    tags = os.environ.get("LANGUAGE", "").split(":")
    if sys.platform == "win32":
        tags += _on_windows()
    elif sys.platform == "darwin":
        tags += _on_a_mac()
    tags.append(next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), ""))
    codes = (re.split(r"[-_.@]", tag)[0].lower() for tag in tags)
    return next((code for code in codes if code in LANGUAGES), ENGLISH)


def _on_windows() -> list[str]:
    """The display languages, by name: some have no number. Python's locale is only the region's formats."""
    ask = ctypes.windll.kernel32.GetUserPreferredUILanguages  # type: ignore[attr-defined]
    count, length = ctypes.c_uint32(), ctypes.c_uint32()
    ask(_MUI_LANGUAGE_NAME, ctypes.pointer(count), None, ctypes.pointer(length))  # gives the length
    names = ctypes.create_unicode_buffer(length.value)
    if not ask(_MUI_LANGUAGE_NAME, ctypes.pointer(count), names, ctypes.pointer(length)):
        return []
    return "".join(names).split("\0")


def _on_a_mac() -> list[str]:
    """The preferred languages. A program that is started from the Finder has no LANG."""
    try:
        library = ctypes.CDLL(_CORE_FOUNDATION)
    except OSError:
        return []

    def declared(name: str, result: Any, *arguments: Any) -> Any:
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments  # or a pointer would be cut to 32 bits
        return function

    ref, index = ctypes.c_void_p, ctypes.c_ssize_t
    item = declared("CFArrayGetValueAtIndex", ref, ref, index)
    copy = declared("CFStringGetCString", ctypes.c_bool, ref, ctypes.c_char_p, index, ctypes.c_uint32)
    if not (languages := declared("CFLocaleCopyPreferredLanguages", ref)()):
        return []
    tag, count = ctypes.create_string_buffer(64), declared("CFArrayGetCount", index, ref)(languages)
    tags = [tag.value.decode() for n in range(count) if copy(item(languages, n), tag, len(tag), _CF_UTF8)]
    declared("CFRelease", None, ref)(languages)
    return tags
