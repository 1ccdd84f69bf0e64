"""The builders on one deck, from a first game to calculation, and what the steps between them mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kippelino_sim.analysis.statistics import holm_significant, non_inferiority_test, sign_test
from kippelino_sim.game.builders import HABITS, is_own_builder, load_builder
from kippelino_sim.game.player import Player
from kippelino_sim.model.text import listed, percent
from kippelino_sim.stress.findings import Difference, by_variant, difference_of
from kippelino_sim.stress.plan import Variant
from kippelino_sim.stress.results import Tally

RUNGS = {
    "beginner": "a first game, from the rulebook",
    "novice": "a first game, with a tip",
    "steady": "practised",
    "veteran": "has learned this deck",
    "expert": "calculates every move",
}
HABIT_MARGIN = 0.05  # a trick that finishes this much less often still does as well

AS_WELL = "as well or better"
_TOO_FEW = "too few games to tell"
_WORSE = "worse"
_NOT_TESTED = "not tested"
_VERDICTS = (AS_WELL, _TOO_FEW, _WORSE)  # the one that matters most first
_MOST_WORDED_SINGLY = 3  # more ladders than this share their sentences


@dataclass(frozen=True)
class Rung:
    """A builder's games. A trick that was played beside `steady` has a verdict."""

    tally: Tally
    difference: Difference | None = None  # from the ladder's leading builder
    verdict: str | None = None

    @property
    def is_habit(self) -> bool:
        """With any hand or eye: `stacker:hand_mm=0.5` is one too."""
        return _name(self.tally) in HABITS

    @property
    def role(self) -> str:
        """Whom the builder stands for, if it is one of the five."""
        return RUNGS.get(self.tally.case.builder.lower(), "")


@dataclass(frozen=True)
class Ladder:
    """The builders on one variant: those of RUNGS in that order, and then the others, the best first."""

    rungs: tuple[Rung, ...]

    @property
    def variant(self) -> Variant:
        return self.rungs[0].tally.case.variant

    @property
    def tallies(self) -> list[Tally]:
        return [rung.tally for rung in self.rungs]

    @property
    def leading(self) -> Tally:
        return _leading(self.tallies)

    @property
    def habits(self) -> str:
        """The best trick's verdict."""
        verdicts = {rung.verdict for rung in self.rungs}
        return next((each for each in _VERDICTS if each in verdicts), _NOT_TESTED)


def ladders_of(tallies: Sequence[Tally]) -> list[Ladder]:
    """A ladder for each deck and setting."""
    groups = by_variant(tallies)
    differences = {
        tally.number: difference_of(leading, tally)
        for group in groups
        for leading in [_leading(group)]
        for tally in group
        if tally is not leading
    }
    tricks = [tally.number for tally in tallies if _is_trick(tally)] if _named(tallies, "steady") else []
    verdicts = dict.fromkeys(tricks, _TOO_FEW)
    verdicts |= _verdicts({case: each for case in tricks if (each := differences[case])})
    return [
        Ladder(
            tuple(
                Rung(tally, differences.get(tally.number), verdicts.get(tally.number))
                for tally in sorted(group, key=_place)
            )
        )
        for group in groups
    ]


def _place(tally: Tally) -> tuple[int, float]:
    spec = tally.case.builder.lower()
    return (list(RUNGS).index(spec) if spec in RUNGS else len(RUNGS), -_share(tally))


def _verdicts(differences: dict[int, Difference]) -> dict[int, str]:
    """By case, the verdicts that are proved. Failing to prove "worse" is no proof of "as well"."""
    rows = differences.values()
    as_well = holm_significant(
        [non_inferiority_test(row.gained, row.lost, row.pairs, HABIT_MARGIN) for row in rows]
    )
    worse = holm_significant([sign_test(row.lost, row.gained) for row in rows])
    return {
        case: AS_WELL if is_as_well else _WORSE
        for case, is_as_well, is_worse in zip(differences, as_well, worse, strict=True)
        if is_as_well or is_worse
    }


def _name(tally: Tally) -> str:
    return tally.case.builder.partition(":")[0].strip().lower()


def _is_trick(tally: Tally) -> bool:
    """A habit, the veteran, a user's own builder, or a built-in one with its strategy changed."""
    spec = tally.case.builder
    if is_own_builder(spec) or _name(tally) in (*HABITS, "veteran"):
        return True
    changed, named = load_builder(spec), load_builder(_name(tally))
    return isinstance(changed, Player) and isinstance(named, Player) and changed.strategy != named.strategy


def _named(tallies: Sequence[Tally], *names: str) -> list[Tally]:
    """Those that are these very builders, with no number changed."""
    return [tally for name in names for tally in tallies if tally.case.builder.lower() == name]


def _leading(tallies: Sequence[Tally]) -> Tally:
    """The games to compare with and to show first: steady's, or else those of the first builder asked for."""
    return min(_named(tallies, "steady") or tallies, key=lambda tally: tally.number)


def _share(tally: Tally) -> float:
    return tally.completion.value if tally.completion else -1.0


def _rate(tally: Tally) -> str:
    return percent(tally.completion.value) if tally.completion else "none"


def _finishing(tallies: Sequence[Tally]) -> str:
    first, *others = tallies
    rates = [f"{tally.case.builder} {_rate(tally)}" for tally in others]
    return listed([f"{first.case.builder} finishes {_rate(first)}", *rates])


