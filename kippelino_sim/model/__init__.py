"""Plain immutable data: decks, pieces, moves and records."""
