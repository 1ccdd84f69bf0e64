"""Making the built-in puzzles. `python -m kippelino_sim.puzzles` writes them."""

import argparse
import cmath
import itertools
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random

import iceberg
from iceberg import format_record
from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.io import keeping_old, write_atomically
from kippelino_sim.files.schema import json_text
from kippelino_sim.files.towers import tower_to_data
from kippelino_sim.game.expert import PlacementSearch, best_candidates
from kippelino_sim.game.game import Game
from kippelino_sim.game.hand import HANDS, Hand
from kippelino_sim.game.puzzle_lessons import balance_mm, foot_radius_mm, leaning_level, lesson_gain, spots_mm
from kippelino_sim.game.view import View
from kippelino_sim.model.bundled import SCENARIOS
from kippelino_sim.model.errors import IllegalMove
from kippelino_sim.model.geometry import as_point, nearest_on_segment, on_table
from kippelino_sim.model.moves import Adjust, Concede, LetGo, Move, PlaceBoard, PlaceDisc
from kippelino_sim.model.pieces import LEAN_DEG, max_tilt_deg
from kippelino_sim.model.text import N_
from kippelino_sim.model.tower import Puzzle, PuzzleKind, PuzzleLesson, Tower, TowerFile
from kippelino_sim.rules import ADJUST_LIMIT_MM, deal

# Ways to take a turn, each with one idea more than the obvious move. Points are complex numbers here.


Way = Callable[[View], Iterable[Move]]

ROOM_MM = 1.5  # kept from each limit of the rules, so that a hand's error breaks none


def obvious_move(view: View) -> Move:
    """As the window offers the pieces: a disc on each spot's centre, and the board midway on the top pair."""
    moves: list[Move] = [LetGo()]
    if view.needs == "board":
        moves = [_board(_on_pair(view), angle_deg, spots_mm(view)) for angle_deg in (0, 90, 45, 135)]
    elif view.needs == "disc":
        moves = [PlaceDisc(view.board.spot_mm(colour)) for colour in view.vacant_colours]
    return next((move for move in moves if not view.why_not(move)), Concede())


def sure_margin_mm(view: View, move: Move) -> float:
    """The least margin after a move. Unless it is legal, flat and proven by statics, less than any."""
    if view.why_not(move):
        return -math.inf
    statics = view.preview(move)
    least_mm = min(level.margin_mm for level in statics.margins)
    is_sure = (statics.is_proven or least_mm < 0) and max_tilt_deg(statics.structure.pieces) <= LEAN_DEG
    return least_mm if is_sure else -math.inf


def best_of(view: View, way: Way) -> tuple[float, Move]:
    """The move of a way that leaves most, and its margin."""
    rated = ((sure_margin_mm(view, move), move) for move in way(view) if _has_room(view, move))
    return max(rated, key=lambda rating: rating[0], default=(-math.inf, Concede()))


def _has_room(view: View, move: Move) -> bool:
    discs_mm = move.discs_mm if isinstance(move, PlaceBoard) else ()
    return not discs_mm or math.dist(*discs_mm) >= view.deck.disc.diameter_mm + ROOM_MM


def _pulled_in(view: View, share: float = 1.0) -> list[complex]:
    middle_mm, reach_mm = balance_mm(view, ()), share * (view.deck.reach_mm - ROOM_MM)
    return [spot + cmath.rect(reach_mm, cmath.phase(middle_mm - spot)) for spot in spots_mm(view)]


def _on_pair(view: View, share: float = 0.5) -> complex:
    first_mm, second_mm = map(on_table, view.top_discs)
    return first_mm + (second_mm - first_mm) * share


def _board(at_mm: complex, angle_deg: float, discs_mm: Sequence[complex]) -> PlaceBoard:
    return PlaceBoard(as_point(at_mm), round(angle_deg) % 360, tuple(map(as_point, discs_mm)))


def _balanced(view: View, over_mm: complex, angle_deg: float, discs_mm: Sequence[complex]) -> PlaceBoard:
    off_mm = balance_mm(view, discs_mm) * cmath.rect(1, math.radians(angle_deg))
    return _board(over_mm - off_mm, angle_deg, discs_mm)


def shifted(view: View) -> Iterator[Move]:
    """Until its weight is midway on the top pair."""
    yield _balanced(view, _on_pair(view), 0, spots_mm(view))


def turned(view: View) -> Iterator[Move]:
    for angle_deg in range(15, 360, 15):
        yield _board(_on_pair(view), angle_deg, spots_mm(view))


