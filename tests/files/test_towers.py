import json
from dataclasses import replace

import numpy as np
import pytest

from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.towers import load_tower, save_tower, tower_from_data, tower_to_bytes, tower_to_data
from kippelino_sim.model.moves import Adjust, Concede, FreePiece, HouseRules, PlaceBoard, PlaceDisc
from kippelino_sim.model.pieces import Piece, pose_array
from kippelino_sim.model.tower import Motion, Step, Tower, TowerFile
from tests.files.samples import FORMATS, match_save, refusal, shaky_build, written


def reloaded(tower):
    return tower_from_data(json.loads(tower_to_bytes(tower)))


def test_a_version_1_tower_written_by_hand():
    moves = (
        PlaceBoard((0, 1.5), 12, ((-12, -10), (24, -4.5))),
        PlaceBoard((2, 0), 95, hold=True),
        PlaceDisc((14, 0), hold=True),
        PlaceDisc((-8, 10)),
        Adjust(2, (-1, 0), -2.5),
        Concede(),
    )
    expected = TowerFile(
        load_deck(FORMATS / "deck-v1.toml"), Tower(("1", "2", "Érable"), moves), HouseRules(2)
    )
    assert load_tower(FORMATS / "tower-v1.json") == expected
    assert reloaded(expected) == expected


def test_a_version_1_free_build():
    tower = load_tower(FORMATS / "free-build-v1.toml")
    discs = (FreePiece("disc", (-17.5, 0)), FreePiece("disc", (17.5, 0)))
    assert tower.build.free_pieces == (*discs, FreePiece("board", (1.5, -2), 30, "2"))
    assert reloaded(tower) == tower


def test_the_defaults_are_classic_in_its_own_order():
    classic = load_deck("classic")
    tower = tower_from_data({"moves": [{"do": "board", "at": [1, 2]}]})
    assert tower == TowerFile(classic, Tower(classic.ids, (PlaceBoard((1, 2), 0),)), HouseRules(1, True))


def test_a_save_keeps_its_match_and_every_bit_of_its_rest_poses(tmp_path):
    tower = match_save()
    save_tower(tower, tmp_path / "new folder" / "save.json")
    loaded = load_tower(tmp_path / "new folder" / "save.json")
    assert (loaded.deck, loaded.engine, loaded.title) == (tower.deck, tower.engine, tower.title)
    assert replace(loaded.match, earlier=()) == replace(tower.match, earlier=())
    for before, after in [(tower.build, loaded.build), (tower.match.earlier[0], loaded.match.earlier[0])]:
        for saved, read in zip(before.steps, after.steps, strict=True):
            assert replace(read, motion=None) == replace(saved, motion=None)
            assert pose_array(read.pieces).tobytes() == pose_array(saved.pieces).tobytes()
    assert tower_to_bytes(loaded) == tower_to_bytes(tower)


def test_a_smooth_fall_plays_back_within_a_tenth_of_a_millimetre():
    times_s = np.arange(481) / 240
    poses = np.zeros((len(times_s), 1, 7))
    poses[:, 0, 2] = 40 * np.abs(np.cos(3 * times_s))
    poses[:, 0, 3], poses[:, 0, 6] = np.sin(times_s**2), np.cos(times_s**2)
    poses[200:, :, 3:] *= -1  # the same turn
    disc = Piece("disc", (0, 0, 40))
    step = Step(None, (disc,), (disc.posed(poses[-1, 0]),), motion=Motion(times_s, poses))
    build = Tower((), free_pieces=(FreePiece("disc", (0, 0)),), steps=(step,))
    motion = reloaded(TowerFile(load_deck("classic"), build)).build.steps[0].motion
    played = np.array([motion.poses_at(time_s) for time_s in times_s])
    assert len(motion.times_s) < len(times_s) / 3
    assert np.abs(played - poses)[..., :3].max() < 0.1
    assert np.abs((played * poses)[..., 3:].sum(axis=2)).min() > np.cos(np.radians(0.2) / 2)


def test_a_full_game_in_which_every_move_shakes_every_piece_is_under_a_megabyte():
    deck = load_deck("classic")
    tower = TowerFile(deck, shaky_build(deck, 12, frames=150))
    assert len(tower_to_bytes(tower)) < 1_000_000
    assert all(step.motion.duration_s > 1.2 for step in reloaded(tower).build.steps)


