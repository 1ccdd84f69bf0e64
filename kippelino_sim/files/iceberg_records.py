"""Iceberg records for the window and its commands, with Kippelino's errors and folders."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from iceberg import Game, RecordError
from iceberg.files import MOST_BYTES, is_record, load_game_with_warnings
from iceberg.record import parse_quietly
from kippelino_sim.files.io import is_page, read_bytes
from kippelino_sim.files.pages import embedded_game
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.limits import JSON_BYTES

KIND = "iceberg"  # its folder in the user's data


def _page_content(path: str | Path) -> bytes | None:
    with suppress(BadInput, OSError):  # which the file's own reader then reports
        # Looking into a pipe would use it up.
        if Path(path).is_file() and is_page(content := read_bytes(path, JSON_BYTES)):
            return content
    return None


def holds_iceberg(path: str | Path) -> bool:
    """Whether a file is meant as an Iceberg record, or is the replay page of one."""
    if content := _page_content(path):
        return embedded_game(content, str(path)).kind == "iceberg"
    return is_record(path)


def _record_of_page(content: bytes, file: str) -> str:
    game = embedded_game(content, file)
    if game.kind != "iceberg":
        raise BadInput("is the replay page of a tower, not of an Iceberg game", file)
    if len(game.json_text) <= MOST_BYTES and game.json_text.lstrip().startswith('"'):
        with suppress(ValueError):
            return str(json.loads(game.json_text))
    raise BadInput("is a replay page whose game is damaged; ask for it to be sent again", file)


def read_game_with_warnings(path: str | Path) -> tuple[Game, list[str]]:
    """The game, and a line for each thing in the record that is not used."""
    try:
        if content := _page_content(path):
            game, unused = parse_quietly(_record_of_page(content, str(path)), str(path))
            return game, [message.removeprefix(f"{path}, ") for message in unused]
        return load_game_with_warnings(path)
    except RecordError as error:
        # The cause tells a file that is out of reach from a damaged one.
        raise BadInput(str(error)) from error.__cause__


def read_game(path: str | Path) -> Game:
    """For records that the program wrote itself, which hold nothing to warn of."""
    return read_game_with_warnings(path)[0]


def without_names(game: Game) -> Game:
    """For sharing. The title goes too, as it may hold a name."""
    return replace(game, title="", red=game.red._replace(name=""), blue=game.blue._replace(name=""))
