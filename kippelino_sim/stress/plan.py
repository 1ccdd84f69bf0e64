"""What a stress run plays: every builder on every deck and setting, all on the same deals."""

import csv
import io
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath

from kippelino_sim.analysis.deck import designer_warnings
from kippelino_sim.analysis.stock import require_rigid
from kippelino_sim.files.deck_art import with_smaller_art
from kippelino_sim.files.decks import with_setting
from kippelino_sim.game.builders import Learned
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import ART_IN_A_REPLAY, COUNT, MOVE_SECONDS, SEATS
from kippelino_sim.model.moves import HouseRules
from kippelino_sim.model.spelling import (
    nearest,
    plain_key,
    read_number,
    read_truth,
    read_word,
    shown,
    without_folders,
)
from kippelino_sim.model.text import listed
from kippelino_sim.rules import deal

MOST_GAMES = 100_000  # of each case
MOST_CASES = 200
MOST_WORKERS = 1024
CHECKING_ENGINE = "auto"  # PyBullet, which checks the fast engine's games and plays every tower that is kept
_USUAL_RULES = HouseRules()
_GAMES_PER_SEED = 1_000_000
_LISTED_BOARDS = 8
_RULE_NAMES = ("adjustments", "holding")
_CLOSE_SPELLING = 0.8
# A measurement of the stock: the field by which a board overrides it, and how to say so.
_OVERRIDES = {
    "mass_g": ("mass_g", "its own mass"),
    "size_mm": ("outline_mm", "its own outline"),
    "corner_radius_mm": ("outline_mm", "its own outline; it changes only the bottom plate"),
    "thickness_mm": ("thickness_mm", "its own thickness; it changes only the bottom plate"),
}

Setting = tuple[tuple[str, str], ...]  # keys and values, as typed


def setting_text(setting: Setting) -> str:
    return " ".join(f"{key}={value}" for key, value in setting)


@dataclass(frozen=True)
class Variant:
    """A deck and house rules, with changes: `fixed` as in the whole run, and `swept` its own way."""

    source: str  # as typed; a run's folder, which may be shared, has `name` instead
    deck: Deck
    fixed: Setting = ()
    swept: Setting = ()
    warnings: tuple[str, ...] = ()
    unused_keys: frozenset[str] = frozenset()  # of the settings, those that reach no board
    rules: HouseRules = _USUAL_RULES
    is_path: bool = False  # and not only a name, which may hold a slash
    namesake: int = 0  # from 1, among decks from several folders whose files have one name
    learned: Mapping[str, Learned] = field(default_factory=dict, hash=False)  # by each veteran in the run

    def spelling_of(self, name: str) -> str:
        """The builder as a worker loads it."""
        return self.learned[name].builder if name in self.learned else name

    @property
    def builders_rules(self) -> dict[str, object]:
        """The house rules that a run depends on. Only people catch."""
        return {name: getattr(self.rules, name) for name in _RULE_NAMES}

    @property
    def file_name(self) -> str:
        return PurePath(self.source).name if self.is_path else self.source

    @property
    def name(self) -> str:
        return f"{self.file_name} ({self.namesake})" if self.namesake else self.file_name

    @cached_property
    def deck_to_play(self) -> Deck:
        """The deck without its pictures, which would be sent to a worker with every game."""
        return self.deck.without_art()

    @cached_property
    def deck_to_keep(self) -> Deck:
        return with_smaller_art(self.deck, *ART_IN_A_REPLAY)

    @property
    def label(self) -> str:
        return f"{self.name} {setting_text(self.swept)}".strip()


@dataclass(frozen=True)
class Case:
    """One builder, or one table of rivals, on one variant: a row of the results."""

    variant: Variant
    builder: str

    @property
    def label(self) -> str:
        return f"{self.builder} on {self.variant.label}"


