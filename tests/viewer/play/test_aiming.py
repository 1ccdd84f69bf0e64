"""The hand's parts, with no window."""

import cmath
import io
import math
import os
import subprocess
import sys
import wave
from typing import get_args

import numpy as np
import pytest

from kippelino_sim.game.hand import HANDS
from kippelino_sim.model.moves import LetGo
from kippelino_sim.model.pieces import Piece, compose, pose_array, slope_quat, yaw_quat
from kippelino_sim.viewer.play.motion import Playback
from kippelino_sim.viewer.play.tools import (
    FINE_GAIN,
    LEASH_MM,
    Aim,
    above,
    point_under,
    tremble,
)
from kippelino_sim.viewer.sound import Sound, wav_bytes
from tests.viewer.program import ROOT


def leaning_board(tilt_deg, toward_deg):
    way = cmath.rect(math.sin(math.radians(tilt_deg)), math.radians(toward_deg))
    quat = compose(slope_quat((way.real, way.imag, math.cos(math.radians(tilt_deg)))), yaw_quat(40))
    return Piece("board", (3, -2, 20), quat)


def test_the_piece_is_under_the_pointer_and_stays_within_reach():
    aim = Aim(0j, 0j, 100)
    aim.follow(12 + 5j)
    assert aim.at_mm == 12 + 5j
    aim.follow(900j)
    assert aim.at_mm == 100j


def test_fine_mode_slows_the_pointer_and_leaving_it_makes_no_jump():
    aim = Aim(0j, 0j, 100)
    aim.follow(0j)
    aim.follow(8, fine=True)
    assert aim.at_mm == 8 * FINE_GAIN
    aim.follow(8.1)
    assert abs(aim.at_mm - 8 * FINE_GAIN) < 0.21
    for step in range(1, 8):
        aim.follow(8.1 + step * 1j)
    assert aim.at_mm == 8.1 + 7j


def test_in_fine_mode_a_far_pointer_still_reaches_everywhere():
    aim = Aim(0j, 0j, 100)
    aim.follow(0j)
    aim.follow(90, fine=True)
    assert aim.at_mm == 90 - LEASH_MM


def test_a_turn_is_shown_smoothly_and_goes_the_short_way():
    aim = Aim(0j, 0j, 100)
    aim.turn_to(350)
    shown = []
    while aim.advance(1 / 60):
        shown.append(aim.shown_deg)
    assert len(shown) > 5 and shown == sorted(shown, reverse=True) and aim.shown_deg == -10


def test_trembling_has_the_shaky_hands_spread():
    offsets_mm, turns_deg = map(
        np.array, zip(*(tremble(HANDS["shaky"], n / 97) for n in range(6000)), strict=True)
    )
    spreads = (offsets_mm.real.std(), offsets_mm.imag.std(), turns_deg.std())
    assert spreads == pytest.approx((HANDS["shaky"].error_mm,) * 2 + (HANDS["shaky"].error_deg,), rel=0.03)


def test_a_point_of_a_leaning_board_is_found_from_above():
    board = leaning_board(14, 70)
    assert point_under(board, above(board, 20 - 11j)) == (20, -11)


def test_a_fall_waits_for_slow_physics_and_knocks_on_landing():
    disc = Piece("disc", (0, 0, 10))
    playback = Playback(LetGo(), (disc,))
    playback.add_frame(0.01, pose_array([disc.raised(-2)]))
    assert playback.advance(0.005) is None
    assert playback.pieces()[0].at_mm[2] == pytest.approx(9)
    playback.advance(5.0)
    assert (playback.time_s, playback.pieces()[0].at_mm[2], playback.is_over) == (0.01, 8, False)
    for time_s, drop_mm in ((0.02, 6), (0.03, 6)):
        playback.add_frame(time_s, pose_array([disc.raised(-drop_mm)]))
    playback.step = object()
    assert playback.advance(5.0) == ("clack", 1.0)
    assert playback.is_over


@pytest.mark.parametrize("sound", get_args(Sound))
def test_each_sound_is_audible_unclipped_and_ends_without_a_click(sound):
    with wave.open(io.BytesIO(wav_bytes(sound))) as file:
        signal = np.frombuffer(file.readframes(file.getnframes()), np.int16) / 32768
    assert 0.2 < np.abs(signal).max() < 0.9
    assert np.abs(signal[-5:]).max() < 0.01


def test_with_no_sound_device_the_speaker_is_silent_and_says_nothing(tmp_path):
    env = {
        "PYGLET_AUDIO": "pulse",
        "PULSE_SERVER": f"unix:{tmp_path}/none",
        "KIPPELINO_DATA_DIR": str(tmp_path),
    }
    command = [sys.executable, "-m", "tests.viewer.play.one_sound"]
    run = subprocess.run(command, cwd=ROOT, env=os.environ | env, capture_output=True, text=True)
    assert (run.stdout, run.stderr, run.returncode) == ("SilentDriver 1\n", "", 0)
