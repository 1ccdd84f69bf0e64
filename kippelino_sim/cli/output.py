"""Printing for every command. Users' text is never read as markup."""

import json
import sys
from typing import Any

from kippelino_sim.model.errors import printable

BAD_INPUT_STATUS = 2


def print_json(value: dict[str, Any]) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def print_problem(problem: Exception | str) -> None:
    print(f"kippelino: {printable(str(problem))}", file=sys.stderr)
