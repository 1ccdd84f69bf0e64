"""Plays a sound, and names the driver. pyglet chooses one once in a process."""

import pyglet

from kippelino_sim.render.context import configure_pyglet
from kippelino_sim.viewer.sound import speaker

configure_pyglet()
speaker().play("clack")
print(type(pyglet.media.get_audio_driver()).__name__, len(pyglet.media.Source._players))
