"""The best height that a match is played against, and what the match adds to its players' records."""

import hashlib
from datetime import date

from kippelino_sim.files.checksums import deck_key
from kippelino_sim.files.daily import daily_date
from kippelino_sim.files.records import BestHeight, PlayerRecord, add_to_record
from kippelino_sim.game.match import ALONE, Match


class MatchBest:
    """The most boards that have stood on this deck with this kind of hand, and whether the match counts."""

    def __init__(self, match: Match) -> None:
        self._match = match
        seats = match.setup.seats
        self._people = [seat for seat in seats if not seat.builder]
        self.is_practice = any(seat.hand == "practice" for seat in self._people)
        # A tower that a computer helped with or that was taken over is not all one's own,
        # and only practice allows a second try.
        is_own = len(self._people) == len(seats) and match.setup != ALONE
        is_puzzle = match.game.progress.puzzle_height is not None
        self.counts = is_own and not is_puzzle and (self.is_practice or not match.used_undo)
        self.daily = daily_date(match.to_tower())
        self._stored = BestHeight(match.deck, practice=self.is_practice, catches=match.rules.catches > 0)
        self.boards = self._stored.read()
        self._opened_with = match.game.steps

    def store(self, boards_standing: int) -> None:
        """Raise the stored best, if the match counts, and its players' records. It waits for the disk."""
        if self.counts:
            self._stored.raise_to(boards_standing)
        # Merely opening someone's save is no play.
        if self._match.game.steps is not self._opened_with and self._match.setup != ALONE:
            for seat in self._people:
                add_to_record(self._gains(seat.name, boards_standing))

    def _gains(self, name: str, boards_standing: int) -> PlayerRecord:
        match, gains = self._match, PlayerRecord(name, days=(date.today().isoformat(),))
        if self.counts:
            heights = gains.heights_with_catches if match.rules.catches else gains.heights
            heights[deck_key(match.deck)] = boards_standing
            if self.daily:  # which has the usual rules
                gains.daily_with_catches[self.daily.isoformat()] = boards_standing
            steps = match.game.steps
            if steps and steps[-1].finishes_tower(len(match.game.order)):
                # Taking the last board back and laying it again makes no other tower.
                start = (deck_key(match.deck), match.setup.seed, len(match.earlier), steps[0].move)
                gains.finished = (hashlib.sha256(repr(start).encode()).hexdigest()[:12],)
        return gains
