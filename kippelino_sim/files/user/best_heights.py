"""The best height on each deck, kept among the preferences under a checksum of the deck's content.

Users' folders hold these checksums, so what goes into them must never change. That is why each field is
named here: a field that a deck gains later leaves them as they are.
"""

import hashlib
import json
import zlib
from typing import Any

from kippelino_sim.files.user.folder import read_preference, write_preference
from kippelino_sim.model.deck import Deck

_STOCK_FIELDS = ("size_mm", "thickness_mm", "mass_g", "corner_radius_mm", "spot_diameter_mm")
_DISC_FIELDS = ("diameter_mm", "height_mm", "mass_g")
_PLATE_FIELDS = ("size_mm", "marks_mm")
_BOARD_FIELDS = ("id", "raven", "spots_mm", "outline_mm", "holes_mm", "mass_g", "thickness_mm")


def _plain(value: Any) -> Any:
    """15 and 15.0 are one number, as are -0.0 and 0.0."""
    if isinstance(value, tuple | list):
        return [_plain(each) for each in value]
    return value if value is None or isinstance(value, str) else float(value) + 0.0


def deck_key(deck: Deck) -> str:
    """Of all that makes a deck play as it does, and so not of its name or its art."""
    return _key(deck, _uneven_masses(deck))


def _uneven_masses(deck: Deck) -> list[Any]:
    uneven = (board for board in deck.boards if board.mass_centre_mm or board.inertia_mm2)
    return [(board.id, board.mass_centre_mm, board.inertia_mm2) for board in uneven]


def _key(deck: Deck, uneven_masses: list[Any]) -> str:
    parts = [(deck.board, _STOCK_FIELDS), (deck.disc, _DISC_FIELDS), (deck.plate, _PLATE_FIELDS)]
    parts += [(board, _BOARD_FIELDS) for board in deck.boards]
    values = [deck.friction, *([getattr(part, name) for name in names] for part, names in parts)]
    return hashlib.sha256(json.dumps(_plain(values + uneven_masses)).encode()).hexdigest()[:16]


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


class BestHeight:
    """The most boards that have stood on one deck, in practice games or in the others."""

    def __init__(self, deck: Deck, *, practice: bool) -> None:
        prefix = "best-practice-" if practice else "best-"
        self._name = f"{prefix}height-{deck_key(deck)}"
        # Release 1.1.0 left out how a board's mass is spread. Its names are only read, so that decks which
        # differ in that keep what they had, and share nothing new.
        self._old_names = [prefix + _key(deck, [])]
        if not _uneven_masses(deck):
            # Release 1.0.0 had only even boards, and called every deck with no name of its own "classic".
            self._old_names += [prefix + _first_release_key(deck, name) for name in {deck.name, "classic"}]

    def read(self) -> int:
        return max(0, *(read_preference(name, 0) for name in (self._name, *self._old_names)))

    def raise_to(self, boards: int) -> None:
        """Keep this height unless a better one is kept. Raises CannotWrite."""
        best = max(boards, self.read())
        if best > read_preference(self._name, 0):
            write_preference(self._name, best)
