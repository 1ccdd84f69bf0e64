"""The table of docs/speed.md: python -m benchmarks.against_release [COMMIT] [--games N]

An earlier commit, `auto`, `fast` and MuJoCo take turns to play the same few deals, so that a machine whose
speed drifts does not bend the ratios. `auto` and MuJoCo, being slow, play one round in five. Times are CPU
time, without start-up. It needs git.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

from benchmarks.contestant import PEER
from benchmarks.stress_scaling import memory_mb, stress
from kippelino_sim.physics import fast

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "71edc3f"
DECKS = ("classic", "treehouse", "hard", "lopsided")
LOPSIDED_SHARE = 0.1  # of the games: nearly every move of one is a long fall
ROUND_GAMES = 2
SLOW = ("auto", PEER)
SLOW_EVERY = 5  # rounds


class Contestant(subprocess.Popen):
    """A process that plays games with one tree's code, on one engine."""

    def __init__(self, tree: Path, engine: str) -> None:
        super().__init__(
            [sys.executable, "-P", "-m", "benchmarks.contestant", engine],
            env={**os.environ, "PYTHONPATH": f"{tree}{os.pathsep}{ROOT}", "OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def play_s(self, deck: str, seeds: list[int]) -> float:
        assert self.stdin and self.stdout
        print(json.dumps([deck, seeds]), file=self.stdin, flush=True)
        return float(self.stdout.readline() or sys.exit(f"a contestant failed on {deck}"))


def export(commit: str, folder: Path) -> Path:
    """A commit's files, without its benchmarks, so that it runs these."""
    archive = subprocess.run(
        ["git", "archive", commit, ":!benchmarks"], cwd=ROOT, capture_output=True, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def race(contestants: dict[str, Contestant], deck: str, seeds: list[int]) -> tuple[float, list[float]]:
    """The seconds of a game on `fast`, and how many times as long each other one takes on the same deals."""
    rounds = []
    for number, first in enumerate(range(0, len(seeds), ROUND_GAMES)):
        names = [name for name in contestants if name not in SLOW or number % SLOW_EVERY == 0]
        rounds.append(
            {name: contestants[name].play_s(deck, seeds[first : first + ROUND_GAMES]) for name in names}
        )

    def ratio(name: str) -> float:
        shared = [times_s for times_s in rounds if name in times_s]
        return sum(times_s[name] for times_s in shared) / sum(times_s["fast"] for times_s in shared)

    game_s = sum(times_s["fast"] for times_s in rounds) / len(seeds)
    return game_s, [ratio(name) for name in contestants if name != "fast"]


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default=RELEASE)
    parser.add_argument("--decks", nargs="+", choices=DECKS, default=DECKS)
    parser.add_argument("--games", type=int, default=200, help="on each deck; a tenth on lopsided")
    parser.add_argument("--seed", type=int, default=0, help="of the first game")
    parser.add_argument("--memory-games", type=int, default=5000, help="for one worker; 0 leaves it out")
    parser.add_argument("--no-peer", action="store_true", help="leave MuJoCo out")
    options = parser.parse_args()
    if not (options.no_peer or find_spec("mujoco")):
        sys.exit('The peer is MuJoCo. Install it with: pip install ".[bench]"')
    fast.compile_once()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        columns = {options.commit: (export(options.commit, folder), "auto")}
        columns |= {engine: (ROOT, engine) for engine in ("auto", "fast", PEER)[: 3 - options.no_peer]}
        contestants = {name: stack.enter_context(Contestant(*column)) for name, column in columns.items()}
        print_row("Deck", "Games", "fast, ms", *(f"{name} ÷ fast" for name in contestants if name != "fast"))
        for deck in options.decks:
            count = max(1, round(options.games * LOPSIDED_SHARE)) if deck == "lopsided" else options.games
            seeds = list(range(options.seed, options.seed + count))
            game_s, ratios = race(contestants, deck, seeds)
            print_row(deck, count, f"{1000 * game_s:.0f}", *(f"{ratio:.1f}" for ratio in ratios))
    if options.memory_games:
        peak_mb, growth_mb = memory_mb(stress(options.memory_games, 1, "novice")[2])
        print(
            f"A worker, {options.memory_games:,} games: peak {peak_mb:.0f} MB, {growth_mb:+.0f} MB once warm"
        )


if __name__ == "__main__":
    main()
