"""A deck's measurements in words, for the terminal and for print."""

from kippelino_sim.model.deck import Deck

ESTIMATES = "The built-in measurements are estimates: those of the real game are not published."


def measurements(deck: Deck) -> str:
    stock, disc = deck.board, deck.disc
    own = sum(bool(board.outline_mm or board.mass_g or board.thickness_mm) for board in deck.boards)
    length_mm, width_mm = stock.size_mm
    return (
        f"{len(deck.boards)} boards of {length_mm:g} × {width_mm:g} × {stock.thickness_mm:g} mm, "
        f"{stock.mass_g:g} g{f' ({own} with own shape or mass)' if own else ''}; "
        f"{2 * len(deck.boards)} discs of {disc.diameter_mm:g} × {disc.height_mm:g} mm, {disc.mass_g:g} g; "
        f"friction {deck.friction:g}"
    )
