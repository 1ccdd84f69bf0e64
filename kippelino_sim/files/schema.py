"""JSON and TOML files as checked data, with a one-line message for whatever does not fit.

Formats are described with pydantic's core schemas: its models and `TypeAdapter` would add a tenth of a second
to every command's start.
"""

import dataclasses
import json
import re
import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic_core import CoreSchema, ErrorDetails, SchemaValidator, ValidationError, core_schema

from kippelino_sim.files.io import decode_text, read_bytes, too_large
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import JSON_BYTES, JSON_VALUES, MEGABYTE, NESTING, TOML_BYTES, TOML_VALUES
from kippelino_sim.model.spelling import (
    MINUS_SIGNS,
    plain_key,
    read_id,
    read_number,
    read_text,
    read_truth,
    read_word,
    shown,
    unknown,
)

_ITEM_NAMES = {
    "boards": "card",
    "moves": "move",
    "solution": "solution move",
    "pieces": "piece",
    "seats": "seat",
    "recording": "recorded step",
    "earlier": "earlier tower",
}
_VARIANT_MARK = "\0"  # starts the name of a variant, which pydantic puts in an error's place

before = core_schema.no_info_before_validator_function
after = core_schema.no_info_after_validator_function
read_by = core_schema.no_info_plain_validator_function

ANYTHING = core_schema.any_schema()
TEXT = read_by(read_text)
BOARD_ID = read_by(read_id)
TRUTH = read_by(read_truth)


def number(bounds: tuple[float, float], unit: str = "") -> CoreSchema:
    least, most = bounds

    def read(value: Any) -> float:
        if type(value) not in (float, int) or not least <= value <= most:
            value = read_number(value, unit)
            if not least <= value <= most:
                raise ValueError(
                    f"must be from {least:g} to {most:g} {unit}".strip() + f", not {shown(value)}"
                )
        return float(value)

    return read_by(read)


def whole_number(least: int, most: int) -> CoreSchema:
    def read(value: Any) -> int:
        value = read_number(value)
        if value != int(value) or not least <= value <= most:
            raise ValueError(f"must be a whole number from {least} to {most}, not {shown(value)}")
        return int(value)

    return read_by(read)


def word(what: str, choices: Collection[str]) -> CoreSchema:
    return read_by(lambda value: read_word(value, what, choices))


def numbers(item: CoreSchema, count: int, form: str) -> CoreSchema:
    """A list of just that many, which is read as a tuple."""

    def check(value: Any) -> Any:
        if isinstance(value, list | tuple) and len(value) == count:
            return value
        is_split = isinstance(value, list) and count < len(value) <= 2 * count
        is_split = is_split and sum(type(each) is int for each in value) >= 2
        hint = "; inside brackets, write decimals with a point" if is_split else ""
        raise ValueError(f"must be {form}, not {shown(value)}{hint}")

    return before(check, core_schema.tuple_schema([item] * count))


def pair(item: CoreSchema, form: str = "two numbers, [x, y]") -> CoreSchema:
    return numbers(item, 2, form)


def several(item: CoreSchema, what: str, most: int, least: int = 0) -> CoreSchema:
    """A list, which is read as a tuple."""

    def check(value: Any) -> Any:
        if not isinstance(value, list | tuple):
            raise ValueError(f"must be a list of {what}, not {shown(value)}")
        if len(value) > most:
            raise ValueError(f"has {len(value):,} {what}, and the limit is {most:,}")
        if len(value) < least:
            raise ValueError(f"needs at least {least} {what}, and has {len(value)}")
        return value

    return before(check, core_schema.tuple_schema([item], variadic_item_index=0, fail_fast=True))


