"""Decks with pictures of their own, in colours that our art never has."""

import io

import numpy as np
from PIL import Image

from kippelino_sim.files.deck_format import deck_to_data
from kippelino_sim.files.decks import load_deck, read_deck_data

SIZE_PX = (174, 112)
FRONT, BACK, PLATE, CORNER = (0, 230, 230), (230, 0, 230), (120, 0, 255), (0, 0, 0)


def marked(colour, size_px=SIZE_PX):
    """With a black upper left corner, which shows how it lies."""
    image = Image.new("RGB", size_px, colour)
    image.paste(CORNER, (0, 0, size_px[0] // 4, size_px[1] // 4))
    return image


def noise(seed, size_px=(696, 448)):
    """Nothing packs worse."""
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (*size_px[::-1], 3), dtype=np.uint8))


def encoded(image, kind="PNG", **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def art_deck(folder, front=None, back=None, plate=None, **keys):
    """Classic's first three boards, which share their pictures."""
    for name, given, colour in [("front", front, FRONT), ("back", back, BACK), ("plate", plate, PLATE)]:
        (folder / f"{name}.png").write_bytes(encoded(marked(colour)) if given is None else given)
    boards = deck_to_data(load_deck("classic"))["boards"][:3]
    data = {
        "name": "own",
        "boards": [board | {"image": "front.png", "back_image": "back.png"} for board in boards],
        "plate": {"image": "plate.png"},
    }
    return read_deck_data(data | keys, "own.toml", folder)


def share_of(image, colour, slack=30):
    return (np.abs(np.asarray(image.convert("RGB"), dtype=np.int16) - colour).max(axis=2) < slack).mean()
