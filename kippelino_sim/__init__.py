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
    from kippelino_sim.game.eye import Eye
    from kippelino_sim.game.hand import Hand
    from kippelino_sim.game.view import View
    from kippelino_sim.model.errors import BadInput, DeckWarning, IllegalMove, KippelinoError
    from kippelino_sim.model.moves import Adjust, Concede, HouseRules, LetGo, PlaceBoard, PlaceDisc

__version__ = VERSION

__all__ = [
    "Adjust",
    "BadInput",
    "Concede",
    "DeckWarning",
    "Eye",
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

# The rest are in `api`, which a user's builder need not load for these.
_LIGHT_MODULES = {
    "model.errors": ("BadInput", "DeckWarning", "IllegalMove", "KippelinoError"),
    "model.moves": ("Adjust", "Concede", "HouseRules", "LetGo", "PlaceBoard", "PlaceDisc"),
    "game.eye": ("Eye",),
    "game.hand": ("Hand",),
    "game.view": ("View",),
}


def __getattr__(name: str) -> "Any":
    from importlib import import_module

    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = next((module for module, names in _LIGHT_MODULES.items() if name in names), "api")
    return getattr(import_module(f"{__name__}.{module}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
