"""The cells of a spreadsheet, from a CSV, XLSX or ODS file. It knows nothing of decks."""

from __future__ import annotations

import csv
import datetime
import io
import operator
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any
from xml.etree.ElementTree import Element, fromstring, tostring

from kippelino_sim.files.io import (
    DECK_FORMATS,
    OLD_OFFICE_START,
    ZIP_START,
    decode_text,
    is_workbook,
    too_large,
)
from kippelino_sim.files.schema import join_places
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import (
    SHEET_BYTES,
    SHEET_CELLS,
    SHEET_COLUMNS,
    SHEET_ROWS,
    SHEETS,
    TEXT_LENGTH,
    WORKBOOK_PARTS,
)
from kippelino_sim.model.spelling import is_number, shown

Row = list[Any]  # an empty cell is ""

_SEPARATORS = ",;\t|"
_FEWEST_NUMBERS = 4  # to take a line inside a cell for a row


class Uncalculated:
    """A cell whose formula has no stored result."""

    def __str__(self) -> str:
        return "a formula"


class Labelled(float):
    """A number that its cell's format shows with words, as in `1750 mg`."""

    label: str
    divisor: int  # a format may show thousands or millions


def read_grids(data: bytes, file: str) -> list[Grid]:
    """A workbook's sheets, or a CSV as split by each separator."""
    if is_workbook(data):
        return _workbook_grids(data, file)
    if len(data) > SHEET_BYTES:
        raise too_large(SHEET_BYTES, file)
    text = decode_text(data, file)
    if not text.strip():
        raise BadInput("is empty", file)
    return [_text_grid(text, separator, file) for separator in _SEPARATORS]


@dataclass
class Grid:
    """A workbook's sheet, which has a `title`, or a CSV as split by one `separator`."""

    file: str
    title: str | None = None
    separator: str | None = None
    is_hidden: bool = False
    rows: list[Row] = field(default_factory=list)
    fault: BadInput | None = None  # what stopped the reading; it counts only if this grid is the right one
    is_too_wide: bool = False  # cells past the last column that is read hold something

    def place(self, row_index: int | None = None) -> str:
        sheet = f"sheet {shown(self.title)}" if self.title else ""
        return join_places(sheet, "" if row_index is None else f"row {row_index + 1}")

    def add_row(self, cells: Iterable[Any]) -> None:
        """Within the limits. Past them a row may only be empty, or the grid gets its `fault`."""
        row = ["" if cell is None else cell.strip() if isinstance(cell, str) else cell for cell in cells]
        if len(self.rows) < SHEET_ROWS:
            self.rows.append(row[:SHEET_COLUMNS])
            self.is_too_wide |= bool(filled(row[SHEET_COLUMNS:]))
        elif filled(row):
            cause = f"has more than the limit of {SHEET_ROWS:,} rows"
            self.fault = BadInput(cause, self.file, self.place())

    def fill_down(self, column: int, first_row: int, last_row: int) -> None:
        """A cell that is merged over several rows counts for each of them that holds anything."""
        rows = self.rows[first_row : last_row + 1]
        if not rows or (value := cell_at(rows[0], column)) == "":
            return
        for row in filter(filled, rows[1:]):
            row += [""] * (column + 1 - len(row))
            row[column] = value


def filled(row: Row) -> Row:
    return [cell for cell in row if cell != ""]


def cell_at(row: Row, index: int) -> Any:
    return row[index] if index < len(row) else ""


def _text_grid(text: str, separator: str, file: str) -> Grid:
    grid = Grid(file, separator=separator)
    try:
        for row in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True):
            if any("\n" in cell and _swallows_rows(cell, separator) for cell in row):
                cause = (
                    'a quote (") is not closed in this row, so the rows after it would be lost in one cell'
                )
                grid.fault = BadInput(cause, file, grid.place(len(grid.rows)))
            else:
                grid.add_row(row)
            if grid.fault:
                break
    except csv.Error as error:
        grid.fault = BadInput(f"not valid CSV: {error}", file, grid.place(len(grid.rows)))
    return grid


def _swallows_rows(cell: str, separator: str) -> bool:
    """A note may have several lines, but one that is full of numbers was meant as a row of its own."""
    lines = cell.split("\n")[1:]
    return any(sum(map(is_number, line.split(separator))) >= _FEWEST_NUMBERS for line in lines)


