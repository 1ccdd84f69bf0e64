"""The public API's `Game` and functions. They take whatever a user may give, and hand plain values on."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

import kippelino_sim.notebook  # noqa: F401 (it registers how values are shown)
from kippelino_sim.analysis import review as reviewer
from kippelino_sim.analysis.deck import designer_warnings
from kippelino_sim.analysis.review import Review
from kippelino_sim.arguments import (
    DeckSource,
    TowerSource,
    as_builder,
    as_count,
    as_deck,
    as_items,
    as_path,
    as_rules,
    as_tower,
    as_truth,
    as_whole,
    builder_name,
    warn_of,
)
from kippelino_sim.design.aims import read_aims, read_limits
from kippelino_sim.design.designer import USUAL_GAMES, Designer, Unwatched
from kippelino_sim.design.outcome import Design, advice_on, best_so_far
from kippelino_sim.files import decks, towers
from kippelino_sim.files.deck_format import check_marks
from kippelino_sim.files.io import check_ending
from kippelino_sim.game import game as turn_loop
from kippelino_sim.game import match, verdict
from kippelino_sim.game.builders import Builder
from kippelino_sim.game.verdict import recorded
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput, wrong_kind
from kippelino_sim.model.limits import CROSS_CHECKED_GAMES, MOVE_SECONDS, PICTURE_SIDE_PX
from kippelino_sim.model.moves import HouseRules
from kippelino_sim.model.pieces import plate_discs
from kippelino_sim.model.tower import TowerFile
from kippelino_sim.physics.settings import require_engine
from kippelino_sim.stress.plan import (
    MOST_GAMES,
    MOST_WORKERS,
    Plan,
    Variant,
    check_order,
    check_seats,
    check_stock,
    usual_rules,
)
from kippelino_sim.stress.run import Run, engine_to_use, prepared, read_builders, split_builders
from kippelino_sim.stress.summary import MatchResult, StressResult, StressResults, match_result_of, results_of
from kippelino_sim.stress.workers import LocalPool, MixedPool, usable_cores

_DEEPEST = 12  # a hole's points, the deepest values of a deck, are 6 down


class Game(turn_loop.Game):
    """One tower, played move by move, exactly as given. `order` is the pile's board ids, top first."""

    def __init__(
        self,
        deck: DeckSource,
        order: Sequence[str] | None = None,
        *,
        rules: HouseRules | None = None,
        engine: str = "auto",
        record: bool = True,
    ) -> None:
        loaded = as_deck(deck)
        pile = loaded.ids if order is None else _pile(order)
        record = as_truth(record, "record")
        super().__init__(loaded, pile, rules=as_rules(rules), engine=engine, record=record)


def _pile(order: object) -> tuple[str, ...]:
    ids = as_items(order)
    if ids is None:
        raise wrong_kind(order, "order", "a list of the boards' ids")
    return tuple(map(str, ids))


def build_tower(
    deck: DeckSource,
    builder: Builder | str = "expert",
    seed: int = 0,
    *,
    rules: HouseRules | None = None,
    engine: str = "auto",
    record: bool = True,
) -> Game:
    """Let one builder play the deal that `seed` gives, to its end."""
    loaded = as_deck(deck)
    options: dict[str, Any] = {
        "rules": as_rules(rules),
        "engine": engine,
        "record": as_truth(record, "record"),
    }
    played = match.build_tower(loaded, as_builder(builder), as_whole(seed, "seed"), **options)
    game = Game(loaded, played.order, **options)
    game.restore_all(played)
    return game


def load_tower(path: TowerSource) -> TowerFile:
    """A tower file or a built-in tower, with its moves not judged. Its deck warns as in `load_deck`."""
    return as_tower(path)


def save_tower(tower: TowerSource, path: str | os.PathLike[str]) -> None:
    """Write a tower file that needs no other. It is JSON, so a name with another ending is refused."""
    towers.save_tower(as_tower(tower), as_path(path))


def check(tower: TowerSource, engine: str = "auto", seconds: float = 0.0) -> verdict.Verdict:
    """Simulate a tower until it rests or collapses, then leave it for `seconds` more."""
    require_engine(engine)
    if not isinstance(seconds, Real):
        raise wrong_kind(seconds, "seconds", "a number")
    return verdict.check(as_tower(tower), engine, seconds)


def verify(tower: TowerSource) -> verdict.Verification:
    """Simulate a tower again, and compare it with its recording bit for bit."""
    return verdict.verify(as_tower(tower))


