"""The whole review of a tower."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, islice
from typing import Any, Literal

import numpy as np

from kippelino_sim.analysis.allowance import Allowance, Spent, TrialGame
from kippelino_sim.analysis.history import Played, PuzzleStart, history_of, tried, without_players
from kippelino_sim.analysis.move_verdict import MoveVerdict, load_line_mm, margins_at_mm, outlook_mm, verdicts
from kippelino_sim.analysis.story import TowerStory, seen_toward_deg
from kippelino_sim.files.recording import move_to_data
from kippelino_sim.game.expert import best_adjustment, placements
from kippelino_sim.game.game import Game
from kippelino_sim.game.verdict import recorded
from kippelino_sim.game.view import Position, View
from kippelino_sim.model.deck import Deck, Point
from kippelino_sim.model.errors import IllegalMove
from kippelino_sim.model.geometry import Points, as_point
from kippelino_sim.model.moves import Adjust, Concede, LetGo, Move, PlaceBoard
from kippelino_sim.model.pieces import (
    LEAN_DEG,
    Array,
    Pieces,
    board_indices,
    max_tilt_deg,
    rotation_matrix,
    with_poses,
)
from kippelino_sim.model.showing import Shown, short_repr
from kippelino_sim.model.tower import Collapse, LevelMargin, Motion, Outcome, Step, TowerFile
from kippelino_sim.physics import fast
from kippelino_sim.physics.contacts import Structure, Tolerance
from kippelino_sim.physics.settings import SETTINGS, engine_stamp
from kippelino_sim.physics.shapes import shapes_of
from kippelino_sim.physics.statics import Level, Statics
from kippelino_sim.rules import ADJUST_LIMIT_MM

# What a review finds. Moves and levels count from 1, and directions go anticlockwise from x.


Grade = Literal["good", "risky", "mistake", "forced"]


@dataclass(frozen=True)
class Tip:
    """A level began to tip when the tower was let go after `move`."""

    move: int
    level: int
    toward_deg: float
    leaned_on: int | None = None  # the level that caught its edge


@dataclass(frozen=True)
class GradedMove:
    """`level` is the board that the move laid, loaded or adjusted."""

    move: int
    level: int
    grade: Grade
    margin_mm: float | None  # the tower's least, as the hand left it


@dataclass(frozen=True)
class Mistake:
    move: int
    level: int
    better: Move  # in place of that move
    better_margin_mm: float
    played: str  # what was done, as a tower file's `do`
    tower: TowerFile = field(repr=False)  # with `better`, played on PyBullet to the end of that turn
    shift_mm: Point | None = None  # if `better` is the same move, this much elsewhere


@dataclass(frozen=True)
class Mend:
    """That board goes elsewhere, and all later boards go with it."""

    move: int
    level: int
    by_mm: Point
    turn_deg: float
    tower: TowerFile  # played, with its recording
    leans: bool  # at its end, so it was saved with some luck

    @property
    def by(self) -> Point:
        """This and `turn` are the names in JSON."""
        return self.by_mm

    @property
    def turn(self) -> float:
        return self.turn_deg


@dataclass(frozen=True)
class CloseCall:
    move: int
    level: int
    margin_mm: float
    toward_deg: float


@dataclass(frozen=True)
class Review(Shown):
    outcome: Outcome
    collapse: Collapse | None
    complete: bool
    boards: int
    tips: tuple[Tip, ...]
    moves: tuple[GradedMove, ...]
    cause: Tip | None  # the tip that began the fall or the lean; None if the tower ended level
    costliest: Mistake | None
    mend: Mend | None
    closest_call: CloseCall | None  # of a tower that ended level
    file: str | None = None
    story: TowerStory | None = None  # of a tower that fell or leans
    verdicts: tuple[MoveVerdict, ...] = ()  # one a move

    def __repr__(self) -> str:
        costliest = self.costliest and self.costliest.move
        return short_repr(self, outcome=self.outcome, boards=self.boards, costliest_move=costliest)

    def rows(self) -> list[dict[str, Any]]:
        """A row of plain values for each move."""
        return list(map(asdict, self.moves))

    def to_json(self) -> dict[str, Any]:
        """The object that `kippelino review --json` prints."""
        collapse, mistake, mend = self.collapse, self.costliest, self.mend
        story = self.story
        return {
            "file": self.file,
            "outcome": self.outcome,
            "collapse": collapse and {key: getattr(collapse, key) for key in ("level", "touched", "move")},
            "complete": self.complete,
            "boards": self.boards,
            "tips": list(map(asdict, self.tips)),
            "moves": list(map(asdict, self.moves)),
            "cause": self.cause and asdict(self.cause),
            "costliest": mistake
            and {"move": mistake.move, "level": mistake.level, "better": move_to_data(mistake.better)},
            "mend": mend
            and {
                "move": mend.move,
                "level": mend.level,
                "by": list(mend.by_mm),
                "turn": mend.turn_deg,
                "leans": mend.leans,
            },
            "closest_call": self.closest_call and asdict(self.closest_call),
            "story": story
            and {
                "move": story.move,
                "level": story.level,
                "toward_deg": story.toward_deg,
                "better": story.better and move_to_data(story.better),
            },
        }


# The margins that a tower would have if one board, with all above it, lay a little elsewhere.


_GRID_MM = 0.25


def _shifts_mm() -> Points:
    count = round(ADJUST_LIMIT_MM / _GRID_MM)
    side_mm = np.arange(-count, count + 1) * _GRID_MM
    square_mm = (side_mm + 1j * side_mm[:, None]).ravel()
    # Long shifts need no fine grid.
    is_coarse = (square_mm.real % (2 * _GRID_MM) == 0) & (square_mm.imag % (2 * _GRID_MM) == 0)
    kept_mm = square_mm[(abs(square_mm) <= ADJUST_LIMIT_MM) & (is_coarse | (abs(square_mm) < 3))]
    return kept_mm[np.argsort(abs(kept_mm), kind="stable")][1:]


SHIFTS_MM = _shifts_mm()
"""The shortest first."""


def shifted_margins_mm(statics: Statics, shifted_level: int) -> list[tuple[Level, Array]]:
    """Each level that bears that board, with its margin for each of `SHIFTS_MM`."""
    moved = next((level for level in statics.levels if level.margin.level == shifted_level), None)
    return [
        (level, margins_at_mm(level, load_line_mm(level) + SHIFTS_MM * (moved.load_g / level.load_g)))
        for level in statics.levels
        if moved and level.carried >> moved.board & 1
    ]


def least_shifted_margins_mm(statics: Statics, shifted_level: int) -> Array | None:
    """The least of those margins, for each of `SHIFTS_MM`. None if no level bears that board."""
    rows = shifted_margins_mm(statics, shifted_level)
    return np.min([margins_mm for _, margins_mm in rows], axis=0) if rows else None


def moved_by(point_mm: Point, by_mm: Point) -> Point:
    """Rounded to a micrometre, which keeps files readable."""
    return (round(point_mm[0] + by_mm[0], 3), round(point_mm[1] + by_mm[1], 3))


# How safe a tower looks to its player, from 0 to 1: a scale for comparing moves, and no probability.


TIPPING = 0.35  # a level tower with no margin left
_LEAN_SHARE = 0.45  # a lean has a wide support, so its margins overstate its safety


def least_margin_mm(statics: Statics) -> float:
    return min((margin.margin_mm for margin in statics.margins), default=0.0)


def safety(statics: Statics, outlook_mm: float = math.inf) -> float:
    radius_mm = statics.structure.shapes.deck.disc.radius_mm
    now_mm = least_margin_mm(statics)
    margin_mm = min(now_mm, outlook_mm)
    if margin_mm > 0:
        value = 1 - (1 - TIPPING) * math.exp(-4 * margin_mm / radius_mm)
    else:
        value = TIPPING * math.exp(2 * margin_mm / radius_mm)
    return value * (_LEAN_SHARE if max_tilt_deg(statics.structure.pieces) > LEAN_DEG else 1)


# Each move beside the best that its player could have made, knowing only what they saw.


# On the scale of `safety`.
_SOUND = 0.75  # a margin of a quarter of a disc's radius, where the window's bars turn green
_WORTH_NAMING = 0.1
_SAFE = 0.55  # a margin of about a tenth of a disc's radius
_MISSED_RESCUE_SHARE = 0.5  # not righting a lean is less of a fault than causing it
_PLACEMENTS_TRIED = 2
_MOST_SEARCHED_PIECES = 200  # summed over the moves that get the expert's whole search
_MOST_SUSPECTS = 6
_LONGEST_TURN = 6  # moves

# Allowances, in sweeps. A story needs little of its own unless no better move is proven to stand.
_FOR_THE_STORY = 1_000_000
_FOR_THE_MEND = 2_500_000


@dataclass(frozen=True)
class _Option:
    move: Move
    worth: float
    shift_mm: Point | None = None  # if it is the player's own move, a little elsewhere


@dataclass(frozen=True)
class _Weighed:
    played: Played
    verdict: MoveVerdict
    worth: float
    better: _Option | None
    simpler: _Option | None = None  # also better, and of the kind that was played

    @property
    def grade(self) -> Grade:
        if self.verdict.tone == "good" or (self.verdict.tone == "idle" and self.worth >= _SOUND):
            return "good"
        if not self.better:
            return "forced"
        step = self.played.step
        tips = step.weakest is not None and step.weakest.margin_mm <= 0 and self.worth < TIPPING
        return "mistake" if tips or step.loses_tower else "risky"


def graded(
    tower: TowerFile, history: list[Played], *, blames: bool, given_moves: int = 0
) -> tuple[tuple[GradedMove, ...], Mistake | None]:
    """Every move's grade, and with `blames` the move that did the most lasting harm."""
    weighed, searched_pieces = list[_Weighed](), 0
    for played, verdict in reversed(list(zip(history, verdicts(history), strict=True))):
        weighed.insert(0, _weighed(played, verdict, widely=searched_pieces < _MOST_SEARCHED_PIECES))
        searched_pieces += len(played.step.placed) * (weighed[0].grade != "good")
    mistake = _first_confirmed(tower, history, _suspects(weighed[given_moves:])) if blames else None
    grades = tuple(
        GradedMove(
            each.played.number,
            each.played.level,
            "mistake" if mistake and mistake.move == each.played.number else each.grade,
            weakest.margin_mm if (weakest := each.played.step.weakest) else None,
        )
        for each in weighed
    )
    return grades, mistake


