"""How a run's rates move if people see half or twice as well as we estimate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kippelino_sim.game.builders import is_own_builder, load_builder, stated_numbers
from kippelino_sim.stress.findings import Difference, difference_of
from kippelino_sim.stress.progress import counting
from kippelino_sim.stress.results import Tally
from kippelino_sim.stress.run import by_case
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


def try_eyes(tallies: Sequence[Tally], pool: Pool) -> dict[int, EyeTrial]:
    """By case, for those of these whose builder has an eye. A veteran keeps its rule."""
    plan = tallies[0].plan
    deals = min(plan.games, _MOST_DEALS)
    spellings = {tally.number: tally.case.variant.spelling_of(tally.case.builder) for tally in tallies}
    seeing = [tally for tally in tallies if with_eye_scaled(spellings[tally.number], 1)]
    replayed = []
    with counting("games with other eyes", len(_ERROR_FACTORS) * deals * len(seeing)) as advance:
        for factor in _ERROR_FACTORS:
            tasks = (
                replace(plan.task(tally.number, game), seats=(spelling,))
                for tally in seeing
                if (spelling := with_eye_scaled(spellings[tally.number], factor))
                for game in range(1, deals + 1)
            )
            games = []
            for played in pool.play(tasks):
                games.append(replace(played, tower=None))
                advance()
            replayed.append(by_case(plan, games))
    worse, better = replayed
    return {
        case: EyeTrial(
            *(Tally(plan, case, each) for each in (worse[case], tally.results[:deals], better[case]))
        )
        for tally in seeing
        for case in [tally.number]
    }