def review(tower: TowerSource) -> Review:
    """Why a tower fell and what would have saved it, or where it came nearest."""
    found = reviewer.review(as_tower(tower))
    return found if isinstance(tower, TowerFile | turn_loop.Game) else replace(found, file=os.fspath(tower))


def save_picture(
    tower: TowerSource,
    path: str | Path,
    *,
    move: int | None = None,
    before_release: bool = False,
    size: tuple[int, int] = (1280, 720),
) -> None:
    """Draw a tower as a PNG of `size` pixels. This needs no display.

    The picture shows the tower after `move`, counted from 1, or else at its end. Move 0 is the start.
    With `before_release` it shows the pieces as the hand left them, before anything fell:

        save_picture("tower.json", "before.png", before_release=True)

    Raises BadInput for a move that the tower does not have, a size that cannot be drawn, or a name with
    another format's ending.
    """
    from kippelino_sim.render import picture

    tower = as_tower(tower)
    path = as_path(path)
    check_ending(path, (".png", ""))
    before_release = as_truth(before_release, "before_release")
    least, most = PICTURE_SIDE_PX
    sides = as_items(size) or ()
    if len(sides) != 2 or not all(isinstance(px, Integral) and least <= int(px) <= most for px in sides):
        raise BadInput(f"must be a width and a height, each from {least} to {most} pixels", place="size")
    steps = recorded(tower).build.saved_steps
    number = len(steps) if move is None else move
    if not isinstance(number, Integral) or not 0 <= number <= len(steps):
        raise BadInput(f"must be a whole number from 0 to {len(steps)}, the tower's last move", place="move")
    if number == 0:
        pieces = plate_discs(tower.deck) if tower.build.free_pieces is None else ()
    else:
        pieces = steps[number - 1].placed if before_release else steps[number - 1].pieces
    picture.save_picture(tower.deck, pieces, Path(path), (int(sides[0]), int(sides[1])))


def load_deck(source: DeckSource) -> Deck:
    """A built-in deck by its name, or a deck file. What is left out or filled in gives a `DeckWarning`."""
    return as_deck(source)


def make_deck(data: Mapping[str, Any]) -> Deck:
    """A deck from the keys of a deck file. What is left out is classic's.

        make_deck({"name": "slippery", "friction": 0.2, "disc": {"diameter": 18}})

    Files that it names are looked for from the current folder. Raises BadInput.
    """
    if not isinstance(data, Mapping):
        raise wrong_kind(data, "data", "a dictionary with the keys of a deck file")
    deck = decks.read_deck_data(_plain(data), folder=Path())
    check_marks(deck, None)
    warn_of(deck.warnings, deck.name)
    return deck


def save_deck(deck: DeckSource, path: str | os.PathLike[str]) -> None:
    """Write a deck file: TOML, JSON, CSV or SVG, as the name's ending says."""
    file = as_path(path)  # first, so that swapped arguments are not taken for a missing deck
    from kippelino_sim.export import sheets  # late: it brings the art

    sheets.save_deck(as_deck(deck), file)


def _plain(value: Any, depth: int = 0) -> Any:
    """As a file would hold it: numpy's values become Python's, and paths become text."""
    if depth > _DEEPEST:
        raise BadInput("is nested too deeply for a deck", place="data")
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each, depth + 1) for each in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def design_deck(
    deck: DeckSource = "classic",
    targets: Mapping[str, float] | None = None,
    *,
    at_most: Mapping[str, float] | None = None,
    keep: Iterable[str | int] | str = (),
    most_move: float | None = None,
    vary: Mapping[str, tuple[float | str, float | str]] | None = None,
    games: int = USUAL_GAMES,
    seed: int = 0,
    workers: int | None = None,
    engine: str | None = None,
) -> Design:
    """Search for a deck that each builder finishes as often as you ask, in per cent.

        found = design_deck("classic", targets={"novice": 50}, keep=["1", "2"], most_move=10)
        found.met, found.deck

    With no aim it gives estimates and suggestions at once. Raises BadInput for an unusable argument.
    """
    start_s = time.perf_counter()
    games = as_count(games, "games", MOST_GAMES)
    workers = usable_cores() if workers is None else as_count(workers, "workers", MOST_WORKERS)
    seed = as_whole(seed, "seed")
    if engine is not None:
        require_engine(engine)
    first = as_deck(deck)
    ranges = [_range(key, ends) for key, ends in _items(vary, "vary")]
    kept = None if isinstance(keep, str) else as_items(keep)
    aims = read_aims(_items(targets, "targets"), _items(at_most, "at_most"))
    limits = read_limits(first, [keep] if kept is None else kept, most_move, ranges)
    limits.check_stock(first, first.name if isinstance(deck, Deck) else os.fspath(deck))
    if aims:
        designer = Designer(replace(first, name="designed"), aims, limits, seed, games, engine_to_use(engine))
        with closing(LocalPool(workers)) as pool:
            designer.finish(pool, Unwatched())
        found = best_so_far(first, designer)
    elif ranges:
        raise BadInput('needs an aim, such as targets={"novice": 50}', place="vary")
    else:
        found = advice_on(first, limits, seed)
    return replace(found, wall_s=time.perf_counter() - start_s)


