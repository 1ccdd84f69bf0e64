"""How a run's rates move if people see half or twice as well as we estimate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from kippelino_sim.game.builders import is_own_builder, load_builder, stated_numbers
from kippelino_sim.stress.findings import Difference, difference_of
from kippelino_sim.stress.progress import counting
from kippelino_sim.stress.results import Result, Tally
from kippelino_sim.stress.workers import Pool

_MOST_DEALS = 100  # each is played twice more, and this tells a change to about 10 points
_EYE_NUMBERS = ("misjudge_mm", "plumb_mm")
_MOST_ERROR_MM = 50  # that a builder's spelling takes
_ERROR_FACTORS = (2, 0.5)  # an eye half as good errs twice as far


@dataclass(frozen=True)
class EyeTrial:
    """One builder's first deals, with three eyes."""

    worse: Tally
    usual: Tally
    better: Tally

    def change(self, tally: Tally) -> Difference | None:
        return difference_of(self.usual, tally)


def with_eye_scaled(spec: str, factor: float) -> str | None:
    """The builder's spelling with its eye's errors scaled. None for a perfect eye, or a user's builder."""
    numbers = {} if is_own_builder(spec) else stated_numbers(load_builder(spec))
    changes = [
        f"{key}={min(numbers[key] * factor, _MOST_ERROR_MM):.4f}" for key in _EYE_NUMBERS if numbers.get(key)
    ]
    return f"{spec}{',' if ':' in spec else ':'}{','.join(changes)}" if changes else None


def start_eye_trials(tallies: Sequence[Tally], pool: Pool) -> Callable[[], dict[int, EyeTrial]]:
    """Set the workers going, and give the function that waits for the trials, by case.

    Only a builder with an eye has one. A veteran keeps its rule.
    """
    plan = tallies[0].plan
    deals = min(plan.games, _MOST_DEALS)
    rows = [
        (tally, spelling)
        for tally in tallies
        for factor in _ERROR_FACTORS
        if (spelling := with_eye_scaled(tally.case.variant.spelling_of(tally.case.builder), factor))
    ]
    tasks = [
        replace(plan.task(tally.number, game), case=row, seats=(spelling,))
        for row, (tally, spelling) in enumerate(rows)
        for game in range(1, deals + 1)
    ]
    games = pool.play(tasks)

    def collect() -> dict[int, EyeTrial]:
        results: dict[tuple[int, int], Result] = {}
        with counting("games with other eyes", len(tasks)) as advance:
            for played in games:
                results[played.case, played.result.game] = played.result
                advance()
        others = [
            Tally(plan, tally.number, tuple(results[row, game] for game in range(1, deals + 1)))
            for row, (tally, _) in enumerate(rows)
        ]
        return {
            tally.number: EyeTrial(worse, Tally(plan, tally.number, tally.results[:deals]), better)
            for (tally, _), worse, better in zip(rows[::2], others[::2], others[1::2], strict=True)
        }

    return collect
