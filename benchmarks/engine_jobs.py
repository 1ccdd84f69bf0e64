"""The jobs of `benchmarks.engines`. Each runs in a process of its own, and prints one JSON object."""

import argparse
import hashlib
import json
import time
from dataclasses import replace
from typing import TYPE_CHECKING

from benchmarks.cases import Json, load_cases, wrong_keys
from kippelino_sim.files.decks import load_deck
from kippelino_sim.files.towers import tower_from_data
from kippelino_sim.game.verdict import check
from kippelino_sim.model.deck import Board
from kippelino_sim.model.moves import FreePiece, PlaceBoard
from kippelino_sim.model.pieces import max_tilt_deg
from kippelino_sim.model.tower import Step, Tower, TowerFile
from kippelino_sim.physics.lowering import free_build
from kippelino_sim.physics.settings import ENGINES
from kippelino_sim.physics.shapes import shapes_of
from kippelino_sim.physics.statics import analyse

if TYPE_CHECKING:
    from benchmarks.peer import Peer

PEERS = {"MuJoCo, 1.5 s": 1.5, "MuJoCo, early stop": None}


def _peer(engine: str) -> "Peer | None":
    if engine in ENGINES:
        return None
    from benchmarks.peer import Peer

    return Peer(for_s=PEERS[engine])


def _digest(results: object) -> str:
    return hashlib.sha256(repr(results).encode()).hexdigest()[:12]


def towers(engine: str, name: str) -> Json:
    """Every engine is marked on what it simulates: the outcome and the lean."""
    peer, marks, ends = _peer(engine), [], []
    for case in load_cases(name):
        tower, expected = tower_from_data(case["tower"]), case["expect"]
        if peer:
            end = peer.release(analyse(free_build(shapes_of(tower.deck), tower.build.free_pieces or ())))
            outcome, pieces = Step(None, (), end.pieces, collapse=end.collapse).outcome, end.pieces
        else:
            verdict = check(tower, engine)
            outcome, pieces = verdict.outcome, verdict.pieces
        result = {**expected, "outcome": outcome, "max_tilt_deg": max_tilt_deg(pieces)}
        marks.append((case["group"], not wrong_keys(expected, result)))
        ends.append(pieces)
    return {"marks": marks, "digest": _digest(ends), "own_s": peer and peer.cpu_s}


def _sound_game(boards: int) -> TowerFile:
    spots_mm = ((-25.0, 0.0), (25.0, 0.0), (0.0, 18.0), (0.0, -18.0))
    deck = replace(
        load_deck("classic"), boards=tuple(Board(str(n), ("red", "green"), spots_mm) for n in range(boards))
    )
    moves = [PlaceBoard((n % 3 - 1, n % 2), 25.0 * n, spots_mm[:2] * (n < boards - 1)) for n in range(boards)]
    return TowerFile(deck, Tower(deck.ids, tuple(moves)))


def _sound_free_build(levels: int) -> TowerFile:
    pieces = []
    for level in range(levels):
        pieces += [FreePiece("disc", (x_mm, level % 2)) for x_mm in (-17.5, 17.5)]
        pieces.append(FreePiece("board", (level % 3 - 1, 0), 25.0 * level))
    deck = load_deck("classic")
    return TowerFile(deck, Tower(deck.ids, free_pieces=tuple(pieces)))


def sizes() -> Json:
    """The best of several checks of sound towers, small and large."""
    timed = {
        "game 12": _sound_game(12),
        "game 60": _sound_game(60),
        "free 12": _sound_free_build(12),
        "free 120": _sound_free_build(120),
    }
    times_s: dict[str, list[float]] = {name: [] for name in timed}
    for _ in range(7):
        for name, tower in timed.items():
            start_s = time.process_time()
            if check(tower).outcome != "standing":
                raise SystemExit(f"the tower of {name} should stand")
            times_s[name].append(time.process_time() - start_s)
    return {name: min(each) for name, each in times_s.items()}


def main() -> None:
    jobs = {"towers": towers, "sizes": sizes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("arguments", nargs="*")
    options = parser.parse_args()
    print(json.dumps(jobs[options.job](*options.arguments)))


if __name__ == "__main__":
    main()
