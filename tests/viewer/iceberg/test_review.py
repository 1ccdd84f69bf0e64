from dataclasses import replace

from iceberg import Game, Player, Solver
from iceberg.files import load_game, save_game
from kippelino_sim.render.iceberg import CAP_RGB, tip_mm
from kippelino_sim.viewer.iceberg.replay import BEST
from tests.iceberg_tests.test_review import WON, graded
from tests.viewer.harness import App


def with_one_blunder():
    """Perfect play, but for the first of Blue's later moves that can be worse. Also its number."""
    game = Game(red=Player(level="perfect"), blue=Player("Mia"))
    solver, number = Solver(game.start.variant), None
    while not game.position.is_over:
        move = solver.solve(game.position).move
        if number is None and len(game.moves) > 4 and not game.player(game.position.turn).level:
            values = solver.move_values(game.position)
            worst = max(values, key=values.get)  # values are Red's
            if values[worst] > values[move]:
                move, number = worst, len(game.moves) + 1
        game = game.play(move)
    return game, number


def test_the_best_move_is_drawn_the_record_shared_and_the_blunder_tried_again(tmp_path):
    game, number = with_one_blunder()
    save_game(game, tmp_path / "game.iceberg")
    with App(tmp_path, "replay", "game.iceberg") as app:
        app.wait_for_text(f"What can Blue learn? At move {number}, going from")
        assert [n for n, bar in enumerate(app.screen.bars(), 1) if bar.mark] == [number]
        app.click("Show me")
        best, before = app.screen.next_grade.best, game.positions[number - 1]
        assert best in set(before.legal_moves()) - {game.moves[number - 1]}
        drawn = [p for each in app.screen.scene().overlays if each.colour == BEST for p in each.points_mm]
        assert {tip_mm(square, len(before.caps(square))) for square in (best.origin, best.target)} <= set(
            drawn
        )

        app.click("Share")
        app.click("More…")
        app.click("Game record")
        app.click("Save")
        app.click("Done")
        shared = load_game(tmp_path / "data/shared/Our Iceberg game.iceberg")
        assert (shared.moves, shared.red, shared.blue.name) == (game.moves, game.red, "")

        app.click("Try again")
        assert (app.screen.game.moves, app.screen.game.blue.name) == (game.moves[: number - 1], "Mia")
        assert app.screen.awaits_move


def test_a_winner_reads_what_won_the_game_and_each_of_two_people_has_a_lesson(tmp_path):
    game, grades = graded(WON)
    save_game(replace(game, blue=Player("Ben")), tmp_path / "game.iceberg")
    with App(tmp_path, "replay", "game.iceberg") as app:
        app.wait_for_text("Red wins 6-4. At move 6, Blue went from a4 to b4. That was Red’s chance")
        bars = app.screen.bars()
        assert [number for number, bar in enumerate(bars, 1) if bar.flagged] == [6]
        assert [bar.colour[:3] for bar in bars] == [CAP_RGB[grade.mover] for grade in grades]
        app.click("Why?")
        app.wait_for_text("Blue is about to move from a4 to b4.")
        app.wait_for_text("At move 6, Blue could have played for a win")
        app.click("And Red?")
        app.wait_for_text("Red got away with move 1.")
        assert "loss" not in app.text()
        app.click("Try again")
        assert app.screen.game.moves == ()
