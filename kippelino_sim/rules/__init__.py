"""Legality, turns and scoring. Judges, and knows no physics."""
