"""A whole deck on one sheet: a true-size SVG to edit or to cut, or a contact sheet to look at.

`files/deck_drawings.py` reads the SVG back.
"""

import io
import json
import math
import re
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from PIL import Image

from kippelino_sim.analysis.deck import estimates, measurements
from kippelino_sim.files import decks
from kippelino_sim.files.deck_art import data_url
from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.files.deck_sheet import (
    CUTS_LAYER,
    NAMESPACE,
    PLATE_MARKS,
    PLATE_OUTLINE,
    SPOTS_LAYER,
    label_text,
    outline_data,
    part_id,
)
from kippelino_sim.files.io import write_atomically
from kippelino_sim.files.pictures import smaller_copy
from kippelino_sim.files.svg import NOTE_CLASS
from kippelino_sim.files.svg_document import INKSCAPE_NAMESPACE, SVG_NAMESPACE, XLINK_NAMESPACE
from kippelino_sim.model.deck import COLOURS, Art, Board, Deck, Point
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.geometry import board_rings, plate_ring
from kippelino_sim.model.limits import MEGABYTE, SVG_SHAPES
from kippelino_sim.render.art import (
    COLOUR_RGB,
    INK,
    PAPER,
    board_back,
    board_front,
    extent_mm,
    placed,
    plate_face,
    ringed,
    symbol_outline,
)
from kippelino_sim.render.scene import Rgb
from kippelino_sim.render.text import shortened, text_mask

_NAMESPACES = {
    "xmlns": SVG_NAMESPACE,
    "xmlns:xlink": XLINK_NAMESPACE,
    "xmlns:inkscape": INKSCAPE_NAMESPACE,
    "xmlns:sodipodi": "http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd",
    "xmlns:kippelino": NAMESPACE,
}
_GAP_MM = 10
_TEXT_MM = 3.5
_PX_PER_MM = 12  # just over 300 dpi
_MOST_PX = 2400  # along one piece
_ART_BYTES = 8 * MEGABYTE  # with the deck's own pictures, the file stays within the reader's limit
_CUT = {"fill": "none", "fill-rule": "evenodd", "stroke": "#ff0000", "stroke-width": "0.1"}

_BACKGROUND = (226, 222, 212)
_COLUMNS = 3
_FACE_PX = 300  # the longest side of the largest piece
_GAP_PX = 36
_PAIR_GAP_PX = 8
_LABEL_PX = 28
_HEADING_PX = 130

DECK_SUFFIXES = (".toml", ".json", ".csv", ".svg")


def save_deck(deck: Deck, path: str | Path) -> None:
    """Write any kind of file that reads back as a deck. The SVG needs our art, which `files` cannot draw."""
    suffix = Path(path).suffix.lower()
    if suffix not in DECK_SUFFIXES:
        raise BadInput(f"a deck is saved as one of {', '.join(DECK_SUFFIXES)}", str(path))
    if suffix == ".svg":
        write_atomically(path, svg_sheet(deck))
    else:
        decks.save_deck(deck, path)


