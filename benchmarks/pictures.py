"""Renews the README's two pictures, with Xvfb and xdotool: `python -m benchmarks.pictures`."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.towers import save_tower
from kippelino_sim.game.match import ALONE, Match, build_tower

IMAGES = Path(__file__).parents[1] / "docs" / "images"
DECK = "treehouse"
BOARDS_SHOWN = 9


def playing(folder: Path) -> None:
    """One disc is on the drawn board, and the second is in hand."""
    from tests.viewer.harness import App

    match = Match(load_deck(DECK), ALONE)
    while match.view.boards_placed < BOARDS_SHOWN or match.view.needs != "board":
        match.play(match.hint())
    save_tower(match.to_tower(), folder / "game.json")
    with App(folder, "play", "game.json", "--language", "en", size=(1280, 720)) as app:
        app.press("Return")
        app.wait_until(lambda: app.screen.flow.loaded_mm)
        app.settle()
        app.screenshot().convert("RGB").save(IMAGES / "playing.jpg", quality=84, optimize=True)


def building(folder: Path) -> None:
    save_tower(build_tower(load_deck(DECK), "expert", seed=1).to_tower(), folder / "tower.json")
    export = ["replay", folder / "tower.json", "--out", IMAGES / "building.gif", "--size", "464x261"]
    subprocess.run([sys.executable, "-m", "kippelino_sim", *export, "--language", "en"], check=True)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        playing(Path(folder))
        building(Path(folder))


if __name__ == "__main__":
    main()