def _suspects(weighed: list[_Weighed]) -> Iterator[tuple[Played, _Option]]:
    """Moves with a better one, the costliest first. Then any other way to play the move that fell.

    What was won back later is taken off a move's cost, so a wobble that was made good costs nothing.
    """
    costs = []
    best_since = 0.0
    for each in reversed(weighed):
        best_since = max(best_since, each.worth)
        if best_since >= _SOUND:
            break
        if each.better and each.better.worth > best_since:
            leans = max_tilt_deg(each.played.view.pieces) > LEAN_DEG
            cost = (each.better.worth - best_since) * (_MISSED_RESCUE_SHARE if leans else 1)
            costs.append((cost, each.played, each.simpler or each.better))
    for _cost, played, better in sorted(costs, key=lambda cost: -cost[0]):
        yield played, better
    if weighed and (last := weighed[-1].played).step.collapse:
        for option in sorted(_options(last), key=lambda option: -option.worth):
            yield last, option


def _first_confirmed(
    tower: TowerFile, history: list[Played], suspects: Iterator[tuple[Played, _Option]]
) -> Mistake | None:
    """The first whose better move leaves the tower up on PyBullet, to the end of that turn."""
    allowance = Allowance(_FOR_THE_STORY)

    def staying_up(played: Played, move: Move, engine: str) -> Game | None:
        game = TrialGame(tower, allowance, engine)
        for earlier in history[: played.number - 1]:
            game.restore(earlier.step)
        if (height := played.before.progress.full_height) < len(game.order):
            game.begin_puzzle(height - len(game.progress.boards))
        return game if _finishes_turn(game, move) else None

    with suppress(Spent):
        for played, better in islice(suspects, _MOST_SUSPECTS):
            is_doubtful = not _surely_holds(played, better.move)
            if is_doubtful and fast.is_compiled() and not staying_up(played, better.move, "fast"):
                continue
            if game := staying_up(played, better.move, "auto"):
                placed = played.before.placed(better.move)
                return Mistake(
                    played.number,
                    played.level,
                    better.move,
                    least_margin_mm(placed),
                    move_to_data(played.move)["do"],
                    without_players(game.to_tower()),
                    better.shift_mm,
                )
    return None


