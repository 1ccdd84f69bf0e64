"""King of the Sinking Iceberg: the rules, game records, computer opponents and an exact solver."""

from iceberg.errors import IcebergError, IllegalMove, NotationError, RecordError
from iceberg.game import Game, Player
from iceberg.grading import Grade, grade_moves
from iceberg.grid import VARIANTS, Move
from iceberg.opponents import LEVELS, choose_move
from iceberg.position import Colour, Outcome, Position, Score, perft
from iceberg.record import format_record, parse_record
from iceberg.record_files import load_game, save_game
from iceberg.solver import Answer, Solver, move_values, solve

__version__ = "1.0.0"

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
