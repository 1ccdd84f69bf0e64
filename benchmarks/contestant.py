"""One column of `benchmarks.against_release`, in a process of its own: python -m benchmarks.contestant ENGINE

For each line of input, a JSON list of a deck and seeds, it prints the CPU seconds of those `novice` games.
Earlier releases run it too, so it uses only names that they had.
"""

import json
import sys
import time
from functools import cache
from importlib import import_module

from benchmarks.decks import deck_named
from kippelino_sim import build_tower
from kippelino_sim.model.deck import Deck

PEER = "MuJoCo"


def games_s(engine: str, deck: Deck, seeds: list[int]) -> float:
    start_s = time.process_time()
    for seed in seeds:
        build_tower(deck, "novice", seed, engine=engine, record=False)
    return time.process_time() - start_s


def peer_games_s(deck: Deck, seeds: list[int]) -> float:
    """MuJoCo plays the moves that were made on `fast`, and is charged only for its own work."""
    from benchmarks.peer import Peer
    from benchmarks.peer_games import PeerGame

    peer = Peer()
    for seed in seeds:
        game = build_tower(deck, "novice", seed, engine="fast", record=False)
        PeerGame(game, peer).follow(game.steps)
    return peer.cpu_s


@cache
def warm_deck(name: str) -> Deck:
    """A deck whose meshes have been measured, which is part of start-up."""
    deck = deck_named(name)
    build_tower(deck, "expert", record=False)
    return deck


def main() -> None:
    (engine,) = sys.argv[1:]
    # Or else some game would pay for loading these.
    import_module("highspy")
    import_module("pybullet")
    if engine == "fast":
        import_module("kippelino_sim.physics.fast.compiling").stepper()
    for line in sys.stdin:
        name, seeds = json.loads(line)
        deck = warm_deck(name)
        print(peer_games_s(deck, seeds) if engine == PEER else games_s(engine, deck, seeds), flush=True)


if __name__ == "__main__":
    main()
