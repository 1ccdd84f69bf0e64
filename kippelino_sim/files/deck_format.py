"""The deck format: plain data to a Deck and back, with warnings of what it leaves to classic."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from kippelino_sim.files.boards import BoardBody, read_body
from kippelino_sim.files.deck_art import HELD_IMAGES, IMAGE, add_art, with_read_art
from kippelino_sim.files.io import find_named_file
from kippelino_sim.files.schema import (
    ANYTHING,
    BOARD_ID,
    TEXT,
    TRUTH,
    check_heading,
    join_places,
    number,
    numbers,
    pair,
    read_by,
    read_document,
    reader,
    several,
    table,
)
from kippelino_sim.model.bundled import SCENARIOS
from kippelino_sim.model.deck import COLOURS, Board, BoardStock, Deck, DiscStock, Plate, Point, Ring
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import (
    BOARD_POINTS,
    BOARDS,
    CORNER_RADIUS_MM,
    DECK_POINTS,
    DENSITY_G_CM3,
    DIAMETER_MM,
    FEWEST_BOARDS,
    FRICTION,
    INERTIA_MM2,
    MASS_G,
    MESH_LENGTH_MM,
    MODULUS_GPA,
    SPOT_MM,
    TEXT_LENGTH,
    THICKNESS_MM,
    WIDTH_MM,
)
from kippelino_sim.model.spelling import read_raven, read_word
from kippelino_sim.model.text import listed

FORMAT = "kippelino-deck"
VERSION = 1
BUILTIN_FOLDER = SCENARIOS / "decks"

_MASS_AND_DENSITY = "has both a mass and a density; keep one of them"

COORDINATE = number(SPOT_MM, "mm")
RAVEN = read_by(read_raven)
_POINT = pair(COORDINATE)
_RING = several(_POINT, "points", BOARD_POINTS, least=3)
_SIZE = pair(number(WIDTH_MM, "mm"), "two numbers, [length, width]")
THICKNESS = number(THICKNESS_MM, "mm")
_DIAMETER = number(DIAMETER_MM, "mm")
MASS = number(MASS_G, "g")
_DENSITY = number(DENSITY_G_CM3, "g/cm³")
_ORIGIN = read_by(lambda value: read_word(value, "origin", ("centre", "corner", "center")))
_BOARD = table(
    {
        "id": BOARD_ID,
        "raven": RAVEN,
        "spots": table(dict.fromkeys(COLOURS, _POINT)),
        "outline": _RING,
        "holes": several(_RING, "holes", BOARD_POINTS // 3),
        "mesh": TEXT,
        "svg": TEXT,
        "svg_length": number(MESH_LENGTH_MM, "mm"),
        "image": IMAGE,
        "back_image": IMAGE,
        "mass": MASS,
        "density": _DENSITY,
        "thickness": THICKNESS,
        "mass_centre": numbers(COORDINATE, 3, "three numbers, [x, y, z]"),
        "inertia_per_gram": numbers(number(INERTIA_MM2), 6, "six numbers, [xx, yy, zz, xy, xz, yz]"),
    }
)
_read_deck = reader(
    table(
        {
            "format": ANYTHING,
            "version": ANYTHING,
            # What `kippelino deck --json` says about a deck. It is worked out anew, and never read.
            "estimates": ANYTHING,
            "doubts": ANYTHING,
            "stock": ANYTHING,
            "name": TEXT,
            "friction": number(FRICTION),
            "origin": _ORIGIN,
            "board": table(
                {
                    "size": _SIZE,
                    "thickness": THICKNESS,
                    "mass": MASS,
                    "density": _DENSITY,
                    "corner_radius": number(CORNER_RADIUS_MM, "mm"),
                    "spot_diameter": _DIAMETER,
                    "modulus": number(MODULUS_GPA, "GPa"),
                }
            ),
            "disc": table({"diameter": _DIAMETER, "height": THICKNESS, "mass": MASS}),
            "plate": table(
                {"size": _SIZE, "marks": pair(_POINT, "two points, [[x, y], [x, y]]"), "image": IMAGE}
            ),
            "boards": several(_BOARD, "boards", BOARDS, least=FEWEST_BOARDS),
            "draw_spots": TRUTH,
            "images": HELD_IMAGES,
        }
    )
)


def deck_from_data(
    data: Any,
    file: str | None = None,
    folder: Path | None = None,
    place: str = "",
    *,
    for_free_build: bool = False,
) -> Deck:
    """Validate a deck file's data. Errors name `file` and `place`; other files are looked for in `folder`.

    A free build uses no spots or ravens, and may use plain boards of the stock, so it has fewer warnings.
    """
    check_heading(data, FORMAT, VERSION, file, place)
    given = _read_deck(data, file, place)
    classic = _classic_values()
    values = classic | given
    board, disc, plate = (classic[name] | values[name] for name in ("board", "disc", "plate"))
    if "density" in board and "mass" in given["board"]:
        raise BadInput(_MASS_AND_DENSITY, file, join_places(place, "board"))
    is_from_corner = given.get("origin") == "corner"
    corner_of = board["size"] if is_from_corner and "boards" in given else None
    boards, bodies = _boards(
        values["boards"], board["spot_diameter"], board["size"], corner_of, file, folder, place
    )
    deck = Deck(
        name=values["name"],
        boards=boards,
        friction=values["friction"],
        board=BoardStock(
            board["size"],
            board["thickness"],
            board["mass"],
            board["corner_radius"],
            board["spot_diameter"],
            board.get("modulus", BoardStock.modulus_gpa),
        ),
        disc=DiscStock(disc["diameter"], disc["height"], disc["mass"]),
        plate=Plate(plate["size"], plate["marks"]),
    )
    deck, art_warnings = with_read_art(deck, values, file, folder, place)
    warnings = [] if for_free_build else [*_filled_layouts(deck, given, bodies), *_overridden_keys(deck)]
    if is_from_corner and not any(entry.get("spots") for entry in given.get("boards", ())):
        warnings.append("origin: has no effect, as no board has spots that are given as numbers")
    if file and not place and not for_free_build and "boards" not in given:
        warnings.append("no boards are given, so the ravens and spots of classic's twelve are filled in")
    warnings += by_cause({board_id: list(body.warnings) for board_id, body in bodies.items()})
    volumes_mm3 = {board_id: body.volume_mm3 for board_id, body in bodies.items() if body.volume_mm3}
    entries = zip(boards, values["boards"], strict=True)
    densities = {each.id: entry["density"] for each, entry in entries if "density" in entry}
    if "density" in board and all(each.mass_g or each.id in densities for each in boards):
        warnings.append("board.density: has no effect, as every board has a mass or a density of its own")
    try:
        deck = _with_densities(deck, board.get("density"), densities, volumes_mm3)
    except ValueError as error:
        raise BadInput(str(error), file, join_places(place, "density")) from None
    warnings += borrowed_masses(deck, given, volumes_mm3)
    warnings += art_warnings
    name = given["name"] if "name" in given else _name_after(file, deck, is_whole_file=not place)
    return replace(deck, name=name, warnings=tuple(warnings))


@cache
def _classic_values() -> dict[str, Any]:
    path = BUILTIN_FOLDER / "classic.toml"
    return _read_deck(read_document(path), str(path), "")


def _boards(
    entries: list[dict[str, Any]],
    spot_diameter_mm: float,
    stock_mm: Point,
    corner_of: Point | None,
    file: str | None,
    folder: Path | None,
    place: str,
) -> tuple[tuple[Board, ...], dict[str, BoardBody]]:
    """The boards, and their bodies by id. `corner_of` is the stock's size, if spots are from a corner."""
    boards = []
    bodies: dict[str, BoardBody] = {}
    points = 0
    read_file = cache(partial(_body_from_file, folder, spot_diameter_mm, stock_mm))  # boards often share one
    for index, entry in enumerate(entries):
        try:
            given_spots = frozenset(entry.get("spots", ()) if "svg" in entry else ())
            body = read_body(entry, partial(read_file, given_spots, entry.get("svg_length")))
            board = _board(index, _from_centre(entry, body, corner_of) if corner_of else entry, body)
            if board.id in bodies:
                raise ValueError(
                    f'the id "{board.id}" is already that of card {list(bodies).index(board.id) + 1}'
                )
            points += len(board.outline_mm or ()) + sum(map(len, board.holes_mm))
            if points > DECK_POINTS:
                raise ValueError(f"the deck's outlines pass the limit of {DECK_POINTS:,} points in all")
        except (ValueError, BadInput) as error:
            raise BadInput(str(error), file, join_places(place, f"card {index + 1}")) from None
        boards.append(board)
        bodies[board.id] = body
    return tuple(boards), bodies


