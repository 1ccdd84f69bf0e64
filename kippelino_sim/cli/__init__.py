"""One thin module a command. Heavy imports are late, so that each command starts quickly."""