def _finishes_turn(game: Game, first: Move) -> bool:
    """Play a move, and then the rest of its turn as the expert would. True if the tower stays up."""
    turn, move = game.progress.turn, first
    for _move in range(_LONGEST_TURN):
        step = game.play_from_file(move)
        if step.loses_tower or not step.settled:
            return False
        if game.ending or game.progress.turn > turn:
            return True
        view = game.view
        if view.needs == "let_go":
            move = best_adjustment(view) or LetGo()
        else:
            move = next(_legal_placements(view), Concede())
    return False


def _weighed(played: Played, verdict: MoveVerdict, *, widely: bool) -> _Weighed:
    """Unless it is weighed `widely`, a move is compared only with itself, a little elsewhere."""
    worth = _played_worth(played)
    if worth >= _SOUND or verdict.tone == "good":
        return _Weighed(played, verdict, worth, None)
    # The player's own move, a little elsewhere, is the easiest to learn from.
    found = _options(played) if widely else _shifted_option(played)
    options = sorted(found, key=lambda option: -option.worth - _WORTH_NAMING * bool(option.shift_mm))
    worthwhile = [option for option in options if option.worth >= worth + _WORTH_NAMING]
    alike = (each for each in worthwhile if type(each.move) is type(played.move) and each.worth >= _SAFE)
    holding = (option for option in worthwhile if _surely_holds(played, option.move))
    return _Weighed(played, verdict, worth, next(holding, None), next(alike, None))


