"""Statics, the hand and PyBullet. Measures, and knows no rules."""
