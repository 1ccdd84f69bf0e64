"""The names that the program gives to seats. They are saved in English, and translated when shown."""

import re

from kippelino_sim.model.language import N_, _, pgettext

LONE_PLAYER = "Player"  # who plays on from a tower that has no seats
_UNNAMED = re.compile(r"Player ([1-9])")
_BUILDERS = (
    N_("Beginner"),
    N_("Novice"),
    N_("Steady"),
    N_("Expert"),
    N_("Stacker"),
    N_("Centrer"),
    N_("Straddler"),
    N_("Seesaw"),
)


def unnamed_player(number: int) -> str:
    return f"Player {number}"


def is_unnamed(name: str) -> bool:
    return bool(_UNNAMED.fullmatch(name))


def shown_name(name: str) -> str:
    """A name that someone typed stays as it is."""
    if name == LONE_PLAYER:
        return pgettext("seat", "Player")
    if found := _UNNAMED.fullmatch(name):
        return _("Player {number}", number=int(found[1]))
    builder, space, number = name.partition(" ")
    return _(builder) + space + number if builder in _BUILDERS and (number.isdigit() or not number) else name
