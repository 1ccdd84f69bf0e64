"""The cells of an Excel workbook, through openpyxl.

python-calamine is no substitute: it reads errors and uncalculated formulas as empty cells, and one cell far
from the others makes it ask for gigabytes and abort.
"""

import io
import operator
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree.ElementTree import fromstring, tostring

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries

from kippelino_sim.files.common import limits
from kippelino_sim.files.spreadsheet.grids import Grid, Uncalculated, check_sheet_count, labelled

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


def xlsx_grids(parts: dict[str, bytes], file: str) -> list[Grid]:
    parts = {name: _STRICT_NAMESPACE.sub(_USUAL_NAMESPACE, content) for name, content in parts.items()}
    with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which do not matter here
        try:
            values = _open(parts, formulas=False)
        except (TypeError, ValueError, IndexError):  # openpyxl refuses styles that Excel accepts
            parts = {name: content for name, content in parts.items() if not name.startswith("docProps/")}
            parts[_STYLES] = _only_number_formats(parts.get(_STYLES, b"<styleSheet/>"))
            values = _open(parts, formulas=False)
        check_sheet_count(len(values.wb.worksheets), file)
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


def _only_number_formats(xml: bytes) -> bytes:
    styles = fromstring(xml)
    styles[:] = [*styles.findall("{*}numFmts"), *styles.findall("{*}cellXfs")]
    for style in styles.findall("{*}cellXfs/*"):
        number_format = style.get("numFmtId", "0")
        style.clear()
        style.set("numFmtId", number_format)
    return bytes(tostring(styles))


def _open(parts: dict[str, bytes], *, formulas: bool) -> ExcelReader:
    """Cells give either their formulas or their stored results, never both."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    reader = ExcelReader(stream, read_only=True, data_only=not formulas, keep_links=False)
    reader.read()
    for sheet in reader.wb.worksheets:
        sheet.reset_dimensions()  # some programs state a wrong size
    return reader


def _sheet_grid(sheet: Any, file: str) -> Grid:
    grid = Grid(file, title=sheet.title, is_hidden=sheet.sheet_state != "visible")
    for row in islice(sheet.iter_rows(), _EXCEL_ROWS):
        if row or len(grid.rows) < limits.SHEET_ROWS:
            grid.add_row(map(_value, row))
        if grid.fault:
            break
    return grid


def _value(cell: Any) -> Any:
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
    return labelled(cell.value, label, 1000 ** after.count(","))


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


def _formula_cells(values: Any, formulas: Any) -> Iterator[tuple[int, int, Any]]:
    """The row, the column and the stored result of each formula."""
    rows = zip(values.iter_rows(), formulas.iter_rows(), strict=True)
    for row_index, (results, sources) in enumerate(islice(rows, limits.SHEET_ROWS)):
        for column, source in enumerate(sources[: limits.SHEET_COLUMNS]):
            if source.data_type == "f":
                yield row_index, column, results[column]


def _mark_uncalculated(grid: Grid, values: Any, formulas: Any, *, zeros_too: bool) -> None:
    """A script's formulas have no results, or, from XlsxWriter, nothing but zeros and a call to calculate."""
    cells = list(_formula_cells(values, formulas))
    are_placeholders = zeros_too and not any(result.value for _, _, result in cells)
    for row_index, column, result in cells:
        is_missing = result.value is None and result.data_type != "str"  # "str" is a result of ""
        if is_missing or (are_placeholders and result.value == 0):
            grid.rows[row_index][column] = Uncalculated()


def _fill_merged(grid: Grid, xml: bytes) -> None:
    room = limits.SHEET_CELLS  # real ranges never overlap, so they always fit
    for cells in _MERGED_RANGE.findall(xml):
        left, top, _, bottom = range_boundaries(cells.decode())
        if (room := room - min(abs(bottom - top), limits.SHEET_ROWS)) < 0:
            raise ValueError("the merged cells overlap")
        grid.fill_down(left - 1, top - 1, bottom - 1)
