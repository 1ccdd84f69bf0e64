"""The rows of a spreadsheet that give a deck's measurements, such as `disc diameter, 18`."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kippelino_sim.files.common import limits
from kippelino_sim.files.common.spelling import folded, is_number, nearest, read_number, read_text
from kippelino_sim.files.deck.deck_format import deck_from_data
from kippelino_sim.files.deck.table.units import GRAM, MM, UNITS, Unit, in_base_unit, split_label, unit_named
from kippelino_sim.files.spreadsheet.grids import Labelled, Row, check_calculated, filled
from kippelino_sim.model.errors import BadInput

_BOARD = "board card karte karten brett"
_DISC = "disc disk discs scheibe scheiben"
_PLATE = "plate platte platten bodenplatte"
_SPOT = "spot spots boardspot punkt fleck"
_SIZE = "size grosse groesse"
_LENGTH = "length lange laenge"
_WIDTH = "width breite"
_THICKNESS = "thickness height dicke starke staerke hohe hoehe"
_MASS = "mass weight masse gewicht"
_DIAMETER = "diameter durchmesser"
_SUBJECTS_AND_QUANTITIES = {
    "board.size": (_BOARD, _SIZE),
    "board.length": (_BOARD, _LENGTH),
    "board.width": (_BOARD, _WIDTH),
    "board.thickness": (_BOARD, "thickness dicke starke staerke"),
    "board.mass": (_BOARD, _MASS),
    "board.density": (_BOARD, "density dichte"),
    "board.corner_radius": (_BOARD, "cornerradius eckenradius eckradius"),
    "board.spot_diameter": (_SPOT, _DIAMETER),
    "disc.diameter": (_DISC, _DIAMETER),
    "disc.height": (_DISC, _THICKNESS),
    "disc.mass": (_DISC, _MASS),
    "plate.size": (_PLATE, _SIZE),
    "plate.length": (_PLATE, _LENGTH),
    "plate.width": (_PLATE, _WIDTH),
    "plate.marks": (_PLATE, "marks markierungen"),
}
_KEYS = {
    label: key
    for key, (subjects, quantities) in _SUBJECTS_AND_QUANTITIES.items()
    for subject in subjects.split()
    for quantity in quantities.split()
    for label in (subject + quantity, quantity + subject, *[quantity] * (subjects == _BOARD))
} | {
    label: key
    for key, labels in {
        "friction": "friction frictioncoefficient coefficientoffriction reibung reibwert reibungskoeffizient",
        "name": "name deckname",
        "origin": "origin",
        "unit": "unit units einheit einheiten",
    }.items()
    for label in labels.split()
}
_ENGLISH_LABELS = ["friction", *(re.sub("[._]", " ", key) for key in _SUBJECTS_AND_QUANTITIES)]
_COUNTS = {"board.size": 2, "plate.size": 2, "plate.marks": 4}
_LARGEST = {  # in mm or g, by the last word of a key
    "mass": limits.MASS_G[1],
    **dict.fromkeys(("thickness", "height"), limits.THICKNESS_MM[1]),
    "diameter": limits.DIAMETER_MM[1],
    **dict.fromkeys("xy", limits.WIDTH_MM[1] / 2),  # of a spot that is on its board
}
_SUBJECTS = {*_DISC.split(), *_PLATE.split(), *_SPOT.split()}
_SIDES = {"length": 0, "width": 1}
_LABEL_AND_VALUE = re.compile(r"([^\d:=,;]+?)\s*(?:[:=,;]\s*(\S.*)|\s([-−\d.,x× ]+(?:mm|cm|in|[mk]?g|oz)?))")
_DENSITY_UNIT = re.compile(r"(?:\bin )?[(\[]?\bg ?/ ?cm\^?[3³][)\]]?", re.IGNORECASE)
_TELLING_WORDS = {*_KEYS, *_DISC.split(), *UNITS, "origin", "corner", "ursprung", "ecke"} - {
    *("name", "in", "m", "g", "mm")
}


class _Entry(NamedTuple):
    cells: Row
    unit: Unit | None
    place: str


def _label(cell: Any) -> tuple[str, Unit | None] | None:
    if not isinstance(cell, str) or len(cell) > limits.HEADING_LENGTH:
        return None
    if (bare := _DENSITY_UNIT.sub("", cell)) != cell and _KEYS.get(folded(bare)) == "board.density":
        cell = bare
    found = split_label(cell, _KEYS)
    return (_KEYS[found[0]], found[1]) if found and not cell.startswith("#") else None


def _cells(row: Row) -> Row:
    """`friction: 0.3` in one cell is two."""
    first, *others = filled(row) or [""]
    is_short_text = isinstance(first, str) and len(first) <= limits.TEXT_LENGTH
    if is_short_text and (match := _LABEL_AND_VALUE.fullmatch(first)) and _label(match[1]):
        return [match[1], match[2] or match[3], *others]
    return [first, *others]


def _is_value(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(re.match(r"[\W_]*\d", cell) and not cell.startswith("#"))


def largest(key: str) -> float:
    """The limit of a measurement or a column."""
    return _LARGEST.get(re.split("[._]", key)[-1], limits.WIDTH_MM[1])


def key_named(cell: Any) -> str | None:
    """The key of a deck file that a cell names, alone or in front of its value."""
    found = _label(_cells([cell])[0])
    return found[0] if found else None


def is_measurement(row: Row) -> bool:
    label, *values = _cells(row)
    if not (found := _label(label)) or not values:
        return False
    if found[0] == "unit":
        return bool((unit := unit_named(values[0])) and unit.base == "mm")
    if found[0] == "origin":
        return folded(str(values[0])) in ("centre", "center", "corner")
    return found[0] == "name" or _is_value(values[bool(unit_named(values[0]) and values[1:])])


def speaks_of_measurements(row: Row) -> bool:
    """Whether a row that is not read has a number of its own, or words such as `cm` or `friction`."""
    words = re.findall(r"[^\W\d_]+", " ".join(map(str, row))[: 10 * limits.TEXT_LENGTH])
    return any(map(is_number, row)) or not _TELLING_WORDS.isdisjoint(map(folded, words))


def nearest_label(cell: Any) -> str | None:
    return nearest(cell, _ENGLISH_LABELS, cutoff=0.75) if isinstance(cell, str) and not _label(cell) else None


@dataclass
class Measurements:
    """Gathers the rows first, as one that names the sheet's unit may follow the others."""

    file: str
    decimal_marks: set[str]
    length_unit: Unit | None = None
    _entries: dict[str, _Entry] = field(default_factory=dict)

    def take(self, row: Row, place: str) -> Row:
        """From a row that `is_measurement`. Gives the cells that are left over."""
        cells = _cells(row)
        while is_measurement(cells) and (found := _label(cells[0])):
            key, unit = found
            values: Row = []
            cells = cells[1:]
            while cells and (not values or _is_value(cells[0]) or unit_named(cells[0])):
                cell, *cells = cells
                check_calculated(cell, self.file, place)
                if key not in ("name", "origin") and (named := unit_named(cell)):
                    unit = named
                else:
                    values.append(cell)
                if key in ("name", "origin", "unit"):
                    break
            if key == "board.density" and cells and _DENSITY_UNIT.fullmatch(str(cells[0])):
                cells = cells[1:]
            self._add(key, _Entry(values, unit, place))
            cells = _cells(cells)
        return filled(cells)

    def take_among(self, row: Row, starts: Iterable[int], place: str, table: Container[int] = ()) -> Row:
        """The row without the measurements that begin in a column of `starts`, and end before `table`."""
        row = list(row)
        for start in starts:
            if not key_named(row[start]):
                continue
            before = [cell for at, cell in enumerate(row[:start]) if cell != "" and at not in table]
            if before and (str(before[-1]).startswith("#") or folded(str(before[-1])) in _SUBJECTS):
                continue  # commented out, or `disc, mass, 0.6`, which is not the board's
            end = next((at for at in range(start, len(row)) if at in table), len(row))
            if is_measurement(row[start:end]):
                columns = [at for at in range(start, end) if row[at] != ""]
                for at in columns[: len(columns) - len(self.take(row[start:end], place))]:
                    row[at] = ""
        return row

    def _add(self, key: str, entry: _Entry) -> None:
        subject, _, quantity = key.partition(".")
        sides = [f"{subject}.{side}" for side in _SIDES] if quantity == "size" else []
        for rival in [key, *sides, *[f"{subject}.size"] * (quantity in _SIDES)]:
            earlier = self._entries.get(rival)
            if earlier and (rival, earlier.cells, earlier.unit) != (key, entry.cells, entry.unit):
                raise BadInput(f"{rival} is already given in {earlier.place}", self.file, entry.place)
        self._entries[key] = entry
        if key == "unit":
            self.length_unit = entry.unit

    def to_data(self) -> dict[str, Any]:
        """The keys of a deck file."""
        data: dict[str, Any] = {}
        for key, entry in self._entries.items():
            try:
                if key != "unit":
                    self._put(data, key, entry)
                    deck_from_data(data)
            except (ValueError, BadInput) as error:
                cause = error.cause if isinstance(error, BadInput) else str(error)
                raise BadInput(cause, self.file, f"{entry.place}, {key}") from None
        return data

    def _put(self, data: dict[str, Any], key: str, entry: _Entry) -> None:
        if key in ("name", "origin"):
            data[key] = read_text(entry.cells[0])
            return
        if key == "board.density" and len(entry.cells) == 1 and not entry.unit:
            (cell,) = entry.cells  # the deck's reader knows its unit
            density = f"{cell / cell.divisor} {cell.label}" if isinstance(cell, Labelled) else cell
            data.setdefault("board", {})["density"] = density
            return
        numbers = self._numbers(key, entry)
        subject, _, quantity = key.rpartition(".")
        table = data.setdefault(subject, {}) if subject else data
        if quantity in _SIDES:
            classic_mm = getattr(deck_from_data({}), subject).size_mm
            table.setdefault("size", list(classic_mm))[_SIDES[quantity]] = numbers[0]
        elif quantity == "marks":
            table[quantity] = [numbers[:2], numbers[2:]]
        else:
            table[quantity] = numbers if key in _COUNTS else numbers[0]

    def _numbers(self, key: str, entry: _Entry) -> list[float]:
        count = _COUNTS.get(key, 1)
        cells = entry.cells
        unit = entry.unit
        if count > 1 and len(cells) == 1 and isinstance(cells[0], str):
            parting = "[x×;]" if re.search("[x×;]", cells[0].lower()) else r"[\s\[\],]+(?=[-−\d.])"
            cells = re.split(parting, cells[0].lower().strip("[] "))
        if count > 1 and isinstance(cells[-1], str):  # in `9 x 6 cm`, the unit is that of both
            unit = unit_named(re.split(r"\d", cells[-1])[-1]) or unit
        if len(cells) != count:
            hint = "; if a comma marks decimals, write a point or put the number in quotes"
            raise ValueError(
                f"takes {count} number{'s' * (count > 1)}, not {len(cells)}{hint * (len(cells) > count)}"
            )
        is_plain = key in ("friction", "board.density")
        usual = None if is_plain else GRAM if key.endswith("mass") else self.length_unit or MM
        if unit and not (usual and unit.base == usual.base):
            raise ValueError(f"is not measured in {'grams' if unit.base == 'g' else 'a unit of length'}")
        if not usual:
            return [read_number(cell) for cell in cells]
        return [in_base_unit(cell, unit or usual, self.decimal_marks, largest(key)) for cell in cells]
