"""A finished stress test as the Python API gives it: a result for each builder, or for the matches."""

from collections.abc import Sequence
from dataclasses import InitVar, asdict, dataclass
from typing import Any

from kippelino_sim.model.showing import Shown, short_repr
from kippelino_sim.stress.folder import heading_row, row_of
from kippelino_sim.stress.results import Tally
from kippelino_sim.stress.run import Run, json_lines


@dataclass(frozen=True)
class _Played(Shown):
    """What every stress test tells. docs/stress-testing.md explains each field, as a JSON key."""

    deck: str
    builder: str
    setting: dict[str, str]
    rules: dict[str, Any]
    order: list[str] | None
    engine: str
    cross_check: dict[str, int] | None
    moves_to_pybullet: int
    games: int
    completed: int
    errors: int
    unsettled: int
    first_error: str | None
    warnings: list[str]
    digest: str
    wall_s: float
    # No field, so that a list of results makes a table with the JSON keys alone.
    game_rows: InitVar[Sequence[dict[str, Any]]]

    def __post_init__(self, game_rows: Sequence[dict[str, Any]]) -> None:
        vars(self)["_game_rows"] = game_rows

    def rows(self) -> list[dict[str, Any]]:
        """A row of plain values for each game."""
        return list(map(dict, vars(self)["_game_rows"]))

    def to_json(self) -> dict[str, Any]:
        """The object that `kippelino stress --json` prints."""
        return asdict(self)


@dataclass(frozen=True)
class StressResult(_Played):
    """One builder's games on one deck."""

    completion_rate: float | None
    ci95: list[float]
    boards_placed: list[int]
    failures: dict[str, int]
    blamed: list[str]
    board_risks: list[dict[str, Any]]
    strategy: dict[str, str] | None
    against_steady: dict[str, Any] | None
    habits: str

    def __repr__(self) -> str:
        rate = self.completion_rate
        return short_repr(self, deck=self.deck, builder=self.builder, games=self.games, completion_rate=rate)


@dataclass(frozen=True)
class MatchResult(_Played):
    """The matches between some builders on one deck."""

    seats: list[dict[str, Any]]
    towers: float | None

    def __repr__(self) -> str:
        return short_repr(self, deck=self.deck, builder=self.builder, games=self.games, towers=self.towers)


class StressResults(dict[str, StressResult], Shown):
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


def results_of(run: Run, wall_s: float) -> StressResults:
    tallies = run.tallies()
    lines = json_lines(run, wall_s)
    return StressResults(
        (line["builder"], StressResult(**line, game_rows=_game_rows(tally)))
        for line, tally in zip(lines, tallies, strict=True)
    )


def match_result_of(run: Run, wall_s: float) -> MatchResult:
    (line,) = json_lines(run, wall_s)
    return MatchResult(**line, game_rows=_game_rows(run.tallies()[0]))


def _game_rows(tally: Tally) -> tuple[dict[str, Any], ...]:
    """The columns of games.csv, but for the last, which names a file."""
    columns = list(map(str, heading_row(tally.plan)[:-1]))
    rows = (row_of(tally.plan, tally.number, result, "")[:-1] for result in tally.results)
    return tuple(
        {column: None if cell == "" else cell for column, cell in zip(columns, row, strict=True)}
        for row in rows
    )
