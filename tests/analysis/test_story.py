"""One story and one verdict, on two saves of real games and on towers whose fault is plain."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from kippelino_sim import Adjust, PlaceBoard, PlaceDisc, check, load_tower
from kippelino_sim.analysis import review as reviewer
from kippelino_sim.analysis.history import PuzzleStart
from kippelino_sim.analysis.review import review
from kippelino_sim.analysis.review_words import answers, better_sentence, losing_sentence
from kippelino_sim.model.tower import Tower
from kippelino_sim.render.story import StoryFilm
from tests.towers import ALONG, LEANING, loaded, played

SAVES = ("three-boards", "wrong-way")


@cache
def reviewed(name):
    return review(load_tower(Path(__file__).parent / "stories" / f"{name}.json"))


@pytest.mark.parametrize("name", SAVES)
def test_the_blame_and_the_better_move_are_one_move_and_the_tower_then_stands(name):
    found = reviewed(name)
    story, kept = found.story, found.story.move - 1
    better = story.better_tower.build
    assert (story.move, story.better) == (found.costliest.move, found.costliest.better)
    assert better.moves[: kept + 1] == (*story.played.build.moves[:kept], story.better)
    assert check(replace(story.played, build=Tower(better.order, better.moves))).outcome == "standing"
    assert len(f"{losing_sentence(story)} {better_sentence(story)}".split()) < 35


@pytest.mark.parametrize("name", SAVES)
def test_a_move_is_graded_good_just_if_the_raven_praises_it(name):
    found = reviewed(name)
    for graded, verdict in zip(found.moves, found.verdicts, strict=True):
        assert (
            (graded.grade == "good") == (verdict.mood in ("pleased", "cheering")) == (verdict.tone == "good")
        )


def test_a_tower_that_tips_back_to_level_is_not_cheered():
    assert reviewed("three-boards").verdicts[3].words == "It tipped. That was lucky!"


def test_the_direction_is_the_one_in_which_the_boards_fly():
    found = reviewed("wrong-way")
    last = found.story.steps[-1]
    assert round(found.cause.toward_deg) == 225  # the top board's first tip is to the front left
    assert max(piece.at_mm[0] for piece in last.pieces if piece.kind == "board") > 120
    for words in (losing_sentence(found.story), answers(found)[0].text):
        assert "fell to the right." in words and "left." not in words


def test_a_lean_that_it_survived_is_called_that():
    assert losing_sentence(reviewed("three-boards").story) == (
        "When level 5 was laid, the tower leaned but stayed up, and later it fell to the front."
    )


def test_the_film_slows_the_fall_and_ends_on_the_standing_tower():
    film = StoryFilm(review(played(loaded(0), loaded(26))).story)
    times_s = [film.source_at(tenth / 10)[1] for tenth in range(int(film.end_s(1) * 10))]
    release_s, falling_s = film.lost.release_s(2), film.lost.steps[-1].collapse.after_s
    assert times_s[0] == pytest.approx(film.lost.end_s(1))
    assert sum(0 < time_s - release_s < falling_s for time_s in times_s) / 10 > 3 * falling_s
    assert film.source_at(film.duration_s) == (film.better, film.better.duration_s)
    assert film.caption_at(film.duration_s) == "Lay level 2 like this, and the tower stands."


def test_a_better_move_is_shown_to_the_end_of_its_turn():
    moves = PlaceBoard((0, 18), hold=True), PlaceDisc(ALONG[0], hold=True), PlaceDisc(ALONG[1])
    last = review(played(*moves)).story.better_tower.build.steps[-1]
    assert (last.held, last.outcome, len(last.pieces)) == (False, "standing", 5)


def test_a_puzzles_given_moves_are_not_blamed():
    tower = played(*LEANING, Adjust(2, (0, 1)))
    given = len(LEANING)
    assert review(tower).story.move <= given
    found = review(tower, PuzzleStart(given, 1))
    assert (found.story.move, found.mend) == (given + 1, None)


def test_a_spent_allowance_leaves_a_story_with_nothing_unconfirmed(monkeypatch):
    for name in ("_FOR_THE_STORY", "_FOR_THE_MEND"):
        monkeypatch.setattr(reviewer, name, 0)
    found = review(played(loaded(26)))
    assert (found.story.move, found.story.better, found.mend) == (1, None, None)
    assert len(StoryFilm(found.story).move_ends_s) == 1