def _surely_holds(played: Played, move: Move) -> bool:
    return getattr(move, "hold", False) or played.before.placed(move).is_proven


def _played_worth(played: Played) -> float:
    if played.step.loses_tower:
        return 0.0
    worth = _worth_of_turn(played.after)
    return min(worth, safety(played.placed)) if played.step.is_release and _tips_or_ends(played) else worth


def _tips_or_ends(played: Played) -> bool:
    """A bare board that stands is judged by where its discs can go, however near it came to tipping."""
    return least_margin_mm(played.placed) <= 0 or played.after.progress.needs != "disc"


def _worth(position: Position, move: Move) -> float:
    after = tried(position, move)
    if not after.progress.held and least_margin_mm(after.statics) <= 0:
        return safety(after.statics)
    return _worth_of_turn(after)


def _worth_of_turn(position: Position) -> float:
    """The safety once the turn is finished as well as it can be."""
    if position.progress.needs == "disc":
        return _best_placement_worth(position)
    worth = safety(position.statics, outlook_mm(_view(position)))
    if position.progress.needs == "let_go" and (adjustment := best_adjustment(_view(position))):
        return max(worth, _worth(position, adjustment))
    return worth


def _best_placement_worth(position: Position) -> float:
    return next((_worth(position, move) for move in _legal_placements(_view(position))), 0.0)


def _view(position: Position) -> View:
    return View(position, "review")


def _legal_placements(view: View) -> Iterator[Move]:
    return (move for move in placements(view) if not view.why_not(move))


