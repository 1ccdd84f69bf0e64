"""Loading and saving towers: files written by hand, and saves with their match and recording."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

from pydantic_core import core_schema

from kippelino_sim.files.checksums import Fingerprints
from kippelino_sim.files.deck_art import with_smaller_art
from kippelino_sim.files.deck_format import check_marks, deck_to_data
from kippelino_sim.files.decks import load_named_deck, read_deck_data
from kippelino_sim.files.io import (
    TOWER_FORMATS,
    CannotWrite,
    check_ending,
    decode_text,
    foreign_kind,
    is_named_as_document,
    is_page,
    is_workbook,
    kind_by_name,
    read_bytes,
    starts_as_document,
    write_atomically,
)
from kippelino_sim.files.pages import embedded_game
from kippelino_sim.files.recording import (
    FREE_PIECE,
    MOVE,
    RECORDING,
    MotionAllowance,
    free_piece_to_data,
    move_to_data,
    step_from_values,
    steps_to_data,
)
from kippelino_sim.files.schema import (
    ANYTHING,
    BOARD_ID,
    TEXT,
    TRUTH,
    after,
    before,
    check_heading,
    count_values,
    instance,
    join_places,
    json_text,
    number,
    pair,
    parse_document,
    peek,
    reader,
    several,
    table,
    whole_number,
    word,
)
from kippelino_sim.model.bundled import SCENARIOS
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import (
    ART_IN_A_SAVE,
    BOARDS,
    COUNT,
    JSON_BYTES,
    JSON_VALUES,
    MATCH_MOVES,
    MOVES,
    PIECES,
    POSITION_MM,
    SEATS,
    TEXT_LENGTH,
    TOWERS,
)
from kippelino_sim.model.moves import FreePiece, HouseRules, Move, PlaceBoard
from kippelino_sim.model.spelling import unknown
from kippelino_sim.model.text import counted
from kippelino_sim.model.tower import (
    EngineStamp,
    HandSetting,
    MatchRecord,
    MatchSetup,
    Mode,
    Puzzle,
    PuzzleKind,
    PuzzleLesson,
    Seat,
    Step,
    Tower,
    TowerFile,
)

FORMAT = "kippelino-tower"
VERSION = 1
ENDINGS = (".json", "")


# The format's keys.

_TOWER_FIELDS = {
    "order": several(BOARD_ID, "boards", BOARDS),
    "moves": several(MOVE, "moves", MOVES),
    "pieces": several(FREE_PIECE, "pieces", PIECES),
    "recorded_for": TEXT,
    "recording": RECORDING,
}

_PUZZLE = instance(
    Puzzle,
    {
        "boards": whole_number(1, BOARDS),
        "solution": several(MOVE, "moves", MOVES),
        "kind": word("kind of puzzle", get_args(PuzzleKind)),
        "idea": TEXT,
        "lesson": word("lesson", get_args(PuzzleLesson)),
    },
)

_SEAT = instance(
    Seat, {"name": TEXT, "builder": TEXT, "hand": word("hand", get_args(HandSetting)), "helper": TRUTH}
)
_SETUP_FIELDS = {
    "seats": several(_SEAT, "seats", SEATS, least=1),
    "mode": word("mode", get_args(Mode)),
    "first_seat": whole_number(0, SEATS - 1),
    "minus_point_limit": whole_number(1, COUNT),
    "seed": core_schema.int_schema(),
}


def _check_match_length(towers: Any) -> Any:
    """Refuse too long a match before its towers are read, which takes far longer than counting."""
    for key in ("moves", "recording", "pieces") if isinstance(towers, list) else ():
        lists = (peek(tower, key) for tower in towers[:TOWERS])
        if sum(len(each) for each in lists if isinstance(each, list)) > MATCH_MOVES:
            raise ValueError(f"has more than the limit of {MATCH_MOVES:,} moves")
    return towers


_MATCH = table(
    {
        **_SETUP_FIELDS,
        "minus_points": several(whole_number(0, COUNT), "scores", SEATS),
        "used_undo": TRUTH,
        "used_hints": TRUTH,
        "loaded_discs": several(pair(number(POSITION_MM, "mm")), "points", 2),
        "catches_used": whole_number(0, COUNT),
        "earlier": before(_check_match_length, several(table(_TOWER_FIELDS), "towers", TOWERS)),
    },
    required=["seats"],
)
_SETTINGS = core_schema.dict_schema(TEXT, core_schema.float_schema(allow_inf_nan=False), max_length=1_000)
_ENGINE = after(
    lambda stamp: EngineStamp(stamp["name"], stamp["build"], tuple(stamp.get("settings", {}).items())),
    table({"name": TEXT, "build": TEXT, "settings": _SETTINGS}, required=["name", "build"]),
)
_RULES = instance(
    HouseRules, {"adjustments": whole_number(0, COUNT), "holding": TRUTH, "catches": whole_number(0, COUNT)}
)
_read_file = reader(
    table(
        {
            "format": ANYTHING,
            "version": ANYTHING,
            "title": TEXT,
            "deck": ANYTHING,
            "rules": _RULES,
            **_TOWER_FIELDS,
            "engine": _ENGINE,
            "match": _MATCH,
            "puzzle": _PUZZLE,
        }
    )
)
_read_deck_name = reader(TEXT)


# Loading.


def open_tower(name_or_path: str | Path) -> TowerFile:
    """A tower file, or else the built-in tower of that name."""
    builtin = builtin_towers().get(str(name_or_path))
    return load_tower(builtin if builtin and not Path(name_or_path).is_file() else name_or_path)


def builtin_towers() -> dict[str, Path]:
    return {path.stem: path for path in sorted((SCENARIOS / "towers").glob("*.json"))}


def load_tower(path: str | Path) -> TowerFile:
    """Read a tower file, in JSON or TOML, or a replay page. Its moves are not judged here."""
    file = str(path)
    content = read_bytes(path, JSON_BYTES)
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


def _tower_of_page(content: bytes, file: str) -> TowerFile:
    """The tower in a replay page. That comes from someone else, so it may name no other file."""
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


def tower_from_data(data: Any, file: str | None = None, folder: Path | None = None) -> TowerFile:
    """Validate a tower file's data. Errors name `file`; a deck or a mesh is looked for from `folder`."""
    check_heading(data, FORMAT, VERSION, file)
    values = _read_file(data, file, "")
    is_free_build = "pieces" in values
    deck = _deck(values.get("deck", "classic"), file, folder, for_free_build=is_free_build)
    if not is_free_build:
        check_marks(deck, file, "deck")
    tower_format = _TowerFormat(deck, values.get("rules", HouseRules()), file)
    match = _match(values["match"], tower_format) if "match" in values else None
    build = tower_format.from_values(values)
    if "puzzle" in values:
        _check_puzzle(values["puzzle"], build, file)
    return TowerFile(
        deck,
        build,
        tower_format.rules,
        match,
        values.get("engine"),
        values.get("title"),
        tuple(_idle_keys(values)) if is_free_build else (),
        values.get("puzzle"),
    )


