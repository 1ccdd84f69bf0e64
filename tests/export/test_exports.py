import io
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image, ImageSequence

from iceberg import load_game
from kippelino_sim.export.film import FRAME_MS, Frames, export, mp4_bytes
from kippelino_sim.export.still import best_step, height_caption
from kippelino_sim.files.towers import load_tower, save_tower
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.pieces import board_indices
from kippelino_sim.render.iceberg import IcebergFilm
from kippelino_sim.render.tower import TowerFilm
from tests.render import samples
from tests.render.samples import collapsed, finished, match

SIZE = (96, 54)


def decoded(path):
    """The frames, and the length in seconds."""
    if path.suffix == ".mp4":
        with pytest.importorskip("av").open(path) as video:
            return [frame.to_image() for frame in video.decode(video=0)], video.duration / 1e6
    frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(Image.open(path))]
    return frames, sum(frame.info["duration"] for frame in frames) / 1000


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".mp4"])
def test_an_animation_shows_the_whole_film_smoothly(tmp_path, suffix):
    if suffix == ".mp4":
        pytest.importorskip("av")
    film, progress = TowerFilm(collapsed()), []
    export(film, tmp_path / f"x{suffix}", SIZE, lambda *counts: progress.append(counts))
    frames, length_s = decoded(tmp_path / f"x{suffix}")
    total = progress[0][1]
    assert progress == [(done, total) for done in range(1, total + 1)]
    assert length_s == pytest.approx(total * FRAME_MS / 1000, abs=0.1)
    assert len({frame.tobytes() for frame in frames}) > 20
    start, end = (np.asarray(Frames(film, SIZE, print).at(t), dtype=float) for t in (0, film.duration_s))
    for frame, same, other in [(frames[0], start, end), (frames[-1], end, start)]:
        assert np.abs(frame - same).mean() < min(6, np.abs(frame - other).mean() / 1.5)


@pytest.mark.parametrize("game", ["tower", "iceberg"])
def test_drawing_only_what_changed_gives_the_same_frames_as_drawing_all(game):
    record = Path(__file__).parents[1] / "iceberg_tests" / "record-v1.iceberg"
    film = TowerFilm(collapsed()) if game == "tower" else IcebergFilm(load_game(record))
    size = (320, 180)
    times_s = np.linspace(0, film.duration_s, 30)
    frames = Frames(film, size, print)
    for time_s, patched in [(time_s, frames.at(time_s)) for time_s in times_s]:
        assert np.abs(np.asarray(patched, dtype=int) - Frames(film, size, print).at(time_s)).max() <= 2


def test_a_picture_shows_a_fallen_tower_at_its_best_unless_the_wreck_is_asked_for(tmp_path):
    whole = finished()
    steps = whole.build.steps
    fallen = replace(whole, build=replace(whole.build, steps=(*steps[:-1], collapsed().build.steps[-1])))
    film = TowerFilm(fallen)
    best = best_step(film)
    assert best is steps[-2]
    # The plate, and for each level a disc and a card. The top card's own discs are there too.
    deck, levels = whole.deck, len(board_indices(best.pieces))
    height_cm = (levels + 1) * (deck.disc.height_mm + deck.board.thickness_mm) / 10
    assert height_caption(film, best).split() == [str(levels), "levels,", f"{height_cm:.1f}", "cm", "high"]
    pictures = []
    for wreck in (False, True):
        export(film, tmp_path / "x.png", SIZE, wreck=wreck)
        pictures.append(np.asarray(Image.open(tmp_path / "x.png"), int))
    assert np.abs(pictures[0] - pictures[1]).mean() > 3


