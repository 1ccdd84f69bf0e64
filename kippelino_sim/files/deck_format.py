"""The deck format: plain data to a Deck and back."""

import math
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from kippelino_sim.files import limits
from kippelino_sim.files.documents import read_document
from kippelino_sim.files.reading import find_named_file
from kippelino_sim.files.schema import (
    ANYTHING,
    BOARD_ID,
    TEXT,
    check_heading,
    join_places,
    number,
    pair,
    read_by,
    reader,
    several,
    table,
)
from kippelino_sim.files.spelling import read_raven
from kippelino_sim.model.bundled import SCENARIOS
from kippelino_sim.model.deck import COLOURS, Board, BoardStock, Deck, DiscStock, Plate, Ring
from kippelino_sim.model.errors import BadInput

Shape = tuple[Ring | None, tuple[Ring, ...], float | None]  # outline, holes, thickness

FORMAT = "kippelino-deck"
VERSION = 1
BUILTIN_FOLDER = SCENARIOS / "decks"

COORDINATE = number(limits.SPOT_MM, "mm")
RAVEN = read_by(read_raven)
_POINT = pair(COORDINATE)
_RING = several(_POINT, "points", limits.BOARD_POINTS, least=3)
_SIZE = pair(number(limits.WIDTH_MM, "mm"), "two numbers, [length, width]")
_THICKNESS = number(limits.THICKNESS_MM, "mm")
_DIAMETER = number(limits.DIAMETER_MM, "mm")
_MASS = number(limits.MASS_G, "g")
_BOARD = table(
    {
        "id": BOARD_ID,
        "raven": RAVEN,
        "spots": table(dict.fromkeys(COLOURS, _POINT)),
        "outline": _RING,
        "holes": several(_RING, "holes", limits.BOARD_POINTS // 3),
        "mesh": TEXT,
        "mass": _MASS,
        "thickness": _THICKNESS,
    }
)
_read_deck = reader(
    table(
        {
            "format": ANYTHING,
            "version": ANYTHING,
            "name": TEXT,
            "friction": number(limits.FRICTION),
            "board": table(
                {
                    "size": _SIZE,
                    "thickness": _THICKNESS,
                    "mass": _MASS,
                    "corner_radius": number(limits.CORNER_RADIUS_MM, "mm"),
                    "spot_diameter": _DIAMETER,
                }
            ),
            "disc": table({"diameter": _DIAMETER, "height": _THICKNESS, "mass": _MASS}),
            "plate": table({"size": _SIZE, "marks": pair(_POINT, "two points, [[x, y], [x, y]]")}),
            "boards": several(_BOARD, "boards", limits.BOARDS, least=limits.FEWEST_BOARDS),
        }
    )
)


@cache
def _classic_values() -> dict[str, Any]:
    path = BUILTIN_FOLDER / "classic.toml"
    return _read_deck(read_document(path), str(path), "")


def deck_from_data(data: Any, file: str | None = None, folder: Path | None = None, place: str = "") -> Deck:
    """Validate a deck file's data. Errors name `file` and `place`; meshes are looked for from `folder`."""
    check_heading(data, FORMAT, VERSION, file, place)
    given = _read_deck(data, file, place)
    classic = _classic_values()
    values = classic | given
    board, disc, plate = (classic[name] | values[name] for name in ("board", "disc", "plate"))
    return Deck(
        name=values["name"],
        boards=_boards(values["boards"], file, folder, place),
        friction=values["friction"],
        board=BoardStock(
            board["size"], board["thickness"], board["mass"], board["corner_radius"], board["spot_diameter"]
        ),
        disc=DiscStock(disc["diameter"], disc["height"], disc["mass"]),
        plate=Plate(plate["size"], plate["marks"]),
    )


def _boards(
    entries: list[dict[str, Any]], file: str | None, folder: Path | None, place: str
) -> tuple[Board, ...]:
    boards: dict[str, Board] = {}
    points = 0
    read_mesh = cache(partial(_mesh_shape, folder))  # boards often share one
    for index, entry in enumerate(entries):
        try:
            board = _board(index, entry, read_mesh)
            if board.id in boards:
                raise ValueError(
                    f'the id "{board.id}" is already that of board {list(boards).index(board.id) + 1}'
                )
            points += len(board.outline_mm or ()) + sum(map(len, board.holes_mm))
            if points > limits.DECK_POINTS:
                raise ValueError(
                    f"the deck's outlines pass the limit of {limits.DECK_POINTS:,} points in all"
                )
        except (ValueError, BadInput) as error:
            raise BadInput(str(error), file, join_places(place, f"board {index + 1}")) from None
        boards[board.id] = board
    return tuple(boards.values())


def _board(index: int, entry: dict[str, Any], read_mesh: Callable[[str], Shape]) -> Board:
    classic_boards = _classic_values()["boards"]
    fallback = classic_boards[index] if index < len(classic_boards) else {}
    raven = (fallback | entry).get("raven", ())
    spots = fallback.get("spots", {}) | entry.get("spots", {})
    missing = [f"spots.{colour}" for colour in COLOURS if colour not in spots] if raven else ["raven"]
    if missing:
        raise ValueError(f"{missing[0]} is missing, and classic has no board {index + 1} to take it from")
    outline, holes, thickness_mm = _shape(entry, read_mesh)
    return Board(
        id=entry.get("id", str(index + 1)),
        raven=raven,
        spots_mm=tuple(spots[colour] for colour in COLOURS),
        outline_mm=outline,
        holes_mm=holes,
        mass_g=entry.get("mass"),
        thickness_mm=entry.get("thickness", thickness_mm),
    )


def _mesh_shape(folder: Path | None, name: str) -> Shape:
    from kippelino_sim.files.board_meshes import read_board_mesh

    return read_board_mesh(find_named_file(name, folder))


def _shape(entry: dict[str, Any], read_mesh: Callable[[str], Shape]) -> Shape:
    if "mesh" in entry:
        if "outline" in entry or "holes" in entry:
            raise ValueError("has both a mesh and an outline or holes; keep one of them")
        return read_mesh(entry["mesh"])
    if "outline" in entry:
        from kippelino_sim.files.board_shapes import tidy_shape

        return (*tidy_shape(entry["outline"], entry.get("holes", ())), None)
    if entry.get("holes"):
        raise ValueError("has holes, so it needs an outline too")
    return (None, (), None)


def check_marks(deck: Deck, file: str | None, place: str = "") -> None:
    """A game starts with a disc on each mark. A free build does not, so this is no part of the format."""
    apart_mm = math.dist(*deck.plate.marks_mm)
    if apart_mm < deck.disc.diameter_mm:
        cause = f"are {apart_mm:g} mm apart, so discs of diameter {deck.disc.diameter_mm:g} mm would overlap"
        raise BadInput(cause, file, join_places(place, "plate.marks"))


def plain_numbers(value: Any) -> Any:
    """Numbers, or nested tuples of them, as a person writes them: lists, and 15 for 15.0. No bit is lost."""
    if isinstance(value, tuple | list):
        return [plain_numbers(each) for each in value]
    value = float(value)
    return int(value) if value.is_integer() and str(value) != "-0.0" else value


def _measures(**values: Any) -> dict[str, Any]:
    return {key: plain_numbers(value) for key, value in values.items() if value is not None}


def _board_to_data(board: Board) -> dict[str, Any]:
    return {
        "id": board.id,
        "raven": list(board.raven),
        "spots": dict(zip(COLOURS, plain_numbers(board.spots_mm), strict=True)),
        **_measures(
            mass=board.mass_g,
            thickness=board.thickness_mm,
            outline=board.outline_mm,
            holes=board.holes_mm or None,
        ),
    }


def deck_to_data(deck: Deck) -> dict[str, Any]:
    """The deck as a file that needs no other: every key is filled in, and a mesh is given as its outline."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "name": deck.name,
        "friction": plain_numbers(deck.friction),
        "board": _measures(
            size=deck.board.size_mm,
            thickness=deck.board.thickness_mm,
            mass=deck.board.mass_g,
            corner_radius=deck.board.corner_radius_mm,
            spot_diameter=deck.board.spot_diameter_mm,
        ),
        "disc": _measures(diameter=deck.disc.diameter_mm, height=deck.disc.height_mm, mass=deck.disc.mass_g),
        "plate": _measures(size=deck.plate.size_mm, marks=deck.plate.marks_mm),
        "boards": [_board_to_data(board) for board in deck.boards],
    }