def test_an_overlong_name_does_not_make_a_save_unreadable():
    tower = match_save()
    setup = replace(tower.match.setup, seats=(replace(tower.match.setup.seats[0], name="n" * 999),) * 2)
    loaded = reloaded(replace(tower, title="t" * 999, match=replace(tower.match, setup=setup)))
    assert (loaded.title, loaded.match.setup.seats[1].name) == ("t" * 200, "n" * 200)


@pytest.mark.parametrize(
    "edit",
    [
        lambda data: data["moves"][0].update(angle=45),
        lambda data: data["moves"].pop(),
        lambda data: data["moves"].append({"do": "concede"}),
        lambda data: data["order"].reverse(),
        lambda data: data["deck"].update(friction=0.1),
        lambda data: data["deck"]["boards"][2]["outline"][3].reverse(),
        lambda data: data["rules"].update(holding=False),
        lambda data: data.update(deck="classic", order=None, match=None),
    ],
)
def test_an_edited_save_does_not_play_its_old_recording(edit):
    data = tower_to_data(match_save())
    edit(data)
    build = tower_from_data(data).build
    assert build.steps is None
    assert len(build.stale_steps) == 8


def test_renaming_and_reformatting_keep_the_recording(tmp_path):
    data = tower_to_data(match_save())
    data["title"] = data["deck"]["name"] = data["match"]["seats"][0]["name"] = "Another"
    data["engine"]["settings"] = {"a setting of another version": 1}
    text = json.dumps(data, indent=4, sort_keys=True).replace("-0.0,", "0,").replace("-0.0\n", "0\n")
    assert len(load_tower(written(tmp_path, "save.json", text.encode("utf-16"))).build.steps) == 8


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda data: data.update(version=2, new=1), "version: 2 is newer than this program reads"),
        (lambda data: data.update(format="kippelino-deck"), 'format: must be "kippelino-tower"'),
        (lambda data: data.update(movs=[]), 'unknown key "movs"; did you mean "moves"?'),
        (lambda data: data.update(deck="clasic"), 'deck: unknown deck "clasic"; did you mean "classic"?'),
        (lambda data: data.update(deck="none.toml"), "deck: the file "),
        (lambda data: data.update(deck="tower.json"), "deck: "),
        (lambda data: data.update(pieces=[]), 'has both "moves" and "pieces"'),
        (lambda data: data.update(order=[1, 2]), 'order: must name every card once, but lacks "Érable"'),
        (lambda data: data.update(order=[1, 2, 2]), 'order: must name every card once, but repeats "2"'),
        (lambda data: data.update(order=[1, 2, 7]), 'order: unknown card "7"; choose from 1, 2, Érable'),
        (lambda data: data["deck"]["disc"].update(mass=0), "deck, disc.mass: must be from"),
        (
            lambda data: data["moves"][1].update(do="disk"),
            'move 2: unknown move "disk"; did you mean "disc"?',
        ),
        (lambda data: data["moves"][0].update(angel=1), 'move 1: unknown key "angel"; did you mean "angle"?'),
        (lambda data: data["moves"][0].update(angle=float("nan")), "move 1, angle: must be a finite number"),
        (lambda data: data["moves"][0].update(at=[1e300, 0]), "move 1, at, item 1: must be from -10000"),
        (lambda data: data["moves"][0].pop("at"), "move 1, at: is missing"),
        (lambda data: data["moves"][3].update(level=1.5), "move 4, level: must be a whole number"),
        (lambda data: data["match"].update(minus_points=[0]), "match.minus_points: must have one score"),
        (lambda data: data["match"].update(first_seat=2), "match.first_seat: must be from 0 to 1"),
        (lambda data: data["recording"][1]["motion"].update(data="AAAA"), "recorded step 2: its motion"),
        (lambda data: data["recording"][1]["motion"].update(frames=99), "recorded step 2: its motion does"),
        (lambda data: data["recording"][0]["placed"].pop(), "recorded step 1: a new piece has no pose"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, edit, message):
    data = tower_to_data(match_save())
    edit(data)
    assert refusal(load_tower, written(tmp_path, "tower.json", data)).startswith(message)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("[]", "must be a table of keys and values"),
        ('{"moves": [], "moves": []}', 'the key "moves" is given twice'),
        ('{"moves": [\n{"do": "concede"}\n{"do": "concede"}]}', "line 3, column 1: not valid JSON"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is a picture; a tower is read from JSON or TOML"),
    ],
)
def test_what_is_no_tower(tmp_path, text, message):
    assert refusal(load_tower, written(tmp_path, "tower.json", text)).startswith(message)