def table(fields: Mapping[str, CoreSchema], required: Collection[str] = ()) -> CoreSchema:
    """A table with keys in any letter case. One that is left out or null is absent from the result."""
    names = {plain_key(name): name for name in fields}

    def tidy(value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise ValueError(f"must be a table of keys and values, not {shown(value)}")
        tidied = {}
        for key, each in value.items():
            name = key if key in fields else names.get(plain_key(str(key)))
            if name is None:
                raise ValueError(unknown("key", key, fields))
            if name in tidied:
                raise ValueError(f'the key "{name}" is given twice')
            if each is not None:
                tidied[name] = each
        return tidied

    typed = {
        name: core_schema.typed_dict_field(each, required=name in required) for name, each in fields.items()
    }
    return before(tidy, core_schema.typed_dict_schema(typed))


def instance(cls: type, fields: Mapping[str, CoreSchema]) -> CoreSchema:
    """A table that is read as the dataclass `cls`, whose defaults say which keys may be left out.

    A key is its attribute's name without `_mm`, `_deg` or `_id`. One with no attribute is only checked.
    """
    attributes = {re.sub("_(mm|deg|id)$", "", each.name): each for each in dataclasses.fields(cls)}
    required = [key for key, each in attributes.items() if each.default is dataclasses.MISSING]

    def make(values: dict[str, Any]) -> Any:
        return cls(**{each.name: values[key] for key, each in attributes.items() if key in values})

    return after(make, table(fields, required))


def peek(data: Any, name: str) -> Any:
    """One value of a table that has not been validated yet."""
    if not isinstance(data, dict):
        return None
    if name in data:
        return data[name]
    return next((value for key, value in data.items() if plain_key(str(key)) == name), None)


def variants(tag: str, what: str, choices: Mapping[str, CoreSchema]) -> CoreSchema:
    """Tables of several kinds, told apart by the word under the key `tag`."""

    def choose(value: Any) -> str:
        return _VARIANT_MARK + read_word(peek(value, tag), what, choices)

    def check(value: Any) -> Any:
        if peek(value, tag) is None:
            raise ValueError(f'must be a table with the key "{tag}", which is one of {", ".join(choices)}')
        choose(value)
        return value

    marked = {_VARIANT_MARK + name: schema for name, schema in choices.items()}
    return before(check, core_schema.tagged_union_schema(marked, choose))


def check_heading(data: Any, format_name: str, version: int, file: str | None, place: str = "") -> None:
    """Refuse another format or a newer version first, as its keys would only give puzzling errors."""
    found = peek(data, "format")
    if found is not None and not (isinstance(found, str) and plain_key(found) == plain_key(format_name)):
        raise BadInput(f'must be "{format_name}", not {shown(found)}', file, join_places(place, "format"))
    found = peek(data, "version")
    if found is not None and _read_version(found, file, join_places(place, "version")) > version:
        cause = f"{shown(found)} is newer than this program reads (version {version}); update kippelino-sim"
        raise BadInput(cause, file, join_places(place, "version"))


def join_places(*places: str) -> str:
    return ", ".join(filter(None, places))


def _place_of(location: Sequence[str | int]) -> str:
    """("boards", 2, "spots", "red") is `card 3, spots.red`."""
    parts: list[str] = []
    keys: list[str] = []
    for step in location:
        if isinstance(step, int):
            item = _ITEM_NAMES[keys.pop()] if keys and keys[-1] in _ITEM_NAMES else "item"
            parts += [".".join(keys), f"{item} {step + 1}"]
            keys = []
        elif not step.startswith(_VARIANT_MARK):
            keys.append(step)
    return join_places(*parts, ".".join(keys))


def _cause_of(error: ErrorDetails) -> str:
    if error["type"] == "missing":
        return "is missing"
    return str(error["ctx"]["error"]) if error["type"] == "value_error" else error["msg"].lower()


def reader(schema: CoreSchema) -> Callable[[Any, str | None, str], Any]:
    """A function of data, its file and its place there, which gives the clean value or raises BadInput."""
    validator = SchemaValidator(schema)

    def read(data: Any, file: str | None, place: str) -> Any:
        try:
            return validator.validate_python(data)
        except ValidationError as errors:
            first = errors.errors(include_url=False, include_input=False)[0]
            raise BadInput(_cause_of(first), file, join_places(place, _place_of(first["loc"]))) from None

    return read


_read_version = reader(whole_number(1, 10**9))


# Text to plain data and back. Slips of typing that have only one meaning are forgiven.

_TOO_DEEP = f"is nested deeper than the limit of {NESTING} levels"
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
# The TOML parser takes quadratic time and memory over a long dotted key.
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])[ \t]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{NESTING}}}", re.M)
_HELD_PICTURE = re.compile(r"'data:image/\w+;base64,[A-Za-z0-9+/=]++'")  # quick to parse, however long

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_SLIPS = (
    rf"(?P<minus>[{MINUS_SIGNS}](?=\d))"
    r"|(?P<space>[\u00a0\u2007\u2009\u202f\u200b\ufeff])"
    r'|(?P<curly>[“„][^"“”„\n]*+[”“])'
    r"|(?P<truth>\b(?:True|TRUE|False|FALSE)\b)"
    rf"|(?P<decimal>[:=][ \t]*+[-+{MINUS_SIGNS}]?\d++,\d++(?=[ \t]*+(?:[,}}#\n]|\Z)))"
)
# Not compiled until a file needs mending, which few do.
_JSON_SLIPS = rf"{_STRING}|{_SLIPS}|(?P<blank>//[^\n]*+|,(?=\s*+[\]}}]))"
_TOML_SLIPS = rf"{_STRING}|'[^'\n]*+'|#[^\n]*+|{_SLIPS}"
_MENDS: dict[str | None, Callable[[str], str]] = {
    None: str,  # a string or a comment
    "minus": lambda _: "-",
    "space": lambda _: " ",
    "curly": lambda text: f'"{text[1:-1]}"',
    "truth": str.lower,
    "decimal": lambda text: re.sub(f"[{MINUS_SIGNS}]", "-", text).replace(",", "."),
    "blank": lambda text: " " * len(text),
}
_MOST_MENDED_CHARACTERS = MEGABYTE // 2  # nobody types more, and mending is slow


