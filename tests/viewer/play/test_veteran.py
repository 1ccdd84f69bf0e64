from kippelino_sim.model.tower import Seat
from tests.viewer.playing import Table, match_of


def test_the_veteran_takes_a_seat_and_builds():
    table = Table(match_of(Seat("Veteran", "veteran"), boards=3))
    assert table.match.game.ending == "complete"
