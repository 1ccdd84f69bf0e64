import numpy as np
import pytest

from kippelino_sim.model.pieces import Piece, rotation_matrix
from kippelino_sim.render.camera import PITCH_RANGE_DEG, Camera, Shot
from kippelino_sim.render.tower import table_for
from tests.render.samples import DECK, finished


@pytest.mark.parametrize("size", [(1280, 720), (500, 900)])
@pytest.mark.parametrize("shot", [Shot(), Shot((5, 9, 30), 200, 130, 90), Shot((0, 0, 20), 400, -75, 2)])
def test_picking_undoes_projecting_and_both_agree_with_gl(shot, size):
    point = (21.0, -13.0, 7.0)
    at = shot.project(point, size)
    assert shot.on_plane(at, size, (0, 0, 7)) == pytest.approx(point)
    x, y, _, w = shot.matrix(size) @ (*point, 1)
    assert ((x / w + 1) / 2 * size[0], (1 - y / w) / 2 * size[1]) == pytest.approx(at)


def test_the_sky_has_no_point_on_the_table():
    assert Shot(pitch_deg=2).on_plane((640, 0), (1280, 720), (0, 0, 0)) is None


def test_the_camera_rises_with_the_tower_and_keeps_the_users_orbit():
    table = table_for(DECK)
    camera = Camera(table.shot(()))
    low = camera.shot
    camera.orbit(40, -500)
    camera.follow(table.shot([Piece("board", (0, 0, 50))]))
    assert camera.advance(0.02)
    assert not camera.advance(5)
    assert camera.shot.target_mm[2] > low.target_mm[2] + 20
    assert (camera.shot.yaw_deg, camera.shot.pitch_deg) == (40, PITCH_RANGE_DEG[0])


@pytest.mark.parametrize("size", [(640, 360), (200, 600), (900, 100)])
def test_a_portrait_holds_every_piece_and_fills_the_picture(size):
    table, pieces = table_for(DECK), (*finished().build.steps[-1].pieces, Piece("disc", (150, -90, 2)))
    shot = table.portrait(pieces, size)
    corners = [i.model.vertices[:, :3] @ rotation_matrix(i.quat).T + i.at_mm for i in map(table.item, pieces)]
    seen = np.array([shot.project(corner, size) for corner in np.vstack(corners)]) / size
    assert 0.3 < np.abs(seen - 0.5).max() < 0.5