def _deck(value: Any, file: str | None, folder: Path | None, *, for_free_build: bool) -> Deck:
    if isinstance(value, dict):
        return read_deck_data(value, file, folder, "deck", for_free_build=for_free_build)
    return load_named_deck(_read_deck_name(value, file, "deck"), folder, file, for_free_build=for_free_build)


def _match(values: dict[str, Any], tower_format: _TowerFormat) -> MatchRecord:
    setup = MatchSetup(**{key: values[key] for key in _SETUP_FIELDS if key in values})
    seats = len(setup.seats)
    tower_format.seats = seats
    minus_points = values.get("minus_points", (0,) * seats)
    earlier = values.get("earlier", ())
    if setup.first_seat >= seats:
        raise BadInput(f"must be from 0 to {seats - 1}", tower_format.file, "match.first_seat")
    if len(minus_points) != seats:
        raise BadInput(
            f"must have one score for each of the {seats} seats", tower_format.file, "match.minus_points"
        )
    return MatchRecord(
        setup,
        minus_points,
        tuple(
            tower_format.from_values(each, f"match, earlier tower {count}")
            for count, each in enumerate(earlier, 1)
        ),
        values.get("used_undo", False),
        values.get("used_hints", False),
        values.get("loaded_discs", ()),
        values.get("catches_used", 0),
    )


