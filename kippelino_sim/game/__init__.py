"""The turn loop, matches and builders."""
