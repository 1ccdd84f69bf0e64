import base64
import io
import json
import re
import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from kippelino_sim.analysis.deck import deck_warnings
from kippelino_sim.export.sheets import save_deck as save_any_deck
from kippelino_sim.files import deck_art, decks
from kippelino_sim.files.checksums import deck_key
from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.files.decks import load_deck, read_deck_data, save_deck, with_setting
from kippelino_sim.files.pictures import checked_art, decoded
from kippelino_sim.files.towers import load_tower, save_tower
from kippelino_sim.game.game import Game
from kippelino_sim.model import limits
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.moves import PlaceBoard
from tests.art import BACK, CORNER, FRONT, SIZE_PX, art_deck, encoded, marked, noise
from tests.files.samples import FORMATS

GREY, WHITE = (128, 128, 128), (255, 255, 255)


def turned_by_a_camera():
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(marked(FRONT).rotate(90, expand=True), "JPEG", exif=exif)


def clear_corner():
    image = marked(FRONT).convert("RGBA")
    image.paste((0, 0, 0, 0), (0, 0, 40, 25))
    return image


def png_claiming(width, height):
    data = bytearray(encoded(marked(FRONT)))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


def jpeg_with(marker, body, image=None):
    data = encoded(image or marked(FRONT), "JPEG")
    return data[:2] + bytes([0xFF, marker]) + struct.pack(">H", len(body) + 2) + body + data[2:]


def png_with(kind, body, image=None, *, at=33, crc_error=0):
    data = encoded(image or marked(FRONT))
    crc = struct.pack(">I", zlib.crc32(kind + body) ^ crc_error)
    return data[:at] + struct.pack(">I", len(body)) + kind + body + crc + data[at:]


def exif_of(orientation):
    exif = Image.Exif()
    exif.update({0x0112: orientation, 0x013B: SECRET.decode(), 0x8825: {1: "N", 2: (1.0, 2.0, 3.0)}})
    return exif.tobytes()


