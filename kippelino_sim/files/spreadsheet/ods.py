"""The cells of an OpenDocument spreadsheet, from its XML."""

import datetime
import re
from typing import Any
from xml.etree.ElementTree import Element, fromstring

from kippelino_sim.files.common import limits
from kippelino_sim.files.common.file_kinds import DECK_FORMATS
from kippelino_sim.files.spreadsheet.grids import Grid, Row, Uncalculated, check_sheet_count, labelled
from kippelino_sim.model.errors import BadInput

_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}


def ods_grids(xml: bytes, file: str) -> list[Grid]:
    document = fromstring(xml)
    tables = document.findall(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table")
    if not tables:
        raise BadInput(f"is a document with no sheets; {DECK_FORMATS}", file)
    check_sheet_count(len(tables), file)
    hiding_styles = {
        style.get(f"{_STYLE}name")
        for style in document.iter(f"{_STYLE}style")
        if any(each.get(f"{_TABLE}display") == "false" for each in style)
    }
    grids = []
    room = limits.SHEET_CELLS  # a few bytes can repeat a cell any number of times
    for table in tables:
        is_hidden = table.get(f"{_TABLE}style-name") in hiding_styles
        grids.append(Grid(file, title=table.get(f"{_TABLE}name", ""), is_hidden=is_hidden))
        _read_rows(table, grids[-1])
        if (room := room - sum(map(len, grids[-1].rows))) < 0:
            raise BadInput(f"has more than the limit of {limits.SHEET_CELLS:,} cells", file)
    return grids


def _count(element: Element, attribute: str) -> int:
    return max(1, int(element.get(_TABLE + attribute, 1)))


def _read_rows(table: Element, grid: Grid) -> None:
    merged: dict[tuple[int, int], int] = {}
    for element in table.iter(f"{_TABLE}table-row"):
        row, spans = _row(element)
        first = len(grid.rows)
        merged |= {(column, first): first + span - 1 for column, span in spans.items()}
        for _ in range(min(_count(element, "number-rows-repeated"), limits.SHEET_ROWS + 1 - first)):
            grid.add_row(row)
        if grid.fault:
            return
    filled_to: dict[int, int] = {}
    for (column, first), last in merged.items():
        if first > filled_to.get(column, -1):
            grid.fill_down(column, first, last)
            filled_to[column] = last


def _row(element: Element) -> tuple[Row, dict[int, int]]:
    """Its cells up to the last that holds anything, and how many rows its merged cells span, by column."""
    row: Row = []
    spans = {}
    column = 0
    for cell in element:
        repeats = _count(cell, "number-columns-repeated")
        value = _value(cell) if cell.tag == f"{_TABLE}table-cell" else ""
        if value != "":
            # One cell past the limit is enough to show that there is more.
            row += [""] * (min(column, limits.SHEET_COLUMNS) - len(row))
            row += [value] * min(repeats, limits.SHEET_COLUMNS + 1 - len(row))
            if (span := _count(cell, "number-rows-spanned")) > 1:
                spans[column] = span
        column += repeats
    return row, spans


def _text(element: Element) -> str:
    if element.tag in _SPACES:
        return _SPACES[element.tag] * min(int(element.get(f"{_TEXT}c", 1)), limits.TEXT_LENGTH)
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)


def _as_shown(number: float, text: str) -> float:
    """With the words that follow it in the cell's text, which may also show it in thousands or millions."""
    if not (match := re.fullmatch(r"\D*(\d(?:.*\d)?)(\D+)", text[: limits.TEXT_LENGTH])):
        return number
    *groups, last = re.findall(r"\d+", match[1])
    # The text is rounded, and its last mark may be a decimal one or not.
    readings = (float("".join(groups) + last), float(f"{''.join(groups)}.{last}") if groups else float(last))
    fitting = (
        each for each in (1, 10**3, 10**6) for shown in readings if abs(abs(number) / each - shown) <= 0.5
    )
    return labelled(number, match[2], next(fitting, 1))


def _value(cell: Element) -> Any:
    kind = cell.get(f"{_OFFICE}value-type")
    paragraphs = cell.findall(f"{_TEXT}p")
    text = "\n".join(map(_text, paragraphs))
    if kind in ("float", "percentage", "currency") and f"{_OFFICE}value" in cell.attrib:
        is_error = text.startswith(("#", "Err:")) and f"{_TABLE}formula" in cell.attrib
        return text if is_error else _as_shown(float(cell.attrib[f"{_OFFICE}value"]), text)
    if kind == "date":
        return datetime.date.fromisoformat(cell.attrib[f"{_OFFICE}date-value"][:10])
    if kind == "boolean":
        return cell.get(f"{_OFFICE}boolean-value") == "true"
    if f"{_TABLE}formula" in cell.attrib and not paragraphs and kind != "string":
        return Uncalculated()
    return cell.get(f"{_OFFICE}string-value") or text
