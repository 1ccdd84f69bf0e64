"""The program as a user meets it: its own process, the real clock, and input through the X server."""

import signal

import numpy as np

from iceberg import Game, Move, Player, load_game, save_game
from kippelino_sim.files.towers import load_tower, save_tower
from kippelino_sim.game.verdict import verify
from kippelino_sim.render.iceberg import tip_mm
from kippelino_sim.viewer.widgets import BAD
from tests.viewer.harness import App
from tests.viewer.playing import ADA, BEN, app_on, autosaves, last_autosave, match_of, turn_by_keys
from tests.viewer.program import Program, eventually


def take_turn(program):
    program.settle()
    program.press("Return", "Return", "Return")
    program.settle()


def in_pixels(app, at):
    return [int(each * app.window.px_per_unit) for each in at]


def share_unlike(one, other):
    return (np.asarray(one) != np.asarray(other)).any(axis=2).mean()


def test_a_game_is_played_by_keys_killed_and_played_on_from_the_menu(tmp_path):
    save_tower(match_of(ADA, laid=1).to_tower(), tmp_path / "game.json")
    with Program(tmp_path, "play", "game.json") as program:
        assert program.title == "Kippelino"
        take_turn(program)
    before = last_autosave(tmp_path).build.moves
    assert len(before) == 2

    with Program(tmp_path) as program:
        menu = program.screenshot()
        program.press("Return")
        take_turn(program)
        assert share_unlike(program.screenshot(), menu) > 0.5
        assert (program.quit(), program.output) == (0, "")
    tower = last_autosave(tmp_path)
    assert tower.build.moves[:-1] == before and verify(tower).agrees


def test_a_board_that_would_tip_is_caught_and_then_laid_well(tmp_path):
    save_tower(match_of(BEN, laid=1).to_tower(), tmp_path / "game.json")
    (folder := tmp_path / "data/preferences").mkdir(parents=True)
    (folder / "slow-reactions.json").write_text("true")

    def is_asked_to_lift():
        pixels = np.asarray(program.display.grab((160, program.size[1])).convert("RGB")).astype(int)
        return (np.abs(pixels - BAD[:3]).max(axis=2) < 12).sum() > 2000

    with Program(tmp_path, "play", "game.json") as program:
        program.settle()
        program.press("Return", "Return", *["Left"] * 9)
        program.settle()
        program.xdotool("key", "Return", "mousemove", 320, 200)
        eventually(is_asked_to_lift)
        program.xdotool("click", 1)
        program.settle()
        caught = last_autosave(tmp_path)
        assert (len(caught.build.moves), caught.match.catches_used) == (1, 1)
        program.press(*["Right"] * 9, "Return")
        program.settle()
        assert (program.quit(), program.output) == (0, "")
    tower = last_autosave(tmp_path)
    assert [step.outcome for step in tower.build.steps] == ["standing"] * 2 and verify(tower).agrees


def test_two_windows_keep_their_own_games_and_both_are_offered(tmp_path):
    save_tower(match_of(BEN).to_tower(), tmp_path / "second.json")
    with app_on(tmp_path, match_of(ADA)) as first:
        turn_by_keys(first)
        first.settle()
        with Program(tmp_path, "play", "second.json") as second:
            take_turn(second)
            turn_by_keys(first)
            first.settle()
            first.press("Escape")
            first.click("Main menu")
            first.click("Saved games")
            first.wait_for_text("Ben: 1 of 12 cards")
            assert "Ada: 2 of 12 cards" in first.text()
            first.press("Down", "Return")
            first.wait_for_text("Ben’s turn")
    assert {load_tower(path).match.setup.seats for path in autosaves(tmp_path)} == {(ADA,), (BEN,)}


def test_a_fall_is_watched_and_shared_as_a_page_in_german(tmp_path):
    arguments = ("replay", "slide", "--language", "de")
    with App(tmp_path, *arguments) as rehearsal:
        rehearsal.press("End")
        rehearsal.settle()
        share_px = in_pixels(rehearsal, rehearsal.rect("Teilen").centre)
    with Program(tmp_path, *arguments) as program:
        program.press("End")
        program.settle()
        program.click(share_px)
        eventually(lambda: any((tmp_path / "data/shared").glob("*.html")))
        assert (program.quit(), program.output) == (0, "")
    (page,) = (tmp_path / "data/shared").glob("*.html")
    assert '<html lang="de">' in page.read_text(encoding="utf-8")


def test_iceberg_is_played_by_dragging_and_by_clicking_until_ctrl_c(tmp_path):
    (folder := tmp_path / "rehearsal").mkdir()
    game = Game(red=Player("Ann"), blue=Player("Bo"))
    save_game(game, path := tmp_path / "new.iceberg")
    moves = (first := Move.parse("b1c2"), second := game.play(first).position.legal_moves()[0])
    with App(folder, "iceberg", path) as rehearsal:

        def way_px(move):
            rehearsal.settle()
            return [
                in_pixels(rehearsal, rehearsal.project(tip_mm(end))) for end in (move.origin, move.target)
            ]

        dragged_px = way_px(first)
        rehearsal.drag(*(rehearsal.project(tip_mm(end)) for end in (first.origin, first.target)))
        clicked_px = way_px(second)
    with Program(tmp_path, "iceberg", path) as program:
        program.settle()
        program.drag(*dragged_px)
        program.settle()
        for at_px in clicked_px:
            program.click(at_px)
        program.settle()
        program.process.send_signal(signal.SIGINT)
        assert program.wait_for_exit() == 130 and "Traceback" not in program.output
    assert load_game(max((tmp_path / "data/autosaves/iceberg").iterdir())).moves == moves
