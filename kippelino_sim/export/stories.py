"""What a page shows, for either game."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from iceberg import Colour, Game, Grade, Move, Position, grade_moves
from iceberg.opponents import blunder_number
from iceberg.record import format_record
from iceberg.rules import CAPS
from iceberg.solver import Solver
from kippelino_sim.analysis.history import with_recording, without_players
from kippelino_sim.analysis.review import GradedMove, Review, review
from kippelino_sim.analysis.review_words import answers
from kippelino_sim.files.deck_art import with_smaller_art
from kippelino_sim.files.iceberg_records import without_names
from kippelino_sim.files.io import game_element, record_element
from kippelino_sim.files.towers import tower_to_bytes
from kippelino_sim.model.deck import Vector
from kippelino_sim.model.limits import ART_IN_A_REPLAY
from kippelino_sim.model.moves import Adjust, Concede, LetGo, PlaceBoard, PlaceDisc
from kippelino_sim.model.pieces import Piece, board_indices
from kippelino_sim.model.text import N_, _, builtin_title, ngettext, pgettext, shown_name
from kippelino_sim.model.tower import THIN_MARGIN, Step, TowerFile
from kippelino_sim.render.film import Film
from kippelino_sim.render.iceberg import IcebergFilm, arc_mm, home_shot, position_scene, squares, tip_mm
from kippelino_sim.render.marks import better_move_scene, tip_scene
from kippelino_sim.render.scene import Line, Rgba, Scene
from kippelino_sim.render.tower import TowerFilm

Tone = Literal["good", "thin", "bad", "idle"]


class Framing(NamedTuple):
    """What must be in sight, whatever the shape of the screen."""

    target_mm: Vector
    half_width_mm: float
    half_height_mm: float


@dataclass(frozen=True)
class Chapter:
    """One move, or the start."""

    caption: str
    framing: Framing
    note: str = ""
    tone: Tone = "idle"
    bar: float = 0.0  # its height, from 0 to 1
    flagged: bool = False


@dataclass(frozen=True)
class Clip:
    """`chapters` has the start, and then each move. `ending` is the caption from `ending_s` on."""

    film: Film
    chapters: tuple[Chapter, ...]
    ending: str
    ending_s: float
    label: str = ""
    start_s: float = 0.0
    with_overlays: bool = True


@dataclass(frozen=True)
class Moment:
    """A marked still, which stands for one time of the real game."""

    scene: Scene
    time_s: float
    caption: str
    note: str
    framing: Framing


@dataclass(frozen=True)
class StoryPanel:
    """An answer of the review, with a button if there is something to see."""

    question: str
    text: str
    button: str = ""
    shows: Clip | Moment | None = None


@dataclass(frozen=True)
class Story:
    kind: Literal["tower", "iceberg"]
    title: str
    clip: Clip
    panels: tuple[StoryPanel, ...]
    game_element: str = field(repr=False)
    yaw_deg: float
    pitch_deg: float
    players: tuple[str, ...] = ()

    @property
    def tones(self) -> tuple[Tone, ...]:
        """Those that the legend explains."""
        is_ever_idle = any(chapter.tone == "idle" for chapter in self.clip.chapters[1:])
        return ("good", "thin", "bad", "idle") if is_ever_idle else ("good", "thin", "bad")


# A tower and its review as a page's story.


YAW_DEG, PITCH_DEG = -12.0, 24.0  # nearly from the front, which the review's left and right assume
_TEXT_KEYS = {PlaceBoard: "lays", PlaceDisc: "disc", Adjust: "adjusts", LetGo: "lets_go", Concede: "gives_up"}


def _framing(pieces: Sequence[Piece], scale: float, room_mm: float = 92.0) -> Framing:
    """Of the boards, as a disc may roll far away."""
    centres = [(0.0, 0.0, 0.0), *(piece.at_mm for piece in pieces if piece.kind == "board")]
    x, y, z = ((min(axis) + max(axis)) / 2 for axis in zip(*centres, strict=True))
    reach_mm = max(math.hypot(at[0] - x, at[1] - y) for at in centres)
    half_height_mm = z + 0.4 * reach_mm + 0.6 * room_mm * scale
    return Framing((x, y, z + 6 * scale), reach_mm + room_mm * scale, half_height_mm)


def _note(step: Step, graded: GradedMove | None) -> Iterator[str]:
    if step.move:
        level = step.move.level if isinstance(step.move, Adjust) else len(board_indices(step.placed))
        yield say(_TEXT_KEYS[type(step.move)], level=level)
    if step.held:
        yield say("held")
    if weakest := step.weakest:
        key = "inside" if weakest.margin_mm > 0 else "outside"
        yield say(key, level=weakest.level, margin=abs(weakest.margin_mm))
    if graded and graded.grade != "good":
        yield say(graded.grade)


def _tower_chapter(film: TowerFilm, step: Step, graded: GradedMove | None, flagged: bool) -> Chapter:
    boards = len(board_indices(step.placed))
    caption = say("board_of", board=boards, total=len(film.tower.build.order))
    share = step.weakest.margin_mm / film.tower.deck.disc.radius_mm if step.weakest else 0.0
    tone: Tone = "good" if share > THIN_MARGIN else "thin" if share > 0 else "bad"
    return Chapter(
        say("free_build") if film.is_free else caption,
        _framing((*step.placed, *step.pieces), film.table.scale),
        " ".join(_note(step, graded)),
        "bad" if step.collapse else "idle" if step.held or not step.weakest else tone,
        min(max(share, 0.0), 1.0),
        flagged,
    )


def _ending(film: TowerFilm) -> tuple[str, float]:
    last = film.steps[-1] if film.steps else None
    if not last or not (boards := len(board_indices(last.pieces))):
        return say("bare_plate"), film.duration_s
    if collapse := last.collapse:
        touch_s = min(film.release_s(len(film.steps)) + collapse.after_s, film.duration_s)
        return say(f"touched_{collapse.touched}", level=collapse.level), touch_s
    if isinstance(last.move, Concede):
        key = "given_up"
    elif not film.is_free and last.finishes_tower(len(film.tower.build.order)):
        caption = ngettext("Topped out: the board stands", "Topped out: all {n} boards stand", boards)
        return caption, film.duration_s
    else:
        key = "leans" if last.outcome == "leaning" else "stands"
    return say(key, board=boards), film.duration_s


def _tower_clip(film: TowerFilm, found: Review | None = None) -> Clip:
    grades = {each.move: each for each in found.moves} if found else {}
    flagged = found and found.costliest and found.costliest.move
    chapters = (
        _tower_chapter(film, step, grades.get(number), number == flagged)
        for number, step in enumerate(film.steps, start=1)
    )
    start = Chapter(say("bare_plate"), _framing((), film.table.scale, 150))
    # No overlays: the page blends poses between keys but not lines, so a falling board would leave its own.
    return Clip(film, (start, *chapters), *_ending(film), with_overlays=False)


def _balance(film: TowerFilm, move: int, level: int, toward_deg: float, caption: str) -> Moment:
    pieces = film.steps[move - 1].placed
    return Moment(
        tip_scene(film, move, level, toward_deg),
        film.release_s(move),
        say(caption, level=level),
        say("balance_note"),
        _framing(pieces, film.table.scale, 72),
    )


def _buttons(film: TowerFilm, found: Review) -> dict[int, tuple[str, Clip | Moment]]:
    """A button and what it shows, by the number of its answer."""
    buttons: dict[int, tuple[str, Clip | Moment]] = {}
    if tip := found.cause:
        buttons[0] = say("why"), _balance(film, tip.move, tip.level, tip.toward_deg, "before_tip")
    if call := found.closest_call:
        buttons[1] = (
            say("see_closest"),
            _balance(film, call.move, call.level, call.toward_deg, "closest_call"),
        )
    if mistake := found.costliest:
        played = film.steps[mistake.move - 1].placed
        moment = Moment(
            better_move_scene(film, mistake),
            film.release_s(mistake.move),
            say("better_move", level=mistake.level),
            say("better_note"),
            _framing((*played, *mistake.better_pieces), film.table.scale, 72),
        )
        buttons[1] = say("see_better"), moment
    if mend := found.mend:
        mended = TowerFilm(mend.tower)
        buttons[2] = (
            say("show_me"),
            replace(_tower_clip(mended), label=say("mended"), start_s=mended.end_s(mend.move - 1)),
        )
    return buttons


def _with_its_players(tower: TowerFile) -> TowerFile:
    """The last tower as a match of its own."""
    if not (match := tower.match):
        return tower
    steps = tower.build.steps
    setup = replace(match.setup, first_seat=steps[0].seat) if steps else match.setup
    return replace(tower, match=replace(match, setup=setup, minus_points=(0,) * len(setup.seats), earlier=()))


def tower_story(tower: TowerFile, *, names: bool) -> Story:
    tower = (_with_its_players if names else without_players)(with_recording(tower))
    film = TowerFilm(tower)
    found = review(tower)
    buttons = _buttons(film, found)
    saved = replace(tower, deck=with_smaller_art(tower.deck, *ART_IN_A_REPLAY))
    return Story(
        "tower",
        builtin_title(tower.title) or say("tower_title"),
        _tower_clip(film, found),
        tuple(
            StoryPanel(*answer, *buttons.get(number, ("", None)))
            for number, answer in enumerate(answers(found))
        ),
        game_element("tower", tower_to_bytes(saved, "the page").decode()),
        YAW_DEG,
        PITCH_DEG,
        tuple(shown_name(seat.name) for seat in tower.match.setup.seats) if tower.match else (),
    )


# A game of Iceberg as a page's story.


FRAMING = Framing((-4.0, -6.0, 12.0), 140.0, 108.0)
PLAYED: Rgba = (255, 70, 48, 255)
EDGE: Rgba = (6, 28, 46, 255)  # or a red arrow is lost on red caps
BEST: Rgba = (70, 235, 120, 255)


def _state(position: Position) -> str:
    score = position.score
    key = (
        "score" if not position.is_over else f"{score.leader.label.lower()}_wins" if score.leader else "drawn"
    )
    return say(key, red=score.red, blue=score.blue)


def _iceberg_chapter(after: Position, grade: Grade, flagged: bool) -> Chapter:
    lost = grade.caps_given_away
    plays = say("red_plays" if grade.mover is Colour.RED else "blue_plays", **squares(grade.move))
    verdict = say("best")
    if lost:
        gives = ngettext("That gives away a cap.", "That gives away {n} caps.", lost)
        verdict = f"{gives} {say('was_best', **squares(grade.best))}"
    return Chapter(
        say("score", red=after.score.red, blue=after.score.blue),
        FRAMING,
        f"{plays} {verdict}",
        "bad" if grade.changed_result else "thin" if lost else "good",
        lost / CAPS,
        flagged,
    )


def _iceberg_clip(game: Game, grades: list[Grade], flagged: int = 0) -> Clip:
    moves = enumerate(zip(game.positions[1:], grades, strict=True), start=1)
    chapters = (_iceberg_chapter(after, grade, number == flagged) for number, (after, grade) in moves)
    film = IcebergFilm(game)
    return Clip(
        film, (Chapter(_state(game.start), FRAMING), *chapters), _state(game.position), film.duration_s
    )


def _arrow(position: Position, move: Move, colour: Rgba) -> list[Line]:
    start, end = (tip_mm(square, len(position.caps(square))) for square in (move.path[0], move.target))
    arc = np.array([arc_mm(start, end, step / 24, 18) for step in range(25)])
    if abs(start[0] - end[0]) < 1:  # along a file it is seen end on, so it bows to the side too
        arc[:, 0] += 16 * np.sin(np.linspace(0, np.pi, len(arc)))
    points = tuple(map(tuple, arc.tolist()))
    back = np.subtract(points[-5], end)
    back *= 9 / np.linalg.norm(back)
    aside = np.cross(back, (0, 0, 1))
    aside *= 5 / np.linalg.norm(aside)
    left, right = (tuple((back + end + side * aside).tolist()) for side in (-1, 1))
    return [
        Line(stroke, paint, width_px, on_top=True)
        for paint, width_px in ((EDGE, 11), (colour, 6))
        for stroke in (points, (left, end, right))
    ]


def _mistake_panels(game: Game, grade: Grade, number: int, solver: Solver) -> tuple[StoryPanel, StoryPanel]:
    before = game.positions[number - 1]
    arrows = [*_arrow(before, grade.move, PLAYED), *_arrow(before, grade.best, BEST)]
    start_s = IcebergFilm(game).end_s(number - 1)
    scene = position_scene(before, overlays=arrows)
    moment = Moment(scene, start_s, say("before_move", number=number), say("arrows_note"), FRAMING)
    perfect = replace(game, moves=game.moves[: number - 1]).play(grade.best)
    while move := solver.solve(perfect.position).move:
        perfect = perfect.play(move)
    clip = replace(
        _iceberg_clip(perfect, grade_moves(perfect, solver)), label=say("perfect"), start_s=start_s
    )
    blunder = say(
        "red_blunder" if grade.mover is Colour.RED else "blue_blunder", number=number, **squares(grade.move)
    )
    score = grade.before.score
    instead = say("instead", **squares(grade.best), red=score.red, blue=score.blue)
    return (
        StoryPanel(say("which_mistake"), blunder, say("see_mistake"), moment),
        StoryPanel(say("what_instead"), instead, say("show_me"), clip),
    )


def iceberg_story(game: Game, *, names: bool) -> Story:
    if not names:
        game = without_names(game)
    solver = Solver(game.start.variant)
    grades = grade_moves(game, solver)
    number = blunder_number(game, grades) or 0
    score = game.position.score
    happened = say("ended" if game.position.is_over else "unfinished", red=score.red, blue=score.blue)
    mistake = (
        _mistake_panels(game, grades[number - 1], number, solver)
        if number
        else (StoryPanel(say("which_mistake"), say("flawless")),)
    )
    return Story(
        "iceberg",
        builtin_title(game.title) or say("iceberg_title"),
        _iceberg_clip(game, grades, number),
        (StoryPanel(say("what_happened"), happened), *mistake),
        record_element(format_record(game)),
        home_shot().yaw_deg,
        home_shot().pitch_deg,
        tuple(player.name for player in (game.red, game.blue) if player.name),
    )


# Every text of the page, but for the answers of a tower's review. Each is a whole sentence or label.


TEXTS = {
    # The frame
    "tower_title": N_("A Kippelino tower"),
    "iceberg_title": N_("King of the Sinking Iceberg"),
    "players": N_("Played by {names}"),
    "picture": N_("A picture of the end of the game"),
    "stage": N_(
        "The game in 3D. Drag or press I, J, K and L to look around. Pinch or press + and − to zoom."
    ),
    "no_3d": N_("This is a picture of the end. To watch it in 3D, open the page in a browser with WebGL 2."),
    "reopen": N_("Kippelino opens this page again: drop it on the window."),
    # Controls
    "pause": N_("Pause"),
    "back": N_("A move back"),
    "on": N_("A move on"),
    "timeline": N_("Timeline"),
    "speed": N_("Change the speed"),
    "times": "{speed}×",
    "reset_view": N_("Reset the view"),
    "real_game": N_("Back to the real game"),
    "all_moves": N_("Every move"),
    "help": N_("Touch, mouse and keys"),
    "help_look": N_("Drag to look around, or press I, J, K and L. The key 1 resets the view."),
    "help_zoom": N_("Pinch or scroll to zoom, or press + and −."),
    "help_play": N_("Space plays and pauses. ← and → go a move back or on, and with Shift a frame."),
    "help_jump": N_("Home and End go to the start and the end. S changes the speed."),
    # A tower
    "bare_plate": N_("The bare plate"),
    "board_of": N_("Board {board} of {total}"),
    "free_build": N_("A free build, let go all at once"),
    "touched_table": N_("It fell: board {level} touched the table"),
    "touched_plate": N_("It fell: board {level} touched the plate"),
    "given_up": N_("Given up at board {board}"),
    "stands": N_("It stands, with board {board} on top"),
    "leans": N_("It leans, with board {board} on top"),
    "lays": N_("Board {level} is laid."),
    "disc": N_("A disc goes on board {level}."),
    "adjusts": N_("Board {level} is adjusted."),
    "lets_go": N_("The hand lets go."),
    "gives_up": N_("The tower is given up."),
    "held": N_("A hand holds the tower."),
    "inside": N_("Board {level} has {margin:.1f}\N{NO-BREAK SPACE}mm to spare."),
    "outside": N_("The weight on board {level} is {margin:.1f}\N{NO-BREAK SPACE}mm past its edge."),
    "risky": N_("That was risky."),
    "mistake": N_("That was a mistake."),
    "forced": N_("Nothing better was there."),
    "tower_bars": N_("Each bar is a move: how much the weakest board had to spare."),
    "tower_good": N_("Safe"),
    "tower_thin": N_("Close call"),
    "tower_bad": N_("Tips"),
    "tower_idle": N_("Held by hand"),
    "why": N_("Why?"),
    "see_closest": N_("See the closest call"),
    "see_better": N_("See the better move"),
    "show_me": N_("Show me"),
    "before_tip": N_("Board {level} is about to tip"),
    "closest_call": N_("The closest call, at board {level}"),
    "balance_note": N_("The blue patch holds it up. The pin is the weight, and the arrow is the way to tip."),
    "better_move": N_("A better move at board {level}"),
    "better_note": N_("Red is where it was, and the purple ghost is where it was better."),
    "mended": N_("The mended tower"),
    # Iceberg
    "score": N_("Red {red}, Blue {blue}"),
    "red_wins": N_("Red wins, {red} to {blue}"),
    "blue_wins": N_("Blue wins, {blue} to {red}"),
    "drawn": N_("A draw, {red} to {blue}"),
    "red_plays": N_("Red moves from {origin} to {target}."),
    "blue_plays": N_("Blue moves from {origin} to {target}."),
    "was_best": N_("The best move was from {origin} to {target}."),
    "best": N_("No move was better."),
    "what_happened": N_("What happened?"),
    "which_mistake": N_("Which move was the mistake?"),
    "what_instead": N_("What would have been best?"),
    "ended": N_("The game is over. Red has {red} of the caps, and Blue has {blue}."),
    "unfinished": N_("The game is not over yet. Red has {red} of the caps, and Blue has {blue}."),
    "flawless": N_("None. No move gave anything away."),
    "red_blunder": N_("Move {number}, where Red moved from {origin} to {target}."),
    "blue_blunder": N_("Move {number}, where Blue moved from {origin} to {target}."),
    "instead": N_(
        "Moving from {origin} to {target}. With perfect play, it then ends Red {red}, Blue {blue}."
    ),
    "see_mistake": N_("See the mistake"),
    "before_move": N_("Before move {number}"),
    "arrows_note": N_("The red arrow is the move that was played, and the green one is the best."),
    "perfect": N_("Perfect play from there"),
    "iceberg_bars": N_("Each bar is a move: how many caps it gave away."),
    "iceberg_good": N_("Best move"),
    "iceberg_thin": N_("Loses caps"),
    "iceberg_bad": N_("Changes the result"),
}


def say(key: str, **values: object) -> str:
    if key == "play":  # of a film, which other languages tell from playing a game
        return pgettext("film", "Play")
    return _(TEXTS[key], **values)
