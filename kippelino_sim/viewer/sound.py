"""The table's sounds, made from sums, and a speaker that stays silent where there is no sound device."""

from __future__ import annotations

import contextlib
import io
import wave
from functools import cache
from typing import Any, Literal

import numpy as np

from kippelino_sim.files.io import CannotWrite
from kippelino_sim.files.user import settings
from kippelino_sim.model.pieces import Array

Sound = Literal["clack", "tap", "slide", "creak", "caw", "fanfare"]

SAMPLE_RATE_HZ = 44_100
_PEAK = 0.7  # of full scale, which leaves room for two at once
_CLICK_FREE_S = 0.002


@cache
def speaker() -> Speaker:
    """The program's one speaker."""
    return Speaker()


class Speaker:
    """Plays sounds unless muted. With no sound device, pyglet falls back on a silent driver of its own."""

    def __init__(self) -> None:
        self._broken = False

    @property
    def muted(self) -> bool:
        return settings().muted

    def toggle(self) -> None:
        with contextlib.suppress(CannotWrite):
            settings().change("muted", not self.muted)

    def play(self, sound: Sound, volume: float = 1.0) -> None:
        if self.muted or self._broken:
            return
        try:
            _source(sound).play().volume = volume
        except Exception:  # each driver fails in a way of its own when its device is taken away
            self._broken = True


@cache
def _source(sound: Sound) -> Any:
    import pyglet.media
    from pyglet.media.codecs.wave import WaveDecoder

    return pyglet.media.load(f"{sound}.wav", io.BytesIO(wav_bytes(sound)), False, WaveDecoder())


def wav_bytes(sound: Sound) -> bytes:
    stream = io.BytesIO()
    with wave.open(stream, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE_HZ, 0, "NONE", ""))
        file.writeframes((samples(sound) * 32767).astype(np.int16).tobytes())
    return stream.getvalue()


def samples(sound: Sound) -> Array:
    """The wave of a sound, from -1 to 1."""
    match sound:
        case "clack":
            ring = _struck(0.1, (1180, 0.6, 0.014), (2140, 1, 0.009), (3470, 0.5, 0.005))
            signal, share = ring + _hiss(0.1, 4000) * np.exp(-_times_s(0.1) / 0.003), 1.0
        case "tap":
            knock = _struck(0.1, (290, 0.7, 0.014), (640, 0.4, 0.009))
            signal, share = knock + _hiss(0.1, 1500) * np.exp(-_times_s(0.1) / 0.012), 0.7
        case "slide":
            signal, share = _hiss(0.32, 2600) * np.sin(np.pi * (_times_s(0.32) / 0.32) ** 0.6) ** 2, 0.35
        case "creak":
            signal, share = _creak(), 0.7
        case "caw":
            signal, share = _caw(), 0.5
        case "fanfare":
            signal, share = _fanfare(), 0.8
    signal *= np.minimum(1, np.arange(len(signal))[::-1] / (_CLICK_FREE_S * SAMPLE_RATE_HZ))
    return signal * (_PEAK * share / np.abs(signal).max())


def _creak() -> Array:
    """Wood that sticks and slips, faster as the load comes on."""
    share = _times_s(0.7) / 0.7
    rates_hz = 28 + 95 * np.sin(np.pi * share**1.4) ** 2 + 9 * np.sin(43 * share)
    ring = _struck(0.02, (430, 1, 0.005), (910, 0.7, 0.004), (1630, 0.4, 0.002))
    return _pulsed(rates_hz, ring) * np.sin(np.pi * share) ** 0.6


def _caw() -> Array:
    """A hoarse voice that falls."""
    share = _times_s(0.36) / 0.36
    rates_hz = 400 - 130 * share**2 + 60 * np.sin(150 * share)
    ring = _struck(0.008, (1150, 1, 0.0016), (1750, 0.8, 0.0012))
    return _pulsed(rates_hz, ring) * np.sin(np.pi * share**0.5)


def _fanfare() -> Array:
    """A major chord, run up on a xylophone."""
    tune = np.zeros(len(_times_s(1.8)))
    for start_s, hz in (
        (0, 523),
        (0.13, 659),
        (0.26, 784),
        (0.39, 1047),
        (0.65, 784),
        (0.78, 1047),
        (0.78, 659),
    ):
        note, start = _struck(1.0, (hz, 1, 0.2), (3 * hz, 0.3, 0.04)), round(start_s * SAMPLE_RATE_HZ)
        tune[start : start + len(note)] += note
    return tune


def _times_s(length_s: float) -> Array:
    return np.arange(round(length_s * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ


def _struck(length_s: float, *modes: tuple[float, float, float]) -> Array:
    """Each mode is a pitch in Hz, a strength, and the seconds in which it dies away."""
    times_s = _times_s(length_s)
    waves = [
        size * np.sin(2 * np.pi * hz * times_s) * np.exp(-times_s / fade_s) for hz, size, fade_s in modes
    ]
    return np.sum(waves, axis=0)


def _hiss(length_s: float, centre_hz: float) -> Array:
    """Noise within about an octave of a pitch."""
    noise = np.random.default_rng(0).standard_normal(len(_times_s(length_s)))
    pitches_hz = np.maximum(np.fft.rfftfreq(len(noise), 1 / SAMPLE_RATE_HZ), 1)
    hiss = np.fft.irfft(np.fft.rfft(noise) * np.exp(-(np.log2(pitches_hz / centre_hz) ** 2)), len(noise))
    return hiss / np.abs(hiss).max()


def _pulsed(rates_hz: Array, ring: Array) -> Array:
    """A body that is struck again and again, at a rate that is given for each sample."""
    strikes = np.diff(np.floor(np.cumsum(rates_hz) / SAMPLE_RATE_HZ), prepend=0)
    return np.convolve(strikes, ring)[: len(rates_hz)]
