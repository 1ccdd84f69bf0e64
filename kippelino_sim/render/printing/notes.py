"""A deck's measurements in words, for the terminal and for print."""

from collections.abc import Iterable

from kippelino_sim.files.decks import builtin_deck_names, load_deck
from kippelino_sim.model.deck import Deck
from kippelino_sim.model.outlines import board_polygon
from kippelino_sim.model.words import listed

_ESTIMATES = "The built-in measurements are estimates: those of the real game are not published."


def _in_use(deck: Deck) -> dict[str, object]:
    """The measurements by name, without those that every board overrides."""
    boards = deck.boards
    values = {
        "board size": None if all(board.outline_mm for board in boards) else deck.board.size_mm,
        "board thickness": None if all(board.thickness_mm for board in boards) else deck.board.thickness_mm,
        "board mass": None if all(board.mass_g for board in boards) else deck.board.mass_g,
        "disc diameter": deck.disc.diameter_mm,
        "disc height": deck.disc.height_mm,
        "disc mass": deck.disc.mass_g,
        "friction": deck.friction,
    }
    return {name: value for name, value in values.items() if value is not None}


def estimates(deck: Deck) -> str:
    """A sentence on which of the deck's measurements are the built-in ones. Empty if all are its own."""
    classic = _in_use(load_deck("classic"))
    shared = [name for name, value in _in_use(deck).items() if value == classic[name]]
    if shared and deck.name in builtin_deck_names() and deck == load_deck(deck.name):
        return _ESTIMATES
    if len(shared) == len(classic):
        return "These are the built-in measurements, each only an estimate of the real game's."
    return f"As built in, and there only an estimate: {listed(shared)}." if shared else ""


def measurements(deck: Deck) -> str:
    disc = deck.disc
    return (
        f"{len(deck.boards)} boards of {_board_measurements(deck)}; "
        f"{2 * len(deck.boards)} discs of {disc.diameter_mm:g} × {disc.height_mm:g} mm, {disc.mass_g:g} g; "
        f"friction {deck.friction:g}"
    )


def _board_measurements(deck: Deck) -> str:
    """Those that the boards really have, as a range where they differ."""
    stock = deck.board
    boxes_mm = [board_polygon(deck, board).bounds for board in deck.boards]
    lengths = _spread(right - left for left, _, right, _ in boxes_mm)
    widths = _spread(top - bottom for _, bottom, _, top in boxes_mm)
    thicknesses = _spread(board.thickness_mm or stock.thickness_mm for board in deck.boards)
    masses = _spread(deck.board_mass_g(board) for board in deck.boards)
    shaped = sum(bool(board.outline_mm) for board in deck.boards)
    return f"{lengths} × {widths} × {thicknesses} mm, {masses} g{f' ({shaped} shaped)' if shaped else ''}"


def _spread(values: Iterable[float]) -> str:
    least, *_, most = sorted(round(value, 2) if value >= 0.1 else float(f"{value:.3g}") for value in values)
    return f"{least:g}" if least == most else f"{least:g}–{most:g}"
