"""Judging decks: their layouts, and many games on them."""
