"""report.html, one page that needs no other file, and the towers and replays that it links to."""

import base64
import io
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, cycle
from pathlib import Path
from statistics import median_high
from typing import NamedTuple

import jinja2
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from PIL import Image

from kippelino_sim.analysis.deck import measurements
from kippelino_sim.analysis.quick import doubts_about
from kippelino_sim.analysis.spots import builder_to_help, suggest_moves
from kippelino_sim.export.page import page_bytes
from kippelino_sim.export.stories import Link, tower_story
from kippelino_sim.files.towers import load_tower
from kippelino_sim.game.builders import DESCRIPTIONS, load_builder, stated_numbers
from kippelino_sim.game.quick import QuickModel
from kippelino_sim.model.deck import COLOURS, Board, Deck, Point
from kippelino_sim.model.errors import printable
from kippelino_sim.model.geometry import board_rings
from kippelino_sim.model.pieces import with_poses
from kippelino_sim.model.text import counted, percent, percent_range
from kippelino_sim.physics.settings import engine_stamp
from kippelino_sim.render.art import COLOUR_RGB, board_front, extent_mm
from kippelino_sim.render.picture import picture
from kippelino_sim.stress import findings, ladder, matches
from kippelino_sim.stress.eyes import start_eye_trials
from kippelino_sim.stress.findings import ALLOWED_RATIO, BLAMED_RATIO, compare, risks_of
from kippelino_sim.stress.folder import Folder, replay_name, tower_name
from kippelino_sim.stress.ladder import AS_WELL, HABIT_MARGIN, ladders_of
from kippelino_sim.stress.plan import Plan, order_text, setting_text, warnings_of
from kippelino_sim.stress.results import FAILURES, SLID_MM, Result, Tally
from kippelino_sim.stress.run import Run
from kippelino_sim.stress.workers import PlayedGame, Pool

GameKey = tuple[int, int]  # the case's number, and the game's


class Charged(NamedTuple):
    """The kind of a failure that is shown for the card that it is charged to."""

    card: str


Example = tuple[int, str | Charged]  # the case's number, and a card, a key of FAILURES or _SHORTEST

_SHORTEST = "shortest"
_CHARGE_NOTE = "A charge is about the cards; the review below is about the builder's moves."
_FULLY_PICTURED_CASES = 6  # a larger run pictures only each case's commonest failure
# A replay page takes a second and a megabyte, so a short run has fewer.
_GAMES_PER_REPLAY = 20
_LEAST_REPLAYS, _MOST_REPLAYS = 3, 18
# Okabe and Ito's colours, which stay apart for the colour-blind.
_LINE_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
MARKERS = {"o": "●", "s": "■", "^": "▲", "D": "◆", "v": "▼"}
_TOWER_SIZE = (600, 420)
_BOARD_WIDTH_PX = 440
_MOST_BANDS = 4
_SHOWN_WARNINGS = 8  # of one deck; the others are folded away
_STUDIED_DECKS = 3  # that get advice and other eyes, which take seconds that a wide sweep would multiply
_MOST_TRIES = 8  # to find a game of some kind that PyBullet confirms


@dataclass(frozen=True)
class _CardFace:
    """A board's picture, which the page holds once however often it shows it."""

    number: int
    size_mm: Point
    picture: str


def write_report(run: Run, folder: Folder, pool: Pool) -> None:
    """Write the report, with games.csv, the towers that it shows, and their replay pages."""
    plan = run.plan
    tallies = run.tallies()
    parts = {} if plan.is_match else _study_towers(tallies, folder, pool, run.report_name)
    folder.write_games([*run.played, *run.beyond])
    page = (
        _environment()
        .get_template("matches.html" if plan.is_match else "towers.html")
        .render(
            plan=plan,
            warnings=warnings_of(plan.variants),
            tallies=tallies,
            tower_name=partial(tower_name, plan),
            builders={spec: stated_numbers(load_builder(spec)) for spec in plan.builders},
            stamp=engine_stamp(plan.engine),
            **parts,
        )
    )
    folder.write(run.report_name, page.encode())


