"""A run's builders, from the way that the command line spells them."""

import re
import sys
from collections.abc import Sequence
from contextlib import closing, redirect_stdout

from kippelino_sim.game.builders import BUILDERS
from kippelino_sim.game.builders.loading import is_own_builder, load_builder
from kippelino_sim.stress.run.workers.worker import Worker

ALL = "all"
# A comma also parts one builder's changes, as in `steady:hand_mm=1,hand_deg=2,novice`.
_BEFORE_A_BUILDER = re.compile(r",(?=\s*[^\W\d][^,:=]*(?:[,:]|$))")


def split_builders(specs: Sequence[str]) -> list[str]:
    """With lists and `all` spelt out."""
    words = [word.strip() for spec in specs for word in _BEFORE_A_BUILDER.split(spec)]
    return [name for word in words for name in (BUILDERS if word.lower() == ALL else [word])]


def read_builders(specs: Sequence[str], move_seconds: float) -> tuple[str, ...]:
    """Each builder once. Raises BadInput for one that cannot be loaded."""
    names = split_builders(specs)
    with redirect_stdout(sys.stderr), closing(Worker()) as worker:  # a user's module may print
        for name in names:
            if is_own_builder(name):
                worker.check_loading(name, move_seconds)
            load_builder(name)
    return tuple(dict.fromkeys(names))
