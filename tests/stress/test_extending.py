"""The same folder, with more games or fewer."""

from contextlib import closing
from dataclasses import replace
from functools import cache

from kippelino_sim.stress.folder import Folder
from kippelino_sim.stress.report import write_report
from kippelino_sim.stress.run import Run
from tests.stress.designs import EVEN, InProcess, deck_of, plan_of, tallies_of

PLAN = plan_of({"tiny": deck_of(EVEN, 3)}, ["steady", "steady:hand_mm=9"], 6)


def reported(path, games):
    """The digests, and the numbers of the games that had to be played."""
    plan = replace(PLAN, games=games)
    with closing(Folder(path, plan)) as folder:
        run = Run(plan, folder)
        found = len(run.played)
        run.finish(InProcess())
        tallies = run.tallies()
        write_report(run, folder, InProcess())
    return [tally.digest for tally in tallies], sorted(played.result.game for played in run.played[found:])


@cache
def fresh(games):
    return [tally.digest for tally in tallies_of(replace(PLAN, games=games))]


def test_a_run_grows_by_the_new_games_alone_and_shrinks_with_nothing_lost(tmp_path):
    reported(tmp_path, 4)
    assert reported(tmp_path, 6) == (fresh(6), [5, 5, 6, 6])
    assert "6 deals" in (tmp_path / "report.html").read_text(encoding="utf-8")

    kept = [tmp_path / "report.html", tmp_path / "results.log", *(tmp_path / "towers").iterdir()]
    before = [path.read_bytes() for path in kept]
    assert reported(tmp_path, 2) == (fresh(2), [])
    assert [path.read_bytes() for path in kept] == before
    assert "2 deals" in (tmp_path / "report-first-2.html").read_text(encoding="utf-8")
    table = (tmp_path / "games.csv").read_text(encoding="utf-8")
    assert len(table.splitlines()) == 1 + 12
    assert kept[2:]
    assert all(f"towers/{path.name}" in table for path in kept[2:])
    assert reported(tmp_path, 6) == (fresh(6), [])