def _study_towers(
    tallies: Sequence[Tally], folder: Folder, pool: Pool, report_name: str
) -> dict[str, object]:
    """The values for a report on single towers. It plays the further games, and writes the linked files."""
    plan = tallies[0].plan
    risks = list(map(risks_of, tallies))
    ladders = ladders_of(tallies)
    wanted: dict[Example, list[Result]] = {
        (tally.number, kind): games
        for tally, its_risks in zip(tallies, risks, strict=True)
        for kind, games in _charged_failures(tally, its_risks.blamed)
    }
    wanted |= {(tally.number, kind): games for tally in tallies for kind, games in _typical_failures(tally)}
    wanted |= {(each.leading.number, _SHORTEST): _shortest_losses(each.leading) for each in ladders}
    kept = _keep_confirmed(wanted, plan, pool, folder)
    studied = ladders[:_STUDIED_DECKS]
    eye_trials = start_eye_trials([tally for each in studied for tally in each.tallies], pool)
    failures = [
        {kind: kept.get((case, kind)) for case, kind in wanted if case == tally.number and kind != _SHORTEST}
        for tally in tallies
    ]
    # In the order of `wanted`, so that the blamed cards' games are the first to get a page.
    pictured = {
        (case, result.game): result
        for case, kind in wanted
        if kind != _SHORTEST and (result := kept.get((case, kind)))
    }
    pictures = {key: _tower_picture(folder.path / tower_name(plan, *key)) for key in pictured}
    advised = [each.leading for each in studied if risks[each.leading.number].boards]
    faces: dict[object, _CardFace] = {}
    return {
        "risks": risks,
        "ladders": ladders,
        "comparisons": compare(tallies),
        "charts": _charts(tallies),
        "failures": failures,
        "deals": [Deal(each, result) for each in tallies if (result := kept.get((each.number, _SHORTEST)))],
        "moves": {tally.number: _advice(tally.case.variant.deck) for tally in advised},
        "pictures": pictures,
        "replays": _write_replays(pictured, pictures, tallies, folder, report_name),
        "faces": faces,
        "face_of": partial(_face, faces),
        "eyes": eye_trials(),  # last, as the workers play them while the rest is drawn
    }


@dataclass(frozen=True)
class Deal:
    """A pile that may be worth testing, and the command that does. One game cannot show that it is hard."""

    tally: Tally
    result: Result

    @property
    def arguments(self) -> list[str]:
        """The command's words. Their seed is another, so the game that drew attention is not repeated."""
        plan = self.tally.plan
        variant = self.tally.case.variant
        words = ["stress", variant.file_name, "--builder", self.tally.case.builder]
        for key, value in variant.fixed + variant.swept:
            words += ["--set", f"{key}={value}"]
        if plan.engine != "fast":
            words += ["--engine", plan.engine]
        return [*words, "--order", order_text(self.tally.order(self.result)), "--seed", str(plan.seed + 1)]

    @property
    def command(self) -> str:
        """The command, quoted for this system's shell."""
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        return join(["kippelino", *self.arguments])


def _shortest_losses(tally: Tally) -> list[Result]:
    """The earliest first. None if there was only one deal."""
    losses = [] if tally.plan.order else [result for result in tally.decided if not result.is_won]
    return sorted(losses, key=lambda result: result.boards)


def _typical_failures(tally: Tally) -> Iterator[tuple[str, list[Result]]]:
    """Each way of failing, the commonest first, with its games: those nearest the median height first."""
    most = None if len(tally.plan.cases) <= _FULLY_PICTURED_CASES else 1
    for kind, _ in tally.failures.most_common(most):
        yield kind, _typical_first([each for each in tally.decided if each.failure == kind])


