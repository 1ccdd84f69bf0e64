"""Write the built-in puzzles."""

import argparse
import re
import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from iceberg import format_record
from kippelino_sim.files.common.atomic import keeping_old, write_atomically
from kippelino_sim.files.common.documents import json_text
from kippelino_sim.files.towers import tower_to_data
from kippelino_sim.model.bundled import SCENARIOS
from kippelino_sim.puzzles import icebergs, towers
from kippelino_sim.puzzles.lessons import LESSONS


def tower_file(number: int) -> tuple[str, str]:
    """A file's name and its text."""
    lesson = LESSONS[number - 1]
    data = tower_to_data(towers.find_puzzle(lesson, number)) | {"deck": lesson.deck}
    words = re.findall(r"\w+", lesson.title.lower().replace("'", ""))
    return f"{number:02}-{'-'.join(words)}.json", json_text(data) + "\n"


def iceberg_file(number: int) -> tuple[str, str]:
    return f"iceberg-{number:02}.iceberg", format_record(icebergs.find_puzzle(number))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m kippelino_sim.puzzles", description=__doc__)
    parser.add_argument("--out", type=Path, metavar="FOLDER")
    games = {"towers": (tower_file, len(LESSONS)), "icebergs": (iceberg_file, len(icebergs.STAGES))}
    for game, (_make, count) in games.items():
        numbers = range(1, count + 1)
        parser.add_argument(f"--{game}", type=int, nargs="+", choices=numbers, metavar="N", help="only these")
    asked = vars(parser.parse_args())
    makes_all = not any(asked[game] for game in games)
    for game, (make, count) in games.items():
        for number in range(1, count + 1) if makes_all else asked[game] or ():
            name, text = make(number)
            path = (asked["out"] or SCENARIOS / "puzzles") / name
            # A copy among the built-in puzzles would become one of them.
            with keeping_old(path, partial(print, file=sys.stderr)) if asked["out"] else nullcontext():
                write_atomically(path, text.encode())
            print(path, flush=True)


if __name__ == "__main__":
    main()
