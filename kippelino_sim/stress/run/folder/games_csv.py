"""games.csv: a row for each game."""

import csv
import io
from collections.abc import Iterable

from kippelino_sim.model.errors import printable
from kippelino_sim.stress.run.plan import Plan, setting_text
from kippelino_sim.stress.run.results import Result

_COLUMNS = (
    "deck,setting,builder,game,seed,ending,completed,boards_placed,failure,touched_level,"
    "charged_board,charged_raven,least_margin_mm,leaned,adjustments,order,error,tower"
)
_KEY_COLUMNS = 4  # up to the game's number


def heading_row() -> list[object]:
    return [*_COLUMNS.split(",")]


def row_of(plan: Plan, case: int, result: Result, tower: str) -> list[object]:
    variant = plan.cases[case].variant
    seed = plan.game_seed(result.game)
    order = plan.task(case, result.game).pile
    charged, *later = order[result.charged_level - 1 :] if result.charged_level else ("",)
    return [
        variant.name,
        setting_text(variant.fixed + variant.swept),
        plan.cases[case].builder,
        result.game,
        seed,
        result.ending,
        int(result.is_won) if result.is_decided else None,
        result.boards,
        result.failure,
        result.touched_level,
        charged,
        "+".join(variant.deck.board_by_id(later[0]).raven) if later else "",
        result.least_margin_mm,
        int(result.leaned),
        result.adjustments,
        " ".join(order),
        result.error,
        tower,
    ]


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(("=", "+", "-", "@")) + printable(value)


def csv_bytes(rows: Iterable[list[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue().encode()


def is_unedited(data: bytes, rows: Iterable[list[object]]) -> bool:
    """Whether a games.csv holds nothing of a user's, so that it can be written anew from these rows.

    Rows may be missing, damaged by a crash, or of games that the journal has lost.
    """
    heading = csv_bytes([heading_row()])
    if not data.startswith(heading):
        return heading.startswith(data.rstrip(b"\0"))
    # Without the last column, whose tower may have been kept since.
    known_rows = {_cells(line)[:-1] for line in csv_bytes(rows).splitlines()}
    known_games = {cells[:_KEY_COLUMNS] for cells in known_rows}
    *lines, _torn = data.removeprefix(heading).split(b"\n")
    for line in lines:
        if b"\0" in line or not line.strip():
            continue
        cells = _cells(line)
        if len(cells) != len(heading_row()) or not cells[_KEY_COLUMNS - 1].isdigit():
            return False
        if cells[:_KEY_COLUMNS] in known_games and cells[:-1] not in known_rows:
            return False
    return True


def _cells(line: bytes) -> tuple[str, ...]:
    try:
        return tuple(next(csv.reader([line.decode(errors="replace")])))
    except csv.Error:
        return ()
