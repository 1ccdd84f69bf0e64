"""Kippelino played in the real window."""

import math

import pytest

from kippelino_sim.files.towers import load_tower
from kippelino_sim.game.verdict import verify
from kippelino_sim.model.moves import Adjust, Concede, LetGo, PlaceBoard, PlaceDisc
from kippelino_sim.model.tower import Seat
from tests.viewer.playing import (
    ADA,
    BEN,
    app_on,
    await_turn,
    last_autosave,
    match_of,
    menu_with,
    over_tower,
    point_at_spot,
    point_over_tower,
    tool_of,
    turn_by_keys,
    turn_by_pointer,
)

OFF_THE_PLATE = ["Down"] * 22


def moves_made(app):
    return app.screen.flow.match.game.to_build().moves


def aim(app):
    return (tool_of(app).aim.at_mm, tool_of(app).aim.angle_deg)


def red_pixels(app):
    image = app.screenshot().convert("RGB").crop((200, 60, 640, 360))
    return sum(count for count, (r, g, b) in image.getcolors(1 << 20) if r > 215 and g < 135 and b < 110)


def test_a_team_builds_to_the_topping_out_by_pointer_by_keys_and_with_a_builder(tmp_path):
    with menu_with(tmp_path) as app:
        app.click("Players")
        app.click("Hand")
        app.click("Name")
        app.type("Ada")
        app.click("Add a player")
        app.click("Add a player")
        app.click("Player", 2)
        app.press("Right", "Right", "Right", "Right")
        app.click("Start")
        app.wait_for_text("Ada’s turn")
        assert "12 cards left" in app.text() and "Hint" not in app.text()
        for turns in (3, 6, 9, 11):
            turn_by_pointer(app)
            turn_by_keys(app)
            assert app.screen.flow.snapshot.progress.turn == turns
        assert "Topped out!" in app.text() and "All 12 cards stand." in app.text()
        assert "New best" not in app.text()  # a game with a builder's seat raises no one's best
        app.wait_until(lambda: app.screen.celebrated_s > 0.2 and app.screen.scene().overlays)
        tower = last_autosave(tmp_path)
        assert [(seat.name, seat.hand) for seat in tower.match.setup.seats] == [
            ("Ada", "normal"),
            ("Player 2", "normal"),
            ("Expert", "normal"),
        ]
        assert {step.seat for step in tower.build.steps} == {0, 1, 2} and verify(tower).agrees

        app.click("Same deal again")
        app.wait_for_text("12 cards left")
        assert "Best" not in app.text()
        assert app.screen.flow.match.game.order == tower.build.order and not moves_made(app)


def test_a_collapse_is_marked_replayed_slowly_undone_and_redone(tmp_path):
    with app_on(tmp_path, match_of()) as app:
        app.press("v", "Return", "Return", *OFF_THE_PLATE)
        app.wait_for_text("Level 1 would tip.")
        red_before = red_pixels(app)
        app.press("Return")
        app.wait_for_text("Slow motion")  # the turn's card says "It fell!" before the ending's is up
        assert "It fell!" in app.text()
        assert "Level 1, marked red, touched the" in app.text()
        assert red_pixels(app) > red_before + 2000
        fallen = app.screen.flow.match.game.pieces

        app.click("Slow motion")
        assert (type(app.screen).__name__, app.screen.playhead.speed < 0.5) == ("ReplayScreen", True)
        app.press("Escape")
        app.click("Undo")
        app.wait_for_text("Lay the card on the two discs.")
        assert not moves_made(app) and aim(app) == (-22j, 0)
        app.press("r")
        app.wait_for_text("It fell!")
        app.wait_for_text("Slow motion")
        assert app.screen.flow.match.game.pieces == fallen

        app.press("u", *["Up"] * 22, "Return")
        app.wait_for_text("11 cards left")
        app.settle()
        tower = last_autosave(tmp_path)
        assert tower.match.used_undo and [step.outcome for step in tower.build.steps] == ["standing"]


def test_a_match_is_played_to_its_winner(tmp_path):
    with menu_with(tmp_path) as app:
        app.click("Play against each other")
        for number, name in enumerate(("<b>Zoe {0}%s", "Max")):
            app.click("Name", number)
            app.type(name)
            app.click("Hand", number)
        app.click("More")
        app.click("Begins")
        app.click("Minus points to end")
        app.press("Left", "Left")
        app.click("Start")
        app.wait_for_text("Max’s turn")
        app.click("Tools")
        assert "Adjust" in app.text() and "Hold" not in app.text()
        app.click("Tools")

        turn_by_pointer(app, y_mm=-22)
        assert "Max takes a minus point." in app.text()
        app.press("Return")
        app.wait_for_text("<b>Zoe {0}%s’s turn")
        app.press("Escape")
        app.click("Give up this tower")
        app.click("Give up")
        app.click("Next tower")
        app.wait_for_text("Max’s turn")
        turn_by_keys(app, *OFF_THE_PLATE)
        assert "<b>Zoe {0}%s wins!" in app.text() and "Next tower" not in app.text()
        app.click("Main menu")
        app.wait_until(lambda: app.screen.is_ready)
        assert "Continue" not in app.text()
    match = last_autosave(tmp_path).match
    assert match.minus_points == (1, 2) and match.earlier[1].moves == (Concede(),)


