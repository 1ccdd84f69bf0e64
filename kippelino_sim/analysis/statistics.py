"""95% intervals and tests for counts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kippelino_sim.model.pieces import Array

Z_95 = 1.959964
TAIL = 0.025  # of a 95% interval, on one side
_HALVINGS = 40


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(*(part * factor for part in self))


def proportion(count: float, total: int) -> Estimate:
    """A share, with Wilson's interval."""
    centre = (count + Z_95**2 / 2) / (total + Z_95**2)
    half = Z_95 * math.sqrt(count * (total - count) / total + Z_95**2 / 4) / (total + Z_95**2)
    return Estimate(count / total, centre - half if count else 0.0, centre + half if count < total else 1.0)


def paired_difference(gained: int, lost: int, pairs: int) -> Estimate:
    """The difference of two paired rates, with Tango's interval: it agrees with McNemar's test on zero."""
    value = (gained - lost) / pairs

    def is_plausible(difference: float) -> bool:
        variance = _paired_variance(gained, lost, pairs, difference)
        return (gained - lost - pairs * difference) ** 2 <= Z_95**2 * variance

    def last_plausible(outside: float) -> float:
        inside = value
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if is_plausible(middle) else (inside, middle)
        return inside

    return Estimate(value, last_plausible(-1), last_plausible(1))


def _paired_variance(gained: int, lost: int, pairs: int, difference: float) -> float:
    """The variance of `gained - lost`, if the rates truly differ by this much."""
    linear = (2 * pairs - gained + lost) * difference - gained - lost
    constant = -lost * difference * (1 - difference)
    lost_share = (math.sqrt(max(linear**2 - 8 * pairs * constant, 0)) - linear) / (4 * pairs)
    return pairs * (2 * lost_share + difference * (1 - difference))


def sign_test(more: int, fewer: int) -> float:
    """McNemar's exact one-sided p-value: the probability that fair tosses give at least `more` of all."""
    return poisson_binomial_tail(more, np.full(more + fewer, 0.5)) if more else 1.0


def non_inferiority_test(gained: int, lost: int, pairs: int, margin: float) -> float:
    """The one-sided p-value against a paired rate being lower by `margin` or more.

    It is Tango's score test, with a continuity correction, without which a few games would prove too much.
    """
    excess = gained - lost + pairs * margin - 1
    return math.erfc(excess / math.sqrt(2 * _paired_variance(gained, lost, pairs, -margin))) / 2


def poisson_binomial_tail(count: int, probabilities: Array) -> float:
    """The probability that at least `count` of these independent events happen. Exact to about 1e-12."""
    padded = np.pad(probabilities, (0, 2 ** (len(probabilities) - 1).bit_length() - len(probabilities)))
    counts = np.column_stack([1 - padded, padded])
    while len(counts) > 1:
        width = 2 * counts.shape[1] - 1
        spectra = np.fft.rfft(counts, width)
        counts = np.fft.irfft(spectra[::2] * spectra[1::2], width)
    return max(0.0, float(counts[0, count:].sum()))


def holm_significant(p_values: Sequence[float]) -> list[bool]:
    """Holm's rule: which of many one-sided tests still count, given that so many were tried."""
    verdicts = [False] * len(p_values)
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        if p_values[index] > TAIL / (len(p_values) - rank):
            break
        verdicts[index] = True
    return verdicts
