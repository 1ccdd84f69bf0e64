"""A user's PNG or JPEG: checking it, ridding it of metadata, decoding it, and making a smaller copy.

Metadata may say who made a picture and where. It goes as the picture is read, so nothing can pass it on.
Pillow could only drop it by encoding anew, which costs a JPEG quality, so the file's parts are sorted here.
"""

import io
import re
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

from kippelino_sim.model.deck import Art
from kippelino_sim.model.limits import (
    ART_BYTES,
    ART_PIXELS,
    BOARDS,
)

_ORIENTATION_TAG = 0x0112
_ON_ITS_SIDE = (5, 6, 7, 8)
_JPEG_QUALITIES = (90, 75, 60)

_PNG = b"\x89PNG\r\n\x1a\n"

_JPEG = b"\xff\xd8"


def checked_art(data: bytes) -> Art:
    """Without its metadata. Raises ValueError. It is decoded to its end, so that drawing it cannot fail."""
    if not data.startswith((_PNG[:4], _JPEG + b"\xff")):
        raise ValueError("is not a PNG or JPEG picture; export it as one" if data else "is empty")
    too_large = ValueError(f"has more than the limit of {ART_PIXELS // 10**6} million pixels")
    try:
        with warnings.catch_warnings(action="ignore"):  # of a large size, or of damaged EXIF
            parts = _parts(data)
            image = parts.open()
            width, height = image.size
            if width * height <= ART_PIXELS:
                image.draft(None, (1, 1))
                image.load()
                is_turned = image.getexif().get(_ORIENTATION_TAG) in _ON_ITS_SIDE
                _upright_rgb(image.crop((0, 0, 1, 1)))
                return Art(parts.joined(), (height, width) if is_turned else (width, height))
    except Image.DecompressionBombError:
        raise too_large from None
    except Exception:  # Pillow's decoders raise many kinds
        raise ValueError("is damaged or cut off") from None
    raise too_large


