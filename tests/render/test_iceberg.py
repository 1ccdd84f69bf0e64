"""What Iceberg looks like, and its exports. None of this needs a window."""

import numpy as np
import pytest
import trimesh
from PIL import Image
from typer.testing import CliRunner

from iceberg import Colour, Game, Move, Position, load_game, save_game
from iceberg.rules import SQUARE_NAMES, SQUARES
from kippelino_sim.cli.main import make_app
from kippelino_sim.model.errors import BadInput
from kippelino_sim.render.iceberg import (
    IcebergFilm,
    cap_model,
    home_shot,
    move_length_s,
    move_scene,
    position_scene,
    tip_mm,
)
from kippelino_sim.viewer.iceberg.play import MoveChoice, move_tags, square_under
from tests.iceberg_tests.support import RECORD_V1

CROWDED = Position.parse("b,.,.,.,r/.,.,.,.,./.,.,.,.,./brr,r,rb,bb,. r")
SWEEP = Move.parse("a1d1")


def named(scene, ending):
    return [item for item in scene.items if ending in item.name]


def test_pyramids_have_their_real_sizes():
    items = named(position_scene(Position.start()), "base") + named(position_scene(CROWDED), "cap")
    sizes = {tuple(np.ptp(item.model.vertices[:, 1:3].astype(float), axis=0).round(2)) for item in items}
    assert sizes == {(14.29, 25.40), (19.84, 34.93), (25.40, 44.45)}


def test_the_two_colours_differ_in_greyscale():
    red, blue = (
        np.median(cap_model(colour).texture.image.convert("L").crop((60, 120, 84, 230))) for colour in Colour
    )
    assert red > 2 * blue


@pytest.mark.parametrize("near", Colour)
def test_every_base_can_be_picked_at_its_tip(near):
    shot, size = home_shot(near), (1280, 720)
    for square in SQUARES:
        assert square_under(Position.start(), *shot.ray(shot.project(tip_mm(square), size), size)) == square


def test_choosing_a_stack_shows_its_landings_its_takings_and_what_would_sink():
    def glows(choice):
        bases = named(choice.scene(Colour.RED, None), "base")
        return {
            base.name[-2:]: "dark" if sum(base.glow[:3]) < 200 else "lit" for base in bases if base.glow[3]
        }

    choice = MoveChoice(CROWDED, SWEEP.origin)
    dark = dict.fromkeys(["a1", "b1", "c1", "a2", "a3", "b2", "c3"], "dark")
    lit = dict.fromkeys(["d1", "a4", "d4"], "lit")
    assert glows(choice) == dark | lit
    tags = move_tags(choice, {}, lambda _: (0, 0))
    assert {SQUARE_NAMES[at]: tag.children[0].text.strip() for at, tag in tags.items()} == {
        "d1": "take 4",
        "a4": "take 1",
    }
    choice.pointed_at = SWEEP.target
    assert glows(choice) == {"a1": "dark", "b1": "dark", "c1": "dark"} | lit


def test_a_move_keeps_every_cap_and_ends_where_the_rules_say():
    def places(scene):
        return sorted((item.name, item.at_mm) for item in scene.items)

    length_s = move_length_s(CROWDED, SWEEP)
    scenes = [move_scene(CROWDED, SWEEP, time_s) for time_s in np.linspace(0, length_s - 1e-6, 40)]
    assert {len(named(scene, "cap")) for scene in scenes} == {10}
    depths_mm = [base.at_mm[2] for scene in scenes for base in named(scene, "base b1")]
    assert depths_mm == sorted(depths_mm, reverse=True)
    assert depths_mm[-1] < -45
    assert places(scenes[-1]) == places(position_scene(CROWDED.play(SWEEP)))


def test_the_film_runs_from_the_start_to_the_result():
    game = load_game(RECORD_V1)
    film = IcebergFilm(game)
    assert [film.position_at(time_s) for time_s in (0, *film.move_ends_s)] == list(game.positions)
    assert film.caption_at(film.duration_s) == "Blue wins 7-3"


def replay(*arguments):
    return CliRunner().invoke(make_app(("replay",)), ["replay", *map(str, arguments)], catch_exceptions=False)


def test_exports(tmp_path):
    save_game(Game().play("b1c2"), tmp_path / "game")
    for suffix in ("png", "gif", "glb"):
        assert replay(tmp_path / "game", "--out", tmp_path / f"x.{suffix}", "--size", "96x54").exit_code == 0
    red, _, blue = np.asarray(Image.open(tmp_path / "x.png").convert("RGB"), float).mean(axis=(0, 1))
    assert blue > 2 * red  # mostly sea
    assert Image.open(tmp_path / "x.gif").n_frames > 20
    graph = trimesh.load(tmp_path / "x.glb").graph  # what has sunk has no size at the end
    assert sum(graph[node][0][:3, :3].any() for node in graph.nodes_geometry) == 19 + 10


def test_verify_plays_the_moves_again(tmp_path):
    assert "the score is 3-7" in replay(RECORD_V1, "--verify").output
    (tmp_path / "bad.iceberg").write_text("b1c2\nb1c2\n")
    with pytest.raises(BadInput, match=r"bad\.iceberg, line 2: b1c2 is illegal"):
        replay(tmp_path / "bad.iceberg", "--verify")
