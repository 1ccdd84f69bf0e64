"""Whether an engine ends a move as MuJoCo does: python -m benchmarks.agreement [--moves N] [--seed N]

Seeded games are played on `auto`, and each move that statics cannot prove is kept, with its poses.
The engine and MuJoCo then let go of the same poses. MuJoCo plays each move at three time steps, since at
longer ones its discs chatter and shake leans down.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cache
from itertools import count, islice, pairwise
from pathlib import Path

from benchmarks.decks import deck_named
from benchmarks.peer import Peer
from kippelino_sim.analysis.statistics import proportion
from kippelino_sim.game.match import build_tower
from kippelino_sim.model.pieces import Piece
from kippelino_sim.model.tower import Step
from kippelino_sim.physics.fast.compiling import stepper
from kippelino_sim.physics.release import Release, release
from kippelino_sim.physics.settings import ENGINES
from kippelino_sim.physics.statics import Statics, statics_of

BUILDERS = ("novice", "steady")
# Games take turns on these. A lopsided game has several times as many moving moves as any other.
DECKS = (*["classic"] * 7, "treehouse", "hard") * 3 + ("lopsided",) * 2
OUTCOMES = ("standing", "leaning", "collapsed")
STEPS_MS = ("1", "0.5", "0.25")
_GAMES_A_SEED = 100_000  # so that two seeds share no game
_PEER_REST_S = 0.1  # long enough for a slow topple to show

_deck = cache(deck_named)


@dataclass
class Case:
    """A moving move, and MuJoCo's outcomes by its time step in ms."""

    name: str
    deck: str
    pieces: list[dict]
    peer: dict[str, str] = field(default_factory=dict)

    def statics(self) -> Statics:
        pieces = (Piece(p["kind"], tuple(p["at_mm"]), tuple(p["quat"]), p["board_id"]) for p in self.pieces)
        return statics_of(_deck(self.deck), tuple(pieces))

    def peer_outcome(self, step_ms: str) -> str:
        if step_ms not in self.peer:
            peer = Peer(float(step_ms) / 1000, rest_s=_PEER_REST_S)
            self.peer[step_ms] = outcome_of(peer.release(self.statics()))
        return self.peer[step_ms]


def outcome_of(end: Release) -> str:
    return Step(None, end.pieces, end.pieces, collapse=end.collapse).outcome


def moving_moves(seed: int, decks: tuple[str, ...]) -> Iterator[Case]:
    for number in count():
        deck, builder = decks[number % len(decks)], BUILDERS[number % len(BUILDERS)]
        game_seed = seed * _GAMES_A_SEED + number
        game = build_tower(_deck(deck), builder, game_seed, record=False)
        for move, step in enumerate(game.steps, start=1):
            if step.pieces is not step.placed:
                pieces = [asdict(piece) for piece in step.placed]
                yield Case(f"{deck}-{builder}-{game_seed}-move-{move}", deck, pieces)


def kept_cases(path: Path) -> list[Case]:
    """A later line about a move replaces an earlier one."""
    cases = (Case(**json.loads(line)) for line in path.read_text(encoding="utf-8").splitlines())
    return list({case.name: case for case in cases}.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", choices=ENGINES, default="auto")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--moves", type=int, default=400)
    parser.add_argument("--deck", help="one deck, or `tall` or `lopsided`, instead of the mixture")
    parser.add_argument(
        "--cache", type=Path, help="take the moves and MuJoCo's answers from here, or keep them"
    )
    options = parser.parse_args()
    cases = moving_moves(options.seed, (options.deck,) if options.deck else DECKS)
    if options.cache and options.cache.exists():
        cases = iter(kept_cases(options.cache))

    if options.engine == "fast":
        stepper()  # loading it is no part of a move
    results: list[tuple[Case, str]] = []
    cpu_s, unsettled, handed_over = 0.0, 0, 0
    for case in islice(cases, options.moves):
        statics, known, start_s = case.statics(), len(case.peer), time.process_time()
        end = release(statics, options.engine)
        cpu_s += time.process_time() - start_s
        unsettled += not end.settled
        handed_over += end.handed_over
        ours = outcome_of(end)
        results.append((case, ours))
        _, *finer = map(case.peer_outcome, STEPS_MS)
        if set(finer) != {ours}:
            print(f"{len(results):4} {case.name}: {ours}; MuJoCo, by its step in ms: {case.peer}", flush=True)
        if options.cache and len(case.peer) > known:
            with options.cache.open("a", encoding="utf-8") as file:
                print(json.dumps(asdict(case)), file=file)
    report(results)
    print(f"{options.engine}: {1000 * cpu_s / len(results):.0f} ms of CPU a move, {unsettled} unsettled")
    if options.engine == "fast":
        print(f"  {handed_over} went to PyBullet")


def report(results: list[tuple[Case, str]]) -> None:
    print(f"By deck: {dict(Counter(case.deck for case, _ in results))}")
    for step_ms in STEPS_MS:
        print(
            f"MuJoCo's outcomes at {step_ms} ms: {dict(Counter(case.peer[step_ms] for case, _ in results))}"
        )
        compare(f"Ours against {step_ms} ms", [(ours, case.peer[step_ms]) for case, ours in results])
    for long_ms, short_ms in pairwise(STEPS_MS):
        rows = [(ours, case.peer[long_ms], case.peer[short_ms]) for case, ours in results]
        both = [(ours, short) for ours, long, short in rows if long == short]
        compare(f"Ours where {long_ms} and {short_ms} ms agree", both)
        compare(f"MuJoCo at {long_ms} ms against {short_ms} ms", [(long, short) for _, long, short in rows])


def compare(title: str, pairs: list[tuple[str, str]]) -> None:
    agreed = sum(first == second for first, second in pairs)
    milder = sum(OUTCOMES.index(first) < OUTCOMES.index(second) for first, second in pairs)
    rate = proportion(agreed, len(pairs))
    print(
        f"{title}: {agreed} of {len(pairs)} agree, {rate.value:.1%} ({rate.low:.1%} to {rate.high:.1%}); "
        f"it stands more in {milder}, and falls more in {len(pairs) - agreed - milder}"
    )


if __name__ == "__main__":
    main()
