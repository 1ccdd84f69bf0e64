"""What a designer asks for: each builder's completion rate or ceiling, and what the search may change."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real

import numpy as np

from kippelino_sim.analysis.quick import stand_in
from kippelino_sim.analysis.stock import require_rigid
from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.files.decks import with_setting
from kippelino_sim.game.builders import BUILDERS, load_builder, spelling
from kippelino_sim.game.player import Player
from kippelino_sim.game.veteran import Veteran
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import MOVE_SECONDS
from kippelino_sim.model.pieces import Array
from kippelino_sim.model.spelling import plain_key, read_id, read_number, unknown
from kippelino_sim.stress.run import read_builders

TOLERANCE = 0.03
_UNDER_A_CEILING = 0.03  # the search stays this far under, so that a measurement's luck seldom crosses it
_SLIGHT = 1e-9
_STEPS = 20  # a range has at least this many values, each a round number

Wish = tuple[str, object]  # a builder and a percentage, as given


@dataclass(frozen=True)
class Goal:
    """A rate from 0 to 1 for a builder. A target is met within `TOLERANCE`, and a ceiling at or under it."""

    builder: str
    wanted: float
    is_ceiling: bool = False

    @property
    def sought(self) -> float:
        """The rate that the search steers for."""
        return self.wanted - min(_UNDER_A_CEILING, self.wanted / 2) if self.is_ceiling else self.wanted

    @property
    def stand_in(self) -> str | None:
        """The builder that the quick model plays in its place, if it cannot play this one."""
        builder = load_builder(self.builder)
        return None if isinstance(builder, Player | Veteran) else spelling(stand_in(builder))

    def miss(self, rate: float) -> float:
        """How far a rate is from what is wanted."""
        return max(rate - self.wanted, 0) if self.is_ceiling else abs(rate - self.wanted)

    def is_met_by(self, rate: float, luck: float = 0.0) -> bool:
        """Whether the rate, or one within `luck` of it, meets the aim."""
        return self.miss(rate) <= TOLERANCE * (not self.is_ceiling) + luck + _SLIGHT


def read_aims(targets: Iterable[Wish], ceilings: Iterable[Wish]) -> tuple[Goal, ...]:
    """The aims, or BadInput. A builder of the user's own is loaded, which runs its module."""
    aims: dict[str, Goal] = {}
    for parameter, wishes in (("targets", targets), ("at_most", ceilings)):
        for given, percentage in wishes:
            place = f"{parameter} {given}={percentage}"
            wanted = _share(percentage, place)
            for name in read_builders([given], MOVE_SECONDS):
                builder = name.lower() if name.lower() in BUILDERS else name
                if builder in aims:
                    raise BadInput(f"{builder} has an aim already", place=place)
                aims[builder] = Goal(builder, wanted, is_ceiling=parameter == "at_most")
    return tuple(aims.values())


def _share(percentage: object, place: str) -> float:
    is_marked = isinstance(percentage, str) and percentage.strip().endswith("%")
    try:
        number = read_number(str(percentage).strip()[:-1] if is_marked else percentage)
    except ValueError as error:
        raise BadInput(f"the percentage {error}", place=place) from None
    if not 0 <= number <= 100:
        raise BadInput("the percentage must be from 0 to 100", place=place)
    if 0 < number < 1 and not is_marked:
        raise BadInput(
            f"it is in per cent; write {100 * number:g}, or {number:g}% if that is meant", place=place
        )
    return number / 100


