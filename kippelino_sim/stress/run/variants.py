"""A deck at each of a run's settings, and what to warn of: flaws, and settings that change nothing."""

from collections.abc import Sequence
from dataclasses import replace

from kippelino_sim.analysis.deck.review import designer_warnings
from kippelino_sim.files.common.spelling import without_folders
from kippelino_sim.files.decks import with_setting
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.moves import HouseRules
from kippelino_sim.stress.run.house_rules import is_rule, with_rule
from kippelino_sim.stress.run.plan import USUAL_RULES, Setting, Variant

# A measurement of the stock: the field by which a board overrides it, and how to say so.
_OVERRIDES = {
    "mass_g": ("mass_g", "its own mass"),
    "size_mm": ("outline_mm", "its own outline"),
    "corner_radius_mm": ("outline_mm", "its own outline; it changes only the bottom plate"),
    "thickness_mm": ("thickness_mm", "its own thickness; it changes only the bottom plate"),
}


def variants_of(source: str, deck: Deck, fixed: Setting, settings: Sequence[Setting]) -> list[Variant]:
    """The deck with the `--set` changes, at each combination of the `--sweep` values."""
    unused: dict[str, str] = {}  # by key, its warning
    tables = []
    for swept in settings:
        changed = deck
        rules = USUAL_RULES
        for flag, key, value in _changes(fixed, swept):
            before = changed
            rules_before = rules
            changed, rules = _with_change(source, before, rules, flag, key, value)
            if swept and flag == "--set" and _is_density(key):
                continue  # it may change nothing at one swept size, and much at the next
            if cause := _overridden(before, changed):
                unused[key] = f"{flag} {key}: no board uses this key, since every one has {cause}"
            elif changed == before and rules == rules_before and flag == "--set":
                cause = "that is the usual rule" if is_rule(key) else "the deck has that value already"
                unused[key] = f"{flag} {key}: has no effect, since {cause}"
        tables.append((changed, rules))
    return [
        Variant(
            source,
            each,
            fixed,
            swept,
            (*unused.values(), *designer_warnings(each)),
            frozenset(unused),
            rules,
            is_path=True,
        )
        for (each, rules), swept in zip(tables, settings, strict=True)
    ]


def told_apart(variants: Sequence[Variant]) -> tuple[Variant, ...]:
    """Decks whose files have one name are numbered, in the order given."""
    numbered = []
    for variant in variants:
        sources = list(dict.fromkeys(each.source for each in variants if each.file_name == variant.file_name))
        numbered.append(
            replace(variant, namesake=sources.index(variant.source) + 1) if sources[1:] else variant
        )
    return tuple(numbered)


def _changes(fixed: Setting, swept: Setting) -> list[tuple[str, str, str]]:
    """A density comes last, as it weighs the boards at their new size."""
    changes = [("--set", *each) for each in fixed] + [("--sweep", *each) for each in swept]
    return sorted(changes, key=lambda change: _is_density(change[1]))


def _is_density(key: str) -> bool:
    return "density" in key.lower()


def _with_change(
    source: str, deck: Deck, rules: HouseRules, flag: str, key: str, value: str
) -> tuple[Deck, HouseRules]:
    try:
        if is_rule(key):
            return deck, with_rule(rules, key, value)
        return with_setting(deck, key, value), rules
    except BadInput as error:
        cause = error.cause if error.place == key else str(error)
        raise BadInput(cause, source, f"{flag} {key}={value}") from None


def _overridden(before: Deck, after: Deck) -> str | None:
    """What every board has, if that keeps this change from reaching any of them."""
    for measurement, (own, words) in _OVERRIDES.items():
        stock = replace(before.board, **{measurement: getattr(after.board, measurement)})
        is_the_change = after != before and after == replace(before, board=stock)
        if is_the_change and all(getattr(board, own) is not None for board in after.boards):
            return words
    return None


def warnings_of(variants: Sequence[Variant]) -> dict[str, list[str]]:
    """Each warning once: under its deck if it holds at every setting, and otherwise under its setting."""
    found: dict[str, dict[str, None]] = {}
    for variant in variants:
        siblings = [set(each.warnings) for each in variants if each.source == variant.source]
        for warning in variant.warnings:
            place = variant.name if all(warning in each for each in siblings) else variant.label
            found.setdefault(place, {})[without_folders(warning)] = None
    return {place: list(warnings) for place, warnings in found.items()}
