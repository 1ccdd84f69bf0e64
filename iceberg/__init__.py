"""King of the Sinking Iceberg: the rules, game records, computer opponents and an exact solver."""

TYPE_CHECKING = False  # not from `typing`, as the command cannot yet answer Ctrl-C while this file runs
if TYPE_CHECKING:
    from iceberg.errors import IcebergError, IllegalMove, NotationError, RecordError, RecordWarning
    from iceberg.files import load_game, save_game
    from iceberg.game import Game, Player
    from iceberg.opponents import LEVELS, Grade, choose_move, grade_moves
    from iceberg.record import format_record, parse_record
    from iceberg.rules import VARIANTS, Colour, Move, Outcome, Position, Score, perft
    from iceberg.solver import Answer, Solver, move_values, solve

__version__ = "1.2.2"

__all__ = [
    "LEVELS",
    "VARIANTS",
    "Answer",
    "Colour",
    "Game",
    "Grade",
    "IcebergError",
    "IllegalMove",
    "Move",
    "NotationError",
    "Outcome",
    "Player",
    "Position",
    "RecordError",
    "RecordWarning",
    "Score",
    "Solver",
    "choose_move",
    "format_record",
    "grade_moves",
    "load_game",
    "move_values",
    "parse_record",
    "perft",
    "save_game",
    "solve",
]

_LOADED_ON_FIRST_USE = ("errors", "rules", "game", "solver", "opponents", "record", "files")


def __getattr__(name: str) -> object:
    """Each part is loaded on its first use, to keep importing quick."""
    from importlib import import_module

    for part in _LOADED_ON_FIRST_USE if name in __all__ else ():
        if hasattr(module := import_module(f"iceberg.{part}"), name):
            globals()[name] = getattr(module, name)
            return globals()[name]
    raise AttributeError(f"module 'iceberg' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
