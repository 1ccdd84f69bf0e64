"""What a web page tells of a tower or a game of Iceberg: its clips, captions and review."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from iceberg import Colour, Game, Grade, Move, Position, grade_moves
from iceberg.record import format_record
from iceberg.review import deciding_number, lessons
from iceberg.rules import CAPS
from iceberg.solver import Solver
from kippelino_sim.analysis.history import history_of, with_recording, without_players
from kippelino_sim.analysis.move_verdict import MoveVerdict, verdicts
from kippelino_sim.analysis.review import CloseCall, Review, Tip, review
from kippelino_sim.analysis.review_words import answers
from kippelino_sim.analysis.story import TowerStory
from kippelino_sim.files.daily import daily_date, daily_title
from kippelino_sim.files.deck_art import with_smaller_art
from kippelino_sim.files.iceberg_records import without_names
from kippelino_sim.files.pages import game_element, record_element
from kippelino_sim.files.towers import tower_to_bytes
from kippelino_sim.model.deck import Vector
from kippelino_sim.model.errors import printable
from kippelino_sim.model.limits import ART_IN_A_REPLAY
from kippelino_sim.model.moves import Adjust, Concede, LetGo, PlaceBoard, PlaceDisc
from kippelino_sim.model.pieces import Piece, board_indices
from kippelino_sim.model.text import N_, _, builtin_title, ngettext, shown_name
from kippelino_sim.model.tower import Step, TowerFile
from kippelino_sim.render.film import Film
from kippelino_sim.render.iceberg import (
    IcebergFilm,
    arc_mm,
    home_shot,
    player_label,
    position_scene,
    score_line,
    side_label,
    squares,
    tip_mm,
)
from kippelino_sim.render.iceberg_review import (
    decision_question,
    decision_words,
    lesson_question,
    lesson_words,
)
from kippelino_sim.render.marks import tip_scene
from kippelino_sim.render.scene import Line, Rgba, Scene
from kippelino_sim.render.story import StoryFilm
from kippelino_sim.render.tower import TowerFilm

Tone = Literal["good", "thin", "bad", "idle", "red", "blue"]

YAW_DEG, PITCH_DEG = -12.0, 24.0  # nearly from the front, which the review's left and right assume
_DEEDS = {
    PlaceBoard: N_("Card {card} is laid as level {level}."),
    PlaceDisc: N_("A disc goes on level {level}."),
    Adjust: N_("Level {level} is adjusted."),
    LetGo: N_("The hand lets go."),
    Concede: N_("The tower is given up."),
}
# A page blends poses between keys but not lines, so a moving card would leave its outline behind.
_RESTING_S = 0.3
PLAYED: Rgba = (255, 70, 48, 255)
EDGE: Rgba = (6, 28, 46, 255)  # or a red arrow is lost on red caps
BEST: Rgba = (70, 235, 120, 255)
_PLAYS = {
    Colour.RED: N_("Red moves from {origin} to {target}."),
    Colour.BLUE: N_("Blue moves from {origin} to {target}."),
}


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
    detail: str = ""  # figures, for the list of moves


@dataclass(frozen=True)
class Clip:
    """A film with its captions: a chapter for the start and each move, and `ending` from `ending_s` on."""

    film: Film
    chapters: tuple[Chapter, ...]
    ending: str
    ending_s: float
    label: str = ""
    start_s: float = 0.0
    least_overlay_s: float = 0.0  # one that shows for less is left out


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


class Link(NamedTuple):
    text: str
    address: str


@dataclass(frozen=True)
class Story:
    """All that one page shows. `game_element` is the HTML that holds the game, so that it opens again."""

    kind: Literal["tower", "iceberg"]
    title: str
    clip: Clip
    panels: tuple[StoryPanel, ...]
    game_element: str = field(repr=False)
    yaw_deg: float
    pitch_deg: float
    subtitle: str = ""
    back: Link | None = None  # to the page that links to this one
    why: Clip | None = None  # the one story of a lost tower, which comes before the panels
    details: tuple[StoryPanel, ...] = ()  # folded away

    @property
    def tones(self) -> tuple[Tone, ...]:
        """The colours of bars that the legend explains."""
        if self.kind == "iceberg":
            return ("red", "blue")
        is_ever_idle = any(chapter.tone == "idle" for chapter in self.clip.chapters[1:])
        return ("good", "thin", "bad", "idle") if is_ever_idle else ("good", "thin", "bad")


def tower_story(tower: TowerFile, *, names: bool) -> Story:
    """The story of a file's last tower. `names` keeps the players and the title."""
    day = daily_title(daily_date(tower))
    tower = (_with_its_players if names else without_players)(with_recording(tower))
    film = TowerFilm(tower)
    found = review(tower)
    players = [shown_name(seat.name) for seat in tower.match.setup.seats] if tower.match else []
    panels = _tower_panels(film, found)
    saved = replace(tower, deck=with_smaller_art(tower.deck, *ART_IN_A_REPLAY))
    return Story(
        "tower",
        builtin_title(tower.title) or day or _("A Kippelino tower"),
        _tower_clip(film, found),
        () if found.story else panels[:1],
        game_element("tower", tower_to_bytes(saved, "the page").decode()),
        YAW_DEG,
        PITCH_DEG,
        _("Played by {names}", names=", ".join(players)) if players else "",
        why=_why_clip(found.story) if found.story else None,
        details=panels if found.story else panels[1:],
    )


