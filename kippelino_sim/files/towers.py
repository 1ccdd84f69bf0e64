"""Loading and saving towers: files written by hand, and saves with their match and recording."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

from pydantic_core import core_schema

from kippelino_sim.files.common import limits
from kippelino_sim.files.common.atomic import CannotWrite, write_atomically
from kippelino_sim.files.common.documents import count_values, json_text, parse_document
from kippelino_sim.files.common.file_kinds import (
    TOWER_FORMATS,
    check_ending,
    foreign_kind,
    is_named_as_document,
    is_workbook,
    kind_by_name,
    starts_as_document,
)
from kippelino_sim.files.common.pages import embedded_game, is_page
from kippelino_sim.files.common.reading import decode_text, read_bytes
from kippelino_sim.files.common.schema import (
    ANYTHING,
    TEXT,
    TRUTH,
    after,
    before,
    check_heading,
    number,
    pair,
    peek,
    reader,
    several,
    table,
    whole_number,
    word,
)
from kippelino_sim.files.deck.deck_art import with_smaller_art
from kippelino_sim.files.deck.deck_format import check_marks
from kippelino_sim.files.decks import deck_from_data, deck_to_data, load_named_deck
from kippelino_sim.files.tower.build_format import BUILD_FIELDS, BuildFormat
from kippelino_sim.files.tower.puzzle_format import PUZZLE, check_puzzle, puzzle_to_data
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.moves import HouseRules
from kippelino_sim.model.tower import EngineStamp, HandSetting, MatchRecord, MatchSetup, Mode, Seat, Tower

FORMAT = "kippelino-tower"
VERSION = 1
ENDINGS = (".json", "")

_MOST_POINTS = limits.COUNT


def _check_match_length(towers: Any) -> Any:
    """Before the towers are read, which takes far longer than counting."""
    for key in ("moves", "recording", "pieces") if isinstance(towers, list) else ():
        lists = (peek(tower, key) for tower in towers[: limits.TOWERS])
        if sum(len(each) for each in lists if isinstance(each, list)) > limits.MATCH_MOVES:
            raise ValueError(f"has more than the limit of {limits.MATCH_MOVES:,} moves")
    return towers


_SEAT = table(
    {"name": TEXT, "builder": TEXT, "hand": word("hand", get_args(HandSetting)), "helper": TRUTH},
    required=["name"],
)
_SETUP_FIELDS = {
    "seats": several(after(lambda seat: Seat(**seat), _SEAT), "seats", limits.SEATS, least=1),
    "mode": word("mode", get_args(Mode)),
    "first_seat": whole_number(0, limits.SEATS - 1),
    "minus_point_limit": whole_number(1, _MOST_POINTS),
    "seed": core_schema.int_schema(),
}
_MATCH = table(
    {
        **_SETUP_FIELDS,
        "minus_points": several(whole_number(0, _MOST_POINTS), "scores", limits.SEATS),
        "used_undo": TRUTH,
        "used_hints": TRUTH,
        "loaded_discs": several(pair(number(limits.POSITION_MM, "mm")), "points", 2),
        "earlier": before(_check_match_length, several(table(BUILD_FIELDS), "towers", limits.TOWERS)),
    },
    required=["seats"],
)
_SETTINGS = core_schema.dict_schema(TEXT, core_schema.float_schema(allow_inf_nan=False), max_length=1_000)
_ENGINE = table({"name": TEXT, "build": TEXT, "settings": _SETTINGS}, required=["name", "build"])
_RULES = table({"adjustments": whole_number(0, _MOST_POINTS), "holding": TRUTH})
_read_tower = reader(
    table(
        {
            "format": ANYTHING,
            "version": ANYTHING,
            "title": TEXT,
            "deck": ANYTHING,
            "rules": after(lambda rules: HouseRules(**rules), _RULES),
            **BUILD_FIELDS,
            "engine": after(
                lambda stamp: EngineStamp(
                    stamp["name"], stamp["build"], tuple(stamp.get("settings", {}).items())
                ),
                _ENGINE,
            ),
            "match": _MATCH,
            "puzzle": PUZZLE,
        }
    )
)
_read_deck_name = reader(TEXT)


def load_tower(path: str | Path) -> Tower:
    """Read a tower file, in JSON or TOML, or a replay page. Its moves are not judged here."""
    file = str(path)
    content = read_bytes(path, limits.JSON_BYTES)
    if is_page(content):
        return _tower_of_page(content, file)
    if kind := _other_kind(content, file):
        raise BadInput(f"is {kind}; {TOWER_FORMATS}", file)
    data = parse_document(content, path)
    if data == {}:
        raise BadInput("is empty", file)
    if peek(data, "boards") is not None and peek(data, "moves") is None and peek(data, "pieces") is None:
        raise BadInput("is a deck, not a tower", file)
    return tower_from_data(data, file, Path(path).parent)


def _tower_of_page(content: bytes, file: str) -> Tower:
    """A page comes from someone else, so it gets no folder in which to name other files."""
    game = embedded_game(content, file)
    if game.kind != "tower":
        raise BadInput(
            "is the replay page of an Iceberg game, not of a tower; `kippelino replay` opens it", file
        )
    try:
        data = parse_document(game.json_text.encode(), "tower.json")
    except BadInput as error:
        raise BadInput(
            "is a replay page whose tower is damaged; ask for it to be sent again", file
        ) from error
    return tower_from_data(data, file)


def _other_kind(content: bytes, file: str) -> str | None:
    """What the file is, if not JSON or TOML."""
    if is_workbook(content):
        return "a workbook or another archive"
    if (kind := foreign_kind(content)) or is_named_as_document(file):
        return kind
    with suppress(BadInput):
        if starts_as_document(decode_text(content, file)):
            return None
    return kind_by_name(file)


def tower_from_data(data: Any, file: str | None = None, folder: Path | None = None) -> Tower:
    """Validate a tower file's data. Errors name `file`; a deck or a mesh is looked for from `folder`."""
    check_heading(data, FORMAT, VERSION, file)
    values = _read_tower(data, file, "")
    is_free_build = "pieces" in values
    deck = _deck(values.get("deck", "classic"), file, folder, for_free_build=is_free_build)
    if not is_free_build:
        check_marks(deck, file, "deck")
    builds = BuildFormat(deck, values.get("rules", HouseRules()), file)
    match = _match(values["match"], builds) if "match" in values else None
    build = builds.from_values(values)
    if "puzzle" in values:
        check_puzzle(values["puzzle"], build, file)
    return Tower(
        deck,
        build,
        builds.rules,
        match,
        values.get("engine"),
        values.get("title"),
        tuple(_idle_keys(values)) if is_free_build else (),
        values.get("puzzle"),
    )


