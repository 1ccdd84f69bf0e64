"""Whole turns and matches as the window plays them, but with no window."""

import math
import re
from dataclasses import replace

import pytest

from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.towers import builtin_towers, load_tower, tower_to_bytes
from kippelino_sim.game.match import Match, build_tower
from kippelino_sim.model.errors import BadInput, KippelinoError
from kippelino_sim.model.moves import Adjust, Concede, HouseRules, LetGo, PlaceBoard, PlaceDisc
from kippelino_sim.model.text import speaking
from kippelino_sim.model.tower import MatchSetup, Seat
from kippelino_sim.viewer.play.records import MatchBest
from kippelino_sim.viewer.play.tools import Adjusting, BoardPlacing
from kippelino_sim.viewer.saving import describe, example_towers, save_under, saved_games
from kippelino_sim.viewer.setup import Choices
from tests.viewer.playing import ADA, BEN, Table, easy_deck, last_autosave, match_of

EXPERT = Seat("Expert", "expert")
CHILD = Seat("Kim", helper=True)


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("KIPPELINO_DATA_DIR", str(tmp_path / "data"))


def moves(table):
    return list(table.match.game.to_build().moves)


def test_discs_go_on_before_the_board_and_each_is_heard(tmp_path):
    table = Table(match_of())
    spots_mm = tuple(map(table.match.view.board.spot_mm, table.match.view.raven))
    table.turn(2 + 1j)
    assert moves(table) == [PlaceBoard((2, 1), 0, spots_mm)]
    assert table.heard == ["slide", "clack", "clack", "tap", "slide"]
    assert list(last_autosave(tmp_path).build.moves) == moves(table)


def test_discs_go_on_after_the_board_and_the_seat_keeps_that_order():
    table = Table(match_of())
    table.flow.swap_order()
    table.flow.toggle_hold()
    table.turn()
    assert [type(move) for move in moves(table)] == [PlaceBoard, PlaceDisc, PlaceDisc]
    assert all(move.hold for move in moves(table)) and table.match.game.progress.turn == 0
    table.put()
    assert moves(table)[-1] == LetGo() and table.match.game.progress.turn == 1
    assert isinstance(table.flow.tool, BoardPlacing) and not table.flow.holding


def test_a_refused_piece_says_why_and_changes_nothing():
    table = Table(match_of())
    table.put(complex(*table.flow.tool.board.at_mm[:2]) + 40 + 26j)
    assert table.told[-1].startswith("Oops, the disc must touch the ") and not table.flow.loaded_mm
    table.flow.swap_order()
    table.put(70j)
    assert table.told[-1] == "Oops, the card must cover part of both discs." and not moves(table)


def test_a_lean_is_said_to_be_no_fall_and_only_once():
    table = Table(match_of(laid=3))
    assert not table.told
    table.turn(11j)
    assert table.match.game.steps[-1].outcome == "leaning" and table.told == [
        "It leans, but no card is down. Play on!"
    ]
    table.turn()
    assert len(table.told) == 1


def test_a_disc_that_falls_off_is_put_back_before_the_next_board():
    match = next(m for seed in range(20) if "yellow" in (m := match_of(seed=seed)).view.raven)
    table = Table(match)
    table.put()
    table.put(table.flow.tool.aim.at_mm + 13j)
    table.put()
    assert table.flow.tool.prompt() == "Put the fallen disc back on yellow."
    table.put()
    assert (len(match.game.pieces), match.game.progress.turn) == (5, 1)


def test_aiming_shows_the_balance_with_the_piece_counted_in_and_disturbs_nothing():
    table = Table(match_of(laid=3))
    before = table.match.game.pieces
    table.put()
    table.put()
    table.flow.tool.aim.go_to(0j)
    centred = table.flow.tool.statics().margins
    table.flow.tool.aim.go_to(9 + 9j)
    table.wait()
    off = table.flow.tool.statics().margins
    assert [margin.level for margin in off] == [1, 2, 3, 4]
    assert off[-1].margin_mm < 0 < off[0].margin_mm < centred[0].margin_mm
    assert table.match.game.pieces == before


def test_each_setting_has_its_own_hand():
    made = {}
    for hand in ("practice", "normal", "shaky"):
        table = Table(match_of(Seat("Ada", hand=hand)))
        table.put()
        table.put()
        board = table.flow.tool.in_hand()[0]
        seen_before = table.flow.flights.shown[board].at_mm[:2]
        table.flow.advance(0.1)
        table.flow.confirm()
        while table.flow.descent:
            seen = table.flow.flights.shown[board].at_mm[:2]
            table.flow.advance(0.01)
        table.wait()
        made[hand] = (moves(table)[0].at_mm, seen, seen != seen_before)
    assert made["practice"] == ((0, 0), (0, 0), False)
    assert 0 < math.hypot(*made["normal"][0]) < 2.5 and made["normal"][1:] == ((0, 0), False)
    landed, seen, trembled = made["shaky"]
    assert trembled and math.dist(landed, seen) < 0.7 < math.hypot(*seen)  # as far as it shakes in a frame


