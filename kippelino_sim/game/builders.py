"""Builders: models of players. A builder is any function from a `View` to a move.

It may have a `hand`, a `Hand` with which its moves are made, and an `eye`, an `Eye` that gives `view.seen`.
"""

import inspect
import sys
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import asdict, dataclass, fields
from functools import cache, partial
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Self

from kippelino_sim.game.expert import Expert
from kippelino_sim.game.eye import Eye
from kippelino_sim.game.hand import Hand
from kippelino_sim.game.player import BEGINNER, HABIT_STRATEGIES, NEWCOMER, NOVICE, STEADY, Person, Player
from kippelino_sim.game.sentence import sentence
from kippelino_sim.game.strategy import Strategy
from kippelino_sim.game.veteran import Veteran, learn
from kippelino_sim.game.view import View
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput, KippelinoError, as_failure
from kippelino_sim.model.limits import MOVE_SECONDS
from kippelino_sim.model.moves import HouseRules, Move, plain_move
from kippelino_sim.model.spelling import read_number, read_truth, read_word, unknown
from kippelino_sim.processes import ChildProcess, TimedOut, TimeLimit, Timer

Builder = Callable[[View], Move]

BUILDERS: dict[str, Builder] = {
    "beginner": BEGINNER,
    **{name: Player(NEWCOMER, strategy) for name, strategy in HABIT_STRATEGIES.items()},
    "novice": NOVICE,
    "steady": STEADY,
    "veteran": Veteran(),
    "expert": Expert(),
}
"""The ladder: from the least feel for balance to the most."""

HABITS: tuple[str, ...] = tuple(HABIT_STRATEGIES)
"""The builders that follow one habit and need no feel for balance."""

DESCRIPTIONS: dict[str, str] = {
    "beginner": "Takes the rulebook's plain turn: balances the bare board, and then adds the discs.",
    "stacker": "Puts the discs on the board's centre line, and lays every board square over the plate.",
    "centrer": "Pulls the discs in, centres them over the plate, and lays the board along the pair below.",
    "straddler": "As the centrer, but centres the point between the discs nearest to the board's middle.",
    "seesaw": "As the centrer, but lets each board jut out along the pair below, away from the last board.",
    "novice": "Puts the discs on first, and balances the loaded board along the top pair.",
    "steady": "A practised player: also keeps each new pair near the plumb line, and pushes a lean back.",
    "veteran": "Has learned this deck: the best rule of thumb a search finds, with steady's eye and hand.",
    "expert": "Weighs many placements against the exact balance of every level, with a very fine hand.",
}


# Builders by name: `steady`, `steady:hand_mm=2,adjusts=no`, or a user's own `module:name`.


_SHARES = ("pull", "spread", "gap", "centred", "upright", "on_pair", "counter", "swing")
_RANGES = {
    **dict.fromkeys(("hand_mm", "misjudge_mm", "plumb_mm", "overlap_mm"), (0, 50)),
    **dict.fromkeys(_SHARES, (0, 1)),
    "hand_deg": (0, 90),
    "levels": (1, 60),
    "nudge_mm": (0, 10),
}


def is_own_builder(spec: str) -> bool:
    """Whether it names a user's code, and no built-in builder."""
    name, colon, rest = spec.partition(":")
    return bool(colon) and "=" not in rest and name.strip().lower() not in BUILDERS


def load_builder(spec: str) -> Builder:
    """Raises BadInput. `module:name` runs that module, so never pass a name that came from a file."""
    name, colon, rest = (part.strip() for part in spec.partition(":"))
    try:
        if is_own_builder(spec):
            return _imported(name, rest)
        if name.lower() not in BUILDERS:
            raise ValueError(f"{unknown('builder', name, BUILDERS)} (your own is named as module:name)")
        builder = BUILDERS[name.lower()]
        return _adjusted(builder, rest) if colon else builder
    except ValueError as error:
        raise BadInput(str(error), place=f"builder {spec}") from None


def stated_numbers(builder: Builder) -> dict[str, float]:
    """What may be adjusted in a built-in builder. Empty for a user's own."""
    if isinstance(builder, Expert):
        return {"hand_mm": builder.hand.error_mm, "hand_deg": builder.hand.error_deg}
    if isinstance(builder, Player):
        return asdict(builder.person) | asdict(builder.strategy)
    return asdict(builder.person) if isinstance(builder, Veteran) else {}


def spelling(player: Player) -> str:
    """A name that `load_builder` turns into this player again."""
    usual = stated_numbers(STEADY)
    changes = [
        f"{key}={('yes' if value else 'no') if isinstance(value, bool) else repr(value).removesuffix('.0')}"
        for key, value in stated_numbers(player).items()
        if value != usual[key]
    ]
    return f"steady:{','.join(changes)}" if changes else "steady"


@dataclass(frozen=True)
class Learned:
    """What a veteran has found for one deck."""

    player: Player
    sentence: str  # the rule in words
    builder: str  # a spelling that plays it again with no search