@dataclass(frozen=True)
class Task:
    """One game or match, with all that a worker needs. `keeps_tower` asks for its recorded tower too."""

    case: int
    game: int  # from 1
    deck: Deck
    builder: str  # as the results name it
    seats: tuple[str, ...]  # the spellings to load: one plays a tower alone, and several play a match
    seed: int
    engine: str
    keeps_tower: bool = False
    move_seconds: float = MOVE_SECONDS
    rules: HouseRules = _USUAL_RULES
    order: tuple[str, ...] = ()

    @property
    def is_match(self) -> bool:
        return len(self.seats) > 1

    @property
    def pile(self) -> tuple[str, ...]:
        return self.order or deal(self.deck, self.seed)


@dataclass(frozen=True)
class Plan:
    """A whole run: `games` games of each case."""

    variants: tuple[Variant, ...]
    builders: tuple[str, ...]
    games: int
    seed: int = 0
    engine: str = "auto"
    move_seconds: float = MOVE_SECONDS
    order: tuple[str, ...] = ()  # every game's pile, from the top; if empty, each game has its own shuffle
    cross_check: int = 0  # how many of each case's games are to be played on PyBullet too
    is_match: bool = False  # the builders are seats, and each game is a match between them

    @cached_property
    def cases(self) -> tuple[Case, ...]:
        rows = (" against ".join(self.builders),) if self.is_match else self.builders
        return tuple(Case(variant, builder) for variant in self.variants for builder in rows)

    @property
    def checked_games(self) -> int:
        """How many of each case's games are cross-checked. The other engines are PyBullet already."""
        return min(self.cross_check, self.games) if self.engine == "fast" else 0

    def game_seed(self, game: int) -> int:
        """The seed of a game's deal and hand errors, which is the same in every case."""
        return self.seed * _GAMES_PER_SEED + game

    def task(self, case: int, game: int, *, keeps_tower: bool = False) -> Task:
        variant = self.cases[case].variant
        builder = self.cases[case].builder
        return Task(
            case=case,
            game=game,
            deck=variant.deck_to_keep if keeps_tower else variant.deck_to_play,
            builder=builder,
            seats=tuple(map(variant.spelling_of, self.builders if self.is_match else [builder])),
            seed=self.game_seed(game),
            engine=CHECKING_ENGINE if keeps_tower and self.engine == "fast" else self.engine,
            keeps_tower=keeps_tower,
            move_seconds=self.move_seconds,
            rules=variant.rules,
            order=self.order,
        )


def is_rule(key: str) -> bool:
    """Whether a setting is meant as a house rule, even if it is misspelt."""
    return plain_key(key).startswith("rule") or bool(
        nearest(key.rpartition(".")[2], _RULE_NAMES, _CLOSE_SPELLING)
    )


def _with_rule(rules: HouseRules, key: str, value: str) -> HouseRules:
    """The rules with one changed. Raises BadInput."""
    try:
        if read_word(key, "house rule", [f"rules.{name}" for name in _RULE_NAMES]) == "rules.holding":
            return replace(rules, holding=read_truth(value))
        count = read_number(value)
    except ValueError as error:
        raise BadInput(str(error)) from None
    if count != int(count) or not 0 <= count <= COUNT:
        raise BadInput(f"must be a whole number from 0 to {COUNT:,}, not {shown(value)}")
    return replace(rules, adjustments=int(count))


def order_text(order: Sequence[str]) -> str:
    """A pile as `--order` takes it."""
    text = io.StringIO()
    csv.writer(text).writerow(order)
    return text.getvalue().removesuffix("\r\n")


def check_order(order: Sequence[str], deck: Deck, source: str) -> None:
    """Raises BadInput unless the order has just this deck's boards."""
    if strangers := [board for board in order if board not in deck.ids]:
        raise BadInput(
            f"the deck has no card {shown(strangers[0])}; it has {board_list(deck.ids)}", source, "order"
        )
    if twice := [board for board, count in Counter(order).items() if count > 1]:
        raise BadInput(f"must name every card once, but names {board_list(twice)} twice", source, "order")
    if missing := [board for board in deck.ids if board not in order]:
        raise BadInput(f"must name every card once, but lacks {board_list(missing)}", source, "order")