def svg_sheet(deck: Deck) -> bytes:
    """A deck as an SVG: the boards in rows, and then the plate."""
    pieces = [*deck.boards, None]
    holes = sum(len(board.holes_mm) for board in deck.boards)
    if holes > (most := SVG_SHAPES - (1 + len(COLOURS)) * len(pieces)):
        raise BadInput(f"the deck has {holes:,} holes, and its SVG could be read back with {most:,} at most")
    cell_mm = 2 * np.max([_reach_mm(deck, piece) for piece in pieces], axis=0) + _GAP_MM
    columns = math.isqrt(len(pieces))
    width_mm, height_mm = cell_mm * (columns, math.ceil(len(pieces) / columns)) + _GAP_MM
    page = _Svg(deck, (width_mm, height_mm))
    for index, piece in enumerate(pieces):
        x, y = (cell_mm * (index % columns + 0.5, index // columns + 0.5) + _GAP_MM / 2).tolist()
        if piece:
            page.draw_board(index, (x, y))
        else:
            page.draw_plate((x, y))
    indent(page.root)
    return tostring(page.root, encoding="UTF-8", xml_declaration=True) + b"\n"


class _Svg:
    """An SVG being drawn, in layers. Places are in mm from the top left, with y down."""

    def __init__(self, deck: Deck, size_mm: Point) -> None:
        self._deck = deck
        width, height = (f"{side_mm:.0f}" for side_mm in size_mm)
        page = {"width": f"{width}mm", "height": f"{height}mm", "viewBox": f"0 0 {width} {height}"}
        self.root = Element("svg", _NAMESPACES | page)
        SubElement(self.root, "title").text = label_text(deck.name)
        SubElement(self.root, "sodipodi:namedview", {"inkscape:document-units": "mm"})
        self._clips = SubElement(self.root, "defs")
        self._layer("scan", "Scan", {})
        self._art = self._layer("art", "Art", {"sodipodi:insensitive": "true"})
        self._spots = self._layer(SPOTS_LAYER, "Spots", {})
        self._cuts = self._layer(CUTS_LAYER, "Cutting lines", {})
        self._labels = self._layer(
            "labels", "Labels", {"font-family": "sans-serif", "font-size": str(_TEXT_MM)}
        )
        SubElement(SubElement(self.root, "metadata"), "kippelino:deck").text = json.dumps(deck_to_data(deck))

    def _layer(self, name: str, label: str, more: dict[str, str]) -> Element:
        return _add(
            self.root, "g", {"id": name, "inkscape:groupmode": "layer", "inkscape:label": label} | more
        )

    def _draw_piece(self, name: str, board: Board | None, centre_mm: Point) -> None:
        deck = self._deck
        data = re.sub(
            r"\d+\.\d+",
            lambda number: f"{round(float(number[0]), 4):.10g}",
            outline_data(deck, board, centre_mm),
        )
        _add(self._cuts, "path", {"id": name, "d": data} | _CUT)
        _add(
            _add(self._clips, "clipPath", {"id": f"{name}-clip"}), "path", {"d": data, "clip-rule": "evenodd"}
        )
        width_mm, height_mm = size_mm = _size_mm(deck, board)
        px_per_mm = min(_PX_PER_MM, _MOST_PX / max(size_mm))
        if board:
            face = board_front(deck, board, px_per_mm, cut=False, symbols=False)
        else:
            face = plate_face(deck, px_per_mm, cut=False)
        picture = {"class": NOTE_CLASS, "preserveAspectRatio": "none", "clip-path": f"url(#{name}-clip)"}
        picture["xlink:href"] = data_url(
            smaller_copy(_jpeg(face), _MOST_PX, _ART_BYTES // (len(deck.boards) + 1))
        )
        x, y = centre_mm
        box_mm = {"x": x - width_mm / 2, "y": y - height_mm / 2, "width": width_mm, "height": height_mm}
        _add(self._art, "image", picture, **box_mm)

    def _write(self, name: str, text: str, at_mm: Point, anchor: str) -> None:
        words = {"id": name, "class": NOTE_CLASS, "text-anchor": anchor}
        _add(self._labels, "text", words, x=at_mm[0], y=at_mm[1]).text = label_text(text)

    def draw_board(self, index: int, centre_mm: Point) -> None:
        board = self._deck.boards[index]
        self._draw_piece(part_id(index, "outline"), board, centre_mm)
        x, y = centre_mm
        radius_mm = self._deck.board.spot_diameter_mm / 2
        for colour, (across_mm, up_mm) in zip(COLOURS, board.spots_mm, strict=True):
            spot = _add(self._spots, "g", {"id": part_id(index, f"{colour}-spot")})
            words = {"id": part_id(index, colour), "fill": _hex(COLOUR_RGB[colour])}
            _add(spot, "circle", words, cx=x + across_mm, cy=y - up_mm, r=radius_mm)
            symbol = placed(symbol_outline(colour) * (1, -1), (x + across_mm, y - up_mm), 0.62 * radius_mm)
            points = " ".join("{:.2f},{:.2f}".format(*point) for point in symbol)
            ink = _hex(INK if colour == "yellow" else PAPER)
            _add(spot, "polygon", {"class": NOTE_CLASS, "fill": ink, "points": points})
        below_mm = y + _reach_mm(self._deck, board)[1] + _TEXT_MM + 1
        self._write(part_id(index, "id"), board.id, (x - 2, below_mm), "end")
        self._write(part_id(index, "raven"), "+".join(board.raven), (x + 2, below_mm), "start")

    def draw_plate(self, centre_mm: Point) -> None:
        self._draw_piece(PLATE_OUTLINE, None, centre_mm)
        radius_mm = self._deck.disc.radius_mm
        for name, (x, y) in zip(PLATE_MARKS, self._deck.plate.marks_mm, strict=True):
            words = {"id": name, "fill": "none", "stroke": _hex(INK), "stroke-width": "0.3"}
            _add(self._spots, "circle", words, cx=centre_mm[0] + x, cy=centre_mm[1] - y, r=radius_mm)


def _add(parent: Element, tag: str, words: dict[str, str], **lengths_mm: float) -> Element:
    return SubElement(parent, tag, words | {key: f"{round(mm, 4):.10g}" for key, mm in lengths_mm.items()})


def _hex(colour: Rgb) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


def _size_mm(deck: Deck, board: Board | None) -> Point:
    return extent_mm(board_rings(deck, board)[0] if board else plate_ring(deck))


def _reach_mm(deck: Deck, board: Board | None) -> Point:
    """How far a piece reaches from its centre, with any spot that is off it."""
    radius_mm = deck.board.spot_diameter_mm / 2 if board else deck.disc.radius_mm
    spots_mm = np.abs(board.spots_mm if board else deck.plate.marks_mm).max(axis=0) + radius_mm
    x, y = np.ceil(np.maximum(spots_mm, np.array(_size_mm(deck, board)) / 2)).tolist()
    return (x, y)


def _jpeg(face: Image.Image) -> Art:
    stream = io.BytesIO()
    face.convert("RGB").save(stream, "JPEG", quality=88)
    return Art(stream.getvalue(), face.size)


def contact_sheet(deck: Deck) -> Image.Image:
    """Every front and back and the plate, to one scale, with each spot ringed where the numbers put it."""
    widths_mm, heights_mm = zip(*(_size_mm(deck, piece) for piece in (None, *deck.boards)), strict=True)
    px_per_mm = _FACE_PX / max(widths_mm + heights_mm)
    cells = [
        [
            (f"Card {board.id}", _front(deck, board, px_per_mm)),
            (f"back: {' + '.join(board.raven)}", board_back(deck, board, px_per_mm)),
        ]
        for board in deck.boards
    ]
    cells.append([("Plate", _plate(deck, px_per_mm))])
    cell_width = 2 * _FACE_PX + _PAIR_GAP_PX + _GAP_PX
    cell_height = math.ceil(max(heights_mm) * px_per_mm) + _LABEL_PX + _GAP_PX // 2
    height = _HEADING_PX + math.ceil(len(cells) / _COLUMNS) * cell_height + _GAP_PX // 2
    sheet = Image.new("RGB", (_GAP_PX + _COLUMNS * cell_width, height), _BACKGROUND)
    room_px = sheet.width - 2 * _GAP_PX
    _write(sheet, deck.name, (_GAP_PX, 24), 36, room_px, bold=True)
    _write(sheet, f"{measurements(deck)}. {estimates(deck)}", (_GAP_PX, 78), 17, room_px)
    for index, faces in enumerate(cells):
        row, column = divmod(index, _COLUMNS)
        for side, (label, face) in enumerate(faces):
            left = _GAP_PX + column * cell_width + side * (_FACE_PX + _PAIR_GAP_PX)
            top = _HEADING_PX + row * cell_height
            _write(sheet, label, (left, top), 18, _FACE_PX, bold=not side)
            sheet.paste(face, (left, top + _LABEL_PX), face)
    return sheet


def _front(deck: Deck, board: Board, px_per_mm: float) -> Image.Image:
    """A board's front with its spots ringed. A spot drawn over a picture would hide a misplaced one."""
    face = board_front(replace(deck, draws_spots=False), board, px_per_mm)
    spots = zip(COLOURS, board.spots_mm, strict=True)
    radius_mm = deck.board.spot_diameter_mm / 2
    return ringed(face, _size_mm(deck, board), spots, radius_mm, badges=bool(board.front_art))


def _plate(deck: Deck, px_per_mm: float) -> Image.Image:
    face = plate_face(replace(deck, draws_spots=False), px_per_mm)
    marks = [(None, at) for at in deck.plate.marks_mm]
    return ringed(face, deck.plate.size_mm, marks, deck.disc.radius_mm)


def _write(
    sheet: Image.Image, text: str, at: tuple[int, int], size_px: int, room_px: int, *, bold: bool = False
) -> None:
    sheet.paste(INK, at, text_mask(shortened(text, size_px, bold, room_px), size_px, bold))