def resolve_veteran(
    builder: Builder | str, deck: Deck, rules: HouseRules | None = None, engine: str = "auto"
) -> Learned | None:
    """Search for a veteran's rule, which takes a few seconds once. None for any other builder.

    `engine` plays the finalists' games. A user's own module is not imported.
    """
    if isinstance(builder, str):
        if is_own_builder(builder):
            return None
        builder = load_builder(builder)
    if not isinstance(builder, Veteran):
        return None
    player = learn(deck, builder.person, rules or HouseRules(), engine)
    return Learned(player, sentence(player.strategy), spelling(player))


def _adjusted(builder: Builder, changes: str) -> Builder:
    numbers = stated_numbers(builder)
    for change in changes.split(","):
        key, equals, text = change.partition("=")
        if not equals:
            raise ValueError("write each change as name=value, with commas between, such as hand_mm=1.5")
        key = read_word(key, "number or habit", numbers)
        try:
            numbers[key] = _read_value(key, text)
        except ValueError as error:
            raise ValueError(f"{key} {error}") from None
    if isinstance(builder, Expert):
        return Expert(Hand(numbers["hand_mm"], numbers["hand_deg"]))
    person = Person(*(numbers.pop(field.name) for field in fields(Person)))
    if isinstance(builder, Veteran):
        return Veteran(person)
    return Player(person, Strategy(**numbers))  # type: ignore[arg-type]


def _read_value(key: str, text: str) -> float:
    if key not in _RANGES:
        return read_truth(text)
    least, most = _RANGES[key]
    value = read_number(text, {"mm": "mm", "deg": "°"}.get(key.rpartition("_")[2], ""))
    if not least <= value <= most or (key == "levels" and value != int(value)):
        raise ValueError(f"must be a {'whole ' * (key == 'levels')}number from {least} to {most}")
    return int(value) if key == "levels" else float(value)


def _imported(module_name: str, name: str) -> Builder:
    module_name = module_name.removesuffix(".py")
    if not all(part.isidentifier() for part in (*module_name.split("."), name)):
        raise ValueError("write module:name, such as my_builder:build for my_builder.py in this folder")
    # Last, so that a stray file here cannot stand in for a library.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    invalidate_caches()
    try:
        module = import_module(module_name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            raise ValueError(f"there is no module {module_name} in this folder or on Python's path") from None
        raise ValueError(f"importing {module_name} failed: {type(error).__name__}: {error}") from None
    if not hasattr(module, name):
        callables = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise ValueError(unknown("name", name, callables) if callables else f"{module_name} has no {name}")
    return own_builder(getattr(module, name), name)


def own_builder(found: object, name: str) -> Builder:
    """A user's function, callable object or class as a builder. Raises ValueError if it cannot be one."""
    if isinstance(found, type):
        try:
            found = found()
        except Exception as error:
            raise ValueError(f"{name}() failed: {type(error).__name__}: {error}") from None
    if not callable(found):
        raise ValueError(f"{name} must be a function from a View to a move, or a class with such a __call__")
    try:
        inspect.signature(found).bind("view")
    except TypeError:
        raise ValueError(f"{name} must take one argument, the View") from None
    if not isinstance(getattr(found, "hand", Hand()), Hand):
        raise ValueError(f"{name}.hand must be a kippelino_sim.Hand")
    if not isinstance(getattr(found, "eye", Eye()), Eye):
        raise ValueError(f"{name}.eye must be a kippelino_sim.Eye")
    return found


# A user's builder in a process of its own, so that it can neither hang nor end the program.


class BuilderProcess:
    """The builder that `spec` names, within a `with` block, which raises BadInput if it does not load.

    A call raises KippelinoError if the builder fails, dies or takes over `move_seconds`. After either of the
    last two, the next call loads it anew.
    """

    def __init__(self, spec: str, move_seconds: float) -> None:
        self.hand = Hand()
        self._spec = spec
        self._move_seconds = move_seconds
        self._child = ChildProcess(__name__)

    def __enter__(self) -> Self:
        try:
            self.hand = self._child.run(partial(_load, self._spec, self._move_seconds))
        except KippelinoError as error:
            self._child.close()
            if isinstance(error, BadInput):
                raise
            raise BadInput(f"loading failed: {error}", place=f"builder {self._spec}") from None
        return self

    def __exit__(self, *error: object) -> None:
        self._child.__exit__(*error)

    def __call__(self, view: View) -> Move:
        try:
            return self._child.run(partial(_choose_move, self._spec, self._move_seconds, view))
        except TimedOut as error:
            raise KippelinoError(f"{error} (--move-seconds)") from None
        except CancelledError:
            raise KippelinoError("the builder is closed") from None


# The rest runs in the child.


@cache
def _builder(spec: str) -> Builder:
    return load_builder(spec)


def _load(spec: str, move_seconds: float, timer: Timer) -> Hand:
    with timer(TimeLimit(max(move_seconds, MOVE_SECONDS))):
        hand = getattr(_builder(spec), "hand", Hand())
    return Hand(hand.error_mm, hand.error_deg)  # the parent cannot unpickle a subclass of the user's


def _choose_move(spec: str, move_seconds: float, view: View, timer: Timer) -> Move:
    _load(spec, move_seconds, timer)  # at once, unless the process is new
    with timer(TimeLimit(move_seconds)):
        try:
            builder = _builder(spec)
            return plain_move(builder(view.through(getattr(builder, "eye", view.eye))))
        except (Exception, SystemExit) as error:  # a user's code may fail in any way
            raise as_failure(error) from None