def _charged_failures(tally: Tally, blamed: Sequence[str]) -> Iterator[tuple[Charged, list[Result]]]:
    """The cards most to blame, each with the losses that are charged to it."""
    for card in blamed[: findings.NAMED if len(tally.plan.cases) <= _FULLY_PICTURED_CASES else 1]:
        charged = [each for each in tally.decided if tally.charged_card(each) == card]
        yield Charged(card), _typical_first(charged)


def _typical_first(games: Sequence[Result]) -> list[Result]:
    median = median_high(each.boards for each in games)
    return sorted(games, key=lambda each: abs(each.boards - median))


def _keep_confirmed(
    wanted: Mapping[Example, Sequence[Result]], plan: Plan, pool: Pool, folder: Folder
) -> dict[Example, Result]:
    """For each example, the first of its games that PyBullet plays to the same end, whose tower is then kept.

    A close call may go the other way than on the fast engine, and a user's builder may not repeat itself.
    """
    kept: dict[Example, Result] = {}
    verdicts: dict[GameKey, bool] = {}
    for attempt in range(_MOST_TRIES):
        tried = {
            each: games[attempt] for each, games in wanted.items() if each not in kept and games[attempt:]
        }
        listed = {(case, result.game): result for (case, _), result in tried.items()}
        for played in pool.play(plan.task(*key, keeps_tower=True) for key in listed if key not in verdicts):
            key = (played.case, played.result.game)
            verdicts[key] = _confirms(played, listed[key], plan)
            if verdicts[key]:
                folder.keep_tower(played)
        kept |= {each: result for each, result in tried.items() if verdicts[each[0], result.game]}
    return kept


def _confirms(played: PlayedGame, listed: Result, plan: Plan) -> bool:
    if played.engine == plan.engine:
        return played.result.checksum == listed.checksum
    return (played.result.fate, played.result.charged_level) == (listed.fate, listed.charged_level)


