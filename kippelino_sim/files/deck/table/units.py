"""The units that a spreadsheet may name, and its numbers in millimetres and grams."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from typing import Any, NamedTuple

from kippelino_sim.files.common import limits
from kippelino_sim.files.common.spelling import folded, read_number, shown
from kippelino_sim.files.spreadsheet.grids import Labelled, Row


class Unit(NamedTuple):
    base: str  # "mm" or "g"
    size: Decimal  # in the base, exactly, so that 3.05 cm is 30.5 mm to the last bit


MM = Unit("mm", Decimal(1))
GRAM = Unit("g", Decimal(1))
UNITS = {
    spelling: unit
    for unit, spellings in [
        (MM, "mm millimetre millimetres millimeter millimeters"),
        (Unit("mm", Decimal(10)), "cm centimetre centimetres centimeter centimeters zentimeter"),
        (Unit("mm", Decimal(1000)), "m metre metres meter meters"),
        (Unit("mm", Decimal("25.4")), "in inch inches zoll"),
        (GRAM, "g gram grams gramm"),
        (Unit("g", Decimal("0.001")), "mg"),
        (Unit("g", Decimal(1000)), "kg"),
        (Unit("g", Decimal("28.349523125")), "oz ounce ounces"),
    ]
    for spelling in spellings.split()
}
_INCH_SIGN = re.compile(r"""^([^"“]*)["″”]([\])]?)$""")
_NUMBER_AND_UNIT = re.compile(r"(.*\d)(\D+)")
# Either thousands, or three decimals.
_TWO_READINGS = re.compile(r"\W?([1-9]\d{0,2})([.,])(\d{3})")
_GROUPED = re.compile(r"\W?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_DECIMAL = re.compile(r"\W?\d+([.,])\d+")


def label_key(text: str) -> str:
    """`Grün X (")` is `grunxin`."""
    return folded(_INCH_SIGN.sub(r"\1in\2", text))


def _unit_of_key(key: str) -> Unit | None:
    return UNITS.get(key) or UNITS.get(key.removeprefix("in"))


def unit_named(cell: Any) -> Unit | None:
    """From a cell such as `cm`, `(inches)` or `in g`."""
    is_short_text = isinstance(cell, str) and len(cell) <= limits.HEADING_LENGTH
    return _unit_of_key(label_key(cell)) if is_short_text else None


def split_label(text: str, names: Collection[str]) -> tuple[str, Unit | None] | None:
    """The one of `names` that a label gives, and any unit after it. None if it says anything else."""
    key = label_key(text)
    if key in names:
        return key, None
    for end in range(len(key) - 1, 0, -1):
        if key[:end] in names and (unit := _unit_of_key(key[end:])):
            return key[:end], unit
    return None


def decimal_marks(rows: Iterable[Row]) -> set[str]:
    """Those of the numbers that can be read in only one way."""
    texts = (
        cell for row in rows for cell in row if isinstance(cell, str) and len(cell) <= limits.TEXT_LENGTH
    )
    return {
        match[1]
        for text in texts
        if (match := _DECIMAL.fullmatch(text)) and not _TWO_READINGS.fullmatch(text)
    }


def in_base_unit(cell: Any, unit: Unit, marks: set[str], most: float) -> Any:
    """The cell's number in mm or g. A unit in the cell or its format counts first. Raises ValueError.

    `marks` are the sheet's `decimal_marks`, and `most` is the largest that the result may be.
    """
    if isinstance(cell, Labelled):
        own = unit_named(cell.label)
        if not own or own.base != unit.base:
            kind = "mass" if unit.base == "g" else "length"
            raise ValueError(
                f"its number format shows {shown(cell.label)}, which is no {kind} unit that is read"
            )
        cell, unit = cell / cell.divisor, own
    elif isinstance(cell, str) and len(cell) <= limits.TEXT_LENGTH:
        match = _NUMBER_AND_UNIT.fullmatch(cell)
        if match and (own := unit_named(match[2])) and own.base == unit.base:
            cell, unit = match[1], own
        cell = _without_thousands_marks(cell.strip(), unit, marks, most)
    number = read_number(cell, unit.base if unit.size == 1 else "")
    return number if unit.size == 1 else float(Decimal(repr(number)) * unit.size)


def _without_thousands_marks(text: str, unit: Unit, marks: set[str], most: float) -> str:
    if not (match := _TWO_READINGS.fullmatch(text)):
        grouped = _GROUPED.fullmatch(text)
        return text.replace(grouped[1], "") if grouped else text
    whole, mark, rest = match.groups()
    is_other_mark = bool(marks) and mark not in marks
    is_small_unit = unit.size < 1  # thousands of milligrams are usual, and thousands of grams are not
    if int(whole + rest) * unit.size >= most or not (is_other_mark or is_small_unit):
        return text
    if is_other_mark and is_small_unit:
        return text.replace(mark, "")
    decimal = f"{whole}{mark}{rest}0" if rest[-1] != "0" else f"{whole}{mark}{rest[:-1]}"
    raise ValueError(f"{shown(text)} is ambiguous: thousands or decimals? Write {whole}{rest} or {decimal}")
