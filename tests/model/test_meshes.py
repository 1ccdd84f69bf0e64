import math

import pytest

from kippelino_sim.model.bundled import MESHES
from kippelino_sim.model.deck import DiscStock
from kippelino_sim.model.meshes import disc_prism, prism_mesh, shipped_mesh, write_meshes
from tests.towers import even_deck


def test_the_shipped_meshes_are_what_the_generator_makes(tmp_path):
    write_meshes(tmp_path)
    made = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert made == {path.name: path.read_text() for path in MESHES.glob("*.obj")}


@pytest.mark.parametrize(
    ("name", "volume_mm3"),
    [
        ("disc", math.pi * 7.5**2 * 4),
        ("board", (87 * 56 - (4 - math.pi) * 16) * 0.35),
        ("plate", (87 * 56 - (4 - math.pi) * 16) * 0.35),
        ("pyramid-large", 25.4**2 * 44.45 / 3),
    ],
)
def test_a_mesh_is_closed_and_has_its_volume(name, volume_mm3):
    mesh = shipped_mesh(name)
    assert mesh.is_watertight
    assert mesh.volume == pytest.approx(volume_mm3, rel=0.001)


def test_other_measurements_get_their_own_mesh():
    mesh = prism_mesh("disc", disc_prism(even_deck(disc=DiscStock(20, 6))))
    assert mesh.extents == pytest.approx([20, 20, 6])