def _options(played: Played) -> Iterator[_Option]:
    view, before = played.view, played.before
    if view.needs == "let_go":
        if not isinstance(played.move, LetGo):
            yield _Option(LetGo(), _worth(before, LetGo()))
    else:
        for move in islice(_legal_placements(view), _PLACEMENTS_TRIED):
            yield _Option(move, _worth(before, move))
    if view.needs != "disc" and view.margins and (adjustment := best_adjustment(view)):
        worth = _worth(before, adjustment)
        if view.needs == "board" and not isinstance(played.move, Adjust | Concede):
            # The move that was played laid the board, so this option is rated with the board laid too.
            worth = _best_placement_worth(tried(before, adjustment)) if worth > TIPPING else worth
        yield _Option(adjustment, worth)
    yield from _shifted_option(played)


def _shifted_option(played: Played) -> Iterator[_Option]:
    least_mm = least_shifted_margins_mm(played.placed, played.level) if played.lays_board else None
    if isinstance(played.move, PlaceBoard) and least_mm is not None:
        # The shortest shift that gets nearly all that any does.
        by_mm = as_point(SHIFTS_MM[np.argmax(least_mm >= least_mm.max() - 0.3)])
        move = replace(played.move, at_mm=moved_by(played.move.at_mm, by_mm))
        with suppress(IllegalMove):
            yield _Option(move, _worth(played.before, move), by_mm)


# The smallest shift of one board that saves a tower. Statics proposes shifts, and playing them decides.


SPARE_MM = 0.5  # a mend that leaves less would need a perfect hand
_MOST_TRIALS = 10

_Shift = tuple[int, Point]  # of a level


def smallest_mend(tower: TowerFile, history: list[Played], given_moves: int = 0) -> Mend | None:
    """A collapsed tower is saved if it no longer collapses, and a leaning one if it ends level.

    A shift that statics cannot vouch for is tried on `fast` first, if that needs no compiling.
    """
    layings = {played.level: played.number for played in history if played.lays_board}
    saved = ("standing", "leaning") if history[-1].step.collapse else ("standing",)
    sure, hopeful = _keeping_level(_level_releases(history), len(layings))
    shifts = dict.fromkeys(chain(sure, _easing_last_release(history[-1].placed, len(layings)), hopeful))
    allowed = ((level, by_mm) for level, by_mm in shifts if layings[level] > given_moves)
    replayer = _Replayer(tower, history)

    def saving(from_move: int, by_mm: Point, engine: str) -> Game | None:
        game = replayer.shifted(from_move, by_mm, engine)
        return game if game.steps[-1].outcome in saved and all(step.settled for step in game.steps) else None

    with suppress(Spent):
        for level, by_mm in islice(allowed, _MOST_TRIALS):
            move = layings[level]
            with suppress(IllegalMove):
                if (level, by_mm) not in sure and fast.is_compiled() and not saving(move, by_mm, "fast"):
                    continue
                if game := saving(move, by_mm, "auto"):
                    leans = game.steps[-1].outcome == "leaning"
                    return Mend(move, level, by_mm, 0.0, without_players(game.to_tower()), leans)
    return None


def _level_releases(history: list[Played]) -> list[Statics]:
    """Each release of the same moves, if nothing had ever tipped. Empty if they would not be legal then."""
    position = history[0].before
    releases = []
    for played in history:
        if position.progress.is_needless(played.move):
            continue
        try:
            position = tried(position, played.move)
        except IllegalMove:
            return []
        if not position.progress.held:
            releases.append(position.statics)
    return releases