def check_calculated(cell: Any, file: str, place: str) -> None:
    if isinstance(cell, Uncalculated):
        cause = (
            "holds a formula that was never calculated; "
            "open the file in Excel or LibreOffice, recalculate it and save it again"
        )
        raise BadInput(cause, file, place)


def _labelled(number: float, label: str, divisor: int = 1) -> float:
    """The plain number, unless the label has a letter or an inch sign."""
    if not re.search(r'[^\W\d_]|["″”]', label):
        return number
    cell = Labelled(number)
    cell.label = label.strip(" ()[]-\xa0\u202f")
    cell.divisor = divisor
    return cell


def _check_sheet_count(count: int, file: str) -> None:
    if count > SHEETS:
        raise BadInput(f"has more than the limit of {SHEETS} sheets", file)


# Unpacking a workbook within the limits, and telling which kind it is.

_ZIP_ENTRY = b"PK\x01\x02"
_PICTURE_FOLDERS = ("xl/media/", "Pictures/", "Thumbnails/")
_OTHER_ARCHIVES = {
    "xl/workbook.bin": "a binary Excel workbook",
    "Index/Document.iwa": "a Numbers or Pages document",
    "word/document.xml": "a Word document",
    "3D/3dmodel.model": "a mesh",
}


def _workbook_grids(data: bytes, file: str) -> list[Grid]:
    """Every sheet of an XLSX or ODS file, hidden ones too."""
    if data.startswith(OLD_OFFICE_START):
        cause = "is an old or password-protected Excel file; save it as plain .xlsx, .ods or .csv"
        raise BadInput(cause, file)
    try:
        parts = _unpacked(data, file) if data.startswith(ZIP_START) else _flat_ods(data, file)
        # Spreadsheets never write entities, with which a few bytes of XML can stand for gigabytes.
        if any(b"<!ENTITY" in content.replace(b"\0", b"") for content in parts.values()):
            raise BadInput("is not a workbook as spreadsheets save it", file)
        return _grids(parts, file)
    except BadInput:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise BadInput("is damaged, cut off, or not an .xlsx or .ods workbook", file) from error


def _unpacked(data: bytes, file: str) -> dict[str, bytes]:
    """Pictures are left empty. zipfile unpacks no more than a part declares."""
    if data.count(_ZIP_ENTRY) > WORKBOOK_PARTS:
        raise BadInput(f"has more than the limit of {WORKBOOK_PARTS:,} parts", file)
    parts = {}
    room = SHEET_BYTES
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for part in archive.infolist():
            parts[part.filename] = b""
            if not part.filename.startswith(_PICTURE_FOLDERS):
                if (room := room - part.file_size) < 0:
                    raise too_large(SHEET_BYTES, file, "unpacks to more")
                with archive.open(part) as packed:
                    parts[part.filename] = packed.read(part.file_size)
    return parts


def _flat_ods(data: bytes, file: str) -> dict[str, bytes]:
    if len(data) > SHEET_BYTES:
        raise too_large(SHEET_BYTES, file)
    return {"content.xml": data}


def _grids(parts: dict[str, bytes], file: str) -> list[Grid]:
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise BadInput("is protected by a password; save it without one", file)
    if "content.xml" in parts:
        pass

        return _ods_grids(parts["content.xml"], file)
    kind = next((kind for name, kind in _OTHER_ARCHIVES.items() if name in parts), None)
    if kind or "[Content_Types].xml" not in parts:
        raise BadInput(f"is {kind or 'a ZIP archive'}; {DECK_FORMATS}", file)
    pass

    return _xlsx_grids(parts, file)


# XLSX, through openpyxl. python-calamine is no substitute: it reads errors and uncalculated formulas as empty
# cells, and one cell far from the others makes it ask for gigabytes and abort.