def _check_puzzle(puzzle: Puzzle, start: Tower, file: str | None) -> None:
    """Refuse a puzzle for any fault that shows without playing it."""
    if start.free_pieces is not None:
        raise BadInput('needs a start that is built by "moves"; a free build has no turns', file, "puzzle")
    left = max(0, len(start.order) - _boards_in(start.moves))
    if puzzle.boards > left:
        cause = f"is {puzzle.boards}, but the start leaves {counted(left, 'board')} in the pile"
        raise BadInput(cause, file, "puzzle.boards")
    if (laid := _boards_in(puzzle.solution)) != puzzle.boards:
        cause = f"lays {counted(laid, 'board')}, but the puzzle asks for {puzzle.boards}"
        raise BadInput(cause, file, "puzzle.solution")


def _boards_in(moves: Sequence[Move]) -> int:
    return sum(isinstance(move, PlaceBoard) for move in moves)


def _idle_keys(free_build: dict[str, Any]) -> Iterator[str]:
    """Warnings of keys that a free build does not use. A save always has `rules`, so the usual ones pass."""
    if "order" in free_build:
        yield "order: has no effect on a free build, where each piece names its board"
    if free_build.get("rules", HouseRules()) != HouseRules():
        yield "rules: have no effect on a free build"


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


def builtin_puzzles(suffix: str = ".json") -> list[Path]:
    """The puzzles' files, the easiest first. Iceberg's have the suffix `.iceberg`."""
    return sorted((SCENARIOS / "puzzles").glob(f"*{suffix}"))


# Saving.


def save_tower(tower: TowerFile, path: str | Path) -> None:
    """Write JSON, atomically. A name that promises another format is refused."""
    check_ending(path, ENDINGS)
    write_atomically(path, tower_to_bytes(tower, str(path)))


def tower_to_bytes(tower: TowerFile, file: str = "the save") -> bytes:
    """The content of the tower's file. Raises CannotWrite rather than give one too large to be read again."""
    text = json_text(tower_to_data(tower)) + "\n"
    data = text.encode(errors="replace")
    earlier = tower.match.earlier if tower.match else ()
    for count, most, what in [
        (len(data), JSON_BYTES, "bytes"),
        (count_values(text), JSON_VALUES, "values"),
        (len(tower.build.moves), MOVES, "moves in a tower"),
        (sum(len(build.moves) for build in earlier), MATCH_MOVES, "moves in a match"),
        (len(earlier), TOWERS, "towers"),
    ]:
        if count > most:
            raise CannotWrite(file, f"it would pass the limit of {most:,} {what}")
    return data


def tower_to_data(tower: TowerFile) -> dict[str, Any]:
    """A tower file that needs no other. What people read and edit comes first, and the recordings last."""
    tower_format = _TowerFormat(tower.deck, tower.rules)
    build = tower_format.to_data(tower.build)
    engine = tower.engine
    data = {
        "format": FORMAT,
        "version": VERSION,
        "title": tower.title and tower.title[:TEXT_LENGTH],
        "rules": _rules_to_data(tower.rules),
        **{key: build.pop(key, None) for key in ("order", "moves", "pieces")},
        "puzzle": tower.puzzle and _puzzle_to_data(tower.puzzle),
        "deck": deck_to_data(with_smaller_art(tower.deck, *ART_IN_A_SAVE)),
        "engine": engine and {"name": engine.name, "build": engine.build, "settings": dict(engine.settings)},
        "match": tower.match and _match_to_data(tower.match, tower_format),
        **build,
    }
    return {key: value for key, value in data.items() if value is not None}


def _rules_to_data(rules: HouseRules) -> dict[str, Any]:
    """The usual catches are left out, so that a release which has none still opens the file."""
    data = asdict(rules)
    if rules.catches == HouseRules().catches:
        del data["catches"]
    return data


def _puzzle_to_data(puzzle: Puzzle) -> dict[str, Any]:
    data = {
        "kind": puzzle.kind,
        "idea": puzzle.idea,
        "lesson": puzzle.lesson,
        "boards": puzzle.boards,
        "solution": list(map(move_to_data, puzzle.solution)),
    }
    return {key: value for key, value in data.items() if value is not None}