def _keeping_level(releases: list[Statics], boards: int) -> tuple[list[_Shift], list[_Shift]]:
    """For each board, its best shift: those with which nothing ever tips, and the others, each best first."""
    sure, hopeful = [], []
    for shifted in range(1, boards + 1):
        least_mm = np.full(len(SHIFTS_MM), np.inf)
        untouched_mm = np.inf
        for statics in releases:
            rows = {id(level): margins_mm for level, margins_mm in shifted_margins_mm(statics, shifted)}
            for level in statics.levels:
                if id(level) in rows:
                    least_mm = np.minimum(least_mm, rows[id(level)])
                else:
                    untouched_mm = min(untouched_mm, level.margin.margin_mm)
        best_mm = least_mm.max()
        if np.isfinite(best_mm):
            by_mm = SHIFTS_MM[np.argmax(least_mm >= min(SPARE_MM, best_mm))]
            shift = (shifted, as_point(by_mm))
            if min(best_mm, untouched_mm) > 0:
                sure.append((max(SPARE_MM - best_mm, 0), abs(by_mm), -shifted, shift))
            else:
                hopeful.append((-min(best_mm, untouched_mm), -best_mm, -shifted, shift))
    return [each[-1] for each in sorted(sure)], [each[-1] for each in sorted(hopeful)]


def _easing_last_release(placed: Statics, boards: int) -> Iterator[_Shift]:
    """Shifts of the top boards that would have let the tower stand as it then was, leaning or not."""
    for shifted in range(boards, max(boards - 3, 0), -1):
        least_mm = least_shifted_margins_mm(placed, shifted)
        if least_mm is not None and least_mm.max() > 0:
            yield shifted, as_point(SHIFTS_MM[np.argmax(least_mm >= min(SPARE_MM, least_mm.max()))])


class _Replayer:
    """Plays a tower again with some boards shifted, all within one allowance."""

    def __init__(self, tower: TowerFile, history: list[Played]) -> None:
        self._tower, self._history = tower, history
        self._allowance = Allowance(_FOR_THE_MEND)
        # A recording by another build may not repeat, and `check` must confirm the mend.
        self._repeats = tower.engine == engine_stamp("auto")
        self._unchanged = TrialGame(tower, self._allowance)
        self._lengths = [0]  # of that game, after each of the tower's moves

    def _play(self, game: Game, move: Move) -> None:
        if not game.ending and not game.progress.is_needless(move):
            game.play_from_file(move)

    def _steps_before(self, number: int) -> tuple[Step, ...]:
        for played in self._history[len(self._lengths) - 1 : number - 1]:
            if self._repeats:
                self._unchanged.restore(played.step)
            else:
                self._play(self._unchanged, played.move)
            self._lengths.append(len(self._unchanged.steps))
        return self._unchanged.steps[: self._lengths[number - 1]]

    def shifted(self, from_move: int, by_mm: Point, engine: str) -> Game:
        """The mended tower, up to its end or its collapse. Raises IllegalMove or Spent."""
        game = TrialGame(self._tower, self._allowance, engine)
        for step in self._steps_before(from_move):
            game.restore(step)
        for played in self._history[from_move - 1 :]:
            move = played.move
            if isinstance(move, PlaceBoard):
                move = replace(move, at_mm=moved_by(move.at_mm, by_mm))
            self._play(game, move)
        return game


# Which level tipped at a release, and what caught it.


_MOST_FRAMES = 25


def tip_of(deck: Deck, number: int, step: Step) -> Tip | None:
    """None if nothing moved, or if pieces only slid."""
    overloaded = [margin for margin in step.margins if margin.margin_mm <= 0]
    if not overloaded or (step.pieces == step.placed and not step.collapse):
        return None
    first = min(overloaded, key=lambda margin: (_opens_s(step, margin), margin.margin_mm))
    return Tip(number, first.level, first.toward_deg, _catcher(deck, step, first.level))


def _opens_s(step: Step, margin: LevelMargin) -> float:
    """When a board had turned away from the one below it. Of several that could tip, the quickest does."""
    if not step.motion:
        return math.inf
    boards = board_indices(step.placed)
    normals = _normals(step.motion, boards[margin.level - 1])
    below = _normals(step.motion, boards[margin.level - 2]) if margin.level > 1 else np.array([0, 0, 1.0])
    apart = normals - below
    has_opened = np.linalg.norm(apart - apart[0], axis=1) > math.radians(LEAN_DEG)
    return float(step.motion.times_s[has_opened.argmax()]) if has_opened.any() else math.inf