def _with_its_players(tower: TowerFile) -> TowerFile:
    """The last tower as a match of its own."""
    if not (match := tower.match):
        return tower
    steps = tower.build.steps
    setup = replace(match.setup, first_seat=steps[0].seat) if steps else match.setup
    return replace(tower, match=replace(match, setup=setup, minus_points=(0,) * len(setup.seats), earlier=()))


def _why_clip(story: TowerStory) -> Clip:
    """The move that lost the tower, and then the better one."""
    film = StoryFilm(story)
    placed, last = story.steps[story.move - 1].placed, story.steps[-1]
    sights: tuple[tuple[Sequence[Piece], Tone], ...] = (
        ((*placed, *last.placed, *last.pieces), "bad"),
        ((*placed, *story.better_pieces), "good"),
    )
    parts = [
        Chapter(film.caption_at(end_s), _tower_framing(pieces, film.table.scale, 76), tone=tone, bar=0.3)
        for end_s, (pieces, tone) in zip(film.move_ends_s, sights, strict=False)
    ]
    return Clip(film, (parts[0], *parts), parts[-1].caption, film.duration_s, least_overlay_s=_RESTING_S)


def _tower_clip(film: TowerFilm, found: Review | None = None) -> Clip:
    said = dict(enumerate(found.verdicts if found else verdicts(history_of(film.tower)), start=1))
    flagged = found and found.story and found.story.move
    chapters = (
        _tower_chapter(film, step, said.get(number), number == flagged)
        for number, step in enumerate(film.steps, start=1)
    )
    start = Chapter(_("The bare plate"), _tower_framing((), film.table.scale, 150))
    return Clip(film, (start, *chapters), *_tower_ending(film), least_overlay_s=_RESTING_S)


def _tower_chapter(film: TowerFilm, step: Step, verdict: MoveVerdict | None, flagged: bool) -> Chapter:
    """A free build has no moves, and so no verdict."""
    levels = len(board_indices(step.placed))
    caption = _("Level {level} of {total}", level=levels, total=len(film.tower.build.order))
    share = step.weakest.margin_mm / film.tower.deck.disc.radius_mm if step.weakest else 0.0
    return Chapter(
        _("A free build, let go all at once") if film.is_free else caption,
        _tower_framing((*step.placed, *step.pieces), film.table.scale),
        " ".join(_tower_note(step, verdict)),
        verdict.tone if verdict else "good" if step.outcome == "standing" else "bad",
        min(max(share, 0.0), 1.0),
        flagged,
        _margin_words(step),
    )


def _tower_note(step: Step, verdict: MoveVerdict | None) -> Iterator[str]:
    if step.move:
        cards = [piece.board_id or "" for piece in step.placed if piece.kind == "board"]
        level = step.move.level if isinstance(step.move, Adjust) else len(cards)
        yield _(_DEEDS[type(step.move)], level=level, card=printable("".join(cards[-1:])))
    if step.held:
        yield _("A hand holds the tower.")
    if verdict and verdict.words:
        yield _(verdict.words)


