"""Iceberg in the real window."""

from dataclasses import replace

from iceberg import Colour, Move, Player, load_game, save_game
from iceberg.rules import SQUARE_NAMES
from kippelino_sim.render.iceberg import tip_mm
from tests.iceberg_tests.support import RECORD_V1, game_in_which_red_is_skipped
from tests.viewer.harness import App

GAME = load_game(RECORD_V1)


def where(app, name):
    x, y, z = tip_mm(SQUARE_NAMES.index(name))
    return app.project((x, y, z - 8))


def moves(app):
    return " ".join(map(str, app.screen.game.moves))


def test_a_whole_game_by_pointer_and_then_the_return_game(tmp_path):
    game = game_in_which_red_is_skipped()
    score = game.position.score
    save_game(replace(game, moves=()), tmp_path / "new.iceberg")
    with App(tmp_path, "iceberg", "new.iceberg") as app:
        for number, move in enumerate(game.moves):
            if game.positions[number].turn is Colour.RED:
                app.wait_until(
                    lambda made=number: app.screen.awaits_move and len(app.screen.game.moves) == made
                )
                origin, target = where(app, str(move)[:2]), where(app, str(move)[2:])
                if number == 2:
                    app.drag(origin, target)
                    continue
                app.click(origin)
                app.move(target)
                app.wait_for_text(f"{str(move)[:2]} to {str(move)[2:]} ")
                assert "sinks" in app.text()
                app.click()
        app.wait_for_text("Red has no move and is skipped")
        app.wait_for_text(game.position.outcome.headline)
        assert app.screen.game.moves == game.moves

        app.click("Swap colours: game 2")
        app.wait_for_text("Blue to move")
        assert f"From game 1: Red {score.blue}, Blue {score.red}" in app.text()
        assert app.screen.game.red == Player(level="medium")
        assert app.quit() == 0
        assert app.output == ""


def test_keys_hints_values_undo_saving_and_resuming_after_a_crash(tmp_path):
    with App(tmp_path, "iceberg") as app:
        app.click("Start")
        app.wait_for_text("Red to move")
        app.click(where(app, "c4"))
        app.wait_for_text("Choose a stack with Red on top")
        app.press("v")
        app.wait_for_text("win 7-3")
        app.press("v", "h")
        app.wait_for_text("Hint: ")
        app.move((100, 400))
        assert "Hint: " in app.text()
        app.press("Return")
        app.wait_until(lambda: len(app.screen.game.moves) == 2)
        assert moves(app)[:4] in ("b1c2", "c1c2", "d1c2")
        app.press("u")
        assert moves(app) == ""
        app.press("Right", "Return", "Return")
        app.wait_until(lambda: len(app.screen.game.moves) == 2 and app.screen.awaits_move)
        game = app.screen.game
        assert (str(game.moves[0])[:2], game.help_used) == ("a1", {"hints", "undo"})
        app.press("s")
        app.type("mine")
        app.press("Return")
        app.wait_for_text("Saved as")
        app.cut_power()
    assert load_game(tmp_path / "data/saves/iceberg/mine.iceberg") == game

    newest = max((tmp_path / "data/autosaves/iceberg").iterdir())
    newest.write_bytes(newest.read_bytes()[:-8])
    with App(tmp_path) as app:
        app.click("King of the Sinking Iceberg")
        app.wait_for_text("A damaged autosave was set aside")
        app.click("Resume")
        app.wait_until(lambda: hasattr(app.screen, "game") and app.screen.awaits_move)
        assert app.screen.game == game  # the computer has made its lost reply again
    slots = {path.stem.rpartition("-")[0] for path in newest.parent.glob("*.iceberg")}
    assert len(slots) == 1


def test_a_replay_grades_the_moves_and_a_dropped_game_can_be_played_on(tmp_path):
    with App(tmp_path, "replay", RECORD_V1) as app:
        app.press("Home", "Right")
        app.wait_for_text("That gave Blue a chance to win.")
        app.press("End")
        app.wait_for_text("Blue wins 7-3")

        second = replace(GAME.return_game(), red=Player("Ann"), moves=(Move.parse("b1c2"),))
        save_game(second, tmp_path / "second.txt")
        app.drop(tmp_path / "second.txt")
        app.wait_for_text("Match, game 2 of 2")
        app.press("g")
        app.wait_for_text(f"of {len(GAME.moves)}")
        app.press("g", "End", "p")
        app.wait_for_text("Blue to move")
        assert moves(app) == "b1c2"


def test_leaving_a_game_that_cannot_be_saved_asks_first(tmp_path):
    (tmp_path / "data").write_text("a file, where the folder should be")
    with App(tmp_path, "iceberg") as app:
        app.click("Start")
        app.press("Return", "Return", "Return")
        app.wait_for_text("is not being saved")
        app.press("Escape")
        app.wait_for_text("This game would be lost")
        app.press("Escape")
        assert moves(app) and "would be lost" not in app.text()
        app.click("Menu")
        app.click("Throw it away")
        app.rect("Start")
