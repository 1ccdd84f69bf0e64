"""Files past each limit. benchmarks/refusals.py times the same ones."""

import base64
import io
import json
import struct
import zipfile
import zlib

from kippelino_sim.files.towers import tower_to_data
from kippelino_sim.model import limits
from kippelino_sim.model.deck import COLOURS
from tests.files.samples import DECKS, FORMATS, match_save, repacked, sample_text, written

GIGABYTE = 2**30


def _sparse(folder, name):
    with (folder / name).open("wb") as stream:
        stream.truncate(4 * GIGABYTE)
    return folder / name


def _with_mesh(folder, mesh):
    return written(folder, "deck.json", {"boards": [{"mesh": mesh.name}, {}]})


def _workbook(folder, change):
    stream = io.BytesIO()
    with (
        zipfile.ZipFile(FORMATS / "deck-v1.xlsx") as old,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "sheet1" in name else old.read(name))
    return written(folder, "deck.xlsx", stream.getvalue())


def _ods(rows, sheets=1):
    tables = b"<table:table>%s</table:table>" % rows * sheets
    end = b"</office:spreadsheet>"
    return _deck(
        lambda: repacked(DECKS / "friction-row.ods", lambda xml: xml.replace(end, tables + end)), "deck.ods"
    )


def _comb(points):
    return [[index / 10, 10 + index % 2] for index in range(points - 2)] + [[points / 10, 0], [0, 0]]


def _inflating_motion(folder):
    data = tower_to_data(match_save())
    data["recording"][0]["motion"]["data"] = base64.b64encode(zlib.compress(bytes(2**25), 1)).decode()
    return written(folder, "tower.json", data)


def _glb_that_claims_too_much(folder):
    header = json.dumps({"accessors": [{"count": GIGABYTE}], "bufferViews": []}).encode()
    data = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(header), len(header), b"JSON") + header
    return _with_mesh(folder, written(folder, "a.glb", data))


def _tower(content, name="tower.json"):
    return lambda folder: written(folder, name, content())


def _deck(content, name="deck.json"):
    return _tower(content, name)


_BOARD = {"raven": "red+green", "spots": dict.fromkeys(COLOURS, (0, 0))}
_MOVE = {"do": "disc", "at": [0, 0]}
_ROW = b"<row>" + b"<c><v>1</v></c>" * 10 + b"</row>"
_REPEATED = (
    b'<table:table-row table:number-rows-repeated="2000000000"><table:table-cell '
    b'table:number-columns-repeated="2000000000"><text:p>a</text:p></table:table-cell></table:table-row>'
)
_TRIANGLES = limits.MESH_TRIANGLES + 1
# For each case, what writes its file into a folder, and a part of the message.
OVERSIZED = {
    "huge tower": (lambda folder: _sparse(folder, "tower.json"), "larger than the limit of 32 MB"),
    "huge sheet": (lambda folder: _sparse(folder, "deck.xlsx"), "larger than the limit of 32 MB"),
    "large CSV": (_deck(lambda: "a,b\n" * 1_100_000, "deck.csv"), "larger than the limit of 4 MB"),
    "huge mesh": (lambda folder: _with_mesh(folder, _sparse(folder, "a.stl")), "limit of 8 MB"),
    "large TOML": (_deck(lambda: "# a\n" * 600_000, "deck.toml"), "larger than the limit of 2 MB"),
    "many JSON values": (_tower(lambda: '{"moves": [' + "[]," * 9_000_000 + "[]]}"), "1,000,000 values"),
    "many TOML values": (_deck(lambda: "a = [" + "1," * 900_000 + "]", "deck.toml"), "150,000 values"),
    "deep JSON": (_tower(lambda: '{"moves": ' + "[" * 200_000), "nested deeper"),
    "deep JSON that parses": (_tower(lambda: '{"deck": ' * 40 + "1" + "}" * 40), 'unknown key "deck"'),
    "deep TOML": (_deck(lambda: "a = " + "[" * 100_000, "deck.toml"), "nested deeper"),
    "deep TOML key": (_deck(lambda: "a." * 500_000 + "a = 1", "deck.toml"), "nested deeper"),
    "long number": (_deck(lambda: '{"friction": ' + "9" * 5_000_000 + "}"), "thousands of digits"),
    "long name": (_deck(lambda: {"name": "n" * 20_000_000}), "limit of 200 characters"),
    "long key": (_deck(lambda: {"k " * 10_000_000: 1}), "unknown key"),
    "many pieces": (_tower(lambda: {"pieces": [{"kind": "disc", "at": [0, 0]}] * 150_000}), "limit is 1,000"),
    "many moves": (_tower(lambda: {"moves": [_MOVE] * 150_000}), "limit is 2,000"),
    "long match": (
        _tower(lambda: {"match": {"seats": [{"name": "A"}], "earlier": [{"moves": [_MOVE] * 2000}] * 90}}),
        "limit of 20,000 moves",
    ),
    "inflating motion": (_inflating_motion, "its motion does not hold"),
    "many boards": (_deck(lambda: {"boards": [{}] * 61}), "limit is 60"),
    "long outline": (_deck(lambda: {"boards": [{"outline": _comb(300_000)}, {}]}), "limit is 2,000"),
    "many long outlines": (
        _deck(
            lambda: {
                "boards": [_BOARD | {"id": number, "outline": _comb(2000 - number)} for number in range(60)]
            }
        ),
        "limit of 30,000 points",
    ),
    "many holes": (
        _deck(lambda: {"boards": [{"outline": _comb(9), "holes": [_comb(2000)] * 150}, {}]}),
        "limit is 2,000",
    ),
    "many rows": (_deck(lambda: sample_text("deck-v1.csv") + "a,b\n" * 400_000, "deck.csv"), "5,000 rows"),
    "inflating workbook": (
        lambda folder: _workbook(folder, lambda xml: xml + b" " * 2**25),
        "unpacks to more",
    ),
    "workbook with many rows": (
        lambda folder: _workbook(
            folder, lambda xml: xml.replace(b"</sheetData>", _ROW * 5001 + b"</sheetData>")
        ),
        "5,000 rows",
    ),
    "workbook with an entity": (
        lambda folder: _workbook(folder, lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml),
        "is not a workbook as spreadsheets save it",
    ),
    "ODS that repeats a cell": (_ods(_REPEATED, sheets=40), "limit of 1,000,000 cells"),
    "inflating ODS": (_ods(b" " * 2**23), "unpacks to more"),
    "huge SVG": (lambda folder: _sparse(folder, "deck.svg"), "larger than the limit of 48 MB"),
    "many SVG elements": (_deck(lambda: "<svg>" + "<g/>" * 5_000_000, "deck.svg"), "20,000 elements"),
    "long SVG path": (_deck(lambda: f'<svg><path d="{"1,1 " * 5_000_000}"/>', "deck.svg"), "limit of 4 MB"),
    "many triangles": (
        lambda folder: _with_mesh(
            folder,
            written(folder, "a.stl", bytes(80) + struct.pack("<I", _TRIANGLES) + bytes(50 * _TRIANGLES)),
        ),
        "limit of 20,000 triangles",
    ),
    "many faces": (
        lambda folder: _with_mesh(folder, written(folder, "a.obj", "f 1 2 3\n" * 390_000)),
        "limit of 20,000 triangles",
    ),
    "GLB that claims too much": (_glb_that_claims_too_much, "limit of 20,000 triangles"),
}
