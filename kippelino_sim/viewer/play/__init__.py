"""Playing Kippelino in the window. Each module imports only those named before it.

- The game, which needs no window: `records`, `advice`, `props`, `tools`, `motion`, `flow`.
- The pointer and the keys: `input`.
- The table as it is seen: `camera`, `scene`.
- The HUD: `lesson`, `raven`, `overhead`, `panels`.
- `screen` joins them.
"""
