"""The catalogues against the source. `make catalogues` brings them up to date."""

import ast
import re
import string
from datetime import date
from functools import cache

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from iceberg import Move, Position
from kippelino_sim.model.errors import IllegalMove
from kippelino_sim.model.moves import PlaceBoard
from kippelino_sim.model.text import (
    CATALOGUES,
    ENGLISH,
    LANGUAGES,
    _,
    format_date,
    format_list,
    ngettext,
    speaking,
)
from kippelino_sim.render.iceberg import objection
from tests.viewer.playing import match_of

PACKAGE = CATALOGUES.parent
TRANSLATING = {"_", "N_", "ngettext", "pgettext"}
SHOWING = {"Text", "Button", "toast", "tell", "refuse", "ask"}
NOT_IN_THE_WINDOW = {"app.py", "cocoa.py", "languages.py"}
each_language = pytest.mark.parametrize("code", [code for code in LANGUAGES if code != ENGLISH])


@cache
def marked_texts():
    return {(context, text) for _file, _line, text, _notes, context in extract_from_dir(PACKAGE)}


def catalogue(code):
    with (CATALOGUES / f"{code}.po").open("rb") as file:
        return [message for message in read_po(file, abort_invalid=True) if message.id]


def forms(text):
    return text if isinstance(text, tuple) else (text,)


def placeholders(text):
    return {(name, spec) for _text, name, spec, _how in string.Formatter().parse(text) if name is not None}


@each_language
def test_every_text_has_a_translation(code):
    done = {(each.context, each.id) for each in catalogue(code) if all(forms(each.string)) and not each.fuzzy}
    assert len(marked_texts()) > 500
    assert marked_texts() - done == set()


@each_language
def test_a_translation_has_the_placeholders_of_its_text(code):
    for message in catalogue(code):
        for text, translation in zip(forms(message.id), forms(message.string), strict=True):
            assert placeholders(translation) == placeholders(text), text


def called(node):
    return isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", None))


def unmarked(node, is_shown=False):
    """Literals that read as a sentence, or that are handed to a widget."""
    if isinstance(node, ast.FormattedValue) and called(node.value) in TRANSLATING:
        if isinstance(node.value.args[0], ast.Constant):
            yield node.lineno, "a call inside an f-string"
    elif called(node) in TRANSLATING:
        if isinstance(node.args[0], ast.JoinedStr):
            yield node.lineno, "an f-string"
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        if re.search(r"[A-Za-z]{3}" if is_shown else r"\b[A-Z][a-z]+ [a-z]+|[a-z] [a-z]+[.!?…]$", node.value):
            yield node.lineno, node.value
    elif isinstance(node, ast.Compare | ast.Subscript):  # a key is never shown
        return
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):  # a docstring
        first = node.args[:1] if called(node) in SHOWING else []
        passes_on = is_shown and isinstance(node, ast.JoinedStr | ast.IfExp | ast.BinOp)
        for child in ast.iter_child_nodes(node):
            yield from unmarked(child, child in first or passes_on)


def test_no_sentence_of_the_window_is_left_unmarked():
    """This reaches the rare messages that the walk through the screens does not."""
    assert [*unmarked(ast.parse('shell.toast(f"Saved {name}"); Button(_("Fine"))'))] == [(1, "Saved ")]
    found = [
        f"{path.relative_to(PACKAGE)}:{line}: {text}"
        for path in (PACKAGE / "viewer").rglob("*.py")
        for line, text in unmarked(ast.parse(path.read_text(encoding="utf-8")))
        if path.name not in NOT_IN_THE_WINDOW and text != "Kippelino"
    ]
    assert found == []


def test_german_has_its_own_plurals_numbers_and_dates():
    with speaking("de"):
        assert [ngettext("{n} card", "{n} cards", n) for n in (0, 1, 2)] == [
            "0 Karten",
            "1 Karte",
            "2 Karten",
        ]
        assert _("{gap:.1f}, {file}", gap=0.25, file="1.5.json") == "0,2, 1.5.json"
        assert format_date(date(2027, 3, 1)) == "1. März 2027"
        assert format_list(["Ada", "Ben", "Cem"]) == "Ada, Ben und Cem"
    assert format_date(date(2027, 3, 1)) == "1 March 2027"


def test_a_refusal_is_german_and_its_rule_keeps_its_name():
    with speaking("de"), pytest.raises(IllegalMove) as refusal:
        match_of().play(PlaceBoard((300, 0)), exact=True)
    assert refusal.value.rule == "cover-both-discs"
    assert refusal.value.reason == "die Karte muss auf beiden Scheiben liegen"


@pytest.mark.parametrize("variant", ["standard", "orthogonal"])
def test_the_window_objects_to_an_iceberg_move_as_the_terminal_does(variant):
    position = Position.start(variant).play("a1a2").play("a4a3").play("b1b2").play("b4b3")
    for move in (Move(origin, target) for origin in range(20) for target in range(20) if origin != target):
        reason = position.objection(move)
        assert objection(position, move) == (reason and f"{reason[0].upper()}{reason[1:]}.")