# A "Strict Open XML" workbook differs in these namespaces, and openpyxl knows only the usual ones.
_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument|drawingml)/")
_USUAL_NAMESPACE = rb"http://schemas.openxmlformats.org/\1/2006/"
_STYLES = "xl/styles.xml"
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
_MERGED_RANGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})["']""")
_ASKS_FOR_CALCULATION = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
_EXCEL_ROWS = 2**20
# Of a number format: quoted text, an escaped or a padding character, a bracket, or any other sign.
_FORMAT_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]|General|E[-+]|.', re.IGNORECASE)
_CONDITION = re.compile(r"\[([<>=]+)(-?\d+\.?\d*)]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_LONGEST_FORMAT = 255  # Excel's own limit


def _xlsx_grids(parts: dict[str, bytes], file: str) -> list[Grid]:
    parts = {name: _STRICT_NAMESPACE.sub(_USUAL_NAMESPACE, content) for name, content in parts.items()}
    with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which do not matter here
        try:
            values = _open(parts, formulas=False)
        except (TypeError, ValueError, IndexError):  # openpyxl refuses styles that Excel accepts
            parts = {name: content for name, content in parts.items() if not name.startswith("docProps/")}
            parts[_STYLES] = _only_number_formats(parts.get(_STYLES, b"<styleSheet/>"))
            values = _open(parts, formulas=False)
        _check_sheet_count(len(values.wb.worksheets), file)
        xml_by_title = {
            sheet.name: parts.get(link.target, b"") for sheet, link in values.parser.find_sheets()
        }
        formulas = _open(parts, formulas=True) if any(map(_FORMULA.search, xml_by_title.values())) else None
        asks_for_calculation = bool(_ASKS_FOR_CALCULATION.search(parts[values.parser.workbook_part_name]))
        grids = []
        for sheet in values.wb.worksheets:
            grid = _sheet_grid(sheet, file)
            if formulas and not grid.fault:
                _mark_uncalculated(grid, sheet, formulas.wb[sheet.title], zeros_too=asks_for_calculation)
            _fill_merged(grid, xml_by_title[sheet.title])
            grids.append(grid)
        return grids


def _open(parts: dict[str, bytes], *, formulas: bool) -> Any:
    """openpyxl's reader. Its cells give either their formulas or their stored results, never both."""
    from openpyxl.reader.excel import ExcelReader  # slow to import, and a CSV does without it

    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    reader = ExcelReader(stream, read_only=True, data_only=not formulas, keep_links=False)
    reader.read()
    for sheet in reader.wb.worksheets:
        sheet.reset_dimensions()  # some programs state a wrong size
    return reader


def _only_number_formats(xml: bytes) -> bytes:
    styles = fromstring(xml)
    styles[:] = [*styles.findall("{*}numFmts"), *styles.findall("{*}cellXfs")]
    for style in styles.findall("{*}cellXfs/*"):
        number_format = style.get("numFmtId", "0")
        style.clear()
        style.set("numFmtId", number_format)
    return bytes(tostring(styles))


def _sheet_grid(sheet: Any, file: str) -> Grid:
    grid = Grid(file, title=sheet.title, is_hidden=sheet.sheet_state != "visible")
    for row in islice(sheet.iter_rows(), _EXCEL_ROWS):
        if row or len(grid.rows) < SHEET_ROWS:
            grid.add_row(map(_xlsx_value, row))
        if grid.fault:
            break
    return grid


def _xlsx_value(cell: Any) -> Any:
    """A number keeps the words that its format shows after it."""
    if type(cell.value) not in (int, float):
        return cell.value
    try:
        tokens = _section(cell.number_format[:_LONGEST_FORMAT], cell.value)
    except IndexError:  # a style that the workbook lacks
        return cell.value
    digits = [at for at, token in enumerate(tokens) if token.lower() in ("0", "#", "?", "general")]
    after = tokens[digits[-1] + 1 :] if digits else []
    label = "".join(map(_literal, after))
    return _labelled(cell.value, label, 1000 ** after.count(","))


def _section(number_format: str, number: float) -> list[str]:
    """The tokens of the part of a format that shows this number."""
    sections: list[list[str]] = [[]]
    for token in _FORMAT_TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    if not _CONDITION.search(number_format):
        return sections[number < 0 and len(sections) > 1]
    for tokens in sections:
        condition = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
        if not condition or _COMPARISONS.get(condition[1], operator.ne)(number, float(condition[2])):
            return tokens
    return []


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency, which may be any text
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": "", "[": "", ",": "", ".": ""}.get(
        token[0], token
    )


def _mark_uncalculated(grid: Grid, values: Any, formulas: Any, *, zeros_too: bool) -> None:
    """A script's formulas have no results, or, from XlsxWriter, nothing but zeros and a call to calculate."""
    cells = list(_formula_cells(values, formulas))
    are_placeholders = zeros_too and not any(result.value for _, _, result in cells)
    for row_index, column, result in cells:
        is_missing = result.value is None and result.data_type != "str"  # "str" is a result of ""
        if is_missing or (are_placeholders and result.value == 0):
            grid.rows[row_index][column] = Uncalculated()


def _formula_cells(values: Any, formulas: Any) -> Iterator[tuple[int, int, Any]]:
    """The row, the column and the stored result of each formula."""
    rows = zip(values.iter_rows(), formulas.iter_rows(), strict=True)
    for row_index, (results, sources) in enumerate(islice(rows, SHEET_ROWS)):
        for column, source in enumerate(sources[:SHEET_COLUMNS]):
            if source.data_type == "f":
                yield row_index, column, results[column]


def _fill_merged(grid: Grid, xml: bytes) -> None:
    from openpyxl.utils import range_boundaries

    room = SHEET_CELLS  # real ranges never overlap, so they always fit
    for cells in _MERGED_RANGE.findall(xml):
        left, top, _, bottom = range_boundaries(cells.decode())
        if (room := room - min(abs(bottom - top), SHEET_ROWS)) < 0:
            raise ValueError("the merged cells overlap")
        grid.fill_down(left - 1, top - 1, bottom - 1)


# ODS, from its XML.

_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}


