"""Small decks and towers that tests share."""

from dataclasses import replace

from kippelino_sim.model.deck import Board, Deck
from kippelino_sim.model.moves import FreePiece, PlaceBoard
from kippelino_sim.model.tower import Tower, TowerFile

ALONG = ((-25.0, 0.0), (25.0, 0.0))  # red and green
ACROSS = ((0.0, 18.0), (0.0, -18.0))  # blue and yellow


def even_deck(count=4, **changes):
    """Every board alike, and every raven red and green."""
    boards = tuple(Board(str(number), ("red", "green"), ALONG + ACROSS) for number in range(1, count + 1))
    return replace(Deck("even", boards), **changes)


def loaded(y_mm=0.0, **changes):
    return PlaceBoard((0.0, y_mm), 0.0, ALONG, **changes)


LEANING = (loaded(-3), loaded(7))  # level 2 tips onto level 1


def played(*moves, deck=None):
    deck = deck or even_deck()
    return TowerFile(deck, Tower(deck.ids, moves))


def disc(x_mm, y_mm=0.0):
    return FreePiece("disc", (x_mm, y_mm))


def board(x_mm=0.0, y_mm=0.0, angle_deg=0.0, board_id=None):
    return FreePiece("board", (x_mm, y_mm), angle_deg, board_id)


def free(*pieces, deck=None):
    deck = deck or even_deck()
    return TowerFile(deck, Tower(deck.ids, free_pieces=pieces))
