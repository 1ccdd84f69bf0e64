"""Stress tests, for Python programs."""

import os
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import InitVar, asdict, dataclass
from typing import Any

from kippelino_sim.analysis.deck.review import designer_warnings
from kippelino_sim.api.arguments import as_count, builder_name, one_builder
from kippelino_sim.game.arguments import DeckSource, as_deck, as_whole
from kippelino_sim.game.builders import Builder
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.showing import Shown, short_repr
from kippelino_sim.model.thinking import MOVE_SECONDS
from kippelino_sim.stress.report.json_lines import json_lines
from kippelino_sim.stress.report.risks import risks_of
from kippelino_sim.stress.run.builders import read_builders, split_builders
from kippelino_sim.stress.run.folder.games_csv import heading_row, row_of
from kippelino_sim.stress.run.plan import MOST_GAMES, MOST_WORKERS, Plan, Variant
from kippelino_sim.stress.run.results import Tally
from kippelino_sim.stress.run.runner import Run
from kippelino_sim.stress.run.workers.in_process import InProcessPool
from kippelino_sim.stress.run.workers.local import LocalPool, usable_cores
from kippelino_sim.stress.run.workers.pool import Pool


@dataclass(frozen=True)
class StressResult(Shown):
    """One builder's games on one deck. docs/stress-testing.md explains each field, as a JSON key."""

    deck: str
    builder: str
    setting: dict[str, str]
    rules: dict[str, Any]
    order: list[str] | None
    games: int
    completed: int
    errors: int
    unsettled: int
    first_error: str | None
    completion_rate: float | None
    ci95: list[float]
    boards_placed: list[int]
    failures: dict[str, int]
    blamed: list[str]
    board_risks: list[dict[str, Any]]
    warnings: list[str]
    digest: str
    against_steady: dict[str, Any] | None
    habits: str
    wall_s: float
    # No field, so that a list of results makes a table with the JSON keys alone.
    game_rows: InitVar[Sequence[dict[str, Any]]]

    def __post_init__(self, game_rows: Sequence[dict[str, Any]]) -> None:
        vars(self)["_game_rows"] = game_rows

    def __repr__(self) -> str:
        rate = self.completion_rate
        return short_repr(self, deck=self.deck, builder=self.builder, games=self.games, completion_rate=rate)

    def rows(self) -> list[dict[str, Any]]:
        """A row of plain values for each game."""
        return list(map(dict, vars(self)["_game_rows"]))

    def to_json(self) -> dict[str, Any]:
        """The object that `kippelino stress --json` prints."""
        return asdict(self)


class StressResults(Shown, dict[str, StressResult]):
    """Several builders' results on the same deals, by builder."""

    def __repr__(self) -> str:
        return short_repr(self, **{name: result.completion_rate for name, result in self.items()})

    def rows(self) -> list[dict[str, Any]]:
        """A row of plain values for each builder."""
        return [
            {key: getattr(result, key) for key in ("deck", "builder", "games")}
            | {"decided": result.games - result.errors - result.unsettled}
            | {key: getattr(result, key) for key in ("completed", "errors", "unsettled", "completion_rate")}
            | {"ci95_low": result.ci95[0], "ci95_high": result.ci95[1], **result.failures}
            | {
                "blamed": " ".join(result.blamed),
                "against_steady": (result.against_steady or {}).get("verdict"),
            }
            for result in self.values()
        ]

    def to_json(self) -> list[dict[str, Any]]:
        """The objects that `kippelino stress --json` prints."""
        return [result.to_json() for result in self.values()]


def stress_test(
    deck: DeckSource,
    builder: Builder | str | Sequence[str] = "steady",
    games: int = 200,
    seed: int = 0,
    *,
    workers: int | None = None,
) -> StressResult | StressResults:
    """Let a builder play many deals, to learn how often it finishes and which boards are to blame.

        stress_test("classic", "novice", games=50).completion_rate
        stress_test("mine.toml", "all")["stacker"].against_steady

    A builder given by name plays on `workers` processes, one a core by default. A function plays in this
    process, with no time limit. Raises BadInput for an argument that cannot be used.
    """
    start_s = time.perf_counter()
    games = as_count(games, "games", MOST_GAMES)
    workers = usable_cores() if workers is None else as_count(workers, "workers", MOST_WORKERS)
    seed = as_whole(seed, "seed")
    loaded = as_deck(deck)
    source = loaded.name if isinstance(deck, Deck) else os.fspath(deck)
    variant = Variant(source, loaded, warnings=designer_warnings(loaded))
    names, pool = _players(builder, workers)
    run = Run(Plan((variant,), names, games, seed))
    with closing(pool):
        run.finish(pool)
    tallies = run.tallies()
    lines = json_lines(run, list(map(risks_of, tallies)), time.perf_counter() - start_s)
    results = StressResults(
        (line["builder"], StressResult(**line, game_rows=_game_rows(tally)))
        for line, tally in zip(lines, tallies, strict=True)
    )
    is_several = isinstance(builder, list | tuple) or len(split_builders(_specs(builder))) > 1
    return results if is_several else results[names[0]]


def _players(builder: object, workers: int) -> tuple[tuple[str, ...], Pool]:
    """The builders' names, and the pool that can play them."""
    if specs := _specs(builder):
        return read_builders(specs, MOVE_SECONDS), LocalPool(workers)
    one_builder(builder)  # a bad one is refused before any game
    name = f"{getattr(builder, '__module__', None) or type(builder).__module__}:{builder_name(builder)}"
    return (name,), InProcessPool(lambda _spec: one_builder(builder))


def _specs(builder: object) -> list[str]:
    """The command line's spellings, if it is one or a list of them."""
    specs: list[Any] = list(builder) if isinstance(builder, list | tuple) else [builder]
    return specs if all(isinstance(spec, str) for spec in specs) else []


def _game_rows(tally: Tally) -> tuple[dict[str, Any], ...]:
    """The columns of games.csv, but for the last, which names a file."""
    columns = list(map(str, heading_row()[:-1]))
    rows = (row_of(tally.plan, tally.number, result, "")[:-1] for result in tally.results)
    return tuple(
        {column: None if cell == "" else cell for column, cell in zip(columns, row, strict=True)}
        for row in rows
    )
