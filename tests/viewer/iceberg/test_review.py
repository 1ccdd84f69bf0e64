from iceberg import Game, Player, Solver
from iceberg.files import load_game, save_game
from kippelino_sim.render.iceberg import tip_mm
from kippelino_sim.viewer.iceberg.replay import BEST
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
        played = str(game.moves[number - 1])
        app.wait_for_text(f"It was move {number}. Blue moved from {played[:2]} to {played[2:]}.")
        assert [n for n, bar in enumerate(app.screen.bars(), 1) if bar.flagged] == [number]
        app.click("Why?")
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
