"""A 3D physics simulator of the stacking game Kippelino.

The names in `__all__` are the public API; docs/python-api.md describes them. They load on first use,
so that a command imports only what it needs.
"""

from kippelino_sim.model.version import VERSION

TYPE_CHECKING = False  # not from `typing`, as a command cannot yet answer Ctrl-C while this file runs
if TYPE_CHECKING:
    from typing import Any

    from kippelino_sim.api import (
        Game,
        build_tower,
        check,
        design_deck,
        load_deck,
        load_tower,
        make_deck,
        review,
        save_deck,
        save_picture,
        save_tower,
        stress_test,
        verify,
    )
    from kippelino_sim.game.view import Hand, View
    from kippelino_sim.model.errors import BadInput, DeckWarning, IllegalMove, KippelinoError
    from kippelino_sim.model.moves import Adjust, Concede, HouseRules, LetGo, PlaceBoard, PlaceDisc

__version__ = VERSION
_HOMES = ("model.errors", "model.moves", "game.view", "api")  # of the public names, the lightest first

__all__ = [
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
    homes = (import_module(f"{__name__}.{home}") for home in _HOMES)
    return next(getattr(home, name) for home in homes if hasattr(home, name))


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
