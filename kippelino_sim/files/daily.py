"""Telling whether a game is the deal of a day."""

from datetime import date

from kippelino_sim.files.checksums import deck_key
from kippelino_sim.files.decks import load_deck
from kippelino_sim.model.moves import HouseRules
from kippelino_sim.model.text import _, format_date
from kippelino_sim.model.tower import TowerFile
from kippelino_sim.rules import DAILY_DECK, day_of, deal


def daily_date(tower: TowerFile) -> date | None:
    """The day whose deal a save plays, with that deal's deck and rules."""
    if not (tower.match and (day := day_of(tower.match.setup.seed))):
        return None
    is_usual = tower.match.setup.mode == "team" and tower.rules == HouseRules()
    is_usual &= tower.build.order == deal(tower.deck, tower.match.setup.seed)
    return day if is_usual and deck_key(tower.deck) == deck_key(load_deck(DAILY_DECK)) else None


def daily_title(day: date | None) -> str:
    """What names that deal, on the screen and in whatever is shared. Empty for no day."""
    return _("Deal of the day, {date}", date=format_date(day)) if day else ""
