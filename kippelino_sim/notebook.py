"""Decks, towers and results as HTML, for a notebook. Importing this module registers them."""

import base64
import html
import io
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from kippelino_sim.analysis.review import Review
from kippelino_sim.analysis.review_words import answers, told
from kippelino_sim.design.outcome import Design
from kippelino_sim.game.game import Game
from kippelino_sim.game.verdict import Verdict, recorded
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import KippelinoError, printable
from kippelino_sim.model.pieces import Pieces, board_indices, plate_discs
from kippelino_sim.model.showing import html_of
from kippelino_sim.model.spelling import without_folders
from kippelino_sim.model.text import counted
from kippelino_sim.model.tower import Step, TowerFile
from kippelino_sim.stress.summary import MatchResult, StressResult, StressResults

if TYPE_CHECKING:
    from PIL.Image import Image

_TOWER_PX = (640, 400)
_DECK_WIDTH_PX = 1100


@html_of.register
def _deck(deck: Deck) -> str:
    from kippelino_sim.export.sheets import contact_sheet

    sheet = contact_sheet(deck)
    sheet.thumbnail((_DECK_WIDTH_PX, sheet.height))
    caption = f"{deck.name}: {counted(len(deck.boards), 'board')}"
    return _block(_figure(sheet, caption), *map(_paragraph, deck.warnings))


@html_of.register
def _game(game: Game) -> str:
    state = game.ending or f"the turn needs: {game.view.needs}"
    return _standing(game.deck, game.steps, f"{game.deck.name}: {state}")


@html_of.register
def _tower(tower: TowerFile) -> str:
    title = tower.title or tower.deck.name
    try:
        steps = recorded(tower).build.saved_steps
    except KippelinoError as error:
        return _block(_paragraph(f"{title}: {error}"))
    return _standing(tower.deck, steps, f"{title}: {steps[-1].outcome}" if steps else title)


@html_of.register
def _verdict(verdict: Verdict) -> str:
    keys = ("outcome", "complete", "boards", "margin_mm", "weakest_level", "height_mm")
    remarks = filter(None, (verdict.note, *verdict.caveats))
    summary = {key: getattr(verdict, key) for key in keys}
    return _block(_table([summary]), *map(_paragraph, remarks), _table(verdict.rows()))


@html_of.register
def _review(review: Review) -> str:
    said = (f"<p><b>{_text(question)}</b> {_text(answer)}</p>" for question, answer in answers(review))
    story = [_paragraph(told(review.story))] if review.story else []
    return _block(*story, *said, _table(review.rows()))


@html_of.register
def _design(design: Design) -> str:
    estimates = [{"builder": name, "estimated rate": rate} for name, rate in design.estimates.items()]
    remarks = map(_paragraph, (*design.doubts, *design.warnings))
    return _block(_paragraph(design.deck.name), _table(design.rows()), _table(estimates), *remarks)


@html_of.register
def _stress_result(result: StressResult) -> str:
    return _stress_results(StressResults({result.builder: result}))


@html_of.register
def _stress_results(results: StressResults) -> str:
    """A row for each builder. A notebook is often shared, so no deck's folder is named."""
    table = _table([row | {"deck": without_folders(row["deck"])} for row in results.rows()])
    errors = [f"{name}: {each.first_error}" for name, each in results.items() if each.first_error]
    warnings = dict.fromkeys(without_folders(text) for each in results.values() for text in each.warnings)
    return _block(table, *map(_paragraph, (*errors, *warnings)))


@html_of.register
def _match_result(result: MatchResult) -> str:
    rows = [
        {"seat": number, "builder": seat["builder"], "win_share": seat["win_share"]}
        | dict(zip(("ci95_low", "ci95_high"), seat["ci95"], strict=True))
        for number, seat in enumerate(result.seats, start=1)
    ]
    facts = {key: getattr(result, key) for key in ("games", "completed", "errors", "unsettled", "towers")}
    remarks = map(without_folders, filter(None, (result.first_error, *result.warnings)))
    return _block(_table(rows), _table([facts]), *map(_paragraph, remarks))


def _standing(deck: Deck, steps: Sequence[Step], caption: str) -> str:
    pieces = steps[-1].pieces if steps else plate_discs(deck)
    caption += f", with {counted(len(board_indices(pieces)), 'board')}"
    return _block(_figure(_picture(deck, pieces), caption))


def _picture(deck: Deck, pieces: Pieces) -> "Image":
    from kippelino_sim.render.picture import picture
    from kippelino_sim.render.software import draw_plainly
    from kippelino_sim.render.tower import table_for

    if threading.current_thread() is threading.main_thread():
        return picture(deck, pieces, _TOWER_PX)
    # Some notebooks run cells on other threads, where GL cannot be used.
    table = table_for(deck)
    return draw_plainly(table.scene(pieces), table.portrait(pieces, _TOWER_PX), _TOWER_PX, oversampling=2)


def _block(*parts: str) -> str:
    """The classes keep MathJax from typesetting a name with dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _figure(image: "Image", caption: str) -> str:
    stream = io.BytesIO()
    image.convert("RGB").save(stream, "JPEG", quality=88)
    source = f"data:image/jpeg;base64,{base64.b64encode(stream.getvalue()).decode()}"
    return f'<img src="{source}" alt="{_text(caption)}" style="max-width:100%">{_paragraph(caption)}'


def _table(rows: Sequence[Mapping[str, Any]]) -> str:
    if not rows:
        return ""
    body = "".join(_row("td", row.values()) for row in rows)
    return f"<table><thead>{_row('th', rows[0])}</thead><tbody>{body}</tbody></table>"


def _row(tag: str, cells: Iterable[object]) -> str:
    return f"<tr>{''.join(f'<{tag}>{_text(cell)}</{tag}>' for cell in cells)}</tr>"


def _paragraph(text: str) -> str:
    return f"<p>{_text(text)}</p>"


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 3) + 0.0:g}"
    return "" if value is None else html.escape(printable(str(value)))