def test_an_mp4_plays_while_it_loads_and_has_the_colours_that_it_names(tmp_path):
    av = pytest.importorskip("av")
    rgb = np.array([220, 40, 30])
    film = Frames(TowerFilm(collapsed()), SIZE, lambda *_: None)
    film.at = lambda _: Image.new("RGB", SIZE, tuple(rgb))
    data = mp4_bytes(film)
    assert data.index(b"moov") < data.index(b"mdat")
    with av.open(io.BytesIO(data)) as video:
        frame = next(video.decode(video=0))
        codec = video.streams.video[0].codec_context
        # H.273's numbers for BT.709's matrix and primaries and sRGB's curve, and FFmpeg's for 16 to 235.
        assert (codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range) == (1, 1, 13, 1)
    red, _, blue = rgb / 255
    luma = rgb / 255 @ (0.2126, 0.7152, 0.0722)
    expected = [16 + 219 * luma, 128 + 224 * (blue - luma) / 1.8556, 128 + 224 * (red - luma) / 1.5748]
    assert [bytes(plane)[0] for plane in frame.planes] == pytest.approx(expected, abs=2)


def test_an_mp4_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(KippelinoError, match=r'pip install "\.\[video\]"'):
        export(TowerFilm(collapsed()), tmp_path / "x.mp4")
    assert not list(tmp_path.iterdir())


def test_a_glb_is_in_metres_with_y_up(tmp_path):
    export(TowerFilm(finished()), tmp_path / "x.glb")
    scene, pieces = trimesh.load_scene(tmp_path / "x.glb"), finished().build.steps[-1].pieces
    assert len(scene.graph.nodes_geometry) == len(pieces) + 1
    assert scene.bounds[:, 1] == pytest.approx([0, (0.35 + 3 * 4.35) / 1000], abs=1e-6)
    pose, mesh = scene.graph[f"{len(pieces)} board {pieces[-1].board_id}"]
    x, y, z = pieces[-1].at_mm
    assert pose[:3, 3] * 1000 == pytest.approx([x, z, -y])
    assert scene.geometry[mesh].extents == pytest.approx([0.087, 0.056, 0.00035], abs=1e-6)
    assert scene.geometry[mesh].visual.material.baseColorTexture is not None


def test_the_command_exports_a_hand_written_file_with_a_progress_bar(tmp_path):
    (tmp_path / "t.json").write_text('{"moves": [{"do": "board", "at": [0, 0]}]}')
    done = samples.kippelino(tmp_path, "replay", "t.json", "--out", "new/t.GIF", "--size", "64x36")
    assert (done.returncode, done.stdout) == (0, f"Wrote {Path('new/t.GIF')}\n")
    assert "100%" in done.stderr
    assert Image.open(tmp_path / "new/t.GIF").size == (64, 36)


def test_one_tower_of_a_match_is_written_without_names(tmp_path, kippelino):
    save_tower(replace(match(), title="Ada's evening"), tmp_path / "m.json")
    status, output, _ = kippelino("replay", "m.json", "--tower", 1, "--out", "one.json", "--verify")
    assert status == 0
    assert "3 moves came out the same as recorded" in output
    assert not any(name in (tmp_path / "one.json").read_text() for name in ("Ada", "Grace"))
    assert load_tower(tmp_path / "one.json").build.steps[-1].collapse.level == 1


def test_verify_names_the_first_move_that_differs(tmp_path, kippelino):
    save_tower(match(), tmp_path / "m.json")
    data = json.loads((tmp_path / "m.json").read_text())
    data["moves"][1]["at"][0] += 1
    (tmp_path / "m.json").write_text(json.dumps(data))
    status, output, _ = kippelino("replay", "m.json", "--verify")
    assert status == 1
    assert output.startswith("m.json: move 2 of tower 2 differs")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--out", "x.bmp"], "x.bmp: the name must end in .png"),
        (["--out", "t.json"], "t.json: --out: is a file that this command reads"),
        (["--out", "x.png", "--size", "9x9"], "--size: must be like 640x360"),
        (["--out", "x.png", "--tower", "2"], "t.json: has 1 tower, so there is no tower 2"),
        (["--out", "x.png"], "t.json: move 1: the card must cover part of both discs"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(tmp_path, kippelino, options, words):
    (tmp_path / "t.json").write_text('{"moves": [{"do": "board", "at": [200, 0]}]}')
    status, _, errors = kippelino("replay", "t.json", *options)
    assert (status, errors.count("\n")) == (2, 1)
    assert words in errors
    assert [path.name for path in tmp_path.iterdir()] == ["t.json"]