def _margin_words(step: Step) -> str:
    if not (weakest := step.weakest):
        return ""
    inside = N_("Level {level} has {margin:.1f}\N{NO-BREAK SPACE}mm to spare.")
    outside = N_("The weight on level {level} is {margin:.1f}\N{NO-BREAK SPACE}mm past its edge.")
    return _(inside if weakest.margin_mm > 0 else outside, level=weakest.level, margin=abs(weakest.margin_mm))


def _tower_ending(film: TowerFilm) -> tuple[str, float]:
    last = film.steps[-1] if film.steps else None
    if not last or not (boards := len(board_indices(last.pieces))):
        return _("The bare plate"), film.duration_s
    if collapse := last.collapse:
        touch_s = min(film.release_s(len(film.steps)) + collapse.after_s, film.duration_s)
        if collapse.touched == "table":
            return _("It fell: level {level} touched the table", level=collapse.level), touch_s
        return _("It fell: level {level} touched the plate", level=collapse.level), touch_s
    if isinstance(last.move, Concede):
        caption = _("Given up at level {level}", level=boards)
    elif not film.is_free and last.finishes_tower(len(film.tower.build.order)):
        caption = film.caption_at(film.duration_s)
    elif last.outcome == "leaning":
        caption = _("It leans, with level {level} on top", level=boards)
    else:
        caption = _("It stands, with level {level} on top", level=boards)
    return caption, film.duration_s


def _tower_panels(film: TowerFilm, found: Review) -> tuple[StoryPanel, ...]:
    """The review's answers, each with a button if it has something to show."""
    panels = [StoryPanel(*answer) for answer in answers(found)]
    if tip := found.cause:
        moment = _balance(film, tip, _("Level {level} is about to tip", level=tip.level))
        panels[0] = replace(panels[0], button=_("See the balance"), shows=moment)
    if call := found.closest_call:
        moment = _balance(film, call, _("The closest call, at level {level}", level=call.level))
        panels[1] = replace(panels[1], button=_("See the closest call"), shows=moment)
    if mend := found.mend:
        mended = TowerFilm(mend.tower)
        clip = replace(_tower_clip(mended), label=_("The mended tower"), start_s=mended.end_s(mend.move - 1))
        panels[2] = replace(panels[2], button=_("Show me"), shows=clip)
    return tuple(panels)


def _balance(film: TowerFilm, at: Tip | CloseCall, caption: str) -> Moment:
    return Moment(
        tip_scene(film, at.move, at.level, at.toward_deg),
        film.release_s(at.move),
        caption,
        _("The blue patch holds it up. The pin is the weight, and the arrow is the way to tip."),
        _tower_framing(film.steps[at.move - 1].placed, film.table.scale, 72),
    )


def _tower_framing(pieces: Sequence[Piece], scale: float, room_mm: float = 92.0) -> Framing:
    """What keeps the boards in sight. Discs are left out, as one may roll far away."""
    centres = [(0.0, 0.0, 0.0), *(piece.at_mm for piece in pieces if piece.kind == "board")]
    x, y, z = ((min(axis) + max(axis)) / 2 for axis in zip(*centres, strict=True))
    reach_mm = max(math.hypot(at[0] - x, at[1] - y) for at in centres)
    half_height_mm = z + 0.4 * reach_mm + 0.6 * room_mm * scale
    return Framing((x, y, z + 6 * scale), reach_mm + room_mm * scale, half_height_mm)


_ICEBERG_FRAMING = Framing((-4.0, -6.0, 12.0), 140.0, 108.0)