def _body_from_file(
    folder: Path | None,
    spot_diameter_mm: float,
    stock_mm: Point,
    given_spots: frozenset[str],
    length_mm: float | None,
    key: str,
    name: str,
) -> BoardBody:
    if key == "svg":
        from kippelino_sim.files.deck_drawings import read_board_drawing

        path = find_named_file(name, folder)
        return read_board_drawing(path, given_spots, spot_diameter_mm, stock_mm, length_mm)
    from kippelino_sim.files.meshes import read_board_mesh

    return read_board_mesh(find_named_file(name, folder))


def _board(index: int, entry: dict[str, Any], body: BoardBody) -> Board:
    if "mass" in entry and "density" in entry:
        raise ValueError(_MASS_AND_DENSITY)
    classic_boards = _classic_values()["boards"]
    fallback = classic_boards[index] if index < len(classic_boards) else {}
    raven = (fallback | entry).get("raven", ())
    spots = fallback.get("spots", {}) | body.spots_mm | entry.get("spots", {})
    missing = [f"spots.{colour}" for colour in COLOURS if colour not in spots] if raven else ["raven"]
    if missing:
        raise ValueError(f"{missing[0]} is missing, and classic has no card {index + 1} to take it from")
    return Board(
        id=entry.get("id", str(index + 1)),
        raven=raven,
        spots_mm=tuple(spots[colour] for colour in COLOURS),
        outline_mm=body.outline_mm,
        holes_mm=body.holes_mm,
        mass_g=entry.get("mass"),
        thickness_mm=body.thickness_mm,
        mass_centre_mm=body.mass_centre_mm,
        inertia_mm2=body.inertia_mm2,
    )