def _items(given: object, place: str) -> list[tuple[str, object]]:
    if given is None:
        return []
    if not isinstance(given, Mapping) or not all(isinstance(key, str) for key in given):
        raise BadInput("must be a dictionary whose keys are names", place=place)
    return list(given.items())


def _range(key: str, ends: object) -> tuple[str, str, str]:
    if not isinstance(ends, tuple | list) or len(ends) != 2:
        raise BadInput("must be a pair, such as (4, 8)", place=f"vary {key}")
    return key, str(ends[0]), str(ends[1])


def stress_test(
    deck: DeckSource,
    builder: Builder | str | Sequence[Builder | str] = "steady",
    games: int = 200,
    seed: int = 0,
    *,
    rules: HouseRules | None = None,
    order: Sequence[str] | None = None,
    seats: str | Sequence[Builder | str] | None = None,
    engine: str | None = None,
    cross_check: int = CROSS_CHECKED_GAMES,
    workers: int | None = None,
) -> StressResult | StressResults | MatchResult:
    """Let builders play many deals, to learn how often they finish and which boards are to blame.

        stress_test("classic", "novice", games=50).completion_rate
        stress_test("mine.toml", "all")["stacker"].against_steady
        stress_test("classic", seats=["steady", my_builder]).seats

    A builder given by name plays on `workers` processes, one a core by default. A function plays in this
    process, with no time limit. Raises BadInput for an argument that cannot be used.
    """
    start_s = time.perf_counter()
    games = as_count(games, "games", MOST_GAMES)
    workers = usable_cores() if workers is None else as_count(workers, "workers", MOST_WORKERS)
    seed = as_whole(seed, "seed")
    cross_check = as_whole(cross_check, "cross_check")
    if cross_check < 0:
        raise BadInput("must be a number of games, or 0 for none", place="cross_check")
    engine = engine_to_use(engine)
    is_match = seats is not None
    if is_match and builder != "steady":
        raise BadInput("name the builders of a match, so leave out `builder`", place="seats")
    loaded = as_deck(deck)
    source = loaded.name if isinstance(deck, Deck) else os.fspath(deck)
    pile = () if order is None else _pile(order)
    if order is not None:
        check_order(pile, loaded, source)
    house_rules = usual_rules(is_match=is_match) if rules is None else as_rules(rules)
    variant = Variant(source, loaded, warnings=designer_warnings(loaded), rules=house_rules)
    check_stock([variant])
    names, makers = _players(seats if is_match else builder)
    if is_match:
        check_seats(names)
    builders = tuple(names if is_match else dict.fromkeys(names))
    plan = Plan(
        (variant,), builders, games, seed, engine, order=pile, cross_check=cross_check, is_match=is_match
    )
    with closing(MixedPool(makers, LocalPool(workers))) as pool:
        run = Run(prepared(plan))
        run.finish(pool)
        run.cross_check(pool)
    wall_s = time.perf_counter() - start_s
    if is_match:
        return match_result_of(run, wall_s)
    results = results_of(run, wall_s)
    return results if isinstance(builder, list | tuple) or len(names) > 1 else results[names[0]]


def _players(given: object) -> tuple[list[str], dict[str, Callable[[], Builder]]]:
    """The builders' names in order, and by name what makes each of those that were given as code."""
    items = list(given) if isinstance(given, list | tuple) and given else [given]
    specs = [item for item in items if isinstance(item, str)]
    taken = set(read_builders(specs, MOVE_SECONDS))
    names: list[str] = []
    own: dict[str, object] = {}
    for item in items:
        if isinstance(item, str):
            names += split_builders([item])
            continue
        as_builder(item)  # a bad one is refused before any game
        name = plain = f"{getattr(item, '__module__', None) or type(item).__module__}:{builder_name(item)}"
        namesakes = 1
        while name in taken or own.setdefault(name, item) is not item:  # as two lambdas are
            namesakes += 1
            name = f"{plain} ({namesakes})"
        names.append(name)
    return names, {name: partial(as_builder, item) for name, item in own.items()}
