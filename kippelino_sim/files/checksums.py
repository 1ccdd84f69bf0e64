"""The checksums that users' files hold, as this release and earlier ones work them out.

What goes into them must never change, or a save would lose its recording and a deck its best heights.
That is why each field is named here: one that a deck gains later leaves them as they are.
"""

import hashlib
import json
import zlib
from array import array
from collections.abc import Sequence
from typing import Any

from kippelino_sim.model.deck import Deck
from kippelino_sim.model.moves import HouseRules
from kippelino_sim.model.tower import Tower

_STOCK_FIELDS = ("size_mm", "thickness_mm", "mass_g", "corner_radius_mm", "spot_diameter_mm")
_DISC_FIELDS = ("diameter_mm", "height_mm", "mass_g")
_PLATE_FIELDS = ("size_mm", "marks_mm")
_BOARD_FIELDS = ("id", "raven", "spots_mm", "outline_mm", "holes_mm", "mass_g", "thickness_mm")


def deck_key(deck: Deck) -> str:
    """What a deck's heights are filed under. It covers all that makes the deck play, not its name or art."""
    return _key(deck, _uneven_masses(deck))


def _key(deck: Deck, uneven_masses: list[Any]) -> str:
    parts = [(deck.board, _STOCK_FIELDS), (deck.disc, _DISC_FIELDS), (deck.plate, _PLATE_FIELDS)]
    parts += [(board, _BOARD_FIELDS) for board in deck.boards]
    values = [deck.friction, *([getattr(part, name) for name in names] for part, names in parts)]
    return hashlib.sha256(json.dumps(_plain(values + uneven_masses)).encode()).hexdigest()[:16]


def _plain(value: Any) -> Any:
    """15 and 15.0 are one number, as are -0.0 and 0.0."""
    if isinstance(value, tuple | list):
        return [_plain(each) for each in value]
    return value if value is None or isinstance(value, str) else float(value) + 0.0


def _uneven_masses(deck: Deck) -> list[Any]:
    uneven = (board for board in deck.boards if board.mass_centre_mm or board.inertia_mm2)
    return [(board.id, board.mass_centre_mm, board.inertia_mm2) for board in uneven]


def old_deck_keys(deck: Deck) -> list[str]:
    """What earlier releases filed the deck's heights under. Decks may share these, so they are only read."""
    keys = [_key(deck, [])]  # release 1.1.0 left out how a board's mass is spread
    if not _uneven_masses(deck):
        # Release 1.0.0 had only even boards, and called every deck with no name of its own "classic".
        keys += [_first_release_key(deck, name) for name in {deck.name, "classic"}]
    return keys


def _first_release_key(deck: Deck, name: str) -> str:
    """Release 1.0.0 took the checksum of `repr(deck)`, which is spelled out here as it was then."""

    def spelled(part: object, names: tuple[str, ...]) -> str:
        return ", ".join(f"{each}={getattr(part, each)!r}" for each in names)

    boards = ", ".join(f"Board({spelled(board, _BOARD_FIELDS)})" for board in deck.boards)
    text = (
        f"Deck(name={name!r}, boards=({boards}), friction={deck.friction!r}, "
        f"board=BoardStock({spelled(deck.board, _STOCK_FIELDS)}), "
        f"disc=DiscStock({spelled(deck.disc, _DISC_FIELDS)}), "
        f"plate=Plate({spelled(deck.plate, _PLATE_FIELDS)}))"
    )
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


class Fingerprints:
    """Tell whether a save was edited: each is of all but the moves that a recording depends on."""

    def __init__(self, deck: Deck, rules: HouseRules) -> None:
        stock, disc = deck.board, deck.disc
        numbers = [deck.friction, stock.thickness_mm, stock.mass_g, stock.corner_radius_mm]
        numbers += [stock.spot_diameter_mm, disc.diameter_mm, disc.height_mm, disc.mass_g]
        numbers += [rules.adjustments, rules.holding]
        points = [stock.size_mm, deck.plate.size_mm, *deck.plate.marks_mm]
        for board in deck.boards:
            numbers += [board.mass_g or 0, board.thickness_mm or 0]
            numbers += [*(board.mass_centre_mm or ()), *(board.inertia_mm2 or ())]
            for ring in (board.spots_mm, board.outline_mm or (), *board.holes_mm):
                points += ring
        words = [word for board in deck.boards for word in (board.id, *board.raven)]
        self._of_deck = _checksum([*numbers, *(each for point in points for each in point)], words)
        self._ids = deck.ids

    def of(self, tower: Tower) -> str:
        pieces = tower.free_pieces or ()
        numbers = [each for piece in pieces for each in (*piece.at_mm, piece.angle_deg)]
        words = [f"{piece.kind} {piece.board_id or ''}" for piece in pieces]
        return f"crc32:{_checksum(numbers, words or tower.order or self._ids, self._of_deck):08x}"


def _checksum(numbers: Sequence[float], words: Sequence[str], start: int = 0) -> int:
    # Adding zero makes -0.0 plain 0.0, as some JSON tools do.
    text = repr([each + 0.0 for each in array("d", numbers)]) + "\0".join(words)
    return zlib.crc32(text.encode(errors="replace"), start)
