"""Playing Kippelino. `flow` and what it imports need no window."""