def test_an_adjustment_keeps_to_its_limits_and_leaves_the_loaded_discs_on():
    table = Table(match_of(laid=3))
    table.put()
    table.flow.adjust()
    table.flow.tool.choose(2)
    table.flow.tool.turn(40)
    table.flow.tool.aim.go_to(50)
    assert table.flow.tool.move() == Adjust(2, (9.99, 0), 15)
    table.put(1 + 1j)
    assert moves(table)[-1] == Adjust(2, (1, 1), 15)
    assert len(table.flow.loaded_mm) == 1 and table.flow.snapshot.view.adjustments_left == 0


def test_undo_takes_back_a_disc_then_a_builders_reply_with_ones_own_move():
    table = Table(match_of(ADA, EXPERT))
    table.turn(1j)
    played = moves(table)
    assert len(played) == 2
    table.put()
    table.flow.undo()
    assert (moves(table), table.flow.loaded_mm) == (played, ())
    table.flow.undo()
    table.wait()
    assert not moves(table) and table.flow.tool.move() == played[0]
    table.flow.redo()
    assert moves(table) == played and table.flow.awaits_person


def test_a_normal_seat_has_no_aids_and_its_move_cannot_be_undone():
    table = Table(match_of(ADA, BEN))
    table.turn()
    assert table.flow.can_undo and not table.flow.snapshot.has_aids
    table.turn()
    assert table.flow.snapshot.has_aids and not table.flow.can_undo


def test_hints_build_a_tower_and_the_save_owns_up_to_them(tmp_path):
    table = Table(match_of(boards=5))
    while not table.match.is_over:
        table.flow.tool.aim.go_to(500)
        table.flow.hint()
        table.put()
    assert table.match.game.ending == "complete" and last_autosave(tmp_path).match.used_hints


def test_the_hint_for_a_wobbly_tower_is_an_adjustment():
    table = Table(match_of())
    table.turn(7j)
    table.flow.hint()
    assert isinstance(table.flow.tool, Adjusting) and table.flow.tool.move().by_mm[1] < -2


def follow_the_helper(table):
    tool = table.flow.tool
    if isinstance(tool, BoardPlacing):
        while turn_deg := tool.way()[1]:
            tool.turn_steps(math.copysign(1, turn_deg))
        while move_mm := tool.way()[0]:
            tool.aim.go_to(tool.aim.at_mm + move_mm / abs(move_mm))
        is_ticked = tool.prompt() == "Just right. Put it down!"
        table.put()
        assert is_ticked == (not table.flow.question)
    else:
        table.put(-300 + 200j)


def test_a_child_who_clicks_anywhere_and_follows_the_arrows_builds_high():
    heights = []
    for seed in range(3):
        table = Table(
            Match(load_deck("classic"), MatchSetup((Seat("Kim", hand="practice", helper=True),), seed=seed))
        )
        while not (table.match.is_over or table.flow.question):
            follow_the_helper(table)
        assert not table.told
        heights.append(table.match.game.boards_standing)
    assert sum(heights) >= 24


def test_only_a_seats_first_turn_is_its_first():
    table = Table(match_of(BEN, CHILD, mode="versus"))
    firsts = []
    for _ in range(4):
        firsts.append(table.flow.snapshot.is_first_turn)
        while (turn := table.match.game.progress.turn) == len(firsts) - 1:
            table.put()
    assert (turn, firsts) == (4, [True, True, False, False])
    table.flow.give_up()
    table.wait()
    table.flow.next_tower()
    assert not table.flow.snapshot.is_first_turn


@pytest.mark.parametrize(
    ("builder", "cause"),
    [
        (lambda view: 1 / 0, r"ZeroDivisionError: division by zero \(test_flow.py, line \d+\)"),
        (lambda view: PlaceBoard((500, 0)), "the card must cover part of both discs"),
        (lambda view: None, "None is not a move"),
    ],
)
def test_a_builder_that_fails_gives_up_and_the_game_goes_on(builder, cause):
    builders = {"mine:build": builder}
    table = Table(match_of(Seat("Mine", "mine:build"), BEN, mode="versus", builders=builders), builders)
    (told,) = table.told
    assert re.fullmatch(f"Mine gives up, as its move failed: {cause}", told)
    assert moves(table) == [Concede()] and table.match.minus_points == (1, 0)


def test_best_heights_are_kept_by_deck_and_apart_for_practice():
    table = Table(match_of(BEN))
    for _ in range(3):
        table.turn()
    Table(match_of(BEN)).turn()
    Table(match_of(EXPERT))
    Table(Match.take_over(match_of(laid=6).to_tower(), 6)).turn()
    bests = [MatchBest(match).boards for match in (match_of(BEN), match_of(ADA), match_of(BEN, boards=11))]
    assert bests == [3, 0, 0]