def _idle_keys(free_build: dict[str, Any]) -> Iterator[str]:
    """A save always has `rules`, so the usual ones are let pass."""
    if "order" in free_build:
        yield "order: has no effect on a free build, where each piece names its board"
    if free_build.get("rules", HouseRules()) != HouseRules():
        yield "rules: have no effect on a free build"


def _deck(value: Any, file: str | None, folder: Path | None, *, for_free_build: bool) -> Deck:
    if isinstance(value, dict):
        return deck_from_data(value, file, folder, "deck", for_free_build=for_free_build)
    return load_named_deck(_read_deck_name(value, file, "deck"), folder, file, for_free_build=for_free_build)


def _match(values: dict[str, Any], builds: BuildFormat) -> MatchRecord:
    setup = MatchSetup(**{key: values[key] for key in _SETUP_FIELDS if key in values})
    seats = len(setup.seats)
    builds.seats = seats
    minus_points = values.get("minus_points", (0,) * seats)
    earlier = values.get("earlier", ())
    if setup.first_seat >= seats:
        raise BadInput(f"must be from 0 to {seats - 1}", builds.file, "match.first_seat")
    if len(minus_points) != seats:
        raise BadInput(
            f"must have one score for each of the {seats} seats", builds.file, "match.minus_points"
        )
    return MatchRecord(
        setup,
        minus_points,
        tuple(
            builds.from_values(each, f"match, earlier tower {number}")
            for number, each in enumerate(earlier, 1)
        ),
        values.get("used_undo", False),
        values.get("used_hints", False),
        values.get("loaded_discs", ()),
    )


def _match_to_data(match: MatchRecord, builds: BuildFormat) -> dict[str, Any]:
    return asdict(match.setup) | {
        "seats": [asdict(seat) | {"name": seat.name[: limits.TEXT_LENGTH]} for seat in match.setup.seats],
        "minus_points": list(match.minus_points),
        "used_undo": match.used_undo,
        "used_hints": match.used_hints,
        **({"loaded_discs": list(map(list, match.loaded_mm))} if match.loaded_mm else {}),
        # The latest towers have the first claim on the room for motions.
        "earlier": [builds.to_data(build) for build in reversed(match.earlier)][::-1],
    }


def tower_to_data(tower: Tower) -> dict[str, Any]:
    """A tower file that needs no other. What people read and edit comes first, and the recordings last."""
    builds = BuildFormat(tower.deck, tower.rules)
    build = builds.to_data(tower.build)
    engine = tower.engine
    data = {
        "format": FORMAT,
        "version": VERSION,
        "title": tower.title and tower.title[: limits.TEXT_LENGTH],
        "rules": asdict(tower.rules),
        **{key: build.pop(key, None) for key in ("order", "moves", "pieces")},
        "puzzle": tower.puzzle and puzzle_to_data(tower.puzzle),
        "deck": deck_to_data(with_smaller_art(tower.deck, *limits.ART_IN_A_SAVE)),
        "engine": engine and {"name": engine.name, "build": engine.build, "settings": dict(engine.settings)},
        "match": tower.match and _match_to_data(tower.match, builds),
        **build,
    }
    return {key: value for key, value in data.items() if value is not None}


def tower_to_bytes(tower: Tower, file: str = "the save") -> bytes:
    """The content of the tower's file. Raises CannotWrite rather than give one too large to be read again."""
    text = json_text(tower_to_data(tower)) + "\n"
    data = text.encode(errors="replace")
    earlier = tower.match.earlier if tower.match else ()
    for count, most, what in [
        (len(data), limits.JSON_BYTES, "bytes"),
        (count_values(text), limits.JSON_VALUES, "values"),
        (len(tower.build.moves), limits.MOVES, "moves in a tower"),
        (sum(len(build.moves) for build in earlier), limits.MATCH_MOVES, "moves in a match"),
        (len(earlier), limits.TOWERS, "towers"),
    ]:
        if count > most:
            raise CannotWrite(file, f"it would pass the limit of {most:,} {what}")
    return data


def save_tower(tower: Tower, path: str | Path) -> None:
    """Write JSON, atomically. A name that promises another format is refused."""
    check_ending(path, ENDINGS)
    write_atomically(path, tower_to_bytes(tower, str(path)))
