"""Printing for every command. Users' text is never read as markup."""

import json
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from kippelino_sim.files.common.atomic import keeping_old
from kippelino_sim.model.errors import BadInput, IllegalMove, printable
from kippelino_sim.model.language import LANGUAGES

BAD_INPUT_STATUS = 2
INTERRUPTED_STATUS = 130
_LINE_WIDTH = 100


def print_json(value: dict[str, Any]) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def print_wrapped(text: str) -> None:
    print(textwrap.fill(printable(text), _LINE_WIDTH, break_long_words=False, break_on_hyphens=False))


def print_problem(problem: Exception | str) -> None:
    print(f"kippelino: {printable(str(problem))}", file=sys.stderr)


def replacing(out: str | Path) -> AbstractContextManager[None]:
    """Every command writes its `--out` within this, so that no deck, tower or game is lost."""
    return keeping_old(out, print_problem)


def check_language(code: str | None) -> None:
    if code is not None and code not in LANGUAGES:
        raise BadInput(f"must be {' or '.join(LANGUAGES)}, not {code:.40}", place="--language")


def print_warnings(file: str | Path, warnings: Iterable[str]) -> None:
    for warning in warnings:
        print_problem(f"warning: {file}: {warning}")


@contextmanager
def in_file(file: str) -> Iterator[None]:
    """Make errors from judging a file's content name that file."""
    try:
        yield
    except IllegalMove as refusal:
        raise BadInput(str(refusal), file) from None
    except BadInput as error:
        raise BadInput(error.cause, error.file or file, error.place) from None