class Answer(NamedTuple):
    """One of a designer's three questions, with its answer in a few words and then in figures."""

    question: str
    headline: str
    figures: str


def answers_of(ladder: Ladder) -> list[Answer]:
    """Those that this ladder's builders can answer."""
    played = [tally for tally in ladder.tallies if tally.completion]
    return [answer for ask in (_first_game, _learning, _calculation) if (answer := ask(played))]


def _first_game(tallies: Sequence[Tally]) -> Answer | None:
    if not (first := _named(tallies, "beginner", "novice")):
        return None
    rates = [tally.completion for tally in first if tally.completion]
    if all(rate.high < 0.5 for rate in rates):
        headline = "Hard: most first towers fall."
    elif all(rate.low > 0.5 for rate in rates):
        headline = "Easy: most first towers stand."
    elif any(rate.high - rate.low > 0.5 for rate in rates):
        headline = "Too few games to tell."
    else:
        headline = "Neither clearly hard nor clearly easy."
    return Answer("How hard is a first game?", headline, f"Of these deals, {_finishing(first)}.")


def _learning(tallies: Sequence[Tally]) -> Answer | None:
    start = next(iter(_named(tallies, "novice", "beginner", "steady")), None)
    later = [tally for tally in _named(tallies, "steady", "veteran") if tally is not start]
    if not start or not later or not (gain := difference_of(start, max(later, key=_share))):
        return None
    means = {"steady": "with practice", "veteran": "with a rule found for this deck"}
    steps = listed([f"to {_name(tally)}'s {_rate(tally)} {means[_name(tally)]}" for tally in later])
    figures = f"From {_name(start)}'s {_rate(start)} {steps}: {gain.words}."
    return Answer("How much is gained by learning?", _gain_words(gain), figures)


def _calculation(tallies: Sequence[Tally]) -> Answer | None:
    """The expert against the best other row, so that no trick in the table is overlooked."""
    experts = _named(tallies, "expert")
    others = [tally for tally in tallies if _name(tally) != "expert"]
    if not experts or not others or not (gain := difference_of(best := max(others, key=_share), experts[0])):
        return None
    figures = (
        f"From the best other builder here, {best.case.builder} with {_rate(best)}, to the expert's"
        f" {_rate(experts[0])}: {gain.words}. The expert also has a perfect eye and a finer hand."
    )
    headline = _gain_words(gain)
    if gain.change.low > 0 and not _named(tallies, "veteran"):
        headline = f"{headline.removesuffix('.')}, unless an untried trick does as well."
    return Answer("What is left for calculation?", headline, figures)


def _gain_words(gain: Difference) -> str:
    value, low, high = gain.change.scaled(100)
    if low > 0:
        return f"About {value:.0f} more towers in 100 stand."
    return "Nothing: it does worse." if high < 0 else "Nothing that these games show."


def missing_words(ladder: Ladder) -> list[str]:
    """Which rungs the run lacks."""
    missing = [name for name in RUNGS if not _named(ladder.tallies, name)]
    if not missing:
        return []
    return [f"This run did not play {listed(missing)}; --builder all gives the whole ladder."]


def trick_words(ladders: Sequence[Ladder]) -> list[str]:
    """How the run's tricks do against a practised player. It speaks only of those that it played."""
    if ladders[0].habits == _NOT_TESTED:
        has_tricks = any(map(_is_trick, ladders[0].tallies))
        lacking = "it has no steady builder to compare with" if has_tricks else "it played none"
        return [f"This run did not look whether a trick does as well as a practised player: {lacking}."]
    if len(ladders) <= _MOST_WORDED_SINGLY:
        sentences = [_best_tricks_words(ladder) for ladder in ladders]
    else:
        shared: dict[str, list[str]] = {}
        for ladder in ladders:
            shared.setdefault(_finding(ladder), []).append(ladder.variant.label)
        sentences = [f"On {listed(labels)}, {finding}." for finding, labels in shared.items()]
    verdicts = {ladder.habits for ladder in ladders}
    if _TOO_FEW in verdicts:
        sentences.append("More --games would tell.")
    if _WORSE in verdicts and not _named(ladders[0].tallies, "veteran"):
        sentences.append("Another trick may do better: --builder veteran searches for one.")
    return sentences


def _best_tricks(ladder: Ladder) -> list[Tally]:
    return [rung.tally for rung in ladder.rungs if rung.verdict == ladder.habits]


def _finding(ladder: Ladder) -> str:
    names = [tally.case.builder for tally in sorted(_best_tricks(ladder), key=lambda tally: tally.number)]
    who_does = f"{listed(names)} {'do' if names[1:] else 'does'}"
    return {
        AS_WELL: f"{who_does} as well as a practised player, or better",
        _TOO_FEW: f"there are too few games to tell whether {who_does} as well as a practised player",
        _WORSE: f"{who_does} worse than a practised player",
    }[ladder.habits]


def _best_tricks_words(ladder: Ladder) -> str:
    figures = f"{_finishing(_best_tricks(ladder))}, against steady's {_rate(ladder.leading)}"
    return f"On {ladder.variant.label}, {_finding(ladder)}: {figures}."


def told_singly(ladders: Sequence[Ladder]) -> Sequence[Ladder]:
    """The ladders whose answers fit in a terminal: all of them, or none."""
    return ladders if len(ladders) <= _MOST_WORDED_SINGLY else ()