def pulled(view: View) -> Iterator[Move]:
    for share in (0.6, 0.8, 1.0):
        yield _board(_on_pair(view), 0, _pulled_in(view, share))


def counterweighted(view: View) -> Iterator[Move]:
    """With its weight toward one end of the top pair."""
    for tenths in (-1, 0, 1, 2, 3, 7, 8, 9, 10, 11):
        yield _balanced(view, _on_pair(view, tenths / 10), 0, spots_mm(view))


def planned(view: View) -> Iterator[Move]:
    """The expert's placement, which also weighs the boards to come."""
    search, stock = PlacementSearch(view), view.deck.board
    search.deck = replace(
        view.deck, board=replace(stock, spot_diameter_mm=stock.spot_diameter_mm - 2 * ROOM_MM)
    )
    best = best_candidates(search)
    for at_mm, angle_rad, discs_mm in zip(best.centres_mm, best.angles_rad, best.discs_mm, strict=True):
        if _has_room(view, move := _board(at_mm, math.degrees(angle_rad), list(discs_mm))):
            yield move
            return


def pushed_back(view: View) -> Iterator[Move]:
    level = leaning_level(view)
    if level and not view.why_not(Adjust(level)):
        margin = next(each for each in view.margins_after(Adjust(level)) if each.level == level)
        for share in (0.4, 0.6, 0.8, 1.0):
            by_mm = -cmath.rect(share * (ADJUST_LIMIT_MM - ROOM_MM), math.radians(margin.toward_deg))
            yield Adjust(level, as_point(by_mm))


def careless_move(view: View, rng: Random, miss_mm: float = 0.0) -> Move:
    """At any angle, with its weight somewhere near the top pair, or `miss_mm` to one side of it."""
    first_mm, second_mm = map(on_table, view.top_discs)
    aside = cmath.rect(1, cmath.phase(second_mm - first_mm) + rng.choice((-1, 1)) * math.pi / 2)
    near_mm = _on_pair(view, rng.random()) * rng.uniform(0.3, 1.0)
    over_mm = nearest_on_segment(near_mm, first_mm, second_mm) + aside * (miss_mm or rng.uniform(0, 3))
    return _balanced(view, over_mm, 5 * rng.randrange(72), _pulled_in(view, rng.random()))


# What each built-in tower puzzle teaches, in the order in which they are offered.


@dataclass(frozen=True)
class Idea:
    """`way` takes the solution's turns, and `too_simple` is a way that must tip the tower."""

    kind: PuzzleKind
    lesson: PuzzleLesson
    words: str
    way: Way
    too_simple: Way | None = None
    leans_under: int | None = None  # how many boards the one that leans carries


SHIFT = Idea(
    "board", "shift", N_("The discs make one side heavy. Move that side over the two discs below."), shifted
)
PULL = Idea("board", "pull", N_("A disc only has to touch its spot. Put both nearer to the middle."), pulled)
TURN = Idea("board", "turn", N_("Turn the card until its heavy side lies along the two discs below."), turned)
COUNTER = Idea(
    "board",
    "counterweight",
    N_("The whole tower carries this card. Put its weight on the tower's light side."),
    counterweighted,
    shifted,
)
AHEAD = Idea(
    "board",
    "trunk",
    N_("Think of the next card. Bring the new discs over the middle of the tower."),
    planned,
    shifted,
)
PUSH = Idea(
    "lean",
    "slide",
    N_("Press Adjust and slide the top card back, toward its high side."),
    planned,
    leans_under=0,
)
PUSH_LOW = Idea(
    "lean",
    "slide",
    N_("The lean starts under the top. Adjust the lowest card that leans."),
    planned,
    leans_under=1,
)
SHAPE = Idea(
    "finish", "shift", N_("An odd shape does not balance on its middle. Find its heavy part."), shifted
)
LAST_WEIGHT = Idea(
    "finish",
    "counterweight",
    N_("Even the last card is a counterweight. Lay it toward the tower's light side."),
    counterweighted,
    shifted,
)
STRAIGHT = Idea(
    "finish", "trunk", N_("Keep each new pair of discs over the foot of the tower."), planned, shifted
)


@dataclass(frozen=True)
class Lesson:
    """The start has `height` boards. The solution's tightest move leaves 1 to 1.5 times `margin_mm`."""

    title: str
    idea: Idea
    deck: str
    height: int
    boards: int
    margin_mm: float


