"""Our engines and MuJoCo on the known answers: python -m benchmarks.engines [--chart FILE]

Times are CPU seconds. Ours are whole processes, start-up included, while MuJoCo is
charged only for compiling, stepping and watching for rest.
"""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from benchmarks.cases import Json

_ENGINES = ("auto", "fast", "bullet", "MuJoCo, 1.5 s", "MuJoCo, early stop")
_GROUPS = ("0.1 mm", "0.5 mm", "1 mm", "3 mm")


@dataclass(frozen=True)
class Run:
    result: Json
    time_s: float
    peak_mb: float

    def right(self, group: str | None = None) -> tuple[int, int]:
        marks = [is_right for name, is_right in self.result["marks"] if group in (None, name)]
        return sum(marks), len(marks)


def run(*arguments: str) -> Run:
    command = [sys.executable, "-m", "benchmarks.engine_jobs", *arguments]
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # as the `kippelino` command sets it
    job = subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, text=True)
    output = job.stdout.read() if job.stdout else ""
    _, job.returncode, usage = os.wait4(job.pid, 0)
    if job.returncode:
        sys.exit(f"{' '.join(arguments)} failed")
    result = json.loads(output)
    return Run(result, result.get("own_s") or usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def table(title: str, cases: str) -> dict[str, Run]:
    print(f"\n{title:22}{'right':>11}{'CPU s':>9}{'× auto':>8}{'peak MB':>9}  hash")
    runs = {}
    for engine in _ENGINES:
        runs[engine] = each = run("towers", engine, cases)
        score = "{} of {}".format(*each.right())
        figures = f"{score:>11}{each.time_s:9.1f}{each.time_s / runs['auto'].time_s:8.1f}{each.peak_mb:9.0f}"
        print(f"  {engine:20}{figures}  {each.result['digest']}", flush=True)
    return runs


def draw(runs: dict[str, Run], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    by_margin, by_time = figure.subplots(1, 2)
    for number, (engine, each) in enumerate(runs.items()):
        shares = [100 * right / count for right, count in map(each.right, _GROUPS)]
        by_margin.bar([place + (number - 2) / 6 for place in range(len(_GROUPS))], shares, 0.16, label=engine)
        by_time.scatter(each.time_s, each.right()[0], s=70, marker="osD^v"[number])
    by_margin.set_xticks(range(len(_GROUPS)), [f"±{group}" for group in _GROUPS])
    by_margin.set(xlabel="margin of the weakest level", ylabel="right, %")
    by_time.set(
        xlabel="CPU seconds for all 40 balance cases", ylabel="right, of 40", xlim=(0, None), ylim=(0, 42)
    )
    figure.legend(loc="outside upper center", ncols=len(runs), frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chart", type=Path, default=Path("engines.png"))
    options = parser.parse_args()
    if not find_spec("mujoco"):
        sys.exit('The peer is MuJoCo. Install it with: pip install ".[bench]"')
    # Not in this process: a child's peak memory starts from its parent's, and compiling takes the most.
    compiling = "from kippelino_sim.physics import fast; fast.compile_once()"
    subprocess.run([sys.executable, "-c", compiling], check=True)
    balance = table("Balance cases", "balance")
    table("Fall cases", "falls")
    sizes = run("sizes").result
    print("\nRatios")
    for name, ratio in (
        ("a move of 60 boards ÷ one of 12", sizes["game 60"] / sizes["game 12"] / 5),
        ("a free build of 120 levels ÷ one of 12", sizes["free 120"] / sizes["free 12"]),
    ):
        print(f"  {name:42}{ratio:6.1f}")
    draw(balance, options.chart)
    print(f"\nThe chart is {options.chart}")


if __name__ == "__main__":
    main()
