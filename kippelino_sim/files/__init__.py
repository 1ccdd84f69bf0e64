"""Every file that is read or written, and the user's own folder.

`decks`, `towers` and `iceberg_records` load and save what users name. `user`, `autosaves` and `records` keep
the user's folder. The other modules are their parts.
"""
