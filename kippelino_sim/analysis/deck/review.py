"""What can be said of a deck without playing it: its warnings, and its balance under each raven."""

from dataclasses import dataclass, replace

from kippelino_sim.analysis.deck.balance import (
    BoardLayout,
    Placement,
    Raven,
    next_spans_mm,
    ravens_of,
    span_mm,
)
from kippelino_sim.analysis.deck.warnings import deck_warnings
from kippelino_sim.game.caveats import mass_caveat
from kippelino_sim.model.deck import Board, BoardStock, Deck, DiscStock, Plate
from kippelino_sim.model.placing import board_over, disc_on, plate_discs
from kippelino_sim.physics.geometry.shapes import shapes_of
from kippelino_sim.physics.geometry.structure import Structure


@dataclass(frozen=True)
class Review:
    """`balance` is by board id, then by each raven that can follow it. None cannot be obeyed."""

    ravens: tuple[Raven, ...]
    balance: dict[str, dict[Raven, Placement | None]]
    warnings: tuple[str, ...]


def review_deck(deck: Deck) -> Review:
    spans_mm = {board.id: span_mm(deck, board) for board in deck.boards}
    balance: dict[str, dict[Raven, Placement | None]] = {}
    for board in deck.boards:
        layout = BoardLayout(deck, board)
        balance[board.id] = {
            raven: layout.best_placement(raven, max(following_mm.values()))
            for raven, following_mm in next_spans_mm(deck, board, spans_mm).items()
        }
    return Review(tuple(ravens_of(deck)), balance, designer_warnings(deck))


def designer_warnings(deck: Deck) -> tuple[str, ...]:
    """`deck_warnings`, and what `check` would say of the masses in the deck's finished towers."""
    caveat = mass_caveat(_finished_tower(deck))
    return (*deck_warnings(deck), *([f"masses: in a finished tower, {caveat}"] if caveat else []))


def _finished_tower(deck: Deck) -> Structure:
    """With the lightest board lowest. Only the masses matter, so the pieces have plain shapes that stack."""
    boards = tuple(
        Board(board.id, board.raven, board.spots_mm, mass_g=deck.board_mass_g(board))
        for board in sorted(deck.boards, key=deck.board_mass_g)
    )
    plain = replace(
        deck, boards=boards, board=BoardStock(), disc=DiscStock(mass_g=deck.disc.mass_g), plate=Plate()
    )
    pieces = plate_discs(plain)
    for board in boards:
        laid = board_over(plain, pieces[-2:], board.id, (0, 0), 0)
        pieces += (laid, *(disc_on(plain, laid, mark_mm) for mark_mm in plain.plate.marks_mm))
    return Structure.bare(shapes_of(plain)).changed(pieces[:-2])  # the last board gets no discs