def _ods_grids(xml: bytes, file: str) -> list[Grid]:
    document = fromstring(xml)
    tables = document.findall(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table")
    if not tables:
        raise BadInput(f"is a document with no sheets; {DECK_FORMATS}", file)
    _check_sheet_count(len(tables), file)
    hiding_styles = {
        style.get(f"{_STYLE}name")
        for style in document.iter(f"{_STYLE}style")
        if any(each.get(f"{_TABLE}display") == "false" for each in style)
    }
    grids = []
    room = SHEET_CELLS  # a few bytes can repeat a cell any number of times
    for table in tables:
        is_hidden = table.get(f"{_TABLE}style-name") in hiding_styles
        grids.append(Grid(file, title=table.get(f"{_TABLE}name", ""), is_hidden=is_hidden))
        _read_rows(table, grids[-1])
        if (room := room - sum(map(len, grids[-1].rows))) < 0:
            raise BadInput(f"has more than the limit of {SHEET_CELLS:,} cells", file)
    return grids


def _read_rows(table: Element, grid: Grid) -> None:
    merged: dict[tuple[int, int], int] = {}
    for element in table.iter(f"{_TABLE}table-row"):
        row, spans = _row(element)
        first = len(grid.rows)
        merged |= {(column, first): first + span - 1 for column, span in spans.items()}
        for _ in range(min(_count(element, "number-rows-repeated"), SHEET_ROWS + 1 - first)):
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
        value = _ods_value(cell) if cell.tag == f"{_TABLE}table-cell" else ""
        if value != "":
            # One cell past the limit is enough to show that there is more.
            row += [""] * (min(column, SHEET_COLUMNS) - len(row))
            row += [value] * min(repeats, SHEET_COLUMNS + 1 - len(row))
            if (span := _count(cell, "number-rows-spanned")) > 1:
                spans[column] = span
        column += repeats
    return row, spans


def _count(element: Element, attribute: str) -> int:
    return max(1, int(element.get(_TABLE + attribute, 1)))


def _ods_value(cell: Element) -> Any:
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


def _text(element: Element) -> str:
    if element.tag in _SPACES:
        return _SPACES[element.tag] * min(int(element.get(f"{_TEXT}c", 1)), TEXT_LENGTH)
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)


def _as_shown(number: float, text: str) -> float:
    """With the words that follow it in the cell's text, which may also show it in thousands or millions."""
    if not (match := re.fullmatch(r"\D*(\d(?:.*\d)?)(\D+)", text[:TEXT_LENGTH])):
        return number
    *groups, last = re.findall(r"\d+", match[1])
    # The text is rounded, and its last mark may be a decimal one or not.
    readings = (float("".join(groups) + last), float(f"{''.join(groups)}.{last}") if groups else float(last))
    fitting = (
        each for each in (1, 10**3, 10**6) for shown in readings if abs(abs(number) / each - shown) <= 0.5
    )
    return _labelled(number, match[2], next(fitting, 1))