def _from_centre(entry: dict[str, Any], body: BoardBody, stock_mm: Point) -> dict[str, Any]:
    """The entry with its spots measured from the centre, in place of the lower left corner."""
    left, bottom = map(min, zip(*(body.outline_mm or [(-stock_mm[0] / 2, -stock_mm[1] / 2)]), strict=True))
    spots = {
        colour: (round(x + left, 9), round(y + bottom, 9))
        for colour, (x, y) in entry.get("spots", {}).items()
    }
    if any(min(point) < SPOT_MM[0] for point in spots.values()):
        raise ValueError(f"has a spot more than {SPOT_MM[1]:g} mm from its centre")
    return entry | {"spots": spots}


def _name_after(file: str | None, deck: Deck, *, is_whole_file: bool) -> str:
    """The name of a deck that gives none."""
    if not (file and is_whole_file) and deck == deck_from_data(_classic_values()):
        return "classic"
    if not file:
        return "unnamed"
    # A name such as `mine.toml.txt` loses both endings.
    stem = re.sub(r"(?i)(?<=.)\.(?:toml|json|csv|tsv|xlsx|ods|svg)$", "", Path(file).stem)
    return unicodedata.normalize("NFC", stem.encode(errors="replace").decode())[:TEXT_LENGTH].strip()


def check_marks(deck: Deck, file: str | None, place: str = "") -> None:
    """Refuse marks too near for a disc on each. A free build needs none, so it is no part of the format."""
    apart_mm = math.dist(*deck.plate.marks_mm)
    if apart_mm < deck.disc.diameter_mm:
        cause = f"are {apart_mm:g} mm apart, so discs of diameter {deck.disc.diameter_mm:g} mm would overlap"
        raise BadInput(cause, file, join_places(place, "plate.marks"))