def replayed(pictured: Sequence[GameKey], games: int) -> list[GameKey]:
    """The pictured games that get a page: every case's first, then every case's second, and so on."""
    most = min(max(games // _GAMES_PER_REPLAY, _LEAST_REPLAYS), _MOST_REPLAYS)

    def rank_in_its_case(key: GameKey) -> int:
        return [each for each in pictured if each[0] == key[0]].index(key)

    return sorted(pictured, key=rank_in_its_case)[:most]


def _write_replays(
    results: Mapping[GameKey, Result],
    pictures: Mapping[GameKey, str],
    tallies: Sequence[Tally],
    folder: Folder,
    report_name: str,
) -> dict[GameKey, str]:
    """Web pages of the pictured games, and the names that they got. A still stands in for each one's film."""
    plan = tallies[0].plan
    names = {key: replay_name(plan, *key) for key in replayed(list(pictures), plan.games * len(plan.cases))}
    for (case, game), name in names.items():
        story = replace(
            tower_story(load_tower(folder.path / tower_name(plan, case, game)), names=False),
            title=printable(f"Game {game} of {tallies[case].case.label}"),
            subtitle=printable(f"{findings.loss_words(tallies[case], results[case, game])} {_CHARGE_NOTE}"),
            back=Link("Back to the report", f"../{report_name}#failures-{case}"),
        )
        folder.write(name, page_bytes(story, pictures[case, game]))
    return names


def _address(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _webp(image: Image.Image) -> str:
    stream = io.BytesIO()
    image.save(stream, "WEBP", quality=82, method=2)
    return _address("webp", stream.getvalue())


def _tower_picture(path: Path) -> str:
    """A tower at its first touch, with that board in red: a moment later it is only a heap."""
    tower = load_tower(path)
    last = (tower.build.steps or ())[-1]
    pieces = last.pieces
    if last.collapse and last.motion:
        pieces = with_poses(pieces, last.motion.poses_at(last.collapse.after_s))
    return _webp(picture(tower.deck, pieces, _TOWER_SIZE, last.collapse.level if last.collapse else None))


def _survival_chart(tallies: Sequence[Tally]) -> str:
    """A chart of how far the towers got. The legend is left to the page, which can show any name as text."""
    figure = Figure(figsize=(5.2, 3.1))
    axes = figure.add_axes((0.14, 0.15, 0.84, 0.82))
    for tally, colour, marker in zip(tallies, cycle(_LINE_COLOURS), cycle(MARKERS), strict=False):
        if survival := tally.survival:
            values, lows, highs = zip(*survival, strict=True)
            axes.plot(values, color=colour, marker=marker, markersize=4, linewidth=1.6)
            if len(tallies) <= _MOST_BANDS:
                axes.fill_between(range(len(values)), lows, highs, color=colour, alpha=0.14, linewidth=0)
    axes.set(xlabel="levels standing", ylabel="towers that got this far", ylim=(-0.02, 1.03))
    axes.xaxis.set_major_locator(MaxNLocator(13, integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.margins(x=0.02)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e6e0d4")
    stream = io.BytesIO()
    with rc_context({"svg.hashsalt": "kippelino"}):
        figure.savefig(stream, format="svg", transparent=True, metadata={"Date": None, "Creator": None})
    return _address("svg+xml", stream.getvalue())


def _advice(deck: Deck) -> dict[str, object]:
    """The spot moves that `kippelino design` suggests. They come from the quick model, not from the games."""
    model = QuickModel(deck)
    return {
        "by_board": {move.board: move for move in suggest_moves(model)},
        "builder": builder_to_help(model),
        "doubts": doubts_about(model),
    }


def _charts(tallies: Sequence[Tally]) -> list[dict[str, object]]:
    """One chart of all the builders, or with several variants, one of those for each builder."""
    plan = tallies[0].plan
    if len(plan.variants) == 1:
        panels = [(plan.variants[0].label, tallies, list(plan.builders))]
    else:
        labels = [variant.label for variant in plan.variants]
        step = len(plan.builders)
        panels = [(builder, tallies[start::step], labels) for start, builder in enumerate(plan.builders)]
    return [
        {
            "title": title,
            "picture": _survival_chart(shown),
            "legend": list(zip(labels, cycle(_LINE_COLOURS), cycle(MARKERS), strict=False)),
        }
        for title, shown, labels in panels
    ]


def _face(faces: dict[object, _CardFace], deck: Deck, board: Board) -> _CardFace:
    rings = board_rings(deck, board)
    key = (board.id, board.spots_mm, rings, deck.board.spot_diameter_mm, board.front_art, deck.draws_spots)
    if key not in faces:
        size_mm = extent_mm(rings[0])
        faces[key] = _CardFace(
            len(faces), size_mm, _webp(board_front(deck, board, _BOARD_WIDTH_PX / max(size_mm)))
        )
    return faces[key]


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("kippelino_sim.stress"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {
        "percent": percent,
        "percent_range": lambda estimate: percent_range(estimate.low, estimate.high),
        "counted": counted,
        "points": findings.points,
        "setting_text": setting_text,
    }
    environment.globals |= {
        "findings": findings,
        "the_ladder": ladder,
        "matches": matches,
        "measurements": measurements,
        "FAILURES": FAILURES,
        "DESCRIPTIONS": DESCRIPTIONS,
        "AS_WELL": AS_WELL,
        "HABIT_MARGIN": HABIT_MARGIN,
        "BLAMED_RATIO": BLAMED_RATIO,
        "ALLOWED_RATIO": ALLOWED_RATIO,
        "SLID_MM": SLID_MM,
        "SHOWN_WARNINGS": _SHOWN_WARNINGS,
        "MARKERS": MARKERS,
        "RAVENS": list(combinations(COLOURS, 2)),
        "COLOUR_RGB": COLOUR_RGB,
    }
    return environment
