from itertools import pairwise

import numpy as np
import pytest

from kippelino_sim.files.towers import builtin_towers, load_tower, tower_from_data
from kippelino_sim.game.game import Game
from kippelino_sim.game.verdict import recorded
from kippelino_sim.model.moves import Adjust, Concede, LetGo, PlaceBoard, PlaceDisc
from kippelino_sim.model.pieces import pose_array
from kippelino_sim.render.tower import TowerFilm
from tests.render.samples import DECK, SPOTS, collapsed, finished


def every_kind_of_move():
    game = Game(DECK)
    discs = [PlaceDisc(at, hold=True) for at in SPOTS[:2]]
    for move in [PlaceBoard((0, 1), hold=True), *discs, LetGo(), Adjust(1, (3, 0), 5), Concede()]:
        game.play(move)
    return game.to_tower()


def free_build():
    pieces = [{"kind": "disc", "at": [x, 0]} for x in (-20, 20)] + [{"kind": "board", "at": [0, 0]}]
    return recorded(tower_from_data({"pieces": pieces}))


@pytest.mark.parametrize("tower", [finished, collapsed, every_kind_of_move, free_build])
def test_pieces_never_jump_and_each_move_ends_exactly_as_recorded(tower):
    film = TowerFilm(tower())
    for number, step in enumerate(film.steps, start=1):
        assert film.move_at(film.end_s(number)) == number
        assert film.pieces_at(film.end_s(number)) == step.pieces
    frames = [pose_array(film.pieces_at(time_s))[:, :3] for time_s in np.arange(0, film.duration_s, 0.01)]
    moved_mm = [np.abs(b[: len(a)] - a).max(initial=0) for a, b in pairwise(frames)]
    assert 0 < max(moved_mm) < 6


def test_all_the_decks_pieces_are_on_the_table_throughout():
    film = TowerFilm(finished())
    for time_s in np.linspace(0, film.duration_s, 25):
        kinds = [item.name.split()[0] for item in film.scene_at(time_s).items]
        assert (kinds.count("board"), kinds.count("disc")) == (3, 6)
    assert film.caption_at(film.duration_s) == "Topped out: all 3 cards stand"


def test_the_board_is_marked_from_its_touch_on():
    film = TowerFilm(collapsed())
    touch_s = film.release_s(1) + film.steps[0].collapse.after_s
    marked = [sum(item.glow[3] > 0 for item in film.scene_at(touch_s + by).items) for by in (-0.005, 0.005)]
    assert marked == [0, 1]
    assert film.caption_at(touch_s).startswith("Collapsed: level 1 touched the")


def test_a_collapse_stays_in_the_picture():
    film = TowerFilm(recorded(load_tower(builtin_towers()["slide"])))
    step, shot = film.steps[-1], film.shot_at(film.duration_s)
    assert step.collapse
    boards = [piece for piece in (*step.placed, *step.pieces) if piece.kind == "board"]
    seen = np.array([shot.project(np.array(board.at_mm), (16, 9)) for board in boards]) / (16, 9)
    assert seen.min() > 0.2 and seen.max() < 0.8
