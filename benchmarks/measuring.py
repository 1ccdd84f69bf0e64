"""Follows docs/measuring.md on a scan-like picture of classic's printed sheets. Needs pdftoppm and Inkscape.

The eye's part, fitting outlines and spots to the picture, is done from its pixels alone.
"""

import argparse
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, parse, register_namespace

import contourpy
import numpy as np
import shapely
from PIL import Image, ImageFilter

from kippelino_sim.files.decks import load_deck
from kippelino_sim.model.deck import COLOURS
from kippelino_sim.render.art import COLOUR_RGB

XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
DPI = 300
MM_PER_PX = 25.4 / DPI
TURNS_DEG = (1.7, -2.4)  # of the two sheets
BLUR_MM = 0.2
NOISE = 12  # of 255
ROW_MM = 65  # between rows of cards, which are numbered as they are read
CARD_MM2 = 87 * 56
SPOT_MM2 = math.pi * 7.5**2


def run(*words: object) -> None:
    subprocess.run(list(map(str, words)), check=True, capture_output=True)


def scan(folder: Path, sheet: int) -> Path:
    page = 2 * sheet + 1
    run("pdftoppm", "-r", DPI, "-f", page, "-l", page, "-singlefile", folder / "print.pdf", folder / "page")
    picture = Image.open(folder / "page.ppm").rotate(
        TURNS_DEG[sheet], Image.Resampling.BICUBIC, fillcolor="white"
    )
    pixels = np.asarray(picture.filter(ImageFilter.GaussianBlur(BLUR_MM / MM_PER_PX)), dtype=np.float32)
    pixels += NOISE * np.random.default_rng(sheet).standard_normal(pixels.shape, dtype=np.float32)
    path = folder / f"scan-{sheet + 1}.jpg"
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path, quality=70, dpi=(DPI, DPI))
    return path


def patches(mask: np.ndarray, area_mm2: float, left_mm: float) -> list[shapely.Polygon]:
    """Those of about that area, in mm on the drawing."""
    lines = contourpy.contour_generator(z=mask.astype(float)).lines(0.5)
    shapes = (shapely.Polygon((line + 0.5) * MM_PER_PX + (left_mm, 0)) for line in lines if len(line) > 99)
    return [shape.convex_hull for shape in shapes if 0.75 < shape.area / area_mm2 < 1.05]


def trace(root: Element, path: Path, left_mm: float, first: int) -> int:
    """Lays outlines and spots over a scan's cards, from the board numbered `first`. Gives the next number."""
    picture = Image.open(path)
    width_mm, height_mm = (side * MM_PER_PX for side in picture.size)
    place = {"x": str(left_mm), "width": str(width_mm), "height": str(height_mm), XLINK_HREF: path.name}
    SubElement(root.find(".//*[@id='scan']"), "{http://www.w3.org/2000/svg}image", place)
    pixels = np.asarray(picture.filter(ImageFilter.GaussianBlur(1.5)), dtype=np.float32)
    spots = {
        colour: patches(np.linalg.norm(pixels - COLOUR_RGB[colour], axis=2) < 55, SPOT_MM2, left_mm)
        for colour in COLOURS
    }
    cards = [card.oriented_envelope for card in patches(pixels[..., 2] < 190, CARD_MM2, left_mm)]
    cards = [card for card in cards if any(card.contains(spot.centroid) for spot in spots["red"])]
    top_mm = min(card.centroid.y for card in cards)
    cards.sort(key=lambda card: (round((card.centroid.y - top_mm) / ROW_MM), card.centroid.x))
    for number, card in enumerate(cards, first):
        sides = np.diff(shapely.get_coordinates(card)[:3], axis=0)
        across, down = max(sides, key=np.linalg.norm)
        turn_deg = math.degrees(math.atan(down / across))
        outline = root.find(f".//*[@id='board-{number}-outline']")
        image = root.findall(".//*[@id='art']/*")[number - 1]
        x, y = (
            float(image.get(at)) + float(image.get(side)) / 2
            for at, side in (("x", "width"), ("y", "height"))
        )
        at = card.centroid
        outline.set("transform", f"translate({at.x} {at.y}) rotate({turn_deg}) translate({-x} {-y})")
        for colour in COLOURS:
            (at,) = (spot.centroid for spot in spots[colour] if card.contains(spot.centroid))
            spot = root.find(f".//*[@id='board-{number}-{colour}-spot']")
            x, y = float(spot[0].get("cx")), float(spot[0].get("cy"))
            spot.set("transform", f"translate({at.x - x} {at.y - y})")
    return first + len(cards)


def measure(folder: Path) -> None:
    kippelino = (sys.executable, "-m", "kippelino_sim")
    run(*kippelino, "deck", "classic", "--out", folder / "print.pdf")
    run(*kippelino, "deck", "easy", "--out", folder / "template.svg")  # a spot left untraced is then far off
    template = parse(folder / "template.svg")
    number = 1
    for sheet in range(len(TURNS_DEG)):
        number = trace(template.getroot(), scan(folder, sheet), 320 + 220 * sheet, number)
    register_namespace("xlink", "http://www.w3.org/1999/xlink")  # Inkscape goes by the prefix
    template.write(folder / "traced.svg")
    run("inkscape", folder / "traced.svg", "-o", folder / "box.svg")
    traced = load_deck(folder / "box.svg")
    pairs = zip(traced.boards, load_deck("classic").boards, strict=True)
    errors_mm = [error for one, true in pairs for error in map(math.dist, one.spots_mm, true.spots_mm)]
    print(
        f"{len(errors_mm)} spots: {np.mean(errors_mm):.2f} mm off on average, {max(errors_mm):.2f} mm at most"
    )
    print(f"Warnings: {list(traced.warnings)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="keep the scans and the traced drawing here")
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as temporary:
        measure(folder or Path(temporary))


if __name__ == "__main__":
    main()
