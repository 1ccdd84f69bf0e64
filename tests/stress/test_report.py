import csv
import math
import re
from contextlib import closing
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from kippelino_sim import design_deck, load_tower, verify
from kippelino_sim.stress.folder import Folder
from kippelino_sim.stress.report import replayed, write_report
from kippelino_sim.stress.run import Run
from tests.stress.designs import EVEN, InProcess, deck_of, plan_of, planted

NAME, BOARD = "=1+1<script>alert(1)</script>\x1b", '@"><img src=x>'


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.addresses, self.ids, self.text = set(), [], set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.addresses += [value for key, value in attrs if key in ("src", "href")]
        self.ids |= {f"#{value}" for key, value in attrs if key == "id"}

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """One board of four fells any tower, and has a hostile name."""
    sound = deck_of(EVEN, 4)
    flawed = planted(sound, "1", ((60, 20), (60, -20), (60, 0), (60, 0)))
    flawed = replace(flawed, boards=(replace(flawed.boards[0], id=BOARD), *flawed.boards[1:]))
    plan = plan_of({"sound": sound, NAME: flawed}, ["novice"], 28)
    with closing(Folder(tmp_path_factory.mktemp("run"), plan)) as folder:
        run = Run(plan, folder)
        run.finish(InProcess())
        tallies = run.tallies()
        write_report(run, folder, InProcess())
    return folder.path, Page((folder.path / "report.html").read_text(encoding="utf-8")), tallies


def test_the_report_tells_what_was_found(report):
    _, page, tallies = report
    assert f"Card {BOARD} is to blame" in page.text
    assert "is harder than sound for novice" in page.text
    assert page.text.index("did not look") < page.text.index("is harder than")
    assert "No deal is called hard" in page.text
    assert "not measurements of people" in page.text
    for tally in tallies:
        assert f"Finished {tally.completion.value:.0%} of 28 games" in page.text


def test_the_report_needs_no_other_file_and_its_links_lead_somewhere(report):
    path, page, _ = report
    assert sum(address.startswith("data:image/") for address in page.addresses) >= 6
    for address in page.addresses:
        assert address.startswith("data:") or address in page.ids or (path / address).is_file()


def test_a_pictured_failure_replays_as_it_was_told(report):
    path, page, _ = report
    failures = re.findall(
        r"It was lost at level (\d+)\.[^\n]*\s*Watch it in 3D.*?(towers/\S+\.json)", page.text, re.S
    )
    replays = [address for address in page.addresses if address.startswith("replays/")]
    assert len(failures) == len(replays) > 0
    for (level, name), replay in zip(failures, replays, strict=True):
        tower = load_tower(path / name)
        assert load_tower(path / replay).build.moves == tower.build.moves
        assert tower.build.steps[-1].collapse or type(tower.build.moves[-1]).__name__ == "Concede"
        assert int(level) - sum(piece.kind == "board" for piece in tower.build.steps[-1].pieces) in (0, 1)
        assert verify(tower).agrees


def test_a_game_of_the_blamed_card_is_linked_and_names_it_and_leads_back(report):
    path, page, _ = report
    game, level = re.search(
        rf"charged to card {BOARD}\. This is game (\d+)\..*, at level (\d+)", page.text
    ).groups()
    (address,) = {each for each in page.addresses if re.fullmatch(rf"replays/2-.*-game-{game}\.html", each)}
    assert load_tower(path / address).build.order[int(level) - 1] == BOARD
    replay = Page((path / address).read_text(encoding="utf-8"))
    assert f"Game {game} of " in replay.text and f"charged to card {BOARD}, at level {level}" in replay.text
    assert [each for each in replay.addresses if not each.startswith("data:")] == [
        "../report.html#failures-1"
    ]
    assert "#failures-1" in page.ids


def test_no_count_needs_a_hover(report):
    path, page, _ = report
    assert ' title="' not in (path / "report.html").read_text(encoding="utf-8")
    assert re.search(r"Counts\s+Laid \d+ times; charged with \d+ of the losses", page.text)


def test_a_short_run_has_replays_of_its_commonest_failures_only():
    pictured = [(case, game) for case in range(6) for game in (9, 2, 5, 7)]
    assert replayed(pictured, 12) == [(0, 9), (1, 9), (2, 9)]
    assert replayed(pictured, 140) == [*((case, 9) for case in range(6)), (0, 2)]
    assert len(replayed(pictured, 10_000)) == 18


def test_a_suggested_move_is_drawn_from_the_spot_to_its_new_place(report):
    path, page, tallies = report
    deck = tallies[1].case.variant.deck
    moves = design_deck(deck).suggestions
    assert moves[0].board == BOARD
    assert "estimate for the steady builder" in page.text
    case = (path / "report.html").read_text(encoding="utf-8").partition('id="case-1"')[2]
    arrows = re.findall(r'class="move" transform="matrix\((.*?)\)"', case)
    assert len(arrows) == len(moves)
    cos, sin, _, _, x, y = map(float, arrows[0].split())
    # On the page y runs down, and the arrow's tail is behind its head.
    assert (x, -y) == moves[0].to_mm
    length_mm = math.dist(moves[0].from_mm, moves[0].to_mm)
    tail_mm = (x - cos * length_mm, -(y - sin * length_mm))
    assert tail_mm == pytest.approx(deck.board_by_id(BOARD).spot_mm(moves[0].colour), abs=0.05)


def test_a_users_text_stays_text(report):
    path, page, _ = report
    assert "script" not in page.tags
    assert "\x1b" not in page.text
    with (path / "games.csv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    assert (len(rows), rows[-1]["deck"]) == (56, "'=1+1<script>alert(1)</script>\\x1b")
    assert f"'{BOARD}" in {row["charged_board"] for row in rows}
