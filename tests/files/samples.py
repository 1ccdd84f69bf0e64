"""Sample files, and made-up recordings that need no simulation."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from kippelino_sim.files.decks import load_deck
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.moves import Adjust, PlaceBoard, PlaceDisc
from kippelino_sim.model.pieces import Piece, pose_array, with_poses
from kippelino_sim.model.tower import (
    Collapse,
    EngineStamp,
    LevelMargin,
    MatchRecord,
    MatchSetup,
    Motion,
    Seat,
    Step,
    Tower,
    TowerFile,
)

FORMATS = Path(__file__).parent.parent / "data" / "formats"
DECKS = FORMATS.parent / "decks"
MESHES = FORMATS.parent / "meshes"


def sample_text(name):
    return (FORMATS / name).read_text(encoding="utf-8")


def written(folder, name, content):
    """Text is written as UTF-8, and data as JSON."""
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def refusal(load, path):
    """The message, which must be one line that starts with the file."""
    with pytest.raises(BadInput) as caught:
        load(path)
    message = str(caught.value)
    assert message.startswith(f"{path}: ")
    assert message.isprintable()
    return message.removeprefix(f"{path}: ")


def shaken(pieces, random, frames):
    """Every piece wanders at random, which is the hardest motion to compress."""
    walk = random.normal(size=(frames, len(pieces), 7)).cumsum(axis=0) * ([0.3] * 3 + [0.004] * 4)
    poses = pose_array(pieces) + walk - walk[0]
    poses[:, :, 3:] /= np.linalg.norm(poses[:, :, 3:], axis=2, keepdims=True)
    return Motion(np.arange(frames) / 120, poses)


def shaky_build(deck, boards, frames=12, seed=1):
    """Four moves a turn, each of which moves every piece, and a collapse at the end."""
    random = np.random.default_rng(seed)
    pieces = tuple(Piece("disc", (x, y, 2.35)) for x, y in deck.plate.marks_mm)
    steps = []
    for level, board_id in enumerate(deck.ids[:boards], 1):
        at_mm = tuple(random.normal(size=2).tolist())
        disc = Piece("disc", (*at_mm, 4.35 * level + 2))
        for move, new in [
            (
                PlaceBoard(at_mm, random.normal()),
                (Piece("board", (*at_mm, 4.35 * level), board_id=board_id),),
            ),
            (PlaceDisc(at_mm), (disc,)),
            (PlaceDisc(at_mm[::-1]), (disc,)),
            (Adjust(level, at_mm, -0.0), ()),
        ]:
            placed = pieces + new
            motion = shaken(placed, random, frames)
            pieces = with_poses(placed, motion.poses[-1])
            margins = tuple(LevelMargin(each + 1, *random.normal(size=2), at_mm) for each in range(level))
            collapse = Collapse(level, "plate", 4 * boards, 0.3) if len(steps) + 1 == 4 * boards else None
            steps.append(Step(move, placed, pieces, margins, collapse, seat=level % 2, motion=motion))
    return Tower(deck.ids, tuple(step.move for step in steps), steps=tuple(steps))


def match_save():
    deck = load_deck(FORMATS / "deck-v1.toml")
    setup = MatchSetup((Seat("Zoë", helper=True), Seat("Raven", "expert", "shaky")), "versus", 1, 5, 2**70)
    match = MatchRecord(setup, (0, 1), (shaky_build(deck, 1, seed=2),), used_undo=True)
    engine = EngineStamp("auto", "some build", (("step_s", 1 / 960),))
    return TowerFile(deck, shaky_build(deck, 2), match=match, engine=engine, title="Rainy day")


def repacked(path, change):
    """The bytes of a workbook, with `change` applied to each of its parts."""
    stream = io.BytesIO()
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)))
    return stream.getvalue()
