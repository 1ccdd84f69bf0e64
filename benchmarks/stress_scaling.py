"""How a stress run scales, and what a worker's memory does: `python -m benchmarks.stress_scaling`.

Both are measured on the real command, start-up included. The speed-up needs two idle cores.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil

MEGABYTE = 2**20
LEAST_SPEED_UP, MOST_MB, MOST_GROWTH_MB = 1.7, 300, 20
MOST_DEFAULT_S = 15
WARM_SHARE = 0.05  # of the run, by which the worker has loaded its libraries


def stress(games: int, workers: int, builder: str = "steady") -> tuple[float, str, list[float]]:
    """The wall time, the digest, and the largest worker's resident memory twice a second."""
    flags = [
        "--builder",
        builder,
        "--games",
        str(games),
        "--workers",
        str(workers),
        "--cross-check",
        "0",
        "--json",
    ]
    start_s, sizes_mb = time.perf_counter(), []
    process = psutil.Popen(
        [sys.executable, "-m", "kippelino_sim", "stress", "classic", *flags], stdout=subprocess.PIPE
    )
    while True:
        with suppress(subprocess.TimeoutExpired):
            out, _ = process.communicate(timeout=0.5)
            return time.perf_counter() - start_s, json.loads(out)["digest"], sizes_mb
        with suppress(psutil.Error, ValueError):
            sizes_mb.append(max(child.memory_info().rss for child in process.children()) / MEGABYTE)


def default_run_s(*flags: str) -> float:
    """The wall time of `kippelino stress classic`, cross-check included."""
    start_s = time.perf_counter()
    command = [sys.executable, "-m", "kippelino_sim", "stress", "classic", *flags]
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - start_s


def memory_mb(sizes_mb: list[float]) -> tuple[float, float]:
    """A worker's peak, and how much of that came once it was warm."""
    warm = max(round(WARM_SHARE * len(sizes_mb)), min(6, len(sizes_mb) - 1))
    return max(sizes_mb), max(sizes_mb) - sizes_mb[warm]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    games = parser.parse_args().games
    one_s, digest, sizes_mb = stress(games, 1)
    two_s, other_digest, _ = stress(games, 2)
    peak_mb, growth_mb = memory_mb(sizes_mb)
    print(f"{games} steady games on classic: {one_s:.1f} s with one worker, {two_s:.1f} s with two")
    with tempfile.TemporaryDirectory() as folder:
        plain_s, reported_s = default_run_s(), default_run_s("--out", folder)
    rows = [
        (f"a default run {plain_s:.1f} s, under {MOST_DEFAULT_S}", plain_s < MOST_DEFAULT_S),
        (f"with its report {reported_s:.1f} s, under {MOST_DEFAULT_S}", reported_s < MOST_DEFAULT_S),
        (f"speed-up {one_s / two_s:.2f}×, at least {LEAST_SPEED_UP}", one_s / two_s >= LEAST_SPEED_UP),
        (f"a worker's peak {peak_mb:.0f} MB, under {MOST_MB}", peak_mb < MOST_MB),
        (f"its growth {growth_mb:.1f} MB, under {MOST_GROWTH_MB}", growth_mb < MOST_GROWTH_MB),
        (f"the same digest, {digest[:12]}", digest == other_digest),
    ]
    for words, is_met in rows:
        print(f"  {'met   ' if is_met else 'MISSED'} {words}")
    sys.exit(not all(is_met for _, is_met in rows))


if __name__ == "__main__":
    main()