def test_a_game_is_saved_under_a_name_or_a_path_and_never_over_a_file(tmp_path):
    tower = match_of(laid=2).to_tower()
    data = tower_to_bytes(tower)
    assert save_under("tower", "../Zoë's", data).parent == tmp_path / "data/saves/tower"
    assert (
        load_tower(save_under("tower", str(tmp_path / "stick/game"), data)).build.moves == tower.build.moves
    )
    with pytest.raises(KippelinoError, match=r"game\.json is there already"):
        save_under("tower", str(tmp_path / "stick/game.json"), data)


def test_a_typed_folder_gets_the_save_and_a_wrong_ending_is_refused(tmp_path):
    folder = tmp_path / "new/my.games"
    assert save_under("tower", f"{folder}/", b"1") == folder / "tower.json"
    assert save_under("tower", str(folder), b"2") == folder / "tower 2.json"
    assert (
        save_under("iceberg", "new/folder/", b"3")
        == tmp_path / "data/saves/iceberg/new/folder/iceberg.iceberg"
    )
    assert save_under("tower", "Mine.JSON", b"4") == tmp_path / "data/saves/tower/Mine.json"
    for typed in ("Mine.html", str(folder / "Mine.html")):
        with pytest.raises(KippelinoError, match=r"A \.html file cannot be made.*: \.json"):
            save_under("tower", typed, b"5")
    assert not list(tmp_path.rglob("*html*"))


def test_discs_on_the_drawn_board_are_there_after_continue(tmp_path):
    def continued():
        return Table(Match.resume(last_autosave(tmp_path)))

    table = Table(match_of())
    spots_mm = tuple(map(table.match.view.board.spot_mm, table.match.view.raven))
    for count in (1, 2):
        table.put()
        table = continued()
        assert table.flow.loaded_mm == spots_mm[:count]
    table.flow.undo()
    table = continued()
    assert table.flow.loaded_mm == spots_mm[:1]
    table.put()
    table.put()
    assert moves(table) == [PlaceBoard((0, 0), 0, spots_mm)]
    assert "loaded_discs" not in tower_to_bytes(last_autosave(tmp_path)).decode()
    table.flow.undo()
    assert (continued().flow.loaded_mm, moves(continued())) == (spots_mm, [])
    assert len(saved_games()) == 1


def test_trying_an_earlier_move_again_takes_no_discs_from_a_later_board(tmp_path):
    Table(match_of(laid=2)).put()
    assert [len(Match.retry(last_autosave(tmp_path), kept).loaded_mm) for kept in (1, 2)] == [0, 1]


def test_the_same_deal_again_is_the_pile_that_was_played():
    scripted = build_tower(easy_deck(5), seed=4).to_tower()
    lean = load_tower(builtin_towers()["lean"])
    for tower in (scripted, lean):
        for match in (Match.resume(tower), Match.retry(tower, 1)):
            again = Match.resume(match.again().to_tower()).again()
            assert (again.game.order, again.game.steps) == (tower.build.order, ())
    assert Match.resume(lean).again(seed=8).game.order != lean.build.order
    versus = match_of(ADA, BEN, mode="versus")
    first_order = versus.game.order
    versus.play(Concede())
    versus.next_tower()
    assert versus.again().game.order == first_order != versus.game.order


def test_playing_on_keeps_the_title_and_seats_a_player_in_the_users_language(tmp_path):
    lean = load_tower(builtin_towers()["lean"])
    for match in (Match.resume(lean), Match.retry(lean, 1)):
        Table(match)
        assert last_autosave(tmp_path).title == "A lean that survives"
    with speaking("de"):
        assert describe(match).startswith("Spieler: ")


def test_the_list_of_games_leaves_out_only_a_games_earlier_self(tmp_path):
    Table(match_of(laid=1))
    for at_mm in (1, 2):
        Table(match_of(laid=1)).turn(at_mm)
    save_under("tower", "Mine", tower_to_bytes(match_of(BEN, laid=5).to_tower()))
    (tmp_path / "data/saves/tower/torn.json").write_text("{")
    listed = {game.title if "saves" in game.path.parts else game.path: game.note for game in saved_games()}
    assert listed.pop("torn") == "" and listed.pop("Mine") == "Ben: 5 of 12 cards"
    assert list(listed.values()) == ["Ada: 2 of 12 cards"] * 2
    assert "Finished" in [game.title for game in example_towers()]


def test_choices_make_a_setup_with_a_name_for_everyone():
    choices = Choices(easy_deck(), deal=" 7 ")
    choices.set_mode("versus")
    choices.seats += [Seat("", "expert"), Seat("", "expert")]
    choices.add_seat()
    choices.first_seat = 2
    choices.remove_seat(1)
    setup = choices.setup()
    assert [seat.name for seat in setup.seats] == ["Player 1", "Expert", "Expert 3"]
    assert (setup.first_seat, setup.seed, choices.rules) == (1, 7, HouseRules(holding=False))
    with pytest.raises(BadInput, match="whole number"):
        replace(choices, deal="seven").setup()