def _upright_rgb(image: Image.Image) -> Image.Image:
    """In sRGB, and on white paper where it is transparent."""
    profile = image.info.get("icc_profile")
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip to white
        grey, clear = np.asarray(image), image.info.get("transparency", -1)
        image = Image.fromarray(np.where(grey == clear, 255, grey // 257).astype(np.uint8))
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    if image.mode not in ("RGB", "CMYK", "L"):
        image = image.convert("RGBA").convert("L" if image.mode in ("1", "LA") else "RGB")
    if profile:
        try:
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
        except ImageCms.PyCMSError:
            pass  # viewers too show the plain values when a profile is damaged
    image = image.convert("RGB")
    if alpha:
        image = Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
    image.info = {}
    return image


def decoded(art: Art, size_px: tuple[int, int]) -> Image.Image:
    """Stretched to that size, in RGB."""
    with warnings.catch_warnings(action="ignore"):
        image = _parts(art.data).open()
        image.draft(None, (max(size_px), max(size_px)))
        return _upright_rgb(image).resize(size_px, Image.Resampling.LANCZOS, reducing_gap=3)


@lru_cache(maxsize=4 * BOARDS + 2)
def smaller_copy(art: Art, most_px: int, most_bytes: int) -> Art:
    """The art itself if it fits in `most_bytes`, and otherwise a JPEG that does."""
    if len(art.data) <= most_bytes:
        return art
    scale = min(1, most_px / max(art.size_px))
    while True:
        size_px = (max(1, round(art.size_px[0] * scale)), max(1, round(art.size_px[1] * scale)))
        image = decoded(art, size_px)
        for quality in _JPEG_QUALITIES:
            stream = io.BytesIO()
            image.save(stream, "JPEG", quality=quality, subsampling=0 if quality >= 90 else 2)
            if stream.tell() <= most_bytes or max(size_px) == 1:
                return Art(stream.getvalue(), size_px)
        scale *= 0.9 * (most_bytes / stream.tell()) ** 0.5


# Sorting the parts of a file.

_PNG_PIXELS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT")
_PNG_NUMBERS = {b"gAMA": 4, b"cHRM": 32, b"sRGB": 1, b"cICP": 4, b"pHYs": 9}  # with their lengths
_PNG_TURNING_TEXTS = (b"exif\0", b"Raw profile type exif\0", b"XML:com.adobe.xmp\0")

_JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]|\Z")  # those left out occur within a scan
_SOI, _EOI, _SOS, _APP0, _APP1, _APP2, _APP14 = b"\xd8\xd9\xda\xe0\xe1\xe2\xee"
_JPEG_PIXELS = range(0xC0, _APP0)
_JPEG_PROFILE = b"ICC_PROFILE\0"
_JPEG_PROFILE_BYTES = 65_519  # in one segment

# Of an ICC profile: the header's size, version, class, spaces, signature, intent and white, and the tags
# that convert colours. The rest names people, devices and dates.
_PROFILE_HEADER = (slice(0, 4), slice(8, 24), slice(36, 40), slice(64, 80))
_PROFILE_TAG = re.compile(rb"[rgb]XYZ|[rgbk]TRC|(A2B|B2A|D2B|B2D)\d|wtpt|bkpt|chad|chrm|cicp|gamt")


class _Parts(NamedTuple):
    """All that decides how a picture looks. `head` and `rest` make a file with no metadata."""

    head: bytes
    rest: bytes
    exif: bytes  # the orientation alone; empty if it is upright
    profile: bytes

    def open(self) -> Image.Image:
        image = Image.open(io.BytesIO(self.head + self.rest), formats=("PNG", "JPEG"))
        image.info |= {"exif": self.exif, "icc_profile": self.profile}
        return image

    def joined(self) -> bytes:
        if self.head.startswith(_PNG):
            exif = self.exif and _png_chunk(b"eXIf", self.exif.removeprefix(b"Exif\0\0"))
            profile = self.profile and _png_chunk(b"iCCP", b"ICC\0\0" + zlib.compress(self.profile))
        else:
            exif = self.exif and _jpeg_segment(_APP1, self.exif)
            starts = range(0, len(self.profile), _JPEG_PROFILE_BYTES)
            profile = b"".join(
                _jpeg_segment(
                    _APP2,
                    _JPEG_PROFILE
                    + bytes([number, len(starts)])
                    + self.profile[at : at + _JPEG_PROFILE_BYTES],
                )
                for number, at in enumerate(starts, 1)
            )
        return self.head + exif + profile + self.rest


def _parts(data: bytes) -> _Parts:
    return _jpeg_parts(data) if data.startswith(_JPEG) else _png_parts(data)


def _png_chunk(kind: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)


def _jpeg_segment(marker: int, body: bytes) -> bytes:
    return bytes([0xFF, marker]) + (len(body) + 2).to_bytes(2) + body


def _jpeg_parts(data: bytes) -> _Parts:
    head, kept, profile = _JPEG, [], []
    info: dict[str, bytes] = {}
    for marker, body, scan in _jpeg_segments(data):
        if marker == _EOI:
            kept.append(bytes([0xFF, _EOI]))
        elif marker in _JPEG_PIXELS:
            kept += [_jpeg_segment(marker, body), scan if marker == _SOS else b""]
        elif marker == _APP0 and body.startswith(b"JFIF\0") and len(body) >= 14:
            head = _JPEG + _jpeg_segment(marker, body[:12] + b"\0\0")  # with no thumbnail
        elif marker == _APP14 and body.startswith(b"Adobe") and len(body) >= 12:
            kept.append(_jpeg_segment(marker, body[:12]))  # it says what the channels are
        elif marker == _APP2 and body.startswith(_JPEG_PROFILE):
            profile.append(body.removeprefix(_JPEG_PROFILE))  # after its number and their count
        elif marker == _APP1:
            info.setdefault("exif" if body.startswith(b"Exif") else "xmp", body)
    colours = _colours_alone(b"".join(part[2:] for part in sorted(profile)))
    return _Parts(head, b"".join(kept), _orientation_alone(info), colours)


def _jpeg_segments(data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each one's marker and body, and the bytes up to the next marker. It ends with the first picture."""
    found = _JPEG_MARKER.search(data, len(_JPEG))
    while found and found[0] and (marker := found[0][1]) != _SOI:
        if marker == _EOI:
            yield marker, b"", b""
            return
        start = found.end() + 2
        end = max(start, found.end() + int.from_bytes(data[found.end() : start]))
        found = _JPEG_MARKER.search(data, end)
        yield marker, data[start:end], data[end : found and found.start()]


def _colours_alone(profile: bytes) -> bytes:
    """The ICC profile with all else blanked, or nothing if it is damaged."""
    count = int.from_bytes(profile[128:132])
    if profile[36:40] != b"acsp" or len(profile) < 132 + 12 * count:
        return b""
    table = struct.iter_unpack(">4sII", profile[132 : 132 + 12 * count])
    tags = {name: (at, size) for name, at, size in table if _PROFILE_TAG.fullmatch(name)}
    kept = bytearray(len(profile))
    for part in (*_PROFILE_HEADER, *(slice(at, at + size) for at, size in tags.values())):
        kept[part] = profile[part]
    entries = b"".join(struct.pack(">4sII", name, *place) for name, place in tags.items())
    kept[128 : 132 + len(entries)] = len(tags).to_bytes(4) + entries
    return bytes(kept)


def _orientation_alone(info: dict[Any, Any]) -> bytes:
    """As EXIF. Pillow finds it in `info`, whichever way a program noted it."""
    holder, exif = Image.Image(), Image.Exif()
    holder.info = info
    with suppress(Exception):  # viewers too take a picture as upright when its EXIF is unreadable
        if (orientation := holder.getexif()[_ORIENTATION_TAG]) in range(2, 9):
            exif[_ORIENTATION_TAG] = int(orientation)
    return exif.tobytes() if exif else b""


def _png_parts(data: bytes) -> _Parts:
    kept, turning, packed_profile = [], {}, b""
    at = len(_PNG)
    while (kind := data[at + 4 : at + 8]) not in (b"IEND", b""):
        chunk = data[at : at + 12 + int.from_bytes(data[at : at + 4])]
        body = chunk[8:-4]
        at += len(chunk)
        if kind in _PNG_PIXELS or (_PNG_NUMBERS.get(kind) == len(body) and chunk == _png_chunk(kind, body)):
            kept.append(chunk)
        elif kind == b"iCCP":
            packed_profile = body.partition(b"\0")[2][1:]
        elif kind == b"eXIf" or (kind in (b"tEXt", b"zTXt", b"iTXt") and body.startswith(_PNG_TURNING_TEXTS)):
            turning[kind, body[:3]] = body
    info: dict[Any, Any] = {}
    profile = b""
    for (kind, _), body in turning.items():
        with suppress(Exception):  # a text that is damaged, or larger than Pillow allows
            stream = PngImagePlugin.PngStream(io.BytesIO(body))
            stream.call(kind, 0, len(body))
            info |= stream.im_info
    with suppress(zlib.error):
        profile = zlib.decompressobj().decompress(packed_profile, ART_BYTES)
    rest = b"".join([*kept[1:], _png_chunk(b"IEND", b"")])
    return _Parts(_PNG + kept[0], rest, _orientation_alone(info), _colours_alone(profile))
