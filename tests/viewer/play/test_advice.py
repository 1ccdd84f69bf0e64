"""The child's helper searches in the background, and play goes on meanwhile."""

from functools import partial

from kippelino_sim.model.tower import Seat
from kippelino_sim.viewer.play import advice
from tests.viewer.playing import Table, match_of

CHILD = Seat("Kim", helper=True)
OFF_THE_BOARD_MM = -300 + 200j


class SlowTable(Table):
    """Its background work waits until it is asked for."""

    def __init__(self, match):
        self.jobs = []
        super().__init__(match)

    def work(self, *arguments, **options):
        self.jobs.append(partial(super().work, *arguments, **options))

    def finish_work(self):
        while self.jobs:
            self.jobs.pop(0)()


def test_only_background_work_searches(monkeypatch):
    searches = []
    search = advice.best_candidates
    monkeypatch.setattr(advice, "best_candidates", lambda *given: searches.append(given) or search(*given))
    table = SlowTable(match_of(CHILD))
    table.flow.swap_order()
    table.wait()
    tool = table.flow.tool
    assert tool.prompt() == "Lay the card on the two discs." and not searches
    outlines = tool.overlays(tool.poses())
    table.finish_work()
    assert searches and len(tool.overlays(tool.poses())) > len(outlines)


def test_clicks_that_come_before_the_advice_put_the_discs_where_later_ones_would():
    early, late = SlowTable(match_of(CHILD)), Table(match_of(CHILD))
    for table in (early, late):
        table.put(OFF_THE_BOARD_MM)
        table.put()
    assert early.flow.loaded_mm == ()
    early.finish_work()
    assert early.flow.loaded_mm == late.flow.loaded_mm and len(late.flow.loaded_mm) == 2


def test_a_click_is_not_kept_for_another_piece():
    table = SlowTable(match_of(CHILD))
    table.put()
    table.flow.swap_order()
    table.finish_work()
    assert not table.flow.loaded_mm and not table.match.game.steps


def test_a_search_that_fails_is_told_and_the_disc_goes_on_unaided(monkeypatch):
    monkeypatch.setattr(advice, "best_candidates", lambda *given: 1 / 0)
    table = SlowTable(match_of(CHILD))
    table.put()
    table.finish_work()
    assert "ZeroDivisionError" in table.told[0] and len(table.flow.loaded_mm) == 1
