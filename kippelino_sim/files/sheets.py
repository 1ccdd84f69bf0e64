"""The cells of a CSV or XLSX file, in each way that the file could be read."""

import csv
import io
import warnings
import zipfile
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from kippelino_sim.files import limits
from kippelino_sim.files.reading import decode_text, read_bytes, too_large
from kippelino_sim.model.errors import BadInput

_SEPARATORS = ",;\t|"
_MOST_SHEETS = 50
_ZIP_START = b"PK\x03\x04"
_ZIP_ENTRY = b"PK\x01\x02"
_OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Grid:
    """A workbook's sheet, which has a `title`, or a CSV as split by one `separator`."""

    rows: list[list[Any]]  # an empty cell is ""
    title: str | None = None
    separator: str | None = None
    fault: BadInput | None = None  # what stopped the reading; it counts only if this grid is the right one


def read_grids(path: str | Path) -> list[Grid]:
    file = str(path)
    data = read_bytes(path, limits.WORKBOOK_BYTES)
    if data.startswith(_OLD_EXCEL_START):
        raise BadInput("is an old or password-protected Excel file; save it as plain .xlsx or .csv", file)
    if data.startswith(_ZIP_START):
        return _workbook_grids(data, file)
    if len(data) > limits.SHEET_BYTES:
        raise too_large(limits.SHEET_BYTES, file)
    text = decode_text(data, file)
    if not text.strip():
        raise BadInput("is empty", file)
    return [_text_grid(text, separator, file) for separator in _SEPARATORS]


def _text_grid(text: str, separator: str, file: str) -> Grid:
    rows: list[list[Any]] = []
    cause = None
    try:
        for row in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True):
            if len(rows) >= limits.SHEET_ROWS:
                if "".join(row).strip():
                    cause = f"has more than the limit of {limits.SHEET_ROWS:,} rows"
                    break
            else:
                rows.append([cell.strip() for cell in row[: limits.SHEET_COLUMNS]])
    except csv.Error as error:
        cause = f"not valid CSV: {error}"
    fault = BadInput(cause, file, f"row {len(rows) + 1}") if cause else None
    return Grid(rows, separator=separator, fault=fault)


def _without_pictures(data: bytes, file: str) -> io.BytesIO:
    """The workbook packed again, within the limits. zipfile unpacks no more than a part declares."""
    if data.count(_ZIP_ENTRY) > limits.WORKBOOK_PARTS:
        raise BadInput(f"has more than the limit of {limits.WORKBOOK_PARTS:,} parts", file)
    stream = io.BytesIO()
    room = limits.SHEET_BYTES
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(stream, "w") as new:
        for part in old.infolist():
            content = b""
            if not part.filename.startswith("xl/media/"):
                if (room := room - part.file_size) < 0:
                    raise too_large(limits.SHEET_BYTES, file, "unpacks to more")
                with old.open(part) as packed:
                    content = packed.read(part.file_size)
            # Spreadsheets never write entities, with which a few bytes of XML can stand for gigabytes.
            if b"<!ENTITY" in content.replace(b"\0", b""):
                raise BadInput("is not a workbook as spreadsheets save it", file)
            new.writestr(part.filename, content)
    return stream


def _workbook_grids(data: bytes, file: str) -> list[Grid]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which do not matter here
            stream = _without_pictures(data, file)
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            if len(book.worksheets) > _MOST_SHEETS:
                raise BadInput(f"has more than the limit of {_MOST_SHEETS} sheets", file)
            return [_sheet_grid(sheet, file) for sheet in book.worksheets if sheet.sheet_state == "visible"]
    except BadInput:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise BadInput("is damaged, cut off, or not an .xlsx workbook", file) from error


def _sheet_grid(sheet: Any, file: str) -> Grid:
    sheet.reset_dimensions()  # some programs state a wrong size
    rows = [
        [
            "" if cell is None else cell.strip() if isinstance(cell, str) else cell
            for cell in row[: limits.SHEET_COLUMNS]
        ]
        for row in islice(sheet.iter_rows(values_only=True), limits.SHEET_ROWS + 1)
    ]
    too_long = len(rows) > limits.SHEET_ROWS and any(rows.pop())
    fault = BadInput(f"has more than the limit of {limits.SHEET_ROWS:,} rows", file) if too_long else None
    return Grid(rows, title=sheet.title, fault=fault)
