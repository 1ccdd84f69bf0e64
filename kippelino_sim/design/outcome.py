"""What a design gives back: the deck, how it measures against each aim, and what changed."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

from kippelino_sim.analysis.deck import deck_warnings
from kippelino_sim.analysis.quick import estimate_rates
from kippelino_sim.analysis.spots import Suggestion, builder_to_help, suggest_moves
from kippelino_sim.analysis.statistics import Estimate, proportion
from kippelino_sim.design.aims import Goal, Limits, measurements
from kippelino_sim.design.designer import Designer, Trial
from kippelino_sim.design.layouts import Layouts
from kippelino_sim.game.quick import QuickModel, spots_of
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.showing import Shown, short_repr
from kippelino_sim.model.text import listed

_PAIRS = {"ci95": ("ci95_low", "ci95_high"), "from": ("from_x", "from_y"), "to": ("to_x", "to_y")}


@dataclass(frozen=True)
class DesignOutcome:
    """An aim, and the real games that measured it. A run that was stopped has none."""

    aim: Goal
    trial: Trial | None

    @property
    def measured(self) -> Estimate | None:
        return proportion(self.trial.won, self.trial.games) if self.trial else None

    @property
    def is_met(self) -> bool:
        return self.measured is not None and self.aim.is_met_by(self.measured.value)

    @property
    def may_be_luck(self) -> bool:
        """Whether some rate within the measurement's interval would meet the aim."""
        rate = self.measured
        return rate is not None and self.aim.is_met_by(min(max(self.aim.wanted, rate.low), rate.high))

    def to_json(self) -> dict[str, Any]:
        measured = self.measured
        learned = self.trial and self.trial.learned
        return {
            "builder": self.aim.builder,
            "kind": "at-most" if self.aim.is_ceiling else "target",
            "wanted": self.aim.wanted,
            "measured": round(measured.value, 4) if measured else None,
            "ci95": [round(measured.low, 4), round(measured.high, 4)] if measured else None,
            "games": self.trial.games if self.trial else 0,
            "undecided": self.trial.undecided if self.trial else 0,
            "stress_seed": self.trial.seed if self.trial else None,
            "met": self.is_met,
            "stand_in": self.aim.stand_in,
            "strategy": learned and {"sentence": learned.sentence, "builder": learned.builder},
        }


@dataclass(frozen=True)
class Design(Shown):
    """A deck, its estimates, and the measurement of each aim. With no aim, the deck is the one given."""

    deck: Deck
    estimates: dict[str, float]
    doubts: tuple[str, ...]
    suggestions: tuple[Suggestion, ...]
    suggested_for: str | None = None  # the builder whose gains those are
    aims: tuple[DesignOutcome, ...] = ()
    moves_mm: tuple[float, ...] = ()  # of each spot that moved
    varied: dict[str, object] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    engine: str | None = None  # that played the real games
    file: str | None = None
    wall_s: float = 0.0

    def __repr__(self) -> str:
        found = {"met": self.met} if self.aims else {"suggestions": len(self.suggestions)}
        return short_repr(self, deck=self.deck.name, **found)

    @property
    def met(self) -> bool:
        """Whether real games show every aim to be met."""
        return all(outcome.is_met for outcome in self.aims)

    def rows(self) -> list[dict[str, Any]]:
        """A row of plain values for each aim, or with no aim for each suggestion."""
        rows = [each.to_json() for each in self.aims or self.suggestions]
        for row in rows:
            if "strategy" in row:
                row["strategy"] = row["strategy"] and row["strategy"]["builder"]
            for key, ends in _PAIRS.items():
                if key in row:
                    row.update(zip(ends, row.pop(key) or (None, None), strict=True))
        return rows

    def to_json(self) -> dict[str, Any]:
        """The object that `kippelino design --json` prints."""
        return {
            "estimates": self.estimates,
            "doubts": list(self.doubts),
            "suggestions": [suggestion.to_json() for suggestion in self.suggestions],
            "suggested_for": self.suggested_for,
            "aims": [outcome.to_json() for outcome in self.aims],
            "met": self.met,
            "engine": self.engine,
            "spots_moved": len(self.moves_mm),
            "furthest_move_mm": round(max(self.moves_mm, default=0), 1),
            "varied": self.varied,
            "warnings": list(self.warnings),
            "deck": self.file,
            "wall_s": round(self.wall_s, 2),
        }


def advice_on(deck: Deck, limits: Limits, seed: int) -> Design:
    """Estimates and suggestions, with no search and no real game."""
    model = QuickModel(deck)
    estimates = estimate_rates(model)
    suggestions = suggest_moves(model, seed=seed, keep=limits.keep, most_move_mm=limits.most_move_mm)
    return Design(
        deck,
        estimates.rates,
        estimates.doubts,
        suggestions,
        builder_to_help(model),
        warnings=deck_warnings(deck),
    )


def best_so_far(first: Deck, designer: Designer) -> Design:
    """The designer's best deck, whether or not the work is done. `first` is the deck that it began with."""
    limits = designer.search.limits
    deck = replace(designer.deck, warnings=())
    model = QuickModel(deck)
    estimates = estimate_rates(model)
    trials = designer.chosen.trials if designer.chosen else (None,) * len(designer.aims)
    moves_mm = abs(model.spots_mm - spots_of(first)).ravel()
    flaws = Layouts(model.tables, spots_of(first), limits).flaws(model.spots_mm)
    return Design(
        deck=deck,
        estimates=estimates.rates,
        doubts=estimates.doubts,
        suggestions=(),
        aims=tuple(map(DesignOutcome, designer.aims, trials)),
        moves_mm=tuple(float(each) for each in moves_mm if not math.isclose(each, 0)),
        varied={each.key: measurements(deck)[each.key] for each in limits.ranges},
        warnings=(*deck_warnings(deck), *flaws, *_outdated_art(first, deck)),
        engine=designer.engine,
    )


def _outdated_art(first: Deck, deck: Deck) -> list[str]:
    pairs = zip(first.boards, deck.boards, strict=True)
    names = [f"card {new.id}" for old, new in pairs if new.front_art and new.spots_mm != old.spots_mm]
    return [f"{listed(names, 3)}: spots moved, and any that are in the picture did not"] if names else []
