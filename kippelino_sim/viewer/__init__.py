"""The window and its views. Call `viewer.launch.launch`, which sets pyglet up before it is imported."""
