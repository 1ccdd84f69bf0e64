"""A 3D physics simulator of the stacking game Kippelino.

The names in `__all__` are the public API; docs/python-api.md describes them. They load on first use,
so that a command imports only what it needs.
"""

from kippelino_sim.model.version import VERSION

TYPE_CHECKING = False  # not from `typing`, as a command cannot yet answer Ctrl-C while this file runs
if TYPE_CHECKING:
    from typing import Any

    from kippelino_sim.api import *  # noqa: F403

__version__ = VERSION

__all__ = [  # noqa: F405
    "Adjust",
    "BadInput",
    "Concede",
    "DeckWarning",
    "Game",
    "Hand",
    "HouseRules",
    "IllegalMove",
    "KippelinoError",
    "LetGo",
    "PlaceBoard",
    "PlaceDisc",
    "View",
    "build_tower",
    "check",
    "design_deck",
    "load_deck",
    "load_tower",
    "make_deck",
    "review",
    "save_deck",
    "save_picture",
    "save_tower",
    "stress_test",
    "verify",
]


def __getattr__(name: str) -> "Any":
    from importlib import import_module

    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import_module("kippelino_sim.notebook")  # registers how results show themselves
    return getattr(import_module("kippelino_sim.api"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