def read_document(path: str | Path) -> Any:
    """The data in a JSON or TOML file. The content decides which it is, as files get renamed."""
    return parse_document(read_bytes(path, JSON_BYTES), path)


def parse_document(data: bytes, path: str | Path) -> Any:
    """As `read_document`, for a file that has been read already."""
    file = str(path)
    text = decode_text(data, file)
    says_json = Path(path).suffix.lower() == ".json"
    if says_json and not text.strip():
        raise BadInput("is empty", file)
    is_json = text.lstrip().startswith(("{", "//")) or (says_json and not re.match(r"\s*(#|\w+\s*=)", text))
    if not is_json and len(data) - sum(map(len, _HELD_PICTURE.findall(text))) > TOML_BYTES:
        raise too_large(TOML_BYTES, file)
    check_value_count(text, JSON_VALUES if is_json else TOML_VALUES, file, is_json=is_json)
    try:
        return _parse_json(text, file) if is_json else _parse_toml(text, file)
    except RecursionError:
        raise BadInput(_TOO_DEEP, file) from None
    except ValueError:  # Python's own limit on the digits of an integer
        raise BadInput("holds a number with thousands of digits", file) from None


def count_values(text: str, *, is_json: bool = True) -> int:
    """At least as many as the text holds. Counted before parsing, as a few bytes can then take a hundred."""
    return sum(map(text.count, ",[{" if is_json else ",[{\n"))


def check_value_count(text: str, most: int, file: str, *, is_json: bool = True) -> None:
    if count_values(text, is_json=is_json) > most:
        raise BadInput(f"holds more than the limit of {most:,} values", file)


def _parse_forgivingly(text: str, parse: Callable[[str], Any], slips: str) -> Any:
    """Parse, mending slips if need be. A mend keeps the length, so an error's line and column stay true."""
    try:
        return parse(text)
    except (json.JSONDecodeError, tomllib.TOMLDecodeError):
        if len(text) > _MOST_MENDED_CHARACTERS:
            raise
    return parse(re.sub(slips, lambda match: _MENDS[match.lastgroup](match[0]), text))


def _parse_json(text: str, file: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        table: dict[str, Any] = {}
        for key, value in pairs:
            if key in table:
                raise BadInput(f"the key {shown(key)} is given twice in one table", file)
            table[key] = value
        return table

    try:
        return _parse_forgivingly(
            text, json.JSONDecoder(object_pairs_hook=without_repeats).decode, _JSON_SLIPS
        )
    except json.JSONDecodeError as error:
        cause = f"not valid JSON: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at')}"
        if not text.rstrip().endswith("}") or error.pos >= len(text.rstrip()):
            cause += "; the file seems to be cut off" if text.lstrip().startswith("{") else ""
        raise BadInput(cause, file, f"line {error.lineno}, column {error.colno}") from None


def _parse_toml(text: str, file: str) -> Any:
    if _DEEP_KEY.search(text):
        raise BadInput(_TOO_DEEP, file)
    try:
        return _parse_forgivingly(text, tomllib.loads, _TOML_SLIPS)
    except tomllib.TOMLDecodeError as error:
        message, _, place = str(error).removesuffix(")").rpartition(" (at ")
        cause = f"not valid TOML: {message[:1].lower()}{message[1:200]}"
        if place == "end of document":
            place = f"line {text.count(chr(10)) + 1}"
            cause = f"{cause}; the file seems to be cut off"
        raise BadInput(cause, file, place) from None


def json_text(value: Any, indent: str = "") -> str:
    """JSON to read and edit by hand: one move, board or recorded step a line."""
    inner = indent + " "
    if isinstance(value, dict) and (not indent or any(map(_has_rows, value.values()))):
        lines = [f"{inner}{json.dumps(key)}: {json_text(each, inner)}" for key, each in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if _has_rows(value):
        return "[\n" + ",\n".join(inner + json_text(each, inner) for each in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _has_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)