def _normals(motion: Motion, piece: int) -> np.ndarray:
    return rotation_matrix(motion.poses[:, piece, 3:].T)[:, 2].T


def _catcher(deck: Deck, step: Step, level: int) -> int | None:
    """The first board from further down that the tipping part came to lie on."""
    levels = {piece: number for number, piece in enumerate(board_indices(step.placed), start=1)}
    loose = Tolerance(SETTINGS.grip_mm / 2, SETTINGS.overlap_mm, SETTINGS.grip_deg)
    bare = Structure.bare(shapes_of(deck))
    for pieces in _moments(step) if level > 1 else ():
        for patch in bare.changed(pieces).within(loose).patches:
            if levels.get(patch.lower, math.inf) < level <= levels.get(patch.upper, 0):
                return levels[patch.lower]
    return None


def _moments(step: Step) -> Iterator[Pieces]:
    """The end of a motion that came to rest, and some moments before the touch of one that did not."""
    if not step.collapse:
        yield step.pieces
    elif step.motion:
        poses = step.motion.poses[step.motion.times_s < step.collapse.after_s]
        for frame in poses[1 :: len(poses) // _MOST_FRAMES + 1]:
            yield with_poses(step.placed, frame)


def review(tower: TowerFile, start: PuzzleStart | None = None) -> Review:
    """Why a file's last tower fell or leans, or where it came nearest. A save is taken as it was recorded."""
    tower = recorded(tower)
    steps = tower.build.steps or ()
    if not steps:
        return Review("standing", None, False, 0, (), (), None, None, None, None)
    last = steps[-1]
    releases = {number: step for number, step in enumerate(steps, start=1) if step.is_release}
    tips = tuple(filter(None, (tip_of(tower.deck, number, step) for number, step in releases.items())))
    is_level = last.outcome == "standing"
    level_until, given_moves = _level_until(steps), start.moves if start else 0
    history = history_of(tower, start)
    moves, costliest = graded(tower, history, blames=not is_level, given_moves=given_moves)
    return Review(
        outcome=last.outcome,
        collapse=last.collapse,
        complete=bool(history) and history[-1].after.progress.ending == "complete",
        boards=len(board_indices(last.pieces)),
        tips=tips,
        moves=moves,
        cause=next((tip for tip in tips if tip.move > level_until), None),
        costliest=costliest,
        mend=smallest_mend(tower, history, given_moves) if history and not is_level else None,
        closest_call=_closest_call(releases) if is_level else None,
        story=None if is_level else _story(tower, moves, costliest, given_moves),
        verdicts=verdicts(history),
    )


def _story(
    tower: TowerFile, moves: tuple[GradedMove, ...], mistake: Mistake | None, given_moves: int
) -> TowerStory:
    """With no mistake, it is about the move that fell, or the one since which the tower leans."""
    steps = tower.build.saved_steps
    played, toward_deg = without_players(tower), seen_toward_deg(steps[-1])
    if mistake:
        return TowerStory(
            mistake.move, mistake.level, toward_deg, played, mistake.better, mistake.tower, mistake.shift_mm
        )
    move = len(steps) if steps[-1].collapse else min(max(_level_until(steps), given_moves) + 1, len(steps))
    level = moves[move - 1].level if moves else len(board_indices(steps[-1].placed))
    return TowerStory(move, level, toward_deg, played)


def _level_until(steps: tuple[Step, ...]) -> int:
    return max((n for n, step in enumerate(steps, start=1) if step.outcome == "standing"), default=0)


def _closest_call(releases: dict[int, Step]) -> CloseCall | None:
    calls = (
        CloseCall(number, weakest.level, weakest.margin_mm, weakest.toward_deg)
        for number, step in releases.items()
        if (weakest := step.weakest)
    )
    return min(calls, key=lambda call: round(call.margin_mm, 6), default=None)