@dataclass(frozen=True, eq=False)
class Range:
    """A measurement that may vary. A size or a pair of marks goes in a line from low to high."""

    key: str
    low: Array
    high: Array

    def share_in(self, deck: Deck) -> float:
        """Where the deck's value is, from 0 at `low` to 1 at `high`."""
        span = self.high - self.low
        along = float((_measurement(deck, self.key) - self.low) @ span)
        return min(max(along / max(float(span @ span), 1e-12), 0), 1)

    def applied(self, deck: Deck, share: float) -> Deck:
        """The deck with the value at `share` of the range. Raises BadInput if it cannot have that."""
        span = self.high - self.low
        decimals = max(0, math.ceil(-math.log10(max(np.abs(span).max(), 1e-3) / _STEPS)))
        values = np.clip(np.round(self.low + share * span, decimals), *np.sort([self.low, self.high], axis=0))
        return with_setting(deck, self.key, "x".join(map(str, values)))

    def within(self, deck: Deck) -> Deck:
        """The deck, with this measurement brought into range if it is outside."""
        value = _measurement(deck, self.key)
        is_inside = ((value - self.low) * (value - self.high) <= 0).all()
        return deck if is_inside else self.applied(deck, self.share_in(deck))


@dataclass(frozen=True)
class Limits:
    """What the search may change: which boards, how far their spots go, and which measurements."""

    keep: frozenset[str] = frozenset()  # boards' ids
    most_move_mm: float = math.inf
    ranges: tuple[Range, ...] = ()

    def within(self, deck: Deck) -> Deck:
        """The deck, with each measurement that may vary brought into its range."""
        for each in self.ranges:
            deck = each.within(deck)
        return deck

    def check_stock(self, deck: Deck, file: str) -> None:
        """Raises BadInput if the boards are too limp at the start, or at either end of a range."""
        deck = self.within(deck)
        for each in self.ranges:
            for share, end in enumerate((each.low, each.high)):
                place = f"{each.key}={'x'.join(f'{value:g}' for value in end)}"
                require_rigid(each.applied(deck, share), file, place)
        require_rigid(deck, file)


def measurements(deck: Deck) -> dict[str, object]:
    """A deck's measurements, by the keys that `--set` takes, as in a deck file."""
    data = deck_to_data(deck.without_art())
    tables = ("board", "disc", "plate")
    return {"friction": data["friction"]} | {
        f"{table}.{key}": value for table in tables for key, value in data[table].items()
    }


def _measurement(deck: Deck, key: str) -> Array:
    return np.ravel(np.array(measurements(deck)[key], dtype=float))


def read_limits(
    deck: Deck, keep: Iterable[object], most_move_mm: float | None, ranges: Iterable[tuple[str, str, str]]
) -> Limits:
    """The limits, or BadInput that names the parameter of `design_deck`."""
    if most_move_mm is not None and not (isinstance(most_move_mm, Real) and most_move_mm >= 0):
        raise BadInput("must be 0 mm or more", place="most_move")
    read = [_range(deck, *each) for each in ranges]
    keys = [each.key for each in read]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise BadInput(f"{repeated[0]} is given twice", place="vary")
    kept = frozenset(board_id for each in keep for board_id in _ids(deck, each))
    return Limits(kept, math.inf if most_move_mm is None else most_move_mm, tuple(read))


def _ids(deck: Deck, given: object) -> list[str]:
    try:
        text = read_id(given)
        ids = [text] if text in deck.ids else [read_id(part) for part in text.split(",")]
        if strangers := [board_id for board_id in ids if board_id not in deck.ids]:
            raise ValueError(unknown("card", strangers[0], deck.ids))
    except ValueError as error:
        raise BadInput(str(error), place="keep") from None
    return ids


def _range(deck: Deck, key: str, low: str, high: str) -> Range:
    place = f"vary {key}={low}..{high}"
    try:
        ends = [with_setting(deck, key, value) for value in (low, high)]
    except BadInput as error:
        raise BadInput(error.cause if error.place == key else str(error), place=place) from None
    known = {plain_key(each): each for each in measurements(deck)}
    if plain_key(key) not in known:
        raise BadInput(unknown("measurement", key, known.values()), place=place)
    key = known[plain_key(key)]
    lows, highs = (_measurement(end, key) for end in ends)
    if lows.size == 1 and lows > highs:
        raise BadInput("the lower value comes first", place=place)
    return Range(key, lows, highs)