def deck_to_data(deck: Deck) -> dict[str, Any]:
    """The deck as a file that needs no other: every key is filled in, and every shape is an outline."""
    data = {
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
            modulus=deck.board.modulus_gpa,
        ),
        "disc": _measures(diameter=deck.disc.diameter_mm, height=deck.disc.height_mm, mass=deck.disc.mass_g),
        "plate": _measures(size=deck.plate.size_mm, marks=deck.plate.marks_mm),
        "boards": [_board_to_data(board) for board in deck.boards],
    }
    return add_art(data, deck)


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
            mass_centre=board.mass_centre_mm,
            inertia_per_gram=board.inertia_mm2,
            outline=board.outline_mm,
            holes=board.holes_mm or None,
        ),
    }


# Volumes, and the masses that a density gives.

_MM3_PER_CM3 = 1000


def _with_densities(
    deck: Deck, stock_density: float | None, own: dict[str, float], volumes_mm3: dict[str, float]
) -> Deck:
    """The deck with the masses that densities give. `own` and `volumes_mm3` are by id. Raises ValueError."""
    stock = deck.board
    if stock_density:
        stock = replace(stock, mass_g=_mass_g(stock_density, _volume_mm3(stock), "a plain board"))
    boards = []
    for board in deck.boards:
        needs_mass = not board.mass_g and (board.outline_mm or board.thickness_mm)
        if density := own.get(board.id, stock_density if needs_mass else None):
            board_mm3 = volumes_mm3.get(board.id) or _volume_mm3(stock, board)
            board = replace(board, mass_g=_mass_g(density, board_mm3, f"card {board.id}"))
        boards.append(board)
    return replace(deck, board=stock, boards=tuple(boards))


def _mass_g(density: float, board_mm3: float, what: str) -> float:
    mass_g = float(f"{density * board_mm3 / _MM3_PER_CM3:.6g}")
    least, most = MASS_G
    if not least <= mass_g <= most:
        raise ValueError(f"makes {what} weigh {mass_g:g} g, and a mass must be from {least:g} to {most:g} g")
    return mass_g


def _volume_mm3(stock: BoardStock, board: Board | None = None) -> float:
    """The volume of a board's outline at its thickness. None stands for a plain board of the stock."""
    if board and board.outline_mm:
        area_mm2 = _ring_area_mm2(board.outline_mm) - sum(map(_ring_area_mm2, board.holes_mm))
    else:
        radius_mm = min(stock.corner_radius_mm, min(stock.size_mm) / 2)
        area_mm2 = math.prod(stock.size_mm) - (4 - math.pi) * radius_mm**2
    return area_mm2 * ((board and board.thickness_mm) or stock.thickness_mm)


def _ring_area_mm2(ring: Ring) -> float:
    following = (*ring[1:], ring[0])
    return abs(sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in zip(ring, following, strict=True))) / 2


# Warnings of what a file leaves to classic unawares, and of keys that have no effect.

_LISTED_BOARDS = 12
_TWICE = 2  # a size that is further than this from classic's no longer goes with classic's mass
_USUAL_DENSITIES = (0.25, 3.0)  # in g/cm³, from light wood to aluminium
_FOR_COMPARISON = "card has about 1, and wood 0.4 to 0.8"


def _filled_layouts(deck: Deck, given: dict[str, Any], bodies: dict[str, BoardBody]) -> Iterator[str]:
    causes = {}
    for board, entry in zip(deck.boards, given.get("boards", ()), strict=False):
        spots = bodies[board.id].spots_mm | entry.get("spots", {})
        colours = [colour for colour in COLOURS if colour not in spots]
        gaps = ["the raven"] * ("raven" not in entry)
        gaps += [f"the {listed(colours)} spot{'s' * (len(colours) > 1)}"] * bool(colours)
        if gaps:
            verb = "are" if len(gaps) > 1 or len(colours) > 1 else "is"
            source = "classic's board at the same place in the list"
            causes[board.id] = [f"{' and '.join(gaps)} {verb} not given, and {verb} filled in from {source}"]
    return by_cause(causes)