LESSONS = (
    Lesson(N_("The heavy end"), SHIFT, "treehouse", 1, 1, 6.0),
    Lesson(N_("Just a touch"), PULL, "treehouse", 1, 1, 2.8),
    Lesson(N_("A little turn"), TURN, "treehouse", 2, 1, 5.0),
    Lesson(N_("The slide"), PUSH, "classic", 2, 1, 4.0),
    Lesson(N_("The roof"), SHAPE, "treehouse", 11, 1, 3.2),
    Lesson(N_("Two on one side"), SHIFT, "treehouse", 3, 1, 4.0),
    Lesson(N_("Come closer"), PULL, "treehouse", 1, 1, 2.4),
    Lesson(N_("The ramp"), PUSH, "classic", 3, 1, 3.5),
    Lesson(N_("The weathercock"), TURN, "treehouse", 4, 1, 3.5),
    Lesson(N_("The crooked hat"), SHAPE, "treehouse", 11, 1, 2.5),
    Lesson(N_("The seesaw"), COUNTER, "treehouse", 2, 1, 3.5),
    Lesson(N_("Trouble downstairs"), PUSH_LOW, "classic", 3, 1, 3.0),
    Lesson(N_("The long branch"), COUNTER, "treehouse", 3, 1, 3.0),
    Lesson(N_("One step ahead"), AHEAD, "treehouse", 2, 2, 3.5),
    Lesson(N_("The last feather"), LAST_WEIGHT, "treehouse", 11, 1, 2.0),
    Lesson(N_("The tired branch"), PUSH, "classic", 4, 2, 3.0),
    Lesson(N_("Back to the trunk"), AHEAD, "treehouse", 4, 2, 3.0),
    Lesson(N_("Two to go"), STRAIGHT, "treehouse", 10, 2, 2.6),
    Lesson(N_("The loose floor"), PUSH_LOW, "classic", 4, 2, 2.6),
    Lesson(N_("The squirrel's leap"), AHEAD, "treehouse", 5, 2, 2.4),
    Lesson(N_("The lookout"), STRAIGHT, "treehouse", 10, 2, 2.2),
    Lesson(N_("After the storm"), PUSH, "classic", 6, 2, 2.2),
    Lesson(N_("The winding stair"), AHEAD, "treehouse", 4, 3, 2.4),
    Lesson(N_("The owl's attic"), PUSH_LOW, "classic", 5, 3, 2.2),
    Lesson(N_("Three to go"), STRAIGHT, "treehouse", 9, 3, 2.2),
    Lesson(N_("Out on a limb"), AHEAD, "treehouse", 6, 3, 2.0),
    Lesson(N_("The leaning tower"), PUSH_LOW, "classic", 7, 3, 2.0),
    Lesson(N_("Above the clouds"), STRAIGHT, "treehouse", 9, 3, 1.8),
    Lesson(N_("The treetop"), STRAIGHT, "treehouse", 8, 4, 1.8),
    Lesson(N_("The raven's nest"), STRAIGHT, "treehouse", 8, 4, 1.6),
)


# The search for a tower puzzle that fits a lesson. Statics screens each start before any fall.


START_MARGIN_MM = 1.0  # every move of a start leaves this much, but for one that is to lean
CLEAR_TIP_MM = 0.4  # a move that is to tip is this far past the edge
CARELESS_BOARDS = 3  # at the top of a start; the expert builds the rest
TOPS_PER_BASE = 12
REPLAYS = 8
OTHER_MACHINE = Hand(0.05, 0.1)  # far more than two builds of PyBullet differ by


def find_tower_puzzle(lesson: Lesson, seed: int) -> TowerFile:
    deck = load_deck(lesson.deck)
    for attempt in itertools.count():
        rng = Random(f"puzzle/{seed}/{attempt}")
        base = Game(deck, deal(deck, seed, attempt), record=False)
        if not _follow(base, planned, lesson.height - CARELESS_BOARDS, START_MARGIN_MM):
            continue
        for _top in range(TOPS_PER_BASE):
            start = copy(base)
            if _add_top(start, lesson, rng) and (solution := _solution(start, lesson, rng)):
                idea = lesson.idea
                puzzle = Puzzle(lesson.boards, solution, idea.kind, idea.words, idea.lesson)
                return TowerFile(
                    deck, Tower(start.order, start.to_build().moves), title=lesson.title, puzzle=puzzle
                )
    raise AssertionError("the attempts never end")


def _follow(game: Game, way: Way, turns: int, least_mm: float) -> bool:
    """Take turns in one way for as long as each leaves `least_mm`. Say whether all did."""
    for _turn in range(turns):
        margin_mm, move = best_of(game.view, way)
        if margin_mm < least_mm:
            return False
        game.play(move)
    return True


