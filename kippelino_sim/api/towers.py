"""Building, storing and judging towers, for Python programs."""

import os
from dataclasses import replace
from numbers import Number, Real

from kippelino_sim.analysis.tower.review import reviewer
from kippelino_sim.analysis.tower.review.findings import Review
from kippelino_sim.api.arguments import TowerSource, as_tower, one_builder
from kippelino_sim.files import towers
from kippelino_sim.game import match, replay, verdict
from kippelino_sim.game.arguments import DeckSource, as_deck, as_path, wrong_kind
from kippelino_sim.game.builders import Builder
from kippelino_sim.game.game import Game
from kippelino_sim.model.moves import HouseRules
from kippelino_sim.model.tower import Tower
from kippelino_sim.physics.stamp import require_engine


def build_tower(
    deck: DeckSource,
    builder: Builder | str = "expert",
    seed: int = 0,
    *,
    rules: HouseRules | None = None,
    engine: str = "auto",
    record: bool = True,
) -> Game:
    """Let one builder play the deal that `seed` gives, to its end."""
    # Release 1.0.0 dealt from any seed's text, so those whose text repeats still do.
    if not isinstance(seed, Number | str | bytes | tuple | None) or not str(seed).isprintable():
        raise wrong_kind(seed, "seed", "a whole number")
    return match.build_tower(
        as_deck(deck), one_builder(builder), seed, rules=rules, engine=engine, record=record
    )


def load_tower(path: TowerSource) -> Tower:
    """A tower file or a built-in tower, with its moves not judged. Its deck warns as in `load_deck`."""
    return as_tower(path)


def save_tower(tower: TowerSource, path: str | os.PathLike[str]) -> None:
    """Write a tower file that needs no other. It is JSON, so a name with another ending is refused."""
    towers.save_tower(as_tower(tower), as_path(path))


def check(tower: TowerSource, engine: str = "auto", seconds: float = 0.0) -> verdict.Verdict:
    """Simulate a tower until it rests or collapses, then leave it for `seconds` more."""
    require_engine(engine)
    if not isinstance(seconds, Real):
        raise wrong_kind(seconds, "seconds", "a number")
    return verdict.check(as_tower(tower), engine, seconds)


def verify(tower: TowerSource) -> replay.Verification:
    """Simulate a tower again, and compare it with its recording bit for bit."""
    return replay.verify(as_tower(tower))


def review(tower: TowerSource) -> Review:
    """Why a tower fell and what would have saved it, or where it came nearest."""
    found = reviewer.review(as_tower(tower))
    return found if isinstance(tower, Tower | Game) else replace(found, file=os.fspath(tower))
