"""What a run of matches shows: each seat's share of the wins, and how long a match is."""

import math
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from kippelino_sim.analysis.statistics import Estimate, holm_significant, poisson_binomial_tail, proportion
from kippelino_sim.model.text import counted, listed, percent
from kippelino_sim.stress.results import Tally


@dataclass(frozen=True)
class SeatShare:
    """One seat's wins. A shared win is split."""

    number: int  # from 1, which begins
    builder: str
    share: Estimate | None  # None if no match came to its end
    is_ahead: bool  # of an even share, beyond noise


def seats_of(tally: Tally) -> list[SeatShare]:
    """The interval and the test are for whole wins. Split ones scatter less, so both err on the safe side."""
    builders = tally.plan.builders
    matches = len(tally.decided)
    if not matches:
        return [SeatShare(seat + 1, builder, None, False) for seat, builder in enumerate(builders)]
    winners = [result.winners for result in tally.decided]
    wins = [math.fsum(1 / len(each) for each in winners if seat in each) for seat in range(len(builders))]
    even = np.full(matches, 1 / len(builders))
    ahead = holm_significant([poisson_binomial_tail(math.floor(count), even) for count in wins])
    return [
        SeatShare(seat + 1, builder, proportion(wins[seat], matches), ahead[seat])
        for seat, builder in enumerate(builders)
    ]


def mean_towers(tally: Tally) -> float | None:
    return fmean(result.towers for result in tally.decided) if tally.decided else None


def match_words(tally: Tally) -> list[str]:
    """Whether the match is fair, and how long it is."""
    if not tally.decided:
        return ["No match came to its end."]
    return [_fairness_words(tally), _length_words(tally)]


def _fairness_words(tally: Tally) -> str:
    seats = seats_of(tally)
    shares = [(seat, seat.share) for seat in seats if seat.share]
    even = f"an even share is {percent(1 / len(seats))}"
    ahead = [
        f"seat {seat.number} ({seat.builder}) wins {percent(share.value)}"
        for seat, share in shares
        if seat.is_ahead
    ]
    if not ahead:
        most = percent(max(share.high for _, share in shares))
        return f"No seat is shown to be ahead: {even}, and these matches could hide one of up to {most}."
    words = f"The match is not even: {listed(ahead)}, where {even}."
    if len({seat.builder for seat in seats}) > 1:
        words += " To learn what the seat alone is worth, give every seat the same builder."
    return words


def _length_words(tally: Tally) -> str:
    towers = [result.towers for result in tally.decided]
    boards = round(fmean(result.boards for result in tally.decided))
    return (
        f"A match takes {fmean(towers):.1f} towers on average, in which {counted(boards, 'board')} are laid."
        f" The shortest took {min(towers)}, and the longest {max(towers)}."
    )
