"""A 3D physics simulator of the stacking game Kippelino."""

__version__ = "1.0.0"
