"""Compiling the stepper once."""

from collections.abc import Callable
from importlib.util import find_spec

Progress = Callable[[float], None]  # the share that is done, from 0 to 1


def is_available() -> bool:
    return find_spec("numba") is not None


def is_compiled() -> bool:
    return is_available()


def compile_once(on_progress: Progress | None = None) -> None:
    """There is nothing to compile while every move goes to PyBullet."""