def _match_to_data(match: MatchRecord, tower_format: _TowerFormat) -> dict[str, Any]:
    return asdict(match.setup) | {
        "seats": [asdict(seat) | {"name": seat.name[:TEXT_LENGTH]} for seat in match.setup.seats],
        "minus_points": list(match.minus_points),
        "used_undo": match.used_undo,
        "used_hints": match.used_hints,
        **({"loaded_discs": list(map(list, match.loaded_mm))} if match.loaded_mm else {}),
        **({"catches_used": match.catches_used} if match.catches_used else {}),
        # The latest towers have the first claim on the room for motions.
        "earlier": [tower_format.to_data(build) for build in reversed(match.earlier)][::-1],
    }


@dataclass
class _TowerFormat:
    """Reads or writes the towers of one file, which share a deck, house rules and the limits."""

    deck: Deck
    rules: HouseRules
    file: str | None = None
    seats: int = SEATS
    allowance: MotionAllowance = field(default_factory=MotionAllowance)

    @cached_property
    def _fingerprints(self) -> Fingerprints:
        return Fingerprints(self.deck, self.rules)

    def to_data(self, build: Tower) -> dict[str, Any]:
        data: dict[str, Any]
        if build.free_pieces is None:
            data = {
                "order": list(build.order or self.deck.ids),
                "moves": list(map(move_to_data, build.moves)),
            }
        else:
            data = {"pieces": list(map(free_piece_to_data, build.free_pieces))}
        if build.steps is not None:
            data["recorded_for"] = self._fingerprints.of(build)
            data["recording"] = steps_to_data(build.steps, self.allowance)
        return data

    def from_values(self, values: dict[str, Any], place: str = "") -> Tower:
        """The tower of a table that was read with _TOWER_FIELDS."""
        if "pieces" in values and values.get("moves"):
            raise BadInput('has both "moves" and "pieces"; a tower is one or the other', self.file, place)
        build = Tower(
            order=self._order(values.get("order", self.deck.ids), join_places(place, "order")),
            moves=values.get("moves", ()),
            free_pieces=self._free_pieces(values["pieces"], place) if "pieces" in values else None,
        )
        if "recording" not in values:
            return build
        unedited = values.get("recorded_for") == self._fingerprints.of(build)
        steps = self._steps(values["recording"], place, unedited=unedited)
        moves = build.moves if build.free_pieces is None else (None,)
        if unedited and tuple(step.move for step in steps) == moves:
            return replace(build, steps=steps)
        return replace(build, stale_steps=steps)

    def _board_id(self, name: str, place: str) -> str:
        ids = self.deck.ids
        alike = [name] if name in ids else [each for each in ids if each.casefold() == name.casefold()]
        if len(alike) != 1:
            raise BadInput(unknown("card", name, ids), self.file, place)
        return alike[0]

    def _order(self, names: Sequence[str], place: str) -> tuple[str, ...]:
        order = tuple(self._board_id(name, place) for name in names)
        for board_id in order:
            if order.count(board_id) > 1:
                raise BadInput(f'must name every card once, but repeats "{board_id}"', self.file, place)
        if missing := [f'"{board_id}"' for board_id in self.deck.ids if board_id not in order]:
            raise BadInput(f"must name every card once, but lacks {', '.join(missing)}", self.file, place)
        return order

    def _free_pieces(self, pieces: Sequence[FreePiece], place: str) -> tuple[FreePiece, ...]:
        named = list(pieces)
        for index, piece in enumerate(pieces):
            if piece.board_id:
                where = join_places(place, f"piece {index + 1}, board")
                named[index] = replace(piece, board_id=self._board_id(piece.board_id, where))
        return tuple(named)

    def _steps(self, recording: Sequence[dict[str, Any]], place: str, *, unedited: bool) -> tuple[Step, ...]:
        steps: list[Step] = []
        most_pieces = PIECES if len(recording) == 1 else 3 * BOARDS
        for count, values in enumerate(recording, 1):
            try:
                step = step_from_values(values, steps[-1].pieces if steps else (), self.allowance)
                if len(step.placed) > most_pieces or step.seat >= self.seats:
                    raise ValueError("it has more pieces or players than the game")
                if unedited and any(name and name not in self.deck.ids for _, name in values.get("new", ())):
                    raise ValueError("it has a board that is not in the deck")
            except ValueError as error:
                cause = f'{error}; remove "recording" to simulate the tower again'
                raise BadInput(cause, self.file, join_places(place, f"recorded step {count}")) from None
            steps.append(step)
        return tuple(steps)