def test_aiming_holding_and_adjusting(tmp_path):
    with app_on(tmp_path, match_of(laid=2)) as app:
        tower = app.screen.flow.match.game.pieces
        point_at_spot(app, (15, 15))
        app.click()
        app.wait_for_text("Oops, the disc must touch the")

        app.click("Tools")
        app.click("Card first")
        assert "must touch" not in app.text()
        point_over_tower(app, 0, 0)
        point_over_tower(app, 0, 50)
        app.wait_for_text("must cover part of both")
        point_over_tower(app, 12, -7)
        assert "must cover" not in app.text()
        app.scroll(2)
        at_mm, angle_deg = aim(app)
        assert abs(at_mm - (12 - 7j)) < 1 and angle_deg == 10
        app.press("Right", "e", "shift+Up", "shift+q")
        app.click(button="right")
        app.scroll(1)
        assert aim(app) == (pytest.approx(at_mm + 1 + 0.1j), 6)
        assert app.screen.flow.match.game.pieces == tower

        app.press("f", "s")
        point_over_tower(app, -30, 30)
        point_over_tower(app, 0, 0)
        app.click()
        for _ in range(2):
            await_turn(app)
            point_at_spot(app)
            app.click()
        app.wait_for_text("Let go of the tower to end the turn.")
        app.press("v")
        app.click("Tools")
        app.click("Adjust")
        with app.holding(over_tower(app)):
            point_over_tower(app, -18, -18)
            assert abs(aim(app)[0] - (-7.07 - 7.07j)) < 0.7
            lies_along_x = abs(app.screen.flow.snapshot.progress.pieces[6].at_mm[0]) > 10
            app.press(*["Down" if lies_along_x else "Left"] * 6)
            app.wait_for_text("Level 3 would tip.")
        app.click("Let go")
        app.wait_until(lambda: len(moves_made(app)) == 7 and app.screen.flow.awaits_person)
        moves = moves_made(app)[2:]
        assert [type(move) for move in moves] == [PlaceBoard, PlaceDisc, PlaceDisc, Adjust, LetGo]
        assert moves[3].level == 3 and math.hypot(*moves[3].by_mm) > 9

        app.press("question")
        assert "Fine mode: 0.1 mm and 0.5°" in app.text() and "Paused" not in app.text()
        app.press("Escape", "m")
        app.settle()
    assert (tmp_path / "data/preferences/muted.json").read_text() == "true"


def test_a_child_is_taught_in_pictures_and_led_by_an_outline(tmp_path):
    with app_on(tmp_path, match_of(Seat("Kim", helper=True))) as app:
        app.wait_for_text("Two discs on")
        for _ in range(2):
            app.settle()
            point_at_spot(app, (8, 8))
            app.click()
        app.wait_until(lambda: len(app.screen.flow.loaded_mm) == 2 and not app.screen.flow.awaits_advice)
        while turn_deg := tool_of(app).way()[1]:
            assert "Turn the card to fit the outline." in app.text()
            app.scroll(int(math.copysign(1, turn_deg)))
        assert "Move the card into the outline." in app.text()
        goal_mm = tool_of(app).advice.centre_mm(tool_of(app).aim.angle_deg)
        point_over_tower(app, goal_mm.real, goal_mm.imag)
        app.wait_for_text("Just right.")
        app.click()
        app.wait_for_text("11 cards left")
        assert "Two discs on" not in app.text()


def test_the_window_answers_while_a_builder_thinks(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import os, time\n"
        "from kippelino_sim.game.builders import BUILDERS\n"
        "def build(view):\n"
        "    while not os.path.exists('go'):\n"
        "        time.sleep(0.02)\n"
        "    return BUILDERS['expert'](view)\n"
    )
    match = match_of(Seat("Slow", "slow:build"), BEN)
    with app_on(tmp_path, match, "--builder", "slow:build") as app:
        app.wait_until(lambda: app.screen.flow.busy)
        app.press("2")
        app.wait_until(lambda: app.screen.camera.shot.pitch_deg == 90)
        assert "Thinking…" in app.text()
        (tmp_path / "go").touch()
        app.wait_for_text("Ben’s turn")


def test_a_save_never_loads_the_builder_that_it_names(tmp_path):
    (tmp_path / "planted.py").write_text("open('ran', 'w')\nbuild = lambda view: None\n")
    with app_on(tmp_path, match_of(Seat("Odd\x1b[2J\u202e", "planted:build"), ADA)) as app:
        app.wait_for_text("planted:build is not loaded")
        turn_by_keys(app)
        app.press("ctrl+s")
        app.wait_for_text("Save this game")
        app.type("Sunday")
        app.press("Return")
        app.wait_for_text("Saved as")
    assert not (tmp_path / "ran").exists()
    assert len(load_tower(tmp_path / "data/saves/tower/Sunday.json").build.moves) == 1
