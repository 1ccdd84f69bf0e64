"""How often a modelled child finishes a tower: alone, with the child's helper, and the expert beside them.

The child is a model, fitted to no real child. It lets go of each disc and board with a large error. Alone,
it aims discs at the spots, turns them over the two below, and judges the balance roughly by eye. With the
helper it aims at the outline, and never catches in time. It plays through the window's own flow.
"""

import argparse
import cmath
import math
import os
import random
import tempfile
from dataclasses import dataclass
from statistics import fmean

from kippelino_sim import load_deck
from kippelino_sim.game.match import Match
from kippelino_sim.model.geometry import on_table
from kippelino_sim.model.tower import MatchSetup, Seat
from kippelino_sim.viewer.play.advice import turned
from kippelino_sim.viewer.play.flow import Flow
from kippelino_sim.viewer.play.setdown import SINK_S
from kippelino_sim.viewer.play.tools import BoardPlacing, DiscPlacing, above
from tests.viewer.playing import Table

RETRIES = 2  # when the helper asks. Then the child does it anyway
MOST_TRIES = 400  # for a whole tower


@dataclass(frozen=True)
class Child:
    """Standard deviations: along each axis, and of a turn."""

    error_mm: float = 5.0
    error_deg: float = 15.0

    def aim(self, flow: Flow, rng: random.Random) -> None:
        tool = flow.tool
        miss_mm = complex(rng.gauss(0, self.error_mm), rng.gauss(0, self.error_mm))
        if isinstance(tool, DiscPlacing):
            tool.aim.go_to(above(tool.board, complex(*tool.view.board.spot_mm(tool.colours[0]))) + miss_mm)
        elif isinstance(tool, BoardPlacing):
            angle_deg = tool.advice.angle_deg if tool.advice else _in_line_deg(tool)
            tool.twist_to(angle_deg + rng.gauss(0, self.error_deg))
            goal_mm = tool.advice.centre_mm(tool.aim.angle_deg) if tool.advice else _by_eye_mm(tool)
            tool.aim.go_to(goal_mm + miss_mm)


def _in_line_deg(tool: BoardPlacing) -> float:
    first, second = map(on_table, tool.view.top_discs)
    own = complex(*tool.loaded_mm[1]) - complex(*tool.loaded_mm[0]) if tool.loaded_mm else 1
    return math.degrees(cmath.phase((second - first) / own))


def _by_eye_mm(tool: BoardPlacing) -> complex:
    """Halfway between the board's middle and its discs goes over the middle of the two below."""
    discs_mm = sum((complex(*at_mm) for at_mm in tool.loaded_mm), 0j) / 2
    return tool.middle_mm - turned(discs_mm / 2, tool.aim.angle_deg)


def play(deck_name: str, seed: int, seat: Seat, child: Child) -> tuple[int, int]:
    """The boards that stood, and how often the helper asked."""
    table = Table(Match(load_deck(deck_name), MatchSetup((seat,), seed=seed)))
    flow, rng, asked, asked_in_all = table.flow, random.Random(seed), 0, 0
    for _ in range(MOST_TRIES):
        if table.match.is_over:
            break
        child.aim(flow, rng)
        steps = table.match.game.steps
        flow.confirm()
        table.wait(frame_s=SINK_S)
        if flow.question:
            asked, asked_in_all = asked + 1, asked_in_all + 1
            flow.answer(flow.question.answers[-1 if asked > RETRIES else 0][1])
            table.wait(frame_s=5.0)
        if table.match.game.steps is not steps:
            asked = 0
    return table.match.game.boards_standing, asked_in_all


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--decks", nargs="+", default=["treehouse", "classic"])
    parser.add_argument("--error-mm", type=float, default=Child.error_mm)
    options = parser.parse_args()
    seats = {"alone": Seat("Kim"), "helper": Seat("Kim", helper=True), "expert": Seat("Expert", "expert")}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["KIPPELINO_DATA_DIR"] = folder  # the flow saves every move
        for deck in options.decks:
            full = len(load_deck(deck).boards)
            for name, seat in seats.items():
                games = [play(deck, seed, seat, Child(options.error_mm)) for seed in range(options.games)]
                heights, asked = zip(*games, strict=True)
                print(
                    f"{deck:10} {name:7} finished {heights.count(full)} of {len(games)}, "
                    f"mean height {fmean(heights):.1f}, asked {fmean(asked):.1f} times a game",
                    flush=True,
                )


if __name__ == "__main__":
    main()
