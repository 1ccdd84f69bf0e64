"""The game inside a replay page: one JSON script element, which a browser never runs."""

import json
from html.parser import HTMLParser
from typing import Literal, NamedTuple

from kippelino_sim.files.io import decode_text
from kippelino_sim.model.errors import BadInput

GameKind = Literal["tower", "iceberg"]

GENERATOR = "kippelino-sim replay"
_KINDS: dict[str | None, GameKind] = {"kippelino-tower": "tower", "kippelino-iceberg": "iceberg"}


class Embedded(NamedTuple):
    kind: GameKind
    json_text: str


def game_element(kind: GameKind, json_text: str) -> str:
    return f'<script type="application/json" id="kippelino-{kind}">{inert_json(json_text)}</script>'


def inert_json(json_text: str) -> str:
    """The same JSON with nothing in it that could end a script element."""
    return json_text.replace("<", "\\u003c")


def record_element(record: str) -> str:
    return game_element("iceberg", json.dumps(record))


def embedded_game(content: bytes, file: str) -> Embedded:
    """The game in a page. Raises BadInput unless it holds exactly one."""
    finder = _Finder()
    try:
        finder.feed(decode_text(content, file))
    except (AssertionError, ValueError):  # the parser's ways to refuse a marked section or a number
        raise BadInput("is a web page that is damaged", file) from None
    if finder.inside or (finder.is_unfinished and not finder.found):
        raise BadInput("is a replay page that is cut off; ask for it to be sent again", file)
    if not finder.found:
        raise BadInput("is a web page with no game in it; only a page that Kippelino wrote opens", file)
    if len(finder.found) > 1:
        raise BadInput(f"is a web page with {len(finder.found)} games in it, and a replay has one", file)
    return finder.found[0]


class _Finder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[Embedded] = []
        self.inside: GameKind | None = None
        self.is_unfinished = False  # it begins as our pages do, and has not ended
        self._parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.is_unfinished |= tag == "meta" and ("content", GENERATOR) in attrs
        self.inside = _KINDS.get(dict(attrs).get("id")) if tag == "script" else None
        self._parts = []

    def handle_data(self, data: str) -> None:
        if self.inside:
            self._parts.append(data)

    def handle_endtag(self, tag: str) -> None:
        if self.inside:
            self.found.append(Embedded(self.inside, "".join(self._parts)))
        self.inside = None
        self.is_unfinished &= tag != "html"
