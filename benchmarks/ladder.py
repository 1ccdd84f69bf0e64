"""Every builder on every built-in deck, in real games: `python -m benchmarks.ladder`.

It prints the table of docs/builders.md, and fails unless the builders keep their promises on each deck. No
builder was tuned on these deals, and the veteran's search plays others.
"""

import argparse
import sys
import time
from collections.abc import Iterator

from benchmarks.waist import Waist
from kippelino_sim import build_tower, load_deck
from kippelino_sim.analysis.statistics import proportion
from kippelino_sim.game.builders import BUILDERS, HABITS, Builder, load_builder, resolve_veteran
from kippelino_sim.model.deck import Deck

DECKS = ("treehouse", "classic", "easy", "hard")
PRACTISED = "hand_mm=0.7,hand_deg=1.5,misjudge_mm=1.5,plumb_mm=2,overlap_mm=2"
EXACT_EYE = "misjudge_mm=0,plumb_mm=0,overlap_mm=1"
ROWS = {
    **{name: name for name in BUILDERS},
    **{f"{name}, practised": f"{name}:{PRACTISED}" for name in HABITS},
    "steady, no error": "steady:hand_mm=0,hand_deg=0,misjudge_mm=0,plumb_mm=0",
    "waist": "steady",  # only the person is taken from these two
    "waist, exact eye": f"steady:{EXACT_EYE}",
    "veteran, exact eye": f"veteran:{EXACT_EYE}",
}
MOST_SEARCH_S = 10


def builder_for(row: str, deck: Deck, engine: str, searches_s: list[float]) -> Builder:
    builder = load_builder(ROWS[row])
    if row.startswith("waist"):
        return Waist(builder.hand, builder.eye, builder.person.overlap_mm)
    start_s = time.process_time()
    if learned := resolve_veteran(builder, deck, engine=engine):
        searches_s.append(time.process_time() - start_s)
        print(f"{row} on {deck.name}: {learned.builder}", file=sys.stderr)
        return load_builder(learned.builder)
    return builder


def broken_promises(percents: dict[str, float]) -> Iterator[str]:
    if percents.get("steady, no error", 100) < 95:
        yield "with no error, steady finishes under 95%"
    leads = [(f"{name}, practised", "steady", 10) for name in HABITS]
    leads += [(f"{name}, practised", "veteran", 5) for name in HABITS]
    leads += [("waist", "veteran", 5), ("waist, exact eye", "veteran, exact eye", 5)]
    for rival, builder, most in leads:
        if percents.get(rival, 0) > percents.get(builder, 100) + most:
            yield f"{rival} is over {most} points ahead of {builder}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200, help="for each deck and builder")
    parser.add_argument("--expert-games", type=int, default=50, help="it is far slower")
    parser.add_argument("--seed", type=int, default=100_000, help="of the first deal")
    parser.add_argument("--engine", default="fast")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS, metavar="ROW")
    options = parser.parse_args()
    decks = list(map(load_deck, DECKS))
    build_tower(decks[0], "beginner", engine=options.engine, record=False)  # compiles, outside any timing
    percents = {deck.name: {} for deck in decks}
    searches_s = []
    print(f"| Builder | {' | '.join(f'`{name}`' for name in DECKS)} |\n|{'---|' * (len(DECKS) + 1)}")
    for row in options.rows:
        games = options.expert_games if row == "expert" else options.games
        cells = []
        for deck in decks:
            builder = builder_for(row, deck, options.engine, searches_s)
            finished = sum(
                build_tower(deck, builder, seed, engine=options.engine, record=False).ending == "complete"
                for seed in range(options.seed, options.seed + games)
            )
            percents[deck.name][row] = 100 * finished / games
            _, low, high = proportion(finished, games)
            cells.append(f"{100 * finished / games:.0f} ({100 * low:.0f} to {100 * high:.0f})")
        name, comma, rest = row.partition(",")
        print(f"| `{name}`{comma}{rest} | {' | '.join(cells)} |", flush=True)
    faults = [f"{name}: {fault}" for name, own in percents.items() for fault in broken_promises(own)]
    if searches_s:
        print(f"\nThe veteran's searches took {min(searches_s):.1f} to {max(searches_s):.1f} s of CPU time.")
        faults += [f"a search took over {MOST_SEARCH_S} s"] * (max(searches_s) > MOST_SEARCH_S)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