def check_stock(variants: Sequence[Variant]) -> None:
    """Raises BadInput if the boards are too limp at any setting."""
    for variant in variants:
        require_rigid(variant.deck, variant.source, setting_text(variant.fixed + variant.swept))


def check_seats(seats: Sequence[object]) -> None:
    if not 2 <= len(seats) <= SEATS:
        raise BadInput(
            f"a match has 2 to {SEATS} seats, such as steady,novice, not {len(seats)}", place="seats"
        )


def board_list(ids: Sequence[str]) -> str:
    return listed([shown(board) for board in ids], _LISTED_BOARDS)


def usual_rules(*, is_match: bool) -> HouseRules:
    """Holding is a team-mate's help, which rivals do without."""
    return HouseRules(holding=not is_match)


def variants_of(
    source: str, deck: Deck, fixed: Setting, settings: Sequence[Setting], rules: HouseRules = _USUAL_RULES
) -> list[Variant]:
    """The deck with the `fixed` changes, at each of the swept `settings`. An error names "set" or "sweep"."""
    unused: dict[str, str] = {}  # by key, its warning
    variants = []
    for swept in settings:
        variant = Variant(source, deck, fixed, swept, rules=rules, is_path=True)
        changes = [("set", *each) for each in fixed] + [("sweep", *each) for each in swept]
        # A density comes last, as it weighs the boards at their new size.
        for kind, key, value in sorted(changes, key=lambda change: _is_density(change[1])):
            before, variant = variant, _changed(variant, kind, key, value)
            if swept and kind == "set" and _is_density(key):
                continue  # it may change nothing at one swept size, and much at the next
            if cause := _overridden(before.deck, variant.deck):
                unused[key] = f"--{kind} {key}: no card uses this key, since every one has {cause}"
            elif variant == before and kind == "set":
                cause = "that is the usual rule" if is_rule(key) else "the deck has that value already"
                unused[key] = f"--set {key}: has no effect, since {cause}"
        variants.append(variant)
    return [
        replace(
            each, warnings=(*unused.values(), *designer_warnings(each.deck)), unused_keys=frozenset(unused)
        )
        for each in variants
    ]


def _is_density(key: str) -> bool:
    return "density" in key.lower()


def _changed(variant: Variant, kind: str, key: str, value: str) -> Variant:
    try:
        if is_rule(key):
            return replace(variant, rules=_with_rule(variant.rules, key, value))
        return replace(variant, deck=with_setting(variant.deck, key, value))
    except BadInput as error:
        cause = error.cause if error.place == key else str(error)
        raise BadInput(cause, variant.source, f"{kind} {key}={value}") from None


def _overridden(before: Deck, after: Deck) -> str | None:
    """What every board has, if that keeps this change from reaching any of them."""
    for measurement, (own, words) in _OVERRIDES.items():
        stock = replace(before.board, **{measurement: getattr(after.board, measurement)})
        is_the_change = after != before and after == replace(before, board=stock)
        if is_the_change and all(getattr(board, own) is not None for board in after.boards):
            return words
    return None


def told_apart(variants: Sequence[Variant]) -> tuple[Variant, ...]:
    """Number the decks whose files have one name, in the order given."""
    numbered = []
    for variant in variants:
        sources = list(dict.fromkeys(each.source for each in variants if each.file_name == variant.file_name))
        numbered.append(
            replace(variant, namesake=sources.index(variant.source) + 1) if sources[1:] else variant
        )
    return tuple(numbered)


def warnings_of(variants: Sequence[Variant]) -> dict[str, list[str]]:
    """Each warning once: under its deck if it holds at every setting, and otherwise under its setting."""
    found: dict[str, dict[str, None]] = {}
    for variant in variants:
        siblings = [set(each.warnings) for each in variants if each.source == variant.source]
        for warning in variant.warnings:
            place = variant.name if all(warning in each for each in siblings) else variant.label
            found.setdefault(place, {})[without_folders(warning)] = None
    return {place: list(warnings) for place, warnings in found.items()}
