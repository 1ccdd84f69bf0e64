"""Art, scenes and pictures. Only `gl_*` modules import pyglet, so the rest needs no display."""
