import numpy as np
import pytest
from PIL import Image

import kippelino_sim
from kippelino_sim.model.pieces import plate_discs
from kippelino_sim.render.picture import picture
from tests.towers import LEANING, even_deck

SIZE = (160, 90)


@pytest.fixture(scope="module")
def leaning():
    game = kippelino_sim.Game(even_deck())
    for move in LEANING:
        game.play(move)
    return game


def test_a_picture_shows_the_moment_that_is_asked_for(leaning, tmp_path):
    first, second = leaning.steps
    moments = [
        ({}, second.pieces),
        ({"before_release": True}, second.placed),
        ({"move": np.int64(1)}, first.pieces),
        ({"move": 0}, plate_discs(leaning.deck)),
    ]
    drawn = set()
    for options, pieces in moments:
        kippelino_sim.save_picture(leaning.to_tower(), tmp_path / "t.png", size=SIZE, **options)
        with Image.open(tmp_path / "t.png") as image:
            assert image.tobytes() == picture(leaning.deck, pieces, SIZE).tobytes()
            drawn.add(image.tobytes())
    assert len(drawn) == len(moments)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("move", move) for move in (-1, 3, 1.0, "1")),
        *(("size", size) for size in (640, (640,), (640, 0), (640.5, 360), (10**6, 16), "640x360")),
    ],
)
def test_a_picture_that_cannot_be_drawn_is_refused(leaning, tmp_path, name, value):
    with pytest.raises(kippelino_sim.BadInput, match=f"^{name}: must be"):
        kippelino_sim.save_picture(leaning.to_tower(), tmp_path / "t.png", **{name: value})
    assert not list(tmp_path.iterdir())