def profile_of_a_screen(padding=0):
    """sRGB with red and blue swapped, and its owner's name in the description and the header."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes() + bytes(padding))
    red, blue = profile.index(b"rXYZ"), profile.index(b"bXYZ")
    profile[red], profile[blue] = b"br"
    profile[:4], profile[48:56] = struct.pack(">I", len(profile)), SECRET
    return bytes(profile).replace("sRGB bui".encode("utf-16-be"), SECRET.decode().encode("utf-16-be"))


SECRET = b"Jo Smith"
SIDEWAYS = marked(FRONT).rotate(90, expand=True)
SWAPPED = marked(FRONT[::-1])
XMP = b'<x:xmpmeta tiff:Orientation="6" dc:creator="%b"/>' % SECRET
RAW_EXIF = b"Raw profile type exif\0\0" + zlib.compress(b"\nexif\n1\n" + exif_of(6).hex().encode())
# The resolution is text, where a fraction belongs.
ODD_EXIF = b"Exif\0\0II*\0" + struct.pack("<IHHHIIHHI4sI", 8, 2, 274, 3, 1, 6, 282, 2, 3, b"72", 0)
PROGRESSIVE = encoded(marked(FRONT), "JPEG", progressive=True)
WITH_METADATA = {
    "EXIF": jpeg_with(0xE1, exif_of(6), SIDEWAYS),
    "XMP": jpeg_with(0xE1, b"http://ns.adobe.com/xap/1.0/\0" + XMP, SIDEWAYS),
    "IPTC": jpeg_with(0xED, b"Photoshop 3.0\x008BIM\4\4\0\0\0\0\0\x08" + SECRET),
    "a comment": jpeg_with(0xFE, SECRET),
    "a late comment": PROGRESSIVE[:-2] + b"\xff\xfe\0\x0a" + SECRET + b"\xff\xd9",
    "a thumbnail": jpeg_with(0xE0, b"JFXX\0\x10" + jpeg_with(0xFE, SECRET)),
    "a JFIF thumbnail": jpeg_with(0xE0, b"JFIF\0\1\1\0\0\1\0\1\3\1." + SECRET),
    "a second picture": encoded(marked(FRONT), "MPO", save_all=True, append_images=[SWAPPED]) + SECRET,
    "a profile": encoded(SWAPPED, "JPEG", icc_profile=profile_of_a_screen(100_000)),
    "CMYK with EXIF": encoded(SIDEWAYS.convert("CMYK"), "JPEG", exif=exif_of(6)),
    "PNG EXIF": png_with(b"eXIf", exif_of(6)[6:], SIDEWAYS, at=-12),
    "PNG EXIF as text": png_with(b"zTXt", RAW_EXIF, SIDEWAYS),
    "PNG XMP": png_with(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + XMP, SIDEWAYS),
    "PNG text": png_with(b"tEXt", b"Author\0" + SECRET, at=-12),
    "a PNG's private chunk": png_with(b"prVt", SECRET),
    "a PNG's tail": encoded(marked(FRONT)) + SECRET,
    "a PNG's profile": png_with(b"iCCP", SECRET + b"\0\0" + zlib.compress(profile_of_a_screen()), SWAPPED),
    "a large profile": encoded(SWAPPED, icc_profile=profile_of_a_screen(2**21)),
    "odd EXIF": jpeg_with(0xE1, ODD_EXIF, SIDEWAYS),
    "unreadable EXIF": jpeg_with(0xE1, b"Exif\0\0" + bytes(10)),
    "unreadable PNG EXIF": png_with(b"eXIf", SECRET),
    "a short JFIF header": jpeg_with(0xE0, b"JFIF\0"),
    "a short profile": jpeg_with(0xE2, b"ICC_PROFILE\0"),
    "a large text": png_with(b"zTXt", b"Comment\0\0" + zlib.compress(SECRET * 2**18)),
    "large XMP": png_with(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(SECRET * 2**18)),
    "a text with a wrong checksum": png_with(b"tEXt", b"Author\0" + SECRET, crc_error=1),
    "a short resolution": png_with(b"pHYs", b"\0"),
}
GREY_16 = Image.fromarray((np.asarray(marked(GREY).convert("L"), dtype=np.uint16)) * 257)
READABLE = {
    "a JPEG named .png": (encoded(marked(FRONT), "JPEG", progressive=True), CORNER, FRONT),
    "CMYK": (encoded(marked(FRONT).convert("CMYK"), "JPEG"), CORNER, FRONT),
    "16-bit grey": (encoded(GREY_16), CORNER, GREY),
    "transparent 16-bit grey": (encoded(GREY_16, transparency=0), WHITE, GREY),
    "1-bit": (encoded(marked(WHITE).convert("1")), CORNER, WHITE),
    "transparent": (encoded(clear_corner()), WHITE, FRONT),
    "transparent palette": (encoded(clear_corner().quantize()), WHITE, FRONT),
    "transparent grey": (encoded(clear_corner().convert("LA")), WHITE, (161,) * 3),
    "EXIF rotation": (turned_by_a_camera(), CORNER, FRONT),
    "damaged EXIF": (encoded(marked(FRONT), "JPEG", exif=b"Exif\0\0II*\0\xff\xff\0\0"), CORNER, FRONT),
    "damaged colour profile": (encoded(marked(FRONT), icc_profile=b"oops"), CORNER, FRONT),
} | {kind: (data, CORNER, FRONT) for kind, data in WITH_METADATA.items()}
UNREADABLE = {
    "is empty": b"",
    "is not a PNG or JPEG picture": encoded(marked(FRONT), "GIF"),
    "is damaged or cut off": encoded(noise(0), "JPEG")[:-5000],
    "is damaged or cut": encoded(noise(0))[:-5000],
    "limit of 50 million pixels": png_claiming(8_000, 8_000),
    "50 million pixels": png_claiming(10**6, 10**6),
}


@pytest.mark.parametrize("kind", READABLE)
def test_a_picture_is_read_as_a_viewer_shows_it(tmp_path, kind):
    data, corner, rest = READABLE[kind]
    deck = art_deck(tmp_path, data)
    art = deck.boards[0].front_art
    image = decoded(art, SIZE_PX)
    assert (art.size_px, deck.warnings) == (SIZE_PX, ())
    assert image.getpixel((10, 10)) == pytest.approx(corner, abs=6)
    assert image.getpixel((160, 10)) == image.getpixel((10, 100)) == pytest.approx(rest, abs=6)


@pytest.mark.parametrize("kind", WITH_METADATA)
def test_metadata_goes_as_a_picture_is_read(kind, monkeypatch):
    art = checked_art(WITH_METADATA[kind])
    assert checked_art(art.data) == art
    monkeypatch.setattr("PIL.PngImagePlugin.MAX_TEXT_CHUNK", 2**22)
    image = Image.open(io.BytesIO(art.data))
    assert dict(image.getexif()) in ({}, {0x0112: 6})
    assert not getattr(image, "text", None)
    assert art.data.count(b"\xff\xd8\xff") <= 1
    for held in (art.data, image.info.get("icc_profile", b"")):
        assert SECRET not in held.replace(b"\0", b"")


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_pixel_stays_and_is_turned_as_before(kind, orientation):
    data = encoded(noise(0, (30, 20)), kind, exif=exif_of(orientation))
    art = checked_art(data)
    before, after = (ImageOps.exif_transpose(Image.open(io.BytesIO(each))) for each in (data, art.data))
    assert before.tobytes() == after.tobytes() == decoded(art, art.size_px).tobytes()


def test_a_save_that_holds_metadata_loses_only_that(tmp_path):
    game = Game(art_deck(tmp_path))
    game.play(PlaceBoard((0, 0), 0))
    path = tmp_path / "save.json"
    save_tower(game.to_tower(), path)
    data = json.loads(path.read_text())
    held = base64.b64encode(WITH_METADATA["EXIF"]).decode()
    data["deck"]["images"]["picture-1"] = f"data:image/jpeg;base64,{held}"
    path.write_text(json.dumps(data))
    save_tower(load_tower(path), path)
    again = json.loads(path.read_text())
    assert SECRET not in base64.b64decode(again["deck"].pop("images")["picture-1"].partition(",")[2])
    del data["deck"]["images"]
    assert again == data


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_bad_picture_is_refused_with_its_place_and_cause(tmp_path, cause):
    with pytest.raises(BadInput, match=f"own.toml.*card 1, back_image.*back.png.*{cause}"):
        art_deck(tmp_path, back=UNREADABLE[cause])


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("gone.png", 'gone.png" is missing'),
        (".", "is not a plain file"),
        ("", "must be the name of a PNG or JPEG"),
        (True, "must be the name of a PNG or JPEG"),
        ("https://example.invalid/a.png", "is a web address"),
        ("data:image/png;base64,iVBORw0KG", "held in this file is damaged"),
    ],
)
def test_a_bad_name_is_refused(tmp_path, value, cause):
    with pytest.raises(BadInput, match=f"plate.image.*{cause}"):
        read_deck_data({"plate": {"image": value}}, "own.toml", tmp_path)


@pytest.mark.parametrize("limit", ["ART_BYTES", "DECK_ART_BYTES", "DECK_ART_PIXELS"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(deck_art, limit, 100)
    with pytest.raises(BadInput, match=r"card 1, image.*limit"):
        art_deck(tmp_path)


def test_what_is_stretched_or_unused_is_warned_of(tmp_path):
    spare = {"spare": "data:image/png;base64,"}
    unused, stretched = art_deck(tmp_path, back=encoded(marked(BACK, SIZE_PX[::-1])), images=spare).warnings
    assert unused == 'images: nothing uses "spare"'
    assert stretched.startswith("back of card 1, back of card 2 and back of card 3: a picture of 112 × 174")
    assert stretched.endswith("on its side?")
    assert "no effect" in read_deck_data({"draw_spots": False}).warnings[0]


@pytest.mark.parametrize("name", ["all.toml", "all.json"])
def test_a_deck_file_holds_each_picture_once_and_unchanged(tmp_path, name):
    data = encoded(noise(0, (1044, 672)))
    assert len(data) > limits.TOML_BYTES
    deck = art_deck(tmp_path, data, draw_spots=False)
    path = tmp_path / "elsewhere" / name
    path.parent.mkdir()
    save_deck(deck, path)
    assert load_deck(path) == deck
    assert path.stat().st_size < 1.4 * len(data)


@pytest.mark.parametrize("name", ["all.toml", "all.svg"])
def test_a_deck_file_holds_art_of_any_size_that_is_read(tmp_path, monkeypatch, name):
    monkeypatch.setattr(decks, "SVG_BYTES", limits.JSON_BYTES)
    data = encoded(marked(FRONT, (3_700, 2_380)), compress_level=0)
    assert len(data) * 4 / 3 > limits.JSON_BYTES
    deck = art_deck(tmp_path)
    deck = replace(deck, plate=replace(deck.plate, art=checked_art(data)))
    save_any_deck(deck, tmp_path / name)
    is_whole = load_deck(tmp_path / name).plate.art.data == data  # or pytest would compare them byte by byte
    assert is_whole
    monkeypatch.setattr(decks, "DECK_ART_BYTES", 0)
    with pytest.raises(BadInput, match="larger than the limit of 32 MB"):
        load_deck(tmp_path / name)


def test_what_is_written_holds_neither_paths_nor_metadata(tmp_path):
    folder = tmp_path / "telltale"
    folder.mkdir()
    (folder / "photo.jpg").write_bytes(WITH_METADATA["EXIF"])
    boards = deck_to_data(load_deck("classic"))["boards"][:2]
    (folder / "own.json").write_text(
        json.dumps({"boards": boards, "plate": {"image": str(folder / "photo.jpg")}})
    )
    (folder / "tower.json").write_text(json.dumps({"deck": str(folder / "own.json"), "moves": []}))
    tower = load_tower(folder / "tower.json")
    save_tower(tower, folder / "out.json")
    save_any_deck(tower.deck, folder / "out.toml")
    save_any_deck(tower.deck, folder / "out.svg")
    for ending in ("json", "toml", "svg"):
        content = (folder / f"out.{ending}").read_bytes()
        pictures = [base64.b64decode(each) for each in re.findall(rb"base64,([\w+/=]+)", content)]
        assert pictures and SECRET not in b"".join(pictures)
        assert b"telltale" not in content


def test_a_csv_says_that_it_cannot_hold_art(tmp_path):
    with pytest.raises(BadInput, match=r"plate.image, draw_spots, boards.image, boards.back_image"):
        save_deck(art_deck(tmp_path, draw_spots=False), tmp_path / "own.csv")


def test_a_save_is_small_and_needs_no_other_file(tmp_path):
    deck = art_deck(tmp_path, encoded(noise(0)), plate=encoded(noise(1)))
    game = Game(deck)
    game.play(PlaceBoard((0, 0), 0))
    save_tower(game.to_tower(), tmp_path / "save.json")
    for picture in tmp_path.glob("*.png"):
        picture.unlink()
    saved = load_tower(tmp_path / "save.json")
    assert (tmp_path / "save.json").stat().st_size < 1.05 * limits.MEGABYTE
    assert saved.build.steps and saved.deck.without_art() == deck.without_art()
    assert saved.deck.boards[0].back_art == deck.boards[0].back_art
    copy, whole = (np.asarray(decoded(each.plate.art, (30, 20)), dtype=float) for each in (saved.deck, deck))
    assert np.abs(copy - whole).mean() < 2
    save_tower(saved, tmp_path / "again.json")
    assert load_tower(tmp_path / "again.json").deck == saved.deck


def test_art_changes_nothing_else(tmp_path):
    deck = art_deck(tmp_path, draw_spots=False)
    assert with_setting(deck, "friction", "0.5") == replace(deck, friction=0.5)
    assert deck_key(deck) == deck_key(deck.without_art())
    assert list(deck_to_data(deck.without_art()))[-1] == "boards"


def test_a_stored_deck_with_art_opens():
    deck = load_deck(FORMATS / "deck-art-v1.toml")
    assert not deck.draws_spots
    assert decoded(deck.boards[2].back_art, SIZE_PX).getpixel((100, 100)) == BACK


def test_boards_that_differ_only_in_their_pictures_are_alike(tmp_path):
    deck = art_deck(tmp_path)
    twin = replace(deck.boards[0], id="twin", front_art=deck.plate.art)
    assert "are alike" in " ".join(deck_warnings(replace(deck, boards=(*deck.boards, twin))))
