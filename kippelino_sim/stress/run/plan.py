"""What a stress run plays: every builder on every deck and setting, all on the same deals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import PurePath

from kippelino_sim.files.common.limits import ART_IN_A_REPLAY
from kippelino_sim.files.common.spelling import plain_key
from kippelino_sim.files.deck.deck_art import with_smaller_art
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.moves import HouseRules
from kippelino_sim.model.thinking import MOVE_SECONDS
from kippelino_sim.rules.scoring import deal

MOST_GAMES = 100_000  # of each case
MOST_CASES = 200
MOST_WORKERS = 1024
USUAL_RULES = HouseRules()
_GAMES_PER_SEED = 1_000_000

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
    rules: HouseRules = USUAL_RULES
    is_path: bool = False  # and not only a name, which may hold a slash
    namesake: int = 0  # from 1, among decks from several folders whose files have one name

    @property
    def file_name(self) -> str:
        return PurePath(self.source).name if self.is_path else self.source

    @property
    def name(self) -> str:
        return f"{self.file_name} ({self.namesake})" if self.namesake else self.file_name

    @cached_property
    def deck_to_play(self) -> Deck:
        """Pictures would be sent to a worker with every game."""
        return self.deck.without_art()

    @cached_property
    def deck_to_keep(self) -> Deck:
        return with_smaller_art(self.deck, *ART_IN_A_REPLAY)

    @property
    def label(self) -> str:
        return f"{self.name} {setting_text(self.swept)}".strip()


@dataclass(frozen=True)
class Case:
    variant: Variant
    builder: str

    @property
    def label(self) -> str:
        return f"{self.builder} on {self.variant.label}"


@dataclass(frozen=True)
class Task:
    """One game, with all that a worker needs. `keeps_tower` asks for its recorded tower too."""

    case: int
    game: int  # from 1
    deck: Deck
    builder: str
    seed: int
    engine: str
    keeps_tower: bool = False
    move_seconds: float = MOVE_SECONDS
    rules: HouseRules = USUAL_RULES
    order: tuple[str, ...] = ()

    @property
    def pile(self) -> tuple[str, ...]:
        return self.order or deal(self.deck, self.seed)


@dataclass(frozen=True)
class Plan:
    variants: tuple[Variant, ...]
    builders: tuple[str, ...]
    games: int
    seed: int = 0
    engine: str = "auto"
    move_seconds: float = MOVE_SECONDS
    order: tuple[str, ...] = ()  # every game's pile, from the top; if empty, each game has its own shuffle

    @cached_property
    def cases(self) -> tuple[Case, ...]:
        return tuple(Case(variant, builder) for variant in self.variants for builder in self.builders)

    def game_seed(self, game: int) -> int:
        """It decides the deal and the hand errors, so it is the same in every case."""
        return self.seed * _GAMES_PER_SEED + game

    def task(self, case: int, game: int, *, keeps_tower: bool = False) -> Task:
        variant = self.cases[case].variant
        return Task(
            case=case,
            game=game,
            deck=variant.deck_to_keep if keeps_tower else variant.deck_to_play,
            builder=self.cases[case].builder,
            seed=self.game_seed(game),
            engine=self.engine,
            keeps_tower=keeps_tower,
            move_seconds=self.move_seconds,
            rules=variant.rules,
            order=self.order,
        )


def read_settings(fixed: Sequence[str], sweeps: Sequence[str]) -> tuple[Setting, list[Setting]]:
    """The `--set` changes, and every combination of the `--sweep` values."""
    changes = tuple(_key_and_value(text, "--set", "disc.diameter=18") for text in fixed)
    keys = [key for key, _ in changes]
    choices = []
    count = 1
    for text in sweeps:
        key, listed = _key_and_value(text, "--sweep", "friction=0.2,0.3,0.4")
        values = dict.fromkeys(value.strip() for value in listed.split(",") if value.strip())
        count *= len(values)
        if not 0 < count <= MOST_CASES:
            raise BadInput(f"a run takes 1 to {MOST_CASES} settings", place=f"--sweep {key}")
        keys.append(key)
        choices.append([(key, value) for value in values])
    plain_keys = [plain_key(key) for key in keys]
    if repeated := [key for key in keys if plain_keys.count(plain_key(key)) > 1]:
        raise BadInput(f"{repeated[0]} is given twice; to try several values, use --sweep {repeated[0]}=A,B")
    return changes, list(product(*choices))


def _key_and_value(text: str, flag: str, example: str) -> tuple[str, str]:
    key, _, value = (part.strip() for part in text.partition("="))
    if not key or not value:
        raise BadInput(f"write it like {flag} {example}", place=f"{flag} {text}")
    return key, value