def iceberg_story(game: Game, *, names: bool) -> Story:
    """The story of a game of Iceberg. `names` keeps the players and the title."""
    if not names:
        game = without_names(game)
    solver = Solver(game.start.variant)
    grades = grade_moves(game, solver)
    score = game.position.score
    over = N_("The game is over. Red has {red} of the caps, and Blue has {blue}.")
    unfinished = N_("The game is not over yet. Red has {red} of the caps, and Blue has {blue}.")
    happened = _(over if game.position.is_over else unfinished, red=score.red, blue=score.blue)
    return Story(
        "iceberg",
        builtin_title(game.title) or _("King of the Sinking Iceberg"),
        _iceberg_clip(game, grades, deciding_number(grades) or 0),
        (StoryPanel(_("What happened?"), happened), *_iceberg_panels(game, grades, solver)),
        record_element(format_record(game)),
        home_shot().yaw_deg,
        home_shot().pitch_deg,
        _sides(game) if names else "",
    )


def _sides(game: Game) -> str:
    """Who had which colour."""
    names = {colour: shown_name(player_label(game.player(colour))) for colour in Colour}
    return " · ".join(f"{side_label(colour)}: {name}" for colour, name in names.items() if name)


def _iceberg_clip(game: Game, grades: list[Grade], flagged: int = 0) -> Clip:
    moves = enumerate(zip(game.positions[1:], grades, strict=True), start=1)
    chapters = (_iceberg_chapter(after, grade, number == flagged) for number, (after, grade) in moves)
    film = IcebergFilm(game)
    return Clip(
        film,
        (Chapter(_iceberg_caption(game.start), _ICEBERG_FRAMING), *chapters),
        _iceberg_caption(game.position),
        film.duration_s,
    )


def _iceberg_chapter(after: Position, grade: Grade, flagged: bool) -> Chapter:
    lost = grade.caps_given_away
    plays = _(_PLAYS[grade.mover], **squares(grade.move))
    verdict = _("No move was better.")
    if lost:
        gives = ngettext("That gives away a cap.", "That gives away {n} caps.", lost)
        verdict = gives + " " + _("The best move was from {origin} to {target}.", **squares(grade.best))
    return Chapter(
        score_line(after.score),
        _ICEBERG_FRAMING,
        f"{plays} {verdict}",
        "red" if grade.mover is Colour.RED else "blue",
        lost / CAPS,
        flagged,
    )


def _iceberg_caption(position: Position) -> str:
    score = position.score
    if not position.is_over:
        return score_line(score)
    if score.leader is Colour.RED:
        return _("Red wins, {red} to {blue}", red=score.red, blue=score.blue)
    if score.leader is Colour.BLUE:
        return _("Blue wins, {blue} to {red}", red=score.red, blue=score.blue)
    return _("A draw, {red} to {blue}", red=score.red, blue=score.blue)


def _iceberg_panels(game: Game, grades: list[Grade], solver: Solver) -> Iterator[StoryPanel]:
    """The move that decided the game, and then each person's lesson."""
    if not grades:
        return
    panel = StoryPanel(decision_question(game), decision_words(game, grades))
    if number := deciding_number(grades):
        panel = replace(panel, button=_("See the move"), shows=_before_move(game, grades[number - 1], number))
    yield panel
    for colour, lesson in lessons(game, grades).items():
        panel = StoryPanel(lesson_question(colour), lesson_words(colour, lesson))
        if lesson:
            clip = _perfect_play(game, lesson.grade, lesson.number, solver)
            panel = replace(panel, button=_("Show me"), shows=clip)
        yield panel


def _before_move(game: Game, grade: Grade, number: int) -> Moment:
    before = game.positions[number - 1]
    arrows = [*_arrow(before, grade.move, PLAYED), *_arrow(before, grade.best, BEST)]
    start_s = IcebergFilm(game).end_s(number - 1)
    scene = position_scene(before, overlays=arrows)
    return Moment(
        scene,
        start_s,
        _("Before move {number}", number=number),
        _("The red arrow is the move that was played, and the green one is the best."),
        _ICEBERG_FRAMING,
    )


def _perfect_play(game: Game, grade: Grade, number: int, solver: Solver) -> Clip:
    perfect = replace(game, moves=game.moves[: number - 1]).play(grade.best)
    while move := solver.solve(perfect.position).move:
        perfect = perfect.play(move)
    return replace(
        _iceberg_clip(perfect, grade_moves(perfect, solver)),
        label=_("Perfect play from there"),
        start_s=IcebergFilm(game).end_s(number - 1),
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
