"""A deck's pictures as its file names or holds them. Pillow is loaded only if there are any."""

import base64
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from kippelino_sim.files.io import find_named_file, read_bytes
from kippelino_sim.files.schema import join_places, read_by
from kippelino_sim.model.deck import Art, Deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import (
    ART_BYTES,
    DECK_ART_BYTES,
    DECK_ART_PIXELS,
    MEGABYTE,
)
from kippelino_sim.model.spelling import read_text, shown
from kippelino_sim.model.text import listed

_DATA_URL = re.compile(r"data:[\w/+.-]*;base64,", re.I)
_MOST_STRETCH = 1.05  # a scan cropped by hand is out by less


def _read_source(value: Any) -> str:
    if isinstance(value, str) and _DATA_URL.match(value):
        return value
    if not isinstance(value, str | Path) or not str(value).strip():
        raise ValueError(f"must be the name of a PNG or JPEG file, not {shown(value)}")
    return read_text(str(value))


IMAGE = read_by(_read_source)


def _read_held(value: Any) -> dict[str, str]:
    if not isinstance(value, dict) or not all(_DATA_URL.match(str(each)) for each in value.values()):
        raise ValueError('must be a table of names and pictures, each as "data:image/png;base64,..."')
    return value


HELD_IMAGES = read_by(_read_held)


def with_read_art(
    deck: Deck, values: dict[str, Any], file: str | None, folder: Path | None, place: str
) -> tuple[Deck, list[str]]:
    """The deck with the art that its file's `values` give, and warnings about that art."""
    held = values.get("images", {})
    reader = _Reader(held, file, folder, place)
    boards = tuple(
        replace(
            board,
            front_art=reader.art(entry.get("image"), f"card {number}, image"),
            back_art=reader.art(entry.get("back_image"), f"card {number}, back_image"),
        )
        for number, (board, entry) in enumerate(zip(deck.boards, values["boards"], strict=True), 1)
    )
    plate = replace(deck.plate, art=reader.art(values["plate"].get("image"), "plate.image"))
    deck = replace(deck, boards=boards, plate=plate, draws_spots=values.get("draw_spots", True))
    warnings = [f"images: nothing uses {shown(name)}" for name in held if name not in reader.by_source]
    if not reader.by_source and not deck.draws_spots:
        warnings.append("draw_spots has no effect, as the deck has no pictures of its own")
    return deck, warnings + _stretched(deck)


class _Reader:
    """Reads each picture once, as boards often share one, and keeps the deck within its limits."""

    def __init__(self, held: dict[str, str], file: str | None, folder: Path | None, place: str) -> None:
        self._held = held
        self._file = file
        self._folder = folder
        self._place = place
        self.by_source: dict[str, Art] = {}

    def art(self, source: str | None, place: str) -> Art | None:
        if source is None:
            return None
        if source not in self.by_source:
            try:
                self.by_source[source] = self._read(self._held.get(source, source))
                self._check_totals()
            except (ValueError, BadInput) as error:
                raise BadInput(str(error), self._file, join_places(self._place, place)) from None
        return self.by_source[source]

    def _read(self, source: str) -> Art:
        from kippelino_sim.files.pictures import checked_art

        if start := _DATA_URL.match(source):
            what = "the picture held in this file"
            try:
                data = base64.b64decode(source[start.end() :])
            except ValueError:
                raise ValueError(f"{what} is damaged or cut off") from None
        elif re.match(r"\w\w+://", source):
            raise ValueError(f"{shown(source)} is a web address; save the picture beside this file")
        else:
            path = find_named_file(source, self._folder)
            what = f'the file "{path}"'
            data = read_bytes(path, ART_BYTES)
        try:
            return checked_art(data)
        except ValueError as error:
            raise ValueError(f"{what} {error}") from None

    def _check_totals(self) -> None:
        arts = self.by_source.values()
        if sum(len(art.data) for art in arts) > DECK_ART_BYTES:
            most = f"{DECK_ART_BYTES // MEGABYTE} MB"
        elif sum(art.size_px[0] * art.size_px[1] for art in arts) > DECK_ART_PIXELS:
            most = f"{DECK_ART_PIXELS // 10**6} million pixels"
        else:
            return
        raise ValueError(f"the deck's pictures pass the limit of {most} in all")


def _stretched(deck: Deck) -> list[str]:
    by_cause: dict[str, list[str]] = {}
    for name, art, (length_mm, width_mm) in deck.art_in_use():
        across, down = art.size_px
        stretch = across * width_mm / (down * length_mm)
        if max(stretch, 1 / stretch) > _MOST_STRETCH:
            cause = f"a picture of {across} × {down} pixels is stretched out of shape"
            cause += f" over {length_mm:.4g} × {width_mm:.4g} mm"
            is_sideways = 1 / _MOST_STRETCH < down * width_mm / (across * length_mm) < _MOST_STRETCH
            by_cause.setdefault(cause + "; is it on its side?" * is_sideways, []).append(name)
    return [f"{listed(names, 3)}: {cause}" for cause, names in by_cause.items()]


def add_art(data: dict[str, Any], deck: Deck) -> dict[str, Any]:
    """A deck file's `data`, with each picture held once, at the end. A deck with none gains no key."""
    names = {art: f"picture-{number}" for number, art in enumerate(deck.arts, 1)}
    uses = [(data["plate"], "image", deck.plate.art)]
    for entry, board in zip(data["boards"], deck.boards, strict=True):
        uses += [(entry, "image", board.front_art), (entry, "back_image", board.back_art)]
    for table, key, art in uses:
        if art:
            table[key] = names[art]
    if not deck.draws_spots:
        data["draw_spots"] = False
    if names:
        data["images"] = {name: data_url(art) for art, name in names.items()}
    return data


def data_url(art: Art) -> str:
    kind = "png" if art.data.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(art.data).decode()}"


def with_smaller_art(deck: Deck, most_px: int, most_bytes: int) -> Deck:
    """If its pictures have more than `most_bytes` in all, the large ones become smaller copies."""
    arts = sorted(deck.arts, key=lambda art: len(art.data))
    if sum(len(art.data) for art in arts) <= most_bytes:
        return deck
    from kippelino_sim.files.pictures import smaller_copy

    copies = {}
    for done, art in enumerate(arts):
        copies[art] = smaller_copy(art, most_px, most_bytes // (len(arts) - done))
        most_bytes -= len(copies[art].data)
    return deck.with_art(copies.get)