def _add_top(game: Game, lesson: Lesson, rng: Random) -> bool:
    leans_under = lesson.idea.leans_under
    while game.view.boards_placed < lesson.height:
        view = game.view
        if leans_under is not None and view.boards_placed == lesson.height - 1:
            return _add_lean(game, lesson.height - leans_under, rng)
        tries = (careless_move(view, rng) for _try in range(8))
        move = next((each for each in tries if sure_margin_mm(view, each) >= START_MARGIN_MM), None)
        if move is None:
            return False
        game.play(move)
    return True


def _add_lean(game: Game, level: int, rng: Random) -> bool:
    """A board that tips just that level, and gently."""
    view = game.view
    miss_mm = view.deck.disc.radius_mm + 1.5 if level > view.boards_placed else 0.0
    for _try in range(12):
        move = careless_move(view, rng, miss_mm)
        if -2.5 < sure_margin_mm(view, move) < -CLEAR_TIP_MM:
            tight = [each.level for each in view.margins_after(move) if each.margin_mm < START_MARGIN_MM]
            if tight == [level]:
                step = game.play(move)
                return step.settled and game.view.needs == "board" and leaning_level(game.view) == level
    return False


def _tips_clearly(start: Game, way: Way) -> bool:
    game = copy(start)
    while not game.ending:
        margin_mm, move = best_of(game.view, way)
        if margin_mm <= 0:
            return -math.inf < margin_mm < -CLEAR_TIP_MM
        game.play(move)
    return False


def _solution(built: Game, lesson: Lesson, rng: Random) -> tuple[Move, ...] | None:
    """The cheap tests come first."""
    idea, start = lesson.idea, copy(built)
    start.begin_puzzle(lesson.boards)
    game = copy(start)
    if idea.kind == "lean":
        if not _follow(game, pushed_back, 1, lesson.margin_mm):
            return None
    elif not all(_tips_clearly(start, way) for way in (_obvious, idea.too_simple) if way):
        return None
    if not _follow(game, idea.way, lesson.boards, lesson.margin_mm):
        return None
    steps = game.steps[start.given_moves :]
    if min(level.margin_mm for step in steps for level in step.margins) > 1.5 * lesson.margin_mm:
        return None
    solution = tuple(step.move for step in steps if step.move)
    if not _needs_the_lesson(start, game, idea):
        return None
    if not _keeps_clear_of_the_rules(start, solution):
        return None
    if ending_with(start, obvious_move) != "collapsed":
        return None
    if not all(survives(start, solution, HANDS["normal"], rng) for _replay in range(2 * REPLAYS)):
        return None
    return solution if idea.kind != "lean" or _leans_on_any_machine(start, solution, rng) else None


def _needs_the_lesson(start: Game, solved: Game, idea: Idea) -> bool:
    """The solution does what the words say, and a simpler way's first move does not do it by chance."""
    least = 1.0 if idea.lesson in ("trunk", "slide") else ROOM_MM
    if lesson_gain(idea.lesson, start.view, solved) < least:
        return False
    if idea.lesson != "trunk":
        return True
    simpler = [next(shifted(start.view))]
    if (best := best_of(start.view, counterweighted))[0] > 0:
        simpler.append(best[1])
    simpler_mm = min(abs(_on_pair(start.view.holding_after(move))) for move in simpler)
    pairs = (step.pieces[-2:] for step in solved.steps[start.given_moves :] if step.pieces[-1].kind == "disc")
    widest_mm = max(abs(sum(map(on_table, pair)) / 2) for pair in pairs)
    return widest_mm + ROOM_MM < foot_radius_mm(start.view) < simpler_mm - ROOM_MM


def _keeps_clear_of_the_rules(start: Game, solution: Sequence[Move]) -> bool:
    """Each board would still cover both its discs if it were laid a little aside."""
    game = copy(start)
    for move in solution:
        refusals = (game.view.why_not(_moved(move, ROOM_MM * way)) for way in (1, 1j, -1, -1j))
        if any(refusal and refusal.rule == "cover-both-discs" for refusal in refusals):
            return False
        game.play(move)
    return True


def _moved(move: Move, by_mm: complex) -> Move:
    if isinstance(move, Adjust):
        return replace(move, by_mm=as_point(complex(*move.by_mm) + by_mm))
    assert isinstance(move, PlaceBoard)
    return replace(move, at_mm=as_point(complex(*move.at_mm) + by_mm))


def _obvious(view: View) -> list[Move]:
    return [obvious_move(view)]


