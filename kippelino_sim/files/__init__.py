"""Readers and writers of decks and towers."""