def by_cause(causes: dict[str, list[str]]) -> Iterator[str]:
    """From the causes by board id, one warning for all the boards that share a cause."""
    ids_by_cause: dict[str, list[str]] = {}
    for board_id, own in causes.items():
        for cause in own:
            ids_by_cause.setdefault(cause, []).append(board_id)
    return (f"{boards_named(ids)}: {cause}" for cause, ids in ids_by_cause.items())


def boards_named(ids: list[str]) -> str:
    return f"card{'s' * (len(ids) > 1)} {listed(ids, _LISTED_BOARDS)}"


def _overridden_keys(deck: Deck) -> Iterator[str]:
    """Warnings of keys that every board overrides. Classic's values pass, as a saved deck has every key."""
    classic = BoardStock()
    if deck.board.mass_g != classic.mass_g and all(board.mass_g for board in deck.boards):
        yield "board.mass: has no effect, as every board has a mass of its own"
    if deck.board.size_mm != classic.size_mm and all(board.outline_mm for board in deck.boards):
        yield "board.size: has no effect, as every board has an outline of its own"


def borrowed_masses(deck: Deck, given: dict[str, Any], volumes_mm3: dict[str, float]) -> Iterator[str]:
    """Pieces whose mass was meant for another size. `volumes_mm3` has those of boards with hollows."""
    classic = BoardStock()
    causes = {}
    for board in deck.boards:
        if board.mass_g:
            continue
        thickness_mm = board.thickness_mm or deck.board.thickness_mm
        board_mm3 = volumes_mm3.get(board.id) or _volume_mm3(deck.board, board)
        density = _MM3_PER_CM3 * deck.board.mass_g / board_mm3
        if "mass" in given.get("board", ()) or "density" in given.get("board", ()):
            least, most = _USUAL_DENSITIES
            is_odd = thickness_mm != deck.board.thickness_mm and not least <= density <= most
        else:
            is_odd = _is_far(thickness_mm / classic.thickness_mm)
            is_odd |= _is_far(board_mm3 / _volume_mm3(classic))
        if is_odd:
            causes[board.id] = [_density_warning(deck.board.mass_g, thickness_mm, density)]
    yield from by_cause(causes)
    disc = deck.disc
    if "mass" not in given.get("disc", ()) and _is_far(
        _disc_volume_mm3(disc) / _disc_volume_mm3(DiscStock())
    ):
        density = _MM3_PER_CM3 * disc.mass_g / _disc_volume_mm3(disc)
        yield f"disc: {_density_warning(disc.mass_g, disc.height_mm, density)}"


def _is_far(ratio: float) -> bool:
    return not 1 / _TWICE < ratio < _TWICE


def _density_warning(mass_g: float, thickness_mm: float, density: float) -> str:
    return (
        f"with no mass of its own it weighs {mass_g:g} g, which at {thickness_mm:g} mm thick is a density of "
        f"{float(f'{density:.2g}'):g} g/cm³; {_FOR_COMPARISON}"
    )


def _disc_volume_mm3(disc: DiscStock) -> float:
    return math.pi * disc.radius_mm**2 * disc.height_mm


def after_setting(warnings: tuple[str, ...], deck: Deck, key: str) -> tuple[str, ...]:
    """A file's warnings, with those of a density worked out anew for the deck in which `key` was set."""
    subject, _, quantity = key.partition(".")
    start = "card" if subject == "board" else subject
    of_subject = (each for each in warnings if subject in ("board", "disc") and each.startswith(start))
    stale = [each for each in of_subject if each.endswith(_FOR_COMPARISON)]
    if not stale:
        return warnings
    given = {
        name: ["mass"] for name in ("board", "disc") if name != subject or quantity in ("mass", "density")
    }
    fresh = (each for each in borrowed_masses(deck, given, {}) if each.startswith(start))
    return (*(each for each in warnings if each not in stale), *fresh)