def _leans_on_any_machine(start: Game, solution: Sequence[Move], rng: Random) -> bool:
    """A tip ends a little otherwise on another machine, and the solution must still fit."""
    before = Game(start.deck, start.order, record=False)
    *steps, last = start.steps
    for step in steps:
        before.restore(step)
    assert last.move
    for _replay in range(REPLAYS // 2):
        game = copy(before)
        if game.play(OTHER_MACHINE.with_error(last.move, game.view, rng)).outcome != "leaning":
            return False
        game.begin_puzzle(start.view.boards_left)
        if not survives(game, solution, HANDS["normal"], rng):
            return False
    return True


def survives(start: Game, solution: Sequence[Move], hand: Hand, rng: Random) -> bool:
    """Whether the moves, each with a hand's error, solve the puzzle and leave no lean."""
    game = copy(start)
    try:
        for move in solution:
            if game.play(hand.with_error(move, game.view, rng)).outcome != "standing":
                return False
    except IllegalMove:
        return False
    return game.ending == "complete"


def ending_with(start: Game, builder: Callable[[View], Move], most_moves: int = 24) -> str | None:
    """How a builder's try at a puzzle ends."""
    game = copy(start)
    while not game.ending and len(game.steps) - game.given_moves < most_moves:
        game.play(builder(game.view))
    return game.ending


# The search for Iceberg positions in which Red has exactly one winning move.


# For each puzzle: the fewest legal moves, and how many moves the game then lasts under perfect play.
STAGES = ((2, 1), (3, 2), (3, 3), (4, 3), (4, 4), (5, 4), (6, 5), (7, 5), (8, 6), (9, 6), (10, 7), (11, 7))
_EASY_PUZZLES = 2  # in the first so many, the biggest capture may be the answer
_OPENING_MOVES = 4  # an earlier position takes long to solve


def winning_moves(position: iceberg.Position, solver: iceberg.Solver) -> list[iceberg.Move]:
    return [move for move, value in solver.move_values(position).items() if value * position.turn.sign > 0]


def greediest_moves(position: iceberg.Position) -> list[iceberg.Move]:
    """The obvious ones: those after which the mover owns most caps."""
    caps = {move: after.score.of(position.turn) for move, after in position.successors()}
    return [move for move in caps if caps[move] == max(caps.values())]


def find_iceberg_puzzle(number: int) -> iceberg.Game:
    """From games of random moves. `number` counts from 1."""
    choices, length = STAGES[number - 1]
    rng, solver = Random(f"iceberg puzzle/{number}"), iceberg.Solver()
    while True:
        position, made = iceberg.Position.start(), 0
        while not position.is_over:
            moves = position.legal_moves()
            if (
                made >= _OPENING_MOVES
                and position.turn is iceberg.Colour.RED
                and 0 <= len(moves) - choices <= 1
            ):
                wins = winning_moves(position, solver)
                is_puzzle = len(wins) == 1 and (
                    number <= _EASY_PUZZLES or wins[0] not in greediest_moves(position)
                )
                if is_puzzle and len(solver.best_line(position)) == length:
                    return iceberg.Game(
                        position,
                        blue=iceberg.Player(level="perfect"),
                        title=f"Puzzle {number}: Red to move and win",
                    )
            position, made = position.play(rng.choice(moves)), made + 1


def tower_file(number: int) -> tuple[str, str]:
    """A file's name and its text."""
    lesson = LESSONS[number - 1]
    data = tower_to_data(find_tower_puzzle(lesson, number)) | {"deck": lesson.deck}
    words = re.findall(r"\w+", lesson.title.lower().replace("'", ""))
    return f"{number:02}-{'-'.join(words)}.json", json_text(data) + "\n"


def iceberg_file(number: int) -> tuple[str, str]:
    return f"iceberg-{number:02}.iceberg", format_record(find_iceberg_puzzle(number))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m kippelino_sim.puzzles", description=__doc__)
    parser.add_argument("--out", type=Path, metavar="FOLDER")
    games = {"towers": (tower_file, len(LESSONS)), "icebergs": (iceberg_file, len(STAGES))}
    for game, (_make, count) in games.items():
        numbers = range(1, count + 1)
        parser.add_argument(f"--{game}", type=int, nargs="+", choices=numbers, metavar="N", help="only these")
    asked = vars(parser.parse_args())
    makes_all = not any(asked[game] for game in games)
    for game, (make, count) in games.items():
        for number in range(1, count + 1) if makes_all else asked[game] or ():
            name, text = make(number)
            path = (asked["out"] or SCENARIOS / "puzzles") / name
            # A copy among the built-in puzzles would become one of them.
            with keeping_old(path, partial(print, file=sys.stderr)) if asked["out"] else nullcontext():
                write_atomically(path, text.encode())
            print(path, flush=True)


if __name__ == "__main__":
    main()
